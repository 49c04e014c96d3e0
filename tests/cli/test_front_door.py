from dataclasses import replace
from unittest.mock import Mock

import pytest

import symstein as ss
from symstein.reading import Reading
from symstein.results import Step, Witness
from symstein.worker import OverLimit


def test_check_needs_no_main_guard_and_no_sympy_here(script):
    source = """
import sys, symstein as ss
print(sorted(name for name in sys.modules if name.startswith("symstein.")))
print(ss.check("div(x) = p").verdict, {"sympy", "numpy", "z3"} & {*sys.modules})
"""
    assert script(source) == ["['symstein.errors']", "proved", "set()"]


def test_derive_is_a_function_that_pickles(script):
    source = """
import pickle, symstein as ss
from symstein import derive, posterior
print(type(derive).__name__, pickle.loads(pickle.dumps(ss.derive)) is derive)
"""
    assert script(source) == ["function", "True"]


def test_derive_can_be_called():
    assert str(ss.derive("div(2*x)").expr) == "2*p"


def test_the_public_names_resolve():
    assert all(getattr(ss, name) and name in dir(ss) for name in ss.__all__)
    assert not hasattr(ss, "prove_everything")


def test_only_a_proof_is_true():
    proved = ss.check("1 = 1")
    assert [verdict for verdict in ss.Verdict if replace(proved, verdict=verdict)] == ["proved"]


def test_an_input_error_comes_back_whole():
    with pytest.raises(ss.InputError) as caught:
        ss.check("div(x) = p", assume="p > (2")
    assert (caught.value.source, caught.value.position) == ("p > (2", 4)


@pytest.mark.parametrize("wrong", [{"claim": None}, {"assume": ["p > 2"]}, {"model": 3}])
def test_arguments_are_text(wrong):
    with pytest.raises(ss.InputError, match=f"{next(iter(wrong))} must be text"):
        ss.check(**{"claim": "1 = 1", **wrong})


def test_running_out_of_time_is_unknown():
    result = ss.check("minimax((1 - a/(b + |x|^2))*x)", "p >= 3, 0 < a < p, b > 0", timeout=1e-4)
    assert result.verdict is ss.Verdict.UNKNOWN
    assert result.reading.text.startswith("minimax(")


def test_a_verdict_outlives_its_explanation(monkeypatch):
    over = OverLimit("the time ran out")
    over.partial = replace(ss.check("1 = 2"))
    monkeypatch.setattr("symstein.checking.run_limited", Mock(side_effect=over))
    assert ss.check("1 = 2") == over.partial
    over.partial = None
    assert ss.check("1 = 2").note == "the time ran out"


@pytest.mark.parametrize(
    "text",
    ["9^9^9^9", "(a + b + c)^100000", "(" * 10_000, "a" * 10**7, "__import__('os')"],
    ids=len,
)
def test_monsters_are_refused(text):
    with pytest.raises(ss.InputError):
        ss.check(f"{text} = 1")


def test_an_estimator_beyond_the_algebra_is_an_input_error():
    with pytest.raises(ss.InputError, match="too large"):
        ss.Estimator("at(t^t^t^t, t, 9)*x")


def test_a_path_that_no_file_can_have_is_an_input_error():
    with pytest.raises(ss.InputError, match="cannot read"):
        ss.check_file("a\0b")


def test_a_notebook_gets_mathematics_and_no_markup_from_text():
    reading = Reading("a < b", "a < b", (("a", "<i>"),), ("<i>",), "<i>", "1")
    steps, witness = (Step("<i>", "", "<i>"),), Witness((("a", "<i>"),), "<i>")
    result = ss.Result(ss.Verdict.REFUTED, reading, steps, ("<i>",), witness, "<i>", "<i>", "<i>")
    assert r"\(\displaystyle a &lt; b\)" in result._repr_html_()
    assert result._repr_html_().count("&lt;i&gt;") == str(result).count("<i>") == 11
    unread = replace(result, reading=replace(reading, text="$<i>$", latex=""))
    assert "<code>$&lt;i&gt;$</code>" in unread._repr_html_()


def test_files_are_read_and_reported_without_sympy_here(script):
    code = "import sys, symstein.documents, symstein.report.review; print('sympy' in sys.modules)"
    assert script(code) == ["False"]


def test_a_proof_is_written_only_when_its_steps_are_read():
    written = []

    def explain():
        written.append(True)
        return whole

    whole = ss.check("div(x) = p")
    deferred = whole.explained_by(explain)
    assert (deferred.holds_if, deferred.rests_on, written) == (None, whole.rests_on, [])
    assert (deferred.steps, written) == (whole.steps, [True])
