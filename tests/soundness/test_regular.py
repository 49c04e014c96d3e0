"""`regular` grants the integrals that a claim writes, to its proof and to its witness alike."""

import pytest

from symstein.errors import Stuck
from symstein.kernel.context import context
from symstein.language import Reader, read_claim, to_text
from symstein.prover.search.logic import prove
from symstein.proving import theorem
from symstein.proving.reasons.calculus import comparison_test
from symstein.proving.replay import replay
from symstein.refuter.typed import refutation_at
from symstein.verdicts.judge import judge

from ..answers import verdict_on

SECONDS = 120
WITHOUT_ZEROS = "density(t) > 0 for all t > 0, regular"
BY_PARTS = "E[dot(x - theta, {0})] = E[div({0})]"


def grants(claim, model="normal"):
    read, plain = read_claim(claim, "regular", model), read_claim(claim, "", model)
    return [to_text(h, read.law) for h in read.hypotheses if h not in plain.hypotheses]


@pytest.mark.parametrize(
    ("claim", "listed"),
    [
        ("E[|x|^2] = p", []),
        ("E[r(|x|^2)] > 0", ["E[r(|x|^2)]"]),
        ("E[r(|x|^2) + r'(|x|^2)] > 0", ["E[r(|x|^2) + r'(|x|^2)]", "E[r(|x|^2)]", "E[r'(|x|^2)]"]),
        # The terms may have a pole that their difference has not.
        ("E[(r(|x|^2) - r(0))/|x|^4] > 0", ["E[(r(|x|^2) - r(0))/|x|^4]"]),
    ],
)
def test_the_list_is_what_the_claim_writes(claim, listed):
    assert {*grants(claim)} == {to_text(read_claim(f"defined({e})").statement) for e in listed}


@pytest.mark.parametrize(
    ("unwritten", "model"),
    [
        ("E[1/density(|x - theta|^2)]", "spherical"),
        ("E[|x|^8]", "spherical"),
        ("E[1/V]", "mixture"),
        ("E[r(|x|^2)^2]", "normal"),
        ("E[|g(x)|^2]", "normal"),
    ],
)
def test_nothing_else_is_granted(unwritten, model):
    claim = read_claim("E[r(|x|^2)] = E[div(g(x))]", "regular", model)
    with pytest.raises(Stuck):
        prove(context(*claim.hypotheses), read_claim(f"defined({unwritten})", "", model).statement)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        (BY_PARTS.format("g(x)"), "regular"),
        (BY_PARTS.format("g(x, |x|^2)"), "regular"),
        (BY_PARTS.format("r(|x|^2)*x/|x|^2"), "p >= 3, regular"),
        ("integral(r'(t)/(1 + t)^2 - 2*r(t)/(1 + t)^3, t, 0, oo) = -r(0)", "regular"),
        ("minimax(x + g(x))", "|g(x)|^2 + 2*div(g(x)) <= 0, regular"),
        ("E[r(t*chi2(1))] < oo for all t > 0", "regular"),
    ],
)
def test_what_is_written_is_enough_and_is_told(claim, assume):
    result = judge(claim, assume, seconds=SECONDS)
    assert (result.verdict, "grants that these exist: " in result.note) == ("proved", True)


def test_a_term_whose_coefficient_vanishes_excuses_no_point_mass():
    claim = BY_PARTS.format("r(|x|^2)*x/|x|^2")
    assert verdict_on(claim, "p = 2, regular", seconds=SECONDS) == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        "integral(r'(t), t, 0, oo) = -r(0)",
        "integral(r''(t), t, 0, oo) = -r'(0)",
        "integral(r'(t)*exp(-r(t)), t, 0, oo) = exp(-r(0))",
    ],
)
def test_an_antiderivative_is_not_taken_to_vanish_far_out(claim, is_provable):
    assert not is_provable(claim, "regular")


def test_a_witness_meets_the_list_term_by_term():
    claim = "integral(r'(t)/(1 + t)^2 - 2*r(t)/(1 + t)^3, t, 0, oo) = -r(0)"
    witness = "r(s) = (1 + s)^2"
    free, regular = (Reader(assume, "normal", [claim]) for assume in ("", "regular"))
    assert refutation_at(free, free.statement(claim), witness)
    with pytest.raises(Stuck, match="meets the hypotheses"):
        refutation_at(regular, regular.statement(claim), witness)


def test_a_step_of_a_proof_is_granted_nothing():
    @theorem("absurd", "nowhere", "risk(x) = 0", assume=WITHOUT_ZEROS, model="spherical")
    def absurd(proof):
        return proof.have("defined(E[1/density(|x - theta|^2)])", by=comparison_test)

    assert ": defined(E[1/density(|x - theta|^2)])\n" in replay(absurd).failure


def test_an_entry_that_writes_what_no_law_has_is_not_verified(monkeypatch):
    monkeypatch.setattr("symstein.refuter.instances.MAX_CANDIDATES", 1)
    mean = "E[1/density(|x - theta|^2)]"

    @theorem("vacuous", "nowhere", f"{mean} < oo", assume=WITHOUT_ZEROS, model="spherical")
    def vacuous(proof):
        return proof.have(f"defined({mean})")

    assert "no example that meets the assumptions" in replay(vacuous).failure
