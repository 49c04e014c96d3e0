"""What a user adds to a document, in a comment or in a side file."""

from symstein.documents.formats.contents import FilePlace, Note
from symstein.documents.gathering.definitions import define
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.gathering.mentions import mention
from symstein.documents.page.atoms import Atoms, Unread, label, listed
from symstein.documents.page.heads import head_of
from symstein.documents.page.sentences import EQUALS, PageDisplay, PageFormula, has_mark
from symstein.documents.page.typesetting import from_plain
from symstein.documents.scopes import Extent, TextScope
from symstein.documents.setting import PageDeclaration
from symstein.documents.translation.translator import needs_of
from symstein.errors import InputError

_KINDS = ("real", "integer", "vector", "matrix", "function", "field")
_USAGE = "a note is `assume ...`, `let ...` or `skip`, and in a side file also `macros FILE`"


def keyword_of(note: Note) -> tuple[str, str]:
    """Its first word, and the rest."""
    keyword, _, rest = note.text.partition(" ")
    keyword = keyword.rstrip(":,")
    if keyword not in ("assume", "let", "skip", "macros", *_KINDS):
        raise InputError(f"{note.place}: {_USAGE}")
    return keyword, rest.strip()


def _is_before(one: FilePlace, other: FilePlace) -> bool:
    return one.path == other.path and (one.cell or 0, one.line) < (other.cell or 0, other.line)


class Notes:
    """A note is taken just before the first display that it is for, and so outranks the text."""

    def __init__(self, facts: Gatherer, waiting: list[Note]) -> None:
        self.facts, self.waiting = facts, waiting
        self._ends: list[tuple[FilePlace, TextScope]] = []
        self._skips: list[tuple[Note, TextScope, PageDisplay | None]] = []

    def before(self, display: PageDisplay) -> Note | None:
        """Take those that have come into force. Gives one that says to skip this display."""
        due = [n for n in self.waiting if not n.start or _is_before(n.start, display.end.below(2))]
        self.waiting = [note for note in self.waiting if note not in due]
        for note in due:
            keyword, rest = keyword_of(note)
            self.facts.scopes.note = scope = TextScope()
            self._ends += [(note.end, scope)] if note.end else []
            if keyword == "skip":
                self._skips.append((note, scope, None if note.start else display))
            else:
                self._assume(note, keyword, rest)
            self.facts.scopes.note = None
        for end, scope in self._ends:
            scope.is_open &= not _is_before(end.below(1), display.place)
        skips = (n for n, scope, only in self._skips if scope.is_open and only in (None, display))
        return next(skips, None)

    def _assume(self, note: Note, keyword: str, text: str) -> None:
        try:
            items = list(filter(None, listed(from_plain(text, note.place))))
            if keyword == "macros" or not items:
                raise Unread(_USAGE)
            for item in items:
                if item[0].text in ("let", *_KINDS):
                    keyword, item = item[0].text, item[1:]
                self._take(keyword, item, note.place)
        except Unread as unread:
            raise InputError(f"{note.place}: this note is not read: {unread}") from None

    def _take(self, keyword: str, item: Atoms, place: FilePlace) -> None:
        facts, sides = self.facts, listed(item, *EQUALS)
        head, doubts = head_of(sides[0]) if sides else None, facts.setting.doubts
        if not all(sides):
            raise Unread("a side is missing")
        if keyword in _KINDS and head and len(sides) == 1:
            where = facts.scopes.where(place, Extent.DOCUMENT)
            facts.setting.add(PageDeclaration(where, head.atom.stem, head.labels, keyword))
        elif keyword == "let" and head and len(sides) == 2 and needs_of(facts.setting, sides[1]):
            define(facts, head, sides[1:])
        elif (
            keyword != "let"
            and has_mark(item)
            and not item[-1].is_sign(*EQUALS, "<", ">", "<=", ">=")
        ):
            mention(facts, PageFormula(item), "assume ", "")
            if facts.setting.doubts is not doubts:
                raise Unread("it is no condition, law or declaration")
        elif label(item) != "regular":
            raise Unread("expected a condition, a law, a declaration or a definition")
