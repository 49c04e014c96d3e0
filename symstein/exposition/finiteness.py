"""Why a mean is finite, or infinite."""

from functools import partial

from sympy import Add, Dummy, Expr, Mul, Pow, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.extended import compare
from symstein.algebra.integrals import Expectation
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric, quadrics_in
from symstein.algebra.symbols import free, has_data
from symstein.algebra.vectors import Total
from symstein.exposition.checks import in_each_case, needs_to_prove, proved
from symstein.exposition.lines import Chain, Place, Reason, Words, saying
from symstein.exposition.neat import neat
from symstein.exposition.page import Page
from symstein.exposition.shown import Shown
from symstein.kernel.cited.registry import TheoremFamily, family_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide
from symstein.language.syntax.tree import chain
from symstein.models.laws import Normal
from symstein.prover.cases import establish
from symstein.prover.integrals.convergence import by_growth
from symstein.prover.search.combinators import maybe
from symstein.prover.spherical.stein import poles_of

COMPARISON_TEST = Reason(cites=(TheoremFamily.COMPARISON.value,))


def finite(page: Page, place: Place, mean: Shown) -> Chain:
    """The line that a mean is below infinity. It converges absolutely."""
    within, goal = place.within, st.Defined(mean.value)
    theorem = in_each_case(place, goal, lambda case: proved(case, goal))
    is_assumed = page.is_regular and not theorem.cited - {"domination by integrable functions"}
    # If the comparison test settles it, the reader is told what that test needs.
    test = partial(by_growth, node=mean.value)
    is_settled = not is_assumed and maybe(test, within) is not None
    show = test if is_settled else partial(establish, goal=goal)
    reason = Reason() if is_assumed else needs_to_prove(page, within, show)
    if pole := pole_of(page, within, mean.value, True):
        reason += saying(*pole) + COMPARISON_TEST
    elif any(isinstance(h, st.Defined) and h.has(type(mean.value)) for h in within.hypotheses):
        reason += saying("the means that are assumed to exist")
    elif any(family_of(name) == TheoremFamily.COMPARISON for name in theorem.cited):
        is_tame = (
            isinstance(page.law, Normal) and "comparison test for expectations" in theorem.cited
        )
        is_tame = is_tame and not mean.value.has(exp, fn.Special, fn.Unknown)
        how = ": it is locally integrable, and grows no faster than a power" * is_tame
        reason += saying(f"comparison test{how}") + COMPARISON_TEST
    below = decide(within, compare(mean.value, "<", S.Infinity), theorem)
    return Chain(place, mean).then("<", page.write(S.Infinity), below, reason)


def pole_in(within: Context, formula: Expr) -> Quadric | None:
    """Where a formula in x is singular, unless every base of a power is positive there."""
    if (pole := poles_of(formula)[0]) is None:
        return None
    bases = (maybe(pole.separate, n.base) for n in formula.atoms(Pow) if has_data(n.base))
    there = (S.Zero if b is None else substitute(b, {SQUARED_DISTANCE: S.Zero}) for b in bases)
    return None if all(within.holds(st.gt(within.tidy(b), 0)) for b in there) else pole


def pole_of(page: Page, within: Context, mean: Expr, is_finite: bool) -> Words:
    """The order of the pole against the dimension, where that is what decides."""
    if not (isinstance(mean, Expectation) and isinstance(mean.law, Normal)):
        return ()
    sizes = {
        size: Dummy("c") * size.args[0]
        for size in Add.make_args(mean.body)
        if isinstance(size, fn.Abs)
    }
    mean = Expectation(mean.body.xreplace(sizes), mean.law) if sizes and is_finite else mean
    if mean.body.has(Total, fn.Field, fn.Potential, fn.Log, fn.Special, *fn.KINKS):
        return ()
    quadric = quadrics_in(mean.body)[0]
    if (profile := maybe(quadric.separate, mean.body)) is None:
        return ()
    factors = [factor.as_base_exp() for factor in Mul.make_args(within.tidy(profile))]
    order = within.tidy(-2 * sum((e for base, e in factors if base == SQUARED_DISTANCE), S.Zero))
    rest = [(b, e) for b, e in factors if b != SQUARED_DISTANCE and SQUARED_DISTANCE in free(b**e)]
    if (
        order == 0
        or within.holds(st.le(order, 0))
        or any(not e.is_Integer or e < 0 for _, e in rest)
    ):
        return ()
    size = quadric.dimension
    if not within.holds(st.relation(size, ">" if is_finite else "<=", order)) or (
        rest and not is_finite
    ):
        return ()
    order_tree = page.write(order).tree
    test = chain(page.write(size).tree, ">" if is_finite else "<=", order_tree)
    verb = "integrable" if is_finite else "not integrable"
    return "a pole of order ", order_tree, f" is {verb} in ", test, " dimensions"


def against_infinity(
    page: Page, place: Place, lhs: Expr, operator: str, theorem: Theorem
) -> Chain | None:
    mean = neat(page, place.within, lhs)
    if operator != "=":
        return finite(page, place, mean)
    reason = needs_to_prove(page, place.within, partial(establish, goal=theorem.conclusion))
    pole = pole_of(page, place.within, lhs, False)
    reason += (
        saying("the integrand is positive, and ", *pole)
        if pole
        else saying("comparison test, for an integrand of one sign")
    )
    return Chain(place, mean).then("=", page.write(S.Infinity), theorem, reason + COMPARISON_TEST)
