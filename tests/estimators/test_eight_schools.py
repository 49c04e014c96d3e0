"""One analysis from end to end, on Rubin's (1981) coaching experiments."""

import numpy as np
import pytest

from symstein import Estimator, check

Y = np.array([28, 8, -3, 7, -1, 1, 18, 12])
D = np.array([15, 10, 16, 11, 9, 11, 10, 18]) ** 2
THETAS = 8 + np.outer([0, 0.5, 1, 2], Y - Y.mean())
SETTING = "x_i ~ N(theta_i, D_i)"
POOL = "vec(x_i - D_i/(c + D_i)*(x_i - mean(x)), i)"
BERGER_HUDSON = "vec((1 - (p - 2)/(D_i*sum(x_j^2/D_j^2, j, 1, p)))*x_i, i)"


def test_the_risk_on_a_grid_of_the_constant_is_bias_and_variance():
    def risk(c):
        smoother = np.eye(8) - (D / (c + D))[:, None] * (np.eye(8) - 1 / 8)
        return ((THETAS @ smoother.T - THETAS) ** 2).sum(1) + (smoother**2 @ D).sum()

    found = Estimator(POOL, f"{SETTING}, c >= 0").risk_curve(theta=THETAS, D=D, c=[0, 100])
    assert found == pytest.approx(np.array([risk(0), risk(100)]))


@pytest.mark.parametrize(
    ("claim", "assume", "verdict"),
    [
        ("E[theta | x] = vec(x_i - D_i/(c + D_i)*(x_i - m), i)", "theta_i ~ N(m, c)", "proved"),
        (f"minimax({POOL})", "c >= 0", "refuted"),
        ("minimax((1 - (p - 2)/|x|^2)*x)", "p >= 3", "refuted"),
        (f"dominates({BERGER_HUDSON}, x)", "p >= 3", "proved"),
    ],
)
def test_which_rules_are_safe(claim, assume, verdict):
    assert check(claim, f"{SETTING}, {assume}", timeout=60).verdict == verdict


def test_the_safe_rule_gains_everywhere():
    risks = Estimator(BERGER_HUDSON, SETTING).risk_curve(theta=THETAS, D=D)
    assert risks.round().tolist() == [810, 824, 925, 1127]
