"""Pieces to rows: a keyword with its text, or a formula with all the lines that it runs over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symstein.claimfiles.contents import Passage
from symstein.claimfiles.pieces import HEADINGS, Piece, pieces
from symstein.language.syntax.scanner import MAX_CHARACTERS

_INFIX = {"RELATION", "PLUS", "STAR", "SLASH", "CDOT", "CARET", "AND", "OR", "FORALL"}
_LATEX_INDENT = re.compile(r"\\q?quad|\\hs|\{\}")


@dataclass
class Row:
    """`last` is the kind of its last token."""

    keyword: str
    passage: Passage
    indent: int
    open_brackets: int = 0
    last: str = ""


def rows(text: str, path: str) -> Iterator[Row]:
    row = None
    for piece in pieces(text, path):
        if row and _continues(row, piece, path):
            row.passage = row.passage.followed_by(piece.passage)
            if len(row.passage.text) > MAX_CHARACTERS:
                raise row.passage.refusal(path, f"this runs over {MAX_CHARACTERS:,} characters")
        else:
            if row:
                yield row
            row = Row(piece.keyword, piece.passage, piece.indent)
        for token in piece.tokens:
            row.open_brackets += (token.kind == "OPEN") - (token.kind == "CLOSE")
            row.last = token.kind
    if row:
        yield row


def _continues(row: Row, piece: Piece, path: str) -> bool:
    if piece.keyword or row.keyword in HEADINGS:
        return False
    first = piece.tokens[0]
    if row.open_brackets > 0 or row.last in (*_INFIX, "MINUS") or first.kind in _INFIX:
        return True
    # In a display the source is indented to line up its columns, which means nothing.
    is_deeper = piece.indent > row.indent and not piece.is_in_display
    if row.keyword:
        return is_deeper and (row.last in ("", "COMMA") or first.kind == "MINUS")
    if piece.is_in_same_row:
        return True
    margin = piece.passage.text[: first.position]
    is_set_in = _LATEX_INDENT.search(margin) is not None
    has_relation = any(token.kind == "RELATION" for token in piece.tokens)
    if first.kind != "MINUS":
        return is_set_in and not has_relation
    if is_deeper or is_set_in or ("&" in margin and not has_relation):
        return True
    if has_relation and "&" not in margin:
        return False
    message = (
        "this may continue the formula above, or begin a new one: indent it (with \\quad in a "
        "display) for the first, or put `claim:` before it for the second"
    )
    raise piece.passage.refusal(path, message, first.position)
