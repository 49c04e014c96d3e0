"""Expectations over (x, u), reduced to integrals on a line."""

from collections.abc import Sequence

from sympy import Add, Dummy, Expr, Mul, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.elementary import sqrt
from symstein.algebra.extended import Same
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, integral
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric, x_ones
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import (
    POSITIVE,
    Generic,
    free,
    free_in,
    has_data,
    is_data,
    is_pointwise,
    kind_of,
    p,
    uu,
    vectors_in,
    xx,
)
from symstein.algebra.vectors import Vector, dot, norm2, ones, theta
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.cited.variables import check_new, nothing_cancels
from symstein.kernel.theorem import Given
from symstein.models.laws import (
    Capability,
    Contaminated,
    Law,
    Mixture,
    Normal,
    Sphere,
)

oo = S.Infinity


def _iterated(given: Given, node: Expectation, value: Expr) -> Statement:
    """A mean equals an iterated integral if it is finite, or if its integrand is nonnegative."""
    if given.holds(Space(node.law).almost_surely(st.ge(node.body, 0))):
        return Same(node, value)
    given.require(Defined(node))
    return st.eq(node, value)


def at_radius(expr: Expr, law: Law, radius: Expr) -> Expr:
    """expr where the squared distance from the centre is `radius`."""
    return substitute(expr, {xx: radius + xx - law.squared_radius})


def with_density(given: Given, law: Law, body: Expr, density: Expr, point: Dummy) -> Expr:
    """Their product, defined at almost every point and 0 wherever the density is."""
    generic = {point: Generic(point.name, **kind_of(point))}
    if law.offers(Capability.SCALE_MIXTURE) or given.holds(substitute(Defined(body), generic)):
        return body * density
    # The density may cancel against the body, also in its gaps.
    given.require(substitute(Defined(body * density), generic))
    return body * density * fn.Ind(density)


@cited("polar decomposition", TheoremFamily.POLAR, Capability.SPHERICAL)
def radial_mean(given: Given, law: Law, profile: Expr, r: Dummy) -> Statement:
    """If the density in n dimensions is proportional to g(r), where r is the squared distance from
    the centre, then r has a density proportional to r^(n/2 - 1) g(r); on a sphere r is constant. So
    E[f(r)] is an integral over r, in value and in convergence.

    Source: Fang, Kotz and Ng (1990), chapter 2.
    """
    check_new(r, law)
    if has_data(profile):
        raise Stuck("not a function of the distance from the centre")
    node = Expectation(substitute(profile, {r: law.squared_radius}), law)
    given.require(Space(law).conditions())
    if isinstance(law, Sphere):
        given.require(nothing_cancels(profile, {r: law.size**2}))
        return Same(node, substitute(profile, {r: law.size**2}))
    if not law.has_density:
        raise Stuck("the law of the radius is unknown")
    shell = r ** (law.dimension / 2 - 1)
    mass = integral(shell * law.generator(r), r)
    body = shell * with_density(given, law, profile, law.generator(r), r)
    return st.all_of(st.gt(mass, 0), Same(node, integral(body, r) / mass))


@cited("conditioning on the variance", TheoremFamily.FUBINI, Capability.SCALE_MIXTURE)
def given_variance(given: Given, node: Expectation, finite: bool = True) -> Statement:
    """Under a scale mixture, E[f] is the mean over V of the normal mean of f given V, if E[f] is
    finite, or if f >= 0 and each of those normal means is finite.
    """
    law = node.law
    given.require(Space(law).conditions())
    parts = law.over_variance(lambda v: Expectation(node.body, law.given_variance(v)))
    v = Dummy("v", **POSITIVE)
    each = st.ForAll(Defined(Expectation(node.body, law.given_variance(v))), v)
    if not finite:
        given.require(st.ge(node.body, 0), each)
        return Same(node, parts)
    given.require(Defined(node))
    # A variance of weight 0 may still give an infinite mean.
    if isinstance(law, Contaminated):
        given.require(Defined(parts))
    elif isinstance(law, Mixture):
        given.require(st.TRUE if given.holds(st.gt(law.parameters[0].at(v), 0)) else each)
    return st.eq(node, parts)


