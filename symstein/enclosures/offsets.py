"""Sums whose constant parts cancel, such as 1 - exp(-w) near 0, by the mean value theorem."""

from collections.abc import Callable
from functools import partial, reduce

from sympy import Expr, exp

from symstein.algebra.functions import Log
from symstein.enclosures import elementary
from symstein.enclosures.elementary import ONE, ZERO, Number, ball, is_zero, power, require, up_to
from symstein.enclosures.zones import IDENTITY, Zone, ZoneBound, is_constant, times
from symstein.errors import Stuck

# A function as a constant, and a term for the rest of it.
Offset = tuple[Number, ZoneBound]
TermOf = Callable[[Expr], ZoneBound]


def without_cancellation(expr: Expr, zone: Zone, term_of: TermOf) -> ZoneBound | None:
    """A sum or a logarithm, if it is a small rest beside constants that come to exactly 0."""
    try:
        level, rest = _combined(expr, zone, term_of)
    except Stuck:
        return None
    return rest if is_zero(level) else None


def _offset(expr: Expr, zone: Zone, term_of: TermOf) -> Offset:
    whole = term_of(expr)
    if whole.line:
        return whole.line[0], times(ZoneBound(whole.line[1]), IDENTITY)
    try:
        return _combined(expr, zone, term_of)
    except Stuck:
        return ZERO, whole


def _combined(expr: Expr, zone: Zone, term_of: TermOf) -> Offset:
    if expr.is_Add or expr.is_Mul:
        parts = (_offset(arg, zone, term_of) for arg in expr.args)
        return reduce(partial(_sum if expr.is_Add else _product, zone), parts)
    require(expr.is_Pow or isinstance(expr, exp | Log), "a function has a known slope")
    level, rest = _offset(expr.args[0], zone, term_of)
    step = ball(zone.value(rest))
    require(step.abs_upper() < 0.25, "a rest is small")
    between = level + up_to(ONE) * step
    if isinstance(expr, exp):
        value, slope = ONE if is_zero(level) else elementary.exp(level), elementary.exp(between)
    elif isinstance(expr, Log):
        require(elementary.real(between) > 0, "the argument of a logarithm is positive")
        value, slope = elementary.log(level), 1 / between
    else:
        exponent = term_of(expr.exp)
        require(is_constant(exponent) and not is_zero(level), "a power is smooth")
        q = zone.value(exponent)
        value, slope = power(level, q), q * power(between, q - 1)
    return value, times(ZoneBound(slope), rest)


def _sum(zone: Zone, left: Offset, right: Offset) -> Offset:
    return left[0] + right[0], zone.add(left[1], right[1])


def _product(zone: Zone, left: Offset, right: Offset) -> Offset:
    (a, f), (b, g) = left, right
    return a * b, zone.add(times(ZoneBound(a), g), times(ZoneBound(b), f), times(f, g))
