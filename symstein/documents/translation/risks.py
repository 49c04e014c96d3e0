"""The bias and the risk of a rule, and what it estimates."""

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
from symstein.documents.page.glosses import as_words
from symstein.documents.page.typesetting import filled
from symstein.documents.page.vocabulary import FUNCTION_LETTERS, INDICES, MEANS, RISKS
from symstein.documents.setting import PageDeclaration, PageDefinition, PageLaw
from symstein.documents.translation.context import TranslationState
from symstein.documents.translation.definitions import as_a_rule, written_out

_OF_ESTIMATES = ("hat", "tilde", "check", "breve")


def _data_of(page: TranslationState, rule: Atoms) -> PageLaw | None:
    """The law of the data that it uses, or else the latest."""
    names = stems(rule)
    for atom in (atom for atom in walk(rule) if atom.kind == "name"):
        use = page.find(atom) or page.find(replace(atom, accents=(), sub=()))
        names |= {use.meaning.word, *getattr(use.meaning, "names", ())} if use else set()
    laws = [law for law in page.setting.laws if not law.is_prior and law.names]
    latest = {law.word: law for law in (*laws, *(law for law in laws if law.holds))}
    used = [law for law in laws if law.word in names and latest[law.word] is law]
    fitting = [law for law in used if law.estimand] or used or [x for x in laws if x.estimand]
    if len({law.estimand for law in used} - {""}) > 1 and not rule[0].accents:
        page.needs.doubts.append("its rule has data with several means")
    return fitting[-1] if fitting else None


def _under_its_hat(page: TranslationState, rule: Atoms, law: PageLaw) -> Atoms:
    """A parameter of the law, or a function of those that the page has named."""
    first = rule[0]
    if not first.accents or first.accents[-1] not in _OF_ESTIMATES:
        return ()
    if rule[2:] or not all(atom.is_group("()") for atom in rule[1:]):
        return ()
    power = first.accents[0].removeprefix("pow")
    sup = as_signs(power) if power.isdigit() else first.sup * label(first.sup).isdigit()
    names = [TexAtom("name", first.text, sub=sub) for sub in (first.sub, ())]
    for name in names[label(first.sub) in INDICES :]:
        for atom in (replace(name, sup=sup), name):
            meaning = use.meaning if (use := page.find(atom)) and not use.index else None
            is_own = isinstance(meaning, PageDeclaration) and meaning.stem in stems(
                sum(law.parts, ())
            )
            is_derived = isinstance(meaning, PageDefinition) and not meaning.is_random
            if is_own or (is_derived and getattr(meaning, "names", set()) & law.names):
                return (replace(name, sup=sup),)
    if first.text not in (law.stem, law.stem.lower(), law.estimand, "d", "T", *FUNCTION_LETTERS):
        page.needs.doubts.append(f"{first.stem} may estimate something other than the mean")
    return ()


def _said_in_words(page: TranslationState, atom: TexAtom, rule: Atoms, law: PageLaw) -> Atoms:
    """The latest aim that is not given to another rule."""
    for aim in reversed(atom.aims):
        if page.is_random(aim.inside) or stems(aim.inside) & {*RISKS, *MEANS, "df", "SURE"}:
            continue
        rules = (each.inside for each in aim.sub if page.is_random(each.inside))
        named = next((each for each in rules if stems(each) != {law.stem} or each == rule), ())
        if named and named[0].stem != rule[0].stem:
            continue
        if label(aim.inside) in (law.estimand, *(law.estimand + i for i in INDICES)):
            return ()
        meanings = map(page.setting.plain, stems(aim.inside))
        names = stems(aim.inside).union(*(getattr(meaning, "names", ()) for meaning in meanings))
        is_a_norm = any(each.is_group("‖‖") for each in walk(aim.inside))
        if not (_is_far_from_linear(page, rule) or (law.estimand in names and not is_a_norm)):
            continue
        if named or (not law.is_vector and law.estimand in names):
            return aim.inside
        page.needs.doubts.append(f"its rule may estimate {as_words(aim.inside)}")
    return ()


def _is_far_from_linear(page: TranslationState, rule: Atoms, depth: int = 0) -> bool:
    """Whether the data stand only in squares, exponents and the like, as in a sample variance."""
    terms = listed(rule, "+", "-")
    return page.is_random(rule) and all(_is_such_a_term(page, term, depth) for term in terms)


def _is_such_a_term(page: TranslationState, term: Atoms, depth: int) -> bool:
    factors = [atom for atom in term if page.is_random((atom,))]
    if all(
        label(a.sup).isdigit() or page.is_random(a.sup) or a.is_group("‖‖", "||") for a in factors
    ):
        return True
    first, *others = factors
    if others and first in others[0].inside and len(others[0].inside) == 3:
        # N (N - 1), or p (1 - p).
        return True
    use = page.find(first) if first.kind == "name" else None
    if use and isinstance(use.meaning, PageDefinition):
        is_alone = depth < 3 and all(atom.is_group("()") for atom in others)
        return is_alone and _is_far_from_linear(page, use.meaning.body, depth + 1)
    inside = (first.inside[0] if first.is_group("frac") else first).inside
    is_applied = any(atom.text in ("exp", "𝟙", "log") for atom in term)
    return not others and (is_applied or _is_far_from_linear(page, inside, depth))


