"""What this area adds to the search."""

from symstein.algebra import statements as st
from symstein.algebra.extended import Extended
from symstein.algebra.integrals import (
    ChiSquared,
    Counting,
    Diff,
    Expectation,
    Lebesgue,
    Limit,
    Poisson,
)
from symstein.derive.moments import (
    bounds,
    closed,
    crossing,
    noncentrality,
    plain,
    radial,
    variables,
)
from symstein.derive.search.methods import Methods
from symstein.derive.signs.poisson import power_by_power
from symstein.derive.signs.routes import after
from symstein.derive.values.general import inner_integrals

FIRST = Methods(
    identities=[closed.against_a_formula],
    inequalities=[bounds.by_monotonicity],
    tactics={st.Increasing: [noncentrality.rises], Extended: [plain.before_all_else]},
    moves={
        ChiSquared: [variables.entangled, variables.without_slope],
        Counting: [variables.as_noncentral_mean],
        Diff: [noncentrality.slope],
        Limit: [noncentrality.limit_far_out, noncentrality.limit_of_closed_form],
    },
    routes={
        Expectation: [
            radial.given_the_length,
            radial.across_jumps,
            radial.by_baranchik_conditions,
            radial.against_the_harmonic_rule,
            radial.in_both_variables,
        ],
        ChiSquared: [
            crossing.from_the_central_mean,
            crossing.by_first_terms_and_tail,
            bounds.above_a_tangent,
        ],
        Poisson: [after(inner_integrals), power_by_power],
    },
)
LAST = Methods(
    identities=[closed.by_closed_forms],
    inequalities=[closed.against_a_formula],
    moves={Lebesgue: [variables.without_squared_divisor]},
    tactics={Extended: [plain.through_the_plain_rule, plain.if_finite_or_not]},
)
