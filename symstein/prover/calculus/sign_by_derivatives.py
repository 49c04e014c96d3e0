"""The sign of a function of one variable, as it is found by hand.

Divide so that the hardest part stands alone, look at one end, and ask the same question of the
derivative; for Gamma functions, of the change in one step. Each step is simpler than the last.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sympy import Expr, Mul, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.asymptotics import Asymptotics, approach
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import is_infinite, log
from symstein.algebra.functions import Log
from symstein.algebra.signs import is_odd
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free
from symstein.errors import Stuck
from symstein.kernel.cited import signs
from symstein.kernel.cited.signs import VariableRange, above_zero
from symstein.kernel.context import Context
from symstein.kernel.deciders.families import Reach
from symstein.kernel.theorem import Theorem, decide, discharge, generalise, particularise
from symstein.prover.calculus import same_sign
from symstein.prover.search.combinators import first, maybe, remembered
from symstein.prover.search.inference import aided_at, by_form
from symstein.prover.search.kinks import kinks_in, zeros
from symstein.prover.search.logic import found, prove
from symstein.prover.search.samples import likely_signs, may_be_positive

oo = S.Infinity
MAX_DEPTH = 5
MAX_SIZE = 400


@dataclass(frozen=True)
class SignSearch:
    """Its theorems are about the span's point, under the hypothesis that it lies in the span."""

    within: Context
    span: VariableRange
    strictly: bool
    depth: int = MAX_DEPTH

    @property
    def inside(self) -> Context:
        return self.within.assuming(self.span.inside)

    def simplified(self, expr: Expr) -> Expr:
        return self.inside.tidy(expr, reach=Reach.INCOMPLETE)

    def conclude(self, expr: Expr, *facts: Theorem, reason: str = "algebra") -> Theorem:
        return decide(self.inside, above_zero(expr, self.strictly), *facts, reason=reason)

    @remembered
    def positive(self, expr: Expr) -> Theorem:
        if not may_be_positive(self.inside, expr):
            raise Stuck("the inequality fails at a sample point")
        if (theorem := maybe(self.conclude, expr)) is not None:
            return theorem
        if not self.depth or expr.count_ops() > MAX_SIZE:
            raise Stuck("the derivatives get no simpler")
        return first(partial(self._by_factors, expr), partial(self._in_two_parts, expr))

    def signed(self, expr: Expr) -> Theorem:
        """That expr, or its negative, is positive."""
        options = likely_signs(self.inside, expr)
        return first(*(partial(self.positive, sign * expr) for sign in options))

    def _evident_sign(self, expr: Expr) -> int | None:
        return next((s for s in (1, -1) if self.inside.holds(st.gt(s * expr, 0))), None)

    def _by_factors(self, expr: Expr) -> Theorem:
        facts = []
        cores = [
            (base, e < 0)
            for base, e in same_sign.cores(self.simplified(expr), self.span.point)
            if not self._evident_sign(base) and (is_odd(e) or e < 0 or self.strictly)
        ]
        if not cores:
            raise Stuck("the inequality has no transcendental factor")
        for core, divides in cores:
            search = replace(self, strictly=self.strictly or bool(divides))
            options = likely_signs(self.inside, core)
            facts.append(first(*(partial(search._by_derivative, sign * core) for sign in options)))
        return self.conclude(expr, *facts)

    def _by_derivative(self, core: Expr) -> Theorem:
        t = self.span.point
        attempts: list[Callable[[], Theorem | None]] = [
            lambda: maybe(self.conclude, core, *self._positive_neighbours(core))
        ]
        if sides := same_sign.two_sides(core, t):
            attempts.append(partial(self._by_ratio, core, *sides))
        attempts += [
            partial(self._divided, core, d) for d in dict.fromkeys(same_sign.divisors(core, t))
        ]
        return first(*attempts)

    def _by_ratio(self, core: Expr, one: Expr, other: Expr) -> Theorem | None:
        """A difference of two products is positive if the logarithm of their ratio is."""
        sign = self._evident_sign(one)
        if sign is None or self._evident_sign(other) != -sign:
            return None
        ratio = self.inside.tidy(-((one / other) ** sign))
        if ratio.has(fn.Gamma) and (theorem := maybe(self._by_steps, ratio - 1)) is not None:
            return self.conclude(core, theorem)
        logarithm = Log(ratio)
        theorem = self._moving(self.inside.tidy(logarithm, expand=True))

        def beyond_one(y: Expr) -> Statement:
            return st.Implies(*(above_zero(e, self.strictly) for e in (log(y), y - 1)))

        lemma = by_form(self.inside, beyond_one, ratio)
        return self.conclude(core, self.conclude(ratio - 1, theorem, lemma))

    def _divided(self, core: Expr, divisor: Expr) -> Theorem:
        factors = Mul.make_args(self.inside.tidy(divisor))
        divisor = Mul(*(f for f in factors if self.span.point in free(f)))
        sign = replace(self, strictly=True, depth=self.depth - 1).signed(divisor)
        return self.conclude(core, sign, self._moving(core / sign.conclusion.rhs, sign))

    def _moving(self, expr: Expr, *facts: Theorem) -> Theorem:
        if len(same_sign.neighbours(expr, self.span.point)) > 1:
            last = replace(self, depth=1)
            return first(
                partial(self._by_barrier, expr, facts), partial(last._by_slope, expr, facts)
            )
        return first(
            partial(self._by_steps, expr, *facts),
            partial(self._by_slope, expr, facts),
            partial(self._by_barrier, expr, facts),
            partial(self._by_both_ends, expr, facts),
        )

    def _cite(
        self, schema: Callable[..., Theorem], *args: object, facts: Sequence[Theorem]
    ) -> Theorem:
        """Apply a theorem, with the facts at hand for its premises about the whole span."""
        known = (discharge(self.within, self.span.inside, fact) for fact in facts)
        return schema(self.within, aided_at(self.span.point, *known), *args)

    def _here(self, expr: Expr, theorem: Theorem) -> Theorem:
        """What a theorem about the whole span says of its point."""
        general = decide(self.within, st.conjuncts(theorem.conclusion)[0], theorem)
        return self.conclude(expr, particularise(general, self.span.point))

    def _starts_well(self, expr: Expr, side: int) -> bool:
        """Whether the limit at an end can be found and is not plainly negative."""
        near = approach(expr, self.span.point, self.span.start(side), side)
        value = maybe(Asymptotics(self.within.holds).limit, near)
        if value is None or is_infinite(value):
            return bool(value == oo)
        return may_be_positive(self.within, value)

    def _by_steps(self, expr: Expr, *facts: Theorem) -> Theorem | None:
        t = self.span.point
        step = same_sign.step_of(expr, t) if self.span.hi == oo else None
        if step is None or not self._starts_well(expr, -1):
            return None
        fall = replace(self, depth=self.depth - 1).positive(expr - substitute(expr, {t: t + step}))
        args = (expr, self.span, step, self.strictly)
        theorem = self._cite(signs.falls_to_its_limit, *args, facts=[fall, *facts])
        reason = "the recurrence of the Gamma function, and Stirling's formula"
        return self.conclude(expr, self._here(expr, theorem), reason=reason)

    def _rising(self, expr: Expr, side: int, facts: Sequence[Theorem]) -> Theorem:
        slope = side * derivative(expr, self.span.point)
        if not (may_be_positive(self.inside, slope) and self._starts_well(expr, side)):
            raise Stuck("the function does not rise from this end")
        lower = replace(self, depth=self.depth - 1)
        simple = lower.positive(self.simplified(slope))
        args = (expr, self.span, side, self.strictly)
        return self._cite(signs.rises_from_its_end, *args, facts=[simple, *facts])

    def _by_slope(self, expr: Expr, facts: Sequence[Theorem]) -> Theorem:
        attempts = [partial(self._rising, expr, side, facts) for side in (1, -1)]
        if (theorem := maybe(first, *attempts)) is not None:
            return self._here(expr, theorem)
        slope = self.simplified(derivative(expr, self.span.point))
        return first(*(partial(self._around, expr, c, facts) for c in self._zeros(slope)))

    def _around(self, expr: Expr, turn: Expr, facts: Sequence[Theorem]) -> Theorem:
        """The function rises to a turning point from both ends."""
        halves = self._halves(turn)
        moved = [[half._restrict(self, fact) for fact in facts] for half in halves]
        rises = [h._rising(expr, s, f) for h, s, f in zip(halves, (1, -1), moved, strict=True)]
        parts = [half._here(expr, rise) for half, rise in zip(halves, rises, strict=True)]
        at_turn = substitute(above_zero(expr, self.strictly), {self.span.point: turn})
        return self._joined(expr, turn, parts, decide(self.within, at_turn, rises[0]))

    def _restrict(self, wider: "SignSearch", fact: Theorem) -> Theorem:
        return decide(self.inside, fact.conclusion, discharge(self.within, wider.span.inside, fact))

    def _by_barrier(self, expr: Expr, facts: Sequence[Theorem]) -> Theorem | None:
        if not expr.has(fn.Special) or expr.has(*same_sign.GAMMA, fn.Applied):
            return None

        facts = [*facts, *self._positive_neighbours(expr)]

        def pushed(side: int) -> Theorem:
            args = (expr, self.span, side, self.strictly)
            return self._cite(signs.is_pushed_up, *args, facts=facts)

        def without_zero(side: int) -> Theorem:
            return self._cite(signs.has_no_first_zero, expr, self.span, side, facts=facts)

        ways = (partial(way, side) for side in (1, -1) for way in (without_zero, pushed))
        return self._here(expr, first(*ways))

    def _by_both_ends(self, expr: Expr, facts: Sequence[Theorem]) -> Theorem | None:
        if expr.has(fn.Applied) or not all(self._starts_well(expr, side) for side in (1, -1)):
            return None
        args = (expr, self.span, self.strictly)
        return self._here(expr, self._cite(signs.has_no_low_minimum, *args, facts=facts))

    def _positive_neighbours(self, expr: Expr) -> list[Theorem]:
        nodes = same_sign.outer_neighbours(expr, self.span.point)
        return found(maybe(decide, self.inside, st.gt(node, 0)) for node in nodes)

    def _is_interior(self, c: Expr) -> bool:
        return self.within.holds(st.between(self.span.lo, c, self.span.hi))

    def _zeros(self, expr: Expr) -> list[Expr]:
        found = maybe(zeros, self.inside, expr, self.span.point, cases=False) or []
        return [c for c in dict.fromkeys(found) if self._is_interior(c)]

    def _cuts(self, expr: Expr) -> Iterator[Expr]:
        """Points where the two sides touch, a kink lies, or a divisor changes sign."""
        t = self.span.point
        for kink in kinks_in(expr, t):
            yield from self._zeros(kink.args[0])
        for c in (S.Zero, S.One, *sorted(free(expr) - {t}, key=str)):
            if self._is_interior(c) and self.within.holds(
                st.Defined(at := substitute(expr, {t: c}))
            ):
                if c == 0 or self.within.tidy(at) == 0:
                    yield c
        for factor in Mul.make_args(self.simplified(expr)):
            if (divisor := next(same_sign.divisors(factor, t), None)) is not None:
                yield from self._zeros(divisor)

    def _halves(self, cut: Expr) -> list["SignSearch"]:
        spans = (replace(self.span, hi=cut), replace(self.span, lo=cut))
        return [replace(self, span=span) for span in spans]

    def _in_two_parts(self, expr: Expr) -> Theorem | None:
        if expr.has(fn.Applied) or (cut := next(self._cuts(expr), None)) is None:
            return None
        at_cut = substitute(above_zero(expr, self.strictly), {self.span.point: cut})
        known = prove(self.within, at_cut)
        return self._joined(expr, cut, [half.positive(expr) for half in self._halves(cut)], known)

    def _joined(self, expr: Expr, cut: Expr, parts: Sequence[Theorem], at_cut: Theorem) -> Theorem:
        there = st.eq(self.span.point, cut)
        goal = above_zero(expr, self.strictly)
        cases = [discharge(self.within, there, decide(self.within.assuming(there), goal, at_cut))]
        for half, part in zip(self._halves(cut), parts, strict=True):
            cases.append(discharge(self.within, half.span.inside, part))
        return self.conclude(expr, *cases, reason="cases")

    def throughout(self, expr: Expr) -> Theorem:
        """That expr is positive at every point of the span."""
        fact = discharge(self.within, self.span.inside, self.positive(expr))
        return generalise(fact, self.span.point)
