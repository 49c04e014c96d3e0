"""What the spelling of one text says of the others."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from symstein.language.resolution.declarations import is_one_name, plain_names
from symstein.language.resolution.families import FAMILIES
from symstein.language.syntax.brackets import outermost
from symstein.language.syntax.roles import shows_euler
from symstein.language.syntax.scanner import Token, scan
from symstein.language.syntax.tokens import (
    items,
    raised_nought,
    raised_two,
    spells,
    token_at,
    whole_names,
)
from symstein.language.syntax.tree import Refusal
from symstein.language.syntax.vocabulary import DECLARATIONS, Names, Spelling, is_function_word

_BOLD = re.compile(
    r"\\(?:mathbf(?:it)?|boldsymbol|bm|pmb|vec)(?![A-Za-z])\s*(?:\{[^{}]*\}|\\?\w+)|\{\s*\\bf\b[^{}]*\}"
    "|[\U0001d400-\U0001d433\U0001d468-\U0001d49b\U0001d6a8-\U0001d6e1\U0001d71c-\U0001d755]"
)


def spelling_of(assume: str, others: Iterable[str]) -> Spelling:
    """A text that cannot be read says nothing: it is refused when its turn comes."""
    scanned: list[list[Token]] = []
    bold = set[str]()
    for text in (assume, *others):
        with suppress(Refusal):
            scanned.append(scan(text))
            bold |= set(_in_bold(text))
    words = (token for tokens in scanned for token in tokens if token.kind == "NAME")
    whole = frozenset(t.text for t in words if not t.style and not is_function_word(t.text))
    spelling = Spelling(whole=whole, bold=frozenset(bold))
    with suppress(Refusal):
        assumed = items(scan(assume))
        noughts, squares = _defined_with_a_nought(assumed), _squared_in_a_prior(assumed)
        spelling = replace(spelling, noughts=frozenset(noughts), squares=frozenset(squares))
    names = Names(spelling=spelling)
    named, bounded, has_euler = set(), set(), False
    for tokens in scanned:
        with suppress(Refusal):
            joined = whole_names(tokens, names)
            named |= {token.text for token in joined if token.kind == "NAME"} - DECLARATIONS
            has_euler |= shows_euler(joined)
    with suppress(Refusal):
        bounded = set(_bounded(items(scan(assume))))
    return replace(
        spelling, named=frozenset(named), bounded=frozenset(bounded), has_euler=has_euler
    )


def _squared_in_a_prior(assumptions: list[list[Token]]) -> Iterator[str]:
    """sigma^2 ~ InverseGamma(...), where the letter is that of a standard deviation."""
    for item in assumptions:
        if spells(item, 0, "sigma|tau") and (length := raised_two(item, 1)):
            law = token_at(item, length + 2).text
            yield from [item[0].text] * (spells(item, length + 1, "TILDE") and law in FAMILIES)


def _in_bold(text: str) -> Iterator[str]:
    """The whole names whose letter is bold."""
    places = {at for match in _BOLD.finditer(text) for at in range(*match.span())}
    if places:
        tokens = scan(text)
        letters = [token for token in tokens if token.kind in ("ACCENT", "NAME")]
        accents = (a for a, b in pairwise(letters) if a.kind == "ACCENT" and b.position in places)
        places |= {accent.position for accent in accents}
        joined = whole_names(tokens, Names())
        yield from (t.text for t in joined if t.kind == "NAME" and t.position in places)


def _defined_with_a_nought(assumptions: list[list[Token]]) -> Iterator[str]:
    for item in (item[item[0].text == "let" :] for item in assumptions):
        if spells(item, 0, "NAME") and (length := raised_nought(item, 1)):
            yield from [item[0].text] * spells(item, 1 + length, "=|(")


def _bounded(assumptions: list[list[Token]]) -> Iterator[str]:
    """The names that stand first in a comparison, in the middle of two, or after a number."""
    for item in assumptions:
        cuts = [i for i, token in outermost(item) if token.kind in ("RELATION", "IN", "FORALL")]
        sides = [item[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(item)], strict=True)]
        for i, side in enumerate(sides):
            is_subject = i < len(sides) - 1 or all(t.kind != "NAME" for t in sides[i - 1]) or not i
            if is_subject and (i or len(sides) < 3) and side and is_one_name(side):
                yield plain_names(side)[0].text
