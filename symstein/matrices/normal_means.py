"""Means over a normal vector with rational parameters: exact, or enclosed by Ruben's series."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from math import comb, prod
from operator import sub
from typing import Any

import sympy
from flint import arb
from sympy import Add, Dummy, Expr, Matrix, Mul, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra.binding import rebuilt, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.constants import ball_of
from symstein.algebra.elementary import real_power
from symstein.algebra.linear import split
from symstein.algebra.signs import is_negative, is_positive
from symstein.algebra.symbols import POSITIVE, free
from symstein.budget import check_time
from symstein.enclosures.ruben import Piece, Powers, mixture_mean
from symstein.errors import Stuck

_T = Dummy("t", **POSITIVE)


class InfiniteMean(Stuck):
    """The positive part of a body has an infinite mean."""


def over_chi_squared(
    body: Expr, variable: Symbol, multiple: Expr, degrees: Expr
) -> Iterator[tuple[Expr, Expr]]:
    """The moment and the coefficient of each power of a multiple of a chi-squared variable."""
    for part, coefficient in split(body, lambda e: variable in free(e)).items():
        base, n = part.as_base_exp() if part != 1 else (variable, S.Zero)
        if base != variable or not (n.is_Integer and n >= 0):
            raise Stuck(f"with matrices, a mean is of a polynomial in {variable}")
        yield multiple**n * Mul(*(degrees + 2 * j for j in range(n))), coefficient


class NormalMeans:
    def __init__(self, x: Sequence[Symbol], centre: Any, covariance: Any) -> None:
        self.x, self.centre, self.covariance = x, centre, covariance
        self.moment = cache(self._moment)
        # The terms whose means diverge at a pole, each with the weights of its form and its order.
        self._divergent: list[tuple[tuple[Expr, ...], Expr, Expr]] = []

    def of(self, body: Expr) -> tuple[Expr, list[tuple[Expr, arb]]]:
        """An exact part, and multiples of enclosed numbers."""
        if (axes := self._principal_axes(body)) is not None:
            inverse = axes.inv()
            turned = NormalMeans(
                self.x, inverse * self.centre, inverse * self.covariance * inverse.T
            )
            return turned._on_these_axes(
                substitute(body, dict(zip(self.x, axes * Matrix(self.x), strict=True)))
            )
        return self._on_these_axes(body)

    def _principal_axes(self, body: Expr) -> Any:
        """Rational axes that make a divisor and the covariance diagonal, if they are not yet."""
        divisors = (
            n.base for n in sympy.preorder_traversal(body) if n.is_Pow and is_negative(n.exp)
        )
        divisor = next((d for d in divisors if self._varies(d) and self._is_polynomial(d)), None)
        if divisor is None:
            return None
        form = sympy.zeros(len(self.x))
        for part, c in split(divisor, self._varies).items():
            places = [i for i, n in enumerate(self._monomial(part)[0]) for _ in range(n)]
            for i, j in (places, places[::-1]) if len(places) == 2 else ():
                form[i, j] += c
        if form.is_diagonal() and self.covariance.is_diagonal():
            return None
        if not all(entry.is_Rational for entry in (*form, *self.covariance)):
            raise Stuck("a quadratic form is not rational")
        product, metric, axes = (
            (self.covariance * form).to_DM().to_field(),
            self.covariance.inv(),
            list[Any](),
        )
        for factor, _ in product.charpoly_factor_list():
            if len(factor) > 2:
                raise Stuck("a quadratic form has no rational axes")
            for row in product.eval_poly(factor).nullspace().to_Matrix().tolist():
                axis = Matrix(row)
                for other in axes:
                    axis -= other * (other.dot(metric * axis) / other.dot(metric * other))
                axes.append(axis)
        return Matrix.hstack(*axes)

    def _on_these_axes(self, body: Expr) -> tuple[Expr, list[tuple[Expr, arb]]]:
        exact, groups = S.Zero, defaultdict(list)
        for part, coefficient in split(body, self._varies).items():
            powers, rest = self._monomial(part)
            if rest == 1:
                exact += coefficient * self.moment(powers)
            elif isinstance(rest, exp) and self._is_polynomial(rest.args[0]):
                exact += coefficient * self._of_exponential(powers, rest.args[0])
            else:
                number, others = coefficient.as_coeff_Mul()
                groups[rest, others].append((number, powers))
        self._divergent = []
        enclosed = [(c, self._enclosed(rest, c, terms)) for (rest, c), terms in groups.items()]
        if self._divergent:
            raise (InfiniteMean if self._has_a_positive_pole() else Stuck)("a mean may be infinite")
        return exact, enclosed

    def _has_a_positive_pole(self) -> bool:
        """Whether the terms of the lowest order are positive in some direction."""
        forms, orders, _ = zip(*self._divergent, strict=True)
        leading = Add(*(term for _, order, term in self._divergent if order == min(orders)))
        point = {x: S(2 + i * i) for i, x in enumerate(self.x)}
        point[_T] = Add(
            *(weight * point[x] ** 2 for weight, x in zip(forms[0], self.x, strict=True))
        )
        return len(set(forms)) == 1 and is_positive(substitute(leading, point))

    def _of_exponential(self, powers: Powers, exponent: Expr) -> Expr:
        slope = Matrix([derivative(exponent, x) for x in self.x])
        curvature = -Matrix([[derivative(entry, x) for x in self.x] for entry in slope])
        if not all(entry.is_Rational for entry in (*curvature, *self.covariance)):
            raise Stuck("an exponent is not quadratic")
        precision = self.covariance.inv() + curvature
        if any(precision[:n, :n].det() <= 0 for n in range(1, len(self.x) + 1)):
            raise Stuck("a mean may be infinite")
        point, spread = dict(zip(self.x, self.centre, strict=True)), precision.inv()
        slope = slope.applyfunc(lambda entry: substitute(entry, point))
        peak = substitute(exponent, point) + slope.dot(spread * slope) / 2
        tilted = NormalMeans(self.x, self.centre + spread * slope, spread)
        volume = (self.covariance * precision).det()
        return tilted.moment(powers) * exp(peak) * real_power(volume, -S.Half)

    def _in_one_coordinate(self, function: Expr, i: int, terms: list[tuple[Expr, Powers]]) -> arb:
        """The mean of a polynomial times a piecewise polynomial in one coordinate."""
        x, total = self.x[i], arb(0)
        mean, variance = ball_of(self.centre[i]), ball_of(self.covariance[i, i])
        others = Add(*(c * x ** n[i] * self.moment((*n[:i], 0, *n[i + 1 :])) for c, n in terms))
        for lo, hi, smooth in _smooth_pieces(function, x, S.NegativeInfinity, S.Infinity):
            for part, c in split(smooth * others, self._varies).items():
                powers, rest = self._monomial(part)
                if rest != 1 or not c.is_Rational:
                    raise Stuck("this mean is not that of a piecewise polynomial")
                ends = (_partial_moment(powers[i], mean, variance, end) for end in (hi, lo))
                total += ball_of(c) * sub(*ends)
        return total

    def is_surely_positive(self, value: Expr) -> bool:
        """Whether it is plainly so at almost every observation."""
        parts = split(value, self._varies).items()
        monomials = [(*self._monomial(part), c) for part, c in parts]
        return bool(monomials) and all(
            rest == 1 and c.is_Rational and c > 0 and not any(n % 2 for n in powers)
            for powers, rest, c in monomials
        )

    def _varies(self, value: Expr) -> bool:
        return not free(value).isdisjoint(self.x)

    def _monomial(self, part: Expr) -> tuple[Powers, Expr]:
        powers, rest = [0] * len(self.x), []
        for factor in Mul.make_args(part):
            base, n = factor.as_base_exp()
            if base in self.x and n.is_Integer and n > 0:
                powers[self.x.index(base)] = int(n)
            else:
                rest.append(factor)
        return tuple(powers), Mul(*rest)

    def _moment(self, powers: Powers) -> Expr:
        """By Stein's identity, one factor at a time."""
        i = next((i for i, n in enumerate(powers) if n), None)
        if i is None:
            return S.One
        rest = _lowered(powers, i)
        slopes = (
            n * self.covariance[i, j] * self.moment(_lowered(rest, j))
            for j, n in enumerate(rest)
            if n and self.covariance[i, j] != 0
        )
        return Add(self.centre[i] * self.moment(rest), *slopes)

    def _enclosed(self, function: Expr, multiple: Expr, terms: list[tuple[Expr, Powers]]) -> arb:
        """The mean of a polynomial times a function of one quadratic form."""
        check_time()
        variances, weights = list(self.covariance.diagonal()), list[Expr]()
        if not self.covariance.is_diagonal() or not all(
            value.is_Rational for value in (*self.centre, *variances)
        ):
            raise Stuck("this mean needs a rational, diagonal covariance")
        present = [i for i, x in enumerate(self.x) if x in free(function)]
        if len(present) == 1 and not any(is_negative(p.exp) for p in function.atoms(sympy.Pow)):
            return self._in_one_coordinate(function, present[0], terms)
        profile = self._in_one_form(function, weights)
        inside = [i for i, weight in enumerate(weights) if weight]
        scales = sorted({weights[i] * variances[i] for i in inside})
        members = [[i for i in inside if weights[i] * variances[i] == s] for s in scales]
        blocks = tuple(
            (scale, len(block), Add(*(self.centre[i] ** 2 / variances[i] for i in block)))
            for scale, block in zip(scales, members, strict=True)
        )
        # Weighted by exp(-s*q), a coordinate is N(u*mean, u*variance), with u = 1/(1 + 2*s*scale).
        tilted: dict[Powers, Expr] = defaultdict(lambda: S.Zero)
        for coefficient, powers in terms:
            present = [i for i, n in enumerate(powers) if n]
            each = (_tilted_moment(powers[i], self.centre[i], variances[i]) for i in present)
            for choice in product(*each):
                of_u = dict(zip(present, (n for n, _ in choice), strict=True))
                key = tuple(sum(of_u.get(i, 0) for i in block) for block in members)
                tilted[key] += coefficient * Mul(*(c for _, c in choice))
        degree = min(sum(powers[i] for i in inside) for _, powers in terms)
        total = arb(0)
        for c, piece in _pieces(profile):
            if piece[2] == 0 and piece[1] == 0 and len(inside) + degree + 2 * piece[0] <= 0:
                for coefficient, powers in terms:
                    order = sum(powers[i] for i in inside) + 2 * piece[0]
                    term = Mul(multiple, c, coefficient, _T ** piece[0], *map(pow, self.x, powers))
                    self._divergent.append((tuple(weights), order, term))
                continue
            for key, coefficient in tilted.items():
                if coefficient != 0:
                    total += ball_of(c * coefficient) * mixture_mean(blocks, key, piece)
        return total

    def _in_one_form(self, value: Expr, weights: list[Expr]) -> Expr:
        """The value in t = sum(weights_i*x_i^2). The first form that is met sets the weights."""
        if not self._varies(value):
            return value
        polynomial = [t for t in Add.make_args(value) if self._is_polynomial(t)]
        if not any(map(self._varies, polynomial)):
            return rebuilt(value, [self._in_one_form(arg, weights) for arg in value.args])
        parts = split(Add(*polynomial), self._varies)
        constant, own = parts.pop(S.One, S.Zero), [parts.pop(x**2, S.Zero) for x in self.x]
        if parts or not all(weight.is_Rational for weight in own):
            raise Stuck("this mean is not in one diagonal quadratic form")
        factor = next(filter(None, own), S.Zero)
        if factor and not weights:
            weights += [weight / factor for weight in own]
        if not factor or min(weights) < 0 or own != [factor * weight for weight in weights]:
            raise Stuck("this mean is not in one positive quadratic form")
        others = (t for t in Add.make_args(value) if t not in polynomial)
        return Add(constant, factor * _T, *(self._in_one_form(t, weights) for t in others))

    def _is_polynomial(self, value: Expr) -> bool:
        if value.is_Add or value.is_Mul:
            return all(map(self._is_polynomial, value.args))
        if value.is_Pow and value.exp.is_Integer and value.exp > 0:
            return self._is_polynomial(value.base)
        return bool(value.is_Symbol) or not self._varies(value)


