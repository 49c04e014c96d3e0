"""The sign of a combination of Poisson means whose coefficients are powers of their mean."""

from sympy import Add, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.integrals import Integral
from symstein.algebra.symbols import free
from symstein.derive.search.notebook import first
from symstein.derive.search.prover import analytic_nodes, learn, prove
from symstein.derive.values.engine import result
from symstein.kernel.cited import tables
from symstein.kernel.cited.integration import linearity
from symstein.kernel.cited.spaces import space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide


def by_shifting(
    within: Context, terms: dict[Integral, Expr], constant: Expr, operator: str
) -> Theorem | None:
    """Compare the series in the mean m power by power.

    E[a(j)] + m E[b(j)] = exp(-m) a(0) + m (E[a(j + 1)/(j + 1)] + E[b(j)]).
    """
    mean = within.tidy(next(iter(terms)).measure.args[0])
    goal = st.Relation(operator, 0, Add(constant, *(c * node for node, c in terms.items())))
    steps = []
    if constant != 0:
        space = space_of(next(iter(terms)))
        steps.append(learn(linearity(within, prove, space, S.One, [], S.One)))
        terms = {**terms, space.integral(S.One): constant}
    higher = {node: _over(within, c, mean) for node, c in terms.items()}
    lowest = [node for node, c in higher.items() if c is None]
    if not lowest or len(lowest) == len(terms):
        return None
    shifts = [learn(tables.poisson_first_term(within, prove, node)) for node in lowest]
    head = Add(*(terms[node] * node.at(S.Zero) for node in lowest))
    rest = Add(*(c * node for node, c in higher.items() if c is not None))
    for node, step in zip(lowest, shifts, strict=True):
        (shifted,) = (n for n in analytic_nodes(result(step)) if n.measure == node.measure)
        rest += terms[node] * shifted

    def with_signs(of_head: str, of_rest: str) -> Theorem:
        signs = [prove(within, st.Relation(o, 0, e)) for o, e in ((of_head, head), (of_rest, rest))]
        return decide(within, goal, *steps, *shifts, *signs, reason="comparing series term by term")

    if operator != "<":
        return with_signs(operator, operator)
    return first(lambda: with_signs("<", "<="), lambda: with_signs("<=", "<"))


def _over(within: Context, coefficient: Expr, mean: Expr) -> Expr | None:
    """coefficient/mean, if the mean is a factor of the coefficient."""
    quotient = within.tidy(coefficient / mean)
    vanishes = not free(mean).isdisjoint(free(coefficient))
    return quotient if vanishes and within.holds(st.Defined(quotient)) else None
