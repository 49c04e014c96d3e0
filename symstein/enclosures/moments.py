"""A bound for a chi-squared mean inside another integral, uniform in the outer variable."""

from collections.abc import Callable
from functools import reduce
from math import ceil

from sympy import Expr, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra.functions import Abs
from symstein.algebra.integrals import Integral
from symstein.algebra.symbols import free
from symstein.enclosures.elementary import (
    ONE,
    ZERO,
    Number,
    absolute,
    ball,
    is_complex,
    power,
    require,
    up_to,
)
from symstein.enclosures.special import gamma
from symstein.enclosures.zones import Zone, ZoneBound, constant, is_constant, raised, times
from symstein.errors import Stuck

# A function of t > 0 that lies in the sum of term * t^power over these (term, power) pairs.
Powers = list[tuple[ZoneBound, Number]]
MAX_TERMS = 500


def mean_bound(node: Integral, zone: Zone, outer: Callable[[Expr], ZoneBound]) -> ZoneBound:
    def real_term(expr: Expr) -> ZoneBound:
        term = outer(expr)
        require(not is_complex(term.size, *term.order), "a parameter is real")
        return term

    n, lam = map(real_term, node.measure.args)
    fewest, growth = n.line or (ZERO, ZERO)
    require(fewest > 0 and growth >= 0 and lam.size >= 0, "a chi-squared law exists")

    def moment(b: Number) -> ZoneBound:
        if b <= 0:
            require(fewest / 2 + b > 0, "a negative moment is finite")
            return ZoneBound(power(2 * ONE, b) * gamma(fewest / 2 + b) / gamma(fewest / 2))
        require(b > 0, "a power has a sign")
        # The m-th moment is at most (n + 2m + lam)^m, for an integer m.
        return raised(zone.add(n, constant(2 * ONE * ceil(float(ball(b).upper()) + 0.5)), lam), b)

    pairs = _some(_powers(node.args[0], node.args[1], zone, real_term))
    return zone.add(*(times(term, moment(b)) for term, b in pairs))


def _some(pairs: Powers, most: Number = ONE) -> Powers:
    return [(times(ZoneBound(up_to(most)), term), b) for term, b in pairs]


def _product(left: Powers, right: Powers) -> Powers:
    require(len(left) * len(right) <= MAX_TERMS, "an integrand is small enough to bound")
    return [(times(x, y), a + b) for x, a in left for y, b in right]


def _powers(expr: Expr, t: Symbol, zone: Zone, outer: Callable[[Expr], ZoneBound]) -> Powers:
    if t not in free(expr):
        return [(outer(expr), ZERO)]
    if expr == t:
        return [(ZoneBound(ONE), ONE)]
    if not (
        expr.is_Add or expr.is_Mul or expr.is_Pow or isinstance(expr, (*fn.KINKS, exp, fn.Phi))
    ):
        raise Stuck("an inner integrand is not bounded by powers")
    parts = [_powers(arg, t, zone, outer) for arg in expr.args]
    first, unit = parts[0], _some([(ZoneBound(ONE), ZERO)])
    if expr.is_Add:
        return [pair for part in parts for pair in part]
    if expr.is_Mul:
        return reduce(_product, parts)
    if expr.is_Pow:
        require(t not in free(expr.exp) and is_constant(outer(expr.exp)), "a power is constant")
        return _raised(first, outer(expr.exp).size, zone)
    if isinstance(expr, Abs | fn.Pos):
        kept = [pair for pair in first if isinstance(expr, Abs) or not pair[0].size <= 0]
        return _some([(ZoneBound(absolute(term.size), term.order), b) for term, b in kept]) or unit
    if isinstance(expr, exp):
        require(all(term.size <= 0 for term, _ in first), "an exponential is bounded")
    return unit


def _raised(base: Powers, q: Number, zone: Zone) -> Powers:
    if len(base) > 1 and q in (2, 3, 4):
        return _product(base, _raised(base, q - 1, zone))
    if q == 1:
        return base
    if len(base) > 1:
        require(all(term.size >= 0 for term, _ in base) and q != 0, "a base is positive")
        if q < 0:
            largest = max(base, key=lambda pair: (zone.rank(pair[0]), -float(pair[1])))
            return _some(_raised([largest], q, zone))
        return _some([(raised(term, q), b * q) for term, b in base], power(len(base) * ONE, q))
    return [(raised(term, q), b * q) for term, b in base]
