"""The sign of a function of one mean, such as a gap between a risk and its bound.

Such a function is mostly monotone on each side of 0, so its ends decide.
"""

from functools import partial

from sympy import Dummy, Expr, S, Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import replace, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.functions import KINKS, Unknown
from symstein.algebra.integrals import Expectation, Integral, Lebesgue
from symstein.algebra.symbols import POSITIVE
from symstein.kernel.cited.signs import VariableRange, above_zero, rises_from_its_end
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, discharge, particularise
from symstein.prover.coordinates.separable import has_random_sum, is_separable
from symstein.prover.integrals.general import value_at_each
from symstein.prover.search.combinators import first, remembered
from symstein.prover.search.inference import aided_at, at_pair, by_pairs
from symstein.prover.search.logic import analytic_nodes, prove

_SIZE = VariableRange(Dummy("t", **POSITIVE), S.Zero, S.Infinity)


def from_its_ends(within: Context, goal: st.Statement, mean: Symbol) -> Theorem | None:
    if goal.operator not in ("<", "<="):
        return None
    gap, strictly, cases = goal.rhs - goal.lhs, goal.operator == "<", []
    for sign in (1, -1):
        if not within.holds(st.le(sign * mean, 0)):
            half = within.tidy(substitute(gap, {mean: sign * _SIZE.point}))
            cases.append(particularise(_on_a_half_line(within, half, strictly), sign * mean))
    if not within.holds(st.ne(mean, 0)):
        cases.append(prove(within, above_zero(within.tidy(substitute(gap, {mean: 0})), strictly)))
    centre = st.eq(mean, 0)
    at_centre = discharge(within, centre, decide(within.assuming(centre), goal, *cases))
    return decide(within, goal, *cases, at_centre, reason="the sign of the derivative in the mean")


@remembered
def _on_a_half_line(within: Context, gap: Expr, strictly: bool) -> Theorem:
    t = _SIZE.point
    slope = within.tidy(derivative(gap, t))

    def rising(side: int) -> Theorem:
        sign = decide(within, above_zero(side * slope, strictly))
        return rises_from_its_end(within, aided_at(t, sign), gap, _SIZE, side, strictly)

    return first(partial(rising, 1), partial(rising, -1))


def rises_in_closed_form(within: Context, goal: st.Statement) -> Theorem | None:
    """The risk of a coordinate-wise rule is monotone if its closed form is."""
    (lo, hi), z = goal.args[2:], goal.fresh()
    nodes = analytic_nodes(goal.at(z))
    if lo != 0 or not nodes or not all(_has_closed_form(within, node) for node in nodes):
        return None
    values = {n: value_at_each(within, n, z, st.between(lo, z, hi)) for n in nodes}
    closed = replace(goal.at(z), {node: value for node, (value, _) in values.items()})
    if analytic_nodes(closed):
        return None
    rising = prove(within, st.Increasing(closed, z, lo, hi))

    def compare(pair: Context, s: Expr, t: Expr) -> list[Theorem]:
        facts = [
            decide(pair, substitute(st.eq(node, value), {z: at}), particularise(general, at))
            for node, (value, general) in values.items()
            for at in (s, t)
        ]
        rise = st.le(*(substitute(closed, {z: at}) for at in (s, t)))
        return [*facts, decide(pair, rise, at_pair(rising, s, t))]

    return by_pairs(within, goal, compare, "algebra")


def _has_closed_form(within: Context, node: Expr) -> bool:
    if isinstance(node, Expectation):
        return has_random_sum(node.body) and is_separable(within, node)
    on_the_line = isinstance(node, Integral) and node.measure == Lebesgue(-S.Infinity, S.Infinity)
    return on_the_line and node.has(*KINKS) and not node.has(Unknown)
