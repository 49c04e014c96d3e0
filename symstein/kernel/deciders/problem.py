"""Whether some statements entail another, by normal forms and z3's real arithmetic.

Integrals and other non-algebraic nodes are atoms, with a flag for "has a value". A relation is
encoded as "both sides are defined, and they compare as stated".
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from flint import arb
from sympy import Abs, Basic, Expr, Rational, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import outer_nodes
from symstein.algebra.domains import domain, partial_nodes, with_explicit_guards
from symstein.algebra.integrals import LIMITING, Integral, UnknownLaw
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, is_pointwise
from symstein.algebra.vectors import Total
from symstein.balls import enclose
from symstein.errors import Stuck
from symstein.kernel.deciders import facts, smt
from symstein.kernel.deciders.families import Reach
from symstein.kernel.deciders.normal import NormalForm
from symstein.kernel.deciders.ratios import Polynomial, Ratio, factorise, variables

QUICK, THOROUGH = 30_000, 400_000
MAX_GENERIC_TERMS = 24


@dataclass(frozen=True)
class Question:
    given: Sequence[Statement]
    goal: Statement
    holds: Callable[[Statement], bool]
    values: Mapping[Expr, Expr]
    almost_everywhere: bool
    effort: int


@dataclass(frozen=True)
class Answer:
    """`deciders` showed the goal, or is None. If it is `final`, more effort would not help."""

    deciders: frozenset[str] | None
    final: bool = True


def entails(question: Question) -> Answer:
    is_identity = isinstance(question.goal, st.Comparison) and question.goal.operator == "="
    answer = _answer(question, Reach.ALL if is_identity else Reach.INCOMPLETE)
    if answer.deciders is None and not is_identity and question.effort == THOROUGH:
        if len(question.goal.atoms(fn.Hyp1F1, fn.Hyp2F1)) > 2:
            return _answer(question, Reach.ALL)
    return answer


def _answer(question: Question, reach: Reach) -> Answer:
    normal = NormalForm(question.holds, question.values, reach)
    with suppress(Stuck):
        return normal.run(lambda: _Problem(question, normal).settle())
    return Answer(None)


def of_its_kind(symbol: Symbol, value: Expr) -> Statement:
    """That a value meets what SymPy assumes of the symbol."""
    if symbol.is_integer and not value.is_integer:
        return st.FALSE
    if symbol.is_nonnegative:
        return st.gt(value, 0) if symbol.is_positive else st.ge(value, 0)
    return st.Defined(value)


def instance(statement: st.ForAll, value: Expr) -> Statement:
    kind = of_its_kind(statement.args[1], value)
    return st.Implies(kind, with_explicit_guards(statement).at(value))


@lru_cache(maxsize=1 << 12)
def enclosure(constant: Expr, bits: int) -> tuple[Rational, Rational] | None:
    """Rational bounds on an expression without symbols."""
    if free(constant) or constant.has(*LIMITING, fn.Unknown):
        return None
    try:
        return ends_of(enclose(constant, bits=bits))
    except Stuck:
        return None


def ends_of(ball: arb) -> tuple[Rational, Rational]:
    parts = (part.man_exp() for part in (ball.mid(), ball.rad()))
    middle, radius = (_dyadic(int(mantissa), int(exponent)) for mantissa, exponent in parts)
    return middle - radius, middle + radius


def _dyadic(mantissa: int, exponent: int) -> Rational:
    if abs(exponent) > 100_000:
        raise Stuck("a constant is too large or too small to write out")
    return mantissa * S(2) ** exponent


class _Problem:
    def __init__(self, question: Question, normal: NormalForm) -> None:
        self.question, self.normal = question, normal
        self.formulas: dict[str, None] = {}
        self.comparisons: dict[st.Relation, str] = {}
        self.flags: dict[Basic, str] = {}
        self.nodes: dict[Expr, None] = {}
        self.factors: dict[str, Polynomial] = {}
        self.described: set[object] = set()
        self.used = {"normal form"}

    def settle(self) -> Answer:
        if self.encode(self.question.goal) == smt.TRUE:
            return Answer(frozenset(self.used))
        for statement in self.question.given:
            self.assume(statement)
        goal = self.encode(self.question.goal)
        if goal == smt.TRUE:
            return Answer(frozenset(self.used))
        self.formulas[smt.negation(goal)] = None
        for thorough in (False, True):
            known = len(self.formulas)
            if thorough:
                nodes = [*self.nodes, *self.normal.atoms.values()]
                self.assume(st.All(*facts.bounds(dict.fromkeys(nodes))))
            self.describe_atoms()
            if thorough and len(self.formulas) == known:
                break
            outcome = self.solve()
            if outcome is smt.Outcome.IMPOSSIBLE:
                return Answer(frozenset({*self.used, "z3"}))
        return Answer(None, final=outcome is smt.Outcome.POSSIBLE)

    def solve(self) -> smt.Outcome:
        atoms = self.normal.atoms
        integers = [index for index, atom in atoms.items() if _is_whole(atom)]
        effort = self.question.effort
        return smt.solve(list(self.formulas), atoms, integers, len(self.flags), effort)

    def assume(self, statement: Statement) -> None:
        for part in st.conjuncts(statement.meaning()):
            if isinstance(part, st.Relation):
                # Kept apart, so that "has a value" can be recognised without the solver.
                formulas = [*self.requirements(part.lhs, part.rhs), self.comparison(part)]
            else:
                formulas = [self.encode(part)]
            self.formulas.update(dict.fromkeys(formulas))

    def describe_atoms(self) -> None:
        """Assume what is known of each atom, and of the atoms that this brings in."""
        for _ in range(3):
            before = len(self.described)
            for statement in self.new(list(self.descriptions())):
                self.assume(statement)
            if len(self.described) == before:
                break
        for index, atom in list(self.normal.atoms.items()):
            if atom in self.normal.positive or (atom.is_Atom and atom.is_positive):
                self.formulas[f"(> v{index} 0)"] = None
            elif atom.is_Symbol and atom.is_nonnegative:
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
            if node.is_Symbol and node in self.question.values and node.is_nonnegative:
                yield of_its_kind(node, self.question.values[node])
            elif node not in self.normal.positive:
                yield from facts.signs(node, self.question.holds)
        symbols = frozenset(node for node in nodes if node.is_Symbol)
        yield from _geometry(symbols, self.question.almost_everywhere)
        if self.question.almost_everywhere:
            yield from self.null_sets()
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
            inside = smt.term(self.normal.of(atom.args[0]).top)
            formula = (
                f"(and (>= {variable} 0) (or (= {variable} {inside}) (= (- {variable}) {inside})))"
            )
        elif atom.is_Pow and atom.exp.is_Rational and atom.exp.p == 1:
            base = self.normal.of(atom.base)
            power = f"(* {smt.term(base.bottom)}{f' {variable}' * atom.exp.q})"
            root = f"(and (>= {variable} 0) (= {power} {smt.term(base.top)}))"
            is_real = smt.TRUE if atom in self.normal.positive else self.encode(st.ge(atom.base, 0))
            formula = smt.disjunction([smt.negation(is_real), root])
        elif ends := enclosure(atom, 64):
            self.used.add("Arb")
            lo, hi = (smt.term(self.normal.of(end).top) for end in ends)
            formula = f"(<= {lo} {variable} {hi})"
        self.formulas[formula] = None

    def flag(self, key: Basic) -> str:
        return self.flags.setdefault(key, f"b{len(self.flags)}")

    def encode(self, statement: Statement) -> str:
        formula = self._encode(statement.meaning())
        return smt.TRUE if formula in self.formulas else formula

    def _encode(self, statement: Statement) -> str:
        args = statement.args
        match statement:
            case st.All():
                return smt.conjunction(map(self.encode, args))
            case st.Either():
                return smt.disjunction(map(self.encode, args))
            case st.Not():
                return smt.negation(self.encode(args[0]))
            case st.Relation():
                return smt.conjunction([*self.requirements(*args[1:]), self.comparison(statement)])
            case st.Defined():
                return smt.conjunction(self.requirements(args[0]))
            case st.Proviso():
                return smt.disjunction([self.encode(args[0]), self.flag(statement)])
            case st.Infinite():
                return self.flag(st.Infinite(self.normal.canonical(args[0]), args[1]))
        return self.flag(statement)

    def requirements(self, *sides: Expr) -> Iterator[str]:
        for side in sides:
            self.nodes.update(_interesting(side))
            for node in partial_nodes(side):
                formula = self.has_value(node)
                yield smt.TRUE if formula in self.formulas else formula

    def has_value(self, node: Expr) -> str:
        condition = domain(node)
        sufficient = condition.args[0] if isinstance(condition, st.Proviso) else condition
        if (
            sufficient != st.FALSE
            and not sufficient.has(*LIMITING)
            and self.question.holds(sufficient)
        ):
            self.used.add("z3")
            return smt.TRUE
        if not isinstance(condition, st.Proviso):
            return self.encode(condition)
        if isinstance(node, Total) and self.question.holds(st.Defined(node.body)):
            return smt.TRUE
        if isinstance(node, fn.Special) and enclosure(node, 64):
            return smt.TRUE
        flag = self.flag(st.Defined(self.normal.canonical(node)))
        if isinstance(node, Integral) and not isinstance(node.measure, UnknownLaw):
            finite = (arg for arg in node.measure.args if arg not in (S.Infinity, -S.Infinity))
            return smt.conjunction([flag, *self.requirements(*finite)])
        return smt.disjunction([self.encode(condition.args[0]), flag])

    def comparison(self, relation: st.Relation) -> str:
        if relation not in self.comparisons:
            self.comparisons[relation] = self._comparison(relation)
        formula = self.comparisons[relation]
        return smt.TRUE if formula in self.formulas else formula

    def _comparison(self, relation: st.Relation) -> str:
        """The sign of rhs - lhs, as a condition on the factors of its normal form."""
        normal = self.normal
        left, right = normal.of(relation.lhs), normal.of(relation.rhs)
        difference = normal.add(right, Ratio(-left.top, left.bottom))
        content, factors = factorise(difference.top)
        if not difference.bottom.is_one() and relation.operator in ("<", "<="):
            scale, below = factorise(difference.bottom)
            content, factors = content * scale, factors + [(f, n) for f, n in below if n % 2]
        sign, terms = (content > 0) - (content < 0), []
        for factor, multiplicity in factors:
            if known := self.evident_sign(factor):
                sign *= known**multiplicity
            else:
                text = smt.term(factor)
                self.factors[text] = factor
                terms += [text] * (2 - multiplicity % 2)
        if not terms:
            holds = {"=": sign == 0, "!=": sign != 0, "<": sign > 0, "<=": sign >= 0}
            return smt.TRUE if holds[relation.operator] else smt.FALSE
        product = f"(* 1 {' '.join(sorted(terms))})"
        if relation.operator in ("=", "!="):
            return f"(= 0 {product})" if relation.operator == "=" else f"(not (= 0 {product}))"
        ordered = f"0 {product}" if sign > 0 else f"{product} 0"
        return f"({relation.operator} {ordered})"

    def evident_sign(self, factor: Polynomial) -> int | None:
        atoms = [self.normal.atoms[index] for index in variables(factor)]
        if all(a in self.normal.positive or (a.is_Atom and a.is_positive) for a in atoms):
            if all(coefficient > 0 for coefficient in factor.coeffs()):
                return 1
        if not any(map(free, atoms)):
            for bits in (64, 1024):
                lo, hi = enclosure(self.normal.expanded(factor), bits) or (0, 0)
                if lo > 0 or hi < 0:
                    self.used.add("Arb")
                    return 1 if lo > 0 else -1
        return None


def _is_whole(atom: Expr) -> bool:
    is_count = isinstance(atom, Total) and isinstance(atom.body, fn.Ind)
    return is_count or bool(atom.is_Symbol and atom.is_integer)


@lru_cache(maxsize=1 << 14)
def _interesting(expr: Expr) -> dict[Expr, None]:
    def plain(node: Basic) -> bool:
        arithmetic = node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer)
        return bool(arithmetic or node.is_Number or not isinstance(node, Expr))

    return dict.fromkeys(node for node in outer_nodes(expr) if not plain(node))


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
