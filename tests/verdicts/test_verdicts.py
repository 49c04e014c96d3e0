"""Verdicts on whole claims: proofs, witnesses, repairs, refusals, and what is left undecided."""

from contextlib import suppress

import pytest

from symstein.errors import InputError, InternalFault
from symstein.language import read_claim
from symstein.prover import methods
from symstein.prover.search.state import search_state
from symstein.refuter.search import WitnessSearch
from symstein.refuter.survey import Survey
from symstein.verdicts.evidence import agreement
from symstein.verdicts.judge import judge, judge_claim

pytestmark = pytest.mark.filterwarnings("error::symstein.errors.InternalFault")

BARANCHIK = "minimax((1 - r(|x|^2)/|x|^2)*x)"
ON_THE_ORTHANT = "dominates((1 - 3*|u|^2/(1 + |pos(x)|^2))*pos(x), pos(x))"
SECONDS = 60


def decided(claim, assume="", model="normal"):
    """The first answer that has its witness or steps written out; the repair is not waited for."""

    class Enough(BaseException):
        pass

    results = []

    def keep(result):
        results.append(result)
        if len(results) == 2:
            raise Enough

    with suppress(Enough):
        judge_claim(read_claim(claim, assume, model), SECONDS, keep)
    return results[-1]


@pytest.mark.parametrize(
    ("claim", "assume", "model", "values", "finding"),
    [
        ("div(x/|x|^2) = (p - 1)/|x|^2", "p >= 3", "normal", {"p": "3"}, "differ"),
        ("laplacian(|x|^(-a)) < 0", "p >= 3, 0 < a <= p - 2", "normal", {"a": "1"}, "equal"),
        ("p*mean(x)^2 < |x|^2", "", "normal", {"p": "1"}, "equal"),
        ("(p - 17)^2 > 0", "", "normal", {"p": "17"}, "equal"),
        ("(a - 0.123)*(a - 0.124) >= 0", "", "normal", {}, "fails"),
        ("gamma(a) >= 0.886", "a > 0", "normal", {}, "fails"),
        ("digamma(a) <= 20", "a > 0", "normal", {"a": "10^9"}, "fails"),
        ("digamma(a) <= 20", "0 < a < b", "normal", {"a": "10^9"}, "fails"),
        ("(a - a)*E[1/|x|^2] + E[1/|x|^2] = oo", "p = 1", "normal", {}, "no value"),
        ("E[log(chi2(p))] <= 10", "", "normal", {"p": "100000"}, "fails"),
        ("gamma(a) > 3*exp(-10^6*(a - 0.37)^2)", "a > 0", "normal", {"a": "37/100"}, "fails"),
        ("a/a = 1", "", "normal", {"a": "0"}, "no value"),
        ("integral(sqrt(t - 1), t, 0, 2) >= 0", "", "normal", {"t": "1/2"}, "no value"),
        ("hyp2f1(a, b, c, 1) > 0", "a > 0, b > 0, c > a, c > b", "normal", {}, "no value"),
        ("E[1/chi2(p)] = 1/(p - 2) + 10^(-30)", "p >= 3", "normal", {"p": "3"}, "differ"),
        ("r(t) <= t for all t > 0", "0 <= r <= 1", "normal", {"r(s)": "1"}, "fails"),
        ("decreasing(t*exp(-t), t)", "", "normal", {}, "fails"),
        ("E[x/|x|^2] = theta*E[1/|x|^2]", "p >= 3", "normal", {"i": "1"}, "differ"),
        ("dominates((1 - a/|x|^2)*x, x)", "p >= 3, 0 < a <= 2*(p - 2)", "normal", {}, "every"),
        ("minimax((1 - 17/(5 + |x|^2))*x)", "p = 10", "normal", {}, "larger"),
        (BARANCHIK, "p = 3, 0 <= r <= 2", "normal", {"r(s)": "2*exp(-s)"}, "larger"),
        ("minimax(pos(x))", "", "normal", {"theta": "(-2)"}, "larger"),
        ("Q(t) >= 1", "t >= 0", "mixture", {}, "fails"),
        ("minimax((1 - 1/|x|^2)*x)", "p >= 3", "spherical", {"model": "ball(1)"}, "larger"),
        ("minimax((1 - 0.6/|x|^2)*x)", "p = 3", "sphere(1)", {}, "larger"),
        ("minimax(ind(|x|^2 > 3)*x)", "p = 3", "t(6)", {"theta": "(2, 0, 0)"}, "larger"),
        (ON_THE_ORTHANT, "p = 3, k = 1, theta >= 0", "normal", {"theta": "0"}, "larger"),
        ("E[chi2(2)/(chi2(2, 1) + chi2(2))] = 2/5", "", "normal", {}, "differ"),
        ("minimax((1 - 1/|x - ones|^2)*x)", "p = 3", "normal", {"theta": "0"}, "larger"),
        ("E[1/chi2(3, lam)] > 1/(1 + lam)", "lam >= 0", "normal", {"lam": "0"}, "equal"),
    ],
)
def test_witnesses(claim, assume, model, values, finding):
    result = decided(claim, assume, model)
    assert result.verdict == "refuted"
    assert values.items() <= dict(result.witness.values).items()
    assert finding in result.witness.finding


