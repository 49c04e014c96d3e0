"""The decider's short cuts prove nothing false, and lose nothing true."""

import operator
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as draw
from sympy import Rational, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.elementary import log
from symstein.algebra.symbols import p, real, theta_theta, x_i, x_theta, xx
from symstein.kernel.context import context
from symstein.kernel.deciders.probes import Probes
from symstein.kernel.deciders.problem import QUICK, Query, entails

a, b, c = map(real, "abc")
COMPARE = {"<": operator.lt, "<=": operator.le, "!=": operator.ne}
small = draw.integers(-3, 3)
polynomials = draw.lists(small, min_size=6, max_size=6).map(
    lambda cs: sum(map(operator.mul, cs, (S.One, a, b, a * b, a**2, a * b**2)))
)
floors = draw.tuples(small, draw.sampled_from(["<", "<="]))


def is_entailed(goal, *hypotheses):
    """Without the probes, which would hide a wrong answer."""
    question = Query(hypotheses, goal, lambda statement: False, {}, True, QUICK)
    return entails(question).deciders is not None


@settings(derandomize=True, max_examples=150, deadline=None)
@given(polynomials, draw.sampled_from(sorted(COMPARE)), floors, floors)
def test_a_proved_sign_holds_on_a_grid_and_at_the_probes(polynomial, relation, of_a, of_b):
    hypotheses = [st.relation(*of_a, a), st.relation(*of_b, b)]
    goal = st.relation(0, relation, polynomial)
    if is_entailed(goal, *hypotheses):
        steps = (0, Rational(1, 7), 1, 50)
        ranges = ([n + s for s in steps if COMPARE[kind](0, s)] for n, kind in (of_a, of_b))
        for point in product(*ranges):
            assert COMPARE[relation](0, polynomial.subs(dict(zip((a, b), point, strict=True))))
        assert not Probes(hypotheses, {}).refute(goal)


def test_a_floor_that_is_reached_gives_no_strict_sign():
    gap = a**2 + a * b - 2 * a - b + 1
    assert is_entailed(st.gt(gap, 0), st.gt(a, 1), st.ge(b, 0))
    assert not is_entailed(st.gt(gap, 0), st.ge(a, 1), st.gt(b, 0))


@pytest.mark.parametrize("degree", [40, 70])
def test_a_polynomial_of_high_degree_is_decided_by_its_coefficients(degree):
    within = context(st.gt(a, 0), st.gt(b, 0), st.gt(c, 0))
    assert within.entails(st.gt((a + b + c) ** degree, a**degree)) is not None
    assert within.entails(st.gt((a + b + c) ** degree, (2 * a) ** degree)) is None


def test_a_high_root_is_enclosed():
    root = 2 ** Rational(1, 3000)
    assert is_entailed(st.gt(a * root, a), st.gt(a, 0))
    assert not is_entailed(st.gt(a * root, 2 * a), st.gt(a, 0))


@pytest.mark.parametrize(
    ("statement", "hypotheses", "is_refuted"),
    [
        (st.gt(a, 0), [st.ge(a, 0)], True),
        (st.gt(p, 4), [st.ge(p, 3)], True),
        (st.Defined(log(a - 1)), [], True),
        (st.gt(x_theta, 0), [st.eq(theta_theta, 4)], True),
        (st.le(x_theta**2, xx * theta_theta), [], False),
        (st.le(x_theta**2, 4 * xx), [st.eq(theta_theta, 4)], False),
        (st.eq(x_i**2, xx), [st.eq(p, 1)], False),
        (st.ne(x_i, 0), [], False),
        (st.ne(xx, 1), [], False),
        (st.gt((1 + exp(-40 * p)) ** 2, 1), [], False),
    ],
)
def test_probes_refute_only_what_is_false(statement, hypotheses, is_refuted):
    assert Probes(hypotheses, context(*hypotheses).values).refute(statement) == is_refuted


@pytest.mark.parametrize("start", [a + 15, a + 100, Rational(5001, 2), S(5000)])
def test_gamma_functions_far_from_zero_are_related(start):
    within = context(st.gt(a, 0))
    ratio = fn.Gamma(start + 3) / fn.Gamma(start)
    assert within.tidy(ratio - start * (start + 1) * (start + 2)) == 0
    rise = fn.Polygamma(1, start + 2) - fn.Polygamma(1, start)
    assert within.tidy(rise + start**-2 + (start + 1) ** -2) == 0


def test_a_long_polynomial_that_may_vanish_has_a_weak_sign():
    gap = theta_theta * (theta_theta + p + 1) ** 9 + theta_theta**12 * (p - 1)
    assert is_entailed(st.ge(gap + theta_theta * p, 0), st.ge(p, 1))
    assert not is_entailed(st.gt(gap, 0), st.ge(p, 1))


def test_a_power_of_e_has_one_form():
    assert context(st.gt(a, 0)).tidy((a * exp(-1)) ** a - a**a * exp(-a)) == 0


def test_a_steep_polynomial_keeps_its_sign():
    assert is_entailed(st.gt(exp(-S.Half) * (1 - exp(-501)) * a, 0), st.gt(a, 0))
    assert not is_entailed(st.gt(exp(-S.Half) * (exp(-501) - 1) * a, 0), st.gt(a, 0))
