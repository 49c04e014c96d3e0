"""Unread words put in doubt the parts of the setting that they speak of."""

import pytest

from symstein import check_file
from symstein.documents.reader import read

MODEL = r"Let $X \sim N_p(\theta, I)$, $S = \|X\|^2$ and $\delta(X) = X/2$.¶"
MEAN, RISK = r"\[ E[S] = p \]", r"\[ R(\theta, \delta) = p \]"
LATER = "¶We expand.¶We simplify.¶Then "


def last_step(folder, text, name="a.tex"):
    (folder / name).write_text(text.replace("¶", "\n\n"))
    return read(name, None, str(folder)).entries[-1].steps[0]


@pytest.mark.parametrize(
    ("words", "display"),
    [
        ("Replace the Gaussian errors by Laplace errors.", MEAN),
        ("Some authors let $S$ stand for the mean square rather than the sum.", MEAN),
        (r"From here on $\delta$ keeps only the large entries.", RISK),
        ("Others instead divide each squared error by its variance.", RISK),
    ],
)
def test_words_that_act_leave_neither_a_refutation_nor_a_proof(tmp_path, words, display):
    step = last_step(tmp_path, MODEL + words + LATER + display)
    assert step.doubts
    assert "line 3" in step.given_for[0]


@pytest.mark.parametrize(
    "text",
    [
        "In practice $X$ is the vector of averages." + LATER + MEAN,
        "The client charges half for each error." + LATER + RISK,
    ],
)
def test_other_words_leave_no_refutation(tmp_path, text):
    step = last_step(tmp_path, MODEL + text)
    assert step.doubts or step.revisions
    assert not step.given_for


@pytest.mark.parametrize(
    "text",
    [
        "The sensor has drifted.¶Then" + MEAN,
        "The sensor has drifted, so" + MEAN,
        r"If the $\theta_i$ are themselves drawn from $N(0, 1)$, then" + MEAN,
        "With the conventional one half in front, the risk is" + RISK,
        "Because the lab pools two assays, we get" + MEAN,
    ],
)
def test_next_to_a_mean_they_leave_no_plain_proof_either(tmp_path, text):
    step = last_step(tmp_path, MODEL + text)
    assert step.doubts or step.revisions
    assert "line 3" in step.given_for[0]


@pytest.mark.parametrize(
    "text",
    [
        "This estimator is biased, but it is easy to study. We compute its risk:" + RISK,
        "The sensor has drifted." + LATER + MEAN,
        "Others instead divide each squared error by its variance." + LATER + MEAN,
        "Halve the loss. Under squared error loss," + LATER + RISK,
        r"Round the data. Let $X \sim N_p(\theta, 2I)$. Then \[ E\|X\|^2 = p \]",
        r"\section{One} Round the data. \section{Two} Then" + MEAN,
    ],
)
def test_a_doubt_is_for_its_own_part_and_comes_to_an_end(tmp_path, text):
    step = last_step(tmp_path, MODEL + text)
    assert step.doubts + step.revisions + step.given_for == ()


def test_a_doubt_explains_a_factor_but_no_sign(tmp_path):
    (tmp_path / "a.md").write_text(
        "Let $X \\sim N(\\mu, \\sigma^2)$.\n\n# Drift\n\nWe expand.\nThe noise has grown. Then\n"
        r"$$ E[X^2] = \mu^2 + 2\sigma^2, $$ $$ E[X^2] = \mu^2 - \sigma^2. $$"
    )
    factor, sign = check_file(tmp_path / "a.md", timeout=60)
    assert (factor.verdict, sign.verdict) == ("skipped", "refuted")
    assert factor.note == '"The noise has grown.", at line 6, is not read'


def test_a_bayes_risk_keeps_the_prior_and_the_size_of_an_earlier_section(tmp_path):
    text = (
        r"Say you run $k$ tests, $k \ge 4$. Let $z \mid \theta \sim N_k(\theta, I)$ and"
        r" $\theta \sim N_k(0, A I)$.¶## Means that aren't at zero¶So $$ E\|z\|^2 = k A $$"
    )
    [taken, *rivals] = last_step(tmp_path, text, "a.md").attempts
    assert "k >= 4" in taken.assumptions[0]
    assert "theta ~" in taken.assumptions[0]
    assert not any(rival.doubt for rival in rivals)
