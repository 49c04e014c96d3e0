"""Turning an expression into functions that evaluate it, with an error, at one point."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from math import prod
from typing import Any, TypeVar

from sympy import Expr, Pow, S, Symbol, count_ops, exp, expand

from symstein.algebra import functions as fn
from symstein.algebra.binding import Binder, FamilyBinder
from symstein.algebra.integrals import LIMITING, Diff, Expectation, Integral, Limit
from symstein.algebra.symbols import free
from symstein.algebra.vectors import Total
from symstein.errors import InputError
from symstein.oracle import sequences
from symstein.oracle.arithmetic import Arithmetic, Ball, Diverges, Scaled, Undefined, sign_of
from symstein.oracle.expectations import as_integrals
from symstein.oracle.growth import each
from symstein.oracle.measures import Guarded, compile_guarded, compile_integral
from symstein.oracle.operations import Exact, operation_of
from symstein.oracle.point import Assignment
from symstein.oracle.special import Held, scaled_special

T = TypeVar("T")
# A bound variable's current value, in a list of one that its binder overwrites.
Cells = Mapping[Symbol, list[Ball]]
MAX_EXACT_OPERATIONS = 60
WIDE_RANGING = (exp, Integral, Expectation, fn.Special)


class Compiler:
    """Compiles for one point and one arithmetic. Equal subexpressions share their work."""

    def __init__(self, point: Assignment, arithmetic: Arithmetic) -> None:
        self.point, self.arithmetic = point, arithmetic
        self._compiled: dict[Any, Any] = {}
        self.exact = Exact(point)

    @cached_property
    def _coordinates(self) -> list[tuple[int, "Compiler"]]:
        """A compiler for each set of like coordinates, with the size of the set."""
        return [
            (count, Compiler(replace(self.point, index=index), self.arithmetic))
            for index, count in self.point.coordinate_classes
        ]

    def ball(self, expr: Expr, cells: Cells) -> Callable[[], Ball]:
        return self._shared(self._ball, expr, cells)

    def scaled(self, expr: Expr, cells: Cells) -> Callable[[], Scaled]:
        compute = self._shared(self._scaled, expr, cells)
        if not free(expr).isdisjoint(cells) or expr.has(Held, fn.Gamma, *LIMITING):
            return compute

        def constant() -> Scaled:
            number = compute()
            self.arithmetic.note(number[0])
            return number

        return constant

    def bind(
        self, build: Callable[[Expr, Cells], Callable[[], T]], body: Expr, v: Symbol, cells: Cells
    ) -> Callable[[Ball], T]:
        """The body as a function of one more variable."""
        cell = [(self.arithmetic.zero, self.arithmetic.zero)]
        compute = build(body, {**cells, v: cell})

        def function(value: Ball) -> T:
            cell[0] = value
            return compute()

        return function

    def _shared(
        self, build: Callable[[Expr, Cells], Callable[[], T]], expr: Expr, cells: Cells
    ) -> Callable[[], T]:
        used = [cell for symbol, cell in cells.items() if symbol in free(expr)]
        key = (build.__name__, expr, *map(id, used))
        if key not in self._compiled:
            compute = build(expr, cells)
            if expr.args and expr.has(*LIMITING, S.Infinity, S.NegativeInfinity):
                compute = self._extended(compute, expr, cells)
            costly = isinstance(expr, fn.Inert) or len(used) < len(cells) or not used
            self._compiled[key] = _remembered(compute, used) if costly and expr.args else compute
        function: Callable[[], T] = self._compiled[key]
        return function

    def _extended(self, compute: Callable[[], T], expr: Expr, cells: Cells) -> Callable[[], T]:
        """An infinite value may be added, scaled or raised to a positive power."""
        if isinstance(expr, Binder | FamilyBinder | Guarded):
            return compute

        def extended() -> T:
            with suppress(Diverges):
                return compute()
            parts = [self.extended_ball(arg, cells) for arg in expr.args]
            infinite = {sign_of(part) for part in parts if abs(part[0]) == self.arithmetic.inf}
            if expr.is_Add and len(infinite) == 1:
                raise Diverges(infinite.pop())
            if expr.is_Mul and (sign := prod(map(sign_of, parts))):
                raise Diverges(sign)
            if expr.is_Pow and parts[0][0] == self.arithmetic.inf > parts[1][0] > parts[1][1]:
                raise Diverges(1)
            raise Undefined("an operation on an infinite value")

        return extended

    def extended_ball(self, expr: Expr, cells: Cells) -> Ball:
        try:
            return self.ball(expr, cells)()
        except Diverges as divergence:
            return divergence.sign * self.arithmetic.inf, self.arithmetic.zero

    def _ball(self, expr: Expr, cells: Cells) -> Callable[[], Ball]:
        arithmetic = self.arithmetic
        if expr in cells:
            cell = cells[expr]
            return lambda: cell[0]
        constant = free(expr).isdisjoint(cells)
        if constant and (number := self.exact(expr)) is not None:
            value = arithmetic.rational(number)
            arithmetic.note(arithmetic.log_size(value[0]))
            return lambda: value
        if expr.is_Symbol:
            return self.ball(self.point.value(expr), {})
        if not expr.args:
            return lambda: self._constant(expr)
        if isinstance(expr, Total):
            terms = [
                partial(_times, arithmetic, n, c.ball(expr.body, cells))
                for n, c in self._coordinates
            ]
            return lambda: arithmetic.add(each(terms))
        if isinstance(expr, Integral | Expectation | Guarded | fn.Special):
            scaled = self.scaled(expr, cells)
            return lambda: arithmetic.unscale(scaled())
        if isinstance(expr, Limit | Diff):
            body = self.bind(self.ball, expr.args[0], expr.args[1], cells)
            place = expr.args[2]
            if isinstance(expr, Diff):
                return lambda: sequences.slope(arithmetic, body, self.ball(place, cells)())
            return lambda: sequences.limit(arithmetic, body, self.extended_ball(place, cells)[0])
        if isinstance(expr, fn.Unknown):
            raise InputError(f"the point gives no function for {expr.name}")
        operation = operation_of(arithmetic, expr)
        args = [self.ball(arg, cells) for arg in expr.args]
        if constant:
            return lambda: self._settled(expr, operation([arg() for arg in args]))
        return lambda: operation([arg() for arg in args])

    def _constant(self, atom: Expr) -> Ball:
        if atom in (S.Infinity, S.NegativeInfinity):
            raise Diverges(1 if atom > 0 else -1)
        if fn.is_unreal(atom):
            raise Undefined("a division by zero, or a root or logarithm of a negative number")
        mp = self.arithmetic.mp
        return self.arithmetic.rounded(self.arithmetic.number(mp.mpf(atom.evalf(mp.dps + 5))))

    def _settled(self, expr: Expr, value: Ball) -> Ball:
        """A constant; surds that cancel give an exact 0."""
        arithmetic = self.arithmetic
        if abs(value[0]) > value[1]:
            arithmetic.note(arithmetic.log_size(value[0]))
        elif expr.is_Add and self.cancels(expr):
            return arithmetic.zero, arithmetic.zero
        return value

    def cancels(self, expr: Expr) -> bool:
        """Whether an expression that has a value is 0, by exact algebra alone."""
        if expr.has(Binder, FamilyBinder):
            return bool(expr == 0)
        if count_ops(expr) > MAX_EXACT_OPERATIONS:
            return False
        if any(abs(self.ball(power.exp, {})()[0]) > 30 for power in expr.atoms(Pow)):
            return False
        return bool(expand(self.point.insert(expr)) == 0)

    def _scaled(self, expr: Expr, cells: Cells) -> Callable[[], Scaled]:
        arithmetic = self.arithmetic
        if isinstance(expr, Expectation):
            return self.scaled(as_integrals(expr, self.point, frozenset(cells)), cells)
        if isinstance(expr, Integral):
            return compile_integral(self, expr, cells)
        if isinstance(expr, Guarded):
            return compile_guarded(self, expr, cells)
        if isinstance(expr, exp):
            power = self.ball(expr.args[0], cells)
            return lambda: arithmetic.scaled_exponential(power())
        if isinstance(expr, fn.Special):
            args = [self.ball(arg, cells) for arg in expr.args]
            return lambda: scaled_special(arithmetic, type(expr), [arg() for arg in args])
        if expr.is_Pow and _wide(expr):
            base, exponent = self.scaled(expr.base, cells), self.ball(expr.exp, cells)
            plain = self.ball(expr, cells)
            return lambda: self._scaled_power(base(), exponent(), plain)
        if (expr.is_Add or expr.is_Mul) and _wide(expr):
            tame = [arg for arg in expr.args if not _wide(arg)]
            groups = [arg for arg in expr.args if _wide(arg)]
            groups += [expr.func(*tame, evaluate=False)] if tame else []
            parts = [self.scaled(group, cells) for group in groups]
            combine = arithmetic.scaled_sum if expr.is_Add else arithmetic.scaled_product
            return lambda: combine([part() for part in parts])
        ball = self.ball(expr, cells)
        return lambda: (arithmetic.zero, *ball())

    def _scaled_power(self, base: Scaled, exponent: Ball, plain: Callable[[], Ball]) -> Scaled:
        arithmetic = self.arithmetic
        scale, value, error = base
        if value <= 2 * error:
            if error and abs(value) <= 2 * error and exponent[0] > exponent[1]:
                return arithmetic.height(base) * exponent[0] + 1, arithmetic.zero, arithmetic.one
            return (arithmetic.zero, *plain())
        size = arithmetic.logarithm((value, error))
        if scale:
            size = arithmetic.add([size, (scale, arithmetic.zero)])
        return arithmetic.scaled_exponential(arithmetic.multiply([size, exponent]))


def _times(arithmetic: Arithmetic, count: int, term: Callable[[], Ball]) -> Ball:
    return arithmetic.multiply([arithmetic.rational(Fraction(count)), term()])


def _wide(expr: Expr) -> bool:
    """Whether the value may be too large or too small for a float."""
    if expr.is_Pow:
        return not (expr.exp.is_Rational and abs(expr.exp) <= 4) or _wide(expr.base)
    if expr.is_Add or expr.is_Mul:
        return any(map(_wide, expr.args))
    return isinstance(expr, (*WIDE_RANGING, Guarded))


def _remembered(compute: Callable[[], T], cells: list[list[Ball]]) -> Callable[[], T]:
    """Compute again only when one of the variables has moved."""
    seen: list[Ball] | None = None
    value: Any = None

    def remembered() -> Any:
        nonlocal seen, value
        now = [cell[0] for cell in cells]
        if now != seen:
            value, seen = compute(), now
        return value

    return remembered
