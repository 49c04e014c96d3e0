"""A report of a study."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isfinite

from symstein.formulas.formula import Formula
from symstein.report.blocks import (
    Block,
    Display,
    Figure,
    Heading,
    Line,
    Math,
    Paragraph,
    Table,
)
from symstein.report.contents.formulas import equation
from symstein.report.contents.wording import grounds, labelled
from symstein.report.curves import Crossing, Curves, RuleNotation
from symstein.report.document import Document
from symstein.report.profiles import EstimatorProfile, Minimaxity

TABLE_ROWS = 11


@dataclass(frozen=True)
class Study:
    """The formulas are for every p. `notes` says which rules have no curve, and why."""

    profiles: tuple[EstimatorProfile, ...]
    curves: Curves | None
    notes: tuple[str, ...]
    notations: Mapping[str, RuleNotation]

    def _repr_html_(self) -> str:
        return study_report(self, title="")._repr_html_()


def study_report(study: Study, title: str = "A study of estimators") -> Document:
    formulas = [f for profile in study.profiles for f in _proved(profile)]
    has_sigma = any(formula.reading.sigma != "1" for formula in formulas)
    blocks = [
        block
        for profile in study.profiles
        for block in _profile(profile, study.notations[profile.name], has_sigma)
    ]
    if study.curves:
        blocks += [Heading(1, "Risk"), *_risks(study.curves)]
    return Document(title, [*blocks, *(Paragraph([note], True) for note in study.notes)])


def _proved(profile: EstimatorProfile) -> list[Formula]:
    return [formula for formula in profile.formulas.values() if isinstance(formula, Formula)]


def _profile(profile: EstimatorProfile, notation: RuleNotation, has_sigma: bool) -> Iterator[Block]:
    rule, proved = notation.symbol, _proved(profile)
    if notation.is_nameless:
        yield Heading(1, "", formula=Math(notation.brief))
    else:
        yield Heading(1, profile.name)
    if not notation.is_nameless or notation.brief == rule:
        yield Display(rf"{rule}(x) = {notation.formula}")
    if has_sigma and any(formula.reading.sigma == "1" for formula in proved):
        yield Paragraph(["These formulas are for ", Math(r"\sigma = 1"), "."])
    is_taken = any(word == "R" for formula in proved for word, _ in formula.reading.symbols)
    risk = r"\operatorname{Risk}" if is_taken else "R"
    names = rf"\operatorname{{SURE}}({rule})", rf"{risk}(\theta, {rule})", f"{risk}(0, {rule})"
    for left, (label, formula) in zip(names, profile.formulas.items(), strict=True):
        if isinstance(formula, str):
            yield labelled(label[0].upper() + label[1:], f"{formula}.")
        else:
            yield from equation([formula, *filter(None, [formula.reduced])], left)
    yield from map(_minimaxity, profile.minimaxity)
    yield from grounds(list(dict.fromkeys(name for f in proved for name in f.rests_on)))


def _minimaxity(known: Minimaxity) -> Paragraph:
    family: Line = [Math(known.family.parsed.latex), " is so if "] if known.family else []
    if not known.text:
        return labelled("Minimax", f"{known.status}.")
    return labelled("Minimax", *family, Math(known.latex), f" ({known.status}).")


def _risks(curves: Curves) -> Iterator[Block]:
    yield Paragraph([f"At {curves.setting}, by numerical integration."])
    yield Figure(curves)
    head: list[Line] = [[Math(r"\|\theta\|")], *([_symbol(curves, name)] for name in curves.risks)]
    rows = (
        [f"{norm:.4g}", *(f"{r:.4f}" if isfinite(r) else Math(r"\infty") for r in risks)]
        for norm, *risks in curves.rows(TABLE_ROWS)
    )
    yield Table(head, list(rows))
    yield from (_crossing(curves, crossing) for crossing in curves.crossings)


def _symbol(curves: Curves, name: str) -> Math:
    return Math(curves.notations[name].symbol)


def _crossing(curves: Curves, crossing: Crossing) -> Paragraph:
    where = Math(rf"\|\theta\| = {crossing.norm:.4g}")
    names = (
        _symbol(curves, crossing.after),
        " becomes better than ",
        _symbol(curves, crossing.before),
    )
    return labelled("Crossing", "at ", where, ", ", *names, ".")
