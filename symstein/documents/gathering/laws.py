"""The law of a variable, and what it declares."""

from dataclasses import replace

from symstein.documents.formats.contents import FilePlace
from symstein.documents.gathering.facts import COUNT_LETTERS, Gatherer
from symstein.documents.page import prose
from symstein.documents.page.atoms import (
    Atoms,
    TexAtom,
    as_name,
    as_signs,
    bracketed,
    label,
    listed,
    stems,
    walk,
)
from symstein.documents.page.heads import Head, head_of
from symstein.documents.page.typesetting import filled
from symstein.documents.page.vocabulary import IDENTITY, INDICES, has_ellipsis
from symstein.documents.scopes import Extent
from symstein.documents.setting import (
    PageDeclaration,
    PageDefinition,
    PageLaw,
    PageSetting,
    is_a_word,
)
from symstein.documents.translation.translator import needs_of
from symstein.language.syntax.vocabulary import MATRIX_KINDS

_NORMAL = ("N", "Normal", "normal", "MVN", "Gaussian", "NID", "Norm")
_FAMILIES = {"Poisson": "Poisson", "Poi": "Poisson", "Pois": "Poisson", "Binomial": "Binomial"}
_FAMILIES |= {"Bin": "Binomial", "Beta": "Beta", "Uniform": "Uniform", "Unif": "Uniform"}
_FAMILIES |= {"Bernoulli": "Bernoulli", "Bern": "Bernoulli", "Binom": "Binomial", "Po": "Poisson"}
_FAMILIES |= {"Gamma": "Gamma", "Ga": "Gamma", "Exp": "Exponential", "Exponential": "Exponential"}


def is_a_law(atoms: Atoms) -> bool:
    """Whether it is a family with its parameters, such as N(0, 1)."""
    return (
        len(atoms) == 2
        and atoms[0].text in (*_NORMAL, *_FAMILIES)
        and atoms[1].is_group("()", "[]", "set")
        and (atoms[0].text in _FAMILIES or len(listed(atoms[1].inside)) == 2)
    )


def _is_a_posterior(setting: PageSetting, left: Atoms) -> bool:
    variable, *given = listed(left, "given") or [()]
    names = {stem.lower() for stem in stems(sum(given, ()))}
    return any(
        law.stem.lower() in names and law.parameters & stems(variable) for law in setting.laws
    )


def follows(setting: PageSetting, left: Atoms, right: Atoms, lead: str) -> bool:
    """Whether a law is a consequence of those before it: a posterior or a marginal law, or that of
    a statistic. `lead` is the words of its clause."""
    if _is_a_posterior(setting, left):
        return True
    needs = None if len(listed(left, "given")) > 1 else needs_of(setting, left)
    if not needs or needs.unexplained or prose.NEW_VARIABLE.search(lead):
        return False
    use = setting.find(left[0]) if len(left) == 1 and left[0].kind == "name" else None
    if use and isinstance(use.meaning, PageDefinition):
        return use.meaning.is_random and use.meaning.where.section.is_open
    if not (use and isinstance(law := use.meaning, PageLaw) and not use.power):
        laws = (meaning for meaning in needs.meanings.values() if isinstance(meaning, PageLaw))
        return any(law.family == "normal" and law.holds for law in laws)
    # A marginal law has no parameter of its own, and is of the same family or the prior's letters.
    is_new = any(not setting.plain(stem) for stem in stems(right[1:]) - {*IDENTITY, *INDICES})
    is_alike = law.family == "normal" and right[0].text in _NORMAL and not is_new
    return any(
        prior.stem not in stems(right)
        and (is_alike or _own_names(prior) & stems(right))
        and (prior.where.section.is_open or _own_names(prior) & stems(right))
        for prior in setting.priors_of(law)[-1:]
    )


def _own_names(prior: PageLaw) -> set[str]:
    return stems(sum(prior.parts, ())) - {*IDENTITY, *INDICES} - stems(prior.dimension)


def read_law(facts: Gatherer, right: Atoms) -> PageLaw:
    """Of no variable, and so no part of the setting."""
    law = PageLaw(facts.scopes.where(right[0].place, Extent.SENTENCE), "", (), "unread", ())
    _fill(facts, law, right, ())
    return law


