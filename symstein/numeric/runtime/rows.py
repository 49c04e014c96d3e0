"""What a generated rule calls. Its vectors have shape (rows, p), and its scalars (rows, 1)."""

import decimal
from typing import Any

import numpy as np

from symstein.errors import InputError
from symstein.numeric.runtime.precise import Precise
from symstein.numeric.runtime.wide import Wide, choose


def length(v: Any) -> Any:
    """The number of coordinates, as the same kind of number as they are."""
    return (np.float64 if isinstance(v, np.ndarray) else type(v))(float(v.shape[-1]))


def row_sum(v: Any) -> Any:
    if isinstance(v, np.ndarray) and v.shape[-1] < 64:
        # NumPy's own sum is slow along a short axis.
        return (v @ np.ones(v.shape[-1]))[:, None]
    return v.sum(-1, keepdims=True)


def dot(v: Any, w: Any) -> Any:
    if isinstance(v, np.ndarray) and isinstance(w, np.ndarray) and v.shape[-1] >= 64:
        return np.vecdot(v, w)[:, None]
    return row_sum(v * w)


def rescaled(x: Any, factor: Any, out: Any) -> Any:
    """factor * x, written straight into out if they are floats."""
    if not isinstance(x, np.ndarray) or isinstance(factor, Wide):
        return x * factor
    with np.errstate():
        # Long rows are multiplied faster where they lie than through NumPy's buffer.
        np.setbufsize(256 if x.shape[-1] >= 256 else 8192)
        return np.multiply(x, factor, out=out)


def require(holds: Any, condition: str) -> None:
    if not np.all(holds):
        raise InputError(f"this formula needs {condition}")


def _replaced(value: Any, where: Any, constant: float) -> Any:
    if isinstance(value, Precise):
        return Precise(np.where(where, constant, value.values))
    return (choose if isinstance(value, Wide) else np.where)(where, constant, value)


def gated(switch: Any, value: Any) -> Any:
    """switch * value, which is 0 wherever the switch is off, even if the value is undefined."""
    return _replaced(switch * value, switch == 0, 0.0)


def resolved(spread: Any, size: Any) -> Any:
    """|x - centre|^2, or nan if beside |x|^2 it may be the rounding error of the centre."""
    tolerance: Any = 1e-14
    if isinstance(spread, Precise):
        tolerance = Precise(10) ** (20 - decimal.getcontext().prec)
    return _replaced(spread, spread < tolerance * size, np.nan)


def _unless_cancelled(tolerance: float, floor: Any, terms: tuple[Any, ...]) -> Any:
    total = sum(terms)
    return _replaced(total, abs(total) + floor < tolerance * sum(map(abs, terms)), np.nan)


def checked_sum(floor: Any, *terms: Any) -> Any:
    """The sum, or nan if cancellation costs it four digits: the row is then redone precisely.

    An error that is small beside the floor does not count.
    """
    is_precise = any(isinstance(term, Precise) for term in terms)
    return sum(terms) if is_precise else _unless_cancelled(1e-4, floor, terms)


def checked_inexact_sum(floor: Any, *terms: Any) -> Any:
    """The same where integrals or rounded constants keep more precision from helping."""
    return _unless_cancelled(1e-7, floor, terms)
