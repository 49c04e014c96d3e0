"""Words that are not read, and that bear on a formula from outside its own clause."""

import pytest

from symstein import check_file
from symstein.documents.reader import read

VECTOR = r"Let $X \sim N_p(\theta, \sigma^2 I)$. "
FALSE = r" \[ E\|X\|^2 = p \] "


def last_step(folder, text):
    (folder / "a.tex").write_text(text.replace("¶", "\n\n"))
    return read("a.tex", None, str(folder)).entries[-1].steps[0]


def test_a_rule_of_one_case_neither_proves_nor_refutes_beyond_it(tmp_path):
    (tmp_path / "a.md").write_text(
        r"Let $X \sim N(\mu, 1)$. In the unbiased case, $\delta(X) = X$. Its mean is"
        r"$$ E[\delta(X)] = \mu. $$ In general $$ E[\delta(X)] = \mu, $$ $$ E[\delta(X)] = 1. $$"
    )
    results = check_file(tmp_path / "a.md", timeout=60)
    assert [claim.verdict for claim in results] == ["proved", "conditional", "skipped"]
    assert results[1].note == 'needs the case "In the unbiased case" (line 1)'


@pytest.mark.parametrize(
    ("text", "is_of_a_case"),
    [
        (r"When the signal is strong the rule is \[ \delta(X) = 2X. \]", True),
        (r"For weak signals the rule is $\delta(X) = X/9$.", True),
        (r"We use $\delta(X) = 2X$ if the signal is strong.", True),
        (r"Suppose the signal is strong. The rule is $\delta(X) = 2X$.", True),
        (r"Put $\delta(X) = X$. Under the null hypothesis $X \sim N_p(\theta, I)$.", True),
        (r"Put $\delta(X) = X$.¶In the toy problem $X \sim N_p(\theta, I)$.", True),
        (r"Put $\delta(X) = X$.¶Unless stated otherwise, $X \sim N_p(\theta, I)$.", False),
        (r"Put $\delta(X) = X$, and if the signal is strong be glad.", False),
        (r"If we shrink by a half, $\delta(X) = X/2$.", False),
        (r"In the multivariate case the rule is $\delta(X) = X/2$.", False),
        (r"Under quadratic loss the rule is $\delta(X) = X/2$.", False),
    ],
)
def test_what_is_given_for_a_case(tmp_path, text, is_of_a_case):
    step = last_step(tmp_path, VECTOR + text + r"¶Its mean is \[ E[\delta(X)] = \theta. \]")
    assert any(need.startswith("the case") for need in step.given_for) is is_of_a_case


@pytest.mark.parametrize(
    "text",
    [
        "We now contaminate each coordinate with jitter.¶Then" + FALSE,
        "The signal is switched off for the time being.¶Then" + FALSE,
        "WLOG the variable is standardized.¶Then" + FALSE,
        "We repeat the experiment and keep the same symbol for the average. Then" + FALSE,
        r"\section{Counts} Now $X$ counts accidents. Then" + FALSE,
        r"Put $S = \|X\|^2$. \section{Sums} The total $S$ of two draws has \[ E[S] = p. \]",
        "All expectations below are conditional on selection.¶Then" + FALSE,
        "Conditionally on $X$," + FALSE,
        "To first order," + FALSE,
        "In high dimensions," + FALSE,
        "Modulo a universal factor," + FALSE,
        "We have" + FALSE + "up to terms of smaller order.",
        "The first printing had" + FALSE + "which is a misprint.",
        "One gets" + FALSE + "This is wrong, of course.",
        "True or false?" + FALSE,
    ],
)
def test_words_that_stand_in_the_way_of_a_refutation(tmp_path, text):
    step = last_step(tmp_path, VECTOR + text)
    assert step.doubts or step.revisions


@pytest.mark.parametrize(
    "text",
    [
        "We now turn to the noise that Stein exploited. We have" + FALSE,
        "Now, since the noise is isotropic," + FALSE,
        "Here $X$ overshoots, because" + FALSE,
        r"Conditionally on $\theta$," + FALSE,
        "We have" + FALSE + "This is false for heavy tails.",
        r"Put $S = \|X\|^2$. \section{Means} The statistic $S$ has \[ E[S] = p. \]",
    ],
)
def test_words_that_do_not(tmp_path, text):
    step = last_step(tmp_path, VECTOR + text)
    assert step.doubts + step.revisions == ()


@pytest.mark.parametrize(
    ("opening", "closing", "verdict"),
    [("::: {.callout-note}", ":::", "skipped"), ("", "", "conditional")],
)
def test_a_second_formula_proves_nothing_beyond_its_part(tmp_path, opening, closing, verdict):
    mean = r"$$E[\delta] = \theta/(1 + c).$$"
    (tmp_path / "a.md").write_text(
        r"Let $X \sim N(\theta, 1)$ and $a > 0$. For $c > 0$ the rule is $$\delta = X/(a + c).$$"
        f"\n\n{opening}\n## Balance\nIt just rescales: $$\\delta = X/(1 + c).$$ Then {mean}\n"
        f"{closing}\n\n## Bias\n\nWe have {mean}"
    )
    *_, within, beyond = check_file(tmp_path / "a.md", timeout=60)
    assert (within.verdict, beyond.verdict) == ("proved", verdict)
