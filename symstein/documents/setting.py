"""What a page has said of its names so far, each fact with its line and its scope."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import TypeVar

from symstein.documents.page.atoms import Atoms, TexAtom, as_signs, label, listed, stems, walk
from symstein.documents.page.clauses import Force
from symstein.documents.page.heads import head_of
from symstein.documents.page.vocabulary import IDENTITY, INDICES
from symstein.documents.scopes import Extent, TextScope, Where
from symstein.language.syntax.vocabulary import GREEK

# Among the letters that a variable is independent of.
EVERY_OTHER = "*"


@dataclass(eq=False)
class PageFact:
    where: Where
    order: int = field(init=False, default=0)

    @property
    def holds(self) -> bool:
        return self.where.scope.is_open


@dataclass(eq=False)
class Circumstance(PageFact):
    """Unread words under which formulas are given. Unless they plainly name a case, they are
    taken to do so only for a law that has fewer letters than the one before it."""

    text: str
    is_a_case: bool
    # With no formula of their own, they are for the sentences that follow.
    stands_alone: bool


@dataclass(eq=False)
class Averaging(PageFact):
    """Words by which a plain mean is over the prior, or else given the parameter, which they may
    `name`. While they plainly belong to the formula at hand, they settle it."""

    is_over: bool
    name: str
    is_plain: bool


@dataclass(eq=False)
class Meaning(PageFact):
    """Of a letter with its accents, and the labels in its subscript and superscript."""

    stem: str
    labels: tuple[str, ...]
    # The case for which alone it was given.
    case: Circumstance | None = field(init=False, default=None)

    @property
    def word(self) -> str:
        return "_".join((self.stem, *self.labels))


@dataclass(eq=False)
class PageDeclaration(Meaning):
    """`kind` is a keyword of the language, or: `dimension`; `unknown`, for a function or a field;
    `standard`, for the language's own function; `unread`, with the reason in `detail`."""

    kind: str
    detail: str = ""
    # The letters of its sizes, where the page gives them.
    shape: tuple[str, ...] = ()


@dataclass(eq=False)
class PageDefinition(Meaning):
    """`variables` are the labels that are parameters. With an `index`, the body is a coordinate.
    A generic one names an unknown function, and follows what that is later said to be."""

    body: Atoms
    arguments: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    index: str = ""
    is_generic: bool = False
    # Whether it has a mean, a derivative or another definition, and so can be worked out.
    is_implicit: bool = False
    is_random: bool = False
    # Whether it is the data less their mean. A later law for its letter is a new model.
    is_noise: bool = False
    has_mean: bool = False
    has_posterior: bool = False
    # Whether its first argument is a number, so that on a vector it acts on each coordinate.
    is_of_a_number: bool = False
    # Every name that its value depends on, and the arguments that are estimators.
    names: frozenset[str] = frozenset()
    rules: tuple[str, ...] = ()
    # The numbers that names had been given where it was made.
    special: tuple["Condition", ...] = ()
    # What was supposed where it took the place of an earlier formula.
    supposed: tuple["Condition", ...] = ()
    # Whether it took that place with no word to say so. It then lasts for its scope only, and
    # either formula may be meant.
    is_tacit: bool = False
    is_of_a_block: bool = False
    # Whether it took the place of an unknown function.
    is_an_instance: bool = False

    @property
    def is_in_question(self) -> bool:
        """One that was for no special case is in question only once its section has ended."""
        if self.is_an_instance:
            return not self.holds
        return self.where.extent is not Extent.DOCUMENT or not self.where.section.is_open


