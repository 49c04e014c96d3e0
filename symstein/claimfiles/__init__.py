"""Claim files: claims and derivations in plain text, judged step by step."""

from symstein.claimfiles.contents import FileClaim, Passage
from symstein.claimfiles.judging import (
    ClaimResult,
    StepResult,
    check_claim,
    check_claims,
    check_file,
    overall,
    read_file,
)

__all__ = [
    "ClaimResult",
    "FileClaim",
    "Passage",
    "StepResult",
    "check_claim",
    "check_claims",
    "check_file",
    "overall",
    "read_file",
]
