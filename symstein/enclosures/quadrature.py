"""Adaptive Gauss-Legendre quadrature with proved errors, in the logarithm of a variable W > 0."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, inf

from flint import acb, arb, ctx
from sympy import Expr

from symstein.enclosures.elementary import ZERO, Number, ball, disc, exp, finite, require
from symstein.enclosures.growth import Growth, W
from symstein.enclosures.points import BallPoint
from symstein.enclosures.zones import IDENTITY, NearInfinity, NearZero, Zone, times
from symstein.errors import Stuck

# In log W: how far out an end, and how closely an inner point, is searched for a finite bound.
FARTHEST, NARROWEST, NARROWEST_FOR_A_BOUND = 256, 2.0**-60, 2.0**-5
Function = Callable[[Number], Number]


@dataclass
class Span:
    """The integral of `factor * body` in W over lo < log W < hi; one end may be infinite."""

    body: Expr
    point: BallPoint
    factor: Number
    lo: arb
    hi: arb

    def at(self, w: Number) -> Number:
        return self.factor * self.point.moved({W: w})(self.body)

    def at_log(self, s: arb) -> Number:
        w = exp(s)
        return self.at(w) * w

    def over_logs(self, logs: Number) -> Number:
        zone = Zone(logs)
        return self.factor * zone.value(times(Growth(self.point, zone)(self.body), IDENTITY))

    def bound(self) -> Number:
        if self.lo.is_finite() and self.hi.is_finite():
            return (self.hi - self.lo) * self.over_logs(self.lo.union(self.hi))
        end = NearInfinity(self.lo) if self.lo.is_finite() else NearZero(self.hi)
        return self.factor * end.integral(Growth(self.point, end)(self.body))

    def gauss(self, scale: arb, most: arb) -> Number:
        require(self.hi.is_finite(), "a range is bounded")
        # Inner integrals need fewer bits where the span counts for little.
        spare = int(float((scale / most).log_base(2).min(self.point.bits))) if scale > most else 0
        rough = replace(self, point=replace(self.point, bits=max(self.point.bits - spare, 2)))
        if self.lo.is_finite():
            return _gauss(rough.at_log, self.over_logs, self.lo, self.hi, scale, self.point)
        return _gauss(rough.at, self.at, arb(0), exp(self.hi), scale, self.point)

    def halves(self) -> Iterator["Span"]:
        lo, hi = self.lo, self.hi
        if lo.is_finite() and hi.is_finite():
            cut = ((lo + hi) / 2).mid()
        else:
            cut = lo + max(lo, arb(1)) if lo.is_finite() else hi + min(hi, arb(-2))
        return (Span(self.body, self.point, self.factor, *ends) for ends in ((lo, cut), (cut, hi)))


def integrate_spans(spans: list[Span], point: BallPoint) -> Number:
    """Refine the span with the widest enclosure until none matters, or the budget is spent."""
    queue: list[tuple[tuple[float, float], int, Span, Number]] = []
    done, scale = arb(0), arb(0)

    def push(span: Span) -> None:
        nonlocal scale
        width = float(span.hi - span.lo)
        try:
            value = finite(ball(span.bound()))
        except Stuck:
            least = NARROWEST if point.bits else NARROWEST_FOR_A_BOUND
            if width < least or span.lo >= FARTHEST or span.hi <= -FARTHEST or point.budget.spent:
                raise
            # Ends first and then depth first, so that a divergence is met early.
            heapq.heappush(queue, ((-inf, 0 if width == inf else width), id(span), span, None))
        else:
            scale = max(scale, value.abs_lower())
            size = float(value.rad().log()) if value.rad() > 0 else -inf
            heapq.heappush(queue, ((-max(min(size, 1e300), -1e300), 0), id(span), span, value))

    for span in spans:
        push(span)
    while queue:
        *_, span, value = queue[0]
        if value is not None:
            negligible = max(scale * arb(2) ** -point.bits, done.rad() / 64)
            if point.bits == 0 or point.budget.spent or value.rad() <= negligible:
                break
        heapq.heappop(queue)
        try:
            require(value is not None, "an integrand is bounded")
            value = span.gauss(scale, value.abs_upper())
        except Stuck:
            for half in span.halves():
                push(half)
        else:
            done, scale = done + value, max(scale, value.abs_lower())
    return sum((value for *_, value in queue), done)


def _gauss(at: Function, over: Function, lo: arb, hi: arb, scale: arb, point: BallPoint) -> Number:
    """The integral by a rule of moderate degree; `over` bounds a holomorphic continuation.

    If |f| <= M in the ellipse with foci -1, 1 and sum of semi-axes rho, the n-point rule errs by
    at most 64 M / (15 (rho^2 - 1) rho^(2n - 2)) (Trefethen, SIAM Review 50, 2008, Theorem 4.5).
    """
    middle, half = (lo + hi) / 2, (hi - lo) / 2

    def error_factor(rho: arb) -> Number:
        box = middle + half * acb(disc((rho + 1 / rho) / 2), disc((rho - 1 / rho) / 2))
        return 64 * finite(ball(over(box))).abs_upper() * half / (15 * (rho * rho - 1))

    def points_needed(rho: arb, factor: arb) -> float:
        return float((factor / tolerance).log() / (2 * rho.log())) + 1 if factor != 0 else 0

    rho = arb(2.5)
    factor = error_factor(rho)
    size = scale if factor < 2**10 * scale else max(scale, (at(middle) * half).abs_upper())
    tolerance = size * arb(2) ** -point.bits
    require(tolerance > 0, "an integral has a scale")
    while points_needed(rho, factor) > 5:
        try:
            wider = 3 * rho, error_factor(3 * rho)
        except Stuck:
            break
        if not points_needed(*wider) < points_needed(rho, factor):
            break
        rho, factor = wider
    needed = max(points_needed(rho, factor), 2)
    require(needed < point.bits / 2 + 16, "a rule of moderate degree is enough")
    step = 1 << max(0, ceil(needed).bit_length() - 4)
    n = ceil(needed / step) * step
    total = sum((weight * at(middle + half * x) for x, weight in _rule(n, ctx.prec)), ZERO)
    return half * total + disc(factor / rho ** (2 * n - 2))


@lru_cache(maxsize=256)
def _rule(n: int, precision: int) -> list[tuple[arb, arb]]:
    with ctx.workprec(precision):
        return [arb.legendre_p_root(n, k, weight=True) for k in range(n)]
