"""What the unread words near a claim do to its proof or its refutation."""

from dataclasses import replace
from math import inf

from symstein.documents.claims.cases import LetterRoles, UnreadCase, is_piecewise
from symstein.documents.claims.relations import PageClaim
from symstein.documents.claims.steps import DisplayStep
from symstein.documents.page.atoms import as_name, as_signs, stems, walk
from symstein.documents.page.clauses import Force
from symstein.documents.page.vocabulary import RISKS
from symstein.documents.setting import Condition, Meaning, PageDefinition, PageLaw
from symstein.documents.translation.translator import needs_of


def cases_of(
    claim: PageClaim, laws: list[PageLaw], conditions: list[Condition]
) -> tuple[UnreadCase, ...]:
    if not (wordings := [wording for wording in claim.setting.wordings if wording.holds]):
        return ()
    sides = [needs_of(claim.setting, side) or claim.needs for side in claim.sides]
    fixed = {condition.subject for condition in conditions if "=" in condition.sides}
    fixed |= {law.target for law in laws if claim.is_at_zero}
    letters = LetterRoles(sides, laws, stems(sum(claim.sides, ())), fixed)
    values = dict.fromkeys(letters.means, "0") | dict.fromkeys(letters.scales, "1")
    plain = [
        Condition(wordings[0].where, (*as_name(word), *as_signs("=", value)), word, frozenset())
        for word, value in sorted(values.items())
        if word in letters.lost
    ]
    standard = claim.attempt(laws, [*conditions, *plain]) if plain else None
    piecewise = is_piecewise(claim.text, claim.needs)
    return tuple(letters.cases(wordings, piecewise, not claim.is_equation, standard))


def as_an_instance(claim: PageClaim, step: DisplayStep) -> DisplayStep:
    """A number in the place of a formula may come from values in a table, in code or in words."""
    numbers = [atom.text for atom in walk(claim.sides[1]) if atom.kind == "number"]
    if stems(claim.sides[1]) or {*numbers} <= {"0", "1", "2"} or not claim.is_equation:
        return step
    letters = {*claim.needs.words, *(w for each in step.attempts for w in each.dimensions)}
    letters = letters.union(*(law.names for law in claim.setting.laws))
    case = UnreadCase("its number may be for values that were not read", letters=frozenset(letters))
    return replace(step, cases=(case, *step.cases))


def beyond_their_cases(claim: PageClaim, step: DisplayStep, laws: list[PageLaw]) -> DisplayStep:
    """What was given for one case neither proves nor refutes a formula outside it."""
    rules = (m for m in claim.needs.meanings.values() if isinstance(m, PageDefinition))
    for meaning in (*rules, *laws):
        if (case := meaning.case) and claim.setting.has_left(case):
            cited = f"{case.text} (line {case.where.place.line})"
            why = UnreadCase(f"{meaning.word} was given only for {cited}", is_open=True)
            given_for = tuple(dict.fromkeys((*step.given_for, f"the case {cited}")))
            step = replace(step, cases=(*step.cases, why), given_for=given_for)
    return step


def under_revisions(
    claim: PageClaim, step: DisplayStep, laws: list[PageLaw], priors: list[PageLaw]
) -> DisplayStep:
    """What unread words may have changed refutes nothing, and proves nothing if they plainly
    did. A part that has been stated since is a new one."""
    needs, setting = claim.needs, claim.setting
    is_averaged = needs.rests_on_a_law
    used: set[Meaning] = {m for m in needs.meanings.values() if isinstance(m, PageDefinition)}
    used.update([*laws, *priors] * (is_averaged or "SURE" in claim.typed))
    stated = {}
    if not claim.typed.isdisjoint(RISKS):
        risks = (m for m in used if m.stem in RISKS)
        stated["loss"] = max((m.order for m in (setting.loss(), *risks) if m), default=0)
    if needs.has_posterior or (needs.has_mean and not (needs.has_risk or needs.parameter_at)):
        stated["prior"] = max((law.order for law in setting.laws if law.is_prior), default=0)
    # A proof for every prior, or at every parameter, outlasts a new prior.
    is_general = all(law.family == "prior" and not law.parts for law in priors)
    # Harmless words, too, may name a case by their place: "if the matrix is the identity".
    own = (w for w in setting.wordings if w.where.sentence.is_open and not w.names)
    phrases = (w.unread for w in own if w.force in (Force.PHRASE, Force.HYPOTHESIS))
    step = replace(step, revisions=tuple(phrases) if is_averaged else ())
    for revision in (each for each in setting.revisions if each.holds):
        parts = {part for part in revision.parts if stated.get(part, inf) < revision.order}
        is_used = not used.isdisjoint(revision.meanings)
        need = f"the setting as before {revision.text} (line {revision.where.place.line})"
        if is_used and needs.has_mean and revision.beside and revision.beside.is_open:
            step = replace(step, given_for=step.given_for or (need,))
        if revision.acts and (parts or is_used):
            step = replace(step, doubts=tuple(dict.fromkeys((*step.doubts, revision.unread))))
            if is_used or "loss" in parts or not is_general:
                step = replace(step, given_for=step.given_for or (need,))
        elif parts or is_used:
            step = replace(step, revisions=(*step.revisions, revision.unread))
    return step


def under_its_own_words(
    claim: PageClaim, step: DisplayStep, conditions: list[Condition]
) -> DisplayStep:
    """They may have changed anything in the setting, or made it an equation to solve."""
    needs, setting = claim.needs, claim.setting
    rules = [m for m in needs.meanings.values() if isinstance(m, PageDefinition)]
    earlier = [rule for rule in rules if not rule.where.sentence.is_open]
    names = set().union(*(setting.words[rule.where.sentence] for rule in earlier))
    names |= {word.lower() for rule in rules for word in rule.labels}
    is_of_the_setting = needs.rests_on_a_law or bool(rules)
    is_of_the_setting |= any("=" in condition.sides for condition in conditions)
    for words in setting.own_words:
        if words.holds and not (words.names and words.names <= names):
            given_for = step.given_for or (words.need,) * is_of_the_setting
            step = replace(step, revisions=(*step.revisions, words.unread), given_for=given_for)
    return step
