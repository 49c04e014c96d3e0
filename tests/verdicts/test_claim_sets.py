"""`check` on every model-labelled set of claims, and against the verdicts of release 0.1.0."""

import json
import random
from pathlib import Path

import pytest

import symstein

pytestmark = pytest.mark.filterwarnings("error::symstein.errors.InternalFault")

DATA = Path(__file__).parents[1] / "data"
RELEASED = json.loads((DATA / "verdicts-0.1.0.json").read_text(encoding="utf-8"))
DECIDED = ("proved", "refuted")
SAMPLE_SIZES = {
    "claims.jsonl": 12,
    "false_claims.jsonl": 8,
    "fresh_claims.jsonl": 5,
    "unseen_claims.jsonl": 5,
    "misread_claims.jsonl": 10,
}


def cases_in(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def was_decided(case):
    return RELEASED.get(case["id"]) in DECIDED


def verdict_of(case):
    """A claim that was open may stay so, and is not waited for."""
    timeout = 60 if was_decided(case) else 10
    try:
        result = symstein.check(case["claim"], case["assume"], case["model"], timeout)
    except symstein.InputError:
        return "refused"
    # A fault withholds the verdict. To read the note of a decided claim would work out its repair.
    assert result.verdict != "unknown" or "a fault in symstein" not in result.note, case["id"]
    return result.verdict


def is_acceptable(case, verdict):
    if was_decided(case):
        return verdict == RELEASED[case["id"]]
    if verdict == "refused":
        return case.get("refusal", False) or RELEASED.get(case["id"], "").startswith("refused")
    return verdict not in (("refuted",) if case["true"] else ("proved", "numerical"))


def sampled(name):
    cases = [case for case in cases_in(name) if was_decided(case) or case["id"] not in RELEASED]
    return random.Random(0).sample(cases, SAMPLE_SIZES[name])


def test_every_set_is_sampled():
    assert {path.name for path in DATA.glob("*claims.jsonl")} == SAMPLE_SIZES.keys()


def test_the_released_verdicts_agree_with_the_labels():
    cases = [case for name in SAMPLE_SIZES for case in cases_in(name) if was_decided(case)]
    assert len(cases) == sum(verdict in DECIDED for verdict in RELEASED.values())
    assert all((RELEASED[case["id"]] == "proved") == case["true"] for case in cases)


@pytest.mark.parametrize(
    "case", [case for name in SAMPLE_SIZES for case in sampled(name)], ids=lambda case: case["id"]
)
def test_a_claim_is_judged_rightly(case):
    assert is_acceptable(case, verdict := verdict_of(case)), verdict


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLE_SIZES)
def test_no_verdict_of_a_whole_set_is_wrong_or_lost(name):
    verdicts = [(case, verdict_of(case)) for case in cases_in(name)]
    assert [(case["id"], v) for case, v in verdicts if not is_acceptable(case, v)] == []
