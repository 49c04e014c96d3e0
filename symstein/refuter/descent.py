"""Walking off the grid: far out, and downhill from where an inequality holds most narrowly."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import inf

from sympy import Expr, Rational, S

from symstein.algebra.symbols import RANDOM_VECTORS
from symstein.oracle import Assignment, Grade
from symstein.oracle.unknowns import DIMENSION, assigned
from symstein.refuter.grid import Grid
from symstein.refuter.parts import PointFinding

# A walk has these relative step sizes in turn, and keeps to each while it gains.
STEPS = tuple(map(Rational, ("1/2", "1/5", "1/20", "1/100", "1/500")))
MAX_MOVES, STARTS = 3, 8
# Powers of ten. A logarithm needs the last ones to come to anything.
FAR_SIZES, FAR_DIMENSIONS = (9, 12, 20, 50, 100, 300), (4, 5, 6, 9, 12, 30)
Height = Callable[[PointFinding], float]


def gap(observation: PointFinding) -> float:
    """By how much an inequality holds; infinite for any other statement."""
    finding = observation.finding
    is_inequality = getattr(finding.comparison, "operator", "") in ("<", "<=")
    if not (is_inequality and len(finding.values) == 2 and finding.grade == Grade.TRUE):
        return inf
    return float(finding.values[1].value - finding.values[0].value)


def margin(observation: PointFinding) -> float:
    """The gap as a share of the two sides."""
    size = sum(abs(float(side.value)) for side in observation.finding.values)
    return (
        gap(observation) / size if 0 < gap(observation) < inf and size < inf else gap(observation)
    )


def outward(seen: Sequence[PointFinding], grid: Grid) -> Iterator[PointFinding]:
    """One unknown at a time, made ever larger or smaller for as long as it can be evaluated."""
    for start in dict.fromkeys([*seen[:1], *sorted(seen, key=margin)[:1]]):
        for name, ray in _rays(start.point, grid):
            for i, point in enumerate(filter(None, (grid.completed(q, name) for q in ray))):
                observation = start.part.look(point)
                is_seen = observation.finding.grade != Grade.UNKNOWN
                # That not even the first can be evaluated is evidence too.
                if is_seen or i == 0:
                    yield observation
                if not is_seen:
                    break


def _rays(point: Assignment, grid: Grid) -> Iterator[tuple[str, list[Assignment]]]:
    for direction in (1, -1):
        sizes = [S(10) ** (direction * n) for n in FAR_SIZES]
        for name, sign in product(point.scalars, (1, -1)):
            yield name, [point.with_scalar(name, sign * size) for size in sizes]
        for name in sorted(point.vectors.keys() & RANDOM_VECTORS):
            scaled = ([size * entry for entry in point.vectors[name]] for size in sizes)
            yield name, [point.with_vector(name, vector) for vector in scaled]
    # A witness lists every coordinate of a vector.
    for key in grid.order if not point.vectors else ():
        if key[0] == DIMENSION:
            yield key[1], [assigned(point, key, 10**n) for n in FAR_DIMENSIONS]


def descents(seen: Sequence[PointFinding], grid: Grid) -> Iterator[PointFinding]:
    """Short walks from narrow margins, then long ones from the best that is then seen."""
    narrowest = sorted((s for s in seen if gap(s) < inf), key=margin, reverse=True)
    by_parameters = {(*s.point.scalars.values(), s.point.p): s for s in narrowest}
    for start in sorted(by_parameters.values(), key=margin)[:STARTS]:
        yield from _walk(start, margin, STEPS[1:2], grid)
    for height in (margin, gap) if narrowest else ():
        yield from _walk(min(seen, key=height), height, STEPS, grid)


def _walk(
    best: PointFinding, height: Height, steps: Sequence[Rational], grid: Grid
) -> Iterator[PointFinding]:
    for step in steps:
        for _ in range(MAX_MOVES):
            start = best
            for name in (*best.point.vectors, *best.point.scalars):
                for point in _neighbours(best.point, name, step):
                    if grid.admits(point, name):
                        yield (observation := best.part.look(point))
                        if height(observation) < height(best):
                            best = observation
                            break
            if best is start:
                break


def _neighbours(point: Assignment, name: str, step: Rational) -> Iterator[Assignment]:
    for sign in (1, -1):
        if name in point.scalars:
            value = S(point.scalars[name])
            if value.is_Rational:
                yield point.with_scalar(name, _rounded(value + sign * step * (abs(value) or 1)))
        elif any(entries := [S(entry) for entry in point.vectors[name]]):
            yield point.with_vector(name, [_rounded(e * (1 + sign * step)) for e in entries])
        elif sign == 1:
            yield point.with_vector(name, [step])


def _rounded(value: Expr) -> Rational:
    return Rational(f"{float(value):.4g}") if value.is_number else value
