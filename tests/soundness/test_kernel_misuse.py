"""Calls of the rules and schemas that would each end in a false theorem, were they allowed."""

import pytest
from sympy import Dummy, Rational, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.domains import of_its_kind
from symstein.algebra.integrals import (
    Counting,
    Diff,
    Expectation,
    Integral,
    Lebesgue,
    Limit,
    integral,
)
from symstein.algebra.orthant import FACE_LENGTH
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric
from symstein.algebra.symbols import INTEGER, POSITIVE, free, k, p, real, theta_theta, uu, x_i, xx
from symstein.algebra.unknowns import Function
from symstein.algebra.vectors import Total, Vector, ones, theta, x
from symstein.errors import Stuck
from symstein.kernel.cited import divergence, integration, line, moments, orthant, series, signs
from symstein.kernel.cited.spaces import Space
from symstein.kernel.context import context
from symstein.kernel.theorem import decide, generalise, instantiate, particularise
from symstein.language import read_claim
from symstein.models.laws import Normal
from symstein.prover.cases import establish
from symstein.prover.search.logic import prove

a, b = real("a"), real("b")
t = Dummy("t")
NOTHING = context()


@pytest.mark.parametrize("pole", [None, Quadric(theta)])
@pytest.mark.parametrize("coordinate", [fn.sign(x_i), Total(fn.Ind(x_i))])
def test_a_jump_at_the_origin_of_a_line_is_a_jump(coordinate, pole):
    on_a_line = context(st.eq(p, 1))
    prove(on_a_line, divergence.locally_lipschitz(fn.Pos(x_i), pole))
    with pytest.raises(Stuck):
        prove(on_a_line, divergence.locally_lipschitz(coordinate, pole))


def test_steins_identity_refuses_the_sign_on_a_line():
    flow, weight = divergence.Flow(Vector(fn.sign(x_i))), exp(-divergence.SQUARED_RADIUS / 2)
    with pytest.raises(Stuck):
        divergence.by_parts(context(st.eq(p, 1)), prove, Normal(), flow, weight, None)


@pytest.mark.parametrize("direction", [x, ones])
def test_a_jump_inside_an_indicator_is_a_jump(direction):
    field = fn.Ind(fn.Ind(xx - 1) - S.Half) * direction.coordinate
    with pytest.raises(Stuck):
        prove(NOTHING, divergence.locally_lipschitz(field, Quadric()))


def test_a_flow_in_u_may_not_jump_on_a_pole_that_has_mass():
    law, weight, jump = Normal(1, k), exp(-divergence.SQUARED_RADIUS / 2), fn.Ind(uu - 1)
    on_the_corner = jump * (1 - fn.Ind(FACE_LENGTH))
    with pytest.raises(Stuck):
        orthant.across_walls(NOTHING, prove, law, S.Zero, on_the_corner, weight)
    # On a line every x is a multiple of `ones`.
    flow, everything = divergence.Flow(Vector(S.Zero), jump), Quadric(about_mean=True)
    with pytest.raises(Stuck):
        divergence.by_parts(context(st.eq(p, 1)), prove, law, flow, weight, everything)


def test_a_weight_may_have_no_source_at_the_centre():
    law, r = Normal(), divergence.SQUARED_RADIUS
    flow, weight = divergence.Flow(x - theta), law.generator(r) * r ** (-p / 2)
    with pytest.raises(Stuck, match="at the centre"):
        divergence.by_parts(context(*law.conditions()), prove, law, flow, weight, None)


def test_a_hypothesis_on_the_distance_bounds_no_integrand():
    within, node = context(st.gt(SQUARED_DISTANCE, 2)), Expectation(1 / (xx - 1 + uu), Normal(1, k))
    with pytest.raises(Stuck, match="not new"):
        moments.mean_converges(within, prove, node, Quadric())


def test_a_sign_is_never_zero():
    space = Space(Lebesgue(0, 1))
    with pytest.raises(ValueError, match="1 or -1"):
        integration.positivity(NOTHING, prove, space, space.point, 0)
    with pytest.raises(ValueError, match="1 or -1"):
        orthant.orthant_probability(context(st.eq(theta_theta, 0)), prove, Normal(), 0)


