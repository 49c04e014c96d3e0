"""Letters that differ only in their font or shape: one name, unless the page introduces both."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symstein.documents.formats.contents import Break
from symstein.documents.page.atoms import Atoms, TexAtom, label, listed, rewritten, stems, walk
from symstein.documents.page.sentences import MARKS, PageFormula, Sentence
from symstein.documents.page.vocabulary import MEANS

# In any font these are an operator, a family or the identity.
_STANDARD = (*MEANS, "N", "I")
_EXPLAINED = re.compile(r"\s*(?:be|denotes?|is|stands for)\s+(?:an?|the|any|some)\b")
_NOUN = re.compile(r"(?:constant|scalar|number|tolerance|threshold|level)\s*$")
_AN_OPERATOR = re.compile(r"(?i)expectation|expected value|mean|averag|operator")


def with_variants_apart(parts: list[Sentence | Break]) -> list[Sentence | Break]:
    introduced: dict[str, list[str]] = defaultdict(list)
    for section in _sections(parts):
        formulas = [formula for sentence in section for formula in sentence.formulas]
        for atom in (atom for sentence in section for atom in _introduced(sentence)):
            introduced[atom.stem] += [atom.font] * (atom.font not in introduced[atom.stem])
        _part_letters(formulas, introduced)
        _part_powers(formulas)
        if any(map(_has_e_as_a_name, section)):
            for formula in formulas:
                formula.atoms = _with_e_as_a_name(formula.atoms)
    return parts


def _sections(parts: list[Sentence | Break]) -> list[list[Sentence]]:
    sections: list[list[Sentence]] = [[]]
    for part in parts:
        if isinstance(part, Sentence):
            sections[-1].append(part)
        elif part.kind == "section":
            sections.append([])
    return sections


def _wholes(atoms: Atoms) -> Iterator[TexAtom]:
    """A coordinate is plain though its vector is bold, and a script is seldom bold."""
    for atom in atoms:
        if atom.kind == "name" and atom.text not in _STANDARD and atom.font != "wide":
            yield from [atom] * (not atom.sub or atom.font == "alt")
        yield from _wholes(atom.inside)


def _introduced(sentence: Sentence) -> Iterator[TexAtom]:
    """By a law, a definition, a bound or words that say what it is."""
    for at, formula in sentence.placed():
        left, *rights = listed(formula.atoms, *MARKS) or [()]
        marks = [atom.text for atom in formula.atoms if atom.is_sign(*MARKS)]
        if "∼" in marks:
            yield from _wholes(left[:1] + rights[-1])
        elif len(left) == 1 and not left[0].sup:
            is_a_value = marks == ["="] and not stems(rights[0])
            is_explained = _EXPLAINED.match(sentence.text, at + 1) or _NOUN.search(
                sentence.text[:at]
            )
            yield from _wholes(left) if is_explained or (marks and not is_a_value) else ()
            if marks == ["="] and left[0].font == "bold":
                yield from (atom for atom in _wholes(rights[0]) if atom.stem == left[0].stem)


def _part_letters(formulas: list[PageFormula], introduced: dict[str, list[str]]) -> None:
    used: dict[str, set[str]] = defaultdict(set)
    together: set[str] = set()
    for formula in formulas:
        fonts: dict[str, str] = {}
        for atom in _wholes(formula.atoms):
            used[atom.stem].add(atom.font)
            together.update([atom.stem] * (fonts.setdefault(atom.stem, atom.font) != atom.font))
    for stem, fonts_used in used.items():
        known = [font for font in introduced[stem] if font in fonts_used]
        for formula in formulas if len(fonts_used) > 1 else ():
            if len(known) > 1:
                # The coordinates of a bold vector keep its name.
                kept = "bold" if "bold" in known else known[0]
                change = partial(_apart, stem, kept, stem in together)
                formula.atoms = rewritten(formula.atoms, change)
            elif len({atom.font for atom in _wholes(formula.atoms) if atom.stem == stem}) > 1:
                formula.atoms = rewritten(formula.atoms, partial(_merged, stem))


def _apart(stem: str, kept: str, is_sure: bool, atom: TexAtom) -> TexAtom:
    if atom.kind != "name" or atom.stem != stem or atom.font == kept:
        return atom
    if atom.sub and kept == "bold":
        return atom
    proviso = "" if is_sure else f"that its two forms of {atom.text} are two names"
    return replace(atom, text=f"{atom.text}_{atom.font or 'plain'}", proviso=proviso)


def _merged(stem: str, atom: TexAtom) -> TexAtom:
    proviso = f"that its two forms of {atom.text} are one name"
    return replace(atom, proviso=proviso) if atom.stem == stem else atom


def _part_powers(formulas: list[PageFormula]) -> None:
    """Beside an estimate of theta, a hat over theta^2 is not its square."""
    atoms = [atom for formula in formulas for atom in walk(formula.atoms)]
    bare = {atom.stem for atom in atoms if atom.accents and not atom.sup}

    def named(atom: TexAtom) -> TexAtom:
        if atom.font != "wide" or atom.stem not in bare:
            return atom
        return replace(atom, accents=(f"pow{label(atom.sup)}", *atom.accents), sup=())

    for formula in formulas if any(atom.font == "wide" for atom in atoms) else ():
        formula.atoms = rewritten(formula.atoms, named)


def _is_an_e(atom: TexAtom) -> bool:
    return atom.kind == "name" and atom.stem == "E" and not atom.font


def _has_e_as_a_name(sentence: Sentence) -> bool:
    """Such as an exposure: it has no operand, or words say what it is."""
    for at, formula in sentence.placed():
        atoms = formula.atoms
        if len(atoms) == 1 and _is_an_e(atoms[0]):
            if _EXPLAINED.match(sentence.text, at + 1) and not _AN_OPERATOR.search(sentence.text):
                return True
            continue
        for row in (atoms, *(atom.inside for atom in walk(atoms))):
            for atom, after in zip(row, [*row[1:], None], strict=False):
                if _is_an_e(atom) and (not after or after.is_sign(*MARKS, ",", "/", "+")):
                    return True
    return False


def _with_e_as_a_name(atoms: Atoms) -> Atoms:
    """Before square brackets it is still a mean, and before round ones it may be."""
    done = []
    for atom, after in zip(atoms, [*atoms[1:], TexAtom("", "")], strict=False):
        if _is_an_e(atom) and after.is_group("()"):
            atom = replace(atom, proviso="that its E is a mean")
        elif _is_an_e(atom) and not after.is_group("[]", "set", "‖‖"):
            atom = replace(atom, text="E_var")
        inside, sup = _with_e_as_a_name(atom.inside), _with_e_as_a_name(atom.sup)
        done.append(replace(atom, inside=inside, sup=sup))
    return tuple(done)
