"""The oracle's values, against closed forms, reference risks and the traps of quadrature."""

import json
import random
from pathlib import Path

import mpmath
import pytest
from sympy import Dummy, Rational, exp

from symstein.algebra.calculus import div
from symstein.algebra.elementary import sqrt
from symstein.algebra.integrals import Expectation, Integral, Poisson, risk
from symstein.algebra.symbols import NONNEGATIVE_INTEGER, p, xx
from symstein.algebra.vectors import norm2, x
from symstein.errors import InputError, Stuck
from symstein.language import read_expression
from symstein.models.laws import Normal
from symstein.oracle import Assignment, Undefined, evaluate
from symstein.oracle.breaks import critical

LINES = (Path(__file__).parents[1] / "data" / "risks.jsonl").read_text().splitlines()
RISKS = [json.loads(line) for line in LINES]


def at(p=1, *theta, **scalars):
    return Assignment(p, 3, {"sigma": 1, **scalars}, {"theta": theta})


def value(text, point=None, model="normal", digits=8, **options):
    return evaluate(read_expression(text, "", model).value, point or at(), digits, **options)


def assert_agrees(estimate, expected, digits):
    with mpmath.workdps(digits + 20):
        assert abs(estimate.value - expected) <= estimate.error + abs(expected) / 10 ** (digits + 1)
        assert estimate.error <= abs(expected) / 10**digits


def assert_equal(text, closed_form, point=None, model="normal", digits=8):
    expected = value(closed_form, point, digits=digits + 2).value
    assert_agrees(value(text, point, model, digits), expected, digits)


@pytest.mark.parametrize("row", RISKS, ids=lambda r: f"{r['model']}-{r['p']}-{r['theta_norm']}")
def test_reference_risks(row):
    point = Assignment.at_norm(row["theta_norm"], row["p"], row["k"] or 1, sigma=1)
    estimate = value(f"risk({row['estimator']})", point, row["model"])
    assert_agrees(estimate, mpmath.mpf(row["risk"]), 8)


@pytest.mark.parametrize(
    ("text", "closed_form"),
    [
        ("integral(t^(-0.9), t, 0, 1)", "10"),
        ("integral(t^(-0.5)*(1 - t)^(-0.5), t, 0, 1)", "pi"),
        ("integral(10^(-60)*t^20*exp(-t), t, 0, oo)", "gamma(21)/10^60"),
        ("E[chi2(100000)]", "100000"),
        ("risk((1 - 2/|x|^2)*x)", "3 + exp(-2)"),
    ],
)
def test_thirty_digits(text, closed_form):
    assert_equal(text, closed_form, at(4, 2), digits=30)


@pytest.mark.parametrize(
    ("text", "closed_form"),
    [
        ("integral((1 - t)^(-0.9), t, 0, 1)", "10"),
        ("integral(t^(-0.999), t, 0, 1)", "1000"),
        ("integral(sqrt(1 - t)*log(1 - t), t, 0, 1)", "-4/9"),
        ("integral(phi(t - 100), t, -oo, oo)", "1"),
        ("integral(exp(-t^2) + exp(-10^6*(t - 1000)^2), t, -oo, oo)", "1.001*sqrt(pi)"),
        ("integral(1/(1 + t)^2 + t^(a - 1)*exp(-t)/gamma(a), t, 0, oo)", "2"),
        ("integral(1/(10^(-12) + (t - 5)^2), t, -oo, oo)", "10^6*pi"),
        ("integral(t*exp(-t/10^60), t, 0, oo)", "10^120"),
        ("integral(ind(exp(-(t - 5)^2) > 0.999), t, 0, oo)", "2*sqrt(-log(0.999))"),
        ("integral((1 - exp(-t))/t^(3/2), t, 0, oo)", "2*sqrt(pi)"),
        ("integral(t, t, 2, 0)", "-2"),
        ("integral(integral(|s - t|, s, 0, 1), t, 0, 1)", "1/3"),
        ("E[chi2(0.1, 3)^2]", "3.1^2 + 12.2"),
        ("E[chi2(5, 10^8)]", "5 + 10^8"),
        ("E[chi2(3)/(chi2(3) + chi2(5))]", "3/8"),
        ("sum(1/j^2, j, 1, oo)", "pi^2/6"),
        ("sum((-1/2)^j, j, 0, oo)", "2/3"),
        ("sum(ind(j = 50), j, 0, oo)", "1"),
        ("sum(j^2, j, 1, 10)", "385"),
        ("limit(lowergamma(3/2, t)/t^(3/2), t, 0)", "2/3"),
        ("limit((1 + 1/t)^t, t, oo)", "exp(1)"),
        ("limit(ind(t > 0), t, 0^+)", "1"),
        ("diff(lowergamma(b, 1000), b)", "digamma(2)"),
        ("lowergamma(500, 1)/lowergamma(499, 1)", "499 - exp(-1)/lowergamma(499, 1)"),
        ("besseli(4999, 20000) - besseli(5001, 20000)", "besseli(5000, 20000)/2"),
    ],
)
def test_closed_forms(text, closed_form):
    assert_equal(text, closed_form, at(a=100_000, b=2))


