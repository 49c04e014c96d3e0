import json
import sys

import pytest

PROOFS = """\
from symstein.proving import theorem

@theorem("mine.a", "My paper, Lemma 1", "div(2*x) = 2*p")
def a(proof):
    \"""Twice the identity.\"""
    return proof.calc("div(2*x)").eq("2*div(x)").eq("2*p").qed()

@theorem("mine.ab", "My paper, Lemma 2", "div(3*x) = 3*p")
def ab(proof):
    {}
"""
RIGHT = 'return proof.have("div(3*x) = 3*p")'


@pytest.fixture
def proofs(tmp_path):
    def write(body=RIGHT):
        path = tmp_path / "mine.py"
        path.write_text(PROOFS.format(body))
        return path

    return write


def test_a_list_with_a_summary_and_no_progress_off_a_terminal(cli, proofs):
    done = cli("verify", proofs())
    assert (done.code, done.err) == (0, "")
    assert done.out.splitlines() == [
        "proved    mine.a   My paper, Lemma 1",
        "proved    mine.ab  My paper, Lemma 2",
        "2 proved",
    ]


def test_progress_on_a_terminal(cli, proofs, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    done = cli("verify", proofs())
    assert "1/2" in done.err
    assert done.out.endswith("2 proved\n")


def test_one_id_is_shown_step_by_step(cli, proofs):
    out = cli("verify", proofs(), "mine.a").out
    assert "Twice the identity." in out
    assert "2*div(x)" in out
    assert out.endswith("1 proved\n")


def test_json_is_not_spoilt_by_what_a_proof_prints(cli, proofs):
    done = cli("verify", proofs(f'print("hello"); {RIGHT}'), "--json", "--quadrature")
    records = json.loads(done.out)
    assert [(r["id"], r["state"], r["rests_on"]) for r in records] == [
        ("mine.a", "proved", []),
        ("mine.ab", "proved", []),
    ]
    assert all(r["seconds"] >= 0 and r["confirmations"][0]["points"] for r in records)
    assert done.err == "hello\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('return proof.have("div(3*x) = 4*p")', "mine.py:10: div(3*x) = 4*p"),
        ("return proof.hav()", "mine.py:10: AttributeError"),
        ("raise SystemExit(0)", "mine.py:10: SystemExit"),
        ("return 9**9**9", "the time limit of 2 s ran out"),
    ],
)
def test_a_failure_is_placed_in_the_users_file(cli, proofs, body, message):
    done = cli("verify", proofs(body), "mine.ab", "--timeout", 2 if "9**" in body else 60)
    assert (done.code, done.err) == (1, "")
    assert message in done.out
    assert done.out.endswith("1 failed\n")


@pytest.mark.parametrize(
    ("body", "message"),
    [("return (", "mine.py:10: '(' was never closed"), ("pass\nlemma", "mine.py:11: NameError")],
)
def test_a_file_that_does_not_load_is_bad_input(cli, proofs, body, message):
    done = cli("verify", proofs(body))
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert message in done.err


@pytest.mark.parametrize(
    ("word", "message"), [("js.theorm", "did you mean js.theorem"), ("absent.py", "no file")]
)
def test_an_unknown_name_is_bad_input(cli, word, message):
    done = cli("verify", word)
    assert done.code == 2
    assert message in done.err


def test_an_erratum_in_full(cli):
    done = cli("verify", "--errata", "bs.example-4.1.disp", "js.divergence")
    assert done.code == 0
    for part in ("Example 4.1", "fault: misprint", "printed:", "corrected:", "witness:", "effect:"):
        assert part in done.out
    assert done.out.endswith("\n1 corrected\n")
