"""Declared laws, letters and losses."""

import json
import random
import re
from pathlib import Path

import pytest
import sympy

import symstein as ss
from symstein.algebra.symbols import vectors_in
from symstein.errors import InputError, Stuck
from symstein.language import read_claim, read_expression, to_text
from symstein.verdicts.judge import judge

from ..answers import verdict_on

SECONDS = 120
DATA = Path(__file__).parents[1] / "data"
TWO = "x ~ N(theta, I), y ~ N(mu, I)"
SCALE = "S ~ sigma^2*chi2(n), loss(d) = (d/sigma^2 - 1)^2"


@pytest.mark.parametrize(
    ("claim", "assume", "is_true"),
    [
        ("dominates((1 - (d - 2)/|Y|^2)*Y, Y)", "Y ~ N_d(mu, I), d >= 3", True),
        (r"E\|Y\|^2 = m s^2 + \|\mu\|^2", r"Y \sim \mathcal{N}_m(\mu, s^2 I_m)", True),
        (r"R(\mu, Y/2) = (m + \|\mu\|^2)/4", r"Y ~ N_m(\mu, I)", True),
        ("E[|Y - mu|^2] = d", "Y ~ N_d(mu, v*I)", False),
        ("E[1/|Z|^2] = 1/(d - 2)", "Z ~ N_d(0, I), d > 2", True),
        ("E[|Y|^2] = 3 + |mu|^2", "Y ~ N_3(mu, I)", True),
        ("E[p*|Y - mu|^2] = p*d", "Y ~ N_d(mu, I), real p", True),
        ("Var(mean(Y)) = sigma^2/p", "Y_i ~ N(m, sigma^2)", True),
        ("E[1/S] = 1/E[S]", "S ~ chi2(m), m > 2", False),
        ("Var(S) = 2*n*sigma^4", "S/sigma^2 ~ chi2(n)", True),
        ("Var(Z) = v^2", "Z ~ N(m, v)", False),
        ("E[(Z - m)*f(Z)] = v*E[f'(Z)]", "Z ~ N(m, v), regular", True),
        ("diff(E[Z^2], m) = 2*m", "Z ~ N(m, 1)", True),
        ("risk(x) = 1", "x ~ N(theta, 1)", True),
        ("minimax(Z/2)", "Z ~ N(m, 1)", False),
        ("P(A < B) = 1/2", "A ~ N(0, 1), B ~ N(0, 1)", True),
        (r"P(X \le x) = \Phi(x)", r"X \sim N(0, 1)", True),
        ("P(X <= x) >= 1/2", "X ~ N(mu, sigma^2)", False),
        ("P(S > x) = exp(-x/2)", "S ~ chi2(2), x > 0", True),
        ("P(X > 0, Y > 0) = 1/4", "X, Y ~ N(0, 1)", True),
        ("risk(x) = p", "X ~ N_p(theta, I)", True),
        ("E[X^2] = 2*mu^2", "X ~ N(mu, mu^2)", True),
        ("E[|Y|] = tau*sqrt(2/pi)", "X ~ N(0, sigma^2), Y ~ N(0, tau^2)", True),
        ("risk(k*Y) >= risk(Y)", "Y ~ N_d(mu, I), real k, k > 0", False),
        ("risk(Y) = n", r"Y ~ N(mu, I), mu \in \mathbb{R}^n", True),
        ("risk(x) = 3", "theta in R^3", True),
        ("Var(mean(X)) = sigma^2/n", "X_i ~ N(mu, sigma^2), i = 1, ..., n", True),
        ("dominates(Y/2, Y)", "Y = mu + Z, Z ~ N(0, 1)", False),
        ("risk(Y) = n*sigma^2", "Y = mu + sigma*Z, Z ~ N_n(0, I)", True),
        ("E[|eps|^2] = p", "Y_i = m + eps_i, eps_i ~ N(0, 1)", True),
        ("E[|X|^2] = p + |theta|^2", "X - theta ~ N_p(0, I)", True),
        (r"E[S^2] = \sigma^2", r"\frac{(n-1)S^2}{\sigma^2} \sim \chi^2_{n-1}, n \ge 2", True),
        (r"E[\hat\sigma^2] = \sigma^2", r"\hat\sigma^2 = S/n, S \sim \sigma^2\chi^2_n", True),
        (r"E[e^2] = \sigma^2", r"e \sim N(0, \sigma^2)", True),
        (r"\phi(w) \le 1", r"0 \le \phi(w) \le 2, w > 0", False),
        ("tau(1) <= tau(2)", "tau(t) >= 0, tau is nondecreasing", True),
        (r"R(\theta, \delta^{JS}) < p", r"\delta^{JS} = (1 - (p-2)/\|X\|^2)X, p \ge 3", True),
        ("E[θ̂] = θ/2", "θ̂ = X/2", True),
        (r"E[\sum (X_i - \bar X)^2] \ge p - 1", "", True),
        ("(1 - t)^2_+ = a^* - s^2_1", "t > 1, a^* = s_1^2", True),
        ("E[X_1^2] = 1 + theta_1^2", "", True),
        ("theta_1^2 = |theta|^2", "", False),
        ("exp(x) >= 1 + x", "", True),
        (r"R(\theta, X) = 1", r"L(\theta, d) = \|d - \theta\|^2/p", True),
        ("risk(Y) = E[L(mu, Y)]", "Y ~ N(mu, 1), L(mu, a) = (a - mu)^4", True),
        ("Var(mean(Y)) = s^2/n", "Y_1, ..., Y_n ~ N(m, s^2)", True),
        ("diff(E[X^2], theta) = 2*theta", "X ~ N(theta, 1)", True),
        (r"MSE(\hat\beta) = q\sigma^2", r"\hat\beta \sim N_q(\beta, \sigma^2 I)", True),
        ("p*(1 - p) <= 0", "real p, 0 <= p <= 1", False),
        (r"E\exp(tZ) = e^{t^2/2}", r"Z \sim N(0, 1)", True),
        ("E[K] = r*q/(1 - q)", "K ~ NegativeBinomial(r, q)", True),
        ("E[|Y|] = c*sqrt(2/pi)", "Y ~ N(0, c^2), real c", False),
        ("E[Z*Y] > 0", "Y = mu + s*Z, Z ~ N(0, 1), real s", False),
        (r"E e^{tZ} = e^{t^2/2}", r"Z \sim N(0, 1)", True),
        (r"E\sum_{i=1}^p (X_i - \theta_i)^2 = p", "", True),
        ("Cov(x_i, x_i^2) = 2*theta_i", "", True),
        ("Var(dot(x, y)) = p + |theta|^2 + |mu|^2", TWO, True),
        ("E[y_i^2] = 1 + mu_i^2", TWO, True),
        ("E[dot(x, y)] = dot(theta, y)", TWO, False),
        ("E[1/|x - y|^2] = 1/(2*(p - 2))", "y ~ N(theta, I), p >= 3", True),
        ("E[|x|^2/|y|^2] = (p + |theta|^2)/(p - 2)", "y ~ N(0, I), p >= 3", True),
        ("risk((x + y)/2) = p/2", "y ~ N(theta, I)", True),
        ("risk(S/(n + 2)) <= risk(c*S)", SCALE, True),
        ("risk(S/n) <= risk(c*S)", SCALE, False),
        ("risk(x) = p", "x ~ N(theta, sigma^2*I), loss(d) = |d - theta|^2/sigma^2", True),
        (
            "dominates((1 - (p - 2)*S/((n + 2)*|x|^2))*x, x)",
            "S ~ sigma^2*chi2(n), integer n, p >= 3",
            True,
        ),
        ("sum(E[(x_i - theta_i)*x_i/|x|^2], i, 1, p) = (p - 2)*E[1/|x|^2]", "p >= 3", True),
        ("sum(E[(x_i - theta_i)^2], i, 1, p) = p + 1", "", False),
        (
            r"|t| = \begin{cases} t & \text{if } t > 0, \\ -t & \text{otherwise} \end{cases}",
            "",
            True,
        ),
    ],
)
def test_a_claim_in_its_own_setting(claim, assume, is_true):
    assert verdict_on(claim, assume, seconds=SECONDS) == ("proved" if is_true else "refuted")


