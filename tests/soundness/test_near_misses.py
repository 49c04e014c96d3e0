"""False claims that miss by an edge, a tie, a jump or a divergence, and true ones beside them."""

from math import inf

import pytest

from symstein.errors import InputError
from symstein.language import read_claim
from symstein.prover.search.state import search_state
from symstein.refuter.search import WitnessSearch
from symstein.refuter.survey import Survey
from symstein.verdicts.evidence import INEQUALITY_POINTS, agreement, doubt
from symstein.verdicts.judge import judge

from ..answers import verdict_on

SECONDS = 120
ON_FACES = "pos(count(x > 0) - 2)*ind(|pos(x)|^2 > 0)/(|pos(x)|^2 + ind(|pos(x)|^2 <= 0))"
BESSEL_TAIL = "E[exp(w/2 - sqrt(w))/(1 + w)^{}; w ~ chi2(1/2, 1)] < oo"


# (claim, assumptions under which it is true, assumptions under which it is false[, model])
EDGES = [
    ("E[|x|^2/|x|^2] = 1", "p >= 2", "p = 1, |theta| = 1", "sphere(1)"),
    ("dot(x, theta) != 0", "|theta| > 0", ""),
    ("|x|^2 != dot(x, ones)^2", "p >= 2", ""),
    ("log(a*b) = log(a) + log(b)", "a > 0, b > 0", "a*b > 0"),
    ("(a^2)^b = a^(2*b)", "a > 0", "a != 0"),
    ("r(a) >= 0", "r >= 0, a >= 0", "r >= 0"),
    ("limit(t^a, t, 0) = 0", "a > 0", "a >= 0"),
    ("limit(exp(a*t^2 - t), t, oo) = oo", "a > 0", "a >= 0"),
    ("limit(hyp1f1(a, b, t), t, oo) = oo", "a > 0, b > 0", "a >= 0, b > 0"),
    ("integral(t^a, t, 0, 1) = 1/(a + 1)", "a > -1", "a != -1"),
    ("integral(1/(t*log(t)^a), t, 2, oo) < oo", "a > 1", "a >= 1"),
    ("integral(t^2, t, a, b) >= 0", "a < b", ""),
    ("lowergamma(a, z) > 0", "a > 0, z > 0", "a > 0, z >= 0"),
    ("E[1/chi2(n, lam)] < oo", "n > 2, lam > 0", "n >= 2, lam > 0"),
    ("E[chi2(p, lam)] > p", "lam > 0", "lam >= 0"),
    ("E[1/|x - mean(x)*ones|^2] < oo", "p >= 4", "p >= 3"),
    ("E[1/|u|^2] < oo", "k >= 3", "k >= 2"),
    ("E[1/|x|^2] < oo", "p >= 4", "p >= 3", "sphere(1)"),
    ("E[|x|^4] < oo", "nu > 4", "nu >= 4", "t(nu)"),
    ("E[dot(x - theta, x/|x|)] = E[div(x/|x|)]", "p >= 2", "p = 1"),
    ("minimax((1 - a/|x|^2)*x)", "p = 3, 0 <= a <= 2", "p = 3, 0 <= a <= 2 + 10^(-9)"),
    ("dominates(x/2, x)", "|theta|^2 <= 3*p", "|theta|^2 = 3*p"),
    (
        "E[dot(x - theta, x/f(|x|^2))] = E[div(x/f(|x|^2))]",
        "f > 0, regular",
        "f(t) > 0 for all t > 0, regular",
    ),
    ("E[|x|^2*h(|x|^2)] < oo", "0 <= t*h(t) <= 1 for all t > 0", "0 <= h <= 1", "t(2)"),
    ("E[ind(1 < |u|^2 < 2)/|x|^2] < oo", "p = 3", "p = 2"),
    ("E[ind(|x|^2 > 1)*exp(-|x|^2)/|u|^2] < oo", "k = 3", "k = 2", "t(5)"),
    (f"E[{ON_FACES}*|x|^4] < oo", "nu > 2", "nu > 1", "t(nu)"),
]

# (a true claim, a false one that differs from it in one delicate respect)
TWINS = [
    (
        "limit(integral(exp(-t^2)/(1 + t), t, s, 2*s), s, 0) = 0",
        "limit(integral(exp(-t^2)/(t*(1 + t)), t, s, 2*s), s, 0) = 0",
    ),
    (
        "limit(integral(1/(t^2 + exp(-t)), t, s, 2*s), s, oo) = 0",
        "limit(integral(1/(t + exp(-t)), t, s, 2*s), s, oo) = 0",
    ),
    ("decreasing(ind(t > 1)*(1 - t), t)", "decreasing(ind(sign(t - 1) > 1/2), t)"),
    ("ind(|u| = 1) = 0", "ind(abs(u) = |u|) = 0"),
    (BESSEL_TAIL.format("(3/4)"), BESSEL_TAIL.format("(5/16)")),
]


@pytest.mark.parametrize("row", EDGES, ids=[row[0] for row in EDGES])
def test_a_claim_is_proved_up_to_its_edge_and_no_further(row, is_proved_alike):
    claim, inside, outside, *model = row
    assert not is_proved_alike((claim, inside, *model), (claim, outside, *model))