@pytest.mark.parametrize(
    ("claim", "assume", "names"),
    [
        ("increasing(w*exp(-w), w)", "w > 0", ["w_1", "w_2"]),
        ("r <= 1", "r >= 0", ["r(s)", "s"]),
        ("E[X^2] = v", "X ~ N(0, 1), real v", ["v"]),
        ("E[x_j] = 2*theta_j", "", ["p", "theta", "j"]),
        ("E[X^2 | tau^2] = 2*tau^2", "X ~ N(0, tau^2), tau^2 ~ Gamma(2, rate=1)", ["tau^2"]),
    ],
)
def test_a_witness_is_in_the_writers_letters(claim, assume, names):
    result = decided(claim, assume)
    assert [name for name, _ in result.witness.values] == names
    assert "_squared" not in str(result)


def test_a_witness_shows_both_sides_as_they_were_typed():
    result = decided("sure((1 - 1/|x|^2)*x) >= sure(x)", "p = 3")
    assert result.witness.values == (("p", "3"), ("x", "(1, 0, 0)"))
    assert result.witness.sides == (("sure((1 - 1/|x|^2)*x)", "2"), ("sure(x)", "3"))
    risks = decided("dominates(1.5*x, x*1)", "p = 4, theta = 0").witness.sides
    assert risks == (("risk(1.5*x)", "9"), ("risk(x*1)", "4"))


@pytest.mark.parametrize(
    ("claim", "assume", "condition"),
    [
        ("E[1/chi2(p)] = 1/(p - 2)", "", "p > 2"),
        ("E[1/chi2(n)^2] = 1/((n - 2)*(n - 4))", "n > 2", "n > 4"),
        ("laplacian(|x|^(-a)) < 0", "p >= 3, 0 < a <= p - 2", "a < p - 2"),
        ("p*mean(x)^2 < |x|^2", "", "p >= 2"),
        ("minimax((1 - a/|x|^2)*x)", "p >= 3, 0 < a < 2*p", "a <= 2*(p - 2)"),
        ("sure((1 - a/(1 + |x|^2))*x) <= p", "p >= 3, 0 < a < 2*p", "a <= 2*(p - 2)"),
        (BARANCHIK, "p = 3, 0 <= r <= 2", "r' >= 0"),
        ("minimax(pos(x))", "", "theta >= 0"),
        ("uppergamma(a + 1, z)/uppergamma(a, z) <= a + z", "a > 0, z > 0", "a >= 1"),
    ],
)
def test_a_repaired_claim_is_proved(claim, assume, condition):
    result = judge(claim, assume, seconds=SECONDS)
    assert (result.verdict, result.holds_if) == ("refuted", condition)
    assert decided(claim, ", ".join(filter(None, (assume, condition)))).verdict == "proved"


def test_one_theta_is_no_repair_of_a_rule():
    result = judge("minimax(x/2)", "p = 3", seconds=SECONDS)
    assert (result.verdict, result.holds_if) == ("refuted", None)


