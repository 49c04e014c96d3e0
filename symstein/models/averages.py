"""The mean of a formula over one variable: a number, or a vector of independent coordinates.

A vector is known by its coordinate, and its law is that of the coordinate. Moments are written
out. Any other mean is left as the integral or series that defines it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    Mul,
    S,
    Symbol,
    apart,
    cancel,
    exp,
    expand,
    expand_mul,
    factor,
    fraction,
    powsimp,
)

from symstein.algebra import functions as fn
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes, replace, rewrite, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import log, real_power, sqrt
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, integral
from symstein.algebra.linear import split
from symstein.algebra.named_facts import Fact
from symstein.algebra.quadrics import at_vectors
from symstein.algebra.signs import is_integer, is_negative, is_positive
from symstein.algebra.statements import Defined, Proviso, Statement, gt
from symstein.algebra.symbols import (
    NONNEGATIVE_INTEGER,
    POSITIVE,
    Coordinate,
    Inner,
    coordinate,
    free,
    has_coordinate,
    has_data,
    inner,
    p,
    vectors_in,
)
from symstein.algebra.vectors import Total, Vector, coordinate_product, norm2, theta, total, x
from symstein.errors import Stuck
from symstein.models import laws
from symstein.models.families import (
    AnyPrior,
    Beta,
    Binomial,
    Count,
    Family,
    Gamma,
    NegativeBinomial,
    Normal,
    Poisson,
    exponentiated,
)
from symstein.models.normal_vectors import MOMENTS, NormalVector, normal_moment
from symstein.models.totals import law_of_total

MAX_DEGREE, MAX_VALUES = 24, 30


def depends(term: Basic, v: Symbol) -> bool:
    return v.vector in vectors_in(term) if isinstance(v, Coordinate) else v in free(term)


def is_polynomial(body: Expr, v: Symbol) -> bool:
    if body.is_Symbol or not depends(body, v):
        return True
    if body.is_Add or body.is_Mul or isinstance(body, Total):
        return all(is_polynomial(arg, v) for arg in body.args)
    is_whole_power = body.is_Pow and body.exp.is_Integer and body.exp > 0
    return bool(is_whole_power) and is_polynomial(body.base, v)


def sums_in(term: Basic, v: Coordinate) -> list[Expr]:
    """The inner products and other sums over the coordinates that hold the vector."""
    nodes = dict.fromkeys((*outer_nodes(term), *free(term)))
    return [node for node in nodes if isinstance(node, Inner | Total) and depends(node, v)]


@dataclass
class Averages:
    """It gathers the theorems that it uses, and the conditions under which its formulas hold."""

    cited: set[str] = field(default_factory=set)
    conditions: list[Statement] = field(default_factory=list)
    # Means that may cancel in an answer. If they exist, so does the mean that was asked for.
    pieces: list[Expr] = field(default_factory=list)

    def over(self, body: Expr, v: Symbol, law: Family) -> Expr:
        if not depends(body, v):
            return body
        if isinstance(v, Coordinate):
            return self._over_vector(body, v, law)
        closed = self._in_closed_form(body, v, law)
        return law.mean(body, v) if closed is None else closed

    def _in_closed_form(self, body: Expr, v: Symbol, law: Family) -> Expr | None:
        if law.moment(0) is None:
            return None
        if not is_polynomial(body, v):
            ways = (
                self._by_first_values,
                self._about_one_value,
                self._by_generating_function,
                self._with_one_more_trial,
                self._alternating,
            )
            if isinstance(law, Normal):
                return self._of_half_lines(body, v, law)
            found = (way(body, v, law) for way in ways) if isinstance(law, Count) else ()
            return next((value for value in found if value is not None), None)
        terms = []
        for power, coefficient in split(body, lambda term: v in free(term)).items():
            degree = int(power.as_base_exp()[1]) if power != 1 else 0
            if degree > MAX_DEGREE:
                raise Stuck(f"a polynomial in {v.name} has too high a degree")
            terms.append(coefficient * law.moment(degree))
        self.cited.add(Fact.FAMILY_MOMENTS.title)
        return Add(*terms)

    def _of_half_lines(self, body: Expr, v: Symbol, law: Normal) -> Expr | None:
        terms = []
        for part, coefficient in split(body, lambda term: v in free(term)).items():
            if part != 1:
                line = part.args[0] if isinstance(part, fn.Ind) else part
                if line is part or not is_polynomial(line, v):
                    return None
                if not (slope := derivative(line, v)).is_Rational or slope == 0:
                    return None
                part = fn.Phi(
                    factor(substitute(line, {v: law.centre})) / (abs(slope) * sqrt(law.variance))
                )
            terms.append(coefficient * part)
        self.cited.add(Fact.FAMILY_MOMENTS.title)
        return Add(*terms)

    def _with_one_more_trial(self, body: Expr, v: Symbol, law: Count) -> Expr | None:
        """The mean of an unknown function in n - 1 trials, as one in n, to meet its like."""
        if not (isinstance(law, Binomial) and body.has(fn.Applied)):
            return None
        if (
            not (n := law.trials + 1).is_Symbol
            or n.is_Dummy
            or not is_polynomial(
                replace(body, {f: S.One for f in outer_nodes(body) if isinstance(f, fn.Applied)}), v
            )
        ):
            return None
        self.cited.add(Fact.FAMILY_MOMENTS.title)
        return Binomial(n, law.chance).mean((n - v) * body, v) / (n * (1 - law.chance))

    def _by_first_values(self, body: Expr, v: Symbol, law: Count) -> Expr | None:
        """Beyond its last kink the body is a polynomial; the values up to there are added."""
        far: dict[Basic, Basic] = {}
        last = 0
        for node in outer_nodes(body):
            if isinstance(node, fn.KINKS) and v in free(node):
                line = node.args[0]
                slope = derivative(line, v) if is_polynomial(line, v) else v
                if not (slope.is_Rational and slope and (start := line - slope * v).is_Rational):
                    return None
                last, rises = max(last, int(-start / slope)), int(bool(slope > 0))
                values = {fn.Ind: S(rises), fn.Pos: rises * line, fn.Abs: (2 * rises - 1) * line}
                far[node] = values[type(node)]
        marks = {node: Dummy() for node in far}
        if last > MAX_VALUES or not all(
            is_polynomial(replace(body, marks), symbol) for symbol in (v, *marks.values())
        ):
            return None
        tail, terms = replace(body, far), []
        for j in range(last + 1):
            at_j = {node: _at_number(substitute(node, {v: S(j)})) for node in far}
            terms.append(substitute(replace(body, at_j) - tail, {v: S(j)}) * law.mass(j))
        return self.over(tail, v, law) + Add(*terms)

    def _about_one_value(self, body: Expr, v: Symbol, law: Count) -> Expr | None:
        """The body is constant on each side of one whole number."""
        steps = {n: derivative(n.args[0], v) for n in outer_nodes(body) if isinstance(n, fn.Ind)}
        steps = {node: slope for node, slope in steps.items() if v in free(node)}
        if not set(steps.values()) <= {1, -1}:
            return None
        cuts = {expand(v - slope * node.args[0]) for node, slope in steps.items()}
        if len(cuts) != 1 or not is_integer(cut := cuts.pop()) or v in free(cut):
            return None
        if any(symbol.is_Dummy for symbol in free(cut) - free(law.ends[1])):
            return None
        below, at, above = (
            replace(body, {node: S(int(slope == side)) for node, slope in steps.items()})
            for side in (-1, 0, 1)
        )
        if v in free(below) | free(above) or not is_polynomial(at, v):
            return None
        value = below + (substitute(at, {v: cut}) - below) * exponentiated(law.log_density(cut))
        if above != below and cut != law.ends[1]:
            if isinstance(law, Binomial | NegativeBinomial) and at in (above, below):
                least = cut if at == above else cut + 1
                b = law.trials - least + 1 if isinstance(law, Binomial) else law.size
                t = Dummy("t", **POSITIVE)
                density = exponentiated(Beta(least, b).log_density(t))
                self.conditions += (Proviso(gt(least, 0)), Proviso(gt(b, 0)))
                self.cited.add(Fact.BINOMIAL_TAIL.title)
                return below + (above - below) * integral(density, t, S.Zero, law.chance)
            if not isinstance(law, Poisson):
                return None
            value += (above - below) * fn.LowerGamma(cut + 1, law.rate) / fn.Gamma(cut + 1)
            self.cited.add(Fact.POISSON_TAIL.title)
        self.conditions.append(Proviso(law.support(cut)))
        return value

    def _by_generating_function(self, body: Expr, v: Symbol, law: Count) -> Expr | None:
        """A finite binomial sum of z^v or of 1/(v + 1), which no series would close."""
        if not isinstance(law, Binomial):
            return None
        n, q, terms = law.trials, law.chance, []
        for part, coefficient in split(body, lambda term: v in free(term)).items():
            powers = Mul(*(f for f in Mul.make_args(part) if v in free(f.as_base_exp()[1])))
            z = powsimp(expand(substitute(powers, {v: v + 1}) / powers))
            rest, start = part / powers, substitute(powers, {v: S.Zero})
            if powers == 1 and is_polynomial(top := cancel(rest * (v + 1)), v):
                pole = substitute(top, {v: S.NegativeOne})
                value = pole * (1 - real_power(1 - q, n + 1)) / ((n + 1) * q)
                value += self.over(cancel(rest - pole / (v + 1)), v, law)
            elif v not in free(z) and is_polynomial(rest, v) and (rest == 1 or is_positive(z)):
                tilted = self.over(rest, v, Binomial(n, q * z / (1 - q + q * z)))
                value = start * real_power(1 - q + q * z, n) * tilted
            else:
                return None
            terms.append(coefficient * value)
        self.cited.add(Fact.BINOMIAL_THEOREM.title)
        return Add(*terms)

    def _alternating(self, body: Expr, v: Symbol, law: Count) -> Expr | None:
        """A Poisson mean of z^v for a negative z, whose size no comparison test knows."""
        if not isinstance(law, Poisson):
            return None
        terms = []
        for part, coefficient in split(body, lambda term: v in free(term)).items():
            powers = [f for f in Mul.make_args(part) if f.is_Pow and f.exp == v]
            z, rest = Mul(*(f.base for f in powers)), part / Mul(*powers)
            if not is_polynomial(rest, v) or v in free(z) or (powers and not is_negative(z)):
                return None
            tilted = self.over(rest, v, Poisson(z * law.rate))
            terms.append(coefficient * exp((z - 1) * law.rate) * tilted)
        self.cited.add(Fact.FAMILY_MOMENTS.title)
        return Add(*terms)

    def _over_vector(self, body: Expr, v: Coordinate, law: Family) -> Expr:
        if isinstance(law, Normal) and not has_coordinate(law.variance):
            return self._over_normal_vector(body, v, law)
        if isinstance(law, Gamma):
            return self._over_scales(body, v, law)
        if isinstance(law, Poisson) and not is_polynomial(body, v):
            return self._over_counts(body, v, law)
        if isinstance(law, AnyPrior):
            return self._over_any_vector(body, v, law)
        return self._by_coordinates(body, v, law, is_independent=True)

    def _over_any_vector(self, body: Expr, v: Coordinate, law: AnyPrior) -> Expr:
        """Its coordinates need be neither independent nor alike. What is known of it is its mean,
        and the law of a coordinate that is picked at random."""
        picked, terms = Dummy(f"{v.vector}_j", **law.kind), []
        for part, coefficient in split(body, lambda term: depends(term, v)).items():
            is_sum = isinstance(part, Inner | Total)
            term = _summand(part) if is_sum else part
            if sums_in(term, v):
                raise Stuck("under an unknown prior, the coordinates need not be independent")
            if is_polynomial(term, v) and v not in free(derivative(term, v)):
                self.conditions += [Proviso(Defined(law.mean(picked, picked)))] * (part != 1)
                value = at_vectors(part, {v.vector: Vector(coordinate(f"E[{v.vector}]"))})
            elif is_sum and not has_coordinate(term := substitute(term, {v: picked})):
                value = p * law.mean(term, picked)
            else:
                raise Stuck("under an unknown prior, the coordinates need not be alike")
            terms.append(coefficient * value)
        return Add(*terms)

    def _over_normal_vector(self, body: Expr, v: Coordinate, law: Normal) -> Expr:
        centre = Vector(law.centre)
        if is_polynomial(body, v):
            self.cited.add(MOMENTS)
            return normal_moment(body, v.vector, NormalVector(centre, law.variance))
        if v != x.coordinate and has_data(body * law.centre * law.variance):
            raise Stuck("this mean over two vectors together is out of reach")
        if (v, centre) != (x.coordinate, theta):
            if (radial := _in_distance(body, v, law)) is not None:
                return radial
            if v == x.coordinate and body.has(fn.Field, fn.Potential):
                return _reweighted(body, centre, law.variance)
            body = at_vectors(body, {v.vector: centre + x - theta})
        return Expectation(body, laws.Normal(sqrt(factor(law.variance))))

    def given_total(self, body: Expr, v: Coordinate, law: Family, whole: Expr) -> Expr:
        """The mean over the coordinates when their total is known."""
        body = _with_total(body, v, whole)
        self.cited.add(Fact.GIVEN_THE_TOTAL.title)
        if not depends(body, v):
            return body
        if is_polynomial(body, v) and isinstance(law, Poisson):
            share: Family = Binomial(whole, law.rate / total(law.rate))
            return self._by_coordinates(body, v, share, is_independent=False)
        if is_polynomial(body, v) and isinstance(law, Normal):
            # What is left of the vector, after its regression on the total, is independent of that.
            moved = v + law.variance / total(law.variance) * (whole - total(v))
            return self.over(at_vectors(body, {v.vector: Vector(moved)}), v, law)
        if is_polynomial(body, v) and isinstance(law, Gamma) and not has_coordinate(law.scale):
            share = Beta(law.shape, total(law.shape) - law.shape)
            return self._by_coordinates(
                at_vectors(body, {v.vector: Vector(whole * v)}), v, share, False
            )
        raise Stuck(
            "given their total, a polynomial in Poisson, normal or gamma coordinates is needed"
        )

    def _over_counts(self, body: Expr, v: Coordinate, law: Poisson) -> Expr:
        count = Dummy("z", **NONNEGATIVE_INTEGER)
        if not is_polynomial(_with_total(body, v, count), v):
            return self._by_coordinates(body, v, law, is_independent=True)
        given, rate = self.given_total(body, v, law, count), total(law.rate)
        sizes = (size for size in _sizes(body, v, count) if not size.is_rational_function(count))
        self.pieces += (self.over(size, count, Poisson(rate)) for size in sizes)
        unknown = {node: Dummy() for node in outer_nodes(given) if isinstance(node, fn.Applied)}
        if rate.is_Symbol and replace(given, unknown).is_rational_function(count, rate):
            given = self._without_the_rate(given, count, rate)
        return self.over(given, count, Poisson(rate))

    def _without_the_rate(self, body: Expr, z: Symbol, rate: Symbol) -> Expr:
        """With the same Poisson mean, and free of the rate if it can be."""
        terms = []
        for power, c in split(body, lambda term: rate in free(term)).items():
            while (
                (lower := power.as_base_exp())[0] == rate and lower[1].is_Integer and lower[1] < 0
            ):
                top, bottom = fraction(cancel(c))
                if substitute(top, {z: S.Zero}) != 0 or substitute(bottom, {z: S.Zero}) == 0:
                    break
                power, c = power * rate, substitute(cancel(c / z), {z: z + 1})
                self.cited.add(Fact.SIZE_BIAS.title)
            terms.append(z * c if power == rate and z not in free(c) else power * c)
        return Add(*terms)

    def _over_scales(self, body: Expr, v: Coordinate, law: Gamma) -> Expr:
        """A power of the product of the coordinates changes their shapes."""
        logarithm, terms, size = Total(fn.Log(v)), [], Dummy("t", **POSITIVE)
        if not is_polynomial(body, v) and not has_coordinate(law.scale):
            if is_polynomial(_with_total(body, v, size), v):
                given, whole = self.given_total(body, v, law, size), law_of_total(law)
                self.pieces += (self.over(each, size, whole) for each in _sizes(body, v, size))
                return self.over(given, size, whole)
        for part, coefficient in split(body, lambda term: depends(term, v)).items():
            product = Mul(*(f for f in Mul.make_args(part) if isinstance(f, exp)))
            s = cancel(log(product) / logarithm)
            if s == 0 or depends(s, v) or has_coordinate(s):
                terms.append(coefficient * self._by_coordinates(part, v, law, is_independent=True))
                continue
            self.conditions.append(Proviso(gt(law.shape + s, 0)))
            moment = geometric_moment(law.shape, s) * exp(s * total(log(law.scale)))
            tilted = Gamma(law.shape + s, law.scale)
            terms.append(
                coefficient * moment * self._by_coordinates(part / product, v, tilted, True)
            )
        return Add(*terms)

    def _of_powers(self, body: Expr, v: Coordinate, law: Gamma) -> Expr | None:
        """Fixed powers of a gamma variable, and the logarithm of a multiple of it."""
        terms = []
        for part, coefficient in split(body, lambda term: v in free(term)).items():
            base, power = (v, S.Zero) if part == 1 else part.as_base_exp()
            if isinstance(part, fn.Log) and v not in free(multiple := cancel(part.args[0] / v)):
                value = log(multiple * law.scale) + fn.Polygamma(0, law.shape)
            elif base == v and v not in free(power):
                self.conditions.append(Proviso(gt(law.shape + power, 0)))
                ratio = fn.Gamma(law.shape + power) / fn.Gamma(law.shape)
                value = ratio * real_power(law.scale, power)
            else:
                return None
            terms.append(coefficient * value)
        self.cited.add(Fact.FAMILY_MOMENTS.title)
        return Add(*terms)

    def _by_coordinates(self, body: Expr, v: Coordinate, law: Family, is_independent: bool) -> Expr:
        """Of a polynomial. Two sums over independent coordinates covary term by term."""

        def mean(term: Expr) -> Expr:
            closed = None if sums_in(term, v) else self._in_closed_form(term, v, law)
            if closed is None and isinstance(law, Gamma) and not sums_in(term, v):
                closed = self._of_powers(term, v, law)
            if closed is None and not sums_in(term, v):
                own = Dummy("t", **law.kind)
                weight, rest = term.as_independent(v, as_Add=False)
                if isinstance(law, Poisson) and v in Mul.make_args(rest):
                    self.cited.add(Fact.SIZE_BIAS.title)
                    rest, weight = substitute(rest / v, {v: v + 1}), weight * law.rate
                self.pieces.append(law.mean(substitute(rest, {v: own}), own))
                closed = weight * self.pieces[-1]
            if closed is None:
                raise Stuck("this mean over the coordinates has no closed form")
            return closed

        terms = []
        for part, coefficient in split(body, lambda term: depends(term, v)).items():
            factors = list(_repeated(part))
            sums = [_summand(f) for f in factors if isinstance(f, Inner | Total)]
            own = Mul(*(f for f in factors if not isinstance(f, Inner | Total)))
            if len(sums) + (own != 1) > 1 + is_independent:
                raise Stuck("a product of so many sums over the coordinates is out of reach")
            value = mean(own) * Mul(*(_summed(mean(term)) for term in sums))
            if len(sums) + (own != 1) == 2:
                first, second = sums[0], sums[1] if sums[1:] else own
                covariance = expand(mean(first * second) - mean(first) * mean(second))
                value += total(covariance) if sums[1:] else covariance
            terms.append(coefficient * value)
        return Add(*terms)


def geometric_moment(shape: Expr, power: Expr) -> Expr:
    """The mean of a power of the product of gamma coordinates of scale 1."""
    top, bottom = fn.Gamma(shape + power), fn.Gamma(shape)
    return (
        exp(total(log(top) - log(bottom))) if has_coordinate(shape) else real_power(top / bottom, p)
    )


def _summed(term: Expr) -> Expr:
    """In partial fractions, so that equal sums look alike."""
    below = [s for s in free(term.as_numer_denom()[1]) if isinstance(s, Coordinate)]
    is_rational = len(below) == 1 and not term.has(fn.Inert) and term.is_rational_function()
    return total(apart(term, below[0]) if is_rational else term)


def _with_total(body: Expr, v: Coordinate, whole: Expr) -> Expr:
    named: Expr = substitute(body, {inner(v.vector, "ones"): whole})
    return named


def _sizes(body: Expr, v: Coordinate, whole: Expr) -> Iterator[Expr]:
    """Of the terms of a polynomial in positive coordinates, in their total and up to constants."""
    for part, c in split(_with_total(body, v, whole), lambda term: depends(term, v)).items():
        if part != 1:
            growth = cancel(at_vectors(part, {v.vector: Vector(whole * v)}) / part)
            if depends(growth, v):
                raise Stuck("this mean over the coordinates has no closed form")
            yield c * growth


def _reweighted(body: Expr, centre: Vector, variance: Expr) -> Expr:
    """An unknown field cannot be moved, so its mean about another centre is taken about theta,
    with the ratio of the densities. The constant stays outside."""
    parts = split(body, has_data)
    constant = parts.pop(S.One, S.Zero)
    ratio = exp(expand(norm2(x - theta) - norm2(x - centre)) / (2 * factor(variance)))
    rest = Add(*(factor(c) * part for part, c in parts.items()))
    return constant + Expectation(rest * ratio, laws.Normal(sqrt(factor(variance))))


def _in_distance(body: Expr, v: Coordinate, law: Normal) -> Expr | None:
    """A function of the distance from the centre has a chi-squared mean."""
    t, square = Dummy("t", **POSITIVE), inner(v.vector, v.vector)
    distance = norm2(Vector(v - law.centre))

    def cancelled(node: Basic) -> Basic | None:
        return expand_mul(node) if node.is_Add and depends(node, v) else None

    if any(
        depends(node, v) for node in body.atoms(Total, Binder, FamilyBinder, fn.Field, fn.Potential)
    ):
        return None
    radial = rewrite(substitute(body, {square: law.variance * t + square - distance}), cancelled)
    return None if depends(radial, v) else Integral(radial, t, ChiSquared(p, 0))


def _at_number(kink: Expr) -> Expr:
    if not isinstance(kink, fn.KINKS):
        return kink
    z = cancel(kink.args[0])
    return {fn.Ind: S(int(bool(z > 0))), fn.Pos: max(z, S.Zero), fn.Abs: abs(z)}[type(kink)]


def _repeated(product: Expr) -> Iterator[Expr]:
    for power in Mul.make_args(product):
        base, exponent = power.as_base_exp()
        is_sum = isinstance(base, Inner | Total) and exponent.is_Integer and exponent > 0
        yield from [base] * int(exponent) if is_sum else [power]


def _summand(node: Expr) -> Expr:
    return node.body if isinstance(node, Total) else coordinate_product(node)