def take_law(facts: Gatherer, left: Atoms, right: Atoms, extent: Extent) -> bool:
    """Says whether it gives a name its law."""
    variable = (listed(left, "given") or [()])[0]
    bar = left[len(variable) :]
    if _is_a_posterior(facts.setting, left):
        return False
    members = listed(variable)
    last: Atoms = ()
    if has_ellipsis(variable) and len(members) > 2 and len(members[0]) == 1 and members[-1]:
        last, members = members[-1][0].sub, [(replace(members[0][0], sub=as_name("i")),)]
    if len(members) > 1:
        return all([take_law(facts, each + bar, right, extent) for each in members])  # noqa: C419
    multiple: Atoms = ()
    if (
        len(variable) == 3
        and variable[1].is_sign("-")
        and is_a_law(right)
        and right[0].text in _NORMAL
    ):
        zero, spread = listed(right[1].inside)
        if label(zero) == "0":
            members, right = (
                [variable[:1]],
                (right[0], bracketed((variable[2], *as_signs(","), *spread))),
            )
    is_a_fraction = len(variable) == 1 and variable[0].is_group("frac")
    halves = (
        [part.inside for part in variable[0].inside] if is_a_fraction else listed(variable, "/")
    )
    if len(halves) == 2 and all(halves) and len(listed(halves[0], "+", "-")) == 1:
        # n S / sigma^2.
        (*factors, own), below = halves
        form = r"\frac{b}{f}" if factors else "(b)"
        members, multiple = [(own,)], filled(form, own.place, b=below, f=tuple(factors))
    head = head_of(members[0]) if members and right else None
    if not head or head.arguments:
        _end_an_earlier_law(facts, variable, extent)
        return False
    law = PageLaw(
        facts.scopes.where(head.atom.place, extent),
        head.atom.stem,
        head.labels,
        "unread",
        (),
        last,
        head.index,
        bool(head.index),
    )
    _fill(facts, law, right, multiple)
    law.given = frozenset(stems(bar) - {*INDICES})
    if law.index and (right[0].sub or stems(right) & {"I", "Sigma"}) and law.family == "normal":
        facts.declare(replace(head.atom, sub=()), "unread", "is a sample of vectors", extent)
        return True
    if not law.target and any(old.word == law.word and old.target for old in facts.setting.laws):
        # A marginal law, or the law in a special case.
        law.where = facts.scopes.where(head.atom.place, Extent.PASSING)
    if law.is_vector and not law.dimension:
        lengths = filter(None, map(facts.setting.lengths.get, (law.stem, *sorted(law.parameters))))
        law.dimension = next((length for length, where in lengths if where.section.is_open), ())
    _declare_parameters(facts, law)
    for other in facts.setting.laws:
        if law.stem in other.parameters and other.stem != law.stem:
            law.is_prior = True
        elif other.stem in law.parameters and other.stem != law.stem:
            other.is_prior = True
            if other.where.section.is_open:
                facts.setting.end_doubts("prior", other)
            facts.setting.add(
                PageDeclaration(
                    other.where,
                    other.stem,
                    other.labels,
                    "vector" if other.is_vector else "real",
                )
            )
    facts.setting.add(law)
    _end_its_namesakes(facts, law)
    if (
        law.dimension
        and not law.is_prior
        and (stems(law.parts[0] if law.parts else ()) or not facts.setting.dimension)
    ):
        facts.setting.dimension = law.dimension
    _take_waiting_model(facts, law)
    return True


def _end_an_earlier_law(facts: Gatherer, variable: Atoms, extent: Extent) -> None:
    """After log X ~ N(0, 1), X has not the law that it had in an earlier section."""
    names = [atom for atom in walk(variable) if atom.kind == "name" and atom.is_bare]
    laws = [m for m in (facts.setting.plain(a.stem) for a in names) if isinstance(m, PageLaw)]
    if len(laws) == 1 and not laws[0].where.paragraph.is_open:
        if variable[0].text in ("log", "ln", "logit"):
            where = facts.scopes.where(variable[0].place, extent)
            facts.setting.add(replace(laws[0], where=where, family="unread", parts=()))


def _end_its_namesakes(facts: Gatherer, law: PageLaw) -> None:
    """The X_t of an earlier section is nothing to an X that has a new law."""
    known = facts.setting.meanings[law.stem]
    for old in [m for m in known if isinstance(m, PageDefinition) and not m.where.section.is_open]:
        if old.variables and law.index and not old.arguments and not law.is_prior:
            known.remove(old)


