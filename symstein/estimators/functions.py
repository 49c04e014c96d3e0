"""Calling a Python function that stands for an estimator, or for a summary such as its SURE."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symstein.errors import InputError
from symstein.numeric.declared.operators import SCALES
from symstein.numeric.runtime.wide import Floats
from symstein.worker.watchdog import exempt

_KINDS = inspect.Parameter
_DIMENSIONS = {"p": "x", "k": "u"}


@dataclass(frozen=True)
class Call:
    """A function, and which values it gets. `arguments` pairs its own names with theirs."""

    function: Callable[..., Any]
    arguments: tuple[tuple[str, str], ...]
    keywords: tuple[str, ...]
    # Whether it takes all the rows of x at once.
    vectorized: bool = False

    @classmethod
    def of(
        cls,
        function: Callable[..., Any],
        names: Sequence[str],
        fixed: Collection[str] = (),
        unnamed: Collection[str] = (),
        vectorized: bool = False,
    ) -> "Call":
        """An argument gets the value of its own name; the others get the rest in order.

        The function may do without a `fixed` value. An `unnamed` one, which the formula does not
        name, goes only to an argument that would otherwise have none.
        """
        if not callable(function):
            raise InputError(f"expected a function, not {type(function).__name__}")
        if SCALES in names:
            names = [name for name in names if name != SCALES]
            unnamed = [name for name in unnamed if name != "sigma" or SCALES in unnamed]
        try:
            slots = list(inspect.signature(function).parameters.values())
        except ValueError:
            slots = [_KINDS("arguments", _KINDS.VAR_POSITIONAL)]
        kinds = {slot.kind for slot in slots}
        positional = [s for s in slots if s.kind <= _KINDS.POSITIONAL_OR_KEYWORD]
        known = {*names, *(size for size, vector in _DIMENSIONS.items() if vector in names)}
        # The data may be called p or k, and an optional k may be anything.
        by_name = {s.name for s in slots[1:] if s.name in known and s.default is s.empty}
        by_name |= {s.name for s in slots if s.name in names}
        free = [s for s in positional if s.name not in by_name]
        required = sum(slot.default is slot.empty for slot in free)
        rest = [name for name in names if name not in by_name]
        needed = [name for name in rest if name not in fixed and name not in unnamed]
        spare = sorted((n for n in rest if n not in needed), key=lambda name: name in unnamed)
        if _KINDS.VAR_POSITIONAL in kinds:
            required = max(required, sum(name not in unnamed for name in rest))
        elif spare[:1] == ["sigma"] and "sigma" not in unnamed and len(free) > len(needed):
            required = max(required, len(needed) + 1)
        chosen = {*needed, *spare[: max(required - len(needed), 0)]}
        waiting = [name for name in rest if name in chosen]
        arguments = []
        for slot in positional:
            is_other = slot.name in ("sigma", "u") and slot.default is not slot.empty
            if slot.name in by_name or (waiting and not is_other):
                arguments.append((slot.name, slot.name if slot.name in by_name else waiting.pop(0)))
            elif slot.default is not slot.empty:
                break
        if _KINDS.VAR_POSITIONAL in kinds:
            arguments, waiting = arguments + [(name, name) for name in waiting], []
        if waiting and _KINDS.VAR_KEYWORD not in kinds:
            raise InputError(f"the function takes no {', '.join(waiting)}")
        keywords = sorted(by_name - {own for own, _ in arguments}) + waiting
        filled = {*keywords, *(own for own, _ in arguments)}
        for slot in slots:
            is_variadic = slot.kind in (_KINDS.VAR_POSITIONAL, _KINDS.VAR_KEYWORD)
            if slot.default is slot.empty and not is_variadic and slot.name not in filled:
                raise InputError(f"there is no value for the function's argument {slot.name}")
        return cls(function, tuple(arguments), tuple(keywords), vectorized)

    def takes(self, name: str) -> bool:
        return name in self.keywords or any(name == given for _, given in self.arguments)

    @exempt
    def __call__(self, values: Mapping[str, Any]) -> Any:
        """The function gets copies, so it may write to its arguments."""
        return self.function(
            *[_value(values, name) for _, name in self.arguments],
            **{name: _value(values, name) for name in self.keywords},
        )

    def result(self, values: Mapping[str, Any], shape: tuple[int, ...]) -> Floats:
        array = np.asarray(self(values))
        if array.shape != shape:
            raise WrongResult(f"the function's result has shape {array.shape}, not {shape}")
        if array.dtype.kind not in "biuf":
            raise WrongResult(f"the function's result holds {array.dtype}, not real numbers")
        return array

    @exempt
    def on_rows(self, values: Mapping[str, Any], shape: tuple[int, ...]) -> Floats:
        """The result, of this shape, for each row of x and u; nan after an arithmetic error."""
        x, u = values["x"], values["u"]
        if self.vectorized:
            return self.result(values, (len(x), *shape))
        results, row = np.empty((len(x), *shape)), dict(values)
        for i, (row["x"], row["u"]) in enumerate(zip(x, u, strict=True)):
            try:
                results[i] = self.result(row, shape)
            except ArithmeticError:
                results[i] = np.nan
        return results

    def estimates(self, values: Mapping[str, Any]) -> Floats:
        return self.on_rows(values, values["x"].shape[1:])

    def shown(self, values: Mapping[str, Any], hidden: Collection[str] = ()) -> str:
        """The call as it would be typed, and which value went to an argument of another name."""
        name = getattr(self.function, "__name__", "")
        pairs = [*self.arguments, *((keyword, keyword) for keyword in self.keywords)]
        typed = ", ".join(
            f"{own}={'...' if given in hidden else _typed(_value(values, given))}"
            for own, given in pairs
        )
        renamed = ", ".join(f"{given} as {own}" for own, given in pairs[1:] if given != own)
        call = f"{name if name.isidentifier() else 'function'}({typed})"
        return f"{call}, with {renamed}" if renamed else call


class WrongResult(InputError):
    """The function returned something other than real numbers of the right shape."""


def _value(values: Mapping[str, Any], name: str) -> Any:
    if name not in values:
        return values[_DIMENSIONS[name]].shape[-1]
    value = values[SCALES if name == "sigma" and SCALES in values else name]
    return value.copy() if isinstance(value, np.ndarray) else value


def _typed(value: Any) -> str:
    """An array, or the beginning of a long one."""
    numbers = np.asarray(value).tolist()
    return f"{str(numbers[:20])[:-1]}, ...]" if np.size(value) > 20 else str(numbers)
