"""An estimator of theta, given by one formula."""

from collections.abc import Sequence
from copy import copy
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from symstein.algebra.symbols import coordinate, free, sigma, vectors_in
from symstein.algebra.vectors import Vector
from symstein.errors import InputError
from symstein.estimators.declared import DeclaredEvaluator
from symstein.estimators.evaluation import MAX_GRID, Evaluator, common_shape, refusing
from symstein.estimators.settings import (
    Read,
    assuming,
    observation_in,
    ranges,
    read_rule,
    with_matrices,
)
from symstein.estimators.spherical import SphericalEvaluator
from symstein.formulas.api import derive
from symstein.language import Parsed, to_latex, to_text
from symstein.numeric.risks import RiskProblem, RiskValue
from symstein.numeric.runtime.inputs import as_floats
from symstein.numeric.runtime.wide import Floats
from symstein.worker.watchdog import bounded, bounded_reading

if TYPE_CHECKING:
    from symstein.estimators.tuning import Tuned
    from symstein.formulas.formula import Formula
    from symstein.regions.region import Region


class Estimator:
    """A rule for estimating theta from x, and perhaps from the residual u.

    `assume` declares fixed vectors and matrices, as in "vector nu", and may restrict the
    parameters. It may also give the observation a law, and a loss.

    >>> Estimator("pos(1 - (p - 2)*sigma^2/|x|^2)*x")([2, 1, -2]).round(2)
    array([ 1.78,  0.89, -1.78])
    """

    parsed: Parsed
    assume: str

    def __init__(self, formula: "str | Vector | Parsed | Estimator", assume: str = "") -> None:
        self._read(formula, assume)

    @bounded_reading
    def _read(self, formula: "str | Vector | Parsed | Estimator", assume: str) -> None:
        if isinstance(formula, Estimator):
            assume, formula = formula._joined(assume), formula._source
        if isinstance(formula, Vector):
            formula = Parsed(formula, (), (), to_text(formula), to_latex(formula))
        with refusing("this cannot be an estimator"):
            read = read_rule(formula, assume)
            if read.declared and isinstance(formula, Parsed) and ranges(formula):
                assume = "\n".join([assume, *ranges(formula)])
                read = read_rule(formula.text, assume)
        self.assume, self.assumptions = assume, read.assumptions
        self._take(read)

    def _take(self, read: Read) -> None:
        self.parsed, self.letters, self.declared = read.parsed, read.letters, read.declared
        self.vector: Vector = read.parsed.value
        # Whether it is in the usual setting, and in the usual letters.
        self.is_usual, self._source = read.is_usual, read.source
        if not isinstance(self.vector, Vector) or coordinate("u") in free(self.vector.coordinate):
            raise InputError(f"an estimator is a vector like x, and {self} is not")
        if "theta" in vectors_in(self.vector.coordinate):
            raise InputError("an estimator cannot name theta; for a target, declare `vector nu`")
        self.evaluator: Evaluator = (
            DeclaredEvaluator(read.declared)
            if read.declared
            else SphericalEvaluator(read, self.assume)
        )

    @classmethod
    @bounded_reading
    def of_the_observation(cls, assume: str) -> "Estimator":
        """The observation itself, whatever its name is in this setting."""
        return cls(observation_in(assume), assume)

    @bounded_reading
    def with_matrices(self) -> "Estimator":
        """The same rule, to stand beside others that have matrices."""
        other = copy(self)
        with refusing(f"{self} cannot stand beside a rule with matrices"):
            read = with_matrices(str(self), "\n".join([self.assume, *ranges(self.parsed)]))
        other._take(read)
        return other

    @property
    @bounded_reading
    def arrays(self) -> tuple[str, ...]:
        """The names of the vectors and matrices."""
        return self.evaluator.arrays

    @property
    @bounded_reading
    def inputs(self) -> tuple[str, ...]:
        """Its parameters, and all else in its setting that may be given a value."""
        return self.evaluator.inputs

    def _joined(self, assume: str) -> str:
        """A law or a loss is declared only once, so a line that is repeated is left out."""
        typed = "".join(assume.split())
        lines = self.assume.splitlines()
        kept = (
            s for s in lines if not ("~" in s or "loss" in s) or "".join(s.split()) not in typed
        )
        return ", ".join(filter(None, ("\n".join(kept), assume)))

    @property
    @bounded_reading
    def parameters(self) -> tuple[str, ...]:
        """The scalars, fixed vectors and matrices that a call must supply by keyword."""
        return self.evaluator.parameters

    @property
    def names_sigma(self) -> bool:
        return sigma in free(self.vector.coordinate)

    @property
    def uses_residual(self) -> bool:
        return "u" in vectors_in(self.vector.coordinate)

    @bounded
    def __call__(self, x: Any, sigma: Any = 1.0, u: Any = None, **parameters: Any) -> Any:
        """The estimate from x of shape (..., p), with the shape and any pandas labels of x.

        sigma is the standard deviation of each coordinate of x: for a mean of n observations,
        theirs over sqrt(n). It must be 1 unless the formula names it or scales with the data.

        Labels of columns are matched with fixed vectors and matrices, and those of rows with sigma,
        u and parameters. A fixed vector need meet its assumptions only to nine digits. At 0/0 the
        value is the limit, if three directions agree on one. A product with a factor `ind` or `pos`
        of 0 is 0, even if the rest has no value.
        """
        given = self._given({**parameters, "x": x, "sigma": sigma, "u": u})
        return self.evaluator.estimate(given)

    def _given(self, given: dict[str, Any]) -> dict[str, Any]:
        return self.letters.for_a_call(given, self.vector.coordinate)

    @bounded
    def sure_at(self, x: Any, sigma: Any = 1.0, **parameters: Any) -> Any:
        """The value of Stein's unbiased estimate of the risk, for each vector in x.

        A rule is refused unless Stein's identity is shown to hold for it, as by `sure`. If no
        simple condition on its parameters shows that, up to 16 sets of them are tried one by one.
        A parameter may be a grid of values, whose axes then come first in the result.
        """
        given = self._given({**parameters, "x": x, "sigma": sigma})
        return self.evaluator.sure(given)

    @bounded
    def tune(
        self, x: Any, parameter: str, /, sigma: Any = 1.0, *, bounds: Any = None, **parameters: Any
    ) -> "Tuned":
        """The value of a parameter that minimises SURE, for each vector in x.

        It is sought wherever the rule's assumptions hold and it has a SURE, within any `bounds`.
        sigma must lie between 1e-30 and 1e30.

        A SURE that is rational between its kinks is minimised exactly. Any other is scanned, at 24
        points a decade or 3 inside a matrix, and its lowest dips are refined; at most 2e8
        coordinates times points. A kink with no closed form is refused, and so is a SURE that falls
        without end.

        At a jump of SURE the lower side counts. Where the infimum is not attained, the value is one
        whose SURE equals it to rounding. Of equal minima the one nearest 0 is taken.

        >>> best = Estimator("vec(soft(x_i, c), i)").tune([0.5, -0.25, 4, 0.1], "c")
        >>> print(best.value, best.estimate[2])
        0.5 3.5
        """
        from symstein.estimators.tuning import tune

        given = self._given({**parameters, "x": x, "sigma": sigma})
        return tune(self.evaluator, parameter, bounds, given)

    def sure(self, assume: str = "", timeout: float = 10) -> "Formula":
        """Stein's unbiased estimate of the risk, as a formula.

        Its conditions rule out jumps and poles that spoil the identity. Where an observation equals
        a threshold it takes the inner case, as in ind(|x_i| <= c).

        >>> print(Estimator("(1 - a/|x|^2)*x").sure())
        p + a*(a - 2*(p - 2))/|x|^2 for p >= 3
        """
        return derive(f"sure({self})", self.assuming(assume), timeout=timeout)

    def risk(self, model: str = "normal", assume: str = "", timeout: float = 10) -> "Formula":
        """The risk as a formula, in which lam is |theta|^2/sigma^2.

        >>> print(Estimator("x/2").risk().text)
        (p + lam)/4
        """
        return derive(f"risk({self})", self.assuming(assume), model, timeout)

    @bounded_reading
    def assuming(self, assume: str = "") -> str:
        """These assumptions, after the rule's own and the ranges of its parameters."""
        return "\n".join(filter(None, (assuming(self.parsed, self.assume), assume)))

    def minimax_region(
        self,
        parameters: str | Sequence[str],
        assume: str = "",
        model: str = "normal",
        timeout: float = 60,
    ) -> "Region":
        """The values of the constants named for which the rule is minimax, exact or sufficient.

        >>> print(Estimator("(1 - a/(b + |x|^2))*x").minimax_region("a", "p >= 3, b > 0"))
        0 <= a <= 2*(p - 2) (exact)
        """
        # Imported late, so that a rule can be applied to data without loading the prover.
        from symstein.regions.region import minimax_region

        assumed = ", ".join(filter(None, (self.assume, assume)))
        with refusing("no minimax region can be given"):
            return minimax_region(str(self), parameters, assumed, model, timeout)

    @bounded
    def risk_curve(
        self,
        theta_norms: Any = None,
        p: int | None = None,
        k: int | None = None,
        sigma: float = 1.0,
        model: str = "normal",
        *,
        theta: Any = None,
        **parameters: Any,
    ) -> Floats:
        """The risk at each |theta|, to a relative 1e-10; inf where it is infinite.

        Where the direction of theta matters, pass vectors of shape (..., p) as `theta`. Without p,
        it is the length of the vectors given, or else 10. A parameter may be a grid of values,
        whose axes then come first in the result.

        Convergence is read from the leading terms. A rule with no known expansion must be a
        posterior mean, or be seen to fall as a power; inf is never given on such evidence.
        In a declared setting a rule may have 64 functions of its quadratic form, and unless it is
        linear the data must spread by 1e-25 to 1e25.

        >>> Estimator("(1 - (p - 2)/|x|^2)*x").risk_curve([0, 2.5], p=4).round(6)
        array([2.     , 3.38812])
        """
        p, k, sigma, theta, parameters = self.by_roles(p, k, sigma, theta, parameters)

        def risk(values: dict[str, Any]) -> Floats:
            problem = self.risk_problem(p, k, sigma, model, theta, **values)
            return problem.risk(theta_norms, theta)

        with refusing("this risk cannot be computed"):
            p, parameters = self.placed(p, theta, parameters)
            if not (grids := parameters and self._grids(parameters)):
                return risk(parameters)
            shape = common_shape(grid.shape for grid in grids.values())
            if not 0 < prod(shape) <= MAX_GRID:
                raise InputError(f"a grid must have from 1 to {MAX_GRID:,} points")
            columns = (np.broadcast_to(grid, shape).ravel().tolist() for grid in grids.values())
            points = (dict(zip(grids, point, strict=True)) for point in zip(*columns, strict=True))
            risks = np.array([risk(parameters | point) for point in points])
            return risks.reshape(shape + risks.shape[1:])

    def _grids(self, parameters: dict[str, Any]) -> dict[str, Floats]:
        listed = (
            n for n, value in parameters.items() if n not in self.arrays and np.iterable(value)
        )
        arrays = {name: as_floats(parameters[name], name, MAX_GRID) for name in listed}
        return {name: array for name, array in arrays.items() if array.ndim}

    @bounded
    def risk_at(
        self,
        theta_norm: Any = None,
        p: int | None = None,
        digits: int | None = None,
        k: int | None = None,
        sigma: float = 1.0,
        model: str = "normal",
        *,
        theta: Any = None,
        **parameters: Any,
    ) -> RiskValue:
        """The risk at one theta, with an error that is a proved bound if `certified`.

        By default it has 30 digits; in a declared setting, as many as floats give.
        A certified value comes from a Poisson series, or from Gauss quadrature with proved errors.
        Any other comes from floats up to 13 digits, and then from the trapezoid rule or mpmath.

        >>> Estimator("(1 - (p - 2)/|x|^2)*x").risk_at(2.5, p=4, digits=25).certified
        True
        """
        p, k, sigma, theta, parameters = self.by_roles(p, k, sigma, theta, parameters)
        with refusing("this risk cannot be computed"):
            p, parameters = self.placed(p, theta, parameters)
            problem = self.risk_problem(p, k, sigma, model, theta, **parameters)
            return problem.risk_at(theta_norm, digits, theta)

    def by_roles(
        self, p: Any, k: Any, sigma: Any, theta: Any, parameters: dict[str, Any]
    ) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """The same arguments, of which the first four may be in the page's own letters."""
        if self.is_usual:
            return p, k, sigma, theta, parameters
        given = {"p": p, "k": k, "sigma": sigma, "theta": theta}
        roles, named = self.evaluator.by_roles(given, parameters)
        return roles["p"], roles["k"], roles["sigma"], roles["theta"], named

    @bounded
    def placed(
        self, p: int | None, theta: Any, parameters: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        """The dimension, and the parameters with their coordinates in the order of theta's."""
        return self.evaluator.placed(p, theta, parameters)

    @bounded
    def risk_problem(
        self,
        p: Any,
        k: int | None,
        sigma: float,
        model: str,
        theta: Any = None,
        /,
        **parameters: Any,
    ) -> RiskProblem:
        """The rule under a model, with numbers for everything but theta, which may have labels."""
        return self.evaluator.problem(p, k, sigma, model, theta, parameters)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Estimator):
            return False
        return self.vector == other.vector and self.evaluator.setting == other.evaluator.setting

    def __hash__(self) -> int:
        return hash(self.vector)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._source, self.assume)

    def __str__(self) -> str:
        return self.parsed.text

    def __repr__(self) -> str:
        return f"Estimator({str(self)!r}" + (f", assume={self.assume!r})" if self.assume else ")")

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.parsed.latex}$"
