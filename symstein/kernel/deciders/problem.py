"""Whether some statements entail another, by normal forms and z3's real arithmetic."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice

from sympy import Basic, Expr

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.domains import in_its_range, instance
from symstein.algebra.functions import Abs
from symstein.algebra.named_facts import Fact
from symstein.algebra.signs import is_integer, is_nonnegative
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import is_pointwise
from symstein.algebra.vectors import Total
from symstein.errors import Stuck
from symstein.kernel.deciders import facts, smt
from symstein.kernel.deciders.constants import enclosure
from symstein.kernel.deciders.encoding import Encoding
from symstein.kernel.deciders.families import Reach
from symstein.kernel.deciders.normal import NormalForm
from symstein.kernel.deciders.ratios import variables

QUICK, THOROUGH = 30_000, 400_000
SHORT_PROBLEM = 4000
MAX_GENERIC_TERMS = 24
# Higher roots are left to their signs and bounds: z3 would not come back from them.
MAX_ROOT = 24
Solver = Callable[[list[str], int], smt.SolverAnswer]


@dataclass(frozen=True)
class Query:
    given: Sequence[Statement]
    goal: Statement
    holds: Callable[[Statement], bool]
    values: Mapping[Expr, Expr]
    almost_everywhere: bool
    effort: int


@dataclass(frozen=True)
class Decision:
    """`deciders` showed the goal, or is None. If it is `final`, more effort would not help.

    Calling `facts` finds the named facts that they used.
    """

    deciders: frozenset[str] | None
    final: bool = True
    facts: Callable[[], Set[Fact]] = frozenset

    def helped_by(self, others: Iterable["Decision"]) -> "Decision":
        sources = {answer.facts for answer in (self, *others)} - {frozenset}
        if self.deciders is None or sources <= {self.facts}:
            return self
        return replace(self, facts=cache(lambda: {fact for find in sources for fact in find()}))


def entails(question: Query) -> Decision:
    is_identity = isinstance(question.goal, st.Comparison) and question.goal.operator == "="
    answer = _answer(question, Reach.ALL if is_identity else Reach.INCOMPLETE)
    if answer.deciders is None and not is_identity and question.effort == THOROUGH:
        if len(question.goal.atoms(fn.Hyp1F1, fn.Hyp2F1)) > 2:
            return _answer(question, Reach.ALL)
    return answer


def is_satisfiable(question: Query, point: Mapping[Expr, Expr]) -> bool:
    """False if z3 finds all that it would be told contradictory, with atoms at these values."""
    normal = NormalForm(question.holds, question.values, Reach.RECURRENT)
    with suppress(Stuck):
        return normal.run(lambda: _Problem(question, normal).allows(point))
    return True


def _answer(question: Query, reach: Reach) -> Decision:
    normal = NormalForm(question.holds, question.values, reach)
    with suppress(Stuck):
        return normal.run(lambda: _Problem(question, normal).settle())
    return Decision(None)


class _Problem(Encoding):
    """The statements of a question, with all that is known of their atoms."""

    def __init__(self, question: Query, normal: NormalForm) -> None:
        super().__init__(normal, question.given)
        self.question = question
        self.described: set[object] = set()
        # The named fact that a statement is an instance of, and the same for its formulas.
        self.sources: dict[Statement | str, Fact] = {}

    def named(self, fact: Fact | None, statements: Iterable[Statement]) -> Iterator[Statement]:
        for statement in statements:
            if fact is not None:
                self.sources[statement] = fact
            yield statement

    def assume(self, statement: Statement) -> None:
        known = len(self.formulas)
        super().assume(statement)
        if (fact := self.sources.get(statement)) is not None:
            self.sources.update(dict.fromkeys(islice(self.formulas, known, None), fact))

    def shown(self, by_solver: bool = False) -> Decision:
        deciders, applied = (
            frozenset(self.used | ({"z3"} if by_solver else set())),
            self.normal.used,
        )
        offered = {f: self.sources.get(f) for f in self.formulas} if by_solver else {}
        if not any(offered.values()):
            return Decision(deciders, facts=applied.copy if applied else frozenset)
        solve = self.solver()
        return Decision(deciders, facts=cache(lambda: applied | _needed(offered, solve)))

    def settle(self) -> Decision:
        if self.encode(self.question.goal) == smt.TRUE:
            return self.shown()
        for statement in self.question.given:
            self.assume(statement)
        goal = self.encode(self.question.goal)
        if goal == smt.TRUE:
            return self.shown()
        self.formulas[smt.negation(goal)] = None
        for thorough in (False, True):
            known = len(self.formulas)
            if thorough:
                nodes = [*self.nodes, *self.normal.atoms.values()]
                for fact, bound in facts.bounds(dict.fromkeys(nodes)):
                    self.assume(*self.named(fact, [bound]))
            self.describe_atoms()
            if thorough and len(self.formulas) == known:
                break
            outcome = self.solve()
            if outcome is smt.SolverAnswer.IMPOSSIBLE:
                return self.shown(by_solver=True)
        return Decision(None, final=outcome is smt.SolverAnswer.POSSIBLE)

    def allows(self, point: Mapping[Expr, Expr]) -> bool:
        for statement in self.question.given:
            self.assume(statement)
        nodes = [*self.nodes, *self.normal.atoms.values()]
        self.assume(st.All(*(bound for _, bound in facts.bounds(dict.fromkeys(nodes)))))
        self.describe_atoms()
        for index, atom in list(self.normal.atoms.items()):
            if atom in point and point[atom].is_Rational:
                self.formulas[f"(= v{index} {smt.term(self.normal.of(point[atom]).top)})"] = None
        return self.solve() is not smt.SolverAnswer.IMPOSSIBLE

    def solver(self) -> Solver:
        atoms, flags = self.normal.atoms, len(self.flags)
        reals, integers = list(atoms), [index for index, atom in atoms.items() if _is_whole(atom)]
        return lambda formulas, effort: smt.solve(formulas, reals, integers, flags, effort)

    def solve(self) -> smt.SolverAnswer:
        effort = self.question.effort
        # A short problem is cheap to pursue, and its cost varies with z3's order of the variables.
        if effort == THOROUGH and sum(map(len, self.formulas)) < SHORT_PROBLEM:
            effort *= 4
        return self.solver()(list(self.formulas), effort)

    def describe_atoms(self) -> None:
        """Assume what is known of each atom, and of the atoms that this brings in."""
        for _ in range(3):
            before = len(self.described)
            for statement in self.new(list(self.descriptions())):
                self.assume(statement)
            if len(self.described) == before:
                break
        for index, atom in list(self.normal.atoms.items()):
            if self.is_positive_atom(atom):
                self.formulas[f"(> v{index} 0)"] = None
            elif atom.is_Symbol and is_nonnegative(atom):
                self.formulas[f"(>= v{index} 0)"] = None

    def new(self, items: Iterable[Statement]) -> Iterator[Statement]:
        for item in items:
            if item not in self.described:
                self.described.add(item)
                yield item

    def descriptions(self) -> Iterator[Statement]:
        atoms = dict(self.normal.atoms)
        for index, atom in atoms.items():
            if index not in self.described:
                self.described.add(index)
                self.define(f"v{index}", atom)
        nodes = dict.fromkeys([*self.nodes, *atoms.values()])
        for node in self.new(nodes):
            if node.is_Symbol and node in self.question.values and is_nonnegative(node):
                yield in_its_range(node, self.question.values[node])
            elif node not in self.normal.positive:
                fact = Fact.SPECIAL_SIGNS if isinstance(node, fn.Special) else None
                yield from self.named(fact, facts.signs(node, self.question.holds))
        symbols = frozenset(node for node in nodes if node.is_Symbol)
        yield from self.named(Fact.GRAM, _geometry(symbols, self.question.almost_everywhere))
        if self.question.almost_everywhere:
            yield from self.named(Fact.NULL_SETS, self.null_sets())
        for flagged in list(self.flags):
            yield from _consequences(flagged, nodes)

    def null_sets(self) -> Iterator[Statement]:
        pointwise = {index for index, atom in self.normal.atoms.items() if is_pointwise(atom)}
        for text, factor in list(self.factors.items()):
            if text not in self.described and not pointwise.isdisjoint(variables(factor)):
                self.described.add(text)
                if len(factor) <= MAX_GENERIC_TERMS:
                    yield from facts.null_sets(self.normal.expanded(factor))

    def define(self, variable: str, atom: Expr) -> None:
        """Tie the solver's variable to its meaning, where the normal form would cancel the tie."""
        formula = smt.TRUE
        if isinstance(atom, fn.Ind):
            formula = f"(= {variable} (ite {self.comparison(st.gt(atom.args[0], 0))} 1 0))"
        elif isinstance(atom, Abs):
            inside = self.term(self.normal.of(atom.args[0]).top)
            formula = (
                f"(and (>= {variable} 0) (or (= {variable} {inside}) (= (- {variable}) {inside})))"
            )
        elif atom.is_Pow and atom.exp.is_Rational and atom.exp.p == 1 and atom.exp.q <= MAX_ROOT:
            base = self.normal.of(atom.base)
            power = f"(* {self.term(base.bottom)}{f' {variable}' * atom.exp.q})"
            root = f"(and (>= {variable} 0) (= {power} {self.term(base.top)}))"
            is_real = smt.TRUE if atom in self.normal.positive else self.encode(st.ge(atom.base, 0))
            formula = smt.disjunction([smt.negation(is_real), root])
        elif ends := enclosure(atom, 64):
            self.used.add("Arb")
            lo, hi = (smt.term(self.normal.of(end).top) for end in ends)
            formula = f"(<= {lo} {variable} {hi})"
        self.formulas[formula] = None


