"""The rules refuse every misuse that would let a false statement through."""

import dataclasses

import pytest
from sympy import Dummy, S

from symstein.algebra import statements as st
from symstein.algebra.symbols import p, real, sigma, theta_theta, xx
from symstein.algebra.unknowns import Function
from symstein.errors import Stuck
from symstein.kernel import theorem as rules
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.context import context
from symstein.kernel.theorem import Theorem, decide
from symstein.language import read_claim
from symstein.prover.search.logic import prove

a = real("a")


def decided(claim, assume=""):
    read = read_claim(claim, assume)
    return decide(context(*read.hypotheses), st.all_of(*read.conditions, read.statement))


def test_a_theorem_cannot_be_made_or_altered_by_hand():
    true = decided("1 < 2")
    with pytest.raises(TypeError):
        Theorem(context(), st.FALSE, "", (), frozenset(), frozenset(), (), object())
    with pytest.raises(TypeError):
        dataclasses.replace(true, conclusion=st.FALSE)
    with pytest.raises(dataclasses.FrozenInstanceError):
        true.conclusion = st.FALSE


def test_a_cited_theorem_cannot_be_added_from_outside():
    with pytest.raises(ValueError, match="nowhere else"):
        cited("wishful thinking", TheoremFamily.POLAR)(lambda given: st.FALSE)
    with pytest.raises(ValueError, match="nowhere else"):
        rules.Schema("wishful thinking", TheoremFamily.POLAR, lambda given: st.FALSE)


def test_a_fact_keeps_its_hypotheses():
    with pytest.raises(ValueError, match="not in force"):
        decide(context(), st.gt(a, 0), decided("a > 0", "a > 1"))


def test_a_prover_must_answer_the_question_asked():
    given = rules.Given(context(), lambda within, goal: decided("1 < 2"))
    with pytest.raises(ValueError, match="another question"):
        given.require(st.lt(2, 1))


def test_an_almost_everywhere_hypothesis_is_no_case():
    small = st.lt(xx, 1)
    with pytest.raises(ValueError, match="pointwise"):
        rules.discharge(context(), small, decide(context(small), small))


@pytest.mark.parametrize(
    ("claim", "assume", "symbol"),
    [("a > 0", "a > 1", a), ("p > 0", "", p), ("|theta|^2 >= 0", "", theta_theta)],
)
def test_only_an_arbitrary_parameter_is_generalised(claim, assume, symbol):
    with pytest.raises(ValueError, match="not arbitrary"):
        rules.generalise(decided(claim, assume), symbol)


def test_a_null_set_for_each_value_is_not_one_for_all():
    with pytest.raises(Stuck):
        rules.generalise(decided("|x|^2 != a"), a)


def test_an_instance_must_meet_the_hypotheses():
    theorem = decided("a*sigma > 0", "a > 0")
    assert rules.instantiate(context(), prove, theorem, {a: S(2), sigma: S(3)}).conclusion == st.gt(
        6, 0
    )
    for values in ({a: S(-1)}, {a: S.One, sigma: S(-1)}):
        with pytest.raises(Stuck):
            rules.instantiate(context(), prove, theorem, values)
    for values in ({p: S(3)}, {a: xx}):
        with pytest.raises(ValueError, match="only parameters"):
            rules.instantiate(context(), prove, theorem, values)


def test_an_unknown_function_is_replaced_only_by_a_smooth_one():
    theorem, s = decided("r(a) = r(a)"), Dummy("s")
    with pytest.raises(Stuck):
        rules.instantiate(context(), prove, theorem, functions={"r": Function(s, 1 / s)})


def test_a_theta_that_is_assumed_away_is_no_example():
    theorem = decided("1 < 0", "|theta|^2 = 1, |theta|^2 = 2")
    with pytest.raises(ValueError, match="not in force"):
        rules.for_some_theta(theorem.context, prove, theorem, st.eq(theta_theta, 1))


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("(p - 2)*(p - 3) >= 0", ""),
        ("p >= 3", "p > 2"),
        ("dot(x, theta)^2 = |x|^2*|theta|^2", "p = 1"),
        ("dot(x, theta)^2 <= |x|^2*|theta|^2", ""),
        ("p*mean(x)^2 < |x|^2", "p >= 2"),
        ("|x - theta| > 0", ""),
        ("ind(|x|^2 < c) + ind(|x|^2 > c) = 1", ""),
        ("sqrt(a^2) = |a|", ""),
        ("exp(a/2)^2*exp(-a) = 1", ""),
        ("(a*b)^c = a^c*b^c", "a > 0, b > 0"),
        ("gamma(a + 2) = a*(a + 1)*gamma(a)", "a > 0"),
        ("log(a*b^2) = log(a) + 2*log(b)", "a > 0, b > 0"),
        ("Phi(a) + Phi(-a) = 1", ""),
        ("erf(30) < 1", ""),
        ("pi > 3.14159265358979323846264338327950", ""),
        ("r(a) = r(b)", "a = b"),
        ("r(|x|^2) <= 1", "0 <= r <= 1"),
    ],
)
def test_the_decider_proves(claim, assume):
    assert decided(claim, assume).conclusion != st.FALSE


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("(a - 2)*(a - 3) >= 0", ""),
        ("(p - 2)/(p - 2) = 1", ""),
        ("a*(1/a)*a = a", ""),
        ("sqrt(a) >= 0", ""),
        ("sqrt(a)^2 = a", ""),
        ("sqrt(a^2) = a", ""),
        ("sqrt(a*b) = sqrt(a)*sqrt(b)", "a*b > 0"),
        ("log(a^2) = 2*log(a)", "a != 0"),
        ("a^(b + 1) = a*a^b", "a >= 0"),
        ("p*mean(x)^2 < |x|^2", ""),
        ("dot(x, theta) != 0", ""),
        ("ind(a < c) + ind(a > c) = 1", ""),
        ("ind(c*|x|^2 > 0) + ind(c*|x|^2 < 0) = 1", ""),
        ("gamma(a + 1) = a*gamma(a)", "a > -1"),
        ("gamma(a) > 0", "a > -1, a != 0"),
        ("r(a) <= 1", "0 <= r <= 1"),
        ("erf(30) >= 1", ""),
        ("E[1/chi2(p)] - E[1/chi2(p)] = 0", ""),
        ("count(x > 0) = p or count(x > 0) = 0", ""),
    ],
)
def test_the_decider_does_not_prove(claim, assume):
    with pytest.raises(Stuck):
        decided(claim, assume)
