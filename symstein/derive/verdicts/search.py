"""The numerical search for a counterexample. It only suggests: the kernel replays what it finds."""

from collections.abc import Iterator

from symstein.algebra import statements as st
from symstein.algebra.extended import Dominates, compare
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import Generic, free, k, p, vectors_in, vectors_of
from symstein.derive.search.notebook import maybe
from symstein.derive.verdicts.replay import replay
from symstein.kernel.examples import Example
from symstein.kernel.refutation import Refutation
from symstein.language import Claim
from symstein.numeric.oracle import Grade, Point, admissible_points, examine


def example_at(point: Point, whole: Statement) -> Example:
    symbols = {p, *(s for s in free(whole) if not (vectors_of(s) or isinstance(s, Generic)))}
    symbols |= {k} if "u" in vectors_in(whole) else set()
    scalars = {s: point.value(s) for s in sorted(symbols, key=lambda s: (s != p, s != k, s.name))}
    vectors = {
        name: tuple(point.coordinate(name, i) for i in range(point.k if name == "u" else point.p))
        for name in point.vectors
    }
    return Example(scalars, vectors, point.functions, point.laws, point.index)


def attempts(claim: Claim) -> Iterator[Refutation | None]:
    whole = st.All(claim.statement, *claim.conditions, *claim.hypotheses)
    parts = [
        c
        for c in st.conjuncts(st.All(*claim.conditions, claim.statement))
        if not isinstance(c, st.Proviso)
    ]
    for point in admissible_points(claim.hypotheses, parts, count=200):
        for part in parts:
            weak = (
                compare(part.args[0], "<=", part.args[1]) if isinstance(part, Dominates) else part
            )
            finding = examine(weak, point, 8, 100000)
            tie = finding.grade in (Grade.TIED, Grade.UNKNOWN) and (
                weak != part or getattr(part, "operator", "") in ("<", "!=")
            )
            if finding.grade == Grade.FALSE or tie:
                yield maybe(replay, claim, example_at(point, whole), part, is_tie=tie)
        yield None
