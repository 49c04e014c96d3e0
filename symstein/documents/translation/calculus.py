"""Sums, integrals, derivatives, limits and extremes."""

import re
from dataclasses import replace

from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    Unread,
    as_name,
    as_signs,
    bracketed,
    label,
    listed,
    stems,
    walk,
)
from symstein.documents.page.vocabulary import INDICES, is_transpose
from symstein.documents.setting import PageLaw
from symstein.documents.translation.context import (
    DIMENSION,
    OBSERVATION,
    VARIANCE,
    Factor,
    TranslationState,
)
from symstein.documents.translation.densities import formula_of, over_a_prior


def summation(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    sign, body = atoms[at], atoms[at + 1 :]
    if sign.primes:
        raise Unread("the range of a sum has a prime")
    if sign.sub and not sign.sup:
        sign = _with_ends(sign)
    if len(start := listed(sign.sub, ">=")) == 2 and not sign.sup:
        sign = replace(sign, sub=(*start[0], *as_signs("="), *start[1]), sup=as_signs("∞"))
    used = [i for i in INDICES if i in stems(body) and i not in page.bound]
    start = listed(sign.sub, "=") or [(TexAtom("name", used[0] if used else "i"),)]
    if len(start[0]) != 1 or (len(start) > 1 and not sign.sup):
        raise Unread("the range of a sum is not from one index to another")
    index = start[0][0].text
    if len(start) == 1 and not any(index in stems(atom.sub) for atom in walk(body)):
        if index not in INDICES:
            raise Unread("a sum has no range")
    first = page.formula(start[1]) if len(start) > 1 else "1"
    last = page.length(sign.sup) if sign.sup else DIMENSION
    with page.binding({index: index}):
        return f"sum({page.term(body)}, {index}, {first}, {last})", len(atoms)


def _with_ends(sign: TexAtom) -> TexAtom:
    """Of a sum over i <= n, 1 <= i <= n, or i in [n]."""
    parts = listed(sign.sub, "<=")
    if len(sign.sub) == 3 and sign.sub[1].is_sign("∈") and sign.sub[2].is_group("[]"):
        parts = [sign.sub[:1], sign.sub[2].inside]
    if len(parts) == 2 and label(parts[0]) in INDICES:
        parts = [as_signs("1"), *parts]
    if len(parts) != 3:
        return sign
    return replace(sign, sub=(*parts[1], *as_signs("="), *parts[0]), sup=parts[2])


def counted(page: TranslationState, members: TexAtom) -> str:
    parts = listed(members.inside, ":", "given")
    if not members.is_group("set") or len(parts) != 2 or not parts[0] or parts[0][0].kind == "sign":
        raise Unread("it counts a set that is not of the form {i : condition}")
    sign = _with_ends(TexAtom("sign", "∑", sub=parts[0]))
    (index, *more), *first = listed(sign.sub, "=")
    if more or bool(first) != bool(sign.sup) or not members.is_bare:
        raise Unread("the range of a count is not from one index to another")
    ends = f"{page.formula(first[0])}, {page.length(sign.sup)}" if first else f"1, {DIMENSION}"
    with page.binding({index.text: index.text}):
        return f"sum(ind({page.statement(parts[1])}), {index.text}, {ends})"


def integral(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    sign, end = atoms[at], differential(atoms, at)
    variable, body = atoms[end].text, atoms[at + 1 : end - 1]
    point = atoms[end + 1].inside if atoms[end + 1 :] and atoms[end + 1].is_group("()") else ()
    if len(point) == 1 and (mean := over_a_prior(page, sign, body, point[0], atoms[end])):
        return mean, end + 2
    if point or variable in ("chi", "gamma", "G", "F", "Pi", "ℙ"):
        raise Unread("it has an integral against a measure")
    if mean := over_a_prior(page, sign, body, atoms[end], None):
        return mean, end + 1
    if not atoms[end].is_bare or atoms[end].accents:
        raise Unread("the variable of its integral is more than a letter")
    if not body and atoms[end + 1 :]:
        raise Unread("its integrand follows its differential")
    if len(sign.sub) == 1 and sign.sub[0].text == "ℝ" and not sign.sup:
        if label(sign.sub[0].sub + sign.sub[0].sup) == "plus":
            sign = replace(sign, sub=as_signs("0"), sup=as_signs("∞"))
        elif sign.sub[0].sub:
            raise Unread("it has an integral over a region")
    if sign.sub and [atom.text for atom in sign.sub] != ["ℝ"] and not sign.sup:
        raise Unread("it has an integral over a region")
    if [atom.text for atom in sign.sub] == ["ℝ"] and sign.sub[0].sup:
        return _over_space(page, body, atoms[end], sign.sub[0].sup), end + 1
    if not sign.sub:
        page.needs.doubts.append("its integral has no ends")
    ends = map(page.formula, (sign.sub, sign.sup)) if sign.sup else ("-oo", "oo")
    limits = ", ".join(ends)
    known = len(page.needs.unknowns)
    with page.binding({variable: variable}):
        text = page.formula(body) if body else "1"
    law = page.setting.plain(variable.upper())
    if limits.replace(" ", "") == "-oo,oo" and page.needs.unknowns[known:] and not page.means:
        if isinstance(law, PageLaw) and law.family == "normal" and not law.is_vector:
            # Of an unknown function more can be said in a mean.
            page.needs.has_mean = True
            density = formula_of(page, law, as_name(law.stem))
            text = re.sub(rf"\b{variable}\b", law.word, text)
            return f"E[({text})/{density}]", end + 1
    return f"integral({text}, {variable}, {limits})", end + 1


def _over_space(page: TranslationState, body: Atoms, variable: TexAtom, dimension: Atoms) -> str:
    """An integral over R^p is the mean of the integrand divided by the density."""
    law = use.meaning if (use := page.find(variable)) else None
    if not (isinstance(law, PageLaw) and law.is_vector and law.family == "normal"):
        raise Unread("it has an integral over a space, in no normal vector")
    if page.formula(dimension) != page.formula(law.dimension or dimension):
        raise Unread("it has an integral over a space of another dimension")
    centre = law.parts[0] if law.target in stems(body) else (TexAtom("number", "0"),)
    page.at(centre)
    page.needs.has_mean = True
    point = page.formula((variable,)) + f" - {law.target}" * (law.target in stems(body))
    scale = f"(2*pi*{VARIANCE})^({DIMENSION}/2)"
    return f"({scale}*E[({page.formula(body)})*exp(|{point}|^2/(2*{VARIANCE}))])"


def leibniz(page: TranslationState, atoms: Atoms, at: int) -> Factor | None:
    top, bottom = (part.inside for part in atoms[at].inside)
    if top and top[0].text == "df" and bottom[:1] == as_name("d"):
        top = (*as_name("d"), replace(top[0], text="f"), *top[1:])
    if not (top and len(bottom) == 2 and top[0].text == bottom[0].text in ("d", "∂")):
        return None
    if bottom[1].kind != "name" or any(atom.is_sign("+", "-") for atom in top):
        return None
    order, variable, operand, end = top[0].sup, bottom[1], top[1:], at + 1
    if order != variable.sup:
        if top[0].text == "d" and operand:
            return None
        raise Unread("it has a derivative in a power")
    if len(operand) == 1 and end < len(atoms) and atoms[end].is_group("()"):
        if page.is_function(operand[0]):
            point, plain = atoms[end].inside, replace(variable, sup=())
            names = {part[0].stem.lower() for part in listed(point) if len(part) == 1}
            if plain.stem.lower() not in names and not (plain.sub and page.is_random(point)):
                # The derivative is taken first, and then its value at the point.
                if plain.sub or len(listed(point)) > 1 or not atoms[end].is_bare:
                    raise Unread("it has a partial derivative at another point")
                text = derivative(page, (*operand, bracketed((plain,))), (plain,), order)
                text = f"at({text}, {page.variable((plain,))}, {page.formula(point)})"
                return page.scripted(text, atoms[at]), end + 1
            operand, end = (*operand, atoms[end]), end + 1
    if not operand:
        operand, end = atoms[end:], len(atoms)
        if len(operand) > 1 and operand[0].is_group("()", "[]", "set"):
            page.needs.doubts.append("it is not plain how far its derivative reaches")
    text = derivative(page, operand, (replace(variable, sup=()),), order)
    return page.scripted(text, atoms[at]), end


def derivative(page: TranslationState, operand: Atoms, variable: Atoms, order: Atoms = ()) -> str:
    page.needs.has_operator = page.needs.has_derivative = True
    body = page.term(operand)
    is_a_call = operand[2:] and operand[1].is_group("()") and page.is_function(operand[0])
    if is_a_call or any(atom.is_sign("·") for atom in operand):
        page.needs.doubts.append("it is not plain how far its derivative reaches")
    times = f", {page.formula(order)}" if order else ""
    return f"diff({body}, {page.variable(variable)}{times})"


def partial_derivative(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    sign, rest = atoms[at], atoms[at + 1 :]
    if label(sign.sub) in INDICES:
        factor, end = operand_at(page, atoms, at + 1)
        order = f", {page.formula(sign.sup)}" if sign.sup else ""
        return f"diff({factor}, {OBSERVATION}_{label(sign.sub)}{order})", end
    if sign.sub:
        return derivative(page, rest, sign.sub, sign.sup), len(atoms)
    for i, atom in enumerate(rest[:-2]):
        if atom.is_sign("/") and rest[i + 1].is_sign("∂") and not sign.sup:
            end = at + i + 4
            return derivative(page, rest[:i] or atoms[end:], rest[i + 2 : i + 3]), (
                end if i else len(atoms)
            )
    raise Unread("it has a ∂ that is no plain derivative")


def operand_at(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    """Of an operator with no brackets: one factor, or all if the first is only a number."""
    text, end = page.factor(atoms, at)
    is_whole = (atoms[at].is_group("()", "[]", "set") and not atoms[at].sup) or end > at + 1
    if end < len(atoms) and not is_whole:
        page.needs.doubts.append("it is not plain how far an operator reaches")
    return text, end


def nabla(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    sign = atoms[at]
    if label(sign.sub) in INDICES:
        return partial_derivative(page, atoms, at)
    if sign.sub and not page.is_random(sign.sub):
        page.needs.gradient_in.add(page.formula(sign.sub))
    has_dot = at + 1 < len(atoms) and atoms[at + 1].is_sign("·")
    if has_dot or sign.primes or is_transpose(sign.sup):
        return divergence(page, atoms, at + 1 + has_dot)
    if sign.sup and label(sign.sup) != "2":
        raise Unread(f"it is not known what the superscript {label(sign.sup)} on its ∇ means")
    text, end = operand_at(page, atoms, at + 1)
    _note_the_point(page, atoms[at + 1 : end])
    word = "laplacian" if label(sign.sup) == "2" else "grad"
    return f"{word}({text.rstrip(chr(39))})" + "'" * text.endswith("'"), end


def divergence(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    page.needs.has_operator = True
    text, end = page.factor(atoms, at)
    if end == at + 1 < len(atoms) and not atoms[at].is_group("()", "[]", "set"):
        text, end = page.term(atoms[at:]), len(atoms)
    _note_the_point(page, atoms[at:end])
    return f"div({text})", end


def _note_the_point(page: TranslationState, operand: Atoms) -> None:
    """The gradient of f at a fixed point is not the gradient of a constant."""
    if len(operand) == 2 and operand[1].is_group("()") and page.is_function(operand[0]):
        if label(point := operand[1].inside) == "0":
            raise Unread("it has a gradient at a fixed point")
        if len(point) == 1 and page.is_target(point[0].stem):
            page.needs.gradient_in.add(page.formula(point))


def field_of(page: TranslationState, atoms: Atoms) -> Atoms:
    """The h of Dh, ∇h, J_h or ∂h/∂x."""
    if len(atoms) == 1 and atoms[0].is_group("()", "[]", "set"):
        return field_of(page, atoms[0].inside)
    if len(atoms) == 1 and atoms[0].is_group("frac"):
        top, bottom = (part.inside for part in atoms[0].inside)
        is_whole = len(bottom) == 2 and not bottom[1].sub and page.is_random(bottom)
        return top[1:] if is_whole and top and top[0].text == bottom[0].text == "∂" else ()
    if not atoms or atoms[0].text not in ("D", "J", "∇") or page.setting.plain(atoms[0].text):
        return ()
    return (*atoms[0].sub, *atoms[1:]) if atoms[0].text == "J" else atoms[1:]


def jacobian_entry(page: TranslationState, atoms: Atoms, entry: str) -> str:
    if not (set(entry) <= set(INDICES) and (vector := field_of(page, atoms))):
        return ""
    page.needs.has_operator = True
    first, *rest = vector
    part = replace(
        first,
        sub=(*first.sub, *[TexAtom("sign", ",")][: len(first.sub)], TexAtom("name", entry[0])),
    )
    return f"diff({page.term((part, *rest))}, {OBSERVATION}_{entry[1]})"


def limit(page: TranslationState, variable: Atoms, point: Atoms, body: Atoms) -> str:
    if len(variable) != 1 or variable[0].kind != "name":
        raise Unread("its limit is not in one letter")
    page.needs.has_operator = True
    side = label(point[-1].sup) if point else ""
    if side in ("plus", "minus"):
        point = (*point[:-1], replace(point[-1], sup=()))
    end = page.formula(point) + {"plus": "^+", "minus": "^-"}.get(side, "")
    return f"limit({page.term(body)}, {page.variable(variable)}, {end})"


def is_an_extreme(atoms: Atoms) -> bool:
    first, *rest = atoms[1:] if atoms[0].text == "arg" and atoms[1:] else atoms
    return bool(rest and first.sub) and first.text.removeprefix("arg") in (
        "min",
        "max",
        "inf",
        "sup",
    )


def is_everywhere(extent: list[TexAtom]) -> bool:
    """Whether what follows the variable of an extreme leaves it free."""
    if len(extent) != 2:
        return not extent
    sign, space = extent
    return sign.is_sign("∈") and space.text == "ℝ" and not (space.sub or "plus" in label(space.sup))


def bound_by(atom: TexAtom) -> str:
    """The variable of a sum or a limit."""
    return atom.sub[0].stem if atom.sub and (atom.is_sign("∑") or atom.text == "lim") else ""


def may_reach_further(atoms: Atoms) -> bool:
    """Whether a d/dx with no brackets stands before a sum, whose later terms have its variable."""
    first, *later = listed(atoms, "+", "-")
    operators = [atom for atom in walk(atoms) if atom.is_group("frac") and _is_an_operator(atom)]
    if len(operators) != 1 or first[:1] != (*operators,) or not first[1:]:
        return False
    is_held = len(first) == 2 and first[1].is_group("()", "[]", "set") and first[1].is_bare
    return not is_held and operators[0].inside[1].inside[1].stem in stems(sum(later, ()))


def _is_an_operator(fraction: TexAtom) -> bool:
    top, bottom = (part.inside for part in fraction.inside)
    return (len(top), len(bottom)) == (1, 2) and top[0].text == bottom[0].text in ("d", "∂")


def extreme(page: TranslationState, left: Atoms, right: Atoms) -> tuple[str, str]:
    """That argmin f is a point, or min f a value; and what a refutation of that rests on. Nothing,
    if the left side is no such thing."""
    if not is_an_extreme(left):
        return "", ""
    is_point = left[0].text[:3] == "arg"
    left = left[1:] if left[0].text == "arg" else left
    name, *extent = left[0].sub
    if not is_everywhere(extent):
        if not is_point:
            raise Unread("it has an extreme over a set")
        page.needs.doubts.append("the range of its extreme is not read")
    relation = "<=" if left[0].text[-3:] in ("min", "inf") else ">="
    body, variable, value = page.formula(left[1:]), page.variable((name,)), page.formula(right)
    if is_point and not any(variable in text for text in page.needs.lets.values()):
        if not page.needs.has_mean:
            with page.binding({name.stem: f"({value})"}):
                return f"{page.formula(left[1:])} {relation} {body}", ""
    if is_point:
        return f"at({body}, {variable}, {value}) {relation} {body}", ""
    if page.is_target(variable) or not page.setting.is_a_number(variable):
        raise Unread("it has an extreme over a set")
    if any(c.holds and c.subject == variable and c.atoms for c in page.setting.conditions):
        page.needs.doubts.append("the range of its extreme is not read")
    # One step of Newton's method finds where a quadratic has its extreme.
    slope, curvature = (f"at(diff({body}, {variable}, {n}), {variable}, 0)" for n in (1, 2))
    attained = f"at({body}, {variable}, -{slope}/{curvature}) = {value}"
    return f"{attained} and {value} {relation} {body}", f"diff({body}, {variable}, 3) = 0"


def differential(atoms: Atoms, start: int) -> int:
    """Where the variable of an integral stands."""
    waiting = 0
    for at in range(start, len(atoms) - 1):
        waiting += atoms[at].is_sign("∫")
        is_d = atoms[at].stem == "d" and atoms[at].is_bare and atoms[at + 1].kind == "name"
        if is_d and atoms[at + 1].text != "d" and not (waiting := waiting - 1):
            return at + 1
    raise Unread("an integral has no differential at its end")
