"""A limit on a call that must stay in the caller's process, as one on the caller's arrays does.

A thread watches such calls, and interrupts one that overruns as Ctrl-C would: between two steps of
Python, in whatever library it then is. So a call pays only for signing in and out. One long step in
C is not interrupted, and is bounded by the limits on sizes. The thread ends when no call is left.
"""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from time import monotonic, process_time, sleep
from traceback import walk_stack
from types import FrameType
from typing import ParamSpec, TypeVar

from symstein.errors import InputError
from symstein.worker.pool import checked_timeout

P = ParamSpec("P")
T = TypeVar("T")

CALL_SECONDS, READING_SECONDS = 60.0, 10.0
_TICK_SECONDS = 0.1
# A finalizer or a bare `except` may swallow an interrupt, so another follows after this long.
_GRACE_SECONDS = 1.0

_chosen: ContextVar[float | None] = ContextVar("cpu_limit", default=None)


class _Overrun(BaseException):
    """No handler of ordinary errors may take it for one, and go on by another method."""


@dataclass
class _Allowance:
    seconds: float
    spent: float = 0.0
    is_overrun: bool = False


class _Watchdog:
    def __init__(self) -> None:
        self.calls: dict[int, _Allowance] = {}
        # It is held while a thread is interrupted, so none is after it has signed out.
        self._lock = threading.RLock()
        self._is_awake = False

    def sign_in(self, thread: int, allowance: _Allowance) -> None:
        with self._lock:
            self.calls[thread] = allowance
            if not self._is_awake:
                # No thread can start while Python shuts down.
                with suppress(RuntimeError):
                    threading.Thread(target=self._watch, name=__name__, daemon=True).start()
                    self._is_awake = True

    def sign_out(self, thread: int) -> _Allowance | None:
        with self._lock:
            return self.calls.pop(thread, None)

    def _watch(self) -> None:
        while True:
            wall, cpu = monotonic(), process_time()
            sleep(_TICK_SECONDS)
            with self._lock:
                if not self.calls:
                    self._is_awake = False
                    return
                # Neither a busy machine nor the many threads of BLAS count against a call.
                share = min(monotonic() - wall, (process_time() - cpu) / len(self.calls))
                for thread, allowance in self.calls.items():
                    allowance.spent += share
                    if allowance.spent > allowance.seconds and _may_interrupt(thread):
                        allowance.spent = allowance.seconds - _GRACE_SECONDS
                        allowance.is_overrun = True
                        ctypes.pythonapi.PyThreadState_SetAsyncExc(
                            ctypes.c_ulong(thread), ctypes.py_object(_Overrun)
                        )


def _may_interrupt(thread: int) -> bool:
    """Not in an import, since a library that is left half loaded may never load again; nor in a
    destructor or a callback of the collector, where Python would print the interrupt and go on."""
    callbacks = [getattr(callback, "__code__", None) for callback in gc.callbacks]
    innermost: FrameType | None = sys._current_frames().get(thread)
    for frame, _ in walk_stack(innermost) if innermost else ():
        if (code := frame.f_code) is _watched.__code__:
            break
        is_cleaning = code.co_name == "__del__" or code in callbacks
        if is_cleaning or "importlib._bootstrap" in code.co_filename:
            return False
    return True


def _renew() -> None:
    global _watchdog
    _watchdog = _Watchdog()


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew)


def _watched(call: Callable[[], T], thread: int, seconds: float) -> T:
    __tracebackhide__ = True
    allowance = _Allowance(seconds)
    try:
        try:
            _watchdog.sign_in(thread, allowance)
            return call()
        finally:
            _watchdog.sign_out(thread)
            # Whatever came of an interrupt that was swallowed is not to be trusted.
            if allowance.is_overrun:
                raise _Overrun
    except _Overrun:
        # The interrupt may have come just before it could sign out.
        _watchdog.sign_out(thread)
    # Raised out here, it keeps none of the abandoned work alive.
    raise InputError(
        f"this was stopped after {seconds:g} s of computing: simplify the formula, ask for "
        "less at once, or allow more in a block `with symstein.cpu_limit(seconds):`"
    )


def bounded(function: Callable[P, T], seconds: float = CALL_SECONDS) -> Callable[P, T]:
    """The function under a limit. Within another such function, it shares the limit of that."""

    @wraps(function)
    def limited(*args: P.args, **keywords: P.kwargs) -> T:
        __tracebackhide__ = True
        if (thread := threading.get_ident()) in _watchdog.calls:
            return function(*args, **keywords)
        return _watched(lambda: function(*args, **keywords), thread, _chosen.get() or seconds)

    return limited


def bounded_reading(function: Callable[P, T]) -> Callable[P, T]:
    """For one that only reads a formula, and so has no data to take long over."""
    return bounded(function, READING_SECONDS)


def exempt(function: Callable[P, T]) -> Callable[P, T]:
    """For the user's own code, or a loop of bounded steps whose number the user chose.

    It runs outside the limit in force, which then starts afresh.
    """

    @wraps(function)
    def unlimited(*args: P.args, **keywords: P.kwargs) -> T:
        if (thread := threading.get_ident()) not in _watchdog.calls:
            return function(*args, **keywords)
        allowance = _watchdog.sign_out(thread)
        try:
            return function(*args, **keywords)
        finally:
            if allowance:
                allowance.spent = 0.0
                _watchdog.sign_in(thread, allowance)

    return unlimited


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Allow each call of an `Estimator` in this block so many seconds of computing.

    Otherwise it has 10 to read its formula, and 60 for any other call. The same holds for each
    batch of draws or of examples in `simulate` and `symstein.testing`.
    """
    token = _chosen.set(checked_timeout(seconds))
    try:
        yield
    finally:
        _chosen.reset(token)


def chosen_limit() -> float:
    """That of a call here, for one that is to be made in another thread or process."""
    return _chosen.get() or CALL_SECONDS