@dataclass(eq=False)
class PageLaw(Meaning):
    """`normal` has a mean and a variance among its `parts`, and any other is its one part. With
    an `index` it is the law of each coordinate."""

    family: str
    parts: tuple[Atoms, ...]
    dimension: Atoms = ()
    index: str = ""
    is_vector: bool = False
    is_prior: bool = False
    # The letter of an unknown prior, and whether a gamma law's last part is a rate or a scale.
    letter: str = ""
    convention: str = ""
    # The earlier variable of its section that has the same law.
    copy_of: str = ""
    # The letters after its bar, and those of the variables that it is said to be independent of.
    given: frozenset[str] = frozenset()
    independent_of: frozenset[str] = frozenset()
    # What must be granted for it to be the law that the page means.
    provisos: tuple[str, ...] = ()
    # Another model for the same name, with which it was only listed.
    listed_with: "PageLaw | None" = None

    def grant(self, proviso: str) -> None:
        self.provisos = tuple(dict.fromkeys((*self.provisos, proviso)))

    _named: tuple[tuple[Atoms, ...], set[str]] | None = field(init=False, default=None)

    @property
    def variance(self) -> Atoms:
        """Of a coordinate of a normal law."""
        spread = self.parts[1]
        if any(atom.is_sign("+", "-", "/") for atom in spread):
            return tuple(TexAtom("number", "1") if a.stem in IDENTITY else a for a in spread)
        return tuple(
            a for a in spread if a.stem not in IDENTITY and not a.is_sign("·")
        ) or as_signs("1")

    @property
    def parameters(self) -> set[str]:
        """The names that may have a prior."""
        return stems(sum(self.parts[: 1 if self.family == "normal" else None], ())) - {*INDICES}

    @property
    def names(self) -> set[str]:
        """Those of its parameters."""
        # Every claim asks this of every law.
        if not self._named or self._named[0] is not self.parts:
            heads = (head_of((replace(atom, sup=()),)) for atom in walk(sum(self.parts, ())))
            words = {head.word for head in heads if head and head.atom.stem not in IDENTITY}
            self._named = self.parts, words - {*INDICES}
        return self._named[1] - stems(self.dimension)

    @property
    def design(self) -> str:
        """The X of a mean X beta."""
        mean = self.parts[0] if self.family == "normal" and self.is_vector else ()
        is_product = len(mean) == 2 and all(atom.kind == "name" for atom in mean)
        is_capital = is_product and mean[0].text[0].isupper() and mean[1].text != "𝟙"
        return mean[0].stem if is_capital and not self.index else ""

    @property
    def target(self) -> str:
        """The name of a normal law's mean, unless that is a number; or of its coefficients."""
        names = [atom for atom in self.parts[0] if atom.kind == "name"] if self.parts else []
        return names[bool(self.design)].stem if names and self.family == "normal" else ""

    @property
    def estimand(self) -> str:
        """What a risk is taken at."""
        is_count = self.family in ("Poisson", "Binomial", "Bernoulli") and len(self.parts[-1]) == 1
        return self.parts[-1][0].stem if is_count else self.target


@dataclass(eq=False)
class Condition(PageFact):
    """`sides` has `<` for an upper bound on the subject, `>` for a lower, or `=`. With no
    `atoms`, it sets the subject free of an earlier value."""

    atoms: Atoms
    subject: str
    sides: frozenset[str]


@dataclass(eq=False)
class Doubt(PageFact):
    """Words that may be a condition, on these names or else on anything."""

    text: str
    names: frozenset[str] = frozenset()
    # Or on a part of the model, `prior`, `data`, `loss` or `norm`. A new law for it ends that.
    # With `zero` they may say that the mean is 0, with `size` fix the dimension, and with `optimum`
    # give these names their best values. With `conditioning` a plain mean may be a conditional one.
    part: str = ""

    @property
    def unread(self) -> str:
        return f"{self.text}, at line {self.where.place.line}, is not read"


@dataclass(eq=False)
class Proviso(Doubt):
    """Something unread that may change what a formula means, and not only narrow where it holds.
    So it makes a proof conditional, too."""

    @property
    def need(self) -> str:
        return f"that {self.text} (line {self.where.place.line}) changes nothing"


@dataclass(eq=False)
class Wording(Doubt):
    """Words that were not read, and are not known to be harmless. `names` stand among them."""

    force: Force = Force.PHRASE
    # A hypothesis in a sentence with no display is for the displays that follow.
    stands_alone: bool = False
    has_a_display: bool = False
    # Whether they speak of the model or the rule, or else suppose something.
    is_topical: bool = True


