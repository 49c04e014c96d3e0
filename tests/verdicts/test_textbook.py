"""Claims as a first course states them, each with a twin that is false."""

import pytest

from symstein.language import read_claim
from symstein.results import Verdict
from symstein.verdicts.judge import judge
from symstein.verdicts.second_opinion import of_proof

from ..answers import verdict_on

STANDARD = "Z ~ N(0, 1)"
STEINS_LOSS = "S ~ sigma^2*chi2(n), loss(d) = d/sigma^2 - log(d/sigma^2) - 1"
SHRUNK = "let d = (1 - (p - 2)/|x|^2)*x, p >= 3"

TWINS = [
    ("E[Z*f(Z)] = E[f'(Z)]", "E[Z*f(Z)] = E[f(Z)]", f"{STANDARD}, regular"),
    ("E[(Z - 1)*f(Z)] = E[f'(Z)]", "E[Z*f(Z)] = E[f'(Z)]", "Z ~ N(1, 1), regular"),
    ("E[Z*f(Z)] = s^2*E[f'(Z)]", "E[Z*f(Z)] = E[f'(Z)]", "Z ~ N(0, s^2), regular"),
    ("E[dot(x, g(x))] = E[div(g(x))]", "E[dot(x, g(x))] = -E[div(g(x))]", "theta = 0, regular"),
    ("E[x_i*f(x_i)] = E[f'(x_i)]", "E[x_i*f(x_i)] = E[f(x_i)]", "theta = 0, regular"),
    ("sum(Cov(x_i, d_i), i, 1, p) = E[div(d)]", "sum(Cov(x_i, d_i), i, 1, p) = p", SHRUNK),
    ("Var(Z/sqrt(S/n)) = n/(n - 2)", "Var(Z/sqrt(S/n)) = 1", f"{STANDARD}, S ~ chi2(n), n > 2"),
    ("P(soft(Z, 1) = 0) > 1/2", "P(soft(Z, 1) = 0) > 0.7", STANDARD),
    ("P(|Z| > 1.96) < 0.05", "P(|Z| > 1.95) < 0.05", STANDARD),
    ("dominates(S/n, S/(n + 2))", "dominates(S/(n + 2), S/n)", STEINS_LOSS),
    ("admissible(X)", "admissible(X + 1)", "X ~ N(mu, 1)"),
    ("admissible(X/2 + 1)", "admissible(2*X + 1)", "X ~ N(mu, s^2)"),
    ("E[Z/(1 + Y^2)] = 0", "E[Z/Y] = 0", f"{STANDARD}, Y ~ N(0, 1)"),
]


def verdict(*typed):
    return verdict_on(*typed, seconds=60)


@pytest.mark.parametrize(("true", "false", "setting"), TWINS)
def test_the_claim_is_proved_and_its_twin_refuted(true, false, setting):
    assert (verdict(true, setting), verdict(false, setting)) == (Verdict.PROVED, Verdict.REFUTED)


@pytest.mark.parametrize(
    ("rule", "setting", "rival"),
    [
        ("x", "p >= 3", "(1 - (p - 2)/|x|^2)*x"),
        ("(1 - 1/|x|^2)*x", "p = 3", "pos(1 - 1/|x|^2)*x"),
        ("c*X", "X ~ N(mu, s^2), c > 1", "X"),
        ("1 - X", "X ~ N(mu, 1)", "1/2"),
    ],
)
def test_an_inadmissible_rule_is_shown_a_better_one(rule, setting, rival):
    result = judge(f"admissible({rule})", setting, seconds=60)
    assert result.verdict == Verdict.REFUTED
    assert str(result.witness).endswith(f"it is dominated by {rival}")


def test_a_mean_without_a_value_is_not_its_centre_of_symmetry():
    assert verdict("E[x - theta] = 0", "", "t(1)") == Verdict.REFUTED
    assert verdict("E[x - theta] = 0", "", "t(2)") == Verdict.PROVED


def test_a_geometric_series_has_no_sum_where_its_terms_do_not_shrink():
    assert verdict("sum(q^j, j, 0, oo) = 1/(1 - q)", "q < 1") == Verdict.REFUTED
    assert verdict("sum(q^j, j, 0, oo) = 1/(1 - q)", "-1 < q < 1") == Verdict.PROVED


@pytest.mark.parametrize(("operator", "chance"), [("=", 1), ("<=", 1), ("<", 0)])
def test_rounding_on_a_sphere_raises_no_objection(operator, chance):
    claim = read_claim(f"P(|x - theta| {operator} R) = {chance}", "", "sphere(R)")
    assert not of_proof(claim).objection
