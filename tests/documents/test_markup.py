"""The reach of a doubt or a value does not depend on markup."""

import random

import pytest

from symstein import check_file

MODEL = r"Let $X \sim \mathrm{Poisson}(\lambda)$.¶"
# Each with a formula of the old model, and one that its words may make true.
QUESTIONS = [
    ("A second inspector watches for two hours rather than one.", r"\lambda", r"2\lambda"),
    ("The counter misses every other car. What is the mean?", r"\lambda", r"\lambda/2"),
    ("Our table lists only the days with a claim.", r"\lambda", r"\lambda + 1"),
    (r"Find the mean when $\lambda = 3$.", "3", "3"),
]
# Q stands for the question, and D for the display.
LAYOUTS = [
    ("tex", r"@Q \begin{solution} @D \end{solution}"),
    ("tex", r"\begin{lemma} @Q \end{lemma}¶\begin{proof} We expand.¶We sum.¶Then @D \end{proof}"),
    ("tex", r"\begin{parts} \part @Q¶\begin{answer} @D \end{answer} \end{parts}"),
    ("tex", r"@Q \begin{enumerate} \item We expand. \item We sum. \item @D \end{enumerate}"),
    ("tex", r"\section{Exercise} @Q \section{Solution} We expand.¶We sum.¶Then @D"),
    ("tex", r"@Q¶\paragraph{Solution.} We expand.¶We sum.¶Then @D"),
    ("tex", r"\begin{frame} @Q \end{frame}¶\begin{frame} We have @D \end{frame}"),
    ("md", "**Exercise 1.** @Q¶**Solution.** We expand.¶We sum.¶Then @D"),
    ("md", "@Q¶- We expand.\n- We sum.\n- Then @D"),
    ("md", "@Q¶(a) We expand.¶(b) We sum.¶(c) Then @D"),
    ("md", "@Q¶```r\nx <- 1\n```¶Then @D"),
    ("md", "## Exercise¶@Q¶## Answer¶@D"),
    ("qmd", "::: {#exr-a}\n@Q\n:::¶::: {.callout-tip}\n## Solution¶@D\n:::"),
    ("qmd", "@Q¶::: {.callout-note}\n@D\n:::"),
]


def last_state(folder, text, suffix="tex"):
    (path := folder / f"a.{suffix}").write_text(text.replace("¶", "\n\n"))
    return check_file(path, timeout=60)[-1].verdict


@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_markup_decides_nothing_that_plain_prose_leaves_open(tmp_path, seed):
    suffix, layout = LAYOUTS[seed]
    for question, *values in random.Random(seed).sample(QUESTIONS, 2):
        for value in sorted({*values}):
            display = f"$$ E[X] = {value}. $$"
            plain = last_state(tmp_path, f"{MODEL}{question} {display}")
            marked = MODEL + layout.replace("@Q", question).replace("@D", display)
            assert plain != "refuted"
            assert last_state(tmp_path, marked, suffix) in (plain, "skipped", "conditional"), marked


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (
            r"\begin{parts} \part The counter misses every other car."
            r"\begin{solution} We expand. \end{solution}"
            r"\part We sum. \begin{solution} $$ E[X] = 2\lambda. $$ \end{solution} \end{parts}",
            "refuted",
        ),
        (r"\paragraph{Point 2.} We have $$ E[X] = 2\lambda. $$", "refuted"),
        (r"Pooling two labs doubles the exposure, so that $$ E[X] = \lambda. $$", "conditional"),
        (r"Among customers with a claim, $$ E[X] = \lambda. $$", "conditional"),
        (r"Zeros are never recorded. Hence $$ E[X] = \lambda. $$", "conditional"),
        (r"The counter misses cars. We have $$ E[X] = \lambda. $$", "conditional"),
        (r"The counter misses cars. We expand. We have $$ E[X] = \lambda. $$", "proved"),
        (r"We observe $Y_1, \dots, Y_n$ i.i.d. $N(\mu, 1)$. Then $$ E[\bar Y] = \mu. $$", "proved"),
        (
            r"For $i = 1, \dots, m$ let $y_i \mid \theta_i \sim N(\theta_i, D_i)$ and"
            r" $\theta_i \sim N(0, A)$. Marginally, $$ E \sum_{i=1}^m y_i^2/(A + D_i) = m. $$",
            "proved",
        ),
    ],
)
def test_what_the_words_before_a_display_leave_of_its_state(tmp_path, text, state):
    assert last_state(tmp_path, MODEL + text) == state
