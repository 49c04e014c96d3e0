"""The joint law that is judged has all that the page says, and nothing more."""

import pytest

from symstein.documents.reader import read

X = r"Let $X \sim N(\theta, 1)$"
PAIR = X + r" and $Y \sim N(\theta, 1)$"
DIFFERENCE = r" Then $$\operatorname{Var}(X-Y) = 2.$$"
SAMPLE = r"Let $X_i \sim N(\theta, 1)$, $i = 1, \dots, n$"
AVERAGE = r" Then $$\operatorname{Var}(\bar X) = 1/n.$$"
VARIANCE = r" Then $$\operatorname{Var}(X) = 1.$$"
STAGES = r"Let $X \mid \theta \sim N(\theta, 1)$ and $\theta \sim N(\mu, \tau^2)$"
POSTERIOR = r" Then $$\operatorname{Var}(\theta \mid X) = 1.$$"
DESIGN = r"Let $y = A\beta + \varepsilon$ with $\varepsilon \sim N(0, I_n)$"
HEADING = "\n\n# Next\n\n"


def last_step(folder, text):
    (folder / "a.md").write_text(text)
    return read("a.md", None, str(folder)).entries[-1].steps[0]


@pytest.mark.parametrize(
    ("text", "need"),
    [
        (PAIR + "." + DIFFERENCE, "X and Y are independent"),
        (PAIR + ". We do not assume that they are independent." + DIFFERENCE, "independent"),
        (PAIR + r", with $Z \sim N(0,1)$ independent of $X$." + DIFFERENCE, "independent"),
        (SAMPLE + ", be exchangeable." + AVERAGE, "exchangeable"),
        (SAMPLE + ", be antithetic." + AVERAGE, "antithetic"),
        (SAMPLE + r", with $\operatorname{Cov}(X_i, X_j) = \rho$." + AVERAGE, "covariance"),
        (SAMPLE.replace("= 1,", "= 0, 1,") + "." + AVERAGE, "numbered from 1"),
        (SAMPLE + r", except that $X_1 \sim N(0, 1)$." + AVERAGE, "every coordinate"),
        (r"Let $X \sim \mathrm{Poisson}(m)$, $X \ge 1$." + VARIANCE, "cut off"),
        (r"Let $X \sim \mathrm{Beta}(m, k)$ with mean $m$." + VARIANCE, "usual parameters"),
        (X + "." + HEADING + r"Let $X - \theta \sim t_5$." + VARIANCE, "still"),
        (
            r"Let $X = \theta + e$ with $e \sim N(0, 1)$. Now let $e \sim N(0, 4)$." + VARIANCE,
            "keeps its law",
        ),
        (r"Let $P$ be an oblique projection. Then $$\operatorname{tr} P^\top P = 1.$$", "oblique"),
        (DESIGN + r", $A \in \mathbb{R}^{n \times (p+1)}$. Then $$E[y] = A\beta.$$", "size of A"),
        (X + " be seen only if it is large." + VARIANCE, "only if"),
        (X + r", where $\theta$ is uniform on $[0, 1]$." + VARIANCE, "the law of theta"),
        (X + r", where $\operatorname{Var}\theta = A$." + VARIANCE, "the law of theta"),
        (
            STAGES + "." + HEADING + r"Now take $\pi(\theta) \propto e^{-\theta}$." + POSTERIOR,
            "still",
        ),
        (SAMPLE + r", with $\sum_i X_i = 0$." + AVERAGE, "cut off"),
        (X + ", $X > 0$." + VARIANCE, "cut off"),
        (X + r" with $\theta \in \mathbb{C}^p$." + VARIANCE, "is real"),
        (r"Let $X \overset{\text{approx}}{\sim} N(\theta, 1)$." + VARIANCE, "approx"),
        (r"Let $X \mid Z = 0 \sim N(\theta, 1)$." + VARIANCE, "in every case"),
        (r"Let $X$ be log-normal with mean $\mu$ and variance $1$." + VARIANCE, "log-normal"),
        (r"Let $X$ be the square of a standard normal variable." + VARIANCE, "square of"),
        (r"Let $X$ be compound Poisson with rate $\lambda$." + VARIANCE, "compound"),
        (r"Let $X \sim \text{normal}(\mu, s)$." + VARIANCE, "is a variance"),
        (r"Let $X \sim N(\mu, \sigma/\sqrt n)$." + VARIANCE, "is a variance"),
        (STAGES + r", with a half-Cauchy prior on $\tau$." + POSTERIOR, "tau is fixed"),
        (X + r", where $\theta = 2Z$ and $Z \sim N(0,1)$." + VARIANCE, "Z is fixed"),
        (X + "." + HEADING + r"Let $X$ have mean $0$ and variance $1$." + VARIANCE, "still"),
        (
            "- $X \\sim \\text{Poisson}(\\mu)$\n- $X \\sim N(\\mu, 1)$" + HEADING + VARIANCE,
            "and not that of line 1",
        ),
        (STAGES + r". The posterior variance is $$\operatorname{Var}(\theta) = 1.$$", "posterior"),
        (r"Let $X \sim N_p(0, I)$ be a row vector. Then $$E[X^\top X] = p.$$", "row vector"),
        (DESIGN + r", where $A$ has Gaussian entries. Then $$E[y] = A\beta.$$", "held fixed"),
        (r"Let $X \sim \chi^2_p(\lambda)$ with $\lambda = \mu^2/2$." + VARIANCE, "halved"),
    ],
)
def test_what_is_not_said_or_not_read_is_needed(tmp_path, text, need):
    step = last_step(tmp_path, text)
    assert need in " ".join(step.given_for)
    assert step.doubts


