"""Incomplete Gamma functions as their order varies, where calculus in the argument is no help."""

from functools import partial
from itertools import permutations

from sympy import Expr, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes
from symstein.algebra.elementary import real_power
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free
from symstein.kernel.cited.integration import linearity
from symstein.kernel.cited.spaces import space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide
from symstein.prover.calculus.covariance import integral_form
from symstein.prover.integrals.routes import pointwise
from symstein.prover.search.combinators import first, maybe
from symstein.prover.search.logic import found, learn, prove
from symstein.prover.search.samples import may_be_positive

INCOMPLETE = (fn.LowerGamma, fn.UpperGamma)
MAX_STEPS = 4


def _nodes(within: Context, goal: Statement) -> list[Expr]:
    nodes = [node for node in dict.fromkeys(outer_nodes(goal)) if isinstance(node, INCOMPLETE)]
    applies = nodes and goal.operator != "!=" and not goal.has(Binder, FamilyBinder, fn.Unknown)
    return nodes if applies and may_be_positive(within, goal.rhs - goal.lhs) else []


def by_neighbours(within: Context, goal: Statement) -> Theorem | None:
    """Where the argument moves with the order, the bounds on further orders are ever sharper."""
    tied = [n for n in _nodes(within, goal) if not free(n.args[0]).isdisjoint(free(n.args[1]))]
    if not tied:
        return None
    node = tied[0]
    (a, z), way = node.args, 1 if isinstance(node, fn.LowerGamma) else -1

    def with_steps(count: int) -> Theorem:
        further = (node.func(a + way * n, z) for n in range(1, count + 1))
        return decide(within, goal, *(decide(within, st.gt(other, 0)) for other in further))

    return first(*(partial(with_steps, count) for count in (2, MAX_STEPS)))


def by_integrands(within: Context, goal: Statement) -> Theorem | None:
    """Two orders at one argument z: over the range, t^a and t^b compare as z^a and z^b do."""
    pairs = [
        (low, high)
        for low, high in permutations(_nodes(within, goal), 2)
        if (low.func, low.args[1]) == (high.func, high.args[1])
        and not (high.args[0] - low.args[0]).is_Integer
        and within.holds(st.le(low.args[0], high.args[0]))
    ]
    facts = found(maybe(_in_order, within, *pair) for pair in pairs)
    return decide(within, goal, *facts) if facts else None


def _in_order(within: Context, low: Expr, high: Expr) -> Theorem:
    (a, z), b = low.args, high.args[0]
    forms = [learn(integral_form(within, node)) for node in (low, high)]
    space, sign = space_of(forms[0].conclusion.lhs), 1 if isinstance(low, fn.UpperGamma) else -1
    weights = -sign * real_power(z, b - a), S(sign)
    terms = [(c, space.body(form.conclusion.lhs)) for c, form in zip(weights, forms, strict=True)]
    t, operator = space.point, "<" if within.holds(st.lt(a, b)) else "<="
    gap = sign * (t ** (b - a) - real_power(z, b - a)) * t ** (a - 1) * exp(-t)
    facts = (
        linearity(within, prove, space, gap, terms),
        pointwise(within, space.integral(gap), operator),
    )
    goal = st.Relation(operator, 0, weights[0] * low + weights[1] * high)
    return decide(within, goal, *forms, *facts, reason="comparing the integrands")
