"""What a sentence says of laws besides their formulas: who is independent of whom, and whatever
qualifies a law and is not read."""

from collections.abc import Iterable
from itertools import pairwise

from symstein.documents.gathering.facts import Gatherer
from symstein.documents.gathering.laws import is_a_law
from symstein.documents.gathering.ranges import take_ranges
from symstein.documents.page import prose
from symstein.documents.page.atoms import Atoms, label, listed, stems, walk
from symstein.documents.page.qualifiers import (
    DEPENDENT,
    of_its_family,
    qualifiers,
    qualifiers_in_words,
)
from symstein.documents.page.sentences import MARKS, PageFormula, Sentence, has_mark
from symstein.documents.page.vocabulary import INDICES, MEANS
from symstein.documents.setting import EVERY_OTHER, PageDefinition, PageLaw, PageSetting

_INDEPENDENT = prose.phrase(
    r"\b(?P<of>independent(?:ly)? (?:of|from)\b)|\b(?P<iid>i\.?i\.?d\b|random sample)"
    r"|\bindep(?:enden(?:t|tly|ce))?\b(?! +(?:coordinates|components|entries|variables? +§))"
    r"|\b(?:fresh|future|copy|replicate|(?:a|an) (?:new|separate) (?:draw|observation|sample))\b"
)
_OBJECTS = prose.phrase(r"(?: +(?:the|all|both|each))* +§(?:(?: *'s)?(?:,| and|, and)(?: of)? +§)*")
_AN_EVENT = prose.phrase(r"\b(?:when(?:ever)?|if|unless|event|once)\b[^,;]*$")
_A_SELECTION = prose.phrase(r'"(?:only (?:if|when)|selected)"')
_A_LIST = prose.phrase(r"(?:,| and|, and) +§")
_ASSUMED = prose.phrase(r"\b(?:let|assum\w+|suppos\w+|with|where|have|has|satisfy\w*|if|when)\b")
_ANOTHER_MODEL = prose.phrase(
    r"\b(?:now|instead|from here|henceforth|so that|that is|i\.e|equivalently|becomes|reduces"
    r"|then|after|generality|simplicity|replac\w+)\b"
)
_BROUGHT_IN = prose.phrase(
    r"\b(?:let|suppose|assume)(?: now| only| that)* +(?P<name>§) +(?:(?:have|has) (?:mean|expect)"
    r"|(?:be|is|are) (?:an? |any )?(?:[\w.]+,? ){0,3}(?:random (?:variable|vector)|with mean))"
)
_A_RANDOM_DESIGN = prose.phrase(
    r"(?<!non-)(?<!not a )\brandom(?: \w+| §)? (?:design|matrix)|\b(?:design|matrix) is random"
    r"|(?:i\.?i\.?d\.?|gaussian|normal|random)(?: §)? +(?:entries|rows|covariates)"
    r"|\b(?:entries|rows|covariates)(?: of §)?(?: are)? (?:i\.?i\.?d|drawn|sampled|random|gauss)"
)
_SAID_OVER_A_SIGN = ("iid", "ind", "indep", "independent", "independently", "id")


