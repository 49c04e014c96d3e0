"""Claims whose names, scopes or spaces invite a reading that turns their truth around."""

import pytest

from symstein.algebra.symbols import Generic
from symstein.errors import InputError, Stuck
from symstein.language import read_claim

from ..answers import verdict_on

SECONDS = 120


def verdict(claim, assume="", model="normal", seconds=SECONDS):
    return verdict_on(claim, assume, model, seconds)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("at(integral(K, t, 0, 1), t, 5) = 1/3", "let K = t^2"),
        ("at(at(K, t, 1), t, 2) = 1", "let K = t^2"),
        ("limit(K, t, oo) = 0", "let t = |x|^2, let K = 1/t"),
        ("S = |x|^2", "let c = x_i^2, let S = sum(c, i, 1, p)"),
    ],
)
def test_the_nearest_binder_reaches_into_an_abbreviation(claim, assume):
    assert verdict(claim, assume, seconds=SECONDS) == "proved"


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("diff(|x|^2, t) = 0", "let t = |x|^2/sigma^2"),
        ("diff(E[|x|^2], lam) = 0", "lam = |theta|^2"),
        ("decreasing(E[|x|^2], lam)", "let lam = |theta|^2"),
        ("decreasing(E[|x|^2], lam)", "lam = |theta|^2"),
        ("decreasing(E[|x|^2], lam)", "|theta|^2 = 2*lam"),
        ("decreasing(risk(x), v)", "let v = sigma^2"),
        ("limit(risk(x)/v, v, oo) = 0", "v = sigma^2"),
        ("limit(risk(x), n, oo) = p", "let n = p - 2"),
        ("diff(|x|^2, t) = 0", "let t = |x - theta|^2"),
        ("at(E[|x|^2] - lam, lam, 0) = p", "let lam = |theta|^2"),
        ("limit(E[|x|^2], lam, oo) = oo", "let lam = |theta|^2/2"),
        ("E[|x|^2] = p + lam for all lam > 0", "let lam = |theta|^2"),
    ],
)
def test_a_name_does_not_move_without_what_it_stands_for(claim, assume, unhurried_verdict):
    assert unhurried_verdict(claim, assume) == "unknown"


def test_a_derivative_is_still_taken_at_an_assumed_point():
    claim = "diff(a^2*p + (1 - a)^2*|theta|^2, a) = 0"
    assert verdict(claim, "a = |theta|^2/(p + |theta|^2)", seconds=SECONDS) == "proved"


@pytest.mark.parametrize(
    "claim", ["limit(E[V], nu, oo) = 1", "increasing(risk(x), nu)", "limit(|u|^2/k, k, oo) = 0"]
)
def test_the_model_does_not_stand_still_while_its_parameter_moves(claim, unhurried_verdict):
    assert unhurried_verdict(claim, "nu > 2", "t(nu)") == "unknown"


def test_a_range_of_a_symbol_of_the_model_is_an_assumption(unhurried_verdict):
    assert verdict("E[V] = nu/(nu - 2) for all nu > 2", model="t(nu)", seconds=SECONDS) == "proved"
    assert verdict("a < 2*(p - 2) for all p > 2", "a <= p - 2", seconds=SECONDS) == "proved"
    assert unhurried_verdict("|theta|^2 >= p for all theta >= 1") != "refuted"


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("d(2*x) = 2*x/|x|^2", "let t = |x|^2, let d(x) = x/t"),
        ("F(2*x) = d", "let d = 2*x, let F(x) = d(x)"),
        ("F(3) = p", "let R = risk(x), let F(p) = R"),
    ],
)
def test_an_argument_is_not_lost_between_two_abbreviations(claim, assume, unhurried_verdict):
    assert unhurried_verdict(claim, assume) == "unknown"


def test_a_parameter_is_not_the_coordinate_of_the_statement():
    with pytest.raises(InputError, match="coordinate"):
        read_claim("F(1) = F(2)", "let F(i) = x_i")


@pytest.mark.parametrize(
    "claim",
    ["count(u >= u) = p", "|max(u, 1) + min(u, 1) - u|^2 = p", "|at(max(t*u, 1), t, 0)|^2 = p"],
)
def test_a_constant_vector_made_from_the_residual_is_not_in_the_sample_space(
    claim, unhurried_verdict
):
    assert unhurried_verdict(claim) == "unknown"


