"""What this area adds to the search."""

from symstein.algebra.integrals import Counting, Lebesgue
from symstein.derive.search.methods import Methods
from symstein.derive.special import (
    concavity,
    identities,
    integrals,
    ladder,
    primitives,
    sums,
    tilting,
)

FIRST = Methods()
LAST = Methods(
    identities=[identities.by_sign_of_argument, identities.by_derivative],
    inequalities=[concavity.by_mean_value, tilting.by_covariance, ladder.by_calculus],
    moves={
        Lebesgue: [
            integrals.bessel_type,
            integrals.log_beta_type,
            integrals.in_a_power,
            primitives.by_guessing,
            integrals.in_an_exponential,
        ],
        Counting: [sums.written_out, sums.hypergeometric, sums.telescoped],
    },
)
