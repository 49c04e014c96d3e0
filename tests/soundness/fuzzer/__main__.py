"""Judge the claims of successive seeds, and hold every verdict against the oracle.

Each claim is one line of the log. A run goes on from where its log ends; runs that start at seeds
far apart can share the work. The exit status is 1 after a contradiction or an internal error.
"""

import argparse
import json
import signal
import sys
import time
import traceback
from collections import Counter
from dataclasses import asdict
from itertools import count
from pathlib import Path

from .claims import case_of
from .trial import Outcome, trial

VERDICTS = ("proved", "refuted", "conditional", "numerical", "unknown", "refused", "late", "error")
# One step of the search, or the oracle, may overrun the limit; this many limits end the claim.
OVERRUN = 10


class _Late(BaseException):
    pass


def _interrupt(*_):
    raise _Late


def record_of(seed, seconds, seen):
    """None for a claim that has been seen."""
    started, topic, typed = time.process_time(), "none", ()
    signal.setitimer(signal.ITIMER_PROF, OVERRUN * seconds)
    try:
        case = case_of(seed)
        topic, typed = case.topic, case.typed
        if typed in seen:
            return None
        seen.add(typed)
        outcome = trial(*typed, seconds, seed)
    except _Late:
        outcome = Outcome("late")
    except Exception as fault:
        outcome = Outcome("error", contradiction="".join(traceback.format_exception(fault)[-3:]))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    spent = round(time.process_time() - started, 3)
    return {"seed": seed, "topic": topic, "typed": typed, "seconds": spent, **asdict(outcome)}


def tally(records):
    counts = Counter()
    for record in records:
        for topic in (record["topic"], "all"):
            counts[topic, record["verdict"]] += 1
            counts[topic, "confirmed"] += record["is_confirmed"]
            counts[topic, "failures"] += bool(record["contradiction"])
            counts[topic, "seconds"] += record["seconds"]
    columns = (*VERDICTS, "confirmed", "failures", "seconds")
    yield " ".join([" " * 11, *columns])
    for topic in [*sorted({record["topic"] for record in records}), "all"]:
        yield " ".join([f"{topic:11}", *(f"{counts[topic, c]:{len(c)}.0f}" for c in columns)])


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soundness.fuzzer", description=__doc__)
    parser.add_argument("log", type=Path, help="a file of JSON lines, made or continued")
    parser.add_argument("--claims", type=int, default=10_000, help="how many distinct claims")
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--seconds", type=float, default=0.5, help="the time limit of a claim")
    options = parser.parse_args()
    options.log.touch()
    records = list(map(json.loads, options.log.read_text().splitlines()))
    seen = {tuple(record["typed"]) for record in records}
    seeds = count(max([options.start, *(record["seed"] + 1 for record in records)]))
    signal.signal(signal.SIGPROF, _interrupt)
    with options.log.open("a") as log:
        while len(records) < options.claims:
            if record := record_of(next(seeds), options.seconds, seen):
                records.append(record)
                print(json.dumps(record), file=log, flush=True)
    failures = [record for record in records if record["contradiction"]]
    for failure in failures:
        print("seed {seed}: {typed} is {verdict}: {contradiction}".format(**failure))
    print(*tally(records), sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