def test_an_empty_range_asks_nothing_of_its_body(unhurried_verdict):
    assert unhurried_verdict("t/a < 1 for all 0 < t < a") != "refuted"
    assert unhurried_verdict("a != 0", "t/a < 1 for all 0 < t < a") != "proved"
    assert unhurried_verdict("a != 0", "sum(1/a, j, 1, n) >= 0, integer n, n >= 0") != "proved"


def test_conditions_on_each_coordinate_do_not_mix_across_an_or(unhurried_verdict):
    claim = "sum(0*sqrt(theta_i), i, 1, p) = 0 or sum(0*sqrt(-theta_i), i, 1, p) = 0"
    assert unhurried_verdict(claim) == "unknown"


def test_a_null_set_may_move_with_the_variable_of_a_for_all():
    assumed = "integral((s - t)/(s - t), s, 0, 1) = 1 for all t > 0"
    assert not any(h.atoms(Generic) for h in read_claim("a > 0", assumed).hypotheses)


@pytest.mark.parametrize(
    ("claim", "assume"), [("a > 0", "diff(abs(a), a) >= 0"), ("a != 1", "0*gamma(a - 1) = 0")]
)
def test_no_witness_sits_where_an_assumption_has_no_value(claim, assume, unhurried_verdict):
    assert unhurried_verdict(claim, assume) != "refuted"
    assert verdict("a > 3", assume, seconds=SECONDS) == "refuted"


@pytest.mark.parametrize("variable", ["chi2(nu)", "V"])
def test_a_random_variable_is_not_constant_in_the_parameter_of_its_law(variable, unhurried_verdict):
    assert unhurried_verdict(f"E[diff({variable}, nu)] = 0", "nu > 2", "t(nu)") == "unknown"


@pytest.mark.parametrize(
    ("claim", "assume", "advice"),
    [
        (r"\int_0^1 2e^{t} dt = 2e-2", "", "Euler"),
        (r"\frac{d^3}{dt^3} t^3 = 6", "", "diff"),
        (r"\frac{d^2 y}{dt^2} = 2", "let y = t^2", "diff"),
        (r"{d \over dt} t^2 = 2t", "", "diff"),
        ("dy/dt = 2*t", "let y = t^2", "diff"),
        (r"E[\chi^2_p(\chi^2_p + 2)] = p^2 + 4p", "", "noncentrality"),
        ("F(2) = 4", "let F = t^2", "a parameter"),
        ("F(t) = t^2", "let F = t^2", "a parameter"),
    ],
)
def test_a_familiar_notation_is_not_taken_for_other_arithmetic(claim, assume, advice):
    with pytest.raises(InputError, match=advice):
        read_claim(claim, assume)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("limit(n/p, n, oo) = oo", "let n = p - 2"),
        ("decreasing(E[|x|^2], lam)", "lam = m^2, m = |theta|"),
        ("div(s*x) = p*s", "2*s = |x|^2"),
        ("diff(v, sigma) = 0", "2*v = sigma^2"),
        ("diff(c^2 + a, a) = 1", "a + c = 1"),
    ],
)
def test_a_name_does_not_stay_while_what_it_stands_for_moves(claim, assume):
    with pytest.raises(Stuck, match="linked"):
        read_claim(claim, assume)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("limit(a/p, p, oo) = 1", "a = p - 2"),
        ("diff(v, sigma) = 2*sigma", "v = sigma^2"),
        ("increasing(lam - mu, mu)", "lam = 2*mu"),
        ("div(t*x) = (p + 2)*t", "t = |x|^2"),
        ("E[t] = p + lam", "|x|^2 = t, lam = |theta|^2"),
        ("r'(1) = 1/4", "r(t) = t/(1 + t)"),
    ],
)
def test_an_equation_that_defines_a_name_is_a_let(claim, assume):
    assert verdict(claim, assume, seconds=SECONDS) == "proved"


@pytest.mark.parametrize(
    ("claim", "assume", "model"),
    [
        ("risk(V*x) = E[|V*x - theta|^2]", "theta = 0", "laplace"),
        ("E[V] <= 1", "V <= 1", "mixture"),
    ],
)
def test_the_variance_of_a_mixture_is_no_number_outside_a_mean(claim, assume, model):
    with pytest.raises(InputError, match="model's variance"):
        read_claim(claim, assume, model)


@pytest.mark.parametrize(
    "claim",
    [
        "risk(bayes(exp(-|theta|^2/2)); normal(2)) = risk(x/2; normal(2))",
        "E[sure(x); normal(2)] = p",
    ],
)
def test_one_variance_is_not_taken_for_another(claim):
    with pytest.raises(Stuck, match="variance"):
        read_claim(claim)
