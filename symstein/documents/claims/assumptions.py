"""A translated claim with its laws, definitions and conditions, as a problem in the language."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

from symstein.documents.claims.coordinates import in_one_coordinate
from symstein.documents.page.atoms import Unread, label, listed, stems
from symstein.documents.page.heads import head_of
from symstein.documents.page.vocabulary import IDENTITY
from symstein.documents.setting import Condition, PageDeclaration, PageFact, PageLaw
from symstein.documents.translation.context import DIMENSION, OBSERVATION, VARIANCE, Needs
from symstein.documents.translation.translator import Translator
from symstein.language.syntax.vocabulary import MATRIX_KINDS, is_variable_letter

# The claim language gives these letters parts that the page may not.
_RENAMED = {word: f"{word}_var" for word in ("x", "u", "theta", "p")} | {"X": "X_cap", "U": "U_cap"}
_OF_VECTORS = re.compile(r"#|\bones\b|\b(?:div|grad|laplacian|risk|sure)\(")


@dataclass(frozen=True)
class SettingPart:
    """A part of the setting that was taken, and where the document gives it."""

    text: str
    path: str
    line: int
    cell: int | None = None


@dataclass(frozen=True)
class Attempt:
    """The first of `assumptions` that can be read is taken. `needs` is what it assumes beyond
    what is surely in force. If one that `is_needed` cannot be read, nothing is refuted. Nor
    is it, for the reason in `doubt`, unless an attempt that has one is refuted too."""

    claim: str
    assumptions: tuple[str, ...]
    setting: tuple[SettingPart, ...]
    dimensions: tuple[str, ...]
    unbounded: tuple[str, ...]
    # The names of the data and of their mean, which a claim is about at every value.
    universal: tuple[str, ...]
    # That the design has full rank, if there is one.
    full_rank: str = ""
    needs: str = ""
    is_needed: bool = False
    is_last_resort: bool = False
    doubt: str = ""
    # The same claim and assumptions, where they are about one coordinate only.
    scalar: tuple[str, str] | None = None
    # Claims that follow from it, each with a further assumption, and are easier to refute.
    weaker: tuple[tuple[str, str], ...] = ()

    def given(self, conditions: Sequence[str]) -> "Attempt":
        more = tuple("\n".join([assume, *conditions]) for assume in self.assumptions)
        scalar = self.scalar and (self.scalar[0], "\n".join([self.scalar[1], *conditions]))
        return replace(self, assumptions=more, scalar=scalar)

    def bounds_below(self, size: str) -> bool:
        """Whether the page keeps a size away from 1, or gives it a value."""
        return any(re.match(rf"{size} [>=]|\d+ <=? {size}\b", part.text) for part in self.setting)


def only_vector(needs: Needs) -> str:
    """The one vector of a formula that has no data, and so the one that it differentiates in."""
    kinds = {word: getattr(meaning, "kind", "") for word, meaning in needs.meanings.items()}
    vectors = [word for word, kind in kinds.items() if kind == "vector"]
    has_data = needs.has_mean or any(isinstance(m, PageLaw) for m in needs.meanings.values())
    is_open = needs.has_posterior or needs.has_matrix or needs.unexplained
    return "" if has_data or is_open or len(vectors) != 1 or not needs.has_operator else vectors[0]


def has_vectors(translator: Translator, claim: str) -> bool:
    needs = translator.needs
    kinds = {m.kind for m in needs.meanings.values() if isinstance(m, PageDeclaration)}
    is_declared = not {"vector", "field"}.isdisjoint((*kinds, *needs.unexplained.values()))
    return is_declared or any(map(_OF_VECTORS.search, (claim, *needs.lets.values())))


class AttemptWriter:
    """What it cannot read, or finds unexplained, it adds to the needs of the claim."""

    def __init__(self, claim: str, translated: Translator, laws: Sequence[PageLaw]) -> None:
        self.claim, self.translated, self.laws = claim, translated, laws
        self.translator = translated.continued()
        self.dimension = self._dimension()
        self.variance, self.averaged = "1", list[str]()
        self.given = [(self._law(law), law) for law in reversed(laws)][::-1]
        self.lines = [text for text, _ in self.given]
        self.random = [law.word for law in laws]
        self.design = next((law for law in laws if law.design), None)
        normal = (x for x in laws if x.family == "normal" and x.word not in self.averaged)
        # The names that a law declares by itself.
        self.parts = {word for law in normal for word in _parts(law)}
        if any(law.is_vector and law.word not in self.averaged for law in laws):
            self.parts.add(self.dimension)
        elif not laws and has_vectors(translated, claim):
            self._in_a_space()

    def _in_a_space(self) -> None:
        """An identity in a vector needs no law, but the language wants one to name its parts."""
        needs = self.translated.needs
        if needs.has_mean:
            raise Unread("no law has been given for the observation")
        point = next((word for word in ("x", "X", "y", "z") if word in needs.words), "x")
        point = only_vector(needs) or point
        centre = "centre" if point == "theta" else "theta"
        self.lines, self.random = [f"{point} ~ N_{self.dimension}({centre}, I)"], [point]
        self.parts = {self.dimension, centre}
        needs.unexplained.pop("x", None)

    def _dimension(self) -> str:
        setting, needs = self.translator.setting, self.translated.needs
        if typed := next((law.dimension for law in self.laws if law.dimension), setting.dimension):
            return Translator(setting).formula(typed)
        if length := next((word for word in needs.lengths if word.isalpha()), ""):
            return length
        counts = [w for w, m in needs.meanings.items() if getattr(m, "kind", "") == "dimension"]
        counts += [word for word in needs.unexplained if word in ("d", "k", "m", "n", "p", "N")]
        if counts and any(law.is_vector for law in self.laws):
            needs.doubts.append(f"it is not said that {counts[0]} is the dimension")
            return counts[0]
        if needs.has_mean and not needs.coordinates and any(law.is_vector for law in self.laws):
            needs.doubts.append("the dimension is not given")
        return "p"

    def _law(self, law: PageLaw) -> str:
        if law.family == "unread":
            raise Unread(f"the law of {law.word}, at line {law.where.place.line}, is not read")
        size = Translator(self.translator.setting).formula(law.dimension) if law.dimension else ""
        sizes = {label(x.dimension) for x in self.laws if x.dimension and not x.is_prior}
        if len(sizes) > 1 and size and law.index and not law.is_prior:
            if self._is_only_averaged(law):
                return self._average(law)
            if size != self.dimension:
                raise Unread(f"it has samples of two sizes, {self.dimension} and {size}")
        size = size if size and not law.is_prior else self.dimension
        head = f"{law.word}_{law.index}" if law.index else law.word
        if law.family != "normal" or law.index in stems(law.parts[1]):
            texts = [self.translator.indexed(part, law.index) for part in law.parts]
            if law.family in ("Gamma", "Exponential"):
                if not law.convention:
                    line = law.where.place.line
                    raise Unread(f"has the law of {law.word}, at line {line}, a rate or a scale?")
                texts[-1] = f"{law.convention}={texts[-1]}"
            parts = ", ".join(texts)
            family = {"normal": "N", "chi2": ""}.get(law.family, law.family)
            return f"{head} ~ {f'{family}({parts})' if family and parts else family or parts}"
        mean, spread = law.parts
        self.variance = variance = self.translator.formula(law.variance).removesuffix("*1")
        if stems(spread) & {*IDENTITY} and len(listed(spread, "+", "-")) > 1:
            variance, spread = self.translator.formula(spread), ()
        centre = self.translator.indexed(mean, law.index)
        if not law.is_vector:
            return f"{law.word} ~ N({centre}, {variance})"
        if law.index in stems(mean):
            whole = centre.removesuffix(f"_{law.index}")
            centre = whole if len(mean) == 1 and whole != centre else f"vec({centre}, {law.index})"
        elif law.index and centre != "0":
            centre = f"({centre})*ones"
        if law.index or stems(spread) & {*IDENTITY} or variance == "1":
            variance = (
                "I"
                if variance == "1"
                else f"({variance})*I"
                if " + " in variance
                else f"{variance}*I"
            )
        size = size if size.isalnum() else f"{{{size}}}"
        return f"{law.word} ~ N_{size}({centre}, {variance})"

    def _is_only_averaged(self, law: PageLaw) -> bool:
        texts = " ".join((self.claim, *self.translated.needs.lets.values()))
        is_whole = re.search(rf"#|\b{law.word}(?:_[ij])?\b", texts.replace(f"mean({law.word})", ""))
        return (
            not is_whole and law.family == "normal" and law.index not in stems(sum(law.parts, ()))
        )

    def _average(self, law: PageLaw) -> str:
        """The language has one length. Samples of several stand there by their averages."""
        self.averaged.append(law.word)
        mean, variance, size = map(self.translator.formula, (*law.parts, law.dimension))
        return f"{law.word}_bar ~ N({mean}, ({variance})/({size}))"

    def _conditions(self, conditions: Sequence[Condition]) -> Iterator[tuple[str, Condition]]:
        claimed = self.translated.needs
        for condition in conditions:
            try:
                trial = Translator(self.translator.setting)
                trial.statement(condition.atoms)
                random = {w for w, m in trial.needs.meanings.items() if isinstance(m, PageLaw)}
                if any(_is_its_range(condition, law) for law in self.laws):
                    continue
                if random and (claimed.has_mean or not random <= {*self.random}):
                    raise Unread
                yield self.translator.indexed(condition.atoms, "i"), condition
            except Unread:
                line = condition.where.place.line
                claimed.doubts.append(f"the condition at line {line} is not read")

    def _kinds(self) -> dict[str, str]:
        """Of each name that has to be declared. In r(t) <= 1 a t of its own is any t."""
        needs, claimed = self.translator.needs, self.translated.needs
        kinds = needs.unexplained | needs.implied
        kinds |= {w: m.kind for w, m in needs.meanings.items() if isinstance(m, PageDeclaration)}
        if needs.has_matrix or not {*MATRIX_KINDS}.isdisjoint(kinds.values()):
            capitals = (w for w, kind in needs.unexplained.items() if kind == "real")
            kinds |= {word: "matrix" for word in capitals if word[0].isupper()}
            kinds |= {size: "dimension" for shape in self._shapes(kinds).values() for size in shape}
            for word in (w for w, kind in kinds.items() if kind == "dimension"):
                claimed.unexplained.pop(word, None)
                needs.unexplained.pop(word, None)
        for word in [w for w in kinds if w not in claimed.words and is_variable_letter(w)]:
            del kinds[word]
        kinds = {w: kind for w, kind in kinds.items() if w not in (*self.random, *self.parts)}
        claimed.unexplained |= {w: kind for w, kind in needs.unexplained.items() if w in kinds}
        return {word: kind for word, kind in kinds.items() if kind != "standard"}

    def _shapes(self, kinds: dict[str, str]) -> dict[str, tuple[str, ...]]:
        """The sizes that the page gives. A design has as many columns as any other size."""
        needs = self.translator.needs
        if {*MATRIX_KINDS}.isdisjoint(kinds.values()):
            return {}
        shapes = {
            word: m.shape
            for word, m in needs.meanings.items()
            if isinstance(m, PageDeclaration) and m.shape and m.kind not in ("function", "field")
        }
        if self.design and self.design.design not in shapes:
            sizes = (
                *shapes.get(self.design.target, ()),
                *needs.lengths,
                *(w for w in ("p", "d", "k") if w in needs.words),
                "p",
                "q",
            )
            columns = next(word for word in sizes if word.isalpha() and word != self.dimension)
            shapes[self.design.design] = self.dimension, columns
        if self.design:
            shapes[self.design.target] = shapes[self.design.design][1:]
        return shapes

    def attempt(self, conditions: Sequence[Condition], at_zero: str = "") -> Attempt:
        taken, needs = list(self._conditions(conditions)), self.translator.needs
        kinds = self._kinds()
        counts = [word for word, kind in kinds.items() if kind == "dimension"]
        lines = [*self.lines, *(f"let {head} = {body}" for head, body in needs.lets.items())]
        lines += [f"{word} >= 1" for word in counts] + [f"{at_zero} = 0"] * bool(at_zero)
        lines += ["regular"] * bool(
            needs.unknowns and (needs.has_mean or "integral(" in self.claim)
        )
        # Where old bounds and new ones leave no value, the new ones are meant.
        newest = [t for t, c in taken if not any(_is_renewed(c, other) for _, other in taken)]
        kept = {*self.random, *self.parts, *["p"] * (kinds.get("p") == "dimension")}
        kept |= (
            {"X"} if kinds.get("X") == "matrix" and self.laws and "x" not in needs.words else set()
        )
        kept -= {"theta"} & {*self.random} if not self.laws else set()
        kept -= {law.word for law in self.laws if law.is_prior and law.word in ("x", "X")}
        # A law for each coordinate does not name its length, which the language may ask for.
        sized = [f"{x.word} in R^{self.dimension}" for x in self.laws if x.index and not x.is_prior]
        assumptions = (
            self._spelt("\n".join([*lines, *size, *declarations, *chosen]), kept)
            for size in ([], sized[: self.dimension.isalpha()])
            for chosen in ([text for text, _ in taken], newest)
            for declarations in _declarations(kinds, self._shapes(kinds), self.dimension)
        )
        bounded = {"sigma", *(c.subject for _, c in taken), *(law.target for law in self.laws)}
        facts: list[tuple[str, PageFact]] = [*self.given, *taken]
        for head, body in needs.lets.items():
            if meaning := needs.meanings.get(head.partition("(")[0]):
                facts.append((f"{head} = {body}", meaning))
        claim, choices = self._spelt(self.claim, kept), tuple(dict.fromkeys(assumptions))
        vectors = {word for word, kind in kinds.items() if kind == "vector"}
        for law in (law for law in self.laws if law.is_vector):
            vectors |= (
                {law.word, *(w for w in _parts(law) if w == law.target)}
                if law.target
                else {law.word}
            )
        vectors = {self._spelt(word, kept) for word in vectors}
        design = self.design.design if self.design else ""
        return Attempt(
            claim,
            choices,
            tuple(SettingPart(self._spelt(text, kept), *fact.where.place) for text, fact in facts),
            (*counts, *self.parts & {self.dimension}),
            tuple(word for word, kind in kinds.items() if kind == "real" and word not in bounded),
            tuple(
                filter(
                    None,
                    (
                        *self.random,
                        *(x.target for x in self.translator.setting.laws if not x.is_prior),
                    ),
                )
            ),
            self._spelt(f"{design}'{design} > 0", kept) if design else "",
            scalar=in_one_coordinate(claim, choices[0].split("\n"), vectors) if vectors else None,
            weaker=tuple(
                (self._spelt(a, kept), self._spelt(b, kept)) for a, b in self._weaker(kinds)
            ),
        )

    def _weaker(self, kinds: dict[str, str]) -> Iterator[tuple[str, str]]:
        """An equation of means, summed over its coordinate; the claim with fixed vectors at 0."""
        needs, sides = self.translated.needs, self.claim.split(" = ")
        if needs.has_mean and len(sides) == 2 and len(needs.coordinates) == 1:
            index = "j" if "j" in needs.coordinates else "i"
            if f", {index}, " not in self.claim and " and " not in self.claim:
                yield " = ".join(f"sum({side}, {index}, 1, {DIMENSION})" for side in sides), ""
        if needs.has_mean and (fixed := [w for w, kind in kinds.items() if kind == "vector"]):
            yield self.claim, ", ".join(f"{word} = 0" for word in fixed)

    def _spelt(self, text: str, kept: set[str]) -> str:
        for word in self.averaged:
            text = text.replace(f"mean({word})", f"{word}_bar")
        text = text.replace(OBSERVATION, next(iter(self.random), "x"))
        text = text.replace(
            DIMENSION, f"({self.dimension})" if " " in self.dimension else self.dimension
        )
        kinds = (getattr(m, "kind", "") for m in self.translator.needs.meanings.values())
        if not {*MATRIX_KINDS}.isdisjoint(kinds):
            whole = rf"sum\(Cov\((\w+)_([ij]), (\w+)_\2\), \2, 1, {re.escape(self.dimension)}\)"
            text = re.sub(whole, r"E[dot(\1, \3 - E[\3])]", text)
        moved = "|".join(word for word in _RENAMED if word not in kept)
        text = text.replace(VARIANCE, f"({self.variance})")
        return re.sub(rf"\b(?:{moved})(?=_[ijl]\b|\b)", lambda found: _RENAMED[found[0]], text)


def _parts(law: PageLaw) -> Iterator[str]:
    mean, spread = law.parts
    if (head := head_of(mean)) and head.index == law.index and not head.arguments:
        yield head.word
    scale = [atom for atom in spread if atom.stem not in IDENTITY]
    if len(scale) == 1 and scale[0].kind == "name" and scale[0].sup and not scale[0].sub:
        if not law.is_prior and stems(mean):
            yield scale[0].stem


def _is_its_range(condition: Condition, law: PageLaw) -> bool:
    is_positive = condition.sides == {">"} and label(condition.atoms) == f"{law.word}0"
    return is_positive and not law.is_prior and law.family in ("Gamma", "Exponential", "chi2")


def _is_renewed(old: Condition, new: Condition) -> bool:
    is_later = new.order > old.order and new.where.sentence is not old.where.sentence
    return is_later and new.subject == old.subject


def _declarations(
    kinds: dict[str, str], shapes: dict[str, tuple[str, ...]], dimension: str
) -> Iterator[tuple[str, ...]]:
    """An unknown function of a vector is a field, if the formula can be read so; and what has no
    size of its own takes any that fits."""
    keywords = {"unknown": ("field", "function"), "dimension": ("integer",)}
    sizes = [*dict.fromkeys([dimension, *(size for shape in shapes.values() for size in shape)])]

    kinds = {
        w: kind for w, kind in kinds.items() if not any(w in shape for shape in shapes.values())
    }

    def choices(word: str, kind: str) -> list[str]:
        if not shapes or kind not in ("vector", *MATRIX_KINDS):
            return [f"{keyword} {word}" for keyword in keywords.get(kind, (kind,))]
        fitting = (
            [shapes[word]] if word in shapes else product(sizes, repeat=1 + (kind != "vector"))
        )
        return [f"{kind} {word}({', '.join(shape)})" for shape in fitting]

    return islice(product(*map(choices, kinds, kinds.values())), 8)
