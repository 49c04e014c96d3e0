"""A result names every theorem and fact that its proof uses, and the manual states each."""

from pathlib import Path

import pytest

from symstein.algebra.named_facts import Fact
from symstein.algebra.statements import all_of
from symstein.kernel.cited.registry import credited, schemas
from symstein.kernel.context import context
from symstein.language import read_claim
from symstein.prover.cases import establish
from symstein.prover.search.state import search_state
from symstein.proving.cited_theorems import page, statement_of

BESSEL = "besseli(n, z)*besselk(n + 1, z) + besseli(n + 1, z)*besselk(n, z)"
BY_FACT = {
    Fact.LHOPITAL: ("limit((exp(t) - 1 - t)/t^2, t, 0) = 1/2",),
    Fact.STIRLING: ("limit(gamma(t + 1)*exp(t)/t^(t + 1/2), t, oo) = sqrt(2*pi)",),
    Fact.NORMAL_MOMENTS: ("E[dot(x, y)] = dot(theta, mu)", "y ~ N(mu, I)"),
    Fact.NORMAL_COMBINATIONS: ("E[|x - y|] > 0", "y ~ N(theta, I)"),
    Fact.FAMILY_MOMENTS: ("E[K] = m", "K ~ Poisson(m)"),
    Fact.TOWER: ("E[K] = 1/2", "K ~ Poisson(m), m ~ Beta(1, 1)"),
    Fact.BAYES: ("E[m | K] = K + 1", "K ~ Poisson(m), m ~ prior(1)"),
    Fact.TWEEDIE: ("E[theta | x] = x + grad(log(marginal(x)))", "theta ~ prior"),
    Fact.ROBBINS: ("E[m | K] > 0", "K ~ Poisson(m), m ~ prior"),
    Fact.BROWN: ("bayes_risk(E[theta | x]) <= p", "theta ~ prior, regular"),
    Fact.THINNING: ("E[K | J] > J", "K ~ Poisson(m), J ~ Binomial(K, q)"),
    Fact.GIVEN_THE_TOTAL: ("E[1/(1 + dot(x, ones))] > 0", "x_i ~ Poisson(theta_i)"),
    Fact.POISSON_TAIL: ("P(K >= k) = lowergamma(k, m)/gamma(k)", "K ~ Poisson(m), k >= 1"),
    Fact.BINOMIAL_TAIL: (
        "P(K >= j) = P(U <= q)",
        "integer j, j >= 1, K ~ NegativeBinomial(n, q), U ~ Beta(j, n)",
    ),
    Fact.BINOMIAL_THEOREM: ("E[2^K] = (1 + q)^n", "K ~ Binomial(n, q)"),
    Fact.SIZE_BIAS: (
        "E[sum(x_i*f(x_i - 1), i, 1, p)] = E[sum(theta_i*f(x_i), i, 1, p)]",
        "x_i ~ Poisson(theta_i), regular",
    ),
    Fact.EQUALIZER: ("minimax(K)", "K ~ Poisson(m), loss(d) = (d - m)^2/m"),
    Fact.MINIMAX_OBSERVATION: ("minimax(x)",),
    Fact.PROPER_BAYES: ("admissible(E[theta | x])", "theta ~ prior"),
    Fact.SUFFICIENT_TOTAL: ("admissible(mean(x))", "x_i ~ Poisson(m)"),
    Fact.DOMINATED: ("inadmissible(c*x)", "dominates(x, c*x)"),
    Fact.MARGINAL_DENSITY: ("marginal(K) <= 1", "K ~ Poisson(m), m ~ prior"),
    Fact.INFORMATION: ("bayes_risk(E[theta | x]) < p", "theta ~ prior, regular"),
    Fact.SUPERHARMONIC_MARGINAL: (
        "laplacian(marginal(x)) <= 0",
        "theta ~ prior(h(theta)), h(x) > 0, laplacian(h(x)) <= 0, regular",
    ),
    Fact.MILLS_RATIO: ("limit(t*Phi(-t)/phi(t), t, oo) = 1",),
    Fact.SPECIAL_ASYMPTOTICS: ("limit(t*gamma(t), t, 0) = 1",),
    Fact.NORMAL_SYMMETRY: ("Phi(a) + Phi(-a) = 1",),
    Fact.GAMMA_RECURRENCE: ("gamma(a + 1) = a*gamma(a)", "a > 0"),
    Fact.DUPLICATION: ("gamma(2*a)*sqrt(pi) = 2^(2*a - 1)*gamma(a)*gamma(a + 1/2)", "a > 0"),
    Fact.INCOMPLETE_GAMMA: ("lowergamma(1, z) = 1 - exp(-z)", "z > 0"),
    Fact.BESSEL_RECURRENCE: ("besselk(1/2, z) = sqrt(pi/(2*z))*exp(-z)", "z > 0"),
    Fact.WRONSKIAN: (f"{BESSEL} = 1/z", "n > 0, z > 0"),
    Fact.HYPERGEOMETRIC_VALUES: ("z*hyp1f1(1, 2, z) = exp(z) - 1", "z > 0"),
    Fact.CONTIGUITY: ("hyp1f1(1, b, z) = 1 + z*hyp1f1(1, b + 1, z)/b", "b > 0"),
    Fact.TRANSFORMATIONS: ("hyp1f1(a, b, z) = exp(z)*hyp1f1(b - a, b, -z)", "b > 0"),
    Fact.AS_KUMMER: ("a*lowergamma(a, z) = z^a*exp(-z)*hyp1f1(1, a + 1, z)", "a > 0, z > 0"),
    Fact.SPECIAL_SIGNS: ("gamma(a) > 0", "a > 0"),
    Fact.MONOTONE: ("Phi(a) < Phi(b)", "a < b"),
    Fact.TANGENTS: ("exp(a) >= 1 + a",),
    Fact.BERNOULLI: ("z^a >= 1 + a*(z - 1)", "z > 0, a > 1"),
    Fact.TRUNCATED_GAMMA: ("z^a*exp(-z) < a*lowergamma(a, z)", "a > 0, z > 0"),
    Fact.GRAM: ("dot(x, theta)^2 <= |x|^2*|theta|^2",),
    Fact.NULL_SETS: ("(|x|^2 - 1)^2 > 0",),
}
BY_THEOREM = {
    "Euler's reflection formula": ("gamma(1/4)*gamma(3/4) = pi*sqrt(2)",),
    "limit of the leading term": BY_FACT[Fact.LHOPITAL],
    "linearity of the integral": ("E[2*chi2(p) + 1] = 2*E[chi2(p)] + 1",),
    "reversing the ends of an integral": ("integral(t, t, 1, 0) = -1/2",),
    "mean as an integral against a density": ("E[|x|] = 5/8", "p = 1, theta_i = 1/2", "ball(1)"),
}


def credits_for(*typed):
    claim = read_claim(*typed)
    with search_state(fresh=True):
        goal = all_of(*claim.conditions, claim.statement)
        return (*credited(establish(context(*claim.hypotheses), goal)), *claim.cited)


@pytest.mark.parametrize("fact", Fact)
def test_a_fact_that_is_used_is_named(fact):
    assert fact.title in credits_for(*BY_FACT[fact])


@pytest.mark.parametrize("name", BY_THEOREM)
def test_a_theorem_that_is_used_is_named(name):
    assert name in credits_for(*BY_THEOREM[name])


def test_a_fact_that_z3_was_given_and_did_not_need_is_not_named():
    assert (
        credits_for("dot(nu, theta) < |nu|^2 + |theta|^2 + a", "vector nu, a > dot(nu, theta)")
        == ()
    )


@pytest.mark.parametrize("schema", schemas(), ids=lambda schema: schema.name)
def test_a_cited_theorem_is_stated(schema):
    assert statement_of(schema).endswith(".")


def test_the_manual_lists_what_is_in_the_registry():
    manual = Path(__file__).parents[2] / "docs" / "cited-theorems.md"
    assert manual.read_text(encoding="utf-8") == page(), "its first comment says how to renew it"
