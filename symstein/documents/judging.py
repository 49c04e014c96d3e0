"""The state of each statement in a document. `refuted` needs every reading to be refuted.

A formula with an unexplained name is proved if it holds whatever that name is. A word near it that
is not known to be harmless may name a special case. A false formula is then skipped if a case could
explain it: its answer lacks a letter that the true value may depend on, or it is an inequality
after "if" or "for". An equation that keeps every letter, or is wrong by a sign or a factor alone,
is still refuted. So is a formula that is stated with a wrong bound. Unread words that may have
changed a law, a rule or the loss can explain a factor too, and leave only a wrong sign refuted.
"""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symstein.checking import Question, answer
from symstein.claimfiles import ClaimResult, StepResult, overall
from symstein.documents.claims.assumptions import Attempt, SettingPart
from symstein.documents.claims.cases import is_a_slip
from symstein.documents.claims.steps import DisplayStep
from symstein.documents.page.vocabulary import INDICES
from symstein.documents.reader import DisplayEntry
from symstein.errors import InputError
from symstein.language.syntax.vocabulary import is_letter
from symstein.results import Result, Verdict
from symstein.worker import slowdown, spread

_TRUE = (Verdict.PROVED, Verdict.CONDITIONAL)
# From here on the usual inverse moments are finite.
_LARGE_DIMENSION = 7
_FIRST_SECONDS, _SECONDS_AN_ENTRY, _LEAST_SECONDS = 2, 0.15, 6
_BOUND = re.compile(r"(?:.* [<>]=? )?[A-Za-z]\w* (?:[<>]=?|!=) .*|.* [<>]=? [A-Za-z]\w*")


@dataclass(frozen=True)
class DisplayResult(ClaimResult):
    """A claim or a definition in a display. `line` is that of its first wrong step, if it has one,
    and in a notebook is counted in the `cell`. `latex` is the whole display, macros expanded."""

    note: str = ""
    cell: int | None = None
    latex: str = ""
    display_line: int = 0
    setting: tuple[SettingPart, ...] = ()


def check_entries(
    entries: Sequence[DisplayEntry], timeout: float | None, with_proofs: bool = False
) -> Iterator[DisplayResult]:
    """The results in order, as they come. A display that fails and is not refuted may be a
    constraint, so that nothing is refuted which may have been drawn from it."""
    constraints: list[DisplayEntry] = []
    for before, entry, result in zip(
        [None, *entries], entries, _each_alone(entries, timeout, with_proofs), strict=False
    ):
        constraints = [each for each in constraints if each.paragraph + 1 >= entry.paragraph]
        sources = [
            each
            for each in constraints
            if (entry.is_drawn and each is before) or each.constants & entry.constants
        ]
        is_set_aside = bool(sources) and result.verdict is Verdict.REFUTED
        is_set_aside = is_set_aside and not _has_a_wrong_sign(entry, result)
        if is_set_aside:
            result = _set_aside(result, f"it may rest on line {sources[0].place.line}")
        constraints += [entry] * (is_set_aside or _may_constrain(entry, result))
        yield result


def _may_constrain(entry: DisplayEntry, result: DisplayResult) -> bool:
    return any(
        judged.result.verdict is Verdict.SKIPPED
        and bool(step.attempts and (step.doubts or step.revisions or step.cases))
        for step, judged in zip(entry.steps, result.steps, strict=True)
    )


def _has_a_wrong_sign(entry: DisplayEntry, result: DisplayResult) -> bool:
    return any(
        is_a_slip(step.attempts[0].claim, judged.result.correction, of_sign=True)
        for step, judged in zip(entry.steps, result.steps, strict=True)
        if judged.result.verdict is Verdict.REFUTED
    )


def _set_aside(result: DisplayResult, why: str) -> DisplayResult:
    steps = tuple(
        replace(step, result=Result(Verdict.SKIPPED, step.result.reading, note=why))
        if step.result.verdict is Verdict.REFUTED
        else step
        for step in result.steps
    )
    return replace(result, verdict=Verdict.SKIPPED, steps=steps, note=why)


