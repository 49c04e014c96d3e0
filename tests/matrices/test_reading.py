"""Matrices as people type them."""

import pytest

from symstein.errors import InputError
from symstein.language import Claim
from symstein.matrices.judge import _unsettled
from symstein.matrices.reader import read_problem
from symstein.matrices.witnesses import Search
from symstein.verdicts.judge import judge
from symstein.verdicts.reading import read_any

from ..answers import verdict_on

SIGMA = "x ~ N(theta, Sigma)"
PRIOR = f"matrix T, vector nu, {SIGMA}, theta ~ N(nu, T)"
DESIGN = "matrix X(n, p), vector beta(p), y ~ N_n(X*beta, sigma^2*I)"


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"x^\top Ax \le \lambda_{\max}(A) ; A \succ 0", "x'*A*x <= eigmax(A) ; matrix A, A > 0"),
        ("x'Ax >= 0 ; A, B positive definite", "x'*A*x >= 0 ; matrix A, B, A > 0, B > 0"),
        ("(A*B)^T = B^T*A^T ; matrix A, B", "(A*B)' = B'*A' ; matrix A, B"),
        (r"\operatorname{tr} A = \det A ; A symmetric", "tr(A) = det(A) ; symmetric A"),
        (r"Z^\top Z \succeq I_q ; Z \in \mathbb{R}^{p \times q}", "Z'*Z >= I ; matrix Z(p, q)"),
        (r"\|x\|_Q^2 = \|x\|^2_{Q} ; matrix Q", "x'*Q*x = x'*Q*x ; matrix Q"),
        ("tr(A) > 0 if A > 0 ; matrix A", "tr(A) > 0 ; matrix A, A > 0"),
        ("tr(A) > 0 for all A > 0 ; matrix A", "tr(A) > 0 ; matrix A, A > 0"),
        ("u'*A*v = 0 ; matrix A, vector u, v", "u'*A*v = 0 ; u, v in R^p, matrix A"),
        (r"x'Ax = 0 ; A \in R^{n \times n}", "x'*A*x = 0 ; matrix A, x in R^n"),
        ("E[x] = theta ; matrix Z, x ~ N(Z*b, I)", "E[x] = Z*b ; matrix Z, x ~ N(Z*b, I)"),
        ("tr(G) = 0 ; matrix A, G = A*A", "tr(A*A) = 0 ; matrix A"),
        ("sum(A_ii, i, 1, p) = 0 ; matrix A", "tr(A) = 0 ; matrix A"),
        ("P(|P*x| > 1) = 1 ; projection P", "E[ind(|P*x| > 1)] = 1 ; projection P"),
        (f"Cov(x) = I ; {SIGMA}", f"Cov(x, x) = I ; {SIGMA}"),
        (
            "risk(x) = 0 ; matrix Q, L(theta, d) = (d - theta)'*Q*(d - theta)",
            "risk(x) = 0 ; matrix Q, loss(d) = (d - theta)'*Q*(d - theta)",
        ),
        (
            r"E[y] = X\beta ; X \in R^{n \times p}, y = X\beta + \epsilon, "
            r"\epsilon \sim N(0, \sigma^2 I)",
            f"E[y] = X*beta ; {DESIGN}",
        ),
    ],
)
def test_two_spellings_are_one_problem(typed, plain):
    one, other = (read_problem(*text.split(" ; ")) for text in (typed, plain))
    assert (one.claim, {*one.hypotheses}) == (other.claim, {*other.hypotheses})
    assert (one.centre, one.covariance) == (other.centre, other.covariance)


