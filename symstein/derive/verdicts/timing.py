"""Giving one piece of work its share of the time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import thread_time
from typing import ParamSpec, TypeVar

from symstein.derive.search.notebook import OutOfTime, maybe, notebook

P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def work_limit(seconds: float) -> Iterator[None]:
    """As `time_limit`, in CPU time, so that a busy machine gives the same answers."""
    with notebook() as notes:
        outer = notes.work_deadline
        notes.work_deadline = min(outer, thread_time() + seconds)
        try:
            yield
        finally:
            notes.work_deadline = outer


def attempt(seconds: float, work: Callable[P, T], *args: P.args, **options: P.kwargs) -> T | None:
    """The answer; or None if the work gets stuck, or its CPU seconds run out."""
    with suppress(OutOfTime), work_limit(seconds):
        return maybe(work, *args, **options)
    return None