def _each_alone(
    entries: Sequence[DisplayEntry], timeout: float | None, with_proofs: bool
) -> Iterator[DisplayResult]:
    """With no `timeout` each step has a short time, and those
    that ran out of it share whatever is left of the whole document's. On a busy machine all these
    times are longer, so that it gives the same states. Writing proofs counts for none of them."""
    judging, writing = [0.01], [0.0]

    def check(entry: DisplayEntry) -> DisplayResult:
        begun = time.monotonic()
        result = _check_entry(entry, timeout or _FIRST_SECONDS * slowdown())
        judging.append((decided := time.monotonic()) - begun)
        if with_proofs:
            result.written_out()
            writing.append(time.monotonic() - decided)
        return result

    if timeout is not None:
        yield from spread(check, entries)
        return
    start, allowed = time.monotonic(), max(_LEAST_SECONDS, _SECONDS_AN_ENTRY * len(entries))
    waiting: list[tuple[DisplayEntry, DisplayResult]] = []
    for entry, result in zip(entries, spread(check, entries), strict=True):
        if waiting or _ran_out_of_time(result):
            waiting.append((entry, result))
        else:
            yield result
    start += (time.monotonic() - start) * sum(writing) / sum(judging + writing)
    unfinished = sum(_ran_out_of_time(result) for _, result in waiting)
    for entry, result in waiting:
        if _ran_out_of_time(result):
            left = start + allowed * slowdown() - time.monotonic()
            share, unfinished = left / unfinished, unfinished - 1
            if share > 1.5 * _FIRST_SECONDS * slowdown():
                result = _check_entry(entry, share)
        yield result


def _ran_out_of_time(result: DisplayResult) -> bool:
    undecided = (step.result for step in result.steps if step.result.verdict is Verdict.UNKNOWN)
    return result.verdict is not Verdict.REFUTED and any(x.ran_out_of_time for x in undecided)


def _check_entry(entry: DisplayEntry, timeout: float) -> DisplayResult:
    judged = [(step, *_judged(step, timeout)) for step in entry.steps]
    steps = tuple(StepResult(step.place.line, result) for step, result, _ in judged)
    verdict = Verdict.SKIPPED if entry.is_skipped else Verdict.DEFINED
    verdicts = [step.result.verdict for step in steps if step.result.verdict is not Verdict.DEFINED]
    verdict, place, note = overall(verdicts) if verdicts else verdict, entry.place, entry.note
    if verdict is Verdict.PROVED:
        note = ""
    elif verdict is not Verdict.DEFINED and judged:
        step, result, _ = next(each for each in judged if each[1].verdict is verdict)
        place = step.place if verdict is Verdict.REFUTED else place
        note = f"needs {result.holds_if}" if verdict is Verdict.CONDITIONAL else result.note
        if verdict is Verdict.REFUTED and result.witness:
            note = re.sub(r"_(?:var|cap)\b", "", str(result.witness).partition("\n")[0])
    setting = tuple(dict.fromkeys(source for _, _, sources in judged for source in sources))
    display = entry.display
    return DisplayResult(
        place.path,
        place.line,
        "",
        verdict,
        steps,
        note,
        place.cell,
        display.latex,
        display.place.line,
        setting,
    )