@pytest.mark.parametrize(
    "body",
    ["y", "|y|^2*x", "dot(x, y)^2", "1/(1 + |y|^2)", "|x - y|", "y_i^3", "exp(-|x + 2*y|^2)"],
)
def test_a_second_vector_cannot_leave_a_mean(body):
    mean = read_expression(f"E[{body}]", TWO).value if "_i" not in body else None
    formula = read_claim(f"E[{body}] = 0", TWO).statement if mean is None else mean
    assert vectors_in(getattr(formula, "coordinate", formula)).isdisjoint({"x", "y"})


def test_a_mean_that_cannot_be_reduced_is_declined():
    with pytest.raises(Stuck, match="out of reach"):
        read_expression("E[1/(|x|^2 + |y|^2 + dot(x, y))]", TWO)


def test_a_term_that_averages_to_zero_must_have_a_mean():
    claim = "E[dot(y - mu, x)/|x|^(p + 1)] = 0"
    assert any("defined" in to_text(c) for c in read_claim(claim, TWO).conditions)


@pytest.mark.parametrize(
    ("claim", "assume", "advice"),
    [
        ("E[|Y - mu|^2] = p", "Y ~ N_d(mu, I)", "slip for d"),
        ("risk(Y) = d", "Y ~ N_d(mu, I), W ~ N_d(nu, I)", "declare loss"),
        ("E[Z] = 0", "Z ~ N(0, 1), Z ~ N(0, 2)", "already declared"),
        ("E[Z] = 0", "Z ~ N(0)", "expected N"),
        ("E[|W|^2] = m", "Y ~ N_d(mu, I), W ~ N_m(nu, I)", "another dimension"),
        ("Var(X + Y) = 2", "X ~ N(0, 1), Y ~ N(0, 1), Cov(X, Y) = rho", "independent"),
        ("risk(x) = 1", "X ~ N(theta, 1)", "the variable X"),
        ("P(|X| <= |x|) = 1", "", "one name"),
        ("E[|X - x|^2] = 0", "X ~ N_p(theta, I)", "one name"),
        ("risk(Y) = d", "Y ~ N(mu, I)", "could be the dimension"),
        ("|b|^2 >= p", "b in R^q", "dimension here is p"),
        ("dominates(Y/2, Y)", "Y = mu + 2*Z, Z ~ N(0, 1)", "declare loss"),
        ("|theta| = 0", "theta_1 = 0", "every coordinate"),
        ("P(Z > t) = Q(t)", "Z ~ N(0, 1)", "normal tail"),
        ("P(Z > z_alpha) = alpha", "Z ~ N(0, 1), 0 < alpha < 1", "quantile"),
        ("E[|x|^2] = p + b", "", "page defines"),
        ("risk(x) = 1", "L = |x - theta|^2/p", "could be the loss"),
        ("limit(abs(t)/t, t, 0) = 1", "", "two sides"),
        ("p*(1 - p) <= 0", "0 <= p <= 1", "real p"),
        (r"E[X - \mu]^2 = 1", r"X \sim N(\mu, 1)", "could mean"),
        (r"SE(X) = \sigma", r"X \sim N(\mu, \sigma^2)", "not a function"),
        ("laplacian(1/|theta|) = 0", "", "taken in x"),
        ("div(Y) = 0", "Y_i ~ Exponential(scale=m_i)", "is taken in"),
        ("sure(x) = p", "loss(d) = |d - theta|", "squared error"),
        ("E[Z^2] > 1", "Z ~ N(0, 1), Z > 1", "restricts"),
    ],
)
def test_a_doubtful_setting_is_refused(claim, assume, advice):
    with pytest.raises(InputError, match=advice):
        read_claim(claim, assume)


