"""Choosing among equal forms of a value the one that a textbook would print."""

from collections.abc import Callable, Iterator
from heapq import nsmallest
from itertools import chain

from sympy import Add, Dummy, Expr, Mul, S, denom, exp, sift

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import outer_nodes, replace, substitute
from symstein.algebra.elementary import absolute, sqrt
from symstein.algebra.functions import Abs
from symstein.algebra.linear import split
from symstein.algebra.signs import is_even, is_positive
from symstein.algebra.symbols import (
    POSITIVE,
    Coordinate,
    Inner,
    free,
    has_coordinate,
    has_data,
    inner,
    kind_of,
    p,
    x_i,
    xx,
)
from symstein.algebra.vectors import Total
from symstein.formulas.arranging import arranged, size
from symstein.formulas.rewrites import neighbours, with_incomplete_gammas
from symstein.kernel.context import Context
from symstein.language.notation.scalars import is_negative, place
from symstein.prover.integrals.shapes import summand
from symstein.prover.search.combinators import maybe

MAX_REWRITES = 6
# Arranging is dear, so it is spent on the rewrites that are shortest as they stand.
MAX_NEIGHBOURS = 2
MAX_KINKS = 4
SHORT, LONG = 20, 200


def forms(within: Context, value: Expr, original: Expr) -> Iterator[Expr]:
    """Ways of writing a value in normal form, the best first. Each has yet to be proved equal.

    A long sum can be shortest in its `original` form, before it was put over one denominator.
    """
    attempts = (maybe(_written, within, value, is_bold) for is_bold in (True, False))
    for form in chain((form for form in attempts if form is not None), [value]):
        if size(form) > max(LONG, 2 * size(original)):
            yield _in_parts(within, original)
        yield form


def _in_parts(within: Context, value: Expr) -> Expr:
    """With its structure kept, and each short part arranged by itself."""
    if size(value) <= SHORT:
        return arranged(within, value)
    is_plain = value.is_Add or value.is_Mul or value.is_Pow
    return value.func(*(_in_parts(within, arg) for arg in value.args)) if is_plain else value


def _written(within: Context, value: Expr, is_bold: bool) -> Expr:
    """A bold form may trade one function for another, or go by cases."""

    def scalar(expr: Expr) -> Expr:
        return shortest(within, expr) if is_bold else arranged(within, expr)

    if is_bold:
        value = with_incomplete_gammas(within, value)
    parts = split(value, has_coordinate)
    if not has_coordinate(value) or not all(v == 1 or isinstance(v, Coordinate) for v in parts):
        return scalar(value)
    plain = Add(*(times(scalar(c), vector) for vector, c in parts.items()))
    if x_i not in parts:
        return plain
    # An estimator shrinks x toward a target: the origin, a fixed vector or the grand mean.
    kept = parts.pop(x_i)
    target = next(iter(parts), S.Zero)
    target = inner("x", "ones") / p if target == 1 else target
    if within.tidy(Add(*(c * v for v, c in parts.items())) - (1 - kept) * target) != 0:
        return plain
    shrinkage = scalar(1 - kept)
    factor = min(scalar(kept), 1 - shrinkage, key=size) if shrinkage != 0 else S.One
    return target + times(factor, x_i - target)


def times(scalar: Expr, vector: Expr) -> Expr:
    return Mul(*Mul.make_args(scalar), vector)


def shortest(within: Context, value: Expr) -> Expr:
    """The shortest form that is found of a scalar, in whichever functions and cases."""
    if any(isinstance(node, Total) for node in outer_nodes(value)):
        return arranged(within, value) if value.has(fn.Field) else _as_one_sum(within, value)
    if (written := by_distance(within, value, shortest)) is not None:
        return written
    if _kinks(value):
        by_cases = _by_cases(within, value)
        return by_cases if value.has(fn.Ind) else min(by_cases, arranged(within, value), key=size)
    if (written := _as_an_interval(within, value)) is not None:
        return written
    best = arranged(within, value)
    for _ in range(MAX_REWRITES):
        likeliest = nsmallest(MAX_NEIGHBOURS, neighbours(within, value), key=size)
        options = [(arranged(within, other), other) for other in likeliest]
        shorter, other = min(options, key=lambda pair: size(pair[0]), default=(best, value))
        if size(shorter) >= size(best):
            break
        best, value = shorter, other
    return best


def _as_an_interval(within: Context, value: Expr) -> Expr | None:
    """With two values of Phi as one probability, such as Phi(c - theta_i) - Phi(-c - theta_i)."""
    ends = [node for node in dict.fromkeys(outer_nodes(value)) if isinstance(node, fn.Phi)]
    if len(ends) != 2:
        return None
    parts = split(value, lambda part: part.has(fn.Phi, exp))
    if any(part.has(fn.Phi) and part not in ends for part in parts):
        return None
    (u,), (v,) = (end.args for end in ends)
    weight, other, rest = (parts.pop(part, S.Zero) for part in (*ends, S.One))
    if within.tidy(weight - other) == 0:
        v, rest = -v, rest + weight
    elif within.tidy(weight + other) != 0:
        return None
    if within.holds(st.le(u, v)):
        u, v, weight = v, u, -weight
    if not all(map(is_negative, Add.make_args(within.tidy(u + v, expand=True)))):
        u, v = -v, -u
    inside = fn.Phi(arranged(within, u)) - fn.Phi(arranged(within, v))
    densities = (arranged(within, within.tidy(c * part)) for part, c in parts.items())
    rest, weight = (within.tidy(c, expand=True) for c in (rest, weight))
    return Add(rest, times(weight, inside), *densities)


