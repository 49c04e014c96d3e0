"""A case is surely in force only while the page goes on from it. After that it may still be meant,
so that a formula which needs it is conditional, and is not refuted."""

from dataclasses import replace

from symstein.documents.gathering.distance import within_reach
from symstein.documents.gathering.facts import TUNING_LETTERS, Gatherer
from symstein.documents.page import prose
from symstein.documents.page.atoms import label, listed, stems
from symstein.documents.page.prose import phrase
from symstein.documents.page.sentences import MARKS, Sentence
from symstein.documents.scopes import Extent, TextScope
from symstein.documents.setting import Condition, Doubt, PageDefinition, Proviso

_LEAVING = phrase(
    r"\b(?:(?:the|for|to|an?|with) (?:general|arbitrary|unknown|non-?zero)(?! §)|in general"
    r"|(?:be|is) arbitrary|whatever|regardless|if not|(?:assumption|restriction"
    r"|simplification)s?)\b"
)
_GOING_ON = phrase(
    r"\W*(?:also|similarly|likewise|moreover|further\w*|in particular|indeed"
    r"|(?:with|for|at|in|under) th(?:is|at|ese))\b"
)
_A_CASE = phrase(
    r"\W*(?:case +\(?(?:\d|[ivx]+\b|[a-d]\b)|(?:in )?(?:the )?(?:first|second|third|last|other"
    r"|remaining) case\b)"
)


class Lapses:
    def __init__(self, facts: Gatherer) -> None:
        self.setting, self.scopes = facts.setting, facts.scopes
        # The paragraph of the first display after each case.
        self._used: dict[Condition, TextScope] = {}
        # The paragraph of the latest numbered case, and how many facts there were before it.
        self._case, self._first = TextScope(), 0
        self._announced, self._titles = set[TextScope](), set[TextScope]()

    def before_a_sentence(self, sentence: Sentence, is_a_title: bool) -> None:
        text = sentence.text
        self._titles.update([self.scopes.sentence] * is_a_title)
        if prose.ANNOUNCING.search(text) or prose.TURNING.search(text):
            self._announced.add(self.scopes.sentence)
        goes_on = bool(prose.DRAWING_ON.match(text) or _GOING_ON.match(text) or sentence.is_aside)
        for case in self._earlier_cases():
            is_left = _LEAVING.search(text) and (
                len(stems(case.atoms)) == 1 or case.where.extent is Extent.PASSING
            )
            if is_left or (not goes_on and self._has_lapsed(case)):
                case.where = within_reach(case.where)
        if _A_CASE.match(text):
            self._begin_a_case(sentence)
        self.setting.doubts = [d for d in self.setting.doubts if not self._is_outdated(d)]

    def _begin_a_case(self, sentence: Sentence) -> None:
        """It ends the one before. With no formula of its own, it is what that has left."""
        conditions = self.setting.conditions
        ended = [c for c in conditions if c.where.paragraph is self._case and c.order > self._first]
        for condition in ended:
            closed = TextScope(is_open=False)
            condition.where = replace(condition.where, scope=closed, reach=closed)
        if ended and not any(not formula.display for formula in sentence.formulas):
            where = self.scopes.where(sentence.place_at(0), Extent.INTRODUCED)
            names = frozenset(stems(sum((condition.atoms for condition in ended), ())))
            self.setting.add(Doubt(where, "which case is left", names))
        for fact in self.setting.history[self._first :] if ended else ():
            if isinstance(fact, PageDefinition) and fact.is_tacit:
                fact.where = replace(fact.where, scope=TextScope(is_open=False))
        self._titles.add(self.scopes.sentence)
        self._case, self._first = self.scopes.paragraph, len(self.setting.history)

    def before_a_display(self) -> None:
        """Words such as "for every c" may lift an earlier bound, or an earlier formula for c."""
        here = (c for c in self.setting.conditions if c.where.sentence.is_open)
        freed = {condition.subject for condition in here if not condition.atoms}
        for case in self._earlier_cases():
            if "=" not in case.sides and not freed.isdisjoint(stems(case.atoms)):
                case.where = within_reach(case.where)
        for meaning in map(self.setting.plain, sorted(freed & {*TUNING_LETTERS})):
            if isinstance(meaning, PageDefinition) and not meaning.where.sentence.is_open:
                where = self.scopes.where(meaning.where.place, Extent.INTRODUCED)
                text = f"whether {meaning.word} is still as defined"
                self.setting.add(Proviso(where, text, frozenset([meaning.word])))
        self._used = {c: self._used.get(c, self.scopes.paragraph) for c in self._cases()}

    def _cases(self) -> list[Condition]:
        """Values, and bounds that are no mere sign or size and came with no new name."""
        held = (c for c in self.setting.conditions if c.holds and c.atoms)
        return [
            c
            for c in held
            if c.where.extent is not Extent.NOTE and ("=" in c.sides or self._is_a_range(c))
        ]

    def _earlier_cases(self) -> list[Condition]:
        return [case for case in self._cases() if not case.where.sentence.is_open]

    def _is_a_range(self, bound: Condition) -> bool:
        sides = listed(bound.atoms, *MARKS)
        meanings = [m for m in map(self.setting.plain, stems(bound.atoms)) if m]
        is_a_sign = len(sides) == 2 and "0" in map(label, sides)
        is_new = any(meaning.where.sentence is bound.where.sentence for meaning in meanings)
        is_of_a_number = any(getattr(m, "kind", "") in ("real", "vector") for m in meanings)
        return is_of_a_number and not (is_a_sign or is_new or bound.where.scope.name)

    def _has_lapsed(self, case: Condition) -> bool:
        where, is_used = case.where, case in self._used
        if where.scope.name or where.extent is Extent.DOCUMENT or where.sentence in self._titles:
            # It is a hypothesis of a theorem, or a part of the model.
            return False
        if where.extent is Extent.PASSING:
            return "=" in case.sides or not is_used
        if where.sentence in self._announced or self.setting.is_a_scale(case.subject):
            return False
        if "=" not in case.sides:
            return is_used and not where.section.is_open
        return is_used and not self._used[case].is_open and len(stems(case.atoms)) == 1

    def _is_outdated(self, doubt: Doubt) -> bool:
        """Whether one of its names has been defined since, or introduced anew elsewhere."""
        later = [m for m in map(self.setting.plain, doubt.names) if m and m.order > doubt.order]
        is_defined = any(isinstance(meaning, PageDefinition) for meaning in later)
        return (is_defined and len(doubt.names) == 1) or bool(
            later and not doubt.where.section.is_open
        )
