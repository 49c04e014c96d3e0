"""Rules for counts and scales, against sums over all the likely data."""

import numpy as np
import pytest
from scipy import stats

from symstein import Estimator, testing
from symstein.errors import InputError
from symstein.estimators import export_module, simulate

POISSON = "x_i ~ Poisson(theta_i)"
NORMALISED = f"{POISSON}, loss(d) = sum((d_i - theta_i)^2/theta_i, i, 1, p)"
CLEVENSON_ZIDEK = Estimator("(1 - (p - 1)/(dot(x, ones) + p - 1))*x", NORMALISED)
THETA, COUNTS = np.array([0.5, 1, 3]), np.indices((32, 32, 32)).reshape(3, -1).T
TOTALS = COUNTS.sum(1, keepdims=True)


def by_summing(estimates, weights=1):
    return stats.poisson.pmf(COUNTS, THETA).prod(1) @ (weights * (estimates - THETA) ** 2).sum(1)


def test_clevenson_and_zideks_rule():
    rule, estimates = CLEVENSON_ZIDEK, (1 - 2 / (TOTALS + 2)) * COUNTS
    np.testing.assert_allclose(rule(COUNTS), estimates, rtol=1e-14)
    exact = by_summing(estimates, 1 / THETA)
    assert rule.risk_curve(theta=THETA) == pytest.approx(exact, rel=1e-10)
    found = simulate([rule, "x"], theta=THETA, draws=20_000)
    assert (np.abs(found.risk - [exact, 3]) < 4 * found.standard_error).all()
    module = {}
    exec(export_module(rule), module)
    assert module["estimate"](COUNTS[99]) == pytest.approx(estimates[99])
    testing.assert_implements(lambda x: x * x.sum() / (x.sum() + len(x) - 1), rule, examples=10)


@pytest.mark.parametrize(
    ("text", "estimates"),
    [
        ("vec(x_i*ind(x_i > 1), i)", COUNTS * (COUNTS > 1)),
        ("vec(x_i + ind(x_i = 0), i)", np.maximum(COUNTS, 1)),
        ("(x + mean(x)*ones)/2", (COUNTS + TOTALS / 3) / 2),
        ("(1 - 1/(1 + |x|^2))*x", COUNTS - COUNTS / (1 + (COUNTS**2).sum(1, keepdims=True))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_poisson_risks(text, estimates):
    found = Estimator(text, POISSON).risk_curve(theta=THETA)
    assert found == pytest.approx(by_summing(estimates), rel=1e-10)


def test_the_mass_at_zero_counts():
    with pytest.raises(InputError, match="no value at some counts"):
        Estimator("(1 - 1/dot(x, ones))*x", POISSON).risk_curve(theta=100 * THETA)
    entropy = "loss(d) = sum(d_i - theta_i - theta_i*log(d_i/theta_i), i, 1, p)"
    assert Estimator("x", f"{POISSON}, {entropy}").risk_curve(theta=THETA) == np.inf


def test_scalar_families_with_constant_risks():
    binomial = Estimator("(K + sqrt(n)/2)/(n + sqrt(n))", "K ~ Binomial(n, q), loss(d) = (d - q)^2")
    assert binomial([0, 16], n=16) == pytest.approx([0.1, 0.9])
    assert binomial.risk_curve(q=[0.01, 0.5], n=16) == pytest.approx([0.01, 0.01])
    scale = Estimator("S/(n + 2)", "S ~ sigma^2*chi2(n), loss(d) = (d/sigma^2 - 1)^2")
    assert scale.risk_curve(sigma=[1, 30], n=8) == pytest.approx([0.2, 0.2])


@pytest.mark.parametrize(("x", "message"), [([0, -1, 2], "x >= 0"), ([0, 1.5, 2], "whole")])
def test_data_outside_the_support_are_refused(x, message):
    with pytest.raises(InputError, match=message):
        CLEVENSON_ZIDEK(x)


def test_a_rule_for_counts_may_leave_the_range_of_floats_on_the_way():
    rule = Estimator("y*(1 + y)^900/(2 + y)^900", "y ~ Poisson(lam)")
    assert rule([0, 12]) == pytest.approx([0, 12 * (13 / 14) ** 900], rel=1e-10, abs=0)
    with pytest.raises(InputError, match="whole numbers"):
        rule([12.5])


def test_a_risk_beyond_floats_is_neither_infinite_nor_zero():
    def risk(rule, lam):
        return Estimator(rule, "y ~ Poisson(lam)").risk_curve(lam=lam)

    with pytest.raises(InputError, match="too large for a float"):
        risk("y^200", 100)
    with pytest.raises(InputError, match="mean of a count"):
        risk("y", 1e40)
    assert risk("y^200/(y - 3)", 100) == np.inf
