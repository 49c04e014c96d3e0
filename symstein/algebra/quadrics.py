"""The squared distance around which a rule shrinks, and coordinates that are adapted to it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from sympy import Basic, Dummy, Expr, S, expand_mul

from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes, rebuilt, rewrite, substitute
from symstein.algebra.calculus import grad
from symstein.algebra.functions import Field, Potential
from symstein.algebra.linear import split
from symstein.algebra.symbols import (
    POSITIVE,
    Inner,
    free,
    has_data,
    inner,
    p,
    vectors_in,
    vectors_of,
    x_i,
    xx,
)
from symstein.algebra.vectors import (
    Total,
    Vector,
    base_vector,
    dot,
    mean,
    norm2,
    ones,
    theta,
    total,
    x,
)
from symstein.errors import Stuck

SQUARED_DISTANCE = Dummy("t", **POSITIVE)
x_ones = inner("x", "ones")


@cache
def along(vector: str) -> Dummy:
    """Stands for the inner product of a quadric's offset with a base vector."""
    return Dummy(f"along {vector}")


def fixed_vector(name: str) -> Vector:
    return ones if name == "ones" else base_vector(name)


def at_vector(term: Basic, v: Vector) -> Any:
    """The term with the vector v in the place of x."""
    return at_vectors(term, {"x": v})


def at_vectors(term: Basic, values: Mapping[str, Vector]) -> Any:
    """The term with other vectors in the places of some base vectors, all at once."""
    if values.keys().isdisjoint(vectors_in(term)):
        return term
    if term.is_Symbol:
        vectors = [values.get(name) or fixed_vector(name) for name in vectors_of(term)]
        return dot(*vectors) if isinstance(term, Inner) else vectors[0].coordinate
    if isinstance(term, Total):
        return total(at_vectors(term.body, values))
    if isinstance(term, Binder) and values.keys().isdisjoint(vectors_in(term.args[0])):
        return term.func(*term.args[:2], *(at_vectors(arg, values) for arg in term.args[2:]))
    if isinstance(term, Binder | FamilyBinder | Field | Potential):
        raise Stuck("a vector cannot be moved inside an integral or an unknown field")
    return rebuilt(term, [at_vectors(arg, values) for arg in term.args])


@dataclass(frozen=True)
class Quadric:
    """|x - centre|^2; or, `about_mean`, the same after the mean of the coordinates is taken off."""

    centre: Vector = Vector(S.Zero)  # noqa: RUF009 (frozen)
    about_mean: bool = False

    def __post_init__(self) -> None:
        if has_data(self.centre.coordinate):
            raise ValueError("the centre must be a fixed vector")

    @property
    def dimension(self) -> Expr:
        return p - 1 if self.about_mean else p

    def project(self, v: Vector) -> Vector:
        return v - mean(v) * ones if self.about_mean else v

    @property
    def offset(self) -> Vector:
        return self.project(x - self.centre)

    @property
    def value(self) -> Expr:
        return norm2(self.offset)

    @property
    def shift(self) -> Vector:
        """The offset of theta."""
        return self.project(theta - self.centre)

    def at_x(self, profile: Expr) -> Expr:
        """A function of SQUARED_DISTANCE, as a function of x."""
        return substitute(profile, {SQUARED_DISTANCE: self.value})

    def separate(self, expr: Expr) -> Expr:
        """expr in SQUARED_DISTANCE and `along`, and x.ones if the quadric is about the mean."""
        expr = substitute(expr, {xx: SQUARED_DISTANCE + xx - self.value})
        if self != Quadric():
            expr = rewrite(expr, _cancelled)
        values = {}
        for symbol in free(expr):
            if isinstance(symbol, Inner) and symbol.vectors.count("x") == 1:
                (name,) = set(symbol.vectors) - {"x"}
                if not (self.about_mean and name == "ones"):
                    values[symbol] = along(name) + symbol - dot(self.offset, fixed_vector(name))
        return substitute(expr, values)

    def directions(self, expr: Expr) -> dict[Dummy, Vector]:
        """The `along` symbols of a separated expression, each with its projected vector."""
        names = (s.name.removeprefix("along ") for s in free(expr) if s.name.startswith("along "))
        return {along(name): self.project(fixed_vector(name)) for name in sorted(names)}


def _cancelled(node: Expr) -> Expr | None:
    """A sum multiplied out, if that removes x from it."""
    if node.is_Add and SQUARED_DISTANCE in free(node) and has_data(node):
        parts = split(node, has_data)
        kept = {part: c for part, c in parts.items() if part == 1 or expand_mul(c) != 0}
        if kept.keys() <= {S.One}:
            return kept.get(S.One, S.Zero)
    return None


def quadrics_in(expr: Expr) -> list[Quadric]:
    """Those that stand under a power or function in expr, and lastly |x|^2."""
    found = [
        quadric
        for node in outer_nodes(expr)
        if not (
            node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer and node.exp > 0)
        )
        for argument in node.args
        for part in outer_nodes(argument)
        if part == xx or (part.is_Add and xx in free(part))
        for quadric in _with_gradient_of(part)
    ]
    ranked = sorted(dict.fromkeys(found), key=lambda quadric: quadric == Quadric())
    return list(dict.fromkeys([*ranked, Quadric()]))


def _with_gradient_of(part: Expr) -> Iterator[Quadric]:
    try:
        slope = split(grad(part).coordinate, has_data)
    except Stuck:
        return
    scale = slope.get(x_i)
    if scale is not None and slope.keys() <= {x_i, x_ones, S.One}:
        centre = Vector((-slope.get(S.One, S.Zero) / scale).expand(deep=False))
        yield Quadric(centre, x_ones in slope)
