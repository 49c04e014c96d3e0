"""Means, variances, probabilities, biases and risks."""

from dataclasses import replace

from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    Unread,
    as_name,
    label,
    listed,
    stems,
    walk,
)
from symstein.documents.page.typesetting import filled
from symstein.documents.page.vocabulary import INDICES, MEANS, is_transpose
from symstein.documents.translation.context import Factor, TranslationState
from symstein.documents.translation.definitions import as_a_rule, written_out


def mean_at(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    """With no brackets of its own, it reaches over the product, up to the next mean."""
    atom, first = atoms[at], atoms[at + 1]
    word, needs = MEANS[atom.text], page.needs
    needs.has_mean = needs.has_operator = True
    if atom.sub and not page.is_random(atom.sub):
        page.at(atom.sub)
    elif (
        atom.sub and len({law.word for law in page.setting.laws if law.target or law.is_prior}) > 1
    ):
        needs.doubts.append("its mean may be over some of the variables only")
    end = next((i for i in range(at + 2, len(atoms)) if atoms[i].text in MEANS), len(atoms))
    end -= atoms[end - 1].is_sign("*", "·", "/")
    is_own = first.is_group("()", "[]", "set")
    is_sum = any(each.is_sign("+", "-") for each in first.inside)
    if is_own and word == "E" and not (first.is_bare and end == at + 2):
        is_part = first.primes or is_transpose(first.sup) or page.is_random(atoms[at + 2 : end])
        if first.is_group("()") and (is_part or (first.sup and is_sum)):
            is_own = False
        elif first.sup and (is_sum or first.is_group("()")) and not is_part:
            needs.doubts.append("a power may be inside its mean or outside")
            is_own = not is_sum
    elif is_own and not page.is_random((first,)) and page.is_random(atoms[at + 2 : end]):
        is_own = False
    body, *given = listed(first.inside, "given") or [()] if is_own else [atoms[at + 1 : end]]
    page.means += 1
    text = page.statement(body) if word == "P" else ", ".join(map(page.formula, listed(body)))
    page.means -= 1
    _require_laws(page, body)
    if word == "Cov" and len(listed(body)) == 1:
        word = "Var"
    if word == "E" and len(given) == 1 and any(a.is_sign("<", "<=", ">", ">=") for a in given[0]):
        event = page.statement(given[0])
        return page.scripted(f"(E[({text})*ind({event})]/P({event}))", first), at + 2
    priors = {law.stem for law in page.setting.laws if law.is_prior}
    for names in given:
        parts = [(listed(part, "=") or [()])[0] for part in listed(names)]
        if not (parts and all(parts)):
            raise Unread("a condition is missing after its bar")
        if (
            len(names) > 2
            and names[1].is_sign("=")
            and label(names[2:]).lower() != label(names[:1]).lower()
        ):
            raise Unread("its mean is conditional on an event")
        if len(parts) == len(parts[0]) == 1 and not page.law_of(parts[0][0]):
            stem = parts[0][0].stem
            if getattr(page.setting.plain(stem), "kind", "") == "matrix":
                continue
            if page.is_target(stem) and not (page.means and stem in priors):
                page.at(parts[0])
                continue
        # The coordinates are independent, each with its own parameter.
        wholes = [
            (replace(p[0], sub=()),) if label(p[0].sub) in INDICES and len(p) == 1 else p
            for p in parts
        ]
        has_parameter = any(page.is_target(stem) or stem in priors for stem in stems(body))
        is_shared = any(
            law.is_prior and not law.is_vector and law.where.section.is_open
            for law in page.setting.laws
        )
        if wholes != parts and (is_shared or not has_parameter):
            raise Unread("its mean is conditional on a coordinate")
        if not (page.is_random(body) or has_parameter):
            raise Unread("it has a conditional mean of something that was given no law")
        needs.has_posterior = True
        text += " | " + ", ".join(map(page.formula, wholes))
    text = page.scripted(f"E[{text}]" if word == "E" else f"{word}({text})", replace(atom, sub=()))
    return (page.scripted(text, first), at + 2) if is_own else (text, end)


def _require_laws(page: TranslationState, body: Atoms) -> None:
    """A name that may be random must not pass for a constant."""
    for atom in walk(body):
        word = "_".join(filter(None, (atom.stem, label(atom.sub), label(atom.sup))))
        for name in {atom.stem, word} & page.needs.unexplained.keys():
            is_noise = atom.text in ("eps", "xi", "z", "y", "x", "e", *"TUVWXYZ")
            if page.needs.unexplained[name] in ("real", "vector") and (is_noise or atom.accents):
                page.needs.maybe_random.add(name)


def bias_of(page: TranslationState, atom: TexAtom, brackets: TexAtom) -> str:
    """Of an estimator of the name under its hat, or else of the mean of the data."""
    rule = next((part for part in listed(brackets.inside) if page.is_random(part)), ())
    laws = [law for law in page.setting.laws if law.estimand and not law.is_prior]
    if not (rule and laws):
        raise Unread("it is not known of what it has the bias")
    hatted = rule[0].text if rule[0].accents else ""
    if not page.is_target(hatted) and (
        laws[-1].design or (hatted and page.law_of(TexAtom("name", hatted)))
    ):
        raise Unread("it is not known of what it has the bias")
    index = tuple(each for each in walk(rule) for each in each.sub[-1:] if each.text in INDICES)[:1]
    target = TexAtom("name", hatted if page.is_target(hatted) else laws[-1].estimand, sub=index)
    text = page.formula(filled(r"\mathbb{E}[d] - t", atom.place, d=rule, t=(target,)))
    text = f"|{text}|" if label(atom.sup + brackets.sup) == "2" else f"({text})"
    return page.scripted(page.scripted(text, replace(atom, sub=())), brackets)


def risk_of(page: TranslationState, atom: TexAtom, brackets: TexAtom) -> str:
    parts = listed(brackets.inside)
    points = [p for p in parts if len(p) == 1 and (p[0].text == "0" or page.is_target(p[0].stem))]
    points = [point for point in points if not point[0].sup and not point[0].sub]
    if len(parts) != 1 + len(points[:1]) or atom.sup or not all(parts):
        return ""
    rule = next(part for part in parts if not points or part is not points[0])
    for point in points[:1]:
        page.at(point)
    if not page.is_random(rule) and page.find(rule[0]) and len(rule) == 1 and not points:
        return ""
    page.needs.has_mean = page.needs.has_operator = True
    text = page.formula(rule)
    data = [law for law in page.setting.laws if law.estimand and not law.is_prior][-1:]
    priors = (x for law in data if law.target for x in page.setting.priors_of(law) if x.parts)
    if not (points or page.setting.loss()) and any(x.where.section.is_open for x in priors):
        # At no given point, it may be the Bayes risk.
        target = page.formula(as_name(data[0].estimand))
        return page.scripted(f"E[|{text} - {target}|^2]", brackets)
    as_a_rule(page, text)
    for other in page.setting.meanings.get(atom.stem, ()):
        if getattr(other, "rules", ()):
            line = other.where.place.line
            page.needs.doubts.append(f"{atom.stem} is defined otherwise at line {line}")
    if (loss := page.setting.loss()) and atom.stem.lower() != "mse":
        estimates = [word for word in loss.arguments if not page.is_target(word)]
        is_a_loss = any(map(page.is_target, loss.names)) and not loss.has_posterior
        if is_a_loss and len(estimates) == 1 and estimates[0] in stems(loss.body):
            page.needs.meanings["loss"] = loss
            return page.scripted(
                f"E[{written_out(page, loss, {estimates[0]: f'({text})'})}]", brackets
            )
    laws = [law for law in page.setting.laws if law.estimand and not law.is_prior]
    if laws and not (laws[-1].target or laws[-1].is_vector) and laws[-1].where.section.is_open:
        target = page.formula(as_name(laws[-1].estimand))
        page.at(as_name(laws[-1].estimand))
        if rule[0].accents and rule[0].text == laws[-1].estimand:
            return page.scripted(f"E[({text} - {target})^2]", brackets)
    laws = [law for law in laws if law.target]
    is_a_sample = laws and laws[-1].index and laws[-1].index not in stems(laws[-1].parts[0])
    if laws and (laws[-1].design or is_a_sample):
        target = page.formula(as_name(laws[-1].target))
        return page.scripted(f"E[|{text} - {target}|^2]", brackets)
    return page.scripted(f"risk({text})", brackets)
