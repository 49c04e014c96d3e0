"""Splitting an expression into constant multiples of the parts that vary."""

from collections import defaultdict
from collections.abc import Callable
from itertools import product

from sympy import Add, Expr, Mul, S

from symstein.errors import Stuck

MAX_TERMS = 5000


def split(expr: Expr, varies: Callable[[Expr], bool]) -> dict[Expr, Expr]:
    """Write expr as a sum of coefficient * part, as {part: coefficient}; the constant's part is 1.

    Only sums that vary are multiplied out, so the coefficients keep the form they were given in.
    """
    if not varies(expr):
        return {S.One: expr} if expr != 0 else {}
    if expr.is_Add:
        return _gather([pair for term in expr.args for pair in split(term, varies).items()])
    if expr.is_Mul:
        factors = [split(factor, varies) for factor in expr.args]
    elif expr.is_Pow and expr.exp.is_Integer and 1 < expr.exp <= MAX_TERMS:
        factors = [split(expr.base, varies)] * int(expr.exp)
    else:
        return {expr: S.One}
    terms = {S.One: S.One}
    for factor in factors:
        if len(terms) * len(factor) > MAX_TERMS:
            raise Stuck(f"an expression has more than {MAX_TERMS} terms when multiplied out")
        terms = _gather(
            [(a * b, c * d) for (a, c), (b, d) in product(terms.items(), factor.items())]
        )
    return terms


def _gather(pairs: list[tuple[Expr, Expr]]) -> dict[Expr, Expr]:
    coefficients = defaultdict(list)
    for part, coefficient in pairs:
        number, rest = part.as_coeff_Mul()
        coefficients[rest].append(Mul(number, coefficient))
    sums = {part: Add(*terms) for part, terms in coefficients.items()}
    return {part: coefficient for part, coefficient in sums.items() if coefficient != 0}
