"""How a mean changes as its law spreads out or moves: superharmonic functions, unimodal laws."""

from sympy import Dummy, Expr, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative, laplacian
from symstein.algebra.elementary import real_power, sqrt
from symstein.algebra.integrals import Expectation
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric
from symstein.algebra.statements import Defined, Implies, Statement
from symstein.algebra.symbols import (
    POSITIVE,
    Generic,
    free,
    has_coordinate,
    has_data,
    is_pointwise,
    p,
    theta_theta,
    uu,
    xx,
)
from symstein.algebra.vectors import dot, norm2
from symstein.errors import Stuck
from symstein.kernel.cited.divergence import locally_lipschitz
from symstein.kernel.cited.line import end_value
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.cited.variables import check_new
from symstein.kernel.theorem import Given
from symstein.models.laws import Ball, Capability, Law, Normal, Sphere

oo = S.Infinity


def require_nested(given: Given, narrow: Law, wide: Law, *kinds: type[Law]) -> None:
    if type(narrow) not in kinds or (type(wide), wide.residual) != (type(narrow), narrow.residual):
        raise Stuck("the laws must differ in size alone")
    given.require(Space(narrow).conditions(), Space(wide).conditions())
    given.require(st.le(narrow.size**2, wide.size**2))


def unimodal(law: Law) -> Statement:
    """That the density falls with the distance from the centre."""
    if law.offers(Capability.UNIMODAL):
        return st.TRUE
    t = Dummy("t", **POSITIVE)
    return st.Increasing(-law.shape(t), t, S.Zero, oo)


def require_superharmonic(
    given: Given, body: Expr, pole: Quadric | None, ball: Ball | None = None
) -> None:
    """In a ball, or else in the whole space."""
    if uu in free(body) or has_coordinate(body):
        raise Stuck("not a function of x")
    check_new(SQUARED_DISTANCE, body, *given.context.hypotheses)
    given.require(locally_lipschitz(body, pole))
    if not body.has(*fn.KINKS):
        # Away from the pole the Laplacian is continuous, so almost everywhere is enough.
        region = Space(ball).support if ball else st.TRUE
        given.require(st.implies(region, st.le(laplacian(body), 0)))
    elif pole is None or is_pointwise(profile := given.context.tidy(pole.separate(body))):
        raise Stuck("a kink is allowed only in a function of the distance from the pole")
    else:
        # The flux of the gradient through the spheres about the pole never rises.
        flux = SQUARED_DISTANCE ** (pole.dimension / 2) * derivative(profile, SQUARED_DISTANCE)
        given.require(
            st.FALSE if pole.directions(profile) else st.Increasing(-flux, SQUARED_DISTANCE, 0, oo)
        )
    if pole and not (ball and given.holds(st.gt(norm2(pole.shift), ball.size**2))):
        given.require(st.ge(pole.dimension, 2), st.ge(body, 0))


@cited("extension of an inequality by continuity", TheoremFamily.CALCULUS)
def by_continuity(given: Given, lower: Expr, upper: Expr) -> Statement:
    """If f and g are continuous in x away from 0, and f <= g almost everywhere, then f <= g at
    every x != 0.
    """
    if uu in free(lower) | free(upper):
        raise Stuck("not a function of x")
    given.require(*(locally_lipschitz(side, Quadric()) for side in (lower, upper)))
    given.require(st.le(lower, upper))
    return st.Everywhere(st.le(lower, upper))


@cited("mean-value inequality", TheoremFamily.MEAN_VALUE_INEQUALITY, Capability.SPHERICAL)
def superharmonic_mean(
    given: Given, narrow: Sphere, wide: Sphere, body: Expr, pole: Quadric | None
) -> Statement:
    """If h is superharmonic in a ball, then its mean on the surface is at most its mean on each
    smaller sphere about the same centre. It may have a pole outside the ball; or inside, of
    codimension 2 or more, if h >= 0.

    Source: du Plessis (1970).
    """
    require_nested(given, narrow, wide, Sphere)
    require_superharmonic(given, body, pole, Ball(*wide.args))
    return st.le(Expectation(body, wide), Expectation(body, narrow))


@cited("Newton's shell theorem", TheoremFamily.MEAN_VALUE_INEQUALITY, Capability.SPHERICAL)
def newton(given: Given, law: Law, weight: Expr, r: Dummy) -> Statement:
    """For p >= 3, the mean of |x|^(2 - p) on the sphere of radius R about theta is max(R,
    |theta|)^(2 - p). So with R = |x - theta|, E[w(R) |x|^(2 - p)] = E[w(R) max(R, |theta|)^(2 - p)]
    if the latter is finite.

    The weight is a function of r, the squared radius.
    """
    check_new(r, law)
    if law.residual != 0 or is_pointwise(weight):
        raise Stuck("not a function of the distance from the centre")
    node, shells = (
        Expectation(
            substitute(weight * real_power(length, 1 - p / 2), {r: law.squared_radius}), law
        )
        for length in (xx, fn.maximum(r, theta_theta))
    )
    given.require(Space(law).conditions(), st.ge(p, 3), Defined(shells))
    return st.eq(node, shells)


