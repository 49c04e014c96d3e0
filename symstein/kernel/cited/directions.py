"""Under every spherical law the direction from the centre is uniform, whatever the radius is."""

from sympy import Dummy, Expr, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.elementary import sqrt
from symstein.algebra.extended import Same
from symstein.algebra.integrals import Expectation, integral
from symstein.algebra.quadrics import at_vector
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import POSITIVE, free, is_pointwise, p, theta_theta, uu, x_theta, xx
from symstein.algebra.vectors import theta, x
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.theorem import Given
from symstein.models.laws import Ball, Capability, Law, Normal, Sphere


def dilated(body: Expr, factor: Expr) -> Expr:
    """body at the point that is `factor` times as far from the centre."""
    return substitute(at_vector(body, theta + factor * (x - theta)), {uu: factor**2 * uu})


@cited("independence of radius and direction", TheoremFamily.POLAR, Capability.SPHERICAL)
def homogeneous_mean(given: Given, law: Law, body: Expr, order: Expr) -> Statement:
    """Let R be the length of (x - theta, u), in n dimensions. If f is homogeneous of degree 2m > -n
    in that vector, and the right side is finite, then E[f] = E[R^(2m)] N[f]/N[R^(2m)], where N is
    the mean under the standard normal law.

    Source: Fang, Kotz and Ng (1990), chapter 2.
    """
    if is_pointwise(order):
        raise Stuck("the order must be a constant")
    factor, half = Dummy("c", **POSITIVE), law.dimension / 2
    scaling = st.eq(dilated(body, factor), factor ** (2 * order) * body)
    given.require(Space(law).conditions(), st.gt(half + order, 0))
    given.require(scaling if law.has_density else Space(law).almost_surely(scaling))
    normal = Expectation(body, Normal(S.One, law.residual))
    moment = S.One if order == 0 else Expectation(law.squared_radius**order, law)
    given.require(Defined(normal), Defined(moment))
    normal_moment = 2**order * fn.Gamma(half + order) / fn.Gamma(half)
    return st.eq(Expectation(body, law), normal * moment / normal_moment)


@cited("integration over radius and angle", TheoremFamily.POLAR, Capability.SPHERICAL)
def iterated_mean(given: Given, node: Expectation, about_origin: bool = False) -> Statement:
    """A finite mean of a function of |x|^2, theta . x and |u|^2 is an iterated integral: over the
    squared radius r, with weight r^((p + k)/2 - 1) times the density; over the share of x in it,
    which is Beta(p/2, k/2); and, for p >= 2, over the cosine z of the angle to theta, with weight
    (1 - z^2)^((p - 3)/2).

    The radius is taken from the centre, or else from the origin, where a rule has its pole.
    """
    law, r = node.law, Dummy("r", **POSITIVE)
    cosine, share = Dummy("z"), Dummy("b", **POSITIVE)
    if not (law.has_density or isinstance(law, Sphere)) or (about_origin and not law.has_density):
        raise Stuck("the law of the radius is unknown")
    given.require(Space(law).conditions())
    if law.has_density and not law.offers(Capability.SCALE_MIXTURE):
        # Off the support too, or the density might cancel where it is 0.
        given.require(Defined(node.body))
    centred = given.holds(st.eq(theta_theta, 0))
    body = node.body * (law.generator(law.squared_radius) if law.has_density else 1)
    # The squared length of x, or of x - theta, and its inner product with theta.
    length = r * share if law.residual != 0 else r
    along = S.Zero if centred else sqrt(theta_theta) * sqrt(length) * cosine
    values = {xx: length, x_theta: along}
    if not about_origin:
        values = {xx: length + 2 * along + theta_theta, x_theta: along + theta_theta}
        body = node.body * (1 if isinstance(law, Ball | Sphere) else law.generator(r))
    value = substitute(body, {**values, **({uu: r * (1 - share)} if law.residual != 0 else {})})
    if is_pointwise(value):
        raise Stuck("the integrand depends on more than the lengths and one angle")
    if cosine in free(value) and cosine not in free(plain := given.context.tidy(value)):
        value = plain
    # A mean over one angle alone is a change of variable, which needs no convergence.
    is_single = isinstance(law, Sphere) and law.residual == 0 and cosine in free(value)
    given.require(st.Everywhere(Defined(node.body)) if is_single else Defined(node))
    if cosine in free(value):
        given.require(st.ge(p, 2))
        value = integral(value * (1 - cosine**2) ** ((p - 3) / 2), cosine, -S.One, S.One)
        value /= fn.beta(S.Half, (p - 1) / 2)
    if law.residual != 0:
        weight = share ** (p / 2 - 1) * (1 - share) ** (law.residual / 2 - 1)
        value = integral(value * weight, share, S.Zero, S.One) / fn.beta(p / 2, law.residual / 2)
    if isinstance(law, Sphere):
        on_sphere = substitute(value, {r: law.size**2})
        return Same(node, on_sphere) if is_single else st.eq(node, on_sphere)
    shell = r ** (law.dimension / 2 - 1)
    if isinstance(law, Ball) and not about_origin:
        # In the radius itself, of which the integrand is a smooth function.
        layer = substitute(value, {r: (law.size * r) ** 2}) * r ** (law.dimension - 1)
        return st.eq(node, law.dimension * integral(layer, r, S.Zero, S.One))
    return st.eq(node, integral(value * shell, r) / integral(law.generator(r) * shell, r))
