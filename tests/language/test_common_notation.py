import pytest

from symstein.errors import InputError, Stuck
from symstein.language import read_claim

from ..answers import verdict_on


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"a \wedge b \le a \vee b ; ", "min(a, b) <= max(a, b) ; "),
        ("c <= 1 ; c = 1 ∧ a/b", "min(1, a/b) <= 1 ; "),
        ("a > 0 ∧ b > 0 ; ", "a > 0 and b > 0 ; "),
        (r"\phi'(t) = -t\phi(t) ; ", "diff(phi(t), t) = -t*phi(t) ; "),
        (r"R(\theta, \delta^0) = p ; \delta^0(x) = x", "risk(x) = p ; "),
        ("delta^0 = 1 ; ", "1 = 1 ; "),
        ("E[x] = theta ; theta in R", "E[x] = theta ; x ~ N(theta, 1)"),
        ("E[x_2] = theta_2 ; ", "E[x_i] = theta_i ; "),
    ],
)
def test_two_spellings_are_one_statement(typed, plain):
    one, other = (read_claim(*text.split(" ; ")).statement for text in (typed, plain))
    assert one == other


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("|x|^2 = |x_1|^2 + |x_2|^2", "norm of a block"),
        ("a + b ∧ c <= c", "put brackets"),
        (
            r"\lim_{\|\theta\| \to \infty} 2/\|\theta\| - 1/\|\theta\| = 0",
            "could take in the terms",
        ),
    ],
)
def test_refusal(claim, message):
    with pytest.raises(InputError, match=message):
        read_claim(claim)


def test_a_limit_in_a_length_leaves_no_other_part_of_the_vector():
    with pytest.raises(Stuck, match="depends on more than"):
        read_claim(r"\lim_{\|\theta\| \to \infty} mean(\theta)/\|\theta\| = 0")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (r"\lim_{\|\theta\| \to \infty} (p - 1/\|\theta\|^2) = p", "proved"),
        ("E[x_1^2] < oo", "proved"),
        ("E[1/x_1^2] < oo", "refuted"),
    ],
)
def test_verdict(claim, verdict):
    assert verdict_on(claim, seconds=300) == verdict
