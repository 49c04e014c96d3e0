"""The comparison test for an expectation over (x, u).

The integrand's majorants are bounded by powers, which decide: near the pole against the dimension,
far out against the moments.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

from sympy import Expr, Mul, S, Symbol, ceiling, sign

from symstein.algebra import statements as st
from symstein.algebra.elementary import real_power
from symstein.algebra.integrals import Expectation
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import free
from symstein.algebra.vectors import norm2
from symstein.errors import Stuck
from symstein.kernel.cited.convergence import require_integrable_end
from symstein.kernel.cited.majorants import (
    GROWTH,
    RESIDUAL,
    SPIKE,
    SQUARED_RADIUS,
    Majorants,
    exponents,
)
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.cited.variables import check_new
from symstein.kernel.theorem import Given
from symstein.models import laws
from symstein.models.laws import Capability


@cited("comparison test for expectations", TheoremFamily.COMPARISON, Capability.SPHERICAL)
def mean_converges(given: Given, node: Expectation, pole: Quadric) -> Statement:
    """Let t be the squared distance of x from a pole of codimension d. E[f] is finite if |f| is at
    most a sum of terms t^a |u|^(2b) (1 + R)^n, where R is the distance from the centre, a > -d/2, b
    > -k/2, and the law has the moments of R that these call for. Where the density may be
    unbounded, or there is none, the mean on each sphere about the centre must be finite too.
    """
    check_new(SQUARED_DISTANCE, node, pole.value, *given.context.hypotheses)
    space, body = Space(node.law), node.body
    given.require(space.conditions(), space.almost_surely(Defined(body)), st.ge(pole.dimension, 1))
    for lean, bound in Majorants(given, node.law, pole).by_cones(body):
        _require_integrable(given, node.law, pole, bound, lean)
    return Defined(node)


@cited("comparison test under the weight Q", TheoremFamily.COMPARISON, Capability.RADIAL_DENSITY)
def converges_with_q(given: Given, node: Expectation, rest: Expr, pole: Quadric) -> Statement:
    """Let the law have a density and a finite second moment, and let t be the squared distance of x
    from a pole of codimension 3 or more. If |f| is at most a multiple of 1 + 1/t, then Q f has a
    finite mean.

    Q times the density falls with the radius, so its integral against 1/t is largest where the pole
    goes through the centre; and there Fubini's theorem gives a multiple of the density's mass.
    """
    law, space = node.law, Space(node.law)
    check_new(SQUARED_DISTANCE, node, rest, pole.value, *given.context.hypotheses)
    weighted = st.eq(node.body**2, (law.q(law.squared_radius) * rest) ** 2)
    given.require(space.conditions(), Defined(Expectation(law.squared_radius, law)))
    given.require(
        st.ge(pole.dimension, 3), *map(space.almost_surely, (Defined(node.body), weighted))
    )
    for _, bound in Majorants(given, law, pole).by_cones(rest):
        if not free(bound).isdisjoint({RESIDUAL, GROWTH, SPIKE}):
            raise Stuck("the integrand is not bounded away from its pole")
        varying = Mul(*(f for f in Mul.make_args(bound) if SQUARED_DISTANCE in free(f)))
        near, far = exponents(given, varying, SQUARED_DISTANCE)
        given.require(*(st.ge(e, -1) for e in near), *(st.le(e, 0) for e in far))
    return Defined(node)


def _require_integrable(given: Given, law: laws.Law, pole: Quadric, bound: Expr, lean: int) -> None:
    factors = Mul.make_args(bound)
    variables = SQUARED_DISTANCE, RESIDUAL, GROWTH, SPIKE
    of_t, of_s, *others = (Mul(*(f for f in factors if v in free(f))) for v in variables)
    degree, spike = (S.Zero if f == 1 else f.as_base_exp()[1] for f in others)
    mixed = any(len(free(f) & {*variables}) > 1 for f in factors)
    if mixed or others != [GROWTH**degree, SPIKE**spike]:
        raise Stuck("the integrand's bound does not factor")
    failure = Stuck("the integrand's bound is not integrable")
    for powers in product(_covers(given, of_t, SQUARED_DISTANCE), _covers(given, of_s, RESIDUAL)):
        try:
            for a, b in product(*powers):
                _require_monomial(given, law, pole, *_traded(a, b, lean), degree / 2, spike)
        except Stuck as stuck:
            failure = stuck
        else:
            return
    raise failure


def _covers(given: Given, factor: Expr, variable: Symbol) -> Iterator[list[Expr]]:
    """Sets of powers whose sum bounds the factor on all of (0, oo), the likeliest first."""
    near, far = exponents(given, factor, variable)
    for power in dict.fromkeys([*far, S.Zero, *near]):
        fits = (*(st.le(power, e) for e in near), *(st.ge(power, e) for e in far))
        if given.holds(st.all_of(*fits)):
            yield [power]
    # What vanishes at both ends is not 0 between them, so an empty sum is no bound.
    if near or far:
        yield list(dict.fromkeys([*near, *far]))


def _traded(a: Expr, b: Expr, lean: int) -> tuple[Expr, Expr]:
    """On a cone a positive power of the smaller variable pays for a pole in the larger."""
    small, large = (a, b) if lean == 1 else (b, a)
    if lean and small.is_Rational and large.is_Rational and small > 0 > large:
        paid = lean * min(small, -large)
        return a - paid, b + paid
    return a, b


def _require_monomial(
    given: Given, law: laws.Law, pole: Quadric, a: Expr, b: Expr, n: Expr, spike: Expr
) -> None:
    """That t^a |u|^(2b) GROWTH^(2n) SPIKE^spike has a finite mean."""
    d, k = pole.dimension, law.residual
    given.require(st.gt(a, -d / 2), st.TRUE if b == 0 else st.gt(b, -k / 2))
    if spike != 0 and not isinstance(law, laws.Density):
        raise Stuck("the integrand has a second pole, at the centre")
    if isinstance(law, laws.Normal | laws.Contaminated | laws.Ball):
        return
    # On the sphere of squared radius r the mean is at most a constant times these powers of r.
    centred = given.context.tidy(norm2(pole.shift)) == 0 and type(pole) is Quadric
    orders = {a + b, a + b + n, *(() if centred or given.holds(st.le(a, 0)) else (b,))}
    if isinstance(law, laws.Density) and _is_tame(given, law, orders, spike):
        return
    if spike != 0:
        raise Stuck("the density does not make up for the pole at its centre")
    if not (centred or law.offers(Capability.SCALE_MIXTURE)):
        thick = st.FALSE if k == 0 else st.ge(k / 2 + b, 1)
        given.require(st.any_of(st.ge(a, 0), thick, st.gt(a, -(d - 1) / 2)))
    given.require(*(_finite_moment(law, order) for order in orders - {S.Zero}))


def _is_tame(given: Given, law: laws.Density, orders: set[Expr], spike: Expr) -> bool:
    """Whether density * SPIKE^spike lies under a bounded, falling one with these moments."""
    shape = law.shape(SQUARED_RADIUS)
    try:
        given.require(*(st.ge(e, spike) for e in exponents(given, shape, SQUARED_RADIUS)[0]))
        for order in orders:
            weighted = shape * SQUARED_RADIUS ** (order + law.dimension / 2 - 1)
            require_integrable_end(given, weighted, SQUARED_RADIUS, S.Infinity, -1)
    except Stuck:
        return False
    return True


def _finite_moment(law: laws.Law, order: Expr) -> Statement:
    """A condition for this power of the squared radius to have a finite mean.

    The order is above minus half the dimension, so that a bounded density does no harm.
    """
    if isinstance(law, laws.StudentT):
        return st.lt(2 * order, law.parameters[0])
    if isinstance(law, laws.Sphere) or (
        isinstance(law, laws.Isotropic) and order.is_Rational and 0 <= order <= 1
    ):
        return st.TRUE
    # A moment that is assumed finite is mostly of a whole order, and covers those nearer to 0.
    whole = sign(order) * ceiling(abs(order)) if law.is_unknown and order.is_Rational else order
    options = []
    for power in (whole, order):
        if isinstance(law, laws.ScaleMixture):
            options.append(Defined(law.over_variance(partial(pow, exp=power))))
        options.append(Defined(Expectation(real_power(law.squared_radius, power), law)))
    return st.any_of(*options)
