"""What a page only speaks of is not in force, and what it does not assert is not refuted."""

import pytest

from symstein import check_file

SCALED = r"Let $X \sim N_p(\theta, \sigma^2 I)$. "
VECTOR = r"Let $X \sim N_p(\theta, I)$, and let $c$ be a constant. "
AT_UNIT_SCALE = r" $$E\|X - \theta\|^2 = p.$$ "
AT_ZERO = r" $$E\|X\|^2 = p.$$ "
COUNT, NUMBER = r"$X \sim \mathrm{Poisson}(\theta)$", r"$X \sim N(\theta, 1)$"
OF_A_COUNT, OF_A_NUMBER = r" $$E X^2 = \theta + \theta^2.$$ ", r" $$E X^2 = 1 + \theta^2.$$ "


def states(folder, text, suffix="tex"):
    (folder / f"a.{suffix}").write_text(text)
    return [str(claim.verdict) for claim in check_file(folder / f"a.{suffix}", timeout=60)]


@pytest.mark.parametrize(
    ("words", "state"),
    [
        (r"We assume $\sigma = 1$. We have", "proved"),
        (r"Without loss of generality take $\sigma = 1$. We have", "proved"),
        (r"We do not assume $\sigma = 1$. Then", "conditional"),
        (r"Assume $\sigma = 1$. We drop the assumption $\sigma = 1$. Then", "conditional"),
        (r"Later we will set $\sigma = 1$. We have", "conditional"),
        (r"Stein takes $\sigma = 1$. We have", "conditional"),
        (r"Suppose $\sigma = 2$ or $\sigma = 1$. Then", "conditional"),
        (r"\footnote{Let $\sigma = 1$.} Then", "conditional"),
        (r"\todo{Let $\sigma = 1$.} Then", "refuted"),
        (r"\begin{assumption}$\sigma = 1$.\end{assumption} We have", "proved"),
    ],
)
def test_a_value_is_in_force_only_if_the_author_takes_it(tmp_path, words, state):
    assert states(tmp_path, SCALED + words + AT_UNIT_SCALE) == [state]


def test_a_value_in_the_next_sentence_may_be_meant(tmp_path):
    text = SCALED + "Then" + AT_UNIT_SCALE
    assert states(tmp_path, text + r"(We have set $\sigma = 1$.)") == ["conditional"]
    assert states(tmp_path, text + r"Now let $\sigma = 1$.") == ["refuted"]


def test_a_value_ends_with_an_item_that_has_used_it(tmp_path):
    items = rf"1. Let $\theta = 0$. Then {AT_ZERO}" + f"\n2. We have {AT_ZERO}"
    assert states(tmp_path, f"{VECTOR}\n\n{items}", "md") == ["proved", "conditional"]


@pytest.mark.parametrize(
    ("words", "suffix"),
    [
        (rf"\footnote{{Let {COUNT}.}}", "tex"),
        (f"[^1]\n\n[^1]: Let {COUNT}.\n\n", "md"),
        (f"~~Let {COUNT}.~~", "md"),
    ],
)
def test_a_law_beside_the_text_replaces_none(tmp_path, words, suffix):
    old, new = states(tmp_path, f"Let {NUMBER}.{words} Then{OF_A_NUMBER}Then{OF_A_COUNT}", suffix)
    assert (old, new == "proved") == ("proved", False)


@pytest.mark.parametrize(
    "text",
    [
        rf"\section{{A}}\label{{a}} Let {COUNT}. \section{{B}} Let {NUMBER}."
        r"\section{Details for Section~\ref{a}} We have",
        rf"\begin{{theorem}}\label{{a}} Let {COUNT}.\end{{theorem}} Let {NUMBER}."
        r"\begin{proof}[Proof of Theorem~\ref{a}] We have",
        f"**Question 1.** Let {COUNT}.\n\n**Question 2.** Let {NUMBER}.\n\n**Solution 1.** We have",
        f"Let {NUMBER}. In Section 4 we let {COUNT}. We have",
    ],
)
def test_the_setting_of_another_place_may_be_meant(tmp_path, text):
    found = states(tmp_path, text + OF_A_COUNT + OF_A_NUMBER, "md" if "**" in text else "tex")
    assert {*found} <= {"skipped", "conditional"}