@pytest.mark.parametrize(
    ("verdict", "claim", "assume"),
    [
        ("proved", "Var(theta | x) = (Sigma^-1 + T^-1)^-1", PRIOR),
        ("refuted", "E[theta | x] = nu + (T + Sigma)^-1*T*(x - nu)", PRIOR),
        ("proved", "bayes_risk(x) = risk(x)", PRIOR),
        ("proved", "Var(b) = sigma^2*(X'*X)^-1", f"{DESIGN}, b = (X'*X)^-1*X'*y"),
        ("refuted", "Var(b) = sigma^2*(X'*X)^-1", f"{DESIGN}, let b = (X'*X)^-1*X'*y"),
        ("proved", "x'*A*x > 0", "matrix A, A > 0, x != 0"),
        ("refuted", "x'*A*x > 0", "matrix A, A >= 0, tr(A) > 0, x != 0"),
        ("proved", "E[chi2(n)*x'*A*x] = n*tr(A)", "matrix A, theta = 0, n > 0"),
        ("proved", "E[(x - theta)'*Sigma^-1*(x - theta)] = 3", "x ~ N_3(theta, Sigma)"),
        ("refuted", "tr(A)^2 = 2*tr(A^2)", "matrix A(2, 2)"),
        ("proved", "risk(x) = 2*p", f"Sigma = 2*I, {SIGMA}"),
        ("proved", "Cov(x_1, x_2) = 0", ""),
        ("refuted", "E[x_1*x_2] = theta_1^2", ""),
        ("proved", "Cov(x_i, x_j) = 0 for i != j", ""),
        ("proved", "Cov(x_i, x_j) = 0", "i != j"),
        ("proved", "x'*A*x <= eigmax(A)", "matrix A, A >= 0, |x| < 1"),
        ("proved", "E[|P*x|^2] = q", "x ~ N(0, I), projection P, rank(P) = q"),
        ("proved", "risk(k*P*x) = k^3", "projection P, rank(P) = k, theta = 0"),
        ("proved", "tr(P) = r", "projection P, rank(P) = r"),
        ("proved", "q >= 1", "matrix Z(p, q)"),
        ("proved", r"Cov(x_i, x_j) = \Sigma_{ij}", SIGMA),
    ],
)
def test_verdict(verdict, claim, assume):
    result = judge(claim, assume, seconds=300)
    assert result.verdict == verdict, result.note
    assert ("conjugate normal conditioning" in result.rests_on) == (assume == PRIOR)


@pytest.mark.parametrize(
    ("claim", "assume", "message"),
    [
        ("A*B*x = B*A*x", "A > 0, B > 0", "matrix A"),
        ("dot(x, (A + B)*x) >= 0", "A > 0, B > 0", "matrix A"),
        ("tr(A*B) >= 0", "A > 0, B > 0", "matrix A"),
        ("A' = A", "A > 0", "matrix A"),
        (r"a \succ 0", "a > 0", "order is that of matrices"),
        (r"\|x\|_Q >= 0", "", "matrix Q"),
        (r"\|x\|_{\Sigma} >= 0", SIGMA, "write one of them"),
        ("abs(A) >= 0", "matrix A", "takes scalars or vectors"),
        ("x + b = x", "matrix Z(p, q), vector b(q)", "does not go with"),
        ("E[|u|^2*x] = theta", SIGMA, "u has no scale"),
    ],
)
def test_refusal(claim, assume, message):
    with pytest.raises(InputError, match=message):
        read_any(claim, assume)


@pytest.mark.parametrize(
    "idle", ["matrix A", "symmetric A, A > 0", "projection P, H = I - P", SIGMA, "matrix Z(p, q)"]
)
def test_an_idle_matrix_changes_nothing(idle):
    claim = "E[1/chi2(p)] + div(x) > digamma(p)"
    read = read_any(claim, f"p >= 3, {idle}")
    assert isinstance(read, Claim)
    assert read.statement == read_any(claim, "p >= 3").statement


def test_two_indices_may_be_meant_to_differ():
    assert verdict_on("Cov(x_i, x_j) = 0", seconds=0.3) != "refuted"
    assert read_problem("Cov(x_i, x_j) = 0").presumed


def test_a_matrix_that_bounds_the_dimension_is_not_idle():
    assert verdict_on("p >= 3", "projection P, rank(P) >= 3", seconds=300) == "proved"


def test_a_claim_that_fails_only_at_equal_indices_says_so():
    search = Search(read_problem("Cov(X_i, X_j) = 0"))
    assert search.run(seconds=120, examples=20) is None
    result = _unsettled(search, None)
    assert result.verdict == "unknown"
    assert result.note.startswith("it fails where i = j")
    assert "`for i != j`" in result.note


@pytest.mark.parametrize(
    ("claim", "assume", "names"),
    [
        ("Cov(x_i, x_j) = 1", "", {"p", "theta", "i", "j"}),
        ("Cov(x_i, x_j) = 1", "i != j", {"p", "theta", "i", "j"}),
        ("Cov(x_1, x_2) = 1", "", {"p", "theta"}),
    ],
)
def test_a_witness_gives_indices_and_no_unit_vectors(claim, assume, names):
    assert dict(judge(claim, assume, seconds=120).witness.values).keys() == names
