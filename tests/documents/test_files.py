"""Formats, includes, macros and notes; and what a hostile or careless file may hold."""

import json
from xml.etree import ElementTree

import pytest

from symstein import InputError, check_file
from symstein.documents import read_document
from symstein.report.review import review
from symstein.results import Result, Verdict

LAW = r"Let $X \sim N_d(\theta, I)$."
RIGHT, WRONG = r"E\|X - \theta\|^2 = d", r"E\|X\|^2 = d"


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return written


def states(path, **options):
    return [(claim.line, claim.verdict) for claim in check_file(path, timeout=60, **options)]


@pytest.mark.parametrize("name", ["a.tex", "a.md", "a.qmd", "a.Rmd"])
def test_how_a_file_was_saved_does_not_matter(write, name):
    text = f"{LAW} Then\n\n$$ {RIGHT} $$\nand\n\\[ {RIGHT} + 1 \\]\n"
    plain = read_document(write(name, text))
    for saved in (
        "\ufeff" + text.replace("\n", "\r\n").replace(" ", "\xa0"),
        text.encode("utf-16"),
    ):
        assert repr(read_document(write(name, saved))) == repr(plain)
    assert [entry.place.line for entry in plain.entries] == [3, 5]


def test_a_notebook_counts_cells_and_lines_in_them(write):
    cells = [
        {"cell_type": "code", "source": ["print('$$ 1 = 2 $$')"]},
        {"cell_type": "markdown", "source": LAW},
        {"cell_type": "markdown", "source": ["Then\n", f"$${WRONG}$$"]},
    ]
    [claim] = check_file(write("a.ipynb", json.dumps({"cells": cells})), timeout=60)
    assert (claim.cell, claim.line, claim.verdict) == (2, 2, "refuted")
    assert [(source.cell, source.line) for source in claim.setting] == [(1, 1)]


def test_an_included_display_is_placed_in_its_own_file(write):
    part = write("parts/one.tex", f"\n\\[ {RIGHT} \\]")
    [claim] = check_file(write("a.tex", LAW + r"\input{parts/one}"), timeout=60)
    assert (claim.path, claim.line, claim.verdict) == (str(part), 2, "proved")


def test_no_file_outside_the_project_is_read(write):
    outside = write("outside.tex", r"\[ 1 = 2 \]")
    path = write("paper/a.tex", rf"\input{{../outside}} \input{{{outside}}} \input{{b}} \[1 = 1\]")
    (path.parent / "b.tex").symlink_to(outside)
    document = read_document(path)
    assert len(document.entries) == 1
    assert ["outside the document's project" in text for text in document.warnings] == [True] * 3


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tex", r"\def\a{\a\a} \[ \a \]", r"a.tex:1: the macro \\a expands without end"),
        ("a.tex", r"\def\a{\a} \a", "expands without end"),
        ("a.md", r"$\newcommand{\a}[1]{\a{#1#1}}$ $$\a{x}$$", "expands without end"),
        ("a.tex", r"\input{a}", "includes itself"),
        ("a.qmd", "{{< include a.qmd >}}", "includes itself"),
        ("a.tex", "{" * 5000, "nested too deeply"),
        ("a.ipynb", "[1]", "not a Jupyter notebook"),
        ("a.md", "Only words.", "no displayed formula"),
        ("a.md", "<!-- symstein: asume d > 2 -->\n$$1 = 1$$", "a.md:1: a note is"),
        ("a.tex", "% symstein: assume d >=\n$$1 = 1$$", "a.tex:1: this note is not read"),
    ],
)
def test_refusals(write, name, text, message):
    with pytest.raises(InputError, match=message):
        check_file(write(name, text))


def test_an_unreadable_display_stops_nothing(write):
    text = f"{LAW}\n\\[ (a = \\frob \\]\n\\[ \\frob{{X}} = 1 \\]\n\\[ {RIGHT} \\]"
    assert states(write("a.tex", text)) == [(2, "skipped"), (3, "skipped"), (4, "proved")]


def test_notes_add_what_is_missing(write):
    text = f"{LAW}\n\\[ E_0[1/\\|X\\|^2] = 1/(d - 2). \\]\n\\[ E\\|X\\|^2 = d + \\kappa. \\]\n"
    first, second = check_file(path := write("a.tex", text), timeout=60)
    assert (first.verdict, first.note) == ("conditional", "needs d > 2")
    assert (second.verdict, second.note) == ("skipped", "what is kappa?")
    write("a.tex.symstein", "# mine\n2: assume d >= 3\nlet kappa = |theta|^2\n")
    assert states(path) == [(2, "proved"), (3, "proved")]
    assert states(path, notes=write("other", "2-: skip")) == [(2, "skipped"), (3, "skipped")]
    commented = "% symstein: assume d >= 3\n" + text.replace("\\kappa.", "1. % symstein: skip\n")
    assert states(write("b.tex", commented)) == [(3, "proved"), (4, "skipped")]


