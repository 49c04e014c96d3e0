"""Decimal arrays of any precision, for the rare rows on which a formula cancels or is 0/0."""

import decimal
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from symstein.numeric.runtime.rounding import Perturbed, shakeable
from symstein.numeric.runtime.wide import Wide


class Precise(np.lib.mixins.NDArrayOperatorsMixin):
    """An array on which ordinary NumPy code works to the precision of the decimal context."""

    def __init__(self, value: Any) -> None:
        if isinstance(value, Wide):
            value = Precise(value.mantissa) * Precise(2) ** value.exponent
        if isinstance(value, Precise):
            value = value.values
        self.values: Any = _each(decimal.Decimal, value)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    def sum(self, axis: int, keepdims: bool = False) -> "Precise":
        return Precise(self.values.sum(axis, keepdims=keepdims))

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return self.values.astype(float)

    def wide(self) -> Wide:
        exponent = np.rint(np.log2(10) * _each(decimal.Decimal.adjusted, self.values).astype(float))
        return Wide(np.asarray(self / Precise(2) ** exponent), exponent)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        foreign = any(isinstance(value, Perturbed) for value in inputs)
        if foreign or method != "__call__" or options or ufunc not in DECIMAL_UFUNCS:
            return NotImplemented
        result = _each(DECIMAL_UFUNCS[ufunc], *(Precise(value).values for value in inputs))
        return result.astype(bool) if ufunc in (np.less, np.equal) else Precise(result)


def _each(function: Callable[..., Any], *arrays: Any) -> Any:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype=object)


DECIMAL_UFUNCS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: lambda a, b: a + b,
    np.subtract: lambda a, b: a - b,
    np.negative: lambda a: -a,
    np.absolute: abs,
    np.floor: lambda a: a.to_integral_value(decimal.ROUND_FLOOR),
    np.multiply: lambda a, b: a * b,
    np.divide: lambda a, b: a / b,
    np.power: lambda a, b: a**b if b else 1,
    np.sqrt: lambda a: a.sqrt(),
    np.exp: lambda a: a.exp(),
    np.log: lambda a: a.ln(),
    np.expm1: lambda a: a.exp() - 1,
    np.log1p: lambda a: (1 + a).ln(),
    np.maximum: lambda a, b: b if a < b or b.is_nan() else a,
    np.minimum: lambda a, b: b if a > b or b.is_nan() else a,
    np.heaviside: lambda a, b: a if a.is_nan() else int(a > 0) if a else b,
    np.less: lambda a, b: a < b,
    np.equal: lambda a, b: a == b,
}


def precision(digits: int) -> Any:
    """A context manager for `Precise` arithmetic, in which errors give nan as they do in floats."""
    return decimal.localcontext(
        decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])
    )


def by_mpmath(definition: Callable[..., Any], *arguments: Any) -> Precise:
    """definition(mpmath, *arguments), element by element."""
    import mpmath

    mp = mpmath.MPContext()
    mp.dps = decimal.getcontext().prec

    def one(*values: decimal.Decimal) -> Any:
        try:
            numbers = [mp.fdiv(*value.as_integer_ratio()) for value in values]
            result = definition(mp, *numbers)
            exponent = mp.frexp(result)[1] - mp.prec
            return int(mp.ldexp(result, -exponent)) * decimal.Decimal(2) ** exponent
        except (ArithmeticError, AttributeError, ValueError, mp.NoConvergence):
            return np.nan

    return Precise(_each(one, *(Precise(argument).values for argument in arguments)))


def precisely(definition: Callable[..., Any]) -> Callable[[Any], Callable[..., Any]]:
    """Let mpmath stand in for a special function on `Precise` arguments."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def either(*arguments: Any) -> Any:
            if any(isinstance(argument, Precise) for argument in arguments):
                return by_mpmath(definition, *arguments)
            return function(*arguments)

        return shakeable(either, is_inexact=True)

    return decorate


def roughly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let a function that would be too slow in high precision take `Precise` arguments."""

    @wraps(function)
    def rounded(*arguments: Any) -> Any:
        return shakeable(function)(*map(_in_floats, arguments))

    return rounded


def _in_floats(value: Any) -> Any:
    if isinstance(value, Perturbed) and not value.is_float:
        return Perturbed(value.value.wide(), value.steps).disturbed()
    return value.wide() if isinstance(value, Precise) else value
