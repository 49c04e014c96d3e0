"""What a sentence describes in words: laws, priors, matrices and bounds."""

import re
from dataclasses import replace

from symstein.documents.formats.contents import FilePlace
from symstein.documents.gathering.definitions import define
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.gathering.laws import follows, is_a_law, take_law
from symstein.documents.page import descriptions, prose, topics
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
from symstein.documents.page.clauses import Force
from symstein.documents.page.heads import as_coordinate, head_of
from symstein.documents.page.qualifiers import of_a_matrix
from symstein.documents.page.sentences import EQUALS, MARKS, Sentence, has_mark
from symstein.documents.page.typesetting import filled
from symstein.documents.page.vocabulary import IDENTITY, INDICES, has_ellipsis
from symstein.documents.scopes import Extent, Where
from symstein.documents.setting import (
    Doubt,
    PageDeclaration,
    PageDefinition,
    PageLaw,
    Proviso,
    Wording,
)
from symstein.language.syntax.vocabulary import MATRIX_KINDS

_DEFINITE = {
    r"positive[ -]definite": "A > 0",
    r"(?:positive[ -]semi-?|non-?negative[ -])definite": "A >= 0",
}
_QUALITIES = _DEFINITE | {
    r"full[ -](?:column[ -])?rank": r"A^\top A > 0",
    r"invertible|non-?singular": r"A^\top A > 0",
    r"orthonormal": r"A^\top A = I",
    r"idempotent": "A A = A",
}
_NUMBERS = {"zero": "0", "one": "1", "three": "3", "four": "4"}
_UNREAD = re.compile(
    r"diagonal|triangular|stochastic|contain|span|column space|eigen|cente?r|rows?\b|entries"
    r"|(?<!non-)(?<!non)random|whose|satisf"
)


