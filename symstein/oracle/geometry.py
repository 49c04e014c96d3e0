"""Coordinates in which the body of an expectation needs few integrals.

The body is a function of |x|^2, |u|^2 and some linear forms of x. The direction of each form in
which it is not a polynomial becomes a coordinate. What is left of x, called y, is put in polar
coordinates, where the mean of a polynomial over the angles is a finite sum.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Add, Dummy, Expr, Rational, S, Symbol, expand, rf

from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes, rewrite, substitute
from symstein.algebra.binding import replace as replace_nodes
from symstein.algebra.elementary import sqrt
from symstein.algebra.integrals import Expectation
from symstein.algebra.linear import split
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    free,
    has_coordinate,
    has_data,
    is_data,
    uu,
    x_i,
    xx,
)
from symstein.algebra.vectors import Total, u
from symstein.errors import Stuck
from symstein.oracle.point import Assignment
from symstein.oracle.shells import Polynomial

MAX_COORDINATES = 3
# Leading coordinates, and then the value that all the later ones share.
Direction = tuple[Expr, ...]


@dataclass(frozen=True)
class Side:
    """A coordinate that is set aside: x's along a unit vector, or |u| with no centre."""

    variable: Symbol
    centre: Expr
    dimension: Expr


@dataclass(frozen=True)
class Frame:
    """The mean of a body in |y|^2 (written <x,x>), the `forms` y.v and the `sides`."""

    body: Expr
    forms: dict[Symbol, Direction]
    centre: Direction
    p: int
    dimension: int
    sides: tuple[Side, ...] = ()

    def dot(self, v: Direction, w: Direction) -> Expr:
        products = [a * b for a, b in zip(v, w, strict=True)]
        return expand(Add(*products[:-1], products[-1] * (self.p - len(v) + 1)))

    def rough(self) -> list[Expr]:
        """The arguments through which the body is not a polynomial in the forms."""
        return list(rough_arguments(self.body, frozenset(self.forms)))

    def roughness(self) -> int:
        return len({form for arg in self.rough() for form in free(arg) & self.forms.keys()})

    def recentred(self) -> "Frame":
        """Move the origin, if the body is radial about another point."""
        for argument in self.rough():
            terms = split(argument, lambda e: xx in free(e) or not free(e).isdisjoint(self.forms))
            if xx not in terms or not terms.keys() <= {xx, S.One, *self.forms}:
                continue
            shares = {f: -terms[f] / (2 * terms[xx]) for f in self.forms if f in terms}
            if any(map(has_data, shares.values())):
                continue
            origin = _combine([(share, self.forms[form]) for form, share in shares.items()])
            values = {form: form + self.dot(v, origin) for form, v in self.forms.items()}
            values[xx] = (
                xx + 2 * Add(*(s * f for f, s in shares.items())) + self.dot(origin, origin)
            )
            centre = _combine([(S.One, self.centre), (-S.One, origin)])
            moved = replace(self, body=_tidy(self.body, values), centre=centre)
            if moved.roughness() < self.roughness():
                return moved
        return self

    def set_aside(self, form: Symbol) -> "Frame":
        """Make a coordinate of the direction of one form."""
        axis = self.forms[form]
        square = self.dot(axis, axis)
        along = Dummy("z")

        def rest(v: Direction) -> Direction:
            return _combine([(S.One, v), (-self.dot(v, axis) / square, axis)])

        forms = {f: rest(v) for f, v in self.forms.items()}
        forms = {f: v for f, v in forms.items() if self.dot(v, v) != 0}
        values = {
            f: along * self.dot(v, axis) / sqrt(square) + (f if f in forms else 0)
            for f, v in self.forms.items()
        }
        body = _tidy(self.body, {**values, xx: xx + along**2})
        side = Side(along, self.dot(self.centre, axis) / sqrt(square), S.One)
        return Frame(
            body, forms, rest(self.centre), self.p, self.dimension - 1, (*self.sides, side)
        )


def rough_arguments(expr: Expr, forms: frozenset[Symbol]) -> Iterator[Expr]:
    if expr.is_Symbol or forms.isdisjoint(free(expr)):
        return
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp in range(13)):
        for arg in expr.args:
            yield from rough_arguments(arg, forms)
    elif isinstance(expr, Binder | FamilyBinder):
        yield expr
    else:
        for arg in expr.args:
            if not forms.isdisjoint(free(arg)):
                yield from rough_arguments(arg, forms)
                yield arg


def _combine(terms: list[tuple[Expr, Direction]]) -> Direction:
    return tuple(
        expand(Add(*(share * v[i] for share, v in terms))) for i in range(len(terms[0][1]))
    )


def _tidy(body: Expr, values: dict[Symbol, Expr]) -> Expr:
    """Substitute, multiplying out a sum wherever that makes a variable cancel."""

    def cancel(node: Expr) -> Expr | None:
        if node.is_Add and xx in free(node) and node.is_polynomial(*node.free_symbols):
            expanded = expand(node)
            return expanded if free(expanded) < free(node) else None
        return None

    return rewrite(substitute(body, values), cancel)