def take_the_joint_law(facts: Gatherer, sentence: Sentence, end: int) -> None:
    """From the sentence up to `end`. It may be called again, with more of the sentence."""
    setting, text = facts.setting, sentence.text[:end]
    for law in [law for law in setting.laws if law not in facts.stated_in]:
        facts.stated_in[law] = sentence
        if any(_has_a_law(formula.atoms) for formula in sentence.formulas):
            _note_a_rival(facts, law, text)
    new = [law for law in setting.laws if facts.stated_in[law] is sentence]
    placed = dict(sentence.placed(0, end))
    laws = {at: f.atoms for at, f in placed.items() if _has_a_law(f.atoms)}
    claims = [at for at, f in placed.items() if _is_a_claim(f) and at not in laws]
    marked = "".join("¶" if at in claims else letter for at, letter in enumerate(text))
    for at, span in zip(laws, zip([-1, *laws], [*laws, end][1:], strict=False), strict=False):
        own = _stated_by(setting, laws[at], new)
        is_bare = not has_mark(laws[at])
        _qualify(own, qualifiers(marked, at, (span[0] + 1, span[1]), is_bare))
        _take_the_bar(listed(laws[at], "∼")[0], own)
        for sign in (atom for atom in laws[at] if atom.is_sign("∼")):
            over = "".join(sign.accents) + label(sign.sub + sign.sup)
            _qualify(own, [over] * (over.lower() not in ("", *_SAID_OVER_A_SIGN)))
            for law in own if over else ():
                law.independent_of |= {other.stem for other in own}
                law.independent_of |= {EVERY_OTHER} if not law.index else set()
    for law in new:
        if law.index and any(a.stem == law.stem and a.sub for a in walk(sum(law.parts, ()))):
            law.grant(f"the coordinates of {law.word} are independent")
        _qualify([law], of_its_family(law.family, marked))
    if not laws:
        _qualify(new, qualifiers_in_words(marked))
    _take_independence(facts, sentence, text, new)
    _take_dependence(facts, sentence, marked, new)
    _take_moments_alone(facts, sentence, text)
    _take_a_random_design(facts, sentence, text)
    for at, formula in placed.items():
        lead = prose.CONSEQUENCE.split(text[:at].replace("have", "with"))
        if (new and len(lead) == 1) or _ASSUMED.search(lead[-1][-60:]):
            if at not in claims or (new and not lead[1:]) or prose.HYPOTHESIS.search(lead[-1]):
                _take_a_cross_moment(setting, formula.atoms)
        if new and at not in claims and len(lead) == 1 and not _AN_EVENT.search(text, 0, at):
            _take_a_restriction(formula.atoms, new)
        if at not in claims or at in laws:
            _take_a_restatement(setting, formula.atoms, text[:at], new)
        else:
            _take_a_written_selection(setting, formula.atoms)
    take_ranges(facts, sentence, end, new)
    _take_another_noise(setting, text, new)
    if claims:
        facts.last_used = setting.laws[-1].order if setting.laws else 0


def _has_a_law(atoms: Atoms) -> bool:
    return is_a_law(atoms) or any(atom.is_sign("∼") for atom in atoms)


def _is_a_claim(formula: PageFormula) -> bool:
    is_a_range = formula.atoms[:1] and formula.atoms[0].text in INDICES
    return bool(formula.display) and not (formula.is_aside or is_a_range)


def laws_named(setting: PageSetting, names: set[str]) -> list[PageLaw]:
    """The latest for each name. A noise stands for its data."""
    for noise in [m for m in map(setting.plain, names) if isinstance(m, PageDefinition)]:
        names = names | ({noise.body[0].inside[0].stem} if noise.is_noise else set())
    return [*{law.word: law for law in setting.laws if law.stem in names}.values()]


def _stated_by(setting: PageSetting, atoms: Atoms, new: list[PageLaw]) -> list[PageLaw]:
    if has_mark(atoms):
        names = stems((listed(listed(atoms, "∼")[0], "given", "=") or [()])[0])
    else:
        names = {law.stem for law in new if [*law.parts] == listed(atoms[1].inside)}
    return [law for law in laws_named(setting, names) if law in new]


def _qualify(laws: Iterable[PageLaw], words: Iterable[str]) -> None:
    quoted = [prose.quoted(each) for each in words][:1]
    for law in laws:
        for each in quoted:
            law.grant(f"{each} changes nothing in the law of {law.word}")


def _take_the_bar(left: Atoms, laws: list[PageLaw]) -> None:
    """A law that is given on an event or under a hypothesis is not that of its variable."""
    for part in filter(None, listed(sum(listed(left, "given")[1:], ()))):
        is_a_value = len(part) == 3 and part[1].is_sign("=") and part[2].kind == "name"
        is_a_hypothesis = part[0].text in ("H", "calH", "M") and label(part[0].sub).isdigit()
        for law in laws if is_a_hypothesis or (has_mark(part) and not is_a_value) else ():
            law.grant(f"{law.word} has this law in every case, and not only in that after its bar")


def _subjects(setting: PageSetting, sentence: Sentence, end: int) -> list[PageLaw]:
    """The variables of the last formula that has any, or of the last list."""
    found: list[PageLaw] = []
    for at, formula in reversed([*sentence.placed(0, end)]):
        if found and not (_A_LIST.match(sentence.text, at + 1) and " are" in sentence.text[at:end]):
            break
        found += laws_named(setting, stems((listed(formula.atoms, *MARKS, "given") or [()])[0]))
    return found


