"""Monte Carlo risks, on common random numbers and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator, SeedSequence, default_rng
from sympy import Expr, S, Symbol

from symstein.algebra.linear import split
from symstein.algebra.symbols import free, has_coordinate, p, uu, vectors_in, x_i, xx
from symstein.algebra.vectors import Total, Vector
from symstein.errors import InputError
from symstein.models.laws import Law, Normal
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.importance import NEGLIGIBLE, tail_index, weighted_lengths, weighted_sample
from symstein.numeric.rules import Signature, compile_rule, compile_unchecked
from symstein.numeric.runtime.wide import Floats, without_overflow
from symstein.numeric.sampling import sample, stretch
from symstein.worker.watchdog import bounded, chosen_limit, cpu_limit, exempt

# A formula, or a function of the values of x and u, in rows, and of the rest by name.
Rule = Vector | Callable[[Mapping[str, Any]], Floats]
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


def estimates(rule: Rule, values: Mapping[str, Any], weights: Floats | None = None) -> Floats:
    """For each row of x and u. A draw of negligible weight may give nan."""
    if not isinstance(rule, Vector):
        return rule(values)
    signature = Signature.of(rule.coordinate)
    given = {name: values[name] for name in ("x", "u", "sigma", *signature.parameters)}
    exact = compile_rule("_estimate", rule.coordinate, signature).function
    if weights is None:
        return np.asarray(signature.apply(exact, given))
    names = (*signature.vectors, *(symbol.name for symbol in signature.scalars))
    rows = (np.atleast_2d(np.asarray(given[name], dtype=float)) for name in names)
    found: Floats = without_overflow(compile_unchecked(rule.coordinate, signature).function, *rows)
    found = np.broadcast_to(found, given["x"].shape).copy()
    usual = weights >= NEGLIGIBLE
    found[usual] = signature.apply(exact, given | {name: given[name][usual] for name in "xu"})
    return found


@dataclass(frozen=True)
class Survey:
    """What weighted draws show of the losses, by theta and estimator, in units of sigma^2."""

    mean: Floats
    covariance: Floats
    # Whether plain draws would miss much of the loss.
    is_rare: Any
    tail_index: Floats


@dataclass(frozen=True, eq=False)
class Experiment:
    """Estimators under a law with numbers for its parameters, at norms of theta or rows of it."""

    estimators: Sequence[Rule]
    law: Law
    dimension: int
    theta: Floats
    # sigma, k, and the estimators' parameters.
    values: Mapping[str, Any]

    def risks(
        self,
        survey: Survey,
        is_wanted: Any,
        draws: int,
        seed: int,
        workers: int | None,
        progress: bool,
    ) -> tuple[Floats, Floats]:
        """As `run` gives them: from weighted draws where a loss is rare, else from plain ones."""
        options = (seed, workers, progress)
        mean, covariance = self.run(draws, *options)
        is_rare = survey.is_rare & is_wanted
        if (rows := is_rare.any(axis=1)).any():
            some, is_rare = replace(self, theta=self.theta[rows]), is_rare[rows]
            weighted, spread = some.run(max(draws, _LEAST_WEIGHTED), *options, survey.mean[rows])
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
        """The mean losses in units of sigma^2, by theta and estimator, and their covariances.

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
    def survey(self, size: int, draws: int, seed: int) -> Survey:
        """From so many weighted draws, for a run of `draws` plain ones."""
        found = []
        for theta in self._places:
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
        return Survey(*map(np.array, zip(*found, strict=True)))

    @property
    def _chunk_size(self) -> int:
        return max(1, CHUNK // (16 if self._factors else self.dimension + int(self.law.residual)))

    def _limited_chunk(self, seconds: float, *arguments: Any) -> Summary:
        with cpu_limit(seconds):
            return self._chunk(*arguments)

    @np.errstate(all="ignore")
    @bounded
    def _chunk(self, size: int, seed: SeedSequence, about: Floats | None) -> Summary:
        means, scatters = [], []
        for losses in self._plain(size, seed) if about is None else self._tilted(size, seed, about):
            means.append(losses.mean(axis=-1))
            losses -= means[-1][:, None]
            scatters.append(np.einsum("in,jn->ij", losses, losses))
        return size, np.array(means), np.array(scatters)

    def _plain(self, size: int, seed: SeedSequence) -> Iterator[Floats]:
        rng, law, dimension = default_rng(seed), self.law, self.dimension
        if not self._factors:
            noise, u = sample(law, np.zeros(dimension), size, rng)
            yield from (self._losses(theta, theta + noise, u) for theta in self._places)
            return
        # Three numbers stand for a draw: its part along theta, across it, and in u.
        along = rng.standard_normal(size)
        across, residual = (
            2 * rng.standard_gamma(n / 2, size) if n else np.zeros(1)
            for n in (dimension - 1, int(law.residual))
        )
        scale: Any = float(law.scale)
        if not isinstance(law, Normal):
            scale = stretch(law, dimension, along**2 + across + residual, rng)
        along, across, residual = along * scale, across * scale**2, residual * scale**2
        yield from (self._radial_losses(norm, along, across, residual) for norm in self._places)

    def _tilted(self, size: int, seed: SeedSequence, about: Floats) -> Iterator[Floats]:
        """Numbers with the means of the losses; the weights act only on the deviations."""
        for theta, rough in zip(self._places, about[..., None], strict=True):
            losses, weights = self._weighted(theta, size, default_rng(seed))
            yield rough + weights * (losses - rough)

    def _weighted(self, theta: Any, size: int, rng: Generator) -> tuple[Floats, Floats]:
        if self._factors:
            noise, weights = weighted_lengths(self.law, self.dimension, theta, size, rng)
            losses = self._radial_losses(theta, noise[:, 0], noise[:, 1] ** 2, noise[:, 2] ** 2)
        else:
            targets = targets_among(self.values, self.dimension)
            x, u, weights = weighted_sample(self.law, theta, size, rng, targets)
            losses = self._losses(theta, x, u, weights)
        return np.where(np.isfinite(losses) | (weights >= NEGLIGIBLE), losses, 0), weights

    @cached_property
    def _places(self) -> Floats:
        """The norms of theta if they are all that matters, and otherwise its vectors."""
        if self._factors:
            return self.theta if self.theta.ndim == 1 else np.linalg.norm(self.theta, axis=1)
        if self.theta.ndim == 2:
            return self.theta
        places = np.outer(self.theta, np.eye(1, self.dimension))
        if self.theta.any() and not all(self._is_radial(rule, places) for rule in self.estimators):
            raise InputError(
                "the risk of this rule depends on the direction of theta: give vectors as theta="
            )
        return places

    def _is_radial(self, rule: Rule, places: Floats) -> bool:
        """A function is taken to be so if it commutes with reflections, about each theta."""
        if isinstance(rule, Vector):
            return _factor(rule) is not None
        rng = default_rng(0)
        for theta in places:
            x, u, weights = weighted_sample(
                self.law, theta, max(4, min(CHUNK // len(theta), 200)), rng
            )
            normals = rng.standard_normal(x.shape)
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
            found = rule({**self.values, "x": x, "u": u})
            mirrored = rule({**self.values, "x": _reflected(x, normals), "u": u})
            gaps = np.linalg.norm(mirrored - _reflected(found, normals), axis=1)
            sizes = np.linalg.norm(x, axis=1) + np.linalg.norm(found, axis=1)
            if (gaps > 1e-6 * (sizes + float(self.law.scale)))[weights >= NEGLIGIBLE].any():
                return False
        return True

    @cached_property
    def _factors(self) -> list[Expr] | None:
        factors = [_factor(each) if isinstance(each, Vector) else None for each in self.estimators]
        return None if None in factors else factors

    def _radial_losses(self, norm: Any, along: Floats, across: Floats, residual: Floats) -> Floats:
        length, known = norm + along, {**self.values, p.name: self.dimension}
        squares = length**2 + across
        found = []
        for factor in self._factors or ():
            constants: list[Symbol] = sorted(free(factor) - {xx, uu}, key=str)
            function = compile_scalar(factor, [xx, uu, *constants])
            found.append(function(squares, residual, *(known[s.name] for s in constants)))
        values = np.array(found)
        losses: Floats = (values * length - norm) ** 2 + values**2 * across
        losses /= float(self.law.scale) ** 2
        return losses

    def _losses(self, theta: Floats, x: Floats, u: Floats, weights: Floats | None = None) -> Floats:
        values, scale = {**self.values, "x": x, "u": u}, float(self.law.scale)
        errors = ((estimates(rule, values, weights) - theta) / scale for rule in self.estimators)
        return np.array([np.vecdot(error, error) for error in errors])


def _factor(rule: Vector) -> Expr | None:
    """What multiplies x in the rule, if it depends on the data only through |x| and |u|."""
    parts = split(rule.coordinate, has_coordinate)
    factor = parts.pop(x_i, S.Zero)
    return None if parts or vectors_in(factor) - {"x", "u"} or factor.has(Total) else factor


def _reflected(rows: Floats, normals: Floats) -> Floats:
    return np.asarray(rows - 2 * np.vecdot(rows, normals)[:, None] * normals)


def targets_among(values: Mapping[str, Any], dimension: int) -> list[Floats]:
    """The parameters that are vectors like x. A rule may have a pole at each."""
    vectors = (value for value in values.values() if np.shape(value) == (dimension,))
    return [np.asarray(vector, dtype=float) for vector in vectors]
