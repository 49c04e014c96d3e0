"""Integrals, means and sums, reduced to integrals and sums over a positive variable."""

from collections.abc import Iterator

from flint import arb, fmpq
from sympy import Add, Dummy, Expr, Mul, Pow, S, Symbol, exp

from symstein.algebra.binding import outer_nodes
from symstein.algebra.functions import KINKS, Gamma
from symstein.algebra.integrals import ChiSquared, Counting, Integral, Lebesgue, Poisson
from symstein.algebra.symbols import free
from symstein.enclosures.chisquared import ChiSquaredDensity
from symstein.enclosures.elementary import (
    MAX_EXACT_BITS,
    ONE,
    ZERO,
    Number,
    ball,
    is_complex,
    log,
    real,
    require,
)
from symstein.enclosures.growth import Growth, W
from symstein.enclosures.kinks import (
    INFINITIES,
    Branches,
    cancelled_at,
    height_of,
    is_rational,
    smooth_pieces,
)
from symstein.enclosures.points import BallPoint
from symstein.enclosures.quadrature import Span, integrate_spans
from symstein.enclosures.zones import LargeIntegers
from symstein.errors import Stuck

START, STEP, MEAN = Dummy("start"), Dummy("step"), Dummy("mean")
LINE = START + STEP * W
# The same line when the other end is 0, written so that a wide START counts once.
TOWARD_ZERO = START * (1 - W / 2)
PATIENCE = 1 << 12


def integrate(node: Integral, point: BallPoint) -> Number:
    body, t, measure = node.args
    if t in point.known:  # The measure names a free symbol like the bound one.
        t = node.fresh()
        body = node.at(t)
    require(not point.budget.spent, "an integral is within the work limit")
    point.fix_constants(body, t)
    if isinstance(measure, Lebesgue):
        return _lebesgue(body, t, measure.args[0], measure.args[1], point)
    if isinstance(measure, Counting):
        return _sum(body, t, measure.args[0], measure.args[1], point, PATIENCE)
    if isinstance(measure, ChiSquared):
        n, lam = map(point, measure.args)
        require(not is_complex(n) and n > 0, "the degrees of freedom are positive")
        require(real(lam) >= 0, "the noncentrality is not negative")
        return _lebesgue(
            _weighted(body, ChiSquaredDensity(*measure.args, t)), t, S.Zero, S.Infinity, point
        )
    if isinstance(measure, Poisson):
        mean = point(measure.args[0])
        if mean == 0:
            return point.moved({t: ZERO})(body)
        require(real(mean) > 0, "a Poisson mean is positive")
        weight = exp(-MEAN) * MEAN**t / Gamma(t + 1)
        here, patience = point.moved({MEAN: mean}), PATIENCE + 4 * float(real(mean))
        return _sum(_weighted(body, weight), t, S.Zero, S.Infinity, here, patience)
    raise Stuck("an unknown law has no numerical mean")


def _weighted(body: Expr, weight: Expr) -> Expr:
    return Mul(body, weight, evaluate=False)


def _lebesgue(body: Expr, t: Symbol, lo: Expr, hi: Expr, point: BallPoint) -> Number:
    low, high = height_of(lo, point), height_of(hi, point)
    if lo == hi:
        require(lo not in INFINITIES, "a range has a point")
        return ZERO
    if high < low:
        return -_lebesgue(body, t, hi, lo, point)
    pieces = smooth_pieces(body, t, lo, hi, point)
    return integrate_spans([s for piece in pieces for s in _spans(body, t, *piece, point)], point)


def _spans(
    body: Expr, t: Symbol, lo: Expr, hi: Expr, branches: Branches, point: BallPoint
) -> Iterator[Span]:
    """Measure W from each finite end, so that a singularity there is at W = 0."""
    ends = [(end, sign) for end, sign in ((lo, 1), (hi, -1)) if end not in INFINITIES]
    bounded = len(ends) == 2
    length = (point(hi) - point(lo)) / 2 if bounded else ONE
    for end, sign in ends or [(S.Zero, 1), (S.Zero, -1)]:
        line = TOWARD_ZERO if bounded and end != 0 and 0 in (lo, hi) else LINE
        definitions = {t: line, **branches, **_vanishing(body, t, end, point)}
        here = point.moved({START: point(end), STEP: sign * length}, definitions)
        yield Span(body, here, length, arb.neg_inf(), arb(0))
        if not bounded:
            yield Span(body, here, length, arb(0), arb.pos_inf())


def _vanishing(body: Expr, t: Symbol, end: Expr, point: BallPoint) -> Branches:
    """The rational functions that vanish at an end, where it matters, as multiples of W."""
    if end == 0:
        return {}
    delicate = (
        node
        for node in outer_nodes(body)
        if not (node.is_Add or node.is_Mul or isinstance(node, (*KINKS, exp)))
        and not (isinstance(node, Pow) and node.exp.is_Integer and node.exp > 0)
    )
    sums = {part for node in delicate for part in outer_nodes(node) if isinstance(part, Add)}
    at_end, forms = point.moved({t: point(end)}), {}
    for part in sums:
        try:
            if t in free(part) and is_rational(part, t) and ball(at_end(part)).contains(0):
                forms[part] = cancelled_at(part, t, end + STEP * W)
        except Stuck:
            continue
    return forms


def _sum(body: Expr, j: Symbol, lo: Expr, hi: Expr, point: BallPoint, patience: float) -> Number:
    """The sum term by term, until the tail is negligible. It must be bounded within `patience`."""
    first = -_floor(-point(lo))
    count = None if hi == S.Infinity else _floor(point(hi)) - first + 1
    from_first = point.moved({START: fmpq(first), STEP: ONE}, {j: LINE})
    total, scale, taken = ZERO, arb(0), 0
    while count is None or taken < count:
        if count is None and taken >= 8 and taken % (1 << (taken.bit_length() - 3)) == 0:
            zone = LargeIntegers(log(fmpq(taken)))
            try:
                tail = ball(zone.integral(Growth(from_first, zone)(body)))
            except Stuck:
                require(taken < patience, "a sum converges")
            else:
                spent = point.bits == 0 or point.budget.left < 8 * taken
                if spent or tail.rad() <= scale * arb(2) ** -point.bits:
                    return total + tail
        require(not point.budget.spent, "a sum is within the work limit")
        term = point.moved({j: fmpq(first + taken)})(body)
        if isinstance(total, fmpq) and total.height_bits() > MAX_EXACT_BITS:
            total = ball(total)
        total, scale, taken = total + term, max(scale, ball(term).abs_upper()), taken + 1
    return total


def _floor(z: Number) -> int:
    require(not is_complex(z), "the end of a sum is fixed")
    floor = z.floor() if isinstance(z, fmpq) else z.floor().unique_fmpz()
    require(floor is not None, "the end of a sum is known")
    return int(floor)
