"""Every word in the sentence of a display is read, is of a harmless form, or is a doubt."""

import pytest

from symstein import check_file
from symstein.documents.reader import read

VECTOR = r"Let $X \sim N_p(\theta, I)$ with $p \ge 3$, and let $c$ be a constant. "
COUNT = r"Let $X \sim \mathrm{Bin}(n,p)$. "
BAYES = r"Let $y \mid \theta \sim N(\theta, 1)$, $\theta \sim N(0, A)$ and $\delta = Ay/(A+1)$. "
STEIN = VECTOR + r"The James-Stein rule is $\delta = (1-(p-2)/\|X\|^2)X$. "
ORIGIN = VECTOR + r"At $\theta = 0$, $$E\|X\|^2 = p.$$ "
CROSSING = r" $$\frac{p(1-p)}{n} = \frac{1}{4(1+\sqrt n)^2}.$$"
BAYES_RISK = r" $$E(\delta-\theta)^2 = \frac{A}{A+1}.$$"
RISK = r" $$E\|\delta-\theta\|^2 = p-(p-2)^2E\frac{1}{\|X\|^2}$$"
INVERSE = r" $$E\frac{1}{\|X\|^2} = \frac{1}{p-2}.$$"


def written(folder, text):
    (folder / "a.md").write_text(text)
    return folder / "a.md"


def last_step(folder, text):
    return read(written(folder, text).name, None, str(folder)).entries[-1].steps[0]


@pytest.mark.parametrize(
    "text",
    [
        COUNT + "The two risk curves cross where" + CROSSING,
        COUNT + "They cross where" + CROSSING,
        VECTOR + r"The risks of $cX$ and $X$ agree where $$c^2p + (1-c)^2\|\theta\|^2 = p.$$",
        VECTOR + r"Shrinkage wins in the region where $$c^2p + (1-c)^2\|\theta\|^2 < p.$$",
    ],
)
def test_an_equation_to_solve_is_not_refuted(tmp_path, text):
    assert last_step(tmp_path, text).revisions


@pytest.mark.parametrize(
    "text",
    [
        BAYES + r"We therefore stretch them so as to have $$\operatorname{Var}(\delta) = A.$$",
        BAYES + r"One stretches them, which gives $$\operatorname{Var}(\delta) = A^2/(A+1).$$",
        BAYES + "Its design-based mean squared error is" + BAYES_RISK,
        BAYES + "Its mean squared error over repeated samples is" + BAYES_RISK,
        VECTOR + r"We therefore double it, and obtain $$E\|X\|^2 = 4p + 4\|\theta\|^2.$$",
        STEIN + "Its positive part therefore has" + RISK,
        STEIN + "We multiply it by two, and obtain" + RISK,
        STEIN + "We increase it, and obtain" + RISK,
        STEIN + "With no noise," + RISK,
        STEIN + "If the noise is small," + RISK,
        STEIN + "Its risk is" + RISK + " after rounding.",
        ORIGIN + "Elsewhere," + INVERSE,
    ],
)
def test_other_words_leave_no_refutation_and_no_plain_proof(tmp_path, text):
    step = last_step(tmp_path, text)
    assert step.revisions
    assert step.given_for


@pytest.mark.parametrize(
    "words",
    [
        "By Stein's lemma,",
        "Expanding the square and adding the two terms,",
        "A short calculation gives",
        "Its risk is",
        "The James-Stein rule is biased, but by Lemma 2 it has",
        "Efron and Morris showed that",
    ],
)
def test_deriving_and_reporting_are_harmless(tmp_path, words):
    step = last_step(tmp_path, STEIN + words + RISK + ", which surprised everybody.")
    assert step.doubts + step.revisions + step.given_for == ()


def test_a_proof_names_the_words_that_it_needs(tmp_path):
    text = BAYES + "Its design-based error is" + BAYES_RISK
    [result] = check_file(written(tmp_path, text), timeout=60)
    assert result.verdict == "conditional"
    assert result.note == 'needs that "Its design-based error is" (line 1) changes nothing'


@pytest.mark.parametrize("display", [INVERSE, r" $$E\|X\|^2 > p.$$"])
def test_away_from_the_origin_the_mean_is_free(tmp_path, display):
    step = last_step(tmp_path, ORIGIN + "Away from the origin," + display)
    assert not any("theta = 0" in x for each in step.attempts for x in each.assumptions)
    assert step.revisions


@pytest.mark.parametrize("words", ["For any prior,", "Whatever the prior,"])
def test_any_prior_is_not_the_earlier_one(tmp_path, words):
    text = BAYES + f"\n\n## Tweedie\n\n{words}" + r" $$\operatorname{Var}(\theta \mid y) \le 1.$$"
    step = last_step(tmp_path, text)
    assert not any("N(0, A)" in x for each in step.attempts for x in each.assumptions)
    assert not step.revisions
