"""Risks against reference values and closed forms."""

import json
from pathlib import Path

import mpmath
import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad
from sympy import Rational

from symstein.errors import InputError
from symstein.estimators import catalogue
from symstein.estimators.estimator import Estimator
from symstein.numeric.curves.digits.trapezoids import smooth_risk

LINES = (Path(__file__).parents[2] / "data" / "risks.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]
POSITIVE_PART = Estimator("pos(1 - (p - 2)/|x|^2)*x")


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-10)


@pytest.mark.parametrize("case", CASES, ids=lambda c: "{estimator} {model} {p}".format(**c))
def test_reference_values(case):
    rule, given = Estimator(case["estimator"]), {key: case[key] for key in ("p", "k", "model")}
    close(rule.risk_curve([case["theta_norm"]], **given), [float(case["risk"])])
    found = rule.risk_at(case["theta_norm"], digits=case["digits"], **given)
    assert found.certified == (case["model"] == "normal")
    with mpmath.workdps(50):
        expected = mpmath.mpf(case["risk"])
        rounding = mpmath.mpf(10) ** -len(case["risk"].partition(".")[2]) / 2
        assert abs(found.value - expected) <= found.error + rounding
        assert found.error <= expected * mpmath.mpf(10) ** -case["digits"]


@pytest.mark.parametrize(
    ("model", "variance"),
    [
        ("normal", lambda p: 1),
        ("t(2.1)", lambda p: 21),
        ("contaminated(0.1, 9)", lambda p: 1.8),
        ("mixture(exp(-V/3))", lambda p: 3),
        ("sphere(3)", lambda p: 9 / p),
        ("ball(3)", lambda p: 9 / (p + 2)),
        ("density(exp(-sqrt(t)))", lambda p: p + 1),
    ],
)
@pytest.mark.parametrize("p", [1, 2, 7, 100_000])
def test_a_linear_rule_has_its_variance_plus_its_squared_bias(model, variance, p):
    norms = np.array([0, 0.3, 3, 1e4])
    found = Estimator("c*x").risk_curve(norms, p=p, sigma=2, model=model, c=0.75)
    close(found, 0.75**2 * 4 * p * variance(p) + (norms / 4) ** 2)


@pytest.mark.parametrize(("digits", "norm"), [(5, 0), (50, 2.5), (400, 0.1), (30, 90)])
def test_certified_balls_hold_the_closed_form(digits, norm):
    found = catalogue.james_stein().risk_at(norm, p=4, digits=digits)
    with mpmath.workdps(digits + 60):
        lam = mpmath.mpf(str(norm)) ** 2
        expected = 4 + 4 * mpmath.expm1(-lam / 2) / lam if norm else 2
        assert found.certified
        assert abs(found.value - expected) <= found.error <= 4 * mpmath.mpf(10) ** -digits


@pytest.mark.parametrize(("model", "variance"), [("t(3)", 3), ("contaminated(0.125, 9)", 2)])
def test_many_digits_under_a_mixture(model, variance):
    found = catalogue.james_stein_unknown_scale().risk_at(0, p=6, k=2, model=model)
    assert not found.certified
    assert abs(found.value - 4 * variance) <= found.error < 1e-29


def test_the_harmonic_rule_is_certified_in_high_dimensions():
    found = catalogue.harmonic().risk_at(0, p=20_000, digits=20)
    assert found.certified
    assert abs(found.value - 2) <= found.error < 1e-19


def test_thresholding_has_its_closed_form():
    theta, c, normal = np.array([0, 0.5, -2, 7, 1e7]), 1.5, stats.norm
    inside = normal.cdf(c - theta) - normal.cdf(-c - theta)
    left, right = normal.pdf(c + theta), normal.pdf(c - theta)
    soft = 1 + c**2 + (theta**2 - c**2 - 1) * inside - (c - theta) * left - (c + theta) * right
    hard = 1 + (theta**2 - 1) * inside + (c - theta) * right + (c + theta) * left
    close(catalogue.soft_threshold(c).risk_curve(theta=theta, p=5), soft.sum())
    close(catalogue.hard_threshold(c).risk_curve(theta=3 * theta, p=5, sigma=3), 9 * hard.sum())


def test_a_tiny_risk_keeps_its_relative_accuracy():
    rule, expected = Estimator("ind(|x| > 15)*x"), 3 * stats.chi2.sf(225, 5)
    close(rule.risk_curve(0, p=3), expected)
    close(float(rule.risk_at(0, p=3)), expected)


def test_a_narrow_window_and_a_narrow_peak_are_found():
    window = Estimator("ind((|x|^2 - 4)^2 < 1/10^6)*x").risk_curve(0, p=3)
    close(window, 3 * (stats.chi2.cdf(4.001, 5) - stats.chi2.cdf(3.999, 5)))
    peak = Estimator("exp(-10^8*(|x| - 2)^2)*x/|x|").risk_curve(0, p=1)
    sd = np.sqrt(1 / 4e8)
    close(peak, 2 * np.sqrt(2 * np.pi) * sd * stats.norm.pdf(2, scale=np.hypot(1, sd)))


