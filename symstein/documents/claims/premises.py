"""The laws, priors and conditions that a claim is taken under, and those that it may be."""

import re
from dataclasses import replace

from symstein.documents.claims.assumptions import has_vectors
from symstein.documents.claims.joint import parents, with_ancestors
from symstein.documents.claims.priors import (
    PriorReading,
    held_fixed,
    names_outside_means,
    plain_mean_readings,
)
from symstein.documents.claims.relations import PageClaim
from symstein.documents.page.atoms import TexAtom, label, stems
from symstein.documents.scopes import Extent
from symstein.documents.setting import Condition, PageDeclaration, PageDefinition, PageLaw
from symstein.documents.translation.translator import needs_of
from symstein.language.syntax.vocabulary import MATRIX_KINDS


def laws_of(claim: PageClaim) -> tuple[list[PageLaw], list[PageLaw]]:
    """A variable's law is the one in force, unless the formula has another's letters."""
    needs, wanted = claim.needs, claim.needs.words | claim.needs.parameter_at
    everything = [law for law in reversed(claim.setting.laws) if not law.is_prior]
    last_normal = next((law.order for law in everything if law.target), 0)
    words = [word for word, meaning in needs.meanings.items() if isinstance(meaning, PageLaw)]
    is_observed = any(
        isinstance(law := needs.meanings[word], PageLaw)
        and (law.family == "normal" or (law.estimand and law.order > last_normal))
        for word in words
    )
    if not is_observed and has_vectors(claim.translator, claim.text):
        normal = (law for law in everything if law.family == "normal" and not law.copy_of)
        ranked = sorted(normal, key=lambda law: (not law.target, not law.is_vector, not law.holds))
        fitting = [law for law in ranked if law.target in wanted and law.is_vector]
        first = (law for law in (fitting or ranked)[:1] if not _is_idle_design(claim, law))
        words += [law.word for law in first if law.is_vector or needs.has_risk]

    if needs.unknowns:
        # An unknown rule is of the data, and not of a copy of them.
        copied = (law.copy_of for law in everything if law.word in words)
        words = [*dict.fromkeys([*filter(None, copied), *words])]

    def fit(law: PageLaw) -> tuple[bool, int]:
        return bool(law.estimand) or not needs.has_risk, len(law.names & wanted)

    laws, rivals = [], []
    for word in words:
        known = [law for law in everything if law.word == word]
        held = next((law for law in known if law.holds), known[0])
        laws.append(best := max([held, *known], key=fit))
        near = [law for law in known if law.order > held.order and law.where.reach.is_open]
        alike = (law for law in near if (fit(law), law.is_vector) == (fit(best), best.is_vector))
        rivals += [law for law in alike if law.parts != best.parts][:1]
        if held.where.section.is_open and held.holds and not best.where.section.is_open:
            line = best.where.place.line
            needs.provisos += [f"that {word} has again the law of line {line}"] * needs.has_mean
        if best.is_vector != held.is_vector or not held.names <= best.names:
            needs.doubts += [f"{word} has another law in force"] * bool(held.target and best.target)
    laws.sort(key=lambda law: (not law.is_vector, not law.target))
    if needs.has_mean and not (needs.has_risk or needs.parameter_at):
        # A variance, too, may have a law.
        laws += [x for x in with_ancestors(claim.setting, laws)[len(laws) :] if _is_own(x, laws)]
    return laws, rivals


def _is_own(parent: PageLaw, laws: list[PageLaw]) -> bool:
    return not parent.is_prior and any(parent.stem in stems(sum(law.parts, ())) for law in laws)


def _is_idle_design(claim: PageClaim, law: PageLaw) -> bool:
    """An identity in the norm of the coefficients needs none, and is easier without matrices."""
    needs, kinds = claim.needs, [getattr(m, "kind", "") for m in claim.needs.meanings.values()]
    texts = " ".join((claim.text, *needs.lets.values())).replace(f"|{law.target}|^2", "")
    is_plain = not (needs.has_mean or needs.has_matrix or {*MATRIX_KINDS} & {*kinds})
    is_of_the_norm = kinds.count("vector") == 1 and law.target in needs.words
    return (
        bool(law.design) and is_plain and is_of_the_norm and not re.search(f"#|{law.target}", texts)
    )


