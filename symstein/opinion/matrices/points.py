"""Points that meet the assumptions: one name after another is drawn, or solved for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from symstein.language.resolution.terms import Name, Sort, Term
from symstein.opinion.matrices.statements import grade
from symstein.opinion.matrices.values import LacksValue, MatrixValuation, scalar, total, turned
from symstein.opinion.scope import Array
from symstein.opinion.statements import TIED

TRIES = 5
_REALS = (0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 10, 0, -0.5, -1, -2)


@dataclass(frozen=True)
class MonotoneFunction:
    """A smooth function that is bounded and monotone; a field or a potential adds a quadratic."""

    sort: Sort
    level: float
    rise: float
    matrix: Array

    def __call__(self, at: Array) -> Array:
        t = at if self.sort is Sort.FUNCTION else turned(at) @ at
        curve = self.level + self.rise * t / np.sqrt(4 + t * t)
        if self.sort is Sort.FIELD:
            return np.asarray(curve * at + self.matrix @ at)
        return np.asarray(
            curve if self.sort is Sort.FUNCTION else curve + turned(at) @ self.matrix @ at
        )

    def __str__(self) -> str:
        return f"a curve from {self.level:g} to {self.level + self.rise:g}"


def turn(name: Name) -> tuple[int, bool, str]:
    """Sizes come first, then matrices, vectors, numbers and functions."""
    kinds = name.sort is Sort.POSITIVE_INTEGER, len(name.sizes) == 2, name.sort is Sort.VECTOR
    place = (*kinds, not name.is_function, True).index(True)
    return place, name.role != "p" if not place else bool(name.role), name.word


def completed(
    place: MatrixValuation, names: list[Name], assumptions: list[Term], random: Generator, size: int
) -> MatrixValuation | None:
    """With a value for each of these names, if the assumptions that they settle are then met."""
    waiting, names = list(assumptions), list(names)
    while names:
        # A name that an equation gives waits for the others in that.
        name = next((n for n in names if not _is_given(n, waiting, names)), names[0])
        names.remove(name)
        due = [term for term in waiting if name in term.free and term.free.isdisjoint(names)]
        waiting = [term for term in waiting if term not in due]
        for value in _candidates(name, place, random, size):
            trial = place.giving(name, value)
            with suppress(LacksValue):
                trial = solved(name, due, trial)
                if all(grade(term, trial, is_assumed=True) >= TIED for term in due):
                    break
        else:
            return None
        place = trial
    return place if all(grade(term, place, True) >= TIED for term in waiting) else None


def _equations(assumptions: list[Term]) -> list[tuple[Term, Term]]:
    chains = (term for term in assumptions if term.op == "chain" and not term.indices)
    links = (link for c in chains for link in zip(c.text.split(), pairwise(c.args), strict=True))
    return [sides for operator, sides in links if operator == "="]


def _is_given(name: Name, assumptions: list[Term], left: list[Name]) -> bool:
    others = (b.free for a, b in _equations(assumptions) if a.is_name(name) and name not in b.free)
    return name.sort is not Sort.POSITIVE_INTEGER and any(
        free.intersection(left) for free in others
    )


def solved(name: Name, assumptions: list[Term], place: MatrixValuation) -> MatrixValuation:
    for left, right in _equations(assumptions):
        for own, other in ((left, right), (right, left)):
            if own.is_name(name) and name not in other.free:
                value = place.value(other) + 0 * place[name]
                is_fit = not name.is_whole or value.item() == round(value.item())
                is_fit &= name.sort not in (Sort.POSITIVE, Sort.POSITIVE_INTEGER) or value.all()
                is_free = name.sort not in (Sort.SYMMETRIC, Sort.PROJECTION, Sort.ORTHOGONAL)
                is_signed = name.sort not in (Sort.POSITIVE, Sort.POSITIVE_INTEGER) or value > 0
                return place.giving(name, value) if is_fit and is_free and is_signed else place
        if name.sort is Sort.VECTOR and (left.is_vector or right.is_vector):
            place = place.giving(name, _projected(name, left, right, place))
    return place


def _projected(name: Name, left: Term, right: Term, place: MatrixValuation) -> Array:
    """The nearest vector that meets an equation, if that is linear."""
    vector = place[name]

    def gap(at: Array) -> Array:
        return total(place.giving(name, at).value(left), -place.giving(name, at).value(right))

    slopes = np.hstack([gap(vector + unit[:, None]) - gap(vector) for unit in np.eye(len(vector))])
    return total(vector, -np.linalg.lstsq(slopes, gap(vector), rcond=1e-9)[0])


def _candidates(name: Name, place: MatrixValuation, random: Generator, size: int) -> Iterator[Any]:
    """A bound is mostly broken by the largest number that is allowed."""
    if name.sort is Sort.REAL and random.random() < 0.5:
        return map(scalar, sorted(_REALS, reverse=True)[random.integers(3) :])
    return (_drawn(name, place, random, size) for _ in range(1 if name.role == "p" else TRIES))


def _drawn(name: Name, place: MatrixValuation, random: Generator, size: int) -> Any:
    if name.role == "p":
        return scalar(size)
    if name.is_function:
        level, rise = random.choice([0, 0.5, 1, 2]), random.choice([0, 0.5, 1, 2, -0.5])
        return MonotoneFunction(name.sort, level, rise, random.standard_normal((size, size)) / size)
    if name.sort is Sort.VECTOR:
        vector = random.standard_normal((place.size(*name.sizes), 1))
        if name.is_data:
            return vector * random.choice([0.7, 1.5, 3])
        return (abs(vector) + 0.3 if random.random() < 0.5 else vector) * random.choice([0.3, 1, 2])
    if name.sizes:
        return _MATRICES[name.sort](random, *map(place.size, name.sizes))
    if name.is_whole:
        return scalar(int(random.integers(-1 if name.sort is Sort.INTEGER else 1, size + 2)))
    return scalar(random.choice(_REALS[:5] if name.sort is Sort.POSITIVE else _REALS))


def _orthogonal(random: Generator, rows: int, columns: int) -> Array:
    return np.asarray(np.linalg.qr(random.standard_normal((rows, columns)))[0])


def _with_spectrum(random: Generator, values: Array) -> Array:
    basis = _orthogonal(random, len(values), len(values))
    matrix = basis * values @ basis.T
    return np.asarray((matrix + matrix.T) / 2)


def _symmetric(random: Generator, rows: int, columns: int) -> Array:
    values = np.exp(random.choice([0.15, 0.6, 1.5]) * random.standard_normal(rows))
    values[0] *= random.choice([1, 1, 1, 1, 0, -1])
    return _with_spectrum(random, values * random.choice([0.3, 1, 1, 3]))


def _projection(random: Generator, rows: int, columns: int) -> Array:
    return _with_spectrum(random, 1.0 * (np.arange(rows) < random.integers(0, rows + 1)))


def _matrix(random: Generator, rows: int, columns: int) -> Array:
    if rows == columns and random.random() < 0.6:
        return _symmetric(random, rows, columns)
    entries = random.standard_normal((rows, columns))
    # Some lack full rank, and some are nearly skew.
    entries[:, -1] *= random.random() > 0.15
    return entries - 0.9 * entries.T if rows == columns and random.random() < 0.2 else entries


_MATRICES: dict[Sort, Callable[[Generator, int, int], Array]] = {
    Sort.MATRIX: _matrix,
    Sort.SYMMETRIC: _symmetric,
    Sort.PROJECTION: _projection,
    Sort.ORTHOGONAL: _orthogonal,
}
