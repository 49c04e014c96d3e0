"""Giving one piece of work its share of the time."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar

from symstein.derive.search.notebook import OutOfTime, maybe, time_limit

P = ParamSpec("P")
T = TypeVar("T")


def attempt(seconds: float, work: Callable[P, T], *args: P.args, **options: P.kwargs) -> T | None:
    """The answer; or None if the work gets stuck, or its time runs out."""
    with suppress(OutOfTime), time_limit(seconds):
        return maybe(work, *args, **options)
    return None
