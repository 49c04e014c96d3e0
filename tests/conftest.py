"""Searches that end by themselves, so that no test of soundness passes because time ran out.

Each takes a claim as it is typed: (claim,), (claim, assumptions), or with a model too.
"""

import gc
import os
from contextlib import suppress
from functools import partial
from math import inf

import pytest

# As in the worker, and before SymPy and NumPy read them.
os.environ.setdefault("SYMPY_CACHE_SIZE", "30000")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from symstein.errors import Stuck
from symstein.language import read_claim
from symstein.prover import methods
from symstein.prover.search.state import search_state
from symstein.refuter.instances import certified
from symstein.refuter.search import WitnessSearch
from symstein.refuter.survey import Survey
from symstein.verdicts.proof import ProofSearch
from symstein.worker import pool
from symstein.worker.stack import with_roomy_stack

POINTS = 12
TABLES = ("IDENTITIES", "INEQUALITIES", "TACTICS", "MOVES", "ROUTES")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Importing makes no garbage. What later outlives a collection is mostly in a cache."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(50_000, 1_000_000)
        gc.enable()


def pytest_sessionfinish():
    """pytest would go through all the caches several times before it exits."""
    gc.freeze()


def pytest_runtest_setup(item):
    item.runtest = partial(with_roomy_stack, item.runtest)


@pytest.fixture(autouse=True)
def lanes(monkeypatch):
    """The tests fill the cores, so a second worker would only import and learn all over again."""
    monkeypatch.setattr(pool, "MAX_LANES", 1)


def _theorem(claim):
    """It is None only once every method has been tried."""
    with search_state(fresh=True):
        search = ProofSearch(claim)
        theorem = search.run(inf)
    assert theorem or search.obstacle
    return theorem


def _witness(claim):
    with search_state(fresh=True):
        return WitnessSearch(Survey(claim)).run(inf, POINTS)


@pytest.fixture
def is_provable():
    return lambda *typed: _theorem(read_claim(*typed)) is not None


@pytest.fixture
def is_refutable():
    """At one of the first points of the grid."""
    return lambda *typed: _witness(read_claim(*typed)) is not None


@pytest.fixture
def unhurried_verdict():
    def verdict(*typed):
        with suppress(Stuck):
            claim = read_claim(*typed)
            if theorem := _theorem(claim):
                certified(theorem, claim.hypotheses, theorem.conclusion)
                return "proved"
            if _witness(claim):
                return "refuted"
        return "unknown"

    return verdict


@pytest.fixture
def is_proved_alike(monkeypatch):
    """Prove a true claim; then try its near miss, to the end, with each method that took a step."""

    def change_tables(change):
        for name in TABLES:
            table = getattr(methods, name)
            is_list = isinstance(table, list)
            new = change(table) if is_list else {kind: change(row) for kind, row in table.items()}
            monkeypatch.setattr(methods, name, new)

    def check(true, false):
        useful = set()

        def watched(method, *arguments):
            if theorem := method(*arguments):
                useful.add(method)
            return theorem

        change_tables(lambda row: [partial(watched, method) for method in row])
        assert _theorem(read_claim(*true))
        change_tables(lambda row: [each.args[0] for each in row if each.args[0] in useful])
        return _theorem(read_claim(*false)) is not None

    return check
