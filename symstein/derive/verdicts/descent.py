"""Walking downhill from the points at which an inequality holds most narrowly."""

from collections.abc import Callable, Iterator, Sequence
from math import inf

from sympy import Expr, Rational, S

from symstein.derive.verdicts.grid import Grid
from symstein.derive.verdicts.parts import Sighting
from symstein.numeric.oracle import Grade, Point

# A walk has these relative step sizes in turn, and keeps to each while it gains.
STEPS = tuple(map(Rational, ("1/2", "1/5", "1/20", "1/100", "1/500")))
MAX_MOVES, STARTS = 3, 8
Height = Callable[[Sighting], float]


def gap(sighting: Sighting) -> float:
    """By how much an inequality holds; infinite for any other statement."""
    finding = sighting.finding
    is_inequality = getattr(finding.comparison, "operator", "") in ("<", "<=")
    if not (is_inequality and len(finding.values) == 2 and finding.grade == Grade.TRUE):
        return inf
    return float(finding.values[1].value - finding.values[0].value)


def margin(sighting: Sighting) -> float:
    """The gap as a share of the two sides."""
    size = sum(abs(float(side.value)) for side in sighting.finding.values)
    return gap(sighting) / size if 0 < gap(sighting) < inf and size < inf else gap(sighting)


def descents(seen: Sequence[Sighting], grid: Grid) -> Iterator[Sighting]:
    """Short walks from narrow margins, then long ones from the best that is then seen."""
    narrowest = sorted((s for s in seen if gap(s) < inf), key=margin, reverse=True)
    by_parameters = {(*s.point.scalars.values(), s.point.p): s for s in narrowest}
    for start in sorted(by_parameters.values(), key=margin)[:STARTS]:
        yield from _walk(start, margin, STEPS[1:2], grid)
    for height in (margin, gap) if narrowest else ():
        yield from _walk(min(seen, key=height), height, STEPS, grid)


def _walk(
    best: Sighting, height: Height, steps: Sequence[Rational], grid: Grid
) -> Iterator[Sighting]:
    for step in steps:
        for _ in range(MAX_MOVES):
            start = best
            for name in (*best.point.vectors, *best.point.scalars):
                for point in _neighbours(best.point, name, step):
                    if grid.admits(point, name):
                        yield (sighting := best.part.look(point))
                        if height(sighting) < height(best):
                            best = sighting
                            break
            if best is start:
                break


def _neighbours(point: Point, name: str, step: Rational) -> Iterator[Point]:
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
