"""Integration by parts: the integral of a divergence is the flux through the boundary.

Cut the field off near its pole and far out. The flux through the cuts vanishes when
|field|/distance is integrable, and the divergence itself is then integrable as soon as it is
bounded on one side by something that is.
"""

from dataclasses import dataclass

from sympy import Dummy, Expr, S, Symbol

from symstein.algebra import statements as st
from symstein.algebra.asymptotics import Asymptotics, approach
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative, div, grad, laplacian
from symstein.algebra.domains import smooth_at
from symstein.algebra.elementary import absolute, real_power, sqrt
from symstein.algebra.functions import Unknown
from symstein.algebra.integrals import Expectation, integral
from symstein.algebra.quadrics import Quadric
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import (
    POSITIVE,
    Coordinate,
    Generic,
    Inner,
    coordinate,
    free,
    has_coordinate,
    has_data,
    inner,
    is_data,
    p,
    uu,
    vectors_of,
    xx,
)
from symstein.algebra.vectors import Total, Vector, dot, norm2, theta, x
from symstein.errors import Stuck
from symstein.kernel.cited.convergence import asymptotics
from symstein.kernel.cited.line import absolutely_continuous, without_jumps
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.cited.variables import check_new
from symstein.kernel.context import Context
from symstein.kernel.theorem import Given
from symstein.models.laws import Ball, Capability, Law, Normal, Sphere

SQUARED_RADIUS = Dummy("r", **POSITIVE)


@dataclass(frozen=True)
class Flow:
    """The field (along_x, along_u * u) on the space of (x, u)."""

    along_x: Vector
    along_u: Expr = S.Zero

    def divergence(self, law: Law) -> Expr:
        of_u = law.residual * self.along_u + 2 * uu * derivative(self.along_u, uu)
        return div(self.along_x) + of_u

    @property
    def outward(self) -> Expr:
        """Its inner product with (x - theta, u)."""
        return dot(x - theta, self.along_x) + self.along_u * uu


def over_density(within: Context, law: Law, weight: Expr) -> Expr:
    return substitute(
        within.tidy(weight / law.generator(SQUARED_RADIUS)), {SQUARED_RADIUS: law.squared_radius}
    )


def weighted_divergence(within: Context, law: Law, flow: Flow, weight: Expr | None) -> Expr:
    """div(weight * flow) over the density; with no weight, that of the density itself."""
    if weight is None:
        return flow.divergence(law)
    own, slope = (
        over_density(within, law, f) for f in (weight, derivative(weight, SQUARED_RADIUS))
    )
    return own * flow.divergence(law) + 2 * slope * flow.outward


def _piecewise_smooth(expr: Expr, in_residual: bool) -> Statement:
    """That expr has no jump and no singularity, as a function of x, or of |u|^2."""
    conditions = [without_jumps(expr)]
    for body in (expr, *(node.body for node in expr.atoms(Total))):
        # A sum is as smooth as its terms, which get their own turn.
        stand_ins = {node: Dummy() for node in body.atoms(Total)}
        plain, sums = body.xreplace(stand_ins), {v: node for node, v in stand_ins.items()}
        for symbol in free(plain):
            if symbol in sums or (
                symbol == uu if in_residual else is_data(symbol) and symbol != uu
            ):
                conditions.append(smooth_at(plain, symbol, kinks_allowed=True).goal.xreplace(sums))
    return st.all_of(*conditions)


def locally_lipschitz(expr: Expr, pole: Quadric | None) -> Statement:
    """A condition for expr to be locally Lipschitz in x, away from the pole if there is one."""
    if pole == Quadric():
        return st.Everywhere(_piecewise_smooth(expr, False))
    away = st.gt(pole.value, 0) if pole else st.TRUE
    return at_every_x(st.implies(away, _piecewise_smooth(expr, False)))


def at_every_x(statement: Statement) -> Statement:
    """x is taken to be nonzero; said of a vector that may be 0, a statement covers the origin."""

    def renamed(symbol: Symbol) -> Expr:
        vectors = ("_point" if vector == "x" else vector for vector in vectors_of(symbol))
        return inner(*vectors) if isinstance(symbol, Inner) else coordinate(*vectors)

    names = {symbol: renamed(symbol) for symbol in statement.atoms(Inner, Coordinate)}
    bound = {mean: mean for mean in statement.atoms(Expectation)}
    return st.Everywhere(statement.xreplace(names | bound))


