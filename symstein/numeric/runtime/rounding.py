"""How much rounding matters to a formula, seen by running it again with every step disturbed.

Unlike a bound carried along, this knows when two steps share an error that cancels in their ratio.
"""

import decimal
import itertools
import math
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import numpy as np

from symstein.numeric.runtime.wide import Wide

# A disturbance is about so many times the rounding error of a float.
EXAGGERATION = 512
EXACT_UFUNCS = (np.absolute, np.negative, np.floor, np.maximum, np.minimum, np.heaviside)
INEXACT_UFUNCS = (np.exp, np.expm1, np.log, np.log1p)


class Perturbed(np.lib.mixins.NDArrayOperatorsMixin):
    """An array on which each step that is rounded gets a small error of its own.

    A precise number is left alone until a transcendental function has made it inexact, so that a
    row which lies exactly on a jump stays there.
    """

    def __init__(self, value: Any, steps: Iterator[int], is_inexact: bool = False) -> None:
        self.value, self.steps, self.is_inexact = value, steps, is_inexact

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> "Perturbed":
        result = self.step(ufunc, inputs, ufunc in INEXACT_UFUNCS)
        return result if ufunc in EXACT_UFUNCS else result.disturbed()

    @property
    def is_float(self) -> bool:
        return isinstance(self.value, np.ndarray | np.floating | Wide)

    def step(self, function: Callable[..., Any], inputs: Any, is_inexact: bool) -> "Perturbed":
        is_inexact |= any(isinstance(each, Perturbed) and each.is_inexact for each in inputs)
        return Perturbed(function(*map(self._operand, inputs)), self.steps, is_inexact)

    def disturbed(self) -> "Perturbed":
        if self.is_float:
            return Perturbed(self.value * (1 + self._error()), self.steps, True)
        if not self.is_inexact:
            return self
        finer = decimal.Decimal(10) ** (16 - decimal.getcontext().prec)
        return Perturbed(self.value + self.value * self._error() * finer, self.steps, True)

    def _operand(self, other: Any) -> Any:
        """Beside a precise number, a constant such as pi or 1/3 is what limits the accuracy."""
        if isinstance(other, Perturbed):
            return other.value
        is_rounded = isinstance(other, Wide) or (isinstance(other, float) and other * 2**20 % 1)
        return other * (1 + self._error()) if is_rounded and not self.is_float else other

    def _error(self) -> float:
        wave = math.cos(next(self.steps) ** 2)
        return EXAGGERATION * 2.0**-53 * (wave + math.copysign(0.5, wave))


def shakeable(function: Callable[..., Any], is_inexact: bool = False) -> Callable[..., Any]:
    """Let a function take `Perturbed` arguments, as one step."""

    @wraps(function)
    def step(*arguments: Any) -> Any:
        perturbed = next((each for each in arguments if isinstance(each, Perturbed)), None)
        if perturbed is None:
            return function(*arguments)
        return perturbed.step(function, arguments, is_inexact).disturbed()

    return step


def rounding_error(formula: Callable[..., Any], value: Any, varying: int, *arguments: Any) -> Any:
    """An estimate for value = formula(*arguments), of which the first `varying` are the data."""
    steps = itertools.count(1)
    moved = formula(*(Perturbed(each, steps) for each in arguments[:varying]), *arguments[varying:])
    return abs((moved.value if isinstance(moved, Perturbed) else moved) - value) / EXAGGERATION
