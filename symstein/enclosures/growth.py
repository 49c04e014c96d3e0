"""The size and order of growth of an expression on a zone."""

from collections.abc import Callable

import sympy
from flint import arb, fmpq
from sympy import Dummy, Expr

from symstein.algebra import functions as fn
from symstein.algebra.integrals import ChiSquared, Integral
from symstein.algebra.symbols import POSITIVE, free
from symstein.enclosures import chisquared, special
from symstein.enclosures.elementary import (
    ONE,
    ZERO,
    Number,
    absolute,
    at_most,
    ball,
    disc,
    exp,
    indicator,
    is_complex,
    is_integer,
    log,
    positive_part,
    power,
    real,
    require,
    up_to,
)
from symstein.enclosures.hazard import Hazard
from symstein.enclosures.moments import mean_bound
from symstein.enclosures.offsets import without_cancellation
from symstein.enclosures.points import OPERATIONS, BallPoint
from symstein.enclosures.zones import (
    IDENTITY,
    End,
    LargeIntegers,
    NearInfinity,
    Zone,
    ZoneBound,
    constant,
    is_constant,
    raised,
    times,
)
from symstein.errors import Stuck

W = Dummy("w", **POSITIVE)
HALF = fmpq(1, 2)
MINUS = constant(-ONE)


class Growth:
    """Maps expressions in W, and in symbols defined through W, to terms."""

    def __init__(self, point: BallPoint, zone: Zone) -> None:
        self.point, self.zone = point, zone
        self.terms = {W: IDENTITY}

    def __call__(self, expr: Expr) -> ZoneBound:
        term = self.terms.get(expr)
        if term is None:
            term = self.terms[expr] = self._work_out(expr)
        return term

    def _work_out(self, expr: Expr) -> ZoneBound:
        point, zone = self.point, self.zone
        if expr in point.definitions:
            return self(point.definitions[expr])
        if expr in point.known or all(symbol in point.known for symbol in free(expr)):
            return constant(point(expr))
        point.budget.left -= 5
        if isinstance(expr, Integral):
            return self._integral(expr)
        require(type(expr) in OPERATIONS, f"{type(expr).__name__} has a numerical value")
        args = [self(arg) for arg in expr.args]
        if type(expr) in _ALWAYS:
            term = _ALWAYS[type(expr)](zone, *args)
            return (_may_cancel(expr, term) and without_cancellation(expr, zone, self)) or term
        # These rules do not tighten as a zone narrows, while plain balls do.
        broad = isinstance(zone, End) or zone.logs.rad() > 2**-6
        if broad and type(expr) in _EXTREMES and all(map(is_constant, args[:-1])):
            try:
                return _EXTREMES[type(expr)](zone, *map(zone.value, args[:-1]), args[-1])
            except Stuck:
                pass
        return ZoneBound(OPERATIONS[type(expr)](*map(zone.value, args)))

    def _integral(self, node: Integral) -> ZoneBound:
        if isinstance(node.measure, ChiSquared) and not is_complex(self.zone.logs):
            try:
                return mean_bound(node, self.zone, self)
            except Stuck:
                pass
        values = {symbol: self.zone.value(self(symbol)) for symbol in free(node)}
        return ZoneBound(self.point.integral(node, values, 0))


def _may_cancel(expr: Expr, term: ZoneBound) -> bool:
    is_sum = isinstance(expr, sympy.Add | fn.Log)
    return is_sum and not term.line and term.order[2] == 0 and ball(term.size).contains(0)


def _power(zone: Zone, base: ZoneBound, exponent: ZoneBound) -> ZoneBound:
    if is_constant(exponent):
        return raised(base, zone.value(exponent))
    if isinstance(zone, LargeIntegers) and exponent.line and real(base.size) < 0:
        require(all(map(is_integer, exponent.line)), "a negative base has an integer power")
        return times(ZoneBound(disc(ONE, base.size)), _power(zone, times(MINUS, base), exponent))
    if base.size == 0 and isinstance(zone, End) and real(exponent.size) > 0:
        return ZoneBound(ZERO)
    logarithm = constant(log(zone.value(base))) if is_constant(base) else zone.log(base)
    return zone.exp(times(exponent, logarithm))


def _homogeneous(function: Callable[[Number], Number], degree: Number) -> Callable[..., ZoneBound]:
    """The rule for a function with f(c z) = c^degree f(z) for c > 0."""
    return lambda zone, z: ZoneBound(
        function(z.size), raised(ZoneBound(ONE, z.order), degree).order
    )


def _near_one(ratio: Number, *sources: Number) -> ZoneBound:
    """1 + q + q^2 + ..., or anything that it majorises, for a small ratio q."""
    q = ball(ratio).abs_upper()
    require(q < 0.35, "a series converges quickly")
    return ZoneBound(1 + disc(q / (1 - q), ratio, *sources))


