"""Whether an integral converges."""

from collections.abc import Iterator
from functools import partial

from sympy import Add, Dummy, Expr, Mul, S

from symstein.algebra import statements as st
from symstein.algebra.binding import outer_nodes
from symstein.algebra.domains import partial_nodes
from symstein.algebra.elementary import absolute
from symstein.algebra.extended import Same
from symstein.algebra.functions import Unknown
from symstein.algebra.integrals import (
    ChiSquared,
    Counting,
    Diff,
    Expectation,
    Integral,
    Lebesgue,
    Limit,
    Risk,
    UnknownLaw,
)
from symstein.algebra.quadrics import quadrics_in
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import POSITIVE, free, theta_theta
from symstein.algebra.vectors import norm2
from symstein.errors import Stuck
from symstein.kernel.cited.convergence import converges, diverges, limit_value, without_a_factor
from symstein.kernel.cited.integration import linearity, monotonicity
from symstein.kernel.cited.moments import mean_converges
from symstein.kernel.cited.series import term_test
from symstein.kernel.cited.spaces import Space, space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, discharge
from symstein.models.laws import StudentT
from symstein.prover.integrals.assumed import assumes_integrals
from symstein.prover.integrals.evaluation import already_known, moves, result, value_of, worked_out
from symstein.prover.integrals.general import on_support
from symstein.prover.integrals.integrands import sign_facts, weakly
from symstein.prover.search.combinators import first, maybe
from symstein.prover.search.kinks import inside, zeros
from symstein.prover.search.logic import ANALYTIC, analytic_nodes, found, learn, prove


def defined(within: Context, goal: Statement) -> Theorem | None:
    (expr,) = goal.args
    if isinstance(expr, ANALYTIC):
        ways = [already_known, by_growth, _as_a_share, _by_moves, _by_assumed_bound]
        if isinstance(expr, Expectation) and expr.has(Unknown) and assumes_integrals(within):
            # It has been compared with those; no move makes an unknown function easier to bound.
            ways = ways[:2]
        return decide(within, goal, *first(*(partial(way, within, expr) for way in ways)))
    nodes = analytic_nodes(expr)
    if not nodes:
        return None
    finite = [prove(within, Defined(node)) for node in nodes]
    return first(
        lambda: decide(within, goal, *finite),
        lambda: decide(within, goal, *finite, *_signs_of_divisors(within, expr)),
        lambda: decide(within, goal, *finite, *_nonzero(within, expr)),
        lambda: decide(within, goal, *worked_out(within, expr)[1]),
    )


def _divisors(expr: Expr) -> list[Expr]:
    """What holds an integral and stands under a division or a root: mostly it is positive."""
    arguments = (node.args[0] for node in partial_nodes(expr) if not isinstance(node, ANALYTIC))
    return [z for z in arguments if z.has(*ANALYTIC)]


def _signs_of_divisors(within: Context, expr: Expr) -> list[Theorem]:
    """From the signs of the integrands, which is far cheaper than a bound on each integral."""
    nodes = (node for z in _divisors(expr) for node in analytic_nodes(z))
    return [fact for node in nodes for fact in sign_facts(within, node)]


def _nonzero(within: Context, expr: Expr) -> list[Theorem]:
    return found(maybe(prove, within, st.gt(z, 0)) for z in _divisors(expr))


def by_growth(within: Context, node: Expr) -> list[Theorem] | None:
    if isinstance(node, Integral):
        return [converges(within, prove, node)]
    if isinstance(node, Expectation):
        poles = quadrics_in(node.body)
        return [first(*(partial(mean_converges, within, prove, node, pole) for pole in poles))]
    return None


def _as_a_share(within: Context, node: Expr) -> list[Theorem] | None:
    """A mean over two chi-squared variables, of a ratio that is at most 1 in size."""
    means = (node, node.args[0])
    if not all(isinstance(n, Integral) and isinstance(n.measure, ChiSquared) for n in means):
        return None
    share = node.at(Dummy(**POSITIVE)).at(Dummy(**POSITIVE))
    if share.has(*ANALYTIC) or not within.holds(st.le(share**2, 1)):
        return None
    return [dominated(within, node, S.Zero, S.One, S.One)]


def _is_settled_by_growth(node: Expr) -> bool:
    """The comparison test is sharp for a moment of a t law, and for a product of powers."""
    if isinstance(node, Expectation):
        return isinstance(node.law, StudentT) and bool(node.body.is_polynomial(*free(node.body)))
    if not (isinstance(node, Integral) and isinstance(node.measure, Lebesgue)):
        return False
    body, variable = node.args[:2]
    varying = (part for part in outer_nodes(body) if variable in free(part))
    return (
        all(part.is_Atom or part.is_Add or part.is_Mul or part.is_Pow for part in varying)
        and not body.is_Add
        and node.measure.args in ((0, 1), (0, S.Infinity))
    )


def _by_moves(within: Context, node: Expr) -> list[Theorem] | None:
    if _is_settled_by_growth(node):
        return None
    for step in moves(within, node):
        if not isinstance(step.conclusion, Same):
            return [step]
        if (simpler := maybe(prove, within, Defined(result(step)))) is not None:
            return [step, simpler]
    raise Stuck("the integral is not known to converge")


