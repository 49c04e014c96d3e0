"""What this area adds to the search."""

from symstein.algebra import statements as st
from symstein.algebra.integrals import Expectation
from symstein.derive.coordinates import means, orthant
from symstein.derive.search.methods import Methods

FIRST = Methods(
    tactics={st.Defined: [orthant.converges]},
    moves={Expectation: [means.sum_of_means, means.one_coordinate]},
    routes={Expectation: [means.zero_in_every_direction]},
)
LAST = Methods(moves={Expectation: [means.along_a_direction, means.in_one_dimension]})
