"""Deciding one claim within a time limit."""

from contextlib import suppress

from symstein.algebra import statements as st
from symstein.derive.search.cases import establish
from symstein.derive.search.notebook import OutOfTime, maybe, notebook, time_limit
from symstein.derive.verdicts.steps import steps_of
from symstein.errors import InputError, Stuck
from symstein.kernel.context import context
from symstein.language import Claim, Reading, read_claim
from symstein.results import Result, Verdict


def judge(claim: str, assume: str = "", model: str = "normal", seconds: float = 10) -> Result:
    try:
        read = read_claim(claim, assume, model)
    except Stuck as stuck:
        reading = Reading(claim, "", (), (assume,) if assume else (), model, "as named")
        return Result(Verdict.UNKNOWN, reading, note=str(stuck))
    return judge_claim(read, seconds)


def judge_claim(claim: Claim, seconds: float = 10) -> Result:
    within = context(*claim.hypotheses)
    if within.entails(st.FALSE) is not None:
        raise InputError("nothing meets all of these assumptions")
    goal = st.all_of(*claim.conditions, claim.statement)
    with notebook(fresh=True):
        for proving, searching in ((0.03, 0.3), (0.5, 0)):
            with suppress(OutOfTime), time_limit(proving * seconds):
                if theorem := maybe(establish, within, goal):
                    rests_on = (*sorted(theorem.cited), *sorted(theorem.deciders))
                    steps = steps_of(theorem, claim.law)
                    return Result(Verdict.PROVED, claim.reading, steps, rests_on)
            from symstein.derive.verdicts.search import Search
            from symstein.derive.verdicts.witnesses import describe

            with suppress(OutOfTime), time_limit(searching * seconds) as notes:
                if refutation := Search(claim).run():
                    notes.deadline += 2
                    return Result(Verdict.REFUTED, claim.reading, witness=describe(refutation))
    return Result(
        Verdict.UNKNOWN, claim.reading, note="neither a proof nor a counterexample was found"
    )
