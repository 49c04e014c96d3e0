"""What this area adds to the search."""

from symstein.algebra import statements as st
from symstein.algebra.extended import Extended
from symstein.algebra.integrals import Diff, Expectation, Lebesgue
from symstein.derive.laws import (
    assumed,
    bounds,
    mixtures,
    moments,
    positive_part,
    shrinkage,
    spheres,
    spreading,
    tails,
)
from symstein.derive.search.methods import Methods, Turn

METHODS = {
    Turn.EARLY: Methods(
        identities=[tails.with_q, moments.in_the_generator],
        inequalities=[bounds.off_centre],
        tactics={
            st.Defined: [assumed.by_assumption],
            st.Increasing: [spreading.with_the_size, mixtures.q_rises],
            Extended: [assumed.whatever_the_variance, assumed.heavy_tailed],
            st.Infinite: [assumed.heavy_tailed],
        },
        moves={
            Expectation: [moments.by_directions, moments.by_shells],
            Lebesgue: [tails.across_the_edges, mixtures.tail],
            Diff: [mixtures.slope],
        },
        routes={Expectation: [positive_part.leaning, shrinkage.pays]},
    ),
    Turn.LATE: Methods(
        inequalities=[tails.by_hazard, mixtures.by_tilting, bounds.under_the_normal_law],
        tactics={st.Defined: [tails.by_the_wider_part]},
        moves={Expectation: [moments.by_quadrature]},
        routes={Expectation: [spheres.by_divergence]},
    ),
}
