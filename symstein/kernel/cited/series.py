"""Sums: those that telescope, and the series that define the hypergeometric functions."""

from collections.abc import Sequence

from sympy import Dummy, Expr, Mul, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.domains import explicit
from symstein.algebra.elementary import absolute, is_infinite, real_power, sqrt
from symstein.algebra.extended import Same
from symstein.algebra.integrals import Counting, Integral, Poisson
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import NONNEGATIVE_INTEGER
from symstein.errors import Stuck
from symstein.kernel.cited.line import end_value
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import space_under
from symstein.kernel.cited.variables import check_new, nothing_cancels
from symstein.kernel.theorem import Given


def has_term(node: Integral, index: Expr) -> Statement:
    j = node.fresh()
    there: Statement = substitute(explicit(Defined(node.at(j))), {j: index})
    return there


@cited("first term of a sum", TheoremFamily.CALCULUS)
def first_term(given: Given, node: Integral) -> Statement:
    """A sum over a nonempty range is its first term plus the sum of the others, in value and in
    convergence.
    """
    space_under(given, node, Counting)
    lo, hi = node.measure.args
    given.require(has_term(node, lo), st.TRUE if hi == S.Infinity else st.le(lo, hi))
    rest = S.Zero if lo == hi else Integral(*node.args[:2], Counting(lo + 1, hi))
    return Same(node, node.at(lo) + rest)


def terms_do_not_shrink(node: Integral) -> Statement:
    """That a series is infinite, its first term is not 0, and no term is smaller than the last."""
    lo, hi = node.measure.args
    if hi != S.Infinity:
        return st.FALSE
    j = Dummy("j", **NONNEGATIVE_INTEGER)
    growing = st.ForAll(st.le(absolute(node.at(lo + j)), absolute(node.at(lo + j + 1))), j)
    return st.all_of(st.ne(node.at(lo), 0), growing)


@cited("term test for divergence", TheoremFamily.COMPARISON)
def term_test(given: Given, node: Integral) -> Statement:
    """If the first term of a series is not 0, and the terms never fall in absolute value, then they
    do not tend to 0, and the series has no finite sum.
    """
    space_under(given, node, Counting)
    given.require(terms_do_not_shrink(node))
    return st.Not(Defined(node))


@cited("telescoping sum", TheoremFamily.CALCULUS)
def telescoping(given: Given, node: Integral, j: Dummy, partial_sum: Expr) -> Statement:
    """If f(j) = F(j + 1) - F(j) for a <= j <= b, then the sum of f over that range is F(b + 1) -
    F(a). For b = oo the sum must converge, and the limit of F takes the place of F(b + 1).
    """
    space_under(given, node, Counting)
    lo, hi = node.measure.args
    check_new(j, node, kinds=(node.measure.kind,))
    start = substitute(partial_sum, {j: lo})
    given.require(nothing_cancels(partial_sum, {j: lo}))
    step = st.eq(node.at(j), substitute(partial_sum, {j: j + 1}) - partial_sum)
    given.require(Defined(start), st.ForAll(st.implies(st.between(lo - 1, j, hi + 1), step), j))
    if hi != S.Infinity:
        given.require(Defined(end := substitute(partial_sum, {j: hi + 1})))
        return st.eq(node, end - start)
    # The limit is taken through the reals, where the formula must have a value too.
    far = Dummy("t")
    smooth = substitute(partial_sum, {j: far})
    given.require(Defined(node), st.ForAll(st.Implies(st.gt(far, lo), Defined(smooth)), far))
    end = end_value(given, smooth, far, hi, -1)
    if is_infinite(end):
        raise Stuck("the partial sums are unbounded")
    return st.eq(node, end - start)


@cited("hypergeometric series", TheoremFamily.SPECIAL_FUNCTIONS)
def hypergeometric_series(
    given: Given, node: Integral, uppers: Sequence[Expr], lowers: Sequence[Expr], z: Expr
) -> Statement:
    """If term j + 1 of a series is term j times z (a_1 + j) ... / ((j + 1) (b_1 + j) ...), counting
    from 0, with every b > 0, then inside its region of convergence the sum is the first term times
    pFq(a; b; z): exp(z), (1 - z)^-a, a Bessel function, 1F1 or 2F1. A Poisson mean is the series of
    its weighted terms.

    Source: DLMF 16.2.1.

    For a Poisson mean, z and the parameters describe the ratio of the terms without their weights.
    """
    is_mean = isinstance(node.measure, Poisson)
    space_under(given, node, Poisson if is_mean else Counting)
    lo, hi = (S.Zero, S.Infinity) if is_mean else node.measure.args
    if hi != S.Infinity:
        raise Stuck("not an infinite series")
    i = Dummy("j", **NONNEGATIVE_INTEGER)
    below, above = (Mul(*(a + i for a in side)) for side in (lowers, uppers))
    # Poisson weights bring the factorial with them.
    below *= 1 if is_mean else 1 + i
    given.require(*map(Defined, (*uppers, z)), *(st.gt(b, 0) for b in lowers))
    given.require(has_term(node, lo))
    given.require(st.ForAll(st.eq(node.at(lo + i + 1) * below, node.at(lo + i) * z * above), i))
    first = node.at(lo)
    if is_mean:
        (mean,) = node.measure.args
        first, z = exp(-mean) * first, mean * z
    in_disc = st.between(S.NegativeOne, z, S.One)
    match tuple(uppers), tuple(lowers):
        case (), ():
            converges, value = st.TRUE, exp(z)
        case (a,), ():
            converges, value = in_disc, real_power(1 - z, -a)
        case (), (b,):
            bessel = real_power(z, (1 - b) / 2) * fn.BesselI(b - 1, 2 * sqrt(z))
            converges, value = st.gt(z, 0), fn.Gamma(b) * bessel
        case (a,), (b,):
            converges, value = st.TRUE, fn.Hyp1F1(a, b, z)
        case (a, b), (c,):
            converges = st.any_of(in_disc, st.all_of(st.eq(z**2, 1), st.gt(c, a + b)))
            value = fn.Hyp2F1(a, b, c, z)
        case _:
            raise Stuck("the series is that of no function in the language")
    given.require(converges)
    return st.eq(node, first * value)