def take_a_tacit_prior(facts: Gatherer, place: FilePlace) -> None:
    """A page that speaks of a posterior or a marginal, and gives no prior, means any prior."""
    for law in [x for x in facts.setting.laws if x.estimand and not x.is_prior][-1:]:
        if not facts.setting.priors_of(law) and not law.design:
            name = TexAtom(
                "name", law.estimand, sub=as_name(law.index) * bool(law.index), place=place
            )
            take_law(facts, (name,), as_name("prior"), Extent.INTRODUCED)


def has_a_posterior(setting: PageSetting, atoms: Atoms) -> bool:
    return any(_is_a_posterior(setting, atom.inside) for atom in walk(atoms))


def _take_waiting_model(facts: Gatherer, noise: PageLaw) -> None:
    """Y = mu + Z was only a definition until Z was given its law."""
    for meanings in list(facts.setting.meanings.values()):
        old = meanings[-1] if meanings else None
        if isinstance(old, PageDefinition) and old.where.section.is_open and not old.is_random:
            if (
                old.body
                and old.body[-1].stem == noise.stem
                and "_" not in old.word
                and not old.arguments
            ):
                atom = TexAtom(
                    "name",
                    old.stem,
                    sub=as_name(old.index) * bool(old.index),
                    place=old.where.place,
                )
                take_noise(facts, Head(atom, (), old.index, ()), old.body)


def _fill(facts: Gatherer, law: PageLaw, right: Atoms, multiple: Atoms) -> None:
    if len(right) > 2 and right[0].text.lower() in ("iid", "ind"):
        right = right[1:]
    if len(right) > 2 and right[-1].text.lower() in ("iid", "ind"):
        right = right[:-1]
    first = right[0]
    parts = tuple(listed(right[1].inside)) if len(right) == 2 else ()
    scripts = first.sub + first.sup
    is_marked = first.primes or first.accents or (scripts and not _is_a_size(scripts))
    if first.text in (*_NORMAL, *_FAMILIES) and (is_marked or (parts and not right[1].is_bare)):
        # Such as N^+ for a half-normal law, or that of a matrix.
        return
    if parts and right[1].is_group("set") and first.text.startswith("Unif"):
        return
    if len(parts) == 2 and first.text in _NORMAL and parts[0]:
        # N(x | m, v).
        parts = (listed(parts[0], "given")[-1], parts[1])
    if len(parts) == 2 and first.text in _NORMAL and not multiple and all(parts):
        identity = next((atom for atom in walk(parts[1]) if atom.stem in ("I", "Id")), None)
        law.family, law.parts = "normal", parts
        # Stan writes it so, with a standard deviation.
        law.convention = "unsure" * (first.text == "normal")
        size = first.sub or first.sup or (identity.sub if identity else ())
        law.dimension = (listed(size, "*") or [law.dimension])[0]
        kinds = (getattr(facts.setting.plain(stem), "kind", "") for stem in stems(parts[1]))
        is_matrix = "Sigma" in stems(parts[1]) or not {*MATRIX_KINDS}.isdisjoint(kinds)
        law.is_vector |= bool(size or identity) or is_matrix
        if len(parts[0]) == 1 and parts[0][0].text == "0":
            law.parts = as_signs("0"), parts[1]
        elif len(parts[0]) == 1 and (use := facts.setting.find(parts[0][0])) and not law.index:
            is_a_vector = getattr(use.meaning, "kind", "") == "vector" and not use.index
            law.is_vector |= (
                is_a_vector
                and use.meaning.where.paragraph.is_open
                and bool(getattr(use.meaning, "shape", ()))
            )
    elif "chi" in stems(right):
        law.family, law.parts = "chi2", ((*multiple, *right),)
    elif first.text in _FAMILIES and parts and not multiple:
        law.family, law.parts = _FAMILIES[first.text], parts
    elif first.text in ("prior", "pi", "G", "Pi", "Lambda", "g") and len(right) <= 2:
        law.family, law.letter = "prior", first.text


def _is_a_size(script: Atoms) -> bool:
    is_a_sum = all(atom.kind != "sign" or atom.is_sign("+", "-") for atom in script)
    return is_a_sum and script[-1].kind != "sign" and not is_a_word(script)


