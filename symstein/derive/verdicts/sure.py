"""Whether the rules of which a claim takes `sure` have an unbiased estimate of their risk."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Dummy, Expr, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import outer_nodes, substitute
from symstein.algebra.binding import replace as replace_nodes
from symstein.algebra.integrals import Limit
from symstein.algebra.quadrics import DISTANCE, quadrics_in, x_ones
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, has_data, is_data, p, x_i, xx
from symstein.algebra.vectors import Vector, norm2, x
from symstein.derive.search.prover import prove
from symstein.derive.verdicts.timing import attempt
from symstein.errors import InputError
from symstein.kernel.cited.divergence import at_every_x
from symstein.kernel.cited.line import without_jumps
from symstein.kernel.context import Context, context
from symstein.language import Claim, to_text

SECONDS = 0.5


def check_sure(claim: Claim) -> None:
    """Refuse the `sure` of a rule that is shown to have a jump or a point mass."""
    within = context(*claim.hypotheses)
    for estimator in claim.sure_of:
        for flaw, absence in sure_flaws(within, estimator):
            if attempt(SECONDS, prove, within, absence):
                continue
            from symstein.derive.verdicts.search import Search
            from symstein.derive.verdicts.witnesses import outline

            search = Search(replace(claim, statement=absence, conditions=()))
            if refutation := attempt(2 * SECONDS, search.run, SECONDS):
                values = (pair for pair in outline(refutation).values if pair[0] not in ("x", "i"))
                where = ", ".join(f"{name} = {value}" for name, value in values)
                raise InputError(
                    f"{to_text(estimator)} has no unbiased estimate of its risk: {flaw}"
                    + (f", as at {where}" if where else "")
                )


def has_doubtful_sure(claim: Claim) -> bool:
    """Whether it takes the `sure` of a rule that was shown neither to jump nor to be continuous."""
    within = context(*claim.hypotheses)
    return any(_may_jump(within, estimator.coordinate) for estimator in claim.sure_of)


def _may_jump(within: Context, rule: Expr) -> bool:
    if not any(map(has_data, rule.atoms(fn.Ind))):
        return False
    # A pole is looked at by itself, and in two dimensions or more one point is no jump.
    continuous = st.implies(st.Defined(rule), without_jumps(rule))
    everywhere = st.Everywhere if within.holds(st.ge(p, 2)) else at_every_x
    return within.entails(everywhere(continuous)) is None


def sure_flaws(within: Context, estimator: Vector) -> Iterator[tuple[str, Statement]]:
    """Each thing that would spoil Stein's identity, with the statement that it is absent."""
    rule = estimator.coordinate
    if _may_jump(within, rule):
        from symstein.numeric.lowering import simple_roots

        for step in (n for n in outer_nodes(rule) if isinstance(n, fn.Ind) and has_data(n)):
            edge, opposite = step.args[0], fn.Ind(-step.args[0])
            above, below = (
                replace_nodes(rule, {step: a, opposite: 1 - a}) for a in (S.One, S.Zero)
            )
            symbol = next((s for s in (x_i, xx, x_ones) if s in free(edge)), xx)
            for root in simple_roots(edge, symbol) or ():
                on_edge, jump = (substitute(e, {symbol: root}) for e in (edge, above - below))
                is_reached = st.all_of(
                    st.eq(on_edge, 0), st.gt(root, 0) if symbol == xx else st.TRUE
                )
                yield (
                    "it jumps",
                    st.Implies(st.all_of(is_reached, st.Defined(jump)), st.eq(jump, 0)),
                )
    length = norm2(estimator - x)
    if any(not n.exp.is_positive and has_data(n.base) for n in outer_nodes(rule) if n.is_Pow):
        for quadric in quadrics_in(rule)[:1]:
            profile, t = within.tidy(quadric.separate(within.tidy(length))), Dummy(positive=True)
            if not any(map(is_data, free(profile))) and not quadric.directions(profile):
                flux = substitute(profile, {DISTANCE: t}) * t ** (quadric.dimension - 1)
                yield "its divergence has a point mass or worse", st.eq(Limit(flux, t, 0), 0)
