"""What this area adds to the search."""

from symstein.algebra import statements as st
from symstein.algebra.integrals import Expectation
from symstein.derive.laws import moments, positive_part, shrinkage, spheres, spreading
from symstein.derive.search.methods import Methods

FIRST = Methods(
    tactics={st.Increasing: [spreading.with_the_size]},
    moves={Expectation: [moments.by_directions]},
    routes={Expectation: [positive_part.leaning, shrinkage.pays]},
)
LAST = Methods(
    moves={Expectation: [moments.by_quadrature]},
    routes={Expectation: [spheres.by_divergence]},
)
