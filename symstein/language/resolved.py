"""A claim that is resolved and checked, but not elaborated. Its matrices decide where it goes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from symstein.errors import InputError
from symstein.language.glossary import describe
from symstein.language.resolution import means, readings
from symstein.language.resolution.conditioning import check_unrestricted
from symstein.language.resolution.doubts import check_names
from symstein.language.resolution.problem import Problem, Resolved
from symstein.language.resolution.resolver import Resolver
from symstein.language.resolution.scope import Typed
from symstein.language.resolution.statements import statement
from symstein.language.resolution.terms import Term, Terms
from symstein.language.syntax.latex import write_latex
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Tree, call, chain, name, with_squares
from symstein.reading import Reading


@dataclass(frozen=True)
class ResolvedClaim:
    """A statement or a formula, with the assumptions and the model of its problem."""

    problem: Problem
    whole: Resolved
    assumed: tuple[Resolved, ...]
    model: Resolved
    is_formula: bool = False

    @classmethod
    def of(cls, problem: Problem, text: str, is_formula: bool = False) -> "ResolvedClaim":
        typed = problem.parse(text)
        if not is_formula:
            problem, typed = problem.without_for_all(typed)
            problem, typed = problem.with_distinct_indices(typed)
        model = problem.law()
        assumed = tuple(map(problem.assumption, problem.assumed))
        whole = problem.resolve(typed, Resolver.value if is_formula else statement)
        return cls(problem, whole, assumed, model, is_formula)

    @property
    def needs_matrices(self) -> bool:
        """They are idle if it has none, and nothing is assumed that ties them to anything else."""
        assumed = (
            part.term for part in self.assumed if not readings.is_about_a_sign_alone(part.term)
        )
        given = (term for term in self._given_values() if _may_lack_a_value(term))
        return any(term.has_matrices for term in (self.whole.term, *assumed, *given))

    @cached_property
    def terms(self) -> Terms:
        """Raises an `InputError` for whatever is in doubt."""
        problem, term = self.problem, self.whole.term
        assumed = [part.term for part in self.assumed]
        check_names(term, assumed, problem.names)
        regions = [c for part in assumed for c in part.conjuncts() if readings.is_a_region(c)]
        readings.check_no_mean_on_a_region([term, *assumed], regions)
        trees = (typed.tree for typed in problem.assumed)
        check_unrestricted([term, *assumed], zip(trees, assumed, strict=True), problem.names)
        has_u = means.has_residual(problem.names, problem.facts)
        values, draws = tuple(self._given_values()), tuple(problem.draws().values())
        setting = problem.names.is_scalar, problem.names.letter("p")
        return Terms(term, tuple(assumed), self.model.term, has_u, values, draws, *setting)

    @property
    def theta(self) -> Term:
        return self.problem.resolve(
            Typed(name(self.problem.names.letter("theta")), ""), Resolver.value
        ).term

    def mean(self) -> Term | None:
        """That of the observation, if its law was declared."""
        if not (own := self.problem.names.observation):
            return None
        return self.problem.resolve(Typed(own.parameters[0], own.source), Resolver.value).term

    def families(self) -> list[Term]:
        """The law of each variable in a hierarchy, parents first."""
        means_of = (call("E", name(word)) for word in self.problem.names.hierarchy)
        terms = (self.problem.resolve(Typed(tree, ""), Resolver.value).term for tree in means_of)
        return [*{law.variable: law for term in terms for law in term.args[1:]}.values()]

    def loss(self) -> Term | None:
        """The declared one, if it takes an estimate as long as the observation."""
        if loss := self.problem.names.loss:
            with suppress(InputError):
                return self.problem.resolve(Typed(loss.body, loss.source), means.declared_loss).term
        return None

    def reading(self, sigma: str) -> Reading:
        names, parts = self.problem.names, (self.whole, *self.assumed, self.model)
        met = {word: kind for part in parts for word, kind in part.met.items()}
        shown = [*names.laws, *self._losses(), *(part.shown for part in self.assumed)]
        whole, *shown = (with_squares(tree, names.squares) for tree in (self.whole.shown, *shown))
        return Reading(
            text=write_text(whole),
            latex=write_latex(whole),
            symbols=tuple(describe(met, names)),
            assumptions=tuple(dict.fromkeys(map(write_text, shown))),
            model=write_text(self.model.shown),
            sigma=sigma,
            assumptions_latex=tuple(dict.fromkeys(map(write_latex, shown))),
            model_latex=write_latex(self.model.shown),
            definitions_latex=tuple({write_latex(d): 0 for p in parts for d in p.definitions}),
        )

    def _given_values(self) -> Iterator[Term]:
        """An equation says that its formula has a value, and so each fixed part of that."""
        waiting = list(self.problem.assumed_values())
        while waiting:
            term = waiting.pop()
            if any(part.op in ("ind", "piecewise") or part.averages_data for part in term.walk()):
                continue
            if term.is_random or term.indices or any(name.binder for name in term.free):
                waiting += term.args if term.op != "sure" else term.args[:1]
            elif term.args:
                yield term

    def _losses(self) -> Iterator[Tree]:
        if loss := self.problem.names.loss:
            yield chain(call("loss", name(loss.parameters[0])), "=", loss.body)


def resolve(text: str, assume: str, model: str, is_formula: bool = False) -> ResolvedClaim:
    return ResolvedClaim.of(Problem(assume, model, (text,), ""), text, is_formula)


def needs_matrices(formula: str, assume: str = "", model: str = "normal") -> bool:
    """Whether a formula or its setting has one, as the law or the loss of an estimator may."""
    problem = Problem(assume, model, (formula,), "")
    if not problem.facts.has_matrices:
        return False
    read = ResolvedClaim.of(problem, formula, is_formula=True)
    parts = (read.whole.term, read.model.term, read.loss(), *(part.term for part in read.assumed))
    return any(part and part.has_matrices for part in parts)


def _may_lack_a_value(term: Term) -> bool:
    return any(t.op == "pow" and t.is_matrix and not t.args[1].text for t in term.walk())
