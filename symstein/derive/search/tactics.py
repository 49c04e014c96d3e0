"""Which tactics are tried on which goals, in order. A new tactic is one line here.

A tactic takes a context and a goal. It returns a theorem whose conclusion is the goal, returns
None at once if it does not apply, or raises Stuck.
"""

from collections.abc import Callable

from symstein.algebra import statements as st
from symstein.algebra.extended import Dominates, Extended, Same
from symstein.algebra.statements import Statement
from symstein.derive.signs import comparisons, dominance, monotone
from symstein.derive.values import finiteness
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem

Tactic = Callable[[Context, Statement], Theorem | None]

_IDENTITIES: list[Tactic] = [
    comparisons.by_values,
    comparisons.by_one_integral,
]
_INEQUALITIES: list[Tactic] = [
    comparisons.by_one_integral,
    comparisons.by_values,
    comparisons.by_strict_order,
]
_BY_KIND: dict[type, list[Tactic]] = {
    st.Defined: [finiteness.defined],
    st.Infinite: [finiteness.infinite],
    st.Not: [finiteness.undefined],
    st.Increasing: [monotone.by_slope, monotone.by_pieces],
    st.Somewhere: [dominance.at_some_theta],
    Extended: [comparisons.as_finite, comparisons.with_infinities],
    Same: [comparisons.as_finite],
    Dominates: [dominance.strictly_everywhere, dominance.strictly_somewhere],
}


def tactics_for(goal: Statement) -> list[Tactic]:
    if isinstance(goal, st.Relation):
        return _IDENTITIES if goal.operator == "=" else _INEQUALITIES
    return _BY_KIND.get(type(goal), [])
