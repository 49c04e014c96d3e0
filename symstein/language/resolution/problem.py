"""A problem as it was typed. Its names are resolved over all of it, in two readings.

The first finds what each part says of the names; the second resolves each part knowing that.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, replace

from symstein.errors import InputError
from symstein.language.resolution import binders, means
from symstein.language.resolution.declarations import take_declarations
from symstein.language.resolution.doubts import check_independence, check_no_single_coordinate
from symstein.language.resolution.forms import resolver_for
from symstein.language.resolution.readings import is_about_a_sign_alone
from symstein.language.resolution.resolver import Form, Resolver
from symstein.language.resolution.scope import Scope, Typed
from symstein.language.resolution.spelling import spelling_of
from symstein.language.resolution.statements import (
    at_every_argument,
    is_i_not_j,
    statement,
    without_outer_range,
)
from symstein.language.resolution.survey import (
    FirstReading,
    arguments_of_unknowns,
    survey,
    whole_line,
)
from symstein.language.resolution.terms import Name, Term
from symstein.language.resolution.undeclared import (
    evident_declarations,
    has_its_own_k,
    like_the_dimension,
    range_of_k,
)
from symstein.language.resolution.variables import Observation
from symstein.language.syntax.ambiguity import check_listed
from symstein.language.syntax.parser import parse
from symstein.language.syntax.scanner import scan
from symstein.language.syntax.tokens import one_formula
from symstein.language.syntax.tree import (
    Refusal,
    Tree,
    call,
    chain,
    name,
    number,
    with_squares,
    wrap,
)
from symstein.language.syntax.vocabulary import INDICES, ROLES, Names, Spelling

_OF_VECTORS = ("E", "𝔼", "div", "grad", "laplacian", "g", "norm", "dot")


@contextmanager
def located(source: str) -> Iterator[None]:
    if not isinstance(source, str):
        raise InputError(f"expected text, not {type(source).__name__}")
    try:
        yield
    except Refusal as fault:
        raise InputError(fault.message, source, fault.position) from None
    except RecursionError:
        raise InputError("this is nested too deeply", source, 0) from None


@dataclass(frozen=True)
class Resolved:
    """A term; and for its reading, the tree as it was understood, and the kind of each name."""

    term: Term
    shown: Tree
    met: dict[str, str]
    definitions: tuple[Tree, ...]
    has_matrices: bool = False


class Problem:
    """The declarations, assumptions and model. `texts` are the formulas that will be read."""

    _is_covariance_idle = _has_its_own_k = False

    def __init__(self, assume: str, model: str, texts: Iterable[str], declarations: str) -> None:
        self.assume, texts = assume, [text for text in dict.fromkeys(texts) if text]
        for text in (assume, model, declarations, *texts):
            with located(text):
                scan(text)
        spelling = spelling_of(assume, (declarations, model, *texts))
        self._choose_the_observation(spelling, model, texts, declarations)
        dimensions = like_the_dimension(self.names, self.facts, [t.tree for t in self.assumed])
        if trees := self._trees(texts) if spelling.named & {"p", "k"} else []:
            self._has_its_own_k = has_its_own_k(self.names, self.facts)
            of_k, may_start_at_1 = (
                range_of_k(self.names, trees) if self._has_its_own_k else ([], False)
            )
            if evident := [*of_k, *evident_declarations(self.names, self.facts, trees)]:
                self.assume = "\n".join((assume, *evident))
                self._choose_the_observation(spelling, model, texts, declarations)
            self.names.perhaps_positive |= {"k"} if may_start_at_1 else set()
        self.names.perhaps_dimension = dimensions

    def _trees(self, texts: list[str]) -> list[Tree]:
        """Of the assumptions and the texts, where a setting or a declaration may free p or k."""
        if not (self.names.laws or self.names.sizes or self.names.restated):
            return []
        trees = [typed.tree for typed in self.assumed]
        for text in texts:
            # One that is no formula is refused, or is read as a list, when its turn comes.
            with suppress(InputError):
                trees.append(self.parse(text).tree)
        return trees

    def _choose_the_observation(
        self, spelling: Spelling, model: str, texts: list[str], declarations: str
    ) -> None:
        assume = self.assume
        given = spelling, assume, model, texts, declarations
        is_read = self._settle(Observation.DECLARED, *given)
        if not self.names.laws:
            is_a_number = not (is_read or self.names.definitions)
            is_a_number = is_a_number and _has_no_vector(spelling, (assume, declarations, *texts))
            if is_a_number and not self._settle(Observation.NONE, *given):
                self._settle(Observation.DECLARED, *given)
            return
        is_declared = self._is_declared("x") or "X" in self.names.spelling.capitals
        if "x" in self.facts.words and "x" not in self.names and not is_declared:
            # In P(Z <= x) it can only be a number.
            if not self._settle(Observation.DEFAULT, *given) and is_read:
                self._settle(Observation.DECLARED, *given)
        elif self.names.is_scalar and not is_read and not self._settle(Observation.NONE, *given):
            self._settle(Observation.DECLARED, *given)

    def _is_declared(self, word: str) -> bool:
        return self.names.observation is not None and bool(self.names.role(word))

    def _settle(
        self,
        observation: Observation,
        spelling: Spelling,
        assume: str,
        model: str,
        texts: list[str],
        declarations: str,
    ) -> bool:
        """Take the setting. Says whether a first reading made sense of every text."""
        self.names = Names(spelling=spelling)
        self.names.letters |= {"k": "k_residual"} if self._has_its_own_k else {}
        with located(declarations):
            take_declarations(declarations, self.names, only=True)
        self.assumed = self._take(assume, observation)
        self.model = self._model(model)
        self.facts = survey(self.names, self.model, self.assumed, texts)
        return self.facts.is_complete

    def _model(self, text: str) -> Typed:
        model = self.parse(text, is_model=True)
        is_residual = any(variable.is_residual for variable in self.names.variables.values())
        if (self.names.observation or is_residual) and model.tree.text != "normal":
            raise InputError("the law is declared with ~, so there is no other model", text, 0)
        return model

    def parse(self, text: str, is_model: bool = False) -> Typed:
        with located(text):
            return Typed(parse(one_formula(scan(text)), self.names, is_model), text)

    def declaring(self, text: str) -> "Problem":
        other = self._copy()
        with located(text):
            take_declarations(text, other.names, only=True)
        return other

    def assuming(self, text: str) -> "Problem":
        other = self._copy()
        return other._with(other._take(text))

    def under(self, model: str) -> "Problem":
        other = self._copy()
        other.model = self._model(model)
        return other

    def without_idle_matrices(self) -> "Problem":
        """For a claim that has none, and takes no mean under a covariance. An assumption that
        only gives a matrix its sign is left out, since some matrix meets it."""
        other, kept = self._copy(), []
        other._is_covariance_idle = True
        for typed in self.assumed:
            part = self.assumption(typed)
            kept += [] if part.has_matrices and is_about_a_sign_alone(part.term) else [typed]
        other.assumed = tuple(kept)
        sizes = sorted(w for w in self.facts.words if self.names.kind(w) == "positive integer")
        return other._with([Typed(chain(name(word), ">=", number(1)), "") for word in sizes])

    def without_for_all(self, claim: Typed) -> tuple["Problem", Typed]:
        """A claim is about all the values of its names, so a `for all` around it only assumes."""
        with located(claim.source):
            check_listed(claim.tree)
            body, extents = without_outer_range(self._resolver(), claim)
        if not extents:
            return self, claim
        other = self._copy()._with([extent for extent in extents if extent.tree.op != "name"])
        for word in (extent.tree.text for extent in extents if extent.tree.op == "name"):
            other.facts.ranges.setdefault(word, [Typed(whole_line(word), "")])
        return other, body

    def with_distinct_indices(self, claim: Typed) -> tuple["Problem", Typed]:
        """An index is no name of the problem, so an assumed i != j is the range of the claim."""
        distinct = [typed for typed in self.assumed if is_i_not_j(claim.tree, typed.tree)]
        if not distinct or not self.names.words_in(claim.tree).isdisjoint(INDICES):
            return self, claim
        other = self._copy()
        other.assumed = tuple(typed for typed in self.assumed if typed not in distinct)
        return other, Typed(wrap("forall", claim.tree, distinct[0].tree), claim.source)

    def resolve(self, typed: Typed, form: Form, is_assumption: bool = False) -> Resolved:
        resolver = self._resolver(is_assumption)
        with located(typed.source):
            term = form(resolver, typed.tree, Scope(typed.source))
            lets = [word for word, kind in resolver.met.items() if kind == "let"]
            definitions = tuple(self._definition(word, resolver) for word in lets)
            shown = resolver.shown(typed.tree)
            has_matrices = resolver.has_matrices and term.has_matrices
            return Resolved(term, shown, resolver.met, definitions, has_matrices)

    def assumption(self, typed: Typed) -> Resolved:
        """r(t) <= 1 is about every t, if nothing else in the problem is about one t."""
        resolved = self.resolve(typed, statement, is_assumption=True)
        check_independence(resolved.term, self.names)
        check_no_single_coordinate(resolved.term)
        words = sorted(self.facts.variables & arguments_of_unknowns(resolved.term))
        return self.for_all(typed, words) if words else resolved

    def for_all(self, typed: Typed, words: list[str]) -> Resolved:
        """A comparison at every value of some names in their ranges, or else from 0 on."""

        def form(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
            variables, inside = [Name.bound(word) for word in words], scope
            for variable in variables:
                inside = resolver.binding(variable, tree, inside)
            term = statement(resolver, tree, inside)
            guard = [g for w in words for g in binders.assumed_range(resolver, w, scope, inside)]
            if term.op == "chain":
                term = at_every_argument(resolver, term, variables.pop(), tree, scope, *guard)
                guard = []
            for variable in variables:
                term, guard = resolver.term("forall", tree, scope, term, *guard, name=variable), []
            return term

        resolved = self.resolve(typed, form, is_assumption=True)
        for word in words:
            ranges = [typed.tree for typed in self.facts.ranges.get(word, ())]
            default = chain(name(word), ">=", Tree("number", (), "0"))
            extent = ranges[0] if len(ranges) == 1 else name(word) if ranges else default
            resolved = replace(resolved, shown=Tree("forall", (resolved.shown, extent)))
        return resolved

    def law(self) -> Resolved:
        law = self.resolve(self.model, means.law)
        if not (self._is_covariance_idle and law.term.args[0].is_matrix):
            return law
        return replace(law, term=means.without_covariance(law.term), met={}, has_matrices=False)

    def usual_conditions(self, claim: Term) -> Iterator[Term]:
        """What some writers take for granted: that a name is positive, or is the dimension."""
        words, names = {which.word for which in claim.free}, self.names
        positive = sorted(word for word in names.perhaps_positive if not names.is_matrix(word))
        usual = [chain(name(word), ">", number(0)) for word in positive]
        if claim.has_matrices or names.letter("p") in words:
            alike = sorted(words & names.perhaps_dimension)
            usual += [chain(name(word), "=", name(names.letter("p"))) for word in alike]
        return (self.resolve(Typed(tree, ""), statement).term for tree in usual)

    def on_a_line(self) -> Iterator[Term]:
        """That the dimension is 1, if the observation is a scalar."""
        if self.names.is_scalar:
            tree = chain(name(self.names.letter("p")), "=", Tree("number", (), "1"))
            yield self.resolve(Typed(tree, ""), statement).term

    def draws(self) -> dict[str, Term]:
        """The law of each declared variable but the observation."""
        resolver, draws = self._resolver(), {}
        for word, declared in self.names.variables.items():
            with located(declared.source):
                variable, scope = resolver.free_name(word), Scope(declared.source)
                draws[word] = means.declared_draw(resolver, variable, declared.shown, scope)
        return draws

    def assumed_values(self) -> Iterator[Term]:
        """The formulas that assumed equations give to names."""
        for word, definition in self.names.definitions.items():
            if definition.is_assumed and not definition.parameters:
                # A random variable or a coordinate has a value only where it is used.
                with suppress(InputError):
                    yield self.resolve(Typed(name(word), definition.source), Resolver.value).term

    def _copy(self) -> "Problem":
        other = copy(self)
        other.names, other.facts = self.names.copy(), self.facts.copy()
        return other

    def _with(self, assumed: Sequence[Typed]) -> "Problem":
        self.assumed += tuple(assumed)
        for typed in assumed:
            FirstReading(self.names, self.model, self.facts).note_assumption(typed)
        return self

    def _take(self, text: str, observation: Observation | None = None) -> tuple[Typed, ...]:
        with located(text):
            trees = take_declarations(text, self.names, observation=observation)
            return tuple(Typed(tree, text) for tree in trees)

    def _resolver(self, is_assumption: bool = False) -> Resolver:
        return resolver_for(self.names, self.model, self.facts, is_assumption)

    def _definition(self, word: str, resolver: Resolver) -> Tree:
        definition = self.names.definitions[word]
        parameters = map(name, definition.parameters)
        head = call(word, *parameters) if definition.parameters else name(word)
        return chain(head, "=", with_squares(resolver.shown(definition.body), self.names.squares))


def _has_no_vector(spelling: Spelling, texts: Iterable[str]) -> bool:
    """Whether nothing but the letter x suggests one, as in exp(x) >= 1 + x."""
    tokens = (token for text in texts for token in scan(text))
    has_marks = any(
        token.text == "|" or token.kind in ("POSITIVE", "TRANSPOSE") for token in tokens
    )
    return not has_marks and spelling.named & {*ROLES, *_OF_VECTORS} == {"x"}
