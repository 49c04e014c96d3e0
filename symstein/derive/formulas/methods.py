"""What this area adds to the search."""

from symstein.algebra.integrals import ChiSquared
from symstein.derive.formulas import mixtures
from symstein.derive.search.methods import Methods

FIRST = Methods(moves={ChiSquared: [mixtures.at_the_data, mixtures.given_the_scale]})
LAST = Methods()
