"""An argument as numbered steps, after the setting and with each letter introduced once."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from inspect import getdoc

from symstein.algebra import statements as st
from symstein.algebra.signs import is_integer, is_nonnegative, is_positive
from symstein.algebra.symbols import free, free_in, k, p
from symstein.algebra.vectors import theta, x
from symstein.exposition.finiteness import pole_in
from symstein.exposition.lines import Chain, Link, Reason, Words
from symstein.exposition.page import Page
from symstein.exposition.shown import Shown
from symstein.kernel.cited.registry import TheoremFamily, family_of, schemas
from symstein.language.meaning.values import formula_of
from symstein.language.syntax.latex import write_latex
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Tree, call, chain, name, number, product, wrap
from symstein.models.laws import Normal, StudentT
from symstein.prover.search.kinks import kinks_in
from symstein.results import Step

# So often must a formula recur to get a letter.
OFTEN = 5
_COMPOUND = ("add", "mul")
# Theorems that a reader cannot be expected to know by name.
_RECALLED = {
    TheoremFamily.COVARIANCE,
    TheoremFamily.VARIATION,
    TheoremFamily.ANDERSON,
    TheoremFamily.MEAN_VALUE_INEQUALITY,
    TheoremFamily.BLYTH,
    TheoremFamily.CHANGE_OF_VARIABLE,
}
_OTHER_LAWS = {
    "normal": "normal law with that variance",
    "sphere": "uniform law on the sphere of that radius",
    "ball": "uniform law on the ball of that radius",
}


class Layout:
    def __init__(self, page: Page, last: Chain) -> None:
        self.page, self.last = page, last
        ordered = list(last.in_order())
        self._conditions = {line: _conditions(page, line) for line in ordered}
        # What is written in the place of a mark, or of a formula that recurs.
        self._letters: dict[str, str] = {}
        self._choose_letters([self._trees(line) for line in ordered])
        self.chains: list[Chain] = []
        self._numbers: dict[Chain, int] = {}
        known: dict[tuple[str, ...], int] = {}
        for line in ordered:
            texts = (write_text(self._spelt(tree)) for tree in self._trees(line))
            key = (*texts, *(link.operator for link in line.links))
            if key not in known:
                self.chains.append(line)
            self._numbers[line] = known.setdefault(key, len(self.chains))

    def steps(self, means: Sequence[Step] = ()) -> Iterator[Step]:
        """`means` are the sentences on those that were taken as the claim was read."""
        words = {part.text for line in self.chains for t in self._trees(line) for part in t.walk()}
        yield from means or map(self._sentence, _setting(self.page, words))
        yield from map(self._sentence, self._domain(words))
        cites = (n for line in self.chains for link in line.links for n in link.reason.cites)
        yield from map(self._sentence, _recalled({*cites}))
        met: set[str] = set()
        for line in self.chains:
            spoken = (w for link in line.links for phrase in link.reason.phrases for w in phrase)
            yield from self._introductions((*self._trees(line), *spoken), met)
            yield from self._lines(line)

    def _domain(self, words: set[str]) -> Iterator[Words]:
        """Derivatives are taken point by point, which a reader may not take for granted."""
        if words & {"E", "risk"} or not words & {"div", "grad", "laplacian"}:
            return
        sides = [(line.place, link.side.value) for line in self.chains for link in line.links]
        formulas = [(place, formula_of(value)) for place, value in sides]
        poles = (pole_in(place.inside, formula) for place, formula in formulas)
        if pole := next(filter(None, poles), None):
            away = chain(self.page.write(pole.offset).tree, "!=", number(0))
            yield "Derivatives are taken point by point, where ", away, "."
        elif any(kinks_in(formula) for _, formula in formulas):
            yield ("Derivatives are taken between the kinks, so almost everywhere.",)

    def _trees(self, line: Chain) -> list[Tree]:
        return [line.start.tree, *(link.side.tree for link in line.links), *self._conditions[line]]

    def _choose_letters(self, chains: list[list[Tree]]) -> None:
        """Variables that meet in a chain get different letters."""
        page = self.page
        parts = [[part for tree in trees for part in tree.walk()] for trees in chains]
        words = [{part.text for part in each} for each in parts]
        for mark, dummy in page.arbitrary.items():
            beside = {self._letters.get(w, w) for each in words if mark in each for w in each}
            self._letters[mark] = page.unused(is_integer(dummy), beside)
        sums = [write_text(part) for each in parts for part in each if part.op in _COMPOUND]
        for text, tree in page.recurring.items():
            if sums.count(text) >= OFTEN:
                self._letters[text] = word = page.fresh(
                    "ywv" if tree.op == "add" else "wvy", self._letters.values()
                )
                meaning = Tree(tree.op, tree.args, "spelt out")
                page.meanings[word] = ("Let ", chain(name(word), "=", meaning), ".")

    def _spelt(self, tree: Tree) -> Tree:
        key = write_text(tree) if tree.op in _COMPOUND and not tree.text else tree.text
        if tree.op in ("name", *_COMPOUND) and key in self._letters:
            return name(self._letters[key])
        return Tree(tree.op, tuple(map(self._spelt, tree.args)), tree.text).styled(tree.style)

    def _introductions(self, words: Iterable[str | Tree], met: set[str]) -> Iterator[Step]:
        trees = (self._spelt(tree) for tree in words if isinstance(tree, Tree))
        for part in (part for tree in trees for part in tree.walk()):
            if (word := part.text.rstrip("'")) in self.page.meanings and word not in met:
                met.add(word)
                yield from self._introductions(self.page.meanings[word], met)
                yield self._sentence(self.page.meanings[word])

    def _sentence(self, words: Words) -> Step:
        text, typeset = self._printed(words)
        latex = "".join(
            part if i % 2 else rf"\text{{{_plain(part)}}}" for i, part in enumerate(typeset)
        )
        return Step(text, latex, "", is_sentence=True, typeset=typeset)

    def _printed(self, words: Words) -> tuple[str, tuple[str, ...]]:
        text, typeset = "", [""]
        for part in words:
            if isinstance(part, str):
                text, typeset[-1] = text + part, typeset[-1] + part
            else:
                text += write_text(tree := self._spelt(part))
                typeset += [write_latex(tree), ""]
        return text, tuple(typeset)

    def _lines(self, line: Chain) -> Iterator[Step]:
        conditions = [self._spelt(tree) for tree in self._conditions[line]]
        links = _without_reordering(line.links)
        for i, link in enumerate(links):
            tree = link.side.tree
            if link.operator:
                tree = chain(name("x") if i else line.start.tree, link.operator, tree)
            tree = tree if line is self.last and not link.operator else self._spelt(tree)
            text, latex = write_text(tree), write_latex(tree)
            if i:
                text, latex = text.partition(" ")[2], latex.partition(" ")[2]
            if link is links[-1] and conditions:
                text += " if " + ", ".join(map(write_text, conditions))
                latex += r" \quad \text{if } " + r",\ ".join(map(write_latex, conditions))
            reason, typeset = self._printed(self._words(link.reason))
            yield Step(text, latex, reason, cites=link.reason.cites, typeset=typeset)

    def _words(self, reason: Reason) -> Words:
        clauses = [*reason.phrases]
        if earlier := sorted({self._numbers[c] for c in reason.chains if c in self._numbers}):
            clauses.append(("by ", *_listed([f"({number})" for number in earlier])))
        if assumed := [
            self.page.assumed(h) for h in self.page.assumptions if h in reason.assumptions
        ]:
            clauses.append(("as ", *_listed(assumed)))
        if reason.provisos:
            listed = _listed([self.page.assumed(h) for h in reason.provisos])
            clauses.append(("throughout, ", *listed))
        return tuple(word for clause in clauses for word in ("; ", *clause))[1:]


def _without_reordering(links: Sequence[Link]) -> Sequence[Link]:
    """The same factors in the order in which they were typed are no further step."""
    match links:
        case [*earlier, before, last] if last.operator == "=" and last.reason == Reason():
            if sorted(before.side.text) == sorted(last.side.text):
                return [*earlier, replace(before, side=last.side)]
    return links


def _recalled(names: set[str]) -> Iterator[Words]:
    if any(family_of(each) in _RECALLED for each in names):
        for schema in schemas():
            if (
                schema.name in names
                and schema.family in _RECALLED
                and schema.name != TheoremFamily.CHANGE_OF_VARIABLE
            ):
                statement = " ".join((getdoc(schema.infer) or "").partition("\n\n")[0].split())
                yield (f"Recall, in letters of its own ({schema.name}): {statement}",)


def _plain(words: str) -> str:
    return re.sub(r"[_^{}%&#$\\]", lambda found: rf"\char`\{found[0]}", words)


def _listed(items: Sequence[str | Tree]) -> Words:
    gaps = ["", *[", "] * (len(items) - 2), " and "]
    return tuple(word for gap, item in zip(gaps, items, strict=False) for word in (gap, item))


def _conditions(page: Page, line: Chain) -> list[Tree]:
    """The case that a chain is in, and the ranges of its variables."""
    sides = (side.value for side in (line.start, *(link.side for link in line.links)))
    symbols = free_in(map(formula_of, sides))
    cases = [h for h in line.place.inside.hypotheses if h not in page.given]
    kept = [
        h
        for h in cases
        if not isinstance(h, st.Defined) and {s for s in free(h) if s.is_Dummy} <= symbols
    ]
    whole = []
    for s in sorted((s for s in symbols if s.is_Dummy), key=lambda s: -s.dummy_index):
        if is_nonnegative(s) and st.gt(s, 0) not in kept:
            kept.insert(0, st.gt(s, 0) if is_positive(s) else st.ge(s, 0))
        whole += [Tree("phrase", (page.write(s).tree,), "{} is an integer")] * is_integer(s)
    return [*whole, *map(page.assumed, kept)]


def _setting(page: Page, words: set[str]) -> Iterator[Words]:
    """What the page did not declare, if the argument speaks of it."""
    reading, law = page.reading, page.law
    is_random = words & {"E", "risk", "sure"} and words & {page.setting.letter("x"), "u"}
    has_loss = any(text.startswith("loss(") for text in reading.assumptions)
    if page.setting.is_declared and "risk" in words and not has_loss:
        yield ("The loss is squared error.",)
    if page.setting.is_declared or not reading.sigma or not is_random:
        return
    observed, centre, origin = page.write(x).tree, page.write(theta).tree, number(0)
    if isinstance(law, Normal):
        spread = (page.write(page.variance) * Shown(1, name("I"))).tree
        parts: Words = (chain(observed, "~", call(f"N_{page.write(p).text}", centre, spread)),)
        if law.residual != 0 and page.setting.residual is None:
            residual = chain(name("u"), "~", call(f"N_{page.write(k).text}", origin, spread))
            parts += (" and ", residual, " are independent")
    else:
        first = observed, ", of dimension ", page.write(p).tree, ","
        parts = (*first, " is spherically symmetric about ", centre)
        if law.residual != 0:
            pair = *first, " and ", name("u"), ", of dimension ", page.write(k).tree, ","
            parts = (*pair, " are jointly spherically symmetric about ", centre, " and ", origin)
        parts += (", with scale ", page.write(law.scale).tree) * (law.scale != 1)
        parts += (
            ", and has a density" if law.residual == 0 else ", and have a density",
        ) * law.has_density
        parts += (", under the model ", page.write(law).tree) * (reading.model != "spherical")
    yield (
        "Here ",
        *parts,
        ", and the loss is squared error" * ("risk" in words and not has_loss),
        ".",
    )
    if "risk" in words and not isinstance(law, Normal):
        yield ("A relation outside a mean holds almost surely.",)
    if isinstance(law, StudentT) and "normal" in words:
        (nu,) = page.write(law).tree.args[0].args
        variance = product(nu, wrap("over", call("chi2", nu)))
        yield (
            "This law is a scale mixture: it is normal given a variance distributed as ",
            variance,
            ".",
        )
    for word, meaning in _OTHER_LAWS.items():
        if word in words and word != reading.model:
            yield (
                f'A mean with "{word}" after its semicolon is under the {meaning}, about ',
                centre,
                ".",
            )
    if "Q" in words:
        t = name(page.unused(False, set()))
        half = " is half the integral from ", t, " to infinity of the density's generator"
        yield call("Q", t), *half, ", over its value at ", t, "."
