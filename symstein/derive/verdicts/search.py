"""The numerical search for a counterexample. It only suggests: the kernel replays what it finds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice, takewhile
from math import inf
from random import Random
from time import monotonic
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
from symstein.derive.verdicts.families import ROUND_NUMBERS
from symstein.derive.verdicts.grid import Grid
from symstein.derive.verdicts.replay import replay, weak_form
from symstein.derive.verdicts.solver import violation
from symstein.kernel.context import context
from symstein.kernel.examples import Example
from symstein.kernel.refutation import Refutation
from symstein.language import Claim
from symstein.numeric.oracle import Finding, Grade, Point, examine

DIGITS, WORK, MAX_WORK = 8, 40_000, 160_000
REPLAY_SECONDS = 1.5
# How many points are replayed although quadrature sees no failure there.
MAX_HUNCHES, MAX_TIES = 3, 4
MAX_MODELS, MODEL_POINTS = 4, 6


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
    A witness that `is_typed` is kept as it is, and may have a singular field.
    """

    def __init__(
        self,
        claim: Claim,
        wanted: Sequence[Statement] = (),
        chosen: Mapping[str, Any] | None = None,
        also: Sequence[Basic] = (),
        is_typed: bool = False,
    ) -> None:
        self.claim, self.is_typed = claim, is_typed
        self.whole = st.All(claim.statement, *claim.conditions, *claim.hypotheses, *wanted, *also)
        self.parts = list(_parts(claim, self.whole))
        hypotheses = (*claim.hypotheses, *(w for w in wanted if not has_data(w)))
        about = (*(part.opened for part in self.parts), *also)
        places = [w for w in wanted if has_data(w)]
        self.grid = Grid(st.conjuncts(st.All(*hypotheses)), about, Random(0), chosen or {}, places)
        self.sightings: list[Sighting] = []
        self.is_exhausted = False
        self._points = self.grid.points()
        self._replayed: list[Sighting] = []
        self._unfinished: list[Sighting] = []
        self._ties, self._work = 0, WORK

    @property
    def suspect(self) -> Sighting | None:
        """The first place where quadrature finds the claim false."""
        return next((s for s in self.sightings if s.finding.grade == Grade.FALSE), None)

    def run(self, seconds: float, points: float = inf) -> Refutation | None:
        """Look at more points for so long. A replay that has begun may go on for longer."""
        for sighting in self._unfinished[:1]:
            self._unfinished.clear()
            if refutation := self._try(sighting, seconds):
                return refutation
        deadline = monotonic() + seconds
        for sighting in self._sighted(points, deadline):
            if sighting.finding.grade == Grade.FALSE:
                simplest = sighting if self.is_typed else self._simplified(sighting)
                refutation = self._try(simplest)
            else:
                refutation = self._try_tie(sighting)
            if refutation:
                return refutation
        return None

    def screen(self, points: int) -> bool:
        """Whether the claim looks false at one of the first points."""
        first = self._sighted(points)
        return any(s.finding.grade == Grade.FALSE or _is_tie(s) for s in first)

    def has_point(self) -> bool:
        return any(check_time() or point for point in self._points)

    def follow_hunches(self, missing: Sequence[Statement] = ()) -> Refutation | None:
        """Try where z3 makes the claim, or a condition that its proof lacked, fail; and then
        where the sides are too close for quadrature to tell them apart."""
        failing = dict.fromkeys([*(part.opened for part in self.parts), *missing])
        models = (maybe(violation, self.claim.hypotheses, condition) for condition in failing)
        for values in islice(filter(None, models), 0 if self.is_typed else MAX_MODELS):
            guided = Search(self.claim, chosen=values)
            if refutation := guided.run(REPLAY_SECONDS, MODEL_POINTS):
                return refutation
            self.sightings += filter(None, [guided.suspect])
        unclear = (s for s in self.sightings if Grade.FALSE < s.finding.grade < Grade.TRUE)
        ranked = sorted(islice(unclear, 4 * MAX_HUNCHES), key=lambda s: s.finding.grade)
        return next(filter(None, map(self._try, ranked[:MAX_HUNCHES])), None)

    def _sighted(self, points: float, deadline: float = inf) -> Iterator[Sighting]:
        while points > 0 and monotonic() < deadline:
            check_time()
            point = next(self._points, False)
            if point is False:
                self.is_exhausted = True
                return
            if isinstance(point, Point):
                points -= 1
                for part in self.parts:
                    self.sightings.append(self._look(point, part))
                    yield self.sightings[-1]

    def _look(self, point: Point, part: Part) -> Sighting:
        finding = examine(weak_form(part.opened), point, DIGITS, self._work)
        if finding.grade == Grade.UNKNOWN and not finding.values:
            self._work = min(2 * self._work, MAX_WORK)
        return Sighting(point, part, finding)

    def _simplified(self, sighting: Sighting) -> Sighting:
        """The same failure at rounder numbers, if there is one."""
        for name, value in sighting.point.scalars.items():
            rounder = takewhile(lambda number, value=value: number != value, ROUND_NUMBERS)
            moved = (sighting.point.with_scalar(name, number) for number in rounder)
            admitted = (point for point in moved if self.grid.admits(point, name))
            for point in islice(admitted, 0 if value.is_Integer and abs(value) < 4 else 3):
                if (other := self._look(point, sighting.part)).finding.grade == Grade.FALSE:
                    sighting = other
                    break
        return sighting

    def _try_tie(self, sighting: Sighting) -> Refutation | None:
        """Equal sides refute a strict claim; but they also look equal far out in a tail."""
        if _is_tie(sighting) and self._ties < MAX_TIES:
            self._ties += 1
            return self._try(sighting)
        return None

    def _try(self, sighting: Sighting, seconds: float = REPLAY_SECONDS) -> Refutation | None:
        if any(sighting is done for done in self._replayed):
            return None
        point = sighting.point
        classes = point.coordinate_classes if has_coordinate(sighting.part.opened) else [(0, 1)]
        try:
            with time_limit(max(seconds, REPLAY_SECONDS)):
                for index, _ in classes:
                    at_index = replace(sighting, point=replace(point, index=index))
                    if refutation := maybe(self._replay, at_index):
                        return refutation
        except OutOfTime:
            if sighting.finding.grade == Grade.FALSE:
                self._unfinished.append(sighting)
        else:
            self._replayed.append(sighting)
        return None

    def _replay(self, sighting: Sighting) -> Refutation:
        part = sighting.part
        instances = [sighting.point.value(symbol) for symbol in part.instances]
        example, is_tie = self.example(sighting), _is_tie(sighting)
        return replay(self.claim, example, part.statement, instances, is_tie, self.is_typed)

    def example(self, sighting: Sighting) -> Example:
        point, part = sighting.point, sighting.part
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


def _is_tie(sighting: Sighting) -> bool:
    """Whether the sides of a strict claim look equal."""
    finding = sighting.finding
    is_strict = getattr(finding.comparison, "operator", "") in ("<", "!=")
    looks_equal = finding.grade in (Grade.TIED, Grade.UNKNOWN) and bool(finding.values)
    return looks_equal and (is_strict or isinstance(sighting.part.opened, Dominates))


def _parts(claim: Claim, whole: Statement) -> Iterator[Part]:
    """The claim's conjuncts, and those of its conditions that are not plainly met."""
    within = context(*claim.hypotheses)
    conditions = (
        condition
        for condition in st.conjuncts(st.All(*claim.conditions))
        if not isinstance(condition, st.Proviso)
        and (condition.has(Binder, Scope) or not within.holds(condition))
    )
    taken = {symbol.name for symbol in free(whole) if not symbol.is_Dummy}
    for statement in dict.fromkeys([*st.conjuncts(claim.statement), *conditions]):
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
