"""Under a prior, a plain mean is given the parameter or over it."""

import pytest

from symstein import check_file
from symstein.documents.reader import read

MODEL = r"Let $X \mid \theta \sim N(\theta, 1)$ and $\theta \sim N(0, 1)$." + "\n\n"
AVERAGE, AT_THETA = r"$$E[X^2] = 2$$", r"$$E[X^2] = 1 + \theta^2$$"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"For fixed $\theta$, " + AVERAGE, "refuted"),
        (r"Conditionally on $\theta$, " + AVERAGE, "refuted"),
        ("We have " + AVERAGE + r" for every $\theta$.", "refuted"),
        (r"The frequentist risk is $$E(X/2 - \theta)^2 = 1/2.$$", "refuted"),
        (r"The Bayes risk is $$E(X/2 - \theta)^2 = 1/2.$$", "proved"),
        (r"The Bayes risk is $$E(X/2 - \theta)^2 = 1/4.$$", "refuted"),
        (r"Marginally, $$\mathrm{Var}(X) = 1.$$", "refuted"),
        (r"Given $\theta$, $$\mathrm{Var}(X) = 1.$$", "proved"),
        ("Averaging over the prior, " + AT_THETA, "skipped"),
        (r"Fix $\theta$. Then " + AVERAGE, "conditional"),
        ("Then " + AVERAGE, "proved"),
        ("Then " + AT_THETA, "proved"),
        (r"Then $$E[X^2] = 2 + \theta^2.$$", "refuted"),
        (r"Then $$\mathrm{Var}(X) = 1.$$", "conditional"),
    ],
)
def test_the_words_or_else_the_formula_settle_it(tmp_path, text, verdict):
    (tmp_path / "a.md").write_text(MODEL + text)
    assert check_file(tmp_path / "a.md", timeout=60)[-1].verdict == verdict


@pytest.mark.parametrize(
    "lead",
    [
        r"For fixed $c$,",
        r"Given $\theta$, $X \sim N(\theta, 1)$, so",
        r"Given $\theta$, $$X \sim N(\theta, 1),$$ whence",
        r"Conditioning on $\theta$,",
        r"Averaging the frequentist risk over the prior gives",
        r"The mean of the frequentist risk is",
        r"For fixed $\theta$ it is large, but on the whole",
        r"For fixed $\theta$, " + AT_THETA + " and marginally",
    ],
)
def test_words_that_leave_the_prior_in_play(tmp_path, lead):
    (tmp_path / "a.md").write_text(f"{MODEL}{lead} {AVERAGE}")
    step = read("a.md", None, str(tmp_path)).entries[-1].steps[0]
    assert any("theta ~" in attempt.assumptions[0] for attempt in step.attempts)
