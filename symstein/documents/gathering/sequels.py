"""Values and formulas that the page gives only after the display that they are for."""

from collections.abc import Iterator
from dataclasses import replace

from symstein.documents.gathering.definitions import define
from symstein.documents.gathering.equations import Role, role_of
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page.atoms import listed, stems
from symstein.documents.page.heads import head_of
from symstein.documents.page.prose import phrase
from symstein.documents.page.sentences import EQUALS, PageFormula, Sentence
from symstein.documents.scopes import Extent, TextScope
from symstein.documents.setting import PageDefinition

_EXPLAINING = phrase(r"[\s,;]*(?:where|with|here|in which|provided|assuming|if|when|for)\b")
# A sentence that begins so goes on to something else.
_GOING_ON = phrase(
    r"\W*(?:if|for|when|at|with|in (?:particular|the case)|now|next|let|suppose|consider|take|set"
    r"|put|choose|\w+ing)\b|.*\b(?:m(?:in|ax)imi[sz]|optim|best|equality|vanish"
    r"|(?<!hold )(?<!holds )(?:at|when) +§)"
)


def take_later_values(
    facts: Gatherer, sentence: Sentence, formula: PageFormula, start: int, sequels: list[Sentence]
) -> None:
    """From what follows the sentence's last display, and from the next ones that have none.
    The display's own qualifiers end at `start`."""
    last = max(at for at, f in sentence.placed() if f.display)
    is_explained = start <= last and _EXPLAINING.match(sentence.text, last + 1)
    trailing = [f for _, f in sentence.placed(last + 1)] if is_explained else []
    for later in [*trailing, *_about_it(sequels)]:
        sides = listed(later.atoms, *EQUALS)
        if len(sides) != 2 or not all(sides) or not (head := head_of(sides[0])):
            continue
        use = facts.setting.find(head.atom)
        if use and isinstance(use.meaning, PageDefinition):
            is_used = head.atom.stem in stems(formula.atoms) and not use.power
            if later in trailing and is_used and not use.meaning.where.sentence.is_open:
                define(facts, head, sides[1:])
        elif use and role_of(facts.setting, head, sides[1], "") is Role.VALUE:
            known = len(facts.setting.history)
            facts.condition(later.atoms, Extent.SENTENCE)
            for fact in facts.setting.history[known:]:
                # It may be meant here, and no further.
                scope = TextScope(is_open=False)
                fact.where = replace(fact.where, scope=scope, reach=facts.scopes.sentence)


def _about_it(sequels: list[Sentence]) -> Iterator[PageFormula]:
    """A display with no words before it is one more of a list."""
    for sequel in sequels:
        first = next((at for at, formula in sequel.placed() if formula.display), None)
        if _GOING_ON.match(sequel.text) or (first and sequel.text[:first].strip()):
            return
        yield from (formula for formula in sequel.formulas if not formula.display)
