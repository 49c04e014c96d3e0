"""The laws of a model's scale and of its radius, from the formula of its density."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np
from sympy import Dummy, Expr, Mul, S, Symbol, exp

from symstein.algebra.elementary import is_infinite, log
from symstein.algebra.functions import KINKS, is_unreal
from symstein.algebra.integrals import Integral, integral
from symstein.algebra.signs import is_positive
from symstein.algebra.symbols import POSITIVE
from symstein.errors import Stuck
from symstein.models.laws import Ball, Contaminated, Density, Law, Mixture, StudentT
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.curves.integration.interpolant import Interpolant
from symstein.numeric.curves.integration.quadrature import (
    EPSILON,
    Approximation,
    Integrand,
    edges_within,
    utmost_accuracy,
)
from symstein.numeric.curves.integration.spread import Spread
from symstein.numeric.curves.laws.weights import Atoms, MarginalLength, Weight
from symstein.numeric.curves.reduction.roots import fixed_landmarks
from symstein.numeric.runtime.crossings import crossings
from symstein.numeric.runtime.wide import Floats, Rows

_Z = Dummy("z", **POSITIVE)
# In more dimensions, the integral of a density over some of them loses its last digits.
_MAX_INTEGRATED_OUT = 300


@lru_cache(maxsize=64)
def scale_law(law: Law) -> Weight:
    """The law of the standard deviation, in a scale mixture."""
    if isinstance(law, StudentT):
        (nu,) = law.parameters
        return FormulaLaw(exp(-nu / (2 * _Z**2)), _Z, -float(nu))
    if isinstance(law, Mixture):
        return FormulaLaw(law.parameters[0].at(_Z**2), _Z, 2)
    if isinstance(law, Contaminated):
        eps, c = map(float, law.parameters)
        return Atoms((1.0, c**0.5), (1 - eps, eps))
    return Atoms((1.0,), (1.0,))


@lru_cache(maxsize=64)
def radius_law(law: Law, kept: int, whole: int) -> Weight:
    """The law of the distance from the centre, in `kept` of the law's `whole` coordinates."""
    if isinstance(law, StudentT):
        (nu,) = law.parameters
        # Two spellings of one density: each keeps the logarithm small when the other cannot.
        if kept > nu:
            return FormulaLaw((1 + nu / _Z**2) ** (-(nu + kept) / 2), _Z, -float(nu))
        return FormulaLaw((1 + _Z**2 / nu) ** (-(nu + kept) / 2), _Z, kept)
    radius: Weight
    if isinstance(law, Density):
        radius = FormulaLaw(law.shape(_Z**2), _Z, whole)
        is_bell = radius.typical[1] and _is_finite(law.shape(S.Zero))
        if is_bell and kept < whole <= _MAX_INTEGRATED_OUT:
            # A table of the marginal density spares every mean a nested integral.
            rest = Dummy("s", **POSITIVE)
            body = law.shape(_Z**2 + rest**2) * rest ** (whole - kept - 1)
            with suppress(Stuck):
                return FormulaLaw(integral(body, rest), _Z, kept, radius.end)
    else:
        radius = Atoms((float(law.parameters[0]),), (1.0,))
        # A ball is the projection of a sphere in two more dimensions.
        whole += 2 * isinstance(law, Ball)
    return MarginalLength(radius, kept, whole - kept) if whole > kept else radius


