"""The phrases and blocks that every kind of report uses."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from symstein.reading import Reading
from symstein.report.blocks import Block, Code, Derivation, Inline, Math, Paragraph, Row, Strong
from symstein.report.breaks import aligned
from symstein.results import Step, grounds_of, with_numbers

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


def tally(states: Iterable[str]) -> Paragraph:
    return Paragraph([", ".join(f"{n} {state}" for state, n in Counter(states).items()) + "."])


def labelled(label: str, *line: Inline, is_small: bool = False) -> Paragraph:
    return Paragraph([Strong(f"{label}:"), " ", *line], is_small)


def listed(items: Iterable[Inline]) -> list[Inline]:
    return [part for item in items for part in (", ", item)][1:]


def setting_of(reading: Reading, *more: str, definitions: bool = True) -> list[Inline]:
    """The words that follow a formula: for ..., under the model ..., where ..."""
    clauses: list[list[Inline]] = []
    assumed = dict(zip(reading.assumptions, reading.assumptions_latex, strict=True))
    is_regular = assumed.pop("regular", None)
    if relations := [*map(Math, (*assumed.values(), *more))]:
        clauses.append(["for ", *listed(relations)])
    if is_regular:
        clauses.append(["provided that the expectations exist"])
    if reading.model != "normal":
        model = Math(reading.model_latex) if reading.model_latex else Code(reading.model)
        clauses.append(["under the model ", model])
    if definitions and reading.definitions_latex:
        clauses.append(["where ", *listed(map(Math, reading.definitions_latex))])
    return [*[part for clause in clauses for part in ("; ", *clause)][1:], "."] if clauses else []


def kinds_of(reading: Reading) -> list[Inline]:
    """What each fixed quantity and unknown function is, which a reader cannot ask."""
    parts: list[Inline] = []
    for word, kind in reading.symbols:
        if kind.startswith(("real", "fixed", "unknown")):
            # This loads SymPy, which the process that shows a document's review can do without.
            from symstein.language.syntax.latex import latex_name

            kind, _, size = kind.removeprefix("unknown ").partition(" in R^")
            parts += "; ", Math(latex_name(word)), f" is a {prose(kind)}"
            parts += (" in ", Math(rf"\mathbb{{R}}^{{{latex_name(size)}}}")) if size else ()
    return [" Here ", *parts[1:], "."] if parts else []


def prose(text: str) -> str:
    """With the symbols that plain text spells out."""
    for pattern, symbol in _SYMBOLS.items():
        text = re.sub(pattern, symbol, text)
    return text


def derivation(steps: Sequence[Step]) -> list[Block]:
    blocks: list[Block] = []
    for is_sentence, run in groupby(with_numbers(steps), lambda pair: pair[1].is_sentence):
        if is_sentence:
            blocks.append(Paragraph([part for _, step in run for part in (" ", *_words(step))][1:]))
        else:
            rows = [Row(step.latex, _words(step), step.continues, number) for number, step in run]
            blocks.append(Derivation(list(aligned(rows))))
    return blocks


def _words(step: Step) -> list[Inline]:
    parts = enumerate(step.typeset or (step.reason,))
    return [Math(part) if i % 2 else prose(part) for i, part in parts if part]


def grounds(rests_on: Sequence[str], steps: Sequence[Step] = ()) -> list[Block]:
    names = grounds_of(steps, rests_on)
    return [labelled("Rests on", "; ".join(names) + ".", is_small=True)] if names else []
