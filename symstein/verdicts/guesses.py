"""Further conditions under which a refuted claim might hold, the likeliest first."""

from collections.abc import Iterable, Iterator, Sequence

from sympy import Dummy, Expr, Mul, S, count_ops

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, replace
from symstein.algebra.integrals import Expectation, Risk
from symstein.algebra.linear import split
from symstein.algebra.signs import is_integer
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    free,
    free_in,
    is_pointwise,
    k,
    p,
    sigma,
    theta_i,
    theta_theta,
    vectors_of,
)
from symstein.algebra.vectors import Total
from symstein.budget import check_time
from symstein.kernel.context import Context, context
from symstein.kernel.theorem import without_theta
from symstein.language import Claim
from symstein.oracle import Assignment
from symstein.prover.conditions import solved
from symstein.prover.integrals.evaluation import result, worked_out
from symstein.prover.search.combinators import maybe
from symstein.prover.search.logic import ANALYTIC, analytic_nodes
from symstein.prover.spherical.stein import unbiased_form
from symstein.refuter.assumptions import is_contradictory
from symstein.refuter.parts import weak_form

MAX_OPERATIONS = 20


def has_parameters(claim: Claim) -> bool:
    """Whether the assumptions leave a dimension or a constant open."""
    within = context(*claim.hypotheses)
    return any(free(within.tidy(s)) for s in free(claim.statement) if not vectors_of(s))


def inside_edges(claim: Claim, witness: Assignment) -> Iterator[Statement]:
    """The strict form of each assumed bound on which the witness lies."""
    for bound in st.conjuncts(st.All(*claim.hypotheses)):
        if isinstance(bound, st.Relation) and bound.operator == "<=" and _is_plain(claim, bound):
            if not free(bound) <= {p, k} and witness.insert(bound.rhs - bound.lhs) == 0:
                yield st.lt(bound.lhs, bound.rhs)


def higher_dimensions(
    claim: Claim, witness: Assignment, steps: Sequence[int]
) -> Iterator[Statement]:
    dimensions = [n for n in (p, k) if n in free(claim.statement)]
    return (st.ge(n, witness.value(n) + step) for step in steps for n in dimensions)


def pointwise_signs(claim: Claim) -> list[Statement]:
    """An inequality in x, or between unbiased estimates, often turns on one coefficient."""
    if (gap := _gap(claim)) is None:
        return []
    within = context(*claim.hypotheses)
    risks = (node for node in analytic_nodes(gap) if isinstance(node, Risk))
    steps = {node: maybe(unbiased_form, within, node) for node in risks}
    gap = replace(gap, {node: result(step).body for node, step in steps.items() if step})
    if gap.has(*ANALYTIC):
        return []
    factors = Mul.make_args(within.tidy(gap))
    return _signs(c for f in factors for c in split(f.as_base_exp()[0], is_pointwise).values())


def central_signs(claim: Claim) -> list[Statement]:
    """An inequality between means often turns on the sign of one factor at theta = 0."""
    if (gap := _gap(claim)) is None or not gap.has(*ANALYTIC):
        return []
    centred = without_theta(context(*claim.hypotheses)).assuming(st.eq(theta_theta, S.Zero))
    factors = Mul.make_args(centred.tidy(worked_out(centred, gap)[0]))
    return _signs(factor.as_base_exp()[0] for factor in factors)


def _gap(claim: Claim) -> Expr | None:
    inequality = weak_form(claim.statement)
    if not isinstance(inequality, st.Comparison) or "<" not in inequality.operator:
        return None
    return None if inequality.has(fn.Unknown, S.Infinity) else inequality.rhs - inequality.lhs


def _signs(factors: Iterable[Expr]) -> list[Statement]:
    return [order(factor, 0) for factor in factors for order in (st.ge, st.le, st.gt, st.lt)]


def shapes(claim: Claim) -> Iterator[Statement]:
    """What the textbooks ask of a function, and of theta if a rule takes it as positive."""
    t = Dummy("t")
    for name in sorted({node.name for node in claim.statement.atoms(fn.Applied)}):
        yield st.ForAll(st.Implies(st.ge(t, 0), st.ge(fn.Applied(name, 1, t), 0)), t)
    if any(node.body.has(Total) for node in claim.statement.atoms(Expectation)):
        yield st.ge(theta_i, 0)


def usual_values(claim: Claim) -> Iterator[Statement]:
    """Signs of the parameters, and the scale or mean at which a formula is often stated."""
    symbols = free(claim.statement)
    for symbol in sorted((s for s in symbols if not (vectors_of(s) or is_integer(s))), key=str):
        yield from (st.ge(symbol, 0), st.gt(symbol, 0), st.ge(symbol, 1), st.le(symbol, 1))
    if sigma in symbols:
        yield st.eq(sigma, S.One)
    # That one rule beats another at theta = 0 alone is no repair.
    if theta_theta in symbols and len(claim.statement.atoms(Risk)) < 2:
        yield st.eq(theta_theta, S.Zero)


def plain_relations(claim: Claim, conditions: Iterable[Statement]) -> Iterator[st.Relation]:
    """The short conditions on the claim's parameters that do not beg the question."""
    for condition in conditions:
        check_time()
        for part in st.conjuncts(condition.args[0] if type(condition) is st.Proviso else condition):
            if isinstance(part, st.Relation) and _is_plain(claim, part):
                if part not in st.conjuncts(claim.statement) and _is_simple(part.rhs - part.lhs):
                    yield part


def _is_simple(gap: Expr) -> bool:
    """It is short, and can be read as a bound on some symbol that no special function holds."""
    outside = free(gap) - free_in(gap.atoms(fn.Special))
    return bool(outside) and count_ops(gap) <= MAX_OPERATIONS


def _is_plain(claim: Claim, relation: st.Relation) -> bool:
    if is_pointwise(relation) or relation.has(Binder, FamilyBinder, fn.Unknown):
        return False
    known = free(st.All(claim.statement, *claim.hypotheses))
    return bool(free(relation)) and free(relation) <= known


def as_bound(within: Context, relation: st.Relation) -> Statement | None:
    """The relation solved for a symbol; None unless it is new, and leaves more than an edge."""
    gap = S.One
    for factor in Mul.make_args(within.tidy(relation.rhs - relation.lhs)):
        gap *= next((sign for sign in (1, -1) if within.holds(st.gt(sign * factor, 0))), factor)
    operator = relation.operator
    bound = solved(within, relation if operator == "=" else st.Relation(operator, 0, gap))
    if within.holds(bound) or (operator == "=" and bound.args[1] not in (sigma, theta_theta)):
        return None
    narrower = within.assuming(bound)
    is_edge = operator == "<=" and narrower.holds(st.eq(*bound.args[1:]))
    return None if is_edge or is_contradictory(narrower) else bound