@pytest.mark.parametrize(
    "text",
    [
        PAIR + " be independent." + DIFFERENCE,
        PAIR + ". They are independent." + DIFFERENCE,
        PAIR + r" with $X \perp Y$." + DIFFERENCE,
        r"Let $X, Y \overset{iid}{\sim} N(\theta, 1)$." + DIFFERENCE,
        X + ", and let $Y$ be an independent copy of $X$." + DIFFERENCE,
        X + r" and $Y \mid X \sim N(X, 2)$." + DIFFERENCE,
        PAIR + r". Then $$\operatorname{Var}(X) = \operatorname{Var}(Y).$$",
        X + r" be reported only if it is large. Then $$E[X \mid X > 0] \ge 0.$$",
        r"A shop sees $X \sim \mathrm{Poisson}(m)$ customers per day." + VARIANCE,
        SAMPLE + ", be independent, with a known variance." + AVERAGE,
        X + r" be the measured height, where $\theta$ is the log odds." + VARIANCE,
    ],
)
def test_a_plain_model_needs_nothing(tmp_path, text):
    step = last_step(tmp_path, text)
    assert step.attempts
    assert not step.given_for


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (STAGES + r", with $\mu \sim N(0, 1)$." + POSTERIOR, "mu ~ N(0, 1)"),
        (STAGES + r", with $p(\mu) \propto 1$." + POSTERIOR, "mu ~ prior(1)"),
        (STAGES + r", with a flat prior on $\mu$." + POSTERIOR, "mu ~ prior(1)"),
        (r"Let $X \sim N(0, V)$ and $V \sim \chi^2_n$." + VARIANCE, "V ~ chi2(n)"),
        (r"Let $X \sim N(1, 5)$, where 5 is the standard deviation." + VARIANCE, "X ~ N(1, 5^2)"),
        (r"Let $X \sim N(1, t)$, where $t$ is the precision." + VARIANCE, "X ~ N(1, (1/t))"),
        (r"Let $X \sim N(1, A)$, where $s$ is a standard deviation." + VARIANCE, "X ~ N(1, A)"),
        (
            r"Let $Z \sim N(0, 1)$." + HEADING + X + r" and write $Z = X - \theta \sim N(0, 1)$."
            r" Then $$E[XZ] = 1.$$",
            "let Z = X - theta",
        ),
        (
            X + "." + HEADING + r"Let $X = \theta + Z$ with $Z \sim N(0, 4)$." + VARIANCE,
            "X ~ N(theta, 4)",
        ),
        (
            "- $X \\sim \\text{Poisson}(m)$\n- $X \\sim N(m, 1)$\n\n# The Poisson model\n\n"
            + VARIANCE,
            "X ~ Poisson(m)",
        ),
        (
            SAMPLE + r", and $Y_j \sim N(\mu, 1)$, $j = 1, \dots, m$, all independent."
            r" Then $$\operatorname{Var}(\bar X - \bar Y) = 1/n + 1/m.$$",
            "Y_bar ~ N(mu, (1)/(m))",
        ),
        (r"Let $X \sim N(\theta, I)$ be bivariate." + VARIANCE, "X ~ N_2(theta, I)"),
        (DESIGN + r". Since $A^\top A = nI$, $$E[A^\top y] = n\beta.$$", "A'A = n*I"),
        (
            "Let $H$ be a projection of rank $r$." + HEADING + r"Then $$\operatorname{tr} H = r.$$",
            "rank(H) = r",
        ),
        (X + r", and let $k > 0$." + HEADING + r"Then $$E[X/k] = \theta/k.$$", "k > 0"),
    ],
)
def test_what_is_said_is_taken(tmp_path, text, line):
    assert line in last_step(tmp_path, text).attempts[0].assumptions[0].split("\n")


@pytest.mark.parametrize(
    "text",
    [
        r"Let $X \sim N^+(0, 1)$.",
        r"Let $X \sim \mathrm{Unif}\{0, 1\}$.",
        r"Let $X/t \sim \mathrm{Poisson}(m)$.",
        r"Let the accident rate $X \sim \mathrm{Gamma}(a, b)$.",
        X + "." + HEADING + r"Let $\log X \sim N(0, 1)$.",
    ],
)
def test_a_law_is_not_taken_for_one_that_it_resembles(tmp_path, text):
    assert not last_step(tmp_path, text + VARIANCE).attempts


def test_an_observed_value_stands_in_the_way_of_a_refutation(tmp_path):
    step = last_step(tmp_path, STAGES + r". We observe $X = 3$. Then $$E[\theta \mid X] = 1.$$")
    assert any("the value of X" in doubt for doubt in step.doubts)
