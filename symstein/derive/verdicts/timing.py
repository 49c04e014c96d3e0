"""Giving each piece of work its share of the time.

Shares are in CPU time, so that a busy machine gives the same answers.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic, thread_time
from typing import ParamSpec, TypeVar

from symstein.derive.search.notebook import OutOfTime, maybe, notebook

P = ParamSpec("P")
T = TypeVar("T")

# A proof and a search for a witness take turns, and each turn is twice as long as the last. So a
# claim that is proved pays little for the search, and one that is refuted a bounded multiple of it.
FIRST_TURN = 0.025
SEARCH_SHARE = 0.25


def turns(seconds: float) -> Iterator[tuple[float, float]]:
    """The seconds of the proof and of the search in each turn, until so many are used in all."""
    turn, end = FIRST_TURN, thread_time() + seconds
    while True:
        yield turn, SEARCH_SHARE * turn
        if (turn := min(2 * turn, end - thread_time(), seconds_left())) < FIRST_TURN:
            return


def seconds_left() -> float:
    with notebook() as notes:
        return min(notes.work_deadline - thread_time(), notes.deadline - monotonic())


@contextmanager
def work_limit(seconds: float) -> Iterator[None]:
    """As `time_limit`, in CPU time."""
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
