"""Deciding one claim within a time limit."""

import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from symstein.algebra import statements as st
from symstein.algebra.statements import Statement
from symstein.derive.search.cases import establish
from symstein.derive.search.notebook import Notebook, notebook
from symstein.derive.verdicts.assumptions import (
    check_consistent,
    doubt_of_vacuity,
    remark_on_infinity,
)
from symstein.derive.verdicts.steps import rests_on, steps_of
from symstein.derive.verdicts.sure import check_sure, has_doubtful_sure
from symstein.derive.verdicts.timing import attempt
from symstein.errors import Stuck
from symstein.kernel.context import context
from symstein.kernel.refutation import Refutation
from symstein.kernel.theorem import Theorem, Unproved
from symstein.language import Claim, Reading, read_claim, to_text
from symstein.results import Result, Verdict

if TYPE_CHECKING:
    from symstein.derive.verdicts.search import Search

# Most proofs and most witnesses are found in the first few tenths of a second.
GLANCE = 0.1
REPAIR_SECONDS, WRITING_SECONDS = 1.5, 1.0
_SHOWN_CHARACTERS = 300


class InternalFault(RuntimeWarning):
    """A method crashed. The verdict stands, since it rests on the kernel alone."""


def judge(claim: str, assume: str = "", model: str = "normal", seconds: float = 10) -> Result:
    """Decide a typed claim. The time is looked at between steps, so one step may overrun it."""
    try:
        read = read_claim(claim, assume, model)
    except Stuck as stuck:
        reading = Reading(claim, "", (), (assume,) if assume else (), model, "as named")
        return Result(Verdict.UNKNOWN, reading, note=str(stuck))
    return judge_claim(read, seconds)


def judge_claim(
    claim: Claim, seconds: float = 10, interim: Callable[[Result], object] = lambda result: None
) -> Result:
    """`interim` is given the verdict as soon as it is known, before the repair is looked for."""
    with notebook(fresh=True) as notes:
        notes.faults = []
        notes.deadline = time.monotonic() + seconds
        for result in _Trial(claim, notes).results():
            interim(result)
    for fault in notes.faults[:1]:
        warnings.warn(f"{type(fault).__name__}: {fault}", InternalFault, stacklevel=2)
    return result


