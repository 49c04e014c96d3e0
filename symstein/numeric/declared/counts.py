"""Means over independent counts, as sums."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
from sympy import Expr, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra.binding import substitute
from symstein.algebra.elementary import absolute, log
from symstein.algebra.signs import is_nonpositive
from symstein.errors import Stuck
from symstein.models import families
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.curves.integration.quadrature import (
    Approximation,
)
from symstein.numeric.declared.coordinates import CoordinateFunction
from symstein.numeric.declared.laws import Independent
from symstein.numeric.domain import is_polynomially_bounded, may_have_gaps
from symstein.numeric.risks import NoValue
from symstein.numeric.runtime.wide import Floats

# The most terms in a sum.
MAX_TERMS = 10**8
# Floats must tell each count from the next.
_MAX_MEAN = 1e15
# A count is followed until the logarithm of its mass is below this.
_LEAST_MASS = -120


def sum_over_counts(
    function: CoordinateFunction, law: Independent, total: Symbol, term: CoordinateFunction | None
) -> Approximation:
    """By coordinate, for one theta. The formula may name the `total` of a whole-valued term."""
    expr, rows = function.expr, np.arange(function.count)[:, None]

    def is_explosive(node: Expr) -> bool:
        if not node.has(function.variable, total):
            return False
        if isinstance(node, exp):
            return not is_nonpositive(node.args[0])
        return (
            node.exp.has(function.variable, total) if node.is_Pow else not isinstance(node, fn.Phi)
        )

    nodes = expr.atoms(exp, fn.Special, type(S.Half**total))
    if law.family is not families.Binomial and any(map(is_explosive, nodes)):
        raise Stuck("whether the risk is finite is not decided for a formula that may grow so fast")
    is_tame = is_polynomially_bounded(expr, lambda part: part.has(function.variable, total))
    counts, masses = _support(
        law, None if is_tame and not may_have_gaps(expr) else _last_mark(function, total)
    )
    variables = [function.variable, total, *function.symbols]
    evaluate = compile_scalar(expr, variables)
    constants = [function.columns[symbol] for symbol in function.symbols]
    is_possible = counts <= (
        law.parameters[0][:, None] if law.family is families.Binomial else np.inf
    )

    def checked(is_wanted: Any, *arguments: Any) -> Floats:
        values = np.where(is_wanted, evaluate(*arguments), 0)
        if np.isnan(values).any() or (values == -np.inf).any():
            raise NoValue("the rule or its loss has no value at some counts, so there is no risk")
        if (is_huge := np.isinf(values)).any():
            # Only at a pole is the logarithm infinite too.
            size = compile_scalar(log(1 + absolute(expr)), variables)(*arguments)
            if not (is_huge & ~np.isfinite(size)).any():
                raise Stuck("its loss is too large for a float at some counts")
        return values

    if term is None:
        values = checked(is_possible, counts, 0, *(c[rows] for c in constants))
        means = np.where(np.isinf(values).any(1), np.inf, np.vecdot(values, masses))
        return Approximation(means, 1e-13 * np.vecdot(np.abs(values), masses))
    terms = np.where(is_possible, term(counts, rows), term(counts[:, :1], rows))
    if not (terms == np.rint(terms)).all():
        raise Stuck("a sum over the counts in it must take whole values")
    found = np.empty((2, function.count))
    for i, (least, others) in enumerate(_of_the_others(terms, masses, is_tame)):
        own = is_possible[i] & ((masses[i] > np.exp(_LEAST_MASS)) | (not is_tame))
        sums = terms[i, own, None] + least + np.arange(len(others))
        values = checked(others > 0, counts[i, own, None], sums, *(c[i] for c in constants))
        found[:, i] = [masses[i, own] @ each @ others for each in (values, np.abs(values))]
        found[0, i] = np.inf if np.isinf(values).any() else found[0, i]
    return Approximation(found[0], 1e-13 * found[1])


def _last_mark(function: CoordinateFunction, total: Symbol) -> float:
    """No pole lies beyond it, in the count or in the total."""
    variable, expr = function.variable, function.expr
    ways = [
        substitute(expr, {total: variable}),
        *(substitute(expr, {other: S.Half}) for other in (total, variable)),
    ]
    functions = [function.like(substitute(each, {total: variable})) for each in ways]
    return max(float(np.nanmax(each.marks((1,)))) for each in functions)


def _support(law: Independent, last_mark: float | None) -> tuple[Floats, Floats]:
    """For each coordinate, counts and their masses: from 0 to the mark, if one is given."""
    column = law[:, None]
    mean, variance = column.call("stats")
    if not (mean < _MAX_MEAN).all():
        raise Stuck(f"the mean of a count must be below {_MAX_MEAN:g}")
    ends = []
    for sign in (-1, 1):
        reach = 8 * np.sqrt(variance) + 8
        while (is_short := column.call("logpmf", np.rint(mean + sign * reach)) > _LEAST_MASS).any():
            reach = reach * (1 + 0.25 * is_short)
        ends.append(np.rint(mean + sign * reach))
    lo = np.maximum(ends[0], 0) * (last_mark is None)
    width = (np.maximum(ends[1], (last_mark or 0) + 1) - lo).max() + 1
    if width * len(lo) > MAX_TERMS / 10:
        raise Stuck("the counts take too many values")
    counts = lo + np.arange(width)
    masses = column.masses(counts)
    # Every possible count keeps some mass, so that a pole at it is seen.
    masses = np.where(np.isfinite(column.call("logpmf", counts)), np.maximum(masses, 1e-150), 0)
    return counts, masses / masses.sum(1, keepdims=True)


def _of_the_others(terms: Floats, masses: Floats, is_tame: bool) -> Iterator[tuple[float, Floats]]:
    """For each coordinate, the law of the sum of the others' terms: its least value and masses."""
    if np.ptp(terms) * max(terms.size, np.ptp(terms) * len(terms)) > 10 * MAX_TERMS:
        raise Stuck("a sum over the counts in it takes too many values")

    def added(left: tuple[float, Floats], right: tuple[float, Floats]) -> tuple[float, Floats]:
        if len(left[1]) * len(right[1]) > MAX_TERMS:
            raise Stuck("a sum over the counts in it takes too many values")
        both = np.convolve(left[1], right[1])
        kept = np.flatnonzero(both > (np.exp(_LEAST_MASS) if is_tame else 0))
        both = both[kept[0] : kept[-1] + 1]
        return left[0] + right[0] + kept[0], np.where(both > 0, np.maximum(both, 1e-150), 0)

    laws = [
        (own.min(), np.bincount((own - own.min()).astype(int), mass))
        for own, mass in zip(terms, masses, strict=True)
    ]

    def halves(outside: tuple[float, Floats], own: list[Any]) -> Iterator[tuple[float, Floats]]:
        if len(own) == 1:
            yield outside
            return
        first, second = own[: len(own) // 2], own[len(own) // 2 :]
        for kept, other in ((first, second), (second, first)):
            yield from halves(reduce(added, other, outside), kept)

    return halves((0.0, np.ones(1)), laws)