@cited("independence of the residual", TheoremFamily.FUBINI, Capability.SPHERICAL_NORMAL)
def apart_from_u(given: Given, law: Normal, weight: Expr, body: Expr) -> Statement:
    """Under the normal law, u is independent of x. So if w > 0 has a finite mean, then E[w(|u|^2)
    f(x)] = E[w(|u|^2)] E[f(x)], in value and in convergence.
    """
    if is_pointwise(substitute(weight, {uu: Dummy(**POSITIVE)})) or "u" in vectors_in(body):
        raise Stuck("not a function of |u|^2 times one of x")
    if law.residual == 0 or weight.has(fn.Unknown):
        raise Stuck("not a known function of the residual")
    mean = Expectation(weight, law)
    given.require(Space(law).conditions(), st.gt(weight, 0), Defined(mean))
    return st.all_of(
        st.gt(mean, 0), Same(Expectation(weight * body, law), mean * Expectation(body, law))
    )


@cited(
    "chi-squared law of a squared normal distance", TheoremFamily.POLAR, Capability.SPHERICAL_NORMAL
)
def normal_mean(
    given: Given, law: Normal, quadric: Quadric, profile: Expr, vectors: Sequence[Vector] = ()
) -> Statement:
    """Under the normal law, |x - c|^2/sigma^2 is chi2(p, |theta - c|^2/sigma^2), independent of
    |u|^2/sigma^2, which is chi2(k). With the mean of the coordinates taken off, it has p - 1
    degrees of freedom and is independent of that mean. Where the means are finite, each further
    factor (x - c) . v is replaced by (theta - c) . v, or a pair of them by sigma^2 v . w, and each
    replacement adds 2 degrees of freedom.

    The profile is a function of the quadric's SQUARED_DISTANCE, of |u|^2, and, for a quadric about
    the mean, of x . ones. The factors are those of `vectors`.
    """
    independent = {SQUARED_DISTANCE, uu, *([x_ones] if quadric.about_mean else [])}
    check_new(SQUARED_DISTANCE, law, quadric.value)
    others = free_in(v.coordinate for v in vectors) | (free(profile) - independent)
    if any(map(is_data, others)):
        raise Stuck("the integrand is not a function of independent normal parts")
    if uu in free(profile) and law.residual == 0:
        raise Stuck("the law has no residual")
    given.require(st.gt(law.scale, 0), st.ge(quadric.dimension, 1))
    factors = Mul(*(dot(quadric.offset, v) for v in vectors))
    node = Expectation(substitute(profile, {SQUARED_DISTANCE: quadric.value}) * factors, law)
    shift = quadric.project(theta - quadric.centre)
    lam, projected = norm2(shift) / law.scale**2, [quadric.project(v) for v in vectors]

    def mean(extra: int) -> Expr:
        value = profile
        if x_ones in free(value):
            z = Dummy("z")
            total = dot(theta, ones) + law.scale * sqrt(p) * z
            value = integral(substitute(value, {x_ones: total}) * fn.phi(z), z, -oo, oo)
        chi_squared = {
            uu: (law.residual, 0),
            SQUARED_DISTANCE: (quadric.dimension + 2 * extra, lam),
        }
        for symbol, parameters in chi_squared.items():
            if symbol in free(value):
                w = Dummy("w", **POSITIVE)
                value = substitute(value, {symbol: law.scale**2 * w})
                value = Integral(value, w, ChiSquared(*parameters))
        return value

    def moment(left: Sequence[Vector], extra: int) -> Expr:
        """Each factor is replaced by its mean, or paired with another, for 2 more degrees."""
        if not left:
            return mean(extra)
        first, *others = left
        pairs = (
            law.scale**2 * dot(first, v) * moment(others[:i] + others[i + 1 :], extra + 1)
            for i, v in enumerate(others)
        )
        return Add(dot(first, shift) * moment(others, extra + 1), *pairs)

    value = moment(projected, 0)
    if vectors:
        given.require(Defined(node), Defined(value))
        return st.eq(node, value)
    single = len(free(profile) & independent) <= 1
    return Same(node, value) if single else _iterated(given, node, value)
