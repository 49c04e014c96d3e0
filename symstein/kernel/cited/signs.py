"""The sign of a function on an interval, from its sign at one end and the way it moves."""

from dataclasses import dataclass

from sympy import Dummy, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.asymptotics import approach
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.domains import explicit, smooth_at
from symstein.algebra.elementary import is_infinite
from symstein.algebra.signs import is_positive
from symstein.algebra.statements import Statement
from symstein.errors import Stuck
from symstein.kernel.cited.convergence import asymptotics
from symstein.kernel.cited.integration import on_interval, signed
from symstein.kernel.cited.line import end_value
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import ordered
from symstein.kernel.theorem import Given


@dataclass(frozen=True)
class VariableRange:
    """A real variable, and the open interval over which it runs."""

    point: Dummy
    lo: Expr
    hi: Expr

    @property
    def inside(self) -> Statement:
        return st.between(self.lo, self.point, self.hi)

    def throughout(self, statement: Statement) -> Statement:
        return on_interval(statement, self.point, self.lo, self.hi)

    def start(self, side: int) -> Expr:
        """The end from which the interval lies to the right (1) or to the left (-1)."""
        return self.lo if signed(side) == 1 else self.hi

    def conditions(self) -> Statement:
        covered = ordered(S.Zero, self.lo) if is_positive(self.point) else st.TRUE
        return st.all_of(ordered(self.lo, self.hi, strictly=True), covered)


def above_zero(expr: Expr, strictly: bool) -> st.Relation:
    return st.lt(S.Zero, expr) if strictly else st.le(S.Zero, expr)


def _require_smooth(given: Given, expr: Expr, span: VariableRange) -> None:
    given.require(span.conditions(), span.throughout(smooth_at(expr, span.point).goal))


def _require_start(given: Given, expr: Expr, span: VariableRange, side: int) -> None:
    value = end_value(given, expr, span.point, span.start(side), side)
    if value == -S.Infinity:
        raise Stuck("the function starts below 0")
    given.require(st.TRUE if value == S.Infinity else st.ge(value, 0))


@cited("sign from an end value and the derivative", TheoremFamily.MEAN_VALUE)
def rises_from_its_end(
    given: Given, expr: Expr, span: VariableRange, side: int, strictly: bool
) -> Statement:
    """If f is smooth on (a, b), f(a+) >= 0, and f' >= 0 (> 0) throughout, then f >= 0 (> 0) on (a,
    b), and at b if it is smooth there. Likewise from the right end, with -f'.
    """
    t, far = span.point, span.start(-side)
    _require_smooth(given, expr, span)
    _require_start(given, expr, span, side)
    given.require(span.throughout(above_zero(side * derivative(expr, t), strictly)))
    positive = above_zero(expr, strictly)
    if is_infinite(far) or (is_positive(t) and not given.holds(st.gt(far, 0))):
        return span.throughout(positive)
    at_far_end = substitute(st.Implies(explicit(smooth_at(expr, t).goal), positive), {t: far})
    return st.all_of(span.throughout(positive), at_far_end)


@cited("barrier lemma", TheoremFamily.MEAN_VALUE)
def is_pushed_up(
    given: Given, expr: Expr, span: VariableRange, side: int, strictly: bool
) -> Statement:
    """If f is smooth on (a, b), f(a+) >= 0, and at each point f >= 0 or f' >= 0, then f >= 0 on (a,
    b); and so with > for both. Likewise from the right end, with -f'.
    """
    t, positive = span.point, above_zero(expr, strictly)
    _require_smooth(given, expr, span)
    _require_start(given, expr, span, side)
    rising = above_zero(side * derivative(expr, t), strictly)
    given.require(span.throughout(st.Either(positive, rising)))
    return span.throughout(positive)


@cited("first-zero argument", TheoremFamily.MEAN_VALUE)
def has_no_first_zero(given: Given, expr: Expr, span: VariableRange, side: int) -> Statement:
    """If f is smooth on (a, b), positive near a, and f' > 0 at each of its zeros, then f > 0 on (a,
    b). Likewise from the right end, with -f'.
    """
    t = span.point
    _require_smooth(given, expr, span)
    lead = asymptotics(given, bounded=False).leading(approach(expr, t, span.start(side), side))
    if lead is None:
        raise Stuck("the sign near the end is unknown")
    given.require(st.gt(lead.coefficient, 0))
    given.require(span.throughout(st.Either(st.ne(expr, 0), st.gt(side * derivative(expr, t), 0))))
    return span.throughout(st.gt(expr, 0))


@cited("minimum principle on an interval", TheoremFamily.MEAN_VALUE)
def has_no_low_minimum(given: Given, expr: Expr, span: VariableRange, strictly: bool) -> Statement:
    """If f is smooth on (a, b), its limits at both ends are >= 0, and f >= 0 (> 0) at each point
    where f' = 0 and f'' >= 0, then f >= 0 (> 0) on (a, b).
    """
    t, positive = span.point, above_zero(expr, strictly)
    _require_smooth(given, expr, span)
    for side in (1, -1):
        _require_start(given, expr, span, side)
    slope = derivative(expr, t)
    peaked = st.Either(st.lt(derivative(slope, t), 0), st.ne(slope, 0), positive)
    given.require(span.throughout(peaked))
    return span.throughout(positive)


@cited("sign of a function that falls to its limit", TheoremFamily.CALCULUS)
def falls_to_its_limit(
    given: Given, expr: Expr, span: VariableRange, step: Expr, strictly: bool
) -> Statement:
    """If f(t) >= f(t + s) (or >) on (a, oo) for some step s > 0, and the limit of f at infinity is
    >= 0, then f >= 0 (> 0) on (a, oo).
    """
    t = span.point
    if span.hi != S.Infinity or not (step.is_Rational and step > 0):
        raise Stuck("the steps do not lead to infinity")
    fall = expr - substitute(expr, {t: t + step})
    given.require(span.conditions(), span.throughout(st.Defined(expr)))
    _require_start(given, expr, span, -1)
    given.require(span.throughout(above_zero(fall, strictly)))
    return span.throughout(above_zero(expr, strictly))
