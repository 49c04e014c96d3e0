"""The sign of an integral, from the sign of its integrand."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from sympy import Expr, S

from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes, substitute
from symstein.algebra.elementary import sqrt
from symstein.algebra.functions import Applied, Unknown
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, Lebesgue, Poisson, Risk
from symstein.algebra.symbols import (
    Coordinate,
    free,
    has_data,
    theta_i,
    theta_theta,
    uu,
    vectors_of,
    x_theta,
    xx,
)
from symstein.algebra.vectors import Total
from symstein.errors import Stuck
from symstein.kernel.cited.far_out import positive_near
from symstein.kernel.cited.integration import positivity, strict_positivity
from symstein.kernel.cited.spaces import Space, space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, Unproved
from symstein.prover.search.combinators import first, maybe, remembered
from symstein.prover.search.inference import aided_at_the_data
from symstein.prover.search.kinks import breakpoints
from symstein.prover.search.logic import prove
from symstein.prover.search.samples import may_be_positive

_OPAQUE = (Binder, FamilyBinder, Unknown, Total, Coordinate)


def plausible(within: Context, expr: Expr) -> bool:
    """False if expr is negative at a sample point, so that no proof need be looked for."""
    symbols = free(expr)
    if not all(s in (xx, uu, x_theta, theta_theta) for s in symbols if vectors_of(s)):
        return True
    # The samples heed plain relations between the parameters, and nothing else.
    for hypothesis in within.hypotheses:
        plain = isinstance(hypothesis, st.Relation) and not hypothesis.has(*_OPAQUE)
        if has_data(hypothesis) or not (plain or symbols.isdisjoint(free(hypothesis))):
            return True
    if expr.has(*_OPAQUE):
        return True
    collinear = (substitute(expr, {x_theta: s * sqrt(xx * theta_theta)}) for s in (1, -1))
    return all(may_be_positive(within, form) for form in dict.fromkeys(collinear))


def weakly(within: Context, node: Expr, sign: int = 1) -> Theorem:
    space = space_of(node)
    body = space.body(node)
    if isinstance(node, Risk) and node.law.has_density:
        return _as_a_sum_of_squares(within, node, sign)
    if not plausible(within.assuming(space.support), sign * body):
        raise Unproved(space.almost_surely(st.ge(sign * body, 0)), within)
    return positivity(within, prove, space, body, sign)


def _as_a_sum_of_squares(within: Context, risk: Risk, sign: int) -> Theorem:
    """In inner products a loss is a long polynomial, whose sign the solver is slow to find."""
    if sign == -1:
        raise Stuck("a loss is not negative")
    squares = positivity(within, prove, Space(None), (risk.args[0] - theta_i) ** 2)
    return positivity(within, aided_at_the_data(squares), Space(risk.law), risk.body)


def strictly(within: Context, node: Expr, sign: int = 1) -> Theorem:
    weakly(within, node, sign)
    space = space_of(node)
    body = space.body(node)
    ways = (
        partial(strict_positivity, within, prove, space, body, sign, region)
        for region in _regions(within, space, body)
    )
    return first(*ways, partial(_near_a_point, within, node) if sign == 1 else lambda: None)


def _near_a_point(within: Context, node: Expr) -> Theorem | None:
    """Look at the ends, and where the hypotheses name a value of an unknown function."""
    if not isinstance(space_of(node).measure, ChiSquared) or node.args[0].has(Binder, FamilyBinder):
        return None
    named = (n.args[2] for h in within.hypotheses for n in outer_nodes(h) if isinstance(n, Applied))
    points = dict.fromkeys((S.Zero, S.Infinity, *named))
    return first(*(partial(positive_near, within, prove, node, point) for point in points))


def _regions(within: Context, space: Space, body: Expr) -> Iterator[tuple[Expr, ...]]:
    """Where to look for a set on which the integrand is not 0."""
    measure = space.measure
    if isinstance(measure, Lebesgue | ChiSquared):
        lo, hi = measure.args if isinstance(measure, Lebesgue) else (S.Zero, S.Infinity)
        if cuts := maybe(breakpoints, within, body, space.point, lo, hi):
            yield from pairwise([lo, *cuts, hi])
    yield ()
    if isinstance(measure, Poisson):
        yield (S.One,)


@remembered
def sign_facts(within: Context, node: Expr) -> list[Theorem]:
    """The strongest sign that the integrand shows, if it shows one."""
    if not isinstance(node, Integral | Expectation):
        return []
    for sign in (1, -1):
        if (weak := maybe(weakly, within, node, sign)) is not None:
            return [maybe(strictly, within, node, sign) or weak]
    return []