def test_poisson_sum_far_from_zero():
    j = Dummy("j", **NONNEGATIVE_INTEGER)
    assert_agrees(evaluate(Integral(j**2, j, Poisson(1500)), at(), 8), 1500 * 1501, 8)


@pytest.mark.parametrize(
    ("text", "point", "model", "sign"),
    [
        ("integral(t^(-1.5), t, 0, 1)", at(), "normal", 1),
        ("integral(1/t, t, 1, 0)", at(), "normal", -1),
        ("integral(1/(t - 2)^2, t, 0, oo)", at(), "normal", 1),
        ("integral(exp(-t + t^2/10^30), t, 0, oo)", at(), "normal", 1),
        ("integral(1 + 10^(-14)/|t - 2|, t, 0, 3)", at(), "normal", 1),
        ("sum(2^j, j, 0, oo)", at(), "normal", 1),
        ("sum(1/j, j, 1, oo)", at(), "normal", 1),
        ("limit(log(t), t, 0)", at(), "normal", -1),
        ("1 - 2*E[1/chi2(2)]", at(), "normal", -1),
        ("E[1/chi2(1, 4)]", at(), "normal", 1),
        ("E[1/|x|^2]", at(2, 100), "normal", 1),
        ("E[|x|^2]", at(3, 1), "t(2)", 1),
        ("risk((1 - 1/|x|^2)*x)", at(3, 2), "sphere(2)", 1),
    ],
)
def test_divergence(text, point, model, sign):
    assert value(text, point, model).value == sign * mpmath.inf


@pytest.mark.parametrize(
    ("text", "point", "model"),
    [
        ("integral(1/(t - 2), t, 0, 3)", at(), "normal"),
        ("integral(sqrt(t), t, -1, 1)", at(), "normal"),
        ("sum((-1)^j/j, j, 1, oo)", at(), "normal"),
        ("1/E[1/chi2(2)]", at(), "normal"),
        ("gamma(a)", at(a=-1), "normal"),
        ("1/(a^2 - 2)", at(a=sqrt(2)), "normal"),
        ("E[1/dot(x, ones)]", at(1, 1), "normal"),
        ("E[dot(x, theta)/|x|^4]", at(3, 1), "normal"),
        ("E[dot(x, theta)]", at(3, 1), "t(1)"),
        ("risk(x)", at(3, 1, R=-1), "ball(R)"),
    ],
)
def test_no_value(text, point, model):
    with pytest.raises(Undefined):
        value(text, point, model)


@pytest.mark.parametrize(
    ("text", "closed_form", "point", "model"),
    [
        ("E[1/|x - theta|^2]", "1/3", at(5, 2), "normal"),
        ("E[exp(dot(x, theta))]", "exp(6)", at(5, 2), "normal"),
        ("E[1/|x - mean(x)*ones|^2]", "E[1/chi2(4, 16/5)]", at(5, 1, 2), "normal"),
        ("risk(soft(x, 1))", "10*(2*Phi(-1) - phi(1))", at(5), "normal"),
        ("E[count(x > 0)]", "Phi(1) + Phi(2) + 499", at(1000, 1, 2), "normal"),
        ("E[ind(dot(x, ones) > 0)]", "1/2", at(5, 1, -1), "t(3)"),
        ("E[1/|x|^2]", "1/3", at(2, 1), "sphere(2)"),
        ("E[|x|^2]", "10", at(5, 1, 2), "mixture(exp(-V))"),
        ("E[1/|x|]", "11/16", at(3, 1), "ball(2)"),
        ("E[1/|x|]", "1/3", at(3, 3), "ball(2)"),
        ("E[|u|^2 + dot(x, theta)^2]", "25 + 8/2", at(5, 1, 2), "sphere(2)"),
    ],
)
def test_expectations(text, closed_form, point, model):
    assert_equal(text, closed_form, point, model, digits=7)


