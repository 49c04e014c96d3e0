"""The one budget of time, which every search shares out and looks at between its steps.

Shares are in this thread's CPU time, so that a busy machine gives the same answers. The wall clock
only sets the end, by which a search must answer or have its process killed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from time import monotonic, thread_time

IDLE_SHARE, IDLE_SECONDS = 0.25, 2.0


class OutOfTime(Exception):
    """A search has used its share of the time. It can be taken up again."""


@dataclass
class Budget:
    cpu_deadline: float
    wall_deadline: float

    @property
    def seconds_left(self) -> float:
        return min(self.cpu_deadline - thread_time(), self.wall_deadline - monotonic())


_CURRENT: ContextVar[Budget | None] = ContextVar("budget", default=None)


def share(seconds: float = inf, wall_seconds: float = inf) -> Budget:
    """So much of the budget in force, counted from now."""
    whole = _CURRENT.get() or Budget(inf, inf)
    return Budget(
        min(whole.cpu_deadline, thread_time() + seconds),
        min(whole.wall_deadline, monotonic() + wall_seconds),
    )


@contextmanager
def time_limit(seconds: float = inf, wall_seconds: float = inf) -> Iterator[Budget]:
    """Put a share in force."""
    token = _CURRENT.set(budget := share(seconds, wall_seconds))
    try:
        yield budget
    finally:
        _CURRENT.reset(token)


def seconds_left() -> float:
    budget = _CURRENT.get()
    return budget.seconds_left if budget else inf


def patience(seconds: float) -> float:
    """How much of a time limit a search gets, once no method is left and nothing seems to fail."""
    return max(IDLE_SHARE * seconds, min(seconds, IDLE_SECONDS))


def check_time() -> None:
    if seconds_left() < 0:
        raise OutOfTime
