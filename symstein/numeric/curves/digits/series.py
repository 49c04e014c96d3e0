"""Rigorous normal risks of rules that are piecewise sums of powers, by the Poisson mixture.

Given a Poisson(lam/2) count j, |x|^2 is chi-squared with p + 2j degrees of freedom, and the
mean of each power on an interval follows from the last by a two-term recurrence.
"""

from dataclasses import dataclass
from math import log, sqrt

from flint import arb, ctx, fmpq
from sympy import Expr, Rational, S

from symstein.enclosures import enclose, precision
from symstein.errors import Stuck
from symstein.numeric.curves.digits.powers import powers, segments
from symstein.numeric.curves.reduction.response import LENGTH

MAX_TERMS = 2_000_000


def series_risk(
    response: Expr, p: int, k: int, square: Rational, bits: int, variance: Rational = S.One
) -> arb:
    """The risk, which must be finite, to about 2^-bits in absolute terms; `square` is |theta|^2.

    It is E[response^2] + square (1 - 2 E'[response/|x|]), with two more degrees of freedom in E'.
    """
    in_ratio, parts = segments(response)
    lam = square / variance
    bits += 2 * (int(lam) + p + k).bit_length() + 16
    with precision(bits + 48):
        poisson, unit = _Poisson(lam / 2, bits), as_ball(variance)
        total = as_ball(square)
        for part in parts:
            lo, hi = (
                None if end in (0, S.Infinity) else as_ball(end**2) / (1 if in_ratio else unit)
                for end in (part.lo, part.hi)
            )
            for expr, factor, freedom in (
                (part.response**2, S.One, p),
                (part.response / LENGTH, -2 * square, p + 2),
            ):
                for (a, b), coefficient in powers(expr).items():
                    moment = _PartialMoment(
                        as_ball(a / 2), as_ball(b / 2), arb(k) / 2, lo, hi, in_ratio
                    )
                    size = as_ball(coefficient) * as_ball(factor) * unit ** (moment.a + moment.b)
                    total += size * poisson.mean(moment, arb(freedom) / 2)
        return total


def as_ball(constant: Expr) -> arb:
    return (
        arb(fmpq(constant.p, constant.q))
        if constant.is_Rational
        else enclose(constant, bits=ctx.prec)
    )


@dataclass(frozen=True)
class _PartialMoment:
    """The mean of t^a s^b on an interval of t, or of t/s, for independent chi-squared t and s.

    An end at 0 or infinity is None. Degrees of freedom are halved throughout.
    """

    a: arb
    b: arb
    half_k: arb
    lo: arb | None
    hi: arb | None
    in_ratio: bool

    def _residual_moment(self, power: arb) -> arb:
        if power == 0:
            return arb(1)
        if not self.half_k + power > 0:
            raise Stuck("a power of |u| has no finite mean")
        return arb(2) ** power * ((self.half_k + power).lgamma() - self.half_k.lgamma()).exp()

    def whole(self, half: arb) -> arb:
        """The mean on the whole line: a bound for any interval, and monotone in `half`."""
        if not half + self.a > 0:
            raise Stuck("a power of |x| has no finite mean")
        own = arb(2) ** self.a * ((half + self.a).lgamma() - half.lgamma()).exp()
        return own * self._residual_moment(self.b)

    def bound(self, half: arb, least_half: arb) -> arb:
        """A bound for all degrees of freedom between the two."""
        if least_half + self.a > 0:
            return self.whole(half) + self.whole(least_half)
        if self.lo is None:
            raise Stuck("a power of |x| has no finite mean")
        return self.lo**self.a * self._residual_moment(self.b + self.a * self.in_ratio)

    def start(self, half: arb) -> tuple[arb, list[tuple[arb, arb]]]:
        """The mean, and for each end its signed boundary term and the factor that advances it."""
        shape, mean, boundaries = half + self.a, arb(0), []
        for end, sign in ((self.lo, -1), (self.hi, 1)):
            if end is not None:
                term, factor, above = self._beyond(end, half, shape)
                mean -= sign * above
                boundaries.append((sign * term, factor))
        return (mean + self.whole(half) if self.lo is None else mean), boundaries

    def _beyond(self, end: arb, half: arb, shape: arb) -> tuple[arb, arb, arb]:
        scale = arb(2) ** self.a * self._residual_moment(self.b)
        if not self.in_ratio:
            y = end / 2
            term = scale * (shape * y.log() - y - half.lgamma()).exp()
            if shape > 0 and y < shape + 4 * ctx.prec + 40 * shape.sqrt():
                below = _positive_series(y, arb(0), shape, MAX_TERMS)
                if below is not None:
                    return term, y, self.whole(half) - term * below
            return term, y, scale * y.gamma_upper(shape) * (-half.lgamma()).exp()
        other, x, rest = self.half_k + self.b, end / (1 + end), 1 / (1 + end)
        both = shape + other
        if not both > 0:
            raise Stuck("the rule has too high a negative power for the series")
        gammas = both.lgamma() - half.lgamma() - other.lgamma()
        term = scale * (shape * x.log() + other * rest.log() + gammas).exp()
        for limit in (500, 20_000, MAX_TERMS):
            if (above := _positive_series(rest * both, rest, other, limit)) is not None:
                return term, x, term * above
            if shape > 0 and (below := _positive_series(x * both, x, shape, limit)) is not None:
                return term, x, self.whole(half) - term * below
        raise Stuck("an incomplete beta function needs too many terms")