@cited("comparison of unnormalised densities", TheoremFamily.MONOTONICITY, Capability.UNIMODAL)
def wider_kernel(given: Given, narrow: Law, wide: Law, body: Expr) -> Statement:
    """Of two normal laws, or uniform laws on balls, in n dimensions, the one of larger size s has
    the larger density times s^n everywhere. So for f >= 0, s^n E[f] is no smaller under it, if it
    is finite there.
    """
    require_nested(given, narrow, wide, Normal, Ball)
    given.require(st.ge(body, 0))
    small, large = (
        real_power(law.size, law.dimension) * Expectation(body, law) for law in (narrow, wide)
    )
    return Implies(Defined(large), st.le(small, large))


def _of_distances(law: Law, profile: Expr) -> None:
    """A function of SQUARED_DISTANCE and |u|^2 alone."""
    rest = substitute(profile, {uu: Dummy(**POSITIVE)}) if law.residual != 0 else profile
    check_new(SQUARED_DISTANCE, law)
    if is_pointwise(rest) or has_data(law):
        raise Stuck("not a function of the two distances alone")


@cited(
    "reflection inequality for unimodal laws",
    TheoremFamily.CHANGE_OF_VARIABLE,
    Capability.RADIAL_DENSITY,
)
def reflection(given: Given, law: Law, quadric: Quadric, profile: Expr) -> Statement:
    """If the density falls with the distance from theta, f >= 0, and the mean is finite, then
    E[f(|x - c|^2, |u|^2) (x - c) . (theta - c)] >= 0.

    Of a point and its mirror image in the plane through c, the law favours the one on the side of
    theta.
    """
    _of_distances(law, profile)
    node = Expectation(quadric.at_x(profile) * dot(quadric.offset, quadric.shift), law)
    given.require(Space(law).conditions(), unimodal(law))
    given.require(st.ge(quadric.at_x(profile), 0), Defined(node))
    return st.ge(node, 0)


def mean_cosine(dimension: Expr, z: Expr) -> Expr:
    """That of a direction whose density is proportional to exp(z cosine)."""
    return fn.BesselI(dimension / 2, z) / fn.BesselI(dimension / 2 - 1, z)


@cited("mean direction of a normal vector", TheoremFamily.POLAR, Capability.SPHERICAL_NORMAL)
def mean_direction(
    given: Given, law: Normal, quadric: Quadric, profile: Expr, radius: Expr
) -> Statement:
    """Given r = |x - c| in n dimensions, the mean of (x - c) . (theta - c) is m r I_(n/2)(z)/I_(n/2
    - 1)(z), with m = |theta - c| and z = m r/sigma^2, and it rises with m. So under a weight f(r)
    >= 0, any m >= |theta - c| bounds the mean of that product, if both means are finite.

    Source: the von Mises-Fisher law; Mardia and Jupp (2000), section 9.3.
    """
    _of_distances(law, profile)
    if is_pointwise(radius) or SQUARED_DISTANCE in free(radius):
        raise Stuck("the radius is not a constant")
    weight, reach = quadric.at_x(profile), radius * sqrt(quadric.value)
    own = Expectation(weight * dot(quadric.offset, quadric.shift), law)
    most = Expectation(weight * reach * mean_cosine(quadric.dimension, reach / law.scale**2), law)
    given.require(Space(law).conditions(), st.ge(quadric.dimension, 1), st.gt(radius, 0))
    given.require(st.le(norm2(quadric.shift), radius**2), st.ge(weight, 0))
    given.require(Defined(own), Defined(most))
    return st.le(own, most)


@cited(
    "positive probability of a neighbourhood", TheoremFamily.MONOTONICITY, Capability.RADIAL_DENSITY
)
def near_the_pole(given: Given, law: Law, quadric: Quadric, profile: Expr) -> Statement:
    """If f(t, s) has a positive limit as t falls to 0, for every s > 0, and the density is positive
    near c, then f(|x - c|^2, |u|^2) > 0 has a positive probability. The density is so if it is
    positive almost everywhere, or is unimodal with theta = c.
    """
    _of_distances(law, profile)
    given.require(Space(law).conditions(), st.ge(quadric.dimension, 1))
    if not law.offers(Capability.SCALE_MIXTURE):
        if not given.holds(st.gt(law.shape(Generic("t", **POSITIVE)), 0)):
            given.require(st.eq(norm2(quadric.shift), 0), unimodal(law))
    # Nothing is assumed of the stand-in, so what is shown of it holds for every u.
    general = substitute(profile, {uu: Dummy("s", **POSITIVE)})
    given.require(st.ForAll(Defined(general), SQUARED_DISTANCE))
    limit = end_value(given, general, SQUARED_DISTANCE, S.Zero, 1)
    given.require(st.TRUE if limit == oo else st.gt(limit, 0))
    return st.gt(Expectation(fn.Ind(quadric.at_x(profile)), law), 0)