def _by_assumed_bound(within: Context, node: Expr) -> list[Theorem] | None:
    """An integrand below a multiple of one that the hypotheses make integrable, or of their sum."""
    if not isinstance(node, Integral | Expectation):
        return None
    space = space_of(node)
    others = (other for hypothesis in within.hypotheses for other in analytic_nodes(hypothesis))
    known = dict.fromkeys(
        space.body(other)
        for other in others
        if isinstance(other, Integral | Expectation) and space_of(other).measure == space.measure
    )
    if len(known) > 1 and isinstance(space.measure, UnknownLaw):
        terms = [(S.One, body) for body in known]
        if (total := maybe(linearity, within, prove, space, Add(*known), terms)) is not None:
            known[space.body(learn(total).conclusion.lhs)] = None
    bounds = (b for body in known for b in _bounds(within, space, space.body(node), body))
    return (
        [first(*(partial(dominated, within, node, *bound) for bound in bounds))] if known else None
    )


def _bounds(
    within: Context, space: Space, body: Expr, known: Expr
) -> Iterator[tuple[Expr, Expr, Expr]]:
    ratio = on_support(within, space).tidy(body / known)
    size = absolute(Mul(*(f for f in Mul.make_args(ratio) if not space.varies(f))))
    yield size, known, S.Zero
    if space.mass is not None:
        yield size, known, size


def dominated(within: Context, node: Expr, factor: Expr, known: Expr, constant: Expr) -> Theorem:
    """node converges, since its integrand is at most factor * known + constant in size."""
    space = space_of(node)
    body, facts = space.body(node), []
    for sign in (1, -1):
        bound = sign * (factor * known + constant)
        facts.append(
            linearity(within, prove, space, bound, [(sign * factor, known)], sign * constant)
        )
        facts.append(monotonicity(within, prove, space, *(body, bound)[::sign]))
    return decide(within, Defined(node), *facts, reason="comparison")


def undefined(within: Context, goal: Statement) -> Theorem | None:
    (statement,) = goal.args
    if not isinstance(statement, Defined) or not isinstance(node := statement.args[0], ANALYTIC):
        return None
    attempts = [partial(_by_divergent_move, within, node)]
    if isinstance(node, Integral):
        attempts[:0] = [partial(diverges, within, prove, node, *end) for end in _ends(within, node)]
        if isinstance(node.measure, Counting):
            attempts.append(partial(term_test, within, prove, node))
    if isinstance(node, Expectation):
        means = (f for f in Mul.make_args(node.body) if isinstance(f, Expectation | Integral))
        attempts += [
            partial(without_a_factor, within, prove, node, c, node.body / c) for c in means
        ]
    if isinstance(node, Risk):
        attempts[:0] = [partial(_too_long, within, node)]
    return decide(within, goal, first(*attempts))


def _ends(within: Context, node: Integral) -> list[tuple[Expr, int]]:
    """The ends of the range and the poles inside it, each with the side to look from."""
    space = space_of(node)
    lo, hi = node.measure.args if not node.measure.is_probability else (S.Zero, S.Infinity)
    poles = []
    for part in partial_nodes(space.body(node)):
        if part.is_Pow and space.varies(part.base):
            roots = maybe(zeros, within, part.base, space.point) or []
            poles += maybe(inside, within, roots, lo, hi) or []
    return [(lo, 1), (hi, -1), *((pole, side) for pole in poles for side in (1, -1))]


def _by_divergent_move(within: Context, node: Expr) -> Theorem:
    goal = st.Not(Defined(node))
    for step in moves(within, node):
        if isinstance(step.conclusion, Same):
            # A divisor is the mass of a density, which converges.
            divisors = {f.base for f in Mul.make_args(result(step)) if f.is_Pow and f.exp == -1}
            for part in (part for part in analytic_nodes(result(step)) if part not in divisors):
                if (fact := maybe(prove, within, st.Not(Defined(part)))) is not None:
                    return decide(within, goal, step, fact)
    raise Stuck("the integral is not known to diverge")


def _too_long(within: Context, node: Risk) -> Theorem:
    """|d|^2 <= 2 |d - theta|^2 + 2 |theta|^2: a finite risk needs a finite mean of |d|^2."""
    length = Expectation(norm2(node.estimator), node.law)
    diverging = prove(within, st.Not(Defined(length)))
    finite = within.assuming(Defined(node))
    bound = dominated(finite, length, S(2), node.body, 2 * theta_theta)
    return decide(within, st.Not(Defined(node)), diverging, discharge(within, Defined(node), bound))


def infinite(within: Context, goal: Statement) -> Theorem:
    node, sign = goal.args

    def of_one_sign() -> Theorem:
        if isinstance(node, Limit):
            return decide(within, goal, limit_value(within, prove, node))
        facts = weakly(within, node, int(sign)), prove(within, st.Not(Defined(node)))
        return decide(within, goal, *facts, reason="divergence")

    def by_moves() -> Theorem | None:
        for step in moves(within, node):
            if isinstance(step.conclusion, Same):
                if theorem := maybe(decide, within, goal, step, *sizes(within, result(step))):
                    return theorem
        return None

    return first(of_one_sign, by_moves)


def sizes(within: Context, term: Expr) -> list[Theorem]:
    """For each node of a term, its value or that it is infinite, where either can be shown."""
    nodes = analytic_nodes(term)
    return found(maybe(value_of, within, node) or maybe(_size, within, node) for node in nodes)


def _size(within: Context, node: Expr) -> Theorem:
    """That a node has no finite value."""
    for sign in (1, -1) if isinstance(node, Integral | Expectation) else ():
        if maybe(weakly, within, node, sign) is not None:
            return prove(within, st.Infinite(node, sign))
    signs = () if isinstance(node, Diff) else (1, -1)
    goals = [*(st.Infinite(node, sign) for sign in signs), st.Not(Defined(node))]
    return first(*(partial(prove, within, goal) for goal in goals))