def _positive_series(top: arb, step: arb, bottom: arb, limit: int) -> arb | None:
    """The sum over n of prod_{i<n} (top + i step) / prod_{i<=n} (bottom + i), for step < 1."""
    if top + limit * step > bottom + limit:
        return None
    total = term = 1 / bottom
    small = arb(2) ** (8 - ctx.prec)
    for n in range(limit):
        ratio = (top + n * step) / (bottom + n + 1)
        term *= ratio
        total += term
        # The ratios tend monotonically to `step`.
        if n % 8 == 0 and term < small * total and ratio < 1:
            return total + arb(0, (term / (1 - ratio.max(step))).upper())
    return None


class _Poisson:
    """The weights that matter, and a mean over them with its tails bounded."""

    def __init__(self, mean: Rational, bits: int) -> None:
        # Bernstein's inequality places the ends; the bounds on the tails do not rest on it.
        depth, centre = bits * log(2), float(mean)
        spread = sqrt(2 * centre * depth)
        self.first = max(int(centre - spread), 0)
        last = int(centre + spread + depth) + 1
        if last - self.first > MAX_TERMS:
            raise Stuck("theta is too large for the Poisson series")
        self.rate = rate = as_ball(mean)
        weight = arb(1)
        if mean:
            weight = (self.first * rate.log() - rate - arb(self.first + 1).lgamma()).exp()
        self.weights, negligible = [weight], arb(2) ** -bits
        for j in range(self.first + 1, last + 1):
            weight = weight * rate / j
            self.weights.append(weight)
            if j > 2 * centre + 8 and weight < negligible:
                break

    def mean(self, moment: _PartialMoment, least_half: arb) -> arb:
        half = least_half + self.first
        lower_tail = arb(0)
        if self.first:
            lower_tail = _tail(self.weights[0], self.first / self.rate)
            lower_tail *= moment.bound(half, least_half)
        value, boundaries = moment.start(half)
        a, lift = moment.a, moment.a + moment.b + moment.half_k
        total = arb(0)
        for weight in self.weights[:-1]:
            total += weight * value
            value *= half + a
            for i, (term, factor) in enumerate(boundaries):
                value -= term
                growth = factor * (half + lift) if moment.in_ratio else factor
                boundaries[i] = term * growth / half, factor
            value /= half
            half += 1
        total += self.weights[-1] * value
        decay = self.rate / (self.first + len(self.weights)) * (1 + a / half).max(arb(1))
        upper_tail = _tail(self.weights[-1], decay) * moment.whole(half)
        return total + arb(0, (lower_tail + upper_tail).upper())


def _tail(weight: arb, ratio: arb) -> arb:
    """A bound for the terms after this one, where each is at most `ratio` times the last."""
    if not ratio < 1:
        raise Stuck("the tail of the Poisson series is not bounded")
    return weight * ratio / (1 - ratio)
