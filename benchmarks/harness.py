"""What every benchmark shares: a row of the table, and a timer."""

from collections.abc import Callable
from dataclasses import dataclass
from timeit import repeat


@dataclass(frozen=True)
class Row:
    """One piece of work, done by a peer and by us in the same run."""

    work: str
    peer: str
    peer_seconds: float
    our_seconds: float
    # How many times faster than the peer we aim to be.
    target: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.our_seconds


def best_of(work: Callable[[], object], n: int = 5, calls: int = 1) -> float:
    """Wall-clock seconds a call, in the fastest of n rounds of so many calls."""
    return min(repeat(work, repeat=n, number=calls)) / calls
