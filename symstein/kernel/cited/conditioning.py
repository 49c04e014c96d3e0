"""Conditioning a mean over (x, u) on the squared radius, or on the variable of a mixture."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from sympy import Dummy, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.elementary import sqrt
from symstein.algebra.integrals import Expectation
from symstein.algebra.linear import split
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import free, is_pointwise
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.cited.unimodal import unimodal
from symstein.kernel.cited.variables import check_new
from symstein.kernel.theorem import Given
from symstein.models.laws import Ball, Capability, Law, ScaleMixture, Sphere


@dataclass(frozen=True)
class Conditioning(ABC):
    """A law, as a mixture of the laws `given` a positive variable that stays below `top`."""

    law: Law
    variable: Dummy

    @property
    @abstractmethod
    def given(self) -> Law:
        """The law at one value of the variable."""

    @property
    def top(self) -> Expr:
        return S.Infinity

    @abstractmethod
    def mean(self, function: Expr) -> Expr:
        """The mean of a function of the variable."""

    def whole(self, body: Expr) -> Expectation:
        return Expectation(body, self.law)

    @property
    def extent(self) -> Statement:
        return st.between(-S.Infinity, self.variable, self.top)

    def always(self, statement: Statement) -> Statement:
        return st.ForAll(st.implies(self.extent, statement), self.variable)

    def rising(self, function: Expr) -> Statement:
        return st.Increasing(function, self.variable, S.Zero, self.top)


class OnRadius(Conditioning):
    """The variable is the squared distance from the centre, and may stand in the integrand."""

    @property
    def given(self) -> Sphere:
        return Sphere(S.One, self.law.residual, sqrt(self.variable))

    @property
    def top(self) -> Expr:
        return self.law.size**2 if isinstance(self.law, Ball) else S.Infinity

    def mean(self, function: Expr) -> Expr:
        return self.whole(function) if self.variable in free(function) else function

    def whole(self, body: Expr) -> Expectation:
        return Expectation(substitute(body, {self.variable: self.law.squared_radius}), self.law)


class OnVariance(Conditioning):
    law: ScaleMixture

    @property
    def given(self) -> Law:
        return self.law.given_variance(self.variable)

    def mean(self, function: Expr) -> Expr:
        return self.law.over_variance(lambda v: substitute(function, {self.variable: v}))


class OnBall(Conditioning):
    """A unimodal law is a mixture of uniform laws on balls; the variable is a squared radius."""

    @property
    def given(self) -> Ball:
        return Ball(S.One, self.law.residual, sqrt(self.variable))

    def mean(self, function: Expr) -> Expr:
        """Over a ball in n dimensions, r^m has n/(n + 2m) times its value on the surface."""
        v, law = self.variable, self.law
        terms = split(function, lambda part: v in free(part))
        constant = terms.pop(S.One, S.Zero)
        if not terms.keys() <= {1 / v}:
            raise Stuck("only one moment of the mixing law is known")
        inverse = (1 - 2 / law.dimension) * Expectation(1 / law.squared_radius, law)
        return constant + terms.get(1 / v, S.Zero) * inverse


def _require_above(
    given: Given, on: Conditioning, bound: Expr, operator: str, body: Expr
) -> Expectation:
    """The mean of body is finite, and its conditional mean compares as stated with the bound."""
    node = on.whole(body)
    check_new(on.variable, node)
    mixed = isinstance(on, OnVariance) and on.law.offers(Capability.SCALE_MIXTURE)
    if not (mixed or isinstance(on, OnRadius | OnBall)) or operator not in ("=", "<=", "<"):
        raise Stuck("not a way to condition")
    if is_pointwise(bound):
        raise Stuck("the bound must depend on the conditioning variable alone")
    given.require(Space(on.law).conditions(), Defined(node))
    given.require(on.always(st.Relation(operator, bound, Expectation(body, on.given))))
    return node


@cited("conditioning on the radius", TheoremFamily.POLAR, Capability.SPHERICAL)
def on_each_sphere(given: Given, on: OnRadius, bound: Expr, operator: str, body: Expr) -> Statement:
    """If E[f] is finite, and the mean of f on every sphere about the centre is at least (above,
    equal to) a constant c, then so is E[f].
    """
    if on.variable in free(bound) or not isinstance(on, OnRadius):
        raise Stuck("the bound must not depend on the radius")
    return st.Relation(operator, bound, _require_above(given, on, bound, operator, body))


@cited(
    "covariance inequality for conditional means", TheoremFamily.COVARIANCE, Capability.SPHERICAL
)
def in_step(
    given: Given,
    on: Conditioning,
    factors: tuple[Expr, Expr, Expr],
    direction: int,
    operator: str,
    body: Expr,
) -> Statement:
    """Let v be the squared radius, or the variance of a scale mixture. If E[f] is finite and E[f |
    v] >= s(v) m(v) w(v), where w > 0, s >= 0, s and m are monotone in the same direction and E[m w]
    >= 0, then E[f] >= 0. A strict bound gives E[f] > 0.

    The factors are (s, m, w). The direction is 1 if they rise and -1 if they fall.
    """
    if isinstance(on, OnBall):
        raise Stuck("a mixture of balls needs Khintchine's theorem")
    return _by_covariance(given, on, factors, direction, operator, body)


@cited("Khintchine's theorem on unimodal laws", TheoremFamily.COVARIANCE, Capability.RADIAL_DENSITY)
def in_step_on_balls(
    given: Given,
    on: Conditioning,
    factors: tuple[Expr, Expr, Expr],
    direction: int,
    operator: str,
    body: Expr,
) -> Statement:
    """A density in n >= 3 dimensions that falls with the distance R from its centre is a mixture of
    uniform laws on balls, whose squared radius v has E[1/v] = (1 - 2/n) E[1/R^2]. The covariance
    inequality for conditional means holds for this v too.

    Source: Khintchine (1938); Brandwein and Strawderman (1978).
    """
    if not isinstance(on, OnBall):
        raise Stuck("not a mixture of balls")
    given.require(unimodal(on.law), st.ge(on.law.dimension, 3))
    return _by_covariance(given, on, factors, direction, operator, body)


def _by_covariance(
    given: Given,
    on: Conditioning,
    factors: tuple[Expr, Expr, Expr],
    direction: int,
    operator: str,
    body: Expr,
) -> Statement:
    size, margin, weight = factors
    if operator == "=" or direction not in (1, -1) or any(map(is_pointwise, factors)):
        raise Stuck("not a lower bound by monotone factors")
    given.require(on.always(st.gt(weight, 0)), on.rising(direction * margin))
    given.require(st.ge(on.mean(margin * weight), 0))
    given.require(on.rising(direction * size), on.always(st.ge(size, 0)))
    return st.Relation(
        operator, 0, _require_above(given, on, size * margin * weight, operator, body)
    )
