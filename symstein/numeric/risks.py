"""What is asked of a rule's risk, in any setting, and the answers that are not plain floats."""

from dataclasses import dataclass
from typing import Any, Protocol

import mpmath

from symstein.errors import InputError
from symstein.numeric.runtime.wide import Floats


class NoValue(InputError):
    """The rule has no value for some data that can occur, and so it has no risk."""


@dataclass(frozen=True)
class RiskValue:
    """The risk lies within `error` of `value`: provably if `certified`, else by an estimate."""

    value: mpmath.mpf
    error: mpmath.mpf
    certified: bool
    digits: int

    def __float__(self) -> float:
        return float(self.value)

    def __repr__(self) -> str:
        value, error = (
            mpmath.nstr(self.value, self.digits, strip_zeros=False),
            mpmath.nstr(self.error, 2),
        )
        return f"RiskValue(value={value}, error={error}, certified={self.certified})"


class RiskProblem(Protocol):
    """A rule, a law and a loss, with numbers for everything but theta.

    theta is given either by its norms or by its values, and a result has the shape of that batch.
    Each method raises `Stuck` for what it cannot compute or decide.
    """

    sigma: float

    @property
    def needs_direction(self) -> bool:
        """Whether the norm of theta is not enough."""

    @property
    def width(self) -> int:
        """The length of a theta; 0 if it is a scalar, or if no one parameter is estimated."""

    @property
    def confirms_draws(self) -> bool:
        """Whether a simulation is to be compared with `risk`: it is quick, or there is a jump."""

    def risk(self, theta_norms: Any = None, theta: Any = None) -> Floats: ...

    def risk_at(self, theta_norm: Any, digits: int | None, theta: Any) -> RiskValue: ...

    def is_infinite(self, theta_norms: Any = None, theta: Any = None) -> Any:
        """Where the risk is infinite, decided from the formulas."""

    def lacks_variance(self, theta_norms: Any = None, theta: Any = None) -> Any:
        """Where the square of the loss has an infinite mean."""
