"""What the words say is estimated, noted on each risk and bias that follows them."""

import re
from dataclasses import replace
from functools import partial

from symstein.documents.formats.contents import Break
from symstein.documents.page.atoms import Atoms, TexAtom, listed, rewritten
from symstein.documents.page.sentences import EQUALS, FORMULA, Sentence, has_mark
from symstein.documents.page.vocabulary import RISKS

_OF = r"(?:(?:the|an?|its|unknown)\s+(?:[\w-]+\s+){0,3})?"
_AIM = re.compile(
    rf"(?i)(?:\bestimat(?:e|es|ing|(?:es?|ors?|ion)\s+(?:of|for))|\bunbiased\s+for|\binterested\s+in"
    rf"|\b(?:target|estimand|of interest)(?:\s+is)?)\s+{_OF}(?={FORMULA})"
    rf"|(?={FORMULA}\s+(?:is|be)\s+(?:to be\s+)?"
    r"(?:estimated|the\s+(?:target|estimand|\w+ of interest)))"
)


def with_aims(parts: list[Sentence | Break]) -> list[Sentence | Break]:
    """Each aim is a group, with the formulas beside it in its subscript, the nearest first. They
    last until a later section states a law."""
    aims: Atoms = ()
    is_old = False
    for part in parts:
        if isinstance(part, Break):
            is_old |= part.kind == "section"
            continue
        if is_old and any(atom.is_sign("∼") for f in part.formulas for atom in f.atoms):
            aims, is_old = (), False
        for found in _AIM.finditer(part.text):
            at, aim = next(part.placed(found.end()))
            if aim.display or has_mark(listed(aim.atoms, *EQUALS)[0]):
                continue
            others = sorted(part.placed(), key=lambda each: (each[0] < at, abs(each[0] - at)))
            beside = tuple(
                TexAtom("group", "{}", (listed(f.atoms, *EQUALS) or [()])[0])
                for _, f in others[1:]
                if not any(atom.is_sign("∼") for atom in f.atoms)
            )
            aim_itself = TexAtom("group", "{}", listed(aim.atoms, *EQUALS)[0], sub=beside)
            aims, is_old = (*aims[-7:], aim_itself), False
        for formula in part.formulas if aims else ():
            formula.atoms = rewritten(formula.atoms, partial(_aimed, aims))
    return parts


def _aimed(aims: Atoms, atom: TexAtom) -> TexAtom:
    return replace(atom, aims=aims) if atom.stem in (*RISKS, "Bias", "bias") else atom
