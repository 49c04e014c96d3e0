"""What passes between a worker and its parent."""

import pickle
from enum import Enum, auto
from typing import IO, Any

from symstein.errors import Stuck

MEMORY_BYTES = 2**30


class OverLimit(Stuck):
    """A call ran out of time or memory. `partial` is the last value that it passed to `interim`."""

    partial: Any = None
    is_of_time = False


class MessageKind(Enum):
    CALL = auto()
    STARTED = auto()
    INTERIM = auto()
    RETURNED = auto()
    RAISED = auto()
    OUT_OF_MEMORY = auto()
    # Never sent: it stands for the end of the stream.
    GONE = auto()


# The content is pickled apart, so that one which cannot be loaded leaves the stream in step.
Message = tuple[MessageKind, bytes]


def pack(kind: MessageKind, content: object = None) -> Message:
    return kind, pickle.dumps(content)


def send(stream: IO[bytes], message: Message) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def receive(stream: IO[bytes]) -> Message:
    try:
        kind, content = pickle.load(stream)
    except (EOFError, OSError, ValueError, pickle.UnpicklingError):
        return MessageKind.GONE, b""
    return kind, content