@pytest.mark.parametrize(
    ("claim", "assume", "correction"),
    [
        ("E[x_j^2] = theta_j^2", "", "E[x_j^2] = 1 + theta_j^2"),
        ("gamma(a + 1) = 2*a*gamma(a)", "a > 0", "gamma(a + 1) = a*gamma(a)"),
        ("div(x/|x|) = p/|x|", "", "div(x/|x|) = (p - 1)/|x|"),
        ("E[sigma^2/|u|^2] = 1/k", "k >= 3", "E[sigma^2/|u|^2] = 1/(k - 2)"),
    ],
)
def test_corrections(claim, assume, correction):
    assert judge(claim, assume, seconds=SECONDS).correction == correction
    assert decided(correction, assume).verdict == "proved"


@pytest.mark.parametrize(
    "assume", ["2 < p < 3", "exp(a) < 0", "r >= 1, r <= 0", "2*p = 2*k + 1", "E[chi2(p)] < 0"]
)
def test_assumptions_that_nothing_meets(assume):
    with pytest.raises(InputError, match="nothing can meet"):
        judge("a^2 >= 0", assume, seconds=SECONDS)


@pytest.mark.parametrize(
    ("rule", "assume", "reason"),
    [
        ("hard(x, c)", "c > 0", "jumps"),
        ("ind(|x|^2 > 1)*x", "p >= 3", "jumps"),
        ("soft(x, c)", "", "c = -1"),
        ("(1 - 1/|x|^2)*x", "p >= 2", "point mass"),
    ],
)
def test_a_rule_without_sure_is_refused(rule, assume, reason):
    with pytest.raises(InputError, match=reason):
        judge(f"sure({rule}) = p", assume, seconds=SECONDS)


@pytest.mark.parametrize(
    "claim",
    [
        # The formula for the derivative is wrong at the kink, but the claim is not.
        "diff(pos(t) - pos(-t), t) = 1",
        "sum((-1)^j/(j + 1), j, 0, oo) = log(2)",
        "1/E[1/chi2(p)] >= 0",
        "(|x|^2 - 1)^2 > 0",
        "ind(|x|^2 < 1) + ind(|x|^2 > 1) = 1",
    ],
)
def test_what_refutes_nothing(claim, is_refutable):
    assert not is_refutable(claim)


def test_numerical_needs_agreement_everywhere():
    result = judge("gamma(a + 1) = a*gamma(a)", "-1 < a < 0", seconds=SECONDS)
    assert result.verdict in ("numerical", "proved")
    assert (
        judge("gamma(a + 1) = a*gamma(a) + 10^(-20)", "-1 < a < 0", seconds=SECONDS).verdict
        == "refuted"
    )


def test_an_approximation_is_not_numerical():
    claim = read_claim("erf(z) = 1", "z > 30")
    with search_state(fresh=True):
        search = WitnessSearch(Survey(claim))
        assert not any(seen.is_false for seen in search.survey.observe(SECONDS))
        search.has_left_the_grid = True
        assert agreement(search) is None


def test_a_density_must_have_a_finite_mass():
    with pytest.raises(InputError, match="nothing can meet the model"):
        judge("a^2 >= 0", model="density(1 + t)", seconds=SECONDS)


def test_a_mean_cannot_be_taken_on_a_region():
    with pytest.raises(InputError, match="restricts the observation"):
        judge("E[|x|^2] <= 1", "|x|^2 < 1", seconds=SECONDS)


def test_a_crash_in_one_method_is_reported_and_decides_nothing(monkeypatch):
    def crash(within, goal):
        raise ZeroDivisionError("in a tactic")

    monkeypatch.setattr(methods, "IDENTITIES", [crash, *methods.IDENTITIES])
    with pytest.warns(InternalFault, match="in a tactic"):
        assert judge("E[chi2(p)] = p", seconds=SECONDS).verdict == "proved"


def test_no_time_gives_unknown():
    result = judge(BARANCHIK, "p >= 3, 0 <= r <= 2*(p - 2), r' >= 0", seconds=0)
    assert result.verdict == "unknown"