def priors_of(claim: PageClaim, laws: list[PageLaw], words: set[str]) -> list[PriorReading]:
    """A prior is taken with all of its hyperpriors. To hold their parameters fixed is a rival."""
    readings = _first_stages(claim, laws, words)
    free = set() if claim.needs.has_posterior else names_outside_means(claim.text, claim.needs)

    def whole(reading: PriorReading) -> PriorReading:
        above = with_ancestors(claim.setting, reading.laws)[len(reading.laws) :]
        more = [law for law in above if law not in laws and law.word not in free]
        return replace(reading, laws=[*reading.laws, *more])

    taken, *rivals = map(whole, readings)
    upper = [x for law in taken.laws for x in parents(claim.setting, law) if x in taken.laws]
    if upper:
        rivals.append(PriorReading([x for x in taken.laws if x not in upper], held_fixed(upper)))
    return [taken, *rivals]


def _first_stages(claim: PageClaim, laws: list[PageLaw], words: set[str]) -> list[PriorReading]:
    """A mean that names no parameter may be over the prior too."""
    needs = claim.needs
    own = {prior for law in laws for prior in claim.setting.priors_of(law)}
    of_laws = set().union(*(law.parameters for law in laws))
    priors = [
        law
        for law in claim.setting.laws
        if law.is_prior and law.word in words and (law in own or law.stem not in of_laws)
    ]
    found = [*{law.word: law for law in priors}.values()]
    if found and needs.has_posterior:
        # A prior that was taken in passing may or may not be meant still.
        held = [*{law.word: law for law in (*found, *(x for x in priors if x.holds))}.values()]
        is_near = held != found and any(law.where.reach.is_open for law in found)
        lapsed = (f"the prior at line {x.where.place.line}" for x in found if x not in held)
        return [PriorReading(held), *[PriorReading(found, ", ".join(lapsed))] * is_near]
    if not (found and needs.has_mean):
        return [PriorReading([])]
    said = latest if (latest := claim.setting.averaging) and latest.holds else None
    if not (needs.has_risk or needs.parameter_at or claim.is_at_zero):
        return plain_mean_readings(claim.text, needs, found, said)
    if said and said.is_over and said.is_plain:
        needs.doubts.append("its words average over the prior, but its notation does not")
        return [PriorReading([], held_fixed(found))]
    return [PriorReading([])]


def conditions_of(claim: PageClaim, words: set[str]) -> tuple[list[Condition], list[Condition]]:
    """Those in force, and those that the author may still have in mind."""
    carried = [c for c in claim.setting.conditions if _is_of_a_definition(claim, c)]
    carried += [c for c in claim.setting.conditions if _is_of_a_declaration(claim, c)]
    near = [c for c in claim.setting.conditions if c.holds or c.where.reach.is_open or c in carried]
    for _ in range(2):
        related = [c for c in near if ({c.subject} if c.subject else stems(c.atoms)) & words]
        words = words.union(*(stems(c.atoms) for c in related if c.holds))
    sure: list[Condition] = []
    unsure: list[Condition] = []
    for condition in (
        c for c in related if not (_is_outdated(claim, c) or _is_stray(claim, c, words))
    ):
        is_held = condition.holds or condition in carried
        if is_sure := is_held and not _may_be_free_again(claim, condition):
            sure = [old for old in sure if not replaces(condition, old)]
        unsure = [old for old in unsure if not replaces(condition, old)]
        if condition.atoms:
            (sure if is_sure else unsure).append(condition)
    unsure = [c for c in unsure if not any(_is_covered(c, other) for other in sure)]
    return sure, [c for c in unsure if not _is_left_behind(claim, c)]


def _is_of_a_definition(claim: PageClaim, condition: Condition) -> bool:
    """A sign or a least size that is given with a definition goes wherever that is used."""
    is_least = condition.sides == {">"} and len(stems(condition.atoms)) == 1
    used = [m for m in claim.needs.meanings.values() if isinstance(m, PageDefinition)]
    # A formula that takes the place of another without a word keeps its conditions.
    for tacit in [m for m in used if m.is_tacit]:
        alike = (m for m in claim.setting.meanings[tacit.stem] if m.word == tacit.word)
        own = [m for m in alike if isinstance(m, PageDefinition) and not m.is_tacit]
        used += [m for m in own if m.order < tacit.order][-1:]
    return is_least and any(m.where.sentence is condition.where.sentence for m in used)