def test_a_reference_may_mean_an_earlier_formula(tmp_path):
    text = VECTOR + r"Define $$\delta = X/2. \label{half}$$ Now define $$\delta = X/3.$$ "
    assert states(tmp_path, text + r"By \eqref{half}, $$2\delta = X.$$")[-1] == "skipped"
    assert states(tmp_path, text + r"Then $$2\delta = X.$$")[-1] == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "Which of the following is correct?\n\nWe have" + AT_ZERO,
        r"\section{Common pitfalls} We have" + AT_ZERO,
        "Suppose not. Then" + AT_ZERO,
        r"\begin{conjecture}" + AT_ZERO + r"\end{conjecture}",
        r"\begin{definition}[Calibration]" + AT_ZERO + r"\end{definition}",
        r"\begin{theorem}[Central case]" + AT_ZERO + r"\end{theorem}",
        r"There exists a constant $C > 0$ as follows. We have $$E\|X - \theta\|^2 \le C p.$$",
        r"If $\theta = 0$, there is nothing to prove. Hence $$E\|X\|^2 > p.$$",
        "We need" + AT_ZERO + r"Hence $$E\|2X\|^2 = 4p.$$",
    ],
)
def test_what_is_not_asserted_for_all_values_is_not_refuted(tmp_path, text):
    assert states(tmp_path, VECTOR + text)[-1] in ("skipped", "conditional")


@pytest.mark.parametrize(
    ("words", "display"),
    [
        ("All risks in this paper are per coordinate.", r"R(\theta, X) = p"),
        (r"Let $\|\cdot\|$ denote the empirical norm.", r"E\|X - \theta\|^2 = p"),
        ("Logarithms are to base 2.", r"\log(e^p) = p"),
    ],
)
def test_a_convention_holds_beyond_its_section(tmp_path, words, display):
    text = rf"\section{{Notation}} {words} \section{{Results}} {VECTOR} Then $${display}.$$"
    assert states(tmp_path, text) == ["conditional"]


def test_a_rounded_coefficient_is_no_error(tmp_path):
    text = rf"Let {NUMBER} and $\theta \sim N(0, 2)$. Then $$E[\theta \mid X] = 0.667 X.$$"
    assert states(tmp_path, text) == ["conditional"]
    assert states(tmp_path, text.replace("667", "333")) == ["refuted"]


@pytest.mark.parametrize(
    "words",
    [
        r"The gain is largest at $\theta = 0$. We have",
        r"Suppose we guess $\theta = 0$. Then",
        r"Let $\theta_i = 0$ for $i > 1$. Then",
        r"Let $\theta_i = 0$ for most $i$. Then",
        r"Let $\theta = 0$. Then $$E X = 0.$$" + "\n\nWe have",
        r"If $\theta = 0$, then $$E X = 0.$$ If not,",
    ],
)
def test_a_case_that_is_left_or_in_question_proves_nothing_outright(tmp_path, words):
    assert states(tmp_path, VECTOR + words + AT_ZERO)[-1] in ("conditional", "skipped")


@pytest.mark.parametrize(
    "words", ["For every $c$,", "In general", "Let $c$ be arbitrary. Then", r"\section{B} We have"]
)
def test_a_range_does_not_outlast_its_case(tmp_path, words):
    worse = r" $$c^2 p > p.$$ "
    text = VECTOR + "Suppose $c > 1$. Then" + worse + words + worse
    assert states(tmp_path, text) == ["proved", "conditional"]


@pytest.mark.parametrize(
    "text",
    [
        r"Find $c$ with $$E\|cX - \theta\|^2 = p.$$",
        "We do not have" + AT_ZERO,
        r"Either $$E\|X\|^2 = p$$ or $$E\|X\|^2 = 2p.$$",
        "We have" + AT_ZERO + "This holds near the origin.",
        r"For $c = 0$ and $c = 1$ we get $$E[cX] = 0$$ and $$E[cX] = \theta,$$ respectively.",
        r"Let $v$ be a vector orthogonal to $\theta$. \section{B} We have $$E[v^\top X] = 0.$$",
        r"Centre: $$X = X - \bar X.$$",
    ],
)
def test_a_requirement_or_a_special_case_is_not_refuted(tmp_path, text):
    assert "refuted" not in states(tmp_path, VECTOR + text)


@pytest.mark.parametrize(
    "text",
    [
        r"Now let $c$ depend on $X$. Then $$E[cX] = c\theta.$$",
        r"Then $$E[aX] = a\theta.$$ The factor $a$ is $1/\|X\|^2$.",
        r"Let $\delta = \hat c X$. Then $$E\delta = \hat c\theta.$$",
    ],
)
def test_a_statistic_does_not_pass_for_a_constant(tmp_path, text):
    assert states(tmp_path, VECTOR + text)[-1] in ("conditional", "skipped")


