"""Whole documents, in which a comment gives the state that each statement should get."""

import re
from pathlib import Path

import pytest

from symstein import check_file

DOCUMENTS = Path(__file__).parents[1] / "data" / "documents"
STATES = re.compile(r"% (proved|refuted|conditional|defined|skipped)\b")
SLOW = ("assignment", "denoising", "ridge", "sequence-model", "small-areas")


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, id=path.name, marks=[pytest.mark.slow] * (path.stem in SLOW))
        for path in sorted(DOCUMENTS.iterdir())
        if path.stem != "macros"
    ],
)
def test_each_statement_gets_its_state(path):
    lines = list(enumerate(path.read_text().split("\n"), 1))
    expected = [(n, state) for n, line in lines for state in STATES.findall(line)]
    results = check_file(path, timeout=60)
    assert [claim.verdict for claim in results] == [state for _, state in expected]
    wrong = [claim.line for claim in results if claim.verdict == "refuted"]
    assert wrong == [n for n, state in expected if state == "refuted"]


def test_a_correction_has_only_the_letters_of_the_document(tmp_path):
    (tmp_path / "a.md").write_text(
        r"Let $X_1, \dots, X_n$ be i.i.d. $N(\mu, 1)$. For a constant $w$,"
        r"$$ E(w\bar X - \mu)^2 = w/n + (1 - w)^2\mu^2. $$"
    )
    [claim] = check_file(tmp_path / "a.md", timeout=60)
    assert claim.verdict == "refuted"
    assert "theta" not in (claim.steps[0].result.correction or "")


def test_a_formula_that_seems_to_fail_in_one_dimension_needs_more(tmp_path):
    # The failure cannot be certified, so the search would use all of a long time limit.
    (tmp_path / "a.md").write_text(
        r"Let $V \sim N_q(\eta, I)$. Then"
        r"$$ E\frac{V_i (V_i - \eta_i)}{\|V\|^2} = E\frac{\|V\|^2 - 2V_i^2}{\|V\|^4}. $$"
    )
    [claim] = check_file(tmp_path / "a.md")
    assert (claim.verdict, claim.note) == ("conditional", "needs q >= 3")
