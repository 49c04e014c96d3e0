"""Cutting a range of integration where an indicator, a positive part or |.| changes branch."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import lcm

from flint import arb
from sympy import Dummy, Expr, Mul, Poly, Pow, S, Symbol, cancel

from symstein.algebra.binding import outer_nodes, replace, substitute
from symstein.algebra.elementary import sqrt
from symstein.algebra.functions import KINKS, Abs, Ind
from symstein.algebra.symbols import free
from symstein.enclosures.elementary import Number, ball, is_wide, real, require
from symstein.enclosures.points import BallPoint
from symstein.errors import Stuck

Branches = dict[Expr, Expr]
Piece = tuple[Expr, Expr, Branches]
MAX_DEGREE = 12
INFINITIES = (S.Infinity, S.NegativeInfinity)


def smooth_pieces(body: Expr, t: Symbol, lo: Expr, hi: Expr, point: BallPoint) -> list[Piece]:
    """Ranges, each with the branches that hold on it. A kink that cannot be placed is left."""
    pieces: list[Piece] = [(lo, hi, {})]
    for kink in dict.fromkeys(outer_nodes(body)):
        if isinstance(kink, KINKS) and t in free(kink):
            pieces = [part for piece in pieces for part in _cut(kink, t, piece, point)]
    return pieces


def _cut(kink: Expr, t: Symbol, piece: Piece, point: BallPoint) -> list[Piece]:
    lo, hi, branches = piece
    z = _on_branches(kink.args[0], branches)
    try:
        require(height_of(lo, point) < height_of(hi, point), "a range is not empty")
        inside = {root for root in _sign_changes(z, t, point) if _inside(root, lo, hi, point)}
        cuts = [lo, *sorted(inside, key=lambda root: float(height_of(root, point))), hi]
        parts = []
        for a, b in pairwise(cuts):
            require(height_of(a, point) < height_of(b, point), "two kinks are apart")
            sample = real(_sample(z, t, a, b, point))
            require(sample != 0 or z == 0, "a kink's argument has a sign")
            parts.append((a, b, {**branches, kink: _branch(kink, bool(sample > 0))}))
    except Stuck:
        return [piece]
    return parts


def _on_branches(expr: Expr, branches: Branches) -> Expr:
    expr = branches.get(expr, expr)
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow):
        return expr
    return expr.func(*(_on_branches(arg, branches) for arg in expr.args))


def _branch(kink: Expr, positive: bool) -> Expr:
    """Left unevaluated, so that the argument must still be defined where it does not count."""
    z = kink.args[0]
    factor = S.One if positive else S.NegativeOne if isinstance(kink, Abs) else S.Zero
    return Mul(factor, Pow(z, 0, evaluate=False) if isinstance(kink, Ind) else z, evaluate=False)


def height_of(end: Expr, point: BallPoint) -> Number:
    return arb(float(end)) if end in INFINITIES else ball(real(point(end)))


def _sample(z: Expr, t: Symbol, a: Expr, b: Expr, point: BallPoint) -> Number:
    """z at some place between a and b."""
    if b == S.Infinity:
        place = S.One if a in INFINITIES else a + 1
    else:
        place = b - 1 if a in INFINITIES else (a + b) / 2
    if is_wide(point(place)):
        # The place moves with a parameter of z, which balls would count twice.
        return point(cancelled_at(z, t, place))
    return point.moved({t: point(place)})(z)


@lru_cache(maxsize=1 << 10)
def cancelled_at(z: Expr, t: Symbol, place: Expr) -> Expr:
    return cancel(substitute(z, {t: place}))


def _inside(root: Expr, lo: Expr, hi: Expr, point: BallPoint) -> bool:
    low, height, high = (height_of(end, point) for end in (lo, root, hi))
    if root in (lo, hi) or height <= low or height >= high:
        return False
    require(low < height < high, "a kink is inside or outside the range")
    return True


def _sign_changes(z: Expr, t: Symbol, point: BallPoint) -> Iterator[Expr]:
    """All the real zeros and poles of z."""
    root_order, factors = _factors(z, t)
    for factor in factors:
        require(real(point(factor[0])) != 0 and len(factor) <= 3, "a kink is at a simple root")
        if len(factor) == 2:
            roots = [-factor[1] / factor[0]]
        else:
            a, b, c = factor
            discriminant = b**2 - 4 * a * c
            if real(point(discriminant)) < 0:
                continue
            roots = [(sign * sqrt(discriminant) - b) / (2 * a) for sign in (1, -1)]
        # Cutting at a needless place does no harm.
        yield from (root**root_order for root in roots)


@lru_cache(maxsize=1 << 10)
def _factors(z: Expr, t: Symbol) -> tuple[int, list[list[Expr]]]:
    """q, and the coefficients of the factors of z as a rational function of t^(1/q)."""
    powers = [n for n in outer_nodes(z) if n.is_Pow and n.exp.is_Rational and t in free(n)]
    q, v = lcm(*(n.exp.q for n in powers if n.base == t)), Dummy("v")
    require(all(abs(n.exp) * q <= MAX_DEGREE for n in powers), "a kink has a low degree")
    z = replace(z, {t: v**q, **{n: v ** (n.exp * q) for n in powers if n.base == t}})
    require(t not in free(z) and is_rational(z, v), "a kink is at a root of a polynomial")
    factors = []
    for side in z.as_numer_denom():
        poly = Poly(side, v)
        parts = [f for f, _ in poly.factor_list()[1]] if poly.degree() > 1 else [poly]
        factors += [part.all_coeffs() for part in parts if part.degree() > 0]
    return q, factors


def is_rational(expr: Expr, t: Symbol) -> bool:
    arithmetic = expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer)
    return (
        expr == t
        or t not in free(expr)
        or (arithmetic and all(is_rational(a, t) for a in expr.args))
    )
