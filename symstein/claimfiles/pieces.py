"""Lines to pieces, without comments and without the scaffolding of LaTeX's displays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symstein.claimfiles.contents import Passage
from symstein.errors import InputError
from symstein.language.syntax.scanner import MAX_CHARACTERS, Token, is_latex, scan
from symstein.language.syntax.tree import Refusal
from symstein.language.syntax.vocabulary import DECLARATIONS, DISPLAYS

FORMAT = "1"
HEADINGS = {"format", "section", "claim"}
_KEYWORDS = "|".join(sorted({*HEADINGS, "assume", "model", *DECLARATIONS}))

# A percent sign straight after a digit is left to be refused: 50% is not 50.
_COMMENT = re.compile(r"#|(?<!\d)%")
_KEYWORD = re.compile(rf"\s*({_KEYWORDS})(?:\s*:|(?=\s|$))", re.IGNORECASE)
_SCAFFOLD = re.compile(
    r"\\\\(?!\|)\*?(?:\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?"
    r"|\\(?P<edge>begin|end)\{(?P<environment>[^{}*]*)\*?\}|\\\[|\\\]|\$\$"
)
_REMARK = re.compile(
    r"(?:&&?|\\q?quad)\s*\(?\\(?:text|mbox)\{(?!\s*(?:for all|and|or)\s*\})[^{}]*\}\)?\s*$"
)
_COLUMN = re.compile(r"&(?:\s*(?:[<>=]+|\\[lg]eq?)\s*&)?")


@dataclass(frozen=True)
class Piece:
    """A line, or as much of it as lies in one row of a display. A formula has no keyword.

    `indent` belongs to the whole line. `is_in_same_row` says that the row of a display goes on
    from the piece before.
    """

    keyword: str
    passage: Passage
    indent: int
    tokens: tuple[Token, ...] = ()
    is_in_display: bool = False
    is_in_same_row: bool = False


def pieces(text: str, path: str) -> Iterator[Piece]:
    displays = _Displays(path)
    for number, typed in enumerate(text.split("\n"), 1):
        line = Passage(_COMMENT.split(typed, maxsplit=1)[0].rstrip(), (number,))
        if len(line.text) > MAX_CHARACTERS:
            raise line.refusal(path, f"this line is longer than {MAX_CHARACTERS:,} characters")
        indent = len(line.text.expandtabs()) - len(line.text.expandtabs().lstrip())
        start = 0
        if match := _KEYWORD.match(line.text):
            displays.require_closed()
            keyword, start = match[1].lower(), match.end()
            rest = line.part(start, len(line.text))
            if keyword == "claim":
                name, start = _name(match, line, path)
                yield Piece(keyword, Passage(name, line.lines), indent)
            elif keyword == "format" and rest.text.strip() != FORMAT:
                raise line.refusal(path, f"this release of symstein reads format {FORMAT} only")
            else:
                yield Piece(
                    keyword, rest, indent, () if keyword in HEADINGS else tokens_of(rest, path)
                )
                continue
        yield from displays.formulas(line, start, indent)
    displays.require_closed()


def _name(keyword: re.Match[str], line: Passage, path: str) -> tuple[str, int]:
    """The name of a claim, and where its statement begins."""
    if keyword[0].endswith(":"):
        return "", keyword.end()
    name, colon, _ = line.text[keyword.end() :].partition(":")
    if not colon:
        raise line.refusal(path, "write `claim NAME: statement`, or the statement alone")
    return " ".join(name.split()), keyword.end() + len(name) + 1


def tokens_of(passage: Passage, path: str) -> tuple[Token, ...]:
    try:
        return tuple(scan(passage.text))
    except Refusal as fault:
        is_colon = passage.text[fault.position : fault.position + 1] == ":"
        hint = "; a named claim begins `claim NAME:`" if is_colon else ""
        raise passage.refusal(path, fault.message + hint, fault.position) from None


class _Displays:
    """Follows which displays are open, from line to line."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._open: list[tuple[str, InputError]] = []
        self._is_in_row = False

    def require_closed(self) -> None:
        if self._open:
            raise self._open[-1][1]

    def formulas(self, line: Passage, start: int, indent: int) -> Iterator[Piece]:
        for mark in _SCAFFOLD.finditer(line.text, start):
            yield from self._formula(line, start, mark.start(), indent)
            self._pass(mark, line)
            start = mark.end()
        yield from self._formula(line, start, len(line.text), indent)

    def _formula(self, line: Passage, start: int, end: int, indent: int) -> Iterator[Piece]:
        passage = Passage(_REMARK.sub("", line.text[start:end]), line.lines)
        if len(columns := list(_COLUMN.finditer(passage.text))) > 1:
            message = "this begins a second column: put each equation in a row of its own"
            raise passage.refusal(self._path, message, columns[1].start())
        if self._open or columns or is_latex(line.text):
            passage = passage.as_latex()
        if tokens := tokens_of(passage, self._path):
            yield Piece("", passage, indent, tokens, bool(self._open), self._is_in_row)
            self._is_in_row = bool(self._open)

    def _pass(self, mark: re.Match[str], line: Passage) -> None:
        def refusal(message: str) -> InputError:
            return line.refusal(self._path, message, mark.start())

        self._is_in_row = False
        if mark[0].startswith("\\\\"):
            return
        if mark["edge"] and mark["environment"] not in DISPLAYS:
            raise refusal(f"the environments understood are {', '.join(DISPLAYS)}")
        name = mark["environment"] or mark[0].replace("]", "[")
        is_innermost = bool(self._open) and self._open[-1][0] == name
        if mark["edge"] == "begin" or mark[0] == "\\[" or (name == "$$" and not is_innermost):
            self._open.append((name, refusal("this display is never closed")))
        elif is_innermost:
            self._open.pop()
        else:
            raise refusal("this closes no display")
