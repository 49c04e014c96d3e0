"""Means, by importance sampling on a lattice. Every mean of one claim has the same uniform
numbers, so the errors of two risks largely cancel in their difference."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from symstein.language.resolution.terms import Name, Sort, Term, Terms
from symstein.opinion.derivatives import in_x
from symstein.opinion.formulas import special
from symstein.opinion.integrals import (
    LATTICES,
    REACH,
    cauchy,
    cauchy_density,
    has_derivative,
    has_stray_pole,
    note_undefined,
    summed,
    uniform,
)
from symstein.opinion.scope import (
    Array,
    Form,
    NoOpinion,
    NumericLaw,
    Valuation,
    constant,
    squared_norm,
)

Density = Callable[[Array], Array]

UNKNOWN_LAWS = frozenset({"mixture", "spherical", "isotropic"})
_MIXTURES = ("normal", "t", "contaminated", "laplace", "mixture")
# The least sign that each parameter may have.
_SIGNS_OF_PARAMETERS = {
    "chi2": (1, 0),
    "scaled chi2": (1, 1, 0),
    "poisson": (0,),
    "normal": (-1, 1),
}
# One node in this many is placed around x = 0, where shrinkage rules have their poles.
_AROUND_ORIGIN = 4
_CENTRAL = constant(0)
OBSERVATION = Name("x", Sort.VECTOR, "x")


def law_of(term: Term, scope: Valuation) -> NumericLaw:
    """With NaN for parameters that are out of their ranges."""
    if term.op != "law":
        raise NoOpinion(term.op)
    if term.name is not None:

        def profile(t: Array) -> Array:
            inside = replace(scope.at_nodes(), axes=max(scope.axes, t.ndim), undefined=[])
            return inside.giving(term.variable, t).value(term.args[1])

        return NumericLaw(term.text, (profile,))
    law = NumericLaw(term.text, tuple(map(scope.value, term.args[1:])))
    if law.word in UNKNOWN_LAWS:
        if scope.law is None:
            raise NoOpinion("no law stands in for the unknown one")
        law = scope.law
    values = [v if callable(v) else np.atleast_2d(np.asarray(v, float)) for v in law.parameters]
    if law.word == "contaminated":
        eps, c = values
        values = [np.where((eps >= 0) & (eps <= 1) & (c > 0), v, np.nan) for v in values]
    else:
        values = [v if callable(v) else np.where(v > 0, v, np.nan) for v in values]
    return NumericLaw(law.word, tuple(values))


def _log_generator(law: NumericLaw) -> Density:
    """Of a law that is no mixture: at the squared radius, for scale 1, up to a constant."""
    match law:
        case ("ball", (radius,)):
            return lambda t: np.log(np.heaviside(radius**2 - t, 0))
        case ("power_exponential", (b,)):
            return lambda t: -(t**b) / 2
        case ("density", (profile,)):
            return lambda t: np.log(profile(t) + 0 * t)
    raise NoOpinion(law.word)


def _normal_generator(t: Array) -> Array:
    return -t / 2


def is_near_origin(mean: Array, scale: Array) -> bool:
    """Whether a normal law has enough mass at 0 for a pole there to show."""
    return bool((squared_norm(mean / scale) < 20).all())


@lru_cache(maxsize=32)
def _directions(nodes: int, column: int, size: int) -> Array:
    """Uniform on the sphere, from Box-Muller pairs."""
    if size == 1:
        return np.sign(uniform(nodes, column) - 0.5)
    normals = []
    for first in range(column, column + size, 2):
        radius, angle = np.sqrt(-2 * np.log(uniform(nodes, first))), uniform(nodes, first + 1)
        normals += [radius * np.cos(2 * np.pi * angle), radius * np.sin(2 * np.pi * angle)]
    vectors = np.asfortranarray(np.concatenate(normals[:size], -1))
    directions: Array = vectors / np.sqrt(squared_norm(vectors))
    return directions


class Sample:
    """The nodes of one mean, with the logarithms of their weights, up to a constant."""

    def __init__(self, term: Term, scope: Valuation) -> None:
        is_costly = has_derivative(term) and scope.nodes < max(LATTICES)
        self.nodes = min(LATTICES) if is_costly else scope.nodes
        inside, first = scope.along(uniform(self.nodes, 0), term)
        self.term, self.outside, self.scope = term, scope, inside.at_nodes()
        self.shape, self.columns = first.shape[:-1], 0
        self.log_weight, self.is_far = 0 * first, first < 0
        # The names that are drawn, and those of them whose nodes reach both 0 and infinity.
        self.drawn, self.reached = set[Name](), set[Name]()

    def uniform(self) -> Array:
        self.columns += 1
        return uniform(self.nodes, self.columns - 1).reshape(*self.shape, 1)

    def direction(self, size: int) -> Array:
        directions = _directions(self.nodes, self.columns, size).reshape(*self.shape, size)
        self.columns += size + size % 2
        return directions

    def offsets(self, width: Array | float) -> Array:
        offsets = cauchy(self.uniform(), width)
        self.is_far = self.is_far | (abs(offsets) == REACH)
        return offsets

    def positive(self, log_density: Density, middle: Array, width: Array | float) -> Array:
        """A variable with this density. `width` is about the spread of the log of its root."""
        offsets = self.offsets(width)
        value: Array = middle * np.exp(2 * offsets)
        proposal = cauchy_density(offsets, width) / value
        self.log_weight = self.log_weight + log_density(value) - np.log(proposal)
        return value

    def chi2(self, n: Array, lam: Array = _CENTRAL) -> Array:
        self.scope.lacks_a_value((n <= 0) | (lam < 0))

        def log_density(w: Array) -> Array:
            central = (n / 2 - 1) * np.log(w / 2) - w / 2
            if self.scope.whole(n).shape[0] > 1 or lam.any():
                central = central - special().gammaln(n / 2)
            if not lam.any():
                return np.where(n > 0, central, np.nan)
            self.scope.spend(40 * w.size)
            bessel = np.log(special().ive(n / 2 - 1, np.minimum(np.sqrt(lam * w), 1e8)))
            shifted = bessel + (n / 4 - 0.5) * np.log(w / lam) - (w**0.5 - lam**0.5) ** 2 / 2
            return np.where(n > 0, np.where(lam == 0, central, shifted), np.nan)

        return self.positive(log_density, n + lam, 0.7 / np.sqrt(n + lam))

    def poisson(self, mean: Array) -> Array:
        def log_mass(w: Array) -> Array:
            count = np.floor(w)
            mass: Array = special().xlogy(count, mean) - mean - special().gammaln(count + 1)
            return mass

        self.scope.lacks_a_value(mean < 0)
        return np.floor(self.positive(log_mass, mean + 0.5, 0.5 / np.sqrt(mean + 1)))

    def draw(self, draw: Term) -> None:
        name, args = draw.variable, [self.scope.value(arg) for arg in draw.args]
        match draw.text, args:
            case "chi2", [n, *lam]:
                self.give(name, self.chi2(n, *lam))
            case "scaled chi2", [multiple, n, *lam]:
                self.give(name, np.where(multiple > 0, multiple, np.nan) * self.chi2(n, *lam))
            case "poisson", [mean]:
                self.give(name, self.poisson(mean))
            case "normal", [mean, variance]:
                is_vector, scale = name.sort is Sort.RANDOM_VECTOR, np.sqrt(variance)
                value = self.normal(mean, scale, self.scope.dimension() if is_vector else 1)
                self.give(name, value, is_vector and is_near_origin(mean, scale))
            case _:
                raise NoOpinion(draw.text)

    def normal(self, mean: Array, scale: Array, size: int) -> Array:
        return self._around(mean, scale, {"x": size}, _normal_generator, constant(1))["x"]

    def give(self, name: Name, value: Array, is_reached: bool = True) -> None:
        self.scope = self.scope.giving(name, value)
        self.drawn.add(name)
        self.reached |= {name} if is_reached else set()

    def variance(self, law: NumericLaw) -> Array:
        match law:
            case ("normal", ()):
                return constant(1)
            case ("normal", (v,)):
                return np.asarray(v)
            case ("t", (nu,)):
                return np.asarray(nu / self.chi2(nu))
            case ("contaminated", (eps, c)):
                # Half of the nodes for each variance, however rare it is.
                is_other = self.uniform() < 0.5
                self.log_weight = self.log_weight + np.log(np.where(is_other, eps, 1 - eps))
                return np.where(is_other, c, 1)
            case ("laplace", ()):
                return self.positive(np.negative, constant(1), 0.5)
            case ("mixture", (_,)):
                log_density = _log_generator(NumericLaw("density", law.parameters))
                return self.positive(log_density, self._mode(log_density, 2), 0.5)
        raise NoOpinion(law.word)

    def _mode(self, log_generator: Density, dimension: int) -> Array:
        """Roughly where the logarithm of a squared radius has most mass."""
        _, grid = self.scope.along(np.exp(np.arange(-12, 12, 0.25)), self.term)
        mass = np.nan_to_num(log_generator(grid) + dimension / 2 * np.log(grid), nan=-np.inf)
        mode: Array = grid.ravel()[mass.argmax(0)]
        return mode

    def observe(self, model: Term, data: set[Name], variance: Name | None = None) -> None:
        """Draw these of x and u, and the variance of a mixture."""
        scope = self.scope
        law, scale = law_of(model, scope), scope.value(model.args[0])
        roles = {name.role for name in data}
        if law.word not in _MIXTURES:
            roles = {"x", "u"} if scope.has_residual else {"x"}
        sizes = {role: scope.dimension("p" if role == "x" else "k") for role in sorted(roles)[::-1]}
        theta = scope.values.get("theta", constant(0))
        is_origin_seen = False
        if law.word == "sphere":
            both = scale * law.parameters[0] * self.direction(sum(sizes.values()))
            values = {"x": theta + both[..., : sizes["x"]], "u": both[..., sizes["x"] :]}
        elif law.word in _MIXTURES:
            v = self.variance(law)
            if variance:
                self.give(variance, v)
            is_origin_seen = is_near_origin(theta, scale) and law.word != "mixture"
            values = self._around(theta, scale * np.sqrt(v), sizes, _normal_generator, constant(1))
        else:
            generator, dimension = _log_generator(law), sum(sizes.values())
            mode = self._mode(generator, dimension)
            depth = generator(squared_norm(theta / scale) + 1e-3) - generator(mode)
            is_origin_seen = bool((depth > -10).all())
            values = self._around(theta, scale, sizes, generator, mode / dimension)
        for name in data:
            is_reached = is_origin_seen or (name.role == "u" and law.word != "sphere")
            self.give(name, values[name.role], is_reached)

    def _around(
        self, theta: Array, scale: Array, sizes: dict[str, int], generator: Density, unit: Array
    ) -> dict[str, Array]:
        """Each vector as a length times a direction. A coordinate's square is about `unit`."""
        values, squared_radius = {}, constant(0)
        for role, size in sizes.items():
            width, length = 0.7 / np.sqrt(size), np.sqrt(unit * size)
            step = length * np.exp(self.offsets(width)) * self.direction(size)

            def proposal(squared: Array, size: int = size, length: Array = length) -> Array:
                offsets = np.log(squared / length**2) / 2
                return cauchy_density(offsets, 0.7 / np.sqrt(size)) / squared ** (size / 2)

            if role == "u" or not theta.any():
                value, squared = step, squared_norm(step)
                density = proposal(squared)
            else:
                shift, is_moved = theta / scale, self.uniform() < 1 / _AROUND_ORIGIN
                value = np.where(is_moved, step, step + shift)
                squared = squared_norm(np.where(is_moved, step - shift, step))
                density = (_AROUND_ORIGIN - 1) * proposal(squared) + proposal(squared_norm(value))
            self.log_weight = self.log_weight - np.log(density)
            values[role], squared_radius = scale * value, squared_radius + squared
        self.log_weight = self.log_weight + generator(squared_radius)
        return values

    def weights(self) -> Array:
        log_weight = np.where(self.is_far & np.isnan(self.log_weight), -np.inf, self.log_weight)
        weights = np.exp(log_weight - log_weight.max(0))
        total = weights.sum(0)
        is_settled = (weights.max(0) < 0.2 * total) & (
            (weights * self.is_far).sum(0) < 1e-5 * total
        )
        normalised: Array = weights / np.where(is_settled, total, np.nan)
        return normalised

    def mean(self, body: Term, values: Array) -> Array:
        weights, scope = self.weights(), self.outside
        note_undefined(scope, self.scope, weights > 0.01 / self.nodes)
        terms = np.where(weights == 0, 0, weights * values)
        is_far = self.is_far | (weights < 1e-30) | (np.isnan(values) & (weights < 1e-12))
        may_diverge = scope.is_wary and has_stray_pole(body, scope, self.drawn, self.reached)
        return summed(scope, terms, is_far, 1e-4 if self.columns > 1 else 1e-6, may_diverge)