def _judged(step: DisplayStep, timeout: float) -> tuple[Result, tuple[SettingPart, ...]]:
    if not step.attempts:
        verdict = Verdict.DEFINED if step.may_define or step.only_refutes else Verdict.SKIPPED
        return Result(verdict, Question("").unread(), note=step.doubts[0]), ()
    taken, *rivals = step.attempts
    result = _answer(taken, timeout)
    questions = [f"what is {word}?" for word in step.unexplained]
    if step.may_define and result.verdict not in _TRUE:
        if all(_answer(x, timeout).verdict is not Verdict.PROVED for x in rivals if x.is_needed):
            return Result(Verdict.DEFINED, result.reading, note="a new definition"), ()
    if not questions:
        other = _in_earnest(result, taken, step, timeout)
        result = result if step.doubts and other.verdict is Verdict.UNKNOWN else other
    for rival in rivals:
        if result.verdict is Verdict.PROVED or (result.verdict in _TRUE and rival.needs):
            break
        if rival.doubt:
            if result.verdict is Verdict.REFUTED:
                other = _in_earnest(_answer(rival, timeout), rival, step, timeout)
                if other.verdict is not Verdict.REFUTED:
                    return Result(Verdict.SKIPPED, result.reading, note=rival.doubt), taken.setting
            continue
        if rival.is_last_resort and result.verdict is not Verdict.SKIPPED:
            continue
        other = _in_earnest(_answer(rival, timeout), rival, step, timeout)
        if rival.is_last_resort and other.verdict is not Verdict.PROVED:
            continue
        if other.verdict in _TRUE and rival.needs:
            other = _needing(other, [rival.needs])
        is_open = other.verdict in (Verdict.UNKNOWN, Verdict.NUMERICAL) or (
            other.verdict is Verdict.SKIPPED and rival.is_needed
        )
        if other.verdict in _TRUE or (is_open and result.verdict is Verdict.REFUTED):
            result, taken = other, rival
    if step.premise and result.verdict is Verdict.REFUTED and not _answer(step.premise, timeout):
        why = "its extreme is not that of a quadratic"
        why = 'its ≠ may mean "not always equal"' if " != " in taken.claim else why
        result = Result(Verdict.SKIPPED, result.reading, note=why)
    if result.verdict is Verdict.REFUTED:
        step = replace(step, doubts=step.doubts or _explanation(result, step, timeout))
        result = _in_the_letters_of(taken, result)
    if step.given_for and result.verdict in _TRUE:
        result = _needing(result, step.given_for)
    is_doubted = step.doubts and result.verdict is Verdict.REFUTED
    is_doubted = is_doubted or (step.may_not_be_asserted and result.verdict is Verdict.CONDITIONAL)
    if is_doubted or (questions and result.verdict is not Verdict.PROVED):
        result = Result(Verdict.SKIPPED, result.reading, note="; ".join(questions or step.doubts))
    if step.only_refutes and result.verdict is not Verdict.REFUTED:
        return Result(Verdict.DEFINED, result.reading), ()
    return result, taken.setting


def _explanation(result: Result, step: DisplayStep, timeout: float) -> tuple[str, ...]:
    """The nearest unread words that may name a case in which a refuted formula is true."""
    if step.revisions and not is_a_slip(step.attempts[0].claim, result.correction, of_sign=True):
        return step.revisions[-1:]
    if is_a_slip(step.attempts[0].claim, result.correction):
        return ()
    for case in reversed(step.cases):
        if case.may_explain(result.correction):
            return (case.why,)
    for case in [case for case in step.cases if case.standard][-1:]:
        assert case.standard
        other = _in_earnest(_answer(case.standard, timeout), case.standard, step, timeout)
        if other.verdict is not Verdict.REFUTED:
            return (case.why,)
    return ()


def _in_the_letters_of(attempt: Attempt, result: Result) -> Result:
    """A correction that needs a letter of the language's own is left out."""
    own = re.findall(r"[A-Za-z]+", " ".join((attempt.claim, *attempt.assumptions)))
    new = {*re.findall(r"[A-Za-z]+", result.correction or "")} - {*own, *INDICES, "pi", "E", "I"}
    is_foreign = any(is_letter(word) and word not in ("Phi", "phi", "Gamma", "e") for word in new)
    return replace(result, correction=None) if is_foreign else result


