"""Deciding a claim with matrices. A proof stands only once an example meets its assumptions, and
every verdict is put before the second opinion."""

import warnings
from contextlib import suppress
from dataclasses import replace
from math import inf

from symstein.budget import OutOfTime, patience, seconds_left, time_limit
from symstein.errors import InternalFault, Stuck
from symstein.matrices import second_opinion
from symstein.matrices.audit import false_fact
from symstein.matrices.cases import proofs_of, ties
from symstein.matrices.proof import MatrixProof
from symstein.matrices.steps import steps_of
from symstein.matrices.symbolic import Symbolic
from symstein.matrices.terms import MatrixClaim
from symstein.matrices.theorems import Cited
from symstein.matrices.witnesses import Search
from symstein.models.marginals import LOG_MARGINAL
from symstein.prover.search.state import search_state
from symstein.results import Result, Verdict, Witness

FIRST_SECONDS, FIRST_EXAMPLES, TURN_SECONDS = 0.3, 6, 1.5
_RUBEN = "Ruben's series for a quadratic form"


def judge_problem(problem: MatrixClaim, seconds: float) -> Result:
    with search_state(fresh=True), time_limit(wall_seconds=seconds):
        try:
            return _judged(problem, patience(seconds))
        except (Stuck, OutOfTime) as obstacle:
            return _undecided(problem, obstacle)


def established(problem: MatrixClaim) -> Result:
    """For a formula or a region: proved as a claim is, with no search for a witness."""
    search = Search(problem)
    result = _seconded(problem, search, _proved(search, proofs_of(problem)))
    if result.verdict is not Verdict.PROVED:
        raise Stuck(result.note)
    return result


def _undecided(problem: MatrixClaim, obstacle: Exception | None, found: str = "") -> Result:
    is_late = isinstance(obstacle, OutOfTime)
    note = "; ".join(filter(None, ("the time ran out" if is_late else str(obstacle), found)))
    return Result(Verdict.UNKNOWN, problem.reading, note=note, ran_out_of_time=is_late)


def _judged(problem: MatrixClaim, idle_seconds: float) -> Result:
    """The search and the proof take turns, each for a share of the time that is left."""
    search, obstacle = Search(problem), None
    if problem.needs_quadratic_loss:
        Symbolic(problem).require_what_was_read()
    if witness := search.run(FIRST_SECONDS, FIRST_EXAMPLES):
        return _refuted(search, witness)
    for is_last, proving, searching in ((False, 0.3, 0.3), (True, 0.7, 0.9)):
        try:
            if not isinstance(obstacle, Stuck):
                with time_limit(wall_seconds=proving * seconds_left()):
                    proofs = proofs_of(problem)
                return _seconded(problem, search, _proved(search, proofs))
        except (Stuck, OutOfTime) as stuck:
            obstacle = stuck
        if LOG_MARGINAL in problem.kinds and isinstance(obstacle, Stuck):
            # Under an unknown prior no example is a witness, so the search is of no use.
            raise obstacle
        with suppress(OutOfTime), time_limit(wall_seconds=0.3 * seconds_left()):
            if (is_last or isinstance(obstacle, Stuck)) and (
                tie := _refuted_by_a_tie(problem)
            ) is not None:
                return tie
        rest = idle_seconds if isinstance(obstacle, Stuck) and search.agreed else inf
        with time_limit(wall_seconds=searching * seconds_left()):
            if witness := search.run(rest if is_last else TURN_SECONDS):
                return _refuted(search, witness)
    return replace(_unsettled(search, obstacle), holds_at_examples=bool(search.agreed))


def _unsettled(search: Search, obstacle: Exception | None) -> Result:
    """With what the examples showed."""
    if indices := search.coinciding():
        note = f"it fails where {' = '.join(sorted(indices, key=str.isdigit))}: if two different "
        note += "coordinates are meant, call them i and j, and end the claim with `for i != j`"
        return Result(Verdict.UNKNOWN, search.problem.reading, note=note)
    found = f"it holds at {search.agreed} examples" if search.agreed else ""
    if search.exceptions:
        found = "it fails at some examples, but only at ones that may not be meant"
    found = found if search.met else "no example was found that meets the assumptions"
    return _undecided(search.problem, obstacle, found)


def _proved(search: Search, proofs: list[MatrixProof], seconds: float = inf) -> Result:
    reading = search.problem.reading
    if search.run(seconds, 1):
        return _withheld(search.problem, "the claim was proved, but fails in coordinates")
    if not search.met:
        note = "it follows from the assumptions, but no example was found that meets them"
        return Result(Verdict.UNKNOWN, reading, note=note)
    if fault := next(filter(None, (false_fact(proof, search) for proof in proofs)), ""):
        return _withheld(search.problem, f"its proof used {fault}, which fails at an example")
    steps = tuple(step for proof in proofs for step in steps_of(proof))
    cited = (theorem.title for theorem in search.problem.cited)
    grounds = tuple(dict.fromkeys((*cited, *(g for proof in proofs for g in proof.grounds))))
    return Result(Verdict.PROVED, reading, steps, grounds)


def _withheld(problem: MatrixClaim, fault: str) -> Result:
    warnings.warn(fault, InternalFault, stacklevel=2)
    return Result(Verdict.UNKNOWN, problem.reading, note=f"a fault in symstein: {fault}")


def _refuted_by_a_tie(problem: MatrixClaim) -> Result | None:
    for tie in ties(problem):
        with suppress(Stuck):
            proof, search = MatrixProof(tie), Search(tie)
            if _proved(search, [proof], FIRST_SECONDS) and search.meets_what_is_presumed(
                search.last
            ):
                witness = search.tie(search.last)
                result = Result(Verdict.REFUTED, problem.reading, (), proof.grounds, witness)
                return _seconded(problem, search, result)
    return None


def _refuted(search: Search, witness: Witness) -> Result:
    grounds: tuple[str, ...] = (_RUBEN, "Arb") if search.is_enclosed else ("exact arithmetic",)
    if any(term.op == "admissible" for term in search.problem.terms()):
        grounds = Cited.COHEN.title, *grounds
    cited = tuple(theorem.title for theorem in search.problem.cited)
    result = Result(Verdict.REFUTED, search.problem.reading, (), cited + grounds, witness)
    return _seconded(search.problem, search, result)


def _seconded(problem: MatrixClaim, search: Search, result: Result) -> Result:
    if result.witness:
        objection = second_opinion.of_witness(problem, search.last, result.witness).objection
    elif result.verdict is Verdict.PROVED:
        objection = second_opinion.of_proof(problem, search.last).objection
    else:
        return result
    fault = f"the claim was {result.verdict}, but in coordinates {objection}"
    return _withheld(problem, fault) if objection else result
