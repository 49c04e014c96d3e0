"""A stream as sentences, in whose words each formula is one character."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from operator import itemgetter

from symstein.documents.formats.contents import (
    Attachment,
    Break,
    Event,
    FilePlace,
    Mathematics,
    Words,
    joined,
)
from symstein.documents.page.atoms import Atoms, TexAtom, Unread, listed
from symstein.documents.page.glosses import as_words, is_a_reason
from symstein.documents.page.rows import rows_of
from symstein.documents.page.typesetting import parsed
from symstein.documents.page.vocabulary import RELATIONS

EQUALS = ("=", ":=")
MARKS = (*RELATIONS, ":=", "=:", "∼", "≈", "→", "∈", ":")
# The characters that stand for formulas.
_FIRST, FORMULA = 0xF0000, "[\U000f0000-\U000ffffd]"
_MOST_FORMULAS = 300
_END = re.compile(
    r"(?<!\b[A-Za-z])(?<!\bcf)(?<!\bvs)(?<!\bEq)(?<!\beq)(?<!\bresp)[.?!]+[)\"']*(?=\s|$)"
)
_CONNECTS = re.compile(
    r"(?i)[\s,;]*(?:and|so|hence|thus|then|therefore|while|whereas|but|that|i\.e\.|⇒|⇔|[\s,])*"
)
_IMPLIED = {"⇒": " ⇒ ", "⇔": " ⇔ ", "∀": " for all "}


@dataclass(eq=False)
class PageDisplay:
    place: FilePlace
    end: FilePlace
    latex: str
    unread: str = ""


@dataclass(eq=False)
class PageFormula:
    """An `aside` in a display follows words such as "if" or "by"."""

    atoms: Atoms
    display: PageDisplay | None = None
    is_aside: bool = False

    @property
    def place(self) -> FilePlace:
        return self.display.place if self.display and not self.atoms else self.atoms[0].place


@dataclass
class Sentence:
    text: str = ""
    formulas: list[PageFormula] = field(default_factory=list)
    # Each with where it stands in the text.
    notes: list[tuple[int, Attachment]] = field(default_factory=list)
    lines: list[tuple[int, FilePlace]] = field(default_factory=list)
    is_aside: bool = False

    def add_words(self, words: str, place: FilePlace | None) -> None:
        for number, line in enumerate(re.sub(FORMULA, "", words).split("\n")):
            self.text += " " * bool(number)
            self.lines += [(len(self.text), place.below(number))] if place else []
            self.text += line

    def place_at(self, at: int) -> FilePlace:
        """That of the first word or formula from there on."""
        at = len(self.text) - len(self.text[at:].lstrip(" ,.:;"))
        known = sorted([*self.lines, *((i, f.place) for i, f in self.placed())], key=itemgetter(0))
        return [known[0][1], *(place for i, place in known if i <= at)][-1]

    def add(self, formula: PageFormula) -> None:
        self.text += chr(_FIRST + len(self.formulas))
        self.formulas.append(formula)

    def placed(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, PageFormula]]:
        for found in re.compile(FORMULA).finditer(
            self.text, start, len(self.text) if end is None else end
        ):
            yield found.start(), self.formulas[ord(found[0]) - _FIRST]


def sentences(events: Iterable[Event]) -> Iterator[Sentence | Break]:
    """A blank line before a display, or between it and a word in lower case, ends nothing."""
    sentence, waiting = Sentence(), list[Break]()
    is_finished = follows_display = False
    for event in events:
        if isinstance(event, Break):
            waiting.append(event)
            continue
        parts = [event] if not isinstance(event, Words) else _parted(event.text)
        below = event.place if isinstance(event, Words) else None
        for part in parts:
            place = below
            if below and isinstance(part, str):
                below = below.below(part.count("\n"))
            if isinstance(part, str) and not part.strip():
                sentence.text += " "
                continue
            is_display = isinstance(part, Mathematics) and part.is_display
            is_blank = all(each.kind == "paragraph" for each in waiting)
            first = part.lstrip()[0] if isinstance(part, str) else ""
            goes_on = follows_display and (first.islower() or first in (",", "."))
            if is_blank and (is_display or (goes_on and not is_finished)):
                waiting = []
            explains = (
                follows_display and isinstance(part, str) and re.match(r"\s*Here\b(?! is)", part)
            )
            is_new = is_finished or (follows_display and first.isupper())
            if (is_blank and explains) or (
                isinstance(part, Attachment) and is_blank and not is_finished
            ):
                waiting, is_new = [] if explains else waiting, False
            elif waiting or is_new or len(sentence.formulas) > _MOST_FORMULAS:
                yield sentence
                yield from waiting
                sentence, waiting, is_finished, follows_display = Sentence(), [], False, False
            if isinstance(part, Attachment):
                sentence.notes.append((len(sentence.text), part))
                continue
            if isinstance(part, str):
                sentence.add_words(part, place)
                is_finished = any(end.end() == len(part) for end in _END.finditer(part))
            else:
                is_finished = _add_mathematics(sentence, part)
            follows_display = is_display
    yield sentence


def _parted(words: str) -> list[str]:
    ends = [end.end() for end in _END.finditer(words)]
    return [words[a:b] for a, b in zip([0, *ends], [*ends, len(words)], strict=True) if a < b]


def _add_mathematics(sentence: Sentence, mathematics: Mathematics) -> bool:
    """Says whether it ends with a full stop."""
    tokens = [token for token in mathematics.tokens if token.text[0] != "%"]
    if not (latex := joined(tokens).strip()):
        return False
    places = mathematics.tokens[0].place, mathematics.tokens[-1].place
    display = PageDisplay(*places, latex) if mathematics.is_display else None
    try:
        atoms = parsed(tokens)
    except Unread as unread:
        if display:
            display.unread = str(unread)
            sentence.add(PageFormula((), display))
        elif re.search(r"[<>=]|\\[lg]eq?\b|\\in\b", latex):
            sentence.text += " (unreadable) "
        return False
    formulas = [*_parts(atoms, display)]
    if display and not any(isinstance(part, PageFormula) for part in formulas) and atoms:
        sentence.add(PageFormula((), replace(display, unread="it has only words")))
    for part in formulas:
        if isinstance(part, str):
            sentence.text += part
        else:
            sentence.add(part)
    ending = [
        atom for atom in atoms if not (atom.is_sign("row", "gap", "&") or atom.is_group("tag"))
    ][-1:]
    return any(atom.kind in ("sign", "prose") and atom.text.strip()[-1:] == "." for atom in ending)


def has_mark(atoms: Atoms) -> bool:
    return any(atom.is_sign(*MARKS) for atom in atoms)


def _is_open(atoms: Atoms) -> bool:
    return bool(atoms) and atoms[-1].is_sign(*MARKS, "+", "-", "*", "·", "/")


def _continues(atoms: Atoms) -> bool:
    return atoms[0].is_sign(*MARKS, "+", "*", "·", "/") or (
        atoms[0].is_sign("-") and not has_mark(atoms)
    )


def _parts(atoms: Atoms, display: PageDisplay | None) -> list[PageFormula | str]:
    """The statements of a display and the words between them. A chain may run over its rows."""
    parts: list[PageFormula | str] = []
    chain: PageFormula | None = None
    rows = rows_of(atoms)
    for above, row in zip([(), *rows], rows, strict=False):
        is_ended = any(atom.is_sign(",", ".", ";") for atom in above[-1:])
        is_aside, is_first = False, True
        for piece in _pieces(row):
            if isinstance(piece, str):
                parts.append(piece)
                is_aside |= not _CONNECTS.fullmatch(piece) and not (is_first and ":" in piece)
                is_aside &= not re.search(r"\b(?:then|so|hence)\b|⇒", piece)
                continue
            if chain and is_aside and piece[0].is_sign(*RELATIONS) and _is_a_case(parts):
                piece, is_aside = (*listed(chain.atoms, *MARKS)[0], *piece), False
            if chain and is_first and len(piece) == 1 and piece[0].is_sign("+", "-"):
                # A sign by itself may add or subtract a whole equation.
                piece = (TexAtom("prose", "of another row"), *piece) if has_mark(row) else piece
                chain.atoms += piece
                is_first = False
                continue
            is_sequel = chain is not None and (_continues(piece) or _is_open(chain.atoms))
            is_sequel |= chain is not None and not has_mark(piece) and not has_mark(chain.atoms)
            if chain and is_first and not is_sequel and piece[0].is_sign("-") and not is_ended:
                # It begins a statement if it fills the column before the relation.
                is_broken = display is not None and "multline" in display.latex
                is_sequel = (
                    is_broken
                    or not any(atom.is_sign("&") for atom in row[1:])
                    or row[0].is_sign("&", "gap")
                )
                if is_sequel and not (is_broken or row[0].is_sign("&", "gap")):
                    piece = (TexAtom("prose", "of another row"), *piece)
            if chain and is_sequel and (is_first or not is_aside or piece[0].is_sign(*MARKS)):
                is_aside = False
                chain.atoms += piece
            elif chain and not is_aside and not has_mark(piece) and not _is_remark(piece):
                # Whether it is a factor or a formula of its own, the rest is not whole without it.
                chain.atoms += (
                    piece if parts[-1] is chain and not is_first else (TexAtom("prose", "more"),)
                )
            elif chain and _is_remark(piece) and not is_a_reason(piece):
                parts.append(f" ({as_words(piece)}) ")
            else:
                parts += [", "] * bool(parts and isinstance(parts[-1], PageFormula))
                parts.append(
                    formula := PageFormula(
                        piece, display, is_aside or (not is_first and not has_mark(piece))
                    )
                )
                chain = chain if formula.is_aside else formula
            is_first = False
            # A law is taken into the setting with the words around it.
            labels = (as_words(atom.gloss) for atom in piece if atom.is_sign("∼") and atom.gloss)
            parts += [f" (labelled {words}) " for words in labels if display]
    return parts


def _is_a_case(parts: list[PageFormula | str]) -> bool:
    """Whether they end with "if" and a condition, so that what follows is another case."""
    words, condition = ["", "", *parts][-2:]
    return isinstance(condition, PageFormula) and str(words).strip() in ("if", "for", "when")


def _is_remark(atoms: Atoms) -> bool:
    inside = atoms[0].inside if atoms[0].is_group("()") else atoms
    return len(atoms) == 1 and all(
        a.kind == "number" or (len(a.text) > 3 and a.text[0].isupper()) for a in inside
    )


def _pieces(row: Atoms) -> Iterator[Atoms | str]:
    run: list[TexAtom] = []
    spaced = [
        replace(atom, text="gap") if atom.is_sign("&") and i and row[i - 1].is_sign("&") else atom
        for i, atom in enumerate(row)
    ]
    for i, atom in enumerate(spaced):
        is_apart = i > 0 and spaced[i - 1].is_sign("gap", "&", ",")
        is_remark = atom.is_group("()", "[]") and (
            any(each.kind == "prose" for each in atom.inside)
            or (
                has_mark(atom.inside)
                and (
                    is_apart
                    or (
                        i > 0
                        and i + 2 >= len(spaced)
                        and spaced[i - 1].kind != "name"
                        and spaced[i - 1].text not in ("1", "·")
                    )
                )
            )
        )
        if is_remark or atom.kind == "prose" or atom.is_sign("gap", *_IMPLIED):
            yield from _statements(tuple(run))
            run = []
            if is_remark:
                yield from (" for " * has_mark(atom.inside[:2]) or " (", *_pieces(atom.inside), " ")
            elif not atom.is_sign("gap"):
                yield f" {_IMPLIED.get(atom.text, atom.text)} "
        elif not atom.is_sign("&"):
            run.append(atom)
        elif has_mark(tuple(run)) and not _is_open(tuple(run)) and has_mark(tuple(spaced[i:])):
            # In the next pair of columns.
            yield from _statements(tuple(run))
            run = []
    yield from _statements(tuple(run))


def _statements(atoms: Atoms) -> Iterator[Atoms]:
    """Commas part statements, but not `a, b > 0` or `i = 1, ..., n`."""
    while atoms and atoms[-1].is_sign(",", ".", ";"):
        atoms = atoms[:-1]
    comma = (TexAtom("sign", ","),)
    run: Atoms = ()
    for piece in filter(None, listed(atoms)):
        if has_mark(run) and has_mark(piece):
            yield run
            run = ()
        run = run + comma + piece if run else piece
    if run:
        yield run


def with_chains_continued(parts: list[Sentence | Break]) -> list[Sentence | Break]:
    """A display that begins with a relation goes on from the last side of the one before it. One
    that begins with a further term is a part of that side."""
    last: Atoms = ()
    for part in parts:
        if isinstance(part, Break):
            last = last if part.kind == "paragraph" else ()
            continue
        above: tuple[int, PageFormula] | None = None
        for at, formula in part.placed():
            if not formula.display or formula.is_aside:
                continue
            if above and _goes_on(above[1], part.text[above[0] + 1 : at], formula):
                sign = formula.atoms[0].kind == "sign" and above[1].atoms[-1] == formula.atoms[0]
                above[1].atoms += formula.atoms[sign:]
                formula.display.unread = "it is judged as a part of the display before it"
                formula.atoms, formula = (), above[1]
            elif formula.atoms and formula.atoms[0].is_sign(*RELATIONS):
                formula.atoms = (*_placed(last, formula.atoms[0].place), *formula.atoms)
            last, above = (listed(formula.atoms, *MARKS) or [()])[-1], (at, formula)
    return parts


def _goes_on(above: PageFormula, words: str, formula: PageFormula) -> bool:
    if not (above.atoms and formula.atoms) or above.display is formula.display:
        return False
    first, is_next = formula.atoms[0], not words.strip()
    if _is_open(above.atoms) or first.is_sign("+", "*", "·"):
        return is_next or not has_mark(formula.atoms)
    return is_next and first.is_sign("-") and not has_mark(formula.atoms)


def _placed(atoms: Atoms, place: FilePlace) -> Atoms:
    return tuple(replace(atom, place=place) for atom in atoms)
