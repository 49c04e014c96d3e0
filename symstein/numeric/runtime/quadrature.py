"""Many integrals at once, each with its own peak."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symstein.numeric.runtime.precise import roughly
from symstein.numeric.runtime.wide import Floats, Wide, amend, choose, flatten, narrow, widen


@roughly
@np.errstate(all="ignore")
def integrate(integrand: Callable[..., Any], *arguments: Any) -> Wide:
    """The integral of a smooth integrand(s, *arguments) over all s; nan if it does not settle."""
    shape = np.broadcast_shapes(*(widen(argument).shape for argument in arguments))
    columns = [flatten(argument, shape) for argument in arguments]
    size = int(np.prod(shape))
    mantissa, exponent = np.empty(size), np.empty(size)
    for start in range(0, size, 256):
        rows = slice(start, start + 256)
        part = _integrate_rows(integrand, [column[rows] for column in columns])
        mantissa[rows], exponent[rows] = part.mantissa, part.exponent
    return Wide(mantissa.reshape(shape), exponent.reshape(shape))


def _integrate_rows(integrand: Callable[..., Any], columns: list[Wide]) -> Wide:
    def at(s: Floats, *given: Wide) -> Wide:
        value = widen(integrand(Wide(s), *(column[:, None] for column in given)))
        # Far out, a vanishing factor may meet one that is too large even for wide numbers.
        return choose(np.isnan(value.mantissa) & (np.abs(s) > 12), 0.0, value)

    def terms(t: Floats, centre: Wide, width: Wide, *given: Wide) -> Wide:
        spread = narrow(width)[:, None]
        values = at(narrow(centre)[:, None] + spread * np.sinh(t), *given)
        return widen(values * (spread * np.cosh(t)))

    def refined(step: float, coarse: Wide, size: Wide, *place: Wide) -> Wide:
        """The trapezoid rule, whose error is squared each time that its step is halved."""
        midpoints = np.arange(step - 10, 10, 2 * step)
        fine = coarse / 2 + step * terms(midpoints, *place).sum(-1)
        unsettled = 1e-10 * size < abs(fine - coarse)
        if step < 2**-10:
            return choose(unsettled, np.nan, fine)
        return amend(fine, unsettled, lambda *rest: refined(step / 2, *rest), fine, size, *place)

    centre, width = _peak(lambda s: narrow(np.log(abs(at(s, *columns)))))
    place = (Wide(centre), Wide(width), *columns)
    first = terms(np.arange(-10, 10.125, 0.25), *place)
    size = abs(first).sum(-1) / 4
    diverges = 1e-13 * size < abs(first[:, 0]) + abs(first[:, -1])
    return refined(0.125, choose(diverges, np.nan, first.sum(-1) / 4), size, *place)


def _peak(height: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
    """Where each row of a log-integrand is highest, and how far from there it stays high."""
    grid = np.sinh(np.linspace(-9, 9, 37))[None, :]
    width = np.zeros(1)
    for _ in range(24):
        grid, heights = np.broadcast_arrays(grid, height(grid))
        rows = np.arange(len(grid))
        best = np.clip(heights.argmax(-1), 1, grid.shape[1] - 2)
        left, centre, right = (grid[rows, best + side] for side in (-1, 0, 1))
        drop = heights[rows, best] - np.minimum(heights[rows, best - 1], heights[rows, best + 1])
        width = np.where((width == 0) & ~(drop > 4), (right - left) / 2, width)
        if width.all():
            break
        grid = np.linspace(left, right, 9, axis=-1)
    return centre, np.where(width > 0, np.minimum(width, 2.0), np.nan)
