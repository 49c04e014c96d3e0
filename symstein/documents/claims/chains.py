"""A display as a chain of steps."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from symstein.documents.claims.labels import StepLabels, said_by_braces
from symstein.documents.claims.readings import step_of
from symstein.documents.claims.relations import PageClaim
from symstein.documents.claims.steps import DisplayStep
from symstein.documents.page.atoms import Atoms, TexAtom, Unread, label, listed, stems, walk
from symstein.documents.page.vocabulary import INDICES, RELATIONS
from symstein.documents.setting import PageDefinition, PageSetting
from symstein.documents.translation.calculus import is_an_extreme
from symstein.documents.translation.translator import needs_of, shows_vectors

_IN_A_FORMULA = "+-*·/!∑∫∂∇∞#"
_TO_SOLVE = "it may be an equation to be solved"
_NOT_COMPARISONS = {"∼": "a law", "→": "a limit with an arrow", "≈": "an approximation"}


def steps_of(
    setting: PageSetting, sides: list[Atoms], marks: list[TexAtom], doubts: list[str]
) -> list[DisplayStep]:
    """`doubts` are the words by which it may be an equation to solve, or not asserted at all."""
    sides = [_in_full(setting, side, sum(sides, ())) for side in sides]
    known = [needs_of(setting, side) for side in sides]
    is_at_zero = set().union(*(needs.parameter_at for needs in known if needs)) == {"0"}
    has_derivative = any(needs and needs.has_derivative for needs in known)
    is_of_vectors = shows_vectors(setting, sum(sides, ()))
    steps, last, labels = [], None, StepLabels(setting)
    for i, mark in enumerate(marks):
        relation = replace(mark, text=mark.text.lstrip(":"))
        labels.take(mark)
        labels.take_braces(sides[i])
        # Across a side that cannot be read its neighbours are equal, if it is one formula.
        if any(
            a.kind == "prose" or (a.kind == "sign" and a.text not in _IN_A_FORMULA)
            for a in sides[i]
        ):
            last = None
        pair = last if last and known[i + 1] and not known[i] else sides[i], sides[i + 1]
        last = (sides[i] if known[i] else last) if relation.text == "=" else None
        if is_an_extreme(sides[i]):
            pair = sides[i], sides[i + 1]
        try:
            if relation.text not in RELATIONS:
                raise Unread(f"it states {_NOT_COMPARISONS.get(mark.text, 'no comparison')}")
            read = partial(PageClaim, setting, pair, relation, is_at_zero, is_of_vectors)
            with labels.in_force():
                step = labels.put_on(_under_each_definition(setting, read))
        except Unread as unread:
            steps.append(DisplayStep(mark.place, doubts=(str(unread),)))
            continue
        has_zero = any(label(side) == "0" for side in pair)
        more = doubts if has_zero or not has_derivative else []
        is_algebra = not any(needs and needs.has_operator for needs in known)
        if has_zero and relation.text == "=" and (has_derivative or is_algebra):
            # In a chain it only says what the rest is for.
            step = replace(step, may_define=bool(doubts) and len(marks) > 1)
            more = [*more, _TO_SOLVE]
        all_doubts = tuple(dict.fromkeys((*step.doubts, *more)))
        is_asked = bool(more) or step.may_not_be_asserted
        steps.append(replace(step, doubts=all_doubts, may_not_be_asserted=is_asked))
    for said in said_by_braces(setting, sum(sides, ())):
        [mark] = (atom for atom in said if atom.is_sign(*RELATIONS))
        step = steps_of(setting, listed(said, *RELATIONS), [mark], doubts)[0]
        step = replace(step, doubts=tuple(d for d in step.doubts if d != _TO_SOLVE or doubts))
        steps += [replace(labels.put_on(step), only_refutes=True)] * (not labels.conditions)
    return steps


def _in_full(setting: PageSetting, atoms: Atoms, whole: Atoms) -> Atoms:
    """Beside c, a bare delta is short for delta_c, unless it has a meaning of its own nearby."""
    full, names = [], stems(whole) if atoms else set()
    for atom in atoms:
        meanings = reversed(setting.meanings.get(atom.stem, ()))
        family = next((m for m in meanings if isinstance(m, PageDefinition) and m.variables), None)
        if family and len(family.labels) == 1 and family.labels[0] in names and not atom.sup:
            own = setting.find(atom)
            is_apart = any(
                a.stem == atom.stem and family.labels[0] in stems(a.sub) for a in walk(whole)
            )
            is_own = own and (own.meaning.labels or own.meaning.where.reach.is_open or is_apart)
            if not is_own and label(atom.sub) in ("", *INDICES):
                comma = (TexAtom("sign", ","),) * bool(atom.sub)
                atom = replace(atom, sub=(TexAtom("name", family.labels[0]), *comma, *atom.sub))
        full.append(replace(atom, inside=_in_full(setting, atom.inside, whole)))
    return tuple(full)


def _under_each_definition(setting: PageSetting, read: Callable[[], PageClaim]) -> DisplayStep:
    """Where a name has had two formulas and either may be meant, the other is a rival."""
    claim = read()
    step = step_of(claim)
    for meaning in claim.needs.meanings.values():
        alike = (m for m in setting.meanings[meaning.stem] if m.word == meaning.word)
        later = [m for m in alike if m.order >= meaning.order and isinstance(m, PageDefinition)]
        for tacit in [m for m in later if m.is_tacit and m.is_in_question][-1:]:
            why = f"{tacit.word} has another formula at line {tacit.where.place.line}"
            setting.reversed = tacit
            try:
                rival = replace(
                    step_of(read()).attempts[0], doubt=f"{why}, and either may be meant"
                )
                step = replace(step, attempts=(*step.attempts, rival))
                if tacit is meaning and not tacit.where.section.is_open:
                    need = f"{tacit.word} as at line {tacit.where.place.line}"
                    step = replace(step, given_for=(*step.given_for, need))
            except Unread:
                step = replace(step, doubts=(*step.doubts, why))
            finally:
                setting.reversed = None
    return step
