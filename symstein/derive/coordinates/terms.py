"""Reading a scalar as a sum over the coordinates, and arguing about one of its terms."""

from collections.abc import Callable

from sympy import Add, Basic, Dummy, Expr

from symstein.algebra import statements as st
from symstein.algebra.binding import outer_nodes, substitute
from symstein.algebra.linear import split
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    free,
    has_coordinate,
    has_data,
    is_pointwise,
    p,
    uu,
    vectors_in,
)
from symstein.algebra.vectors import Total, coordinate_product
from symstein.errors import Stuck
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, discharge, generalise, particularise


def _is_sum(node: Basic) -> bool:
    return isinstance(node, Total) or (isinstance(node, Inner) and node != uu)


def summand(expr: Expr) -> Expr:
    """A term whose sum over the coordinates is expr. What is no sum is shared out equally."""
    terms = []
    for part, c in split(expr, lambda e: any(map(_is_sum, outer_nodes(e)))).items():
        sums = [factor for factor in part.as_ordered_factors() if _is_sum(factor)]
        chosen = max(sums, key=lambda f: (has_data(f), isinstance(f, Total)), default=None)
        if chosen is None:
            terms.append(c * part / p)
        else:
            term = chosen.body if isinstance(chosen, Total) else coordinate_product(chosen)
            terms.append(c * part / chosen * term)
    return Add(*terms)


def for_the_coordinate(
    within: Context, term: Basic, argue: Callable[[Context, Basic], Theorem]
) -> Theorem:
    """Argue about a term in which a real variable stands for the coordinate of a fixed vector.

    A hypothesis about theta_i speaks of all coordinates at once, so cases need such a variable.
    The conclusion is what the argument shows, with the coordinate put back.
    """
    coordinates = [symbol for symbol in free(term) if isinstance(symbol, Coordinate)]
    if not coordinates:
        return argue(within, term)
    if len(coordinates) > 1 or has_data(term):
        raise Stuck("the term holds the coordinates of several vectors")
    (own,), variable = coordinates, _VARIABLE
    lifted = {own: variable}
    about = (h for h in within.hypotheses if has_coordinate(h) and own.vector in vectors_in(h))
    known = (substitute(h, lifted) for h in about if isinstance(h, st.Relation))
    guard = st.all_of(*(h for h in known if not is_pointwise(h)))
    theorem = argue(within.assuming(guard), substitute(term, lifted))
    general = generalise(discharge(within, guard, theorem), variable)
    conclusion = substitute(theorem.conclusion, {variable: own})
    return decide(within, conclusion, particularise(general, own))


_VARIABLE = Dummy("m", real=True)