def problems(body: Expr, point: Assignment) -> Iterator[tuple[int, Frame]]:
    """The body as a sum of multiples of parts that are free of coordinate sums."""
    axes: dict[int, Symbol] = defaultdict(lambda: Dummy("x"))

    def at(expr: Expr, i: int) -> Expr:
        coordinates = [s for s in free(expr) if isinstance(s, Coordinate)]
        if u.coordinate in coordinates or any(map(has_coordinate, expr.atoms(Expectation))):
            raise Stuck("this mean of a vector has no form in a few coordinates")
        values = {s: axes[i] if s == x_i else point.coordinate(s.vector, i) for s in coordinates}
        return substitute(expr, values)

    def written_out(node: Expr) -> Expr | None:
        if not (isinstance(node, Total) and has_data(node)):
            return None
        if point.p > MAX_COORDINATES:
            raise Stuck(f"this expectation needs all coordinates, and so p <= {MAX_COORDINATES}")
        return Add(*(at(node.body, i) for i in range(point.p)))

    sums = [node for node in outer_nodes(body) if isinstance(node, Total) and has_data(node)]
    names = {total: Dummy("s") for total in sums}
    terms = split(replace_nodes(body, names), lambda e: not free(e).isdisjoint(names.values()))
    if sums and terms.keys() <= {S.One, *names.values()} and not has_coordinate(body):
        summand = Add(*(terms.get(name, S.Zero) * total.body for total, name in names.items()))
        parts = [(count, at(summand, i)) for i, count in point.coordinate_classes]
        parts.append((1, terms.get(S.One, S.Zero)))
    else:
        parts = [(1, at(body, point.index))]
    for count, part in parts:
        part = rewrite(part, written_out) if part.has(Total) else part
        yield count, _in_coordinates(_in_forms(part, axes, point))


def _in_forms(body: Expr, axes: dict[int, Symbol], point: Assignment) -> Frame:
    indices = range(min(point.p, max([point.listed, *(i + 1 for i in axes)])) + 1)

    def direction(name: str) -> Direction:
        return tuple(point.coordinate(name, i) for i in indices)

    forms = {axis: tuple(S(int(i == j)) for j in indices) for i, axis in axes.items()}
    for symbol in sorted(free(body) - {xx, uu}, key=str):
        if isinstance(symbol, Inner) and is_data(symbol):
            (name,) = set(symbol.vectors) - {"x"}
            forms[symbol] = direction(name)
    uses_x = not free(body).isdisjoint({xx, *forms})
    centre = direction("theta") if uses_x else (S.Zero,) * len(indices)
    problem = Frame(body, forms, centre, point.p, point.p)
    body = substitute(body, {form: S.Zero for form, v in forms.items() if problem.dot(v, v) == 0})
    return replace(problem, body=body, forms={f: v for f, v in forms.items() if f in free(body)})


def _in_coordinates(problem: Frame) -> Frame:
    problem = problem.recentred()
    while problem.roughness() and problem.dimension > 1:
        rough = [f for f in problem.forms if any(f in free(arg) for arg in problem.rough())]
        problem = min(map(problem.set_aside, sorted(rough, key=str)), key=Frame.roughness)
    return replace(problem, body=_gathered(problem.body)) if problem.sides else problem


def _gathered(body: Expr) -> Expr:
    """Terms in a side may cancel, and with them a pole that no quadrature could pass."""
    terms = split(body, lambda e: xx in free(e))
    plain = {part: expand(c) for part, c in terms.items() if c.is_polynomial(*c.free_symbols)}
    return Add(*(part * c for part, c in (terms | plain).items()))


def angular_moments(problem: Frame, vectors: list[Direction], d: Expr) -> Polynomial:
    """The mean of a product of forms of a unit vector, given its cosine c with the centre."""
    across = problem.dimension - (d != 0)
    along = {v: problem.dot(v, problem.centre) / d if d != 0 else S.Zero for v in vectors}

    def pairings(rest: list[Direction]) -> Iterator[tuple[int, Expr]]:
        """Wick's sum: each form lies along the centre, or is paired with another across it."""
        if not rest:
            yield 0, S.One
            return
        v, *others = rest
        if along[v] != 0:
            yield from ((pairs, along[v] * value) for pairs, value in pairings(others))
        for i, w in enumerate(others):
            covariance = expand(problem.dot(v, w) - along[v] * along[w])
            if covariance != 0:
                for pairs, value in pairings(others[:i] + others[i + 1 :]):
                    yield pairs + 1, covariance * value

    c = Dummy("c")
    mean = Add(
        *(
            value
            * c ** (len(vectors) - 2 * j)
            * (1 - c**2) ** j
            / (2**j * rf(Rational(across, 2), j))
            for j, value in pairings(vectors)
        )
    )
    if d == 0:
        # With no centre to point at, every direction is across.
        return {0: substitute(mean, {c: S.Zero})}
    terms = split(mean, lambda e: c in free(e))
    return {int(power.as_coeff_exponent(c)[1]): factor for power, factor in terms.items()}
