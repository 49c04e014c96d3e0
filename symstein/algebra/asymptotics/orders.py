"""The terms of an expansion, and how their orders compare."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sympy import Add, Dummy, Expr, Mul, S, Symbol, exp

from symstein.algebra.binding import substitute
from symstein.algebra.elementary import is_infinite, real_power
from symstein.algebra.linear import split
from symstein.algebra.named_facts import Fact
from symstein.algebra.statements import Statement, eq, ge, gt, lt, ne
from symstein.algebra.symbols import POSITIVE, free
from symstein.errors import Stuck

h = Dummy("h", **POSITIVE)
MAX_DEPTH = 4


@dataclass(frozen=True)
class LeadingTerm:
    """A coefficient of None says only that the term is at most a constant times its order."""

    coefficient: Expr | None
    power: Expr = S.Zero
    logs: Expr = S.Zero
    rate: Expr = S.Zero

    def __mul__(self, other: "LeadingTerm") -> "LeadingTerm":
        a, b = self.coefficient, other.coefficient
        coefficient = None if a is None or b is None else a * b
        return LeadingTerm(
            coefficient, self.power + other.power, self.logs + other.logs, self.rate + other.rate
        )

    def __pow__(self, e: Expr) -> "LeadingTerm":
        coefficient = None if self.coefficient is None else real_power(self.coefficient, e)
        return LeadingTerm(coefficient, self.power * e, self.logs * e, self.rate * e)

    def order(self) -> "LeadingTerm":
        return replace(self, coefficient=None)


BOUNDED = LeadingTerm(None)


def approach(expr: Expr, variable: Symbol, point: Expr, side: int = 1) -> Expr:
    """expr in terms of h, as the variable nears the point from the right (1) or the left (-1)."""
    if h in free(expr) | free(point):
        raise Stuck("one limit cannot be taken inside another")
    path = (1 if point == S.Infinity else -1) / h if is_infinite(point) else point + side * h
    return substitute(expr, {variable: path})


def multiplied_out(expr: Expr) -> Expr:
    """Multiplied out, with the powers of h and e gathered, so that equal terms cancel."""
    gathered: defaultdict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for part, coefficient in split(expr, lambda part: h in free(part)).items():
        powers = [factor.as_base_exp() for factor in Mul.make_args(part)]
        rest = Mul(*(f for f in Mul.make_args(part) if f.as_base_exp()[0] not in (h, S.Exp1)))
        if rates := [e for base, e in powers if base == S.Exp1]:
            rest *= exp(multiplied_out(Add(*rates)) if len(rates) > 1 else rates[0])
        gathered[h ** Add(*(e for base, e in powers if base == h)) * rest] += coefficient
    return Add(*(coefficient * part for part, coefficient in gathered.items()))


@dataclass
class Orders(ABC):
    """Expansions of expressions in h that are defined for small h.

    `holds` answers True only for a statement about the parameters that is certainly true.
    `majorant` may give, for a value of an unknown function, an expression at least as large.
    The named facts that the expansions apply are added to `used`.
    """

    holds: Callable[[Statement], bool]
    majorant: Callable[[Expr], Expr | None] = lambda node: None
    used: set[Fact] = field(default_factory=set)
    depth: int = 0
    expansions: dict[tuple[Expr, int], list[LeadingTerm]] = field(default_factory=dict)

    def expand(self, expr: Expr) -> list[LeadingTerm]:
        if (expr, self.depth) not in self.expansions:
            self.expansions[expr, self.depth] = self._expansion(expr)
        return self.expansions[expr, self.depth]

    @abstractmethod
    def _expansion(self, expr: Expr) -> list[LeadingTerm]: ...

    def trend(self, term: LeadingTerm) -> int | None:
        """Whether a term's order falls to 0 (-1), is constant (0) or grows without bound (1)."""
        if term.rate != 0 and (rate := self.expand(self._reduced(term.rate))):
            if len(rate) > 1 or rate[0].rate != 0 or not self.holds(lt(rate[0].power, 0)):
                return None
            return self.sign(rate[0].coefficient)
        for exponent in (-term.power, term.logs):
            if (sign := self.sign(exponent)) is not None:
                return sign
            if not self._is_zero(exponent):
                return None
        return 0

    def sign(self, constant: Expr | None) -> int | None:
        if constant is None or constant == 0:
            return None
        if constant.is_Rational:
            return 1 if constant > 0 else -1
        return next((s for s in (1, -1) if self.holds(gt(s * constant, 0))), None)

    def is_bounded(self, term: LeadingTerm) -> bool:
        plain = term.rate == 0 and term.logs == 0
        return self.holds(ge(term.power, 0)) if plain else self.trend(term) in (-1, 0)

    def limit(self, expr: Expr) -> Expr | None:
        """The limit, possibly infinite; None where the expansion does not show it."""
        if self.depth < MAX_DEPTH:
            # Most limits need no look behind terms that cancel.
            with suppress(Stuck):
                if (value := replace(self, depth=MAX_DEPTH).limit(expr)) is not None:
                    return value
        terms = [term for term in self.expand(expr) if self.trend(term) != -1]
        if not terms:
            return S.Zero
        if len(terms) == 1 and (trend := self.trend(terms[0])) is not None:
            if trend == 0:
                return terms[0].coefficient
            if sign := self.sign(terms[0].coefficient):
                return sign * S.Infinity
        return None

    def leading(self, expr: Expr) -> LeadingTerm | None:
        """The one term to which expr is asymptotically equal."""
        terms = self.expand(expr)
        if len(terms) != 1 or (coefficient := terms[0].coefficient) is None:
            return None
        return terms[0] if self.holds(ne(coefficient, 0)) else None

    def _reduced(self, rate: Expr) -> Expr:
        """A rate without the terms whose coefficients are 0."""
        parts = split(rate, lambda part: h in free(part))
        return Add(*(c * part for part, c in parts.items() if not self._is_zero(c)))

    def _is_zero(self, constant: Expr) -> bool:
        return constant == 0 or (not constant.is_Rational and self.holds(eq(constant, 0)))

    def _product(self, left: list[LeadingTerm], right: list[LeadingTerm]) -> list[LeadingTerm]:
        return self._merged([a * b for a in left for b in right])

    def _merged(self, terms: list[LeadingTerm]) -> list[LeadingTerm]:
        """Add up the terms of one order, and absorb each term into any of a larger order."""
        kept: list[LeadingTerm] = []
        for term in terms:
            trends = [self.trend(term.order() * other.order() ** -1) for other in kept]
            if 0 in trends:
                twin = kept[trends.index(0)]
                a, b = twin.coefficient, term.coefficient
                total = None if a is None or b is None else a + b
                kept[trends.index(0)] = replace(twin, coefficient=total)
            elif -1 not in trends:
                kept = [o for o, trend in zip(kept, trends, strict=True) if trend != 1] + [term]
        return kept
