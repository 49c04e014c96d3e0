"""Declarations with ~: which variable is the observation, and which letters name its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import count

from symstein.language.syntax.brackets import mates, outermost
from symstein.language.syntax.parser import parse
from symstein.language.syntax.scanner import ENDS_OPERAND, Token
from symstein.language.syntax.tokens import spells, token_at, whole_names
from symstein.language.syntax.tree import Refusal, Tree, call, chain, name, number, product, wrap
from symstein.language.syntax.vocabulary import (
    INDICES,
    VECTOR_ROLES,
    DeclaredLaw,
    Names,
    Spelling,
    is_letter,
)

Item = list[Token]
# A name with the set R^n that it is said to be in; or no name, with `i = 1, ..., n`.
Sizes = Sequence[tuple[Item, Token]]
_STANDARD_DEVIATIONS = ("sigma", "tau", "s")
_NORMAL = ("N", "Normal", "normal", "MVN")
_LAWS = "expected N(mean, variance), N_d(mean, covariance), or a multiple of chi2(n)"


class Observation(Enum):
    """Which variable plays the part of x. Only a first reading of the problem can tell."""

    DECLARED = auto()
    # The problem names x without declaring it.
    DEFAULT = auto()
    # A scalar's mean is varied, so it has to stay a plain number.
    NONE = auto()


@dataclass(frozen=True)
class _Typed:
    """The tokens of a law. `mean` and `variance` are empty for a chi-squared variable."""

    head: Token
    law: Item
    is_vector: bool = False
    dimension: tuple[Token, ...] = ()
    mean: tuple[Token, ...] = ()
    variance: tuple[Token, ...] = ()
    is_indexed: bool = False
    # Whether `variance` is the whole covariance matrix.
    has_covariance: bool = False


def is_a_law(item: Item) -> bool:
    return any(token.kind == "TILDE" for _, token in outermost(item))


def tilde_of(law: Item) -> int:
    return next(i for i, token in outermost(law) if token.kind == "TILDE")


def spelt(at: Token, *parts: str | Sequence[Token]) -> Item:
    """Tokens that the writer implied, around those that were typed."""
    kinds = {
        "(": "OPEN",
        ")": "CLOSE",
        "*": "STAR",
        "/": "SLASH",
        ",": "COMMA",
        "-": "MINUS",
        "^": "CARET",
    }
    kinds |= dict.fromkeys(("=", ">", ">="), "RELATION")
    spelt: Item = []
    for part in parts:
        if isinstance(part, str):
            kind = kinds.get(part, "NUMBER" if part.isdigit() else "NAME")
            spelt.append(Token(kind, part, at.position))
        else:
            spelt += part
    return spelt


def _word(tokens: Sequence[Token], names: Names) -> str:
    """The name that some tokens spell, if they spell one."""
    joined = whole_names(list(tokens), names)
    is_name = [token.kind for token in joined] == ["NAME"] and joined[0].text != "oo"
    return joined[0].text if is_name else ""


def typed_law(item: Item, names: Names) -> _Typed:
    tilde = tilde_of(item)
    left, law = item[:tilde], item[tilde + 1 :]
    if not (word := _word(left, names)) or not law:
        raise Refusal("expected one name and its law, as in S ~ chi2(n)", item[tilde].position)
    head = Token("NAME", word, left[0].position)
    if law[0].text not in _NORMAL or not spells(law, 1, "UNDER|("):
        if word.rpartition("_")[2] in INDICES:
            raise Refusal("only a normal law may be given to each coordinate", law[0].position)
        return _Typed(head, law)
    if not (parts := normal_parts(item, names)):
        raise Refusal(_LAWS, law[0].position)
    vector, _, index = word.rpartition("_")
    if index in INDICES and vector:
        return _of_coordinates(head._replace(text=vector), index, law, parts, names)
    return _normal(head, law, parts, names)


def normal_parts(item: Item, names: Names) -> tuple[Item, Item, Item] | None:
    """The dimension, the mean and the spread, if the law is normal."""
    law = item[tilde_of(item) + 1 :]
    if token_at(law, 0).text not in _NORMAL or not spells(law, 1, "UNDER|("):
        return None
    closing, start, dimension = mates(law), 1, []
    if spells(law, 1, "UNDER"):
        start = closing.get(2, 2) + 1
        dimension = law[3 : start - 1] if 2 in closing else law[2:3]
    inside = law[start + 1 : -1]
    commas = [i for i, token in outermost(inside) if token.kind == "COMMA"]
    if closing.get(start) != len(law) - 1 or len(commas) != 1 or commas[0] in (0, len(inside) - 1):
        return None
    mean, spread = (
        whole_names(part, names) for part in (inside[: commas[0]], inside[commas[0] + 1 :])
    )
    return dimension, mean, spread


def _of_coordinates(
    head: Token, index: str, law: Item, parts: tuple[Item, Item, Item], names: Names
) -> _Typed:
    dimension, mean, spread = parts
    if dimension or any(token.text.partition("_")[0] == "I" for token in spread):
        raise Refusal("a coordinate has a scalar mean and variance", spread[0].position)
    whole = _word(mean, names).removesuffix(f"_{index}")
    if whole != _word(mean, names):
        mean = spelt(head, whole)
    else:
        mean = spelt(head, "vec", "(", mean, ",", index, ")")
    is_unequal = any(token.text.endswith(f"_{index}") for token in spread)
    if is_unequal:
        spread = spelt(head, "diag", "(", "vec", "(", spread, ",", index, ")", ")")
    return _Typed(head, law, True, (), tuple(mean), tuple(spread), True, is_unequal)


def _normal(head: Token, law: Item, parts: tuple[Item, Item, Item], names: Names) -> _Typed:
    dimension, mean, spread = parts
    variance, sizes = _without_identity(spread, names)
    if dimension and variance and not sizes:
        message = "a covariance is a multiple of I, or a matrix such as Sigma"
        raise Refusal(message, spread[0].position)
    # The first size that is known is that of the vector.
    known = (names.sizes.get(part[0].text, ())[:1] for part in (mean, spread[-1:]))
    rows = [size for each in known for size in each if not spells(mean, 1, "PRIME|TRANSPOSE")]
    rows += [names.common_size] * bool(sizes or not variance)
    dimension = dimension or next((spelt(head, size) for size in (*sizes, *rows) if size), [])
    if any(size and size != "".join(token.text for token in dimension) for size in sizes):
        raise Refusal("this I has another size than the vector", spread[0].position)
    typed = _Typed(head, law, bool(sizes), tuple(dimension), tuple(mean), tuple(variance or spread))
    return typed if variance else replace(typed, is_vector=True, has_covariance=True)


def _without_identity(spread: Item, names: Names) -> tuple[Item, list[str]]:
    """The variance of a coordinate, and the subscript of each I in the covariance. There is
    neither, if that is no plain multiple of I."""
    variance: Item = []
    sizes, terms = [], 1
    outer = dict(outermost(spread))
    for i, token in enumerate(spread):
        head, _, size = token.text.partition("_")
        if token.text in ("diag", *names.of_matrices) or (head == "I" and i not in outer):
            return [], []
        terms += i in outer and i > 0 and token.kind in ("PLUS", "MINUS")
        if (token.kind, head) != ("NAME", "I"):
            variance.append(token)
            continue
        sizes.append(size)
        if spells(spread, i - 1, "STAR|CDOT"):
            variance.pop()
        elif token_at(spread, i - 1).kind not in ENDS_OPERAND:
            variance += spelt(token, "1")
    return ([], []) if sizes and len(sizes) != terms else (variance, sizes)


def with_capitals(items: list[Item], names: Names) -> Spelling:
    """A declared X is X. So is x, if X is a vector: beside a scalar X, x is one of its values."""
    capitals, raised = set(names.spelling.capitals), set()
    for item in items:
        head = next((token for token in item if token.kind == "NAME"), item[0])
        if head.is_capital:
            capitals.add(head.text.upper())
            raised |= {head.text.upper()} if typed_law(item, names).is_vector else set()
    return replace(names.spelling, capitals=frozenset(capitals), raised=frozenset(raised))


def check_dimensions(sizes: Sizes, names: Names) -> None:
    """Every vector but the residual has the dimension of the observation."""
    for member, space in sizes:
        is_residual = names.role(_word(member, names)) == "u"
        if space.style != (letter := names.letter("k" if is_residual else "p")):
            message = f"the dimension here is {letter}: a vector of another is not in the language"
            raise Refusal(message, space.position)


def _squared(tokens: Sequence[Token]) -> Iterator[str]:
    plain = [token for token in tokens if token.text not in ("{", "}")]
    for i, token in enumerate(plain):
        if token.kind == "NAME" and spells(plain, i + 1, "CARET 2"):
            yield token.text


class Declarations:
    """The laws of one problem. Making it gives the parts of the setting their letters."""

    def __init__(
        self,
        items: list[Item],
        sizes: Sizes,
        names: Names,
        declared: dict[str, str],
        choice: Observation,
    ) -> None:
        self.names, self.declared = names, declared
        self.laws = [typed_law(item, names) for item in items]
        # What the laws imply, as assumptions.
        self.implied: list[Item] = []
        # The words that have been given a part, which none can take from them.
        self.given: set[str] = set()
        sizes = [(member, space) for member, space in sizes if not self._sizes_a_law(member, space)]
        words = [law.head.text for law in self.laws]
        for i, law in enumerate(self.laws):
            if law.head.text in (*words[:i], "ones", "oo", "pi") or declared.get(words[i]) == "let":
                raise Refusal(f"{law.head.text} is already declared", law.head.position)
            for token in (*law.mean, *law.variance) or law.law:
                if token.kind == "NAME" and token.text.partition("_")[0] in words:
                    message = "a law cannot name a random variable: priors are not in the language"
                    raise Refusal(message, token.position)
        self.observation = self._observation(choice)
        self.residual: _Typed | None = None
        self._name_the_parts(choice, sizes)
        self._enter_indexed_vectors()
        self._note_standard_deviations()
        for law in self.laws:
            if law not in (self.observation, self.residual) or not law.mean:
                self._enter(law)

    def _sizes_a_law(self, member: Item, space: Token) -> bool:
        word, size = _word(member, self.names), tuple(spelt(space, space.style))
        found = False
        for i, law in enumerate(self.laws):
            is_its = (
                word in (law.head.text, _word(law.mean, self.names)) if word else law.is_indexed
            )
            if not is_its:
                continue
            if not law.is_vector:
                raise Refusal(f"the law of {law.head.text} is that of a scalar", space.position)
            if "".join(token.text for token in law.dimension) not in ("", space.style):
                raise Refusal(f"{law.head.text} has another dimension in its law", space.position)
            self.laws[i], found = replace(law, dimension=size), True
        return found

    def _enter_indexed_vectors(self) -> None:
        """Under unequal variances, each name that carries the index is a vector."""
        names = self.names
        for law in (law for law in self.laws if law.is_indexed and law.has_covariance):
            for word, _, index in (t.text.rpartition("_") for t in (*law.mean, *law.variance)):
                if word and index in INDICES and word not in (*self.declared, *self.given):
                    if role := names.role(word):
                        self._give(role, self._unused(role))
                    names.kinds[word] = "vector"

    def _note_standard_deviations(self) -> None:
        """The s of N(m, s^2) is positive. Any other name whose square is in a law may be."""
        names = self.names
        means = {token.text for law in self.laws for token in law.mean}
        for law in self.laws:
            tokens = law.variance or whole_names(law.law, names)
            is_alone = sum(token.kind == "NAME" for token in tokens) == 1
            is_product = all(token.kind not in ("PLUS", "MINUS") for token in tokens)
            for word in _squared(tokens):
                is_settled = word in (*self.declared, *names.spelling.bounded, *names.of_matrices)
                if is_settled or names.role(word) in ("sigma", "p", "k") or word in ("pi", "chi"):
                    continue
                is_usual = is_alone or word.partition("_")[0] in _STANDARD_DEVIATIONS
                if is_usual and is_product and word not in means:
                    self.implied.append(spelt(law.head, word, ">", "0"))
                elif is_product or is_usual:
                    names.perhaps_positive |= {word}

    def _observation(self, choice: Observation) -> _Typed | None:
        normal = [law for law in self.laws if law.mean]
        own = next((law for law in normal if law.head.text in ("x", "X")), None)
        if choice is not Observation.DECLARED:
            return None
        ranked = sorted(normal, key=lambda law: (not law.is_vector, self._is_centred(law)))
        return (
            own if own and (own.is_vector or not ranked[0].is_vector) else next(iter(ranked), None)
        )

    @staticmethod
    def _is_centred(law: _Typed) -> bool:
        return [token.text for token in law.mean] == ["0"]

    def _plain(self, tokens: Sequence[Token]) -> str:
        """The name that they spell, unless it is an abbreviation or plays a part already."""
        word = _word(tokens, self.names)
        is_taken = self.declared.get(word) == "let" or word == "ones" or word in self.given
        return "" if is_taken else word

    def _give(self, role: str, word: str) -> None:
        letters = self.names.letters
        for other in [other for other in letters if letters[other] == word and other != role]:
            letters[other] = self._unused(other)
        letters[role] = word
        self.given.add(word)

    def _unused(self, word: str) -> str:
        taken = {*self.names.spelling.named, *self.names.letters.values()}
        return next(w for n in count() if (w := f"{word}{n}" if n else word) not in taken)

    def _give_or_equate(self, role: str, tokens: Sequence[Token], at: Token) -> None:
        """A plain name plays the part. A formula is assumed equal to the part's usual letter."""
        if word := self._plain(tokens):
            self._give(role, word)
            return
        # After x ~ N(Z*b, ...), theta is still the mean.
        words = {token.text for token in tokens}
        is_kept = at.text == "x" and words & self.names.of_matrices and role not in words
        if role in self.names.spelling.named and (not is_kept or role in self.declared):
            self._give(role, self._unused(role))
        self.implied.append(spelt(at, self.names.letter(role), "=", tokens))

    def _free(self, role: str) -> None:
        """The usual letter of a part that this setting lacks is a name like any other."""
        if self.names.letter(role) == role and role in self.names.spelling.named:
            self._give(role, self._unused(role))

    def _name_the_parts(self, choice: Observation, sizes: Sizes) -> None:
        names, own = self.names, self.observation
        vectors = [law for law in self.laws if law.is_vector]
        sized = next((law for law in (own, *vectors) if law and law.dimension), None)
        if sized and (sized is own or "p" not in names.spelling.named):
            self._give_or_equate("p", sized.dimension, sized.head)
            if sized.dimension[0].kind == "NUMBER" and len(sized.dimension) == 1:
                names.dimension = sized.dimension[0].text
        elif not sized:
            sizes = self._size_the_default(sizes)
        if own:
            names.is_scalar = not own.is_vector
            self._give("x", own.head.text)
            self._give_or_equate("theta", own.mean, own.head)
            if own.is_vector and self._is_centred(own) and "theta" not in self.declared:
                if names.letter("theta") != "theta":
                    names.kinds["theta"] = "vector"
            square = [token for token in own.variance if token.text not in "{}"]
            if spells(square, 1, "CARET 2") and len(square) == 3 and self._plain(square[:1]):
                if square[0].text not in self.declared and not own.has_covariance:
                    self._give("sigma", square[0].text)
            if names.is_scalar:
                self._give("p", self._unused("p"))
        for law in self.laws:
            if law is not own and names.role(law.head.text):
                self._give(names.role(law.head.text), self._unused(law.head.text))
        if own or choice is Observation.DEFAULT:
            self.residual = next(filter(self._is_residual, self.laws), None)
        if self.residual and self.residual.mean:
            self._give("u", self.residual.head.text)
        if self.residual:
            self._give_or_equate("k", self._degrees(self.residual), self.residual.head)
        elif self.laws and choice is not Observation.DEFAULT:
            if "U" in names.spelling.capitals or not vectors:
                self._free("u")
        if (
            not (own or vectors or sizes)
            and choice is not Observation.DEFAULT
            and (self.laws or choice is Observation.NONE)
        ):
            self._free("x")
        if self.laws and not (vectors or sizes) and choice is Observation.NONE:
            self._free("theta")
        has_vectors = vectors or sizes or "vector" in self.declared.values()
        if self.declared.get("p") == "real" and not has_vectors:
            if names.spelling.named.isdisjoint(VECTOR_ROLES) or (
                self.laws and choice is not Observation.DEFAULT
            ):
                self._free("p")
        check_dimensions(sizes, names)
        rivals = [law for law in self.laws if law.mean and law is not self.residual]
        means = {
            "".join(t.text for t in law.mean) for law in rivals if law.is_vector or not vectors
        }
        names.has_target = len(means) <= 1 or names.letter("x") in ("x", "X")
        # Noise estimates nothing.
        names.has_target &= not (
            self._is_centred(own) if own else means == {"0"} and choice is Observation.NONE
        )

    def _size_the_default(self, sizes: Sizes) -> Sizes:
        """`theta in R^n` names the dimension. Gives the sizes that are left."""
        for member, space in sizes:
            role = self.names.role(_word(member, self.names))
            is_settled = role in ("x", "theta") or "p" not in self.names.spelling.named
            if role != "u" and is_settled and space.style != "p":
                if "p" in self.names.spelling.named or space.style.isdigit():
                    self.implied.append(spelt(space, "p", "=", space.style))
                    self.names.dimension = space.style * space.style.isdigit()
                else:
                    self._give("p", space.style)
                return [size for size in sizes if size[1].style != space.style]
        return sizes

    def _degrees(self, law: _Typed) -> Sequence[Token]:
        if law.mean:
            return law.dimension
        tree = parse(law.law, Names(spelling=self.names.spelling))
        draws = [part for part in tree.walk() if (part.op, part.text) == ("call", "chi2")]
        is_plain = len(draws) == len(draws[0].args) == 1 if draws else False
        return (
            spelt(law.head, draws[0].args[0].text) if is_plain and not draws[0].args[0].args else []
        )

    def _is_residual(self, law: _Typed) -> bool:
        """Whether it can be u, or a multiple of |u|^2, as an estimate of the scale is."""
        degrees, own = self._degrees(law), self.observation
        word = _word(degrees, self.names)
        is_free = word not in self.names.letters.values() or self.names.role(word) == "k"
        if law is own or not degrees or not is_free or (own and own.has_covariance):
            return False
        if law.mean:
            alike = (
                [t.text for t in law.variance] == [t.text for t in own.variance] if own else False
            )
            return self._is_centred(law) and alike and not self.names.is_scalar
        is_whole = word == "k" or self.declared.get(word) == "integer" or degrees[0].text.isdigit()
        is_positive = not degrees[0].text.isdigit() or int(degrees[0].text) > 0
        return is_whole and is_positive and not {"u", "k"} - {word} & self.names.spelling.named

    def _enter(self, law: _Typed) -> None:
        names = self.names
        size = "".join(token.text for token in law.dimension)
        sizes = (
            "",
            names.letter("p"),
            "".join(t.text for t in (self.observation or law).dimension),
        )
        if law.is_vector and (
            size not in sizes or (not self.observation and size not in sizes[:2])
        ):
            message = (
                "a vector of another dimension is in the language only as a residual: "
                "centred at 0, with the variance of the observation"
            )
            raise Refusal(message, law.dimension[0].position)
        names.variables[law.head.text] = DeclaredLaw("", (), law.is_vector, "", name(""))
        mean = self._plain(law.mean) if law.is_vector else ""
        if mean and names.kind(mean) != "vector" and is_letter(mean):
            names.kinds[mean] = "vector"

    def finish(self, source: str) -> list[Tree]:
        """Parse the laws, now that every name is declared. Gives the ranges that they imply."""
        ranges: list[Tree] = []
        for law in self.laws:
            declared = self._parsed(law, source)
            ranges += _ranges(declared, self.names)
            self.names.laws += (declared.shown,)
            if law is self.observation:
                self.names.observation = declared
            elif law.head.text in self.names.variables:
                self.names.variables[law.head.text] = replace(
                    declared, is_residual=law is self.residual
                )
        return ranges

    def _parsed(self, law: _Typed, source: str) -> DeclaredLaw:
        head = name(law.head.text, law.head.position)
        if law.mean:
            mean, variance = (parse(list(part), self.names) for part in (law.mean, law.variance))
            spread = name("I") if variance.text == "1" else product(variance, name("I"))
            size = "".join(token.text for token in law.dimension)
            word = f"N_{size}" if size.isalnum() else "N"
            is_spherical = law.is_vector and not law.has_covariance
            shown = chain(head, "~", call(word, mean, spread if is_spherical else variance))
            if law.is_indexed and law.has_covariance:
                each, index = variance.args[0].args
                centre = mean.args[0] if mean.args else name(f"{mean.text}_{index.text}")
                shown = chain(name(f"{head.text}_{index.text}"), "~", call(word, centre, each))
            declared = DeclaredLaw("normal", (mean, variance), law.is_vector, source, shown)
            return replace(declared, has_covariance=law.has_covariance)
        tree = parse(law.law, self.names)
        factors = list(factors_of(tree))
        draws = [factor for factor in factors if (factor.op, factor.text) == ("call", "chi2")]
        if len(draws) != 1 or sum(part.text in ("chi2", "poisson") for part in tree.walk()) != 1:
            raise Refusal(_LAWS, law.law[0].position)
        multiple = product(number(1), *(factor for factor in factors if factor is not draws[0]))
        return DeclaredLaw(
            "scaled chi2", (multiple, *draws[0].args), False, source, chain(head, "~", tree)
        )


