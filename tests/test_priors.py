"""Counts, other families and priors: each true claim stands beside a false twin."""

import pytest
from scipy import stats
from sympy import Rational, S

from symstein.algebra.elementary import sqrt
from symstein.algebra.symbols import has_data
from symstein.errors import InputError, Stuck
from symstein.language import read_claim, read_expression, to_sympy, to_text
from symstein.models import families
from symstein.oracle import breaks
from symstein.verdicts.judge import judge
from symstein.verdicts.second_opinion import of_proof

from .answers import verdict_on

POISSON_GAMMA = "K ~ Poisson(m), m ~ Gamma(a, rate=b)"
NORMAL = "theta ~ N(0, A*I), p >= 3"
# A left side, what it is, what it is not, and the setting.
TWINS = [
    ("Var(T)", "a*b^2", "a/b^2", "T ~ Gamma(a, scale=b)"),
    ("E[1/T]", "b/(a - 1)", "b/a", "T ~ Gamma(a, rate=b), a > 1"),
    ("E[X]", "n*p", "n", "X ~ Binomial(n, p)"),
    ("E[pi | K]", "(a + K)/(a + b + n)", "K/n", "K ~ Binomial(n, pi), pi ~ Beta(a, b)"),
    ("E[K | K + J]", "(K + J)*m/(m + w)", "m", "K ~ Poisson(m), J ~ Poisson(w)"),
    ("E[K]", "n*q/(1 - q)", "n*(1 - q)/q", "K ~ NegativeBinomial(n, q)"),
    ("E[exp(t*K)]", "(1 - q + q*exp(t))^n", "exp(t*n*q)", "K ~ Binomial(n, q)"),
    ("P(K = k)", "exp(-m)*m^k/k!", "exp(-m)*m^k", "K ~ Poisson(m)"),
    ("E[K | K > 0]", "m/(1 - exp(-m))", "m", "K ~ Poisson(m)"),
    ("E[m | K]", "(a + K)/(b + 1)", "(a + K)/b", POISSON_GAMMA),
    ("E[m | K = 0]", "a/(b + 1)", "a/b", POISSON_GAMMA),
    ("E_m[K]", "m", "a/b", POISSON_GAMMA),
    ("Cov(J, K)", "a/b^2", "0", POISSON_GAMMA + ", J ~ Poisson(m)"),
    ("E[K | J]", "J + m*(1 - q)", "J/q", "K ~ Poisson(m), J ~ Binomial(K, q)"),
    ("marginal(K)", "1/(n + 1)", "1/n", "K ~ Binomial(n, q), q ~ Uniform(0, 1)"),
    ("E[m | K]", "K + 1", "K", "K ~ Poisson(m), m ~ prior(1)"),
    ("E[theta | x]", "A/(A + 1)*x", "x/(A + 1)", NORMAL),
    ("bayes_risk((1 - (p - 2)/|x|^2)*x)", "(p*A + 2)/(1 + A)", "p*A/(1 + A)", NORMAL),
    ("Var(dot(x, ones))", "dot(theta, ones)", "|theta|^2", "x_i ~ Poisson(theta_i)"),
    ("E[sum(1/x_i, i, 1, p)]", "p*b/(a - 1)", "p*b/a", "x_i ~ Gamma(a, rate=b), a > 1"),
    ("E[q*(1 - q)*f'(q)]", "E[((a + b)*q - a)*f(q)]", "E[(q - a)*f(q)]", "q ~ Beta(a, b), regular"),
    ("E[theta | x]", "vec(A/(A + D_i)*x_i, i)", "vec(D_i/(A + D_i)*x_i, i)",
     "x_i ~ N(theta_i, D_i), theta_i ~ N(0, A)"),
    ("Var(x_i)", "1 + A", "1", NORMAL),
    ("risk(mean(x))", "m/p", "m", "x_i ~ Poisson(m)"),
    ("E[m | Z]", "Z + v*diff(log(marginal(Z)), Z)", "Z + diff(log(marginal(Z)), Z)",
     "Z ~ N(m, v), m ~ prior"),
    ("E[m | K]", "(K + 1)*marginal(K + 1)/marginal(K)", "K*marginal(K + 1)/marginal(K)",
     "K ~ Poisson(m), m ~ prior"),
    ("bayes_risk(E[theta | x])", "p - E[|grad(log(marginal(x)))|^2]",
     "p + E[|grad(log(marginal(x)))|^2]", "theta ~ prior, regular"),
    ("Var(theta | x)", "I + hessian(log(marginal(x)))", "I - hessian(log(marginal(x)))",
     "theta ~ prior"),
    ("bayes_risk(x + g(x))", "p + E[|g(x)|^2 + 2*div(g(x))]", "p + E[|g(x)|^2]",
     "theta ~ prior, regular"),
    ("E[x]", "E[theta]", "2*E[theta]", "theta ~ prior, regular"),
    ("E[(-1)^K]", "exp(-2*m)", "exp(-m)", "K ~ Poisson(m)"),
    ("E[K*f(K - 1)]", "m*E[f(K)]", "E[f(K)]", "K ~ Poisson(m), regular"),
    ("(1 - q)*E[K*f(K)]", "q*E[(n - K)*f(K + 1)]", "q*n*E[f(K + 1)]", "K ~ Binomial(n, q)"),
    ("E[f(S)]/sigma^2", "E[(n - 2)*f(S)/S + 2*f'(S)]", "E[n*f(S)/S + 2*f'(S)]",
     "S ~ sigma^2*chi2(n), n > 2, regular"),
]  # fmt: skip


