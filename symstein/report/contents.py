"""What goes into a report of formulas, of proofs, of a claim file and of a study."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import isfinite
from typing import TYPE_CHECKING

from symstein.algebra.statements import REGULAR
from symstein.derive.formulas.formula import Formula, Kind
from symstein.display import findings
from symstein.language import to_latex
from symstein.reading import Reading
from symstein.report.breaks import aligned
from symstein.report.curves import Crossing, Curves
from symstein.report.document import (
    Block,
    Code,
    Derivation,
    Display,
    Document,
    Figure,
    Heading,
    Inline,
    Line,
    Math,
    Paragraph,
    SideBySide,
    Strong,
    Table,
)
from symstein.report.profiles import Minimaxity, Profile
from symstein.report.studies import Study
from symstein.results import Result, Step

if TYPE_CHECKING:
    from symstein.claimfiles import ClaimResult
    from symstein.proving.outcomes import Outcome

TABLE_ROWS = 11
_REGULAR = to_latex(REGULAR)
_SYMBOLS = {
    r"\|(x|u|theta|x - theta)\|": r"‖\1‖",
    r"\btheta\b": "θ",
    r"\bsigma\b": "σ",
    r"\blam\b": "λ",
    r"\^2\b(?!\.\d)": "²",
    " <= ": " ≤ ",
    " >= ": " ≥ ",
    " != ": " ≠ ",
    " - ": " − ",
}


def formulas_report(formulas: Iterable[Formula], title: str = "", steps: bool = False) -> Document:
    """Each formula with its conditions, expansions and grounds, and on request its derivation."""
    blocks: list[Block] = []
    for formula in formulas:
        blocks += _formula(formula)
        for other in formula.elsewhere:
            condition = Math(other.holds_if_latex or "")
            blocks.append(Paragraph(["For ", condition, " it is ", Math(other.latex), "."]))
        blocks += _expansions(formula)
        blocks += _derivation(formula.steps if steps else ())
        blocks += _grounds(formula.rests_on)
    return Document(title, blocks)


def proofs_report(outcomes: Sequence["Outcome"], title: str = "Proofs") -> Document:
    blocks: list[Block] = [_tally(outcome.state for outcome in outcomes)]
    for source, group in groupby(outcomes, lambda outcome: outcome.source.partition(", ")[0]):
        blocks.append(Heading(1, source))
        for outcome in group:
            blocks += _entry(outcome)
    return Document(title, blocks)


def claims_report(claims: Sequence["ClaimResult"], title: str = "Claims") -> Document:
    blocks: list[Block] = [_tally(claim.verdict for claim in claims)]
    for path, group in groupby(claims, lambda claim: claim.path):
        blocks.append(Heading(1, path))
        for claim in group:
            blocks.append(Heading(2, claim.name or f"Line {claim.line}", claim.verdict))
            for step in claim.steps:
                if len(claim.steps) > 1:
                    mark = ", the first wrong step" if step is claim.first_wrong else ""
                    blocks.append(_labelled(f"Line {step.line}", f"{step.result.verdict}{mark}."))
                blocks += _result(step.result)
    return Document(title, blocks)


def study_report(study: Study, title: str = "A study of estimators") -> Document:
    blocks = [block for profile in study.profiles for block in _profile(profile)]
    if study.curves:
        blocks += [Heading(1, "Risk"), *_risks(study.curves)]
    return Document(title, [*blocks, *(Paragraph([note], True) for note in study.notes)])


def _tally(states: Iterable[str]) -> Paragraph:
    return Paragraph([", ".join(f"{n} {state}" for state, n in Counter(states).items()) + "."])


def _labelled(label: str, *line: Inline, is_small: bool = False) -> Paragraph:
    return Paragraph([Strong(f"{label}:"), " ", *line], is_small)


def _listed(items: Iterable[Inline]) -> list[Inline]:
    return [part for item in items for part in (", ", item)][1:]


def _setting(reading: Reading, *more: str, definitions: bool = True) -> list[Inline]:
    """The words that follow a formula: for ..., under the model ..., where ..."""
    clauses: list[list[Inline]] = []
    conditions = (*reading.assumptions_latex, *more)
    if relations := [Math(latex) for latex in conditions if latex != _REGULAR]:
        clauses.append(["for ", *_listed(relations)])
    if _REGULAR in conditions:
        clauses.append(["provided that the expectations exist"])
    if reading.model != "normal":
        model = Math(reading.model_latex) if reading.model_latex else Code(reading.model)
        clauses.append(["under the model ", model])
    if definitions and reading.definitions_latex:
        clauses.append(["where ", *_listed(map(Math, reading.definitions_latex))])
    return [*[part for clause in clauses for part in ("; ", *clause)][1:], "."] if clauses else []


def _statement(reading: Reading) -> Iterator[Block]:
    yield Display(reading.latex) if reading.latex else Paragraph([Code(reading.text)])
    if setting := _setting(reading):
        yield Paragraph(setting)


def _claims(readings: Sequence[Reading]) -> tuple[list[str], Line]:
    """Each claim with the conditions that are its own, and then the words that they all share."""
    first, formulas = readings[0], []
    shared = [a for a in first.assumptions_latex if all(a in r.assumptions_latex for r in readings)]
    has_one_model = len({reading.model for reading in readings}) == 1
    for reading in readings:
        formula = reading.latex
        if own := [a for a in reading.assumptions_latex if a not in shared]:
            formula += r" \quad \text{for } " + r",\; ".join(own)
        if not has_one_model:
            formula += rf" \quad \text{{under }} {reading.model_latex}"
        formulas.append(formula)
    model = first.model if has_one_model else "normal"
    common = replace(first, assumptions_latex=tuple(shared), model=model)
    setting = _setting(common, definitions=False)
    return formulas, ["throughout, ", *setting] if setting and len(readings) > 1 else setting


def _in_a_column(readings: Sequence[Reading]) -> list[Line]:
    formulas, setting = _claims(readings)
    return [*([Math(formula, is_large=True)] for formula in formulas), *filter(None, [setting])]


def _prose(text: str) -> str:
    """With the symbols that plain text spells out."""
    for pattern, symbol in _SYMBOLS.items():
        text = re.sub(pattern, symbol, text)
    return text


def _derivation(steps: Sequence[Step]) -> list[Block]:
    rows = aligned([replace(step, reason=_prose(step.reason)) for step in steps])
    return [Derivation(rows)] if rows else []


def _grounds(names: Sequence[str]) -> list[Block]:
    return [_labelled("Rests on", "; ".join(names) + ".", is_small=True)] if names else []


def _entry(outcome: "Outcome") -> Iterator[Block]:
    flaw = outcome.flaw
    yield Heading(2, outcome.source.partition(", ")[2] or outcome.id, outcome.state)
    yield Paragraph([_prose(outcome.summary), " ", Code(outcome.id)])
    readings = [*([flaw.reading] if flaw and flaw.reading else []), *outcome.claims]
    used = [*(r.definitions_latex for r in readings), *(s.definitions for s in outcome.steps)]
    if definitions := dict.fromkeys(latex for group in used for latex in group):
        yield Paragraph(["Let ", *_listed(Math(latex, True) for latex in definitions), "."])
    if flaw:
        printed = _in_a_column([flaw.reading]) if flaw.reading else [[_prose(flaw.printed)]]
        columns: dict[str, Sequence[Line]] = {"As printed": printed}
        if outcome.claims:
            head = "Corrected" if outcome.state == "corrected" else "What holds"
            columns[head] = _in_a_column(outcome.claims)
        yield SideBySide(columns)
        if flaw.fault:
            yield _labelled("Fault", f"{flaw.fault}.")
        yield _labelled("Witness", Code(flaw.witness) if flaw.reading else _prose(flaw.witness))
        yield _labelled("Effect", _prose(flaw.effect))
    elif outcome.claims:
        formulas, setting = _claims(outcome.claims)
        yield from map(Display, formulas)
        yield from map(Paragraph, filter(None, [setting]))
    yield from _derivation(outcome.steps)
    if outcome.failure:
        yield _labelled("Failure", Code(outcome.failure))
    yield from _grounds((*outcome.rests_on, *outcome.deciders))


def _result(result: Result) -> Iterator[Block]:
    yield from _statement(result.reading)
    yield from _derivation(result.steps)
    for heading, text in findings(result):
        if heading != "rests on":
            yield _labelled(heading.capitalize(), text if heading == "note" else Code(text))
    yield from _grounds(result.rests_on)


def _formula(formula: Formula, left: str | None = None) -> Iterator[Block]:
    yield Display(f"{left or formula.reading.latex} = {formula.latex}")
    line = _setting(formula.reading, *filter(None, [formula.holds_if_latex]))
    if formula.lam is not None:
        line += [" Here " if line else "Here ", Math(rf"\lambda = {to_latex(formula.lam)}"), "."]
    if formula.kind in (Kind.POISSON, Kind.SERIES, Kind.INTEGRAL):
        line.append(f" No closed form was found: this is a {formula.kind}.")
    if line:
        yield Paragraph(line)


def _expansions(formula: Formula) -> Iterator[Block]:
    for limit, expansion in (("0", formula.at_zero), (r"\infty", formula.at_infinity)):
        if expansion:
            terms = Math(expansion.latex, is_large=True)
            yield Paragraph(
                ["As ", Math(rf"\lambda \to {limit}"), " it is ", terms, f" ({expansion.status})."]
            )


def _profile(profile: Profile) -> Iterator[Block]:
    yield Heading(1, profile.name)
    yield Display(rf"\delta(x) = {profile.estimator.parsed.latex}")
    names = (r"\operatorname{SURE}(\delta)", r"R(\theta, \delta)", r"R(0, \delta)")
    for left, (label, formula) in zip(names, profile.formulas.items(), strict=True):
        if isinstance(formula, str):
            yield _labelled(label[0].upper() + label[1:], f"{formula}.")
        else:
            yield from _formula(formula, left)
    yield from map(_minimaxity, profile.minimaxity)
    proved = [f for f in profile.formulas.values() if isinstance(f, Formula)]
    yield from _grounds(list(dict.fromkeys(name for f in proved for name in f.rests_on)))


def _minimaxity(known: Minimaxity) -> Paragraph:
    family: Line = [Math(known.family.parsed.latex), " is so if "] if known.family else []
    if not known.text:
        return _labelled("Minimax", f"{known.status}.")
    return _labelled("Minimax", *family, Math(known.latex), f" ({known.status}).")


def _risks(curves: Curves) -> Iterator[Block]:
    yield Paragraph([f"At {curves.setting}, by numerical integration."])
    yield Figure(curves)
    head: list[Line] = [[Math(r"\|\theta\|")], *([curves.short(name)] for name in curves.risks)]
    rows = (
        [f"{norm:.4g}", *(f"{r:.4f}" if isfinite(r) else Math(r"\infty") for r in risks)]
        for norm, *risks in curves.rows(TABLE_ROWS)
    )
    yield Table(head, list(rows))
    yield from map(_crossing, curves.crossings)


def _crossing(crossing: Crossing) -> Paragraph:
    where = Math(rf"\|\theta\| = {crossing.norm:.4g}")
    names = Code(crossing.after), " becomes better than ", Code(crossing.before)
    return _labelled("Crossing", "at ", where, ", ", *names, ".")