@cited("integration by parts", TheoremFamily.BY_PARTS, Capability.RADIAL_DENSITY)
def by_parts(
    given: Given,
    law: Law,
    flow: Flow,
    weight: Expr | None,
    pole: Quadric | None,
    envelope: Expr | None = None,
) -> Statement:
    """Let the field G be locally Lipschitz away from a pole, and let w be an absolutely continuous
    function of the squared radius that has no flux at the centre and vanishes where the density
    does. If w |G| over the distance from the pole is integrable, and div(w G) is bounded on one
    side by an integrable function, then the integral of div(w G) is 0. Stein's lemma is the case in
    which w is the normal density. Where G has no pole, it is enough in the place of the first
    condition that w tends to 0 and w' (x - theta) . G is integrable.

    Source: Stein (1981), for the normal law.

    The weight is a function of SQUARED_RADIUS. With no weight the flow must be tangent to the
    spheres, and then the density plays no part.
    """
    steepness = _steepness(given, flow, pole)
    # Of a known flow under a known law, the whole length is as easy to bound.
    is_unknown = steepness.has(Unknown) or law.is_unknown
    if pole is None and is_unknown and _fades_on_spheres(given, law, flow, weight):
        steepness = S.Zero
    return without_flux(given, law, flow, weight, steepness, envelope)


def _fades_on_spheres(given: Given, law: Law, flow: Flow, weight: Expr | None) -> bool:
    """Whether the flux far out vanishes by the outward part of the flow alone.

    Cut the flow off where the weight is between e and 2e in size. As e falls to 0 the cut costs at
    most a multiple of the integral of |weight' * outward| over that region, which goes to 0.
    """
    if weight is None:
        return True
    if weight != law.tail(SQUARED_RADIUS):
        far = Asymptotics(asymptotics(given).holds).limit(
            approach(weight, SQUARED_RADIUS, S.Infinity)
        )
        if far != 0:
            return False
    slope = over_density(given.context, law, derivative(weight, SQUARED_RADIUS))
    return given.holds(Defined(Expectation(slope * flow.outward, law)))


def without_flux(
    given: Given,
    law: Law,
    flow: Flow,
    weight: Expr | None,
    steepness: Expr,
    envelope: Expr | None,
) -> Statement:
    """The conclusion of `by_parts` for a flow without jumps, given its length over its distance."""
    given.require(Space(law).conditions())
    size = S.One
    if weight is None:
        given.require(st.eq(flow.outward, 0))
    else:
        _require_weight(given, law, weight)
        size = absolute(over_density(given.context, law, weight))
    _require_no_flux(given, law, flow, steepness, size)
    body = weighted_divergence(given.context, law, flow, weight)
    _require_bounded_on_one_side(given, law, body, envelope)
    return st.eq(Expectation(body, law), 0)


@cited("integration by parts past a zero set", TheoremFamily.BY_PARTS, Capability.RADIAL_DENSITY)
def past_zeros(
    given: Given, law: Law, field: Vector, weight: Expr, level: Expr, envelope: Expr | None = None
) -> Statement:
    """Integration by parts holds for a field G that is locally Lipschitz only where m > 0, if m is
    locally Lipschitz and positive almost everywhere, and w |G| |grad m|/m and w |G|/(1 + |x|) are
    integrable.

    `level` is m. The field is cut off where m is between e and 2e, and e falls to 0.
    """
    if has_coordinate(level) or uu in free(level):
        raise Stuck("not a function of x")
    inside = st.implies(st.gt(level, 0), _piecewise_smooth(field.coordinate, False))
    given.require(st.gt(level, 0), locally_lipschitz(level, None), at_every_x(inside))
    length = given.context.tidy(norm2(field))
    near = sqrt(absolute(given.context.tidy(length * norm2(grad(level)) / level**2)))
    size = absolute(over_density(given.context, law, weight))
    given.require(Defined(Expectation(size * near, law)))
    far = sqrt(absolute(length)) / sqrt(1 + xx)
    return without_flux(given, law, Flow(field), weight, far, envelope)


@cited("Stein's second-order identity", TheoremFamily.BY_PARTS, Capability.SPHERICAL_NORMAL)
def second_order(
    given: Given,
    law: Normal,
    scalar: Expr,
    field: Vector,
    pole: Quadric | None,
    envelope: Expr | None = None,
) -> Statement:
    """Under the normal law, sigma^4 laplacian(h) - (|x - theta|^2 - p sigma^2) h has the mean 0,
    also with sigma^2 div G - (x - theta) . G added, if the whole is bounded on one side by an
    integrable function. Here h, grad h and G are locally Lipschitz away from a pole, and h, h over
    the squared distance from the pole, and |G| over that distance are integrable.

    Source: Johnstone (1988); it is Green's identity, with a smooth cut-off.
    """
    if has_coordinate(scalar):
        raise Stuck("not a scalar field")
    given.require(Space(law).conditions())
    given.require(*(locally_lipschitz(f, pole) for f in (scalar, grad(scalar).coordinate)))
    sizes = [scalar, _steepness(given, Flow(field), pole), scalar / pole.value if pole else S.Zero]
    given.require(*(Defined(Expectation(size, law)) for size in sizes if size != 0))
    variance = law.scale**2
    body = variance**2 * laplacian(scalar) - (norm2(x - theta) - p * variance) * scalar
    body += variance * div(field) - dot(x - theta, field)
    _require_bounded_on_one_side(given, law, body, envelope)
    return st.eq(Expectation(body, law), 0)