def factors_of(tree: Tree) -> Iterator[Tree]:
    tree = tree.bare
    if tree.op == "cdot":
        tree = tree.args[0].bare
    yield from (f for part in tree.args for f in factors_of(part)) if tree.op == "mul" else [tree]


def positive_definite(covariance: Tree, names: Names) -> Iterator[Tree]:
    """A covariance is, and so is any Sigma in it."""
    named = {part.text: part for part in covariance.walk() if names.is_matrix(part.text)}
    parts = [part for word, part in named.items() if word.partition("_")[0] == "Sigma"]
    for part in dict.fromkeys((*parts, covariance)):
        yield Tree("chain", (part, number(0)), ">", part.position)


def _ranges(declared: DeclaredLaw, names: Names) -> Iterator[Tree]:
    """Parameters are assumed to be in their ranges."""
    first, *rest = declared.parameters
    if declared.has_covariance:
        yield from positive_definite(declared.shown.args[1].args[1], names)
        return
    bounds = [(rest[0], ">"), *((lam, ">=") for lam in rest[1:])]
    if declared.family != "normal" and len(first.args) > 1:
        bounds.append((wrap("mul", *first.args[1:]) if first.args[1].op != "over" else first, ">"))
    for formula, operator in bounds:
        words = {part.text for part in formula.walk() if part.op == "name"}
        is_monomial = all(part.op not in ("add", "neg", "call") for part in formula.walk())
        is_zero = any(part.op == "number" and not part.text.strip("0.") for part in formula.walk())
        if (
            is_zero
            or not is_monomial
            or any(names.role(w) not in ("sigma", "p", "k") for w in words)
        ):
            yield Tree("chain", (formula, number(0)), operator, formula.position)
