"""The leaves of every expression: parameters, inner products, coordinates, generic points."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from sympy import Basic, Dummy, Expr, Symbol

# What is declared of a symbol, as in Dummy("t", **POSITIVE). SymPy keeps these keys and can read
# none of them: what it infers from `positive=True` or `integer=True` is sometimes false.
Kind = Mapping[str, bool]
REAL: Kind = {"on_the_line": True}
NONNEGATIVE: Kind = {**REAL, "never_negative": True}
POSITIVE: Kind = {**NONNEGATIVE, "above_zero": True}
INTEGER: Kind = {**REAL, "whole": True}
NONNEGATIVE_INTEGER: Kind = {**NONNEGATIVE, **INTEGER}
POSITIVE_INTEGER: Kind = {**POSITIVE, **INTEGER}
# SymPy's own word for each key.
SYMPY_ASSUMPTIONS = {
    "on_the_line": "real",
    "never_negative": "nonnegative",
    "above_zero": "positive",
    "whole": "integer",
}

p = Symbol("p", **POSITIVE_INTEGER)
k = Symbol("k", **POSITIVE_INTEGER)
sigma = Symbol("sigma", **POSITIVE)

RANDOM_VECTORS = frozenset({"x", "u"})


@lru_cache(maxsize=1 << 12)
def kind_of(symbol: Symbol) -> Kind:
    """Every symbol is real. One that was made for SymPy is of the kind that it declares there."""
    declared = symbol.assumptions0
    words = SYMPY_ASSUMPTIONS.items()
    return {**REAL, **{key: True for key, word in words if declared.get(key) or declared.get(word)}}


def is_of_kind(symbol: Symbol, kind: Kind) -> bool:
    """Whether at least this much is declared of the symbol."""
    return kind.keys() <= kind_of(symbol).keys()


def real(name: str) -> Symbol:
    return Symbol(name, **REAL)


def integer(name: str) -> Symbol:
    return Symbol(name, **INTEGER)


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
    return Coordinate(f"{vector}[i]", **REAL)


@cache
def inner(left: str, right: str) -> Expr:
    name = "<{},{}>".format(*sorted((left, right)))
    if left != right:
        return Inner(name, **REAL)
    if left == "ones":
        return p
    # x and u vanish only on a null set, about which no statement speaks.
    return Inner(name, **(POSITIVE if left in RANDOM_VECTORS else NONNEGATIVE))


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