def _lowered(powers: Powers, i: int) -> Powers:
    return (*powers[:i], powers[i] - 1, *powers[i + 1 :])


def _tilted_moment(n: int, mean: Expr, variance: Expr) -> list[tuple[int, Expr]]:
    """The n-th moment of N(u*mean, u*variance), by powers of u."""
    return [
        (n - j, comb(n, 2 * j) * prod(range(1, 2 * j, 2)) * variance**j * mean ** (n - 2 * j))
        for j in range(n // 2 + 1)
    ]


def _smooth_pieces(value: Expr, t: Symbol, lo: Expr, hi: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """The intervals between its kinks, and its formula on each."""
    innermost = (kink for kink in value.atoms(*fn.KINKS) if not kink.args[0].has(*fn.KINKS))
    if (kink := min(innermost, key=str, default=None)) is None:
        yield lo, hi, value
        return
    z, edges = kink.args[0], set[Expr]()
    for side in sympy.fraction(sympy.together(z)):
        is_rational = all(n.is_Rational for n in split(side, lambda e: t in free(e)).values())
        if not (is_rational and side.is_polynomial(t)):
            raise Stuck("a kink is not at a rational point")
        edges |= {root for root in sympy.Poly(side, t).real_roots() if lo < root < hi}
    if not all(edge.is_Rational for edge in edges):
        raise Stuck("a kink is not at a rational point")
    above, below = {fn.Ind: (S.One, S.Zero), fn.Pos: (z, S.Zero)}.get(type(kink), (z, -z))
    for start, end in pairwise([lo, *sorted(edges), hi]):
        inside = min((start + end) / 2, start + 1) if start.is_Rational else min(end - 1, S.Zero)
        branch = above if z.xreplace({t: inside}) > 0 else below
        yield from _smooth_pieces(value.xreplace({kink: branch}), t, start, end)


def _partial_moment(n: int, mean: arb, variance: arb, end: Expr) -> arb:
    """E[x^n; x < end] for a normal x, by parts."""
    mass, edge, point = arb(int(end is S.Infinity)), arb(0), arb(0)
    if end.is_Rational:
        point = ball_of(end)
        z = (point - mean) / (2 * variance).sqrt()
        mass, edge = (-z).erfc() / 2, (-z * z).exp() * (variance / (2 * arb.pi())).sqrt()
    moments = [arb(0), mass]
    for j in range(n):
        moments.append(mean * moments[-1] + j * variance * moments[-2] - edge)
        edge *= point
    return moments[-1]


@lru_cache(maxsize=256)
def _pieces(profile: Expr) -> list[tuple[Expr, Piece]]:
    found = []
    for lo, hi, smooth in _smooth_pieces(profile, _T, S.Zero, S.Infinity):
        if any(power.base.is_Add for power in smooth.atoms(sympy.Pow)):
            if not smooth.is_rational_function(_T):
                raise Stuck("this mean has no series")
            smooth = sympy.apart(smooth, _T)
        for part, c in split(smooth, lambda e: _T in free(e)).items():
            base, m = part.as_base_exp() if part != 1 else (_T, S.Zero)
            line = split(base, lambda e: _T in free(e))
            shift, slope = line.pop(S.One, S.Zero), line.pop(_T, S.Zero)
            numbers = shift, slope, m, c * slope**m
            if line or not all(n.is_Rational for n in numbers) or slope <= 0:
                raise Stuck("this mean has no series")
            if shift != 0 and slope * lo + shift <= 0:
                raise Stuck("this mean has a pole away from the origin")
            found.append((numbers[3], (m, shift / slope, lo, hi)))
    return found
