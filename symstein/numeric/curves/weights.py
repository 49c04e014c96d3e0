"""Laws of one positive variable, each able to average a batch of functions over itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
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
    utmost_accuracy,
)
from symstein.numeric.curves.spread import Spread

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
        return terms.summed(axis=1)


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


@cache
def chi_law(dimension: int) -> Spread:
    """The length of a standard normal vector."""
    mode = np.sqrt(dimension - 1)
    bulk = BULK * 0.72 if dimension > 30 else np.array([2.2, 6.5])
    edges = edges_within(max(mode - REACH, 0), mode + REACH, mode + bulk)
    return Spread(partial(chi_density, dimension), edges, EPSILON * mode)


def _sine_and_cosine(angle: Floats) -> tuple[Floats, Floats]:
    """For an acute angle. NumPy's tangent is several times faster than its sine."""
    tangent = np.tan(angle)
    cosine = 1 / np.sqrt(1 + tangent * tangent)
    return tangent * cosine, cosine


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
        mode, spread = np.arctan2(*np.sqrt(self._powers)), 1 / np.sqrt(2 * size)
        bulk = mode + spread * BULK * 1.05 if size > 40 else [np.pi / 4]
        reach = np.sqrt(2) * REACH * spread
        edges = edges_within(max(mode - reach, 0), min(mode + reach, np.pi / 2), bulk)
        self._spread = Spread(self._density, edges, EPSILON * size / 4)
        self.edges = self._spread.edges

    def _density(self, angle: Floats) -> Floats:
        parts = zip(self._powers, _sine_and_cosine(angle), self._centre, strict=True)
        density: Floats = np.exp(self._height + sum(n * np.log(a / b) for n, a, b in parts))
        return density

    def mean(
        self, function: Callable[[Floats, Floats, Rows], Estimate], breaks: Floats, rough: bool
    ) -> Estimate:
        """The function takes the sine and the cosine; the breaks are angles."""
        return self._spread.mean(
            lambda a, rows: function(*_sine_and_cosine(a), rows), breaks, rough
        )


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
    _FALLS = (10.0, 36.0)  # of the log density below a peak, at which panels end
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
        # Below this, what little is left decays geometrically.
        floor = min(grid[self._log_density(grid) > -45][0], self._origin - 18)
        self._open_ends = [floor] * int(lo < floor) + [
            end for end in (max(lo, floor), hi) if abs(end) == self._LIMIT
        ]
        heights = self._log_density(peaks)
        levels = [height - fall for height in heights[heights > -40] for fall in self._FALLS]
        edges = edges_within(max(lo, floor), hi, marks, *(self._where(y, grid) for y in levels))
        self._total = Estimate(np.ones(1), np.zeros(1))
        noise = EPSILON * (abs(self._top) + abs(power)) / 8
        self._spread = Spread(
            lambda y: np.exp(self._log_density(y)) / self._total.value, edges, noise
        )
        with utmost_accuracy():
            self._total = self._with_tails(self._spread.integral, _one, np.empty((1, 0)), False)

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
        method = self._spread.integral if self._open_ends else self._spread.mean
        found = self._with_tails(method, function, breaks, rough)
        return found.times(1.0, self._total.error / self._total.value)

    def _with_tails(
        self, method: Callable[..., Estimate], function: Integrand, breaks: Floats, rough: bool
    ) -> Estimate:
        def weighted(y: Floats, rows: Rows) -> Estimate:
            return function(np.exp(y), rows).times(self._spread.density(y))

        total = method(lambda y, rows: function(np.exp(y), rows), np.log(breaks), rough)
        for end in self._open_ends:
            total = total.plus(
                _geometric_tail(weighted, end, np.sign(end - self._origin), len(breaks))
            )
        return total


def _one(points: Floats, rows: Rows) -> Estimate:
    return Estimate(np.ones_like(points), np.zeros_like(points))


def _geometric_tail(integrand: Integrand, end: float, outward: float, count: int) -> Estimate:
    """What lies past the end of the range, where a power law is a geometric decay."""
    step = 1.0
    points = np.tile(end - outward * step * np.arange(3), (count, 1))
    last, before, earlier = integrand(points, np.arange(count)[:, None]).value.T
    rate, earlier_rate = np.log(before / last) / step, np.log(earlier / before) / step
    tail = np.where(last == 0, 0.0, last / rate)
    doubt = np.abs(earlier_rate / rate - 1) * (1 + 1 / (step * rate))
    return Estimate(tail, np.where(last == 0, 0.0, np.where(rate > 0, tail * doubt, np.inf)))
