"""The result of a statement in a document, as text."""

from collections.abc import Iterator
from textwrap import indent

from symstein.documents.claims.assumptions import SettingPart
from symstein.documents.formats.contents import FilePlace
from symstein.documents.judging import DisplayResult
from symstein.results import Verdict, details, findings, hanging


def location(claim: DisplayResult) -> str:
    return str(FilePlace(claim.path, claim.line, claim.cell))


def origin(source: SettingPart, claim: DisplayResult) -> str:
    is_near = (source.path, source.cell) == (claim.path, claim.cell)
    return (
        f"line {source.line}" if is_near else str(FilePlace(source.path, source.line, source.cell))
    )


def explanation(claim: DisplayResult, is_full: bool = False) -> Iterator[str]:
    """What was read and found at each wrong or undecided step, or at every step."""
    shown = (Verdict.REFUTED, Verdict.CONDITIONAL, Verdict.UNKNOWN, Verdict.NUMERICAL)
    if claim.verdict not in shown and not is_full:
        return
    for number, step in enumerate(claim.steps, 1):
        result = step.result
        if len(claim.steps) > 1:
            mark = ", the first wrong step" if step is claim.first_wrong else ""
            why = f": {result.note}" if result.verdict is Verdict.SKIPPED else ""
            yield f"  step {number}, line {step.line}: {result.verdict}{mark}{why}"
        if is_full and result.verdict is not Verdict.SKIPPED:
            yield indent(details(result), "    ")
        elif result.verdict in shown:
            parts = [("read as", result.reading.text), *findings(result)]
            for heading, text in (part for part in parts if part[0] != "rests on"):
                yield indent(hanging(f"{heading}: ", text), "    ")
    if claim.setting:
        lines = (f"{source.text}  ({origin(source, claim)})" for source in claim.setting)
        yield indent(hanging("setting: ", "\n".join(lines)), "    ")
