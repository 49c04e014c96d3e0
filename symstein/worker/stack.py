"""Room for deep recursion.

CPython keeps frames in blocks of 16 kB. It maps a block when a call does not fit, and unmaps it on
return, so a search that recurses across the end of one spends its time in the operating system.
"""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# A block's size is a power of two, so a frame of just over 512 kB leaves as much to those above it.
_SLOTS = 1 << 16


def with_roomy_stack(call: Callable[[], T]) -> T:
    return call()


with_roomy_stack.__code__ = with_roomy_stack.__code__.replace(co_stacksize=_SLOTS)