def test_a_factor_may_be_undefined_where_it_is_switched_off():
    gated, plain = map(Estimator, ("ind(|x| > 2)*sqrt(|x| - 2)*x", "sqrt(pos(|x| - 2))*x"))
    close(gated.risk_curve([0, 3], p=3), plain.risk_curve([0, 3], p=3))


def test_a_kink_under_an_integral_sign_far_out():
    integrated = Estimator("integral(pos(1 - v), v, 0, |x|)*x").risk_curve(5e3, p=3)
    close(integrated, Estimator("x/2").risk_curve(5e3, p=3))


def test_a_logarithmic_singularity_away_from_the_origin():
    def loss(r):
        return np.log(abs(r - 2)) ** 2 * r**2 * stats.chi.pdf(r, 3)

    expected = sum(
        quad(loss, *ends, epsabs=0, epsrel=1e-12)[0] for ends in [(0, 2), (2, 4), (4, 20)]
    )
    close(Estimator("log(abs(|x| - 2))*x").risk_curve(0, p=3), expected)


def test_roots_that_lie_close_together_are_all_found():
    found = Estimator("ind(|x|^3 - 6.3*|x|^2 + 13.22*|x| > 9.24)*x").risk_curve(0, p=3)
    close(found, 3 * stats.chi2.sf(np.array([2, 2.1, 2.2]) ** 2, 5) @ [1, -1, 1])


def test_a_narrow_peak_beside_a_special_function_is_found():
    peak = "1/(1 + 10^6*(|x| - 2)^2)^20"
    special, plain = (
        Estimator(f"({factor} + {peak})*x").risk_curve(1.3, p=3)
        for factor in ("gamma(|x| + 1)/gamma(|x| + 2)", "1/(|x| + 1)")
    )
    close(special, plain)


def test_a_formula_that_cancels_is_refused_where_floats_would_mislead():
    rule = Estimator("(1 - (sqrt(1 + |x|^2) - 1)/|x|^2)*x")
    with pytest.raises(InputError, match="floating point"):
        rule.risk_curve(0, p=3, sigma=1e-10)


def test_the_generalized_bayes_rule_in_high_dimensions():
    # With b = p - 2 it is the harmonic rule for an unknown scale, as good at 0 as James-Stein's.
    found = catalogue.generalized_bayes().risk_curve(0, p=100_000, k=10)
    close(found, catalogue.james_stein_unknown_scale().risk_curve(0, p=100_000, k=10))


@pytest.mark.parametrize(("p", "k", "norm"), [(3, 1, 0.5), (1000, 500, 30), (4, 3, 200)])
def test_the_trapezoid_rule_finds_the_certified_digits(p, k, norm):
    rule = catalogue.james_stein_unknown_scale()
    problem, expected = rule.risk_problem(p, k, 1, "normal"), rule.risk_at(norm, p=p, k=k)
    found = smooth_risk(problem.symmetry.response, p, k, Rational(norm) ** 2, 70)
    with mpmath.workdps(40):
        assert abs(mpmath.mpf(found.mid()) - expected.value) <= mpmath.mpf(found.rad()) < 1e-17


def test_shrinking_toward_a_target_or_the_mean_is_radial_in_disguise():
    theta, target = np.array([1.0, 4, -2, 0, 3, 9]), np.arange(6)
    radial = catalogue.james_stein().risk_curve
    found = catalogue.james_stein_to_target().risk_curve(theta=theta, p=6, nu=target)
    close(found, radial(np.linalg.norm(theta - target), p=6))
    expected = 1 + radial(np.linalg.norm(theta - theta.mean()), p=5)
    close(catalogue.grand_mean().risk_curve(theta=theta, p=6), expected)
    exact = catalogue.grand_mean().risk_at(theta=theta, p=6)
    assert exact.certified
    close(float(exact), expected)


def test_an_orthant_rule_at_the_corner_and_deep_inside():
    counts = np.arange(7)
    by_face = np.where(counts > 2, 2, counts)
    close(catalogue.orthant().risk_curve(0, p=6), stats.binom.pmf(counts, 6, 0.5) @ by_face)
    found = catalogue.orthant_unknown_scale().risk_curve(theta=[20, 30, 15, 12, -40], p=5, k=3)
    inside = catalogue.james_stein_unknown_scale().risk_curve(np.sqrt(1669), p=4, k=3)
    close(found, inside + 1600)


@pytest.mark.parametrize(
    "model", ["normal", "t(5)", "contaminated(0.1, 1/100)", "density(exp(-t^2))"]
)
def test_a_dense_curve_agrees_with_its_single_points(model):
    norms = np.geomspace(0.1, 300, 400).reshape(2, 200)
    dense = POSITIVE_PART.risk_curve(norms, model=model)
    close(dense[:, ::20], POSITIVE_PART.risk_curve(norms[:, ::20], model=model))


def test_a_small_loss_far_out_is_seen():
    rule = Estimator("(1 - 17/(5 + |x|^2))*x")
    near, far = rule.risk_curve(np.sqrt([50, 3000])) - 10
    assert near < 0
    assert far == pytest.approx(float(rule.risk_at(np.sqrt(3000)).value - 10), rel=1e-8)
    assert far > 0.005
