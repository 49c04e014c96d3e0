"""A set of hypotheses, and what follows from it by real algebra alone."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from sympy import Basic, Expr, S, exp, preorder_traversal

from symstein.algebra import functions as fn
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes
from symstein.algebra.functions import Log
from symstein.algebra.statements import (
    FALSE,
    Everywhere,
    ForAll,
    Implies,
    Relation,
    Statement,
    all_of,
    conjuncts,
)
from symstein.algebra.symbols import (
    Coordinate,
    Generic,
    Inner,
    coordinate,
    free,
    has_coordinate,
    has_data,
    inner,
    p,
    uu,
    vectors_in,
    xx,
)
from symstein.kernel.deciders.families import Reach, usual_reach
from symstein.kernel.deciders.normal import NormalForm
from symstein.kernel.deciders.probes import Probes
from symstein.kernel.deciders.problem import (
    QUICK,
    THOROUGH,
    Decision,
    Query,
    entails,
    is_satisfiable,
)


class Context:
    """Make one with `context`, which shares the answers already found under the same hypotheses."""

    def __init__(self, hypotheses: tuple[Statement, ...], almost_everywhere: bool) -> None:
        self.hypotheses, self.almost_everywhere = hypotheses, almost_everywhere
        # Sign questions use these alone, so that reading a hypothesis never needs the hypothesis.
        self._rational = tuple(filter(_is_rational, hypotheses))
        self.values = _rewriting(self._rational, {})
        self._answers: dict[Statement, Decision] = {}
        self._proofs: dict[tuple[Statement, tuple[Statement, ...]], Decision] = {}
        self._forms: dict[tuple[Expr, bool, Reach | None], Expr] = {}

    def assuming(self, *statements: Statement) -> "Context":
        return context(*self.hypotheses, *statements)

    def holds(self, statement: Statement) -> bool:
        """A quick test from the rational hypotheses. False means only "not shown"."""
        return self._quickly(statement).deciders is not None

    @cached_property
    def _probes(self) -> Probes:
        return Probes(self.hypotheses, self.values)

    def _quickly(self, statement: Statement) -> Decision:
        if statement not in self._answers:
            self._answers[statement] = Decision(None, final=False)
            try:
                self._answers[statement] = self._from_fewest(statement)
            except BaseException:
                del self._answers[statement]
                raise
        return self._answers[statement]

    def _from_fewest(self, statement: Statement) -> Decision:
        """Asked under as few hypotheses as will do, so that many contexts share one answer."""
        related = self._rational if statement == FALSE else _related(self._rational, statement)
        if related != self.hypotheses:
            return _context(related, self.almost_everywhere)._quickly(statement)
        if self._probes.refute(statement):
            return Decision(None)
        nearest = tuple(h for h in related if _subjects(h) <= _subjects(statement))
        if nearest != related:
            fewer = _context(nearest, self.almost_everywhere)
            if fewer._probes.support(statement) and fewer.holds(statement):
                return fewer._quickly(statement)
        return self._ask(self._rational, statement, QUICK)

    def entails(self, goal: Statement, facts: Sequence[Statement] = ()) -> frozenset[str] | None:
        """The deciders that derive the goal from the hypotheses and facts; None if they cannot."""
        return self.answer(goal, facts).deciders

    def answer(self, goal: Statement, facts: Sequence[Statement] = ()) -> Decision:
        given = (*self.hypotheses, *conjuncts(all_of(*facts)))
        if goal in given or all(part in given for part in conjuncts(goal)):
            return Decision(frozenset())
        if isinstance(goal, Everywhere):
            strict = _context(_valid_everywhere(self.hypotheses), False)
            return strict.answer(goal.args[0], _valid_everywhere(given))
        # A condition on one coordinate must not be taken for a fact about them all.
        if isinstance(goal, Implies) and not has_coordinate(goal.args[0]):
            guarded = (*self.hypotheses, *conjuncts(goal.args[0]))
            return _context(guarded, self.almost_everywhere).answer(goal.args[1], facts)
        if (goal, given) not in self._proofs:
            self._proofs[goal, given] = self._thoroughly(given, goal)
        return self._proofs[goal, given]

    def _thoroughly(self, given: tuple[Statement, ...], goal: Statement) -> Decision:
        if given == self.hypotheses and not goal.has(Binder, FamilyBinder):
            answer = self._quickly(goal)
            if answer.deciders is not None:
                return answer
            if answer.final and given == self._rational:
                return self._quickly(FALSE)
        return self._ask(given, goal, THOROUGH)

    def is_satisfiable(self, point: Mapping[Expr, Expr]) -> bool:
        """Whether the facts that z3 is handed under these hypotheses can hold at the point."""
        return is_satisfiable(self._question(self.hypotheses, FALSE, QUICK), point)

    def tidy(self, expr: Expr, expand: bool = False, reach: Reach | None = None) -> Expr:
        """The normal form, factored or multiplied out: equal to expr wherever that is defined."""
        if (expr, expand, reach) not in self._forms:
            self._forms[expr, expand, reach] = self._normal_form(expr, expand, reach)
        return self._forms[expr, expand, reach]

    def _normal_form(self, expr: Expr, expand: bool, reach: Reach | None) -> Expr:
        """Contexts that give the same values, and answer its questions alike, have one form."""
        known = _known_forms(expr, expand, reach, *self.values.items())
        for answers, form in known:
            if all(self.holds(question) == answer for question, answer in answers):
                return form
        asked: list[tuple[Statement, bool]] = []

        def holds(question: Statement) -> bool:
            asked.append((question, answer := self.holds(question)))
            return answer

        normal = NormalForm(holds, self.values, reach or usual_reach(expr))
        form = normal.run(lambda: normal.flat(expr) if expand else normal.tidy(expr))
        known.append((tuple(dict.fromkeys(asked)), form))
        return form

    def _ask(self, given: Sequence[Statement], goal: Statement, effort: int) -> Decision:
        consulted: list[Decision] = []

        def holds(statement: Statement) -> bool:
            if (answer := self._quickly(statement)).deciders is None:
                return False
            consulted.append(answer)
            return True

        question = replace(self._question(given, goal, effort), holds=holds)
        return entails(question).helped_by(consulted)

    def _question(self, given: Sequence[Statement], goal: Statement, effort: int) -> Query:
        values = self.values if given is self._rational else _rewriting(given, self.values)
        return Query(given, goal, self.holds, values, self.almost_everywhere, effort)


def context(*hypotheses: Statement) -> Context:
    parts = (part for hypothesis in hypotheses for part in conjuncts(hypothesis))
    return _context(tuple(dict.fromkeys(parts)), True)


_context = lru_cache(maxsize=2048)(Context)


@lru_cache(maxsize=1 << 15)
def _known_forms(*problem: Hashable) -> list[tuple[tuple[tuple[Statement, bool], ...], Expr]]:
    """Each normal form that has been found, after the questions and answers that led to it."""
    return []


@lru_cache(maxsize=1 << 14)
def _subjects(statement: Statement) -> frozenset[object]:
    vectors = vectors_in(statement)
    functions = {node.name for node in statement.atoms(fn.Unknown)}
    geometric = any(
        isinstance(s, Inner | Coordinate) and s not in (xx, uu) for s in free(statement)
    )
    return frozenset({*free(statement), *vectors, *functions, *([p] if geometric else [])})


def _related(hypotheses: tuple[Statement, ...], goal: Statement) -> tuple[Statement, ...]:
    """The hypotheses that are linked to the goal by a chain of shared symbols."""
    subjects, chosen = set(_subjects(goal)), set()
    while True:
        linked = {
            h
            for h in hypotheses
            if h not in chosen and not subjects.isdisjoint(_handles(h) or _subjects(h))
        }
        if not linked:
            return tuple(h for h in hypotheses if h in chosen)
        chosen |= linked
        subjects.update(*map(_subjects, linked))


@lru_cache(maxsize=1 << 12)
def _handles(hypothesis: Statement) -> frozenset[str]:
    """What is assumed of an unknown function matters only where that function appears."""
    unknowns = hypothesis.atoms(fn.Unknown) if isinstance(hypothesis, ForAll) else ()
    return frozenset(node.name for node in unknowns)


def _valid_everywhere(statements: Iterable[Statement]) -> tuple[Statement, ...]:
    return tuple(
        part
        for s in statements
        if isinstance(s, Everywhere) or not (has_data(s) or s.has(Generic))
        for part in conjuncts(s.args[0] if isinstance(s, Everywhere) else s)
    )


@lru_cache(maxsize=1 << 12)
def _is_rational(statement: Statement) -> bool:
    def allowed(node: Basic) -> bool:
        if node.is_Pow:
            return bool(
                node.exp.is_Integer or (node.exp in (S.Half, -S.Half) and node.base.is_Atom)
            )
        opaque = isinstance(node, Binder | FamilyBinder) and not isinstance(node, ForAll)
        return not (opaque or isinstance(node, (exp, Log, fn.Special, *fn.KINKS)))

    return all(map(allowed, preorder_traversal(statement)))


def _rewriting(statements: Iterable[Statement], known: dict[Expr, Expr]) -> dict[Expr, Expr]:
    """The equations that give a value to a symbol or an integral, as rules without a cycle."""
    values = dict(known)
    for statement in statements:
        if not isinstance(statement, Relation) or statement.operator != "=":
            continue
        for name, value in (statement.args[1:], statement.args[:0:-1]):
            if name.is_Pow and name.exp == S.Half and value.is_Rational:
                name, value = name.base, value**2
            if (name.is_Symbol or isinstance(name, Binder | FamilyBinder)) and name not in values:
                if not _leads_to(value, name, values):
                    values[name] = value
                    break
    if values.get(p) == 1:
        for name, value in _on_a_line(values):
            if name not in values and not _leads_to(value, name, values):
                values[name] = value
    for name, value in list(values.items()):
        if isinstance(name, Inner) and value == 0 and len(set(name.vectors)) == 1:
            null = name.vectors[0]
            zeros = [coordinate(null), *(inner(null, other) for other in ("x", "ones"))]
            values.update(dict.fromkeys(zeros, S.Zero))
    return values


def _on_a_line(values: dict[Expr, Expr]) -> Iterator[tuple[Expr, Expr]]:
    """If p = 1, a vector is the sum of its coordinates, which gives its products their values."""
    for name, value in list(values.items()):
        if isinstance(name, Inner) and "ones" in name.vectors and not has_data(name):
            for vector in set(name.vectors) - {"ones"}:
                yield coordinate(vector), value
                yield inner(vector, vector), value**2
                yield inner(vector, "x"), value * inner("ones", "x")


def _leads_to(value: Expr, name: Expr, values: dict[Expr, Expr]) -> bool:
    nodes = {*outer_nodes(value), *free(value)}
    if name in nodes or (name.is_Symbol and value.has(Binder, FamilyBinder)):
        return True
    return any(_leads_to(values[node], name, values) for node in nodes & values.keys())
