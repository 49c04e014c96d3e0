"""A chi-squared mean at a large noncentrality, which gathers the law near that value.

If the integrand behaves like a power, what lies elsewhere is exponentially small beside it.
"""

from sympy import Dummy, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.asymptotics import Asymptotics, Term, approach, h
from symstein.algebra.binding import Binder, Scope, outer_nodes, replace, substitute
from symstein.algebra.extended import Same
from symstein.algebra.functions import Ind
from symstein.algebra.integrals import ChiSquared, Integral, Limit
from symstein.algebra.quadrics import Quadric
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import free, free_in, is_pointwise, vectors_in
from symstein.algebra.vectors import norm2, theta
from symstein.errors import Stuck
from symstein.kernel.cited.convergence import asymptotics
from symstein.kernel.context import Context
from symstein.kernel.theorem import Given, cited, without_theta

oo = S.Infinity


def far_term(within: Context, scale: Asymptotics, mean: Integral) -> Term:
    """The power that the integrand follows at infinity, unless its coefficient is 0."""
    t = Dummy("t", positive=True)
    body = approach(mean.at(t), t, oo)
    steps = [n for n in outer_nodes(body) if isinstance(n, Ind) and h in free(n)]
    limits = {step: value for step in steps if (value := scale.limit(step)) is not None}
    terms = scale.expand(within.tidy(replace(body, limits)))
    if len(terms) != 1 or terms[0].coefficient is None or terms[0].rate != 0:
        raise Stuck("the integrand is not known to behave like a power")
    return terms[0]


def _power_like(given: Given, mean: Expr) -> Term:
    """The leading term of the integrand, whose mean is finite at every positive noncentrality."""
    if not isinstance(mean, Integral) or not isinstance(mean.measure, ChiSquared):
        raise Stuck("not a chi-squared mean")
    lam = Dummy("lam", positive=True)
    lead = far_term(given.context, Asymptotics(asymptotics(given).holds), mean)
    given.require(st.ne(lead.coefficient, 0))
    anywhere = Integral(*mean.args[:2], ChiSquared(mean.measure.args[0], lam))
    given.require(st.ForAll(Defined(anywhere), lam))
    return lead


@cited("comparison test")
def far_limit(given: Given, node: Limit, factor: Expr, mean: Integral, lam: Dummy) -> Statement:
    """In factor * mean, as lam grows, the mean may be replaced by its integrand at lam."""
    _power_like(given, mean)
    if node != Limit(factor * mean, lam, oo) or factor.has(Binder, Scope) or lam.is_integer:
        raise Stuck("not the limit of a multiple of this mean")
    if mean.measure.args[1] != lam or lam in free_in((mean.args[0], mean.measure.args[0])):
        raise Stuck("the variable is not the noncentrality alone")
    t = Dummy("t", positive=True)
    return Same(node, Limit(substitute(factor, {lam: t}) * mean.at(t), t, oo))


@cited("comparison test")
def negative_far_out(
    given: Given, mean: Integral, quadric: Quadric, scale: Expr, outcome: Statement
) -> Statement:
    """What follows from a negative mean holds for some theta, if the integrand ends negative.

    The noncentrality is the squared distance of theta in the quadric, over the squared scale.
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
