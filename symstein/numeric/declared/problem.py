"""A rule in a declared setting, with numbers for everything but the parameter that is estimated."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import mpmath
import numpy as np
from sympy import Add, Dummy, Expr, S, Tuple

from symstein.algebra.binding import replace
from symstein.algebra.functions import Ind
from symstein.algebra.linear import split
from symstein.algebra.signs import is_nonnegative
from symstein.algebra.symbols import (
    NONNEGATIVE,
    POSITIVE,
    REAL,
    coordinate,
    has_coordinate,
    has_data,
    x_i,
)
from symstein.algebra.vectors import Total
from symstein.errors import InputError, Stuck
from symstein.models import families
from symstein.numeric.curves.integration.quadrature import Approximation
from symstein.numeric.curves.problem import MAX_COORDINATES, MAX_POINTS, NEEDS_DIRECTION
from symstein.numeric.declared import calculus
from symstein.numeric.declared.coordinates import (
    CoordinateFunction,
    Errors,
    has_no_mean,
    mean_of,
    with_numbers,
)
from symstein.numeric.declared.counts import sum_over_counts
from symstein.numeric.declared.factors import T
from symstein.numeric.declared.forms import dense, diagonal_of
from symstein.numeric.declared.laws import Independent
from symstein.numeric.declared.operators import is_diagonal
from symstein.numeric.declared.quadratic import QuadraticRule
from symstein.numeric.declared.setting import ESTIMATE, DeclaredFormula, Gaussian, Numbers
from symstein.numeric.images import Image
from symstein.numeric.risks import NoValue, RiskValue
from symstein.numeric.rules import Signature
from symstein.numeric.runtime.inputs import as_count, as_finite
from symstein.numeric.runtime.wide import Floats
from symstein.worker.watchdog import bounded

ACCURACY = 1e-9
# No estimate of an error is trusted below this, since the matrices have been factored in floats.
_LEAST_ERROR, _FLOAT_DIGITS = 5e-11, 10
# Past this condition number, the risk is computed again with the matrices disturbed.
_DOUBTFUL = 1e5

SCOPE = (
    "it is computed for linear rules, rules for each coordinate, and rules in one quadratic form "
    "or in one sum of counts; `simulate` estimates that of any other"
)


class DeclaredProblem:
    """A `RiskProblem`. A theta is a value of the unknown: a row, even if it is a scalar."""

    sigma = 1.0

    def __init__(
        self, declared: DeclaredFormula, numbers: Numbers, given: Mapping[str, Any]
    ) -> None:
        self.declared, self.numbers, self.given, self.p = declared, numbers, given, numbers.p
        self.law, self.operators, self.unknown = declared.law, declared.operators, declared.unknown
        if declared.loss is None:
            raise InputError("it is not plain what is estimated here: declare loss(d) = ...")
        self.loss = declared.loss
        if self.unknown in self.operators.sources(declared.formula):
            raise InputError(f"an estimator cannot name {self.unknown}, which is what it estimates")
        needed = (*self.operators.sources(declared.formula), *declared.of_setting)
        declared.require(needed, [*given, self.unknown])
        steps = self.operators.constants.sources(list(self.operators.codes))
        if self.unknown in steps:
            raise Stuck(f"a matrix may not depend on {self.unknown}")
        fixed = tuple(each for each in declared.checkable(given) if not has_data(each[0]))
        declared.check(given, fixed)
        everything = declared.checkable([*given, self.unknown])
        self._of_theta = tuple(e for e in everything if e not in fixed and not has_data(e[0]))
        self._quadratic = QuadraticRule(numbers)
        self._of_data = tuple(each for each in everything if has_data(each[0]))

    @cached_property
    def width(self) -> int:
        shape = self.operators.inputs[self.unknown][0] if self.unknown else ()
        return 0 if not shape else int(self.numbers[shape[0]].item()) if shape[0] else self.p

    @cached_property
    def needs_direction(self) -> bool:
        law, rule = self.law, self.declared.formula
        if not isinstance(law, Gaussian) or law.centre != coordinate(self.unknown):
            return True
        weight, factor = self.declared.weight, replace(rule / x_i, {Total(x_i**2): T})
        parts = (factor, *law.covariance, *(weight or ()))
        is_plain = not any(has_coordinate(part) or has_data(part) for part in parts)
        return weight is None or not (is_plain and is_diagonal(parts))

    def thetas(self, norms: Any, theta: Any) -> tuple[Floats, tuple[int, ...]]:
        """As checked rows, and the shape of their batch."""
        if not self.unknown:
            if norms is not None or theta is not None:
                raise InputError("pass the parameters of this law by their names")
            return np.zeros((1, 1)), ()
        if (norms is None) == (theta is None):
            raise InputError(f"give the values of {self.unknown}, as {self.unknown}=")
        if not self.width:
            theta = as_finite(theta if norms is None else norms, self.unknown, MAX_POINTS)[
                ..., None
            ]
        elif theta is None:
            norms = as_finite(norms, "the list of norms of theta", MAX_COORDINATES // self.width)
            if (norms < 0).any():
                raise InputError("a norm of theta cannot be negative")
            if self.needs_direction and norms.any():
                raise InputError(NEEDS_DIRECTION)
            theta = norms[..., None] * np.eye(1, self.width)[0]
        vectors = as_finite(theta, self.unknown, MAX_COORDINATES)
        if vectors.shape[-1:] != (self.width or 1,):
            message = f"{self.unknown} must have {self.width} coordinates"
            raise InputError(f"{message}; its shape is {vectors.shape}")
        rows = vectors.reshape(-1, vectors.shape[-1])
        if self._of_theta and len(rows):
            self._check(self._of_theta, np.zeros((len(rows), self.p)), rows)
        return rows, vectors.shape[:-1]

    def as_given(self, rows: Floats) -> Any:
        """What `thetas` takes as theta, to give these rows."""
        return None if not self.unknown else rows if self.width else rows[:, 0]

    def _check(self, needed: Any, x: Floats, rows: Floats) -> None:
        given = {**self.given, **self.own(rows), "x": x}
        self.declared.check(given, needed)

    def own(self, rows: Floats) -> dict[str, Floats]:
        return {self.unknown: rows} if self.unknown else {}

    def at(self, expr: Expr, rows: Floats) -> Floats:
        """By theta and coordinate."""
        if expr == coordinate(self.unknown):
            return rows
        return np.broadcast_to(self.numbers.of(expr, **self.own(rows)), (len(rows), self.p))

    @np.errstate(all="ignore")
    @bounded
    def risk(self, theta_norms: Any = None, theta: Any = None) -> Floats:
        """To a relative 1e-9, or inf."""
        rows, shape = self.thetas(theta_norms, theta)
        value, error = self.closest(rows)
        if not (error <= ACCURACY * np.abs(value)).all():
            raise Stuck(
                f"floating point does not reach a relative {ACCURACY:g}: theta is too far out, a "
                "matrix too nearly singular, or the rule too singular somewhere"
            )
        return value.reshape(shape)

    def risk_at(self, theta_norm: Any, digits: int | None, theta: Any) -> RiskValue:
        """As many digits as floats give, and so never certified."""
        rows, shape = self.thetas(theta_norm, theta)
        if shape:
            raise InputError("risk_at takes one theta; risk_curve takes many")
        value, error = (float(each[0]) for each in self.closest(rows))
        error = max(error, _LEAST_ERROR * abs(value)) if np.isfinite(value) else 0.0
        known = int(np.log10(abs(value) / error)) if value and error else _FLOAT_DIGITS
        wanted = max(known, 1) if digits is None else as_count(digits, "digits", 1)
        if wanted > known:
            raise Stuck(
                f"in a declared setting it is found in floats, here to {max(known, 0)} digits"
            )
        return RiskValue(mpmath.mpf(value), mpmath.mpf(error), False, wanted)

    @np.errstate(all="ignore")
    def closest(self, rows: Floats) -> Approximation:
        route = self._route
        is_finite = ~self.diverges(rows, 1) if not self.is_count else np.ones(len(rows), bool)
        value, error = np.full(len(rows), np.inf), np.zeros(len(rows))
        if is_finite.any():
            own = rows if is_finite.all() else rows[is_finite]
            found = route(own)
            if self._disturbed:
                found = found.plus(
                    Approximation(
                        0 * own[:, 0], np.abs(self._disturbed._route(own).value - found.value)
                    )
                )
            if not self.is_count and not np.isfinite(found.value).all():
                raise Stuck("it is finite, but a step is outside the range of floats")
            value[is_finite], error[is_finite] = found
        return Approximation(value, error)

    @cached_property
    def _disturbed(self) -> "DeclaredProblem | None":
        """The problem with its matrices changed in the last place, if that could show."""
        codes, known = self.operators.codes, self.numbers.known
        steps = self.operators.steps(
            Signature.of(Tuple(self.declared.formula, self.loss, *self.law.parameters)).names
        )
        inverted = (name for name in steps if type(codes[name]).__name__ == "inverse")
        pairs = ((self.numbers[codes[n].args[0].name], self.numbers[n]) for n in inverted)
        conditions = [np.abs(a * b.T).sum(1).max() for a, b in pairs]
        if isinstance(self.law, Gaussian) and not is_diagonal(self.law.covariance):
            scale = self.numbers.scale
            conditions.append((np.vecdot(scale, scale) / scale.diagonal() ** 2).max())
        if max(conditions, default=0) < _DOUBTFUL:
            return None
        given = dict(self.given)
        for name in (n for n in given if n != "x" and len(self.operators.inputs[n][0]) == 2):
            rows, columns = np.indices(known[name].shape, sparse=True)
            given[name] = known[name] * (
                1 + 2.0**-52 * np.rint(np.cos(rows * columns + rows + columns))
            )
        return DeclaredProblem(self.declared, Numbers.beside(self.declared, given), given)

    @np.errstate(all="ignore")
    def is_infinite(self, theta_norms: Any = None, theta: Any = None) -> Any:
        rows, shape = self.thetas(theta_norms, theta)
        return self.diverges(rows, 1).reshape(shape)

    @np.errstate(all="ignore")
    def lacks_variance(self, theta_norms: Any = None, theta: Any = None) -> Any:
        rows, shape = self.thetas(theta_norms, theta)
        return self.diverges(rows, 2).reshape(shape)

    @property
    def confirms_draws(self) -> bool:
        return bool(self.declared.formula.has(Ind))

    @property
    def is_count(self) -> bool:
        return isinstance(self.law, families.Count)

    def diverges(self, rows: Floats, power: int) -> Any:
        """Where this moment of the loss is infinite. Raises `Stuck` if that is not decided."""
        self._check_data(rows)
        rule, nowhere = self.declared.formula, np.zeros(len(rows), dtype=bool)
        if self.declared.weight is not None:
            if calculus.degree(rule) < np.inf:
                return nowhere
            if self._quadratic.terms is not None:
                return nowhere | self._quadratic.has_infinite_moment(power)
            function = self._function(rule, rows)
            if calculus.leaves(rule) == [x_i]:
                is_weighted = diagonal_of(self.numbers.weight) != 0
                found = has_no_mean(function, self.marginals(rows), 2 * power)
                return (found.reshape(len(rows), -1) & is_weighted).any(1)
        else:
            function = self._function(self._incurred, rows)
        if function.is_tame and not isinstance(self.law, families.InverseGamma):
            return nowhere
        if self._summand is not None and self.is_count:
            return np.isinf(self._over_counts(rows).value)
        if self._summand is not None and calculus.leaves(self._summand) == [x_i]:
            found = has_no_mean(self._function(self._summand, rows), self.marginals(rows), power)
            return found.reshape(len(rows), -1).any(1)
        raise Stuck("whether the risk is finite could not be decided from the formula")

    def _check_data(self, rows: Floats) -> None:
        """A condition on the data must hold wherever they can be."""
        if self._of_data and len(rows):
            law = self.marginals(rows)
            for score in (-30.0, 0.0, 30.0):
                x = law.at_score(np.full(len(rows) * self.p, score)).reshape(len(rows), -1)
                try:
                    self._check(self._of_data, x * (score >= 0 or not self.is_count), rows)
                except InputError as refusal:
                    raise NoValue(f"{refusal.message}, which is not so for all data") from None

    @cached_property
    def _route(self) -> Callable[[Floats], Approximation]:
        rule = self.declared.formula
        if (
            isinstance(self.law, Gaussian)
            and self.declared.weight is not None
            and self.has_fixed_noise
        ):
            centre, route = self.law.centre, self._quadratic.risk()
            if route is not None:
                return lambda rows: route(self.at(centre, rows))
            if calculus.leaves(rule) == [x_i]:
                return self._of_errors
        if self._summand is not None and self.is_count:
            return self._over_counts
        if self._summand is not None and calculus.leaves(self._summand) in ([], [x_i]):
            return self._over_coordinates
        raise Stuck(SCOPE)

    @property
    def has_fixed_noise(self) -> bool:
        """Whether the law is normal, with a covariance that theta does not affect."""
        return isinstance(self.law, Gaussian) and self.unknown not in self.operators.sources(
            *self.law.covariance
        )

    def _function(self, expr: Expr, rows: Floats) -> CoordinateFunction:
        kind = REAL if isinstance(self.law, Gaussian) else self.law.kind
        variable = _VARIABLES[kind is POSITIVE, self.is_count]
        return with_numbers(expr, variable, self.numbers, len(rows), **self.own(rows))

    def marginals(self, rows: Floats) -> Independent:
        """A row for each theta and coordinate."""
        law = self.law
        if isinstance(law, Gaussian):
            law = families.Normal(law.centre, self.operators.diagonal(law.covariance))
        return Independent(type(law), [self.at(each, rows).ravel() for each in law.parameters])

    @cached_property
    def _incurred(self) -> Expr:
        return calculus.at(self.loss, ESTIMATE, self.declared.formula, self.operators)

    @cached_property
    def _summand(self) -> Expr | None:
        """The loss of one coordinate, if the loss is the sum of such."""
        terms = []
        for part, multiple in split(self.loss, lambda e: e.has(ESTIMATE) or has_data(e)).items():
            if part != 1 and (not isinstance(part, Total) or part.has(Image)):
                return None
            terms.append(multiple * (S.One / self.p if part == 1 else part.body))
        return calculus.at(Add(*terms), ESTIMATE, self.declared.formula, self.operators)

    def _over_coordinates(self, rows: Floats) -> Approximation:
        assert self._summand is not None
        found = mean_of(self._function(self._summand, rows), self.marginals(rows))
        return found.reshape((len(rows), self.p)).summed(1)

    def _over_counts(self, rows: Floats) -> Approximation:
        assert self._summand is not None
        sums = [leaf for leaf in calculus.leaves(self._summand) if leaf != x_i]
        if sums[1:] or any(calculus.leaves(each.body) != [x_i] for each in sums):
            raise Stuck(SCOPE)
        found = np.empty((2, len(rows)))
        for i in range(len(rows)):
            function, law = self._function(self._summand, rows[[i]]), self.marginals(rows[[i]])
            totals = [each for each in function.expr.atoms(Total) if function.varies(each)]
            if totals[1:]:
                raise Stuck(SCOPE)
            total = _TOTALS[all(map(is_nonnegative, totals))]
            term = function.like(totals[0].body) if totals else None
            function = function.like(replace(function.expr, dict.fromkeys(totals, total)))
            found[:, i] = sum_over_counts(function, law, total, term).summed(0)
        return Approximation(found[0], np.where(np.isinf(found[0]), 0, found[1]))

    def _of_errors(self, rows: Floats) -> Approximation:
        """Under a weighted loss, the errors of two coordinates matter together."""
        centres, variances = self.marginals(rows).parameters
        function, weight = self._function(self.declared.formula, rows), self.numbers.weight
        errors, shape = Errors(function, centres, centres, np.sqrt(variances)), (len(rows), self.p)
        is_weighted = diagonal_of(weight) != 0
        found = errors.moment(2).reshape(shape).times(diagonal_of(weight)).summed(1)
        if weight.ndim == 1:
            return Approximation(found.value, np.abs(found.error))
        bias, doubt = errors.moment(1).reshape(shape).times(1.0 * is_weighted)
        apart = weight - np.diag(weight.diagonal())
        covariance = (
            self.numbers.scale
            if self.numbers.scale.ndim == 1
            else self.numbers.scale @ self.numbers.scale.T
        )
        first, second = np.nonzero(np.triu(apart * dense(covariance), 1))
        if len(first):
            spreads, starts = np.sqrt(covariance.diagonal()), self.p * np.arange(len(rows))[:, None]
            correlations = np.tile(
                covariance[first, second] / spreads[first] / spreads[second], len(rows)
            )
            joint = errors.product(
                (starts + first).ravel(), (starts + second).ravel(), correlations
            )
            value, error = joint.reshape((len(rows), -1))
            both = 2 * apart[first, second]
            found = found.plus(Approximation(value @ both, error @ np.abs(both)))
            apart[first, second] = apart[second, first] = 0
        error = 2 * np.vecdot(np.abs(bias) @ np.abs(apart), doubt)
        return found.plus(Approximation(np.vecdot(bias @ apart, bias), error))


# A coordinate: by whether it is positive, and whether it is a count.
_VARIABLES = {
    (False, False): Dummy("x", **REAL),
    (True, False): Dummy("x", **POSITIVE),
    (False, True): Dummy("x", **NONNEGATIVE),
}
_TOTALS = {False: Dummy("total", **REAL), True: Dummy("total", **NONNEGATIVE)}
