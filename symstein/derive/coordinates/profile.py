"""The sign of a function of one mean, such as a gap between a risk and its bound.

Such a function is mostly monotone on each side of 0, so its ends decide.
"""

from functools import partial

from sympy import Dummy, Expr, S, Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.derive.search.notebook import first, remembered
from symstein.derive.search.prover import prove
from symstein.kernel.cited.signs import Span, above_zero, rises_from_its_end
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, discharge, generalise, particularise

_SIZE = Span(Dummy("t", positive=True), S.Zero, S.Infinity)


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

        def prover(inside: Context, goal: st.Statement) -> Theorem:
            if isinstance(goal, st.ForAll):
                return generalise(decide(inside, goal.at(t), sign), t)
            return prove(inside, goal)

        return rises_from_its_end(within, prover, gap, _SIZE, side, strictly)

    return first(partial(rising, 1), partial(rising, -1))
