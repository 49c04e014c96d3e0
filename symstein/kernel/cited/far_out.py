"""What the leading term of an integrand says of its chi-squared mean.

A large noncentrality gathers the law near that value: if the integrand behaves like a power,
what lies elsewhere is exponentially small beside it.
"""

from sympy import Dummy, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.asymptotics import Asymptotics, LeadingTerm, approach, h
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes, replace, substitute
from symstein.algebra.extended import Same, compare
from symstein.algebra.functions import Ind
from symstein.algebra.integrals import ChiSquared, Integral, Limit
from symstein.algebra.quadrics import Quadric
from symstein.algebra.signs import is_integer
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import POSITIVE, free, free_in, is_pointwise, vectors_in
from symstein.algebra.vectors import norm2, theta
from symstein.errors import Stuck
from symstein.kernel.cited.convergence import asymptotics
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Given, without_theta

oo = S.Infinity


def leading_term(
    within: Context, scale: Asymptotics, mean: Integral, end: Expr = oo
) -> LeadingTerm:
    """What the integrand follows at infinity, or just right of a point, unless that is 0."""
    t = Dummy("t", **POSITIVE)
    body = within.tidy(approach(mean.at(t), t, end))
    steps = [n for n in outer_nodes(body) if isinstance(n, Ind) and h in free(n)]
    limits = {step: value for step in steps if (value := scale.limit(step)) is not None}
    terms = scale.expand(within.tidy(replace(body, limits)))
    if len(terms) != 1 or terms[0].coefficient is None:
        raise Stuck("the integrand has no single leading term")
    return terms[0]


def _lead(given: Given, mean: Expr, end: Expr = oo) -> LeadingTerm:
    if not isinstance(mean, Integral) or not isinstance(mean.measure, ChiSquared):
        raise Stuck("not a chi-squared mean")
    return leading_term(given.context, asymptotics(given, bounded=False), mean, end)


@cited("positive chi-squared mean", TheoremFamily.MONOTONICITY)
def positive_near(given: Given, mean: Integral, end: Expr) -> Statement:
    """If f >= 0, and its leading term just right of some point, or at infinity, is positive, then
    E[f(chi2(n, lam))] > 0.
    """
    given.require(st.TRUE if end == oo else st.ge(end, 0))
    lead, space = _lead(given, mean, end), space_of(mean)
    if is_pointwise(end):
        raise Stuck("the point is not fixed")
    given.require(space.conditions(), st.ge(space.body(mean), 0), st.gt(lead.coefficient, 0))
    return compare(S.Zero, "<", mean)


def _power_like(given: Given, mean: Expr) -> LeadingTerm:
    """The leading term of the integrand, whose mean is finite at every positive noncentrality."""
    lead, lam = _lead(given, mean), Dummy("lam", **POSITIVE)
    if lead.rate != 0:
        raise Stuck("the integrand does not behave like a power")
    given.require(st.ne(lead.coefficient, 0))
    anywhere = Integral(*mean.args[:2], ChiSquared(mean.measure.args[0], lam))
    given.require(st.ForAll(Defined(anywhere), lam))
    return lead


@cited("chi-squared mean at a large noncentrality", TheoremFamily.COMPARISON)
def far_limit(given: Given, node: Limit, factor: Expr, mean: Integral, lam: Dummy) -> Statement:
    """If f(t) is asymptotic to c t^a log(t)^b with c != 0 as t grows, and E[f(chi2(n, lam))] is
    finite for all lam > 0, then that mean is asymptotic to f(lam) as lam grows.

    So in the limit of factor * mean, the mean may be replaced by its integrand at lam.
    """
    _power_like(given, mean)
    if node != Limit(factor * mean, lam, oo) or factor.has(Binder, FamilyBinder) or is_integer(lam):
        raise Stuck("not the limit of a multiple of this mean")
    if mean.measure.args[1] != lam or lam in free_in((mean.args[0], mean.measure.args[0])):
        raise Stuck("the variable is not the noncentrality alone")
    t = Dummy("t", **POSITIVE)
    return Same(node, Limit(substitute(factor, {lam: t}) * mean.at(t), t, oo))


@cited("sign of a mean for a distant theta", TheoremFamily.COMPARISON)
def negative_far_out(
    given: Given, mean: Integral, quadric: Quadric, scale: Expr, outcome: Statement
) -> Statement:
    """If f(t) is asymptotic to c t^a log(t)^b with c < 0 as t grows, and E[f(chi2(n, lam))] is
    finite for all lam > 0, then that mean is negative for some theta, where lam is the squared
    distance of theta from a fixed point or line, in units of the scale.

    The conclusion is that `outcome`, which must follow from a negative mean, holds for some theta.
    """
    lead = _power_like(given, mean)
    n, lam = mean.measure.args
    fixed = (mean.args[0], n, scale, quadric.centre.coordinate)
    if given.context != without_theta(given.context) or any(
        "theta" in vectors_in(part) for part in fixed
    ):
        raise Stuck("theta is not arbitrary, or enters by more than the noncentrality")
    if any(map(is_pointwise, (mean, scale, outcome))):
        raise Stuck("not a statement about theta and the parameters")
    distance = norm2(quadric.project(theta - quadric.centre))
    given.require(st.gt(scale, 0), st.ge(quadric.dimension, 1), st.eq(lam, distance / scale**2))
    given.require(st.lt(lead.coefficient, 0), st.Implies(st.lt(mean, 0), outcome))
    return st.Somewhere(outcome)
