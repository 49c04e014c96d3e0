"""Karlin's theorem, and the minimax risks, against a numerical search among all rules."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize, stats
from sympy import Rational

from symstein.kernel.context import context
from symstein.language import read_claim, to_sympy
from symstein.models.decisions import SquaredError

CHANCES = np.linspace(0, 1, 41)
MASSES = stats.binom.pmf(np.arange(4), 3, CHANCES[:, None])


def loss_of(rule, setting):
    return SquaredError.of(read_claim(f"admissible({rule})", setting).statement.args[0])


def risks(rule):
    return (MASSES * (rule - CHANCES[:, None]) ** 2).sum(1)


@pytest.mark.parametrize(
    ("c", "d"), list(product(("-1/4", "1/2", "1", "5/4"), ("-1/8", "0", "3/4")))
)
def test_a_binomial_rule_is_admitted_exactly_if_none_is_better(c, d):
    rule = float(Rational(c)) * np.arange(4) / 3 + float(Rational(d))
    no_worse = {"type": "ineq", "fun": lambda other: risks(rule) - risks(other)}
    best = optimize.minimize(lambda r: risks(r).mean(), rule, constraints=no_worse, tol=1e-12)
    loss = loss_of(f"({c})*K/3 + ({d})", "K ~ Binomial(3, q), loss(d) = (d - q)^2")
    assert context().holds(loss.karlin()) == (risks(rule).mean() - best.fun < 1e-4)


@pytest.mark.parametrize(
    ("law", "mean", "variance"),
    [
        ("Poisson(m)", "m", lambda mu: mu),
        ("Gamma(3, scale=m)", "3*m", lambda mu: mu**2 / 3),
        ("NegativeBinomial(3, q=m)", "3*m/(1 - m)", lambda mu: mu + mu**2 / 3),
    ],
)
def test_a_linear_rule_is_admitted_exactly_if_no_linear_one_is_better(law, mean, variance):
    mu, grid = np.geomspace(1e-4, 1e5, 60), np.arange(-16, 49) / 32
    slopes, offsets = (each.reshape(-1, 1) for each in np.meshgrid(grid, grid))
    table = slopes**2 * variance(mu) + ((slopes - 1) * mu + offsets) ** 2
    for c, d in product(("1/2", "3/4", "7/8", "1"), ("-1/4", "0", "1/2")):
        own = table[
            (slopes == float(Rational(c))).ravel() & (offsets == float(Rational(d))).ravel()
        ]
        is_beaten = ((table <= own).all(1) & (table < own).any(1)).any()
        loss = loss_of(f"({c})*K + ({d})", f"K ~ {law}, loss(d) = (d - {mean})^2")
        assert context().holds(loss.karlin()) != is_beaten, (c, d)


def test_the_minimax_risk_of_a_binomial_chance_is_the_least_largest_risk():
    above = {"type": "ineq", "fun": lambda z: z[4] - risks(z[:4])}
    least = optimize.minimize(lambda z: z[4], np.full(5, 0.5), constraints=above, tol=1e-12)
    value = loss_of("K/3", "K ~ Binomial(3, q), loss(d) = (d - q)^2").minimax_risk()
    assert float(to_sympy(value)) == pytest.approx(least.fun, rel=1e-4)