def area(law: Law, radius: Expr) -> Expr:
    """The area of a sphere in the space of (x, u), in units of that of the unit sphere."""
    return real_power(radius, law.dimension - 1)


def volume(law: Law, radius: Expr) -> Expr:
    """The volume of a ball, in the same units."""
    return integral(area(law, SQUARED_RADIUS), SQUARED_RADIUS, S.Zero, radius)


@cited("divergence theorem", TheoremFamily.BY_PARTS, Capability.SPHERICAL)
def divergence_theorem(
    given: Given, sphere: Sphere, flow: Flow, pole: Quadric | None, envelope: Expr | None = None
) -> Statement:
    """Let the field G be locally Lipschitz away from a pole. If |G| over the distance from the pole
    is integrable on a ball, div G is bounded on one side by a function integrable there, and the
    flux of G through the surface is finite, then that flux is the integral of div G over the ball.
    """
    if not isinstance(sphere, Sphere):
        raise Stuck("not the uniform law on a sphere")
    ball, radius = Ball(*sphere.args), sphere.size
    given.require(Space(sphere).conditions(), st.ge(sphere.dimension, 2) if pole else st.TRUE)
    _require_no_flux(given, ball, flow, _steepness(given, flow, pole), S.One)
    _require_bounded_on_one_side(given, ball, flow.divergence(ball), envelope)
    outward, inside = Expectation(flow.outward, sphere), Expectation(flow.divergence(ball), ball)
    given.require(Defined(outward))
    return st.eq(area(sphere, radius) * outward / radius, volume(ball, radius) * inside)


def _steepness(given: Given, flow: Flow, pole: Quadric | None) -> Expr:
    """The length of the flow in x over the distance from its pole, once it is seen not to jump."""
    given.require(st.ge(pole.dimension, 1) if pole else st.TRUE)
    given.require(locally_lipschitz(flow.along_x.coordinate, pole))
    require_smooth_in_u(given, flow.along_u, pole)
    distance = sqrt(pole.value if pole else 1 + xx)
    return sqrt(absolute(given.context.tidy(norm2(flow.along_x)))) / distance


def require_smooth_in_u(given: Given, along_u: Expr, pole: Quadric | None) -> None:
    if along_u != 0:
        away = st.gt(pole.value, 0) if pole else st.TRUE
        given.require(st.Everywhere(st.implies(away, _piecewise_smooth(along_u, True))))


def _require_no_flux(given: Given, law: Law, flow: Flow, steepness: Expr, size: Expr) -> None:
    """size * flow has no flux at its pole, at u = 0 or far out."""
    if has_coordinate(flow.along_u) or (flow.along_u != 0 and law.residual == 0):
        raise Stuck("not a field on the space of the law")
    fluxes = (flux for flux in (steepness, absolute(flow.along_u)) if flux != 0)
    given.require(*(Defined(Expectation(size * flux, law)) for flux in fluxes))


def _require_bounded_on_one_side(given: Given, law: Law, body: Expr, envelope: Expr | None) -> None:
    space = Space(law)
    given.require(Defined(Expectation(body if envelope is None else envelope, law)))
    if envelope is not None and not given.holds(space.almost_surely(st.le(body, envelope))):
        given.require(space.almost_surely(st.ge(body, envelope)))


def _require_weight(given: Given, law: Law, weight: Expr) -> None:
    """It is absolutely continuous, has no flux at the centre, and is 0 wherever the density is."""
    check_new(SQUARED_RADIUS, law, *given.context.hypotheses)
    if has_data(weight):
        raise Stuck("the weight must be a function of the radius alone")
    given.require(absolutely_continuous(weight, SQUARED_RADIUS, S.Zero, S.Infinity))
    # The law's own tail may be unbounded, but its gradient is integrable, as the density is.
    if weight != law.tail(SQUARED_RADIUS):
        scale = asymptotics(given)
        if not all(map(scale.is_bounded, scale.expand(approach(weight, SQUARED_RADIUS, S.Zero)))):
            raise Stuck("the weight may be unbounded at the centre")
    covered = st.any_of(st.gt(law.generator(SQUARED_RADIUS), 0), st.eq(weight, 0))
    given.require(substitute(covered, {SQUARED_RADIUS: Generic("r", **POSITIVE)}))
