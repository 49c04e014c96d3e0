"""The risk of a rule in one quadratic form of a normal vector, under a quadratic loss.

The error is e_0 + sum of f_j(t) e_j, where each e_j is affine in a standard normal z, and
t = sum of lam_i (z_i + m_i)^2. Weighted by exp(-s t), z is normal still: z_i has the variance
v_i = 1/(1 + 2 s lam_i), and the mean m_i (v_i - 1). So each E[exp(-s t) e_j'Q e_k] is in closed
form. A power of 1/t is an integral of these over real s, and what kinks take from such powers is a
mean under a mixture. For any other f_j, or where those cancel, the transforms are inverted along
hyperbolas through the saddle point, on which nothing cancels however far out in a tail t is.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import combinations, combinations_with_replacement, product
from math import prod
from typing import Any

import numpy as np

from symstein.algebra.functions import KINKS
from symstein.errors import Stuck
from symstein.numeric.curves.integration.quadrature import (
    EPSILON,
    Approximation,
    edges_within,
    integrate,
)
from symstein.numeric.declared.factors import Factor, Fraction, check_spread, kernel
from symstein.numeric.declared.mixtures import ALIASED, MAX_TERMS, Circle, terms_needed
from symstein.numeric.declared.setting import times
from symstein.numeric.runtime.matrices import Square
from symstein.numeric.runtime.wide import Floats, Rows

# What a route aims at. One that falls short gives way to the next.
_AIM = 1e-11
# The relative error of a term, before any cancellation between terms.
_NOISE = 1e-14
# Eigenvalues this close are one, and entries this small are 0.
_TIED = 1e-12
# A share of the integral, as a logarithm, that is left out; and one below the range of floats.
_NEGLIGIBLE, _NOTHING = -33.0, -740.0
_MAX_SADDLES = 900
# The most numbers in one temporary array.
_BLOCK = 1 << 21
# The step of the trapezoid rule in log s.
_STEP = 0.25


def _hyperbola(step: float = 0.075, tilt: float = np.pi / 8) -> tuple[Any, Any]:
    """Nodes and weights of its upper half. It lies in the middle of the sector from 90 to 135
    degrees, in which every factor of the transform falls off from the saddle."""
    u = step * np.arange(84)
    nodes = np.sin(tilt) * (1 - np.cosh(u)) + 1j * np.cos(tilt) * np.sinh(u)
    slopes = 1j * np.cos(tilt) * np.cosh(u) - np.sin(tilt) * np.sinh(u)
    return nodes, slopes * np.where(u == 0, step / 2, step) / np.pi


_NODES, _WEIGHTS = _hyperbola()


@dataclass(frozen=True)
class Affine:
    """matrix*x + offset, with a diagonal matrix as a vector. It may vanish where t does."""

    matrix: Floats
    offset: Floats
    vanishes: bool = False

    def at(self, rows: Floats) -> Floats:
        return times(rows, self.matrix.T) + self.offset

    def plus(self, other: "Affine", multiple: float = 1.0) -> "Affine":
        if not multiple:
            return Affine(self.matrix, self.offset)
        left, right = self.matrix, multiple * other.matrix
        if left.ndim != right.ndim:
            left, right = dense(left), dense(right)
        return Affine(left + right, self.offset + multiple * other.offset)

    @cached_property
    def is_zero_map(self) -> bool:
        return not (self.matrix.any() or self.offset.any())


@dataclass(frozen=True)
class FormTerm:
    """A function of a quadratic form, times an affine vector."""

    square: Square
    factor: Factor
    part: Affine


def dense(matrix: Floats) -> Floats:
    return np.diag(matrix) if matrix.ndim == 1 else matrix


def diagonal_of(matrix: Floats) -> Floats:
    return matrix if matrix.ndim == 1 else matrix.diagonal()


class LinearRisk:
    """`scale` is a root of the covariance, and `weight` the Q of the loss."""

    def __init__(self, rule: Affine, scale: Floats, weight: Floats) -> None:
        self.rule, self.weight = rule, weight
        self.bias = rule.plus(Affine(np.ones_like(rule.offset), 0 * rule.offset), -1.0)
        noise = times(rule.matrix, scale)
        weighted = times(weight, noise)
        self.variance = float(
            np.vdot(noise if noise.ndim == weighted.ndim else dense(noise), weighted)
        )

    def __call__(self, theta: Floats) -> Approximation:
        if self.bias.is_zero_map:
            return Approximation(np.full(len(theta), self.variance), np.zeros(len(theta)))
        bias = self.bias.at(theta)
        weighted = times(bias, self.weight)
        value = np.vecdot(bias, weighted) + self.variance
        # Far out, the bias is what is left of numbers as large as theta.
        sizes = times(np.abs(theta), np.abs(self.bias.matrix).T) + np.abs(self.bias.offset)
        lost = EPSILON * np.linalg.norm(sizes * weighted, axis=1)
        return Approximation(value, lost + EPSILON * np.abs(value))


@dataclass(frozen=True)
class _Moment:
    """E[e_j'Q e_k] under the weight, for each theta, as a polynomial in v and v - 1."""

    constant: Floats
    # The coefficients of v, and then those of v - 1, for each distinct eigenvalue.
    linear: Floats
    # Those of w_j*w_k: for each eigenvalue, or for each two.
    square: Floats
    vanishing: tuple[bool, bool]

    def row(self, i: int) -> "_Moment":
        return _Moment(self.constant[[i]], self.linear[[i]], self.square[[i]], self.vanishing)

    def at(self, v: Any, less_one: Any) -> Any:
        """By theta and node, given v by node and eigenvalue."""
        left, right = (v if vanishes else less_one for vanishes in self.vanishing)
        if self.square.ndim == 2:
            terms = np.hstack([self.constant, self.linear, self.square])
            return _by_node(terms, np.hstack([np.ones((len(v), 1)), v, less_one, left * right]))
        mixed = np.einsum("tjn,jn->tn", _by_node(self.square, right), left.T)
        return self.constant + _by_node(self.linear, np.hstack([v, less_one])) + mixed


def _by_node(terms: Floats, nodes: Any) -> Any:
    """terms @ nodes.T, in real arithmetic even if the nodes are complex."""
    columns = np.ascontiguousarray(nodes.T)
    found = terms.reshape(-1, len(columns)) @ columns.view(float)
    return found.view(columns.dtype).reshape(*terms.shape[:-1], len(nodes))


def _svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """By NumPy: SciPy has threads of its own, which would fight NumPy's for the cores."""
    if len(matrix) == matrix.shape[1] and 1e-100 < np.abs(matrix).max() < 1e100:
        squares, vectors = np.linalg.eigh(matrix.T @ matrix)
        # This takes a third of the time, but its rounding grows with the square of the condition.
        if squares[-1] * EPSILON < _NOISE * squares[0]:
            roots, vectors = np.sqrt(squares[::-1]), vectors[:, ::-1].copy()
            return matrix @ vectors / roots, roots, vectors.T
    return np.linalg.svd(matrix)


class FormRisk:
    """Of the rule linear + sum of factor(t)*part."""

    def __init__(
        self,
        square: Square,
        linear: Affine,
        terms: Sequence[tuple[Factor, Affine]],
        scale: Floats,
        weight: Floats,
    ) -> None:
        self.square, self.linear, self.scale, self.weight = square, linear, scale, weight
        self.factors, self.parts = [f for f, _ in terms], [part for _, part in terms]
        whitened = dense(times(square.root, scale))
        left, roots, right = _svd(whitened)
        check_spread(roots[:1])
        self.rank, self.basis = len(roots), times(scale, right.T)
        self._to_means = times(square.root.T, left / roots)
        del whitened, left, right
        self._gain = np.abs(self._to_means).max() if square.null.size else 0.0
        starts = np.flatnonzero(np.diff(roots, prepend=np.inf) < -_TIED * roots)
        self.counts = np.diff(starts, append=self.rank)
        self.eigenvalues = np.add.reduceat(roots**2, starts) / self.counts
        self._starts, self._groups = starts, np.repeat(np.arange(len(starts)), self.counts)
        self._is_kinked = any(factor.expr.has(*KINKS) for factor in self.factors)
        self._about_limits = _Split(self, [factor.limit for factor in self.factors])

    def grouped(self, columns: Floats, axis: int = -1) -> Floats:
        """Summed over each set of equal eigenvalues."""
        if len(self._starts) == self.rank:
            return columns
        return np.add.reduceat(columns, self._starts, axis)

    def couples(self, matrix: Floats) -> bool:
        """Whether it has an entry between unequal eigenvalues."""
        sizes = np.abs(matrix)
        across = sizes.max(initial=0, where=self._groups[:, None] != self._groups)
        return bool(across > _NOISE * sizes.max())

    def __call__(self, theta: Floats) -> Approximation:
        step = max(1, _BLOCK // (self.rank**2 if self._about_limits.is_coupled else self.rank * 32))
        found = [self._block(theta[start : start + step]) for start in range(0, len(theta), step)]
        return found[0] if len(found) == 1 else Approximation(*np.concatenate(found, axis=1))

    def _block(self, theta: Floats) -> Approximation:
        means = (theta - self.square.centre) @ self._to_means
        squares = self.grouped(means * means)
        base, moments = self._about_limits.moments(theta, means)
        value, error = self._by_laplace(base, moments, squares)
        if self._is_kinked and self._landmarks.size and np.isfinite(error).any():
            value, error = self._before_kinks(moments, squares).plus(Approximation(value, error))
        for i in np.flatnonzero(~(error <= _AIM * value)).tolist():
            own = {pair: moment.row(i) for pair, moment in moments.items()}
            first = Approximation(base.value[i], base.error[i])
            value[i], error[i] = self._inverted(self._about_limits, first, own, squares[i])
            if not error[i] <= _AIM * value[i]:
                # The rule is far from its limit here, and the terms cancel.
                usual = self.eigenvalues @ (self.counts + squares[i])
                split = _Split(self, [float(factor.at(usual)) for factor in self.factors])
                again = self._inverted(split, *split.moments(theta[[i]], means[[i]]), squares[i])
                value[i], error[i] = again if not again[1] > error[i] else (value[i], error[i])
        # Far out where the form vanishes, the means are what is left of numbers as large as theta.
        excess = self._gain * np.sqrt(np.vecdot(theta, theta) / (self.rank + squares.sum(1)))
        return Approximation(value, error + EPSILON * excess * np.abs(value - base.value))

    @cached_property
    def _products(self) -> dict[tuple[int, int], list[Fraction]] | None:
        """Each product of two factors, less their limits, as powers of 1/(t + b)."""
        listed = [factor.fractions for factor in self.factors]
        if None in listed or len({b for each in listed for _, b, _ in each or ()}) > 1:
            return None
        sums = [[(1.0, 0.0, 0.0)], *listed]
        return {
            (j, k): [
                ((1 + (j != k)) * c * d, b, m + n)
                for (c, _, m), (d, b, n) in product(sums[j] or (), sums[k] or ())
            ]
            for j, k in self._about_limits.pairs
        }

    @cached_property
    def _reach(self) -> float:
        """The s past which little is left of any Laplace integral, at theta = 0 and so anywhere."""
        # The logarithm of each integrand is concave in log s, so the first fall is the last.
        near = self._reach_within(24)
        return near if near < np.inf else self._reach_within(300)

    def _reach_within(self, most: int) -> float:
        s = np.exp(np.arange(-12.0, most)) / self.eigenvalues[0]
        logs = np.log1p(2 * s[:, None] * self.eigenvalues)
        reach, parts = 0.0, self._about_limits.parts
        for (j, k), fractions in (self._products or {}).items():
            order = (parts[j].vanishes + parts[k].vanishes > 0) * logs[:, -1]
            for _, b, n in fractions:
                sizes = n * np.log(s) - b * s - logs @ self.counts / 2 - order
                last = np.flatnonzero(sizes > sizes.max() + _NEGLIGIBLE)[-1]
                reach = max(reach, s[last + 1] if last + 1 < len(s) else np.inf)
        return reach

    def _by_laplace(
        self, base: Approximation, moments: dict[tuple[int, int], _Moment], squares: Floats
    ) -> Approximation:
        if not self._products or not np.isfinite(self._reach):
            return Approximation(base.value.copy(), np.full(len(squares), np.inf))
        shift = max((b for each in self._products.values() for _, b, _ in each), default=0)
        start = 0.5 / (shift + ((self.counts + squares) @ self.eigenvalues).max())
        u = np.arange(-4.25, max(np.log(self._reach / start), 2) + _STEP, _STEP)
        s, widths = start * np.exp(u - np.exp(-u)), _STEP * (1 + np.exp(-u))
        scaled = 2 * s[:, None] * self.eigenvalues
        v = 1 / (1 + scaled)
        less_one = -scaled * v
        transform = squares @ (less_one.T / 2)
        np.exp(np.maximum(transform, -300, out=transform), out=transform)
        widths *= np.exp(-np.log1p(scaled) @ self.counts / 2)
        value, size = base.value.copy(), np.abs(base.value)
        for pair, fractions in self._products.items():
            term = (moments[pair].at(v, less_one) * transform) @ (widths * kernel(fractions, s))
            value += term
            size += np.abs(term)
        return Approximation(value, base.error + _NOISE * size)

    @cached_property
    def _landmarks(self) -> Floats:
        return np.unique(np.concatenate([factor.landmarks for factor in self.factors]))

    @cached_property
    def _circle(self) -> tuple[Circle, dict[tuple[int, int], Approximation]] | None:
        """And for each pair, the means of what the last branches miss of its product."""
        least, parts = self.eigenvalues[-1], (self._products or {}).values()
        power = max((n for each in parts for _, b, n in each if not b), default=0)
        count = terms_needed(self.rank, least, self._landmarks.max())
        if self.rank < 2 * power + 1 or count > MAX_TERMS:
            return None

        def missed(pair: tuple[int, int], t: Floats) -> Approximation:
            own = [self.factors[j - 1] for j in pair if j]
            true = prod(factor.at(t) - factor.limit for factor in own)
            taken = prod(factor.continued(t) for factor in own)
            error = 4 * EPSILON * (np.abs(true) + np.abs(taken))
            return Approximation(np.asarray(true - taken), error).times(1.0 + (pair[0] != pair[1]))

        circle = Circle(self.rank, least, self._landmarks)
        return circle, {
            pair: circle.means(partial(missed, pair)) for pair in self._about_limits.pairs
        }

    def _before_kinks(
        self, moments: dict[tuple[int, int], _Moment], squares: Floats
    ) -> Approximation:
        """What the risk of the last branches lacks."""
        value, error = np.zeros((2, len(squares)))
        if self._circle is None:
            return Approximation(value, error + np.inf)
        circle, means = self._circle
        weights = {pair: circle.weights(each.value) for pair, each in means.items()}
        doubts = {pair: np.abs(circle.weights(each.error)) for pair, each in means.items()}
        width = len(self.counts) if self._about_limits.is_coupled else 4
        step = max(1, _BLOCK // (2 * width * max(len(squares), len(self.counts))))
        for part in (slice(i, i + step) for i in range(0, len(circle.nodes), step)):
            w = circle.nodes[part, None]
            scaled = (1 - w) * self.eigenvalues / circle.least
            v, less_one = w / (w + scaled), -scaled / (w + scaled)
            exponent = (_by_node(squares, less_one) - np.log(w + scaled) @ self.counts) / 2
            transform, noise = np.exp(exponent), _NOISE / 4 + EPSILON * np.abs(exponent)
            for pair, moment in moments.items():
                terms = moment.at(v, less_one) * transform
                value += (terms @ weights[pair][part]).real
                sizes = np.abs(terms)
                error += (sizes * noise) @ np.abs(weights[pair][part]) + sizes @ doubts[pair][part]
        ones = np.ones((1, len(self.counts)))
        for pair, moment in moments.items():
            error += (
                ALIASED * np.abs(means[pair].value).max() * np.abs(moment.at(ones, 0 * ones)[:, 0])
            )
        return Approximation(value, error)

    def _inverted(
        self,
        split: "_Split",
        base: Approximation,
        moments: dict[tuple[int, int], _Moment],
        squares: Floats,
    ) -> tuple[float, float]:
        """For one theta."""
        rests = [factor.less(b) for factor, b in zip(self.factors, split.bases, strict=True)]
        law, landmarks = _Saddles(self.eigenvalues, self.counts, squares), self._landmarks
        places, edges = law.cover(rests, [part.vanishes for part in self.parts], landmarks)
        centres, slopes, levels, widths = law.at(places)
        step = max(1, _BLOCK // (4 * len(_NODES) * len(squares)))
        blocks = (places[start : start + step] for start in range(0, len(places), step))
        weights = np.concatenate([law.contours(each, moments.values()) for each in blocks])
        sizes = np.abs(weights).sum(1)
        count = np.flatnonzero((np.abs(weights) > 1e-18 * sizes[:, None]).any((0, 2))).max(
            initial=0
        )
        nodes, weights = _NODES[: count + 1], weights[:, : count + 1]

        def integrand(gaps: Floats, rows: Rows) -> Approximation:
            at = rows[:, 0]
            waves = np.exp((gaps * widths[rows])[..., None] * nodes)
            densities = (waves @ weights[at]).imag
            factors = [1.0, *(rest(centres[rows] + gaps) for rest in rests)]
            # Each factor is kept beside the root of the scale, since either may be out of range.
            root = np.exp((levels[rows] + slopes[rows] * gaps) / 2) * np.sqrt(widths[rows])
            both = [(1 + (j != k)) * (factors[j] * root) * (factors[k] * root) for j, k in moments]
            products = np.stack(both, -1)
            noise = (np.abs(products) * sizes[at][:, None]).sum(-1)
            moved = EPSILON * centres[rows] * widths[rows]
            return Approximation((products * densities).sum(-1), (_NOISE / 4 + moved) * noise)

        breaks = landmarks - centres[:, None]
        found = integrate(integrand, edges_within(edges[:, :1], edges[:, 1:], breaks))
        value = base.value + found.value.sum()
        error = base.error + _NOISE * np.abs(base.value) + found.error.sum()
        return float(np.max(value)), float(np.max(error))


def risk_by_blocks(
    linear: Affine, terms: Sequence[FormTerm], scale: Floats, weight: Floats
) -> Callable[[Floats], Approximation] | None:
    """Terms in different forms must be orthogonal under the loss: their gains then add up."""
    for one, other in combinations(terms, 2):
        if one.square is not other.square and not _are_orthogonal(one.part, other.part, weight):
            return None

    def with_limits(square: Square | None) -> Affine:
        """Each term in another form is taken at its limit, so that no gain is large far out."""
        others = (term for term in terms if term.square is not square)
        return reduce(lambda rule, term: rule.plus(term.part, term.factor.limit), others, linear)

    blocks = [
        FormRisk(
            square,
            with_limits(square),
            [(t.factor, t.part) for t in terms if t.square is square],
            scale,
            weight,
        )
        for square in {id(term.square): term.square for term in terms}.values()
    ]
    if len(blocks) == 1:
        return blocks[0]
    base = LinearRisk(with_limits(None), scale, weight)

    def risk(theta: Floats) -> Approximation:
        (value, error), surplus = np.sum([block(theta) for block in blocks], 0), len(blocks) - 1
        shared = base(theta)
        doubt = error + surplus * shared.error + _NOISE * value
        return Approximation(value - surplus * shared.value, doubt)

    return risk


def _are_orthogonal(one: Affine, other: Affine, weight: Floats) -> bool:
    left, right = (np.column_stack([dense(each.matrix), each.offset]) for each in (one, other))
    weighted = times(weight, right)
    sizes = np.linalg.norm(left, axis=0)[:, None] * np.linalg.norm(weighted, axis=0)
    sizes[:-1, :-1] = sizes[:-1, :-1].max()
    return bool((np.abs(left.T @ weighted) <= 10 * _NOISE * sizes).all())


class _Split:
    """The error as a linear rule's, with these constants for the factors, and what they leave."""

    def __init__(self, form: FormRisk, bases: list[float]) -> None:
        self.form, self.bases, rule = form, bases, form.linear
        for base, part in zip(bases, form.parts, strict=True):
            rule = rule.plus(part, base)
        self.linear = LinearRisk(rule, form.scale, form.weight)
        self.parts, rank = [self.linear.bias, *form.parts], form.rank
        columns = [times(part.matrix, form.basis) for part in (rule, *form.parts)]
        for part, own in zip(self.parts, columns, strict=True):
            own[:, rank:] *= not part.vanishes
        self.weighted = [times(form.weight, own) for own in columns]
        used = [own.any(1) | (p.offset != 0) for own, p in zip(columns, self.parts, strict=True)]
        self.pairs: dict[tuple[int, int], tuple[Floats, float, bool]] = {}
        for j, k in combinations_with_replacement(range(len(columns)), 2):
            is_apart = j and form.weight.ndim == 1 and not (used[j] & used[k]).any()
            if k and not is_apart:
                gram = columns[j][:, :rank].T @ self.weighted[k][:, :rank]
                across = np.vdot(columns[j][:, rank:], self.weighted[k][:, rank:])
                self.pairs[j, k] = gram, float(across), form.couples(gram)
        self.is_coupled = any(is_coupled for _, _, is_coupled in self.pairs.values())

    def moments(
        self, theta: Floats, means: Floats
    ) -> tuple[Approximation, dict[tuple[int, int], _Moment]]:
        form, found = self.form, {}
        values = [
            None if part.vanishes or part.is_zero_map else part.at(theta) for part in self.parts
        ]
        count = len(form.counts)
        for (j, k), (gram, across, is_coupled) in self.pairs.items():
            constant, linear = np.full((len(theta), 1), across), np.zeros((len(theta), 2, count))
            linear[:, 0] = form.grouped(gram.diagonal())
            for one, other in ((j, k), (k, j)):
                if (value := values[one]) is not None:
                    slopes = value @ self.weighted[other][:, : form.rank]
                    linear[:, 1 - self.parts[other].vanishes] += form.grouped(slopes * means)
            if (left := values[j]) is not None and (right := values[k]) is not None:
                constant[:, 0] += np.vecdot(times(left, form.weight), right)
            if is_coupled:
                square = form.grouped(form.grouped(means[:, :, None] * gram * means[:, None]), 1)
            elif count == 1:
                square = np.vecdot(means @ gram, means)[:, None]
            else:
                square = form.grouped(means @ gram * means)
            vanishing = self.parts[j].vanishes, self.parts[k].vanishes
            found[j, k] = _Moment(constant, linear.reshape(len(theta), -1), square, vanishing)
        return self.linear(theta), found


class _Saddles:
    """The law of t by its saddle points s, each placed at log(1 + 2 s lam) of the largest lam."""

    def __init__(self, eigenvalues: Floats, counts: Any, squares: Floats) -> None:
        self.eigenvalues, self.counts, self.squares = eigenvalues, counts, squares
        self.shares = eigenvalues / eigenvalues[0]

    def _variances(self, places: Any) -> tuple[Floats, Floats]:
        """v, and v - 1."""
        places = np.asarray(places)[..., None]
        v = 1 / (1 - self.shares + self.shares * np.exp(places))
        return v, -self.shares * np.expm1(places) * v

    def at(self, places: Any) -> tuple[Floats, Floats, Floats, Floats]:
        """The t of each saddle, its s, the logarithm of its height, and its width in s."""
        v, less_one = self._variances(places)
        scaled, moved = self.eigenvalues * v, self.squares * v
        levels = (np.log(v) - less_one) @ self.counts - less_one**2 @ self.squares
        top = scaled[..., :1]
        spread = np.sqrt(2 * ((scaled / top) ** 2 * (self.counts + 2 * moved)).sum(-1))
        slopes = np.expm1(places) / (2 * self.eigenvalues[0])
        return (
            (scaled * (self.counts + moved)).sum(-1),
            slopes,
            levels / 2,
            1 / (spread * top[..., 0]),
        )

    def _gaps(self, places: Floats, others: Floats) -> Floats:
        """t at the others less t at the places, with no cancellation."""
        v, w = self._variances(places)[0], self._variances(others)[0]
        change = -self.shares * w * (np.exp(places) * np.expm1(others - places))[:, None] * v
        return np.asarray(change * (self.counts + self.squares * (v + w)) @ self.eigenvalues)

    def cover(
        self, rests: Sequence[Callable[[Floats], Floats]], vanishing: list[bool], landmarks: Floats
    ) -> tuple[Floats, Floats]:
        """Saddles that each serve the t within a standard deviation or so, and those ranges."""
        ends = [0.0]
        for direction in (-1, 1):
            ends = [*self._outward(direction, rests, vanishing, landmarks), *ends][::-1]
        cuts = np.sort(ends)
        places = (cuts[1:] + cuts[:-1]) / 2
        return places, np.column_stack(
            [self._gaps(places, cuts[1:]), self._gaps(places, cuts[:-1])]
        )

    def _outward(
        self,
        direction: int,
        rests: Sequence[Callable[[Floats], Floats]],
        vanishing: list[bool],
        landmarks: Floats,
    ) -> Iterator[float]:
        """Until every landmark is passed, and the integrand has fallen from its height there."""
        place, peak, last = 0.0, -np.inf, np.inf
        for _ in range(_MAX_SADDLES):
            t, _, level, width = self.at(place)
            shrunk = np.sqrt(min(1.0, 1 / (1 - self.shares[-1] + self.shares[-1] * np.exp(place))))
            sizes = (abs(rest(t)) * shrunk**n for rest, n in zip(rests, vanishing, strict=True))
            height = level + 2 * np.log1p(max(sizes))
            ahead = int(np.count_nonzero(direction * (t - landmarks) > 0))
            peak, last = height if ahead < last else max(peak, height), ahead
            if height < _NOTHING or (not ahead and height < peak + _NEGLIGIBLE):
                return
            place += direction * min(0.7, 4 * width * self.eigenvalues[0] * np.exp(-place))
            yield place
        raise Stuck("its pole is so nearly not integrable that floats cannot reach its end")

    def contours(self, places: Floats, moments: Any) -> Any:
        """By saddle, node and moment: the transform, over its height, times the node's weight."""
        v, less_one = (each[:, None] for each in self._variances(places))
        y = 2 * self.eigenvalues * v * self.at(places)[3][:, None, None] * _NODES[:, None]
        shrunk = 1 / (1 + y)
        exponent = (y - np.log1p(y)) @ self.counts + (v * y * y * shrunk) @ self.squares
        tilted = [(each * shrunk).reshape(-1, len(self.counts)) for each in (v, less_one - y)]
        values = [moment.at(*tilted).reshape(exponent.shape) for moment in moments]
        # The part of the exponent that is linear in s is exactly that of exp(s t).
        return np.stack(values, -1) * (np.exp(exponent / 2) * _WEIGHTS)[..., None]
