"""What holds for an integral over any measure."""

from collections.abc import Sequence

from sympy import Add, Dummy, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import absolute, is_infinite
from symstein.algebra.extended import Same, compare, infinite
from symstein.algebra.functions import Ind
from symstein.algebra.integrals import ChiSquared, Counting, Integral, Lebesgue, Measure, Poisson
from symstein.algebra.signs import is_integer, is_nonnegative
from symstein.algebra.statements import Defined, Implies, Statement
from symstein.algebra.symbols import POSITIVE, REAL, Generic, free, kind_of
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space, ordered, space_of
from symstein.kernel.cited.variables import check_new
from symstein.kernel.theorem import Given


def _constants(given: Given, space: Space, *values: Expr) -> None:
    if any(map(space.varies, values)):
        raise Stuck("a factor that varies cannot leave the integral")
    given.require(space.conditions(), *(Defined(v) for v in values if not v.is_Rational))


def signed(sign: int) -> int:
    if sign not in (1, -1):
        raise ValueError("a sign is 1 or -1")
    return sign


@cited("linearity of the integral", TheoremFamily.LINEARITY)
def linearity(
    given: Given,
    space: Space,
    body: Expr,
    terms: Sequence[tuple[Expr, Expr]],
    constant: Expr = S.Zero,
) -> Statement:
    """If f = c + c_1 f_1 + ... + c_n f_n almost everywhere, the c's are constants and each f_i is
    integrable, then the integral of f is the same combination of their integrals. On a range of
    infinite measure c must be 0.

    The terms are the pairs (c_i, f_i).
    """
    _constants(given, space, constant, *(c for c, _ in terms))
    if constant != 0 and space.mass is None:
        raise Stuck("a constant has no integral over an infinite range")
    combination = Add(constant, *(c * part for c, part in terms))
    given.require(*(Defined(space.integral(part)) for _, part in terms))
    given.require(space.almost_surely(st.eq(body, combination)))
    value = Add(constant * (space.mass or 0), *(c * space.integral(part) for c, part in terms))
    return st.eq(space.integral(body), value)


@cited("constant factor of an integral", TheoremFamily.LINEARITY)
def rescaling(given: Given, space: Space, body: Expr, factor: Expr, part: Expr) -> Statement:
    """If f = c g almost everywhere for a constant c != 0, then the integral of f is c times that of
    g, in value and in convergence.
    """
    _constants(given, space, factor)
    given.require(st.ne(factor, 0), space.almost_surely(st.eq(body, factor * part)))
    return Same(space.integral(body), factor * space.integral(part))


@cited("monotonicity of the integral", TheoremFamily.MONOTONICITY)
def monotonicity(given: Given, space: Space, lower: Expr, upper: Expr) -> Statement:
    """If f <= g almost everywhere and one of them is integrable, then both have integrals, perhaps
    infinite, in that order. If that of f is +oo so is that of g, and if that of g is -oo so is that
    of f.
    """
    given.require(space.conditions(), space.almost_surely(st.le(lower, upper)))
    small, large = space.integral(lower), space.integral(upper)
    return st.all_of(
        Implies(Defined(small), st.any_of(st.le(small, large), infinite(large))),
        Implies(Defined(large), st.any_of(st.le(small, large), infinite(small, -1))),
        Implies(infinite(small), infinite(large)),
        Implies(infinite(large, -1), infinite(small, -1)),
    )


@cited("positivity of the integral", TheoremFamily.MONOTONICITY)
def positivity(given: Given, space: Space, body: Expr, sign: int = 1) -> Statement:
    """If f >= 0 almost everywhere, then its integral is >= 0, and perhaps infinite. Likewise for f
    <= 0.
    """
    given.require(space.conditions(), space.almost_surely(st.ge(signed(sign) * body, 0)))
    return compare(S.Zero, "<=" if sign > 0 else ">=", space.integral(body))


