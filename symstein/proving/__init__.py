"""Writing proofs that read like the page they check, and replaying them."""

from symstein.kernel.theorem import Theorem
from symstein.proving.entries import (
    Case,
    Entry,
    Evidence,
    Fault,
    Source,
    citation,
    erratum,
    note,
    theorem,
)
from symstein.proving.proof import Calc, Proof, StepFailed

__all__ = [
    "Calc",
    "Case",
    "Entry",
    "Evidence",
    "Fault",
    "Proof",
    "Source",
    "StepFailed",
    "Theorem",
    "citation",
    "erratum",
    "note",
    "theorem",
]
