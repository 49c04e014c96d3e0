"""A definition, with the parameters and the functions that it brings in."""

from dataclasses import replace

from symstein.documents.gathering.facts import TUNING_LETTERS, Gatherer
from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    as_name,
    bracketed,
    label,
    listed,
    stems,
    walk,
)
from symstein.documents.page.heads import Head, head_of
from symstein.documents.page.vocabulary import INDICES, MEANS, has_ellipsis, has_relation
from symstein.documents.scopes import Extent
from symstein.documents.setting import PageDeclaration, PageDefinition, PageLaw
from symstein.documents.translation.context import Needs
from symstein.documents.translation.translator import needs_of
from symstein.language.syntax.vocabulary import is_letter


def define(facts: Gatherer, head: Head, bodies: list[Atoms]) -> PageDefinition:
    """By the first of some equal formulas in which the least is unexplained."""
    setting, place = facts.setting, head.atom.place
    if not head.arguments and (applied := _applied(bodies[0])) != bodies[0]:
        head, bodies = replace(head, arguments=as_name("t")), [applied]
    for word in head.labels:
        # A letter that once had a formula is now a parameter.
        old = setting.plain(word)
        if (
            word in TUNING_LETTERS
            and isinstance(old, PageDefinition)
            and not (old.is_random or old.arguments)
        ):
            if old.where.sentence is not facts.scopes.sentence:
                setting.add(
                    PageDeclaration(facts.scopes.where(place, Extent.DOCUMENT), word, (), "real")
                )
    if is_of_a_number := _is_of_one_coordinate(head, bodies[0]):
        number = replace(head.arguments[0], sub=())
        head = replace(head, arguments=(number,))
        bodies = [_without_index(body, number.stem) for body in bodies]
    arguments = tuple(h.word if (h := head_of((a,))) else a.stem for a in head.arguments)
    forms = [_as_coordinates(body) or (body, head.index) for body in bodies]
    read = [(needs_of(setting, body), body, index) for body, index in forms]
    needs, body, index = min(
        read, key=lambda form: len({*form[0].unexplained} - {*arguments}) if form[0] else 99
    )
    where = facts.scopes.where(place, Extent.DOCUMENT)
    definition = PageDefinition(where, head.atom.stem, head.labels, body, arguments)
    definition.names = frozenset(stems(body) | (needs.words if needs else set()))
    definition.index = index if index in stems(body) else ""
    definition.is_of_a_number = is_of_a_number or (
        len(arguments) > 0 and not definition.index and _is_a_threshold(body)
    )
    definition.variables = tuple(
        word
        for word in head.labels
        if word in definition.names
        and is_letter(word)
        and not isinstance(setting.plain(word), PageLaw)
    )
    latest = {c.subject: c for c in setting.conditions if c.holds}
    latest |= {c.subject: c for c in setting.unit_scales()}
    definition.special = tuple(
        c for c in latest.values() if "=" in c.sides and len(stems(c.atoms)) == 1
    )
    if isinstance(getattr(setting.find(head.atom), "meaning", None), PageDefinition):
        definition.supposed = setting.suppositions()
    definition.is_of_a_block = facts.scopes.is_in_a_block
    if needs:
        _take_needs(facts, definition, needs)
    return setting.add(definition)


def _take_needs(facts: Gatherer, definition: PageDefinition, needs: Needs) -> None:
    meanings = needs.meanings.values()
    definition.is_generic, definition.has_mean = bool(needs.unknowns), needs.has_mean
    definition.is_random = not needs.has_mean and any(isinstance(m, PageLaw) for m in meanings)
    definition.is_random |= needs.has_posterior
    definition.has_posterior = needs.has_posterior
    is_derived = any(a.text in ("∇", "∫", "div", "tr") for a in walk(definition.body))
    is_indirect = any(isinstance(meaning, PageDefinition) for meaning in meanings)
    definition.is_implicit = needs.has_mean or needs.has_derivative or is_derived or is_indirect
    for word in definition.arguments:
        kind = getattr(facts.setting.plain(word), "kind", "")
        is_rule = (
            "_" in word or word in ("delta", "d", "T", "g", "h", "f") or word in needs.unknowns
        )
        if (
            is_rule
            and (needs.has_mean or word in needs.unknowns)
            and kind not in ("real", "vector")
        ):
            definition.rules += (word,)
    for word, kind in needs.unexplained.items():
        is_function = kind == "unknown" and len(word) == 1 and word not in definition.arguments
        is_function |= (
            kind == "unknown" and word in ("psi", "delta") and word not in definition.arguments
        )
        is_parameter = word in definition.variables or word in TUNING_LETTERS
        # In an estimator these are neither a noncentrality nor a variable.
        is_parameter |= definition.is_random and word in ("lam", "t", "w", "omega", "eta")
        is_parameter &= word not in definition.arguments or definition.stem not in ("L", "ell")
        if is_function or (kind == "real" and is_parameter):
            facts.declare(TexAtom("name", word, place=definition.where.place), kind)


def _is_of_one_coordinate(head: Head, body: Atoms) -> bool:
    """f(y_i), by a formula in y_i alone."""
    if (
        len(head.arguments) != 1
        or head.index
        or label(index := head.arguments[0].sub) not in INDICES
    ):
        return False
    own = head.arguments[0].stem
    return all(
        (atom.stem == own) == (atom.sub == index) for atom in walk(body) if atom.kind == "name"
    )


def _without_index(atoms: Atoms, stem: str) -> Atoms:
    return tuple(
        replace(
            a,
            inside=_without_index(a.inside, stem),
            sub=() if a.stem == stem else _without_index(a.sub, stem),
            sup=_without_index(a.sup, stem),
        )
        for a in atoms
    )


def _is_a_threshold(body: Atoms) -> bool:
    """Whether it is written for a number, so that on a vector it acts on each coordinate."""
    texts = {atom.text for atom in walk(body)}
    is_split = texts & {"sign", "sgn", "cases"} or (
        "||" in texts and any(has_relation(a.inside + a.sub) for a in walk(body))
    )
    return bool(is_split) and texts.isdisjoint(("‖‖", "∑", "⊤", "⟨⟩", *MEANS))


def _applied(body: Atoms) -> Atoms:
    """1 - Phi, at t."""
    done: list[TexAtom] = []
    for atom, following in zip(body, [*body[1:], TexAtom("", "")], strict=True):
        is_bare = atom.stem == "Phi" and atom.is_bare and following.kind != "group"
        done += [atom, bracketed(as_name("t"))] if is_bare else [atom]
    return tuple(done)


def _as_coordinates(body: Atoms) -> tuple[Atoms, str] | None:
    """(f(X_1), ..., f(X_d))."""
    if not (len(body) == 1 and body[0].is_group("()") and has_ellipsis(body)):
        return None

    def general(atoms: Atoms) -> Atoms:
        return tuple(
            replace(
                atom,
                inside=general(atom.inside),
                sub=as_name("i") if label(atom.sub) == "1" else atom.sub,
            )
            for atom in atoms
        )

    first = listed(body[0].inside)[0]
    return (
        (general(first), "i")
        if general(first) != first
        else ((bracketed(first), *as_name("𝟙")), "")
    )
