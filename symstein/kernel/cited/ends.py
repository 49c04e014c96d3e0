"""What is left at the ends of a range, when a sum is shifted or a derivative is integrated."""

from sympy import Expr, S

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import is_infinite
from symstein.algebra.extended import Same
from symstein.algebra.integrals import Counting, Integral, Lebesgue
from symstein.algebra.statements import Defined, Statement
from symstein.errors import Stuck
from symstein.kernel.cited.line import absolutely_continuous
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.series import has_term
from symstein.kernel.cited.spaces import Space, ordered, space_under
from symstein.kernel.theorem import Given


@cited("shift of a sum", TheoremFamily.CALCULUS)
def shift_of_a_sum(given: Given, node: Integral, shifted: Integral) -> Statement:
    """If g(j) = f(j + 1) for a <= j < b, and g(b) = 0 where b is finite, then the sum of f from a
    to b is f(a) plus the sum of g over the same range, in value and in convergence. With the
    weights of a count this is Hudson's identity.

    Source: Hudson (1978).
    """
    space = space_under(given, node, Counting, shifted)
    if shifted.measure != node.measure:
        raise Stuck("the two sums have different ranges")
    j, (lo, hi) = space.point, node.measure.args
    follows = st.eq(space.body(shifted), substitute(space.body(node), {j: j + 1}))
    given.require(has_term(node, lo), st.ForAll(st.implies(st.between(lo - 1, j, hi), follows), j))
    if hi != S.Infinity:
        given.require(st.le(lo, hi), has_term(shifted, hi), st.eq(shifted.at(hi), 0))
    return Same(node, node.at(lo) + shifted)


@cited("integral of a derivative that vanishes at the ends", TheoremFamily.BY_PARTS)
def vanishing_ends(given: Given, space: Space, primitive: Expr, far: bool = False) -> Statement:
    """Let F be locally absolutely continuous on (a, b), and let w be the product of the distances
    to those ends that are finite. If F' and F/w are integrable, then the integral of F' is 0. On
    the whole line, t F(t) may stand for F/w.

    F has a limit at each end, and 1/w is not integrable there, so both limits are 0. `far` asks
    for t F(t).
    """
    if not isinstance(space.measure, Lebesgue):
        raise Stuck("not an integral over an interval")
    t, (lo, hi) = space.point, space.measure.args
    distances = (1 if is_infinite(lo) else t - lo) * (1 if is_infinite(hi) else hi - t)
    if far and (lo, hi) != (S.NegativeInfinity, S.Infinity):
        raise Stuck("not the whole line")
    distances = 1 / t if far else distances
    given.require(ordered(lo, hi, strictly=True), absolutely_continuous(primitive, t, lo, hi))
    whole = space.integral(derivative(primitive, t))
    given.require(Defined(space.integral(primitive / distances)), Defined(whole))
    return st.eq(whole, 0)
