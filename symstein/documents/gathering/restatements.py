"""How long a formula stands for a name, if it may be that of one case only."""

from dataclasses import replace

from symstein.documents.gathering.definitions import define
from symstein.documents.gathering.equations import Role
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page import prose
from symstein.documents.page.atoms import Atoms, label, stems, walk
from symstein.documents.page.heads import Head
from symstein.documents.page.vocabulary import has_relation
from symstein.documents.scopes import Extent, TextScope
from symstein.documents.setting import Meaning, PageDefinition


def define_in_its_case(
    facts: Gatherer, head: Head, bodies: list[Atoms], role: Role, lead: str
) -> bool:
    """Says whether it may be meant as a definition. A formula that is derived, or holds on an
    event, never takes over."""
    setting, use = facts.setting, facts.setting.find(head.atom)
    last = setting.meanings[head.atom.stem][-1:]
    new = define(facts, head, bodies)
    old = use.meaning if use and use.meaning.word == new.word else None
    if isinstance(old, PageDefinition):
        scope = _scope_of_a_second(facts, old, new, role)
        new.is_tacit = role is not Role.DEFINITION
    elif _is_a_branch(facts, last, lead):
        scope = TextScope(is_open=False)
    elif getattr(old, "kind", "") in ("unknown", "field", "function"):
        # An instance of a function that the page had left open.
        scope = facts.scopes.document if setting.is_in_a_case() else None
        scope = _rest(facts, new) if facts.scopes.is_in_an_example else scope
        new.is_an_instance = True
    else:
        scope = None
    if scope:
        new.is_tacit = True
        new.where = replace(new.where, extent=Extent.PASSING, scope=scope)
    return new.holds or not (setting.is_on_an_event() or setting.is_in_a_case())


def _scope_of_a_second(
    facts: Gatherer, old: PageDefinition, new: PageDefinition, role: Role
) -> TextScope | None:
    """With none, it lasts until the name is defined again."""
    setting, scopes = facts.setting, facts.scopes
    if role is Role.DEFINITION:
        is_local = scopes.is_in_an_example and not old.is_of_a_block and old.body != new.body
        return _rest(facts, new) if is_local else None
    is_near, is_special = old.where.section.is_open, setting.is_in_a_case()
    is_supposed = _is_supposed(facts)
    is_a_branch = _is_piecewise(old.body) and not _is_piecewise(new.body)
    is_a_branch &= is_supposed or old.where.paragraph.is_open
    if is_a_branch or setting.is_on_an_event() or (role is Role.RESTATED and not is_special):
        return TextScope(is_open=False)
    if is_supposed:
        return scopes.paragraph
    if scopes.callout:
        return scopes.callout
    has_lost_a_constant = is_near and any(
        getattr(setting.plain(word), "kind", "") == "real" for word in old.names - new.names
    )
    is_local = is_special or has_lost_a_constant or (scopes.is_in_a_block and not old.is_of_a_block)
    return _rest(facts, new) if is_local else None


def _rest(facts: Gatherer, new: PageDefinition) -> TextScope:
    """Of the example, or else of the section."""
    return facts.scopes.where(new.where.place, Extent.INTRODUCED).scope


def _is_a_branch(facts: Gatherer, last: list[Meaning], lead: str) -> bool:
    """A rule that is given branch by branch is not put together."""
    setting = facts.setting
    if any(
        getattr(meaning, "is_tacit", False) and meaning.where.paragraph.is_open for meaning in last
    ):
        return True
    events = [c for c in setting.conditions if c.holds and setting.is_an_event(c)]
    normal = {law.stem for law in setting.laws if law.family == "normal"}
    is_own = any(
        c.where.sentence.is_open and normal & stems(c.atoms) and "=" not in c.sides for c in events
    )
    return is_own or bool(events and prose.SUPPOSING.search(lead))


def _is_supposed(facts: Gatherer) -> bool:
    """Whether this sentence stands under "if", "when" or "on the event"."""
    setting = facts.setting
    doubts = (d for d in (*setting.wordings, *setting.doubts) if d.where.sentence.is_open)
    return bool(setting.suppositions()) or any(prose.BRANCHING.search(d.text) for d in doubts)


def _is_piecewise(body: Atoms) -> bool:
    return any(
        atom.text in ("sign", "sgn", "cases", "max", "min", "||")
        or (atom.kind == "group" and label(atom.sub + atom.sup) == "plus")
        or has_relation(atom.inside + atom.sub)
        for atom in walk(body)
    )
