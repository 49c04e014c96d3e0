"""A name that the page has defined, at the values of its labels and arguments."""

import re
from contextlib import nullcontext
from dataclasses import replace

from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    Unread,
    as_name,
    bracketed,
    label,
    listed,
    stems,
)
from symstein.documents.page.indices import renamed
from symstein.documents.page.vocabulary import INDICES, RESERVED, RISKS
from symstein.documents.setting import Meaning, PageDefinition, PageLaw, Use
from symstein.documents.translation.context import Factor, TranslationState

MAX_DEFINITIONS = 60


def overloaded(page: TranslationState, use: Use | None, brackets: TexAtom | None) -> Use | None:
    """The latest definition of a name that takes such arguments: R(c) or R(theta, d). With
    none, p is the dimension even where p(x) is a density."""
    if use and not brackets and isinstance(use.meaning, PageDefinition) and use.meaning.arguments:
        for other in reversed(page.setting.meanings[use.meaning.stem]):
            if getattr(other, "kind", "") == "dimension" and other.word == use.meaning.word:
                return replace(use, meaning=other)
            if _is_apart(page, other, use.meaning):
                line = other.where.place.line
                if not other.where.section.is_open:
                    page.needs.doubts.append(f"{other.word} may not be that of line {line}")
                return replace(use, meaning=other)
    if not (use and brackets and isinstance(use.meaning, PageDefinition) and use.meaning.arguments):
        return use
    parts = listed(brackets.inside, ",", ";", "given")
    is_of_rules = use.meaning.stem in (*RISKS, "SURE", "df")
    for other in [use.meaning, *reversed(page.setting.meanings[use.meaning.stem])]:
        if not isinstance(other, PageDefinition) or other.labels != use.meaning.labels:
            continue
        words = other.arguments
        if len(words) == len(parts) + 1:
            words = tuple(word for word in words if not page.is_target(word))
        if len(words) == len(parts) and not (
            is_of_rules
            and any(_is_unlike(page, *pair, other) for pair in zip(words, parts, strict=True))
        ):
            return replace(use, meaning=other)
    return None


def _is_apart(page: TranslationState, bare: Meaning, family: PageDefinition) -> bool:
    """Whether b is an estimator beside the family b(k), and no short form of it."""
    is_of_data = page.is_random(tuple(TexAtom("name", word) for word in family.arguments))
    is_bare = isinstance(bare, PageDefinition) and bare.is_random and not bare.arguments
    return is_bare and bare.word == family.word and family.is_random and not is_of_data


def _is_unlike(page: TranslationState, word: str, part: Atoms, definition: PageDefinition) -> bool:
    is_data = page.is_random((TexAtom("name", word),)) and word not in definition.rules
    if is_data:
        return not (
            len(part) == 1 and isinstance(getattr(page.find(part[0]), "meaning", 0), PageLaw)
        )
    if len(part) == 1 and part[0].text == word and not definition.has_mean:
        # An estimate of the parameter is put in its place.
        return False
    is_open = len(part) == 1 and not page.find(part[0]) and part[0].kind == "name"
    return not is_open and page.is_random(part) != (word in definition.rules)


def defined(
    page: TranslationState,
    atom: TexAtom,
    use: Use,
    definition: PageDefinition,
    brackets: TexAtom | None,
    at: int,
) -> Factor:
    if definition.is_of_a_number and (point := _vector_in(page, definition, brackets)):
        index = (
            use.index.text if use.index else next(i for i in (*INDICES, "l") if i not in page.bound)
        )
        first, *others = brackets.inside if brackets else point
        inside = (replace(first, sub=as_name(index)), *others)
        whole = replace(use, index=None, power=())
        with page.binding({} if use.index else {index: index}):
            text, _ = defined(
                page, replace(atom, sup=(), primes=0), whole, definition, bracketed(inside), at
            )
        text = page.scripted(
            text if use.index else f"vec({text}, {index})", replace(atom, sub=(), sup=use.power)
        )
        return (page.scripted(text, brackets), at + 2) if brackets else (text, at + 1)
    values = {word: page.formula(script) for word, script in use.values.items()}
    if [*values.values()] in (["0"], ["1"]):
        page.needs.doubts.append(f"the number on {atom.stem} may be a label, and no value")
    if brackets and definition.arguments:
        values |= _given(page, definition, brackets)
    elif brackets and not _is_idle(page, definition, brackets):
        brackets = None
    is_derived = bool(atom.primes and brackets and not use.index)
    page.needs.has_derivative |= is_derived
    if is_derived and definition.has_posterior and brackets and len(brackets.inside) == 1:
        # A marginal density or a posterior mean is a function of the observation only.
        text = f"diff({_let(page, definition, ())}, {page.formula(brackets.inside)}, {atom.primes})"
        return page.scripted(text, brackets), at + 2
    if is_derived and brackets and not definition.arguments:
        if len(brackets.inside) != 1:
            raise Unread(f"it is not known in what {definition.word} is differentiated")
        page.needs.has_operator = True
        variable = page.variable(brackets.inside)
        text = f"diff({_let(page, definition, ())}, {variable}, {atom.primes})"
        return page.scripted(page.scripted(text, TexAtom("", "", sup=use.power)), brackets), at + 2
    if brackets and definition.arguments and label(use.power) == "minus1":
        page.needs.doubts.append(f"the -1 on {definition.word} may mean its inverse function")
    is_applied = is_derived or definition.is_of_a_number
    moved = {
        w: text
        for w, text in values.items()
        if text != page.as_free(w) or (is_applied and (is_derived or w in definition.arguments))
    }
    if any(word not in definition.names and text != word for word, text in moved.items()):
        line = definition.where.place.line
        page.needs.doubts.append(f"{atom.stem} at line {line} may be of its own argument only")
    # The parameters of the definitions around this one move in it too.
    own = {*values, *definition.arguments} if brackets else {*values}
    moved |= {w: w for w in page.parameters if w in definition.names and w not in own}
    moved |= {w: w for w, text in values.items() if text == w and w in page.parameters}
    if moved.keys() & definition.rules:
        text = written_out(page, definition, {word: f"({text})" for word, text in moved.items()})
        text = text if re.fullmatch(r"E\[[^\[\]]*\]", text) else f"({text})"
    elif (
        moved
        and use.index
        and definition.index
        and stems(definition.body) & {*INDICES} == {definition.index}
    ):
        index = page.index(use.index)[1:]
        coordinate = replace(
            definition, body=renamed(definition.body, definition.index, index), index=index
        )
        text = written_out(
            page, coordinate, {w: v if v == w else f"({v})" for w, v in moved.items()}
        )
        text, use = f"({text.removeprefix('vec(').rpartition(', ')[0]})", replace(use, index=None)
    elif moved:
        primes = "'" * atom.primes * is_derived
        text = f"{_let(page, definition, tuple(moved))}{primes}({', '.join(moved.values())})"
    else:
        text = _let(page, definition, ())
    if use.index:
        text = (page.abbreviated(text) if moved else text) + page.index(use.index)
    rest = replace(atom, sub=(), sup=use.power, primes=0 if is_derived else atom.primes)
    text = page.scripted(text, rest)
    return (page.scripted(text, brackets), at + 2) if brackets else (text, at + 1)