def _reciprocal(zone: Zone, z: ZoneBound) -> Number:
    """1/z, where Re z > 0."""
    value = zone.value(raised(z, -ONE))
    straight = isinstance(zone, End) and not is_complex(*z.order)
    require(real(z.size if straight else value) > 0, "an argument is positive")
    return value


def _small_lower_gamma(zone: Zone, a: Number, z: ZoneBound) -> ZoneBound:
    require(real(a) > 0, "an incomplete gamma function converges at 0")
    series = _near_one(zone.value(z) / (real(a) + 1), a)
    return times(raised(z, a), zone.exp(times(MINUS, z)), series, ZoneBound(1 / a))


def _large_upper_gamma(zone: Zone, a: Number, z: ZoneBound) -> ZoneBound:
    # The last factor is the mean of (1 + u/z)^(a - 1) for an exponential u.
    mean = _near_one((a - 1) * _reciprocal(zone, z))
    return times(raised(z, a - 1), zone.exp(times(MINUS, z)), mean)


Rule = Callable[[Zone, Number, ZoneBound], ZoneBound]


def _or_complement(own: Rule, other: Rule) -> Rule:
    def incomplete_gamma(zone: Zone, a: Number, z: ZoneBound) -> ZoneBound:
        try:
            return own(zone, a, z)
        except Stuck:
            return zone.add(ZoneBound(special.gamma(a)), times(MINUS, other(zone, a, z)))

    return incomplete_gamma


def _normal_cdf(zone: Zone, z: ZoneBound) -> ZoneBound:
    if _is_large(zone, z) and ball(z.size).contains(0):
        _real_at_an_end(zone, z)
        return ZoneBound(up_to(ONE))
    require(real(z.size) != 0, "an argument keeps its sign")
    tail = _large_upper_gamma(zone, HALF, times(ZoneBound(HALF), raised(z, 2 * ONE)))
    tail = times(tail, ZoneBound(HALF / arb.pi().sqrt()))
    return tail if real(z.size) < 0 else zone.add(ZoneBound(ONE), times(MINUS, tail))


def _gamma(zone: Zone, z: ZoneBound) -> ZoneBound:
    """Stirling's formula for z = b + m w, whose remainder lies between 0 and 1/(12 z)."""
    if not (isinstance(zone, NearInfinity) and z.line):
        return times(raised(z, -ONE), ZoneBound(special.gamma(zone.value(z) + 1)))
    b, m = z.line
    require(not is_complex(b, m) and m > 0, "the argument of gamma grows")
    x = b / m * up_to(1 / zone.w)
    require(x > -1, "the argument of gamma is positive")
    # (z - 1/2) log(1 + x), with x = b/(m w), by the mean value theorem.
    shift = (b + (b - HALF) * x) / (1 + x)
    remainder = up_to(_reciprocal(zone, z) / 12)
    size = (2 * arb.pi()).sqrt() * power(m, b - HALF) * exp(shift - b + remainder)
    return ZoneBound(size, (m, -m if m == 1 else m * log(m) - m, b - HALF))


def _is_large(zone: Zone, z: ZoneBound) -> bool:
    return isinstance(zone, End) and zone.rank(z) > zone.rank(ZoneBound(ONE))


def _real_at_an_end(zone: Zone, z: ZoneBound, *parameters: Number) -> None:
    require(isinstance(zone, End) and not is_complex(z.size, *z.order, *parameters), "z is real")


def _hyp1f1(zone: Zone, a: Number, b: Number, z: ZoneBound) -> ZoneBound:
    # For 0 < a <= b it is the mean of exp(z v) for some v in [0, 1].
    _real_at_an_end(zone, z, a, b)
    require(_is_large(zone, z) and 0 < a <= b and z.size != 0, "hyp1f1 is a mean")
    # By Kummer's transformation it is the factor times hyp1f1(c, b, -y), with y > 0.
    c, y, factor = (b - a, z, zone.exp(z)) if z.size > 0 else (a, times(MINUS, z), ZoneBound(ONE))
    if not (c > 0 and b - c >= 1):
        return times(ZoneBound(up_to(ONE)), factor)
    # In Euler's integral over s = y v the factor (1 - s/y)^(b - c - 1) rises with y, toward 1.
    least = (1 / _reciprocal(zone, y).upper()).lower()
    start = power(least, c) * special.hyp1f1(c, b, -least)
    end = special.gamma(b) / special.gamma(b - c)
    return times(ZoneBound(ball(start).union(ball(end))), raised(y, -c), factor)