@pytest.mark.parametrize("point", [at(1, 2), at(2, 1, 2), at(3), at(5, 1, 2)], ids=lambda q: q.p)
@pytest.mark.parametrize(
    ("model", "variance"),
    [
        ("normal", "1"),
        ("t(9)", "9/7"),
        ("contaminated(0.1, 9)", "1.8"),
        ("mixture(exp(-V))", "1"),
        ("sphere(2)", "4/p"),
        ("ball(2)", "4/(p + 2)"),
        ("density(exp(-sqrt(t)))", "(p + 1)"),
    ],
)
def test_second_moments(point, model, variance):
    closed_form = f"dot(theta, ones)^2 + p*{variance}"
    assert_equal("E[dot(x, ones)^2]", closed_form, point, model, digits=5)


@pytest.mark.parametrize("seed", range(12))
def test_mean_of_sure_is_risk(seed):
    draw = random.Random(seed)
    a, b, c = (Rational(draw.randint(1, 40), 8) for _ in range(3))
    shapes = [a / (b + xx), a * exp(-xx / b), a / sqrt(b + xx), xx / (c + xx**2)]
    field = -sum(draw.sample(shapes, 2)) * x
    point = Assignment.at_norm(Rational(draw.randint(0, 30), 4), draw.randint(1, 12))
    sure = evaluate(Expectation(p + norm2(field) + 2 * div(field), Normal()), point, 9)
    assert_agrees(evaluate(risk(x + field, Normal()), point, 8), sure.value, 8)


def test_zero_is_reported_with_its_error():
    estimate = value("integral(t*exp(-t^2), t, -oo, oo)")
    assert abs(estimate.value) <= estimate.error < 1e-8


def test_it_declines_rather_than_guess():
    with pytest.raises(Stuck):
        value("integral(1/(t*log(t)), t, 2, oo)")
    with pytest.raises(Stuck, match="work limit"):
        value("E[1/chi2(5)]", work=10)


def test_missing_value_is_an_input_error():
    with pytest.raises(InputError, match="no value for c"):
        value("c + 1")


def test_global_precision_is_left_alone():
    before = mpmath.mp.prec
    third = value("1/3", digits=40).value
    assert mpmath.mp.prec == before
    with mpmath.workdps(60):
        assert abs(3 * third - 1) < 1e-40


@pytest.mark.parametrize(
    ("text", "value"),
    [("E[log(chi2(1/100))]", -199.875874), ("1 + limit(log(t)/t^(1/100), t, oo)", 1)],
)
def test_a_logarithm_beside_a_small_power_is_not_called_divergent(text, value):
    try:
        found = float(evaluate(read_expression(text).value, Assignment(), 8).value)
    except Stuck:
        found = None
    assert found is None or found == pytest.approx(value, rel=1e-5)


def test_a_harmless_pole_on_the_rim_of_a_ball_is_no_division_by_zero():
    rule = "mean(x)*ones + (1 - |u|^2/(4*|x - mean(x)*ones|^2))*(x - mean(x)*ones)"
    with pytest.raises(Stuck, match="work limit"):
        value(f"risk({rule})", Assignment.at_norm(0, 4, 2, sigma=1), "ball(2)", 3, work=20_000)


def test_a_power_of_the_residual_and_a_coordinate_under_t():
    # Given V, these are V^2 k (k + 2)/(V chi2(5)) and sqrt(2 V/pi); E[V] is 3/2.
    assert_equal("E[|u|^4/|x|^2]", "15/2", at(5), "t(6)")
    assert_equal("E[dot(abs(x), ones)]", "3*sqrt(6/pi)*gamma(5/2)/gamma(3)", at(3), "t(6)")


def test_the_breaks_of_a_formula_with_a_power_of_zero_are_found():
    assert critical(read_expression("ind(a - 0^(-a) > 0)").value)
