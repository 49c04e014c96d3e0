"""Every mark in a display is read, is a reason to skip it, or is recorded with its step."""

import pytest

from symstein.documents.reader import read

NUMBER = r"Let $X \sim N(\theta, 1)$, and let $c$ be a constant. "
VECTOR = r"Let $X \sim N_p(\theta, I)$, and let $c$ be a constant. "
BAYES = r"Let $X \mid \theta \sim N(\theta, 1)$ and $\theta \sim N(0, 1)$. "
SAMPLE = r"Let $X_1, \dots, X_n$ be i.i.d. $N(\mu, \sigma^2)$. "
PAIR = r"Let $X \sim N(\theta, 1)$ and $Y \sim N(\theta, 1)$ be independent. "
SQUARES = r"\frac1n \sum_i (X_i - \bar X)^2"


def entries(folder, words, display):
    (folder / "a.md").write_text(f"{words} Then $${display}$$")
    return read("a.md", None, str(folder)).entries


def steps(folder, words, display):
    return [step for entry in entries(folder, words, display) for step in entry.steps]


def claims(folder, words, display):
    return [step.attempts[0].claim for step in steps(folder, words, display)]


@pytest.mark.parametrize(
    ("words", "display", "claim"),
    [
        (BAYES, r"E^\pi[\theta \mid X] = 0", "E[theta | X] = 0"),
        (BAYES, r"E^{\pi(\theta \mid X)}[\theta] = 0", "E[theta | X] = 0"),
        (BAYES, r"E_\theta[R(\theta, X)] = 1", "E[E[|X - theta|^2 | theta]] = 1"),
        (NUMBER, r"E^2[X] = 1", "E[X]^2 = 1"),
        (NUMBER, r"E_{X \sim N(\theta, 1)}[X] = 1", "E[X] = 1"),
        (PAIR, r"E_X E_Y[XY] = 1", "E[X*Y] = 1"),
        (PAIR, r"E[E(X) Y] = 1", "E[E[X]*Y] = 1"),
        (VECTOR, r"E\overline{X^2} = 1", "E[(sum(X_i^2, i, 1, p)/p)] = 1"),
        (VECTOR, r"E\overline{X}^2 = 1", "E[mean(X)^2] = 1"),
        (VECTOR, r"\mathrm{MSE}(cX_i) = 1", "E[(c*X_i - theta_i)^2] = 1"),
        (VECTOR + r"Let $k \ge 1$.", r"\operatorname{tr}(I_k) = 1", "(k) = 1"),
        (VECTOR + "Let $P$ be a projection.", r"E X^\top P X = 1", "E[X'P*X] = 1"),
        (NUMBER, r"EX = 1\tfrac14", "E[X] = (1 + (1/4))"),
        (NUMBER, r"EX = 1\,000", "E[X] = 1000"),
        (NUMBER, r"EX = \cancel{c} - \cancel{c}", "E[X] = c - c"),
        (NUMBER, r"EX = c \underbrace{-2}_{\text{loss}}", "E[X] = c - 2"),
        (NUMBER, r"EX = c - \\ - 2", "E[X] = c - 2"),
        (NUMBER, r"EX = c$$ $$+ 2", "E[X] = c + 2"),
        (NUMBER, r"E(X - c)_+ = 1", "E[pos((X - c))] = 1"),
        (VECTOR, r"E[X - \theta]'[X - \theta] = 1", "E[(X - theta)'(X - theta)] = 1"),
        ("Let $B = 1/A$ with $A > 0$.", "B'(A) = -B^2", "diff(B, A, 1) = - B^2"),
        (NUMBER + r"Let $\vartheta > 0$.", r"EX = \theta \vartheta", "E[X] = theta*theta_alt"),
        (r"Let $\varepsilon \sim N(0, 1)$.", r"E\epsilon = 0", "E[eps] = 0"),
        (r"Let $\mathbf y \sim N_p(\theta, I)$.", r"E y_i = \theta_i", "E[y_i] = theta_i"),
        (r"Let $O \sim \mathrm{Poisson}(Et)$, $E > 0$.", r"E[O] = Et", "E[O] = E_var*t"),
    ],
)
def test_a_plain_mark_is_read(tmp_path, words, display, claim):
    assert claims(tmp_path, words, display) == [claim]