def _digamma(zone: Zone, n: Number, z: ZoneBound) -> ZoneBound:
    """log(z) - 1/z < digamma(z) < log(z), for z > 0."""
    _real_at_an_end(zone, z)
    is_extreme = zone.rank(z) != zone.rank(ZoneBound(ONE))
    require(n == 0 and z.size > 0 and is_extreme, "digamma is near a logarithm or a pole")
    return zone.add(zone.log(z), times(ZoneBound(-up_to(ONE)), raised(z, -ONE)))


def _bessel_i(zone: Zone, n: Number, z: ZoneBound) -> ZoneBound:
    _real_at_an_end(zone, z, n)
    if _is_large(zone, z):
        require(n >= -HALF and z.size > 0 and _reciprocal(zone, z) < 1, "besseli is below exp")
        return times(ZoneBound(up_to(ONE)), zone.exp(z))
    require(n > -1, "besseli has its usual series")
    series = _near_one(power(zone.value(z), 2 * ONE) / (4 * (n + 1)))
    return times(raised(times(ZoneBound(HALF), z), n), series, ZoneBound(1 / special.gamma(n + 1)))


def _bessel_k(zone: Zone, n: Number, z: ZoneBound) -> ZoneBound:
    # K increases with |n|; z^m K_m(z) decreases from 2^(m - 1) Gamma(m), and so does exp(z) K_m(z).
    _real_at_an_end(zone, z, n)
    require(z.size > 0, "the argument of besselk is positive")
    if _is_large(zone, z):
        require(_reciprocal(zone, z) <= 1, "the argument of besselk is large")
        return times(
            ZoneBound(up_to(arb.const_e() * special.bessel_k(n, ONE))), zone.exp(times(MINUS, z))
        )
    m = abs(ball(n)).upper().max(arb(1 / 16))
    return times(ZoneBound(up_to(power(2 * ONE, m - 1) * special.gamma(m))), raised(z, -m))


def _hazard(zone: Zone, a: Number, z: ZoneBound) -> ZoneBound:
    _real_at_an_end(zone, z, a)
    require(z.size > 0, "the argument of an incomplete gamma function is positive")
    return ZoneBound(up_to(a))


def _density(zone: Zone, n: ZoneBound, lam: ZoneBound, t: ZoneBound) -> ZoneBound:
    """The chi-squared density; n and lam are constant, and t is a line with positive values."""
    dof, noncentrality = n.size, lam.size
    if not isinstance(zone, End):
        logs = zone.value(zone.log(t))
        return times(
            ZoneBound(chisquared.log_scale_density(dof, noncentrality, logs)), raised(t, -ONE)
        )
    if isinstance(zone, NearInfinity):
        assert t.line is not None
        start, slope = t.line
        require(not is_complex(slope) and real(t.size) > 0, "a chi-squared variable is positive")
        size, gain = chisquared.modulus(noncentrality)
        level, rate = chisquared.chernoff(dof, size, (real(start) + slope * zone.w).mid())
        require(rate < 0, "the density is past its peak")
        drift = rate * real(start) + chisquared.modulus(start)[1]
        height = at_most(exp((level + gain + drift).upper()), noncentrality, start)
        return times(ZoneBound(height, (ZERO, rate * slope, ZERO)), raised(t, -ONE))
    if not t.order[2] > 0:
        return ZoneBound(chisquared.density(dof, noncentrality, zone.value(t)))
    z = ball(noncentrality * zone.value(t) / 4)
    series = 1 + at_most(chisquared.series(dof / 2, z.abs_upper()) - 1, z)
    factor = chisquared.constant(dof, noncentrality) * series * exp(-zone.value(t) / 2)
    return times(ZoneBound(factor), raised(t, dof / 2 - 1))


_ALWAYS: dict[type, Callable[..., ZoneBound]] = {
    sympy.Add: Zone.add,
    sympy.Mul: lambda zone, *factors: times(*factors),
    sympy.Pow: _power,
    sympy.exp: Zone.exp,
    fn.Log: Zone.log,
    fn.Abs: _homogeneous(absolute, ONE),
    fn.Pos: _homogeneous(positive_part, ONE),
    fn.Ind: _homogeneous(indicator, ZERO),
    chisquared.ChiSquaredDensity: _density,
}

# For very small or very large last arguments. Elsewhere the plain ball serves.
_EXTREMES: dict[type, Callable[..., ZoneBound]] = {
    fn.LowerGamma: _or_complement(_small_lower_gamma, _large_upper_gamma),
    fn.UpperGamma: _or_complement(_large_upper_gamma, _small_lower_gamma),
    fn.Phi: _normal_cdf,
    fn.Gamma: _gamma,
    fn.Polygamma: _digamma,
    fn.Hyp1F1: _hyp1f1,
    fn.BesselI: _bessel_i,
    fn.BesselK: _bessel_k,
    Hazard: _hazard,
}
