"""Running a generated rule on data: in floats where they suffice, and more carefully elsewhere."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from symstein.errors import InputError
from symstein.numeric.runtime.inputs import (
    aligned,
    as_finite,
    as_vectors,
    labelled_like,
    scalar_rows,
    vector_rows,
)
from symstein.numeric.runtime.precise import Precise, precision
from symstein.numeric.runtime.wide import Floats, narrow, without_overflow

Rule = Callable[..., Any]

# So many numbers, and the temporaries that a rule makes of them, stay in a core's cache.
BLOCK = 1 << 17


def apply(
    rule: Rule, vectors: Mapping[str, Any], scalars: Mapping[str, Any], summary: bool = False
) -> Any:
    """rule(*vectors, *scalars, out) on every row of x, which is the first of the vectors.

    The result has the shape of x, or with `summary` one number for each row.
    """
    given = vectors["x"]
    x = as_vectors(given, "x")
    arguments = [x.reshape(-1, x.shape[-1])]
    for name, value in list(vectors.items())[1:]:
        arguments.append(
            vector_rows(value if name == "u" else aligned(value, name, given), name, x)
        )
    arguments += [scalar_rows(value, name, x) for name, value in scalars.items()]
    random = 1 + ("u" in vectors)
    out = np.empty((len(arguments[0]), 1 if summary else x.shape[-1]))
    step = max(1, BLOCK // max(argument.shape[-1] for argument in arguments))
    starts = range(0, len(out), step)

    def fill(start: int) -> None:
        rows = slice(start, start + step)
        _fill_block(rule, _rows_of(arguments, rows), random, out[rows])

    if len(starts) >= 16 and _cores() > 1:
        # Each thread takes a long run of blocks, so that no two touch the same fresh page.
        with ThreadPoolExecutor(_cores()) as pool:
            runs = np.array_split(starts, 4 * _cores())
            list(pool.map(lambda run: list(map(fill, run)), runs))
    else:
        for start in starts:
            fill(start)
    return labelled_like(given, out.reshape(x.shape[:-1] if summary else x.shape)[()])


def _cores() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available or 1, 8)


def _rows_of(arguments: list[Floats], rows: slice) -> list[Floats]:
    return [argument if len(argument) == 1 else argument[rows] for argument in arguments]


def _fill_block(rule: Rule, arguments: list[Floats], random: int, out: Floats) -> None:
    result = without_overflow(lambda *given: rule(*given, out), *arguments)
    if result is not out:
        out[...] = result
    is_finite = np.isfinite(out).all()
    # A multiple of x is finite only if x is, which spares a pass over it.
    if not (is_finite and result is out):
        as_finite(arguments[0], "x")
    if is_finite:
        return
    known: dict[bytes, Floats] = {}
    for i in np.flatnonzero(~np.isfinite(out).all(-1)):
        row = _rows_of(arguments, slice(i, i + 1))
        key = np.hstack(row).tobytes()
        if key not in known:
            known[key] = _difficult_row(rule, row, random)
        out[i] = known[key]


@np.errstate(all="ignore")
def _difficult_row(rule: Rule, row: list[Floats], random: int) -> Floats:
    """The value where floats cancel or, failing that, the limit from every direction."""
    decades = np.log10(np.abs(np.hstack(row)))
    decades = np.append(decades[np.isfinite(decades)], 0)
    digits = 60 + 5 * int(np.ptp(decades))
    with precision(digits):
        value = Precise(rule(*map(Precise, row), None))
        is_finite = (abs(value) < np.inf).all()
    shown = np.array2string(row[0][0], threshold=8, separator=", ")
    if is_finite and not np.isfinite(narrow(value)).all():
        raise InputError(f"at x = {shown} the result is too large for a float")
    if is_finite:
        return narrow(value)

    def nearby(direction: int, decade: int) -> Precise:
        moved = list(map(Precise, row))
        for i in range(random):
            wave = np.cos(abs(direction) * (np.arange(row[i].shape[-1]) + i + 1.0))
            moved[i] = moved[i] + np.sign(direction) * wave * Precise(10) ** int(
                decades.min() - decade
            )
        return Precise(rule(*moved, None))

    limits = []
    with precision(digits + 400):
        for direction in (1, -1, 2):
            near, nearer = nearby(direction, 40), nearby(direction, 80)
            vanishes = abs(nearer) < 1e-8 * abs(near)
            settles = (abs(nearer - near) < 1e-9 * abs(nearer)) | (nearer == near)
            limits.append(np.where(vanishes, 0.0, np.where(settles, narrow(nearer), np.nan)))
    if np.isfinite(limits).all() and np.allclose(limits, limits[0], rtol=1e-12, atol=0):
        return limits[0]
    raise InputError(f"at x = {shown} the formula has no value, and no limit that can be computed")
