"""Results of the textbooks, each beside a false neighbour that the same method must decline."""

import pytest

from symstein.budget import time_limit
from symstein.language import read_claim
from symstein.prover.search.state import search_state
from symstein.verdicts.proof import ProofSearch

from ..answers import verdict_on

COUNT = "K ~ Poisson(m), 0 < m < c"
TWO = "x ~ N(theta, sigma^2*I), S ~ sigma^2*chi2(n), "
VARIANCE = TWO + "loss(d) = (d/sigma^2 - 1)^2"
OF_A_LOSS = "loss(d) = (d - |x - theta|^2)^2, "
ERROR = "(sure(x + g(x)) - {} - |x + g(x) - theta|^2)^2"
# The claim and its setting; what makes it true and what false; the model.
NEIGHBOURS = [
    ("P(K >= c) <= {}*m/c", COUNT, "1", "1/2", "normal"),
    ("P(abs(K - m) >= c) <= m/c^{}", COUNT, "2", "3", "normal"),
    ("P(K >= c) <= exp(-{}*m)*(exp(1)*m/c)^c", COUNT, "1", "3", "normal"),
    ("E[f(X)*Y] = {}*E[f'(X)]", "X ~ N(0, 1), Y ~ N(b*X, 1), regular", "b", "1", "normal"),
    ("risk(x + phi(x)/Phi(x)) <= 1", "x ~ N(theta, 1), theta >= {}", "0", "-1", "normal"),
    ("minimax(w*g(x) + (1 - w)*x)", "0 <= w <= {}, minimax(g(x)), regular", "1", "2", "normal"),
    ("E[((1 - (p - 2)/|x|^2)*x_i - theta_i)^2] = {}/p", "theta = 0, p >= 3", "2", "3", "normal"),
    (f"E[{ERROR.format('h(x)')}] <= E[{ERROR.format(0)}]",
     "h(x)^2 + 2*laplacian(h(x)) + {}*dot(grad(h(x)), g(x)) <= 0, regular", "4", "2", "normal"),
    ("risk(min(S/n, (S + |x|^2)/(n + {}*p))) <= risk(S/n)",
     TWO + "loss(d) = d/sigma^2 - log(d/sigma^2) - 1", "1", "9", "normal"),
    ("risk((1 - {}*pos(count(x > 0) - 2)*|u|^2/((k + 2)*|pos(x)|^2))*pos(x)) <= risk(pos(x))",
     "theta >= 0, p >= 3, regular", "1", "3", "spherical"),
    ("inadmissible(x)", "p = {}", "3", "2", "t(5)"),
    ("inadmissible(p)", OF_A_LOSS + "p = {}", "5", "4", "normal"),
    ("{}(S/(n + 2))", VARIANCE, "inadmissible", "admissible", "normal"),
    ("{}((1 - S/((n + 2)*|x|^2))*x)", TWO + "p = 3", "inadmissible", "admissible", "normal"),
    ("{}((1 - |u|^2/((k + 2)*|x|^2))*x)", "p = 3", "inadmissible", "admissible", "normal"),
]  # fmt: skip


def is_proved(claim, setting, model, seconds):
    with search_state(fresh=True), time_limit(wall_seconds=120):
        return ProofSearch(read_claim(claim, setting, model)).run(seconds) is not None


@pytest.mark.slow
@pytest.mark.parametrize(("claim", "setting", "right", "wrong", "model"), NEIGHBOURS)
def test_a_result_is_proved_and_its_neighbour_is_not(claim, setting, right, wrong, model):
    assert is_proved(claim.format(right), setting.format(right), model, 60)
    assert not is_proved(claim.format(wrong), setting.format(wrong), model, 0.5)


@pytest.mark.parametrize(
    ("claim", "setting", "verdict"),
    [
        ("admissible(S/n)", VARIANCE, "refuted"),
        ("inadmissible(S/n)", VARIANCE + ", sigma = 1", "unknown"),
        ("inadmissible(S/n)", VARIANCE + ", theta = 0", "unknown"),
        ("inadmissible(S/n)", VARIANCE.replace("chi2(n)", "chi2(n, |theta|^2)"), "unknown"),
        ("inadmissible(x)", "x ~ N(theta, Sigma), p >= 3", "proved"),
        ("inadmissible(x)", "x ~ N(theta, Sigma), p = 2", "refuted"),
        ("admissible(x)", TWO + "p = 1", "unknown"),
    ],
)
def test_admissibility_is_about_every_mean_and_scale(claim, setting, verdict):
    assert verdict_on(claim, setting, seconds=60) == verdict
