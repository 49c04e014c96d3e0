"""The few lines of a derivation that a statistician would read."""

from collections.abc import Iterator

from symstein.algebra import statements as st
from symstein.algebra.extended import Dominates, Same
from symstein.algebra.statements import Statement
from symstein.kernel.theorem import Theorem
from symstein.language import to_latex, to_text
from symstein.models.laws import Law
from symstein.results import Step

MAX_STEPS = 12
_BOOKKEEPING = {"algebra", "lemma", "case", "generalisation", "instance", "example", "linearity"}


def steps_of(theorem: Theorem, law: Law) -> tuple[Step, ...]:
    steps: dict[str, Step] = {}
    for node in _walk(theorem, set()):
        if node.reason not in _BOOKKEEPING or node is theorem:
            for statement in _main(node.conclusion):
                text = to_text(statement, law)
                steps.setdefault(text, Step(text, to_latex(statement, law), node.reason))
    return tuple(steps.values())[-MAX_STEPS:]


def rests_on(*theorems: Theorem) -> tuple[str, ...]:
    """The cited theorems, and then the deciders."""
    cited = {name for theorem in theorems for name in theorem.cited}
    deciders = {name for theorem in theorems for name in theorem.deciders}
    return *sorted(cited, key=str.lower), *sorted(deciders, key=str.lower)


def _main(statement: Statement) -> list[Statement]:
    parts = (st.eq(*s.args) if isinstance(s, Same) else s for s in st.conjuncts(statement))
    return [s for s in parts if isinstance(s, st.Comparison | Dominates | st.Increasing)]


def _walk(theorem: Theorem, seen: set[Theorem]) -> Iterator[Theorem]:
    if theorem not in seen and not isinstance(theorem.conclusion, st.Defined):
        seen.add(theorem)
        for premise in theorem.premises:
            yield from _walk(premise, seen)
        yield theorem
