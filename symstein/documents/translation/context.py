"""What is known at a place in a formula, and what the formula has needed so far."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from symstein.documents.page.atoms import Atoms, TexAtom, Unread, label, listed, stems, walk
from symstein.documents.page.glosses import as_words
from symstein.documents.page.vocabulary import FUNCTION_LETTERS, INDICES, is_transpose
from symstein.documents.setting import (
    Meaning,
    PageDeclaration,
    PageDefinition,
    PageLaw,
    PageSetting,
    Use,
    is_a_word,
)

# Until the law is chosen, these stand for parts of it.
OBSERVATION, DIMENSION, VARIANCE = "#x", "#p", "#v"
KRONECKER = f"diff({OBSERVATION}_i, {OBSERVATION}_j)"
Factor = tuple[str, int]


@dataclass
class Needs:
    """What the formulas that were translated ask of the setting."""

    lets: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, Meaning] = field(default_factory=dict)
    # Names that the page has not explained, and those that their place explains, with a kind.
    unexplained: dict[str, str] = field(default_factory=dict)
    implied: dict[str, str] = field(default_factory=dict)
    # Those of the unexplained that stand in a mean, and have the look of a random variable.
    maybe_random: set[str] = field(default_factory=set)
    unknowns: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    # What the reading takes for granted, as "that ...". Nothing is then refuted, and a proof is
    # conditional.
    provisos: list[str] = field(default_factory=list)
    # Where the parameter is said to be: at 0, or at its own letter.
    parameter_at: set[str] = field(default_factory=set)
    coordinates: set[str] = field(default_factory=set)
    # What gradients are taken in, if that is not the observation.
    gradient_in: set[str] = field(default_factory=set)
    lengths: list[str] = field(default_factory=list)
    has_mean: bool = False
    has_risk: bool = False
    has_posterior: bool = False
    has_operator: bool = False
    has_derivative: bool = False
    has_matrix: bool = False
    has_density: bool = False
    # Of a vector, taken as that of its norm.
    has_a_square: bool = False
    # Outside every mean.
    has_free_data: bool = False

    @property
    def rests_on_a_law(self) -> bool:
        return self.has_mean or self.has_posterior or self.has_density

    @property
    def words(self) -> set[str]:
        return {*self.meanings, *self.unexplained, *self.implied}


class TranslationState(ABC):
    """Without `has_vectors`, x is a number even where X is a vector."""

    def __init__(self, setting: PageSetting, has_vectors: bool = True) -> None:
        self.setting, self.needs, self.has_vectors = setting, Needs(), has_vectors
        self.bound: dict[str, str] = {}
        # How many means stand around this place, and whether it is a function's argument.
        self.means, self._is_varying = 0, False
        self.parameters: tuple[str, ...] = ()
        self.within: list[PageDefinition] = []
        self.words: dict[tuple[PageDefinition, tuple[str, ...]], tuple[str, list[str]]] = {}

    @abstractmethod
    def statement(self, atoms: Atoms) -> str: ...

    @abstractmethod
    def formula(self, atoms: Atoms) -> str: ...

    @abstractmethod
    def term(self, atoms: Atoms) -> str: ...

    @abstractmethod
    def factor(self, atoms: Atoms, at: int) -> Factor: ...

    def has_a_marginal(self, point: Atoms) -> bool:
        """Whether a formula has an observation whose parameter has a prior."""
        laws = filter(None, map(self.law_of, walk(point)))
        return any(map(self.setting.priors_of, laws))

    def find(self, atom: TexAtom) -> Use | None:
        """Within a definition a name means what it did there, unless that was left open."""
        indices = tuple(self.bound)
        use = self.setting.find(atom, indices)
        if self.within:
            then = self.setting.find(atom, indices, self.within[-1].order)
            if then and isinstance(then.meaning, PageDefinition) and not then.meaning.is_generic:
                return then
            if then and use and use.meaning is not then.meaning:
                if use.meaning in self.within:
                    return then
                if isinstance(use.meaning, PageDefinition) and not use.meaning.where.reach.is_open:
                    self.needs.doubts.append(
                        f"{atom.stem} may be another than in {use.meaning.where.place}"
                    )
        if use and use.power and is_a_word(use.power) and label(use.power) not in ("plus", ""):
            return None
        if atom.text.islower() and len(atom.text) == 1 and not (use and use.meaning.labels):
            # y is a value of Y.
            capital = self.setting.find(replace(atom, text=atom.text.upper()), indices)
            is_open = not use or getattr(use.meaning, "kind", "") == "vector"
            law = capital.meaning if capital and is_open else None
            if capital and isinstance(law, PageLaw) and (law.is_vector or not capital.index):
                is_pointwise = not self.means and any(each.is_prior for each in self.setting.laws)
                is_varying = self.means and self._is_varying
                if self.has_vectors if law.is_vector else is_pointwise or is_varying:
                    return capital
                self.needs.implied[atom.stem] = "real"
        return use

    def law_of(self, atom: TexAtom) -> PageLaw | None:
        use = self.find(atom) if atom.kind == "name" and atom.stem not in self.bound else None
        return use.meaning if use and isinstance(use.meaning, PageLaw) else None

    def is_function(self, atom: TexAtom) -> bool:
        meaning = use.meaning if (use := self.find(atom)) else None
        if isinstance(meaning, PageDeclaration):
            return meaning.kind in ("function", "field", "unknown", "standard")
        return isinstance(meaning, PageDefinition) or (
            not meaning and atom.text in FUNCTION_LETTERS
        )

    def is_random(self, atoms: Atoms) -> bool:
        for atom in (atom for atom in walk(atoms) if atom.kind == "name"):
            if self.bound.get(atom.stem, atom.stem) != atom.stem:
                # A rule, in the place of an argument.
                return True
            use = self.find(atom) or self.find(replace(atom, accents=()))
            meaning = use.meaning if use else None
            is_defined = isinstance(meaning, PageDefinition) and (
                meaning.is_random or meaning.is_noise
            )
            if isinstance(meaning, PageLaw) or is_defined:
                return True
            if getattr(meaning, "kind", "") in ("field", "unknown") and not self.within:
                return True
        return False

    def scripted(self, text: str, atom: TexAtom) -> str:
        if label(atom.sub) == "plus":
            text = f"pos({text})"
        elif atom.sub:
            if label(atom.sub) not in (*INDICES, *self.bound):
                raise Unread(f"it is not known what the subscript {label(atom.sub)} means")
            text = f"{self.abbreviated(text)}_{label(atom.sub)}"
        if label(atom.sup) == "plus":
            text = f"pos({text})"
        elif self._is_transposed(atom):
            text += "'"
        elif atom.sup:
            if _is_a_mark(atom):
                raise Unread(f"it is not known what the superscript {as_words(atom.sup)} means")
            power = self.formula(atom.sup)
            text += f"^{power}" if power.isdigit() else f"^({power})"
        return text + "'" * atom.primes

    def _is_transposed(self, atom: TexAtom) -> bool:
        """On a number, a T that the page has explained is a power."""
        if not (is_transpose(atom.sup) or (label(atom.sup) == "t" and self.is_unused("t"))):
            return False
        names = stems((replace(atom, sub=(), sup=()),))
        kinds = {getattr(self.setting.plain(name), "kind", "") for name in names}
        is_a_number = bool(atom.kind) and kinds <= {"real", "integer", "dimension"}
        return not (is_a_number and atom.sup[0].text == "T" and self.setting.plain("T"))

    def is_unused(self, word: str) -> bool:
        return word not in self.bound and not self.setting.plain(word) and self.has_vectors

    def abbreviated(self, text: str) -> str:
        """A name for a vector, of which a coordinate can then be taken."""
        word = next((w for w, body in self.needs.lets.items() if body == text), "")
        word = word or f"v{len(self.needs.lets) + 1}"
        self.needs.lets[word] = text
        return word

    @contextmanager
    def binding(self, values: dict[str, str]) -> Iterator[None]:
        outer, self.bound = self.bound, self.bound | values
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def averaging(self) -> Iterator[None]:
        """The data in what is translated here do not stand free."""
        before = self.needs.has_free_data
        yield
        self.needs.has_free_data = before

    def variable(self, atoms: Atoms) -> str:
        """Whatever a derivative is taken in is a variable."""
        self._is_varying = True
        text = self.formula(atoms)
        self._is_varying = False
        if self.needs.unexplained.pop(text, None):
            self.needs.implied[text] = "real"
        return text

    def length(self, atoms: Atoms) -> str:
        """A letter that counts is explained by its place."""
        text = self.formula(atoms)
        if self.needs.unexplained.pop(text, None):
            self.needs.implied[text] = "dimension"
        self.needs.lengths.append(text)
        return text

    def index(self, index: TexAtom | None) -> str:
        """One numbered coordinate is as good as any."""
        if index is None:
            return ""
        if not index.is_bare or index.accents or index.kind == "group":
            raise Unread(f"it is not known what the subscript {as_words((index,))} means")
        if index.text not in self.bound:
            self.needs.coordinates.add(index.text)
            if len(self.needs.coordinates) > 1 and not self.needs.coordinates <= set(INDICES):
                raise Unread("it has several numbered coordinates")
            if len(self.needs.coordinates) > 1:
                self.needs.doubts.append("its two coordinates may be meant to differ")
        if index.kind == "number" and (index.text == "0" or "i" in self.bound):
            raise Unread(f"it is not known what the subscript {index.text} means")
        return "_i" if index.kind == "number" else f"_{index.text}"

    def is_target(self, word: str) -> bool:
        return any(law.estimand == word and not law.is_prior for law in self.setting.laws)

    def at(self, point: Atoms) -> None:
        """Note where a mean or a risk is taken."""
        if len(point) == 3 and point[1].is_sign("=") and self.is_target(point[0].stem):
            point = point[2:]
        own = {(a.stem, a.sup) for law in self.setting.laws for a in walk(sum(law.parts, ()))}
        if any(a.primes or (a.sup and (a.stem, a.sup) not in own) for a in point):
            raise Unread(f"a mean or a risk is taken at {as_words(point)}, which no law has")
        if label(point) in (w for each in self.within for w in each.arguments if self.is_target(w)):
            return
        if label(point) == "0":
            self.needs.parameter_at.add("0")
        elif (
            len(point) == 1
            and self.is_target(point[0].stem)
            and label(point[0].sub) in ("", *INDICES)
        ):
            self.needs.parameter_at.add(point[0].stem)
        elif all(_is_a_parameter(self.setting, part) for part in listed(point)):
            self.needs.parameter_at.update(filter(self.is_target, stems(point)))
        else:
            raise Unread(
                f"a mean or a risk is taken at {label(point)}, which is not the mean of a law"
            )

    def arguments(self, brackets: TexAtom) -> list[str]:
        """A letter that a function is applied to stands for any value."""
        parts = listed(brackets.inside, ",", ";", "given")
        is_free = [len(part) == 1 and part[0].text in "stuvwxyz" for part in parts]
        return [
            self.variable(part) if free else self.formula(part)
            for part, free in zip(parts, is_free, strict=True)
        ]

    def as_free(self, word: str) -> str:
        """What a parameter's letter stands for outside its definition."""
        use = None if word in self.bound else self.find(TexAtom("name", word))
        return use.meaning.word if use and isinstance(use.meaning, PageLaw) else word


def _is_a_mark(atom: TexAtom) -> bool:
    """Whether its superscript is one that nobody writes for a power: (k), [k], or x^0."""
    first, *rest = atom.sup
    is_held = first.is_group("()", "[]", "set") and len(first.inside) == 1
    is_a_label = atom.kind == "name" and first.text in ("0", "pi") and first.is_bare
    return not rest and (is_held or is_a_label or first.font == "under")


def _is_a_parameter(setting: PageSetting, atoms: Atoms) -> bool:
    """Of a law of the data, and with no value put in its place."""
    own = (stems(sum(law.parts, ())) for law in setting.laws if not law.is_prior)
    return len(atoms) == 1 and not atoms[0].sub and any(atoms[0].stem in names for names in own)
