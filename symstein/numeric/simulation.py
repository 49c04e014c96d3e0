"""Monte Carlo risks, on common random numbers and in bounded memory."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Protocol

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator, SeedSequence, default_rng

from symstein.numeric.importance import NEGLIGIBLE, tail_index
from symstein.numeric.runtime.wide import Floats
from symstein.worker.watchdog import bounded, chosen_limit, cpu_limit, exempt

# A number of draws; and by theta, their mean losses and the sums of products of the deviations.
Summary = tuple[int, Floats, Floats]

# So many numbers are drawn at a time.
CHUNK = 1 << 19
# A loss is rare if half of its variance lies where only so many of the draws are expected.
_FEW_DRAWS = 30
# With fewer weighted draws, too few would go to each place where a loss may be.
_LEAST_WEIGHTED = 5000


def _merged(first: Summary, second: Summary) -> Summary:
    (seen, mean, scatter), (count, other_mean, other_scatter) = first, second
    step, share = other_mean - mean, count / (seen + count)
    between = seen * share * step[..., None] * step[:, None]
    return seen + count, mean + share * step, scatter + other_scatter + between


def _shown(chunks: Iterable[Summary], count: int) -> Iterable[Summary]:
    from rich.console import Console
    from rich.progress import track

    return track(chunks, "Simulating", count, console=Console(stderr=True))


@dataclass(frozen=True)
class PilotRun:
    """What weighted draws show of the losses, by theta and estimator, in the sampler's unit."""

    mean: Floats
    covariance: Floats
    # Whether plain draws would miss much of the loss.
    is_rare: Any
    tail_index: Floats


class Sampler(Protocol):
    """It draws the data at a place, which stands for a theta, and gives losses by rule and draw."""

    @property
    def width(self) -> int:
        """About how many numbers a draw takes."""

    def plain(self, places: Floats, size: int, seed: SeedSequence, /) -> Iterator[Floats]:
        """For each place in turn, from the same random numbers."""

    def weighted(self, place: Any, size: int, rng: Generator, /) -> tuple[Floats, Floats]:
        """At draws that reach the tails and the poles; and their weights."""


@dataclass(frozen=True, eq=False)
class Experiment:
    sampler: Sampler
    places: Floats

    def risks(
        self,
        pilot: PilotRun,
        is_wanted: Any,
        draws: int,
        seed: int,
        workers: int | None,
        progress: bool,
    ) -> tuple[Floats, Floats]:
        """As `run` gives them: from weighted draws where a loss is rare, else from plain ones."""
        options = (seed, workers, progress)
        mean, covariance = self.run(draws, *options)
        is_rare = pilot.is_rare & is_wanted
        if (rows := is_rare.any(axis=1)).any():
            some, is_rare = replace(self, places=self.places[rows]), is_rare[rows]
            weighted, spread = some.run(max(draws, _LEAST_WEIGHTED), *options, pilot.mean[rows])
            mean[rows] = np.where(is_rare, weighted, mean[rows])
            # The two sets of draws are independent.
            first, second = is_rare[:, None], is_rare[..., None]
            covariance[rows] = np.where(
                first != second, 0, np.where(first, spread, covariance[rows])
            )
        return mean, covariance

    @exempt
    def run(
        self,
        draws: int,
        seed: int,
        workers: int | None,
        progress: bool,
        about: Floats | None = None,
    ) -> tuple[Floats, Floats]:
        """The mean losses in the sampler's unit, by theta and estimator, and their covariances.

        Given rough means, `about`, the draws are weighted ones. The chunks and their seeds are
        fixed beforehand, so the workers cannot affect the result.
        """
        starts = range(0, draws, self._chunk_size)
        stream, limit = () if about is None else (1,), chosen_limit()
        chunks = Parallel(workers, return_as="generator")(
            delayed(self._limited_chunk)(
                limit,
                min(starts.step, draws - start),
                SeedSequence(seed, spawn_key=(i, *stream)),
                about,
            )
            for i, start in enumerate(starts)
        )
        # However the loop ends, as by Ctrl-C, closing the generator stops the workers.
        with closing(chunks), np.errstate(all="ignore"):
            seen, mean, scatter = reduce(
                _merged, _shown(chunks, len(starts)) if progress else chunks
            )
            return mean, scatter / (seen * (seen - 1.0))

    @np.errstate(all="ignore")
    def pilot(self, size: int, draws: int, seed: int) -> PilotRun:
        """From so many weighted draws, for a run of `draws` plain ones."""
        found = []
        for theta in self.places:
            rng, starts = default_rng([seed, 1]), range(0, size, self._chunk_size)
            parts = [self._weighted(theta, min(starts.step, size - s), rng) for s in starts]
            losses, weights = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
            weights = weights / weights.sum()
            mean = losses @ weights
            deviations = (losses - mean[:, None]) * np.sqrt(weights)
            order = np.argsort(-np.abs(losses - mean[:, None]), axis=1)
            room = _FEW_DRAWS / draws - (weights[order].cumsum(axis=1) - weights[order])
            squares = np.take_along_axis(deviations, order, axis=1) ** 2
            in_tail = squares * np.clip(np.nan_to_num(room / weights[order]), 0, 1)
            is_rare = ~(in_tail.sum(axis=1) <= squares.sum(axis=1) / 2)
            indices = [tail_index(each, weights) for each in losses]
            found.append((mean, deviations @ deviations.T, is_rare, indices))
        return PilotRun(*map(np.array, zip(*found, strict=True)))

    @property
    def _chunk_size(self) -> int:
        return max(1, CHUNK // self.sampler.width)

    def _limited_chunk(self, seconds: float, *arguments: Any) -> Summary:
        with cpu_limit(seconds):
            return self._chunk(*arguments)

    @np.errstate(all="ignore")
    @bounded
    def _chunk(self, size: int, seed: SeedSequence, about: Floats | None) -> Summary:
        if about is None:
            by_place = self.sampler.plain(self.places, size, seed)
        else:
            by_place = self._tilted(size, seed, about)
        means, scatters = [], []
        for losses in by_place:
            means.append(losses.mean(axis=-1))
            losses -= means[-1][:, None]
            scatters.append(np.einsum("in,jn->ij", losses, losses))
        return size, np.array(means), np.array(scatters)

    def _tilted(self, size: int, seed: SeedSequence, about: Floats) -> Iterator[Floats]:
        """Numbers with the means of the losses; the weights act only on the deviations."""
        for theta, rough in zip(self.places, about[..., None], strict=True):
            losses, weights = self._weighted(theta, size, default_rng(seed))
            yield rough + weights * (losses - rough)

    def _weighted(self, theta: Any, size: int, rng: Generator) -> tuple[Floats, Floats]:
        losses, weights = self.sampler.weighted(theta, size, rng)
        return np.where(np.isfinite(losses) | (weights >= NEGLIGIBLE), losses, 0), weights
