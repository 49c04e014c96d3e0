"""Judge the claims of successive seeds, and hold every verdict against the second opinion.

Each claim is one line of the log. A run goes on from where its log ends; runs that start at seeds
far apart can share the work. The exit status is 1 after a contradiction or an internal error.
"""

import argparse
import json
import sys
from collections import Counter
from itertools import count
from pathlib import Path

from .records import record_of

VERDICTS = ("proved", "refuted", "conditional", "numerical", "unknown", "refused", "late", "error")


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
    for kind, about in (("matrices", "matrices"), ("priors", "counts, scales and priors")):
        said = f"generate claims with {about}"
        parser.add_argument(f"--{kind}", action="store_const", const=kind, dest="kind", help=said)
    options = parser.parse_args()
    options.log.touch()
    records = list(map(json.loads, options.log.read_text().splitlines()))
    seen = {tuple(record["typed"]) for record in records}
    seeds = count(max([options.start, *(record["seed"] + 1 for record in records)]))
    with options.log.open("a") as log:
        while len(records) < options.claims:
            record = record_of(next(seeds), options.seconds, options.kind or "usual", is_once=True)
            if (typed := tuple(record["typed"])) not in seen:
                seen.add(typed)
                records.append(record)
                print(json.dumps(record), file=log, flush=True)
    failures = [record for record in records if record["contradiction"]]
    for failure in failures:
        print("seed {seed}: {typed} is {verdict}: {contradiction}".format(**failure))
    print(*tally(records), sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
