"""Calculus on an interval."""

from collections import defaultdict

from sympy import Basic, Dummy, Expr, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.asymptotics import approach
from symstein.algebra.binding import outer_nodes, replace, rewrite, substitute
from symstein.algebra.calculus import derivative, moves_only_its_ends
from symstein.algebra.domains import smooth_at
from symstein.algebra.elementary import absolute, is_infinite
from symstein.algebra.extended import Same
from symstein.algebra.integrals import Diff, Integral, Lebesgue, Limit
from symstein.algebra.signs import is_positive
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import POSITIVE, REAL, Generic, free
from symstein.errors import Stuck
from symstein.kernel.cited.convergence import asymptotics
from symstein.kernel.cited.integration import on_interval
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space, ordered, space_of
from symstein.kernel.cited.variables import check_new, nothing_cancels
from symstein.kernel.theorem import Given


def without_jumps(expr: Expr) -> Statement:
    """That expr is the same whichever value each indicator takes on its own boundary."""
    choices: dict[Basic, Expr] = defaultdict(lambda: fn.Ind(Dummy("choice")))

    def either(step: Basic) -> Expr | None:
        if not isinstance(step, fn.Ind):
            return None
        return step + (1 - step - fn.Ind(-step.args[0])) * choices[step]

    return st.eq(rewrite(expr, either), expr) if expr.has(fn.Ind) else st.TRUE


def absolutely_continuous(expr: Expr, point: Symbol, lo: Expr, hi: Expr) -> Statement:
    """A condition for expr to be the integral of its derivative on compact parts of an interval."""
    primitives = {
        node: fn.Applied(f"primitive {i}", 0, point)
        for i, node in enumerate(dict.fromkeys(outer_nodes(expr)))
        if moves_only_its_ends(node, point) and _moving_ends(node, point) == [point]
    }
    # An integral with a moving end is absolutely continuous, whatever its integrand is.
    rest = replace(expr, primitives)
    conditions = (
        Defined(expr),
        smooth_at(rest, point, kinks_allowed=True).goal,
        without_jumps(rest),
    )
    return on_interval(st.all_of(*conditions), point, lo, hi)


def _moving_ends(node: Integral, point: Symbol) -> list[Expr]:
    return [end for end in node.measure.args if point in free(end)]


def end_value(given: Given, expr: Expr, point: Symbol, end: Expr, side: int) -> Expr:
    """The one-sided limit of an expression that is defined near the end."""
    value = asymptotics(given, bounded=False).limit(approach(expr, point, end, side))
    if value is None:
        raise Stuck("the limit at an end of the range is unknown")
    given.require(st.TRUE if is_infinite(value) else Defined(value))
    return value


def _ends(measure: Basic | None) -> tuple[Expr, ...]:
    if not isinstance(measure, Lebesgue):
        raise Stuck("not an integral over an interval")
    return tuple(measure.args)


def _interval(given: Given, space: Space) -> tuple[Expr, Expr]:
    lo, hi = _ends(space.measure)
    given.require(space.conditions(), ordered(lo, hi, strictly=True))
    return lo, hi


@cited("fundamental theorem of calculus", TheoremFamily.FUNDAMENTAL)
def antiderivative(given: Given, space: Space, primitive: Expr) -> Statement:
    """If F is absolutely continuous on compact parts of (a, b) and has finite limits at its ends,
    and F' is integrable or of one sign, then the integral of F' is F(b-) - F(a+). At an infinite
    end the limit is 0 if F' and F(t)/(1 + |t|) are both integrable.
    """
    (lo, hi), t = _interval(given, space), space.point
    slope = derivative(primitive, t)
    given.require(absolutely_continuous(primitive, t, lo, hi))

    def value_at(end: Expr, side: int) -> Expr:
        try:
            return end_value(given, primitive, t, end, side)
        except Stuck:
            if not (is_infinite(end) and primitive.has(fn.Unknown)):
                raise
        # The first gives F a limit, and the second leaves no other than 0.
        parts = (slope, primitive / (1 + absolute(t)))
        given.require(*(Defined(space.integral(part)) for part in parts))
        return S.Zero

    values = [value_at(lo, 1), value_at(hi, -1)]
    if any(is_infinite(value) for value in values):
        raise Stuck("the antiderivative is unbounded")
    signs = (space.almost_surely(st.ge(sign * slope, 0)) for sign in (1, -1))
    if not any(map(given.holds, signs)):
        given.require(Defined(space.integral(slope)))
    return st.eq(space.integral(slope), values[1] - values[0])


@cited("integral above a derivative", TheoremFamily.FUNDAMENTAL)
def above_a_derivative(given: Given, node: Integral, primitive: Expr) -> Statement:
    """Let F >= 0 be locally absolutely continuous on (a, b), with F(a+) = 0. If f is integrable and
    f >= F' almost everywhere, then the integral of f is >= 0.

    The primitive is in the point of the node's space.
    """
    space = space_of(node)
    (lo, hi), t = _interval(given, space), space.point
    given.require(Defined(node), absolutely_continuous(primitive, t, lo, hi))
    start = end_value(given, primitive, t, lo, 1)
    given.require(st.FALSE if is_infinite(start) else st.eq(start, 0))
    slope = st.le(derivative(primitive, t), space.body(node))
    given.require(*map(space.almost_surely, (st.ge(primitive, 0), slope)))
    return st.ge(node, 0)


