"""A declared law with numbers for its parameters: its draws, and those that reach its tails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular
from scipy.special import betaln, ndtr, ndtri
from sympy import S

from symstein.errors import Stuck
from symstein.models import families
from symstein.models.laws import Normal
from symstein.numeric.declared.setting import times
from symstein.numeric.importance import weighted_sample
from symstein.numeric.runtime.wide import Floats

_STANDARD = Normal(S.One, S.Zero)
# SciPy's name for each family, and its arguments there.
_IN_SCIPY: dict[type, tuple[str, Callable[..., tuple[Any, ...]]]] = {
    families.Normal: ("norm", lambda centre, variance: (centre, np.sqrt(variance))),
    families.Poisson: ("poisson", lambda rate: (rate,)),
    families.Binomial: ("binom", lambda trials, chance: (trials.astype(int), chance)),
    families.NegativeBinomial: ("nbinom", lambda size, chance: (size, 1 - chance)),
    families.Gamma: ("gamma", lambda shape, scale: (shape, 0 * shape, scale)),
    families.InverseGamma: ("invgamma", lambda shape, scale: (shape, 0 * shape, scale)),
    families.Noncentral: ("ncx2", lambda multiple, n, lam: (n, lam, 0 * n, multiple)),
    families.Beta: ("beta", lambda a, b: (a, b)),
    families.Uniform: ("uniform", lambda lo, hi: (lo, hi - lo)),
}
# In standard deviations of a normal score: floats hold no smaller tail, nor SciPy that of a count.
REACH, _COUNT_REACH = 37.0, 8.0
# Beyond this shape, SciPy's incomplete Gamma function is wrong in the lower tail.
MAX_SHAPE = 500_000


@dataclass(frozen=True)
class NormalDraws:
    """`scale` is a lower triangular root of the covariance. The targets may be poles."""

    centre: Floats
    scale: Floats
    targets: Sequence[Floats]

    def plain(self, size: int, rng: Generator) -> Floats:
        return self.centre + times(rng.standard_normal((size, len(self.centre))), self.scale.T)

    def weighted(self, size: int, rng: Generator) -> tuple[Floats, Floats]:
        centre, *targets = (
            v / self.scale if self.scale.ndim == 1 else solve_triangular(self.scale, v, lower=True)
            for v in (self.centre, *self.targets)
        )
        z, _, weights = weighted_sample(_STANDARD, centre, size, rng, targets)
        return times(z, self.scale.T), weights


@dataclass(frozen=True)
class Independent:
    """Variables of one family. The parameters are arrays of one shape."""

    family: type
    parameters: Sequence[Floats]

    def __getitem__(self, rows: Any) -> "Independent":
        return Independent(self.family, [each[rows] for each in self.parameters])

    @property
    def is_count(self) -> bool:
        return issubclass(self.family, families.Count)

    def call(self, method: str, *first: Any, **options: Any) -> Any:
        """A method of SciPy's distribution."""
        from scipy import stats

        name, arguments = _IN_SCIPY[self.family]
        return getattr(getattr(stats, name), method)(
            *first, *arguments(*self.parameters), **options
        )

    def at_score(self, z: Floats) -> Floats:
        """The values with the same tails as these of a standard normal variable."""
        if self.family is families.Normal:
            return self.parameters[0] + np.sqrt(self.parameters[1]) * z
        is_gamma = self.family in (families.Gamma, families.InverseGamma)
        if is_gamma and np.any(self.parameters[0] > MAX_SHAPE):
            raise Stuck(f"the shape of a Gamma law may be at most {MAX_SHAPE:,}")
        reach = _COUNT_REACH if self.is_count else REACH
        tails, found = ndtr(-np.minimum(np.abs(z), reach)), np.empty(z.shape)
        spread = Independent(self.family, [np.broadcast_to(a, z.shape) for a in self.parameters])
        for method, side in (("ppf", z <= 0), ("isf", z > 0)):
            found[side] = spread[side]._quantile(method, tails[side])
        return self._inside(found)

    def _quantile(self, method: str, tails: Floats) -> Floats:
        if self.family is not families.Beta:
            return np.asarray(self.call(method, tails))
        # SciPy's root finder gives up close to an end, where two terms of a series are enough.
        a, b = self.parameters if method == "ppf" else self.parameters[::-1]
        leading = np.exp((np.log(tails) + np.log(a) + betaln(a, b)) / a)
        gap = leading * (1 + (b - 1) / (a + 1) * leading)
        found, is_inside = gap if method == "ppf" else 1 - gap, leading * (1 + b) > 1e-8
        found[is_inside] = self[is_inside].call(method, tails[is_inside])
        return np.asarray(found)

    def score(self, x: Floats) -> Floats:
        if self.family is families.Normal:
            return np.asarray((x - self.parameters[0]) / np.sqrt(self.parameters[1]))
        below, above = self.call("cdf", x), self.call("sf", x)
        return np.asarray(np.where(below < above, ndtri(below), -ndtri(above)))

    def masses(self, counts: Floats) -> Floats:
        """Of rows of successive counts, up to a factor for each row."""
        if self.family is not families.Poisson:
            return np.asarray(self.call("pmf", counts))
        # SciPy subtracts logarithms of the size of the rate; those of neighbours' ratios are small.
        with np.errstate(divide="ignore"):
            steps = np.log(self.parameters[0] / counts[:, 1:])
        logs = np.pad(steps.cumsum(1), [(0, 0), (1, 0)])
        return np.asarray(np.exp(logs - logs.max(1, keepdims=True)))

    def _inside(self, x: Floats) -> Floats:
        """A variable with a density may round to an end of its range, which it never takes."""
        if self.is_count:
            return x
        lo, hi = self.call("support")
        inside = np.clip(x, np.nextafter(lo, hi), np.nextafter(hi, lo))
        return np.where(np.abs(inside) < 1e-300, np.copysign(1e-300, inside), inside)

    def plain(self, size: int, rng: Generator) -> Floats:
        shape = size, len(self.parameters[0])
        return self._inside(self.call("rvs", size=shape, random_state=rng).astype(float))

    def weighted(self, size: int, rng: Generator) -> tuple[Floats, Floats]:
        z, _, weights = weighted_sample(_STANDARD, np.zeros(len(self.parameters[0])), size, rng)
        return self.at_score(z), weights
