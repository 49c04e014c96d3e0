"""Deciding one claim within a time limit."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from math import inf
from typing import TYPE_CHECKING

from symstein.algebra import statements as st
from symstein.budget import Budget, patience, time_limit
from symstein.errors import InputError, InternalFault, Stuck
from symstein.formulas.grounds import rests_on
from symstein.kernel.certificate import Certificate, Miscertified, certify_refutation
from symstein.kernel.refutation import Refutation
from symstein.kernel.theorem import Theorem
from symstein.language import Claim, Reading, to_text
from symstein.matrices.terms import MatrixClaim
from symstein.models.regularity import behind_sure, granted
from symstein.opinion import Opinion
from symstein.prover.search.combinators import attempt
from symstein.prover.search.state import SearchState, resumed
from symstein.refuter.assumptions import check_consistent, check_not_disproved, remark_on_infinity
from symstein.refuter.instances import NoInstance, certified
from symstein.refuter.sure import check_sure, has_doubtful_sure
from symstein.results import Result, Verdict
from symstein.verdicts import second_opinion
from symstein.verdicts.priors import is_about_every_prior, named_cases
from symstein.verdicts.proof import ProofSearch, turns
from symstein.verdicts.reading import read_any

if TYPE_CHECKING:
    from symstein.refuter.search import WitnessSearch

# Most witnesses are among the first points, which are looked at before z3 is asked for others.
STUCK_SECONDS, STUCK_POINTS = 0.6, 30
INSTANCE_SECONDS, REPAIR_SECONDS, WRITING_SECONDS = 3.0, 1.5, 1.0
# For the search that the second opinion favours, before the other has a turn.
LEAD_SECONDS = 0.2
PROOF_SHARE = 0.4
# The first moments say little of how busy the machine is.
_SETTLING = 0.1


class Disagreement(Exception):
    """The second opinion contradicts what the kernel accepted."""


def judge(claim: str, assume: str = "", model: str = "normal", seconds: float = 10) -> Result:
    """Decide a typed claim. The time is looked at between steps, so one step may overrun it."""
    try:
        read = read_any(claim, assume, model)
    except Stuck as stuck:
        reading = Reading(claim, "", (), (assume,) if assume else (), model, "as named")
        return Result(Verdict.UNKNOWN, reading, note=str(stuck))
    return judge_claim(read, seconds)


def judge_claim(
    claim: Claim | MatrixClaim,
    seconds: float = 10,
    interim: Callable[[Result], object] = lambda result: None,
) -> Result:
    """`interim` is given the verdict as soon as it is known, before the repair is looked for."""
    for result in results_for(claim, seconds):
        interim(result)
    return result


def results_for(claim: Claim | MatrixClaim, seconds: float) -> Iterator[Result]:
    """Ever fuller answers. The first that is not `unknown` has the verdict of all that follow.

    The clock stops after each, so the rest may be asked for at any later time.
    """
    only_if = claim.only_if
    for result in _within_the_laws(claim, seconds):
        if only_if and result.verdict in (Verdict.PROVED, Verdict.CONDITIONAL):
            condition = ", ".join(filter(None, (only_if, result.holds_if)))
            result = replace(result, verdict=Verdict.CONDITIONAL, holds_if=condition)
        yield result


def _within_the_laws(claim: Claim | MatrixClaim, seconds: float) -> Iterator[Result]:
    """For parameters inside the ranges that their laws imply."""
    is_general, end = is_about_every_prior(claim), time.monotonic() + seconds
    share = seconds * (PROOF_SHARE if is_general else 1)
    results = (
        _with_matrices(claim, share) if isinstance(claim, MatrixClaim) else _tried(claim, share)
    )
    for result in results:
        yield result
        if is_general and result.verdict is Verdict.UNKNOWN:
            if (refuted := _under_a_named_prior(claim, end - time.monotonic())) is not None:
                yield refuted


def _tried(claim: Claim, seconds: float) -> Iterator[Result]:
    trial = _Trial(claim, seconds)
    yield from iter(partial(trial.advance, trial.results()), None)
    for fault in trial.faults[:1]:
        warnings.warn(f"{type(fault).__name__}: {fault}", InternalFault, stacklevel=4)


def _with_matrices(claim: MatrixClaim, seconds: float) -> Iterator[Result]:
    from symstein.matrices.judge import judge_problem
    from symstein.matrices.repair import repaired

    end = time.monotonic() + seconds
    yield (result := judge_problem(claim, seconds))
    if result.verdict is Verdict.REFUTED:
        yield repaired(result, claim, min(REPAIR_SECONDS, end - time.monotonic()))


def _under_a_named_prior(claim: Claim | MatrixClaim, seconds: float) -> Result | None:
    """A claim about every prior is refuted by one. It is its own case, with its own certificate."""

    def holds(owed: Claim) -> bool:
        return next(results_for(owed, seconds / 8)).verdict is Verdict.PROVED

    for turn, (priors, case) in enumerate(named_cases(claim, holds), 1):
        with suppress(Stuck, InputError):
            results = results_for(case, seconds / 2**turn)
            # Only a refutation is worth writing up.
            result = next(results)
            result = [result, *results][-1] if result.verdict is Verdict.REFUTED else result
            if result.verdict is Verdict.REFUTED and (witness := result.witness):
                witness = replace(witness, values=(*priors, *witness.values))
                return Result(Verdict.REFUTED, claim.reading, (), result.rests_on, witness)
    return None


class _Trial:
    budget: Budget

    def __init__(self, claim: Claim, seconds: float) -> None:
        self.claim, self.seconds_left, self.proof = claim, seconds, ProofSearch(claim)
        self.start = time.monotonic(), time.thread_time()
        self.patience = patience(seconds)
        self.faults: list[Exception] = []
        self.state = SearchState(faults=self.faults)

    def advance(self, results: Iterator[Result]) -> Result | None:
        limit = time_limit(wall_seconds=self.seconds_left)
        with resumed(self.state), limit as self.budget, self.claim.setting.writing():
            result = next(results, None)
        self.seconds_left = self.budget.wall_deadline - time.monotonic()
        return result

    @cached_property
    def search(self) -> "WitnessSearch":
        from symstein.refuter.search import WitnessSearch
        from symstein.refuter.survey import Survey

        return WitnessSearch(Survey(self.claim))

    @cached_property
    def first_look(self) -> Opinion:
        """The second opinion of a proof, taken first, since it says which search should lead."""
        opinion = attempt(inf, second_opinion.of_proof, self.claim, closely=False)
        return opinion or Opinion(doubts=True)

    def results(self) -> Iterator[Result]:
        """Ever fuller answers with one verdict."""
        check_consistent(self.claim)
        check_sure(self.claim)
        if has_doubtful_sure(self.claim):
            note = "the rule may jump or have a pole, and so have no unbiased estimate of its risk"
            yield Result(Verdict.UNKNOWN, self.claim.reading, note=note)
            return
        try:
            settled = next(filter(None, map(self._certified, self._attempts())), None)
        except NoInstance as vacuity:
            check_not_disproved(self.claim)
            note = f"it follows from the assumptions, but {vacuity}"
            yield Result(Verdict.UNKNOWN, self.claim.reading, note=note)
        else:
            yield from self._verdict(settled) if settled else self._undecided()

    def _certified(self, found: Theorem | Refutation | None) -> Certificate | Refutation | None:
        """What does not match the claim is a fault, and the other search goes on."""
        try:
            if not isinstance(found, Theorem):
                return found and certify_refutation(found, self.claim)
            self._make_room()
            with time_limit(INSTANCE_SECONDS):
                return certified(found, self.claim.hypotheses, self.proof.goal)
        except Miscertified as fault:
            self.faults.append(fault)
            self.proof.obstacle = Stuck(str(fault))
            return None

    def _verdict(self, settled: Certificate | Refutation, holds_if: str = "") -> Iterator[Result]:
        """Every `proved`, `conditional` and `refuted` is given here, after its certificate."""
        if objection := self._objection(settled, holds_if):
            found = "refuted" if isinstance(settled, Refutation) else "proved"
            note = f"a fault in symstein: the claim was {found}, but in coordinates {objection}"
            yield Result(Verdict.UNKNOWN, self.claim.reading, note=note)
        elif isinstance(settled, Refutation):
            yield from self._refuted(settled)
        else:
            yield from self._proved(settled, holds_if)

    def _objection(self, settled: Certificate | Refutation, holds_if: str = "") -> str:
        if isinstance(settled, Refutation):
            return self._asking(lambda: second_opinion.of_refutation(settled))
        if not (holds_if or self.first_look.doubts or self.first_look.objection):
            return ""
        return self._asking(lambda: second_opinion.of_proof(self.claim, holds_if))

    def _asking(self, ask: Callable[[], Opinion]) -> str:
        self._make_room()
        opinion = attempt(inf, ask)
        if opinion and opinion.objection:
            self.faults.insert(0, Disagreement(opinion.objection))
        return opinion.objection if opinion else ""

    def _attempts(self) -> Iterator[Theorem | Refutation | None]:
        """The proof and the grid take turns. What is left goes to closer searches."""
        proof = self.proof
        if st.FALSE in self.claim.presumed:
            # Nothing can be a witness.
            yield proof.run(self._share(0.9))
            return
        if self.first_look.doubts:
            yield self._refute(min(LEAD_SECONDS, self._share(0.2)), STUCK_POINTS)
        is_doubted = self.first_look.doubts and self.search.suspect is not None
        lead = LEAD_SECONDS if self.first_look.agrees else 0
        for proving, searching in turns(self._share(0.6), lead):
            yield None if is_doubted else proof.run(proving)
            is_idle = is_doubted or proof.obstacle is not None
            yield self._refute(STUCK_SECONDS, STUCK_POINTS) if is_idle else self._refute(searching)
            is_doubted = self.search.suspect is not None
            if is_idle:
                break
        yield None if is_doubted else proof.run(self._share(0.35))
        yield attempt(self._share(0.3), self.search.try_boundary_cases, proof.missing)
        yield self._refute(self._share(0.2))
        yield attempt(self._share(0.25), self.search.leave_the_grid)
        yield self._refute(self._share(0.7 if proof.obstacle else 0.3))
        yield proof.run(self._share(0.8))

    def _share(self, share: float) -> float:
        """So much of the CPU time that can be expected before the deadline."""
        now, (wall, cpu) = time.monotonic(), self.start
        pace = (time.thread_time() - cpu + _SETTLING) / (now - wall + _SETTLING)
        left = pace * (self.budget.wall_deadline - now)
        if self.proof.obstacle is not None and self.search.suspect is None:
            left = min(left, max(0, cpu + self.patience - time.thread_time()))
        return share * left

    def _refute(self, seconds: float, points: float = inf) -> Refutation | None:
        return attempt(inf, lambda: self.search.run(seconds, points))

    def _proved(self, certificate: Certificate, holds_if: str) -> Iterator[Result]:
        claim, theorem = self.claim, certificate.theorem
        self._make_room()
        verdict = Verdict.CONDITIONAL if holds_if else Verdict.PROVED
        remarks = (
            _what_regular_grants(claim, certificate),
            "" if holds_if else remark_on_infinity(claim),
        )
        note = "; ".join(filter(None, remarks))
        result = Result(
            verdict, claim.reading, (), rests_on(theorem, also=claim.cited), None, holds_if or None
        )
        yield (result := replace(result, note=note))
        from symstein.exposition import writing

        self._make_room(writing.SECONDS)
        if steps := attempt(writing.SECONDS, writing.steps_of, theorem, claim):
            yield replace(result, steps=steps)

    def _refuted(self, refutation: Refutation) -> Iterator[Result]:
        from symstein.refuter import witnesses
        from symstein.verdicts import corrections, repair

        claim, search = self.claim, self.search
        grounds, witness = (
            rests_on(*refutation.theorems, also=claim.cited),
            witnesses.outline(refutation),
        )
        yield (result := Result(Verdict.REFUTED, claim.reading, (), grounds, witness))
        self._make_room()
        if fuller := attempt(WRITING_SECONDS, witnesses.describe, refutation):
            yield (result := replace(result, witness=fuller))
        correction = None
        # No formula is right for a left side that is infinite somewhere.
        if search.witness and 0 not in search.witness.diverging:
            correction = attempt(REPAIR_SECONDS / 3, corrections.correction, claim)
        if correction and self._asking(partial(second_opinion.of_correction, claim, correction)):
            correction = None
        mended = attempt(REPAIR_SECONDS, repair.holds_if, search, self.proof, bool(correction))
        if mended and self._objection(mended.certificate, mended.condition):
            mended = None
        holds_if = mended.condition if mended else None
        yield (result := replace(result, correction=correction, holds_if=holds_if))
        from symstein.exposition import refutations

        self._make_room(2 * WRITING_SECONDS)
        latex = attempt(WRITING_SECONDS, refutations.typeset, result, claim) if claim.reader else ()
        steps = attempt(WRITING_SECONDS, refutations.worked_sides, claim)
        yield replace(result, steps=steps or (), latex=latex or ())

    def _undecided(self) -> Iterator[Result]:
        from symstein.verdicts import evidence, repair

        reading, search = self.claim.reading, self.search
        if st.FALSE in self.claim.presumed:
            yield self.proof.undecided()
            return
        doubt, result = evidence.doubt(search), self.proof.undecided()
        if search.survey.is_empty:
            check_not_disproved(self.claim)
            note = f"{result.note}; no point that was tried meets the assumptions"
            yield replace(result, note=note)
            return
        if doubt:
            yield Result(Verdict.UNKNOWN, reading, note=doubt, may_need_a_condition=True)
            return
        yield result
        if mended := attempt(REPAIR_SECONDS, repair.side_conditions, search.survey, self.proof):
            yield from self._verdict(mended.certificate, mended.condition)
        elif agreement := attempt(inf, evidence.agreement, search):
            yield Result(Verdict.NUMERICAL, reading, note=agreement)

    def _make_room(self, seconds: float = WRITING_SECONDS) -> None:
        """Writing up a verdict is short work, and is done even if the search's time has run out."""
        self.budget.wall_deadline = max(self.budget.wall_deadline, time.monotonic() + seconds)


def _what_regular_grants(claim: Claim, certificate: Certificate) -> str:
    """The integrals that the theorem takes to exist, though no assumption names them."""
    typed = st.conjuncts(st.All(*claim.assumptions, *claim.law.conditions()))
    unseen = behind_sure(claim.statement, claim.sure_of, claim.law)
    listed = {*granted(claim.statement, *unseen, *claim.conditions, *claim.assumptions)} - {*typed}
    grants = [h for h in certificate.hypotheses if h in listed]
    is_granted = claim.is_regular or not {*grants} <= {*claim.hypotheses}
    texts = (to_text(h.args[0] if isinstance(h, st.Defined) else h, claim.law) for h in grants)
    return f"`regular` grants that these exist: {', '.join(texts)}" if grants and is_granted else ""
