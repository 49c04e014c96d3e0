from types import SimpleNamespace

import numpy as np
import pytest
import sympy

from symstein.errors import InputError
from symstein.estimators import catalogue
from symstein.testing import assert_risk, assert_unbiased

RISK = "sigma^2*(p - (p - 2)*hyp1f1(1, p/2, -lam/2))"
p, lam, sigma = sympy.symbols("p lam sigma")
DERIVED = SimpleNamespace(expr=sigma**2 * (p - (p - 2) * sympy.hyper([1], [p / 2], -lam / 2)))


def james_stein(x, sigma):
    return (1 - (len(x) - 2) * sigma**2 / (x @ x)) * x


def its_sure(x, sigma):
    return len(x) * sigma**2 - (len(x) - 2) ** 2 * sigma**4 / (x @ x)


@pytest.mark.parametrize(
    "risk", [RISK, DERIVED, catalogue.james_stein(), "risk((1 - (p - 2)*sigma^2/|x|^2)*x)"]
)
def test_a_risk_in_any_form(risk):
    assert_risk(james_stein, risk, draws=2000)
    with pytest.raises(AssertionError, match=r"at p = 10, \|theta\| = 0 the risk should be 8,"):
        assert_risk(lambda x, s: james_stein(x, s**0.5), risk, draws=2000)


def test_a_slightly_wrong_constant_shows_at_the_default_size():
    with pytest.raises(AssertionError):
        assert_risk(lambda x, s: james_stein(x, s * (10 / 8) ** 0.5), RISK)


def test_a_rule_with_a_residual_under_a_heavy_tail():
    def rule(x, u):
        return james_stein(x, np.sqrt(u @ u / (len(u) + 2)))

    assert_risk(rule, catalogue.james_stein_unknown_scale(), k=5, model="t(12)", draws=2000)


def test_a_constant_loss():
    assert_risk(lambda x: 0 * x, "|theta|^2", draws=1000)
    with pytest.raises(AssertionError):
        assert_risk(lambda x: 0 * x, "|theta|^2 + 1", draws=1000)


def test_an_infinite_risk_is_refused():
    with pytest.raises(InputError, match="risk is inf"):
        assert_risk(lambda x: x, "(1 - 1/|x|^2)*x", p=2)


def test_an_unbiased_estimate_passes_and_a_forgotten_jump_does_not():
    assert_unbiased(its_sure, james_stein, draws=2000)
    assert_unbiased(its_sure, catalogue.james_stein(), draws=1000, thetas=[1])

    def naive(x, sigma):
        kept = np.abs(x) > sigma
        return sigma**2 * (2 * kept.sum() - len(x)) + x[~kept] @ x[~kept]

    with pytest.raises(AssertionError, match="biased by -"):
        assert_unbiased(naive, lambda x, sigma: x * (np.abs(x) > sigma), draws=1000)


def test_false_alarms_come_at_the_stated_rate():
    alarms = 0
    for seed in range(150):
        try:
            assert_risk(lambda x: x, "p", p=1, thetas=[0], draws=1000, false_alarm=0.2, seed=seed)
        except AssertionError:
            alarms += 1
    assert 17 <= alarms <= 44
