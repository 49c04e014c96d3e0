"""A formula as plain SymPy that `lambdify` turns into the right function."""

import sympy
from sympy import Abs, Expr, IndexedBase, Sum, Symbol

from symstein.algebra.binding import outer_nodes
from symstein.algebra.functions import Field
from symstein.algebra.symbols import Coordinate, free, p
from symstein.algebra.vectors import Total
from symstein.language import to_sympy

_INCOMPLETE = (sympy.lowergamma, sympy.uppergamma)


def exported(term: Expr) -> Expr:
    totals = (n for n in outer_nodes(term) if isinstance(n, Total) and not n.has(Field))
    return _bracketed(to_sympy(term).xreplace({to_sympy(n): _sum(n.body) for n in totals}))


def _sum(body: Expr) -> Expr:
    """Indexed from 0, as the arrays are that a lambdified function takes."""
    i = Symbol("i", integer=True)
    coordinates = (symbol for symbol in free(body) if isinstance(symbol, Coordinate))
    entries = {to_sympy(c): IndexedBase(c.vector, real=True)[i] for c in coordinates}
    return Sum(to_sympy(body).xreplace(entries), (i, 0, p - 1))


def _bracketed(expr: Expr) -> Expr:
    """SymPy writes an incomplete Gamma function for SciPy as a product without brackets.

    That is wrong under a power or as the only divisor. There it goes inside an absolute value,
    which changes nothing else.
    """
    if not expr.has(*_INCOMPLETE):
        return expr
    if expr.is_Pow and isinstance(expr.base, _INCOMPLETE):
        return sympy.Pow(Abs(expr.base, evaluate=False), expr.exp)
    divisors = [f for f in expr.args if f.is_Pow and f.exp == -1] if expr.is_Mul else []
    safe = divisors if len(divisors) > 1 else []
    args = tuple(arg if arg in safe else _bracketed(arg) for arg in expr.args)
    return expr if args == expr.args else expr.func(*args)
