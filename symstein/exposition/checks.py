"""Quick ways to the kernel's theorem for a displayed line, and the assumptions that it needs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from sympy import Expr, S

from symstein.algebra import binding
from symstein.algebra import statements as st
from symstein.algebra.integrals import Expectation, Integral
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, has_data
from symstein.exposition.lines import ALGEBRA, Chain, Place, Reason, using
from symstein.exposition.page import Page
from symstein.exposition.shown import Shown
from symstein.kernel.cited.integration import linearity
from symstein.kernel.cited.spaces import space_of
from symstein.kernel.context import Context, context
from symstein.kernel.theorem import Theorem, Unproved, decide, discharge
from symstein.prover.integrals.comparisons import by_algebra, by_one_integral
from symstein.prover.integrals.routes import pointwise
from symstein.prover.search.combinators import attempt, first, maybe
from symstein.prover.search.logic import analytic_nodes, learn, prove, prove_using

LINE_SECONDS = 0.6


def proved(within: Context, goal: Statement, seconds: float = LINE_SECONDS) -> Theorem:
    if (theorem := attempt(seconds, prove, within, goal)) is None:
        raise Unproved(goal, within)
    return theorem


def by_linearity(within: Context, goal: Statement) -> Theorem:
    """By comparing the integrands, once the integrals are made into one."""
    ways = (by_algebra, _term_by_term) if goal.operator == "=" else ()
    alike = (partial(way, within, goal) for way in ways)
    return first(*alike, partial(by_one_integral, within, goal, pointwise))


def _term_by_term(within: Context, goal: Statement) -> Theorem | None:
    """Each integral on the right is a multiple of one on the left."""
    left, steps = analytic_nodes(goal.lhs), {}
    for node in (node for node in analytic_nodes(goal.rhs) if node not in left):
        if (part := next(_multiples(within, goal, node, left), None)) is None:
            return None
        steps[node] = part
    values = {node: ratio * other for node, (ratio, other) in steps.items()}
    if not steps or within.tidy(goal.lhs - binding.replace(goal.rhs, values)) != 0:
        return None
    finite = prove(within, st.Defined(goal.lhs))
    equations = (combination(within, node, [part], ()) for node, part in steps.items())
    return decide(within, goal, finite, *equations)


def checked(within: Context, goal: Statement, facts: Sequence[Theorem] = ()) -> Theorem:
    """A line that should follow from the facts by little more than algebra."""
    if facts or not analytic_nodes(goal):
        if theorem := maybe(decide, within, goal, *facts):
            return theorem
    if bridges := list(_bridges(within, goal, facts)):
        if theorem := maybe(decide, within, goal, *facts, *bridges):
            return theorem
    if isinstance(goal, st.Relation):
        if theorem := attempt(LINE_SECONDS, by_linearity, within, goal):
            return theorem
    return attempt(LINE_SECONDS, prove_using, within, goal, facts) or proved(within, goal)


def combination(
    within: Context, node: Expr, parts: Sequence[tuple[Expr, Expr]], facts: Sequence[Theorem]
) -> Theorem:
    """An integral as a sum of multiples of others, which the facts show to converge."""
    known = _converging(facts)

    def with_facts(inside: Context, wanted: Statement) -> Theorem:
        sources = [known[each] for each in analytic_nodes(wanted) if each in known]
        return (maybe(decide, inside, wanted, *sources) if sources else None) or prove(
            inside, wanted
        )

    space = space_of(node, st.All(node, *(other for _, other in parts)))
    bodies = [(S(c), space.body(other)) for c, other in parts]
    return linearity(within, with_facts, space, space.body(node), bodies)


def _converging(facts: Sequence[Theorem]) -> dict[Expr, Theorem]:
    relations = (fact for fact in facts if isinstance(fact.conclusion, st.Relation))
    return {node: fact for fact in relations for node in analytic_nodes(fact.conclusion)}


def _bridges(within: Context, goal: Statement, facts: Sequence[Theorem]) -> Iterator[Theorem]:
    """Each new integral of the goal as a multiple of one that the facts show to converge."""
    known = _converging(facts)
    for node in (node for node in analytic_nodes(goal) if node not in known):
        parts = _multiples(within, goal, node, known)
        bridges = (maybe(combination, within, node, [part], facts) for part in parts)
        yield from islice(filter(None, bridges), 1)


def _multiples(
    within: Context, goal: Statement, node: Expr, others: Iterable[Expr]
) -> Iterator[tuple[Expr, Expr]]:
    """Each constant and other integral whose product has the integrand of the node."""
    if not isinstance(node, Expectation | Integral):
        return
    space = space_of(node, goal)
    for other in (each for each in others if isinstance(each, Expectation | Integral)):
        if space_of(other, goal).measure == space.measure and space.body(other) != 0:
            ratio = within.tidy(space.body(node) / space.body(other))
            if not has_data(ratio) and free(ratio) <= free(node) | free(other):
                yield ratio, other


def in_each_case(place: Place, goal: Statement, show: Callable[[Context], Theorem]) -> Theorem:
    """The goal, from what `show` proves at once or else in each of the place's cases."""
    within = place.within
    if not (place.cases and analytic_nodes(goal)):
        return show(within)
    shown = ((case, show(within.assuming(case))) for case in place.cases)
    each = (discharge(within, case, checked(t.context, goal, [t])) for case, t in shown)
    return decide(within, goal, *each, reason="cases")


