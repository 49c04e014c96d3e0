"""Draws from a spherical law, and the squared errors of rules at them, in units of sigma^2."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng
from sympy import Expr, S, Symbol

from symstein.algebra.linear import split
from symstein.algebra.symbols import free, has_coordinate, p, uu, vectors_in, x_i, xx
from symstein.algebra.vectors import Total, Vector
from symstein.errors import InputError
from symstein.models.laws import Law, Normal
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.importance import NEGLIGIBLE, weighted_lengths, weighted_sample
from symstein.numeric.rules import Signature, compile_rule, compile_unchecked
from symstein.numeric.runtime.wide import Floats, without_overflow
from symstein.numeric.sampling import sample, stretch
from symstein.numeric.simulation import CHUNK, Experiment

# A formula, or a function of the values of x and u, in rows, and of the rest by name.
Rule = Vector | Callable[[Mapping[str, Any]], Floats]


@dataclass(frozen=True, eq=False)
class SphericalSampler:
    """A `Sampler` of whole vectors. The law has numbers for its parameters."""

    rules: Sequence[Rule]
    law: Law
    dimension: int
    # sigma, k, and the rules' parameters.
    values: Mapping[str, Any]

    def with_rules(self, rules: Sequence[Rule]) -> "SphericalSampler":
        return replace(self, rules=rules)

    def experiment(self, theta: Floats) -> Experiment:
        """At norms of theta, or at rows of it."""
        factors = [_factor(each) if isinstance(each, Vector) else None for each in self.rules]
        if None not in factors:
            norms = theta if theta.ndim == 1 else np.linalg.norm(theta, axis=1)
            return Experiment(_RadialSampler(factors, self.law, self.dimension, self.values), norms)
        if theta.ndim == 2:
            return Experiment(self, theta)
        places = np.outer(theta, np.eye(1, self.dimension))
        if theta.any() and not all(self._is_radial(rule, places) for rule in self.rules):
            raise InputError(
                "the risk of this rule depends on the direction of theta: give vectors as theta="
            )
        return Experiment(self, places)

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

    @property
    def unit(self) -> float:
        return float(self.law.scale) ** 2

    @property
    def width(self) -> int:
        return self.dimension + int(self.law.residual)

    def plain(self, places: Floats, size: int, seed: SeedSequence) -> Iterator[Floats]:
        noise, u = sample(self.law, np.zeros(self.dimension), size, default_rng(seed))
        return (self.losses(theta, theta + noise, u) for theta in places)

    def weighted(self, theta: Floats, size: int, rng: Generator) -> tuple[Floats, Floats]:
        x, u, weights = self.weighted_draws(theta, size, rng)
        return self.losses(theta, x, u, weights), weights

    def weighted_draws(
        self, theta: Floats, size: int, rng: Generator
    ) -> tuple[Floats, Floats, Floats]:
        """x, u and the weights. A rule may have a pole at each parameter that is like x."""
        vectors = (value for value in self.values.values() if np.shape(value) == (self.dimension,))
        targets = [np.asarray(vector, dtype=float) for vector in vectors]
        return weighted_sample(self.law, theta, size, rng, targets)

    def arguments(self, x: Floats, u: Floats) -> dict[str, Any]:
        return {**self.values, "x": x, "u": u}

    def losses(self, theta: Floats, x: Floats, u: Floats, weights: Floats | None = None) -> Floats:
        values, scale = self.arguments(x, u), float(self.law.scale)
        errors = ((_estimates(rule, values, weights) - theta) / scale for rule in self.rules)
        return np.array([np.vecdot(error, error) for error in errors])


@dataclass(frozen=True, eq=False)
class _RadialSampler:
    """For multiples of x, three numbers stand for a draw: its part along theta, across it, and in
    u. A place is a norm of theta."""

    factors: Sequence[Expr]
    law: Law
    dimension: int
    values: Mapping[str, Any]
    width = 16

    def plain(self, places: Floats, size: int, seed: SeedSequence) -> Iterator[Floats]:
        rng, law, dimension = default_rng(seed), self.law, self.dimension
        along = rng.standard_normal(size)
        across, residual = (
            2 * rng.standard_gamma(n / 2, size) if n else np.zeros(1)
            for n in (dimension - 1, int(law.residual))
        )
        scale: Any = float(law.scale)
        if not isinstance(law, Normal):
            scale = stretch(law, dimension, along**2 + across + residual, rng)
        along, across, residual = along * scale, across * scale**2, residual * scale**2
        return (self._losses(norm, along, across, residual) for norm in places)

    def weighted(self, norm: Any, size: int, rng: Generator) -> tuple[Floats, Floats]:
        noise, weights = weighted_lengths(self.law, self.dimension, norm, size, rng)
        return self._losses(norm, noise[:, 0], noise[:, 1] ** 2, noise[:, 2] ** 2), weights

    def _losses(self, norm: Any, along: Floats, across: Floats, residual: Floats) -> Floats:
        length, known = norm + along, {**self.values, p.name: self.dimension}
        squares = length**2 + across
        found = []
        for factor in self.factors:
            constants: list[Symbol] = sorted(free(factor) - {xx, uu}, key=str)
            function = compile_scalar(factor, [xx, uu, *constants])
            found.append(function(squares, residual, *(known[s.name] for s in constants)))
        values = np.array(found)
        losses: Floats = (values * length - norm) ** 2 + values**2 * across
        losses /= float(self.law.scale) ** 2
        return losses


def _estimates(rule: Rule, values: Mapping[str, Any], weights: Floats | None = None) -> Floats:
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


def _factor(rule: Vector) -> Expr | None:
    """What multiplies x in the rule, if it depends on the data only through |x| and |u|."""
    parts = split(rule.coordinate, has_coordinate)
    factor = parts.pop(x_i, S.Zero)
    return None if parts or vectors_in(factor) - {"x", "u"} or factor.has(Total) else factor


def _reflected(rows: Floats, normals: Floats) -> Floats:
    return np.asarray(rows - 2 * np.vecdot(rows, normals)[:, None] * normals)
