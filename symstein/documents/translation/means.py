"""Means, variances and probabilities."""

from dataclasses import replace

from symstein.documents.page.atoms import Atoms, TexAtom, Unread, label, listed, stems, walk
from symstein.documents.page.glosses import as_words
from symstein.documents.page.vocabulary import INDICES, MEANS, RISKS, event_at, is_transpose
from symstein.documents.setting import PageDefinition, PageLaw
from symstein.documents.translation.context import Factor, TranslationState


def _is_a_mean(page: TranslationState, atoms: Atoms, at: int) -> bool:
    """And no matrix P."""
    if atoms[at].text not in MEANS:
        return False
    return bool(event_at(atoms, at + 1)) if atoms[at].text == "P" else not page.find(atoms[at])


def _reach(page: TranslationState, atoms: Atoms, at: int) -> tuple[int, bool]:
    """Where it ends, and whether that is with brackets of its own. With none, it reaches over the
    product, up to the next mean."""
    first, doubts = atoms[at + 1], page.needs.doubts
    end = next((i for i in range(at + 2, len(atoms)) if _is_a_mean(page, atoms, i)), len(atoms))
    end -= atoms[end - 1].is_sign("*", "·", "/")
    rest, is_linear = atoms[at + 2 : end], MEANS[atoms[at].text] == "E"
    is_own = first.is_group("()", "[]", "set")
    is_sum = any(each.is_sign("+", "-") for each in first.inside)
    if is_own and is_linear and not (first.is_bare and not rest):
        is_part = first.primes or is_transpose(first.sup) or page.is_random(rest)
        is_lone = len(first.inside) == 1 and first.inside[0].kind == "name"
        is_whole = is_lone or any(each.is_sign("given") for each in first.inside)
        is_transposed = is_sum and (first.primes or is_transpose(first.sup))
        is_positive = "plus" in (label(first.sub), label(first.sup))
        if not is_whole and (is_positive or (is_transposed and page.is_random(rest))):
            is_own = False
        elif first.is_group("()") and not is_whole and (is_part or (first.sup and is_sum)):
            is_own = False
            if first.is_bare and not is_sum and page.is_random((first,)):
                doubts.append("it is not plain how far its mean reaches")
        elif label(first.sub) == "plus":
            doubts.append("a positive part may be inside its mean or outside")
        elif first.sup and (is_sum or first.is_group("()")) and not is_part:
            doubts.append("a power may be inside its mean or outside")
            is_own = not is_sum or is_whole
    elif is_own and not page.is_random((first,)) and page.is_random(rest):
        is_own = False
    elif is_own and first.sup and is_sum and not is_linear:
        doubts.append("a power may be inside its variance or outside")
    elif not (is_own or is_linear) and rest and not page.is_random(rest[-1:]):
        doubts.append("it is not plain how far its variance reaches")
    return (at + 2 if is_own else end), is_own


def _outside_means(page: TranslationState, atoms: Atoms) -> Atoms:
    """The names that no mean or risk of its own averages over."""
    names: list[TexAtom] = []
    for at, atom in enumerate(atoms):
        if at and atom.is_group("()", "[]", "set"):
            if atoms[at - 1].stem in RISKS or _is_a_mean(page, atoms, at - 1):
                continue
        if atom.kind == "name" and not _is_a_mean(page, atoms, at):
            names.append(atom)
        names += _outside_means(page, atom.inside) + _outside_means(page, atom.sup)
    return tuple(names)


def _variables(page: TranslationState, atoms: Atoms) -> set[str]:
    """The data that it depends on."""
    words: set[str] = set()
    data = {law.word for law in page.setting.laws if not law.is_prior}
    for atom in (atom for atom in _outside_means(page, atoms) if atom.stem not in page.bound):
        use = page.find(atom) or page.find(replace(atom, accents=()))
        if use and isinstance(use.meaning, PageLaw):
            words.add(use.meaning.word)
        elif use and isinstance(use.meaning, PageDefinition) and not use.meaning.has_mean:
            words |= data & use.meaning.names
    return words


def _as_names(page: TranslationState, script: Atoms) -> tuple[Atoms, Atoms]:
    """What a script says is averaged over and what is given: `X | theta`, `pi(theta | X)`, or
    `X ~` the law that X has."""
    names, *law = listed(script, "∼")
    density = law[0] if law else script
    if len(density) == 2 and density[1].is_group("()") and density[0].text in ("p", "f", "pi"):
        over, *given = listed(density[1].inside, "given") or [()]
        return names if law else over, sum(given, ())
    over, *given = listed(names, "given") or [()]
    if law:
        known = [x for x in page.setting.laws if x.stem in stems(over) and x.holds][-1:]
        parts = tuple(listed(density[-1].inside)) if len(density) == 2 else ()
        is_same = (
            known and known[0].parts == parts and density[0].text[0] in (known[0].family[0].upper())
        )
        is_unnamed = len(density) == 1 and density[0].text in ("P", "ℙ", "p", "f")
        if not (is_same or (is_unnamed and page.is_target(label(density[0].sub)))):
            raise Unread("its mean is under a law of its own")
        return over, sum(given, ()) or density[0].sub * is_unnamed
    return over, sum(given, ())


