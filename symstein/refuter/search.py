"""The numerical search for a counterexample. It only suggests: the kernel replays what it finds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile
from math import inf
from operator import ne

from sympy import S

from symstein.algebra.extended import Admissible, Dominates
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import has_coordinate
from symstein.budget import OutOfTime, check_time, time_limit
from symstein.kernel.refutation import Refutation
from symstein.models.decisions import Procedure
from symstein.models.laws import Law
from symstein.oracle import Grade
from symstein.prover.search.combinators import first, maybe
from symstein.refuter.descent import descents, outward
from symstein.refuter.families import ROUND_NUMBERS
from symstein.refuter.parts import PointFinding
from symstein.refuter.replay import Hints, Inadmissible, replay
from symstein.refuter.survey import Survey

REPLAY_SECONDS, TIE_SECONDS = 2.0, 0.25
# Which points are replayed although quadrature sees no failure there; the first ones are alike.
UNCLEAR_RANKS = (0, 1, 5, 11)
MAX_TIES = 4
MAX_MODELS, MODEL_POINTS = 4, 6


class WitnessSearch:
    """One search, which can be taken up again where its time ran out.

    A witness that `is_typed` is kept as it is, may have a singular field, and has no time limit.
    """

    def __init__(self, survey: Survey, is_typed: bool = False) -> None:
        self.survey, self.claim, self.is_typed = survey, survey.claim, is_typed
        # The observation whose replay succeeded.
        self.witness: PointFinding | None = None
        self.has_left_the_grid = False
        self._replayed: set[PointFinding] = set()
        self._dismissed: set[PointFinding] = set()
        self._unfinished: list[PointFinding] = []
        self._ties: set[PointFinding] = set()

    @property
    def suspect(self) -> PointFinding | None:
        """The first place where quadrature finds the claim false."""
        failures = (s for s in self.survey.observations if s.is_false)
        return next((s for s in failures if s not in self._dismissed), None)

    def run(self, seconds: float, points: float = inf) -> Refutation | None:
        """Look at more points for so long. A replay that has begun may go on for longer."""
        for observation in self._unfinished[:1] if seconds >= TIE_SECONDS else ():
            self._unfinished.clear()
            is_tie = not observation.is_false
            limit = seconds if is_tie else max(seconds, REPLAY_SECONDS)
            if refutation := self._try(observation, limit, only_exactly=is_tie):
                return refutation
        return self._follow(self.survey.observe(seconds, points))

    def leave_the_grid(self) -> Refutation | None:
        """Look beyond its points; and between them, where an inequality is narrowest."""
        walks = (walk(self.survey.observations, self.survey.grid) for walk in (outward, descents))
        refutation = self._follow(self._noted(chain.from_iterable(walks)))
        self.has_left_the_grid = True
        return refutation

    def try_boundary_cases(self, missing: Sequence[Statement] = ()) -> Refutation | None:
        """Try where z3 makes the claim, or a condition that its proof lacked, fail; and then
        where the sides are too close for quadrature to tell them apart."""
        from symstein.refuter.solver import violation

        failing = dict.fromkeys([*(part.opened for part in self.survey.parts), *missing])
        models = (maybe(violation, self.claim.hypotheses, condition) for condition in failing)
        for values in islice(filter(None, models), 0 if self.is_typed else MAX_MODELS):
            guided = WitnessSearch(self.survey.narrowed(chosen=values))
            if refutation := guided.run(REPLAY_SECONDS, MODEL_POINTS):
                self.witness = guided.witness
                return refutation
            self.survey.observations += filter(None, [guided.suspect])
        unclear = (
            s for s in self.survey.observations if Grade.FALSE < s.finding.grade < Grade.TRUE
        )
        ranked = sorted(islice(unclear, max(UNCLEAR_RANKS) + 1), key=lambda s: s.finding.grade)
        return next(
            filter(None, (self._try(ranked[i]) for i in UNCLEAR_RANKS if i < len(ranked))), None
        )

    def _noted(self, observations: Iterable[PointFinding]) -> Iterator[PointFinding]:
        for observation in observations:
            self.survey.observations.append(observation)
            yield observation
            check_time()

    def _follow(self, observations: Iterable[PointFinding]) -> Refutation | None:
        for observation in observations:
            if observation.is_false:
                simplest = observation if self.is_typed else self._simplified(observation)
                refutation = self._try(simplest)
                self._dismissed |= {observation} if simplest in self._dismissed else set()
            elif observation.part.statement.has(Admissible):
                refutation = self._try_rivals(observation)
            else:
                refutation = self._try_tie(observation)
            if refutation:
                return refutation
        return None

    def _simplified(self, observation: PointFinding) -> PointFinding:
        """The same failure at rounder numbers, if there is one."""
        for name in observation.point.scalars:
            value = S(observation.point.scalars[name])
            rounder = takewhile(partial(ne, value), ROUND_NUMBERS)
            moved = (observation.point.with_scalar(name, number) for number in rounder)
            admitted = (point for point in moved if self.survey.grid.admits(point, name))
            for point in islice(admitted, 0 if value.is_Integer and abs(value) < 4 else 3):
                other = observation.part.look(point)
                if other.is_false and (other.finding.values or not observation.finding.values):
                    observation = other
                    break
        return observation

    def _try_rivals(self, observation: PointFinding) -> Refutation | None:
        """Quadrature sees nothing of admissibility, which is the same at every theta."""
        is_known = not any(law.is_unknown for law in observation.part.statement.atoms(Law))
        is_central = not any(observation.point.vectors.get("theta", ()))
        is_central |= observation.part.statement.has(Procedure)
        return self._try(observation) if is_known and is_central else None

    def _may_tie(self, observation: PointFinding) -> bool:
        """A typed witness against dominance is tried as a tie even where quadrature is silent."""
        typed = self.is_typed and isinstance(observation.part.statement, Dominates)
        return observation.is_tie or (typed and not observation.is_false)

    def _try_tie(self, observation: PointFinding) -> Refutation | None:
        """Equal sides refute a strict claim; but they also look equal far out in a tail."""
        if len(self._ties) >= MAX_TIES or not self._may_tie(observation):
            return None
        if not (self.is_typed or self.survey.is_lasting_tie(observation)):
            return None
        self._ties.add(observation)
        return self._try(observation, TIE_SECONDS, only_exactly=not self.is_typed)

    def _try(
        self, observation: PointFinding, seconds: float = REPLAY_SECONDS, only_exactly: bool = False
    ) -> Refutation | None:
        if observation in self._replayed:
            return None
        try:
            with time_limit(inf if self.is_typed else seconds):
                refutation = maybe(self._replay, observation, only_exactly)
        except OutOfTime:
            self._unfinished += [observation] if observation.is_false or only_exactly else []
            return None
        self._replayed |= set() if only_exactly else {observation}
        self.witness = observation if refutation else None
        return refutation

    def _replay(self, observation: PointFinding, only_exactly: bool) -> Refutation:
        point, part = observation.point, observation.part
        instances = [point.value(symbol) for symbol in part.instances]
        classes = point.coordinate_classes if has_coordinate(part.opened) else [(0, 1)]
        examples = (replace(self.survey.example(observation), index=index) for index, _ in classes)
        hints = Hints(self._may_tie(observation), observation.diverging, only_exactly)
        how = part.statement, instances, hints, self.is_typed
        try:
            return first(*(partial(replay, self.claim, example, *how) for example in examples))
        except Inadmissible:
            self._dismissed.add(observation)
            raise
