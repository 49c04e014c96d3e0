"""What a page leaves undeclared gets its one plain reading, or a refusal that names the cause."""

import pytest

from symstein.errors import InputError
from symstein.verdicts.judge import judge
from symstein.verdicts.reading import read_any

from ..answers import verdict_on

PRIOR = "X | theta ~ N(theta, 1), theta ~ N(0, A)"


@pytest.mark.parametrize(
    ("claim", "assume", "verdict"),
    [
        ("E[Y^2] >= 1", "Y ~ N(0, k)", "refuted"),
        ("E[S] >= n", "S/k ~ chi2(n), k > 0", "refuted"),
        ("E[p*W] >= n", "W ~ chi2(n)", "refuted"),
        ("E[W] >= 1", "W ~ chi2(k)", "proved"),
        ("(X'X + kI)^{-1}X' = X'(XX' + kI)^{-1}", "matrix X(n, p), k > 0", "proved"),
        ("E[X] = m*q", "X | N = n ~ Binomial(n, q), N ~ Poisson(m)", "proved"),
        ("E[X] = theta", "X | theta ~ N(theta, 1)", "proved"),
        ("k*P(X = k) > 0", "X ~ Binomial(n, q), 0 <= k <= n", "refuted"),
        ("k > 0", "integer k, k >= 0", "refuted"),
        ("P(X = k) = exp(-m)*m^k/k!", "X ~ Poisson(m)", "proved"),
        ("P(X = j) = 1/(n + 1)", "X ~ Bin(n, q), q ~ U(0, 1), j = 0, 1, ..., n", "proved"),
        ("x*P(X = x) > 0", r"X \sim Poisson(m), x \in \{0, 1, 2, \dots\}", "refuted"),
        (r"R(\mu, \bar X) = v/n", r"X_1, \dots, X_n \sim N(\mu, v)", "proved"),
        ("risk(x) > 0", "sigma >= 0", "conditional"),
        ("E[m | K] = (K + a)/(t + 1)", "K ~ Poisson(t*m), m ~ Gamma(a, 1)", "proved"),
        ("P(K = k) = exp(-m)*m^k/k! for k = 0, 1, 2, ...", "K ~ Poisson(m)", "proved"),
        ("E[(Ybar - m)^2] = v/n", "Y_1, ..., Y_n iid N(m, v)", "proved"),
        ("Var(Xbar) = m/n", "X_1, ..., X_n ~ Poisson(m)", "proved"),
        ("Var(x) = Sigma + T", "x ~ N(theta, Sigma), theta ~ N(0, T)", "proved"),
        ("E[S] = n*a", "S ~ σ²·chi2(n), σ² ~ Gamma(a, 1)", "proved"),
        ("E[|P*x - theta|^2] = k", "projection P, rank(P) = k", "refuted"),
        ("A/(A + B) < 1", "A > 0, B > 0", "proved"),
        ("E_0[X^2] = 1", "X ~ N(mu, 1)", "proved"),
        ("E_X[X^2] = mu^2 + 1", "X ~ N(mu, 1)", "proved"),
        (r"r(\pi, cX) = c^2 + (1 - c)^2 A", PRIOR, "proved"),
        (r"Var_\theta(X) = 1", PRIOR, "proved"),
        ("E[K] = r*(1 - p)/p", "K ~ NB(r, prob=p)", "proved"),
        ("E[K] = 9", "K ~ NB(3, q=0.75)", "proved"),
        ("E[Y] = 1/2", "Y ~ U(0, 1)", "proved"),
        ("E[X*Y] = 0", "X, Y iid N(0, 1)", "proved"),
        ("P^2 = P", "P orthogonal projection", "proved"),
        ("E[sigma^4] = a*(a + 1)", "sigma^2 ~ Gamma(a, 1)", "proved"),
        (
            "E[sigma^2 | S] = S/(n - 2)",
            "S ~ sigma^2*chi2(n), sigma^2 ~ prior(1/sigma^2), n > 2",
            "proved",
        ),
    ],
)
def test_the_plain_reading(claim, assume, verdict):
    assert verdict_on(claim, assume, seconds=120) == verdict


