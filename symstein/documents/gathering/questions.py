"""What a statement or a question says reaches its parts, and its proof, solution or answer."""

from copy import copy
from dataclasses import replace

from symstein.documents.formats.contents import Break
from symstein.documents.gathering.distance import bring_back, differ, within_reach
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page.clauses import Force
from symstein.documents.page.prose import phrase
from symstein.documents.scopes import ANSWER, Extent, TextScope, is_plain
from symstein.documents.setting import Condition, Doubt, PageFact, PageLaw, Revision, Wording

_LABEL = r"\W*(?:{})s?\b(?: +(?:of|to|for)\b[^.:]*)?[\s\d().]*(?:[.:{{¤]|$)"
_ANSWERING = phrase(_LABEL.format("proof|solution|answer"))
_STATING = phrase(_LABEL.format("theorem|lemma|proposition|corollary|problem|question|exercise"))


class Questions:
    """A doubt goes on as a doubt. A value stays in reach, and so can make a proof conditional."""

    def __init__(self, facts: Gatherer) -> None:
        self.setting, self.scopes = facts.setting, facts.scopes
        self._breaks: list[Break] = []
        # What was in force at the last words, and what the latest statement has said.
        self._held: list[PageFact] = []
        self._said: list[PageFact] = []
        # What was in force before the latest list of each depth.
        self._stems: dict[int, list[PageFact]] = {}
        self._level = 0
        # How many facts and displays there were when the latest item of each depth began.
        self._items: dict[int, tuple[int, int]] = {}
        self._displays, self._has_parts = 0, False
        # How many facts there were when the latest list began.
        self._listed = 0
        # The answers that are open, each with its block and the depth of its list.
        self._answers: list[tuple[TextScope, TextScope, int]] = []

    def cross(self, event: Break) -> None:
        self._breaks.append(event)
        self.scopes.cross(event)
        # A block that has ended may be opened again, for a second solution.
        for scope, block, _ in self._answers:
            scope.is_open &= block.is_open

    def before(self, words: str) -> None:
        """Those of a sentence that is about to be read."""
        breaks, self._breaks = self._breaks, []
        begun = [each.name for each in breaks if each.kind in ("begin", "run-in")]
        is_answering = _ANSWERING.match(words) or any(map(ANSWER.match, begun))
        is_stating = _STATING.match(words) or any(
            each.kind == "section" or (each.kind == "run-in" and not ANSWER.match(each.name))
            for each in breaks
        )
        items = [each.level for each in breaks if each.kind == "item"]
        for scope, _, level in self._answers:
            scope.is_open &= not (is_stating or any(n <= level for n in items))
        self._answers = [answer for answer in self._answers if answer[0].is_open]
        for event in breaks:
            if event.kind == "section":
                self._stems, self._level, self._held = {}, 0, self._held * bool(is_answering)
                self._items = {}
            elif event.kind == "list":
                self._stems[event.level] = self._held
                self._items.pop(event.level, None)
                self._listed = len(self.setting.history)
            elif event.kind == "item":
                self._level = event.level
                self._end_an_item(event.level)
                self._carry(self._stems.get(event.level, []), self.scopes.nearby)
        if is_answering:
            self._answers.append((answer := TextScope(), self.scopes.block, self._level))
            self._carry([*dict.fromkeys([*self._held, *self._said])], answer)
            if self._has_parts:
                values = (fact for fact in self._said if isinstance(fact, Condition))
                bring_back(self.setting, values, answer)
        if is_answering or is_stating or not all(map(is_plain, begun)):
            self._said, self._has_parts = [], False
        self._has_parts |= bool(items)

    def _end_an_item(self, level: int) -> None:
        """An item that has a display of its own may have its values and laws for that alone."""
        history = self.setting.history
        first, displays = self._items.get(level, (0, self._displays))
        facts = history[first:] if displays < self._displays else []
        laws = [fact for fact in facts if isinstance(fact, PageLaw)]
        for fact in () if laws else facts:
            if isinstance(fact, Condition) and "=" in fact.sides and fact.holds:
                if fact.where.extent not in (Extent.NOTE, Extent.DOCUMENT):
                    fact.where = within_reach(fact.where)
        before = {law.word: law for law in self.setting.laws if law.order <= self._listed}
        for law in (law for law in laws if differ(before.get(law.word, law), law)):
            where = self.scopes.where(law.where.place, Extent.INTRODUCED)
            text = f"how far the law of {law.word} reaches"
            self.setting.add(Revision(where, text, meanings={law}, acts=True))
        self._items[level] = len(history), self._displays

    def after(self, has_a_display: bool) -> None:
        """A sentence has been read, and its scope is still open."""
        setting = self.setting
        self._displays += has_a_display
        facts: list[PageFact] = [*setting.doubts, *setting.wordings, *setting.revisions]
        values = [c for c in setting.conditions if "=" in c.sides and c.where.reach.is_open]
        words = [fact for fact in (setting.averaging, setting.circumstance) if fact]
        held = [fact for fact in (*facts, *words) if fact.holds]
        self._held = [f for f in (*held, *values) if f.where.extent is not Extent.NOTE]
        if not self._answers:
            self._said += [fact for fact in self._held if fact.where.sentence.is_open]

    def _carry(self, facts: list[PageFact], scope: TextScope) -> None:
        for fact in facts:
            where = fact.where
            is_brief = where.extent in (Extent.SENTENCE, Extent.PASSING)
            if isinstance(fact, Condition):
                if is_brief or not where.reach.is_open:
                    fact.where = replace(where, reach=scope)
            elif not isinstance(fact, Doubt):
                if not fact.holds and where.extent is not Extent.SENTENCE and fact in self._held:
                    fact.where = replace(where, scope=self.scopes.paragraph)
            elif (is_brief or not fact.holds) and _may_bear_on_more(fact):
                later = copy(fact)
                later.where = replace(where, scope=scope)
                if isinstance(later, Wording):
                    later.where, later.stands_alone = replace(later.where, paragraph=scope), True
                elif isinstance(later, Revision) and later.beside:
                    later.beside = scope
                self.setting.keep(later)


def _may_bear_on_more(doubt: Doubt) -> bool:
    """Than its own sentence."""
    return not isinstance(doubt, Wording) or doubt.force in (Force.PHRASE, Force.HYPOTHESIS)
