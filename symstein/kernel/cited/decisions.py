"""Admissibility of a rule for the parameter of a normal, Poisson, binomial, negative binomial or
gamma law, in one variable or in independent coordinates."""

from sympy import Expr, cancel

from symstein.algebra import statements as st
from symstein.algebra.extended import Admissible, compare
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import Coordinate, has_coordinate, p
from symstein.algebra.vectors import total
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.context import Context, context
from symstein.kernel.theorem import Given
from symstein.models import families
from symstein.models.averages import depends
from symstein.models.decisions import Procedure, SquaredError


def at_any_parameter(within: Context, own: Procedure) -> Context:
    """Nothing is assumed of the parameter but its range, and of the data nothing at all."""
    kept = (h for h in within.hypotheses if not (depends(h, own.parameter) or depends(h, own.data)))
    return context(*kept, *own.ranges())


def _squared_error(given: Given, own: Procedure) -> SquaredError:
    loss = SquaredError.of(own)
    given.require_within(at_any_parameter(given.context, own), *loss.conditions)
    return loss


@cited("Karlin's theorem", TheoremFamily.BLYTH)
def karlin(given: Given, own: Procedure, is_admissible: bool) -> Statement:
    """Let T be normal, Poisson, binomial, negative binomial or gamma, and let its mean be estimated
    under squared error with a positive weight. Put c* = a/(a + 1) for the last two, of shape a,
    and else c* = 1. Then c T + d is admissible exactly if 0 <= c < c* and d/(1 - c) is in the
    range of the mean, or is an end at which T has an atom; or if c = c* and d = 0, or d > 0 and
    c* < 1. Under a sum of such losses, a rule with an inadmissible coordinate is inadmissible.

    Source: Karlin (1958); Lehmann and Casella (1998), section 5.2.
    """
    condition = _squared_error(given, own).karlin()
    if not is_admissible:
        given.require_within(at_any_parameter(given.context, own), st.Not(condition))
        return st.Not(Admissible(own))
    given.require_within(
        at_any_parameter(given.context, own), condition, *[st.eq(p, 1)] * own.is_vector
    )
    return Admissible(own)


@cited("a unique Bayes rule is admissible", TheoremFamily.BLYTH)
def linear_bayes(given: Given, own: Procedure) -> Statement:
    """For independent coordinates as in Karlin's theorem, let the reciprocal of each weight be a
    polynomial of degree at most 2 in the mean. If 0 <= c < c* and d/(1 - c) is inside the range
    of the mean, then c T + d is the unique Bayes rule, of finite Bayes risk, under a conjugate
    prior divided by the weights, or for c = 0 under a point mass. So it is admissible.

    Source: Lehmann and Casella (1998), section 5.2.
    """
    loss, law, v = _squared_error(given, own), own.family, own.parameter
    (c, d), mean = loss.line(), own.mean
    if all(depends(cancel(loss.weight * mean**n), v) for n in range(3)):
        if depends(cancel(loss.weight * own.variance), v):
            raise Stuck("the weight is neither a power of the mean nor the precision")
    inside = [] if isinstance(law, families.Normal) else [st.gt(d, 0)]
    if isinstance(law, families.Binomial):
        inside.append(st.lt(c * law.trials + d, law.trials))
    within = at_any_parameter(given.context, own)
    given.require_within(within, st.ge(c, 0), st.lt(c, loss.steepest), *inside)
    return Admissible(own)


@cited("Stein's phenomenon for normal and Poisson means", TheoremFamily.BLYTH)
def unbiased_rule(given: Given, own: Procedure, is_admissible: bool) -> Statement:
    """For p independent Poisson counts, or normal variables of known variances, under a sum of
    squared errors with fixed weights, the data are an admissible estimate of their means exactly
    if p <= 2.

    Source: Stein (1956); Peng (1975); Brown and Farrell (1985).
    """
    loss = _squared_error(given, own)
    is_known = isinstance(own.family, families.Normal | families.Poisson) and own.is_vector
    if not is_known or depends(loss.weight, own.parameter):
        raise Stuck("not normal or Poisson means under fixed weights")
    c, d = loss.line()
    size = st.le(p, 2) if is_admissible else st.ge(p, 3)
    given.require_within(at_any_parameter(given.context, own), st.eq(c, 1), st.eq(d, 0), size)
    return Admissible(own) if is_admissible else st.Not(Admissible(own))


@cited("a rule that is everywhere worse is inadmissible", TheoremFamily.MONOTONICITY)
def beaten_rule(given: Given, own: Procedure, rival: Expr) -> Statement:
    """If an estimator has a smaller risk than d at every value of the parameter, then d is not
    admissible.

    Source: Lehmann and Casella (1998), chapter 1.
    """
    other, within = own.with_rule(rival), at_any_parameter(given.context, own)
    if has_coordinate(rival) > own.is_vector:
        raise Stuck("the rival is a vector")
    (better, needed), (worse, also) = other.risk(), own.risk()
    given.require_within(within, *own.conditions(), *other.conditions(), *needed, *also)
    support = [own.family.support(own.data)]
    if isinstance(own.data, Coordinate) and own.family.ends[0] == 0:
        support.append(st.ge(total(own.data), 0))
    given.require_within(within.assuming(*support), st.Defined(rival))
    given.require_within(within, compare(better, "<", worse))
    return st.Not(Admissible(own))