def test_the_review_keeps_the_documents_text_as_text(write):
    hostile = r"\text{<script>alert(1)</script>} \href{javascript:x}{a} \style{color:red}{b} = 1"
    claims = check_file(write("<i>.md", f"{LAW}\n$${hostile}$$\n\nAlso $${WRONG}$$"), timeout=60)
    page = review(claims, "<b>", "")
    body = ElementTree.fromstring(
        page[page.index("<body>") : page.index("</html>")].replace(" open>", ">")
    )
    assert {"script", "b", "i"}.isdisjoint(part.tag.rpartition("}")[2] for part in body.iter())
    assert "javascript" not in page
    assert "color:red" not in page
    assert "Correct is" in page


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# The risk of x\nrisk(x) = p\n"),
        ("a.tex", "% stored\nformat 1\n\\[ E[|x - \\theta|^2] = p \\]\n"),
        ("a.Rmd", "assume p > 2\n$$ E[1/\\chi^2_p] = \\frac{1}{p - 2} \\text{ for $p > 2$} $$\n"),
        ("a.ipynb", "claim first:\n    div(x) = p\n"),
    ],
)
def test_a_claim_file_is_one_under_any_name(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (claim,) = check_file(tmp_path / name, timeout=60)
    assert claim.verdict == "proved"
    assert not hasattr(claim, "display_line")


def test_prose_that_begins_like_a_setting_is_a_document(tmp_path):
    (tmp_path / "a.md").write_text("In what follows we\nlet the sum be\n$$ 1 + 1 = 2 $$\n")
    assert [claim.display_line for claim in check_file(tmp_path / "a.md", timeout=60)] == [3]


def test_a_step_that_ran_out_of_time_gets_what_is_left(write, monkeypatch):
    limits = []

    def slow_answer(question, timeout):
        limits.append(timeout)
        if timeout < 3 and "+ 1" not in question.claim:
            return Result(Verdict.UNKNOWN, question.unread(), ran_out_of_time=True)
        return Result(Verdict.PROVED, question.unread())

    monkeypatch.setattr("symstein.documents.judging.answer", slow_answer)
    monkeypatch.setattr("symstein.documents.judging._LEAST_SECONDS", 600)
    monkeypatch.setattr("symstein.documents.judging.slowdown", lambda: 1.25)
    path = write("a.tex", "We have \\[ 2 = 2, \\]\nand \\[ 1 + 1 = 2. \\]")
    assert [(claim.line, claim.verdict) for claim in check_file(path)] == [
        (1, "proved"),
        (2, "proved"),
    ]
    assert limits[:2] == [2.5, 2.5]
    assert check_file(path, timeout=1)[0].verdict == "unknown"


CENTRED = r"$\theta = 0$"


@pytest.mark.parametrize(
    ("name", "hypothesis"),
    [
        ("a.tex", r"\newcommand{\hyp}{\ensuremath{\theta = 0}} Suppose that \hyp."),
        ("a.tex", r"Suppose that \begin{math}\theta = 0\end{math}."),
        ("a.tex", rf"\begin{{lemma}}[The case {CENTRED}] We have"),
        ("a.md", f"\n\n!!! note\n\n    Suppose that {CENTRED}.\n\nThen\n\n"),
    ],
)
def test_a_hypothesis_is_read_wherever_it_is_typeset(write, name, hypothesis):
    [(_, verdict)] = states(write(name, f"{LAW} {hypothesis} $$ {WRONG} $$"))
    assert verdict == "proved"


def test_an_admonition_keeps_its_displays_and_their_lines(write):
    text = f"{LAW}\n\n!!! theorem\n    If {CENTRED}, then\n\n    $${WRONG}$$\n\n$${WRONG}$$\n"
    assert states(write("a.md", text)) == [(6, "proved"), (8, "conditional")]


@pytest.mark.parametrize(
    ("preamble", "verdict"),
    [
        (r"\newif\ifunit \unittrue \ifunit \def\m{1} \else \def\m{2} \fi", "proved"),
        (r"\newif\ifunit \ifunit \def\m{1} \else \def\m{2} \fi", "refuted"),
        (r"\def\m{1} \iffalse \ifx\a\b \else \fi $a \iff b$ \def\m{2} \fi", "proved"),
        (r"\ifx\m\undefined \def\m{1} \fi \def\n{2}", "proved"),
        (r"\ifdefined\final \def\m{2} \else \def\m{1} \fi", "skipped"),
        (r"\newif\ifu \ifpdf \utrue \fi \ifu \def\m{1} \else \def\m{2} \fi", "skipped"),
    ],
)
def test_only_the_branch_that_tex_takes_is_read(write, preamble, verdict):
    text = rf"{preamble} {LAW} \[ E\|X - \theta\|^2 = \m d \]"
    assert states(write("a.tex", text)) == [(1, verdict)]
