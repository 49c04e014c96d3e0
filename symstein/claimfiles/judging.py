"""Judging each step of a claim file. SymPy is imported in the workers only."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from symstein.checking import Question, answer
from symstein.claimfiles.contents import MAX_FILE_CHARACTERS, ClaimStep, FileClaim, RefusedLine
from symstein.errors import InputError
from symstein.results import Result, Verdict
from symstein.worker import OverLimit, checked_timeout, run_limited, spread

_READING_SECONDS = 60
_WORST_FIRST = (
    Verdict.REFUTED,
    Verdict.REFUSED,
    Verdict.SKIPPED,
    Verdict.UNKNOWN,
    Verdict.CONDITIONAL,
    Verdict.NUMERICAL,
)


def overall(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on several statements taken together."""
    found = set(verdicts)
    return next((verdict for verdict in _WORST_FIRST if verdict in found), Verdict.PROVED)


@dataclass(frozen=True)
class StepResult:
    line: int
    result: Result


@dataclass(frozen=True)
class ClaimResult:
    """A single statement has one step. `name` is empty if the file gives none."""

    path: str
    line: int
    name: str
    verdict: Verdict
    steps: tuple[StepResult, ...]

    @property
    def first_wrong(self) -> StepResult | None:
        return next((step for step in self.steps if step.result.verdict is Verdict.REFUTED), None)

    @property
    def refusals(self) -> list[str]:
        """Each begins with the file and the line."""
        return [step.result.note for step in self.steps if step.result.verdict is Verdict.REFUSED]

    def written_out(self) -> Self:
        """With its proofs written now, while the worker that found them still has them."""
        for step in self.steps:
            step.result.steps  # noqa: B018
        return self


def check_file(path: str | os.PathLike[str], timeout: float = 10) -> list[ClaimResult]:
    """Judge every step of every claim in a file, allowing each step `timeout` seconds.

    A step that cannot be read, or whose settings cannot, is `refused`, with the file and the line
    in its note. Only a file that cannot be opened, or that holds no claim, raises `InputError`.
    """
    timeout = checked_timeout(timeout)
    return list(check_claims(read_file(path), timeout))


def read_file(path: str | os.PathLike[str]) -> tuple[FileClaim, ...]:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not {type(path).__name__}")
    name = os.fsdecode(path)
    try:
        with Path(name).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text: save it with that encoding") from None
    except ValueError as error:
        raise InputError(f"cannot read {name!r}: {error}") from None
    if len(text) > MAX_FILE_CHARACTERS:
        raise InputError(f"{name} is longer than {MAX_FILE_CHARACTERS:,} characters")
    try:
        claims: tuple[FileClaim, ...] = run_limited(
            f"{__package__}.reader:read_claims", text, name, timeout=_READING_SECONDS
        )
    except OverLimit as over:
        raise InputError(f"cannot read {name}: {over}") from None
    return claims


def check_claims(
    claims: Sequence[FileClaim], timeout: float = 10, with_proofs: bool = False
) -> Iterator[ClaimResult]:
    """The results in order, as they come. Ask for them `with_proofs` if those will be read."""
    check = partial(check_claim, timeout=timeout)
    return spread((lambda claim: check(claim).written_out()) if with_proofs else check, claims)


def check_claim(claim: FileClaim, timeout: float = 10) -> ClaimResult:
    timeout = checked_timeout(timeout)
    steps = tuple(StepResult(link.line, _judged(claim, link, timeout)) for link in claim.links)
    verdict = overall(step.result.verdict for step in steps)
    return ClaimResult(claim.path, claim.line, claim.name, verdict, steps)


def _judged(claim: FileClaim, link: ClaimStep, timeout: float) -> Result:
    model = claim.model.text or "normal"
    question = Question(link.statement.text, claim.assume.text, model, claim.text)
    if (fault := claim.fault) is None:
        try:
            return answer(question, timeout)
        except InputError as error:
            fault = _located(error, claim, link)
    unread = replace(question, claim=" ".join(question.claim.replace("$", "").split())).unread()
    return Result(Verdict.REFUSED, unread, note=fault.message)


def _located(error: InputError, claim: FileClaim, link: ClaimStep) -> RefusedLine:
    for passage in (link.statement, claim.assume, claim.model):
        if error.position is not None and passage.lines and error.source == passage.text:
            return passage.fault(claim.path, error.message, error.position)
    return RefusedLine(link.line, f"{claim.path}:{link.line}: {error}")
