"""Declarations with ~ that go beyond independent normal and chi-squared variables.

Each variable becomes a plain name that is assumed to lie in its range, and only a mean binds it.
A normal vector that is observed is still the observation x.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import count, pairwise

from symstein.language.resolution.variables import (
    Item,
    Observation,
    factors_of,
    spelt,
    tilde_of,
    typed_law,
)
from symstein.language.syntax.brackets import mates, outermost
from symstein.language.syntax.parser import parse
from symstein.language.syntax.scanner import Token
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tokens import spells, token_at, whole_names
from symstein.language.syntax.tree import Refusal, Tree, call, chain, name, number, product, wrap
from symstein.language.syntax.vocabulary import INDICES, Drawn, Names, is_letter

FAMILIES = {
    spelling: family
    for family, spellings in {
        "Poisson": "poisson Pois Poi",
        "Binomial": "binomial Bin Binom",
        "Bernoulli": "bernoulli Bern Ber",
        "NegativeBinomial": "NegBin NB",
        "Gamma": "gamma Ga",
        "InverseGamma": "InvGamma",
        "Exponential": "Exp",
        "Beta": "beta Be",
        "Uniform": "uniform Unif u",
        "prior": "",
    }.items()
    for spelling in (family, *spellings.split())
}
_NORMAL = ("N", "Normal", "normal", "MVN")
# The range of each parameter: positive, a chance, a number of trials, nonnegative, or real.
_RANGES = {
    "N": "r+",
    "chi2": "++0",
    "Poisson": "+",
    "Binomial": "nq",
    "NegativeBinomial": "+q",
    "Gamma": "++",
    "InverseGamma": "++",
    "Beta": "++",
    "Uniform": "rr",
}
_USAGE = (
    "N(m, v), chi2(n), Poisson(m), Binomial(n, q), NegativeBinomial(n, q), Gamma(a, rate=b), "
    "Gamma(a, scale=b), Beta(a, b), Uniform(a, b), prior or prior(density)"
)
COUNTS = ("Poisson", "Binomial", "NegativeBinomial")
_OF_X = frozenset({"x", "X", "u", "theta"})
_ENDS = {"r": "line", "+": "half-line", "q": "unit interval"}


@dataclass(frozen=True)
class _Law:
    """The tokens of one declaration. A chi-squared law is left whole, as its one argument."""

    word: str
    position: int
    item: Item
    family: str
    arguments: tuple[Item, ...]
    index: str = ""
    is_vector: bool = False
    dimension: str = ""
    # Whether the last argument is a `rate` or a `scale`.
    keyword: str = ""
    has_covariance: bool = False

    @property
    def words(self) -> set[str]:
        named = {t.text for part in self.arguments for t in part if t.kind == "NAME"}
        return {word.removesuffix(f"_{self.index}") if self.index else word for word in named}


def _sides(item: Item) -> tuple[Item, Item]:
    tilde = tilde_of(item)
    return item[:tilde], item[tilde:]


def is_a_hierarchy(items: Sequence[Item], names: Names) -> bool:
    """Whether some law is of another family, or names a random variable; or whether all the
    estimators from one chi-squared variable are in question."""
    heads, named, has_prior = set(), set(), False
    is_chi2 = len(items) == 1 and any(token.text == "chi2" for token in items[0])
    is_of_a_scale = is_chi2 and _OF_X.isdisjoint(names.spelling.named)
    if is_of_a_scale and names.spelling.named & {"admissible", "inadmissible", "minimax"}:
        return True
    for left, right in (_sides(item) for item in items):
        if right[1:] and right[1].text in FAMILIES and (spells(right, 2, "OPEN") or not right[2:]):
            return True
        head, words = token_at(whole_names(left, names), 0).text, whole_names(right[1:], names)
        heads.add(_stem(head))
        is_vector = head != _stem(head) or any(t.text.partition("_")[0] == "I" for t in words)
        is_vector |= any(t.text in ("diag", *names.of_matrices) for t in words)
        has_prior |= _stem(head) == "theta" and is_vector
        named |= {_stem(t.text) for i, t in enumerate(words) if not spells(words, i + 1, "(")}
    # With no law of its own, x is normal about theta.
    return (has_prior and heads.isdisjoint(("x", "X"))) or not heads.isdisjoint(named)


def _stems(word: str) -> set[str]:
    """In a law, mu_0 is another name than mu, and mu_i a part of it."""
    return {word, _stem(word)}


def _stem(word: str) -> str:
    head, _, index = word.rpartition("_")
    return head if head and index in INDICES else word


def _typed(item: Item, names: Names) -> _Law:
    left, right = _sides(item)
    head, item, law = whole_names(left, names), left + right, right[1:]
    if [token.kind for token in head] != ["NAME"] or not law:
        raise Refusal("expected one name and its law, as in K ~ Poisson(m)", right[0].position)
    word, at = _stem(head[0].text), head[0].position
    index = head[0].text[len(word) + 1 :]
    if law[0].text in _NORMAL and spells(law, 1, "UNDER|(") and not index:
        normal = typed_law(item, names)
        both, size = (list(normal.mean), list(normal.variance)), normal.dimension
        typed = _Law(word, at, item, "N", both, "", normal.is_vector, "".join(t.text for t in size))
        return replace(typed, has_covariance=normal.has_covariance)
    family = "N" if law[0].text in _NORMAL else FAMILIES.get(law[0].text, "")
    if not family or (law[1:] and mates(law).get(1) != len(law) - 1):
        return _Law(word, at, item, "chi2", (whole_names(law, names),), index, bool(index))
    if family == "Uniform" and token_at(law, 1).text in ("{", "\\{"):
        raise Refusal("a law on a finite set is not in the language", law[1].position)
    inside = law[2:-1]
    cuts = [-1, *(i for i, token in outermost(inside) if token.kind == "COMMA"), len(inside)]
    arguments = [inside[a + 1 : b] for a, b in pairwise(cuts)] if inside else []
    keyword = ""
    if arguments and family == "Gamma" and spells(arguments[0], 0, "shape ="):
        arguments[0] = arguments[0][2:]
    if arguments and spells(arguments[-1], 0, "rate|scale ="):
        keyword, arguments[-1] = arguments[-1][0].text, arguments[-1][2:]
    if family == "NegativeBinomial" and len(arguments) == 2:
        arguments[1] = _chance_of_going_on(arguments[1])
    if family == "Exponential" and arguments and spells(arguments[0], 0, "mean ="):
        keyword, arguments[0] = "scale", arguments[0][2:]
    one = [Token("NUMBER", "1", at)]
    if family in ("Bernoulli", "Exponential"):
        family, arguments = "Binomial" if family == "Bernoulli" else "Gamma", [one, *arguments]
    is_unit = family == "Gamma" and [[t.text for t in last] for last in arguments[-1:]] == [["1"]]
    keyword = keyword or "scale" * is_unit
    counts = (0, 1) if family == "prior" else (len(_RANGES[family]),)
    if len(arguments) not in counts or not all(arguments):
        raise Refusal(f"expected one of {_USAGE}", law[0].position)
    keywords = {"Gamma": ("rate", "scale"), "InverseGamma": ("scale",)}.get(family, ("",))
    if keyword not in keywords:
        spelt = " or ".join(f"{each}=" for each in keywords)
        advice = f"books differ on the last parameter: write {spelt} before it"
        raise Refusal(advice if keywords[0] else f"expected one of {_USAGE}", law[0].position)
    parts = tuple(whole_names(argument, names) for argument in arguments)
    return _Law(word, at, item, family, parts, index, bool(index), keyword=keyword)


def _chance_of_going_on(typed: Item) -> Item:
    """The q of a mass that has q^K. R and SciPy take 1 - q, and others the mean or the odds."""
    if spells(typed, 0, "q =") and typed[2:]:
        return typed[2:]
    if spells(typed, 0, "prob =") and typed[2:]:
        return spelt(
            typed[0], "1", "-", *(typed[2:],) if len(typed) == 3 else ("(", typed[2:], ")")
        )
    is_q = spells(typed, 0, "q") and (len(typed) == 1 or spells(typed, 1, "UNDER"))
    if typed and not (is_q or (spells(typed, 0, "1 MINUS p") and len(typed) == 3)):
        advice = "write q= before it if the mass has q^K, or prob= for 1 - q, as R does"
        raise Refusal(f"books differ on this parameter: {advice}", typed[0].position)
    return typed


class Families:
    """`observed` is the law, if any, that gives the observation x its letters. Once they are
    given, `enter` declares the other variables, and `finish` parses the laws."""

    def __init__(self, items: Sequence[Item], names: Names, choice: Observation) -> None:
        self.names, self.choice = names, choice
        capitals = [item for item in items if item[0].is_capital]
        declared = names.spelling.capitals | {item[0].text.upper() for item in capitals}
        names.spelling = replace(names.spelling, capitals=declared)
        raised = (law.word for item in capitals if (law := _typed(item, names)).is_vector)
        names.spelling = replace(names.spelling, raised=frozenset(raised))
        laws = [_typed(item, names) for item in items]
        self.laws = {law.word: law for law in laws}
        for law in laws:
            if law is not self.laws[law.word] or law.word in ("ones", "oo"):
                raise Refusal(f"{law.word} is already declared", self.laws[law.word].position)
        self._shape_the_priors()
        is_free = self.laws.keys().isdisjoint(("x", "X"))
        is_named = any(word.partition("_")[0] == "x" for word in names.spelling.named)
        last = [word for word in self.laws if not self._children(word)]
        is_prior = "theta" in last and (is_named or last == ["theta"])
        self.has_default = is_free and (is_prior or self._wants_default())
        if is_prior and is_free and not self.laws["theta"].is_vector:
            if is_named:
                message = "give x a law, or make theta a vector, as in N(0, A*I)"
                raise Refusal(message, self.laws["theta"].position)
            self.has_default = False
        self.observation = None if self.has_default else self._observation()
        self.observed = [self.observation.item] if self.observation else []

    def without_trials(self, sizes: list[tuple[Item, Token]]) -> list[tuple[Item, Token]]:
        """Where p is a chance, `i = 1, ..., n` names the dimension. Gives the other sizes."""
        chances = (law for law in self.laws.values() if law.family in COUNTS[1:] and law.index)
        letters = {space.style for _, space in sizes}
        if len(letters) != 1 or not any("p" in self._plain(law, 1) for law in chances):
            return sizes
        if not (letter := letters.pop()).isalpha() or letter == "p":
            return sizes
        self._release(letter)
        self.names.letters["p"] = letter
        return []

    def _children(self, word: str) -> list[_Law]:
        return [law for law in self.laws.values() if word in law.words and law.word != word]

    def _wants_default(self) -> bool:
        """A setting that has theta or p as a number has no vector x."""
        scalars = {t.text for law in self.laws.values() for part in law.arguments for t in part}
        is_vector = any(law.is_vector for law in self.laws.values())
        is_taken = not is_vector and not {"theta", "p"}.isdisjoint((*scalars, *self.laws))
        return self.choice is Observation.DEFAULT and not is_taken

    def _shape_the_priors(self) -> None:
        """`prior` is a law of whatever it is the parameter of."""
        for word, law in self.laws.items():
            if law.family != "prior":
                continue
            if law.index:
                raise Refusal(f"give the prior of the whole vector {word}", law.position)
            children = self._children(word)
            is_vector = any(
                any(t.text == f"{word}_{child.index}" for part in child.arguments for t in part)
                if child.index
                else child.is_vector and [t.text for t in child.arguments[0]] == [word]
                for child in children
            )
            is_default = word == "theta" and not children
            self.laws[word] = replace(law, is_vector=is_vector or is_default)

    def _observation(self) -> _Law | None:
        normal = [
            law
            for law in self.laws.values()
            if law.family == "N" and law.is_vector and not self._children(law.word)
            if not any(_stem(token.text) != token.text for token in law.arguments[1])
        ]
        return min(normal, key=lambda law: law.word not in ("x", "X"), default=None)

    def _release(self, word: str) -> None:
        """A part of the setting gives up its letter."""
        letters = self.names.letters
        taken = {*self.names.spelling.named, *letters.values()}
        for role in [role for role in letters if letters[role] == word]:
            letters[role] = next(w for n in count(1) if (w := f"{role}{n}") not in taken)

    def enter(self, declared: dict[str, str]) -> None:
        names, laws = self.names, self.laws.values()
        has_x = self.has_default or self.observation is not None
        has_vector = has_x or any(law.is_vector for law in laws)
        vectors = {law.word for law in laws if law.is_vector}
        for law in laws:
            tokens = [t.text for part in law.arguments for t in part if t.kind == "NAME"]
            vectors |= {_stem(t) for t in tokens if law.index and t.endswith(f"_{law.index}")}
            if law.is_vector and not law.index and law.family == "N":
                mean = [token.text for token in law.arguments[0]]
                is_plain = (
                    len(mean) == 1 and is_letter(mean[0]) and law.arguments[0][0].kind == "NAME"
                )
                vectors |= set(mean) - self.laws.keys() - declared.keys() if is_plain else set()
        trials = {w for law in laws if law.family == "Binomial" for w in self._plain(law, 0)}
        chances = {w for law in laws if law.family in COUNTS[1:] for w in self._plain(law, 1)}
        if "pi" in chances:
            names.kinds["pi"] = "real"
        named = {*self.laws, *(word for law in laws for word in law.words)}
        released = {"u", *({"k"} & named - trials), *({"p", "sigma"} & {*self.laws, *chances})}
        released |= ({"p", "k", "sigma"} & vectors) | names.spelling.squares
        if not has_x:
            released |= {"x"} | ({"theta"} - vectors) | (set() if has_vector else {"p"} - trials)
        elif self.has_default and "sigma" in (*named, *names.spelling.squares):
            raise Refusal(
                "sigma could be the scale of x too: give x its law", next(iter(laws)).position
            )
        for word in self.laws:
            role = names.role(word)
            is_kept = (role, word in vectors) == ("theta", True) or (
                self.observation is not None and word == self.observation.word
            )
            released |= set() if is_kept else {word}
        for word in sorted(released - set(names.letters["x"] * has_x and [names.letters["x"]])):
            self._release(word)
        self._name_the_dimension()
        if any(law.family in COUNTS for law in laws):
            # Beside a count, k is one of its values.
            names.restated |= {"k"}
        for word in sorted({*vectors, *trials, *self.laws} - declared.keys() | self.laws.keys()):
            is_whole = word in trials or (word in self.laws and self.laws[word].family in COUNTS)
            if word in self.laws and word in trials and self.laws[word].family not in COUNTS:
                raise Refusal(f"{word} is a number of trials, so a count", self.laws[word].position)
            if not names.role(word):
                names.kinds[word] = (
                    "vector" if word in vectors else "integer" if is_whole else "real"
                )
        for part in (part for law in laws for part in law.arguments):
            for i, token in enumerate(part):
                # The r of NegativeBinomial(r, q) is no function.
                is_plain = token.text not in declared and not spells(part, i + 1, "OPEN|PRIME")
                if is_plain and names.takes_arguments(token.text) and token.text not in names:
                    names.kinds[token.text] = "real"
        for law in laws:
            names.hierarchy[law.word] = Drawn(law.family, (), law.is_vector, frozenset(law.words))
        if self.has_default:
            names.hierarchy["x"] = Drawn("default", (), True, frozenset([names.letter("theta")]))

    @staticmethod
    def _plain(law: _Law, place: int) -> list[str]:
        tokens = law.arguments[place]
        return [_stem(tokens[0].text)] if [t.kind for t in tokens] == ["NAME"] else []

    def _name_the_dimension(self) -> None:
        names = self.names
        own = self.observation.dimension if self.observation else ""
        for law in (law for law in self.laws.values() if law.dimension not in ("", own)):
            if names.sizes.get(law.word) == (law.dimension,):
                continue
            is_new = names.letter("p") == "p" and "p" not in names.spelling.named
            if is_new and not own and is_letter(law.dimension) and law.dimension.isalpha():
                self._release(law.dimension)
                names.letters["p"] = law.dimension
            elif law.dimension != names.letter("p"):
                message = "the vectors have one dimension: give it in the law of the observation"
                raise Refusal(message, law.position)

    def finish(self, source: str, of_x: Sequence[Tree], assumed: Sequence[Tree]) -> list[Tree]:
        """Parse the laws, now that every name is declared. Gives the ranges that they imply,
        with those `of_x` that restrict no random variable."""
        names, shown = self.names, []
        implied = [tree for tree in of_x if tree.text == "=" or self._is_fixed(tree)]
        for word, law in self.laws.items():
            if word in names.definitions:
                message = f"{word} is random, and cannot be given a value: condition on it with |"
                raise Refusal(message, law.position)
            parameters, typed = self._parsed(law)
            shown.append(chain(name(f"{word}_{law.index}" if law.index else word), "~", typed))
            words = frozenset(self.names.words_in(*map(name, law.words), stems=_stems))
            drawn = Drawn(law.family, parameters, law.is_vector, words, law.index, source)
            drawn = replace(drawn, has_covariance=law.has_covariance)
            names.hierarchy[word] = replace(drawn, keyword=law.keyword, position=law.position)
        for word, law in self.laws.items():
            drawn = names.hierarchy[word]
            if law.family == "prior":
                drawn = replace(drawn, keyword=self._range_of_prior(word))
            support = tuple(self._support(word, drawn))
            names.hierarchy[word] = replace(drawn, support=support)
            implied += [*self._ranges(drawn), *support]
        self._order()
        names.laws = tuple(shown)
        known = {link for tree in assumed for link in links(tree)}
        distinct = {next(links(tree)): tree for tree in implied}
        return [tree for link, tree in distinct.items() if link not in known]

    def _is_fixed(self, *trees: Tree) -> bool:
        return self.names.words_in(*trees, stems=_stems).isdisjoint(self.names.hierarchy)

    def _order(self) -> None:
        hierarchy = self.names.hierarchy
        parents = {
            word: sorted(
                law.words & hierarchy.keys() - ({word} if law.family == "prior" else set())
            )
            for word, law in hierarchy.items()
        }
        try:
            order = list(TopologicalSorter(parents).static_order())
        except CycleError as cycle:
            word = next(word for word in cycle.args[1] if word in self.laws)
            raise Refusal(
                f"the law of {word} depends on itself", self.laws[word].position
            ) from None
        self.names.hierarchy = {word: hierarchy[word] for word in order}

    def _parsed(self, law: _Law) -> tuple[tuple[Tree, ...], Tree]:
        """The parameters, and the law as it is shown."""
        trees = tuple(parse(argument, self.names) for argument in law.arguments)
        if law.family == "chi2":
            factors = list(factors_of(trees[0]))
            draws = [f for f in factors if (f.bare.op, f.bare.text) == ("call", "chi2")]
            if len(draws) != 1 or len(draws[0].bare.args) > 2:
                raise Refusal(f"expected one of {_USAGE}", law.arguments[0][0].position)
            multiple = product(number(1), *(f for f in factors if f is not draws[0]))
            return (multiple, *draws[0].bare.args, number(0))[:3], trees[0]
        listed = list(trees)
        if law.keyword:
            listed[-1] = chain(name(law.keyword), "=", trees[-1])
        if law.family == "NegativeBinomial" and trees[1].text != "q":
            listed[1] = chain(name("q"), "=", trees[1])
        if law.family == "N" and law.is_vector and not (law.index or law.has_covariance):
            listed[1] = name("I") if trees[1].text == "1" else product(trees[1], name("I"))
        word = f"N_{law.dimension}" if law.dimension.isalnum() else law.family
        return trees, call(word, *listed) if listed else name(word)

    def _range_of_prior(self, word: str) -> str:
        """That of the parameter which it is, or of which it is a factor."""
        found = {"line"} if self.has_default and word == "theta" else set()
        for child in self._children(word):
            parameters = self.names.hierarchy[child.word].parameters
            for tree, kind in zip(parameters, _RANGES.get(child.family, "?"), strict=False):
                parts = list(tree.walk())
                if any(_stem(part.text) == word for part in parts):
                    is_factor = all(
                        p.op in ("name", "number", "mul", "over", "group") for p in parts
                    )
                    is_plain = tree.bare.op == "name" or (is_factor and kind != "q")
                    found.add(_ENDS.get(kind, "") if is_plain and child.family != "Uniform" else "")
        if len(found) != 1 or "" in found:
            message = f"the range of {word} is in doubt: make it a parameter of another law"
            raise Refusal(message, self.laws[word].position)
        return found.pop()

    @staticmethod
    def _support(word: str, law: Drawn) -> Iterator[Tree]:
        index = law.index or "i"
        value, zero = name(f"{word}_{index}" if law.is_vector else word, law.position), number(0)
        if law.family in COUNTS:
            yield chain(value, ">=", zero)
        elif law.family == "Uniform":
            yield from (chain(value, ">", law.parameters[0]), chain(value, "<", law.parameters[1]))
        elif law.family != "N" and law.keyword != "line":
            yield chain(value, ">", zero)
        if law.family == "Binomial":
            yield chain(value, "<=", law.parameters[0])
        if law.family == "Beta" or law.keyword == "unit interval":
            yield chain(value, "<", number(1))

    def _fixed_factor(self, whole: Tree) -> Tree | None:
        """The t of Poisson(t*m), where m is a positive variable."""
        fixed = [factor for factor in whole.args if self._is_fixed(factor)]
        others = [self.laws.get(factor.text) for factor in whole.args if factor not in fixed]
        are_positive = all(
            law and law.family in ("Gamma", "InverseGamma", "Beta") for law in others
        )
        return fixed[0] if are_positive and [each.op for each in fixed] == ["name"] else None

    def _ranges(self, law: Drawn) -> Iterator[Tree]:
        """Parameters are assumed to be in their ranges. Of a random one that has to be proved."""
        zero, one, names = number(0), number(1), self.names

        if law.family == "Poisson" and law.index and self._is_fixed(*law.parameters):
            ends = name(law.index), one, name(names.letter("p"))
            if any(part.text != _stem(part.text) for part in law.parameters[0].walk()):
                yield chain(call("sum", law.parameters[0], *ends), ">", zero)
        if law.family == "Uniform" and self._is_fixed(*law.parameters):
            yield chain(law.parameters[0], "<", law.parameters[1])
        for tree, kind in zip(law.parameters, _RANGES.get(law.family, ""), strict=False):
            if tree.op == "mul" and tree.args[0].text == "1" and len(tree.args) == 2:
                tree = tree.args[1] if tree.args[1].op != "over" else tree
            if kind == "+" and tree.bare.op == "mul" and not self._is_fixed(tree):
                tree = self._fixed_factor(tree.bare) or tree
            if kind == "r" or not self._is_fixed(tree) or _is_plainly_inside(tree, kind):
                continue
            is_square = tree.bare.op == "pow" and write_text(tree.bare.args[1]) == "2"
            root = tree.bare.args[0].bare if is_square else tree
            if is_square and root.op == "name" and root.text not in names.spelling.bounded:
                tree = root if root.text not in names else tree
            yield chain(tree, ">=" if kind in "n0" else ">", one if kind == "n" else zero)
            if kind == "q":
                yield chain(tree, "<", wrap("group", one))


def _is_plainly_inside(tree: Tree, kind: str) -> bool:
    is_whole = tree.bare.op == "number" and tree.bare.text.isdigit()
    return is_whole and kind != "q" and (kind == "0" or int(tree.bare.text) > 0)


def links(tree: Tree) -> Iterator[tuple[str, str, str]]:
    """Each comparison in a chain, from the smaller side; anything else is one link."""
    if tree.bare.op != "chain":
        yield write_text(tree), "", ""
        return
    sides = pairwise(map(write_text, tree.bare.args))
    for operator, (left, right) in zip(tree.bare.text.split(), sides, strict=True):
        yield (
            (right, operator.replace(">", "<"), left)
            if ">" in operator
            else (left, operator, right)
        )