@cited("change of variable", TheoremFamily.CHANGE_OF_VARIABLE)
def substitution(given: Given, node: Integral, space: Space, old: Expr) -> Statement:
    """If g is smooth with a derivative of one strict sign, and maps an open interval onto (a, b),
    then the integral of f over (a, b) is that of f(g(s)) |g'(s)| over that interval, in value and
    in convergence.

    `old` is g, in the point of the new space.
    """
    (lo, hi), t = _interval(given, space), space.point
    check_new(t, node, kinds=(REAL, POSITIVE))
    ends = _interval(given, space_of(node))
    slope = derivative(old, t)
    sign = 1 if given.holds(on_interval(st.gt(slope, 0), t, lo, hi)) else -1
    given.require(on_interval(st.all_of(smooth_at(old, t).goal, st.gt(sign * slope, 0)), t, lo, hi))
    images = [end_value(given, old, t, *end) for end in ((lo, 1), (hi, -1))][::sign]
    given.require(*(st.eq(a, b) for a, b in zip(images, ends, strict=True) if a != b))
    given.require(space.almost_surely(nothing_cancels(node.args[0], {node.args[1]: old})))
    # The laws of powers need a variable that is positive by its kind.
    s = Dummy("s", **POSITIVE) if not is_infinite(lo) and given.holds(st.ge(lo, 0)) else t
    body = substitute(node.at(substitute(old, {t: s})), {s: t})
    return Same(node, space.integral(sign * slope * body))


@cited("additivity of the integral", TheoremFamily.LINEARITY)
def additivity(given: Given, node: Integral, cut: Expr) -> Statement:
    """If a <= c <= b, then the integral from a to b is that from a to c plus that from c to b, in
    value and in convergence.
    """
    lo, hi = _ends(node.measure)
    given.require(Defined(cut), ordered(lo, cut), ordered(cut, hi))
    left, right = (Integral(*node.args[:2], Lebesgue(*ends)) for ends in ((lo, cut), (cut, hi)))
    return Same(node, left + right)


@cited("reversing the ends of an integral", TheoremFamily.CALCULUS)
def orientation(given: Given, node: Integral) -> Statement:
    """The integral from a to b is minus that from b to a, and is 0 if a = b."""
    lo, hi = _ends(node.measure)
    reverse = Integral(*node.args[:2], Lebesgue(hi, lo))
    return st.all_of(Same(node, -reverse), st.Implies(st.eq(lo, hi), st.eq(node, 0)))


@cited("monotonicity from the derivative", TheoremFamily.MEAN_VALUE)
def rises_with_its_slope(given: Given, statement: st.Increasing) -> Statement:
    """A function is nondecreasing on an open interval if it has a derivative >= 0 at every point,
    or if it is locally absolutely continuous and its derivative is >= 0 almost everywhere.
    """
    t, (lo, hi) = statement.fresh(Generic), statement.args[2:]
    slope = derivative(statement.at(t), t)
    if slope.has(Diff):
        every = statement.fresh()
        pointwise = st.ge(Diff(statement.at(every), every, every), 0)
        given.require(on_interval(pointwise, every, lo, hi))
    else:
        given.require(absolutely_continuous(statement.at(t), t, lo, hi))
        given.require(st.implies(st.between(lo, t, hi), st.ge(slope, 0)))
    return statement


@cited("derivative of a monotone function", TheoremFamily.MEAN_VALUE)
def slope_of_rising(given: Given, statement: st.Increasing) -> Statement:
    """A function that is nondecreasing on an open interval has a derivative >= 0 wherever it is
    smooth.
    """
    t, (lo, hi) = statement.fresh(), statement.args[2:]
    given.require(statement)
    smooth = st.all_of(st.between(lo, t, hi), smooth_at(statement.at(t), t).goal)
    return st.ForAll(st.Implies(smooth, st.ge(derivative(statement.at(t), t), 0)), t)


@cited("limit of a monotone function", TheoremFamily.CALCULUS)
def below_its_limit(given: Given, statement: st.Increasing) -> Statement:
    """A function that is nondecreasing on (a, oo) is at most its limit at infinity."""
    t, (lo, hi) = statement.fresh(), statement.args[2:]
    limit = Limit(statement.at(t), t, hi)
    given.require(statement if hi == S.Infinity else st.FALSE, Defined(limit))
    return st.ForAll(st.implies(st.between(lo, t, hi), st.le(statement.at(t), limit)), t)


@cited("locality of limits and derivatives", TheoremFamily.CALCULUS)
def locality(
    given: Given, node: Diff | Limit, variable: Symbol, other: Expr, lo: Expr, hi: Expr
) -> Statement:
    """Functions that agree on an open interval have the same derivative inside it, and the same
    limit at an end of it; or neither has one.
    """
    at = node.args[2]
    check_new(variable, node, lo, hi, kinds=(REAL, POSITIVE))
    if isinstance(node, Diff):
        given.require(st.between(lo, at, hi))
    elif at != (hi if at == S.Infinity else lo):
        raise Stuck("the interval does not end at the point")
    given.require(ordered(lo, hi, strictly=True))
    given.require(ordered(S.Zero, lo) if is_positive(variable) else st.TRUE)
    given.require(on_interval(st.eq(node.at(variable), other), variable, lo, hi))
    return Same(node, node.func(other, variable, at))
