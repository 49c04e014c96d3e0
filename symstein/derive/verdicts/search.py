"""The numerical search for a counterexample. It only suggests: the kernel replays what it finds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from random import Random
from typing import Any

from sympy import Basic, Expr, Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, Scope, substitute
from symstein.algebra.extended import Dominates
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    Generic,
    free,
    has_coordinate,
    has_data,
    k,
    p,
    vectors_in,
    vectors_of,
)
from symstein.derive.search.notebook import OutOfTime, check_time, maybe, time_limit
from symstein.derive.verdicts.grid import Grid
from symstein.derive.verdicts.replay import replay, weak_form
from symstein.kernel.context import context
from symstein.kernel.examples import Example
from symstein.kernel.refutation import Refutation
from symstein.language import Claim
from symstein.numeric.oracle import Finding, Grade, Point, examine

DIGITS, WORK = 8, 40_000
REPLAY_SECONDS = 1.5
# How many points are replayed although quadrature sees no failure there.
MAX_HUNCHES = 6


@dataclass(frozen=True)
class Part:
    """A conjunct of a claim. In `opened`, its bound and generic variables are plain symbols."""

    statement: Statement
    opened: Statement
    instances: tuple[Symbol, ...]
    generics: Mapping[Generic, Symbol]


@dataclass(frozen=True)
class Sighting:
    """The worst that quadrature finds of a claim at one point."""

    point: Point
    part: Part
    finding: Finding


class Search:
    """One search, which can be taken up again where its time ran out.

    `wanted` are relations that the witness is asked to meet, and `chosen` values for some names.
    """

    def __init__(
        self,
        claim: Claim,
        wanted: Sequence[Statement] = (),
        chosen: Mapping[str, Any] | None = None,
        also: Sequence[Basic] = (),
    ) -> None:
        self.claim, self.is_typed = claim, bool(wanted or chosen)
        self.whole = st.All(claim.statement, *claim.conditions, *claim.hypotheses, *wanted, *also)
        self.parts = list(_parts(claim, self.whole))
        hypotheses = (*claim.hypotheses, *(w for w in wanted if not has_data(w)))
        about = (*(part.opened for part in self.parts), *also)
        places = [w for w in wanted if has_data(w)]
        self.grid = Grid(st.conjuncts(st.All(*hypotheses)), about, Random(0), chosen or {}, places)
        self.sightings: list[Sighting] = []
        self.is_exhausted = False
        self._points = self.grid.points()
        self._hunches = 0

    def run(self) -> Refutation | None:
        """Go on until the points run out. Raises OutOfTime."""
        for point in self._points:
            if point and (refutation := self.try_point(point)):
                return refutation
            check_time()
        self.is_exhausted = True
        return None

    def try_point(self, point: Point) -> Refutation | None:
        for sighting in self.look(point):
            self.sightings.append(sighting)
            if sighting.finding.grade == Grade.FALSE or self._has_hunch(sighting):
                with suppress(OutOfTime), time_limit(REPLAY_SECONDS):
                    if refutation := maybe(self._replay, sighting):
                        return refutation
        return None

    def look(self, point: Point) -> Iterator[Sighting]:
        for part in self.parts:
            classes = point.coordinate_classes if has_coordinate(part.opened) else [(0, 1)]
            places = [replace(point, index=index) for index, _ in classes]
            statement = weak_form(part.opened)
            # The oracle looks at every coordinate, and the replay must be told which one fails.
            finding = examine(statement, point, DIGITS, WORK)
            for place in places if finding.grade == Grade.FALSE else places[:1]:
                yield Sighting(place, part, finding)

    def _has_hunch(self, sighting: Sighting) -> bool:
        """Whether to try a replay where the sides look equal, or could not be evaluated."""
        if sighting.finding.grade == Grade.TRUE or self._hunches >= MAX_HUNCHES:
            return False
        is_harmless = not _is_strict(sighting) and sighting.finding.grade != Grade.UNKNOWN
        if is_harmless and self._hunches >= 2:
            return False
        self._hunches += 1
        return True

    def _replay(self, sighting: Sighting) -> Refutation:
        point, part = sighting.point, sighting.part
        instances = [point.value(symbol) for symbol in part.instances]
        is_tie = sighting.finding.grade != Grade.FALSE and _is_strict(sighting)
        example = self._example(point, part)
        return replay(self.claim, example, part.statement, instances, is_tie, self.is_typed)

    def _example(self, point: Point, part: Part) -> Example:
        symbols = {p, *(s for s in free(self.whole) if not (vectors_of(s) or s.is_Dummy))}
        symbols |= {k} if "u" in vectors_in(self.whole) else set()
        known = (s for s in symbols if s in (p, k) or s.name in point.scalars)
        scalars = {s: point.value(s) for s in sorted(known, key=lambda s: (s != p, s != k, s.name))}
        scalars |= {generic: point.value(symbol) for generic, symbol in part.generics.items()}
        vectors: dict[str, tuple[Expr, ...]] = {}
        for name in point.vectors:
            size = point.k if name == "u" else point.p
            vectors[name] = tuple(point.coordinate(name, i) for i in range(size))
        return Example(scalars, vectors, point.functions, point.laws, point.index)


def _is_strict(sighting: Sighting) -> bool:
    comparison = sighting.finding.comparison
    is_strict = getattr(comparison, "operator", "") in ("<", "!=")
    return is_strict or isinstance(sighting.part.opened, Dominates)


def _parts(claim: Claim, whole: Statement) -> Iterator[Part]:
    """The claim's conjuncts, after those of its conditions that are not plainly met."""
    within = context(*claim.hypotheses)
    conditions = (
        condition
        for condition in st.conjuncts(st.All(*claim.conditions))
        if not isinstance(condition, st.Proviso)
        and (condition.has(Binder, Scope) or not within.holds(condition))
    )
    taken = {symbol.name for symbol in free(whole) if not symbol.is_Dummy}
    for statement in dict.fromkeys([*conditions, *st.conjuncts(claim.statement)]):
        names = (name for i in count() if (name := f"_t{i}") not in taken)
        opened, instances = statement, []
        while isinstance(opened, st.ForAll | st.Increasing):
            general: Any = opened.meaning()
            kind = general.args[1].assumptions0
            instances.append(Symbol(f"{next(names)}{'n' * kind.get('integer', 0)}", **kind))
            opened = general.at(instances[-1])
        generic = (s for s in free(opened) if isinstance(s, Generic))
        generics = {s: Symbol(next(names), **s.assumptions0) for s in generic}
        yield Part(statement, substitute(opened, generics), tuple(instances), generics)