def _vector_in(
    page: TranslationState, definition: PageDefinition, brackets: TexAtom | None
) -> Atoms:
    """The first argument, if it is the name of a whole vector."""
    point = (listed(brackets.inside) or [()])[0] if brackets else as_name(definition.arguments[0])
    if (
        len(point) != 1
        or point[0].kind != "name"
        or not point[0].is_bare
        or point[0].stem in page.bound
    ):
        return ()
    law = page.law_of(point[0])
    is_a_vector = (
        law.is_vector if law else getattr(page.setting.plain(point[0].stem), "kind", "") == "vector"
    )
    return (
        point
        if is_a_vector and page.has_vectors and (brackets or len(definition.arguments) == 1)
        else ()
    )


def _given(page: TranslationState, definition: PageDefinition, brackets: TexAtom) -> dict[str, str]:
    """The value of each argument. That of a mean's own parameter says where it is taken."""
    parts, words = listed(brackets.inside, ",", ";", "given"), definition.arguments
    if len(words) > len(parts):
        words = tuple(word for word in words if not page.is_target(word))
    values = {}
    with page.averaging() if definition.has_mean else nullcontext():
        texts = page.arguments(brackets)
    for word, part, text in zip(words, parts, texts, strict=True):
        if definition.has_mean and page.is_target(word):
            page.at(part)
        else:
            values[word] = text
        if word in definition.rules:
            as_a_rule(page, text)
    return values


def as_a_rule(page: TranslationState, text: str) -> None:
    page.needs.has_risk = True
    if text in page.needs.unexplained:
        page.needs.unexplained[text] = "field"


def _is_idle(page: TranslationState, definition: PageDefinition, brackets: TexAtom) -> bool:
    """Whether brackets after a name only say what it depends on, and are no factor."""
    parts = listed(brackets.inside)
    if not parts or any(len(part) != 1 or not part[0].is_bare for part in parts):
        return False
    words = [page.as_free(part[0].stem) for part in parts]
    if not (is_idle := all(word in definition.names for word in words)):
        page.needs.doubts.append(f"{definition.word} may be a function here, or a factor")
    return is_idle


def _let(page: TranslationState, definition: PageDefinition, parameters: tuple[str, ...]) -> str:
    needs, key = page.needs, (definition, parameters)
    if key not in page.words:
        if len(page.words) >= MAX_DEFINITIONS:
            raise Unread(f"it rests on more than {MAX_DEFINITIONS} definitions")
        word = definition.word + "_of" * bool(parameters)
        word = word.replace("_2", "2") if definition.labels == ("2",) else word
        if word.rpartition("_")[2] in INDICES or word in (*RESERVED, "SURE", "e"):
            word += "_def" if "_" in word else "0"
        while word in needs.lets or needs.meanings.get(word, definition) is not definition:
            word += "b"
        needs.meanings[word], known = definition, len(needs.unknowns)
        body = written_out(page, definition, {name: name for name in parameters})
        head = f"{word}({', '.join(parameters)})" if parameters else word
        needs.lets[head] = body
        page.words[key] = word, needs.unknowns[known:]
    needs.unknowns += set(page.words[key][1])
    return page.words[key][0]


def written_out(page: TranslationState, definition: PageDefinition, values: dict[str, str]) -> str:
    if definition in page.within or len(page.within) > 20:
        raise Unread(f"{definition.word} is defined in terms of itself")
    index = {definition.index: definition.index} if definition.index else {}
    outer = page.bound, page.parameters
    page.bound, page.parameters = {}, tuple(w for w, text in values.items() if w == text)
    page.within.append(definition)
    try:
        with page.binding(values | index):
            text = page.formula(definition.body)
    except Unread as unread:
        if len(page.within) > 1:
            raise
        line = definition.where.place.line
        raise Unread(f"{definition.word}, defined at line {line}, is not read: {unread}") from None
    finally:
        page.within.pop()
        page.bound, page.parameters = outer
    for word in (*definition.arguments, *definition.variables):
        if page.needs.unexplained.pop(word, None):
            page.needs.implied[word] = "real"
    return f"vec({text}, {definition.index})" if index else text
