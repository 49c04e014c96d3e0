"""A function of one quadratic form, with numbers for all else: its kinks, poles and limit."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from math import lgamma

import numpy as np
from sympy import Add, Dummy, Expr, Rational, S, apart, exp

from symstein.algebra import functions as fn
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.symbols import POSITIVE, free
from symstein.errors import Stuck
from symstein.models.laws import Normal
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.curves.components import Component
from symstein.numeric.curves.reduction.response import LENGTH, smooth_branch
from symstein.numeric.curves.reduction.roots import fixed_landmarks
from symstein.numeric.domain import is_polynomially_bounded, may_have_gaps
from symstein.numeric.risks import NoValue
from symstein.numeric.runtime.crossings import WHOLE_RANGE
from symstein.numeric.runtime.wide import Floats

# The form, less its least value.
T = Dummy("t", **POSITIVE)
# The highest power of 1/(t + b) for which the step of the Laplace integral is fine enough.
_MAX_POWER = 3

# c/(t + b)^n, as (c, b, n).
Fraction = tuple[float, float, float]


def check_spread(spreads: Floats) -> None:
    """Kinks are looked for only in a range, which must hold the likely data and their squares."""
    least = np.sqrt(1e10 * WHOLE_RANGE[0])
    if not least < spreads.min() <= spreads.max() < 1 / least:
        raise Stuck(f"the spread of the data must be from {least:g} to {1 / least:g}: change units")


class Factor:
    def __init__(self, expr: Expr) -> None:
        self.expr, self.at = expr, compile_scalar(expr, [T])

    @cached_property
    def landmarks(self) -> Floats:
        return fixed_landmarks(self.expr, T)

    @cached_property
    def _last_branch(self) -> Expr:
        """Past the last kink; in partial fractions, if it is rational."""

        def sign(edge: Expr) -> int:
            return 1 if compile_scalar(edge, [T])(2 * self.landmarks.max(initial=1)) > 0 else -1

        branch = smooth_branch(self.expr, sign)
        is_rational = not branch.atoms(fn.Node) and branch.is_rational_function(T)
        is_plain = all(term.as_coeff_exponent(T)[0].is_Number for term in Add.make_args(branch))
        return apart(branch, T) if is_rational and not is_plain else branch

    @cached_property
    def limit(self) -> float:
        """The constant term far out."""
        return float(compile_scalar(self._last_branch.as_independent(T, as_Add=True)[0], [])())

    @cached_property
    def _rest(self) -> Expr:
        return self._last_branch.as_independent(T, as_Add=True)[1]

    def continued(self, t: Floats) -> Floats:
        """The last branch less its limit, before the kinks too."""
        return np.asarray(compile_scalar(self._rest, [T])(t))

    def less(self, base: float) -> Callable[[Floats], Floats]:
        """The function minus a constant, which far out does not cancel if that is its limit."""
        if base != self.limit:
            return lambda t: self.at(t) - base
        rest, last = compile_scalar(self._rest, [T]), self.landmarks.max(initial=0)
        return lambda t: np.where(t > last, rest(t), self.at(t) - base)

    @cached_property
    def fractions(self) -> list[Fraction] | None:
        """The last branch less its limit, if that is a sum of powers with no positive pole."""
        found = []
        for term in Add.make_args(self._rest) if self._rest != 0 else ():
            multiple, varying = term.as_independent(T, as_Add=False)
            base, power = varying.as_base_exp()
            slope, start = derivative(base, T), substitute(base, {T: S.Zero})
            if not (slope.is_Rational and start.is_Rational and power.is_Rational):
                return None
            if not (slope > 0 and start >= 0 and S.Half <= -power <= _MAX_POWER):
                return None
            size = compile_scalar(multiple * slope**power, [])()
            found.append((float(size), float(start / slope), float(-power)))
        return found

    def diverges(self, rank: int, vanishes: bool, variance: float, power: int) -> bool:
        """Whether that moment is infinite of the factor times a vector, which may vanish with t.

        `variance` is the largest of those of the normal variables whose squares add up to t.
        """
        unit = Rational(f"{variance:.12g}") if self.expr.has(exp) else S.One
        return _has_no_moment(self.expr, rank, vanishes, unit, power)


@lru_cache(maxsize=256)
def _has_no_moment(factor: Expr, rank: int, vanishes: bool, unit: Rational, power: int) -> bool:
    if is_polynomially_bounded(factor, _varies) and not may_have_gaps(factor):
        return False
    response = substitute(factor, {T: unit * LENGTH**2}) * LENGTH ** int(vanishes)
    return diverges(response ** (power // 2), rank)


def _varies(part: Expr) -> bool:
    return T in free(part)


@lru_cache(maxsize=256)
def diverges(response: Expr, dimension: int | Rational) -> bool:
    """Whether the square of a function of a chi variable has an infinite mean."""
    component = Component({1: response}, dimension, 0, Normal(S.One, S.Zero), dimension)
    if component.lacks_value(np.zeros(1)):
        raise NoValue("the rule or its loss has no real value for some data, so there is no risk")
    return bool(component.is_infinite(np.zeros(1))[0])


@lru_cache(maxsize=256)
def factor_of(expr: Expr) -> Factor:
    return Factor(expr)


def kernel(fractions: list[Fraction], s: Floats) -> Floats:
    """s times the function whose Laplace transform is the sum."""
    logs = np.log(s)
    return sum((c * np.exp(n * logs - b * s - lgamma(n)) for c, b, n in fractions), 0 * s)
