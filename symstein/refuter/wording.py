"""The words in which a claim was typed."""

import re
from collections.abc import Sequence

from sympy import Expr

from symstein.algebra import statements as st
from symstein.algebra.extended import Dominates
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    real,
)
from symstein.language import Claim, to_text
from symstein.language.syntax.brackets import outermost
from symstein.language.syntax.scanner import Token, scan
from symstein.language.syntax.vocabulary import INDICES, is_letter

_BINDERS = ("forall", "increasing", "decreasing")


def typed_sides(claim: Claim, part: Statement) -> list[str]:
    """The two sides of a part of a claim, the lesser first; as they were typed, if possible."""
    if typed := _typed(claim, part):
        left, link, right = typed
        return [right, left] if ">" in link else [left, right]
    for word in bound_names(claim, part):
        part = part.meaning().at(real(word))
    return [to_text(side, claim.law) for side in sides_of(innermost(part))]


def is_typed_backward(claim: Claim, part: Statement) -> bool:
    typed = _typed(claim, part)
    return typed is not None and ">" in typed[1]


def _typed(claim: Claim, part: Statement) -> tuple[str, str, str] | None:
    """A link of a chain with its sides; or the two risks that `minimax` or `dominates` compares."""
    text, parts = claim.reading.text, st.conjuncts(claim.statement)
    tokens = scan(text)
    outer = [token for _, token in outermost(tokens)]
    if part not in parts or any(token.kind in ("AND", "OR", "FORALL") for token in outer):
        return None
    links = [token for token in outer if token.kind == "RELATION"]
    if len(links) == len(parts):
        i = parts.index(part)
        left, right = _between(text, links, 0, len(text))[i : i + 2]
        return left, links[i].text, right
    if tokens[0].text in ("minimax", "dominates") and tokens[1].text == "(":
        commas = [token for _, token in outermost(tokens[2:-1]) if token.kind == "COMMA"]
        x = claim.setting.letter("x")
        rules = [*_between(text, commas, tokens[1].position + 1, tokens[-1].position), x]
        return f"risk({rules[0]})", "<=", f"risk({rules[1]})"
    return None


def _between(text: str, marks: Sequence[Token], start: int, end: int) -> list[str]:
    starts = [start, *(mark.position + len(mark.text) for mark in marks)]
    ends = [*(mark.position for mark in marks), end]
    return [text[a:b].strip() for a, b in zip(starts, ends, strict=True)]


def sides_of(statement: st.Comparison | Dominates) -> tuple[Expr, ...]:
    return tuple(statement.args[:2] if isinstance(statement, Dominates) else statement.args[1:])


def bound_names(claim: Claim, part: Statement) -> list[str]:
    """Names for the variables of the leading "for all": the typed ones, where they can be found."""
    count = 0
    while isinstance(part, st.ForAll | st.Increasing):
        part, count = part.meaning().args[0], count + 1
    typed = re.findall(r"for all [^,]*?([A-Za-z]\w*)", claim.reading.text)
    if len(set(typed)) == count:
        return typed[::-1]
    parts = claim.terms.statement.walk() if claim.terms else ()
    words = {term.variable.word for term in parts if term.op in _BINDERS}
    # A function that is named without its argument is shown as one of s.
    word = min(words) if len(words) == 1 and is_letter(min(words)) else "s"
    taken = {name for name, _ in claim.reading.symbols}
    candidates = (f"{word}_{i}" for i in range(1, count + len(taken) + 1))
    plain = [word] * (count == 1)
    return [each for each in (*plain, *candidates) if each not in taken][:count]


def index_word(claim: Claim) -> str:
    """The letter of the coordinate that the claim is about."""
    parts = claim.terms.statement.conjuncts() if claim.terms else ()
    words = {index.word for part in parts for side in part.args for index in side.indices}
    return min(words & {*INDICES}, default="i")


def innermost(statement: Statement) -> Statement:
    while isinstance(statement, st.Implies):
        statement = statement.args[1]
    return statement
