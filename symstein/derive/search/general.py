"""The general methods, in the order in which they are tried."""

from symstein.algebra import statements as st
from symstein.algebra.extended import Dominates, Extended, Same
from symstein.algebra.integrals import (
    ChiSquared,
    Counting,
    Diff,
    Expectation,
    Lebesgue,
    Limit,
    Poisson,
    UnknownLaw,
)
from symstein.derive.search.methods import Methods
from symstein.derive.signs import comparisons, dominance, monotone
from symstein.derive.signs.routes import after, where_stein_fails
from symstein.derive.values import expectations, finiteness, general, limits, line, means, stein

_INNER = (general.tidy_measure, general.inner_integrals)

GENERAL = Methods(
    identities=[comparisons.by_algebra, comparisons.by_values, comparisons.by_one_integral],
    inequalities=[comparisons.by_one_integral, comparisons.by_values, comparisons.by_strict_order],
    tactics={
        st.Defined: [finiteness.defined],
        st.Infinite: [finiteness.infinite],
        st.Not: [finiteness.undefined],
        st.Increasing: [monotone.by_slope, monotone.by_pieces],
        st.Somewhere: [dominance.at_some_theta],
        Extended: [comparisons.as_finite, comparisons.with_infinities],
        Same: [comparisons.as_finite],
        Dominates: [dominance.dominates],
    },
    moves={
        Expectation: [
            general.inner_integrals,
            expectations.radial,
            stein.unbiased_form,
            expectations.to_chi_squared,
            expectations.by_variance,
            general.term_by_term,
        ],
        ChiSquared: [*_INNER, means.to_density, general.term_by_term, means.polynomial_moment],
        Poisson: [*_INNER, general.term_by_term, means.poisson_moment],
        Counting: [*_INNER, means.as_poisson_mean],
        UnknownLaw: [*_INNER, general.term_by_term],
        Lebesgue: [
            *_INNER,
            line.oriented,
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
    },
    routes={
        Expectation: [
            after(general.inner_integrals),
            after(stein.unbiased_form),
            after(stein.along_spheres),
            after(where_stein_fails),
            after(stein.in_x_and_u),
            after(expectations.by_variance),
            after(stein.in_x),
        ],
        ChiSquared: [after(general.inner_integrals), after(means.to_poisson)],
    },
)