def _data_in(*terms: Term) -> set[Name]:
    return {name for term in terms for name in term.free if name.is_data}


def _expectation(term: Term, scope: Valuation) -> Array:
    body, model, *draws = term.args
    sample, data = Sample(term, scope), _data_in(body, *draws)
    variance = term.name if any(term.name in part.free for part in (body, *draws)) else None
    if data or variance:
        sample.observe(model, data, variance)
    for draw in draws:
        sample.draw(draw)
    return sample.mean(body, sample.scope.value(body)) if sample.drawn else scope.value(body)


def _mean_over(term: Term, scope: Valuation) -> Array:
    (body, draw), sample = term.args, Sample(term, scope)
    sample.draw(draw)
    return sample.mean(body, sample.scope.value(body))


def risks(term: Term, scope: Valuation, rules: Sequence[Term], laws: Sequence[Term]) -> list[Array]:
    sample, (model, *draws) = Sample(term, scope), laws
    sample.observe(model, _data_in(*rules) or {OBSERVATION})
    for draw in draws:
        sample.draw(draw)
    losses = (squared_norm(sample.scope.value(rule) - scope["theta"]) for rule in rules)
    return [sample.mean(rule, loss) for rule, loss in zip(rules, losses, strict=True)]


def _sure(term: Term, scope: Valuation) -> Array:
    rule, model = term.args
    variance, shift = scope.value(model.args[0]) ** 2, scope.value(rule) - scope["x"]
    spread = 2 * in_x(term, scope, "div") - scope["p"]
    return scope.rounded(variance * spread + squared_norm(shift))


