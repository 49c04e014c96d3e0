"""Where a term is evaluated, and how a value carries its error.

A value is an array. Its last axis holds the coordinates, and has length 1 for a scalar. The axis
before it holds replicas, each computed with other rounding errors, steps and nodes, so that their
spread shows the error. Before that come the points, and each binder adds an axis on the left.
NaN means "cannot tell"; where a formula clearly has no value, that is noted in `Scope.undefined`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.random import default_rng
from numpy.typing import NDArray

from symstein.language.resolution.terms import Name, Term

Array = NDArray[Any]
Form = Callable[[Term, "Valuation"], Array]

REPLICAS = 7
ROUNDING = 4e-15
LARGEST_ARRAY = 3_000_000
# An operation on a small array costs about as much as one on this many numbers.
_OVERHEAD = 5_000
_NOISE = default_rng(0).uniform(-1, 1, 1 << 14)
# The first replica is left alone, and the others are moved in opposite pairs: a tie then always
# has replicas on both of its sides.
_PAIRS = np.array([0, 1, -1, 0.7, -0.7, 0.4, -0.4])[:, None]


class NoOpinion(Exception):
    """A form that is not known here, or more work than is allowed."""


class NumericLaw(NamedTuple):
    """A model by name, with numbers for its parameters, or a function for its formula."""

    word: str
    parameters: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Point:
    """The names of the setting by role, and the others by word. Each has a number, a vector's
    coordinates, or a function of arrays; a field takes x and a scalar. `law` stands in for an
    unknown law."""

    setting: Mapping[str, Any]
    values: Mapping[str, Any]
    law: NumericLaw | None = None


@dataclass
class Work:
    """How many more numbers may be computed."""

    left: float
    noise_used: int = 0

    def spend(self, size: int, overhead: int) -> None:
        self.left -= size + overhead
        if self.left < 0 or size > LARGEST_ARRAY:
            raise NoOpinion("too much work")


@dataclass(frozen=True)
class Valuation:
    forms: Mapping[str, Form]
    work: Work
    values: Mapping[Name | str, Any]
    has_residual: bool
    law: NumericLaw | None
    nodes: int
    # A wary reading takes every mean or integral that may diverge unseen to do so.
    is_wary: bool = False
    axes: int = 3
    # Among quadrature nodes each replica has other points, and only a wary one imitates rounding.
    is_at_nodes: bool = False
    # The axes of finite differences: those inside the innermost integral, and those outside it.
    stencils: tuple[int, ...] = ()
    outer_stencils: tuple[int, ...] = ()
    undefined: list[Array] = field(default_factory=list)

    def value(self, term: Term) -> Array:
        if term.op not in self.forms:
            raise NoOpinion(term.op)
        value = self.forms[term.op](term, self)
        self.spend(value.size)
        return value

    def spend(self, size: int) -> None:
        self.work.spend(size, _OVERHEAD)

    def __getitem__(self, name: Name | str) -> Any:
        if (key := key_of(name)) not in self.values:
            raise NoOpinion(f"no value for {key}")
        return self.values[key]

    def dimension(self, role: str = "p") -> int:
        size = self[role]
        if size.size > 1 or not 1 <= size.item() <= 100:
            raise NoOpinion("too many coordinates")
        return int(size.item())

    def giving(self, name: Name | str, value: Any) -> "Valuation":
        return replace(self, values={**self.values, key_of(name): value})

    def along(self, nodes: Array, term: Term) -> tuple["Valuation", Array]:
        """A scope with one more axis for the body of a term, and the nodes laid along that."""
        known = (self.values.get(key_of(name)) for name in term.free)
        shapes = [value.shape for value in known if isinstance(value, np.ndarray)]
        outer = np.broadcast_shapes((REPLICAS, 1), *((*shape[:-1], 1) for shape in shapes))
        width = max((shape[-1] for shape in shapes), default=1)
        self.spend(len(nodes) * prod(outer) * width)
        shape = (len(nodes), *[1] * (self.axes + 1 - nodes.ndim), *nodes.shape[1:])
        return replace(self, axes=self.axes + 1, undefined=[]), nodes.reshape(shape)

    def at_nodes(self) -> "Valuation":
        outer = self.outer_stencils + self.stencils
        return replace(self, is_at_nodes=True, stencils=(), outer_stencils=outer)

    def whole(self, value: Array) -> Array:
        """With every axis, so that the first is that of the innermost binder."""
        return value.reshape((1,) * (self.axes - value.ndim) + value.shape)

    def lacks_a_value(self, where: Any) -> None:
        if where.any():
            self.undefined.append(where.any(-1, keepdims=True))

    def where_undefined(self) -> Array:
        return self.whole(reduce(np.logical_or, self.undefined, np.zeros((1, 1), bool)))

    def blurred(self, value: Array, error: Any) -> Array:
        """With replicas that are about this far off."""
        shape = np.broadcast_shapes(value.shape, np.shape(error))
        shape, start = (*shape[:-2], 1, shape[-1]), self.work.noise_used % 4096
        self.work.noise_used += (size := prod(shape)) + 1
        noise = np.resize(_NOISE[start : start + size], shape)
        blurred: Array = value + (noise + np.copysign(0.5, noise)) * error * _PAIRS
        return blurred

    def rounded(self, value: Array, *inputs: Array, error: float = ROUNDING) -> Array:
        """The result of an operation. It is exact only if it and its inputs are short numbers."""
        size = np.abs(value)
        if self.is_at_nodes:
            value = value if size.max() < np.inf else np.where(size < np.inf, value, np.nan)
            if not self.is_wary:
                return value
        is_exact = reduce(np.logical_and, map(is_short, (value, *inputs))) if inputs else np.False_
        if is_exact.all():
            return value
        if self.is_at_nodes:
            # Rounding may be biased, as on a sphere, so this must not average out over the nodes.
            return np.where(is_exact, value, value * self.blurred(constant(1), error))
        noisy = self.blurred(value, np.where(is_exact, 0, size * error))
        is_in_range = (size < 1e290) & ((size > 1e-290) | (size == 0))
        is_infinite = np.isinf(value) & self.is_wary
        return np.where(is_in_range, noisy, np.where(is_infinite, value, np.nan))

    def nonzero(self, value: Array, may_be_zero: Any = False) -> Array:
        """A zero that should be none has underflowed. In a sum of many terms that does no harm."""
        if self.is_at_nodes or value.all():
            return value
        return np.where((value == 0) & ~np.asarray(may_be_zero), np.nan, value)


def key_of(name: Name | str) -> Name | str:
    return name if isinstance(name, str) else name.role or name


def constant(value: float | Sequence[float]) -> Array:
    return np.array(value, float).reshape(1, -1)


def is_short(value: Array) -> Array:
    """Whether sums and products of such numbers are exact in floating point."""
    scaled = value * 4096
    short: Array = (scaled == np.rint(scaled)) & (np.abs(value) < 2**14)
    return short


def squared_norm(vector: Array) -> Array:
    squared: Array = (vector * vector).sum(-1, keepdims=True)
    return squared
