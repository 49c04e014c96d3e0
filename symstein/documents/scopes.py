"""The parts of a document that are open at a place, and how long a fact stated there holds."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from symstein.documents.formats.contents import Break, FilePlace

_PLAIN = re.compile(r"div|callout|def|notation")
_STANDING = re.compile(r"ass|cond|hyp|setting|model")
_ASSUMPTION = re.compile(r"ass(?!ign|ert)|asm|cond|hyp")
_UNASSERTED = re.compile(
    rf"{_ASSUMPTION.pattern}|conj|def|dfn|goal|desider|.*choices|.*checkboxes|algo"
)
_EXAMPLE = re.compile(r"exa|exm|ex$|eg$|rem|rmk")
_THEOREM = re.compile(r"the?o|thm|lem|prop|cor|claim|fact")
ANSWER = re.compile(r"proof|pf$|sol|ans")
# A callout with a title is a section below any heading.
_OF_A_CALLOUT = 99


@dataclass(eq=False)
class TextScope:
    name: str = ""
    level: int = 0
    is_open: bool = True
    is_the_document: bool = False


class Extent(Enum):
    SENTENCE = auto()
    # After "if" or "for": the paragraph.
    PASSING = auto()
    # A bound that comes with a new name: the section.
    INTRODUCED = auto()
    # After "let" or "assume": the theorem or example, or else all that follows. A value lasts for
    # the section only.
    LASTING = auto()
    DOCUMENT = auto()
    NOTE = auto()


@dataclass(frozen=True)
class Where:
    """A fact holds in its `scope`. In its `reach` the author may still have it in mind."""

    place: FilePlace
    extent: Extent
    scope: TextScope
    reach: TextScope
    sentence: TextScope
    paragraph: TextScope
    section: TextScope


def is_plain(block: str) -> bool:
    """Whether a block of this name only sets its text apart."""
    return bool(_PLAIN.match(block))


class Scopes:
    def __init__(self) -> None:
        self.document = TextScope(is_the_document=True)
        self.sentence, self.paragraph, self.previous = TextScope(), TextScope(), TextScope()
        # Open for this sentence and the next.
        self.beside, self._beside_the_last = TextScope(), TextScope()
        self._has_words = False
        # How many have ended. A heading counts for two.
        self.paragraphs = 0
        # While a user's note is being read, all that it says holds in this.
        self.note: TextScope | None = None
        self._sections, self._blocks = [TextScope()], list[TextScope]()
        # Each is open for two paragraphs: the last and this one, or this one and the next.
        self._earlier, self._later = TextScope(), TextScope()
        # The latest theorem, whose hypotheses hold in its proof.
        self._theorem: TextScope | None = None

    @property
    def is_in_a_block(self) -> bool:
        """A theorem, an example or the like."""
        return any(not _PLAIN.match(block.name) for block in self._blocks)

    @property
    def is_in_an_example(self) -> bool:
        return any(_EXAMPLE.match(block.name) for block in self._blocks)

    @property
    def block(self) -> TextScope:
        return (self._blocks or [self.document])[-1]

    @property
    def part(self) -> TextScope:
        """The block, or else the section."""
        return (self._blocks or self._sections)[-1]

    @property
    def is_in_an_assumption(self) -> bool:
        return any(_ASSUMPTION.match(block.name) for block in self._blocks)

    @property
    def unasserted(self) -> str:
        """The name of a block whose displays say what is meant, supposed or hoped, if in one."""
        return next((block.name for block in self._blocks if _UNASSERTED.match(block.name)), "")

    @property
    def nearby(self) -> TextScope:
        """This paragraph and the next."""
        return self._later

    @property
    def callout(self) -> TextScope | None:
        return next((block for block in reversed(self._blocks) if block.name == "callout"), None)

    def where(self, place: FilePlace, extent: Extent, is_value: bool = False) -> Where:
        section = reach = self._sections[-1]
        block = next(
            (block for block in reversed(self._blocks) if not _PLAIN.match(block.name)), None
        )
        is_standing = block and _STANDING.match(block.name) and extent is not Extent.SENTENCE
        if extent is Extent.DOCUMENT or is_standing:
            scope = self.document
        elif block and _THEOREM.match(block.name) and not is_value:
            scope = block
        elif extent is Extent.LASTING:
            scope = block or (section if is_value else self.document)
            reach = self.document if is_value and not block else section
        elif extent is Extent.INTRODUCED:
            scope = block or section
        elif extent is Extent.PASSING:
            scope, reach = self.paragraph, self._later if is_value else section
        else:
            scope, reach = self.sentence, self.paragraph if is_value else section
        if self.note:
            extent, scope, reach = Extent.NOTE, self.note, self.note
        return Where(place, extent, scope, reach, self.sentence, self.paragraph, section)

    def begin_a_sentence(self, is_continued: bool) -> None:
        self._has_words = self.sentence.is_open = True
        if not is_continued:
            self.sentence.is_open = self._beside_the_last.is_open = False
            self.previous, self.sentence = self.sentence, TextScope()
            self._beside_the_last, self.beside = self.beside, TextScope()

    def cross(self, event: Break) -> None:
        """Whatever markup stands between two sentences, short of a heading, is one break."""
        self.paragraphs += self._has_words + 2 * (event.kind == "section")
        if self._has_words:
            self.paragraph.is_open = self._earlier.is_open = self._has_words = False
            self.paragraph, self._earlier, self._later = TextScope(), self._later, TextScope()
        self._earlier.is_open &= event.kind != "section"
        if event.kind in ("section", "run-in"):
            # A block that only bold words began has no other end.
            while self._blocks and (self._blocks[-1].level or event.kind == "section"):
                self._blocks.pop().is_open = False
        if event.kind == "section":
            while self._sections and not 0 < self._sections[-1].level < event.level:
                self._sections.pop().is_open = False
            self._sections.append(TextScope(level=event.level))
        elif event.kind == "title" and self.callout:
            self._sections.append(TextScope(level=_OF_A_CALLOUT))
        elif event.kind == "end" and self._blocks:
            if self._blocks[-1] is self.callout and self._sections[-1].level == _OF_A_CALLOUT:
                self._sections.pop().is_open = False
            self._blocks.pop().is_open = False
        elif event.kind in ("begin", "run-in"):
            self._begin(event)

    def _begin(self, event: Break) -> None:
        block = TextScope(event.name)
        if ANSWER.match(event.name) and self._theorem and not self._theorem.is_open:
            block = self._theorem
        elif event.name not in ("div", "callout", "remark", "figure", "table"):
            self._theorem = block
        block.is_open, block.level = True, int(event.kind == "run-in")
        self._blocks.append(block)
