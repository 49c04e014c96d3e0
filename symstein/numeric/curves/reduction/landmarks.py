"""Where a formula has a kink, a jump, a pole or a peak, read from the formula itself."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
from sympy import Add, Expr, Mul, Pow, Symbol, exp, log

from symstein.algebra import functions as fn
from symstein.algebra.binding import outer_nodes
from symstein.algebra.calculus import derivative
from symstein.algebra.integrals import ChiSquared, Integral, Lebesgue
from symstein.algebra.linear import split
from symstein.algebra.symbols import free
from symstein.errors import Stuck
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.curves.integration.crossings import Switch, all_crossings
from symstein.numeric.runtime.wide import Floats

WHOLE_RANGE = 10.0 ** np.concatenate(
    [np.arange(-60, -3, 3), np.arange(-3, 7, 1 / 16) + 0.01, np.arange(8, 62, 3)]
)
_MAX_EXPANDED_POWER = 6
# The arguments at which a function has all but reached its limits, and one between them.
_LEVELS = {exp: (-36, 0, 36), fn.Phi: (-8, 0, 8)}


def obvious_sign(expr: Expr) -> int | None:
    """1 or -1 for a sum of like-signed products of positive things; SymPy's own test is slow."""
    if expr.is_Add or expr.is_Mul:
        signs = [obvious_sign(arg) for arg in expr.args]
        if None in signs or (expr.is_Add and len(set(signs)) > 1):
            return None
        return signs[0] if expr.is_Add else (-1) ** signs.count(-1)
    if expr.is_Pow:
        return 1 if obvious_sign(expr.base) == 1 else None
    if isinstance(expr, exp | fn.Phi):
        return 1
    if isinstance(expr, fn.Gamma | fn.LowerGamma | fn.UpperGamma | fn.BesselI | fn.BesselK):
        return 1 if all(obvious_sign(arg) == 1 for arg in expr.args) else None
    if isinstance(expr, fn.Hyp1F1 | fn.Hyp2F1):
        # Euler's integral makes it the mean of a positive function.
        *tops, bottom, z = expr.args
        is_mean = any(obvious_sign(a) == obvious_sign(bottom - a) == 1 for a in tops)
        return 1 if is_mean and (len(tops) == 1 or obvious_sign(z) == -1) else None
    if isinstance(expr, Integral) and isinstance(expr.measure, ChiSquared):
        return obvious_sign(expr.args[0])
    if expr.is_Atom:
        return 1 if expr.is_positive else -1 if expr.is_negative else None
    return None


def vanishing_factors(expr: Expr) -> Iterator[Expr]:
    for factor in Mul.make_args(expr):
        base = factor.base if factor.is_Pow else factor
        if base.is_Mul:
            yield from vanishing_factors(base)
        elif obvious_sign(base) is None:
            yield base


def _watched(node: Expr) -> Iterator[tuple[Expr, Sequence[Expr | int]]]:
    """Arguments of a node, each with the values at which the node changes its behaviour."""
    if isinstance(node, fn.KINKS) or node.is_Pow:
        yield from ((factor, (0,)) for factor in Mul.make_args(node.args[0]))
    elif type(node) in _LEVELS:
        yield node.args[0], _LEVELS[type(node)]
    elif isinstance(node, fn.LowerGamma | fn.UpperGamma):
        yield node.args[1], (0, node.args[0])
    elif isinstance(node, fn.Special | log):
        yield node.args[-1], (0,)
    elif isinstance(node, Integral) and isinstance(node.measure, Lebesgue):
        body = node.args[0]
        for end in (end for end in node.measure.args if free(end)):
            yield end, (0,)
            if any(isinstance(part, fn.KINKS) for part in outer_nodes(body)):
                yield from (pair for part in outer_nodes(node.at(end)) for pair in _watched(part))


@lru_cache(maxsize=1024)
def switches(expr: Expr, variable: Symbol) -> tuple[Expr, ...]:
    """Expressions whose changes of sign are the landmarks, each after those that it needs.

    Turning points come before zeros, so that no two zeros hide between neighbouring samples.
    """
    found: list[Expr] = []
    for node in dict.fromkeys(outer_nodes(expr)):
        for argument, levels in _watched(node):
            if variable not in free(argument):
                continue
            if any(term.has(Add, exp, log, fn.Node) for term in Add.make_args(argument)) or (
                sum(variable in free(term) for term in Add.make_args(argument)) > 1
            ):
                slope = derivative(argument, variable)
                found += [*_separators(slope, variable), *vanishing_factors(slope)]
            for level in (*levels, *_shoulders(argument)):
                found += vanishing_factors(argument - level)
    return tuple(
        switch
        for switch in dict.fromkeys(found)
        if variable in free(switch) and not isinstance(switch, fn.KINKS)
    )


def _separators(slope: Expr, variable: Symbol) -> list[Expr]:
    """For a sum of powers, shorter sums: by Rolle's theorem each parts the next one's zeros."""
    if any(node.base.is_Add and abs(node.exp) > _MAX_EXPANDED_POWER for node in _powers(slope)):
        return []
    try:
        parts = split(slope, lambda part: variable in free(part))
    except Stuck:
        return []
    terms = [(c, *part.as_coeff_exponent(variable)) for part, c in parts.items()]
    if any(rest != 1 or not power.is_Rational for _, rest, power in terms):
        return []
    chain, left = [], {power: c for c, _, power in terms}
    while len(left) > 2:
        least = min(left)
        left = {power: c * (power - least) for power, c in left.items() if power != least}
        chain.append(Add(*(c * variable**power for power, c in left.items())))
    return [each for each in reversed(chain) if obvious_sign(each) is None]


def _powers(expr: Expr) -> Iterator[Pow]:
    return (node for node in outer_nodes(expr) if node.is_Pow and node.exp.is_Integer)


def _shoulders(argument: Expr) -> tuple[Expr, ...]:
    """In 1 + c (t - a)^2, values that mark how wide the peak or dip at a is, however narrow."""
    floor, rest = argument.as_coeff_Add()
    is_bowl = floor > 0 and obvious_sign(rest) is None and rest.is_nonnegative
    return (2 * floor, 100 * floor) if is_bowl else ()


def compiled(exprs: Sequence[Expr], arguments: Sequence[Symbol]) -> list[Callable[..., Floats]]:
    """Those of the switches that have a numerical form; a derivative may have none."""
    functions = []
    for expr in exprs:
        with suppress(Stuck):
            functions.append(compile_scalar(expr, arguments))
    return functions


def fixed_landmarks(expr: Expr, variable: Symbol) -> Floats:
    """The landmarks in a positive variable whose place depends on no other variable."""
    own = [switch for switch in switches(expr, variable) if free(switch) == {variable}]
    return roots(own, variable)


@np.errstate(all="ignore")
def roots(exprs: Sequence[Expr], variable: Symbol) -> Floats:
    functions = [_of_points_alone(f) for f in compiled(exprs, [variable])]
    return np.unique(all_crossings(functions, WHOLE_RANGE[None]))


def _of_points_alone(function: Callable[..., Floats]) -> Switch:
    return lambda points, _: function(points)
