"""The conjuncts of a claim, in a form that quadrature can look at, and what it sees of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from math import inf
from typing import Any

from sympy import Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.extended import Dominates
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    Generic,
    free,
)
from symstein.derive.search.prover import prove
from symstein.derive.verdicts.replay import weak_form
from symstein.derive.verdicts.timing import attempt
from symstein.kernel.context import context
from symstein.language import Claim
from symstein.numeric.oracle import Finding, Grade, Point

CONDITION_SECONDS = 0.1


@dataclass(frozen=True)
class Part:
    """A conjunct of a claim. In `opened`, its bound and generic variables are plain symbols."""

    statement: Statement
    opened: Statement
    instances: tuple[Symbol, ...]
    generics: Mapping[Generic, Symbol]


@dataclass(frozen=True, eq=False)
class Sighting:
    """The worst that quadrature finds of a claim at one point."""

    point: Point
    part: Part
    finding: Finding

    @property
    def is_false(self) -> bool:
        return self.finding.grade == Grade.FALSE

    @property
    def diverging(self) -> list[int]:
        """Which of the two sides look infinite."""
        return [i for i, side in enumerate(self.finding.values) if abs(side.value) == inf]

    @property
    def is_tie(self) -> bool:
        """Whether the sides of a strict claim look equal."""
        finding = self.finding
        is_strict = getattr(finding.comparison, "operator", "") in ("<", "!=")
        looks_equal = finding.grade in (Grade.TIED, Grade.UNKNOWN) and bool(finding.values)
        return looks_equal and (is_strict or isinstance(self.part.statement, Dominates))


def parts_of(claim: Claim, whole: Statement) -> Iterator[Part]:
    """The claim's conjuncts, and those of its conditions that are not quickly proved."""
    within = context(*claim.hypotheses)
    conditions = (
        condition
        for condition in st.conjuncts(st.All(*claim.conditions))
        if not isinstance(condition, st.Proviso)
        and not attempt(CONDITION_SECONDS, prove, within, condition)
    )
    taken = {symbol.name for symbol in free(whole) if not symbol.is_Dummy}
    for statement in dict.fromkeys([*st.conjuncts(claim.statement), *conditions]):
        names = (name for i in count() if (name := f"_t{i}") not in taken)
        opened, instances = statement, []
        while isinstance(opened, st.ForAll | st.Increasing):
            general: Any = opened.meaning()
            kind = general.args[1].assumptions0
            instances.append(Symbol(f"{next(names)}{'n' * kind.get('integer', 0)}", **kind))
            opened = general.at(instances[-1])
        generic = (s for s in free(opened) if isinstance(s, Generic))
        generics = {s: Symbol(next(names), **s.assumptions0) for s in generic}
        yield Part(statement, weak_form(substitute(opened, generics)), tuple(instances), generics)
