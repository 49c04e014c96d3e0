"""Which coordinates a law is for, where that is not plainly i = 1, ..., n."""

from itertools import pairwise

from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page import prose
from symstein.documents.page.atoms import Atoms, as_signs, label, listed
from symstein.documents.page.sentences import Sentence
from symstein.documents.page.vocabulary import INDICES, RELATIONS, has_ellipsis
from symstein.documents.setting import PageLaw

_SIZES = {"bivariate": "2", "trivariate": "3", "two": "2", "three": "3"}
_A_SIZE = prose.phrase(r"\b(?:(bivariate|trivariate)|(two|three|\d+)[ -]dimensional)\b")


def take_ranges(facts: Gatherer, sentence: Sentence, end: int, new: list[PageLaw]) -> None:
    """`new` are the laws of this sentence, which is read up to `end`."""
    indexed, size = [law for law in new if law.index], ""
    if found := _A_SIZE.search(prose.CONSEQUENCE.split(sentence.text[:end])[0]):
        word = (found[1] or found[2]).lower()
        size = _SIZES.get(word, word)
    for at, formula in sentence.placed(0, end):
        atoms = formula.atoms
        _take_a_numbering(facts, atoms)
        if len(atoms) == 1 and atoms[0].text == "ℝ" and label(atoms[0].sup).isdigit():
            size = label(atoms[0].sup)
        sides = listed(atoms, *RELATIONS, "∈")
        is_a_range = any(len(side) == 1 and side[0].text in INDICES for side in sides)
        if is_a_range and sides[1:] and not prose.CONSEQUENCE.search(sentence.text, 0, at):
            numbers = [label(member) for member in listed(sides[-1])]
            if numbers[1:] and numbers == [str(n + 1) for n in range(len(numbers))]:
                size = numbers[-1]
            elif not _is_whole(atoms, sides):
                for law in indexed:
                    law.grant(f"the coordinates of {law.word} are numbered from 1 to the last")
    for law in new:
        if size and not law.dimension and (law.is_vector or law.family == "normal"):
            law.is_vector, law.dimension = True, as_signs(size)
        others = (x for x in new if x.stem == law.stem and x.parts != law.parts)
        if law.index and any((x.labels[:1] and x.labels[0].isdigit()) or x.index for x in others):
            law.grant(f"every coordinate of {law.word} has this law")


def _is_whole(atoms: Atoms, sides: list[Atoms]) -> bool:
    """Whether a range is from 1 to a last number, or else only relates two indices."""
    signs = [atom.text for atom in atoms if atom.is_sign(*RELATIONS, "∈")]
    if signs in (["<="], ["!="]) or all(label(side) in INDICES for side in sides):
        return True
    if signs == ["<=", "<="]:
        return label(sides[0]) == "1"
    last = sides[-1]
    if len(last) == 1 and last[0].is_group("[]"):
        return len(listed(last[0].inside)) == 1
    members = listed(last[0].inside if last and last[0].is_group("set") else last)
    return has_ellipsis(last) and label(members[0]) == "1" and label(members[1]) in ("", "2")


def _take_a_numbering(facts: Gatherer, atoms: Atoms) -> None:
    """beta_0, ..., beta_p are one more than their last number."""
    laws = [law for law in facts.setting.laws if law.holds]
    for row in (atoms, *(atom.inside for atom in atoms)):
        for side in filter(has_ellipsis, listed(row, "=", "∼", "∈")):
            members = listed(side)
            if len(members) < 3 or not all(members) or has_ellipsis(members[-1]):
                continue
            numbers, stem = [label(m[0].sub) for m in members], members[0][0].stem
            counted = [int(number) for number in ("0", *numbers[:2]) if number.isdigit()]
            if numbers[0].isdigit() and any(b != a + 1 for a, b in pairwise(counted)):
                for law in (law for law in laws if stem in (law.stem, *law.parameters)):
                    law.grant(f"the coordinates of {stem} are numbered from 1 to the last")
