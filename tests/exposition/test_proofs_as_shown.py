"""The steps of a proof: each line is a theorem, reads back, and says what a lecturer would."""

import json
import re
from pathlib import Path

import pytest

import symstein as ss
from symstein.algebra import statements as st
from symstein.algebra.extended import compare
from symstein.exposition.layout import Layout
from symstein.exposition.lines import Chain
from symstein.exposition.writing import argument_for
from symstein.kernel.theorem import Theorem
from symstein.language import read_claim
from symstein.prover.search.state import search_state
from symstein.results import numbered, with_numbers
from symstein.verdicts.judge import judge
from symstein.verdicts.proof import ProofSearch

from ..answers import verdict_on

JAMES_STEIN = "dominates((1 - (p - 2)/|x|^2)*x, x)", "p >= 3"
BARANCHIK = "minimax((1 - r(|x|^2)/|x|^2)*x)", "p >= 3, 0 <= r <= 2*(p - 2), r' >= 0"
QUICK = [
    JAMES_STEIN,
    ("laplacian(|x|^a) = a*(a + p - 2)*|x|^(a - 2)", ""),
    ("risk(c*x) = c^2*p + (1 - c)^2*|theta|^2", ""),
    ("log(1 + t) >= t/(1 + t)", "t > 0"),
    ("E[1/chi2(n)] = 1/(n - 2)", "n > 2"),
]
SLOW = [
    BARANCHIK,
    ("dominates((1 - a*|u|^2/|x|^2)*x, x)", "p >= 3, 0 < a < 2*(p - 2)/(k + 2)"),
    (
        "dominates((1 - a*|u|^2/|x|^2)*x, x)",
        "p >= 3, 0 < a < 2*(p - 2)/(k + 2), regular",
        "spherical",
    ),
    ("risk(pos(1 - a/|x|^2)*x) < risk((1 - a/|x|^2)*x)", "p >= 3, a > 0"),
    ("sure(soft(x, c)) = p - 2*count(abs(x) <= c) + sum(min(x_i^2, c^2), i, 1, p)", "c > 0"),
    (
        "minimax(Y - a*y/|y|^2)",
        "Y ~ N_d(mu, I), let y = Y - mean(Y)*ones, d >= 4, 0 <= a <= 2*(d - 3)",
    ),
    ("E[|x|^4] = (p + |theta|^2)^2 + 2*p + 4*|theta|^2", ""),
    ("log(1 + t) >= t - t^2/2", "t >= 0"),
    ("E[1/chi2(n, lam)] <= 1/(n - 2)", "n > 2, lam >= 0"),
    ("1 - Phi(t) <= phi(t)/t", "t > 0"),
]
CASES = [*QUICK, *(pytest.param(case, marks=pytest.mark.slow) for case in SLOW)]


def written(claim, assume="", model="normal"):
    """The claim as read, the layout of its proof, and the steps. A fault in a method is raised."""
    read = read_claim(claim, assume, model)
    with search_state(fresh=True), read.setting.writing():
        theorem = ProofSearch(read).run(20)
        layout = Layout(*argument_for(theorem, read))
        return read, layout, list(layout.steps())


