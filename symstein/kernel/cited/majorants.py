"""Bounds for an integrand over (x, u), by products A(t) B(|u|^2) GROWTH^n SPIKE^m.

t is the squared distance from the integrand's pole.
"""

from collections.abc import Iterator
from itertools import product

from sympy import Add, Dummy, Expr, Mul, Rational, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.asymptotics import LeadingTerm, approach
from symstein.algebra.binding import outer_nodes, replace, substitute
from symstein.algebra.elementary import absolute, real_power, sqrt
from symstein.algebra.functions import Log
from symstein.algebra.linear import split
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric
from symstein.algebra.signs import is_negative, is_positive
from symstein.algebra.symbols import POSITIVE, free, has_data, is_data, uu, x_i, xx
from symstein.algebra.vectors import Total
from symstein.errors import Stuck
from symstein.kernel.cited.convergence import (
    asymptotics,
    locally_bounded,
    majorant,
)
from symstein.kernel.theorem import Given
from symstein.models import laws

oo = S.Infinity
# 1 + the distance from the centre of the law.
GROWTH = Dummy("growth", **POSITIVE)
RESIDUAL = Dummy("s", **POSITIVE)
SQUARED_RADIUS = Dummy("r", **POSITIVE)
# A pole at the centre of the law, as the inverse of the squared radius.
SPIKE = Dummy("spike", **POSITIVE)
# A power of a logarithm is covered by this much more of a power.
LOG_ALLOWANCE = Rational(1, 16)


def exponents(given: Given, factor: Expr, variable: Symbol) -> tuple[list[Expr], list[Expr]]:
    """Powers of the variable that bound a factor near 0, and near infinity.

    There are none at an end where it falls faster than every power.
    """
    base, power = (variable, S.Zero) if factor == 1 else factor.as_base_exp()
    if base == variable and variable not in free(power):
        return [power], [power]
    given.require(locally_bounded(factor, variable, S.Zero, oo))
    scale = asymptotics(given)

    def in_h(end: Expr) -> list[Expr]:
        terms = scale.expand(approach(factor, variable, end))
        trends = [scale.trend(LeadingTerm(None, rate=term.rate)) for term in terms]
        if not {*trends} <= {0, -1}:
            raise Stuck("the integrand may grow faster than any power")
        slow = (term for term, trend in zip(terms, trends, strict=True) if trend == 0)
        return [term.power - (LOG_ALLOWANCE if term.logs != 0 else 0) for term in slow]

    return in_h(S.Zero), [-power for power in in_h(oo)]


def _is_polynomial(expr: Expr) -> bool:
    """Whether expr is a polynomial in the inner products of the data."""
    return all(
        part == 1 or all(_is_whole_power(factor) for factor in Mul.make_args(part))
        for part in split(expr, lambda e: has_data(e) or any(s.is_Dummy for s in free(e)))
    )


def _is_whole_power(factor: Expr) -> bool:
    base, power = factor.as_base_exp()
    return bool(base.is_Symbol and power.is_Integer and power > 0)


