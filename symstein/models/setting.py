"""The setting: what is random, under which laws, and the letters in which a page says so.

The algebra calls the observation x, its mean theta, their dimension p and its scale sigma. A
setting maps these to the page's own letters, and holds the other random variables.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from sympy import Expr, S

from symstein.algebra.integrals import Measure
from symstein.models.laws import Law, Normal
from symstein.models.normal_vectors import NormalVector


@dataclass(frozen=True)
class Var:
    """A random variable that is independent of the observation: `multiple` times one of a law."""

    name: str
    law: Measure | NormalVector
    multiple: Expr = S.One


@dataclass(frozen=True)
class Setting:
    """`law` is that of the observation. `letters` pairs names of the algebra with the page's.

    A scalar observation is a vector of one coordinate. A chi-squared variable with whole degrees
    of freedom is a multiple of |u|^2, and `residual` is then |u|^2 in that variable.
    """

    law: Law = Normal()  # noqa: RUF009 (immutable)
    variables: tuple[Var, ...] = ()
    letters: tuple[tuple[str, str], ...] = ()
    is_scalar: bool = False
    residual: Expr | None = None
    # Whether the page gave the observation its law, which then goes without saying.
    is_declared: bool = False
    # The names that have a meaning on the page, and so must get no other in what is printed.
    reserved: frozenset[str] = frozenset()
    # The names that stand for a square, as sigma_squared does where sigma^2 has a law.
    squares: frozenset[str] = frozenset()
    # What a coordinate is called, if that letter is free.
    index: str = "i"

    def letter(self, name: str) -> str:
        return dict(self.letters).get(name, name)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Whatever is printed meanwhile is in this setting's letters."""
        token = _IN_FORCE.set(self)
        try:
            yield
        finally:
            _IN_FORCE.reset(token)


DEFAULT = Setting()
_IN_FORCE = ContextVar("setting", default=DEFAULT)


def in_force() -> Setting:
    """The setting in whose letters to print."""
    return _IN_FORCE.get()
