"""A verdict by itself. Its steps and its repair often take longer, and cannot change it."""

from symstein.errors import Stuck
from symstein.results import Verdict
from symstein.verdicts.judge import results_for
from symstein.verdicts.reading import read_any


def verdict_on(claim, assume="", model="normal", seconds=10):
    """As `judge(...).verdict`."""
    try:
        read = read_any(claim, assume, model)
    except Stuck:
        return Verdict.UNKNOWN
    verdicts = (result.verdict for result in results_for(read, seconds))
    return next((found for found in verdicts if found is not Verdict.UNKNOWN), Verdict.UNKNOWN)
