"""Means of a function of one coordinate, whose constants and law differ between coordinates."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Add, Dummy, Expr, Rational, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra.binding import rebuilt, rewrite, substitute
from symstein.algebra.elementary import absolute, sqrt
from symstein.algebra.linear import split
from symstein.algebra.symbols import NONNEGATIVE, POSITIVE, REAL, free, has_data
from symstein.errors import Stuck
from symstein.models import families
from symstein.numeric.codegen import compile_rounding, compile_scalar
from symstein.numeric.curves.integration.quadrature import (
    EPSILON,
    Approximation,
    edges_within,
    integrate,
    nested,
)
from symstein.numeric.curves.parameters import exact
from symstein.numeric.curves.reduction.response import LENGTH, smooth_branch
from symstein.numeric.curves.reduction.roots import compiled
from symstein.numeric.declared.factors import T, check_spread, diverges
from symstein.numeric.declared.laws import REACH, Independent
from symstein.numeric.declared.setting import Numbers
from symstein.numeric.domain import is_polynomially_bounded, may_have_gaps
from symstein.numeric.images import Image
from symstein.numeric.landmarks import switches
from symstein.numeric.risks import NoValue
from symstein.numeric.runtime.crossings import WHOLE_RANGE, all_crossings
from symstein.numeric.runtime.wide import Floats, Rows

# The most coordinates that are looked at one by one, and pairs of them.
MAX_CASES, MAX_PAIRS = 2000, 5000
_ROWS = 4096
_EDGES = np.array([-12.0, -7.0, -3.0, 0.0, 3.0, 7.0, 12.0])
# In standard deviations. Further out, an estimate is taken as x plus a step.
_FAR = 30
_SIZE = Dummy("size", **POSITIVE)


@dataclass(frozen=True)
class CoordinateFunction:
    """A formula in a variable, and in constants that have a value for each of so many rows."""

    expr: Expr
    variable: Symbol
    columns: Mapping[Symbol, Floats]
    count: int

    def like(self, expr: Expr, variable: Symbol | None = None) -> "CoordinateFunction":
        return CoordinateFunction(expr, variable or self.variable, self.columns, self.count)

    @cached_property
    def symbols(self) -> list[Symbol]:
        return [symbol for symbol in self.columns if symbol in free(self.expr)]

    def __call__(self, x: Floats, rows: Any, compiler: Any = compile_scalar) -> Floats:
        function = compiler(self.expr, [self.variable, *self.symbols])
        return np.asarray(function(x, *(self.columns[symbol][rows] for symbol in self.symbols)))

    def varies(self, part: Any) -> bool:
        return bool(part.has(self.variable))

    @cached_property
    def is_tame(self) -> bool:
        return is_polynomially_bounded(self.expr, self.varies) and not may_have_gaps(self.expr)

    def cases(self, *more: Floats) -> tuple[Floats, Rows]:
        """The distinct rows of its constants and of these others, and which each row has."""
        if not (self.symbols or more):
            return np.empty((1, 0)), np.zeros(self.count, dtype=int)
        table = np.column_stack([np.zeros(self.count), *map(self.columns.get, self.symbols), *more])  # type: ignore[list-item]
        distinct, index = np.unique(table, axis=0, return_inverse=True)
        return distinct[:, 1:], index.ravel()

    def marks(self, signs: tuple[int, ...]) -> Floats:
        """For each row, the places of its kinks, poles and peaks; padded with nan."""
        distinct, index = self.cases()
        found = [np.zeros((len(distinct), 1))]
        for sign in signs:
            side = smooth_branch(substitute(self.expr, {self.variable: sign * _SIZE}))
            functions = compiled(switches(side, _SIZE), [_SIZE, *self.symbols])
            blocks = np.array_split(distinct, len(distinct) // _ROWS + 1)
            parts = [sign * _crossings(functions, block) for block in blocks]
            width = max(part.shape[1] for part in parts)
            padded = [
                np.pad(a, [(0, 0), (0, width - a.shape[1])], constant_values=np.nan) for a in parts
            ]
            found.append(np.vstack(padded))
        return np.hstack(found)[index]


def with_numbers(
    expr: Expr, variable: Symbol, numbers: Numbers, count: int = 1, /, **own: Floats
) -> CoordinateFunction:
    """With a number for each constant, or a column if it differs by theta or by coordinate.

    A keyword gives the `count` rows of theta.
    """
    columns: dict[Symbol, Floats] = {}
    names: dict[Expr, Expr] = {}

    def constant(node: Expr) -> Expr:
        if not free(node) or node in names:
            return names.get(node, node)
        values = numbers.of(node, **own)
        if values.size == 1 or (values == values.flat[0]).all():
            return as_constant(values)
        if not np.isfinite(values).all():
            raise NoValue("the rule has no value at these parameters")
        if values.shape[-1] not in (1, numbers.p):
            values = np.full((1, 1), values.min())
        kind = POSITIVE if (values > 0).all() else NONNEGATIVE if (values >= 0).all() else REAL
        names[node] = symbol = Dummy("c", **kind)
        columns[symbol] = np.broadcast_to(values, (count, numbers.p)).ravel()
        return symbol

    def varies(node: Expr) -> bool:
        return has_data(node) or T in free(node)

    def concrete(node: Expr) -> Expr:
        if not varies(node):
            return constant(node)
        if node.is_Atom:
            return variable
        if isinstance(node, Image):
            return Image(node.matrix, concrete(node.body))
        args = [
            concrete(arg) for arg in node.args if varies(arg) or not (node.is_Add or node.is_Mul)
        ]
        if node.is_Add or node.is_Mul:
            args.append(constant(node.func(*(arg for arg in node.args if not varies(arg)))))
        return rebuilt(node, args)

    return CoordinateFunction(concrete(expr), variable, columns, count * numbers.p)


def as_constant(value: Any) -> Expr:
    if not np.isfinite(value).all():
        raise NoValue("the rule has no value at these parameters")
    return exact(float(np.max(value)), "a constant")


def _crossings(functions: list[Callable[..., Floats]], constants: Floats) -> Floats:
    def switch(function: Callable[..., Floats]) -> Callable[[Floats, Rows], Floats]:
        return lambda points, rows: function(points, *(column[rows] for column in constants.T))

    grid = np.broadcast_to(WHOLE_RANGE, (len(constants), len(WHOLE_RANGE)))
    return all_crossings([*map(switch, functions)], grid)


def has_no_mean(function: CoordinateFunction, law: Independent, power: int) -> Any:
    """For each row, whether this absolute moment of the function is infinite."""
    family, variable = law.family, function.variable
    if function.is_tame and family is not families.InverseGamma:
        return np.zeros(function.count, dtype=bool)
    if family not in (families.Normal, families.Gamma):
        raise Stuck("whether the risk is finite is not decided for this formula and family")
    # The scale of the law matters only against an exponential.
    scales = law.parameters[1] if function.expr.has(exp) else np.ones(function.count)
    shapes = 2 * law.parameters[0] if family is families.Gamma else np.ones(function.count)
    distinct, index = function.cases(scales, shapes)
    if len(distinct) > MAX_CASES:
        raise Stuck(f"with a pole, its constants may take {MAX_CASES:,} distinct values")

    def decided(*row: Rational) -> Iterator[bool]:
        *constants, scale, degrees = row
        expr = substitute(function.expr, dict(zip(function.symbols, constants, strict=True)))
        sides = [s * sqrt(scale) * LENGTH for s in (1, -1)]
        for value in [scale * LENGTH**2 / 2] if family is families.Gamma else sides:
            side = smooth_branch(substitute(expr, {variable: value}))
            yield diverges(sqrt(absolute(side)) if power == 1 else side ** (power // 2), degrees)

    found = [any(decided(*(exact(float(n), "a constant") for n in row))) for row in distinct]
    return np.array(found)[index]


def _over_scores(
    integrand: Callable[[Floats, Rows], Approximation], marks: Floats
) -> Approximation:
    """For each row of marks, the mean of a function of a standard normal variable."""

    def block(start: int) -> Approximation:
        def weighted(z: Floats, rows: Rows) -> Approximation:
            return integrand(z, start + rows).times(np.exp(-z * z / 2) / np.sqrt(2 * np.pi))

        own = marks[start : start + _ROWS]
        found = integrate(weighted, edges_within(-REACH, REACH, _EDGES, own))
        ends = weighted(np.tile([-REACH, REACH], (len(own), 1)), np.arange(len(own))[:, None])
        return Approximation(found.value, found.error + np.abs(ends.value).sum(1))

    return Approximation(*np.concatenate([*map(block, range(0, len(marks), _ROWS))], axis=1))


def mean_of(function: CoordinateFunction, law: Independent) -> Approximation:
    """For each row, under a law with a density."""

    def integrand(z: Floats, rows: Rows) -> Approximation:
        x = law[rows].at_score(z)
        value = function(x, rows)
        return Approximation(value, function(x, rows, compile_rounding) + 64 * EPSILON * abs(value))

    check_spread(np.ptp([law.at_score(np.full(function.count, z)) for z in (-3.0, 3.0)], 0))
    signs = (1, -1) if law.family in (families.Normal, families.Uniform) else (1,)
    return _over_scores(integrand, law[:, None].score(function.marks(signs)))


class Errors:
    """Those of a rule for each coordinate of a normal vector. A row is a theta and a coordinate."""

    def __init__(
        self, rule: CoordinateFunction, centres: Floats, targets: Floats, scales: Floats
    ) -> None:
        self.rule, self.centres, self.targets, self.scales = rule, centres, targets, scales
        check_spread(scales)
        self._marks = rule.marks((1, -1))

    @cached_property
    def _step(self) -> CoordinateFunction:
        """The rule less x, in which the terms in x have already cancelled on each piece."""
        variable, steps = self.rule.variable, dict[Expr, Expr]()

        def linear(node: Expr) -> Expr | None:
            if not isinstance(node, fn.KINKS):
                return None
            edge = node.args[0]
            is_on = steps.setdefault(fn.Ind(substitute(edge, _inverted(steps))), Dummy())
            return {fn.Ind: is_on, fn.Pos: edge * is_on, fn.Abs: edge * (2 * is_on - 1)}[type(node)]

        terms = split(rewrite(self.rule.expr, linear) - variable, self.rule.varies)
        return self.rule.like(substitute(Add(*(a * b for a, b in terms.items())), _inverted(steps)))

    def _at(self, noise: Floats, rows: Any) -> Approximation:
        centres, targets = self.centres[rows], self.targets[rows]
        x = centres + noise
        value = self.rule(x, rows)
        miss, size = value - targets, np.abs(value) + np.abs(targets)
        if (np.abs(centres) > _FAR * self.scales[rows]).any():
            step = self._step(x, rows)
            is_small = np.abs(step) < size / _FAR
            miss = np.where(is_small, step + (centres - targets) + noise, miss)
            size = np.where(is_small, np.abs(step) + np.abs(noise), size)
        return Approximation(miss, 2 * EPSILON * (size + np.abs(noise)) * (size > 0))

    def _mean(self, power: int, rows: Rows, shifts: Floats, scales: Floats) -> Approximation:
        def integrand(z: Floats, own: Rows) -> Approximation:
            miss, error = self._at(shifts[own] + scales[own] * z, rows[own])
            return Approximation(miss**power, power * error * np.abs(miss) ** (power - 1))

        marks = self._marks[rows] - (self.centres[rows] + shifts)[:, None]
        return _over_scores(integrand, marks / scales[:, None])

    def moment(self, power: int) -> Approximation:
        return self._mean(power, np.arange(self.rule.count), 0 * self.scales, self.scales)

    def product(self, first: Rows, second: Rows, correlations: Floats) -> Approximation:
        """For each pair of rows, the mean of the product of their errors."""
        if len(first) > MAX_PAIRS:
            raise Stuck(f"it has over {MAX_PAIRS:,} correlated and weighted pairs of coordinates")
        slopes = self.scales[second] * correlations
        rests = self.scales[second] * np.sqrt(np.maximum(1 - correlations**2, 1e-24))

        def integrand(z: Floats, pairs: Rows) -> Approximation:
            own = self._at(self.scales[first[pairs]] * z, first[pairs])
            other = self._mean(1, second[pairs], slopes[pairs] * z, rests[pairs])
            error = own.error * np.abs(other.value) + other.error * np.abs(own.value)
            return Approximation(own.value * other.value, error)

        marks = [
            (self._marks[rows] - self.centres[rows, None]) / units[:, None]
            for rows, units in ((first, self.scales[first]), (second, slopes))
        ]
        return _over_scores(
            nested(integrand), np.hstack(marks[: 1 + (np.abs(correlations) > 0.99).any()])
        )


def _inverted(names: Mapping[Expr, Expr]) -> dict[Symbol, Expr]:
    return {symbol: node for node, symbol in names.items()}