@pytest.mark.parametrize(("left", "right", "wrong", "setting"), TWINS)
def test_a_formula_is_proved_and_its_twin_refuted(left, right, wrong, setting):
    assert verdict_on(f"{left} = {right}", setting, seconds=120) == "proved"
    assert verdict_on(f"{left} = {wrong}", setting, seconds=120) == "refuted"


@pytest.mark.parametrize(
    ("claim", "setting"),
    [
        ("K > 0", "K ~ Poisson(m)"),
        ("E[K/K] = 1", "K ~ Poisson(m)"),
        ("|x|^2 > 0", "x_i ~ Poisson(theta_i)"),
        ("E[m | K] = K", "K ~ Poisson(m), m ~ prior(1/m)"),
    ],
)
def test_a_count_has_mass_at_zero(claim, setting):
    assert verdict_on(claim, setting, seconds=120) == "refuted"


@pytest.mark.parametrize(
    ("claim", "setting", "verdict"),
    [
        ("(T - 1)^2 > 0", "T ~ Gamma(2, rate=1)", "refuted"),
        ("x_i^2 >= x_i", "x_i ~ Poisson(theta_i)", "refuted"),
        ("marginal(K) <= 1", "K ~ Poisson(m), m ~ prior", "refuted"),
        ("E[m | K] = (K + 1)/2", "K ~ Poisson(m), m ~ prior, marginal(K) = 2^(-K - 1)", "refuted"),
        ("diff(marginal(Z), v) = 0", "Z ~ N(m, v), m ~ prior", "proved"),
        (
            "E[m | K = 0] = E[w | J = 0]",
            "K ~ Poisson(m), J ~ Poisson(w), m ~ prior, w ~ prior",
            "proved",
        ),
        ("dominates(pos(x), x)", "theta_i ~ Gamma(2, rate=1)", "proved"),
        ("admissible(mean(x))", "x_i ~ N(m, D_i), m ~ N(0, 1)", "proved"),
        ("E[m] = 0", "m ~ N(0, 1/w), w ~ Gamma(1/2, rate=1/2)", "proved"),
    ],
)
def test_a_tempting_verdict_is_not_given(claim, setting, verdict):
    assert verdict_on(claim, setting, seconds=1.5) not in (verdict, "numerical")


@pytest.mark.parametrize(
    ("mean", "setting"),
    [
        ("E[(Y - X)*X]", "Y ~ N(X, 1), X ~ N(0, W)"),
        ("E[(K - J)*W | K + J]", "K ~ Poisson(1), J ~ Poisson(1)"),
    ],
)
def test_a_mean_that_cancels_must_still_exist(mean, setting):
    light, heavy = (f"{setting}, W ~ InverseGamma({a}, scale=1)" for a in ("3", "1/2"))
    assert verdict_on(f"{mean} = 0", light, seconds=120) == "proved"
    assert verdict_on(f"{mean} = 0", heavy, seconds=1) not in ("proved", "numerical")