@pytest.mark.parametrize(
    "text",
    [
        r"We have $$E\|X - \theta\|^2 = p = 10.$$",
        r"We know that $\|\theta\| = 1$. Then $$E\|X\|^2 = p + 1.$$",
        r"Let $c$ minimise the risk. \subsection{B} We have $$E\|cX - \theta\|^2 = cp.$$",
        r"\begin{lemma} Let $\theta = 0$.\end{lemma}\section{Proof of Lemma 1} We have" + AT_ZERO,
        "We have" + AT_ZERO + r"It is simple. It holds at $\theta = 0$.",
        r"\section{Approximations} We have $$E\|X\|^2 = \|\theta\|^2.$$",
    ],
)
def test_values_may_come_from_another_place(tmp_path, text):
    assert states(tmp_path, VECTOR + text)[-1] in ("conditional", "skipped")


@pytest.mark.parametrize(
    "text",
    [
        r"Put $c = p/(p + \|\theta\|^2)$. For every $c$, $$E\|cX\|^2 = cp.$$",
        r"Define $\langle u, v\rangle = \frac1p\sum_i u_i v_i$. Then"
        r"$$E\langle X - \theta, X - \theta\rangle = p.$$",
        r"\begin{lemma} Let $\theta = 0$.\end{lemma} For every $\theta$ we expand."
        r"\section{Proof of Lemma 1} We have" + AT_ZERO,
        r"Let $B = \{\|X\|^2 \le p\}$. On $B$ we have $$\|X\|^2 \le 2p.$$",
        r"Case 1: $a > 1$. We expand. Case 2: $|a| \le 1$. Then $$a^2 \ge 4.$$"
        r"In the remaining case, $$a < -1.$$ Then $$a^3 < -1.$$",
        r"\begin{enumerate}\item Let $X \sim N_p(\theta, 4I)$. Then $$EX = \theta.$$"
        r"\item We have $$E\|X - \theta\|^2 = 4p.$$\end{enumerate}",
    ],
)
def test_what_may_have_ended_or_changed_is_not_relied_on(tmp_path, text):
    assert states(tmp_path, VECTOR + text)[-1] in ("conditional", "skipped")


def test_a_fixed_design_keeps_its_condition(tmp_path):
    text = r"Let $y \sim N_n(X\beta, I)$, where $X$ is a fixed $n \times p$ matrix with"
    text += r" $X^\top X = I$. We expand. We have $$E[X^\top y] = \beta.$$"
    assert states(tmp_path, text) == ["proved"]


@pytest.mark.parametrize(
    "text",
    [
        r"\section{The invariant loss} We have $$R(\theta, X) = p.$$",
        r"Let $\delta = X/2$. \section{The zero estimator} We have $$E\delta = 0.$$",
        r"The weighted mean $\bar X$ has $$\mathrm{Var}(\bar X) = 1/p.$$",
        r"Draw $X^* \sim N_p(X, I)$. Then $$E\|X^*\|^2 = \|\theta\|^2 + 2p.$$",
        r"\section{Equal means} We have $$E\sum_i (X_i - \bar X)^2 = p - 1.$$",
        r"Let $\hat t = \|X\|^2$. Plugging in, $$E\|X\|^2 = p + \hat t.$$",
    ],
)
def test_a_name_may_stand_for_something_else(tmp_path, text):
    assert states(tmp_path, VECTOR + text)[-1] in ("conditional", "skipped")


def test_a_letter_is_taken_in_the_role_that_its_formula_needs(tmp_path):
    ridge = r"Let $y \sim N_n(X\beta, I)$ and $f(k) = k^2\|\beta\|^2$. Then"
    assert states(tmp_path, ridge + r"$$f'(k) = 2k\|\beta\|^2.$$") == ["proved"]
    areas = r"Let $y_i \sim N(\mu_i, D_i)$. \section{B} Let $y \sim N_m(\mu, D I)$. Then"
    assert states(tmp_path, areas + r"$$E\|y - \mu\|^2 = mD.$$") == ["proved"]


def test_a_sign_alone_in_its_row_continues_no_formula(tmp_path):
    rows = r"\begin{align} EX^2 &= \theta^2 + 1 \\ -\quad (EX)^2 &= \theta^2 \end{align}"
    assert "refuted" not in states(tmp_path, f"Let {NUMBER}. Then {rows}")


def test_a_limit_in_the_mean_bears_only_on_what_depends_on_it(tmp_path):
    text = VECTOR + r"Suppose $\|\theta\| \to 0$. We have" + AT_ZERO + "\n\nWe expand.\n\n"
    assert states(tmp_path, text + r"We have $$\|2X\|^2 = 2\|X\|^2.$$") == ["skipped", "refuted"]
