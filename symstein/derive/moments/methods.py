"""What this area adds to the search."""

from symstein.derive.search.methods import Methods

FIRST = Methods()
LAST = Methods()
