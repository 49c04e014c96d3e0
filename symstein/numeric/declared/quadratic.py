"""A rule under a normal law, as a linear one plus terms with a factor in a quadratic form."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from sympy import Expr, S, exp

from symstein.algebra.binding import substitute
from symstein.algebra.symbols import (
    has_coordinate,
)
from symstein.errors import Stuck
from symstein.numeric.curves.integration.quadrature import Approximation
from symstein.numeric.declared import calculus
from symstein.numeric.declared.coordinates import as_constant, with_numbers
from symstein.numeric.declared.factors import T, factor_of
from symstein.numeric.declared.forms import (
    Affine,
    FormTerm,
    LinearRisk,
    dense,
    diagonal_of,
    risk_by_blocks,
)
from symstein.numeric.declared.setting import Numbers, times
from symstein.numeric.risks import NoValue
from symstein.numeric.runtime.matrices import MAX_ORDER, Square, as_square, vanishes
from symstein.numeric.runtime.wide import Floats

# The most terms that are not linear, in a rule in one quadratic form.
_MAX_TERMS = 64


class QuadraticRule:
    def __init__(self, numbers: Numbers) -> None:
        self.numbers, self.p = numbers, numbers.p
        self.formula, self.operators = numbers.declared.formula, numbers.declared.operators
        self._is_infinite: dict[int, bool] = {}

    def risk(self) -> Callable[[Floats], Approximation] | None:
        """As a function of the rows of the mean, if the rule is of this kind."""
        rule = self.formula
        if calculus.degree(rule) <= 1:
            return LinearRisk(self._affine(rule), self.numbers.scale, self.numbers.weight)
        if self.terms is None:
            return None
        linear = self._affine((calculus.combination(rule, self.operators) or [])[0][1])
        if not self.terms:
            return LinearRisk(linear, self.numbers.scale, self.numbers.weight)
        if len(self.terms) > _MAX_TERMS or (len(self.terms) + 1) * self.p**2 > 2 * MAX_ORDER**2:
            raise Stuck(f"it has too many coordinates, or over {_MAX_TERMS} different factors")
        if self.has_infinite_moment(1):
            return lambda theta: Approximation(np.full(len(theta), np.inf), np.zeros(len(theta)))
        return risk_by_blocks(linear, self.terms, self.numbers.scale, self.numbers.weight)

    def _affine(self, vector: Expr) -> Affine:
        matrix = self.numbers.matrix(calculus.jacobian(vector, self.operators))
        return Affine(matrix, self.numbers.vector(calculus.at_zero(vector, self.operators)))

    @cached_property
    def terms(self) -> list[FormTerm] | None:
        """Those that are not linear, if each has a factor in one quadratic form."""
        parts = calculus.combination(self.formula, self.operators)
        if parts is None:
            return None
        squares: list[tuple[Square, Floats]] = []
        found: list[FormTerm] = []
        for factor, part in parts[1:]:
            placed = {form: self._placed(form, squares) for form in calculus.forms(factor)}
            if (
                None in placed.values()
                or len({id(each[0]) for each in placed.values() if each}) > 1
            ):
                return None
            square = next(each[0] for each in placed.values() if each)
            in_t = calculus.in_forms(
                factor, {form: each[1] for form, each in placed.items() if each}
            )
            found += self._by_coordinates(square, in_t, self._affine(part))
        return found

    def _placed(
        self, form: Expr, squares: list[tuple[Square, Floats]]
    ) -> tuple[Square, Expr] | None:
        """The square of which it is a function, and that function. A new one joins the list."""
        if calculus.degree(form) != 2 or has_coordinate(form):
            return None
        own = self.numbers[calculus.square(form, self.operators).name]
        hessian = self.numbers.matrix(calculus.derivatives_at_zero(form, self.operators)[0])
        if own is None:
            return None
        if own.null.size:
            own = self._of_full_rank(form, hessian) or own
        for square, other in squares:
            ratio = diagonal_of(hessian).sum() / diagonal_of(other).sum()
            is_alike = _are_equal(*map(dense, (hessian, ratio * other)))
            if is_alike and _are_equal(
                *(times(c[None], other) for c in (own.centre, square.centre))
            ):
                return square, own.sign * (as_constant(own.least) + as_constant(abs(ratio)) * T)
        squares.append((own, hessian))
        return own, own.sign * (as_constant(own.least) + T)

    def _of_full_rank(self, form: Expr, hessian: Floats) -> Square | None:
        """A form may look singular only because the coordinates are in very different units."""
        units = (
            np.abs(self.numbers.scale)
            if self.numbers.scale.ndim == 1
            else np.linalg.norm(self.numbers.scale, axis=1)
        )
        scaled = dense(hessian) * units * units[:, None]
        sizes = np.abs(scaled.diagonal())
        if not (sizes.min() > 1e-8 * sizes.max() and np.ptp(np.log(units)) > 1):
            return None
        _, slope, value = calculus.derivatives_at_zero(form, self.operators)
        found = as_square(scaled, self.numbers.vector(slope) * units, self.numbers.of(value))
        if found is None or found.null.size:
            return None
        return found._replace(root=found.root / units, centre=found.centre * units)

    def _by_coordinates(self, square: Square, factor: Expr, part: Affine) -> Iterator[FormTerm]:
        """A factor that differs between coordinates is one term for each of its kinds."""
        function = with_numbers(factor, T, self.numbers)
        distinct, index = function.cases()
        for i, row in enumerate(distinct[: _MAX_TERMS + 1]):
            values = dict(zip(function.symbols, map(as_constant, row), strict=True))
            expr, is_own = substitute(function.expr, values), 1.0 * (index == i)
            if expr.has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit):
                raise NoValue("the rule has no value at these parameters")
            matrix = times(is_own, part.matrix) if len(distinct) > 1 else part.matrix
            weighted, offset = (
                times(self.numbers.weight, matrix),
                times(part.offset * is_own, self.numbers.weight),
            )
            if expr != 0 and (weighted.any() or offset.any()):
                is_centred = vanishes(square, np.atleast_2d(weighted), offset)
                yield FormTerm(
                    square, factor_of(expr), Affine(matrix, part.offset * is_own, is_centred)
                )

    def has_infinite_moment(self, power: int) -> bool:
        """Of the loss. Raises `Stuck` if that is not decided."""
        if power not in self._is_infinite:
            wild = [term for term in self.terms or () if self._diverges(term, 2 * power)]
            if len(wild) > 1 and _may_cancel(wild):
                raise Stuck("whether the poles of its terms cancel is not decided")
            self._is_infinite[power] = bool(wild)
        return self._is_infinite[power]

    def _diverges(self, term: FormTerm, power: int) -> bool:
        root, variance = term.square.root, 1.0
        if term.factor.expr.has(exp):
            variance = float(np.linalg.norm(dense(times(root, self.numbers.scale)), 2) ** 2)
        return term.factor.diverges(len(root), term.part.vanishes, variance, power)


def _may_cancel(terms: list[FormTerm]) -> bool:
    """False if the parts are linearly independent at a point in no special place."""
    point = np.cos(np.arange(len(terms[0].part.offset)) ** 2 + 1.0)[None]
    return bool(np.linalg.matrix_rank(np.vstack([t.part.at(point) for t in terms])) < len(terms))


def _are_equal(left: Floats, right: Floats) -> bool:
    return bool(np.abs(left - right).max() <= 1e-12 * np.abs(left).max())
