"""An expectation over (x, u), rewritten as a few nested integrals in one variable each.

The body is a function of |x|^2, |u|^2 and some linear forms of x. The direction of each form in
which it is not a polynomial becomes a coordinate. What is left of x is put in polar coordinates,
where the mean of a polynomial over the angles is a finite sum.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from sympy import (
    Abs,
    Add,
    Dummy,
    Expr,
    Mul,
    Rational,
    S,
    Symbol,
    exp,
    expand,
    factorial2,
    pi,
    rf,
    sqrt,
)

from symstein.algebra import functions as fn
from symstein.algebra.binding import Binder, Scope, outer_nodes, rewrite, substitute
from symstein.algebra.binding import replace as replace_nodes
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, Risk, integral
from symstein.algebra.linear import split
from symstein.algebra.symbols import Coordinate, Inner, free, has_data, is_data, uu, x_i, xx
from symstein.algebra.vectors import Total
from symstein.errors import InputError, Stuck
from symstein.models.laws import Law, Normal, ScaleMixture, Sphere, StudentT
from symstein.numeric.oracle.arithmetic import Undefined
from symstein.numeric.oracle.measures import Guarded
from symstein.numeric.oracle.point import Point
from symstein.numeric.oracle.shells import Polynomial, Shells, area
from symstein.numeric.oracle.special import Held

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
class Problem:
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
        return list(_rough_arguments(self.body, frozenset(self.forms)))

    def roughness(self) -> int:
        return len({form for arg in self.rough() for form in free(arg) & self.forms.keys()})

    def recentred(self) -> "Problem":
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

    def set_aside(self, form: Symbol) -> "Problem":
        """Make a coordinate of the direction of one form."""
        axis = self.forms[form]
        square = self.dot(axis, axis)
        along = Dummy("z", real=True)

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
        return Problem(
            body, forms, rest(self.centre), self.p, self.dimension - 1, (*self.sides, side)
        )


def _rough_arguments(expr: Expr, forms: frozenset[Symbol]) -> Iterator[Expr]:
    if expr.is_Symbol or forms.isdisjoint(free(expr)):
        return
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp in range(13)):
        for arg in expr.args:
            yield from _rough_arguments(arg, forms)
    elif isinstance(expr, Binder | Scope):
        yield expr
    else:
        for arg in expr.args:
            if not forms.isdisjoint(free(arg)):
                yield from _rough_arguments(arg, forms)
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


def as_integrals(node: Expectation, point: Point, bound: frozenset[Symbol]) -> Expr:
    """An expression in `Integral`s alone that equals the expectation at the point."""
    if node.law.is_unknown:
        raise InputError("the point gives no stand-in for the unknown law")
    kept = bound | {symbol for symbol in free(node.body) if is_data(symbol)}
    body, law = point.insert(node.body, kept), point.insert(node.law, bound)
    if law.scale.is_nonpositive or any(
        c.rhs.is_Rational
        and c.lhs.is_Rational
        and (c.lhs > c.rhs or (c.lhs == c.rhs and c.operator == "<"))
        for c in law.conditions()
        if hasattr(c, "operator")
    ):
        raise Undefined("a parameter of the law is out of range")
    if uu in free(body) and law.residual == 0:
        raise InputError("the expectation speaks of u, but its law does not")
    signed = not (isinstance(node, Risk) or node.body.is_nonnegative)
    return Add(
        *(
            count * _under_law(problem, law, point, signed)
            for count, problem in _problems(body, point, bound)
        )
    )


def _problems(body: Expr, point: Point, bound: frozenset[Symbol]) -> Iterator[tuple[int, Problem]]:
    """The body as a sum of parts that are free of coordinate sums."""
    sums = {n for n in outer_nodes(body) if isinstance(n, Total) and has_data(n)}
    axes: dict[int, Symbol] = defaultdict(lambda: Dummy("x", real=True))

    def at(expr: Expr, i: int) -> Expr:
        coordinates = [s for s in free(expr) if isinstance(s, Coordinate)]
        values = {s: axes[i] if s == x_i else point.coordinate(s.vector, i) for s in coordinates}
        return substitute(expr, values)

    def written_out(node: Expr) -> Expr | None:
        if not (isinstance(node, Total) and has_data(node)):
            return None
        if point.p > MAX_COORDINATES:
            raise Stuck(f"this expectation needs all coordinates, and so p <= {MAX_COORDINATES}")
        return Add(*(at(node.body, i) for i in range(point.p)))

    names = {total: Dummy("s", real=True) for total in sums}
    terms = split(replace_nodes(body, names), lambda e: not free(e).isdisjoint(names.values()))
    if sums and terms.keys() <= {S.One, *names.values()} and x_i not in free(body):
        summand = Add(*(terms.get(name, S.Zero) * total.body for total, name in names.items()))
        parts = [(count, at(summand, i)) for i, count in point.coordinate_classes]
        parts.append((1, terms.get(S.One, S.Zero)))
    else:
        parts = [(1, at(body, point.index))]
    for count, part in parts:
        part = rewrite(part, written_out) if part.has(Total) else part
        length = min(point.p, max([point.listed, *(i + 1 for i in axes)])) + 1
        forms = {
            symbol: tuple(S.One if j == i else S.Zero for j in range(length))
            for i, symbol in axes.items()
        }
        for symbol in free(part):
            if isinstance(symbol, Inner) and is_data(symbol) and symbol not in (xx, uu):
                (name,) = set(symbol.vectors) - {"x"}
                forms[symbol] = tuple(point.coordinate(name, j) for j in range(length))
        centre = (
            tuple(
                point.coordinate("theta", j) if has_data(part) or axes else S.Zero
                for j in range(length)
            )
            if "theta" in point.vectors or free(part) & {xx, *forms}
            else (S.Zero,) * length
        )
        problem = Problem(part, forms, centre, point.p, point.p)
        null = {form: S.Zero for form, v in forms.items() if problem.dot(v, v) == 0}
        part = substitute(part, null)
        forms = {form: v for form, v in forms.items() if form in free(part)}
        yield count, _in_coordinates(replace(problem, body=part, forms=forms))


def _in_coordinates(problem: Problem) -> Problem:
    problem = problem.recentred()
    while problem.roughness() and problem.dimension > 1:
        rough = [f for f in problem.forms if any(f in free(arg) for arg in problem.rough())]
        problem = min(map(problem.set_aside, sorted(rough, key=str)), key=Problem.roughness)
    return problem


def _under_law(problem: Problem, law: Law, point: Point, signed: bool) -> Expr:
    variables = {xx, uu, *problem.forms, *(side.variable for side in problem.sides)}
    if free(problem.body).isdisjoint(variables):
        return problem.body
    if isinstance(law, ScaleMixture) and not isinstance(law, Normal | StudentT):
        return law.over_variance(
            lambda v: _under_law(problem, law.given_variance(v), point, signed)
        )
    residual = law.residual if uu in free(problem.body) or not isinstance(law, ScaleMixture) else 0
    if residual != 0:
        length = Dummy("u", positive=True)
        body = substitute(problem.body, {uu: length**2})
        problem = replace(
            problem, body=body, sides=(*problem.sides, Side(length, S.Zero, residual))
        )
    if isinstance(law, Normal):
        return _under_normal(problem, Shells(law, S.Zero, lambda e: e), signed)
    p_only = {s: point.value(s) for s in free(law.dimension) if s.name == "p"}
    shells = Shells(law, S(point.p) + residual, partial(substitute, values=p_only))
    aside = Add(*((side.variable - side.centre) ** 2 for side in problem.sides))
    mean = _radial(problem, shells, aside, signed)
    for side in reversed(problem.sides):
        aside -= (side.variable - side.centre) ** 2
        room = S.Infinity if shells.edge is None else sqrt(shells.edge**2 - aside)
        if side.variable.is_positive:
            weight = area(side.dimension) * side.variable ** (side.dimension - 1)
            mean = integral(mean * weight, side.variable, S.Zero, room)
        else:
            mean = integral(mean, side.variable, side.centre - room, side.centre + room)
    return mean / shells.mass()


def _under_normal(problem: Problem, shells: Shells, signed: bool) -> Expr:
    """The sides are independent of y here, so they are averaged first."""
    scale = shells.law.scale

    def over_sides(body: Expr) -> Expr:
        for side in problem.sides:
            body = _normal_mean(body, side, scale)
        return body

    if free(problem.body).isdisjoint({xx, *problem.forms}):
        return over_sides(problem.body)
    mass = Held(2 * pi * scale**2) ** Rational(problem.dimension, 2)
    return _radial(problem, shells, S.Zero, signed, over_sides) / mass


def _normal_mean(body: Expr, side: Side, scale: Expr) -> Expr:
    v = side.variable
    if v not in free(body):
        return body
    z = Dummy("z", real=True)
    if not any(_rough_arguments(body, frozenset({v}))):
        standard = substitute(body, {v: side.centre + scale * z})
        mean = S.Zero
        for power, coefficient in split(standard, lambda e: z in free(e)).items():
            m = power.as_coeff_exponent(z)[1]
            if not v.is_positive:
                mean += coefficient * factorial2(m - 1) if m % 2 == 0 else 0
            elif m % 2 == 0:
                mean += coefficient * 2 ** (m // 2) * rf(side.dimension / 2, m // 2)
            else:
                break
        else:
            return mean
    if v.is_positive:
        s = Dummy("s", positive=True)
        return Integral(substitute(body, {v: scale * sqrt(s)}), s, ChiSquared(side.dimension, 0))
    weight = exp(-(((v - side.centre) / scale) ** 2) / 2) / (sqrt(2 * pi) * scale)
    return integral(body * weight, v, S.NegativeInfinity, S.Infinity)


def _radial(
    problem: Problem, shells: Shells, aside: Expr, signed: bool, finish=lambda e: e
) -> Expr:
    """The integral of the body times the density over y."""
    n, r = problem.dimension, Dummy("r", positive=True)
    d = sqrt(problem.dot(problem.centre, problem.centre))
    body = substitute(problem.body, {xx: r**2})
    is_sphere = isinstance(shells.law, Sphere)
    if n == 1:
        return _on_line(problem, shells, aside, finish)
    terms = split(body, lambda e: not free(e).isdisjoint(problem.forms))
    polynomial: Polynomial = defaultdict(lambda: S.Zero)
    envelope = S.Zero
    for monomial, coefficient in terms.items():
        powers = monomial.as_powers_dict() if monomial != 1 else {}
        vectors = [problem.forms[form] for form, m in powers.items() for _ in range(m)]
        for m, moment in _angular_moments(problem, vectors, d).items():
            polynomial[m] += coefficient * r ** len(vectors) * moment
        envelope += Abs(coefficient, evaluate=False) * r ** len(vectors) if vectors else 0
    if is_sphere and d == 0:
        room = sqrt(shells.edge**2 - aside)
        return area(n) * substitute(polynomial[0], {r: room}) * room ** (n - 2) / 2

    def over_radius(means: Polynomial) -> Integral:
        weighed = shells.weigh({m: finish(c) for m, c in means.items()}, n, r, d, aside)
        return integral(weighed * r ** (n - 1), r, *shells.radii(d, aside))

    mean = over_radius(dict(polynomial))
    if signed and envelope != 0:
        tight = len(terms.keys() - {S.One}) == 1 and terms.keys() <= {S.One, *problem.forms}
        mean = Guarded(mean, over_radius({0: envelope}), int(tight))
    return area(n) * mean


def _on_line(problem: Problem, shells: Shells, aside: Expr, finish) -> Expr:
    """Where one dimension is left, y is a number."""
    vectors = [v for v in (problem.centre, *problem.forms.values()) if problem.dot(v, v) != 0]
    y = Dummy("y", real=True)

    def along(v: Direction) -> Expr:
        return (
            problem.dot(v, vectors[0]) / sqrt(problem.dot(vectors[0], vectors[0]))
            if vectors
            else S.Zero
        )

    values = {form: y * along(v) for form, v in problem.forms.items()}
    body, centre = substitute(problem.body, {**values, xx: y**2}), along(problem.centre)
    room = S.Infinity if shells.edge is None else sqrt(shells.edge**2 - aside)
    if isinstance(shells.law, Sphere):
        return Add(*(substitute(body, {y: centre + s * room}) for s in (1, -1))) / (2 * room)
    weight = S.One if shells.edge is not None else shells.density((y - centre) ** 2 + aside)
    return integral(finish(body) * weight, y, centre - room, centre + room)


def _angular_moments(problem: Problem, vectors: list[Direction], d: Expr) -> Polynomial:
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
    terms = split(mean, lambda e: c in free(e))
    return {int(power.as_coeff_exponent(c)[1]): factor for power, factor in terms.items()}
