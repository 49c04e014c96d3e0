"""Choosing among equal forms of a value the one that a textbook would print."""

from collections.abc import Iterator
from functools import lru_cache

from sympy import Abs, Add, Dummy, Expr, Mul, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import outer_nodes, replace, substitute
from symstein.algebra.linear import split
from symstein.algebra.symbols import Coordinate, free, has_coordinate, has_data, inner, p, x_i
from symstein.algebra.vectors import Total
from symstein.derive.coordinates.terms import summand
from symstein.derive.formulas.arranging import Arranger, size
from symstein.derive.formulas.rewrites import neighbours, with_incomplete_gammas
from symstein.derive.search.notebook import maybe
from symstein.kernel.context import Context
from symstein.language.notation.scalars import is_negative

MAX_REWRITES = 6
MAX_KINKS = 4


def forms(within: Context, value: Expr) -> Iterator[Expr]:
    """Ways of writing a value in normal form, the best first. Each has yet to be proved equal."""
    for is_bold in (True, False):
        if (form := maybe(_written, within, value, is_bold)) is not None:
            yield form
    yield value


@lru_cache(maxsize=32)
def _memory(within: Context) -> dict[Expr, Expr]:
    """Neighbouring forms share most of their terms."""
    return {}


def arranged(within: Context, value: Expr) -> Expr:
    best = Arranger(lambda factor: within.holds(st.lt(factor, 0)), _memory(within)).shortest(value)
    number, factors = best.as_coeff_mul()
    for factor in factors:
        # Not -(a - b)/t, but (b - a)/t.
        if number < 0 and factor.is_Add and any(map(is_negative, factor.args)):
            if not within.holds(st.gt(factor, 0)):
                return Mul(-number, -factor, *(other for other in factors if other != factor))
    return best


def _written(within: Context, value: Expr, is_bold: bool) -> Expr:
    """A bold form may trade one function for another, or go by cases."""

    def scalar(expr: Expr) -> Expr:
        return shortest(within, expr) if is_bold else arranged(within, expr)

    if is_bold:
        value = with_incomplete_gammas(within, value)
    parts = split(value, has_coordinate)
    if not has_coordinate(value) or not all(v == 1 or isinstance(v, Coordinate) for v in parts):
        return scalar(value)
    plain = Add(*(_times(scalar(c), vector) for vector, c in parts.items()))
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
    return target + _times(factor, x_i - target)


def _times(scalar: Expr, vector: Expr) -> Expr:
    return Mul(*Mul.make_args(scalar), vector)


def shortest(within: Context, value: Expr) -> Expr:
    """The shortest form that is found of a scalar, in whichever functions and cases."""
    if any(isinstance(node, Total) for node in outer_nodes(value)):
        return arranged(within, value) if value.has(fn.Field) else _as_one_sum(within, value)
    for vector in ("x", "theta"):
        if (centred := _about_the_mean(within, value, vector)) is not None:
            return centred
    if _kinks(value):
        return min(_by_cases(within, value), arranged(within, value), key=size)
    best = arranged(within, value)
    for _ in range(MAX_REWRITES):
        options = [(arranged(within, other), other) for other in neighbours(within, value)]
        shorter, other = min(options, key=lambda pair: size(pair[0]), default=(best, value))
        if size(shorter) >= size(best):
            break
        best, value = shorter, other
    return best


def _about_the_mean(within: Context, value: Expr, vector: str) -> Expr | None:
    """In terms of |v - mean(v)*ones|^2, if the sum of the coordinates is in nothing else."""
    summed, square = inner(vector, "ones"), inner(vector, vector)
    if summed not in free(value):
        return None
    spread = Dummy("spread", **square.assumptions0)
    centred = within.tidy(substitute(value, {square: spread + summed**2 / p}))
    if summed in free(centred):
        return None
    written: Expr = substitute(shortest(within, centred), {spread: square - summed**2 / p})
    return written


def _as_one_sum(within: Context, value: Expr) -> Expr:
    """Several sums over the coordinates as one, with |x|^2 and the like put back inside."""
    term = within.tidy(summand(value))
    if term.has(Total):
        return arranged(within, value)
    parts = Add.make_args(shortest(within, term))
    inside = Add(*filter(has_coordinate, parts))
    outside = arranged(within, p * Add(*(part for part in parts if not has_coordinate(part))))
    return min(outside + Total(inside), arranged(within, value), key=size)


def _kinks(value: Expr) -> list[Expr]:
    """What changes sign at each kink, the outermost first."""
    nodes = (node for node in outer_nodes(value) if isinstance(node, fn.Ind | Abs))
    edges = (
        max(n.args[0], -n.args[0], key=lambda z: not z.could_extract_minus_sign()) for n in nodes
    )
    return sorted(set(edges), key=lambda edge: (-size(edge), str(edge)))


def _level(within: Context, z: Expr) -> Expr:
    """|x|^2 - (p - 2)*sigma^2, with the threshold in one piece."""
    level = Add(*(term for term in Add.make_args(z) if not has_data(term)))
    return z - level + arranged(within, level)


def _by_cases(within: Context, value: Expr) -> Expr:
    kinks = _kinks(value)
    if not kinks or len(kinks) > MAX_KINKS:
        return shortest(within, value) if not kinks else arranged(within, value)
    z = kinks[0]

    def where(sign: int) -> Expr:
        sides = {fn.Ind(sign * z): S.One, fn.Ind(-sign * z): S.Zero, Abs(z): sign * z}
        return within.tidy(replace(value, sides))

    up, down = where(1), where(-1)
    above, below = _by_cases(within, up), _by_cases(within, down)
    if above == below:
        return above
    z = _level(within, z)
    options = [_times(above, fn.Ind(z)) + _times(below, fn.Ind(-z))]
    for base, edge, step in ((below, z, up - down), (above, -z, down - up)):
        for kink, factor in ((fn.Ind(edge), step), (fn.Pos(edge), step / edge)):
            if not _kinks(factor := within.tidy(factor)):
                options.append(base + _times(arranged(within, factor), kink))
    return min(options, key=size)