class FormulaLaw:
    """A law whose density is proportional to a formula; it is integrated in the logarithm."""

    _LIMIT = 69.0
    _FALLS = (10.0, 36.0)  # of the log density below a peak, at which panels end
    _UNDERFLOW = 750.0

    def __init__(self, profile: Expr, variable: Symbol, power: float, end: float = _LIMIT) -> None:
        """The density is profile * variable^(power - 1), and underflows past exp(end)."""
        self._log_profile = compile_scalar(_logarithm(profile), [variable])
        self._power = power
        marks = np.log(fixed_landmarks(profile, variable))
        marks = marks[np.abs(marks) < self._LIMIT]
        beside = (marks - 1e-12, marks + 1e-12, (marks[1:] + marks[:-1]) / 2)
        grid = np.unique(np.concatenate([np.linspace(-self._LIMIT, end, 553), *beside]))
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
            edge for edge in (max(lo, floor), hi) if abs(edge) == self._LIMIT
        ]
        self.end = float(hi)
        heights = self._log_density(peaks)
        levels = [height - fall for height in heights[heights > -40] for fall in self._FALLS]
        falls = [self._where(level, grid) for level in levels]
        edges = edges_within(max(lo, floor), hi, marks, *falls)
        # A bell has fallen by 10 at four or five standard deviations.
        width = np.abs(falls[0] - self._origin).min(initial=4.5) / 4.5
        is_bell = len(peaks) == 1 and not profile.has(*KINKS)
        self.typical = float(np.exp(self._origin)), float(np.exp(self._origin) * width * is_bell)
        self._depths = None
        if profile.has(Integral):
            self._depths = Interpolant(
                self._depth, np.arange(-self._LIMIT, self._LIMIT + 1), slack=0.25
            )
        self._total = Approximation(np.ones(1), np.zeros(1))
        noise = EPSILON * (abs(self._top) + abs(power)) / 8
        self._spread = Spread(self._density, edges, noise)
        with utmost_accuracy():
            self._total = self._with_tails(self._spread.integral, _one, np.empty((1, 0)), False)

    def _log_density(self, y: Floats) -> Floats:
        return self._log_profile(np.exp(y)) - self._top + self._power * (y - self._origin)

    def _density(self, y: Floats) -> Floats:
        if self._depths is None:
            return np.exp(self._log_density(y)) / self._total.value
        return np.exp(1 - self._depths(y.ravel()).value.reshape(y.shape)) / self._total.value

    def _depth(self, y: Floats) -> Approximation:
        """How far the log density lies below its top, plus 1: a table's error is relative."""
        return Approximation(1 - self._log_density(y), np.zeros_like(y))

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

    def quantiles(self, shares: Floats) -> Floats:
        return np.exp(np.interp(shares, *self._distribution))

    @cached_property
    def _distribution(self) -> tuple[Floats, Floats]:
        """Its values, and their places: cells are halved until the density is nearly flat on each.

        Unlike SciPy's inversion, this copes with jumps and with gaps in the support.
        """
        edges = self._spread.edges
        grid = np.unique(np.linspace(edges[:-1], edges[1:], 65))
        for _ in range(40):
            rough = np.abs(np.diff(self._density(grid))) * np.diff(grid) > 1e-9
            if not rough.any():
                break
            grid = np.union1d(grid, (grid[1:] + grid[:-1])[rough] / 2)
        density = self._density(grid)
        masses = np.append(0, (density[1:] + density[:-1]) * np.diff(grid) / 2).cumsum()
        if not abs(masses[-1] - 1) < 1e-6:
            raise Stuck("the model's density is too rough, or its tails too heavy, to be sampled")
        return masses / masses[-1], grid

    def mean(self, function: Integrand, breaks: Floats, rough: bool = False) -> Approximation:
        method = self._spread.integral if self._open_ends else self._spread.mean
        found = self._with_tails(method, function, breaks, rough)
        return found.times(1.0, self._total.error / self._total.value)

    def _with_tails(
        self, method: Callable[..., Approximation], function: Integrand, breaks: Floats, rough: bool
    ) -> Approximation:
        def weighted(y: Floats, rows: Rows) -> Approximation:
            return function(np.exp(y), rows).times(self._spread.density(y))

        total = method(lambda y, rows: function(np.exp(y), rows), np.log(breaks), rough)
        for end in self._open_ends:
            total = total.plus(
                _geometric_tail(weighted, end, np.sign(end - self._origin), len(breaks))
            )
        return total


def _one(points: Floats, rows: Rows) -> Approximation:
    return Approximation(np.ones_like(points), np.zeros_like(points))


def _geometric_tail(integrand: Integrand, end: float, outward: float, count: int) -> Approximation:
    """What lies past the end of the range, where a power law is a geometric decay."""
    step = 1.0
    points = np.tile(end - outward * step * np.arange(3), (count, 1))
    last, before, earlier = integrand(points, np.arange(count)[:, None]).value.T
    rate, earlier_rate = np.log(before / last) / step, np.log(earlier / before) / step
    tail = np.where(last == 0, 0.0, last / rate)
    doubt = np.abs(earlier_rate / rate - 1) * (1 + 1 / (step * rate))
    return Approximation(tail, np.where(last == 0, 0.0, np.where(rate > 0, tail * doubt, np.inf)))


def _logarithm(profile: Expr) -> Expr:
    """As a sum over the positive factors, which may underflow where their logarithms do not."""
    powers = {factor: factor.as_base_exp() for factor in Mul.make_args(profile)}
    positive = {factor: power for factor, power in powers.items() if is_positive(power[0])}
    rest = Mul(*(factor for factor in powers if factor not in positive))
    return log(rest) + sum(e * log(base) for base, e in positive.values())


def _is_finite(value: Expr) -> bool:
    return not (is_infinite(value) or is_unreal(value))