def _needed(formulas: Mapping[str, Fact | None], solve: Solver) -> set[Fact]:
    """Of the named facts among contradictory formulas, those that z3 cannot quickly do without."""
    needed = set(filter(None, formulas.values()))
    for fact in [fact for fact in reversed(Fact) if fact in needed]:
        rest = [f for f, source in formulas.items() if source in {None, *needed} - {fact}]
        if solve(rest, QUICK) is smt.SolverAnswer.IMPOSSIBLE:
            needed.remove(fact)
    return needed


def _is_whole(atom: Expr) -> bool:
    is_count = isinstance(atom, Total) and isinstance(atom.body, fn.Ind)
    return is_count or bool(atom.is_Symbol and is_integer(atom))


@lru_cache(maxsize=1 << 10)
def _geometry(symbols: frozenset[Expr], almost_everywhere: bool) -> list[Statement]:
    return list(facts.geometry(set(symbols), almost_everywhere))


def _consequences(flagged: Basic, nodes: Iterable[Expr]) -> Iterator[Statement]:
    """What follows from a statement that the solver sees only as a flag."""
    if isinstance(flagged, st.Everywhere):
        yield st.Implies(flagged, flagged.args[0])
    elif isinstance(flagged, st.Infinite):
        node, sign = flagged.args
        yield st.Implies(flagged, st.Not(st.Either(st.Defined(node), st.Infinite(node, -sign))))
    elif isinstance(flagged, st.ForAll):
        body, variable = flagged.args
        about = {n.name for n in body.atoms(fn.Applied, fn.Generator) if n.args[-1] == variable}
        for node in nodes:
            if isinstance(node, fn.Applied | fn.Generator) and node.name in about:
                with suppress(Stuck):
                    yield st.Implies(flagged, instance(flagged, node.args[-1]))
