"""One rule of SymPy's is unsound, and is switched off where it is.

SymPy 1.14 takes the value of 1/(p*k) at p = k = 1 for its least. So it finds 1/(p*k) - 1/2
positive, and drops the bars from its absolute value on construction, where no caller can step in.
"""

from sympy import Expr
from sympy.core import exprtools

_bound_nearest_zero = exprtools._monotonic_sign


def _where_sound(expr: Expr) -> Expr | None:
    symbols = expr.free_symbols
    if len(symbols) > 1 and not expr.is_polynomial():
        return None
    # In our own symbols the rule finds nothing that we need, and may take seconds over it.
    if any(type(symbol).__module__.startswith("symstein.") for symbol in symbols):
        return None
    return _bound_nearest_zero(expr)


exprtools._monotonic_sign = _where_sound