@pytest.mark.parametrize("kind", ["integer", "negative"])
def test_agreement_on_part_of_an_interval_settles_no_derivative_or_limit(kind):
    variable, half = Dummy("n", **{kind: True}), Rational(1, 2)
    with pytest.raises(Stuck, match="wrong kind"):
        line.locality(NOTHING, prove, Diff(t, t, half), variable, S.Zero, S.Zero, S.One)
    with pytest.raises(Stuck, match="wrong kind"):
        line.locality(NOTHING, prove, Limit(t, t, 0), variable, S.One, S.Zero, S.One)


def test_fubini_captures_no_variable_of_the_outer_range():
    end, s, w = Space(Lebesgue(0, 1)).point, Dummy(**POSITIVE), Dummy(**POSITIVE)
    node = integral(integral(s * w, w, S.Zero, S.One), s, S.Zero, end)
    swapped = integration.fubini(NOTHING, prove, node).conclusion.args[1]
    assert end in free(swapped)


def test_an_instance_keeps_the_undefined_parts_of_its_guard():
    general = generalise(decide(NOTHING, st.Implies(st.Defined(a / b), st.ne(b, 0))), a)
    free_of_b = decide(NOTHING, general.conclusion.at(a))
    for at_zero in (
        particularise(general, S.Zero),
        instantiate(NOTHING, prove, free_of_b, {a: S.Zero}),
    ):
        with pytest.raises(Stuck):
            decide(NOTHING, st.ne(b, 0), at_zero)


def test_an_instance_keeps_the_undefined_parts_of_a_hypothesis():
    given = context(st.any_of(st.ge(a / b, 0), st.gt(b, 1)))
    with pytest.raises(Stuck):
        instantiate(NOTHING, prove, decide(given, st.ne(b, 0)), {a: S.Zero})


def test_a_function_without_a_value_at_the_far_end_gets_no_sign_there():
    within = context(st.eq(a, b), st.gt(a, 0))
    expr, span = (t - a) / (t - b) - S.Half, signs.VariableRange(t, S.Zero, a)
    positive = signs.rises_from_its_end(within, prove, expr, span, 1, False)
    with pytest.raises(Stuck):
        decide(within, st.FALSE, positive)


def test_a_sum_needs_a_value_for_its_first_term():
    j = Dummy("j", **INTEGER)
    with pytest.raises(Stuck):
        series.first_term(NOTHING, prove, Integral(j * fn.Gamma(j), j, Counting(0, 3)))


def test_the_unknown_density_cannot_be_replaced_apart_from_its_law():
    nonnegative = decide(NOTHING, st.ge(fn.Generator("density", a), 0))
    with pytest.raises(ValueError, match="density"):
        instantiate(NOTHING, prove, nonnegative, functions={"density": Function(t, S.NegativeOne)})


def test_regular_reaches_no_concrete_function():
    claim = read_claim("defined(E[r(chi2(2))])", "regular")
    granted = prove(context(*claim.hypotheses), claim.statement)
    with pytest.raises(Stuck):
        instantiate(NOTHING, prove, granted, functions={"r": Function(t, exp(t))})


def test_dominance_takes_no_constant_that_depends_on_theta():
    claim = read_claim("dominates((1 - a/|x|^2)*x, x)", "p >= 3, 0 < a < 1")
    dominance = establish(context(*claim.hypotheses), claim.statement)
    within = context(st.ge(p, 3), st.eq(theta_theta, S.Half))
    with pytest.raises(ValueError, match="theta"):
        instantiate(within, prove, dominance, {a: theta_theta})


def test_a_sufficient_condition_cannot_be_assumed():
    with pytest.raises(TypeError):
        context(of_its_kind(p, real("n") - 1))
    with pytest.raises(TypeError):
        NOTHING.entails(st.FALSE, [of_its_kind(p, real("n") - 1)])


@pytest.mark.parametrize("assume", ["p = n - 1", "p = 2*m", "p = n*(n + 1)/2, integer n"])
def test_an_equation_for_a_dimension_says_only_that_its_value_is_positive(assume):
    within = context(*read_claim("p > 0", assume).hypotheses)
    assert within.entails(st.gt(within.tidy(p), 0)) is not None
    assert within.entails(st.lt(exp(p), 0)) is None
