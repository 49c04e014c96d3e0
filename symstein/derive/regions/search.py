"""The values of its constants for which a rule is minimax.

The gain over x at theta = 0 and far out suggests an interval. The kernel then shows that the rule
is minimax inside it, and, for the interval to be called exact, that it loses outside.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress, product
from typing import TypeVar

from sympy import Expr, S, Symbol, sqrt

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.extended import compare
from symstein.algebra.integrals import Expectation, risk
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, k, p, sigma, vectors_of
from symstein.algebra.vectors import Vector, norm2, theta, x
from symstein.derive.chisquared.closed import closed_form
from symstein.derive.regions.extremes import Contest
from symstein.derive.regions.intervals import Interval, coefficients, where_nonnegative
from symstein.derive.search.cases import establish, negation
from symstein.derive.search.notebook import OutOfTime, check_time, notebook, time_limit
from symstein.derive.search.prover import ANALYTIC, found, prove
from symstein.derive.values.engine import result
from symstein.errors import InputError, Stuck
from symstein.kernel.context import Context, context
from symstein.kernel.theorem import Theorem, Unproved, without_theta
from symstein.language import Claim, Reader, read_claim, to_latex, to_text
from symstein.models.laws import Normal

T = TypeVar("T")
MAX_DIMENSION = 15
MAX_CONSTANTS = 3
MAX_FAILURES = 5
# Seconds for the whole search, and for one proof in it.
TIME_LIMIT, PATIENCE = 60.0, 10.0


@dataclass(frozen=True)
class Region:
    """Where `provided` holds, the rule is minimax for the constants that meet all `conditions`.

    It is so too where `trivial` holds, whatever the other constants are. If
    `exact`, it is minimax nowhere else. `best` is a value of the first constant that no other in
    the region beats at any theta.
    """

    parameters: tuple[str, ...]
    conditions: tuple[Statement, ...]
    trivial: Statement
    provided: tuple[Statement, ...]
    exact: bool
    best: Expr | None
    theorems: tuple[Theorem, ...] = field(repr=False, compare=False)

    @property
    def rests_on(self) -> tuple[str, ...]:
        return tuple(sorted({name for theorem in self.theorems for name in theorem.cited}))

    @property
    def kind(self) -> str:
        return "exact" if self.exact else "sufficient"

    @property
    def text(self) -> str:
        return self._written(to_text, ", for ")

    @property
    def latex(self) -> str:
        return self._written(to_latex, r", \quad \text{for } ")

    def _written(self, write: Callable[[Statement], str], joint: str) -> str:
        parts = (st.any_of(st.all_of(*self.conditions), self.trivial), st.all_of(*self.provided))
        return joint.join(write(part) for part in parts if part != st.TRUE)

    def __str__(self) -> str:
        best = "" if self.best is None else f"; best {self.parameters[0]} = {to_text(self.best)}"
        return f"{self.text} ({self.kind}){best}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex} \quad \text{{({self.kind})}}$"


def minimax_region(
    estimator: str, parameters: str | Sequence[str], assume: str = "", model: str = "normal"
) -> Region:
    """The interval of the first constant named; any others are given a sign where they need one.

    If the assumptions do not make the interval more than a point, the least p that does is found.
    Raises Stuck if no region can be proved.

    >>> print(minimax_region("(1 - a/|x|^2)*x", "a"))
    0 <= a <= 2*(p - 2), for p >= 3 (exact); best a = p - 2
    """
    rule = Reader(assume, model, (estimator,)).expression(estimator).value
    if not isinstance(rule, Vector):
        raise InputError(f"an estimator is a vector like x, and {estimator} is not")
    search = _Search(read_claim(f"minimax({estimator})", assume, model), rule, parameters)
    try:
        with notebook(fresh=True), time_limit(TIME_LIMIT):
            return search.region()
    except OutOfTime:
        raise Stuck(f"no minimax region was found in {TIME_LIMIT:g} seconds") from None


def _attempt(job: Callable[..., T], *args: object) -> T | None:
    """The outcome of a job that is given only so much of the time."""
    with suppress(Stuck, OutOfTime), time_limit(PATIENCE):
        return job(*args)
    check_time()
    return None


class _Search:
    def __init__(self, claim: Claim, rule: Vector, parameters: str | Sequence[str]) -> None:
        self.claim, self.contest = claim, Contest(rule, claim.law)
        self.assumed = context(*claim.hypotheses)
        scalars = (s for s in free(rule.coordinate) - {p, k, sigma} if not vectors_of(s))
        constants = {s.name: s for s in sorted(scalars, key=str)}
        self.names = _names(parameters, constants)
        self.a = constants.pop(self.names[0])
        self.others = list(constants.values())[: MAX_CONSTANTS - 1]

    def region(self) -> Region:
        failures = 0
        for provided in self._provisos():
            within = without_theta(self.assumed).assuming(*provided)
            within = within.assuming(*(st.gt(b, 0) for b in self._edges(within)))
            if _attempt(self.contest.has_finite_risk, within) is None:
                continue
            for interval in self._candidates(within):
                if interval.lo == interval.hi or within.entails(interval.is_wide) is not None:
                    if (region := self._proved(provided, interval)) is not None:
                        return region
                    failures += 1
            if failures >= MAX_FAILURES:
                break
        # The risk may be infinite for every constant but the one that leaves x as it is.
        region = self._proved((), Interval(self.a, S.Zero, S.Zero))
        if region is None:
            raise Stuck(f"no interval of {self.a} was found on which the rule is minimax")
        return region

    def _edges(self, within: Context) -> list[Symbol]:
        """The other constants that may be 0 or more. At 0 a rule may have a pole."""
        signed = (b for b in self.others if within.holds(st.ge(b, 0)))
        return [b for b in signed if not (within.holds(st.gt(b, 0)) or within.holds(st.eq(b, 0)))]

    def _provisos(self) -> Iterator[tuple[Statement, ...]]:
        """Further assumptions, the weakest first: on p, and on the signs of the other constants."""

        def open_options(options: list[Statement]) -> list[Statement]:
            assumed = self.assumed
            is_open = (not (assumed.holds(c) or assumed.holds(st.Not(c))) for c in options)
            return [st.TRUE, *compress(options, is_open)]

        sizes = open_options([st.ge(p, S(n)) for n in range(2, MAX_DIMENSION + 1)])
        signs = [open_options([st.ge(b, S.Zero), st.gt(b, S.Zero)]) for b in self.others]
        finite = _finite_variance(self.assumed, self.contest.risks[1])
        for choice in product(sizes, *signs):
            yield st.conjuncts(st.all_of(*choice, finite))

    def _candidates(self, within: Context) -> Iterator[Interval]:
        """Intervals to try, the widest first."""
        at_zero = _attempt(self._polynomial_at_zero, within)
        seen = set()
        for contest in self._normal_stand_ins(within):
            far = _attempt(contest.gain_far_out, within)
            gains = [gain for gain in (at_zero, far) if gain is not None]
            for chosen in (gains, gains[1:]):
                interval = _attempt(where_nonnegative, within, chosen, self.a)
                if interval is not None:
                    if interval.outside and interval not in seen:
                        seen.add(interval)
                        yield interval
                    break

    def _polynomial_at_zero(self, within: Context) -> Expr:
        coefficients(self.contest.rule.coordinate, self.a)
        return self.contest.gain_at_zero(within)

    def _normal_stand_ins(self, within: Context) -> Iterator[Contest]:
        """The same rule under normal laws, with the classical variances for its own law."""
        law, distance = self.contest.law, norm2(x - theta)
        if isinstance(law, Normal):
            yield self.contest
            return
        for power, divisor in ((1, p), (-1, p - 2), (-1, p)):
            moment = _attempt(closed_form, within, Expectation(distance**power, law))
            if moment is not None and not result(moment).has(*ANALYTIC):
                variance = within.tidy(result(moment) ** power / divisor)
                yield Contest(self.contest.rule, Normal(sqrt(variance), law.residual))
        yield Contest(self.contest.rule, Normal(law.scale, law.residual))

    def _proved(self, provided: tuple[Statement, ...], interval: Interval) -> Region | None:
        """The region, if the rule is minimax in it. A single point counts only if it is exact."""
        goal = st.all_of(*self.claim.conditions, self.claim.statement)
        enough = _attempt(establish, self.assumed.assuming(*provided, interval.statement), goal)
        if enough is None:
            return None
        named = tuple(c for c in provided if any(s.name in self.names for s in free(c)))
        given = tuple(c for c in provided if c not in named)
        within = self.assumed.assuming(*given)
        plain = within.assuming(st.eq(self.a, S.Zero))
        itself = _attempt(establish, plain, goal) if named else None
        trivial = st.FALSE if itself is None else st.eq(self.a, S.Zero)
        needed = _attempt(self._necessity, within, interval, named, trivial)
        if needed is None and interval.lo == interval.hi:
            return None
        best, unbeaten = _attempt(self._best, within.assuming(*named), interval) or (None, None)
        theorems = tuple(found((enough, itself, *(needed or ()), unbeaten)))
        conditions = (*st.conjuncts(interval.statement), *named)
        return Region(self.names, conditions, trivial, given, needed is not None, best, theorems)

    def _necessity(
        self, within: Context, interval: Interval, named: tuple[Statement, ...], trivial: Statement
    ) -> list[Theorem]:
        """That the rule loses for some theta in each case that the conditions leave out."""
        if within != without_theta(within):
            raise Stuck("a theta at which the rule loses may not be admissible")
        cases = [st.all_of(*named, side) for side in interval.outside]
        spared = st.TRUE if trivial == st.FALSE else st.ne(self.a, S.Zero)
        cases += [st.all_of(negation(condition), spared) for condition in named]
        for b in self._edges(within.assuming(*named)):
            signs = (st.lt(b, 0), st.eq(b, 0), st.gt(b, 0))
            cases = [st.all_of(case, sign) for case in cases for sign in signs]
        possible = [case for case in cases if not within.assuming(case).holds(st.FALSE)]
        return [self.contest.loses_somewhere(within.assuming(case)) for case in possible]

    def _best(self, within: Context, interval: Interval) -> tuple[Expr, Theorem]:
        """The constant that is best at 0, if it is best far out too, and then everywhere."""
        free_of_theta = without_theta(within)
        stand_in = next(self._normal_stand_ins(free_of_theta))
        gains = (self._polynomial_at_zero(free_of_theta), stand_in.gain_far_out(free_of_theta))
        peaks = set()
        for gain in gains:
            _, linear, square = coefficients(gain, self.a)
            peaks.add(within.tidy(-linear / (2 * square)) if square != 0 else None)
        (peak, *others) = peaks
        if others or peak is None or interval.lo == interval.hi:
            raise Stuck("no constant is best at every theta")
        tuned = Vector(substitute(self.contest.rule.coordinate, {self.a: peak}))
        claim = compare(risk(tuned, self.contest.law), "<=", self.contest.risks[0])
        goal = st.all_of(substitute(interval.statement, {self.a: peak}), claim)
        return peak, establish(within.assuming(interval.statement), goal)


def _finite_variance(within: Context, usual: Expr) -> Statement:
    """The bound on a parameter of the law, if one is lacking, for x to have a finite risk."""
    try:
        prove(within, st.Defined(usual))
    except Unproved as lack:
        missing = lack.statement
        if isinstance(missing, st.Relation) and len(free(missing)) == 1:
            (symbol,) = free(missing)
            constant, slope, square = coefficients(missing.rhs - missing.lhs, symbol)
            if square == 0 and slope.is_positive:
                bound = st.Relation(missing.operator, -constant / slope, symbol)
                if not within.holds(bound):
                    tighter = _finite_variance(within.assuming(bound), usual)
                    return tighter if symbol in free(tighter) else st.all_of(bound, tighter)
        raise Stuck("the risk of x is not known to be finite") from None
    return st.TRUE


def _names(parameters: str | Sequence[str], constants: dict[str, Symbol]) -> tuple[str, ...]:
    listed = parameters.split(",") if isinstance(parameters, str) else parameters
    if not isinstance(listed, Sequence) or not all(isinstance(name, str) for name in listed):
        raise InputError('name the constants in text, such as "a" or "a, b"')
    names = tuple(dict.fromkeys(name.strip() for name in listed))
    if not 0 < len(names) <= MAX_CONSTANTS:
        raise InputError(f"name from 1 to {MAX_CONSTANTS} constants of the rule")
    for name in names:
        if name not in constants:
            known = ", ".join(constants) or "none"
            raise InputError(f"the rule has no constant {name!r}; its constants are: {known}")
    return names
