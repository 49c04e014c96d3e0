"""The second opinion alone: what it objects to, what it lets pass, and where it is silent."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from symstein.errors import InputError, Stuck
from symstein.language import read_claim
from symstein.opinion import NumericLaw, Opinion, Point, on_proof, on_witness

JAMES_STEIN = "(1 - (p - 2)/|x|^2)*x"


def terms_of(typed):
    claim, assume, model, *_ = *typed.split(" ; "), "", ""
    return read_claim(claim, assume, model or "normal").terms


# In each, the first alternative in braces makes it true and the second false.
@pytest.mark.parametrize(
    "typed",
    [
        "div(x/|x|^2) = (p - {2,1})/|x|^2",
        "laplacian(laplacian(|x|^4)) = 8*p*(p + {2,3})",
        "E[h(x)] {<=,>} at(E[h(x); normal(v)], v, 1/4) ; laplacian(h) <= 0",
        "grad(h(x)^2) = {2,3}*h(x)*grad(h(x))",
        "diff(x_i/|x|, x_i) = 1/|x| - {1,2}*x_i^2/|x|^3",
        "diff(|u|^4, |u|^2) = {2,4}*|u|^2",
        "sum(x_i^2, i, 1, p) = dot(vec({1,2}*x_i, i), x)",
        "sure(soft(x, c)) = p - {2,1}*count(abs(x) < c) + |soft(x, c) - x|^2 ; c > 0",
        "a/a = 1 ; a {>,>=} 0",
        "ind(a {>,>=} 0)*log(a) <= a^2",
        "piecewise(sqrt(a), a > {0,-2}, 0) >= 0",
        "a >= {0,1} ; s = sqrt(a)",
        "integral(t^(a - 1)*exp(-t), t, 0, oo) = {1,1.001}*gamma(a) ; a >= 1",
        "integral(exp(-t^2), t, -oo, oo) = {1,-1}*sqrt(pi)",
        "integral(t, t, b, 0) = {-1,1}*b^2/2",
        "sum(j, j, 1, n) = n*(n + {1,0})/2 ; integer n, n >= 1",
        "sum(a^j/gamma(j + 1), j, {0,1}, oo) = exp(a) ; 0 < a < 3",
        "limit((1 + t)/(2 + a*t), t, oo) = {1,2}/a ; a > 0",
        "{increasing,decreasing}(r(t) + t, t) ; r' >= 0",
        "E[1/chi2(p, lam)] = E[1/(p - {2,1} + 2*poisson(lam/2))] ; p >= 3, lam >= 0",
        "E[w*|x|^2; w ~ chi2(3)] = {3,4}*|x|^2",
        f"risk({JAMES_STEIN}) = {{2,2.2}} ; p >= 3, theta = 0",
        "minimax((1 - a/|x|^2)*x) ; p >= 3, 0 < a <= {2,4}*(p - 2)",
        "dominates((1 - {1,4}*(p - 2)*|u|^2/((k + 2)*|x|^2))*x, x) ; p >= 3 ; spherical",
        "E[|x|^2] = p + {4,3} ; |theta|^2 = 4",
        "E[dot(x - theta, g(x))] = {1,2}*E[div(g(x))] ; regular",
        "E[|x - theta|^2] = p*nu/(nu - {2,1}) ; nu > 3 ; t(nu)",
        "E[|x - theta|^2] = {p,2*p}*E[V] ;  ; mixture",
        "E[|x - theta|^2] = {p,2*p} ;  ; laplace",
        "E[|x - theta|^2] = p*R^2/(p + {2,0}) ;  ; ball(R)",
        "E[|u|^2] = sigma^2*R^2*k/(p + {k,0}) ;  ; sphere(R)",
        "E[1 + log(|x - theta|^2)] = {1,1.01} ;  ; sphere(1)",
        "E[|x - theta|^2] = p/2 + {1,0} ;  ; density(t*exp(-t))",
        "Q(t) = (5 + t)/(p + {3,4}) ; t > 0 ; t(5)",
        "Q(t) = {1,2} + sqrt(t) ; t >= 0 ; density(exp(-sqrt(t)))",
        "bayes(exp(-|theta|^2/2)) = x/{2,3}",
        "E[X^2] = mu^2 + {1,2}*v ; X ~ N(mu, v)",
        "E[|X|^2] = {n,2*n} ; X ~ N_n(0, I)",
        "E[S] = {1,2}*n*sigma^2 ; X ~ N_p(theta, sigma^2*I), S ~ sigma^2*chi2(n)",
        "E[S*T] = {3,4}*a*n ; S ~ a*chi2(n), T ~ chi2(3)",
        "E[|X - Y|^2] = {3,2}*p ; X ~ N_p(theta, I), Y ~ N_p(theta, 2*I)",
        "risk(X) = {p,2*p} ; X ~ N_p(theta, v*I), loss(d) = |d - theta|^2/v",
        "dominates(S/(n + {2,6}), S/n) ; S ~ v*chi2(n), loss(d) = (d/v - 1)^2",
    ],
)
def test_it_tells_a_true_claim_from_a_false_one(typed):
    before, _, rest = typed.partition("{")
    alternatives, _, after = rest.partition("}")
    true, false = (terms_of(before + middle + after) for middle in alternatives.split(","))
    assert on_proof(true) == Opinion(agrees=True)
    assert on_proof(false).objection.startswith("the claim fails")


@pytest.mark.parametrize(
    "typed",
    [
        # A sample hides an infinite mean.
        "dominates(x, (1 - 0.1/|x|^2)*x) ; p = 2",
        "dominates(x, x - 0.01*(x - ones)/|x - ones|^2) ; p = 2, theta = 0",
        "dominates(x, (1 - 1/|x|^4)*x) ; p = 5, |theta| = 8",
        "E[1 + 10^(-3)/chi2(2)] = oo",
        "E[exp(|x|^2)] > 10^100",
        "E[|x|^2] > 10^6 ;  ; t(2)",
        "sum(1/j, j, 1, oo) > 100",
        "integral(1/abs(t - 1/3), t, 0, 1) > 1000",
        # No node is where it matters.
        "E[ind(|x|^2 > 400)] > 0",
        "E[exp(4*poisson(3))] = exp(3*(exp(4) - 1))",
        "integral(exp(-100*(t - 500)^2), t, 0, oo) > 0.1",
        "integral(t^(-0.99), t, 0, 1) = 100",
        "diff(E[ind(chi2(2) > c)], c) = -exp(-c/2)/2 ; c > 0",
        "limit(1/log(t), t, oo) = 0",
        # Floats cancel, underflow or overflow.
        "1 + 10^(-30) > 1",
        "10^20*log(1 + 10^(-20)) > 1/2",
        "exp(-1000) > 0",
        "log(exp(-1000*p)) = -1000*p",
        "exp(1000)/exp(999) < 3",
        "erf(30) < 1",
        "ind(0.1 + 0.2 = 0.3) = 1",
        "diff(1 + 10^(-20)*t, t) > 0",
        "a > 1 ; a >= 1 + 10^(-20)",
        "a^2 = 2 ; a = sqrt(2)",
        "E[log(|x - theta|^2)] = 0 ;  ; sphere(1)",
        "E[|x - theta|^4 - 1] = 0 ;  ; sphere(1)",
        # A pole lies between the points of a difference.
        "diff(1/(t - 1), t) = -1/(t - 1)^2 ; t = 1.0001",
        "diff(diff(log(t^2 - 2*t + 1), t), t) = -2/(t - 1)^2 ; t = 1.001",
        # A derivative is taken point by point.
        "E[div(hard(x, 1))] = E[count(abs(x) > 1)]",
        "diff(abs(t - 1.0001), t) = -1 ; t <= 1",
        # A point that nearly meets the assumptions does not meet them.
        "a = 0 or a = 2 ; p = 3, risk((1 - a/|x|^2)*x) = 3",
        "E[h(x)] <= E[h(x); ball(1)] ; ind(|x - theta| < 1)*laplacian(h) <= 0 ; sphere(1)",
        "a*b <= 1 ; b > 0, a*t <= 1 for all 0 < t < b",
        "integral(t^a, t, -1/3, -1/3) = 0 ; a >= 0",
        "n > 0 ; S ~ chi2(n)",
    ],
)
def test_what_it_cannot_see_raises_no_objection(typed):
    assert not any(on_proof(terms_of(typed), seed).objection for seed in range(2))


def test_it_is_silent_on_a_form_that_it_does_not_know():
    terms = terms_of("a + 1 = a")
    strange = replace(terms.statement.args[0], op="trace")
    statement = replace(terms.statement, args=(strange, terms.statement.args[1]))
    assert on_proof(terms).objection
    assert on_proof(replace(terms, statement=statement)) == Opinion()


def test_it_objects_to_no_true_labelled_claim_and_to_many_false_ones():
    paths = sorted((Path(__file__).parents[1] / "data").glob("*claims.jsonl"))
    cases = [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]
    objections = {True: [], False: []}
    for case in [case for case in cases if case["true"]] + [c for c in cases if not c["true"]][::8]:
        try:
            terms = read_claim(case["claim"], case["assume"], case["model"]).terms
        except (InputError, Stuck):
            continue
        objections[case["true"]].append(on_proof(terms).objection and case["id"])
    assert len(objections[True]) > 200
    assert list(filter(None, objections[True])) == []
    assert sum(map(bool, objections[False])) > 0.4 * len(objections[False])


@pytest.mark.parametrize(
    ("typed", "point", "objection"),
    [
        ("exp(a) > a", Point({}, {"a": 1}), "holds"),
        ("a < 0 ; a > 2", Point({}, {"a": 1}), "does not meet"),
        ("r(1) > 3 ; r' >= 0", Point({}, {"r": lambda t: np.exp(-t)}), "does not meet"),
        (f"minimax({JAMES_STEIN})", Point({"p": 4, "theta": [1, 0, 0, 0]}, {}), "holds"),
        (
            "E[V] < 3 ;  ; mixture",
            Point({"p": 1}, {}, NumericLaw("contaminated", (0.5, 2))),
            "holds",
        ),
    ],
)
def test_a_wrong_witness_is_noticed(typed, point, objection):
    assert objection in on_witness(terms_of(typed), point).objection


@pytest.mark.parametrize(
    ("typed", "point"),
    [
        ("r(1) > 3 ; r > 0", Point({}, {"r": lambda t: np.exp(-t)})),
        ("minimax((1 - 0.1/|x|^2)*x)", Point({"p": 2, "theta": [0, 0]}, {})),
        ("E[1/|x|^2] < 1", Point({"p": 2, "theta": [100, 0]}, {})),
        ("2*(ind(a > 1)/a) < 1", Point({}, {"a": 0})),
        ("a < 1", Point({}, {})),
    ],
)
def test_a_right_witness_is_let_pass(typed, point):
    assert not on_witness(terms_of(typed), point).objection


def test_a_tie_is_held_against_the_gap_that_the_refutation_states():
    terms, point = terms_of("E[1/chi2(p)] = 1/(p - 2) + 10^(-30)"), Point({"p": 3}, {})
    assert not on_witness(terms, point, lambda: 1e-30).objection
    assert on_witness(terms, point, lambda: 0.25).objection
