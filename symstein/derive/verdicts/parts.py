"""The conjuncts of a claim, in a form that quadrature can look at, and what it sees of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from math import inf
from typing import Any, NamedTuple

from sympy import Add, Rational, Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.extended import Dominates, compare
from symstein.algebra.integrals import Expectation
from symstein.algebra.linear import split
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import RANDOM_VECTORS, Generic, free, has_data, vectors_in
from symstein.derive.search.notebook import OutOfTime, check_time, remembered
from symstein.derive.search.prover import prove
from symstein.derive.values.engine import worked_out
from symstein.derive.verdicts.timing import attempt, seconds_left
from symstein.kernel.context import Context, context
from symstein.language import Claim
from symstein.numeric.oracle import Finding, Grade, Point, examine

DIGITS, FEW_DIGITS = 8, 4
CONDITION_SECONDS, REDUCTION_SECONDS = 0.1, 0.6
# In the oracle's units, which do not depend on the machine.
LEAST_WORK, FULL_WORK = 1000, 40_000
# Four times what a second holds: a look that is cut off is lost, so it may overrun its turn.
WORK_A_SECOND = 250_000
# After so many points, one that is hard to look at is an oddity, and gets less work.
_USUAL_POINTS = 6
# A difference is measured against this, since 0 has no significant digits.
_YARDSTICK = Rational(1, 100)


def _as_it_is(within: Context, statement: Statement) -> Statement:
    return statement


@remembered
def _as_one_mean(within: Context, statement: Statement) -> Statement:
    """Two risks share most of their size, and their heavy tails. The difference has neither."""
    if not isinstance(statement, st.Comparison):
        return statement
    left, right = statement.lhs, statement.rhs
    if not (isinstance(left, Expectation) and isinstance(right, Expectation)):
        return statement
    terms = split(left.body - right.body, has_data)
    if left.law != right.law or not terms:
        return statement
    gap = Expectation(Add(*(part * factor for part, factor in terms.items())), left.law)
    return type(statement)(statement.operator, gap + _YARDSTICK, _YARDSTICK)


@remembered
def _reduced(within: Context, statement: Statement) -> Statement:
    """With the integrals that its own come down to."""
    worked = attempt(REDUCTION_SECONDS, worked_out, within, statement)
    check_time()
    reduced: Statement = worked[0] if worked else statement
    return reduced


class _Way(NamedTuple):
    form: Callable[[Context, Statement], Statement]
    digits: int
    work: int


_WAYS: Sequence[_Way] = (
    _Way(_as_it_is, DIGITS, 5000),
    _Way(_as_one_mean, FEW_DIGITS, FULL_WORK),
    _Way(_reduced, FEW_DIGITS, FULL_WORK),
    _Way(_as_it_is, FEW_DIGITS, 4 * FULL_WORK),
)


class Part:
    """A conjunct of a claim. In `opened`, its bound and generic variables are plain symbols."""

    def __init__(self, within: Context, statement: Statement, taken: set[str]) -> None:
        self.within, self.statement = within, statement
        names = (name for i in count() if (name := f"_t{i}") not in taken)
        self.instances: list[Symbol] = []
        while isinstance(statement, st.ForAll | st.Increasing):
            general: Any = statement.meaning()
            kind = general.args[1].assumptions0
            self.instances.append(Symbol(f"{next(names)}{'n' * kind.get('integer', 0)}", **kind))
            statement = general.at(self.instances[-1])
        generic = (s for s in free(statement) if isinstance(s, Generic))
        self.generics = {s: Symbol(next(names), **s.assumptions0) for s in generic}
        self.opened = weak_form(substitute(statement, self.generics))
        self._ways, self._seen = _WAYS, 0

    @property
    def is_seen_closely(self) -> bool:
        return self._ways[0].digits == DIGITS

    def look(self, point: Point) -> "Sighting":
        """In the first way that is quick enough. One that was too slow is not tried again."""
        # Other parts may name x, but a mean is the same wherever x is.
        unseen = RANDOM_VECTORS - vectors_in(self.opened)
        seen = replace(point, vectors={n: v for n, v in point.vectors.items() if n not in unseen})
        for i, way in enumerate(self._ways if self._seen < _USUAL_POINTS else self._ways[:2]):
            form = way.form(self.within, self.opened)
            finding = _examined(form, seen, way.digits, way.work)
            if finding.is_cut_short and finding.values and way.work < FULL_WORK:
                finding = _examined(form, seen, way.digits, FULL_WORK)
            if finding.values or (form == self.opened and not finding.is_cut_short):
                self._ways, self._seen = self._ways[i:], self._seen + 1
                break
        return Sighting(point, self, finding)


@remembered
def _examined(statement: Statement, point: Point, digits: int, work: int) -> Finding:
    """Quadrature does not watch the clock, so it is given only the work that there is time for."""
    allowed = min(work, max(LEAST_WORK, seconds_left() * WORK_A_SECOND))
    finding = examine(statement, point, digits, allowed)
    if finding.is_cut_short and allowed < work:
        raise OutOfTime
    return finding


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
