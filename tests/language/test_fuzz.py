"""Whatever is typed, only our own errors escape, and what is read is printed so as to read back."""

import json
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sympy import expand_mul

from symstein.algebra.binding import rewrite
from symstein.claimfiles.reader import read_claims
from symstein.errors import InputError, Stuck
from symstein.language import Reader, read_claim, to_latex, to_text

DATA = Path(__file__).parents[1] / "data"
LINES = (DATA / "claims.jsonl").read_text("utf-8").splitlines()
TYPED = [[case[key] for key in ("claim", "assume", "model")] for case in map(json.loads, LINES)]
PASTED = [
    [case["latex"], case.get("declare", ""), case.get("model", "normal")]
    for case in json.loads((DATA / "displayed.json").read_text("utf-8"))
]
FILE = (DATA / "format-1.claims").read_text("utf-8")
WORDS = (
    r"x theta u p sigma a t V 0 1 2.5 oo r r' g Q E chi2 risk sum integral limit diff div ind sqrt"
    r" log let vector d dt x_i i ( ) ( ) [ ] { } | \| , , ; + - * / ^ _ ' ! = < ~ and or in ∀ ² ⁺"
    r" ₁ ½ · ∂ & \\ \quad \frac \over \int \sum \lim \to \chi \nabla \left \right \bar \mathbb{E}"
    r" \langle \rangle \text{ e R Δ $ $$ \[ \] \begin{align} \end{align} % # claim: assume section"
)
PIECES = [*WORDS.split(), "\n", "\n  ", " ", "\t", "\x00", "\ud800"]
# S stands for a scalar, W for a vector and C for a statement.
FORMS = {
    "S": r"a;b;t;p;sigma;V;0;1;2;-1;1/2;0.5;pi;|W|;|W|^2;dot(W, W);mean(W);x_i;|u|^2;(S + S)"
    r";(S - S);S*S;S/S;(S)^(S);(S)^2;sqrt(S);log(S);exp(S);|S|;pos(S);sign(S);max(S, S);gamma(S)"
    r";tanh(S);beta(S, S);besselk(S, S);polygamma(S, S);r(S);r'(S);h(x);ind(C);count(W > S);E[S]"
    r";E[S@ t(S)];E[S@ normal(S)];E[S@ t ~ chi2(S)];chi2(S);chi2(S, S);poisson(S);risk(W);sure(W)"
    r";Q(S);Q'(S);div(W);laplacian(S);diff(S, t);diff(S, |u|^2);at(S, t, S);limit(S, t, S);F(S);K"
    r";integral(S, t, S, S);integral(S, t, 0, oo);sum(S, t, S, S);sum(S, i, 1, p);\frac{S}{S};2(S)"
    r";\int_{S}^{S} S \,dt;\sum_{t=0}^{\infty} S;\lim_{t \to S} S;e^{S};(S)^+;(S)!;\sqrt[S]{S}"
    r";\|W\|;(W)'(W);\nabla \cdot (W);\frac{d}{dt}(S);{S \over S};\chi^2_{S};E_\theta\{S\};(S)²",
    "W": r"x;theta;ones;nu;u;g(x);g(x, S);(W + W);(W - W);S*W;W/(S);grad(S);pos(W);soft(W, S);E[W]"
    r";hard(W, S);vec(S, i);bayes(S);laplacian(W);\nabla (S);(S) X",
    "C": r"S = S;S < S;S >= S;S != S;S < S <= S;S = oo;W = W;W >= 0;W != W;(C) and (C);(C) or (C)"
    r";C for all t > S;C for all p;S \in (S, S];minimax(W);dominates(W, W);admissible(W);r' >= S"
    r";increasing(S, t);defined(S);regular",
    "M": "normal;normal;normal;t(S);contaminated(S, S);mixture;mixture(S);sphere(S);ball(S)"
    ";density(S);spherical;isotropic;laplace;power_exponential(S)",
}
LEAVES = {"S": "a;t;p;0;1;2;|x|^2", "W": "x;theta;nu", "C": "a > 0", "M": "normal"}
fuzzed = settings(
    derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck)
)
randoms = st.randoms(use_true_random=True)


def grown(form, depth, random):
    choices = FORMS if depth else LEAVES
    return "".join(
        grown(random.choice(choices[c].split(";")), random.randrange(depth or 1), random)
        if c in FORMS and not form[i + 1 : i + 2].isalpha()
        else c.replace("@", ";")
        for i, c in enumerate(form)
    )


def grammatical(random):
    setting = f"vector nu, let F(t) = {grown('S', 2, random)}, let K = {grown('S', 2, random)}"
    assumed = f"{setting}, {grown('C', 2, random)}" if random.random() < 0.3 else setting
    claim = grown(random.choice(FORMS["C"].split(";")), 4, random)
    return claim, assumed, grown("M", 2, random)


def mutated(text, random):
    for _ in range(random.randint(1, 3)):
        start, other = (random.randint(0, len(text)) for _ in range(2))
        insert = random.choice(["", random.choice(PIECES), text[other : other + 9]])
        text = text[:start] + insert + text[start + random.choice([0, 0, 1, 4]) :]
    return text


def mistyped(random):
    texts = list(random.choice(random.choice([TYPED, PASTED])))
    place = random.choice([0, 0, 0, 1, 2])
    soup = " ".join(random.choices(PIECES, k=random.randint(0, 8)))
    texts[place] = mutated(texts[place], random) if random.random() < 0.8 else soup
    return texts


def spread(statement):
    """SymPy multiplies a number into a sum or not, by the order of the factors."""
    return rewrite(statement, lambda node: expand_mul(node, deep=False) if node.is_Mul else None)


def read_and_print(claim, assume, model):
    try:
        read = read_claim(claim, assume, model)
    except (InputError, Stuck):
        return False
    for statement in (read.statement, *read.conditions, *read.hypotheses):
        assert to_text(statement)
        assert to_latex(statement)
    reader = Reader(assume, model, [claim])
    for printed in (read.reading.text, read.reading.latex):
        again = reader.claim(printed).statement
        assert again == read.statement or spread(again) == spread(read.statement), printed
    return True


def read_as_file(text):
    with suppress(InputError):
        for claim in read_claims(text, "fuzzed.claims"):
            assert all(1 <= link.line <= text.count("\n") + 1 for link in claim.links)


@fuzzed
@given(randoms)
def test_grammatical_claims(random):
    read_and_print(*grammatical(random))


@fuzzed
@given(randoms)
def test_mistyped_claims(random):
    read_and_print(*mistyped(random))


@fuzzed
@given(st.text(max_size=12), st.integers(0, 2))
def test_any_characters(text, place):
    texts = ["a = 1", "", "normal"]
    texts[place] = text
    read_and_print(*texts)


@fuzzed
@given(randoms)
def test_mistyped_files(random):
    read_as_file(mutated(FILE, random))
