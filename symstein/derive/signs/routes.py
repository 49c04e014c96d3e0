"""The routes to the sign of one convergent integral, in order. A new route is one line here.

A route takes a context, the integral and one of = <= <. It returns a theorem from which
`0 operator integral` follows, returns None at once if it does not apply, or raises Stuck.
"""

from collections.abc import Callable
from functools import partial

from sympy import Expr

from symstein.algebra import statements as st
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, Poisson
from symstein.derive.search.notebook import first, remembered
from symstein.derive.search.prover import prove, prove_using
from symstein.derive.signs import integrands, poisson
from symstein.derive.values import expectations, general, stein
from symstein.derive.values.engine import Move, result
from symstein.kernel.cited import tables
from symstein.kernel.cited.integration import linearity
from symstein.kernel.cited.spaces import space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide

Route = Callable[[Context, Expr, str], Theorem | None]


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
        goal = st.Relation(operator, 0, result(step))
        finite = decide(within, st.Defined(result(step)), step, prove(within, st.Defined(node)))
        known = finite if isinstance(result(step), Expectation | Integral) else None
        simpler = prove_using(within, goal, [known] if known else [])
        return decide(within, st.Relation(operator, 0, node), step, simpler)

    return route


def _noncentral(within: Context, node: Expr) -> Theorem | None:
    central = within.holds(st.eq(node.measure.args[1], 0))
    return None if central else tables.poisson_mixture(within, prove, node)


_ROUTES: dict[type, list[Route]] = {
    Expectation: [
        after(general.inner_integrals),
        after(stein.unbiased_form),
        after(expectations.to_chi_squared),
        after(stein.in_x_and_u),
        after(expectations.by_variance),
        after(stein.in_x),
    ],
    ChiSquared: [after(general.inner_integrals), after(_noncentral)],
    Poisson: [poisson.by_shifting],
}


@remembered
def sign_of_integral(within: Context, node: Expr, operator: str) -> Theorem:
    kind = type(node.measure) if isinstance(node, Integral) else Expectation
    routes = [pointwise, *_ROUTES.get(kind, [])]
    return first(*(partial(route, within, node, operator) for route in routes))
