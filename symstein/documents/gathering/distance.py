"""What the page only speaks of is not put in force, though a display may be meant under it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page.stance import Stance
from symstein.documents.scopes import Extent, TextScope, Where
from symstein.documents.setting import (
    Condition,
    Meaning,
    PageDefinition,
    PageLaw,
    PageSetting,
    Revision,
)


@contextmanager
def taken_with(facts: Gatherer, stance: Stance) -> Iterator[None]:
    """Of the facts that are added meanwhile. A name's first law or formula always stands."""
    setting, start = facts.setting, len(facts.setting.history)
    yield
    for fact in setting.history[start:] if stance is not Stance.OWN else ():
        if isinstance(fact, Condition) and fact.atoms:
            _condition(facts, fact, stance)
        elif isinstance(fact, PageLaw | PageDefinition):
            if stance not in (Stance.REPORTED, Stance.UNCERTAIN):
                _second_meaning(facts, fact, stance)


def within_reach(where: Where, scope: TextScope | None = None) -> Where:
    """Of a fact that holds no longer, or in this `scope` only, but may still be meant."""
    is_brief = where.extent in (Extent.SENTENCE, Extent.PASSING)
    reach = where.scope if where.scope.is_the_document and not is_brief else where.reach
    return replace(where, scope=scope or TextScope(is_open=False), reach=reach)


def bring_back(setting: PageSetting, conditions: Iterable[Condition], reach: TextScope) -> None:
    """They may be meant again there, whatever has been said of their names since."""
    for condition in {c.atoms: c for c in conditions if c.atoms}.values():
        freed = (c for c in setting.conditions if not c.atoms and c.order > condition.order)
        if not condition.holds or any(c.subject == condition.subject for c in freed):
            where = replace(condition.where, scope=TextScope(is_open=False), reach=reach)
            setting.add(replace(condition, where=where))


def _condition(facts: Gatherer, condition: Condition, stance: Stance) -> None:
    is_of_its_sentence = stance not in (Stance.DENIED, Stance.UNCERTAIN)
    if is_of_its_sentence and "=" not in condition.sides:
        return
    where = condition.where
    is_held = is_of_its_sentence and stance is not Stance.ASIDE
    condition.where = within_reach(where, where.sentence if is_held else None)
    if stance in (Stance.DENIED, Stance.ELSEWHERE):
        for old in facts.setting.conditions:
            if old.atoms == condition.atoms and old.holds and old is not condition:
                old.where = within_reach(old.where)


def _second_meaning(facts: Gatherer, new: PageLaw | PageDefinition, stance: Stance) -> None:
    alike = (m for m in facts.setting.meanings[new.stem] if m.word == new.word and m is not new)
    for old in [m for m in alike if isinstance(m, type(new)) and m.where.section.is_open][-1:]:
        if differ(old, new):
            nearby = facts.scopes.nearby
            scope = new.where.sentence if stance is Stance.ELSEWHERE else TextScope(is_open=False)
            new.where = replace(new.where, extent=Extent.PASSING, scope=scope, reach=nearby)
            if isinstance(new, PageDefinition):
                new.is_tacit = True
            if stance is Stance.ELSEWHERE:
                where, text = replace(new.where, scope=nearby), f"what is said of {new.word}"
                facts.setting.add(Revision(where, text, meanings={old}, acts=True))


def differ(one: Meaning, other: Meaning) -> bool:
    def content(meaning: Meaning) -> object:
        return [getattr(meaning, part, None) for part in ("family", "parts", "body")]

    return content(one) != content(other)
