"""Conditional means and marginals, from the joint density and nothing else.

Each count is summed along an axis of its own. The other variables share one lattice, and the
densities of the variables that are given weight its nodes. Three atoms stand for an unknown prior.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import default_rng

from symstein.language.resolution.terms import Name, Sort, Term
from symstein.opinion.formulas import special
from symstein.opinion.integrals import cauchy_density, has_stray_pole, is_costly, summed
from symstein.opinion.means import Sample, is_near_origin
from symstein.opinion.scope import Array, Form, NoOpinion, Valuation, constant, key_of

_COUNTS = ("Poisson", "Binomial", "NegativeBinomial")
# A count is followed so far. What the last quarter holds shows whether that is far enough.
VALUES = 96
_MASSES = np.array([0.5, 0.3, 0.2])
_ATOMS = {"line": (0.4, -1.3, 2.9), "half-line": (1.3, 0.2, 4.1), "unit interval": (0.4, 0.1, 0.8)}


def log_density(law: str, v: Array, args: Sequence[Array]) -> Array:
    """In each coordinate. It is NaN for parameters that are out of their ranges."""
    log, gammaln, xlogy = np.log, special().gammaln, special().xlogy
    is_whole = np.where(v == np.rint(v), v >= 0, np.nan)
    match law, args:
        case "N", [mean, variance]:
            return np.asarray(-((v - mean) ** 2) / (2 * variance) - log(2 * np.pi * variance) / 2)
        case "Gamma scale", [a, scale]:
            return log_density("Gamma rate", v, [a, 1 / scale])
        case "Gamma rate", [a, rate]:
            value = a * log(rate * v) - log(v) - rate * v - gammaln(a) + 0 * log(a)
        case "InverseGamma scale", [a, scale]:
            value = log_density("Gamma rate", 1 / v, [a, scale]) - 2 * log(v)
        case "chi2", [multiple, n, lam]:
            w, value = v / multiple, log_density("Gamma scale", v, [n / 2, 2 * multiple])
            if lam.any():
                series = special().hyp0f1(n / 2, np.minimum(lam * w / 4, 1e5))
                value = value - lam / 2 + log(series) + 0 * np.sqrt(lam)
        case "Beta", [a, b]:
            value = (a - 1) * log(v) + (b - 1) * log(1 - v) - special().betaln(a, b)
            value = value + 0 * log(np.minimum(a, b))
        case "Uniform", [lo, hi]:
            value = log((lo < v) * (v < hi) * 1.0) - log(hi - lo)
        case "Poisson", [mean]:
            value = xlogy(v, mean) - mean - gammaln(v + 1) + log(is_whole) + 0 * np.sqrt(mean)
        case "Binomial", [n, q]:
            j = np.minimum(v, n)
            ways = gammaln(n + 1) - gammaln(j + 1) - gammaln(n - j + 1) + log(is_whole * (v <= n))
            value = ways + j * log(q) + (n - j) * log(1 - q)
        case "NegativeBinomial", [n, q]:
            ways = gammaln(n + v) - gammaln(n) - gammaln(v + 1) + log(is_whole) + 0 * log(n)
            value = ways + v * log(q) + n * log(1 - q)
        case _:
            raise NoOpinion(law)
    return np.asarray(value)


def _is_summed(law: Term) -> bool:
    is_unknown = law.text.startswith("prior") and not law.args
    return is_unknown or (law.text in _COUNTS and law.variable.sort is not Sort.VECTOR)


class _Joint:
    """The hidden variables at their nodes. `log_weight` is the joint density over that of the
    nodes; the lattice has further weights of its own, known up to a constant."""

    def __init__(self, term: Term, scope: Valuation) -> None:
        self.outside, parts = scope, term.args[1:]
        if not {part.op for part in parts} <= {"family", "given", "given sum"}:
            raise NoOpinion(term.op)
        self.laws = [part for part in parts if part.op == "family"]
        self.given = {p.variable: scope.value(p.args[0]) for p in parts if p.op == "given"}
        hidden = [law for law in self.laws if law.variable not in self.given]
        self.sample, along = None, list(filter(_is_summed, hidden))
        if along != hidden:
            # Beside a lattice there is room for one sum, and for fewer nodes.
            along = sorted(along, key=lambda law: bool(law.args))[
                : 1 + sum(not a.args for a in along)
            ]
            is_crowded = along or scope.is_at_nodes or is_costly(term.args[0])
            nodes = (128 if scope.nodes < 1000 else 512) if is_crowded else scope.nodes
            self.sample = Sample(term, replace(scope, nodes=nodes))
        inside, places = self.sample.scope if self.sample else scope.at_nodes(), {}
        for law in along:
            size = VALUES * (1 + (scope.nodes > 1000)) if law.args else len(_MASSES)
            if law.text == "Binomial" and law.args[0].free <= term.free - self.given.keys():
                size = int(min(size, np.nan_to_num(scope.value(law.args[0])).max() + 1))
            inside, places[law.variable] = inside.along(np.arange(float(size)), term)
        self.scope = replace(inside, undefined=[], nodes=scope.nodes)
        self.sums = tuple(range(len(places)))
        self.log_weight, self.is_far = constant(0), np.zeros((1, 1), bool)
        for name, value in self.given.items():
            self.scope = self.scope.giving(name, value)
        for law in self.laws:
            if law in hidden:
                self._draw(law, places.get(law.variable))
            elif term.op == "marginal" or not law.free.isdisjoint(h.variable for h in hidden):
                self._weigh(law)
        for part in (part for part in parts if part.op == "given sum"):
            if not all(law.text in _COUNTS for law in hidden if law.variable in part.args[1].free):
                raise NoOpinion("no node lies on a null set")
            value = scope.value(part.args[0])
            is_met = np.where(value == np.rint(value), self.scope.value(part.args[1]) == value, 0)
            self._add(np.log(is_met * 1.0))

    def _add(self, logarithm: Array) -> None:
        self.scope.spend(int(np.prod(np.broadcast_shapes(self.log_weight.shape, logarithm.shape))))
        self.log_weight = self.log_weight + logarithm.sum(-1, keepdims=True)

    def _weigh(self, law: Term) -> None:
        value, args = self.scope[law.variable], [self.scope.value(arg) for arg in law.args]
        self.scope.spend(int(np.prod(np.broadcast_shapes(value.shape, *map(np.shape, args)))))
        if law.text.startswith(("prior", "density")) and args:
            self._add(np.log(args[0]))
        else:
            self._add(log_density(law.text, value, args))

    def _draw(self, law: Term, places: Array | None) -> None:
        name = law.variable
        size = self.scope.dimension() if name.sort is Sort.VECTOR else 1
        args = [] if law.text.startswith(("prior", "density")) else law.args
        parameters = [self.scope.value(arg) for arg in args]
        is_weighed = True
        if places is not None and not law.args:
            random = default_rng([*name.word.encode()])
            atoms = np.array(_ATOMS[law.text[6:]])[:, None] * random.uniform(0.6, 1.2, (3, size))
            value, is_weighed = atoms.reshape(*places.shape[:-1], size), False
            self._add(np.log(_MASSES).reshape(places.shape))
        elif places is not None:
            is_whole = law.text == "Binomial" and (parameters[0] < len(places)).all()
            is_in_the_tail = (places >= 0.75 * len(places)) & (not is_whole)
            value, self.is_far = places, self.is_far | is_in_the_tail
        elif law.text == "TwoPoints":
            tosses = np.concatenate([self._lattice.uniform() for _ in range(size)], -1)
            value, is_weighed = np.where(tosses < 0.5, *parameters), False
        elif law.text in _COUNTS:
            value, is_weighed = self._counts(law.text, parameters, size), False
        elif law.text == "N" and name.sort is Sort.VECTOR:
            value, is_weighed = self._normal(name, *parameters), False
        elif law.text.endswith(" line") and name.sort is Sort.VECTOR:
            # The posterior of a wide prior lies about the observation.
            centre, variance = self._observed(name)
            value = self._normal(name, centre, variance)
            self._add(-log_density("N", value, [centre, variance]))
        else:
            nodes = [self._nodes(law.text, parameters) for _ in range(size)]
            own = (np.broadcast_arrays(each, constant([0] * size))[0] for each in nodes)
            value = np.stack([each[..., i] for i, each in enumerate(own)], -1)
            self._note(name, size == 1 and law.text not in ("N", "Uniform", "Beta"))
        self.scope = self.scope.giving(name, value)
        if is_weighed:
            self._weigh(law)

    @property
    def _lattice(self) -> Sample:
        assert self.sample is not None
        return self.sample

    def _note(self, name: Name, reaches_zero: bool) -> None:
        self._lattice.drawn.add(name)
        self._lattice.reached |= {name} if reaches_zero else set()

    def _normal(self, name: Name, mean: Array, variance: Array) -> Array:
        scale = np.sqrt(variance)
        self._note(name, is_near_origin(mean, scale))
        return self._lattice.normal(mean, scale, self.scope.dimension())

    def _observed(self, name: Name) -> tuple[Array, Array]:
        for law in self.laws:
            if law.text == "N" and law.variable in self.given and law.args[0].is_name(name):
                return self.given[law.variable], self.scope.value(law.args[1])
        raise NoOpinion("nothing says where this vector lies")

    def _counts(self, law: str, parameters: list[Array], size: int) -> Array:
        """By inverting the distribution function."""
        left = np.concatenate([self._lattice.uniform() for _ in range(size)], -1)
        counts = constant(0)
        for j in range(VALUES):
            left = left - np.exp(log_density(law, constant(j), parameters))
            self.scope.spend(left.size)
            counts = counts + (left > 0)
            if not (left > 0).any():
                break
        return np.where(left <= 0, counts, np.nan)

    def _nodes(self, law: str, parameters: list[Array]) -> Array:
        """For one coordinate. They reach both ends of its range, on a logarithmic scale."""
        match law, parameters:
            case "N", [mean, variance]:
                s = self._offsets(0.7, np.log(variance).mean(-1, keepdims=True) / 2)
                self._add(np.log(np.cosh(s)))
                return np.asarray(mean + np.sqrt(variance) * np.sinh(s))
            case (("prior line" | "density line"), _):
                s = self._offsets(1.2, constant(0))
                self._add(np.log(np.cosh(s)))
                return np.asarray(np.sinh(s))
            case (("Uniform" | "Beta" | "prior unit interval" | "density unit interval"), _):
                lo, hi = parameters if law == "Uniform" else (constant(0), constant(1))
                s = self._offsets(1.5, np.log(hi - lo).mean(-1, keepdims=True))
                self._add(-np.log(2 + 2 * np.cosh(s)))
                return np.asarray(lo + (hi - lo) / (1 + np.exp(-s)))
            case "Gamma scale", [a, b]:
                middle = a * b
            case "Gamma rate", [a, b]:
                middle = a / b
            case "InverseGamma scale", [a, b]:
                middle = b / a
            case "chi2", [multiple, n, lam]:
                middle = multiple * (n + lam)
            case _:
                middle = constant(1)
        s = 2 * self._offsets(0.45, np.log(2 * middle).mean(-1, keepdims=True))
        self._add(s)
        return np.asarray(middle * np.exp(s))

    def _offsets(self, width: float, log_scale: Array) -> Array:
        offsets = self._lattice.offsets(width)
        self._add(log_scale - np.log(cauchy_density(offsets, width)))
        return offsets

    def total(self, body: Term) -> tuple[Array, Array]:
        """The integral of the body against the joint density, and that of 1."""
        sample, scope, log_weight, is_far = self.sample, self.outside, self.log_weight, self.is_far
        if sample:
            own = np.where(sample.is_far & np.isnan(sample.log_weight), -np.inf, sample.log_weight)
            log_weight = log_weight + own - np.log(np.exp(own).sum(0))
            is_far = is_far | sample.is_far
        weights = self.scope.whole(
            np.exp(np.where(is_far & np.isnan(log_weight), -np.inf, log_weight))
        )
        values = self.scope.value(body)
        axes = tuple(range(len(self.sums) + bool(sample)))
        shares = weights / weights.sum(axes, keepdims=True)
        self.scope.spend(2 * int(np.prod(np.broadcast_shapes(weights.shape, values.shape))))
        if self.scope.undefined:
            is_lacking = (self.scope.where_undefined() & (shares > 1e-6)).sum(axes)
            scope.lacks_a_value(is_lacking > (2 if sample else 0))
        is_lost = (weights == 0) | (~np.isfinite(values) & (shares < 1e-30))
        may_diverge = bool(sample) and scope.is_wary
        may_diverge = may_diverge and has_stray_pole(
            body, scope, self._lattice.drawn, self._lattice.reached
        )
        terms = np.where(is_lost, 0, weights * values)
        return self._added(terms, may_diverge), self._added(weights, False)

    def _added(self, terms: Array, may_diverge: bool) -> Array:
        scope, sizes = self.outside, abs(terms)
        size, far = sizes.sum(self.sums), (sizes * self.is_far).sum(self.sums)
        total = terms.sum(self.sums)
        if sample := self.sample:
            error = 1e-4 if sample.columns > 1 else 1e-9
            total = summed(scope, total, sample.is_far, error, may_diverge)
            size, far = size.sum(0), far.sum(0)
        is_settled = far <= (1e-9 if scope.is_wary else 1e-4) * size
        return np.where(is_settled, scope.blurred(total, 1e-12 * size + 10 * far), np.nan)


def _conditional_mean(term: Term, scope: Valuation) -> Array:
    total, mass = _Joint(term, scope).total(term.args[0])
    return np.where((mass > 1e-200) & (mass < np.inf), total / mass, np.nan)


def _marginal(term: Term, scope: Valuation) -> Array:
    mass = _Joint(term, scope).total(term.args[0])[1]
    return np.where(mass > 1e-200, mass, np.nan)


def laws_in(terms: Iterable[Term]) -> list[Term]:
    return [part for term in terms for part in term.walk() if part.op == "family"]


def with_whole_counts(laws: Sequence[Term], scope: Valuation) -> Valuation:
    """Candidates for a vector are real, which one of counts is not."""
    for law in laws:
        name = law.variable
        if law.text in _COUNTS and name.sort is Sort.VECTOR and key_of(name) in scope.values:
            scope = scope.giving(name, np.rint(1.5 * abs(scope[name])))
    return scope


def moderate(scope: Valuation, count: int) -> list[int]:
    """The first points at which no number is large, or small but not 0."""
    is_moderate = np.ones(count, bool)
    for value in scope.values.values():
        if isinstance(value, np.ndarray) and value.ndim == 3:
            sizes = abs(value[:, 0]).max(-1)
            is_moderate &= (sizes <= 4) & ((sizes >= 0.5) | (sizes == 0))
    return [int(place) for place in np.flatnonzero(is_moderate)[:1]]


FORMS: dict[str, Form] = {"conditional mean": _conditional_mean, "marginal": _marginal}