def _take_script(page: TranslationState, script: Atoms, body: Atoms, is_upper: bool) -> Atoms:
    """Note where the mean is taken, and say what it is given."""
    over, given = _as_names(page, script)
    priors = {law.stem for law in page.setting.laws if law.is_prior}
    members = [part for part in listed(over) if not part[:1] or not part[0].is_sign("…")]
    is_a_prior = [len(part) == 1 and part[0].stem in priors for part in members]
    data = [part for part, is_one in zip(members, is_a_prior, strict=True) if not is_one]
    if not data and (given or not page.is_random(_outside_means(page, body))):
        return given
    if not (is_upper or given or page.is_random(over)):
        page.at(over)
        return ()
    uses = [page.find(part[0]) if len(part) == 1 else None for part in data]
    meanings = [use.meaning if use else None for use in uses]
    if not data or not all(isinstance(m, PageLaw) or getattr(m, "is_noise", 0) for m in meanings):
        raise Unread(f"it is not known what the {as_words(script)} on its mean says")
    if _variables(page, body) - _variables(page, over) or (is_upper and not page.is_random(body)):
        raise Unread("its mean is over some of the variables only")
    if any(use and use.index for use in uses) and len(members) == 1:
        page.needs.doubts.append("its mean may be over one coordinate only")
    if priors and not (given or any(is_a_prior)):
        page.needs.doubts.append("its mean may be over some of the variables only")
    return given


def _iterated(page: TranslationState, atom: TexAtom, body: Atoms) -> Atoms:
    """A mean over X of a mean over Y is one over both. Nothing, for anything else."""
    if len(body) < 2 or {MEANS[atom.text], MEANS.get(body[0].text)} != {"E"} or atom.sup:
        return ()
    subs = atom.sub, body[0].sub
    if not all(len(sub) == 1 and page.law_of(sub[0]) for sub in subs):
        return ()
    both = replace(body[0], sub=(*subs[0], TexAtom("sign", ","), *subs[1]))
    return (both, *body[1:]) if _reach(page, body, 0)[0] == len(body) and body[1].is_bare else ()


def mean_at(page: TranslationState, atoms: Atoms, at: int) -> Factor:
    atom, first = atoms[at], atoms[at + 1]
    word, needs = MEANS[atom.text], page.needs
    needs.has_mean = needs.has_operator = True
    end, is_own = _reach(page, atoms, at)
    body, *given = listed(first.inside, "given") or [()] if is_own else [atoms[at + 1 : end]]
    if not given and (both := _iterated(page, atom, body)):
        text = mean_at(page, both, 0)[0]
        return (page.scripted(text, first) if is_own else text), end
    if atom.primes:
        raise Unread("it is not known what the prime on its mean says")
    scripts = [(atom.sub, False)]
    if atom.sup and not label(atom.sup).removeprefix("minus").isdigit():
        scripts, atom = [*scripts, (atom.sup, True)], replace(atom, sup=())
    priors = {law.stem for law in page.setting.laws if law.is_prior}
    letters = {"pi", *(law.letter for law in page.setting.laws)} - {""} if priors else set()
    is_bayesian = given or not page.is_random(_outside_means(page, body))
    for script, is_upper in scripts:
        # A mean over the parameter may name its prior.
        if script and not (is_bayesian and label(script) in letters - priors):
            more = _take_script(page, script, body, is_upper)
            if more and given and not stems(more) <= stems(given[0]):
                raise Unread("its mean has two sets of conditions")
            given = given or [more] * bool(more)
    page.means += 1
    text = page.statement(body) if word == "P" else ", ".join(map(page.formula, listed(body)))
    page.means -= 1
    _require_laws(page, body)
    if word == "Cov" and len(listed(body)) == 1:
        word = "Var"
    if word == "E" and len(given) == 1 and any(a.is_sign("<", "<=", ">", ">=") for a in given[0]):
        with page.averaging():
            event = page.statement(given[0])
        text = page.scripted(f"(E[({text})*ind({event})]/P({event}))", replace(atom, sub=()))
        return (page.scripted(text, first) if is_own else text), end
    for names in given:
        parts = [(listed(part, "=") or [()])[0] for part in listed(names)]
        if not (parts and all(parts)):
            raise Unread("a condition is missing after its bar")
        values = (listed(part, "=") for part in listed(names))
        if any(len({label(side).lower() for side in sides}) > 1 for sides in values):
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
    return (page.scripted(text, first) if is_own else text), end


def _require_laws(page: TranslationState, body: Atoms) -> None:
    """A name that may be random must not pass for a constant."""
    for atom in walk(body):
        word = "_".join(filter(None, (atom.stem, label(atom.sub), label(atom.sup))))
        for name in {atom.stem, word} & page.needs.unexplained.keys():
            is_noise = atom.text in ("eps", "xi", "z", "y", "x", "e", *"TUVWXYZ")
            if page.needs.unexplained[name] in ("real", "vector") and (is_noise or atom.accents):
                page.needs.maybe_random.add(name)
