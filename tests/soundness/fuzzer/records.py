"""One seed's line of the log."""

import time
import traceback
from dataclasses import asdict

from symstein.worker import OverLimit, run_limited
from symstein.worker.serving import interim

from . import matrices, priors
from .claims import case_of
from .trial import Outcome, trial

# One step of the search may overrun the limit; this many limits end the claim.
OVERRUN = 10
GENERATORS = {"usual": case_of, "matrices": matrices.case_of, "priors": priors.case_of}
# In the worker. Far into a run most seeds give a claim that has been judged already.
_MET = set()


def _judged(seed, seconds, kind, is_once):
    case, has_matrices = GENERATORS[kind](seed), kind == "matrices"
    if is_once and case.typed in _MET:
        return case.topic, case.typed, {}
    _MET.add(case.typed)
    interim((case.topic, case.typed))
    outcome = matrices.trial(case, seconds) if has_matrices else trial(*case.typed, seconds)
    return case.topic, case.typed, asdict(outcome)


def record_of(seed, seconds, kind="usual", is_once=False):
    """Judged in a worker, as `check` is: only a kill stops z3 when it overruns.

    With `is_once`, a claim that this worker has judged before gets no verdict.
    """
    started, topic, typed = time.monotonic(), "none", (str(seed),)
    try:
        topic, typed, outcome = run_limited(
            _judged, seed, seconds, kind, is_once, timeout=OVERRUN * seconds
        )
    except OverLimit as over:
        (topic, typed), outcome = over.partial or (topic, typed), asdict(Outcome("late"))
    except Exception as fault:
        failure = "".join(traceback.format_exception(fault)[-3:])
        outcome = asdict(Outcome("error", contradiction=failure))
    spent = round(time.monotonic() - started, 3)
    return {"seed": seed, "topic": topic, "typed": typed, "seconds": spent, **outcome}
