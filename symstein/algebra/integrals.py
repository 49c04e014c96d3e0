"""Integrals, sums, expectations, limits and derivatives, as inert nodes.

An integral has a value only where it converges absolutely.
"""

from collections.abc import Iterable
from typing import Any, Self

from sympy import Basic, Expr, S, Symbol

from symstein.algebra.binding import Binder, FamilyBinder
from symstein.algebra.elementary import absorbed
from symstein.algebra.functions import Inert, Node, as_term
from symstein.algebra.signs import is_nonnegative
from symstein.algebra.symbols import (
    INTEGER,
    NONNEGATIVE_INTEGER,
    POSITIVE,
    REAL,
    Coordinate,
    Kind,
    free,
    inner,
    is_data,
    p,
    theta_i,
    theta_theta,
    vectors_of,
    x_i,
)
from symstein.algebra.vectors import Vector, norm2, theta


class Measure(Node):
    """A measure on the line."""

    is_probability = True

    def __new__(cls, *args: Basic | int | str) -> Self:
        return super().__new__(cls, *(absorbed(as_term(arg)) for arg in args))

    @property
    def kind(self) -> Kind:
        return POSITIVE


class Lebesgue(Measure):
    """Lebesgue(lo, hi): length on an interval, negated when hi < lo. The ends may be infinite."""

    is_probability = False

    @property
    def kind(self) -> Kind:
        return (
            POSITIVE if all(end == S.Infinity or is_nonnegative(end) for end in self.args) else REAL
        )


class Counting(Measure):
    """Counting(lo, hi): the integers from lo to hi, both included; hi may be infinite."""

    is_probability = False

    @property
    def kind(self) -> Kind:
        return INTEGER


class ChiSquared(Measure):
    """ChiSquared(n, lam): n > 0 degrees of freedom, and mean n + lam with lam >= 0."""


class Poisson(Measure):
    """Poisson(mean), with mean >= 0."""

    @property
    def kind(self) -> Kind:
        return NONNEGATIVE_INTEGER


class UnknownLaw(Measure):
    """UnknownLaw(name): some probability law on (0, oo)."""


class Integral(Binder, Inert):
    """Integral(body, variable, measure): an integral, a sum or a mean in one variable."""

    @classmethod
    def kind(cls, variable: Symbol, *rest: Basic) -> Kind:
        measure: Measure = rest[0]
        return measure.kind

    @property
    def measure(self) -> Any:
        return self.args[2]


def integral(body: Expr, variable: Symbol, lo: Expr = S.Zero, hi: Expr = S.Infinity) -> Integral:
    return Integral(body, variable, Lebesgue(lo, hi))


class Limit(Binder, Inert):
    """Limit(body, variable, point): from the right at a finite point."""


class Diff(Binder, Inert):
    """Diff(body, variable, point): a derivative that the chain rule cannot take."""


class Expectation(FamilyBinder, Inert):
    """Expectation(body, law): the mean over (x, u) under a law centred at (theta, 0)."""

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def law(self) -> Any:
        return self.args[1]

    def binds(self, symbol: Symbol) -> bool:
        return is_data(symbol)

    def depends_on(self) -> Iterable[Symbol]:
        yield from free(self.law) | {p}
        for symbol in free(self.body):
            if not is_data(symbol):
                yield symbol
            elif "x" in vectors_of(symbol):
                yield from (inner(v, v) for v in vectors_of(symbol) if v != "x")
                yield theta_i if symbol == x_i else theta_theta


class Risk(Expectation):
    """Risk(coordinate, law): the expected squared error of the estimator with that coordinate."""

    @property
    def estimator(self) -> Vector:
        return Vector(self.args[0])

    @property
    def body(self) -> Expr:
        return norm2(self.estimator - theta)

    def binds(self, symbol: Symbol) -> bool:
        return is_data(symbol) or isinstance(symbol, Coordinate)

    def depends_on(self) -> Iterable[Symbol]:
        return free(Expectation(self.body, self.law))


def risk(estimator: Vector, law: Basic) -> Risk:
    return Risk(estimator.coordinate, law)


# The nodes that may be infinite, or have no value at all.
LIMITING = (Integral, Expectation, Limit)