def _take_independence(facts: Gatherer, sentence: Sentence, text: str, new: list[PageLaw]) -> None:
    setting = facts.setting
    for _, formula in sentence.placed(0, len(text)):
        if any("perp" in a.text or a.text in ("⊥", "⫫", r"\indep") for a in formula.atoms):
            named = laws_named(setting, stems(formula.atoms))
            for law in named:
                law.independent_of |= {other.stem for other in named}
    for found in _INDEPENDENT.finditer(text):
        if prose.DENYING.search(text[: found.start()][-25:]):
            continue
        before = (f.atoms for _, f in sentence.placed(0, found.start()) if not _is_a_claim(f))
        subjects = [*new, *laws_named(setting, stems(sum(before, ())))]
        others = {EVERY_OTHER}
        if found["of"]:
            subjects = _subjects(setting, sentence, found.start()) or subjects
        if found["iid"]:
            for law in subjects:
                law.independent_of |= {x.stem for x in subjects if x.parts == law.parts}
            continue
        if found["of"] and (objects := _OBJECTS.match(text, found.end())):
            names = stems(sum((f.atoms for _, f in sentence.placed(*objects.span())), ()))
            # Whatever is independent of an average is so of the data, as far as a model goes.
            names |= {name.removesuffix("_bar") for name in names}
            others = {law.stem for law in laws_named(setting, names)} | names
        elif len({*subjects}) == 1 and subjects[0].index and not found["of"]:
            # It is said of the coordinates.
            others = set() if found[0].lower().startswith("indep") else others
        elif not subjects and all(f.display for f in sentence.formulas):
            subjects = [law for law in setting.laws if law.where.section.is_open]
        for law in subjects:
            law.independent_of |= others


def _take_dependence(facts: Gatherer, sentence: Sentence, text: str, new: list[PageLaw]) -> None:
    """In a sentence that supposes it, or says it of variables that were just brought in."""
    clause = prose.CONSEQUENCE.split(text.replace("have", "with").partition("¶")[0])[0]
    if not (found := DEPENDENT.search(clause)) or "marginal" in clause.lower():
        return
    formulas = [f.atoms for _, f in sentence.placed(0, found.start())]
    named = laws_named(facts.setting, stems(sum(formulas, ())))
    data = [law for law in facts.setting.laws if law.holds and not law.is_prior]
    is_supposed = prose.ASSUMING.search(clause)
    laws = named if formulas else new or data[-1:]
    _qualify((law for law in laws if is_supposed or law.where.paragraph.is_open), [found[0]])


def _take_moments_alone(facts: Gatherer, sentence: Sentence, text: str) -> None:
    """A name that is brought in anew with no law has not that of an earlier section."""
    for found in _BROUGHT_IN.finditer(text):
        [(_, formula)] = sentence.placed(*found.span("name"))
        for law in laws_named(facts.setting, stems(formula.atoms)):
            if not (law.where.section.is_open or has_mark(formula.atoms)):
                law.grant(f"{law.word} has still the law of an earlier section")


def _take_a_restatement(setting: PageSetting, atoms: Atoms, lead: str, new: list[PageLaw]) -> None:
    """A model for an old name that was not taken leaves the old law in question."""
    left, *rights = listed(atoms, "∼", "=") or [()]
    is_a_law = _has_a_law(atoms)
    if not (rights and prose.NEW_VARIABLE.search(lead[-60:])) or len(listed(left, "given")) > 1:
        return
    if is_a_law or (len(left) == 1 and not left[0].sup and len(listed(rights[0], "+", "-")) > 1):
        for law in (setting.plain(stem) for stem in stems(left)):
            if isinstance(law, PageLaw) and law not in new and not law.where.section.is_open:
                law.grant(f"{law.word} has still the law of an earlier section")


def _take_another_noise(setting: PageSetting, text: str, new: list[PageLaw]) -> None:
    """After y = theta + eps, another law for eps is one for y. But Z is any standard normal."""
    for law in (law for law in new if law.stem not in ("Z", "z") or prose.TURNING.search(text)):
        *_, old, use, _ = [None, None, *setting.meanings[law.stem]]
        if isinstance(old, PageLaw) and isinstance(use, PageDefinition) and use.is_noise:
            data = setting.plain(use.body[0].inside[0].stem)
            if isinstance(data, PageLaw) and data not in new and old.parts != law.parts:
                data.grant(f"{data.word} keeps its law when that of {law.word} changes")


