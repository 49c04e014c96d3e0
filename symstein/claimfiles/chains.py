"""A formula as the steps of a derivation: each relation, with the sides next to it."""

from itertools import pairwise

from symstein.claimfiles.contents import ClaimStep, Passage
from symstein.language.syntax.brackets import outermost
from symstein.language.syntax.scanner import is_latex, scan

_PUNCTUATION = ("COMMA", "STOP", "SEMI")


def links(formula: Passage) -> tuple[ClaimStep, ...]:
    formula = _unpunctuated(formula)
    tokens = scan(formula.text)
    outer = [token for _, token in outermost(tokens)]
    relations = [token.position for token in outer if token.kind == "RELATION"]
    if not relations or any(token.kind in ("AND", "OR", "FORALL", "COMMA") for token in outer):
        return (ClaimStep(formula.lines[0], formula),)
    outermost_relations = set(relations)
    sides = [b.position for a, b in pairwise(tokens) if a.position in outermost_relations]
    starts, ends = [0, *sides], [*relations[1:], len(formula.text)]
    steps = [formula.part(start, end) for start, end in zip(starts, ends, strict=False)]
    if is_latex(formula.text):
        steps = [step.as_latex() for step in steps]
    return tuple(map(ClaimStep, map(formula.line_at, relations), steps))


def _unpunctuated(formula: Passage) -> Passage:
    """Without the commas and full stops that the sentence puts at the ends of rows."""
    characters = list(formula.text)
    tokens = [token for token in scan(formula.text) if token.kind != "NEWLINE"]
    for token, following in pairwise(tokens):
        if token.kind in _PUNCTUATION and following.kind == "RELATION":
            characters[token.position] = " "
    if tokens and tokens[-1].kind in _PUNCTUATION:
        characters[tokens[-1].position] = " "
    return Passage("".join(characters), formula.lines)
