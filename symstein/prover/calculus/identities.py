"""Identities between special functions that the normal form does not see at once."""

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import is_pointwise
from symstein.kernel.cited.reflection import SINES, gamma_reflection
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide
from symstein.prover.calculus.same_sign import transcendental
from symstein.prover.search.logic import prove
from symstein.prover.search.samples import likely_signs


def by_sign_of_argument(within: Context, goal: Statement) -> Theorem | None:
    """The elementary forms divide by the argument, or take its root: so take its signs in turn."""
    if not goal.has(fn.Special) or goal.has(Binder, FamilyBinder, fn.Unknown):
        return None
    difference = goal.rhs - goal.lhs
    if len(likely_signs(within, difference)) != 2:
        return None
    for node in transcendental(difference):
        z = node.args[-1]
        if isinstance(node, fn.Special) and not (is_pointwise(z) or z.has(fn.Special)):
            cases = [st.gt(z, 0), st.lt(z, 0), st.eq(z, 0)]
            if not any(map(within.holds, cases)):
                proofs = (prove(within, st.Implies(case, goal)) for case in cases)
                return decide(within, goal, *proofs, reason="cases")
    return None


def by_reflection(within: Context, goal: Statement) -> Theorem | None:
    """Gamma at a and at 1 - a."""
    values = within.tidy(goal.rhs - goal.lhs).atoms(fn.Gamma) if goal.has(fn.Gamma) else ()
    pairs = [a for a in SINES if fn.Gamma(a) in values and fn.Gamma(1 - a) in values]
    facts = [gamma_reflection(within, prove, a) for a in pairs]
    return decide(within, goal, *facts, reason="the reflection formula") if facts else None