@cited("strict positivity of the integral", TheoremFamily.MONOTONICITY)
def strict_positivity(
    given: Given, space: Space, body: Expr, sign: int = 1, region: Sequence[Expr] = ()
) -> Statement:
    """If f >= 0 almost everywhere, and f > 0 on a set of positive measure, then its integral is >
    0, and perhaps infinite. Likewise for f <= 0.

    `region` is () for the whole space, (a, b) for an interval, (j,) for one term of a sum, and
    elsewhere (s,) for the set where s > 0.
    """
    measure, nonzero = space.measure, st.gt(signed(sign) * body, 0)
    given.require(space.conditions(), space.almost_surely(st.ge(sign * body, 0)))
    if isinstance(measure, Lebesgue | ChiSquared) and len(region) != 1:
        lo, hi = measure.args if isinstance(measure, Lebesgue) else (S.Zero, S.Infinity)
        a, b = region or (lo, hi)
        _constants(given, space, *(end for end in (a, b) if not is_infinite(end)))
        given.require(ordered(a, b, strictly=True))
        given.require(*(ordered(*ends) for ends in ((lo, a), (b, hi)) if ends[0] != ends[1]))
        given.require(st.implies(st.between(a, space.point, b), nonzero))
    elif isinstance(measure, Poisson | Counting):
        (j,) = region or (measure.args[0] if isinstance(measure, Counting) else S.Zero,)
        if not is_integer(j) or (isinstance(measure, Poisson) and not is_nonnegative(j)):
            raise Stuck("not a term of the sum")
        weighty = st.gt(measure.args[0], 0) if isinstance(measure, Poisson) and j != 0 else st.TRUE
        _constants(given, space, j)
        given.require(weighty, substitute(st.all_of(space.support, nonzero), {space.point: j}))
    elif region:
        given.require(compare(space.integral(Ind(region[0])), ">", S.Zero))
        given.require(space.almost_surely(Implies(st.gt(region[0], 0), nonzero)))
    else:
        given.require(space.almost_surely(nonzero))
    return compare(S.Zero, "<" if sign > 0 else ">", space.integral(body))


@cited("covariance inequality", TheoremFamily.COVARIANCE)
def covariance(
    given: Given, space: Space, rising: Expr, falling: Expr, weight: Expr, strictly: bool = False
) -> Statement:
    """If f is nondecreasing, g is nonincreasing, w >= 0, and the four integrals I converge, then
    I(f g w) I(w) <= I(f w) I(g w). It is strict under a chi-squared law if w, f' and g' are almost
    nowhere 0.

    Source: Chebyshev's integral inequality; Hardy, Littlewood and Polya, Inequalities.
    """
    measure, point = space.measure, space.point
    assert isinstance(measure, Measure)
    given.require(space.conditions(), space.almost_surely(st.ge(weight, 0)))
    if isinstance(measure, Poisson | Counting):
        for f in (rising, -falling):
            step = st.le(f, substitute(f, {point: point + 1}))
            given.require(space.almost_surely(step))
    else:
        ends = measure.args if isinstance(measure, Lebesgue) else (S.Zero, S.Infinity)
        given.require(*(st.Increasing(f, point, *ends) for f in (rising, -falling)))
    both, first, second, mass = (
        space.integral(f * weight) for f in (rising * falling, rising, falling, S.One)
    )
    given.require(*map(Defined, (both, first, second, mass)))
    if not strictly:
        return st.le(both * mass, first * second)
    if not isinstance(measure, ChiSquared):
        raise Stuck("the law may sit on one point")
    given.require(st.gt(weight, 0), *(st.gt(derivative(f, point), 0) for f in (rising, -falling)))
    return st.lt(both * mass, first * second)


@cited("Fubini's theorem", TheoremFamily.FUBINI)
def fubini(given: Given, node: Integral) -> Statement:
    """If a function on a product of two ranges is nonnegative, or its absolute value has a finite
    iterated integral, then the two orders of integration agree.
    """
    outer = space_of(node)
    inside = outer.body(node)
    if not isinstance(inside, Integral) or outer.point in free(inside.measure):
        raise Stuck("not a double integral over a product of two ranges")
    inner = space_of(inside, outer.point, node)
    body = inner.body(inside)
    given.require(outer.conditions(), inner.conditions())
    if not given.holds(outer.almost_surely(inner.almost_surely(st.ge(body, 0)))):
        given.require(Defined(outer.integral(inner.integral(absolute(body)))))
    return Same(node, inner.integral(outer.integral(body)))


def on_interval(statement: Statement, point: Dummy, lo: Expr, hi: Expr) -> Statement:
    """That a statement in `point` holds at every point of an open interval, with no exception."""
    check_new(point, lo, hi, kinds=(REAL, POSITIVE))
    every = Dummy("t", **kind_of(point)) if isinstance(point, Generic) else point
    guarded = st.implies(st.between(lo, every, hi), substitute(statement, {point: every}))
    return st.ForAll(guarded, every)
