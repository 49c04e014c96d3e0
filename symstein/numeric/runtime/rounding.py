"""How much rounding matters to a formula, seen by running it again with every step disturbed.

Unlike a bound carried along, this knows when two steps share an error that cancels in their ratio.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import numpy as np

from symstein.numeric.runtime.wide import Wide

# A disturbance is about so many times the rounding error of a float.
EXAGGERATION = 512
EXACT_UFUNCS = (np.absolute, np.negative, np.maximum, np.minimum, np.heaviside)


class Shaken(np.lib.mixins.NDArrayOperatorsMixin):
    """An array on which each step that is rounded to a float gets a small error of its own."""

    def __init__(self, value: Any, steps: Iterator[int]) -> None:
        self.value, self.steps = value, steps

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> "Shaken":
        result = Shaken(ufunc(*map(self.operand, inputs)), self.steps)
        return result if ufunc in EXACT_UFUNCS else result.disturbed()

    @property
    def is_rounded(self) -> bool:
        return isinstance(self.value, np.ndarray | np.floating | Wide)

    def disturbed(self) -> "Shaken":
        return Shaken(self.value * self._factor(), self.steps) if self.is_rounded else self

    def operand(self, other: Any) -> Any:
        """Beside a precise number, a constant such as pi or 1/3 is what limits the accuracy."""
        if isinstance(other, Shaken):
            return other.value
        is_inexact = isinstance(other, Wide) or (isinstance(other, float) and other * 2**20 % 1)
        return other * self._factor() if is_inexact and not self.is_rounded else other

    def _factor(self) -> float:
        wave = math.cos(next(self.steps) ** 2)
        return 1 + EXAGGERATION * 2.0**-53 * (wave + math.copysign(0.5, wave))


def shakeable(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let a function take `Shaken` arguments, as one step."""

    @wraps(function)
    def step(*arguments: Any) -> Any:
        shaken = next((each for each in arguments if isinstance(each, Shaken)), None)
        if shaken is None:
            return function(*arguments)
        return Shaken(function(*map(shaken.operand, arguments)), shaken.steps).disturbed()

    return step


def rounding_error(formula: Callable[..., Any], value: Any, varying: int, *arguments: Any) -> Any:
    """An estimate for value = formula(*arguments), of which the first `varying` are the data."""
    steps = itertools.count(1)
    moved = formula(*(Shaken(each, steps) for each in arguments[:varying]), *arguments[varying:])
    return abs((moved.value if isinstance(moved, Shaken) else moved) - value) / EXAGGERATION
