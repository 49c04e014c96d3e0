"""Checking the arrays that users pass."""

import sys
from numbers import Integral
from typing import Any

import numpy as np
from numpy import ma

from symstein.errors import InputError
from symstein.numeric.runtime.wide import Floats

MAX_NUMBERS = 10**10


def as_floats(value: Any, name: str, limit: int = MAX_NUMBERS) -> Floats:
    # A range or a broadcast array can be absurdly long and take no memory.
    if value[limit:] if isinstance(value, range) else getattr(value, "size", 0) > limit:
        raise InputError(f"{name} holds more than {limit:,} numbers")
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "biufO" or ma.is_masked(value):
            raise TypeError
        return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name} must be a rectangular array of real numbers, none missing"
        ) from None


def as_finite(value: Any, name: str, limit: int = MAX_NUMBERS) -> Floats:
    array = as_floats(value, name, limit)
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds nan or inf")
    return array


def as_count(value: Any, name: str, least: int, most: float = np.inf) -> int:
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or not least <= int(value) <= most
    ):
        bounds = f"from {least:,} to {most:,}" if most < np.inf else f"of at least {least:,}"
        raise InputError(f"{name} must be an integer {bounds}")
    return int(value)


def as_vectors(value: Any, name: str) -> Floats:
    array = as_floats(value, name)
    if array.ndim == 0 or array.shape[-1] == 0:
        raise InputError(f"{name} must be a vector, or a batch of them; its shape is {array.shape}")
    return array


def vector_rows(value: Any, name: str, x: Floats) -> Floats:
    """One row for each row of x, or a single row for them all."""
    if value is None:
        raise InputError(f"this formula needs the vector {name}")
    array = as_vectors(as_finite(value, name), name)
    if name != "u" and array.shape[-1] != x.shape[-1]:
        raise InputError(f"{name} has {array.shape[-1]} coordinates, but x has {x.shape[-1]}")
    if array.size == array.shape[-1]:
        return array.reshape(1, -1)
    try:
        return np.broadcast_to(array, x.shape[:-1] + array.shape[-1:]).reshape(-1, array.shape[-1])
    except ValueError:
        raise InputError(
            f"{name} of shape {array.shape} does not fit x of shape {x.shape}"
        ) from None


def scalar_rows(value: Any, name: str, x: Floats) -> Floats:
    array = as_finite(value, name)
    if name == "sigma" and not (array > 0).all():
        raise InputError("sigma must be positive")
    if array.size == 1:
        return array.reshape(1, 1)
    column = (*x.shape[:-1], 1)
    # A last axis of length p could be meant as one value for each coordinate.
    if array.shape == column or (array.shape == x.shape[:-1] and array.shape[-1] != x.shape[-1]):
        return array.reshape(-1, 1)
    raise InputError(
        f"{name} must be one number, shared by all coordinates, or one for each vector in x, "
        f"of shape {column}; its shape is {array.shape}"
    )


def is_labelled(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def aligned(value: Any, name: str, x: Any) -> Any:
    """A labelled vector with its coordinates in the order of those of x."""
    if not (is_labelled(value) and is_labelled(x)) or value.axes[-1].equals(x.axes[-1]):
        return value
    if not value.axes[-1].is_unique or set(value.axes[-1]) != set(x.axes[-1]):
        raise InputError(f"the coordinates of {name} are not labelled like those of x")
    return value.reindex(x.axes[-1], axis=value.ndim - 1)


def labelled_like(x: Any, result: Any) -> Any:
    """The result with the labels of x, if x came from pandas."""
    if not is_labelled(x) or np.ndim(result) == 0:
        return result
    pandas = sys.modules["pandas"]
    if result.ndim == 2:
        return pandas.DataFrame(result, index=x.index, columns=x.columns, copy=False)
    return pandas.Series(result, index=x.index, name=x.name if x.ndim == 1 else None, copy=False)
