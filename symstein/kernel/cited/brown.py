"""Generalised Bayes rules for a normal mean under squared error: Brown's and Stein's theorems."""

from sympy import Dummy, Expr, S, expand

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.domains import smooth_at
from symstein.algebra.elementary import real_power
from symstein.algebra.extended import Admissible, compare
from symstein.algebra.integrals import ChiSquared, Integral, Limit, Risk, integral, risk
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    POSITIVE,
    free,
    has_coordinate,
    has_data,
    is_data,
    p,
    vectors_in,
    x_i,
)
from symstein.algebra.vectors import norm, x
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.theorem import Given
from symstein.models.bayes import RadialPrior, posterior_mean
from symstein.models.laws import Capability

NORMAL = Capability.SPHERICAL_NORMAL


def _known_variance(given: Given, own: Risk, *constants: Expr) -> Expr:
    if not isinstance(own, Risk) or own.law.residual != 0:
        raise Stuck("not the risk of a rule for a normal mean with a known variance")
    named = st.All(own.args[0], own.law, *constants, *given.context.hypotheses)
    if "theta" in vectors_in(named) or any(map(has_data, constants)):
        raise Stuck("the rule may be tied to theta")
    given.require(st.gt(own.law.scale, 0))
    return own.law.scale**2


def _require_bayes_rule(given: Given, own: Risk, prior: RadialPrior) -> None:
    _known_variance(given, own, prior.density, prior.centre.coordinate)
    rule = posterior_mean(prior, own.law.scale).coordinate
    if has_coordinate(prior.density) or expand(rule - own.args[0], power_exp=False) != 0:
        raise Stuck("this is not the posterior mean under that prior")
    given.require(st.ForAll(st.ge(prior.density, 0), prior.q))


def _mass(prior: RadialPrior, reach: Expr) -> Expr:
    return integral(prior.density * real_power(prior.q, p / 2 - 1), prior.q, S.Zero, reach)


@cited("a proper Bayes rule is admissible", TheoremFamily.BLYTH, NORMAL)
def proper_prior(given: Given, own: Risk, prior: RadialPrior) -> Statement:
    """Let x be normal with a known variance. The posterior mean under a density of finite, positive
    mass is the unique Bayes rule, and is admissible.

    Source: Lehmann and Casella (1998), section 5.2.
    """
    _require_bayes_rule(given, own, prior)
    given.require(st.gt(_mass(prior, S.Infinity), 0))
    return Admissible(own)


def resistance(own: Risk, prior: RadialPrior, unit: Expr = S.One) -> Expr:
    """The integral in Brown's test, along a direction of squared length `unit`."""
    r, w, variance = Dummy("r", **POSITIVE), Dummy("w", **POSITIVE), own.law.scale**2
    density = substitute(prior.density, {prior.q: variance * w})
    marginal = Integral(density, w, ChiSquared(p, r**2 * unit / variance))
    return integral(1 / (real_power(r, p - 1) * marginal), r, S.One, S.Infinity)


@cited("Brown's integral test", TheoremFamily.BLYTH, NORMAL)
def integral_test(
    given: Given, own: Risk, prior: RadialPrior, unit: Expr, bound: Expr | None
) -> Statement:
    """Let x be normal with a known variance, and let d be the posterior mean under a spherical
    prior with the finite marginal m. If the integral of 1/(r^(p - 1) m(r)) converges at infinity,
    d is inadmissible. If it diverges, and d - x is bounded, d is admissible.

    Source: Brown (1971), sections 3 and 5.

    `bound` is that of |d - x|, and None for the first half.
    """
    _require_bayes_rule(given, own, prior)
    _known_variance(given, own, unit, S.One if bound is None else bound)
    given.require(st.gt(unit, 0))
    if bound is None:
        given.require(st.Defined(resistance(own, prior, unit)))
        return st.Not(Admissible(own))
    given.require(st.Infinite(resistance(own, prior, unit), 1))
    given.require(st.le(norm(own.estimator - x), bound))
    return Admissible(own)


