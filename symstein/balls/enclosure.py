"""The way in: choose a precision, and raise it until the ball is narrow enough."""

from collections.abc import Mapping
from threading import RLock
from types import MappingProxyType

from flint import arb, ctx
from sympy import Expr, Rational, S, Symbol

from symstein.balls.elementary import ball, finite
from symstein.balls.points import evaluate
from symstein.errors import Stuck

# Arb's precision is one setting for the whole process.
_PRECISION_LOCK = RLock()


def enclose(
    expr: Expr, values: Mapping[Symbol, arb | Rational] = MappingProxyType({}), bits: int = 64
) -> arb:
    """A ball that holds the value of expr at every point of the given balls."""
    best, failure = None, Stuck()
    for extra in (32, 256, 2048):
        with _PRECISION_LOCK, ctx.workprec(bits + extra):
            known = {
                s: finite(v) if isinstance(v, arb) else evaluate(S.One * v, {})
                for s, v in values.items()
            }
            try:
                best = ball(evaluate(expr, known))
            except Stuck as stuck:
                failure = stuck
                continue
        if best.rel_accuracy_bits() >= bits:
            break
    if best is None:
        raise failure
    return best
