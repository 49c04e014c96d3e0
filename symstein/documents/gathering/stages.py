"""What a sentence says of the stages of a model: hyperpriors, the data seen, and the posterior."""

from dataclasses import replace

from symstein.documents.gathering.facts import Gatherer
from symstein.documents.gathering.laws import has_a_posterior, take_law
from symstein.documents.page import prose
from symstein.documents.page.atoms import TexAtom, as_name, bracketed, label, listed, stems
from symstein.documents.page.heads import head_of
from symstein.documents.page.sentences import MARKS, Sentence, has_mark
from symstein.documents.page.vocabulary import IDENTITY, INDICES, MEANS
from symstein.documents.scopes import Extent
from symstein.documents.setting import Doubt, PageLaw, Proviso

_HAS_A_PRIOR = prose.phrase(
    r"(?:\b(?:hyper-?)?priors?(?: distribution)?(?: §)? (?:on|for|over) +(?:the (?:[\w-]+ ){1,2})?"
    r"(?P<name>§)|(?P<first>§)(?: itself)? +(?:has|is|be|gets)(?: given)?(?: [\w-]+){0,4}"
    r" (?:(?:hyper-?)?prior\b(?! (?:mean|var|prec|scale|standard|cov|guess|param|sample))|random"
    r"(?<!non-random)(?<!not random)\b))"
)
_IS_RANDOM = prose.phrase(
    r" +(?:(?:is|are|be)(?: \w+ly| itself)? (?:uniform|exponential|gamma|beta|laplace|cauchy"
    r"|drawn|distributed|random)\b|(?:each )?with (?:equal )?probabilit)"
)
_SUPPOSES_A_DENSITY = prose.phrase(
    r"\b(?:take|use|choose|assume|suppose|consider|with|under)(?: the)?(?: \w+)?(?: prior)? *$"
    r"|\b(?:let|suppose|assume)(?: that)? +§ +ha(?:ve|s)(?: the)? density *$"
)
_IS_FLAT = prose.phrase(r"\b(?:flat|improper uniform) (?:hyper-?)?prior")
_OBSERVING = prose.phrase(r"\b(?:observ\w+|see|saw|seen|got|found|record\w*|data|measur\w+)\b")
_POSTERIOR = prose.phrase(r"\b(?:posterior|after (?:see|observ)ing|updat\w+)")
_BEFORE_THE_DATA = prose.phrase(r"\b(?:priors?|a priori|marginal\w*|before|unconditional\w*)\b")


