"""Where a formula in |x| and |u| may be singular, and the paths along which to look at it."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
from sympy import Add, Expr, Rational, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra.asymptotics import h
from symstein.algebra.binding import outer_nodes, replace, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.symbols import free
from symstein.errors import Stuck
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.curves.reduction.landmarks import roots, switches, vanishing_factors
from symstein.numeric.curves.reduction.response import VARIABLES

Ray = tuple[Expr, Expr]  # the powers of h to which |x| and |u| are proportional
_BESIDE = np.array([1 - 1e-4, 1 + 1e-4])


def ties(expr: Expr) -> Iterator[Ray]:
    """The rays on which two powers in a sum, or an argument and 1, stay in proportion."""
    for node in dict.fromkeys(outer_nodes(expr)):
        if node.is_Atom or node.is_Mul or node.is_Pow:
            continue
        terms = node.args if node.is_Add else (S.One, *Add.make_args(node.args[-1]))
        powers = [[S(term.as_powers_dict().get(v, 0)) for v in VARIABLES] for term in terms]
        for (a, b), (c, d) in combinations(powers, 2):
            if a != c and b != d and all(power.is_Rational for power in (a, b, c, d)):
                yield S.One, (c - a) / (b - d)


def singular_where_zero(node: Expr) -> Expr:
    if node.is_Pow and not node.exp.is_nonnegative:
        return node.base
    if isinstance(node, fn.Gamma | fn.Polygamma | fn.UpperGamma | fn.BesselK):
        return node.args[-1]
    return 1 - node.args[-1] if isinstance(node, fn.Hyp2F1) else S.One


def poles(expr: Expr, variable: Symbol) -> Iterator[tuple[float, list[Expr]]]:
    """Each positive place where the formula may be infinite, and the formula below and above it."""
    bases = {
        factor
        for node in outer_nodes(expr)
        for factor in vanishing_factors(singular_where_zero(node))
        if variable in free(factor) and not factor.is_positive
    }
    for base in sorted(bases, key=str):
        height, slope = (compile_scalar(e, [variable]) for e in (base, derivative(base, variable)))
        for place in zeros(base, variable):
            exact = _exact_zero(base, variable, place)
            if exact is not None:
                sides = [substitute(expr, {variable: exact + side * h}) for side in (-1, 1)]
            elif np.abs(slope(place)) * place * 1e-4 > np.abs(height(place * _BESIDE)).max() / 2:
                sides = [_about_simple_zero(expr, base, variable, place, s) for s in (-1, 1)]
            else:
                raise Stuck("a denominator of the rule may vanish, to an unknown order")
            yield place, sides


def zeros(expr: Expr, variable: Symbol) -> list[float]:
    """The positive places where it crosses or touches 0."""
    height = compile_scalar(expr, [variable])
    return [
        float(place)
        for place in roots(switches(expr**-2, variable), variable)
        if abs(height(place)) <= 1e-6 * np.abs(height(place * _BESIDE)).max()
    ]


def _exact_zero(base: Expr, variable: Symbol, place: float) -> Expr | None:
    for power, largest in product((1, 2), (10**3, 10**7)):
        guess = Rational(place**power).limit_denominator(largest) ** Rational(1, power)
        if substitute(base, {variable: guess}).expand() == 0:
            return guess
    return None


def _about_simple_zero(expr: Expr, base: Expr, variable: Symbol, place: float, side: int) -> Expr:
    """The formula near a zero that has no closed form, with the denominator as the variable."""
    rest = replace(expr, {base: side * h, -base: -side * h})
    for factor in (f for node in outer_nodes(rest) for f in vanishing_factors(node)):
        if free(factor) == {variable}:
            near = np.abs(compile_scalar(factor, [variable])(place * np.array([1, 1 + 1e-4])))
            if near[0] < 1e-6 * near[1]:
                raise Stuck("a zero of the rule's denominator may cancel")
    return substitute(rest, {variable: Rational(place)})