def _is_of_a_declaration(claim: PageClaim, condition: Condition) -> bool:
    """The rank of a matrix, or the sign of a number, that it was brought in with."""
    where, known = condition.where, claim.needs.meanings
    named = (known.get(word) for word in sorted(stems(condition.atoms)))
    matrices = (m for m in named if getattr(m, "kind", "") in MATRIX_KINDS)
    meaning = next(matrices, known.get(condition.subject))
    if not isinstance(meaning, PageDeclaration) or meaning.where.sentence is not where.sentence:
        return False
    if where.scope.name or where.extent not in (Extent.LASTING, Extent.INTRODUCED):
        return False
    if not (where.scope.level or where.scope is where.section or condition.holds):
        # It has been set aside.
        return False
    if meaning.kind in MATRIX_KINDS:
        return where.extent is Extent.LASTING
    stated = (m for known in claim.setting.meanings.values() for m in known)
    if where.extent is not Extent.LASTING and not any(
        m.where.sentence is where.sentence and not isinstance(m, PageDeclaration) for m in stated
    ):
        # It was only supposed, and brought in no formula or law.
        return False
    later = (c for c in claim.setting.conditions if c.order > condition.order)
    is_freed = any(
        c.subject == meaning.word and c.where.sentence is not where.sentence and not c.atoms
        for c in later
    )
    return condition.sides == {">"} and label(condition.atoms[2:]) == "0" and not is_freed


def _is_left_behind(claim: PageClaim, condition: Condition) -> bool:
    """Nobody who takes theta to be 0 gives an answer in terms of theta."""
    is_zero = "=" in condition.sides and label(condition.atoms[2:]) == "0"
    right = needs_of(claim.setting, claim.sides[1])
    is_plain = right and not (right.has_mean and claim.translator.is_target(condition.subject))
    return bool(is_zero and is_plain and condition.subject in stems(claim.sides[1]))


def _may_be_free_again(claim: PageClaim, condition: Condition) -> bool:
    """Away from where a name was given a number, a formula that has it may be general."""
    where, subject = condition.where, condition.subject
    if "=" not in condition.sides or subject not in claim.typed or len(stems(condition.atoms)) > 1:
        return False
    if where.extent is Extent.PASSING:
        return not where.sentence.is_open
    is_of_a_law = any(subject in law.names for law in claim.setting.laws)
    return is_of_a_law and where.extent is not Extent.NOTE and not where.paragraph.is_open


def _is_stray(claim: PageClaim, condition: Condition, words: set[str]) -> bool:
    """Whether it was for a matrix, or some x of an earlier sentence, that this claim lacks."""
    if condition.where.sentence.is_open or not condition.atoms:
        return False
    needs = needs_of(claim.setting, condition.atoms)
    if not needs:
        return False
    kinds = {word: getattr(meaning, "kind", "") for word, meaning in needs.meanings.items()}
    matrices = {word for word, kind in kinds.items() if kind in MATRIX_KINDS}
    is_idle = matrices and matrices.isdisjoint(words)
    return bool(is_idle or {"x", "y", "z"} & {*needs.unexplained} - words)


def _is_outdated(claim: PageClaim, condition: Condition) -> bool:
    """Whether it is about a function or a size whose letter has since been given to another."""
    then = claim.setting.find(TexAtom("name", condition.subject), before=condition.order)
    if then and getattr(then.meaning, "kind", "") == "dimension":
        if getattr(claim.setting.plain(condition.subject), "kind", "") in ("real", "vector"):
            return True
    meanings = (claim.setting.plain(stem) for stem in stems(condition.atoms))
    return any(
        meaning.order > condition.order and meaning.where.sentence is not condition.where.sentence
        for meaning in meanings
        if isinstance(meaning, PageDefinition | PageDeclaration)
        and getattr(meaning, "kind", "function") in ("function", "field", "unknown")
    )


def replaces(new: Condition, old: Condition) -> bool:
    if not new.subject or new.subject != old.subject:
        return False
    if new.where.sentence is old.where.sentence and (not new.atoms or new.sides != old.sides):
        return False
    if old.where.extent is Extent.NOTE and new.where.extent is not Extent.NOTE:
        return False
    if not new.atoms or "=" in old.sides | new.sides:
        return "=" in old.sides | new.sides
    is_passing = old.where.extent is Extent.PASSING and new.where.sentence is not old.where.sentence
    return is_passing or (bool(old.sides) and old.sides <= new.sides)


def _is_covered(lapsed: Condition, held: Condition) -> bool:
    """Whether what is in force has taken the place of a condition that has lapsed."""
    is_later = held.order > lapsed.order and "=" not in lapsed.sides
    is_alike = bool(lapsed.sides) and lapsed.sides <= held.sides
    if not stems(lapsed.atoms) <= stems(held.atoms):
        return False
    return bool(held.subject) and held.subject == lapsed.subject and (is_later or is_alike)
