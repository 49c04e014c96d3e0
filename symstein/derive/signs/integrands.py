"""The sign of an integral, from the sign of its integrand."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from sympy import Expr, S

from symstein.algebra.integrals import ChiSquared, Expectation, Integral, Lebesgue, Poisson
from symstein.derive.search.notebook import first, maybe, remembered
from symstein.derive.search.prover import prove
from symstein.derive.values.pieces import breakpoints
from symstein.kernel.cited.integration import positivity, strict_positivity
from symstein.kernel.cited.spaces import Space, space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem


def weakly(within: Context, node: Expr, sign: int = 1) -> Theorem:
    space = space_of(node)
    return positivity(within, prove, space, space.body(node), sign)


def strictly(within: Context, node: Expr, sign: int = 1) -> Theorem:
    weakly(within, node, sign)
    space = space_of(node)
    body = space.body(node)
    ways = (
        partial(strict_positivity, within, prove, space, body, sign, region)
        for region in _regions(within, space, body)
    )
    return first(*ways)


def _regions(within: Context, space: Space, body: Expr) -> Iterator[tuple[Expr, ...]]:
    """Where to look for a set on which the integrand is not 0."""
    yield ()
    measure = space.measure
    if isinstance(measure, Poisson):
        yield (S.One,)
    elif isinstance(measure, Lebesgue | ChiSquared):
        lo, hi = measure.args if isinstance(measure, Lebesgue) else (S.Zero, S.Infinity)
        if cuts := maybe(breakpoints, within, body, space.point, lo, hi):
            yield from pairwise([lo, *cuts, hi])


@remembered
def sign_facts(within: Context, node: Expr) -> list[Theorem]:
    """The strongest sign that the integrand shows, if it shows one."""
    if not isinstance(node, Integral | Expectation):
        return []
    for sign in (1, -1):
        if (weak := maybe(weakly, within, node, sign)) is not None:
            return [maybe(strictly, within, node, sign) or weak]
    return []
