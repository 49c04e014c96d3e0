"""Laws of one positive variable, each able to average a batch of functions over itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Protocol

import numpy as np
from flint import arb

from symstein.enclosures import precision
from symstein.numeric.curves.integration.quadrature import (
    EPSILON,
    Approximation,
    Integrand,
    edges_within,
)
from symstein.numeric.curves.integration.spread import Spread
from symstein.numeric.curves.laws.noncentral import log_ratio
from symstein.numeric.runtime.wide import Floats, Rows

# Beyond this many standard deviations a normal density underflows.
REACH = 39.0
BULK = np.array([-7.5, -2.4, 2.4, 7.5])
# Past this power, the rounding of a sine would show.
_LARGE_POWER = 100


class Weight(Protocol):
    @property
    def typical(self) -> tuple[float, float]:
        """The likeliest value, and the spread about it; 0 if there is a finer feature as well."""

    def mean(self, function: Integrand, breaks: Floats, rough: bool = False) -> Approximation:
        """One mean for each row of break points; `rough` if they are algebraic singularities."""


@dataclass(frozen=True)
class Atoms:
    points: tuple[float, ...]
    masses: tuple[float, ...]

    @property
    def typical(self) -> tuple[float, float]:
        return min(self.points), 0.0

    def mean(self, function: Integrand, breaks: Floats, rough: bool = False) -> Approximation:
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
    logarithm = log_ratio(step, length / centre)
    height = np.reshape([_chi_height(n) for n in np.ravel(dimension).tolist()], np.shape(dimension))
    density: Floats = np.exp(height + dimension * (logarithm - step - step * step / 2) - logarithm)
    return density


@cache
def chi_law(dimension: int) -> Spread:
    """The length of a standard normal vector."""
    mode = np.sqrt(dimension - 1)
    bulk = BULK * 0.72 if dimension > 30 else np.array([2.2, 6.5])
    edges = edges_within(max(mode - REACH, 0), mode + REACH, mode + bulk)
    return Spread(partial(chi_density, dimension), edges, EPSILON * mode)


def _sine_and_cosine(angle: Any) -> tuple[Floats, Floats]:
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
        self._centre = float(np.arctan2(np.sqrt(first), np.sqrt(second)))
        with precision(128):
            a, b = arb(first) / 2, arb(second) / 2
            height = arb(2).log() + (a + b).lgamma() - a.lgamma() - b.lgamma()
            for power, length in zip(self._powers, arb(self._centre).sin_cos(), strict=True):
                height += power * length.log()
            self._height = float(height)
        mode, spread = np.arctan2(*np.sqrt(self._powers)), 1 / np.sqrt(2 * size)
        bulk = mode + spread * BULK * 1.05 if size > 40 else [np.pi / 4]
        reach = np.sqrt(2) * REACH * spread
        edges = edges_within(max(mode - reach, 0), min(mode + reach, np.pi / 2), bulk)
        self._spread = Spread(self._density, edges, EPSILON * np.sqrt(size))
        self.edges = self._spread.edges

    def _density(self, angle: Floats) -> Floats:
        (sine, cosine), (usual_sine, usual_cosine) = map(_sine_and_cosine, (angle, self._centre))
        logarithms = [np.log(sine / usual_sine), np.log(cosine / usual_cosine)]
        if sum(self._powers) > _LARGE_POWER:
            half, slope = np.tan((angle - self._centre) / 2), usual_sine / usual_cosine
            turn = 2 * half / (1 + half * half)
            logarithms = [
                log_ratio(turn * (1 / slope - half), sine / usual_sine),
                log_ratio(-turn * (slope + half), cosine / usual_cosine),
            ]
        first, second = self._powers
        density: Floats = np.exp(self._height + first * logarithms[0] + second * logarithms[1])
        return density

    def mean(
        self, function: Callable[[Floats, Floats, Rows], Approximation], breaks: Floats, rough: bool
    ) -> Approximation:
        """The function takes the sine and the cosine; the breaks are angles."""
        return self._spread.mean(
            lambda a, rows: function(*_sine_and_cosine(a), rows), breaks, rough
        )


split_of = cache(Split)


@dataclass(frozen=True)
class MarginalLength:
    """The length in `kept` coordinates of a spherical vector that has `dropped` more."""

    whole: Weight
    kept: int
    dropped: int

    @property
    def typical(self) -> tuple[float, float]:
        return self.whole.typical

    def mean(self, function: Integrand, breaks: Floats, rough: bool = False) -> Approximation:
        split = split_of(self.kept, self.dropped)

        def given_length(whole: Floats, owners: Rows) -> Approximation:
            lengths, owner = whole.ravel(), np.broadcast_to(owners, whole.shape).ravel()
            return split.mean(
                lambda sine, _, rows: function(lengths[rows] * sine, owner[rows]),
                np.arcsin(breaks[owner] / lengths[:, None]),
                rough,
            ).reshape(whole.shape)

        return self.whole.mean(given_length, breaks, rough)
