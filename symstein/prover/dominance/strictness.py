"""Dominance: a risk that is never larger, and smaller for some theta."""

from functools import partial

from sympy import S, exp

from symstein.algebra import statements as st
from symstein.algebra.extended import compare
from symstein.algebra.functions import KINKS, Special
from symstein.algebra.integrals import ChiSquared, Risk
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import theta_theta
from symstein.kernel.cited.registry import TheoremFamily, family_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, for_some_theta, without_theta
from symstein.models.laws import ScaleMixture
from symstein.prover.search.combinators import first
from symstein.prover.search.logic import prove


def dominates(within: Context, goal: Statement) -> Theorem:
    """The weak inequality comes first: if it fails, nothing more need be tried."""
    weak = prove(within, goal.meaning().args[0])
    ways = [_strictly_everywhere, _strictly_somewhere]
    # A proof that leans on the risk at 0, or on a Bayes rule, often meets a tie at 0.
    may_tie = TheoremFamily.VARIATION in map(family_of, weak.cited) or goal.has(
        Special, exp, ChiSquared
    )
    # The sizes that are tried may lie outside a bound on theta.
    if (may_tie and goal.args[2] == st.TRUE) or _may_miss_a_kink(goal):
        ways.reverse()
    return first(*(partial(way, within, goal) for way in ways))


def _may_miss_a_kink(goal: Statement) -> bool:
    """A law of bounded support may see one side of a kink alone, unless theta is 0."""
    return any(r.has(*KINKS) and not isinstance(r.law, ScaleMixture) for r in goal.atoms(Risk))


def _strictly_everywhere(within: Context, goal: Statement) -> Theorem:
    better, worse, admissible = goal.args
    strict = prove(within, compare(better, "<", worse))
    example = decide(within, st.all_of(admissible, strict.conclusion), strict)
    return decide(within, goal, strict, for_some_theta(within, prove, example, st.TRUE))


def _strictly_somewhere(within: Context, goal: Statement) -> Theorem:
    return decide(within, goal, *(prove(within, part) for part in goal.meaning().args))


def at_some_theta(within: Context, goal: Statement) -> Theorem:
    def at(size: int) -> Theorem:
        choice = st.eq(theta_theta, S(size))
        example = prove(without_theta(within).assuming(choice), goal.args[0])
        return for_some_theta(within, prove, example, choice)

    sizes = (0, 1) if _may_miss_a_kink(goal) else (1, 0)
    return first(*(partial(at, size) for size in sizes))
