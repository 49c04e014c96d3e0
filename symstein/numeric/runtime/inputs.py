"""Checking the arrays that users pass."""

import sys
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy import ma

from symstein.errors import InputError
from symstein.numeric.runtime.wide import Floats

MAX_NUMBERS = 10**10
# The mark on the name of a vector that need not be as long as x.
OF_ANY_LENGTH = "#"


def as_floats(value: Any, name: str, limit: int = MAX_NUMBERS) -> Floats:
    if type(value) is np.ndarray and value.dtype == float and value.size <= limit:
        return value
    # A range or a broadcast array can be absurdly long and take no memory.
    if value[limit:] if isinstance(value, range) else getattr(value, "size", 0) > limit:
        raise InputError(f"{name} holds more than {limit:,} numbers")
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "biufO" or any(map(ma.is_masked, _parts(value, array.ndim))):
            raise TypeError
        floats = array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name} must be a rectangular array of real numbers, none missing"
        ) from None
    if array.ndim > 1 and isinstance(value, Sequence):
        labelled = [part for part in _parts(value, array.ndim) if is_labelled(part)]
        pairs = (zip(part.axes, labelled[0].axes, strict=False) for part in labelled)
        if not all(own.equals(first) for axes in pairs for own, first in axes):
            raise InputError(f"the rows of {name} are labelled differently: pass one DataFrame")
    return floats


def _parts(value: Any, ndim: int) -> list[Any]:
    """The value, or the arrays in its nested lists, whose masks and labels NumPy would drop."""
    if not isinstance(value, Sequence):
        return [value]
    if ndim < 2 or (ndim == 2 and set(map(type, value)) <= {list, tuple, np.ndarray}):
        return []
    return [part for row in value for part in _parts(row, ndim - 1)]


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
    if name != "u" and name[0] != OF_ANY_LENGTH and array.shape[-1] != x.shape[-1]:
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


def coordinate_labels(value: Any) -> Any:
    """Those of a Series, a DataFrame or a list of them; otherwise None."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return value.axes[-1] if is_labelled(value) else None


def in_order(value: Any, name: str, labels: Any, axis: int = -1) -> Any:
    """A labelled value with one axis, that of the coordinates or of the rows, in this order."""
    if labels is None or coordinate_labels(value) is None:
        return value
    if not is_labelled(value):
        return [in_order(row, name, labels, axis) for row in value] if axis else value
    own = value.axes[axis]
    if own.equals(labels):
        return value
    if not own.is_unique or len(own) != len(labels) or set(own) != set(labels):
        what = "coordinates" if axis else "rows"
        raise InputError(f"the {what} of {name} are not labelled like those of the other data")
    return value.reindex(labels, axis=axis % value.ndim)


def matched(vectors: Mapping[str, Any]) -> dict[str, Any]:
    """The vectors with their coordinates, and their rows, in the order of those of the first."""
    if len(vectors) < 2:
        return dict(vectors)
    first, *others = vectors
    labels, rows = coordinate_labels(vectors[first]), _row_labels(vectors[first])
    found = {first: vectors[first]}
    named = [(name, coordinate_labels(vectors[name])) for name in others if name != "u"]
    named = [(name, own) for name, own in named if own is not None]
    if labels is None and not all(own.equals(named[0][1]) for _, own in named):
        names = " and ".join(name for name, _ in named)
        raise InputError(f"{names} are labelled differently, and {first} has no labels to follow")
    for name in others:
        value = vectors[name] if name == "u" else in_order(vectors[name], name, labels)
        has_rows = _row_labels(value) is not None and len(value) > 1
        found[name] = in_order(value, name, rows, 0) if has_rows else value
    return found


def by_row(value: Any, name: str, x: Any) -> Any:
    """A labelled scalar, one for each row of a DataFrame x, as a column in the order of x."""
    rows = _row_labels(x)
    if rows is None or not is_labelled(value) or value.size == 1:
        return value
    if value.ndim == 2:
        return in_order(value, name, rows, 0)
    # With the labels of the columns, it may be meant as one value for each coordinate.
    if len(value) == x.shape[1] and set(value.index) == set(x.columns):
        return value
    return in_order(value, name, rows, 0).to_frame()


def _row_labels(value: Any) -> Any:
    return value.index if is_labelled(value) and value.ndim == 2 else None


def labelled_like(x: Any, result: Any) -> Any:
    """The result with the labels of x, if x came from pandas."""
    if not is_labelled(x) or np.ndim(result) == 0:
        return result
    pandas = sys.modules["pandas"]
    if result.ndim == 2:
        return pandas.DataFrame(result, index=x.index, columns=x.columns, copy=False)
    return pandas.Series(result, index=x.index, name=x.name if x.ndim == 1 else None, copy=False)
