"""Taking a goal apart by its logic, and handing the pieces to the tactics."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from sympy import Basic, Dummy, Expr

from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, outer_nodes, substitute
from symstein.algebra.integrals import LIMITING, Diff, Integral
from symstein.algebra.signs import is_nonnegative, is_positive
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    POSITIVE,
    REAL,
    Generic,
    free,
    free_in,
    has_coordinate,
    has_data,
    is_pointwise,
    uu,
    xx,
)
from symstein.algebra.vectors import norm2, theta, x
from symstein.errors import Stuck
from symstein.kernel.context import Context
from symstein.kernel.theorem import (
    Theorem,
    cut,
    decide,
    discharge,
    generalise,
    particularise,
)
from symstein.prover.search.combinators import first, maybe, remembered
from symstein.prover.search.dispatch import tactics_for
from symstein.prover.search.state import search_state

ANALYTIC = (*LIMITING, Diff)


def analytic_nodes(term: Basic) -> list[Expr]:
    """The integrals, expectations, limits and derivatives that stand under no binder."""
    return [node for node in dict.fromkeys(outer_nodes(term)) if isinstance(node, ANALYTIC)]


@remembered
def prove(within: Context, goal: Statement) -> Theorem:
    """A theorem whose conclusion is exactly the goal. Raises Stuck if none is found."""
    try:
        return first(*(partial(way, within, goal) for way in (_directly, _by_logic, _by_tactics)))
    except Stuck:
        if isinstance(goal, st.Relation) and not is_pointwise(goal) and not goal.has(*ANALYTIC):
            with search_state() as state:
                state.missing[goal] = None
        raise


def prove_using(within: Context, goal: Statement, lemmas: Sequence[Theorem]) -> Theorem:
    """Prove a goal with some theorems at hand as if they were hypotheses."""
    if not lemmas:
        return prove(within, goal)
    richer = within.assuming(*(lemma.conclusion for lemma in lemmas))
    return cut(within, lemmas, prove(richer, goal))


def learn(theorem: Theorem) -> Theorem:
    """Note that the integrals in an equation converge, for the rest of the search."""
    if isinstance(theorem.conclusion, st.Relation):
        with search_state() as state:
            for node in analytic_nodes(theorem.conclusion):
                state.finite.setdefault(theorem.context.tidy(node), []).append(theorem)
                state.forget_failure(prove, theorem.context, st.Defined(node))
    return theorem


def found(attempts: Iterable[Theorem | None]) -> list[Theorem]:
    return [theorem for theorem in attempts if theorem is not None]


def _directly(within: Context, goal: Statement) -> Theorem | None:
    nodes = analytic_nodes(goal)
    if nodes and not any(hypothesis.has(*ANALYTIC) for hypothesis in within.hypotheses):
        return None
    if isinstance(goal, Binder) and goal not in within.hypotheses:
        return None
    return maybe(decide, within, goal) if nodes else decide(within, goal)


def _by_tactics(within: Context, goal: Statement) -> Theorem | None:
    tactics = tactics_for(goal)
    return first(*(partial(tactic, within, goal) for tactic in tactics)) if tactics else None


def _by_logic(within: Context, goal: Statement) -> Theorem | None:
    args = goal.args
    if _inner_variables(goal):
        return _at_every_point(within, goal)
    if (theorem := maybe(_with_data_inside, within, goal)) is not None:
        return theorem
    match goal:
        case st.All():
            return decide(within, goal, *(prove(within, part) for part in args))
        case st.Either() | st.Proviso():
            options = (partial(prove, within, part) for part in args)
            return decide(within, goal, first(*options))
        case st.ForAll():
            variable = _variable_of(goal)
            variable = goal.fresh() if variable in free_in(within.hypotheses) else variable
            general = generalise(prove(within, goal.at(variable)), variable)
            return general if general.conclusion == goal else None
        case st.Implies():
            return _implication(within, goal)
        case st.Everywhere() if nodes := analytic_nodes(goal):
            return decide(within, goal, *(prove(within, st.Defined(node)) for node in nodes))
    return None


@lru_cache(maxsize=1 << 12)
def _variable_of(goal: st.ForAll) -> Dummy:
    """The same one in each context, so that what was worked out in one serves the next."""
    return goal.fresh()


def _implication(within: Context, goal: Statement) -> Theorem | None:
    condition, consequence = goal.args
    if not is_pointwise(condition):
        return discharge(within, condition, prove(within.assuming(condition), consequence))
    if isinstance(consequence, st.All):
        parts = (prove(within, st.Implies(condition, part)) for part in consequence.args)
        return decide(within, goal, *parts)
    if not (has_data(goal) or has_coordinate(goal)):
        return _at_every_point(within, goal)
    return decide(within, goal, prove(within, consequence)) if goal.has(*ANALYTIC) else None


def _with_data_inside(within: Context, goal: Statement) -> Theorem | None:
    """A pointwise goal whose integrals depend on x through one quantity."""
    facts = []
    for node in analytic_nodes(goal):
        if (lift := lifted(node)) is not None:
            general, s, value = lift
            wanted = st.gt(general, 0) if node in _denominators(goal) else st.Defined(general)
            facts.append(particularise(prove(within, st.ForAll(wanted, s)), value))
    return decide(within, goal, *facts) if facts else None


def _denominators(goal: Statement) -> set[Expr]:
    return {n.base for n in outer_nodes(goal) if n.is_Pow and not is_nonnegative(n.exp)}


def _inner_variables(goal: Statement) -> bool:
    """Whether a variable of integration stands free in an integral of a goal about the line."""
    inside = (s for node in analytic_nodes(goal) for s in free(node))
    return any(isinstance(s, Generic) for s in inside) and not has_data(goal)


def _at_every_point(within: Context, goal: Statement) -> Theorem:
    """Prove for every value what is wanted for almost every one, so that it can be a hypothesis."""
    point = min((s for s in free(goal) if isinstance(s, Generic)), key=lambda s: s.dummy_index)
    every = Dummy(point.name, **(POSITIVE if is_positive(point) else REAL))
    general = prove(within, st.ForAll(substitute(goal, {point: every}), every))
    return decide(within, goal, particularise(general, point))


def by_cases(within: Context, goal: Statement, cases: Sequence[Statement]) -> Theorem:
    """Prove a goal in each of some cases that together leave nothing out."""
    return decide(
        within, goal, *(prove(within, st.Implies(c, goal)) for c in cases), reason="cases"
    )


class Lifted(NamedTuple):
    """The integral is `general` where the positive `variable` takes the `value`."""

    general: Expr
    variable: Dummy
    value: Expr


def lifted(node: Expr) -> Lifted | None:
    """For an integral that sees x through one end or parameter, one squared distance or a ratio."""
    if not isinstance(node, Integral) or not has_data(node):
        return None
    s, centred = Dummy("t", **POSITIVE), norm2(x - theta)
    for value in filter(has_data, node.measure.args):
        general = Integral(*node.args[:2], node.measure.xreplace({value: s}))
        if not has_data(general):
            return Lifted(general, s, value)
    lengths = {value: s + xx - value for value in (xx, centred, centred + uu)} | {xx / uu: s * uu}
    for value, length in lengths.items():
        general = substitute(node, {xx: length})
        if not has_data(general):
            return Lifted(general, s, value)
    return None