@dataclass(eq=False)
class Revision(Doubt):
    """Unread words that speak of these laws and definitions, or of the `parts` prior and loss,
    and so may have changed them. If they plainly do, it `acts`."""

    meanings: set[Meaning] = field(default_factory=set)
    parts: set[str] = field(default_factory=set)
    acts: bool = False
    # While this is open, a mean may be given as their consequence.
    beside: TextScope | None = None


@dataclass(eq=False)
class OwnWords(Proviso):
    """Words of no harmless form, in the sentence of a display. Any `names` are all of those words,
    and are read if they stood where a rule of the display was defined."""

    # The name on the left of their display. If that defines it, they say no more than it does.
    describes: str = ""


@dataclass(frozen=True)
class Use:
    """A name as it stands in a formula: the values of its labels, its coordinate and its power."""

    meaning: Meaning
    values: dict[str, Atoms]
    index: TexAtom | None
    power: Atoms


F = TypeVar("F", bound=PageFact)


class PageSetting:
    def __init__(self) -> None:
        self.meanings: dict[str, list[Meaning]] = defaultdict(list)
        self.laws: list[PageLaw] = []
        self.conditions: list[Condition] = []
        self.doubts: list[Doubt] = []
        self.wordings: list[Wording] = []
        self.revisions: list[Revision] = []
        self.own_words: list[OwnWords] = []
        # Those of each sentence.
        self.words: dict[TextScope, set[str]] = defaultdict(set)
        # The latest, until the page turns to the general case.
        self.circumstance: Circumstance | None = None
        self.averaging: Averaging | None = None
        # For a rival reading: a tacit definition that is taken if it has lapsed, and else is not.
        self.reversed: PageDefinition | None = None
        # The length of vectors, where a law for each coordinate leaves it open.
        self.dimension: Atoms = ()
        # The letters that the page uses for the marginal density of its observation.
        self.marginals: dict[str, PageFact] = {}
        # The n of each x_1, ..., x_n.
        self.lengths: dict[str, tuple[Atoms, Where]] = {}
        # The letters that its prose has spoken of.
        self.mentioned: set[str] = set()
        # Every fact, in its order.
        self.history: list[PageFact] = []

    def add(self, fact: F) -> F:
        self.history.append(fact)
        fact.order = len(self.history)
        if isinstance(fact, Meaning):
            fact.case = self._case_of(fact)
            self.meanings[fact.stem].append(fact)
        if isinstance(fact, PageDefinition) and (fact.has_posterior or not fact.has_mean):
            self.own_words = [words for words in self.own_words if words.describes != fact.stem]
        if isinstance(fact, PageLaw):
            alike = (x for x in self.laws if x.parts == fact.parts and x.holds)
            others = (
                x.word
                for x in alike
                if x.target and x.word != fact.word and x.stem[0] == fact.stem[0]
            )
            fact.copy_of = fact.copy_of or next(others, "")
            self.laws.append(fact)
            self.averaging = None if fact.is_prior and fact.parts else self.averaging
            self.end_doubts("prior" if fact.is_prior else "data", fact)
        elif isinstance(fact, Condition):
            if fact.where.scope.is_the_document and "=" not in fact.sides:
                # To say it again for good leaves nothing to the earlier one.
                said = fact.subject, fact.atoms
                self.conditions = [c for c in self.conditions if (c.subject, c.atoms) != said]
            self.conditions.append(fact)
        elif isinstance(fact, Doubt):
            self.keep(fact)
        return fact

    def keep(self, doubt: Doubt) -> None:
        if isinstance(doubt, Revision):
            self.revisions = [*(old for old in self.revisions if old.holds), doubt]
        elif isinstance(doubt, OwnWords):
            self.own_words = [*(old for old in self.own_words if old.holds), doubt]
        elif isinstance(doubt, Wording):
            self.wordings = [*(old for old in self.wordings if old.holds), doubt]
        else:
            self.doubts = [*(old for old in self.doubts if old.holds), doubt]

    def _case_of(self, meaning: Meaning) -> Circumstance | None:
        words = self.circumstance
        if not (words and words.holds):
            return None
        is_beside = words.where.sentence.is_open
        if isinstance(meaning, PageDefinition):
            return words if words.is_a_case and (is_beside or words.stands_alone) else None
        if isinstance(meaning, PageLaw) and is_beside:
            earlier = [law for law in self.laws if law.word == meaning.word][-1:]
            is_narrower = any(meaning.names < law.names for law in earlier)
            return words if words.is_a_case or is_narrower else None
        return None

    def has_left(self, case: Circumstance) -> bool:
        """Whether its words have lost their reach, or given way to those of another case."""
        now = self.circumstance
        return not (case.holds and now and (now.text == case.text or not now.is_a_case))

    def end_doubts(self, part: str, law: PageLaw) -> None:
        """Those that words raised before this law was given."""
        self.doubts = [d for d in self.doubts if d.part != part or d.order > law.order]

    def priors_of(self, law: PageLaw) -> list[PageLaw]:
        """One that came earlier, and in another section, was for a law of its family and shape."""
        priors = [other for other in self.laws if other.is_prior and other.stem in law.parameters]
        return [
            prior
            for prior in priors
            if prior.order > law.order
            or prior.where.section is law.where.section
            or all(
                (other.family, other.is_vector) == (law.family, law.is_vector)
                for other in [
                    x for x in self.laws if x.order < law.order and prior.stem in x.parameters
                ][-1:]
            )
        ]

    def is_a_scale(self, stem: str) -> bool:
        return any(stem in stems(law.parts[1]) for law in self.laws[::-1] if law.target)

    def unit_scales(self) -> list[Condition]:
        """Each scale that was last said, in this section, to be 1."""
        said = (c for c in self.conditions if "=" in c.sides or not c.atoms)
        latest = (c for c in {c.subject: c for c in said}.values() if c.where.section.is_open)
        return [c for c in latest if label(c.atoms[2:]) == "1" and self.is_a_scale(c.subject)]

    def suppositions(self) -> tuple[Condition, ...]:
        """The equations that this sentence supposes in passing."""
        passing = (Extent.PASSING, Extent.SENTENCE, Extent.INTRODUCED)
        said = (c for c in self.conditions if c.where.sentence.is_open and "=" in c.sides)
        return tuple(c for c in said if c.where.extent in passing)

    def is_in_a_case(self) -> bool:
        """Whether this sentence may be about some values or some data only."""
        passing = (Extent.PASSING, Extent.SENTENCE)
        said = [c for c in self.conditions if c.atoms and ("=" in c.sides or self.is_an_event(c))]
        worded = (w for w in self.wordings if w.force in (Force.PHRASE, Force.HYPOTHESIS))
        return any(fact.holds and fact.where.paragraph.is_open for fact in worded) or any(
            fact.holds and fact.where.extent in passing for fact in (*said, *self.doubts)
        )

    def is_on_an_event(self) -> bool:
        return any(c.holds and self.is_an_event(c) for c in self.conditions)

    def is_an_event(self, condition: Condition) -> bool:
        meanings = map(self.plain, stems(condition.atoms))
        return any(isinstance(m, PageLaw) or getattr(m, "is_random", False) for m in meanings)

    def loss(self) -> PageDefinition | None:
        """The page's own, unless a later law lacks the scale that it has."""
        loss = self.plain("L") or self.plain("ell")
        if not isinstance(loss, PageDefinition):
            return None
        later = [law for law in self.laws if law.target and law.order > loss.order][-1:]
        scales = {*filter(self.is_a_scale, loss.names)} - {*IDENTITY}
        is_left = any(scales - stems(law.parts[1]) for law in later if not law.is_prior)
        return None if is_left and not loss.where.section.is_open else loss

    def is_a_number(self, stem: str) -> bool:
        """Or a letter that the page has not explained."""
        meaning = self.plain(stem)
        return meaning is None or getattr(meaning, "kind", "") == "real"

    def plain(self, stem: str) -> Meaning | None:
        use = self.find(TexAtom("name", stem))
        return use.meaning if use else None

    def find(self, atom: TexAtom, indices: tuple[str, ...] = (), before: int = 0) -> Use | None:
        """A script is a label if the page has one so, and otherwise a coordinate or a power."""
        known = reversed(self.meanings.get(atom.stem, ()))
        current = (m for m in known if _is_current(m, before, m is self.reversed))
        if not (atom.sub or atom.sup):
            return next((Use(m, {}, None, ()) for m in current if not m.labels), None)
        meanings = list(current)
        scripts = listed(atom.sub, ",")
        if len(scripts) == 1 and len(atom.sub) > 1 and atom.sub[-1].text in INDICES:
            scripts = [atom.sub[:-1], atom.sub[-1:]]
        splits: list[tuple[list[Atoms], TexAtom | None]] = [(scripts, None)]
        for at, script in enumerate(scripts):
            is_numbered = _is_digit(script) and script[0].text != "0"
            if len(script) == 1 and (script[0].text in (*INDICES, *indices) or is_numbered):
                splits.append(([*scripts[:at], *scripts[at + 1 :]], script[0]))
        if len(atom.sub) == 2 and atom.sub[0].text in INDICES and _is_digit(atom.sub[1:]):
            splits.append(([atom.sub[1:]], atom.sub[0]))
        for may_vary in (False, True):
            for power in ((), atom.sup) if atom.sup else ((),):
                for rest, index in splits:
                    typed = rest + [atom.sup] * (bool(atom.sup) and not power)
                    for meaning in meanings:
                        values = _matched(meaning, typed, may_vary, indices)
                        is_a_mark = label(atom.sup).isupper() and not power
                        if values is not None and not (is_a_mark and atom.sup in values.values()):
                            is_a_label = (
                                _has_family(meanings) or getattr(meaning, "kind", "") == "real"
                            )
                            if not (index and _is_digit((index,)) and is_a_label):
                                return Use(meaning, values, index, power)
        return None


