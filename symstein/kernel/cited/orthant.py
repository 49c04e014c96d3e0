"""Integration over the orthants, on each of which pos(x) is a linear projection of x."""

from dataclasses import dataclass

from sympy import Add, Basic, Dummy, Expr, S, binomial

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import replace, substitute
from symstein.algebra.elementary import absolute
from symstein.algebra.integrals import ChiSquared, Expectation, Integral
from symstein.algebra.orthant import (
    FACE_DIMENSION,
    FACE_LENGTH,
    on_one_orthant,
    with_positive_parts,
)
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric, along
from symstein.algebra.signs import is_integer
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import (
    POSITIVE,
    free,
    has_coordinate,
    has_data,
    p,
    theta_theta,
    uu,
    x_i,
)
from symstein.algebra.vectors import Total, Vector
from symstein.errors import Stuck
from symstein.kernel.cited.divergence import (
    SQUARED_RADIUS,
    Flow,
    locally_lipschitz,
    require_smooth_in_u,
    without_flux,
)
from symstein.kernel.cited.integration import signed
from symstein.kernel.cited.moments import mean_converges
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.theorem import Given
from symstein.models.laws import Capability, Law, ScaleMixture, Spherical

MAX_DIMENSION = 20


@dataclass(frozen=True)
class _Face(Quadric):
    """|pos(x)|^2 on the orthants where it is a squared distance in `least` dimensions or more."""

    least: Expr = S.One

    @property
    def dimension(self) -> Expr:
        return self.least

    @property
    def value(self) -> Expr:
        return FACE_LENGTH

    def separate(self, expr: Expr) -> Expr:
        expr = with_positive_parts(expr)
        linear = (node for node in expr.atoms(Total) if not has_data(node.body / fn.Pos(x_i)))
        parts: dict[Basic, Basic] = {node: along(f"sum {i}") for i, node in enumerate(linear)}
        return replace(expr, {fn.Ind(FACE_LENGTH): S.One, FACE_LENGTH: SQUARED_DISTANCE, **parts})


def corner(sign: int) -> Expr:
    """Positive just where every coordinate of x has this sign."""
    return Total(fn.Ind(sign * x_i)) - p + S.Half


@cited("probability of an orthant", TheoremFamily.DENSITIES, Capability.SPHERICAL)
def orthant_probability(given: Given, law: Law, sign: int) -> Statement:
    """If theta = 0, then each orthant has probability 2^-p. If the density is positive everywhere,
    then each has a positive probability for every theta.
    """
    given.require(Space(law).conditions())
    probability = Expectation(fn.Ind(corner(signed(sign))), law)
    if given.holds(st.eq(theta_theta, 0)):
        return st.eq(probability, 2**-p)
    if not law.has_density:
        raise Stuck("the law may put no mass on the orthant")
    if not law.offers(Capability.SCALE_MIXTURE):
        given.require(st.ForAll(st.gt(law.generator(SQUARED_RADIUS), 0), SQUARED_RADIUS))
    return st.gt(probability, 0)


@cited("chi-bar-squared law", TheoremFamily.POLAR, Capability.SPHERICAL_NORMAL)
def mean_over_faces(given: Given, node: Expectation) -> Statement:
    """Under the normal law with theta = 0, the number j of positive coordinates is Binomial(p,
    1/2), and given j, |pos(x)|^2/sigma^2 is chi2(j), independently of u. A finite mean of a
    function of these is the binomial sum of its means given j.
    """
    law, dimension = node.law, given.context.tidy(p)
    if not (dimension.is_Integer and dimension <= MAX_DIMENSION):
        raise Stuck("not a mean in a few dimensions")
    given.require(st.eq(theta_theta, 0), Space(law).conditions(), Defined(node))
    body = with_positive_parts(given.context.tidy(node.body))

    def on_face(j: int) -> Expr:
        w, v = Dummy("w", **POSITIVE), Dummy("v", **POSITIVE)
        mean = replace(body, {FACE_DIMENSION: S(j), FACE_LENGTH: law.scale**2 * w if j else S.Zero})
        mean = substitute(mean, {uu: law.scale**2 * v} if law.residual != 0 else {})
        if has_data(mean):
            raise Stuck("the integrand sees more of x than its face and its length there")
        for variable, degrees in ((w, S(j)), (v, law.residual)):
            if variable in free(mean):
                mean = Integral(mean, variable, ChiSquared(degrees, 0))
        return mean

    faces = (binomial(dimension, j) * on_face(j) for j in range(int(dimension) + 1))
    return st.eq(node, Add(*faces) / 2**dimension)


@cited(
    "comparison test on the faces of the orthant",
    TheoremFamily.COMPARISON,
    Capability.RADIAL_DENSITY,
)
def converges_on_faces(given: Given, node: Expectation, least: Expr) -> Statement:
    """Let f be 0 wherever fewer than d >= 1 coordinates of x are positive. Then the comparison test
    for expectations holds with |pos(x)|^2 as the squared distance from a pole of codimension d.
    """
    if not is_integer(least) or not isinstance(node.law, ScaleMixture | Spherical):
        raise Stuck("the comparison test does not apply on these faces")
    vanishes = st.Implies(st.le(FACE_DIMENSION, least - 1), st.eq(node.body, 0))
    given.require(st.ge(least, 1), Space(node.law).almost_surely(vanishes))
    return mean_converges.infer(given, node, _Face(least=least))


@cited(
    "integration by parts across the orthants", TheoremFamily.BY_PARTS, Capability.RADIAL_DENSITY
)
def across_walls(
    given: Given,
    law: Law,
    factor: Expr,
    along_u: Expr,
    weight: Expr | None,
    envelope: Expr | None = None,
) -> Statement:
    """Integration by parts holds for the field G = f pos(x) if f is locally Lipschitz within each
    orthant, away from the pole pos(x) = 0, though it may jump from one orthant to the next.

    No flux crosses the wall x_i = 0, since the i-th component is 0 on both sides of it. The field
    over its distance from the pole is the factor itself.
    """
    if has_coordinate(factor):
        raise Stuck("the field is not a multiple of pos(x)")
    frozen, frozen_u = (on_one_orthant(with_positive_parts(f)) for f in (factor, along_u))
    given.require(locally_lipschitz(frozen, _Face()))
    require_smooth_in_u(given, frozen_u, _Face())
    # The pole is a whole orthant, so the flow in u must be smooth on it too, whatever the sums.
    sums = {node: Dummy() for node in frozen_u.atoms(Total) if uu not in free(node)}
    on_the_pole = replace(frozen_u, {**sums, FACE_LENGTH: S.Zero})
    require_smooth_in_u(given, given.context.tidy(on_the_pole), None)
    flow = Flow(Vector(factor * fn.Pos(x_i)), along_u)
    return without_flux(given, law, flow, weight, absolute(factor), envelope)
