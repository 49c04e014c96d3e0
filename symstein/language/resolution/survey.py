"""The first reading of a problem: each part by itself, for what it says of the names."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from symstein.errors import InputError, Stuck
from symstein.language.resolution import means
from symstein.language.resolution.declarations import take_declarations
from symstein.language.resolution.forms import resolver_for
from symstein.language.resolution.resolver import Form, Resolver
from symstein.language.resolution.scope import Facts, Scope, Typed
from symstein.language.resolution.statements import is_statement, statement, without_outer_range
from symstein.language.resolution.terms import SCALAR, Name, Sort, Term
from symstein.language.syntax.parser import parse
from symstein.language.syntax.scanner import scan
from symstein.language.syntax.tokens import one_formula, whole_names
from symstein.language.syntax.tree import Refusal, Tree, call, name, wrap
from symstein.language.syntax.vocabulary import ARITY, Names, is_variable_letter

_UNREADABLE = (Refusal, InputError, Stuck, RecursionError)
# Whose factorial is that of a whole number.
_COUNTING_LETTERS = ("j", "l", "m", "n", "N")


def survey(names: Names, model: Typed, assumed: Sequence[Typed], texts: Sequence[str]) -> Facts:
    first = FirstReading(names.copy(), model, Facts(has_matrices=bool(names.sizes)))
    for text in texts:
        first.note_text(text)
    facts = first.facts
    facts.claimed = set(facts.words)
    first.note(model, means.law)
    terms = list(filter(None, map(first.note_assumption, assumed)))
    for declared in filter(None, (names.observation, *names.variables.values())):
        for parameter in declared.parameters:
            first.note(Typed(parameter, declared.source))
    if loss := names.loss:
        of_the_setting = {names.letter("sigma"), "x"} - {*loss.parameters}
        facts.words |= first.names.words_in(loss.body) & of_the_setting
    for word in first.names.definitions:
        first.note_definition(word)
    for word in (word for word, kind in names.kinds.items() if kind == "real"):
        facts.ranges.setdefault(word, [Typed(whole_line(word), "")])
    applied = set[str]().union(*map(arguments_of_unknowns, terms))
    plain = (term for term in terms if not term.has_unknowns)
    fixed = {n.word for term in plain for group in _equations(term) for n in group}
    facts.variables = set(filter(is_variable_letter, applied - fixed - facts.claimed))
    return facts


def whole_line(word: str) -> Tree:
    return Tree("chain", (name(word), wrap("neg", name("oo"))), ">")


class FirstReading:
    def __init__(self, names: Names, model: Typed, facts: Facts) -> None:
        self.names, self.model, self.facts = names, model, facts

    def note(self, typed: Typed, form: Form | None = None) -> Term | None:
        """If a part cannot be read, all its words count as free names."""
        facts = self.facts
        form = form or (statement if is_statement(typed.tree) else Resolver.extended)
        resolver = resolver_for(
            self.names, self.model, Facts(potentials=set(facts.potentials)), True
        )
        try:
            term = form(resolver, typed.tree, Scope(typed.source, draws={}, is_in_statement=True))
        except _UNREADABLE:
            found = {word for word, kind in resolver.met.items() if kind == Sort.POTENTIAL}
            if not found <= facts.potentials:
                facts.potentials |= found
                return self.note(typed, form)
            facts.words |= self.names.words_in(typed.tree)
            facts.is_complete = False
            return None
        finally:
            facts.has_matrices |= resolver.has_matrices
        _note_names(facts, term)
        return term

    def note_text(self, text: str) -> None:
        """A formula, or a list of declarations and assumptions."""
        try:
            try:
                trees = [parse(one_formula(scan(text)), self.names)]
            except Refusal:
                trees = take_declarations(text, self.names)
            for tree in trees:
                resolver = resolver_for(self.names, self.model, Facts())
                body, extents = without_outer_range(resolver, Typed(tree, text))
                for part in (body, *extents):
                    self.note(part)
        except _UNREADABLE:
            self.facts.is_complete = False
            with suppress(Refusal):
                tokens = [t for t in whole_names(scan(text), self.names) if t.text not in ARITY]
                self.facts.words |= self.names.words_in(*(name(t.text) for t in tokens))

    def note_assumption(self, typed: Typed) -> Term | None:
        if term := self.note(typed):
            self.facts.equations += _equations(term)
        for link in (Typed(tree, typed.source) for tree in _ranges(typed.tree)):
            plain = FirstReading(self.names, self.model, Facts()).note(link)
            if plain and not (plain.has_unknowns or plain.indices or _is_of_vectors(plain)):
                for word in {n.word for n in plain.free} | link.tree.words():
                    self.facts.ranges.setdefault(word, []).append(link)
        return term

    def note_definition(self, word: str) -> None:
        """A page that speaks of sigma or u anywhere has them throughout."""
        definition, alone = (
            self.names.definitions[word],
            FirstReading(self.names, self.model, Facts()),
        )
        of_the_setting = {self.names.letter("sigma"), self.names.letter("u")}
        if of_the_setting & definition.body.words() - set(definition.parameters):
            unknowns = [name(f"{parameter}0") for parameter in definition.parameters]
            alone.note(Typed(call(word, *unknowns) if unknowns else name(word), definition.source))
            self.facts.words |= of_the_setting & alone.facts.words


def _note_names(facts: Facts, term: Term) -> None:
    for part in term.walk():
        if part.op == "name" and not part.variable.binder and part.text != "implied":
            facts.words.add(part.variable.word)
        elif part.op == "apply" and part.variable.sort is not Sort.FIELD:
            is_bare = part.args[0].bare.op == "name" and part.args[0].position == part.position
            if part.variable.sort is Sort.POTENTIAL:
                facts.potentials.add(part.variable.word)
            elif part.order or not is_bare:
                facts.scalar_functions.add(part.variable.word)
        elif part.op == "sum":
            facts.integers.update(word for end in part.args[1:] for word in _counted(end))
        elif (part.op, part.text) == ("call", "factorial"):
            facts.integers.update(set(_COUNTING_LETTERS) & _counted(part.args[0]))


def _counted(term: Term) -> set[str]:
    """The free names of a formula that is whole whenever they are."""
    parts = list(term.walk())
    is_whole = all(
        part.op in ("name", "group", "add", "neg", "mul")
        or (part.op == "number" and part.text.isdigit())
        for part in parts
    )
    return {
        name.word for name in term.free if is_whole and name.sort is Sort.REAL and not name.binder
    }


def _equations(assumption: Term) -> Iterator[frozenset[Name]]:
    for part in (part for part in assumption.walk() if part.op == "chain"):
        for operator, sides in zip(part.text.split(), pairwise(part.args), strict=True):
            # r(t) = 0 says nothing of t, as s = r(t) does.
            if operator == "=" and any(side.free and not side.has_unknowns for side in sides):
                names = sides[0].free | sides[1].free
                yield frozenset(n for n in names if not (n.binder or n.is_function))


def _is_of_vectors(condition: Term) -> bool:
    return any(side.shape != SCALAR for t in condition.walk() if t.op == "chain" for side in t.args)


def _ranges(tree: Tree) -> Iterator[Tree]:
    tree = tree.bare
    if tree.op == "and":
        yield from (link for part in tree.args for link in _ranges(part))
    elif tree.op == "or":
        yield tree
    elif tree.op == "chain":
        for operator, sides in zip(tree.text.split(), pairwise(tree.args), strict=True):
            if operator not in ("=", "~"):
                yield Tree("chain", sides, operator, tree.position)


def arguments_of_unknowns(term: Term) -> set[str]:
    """The free real names on which the argument of an unknown function depends."""
    applied = (t for t in term.walk() if t.op in ("apply", "Q", "density"))
    names = {name for t in applied for name in t.args[0].free if not t.args[0].has_data}
    return {name.word for name in names & term.free if name.sort is Sort.REAL}
