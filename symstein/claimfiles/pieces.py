"""Lines to pieces, without comments and without the scaffolding of LaTeX's displays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symstein.claimfiles.contents import Passage, RefusedLine
from symstein.claimfiles.keywords import HEADINGS, KEYWORDS, resembled_keyword
from symstein.claimfiles.labels import NUMBER_ADVICE, trailing_number_at
from symstein.claimfiles.remarks import CONDITION_ADVICE, bare_condition_at, remarked
from symstein.errors import InputError
from symstein.language.syntax.scanner import MAX_CHARACTERS, Token, is_latex, scan
from symstein.language.syntax.tree import Refusal
from symstein.language.syntax.vocabulary import ARITY, DEFAULT_KINDS, DISPLAYS

FORMAT = "1"

# Those of Unicode. What Python leaves of \frac or \vec is kept for the scanner to refuse.
_LINE_END = re.compile(
    r"\r\n|[\n\r\x1c-\x1e\x85\u2028\u2029]|\f(?!rac|orall)|\v(?!ec\b|ar[a-z]|ert)"
)
# A percent sign straight after a digit is left to be refused: 50% is not 50.
_COMMENT = re.compile(r"#|(?<!\d)%")
_KEYWORD = re.compile(rf"\s*({'|'.join(KEYWORDS)})(?:\s*:|(?=\s|$))", re.IGNORECASE)
_SCAFFOLD = re.compile(
    r"\\\\(?!\|)\*?(?:\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?"
    r"|\\(?P<edge>begin|end)\{(?P<environment>[^{}*]*)\*?\}|\\\[|\\\]|\$\$"
)
_COLUMN = re.compile(r"&(?:\s*(?:[<>=]+|\\[lg]eq?)\s*&)?")
# Operators that the language lacks. A line that ends or begins with one still runs on.
_OPERATOR = re.compile(r"[±∓⊗⊕⊙∘]|\\(?:pm|mp|otimes|oplus|odot|circ|bmod)(?![A-Za-z])")


@dataclass(frozen=True)
class LinePart:
    """A line, or as much of it as lies in one row of a display. A formula has no keyword.

    `indent` belongs to the whole line. `display` is the line on which its display began, or 0.
    `is_in_same_row` says that the row of a display goes on from the piece before. `begins_line`
    holds outside displays only, and such a line `resembles` a keyword if it seems a mistyped one.
    """

    keyword: str
    passage: Passage
    indent: int
    tokens: tuple[Token, ...] = ()
    display: int = 0
    is_in_same_row: bool = False
    begins_line: bool = False
    resembles: str = ""
    condition: Passage | None = None
    fault: RefusedLine | None = None


def uncommented_lines(text: str) -> list[str]:
    return [_COMMENT.split(typed, maxsplit=1)[0].rstrip() for typed in _LINE_END.split(text)]


def pieces(text: str, path: str) -> list[LinePart]:
    lines = uncommented_lines(text)
    splitter = _Splitter(path, lines, frozenset())
    found = list(splitter.pieces())
    # Only at its end is a display known to be unclosed. It is then taken to end at an empty line.
    return list(_Splitter(path, lines, splitter.unclosed).pieces()) if splitter.unclosed else found


def _scanned(passage: Passage, path: str) -> tuple[tuple[Token, ...], RefusedLine | None]:
    """With a fault, the tokens are a guess that serves only to tell where the formula ends."""
    try:
        return tuple(scan(passage.text)), None
    except Refusal as refusal:
        is_colon = passage.text[refusal.position : refusal.position + 1] == ":"
        hint = "; a named claim begins `claim NAME:`" if is_colon else ""
        fault = passage.fault(path, refusal.message + hint, refusal.position)
    text = _OPERATOR.sub("*", passage.text[:MAX_CHARACTERS])
    return tuple(
        token for word in re.findall(r"\\?[A-Za-z]+|\S", text) for token in _guess(word)
    ), fault


def _guess(word: str) -> list[Token]:
    try:
        return scan(word)
    except Refusal:
        return [Token("NAME", word, 0)]


@dataclass(frozen=True)
class _Display:
    name: str
    # The line and the column at which it begins.
    place: tuple[int, int]
    fault: RefusedLine | None
    is_understood: bool


class _Splitter:
    """Follows which displays are open, from line to line."""

    def __init__(self, path: str, lines: list[str], doomed: frozenset[tuple[int, int]]) -> None:
        self._path, self._lines, self._doomed = path, lines, doomed
        self.unclosed: frozenset[tuple[int, int]] = frozenset()
        self._open: list[_Display] = []
        self._is_in_row = False
        self._functions = {*ARITY, *(n for n, kind in DEFAULT_KINDS.items() if kind == "function")}

    def pieces(self) -> Iterator[LinePart]:
        for number, text in enumerate(self._lines, 1):
            if not text and self._open and self._open[-1].place in self._doomed:
                self._close()
            found = self._of_line(Passage(text[:MAX_CHARACTERS], (number,)))
            if len(text) > MAX_CHARACTERS:
                line = Passage("", (number,))
                fault = line.fault(
                    self._path, f"this line is longer than {MAX_CHARACTERS:,} characters"
                )
                found = (replace(piece, fault=fault) for piece in found)
            yield from found
        self._close()

    def _close(self) -> None:
        if self._open:
            self.unclosed |= {display.place for display in self._open}
        self._open, self._is_in_row = [], False

    def _of_line(self, line: Passage) -> Iterator[LinePart]:
        indent = len(line.text.expandtabs()) - len(line.text.expandtabs().lstrip())
        if not (match := _KEYWORD.match(line.text)):
            yield from self._formulas(line, 0, indent)
            return
        self._close()
        keyword, rest = match[1].lower(), line.part(match.end(), len(line.text))
        if keyword == "claim":
            yield from self._claim(line, match, indent)
        elif keyword == "format" and rest.text.strip() != FORMAT:
            message = f"this release of symstein reads format {FORMAT} only"
            raise InputError(line.fault(self._path, message).message)
        elif keyword in HEADINGS:
            yield LinePart(keyword, rest, indent)
        else:
            declared = r"\w+" if keyword in ("function", "field") else r"(\w+)\s*\([^()]*\)\s*="
            self._functions.update(re.findall(declared, rest.text))
            tokens, fault = _scanned(rest, self._path)
            if keyword != "model":
                fault = fault or self._numbered(rest, tokens)
            yield LinePart(keyword, rest, indent, tokens, fault=fault)

    def _claim(self, line: Passage, keyword: re.Match[str], indent: int) -> Iterator[LinePart]:
        name, start, fault = "", keyword.end(), None
        if not keyword[0].endswith(":"):
            name, colon, _ = line.text[start:].partition(":")
            if not colon:
                fault = line.fault(
                    self._path, "write `claim NAME: statement`, or the statement alone"
                )
            if colon or not re.search(r"[<>=≤≥\\(]", name):
                start += len(name) + 1
            else:
                name = ""
        yield LinePart("claim", Passage(" ".join(name.split()), line.lines), indent, fault=fault)
        yield from self._formulas(line, start, indent)

    def _formulas(self, line: Passage, start: int, indent: int) -> Iterator[LinePart]:
        for mark in _SCAFFOLD.finditer(line.text, start):
            yield from self._formula(line, start, mark.start(), indent)
            yield from self._pass(mark, line, indent)
            start = mark.end()
        yield from self._formula(line, start, len(line.text), indent)

    def _formula(self, line: Passage, start: int, end: int, indent: int) -> Iterator[LinePart]:
        passage, condition, fault = line.part(start, end), None, None
        try:
            remark = remarked(passage.text)
            condition = Passage(remark.condition, line.lines) if remark.condition else None
            passage = passage.part(0, remark.end)
        except Refusal as refusal:
            fault = passage.fault(self._path, refusal.message, refusal.position)
            passage, condition = passage.part(0, refusal.position), passage
        if len(columns := list(_COLUMN.finditer(passage.text.rstrip("& ")))) > 1:
            message = "this begins a second column: put each equation in a row of its own"
            fault = fault or passage.fault(self._path, message, columns[1].start())
        if self._open or columns or is_latex(line.text):
            passage = passage.as_latex()
        tokens, unread = _scanned(passage, self._path)
        faults = (*(display.fault for display in self._open), fault, unread)
        fault = next(filter(None, faults), None) or self._numbered(passage, tokens)
        if not fault and (at := bare_condition_at(passage.text, tokens, self._functions)):
            fault = passage.fault(self._path, CONDITION_ADVICE, at)
        if tokens or condition:
            display = self._open[0].place[0] if self._open else 0
            place = (display, self._is_in_row, start == 0 and not self._open)
            resembles = resembled_keyword(line.text, tokens, self._functions) if place[2] else ""
            yield LinePart("", passage, indent, tokens, *place, resembles, condition, fault)
            self._is_in_row = bool(self._open)

    def _numbered(self, passage: Passage, tokens: tuple[Token, ...]) -> RefusedLine | None:
        at = trailing_number_at(passage.text, tokens, self._functions)
        return None if at is None else passage.fault(self._path, NUMBER_ADVICE, at)

    def _pass(self, mark: re.Match[str], line: Passage, indent: int) -> Iterator[LinePart]:
        def fault(message: str) -> RefusedLine:
            return line.fault(self._path, message, mark.start())

        is_understood = not mark["edge"] or mark["environment"] in DISPLAYS
        # All that lies in another environment, such as cases, belongs to the row around it.
        is_inside = not all(display.is_understood for display in self._open)
        self._is_in_row &= is_inside or not is_understood
        if mark[0].startswith("\\\\"):
            return
        name, place = (
            mark["environment"] or mark[0].replace("]", "["),
            (line.lines[0], mark.start()),
        )
        is_innermost = bool(self._open) and self._open[-1].name == name
        if mark["edge"] == "begin" or mark[0] == "\\[" or (name == "$$" and not is_innermost):
            flaw = fault("this display is never closed") if place in self._doomed else None
            if not is_understood:
                flaw = fault(f"the environments understood are {', '.join(DISPLAYS)}")
                self._is_in_row |= bool(line.text[: mark.start()].strip())
            self._open.append(_Display(name, place, flaw, is_understood))
        elif is_innermost:
            flaw = self._open.pop().fault
            self._is_in_row &= bool(self._open)
        else:
            flaw = fault("this closes no display")
        if flaw:
            is_end = mark["edge"] != "begin" and mark[0] not in ("\\[", "$$")
            yield LinePart(
                "", Passage("", line.lines), indent, (), 0, is_end or self._is_in_row, fault=flaw
            )
            self._is_in_row = bool(self._open)
