"""What the worker does for `check`."""

import time

from symstein.checking import Question
from symstein.derive.verdicts.judge import judge_claim
from symstein.errors import InputError, Stuck
from symstein.language import read_claim
from symstein.results import Result, Verdict
from symstein.worker.serving import interim

# Loading the parser is part of starting up, which is not charged to the first claim.
read_claim("0 = 0")


def judged(question: Question, seconds: float) -> Result:
    deadline, reading = time.monotonic() + seconds, question.unread()
    try:
        claim = read_claim(question.claim, question.assume, question.model, question.chain)
        interim(reading := claim.reading)
        return judge_claim(claim, deadline - time.monotonic(), interim)
    except (InputError, MemoryError):
        raise
    except Stuck as stuck:
        note = str(stuck)
    except Exception as fault:
        note = f"the search stopped at a fault in symstein ({type(fault).__name__}: {fault})"
    return Result(Verdict.UNKNOWN, reading, note=note)
