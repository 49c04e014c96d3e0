"""Whether the last part of a gamma law is a rate or a scale."""

from collections.abc import Iterator

from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page import prose
from symstein.documents.page.atoms import Atoms, listed, stems, walk
from symstein.documents.page.sentences import Sentence
from symstein.documents.setting import PageLaw


def take_a_convention(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    """From the words of its paragraph, or from a density, a mean or a posterior in its section."""
    words = {word.lower() for word in prose.RATE_OR_SCALE.findall(sentence.text, *span)}
    for law in facts.setting.laws:
        if law.family in ("Gamma", "Exponential") and not law.convention:
            said = words if law.where.paragraph.is_open else set()
            if not said and law.where.section.is_open and len(law.parts[-1]) == 1:
                said = set(_shown(law, sentence, span))
            law.convention = next(iter(said)) if len(said) == 1 else ""


def _shown(law: PageLaw, sentence: Sentence, span: tuple[int, int]) -> Iterator[str]:
    last = law.parts[-1][0].stem
    for at, formula in sentence.placed(*span):
        atoms = list(walk(formula.atoms))
        if prose.MEAN_BEFORE.search(sentence.text[:at]) and law.where.sentence.is_open:
            yield from ["rate" if _divides(last, formula.atoms) else "scale"] * (
                last in stems(formula.atoms)
            )
        for atom, following in zip(atoms, [*atoms[1:], *atoms[:1]], strict=True):
            exponent = {"e": atom.sup, "exp": following.inside}.get(atom.text, ())
            if {last, law.stem} <= stems(exponent):
                yield "scale" if _divides(last, exponent) else "rate"
            if atom.text in ("Gamma", "Ga") and len(parts := listed(following.inside)) == 2:
                # Data add to a rate.
                terms = listed(parts[1], "+")
                yield from ["rate"] * (len(terms) > 1 and law.parts[-1] in terms)


def _divides(stem: str, atoms: Atoms) -> bool:
    below = [atom.inside[1].inside for atom in walk(atoms) if atom.is_group("frac")]
    return any(stem in stems(part) for part in (*below, *listed(atoms, "/")[1:]))
