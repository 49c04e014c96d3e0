"""Monte Carlo risks, on common random numbers and in bounded memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator, SeedSequence, default_rng
from sympy import Expr, S, Symbol

from symstein.algebra.linear import split
from symstein.algebra.symbols import free, has_coordinate, p, uu, vectors_in, x_i, xx
from symstein.algebra.vectors import Total, Vector
from symstein.errors import InputError
from symstein.models.laws import Law
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.rules import Signature, compile_rule
from symstein.numeric.runtime.wide import Floats
from symstein.numeric.sampling import sample, stretch

# A number of draws; and by theta, their mean losses and the sums of products of the deviations.
Summary = tuple[int, Floats, Floats]


def _merged(first: Summary, second: Summary) -> Summary:
    (seen, mean, scatter), (count, other_mean, other_scatter) = first, second
    step, share = other_mean - mean, count / (seen + count)
    between = seen * share * step[..., None] * step[:, None]
    return seen + count, mean + share * step, scatter + other_scatter + between


def _shown(chunks: Iterable[Summary], count: int) -> Iterable[Summary]:
    from rich.console import Console
    from rich.progress import track

    return track(chunks, "Simulating", count, console=Console(stderr=True))


@dataclass(frozen=True, eq=False)
class Experiment:
    """Estimators under a law with numbers for its parameters, at norms of theta or rows of it."""

    estimators: Sequence[Vector]
    law: Law
    dimension: int
    theta: Floats
    # sigma, k, and the estimators' parameters.
    values: Mapping[str, Any]

    def run(
        self, draws: int, seed: int, workers: int | None, progress: bool
    ) -> tuple[Floats, Floats]:
        """The mean losses in units of sigma^2, by theta and estimator, and their covariances.

        The chunks and their seeds are fixed beforehand, so the workers cannot affect the result.
        """
        width = 16 if self._factors() else self.dimension + int(self.law.residual)
        size = max(1, (1 << 19) // width)
        starts = range(0, draws, size)
        chunks = Parallel(workers, return_as="generator")(
            delayed(self._chunk)(min(size, draws - start), SeedSequence(seed, spawn_key=(i,)))
            for i, start in enumerate(starts)
        )
        # However the loop ends, as by Ctrl-C, closing the generator stops the workers.
        with closing(chunks), np.errstate(all="ignore"):
            seen, mean, scatter = reduce(
                _merged, _shown(chunks, len(starts)) if progress else chunks
            )
            return mean, scatter / (seen * (seen - 1.0))

    @np.errstate(all="ignore")
    def _chunk(self, size: int, seed: SeedSequence) -> Summary:
        factors, rng = self._factors(), default_rng(seed)
        means, scatters = [], []
        for losses in self._radial(factors, size, rng) if factors else self._general(size, rng):
            losses /= float(self.law.scale) ** 2
            means.append(losses.mean(axis=-1))
            losses -= means[-1][:, None]
            scatters.append(np.einsum("in,jn->ij", losses, losses))
        return size, np.array(means), np.array(scatters)

    def _factors(self) -> list[Expr] | None:
        """What multiplies x in each rule, if each depends on the data only through |x| and |u|."""
        factors = []
        for estimator in self.estimators:
            parts = split(estimator.coordinate, has_coordinate)
            factors.append(parts.pop(x_i, S.Zero))
            if parts or vectors_in(factors[-1]) - {"x", "u"} or factors[-1].has(Total):
                return None
        return factors

    def _radial(self, factors: list[Expr], size: int, rng: Generator) -> Iterator[Floats]:
        """Three numbers stand for a draw: its part along theta, across it, and in u."""
        along = rng.standard_normal(size)
        across, residual = (
            2 * rng.standard_gamma(n / 2, size) if n else np.zeros(1)
            for n in (self.dimension - 1, int(self.law.residual))
        )
        scale = stretch(self.law, self.dimension, along**2 + across + residual, rng)
        along, across, residual = along * scale, across * scale**2, residual * scale**2
        functions = [self._function_of_norms(factor) for factor in factors]
        for norm in self.theta if self.theta.ndim == 1 else np.linalg.norm(self.theta, axis=1):
            length = norm + along
            values = np.array([function(length**2 + across, residual) for function in functions])
            yield (values * length - norm) ** 2 + values**2 * across

    def _function_of_norms(self, factor: Expr) -> Any:
        known = {**self.values, p.name: self.dimension}
        constants: list[Symbol] = sorted(free(factor) - {xx, uu}, key=str)
        function = compile_scalar(factor, [xx, uu, *constants])
        return lambda *norms: function(*norms, *(known[symbol.name] for symbol in constants))

    def _general(self, size: int, rng: Generator) -> Iterator[Floats]:
        if self.theta.ndim == 1 and self.theta.any():
            raise InputError(
                "the risk of this rule depends on the direction of theta: give vectors"
            )
        noise, u = sample(self.law, np.zeros(self.dimension), size, rng)
        for theta in self.theta:
            errors = (self._estimate(rule, theta + noise, u) - theta for rule in self.estimators)
            yield np.array([np.vecdot(error, error) for error in errors])

    def _estimate(self, estimator: Vector, x: Floats, u: Floats) -> Any:
        signature = Signature.of(estimator.coordinate)
        given = {name: self.values[name] for name in ("sigma", *signature.parameters)}
        rule = compile_rule("_estimate", estimator.coordinate, signature).function
        return signature.apply(rule, {**given, "x": x, "u": u})
