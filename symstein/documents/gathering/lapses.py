"""A value is surely in force only while the page goes on from it. After that it may still be
meant, so that a formula which needs it is conditional, and is not refuted."""

from symstein.documents.gathering.distance import within_reach
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page import prose
from symstein.documents.page.atoms import walk
from symstein.documents.page.prose import phrase
from symstein.documents.page.sentences import Sentence
from symstein.documents.scopes import Extent, TextScope
from symstein.documents.setting import Condition

_LEAVING = phrase(
    r"\b(?:(?:the|for|to|an?|with) (?:general|arbitrary|unknown|non-?zero)(?! §)|in general"
    r"|whatever|regardless|if not|(?:assumption|restriction|simplification)s?)\b"
)
_GOING_ON = phrase(r"\W*(?:also|similarly|likewise|moreover|further\w*|in particular|indeed)\b")


class Lapses:
    def __init__(self, facts: Gatherer) -> None:
        self.setting, self.scopes = facts.setting, facts.scopes
        # The paragraph of the first display after each value.
        self._used: dict[Condition, TextScope] = {}
        self._announced: set[TextScope] = set()

    def before(self, sentence: Sentence) -> None:
        text, scopes = sentence.text, self.scopes
        if prose.ANNOUNCING.search(text) or prose.TURNING.search(text):
            self._announced.add(scopes.sentence)
        goes_on = bool(prose.DRAWING_ON.match(text) or _GOING_ON.match(text) or sentence.is_aside)
        for value in self._values():
            where = value.where
            if where.sentence.is_open or where.extent is Extent.NOTE:
                continue
            if where.extent is Extent.PASSING:
                has_lapsed = not goes_on and not where.scope.name
            elif self._is_of_the_model(value) or where.sentence in self._announced:
                has_lapsed = False
            else:
                has_lapsed = value in self._used and not (self._used[value].is_open or goes_on)
            if has_lapsed or (_LEAVING.search(text) and self._is_a_number(value)):
                value.where = within_reach(where)

    def after_a_display(self) -> None:
        self._used = {v: self._used.get(v, self.scopes.paragraph) for v in self._values()}

    def _values(self) -> list[Condition]:
        return [c for c in self.setting.conditions if c.holds and "=" in c.sides]

    def _is_a_number(self, value: Condition) -> bool:
        return not any(atom.kind == "name" for atom in walk(value.atoms[1:]))

    def _is_of_the_model(self, value: Condition) -> bool:
        """A hypothesis of a theorem, a unit variance, or a relation that names something."""
        is_standing = value.where.extent is Extent.DOCUMENT or bool(value.where.scope.name)
        return is_standing or self.setting.is_a_scale(value.subject) or not self._is_a_number(value)
