"""Which moves are tried on which nodes, in order. A new move is one line here."""

from sympy import Expr

from symstein.algebra.integrals import (
    ChiSquared,
    Counting,
    Diff,
    Expectation,
    Integral,
    Lebesgue,
    Limit,
    Poisson,
    UnknownLaw,
)
from symstein.derive.values import expectations, general, limits, line, means, stein
from symstein.derive.values.engine import Move

_MOVES: dict[type, list[Move]] = {
    Expectation: [
        general.inner_integrals,
        expectations.radial,
        stein.unbiased_form,
        expectations.to_chi_squared,
        expectations.by_variance,
        general.term_by_term,
    ],
    ChiSquared: [
        general.inner_integrals,
        means.to_density,
        general.term_by_term,
        means.polynomial_moment,
    ],
    Poisson: [general.inner_integrals, general.term_by_term, means.poisson_moment],
    Counting: [general.inner_integrals, means.as_poisson_mean],
    UnknownLaw: [general.inner_integrals, general.term_by_term],
    Lebesgue: [
        line.oriented,
        general.inner_integrals,
        line.piecewise,
        line.elementary,
        line.gamma_type,
        line.gaussian,
        line.beta_type,
        general.term_by_term,
        line.rescaled_exponential,
    ],
    Limit: [limits.by_leading_terms, limits.of_worked_out],
    Diff: [limits.derivative_of_worked_out],
}


def moves_for(node: Expr) -> list[Move]:
    if isinstance(node, Integral):
        return _MOVES[type(node.measure)]
    return _MOVES[Expectation if isinstance(node, Expectation) else type(node)]
