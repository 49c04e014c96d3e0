"""Pieces to rows: a keyword with its text, or a formula with all the lines that it runs over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from symstein.claimfiles.contents import Passage, RefusedLine
from symstein.claimfiles.keywords import HEADINGS
from symstein.claimfiles.labels import BULLET_ADVICE, NUMBER_ADVICE, bullet_at, leading_number_at
from symstein.claimfiles.pieces import LinePart, pieces
from symstein.language.syntax.scanner import MAX_CHARACTERS

_INFIX = {"RELATION", "PLUS", "STAR", "SLASH", "CDOT", "CARET", "AND", "OR", "FORALL"}
_LATEX_INDENT = re.compile(r"\\q?quad|\\hs|\{\}")
_MISTYPED = (
    "this seems to be a setting or a heading, but does not begin with a keyword such as `assume`, "
    "`let`, `model`, `claim` or `section`"
)
_AMBIGUOUS = (
    "this may continue the formula above, or begin a new one: indent it (with \\quad in a "
    "display) for the first, or put `claim:` before it for the second"
)


@dataclass
class TypedRow:
    """`last` is the kind of its last token. With `is_shared`, a condition stands apart from the
    rows of its `display`, and may be meant for them all."""

    keyword: str
    passage: Passage
    indent: int
    display: int = 0
    last: str = ""
    has_relation: bool = False
    conditions: list[Passage] = field(default_factory=list)
    is_shared: bool = False
    fault: RefusedLine | None = None

    def take(self, piece: LinePart) -> None:
        self.fault = self.fault or piece.fault
        self.last = piece.tokens[-1].kind if piece.tokens else self.last
        self.has_relation |= _has_relation(piece)
        if piece.condition:
            self.conditions.append(piece.condition)
            self.is_shared |= not (piece.tokens or piece.is_in_same_row)


def rows(text: str, path: str) -> Iterator[TypedRow]:
    row, found = None, pieces(text, path)
    for piece, is_in_brackets in zip(found, _in_brackets(found), strict=True):
        if piece.resembles and not is_in_brackets:
            piece = replace(
                piece, keyword=piece.resembles, fault=piece.passage.fault(path, _MISTYPED)
            )
        is_open = row is not None and not piece.keyword and row.keyword not in HEADINGS
        if row and is_open and (is_in_brackets or _continues(row, piece, path)):
            if len(row.passage.text) + len(piece.passage.text) < MAX_CHARACTERS:
                row.passage = row.passage.followed_by(piece.passage)
            elif not row.fault:
                row.fault = row.passage.fault(path, f"this runs over {MAX_CHARACTERS:,} characters")
        else:
            if row:
                yield row
            row = TypedRow(piece.keyword, piece.passage, piece.indent, piece.display)
            row.fault = None if piece.keyword else _label(piece, path)
        row.take(piece)
    if row:
        yield row


def _in_brackets(found: Sequence[LinePart]) -> list[bool]:
    """Whether each begins inside a bracket. One that is never closed holds no later lines."""
    opened: list[int] = []
    changes = [0] * (len(found) + 1)
    for i, piece in enumerate(found):
        if piece.keyword:
            opened.clear()
        for token in piece.tokens:
            if token.kind == "OPEN":
                opened.append(i)
            elif token.kind == "CLOSE" and opened:
                changes[opened.pop() + 1] += 1
                changes[i + 1] -= 1
    return [depth > 0 for depth in accumulate(changes[:-1])]


def _has_relation(piece: LinePart) -> bool:
    return any(token.kind == "RELATION" for token in piece.tokens)


def _bullet(piece: LinePart) -> int | None:
    is_typed = piece.begins_line and "&" not in piece.passage.text
    return bullet_at(piece.passage.text) if is_typed else None


def _label(piece: LinePart, path: str) -> RefusedLine | None:
    """A bullet or a number before the first line of a formula."""
    if (at := _bullet(piece)) is not None:
        return piece.passage.fault(path, BULLET_ADVICE, at)
    at = leading_number_at(piece.passage.text)
    return None if at is None else piece.passage.fault(path, NUMBER_ADVICE, at)


def _continues(row: TypedRow, piece: LinePart, path: str) -> bool:
    """Where it may or may not, it does, and the row is given a fault."""
    if not piece.tokens:
        return not row.keyword and (piece.is_in_same_row or piece.condition is not None)
    first, has_relation = piece.tokens[0], _has_relation(piece)
    # In a display the source is indented to line up its columns, which means nothing.
    is_deeper = piece.indent > row.indent and not piece.display
    if row.last in (*_INFIX, "MINUS"):
        return True
    if (at := _bullet(piece)) is not None and has_relation:
        is_list = bullet_at(row.passage.text) is not None or piece.passage.text[at] in "-–‐‑•"
        if row.keyword and is_deeper and (row.has_relation or not row.last):
            row.fault = row.fault or piece.passage.fault(path, BULLET_ADVICE, at)
            return True
        if row.has_relation and not is_deeper:
            if not (is_list or row.keyword):
                row.fault = row.fault or piece.passage.fault(path, _AMBIGUOUS, at)
            return not (is_list or row.keyword)
    if first.kind in _INFIX or (is_deeper and (row.fault or piece.fault) and not row.keyword):
        return True
    if row.keyword:
        return is_deeper and (row.last in ("", "COMMA") or first.kind == "MINUS")
    if piece.is_in_same_row:
        return True
    margin = piece.passage.text[: first.position]
    is_set_in = _LATEX_INDENT.search(margin) is not None
    if first.kind != "MINUS":
        return is_set_in and not has_relation
    if is_deeper or is_set_in or ("&" in margin and not has_relation):
        return True
    if has_relation and "&" not in margin:
        return False
    row.fault = row.fault or piece.passage.fault(path, _AMBIGUOUS, first.position)
    return True
