"""With declared laws, matrices, priors and counts too, only our own errors escape the reader."""

import json
import re
from contextlib import suppress
from random import Random

import pytest

from symstein.errors import InputError, Stuck
from symstein.verdicts.reading import read_any

from .test_fuzz import DATA, PIECES, mutated

SETS = ("trials", "misread_claims", "matrices", "more_matrices")
LINES = [line for name in SETS for line in (DATA / f"{name}.jsonl").read_text("utf-8").splitlines()]
TYPED = [
    (case["claim"], case.get("assume", ""), case.get("model", "normal"))
    for case in map(json.loads, LINES)
]
WORDS = r"A Sigma I I_n ' ^-1 ^T ~ | N( N_d( tr diag matrix symmetric prior Poisson rate= loss iid"
# Each slot is a scalar, vector, matrix, claim, law or declaration, by its initial.
FORMS = {
    "s": "a;n;p;K;m;T;q;0;1;1/2;-1;x_i;y_1;|<v>|^2;(<s> + <s>);(<s> - <s>);<s>*<s>;<s>/<s>;(<s>)^2"
    ";(<s>)^(<s>);(<s>)!;log(<s>);exp(<s>);pos(<s>);r(<s>);ind(<c>);<v>'*<m>*<v>;<v>'*<v>;tr(<m>)"
    ";det(<m>);rank(<m>);eigmax(<m>);E[<s>];E[<s> | <g>];Var(<s>);Var(<s> | <g>);Cov(<s>, <s>)"
    ";P(<c>);P(<c> | <g>);risk(<v>);risk(<s>);bayes_risk(<s>);bayes_risk(<v>);sure(<v>);div(<v>)"
    ";marginal(<s>);marginal(<v>);mean(<v>);sum(<s>, i, 1, p);diff(<s>, m);binomial(<s>, <s>)",
    "v": "x;y;theta;b;ones;0;g(x);(<v> + <v>);(<v> - <v>);<s>*<v>;<m>*<v>;grad(<s>);E[<v>]"
    ";E[<v> | <g>];vec(<s>, i);diag(<m>);soft(<v>, <s>)",
    "m": "A;B;Sigma;I;I_n;(<m> + <m>);(<m> - <m>);<m>*<m>;<s>*<m>;(<m>)';(<m>)^-1;(<m>)^(<s>)"
    ";<v>*<v>';diag(<v>);E[<m>];Var(<v>);Cov(<v>, <v>);Var(<v> | <g>);jacobian(<v>);hessian(<s>)",
    "g": "x;y;K;theta;m;K = <s>;x = <v>;<c>;<s>;<g>, <g>",
    "c": "<s> = <s>;<s> < <s>;<s> >= <s>;<v> = <v>;<m> = <m>;<m> >= <m>;<c> and <c>;<s> < oo"
    ";<c> for all x;minimax(<v>);minimax(<s>);admissible(<s>);admissible(<v>);dominates(<v>, <v>)"
    ";dominates(<s>, <s>)",
    "l": "N(<s>, <s>);N(<v>, <m>);N_n(<v>, <m>);N(<v>, <s>*I);Poisson(<s>);Binomial(<s>, <s>);prior"
    ";Gamma(<s>, rate=<s>);Beta(<s>, <s>);chi2(<s>);<s>*chi2(<s>, <s>);Uniform(<s>, <s>);prior(<s>)"
    ";InverseGamma(<s>, scale=<s>);Exponential(rate=<s>);Bernoulli(<s>)",
    "d": "x ~ <l>;y ~ <l>;y_i ~ <l>;K ~ <l>;theta ~ <l>;m ~ <l>;T ~ <l>;K | m ~ <l>;<s> ~ <l>"
    ";x ~ N(theta, Sigma);K ~ Poisson(m);theta ~ N(0, a*I);matrix A;symmetric A, B;projection B"
    ";matrix B(n, p);vector b;let B = <m>;loss(d) = <s>;loss(d) = (d - m)^2/<s>;<c>;regular",
}
LEAVES = {"s": "a;p;K;m;1", "v": "x;theta;b", "m": "A;I;Sigma", "g": "x;K", "c": "a > 0"}


def grown(form, depth, random):
    def filled(slot):
        choices = (FORMS if depth else FORMS | LEAVES)[slot[1]].split(";")
        return grown(random.choice(choices), random.randrange(depth or 1), random)

    return re.sub("<([a-z])>", filled, form)


def grammatical(random):
    claim = grown(random.choice(FORMS["c"].split(";")), 3, random)
    if random.random() < 0.5:
        return claim, random.choice(TYPED)[1], "normal"
    declared = (grown("<d>", 2, random) for _ in range(random.randint(1, 3)))
    return claim, ", ".join([*declared, "matrix A", "vector b"][: random.randint(1, 5)]), "normal"


def mistyped(random):
    texts, other = list(random.choice(TYPED)), random.choice(TYPED)
    place = random.randrange(2)
    words = re.findall(r"\\?\w+|\s+|.", texts[place]) or [""]
    words[random.randrange(len(words))] = random.choice([*WORDS.split(), *PIECES])
    changes = mutated(texts[place], random), "".join(words), f"{texts[1]}, {other[1]}", other[place]
    texts[place] = random.choice(changes)
    return texts


def read(texts):
    with suppress(InputError, Stuck):
        return read_any(*texts)


@pytest.mark.parametrize("generate", [grammatical, mistyped])
def test_only_our_errors_escape(generate):
    claims = [read(generate(Random(seed))) for seed in range(200)]
    assert sum(claim is not None for claim in claims) >= 10