def take_the_stages(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    _take_hyperpriors(facts, sentence, span)
    _take_observed_values(facts, sentence, span)
    _take_random_parameters(facts, sentence, span)
    _take_densities(facts, sentence, span)
    setting, text = facts.setting, sentence.text[: span[1]]
    inline = (bracketed(listed(f.atoms, "∼")[0]) for _, f in sentence.placed(*span) if f.atoms)
    last = [*_POSTERIOR.finditer(text)][-1:]
    if _BEFORE_THE_DATA.search(text, last[0].end() if last else 0):
        setting.doubts = [doubt for doubt in setting.doubts if doubt.part != "posterior"]
    elif any(doubt.part == "posterior" and doubt.holds for doubt in setting.doubts):
        return
    elif last or has_a_posterior(setting, tuple(inline)):
        where = facts.scopes.where(sentence.place_at(span[0]), Extent.PASSING)
        where = replace(where, scope=where.paragraph)
        setting.add(Proviso(where, "the mention of the posterior", part="posterior"))


def _take_hyperpriors(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    """A parameter that is said to have a prior is not fixed, even if that prior is not read."""
    said: list[tuple[TexAtom, bool]] = []
    for found in _HAS_A_PRIOR.finditer(sentence.text, *span):
        [(_, formula)] = sentence.placed(*found.span("name" if found["name"] else "first"))
        if not prose.DENYING.search(sentence.text, 0, found.end()):
            is_flat = bool(_IS_FLAT.search(sentence.text, 0, found.end()))
            said += [(name[0], is_flat) for name in listed(formula.atoms) if len(name) == 1]
    for _, formula in sentence.placed(*span):
        left, *rights = listed(formula.atoms, "≈") or [()]
        if rights and len(left) == 2 and left[0].text in ("p", "pi") and left[1].is_group("()"):
            names = listed(left[1].inside)
            is_flat = label(rights[0]) in ("1", "const", "constant")
            said += [(name[0], is_flat) for name in names if len(name) == 1]
    for atom, is_flat in said:
        laws = [law for law in facts.setting.laws if law.where.section.is_open]
        held = [law for law in facts.setting.laws if law.holds] if is_flat else laws
        users = [law for law in held if atom.stem in stems(sum(law.parts, ()))]
        own = [law for law in laws if law.stem == atom.stem]
        is_first_stage = any(law.estimand == atom.stem and not law.is_prior for law in users)
        if not users or atom.stem in (*INDICES, *IDENTITY) or not head_of((atom,)):
            continue
        if any(law.where.sentence.is_open and law.parts for law in own):
            continue
        if is_flat and any(law.target == atom.stem for law in users):
            if take_law(facts, (atom,), as_name("prior"), Extent.INTRODUCED):
                facts.setting.laws[-1].parts = ((TexAtom("number", "1"),),)
        elif not (own or is_first_stage):
            for law in users:
                law.grant(f"{atom.stem} is fixed, although it is given a prior")


def _take_random_parameters(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    """One that is given moments, chances or a law in words is not fixed in a plain mean."""
    names: set[str] = set()
    for at, formula in sentence.placed(*span):
        left = (listed(formula.atoms, *MARKS) or [()])[0]
        if formula.display or not left:
            continue
        if left[0].text in MEANS and has_mark(formula.atoms) and not left[0].sub:
            inside = stems(left[1:]) - {*INDICES}
            names |= inside if len(inside) == 1 else set()
        elif len(left) == 1 and _IS_RANDOM.match(sentence.text, at + 1):
            names.add(left[0].stem)
    laws = [law for law in facts.setting.laws if law.where.section.is_open]
    for name in sorted(names - {law.stem for law in laws}):
        for law in (law for law in laws if name in stems(sum(law.parts, ()))):
            if law.is_prior:
                law.grant(f"{name} is fixed, although it is given a prior")
            else:
                where = facts.scopes.where(sentence.place_at(span[0]), Extent.INTRODUCED)
                for record in (Doubt, Proviso):
                    text = f"the law of {name}"
                    facts.setting.add(record(where, text, frozenset([name]), "random"))


def _take_densities(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    """A density that is supposed for a name is not the law that an earlier section gave it."""
    for at, formula in sentence.placed(*span):
        left, *rights = listed(formula.atoms, "≈", "=") or [()]
        is_a_density = rights and len(left) == 2 and left[0].text in ("p", "pi", "f")
        if is_a_density and _SUPPOSES_A_DENSITY.search(sentence.text, 0, at):
            variable = stems((listed(left[1].inside, "given", ";") or [()])[0])
            laws = {x.word: x for x in facts.setting.laws if {x.stem, x.stem.lower()} & variable}
            for law in (x for x in laws.values() if x.parts and not x.where.section.is_open):
                if (left[0].text == "pi") <= law.is_prior and not has_a_posterior(
                    facts.setting, left
                ):
                    law.grant(f"{law.word} has still the law of an earlier section")


def _take_observed_values(facts: Gatherer, sentence: Sentence, span: tuple[int, int]) -> None:
    """After "we observe X = 3" a formula in X may be meant at that value only."""
    for at, formula in sentence.placed(*span):
        name, *values = listed(formula.atoms, "=") or [()]
        if len(name) == 1 and values and not stems(values[-1]):
            letters = (name[0].text, name[0].text.upper())
            is_data = any(isinstance(facts.setting.plain(each), PageLaw) for each in letters)
            lead = sentence.text[:at]
            if is_data and (_OBSERVING.search(lead) or prose.ASSUMING.search(lead)):
                where = facts.scopes.where(formula.place, Extent.INTRODUCED)
                facts.setting.add(Doubt(where, f"the value of {name[0].stem}", part="observed"))
