"""Where an integrand has kinks, jumps, poles and narrow features, read from its formula."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from math import gcd

from mpmath.libmp import NoConvergence
from sympy import Add, Basic, Expr, Mul, Poly, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra.binding import Binder, outer_nodes, replace, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import is_infinite, log
from symstein.algebra.functions import Abs, Log
from symstein.algebra.integrals import Expectation, Integral, Lebesgue
from symstein.algebra.signs import is_positive
from symstein.algebra.symbols import free, has_data
from symstein.errors import Stuck
from symstein.oracle.arithmetic import (
    PRECISION_FAULTS,
    Arithmetic,
    Ball,
    Imprecise,
    Real,
    Undefined,
)
from symstein.oracle.quadrature import SmoothPiece
from symstein.oracle.special import LogShell

MAX_BREAKS = 200


@lru_cache(maxsize=1 << 12)
def critical(expr: Basic) -> frozenset[Expr]:
    """Expressions at whose zeros expr may fail to be smooth, or change quickly."""
    if not expr.args or isinstance(expr, LogShell):
        return frozenset()
    if isinstance(expr, Binder):
        return frozenset(_through_binder(expr))
    found = set().union(*map(critical, expr.args))
    if isinstance(expr, Expectation):
        # It is a mean over the data, which have no value outside it.
        return frozenset(zero for zero in found if not has_data(zero))
    if isinstance(expr, (*fn.KINKS, Log, fn.Special)):
        found.add(expr.args[-1] - 1 if isinstance(expr, fn.Hyp2F1) else expr.args[-1])
    sharp = expr.is_Pow and not (expr.exp.is_Integer and 0 < expr.exp < 20)
    if sharp:
        found.add(expr.base)
    if sharp or isinstance(expr, exp):
        found |= {power.base for power in _squares(expr.args[0])}
    return frozenset(factor for zero in found for factor in _factors(zero))


@lru_cache(maxsize=1 << 10)
def summits(expr: Expr, variable: Symbol) -> frozenset[Expr]:
    """Expressions that vanish where one term of a sum peaks, which the others might hide."""
    found: set[Expr] = set()
    for node in outer_nodes(expr):
        for term in node.args if node.is_Add else ():
            powers = [f.as_base_exp() for f in Mul.make_args(term) if _is_steep(f)]
            height = Add(*(exponent * log(base) for base, exponent in powers))
            if variable in free(height) and not height.has(Binder, LogShell):
                found |= _factors(derivative(height, variable))
    return frozenset(found)


def _is_steep(factor: Expr) -> bool:
    small = factor.is_Pow and factor.exp.is_Rational and abs(factor.exp) < 20
    return isinstance(factor, exp) or (factor.is_Pow and not small)


def _squares(expr: Expr) -> Iterator[Expr]:
    return (node for node in outer_nodes(expr) if node.is_Pow and node.base.is_Add)


def _through_binder(node: Binder) -> Iterator[Expr]:
    body, variable, *rest = node.args
    ends = rest if not isinstance(node, Integral) else [S.Zero]
    if isinstance(node, Integral) and isinstance(node.measure, Lebesgue):
        ends = [end for end in node.measure.args if not is_infinite(end)]
    yield from set().union(*map(critical, rest))
    if variable in critical(body):
        ends = [*ends, S.Zero]
    for zero in critical(body):
        if variable not in free(zero):
            yield zero
            continue
        for end in ends:
            at_end = substitute(zero, {variable: end})
            if not at_end.has(S.ComplexInfinity, S.NaN, S.ImaginaryUnit):
                yield from _factors(at_end)
                yield from critical(at_end)


@lru_cache(maxsize=1 << 12)
def _factors(zero: Expr) -> frozenset[Expr]:
    """Kink-free expressions among whose zeros are those at which `zero` changes sign."""
    if not free(zero) or isinstance(zero, exp) or (is_positive(zero) and not zero.is_Symbol):
        return frozenset()
    if zero.is_Mul or zero.is_Pow:
        return frozenset().union(*map(_factors, zero.args if zero.is_Mul else [zero.base]))
    for node in outer_nodes(zero):
        if isinstance(node, fn.KINKS) and free(node):
            z = node.args[0]
            sides = {Abs: (z, -z), fn.Pos: (z, S.Zero), fn.Ind: (S.One, S.Zero)}[type(node)]
            cases = (replace(zero, {node: side}) for side in sides)
            return frozenset().union(
                *(_factors(case) for case in cases if not case.has(S.ComplexInfinity, S.NaN))
            )
    top, bottom = zero.as_numer_denom()
    if free(bottom):
        return frozenset().union(*map(_factors, Mul.make_args(top)))
    return frozenset((zero,))


@lru_cache(maxsize=1 << 12)
def coefficients(zero: Expr, variable: Symbol) -> dict[int, Expr] | None:
    """{degree: coefficient}, if it is a polynomial in the variable."""
    varying = [node for node in outer_nodes(zero) if variable in free(node) and node != variable]
    if not all(n.is_Add or n.is_Mul or (n.is_Pow and n.exp in range(40)) for n in varying):
        return None
    return {degree: factor for (degree,), factor in Poly(zero, variable, domain="EX").terms()}


def polynomial_roots(arithmetic: Arithmetic, terms: dict[int, Ball]) -> list[Real]:
    """The real roots, and the real parts of roots close to the line."""
    values = {degree: value for degree, (value, _) in terms.items() if value}
    lowest = min(values, default=0)
    roots = [arithmetic.zero] if lowest else []
    if len(values) < 2:
        return roots
    stride = gcd(*(degree - lowest for degree in values))
    dense = [values.get(d, arithmetic.zero) for d in range(max(values), lowest - 1, -stride)]
    for root in _dense_roots(arithmetic, dense):
        size = abs(root) ** (arithmetic.one / stride)
        if stride % 2:
            roots.append(size if root > 0 else -size)
        elif root > 0:
            roots += [size, -size]
    return roots


def _dense_roots(arithmetic: Arithmetic, dense: list[Real]) -> list[Real]:
    if len(dense) == 2:
        return [-dense[1] / dense[0]]
    if len(dense) == 3:
        a, b, c = dense
        discriminant = b * b - 4 * a * c
        if discriminant <= 8 * arithmetic.eps * b * b:
            return [-b / (2 * a)] if -discriminant < b * b / 10 else []
        half = -(b + arithmetic.sqrt(discriminant) * (1 if b > 0 else -1)) / 2
        return [half / a, c / half]
    mp = arithmetic.mp
    arithmetic.budget.spend(200 * len(dense))
    try:
        roots = mp.polyroots(dense, maxsteps=100 + 5 * mp.prec, extraprec=3 * mp.prec)
    except NoConvergence as failure:
        raise Stuck("the kinks of an integrand could not be located") from failure
    return [arithmetic.number(mp.re(z)) for z in roots if abs(mp.im(z)) <= abs(z) / 4]


def scanned_roots(piece: SmoothPiece, function: Callable[[Ball], Ball]) -> list[Real]:
    """The zeros of a smooth function: where it changes sign, and where it dips towards 0."""
    arithmetic = piece.arithmetic

    def at(t: Real) -> Real:
        arithmetic.spend()
        return function((t, abs(t) * arithmetic.eps))[0]

    samples = []
    far = (24 + piece.reach) ** (1 / 24)
    for y in sorted({side * (far**j - 1) for j in range(25) for side in (-1, 1)}):
        if -piece.limits[-1] < y < piece.limits[1]:
            with suppress(Undefined, *PRECISION_FAULTS):
                t, _ = piece.place(arithmetic.number(y))
                samples.append((t, at(t)))
    samples.sort()
    roots = []
    for (a, left), (_, middle), (c, right) in zip(samples, samples[1:], samples[2:], strict=False):
        if min(left * middle, right * middle) > 0 and abs(middle) < min(abs(left), abs(right)):
            bottom = _dip(arithmetic, lambda t, s=middle: at(t) / s, a, c)  # type: ignore[misc]
            roots.append((bottom, at(bottom)))
    touches = [t for t, value in roots if abs(value) < 1e-3]
    return touches + [
        _bisect(at, a, b, left)
        for (a, left), (b, right) in pairwise(sorted(samples + roots))
        if (left > 0) != (right > 0)
    ]


def _dip(arithmetic: Arithmetic, function: Callable[[Real], Real], a: Real, b: Real) -> Real:
    for _ in range(int(-1.3 * arithmetic.log_eps)):
        left, right = a + (b - a) / 3, b - (b - a) / 3
        a, b = (a, right) if function(left) < function(right) else (left, b)
    return (a + b) / 2


def _bisect(function: Callable[[Real], Real], a: Real, b: Real, at_a: Real) -> Real:
    while a < (middle := (a + b) / 2) < b:
        try:
            value = function(middle)
        except Imprecise:
            break
        a, b = (middle, b) if (value > 0) == (at_a > 0) else (a, middle)
    return middle


def cuts(arithmetic: Arithmetic, lo: Real, hi: Real, roots: Sequence[Real]) -> list[Real]:
    """The ends and the distinct roots between them, in order."""
    if lo == -arithmetic.inf and hi == arithmetic.inf and not roots:
        roots = [arithmetic.zero]
    kept = [lo]
    for root in sorted(roots):
        if min(root - kept[-1], hi - root) > 64 * arithmetic.eps * abs(root):
            kept.append(root)
    if len(kept) > MAX_BREAKS:
        raise Stuck(f"an integrand has more than {MAX_BREAKS} kinks")
    return [*kept, hi]