@cited("Brown's test for a prior with a power tail", TheoremFamily.BLYTH, NORMAL)
def power_tail(given: Given, own: Risk, prior: RadialPrior, b: Expr, diverges: bool) -> Statement:
    """Let x be normal with a known variance, and let the prior density be locally integrable,
    spherical, and asymptotic to a positive multiple of |theta|^-b. The marginal m is then so too,
    and the posterior mean is admissible exactly if the integral of 1/(r^(p - 1) m(r)) diverges at
    infinity: that is, if b >= p - 2.

    Source: Brown (1971), section 6.
    """
    _require_bayes_rule(given, own, prior)
    if prior.q in free(b):
        raise Stuck("the power is not a constant")
    far = Limit(prior.density * real_power(prior.q, b / 2), prior.q, S.Infinity)
    given.require(st.ge(b, p - 2) if diverges else st.lt(b, p - 2), st.gt(far, 0))
    is_smooth = given.holds(st.ForAll(smooth_at(prior.density, prior.q).goal, prior.q))
    reach = Dummy("r", **POSITIVE)
    local = st.ForAll(st.Defined(_mass(prior, reach)), reach)
    given.require(st.Defined(_mass(prior, S.One)) if is_smooth else local)
    return Admissible(own) if diverges else st.Not(Admissible(own))


@cited("Brown's test for a rule that shrinks too little", TheoremFamily.BLYTH, NORMAL)
def too_little_shrinkage(given: Given, own: Risk, quadric: Quadric, h: Expr) -> Statement:
    """Let x be normal with the known variance v, c a fixed point and t = |x - c|^2. If h(t) tends
    to a limit below (p - 2) v, then x - h(t) (x - c)/t is inadmissible: either it is no generalised
    Bayes rule, or the integral in Brown's test converges.

    Source: Brown (1971), section 6; Lehmann and Casella (1998), section 5.7.

    h is a formula in SQUARED_DISTANCE.
    """
    variance = _known_variance(given, own, h, quadric.centre.coordinate)
    if quadric.about_mean or has_coordinate(h):
        raise Stuck("the rule does not shrink toward a point")
    shift = quadric.at_x(h / SQUARED_DISTANCE) * quadric.offset.coordinate
    given.require(compare(Limit(h, SQUARED_DISTANCE, S.Infinity), "<", (p - 2) * variance))
    given.require(st.eq(own.args[0], x_i - shift))
    return st.Not(Admissible(own))


@cited("admissible rules are analytic", TheoremFamily.BLYTH, NORMAL)
def not_analytic(
    given: Given, own: Risk, quadric: Quadric, piece: Expr, near: Expr, far: Expr
) -> Statement:
    """Let x be normal with a known variance. An admissible rule is generalised Bayes, and so almost
    everywhere equal to an analytic function. So a rule that is a polynomial on an open set, and
    differs from that polynomial on another, is inadmissible.

    Source: Sacks (1963); Brown (1971), section 3.

    The coordinate `piece` is the polynomial. The sets are where the quadric is below `near`, and
    where it and the coordinate of its offset are beyond `far`.
    """
    _known_variance(given, own, near, far, quadric.centre.coordinate)
    is_plain = piece.is_polynomial(*filter(is_data, free(piece)))
    if not is_plain or has_coordinate(near + far) or "theta" in vectors_in(piece):
        raise Stuck("not a polynomial between constant bounds")
    if any(has_data(node) for node in piece.atoms(fn.Inert)):
        raise Stuck("not a polynomial between constant bounds")
    rule, size = own.args[0], quadric.value
    outside = st.all_of(st.gt(quadric.offset.coordinate, far), st.gt(size, far))
    given.require(st.gt(near, 0), st.Defined(far), st.ge(quadric.dimension, 1))
    given.require(st.Implies(st.lt(size, near), st.eq(rule, piece)))
    given.require(st.Implies(outside, st.ne(rule, piece)))
    return st.Not(Admissible(own))


@cited("a superharmonic prior gives a minimax rule", TheoremFamily.BY_PARTS, NORMAL)
def superharmonic_prior(given: Given, own: Risk, prior: RadialPrior) -> Statement:
    """Let x be normal with a known variance, in p >= 2 dimensions. If a spherical prior density is
    positive, and is smooth with a Laplacian <= 0 away from its centre, then the marginal is finite
    and superharmonic, and the posterior mean has a finite risk, at most that of x.

    Source: Stein (1981), sections 3 and 4.
    """
    _require_bayes_rule(given, own, prior)
    g, q = prior.density, prior.q
    slope = derivative(g, q)
    curvature = 2 * q * derivative(slope, q) + p * slope
    given.require(st.ge(p, 2), st.ForAll(st.le(curvature, 0), q), st.ForAll(st.gt(g, 0), q))
    given.require(st.ForAll(smooth_at(g, q).goal, q))
    return st.le(own, risk(x, own.law))
