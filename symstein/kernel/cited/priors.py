"""Two classes of priors whose Bayes rules are minimax under the normal law."""

from sympy import Dummy, Expr, S, exp

from symstein.algebra import statements as st
from symstein.algebra.calculus import derivative
from symstein.algebra.domains import smooth_at
from symstein.algebra.integrals import Integral, integral, risk
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import POSITIVE, free, is_pointwise, p, vectors_in
from symstein.algebra.vectors import x
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.cited.unimodal import require_superharmonic
from symstein.kernel.cited.variables import check_new
from symstein.kernel.theorem import Given
from symstein.models.bayes import RadialPrior, posterior_mean
from symstein.models.laws import Capability, Normal

VARIANCE = Dummy("v", **POSITIVE)


def _no_worse_than_x(
    given: Given, law: Normal, quadric: Quadric, profile: Expr, strictly: bool
) -> Statement:
    """The prior is `profile` of the quadric's SQUARED_DISTANCE, with theta in the place of x."""
    check_new(SQUARED_DISTANCE, law, quadric.value, *given.context.hypotheses)
    is_fixed = "theta" not in vectors_in(st.All(profile, quadric.centre.coordinate))
    if quadric.about_mean or is_pointwise(profile) or not is_fixed:
        raise Stuck("not a prior that depends on the distance from a fixed point")
    given.require(Space(law).conditions(), st.ForAll(st.gt(profile, 0), SQUARED_DISTANCE))
    rule = posterior_mean(RadialPrior(profile, SQUARED_DISTANCE, quadric.centre), law.scale)
    return (st.lt if strictly else st.le)(risk(rule, law), risk(x, law))


@cited("Stein's theorem on superharmonic priors", TheoremFamily.PRIORS, Capability.SPHERICAL_NORMAL)
def superharmonic_prior(
    given: Given, law: Normal, quadric: Quadric, profile: Expr, strictly: bool
) -> Statement:
    """If a positive prior density, a function of |theta - c|, is superharmonic, then the risk of
    its Bayes rule is at most that of x; and below it, if the density is nowhere flat.

    Source: Stein (1981), section 3.
    """
    require_superharmonic(given, quadric.at_x(profile), quadric)
    if strictly:
        given.require(st.ne(quadric.at_x(derivative(profile, SQUARED_DISTANCE)), 0))
    return _no_worse_than_x(given, law, quadric, profile, strictly)


def normal_mixture(mixing: Expr) -> Integral:
    """The density, at SQUARED_DISTANCE, of the normal laws whose VARIANCE has this density."""
    return integral(
        VARIANCE ** (-p / 2) * exp(-SQUARED_DISTANCE / (2 * VARIANCE)) * mixing, VARIANCE
    )


@cited(
    "Faith's theorem on scale mixtures of normal priors",
    TheoremFamily.PRIORS,
    Capability.SPHERICAL_NORMAL,
)
def mixture_prior(
    given: Given, law: Normal, quadric: Quadric, profile: Expr, mixing: Expr, strictly: bool
) -> Statement:
    """Let theta be N(c, v I), where v has a smooth positive density h, proper or not, that gives
    theta a finite density. If -(sigma^2 + v) h'(v)/h(v) is nondecreasing and at most p/2 - 1, then
    the risk of the Bayes rule is below that of x.

    Source: Faith (1978); Fourdrinier, Strawderman and Wells (1998).

    The rule is Baranchik's, with r the mean of y under k(y/|x|^2) exp(-y/2), where log k is concave
    in the logarithm of its argument. So r rises from 0, and is at most 2 (p - 2).
    """
    v = VARIANCE
    check_new(v, law, profile, *given.context.hypotheses)
    if is_pointwise(mixing) or SQUARED_DISTANCE in free(mixing):
        raise Stuck("not a density of the variance")
    given.require(st.ForAll(st.all_of(smooth_at(mixing, v).goal, st.gt(mixing, 0)), v))
    decay = given.context.tidy(-(law.scale**2 + v) * derivative(mixing, v) / mixing)
    given.require(
        st.ForAll(st.le(decay, p / 2 - 1), v), st.Increasing(decay, v, S.Zero, S.Infinity)
    )
    given.require(st.ForAll(st.eq(profile, normal_mixture(mixing)), SQUARED_DISTANCE))
    return _no_worse_than_x(given, law, quadric, profile, strictly)
