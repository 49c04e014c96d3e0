"""The classical inequalities for chi-squared means: Jensen's, covariance and stochastic order."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from sympy import Dummy, Expr, Mul, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.integrals import ChiSquared, Integral
from symstein.algebra.linear import split
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import POSITIVE, free
from symstein.kernel.cited.integration import covariance, linearity, positivity, strict_positivity
from symstein.kernel.cited.noncentral import stochastic_order
from symstein.kernel.cited.signs import VariableRange, rises_from_its_end
from symstein.kernel.cited.spaces import Space, space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, particularise
from symstein.prover.integrals.evaluation import worked_out
from symstein.prover.integrals.integrands import plausible, sign_facts
from symstein.prover.integrals.routes import pointwise
from symstein.prover.search.combinators import first, maybe, remembered
from symstein.prover.search.inference import aided
from symstein.prover.search.logic import ANALYTIC, analytic_nodes, found, learn, prove


def above_a_tangent(within: Context, node: Integral, operator: str) -> Theorem | None:
    """Jensen's inequality: the integrand lies above a tangent, in t or in 1/t."""
    space, (n, lam) = space_of(node), (*node.measure.args, S.Zero)[:2]
    t, body = space.point, space.body(node)
    if operator == "=" or body.has(*ANALYTIC, fn.Unknown):
        return None
    curves = {n + lam: t - n - lam}
    if isinstance(node.measure, ChiSquared) and within.holds(st.gt(n, 2)):
        curves[n - 2] = (n - 2) * (1 - (n - 2) / t)

    def touching(point: Expr, curve: Expr, slope: Expr) -> Theorem | None:
        slope = within.tidy(slope)
        gap = body - slope * curve
        if slope == 0 or within.tidy(gap) == 0 or not plausible(within, gap):
            return None
        if point == n - 2 and lam != 0 and not plausible(within, slope):
            return None
        parts = [(S.One, body), (-slope, curve)]
        step = learn(linearity(within, prove, space, gap, parts))
        above = first(
            partial(_by_convexity, within, space, gap, point, operator),
            partial(pointwise, within, space.integral(gap), operator),
        )
        centred = point != n - 2 or within.holds(st.eq(lam, 0))
        rest = prove(within, (st.eq if centred else st.ge)(space.integral(curve), 0))
        goal = st.Relation(operator, 0, node)
        return decide(within, goal, step, above, rest, reason="Jensen's inequality")

    lines = [(at, curve, substitute(derivative(body, t), {t: at})) for at, curve in curves.items()]
    # A bound that is a function of the mean has a tangent too; Markov's inequality is of this kind.
    for symbol in sorted(free(n + lam) & free(body), key=lambda s: (s not in free(lam), s.name))[
        :1
    ]:
        slope = -derivative(body, symbol) / derivative(n + lam, symbol)
        lines += [] if space.varies(slope) else [(n + lam, t - n - lam, slope)]
    return first(*(partial(touching, *line) for line in lines))


def _by_convexity(
    within: Context, space: Space, gap: Expr, point: Expr, operator: str
) -> Theorem | None:
    """The sign of the mean of a smooth function that rises both ways from 0 at a point."""
    if gap.has(*fn.KINKS) or gap.is_rational_function(space.point):
        return None
    if not isinstance(space.measure, ChiSquared):
        return None
    t, strictly = Dummy("t", **POSITIVE), operator == "<"
    curve, facts = substitute(gap, {space.point: t}), []
    for span, side in (
        (VariableRange(t, point, S.Infinity), 1),
        (VariableRange(t, S.Zero, point), -1),
    ):
        rise = rises_from_its_end(within, prove, curve, span, side, strictly)
        throughout = decide(within, st.conjuncts(rise.conclusion)[0], rise)
        facts.append(particularise(throughout, space.point))
    signs = [decide(within, st.Relation(o, 0, gap), *facts) for o in {"<=", operator}]
    schema = strict_positivity if strictly else positivity
    return schema(within, aided(*signs), space, gap)


def by_monotonicity(within: Context, goal: Statement) -> Theorem | None:
    """Compare means of monotone functions, by their covariance or by the order of their laws."""
    nodes = [n for n in analytic_nodes(goal) if _is_plain_mean(n)]
    if goal.operator in ("=", "!=") or not nodes:
        return None
    facts = found(maybe(_in_order, within, *pair) for pair in permutations(nodes, 2))
    for space, one, other in dict.fromkeys(_factors(goal.rhs - goal.lhs, nodes)):
        facts += maybe(_covariance, within, space, one, other) or []
    if not facts:
        return None
    facts += worked_out(within, goal)[1]
    signs = [fact for node in nodes for fact in sign_facts(within, node)]
    return decide(within, goal, *facts, *signs)


def _is_plain_mean(node: Expr) -> bool:
    is_mean = isinstance(node, Integral) and isinstance(node.measure, ChiSquared)
    return is_mean and not node.args[0].has(*ANALYTIC)


@remembered
def _direction(within: Context, function: Expr, t: Symbol) -> int | None:
    """1 if the function rises on the positive axis, and -1 if it falls."""
    for sign in (1, -1):
        slope = sign * derivative(function, t)
        if within.holds(st.ge(slope, 0)) if slope.has(fn.Unknown) else plausible(within, slope):
            if maybe(prove, within, st.Increasing(sign * function, t, 0, S.Infinity)):
                return sign
    return None


def _in_order(within: Context, low: Integral, high: Integral) -> Theorem | None:
    ordered = map(st.le, low.measure.args, high.measure.args)
    if low.args[:2] != high.args[:2] or not within.holds(st.all_of(*ordered)):
        return None
    t = space_of(low).point
    if (sign := _direction(within, low.at(t), t)) is None:
        return None
    order = partial(stochastic_order, within, prove, low, high.measure, sign)
    return maybe(order, strictly=True) or order()


def _factors(difference: Expr, nodes: list[Integral]) -> Iterator[tuple[Space, Expr, Expr]]:
    """Functions whose means are multiplied, or whose product has an unknown factor."""
    for part in split(difference, lambda expr: expr.has(*ANALYTIC)):
        powers = (factor.as_base_exp() for factor in Mul.make_args(part))
        means = [base for base, n in powers if base in nodes and n in (1, 2) for _ in range(n)]
        if len(means) == 2 and means[0].measure == means[1].measure:
            space = space_of(means[0])
            yield space, space.body(means[0]), space.body(means[1])
    for node in nodes:
        space = space_of(node)
        body = space.body(node)
        unknown = Mul(*(f for f in Mul.make_args(body) if f.has(fn.Applied)))
        if space.varies(unknown) and space.varies(body / unknown):
            yield space, unknown, body / unknown


def _covariance(within: Context, space: Space, one: Expr, other: Expr) -> list[Theorem]:
    """The inequality for two monotone functions, with the values of its four means."""
    up, down = (_direction(within, f, space.point) for f in (one, other))
    if up is None or down is None:
        return []
    inequality = partial(covariance, within, prove, space, up * one, -down * other, S.One)
    theorem = maybe(inequality, strictly=True) or inequality()
    return [theorem, *worked_out(within, theorem.conclusion)[1]]
