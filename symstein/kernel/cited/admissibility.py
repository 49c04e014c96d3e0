"""Admissibility of a rule for the normal mean; Blyth's lemma as in Brown and Hwang (1982).

x is admissible if finite priors that are at least 1 on the unit ball bring its Bayes risk
arbitrarily close to the least one. For a prior h^2 the Cauchy-Schwarz inequality bounds that gap by
a constant times the integral of |grad h|^2.
"""

from sympy import Dummy, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.domains import smooth_at
from symstein.algebra.extended import Admissible, Dominates
from symstein.algebra.integrals import Limit, Risk, integral, risk
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import POSITIVE, free, has_coordinate, is_data, p, vectors_in, x_i
from symstein.algebra.vectors import x
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.context import context
from symstein.kernel.theorem import Given, without_theta
from symstein.models.decisions import ESTIMATE
from symstein.models.estimation import SQUARES, Estimation
from symstein.models.laws import Capability, Law

LENGTH = Dummy("s", **POSITIVE)
INDEX = Dummy("n", **POSITIVE)


def energy(taper: Expr, reach: Expr) -> Expr:
    """The integral of |grad h|^2, in units of the area of the unit sphere."""
    return integral(derivative(taper, LENGTH) ** 2 * LENGTH ** (p - 1), LENGTH, S.One, reach)


@cited("Blyth's lemma", TheoremFamily.BLYTH, Capability.SPHERICAL_NORMAL)
def blyth(given: Given, law: Law, taper: Expr, reach: Expr) -> Statement:
    """Let x be normal with a known variance. If functions h_n of |theta| are 1 on the unit ball,
    have compact support, and the integral of |grad h_n|^2 tends to 0, then x is admissible.

    Source: Blyth (1951); Brown and Hwang (1982).

    Here h_n is 1 up to LENGTH = 1, then `taper`, and 0 from `reach` on; n is INDEX.
    """
    if law.residual != 0 or "theta" in vectors_in(law):
        raise Stuck("Blyth's lemma is cited for a normal mean with a known variance")
    if not (free(taper) <= {LENGTH, INDEX, p} and free(reach) <= {INDEX, p}):
        raise Stuck("a prior depends on |theta| and on its index alone")
    ends = (st.eq(substitute(taper, {LENGTH: at}), h) for at, h in ((S.One, 1), (reach, 0)))
    given.require(st.gt(law.scale, 0), st.ForAll(st.all_of(st.gt(reach, 1), *ends), INDEX))
    given.require(st.ForAll(st.ForAll(smooth_at(taper, LENGTH).goal, LENGTH), INDEX))
    given.require(st.eq(Limit(energy(taper, reach), INDEX, S.Infinity), 0))
    return Admissible(risk(x, law))


@cited("a dominated rule is inadmissible", TheoremFamily.MONOTONICITY)
def dominated_rule(given: Given, own: Risk, rival: Risk) -> Statement:
    """Let the law of x be known but for its centre. If a rule that does not involve theta has at
    every theta no larger a risk than d, and at some theta a smaller one, then d is not admissible.

    Source: Lehmann and Casella (1998), chapter 1.
    """
    if not (isinstance(own, Risk) and isinstance(rival, Risk)) or rival.law != own.law:
        raise Stuck("not two risks under one law")
    if own.law.residual != 0:
        raise Stuck("a rival could make use of a variance that is not known")
    named = st.All(rival.estimator.coordinate, own.law, *given.context.hypotheses)
    if "theta" in vectors_in(named):
        raise Stuck("a rival must be better at every theta, without knowing it")
    given.require(Dominates(rival, own, st.TRUE))
    return st.Not(Admissible(own))


@cited("a rule that is dominated under its loss is inadmissible", TheoremFamily.MONOTONICITY)
def dominated_estimate(given: Given, own: Estimation, rival: Expr) -> Statement:
    """Under any loss, if a function of the data alone has for every mean and scale no larger a risk
    than d, and for some a smaller one, then d is not admissible.

    Source: Lehmann and Casella (1998), chapter 1.
    """
    scale = free(own.law.scale)
    unobserved = {ESTIMATE, *scale, *[SQUARES] * (own.degrees == 0)}
    hidden = {"theta", *["u"] * (own.law.residual == 0)}
    if free(rival) & unobserved or vectors_in(rival) & hidden or rival.has(Law):
        raise Stuck("the rival is no function of the data alone")
    known = {SQUARES, p, *free(st.All(own.rule, own.degrees, own.law.residual))}
    if has_coordinate(rival) > own.is_vector or not all(map(is_data, free(rival) - known)):
        raise Stuck("the rival is a vector, or has a parameter of its own")
    free_of_scale = (h for h in given.context.hypotheses if not free(h) & {*scale, SQUARES})
    within = without_theta(context(*free_of_scale))
    given.require_within(within, Dominates(own.risk_of(rival), own.risk_of(own.rule), st.TRUE))
    return st.Not(Admissible(own))


@cited("admissibility of a conjugate Bayes rule", TheoremFamily.BLYTH, Capability.SPHERICAL_NORMAL)
def conjugate_bayes(given: Given, own: Risk, slope: Expr, offset: Expr) -> Statement:
    """Let x be normal with a known variance, 0 <= a < 1, and b a fixed vector. Then a x + b is the
    unique Bayes rule under a normal prior, or for a = 0 under a point mass, and is admissible.

    Source: Lehmann and Casella (1998), section 5.2.

    `offset` is the coordinate of b.
    """
    if not isinstance(own, Risk) or own.law.residual != 0:
        raise Stuck("not the risk of a rule for a normal mean with a known variance")
    if has_coordinate(slope) or vectors_in(st.All(slope, offset, own.law)) & {"theta", "x", "u"}:
        raise Stuck("the coefficients of the rule are not constants")
    if "theta" in vectors_in(st.All(*given.context.hypotheses)):
        raise Stuck("a coefficient may be tied to theta")
    given.require(st.gt(own.law.scale, 0), st.ge(slope, 0), st.lt(slope, 1))
    given.require(st.eq(own.estimator.coordinate, slope * x_i + offset))
    return Admissible(own)