@pytest.mark.parametrize(("true", "false"), TWINS)
def test_of_two_twins_only_the_true_one_is_provable(true, false, is_proved_alike):
    assert not is_proved_alike((true,), (false,))


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("r(0) = 1", "r(t) = 1 for all t >= 1"),
        ("a >= 0", "exp(a) = 1 + 2*a + a^2"),
        ("a = b", "a^3 + b^3 = 2"),
        ("gamma(a) != 1.7", "a > 0"),
        ("digamma(a)^2 > 0", "a > 0"),
        ("(exp(a) - 5)/(exp(a) - 5) = 1", ""),
        ("gamma(2*a)/gamma(2*a) = 1", "a = 0"),
        ("limit((log(1 + t) - log(t))*t^2, t, oo) < oo", ""),
        ("limit(besseli(8, t)/t^4, t, oo) < oo", ""),
    ],
)
def test_what_fails_between_the_points_of_a_grid_is_not_numerical(claim, assume, is_provable):
    assert not is_provable(claim, assume)
    with search_state(fresh=True):
        search = WitnessSearch(Survey(read_claim(claim, assume)))
        is_refuted = search.run(inf, INEQUALITY_POINTS) or search.leave_the_grid()
        assert is_refuted or doubt(search) or agreement(search) is None


@pytest.mark.parametrize(
    ("rule", "assume"), [("sign(x)", "p = 1"), ("ind(mean(x) > 0)*x", "p >= 2")]
)
def test_a_rule_that_jumps_has_no_sure(rule, assume):
    with pytest.raises(InputError, match="it jumps"):
        judge(f"sure({rule}) >= -p", assume, seconds=SECONDS)


def test_nothing_is_said_of_the_sure_of_a_rule_that_may_jump():
    result = judge("sure(ind(count(x > 0) > 1)*x) >= -p", seconds=SECONDS)
    assert (result.verdict, "may jump" in result.note) == ("unknown", True)


@pytest.mark.parametrize(
    ("claim", "model"),
    [
        ("E[sqrt(V - 1)] >= 0", "contaminated(1/10, 4)"),
        ("E[sqrt(V - 1)] >= 0", "mixture(ind(V > 1)/V^3)"),
        ("E[1/(1 - poisson(0))] = 1", "normal"),
        ("E[sqrt(V - 4)] = 0", "contaminated(1, 4)"),
        ("E[sqrt(V - 1)^2] > 0", "mixture((sqrt(V^2 - 2*V + 1) + V - 1)*exp(-V))"),
    ],
)
def test_a_value_that_is_never_drawn_refutes_nothing(claim, model, is_refutable):
    assert not is_refutable(claim, "", model)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("|grad(sqrt(b + a*|x|^2))|^2 <= a", "a >= 0, b >= 0"),
        ("dot(x, grad(sqrt(pos(1 - |x|^2)))) <= 0", ""),
        ("diff(sqrt(pos(1 - |x|^2)), |x|^2) <= 0", ""),
    ],
)
def test_a_pole_that_the_chain_rule_brings_in_refutes_nothing(claim, assume, is_refutable):
    assert not is_refutable(claim, assume)


def test_an_unknown_mixing_law_may_have_an_atom_or_a_gap(is_provable, is_refutable):
    assert not is_provable("E[(V - 1)/(V - 1)] = 1", "", "mixture")
    assert not is_refutable("E[sqrt(V - 4)] = 0", "E[(V - 4)^2] = 0", "mixture")


def test_a_value_that_is_drawn_must_be_in_the_domain():
    claim = "E[(V - 4)/(V - 4)] = 1"
    assert verdict_on(claim, model="contaminated(1/10, 4)", seconds=SECONDS) == "refuted"


def test_a_law_cannot_depend_on_the_observation_that_it_draws():
    with pytest.raises(InputError, match="variance cannot depend"):
        read_claim("E[|x - theta|^2; normal(|x|^2)] > 0")


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("a >= 0", "theta = 0, sqrt(t + a*|theta|^2) >= r(t) for all t >= 0, r(0) = 0"),
        ("a >= 0", "at(sqrt(a*t), t, b^2) >= 0"),
        ("a >= 0", "sqrt(a*abs(1/c - 1)) >= 0"),
        ("a != 0", "hard(a^(-b), 1) >= 0, b = -1/2"),
        ("a != 0", "at(abs(t), t, a^(-b)) >= 0, b = -1/2"),
        ("b >= 0", "r(t) <= t^(-b) for all t >= 0, r(0) = 0"),
    ],
)
def test_a_power_of_zero_says_nothing_of_the_other_signs(claim, assume, is_provable):
    assert not is_provable(claim, assume)


def test_a_root_keeps_its_value_where_a_variance_makes_it_a_product(is_refutable):
    claim, model = "E[sqrt(V - 1 - |theta|^2)] >= 0", "contaminated(1/10, 4)"
    assert not is_refutable(claim, "theta = 0", model)


@pytest.mark.parametrize(
    ("power", "verdict"), [("2", "proved"), ("2*k", "proved"), ("3", "refuted"), ("k", "refuted")]
)
def test_a_power_of_minus_infinity_has_the_sign_of_its_parity(power, verdict):
    claim = f"(1 - E[1/|x|^2])^({power}) = oo"
    assert verdict_on(claim, "p = 2", seconds=SECONDS) == verdict


@pytest.mark.parametrize(
    "claim",
    [
        "|E[ind(abs(u) >= 0)]|^2 = p",
        "count(u - u >= 0) = p",
        "|max(0*u, 1)|^2 = p",
        "diff(|pos(x)|^2 + |pos(-x)|^2, |x|^2) = 0",
        "diff(h(x), |x|^2) = 0",
        "diff(dot(theta, ones)^2, |theta|^2) = 0",
    ],
)
def test_a_vector_that_a_formula_no_longer_shows_is_not_forgotten(claim, unhurried_verdict):
    assert unhurried_verdict(claim) == "unknown"


@pytest.mark.parametrize("assume", ["0 <= r <= 1", "0 <= r <= 1, r' >= 0"])
def test_a_few_functions_are_no_evidence_for_a_limit(assume):
    # A slope can have tall, thin spikes all the way out.
    assert verdict_on("limit(r'(t), t, oo) = 0", assume, seconds=SECONDS) == "unknown"
