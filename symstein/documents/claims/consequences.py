"""A law that follows from the setting, as equations for its mean, variance and transform."""

from dataclasses import replace

from symstein.documents.claims.chains import steps_of
from symstein.documents.claims.steps import DisplayStep
from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    as_name,
    as_signs,
    bracketed,
    label,
    listed,
    stems,
)
from symstein.documents.page.typesetting import filled
from symstein.documents.page.vocabulary import IDENTITY
from symstein.documents.setting import PageLaw, PageSetting

_MEAN, _VARIANCE = r"\mathbb{E}[Y G]", r"\mathrm{Var}(Y G)"
_LAPLACE = r"\mathbb{E}[\exp(-w^2 \cdot Y) G]"
# In the parameters a and b. A chi-squared law is that of a chi2(b, c).
_FORMULAS = {
    "normal": ("a", "b", r"\mathbb{E}[\exp(w \cdot Y) G] = \exp(a w + \frac{b w^2}{2})"),
    "chi2": (
        "a (b + c)",
        "2 a^2 (b + 2 c)",
        rf"{_LAPLACE} = (1 + 2 a w^2)^{{-b/2}} \exp(-\frac{{a c w^2}}{{1 + 2 a w^2}})",
    ),
    "Gamma scale": ("a b", "a b^2", rf"{_LAPLACE} = (1 + b w^2)^{{-a}}"),
    "Gamma rate": (
        r"\frac{a}{b}",
        r"\frac{a}{b^2}",
        rf"{_LAPLACE} = (1 + \frac{{w^2}}{{b}})^{{-a}}",
    ),
    "Poisson": ("a", "a", rf"{_LAPLACE} = \exp(a (\exp(-w^2) - 1))"),
    "Beta": (
        r"\frac{a}{a + b}",
        r"\frac{a b}{(a + b)^2 (a + b + 1)}",
        r"\mathbb{E}[Y^{w^2} G] = \frac{\Gamma(a + w^2) \Gamma(a + b)}"
        r"{\Gamma(a) \Gamma(a + b + w^2)}",
    ),
}


def steps_of_a_law(
    setting: PageSetting, left: Atoms, law: PageLaw, doubts: list[str]
) -> list[DisplayStep]:
    """A wrong mean or variance refutes it, and only its transform proves it."""
    variable, *given = listed(left, "given")
    conventions = (
        each.convention
        for each in reversed(setting.laws)
        if each.family != "normal" and each.convention
    )
    family = f"Gamma {next(conventions, '')}" if law.family == "Gamma" else law.family
    parts = _chi_squared(law.parts[0]) if family == "chi2" else law.parts
    if (
        family not in _FORMULAS
        or not parts
        or len(parts) != {"chi2": 3, "Poisson": 1}.get(family, 2)
    ):
        return []
    if family == "chi2" and label(parts[2]) != "0":
        doubts = [*doubts, "books differ on the noncentrality"]
    mean, variance, transform = _FORMULAS[family]
    equations = [f"{_MEAN} = {mean}", f"{_VARIANCE} = {variance}", transform]
    if law.is_vector and parts[1][-1].stem in IDENTITY and len(listed(parts[1], "+", "-")) == 1:
        parts = parts[0], law.variance
        equations[1:] = (
            r"\mathrm{Var}(Y_i G) = b",
            r"\mathbb{E}[\exp(\langle w, Y \rangle) G]"
            r" = \exp(\langle w, a \rangle + \frac{b \|w\|^2}{2})",
        )
    elif law.is_vector:
        equations[2] = ""
    values: dict[str, Atoms] = {
        name: (bracketed(part),) for name, part in zip("abc", parts, strict=False)
    }
    values |= {"Y": variable, "G": (TexAtom("sign", "given"), *given[0]) if given else ()}
    is_taken = setting.plain("w") or "w" in stems(left + sum(parts, ()))
    values["w"] = as_name("omega" if is_taken else "w")
    steps = []
    for number, equation in enumerate(filter(None, equations)):
        atoms = filled(equation, left[0].place, **values)
        marks = [atom for atom in atoms if atom.is_sign("=")]
        step = steps_of(setting, listed(atoms, "="), marks, doubts)[0]
        unexplained = tuple(word for word in step.unexplained if word != values["w"][0].text)
        step = replace(step, unexplained=unexplained)
        steps.append(replace(step, may_define=number == 2, only_refutes=number < 2))
    return steps


def _chi_squared(atoms: Atoms) -> tuple[Atoms, ...]:
    """Its multiple, its degrees of freedom and its noncentrality; nothing for another form."""
    at = next((i for i, atom in enumerate(atoms) if atom.text == "chi"), None)
    if at is None or label(atoms[at].sup) != "2" or len(atoms) > at + 2:
        return ()
    multiple = atoms[: at - atoms[at - 1].is_sign("·", "*")] if at else as_signs("1")
    is_plain = all(atom.kind != "prose" and not atom.is_sign("+", "-", "/") for atom in multiple)
    numbers = [
        *listed(atoms[at].sub),
        *(part for a in atoms[at + 1 :] for part in listed(a.inside)),
    ]
    if (
        not is_plain
        or len(numbers) not in (1, 2)
        or not all(a.is_group("()") for a in atoms[at + 1 :])
    ):
        return ()
    return multiple, *[*numbers, as_signs("0")][:2]
