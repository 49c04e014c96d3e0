"""A document in any format, as a stream of words, mathematics and breaks that know their places."""

import re
from dataclasses import dataclass
from typing import NamedTuple

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|%[^\n]*\n?|[^\S\n]+|.", re.DOTALL)
_NOTE = re.compile(r"[%\s]*symstein:\s*(.*?)\s*", re.DOTALL | re.IGNORECASE)


class FilePlace(NamedTuple):
    """In a notebook, `line` is counted in the `cell`."""

    path: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{'' if self.cell is None else f'cell {self.cell}:'}{self.line}"

    def below(self, lines: int) -> "FilePlace":
        return self._replace(line=self.line + lines)


class TexToken(NamedTuple):
    """As TeX has them: a command, a comment, a space or a character."""

    text: str
    place: FilePlace


def tokenised(text: str, place: FilePlace) -> list[TexToken]:
    tokens = []
    for piece in _TOKEN.findall(text):
        tokens.append(TexToken(piece, place))
        if piece.endswith("\n"):
            place = place.below(1)
    return tokens


def joined(tokens: list[TexToken]) -> str:
    return "".join(spelt(tokens))


def spelt(tokens: list[TexToken]) -> list[str]:
    """Each token's text, with a space where a command would run into a letter."""
    texts = [token.text for token in tokens]
    return [
        text + " " * (text[0] == "\\" and text[1:].isalpha() and following[:1].isalpha())
        for text, following in zip(texts, [*texts[1:], ""], strict=False)
    ]


@dataclass(frozen=True)
class Words:
    text: str
    place: FilePlace | None = None


@dataclass(frozen=True)
class Mathematics:
    tokens: list[TexToken]
    is_display: bool


@dataclass(frozen=True)
class Break:
    """`kind` is paragraph; list, item or section (with a `level`); or the begin or end of a
    block such as a theorem (with its `name`), or its title. A block may have a `heading`."""

    kind: str
    name: str = ""
    level: int = 0
    heading: str = ""


@dataclass(frozen=True)
class Attachment:
    """What stands in a sentence, and is no part of its words."""

    text: str
    place: FilePlace


@dataclass(frozen=True)
class Anchor(Attachment):
    """A label, or a reference to one."""

    is_a_reference: bool


@dataclass(frozen=True)
class Aside(Attachment):
    """A footnote."""

    events: tuple["Event", ...]


@dataclass(frozen=True)
class Note(Attachment):
    """What a user adds. In a side file it may be for the lines from `start` to `end` only."""

    start: FilePlace | None = None
    end: FilePlace | None = None


Event = Words | Mathematics | Break | Attachment
PARAGRAPH = Break("paragraph")


def note_in(comment: str, place: FilePlace) -> list[Note]:
    found = _NOTE.fullmatch(comment)
    return [Note(found[1], place)] if found else []
