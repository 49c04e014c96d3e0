"""A reference may bring back the setting of the place that it points to."""

import re
from dataclasses import dataclass, field, replace

from symstein.documents.formats.contents import Anchor
from symstein.documents.gathering.distance import bring_back, differ
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page.prose import phrase
from symstein.documents.page.sentences import Sentence
from symstein.documents.scopes import Extent, TextScope, Where
from symstein.documents.setting import Condition, Doubt, Meaning, PageDefinition, PageLaw, Revision

_LABEL = re.compile(r"\\label\s*\{([^{}]+)\}|\(\\#(eq:[^()]+)\)")
_NUMBER = r"(?:question|problem|exercise|theorem|lemma|proposition|corollary)\W+"
_NUMBERED = phrase(rf"\W*{_NUMBER}(\d+(?:\.\d+)*)")
_ANSWERING = phrase(
    rf"\W*(?:solution|answer|proof)s?(?: +(?:of|to|for))? +(?:{_NUMBER})?(\d+(?:\.\d+)*)"
)

# These point to a place that has no label, and so may be any earlier one.
_RECALLING = phrase(
    r"\b(?:proofs? of|(?:setting|conditions|assumptions|hypotheses|notation) of|under) +(?:the +)?"
    rf"(?:(?:previous|last|preceding) +\w+|(?:{_NUMBER}|assumptions?\W+|conditions?\W+|\()[A-Z]?\d)"
    r"|\bsame (?:setting|conditions|assumptions|hypotheses)|\b(?:continued|revisited)\b"
)
_BY_NUMBER = phrase(r"\b(?:by|from|using|under|in view of) +\(\w?[\d.]+\)")


@dataclass(eq=False)
class _Target:
    """A display, a theorem or a section, and what was in force at its end."""

    scope: TextScope
    is_a_display: bool
    first: int
    last: int = 0
    conditions: list[Condition] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


class References:
    def __init__(self, facts: Gatherer) -> None:
        self.setting, self.scopes = facts.setting, facts.scopes
        self._targets: dict[str, _Target] = {}
        self._open: list[_Target] = []
        self._displayed: set[Condition] = set()

    def before(self, sentence: Sentence, title: str, is_a_title: bool) -> None:
        """`title` is that of a block which the sentence begins, if the markup has one."""
        scopes, first = self.scopes, len(self.setting.history)
        anchors = [note for _, note in sentence.notes if isinstance(note, Anchor)]
        displays = [formula.display for formula in sentence.formulas if formula.display]
        found = (_LABEL.findall(display.latex) for display in dict.fromkeys(displays))
        own = ["".join(groups) for labels in found for groups in labels]
        names = [a.text for a in anchors if not a.is_a_reference]
        own += [name for name in names if name.startswith("eq")]
        names += _NUMBERED.findall(f"{title} {sentence.text}"[:40])[:1] * bool(title or is_a_title)
        self._open = [target for target in self._open if target.scope.is_open]
        for name in (*names, *own):
            scope = scopes.sentence if name in own else scopes.part
            self._targets[name] = _Target(scope, name in own, first)
            self._open.append(self._targets[name])
        cited = [(a.text, a.place, bool(is_a_title or title)) for a in anchors if a.is_a_reference]
        if (answer := _ANSWERING.match(title or sentence.text)) and sentence.text.strip():
            cited.append((answer[1], sentence.place_at(0), True))
        for name, place, is_lasting in cited:
            if (target := self._targets.get(name)) and target not in self._open:
                scope = scopes.part if is_lasting else scopes.paragraph
                where = replace(scopes.where(place, Extent.PASSING), scope=scope)
                self._follow(target, where, is_lasting)

        is_recalling = _RECALLING.search(f"{title} {sentence.text}")
        if is_recalling or _BY_NUMBER.search(sentence.text):
            reach = scopes.part if is_a_title or title else scopes.paragraph
            meant = (c for c in self.setting.conditions if is_recalling or c in self._displayed)
            bring_back(self.setting, meant, reach)

    def after(self, sentence: Sentence) -> None:
        shown = [formula.atoms for formula in sentence.formulas if formula.display]
        self._displayed.update(c for c in self.setting.conditions[-9:] if c.atoms in shown)
        for target in (each for each in self._open if each.scope.is_open):
            target.last = len(self.setting.history)
            target.conditions = [c for c in self.setting.conditions if c.holds and c.atoms]
            target.doubts = [doubt for doubt in self.setting.doubts if doubt.holds]

    def _follow(self, target: _Target, where: Where, is_lasting: bool) -> None:
        """In a title it may bring back everything. Elsewhere, what its target itself stated."""
        setting = self.setting
        earlier = setting.history[0 if is_lasting else target.first : target.last]
        own = (c for c in target.conditions if is_lasting or c.order > target.first)
        bring_back(setting, own, where.scope)
        for doubt in (d for d in target.doubts if d.order > target.first and not d.holds):
            if is_lasting or target.is_a_display:
                setting.add(replace(doubt, where=replace(doubt.where, scope=where.scope)))
        then = {m.word: m for m in earlier if isinstance(m, PageLaw | PageDefinition)}
        changed: set[Meaning] = {
            now
            for word, old in then.items()
            for now in setting.meanings[old.stem]
            if now.word == word and now.order > old.order and differ(old, now)
        }
        if changed and (is_lasting or target.is_a_display):
            where = where if is_lasting else replace(where, scope=self.scopes.sentence)
            setting.add(Revision(where, "the reference", meanings=changed, acts=True))