class _Trial:
    def __init__(self, claim: Claim, notes: Notebook) -> None:
        self.claim, self.notes = claim, notes
        self.within = context(*claim.hypotheses)
        self.goal = st.all_of(claim.statement, *claim.conditions)
        self.start = time.monotonic(), time.thread_time()
        self.obstacle: Stuck | None = None
        # The conditions that the proof lacked; replays would add their own to the notebook's.
        self.missing: list[Statement] = []

    @cached_property
    def search(self) -> "Search":
        from symstein.derive.verdicts.search import Search

        return Search(self.claim)

    def results(self) -> Iterator[Result]:
        """Ever fuller answers with one verdict."""
        check_consistent(self.claim)
        check_sure(self.claim)
        if has_doubtful_sure(self.claim):
            note = "the rule may jump, and then it has no unbiased estimate of its risk"
            yield Result(Verdict.UNKNOWN, self.claim.reading, note=note)
            return
        stages = (
            lambda: self._prove(GLANCE),
            lambda: self._refute(GLANCE, points=3),
            lambda: self._prove(5 * GLANCE, unless_doubted=True),
            lambda: self._refute(5 * GLANCE, points=30),
            lambda: self._prove(self._share(0.35), unless_doubted=True),
            lambda: attempt(self._share(0.3), self.search.follow_hunches, self.missing),
            lambda: self._refute(self._share(0.2)),
            lambda: attempt(self._share(0.25), self.search.descend),
            lambda: self._refute(self._share(0.5 if self.obstacle else 0.15)),
            lambda: self._prove(self._share(0.8)),
        )
        match next(filter(None, (attempt(inf, stage) for stage in stages)), None):
            case Theorem() as theorem:
                yield from self._proved(theorem)
            case Refutation() as refutation:
                yield from self._refuted(refutation)
            case _:
                yield from self._undecided()

    def _share(self, share: float) -> float:
        """So much of the CPU time that can be expected before the deadline."""
        now, (wall, cpu) = time.monotonic(), self.start
        pace = (time.thread_time() - cpu + GLANCE) / (now - wall + GLANCE)
        return share * pace * (self.notes.deadline - now)

    def _prove(self, seconds: float, unless_doubted: bool = False) -> Theorem | None:
        def proof() -> Theorem:
            try:
                return establish(self.within, self.goal)
            except Stuck as stuck:
                self.obstacle = stuck
                raise

        if self.obstacle is not None or (unless_doubted and self.search.suspect):
            return None
        self.notes.missing.clear()
        theorem = attempt(seconds, proof)
        self.missing += self.notes.missing
        return theorem

    def _refute(self, seconds: float, points: float = inf) -> Refutation | None:
        return self.search.run(seconds, points)

    def _proved(self, theorem: Theorem) -> Iterator[Result]:
        claim = self.claim
        self._make_room()
        note = doubt_of_vacuity(claim) or remark_on_infinity(claim)
        yield (result := Result(Verdict.PROVED, claim.reading, (), rests_on(theorem), note=note))
        if steps := attempt(WRITING_SECONDS, steps_of, theorem, claim.law, claim):
            yield replace(result, steps=steps)

    def _refuted(self, refutation: Refutation) -> Iterator[Result]:
        from symstein.derive.verdicts import repair, witnesses

        grounds = rests_on(*refutation.theorems)
        witness = witnesses.outline(refutation)
        yield (result := Result(Verdict.REFUTED, self.claim.reading, (), grounds, witness))
        self._make_room()
        if fuller := attempt(WRITING_SECONDS, witnesses.describe, refutation):
            yield (result := replace(result, witness=fuller))
        correction = attempt(REPAIR_SECONDS / 3, repair.correction, refutation)
        if not correction and not self.missing:
            self._prove(2 * GLANCE)
        condition = attempt(REPAIR_SECONDS, repair.holds_if, refutation, self.missing, correction)
        yield replace(result, correction=correction, holds_if=condition)

    def _undecided(self) -> Iterator[Result]:
        from symstein.derive.verdicts import evidence, repair

        reading, search = self.claim.reading, self.search
        is_empty = search.is_exhausted and not search.sightings
        doubt = doubt_of_vacuity(self.claim) if is_empty else evidence.doubt(search)
        yield Result(Verdict.UNKNOWN, reading, note=doubt or self._where_stuck())
        if doubt:
            return
        if proviso := attempt(REPAIR_SECONDS, repair.side_conditions, self.claim, self.missing):
            condition, theorem = proviso
            steps, grounds = steps_of(theorem, self.claim.law, self.claim), rests_on(theorem)
            yield Result(Verdict.CONDITIONAL, reading, steps, grounds, holds_if=condition)
        elif agreement := attempt(inf, evidence.agreement, search):
            yield Result(Verdict.NUMERICAL, reading, note=agreement)

    def _make_room(self) -> None:
        """Writing up a verdict is short work, and is done even if the search's time has run out."""
        self.notes.deadline = max(self.notes.deadline, time.monotonic() + WRITING_SECONDS)

    def _where_stuck(self) -> str:
        if self.obstacle is None:
            return "the time ran out before a proof or a counterexample was found"
        reason = str(self.obstacle)
        if isinstance(self.obstacle, Unproved):
            lacking = to_text(self.obstacle.statement, self.claim.law)
            is_telling = self.obstacle.statement != self.goal and len(lacking) < _SHOWN_CHARACTERS
            reason = f"it could not be shown that {lacking}" if is_telling else "no method applies"
        return f"no counterexample was found, and no proof: {reason}"
