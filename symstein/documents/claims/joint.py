"""What a claim's laws, taken together, have more or less than the page has said."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from symstein.documents.claims.priors import names_in_each_mean
from symstein.documents.claims.relations import PageClaim
from symstein.documents.page.atoms import Atoms, label, listed, stems, walk
from symstein.documents.setting import EVERY_OTHER, PageDefinition, PageLaw, PageSetting
from symstein.documents.translation.context import OBSERVATION


def _letters(setting: PageSetting, law: PageLaw) -> set[str]:
    """Those that a law depends on, also through a definition."""
    names = stems(sum(law.parts, ()))
    values = (c for c in setting.conditions if c.holds and "=" in c.sides and c.subject in names)
    names = names.union(*(stems(condition.atoms) for condition in values))
    rules = (m for m in map(setting.plain, names) if isinstance(m, PageDefinition))
    return names.union(*(rule.names for rule in rules if not rule.is_noise)) - {law.stem}


def parents(setting: PageSetting, law: PageLaw) -> list[PageLaw]:
    """The laws of its parameters, if they were given with it or since."""
    letters = _letters(setting, law) | law.given
    known = (x for x in setting.laws if x.stem in letters and x.stem != law.stem)
    # An earlier one that was the prior of another model has ended with that.
    spent = set().union(*(x.parameters for x in setting.laws if x.order < law.order))
    near = (
        x
        for x in known
        if x.order > law.order
        or x.where.section is law.where.section
        or (law.is_prior and x.is_prior and x.stem not in spent)
    )
    latest = {x.stem: x for x in near if x.holds}.values()
    return [x for x in latest if x.is_prior or x in setting.meanings[x.stem][-1:]]


def with_ancestors(setting: PageSetting, laws: list[PageLaw]) -> list[PageLaw]:
    """Each after a law that depends on it."""
    found = [*laws]
    for law in found:
        known = {each.stem for each in found}
        named = (x for x in parents(setting, law) if x.word == x.stem or x.word in law.names)
        found += [x for x in named if x.stem not in known and x.stem in stems(sum(law.parts, ()))]
    return found


def provisos_of_laws(claim: PageClaim, laws: list[PageLaw], priors: list[PageLaw]) -> Iterator[str]:
    """Each as "that ..."."""
    needs, setting = claim.needs, claim.setting
    yield from _of_noncentralities(claim, laws)
    if not (needs.rests_on_a_law or "SURE" in claim.typed):
        return
    taken = {law.stem for law in (*laws, *priors)}
    is_averaged = not (needs.has_risk or needs.parameter_at)
    for law in (*laws, *priors):
        line = law.where.place.line
        yield from (f"that {each} (line {line})" for each in law.provisos)
        if law.labels and isinstance(setting.plain(law.stem), PageLaw) and law.stem in law.names:
            yield f"that {law.stem} is fixed in the law of {law.word} (line {line})"
        if (old := law.listed_with) and not law.where.paragraph.is_open:
            first = old.where.place.line
            yield f"that {law.word} has the law of line {line}, and not that of line {first}"
        for parent in parents(setting, law) if is_averaged else ():
            is_read = parent.is_prior and parent.word in law.names
            if parent.stem not in taken and not is_read and parent.word not in claim.typed:
                yield f"that {parent.stem} is fixed, in spite of line {parent.where.place.line}"
    for names in names_in_each_mean(claim.text, needs):
        used = [x for x in laws if x.word in names or (OBSERVATION in names and x is laws[0])]
        for one, other in combinations(used, 2):
            if not (_is_apart(setting, one, other) or _is_apart(setting, other, one)):
                yield f"that {one.word} and {other.word} are independent"


def _is_apart(setting: PageSetting, one: PageLaw, other: PageLaw) -> bool:
    """Whether the page gives their joint law. A bar says all that a law depends on."""
    if other.stem in one.independent_of or other in with_ancestors(setting, [one]):
        return True
    # A law may have been recalled since.
    alike = (x for x in setting.laws if (x.word, x.parts) == (other.word, other.parts))
    is_known = any(x.order < one.order or x.where.sentence is one.where.sentence for x in alike)
    if EVERY_OTHER in one.independent_of and is_known:
        return True
    return other.stem in one.given or bool(one.given & other.given)


def _of_noncentralities(claim: PageClaim, laws: list[PageLaw]) -> Iterator[str]:
    """Some books halve it."""
    formulas = [*claim.sides, *(law.parts[0] for law in laws if law.family == "chi2")]
    for row in (r for atoms in formulas for r in (atoms, *(a.inside for a in walk(atoms)))):
        for atom, following in pairwise(row):
            parts = listed(following.inside) if following.is_group("()") else []
            if atom.text == "chi" and len(parts) > (not atom.sub):
                rules = map(claim.setting.plain, names := stems(parts[-1]))
                bodies = [rule.body for rule in rules if isinstance(rule, PageDefinition)]
                bodies += [c.atoms for c in claim.setting.conditions if c.subject in names]
                if any(map(_is_halved, (parts[-1], *bodies))):
                    yield "that the noncentrality is not halved, as it is in some books"


def _is_halved(atoms: Atoms) -> bool:
    below = [atom.inside[1].inside for atom in atoms if atom.is_group("frac")]
    return any(label(part)[:1] == "2" for part in (*below, *listed(atoms, "/")[1:]))
