"""The mean of a function that peaks at a point grows as the centre of the law nears that point."""

from sympy import Expr, S

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.integrals import Expectation
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric
from symstein.algebra.statements import Defined, Implies, Statement
from symstein.algebra.symbols import is_pointwise
from symstein.algebra.vectors import norm2, theta
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.cited.unimodal import require_nested, require_superharmonic, unimodal
from symstein.kernel.cited.variables import check_new
from symstein.kernel.theorem import Given
from symstein.models.laws import Ball, Capability, Law, Normal, Sphere


def _nearer(
    given: Given, law: Law, quadric: Quadric, profile: Expr, wider: Law | None
) -> Statement:
    """The peak is moved to theta; or the law and the profile are both stretched to the wider size.

    At the scale of the law, either brings theta nearer to the peak.
    """
    other = wider or law
    check_new(SQUARED_DISTANCE, law, other, quadric.value, *given.context.hypotheses)
    if is_pointwise(profile):
        raise Stuck("not a function of the distance alone")
    given.require(Space(law).conditions(), st.ge(quadric.dimension, 1))
    if wider is None:
        moved = Quadric(theta, quadric.about_mean).at_x(profile)
    else:
        require_nested(given, law, wider, Normal, Ball, Sphere)
        moved = quadric.at_x(
            substitute(profile, {SQUARED_DISTANCE: SQUARED_DISTANCE * law.size**2 / wider.size**2})
        )
    given.require(st.ForAll(st.ge(profile, 0), SQUARED_DISTANCE))
    near = Expectation(moved, other)
    return Implies(Defined(near), st.le(Expectation(quadric.at_x(profile), law), near))


@cited("Anderson's theorem", TheoremFamily.ANDERSON, Capability.RADIAL_DENSITY)
def anderson(
    given: Given, law: Law, quadric: Quadric, profile: Expr, wider: Law | None = None
) -> Statement:
    """Let the density fall with the distance from theta, and let f >= 0 be nonincreasing. Then
    E[f(|x - c|^2)] is a nonincreasing function of |theta - c| in units of the law's size. So it is
    at most its value for c = theta, and does not fall when the law and f are stretched alike.

    Source: Anderson (1955).
    """
    bound = _nearer(given, law, quadric, profile, wider)
    given.require(unimodal(law), st.Increasing(-profile, SQUARED_DISTANCE, S.Zero, S.Infinity))
    return bound


@cited("peak of a superharmonic mean", TheoremFamily.MEAN_VALUE_INEQUALITY, Capability.SPHERICAL)
def superharmonic_peak(
    given: Given, law: Law, quadric: Quadric, profile: Expr, wider: Law | None = None
) -> Statement:
    """Let h(x) = f(|x - c|^2) be nonnegative and superharmonic, in two dimensions or more. Then
    E[h] is a nonincreasing function of |theta - c| in units of the law's size, and is at most
    h(theta) for theta != c.

    Source: du Plessis (1970). The mean is radial and superharmonic in theta.
    """
    bound = _nearer(given, law, quadric, profile, wider)
    body, away = quadric.at_x(profile), norm2(quadric.shift)
    require_superharmonic(given, body, quadric)
    if wider is not None or not given.holds(st.gt(away, 0)):
        return bound
    return st.all_of(
        bound, st.le(Expectation(body, law), substitute(profile, {SQUARED_DISTANCE: away}))
    )
