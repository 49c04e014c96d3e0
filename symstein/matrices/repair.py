"""What is true in the place of a refuted claim with matrices. Each repair is proved as a claim."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from symstein.budget import OutOfTime, seconds_left, time_limit
from symstein.errors import InputError, Stuck
from symstein.language.syntax.text import write_text
from symstein.matrices.deriving import derived, under_conditions
from symstein.matrices.judge import established
from symstein.matrices.reader import read_problem
from symstein.matrices.symbolic import Symbolic
from symstein.matrices.terms import MatrixClaim, MatrixTerm
from symstein.matrices.witnesses import Search
from symstein.prover.search.state import search_state
from symstein.results import Result

TRIAL_SECONDS, LOOK_SECONDS, LOOK_EXAMPLES = 0.6, 0.1, 6
_WORK = ("E", "jacobian")


def repaired(result: Result, problem: MatrixClaim, seconds: float) -> Result:
    """With the right value of an identity's side, or one more assumption under which it holds."""
    with search_state(fresh=True), suppress(OutOfTime), time_limit(wall_seconds=seconds):
        with suppress(Stuck, InputError):
            result = replace(result, correction=_correction(problem))
        for condition in (each for each in _conditions(problem) if each != problem.reading.text):
            with suppress(Stuck, InputError, OutOfTime), time_limit(TRIAL_SECONDS):
                narrower = read_problem(problem.reading.text, f"{problem.assume}\n{condition}")
                if not Search(narrower).run(LOOK_SECONDS, LOOK_EXAMPLES):
                    established(narrower)
                    return replace(result, holds_if=condition)
    return result


def _correction(problem: MatrixClaim) -> str | None:
    relation, *others = problem.claim
    side = max(relation.left, relation.right, key=_work)
    if others or relation.operator != "=" or relation.left is relation.right or not _work(side):
        return None
    sides = problem.reading.text.split(" = ")
    if len(sides) != 2:
        return None
    text = sides[side is not relation.left]
    formula = derived(text, problem.assume, "normal", seconds_left() / 2)
    return f"{text} = {formula}" if formula.text != text else None


def _work(term: MatrixTerm) -> int:
    """How much of it there is to work out."""
    return sum(part.size for part in term.walk() if part.op in _WORK)


def _conditions(problem: MatrixClaim) -> Iterator[str]:
    """What gives the claim a value; and the usual things that are left unsaid of a matrix."""
    with suppress(Stuck, InputError):
        needed, _ = under_conditions(
            lambda given: read_problem(problem.reading.text, given), problem.assume, _evaluate
        )
        if needed:
            yield " and ".join(map(write_text, needed))
    used = frozenset[str]().union(*(relation.gap.names for relation in problem.claim))
    square = [w for w, (n, m) in problem.shapes.items() if w in used and n == m and n]
    general = [word for word in square if not problem.is_symmetric(word)]
    yield from (f"{word} = {word}'" for word in general)
    yield from (f"{word} >= 0" for word in square if problem.kinds[word] != "projection")
    alike = (pair for pair in combinations(square, 2) if len({*map(problem.shapes.get, pair)}) == 1)
    yield from (f"{a}*{b} = {b}*{a}" for a, b in alike)


def _evaluate(symbolic: Symbolic) -> None:
    for relation in symbolic.problem.claim:
        symbolic.value(relation.gap)