@pytest.mark.parametrize("coordinate", ["theta_1", "theta_i"])
def test_cases_about_one_coordinate_are_not_read_as_cases_about_all(coordinate):
    with pytest.raises(Stuck, match="one coordinate"):
        read_claim(f"{coordinate} >= 0 or {coordinate} < 0")


def test_x_is_not_minimax_beside_another_observation_of_theta():
    with pytest.raises(Stuck, match="could use y"):
        read_claim("minimax(x)", "y ~ N(theta, I)")


def test_every_answer_is_in_the_users_letters():
    setting = "Y ~ N_d(mu, s^2*I), d >= 3"
    proved = judge("dominates((1 - (d - 2)*s^2/|Y|^2)*Y, Y)", setting, seconds=SECONDS)
    refuted = judge("E[|Y|^2] = d*s^2", setting, seconds=SECONDS)
    formula = ss.derive("risk(c*Y)", setting, timeout=SECONDS)
    written = [
        *(step.text + step.latex for step in proved.steps),
        str(refuted.witness),
        refuted.correction,
        formula.statement_latex,
        str(formula),
    ]
    assert not re.findall(r"\b(?:x|p|theta|sigma)\b", " ".join(written))
    assert {"d", "s"} <= {symbol.name for symbol in formula.expr.atoms(sympy.Symbol)}


