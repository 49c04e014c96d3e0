import numpy as np
import pytest
from hypothesis import strategies as st

from symstein.errors import InputError
from symstein.estimators import catalogue
from symstein.estimators.estimator import Estimator
from symstein.testing import assert_implements

NU = np.array([1.0, -2.0, 0.5, 4.0])
OF_A_MEAN = "(1 - (p - 2)*sigma^2/(n*|x|^2))*x"


def james_stein(x, sigma):
    return (1 - (len(x) - 2) * sigma**2 / (x @ x)) * x


def to_the_mean(lost):
    def rule(x, sigma):
        rest = x - x.mean()
        return x - (len(x) - lost) * sigma**2 / (rest @ rest) * rest

    return rule


def unknown_scale(extra):
    return lambda x, u: (1 - (len(x) - 2) * (u @ u) / ((len(u) + extra) * (x @ x))) * x


RIGHT = {
    "James-Stein": (james_stein, catalogue.james_stein()),
    "a mean": (lambda x, sigma, n: james_stein(x, sigma / n**0.5), OF_A_MEAN),
    "positive part": (
        lambda x, sigma: max(0, 1 - (len(x) - 2) * sigma**2 / (x @ x)) * x,
        catalogue.positive_part(),
    ),
    "grand mean": (to_the_mean(3), catalogue.grand_mean()),
    "unknown scale": (unknown_scale(2), catalogue.james_stein_unknown_scale()),
    "target": (
        lambda x, sigma, nu: nu + james_stein(x - nu, sigma),
        catalogue.james_stein_to_target(),
    ),
    "a tie broken the other way": (
        lambda x, sigma: x * (abs(x) >= sigma),
        catalogue.hard_threshold(),
    ),
}

BUGS = {
    "p for p - 2": (lambda x, s: (1 - len(x) * s**2 / (x @ x)) * x, "James-Stein"),
    "sigma for its square": (lambda x, s: james_stein(x, s**0.5), "James-Stein"),
    "sigma^2/n forgotten": (lambda x, sigma, n: james_stein(x, sigma), "a mean"),
    "the norm for its square": (
        lambda x, s: (1 - (len(x) - 2) * s**2 / np.linalg.norm(x)) * x,
        "James-Stein",
    ),
    "no positive part": (james_stein, "positive part"),
    "positive part by coordinate": (lambda x, s: np.maximum(james_stein(x, s), 0), "positive part"),
    "p - 2 toward the mean": (to_the_mean(2), "grand mean"),
    "k for k + 2": (unknown_scale(0), "unknown scale"),
    "target not added back": (lambda x, sigma, nu: james_stein(x - nu, sigma), "target"),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught(bug):
    function, meant = BUGS[bug]
    with pytest.raises(AssertionError, match="it gives"):
        assert_implements(function, RIGHT[meant][1])


@pytest.mark.parametrize("name", RIGHT)
def test_right_code_passes(name):
    assert_implements(*RIGHT[name], seed=len(name))


def test_the_input_shown_is_the_smallest():
    with pytest.raises(AssertionError, match=r"at x = \[1.0, 2.0, -1.0\], sigma = 2.0"):
        assert_implements(BUGS["sigma for its square"][0], catalogue.james_stein())


@pytest.mark.parametrize(
    "function", [lambda x, s: x * np.nan, lambda x, s: x[1:], lambda x, s: 1 / 0, lambda x, s: None]
)
def test_nan_a_wrong_shape_and_an_exception_are_differences(function):
    with pytest.raises(AssertionError, match="the function is not x"):
        assert_implements(function, "x")


def test_a_fixed_value_need_not_be_an_argument():
    rule = catalogue.james_stein_to_target()
    assert_implements(lambda x, s: NU + james_stein(x - NU, s), rule, nu=NU, examples=20)
    with pytest.raises(AssertionError):
        assert_implements(james_stein, OF_A_MEAN, n=5, p=st.integers(4, 5))


def test_u_may_come_third_or_by_name():
    rule = catalogue.james_stein_unknown_scale()
    assert_implements(lambda y, s, resid: unknown_scale(2)(y, resid), rule, examples=10)
    assert_implements(lambda x, sigma=1, *, u: unknown_scale(2)(x, u), rule, examples=10)
    assert_implements(rule, rule, examples=10)


def test_a_check_that_compares_nothing_does_not_pass():
    with pytest.raises(InputError, match="needs a < 0"):
        assert_implements(lambda x, a: x, Estimator("a*x", "a < 0"), examples=20)
    with pytest.raises(InputError, match="takes no n"):
        assert_implements(james_stein, OF_A_MEAN)
