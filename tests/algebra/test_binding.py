import pytest

from symstein.algebra.binding import outer_nodes, replace, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.integrals import Diff, Expectation, integral
from symstein.algebra.symbols import free, p, real, theta_theta, x_i, xx
from symstein.algebra.vectors import Total
from symstein.errors import Stuck
from symstein.models.laws import Normal

a, b, s, t = map(real, "abst")


def test_the_name_of_a_bound_variable_does_not_matter():
    assert integral(a * s, s, 0, 1) == integral(a * t, t, 0, 1)
    assert integral(integral(s / t, s), t) == integral(integral(t / s, t), s)
    assert integral(integral(s / t, s), t) != integral(integral(t / s, s), t)


def test_a_variable_is_bound_in_the_body_alone():
    node = integral(a * t, t, 0, t)
    assert free(node) == {a, t}
    assert substitute(node, {t: b}) == integral(a * s, s, 0, b)


def test_substitution_does_not_capture():
    node = integral(a * t, t, -1, 1)
    for outsider in (t, node.args[1]):
        moved = substitute(node, {a: outsider})
        assert free(moved) == {outsider}
        assert moved.at(2) == 2 * outsider


def test_substituting_a_binder_under_a_binder():
    inner = integral(b * s, s, -1, 1)
    assert substitute(integral(a * t, t, -1, 1), {a: inner}).at(3) == 3 * inner


def test_substitution_is_simultaneous():
    assert substitute(a - b, {a: b, b: a}) == b - a


def test_scopes_bind_the_data_and_the_coordinates():
    assert free(Expectation(a * xx, Normal())) == {a, p, theta_theta}
    assert free(Total(a * x_i**3)) == {a, p, xx}
    with pytest.raises(Stuck):
        substitute(Expectation(a * xx, Normal()), {a: xx})
    with pytest.raises(Stuck):
        substitute(Total(a * x_i**3), {a: x_i})


def test_walking_and_replacing_stop_at_a_binder():
    node = integral(a * t, t)
    assert set(outer_nodes(b + node)) == {b, node, b + node}
    assert replace(a + node, {a: b}) == b + node


def test_an_integral_is_differentiated_only_through_its_ends():
    assert derivative(integral(t**2, t, a, a**2), a) == 2 * a**5 - a**2
    assert isinstance(derivative(integral(a * t, t, 0, 1), a), Diff)
