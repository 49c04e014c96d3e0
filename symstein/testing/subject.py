"""Calling the function under test."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from symstein.errors import InputError

Call = Callable[[Mapping[str, Any]], Any]


def caller(function: Callable[..., Any], names: Sequence[str], optional: Sequence[str]) -> Call:
    """Calls function(x, sigma, ...) with values for `names`, of which x comes first.

    An argument gets the value of its own name; any others get the rest in order. A value in
    `optional` is left out if the function has no place for it.
    """
    if not callable(function):
        raise InputError(f"expected a function, not {type(function).__name__}")
    try:
        slots = list(inspect.signature(function).parameters.values())
    except ValueError:
        return lambda values: function(*(values[name] for name in names))
    kinds = inspect.Parameter
    positional = [
        s for s in slots if s.kind in (kinds.POSITIONAL_ONLY, kinds.POSITIONAL_OR_KEYWORD)
    ]
    keywords = [s.name for s in slots if s.kind is kinds.KEYWORD_ONLY and s.name in names]
    rest = [n for n in names if n not in keywords and n not in (s.name for s in positional)]
    order = []
    for slot in positional:
        if slot.name in names:
            order.append(slot.name)
        elif rest and (slot.default is slot.empty or rest[0] not in optional or rest[0] == "sigma"):
            order.append(rest.pop(0))
        elif slot.default is slot.empty:
            raise InputError(f"there is no value for the function's argument {slot.name}")
        else:
            keywords += [s.name for s in positional[len(order) :] if s.name in names]
            break
    if any(slot.kind is kinds.VAR_POSITIONAL for slot in slots) and len(order) == len(positional):
        order, rest = order + rest, []
    needed = [name for name in rest if name not in optional]
    if needed and not any(slot.kind is kinds.VAR_KEYWORD for slot in slots):
        raise InputError(f"the function takes no {', '.join(needed)}")
    return lambda values: function(
        *(values[name] for name in order), **{name: values[name] for name in keywords + needed}
    )
