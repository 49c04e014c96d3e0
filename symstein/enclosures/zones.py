"""Arithmetic on functions of w > 0 that are written as a ball times an explicit order of growth.

It bounds a function where plain balls cannot: on (0, T], on [T, oo), or across many scales.
"""

from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, fmpq

from symstein.enclosures.elementary import (
    ONE,
    ZERO,
    Number,
    at_most,
    ball,
    exp,
    is_complex,
    is_zero,
    log,
    power,
    real,
    require,
    up_to,
)
from symstein.errors import Stuck

# (gamma, beta, alpha) stands for w^(gamma w) exp(beta w) w^alpha.
Order = tuple[Number, Number, Number]
FLAT: Order = (ZERO, ZERO, ZERO)


class ZoneBound(NamedTuple):
    """A function that lies in size * order throughout a zone; `line` is (a, b) if it is a + b w."""

    size: Number
    order: Order = FLAT
    line: tuple[Number, Number] | None = None


IDENTITY = ZoneBound(ONE, (ZERO, ZERO, ONE), (ZERO, ONE))


def constant(value: Number) -> ZoneBound:
    return ZoneBound(value, FLAT, (value, ZERO))


def is_constant(term: ZoneBound) -> bool:
    return term.line is not None and bool(term.line[1] == 0)


def times(first: ZoneBound, *others: ZoneBound) -> ZoneBound:
    size, order, line = first
    for factor, growth, other in others:
        size = size * factor
        if growth is not FLAT:
            order = (order[0] + growth[0], order[1] + growth[1], order[2] + growth[2])
        if line and other and (line[1] == 0 or other[1] == 0):
            line = (line[0] * other[0], line[0] * other[1] + line[1] * other[0])
        else:
            line = None
    return ZoneBound(size, order, line)


def raised(base: ZoneBound, exponent: Number) -> ZoneBound:
    gamma, beta, alpha = base.order
    return ZoneBound(
        power(base.size, exponent), (gamma * exponent, beta * exponent, alpha * exponent)
    )


@dataclass
class Zone:
    """The points w whose logarithm lies in a real ball or a complex box."""

    logs: Number

    def __post_init__(self) -> None:
        self.w = exp(self.logs)

    def scale(self, order: Order) -> Number:
        """Encloses an order of growth on the zone."""
        _, beta, alpha = order
        if beta == 0:
            return exp(alpha * self.logs)
        middle = self.logs.mid()
        centred = (
            alpha * middle + beta * exp(middle) + (alpha + beta * self.w) * (self.logs - middle)
        )
        return exp(min(centred, alpha * self.logs + beta * self.w, key=lambda z: real(z).upper()))

    def rank(self, term: ZoneBound) -> list[float]:
        """Larger for the term that looks larger. Only tightness depends on it."""
        _, beta, alpha = term.order
        middle = real(self.logs).mid()
        growth = real(alpha) * middle + real(beta) * middle.exp()
        return [float(ball(term.size).abs_upper().log() + growth)]

    def log_w(self) -> ZoneBound:
        return ZoneBound(self.logs)

    def value(self, term: ZoneBound) -> Number:
        if term.size == 0 or all(part == 0 for part in term.order):
            return term.size
        return term.size * self.scale(term.order)

    def add(self, *terms: ZoneBound) -> ZoneBound:
        lines, line = [term.line for term in terms if term.line], None
        if len(lines) == len(terms):
            line = sum((a for a, _ in lines), ZERO), sum((b for _, b in lines), ZERO)
            if line[1] == 0:
                return constant(line[0])
        first, *rest = self.leading_first([t for t in terms if not is_zero(t.size)] or [terms[0]])
        try:
            return ZoneBound(first.size + self._relative(rest, first.order), first.order, line)
        except Stuck:
            order = self.beyond(first.order)
            return ZoneBound(self._relative([first, *rest], order), order, line)

    def leading_first(self, terms: list[ZoneBound]) -> list[ZoneBound]:
        return sorted(terms, key=self.rank, reverse=True) if len(terms) > 1 else terms

    def beyond(self, order: Order) -> Order:
        """An order that exceeds this one by more than its uncertainty."""
        return order

    def _relative(self, terms: list[ZoneBound], order: Order) -> Number:
        inverse = ZoneBound(ONE, (-order[0], -order[1], -order[2]))
        return sum((self.value(times(term, inverse)) for term in terms), ZERO)

    def log(self, z: ZoneBound) -> ZoneBound:
        gamma, beta, alpha = z.order
        require(gamma == 0, "a logarithm grows slowly")
        return self.add(
            ZoneBound(log(z.size)),
            times(ZoneBound(alpha), self.log_w()),
            times(ZoneBound(beta), IDENTITY),
        )

    def exp(self, z: ZoneBound) -> ZoneBound:
        if z.line:
            return ZoneBound(exp(z.line[0]), (ZERO, z.line[1], ZERO))
        try:
            return ZoneBound(exp(self.value(z)))
        except Stuck:
            return self.decay(z)

    def decay(self, z: ZoneBound) -> ZoneBound:
        """exp(z), where z is unbounded."""
        raise Stuck("an exponential overflows")


