"""Showing that a function of one variable is nondecreasing."""

from sympy import Expr

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.statements import Statement
from symstein.derive.search.prover import prove
from symstein.derive.values.pieces import breakpoints, on
from symstein.kernel.cited.line import rises_with_its_slope
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, discharge, generalise, particularise


def by_slope(within: Context, goal: Statement) -> Theorem:
    return rises_with_its_slope(within, prove, goal)


def by_pieces(within: Context, goal: Statement) -> Theorem | None:
    """It rises before its first kink and after it, and is no lower after than before."""
    (lo, hi), s, t = goal.args[2:], goal.fresh(), goal.fresh()
    if not goal.args[0].has(*fn.KINKS) or not (cuts := breakpoints(within, goal.at(s), s, lo, hi)):
        return None
    cut = cuts[0]
    ordered, rise = goal.meaning().at(s).at(t).args
    pair = within.assuming(ordered)
    cases = []
    for case, ends in ((st.lt(t, cut), (lo, cut)), (st.gt(s, cut), (cut, hi))):
        piece = st.Increasing(on(within, s, *ends).tidy(goal.at(s)), s, *ends)
        fact = at_pair(prove(within, piece), s, t)
        cases.append(discharge(pair, case, decide(pair.assuming(case), rise, fact)))
    for before in (st.lt(s, cut), st.eq(s, cut)):
        for after in (st.gt(t, cut), st.eq(t, cut)):
            cases.append(prove(pair, st.Implies(st.all_of(before, after), rise)))
    general = discharge(within, ordered, decide(pair, rise, *cases))
    return decide(within, goal, generalise(generalise(general, t), s), reason="cases")


def at_pair(rising: Theorem, s: Expr, t: Expr) -> Theorem:
    """What a theorem of monotonicity says of two points."""
    partly = particularise(rising, s)
    rest = decide(rising.context, partly.conclusion.args[1], partly)
    return particularise(rest, t)