@pytest.mark.parametrize(
    ("law", "light", "heavy"),
    [
        ("Poisson(m)", "exp(-dot(x, ones))", "exp(dot(x, ones)^2)"),
        ("Gamma(1, scale=1)", "1/dot(x, ones)", "1/dot(x, ones)^(2*p + 1)"),
    ],
)
def test_a_mean_that_cancels_given_the_total_must_still_exist(law, light, heavy):
    claim, setting = "E[(x - mean(x)*ones)*{}] = 0*ones", f"x_i ~ {law}, p >= 2"
    assert verdict_on(claim.format(light), setting, seconds=120) == "proved"
    assert verdict_on(claim.format(heavy), setting, seconds=1) not in ("proved", "numerical")


def test_a_scale_mixture_may_have_an_infinite_density():
    with pytest.raises(Stuck, match="need not be smooth"):
        read_claim("marginal(0) < oo", "X ~ N(0, s), s ~ prior")


def test_an_unknown_prior_may_tie_the_coordinates_and_tell_them_apart():
    setting = "theta ~ prior, regular"
    with pytest.raises(Stuck, match="independent"):
        read_claim("Var(dot(x, ones)) = p + E[|theta|^2] - |E[theta]|^2", setting)
    alike = judge("E[theta] = E[mean(theta)]*ones", setting, seconds=1)
    assert alike.verdict != "proved"
    assert "fault" not in str(alike)


@pytest.mark.parametrize(
    ("claim", "setting", "verdict"),
    [
        ("P(X > 0) = 1/4 + Phi(1)/2", "X ~ N(ind(m > 0), 1), m ~ N(0, 1)", "proved"),
        ("marginal(K)*(K - 1)^2 > 0", "K ~ Poisson(1/m), m ~ prior", "refuted"),
        (
            "E[(f(K) - m)^2] = 1/6 + 2*sum((f(k) - (k + 1)/3)^2/3^(k + 1), k, 0, oo)",
            "K ~ Poisson(m), m ~ prior(exp(-2*m)), regular",
            "proved",
        ),
    ],
)
def test_a_shortcut_keeps_to_its_hypotheses(claim, setting, verdict):
    assert verdict_on(claim, setting, seconds=120) == verdict


def test_two_conditions_cannot_share_a_variable():
    with pytest.raises(Stuck, match="share"):
        read_claim("E[Z | X + Y, X*Z] = 0", "X ~ Poisson(1), Y ~ Poisson(1), Z ~ N(0, 1)")


@pytest.mark.parametrize(
    ("claim", "setting", "message"),
    [
        ("E[T] = 1", "T ~ Gamma(a, b)", "rate= or scale="),
        ("E[m] = 1", "K ~ Poisson(m), m ~ prior(1)", "improper"),
        ("E[K] = m", "K ~ Poisson(m), K > 0", "restricts K"),
        ("E[K] = 1", "K ~ Poisson(m), m ~ Gamma(K, rate=1)", "depends on itself"),
        ("risk(K/n) = 1", "K ~ Binomial(n, q)", "declare loss"),
        ("risk(m) = 0", POISSON_GAMMA, "cannot name it"),
        ("bayes_risk(x) = p", "", "needs a prior"),
        ("E[m | c] = 1", POISSON_GAMMA, "what is given"),
    ],
)
def test_what_has_no_one_reading_is_refused(claim, setting, message):
    with pytest.raises(InputError, match=message):
        read_claim(claim, setting)


@pytest.mark.parametrize(
    ("rule", "setting", "verdict"),
    [
        ("E[m | K]", POISSON_GAMMA, "proved"),
        ("K + 1", "K ~ Poisson(m)", "refuted"),
        ("(K + 1)/(n + 2)", "K ~ Binomial(n, q), loss(d) = (d - q)^2", "proved"),
        ("(K + 3)/(n + 2)", "K ~ Binomial(n, q), loss(d) = (d - q)^2", "refuted"),
        ("K", "K ~ Poisson(m), m < 1", "unknown"),
    ],
)
def test_a_linear_rule_is_admissible_if_it_shrinks_into_the_range(rule, setting, verdict):
    assert verdict_on(f"admissible({rule})", setting, seconds=120) == verdict


