"""Theorems, and the only rules that make one.

A theorem says: for all values of the symbols that meet its hypotheses, its conclusion is true.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Concatenate, Generic, ParamSpec

from sympy import Basic, Dummy, Expr, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, substitute
from symstein.algebra.domains import (
    explicit,
    instance,
    of_its_kind,
    smooth_at,
    with_explicit_guards,
)
from symstein.algebra.extended import Admissible, Dominates
from symstein.algebra.named_facts import Fact
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    free,
    free_in,
    is_pointwise,
    k,
    kind_of,
    p,
    theta_theta,
    vectors_in,
)
from symstein.algebra.unknowns import Function, is_used_on_half_line, specialise
from symstein.enclosures import enclose
from symstein.errors import Stuck
from symstein.kernel.context import Context, context
from symstein.kernel.deciders.constants import ends_of
from symstein.kernel.deciders.problem import Decision
from symstein.models.laws import Capability, Law

P = ParamSpec("P")
_SEAL = object()


class Unproved(Stuck):
    """A statement that was needed and could not be shown. It may well be true."""

    def __init__(self, statement: Statement, hypotheses: Context) -> None:
        super().__init__(statement)
        self.statement, self.context = statement, hypotheses


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    context: Context
    conclusion: Statement
    reason: str
    premises: tuple["Theorem", ...]
    cited: frozenset[str]
    deciders: frozenset[str]
    # What the deciders found for this step itself.
    answers: tuple[Decision, ...]
    _seal: object

    def __post_init__(self) -> None:
        if self._seal is not _SEAL:
            raise TypeError("only the kernel's rules make a Theorem")
        # Spent, so that dataclasses.replace cannot make a variant.
        object.__setattr__(self, "_seal", None)

    @property
    def hypotheses(self) -> tuple[Statement, ...]:
        return self.context.hypotheses

    def __repr__(self) -> str:
        return f"Theorem({self.conclusion}, by {self.reason})"

    def _repr_latex_(self) -> str:
        from symstein.language import to_latex

        given = r",\; ".join(map(to_latex, self.hypotheses))
        return rf"$\displaystyle {given} \;\vdash\; {to_latex(self.conclusion)}$"


Prover = Callable[[Context, Statement], Theorem]


def _theorem(
    within: Context,
    conclusion: Statement,
    reason: str,
    premises: Sequence[Theorem] = (),
    cited: Iterable[str] = (),
    answers: Sequence[Decision] = (),
) -> Theorem:
    cited = frozenset(cited).union(*(premise.cited for premise in premises))
    used = [*(answer.deciders or () for answer in answers), *(t.deciders for t in premises)]
    deciders = frozenset[str]().union(*used)
    return Theorem(within, conclusion, reason, (*premises,), cited, deciders, (*answers,), _SEAL)


def steps_behind(*theorems: Theorem) -> set[Theorem]:
    """The theorems, and all from which they were inferred."""
    seen, waiting = set(theorems), list(theorems)
    while waiting:
        new = set(waiting.pop().premises) - seen
        seen |= new
        waiting += new
    return seen


def facts_behind(*theorems: Theorem) -> set[Fact]:
    """The named facts that the proofs use. Finding them takes z3 some time, so it is done last."""
    answers = (answer for step in steps_behind(*theorems) for answer in step.answers)
    return {fact for answer in answers for fact in answer.facts()}


def _check_usable(theorem: Theorem, within: Context) -> None:
    if not isinstance(theorem, Theorem) or not {*theorem.hypotheses} <= {*within.hypotheses}:
        raise ValueError("a premise rests on a hypothesis that is not in force")


def _is_parameter(symbol: Symbol) -> bool:
    """p, k and inner products cannot be replaced: the meaning of other terms depends on them."""
    return type(symbol) in (Symbol, Dummy) and symbol not in (p, k)


def decide(within: Context, goal: Statement, *facts: Theorem, reason: str = "algebra") -> Theorem:
    """Whatever follows by logic and real algebra. It covers modus ponens and cases."""
    for fact in facts:
        _check_usable(fact, within)
    answer = within.answer(goal, [fact.conclusion for fact in facts])
    if answer.deciders is None:
        raise Unproved(goal, within)
    return _theorem(within, goal, reason, facts, answers=[answer])


def cut(within: Context, lemmas: Sequence[Theorem], theorem: Theorem) -> Theorem:
    """Hypotheses that have been proved can be dropped."""
    for lemma in lemmas:
        _check_usable(lemma, within)
    _check_usable(theorem, within.assuming(*(lemma.conclusion for lemma in lemmas)))
    return _theorem(within, theorem.conclusion, "lemma", [*lemmas, theorem])


def discharge(within: Context, condition: Statement, theorem: Theorem) -> Theorem:
    """From a theorem under one more hypothesis, the implication."""
    _check_usable(theorem, within.assuming(condition))
    if is_pointwise(condition):
        raise ValueError("a hypothesis about almost every point is not a pointwise condition")
    return _theorem(within, st.Implies(condition, theorem.conclusion), "case", [theorem])


def generalise(theorem: Theorem, symbol: Symbol) -> Theorem:
    """What holds for a symbol about which nothing is assumed holds for all its values."""
    statement = st.ForAll(theorem.conclusion, symbol)
    same_kind = kind_of(statement.args[1]) == kind_of(symbol)
    if not (same_kind and _is_parameter(symbol)) or symbol in free_in(theorem.hypotheses):
        raise ValueError(f"{symbol} is not arbitrary")
    if is_pointwise(statement):
        raise Stuck("the exceptional null set may depend on the variable")
    return _theorem(theorem.context, statement, "generalisation", [theorem])


def particularise(theorem: Theorem, value: Expr) -> Theorem:
    """What holds for all values holds for one."""
    statement = theorem.conclusion.meaning()
    if not isinstance(statement, st.ForAll) or is_pointwise(statement):
        raise ValueError("not a statement about all values")
    return _theorem(theorem.context, instance(statement, value), "instance", [theorem])


class Given:
    """The premises of one inference, gathered as it asks for them."""

    def __init__(self, within: Context, prove: Prover) -> None:
        self.context, self._prove = within, prove
        self.theorems: list[Theorem] = []
        self.answers: list[Decision] = []
        self.facts: set[Fact] = set()

    def require(self, *statements: Statement) -> None:
        for statement in st.conjuncts(st.all_of(*statements)):
            theorem = self._prove(self.context, statement)
            _check_usable(theorem, self.context)
            if theorem.conclusion != statement:
                raise ValueError("the prover answered another question")
            self.theorems.append(theorem)

    def require_within(self, within: Context, *statements: Statement) -> None:
        """Premises about all values of the names that the conclusion binds, in their context."""
        inner = Given(within, self._prove)
        inner.require(*statements)
        self.theorems += inner.theorems

    def holds(self, statement: Statement) -> bool:
        if statement.has(Binder, FamilyBinder):
            try:
                self.require(statement)
            except Stuck:
                return False
            return True
        if (answer := self.context.answer(statement)).deciders is None:
            return False
        self.answers.append(answer)
        return True


@dataclass(frozen=True)
class Schema(Generic[P]):
    """A cited theorem: a function that requires its premises and returns its conclusion.

    It is applied only to laws that offer what it `needs`.
    """

    name: str
    family: str
    infer: Callable[Concatenate[Given, P], Statement] = field(repr=False)
    needs: Capability = Capability.NONE

    def __post_init__(self) -> None:
        if not self.infer.__module__.startswith("symstein.kernel.cited."):
            raise ValueError("cited theorems live in symstein.kernel.cited, and nowhere else")

    def __call__(self, within: Context, prove: Prover, *args: P.args, **kw: P.kwargs) -> Theorem:
        for argument in (*args, *kw.values()):
            if isinstance(law := getattr(argument, "law", argument), Law):
                law.require(self.needs)
        given = Given(within, prove)
        conclusion = self.infer(given, *args, **kw)
        answers = [*given.answers, Decision(frozenset(), facts=given.facts.copy)]
        return _theorem(within, conclusion, self.name, given.theorems, [self.name], answers)


def instantiate(
    within: Context,
    prove: Prover,
    theorem: Theorem,
    values: Mapping[Symbol, Expr] | None = None,
    functions: Mapping[str, Function] | None = None,
    reason: str = "instance",
) -> Theorem:
    """A theorem for particular parameters and smooth functions, once its hypotheses are shown."""
    values, functions, given = values or {}, functions or {}, Given(within, prove)
    bodies = [st.ForAll(st.Defined(f.body), f.variable) for f in functions.values()]
    if not all(map(_is_parameter, values)) or any(map(is_pointwise, [*values.values(), *bodies])):
        raise ValueError("only parameters can be replaced, and only by constants")
    whole = st.All(theorem.conclusion, *theorem.hypotheses)
    if any(n.name in functions for n in whole.atoms(fn.Unknown) if not isinstance(n, fn.Applied)):
        raise ValueError("a density or a field is not a function that can be replaced")
    if "theta" in vectors_in(st.All(*values.values(), *bodies)):
        if whole.has(Dominates, st.Somewhere, Admissible):
            raise ValueError("a statement about every theta cannot take a value that names theta")
    given.require(*(of_its_kind(symbol, value).goal for symbol, value in values.items()))
    for name, function in functions.items():
        point = Dummy("t")
        # What is smooth at each point of [0, oo) agrees there with a function smooth on the line.
        half = is_used_on_half_line(whole, name)
        smooth = st.implies(
            st.ge(point, 0) if half else st.TRUE, smooth_at(function(point), point).goal
        )
        given.require(st.ForAll(smooth, point))

    def particular(term: Basic) -> Basic:
        return specialise(substitute(term, values), functions)

    for hypothesis in theorem.hypotheses:
        is_unchanged = particular(hypothesis) == hypothesis
        given.require(hypothesis if is_unchanged else particular(explicit(hypothesis)))
    conclusion = particular(with_explicit_guards(theorem.conclusion))
    return _theorem(within, conclusion, reason, [theorem, *given.theorems])


def for_some_theta(within: Context, prove: Prover, theorem: Theorem, choice: Statement) -> Theorem:
    """From a statement about every theta of some size, that it holds for some theta.

    `choice` is TRUE for the theta at hand, or |theta|^2 = c, where c does not involve theta.
    """
    if choice == st.TRUE:
        _check_usable(theorem, within)
        return _theorem(within, st.Somewhere(theorem.conclusion), "example", [theorem])
    size, given = choice.args[-1], Given(within, prove)
    if choice != st.eq(theta_theta, size) or "theta" in vectors_in(size) or is_pointwise(size):
        raise ValueError("not a choice of the size of theta")
    _check_usable(theorem, without_theta(within).assuming(choice))
    given.require(st.ge(size, 0))
    return _theorem(within, st.Somewhere(theorem.conclusion), "example", [theorem, *given.theorems])


def for_no_theta(theorem: Theorem) -> Theorem:
    """A statement that fails for a theta about which nothing is assumed holds for none."""
    if not isinstance(theorem.conclusion, st.Not) or theorem.context != without_theta(
        theorem.context
    ):
        raise ValueError("theta is not arbitrary")
    nowhere = st.Not(st.Somewhere(theorem.conclusion.args[0]))
    return _theorem(theorem.context, nowhere, "generalisation", [theorem])


def without_theta(within: Context) -> Context:
    """A spherical law's conditions stay: its moments about the centre are free of theta."""

    def is_kept(h: Statement) -> bool:
        spherical = (law for law in h.atoms(Law) if law.offers(Capability.SPHERICAL))
        laws = (law for law in spherical if "theta" not in vectors_in(law))
        return "theta" not in vectors_in(h) or any(h in law.conditions() for law in laws)

    return context(*filter(is_kept, within.hypotheses))


def evaluate(within: Context, expr: Expr, bits: int = 64, seconds: float = inf) -> Theorem:
    """Rational bounds on an expression whose every symbol has a value, by ball arithmetic."""
    values = {symbol: within.tidy(symbol) for symbol in free(expr)}
    if any(map(free, values.values())):
        raise Stuck("a symbol has no numeric value")
    exact = {s: v if v.is_Rational else enclose(v, bits=2 * bits) for s, v in values.items()}
    lo, hi = ends_of(enclose(expr, exact, bits, seconds))
    bounds = st.all_of(st.le(lo, expr), st.le(expr, hi))
    return _theorem(within, bounds, "ball arithmetic", answers=[Decision(frozenset({"Arb"}))])
