"""However a document is damaged, reading it ends in entries or in an InputError."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from symstein import InputError
from symstein.documents.reader import read

DOCUMENTS = sorted((Path(__file__).parents[1] / "data" / "documents").iterdir())
TOKEN = re.compile(r"\\[A-Za-z]+|[A-Za-z]{2,}|.", re.DOTALL)
STRAY = [*"${}()[]^_|,;='&", "$$", "{}", "()", "$=$", "$,$", r"$\sim$"]
STRAY += [r"\\", r"\dots", r"\sim", r"\mid", r"\int", r"\frac"]


def damaged(text, rng):
    tokens = TOKEN.findall(text)
    for _ in range(len(tokens) // 40):
        at = rng.randrange(len(tokens))
        put = rng.choice([[], [], [rng.choice(STRAY)], [rng.choice(tokens)]])
        tokens[at : at + rng.choice([0, 1, 1, 2, 5])] = put
    return "".join(tokens)


def faults(folder, seed):
    rng = random.Random(seed)
    source = rng.choice(DOCUMENTS)
    text, suffix = damaged(source.read_text(), rng), rng.choice([source.suffix] * 4 + [".ipynb"])
    if suffix == ".ipynb":
        text = json.dumps({"cells": [{"cell_type": "markdown", "source": text}]})
    (folder / f"a{suffix}").write_text(text)
    with suppress(InputError):
        entries = read(f"a{suffix}", None, str(folder)).entries
        return [entry.place for entry in entries if "fault" in entry.note]
    return []


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 500), marks=pytest.mark.slow)])
def test_no_fault_arises(tmp_path, seeds):
    assert [(seed, found) for seed in seeds if (found := faults(tmp_path, seed))] == []


def test_brackets_that_are_left_open_get_a_quick_refusal(tmp_path):
    (tmp_path / "a.tex").write_text("\\[ 1 = 1 \\]\n" + r"\sqrt[" * 30 + r"$n$. \[ E[S] = n. \]")
    with pytest.raises(InputError, match=r"a\.tex:2: too many brackets"):
        read("a.tex", None, str(tmp_path))


def test_a_text_may_stop_at_verb(tmp_path):
    (tmp_path / "a.tex").write_text(r"\[ 1 = 1 \] \verb")
    assert len(read("a.tex", None, str(tmp_path)).entries) == 1


def test_a_note_that_defines_a_name_as_nothing_is_refused(tmp_path):
    (tmp_path / "a.tex").write_text("% symstein: let c =\n\\[ c = 1 \\]")
    with pytest.raises(InputError, match="a side is missing"):
        read("a.tex", None, str(tmp_path))
