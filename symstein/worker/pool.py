"""Lending workers to calls, from any thread, and ending them with the program."""

import atexit
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from numbers import Real
from typing import Any, TypeVar, cast, overload

from symstein.errors import InputError
from symstein.worker.messages import MessageKind, OverLimit, pack
from symstein.worker.process import Worker

T = TypeVar("T")
Item = TypeVar("Item")

MAX_TIMEOUT = 1e6
MAX_LANES, SLOW_SECONDS = 4, 1.5
# Caches only grow, so a worker retires before they crowd the memory of a later call.
# So many objects take about 600 MB, and hard claims leave them within a minute.
RETIRE_AFTER_SECONDS, RETIRE_AFTER_OBJECTS = 120, 2_500_000

# Each use of these two is one atomic operation, so there is no lock for a fork to inherit.
_idle: list[Worker] = []
_all: set[Worker] = set()
_lane = threading.local()


def checked_timeout(timeout: Any) -> float:
    is_number = isinstance(timeout, Real) and not isinstance(timeout, bool)
    if not (is_number and timeout > 0):
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r:.40}")
    return float(min(timeout, MAX_TIMEOUT))


def checked_texts(**named: object) -> list[str]:
    """The arguments as plain strings: a subclass of str may be unknown to the worker."""
    texts = []
    for name, text in named.items():
        if not isinstance(text, str):
            raise InputError(f"{name} must be text, not {type(text).__name__}")
        texts.append(str.__str__(text))
    return texts


@overload
def run_limited(function: Callable[..., T], *args: Any, timeout: float) -> T: ...
@overload
def run_limited(function: str, *args: Any, timeout: float) -> Any: ...
def run_limited(function: Callable[..., Any] | str, *args: Any, timeout: float) -> Any:
    """`function(*args)` in a worker process. Raises what it raises, or else OverLimit.

    The function, its arguments and its result must pickle. Naming it as "module:function" keeps its
    module out of this process. The clock starts when the worker has imported that module.
    """
    timeout = checked_timeout(timeout)
    call = pack(MessageKind.CALL, (function, args, timeout))
    worker = _lane.worker = _borrow()
    try:
        return worker.call(call, timeout, getattr(_lane, "cancelled", None))
    except OverLimit:
        if not worker.was_gone:
            raise
        return run_limited(function, *args, timeout=timeout)
    finally:
        is_crowded = worker.objects_kept > RETIRE_AFTER_OBJECTS
        if worker.is_ready and worker.seconds_worked < RETIRE_AFTER_SECONDS and not is_crowded:
            _idle.append(worker)
        else:
            _dismiss(worker)


def spread(task: Callable[[Item], T], items: Sequence[Item]) -> Iterator[T]:
    """`map` for a task that calls `run_limited`, on several cores.

    An error, an interrupt or closing the iterator stops the calls that are under way.
    """
    with under_way(task, items) as answers:
        yield from answers


@contextmanager
def under_way(task: Callable[[Item], T], items: Sequence[Item]) -> Iterator[Iterator[T]]:
    """`spread`, begun at once, so that the caller can do other work meanwhile."""
    from concurrent.futures import ThreadPoolExecutor

    cancelled, begun = threading.Event(), count(1)

    def begin() -> None:
        _lane.cancelled = cancelled
        # Starting another worker pays only if the items are many, or turn out to be slow.
        if next(begun) > max(1, len(items) // 4):
            cancelled.wait(SLOW_SECONDS)

    threads = ThreadPoolExecutor(min(MAX_LANES, _cores()), initializer=begin)
    try:
        yield threads.map(task, items)
    finally:
        cancelled.set()
        threads.shutdown(cancel_futures=True)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _borrow() -> Worker:
    """This thread's last worker comes first, since a call may go on from where the last ended."""
    with suppress(AttributeError, ValueError):
        _idle.remove(_lane.worker)
        if _lane.worker.is_ready:
            return cast(Worker, _lane.worker)
        _dismiss(_lane.worker)
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_ready:
            _dismiss(worker)
        return worker
    worker = Worker()
    _all.add(worker)
    return worker


def _dismiss(worker: Worker) -> None:
    worker.stop()
    _all.discard(worker)


def _forget_all(farewell: Callable[[Worker], None]) -> None:
    _idle.clear()
    with suppress(KeyError):
        while True:
            farewell(_all.pop())


atexit.register(_forget_all, Worker.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forget_all(Worker.disown))
