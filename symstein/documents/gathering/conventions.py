"""What books write differently: a rate or a scale, a variance or its root, columns or rows."""

import re
from collections.abc import Iterator

from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page import prose
from symstein.documents.page.atoms import Atoms, label, listed, stems, walk
from symstein.documents.page.sentences import MARKS, Sentence
from symstein.documents.page.typesetting import filled
from symstein.documents.page.vocabulary import IDENTITY
from symstein.documents.scopes import Extent
from symstein.documents.setting import PageLaw, Proviso

_SECOND = (
    r"(?P<word>standard (?:deviation|error)|s\.?d\b\.?|precision|inverse variance|variance|scale)"
)
_A_SECOND_PART = prose.phrase(_SECOND)
_OF_NOTATION = prose.phrase(
    r"\b(?:second (?:param|arg|entry)\w*|parametri[sz]\w+|parameteri[sz]\w+|notation|convention)"
)
_OF_A_PROGRAM = re.compile(r"\b(?:Stan|(?:Win|Open)?BUGS|JAGS|PyMC\d?|NumPy|SciPy|[rd]norm|brms)\b")
_BEFORE_A_NAME = prose.phrase(
    r"(?:s| parameters?| matrix)?(?: of| is)? +(?:(?P<name>§)|(?P<number>[\d.]*\d))"
)
_AFTER_A_NAME = prose.phrase(
    r"(?:(?P<name>§)|(?P<number>[\d.]*\d)),? +(?:(?:is|are|denotes?|being|as) +)?(?:the|an?|its)"
    r"(?: [\w-]+){0,2} +$"
)
_A_VARIANCE = "the second part of the law of %s is a variance"
_A_PARAMETER = prose.phrase(r"\b(?:mean|mode|variance|precision|dispersion|shape)")
_ROWS = prose.phrase(r"\brow[ -]vectors?\b|\bvectors (?:are|as) rows\b")


def take_a_convention(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    _take_a_rate_or_a_scale(facts, sentence, span)
    _take_second_parts(facts, sentence, span)
    _take_other_parameters(facts, sentence, span)
    if found := _ROWS.search(sentence.text, *span):
        names = (f.atoms[0] for _, f in sentence.placed(0, found.end() + 2) if f.atoms)
        place = sentence.place_at(found.start())
        # The rows of a design are commonly written x_i^T, which says so itself.
        if not any(name.sup for name in names):
            extent = Extent.LASTING if sentence.formulas else Extent.DOCUMENT
            where = facts.scopes.where(place, extent, is_value=True)
            facts.setting.add(Proviso(where, prose.quoted(found[0]), part="rows"))


def _named_by(sentence: Sentence, word: re.Match[str]) -> str | None:
    """The formula or the number of which this word is said."""
    text = sentence.text
    found = _BEFORE_A_NAME.match(text, word.end()) or _AFTER_A_NAME.search(text, 0, word.start())
    if not found:
        return None
    formulas = (
        f.atoms for _, f in sentence.placed(*found.span("name")) if found["name"] and f.atoms
    )
    return next((label(listed(atoms, *MARKS)[0]) for atoms in formulas), found["number"])


def _take_second_parts(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    """That of a normal law is a variance, unless words say otherwise or it does not look so."""
    text = sentence.text
    words = [
        (w["word"].lower(), _named_by(sentence, w))
        for w in _A_SECOND_PART.finditer(text, 0, span[1])
    ]
    general = [word for word, name in words if name is None and _OF_NOTATION.search(text)]
    general = [word for word in general if word != "scale"]
    general += _OF_A_PROGRAM.findall(text) if _OF_NOTATION.search(text) else []
    if general:
        facts.second_part = "" if "variance" in general and not general[1:] else general[-1]
    for law in facts.setting.laws:
        if law.family != "normal" or not law.where.paragraph.is_open or law.convention == "said":
            continue
        spread = law.variance
        said = {word for word, name in words if name == label(spread)}
        is_whole = spread == law.parts[1] or (len(spread) == 1 and not spread[0].sup)
        has_a_square = any(label(atom.sup)[-1:] == "2" for atom in walk(spread))
        is_inverse = bool(said & {"precision", "inverse variance"})
        if said and said != {"variance"} and is_whole and (is_inverse or not has_a_square):
            form = r"\frac{1}{s}" if is_inverse else "(s)^2"
            form = "s^2" if form == "(s)^2" and len(spread) == 1 and not spread[0].sup else form
            identity = tuple(atom for atom in law.parts[1] if atom.stem in IDENTITY)
            law.parts = law.parts[0], filled(form, law.where.place, s=spread) + identity
        if said:
            law.convention = "said"
            law.provisos = tuple(each for each in law.provisos if each != _A_VARIANCE % law.word)
        elif law.where.sentence.is_open and not has_a_square and label(spread) != "1":
            is_loose = any(
                name is None and word not in ("variance", "scale") for word, name in words
            )
            is_loose &= len(spread) == 1 and not any(f.display for f in sentence.formulas[-1:])
            if facts.second_part or is_loose or law.convention or "sigma" in _letters(spread):
                law.grant(_A_VARIANCE % law.word)


def _take_other_parameters(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    """A gamma or a beta law may be written by its mean, or with its shape last."""
    for law in facts.setting.laws:
        if law.family in ("Gamma", "Beta") and law.where.sentence.is_open and law.parts[1:]:
            for found in _A_PARAMETER.finditer(sentence.text, *span):
                parts = law.parts[1:] if found[0].lower() == "shape" else law.parts
                is_usual = law.family == "Beta" and found[0].lower() == "shape"
                if _named_by(sentence, found) in {*map(label, parts)} and not is_usual:
                    law.grant(f"the law of {law.word} has its usual parameters")


def _letters(spread: Atoms) -> set[str]:
    """Less those of entries, such as sigma_ii."""
    return {atom.stem for atom in walk(spread) if len(atom.sub) < 2 and not atom.sup}


def _take_a_rate_or_a_scale(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    """From the words of its paragraph, or from a density, a mean or a posterior in its section."""
    words = [*prose.RATE_OR_SCALE.finditer(sentence.text, *span)]
    is_of_the_law = re.search(r"(?i)\bshape|paramet(?:e?r)i[sz]|convention|\(\w+\)", sentence.text)
    for law in facts.setting.laws:
        if law.family in ("Gamma", "Exponential") and not law.convention:
            # "The accident rate" may be the variable itself.
            names = {label(law.parts[-1]), *[None] * bool(is_of_the_law)}
            said = {word[0].lower() for word in words if _named_by(sentence, word) in names}
            said = said if law.where.paragraph.is_open else set()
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
