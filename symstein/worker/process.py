"""The parent's side of one worker process."""

import os
import pickle
import subprocess
import sys
import time
from collections import deque
from contextlib import ExitStack, suppress
from io import BufferedReader, BufferedWriter, FileIO
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, cast

from symstein.errors import InputError, Stuck
from symstein.worker.messages import MEMORY_BYTES, Message, MessageKind, OverLimit, receive, send

START_SECONDS = 120
_POLL_SECONDS, _MOST_SLOWDOWN = 0.05, 8
# The seconds of each call by the clock, and on the processor.
_latest = deque[tuple[float, float]](maxlen=30)
# One hash seed makes searches repeatable. They rebuild far more terms than SymPy's usual 1000.
_DEFAULTS = {"PYTHONHASHSEED": "0", "SYMPY_CACHE_SIZE": "30000"}
# Unlike multiprocessing, this never imports the user's main module.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from symstein.worker.serving import serve; serve(int(sys.argv[1]))"
)


class Worker:
    """`is_ready` is false during a call, and after one that did not end in good order."""

    def __init__(self) -> None:
        # Nothing is sent through this pipe. The worker is killed when our end of it closes.
        theirs, ours = os.pipe()
        self._lifeline = FileIO(ours, "wb")
        with ExitStack() as copies:
            copies.callback(os.close, theirs)
            # If a standard stream is closed, the pipe has its number, which the worker needs.
            while theirs <= 2:
                copies.callback(os.close, theirs := os.dup(theirs))
            self._process = _started(theirs)
        self._requests = cast(BufferedWriter, self._process.stdin)
        self._answers = cast(BufferedReader, self._process.stdout)
        self._is_idle = True
        self.seconds_worked, self.objects_kept = 0.0, 0
        # Whether it ended between two calls, too lately for `is_ready` to see.
        self.was_gone = False

    @property
    def is_ready(self) -> bool:
        return self._is_idle and self._process.poll() is None

    def call(self, call: Message, timeout: float, cancelled: Event | None) -> Any:
        self._is_idle = False
        inbox: SimpleQueue[Message] = SimpleQueue()
        # Not every platform can wait on a pipe with a time limit; all can wait on a thread.
        Thread(target=self._converse, args=(call, inbox), daemon=True).start()
        start, allowed, partial = time.monotonic(), float(START_SECONDS), None
        has_begun = False
        while message := _next(inbox, start + allowed, cancelled):
            kind, content = message
            if kind is MessageKind.STARTED:
                start, allowed, has_begun = time.monotonic(), timeout, True
            elif kind is MessageKind.INTERIM:
                partial = pickle.loads(content)
            elif kind in (MessageKind.RETURNED, MessageKind.RAISED):
                self._is_idle = True
                self.seconds_worked += time.monotonic() - start
                return self._unpacked(kind, content, time.monotonic() - start)
            else:
                self.was_gone = self.seconds_worked > 0 and not has_begun
                break
        over = OverLimit(_why_cut_short(message, allowed))
        over.partial, over.is_of_time = partial, message is None
        raise over

    def _unpacked(self, kind: MessageKind, content: bytes, seconds: float) -> Any:
        if kind is MessageKind.RETURNED:
            result, processor_seconds, self.objects_kept = pickle.loads(content)
            _latest.append((seconds, processor_seconds))
            return result
        error, trace = pickle.loads(content)
        if not isinstance(error, InputError | Stuck):
            error.add_note(f"In the worker process:\n{trace}")
        raise error

    def _converse(self, call: Message, inbox: SimpleQueue[Message]) -> None:
        # If the worker is gone, the first answer says so.
        with suppress(OSError, ValueError):
            send(self._requests, call)
        kind = MessageKind.STARTED
        while kind in (MessageKind.STARTED, MessageKind.INTERIM):
            kind, _ = message = receive(self._answers)
            inbox.put(message)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for stream in (self._requests, self._answers, self._lifeline):
            with suppress(OSError):
                stream.close()

    def disown(self) -> None:
        """In a forked child: let go of the pipes, without their locks, and leave the worker be."""
        self._requests.raw.close()
        self._answers.raw.close()
        self._lifeline.close()
        self._process.returncode = 0


def _started(lifeline: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, str(lifeline), *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if sys.flags.dev_mode else subprocess.DEVNULL,
        pass_fds=[lifeline] if sys.platform == "linux" else [],
        # BLAS threads would eat the memory allowed.
        env={**_DEFAULTS, **os.environ, "OPENBLAS_NUM_THREADS": "1"},
        # Ctrl-C goes to the parent alone, which then stops a worker only if it is busy.
        start_new_session=True,
    )


def _next(inbox: SimpleQueue[Message], deadline: float, cancelled: Event | None) -> Message | None:
    while not (cancelled and cancelled.is_set()):
        left = deadline - time.monotonic()
        with suppress(Empty):
            return inbox.get(timeout=max(0, min(left, _POLL_SECONDS)))
        if left <= 0:
            return None
    raise KeyboardInterrupt


def slowdown() -> float:
    """How many times longer the latest calls took than they would have on an idle machine."""
    calls = _latest.copy()
    waited, worked = (sum(call[part] for call in calls) + 0.1 for part in (0, 1))
    return min(max(waited / worked, 1), _MOST_SLOWDOWN)


def _why_cut_short(last: Message | None, allowed: float) -> str:
    if last is None:
        return f"the time limit of {allowed:g} s ran out"
    memory = f"the {MEMORY_BYTES / 2**30:g} GB of memory allowed"
    if last[0] is MessageKind.OUT_OF_MEMORY:
        return f"{memory} ran out"
    return f"the worker process ended without an answer, as it may when {memory} runs out"
