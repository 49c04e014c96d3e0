"""Hard limits of time and memory, by running a call in a process that can be killed.

z3, SymPy and big integers cannot be interrupted from within. Workers are started on demand, one
for each thread that is calling, and are kept for the next call. `watchdog` limits the calls that
cannot leave the caller's process.
"""

from symstein.worker.messages import OverLimit
from symstein.worker.pool import checked_texts, checked_timeout, run_limited, spread, under_way
from symstein.worker.process import slowdown

__all__ = [
    "OverLimit",
    "checked_texts",
    "checked_timeout",
    "run_limited",
    "slowdown",
    "spread",
    "under_way",
]