def _estimand(page: TranslationState, atom: TexAtom, rule: Atoms, law: PageLaw) -> Atoms:
    """What is under its hat, what the words say, or else the mean of its data."""
    doubts = len(page.needs.doubts)
    target = _under_its_hat(page, rule, law)
    if not target and (target := _said_in_words(page, atom, rule, law)):
        del page.needs.doubts[doubts:]
    if not target:
        if not law.estimand:
            raise Unread("it is not known what its rule estimates")
        mean = [each for each in law.parts[0] if each.text != "𝟙"]
        if law.target and len(mean) > 1 and not law.design:
            page.needs.doubts.append(f"its rule may estimate {law.target}, or the whole mean")
        if _is_far_from_linear(page, rule):
            page.needs.doubts.append(f"its rule may estimate something other than {law.estimand}")
        target = as_name(law.estimand)
    indices = [each for part in walk(rule) for each in part.sub[-1:] if each.text in INDICES]
    if indices and len(target) == 1 and not any(each.is_sign("∑") for each in walk(rule)):
        if getattr(page.setting.plain(target[0].stem), "kind", "") == "vector":
            return (replace(target[0], sub=(indices[0],)),)
    return target


def bias_of(page: TranslationState, atom: TexAtom, brackets: TexAtom) -> str:
    parts = listed(brackets.inside)
    rule = next((part for part in parts if page.is_random(part)), ())
    law = _data_of(page, rule)
    if not (rule and law) or (law.design and not _under_its_hat(page, rule, law)):
        raise Unread("it is not known of what it has the bias")
    if rule[0].accents[-1:] != ("bar",) and rule[0].accents and page.law_of(*as_name(rule[0].text)):
        raise Unread("it is not known of what it has the bias")
    target = _estimand(page, atom, rule, law)
    for point in (part for part in (*parts, atom.sub) if part and part not in (rule, target)):
        page.at(point)
    text = page.formula(filled(r"\mathbb{E}[d] - t", atom.place, d=rule, t=target))
    text = f"|{text}|" if label(atom.sup + brackets.sup) == "2" else f"({text})"
    return page.scripted(page.scripted(text, replace(atom, sub=())), brackets)


def risk_of(page: TranslationState, atom: TexAtom, brackets: TexAtom) -> str:
    parts = listed(brackets.inside)
    points = [p for p in parts if len(p) == 1 and (p[0].text == "0" or page.is_target(p[0].stem))]
    points = [p for p in points if not p[0].sup and label(p[0].sub) in ("", *INDICES)]
    if len(parts) != 1 + len(points[:1]) or atom.sup or not all(parts):
        return ""
    if atom.primes:
        raise Unread(f"it has a prime on {atom.stem}")
    rule = next(part for part in parts if not points or part is not points[0])
    if not page.is_random(rule) and page.find(rule[0]) and len(rule) == 1 and not points:
        return ""
    page.needs.has_mean = page.needs.has_operator = True
    with page.averaging():
        text, law = page.formula(rule), _data_of(page, rule)
    target = _estimand(page, atom, rule, law) if law else ()
    is_the_mean = not law or target == as_name(law.estimand)
    priors = page.setting.priors_of(law) if law else []
    if page.means and priors and law and label(sum(points, ())) != "0":
        # Its mean is over the prior.
        page.needs.has_posterior = True
        loss = _under_the_loss(page, atom, text) or f"|{text} - {_held(page, target)}|^2"
        return page.scripted(f"E[{loss} | {page.formula(as_name(law.estimand))}]", brackets)
    for point in points[:1]:
        page.at(point)
    is_under_a_prior = any(prior.parts and prior.where.section.is_open for prior in priors)
    if is_under_a_prior and law and law.target and not (points or page.setting.loss()):
        # At no given point, it may be the Bayes risk.
        return page.scripted(f"E[|{text} - {_held(page, target)}|^2]", brackets)
    as_a_rule(page, text)
    if loss := _under_the_loss(page, atom, text):
        if not is_the_mean:
            raise Unread(f"its loss is for the mean, and its rule estimates {as_words(target)}")
        return page.scripted(f"E[{loss}]", brackets)
    is_a_sample = law and law.index and law.index not in stems(law.parts[0])
    if not law or (is_the_mean and law.target and not (law.design or is_a_sample)):
        return page.scripted(f"risk({text})", brackets)
    if law.estimand and not law.target:
        page.at(as_name(law.estimand))
    error = f"{text} - {_held(page, target)}"
    is_a_number = not (law.target or law.is_vector) or (target[0].sub and not is_the_mean)
    return page.scripted(f"E[({error})^2]" if is_a_number else f"E[|{error}|^2]", brackets)


def _held(page: TranslationState, target: Atoms) -> str:
    return page.formula((bracketed(target),) if target[1:] else target)


def _under_the_loss(page: TranslationState, atom: TexAtom, rule: str) -> str:
    """Nothing, if the page has no loss of its own."""
    for other in page.setting.meanings.get(atom.stem, ()):
        if getattr(other, "rules", ()):
            line = other.where.place.line
            page.needs.doubts.append(f"{atom.stem} is defined otherwise at line {line}")
    if (loss := page.setting.loss()) and atom.stem.lower() != "mse":
        estimates = [word for word in loss.arguments if not page.is_target(word)]
        is_a_loss = any(map(page.is_target, loss.names)) and not loss.has_posterior
        if is_a_loss and len(estimates) == 1 and estimates[0] in stems(loss.body):
            page.needs.meanings["loss"] = loss
            return written_out(page, loss, {estimates[0]: f"({rule})"})
    return ""
