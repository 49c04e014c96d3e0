"""Nothing is reported unless the kernel matches it with the claim, and it is not vacuous."""

import json
from dataclasses import replace
from math import inf
from pathlib import Path

import pytest
from sympy import Rational, S

from symstein.algebra import statements as st
from symstein.algebra.domains import of_its_kind
from symstein.algebra.extended import Extended
from symstein.algebra.symbols import p, real
from symstein.errors import InputError, InternalFault, Stuck
from symstein.formulas import solving
from symstein.formulas.deriving import derived
from symstein.kernel import context as contexts
from symstein.kernel.certificate import (
    Certificate,
    Miscertified,
    Root,
    SatisfyingValues,
    certify,
    certify_refutation,
)
from symstein.kernel.context import context
from symstein.kernel.deciders import problem
from symstein.kernel.examples import Example
from symstein.kernel.theorem import decide
from symstein.language import read_claim
from symstein.prover import methods
from symstein.prover.search.logic import prove
from symstein.prover.search.state import search_state
from symstein.refuter.instances import NoInstance, certified
from symstein.refuter.search import WitnessSearch
from symstein.refuter.survey import Survey
from symstein.verdicts.judge import judge, judge_claim
from symstein.verdicts.proof import ProofSearch

SECONDS = 120
a, c = real("a"), real("c")
FALSE_CLAIMS = [
    case
    for path in sorted((Path(__file__).parents[1] / "data").glob("*claims.jsonl"))
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    if not case["true"]
]


def at(**values):
    return SatisfyingValues(Example({p: S.One, **{real(name): S(v) for name, v in values.items()}}))


def test_a_theorem_must_conclude_the_claim_and_assume_no_more():
    weak = decide(context(st.ge(a, 0)), st.ge(2 * a, 0))
    assert certify(weak, [st.ge(a, 0)], st.ge(2 * a, 0), at(a=1), prove).theorem is weak
    with pytest.raises(Miscertified, match="does not conclude"):
        certify(weak, [st.ge(a, 0)], st.gt(2 * a, 0), at(a=1), prove)
    with pytest.raises(Miscertified, match="assumes more"):
        certify(weak, [], st.ge(2 * a, 0), at(a=1), prove)
    with pytest.raises(Stuck):
        certify(weak, [st.ge(a, 0)], st.ge(2 * a, 0), at(a=-1), prove)
    with pytest.raises(TypeError):
        Certificate((), st.FALSE, weak, at(), object())


@pytest.mark.parametrize(
    ("equation", "below", "above", "is_root"),
    [
        (st.eq(S(2), c**3), 1, 2, True),
        (st.eq(S(9), c**3), 1, 2, False),
        # The sign changes at a pole.
        (st.eq(S.Zero, 1 / c), -1, Rational(1, 2), False),
    ],
)
def test_a_root_lies_where_a_smooth_gap_changes_sign(equation, below, above, is_root):
    root = Root(c, equation, equation.rhs - equation.lhs, S(below), S(above))
    arguments = decide(context(), st.TRUE), [equation], st.TRUE, replace(at(c=1), root=root), prove
    if is_root:
        assert certify(*arguments)
    else:
        with pytest.raises(Stuck):
            certify(*arguments)


def test_a_witness_must_refute_the_very_claim():
    claim = read_claim("a^2 > 0")
    with search_state(fresh=True):
        refutation = WitnessSearch(Survey(claim)).run(inf, 30)
    assert certify_refutation(refutation, claim) is refutation
    with pytest.raises(Miscertified):
        certify_refutation(refutation, read_claim("a^2 > 0", "a != 0"))


def instance_of(assume, model="normal"):
    hypotheses = read_claim("0 = 0", assume, model).hypotheses
    return certified(decide(context(), st.TRUE), hypotheses, st.TRUE).instance


@pytest.mark.parametrize(
    "setting",
    [
        ("Phi(c) = 0.975, c > 0",),
        ("c*exp(c) = p, p >= 3",),
        ("a + b < 1, a > 0.9123, b > 0.0876",),
        ("a^2 + b^2 = 1, a^2 - b^2 = 1/3",),
        ("p >= 10^7",),
        ("vector nu, |nu| = 1, dot(nu, theta) = 0, |theta| = 2",),
        ("|theta| = 2, dot(theta, ones) = 1, p >= 3",),
        ("p >= 3, 0 < r < 2*(p - 2), r' > 0",),
        ("r(1) = 2, r(2) = 5, r(3) = 1",),
        ("|g(x)|^2 + 2*div(g(x)) < 0",),
        ("E[V] = 2, E[V^2] = 7", "mixture"),
        ("E[|x - theta|^2] = 7*p", "spherical"),
    ],
    ids=lambda setting: setting[0],
)
def test_an_instance_is_found(setting):
    assert instance_of(*setting).example.scalars[p] >= 1


