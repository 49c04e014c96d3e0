"""The worker's side: take a call, make it, answer; and never outlive the parent."""

import faulthandler
import gc
import os
import pickle
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from queue import SimpleQueue
from threading import Thread
from typing import IO

from symstein.worker.messages import MEMORY_BYTES, Message, MessageKind, pack, receive, send
from symstein.worker.stack import with_roomy_stack

# How long after its time limit a worker ends itself, should the parent not be there to do it.
GRACE_SECONDS = 2
_answers: IO[bytes] | None = None


def is_worker() -> bool:
    return _answers is not None


def interim(value: object) -> None:
    """Leave a value for the parent, in case this call is cut short. Does nothing elsewhere."""
    if _answers:
        send(_answers, pack(MessageKind.INTERIM, value))


def serve(lifeline: int) -> None:
    global _answers
    _die_with_parent(lifeline)
    # The pipes move aside, so that a stray print or input cannot touch them.
    requests, _answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    _limit_memory()
    # Whatever the user's environment asks of warnings, none may cut a search short.
    warnings.simplefilter("default" if sys.flags.dev_mode else "ignore")
    # A search makes millions of small expressions, and few cycles.
    gc.set_threshold(50_000)
    calls: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(requests, calls), daemon=True).start()
    while True:
        send(_answers, with_roomy_stack(partial(_answer, calls.get(), _answers)))


def _die_with_parent(lifeline: int) -> None:
    """Have Linux kill this process when the pipe closes, even in the middle of a call into C."""
    if sys.platform == "linux":
        import fcntl
        import signal

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        # A tighter limit that is already in force stays; some systems refuse any.
        with suppress(ValueError, OSError):
            if not 0 <= resource.getrlimit(resource.RLIMIT_DATA)[0] <= MEMORY_BYTES:
                resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _listen(requests: IO[bytes], calls: SimpleQueue[bytes]) -> None:
    """However the parent ends, its pipe closes."""
    while (message := receive(requests))[0] is MessageKind.CALL:
        calls.put(message[1])
    os._exit(0)


def _answer(call: bytes, answers: IO[bytes]) -> Message:
    try:
        function, args, timeout = _loaded(call)
        # This watchdog needs no interpreter lock, which a long multiplication never gives up.
        faulthandler.dump_traceback_later(timeout + GRACE_SECONDS, exit=True)
        send(answers, pack(MessageKind.STARTED))
        start = time.process_time()
        result = function(*args)
        costs = time.process_time() - start, sys.getallocatedblocks()
        return pack(MessageKind.RETURNED, (result, *costs))
    except MemoryError:
        return pack(MessageKind.OUT_OF_MEMORY)
    except Exception as error:
        return pack(MessageKind.RAISED, (_portable(error), traceback.format_exc()))
    finally:
        faulthandler.cancel_dump_traceback_later()


def _loaded(call: bytes) -> tuple[Callable[..., object], tuple[object, ...], float]:
    """Importing makes many objects and no garbage, so the collector is kept away from them."""
    modules = len(sys.modules)
    gc.disable()
    try:
        function, args, timeout = pickle.loads(call)
        return resolve_name(function) if isinstance(function, str) else function, args, timeout
    finally:
        if len(sys.modules) > modules:
            gc.freeze()
        gc.enable()


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error
