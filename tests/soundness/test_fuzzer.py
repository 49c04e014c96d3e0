"""A slice of the fuzzer's run, and that it does notice a wrong verdict."""

from collections import Counter
from types import SimpleNamespace

import pytest

from symstein.algebra.symbols import p, real
from symstein.kernel.examples import Example
from symstein.kernel.refutation import Failure
from symstein.language import read_claim

from .fuzzer.claims import case_of
from .fuzzer.trial import against_points, against_witness, trial

SEEDS = range(70)
SECONDS = 0.25


def test_no_verdict_contradicts_the_oracle():
    confirmed = Counter()
    for seed in SEEDS:
        typed = case_of(seed).typed
        outcome = trial(*typed, SECONDS, seed)
        assert not outcome.contradiction, (seed, typed)
        confirmed[outcome.verdict] += outcome.is_confirmed
    assert confirmed["proved"] > 0
    assert confirmed["refuted"] > 0


def test_an_empty_range_needs_no_integrand():
    empty = read_claim("integral(t^a, t, -1/3, -1/3) = 0", "a >= 0")
    assert not against_points(empty, "proved").contradiction


def test_a_wrong_proof_would_be_noticed():
    false = read_claim("E[1/chi2(p)] = 1/(p - 1)", "p >= 3")
    assert against_points(false, "proved").contradiction.startswith("false at")


@pytest.mark.parametrize(
    ("claim", "assume", "complaint"),
    [("exp(a) > a", "", "true at"), ("a < 0", "a > 2", "not admissible")],
)
def test_a_wrong_witness_would_be_noticed(claim, assume, complaint):
    read = read_claim(claim, assume)
    forged = SimpleNamespace(example=Example({p: 1, real("a"): 1}), failure=Failure(read.statement))
    assert complaint in against_witness(read, forged).contradiction


@pytest.mark.parametrize("seed", [8769, 8773])
def test_a_seed_that_once_crashed(seed):
    outcome = trial(*case_of(seed).typed, 5, seed)
    assert outcome.verdict != "proved"
    assert not outcome.contradiction
