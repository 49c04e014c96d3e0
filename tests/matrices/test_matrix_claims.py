import json
from pathlib import Path

import numpy as np
import pytest
from sympy import ImmutableMatrix, S, diag

from symstein.errors import InputError, Stuck
from symstein.matrices.cases import proofs_of
from symstein.matrices.concrete import ExactPoint
from symstein.matrices.reader import read_problem
from symstein.verdicts.judge import judge

from ..answers import verdict_on

LINES = (Path(__file__).parent.parent / "data" / "matrices.jsonl").read_text().splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["claim"])
def test_verdict(case):
    result = judge(case["claim"], case["assume"], seconds=300)
    assert result.verdict == ("proved" if case["true"] else "refuted"), result.note


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("tr(A*B*C) = tr(B*A*C)", "matrix A, B, C"),
        ("A*B = B*A", "symmetric A, B"),
        ("P^-1 = I", "projection P"),
        ("x'*A*B*x >= 0", "matrix A, B, A > 0, B > 0"),
        ("x'*A*x > 0", "matrix A, A >= 0"),
        ("E[1/|P*x|^2] < oo", "projection P, rank(P) = 2"),
        ("sure(hard(x, 1)) = sure(hard(x, 1))", "x_i ~ N(theta_i, D_i)"),
        ("dominates(x - 0*P*x, x)", "projection P"),
        ("minimax((1 - a/|x|^2)*x)", "x ~ N(theta, Sigma), p >= 3, 0 <= a <= 2*tr(Sigma)"),
    ],
)
def test_the_prover_alone_declines_what_is_false(claim, assume):
    with pytest.raises(Stuck):
        proofs_of(read_problem(claim, assume))


@pytest.mark.parametrize(
    ("claim", "assume", "message"),
    [
        ("x'*W*x >= 0", "", "declare `matrix W`"),
        ("tr(A*B) = 0", "matrix A", "B needs a declaration"),
        ("|A*v| >= 0", "matrix A", "vector v"),
        ("tr(P) <= n", "projection P", "could be a dimension"),
        ("tr(Z) = 0", "matrix Z(p, q)", "expected a square matrix"),
        ("Z*x = 0", "matrix Z(p, q)", "cannot multiply"),
        ("A + 1 = A", "matrix A", "does not go with"),
        ("minimax(x)", "projection P, P*theta = 0", "need not be minimax"),
    ],
)
def test_refusal(claim, assume, message):
    with pytest.raises(InputError, match=message):
        judge(claim, assume)


def test_assumptions_that_nothing_meets_prove_nothing():
    assert verdict_on("tr(A) = 1", "matrix A, A > 0, tr(A) < 0", seconds=1) == "unknown"


@pytest.mark.parametrize(
    ("formula", "of_samples"),
    [
        ("theta'*x*pos(1 - 9/|x|^2)", lambda x, t: 3 * x[:, 0] * np.maximum(1 - 9 / t, 0)),
        ("ind(|x|^2 < 20)/(|x|^2 + 2)^2", lambda x, t: (t < 20) / (t + 2) ** 2),
        ("ind(|x|^2 > 9)*theta'*x/(|x|^2 + 2)", lambda x, t: (t > 9) * 3 * x[:, 0] / (t + 2)),
        ("ind(|x|^2 > 9)/(|x|^2 - 2)", lambda x, t: (t > 9) / (t - 2)),
        ("1/|x - mean(x)*ones|^2", lambda x, t: 1 / (t - x.sum(axis=1) ** 2 / 7)),
    ],
)
def test_an_enclosure_agrees_with_simulation(formula, of_samples):
    problem = read_problem(f"E[{formula}] = 0", "x ~ N(theta, Sigma)")
    variances, theta = [4, 1, 1, 1, 1, 1, 1], [3, 0, 0, 0, 0, 0, 0]
    values = {"theta": ImmutableMatrix(theta), "Sigma": ImmutableMatrix(diag(*variances))}
    point = ExactPoint(problem, {"p": S(7), **values})
    ball = point.ball(point.value(problem.claim[0].left))
    x = np.random.default_rng(0).normal(theta, np.sqrt(variances), (200_000, 7))
    samples = of_samples(x, (x**2).sum(axis=1))
    assert ball.rad() < 1e-6
    assert abs(float(ball.mid()) - samples.mean()) < 4 * samples.std() / np.sqrt(len(samples))
