"""The cited theorems of one-variable calculus refuse where a premise fails."""

import pytest
from sympy import Dummy, Rational, S

from symstein.algebra.symbols import INTEGER, POSITIVE, real
from symstein.algebra.unknowns import Function
from symstein.errors import Stuck
from symstein.kernel.cited import convergence, series, signs, tables
from symstein.kernel.cited.signs import VariableRange
from symstein.kernel.context import context
from symstein.kernel.theorem import decide, instantiate
from symstein.language import read_claim, read_expression
from symstein.prover.search.logic import prove

a, b, oo = real("a"), real("b"), S.Infinity
t, y, j = Dummy("t", **POSITIVE), Dummy("y"), Dummy("j", **INTEGER)
half_line, unit = VariableRange(t, S.Zero, oo), VariableRange(t, S.Zero, S.One)
one, two = S.One, S(2)


def node(text):
    return read_expression(text).value


UNSOUND = {
    "a low start": (signs.rises_from_its_end, "", t - 1, half_line, 1, False),
    "a pole": (signs.rises_from_its_end, "", 1 / (1 - t), half_line, 1, True),
    "a flat function": (signs.rises_from_its_end, "a >= 0", a * t, half_line, 1, True),
    "a positive variable below 0": (
        signs.rises_from_its_end,
        "",
        t**2 - 1,
        VariableRange(t, -one, oo),
        1,
        False,
    ),
    "a dip": (signs.is_pushed_up, "", t * (t - 1), half_line, 1, False),
    "a crossing": (signs.has_no_first_zero, "", 1 - t, half_line, 1),
    "a touch": (signs.has_no_first_zero, "", (1 - t) ** 2, half_line, 1),
    "a negative start": (signs.has_no_first_zero, "", t * (t - 1), half_line, 1),
    "a valley": (signs.has_no_low_minimum, "", y**2 - 1, VariableRange(y, -oo, oo), False),
    "a limit below 0": (signs.falls_to_its_limit, "", 1 / t - 1, half_line, one, False),
    "a rising sequence": (signs.falls_to_its_limit, "", -1 / t, half_line, one, False),
    "an empty sum": (series.first_term, "", node("sum(j, j, 2, 1)")),
    "a wrong partial sum": (series.telescoping, "", node("sum(j, j, 0, p)"), j, j**2 / 2),
    "a divergent sum": (series.telescoping, "", node("sum(2^j, j, 0, oo)"), j, two**j),
    "outside the disc": (
        series.hypergeometric_series,
        "",
        node("sum(2^j, j, 0, oo)"),
        [one],
        [],
        two,
    ),
    "the harmonic series": (
        *(series.hypergeometric_series, "", node("sum(1/j, j, 1, oo)")),
        *([one, one], [two], one),
    ),
    "a wrong ratio": (
        series.hypergeometric_series,
        "",
        node("sum(2^(-j), j, 0, oo)"),
        [],
        [],
        S.Half,
    ),
    "no decay at 0": (tables.bessel_k_integral, "b >= 0", a, two, b),
    "a pole at 0": (tables.bessel_i_integral, "b >= 0", a, two, b, S(3)),
    "a pole at 1": (tables.beta_integral, "a > 0", a, b, 0, 1),
    "no value far out": (convergence.limit_value, "", node("limit(log(a - t)/t, t, oo)")),
}


@pytest.mark.parametrize("name", UNSOUND)
def test_it_refuses(name, assert_refuses):
    assert_refuses(*UNSOUND[name])


def _instance(claim, assume, body):
    read = read_claim(claim, assume)
    theorem = decide(context(*read.hypotheses), read.statement)
    return instantiate(context(), prove, theorem, functions={"r": Function(y, body)})


def test_a_function_need_be_smooth_only_where_the_theorem_uses_it():
    assert _instance("r(2) >= 0", "r >= 0", 1 / (1 + y)).conclusion.rhs == Rational(1, 3)


@pytest.mark.parametrize(
    ("claim", "body"),
    [("r(-1)^2 >= 0", 1 / (1 + y)), ("r(a)^2 >= 0", 1 / (1 + y)), ("r(2) >= 0", 1 / y)],
)
def test_a_function_with_a_pole_in_reach_is_refused(claim, body):
    with pytest.raises(Stuck):
        _instance(claim, "r >= 0", body)
