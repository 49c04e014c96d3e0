"""The way in: choose a precision, and raise it until the ball is narrow enough."""

from collections.abc import Mapping
from math import inf
from time import thread_time
from types import MappingProxyType

from flint import arb
from sympy import Expr, Rational, Symbol

from symstein.algebra.constants import precision
from symstein.algebra.functions import as_term
from symstein.algebra.integrals import Integral
from symstein.enclosures.elementary import ball, finite
from symstein.enclosures.measures import integrate
from symstein.enclosures.points import Allowance, BallPoint
from symstein.errors import Stuck

# What one call may spend. Past 256 bits it grows with the square of the bits.
WORK_LIMIT, CPU_SECONDS = 1_500_000, 6
GUARD_BITS = 48


def enclose(
    expr: Expr,
    values: Mapping[Symbol, arb | Rational] = MappingProxyType({}),
    bits: int = 64,
    seconds: float = inf,
) -> arb:
    """A finite ball that holds the value of expr at every point of the given balls.

    It certifies that expr is defined there: real, with each integral absolutely convergent.
    Otherwise `Stuck` is raised. The ball has `bits` good bits unless the inputs are wide, the
    value is zero or nearly cancels, or the work limit is reached first. `seconds` of CPU time
    lowers that limit.

    >>> from sympy import Symbol, Rational
    >>> from symstein.algebra.elementary import log
    >>> t = Symbol("t")
    >>> enclose(log(t), {t: Rational(1, 2)}) < 0
    True
    """
    expr = as_term(expr)
    allowance = max(1, bits * bits // 256**2)
    budget = Allowance(
        WORK_LIMIT * allowance, thread_time() + min(seconds, CPU_SECONDS * allowance)
    )
    balls: list[arb] = []
    failure = Stuck()
    inexact = any(isinstance(value, arb) and not value.is_exact() for value in values.values())
    for goal in _goals(expr, max(bits, 1)):
        with precision(goal + GUARD_BITS):
            point = BallPoint({}, goal, budget, integrate)
            try:
                known = {
                    s: finite(v) if isinstance(v, arb) else point(as_term(v))
                    for s, v in values.items()
                }
                balls.append(finite(ball(point.moved(known)(expr))))
            except Stuck as stuck:
                failure = stuck
        limited_by_inputs = inexact and len(balls) > 1 and balls[-1].rad() * 4 > balls[-2].rad()
        if budget.spent or limited_by_inputs or (balls and balls[-1].rel_accuracy_bits() >= bits):
            break
    if not balls:
        raise failure
    return min(balls, key=arb.rad)


def _goals(expr: Expr, bits: int) -> list[int]:
    integrals = expr.atoms(Integral)
    if not integrals:
        return [bits, bits + 256, bits + 2048]
    goals = [bits + 5, bits + 32, bits + 128]
    # A nested integral may run out of work, so secure a rough value first.
    nested = any(node.args[0].has(Integral) for node in integrals)
    return [20, *goals] if nested and bits > 24 else goals
