"""Whether a statement holds at a point, as far as quadrature can tell."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import pairwise
from random import Random

from sympy import Expr, Rational, Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.elementary import is_infinite
from symstein.algebra.extended import Extended
from symstein.algebra.signs import is_integer, is_nonnegative, is_positive
from symstein.algebra.symbols import RANDOM_VECTORS, REAL, Generic, free, has_coordinate, vectors_in
from symstein.errors import Stuck
from symstein.oracle.arithmetic import PRECISION_FAULTS, Ball, EvaluationCount, Real, Undefined
from symstein.oracle.evaluation import WORK, Estimate, as_estimate, compilers
from symstein.oracle.families import DATA_SCALES, generic_vector
from symstein.oracle.formulas import Compiler
from symstein.oracle.point import Assignment

# Errors are estimates, so two sides differ only when they are this many errors apart.
MARGIN = 10
SIZES = tuple(map(Rational, ("1/1000", "1/10", "1/2", 1, "3/2", 2, 3, 5, 10, 30, 100, 10_000)))
INTEGERS = tuple(map(Rational, (1, 2, 3, 4, 5, 7, 10, 30, 100)))
# Moves a sample off the round numbers, where the null set of a statement would lie.
NUDGE = Rational(10_091, 10_007)


class Grade(IntEnum):
    """A conjunction takes the lowest grade of its parts, and a disjunction the highest."""

    FALSE = 0
    UNKNOWN = 1
    # The sides of a <= agree to the digits asked.
    TIED = 2
    # The sides of a = agree to the digits asked, or every sampled instance holds.
    AGREES = 3
    TRUE = 4


@dataclass(frozen=True)
class Grading:
    """A grade, with the comparison that settled it and that comparison's two values."""

    grade: Grade
    comparison: st.Statement | None = None
    values: tuple[Estimate, ...] = ()
    reason: str = ""
    # Whether more work might have given a better grade.
    is_cut_short: bool = False

    @property
    def holds(self) -> bool | None:
        return None if self.grade in (Grade.UNKNOWN, Grade.TIED) else self.grade != Grade.FALSE


def judge(
    statement: st.Statement, point: Assignment, digits: int = 10, work: float = WORK
) -> bool | None:
    """True, False, or None when it is too close to call or cannot be checked."""
    return examine(statement, point, digits, work).holds


def examine(
    statement: st.Statement, point: Assignment, digits: int = 10, work: float = WORK
) -> Grading:
    """As `judge`, with the values. Where the point has no x or u, a few are sampled."""
    try:
        statement = point.concrete(statement)
    except Stuck as stuck:
        return Grading(Grade.UNKNOWN, reason=str(stuck))
    budget = EvaluationCount(work)
    finding = _Judge(digits, budget).almost_everywhere(statement, point)
    return replace(finding, is_cut_short=finding.grade == Grade.UNKNOWN and budget.left < 0)


def _weakest(findings: Iterable[Grading], ceiling: Grade = Grade.TRUE) -> Grading:
    weakest = None
    for finding in findings:
        if weakest is None or finding.grade < weakest.grade:
            weakest = finding
        if finding.grade == Grade.FALSE:
            break
    weakest = weakest or Grading(ceiling)
    return replace(weakest, grade=min(weakest.grade, ceiling))


def _samples(variable: Symbol) -> list[Expr]:
    sizes = list(INTEGERS if is_integer(variable) else SIZES)
    zero = [] if is_positive(variable) else [Rational(0)]
    return [*zero, *sizes, *([] if is_nonnegative(variable) else [-size for size in sizes])]


