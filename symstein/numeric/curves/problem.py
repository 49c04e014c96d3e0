"""A rule and a spherical law, with numbers for everything but theta."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from sympy import Dummy, Expr, Rational, S

from symstein.algebra.asymptotics import h
from symstein.algebra.binding import rewrite, substitute
from symstein.algebra.elementary import log, sqrt
from symstein.algebra.functions import Ind
from symstein.algebra.quadrics import fixed_vector, quadrics_in
from symstein.algebra.statements import Relation, Statement
from symstein.algebra.symbols import (
    POSITIVE,
    Coordinate,
    free,
    has_coordinate,
    has_data,
    vectors_in,
)
from symstein.algebra.vectors import Vector, x
from symstein.errors import InputError, Stuck
from symstein.models.laws import Contaminated, Density, Law, Mixture, Normal, StudentT
from symstein.numeric.curves.components import Component
from symstein.numeric.curves.digits.precise_risk import risk_at
from symstein.numeric.curves.finiteness.convergence import Flags
from symstein.numeric.curves.finiteness.growth import converges, holds
from symstein.numeric.curves.integration.quadrature import EPSILON, Approximation, utmost_accuracy
from symstein.numeric.curves.parameters import ParameterValues, exact_dot, exact_vector
from symstein.numeric.curves.reduction import structure
from symstein.numeric.curves.reduction.response import LENGTH, RESIDUAL
from symstein.numeric.posteriors import tilted
from symstein.numeric.risks import NoValue, RiskValue
from symstein.numeric.rules import Requirement
from symstein.numeric.runtime.inputs import as_finite, as_floats
from symstein.numeric.runtime.wide import Floats
from symstein.worker.watchdog import bounded

if TYPE_CHECKING:
    from symstein.numeric.curves.orthant import OrthantRisk

ACCURACY = 1e-10
MAX_SHIFT = 1e30  # in units of sigma
MAX_POINTS, MAX_COORDINATES = 10**6, 10**8  # of all the thetas in one call

NEEDS_DIRECTION = (
    "the risk of this rule depends on the direction of theta, not on its norm alone: "
    "pass vectors of shape (..., p) as theta="
)

# Where theta is so much longer than its offset from a centre, that offset is found exactly.
_CANCELLATION, _MAX_EXACT = 1e5, 10**6
_MAX_DISTINCT_RULES = 1000

# A component, and for each theta a row of the lengths at which its risks are to be added up.
Placed = tuple[Component, Floats]


class SphericalProblem:
    """A `RiskProblem` under squared error. Everything inside is in units of sigma."""

    def __init__(self, estimator: Vector, law: Law, values: ParameterValues) -> None:
        if law.is_unknown:
            raise InputError("a numerical risk needs one concrete model, not a class of laws")
        self.estimator, self.values, self.sigma = estimator, values, float(values.sigma)
        self.width = values.p
        has_u = "u" in vectors_in(estimator.coordinate) or law.residual != 0
        self.k = (values.k or 0) if has_u else 0
        self.law = law.func(S.One, S(self.k), *map(values.insert, law.parameters))
        _check_law(self.law, values.p + self.k)
        if values.insert(estimator.coordinate).has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit):
            raise NoValue("the rule has no value at these parameters")
        self.centre, self.symmetry = structure.symmetry(estimator.coordinate, values.insert)
        self.needs_direction = bool(self.centre) or not isinstance(
            self.symmetry, structure.RadialRule
        )

    def standard(self, response: Expr) -> Expr:
        """A response in units of sigma."""
        sigma = self.values.sigma
        stretched = {length: sigma * length for length in (LENGTH, RESIDUAL, structure.ALONG)}
        return rewrite(substitute(self.values.insert(response), stretched) / sigma, tilted)

    @np.errstate(all="ignore")
    @bounded
    def risk(self, theta_norms: Any = None, theta: Any = None) -> Floats:
        """The risk to a relative 1e-10, or inf, with the shape of the norms or of the batch."""
        offsets, shape = self._offsets(theta_norms, theta)
        if self._is_always_finite:
            return self._finite_risk(offsets).reshape(shape)
        finite, risks = ~self._is_infinite(offsets), np.full(len(offsets), np.inf)
        risks[finite] = self._finite_risk(offsets[finite])
        return risks.reshape(shape)

    @np.errstate(all="ignore")
    def is_infinite(self, theta_norms: Any = None, theta: Any = None) -> Flags:
        offsets, shape = self._offsets(theta_norms, theta)
        return self._is_infinite(offsets).reshape(shape)

    def lacks_variance(self, theta_norms: Any = None, theta: Any = None) -> Flags:
        return self._fourth_moment.is_infinite(theta_norms, theta)

    @cached_property
    def _fourth_moment(self) -> "SphericalProblem":
        return _FourthMoment(self.estimator, self.law, self.values)

    @property
    def confirms_draws(self) -> bool:
        return isinstance(self.law, Normal) or self.estimator.coordinate.has(Ind)

    def risk_at(self, theta_norm: Any, digits: int | None, theta: Any) -> RiskValue:
        return risk_at(self, theta_norm, 30 if digits is None else digits, theta)

    def _offsets(self, theta_norms: Any, theta: Any) -> tuple[Floats, tuple[int, ...]]:
        """Rows of theta minus the centre; or its lengths, which are all that most rules need."""
        p = self.values.p
        if (theta_norms is None) == (theta is None):
            raise InputError("give either the norms of theta, or its vectors as theta=")
        if theta is None:
            norms = as_floats(theta_norms, "the list of norms of theta", MAX_POINTS)
            if not 0 <= norms.min(initial=0) <= norms.max(initial=0) <= MAX_SHIFT * self.sigma:
                raise InputError(f"a norm of theta must be between 0 and {MAX_SHIFT:g} sigma")
            if not self.needs_direction:
                return norms.reshape(-1, 1) / self.sigma, norms.shape
            if norms.any():
                raise InputError(NEEDS_DIRECTION)
            theta = np.broadcast_to(0.0, (*norms.shape, p))
        vectors = as_finite(theta, "theta", MAX_COORDINATES)
        if vectors.shape[-1:] != (p,):
            raise InputError(f"theta must have p = {p} coordinates; its shape is {vectors.shape}")
        rows = vectors.reshape(-1, p)
        offsets = (rows - self._centre) / self.sigma
        if np.abs(offsets).max(initial=0) > MAX_SHIFT:
            raise InputError(f"theta must lie within {MAX_SHIFT:g} sigma of the rule's centre")
        if isinstance(self.symmetry, structure.RadialRule):
            offsets = np.linalg.norm(offsets, axis=1, keepdims=True)
        left = np.linalg.norm(offsets, axis=1)
        if isinstance(self.symmetry, structure.ProjectedRule):
            axis = self.values.floats(self.symmetry.axis)
            share = offsets @ axis / (axis @ axis)
            across = np.linalg.norm(offsets - np.outer(share, axis), axis=1)
            offsets = np.column_stack([share * np.linalg.norm(axis), across])
            left = np.maximum(across, 1)
        lost = np.flatnonzero(np.linalg.norm(rows / self.sigma, axis=1) > _CANCELLATION * left)
        if len(lost) * p > _MAX_EXACT:
            raise Stuck(f"so far from 0, theta may have {_MAX_EXACT:,} coordinates in all")
        if len(lost):
            given = np.asarray(theta, dtype=object).reshape(-1, p)[lost]
            offsets[lost] = [self._rounded_once(exact_vector(row, "theta", p)) for row in given]
        return offsets, vectors.shape[:-1]

    def exact_offset(self, theta: list[Rational]) -> list[Expr]:
        """theta minus the centre; coordinates that are left out are 0."""
        offset = theta + [S.Zero] * (self.values.p - len(theta))
        for name, c in self.centre.items():
            offset = [a - c * b for a, b in zip(offset, self.values.vector(name), strict=True)]
        return offset

    def _rounded_once(self, theta: list[Rational]) -> list[float]:
        """A row of `_offsets`, by exact arithmetic."""
        offset = [e if e.is_Rational else Rational(e.evalf(60)) for e in self.exact_offset(theta)]
        offset = [each / self.values.sigma for each in offset]
        if isinstance(self.symmetry, structure.RadialRule):
            return [float(exact_dot(offset, offset)) ** 0.5]
        if not isinstance(self.symmetry, structure.ProjectedRule):
            return [float(each) for each in offset]
        axis = self.values.vector(self.symmetry.axis)
        along, size = exact_dot(offset, axis), exact_dot(axis, axis)
        across = exact_dot(offset, offset) - along**2 / size
        return [float(along) / float(size) ** 0.5, float(across) ** 0.5]

    @cached_property
    def _centre(self) -> Floats:
        parts = (float(c) * self.values.floats(name) for name, c in self.centre.items())
        return sum(parts, np.zeros(self.values.p))

    @cached_property
    def _components(self) -> list[Component]:
        form, p, context = (
            self.symmetry,
            self.values.p,
            (self.k, self.law, self.values.p + self.k),
        )
        if isinstance(form, structure.RadialRule):
            return [Component.radial(self.standard(form.response), p, *context)]
        assert not isinstance(form, structure.OrthantRule)
        if isinstance(form, structure.CoordinatewiseRule):
            return [Component.on_line(self.standard(along), *context) for along in self._columns]
        if p == 1:
            raise InputError("a rule that acts across a direction needs p >= 2")
        along = Component.on_line(self.standard(form.along), *context)
        return [along, Component.radial(self.standard(form.response), p - 1, *context)]

    @cached_property
    def _columns(self) -> dict[Expr, Any]:
        """Each distinct rule for one coordinate, and the coordinates to which it applies."""
        assert isinstance(self.symmetry, structure.CoordinatewiseRule)
        along = self.symmetry.along
        fixed = [symbol for symbol in free(along) if isinstance(symbol, Coordinate)]
        if not fixed:
            return {along: slice(None)}
        rows = list(zip(*(self.values.vector(symbol.vector) for symbol in fixed), strict=True))
        if len(set(rows)) > _MAX_DISTINCT_RULES:
            raise Stuck(f"its fixed vectors may take {_MAX_DISTINCT_RULES:,} distinct values")
        columns = defaultdict(list)
        for i, row in enumerate(rows):
            columns[substitute(along, dict(zip(fixed, row, strict=True)))].append(i)
        return columns

    def _placed(self, offsets: Floats) -> list[Placed]:
        if isinstance(self.symmetry, structure.RadialRule):
            return [(self._components[0], offsets)]
        is_projected = isinstance(self.symmetry, structure.ProjectedRule)
        columns = [[0], [1]] if is_projected else self._columns.values()
        return [(c, offsets[:, own]) for c, own in zip(self._components, columns, strict=True)]

    @cached_property
    def _orthant(self) -> "OrthantRisk | None":
        if not isinstance(self.symmetry, structure.OrthantRule):
            return None
        from symstein.numeric.curves.orthant import OrthantRisk

        return OrthantRisk(self.standard(self.symmetry.response), self.values.p, self.k, self.law)

    @cached_property
    def _is_always_finite(self) -> bool:
        # These laws have a positive, bounded density everywhere: one theta speaks for all.
        if not isinstance(self.law, Normal | StudentT | Contaminated):
            return False
        return not self.is_infinite(0)

    def _lacks_value(self, offsets: Floats) -> bool:
        if self._orthant:
            return self._orthant.lacks_value
        return any(component.lacks_value(shifts) for component, shifts in self._placed(offsets))

    def _is_infinite(self, offsets: Floats) -> Flags:
        if self._lacks_value(offsets):
            raise NoValue("the rule has no real value for some data, and so it has no risk")
        infinite = np.zeros(len(offsets), dtype=bool)
        if self._orthant:
            return infinite | self._orthant.diverges
        for component, shifts in self._placed(offsets):
            infinite |= component.is_infinite(shifts).any(axis=1)
        return infinite

    def closest(self, theta_norm: Any, theta: Any) -> Approximation:
        """A finite risk as closely as floats can give it, with an estimate of the error."""
        with np.errstate(all="ignore"), utmost_accuracy():
            return self._estimate(self._offsets(theta_norm, theta)[0]).times(self.sigma**2, EPSILON)

    def _estimate(self, offsets: Floats) -> Approximation:
        if self._orthant:
            return self._orthant.risk(offsets)
        parts = [_row_sums(component, shifts) for component, shifts in self._placed(offsets)]
        return reduce(Approximation.plus, parts)

    def _finite_risk(self, offsets: Floats) -> Floats:
        if not len(offsets):
            return np.empty(0)
        value, error = self._estimate(offsets)
        risks = value * self.sigma**2
        # An overflow makes this nan: it must not pass for an infinite risk.
        accurate = error - ACCURACY * value <= risks - risks
        if accurate.all():
            return risks
        worst = accurate.argmin()
        if np.isfinite(error[worst]) and np.isinf(risks[worst]):
            raise Stuck("it is finite, but too large for a float; risk_at can give it")
        place = f"at {np.linalg.norm(offsets[worst]) * self.sigma:.6g} from the rule's centre"
        raise Stuck(
            f"with theta {place}, floating point does not reach a relative {ACCURACY:g}: the rule "
            "is undefined or too singular somewhere, or needs the higher precision of risk_at"
        )


class _FourthMoment(SphericalProblem):
    """Its risk is finite where the loss of the rule has a variance."""

    def standard(self, response: Expr) -> Expr:
        return super().standard(response) ** 2


def _row_sums(component: Component, shifts: Floats) -> Approximation:
    found = component.risk(shifts.ravel())
    return found if shifts.shape[1] == 1 else found.reshape(shifts.shape).summed(axis=1)


def _check_law(law: Law, dimension: int) -> None:
    is_formula = isinstance(law, Density | Mixture)
    if not all(map(holds, (law.parameters[0] if is_formula else law).conditions())):
        raise InputError("a parameter of the model is outside its range")
    if not is_formula:
        return
    t, power = Dummy("t", **POSITIVE), S(dimension) / 2 if isinstance(law, Density) else 1
    mass = law.parameters[0].at(t) * t**power
    if not all(converges(S.One, substitute(mass, {t: end})) for end in (h, 1 / h)):
        raise InputError("the model's formula has an infinite integral, so it is no density")


@lru_cache(maxsize=64)
@np.errstate(all="ignore")
def _holds_almost_everywhere(condition: Statement, values: ParameterValues) -> bool:
    """Whether a rule whose only flaw would be a root of the condition is shown to have a value."""
    if not isinstance(condition, Relation) or condition.operator in ("=", "!="):
        return isinstance(condition, Relation) and condition.operator == "!="
    margin = condition.rhs - condition.lhs
    root = log(margin) if condition.operator == "<" else sqrt(margin)
    about = [x - each.offset + each.offset * root for each in quadrics_in(root)]
    along = [fixed_vector(name) * root for name in sorted(vectors_in(root) - {"x", "u"})]
    for rule in [Vector(root)] if has_coordinate(root) else about + along:
        with suppress(Stuck, NoValue):
            problem = SphericalProblem(rule, Normal(S.One, S(values.k or 0)), values)
            return not problem._lacks_value(problem._offsets(0, None)[0])
    return False


@lru_cache(maxsize=64)
def _prepared(estimator: Vector, law: Law, values: ParameterValues) -> SphericalProblem:
    return SphericalProblem(estimator, law, values)


def risk_problem(
    estimator: Vector,
    law: Law,
    p: int,
    k: int | None = None,
    sigma: float = 1.0,
    parameters: Mapping[str, Any] | None = None,
    requirements: Sequence[Requirement] = (),
) -> SphericalProblem:
    """The law's own scale gives way to sigma. A problem keeps its work for later calls."""
    terms = (estimator.coordinate, law.residual, *law.parameters)
    values = ParameterValues.of(terms, p, k, sigma, parameters or {})
    values.check(terms, requirements)
    for condition, wording in requirements:
        is_asked = has_data(condition) and values.covers(condition)
        if is_asked and not _holds_almost_everywhere(condition, values):
            raise NoValue(f"this formula needs {wording}, which is not so for all data")
    return _prepared(estimator, law, values)
