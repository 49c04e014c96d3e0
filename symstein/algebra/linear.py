"""Splitting an expression into constant multiples of the parts that vary."""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from itertools import product

from sympy import Add, Expr, Mul, S

from symstein.errors import Stuck

MAX_TERMS = 5000
Terms = dict[Expr, Expr]


def split(expr: Expr, varies: Callable[[Expr], bool]) -> Terms:
    """Write expr as a sum of coefficient * part, as {part: coefficient}; the constant's part is 1.

    Only sums that vary are multiplied out, so the coefficients keep the form they were given in.
    """
    if not varies(expr):
        return {S.One: expr} if expr != 0 else {}
    if expr.is_Add:
        return _gather([pair for term in expr.args for pair in split(term, varies).items()])
    if expr.is_Mul:
        return reduce(_product, (split(factor, varies) for factor in expr.args))
    if expr.is_Pow and expr.exp.is_Integer and 1 < expr.exp <= MAX_TERMS:
        return _power(split(expr.base, varies), int(expr.exp))
    return {expr: S.One}


def _power(terms: Terms, n: int) -> Terms:
    """By squaring, since each product nests the coefficients one level deeper."""
    if n == 1:
        return terms
    half = _power(terms, n // 2)
    square = _product(half, half)
    return _product(square, terms) if n % 2 else square


def _product(left: Terms, right: Terms) -> Terms:
    if len(left) * len(right) > MAX_TERMS:
        raise Stuck(f"an expression has more than {MAX_TERMS} terms when multiplied out")
    return _gather([(a * b, c * d) for (a, c), (b, d) in product(left.items(), right.items())])


def _gather(pairs: list[tuple[Expr, Expr]]) -> Terms:
    coefficients = defaultdict(list)
    for part, coefficient in pairs:
        number, rest = part.as_coeff_Mul()
        coefficients[rest].append(Mul(number, coefficient))
    sums = {part: Add(*terms) for part, terms in coefficients.items()}
    return {part: coefficient for part, coefficient in sums.items() if coefficient != 0}
