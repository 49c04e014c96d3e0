"""`sure` is taken only of a rule that has an unbiased estimate of its risk."""

import pytest

from symstein import InputError

from ..answers import verdict_on


def verdict(rule, assume):
    return verdict_on(f"sure({rule}) = sure({rule})", assume, seconds=120)


@pytest.mark.parametrize(
    ("rule", "assume", "flaw"),
    [
        ("ones/mean(x)", "", "a pole"),
        ("(1 - a/(b + |x|^2))*x", "p >= 3", "a pole, as at .* b = -"),
        ("vec(1/x_i, i)", "", "a pole"),
        ("ones*mean(x)/|mean(x)|", "", "jumps"),
        ("ind(dot(x, nu) > 0)*x", "vector nu", "jumps"),
        ("ones/|x|^3", "p = 3", "point mass"),
        ("x/|x|^2 + (x - nu)/|x - nu|^4", "vector nu, p = 3", "point mass"),
    ],
)
def test_a_flawed_rule_is_refused(rule, assume, flaw):
    with pytest.raises(InputError, match=flaw):
        verdict(rule, assume)


@pytest.mark.parametrize(
    ("rule", "assume", "expected"),
    [
        ("vec(pos(1 - c/x_i^2)*x_i, i)", "c > 0", "proved"),
        ("x/|x|^2 + (x - nu)/|x - nu|^2", "vector nu, p >= 3", "proved"),
        ("x/(|x|^4 - 3*|x|^2 + 1)", "", "unknown"),
    ],
)
def test_a_divisor_is_let_through_only_where_it_does_no_harm(rule, assume, expected):
    assert verdict(rule, assume) == expected