class End(Zone):
    """The real points beyond `self.w`, which is the edge, toward 0 or toward infinity."""

    outward: int

    def mass(self, order: Order) -> Number:
        """Encloses the integral of a real order of growth over the zone."""
        raise NotImplementedError

    def integral(self, term: ZoneBound) -> Number:
        if term.size == 0:
            return term.size
        if is_complex(*term.order):
            gamma, beta, alpha = map(real, term.order)
            return term.size * at_most(self.mass((gamma, beta, alpha)), *term.order)
        return term.size * self.mass(term.order)

    def beyond(self, order: Order) -> Order:
        gamma, beta, alpha = (
            part
            if isinstance(part, fmpq) or is_zero(part)
            else real(part).mid() + self.outward * (2 * real(part).rad() + 2**-20)
            for part in order
        )
        return gamma, beta, alpha

    def log_w(self) -> ZoneBound:
        # |log w| <= w^(+-d) / (e d) for every d > 0, and the edge is on the outer side of 1.
        d = fmpq(1, 2 + int(abs(float(self.logs))))
        return ZoneBound(
            self.outward * up_to(1 / (arb.const_e() * d)), (ZERO, ZERO, self.outward * d)
        )

    def decay(self, z: ZoneBound) -> ZoneBound:
        # With y = size * edge^alpha < 0 and v = (w/edge)^alpha, exp(y v) <= exp(y) v^y.
        gamma, beta, alpha = z.order
        size = z.size * self.value(ZoneBound(ONE, (gamma, beta, ZERO)))
        require(not is_complex(alpha) and real(size) < 0, "an exponential decays")
        y = (real(size) * exp(alpha * self.logs)).upper().min(arb(0))
        if self.outward > 0 and alpha >= 1:
            return ZoneBound(at_most(ONE, size), (ZERO, y / self.w, ZERO))
        return ZoneBound(at_most(exp(y - y * alpha * self.logs), size), (ZERO, ZERO, y * alpha))


class NearZero(End):
    outward = -1

    def rank(self, term: ZoneBound) -> list[float]:
        return [-float(real(term.order[2]))]

    def scale(self, order: Order) -> Number:
        _, beta, alpha = order
        factor = ONE if beta == 0 else exp(beta * up_to(self.w))
        if alpha == 0:
            return factor
        require(real(alpha) > 0, "a function is bounded near an end")
        return factor * at_most(exp(real(alpha) * self.logs), alpha)

    def mass(self, order: Order) -> Number:
        _, beta, alpha = order
        require(alpha > -1, "an integral converges at a finite end")
        return self.scale((ZERO, beta, ZERO)) * exp((alpha + 1) * self.logs) / (alpha + 1)


class NearInfinity(End):
    outward = 1

    def rank(self, term: ZoneBound) -> list[float]:
        return [float(real(part)) for part in term.order]

    def _tangent(self, order: Order) -> tuple[Number, Number]:
        """(height, slope), with the order at most height * (w/edge)^slope on the zone."""
        gamma, beta, alpha = map(real, order)
        rate = beta if gamma == 0 else beta + gamma * self.logs
        require(gamma <= 0 and rate <= 0, "a function does not grow exponentially")
        return exp(alpha * self.logs + rate * self.w), alpha if rate == 0 else alpha + rate * self.w

    def scale(self, order: Order) -> Number:
        height, slope = self._tangent(order)
        require(slope <= 0, "a function is bounded at infinity")
        return at_most(height, *order)

    def mass(self, order: Order) -> Number:
        height, slope = self._tangent(order)
        require(slope < -1, "an integral or a sum converges at infinity")
        bound = height * self.w / (-1 - slope)
        return bound if order[0] == 0 and order[1] == 0 else up_to(bound)


class LargeIntegers(NearInfinity):
    """The integers from the edge on."""

    def mass(self, order: Order) -> Number:
        # A decreasing sum exceeds its integral by at most its first term.
        return super().mass(order) + self.scale(order)
