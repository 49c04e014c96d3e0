"""A law's own conventions never overrule what was typed."""

import pytest

from symstein import InputError
from symstein.verdicts.judge import judge

from ..answers import verdict_on

CHANCE = "X ~ Binomial(n, q), 0 <= q <= 1"
PRIOR = "X ~ N(theta, 1), theta ~ N(0, 1)"


@pytest.mark.parametrize(
    ("claim", "assume", "condition"),
    [
        ("Var(X) > 0", CHANCE, "q > 0, q < 1"),
        ("E[X/q] = n", CHANCE, "q > 0, q < 1"),
        ("P(Z > 0) = 1/2", "Z ~ N(0, v), v >= 0", "v > 0"),
        ("E[K] > 0", "K ~ Poisson(|theta|^2/2)", "|theta|^2/2 > 0"),
        ("rank(Sigma) = p", "x ~ N(theta, Sigma), Sigma >= 0", "Sigma > 0"),
        ("Var(a'*y) > 0", "y ~ N(0, B*B'), matrix B(p, q), vector a, a != 0", "B*B' > 0"),
    ],
)
def test_what_may_fail_at_a_typed_end_is_conditional(claim, assume, condition):
    result = judge(claim, assume, seconds=60)
    assert (result.verdict, result.holds_if) == ("conditional", condition)


@pytest.mark.parametrize(
    ("claim", "assume", "verdict"),
    [
        ("E[X] = n*q", r"X ~ Binomial(n, q), q \in [0, 1]", "proved"),
        ("Var(X) > 0", "X ~ Binomial(n, q), 0 < q < 1", "proved"),
        ("P(X = 0) = (1 - q)^n", CHANCE, "proved"),
        ("E[theta | X] = A*X/(1 + A)", "X ~ N(theta, 1), theta ~ N(0, A), A >= 0", "proved"),
        ("E[X] > n*q", CHANCE, "refuted"),
        ("E_theta[X^2] = theta^2 + 1", PRIOR, "proved"),
        (r"R(\lambda, X) = \lambda", r"X \sim Poisson(\lambda)", "proved"),
        ("Var(Z) = 18*Var(W)", "Z ~ N(0, sd = 3), W ~ N(mean = 1, precision = 2)", "proved"),
        ("E[S*T] = m/2", "S ~ Unif(0, 1), T ~ Exponential(mean=m), S and T independent", "proved"),
        ("Z^2 > 0 for all Z", "Z ~ N(0, 1)", "refuted"),
        ("x'*A*x >= 0 for all x", "matrix A, A > 0", "proved"),
        ("x'*A*x > 0 for all x", "matrix A, A > 0", "unknown"),
    ],
)
def test_the_rest_is_decided_as_typed(claim, assume, verdict):
    assert verdict_on(claim, assume, seconds=60) == verdict


@pytest.mark.parametrize(
    ("claim", "assume", "cause"),
    [
        ("E[|x|^2] = p", "x ~ N(0, P), projection P", "may be singular"),
        ("E_theta[theta^2] = 1", PRIOR, "a mean over theta"),
        ("P(K = 0) = p^r", "K ~ NB(r, p)", "books differ"),
        ("E[|u|^2] > 0", "k > 1, x and u independent", "do not make these independent"),
        ("E[X] = 0", PRIOR + ", X and theta independent", "do not make these independent"),
        ("E[Z] > 0", "Z^2 ~ chi2(1)", "sign of Z"),
    ],
)
def test_what_has_two_readings_is_refused(claim, assume, cause):
    with pytest.raises(InputError, match=cause):
        judge(claim, assume, seconds=60)