def _take_a_random_design(facts: Gatherer, sentence: Sentence, text: str) -> None:
    for law in (law for law in facts.setting.laws if law.design and law.where.paragraph.is_open):
        if "intercept" in text and not getattr(facts.setting.plain(law.design), "shape", ()):
            law.grant(f"the intercept is counted among the columns of {law.design}")
    if _A_RANDOM_DESIGN.search(text):
        names = stems(sum((f.atoms for _, f in sentence.placed(0, len(text))), ()))
        for law in [law for law in facts.setting.laws if law.design and law.holds][-1:]:
            if law.design in names or not names:
                law.grant(f"the design {law.design} is held fixed")


def _take_a_cross_moment(setting: PageSetting, atoms: Atoms) -> None:
    """Cov(X, Y) = rho, or the mean of a product, as a part of the model."""
    if len(atoms) < 4 or not atoms[2].is_sign("=") or label(atoms[3:]) == "0":
        return
    word = MEANS.get(atoms[0].text, atoms[0].text.lower())
    names = [atom for atom in atoms[1].inside if not atom.is_sign(",")]
    if word in ("Cov", "E", "corr", "cor", "rho") and len(names) == 2 and names[0] != names[1]:
        if all(laws_named(setting, {atom.stem}) for atom in names):
            laws = laws_named(setting, {atom.stem for atom in names})
            laws[-1].grant(f"the covariance that is stated for {laws[-1].word} is 0")


def _take_a_written_selection(setting: PageSetting, atoms: Atoms) -> None:
    """One who writes E[X | X > c] keeps the letter X for what is not yet selected."""
    events = (atom.inside for atom in walk(atoms) if any(a.is_sign("<", ">") for a in atom.inside))
    for law in laws_named(setting, stems(sum(events, ()))):
        law.provisos = tuple(each for each in law.provisos if not _A_SELECTION.match(each))


def _take_a_restriction(atoms: Atoms, new: list[PageLaw]) -> None:
    """A bound on a normal variable, stated with its law, cuts that law off."""
    if any(a.is_sign("∈") and b.text[-1:] in ("C", "ℂ") and b.sup for a, b in pairwise(atoms)):
        for law in (law for law in new if stems(atoms) & {law.stem, *law.parameters}):
            law.grant(f"{law.word} is real")
    sides = listed(atoms, "<", "<=", ">", ">=", "∈")
    if atoms[:1] and (atoms[0].is_sign("∑") or atoms[0].is_group("‖‖")) and not _has_a_law(atoms):
        # A sum or a norm that is held at a number.
        sides = [*sides, *(side for side in listed(atoms, "=")[1:] if label(side).isdigit())]
    if len(sides) > 1 and not any(atom.text in ("ℝ", "R", *MEANS) for atom in walk(atoms)):
        for law in (
            law for law in new if law.stem in stems(atoms) and not _is_its_range(atoms, law)
        ):
            law.grant(f"the bound on {law.word} does not cut off its law")


def _is_its_range(atoms: Atoms, law: PageLaw) -> bool:
    """Whether a bound or a set says no more than where a law lies."""
    words = {atom.text for atom in walk(atoms) if atom.kind != "group"} - {law.stem, *INDICES, "N"}
    words -= {",", "…", "∞", "∈", "ℕ", "0", ">=", "<=", *stems(sum(law.parts, ()))}
    if law.family in ("Poisson", "Binomial", "Bernoulli"):
        return words <= {"1", "2"} and ("0" in label(atoms) or not words)
    allowed = {"<", ">", *["1"] * (law.family in ("Beta", "Uniform"))}
    return law.family in ("prior", "unread") or (law.family != "normal" and words <= allowed)


def _note_a_rival(facts: Gatherer, law: PageLaw, text: str) -> None:
    """Of models that are listed with no formula between them, the last is not the only one."""
    earlier = [x for x in facts.setting.laws if x.word == law.word and x.order < law.order]
    for old in earlier[-1:]:
        is_unused = old.order > facts.last_used and old.where.section is law.where.section
        is_alike = old.family == law.family and old.names == law.names
        if is_unused and old.holds and old.parts and law.parts and not is_alike:
            law.listed_with = None if _ANOTHER_MODEL.search(text) else old
