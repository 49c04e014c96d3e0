"""The commands derive, study, report and export."""

import json
import runpy

import pytest

SLOW = "--timeout", 60


def test_derive_prints_the_formula_and_its_condition(cli):
    done = cli("derive", "E[1/chi2(p)]", *SLOW)
    assert (done.code, done.out.splitlines()[0]) == (0, "1/(p - 2) for p > 2")
    record = json.loads(cli("derive", "E[1/chi2(p)]", "--json", "--steps", *SLOW).out)
    assert [record[key] for key in ("expr", "condition", "kind")] == [
        "1/(p - 2)",
        "p > 2",
        "closed form",
    ]
    assert "Gamma integral" in record["rests_on"]
    assert record["steps"]


def test_derive_without_an_answer_exits_3(cli):
    assert cli("derive", "integral(f(t), t, 0, oo)").code == 3


def test_study_gives_json_and_a_plot(cli, tmp_path):
    plot = tmp_path / "risk.png"
    done = cli("study", "c*x", "--set", "c=0.5", "-p", 4, "--plot", plot, "--json", *SLOW)
    record = json.loads(done.out)
    assert record["estimators"][0]["risk"]["text"] == "c^2*p + lam*(c - 1)^2"
    assert record["curves"]["crossings"][0]["norm"] == pytest.approx(12**0.5)
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_report_of_a_claim_file_marks_the_wrong_claim(cli, tmp_path):
    claims, report = tmp_path / "a_b.claims", tmp_path / "claims.html"
    claims.write_text("div(x) = p + 1\n")
    assert cli("report", claims, "-o", report, "--title", "<script>", *SLOW).code == 1
    page = report.read_text(encoding="utf-8")
    assert '<span class="state refuted">' in page
    assert "<h1>&lt;script&gt;</h1>" in page


def test_report_of_an_entry_is_printed(cli):
    done = cli("report", "js.inverse-moment", "--format", "latex", "--fragment")
    assert done.code == 0
    assert r"\chi^{2}_{p}" in done.out


def test_export_writes_a_working_module(cli, tmp_path):
    path = tmp_path / "shrink.py"
    assert cli("export", "positive_part", "-o", path).code == 0
    assert runpy.run_path(str(path))["estimate"]([2, 1, -2, 4])[0] == pytest.approx(1.84)


@pytest.mark.parametrize(
    "words",
    [
        ("derive", "E[1/"),
        ("study", "x/2", "--set", "a"),
        ("study", "x/2", "--plot", "risk.gif"),
        ("report", "no.such-entry"),
        ("report", "missing.py"),
        ("export", "|x|"),
    ],
)
def test_a_refusal_leaves_the_file_as_it_was(cli, tmp_path, words):
    path = tmp_path / "old.md"
    path.write_text("old")
    done = cli(*words, "-o", path)
    assert (done.code, done.out, path.read_text()) == (2, "", "old")
    assert done.err.startswith("error: ")


@pytest.mark.parametrize("name", ["report.docx", "missing/report.tex", "."])
def test_a_file_that_cannot_be_written_is_refused(cli, tmp_path, name):
    assert cli("report", "-o", tmp_path / name).code == 2


def test_a_report_never_replaces_its_subject(cli, tmp_path):
    path = tmp_path / "claims.md"
    path.write_text("div(x) = p\n")
    assert cli("report", path, "-o", path).code == 2
    assert path.read_text() == "div(x) = p\n"
