"""A name in a formula: a parameter, a word of the language, or one that the page explains."""

import re
from dataclasses import replace

from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    Unread,
    as_name,
    as_signs,
    label,
    listed,
    stems,
)
from symstein.documents.page.vocabulary import (
    FUNCTION_LETTERS,
    FUNCTIONS,
    IDENTITY,
    INDICES,
    MEANS,
    OPERATORS,
    RISKS,
    event_at,
    has_relation,
    is_transpose,
)
from symstein.documents.setting import PageDeclaration, PageDefinition, PageLaw, Use, is_a_word
from symstein.documents.translation.calculus import (
    derivative,
    divergence,
    field_of,
    jacobian_entry,
    limit,
    operand_at,
)
from symstein.documents.translation.context import (
    DIMENSION,
    KRONECKER,
    OBSERVATION,
    Factor,
    TranslationState,
)
from symstein.documents.translation.definitions import defined, overloaded
from symstein.documents.translation.densities import density_of
from symstein.documents.translation.means import mean_at
from symstein.documents.translation.risks import bias_of, risk_of
from symstein.language.syntax.vocabulary import is_letter


def named(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    atom = atoms[at]
    following = atoms[at + 1] if at + 1 < len(atoms) else None
    brackets = following if following and following.is_group("()") else None
    if atom.stem in page.bound:
        return _parameter(page, atom, brackets, at)
    if atom.accents[-1:] in (("dot",), ("ddot",)):
        if not (brackets or page.is_function(replace(atom, accents=atom.accents[:-1]))):
            raise Unread(f"it is not known what the dot on {atom.text} means")
        order = atom.primes + len(atom.accents[-1]) - 2
        atom = replace(atom, accents=atom.accents[:-1], primes=order)
    if brackets and (density := density_of(page, atom, brackets)):
        return density, at + 2
    if atom.stem == "delta" and label(atom.sub) in ("ij", "ji") and not (brackets or atom.sup):
        return KRONECKER, at + 1
    use = overloaded(page, page.find(atom), brackets)
    if not (page.means or page.within) and page.is_random((replace(atom, sub=(), sup=()),)):
        page.needs.has_free_data |= atom.text not in MEANS
    if atom.stem == "pi" and atom.is_bare and not brackets:
        is_a_multiple = at > 0 and atoms[at - 1].kind == "number"
        is_defined = use and isinstance(use.meaning, PageDefinition)
        if is_defined and not is_a_multiple:
            page.needs.doubts.append("its pi may be the number or the function")
        if is_a_multiple or page.within or not (is_defined and page.needs.has_operator):
            use = None
    if use and brackets and atom.stem.lower() in ("bias", "mse"):
        # A textbook's definition, for any parameter and its estimate.
        hatted = [w[:-4] for w in getattr(use.meaning, "arguments", ()) if w.endswith("_hat")]
        use = None if hatted and not page.is_target(hatted[0]) else use
    is_own = use and not (
        isinstance(use.meaning, PageDeclaration) and use.meaning.kind == "standard"
    )
    is_risk = atom.stem in RISKS and not (
        atom.sub or (use and getattr(use.meaning, "arguments", ()))
    )
    if is_risk and brackets and (risk := risk_of(page, atom, brackets)):
        return risk, at + 2
    if not use and brackets and atom.stem.lower() == "bias":
        return bias_of(page, atom, brackets), at + 2
    if not use and brackets and atom.stem in ("Phi_bar", "Phi_tilde") and atom.is_bare:
        page.needs.doubts += ["the page does not say what this Phi is"] * (atom.stem != "Phi_bar")
        return page.scripted(f"(1 - Phi({page.formula(brackets.inside)}))", brackets), at + 2
    if not is_own or (atom.stem == "P" and event_at(atoms, at + 1)):
        if not atom.accents and (
            built_in := _built_in(page, (*atoms[:at], atom, *atoms[at + 1 :]), at)
        ):
            return built_in
    if not use and atom.accents[-1:] == ("bar",):
        whole = TexAtom("name", atom.text, accents=atom.accents[:-1])
        if power := re.fullmatch(r"pow(minus)?(\d+)", "".join(atom.accents[-2:-1])):
            exponent = as_signs(*["-"] * bool(power[1]), power[2])
            return _average_of_powers(page, atom, exponent), at + 1
        if page.find(whole) or whole.stem in page.bound:
            text = f"mean({named(page, (whole,), 0)[0]})"
            is_sized = atom.sub == page.setting.dimension
            return page.scripted(text, replace(atom, sub=()) if is_sized else atom), at + 1
    if use and isinstance(use.meaning, PageDefinition):
        return defined(page, atom, use, use.meaning, brackets, at)
    return _undefined(page, atom, use, brackets, at)


def _average_of_powers(page: TranslationState, atom: TexAtom, power: Atoms) -> str:
    if atom.sub not in ((), page.setting.dimension):
        raise Unread(f"it is not known what the subscript {label(atom.sub)} means")
    index = next(i for i in (*INDICES, "l") if i not in page.bound)
    term = TexAtom("name", atom.text, (), atom.accents[:-2], as_name(index), power)
    with page.binding({index: index}):
        text = f"(sum({page.formula((term,))}, {index}, 1, {DIMENSION})/{DIMENSION})"
    return page.scripted(text, replace(atom, sub=()))


def _parameter(page: TranslationState, atom: TexAtom, brackets: TexAtom | None, at: int) -> Factor:
    text = page.bound[atom.stem]
    is_rule = text != atom.stem and brackets and len(brackets.inside) == 1
    is_rule = is_rule and brackets and page.is_random(brackets.inside)
    if label(atom.sub) in (*INDICES, *page.bound):
        word = text if text == atom.stem else page.abbreviated(text)
        text, atom = f"{word}_{label(atom.sub)}", replace(atom, sub=())
    text = page.scripted(text, atom)
    return (page.scripted(text, brackets), at + 2) if is_rule and brackets else (text, at + 1)


def _undefined(
    page: TranslationState, atom: TexAtom, use: Use | None, brackets: TexAtom | None, at: int
) -> Factor:
    needs, meaning = page.needs, use.meaning if use else None
    if isinstance(meaning, PageDeclaration) and meaning.kind == "unread":
        if not (brackets and atom.text in FUNCTION_LETTERS):
            raise Unread(f"{meaning.word} {meaning.detail}, at line {meaning.where.place.line}")
        use = meaning = None
    if isinstance(meaning, PageDeclaration) and meaning.kind == "standard":
        raise Unread(f"it has {meaning.word} without its argument")
    if use and meaning:
        word, index, power = meaning.word, use.index, use.power
        needs.meanings[word] = meaning
        is_called = page.is_function(atom) and getattr(meaning, "kind", "") != "dimension"
    elif _has_a_square(page, atom):
        base = named(page, (replace(atom, sup=(TexAtom("number", "2"),), primes=0),), 0)[0]
        power_text = page.formula(atom.sup) if atom.sup else "1"
        return f"{base}^(({power_text})/2)", at + 1
    else:
        scripts = listed(atom.sub, ",")
        is_part = scripts and label(scripts[-1]) in (*INDICES, *page.bound)
        index = scripts.pop()[0] if is_part else None
        power = () if atom.sup and is_a_word(atom.sup) and not is_transpose(atom.sup) else atom.sup
        word = "_".join(
            filter(None, (atom.stem, *map(label, scripts), "" if power else label(atom.sup)))
        )
        if not word.isascii():
            raise Unread(f"it has {atom.text}")
        inside = brackets.inside if brackets else ()
        is_called = bool(brackets) and (
            atom.text in FUNCTION_LETTERS
            or len(inside) == 1
            or len(listed(inside, ",", ";", "given")) > 1
        )
        kind = "unknown" if is_called else "vector" if index else "real"
        if word not in needs.implied:
            needs.unexplained.setdefault(word, kind)
    if not is_called and brackets and len(brackets.inside) == 1 and page.law_of(brackets.inside[0]):
        if brackets.is_bare and not isinstance(meaning, PageLaw) and brackets.inside[0].is_bare:
            # Nobody puts a lone factor in brackets.
            raise Unread(f"it has {word} as a function, which it was not said to be")
    if not is_called and _is_a_lone_name(brackets) and not isinstance(meaning, PageLaw):
        needs.doubts.append(f"{word} may be a function here, or a factor")
    if is_called and brackets and label(power) == "minus1":
        raise Unread(f"it has the inverse of {word}")
    is_a_vector = getattr(meaning, "is_vector", getattr(meaning, "kind", "") == "vector")
    if is_a_vector and label(power) == "2" and not (index or is_called or atom.primes):
        needs.has_a_square = True
        return f"|{word}|^2", at + 1
    if not is_called:
        return page.scripted(word + page.index(index), replace(atom, sub=(), sup=power)), at + 1
    needs.unknowns.append(word)
    word += page.index(index)
    if not brackets:
        is_of_vectors = isinstance(meaning, PageDeclaration) and (
            meaning.kind == "field" or meaning.shape
        )
        text = f"{word}({OBSERVATION})" if is_of_vectors or index else word
        return page.scripted(text, replace(atom, sub=(), sup=power)), at + 1
    text = f"{word}{chr(39) * atom.primes}({', '.join(page.arguments(brackets))})"
    return page.scripted(page.scripted(text, TexAtom("", "", sup=power)), brackets), at + 2


def _is_a_lone_name(brackets: TexAtom | None) -> bool:
    if not (brackets and brackets.is_group("()") and brackets.is_bare):
        return False
    return (
        len(brackets.inside) == 1
        and brackets.inside[0].kind == "name"
        and not brackets.inside[0].sup
    )


def _has_a_square(page: TranslationState, atom: TexAtom) -> bool:
    """Whether V is known only as V^2."""
    use = page.find(replace(atom, sup=as_signs("2")))
    return bool(use and not use.power and not use.values) and not (atom.sup and is_a_word(atom.sup))


def _built_in(page: TranslationState, atoms: Atoms, at: int) -> Factor | None:
    atom, rest = atoms[at], atoms[at + 1 :]
    word, brackets = (
        atom.text,
        rest[0] if rest and rest[0].is_group("()", "[]", "set") else None,
    )
    if word == "𝟙" or (word in ("I", "ind") and (event_at(atoms, at + 1) or event_at(atom.sub, 0))):
        return ones_or_indicator(page, atoms, at)
    if word in ("I", "pi") and _is_a_lone_name(brackets):
        raise Unread(f"it has {word} as a function, which the page has not given")
    if word in IDENTITY and not (atom.sub and brackets and len(brackets.inside) == 1):
        page.needs.has_matrix = True
        for size in listed(atom.sub, "*"):
            page.length(size)
        return "I", at + 1
    if word in ("tr", "trace", "Tr", "det", "diag", "rank") and rest:
        if word != "det" and (vector := field_of(page, rest[:1] if brackets else rest)):
            text, end = divergence(page, vector, 0)
            return text, at + 2 if brackets else len(atoms) - len(vector) + end
        page.needs.has_matrix = True
        word = "tr" if word[0] in "tT" else word
        if word == "tr" and (trace := _trace_of_an_identity(page, rest)):
            return page.scripted(trace, atom), at + 2
        if brackets and brackets.is_bare:
            return page.scripted(f"{word}({page.formula(brackets.inside)})", atom), at + 2
        if brackets:
            page.needs.doubts.append("a power may be inside its trace or outside")
        elif word != "tr" and rest[1:]:
            page.needs.doubts.append(f"it is not plain how far its {word} reaches")
        return page.scripted(f"{word}({page.term(rest)})", atom), len(atoms)
    if word in MEANS and rest and (word != "P" or event_at(atoms, at + 1)):
        return mean_at(page, atoms, at)
    if word in ("arg", "argmin", "argmax", "sup", "inf") or (word in ("min", "max") and atom.sub):
        raise Unread("it has an extreme over a set")
    if word in ("O", "o", "calO") and brackets:
        raise Unread("it has an order of magnitude")
    if word == "N" and brackets and len(parts := listed(brackets.inside, ",", ";", "given")) == 3:
        point, mean, variance = page.arguments(brackets)[0], *map(page.formula, parts[1:])
        text = f"(phi(({point} - ({mean}))/sqrt({variance}))/sqrt({variance}))"
        return page.scripted(page.scripted(text, atom), brackets), at + 2
    if word in ("pi", "ones"):
        return page.scripted(word, atom), at + 1
    if word == "e" and atom.sup and not atom.sub:
        return f"exp({page.formula(atom.sup)})", at + 1
    if word == "chi" and label(atom.sup) == "2" and (atom.sub or brackets):
        parts = [*listed(atom.sub), *(listed(brackets.inside) if brackets else ())]
        if any("alpha" in stems(part) or "." in part[0].text for part in filter(None, parts)):
            raise Unread("it has a quantile of a chi-squared law")
        text = ", ".join([page.length(parts[0]), *map(page.formula, parts[1:])])
        return f"chi2({text})", at + 1 + bool(brackets)
    if word == "lim" and len(ends := listed(atom.sub, "→")) == 2:
        return limit(page, ends[0], ends[1], rest), len(atoms)
    if word in ("D", "J") and rest:
        if not atom.sub and len(rest) < 3 and page.is_function(rest[0]) and not rest[-1].sub:
            page.needs.has_operator = page.needs.has_matrix = True
            return f"jacobian({page.term(rest)})", len(atoms)
        if word == "D" and atom.sub:
            return derivative(page, rest, atom.sub, atom.sup), len(atoms)
        last = next((i for i, each in enumerate(rest[:2]) if len(label(each.sub)) == 2), None)
        if last is not None:
            plain = (*atoms[at : at + 1 + last], replace(rest[last], sub=()))
            if entry := jacobian_entry(page, plain, label(rest[last].sub)):
                return entry, at + last + 2
    if word == "div" and rest and not (atom.sup or atom.primes):
        if atom.sub and not page.is_random(atom.sub):
            page.needs.gradient_in.add(page.formula(atom.sub))
        return divergence(page, atoms, at + 1)
    if (
        word == "Delta"
        and rest
        and atom.is_bare
        and not (_is_a_lone_name(brackets) and not page.is_function(rest[0].inside[0]))
        and (page.is_function(rest[0]) or rest[0].kind == "group" or rest[0].text == "log")
    ):
        page.needs.has_operator = True
        text, end = operand_at(page, atoms, at + 1)
        return f"laplacian({text})", end
    if word in FUNCTIONS and brackets and not atom.sub:
        if word == "phi" and not page.find(atom):
            page.needs.doubts.append("the page does not say that phi is the normal density")
        if word == "SURE" and not (
            len(brackets.inside) > 1 or any(map(page.is_function, brackets.inside))
        ):
            return None
        text = f"{word}({', '.join(page.arguments(brackets))})"
        page.needs.has_posterior |= word == "marginal"
        page.needs.has_operator |= word == "SURE"
        if atom.primes:
            point = text[len(word) + 1 : -1]
            text = f"at(diff({word}(t0), t0, {atom.primes}), t0, {point})"
        if label(atom.sup) == "minus1":
            raise Unread(f"it has the inverse of {word}")
        if word in ("log", "ln") and brackets.sup:
            page.needs.doubts.append("a power may be inside its logarithm or outside")
        return page.scripted(page.scripted(text, replace(atom, primes=0)), brackets), at + 2
    if word in OPERATORS and rest and atom.is_bare:
        text, end = operand_at(page, atoms, at + 1)
        return f"{word}({text})", end
    return None


def _trace_of_an_identity(page: TranslationState, rest: Atoms) -> str:
    """Of a multiple of I_k, whose size nothing else may show."""
    is_held = rest[0].is_group("()", "[]", "set") and rest[0].is_bare
    *factors, last = (rest[0].inside if is_held else ()) or rest[:1]
    kinds = {getattr(page.setting.plain(name), "kind", "") for name in stems(tuple(factors))}
    is_a_multiple = kinds <= {"real", "dimension"} and all(a.kind != "sign" for a in factors)
    if not (is_a_multiple and last.stem in IDENTITY and last.sub and (is_held or not rest[1:])):
        return ""
    size = page.length(listed(last.sub, "*")[0])
    return f"({page.term(tuple(factors))}*({size}))" if factors else f"({size})"


def ones_or_indicator(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    atom = atoms[at]
    if event := event_at(atom.sub, 0) or (atom.sub if has_relation(atom.sub) else ()):
        return f"ind({page.statement(event)})", at + 1
    if event := event_at(atoms, at + 1):
        return f"ind({page.statement(event)})", at + 2
    if atom.sub and (
        not is_letter(label(atom.sub)) or page.setting.dimension not in ((), atom.sub)
    ):
        raise Unread("it has the indicator of a set, or a vector of ones of another length")
    return page.scripted("ones", replace(atom, sub=())), at + 1
