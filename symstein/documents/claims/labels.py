"""What the label of a relation, or a brace under a term, does to the steps of a chain."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from symstein.documents.claims.steps import DisplayStep
from symstein.documents.page.atoms import Atoms, TexAtom, listed, walk
from symstein.documents.page.glosses import as_words, condition_in, is_a_reason
from symstein.documents.page.vocabulary import RELATIONS
from symstein.documents.scopes import Extent, TextScope, Where
from symstein.documents.setting import Condition, PageDeclaration, PageSetting
from symstein.documents.translation.translator import needs_of


class StepLabels:
    """A label is for its own step and those after it, which may rest on it."""

    def __init__(self, setting: PageSetting) -> None:
        self.setting = setting
        self.conditions: list[Condition] = []
        self.doubts: list[str] = []
        self.provisos: list[str] = []
        self.is_asked = False

    def take(self, relation: TexAtom) -> None:
        if not (gloss := relation.gloss):
            return
        conditions = [self._condition(condition_in(part), relation) for part in listed(gloss, ",")]
        if all(conditions):
            self.conditions += filter(None, conditions)
            return
        self.doubts.append(f'its label "{as_words(gloss)}" is not read')
        self.is_asked |= any(atom.is_sign("?", "!") for atom in gloss)
        is_a_word = (a.kind == "prose" or len(a.text) > 3 for a in gloss if a.kind != "sign")
        if any(is_a_word) and not condition_in(gloss):
            self.provisos.append(f'that its label "{as_words(gloss)}" changes nothing')

    def take_braces(self, side: Atoms) -> None:
        """`= 0 if ...` under a term may be why the next side lacks it."""
        for atom in (atom for atom in walk(side) if atom.gloss and not atom.is_sign(*RELATIONS)):
            _, words = _parted(atom.gloss)
            if not is_a_reason(words):
                self.doubts.append(f'"{as_words(words)}" under its brace is not read')

    def _condition(self, atoms: Atoms, relation: TexAtom) -> Condition | None:
        """On a parameter that the page has explained."""
        needs = needs_of(self.setting, atoms) if atoms else None
        if not needs or needs.has_operator or needs.unexplained or not needs.meanings:
            return None
        if not all(isinstance(meaning, PageDeclaration) for meaning in needs.meanings.values()):
            return None
        scope = TextScope()
        where = Where(relation.place, Extent.SENTENCE, scope, scope, scope, scope, scope)
        use = self.setting.find(atoms[0]) if atoms[1].is_sign(*RELATIONS) else None
        subject, sides = (use.meaning.word, atoms[1].text[0]) if use else ("", "")
        return Condition(where, atoms, subject, frozenset(sides))

    @contextmanager
    def in_force(self) -> Iterator[None]:
        for condition in self.conditions:
            self.setting.add(condition)
        try:
            yield
        finally:
            for condition in self.conditions:
                self.setting.conditions.remove(condition)

    def put_on(self, step: DisplayStep) -> DisplayStep:
        return replace(
            step,
            doubts=(*step.doubts, *self.doubts),
            given_for=(*step.given_for, *self.provisos),
            may_not_be_asserted=step.may_not_be_asserted or self.is_asked,
        )


def said_by_braces(setting: PageSetting, atoms: Atoms) -> Iterator[Atoms]:
    """The relations that braces state of whole terms. A random term may stand for its mean."""
    for atom in (atom for atom in atoms if atom.gloss and not atom.is_sign(*RELATIONS)):
        said, words = _parted(atom.gloss)
        sides = listed(said, *RELATIONS)
        if len(sides) == 2 and all(sides) and is_a_reason(words):
            needs = needs_of(setting, sides[0])
            if needs and needs.has_mean and not any(a.is_sign("∫") for a in atoms):
                yield said


def _parted(gloss: Atoms) -> tuple[Atoms, Atoms]:
    """Its formula, and any words after that."""
    ends = (
        i
        for i, atom in enumerate(gloss)
        if atom.is_sign(",", "gap") or any(a.kind == "prose" for a in walk((atom,)))
    )
    at = next(ends, len(gloss))
    return gloss[:at], tuple(atom for atom in gloss[at:] if not atom.is_sign("gap"))