def _in_earnest(result: Result, attempt: Attempt, step: DisplayStep, timeout: float) -> Result:
    """A formula is not wrong for failing where its author was not looking: in a small dimension,
    at a negative constant, or where it has no value. It is judged again away from there."""
    added: list[str] = []
    if result.verdict is Verdict.UNKNOWN and result.may_need_a_condition:
        added = [f"{word} > 0" for word in attempt.unbounded]
        added += [f"{w} >= 3" for w in attempt.dimensions if not attempt.bounds_below(w)]
        other = _answer(attempt.given(added), timeout) if added else result
        if other.verdict in _TRUE:
            return _needing(other, added)
        result = other if other.verdict is Verdict.REFUTED else result
    while result.verdict is Verdict.REFUTED and (witness := result.witness):
        if _is_a_missing_condition(result, attempt, step):
            needs = ", ".join([*added, str(result.holds_if)])
            return replace(result, verdict=Verdict.CONDITIONAL, holds_if=needs, correction=None)
        counts, has_value = witness.counts, not witness.lacks_a_value
        negative = [word for word in attempt.unbounded if word in witness.not_positive]
        if has_value and result.correction and not negative:
            return result
        sizes = {word: counts[word] for word in attempt.dimensions if word in counts}
        small = [
            w for w, n in sizes.items() if n < _LARGE_DIMENSION and f"{w} >" not in step.bounds
        ]
        small = [] if witness.arrays else small
        if negative and f"{negative[0]} > 0" not in added:
            added += [f"{word} > 0" for word in negative]
        elif small:
            added = [old for old in added if old.partition(" ")[0] not in small]
            added += [f"{w} >= {3 if sizes[w] < 3 else _LARGE_DIMENSION}" for w in small]
        elif has_value or any(f"{word} >" in step.bounds for word in sizes if sizes[word] < 3):
            return result
        else:
            zeros = (f"|{w}|^2 > 0" for w, entries in witness.arrays.items() if {*entries} == {"0"})
            needs = witness.needs or next(zeros, "") or attempt.full_rank * witness.is_singular
            if not needs or needs in added or len(added) > 3:
                return Result(Verdict.UNKNOWN, result.reading, note=str(witness).split("\n")[0])
            added.append(needs)
        other = _answer(attempt.given(added), timeout)
        if other.verdict in _TRUE:
            return _needing(other, added)
        if other.verdict is Verdict.SKIPPED and has_value:
            return result
        result = other
    return result


def _lacks_a_value(result: Result) -> bool:
    return bool(result.witness and result.witness.lacks_a_value)


def _needing(result: Result, conditions: Sequence[str]) -> Result:
    needs = ", ".join(filter(None, (*conditions, result.holds_if)))
    return replace(result, verdict=Verdict.CONDITIONAL, holds_if=needs)


def _answer(attempt: Attempt, timeout: float) -> Result:
    result = _first_read(attempt.claim, attempt.assumptions, timeout)
    if attempt.scalar and result.verdict in (Verdict.UNKNOWN, Verdict.NUMERICAL, Verdict.SKIPPED):
        other = _first_read(attempt.scalar[0], attempt.scalar[1:], timeout)
        result = result if other.verdict in (Verdict.UNKNOWN, Verdict.SKIPPED) else other
    for claim, case in attempt.weaker:
        if result.verdict is Verdict.UNKNOWN and not result.holds_at_examples:
            other = _first_read(
                claim, [f"{each}\n{case}" for each in attempt.assumptions], timeout / 2
            )
            if other.verdict is Verdict.REFUTED and not _lacks_a_value(other):
                return replace(other, holds_if=None, correction=None)
    return result


def _first_read(claim: str, assumptions: Sequence[str], timeout: float) -> Result:
    refusals = []
    for assume in assumptions:
        try:
            return answer(Question(claim, assume), timeout)
        except InputError as error:
            refusals.append(error.message)
    return Result(Verdict.SKIPPED, Question(claim).unread(), note=refusals[0])


def _is_a_missing_condition(result: Result, attempt: Attempt, step: DisplayStep) -> bool:
    """A bound that the author left out is missing; one that the author gave, and is wrong, is not.
    Nor is a formula saved by holding at one value, in few dimensions, or for some means."""
    if result.verdict is not Verdict.REFUTED or not (condition := result.holds_if):
        return False
    if not set(attempt.universal).isdisjoint(re.findall(r"[A-Za-z]+", condition)):
        return False
    for bound in (*step.bounds, *(f"{word} <" for word in attempt.dimensions)):
        name, side = bound.split(" ")
        mirrored = {"<": ">", ">": "<"}.get(side, side)
        if name and re.search(
            rf"(?:^|, |and |= |< |> ){re.escape(name)} (?:{side}|!=)"
            rf"|{mirrored}=? {re.escape(name)}\b(?! [-+*/])",
            condition,
        ):
            return False
    given = {bound.partition(" ")[0] for bound in step.bounds} - {*attempt.dimensions}
    for part in re.split(r", | and ", condition):
        # A bound that was given, and is wrong, may come back solved for another name.
        sides = re.split(r" [<>!]=? ", part)
        if given.intersection(re.findall(r"\w+", part)) and given.isdisjoint(sides):
            return False
    is_a_bound = all(map(_BOUND.fullmatch, re.split(r", | and ", condition)))
    return (is_a_bound or _lacks_a_value(result)) and not re.search(r"(?<![<>!])=", condition)