def test_an_estimator_may_be_typed_in_other_letters():
    rule = ss.Estimator("(1 - (d - 2)*s^2/|Y|^2)*Y", "Y ~ N_d(mu, s^2*I)")
    assert rule([3, 4, 0], sigma=5) == pytest.approx([0, 0, 0])
    with pytest.raises(InputError, match="one observation"):
        ss.Estimator("(x + y)/2", "y ~ N(theta, I)")


def respelt(case):
    """With Y ~ N_d(mu, I), or None where the claim has one of those letters already."""
    text = f"{case['claim']} ; {case['assume']}"
    if case["model"] != "normal" or re.search(r"\b(?:Y|mu|d)\b|\\|bayes|normal\(", text):
        return None
    law = "Y ~ N_d(mu, sigma^2*I)" if re.search(r"\b(?:sigma|u)\b", text) else "Y ~ N_d(mu, I)"
    letters = {"x": "Y", "theta": "mu", "p": "d"}
    text = re.sub(r"\b(x|theta|p)(?=\b|_[ij]\b)", lambda match: letters[match[1]], text)
    claim, _, assume = text.rpartition(" ; ")
    return claim, ", ".join(filter(None, (law, assume)))


def labelled_claims():
    names = ("claims", "false_claims", "fresh_claims", "unseen_claims")
    lines = (line for name in names for line in (DATA / f"{name}.jsonl").open(encoding="utf-8"))
    return [case for case in map(json.loads, lines) if respelt(case)]


def same_in_the_algebra(case):
    plain, other = read_claim(case["claim"], case["assume"]), read_claim(*respelt(case))
    parts = ("statement", "conditions", "hypotheses", "presumed", "law")
    # Each reading has variables of integration of its own.
    return all(str(getattr(plain, part)) == str(getattr(other, part)) for part in parts)


def test_a_respelt_claim_is_the_same_claim():
    sample = random.Random(0).sample(labelled_claims(), 40)
    assert [case["id"] for case in sample if not same_in_the_algebra(case)] == []


@pytest.mark.slow
def test_every_respelt_claim_is_the_same_claim():
    assert [case["id"] for case in labelled_claims() if not same_in_the_algebra(case)] == []