def take_described(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> str:
    """Gives the sentence's text, with blanks for the words that were read."""
    text = sentence.text
    for pattern, take in (
        (descriptions.MATRIX_AFTER, _matrix),
        (descriptions.MATRIX_BEFORE, _matrix),
        (descriptions.OF_A_MATRIX, _matrix),
        (descriptions.DISTRIBUTED, _distributed),
        (descriptions.DISTRIBUTED_BEFORE, _distributed),
        (descriptions.NORMAL_BEFORE, _normal),
        (descriptions.NORMAL_AFTER, _normal),
        (descriptions.POISSON_IN_WORDS, _poisson),
        (descriptions.PRIOR_AFTER, _prior),
        (descriptions.PRIOR_BEFORE, _prior),
        (descriptions.NAMED_PRIOR, _prior),
        (descriptions.GIVEN_A_PRIOR, _distributed),
        (descriptions.GAMMA_IN_WORDS, _gamma),
        (descriptions.DENSITY_OF_A_LAW, _density),
        (descriptions.FLAT_PRIOR, _flat_prior),
        (descriptions.WHATEVER_PRIOR, _whatever_prior),
        (descriptions.UNIT_VECTOR, _unit_vector),
        (descriptions.ANY_NUMBER, _any_number),
        (descriptions.AT_ZERO, _at_zero),
        (descriptions.ZERO_MEAN, _zero_mean),
        (descriptions.ALL_EQUAL, _all_equal),
        (descriptions.BETWEEN, _between),
        (descriptions.LEAST_DIMENSION, _least_dimension),
    ):
        for found in pattern.finditer(sentence.text, *span):
            if take(facts, sentence, found):
                text = (
                    text[: found.start()] + re.sub("[A-Za-z]", " ", found[0]) + text[found.end() :]
                )
    return text


def _part(sentence: Sentence, found: re.Match[str], name: str) -> Atoms:
    """The formula in a group of the match, up to its first relation."""
    formulas = sentence.placed(*found.span(name)) if found[name] else ()
    return next((listed(f.atoms, *MARKS)[0] for _, f in formulas if f.atoms), ())


def _normal(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    text, formula = sentence.text, next(sentence.placed(*found.span("name")))[1]
    said = [*descriptions.MEAN.finditer(text, *found.span())]
    centre = next((each for each in said if each["value"]), said[0] if said else None)
    spread = descriptions.SPREAD.search(text, *found.span())
    name, size = as_coordinate(_part(sentence, found, "name"))
    if not (centre and spread and len(name) == 1 and name[0].kind == "name") or formula.display:
        return False
    if name[0].text.lower() == "phi" or descriptions.OF_A_LAW.search(found[0]):
        return False
    if any(atom.is_sign("∼") for _, f in sentence.placed(*found.span()) for atom in f.atoms) or any(
        law.where.sentence.is_open and law.stem == name[0].stem for law in facts.setting.laws
    ):
        return False
    mean, length = as_coordinate(_part(sentence, centre, "value") or as_signs("0"))
    variance = as_coordinate(_part(sentence, spread, "value") or as_signs("1"))[0]
    if spread["deviation"] and label(variance) != "1":
        variance = filled("s^2", name[0].place, s=variance)
    if where := descriptions.SIZE.search(text, *found.span()):
        space = _part(sentence, where, "space")
        size = size or _part(sentence, where, "value") or (space[0].sup if space else ())
    if label(mean[0].sub) in INDICES and not name[0].sub:
        name = (replace(name[0], sub=mean[0].sub),)
    is_vector = descriptions.OF_VECTORS.search(found[0]) and not name[0].sub
    if is_vector and stems(variance).isdisjoint((*IDENTITY, "Sigma")) and "matrix" not in spread[0]:
        variance = variance * (label(variance) != "1") + as_name("I")
    law = (
        TexAtom("name", "N", sub=size * (not name[0].sub)),
        bracketed((*mean, TexAtom("sign", ","), *variance)),
    )
    if "posterior" in text[: found.end()] or follows(
        facts.setting, name, law, text[: found.start()]
    ):
        return True
    is_defined = any(atom.is_sign(*EQUALS) for atom in formula.atoms) and not has_ellipsis(
        formula.atoms
    )
    if is_defined or not take_law(facts, name, law, Extent.LASTING):
        return False
    if size or length:
        facts.index_range(size or length)
    return True


def _distributed(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    name, law = _part(sentence, found, "name"), _part(sentence, found, "law")
    lead = sentence.text[: found.start()]
    if (
        not (name and is_a_law(law))
        or "posterior" in lead
        or follows(facts.setting, name, law, lead)
    ):
        return False
    return take_law(facts, name, law, Extent.LASTING)


def _poisson(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    name, mean = _part(sentence, found, "name"), _part(sentence, found, "mean")
    law = (TexAtom("name", "Poisson"), bracketed(as_coordinate(mean)[0]))
    return bool(name and mean) and take_law(facts, name, law, Extent.LASTING)


def _gamma(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    name, shape, last = (_part(sentence, found, part) for part in ("name", "shape", "last"))
    if not (name and last) or "posterior" in sentence.text[: found.start()]:
        return False
    latex = r"\mathrm{Gamma}(a, b)" if shape else r"\mathrm{Exp}(b)"
    law = filled(latex, name[0].place, a=shape, b=last)
    return take_law(facts, name, law, Extent.LASTING)


def _density(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    """That of a normal number."""
    head = head_of(_part(sentence, found, "name"))
    law = _part(sentence, found, "law") or _part(sentence, found, "of")
    if not (head and is_a_law(law) and law[0].text == "N" and law[0].is_bare) or head.arguments[1:]:
        return False
    mean, variance = listed(law[1].inside)
    if stems(variance) & {*IDENTITY, "Sigma"} or (head.word, label(law[1:])) == ("phi", "01"):
        return False
    point = head.arguments or as_name("t")
    body = filled("N(x; m, v)", head.atom.place, x=point, m=mean, v=variance)
    facts.declare_new(law[1:], "real")
    define(facts, replace(head, arguments=point), [body])
    return True


def _prior(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    name, law = _part(sentence, found, "name"), _part(sentence, found, "law")
    use = facts.setting.find(name[0]) if name and name[0].kind == "name" else None
    if not name or (use and not isinstance(use.meaning, PageDeclaration)):
        return False
    if any(has_mark(f.atoms) for _, f in sentence.placed(*found.span("law")) if found["law"]):
        if not head_of(law) or is_a_law(law):
            return False
    if not is_a_law(law):
        letter = law[0].stem if head_of(law) else ""
        if taken := take_law(facts, name, as_name("prior"), Extent.LASTING):
            facts.setting.laws[-1].letter = letter
        return taken
    return take_law(facts, name, law, Extent.LASTING)


def take_the_prior(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> bool:
    """One that does not name its parameter is for the latest law, which may be of this sentence."""
    found = descriptions.THE_PRIOR.search(sentence.text, *span)
    data = next((x for x in reversed(facts.setting.laws) if x.estimand and not x.is_prior), None)
    if not (found and data) or any(x.where.sentence.is_open for x in facts.setting.priors_of(data)):
        return False
    if is_a_law(law := _part(sentence, found, "law") or _part(sentence, found, "before")):
        has_coordinates = data.is_vector and data.index in {"", *stems(sum(data.parts, ()))}
        index = as_name("i") * (has_coordinates and stems(law).isdisjoint((*IDENTITY, "Sigma")))
        name = TexAtom("name", data.estimand, sub=index, place=law[0].place)
        return take_law(facts, (name,), law, Extent.LASTING)
    return False


def _flat_prior(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    laws = [law for law in facts.setting.laws if law.target and not law.is_prior]
    if not (laws and sentence.formulas):
        return False
    if on := descriptions.ON_A_NAME.match(sentence.text, found.end()):
        if stems(_part(sentence, on, "name")) - {laws[-1].target, *INDICES}:
            return False
    name = TexAtom("name", laws[-1].target, place=sentence.formulas[0].place)
    if is_taken := take_law(facts, (name,), as_name("prior"), Extent.PASSING):
        facts.setting.laws[-1].parts = (as_signs("1"),)
    return is_taken


def _whatever_prior(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    """It lasts for the section, unless that has a prior of its own to go back to."""
    laws = [law for law in facts.setting.laws if law.estimand and not law.is_prior]
    displays = [formula for formula in sentence.formulas if formula.display]
    is_named = any(not f.display for _, f in sentence.placed(found.end(), found.end() + 2))
    if is_named or not (laws and displays) or laws[-1].design:
        return False
    law, priors = laws[-1], facts.setting.priors_of(laws[-1])
    if priors and priors[-1].holds and priors[-1].family == "prior" and not priors[-1].parts:
        return True
    index = as_name(law.index) * bool(law.index)
    name = TexAtom("name", law.estimand, sub=index, place=displays[0].place)
    has_its_own = any(prior.where.section.is_open for prior in priors)
    extent = Extent.PASSING if has_its_own else Extent.INTRODUCED
    return take_law(facts, (name,), as_name("prior"), extent)


def take_the_scale(facts: Gatherer, unread: str, place: FilePlace) -> None:
    """Words for the plain loss, or for a unit variance."""
    setting = facts.setting
    new = [law for law in setting.laws if law.where.sentence.is_open]
    loss = setting.plain("L")
    if topics.PLAIN_LOSS.search(unread):
        for revision in setting.revisions:
            revision.parts.discard("loss")
        if loss and not loss.where.section.is_open:
            facts.declare(TexAtom("name", "L", place=place), "unread", "is another loss")
    if descriptions.UNIT_VARIANCE.search(unread) and not new:
        _unit_variance(facts, unread, place)


def _unit_variance(facts: Gatherer, words: str, place: FilePlace) -> None:
    for law in [x for x in facts.setting.laws if x.target and not x.is_prior][-1:]:
        if len(names := stems(law.variance)) == 1:
            extent = Extent.LASTING if prose.ASSUMING.search(words) else Extent.SENTENCE
            facts.condition(
                (TexAtom("name", names.pop(), place=place), *as_signs("=", "1")), extent
            )


def doubt_by_a_title(facts: Gatherer, title: str, place: FilePlace) -> None:
    """A whole section may be about a special case that only its title names."""
    where = facts.scopes.where(place, Extent.INTRODUCED)
    if _returns_to_a_model(facts, title, where):
        return
    if re.search(r"(?i)(?<!general )\bcase\b", title):
        why = f"the title {prose.quoted(title)}"
        facts.setting.add(Wording(where, why, force=Force.HYPOTHESIS))
    for pattern, part in (
        (descriptions.OF_THE_ORIGIN, "zero"),
        (descriptions.OF_ONE_DIMENSION, "size"),
    ):
        if (found := pattern.search(title)) and not prose.DENYING.search(title, 0, found.start()):
            facts.setting.add(Doubt(where, f"the title's {prose.quoted(found[0])}", part=part))


def _returns_to_a_model(facts: Gatherer, title: str, where: Where) -> bool:
    """Under "The Poisson model", a name that has had several laws has its Poisson one."""
    found = descriptions.A_MODEL.match(title)
    family = found["family"].lower().replace("gaussian", "normal") if found else ""
    data = [law for law in facts.setting.laws if not law.is_prior]
    for law in [law for law in data if law.family.lower() == family][-1:]:
        if any(other.word == law.word and other.family != law.family for other in data):
            facts.setting.add(replace(law, where=where, listed_with=None))
            facts.stated_in[facts.setting.laws[-1]] = Sentence()
            return True
    return False


def take_copies(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    for found in prose.COPY.finditer(sentence.text, *span):
        head, other = (
            head_of(_part(sentence, found, "name")),
            head_of(_part(sentence, found, "other")),
        )
        if head and other and isinstance(law := facts.setting.plain(other.word), PageLaw):
            where = facts.scopes.where(head.atom.place, Extent.LASTING)
            copy = replace(law, where=where, stem=head.atom.stem, labels=head.labels)
            facts.setting.add(replace(copy, copy_of=law.word, independent_of=frozenset([law.stem])))


def _unit_vector(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    if is_a_name := len(name := _part(sentence, found, "name")) == 1:
        facts.declare(name[0], "vector")
        facts.condition(filled(r"\|v\|^2 = 1", name[0].place, v=name), Extent.INTRODUCED)
    return is_a_name


def _any_number(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    for name in _part(sentence, found, "name") + _part(sentence, found, "after"):
        facts.forget(name.stem)
    return False


def _at_zero(facts: Gatherer, sentence: Sentence, _: re.Match[str]) -> bool:
    laws = [law for law in facts.setting.laws if law.target and not law.is_prior]
    if laws and sentence.formulas:
        name = TexAtom("name", laws[-1].target, place=sentence.formulas[0].place)
        facts.condition((name, *as_signs("=", "0")), Extent.SENTENCE)
    return bool(laws)


def _zero_mean(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    """With a prior, or with two laws, it is not plain which mean is meant."""
    laws = [law for law in facts.setting.laws if law.target and law.holds]
    is_plain = laws and not (laws[-1].is_prior or facts.setting.priors_of(laws[-1]))
    if not (is_plain and sentence.formulas) or len(stems(laws[-1].parts[0]) - {*INDICES}) > 1:
        return False
    if any(
        x.where.sentence is laws[-1].where.sentence and x.target != laws[-1].target for x in laws
    ):
        return False
    name = TexAtom("name", laws[-1].target, place=sentence.formulas[0].place)
    extent = Extent.LASTING if prose.ASSUMING.match(found[0]) else Extent.PASSING
    facts.condition((name, *as_signs("=", "0")), extent)
    return True


def _all_equal(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    laws = [law for law in facts.setting.laws if law.target and law.is_vector and not law.is_prior]
    if not (laws and sentence.formulas) or stems(_part(sentence, found, "name")) - {
        laws[-1].target,
        *INDICES,
    }:
        return False
    name = TexAtom("name", laws[-1].target, place=sentence.formulas[0].place)
    facts.constant_vector(name, (), Extent.PASSING)
    return True


def _number(sentence: Sentence, found: re.Match[str], name: str) -> Atoms:
    word = found[name].lower()
    return _part(sentence, found, name) or as_signs(_NUMBERS.get(word, word))


def _between(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    """Without its ends, where a formula may have no value."""
    name = _part(sentence, found, "name")
    if len(name) != 1 or not facts.setting.is_a_number(name[0].stem):
        return False
    low, high = (_number(sentence, found, end) for end in ("low", "high"))
    facts.declare_new(name, "real")
    facts.condition((*low, *as_signs("<"), *name, *as_signs("<"), *high), Extent.PASSING)
    return True


def _least_dimension(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    if len(size := facts.setting.dimension) == 1 and sentence.formulas:
        name = replace(size[0], place=sentence.formulas[0].place)
        least = _number(sentence, found, found.lastgroup or "")
        is_assumed = prose.ASSUMING.search(sentence.text, 0, found.start())
        facts.condition(
            (name, *as_signs(">="), *least), Extent.LASTING if is_assumed else Extent.PASSING
        )
    return len(size) == 1


def _matrix(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> bool:
    whole, words = next(sentence.placed(*found.span("name")))[1].atoms, found[0].lower()
    name = _part(sentence, found, "name")
    if len(name) != 1 or name[0].kind != "name" or any(atom.is_sign(*EQUALS) for atom in whole):
        return False
    atom, known = name[0], facts.setting.plain(name[0].stem)
    if isinstance(known, PageDefinition) and known.where.section.is_open:
        return True
    if found.re is descriptions.OF_A_MATRIX and not (
        atom.text[0].isupper() or isinstance(known, PageDeclaration)
    ):
        return False
    if atom.stem in IDENTITY or re.search(
        r"\b(?:hat|identity|jacobian|hessian|gram) +matrix", words
    ):
        return atom.stem in IDENTITY
    others = [f.atoms for _, f in sentence.placed(*found.span()) if f.atoms is not whole]
    others.append(whole[-1].sup)
    size = next((each for each in others if len(listed(each, "*")) == 2), ())
    kinds = {
        "project": "projection",
        r"orthogonal +matrix|is orthogonal": "orthogonal",
        "symmetric": "symmetric",
    }
    kind = next((kind for word, kind in kinds.items() if re.search(word, words)), "matrix")
    if isinstance(known, PageLaw):
        facts.setting.add(
            PageDeclaration(facts.scopes.where(atom.place, Extent.DOCUMENT), atom.stem, (), kind)
        )
    is_a_reference = (
        not size
        and found.re is not descriptions.MATRIX_AFTER
        and bool(
            re.search(
                r"(?i)\b(?:the|this|that|same|our)\b[\w ]*$", sentence.text[: found.start("name")]
            )
        )
    )
    if not (
        is_a_reference and getattr(known, "kind", "") in (kind, *MATRIX_KINDS * (kind == "matrix"))
    ):
        if known and not known.where.section.is_open and descriptions.A_NEW_ONE.search(words):
            facts.forget(atom.stem)
        facts.declare(atom, kind, shape=facts.shape_of(atom, size))
    is_assumed = prose.SUPPOSING.search(sentence.text[: found.start()])
    is_new = not isinstance(known, PageDeclaration) or known.where.paragraph.is_open
    is_later = found.re is descriptions.OF_A_MATRIX and not is_new
    extent = Extent.INTRODUCED if is_assumed or is_later else Extent.LASTING
    said = [latex for word, latex in _QUALITIES.items() if re.search(word, words)]
    for latex in said:
        facts.condition(filled(latex, atom.place, A=name), extent)
    if rank := descriptions.RANK.search(sentence.text, *found.span()):
        number = next(sentence.placed(*rank.span()))[1].atoms
        number = (listed(number, *MARKS) or [()])[0]
        facts.declare_new(number, "dimension")
        is_full = getattr(facts.setting.plain(atom.stem), "shape", ())[1:] == (label(number),)
        latex = r"A^\top A > 0" if is_full and kind == "matrix" else r"\mathrm{rank}(A) = r"
        facts.condition(filled(latex, atom.place, A=name, r=number), extent)
    changing, more = of_a_matrix(re.split(r"\b(?:any|every)\b(?=.*matri)", words)[-1])
    if descriptions.ROWS_AFTER.match(sentence.text, found.end()):
        changing = "rows"
    if changing or more or _UNREAD.search(words):
        where = facts.scopes.where(atom.place, extent)
        record = Proviso if changing else Doubt
        facts.setting.add(record(where, prose.quoted(found[0]), frozenset([atom.stem])))
    return True