def linear(place: Place, goal: Statement) -> Theorem:
    return in_each_case(place, goal, lambda within: by_linearity(within, goal))


def parted(line: Chain) -> Chain:
    """An inequality that needs lines of its own is drawn after them and the equations."""
    *equations, last = line.links
    if not (equations and last.reason.chains) or last.operator == "=":
        return line
    if any(link.operator != "=" for link in equations):
        return line
    reason = using(replace(line, links=(*equations,))) + last.reason
    return extended(Chain(line.place, line.start), last.operator, last.side, reason, *line.theorems)


def extended(
    chain: Chain, operator: str, side: Shown, reason: Reason = ALGEBRA, *facts: Theorem
) -> Chain:
    """The chain with one more link. Two links of plain algebra in a row are made one."""
    last = chain.links[-1] if len(chain.links) > 1 else None
    if last and operator == last.operator == "=" and reason == last.reason == Reason():
        chain, facts = replace(chain, links=chain.links[:-1]), (*facts, last.theorem)
    goal = chain.goal(operator, side)
    known = dict.fromkeys((*facts, *chain.theorems)) if analytic_nodes(goal) else facts
    theorem = in_each_case(chain.place, goal, lambda within: checked(within, goal, [*known]))
    return chain.then(operator, side, learn(theorem), reason)


def needs(page: Page, *theorems: Theorem, among: Sequence[Statement] | None = None) -> Reason:
    """The typed assumptions without which some step of algebra in the proofs would fail.

    The proofs that formulas have a value count only if it is asked `among` some assumptions.
    """
    seen: set[Theorem] = set()
    leaves = [leaf for t in theorems for leaf in _steps_of_algebra(t, among is not None, seen)]

    def is_needed(dropped: Iterable[Statement], last: Statement) -> bool:
        related = (leaf for leaf in leaves if last in leaf.hypotheses)
        return not all(_follows(leaf, {*dropped, last}) for leaf in related)

    return _needed(page.assumptions if among is None else among, is_needed)


def needs_to_prove(page: Page, within: Context, show: Callable[[Context], object]) -> Reason:
    """The same for a method that tests its side conditions without recording them."""

    def is_needed(dropped: Iterable[Statement], last: Statement) -> bool:
        fewer = context(*(h for h in within.hypotheses if h not in {*dropped, last}))
        if last not in within.hypotheses:
            return False
        return attempt(LINE_SECONDS / 3, show, fewer) is None

    return _needed(page.assumptions, is_needed)


def _needed(
    assumptions: Sequence[Statement], is_needed: Callable[[list[Statement], Statement], bool]
) -> Reason:
    """The most involved are dropped first, so that p >= 3 is credited and not 0 < a < p - 2."""
    dropped: list[Statement] = []
    for assumption in sorted(assumptions, key=lambda h: -len(free(h))):
        if not is_needed(dropped, assumption):
            dropped.append(assumption)
    return Reason(assumptions=tuple(h for h in assumptions if h not in dropped))


def _follows(step: Theorem, dropped: set[Statement]) -> bool:
    fewer = context(*(h for h in step.hypotheses if h not in dropped))
    return fewer.entails(step.conclusion, [each.conclusion for each in step.premises]) is not None


def _steps_of_algebra(theorem: Theorem, has_all: bool, seen: set[Theorem]) -> Iterator[Theorem]:
    if theorem in seen or (isinstance(theorem.conclusion, st.Defined) and not has_all):
        return
    seen.add(theorem)
    if theorem.reason == "algebra" and not analytic_nodes(theorem.conclusion):
        yield theorem
    for premise in theorem.premises:
        yield from _steps_of_algebra(premise, has_all, seen)


def joined_to(line: Chain, rest: Chain, operator: str, target: Shown) -> Chain | None:
    """One chain, if the second starts where the first ends."""
    if (rest.start.text, rest.end.text, rest.place) != (line.end.text, target.text, line.place):
        return None
    first = rest.links[0]
    same = checked(line.place.within, line.goal("=", rest.start), line.theorems)
    line = extended(line, first.operator, first.side, first.reason, same, first.theorem)
    return replace(
        line, links=(*line.links, *rest.links[1:]), opening=(*line.opening, *rest.opening)
    )