def _is_digit(script: Atoms) -> bool:
    return len(script) == 1 and script[0].kind == "number"


def _has_family(meanings: list[Meaning]) -> bool:
    return any(isinstance(meaning, PageDefinition) and meaning.variables for meaning in meanings)


def _is_current(meaning: Meaning, before: int, is_reversed: bool) -> bool:
    if isinstance(meaning, PageDefinition) and meaning.is_tacit and meaning.holds == is_reversed:
        return False
    if isinstance(meaning, PageLaw) and meaning.is_prior:
        return False
    is_passing = not meaning.holds and (
        meaning.where.extent is Extent.NOTE or getattr(meaning, "kind", "") == "unread"
    )
    return not is_passing and (not before or meaning.order < before)


def _matched(
    meaning: Meaning, typed: list[Atoms], may_vary: bool, indices: tuple[str, ...]
) -> dict[str, Atoms] | None:
    if len(typed) != len(meaning.labels):
        return None
    variables = meaning.variables if may_vary and isinstance(meaning, PageDefinition) else ()
    values = {}
    for own, script in zip(meaning.labels, typed, strict=True):
        if label(script) != own:
            if own not in variables or is_a_word(script) or label(script) in (*INDICES, *indices):
                return None
            values[own] = script
    return values


def is_a_word(script: Atoms) -> bool:
    """Whether a script is a label such as JS, + or *, and no formula."""
    script = script[0].inside if len(script) == 1 and script[0].is_group("()") else script
    letters = [atom.text for atom in script if atom.kind == "name"]
    is_sign = all(atom.kind == "sign" for atom in script)
    is_abbreviation = len(letters) > 1 and all(letter.isupper() for letter in letters)
    return is_sign or is_abbreviation or any(len(w) > 1 and w not in GREEK for w in letters)
