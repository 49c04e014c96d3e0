"""Floats with an exponent of their own, on which ordinary NumPy code cannot overflow."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

# Past this an exponent is no longer an exact integer, and the number is 0 or infinite.
EXPONENT_LIMIT = 2.0**52


class Wide(np.lib.mixins.NDArrayOperatorsMixin):
    """An array of mantissa * 2**exponent: float64's precision, with almost unlimited range."""

    def __init__(self, mantissa: Any, exponent: Any = 0.0) -> None:
        self.mantissa, shift = np.frexp(mantissa)
        self.exponent = np.where(self.mantissa == 0, -2 * EXPONENT_LIMIT, exponent + shift)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.exponent.shape

    def __getitem__(self, index: Any) -> "Wide":
        return Wide(np.broadcast_to(self.mantissa, self.shape)[index], self.exponent[index])

    def sum(self, axis: int, keepdims: bool = False) -> "Wide":
        top = self.exponent.max(axis, keepdims=True)
        total = (self.mantissa * np.exp2(self.exponent - top)).sum(axis, keepdims=keepdims)
        return Wide(total, top.reshape(total.shape))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        foreign = any(
            not isinstance(i, Wide | np.ndarray | np.generic | float | int) for i in inputs
        )
        if foreign or method != "__call__" or options or ufunc not in WIDE_UFUNCS:
            return NotImplemented
        with np.errstate(all="ignore"):
            return WIDE_UFUNCS[ufunc](*map(widen, inputs))


def widen(value: Any) -> Wide:
    return value if isinstance(value, Wide) else Wide(np.asarray(value, dtype=float))


def narrow(value: Any) -> Floats:
    """The nearest floats."""
    if isinstance(value, Wide):
        with np.errstate(all="ignore"):
            value = np.ldexp(value.mantissa, np.clip(value.exponent, -4096, 4096).astype(np.int32))
    return np.asarray(value, dtype=float)


def choose(condition: Any, yes: Any, no: Any) -> Wide:
    a, b = widen(yes), widen(no)
    return Wide(
        np.where(condition, a.mantissa, b.mantissa), np.where(condition, a.exponent, b.exponent)
    )


def flatten(value: Any, shape: tuple[int, ...]) -> Wide:
    wide = widen(value)
    return Wide(*(np.broadcast_to(part, shape).ravel() for part in (wide.mantissa, wide.exponent)))


def amend(value: Any, wrong: Any, function: Callable[..., Any], *arguments: Any) -> Wide:
    """The value, with function(*arguments) in place of its wrong elements."""
    if not np.any(wrong):
        return widen(value)
    shape = np.broadcast_shapes(*(widen(each).shape for each in (value, wrong, *arguments)))
    result, chosen = flatten(value, shape), np.broadcast_to(wrong, shape).ravel()
    right = widen(function(*(flatten(argument, shape)[chosen] for argument in arguments)))
    result.mantissa[chosen], result.exponent[chosen] = right.mantissa, right.exponent
    return Wide(result.mantissa.reshape(shape), result.exponent.reshape(shape))


def _saturated(mantissa: Any, exponent: Any) -> Wide:
    beyond = np.abs(exponent) >= EXPONENT_LIMIT
    extreme = np.where(exponent > 0, np.inf, 0.0)
    return Wide(
        np.where(beyond, extreme, mantissa), np.where(np.isnan(exponent) | beyond, 0, exponent)
    )


def _add(a: Wide, b: Wide) -> Wide:
    top = np.maximum(a.exponent, b.exponent)
    return Wide(
        a.mantissa * np.exp2(a.exponent - top) + b.mantissa * np.exp2(b.exponent - top), top
    )


def _centred(a: Wide) -> tuple[Any, Any]:
    """The mantissa moved close to 1, where its logarithm is small, and the exponent to match."""
    low = np.abs(a.mantissa) < 0.7
    return a.mantissa * (1 + low), a.exponent - low


def _power(base: Wide, power: Wide) -> Wide:
    mantissa, exponent = _centred(base)
    y = narrow(power)
    ordinary = np.isfinite(mantissa) & (mantissa != 0)
    sign = np.power(np.where(ordinary, np.sign(mantissa), mantissa), y)
    size, exponent = np.where(ordinary, np.abs(mantissa), 1.0), np.where(ordinary, exponent, 0.0)
    # exponent * y, as a whole number and a fraction that has kept its digits.
    fraction = exponent * (y - np.rint(y))
    whole, fraction = exponent * np.rint(y) + np.rint(fraction), fraction - np.rint(fraction)
    large = np.isfinite(y) & (np.abs(y) > 1024)
    result = Wide(size ** np.where(large, 1024, y))
    if large.any():
        result = _power(result, Wide(np.where(large, y / 1024, 1.0)))
    return _saturated(sign * result.mantissa * np.exp2(fraction), result.exponent + whole)


def _exp(a: Wide) -> Wide:
    z = narrow(a)
    whole = np.rint(z / np.log(2))
    # log(2) in two parts, the first so short that its product with `whole` is exact.
    rest = z - whole * 0.693147182464599609375 + whole * 1.904654299957767878541823e-9
    return _saturated(np.exp(rest), whole)


def _log(a: Wide) -> Wide:
    mantissa, exponent = _centred(a)
    return Wide(np.log(mantissa) + exponent * np.log(2))


def _near_identity(function: np.ufunc, far: Callable[[Wide], Any]) -> Callable[[Wide], Wide]:
    return lambda a: choose(
        a.exponent < -60, a, choose(a.exponent > 8, far(a), function(narrow(a)))
    )


WIDE_UFUNCS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: _add,
    np.subtract: lambda a, b: a + -b,
    np.negative: lambda a: Wide(-a.mantissa, a.exponent),
    np.absolute: lambda a: Wide(np.abs(a.mantissa), a.exponent),
    np.floor: lambda a: choose(a.exponent > 53, a, np.floor(narrow(a))),
    np.multiply: lambda a, b: Wide(a.mantissa * b.mantissa, a.exponent + b.exponent),
    np.divide: lambda a, b: Wide(a.mantissa / b.mantissa, a.exponent - b.exponent),
    np.power: _power,
    np.sqrt: lambda a: Wide(np.sqrt(a.mantissa * (1 + a.exponent % 2)), a.exponent // 2),
    np.exp: _exp,
    np.log: _log,
    np.expm1: _near_identity(np.expm1, lambda a: _exp(a) - 1),
    np.log1p: _near_identity(np.log1p, lambda a: _log(a + 1)),
    np.maximum: lambda a, b: choose((a < b) | np.isnan(b.mantissa), b, a),
    np.minimum: lambda a, b: -np.maximum(-a, -b),
    np.heaviside: lambda a, b: Wide(np.heaviside(a.mantissa, narrow(b))),
    np.less: lambda a, b: (a - b).mantissa < 0,
    np.equal: lambda a, b: (a - b).mantissa == 0,
}


def without_overflow(formula: Callable[..., Any], *arguments: Floats) -> Floats:
    """formula(*arguments) in floats, and again in wide numbers if a step left their range."""
    try:
        with np.errstate(all="ignore", over="raise", under="raise"):
            return narrow(formula(*arguments))
    except (FloatingPointError, OverflowError):
        with np.errstate(all="ignore"):
            return narrow(formula(*map(Wide, arguments)))
