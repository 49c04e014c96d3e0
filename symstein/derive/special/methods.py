"""What this area adds to the search."""

from symstein.algebra.integrals import Counting, Lebesgue
from symstein.derive.search.methods import Methods, Turn
from symstein.derive.special import (
    calculus,
    concavity,
    identities,
    integrals,
    orders,
    primitives,
    sums,
    tilting,
)

METHODS = {
    Turn.LATE: Methods(
        identities=[
            identities.by_reflection,
            identities.by_sign_of_argument,
            identities.by_derivative,
        ],
        inequalities=[
            concavity.by_mean_value,
            tilting.by_covariance,
            orders.by_neighbours,
            orders.by_integrands,
            calculus.at_the_ends,
            calculus.by_calculus,
        ],
        moves={
            Lebesgue: [
                integrals.without_squared_divisor,
                integrals.bessel_type,
                integrals.log_beta_type,
                integrals.without_the_tail,
                integrals.in_a_power,
                primitives.by_guessing,
                integrals.in_an_exponential,
            ],
            Counting: [sums.written_out, sums.hypergeometric, sums.telescoped],
        },
    )
}
