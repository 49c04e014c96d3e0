"""What SymPy does to an expression as it is built leaves its value alone, wherever it has one."""

import operator
import random
from itertools import product

import mpmath
import pytest
from sympy import Abs, Rational, S, Symbol, exp, log

from symstein.algebra.symbols import integer, k, p, real, theta_theta, xx

j = Symbol("j", integer=True, nonnegative=True)
VALUES = {
    p: [1, 2, 5],
    k: [1, 2, 4],
    j: [0, 1, 4],
    integer("n"): [-3, 0, 1, 2],
    real("a"): [-2, -0.5, 0, 0.25, 3],
    Symbol("t", positive=True): [0.125, 1, 6],
    xx: [0.125, 1, 6],
    theta_theta: [0, 0.25, 4],
}
NUMBERS = [S.One, S(2), S(3), S(-1), S(-2), S.Half, -S.Half, Rational(3, 2)]
BINARY = [operator.add, operator.sub, operator.mul, operator.truediv]
NUMERIC = {Abs: abs, exp: mpmath.exp, log: mpmath.log}


def tree(rng, symbols, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(symbols if rng.random() < 0.6 else NUMBERS)
    below, kind = tree(rng, symbols, depth - 1), rng.random()
    if kind < 0.6:
        return rng.choice(BINARY), below, tree(rng, symbols, depth - 1)
    if kind < 0.85:
        return operator.pow, below, rng.choice(NUMBERS + symbols)
    return rng.choice([Abs, Abs, exp, log]), below


def built(node):
    return node[0](*map(built, node[1:])) if isinstance(node, tuple) else node


def value(node, point):
    """Raises ArithmeticError where a part has no real value, or rounding would decide."""
    if not isinstance(node, tuple):
        return mpmath.mpf(point[node] if node in point else float(node))
    result = NUMERIC.get(node[0], node[0])(*(value(part, point) for part in node[1:]))
    if not (isinstance(result, mpmath.mpf) and (result == 0 or 1e-5 < abs(result) < 1e5)):
        raise ArithmeticError
    return result


def mismatches(seed):
    rng = random.Random(seed)
    symbols = rng.sample(list(VALUES), rng.choice([1, 2, 2]))
    node = Abs, (operator.sub, tree(rng, symbols, 3), rng.choice(NUMBERS))
    expr = None
    for values in product(*(VALUES[symbol] for symbol in symbols)):
        point = dict(zip(symbols, values, strict=True))
        try:
            expected = value(node, point)
        except ArithmeticError:
            continue
        expr = built(node) if expr is None else expr
        found = complex(expr.xreplace({s: Rational(v) for s, v in point.items()}))
        if found != pytest.approx(float(expected), rel=1e-6, abs=1e-6):
            yield node, expr, point


def test_construction_keeps_the_value():
    assert [found for seed in range(300) for found in mismatches(seed)] == []


@pytest.mark.parametrize("expr", [1 / (p * k) - S.Half, 1 / (p + j) - 1, 2 - 5 * p / k**2 / p**2])
def test_a_reciprocal_of_whole_numbers_has_no_floor(expr):
    assert expr.is_nonnegative is None
    assert expr.is_negative is None
    assert isinstance(Abs(expr), Abs)


def test_sympy_keeps_its_sound_signs():
    assert (p - 1).is_nonnegative
    assert (p * k - S.Half).is_positive