def by_distance(
    within: Context, value: Expr, write: Callable[[Context, Expr], Expr]
) -> Expr | None:
    """The value written with a distance such as |x - nu|^2 in one piece, if it has one."""
    bases = [factor.as_base_exp()[0] for factor in Mul.make_args(value)]
    for square, cross, distance in _distances(value):
        # In lowest terms nothing cancels a factor such as 1 + |x|^2, which is no function of it.
        alone = (b for b in bases if square in free(b) and cross not in free(b))
        if any(base.is_polynomial(square) for base in alone):
            continue
        spread = Dummy("spread", **kind_of(square))
        centred = within.tidy(substitute(value, {square: spread + square - distance}))
        if cross not in free(centred):
            return substitute(write(within, centred), {spread: distance})
    return None


def _distances(value: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """|v|^2, dot(v, w) and |v - w|^2, for each such product in a value; w may be the mean of v."""
    for cross in sorted((s for s in free(value) if isinstance(s, Inner)), key=str):
        v, w = sorted(cross.vectors, key=place)
        if v != w and (square := inner(v, v)) in free(value):
            rest = -(cross**2) / p if w == "ones" else inner(w, w) - 2 * cross
            yield square, cross, square + rest


def _as_one_sum(within: Context, value: Expr) -> Expr:
    """Several sums over the coordinates as one, with |x|^2 and the like put back inside."""
    term = within.tidy(summand(value))
    if term.has(Total):
        return arranged(within, value)
    parts = Add.make_args(shortest(within, term))
    inside = Add(*filter(has_coordinate, parts))
    outside = arranged(within, p * Add(*(part for part in parts if not has_coordinate(part))))
    varying, constant = sift(Mul.make_args(inside), has_coordinate, binary=True)
    summed = Mul(*constant, Total(Mul(*varying)))
    return min(outside + summed, arranged(within, value), key=size)


def _kinks(value: Expr) -> list[Expr]:
    """What changes sign at each kink, the outermost first."""
    nodes = (node for node in outer_nodes(value) if isinstance(node, fn.Ind | Abs))
    edges = (
        max(n.args[0], -n.args[0], key=lambda z: not z.could_extract_minus_sign()) for n in nodes
    )
    return sorted(set(edges), key=lambda edge: (-size(edge), str(edge)))


def _level(within: Context, z: Expr) -> Expr:
    """|x|^2 - (p - 2)*sigma^2, with no positive factor and with the threshold in one piece."""
    length = Dummy("length", **POSITIVE)
    factors = Mul.make_args(within.tidy(z.xreplace({xx: length**2}) if z.has(sqrt(xx)) else z))
    z = Mul(*(f for f in factors if not (is_positive(f) or (f.is_Pow and is_even(f.exp)))))
    z = within.tidy(z, expand=True).xreplace({length: sqrt(xx)})
    z /= Add(*filter(has_data, Add.make_args(z))).primitive()[0] if has_data(z) else 1
    level = Add(*(term for term in Add.make_args(z) if not has_data(term)))
    is_turned = all(map(is_negative, Add.make_args(z - level)))
    return z - level + (arranged(within, level) if is_turned else -arranged(within, -level))


def _where(within: Context, value: Expr, z: Expr) -> Expr:
    """The value where z is positive."""
    sides = {fn.Ind(z): S.One, fn.Ind(-z): S.Zero, absolute(z): z}
    return within.tidy(replace(value, sides))


def _is_turned(z: Expr) -> bool:
    return all(is_negative(term) for term in Add.make_args(z) if has_data(term))


def branches(within: Context, value: Expr) -> tuple[Expr, Expr, Expr] | None:
    """An edge that rises with the data, and the value where it is at most 0, and above 0."""
    if not 0 < len(kinks := _kinks(value)) <= MAX_KINKS:
        return None
    below, above = (_by_cases(within, _where(within, value, s * kinks[0])) for s in (-1, 1))
    z = _level(within, kinks[0])
    return (-z, above, below) if _is_turned(z) else (z, below, above)


def _by_cases(within: Context, value: Expr) -> Expr:
    kinks = _kinks(value)
    if not kinks or len(kinks) > MAX_KINKS:
        return shortest(within, value) if not kinks else arranged(within, value)
    z = kinks[0]
    up, down = _where(within, value, z), _where(within, value, -z)
    above, below = _by_cases(within, up), _by_cases(within, down)
    if above == below:
        return above
    if z.is_Symbol and not _kinks(up) and within.tidy(substitute(up, {z: -z}) - down) == 0:
        return substitute(above, {z: absolute(z)})
    z, plainest = _level(within, z), max(size(above), size(below))
    # The edge has probability 0, but SURE is often evaluated right on it.
    is_turned = _is_turned(z)
    beyond, outer, rest = (fn.Ind(-z), below, above) if is_turned else (fn.Ind(z), above, below)
    options = [times(outer, beyond) + times(rest, 1 - beyond)]
    for base, edge, step in ((below, z, up - down), (above, -z, down - up)):
        for kink, factor in ((fn.Ind(edge), step), (fn.Pos(edge), step / edge)):
            factor = within.tidy(factor)
            if not _kinks(factor) and denom(factor) == denom(within.tidy(step)):
                # A step that is longer than either case hides them both.
                if size(factor := arranged(within, factor)) <= plainest:
                    options.append(base + times(factor, kink))
    return min(options, key=size)