@pytest.mark.parametrize(
    ("words", "rule", "estimand"),
    [
        (SAMPLE + rf"Let $\hat\sigma^2 = {SQUARES}$.", r"\hat\sigma^2", "sigma^2"),
        (SAMPLE + rf"We estimate $\sigma^2$ by $T = {SQUARES}$.", "T", "sigma^2"),
        (SAMPLE + rf"We estimate $\sigma^2$ by $T = {SQUARES}$.", r"\bar X", "mu"),
        (NUMBER + r"We want to estimate $\theta^2$. Let $T = X^2$.", "T", "theta^2"),
        (NUMBER + r"Let $\psi = 2\theta$ and $\hat\psi = X$.", r"\hat\psi", "psi"),
    ],
)
def test_a_bias_is_from_what_is_estimated(tmp_path, words, rule, estimand):
    [claim] = claims(tmp_path, words, rf"\mathrm{{Bias}}({rule}) = 1")
    assert claim.endswith(f" - {estimand}) = 1")


@pytest.mark.parametrize(
    ("words", "display"),
    [
        (NUMBER, r"E_{X \sim N(0, 2)}[X^2] = 2"),
        (NUMBER, r"E_{\theta^2}[X] = 2"),
        (NUMBER, r"E^*[X] = 2"),
        (NUMBER, r"E X^{[2]} = 2"),
        (NUMBER, r"EX = \frac{1}{I(\theta)}"),
        (NUMBER, r"\eqref{a} + EX = 2"),
        (BAYES, r"E^X[\theta] = 0"),
        (PAIR, r"E_Y[XY] = 1"),
        (VECTOR, r"E[X_i X_{i'}] = 1"),
        (VECTOR + r"Let $k \ge 1$.", r"\|\mathbf 1_k\|^2 = k"),
    ],
)
def test_a_mark_that_is_not_understood_is_skipped(tmp_path, words, display):
    [step] = steps(tmp_path, words, display)
    assert not step.attempts


@pytest.mark.parametrize(
    "display",
    [
        r"EX \overset{?}{=} 1",
        r"EX \overset{H_0}{=} 1",
        r"EX =_c 1",
        r"EX \doteq 1",
        r"EX = 1 \tag{null case}",
        r"EX = \underbrace{\theta}_{= 1 \text{ under } H_0} = 1",
        r"E_0 X = \theta",
        r"E X^2 - 2 c X = 1",
        r"\frac{d}{dc} c^2 + c = 2c + 1",
        r"\mathrm{MSE}(X^2) = 1",
    ],
)
def test_a_mark_that_may_matter_leaves_no_refutation(tmp_path, display):
    assert steps(tmp_path, NUMBER, display)[-1].doubts


@pytest.mark.parametrize("label", ["(a)", r"\eqref{a}", r"\text{Lemma 2}", r"\text{Stein}", "*"])
def test_a_reason_is_harmless(tmp_path, label):
    [step] = steps(tmp_path, NUMBER, rf"EX \overset{{{label}}}{{=}} 1 \tag{{A.1}}")
    assert step.doubts + step.given_for == ()


@pytest.mark.parametrize(
    "display",
    [
        r"EX = \theta \overset{\theta = 0}{=} 0",
        r"EX &= \theta \\ &= 0 \tag{$\theta = 0$}",
        r"EX &= \theta \\ &= 0 \quad \text{if } \theta = 0",
        r"c > 0: & EX = \theta \\ \theta = 0: & EX = 0",
    ],
)
def test_a_condition_is_for_its_own_step(tmp_path, display):
    taken = [step.attempts[0].assumptions[0] for step in steps(tmp_path, NUMBER, display)]
    assert [" = 0" in each for each in taken] == [False, True]


def test_a_brace_can_be_refuted(tmp_path):
    _, brace = steps(tmp_path, NUMBER, r"\underbrace{EX}_{= 2} + 1 = \theta + 1")
    assert (brace.attempts[0].claim, brace.only_refutes, brace.doubts) == ("E[X] = 2", True, ())


def test_each_column_has_its_own_chain(tmp_path):
    display = r"EX &= c & EX^2 &= 2c \\ &\ge 1 & &\ge 2"
    assert claims(tmp_path, NUMBER, display) == ["E[X] = c", "c >= 1", "E[X^2] = 2*c", "2*c >= 2"]


@pytest.mark.parametrize("between", [r"\\ &", r", \quad"])
def test_each_case_has_the_first_left_side(tmp_path, between):
    display = rf"EX &= 0 \text{{ if }} \theta = 0 {between} = 1 \text{{ if }} \theta = 1"
    assert claims(tmp_path, NUMBER, display) == ["E[X] = 0", "E[X] = 1"]


def test_unequal_is_refuted_only_by_an_identity(tmp_path):
    [step] = steps(tmp_path, NUMBER, r"E[2X] \ne \theta")
    assert step.premise.claim == "E[2*X] = theta"