class Majorants:
    """Lists of products; the sum of their sizes is at least a constant times the expression's."""

    def __init__(self, given: Given, law: laws.Law, pole: Quadric) -> None:
        self.given, self.law, self.pole = given, law, pole
        # The bounds of the symbols that vary; any other function of the data is linear in it.
        self.masks: dict[Symbol, list[Expr]] = {xx: [GROWTH**2]}
        # 1 on a cone where t is at most a multiple of |u|^2, -1 on one where it is at least that.
        self.lean = 0

    def by_cones(self, body: Expr) -> Iterator[tuple[int, Expr]]:
        """Each product, with the lean of the cone on which it is needed."""
        for lean, piece in self._pieces(body):
            self.lean = lean
            yield from ((lean, bound) for bound in dict.fromkeys(self._of_piece(piece)))

    def _pieces(self, body: Expr) -> list[tuple[int, Expr]]:
        """The integrand in t and |u|^2; cone by cone, if it compares the two."""
        separated = self.pole.separate(self._masked(body))
        self.masks |= {y: [sqrt(SQUARED_DISTANCE)] for y in self.pole.directions(separated)}
        separated = substitute(separated, {uu: RESIDUAL})
        if not body.has(fn.Field):
            separated = self._from_the_pole(separated)
        for node in outer_nodes(separated):
            if isinstance(node, fn.Ind | fn.Pos) and (lean := self._cone(z := node.args[0])):
                inside = replace(separated, {fn.Ind(z): S.One, fn.Pos(z): z})
                outside = replace(separated, {fn.Ind(z): S.Zero, fn.Pos(z): S.Zero})
                return [(lean, inside), (-lean, outside)]
        below = (n.base for n in outer_nodes(separated) if n.is_Pow and is_negative(n.exp))
        if any({SQUARED_DISTANCE, RESIDUAL} <= free(base) for base in below):
            return [(1, separated), (-1, separated)]
        return [(0, separated)]

    def _from_the_pole(self, expr: Expr) -> Expr:
        """One coordinate of the offset is no longer than all of it."""
        if x_i not in free(expr) or self.pole.about_mean:
            return expr
        offset = self._mask([sqrt(SQUARED_DISTANCE)])
        return substitute(expr, {x_i: self.pole.centre.coordinate + offset})

    def _cone(self, z: Expr) -> int:
        """The lean of the set z > 0, or 0 if that is no cone."""
        if self._varying(z) != {SQUARED_DISTANCE, RESIDUAL}:
            return 0
        top, bottom = self.given.context.tidy(z).as_numer_denom()
        slopes = split(top, lambda part: bool(self._varying(part)))
        if slopes.keys() == {SQUARED_DISTANCE, RESIDUAL}:
            for lean in (1, -1):
                signs = (
                    lean * slopes[RESIDUAL] / bottom,
                    -lean * slopes[SQUARED_DISTANCE] / bottom,
                )
                if self.given.holds(st.all_of(*(st.gt(slope, 0) for slope in signs))):
                    return lean
        return 0

    def _of_piece(self, separated: Expr) -> list[Expr]:
        others = {s for s in free(separated) if s in self.masks or is_data(s)}
        bounds = []
        # Multiplied out in the other variables first, so that poles which cancel are seen to.
        for part, coefficient in split(separated, lambda e: not others.isdisjoint(free(e))).items():
            if not coefficient.has(*fn.KINKS, exp, fn.Special):
                coefficient = self.given.context.tidy(coefficient)
            bounds += self.of(part * coefficient)
        return bounds

    def _masked(self, expr: Expr) -> Expr:
        """Hide the factors that depend on the law's own radius, and the bounded ones."""
        if expr.is_Mul and not expr.is_polynomial():
            # Taken together, since one may grow as fast as another decays.
            radial = [f for f in expr.args if self._profile(f) is not None]
            if len(radial) > 1:
                others = (self._masked(f) for f in expr.args if f not in radial)
                return Mul(self._radial(Mul(*radial)), *others)
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and expr.exp > 0):
            return expr.func(*map(self._masked, expr.args))
        if self._is_tame(expr):
            return self._mask([S.One])
        return expr if self._profile(expr) is None else self._radial(expr)

    def _profile(self, expr: Expr) -> Expr | None:
        """expr as a function of the squared radius, if it is one and the pole lies elsewhere."""
        radius = self.law.squared_radius
        if expr.is_Atom or not has_data(expr) or self.pole.value == radius:
            return None
        profile = substitute(expr, {xx: SQUARED_RADIUS + xx - radius})
        return None if has_data(profile) else profile

    def _radial(self, expr: Expr) -> Expr:
        profile = self._profile(expr)
        near, far = exponents(self.given, profile, SQUARED_RADIUS)
        spikes = [SPIKE**-e for e in near if not self.given.holds(st.ge(e, 0))]
        growths = [GROWTH ** (2 * e) for e in far if not self.given.holds(st.le(e, 0))]
        if not all(is_positive(spike.as_base_exp()[1]) for spike in spikes):
            raise Stuck("the order of a pole at the centre is unknown")
        return self._mask([S.One, *spikes, *growths])

    def _mask(self, bounds: list[Expr]) -> Symbol:
        mask = Dummy("bounded")
        self.masks[mask] = bounds
        return mask

    def _is_tame(self, expr: Expr) -> bool:
        """A smooth function is bounded on a bounded set."""
        if not isinstance(expr, fn.Field | fn.Potential | fn.Applied | exp):
            return False
        bounded = isinstance(self.law, laws.Ball | laws.Sphere)
        return bounded and (isinstance(expr, fn.Potential) or _is_polynomial(expr.args[-1]))

    def _varying(self, expr: Expr) -> set[Symbol]:
        return {
            s
            for s in free(expr)
            if s in (SQUARED_DISTANCE, RESIDUAL) or s in self.masks or is_data(s)
        }

    def of(self, expr: Expr) -> list[Expr]:
        varying, holds = self._varying(expr), self.given.holds
        if not varying:
            return [] if expr == 0 else [S.One]
        if expr.is_Mul:
            return [Mul(*parts) for parts in product(*map(self.of, expr.args))]
        if isinstance(expr, Total):
            is_plain = self.pole == Quadric() and _is_polynomial(expr.body)
            return self.of(self._from_the_pole(expr.body) if is_plain else expr.body)
        if self._is_tame(expr):
            return [S.One]
        if varying in ({SQUARED_DISTANCE}, {RESIDUAL}) and not expr.has(
            Total, fn.Field, fn.Potential
        ):
            return [expr]
        if expr.is_Symbol:
            return self.masks.get(expr, [GROWTH])
        if expr.is_Add:
            return list(dict.fromkeys(bound for term in expr.args for bound in self.of(term)))
        if expr.is_Pow and not self._varying(expr.exp):
            if holds(st.gt(expr.exp, 0)):
                return [real_power(absolute(b), expr.exp) for b in self.of(expr.base)]
            return self._of_reciprocal(expr)
        if isinstance(expr, Log):
            return self.of(real_power(expr.args[0], LOG_ALLOWANCE)) + self.of(
                real_power(expr.args[0], -LOG_ALLOWANCE)
            )
        if isinstance(expr, fn.Ind | fn.Phi):
            return [S.One]
        if isinstance(expr, fn.KINKS):
            terms = Add.make_args(expr.args[0])
            idle = [t for t in terms if isinstance(expr, fn.Pos) and holds(st.le(t, 0))]
            return self.of(expr.args[0] - Add(*idle))
        if isinstance(expr, exp) and holds(st.le(expr.args[0], 0)):
            return [S.One]
        if isinstance(expr, exp) and isinstance(self.law, laws.Normal | laws.Contaminated):
            # Normal tails make exp(c |x|) as harmless as a polynomial.
            z = expr.args[0]
            if not z.has(exp, fn.Applied) and set(self.of(z)) <= {
                S.One,
                GROWTH,
                sqrt(SQUARED_DISTANCE),
            }:
                return [GROWTH]
        if isinstance(expr, fn.Applied) and (bound := majorant(self.given, expr)) is not None:
            return self.of(bound)
        raise Stuck("the integrand has no known bound")

    def _of_reciprocal(self, power: Expr) -> list[Expr]:
        """Terms of a denominator that are never negative can be left out."""
        terms = Add.make_args(power.base)
        self.given.require(st.le(power.exp, 0))
        for variable in (
            (RESIDUAL, SQUARED_DISTANCE) if self.lean == 1 else (SQUARED_DISTANCE, RESIDUAL)
        ):
            kept = Add(*(term for term in terms if self._varying(term) <= {variable}))
            if self.given.holds(st.all_of(st.gt(kept, 0), st.ge(power.base - kept, 0))):
                return self.of(real_power(kept, power.exp))
        raise Stuck("a denominator has no known lower bound")
