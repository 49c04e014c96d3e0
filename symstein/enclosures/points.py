"""The value of an expression at a point."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from time import thread_time

import sympy
from flint import arb, fmpq
from sympy import Expr

from symstein.algebra import functions as fn
from symstein.algebra.integrals import Integral
from symstein.algebra.symbols import free
from symstein.enclosures import chisquared, elementary, hazard, special
from symstein.enclosures.elementary import Number
from symstein.errors import Stuck

OPERATIONS: dict[type, Callable[..., Number]] = {
    sympy.Add: lambda *terms: reduce(operator.add, terms),
    sympy.Mul: lambda *factors: reduce(operator.mul, factors),
    sympy.Pow: elementary.power,
    sympy.exp: elementary.exp,
    fn.Log: elementary.log,
    fn.Abs: elementary.absolute,
    type(sympy.pi): arb.pi,
    type(sympy.E): arb.const_e,
    fn.Ind: elementary.indicator,
    fn.Pos: elementary.positive_part,
    fn.Phi: special.normal_cdf,
    fn.Gamma: special.gamma,
    fn.Polygamma: special.polygamma,
    fn.LowerGamma: special.lower_gamma,
    fn.UpperGamma: special.upper_gamma,
    fn.Hyp1F1: special.hyp1f1,
    fn.Hyp2F1: special.hyp2f1,
    fn.BesselI: special.bessel_i,
    fn.BesselK: special.bessel_k,
    chisquared.ChiSquaredDensity: chisquared.density,
    hazard.Hazard: hazard.hazard,
}


@dataclass
class Allowance:
    """The operations that one call may still spend, and a CPU time for when they are slow."""

    left: int
    deadline: float

    @property
    def spent(self) -> bool:
        return self.left < 0 or thread_time() > self.deadline


@dataclass
class BallPoint:
    """Values for symbols, and for the nodes worked out so far.

    Integrals are wanted to `bits` good bits; with 0 bits any finite bound will do. A node with
    a definition is evaluated through it.
    """

    known: dict[Expr, Number]
    bits: int
    budget: Allowance
    integrate: Callable[[Integral, "BallPoint"], Number]
    definitions: Mapping[Expr, Expr] = field(default_factory=dict)

    def __call__(self, expr: Expr) -> Number:
        value = self.known.get(expr)
        if value is None:
            value = self.known[expr] = self._work_out(expr)
        return value

    def _work_out(self, expr: Expr) -> Number:
        self.budget.left -= 1
        if expr in self.definitions:
            return self(self.definitions[expr])
        if type(expr) in OPERATIONS:
            return OPERATIONS[type(expr)](*map(self, expr.args))
        if expr.is_Rational:
            return fmpq(expr.p, expr.q)
        if isinstance(expr, Integral):
            return self.integral(expr, {symbol: self(symbol) for symbol in free(expr)}, self.bits)
        raise Stuck(f"{expr if expr.is_Atom else type(expr).__name__} has no numerical value")

    def integral(self, node: Integral, values: dict[Expr, Number], bits: int) -> Number:
        bits = 0 if elementary.is_complex(*values.values()) else bits
        return self.integrate(node, BallPoint(values, bits, self.budget, self.integrate))

    def moved(
        self, values: Mapping[Expr, Number], definitions: Mapping[Expr, Expr] | None = None
    ) -> "BallPoint":
        """A copy with more symbols given, on which nothing known so far may depend."""
        definitions = self.definitions if definitions is None else definitions
        return BallPoint(
            {**self.known, **values}, self.bits, self.budget, self.integrate, definitions
        )

    def fix_constants(self, expr: Expr, variable: Expr) -> None:
        """Work out, once, the parts of expr that do not depend on the variable."""
        if variable not in free(expr):
            self(expr)
        elif type(expr) in OPERATIONS:
            for arg in expr.args:
                self.fix_constants(arg, variable)
