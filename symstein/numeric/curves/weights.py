"""Laws of one positive variable, each able to average a batch of functions over itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from flint import arb
from sympy import Expr, Symbol, expand_log, log

from symstein.balls import precision
from symstein.errors import Stuck
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.curves.landmarks import crossings, fixed_landmarks
from symstein.numeric.curves.quadrature import (
    EPSILON,
    Estimate,
    Floats,
    Integrand,
    Rows,
    edges_within,
    integrate,
)

# Beyond this many standard deviations a normal density underflows.
REACH = 39.0
BULK = np.array([-7.5, -2.4, 2.4, 7.5])


class Weight(Protocol):
    def mean(self, function: Integrand, breaks: Floats, rough: bool = False) -> Estimate:
        """One mean for each row of break points; `rough` if they are algebraic singularities."""


@dataclass(frozen=True)
class Atoms:
    points: tuple[float, ...]
    masses: tuple[float, ...]

    def mean(self, function: Integrand, breaks: Floats, rough: bool = False) -> Estimate:
        points = np.tile(self.points, (len(breaks), 1))
        terms = function(points, np.arange(len(breaks))[:, None]).times(np.array(self.masses))
        return Estimate(terms.value.sum(axis=1), terms.error.sum(axis=1))


@cache
def _chi_height(dimension: int) -> float:
    """The logarithm of the chi density at sqrt(dimension)."""
    with precision(128):
        half = arb(dimension) / 2
        return float((half - 0.5) * half.log() - half + arb(2).log() / 2 - half.lgamma())


def chi_density(dimension: int | Rows, length: Floats) -> Floats:
    centre = np.sqrt(dimension)
    step = (length - centre) / centre
    logarithm = np.where(step > -0.5, np.log1p(step), np.log(length / centre))
    height = np.vectorize(_chi_height, otypes=[float])(np.asarray(dimension, dtype=object))
    density: Floats = np.exp(height + dimension * (logarithm - step - step * step / 2) - logarithm)
    return density


@dataclass(frozen=True)
class Chi:
    """The length of a standard normal vector."""

    dimension: int

    @property
    def edges(self) -> Floats:
        mode = np.sqrt(self.dimension - 1)
        bulk = BULK * 0.72 if self.dimension > 30 else np.array([2.2, 6.5])
        return edges_within(max(mode - REACH, 0), mode + REACH, mode + bulk)

    def mean(self, function: Integrand, breaks: Floats, rough: bool = False) -> Estimate:
        def weighted(length: Floats, rows: Rows) -> Estimate:
            return function(length, rows).times(chi_density(self.dimension, length))

        edges = self.edges
        return integrate(weighted, edges_within(edges[:, :1], edges[:, -1:], edges, breaks), rough)


class Split:
    """How a uniform unit vector divides between two sets of coordinates.

    The variable is the angle whose sine is the length in the first set, and cosine in the second.
    """

    def __init__(self, first: int, second: int) -> None:
        self._powers = (first - 1, second - 1)
        size = first + second
        self._centre = np.sqrt(first / size), np.sqrt(second / size)
        with precision(128):
            a, b = arb(first) / 2, arb(second) / 2
            height = arb(2).log() + (a + b).lgamma() - a.lgamma() - b.lgamma()
            for power, length in zip(self._powers, self._centre, strict=True):
                height += power * arb(length).log()
            self._height = float(height)
        self._noise = EPSILON * size / 4
        mode, spread = np.arctan2(*np.sqrt(self._powers)), 1 / np.sqrt(2 * size)
        bulk = mode + spread * BULK * 1.05 if size > 16 else [np.pi / 4]
        reach = np.sqrt(2) * REACH * spread
        self.edges = edges_within(max(mode - reach, 0), min(mode + reach, np.pi / 2), bulk)

    def mean(
        self, function: Callable[[Floats, Floats, Rows], Estimate], breaks: Floats, rough: bool
    ) -> Estimate:
        """The function takes the sine and the cosine; the breaks are angles."""

        def weighted(angle: Floats, rows: Rows) -> Estimate:
            lengths = np.sin(angle), np.cos(angle)
            exponent = self._height + sum(
                power * np.log(length / centre)
                for power, length, centre in zip(self._powers, lengths, self._centre, strict=True)
            )
            return function(*lengths, rows).times(np.exp(exponent), self._noise)

        edges = self.edges
        return integrate(weighted, edges_within(edges[:, :1], edges[:, -1:], edges, breaks), rough)


split_of = cache(Split)


@dataclass(frozen=True)
class Marginal:
    """The length in `kept` coordinates of a spherical vector that has `dropped` more."""

    whole: Weight
    kept: int
    dropped: int

    def mean(self, function: Integrand, breaks: Floats, rough: bool = False) -> Estimate:
        split = split_of(self.kept, self.dropped)

        def given_length(whole: Floats, owners: Rows) -> Estimate:
            lengths, owner = whole.ravel(), np.broadcast_to(owners, whole.shape).ravel()
            return split.mean(
                lambda sine, _, rows: function(lengths[rows] * sine, owner[rows]),
                np.arcsin(breaks[owner] / lengths[:, None]),
                rough,
            ).reshape(whole.shape)

        return self.whole.mean(given_length, breaks, rough)


class Formula:
    """A law whose density is proportional to a formula; it is integrated in the logarithm."""

    _LIMIT = 69.0
    _FALLS = (3.0, 28.0)  # of the log density below a peak, at which panels end
    _UNDERFLOW = 750.0

    def __init__(self, profile: Expr, variable: Symbol, power: float) -> None:
        """The density is profile * variable^(power - 1)."""
        self._log_profile = compile_scalar(expand_log(log(profile)), [variable])
        self._power = power
        marks = np.log(fixed_landmarks(profile, variable))
        marks = marks[np.abs(marks) < self._LIMIT]
        beside = (marks - 1e-12, marks + 1e-12, (marks[1:] + marks[:-1]) / 2)
        grid = np.unique(np.concatenate([np.linspace(-self._LIMIT, self._LIMIT, 553), *beside]))
        self._origin = self._top = 0.0
        peaks = self._peaks(grid)
        self._origin = peaks[self._log_density(peaks).argmax()]
        self._top = float(self._log_density(np.array(self._origin)))
        grid = np.union1d(grid, peaks)
        alive = np.flatnonzero(self._log_density(grid) > -self._UNDERFLOW)
        lo, hi = grid[max(alive[0] - 1, 0)], grid[min(alive[-1] + 1, len(grid) - 1)]
        heights = self._log_density(peaks)
        levels = [height - fall for height in heights[heights > -40] for fall in self._FALLS]
        falls = [self._where(level, grid) for level in levels]
        self._edges = edges_within(lo, hi, marks, *falls)
        self._total = Estimate(np.ones(1), np.zeros(1))
        self._total = self.mean(lambda y, _: Estimate(np.ones_like(y), 0 * y), np.empty((1, 0)))

    def _log_density(self, y: Floats) -> Floats:
        return self._log_profile(np.exp(y)) - self._top + self._power * (y - self._origin)

    def _where(self, level: float, grid: Floats) -> Floats:
        return crossings(lambda y, _: self._log_density(y) - level, grid[None])

    def _peaks(self, grid: Floats) -> Floats:
        heights = self._log_density(grid)
        if np.isnan(heights).any() or not np.isfinite(heights.max()):
            raise Stuck("the model's formula must be a nonnegative function, and not always 0")
        padded = np.concatenate([[-np.inf], heights, [-np.inf]])
        tops = np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:]))
        tops = tops[np.argsort(heights[tops])[-8:]]
        lo, hi = grid[np.maximum(tops - 1, 0)], grid[np.minimum(tops + 1, len(grid) - 1)]
        best = grid[tops]
        for _ in range(4):
            samples = np.column_stack([best, np.linspace(lo, hi, 33, axis=1)])
            best = samples[np.arange(len(tops)), self._log_density(samples).argmax(axis=1)]
            lo, hi = np.maximum(best - (hi - lo) / 32, lo), np.minimum(best + (hi - lo) / 32, hi)
        return best

    def mean(self, function: Integrand, breaks: Floats, rough: bool = False) -> Estimate:
        noise = EPSILON * (abs(self._top) + abs(self._power)) / 8

        def weighted(y: Floats, rows: Rows) -> Estimate:
            return function(np.exp(y), rows).times(np.exp(self._log_density(y)), noise)

        ends = self._edges[:, :1], self._edges[:, -1:]
        total = integrate(weighted, edges_within(*ends, self._edges, np.log(breaks)), rough)
        for end in (end.item() for end in ends):
            if abs(end) == self._LIMIT:
                total = total.plus(_geometric_tail(weighted, end, len(breaks)))
        return total.times(1 / self._total.value, self._total.error / self._total.value)


def _geometric_tail(integrand: Integrand, end: float, count: int) -> Estimate:
    """What lies past the end of the range, where a power law is a geometric decay."""
    step = 4.0
    points = np.tile(end - np.sign(end) * step * np.arange(3), (count, 1))
    last, before, earlier = integrand(points, np.arange(count)[:, None]).value.T
    rate, earlier_rate = np.log(before / last) / step, np.log(earlier / before) / step
    tail = np.where(last == 0, 0.0, last / rate)
    doubt = np.abs(earlier_rate / rate - 1) * (1 + 1 / (step * rate))
    return Estimate(tail, np.where(last == 0, 0.0, np.where(rate > 0, tail * doubt, np.inf)))