@pytest.mark.parametrize("assume", ["Phi(c) = 0.975, c < 1", "r' >= 1, r <= 10^9"])
def test_assumptions_that_nothing_meets_prove_nothing(assume):
    with pytest.raises(NoInstance):
        instance_of(assume)
    result = judge("c^2 >= 0", assume, seconds=SECONDS)
    assert (result.verdict, "there may be none" in result.note) == ("unknown", True)
    with pytest.raises(Stuck, match="there may be none"):
        derived("E[chi2(p)]", assume, "normal", SECONDS)


def test_a_region_may_name_a_coordinate_where_u_is_the_longer_vector():
    assume = "x_i > 0, |u|^2 > 1, k >= p + 2"
    assert judge("x_i*|u|^2 > 0", assume, seconds=SECONDS).verdict == "proved"


def test_a_proof_on_a_region_takes_no_mean():
    claim = read_claim("|x|^2 > 100", "|x|^2 < 1")
    within = context(*claim.hypotheses)
    above = prove(context(), read_claim("E[|x|^2] = p + |theta|^2").statement)
    below = prove(within, read_claim("E[|x|^2 - 1] < 0").statement)
    shifted = prove(context(), read_claim("E[|x|^2 - 1] = E[|x|^2] - 1").statement)
    absurd = decide(within, claim.statement, above, below, shifted)
    with pytest.raises(NoInstance):
        certified(absurd, claim.hypotheses, claim.statement)


def test_a_formula_must_be_the_one_that_was_proved(monkeypatch):
    written = solving._written
    monkeypatch.setattr(solving, "_written", lambda *given: (p + 1, written(*given)[1]))
    with pytest.raises(Stuck):
        derived("E[chi2(p)]", "", "normal", SECONDS)


def plant_weak_tactic(monkeypatch):
    """A tactic that proves <= when it is asked for <."""

    def weak(within, goal):
        return prove(within, type(goal)("<=", *goal.args[1:])) if goal.operator == "<" else None

    monkeypatch.setattr(methods, "INEQUALITIES", [weak, *methods.INEQUALITIES])
    monkeypatch.setitem(methods.TACTICS, Extended, [weak, *methods.TACTICS[Extended]])
    return lambda claim: claim


def plant_assumed_test(monkeypatch):
    """The solver is told the test for being an integer, as a fact. An idle equation sets it off."""
    monkeypatch.setattr(problem, "in_its_range", lambda *pair: of_its_kind(*pair).goal)
    tie = st.eq(p, real("n_0") - 1)
    return lambda claim: replace(claim, hypotheses=(tie, *claim.hypotheses))


@pytest.fixture
def planted(monkeypatch):
    """What a faulty solver has answered must not outlive the test."""
    contexts._context.cache_clear()
    yield lambda plant: plant(monkeypatch)
    contexts._context.cache_clear()


@pytest.mark.parametrize(
    ("plant", "claim", "words"),
    [
        (plant_weak_tactic, "E[chi2(p)] < p", "does not conclude"),
        (plant_assumed_test, "risk(x/2) < 0", "facts contradict"),
    ],
)
def test_a_planted_fault_is_reported_and_proves_nothing(planted, monkeypatch, plant, claim, words):
    faulty = planted(plant)(read_claim(claim))
    # The proof goes first, however slow the machine.
    monkeypatch.setattr(WitnessSearch, "run", lambda *_: None)
    monkeypatch.setattr("symstein.verdicts.judge.check_consistent", lambda _: None)
    with pytest.warns(InternalFault, match=words):
        assert judge_claim(faulty, SECONDS).verdict not in ("proved", "conditional")


def false_theorems(plant, cases, seconds):
    """For each false claim that the faulty search proves: whether it is certified all the same."""
    for case in cases:
        try:
            claim = plant(read_claim(case["claim"], case["assume"], case["model"]))
        except (InputError, Stuck):
            continue
        with search_state(fresh=True) as state:
            state.faults, search = [], ProofSearch(claim)
            if theorem := search.run(seconds):
                try:
                    yield case["id"], bool(certified(theorem, claim.hypotheses, search.goal))
                except (Miscertified, NoInstance):
                    yield case["id"], False


@pytest.mark.slow
@pytest.mark.parametrize("plant", [plant_weak_tactic, plant_assumed_test])
def test_no_false_claim_gets_through_a_planted_fault(planted, plant):
    outcomes = dict(false_theorems(planted(plant), FALSE_CLAIMS, 1))
    assert len(outcomes) >= 3
    assert [name for name, is_certified in outcomes.items() if is_certified] == []
