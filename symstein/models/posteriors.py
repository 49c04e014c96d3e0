"""Bayes's theorem for one variable: its law, from the logarithm of its joint density with the data.

A conjugate law is known by the slope of that logarithm, so no pair of laws needs a rule of its own.
"""

from dataclasses import dataclass

from sympy import Add, Expr, Poly, S, Symbol, apart, cancel, expand_mul, factor

from symstein.algebra import functions as fn
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import log
from symstein.algebra.integrals import Counting, Integral, Lebesgue
from symstein.algebra.linear import split
from symstein.algebra.symbols import Coordinate, free, has_coordinate
from symstein.errors import Stuck
from symstein.models import families
from symstein.models.families import (
    HALF_LINE,
    LINE,
    UNIT_INTERVAL,
    AnyPrior,
    Count,
    Family,
    TwoPoints,
    exponentiated,
)


@dataclass(frozen=True)
class UnnamedPosterior(Family):
    """The law whose density is `weight`, a formula in the variable, divided by its `mass`."""

    weight: Expr
    mass: Expr
    title = "a posterior law"

    def ranges(self) -> tuple[()]:
        return ()

    def mean(self, body: Expr, v: Symbol) -> Expr:
        direction, body = _apart_from_coordinates(body, v)
        constant, body = _apart_from_its_constant(body, v)
        sign = -1 if body.could_extract_minus_sign() else 1
        rest = sign * Integral(sign * body * self.weight, v, self.mass.measure) / self.mass
        return direction * (constant + rest)


@dataclass(frozen=True)
class Reweighted(UnnamedPosterior):
    """The density is with respect to an unknown prior."""

    prior: AnyPrior

    @property
    def parameters(self) -> tuple[Expr, ...]:
        return self.weight, self.mass

    def mean(self, body: Expr, v: Symbol) -> Expr:
        return self.prior.mean(body * self.weight, v) / self.mass


def _apart_from_coordinates(body: Expr, v: Symbol) -> tuple[Expr, Expr]:
    """A multiple of one fixed vector, as that vector and the multiple."""
    (direction, multiple), *others = split(body, has_coordinate).items() or [(S.One, body)]
    is_apart = not others and direction != 1 and v not in free(direction)
    return (direction, multiple) if is_apart else (S.One, body)


def _apart_from_its_constant(body: Expr, v: Symbol) -> tuple[Expr, Expr]:
    """So that the means of v/(1 + v) and of 1/(1 + v) are written with one integral."""
    if body.has(fn.Inert) or not body.is_rational_function(v):
        return S.Zero, body
    constant, rest = apart(body, v).as_independent(v, as_Add=True)
    return (constant, rest) if constant != 0 and rest != 0 else (S.Zero, body)


def posterior(joint: Expr, v: Symbol, prior: Family) -> tuple[Family, Expr]:
    """The law of v, and the logarithm of the integral over v of the joint density."""
    terms = Add.make_args(expand_mul(joint, deep=False))
    varying = Add(*(term for term in terms if v in free(term)))
    if isinstance(prior, TwoPoints):
        odds = [exponentiated(substitute(joint, {v: atom})) for atom in (prior.first, prior.second)]
        mass = (1 - prior.chance) * odds[0] + prior.chance * odds[1]
        return TwoPoints(prior.first, prior.second, prior.chance * odds[1] / mass), log(mass)
    if isinstance(prior, AnyPrior):
        if isinstance(v, Coordinate):
            raise Stuck("an unknown prior on a vector is worked out for one observation")
        mass = prior.mean(weight := exponentiated(varying), v)
        return Reweighted(weight, mass, prior), expand_mul(joint - varying, deep=False) + log(mass)
    is_smooth = not (isinstance(prior, Count) or varying.has(*fn.KINKS, fn.Unknown, Integral))
    if is_smooth:
        slope = derivative(varying, v)
        point = {LINE: S.Zero, HALF_LINE: S.One}.get(prior.ends, S.Half)
        if law := _conjugate(slope, v, prior.ends):
            return law, substitute(joint, {v: point}) - law.log_density(point)
        if prior.ends == UNIT_INTERVAL and (found := _coefficients(v * (1 - v) * slope, v, 2)):
            c, b, a = found
            kernel = c * log(v) - (a + b + c) * log(1 - v) - a * v
            joint, varying = kernel + substitute(joint - kernel, {v: point}), kernel
    if isinstance(v, Coordinate):
        raise Stuck("the posterior law of these coordinates is of no conjugate family")
    weight = exponentiated(varying)
    mass = Integral(weight, v, (Counting if isinstance(prior, Count) else Lebesgue)(*prior.ends))
    return UnnamedPosterior(weight, mass), expand_mul(joint - varying, deep=False) + log(mass)


def _conjugate(slope: Expr, v: Symbol, ends: tuple[Expr, Expr]) -> Family | None:
    if ends == LINE and (line := _coefficients(slope, v)) and line[1] != 0:
        return families.Normal(factor(-line[0] / line[1]), factor(-1 / line[1]))
    if ends == HALF_LINE and (line := _coefficients(v * slope, v)) and line[1] != 0:
        return families.Gamma(line[0] + 1, factor(-1 / line[1]))
    if ends == HALF_LINE and (line := _coefficients(v**2 * slope, v)) and line[0] != 0:
        return families.InverseGamma(-line[1] - 1, line[0])
    if ends == UNIT_INTERVAL and (line := _coefficients(v * (1 - v) * slope, v)):
        return families.Beta(line[0] + 1, 1 - line[0] - line[1])
    return None


def _coefficients(formula: Expr, v: Symbol, degree: int = 1) -> list[Expr] | None:
    """From the constant term up, if it is a polynomial of at most that degree."""
    hidden = {node for node in formula.atoms(fn.Inert) if v in free(node)}
    if hidden or not (formula := cancel(formula)).is_polynomial(v):
        return None
    found = Poly(formula, v).all_coeffs()[::-1]
    if len(found) > degree + 1:
        return None
    return [cancel(c) for c in found] + [S.Zero] * (degree + 1 - len(found))
