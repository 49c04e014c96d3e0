"""Expectations over (x, u), reduced to integrals on a line."""

from collections.abc import Sequence

from sympy import Add, Dummy, Expr, Mul, S, sqrt

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.extended import Same
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, integral
from symstein.algebra.quadrics import DISTANCE, Quadric, x_ones
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import Generic, free, has_data, p, uu, xx
from symstein.algebra.vectors import Vector, dot, norm2, ones, theta
from symstein.errors import Stuck
from symstein.kernel.cited.spaces import Space
from symstein.kernel.theorem import Given, cited
from symstein.models.laws import Law, Normal, ScaleMixture, Sphere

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


@cited("polar decomposition")
def radial_mean(given: Given, law: Law, profile: Expr, r: Dummy) -> Statement:
    """The mean of a function of r, the squared distance from the centre."""
    if has_data(profile) or not r.is_positive or r in free(law):
        raise Stuck("not a function of the distance from the centre")
    node = Expectation(substitute(profile, {r: law.squared_radius}), law)
    given.require(st.gt(law.scale, 0), *law.conditions())
    if isinstance(law, Sphere):
        return Same(node, substitute(profile, {r: (law.scale * law.parameters[0]) ** 2}))
    if not law.has_density:
        raise Stuck("the law of the radius is unknown")
    weight = r ** (law.dimension / 2 - 1) * law.generator(r)
    mass = integral(weight, r)
    body, generic = profile * weight, {r: Generic("r", positive=True)}
    if Space(law).support != st.TRUE and not given.holds(substitute(Defined(profile), generic)):
        # The density may have cancelled against the profile, also where it is 0.
        given.require(substitute(Defined(body), generic))
        body *= fn.Ind(law.generator(r))
    return st.all_of(st.gt(mass, 0), Same(node, integral(body, r) / mass))


@cited("Fubini's theorem")
def given_variance(given: Given, node: Expectation, finite: bool = True) -> Statement:
    """Under a scale mixture, first take the normal mean given V.

    The mean need not be finite if its integrand is nonnegative.
    """
    law = node.law
    if not isinstance(law, ScaleMixture):
        raise Stuck("not a scale mixture")
    given.require(Space(law).conditions())
    parts = law.over_variance(lambda v: Expectation(node.body, law.given_variance(v)))
    if finite:
        # A component of weight 0 may still have an infinite mean.
        given.require(Defined(node), st.TRUE if parts.has(Integral) else Defined(parts))
        return st.eq(node, parts)
    v = Dummy("v", positive=True)
    each = Defined(Expectation(node.body, law.given_variance(v)))
    given.require(st.ge(node.body, 0), st.ForAll(each, v))
    return Same(node, parts)


@cited("polar decomposition")
def normal_mean(
    given: Given, law: Normal, quadric: Quadric, profile: Expr, vectors: Sequence[Vector] = ()
) -> Statement:
    """The normal mean of profile * (offset . v) * ... over fixed vectors v.

    The profile is a function of the quadric's DISTANCE, of |u|^2, and, for a quadric about the
    mean, of x . ones. These are independent: two chi-squared variables and a normal one.
    """
    independent = {DISTANCE, uu, *([x_ones] if quadric.about_mean else [])}
    rest = substitute(profile, {symbol: Dummy(positive=True) for symbol in independent})
    if (
        not isinstance(law, Normal)
        or has_data(rest)
        or any(has_data(v.coordinate) for v in vectors)
    ):
        raise Stuck("the integrand is not a function of independent normal parts")
    if uu in free(profile) and law.residual == 0:
        raise Stuck("the law has no residual")
    given.require(st.gt(law.scale, 0), st.ge(quadric.dimension, 1))
    factors = Mul(*(dot(quadric.offset, v) for v in vectors))
    node = Expectation(substitute(profile, {DISTANCE: quadric.value}) * factors, law)
    shift = quadric.project(theta - quadric.centre)
    lam, projected = norm2(shift) / law.scale**2, [quadric.project(v) for v in vectors]

    def mean(extra: int) -> Expr:
        value = profile
        if x_ones in free(value):
            z = Dummy("z", real=True)
            total = dot(theta, ones) + law.scale * sqrt(p) * z
            value = integral(substitute(value, {x_ones: total}) * fn.phi(z), z, -oo, oo)
        chi_squared = {uu: (law.residual, 0), DISTANCE: (quadric.dimension + 2 * extra, lam)}
        for symbol, parameters in chi_squared.items():
            if symbol in free(value):
                w = Dummy("w", positive=True)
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
