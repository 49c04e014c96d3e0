"""What is written over a relation, in a tag or beside a row: a reason, a condition or a query."""

import re
from dataclasses import replace

from symstein.documents.page.atoms import Atoms, TexAtom, listed, walk
from symstein.documents.page.vocabulary import RELATIONS

_REASONS = re.compile(
    r"(?i)stein|james|jensen|cauchy|schwarz|fubini|tonelli|markov|chebyshev|bayes|tweedie|pythagoras"
    r"|hudson|robbins|brown|taylor|leibniz|lemma|lem|theorem|thm|prop\w*|cor|corollary|eqn?|def\w*"
    r"|tower|linear\w*|parts|ind|indep\w*|iid|symm\w*|algebra|triangle|chain|product|rule|ineq\w*"
    r"|identity|bias|variance|var|risk|decomposition|[ivx]+|[a-z]|by|the|of|and|from|using|above"
    r"|formula|equation|integration|expand\w*|square\w*|unbiased\w*|mean|normality|construction"
)
_REFERENCE_SIGNS = ("*", ",", ".", "-", "+", ":", "#", r"\dagger", r"\ddagger", r"\S", r"\&")
_CUE = re.compile(r"(?i)[\s(]*(?:if|at|for|when|with|under|setting|taking)?[\s:)]*")


def as_words(gloss: Atoms) -> str:
    """Near enough to how it was typed for its writer to know it."""
    parts = (
        (f"({as_words(a.inside)})" if a.inside else a.text.strip())
        + f"_{as_words(a.sub)}" * bool(a.sub)
        + f"^{as_words(a.sup)}" * bool(a.sup)
        + "'" * a.primes
        for a in gloss
    )
    return " ".join(parts)


def is_a_reason(gloss: Atoms) -> bool:
    """A number, a letter in brackets, an abbreviation, or words that only justify."""
    if len(gloss) == 1 and gloss[0].is_group("()", "[]"):
        if all(a.kind == "name" and len(a.text) == 1 and not a.sub for a in gloss[0].inside):
            return True
        return is_a_reason(gloss[0].inside)
    if any(a.kind == "sign" and a.text not in _REFERENCE_SIGNS for a in walk(gloss)):
        return False
    letters = [a for a in gloss if a.kind == "name" and len(a.text) == 1]
    if any(a.sub for a in letters) or _is_a_symbol(gloss, letters):
        return False
    text = "".join(a.text if a in letters else f" {a.text} " for a in walk(gloss))
    words = re.findall(r"[^\W\d_]+", text)
    is_named = (w.isupper() or _REASONS.fullmatch(w) for w in words)
    return all(is_named) and not re.search(r"(?i)[?!]|\b(?:if|for|at|when|not|false|wrong)\b", text)


def _is_a_symbol(gloss: Atoms, letters: list[TexAtom]) -> bool:
    """`c` or `+c`, and not `CS` or `A1`."""
    return len(letters) == 1 == sum(atom.kind != "sign" for atom in gloss)


def condition_in(gloss: Atoms) -> Atoms:
    """The relations of `theta = 0` or `(if p > 2)`. Nothing, if there are other words."""
    if len(gloss) == 1 and gloss[0].is_group("()", "[]"):
        return condition_in(gloss[0].inside)
    atoms = tuple(a for a in gloss if not (a.kind == "prose" and _CUE.fullmatch(a.text)))
    atoms = atoms[:-1] if atoms and atoms[-1].is_sign(",", ".", ";", ":") else atoms
    sides = listed(atoms, *RELATIONS)
    return atoms if len(sides) > 1 and all(sides) and all(a.kind != "prose" for a in atoms) else ()


def glossed(relation: TexAtom, gloss: Atoms) -> TexAtom:
    if is_a_reason(gloss):
        return relation
    comma = (TexAtom("sign", ","),) * bool(relation.gloss)
    return replace(relation, gloss=(*relation.gloss, *comma, *gloss))
