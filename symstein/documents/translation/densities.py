"""The densities of a model: of the data, of the prior, of the posterior, and the marginal one."""

from collections.abc import Callable
from dataclasses import replace

from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    Unread,
    as_signs,
    bracketed,
    label,
    listed,
    stems,
    walk,
)
from symstein.documents.page.typesetting import filled
from symstein.documents.setting import PageDefinition, PageLaw
from symstein.documents.translation.context import TranslationState

_LETTERS = ("p", "f")


def density_of(page: TranslationState, atom: TexAtom, brackets: TexAtom) -> str:
    """Nothing, for any other function."""
    text = _likelihood(page, atom, brackets) or _marginal(page, atom, brackets)
    if not text:
        return ""
    page.needs.has_density = True
    if atom.primes:
        point = listed(brackets.inside, ";", "given")[0]
        if len(point) > 1:
            raise Unread("it has the derivative of a density at another point")
        page.needs.has_operator = page.needs.has_derivative = True
        text = f"diff({text}, {page.formula(point)}, {atom.primes})"
    return page.scripted(page.scripted(text, TexAtom("", "", sup=atom.sup)), brackets)


def _likelihood(page: TranslationState, atom: TexAtom, brackets: TexAtom) -> str:
    """p(y | theta), f(y; theta) or p_theta(y)."""
    point, *given = listed(brackets.inside, ";", "given") or [()]
    law = next(filter(None, map(page.law_of, walk(point))), None)
    parameter = given[0] if given else atom.sub
    if atom.text not in _LETTERS or atom.accents or not law or len(parameter) != 1:
        return ""
    own = (m for m in page.setting.meanings.get(atom.stem, ()) if isinstance(m, PageDefinition))
    if any(m.order > law.order and (len(m.arguments) > 1 or m.labels) for m in own):
        return ""
    return formula_of(page, law, point) if parameter[0].stem == law.estimand else ""


def formula_of(page: TranslationState, law: PageLaw, point: Atoms) -> str:
    if law.family == "Poisson" and not law.index:
        form = r"\frac{e^{-m} m^y}{y!}"
    elif law.family != "normal" or law.index or "Sigma" in stems(law.parts[1]):
        raise Unread(f"it has the density of {law.word}, which is not read")
    elif law.is_vector:
        form = r"(2 \pi v)^{-n/2} \exp(-\frac{\|y - m\|^2}{2 v})"
    else:
        form = r"\frac{\exp(-\frac{(y - m)^2}{2 v})}{\sqrt{2 \pi v}}"
    size = law.dimension or page.setting.dimension
    variance = (bracketed(law.variance),) if law.family == "normal" else ()
    parts = {"y": point, "m": law.parts[0], "v": variance, "n": size}
    return f"({page.formula(filled(form, point[0].place, **parts))})"


def _marginal(page: TranslationState, atom: TexAtom, brackets: TexAtom) -> str:
    """p_Y(y), or a letter said to be the marginal density."""
    point, use = brackets.inside, page.find(atom)
    is_single = len(listed(point, ",", ";", "given")) == 1
    said = page.setting.marginals.get("_".join(filter(None, (atom.stem, label(atom.sub)))))
    if atom.text in _LETTERS and atom.sub and not (use or said):
        if not (is_single and len(atom.sub) == 1 and page.has_a_marginal(atom.sub)):
            if any(law.is_prior and law.stem in stems(atom.sub) for law in page.setting.laws):
                raise Unread("it has the density of a prior, or a conditional density")
            return ""
    elif not (said and is_single) or any(
        later.order > said.order
        and later.where.sentence is not said.where.sentence
        and len(getattr(later, "arguments", ())) < 2
        and not later.labels
        for later in page.setting.meanings.get(atom.stem, ())
    ):
        return ""
    if not page.has_a_marginal(point):
        return ""
    page.needs.has_posterior = True
    return f"marginal({page.formula(point)})"


def over_a_prior(
    page: TranslationState, sign: TexAtom, body: Atoms, variable: TexAtom, measure: TexAtom | None
) -> str:
    """An integral against a prior or a posterior, as a mean. Nothing, for any other integral."""
    laws = [law for law in page.setting.laws if variable.stem == law.estimand and not law.is_prior]
    law = next((law for law in reversed(laws) if page.setting.priors_of(law)), None)
    if not law or variable.stem in page.bound or page.means:
        return ""
    prior, ends = page.setting.priors_of(law)[-1], [*sign.sub, *sign.sup]
    whole = ["-", "∞", "∞"] if law.family == "normal" else ["0", "∞"]
    if [end.text for end in ends if not end.is_sign("+")] not in ([], ["ℝ"], ["Theta"], whole):
        return ""

    def is_prior(atom: TexAtom, brackets: TexAtom) -> bool:
        is_named = atom.stem == prior.letter or (atom.stem in ("pi", "p") and not prior.letter)
        is_named |= atom.stem in _LETTERS and label(atom.sub).lower() == prior.stem.lower()
        point = brackets.inside
        return is_named and len(point) == 1 and point[0].stem.lower() == prior.stem.lower()

    def is_posterior(atom: TexAtom, brackets: TexAtom) -> bool:
        parts = listed(brackets.inside, "given")
        if atom.stem not in (*_LETTERS, "pi", prior.letter) or [*map(len, parts)] != [1, 1]:
            return False
        return parts[0][0].stem == variable.stem and page.law_of(parts[1][0]) is law

    data = (TexAtom("name", law.stem, sub=variable.sub, place=sign.place),)
    if not measure and (rest := _without_factor(body, is_posterior)):
        page.needs.has_posterior = page.needs.has_operator = True
        return f"E[{page.formula(rest)} | {page.formula(data)}]"
    if measure:
        rest = (body or as_signs("1")) if measure.stem in (prior.letter, "Pi", "pi") else ()
    else:
        rest = _without_factor(body, is_prior)
    if not rest:
        return ""
    page.needs.has_posterior = page.needs.has_operator = True
    text, point = page.formula(rest), page.formula(data)
    if not page.is_random(rest):
        return f"E[{text}]"
    return f"(E[({text})/{formula_of(page, law, data)} | {point}]*marginal({point}))"


def _without_factor(atoms: Atoms, is_wanted: Callable[[TexAtom, TexAtom], bool]) -> Atoms:
    """A product without such a function. Nothing, if that is no factor of it."""
    if any(atom.is_sign("+", "-", "∂", "∇") for atom in atoms[1:]):
        return ()
    for at, (atom, brackets) in enumerate(zip(atoms, [*atoms[1:], TexAtom("", "")], strict=True)):
        if atom.is_sign("/") and [a.text for a in atoms[at + 2 : at + 3]] != ["!"]:
            return ()
        if brackets.is_group("()") and brackets.is_bare and not (atom.sup or atom.primes):
            if is_wanted(atom, brackets):
                return (*atoms[:at], *atoms[at + 2 :]) or as_signs("1")
        if atom.is_group("frac") and atom.is_bare:
            top, bottom = atom.inside
            if rest := _without_factor(top.inside, is_wanted):
                part = replace(atom, inside=(replace(top, inside=rest), bottom))
                return (*atoms[:at], part, *atoms[at + 1 :])
    return ()