@pytest.mark.parametrize(
    ("claim", "assume", "advice"),
    [
        ("E_0[X^2] = 1", PRIOR, "which parameter is 0"),
        ("E_X[X*Y] = Y", "X ~ N(1, 1), Y ~ N(0, 1)", "all that is random"),
        ("E_X[|X|^2*|u|^2] = p*|u|^2", "theta = 0", "all that is random"),
        ("R(0, X + 1) = 1", "X ~ Poisson(lam)", "which parameter is 0"),
        ("E_0[X] = 1", "X ~ N(mu + 1, 1)", "which parameter is 0"),
        ("E_0[X - Y] = 0", "X ~ N(mu, 1), Y ~ N(nu, 1)", "which parameter is 0"),
        ("R(A, X/2) = 1/4 + A/4", PRIOR, "bayes_risk"),
        ("Var(Y) = mu + mu^2/k", "Y ~ NB(mu, k)", "books differ"),
        ("E[K] = 1", "K ~ NegativeBinomial(3, 0.75)", "books differ"),
        ("Cov(X_i, X_j) = 1", "X ~ N_p(theta, I), i = j", "index of every coordinate"),
        ("theta = 0", "theta_i = 0, i > 1", "index of every coordinate"),
        (r"\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}", "", "bold"),
        (r"E|\mathbf{x} - \boldsymbol\mu|^2 = p", "", "vector"),
        (r"|\mathbf{a} \cdot \mathbf{b}| = |\mathbf{a}| |\mathbf{b}|", "", "bold"),
        ("E[X] = 0", "X | Z = 0 ~ N(0, 1), Z ~ Bernoulli(q)", "in its law"),
        ("E[X] = m", "X | X > 0 ~ Poisson(m)", "in its law"),
        ("E[X] = m*q", "X | N ~ Binomial(n, q), N ~ Poisson(m)", "in its law"),
        ("E[X^2] = 1", "X ~ Uniform{-1, 1}", "finite set"),
        ("E_theta[(theta - X)^2] = A + X^2", PRIOR, "over theta"),
        ("Cov(X_bar, X_1) = 1/n", "X_1, ..., X_n ~ N(m, 1), X_bar ~ N(m, 1/n)", "already"),
        ("Var(sum(Z_t, t, 1, n)) = n", "Z_t ~ N(0, 1), n >= 1", "does not move"),
        ("Var(X_ij - X_ik) = 2", "X_ij ~ N(m_i, 1)", "one index"),
        ("Var(X_s - X_t) = 2", "X_t ~ N(0, 1)", "random variable"),
        ("|e_1| = 1", "", "basis"),
        ("E[|x - mu|^2] = p", "mu in R^p", "mean of x"),
        ("Cov(x) = Sigma", "matrix Sigma, Sigma > 0", "the covariance"),
        ("E[|Z|^2] = p", "Z in R^p", "nothing in this mean"),
        ("E[1/|x|^2] = E[1/(p - 2 + 2*K)]", "K ~ Poisson(lam/2), p >= 3", "noncentrality"),
        ("risk(X/n) = 1/n", "X ~ N(n*theta, n)", "what is estimated"),
        ("risk(A^-1*y) = tr(A^-2)", "matrix A, A > 0, y ~ N(A*b, I)", "what is estimated"),
        ("risk(S/n) = 2*v^2/n", "X ~ N(mu, v), S ~ v*chi2(n)", "what is estimated"),
        ("MSE(v_hat) = 2*v^2", "X ~ N(mu, v), v_hat = X^2", "what is estimated"),
        ("bayes_risk(E[A | X]) = 1", f"{PRIOR}, A ~ Gamma(a, 1)", "what is estimated"),
        ("E[X^2 | theta = 1] = 2", "X ~ N(theta, 1)", "among the assumptions"),
        ("(a + b)^T = a^T + b^T", "", "transpose"),
        ("risk(|X|^2/n) = 2*v^2/n", "X_1, ..., X_n ~ N(m, v)", "expected a vector"),
        ("Var(X) = n*p*q", "X ~ Binomial(n, p), 0 < q < 1", "1 - p"),
        ("E[W^k] > 1", "W ~ chi2(n), n + 2*k > 0", "real k"),
        ("k >= 1", "k > -1", "real k"),
        ("E[X^2] = theta^2 + 1", PRIOR, "hold it fixed"),
        ("𝐀^2 >= 0", "", "bold"),
        ("A^2 <= B^2", "0 <= A <= B", "matrix A"),
        ("laplacian(Y^2) = 2", "Y ~ N(mu, 1), mu ~ N(0, 1)", "lacks"),
        ("laplacian(s^2 + t^2) = 4", "", "lacks"),
        ("E[|x|^2] = p*a + |theta|^2", "sigma^2 ~ Gamma(a, 1)", "scale of x"),
    ],
)
def test_two_readings_are_refused(claim, assume, advice):
    with pytest.raises(InputError, match=advice):
        read_any(claim, assume)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("risk(Y) = k*sigma^2", "Y ~ N(mu, sigma^2*I), k >= 3"),
        ("risk(Y) = J", "Y_j ~ N(mu_j, 1), J >= 4"),
        ("E[|x - theta|^2] >= m - 1", "m >= 3"),
        ("tr(I) = n", "n >= 1"),
    ],
)
def test_a_witness_gives_a_letter_for_a_dimension_the_value_of_p(claim, assume):
    assert verdict_on(claim, assume, seconds=1) != "refuted"
    assert verdict_on(claim.replace("= ", "= 2 + ", 1), assume, seconds=120) == "refuted"


def test_a_value_of_a_count_may_be_zero():
    assert verdict_on("k*P(X = k) > 0", "X ~ Poisson(m)", seconds=1) not in ("proved", "refuted")


def test_a_witness_names_no_variable_that_is_averaged_out():
    witness = judge("Var(X) < n/4", "X ~ Binomial(n, q)", seconds=120).witness
    assert {word for word, _ in witness.values} == {"n", "q"}


def test_a_numbered_coordinate_is_corrected_in_that_coordinate():
    assert judge("E[x_1^2] = 1", seconds=120).correction == "E[x_1^2] = 1 + theta_1^2"


def test_a_correction_is_in_the_parameters_of_a_sample():
    result = judge("risk(X_bar) = v", "X_1, ..., X_n ~ N(m, v)", seconds=120)
    assert result.correction == "risk(mean(X)) = v/n"


@pytest.mark.parametrize("assume", ["X ~ Poisson(m), loss(d) = (d - m)^2/m", "X ~ N(m, 1)"])
def test_no_bound_on_its_parameter_makes_a_rule_minimax(assume):
    result = judge("minimax(X/2)", assume, seconds=120)
    assert (result.verdict, result.holds_if) == ("refuted", None)
