"""The conjuncts of a claim, in a form that quadrature can look at, and what it sees of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from math import inf
from typing import Any, NamedTuple

from sympy import Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.extended import Dominates, compare
from symstein.algebra.signs import is_integer
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import RANDOM_VECTORS, Generic, free, kind_of, vectors_in
from symstein.budget import OutOfTime, seconds_left
from symstein.kernel.context import Context, context
from symstein.language import Claim
from symstein.oracle import Assignment, Grade, Grading, examine
from symstein.prover.search.combinators import attempt, remembered
from symstein.prover.search.logic import prove
from symstein.refuter import forms

DIGITS, FEW_DIGITS = 8, 4
CONDITION_SECONDS = 0.1
# In the oracle's units, which do not depend on the machine.
LEAST_WORK, FULL_WORK = 1000, 40_000
# Four times what a second holds: a look that is cut off is lost, so it may overrun its turn.
WORK_A_SECOND = 250_000
# After so many points, one that is hard to look at is an oddity, and gets less work.
_USUAL_POINTS = 6


class _Way(NamedTuple):
    form: Callable[[Context, Statement], Statement]
    digits: int
    work: int


_WAYS: Sequence[_Way] = (
    _Way(forms.plain, DIGITS, 5000),
    _Way(forms.as_one_mean, FEW_DIGITS, FULL_WORK),
    _Way(forms.reduced, FEW_DIGITS, FULL_WORK),
    _Way(forms.plain, FEW_DIGITS, 4 * FULL_WORK),
)


class Part:
    """A conjunct of a claim. In `opened`, its bound and generic variables are plain symbols."""

    def __init__(self, within: Context, statement: Statement, taken: set[str]) -> None:
        self.within, self.statement = within, statement
        names = (name for i in count() if (name := f"_t{i}") not in taken)
        self.instances: list[Symbol] = []
        while isinstance(statement, st.ForAll | st.Increasing):
            general: Any = statement.meaning()
            kind = kind_of(general.args[1])
            self.instances.append(
                Symbol(f"{next(names)}{'n' * is_integer(general.args[1])}", **kind)
            )
            statement = general.at(self.instances[-1])
        generic = (s for s in free(statement) if isinstance(s, Generic))
        self.generics = {s: Symbol(next(names), **kind_of(s)) for s in generic}
        self.opened = weak_form(substitute(statement, self.generics))
        self._ways, self._seen = _WAYS, 0

    @property
    def is_seen_closely(self) -> bool:
        return self._ways[0].digits == DIGITS

    def look(self, point: Assignment) -> "PointFinding":
        # Other parts may name x, but a mean is the same wherever x is.
        unseen = RANDOM_VECTORS - vectors_in(self.opened)
        seen = replace(point, vectors={n: v for n, v in point.vectors.items() if n not in unseen})
        is_on_faces = point.p > 2 and forms.needs_all_coordinates(self.opened)
        return PointFinding(
            point, self, self._by_faces(seen) if is_on_faces else self._quickly(seen)
        )

    def _quickly(self, point: Assignment) -> Grading:
        """In the first way that is quick enough. One that was too slow is not tried again."""
        for i, way in enumerate(self._ways if self._seen < _USUAL_POINTS else self._ways[:2]):
            form = way.form(self.within, self.opened)
            finding = _examined(form, point, way.digits, way.work)
            if finding.is_cut_short and finding.values and way.work < FULL_WORK:
                finding = _examined(form, point, way.digits, FULL_WORK)
            if finding.values or (way.form is forms.plain and not finding.is_cut_short):
                self._ways, self._seen = self._ways[i:], self._seen + 1
                break
        return finding

    def _by_faces(self, point: Assignment) -> Grading:
        if any(point.vectors.get("theta", ())):
            return Grading(Grade.UNKNOWN, reason="too many coordinates matter")
        form = forms.by_faces(self.within, point.concrete(self.opened), point.p)
        return _examined(form, point, FEW_DIGITS, FULL_WORK)


@remembered
def _examined(statement: Statement, point: Assignment, digits: int, work: int) -> Grading:
    """Quadrature does not watch the clock, so it is given only the work that there is time for."""
    allowed = min(work, max(LEAST_WORK, seconds_left() * WORK_A_SECOND))
    finding = examine(statement, point, digits, allowed)
    if finding.is_cut_short and allowed < work:
        raise OutOfTime
    return finding


@dataclass(frozen=True, eq=False)
class PointFinding:
    """The worst that quadrature finds of a claim at one point."""

    point: Assignment
    part: Part
    finding: Grading

    @property
    def is_false(self) -> bool:
        return self.finding.grade == Grade.FALSE

    @property
    def diverging(self) -> list[int]:
        """Which of the two sides look infinite."""
        return [i for i, side in enumerate(self.finding.values) if abs(side.value) == inf]

    @property
    def lacks_a_value(self) -> bool:
        return bool(self.diverging) or not self.finding.values

    @property
    def is_tie(self) -> bool:
        """Whether the sides of a strict claim look equal."""
        finding = self.finding
        is_strict = getattr(finding.comparison, "operator", "") in ("<", "!=")
        looks_equal = finding.grade in (Grade.TIED, Grade.UNKNOWN) and bool(finding.values)
        return looks_equal and (is_strict or isinstance(self.part.statement, Dominates))


def weak_form(statement: Statement) -> Statement:
    """What a statement says at one theta."""
    if isinstance(statement, Dominates):
        return compare(statement.args[0], "<=", statement.args[1])
    return statement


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
        yield Part(within, statement, taken)
