"""A value in the parameters of a declared mean, where the algebra has it in theta."""

from sympy import Expr

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.symbols import Inner, free, has_coordinate, theta_i, vectors_in
from symstein.algebra.vectors import coordinate_product, total
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem
from symstein.prover.search.combinators import maybe
from symstein.prover.search.logic import analytic_nodes, prove


def at_the_given_mean(within: Context, value: Expr) -> tuple[Expr, list[Theorem]]:
    """Under theta_i = m, the sum of theta is p*m. The theorem says that the two values agree."""
    equations = (h for h in st.conjuncts(st.All(*within.hypotheses)) if isinstance(h, st.Relation))
    means = (h.rhs for h in equations if (h.operator, h.lhs) == ("=", theta_i))
    mean = next((each for each in means if not has_coordinate(each)), None)
    products = [s for s in free(value) if isinstance(s, Inner) and "theta" in s.vectors]
    if mean is None or "theta" in vectors_in(mean) or not products or any(analytic_nodes(value)):
        return value, []
    sums = {s: total(substitute(coordinate_product(s), {theta_i: mean})) for s in products}
    plain = substitute(value, sums)
    theorem = maybe(prove, within, st.eq(value, plain))
    return (plain, [theorem]) if theorem else (value, [])
