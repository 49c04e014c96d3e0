"""Random rules, models, dimensions and theta: independent routes give one risk."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symstein.estimators.estimator import Estimator
from symstein.estimators.simulation import simulate
from symstein.language import Reader
from symstein.oracle import Assignment, evaluate


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def formulas(*templates):
    return st.builds(str.format, st.sampled_from(templates), st.sampled_from(["1/2", "2", "p"]))


RADIAL = formulas(
    "pos(1 - ({})/|x|^2)*x",
    "pos(1 - ({})/|x|)*x",
    "ind(|x|^2 > {})*x",
    "max(1/2, 1 - ({})/|x|^2)*x",
    "(1 - ({})/(2 + |x|^2))*x",
    "(1 - exp(-|x|^2/({})))*x",
)
WITH_RESIDUAL = formulas(
    "pos(1 - ({})*|u|^2/(k*|x|^2))*x",
    "ind(|x|^2 > ({})*|u|^2)*x",
    "pos(1 - ({})*|u|/|x|)*x",
)
DIRECTIONAL = formulas(
    "soft(x, {})",
    "hard(x, {})",
    "({})*pos(x)",
    "2*ones + pos(1 - ({})/|x - 2*ones|^2)*(x - 2*ones)",
    "mean(x)*ones + pos(1 - ({})/|x - mean(x)*ones|^2)*(x - mean(x)*ones)",
)
MODELS = st.sampled_from(
    ["normal", "t(7)", "contaminated(0.1, 9)", "sphere(3)", "ball(2)", "density(t*exp(-t^2))"]
)
NORMS = st.sampled_from([0, 0.3, 1.5, 4, 25])


@pytest.mark.parametrize(
    "model",
    [
        "normal",
        "contaminated(0.1, 9)",
        "sphere(3)",
        # The oracle takes seconds over each of these double integrals.
        *(
            pytest.param(m, marks=pytest.mark.slow)
            for m in ("t(7)", "ball(2)", "density(t*exp(-t^2))")
        ),
    ],
)
@seeded(4)
@given(RADIAL, st.integers(1, 12), NORMS)
def test_the_curve_agrees_with_the_oracle(model, rule, p, norm):
    text = f"risk({rule})"
    expression = Reader(model=model, texts=[text]).expression(text).value
    expected = float(evaluate(expression, Assignment.at_norm(norm, p), 10).value)
    assert Estimator(rule).risk_curve(norm, p=p, model=model) == pytest.approx(expected, rel=2e-10)


@seeded(40)
@given(RADIAL | WITH_RESIDUAL, st.sampled_from([1, 2, 5, 61, 3000]), st.integers(1, 30), NORMS)
def test_the_curve_agrees_with_certified_digits(rule, p, k, norm):
    rule = Estimator(rule)
    found = rule.risk_at(norm, p=p, k=k, sigma=0.5, digits=16)
    assert found.certified
    np.testing.assert_allclose(rule.risk_curve(norm, p=p, k=k, sigma=0.5), float(found), 1e-10)


@seeded(20)
@given(
    RADIAL | WITH_RESIDUAL,
    st.sampled_from(
        [
            ("normal", "density(exp(-t/2))"),
            ("t(5)", "mixture(V^(-7/2)*exp(-5/(2*V)))"),
            ("ball(3)", "density(ind(t < 9))"),
        ]
    ),
    st.sampled_from([4, 9, 200, 10_000]),
    NORMS,
)
def test_two_spellings_of_one_law_agree(rule, models, p, norm):
    first, second = (Estimator(rule).risk_curve(norm, p=p, k=5, model=m) for m in models)
    np.testing.assert_allclose(first, second, rtol=1e-10)


def test_thirty_digits_under_the_t_law_agree_with_the_oracle():
    rule = "pos(1 - 4/|x|^2)*x"
    expression = Reader(model="t(5)").expression(f"risk({rule})").value
    found = Estimator(rule).risk_at(1, p=6, model="t(5)")
    assert (
        abs(found.value - evaluate(expression, Assignment.at_norm(1, 6), 33).value) <= found.error
    )


def test_a_sharp_bend_does_not_fool_the_interpolation():
    rule = Estimator("pos(1 - p*|u|^2/((k + 2)*|x|^2))*x")
    found = rule.risk_curve(0, p=10_000, k=2, model="density((1 + t/5)^(-(5 + p + k)/2))")
    np.testing.assert_allclose(found, 5 / 3 * float(rule.risk_at(0, p=10_000, k=2)), rtol=2e-11)


def test_a_thin_layer_beside_a_break_point_is_seen():
    rule, models = Estimator("pos(1 - p/|x|^2)*x"), ("t(5)", "mixture(V^(-7/2)*exp(-5/(2*V)))")
    np.testing.assert_allclose(*(rule.risk_curve(4, p=10_000, model=m) for m in models), 2e-11)


@pytest.mark.parametrize("rule", ["ind(2*|x|^2 > |u|^2)*x", "soft(x, |u|)"])
@pytest.mark.parametrize("theta", [[3], [0, -4, 0.3]])
def test_a_cone_that_a_sphere_barely_meets_is_seen(rule, theta):
    given = {"theta": theta, "p": len(theta), "k": 2}
    risks = (Estimator(rule).risk_curve(**given, model=m) for m in ("normal", "density(exp(-t/2))"))
    np.testing.assert_allclose(*risks, rtol=1e-10)


def assert_simulation_agrees(rule, theta, model):
    given = {"theta": [theta], "p": len(theta), "k": 4, "model": model}
    simulated = simulate(rule, draws=40_000, seed=1, **given)
    gap = Estimator(rule).risk_curve(**given) - simulated.risk.ravel()
    assert abs(gap) <= 4.5 * simulated.standard_error.ravel() + 1e-3


@seeded(20)
@given(
    RADIAL | WITH_RESIDUAL | DIRECTIONAL,
    MODELS,
    st.lists(st.integers(-3, 3), min_size=4, max_size=6),
)
def test_the_curve_agrees_with_simulation(rule, model, theta):
    assert_simulation_agrees(rule, theta, model)


@pytest.mark.parametrize("model", ["normal", "contaminated(0.1, 9)", "t(9)"])
def test_an_orthant_rule_agrees_with_simulation(model):
    rule = "(1 - count(x > 0)*|u|^2/(k*(|u|^2 + |pos(x)|^2)))*pos(x)"
    assert_simulation_agrees(rule, [0.5, 0, -1, 1.5], model)
