"""Means of a function of a quadratic form in a normal vector, enclosed by Ruben's series.

For a diagonal covariance, q = sum(l_i*x_i^2) and a monomial m, the measure E[m; q in dt] is a
combination of the laws of beta*chi2(n + 2*k). Its weights are the coefficients of power series that
are nonnegative and sum to 1, so the mass that is left out bounds the error (Ruben 1962).
"""

from functools import lru_cache
from operator import mul

from flint import acb, arb, arb_series, ctx
from sympy import Expr, S

from symstein.algebra.constants import ball_of
from symstein.errors import Stuck

MAX_TERMS, _FAR = 2500, 150
Powers = tuple[int, ...]
# A weight l*variance, how many coordinates have it, and their noncentrality.
Blocks = tuple[tuple[Expr, int, Expr], ...]
# (m, b, lo, hi) is the function (t + b)^m between lo and hi.
Piece = tuple[Expr, Expr, Expr, Expr]


def _length(blocks: Blocks) -> int:
    mean = sum(scale * (n + shift) for scale, n, shift in blocks)
    variance = sum(2 * scale**2 * (n + 2 * shift) for scale, n, shift in blocks)
    length = 40 + int((mean + 9 * float(variance) ** 0.5) / (2 * blocks[0][0]))
    if length > MAX_TERMS:
        raise Stuck("this mean needs too long a series")
    return length


@lru_cache(maxsize=256)
def _weights(blocks: Blocks, key: Powers) -> list[arb]:
    """Of chi2(n + 2*k), from k = sum(key) on."""
    length, cap = _length(blocks), ctx.cap
    ctx.cap = length
    try:
        y, logarithm = arb_series([0, 1]), arb_series([0])
        for (scale, n, shift), extra in zip(blocks, key, strict=True):
            ratio = ball_of(blocks[0][0] / scale)
            u_over_y = ratio / (1 - (1 - ratio) * y)
            logarithm += u_over_y.log() * (arb(n) / 2 + extra)
            logarithm += (u_over_y * y - 1) * ball_of(shift / 2)
        found: list[arb] = logarithm.exp().coeffs()
    finally:
        ctx.cap = cap
    return found + [arb(0)] * (length - len(found))


def mixture_mean(blocks: Blocks, key: Powers, piece: Piece) -> arb:
    m, shift, lo, hi = piece
    weights, scale = _weights(blocks, key), 2 * blocks[0][0]
    first = sum(n for _, n, _ in blocks) + 2 * sum(key)
    means = _gamma_means(first, len(weights), scale, piece)
    total = sum(map(mul, weights, means), arb(0))
    if m <= 0 and shift < 0:
        largest = ball_of(lo + shift) ** ball_of(m)
    elif m <= 0:
        (largest,) = _gamma_means(
            first + 2 * len(weights), 1, scale, (m, S.Zero, S.Zero, S.Infinity)
        )
    elif hi.is_Rational:
        largest = ball_of(hi + shift) ** ball_of(m)
    else:
        raise Stuck("the tail of this series has no bound")
    return total + arb(0).union((1 - sum(weights, arb(0))) * largest)


@lru_cache(maxsize=256)
def _gamma_means(degrees: int, count: int, scale: Expr, piece: Piece) -> list[arb]:
    """The means of a piece at scale*chi2(degrees + 2*k)/2, for each k below `count`."""
    m, shift, lo, hi = piece
    power, shapes = ball_of(m), [arb(degrees) / 2 + k for k in range(count)]
    unit = ball_of(scale) ** power
    if shift != 0:
        if not (m.is_Integer and m < 0):
            raise Stuck("this mean has no series")
        point = ball_of(shift / scale)

        # In w = sqrt(t) the integrand has no branch point. Far out, it is below the gamma density.
        end = min(hi, lo + scale * (_FAR + degrees))
        area = acb.integral(
            lambda w, _: w ** (degrees - 1) * (-w * w).exp() * (w * w + point) ** int(m),
            ball_of(lo / scale).sqrt(),
            ball_of(end / scale).sqrt(),
        )
        far = ball_of(end / scale)
        beyond = arb(0).union(
            far.gamma_upper(shapes[0]) * (far + point) ** power * int(bool(end < hi))
        )
        # t*(t + b)^m = (t + b)^(m + 1) - b*(t + b)^m.
        higher = _gamma_means(degrees, count, scale, (m + 1, shift if m < -1 else S.Zero, lo, hi))
        means = [unit * (2 * area.real + beyond) * shapes[0].rgamma()]
        for shape, other in zip(shapes[:-1], higher, strict=False):
            means.append((other / ball_of(scale) - point * means[-1]) / shape)
        return means
    order, means = shapes[0] + power, []
    # Gamma(a + 1, z) = a*Gamma(a, z) + z^a*exp(-z), here divided by the Gamma of the shape.
    ends = [(ball_of(z / scale), sign) for z, sign in ((lo, 1), (hi, -1)) if 0 < z < S.Infinity]
    mass = sum(
        (sign * z.gamma_upper(order) for z, sign in ends), order.gamma() if lo == 0 else arb(0)
    )
    mass *= shapes[0].rgamma()
    edges = [sign * z**order * (-z).exp() * shapes[0].rgamma() for z, sign in ends]
    for shape in shapes:
        means.append(unit * mass)
        mass = ((shape + power) * mass + sum(edges)) / shape
        edges = [edge * z / shape for edge, (z, _) in zip(edges, ends, strict=True)]
    return means
