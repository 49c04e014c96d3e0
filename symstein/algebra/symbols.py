"""The leaves of every expression: parameters, inner products, coordinates, generic points."""

from collections.abc import Iterable
from functools import cache, lru_cache

from sympy import Basic, Dummy, Expr, Symbol

p = Symbol("p", integer=True, positive=True)
k = Symbol("k", integer=True, positive=True)
sigma = Symbol("sigma", positive=True)

RANDOM_VECTORS = frozenset({"x", "u"})


def real(name: str) -> Symbol:
    return Symbol(name, real=True)


def integer(name: str) -> Symbol:
    return Symbol(name, integer=True)


class Generic(Dummy):
    """A real variable of which a statement speaks only almost everywhere."""


class Coordinate(Symbol):
    """The i-th coordinate of a base vector, for an index i that is left unnamed."""

    @property
    def vector(self) -> str:
        return str(self.name.removesuffix("[i]"))


class Inner(Symbol):
    """The inner product of two base vectors."""

    @property
    def vectors(self) -> tuple[str, str]:
        left, right = self.name[1:-1].split(",")
        return left, right


@cache
def coordinate(vector: str) -> Coordinate:
    return Coordinate(f"{vector}[i]", real=True)


@cache
def inner(left: str, right: str) -> Expr:
    name = "<{},{}>".format(*sorted((left, right)))
    if left != right:
        return Inner(name, real=True)
    if left == "ones":
        return p
    # x and u vanish only on a null set, about which no statement speaks.
    return Inner(name, positive=True) if left in RANDOM_VECTORS else Inner(name, nonnegative=True)


xx = inner("x", "x")
uu = inner("u", "u")
x_theta = inner("x", "theta")
theta_theta = inner("theta", "theta")
x_i = coordinate("x")
theta_i = coordinate("theta")


@lru_cache(maxsize=1 << 16)
def free(term: Basic) -> frozenset[Symbol]:
    """The symbols on which a term depends; <v,v> also stands for the whole of the vector v."""
    if term.is_Symbol:
        return frozenset((term,))
    own = getattr(term, "depends_on", None)
    return frozenset(own()) if own else free_in(term.args)


def free_in(terms: Iterable[Basic]) -> frozenset[Symbol]:
    return frozenset().union(*map(free, terms))


def vectors_of(symbol: Symbol) -> tuple[str, ...]:
    if isinstance(symbol, Inner):
        return symbol.vectors
    return (symbol.vector,) if isinstance(symbol, Coordinate) else ()


def vectors_in(term: Basic) -> frozenset[str]:
    return frozenset(vector for symbol in free(term) for vector in vectors_of(symbol))


def is_data(symbol: Symbol) -> bool:
    """Whether the symbol is a function of the observation (x, u)."""
    return not RANDOM_VECTORS.isdisjoint(vectors_of(symbol))


def has_data(term: Basic) -> bool:
    return any(map(is_data, free(term)))


def has_coordinate(term: Basic) -> bool:
    return any(isinstance(symbol, Coordinate) for symbol in free(term))


def is_pointwise(term: Basic) -> bool:
    """Whether a statement speaks of almost every point, or of every coordinate."""
    return any(isinstance(s, Generic | Coordinate) or is_data(s) for s in free(term))