def as_claims(steps):
    """Each printed chain, with what the sentences before it and its own `if` clause assume."""
    lets, chains = [], []
    for step in steps:
        if found := re.match(r"Let (.*?) [=~] (.*?)(, (so that|which|given) .*)?\.$", step.text):
            word, formula = found[1].removesuffix("_i"), found[2]
            lets.append(f"let {word} = " + (formula if word == found[1] else f"vec({formula}, i)"))
        elif step.continues:
            chains[-1][0] += f" {step.text}"
        elif not step.is_sentence:
            chains.append([step.text, [*lets]])
    for text, known in chains:
        claim, _, conditions = text.partition(" if ")
        yield claim, [*known, re.sub(r"(\w+) is an integer", r"integer \1", conditions)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_each_line_is_a_theorem_and_reads_back(case):
    read, layout, steps = written(*case)
    for line in layout.chains:
        for i, link in enumerate(line.links):
            assert isinstance(link.theorem, Theorem)
            assert {*link.theorem.hypotheses} <= {*line.place.within.hypotheses}
            before = Chain(line.place, line.start, line.links[:i])
            said = before.goal(link.operator, link.side) if link.operator else link.side.value
            said = compare(said.lhs, "<", said.rhs) if link.side.text == "oo" else said
            assert link.theorem.context.entails(said, [link.theorem.conclusion]) is not None
    assert layout.chains[-1].place.within.hypotheses == st.conjuncts(st.all_of(*read.hypotheses))
    for claim, more in as_claims(steps):
        assume = ", ".join(filter(None, (case[1], *more)))
        assert verdict_on(claim, assume, *case[2:], seconds=30) == "proved", (claim, assume)


def test_james_stein_reads_like_the_textbook():
    assert (
        "\n".join(["", *numbered(written(*JAMES_STEIN)[2])])
        == """
  Here x ~ N_p(theta, I), and the loss is squared error.
  Let g = -(p - 2)*x/|x|^2, so that (1 - (p - 2)/|x|^2)*x = x + g.
  (1) |g|^2 = (p - 2)^2/|x|^2
  (2) grad(-(p - 2)/|x|^2) = ((p - 2)/|x|^4)*grad(|x|^2)   [chain rule]
          = 2*(p - 2)*x/|x|^4
  (3) div(g) = dot(x, grad(-(p - 2)/|x|^2)) - ((p - 2)/|x|^2)*div(x)   [product rule]
          = 2*(p - 2)/|x|^2 - p*(p - 2)/|x|^2   [div(x) = p; by (2)]
          = -(p - 2)^2/|x|^2
  (4) E[1/|x|^2] < oo   [a pole of order 2 is integrable in p > 2 dimensions; as p >= 3]
  (5) risk(x + g) = risk(x) + E[|g|^2 + 2*dot(x - theta, g)]   [expanding the square]
          = risk(x) + E[|g|^2 + 2*div(g)]
              [Stein's identity; g is smooth away from its pole, where no flux is lost; by (4)]
          = risk(x) - (p - 2)^2*E[1/|x|^2]   [by (1) and (3)]
          < risk(x)   [the integrand is negative; as p >= 3]
  (6) dominates((1 - (p - 2)/|x|^2)*x, x)   [for every theta; by (5)]"""
    )


def test_each_assumption_is_credited_where_it_is_used():
    steps = written(*BARANCHIK)[2]
    (slope,) = [step for step in steps if "r' >= 0" in step.reason]
    assert slope.text.endswith("- 4*r'(|x|^2) <= 0")
    assert any("< oo" in step.text and "p >= 3" in step.reason for step in steps)


@pytest.mark.parametrize(
    ("claim", "assume", "said"),
    [
        ("div(x/|x|^p) = 0", "", "where x != 0"),
        (*BARANCHIK, "div(g) <= 0"),
        ("E[1/chi2(n, lam)] <= 1/(n - 2)", "n > 2, lam >= 0", "Poisson mixture"),
        (*BARANCHIK, "minimaxity of the observation"),
        ("sure(soft(x, c)) >= -p", "c > 0", "|x_i| > c and x_i <= 0"),
        ("E[x'*A*x] = theta'*A*theta + tr(A)", "symmetric A", "E[z'*A*z + 2*z'*A*theta + "),
        ("E[m | y] = (a + y)/2", "y ~ Poisson(m), m ~ Gamma(a, rate=1)", "*exp(-2*m)"),
        ("E[(y - m)^2] = a", "y ~ Poisson(m), m ~ Gamma(a, rate=1)", "E[y^2 | m] = "),
    ],
)
def test_what_a_reader_cannot_ask_is_said(claim, assume, said):
    assert said in " ".join(f"{s.text} {s.reason}" for s in judge(claim, assume, seconds=60).steps)


def test_many_fractions_are_differentiated_term_by_term():
    weight = " - ".join(f"1/({n} + |x|^2)" for n in range(1, 6))
    steps = written(f"minimax((1 - {weight})*x)", "p >= 7")[2]
    (slope,) = [step.text for step in steps if step.reason == "chain rule"]
    assert all(f"1/({n} + |x|^2)^2" in slope for n in range(1, 6))


def test_an_integrand_of_one_sign_needs_no_mixture():
    steps = written("E[pos(a - chi2(n, lam))] > 0", "a > 0, n > 0, lam >= 0")[2]
    assert "Poisson" not in " ".join(step.reason for step in steps)


def test_an_assumption_that_is_not_needed_is_not_credited():
    steps = written("sure((1 - a/|x|^2)*x) <= p", "p >= 3, 0 < a < 2*(p - 2), b > 7")[2]
    assert "a < 2*(p - 2)" in " ".join(step.reason for step in steps)
    assert not any("b > 7" in step.reason for step in steps)


def test_the_letters_are_the_users_and_new_ones_are_unused():
    steps = written("minimax((1 - g/|Y|^2)*Y)", "Y ~ N_h(mu, I), real g, h >= 3, 0 <= g <= 1")[2]
    assert steps[1].text.startswith("Let q = -g*Y/|Y|^2")
    assert not re.search(r"\b(x|theta|p)\b", " ".join(step.text + step.reason for step in steps))


def test_the_main_theorem_is_named_first_and_no_other_is_lost():
    result = judge(*JAMES_STEIN)
    assert result.rests_on[0] == "integration by parts"
    grounds = str(result).partition("rests on: ")[2]
    assert grounds.startswith("Stein's identity\n")
    assert all(name in grounds for name in result.rests_on)


def test_a_refutation_works_out_its_sides_and_typesets_its_witness():
    result = judge("minimax((1 - a/|x|^2)*x)", "p >= 3, a > 0")
    assert result.verdict == "refuted"
    assert result.steps[-1].text == "= p + a*(a - 2*(p - 2))*E[1/|x|^2]"
    assert dict(result.latex)["theta = 0"] == r"\theta = 0"
    assert r"\le" in dict(result.latex)[result.holds_if]


@pytest.mark.slow
def test_derive_shows_its_work():
    steps = ss.derive("sure((1 - a/(b + |x|^2))*x)", "b > 0", timeout=60).steps
    assert any(step.text.startswith("div(g) = ") for step in steps)
    assert any(step.reason == "chain rule" for step in steps)


def _true_claims():
    rows = map(
        json.loads, (Path(__file__).parents[1] / "data/claims.jsonl").read_text().splitlines()
    )
    return [pytest.param(row, id=row["id"]) for row in rows if row["true"]]


@pytest.mark.slow
@pytest.mark.parametrize("row", _true_claims())
def test_no_printed_line_is_false_and_references_look_back(row):
    result = judge(row["claim"], row["assume"], row["model"])
    count = 0
    for number, step in with_numbers(result.steps):
        count += bool(number)
        assert all(int(n) < count for n in re.findall(r"(?<= )\((\d+)\)", step.reason))
    for claim, more in as_claims(result.steps):
        assume = ", ".join(filter(None, (row["assume"], *more)))
        assert verdict_on(claim, assume, row["model"], seconds=2) != "refuted", (claim, assume)
