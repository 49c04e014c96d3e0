"""The plainest reading of a claim on the page, and its rivals."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symstein.documents.claims.assumptions import AttemptWriter, only_vector
from symstein.documents.claims.doubts import doubts_in_force, doubts_of_laws, doubts_of_the_setting
from symstein.documents.claims.joint import provisos_of_laws
from symstein.documents.claims.premises import conditions_of, laws_of, priors_of, replaces
from symstein.documents.claims.relations import PageClaim
from symstein.documents.claims.steps import DisplayStep
from symstein.documents.claims.unread import (
    as_an_instance,
    beyond_their_cases,
    cases_of,
    under_its_own_words,
    under_revisions,
)
from symstein.documents.page.atoms import TexAtom, Unread, stems, walk
from symstein.documents.page.vocabulary import RESERVED
from symstein.documents.setting import Condition, PageDefinition, PageLaw, Proviso
from symstein.documents.translation.context import KRONECKER
from symstein.documents.translation.translator import Translator, needs_of
from symstein.language.syntax.vocabulary import is_letter

_DIFFERENTIAL = re.compile(r"\b(?:grad|div|laplacian)\(")


def step_of(claim: PageClaim) -> DisplayStep:
    point = only_vector(claim.needs) * bool(_DIFFERENTIAL.search(claim.text))
    if claim.needs.gradient_in - {point}:
        raise Unread("it has a gradient in something other than the observation")
    laws, rivals = ([], []) if point else laws_of(claim)
    words = claim.needs.words.union(*(law.names | stems(law.dimension) for law in laws))
    taken, *others = priors_of(claim, laws, words)
    priors = taken.laws
    words = words.union(*(law.names for each in (taken, *others) for law in each.laws))
    claim.needs.provisos += provisos_of_laws(claim, laws, priors)
    sure, unsure = conditions_of(claim, words)
    attempts = [first := claim.attempt([*laws, *priors], sure)]
    for other in others:
        attempt = claim.attempt([*laws, *other.laws], sure)
        attempts.append(replace(attempt, is_needed=True, needs=other.needs))
    with suppress(Unread):
        if unsure:
            kept = [c for c in sure if not any("=" in u.sides and replaces(u, c) for u in unsure)]
            attempt = claim.attempt([*laws, *priors], [*kept, *unsure])
            needs = ", ".join(_cited(claim, c) for c in unsure)
            attempts.append(replace(attempt, needs=needs, is_needed=True))
        for rival in rivals:
            changed = [rival if x.word == rival.word else x for x in laws]
            attempt = claim.attempt([*changed, *priors], sure)
            attempts.append(replace(attempt, needs=f"the law at line {rival.where.place.line}"))
    if (plain := [c for c in sure if c.subject and c.sides]) != sure:
        # A proof needs no condition that the language then refuses.
        attempt = claim.attempt([*laws, *priors], plain)
        attempts.append(replace(attempt, is_last_resort=True))
    if places := claim.decimals:
        rounded = replace(first, claim=_up_to_rounding(first.claim, places), is_needed=True)
        attempts.append(replace(rounded, needs=f"rounding to {places} places", scalar=None))
    for cases, doubt in list(_special_cases(claim, words, sure, laws)):
        attempt = claim.attempt([*laws, *priors], [*sure, *cases])
        attempts.append(replace(attempt, doubt=doubt))
    zeros = (doubt for doubt in claim.setting.doubts if doubt.holds and doubt.part == "zero")
    if (zero := next(zeros, None)) and (target := next((x.target for x in laws), "")):
        attempt = AttemptWriter(claim.text, claim.translator, laws).attempt(sure, target)
        attempts.append(replace(attempt, doubt=zero.unread))
    for case in claim.setting.unit_scales():
        if case.subject not in claim.typed and case not in (*sure, *unsure):
            attempt = claim.attempt([*laws, *priors], [*sure, case])
            attempts.append(replace(attempt, needs=_cited(claim, case)))
    estimates = {word for word in claim.needs.words if claim.needs.has_mean and "_hat" in word}
    if (claim.needs.maybe_random | estimates) & claim.needs.unexplained.keys():
        raise Unread("; ".join(f"what is {word}?" for word in claim.needs.unexplained))
    if "Phi(" in claim.text:
        claim.needs.doubts = [doubt for doubt in claim.needs.doubts if "that phi is" not in doubt]
    if KRONECKER in claim.text:
        claim.needs.doubts = [d for d in claim.needs.doubts if "two coordinates" not in d]
    of_laws = doubts_of_laws(claim, laws, priors)
    doubts = dict.fromkeys(
        [*claim.needs.doubts, *doubts_of_the_setting(claim, words, sure, laws), *of_laws]
    )
    bounds = [f"{c.subject} {side}" for c in sure for side in c.sides if _is_pointed(claim, c)]
    here = [c for c in claim.setting.conditions if c.where.sentence.is_open]
    freed = {c.subject for c in here if not c.atoms}
    said = (c.subject for c in sure if c in here and c.sides == {">"})
    # "For all c > 0" leaves no room for a further bound.
    bounds += [f"{word} <" for word in said if word in freed]
    unexplained = tuple(word for word in claim.needs.unexplained if not _is_free(claim, word))
    step = DisplayStep(claim.place, tuple(attempts), tuple(doubts), unexplained, tuple(bounds))
    step = replace(step, cases=cases_of(claim, [*laws, *priors], sure))
    of_the_model = set().union(*(law.names for law in claim.setting.laws))
    kinds = {word: getattr(m, "kind", "") for word, m in claim.needs.meanings.items()}
    numbers = {word for word, kind in (kinds | claim.needs.unexplained).items() if kind == "real"}
    fixed = {condition.subject for condition in sure if "=" in condition.sides}
    step = replace(step, constants=frozenset(numbers - of_the_model - fixed))
    step = beyond_their_cases(claim, as_an_instance(claim, step), [*laws, *priors])
    step = under_revisions(claim, step, laws, priors)
    step = under_its_own_words(claim, step, sure)
    standing = doubts_in_force(claim, words, sure, laws)
    granted = [*dict.fromkeys(claim.needs.provisos)]
    step = replace(step, doubts=(*step.doubts, *(f"it is not said {each}" for each in granted)))
    granted += [doubt.need for doubt in standing if isinstance(doubt, Proviso)]
    step = replace(step, given_for=(*step.given_for, *filter(None, [taken.needs, *granted])))
    if claim.premise:
        problem = AttemptWriter(claim.premise, claim.translator, [*laws, *priors])
        return replace(step, premise=problem.attempt(sure))
    return step


def _up_to_rounding(equation: str, places: int) -> str:
    """The sides differ by no more than the last digits on the right can account for."""
    left, _, right = equation.partition(" = ")
    moved = [
        f"{right[: d.start()]}({d[0]} + 1/10^{len(d[1])}){right[d.end() :]}"
        for d in re.finditer(r"\d+\.(\d+)", right)
    ]
    slack = " + ".join(f"abs({each} - ({right}))" for each in moved) or f"1/10^{places}"
    return f"abs({left} - ({right})) <= {slack}"


def _is_free(claim: PageClaim, word: str) -> bool:
    """A number that the prose has used, and that both sides have, stands for any number."""
    if claim.needs.unexplained[word] != "real" or word not in claim.setting.mentioned:
        return False
    known = (needs_of(claim.setting, side) for side in claim.sides)
    is_shared = all(needs and word in needs.words for needs in known)
    return is_shared and claim.is_equation and word.islower() and is_letter(word)


def _cited(claim: PageClaim, condition: Condition) -> str:
    text = Translator(claim.setting).statement(condition.atoms)
    return f"{text} (line {condition.where.place.line})"


def _is_pointed(claim: PageClaim, condition: Condition) -> bool:
    """Whether it is meant for this claim. A least dimension for a whole document is not."""
    is_dimension = getattr(claim.setting.plain(condition.subject), "kind", "") == "dimension"
    where = condition.where
    return not is_dimension or where.sentence.is_open or bool(where.scope.name)


def _special_cases(
    claim: PageClaim, words: set[str], conditions: Sequence[Condition], laws: list[PageLaw]
) -> Iterator[tuple[list[Condition], str]]:
    """An author who leaves a special case, such as a unit variance, generalises its
    definitions without a word. Each such case, and what to say of it."""
    free = words - {condition.subject for condition in conditions if "=" in condition.sides}
    scales = set().union(*(stems(law.parts[1]) for law in laws if law.target))
    for word, meaning in claim.needs.meanings.items():
        if not (isinstance(meaning, PageDefinition) and meaning.is_random) or meaning.is_generic:
            continue
        cases = [*meaning.special]
        for law in (law for law in laws if law.target and law.order > meaning.order):
            former = [x for x in claim.setting.laws if x.word == law.word and x.target]
            for old in [x for x in former if x.order < meaning.order][-1:]:
                atoms = (*law.variance, TexAtom("sign", "="), *old.variance)
                new = sorted(stems(law.variance) - stems(old.variance))
                cases += [Condition(old.where, atoms, name, frozenset("=")) for name in new[:1]]
        open_names = free - meaning.names - (scales if _is_linear(meaning) else set())
        if cases := [case for case in cases if case.subject in open_names]:
            line, name = meaning.where.place.line, cases[0].subject
            yield cases, f"{word} was defined at line {line} for one value of {name} only"


def _is_linear(rule: PageDefinition) -> bool:
    """Whether it is a plain multiple of the data, and so the same at every variance."""
    is_plain = (atom.text in "()+-" or atom.text.isalnum() for atom in walk(rule.body))
    is_call = (atom.sup or atom.text in (*RESERVED, "frac") for atom in walk(rule.body))
    return not rule.is_implicit and all(is_plain) and not any(is_call)