@dataclass(frozen=True)
class _Judge:
    digits: int
    budget: EvaluationCount
    # Comparisons at one point share their values. A compiler keeps its point, and so its id, alive.
    stages: dict[tuple[int, int], Compiler] = field(default_factory=dict)

    def almost_everywhere(self, statement: st.Statement, point: Assignment) -> Grading:
        """Run over the generic variables, the data and the coordinates that are left open."""
        if isinstance(statement, st.All):
            return _weakest(self.almost_everywhere(part, point) for part in statement.args)
        generic = next((s for s in free(statement) if isinstance(s, Generic)), None)
        missing = sorted(vectors_in(statement) & RANDOM_VECTORS - point.vectors.keys())
        if generic is not None:
            name = Symbol(f"_generic{generic.dummy_index}", **REAL)
            statement = substitute(statement, {generic: name})
            points = [point.with_scalar(name.name, t * NUDGE) for t in _samples(generic) if t]
        elif missing:
            random, size = Random(0), point.k if missing[0] == "u" else point.p
            vectors = [generic_vector(size, scale, random) for scale in DATA_SCALES]
            points = [point.with_vector(missing[0], vector) for vector in vectors]
        elif has_coordinate(statement):
            indices = [index for index, _ in point.coordinate_classes]
            if "u" in vectors_in(statement):
                indices = [index for index in indices if index < point.k]
            return _weakest(self.at(statement, replace(point, index=i)) for i in indices)
        else:
            return self.at(statement, point)
        return _weakest((self.almost_everywhere(statement, q) for q in points), Grade.AGREES)

    def at(self, statement: st.Statement, point: Assignment) -> Grading:
        args = statement.args
        match statement:
            case st.Comparison() | st.Defined() | st.Infinite():
                return self._measure(statement, point)
            case st.All():
                return _weakest(self.at(part, point) for part in args)
            case st.Either():
                return self._strongest(args, point)
            case st.Not():
                inner = self.at(args[0], point)
                opposite = {Grade.FALSE: Grade.TRUE, Grade.TRUE: Grade.FALSE}
                return replace(inner, grade=opposite.get(inner.grade, Grade.UNKNOWN))
            case st.ForAll():
                points = (point.with_scalar(args[1].name, t) for t in _samples(args[1]))
                return _weakest((self.at(args[0], q) for q in points), Grade.AGREES)
            case st.Increasing():
                return _weakest(self._steps(statement, point), Grade.AGREES)
            case st.Everywhere():
                return self.at(args[0], point)
            case st.Somewhere() | st.Proviso():
                # Failing at one theta, or failing a sufficient condition, shows nothing.
                inner = self.almost_everywhere(args[0], point)
                return inner if inner.holds else replace(inner, grade=Grade.UNKNOWN)
        meaning = statement.meaning()
        if meaning == statement:
            return Grading(Grade.UNKNOWN, reason=f"{type(statement).__name__} cannot be checked")
        return self.at(meaning, point)

    def _strongest(self, parts: Iterable[st.Statement], point: Assignment) -> Grading:
        best = Grading(Grade.FALSE)
        for part in parts:
            best = max(self.at(part, point), best, key=lambda finding: finding.grade)
            if best.grade == Grade.TRUE:
                break
        return best

    def _steps(self, statement: st.Increasing, point: Assignment) -> Iterator[Grading]:
        body, variable, lo, hi = statement.args
        if is_infinite(lo) and is_infinite(hi):
            places = sorted(_samples(variable))
        elif is_infinite(lo) or is_infinite(hi):
            places = [lo + s for s in SIZES] if is_infinite(hi) else [hi - s for s in SIZES[::-1]]
        else:
            places = [lo + (hi - lo) * s / (1 + s) for s in SIZES]
        for a, b in pairwise(places):
            step = st.le(*(substitute(body, {variable: t}) for t in (a, b)))
            yield self.at(st.implies(st.between(lo, a, hi), step), point)

    def _measure(self, statement: st.Statement, point: Assignment) -> Grading:
        sides = statement.args[1:] if isinstance(statement, st.Comparison) else statement.args[:1]
        finding = Grading(Grade.UNKNOWN, statement)
        for stage, fresh in enumerate(compilers(point, self.digits, self.budget)):
            compiler = self.stages.setdefault((id(point), stage), fresh)
            try:
                balls = [compiler.extended_ball(side, {}) for side in sides]
                grade = self._grade(statement, balls, compiler)
            except Undefined as undefined:
                return Grading(Grade.FALSE, statement, reason=str(undefined))
            except Stuck as stuck:
                return replace(finding, reason=str(stuck))
            except PRECISION_FAULTS as fault:
                finding = replace(finding, reason=str(fault))
                continue
            finding = Grading(Grade.UNKNOWN, statement, tuple(map(as_estimate, balls)))
            if grade is not None:
                return replace(finding, grade=grade)
        return finding

    def _grade(
        self, statement: st.Statement, balls: list[Ball], compiler: Compiler
    ) -> Grade | None:
        """None asks for more precision."""
        arithmetic = compiler.arithmetic
        infinite = any(abs(value) == arithmetic.inf for value, _ in balls)
        if isinstance(statement, st.Infinite):
            return _certain(infinite and balls[0][0] * int(statement.args[1]) > 0)
        if not isinstance(statement, st.Comparison):
            return _certain(not infinite)
        if infinite and not isinstance(statement, Extended):
            return Grade.FALSE
        (left, left_error), (right, right_error) = balls
        error, operator = MARGIN * (left_error + right_error), statement.operator
        if infinite or abs(right - left) > error or not error:
            return _ordered(left, operator, right)
        exact = [compiler.exact(side) for side in (statement.lhs, statement.rhs)]
        if None not in exact:
            return _ordered(exact[0], operator, exact[1])
        if compiler.cancels(statement.rhs - statement.lhs):
            return _ordered(0, operator, 0)
        size = max(abs(left), abs(right))
        if size <= error and not arithmetic.is_float:
            size = arithmetic.one / 10**10
        if error > MARGIN * size / 10**self.digits:
            return None
        return {"=": Grade.AGREES, "<=": Grade.TIED}.get(operator, Grade.UNKNOWN)


def _certain(holds: bool) -> Grade:
    return Grade.TRUE if holds else Grade.FALSE


def _ordered(left: Real, operator: str, right: Real) -> Grade:
    outcomes = {"=": left == right, "!=": left != right, "<": left < right, "<=": left <= right}
    return _certain(outcomes[operator])