COUNTS = "x_i ~ Poisson(theta_i), loss(d) = sum((d_i - theta_i)^2/theta_i, i, 1, p)"
SCALE = "S ~ sigma^2*chi2(n), loss(d) = (d/sigma^2 - 1)^2"
BINOMIAL = "K ~ Binomial(n, q), loss(d) = (d - q)^2"
POWER = "theta ~ prior(|theta|^(-b)), p >= 3, "
DIVERGENT = (
    "theta ~ prior(f(|theta|^2)), f > 0, regular, |E[theta given x] - x| <= M, vector nu,"
    " |nu| = 1, integral(1/(s^(p - 1)*marginal(s*nu)), s, 1, oo) = oo"
)
SUPERHARMONIC = "theta ~ prior(h(theta)), h(x) > 0, laplacian(h(x)) <= 0, regular"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "setting", "verdict"),
    [
        ("admissible(x)", COUNTS + ", p = 1", "proved"),
        ("admissible(x)", COUNTS + ", p = 2", "refuted"),
        ("minimax(x)", COUNTS, "proved"),
        ("admissible(S/(n + 2))", SCALE, "proved"),
        ("admissible(S/n)", SCALE, "refuted"),
        ("minimax((K + sqrt(n)/2)/(n + sqrt(n)))", BINOMIAL, "proved"),
        ("minimax(K/n)", BINOMIAL, "refuted"),
        ("admissible(E[theta | x])", POWER + "p - 2 <= b < p", "proved"),
        ("inadmissible(E[theta | x])", POWER + "0 < b < p - 2", "proved"),
        ("admissible(E[theta | x])", DIVERGENT, "proved"),
        ("inadmissible(nu + (1 - (p - 2)/|x - nu|^2)*(x - nu))", "vector nu, p >= 3", "proved"),
        ("admissible(soft(x, 1))", "", "refuted"),
        ("inadmissible(x)", "p <= 2", "refuted"),
        ("minimax(E[theta | x])", SUPERHARMONIC, "proved"),
        ("minimax(E[theta | x])", "theta ~ N(0, (1/w - 1)*I), w ~ Beta(1, 1), p >= 6", "proved"),
        ("admissible(T/3)", "T ~ Gamma(2, scale=b), loss(d) = (d - b)^2, b < 1", "unknown"),
        ("admissible(E[theta | x])", "x ~ N(theta, v*I), theta ~ prior, v ~ Beta(1, 1)", "unknown"),
    ],
)
def test_a_rule_is_held_against_all_others(claim, setting, verdict):
    assert verdict_on(claim, setting, seconds=120) == verdict


def test_the_means_that_were_taken_are_shown():
    steps = judge("E[m | K] = (a + K)/(b + 1)", POISSON_GAMMA, seconds=120).steps
    assert steps[1].text == "By Bayes's theorem, given K, m ~ Gamma(a + K, rate=b + 1)."
    assert "log_marginal" not in str(judge("E[m | Z] > Z", "Z ~ N(m, 1), m ~ prior", seconds=120))


# One instance of each formula that is applied as a claim is read.
FORMULAS = [
    *(("E[(K - 1)^3 + pos(K - 2)]", f"K ~ {law}")
      for law in ("Poisson(5/2)", "Binomial(5, 1/3)", "NegativeBinomial(5/2, q=1/3)")),
    ("E[K*2^K + 1/(K + 1)]", "K ~ Binomial(5, 1/3)"),
    *(("P(K >= j)", f"integer j, 1 <= j <= 4, K ~ {law}")
      for law in ("Poisson(5/2)", "Binomial(5, 1/3)", "NegativeBinomial(5/2, q=1/3)")),
    *(("E[K^2 | J]", f"K ~ {law}, J ~ Binomial(K, 1/4), J <= 3")
      for law in ("Poisson(5/2)", "Binomial(5, 1/3)", "NegativeBinomial(5/2, q=1/3)")),
    *(("E[K^2 | K + J = 3]", f"K ~ {law.format(3)}, J ~ {law.format(2)}")
      for law in ("Poisson({})", "Binomial({}, 1/3)", "NegativeBinomial({}, q=1/3)")),
    ("E[|x|^2/dot(x, ones)]", "x_i ~ Gamma(5/2, rate=3), p = 2"),
    ("E[|x|^2*exp(sum(log(x_i), i, 1, p)/p)]", "x_i ~ Gamma(5/2, rate=3), p = 2"),
    ("E[|x|^2/(1 + dot(x, ones))]", "x_i ~ Poisson(5/2), p = 2"),
    ("P(m > 1 | Z)", "Z ~ N(m, 2), m ~ N(1/2, 3)"),
    ("E[m^2 | T]", "T ~ Gamma(5/2, rate=m), m ~ prior"),
    ("E[m*exp(m/2) | Z]", "Z ~ N(m, 2), m ~ prior"),
    ("E[m^2 + 1/m | K]", "K ~ Poisson(3*m), m ~ prior, K >= 1"),
    ("E[q/(1 - q) | K]", "K ~ Binomial(5, q), q ~ prior, K < 5"),
    ("bayes_risk(E[m | Z])", "Z ~ N(m, 2), m ~ prior, regular"),
    ("E[|theta|^2 given x]", "theta ~ prior, p = 2"),
    ("marginal(T)", "T ~ N(0, v), v ~ InverseGamma(5/2, scale=3)"),
]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(("mean", "setting"), FORMULAS)
def test_a_formula_is_what_the_second_opinion_finds_from_the_densities(mean, setting):
    read = read_expression(mean, setting)
    value = to_text(read.value, read.setting)
    assert of_proof(read_claim(f"{mean} = {value}", setting)).agrees
    assert of_proof(read_claim(f"{mean} = 1.2*({value}) + 0.01", setting)).objection