def _declare_parameters(facts: Gatherer, law: PageLaw) -> None:
    facts.declare_new(law.dimension, "dimension")
    for atom in walk(sum(law.parts, ())):
        # Its place in a law explains what words had only described.
        old = facts.setting.plain(atom.stem)
        if isinstance(old, PageDeclaration) and old.kind == "unread" and old.where.sentence.is_open:
            facts.setting.meanings[atom.stem].remove(old)
    if law.family == "normal":
        mean, spread = law.parts
        if law.design:
            _declare_design(facts, law)
        elif len(mean) == 1 and mean[0].kind == "name":
            known = facts.setting.find(mean[0])
            if not known or isinstance(known.meaning, PageDeclaration):
                facts.declare(mean[0], "vector" if law.is_vector and not law.index else "real")
        for atom in walk(spread):
            if atom.stem in ("I", "Id"):
                continue
            if atom.stem == "Sigma" or (
                law.is_vector and not law.index and _is_the_matrix(atom, spread)
            ):
                facts.declare(atom, "matrix")
            elif (
                atom.kind == "name"
                and (not facts.setting.find(atom) or _was_a_vector(facts.setting, atom))
                and atom.stem not in stems(law.dimension)
            ):
                facts.declare(atom, "real")
                if (
                    label(atom.sup) == "2"
                    or law.is_prior
                    or atom.text.isupper()
                    or atom.text == "n"
                ):
                    facts.condition((replace(atom, sup=()), *as_signs(">", "0")), Extent.DOCUMENT)
        facts.declare_new(mean, "real")
        for atom in walk(mean + spread):
            if atom.kind == "name" and not law.is_prior:
                facts.free(atom)
    for atom in walk(sum(law.parts, ())):
        if atom.text == "chi":
            facts.declare_new(atom.sub, "dimension")
        elif atom.kind == "name" and law.family != "normal":
            is_count = (
                atom.text in COUNT_LETTERS
                and law.family in ("chi2", "Binomial")
                and atom.stem != law.estimand
            )
            facts.declare_new((replace(atom, sup=()),), "dimension" if is_count else "real")
    if law.family in ("Poisson", "Gamma", "Beta", "Exponential", "Binomial", "Bernoulli"):
        for atom in (
            part[0]
            for part in law.parts[law.family == "Binomial" :]
            if len(part) == 1 and part[0].kind == "name"
        ):
            _declare_positive(facts, atom)


def _was_a_vector(setting: PageSetting, atom: TexAtom) -> bool:
    """Whether a common variance has the letter of an earlier section's unequal ones."""
    old = None if atom.sub else setting.plain(atom.stem)
    return (
        isinstance(old, PageDeclaration) and old.kind == "vector" and not old.where.section.is_open
    )


def _is_the_matrix(atom: TexAtom, spread: Atoms) -> bool:
    """A covariance with no identity in it ends with its matrix."""
    return atom is spread[-1] and atom.text[0].isupper() and stems(spread).isdisjoint(IDENTITY)


def _declare_design(facts: Gatherer, law: PageLaw) -> None:
    design, coefficients = law.parts[0]
    old = facts.setting.plain(design.stem)
    if isinstance(old, PageLaw):
        # The letter of an earlier observation.
        facts.setting.add(PageDeclaration(law.where, design.stem, (), "matrix"))
    rows, *columns = getattr(old, "shape", ()) or (label(law.dimension or facts.setting.dimension),)
    size = getattr(facts.setting.plain(coefficients.stem), "shape", ())
    if size == (rows,) and not (law.dimension or columns or rows == "n"):
        # The only length that the page gives is that of the coefficients.
        facts.declare_new(as_name(rows := "n"), "dimension")
    law.dimension = law.dimension or as_name(rows) * bool(rows)
    shape = (*columns, *(word for word in size if word != rows))[:1]
    facts.declare(design, "matrix", shape=(rows, *shape) if rows and shape else ())
    facts.declare(coefficients, "vector", shape=shape)


def take_a_design(facts: Gatherer, head: Head, body: Atoms) -> None:
    """In mu = X beta, for a known matrix X, beta is a vector."""
    design = facts.setting.plain(body[0].stem)
    if len(body) == 2 and body[1].kind == "name" and getattr(design, "kind", "") == "matrix":
        if getattr(facts.setting.plain(head.word), "kind", "") == "vector":
            facts.declare(body[1], "vector", shape=getattr(design, "shape", ())[1:])


