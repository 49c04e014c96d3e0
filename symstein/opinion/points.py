"""Points that meet the assumptions, found by drawing many and evaluating the assumptions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from symstein.language.resolution.terms import Name, Sort, Term
from symstein.opinion.derivatives import normed
from symstein.opinion.integrals import is_costly
from symstein.opinion.scope import Array, NoOpinion, Valuation, constant, key_of, squared_norm
from symstein.opinion.statements import TIED, TRUE, Standard

CANDIDATES = 192
_SIZES = np.array([0.125, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 12])
_REALS = np.concatenate([_SIZES, _SIZES, _SIZES[:4], [0, 0, 0], -_SIZES[::2], [-1, -2]])
_INTEGERS = np.array([-2.0, -1, 0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10])
_DIMENSIONS = np.array(list(product((*range(1, 13), 16, 20), range(1, 13))), float)
_OF_SORT = {
    Sort.REAL: _REALS,
    Sort.POSITIVE: np.array([0.5, 0.75, 1.5, 2]),
    Sort.INTEGER: _INTEGERS,
    Sort.POSITIVE_INTEGER: _INTEGERS[_INTEGERS > 0],
}


@dataclass(frozen=True)
class Curve:
    """a + b*s/sqrt(1 + s^2) + c*s, with a, b and c for each point; below `least` it is open.

    A potential or a field has this of |x|^2, and some have a part that is not radial.
    """

    sort: Sort
    coefficients: Array
    least: float

    def __call__(self, first: Array, scalar: Array | None = None) -> Array:
        a, b, c = (self.coefficients[..., i : i + 1] for i in range(3))
        s = first if self.sort is Sort.FUNCTION else squared_norm(first)
        value = np.where(s < self.least, np.nan, a + b * s / np.sqrt(1 + s * s) + c * s)
        if scalar is not None:
            value = (value * first + b * np.sin(first) + c) * (1 + scalar / (2 + scalar**2))
        elif self.sort is Sort.POTENTIAL:
            value = value + b * first[..., :1] * (a == 1)
        return value

    def __getitem__(self, points: Array) -> "Curve":
        return replace(self, coefficients=self.coefficients[points])

    def __str__(self) -> str:
        return "the curve with coefficients ({:g}, {:g}, {:g})".format(*self.coefficients.flat)


def dimensions(assumptions: Sequence[Term], scope: Valuation) -> list[tuple[float, float]]:
    """The pairs (p, k) that the assumptions about them alone allow, from the least on."""
    p, k = _DIMENSIONS.T[:, :, None, None]
    scope, is_allowed = scope.giving("p", p).giving("k", k), np.ones(len(p), bool)
    for term in assumptions:
        is_plain = not any(t.op in ("E", "call", "sum", "integral", "risk") for t in term.walk())
        if is_plain and all(name.role in ("p", "k") for name in term.free):
            is_allowed &= meets(term, scope)
    return [(p, k) for p, k in _DIMENSIONS[is_allowed]]


def candidates(
    names: set[Name], assumptions: Sequence[Term], scope: Valuation, random: Generator
) -> Valuation:
    # Whoever writes f >= 0 may mean negative arguments too. A derivative at 0 needs a few of them.
    is_open = any(t.text == "half-line" for term in assumptions for t in term.walk())
    values, least = dict(scope.values), -0.03 if is_open else -np.inf
    for name in sorted(names, key=str):
        if key_of(name) not in values and name.role != "ones" and name.sort is not Sort.INDEX:
            values[key_of(name)] = _drawn(name, scope, random, least)
    return replace(scope, values=values)


def _drawn(name: Name, scope: Valuation, random: Generator, least: float) -> Any:
    shape = CANDIDATES, 1, 1
    if name.is_function:
        sizes = [0.25, 0.5, 1, 1, 2, -0.5, -1]
        is_used = random.random((CANDIDATES, 1, 3)) < (0.6, 0.8, 0.15)
        return Curve(name.sort, random.choice(sizes, is_used.shape) * is_used, least)
    if name.sort is not Sort.VECTOR:
        return random.choice(_OF_SORT.get(name.sort, [np.nan]), shape)
    size = scope.dimension("k" if name.role == "u" else "p")
    vectors = random.standard_normal((CANDIDATES, 1, size))
    signs = random.choice([0, 0, 0, 1, -1], shape)
    vectors = np.where(signs == 0, vectors, signs * abs(vectors))
    lengths = [0.3, 0.9, 1.7, 2.7, 4.3] if name.is_data else [0, 0.5, 1, 1.5, 2, 3, 4.25]
    return vectors / np.sqrt(squared_norm(vectors)) * random.choice(lengths, shape)


def solved(assumptions: Sequence[Term], scope: Valuation) -> Valuation:
    """With one name moved to meet each equation that gives it, or its length, a value."""
    taken: set[Name] = set()
    for term in assumptions:
        for own, other in _equations(term):
            name = own.name if own.op == "name" else normed(own)
            if not name or name in taken | other.free or name.role in ("p", "k", "ones"):
                continue
            value, before = scope.value(other), scope[name]
            if own.op != "name":
                value = before * (value / scope.value(own)) ** (0.5 if own.op == "pow" else 1)
            elif name.sort is not Sort.VECTOR:
                is_whole = (value == np.rint(value)) | (not name.is_whole)
                is_signed = (value > 0) | (name.sort in (Sort.REAL, Sort.INTEGER))
                value = np.where(is_whole & is_signed, value, np.nan)
            scope = scope.giving(name, value + 0 * before)
            taken.add(name)
            break
    return scope


def _equations(term: Term) -> Iterator[tuple[Term, Term]]:
    if term.op == "chain" and not (term.indices or is_costly(term)):
        for operator, (left, right) in zip(term.text.split(), pairwise(term.args), strict=True):
            if operator == "=":
                yield from ((left.bare, right), (right.bare, left))


def _at_many_observations(assumption: Term, scope: Valuation) -> Valuation:
    """At all scales, and in turn around 0 and around theta."""
    if any(term.op in ("ind", "piecewise") for term in assumption.walk()):
        raise NoOpinion("an assumption may speak of a small region alone")
    inside, lengths = scope.along(np.geomspace(1e-2, 1e3, scope.nodes // 32), assumption)
    turns, random = np.arange(lengths.size).reshape(lengths.shape) % 2, default_rng(0)
    for role in (role for role in ("x", "u") if role in scope.values):
        steps = random.standard_normal((*lengths.shape[:-1], scope[role].shape[-1]))
        centres = turns * scope.values.get("theta", 0) if role == "x" else 0
        inside = inside.giving(role, centres + random.permutation(lengths) * steps)
    return inside


def meets(assumption: Term, scope: Valuation) -> Array:
    """For each point. A tie is enough in an equation and at every value, but not at a bound."""
    standard = Standard(margin=3, is_assumed=True)
    if assumption.has_data and (assumption.op == "every" or assumption.has_unknowns):
        inside = _at_many_observations(assumption, scope)
        grades = inside.whole(standard.grade(assumption, inside)).min(0)
    else:
        grades = scope.whole(standard.grade(assumption, scope))
    is_bound = assumption.op in ("chain", "or") and set(assumption.text.split()) != {"="}
    is_met: Array = grades.ravel() >= (TRUE if is_bound and not assumption.has_unknowns else TIED)
    return is_met


def only(scope: Valuation, points: Array) -> Valuation:
    """The scope at some of its points."""

    def part(value: Any) -> Any:
        is_shared = isinstance(value, np.ndarray) and (value.ndim < 3 or len(value) == 1)
        return value if is_shared else value[points]

    return replace(scope, values={key: part(value) for key, value in scope.values.items()})


def with_dimensions(scope: Valuation, p: float, k: float) -> Valuation:
    return scope.giving("p", constant(p)).giving("k", constant(k))
