"""Routes to the sign of one convergent integral."""

from functools import partial

from sympy import Expr, S

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.functions import KINKS
from symstein.algebra.integrals import Expectation
from symstein.algebra.quadrics import DISTANCE, along, quadrics_in
from symstein.algebra.symbols import Generic
from symstein.derive.search.methods import Move, Route, routes_for
from symstein.derive.search.notebook import first, remembered
from symstein.derive.search.prover import learn, prove
from symstein.derive.signs import integrands
from symstein.derive.values import expectations
from symstein.derive.values.engine import result
from symstein.derive.values.pieces import in_terms_of
from symstein.kernel.cited.integration import linearity
from symstein.kernel.cited.spaces import space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide
from symstein.models.laws import Normal


def pointwise(within: Context, node: Expr, operator: str) -> Theorem:
    if operator == "=":
        space = space_of(node)
        return linearity(within, prove, space, space.body(node), [])
    return (integrands.strictly if operator == "<" else integrands.weakly)(within, node)


def after(move: Move) -> Route:
    """The route that makes a move, and then asks the same question of the result."""

    def route(within: Context, node: Expr, operator: str) -> Theorem | None:
        step = move(within, node)
        if step is None:
            return None
        simpler = prove(within, st.Relation(operator, 0, result(learn(step))))
        return decide(within, st.Relation(operator, 0, node), step, simpler)

    return route


def given_the_length(within: Context, node: Expectation, operator: str) -> Theorem | None:
    """Given |x|, the mean of theta . x is nonnegative: so a + b theta . x needs only a, b >= 0."""
    quadric = quadrics_in(node.body)[0]
    separated = quadric.separate(node.body)
    terms = in_terms_of(separated, along("theta"))
    if operator == "=" or terms.keys() != {S.One, along("theta")} or not node.body.has(*KINKS):
        return None
    generic = {DISTANCE: Generic("t", positive=True)}
    if not all(within.holds(st.ge(substitute(term, generic), 0)) for term in terms.values()):
        return None
    move = expectations.to_chi_squared if isinstance(node.law, Normal) else expectations.by_variance
    return after(move)(within, node, operator)


@remembered
def sign_of_integral(within: Context, node: Expr, operator: str) -> Theorem:
    routes = [pointwise, *routes_for(node)]
    return first(*(partial(route, within, node, operator) for route in routes))
