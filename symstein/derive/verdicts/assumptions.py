"""Whether a claim speaks of anything: its assumptions can be met, and its `sure` exists."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Dummy, Expr, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, Scope, outer_nodes, substitute
from symstein.algebra.binding import replace as replace_nodes
from symstein.algebra.integrals import Limit, Risk, risk
from symstein.algebra.quadrics import DISTANCE, quadrics_in, x_ones
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, has_data, is_data, is_pointwise, p, x_i, xx
from symstein.algebra.vectors import Vector, norm2, x
from symstein.derive.search.cases import establish, negation
from symstein.derive.search.prover import prove
from symstein.derive.verdicts.solver import has_no_solution
from symstein.derive.verdicts.timing import attempt
from symstein.errors import InputError
from symstein.kernel.cited.divergence import at_every_x
from symstein.kernel.cited.line import without_jumps
from symstein.kernel.context import Context, context
from symstein.language import Claim, to_text
from symstein.models.laws import ScaleMixture

SECONDS = 0.5
# Where an assumption about every argument of a function is looked at.
_ARGUMENTS = (S.Zero, S.One, S(1000))


def check_consistent(claim: Claim) -> None:
    """Refuse assumptions that algebra alone shows to be contradictory."""
    within = context(*claim.hypotheses)
    # The decider relaxes the integers, and so misses what an equation says of divisibility.
    equations = (h for h in within.hypotheses if isinstance(h, st.Relation) and h.operator == "=")
    ties_integers = any(sum(bool(s.is_integer) for s in free(h)) > 1 for h in equations)
    if is_contradictory(within) or (ties_integers and has_no_solution(within.hypotheses)):
        raise _unmeetable(claim)


def is_contradictory(within: Context) -> bool:
    about = (h for h in within.hypotheses if isinstance(h, st.ForAll))
    names = sorted({node.name for h in about for node in h.atoms(fn.Applied)})
    values = (fn.Applied(name, 0, point) for name in names for point in _ARGUMENTS)
    absurd = st.any_of(*(st.ne(value, value) for value in values))
    return bool(within.hypotheses) and within.entails(absurd) is not None


def doubt_of_vacuity(claim: Claim) -> str:
    """Look for an example of the assumptions. Raises InputError if one of them is disproved."""
    if all(map(_is_algebraic, claim.assumptions)) or attempt(SECONDS, _has_example, claim):
        return ""
    hypotheses = context(*claim.hypotheses).hypotheses
    for hypothesis in st.conjuncts(st.All(*claim.assumptions)):
        if isinstance(hypothesis, st.Comparison) and not is_pointwise(hypothesis):
            others = context(*(h for h in hypotheses if h != hypothesis))
            opposite = negation(st.Relation(*hypothesis.args))
            if attempt(SECONDS, establish, others, type(hypothesis)(*opposite.args)):
                raise _unmeetable(claim)
    return "no example that meets the assumptions was found, so there may be none"


def remark_on_infinity(claim: Claim) -> str:
    law = claim.law
    if isinstance(law, ScaleMixture) and risk(x, law) in claim.statement.atoms(Risk):
        variance = st.Defined(law.over_variance(lambda v: v))
        if not attempt(SECONDS / 5, prove, context(*claim.hypotheses), variance):
            return "risk(x) may be infinite under this model, and then no risk exceeds it"
    return ""


def _unmeetable(claim: Claim) -> InputError:
    listed = ", ".join(claim.reading.assumptions)
    model = f"the model {claim.reading.model}" if claim.law.parameters else ""
    return InputError(f"nothing can meet {' under '.join(filter(None, (listed, model)))}")


def _is_algebraic(statement: Statement) -> bool:
    """Whether the decider would have found any contradiction that it leads to."""

    def is_plain(node: Expr) -> bool:
        if node.is_Pow:
            return bool(node.exp.is_Rational)
        return not (node.is_Function or isinstance(node, Binder | Scope | fn.Special | fn.Unknown))

    return all(map(is_plain, outer_nodes(statement)))


def _has_example(claim: Claim) -> bool:
    from symstein.derive.verdicts.search import Search

    return Search(replace(claim, statement=st.TRUE, conditions=())).has_point()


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