def test_inadmissible_is_the_denial():
    assert verdict_on("inadmissible(c*x)", "c > 1", seconds=120) == "proved"
    assert verdict_on("inadmissible(K + 1)", "K ~ Poisson(m)", seconds=120) == "proved"
    assert verdict_on("inadmissible(K)", "K ~ Poisson(m)", seconds=120) == "refuted"


third, half = Rational(1, 3), Rational(5, 2)


@pytest.mark.parametrize(
    ("law", "reference"),
    [
        (families.Normal(third, half), stats.norm(1 / 3, 2.5**0.5)),
        (families.Gamma(half, third), stats.gamma(2.5, scale=1 / 3)),
        (families.InverseGamma(half, third), stats.invgamma(2.5, scale=1 / 3)),
        (families.Noncentral(S(2), half, third), stats.ncx2(2.5, 1 / 3, scale=2)),
        (families.Beta(half, third), stats.beta(2.5, 1 / 3)),
        (families.Uniform(third, half), stats.uniform(1 / 3, 2.5 - 1 / 3)),
        (families.Poisson(half), stats.poisson(2.5)),
        (families.Binomial(S(5), third), stats.binom(5, 1 / 3)),
        (families.NegativeBinomial(half, third), stats.nbinom(2.5, 2 / 3)),
    ],
)
def test_moments_and_densities_are_scipys(law, reference):
    for n in range(1, 5) if law.moment(0) is not None else ():
        assert float(law.moment(n)) == pytest.approx(reference.moment(n))
    if isinstance(law, families.Count):
        assert float(to_sympy(law.mass(3))) == pytest.approx(reference.pmf(3))
        assert float(to_sympy(law.log_density(S(3)))) == pytest.approx(reference.logpmf(3))
    elif not isinstance(law, families.Noncentral):
        density = families.exponentiated(law.log_density(Rational(3, 5)))
        assert float(to_sympy(density)) == pytest.approx(reference.pdf(0.6))


def test_a_hierarchical_rule_shrinks_by_the_posterior_mean_of_its_factor():
    setting = "theta ~ N(0, (1/w - 1)*I), w ~ Beta(a, b)"
    assert verdict_on("E[theta | x] = (1 - E[w | x])*x", setting, seconds=120) == "proved"


def test_the_oracle_looks_for_no_break_in_the_data_of_an_inner_mean():
    mean = read_expression("E[1/|x - m*ones|^2]", "real m").value
    assert not any(map(has_data, breaks.critical(mean)))


def test_a_root_that_sympy_cannot_take_is_declined():
    with pytest.raises(Stuck):
        sqrt(25 * 10**98 + 1)


def test_the_posterior_covariance_is_known_under_an_improper_prior():
    curvature = "hessian(marginal(x))/marginal(x) - score*score'"
    setting = "theta ~ prior(h(theta)), regular, let score = grad(log(marginal(x)))"
    assert verdict_on(f"Var(theta | x) = I + {curvature}", setting, seconds=120) == "proved"
