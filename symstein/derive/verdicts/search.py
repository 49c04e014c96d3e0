"""The numerical search for a counterexample. It only suggests: the kernel replays what it finds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile
from math import inf
from operator import ne
from time import thread_time
from typing import Any

from sympy import Basic, Expr, Rational, S

from symstein.algebra import statements as st
from symstein.algebra.extended import Dominates
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, has_coordinate, has_data, k, p, vectors_in, vectors_of
from symstein.derive.search.notebook import OutOfTime, check_time, first, maybe
from symstein.derive.verdicts.descent import descents, outward
from symstein.derive.verdicts.families import ROUND_NUMBERS
from symstein.derive.verdicts.grid import Grid
from symstein.derive.verdicts.parts import Part, Sighting, parts_of
from symstein.derive.verdicts.replay import Inadmissible, replay
from symstein.derive.verdicts.timing import work_limit
from symstein.kernel.examples import Example
from symstein.kernel.refutation import Refutation
from symstein.language import Claim
from symstein.numeric.oracle import Grade, Point

REPLAY_SECONDS, TIE_SECONDS = 2.0, 0.25
# Which points are replayed although quadrature sees no failure there; the first ones are alike.
HUNCHES = (0, 1, 5, 11)
MAX_TIES = 4
MAX_MODELS, MODEL_POINTS = 4, 6


class Search:
    """One search, which can be taken up again where its time ran out.

    `wanted` are relations that the witness is asked to meet, and `chosen` values for some names.
    A witness that `is_typed` is kept as it is, may have a singular field, and has no time limit.
    """

    def __init__(
        self,
        claim: Claim,
        wanted: Sequence[Statement] = (),
        chosen: Mapping[str, Any] | None = None,
        also: Sequence[Basic] = (),
        is_typed: bool = False,
        parts: Sequence[Part] = (),
    ) -> None:
        self.claim, self.is_typed = claim, is_typed
        self.whole = st.All(claim.statement, *claim.conditions, *claim.hypotheses, *wanted, *also)
        self.parts = parts or list(parts_of(claim, self.whole))
        hypotheses = (*claim.hypotheses, *(w for w in wanted if not has_data(w)))
        about = (*(part.opened for part in self.parts), *also)
        places = [w for w in wanted if has_data(w)]
        self.grid = Grid(hypotheses, about, chosen or {}, places)
        self.sightings: list[Sighting] = []
        # The sighting whose replay succeeded.
        self.witness: Sighting | None = None
        self.is_exhausted = self.has_left_the_grid = False
        self._points = self._every_point()
        self._waiting: list[tuple[Part, Point]] = []
        self._replayed: set[Sighting] = set()
        self._dismissed: set[Sighting] = set()
        self._unfinished: list[Sighting] = []
        self._ties: set[Sighting] = set()

    def narrowed(self, *wanted: Statement, chosen: Mapping[str, Any] | None = None) -> "Search":
        """A new search among some of the points, which knows how the parts are best looked at."""
        return Search(self.claim, wanted, chosen, parts=self.parts)

    @property
    def suspect(self) -> Sighting | None:
        """The first place where quadrature finds the claim false."""
        return next((s for s in self.sightings if s.is_false and s not in self._dismissed), None)

    def run(self, seconds: float, points: float = inf) -> Refutation | None:
        """Look at more points for so long. A replay that has begun may go on for longer."""
        for sighting in self._unfinished[:1] if seconds >= TIE_SECONDS else ():
            self._unfinished.clear()
            is_tie = not sighting.is_false
            limit = seconds if is_tie else max(seconds, REPLAY_SECONDS)
            if refutation := self._try(sighting, limit, only_exactly=is_tie):
                return refutation
        return self._follow(self.sighted(seconds, points))

    def sighted(self, seconds: float, points: float = inf) -> Iterator[Sighting]:
        """What is seen at the next points. A look that there is no time for is left waiting."""
        deadline = thread_time() + seconds
        while self._waiting or (points > 0 and thread_time() < deadline and not self.is_exhausted):
            check_time()
            if not self._waiting:
                point = next(self._points, False)
                if point is False:
                    return
                if isinstance(point, Point):
                    points -= 1
                    self._waiting += ((part, point) for part in reversed(self.parts))
                continue
            part, point = self._waiting.pop()
            try:
                with work_limit(max(deadline - thread_time(), seconds / 2)):
                    self.sightings.append(part.look(point))
            except OutOfTime:
                self._waiting.append((part, point))
                return
            yield self.sightings[-1]

    def leave_the_grid(self) -> Refutation | None:
        """Look beyond its points; and between them, where an inequality is narrowest."""
        walks = (walk(self.sightings, self.grid) for walk in (outward, descents))
        refutation = self._follow(self._noted(chain.from_iterable(walks)))
        self.has_left_the_grid = True
        return refutation

    def follow_hunches(self, missing: Sequence[Statement] = ()) -> Refutation | None:
        """Try where z3 makes the claim, or a condition that its proof lacked, fail; and then
        where the sides are too close for quadrature to tell them apart."""
        from symstein.derive.verdicts.solver import violation

        failing = dict.fromkeys([*(part.opened for part in self.parts), *missing])
        models = (maybe(violation, self.claim.hypotheses, condition) for condition in failing)
        for values in islice(filter(None, models), 0 if self.is_typed else MAX_MODELS):
            guided = self.narrowed(chosen=values)
            if refutation := guided.run(REPLAY_SECONDS, MODEL_POINTS):
                self.witness = guided.witness
                return refutation
            self.sightings += filter(None, [guided.suspect])
        unclear = (s for s in self.sightings if Grade.FALSE < s.finding.grade < Grade.TRUE)
        ranked = sorted(islice(unclear, max(HUNCHES) + 1), key=lambda s: s.finding.grade)
        return next(filter(None, (self._try(ranked[i]) for i in HUNCHES if i < len(ranked))), None)

    def _every_point(self) -> Iterator[Point | None]:
        yield from self.grid.points()
        # Not reached if a fault cuts the grid short.
        self.is_exhausted = True

    def _noted(self, sightings: Iterable[Sighting]) -> Iterator[Sighting]:
        for sighting in sightings:
            self.sightings.append(sighting)
            yield sighting
            check_time()

    def _follow(self, sightings: Iterable[Sighting]) -> Refutation | None:
        for sighting in sightings:
            if sighting.is_false:
                simplest = sighting if self.is_typed else self._simplified(sighting)
                refutation = self._try(simplest)
                self._dismissed |= {sighting} if simplest in self._dismissed else set()
            else:
                refutation = self._try_tie(sighting)
            if refutation:
                return refutation
        return None

    def _simplified(self, sighting: Sighting) -> Sighting:
        """The same failure at rounder numbers, if there is one."""
        for name in sighting.point.scalars:
            value = S(sighting.point.scalars[name])
            rounder = takewhile(partial(ne, value), ROUND_NUMBERS)
            moved = (sighting.point.with_scalar(name, number) for number in rounder)
            admitted = (point for point in moved if self.grid.admits(point, name))
            for point in islice(admitted, 0 if value.is_Integer and abs(value) < 4 else 3):
                other = sighting.part.look(point)
                if other.is_false and (other.finding.values or not sighting.finding.values):
                    sighting = other
                    break
        return sighting

    def _may_tie(self, sighting: Sighting) -> bool:
        """A typed witness against dominance is tried as a tie even where quadrature is silent."""
        typed = self.is_typed and isinstance(sighting.part.statement, Dominates)
        return sighting.is_tie or (typed and not sighting.is_false)

    def is_true_tie(self, sighting: Sighting) -> bool:
        """Two risks that meet at one theta need not be the same."""
        if not self._may_tie(sighting):
            return False
        if self.is_typed or not isinstance(sighting.part.statement, Dominates):
            return True
        other = sighting.point.with_vector("theta", (Rational(3, 2),))
        is_admitted = self.grid.admits(other, "theta")
        return not is_admitted or sighting.part.look(other).finding.grade != Grade.TRUE

    def _try_tie(self, sighting: Sighting) -> Refutation | None:
        """Equal sides refute a strict claim; but they also look equal far out in a tail."""
        if len(self._ties) >= MAX_TIES or not self.is_true_tie(sighting):
            return None
        self._ties.add(sighting)
        return self._try(sighting, TIE_SECONDS, only_exactly=not self.is_typed)

    def _try(
        self, sighting: Sighting, seconds: float = REPLAY_SECONDS, only_exactly: bool = False
    ) -> Refutation | None:
        if sighting in self._replayed:
            return None
        try:
            with work_limit(inf if self.is_typed else seconds):
                refutation = maybe(self._replay, sighting, only_exactly)
        except OutOfTime:
            self._unfinished += [sighting] if sighting.is_false or only_exactly else []
            return None
        self._replayed |= set() if only_exactly else {sighting}
        self.witness = sighting if refutation else None
        return refutation

    def _replay(self, sighting: Sighting, only_exactly: bool) -> Refutation:
        point, part = sighting.point, sighting.part
        instances = [point.value(symbol) for symbol in part.instances]
        classes = point.coordinate_classes if has_coordinate(part.opened) else [(0, 1)]
        examples = (replace(self.example(sighting), index=index) for index, _ in classes)
        hints = self._may_tie(sighting), self.is_typed, sighting.diverging, only_exactly
        how = part.statement, instances, *hints
        try:
            return first(*(partial(replay, self.claim, example, *how) for example in examples))
        except Inadmissible:
            self._dismissed.add(sighting)
            raise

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
        return Example(scalars, vectors, point.functions, point.laws)
