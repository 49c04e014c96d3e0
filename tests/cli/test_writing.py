"""The commands derive, study, report and export."""

import json
import os
import runpy
import subprocess
import sys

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


def test_derive_gives_the_bayes_rule_of_a_prior(cli):
    lines = cli(
        "derive", "--prior", "|theta|^(2 - p)", "--assume", "p >= 3", *SLOW
    ).out.splitlines()
    assert lines[0].startswith("(1 - 2*lowergamma(p/2, |x|^2/2)/")
    assert lines[-1] == "the marginal is superharmonic"


def test_study_takes_variances_and_a_direction(cli):
    values = "--set", "D=1,3", "--set", "c=1"
    heading, _, *rows = cli("study", "xie_kou_brown", *values, "--direction", "widest").out.split(
        "\n"
    )
    assert heading.endswith("D = (1, 3), c = 1, θ along the axis of the largest variance")
    assert rows[1].split() == ["1", "4.0000", "1.0000"]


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


def command(*words, **options):
    return subprocess.run([sys.executable, "-m", "symstein", *words], timeout=120, **options)


def test_standard_output_by_its_name_adds_to_a_log(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as stream:
        assert command("export", "usual", "-o", "/dev/stdout", stdout=stream).returncode == 0
    assert log.read_text().startswith('earlier\n"""')


def test_a_write_protected_file_is_kept(cli, tmp_path):
    (path := tmp_path / "kept.py").write_text("mine")
    path.chmod(0o444)
    done = cli("export", "usual", "-o", path)
    assert (done.code, path.read_text()) == (2, "mine")
    assert "write-protected" in done.err


def test_a_plot_and_a_report_need_a_file_each(cli, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    plot, report = tmp_path / "a.png", tmp_path / "link" / "a.png"
    done = cli("study", "usual", "--plot", plot, "-o", report, "--format", "html")
    assert (done.code, plot.exists()) == (2, False)


def test_python_is_not_written_under_another_language_s_name(cli, tmp_path):
    done = cli("export", "usual", "-o", tmp_path / "shrink.jl")
    assert (done.code, list(tmp_path.iterdir())) == (2, [])


def test_the_suffix_chooses_r(cli, tmp_path):
    path = tmp_path / "shrink.R"
    assert cli("export", "usual", "-o", path).code == 0
    assert cli("export", "usual", "--full", "-o", path).code == 2
    assert "Python, but not to R" in cli("export", "generalized_bayes", "-o", path).err
    assert "estimate <<- function(x" in path.read_text()


def test_a_printed_report_is_utf_8_in_any_locale(tmp_path):
    (path := tmp_path / "a.claims").write_text("claim é θ: 1 = 1", encoding="utf-8")
    windows = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = command("report", path, "--format", "html", env=windows, capture_output=True)
    assert "é θ" in done.stdout.decode("utf-8")


def test_with_standard_output_closed_the_exit_code_is_the_verdict():
    done = command("check", "1 = 2", preexec_fn=lambda: os.close(1), stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")
