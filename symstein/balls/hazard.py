"""Ratios of incomplete gamma functions, whose huge parts ball arithmetic cannot cancel."""

from flint import arb
from sympy import Dummy, Expr

from symstein.algebra.binding import outer_nodes, replace
from symstein.algebra.functions import Inert, LowerGamma
from symstein.algebra.symbols import free
from symstein.balls.elementary import Number, at_most, ball, exp, is_complex, is_wide, real, require
from symstein.balls.special import call

# Below this shape the plain quotient is tight enough, and it does better near z = 0.
LEAST_SHAPE = 12


class Hazard(Inert):
    """Hazard(a, z) = z^a exp(-z) / LowerGamma(a, z), for a real a > 1."""


def hazard(a: Number, z: Number) -> Number:
    """Its reciprocal is the integral of (1 - v)^(a - 1) exp(z v) over 0 < v < 1.

    So on the positive axis it falls from a to 0. Off the axis the integral shrinks by at most
    1 - Im(z)^2 Var(v)/2, and log-concavity bounds Var(v) by 1/(a - 1) and by a/Re(z)^2.
    """
    a, z = ball(a), ball(z)
    require(real(z) >= 0, "the argument of an incomplete gamma function is not negative")
    if is_complex(z):
        height = z.imag.abs_upper() ** 2
        require(height < a - 1 or height * a < z.real.lower() ** 2, "a box is near the axis")
        return at_most(2 * a, z)
    if is_wide(z):
        return at_most(a, z)
    if z < a + 40 * a.sqrt():
        return a / call("hypgeom_1f1", z, arb(1), a + 1)
    return exp(a * z.log() - z) / (a.gamma() - call("gamma_upper", z, a))


def with_hazards(expr: Expr) -> Expr:
    """The same function, with each LowerGamma(a + 1, z)/LowerGamma(a, z) as a - Hazard(a, z)."""
    nodes = {node for node in outer_nodes(expr) if isinstance(node, LowerGamma)}
    for node in nodes:
        a, z = node.args
        if a.is_Rational and a >= LEAST_SHAPE and LowerGamma(a + 1, z) in nodes:
            size = Dummy("size", positive=True)
            ratio = replace(expr, {node: size, LowerGamma(a + 1, z): size * (a - Hazard(a, z))})
            expr = expr if size in free(ratio) else ratio
    return expr