def take_a_covariance(facts: Gatherer, head: Head, body: Atoms, extent: Extent) -> None:
    """With Sigma = I, the law is one that has no matrix."""
    for law in [x for x in facts.setting.laws if x.target and x.holds and not x.is_prior][-1:]:
        if law.parts[1] == (head.atom,) and body[-1].stem in IDENTITY:
            where = facts.scopes.where(head.atom.place, extent, is_value=True)
            facts.setting.add(replace(law, where=where, parts=(law.parts[0], body)))


def _declare_positive(facts: Gatherer, atom: TexAtom) -> None:
    """A parameter is new with its law, unless it was given a formula in this section."""
    use = facts.setting.find(atom)
    if not use or use.power or isinstance(old := use.meaning, PageLaw):
        return
    if isinstance(old, PageDefinition) and old.where.section.is_open:
        return
    where = facts.scopes.where(atom.place, Extent.DOCUMENT)
    facts.setting.add(
        PageDeclaration(where, old.stem, old.labels, "vector" if use.index else "real")
    )
    facts.condition((atom, *as_signs(">", "0")), Extent.INTRODUCED)


def take_noise(facts: Gatherer, head: Head, body: Atoms) -> bool:
    """Y = mu + sigma Z, where Z is normal about 0, is a law for Y."""
    terms = listed(body, "+")
    use = facts.setting.find(terms[-1][-1]) if len(terms) == 2 and all(terms) else None
    own = facts.setting.plain(head.atom.stem)
    if (
        not use
        and len(terms) == 2
        and all(terms)
        and isinstance(own, PageLaw)
        and not head.arguments
    ):
        error = head_of(terms[1][-1:])
        is_its_mean = own.target and [atom.stem for atom in terms[0]] == [own.target]
        if error and is_its_mean and len(terms[1]) <= 2 and not head.labels:
            _define_error(facts, head, terms[0], terms[1][:-1], error.atom.stem, error.labels)
            return True
    if not use or head.arguments or not isinstance(noise := use.meaning, PageLaw) or use.power:
        return False
    mean, scale = terms[0], terms[1][:-1]
    if (
        noise.family != "normal"
        or label(noise.parts[0]) != "0"
        or not (len(mean) == 1 or (len(mean) == 2 and mean[1].kind == "name" and not head.index))
        or head.labels
        or head.atom.accents
    ):
        return False
    if len(scale) > 1 or terms[1][-1].primes or (head.index and not use.index):
        return False
    centre = facts.setting.find(mean[0])
    factor = tuple(
        replace(atom, sup=as_signs("2"))
        if not atom.sup and atom.kind == "name"
        else replace(bracketed((atom,)), sup=as_signs("2"))
        for atom in scale
    )
    spread = noise.parts[1]
    spread = factor + spread if not (factor and label(spread) == "1") else factor
    is_another = (
        isinstance(own, PageLaw)
        and own.order < noise.order
        and (
            not own.where.section.is_open
            or own.family != "normal"
            or label(own.parts[0]) != label(mean)
            or label(own.variance) != label(replace(noise, parts=(mean, spread)).variance)
        )
    )
    if (
        not isinstance(own, PageLaw)
        or is_another
        or (own.is_vector != noise.is_vector and not head.index)
    ):
        if (
            centre
            and len(mean) == 1
            and isinstance(centre.meaning, PageLaw)
            and centre.meaning.family == "normal"
            and stems(centre.meaning.parts[0])
        ):
            return False
        shape = TexAtom("name", "N", sub=() if noise.index else noise.dimension)
        take_law(
            facts,
            (head.atom,),
            (shape, bracketed((*mean, *as_signs(","), *spread))),
            Extent.LASTING,
        )
        if noise.index and noise.dimension:
            facts.setting.laws[-1].dimension = noise.dimension
        facts.setting.laws[-1].provisos += noise.provisos
        facts.setting.laws[-1].independent_of |= noise.independent_of
    _define_error(facts, head, mean, scale, noise.stem, noise.labels)
    return True


def _define_error(
    facts: Gatherer, data: Head, mean: Atoms, scale: Atoms, stem: str, labels: tuple[str, ...]
) -> None:
    body = (
        bracketed((data.atom, *as_signs("-"), *mean)),
        *(as_signs("/") + scale if scale else ()),
    )
    where = facts.scopes.where(data.atom.place, Extent.DOCUMENT)
    facts.setting.add(PageDefinition(where, stem, labels, body, index=data.index, is_noise=True))
