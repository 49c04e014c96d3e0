"""What the sign of a derivative says about an unknown function."""

from collections.abc import Iterator
from itertools import permutations, product

from sympy import Dummy, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes
from symstein.algebra.calculus import derivative
from symstein.algebra.functions import Applied
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import POSITIVE, free, is_pointwise
from symstein.kernel.cited.signs import VariableRange, rises_from_its_end
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, discharge, generalise, particularise
from symstein.prover.calculus.sign_by_derivatives import SignSearch
from symstein.prover.search.combinators import maybe, remembered
from symstein.prover.search.inference import aided_at
from symstein.prover.search.logic import found, prove

MAX_PAIRS = 6


def _constant_bounds(within: Context) -> Iterator[tuple[str, int, int, Expr]]:
    """(name, order, sign, bound) for each hypothesis that sign * (a derivative - bound) >= 0."""
    for rule in within.hypotheses:
        if isinstance(rule, st.ForAll):
            for relation in rule.args[0].atoms(st.Relation):
                for sign, (bound, value) in ((1, relation.args[1:]), (-1, relation.args[:0:-1])):
                    is_constant = rule.args[1] not in free(bound) and relation.operator[0] == "<"
                    if is_constant and isinstance(value, Applied) and value.args[2] == rule.args[1]:
                        yield value.name, int(value.args[1]), sign, bound


def _signs(within: Context) -> dict[tuple[str, int], int]:
    return {(name, n): sign for name, n, sign, bound in _constant_bounds(within) if bound == 0}


def _beyond(within: Context, start: Expr) -> SignSearch:
    return SignSearch(
        within, VariableRange(Dummy("t", **POSITIVE), start, S.Infinity), strictly=False, depth=2
    )


def _before(within: Context, end: Expr) -> SignSearch:
    return SignSearch(
        within, VariableRange(Dummy("t", **POSITIVE), S.Zero, end), strictly=False, depth=2
    )


def _above_tangent(name: str, t: Expr, at: Expr) -> Expr:
    return Applied(name, 0, t) - Applied(name, 0, at) - Applied(name, 1, at) * (t - at)


def _never_turns(within: Context, name: str, sign: int, bound: Expr) -> Theorem:
    """A concave function that is bounded below never falls: its tangent would cross the bound."""
    s = Dummy("s")
    slope, value = Applied(name, 1, s), Applied(name, 0, s)
    turning = st.all_of(st.ge(s, 0), st.gt(sign * slope, 0))
    search = _beyond(within.assuming(turning), s)
    tangent = search.throughout(sign * _above_tangent(name, search.span.point, s))
    crossed = particularise(tangent, s + (bound + sign - value) / slope)
    absurd = discharge(within, turning, decide(search.within, st.FALSE, crossed))
    steady = st.Implies(st.ge(s, 0), st.le(sign * slope, 0))
    return generalise(decide(within, steady, absurd, reason="concavity"), s)


@remembered
def tangent_facts(within: Context) -> list[Theorem]:
    """For each concave or convex unknown function, what holds at every positive argument."""
    facts = []
    for (name, order), sign in _signs(within).items():
        if order == 2:
            search = _beyond(within, S.Zero)
            facts.append(
                maybe(search.throughout, sign * _above_tangent(name, 0, search.span.point))
            )
            facts += [
                maybe(_never_turns, within, name, sign, bound)
                for other, n, side, bound in _constant_bounds(within)
                if (other, n, side) == (name, 0, -sign)
            ]
    return found(facts)


def by_mean_value(within: Context, goal: Statement) -> Theorem | None:
    """Compare the values of an unknown function at two points, by its slope or its tangent."""
    if not goal.has(Applied) or goal.has(Binder, FamilyBinder) or not (signs := _signs(within)):
        return None
    values = [node for node in dict.fromkeys(outer_nodes(goal)) if isinstance(node, Applied)]
    pairs = dict.fromkeys(
        (a.name, a.args[2], b.args[2])
        for a, b in permutations(values, 2)
        if a.name == b.name and a.args[2] != b.args[2] and not is_pointwise(a.args[2])
    )
    facts = []
    for name, y, z in list(pairs)[:MAX_PAIRS]:
        sides = [(_beyond(within, y), st.le(z, y)), (_before(within, y), st.ge(z, y))]
        searches = [search for search, elsewhere in sides if not within.holds(elsewhere)]
        for search, ((other, order), sign) in product(searches, signs.items()):
            t, gaps = search.span.point, []
            if other == name and order and search.span.lo == y:
                gaps.append(Applied(name, order - 1, t) - Applied(name, order - 1, y))
            if (other, order) == (name, 2):
                gaps.append(_above_tangent(name, t, y))
            lemmas = found(maybe(search.throughout, sign * gap) for gap in gaps)
            facts += [particularise(lemma, z) for lemma in lemmas]
    return decide(within, goal, *facts, reason="the mean value theorem") if facts else None


def under_its_tangent(within: Context, name: str, at: Expr, y: Dummy) -> Theorem:
    """For y >= 0, a rising concave function lies between its value at 0 and its tangent."""
    gap, rise = -_above_tangent(name, y, at), Applied(name, 0, y) - Applied(name, 0, 0)
    facts = []
    for span, side in ((VariableRange(y, at, S.Infinity), 1), (VariableRange(y, S.Zero, at), -1)):
        slope = rises_from_its_end(within, prove, side * derivative(gap, y), span, side, False)
        facts.append(
            rises_from_its_end(within, aided_at(y, _inside(slope, y)), gap, span, side, False)
        )
    facts.append(
        rises_from_its_end(within, prove, rise, VariableRange(y, S.Zero, S.Infinity), 1, False)
    )
    between = st.Implies(st.ge(y, 0), st.all_of(st.ge(gap, 0), st.ge(rise, 0)))
    here = (_inside(fact, y) for fact in facts)
    return generalise(decide(within, between, *here, facts[1], reason="concavity"), y)


def _inside(theorem: Theorem, y: Dummy) -> Theorem:
    return particularise(decide(theorem.context, st.conjuncts(theorem.conclusion)[0], theorem), y)