def _bayes(term: Term, scope: Valuation) -> Array:
    """Given x, theta is normal around x, weighted by the prior."""
    (prior, model), sample = term.args, Sample(term, scope)
    x, scale = scope["x"], scope.value(model.args[0])
    theta = sample.normal(x, scale, scope.dimension())
    for name in (name for name in prior.free if name.role == "theta"):
        sample.give(name, theta, is_near_origin(x, scale))
    mass = sample.scope.value(prior)
    return sample.mean(prior, mass * theta) / sample.mean(prior, mass)


def _q(term: Term, scope: Valuation) -> Array:
    point, model = term.args
    sample, law = Sample(term, scope), law_of(model, scope)
    variance = scope.value(model.args[0]) ** 2
    t = scope.value(point) / variance
    t = np.where(t >= 0, t, np.nan)
    if law.word in _MIXTURES:
        dimension = scope["p"] + (scope["k"] if scope.has_residual else 0)
        v = sample.variance(law)
        if not sample.columns:
            return scope.rounded(variance * v + 0 * t)
        sample.log_weight = sample.log_weight - dimension / 2 * np.log(v) - t / (2 * v)
        return sample.mean(point, variance * v)
    generator, offsets = _log_generator(law), sample.offsets(1.5)
    steps = (1 + t) * np.exp(offsets)
    heights = np.exp(generator(t + steps) - generator(t))
    terms = heights * steps / (2 * sample.nodes * cauchy_density(offsets, 1.5))
    return summed(scope, variance * terms, sample.is_far, 1e-7, may_diverge=False)


def are_laws(terms: Terms, scope: Valuation) -> Array:
    """Whether the parameters of every law are in their ranges, and a formula is a density."""
    is_met = scope.value(terms.law.args[0]) > 0
    for parameter in law_of(terms.law, scope).parameters:
        if callable(parameter):
            sample = Sample(terms.law, scope)
            sample.observe(terms.law, set())
            parameter = sample.weights().sum(0)
        is_met = is_met & ~np.isnan(parameter)
    for draw in terms.draws:
        if draw.text not in _SIGNS_OF_PARAMETERS:
            raise NoOpinion(draw.text)
        for parameter, least in zip(draw.args, _SIGNS_OF_PARAMETERS[draw.text], strict=False):
            is_met = is_met & (np.sign(scope.value(parameter)) >= least)
    return np.asarray(is_met.all((-2, -1), keepdims=True))


FORMS: dict[str, Form] = {
    "E": _expectation,
    "mean over": _mean_over,
    "risk": lambda term, scope: risks(term, scope, term.args[:1], term.args[1:])[0],
    "expected loss": lambda term, scope: scope.value(term.args[0]),
    "sure": _sure,
    "bayes": _bayes,
    "Q": _q,
}
