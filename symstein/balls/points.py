"""The value of an expression at a point."""

import operator
from collections.abc import Callable
from functools import reduce

import sympy
from flint import arb, fmpq
from sympy import Expr

from symstein.algebra import functions as fn
from symstein.balls import elementary, special
from symstein.balls.elementary import Number
from symstein.errors import Stuck

OPERATIONS: dict[type, Callable[..., Number]] = {
    sympy.Add: lambda *terms: reduce(operator.add, terms),
    sympy.Mul: lambda *factors: reduce(operator.mul, factors),
    sympy.Pow: elementary.power,
    sympy.exp: elementary.exp,
    sympy.log: elementary.log,
    sympy.Abs: elementary.absolute,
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
}


def evaluate(expr: Expr, known: dict[Expr, Number]) -> Number:
    if expr not in known:
        if expr.is_Rational:
            known[expr] = fmpq(expr.p, expr.q)
        elif type(expr) in OPERATIONS:
            known[expr] = OPERATIONS[type(expr)](*(evaluate(arg, known) for arg in expr.args))
        else:
            raise Stuck(f"{expr} has no numerical value")
    return known[expr]
