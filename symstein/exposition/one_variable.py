"""The sign of a function on an interval, from one of its values and the sign of its derivative."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sympy import Dummy, Expr, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import is_infinite
from symstein.algebra.integrals import Limit
from symstein.algebra.signs import is_integer, is_positive
from symstein.algebra.symbols import POSITIVE, REAL, Generic, free, vectors_of
from symstein.errors import Stuck
from symstein.exposition.checks import checked, extended, proved
from symstein.exposition.lines import Chain, Place, Reason, saying, using
from symstein.exposition.neat import neat
from symstein.exposition.page import Page
from symstein.exposition.shown import TURNED, Shown
from symstein.kernel.cited.registry import TheoremFamily
from symstein.kernel.theorem import Theorem
from symstein.language.syntax.tree import Tree, call, chain, name
from symstein.prover.cases import establish
from symstein.prover.search.combinators import maybe
from symstein.prover.search.logic import ANALYTIC

# Ends a chain with the sign of its last formula, given the theorem that states this sign.
Signer = Callable[[Chain, str, Theorem], Chain]
MEAN_VALUE = Reason(cites=(TheoremFamily.MEAN_VALUE.value,))


@dataclass(frozen=True)
class _Interval:
    variable: Symbol
    lo: Expr
    hi: Expr


def by_slope(page: Page, place: Place, gap: Shown, operator: str, sign: Signer) -> Chain:
    """The chain that ends with `gap operator 0`, where the operator is > or >=."""
    if gap.value.has(*ANALYTIC, fn.Unknown, *fn.KINKS) or place.guard != st.TRUE:
        raise Stuck("this is no smooth function of one variable")
    for interval in _intervals(place, gap.value):
        for anchor in dict.fromkeys((interval.lo, interval.hi, S.Zero, S.One)):
            if line := maybe(_from, page, place, gap, operator, interval, anchor, sign):
                return line
    raise Stuck("the derivative does not tell the sign")


def _intervals(place: Place, value: Expr) -> Iterator[_Interval]:
    """Each variable that the hypotheses confine by a bound at each end at most."""
    symbols = (
        s for s in free(value) if not (vectors_of(s) or is_integer(s) or isinstance(s, Generic))
    )
    for variable in sorted(symbols, key=lambda s: (not s.is_Dummy, -value.count(s), s.name)):
        ends: tuple[set[Expr], set[Expr]] = (set(), set())
        for h in (h for h in place.within.hypotheses if variable in free(h)):
            if isinstance(h, st.Relation) and "<" in h.operator:
                slope = derivative(gap := h.rhs - h.lhs, variable)
                if slope.is_Rational and slope != 0:
                    ends[bool(slope < 0)].add(place.within.tidy(variable - gap / slope))
                    continue
            break
        else:
            if len(ends[0]) <= 1 and len(ends[1]) <= 1:
                lo = next(iter(ends[0]), S.Zero if is_positive(variable) else -S.Infinity)
                yield _Interval(variable, lo, next(iter(ends[1]), S.Infinity))


def _from(
    page: Page,
    place: Place,
    gap: Shown,
    operator: str,
    interval: _Interval,
    anchor: Expr,
    sign: Signer,
) -> Chain:
    """The function is least at the anchor, which is an end of the interval or lies in it."""
    within, t, zero = place.within, interval.variable, page.write(0)
    is_inside = anchor not in (interval.lo, interval.hi)
    if is_inside and not within.holds(st.between(interval.lo, anchor, interval.hi)):
        raise Stuck("the point is outside the interval")
    least = _value_at(place, gap.value, t, anchor, is_inside or anchor == interval.lo)
    if not within.holds(st.ge(least[1], 0)):
        raise Stuck("the function is negative there")
    is_strict = operator == ">" and not within.holds(st.gt(least[1], 0))
    if is_strict and not (is_infinite(anchor) or within.holds(st.ne(t, anchor))):
        raise Stuck("the function may vanish there")
    slope = neat(page, within, derivative(gap.value, t))
    wanted = ">" if is_strict else ">="
    sides = [(place, wanted if anchor == interval.lo else TURNED[wanted])]
    if is_inside:
        below, above = (Place(within.assuming(c)) for c in (st.lt(t, anchor), st.gt(t, anchor)))
        sides = [(below, TURNED[wanted]), (above, wanted)]
    signs = [proved(there.within, st.relation(slope.value, op, 0), 0.3) for there, op in sides]
    word, letter = page.fresh("fhqFGH"), page.write(t).tree
    function = Shown(gap.value, call(word, letter))
    page.meanings[word] = ("Let ", chain(function.tree, "=", gap.tree), ".")
    prime = Shown(derivative(gap.value, t), call(f"{word}'", letter))
    slopes = [
        sign(extended(Chain(there, prime), "=", slope), op, theorem)
        for (there, op), theorem in zip(sides, signs, strict=True)
    ]
    end = _end_line(page, place, word, letter, anchor, *least)
    moves = (" is increasing",) if anchor == interval.lo else (" is decreasing",)
    shape = (" is least at ", page.write(anchor).tree) if is_inside else moves
    reason = saying(name(word), *shape) + using(end, *slopes) + MEAN_VALUE
    line = Chain(place, function)
    return line.then(operator, zero, establish(within, line.goal(operator, zero)), reason)


def _value_at(
    place: Place, value: Expr, t: Symbol, anchor: Expr, is_low: bool
) -> tuple[Expr, Expr]:
    """The value or the limit at a point, as it is written and as it is worked out."""
    if not is_infinite(anchor):
        there = substitute(value, {t: anchor})
        if not fn.is_unreal(there) and place.within.entails(st.Defined(there)) is not None:
            return there, place.within.tidy(there)
    if not (is_low or anchor == S.Infinity):
        raise Stuck("a limit is taken from the right")
    point = Dummy("t", **POSITIVE if is_positive(t) else REAL)
    limit = Limit(substitute(value, {t: point}), point, anchor)
    proved(place.within, st.eq(limit, S.Zero), 0.3)
    return limit, S.Zero


def _end_line(
    page: Page, place: Place, word: str, letter: Tree, anchor: Expr, written: Expr, value: Expr
) -> Chain:
    point = page.write(anchor).tree
    side = point if is_infinite(anchor) else Tree("side", (point,), "+")
    is_limit = isinstance(written, Limit)
    tree = call("limit", call(word, letter), letter, side) if is_limit else call(word, point)
    line, result = Chain(place, Shown(written, tree)), neat(page, place.within, value)
    line = line.then("=", result, checked(place.within, line.goal("=", result)), Reason())
    return (
        line
        if value == 0
        else extended(line, ">" if place.within.holds(st.gt(value, 0)) else ">=", page.write(0))
    )
