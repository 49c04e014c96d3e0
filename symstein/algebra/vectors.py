"""Vectors in a symbolic dimension: a vector is the formula for its i-th coordinate."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from sympy import Add, Expr, Mul, S, Symbol

from symstein.algebra.binding import FamilyBinder
from symstein.algebra.elementary import sqrt
from symstein.algebra.functions import Field, Inert
from symstein.algebra.linear import split
from symstein.algebra.signs import is_nonnegative
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    coordinate,
    free,
    has_coordinate,
    inner,
    p,
    uu,
)
from symstein.errors import Stuck


@dataclass(frozen=True)
class Vector:
    """A vector in R^p, or a multiple of the residual u in R^k."""

    coordinate: Expr

    def __add__(self, other: "Vector") -> "Vector":
        return Vector(self.coordinate + other.coordinate)

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector(self.coordinate - other.coordinate)

    def __neg__(self) -> "Vector":
        return Vector(-self.coordinate)

    def __mul__(self, scalar: Expr) -> "Vector":
        return Vector(scalar * self.coordinate)

    __rmul__ = __mul__

    def __truediv__(self, scalar: Expr) -> "Vector":
        return Vector(self.coordinate / scalar)

    def map(self, function: Callable[[Expr], Expr]) -> "Vector":
        return Vector(function(self.coordinate))


class Total(FamilyBinder, Inert):
    """Total(body): the sum over the p coordinates of a body that is not an inner product."""

    @property
    def body(self) -> Expr:
        return self.args[0]

    def binds(self, symbol: Symbol) -> bool:
        return isinstance(symbol, Coordinate)

    def depends_on(self) -> Iterable[Symbol]:
        yield p
        for symbol in free(self.body):
            yield inner(symbol.vector, symbol.vector) if self.binds(symbol) else symbol

    @property
    def possible_signs(self) -> frozenset[int]:  # type: ignore[override]
        return frozenset({0, 1} if is_nonnegative(self.body) else {-1, 0, 1})


def base_vector(name: str) -> Vector:
    return Vector(coordinate(name))


def unknown_field(name: str, scalar_argument: Expr = S.Zero, order: int = 0) -> Vector:
    """g(x, s), differentiated `order` times in s."""
    return Vector(Field(name, 0, order, scalar_argument))


x, theta, u = base_vector("x"), base_vector("theta"), base_vector("u")
ones = Vector(S.One)


@lru_cache(maxsize=1 << 12)
def total(body: Expr) -> Expr:
    """The sum of a formula over all coordinates, in inner products wherever it can be."""
    parts = split(body, has_coordinate)
    if any(coefficient.has(u.coordinate) for coefficient in parts.values()):
        raise Stuck("a mean of u has k coordinates, and u enters only through its norm")
    return Add(*(coefficient * _total_of_part(part) for part, coefficient in parts.items()))


def _total_of_part(part: Expr) -> Expr:
    if part == u.coordinate**2:
        return uu
    if u.coordinate in free(part):
        raise Stuck("u enters only through its norm")
    if part.is_Pow and part.exp == 2:
        factors = [part.base, part.base]
    else:
        factors = [factor for factor in Mul.make_args(part) if factor != 1]
    if len(factors) <= 2 and all(isinstance(factor, Coordinate) for factor in factors):
        return inner(*[*(factor.vector for factor in factors), "ones", "ones"][:2])
    return Total(part)


def coordinate_product(symbol: Inner) -> Expr:
    """The i-th term of an inner product."""
    return Mul(*(coordinate(vector) for vector in symbol.vectors if vector != "ones"))


def dot(v: Vector, w: Vector) -> Expr:
    return total(v.coordinate * w.coordinate)


def norm2(v: Vector) -> Expr:
    return dot(v, v)


def norm(v: Vector) -> Expr:
    return sqrt(norm2(v))


def mean(v: Vector) -> Expr:
    return total(v.coordinate) / p
