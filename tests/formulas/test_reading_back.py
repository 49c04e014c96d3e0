"""Whatever `derive` prints is a claim that `check` proves: each form, as text and as LaTeX."""

import random
import re

import pytest

from symstein.errors import InputError
from symstein.formulas.deriving import beyond, derived, further
from symstein.results import Verdict
from symstein.verdicts.judge import judge

from ..answers import verdict_on

SECONDS, STRIDE = 30, 23
RADIAL = [
    "(1 - A/|x|^2)*x",
    "pos(1 - A/|x|^2)*x",
    "(1 - A/(B + |x|^2))*x",
    "(1 - A/|x|)*x",
    "pos(1 - A/|x|)*x",
    "(1 - A/|x|^4)*x",
    "(1 - min(A, |x|^2/2)/|x|^2)*x",
    "x - A*(x - mean(x)*ones)/|x - mean(x)*ones|^2",
    "x/(1 + A)",
]
COORDINATEWISE = [
    "soft(x, A)",
    "soft(x, A)/(1 + B)",
    "vec(pos(1 - A^2/x_i^2)*x_i, i)",
    "x - soft(x, A)",
    "pos(x)",
    "pos(x - A*ones)",
]
WITH_JUMPS = ["hard(x, A)", "ind(|x|^2 > A)*x"]
MEANS = [
    "E[chi2(p)^M*ind(chi2(p) > A)]",
    "E[chi2(p, lam)^M*ind(chi2(p, lam) <= A)]",
    "E[ind(|x|^2 < A)/|x|^2]",
    "E[pos(|x|^2 - A)]",
    "E[min(chi2(p), A)]",
    "P(A < |x|^2 < A + B)",
    "E[1/chi2(p, lam)^M]",
    "E[log(chi2(p, lam))]",
    "E[exp(-A*|x|^2)]",
    "E[x/|x|^2]",
    "E[dot(x, theta)/|x|^2]",
    "Var(|x|^2)",
    "E[1/(A + chi2(p))]",
    "E[|x|^M]",
    "integral(t^M*exp(-A*t), t, 0, B)",
    "integral(phi(t)*t^M, t, A, oo)",
    "laplacian((A + |x|^2)^(-B))",
    "grad(log(A + |x|^2))",
]
LAWS = ["t(nu)", "t(5)", "contaminated(eps, 4)", "laplace", "ball(R)"]
UNDER_A_LAW = ["risk(x/(1 + A))", "risk((1 - A/|x|^2)*x)", "E[|x - theta|^4]", "E[|x|^2]"]
CONSTANTS = ["a", "c", "t", "w", "j", "tau", "gamma", "lam", "1", "3/2", "2"]
PAGES = [
    ({"x": "Y", "theta": "mu", "p": "d"}, "Y ~ N_d(mu, I)"),
    ({"x": "Z", "theta": "beta", "p": "n"}, "Z ~ N_n(beta, s^2*I)"),
    ({"x": "y"}, "y ~ N_p(theta, I)"),
]


def question(seed):
    """(expression, declarations, relations, model)."""
    choose = random.Random(seed).choice
    model, declared = "normal", []
    sures = [f"sure({rule})" for rule in RADIAL + COORDINATEWISE]
    risks = [f"risk({rule})" for rule in RADIAL + COORDINATEWISE + WITH_JUMPS]
    texts = [*sures, *risks, *MEANS, *UNDER_A_LAW]
    # Consecutive seeds go through all of them, in steps that mix the kinds.
    text = texts[seed * STRIDE % len(texts)]
    model = choose(LAWS) if text in UNDER_A_LAW else "normal"
    free = [c for c in CONSTANTS if not re.search(rf"\b{c}\b", text)]
    first = choose(free)
    names = {"A": first, "B": choose([c for c in free if c != first]), "M": choose("123")}
    constants = [names[key] for key in "AB" if key in text and names[key].isalpha()]
    declared += [f"real {name}" for name in constants if name in ("lam", "j")]
    given = [f"{name} > 0" for name in constants]
    given += choose([[], ["p >= 7"], ["p >= 7"], ["p = 7"], ["p >= 7", "theta = 0"]])
    names = {key: f"({value})" if "/" in value else value for key, value in names.items()}
    if model == "normal" and re.search(r"\bx\b", text) and choose([False, True]):
        letters, law = choose(PAGES)
        names |= letters
        declared.append(law)

    def lettered(part):
        return re.sub(r"[A-Za-z]+", lambda word: names.get(word[0], word[0]), part)

    return lettered(text), declared, [lettered(part) for part in given], model


def claims(expression, declared, given, model):
    """Each printed form as (claim, assumptions). LaTeX states its own, all but the kinds."""
    assume = "\n".join([*declared, *given])
    formula = derived(expression, assume, model, SECONDS)
    others = further(formula, SECONDS) if formula.has_further_forms else ()
    elsewhere = beyond(formula, SECONDS / 4) if formula.holds_if else ()
    for form in filter(None, (formula, formula.reduced, *others, *elsewhere)):
        if form.kind != "undefined":
            yield f"{expression} = {form}", assume
            yield form.statement_latex, "\n".join(part for part in declared if "~" not in part)


def unproved(expression, declared, given, model):
    for claim, assume in claims(expression, declared, given, model):
        try:
            verdict = verdict_on(claim, assume, model, SECONDS)
        except InputError as refusal:
            verdict = refusal.message
        if verdict is not Verdict.PROVED:
            yield claim, assume, verdict


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 60))]
)
def test_every_printed_form_is_proved(seed):
    assert not list(unproved(*question(seed)))


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Phi(1) = 0.841344...", "proved"),
        ("Phi(1) = 1 - Phi(-1) = 0.841345…", "proved"),
        ("Phi(1) = 0.841343...", "refuted"),
        ("Phi(1) = Phi(-1) = 0.158655...", "refuted"),
        (r"-\Phi(-7) = -1.27981\ldots \cdot 10^{-12}", "proved"),
        ("Phi(-7) = 1.27981...*10^(-11)", "refuted"),
        ("E[|x|^2] = p + lam, where lam = |theta|^2/2", "refuted"),
    ],
)
def test_digits_and_where_clauses_mean_what_they_say(claim, verdict):
    assert verdict_on(claim, seconds=SECONDS) == verdict


def test_digits_that_may_repeat_are_refused():
    with pytest.raises(InputError, match="repeat for ever"):
        judge("a = 0.333...")
