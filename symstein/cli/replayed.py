"""What `verify` and its workers tell each other. It is plain text and data, and needs no SymPy."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Address:
    """An entry of the library, or of the proof file at `path`."""

    id: str
    path: str = ""


@dataclass(frozen=True)
class Replayed:
    """`record` is the outcome as JSON; `printed` is whatever a user's own code printed."""

    record: dict[str, Any]
    remark: str
    statement: str
    derivation: str
    printed: str = ""

    @property
    def id(self) -> str:
        return str(self.record["id"])

    @property
    def state(self) -> str:
        return str(self.record["state"])

    @property
    def failure(self) -> str:
        return str(self.record["failure"] or "")

    def failed(self, why: str, seconds: float) -> "Replayed":
        return replace(self, record={**self.record, "failure": why, "seconds": round(seconds, 4)})
