"""Assertions about the mean of a black box, at a stated rate of false alarms.

The draws are weighted, so that rare losses and poles are seen. A test passes only if its mean is
both near the target and precise; otherwise it is repeated with more draws, and in the end it fails.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import expit, ndtri

from symstein.algebra.integrals import Risk
from symstein.algebra.symbols import free, has_data, theta_theta
from symstein.algebra.vectors import Vector
from symstein.errors import InputError
from symstein.estimators import catalogue
from symstein.estimators.estimator import Estimator
from symstein.estimators.evaluation import read_law, refusing
from symstein.estimators.functions import Call, WrongResult
from symstein.estimators.settings import in_setting
from symstein.estimators.simulation import check_shift, concrete_law, names_in
from symstein.language import Reader
from symstein.language.resolved import needs_matrices
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.curves.parameters import MAX_DIMENSION, exact
from symstein.numeric.declared.problem import DeclaredProblem
from symstein.numeric.declared.sampler import DeclaredSampler
from symstein.numeric.importance import LEAST_INDEX, NEGLIGIBLE, tail_index
from symstein.numeric.runtime.inputs import as_count, as_finite
from symstein.numeric.runtime.wide import Floats
from symstein.numeric.samplers import SphericalSampler
from symstein.numeric.simulation import CHUNK
from symstein.worker.watchdog import bounded

# With fewer draws the normal approximation behind the stated rate is too poor.
MIN_DRAWS = 1000
MAX_DRAWS = 10**7

# Each round has so many times the draws, and this share of the false alarms.
_ROUNDS = ((1, 0.9), (4, 0.05), (16, 0.05))
# A mean that is off by this many standard errors, though not by enough to fail, is tried again.
_SUSPECT = 2.5
# To pass, the standard error must be below this share of the risk.
_PRECISION = 0.05
# In units of sigma^2: a risk that is too small to need that precision, and a gap that is none.
_SMALL, _NOTHING = 1e-3, 1e-9
# A standard error that rests on fewer draws than this is no ground for failing before the end.
_ENOUGH = 30
# One alone would not do: at 2, sigma^2 is 2*sigma.
_SIGMAS = (2.0, 0.6)


@bounded
def assert_risk(
    function: Callable[..., Any],
    risk: Any,
    *,
    p: int | None = None,
    k: int | None = None,
    sigma: float | None = None,
    model: str = "normal",
    assume: str = "",
    thetas: Sequence[Any] | None = None,
    draws: int = 20_000,
    false_alarm: float = 1e-6,
    seed: int = 0,
    vectorized: bool = False,
    **parameters: Any,
) -> None:
    """Check that the simulated risk of function(x, sigma), or of function(x, sigma, u), is `risk`.

    `risk` is an estimator, whose exact risk is meant, or a formula in p, k, sigma, |theta| and
    lam = |theta|^2/sigma^2: text, or the result of `derive`. Unless it is given, sigma varies if
    the formula names it or u, and is otherwise 1. Right code fails with probability `false_alarm`.

    >>> assert_risk(lambda x: x / 2, "(p + lam)/4", vectorized=True)
    """
    __tracebackhide__ = True
    setting = _setting_of(risk, assume)
    p, k, sigma, parameters = _by_roles(setting, p, k, sigma, parameters)
    if setting and setting.declared:
        expected, names_sigma, uses_residual = _declared_risk(risk, setting, parameters)
    else:
        expected, names_sigma, uses_residual = _risk_function(risk, model, assume, k, parameters)
    test = _Test(k, model, parameters, draws, false_alarm, seed, vectorized, setting)
    call = test.call(function, names_sigma, needs_residual=uses_residual)
    places = test.places(thetas, p, sigma, names_sigma or k is not None)
    for place in places:
        target = expected(place.theta, place.sigma)
        if not np.isfinite(target):
            raise InputError(f"the risk is {target} at {place}: no simulation can check it")
        test.run(place, len(places), call, target)


@bounded
def assert_unbiased(
    sure: Callable[..., Any],
    estimator: Callable[..., Any] | str,
    *,
    p: int | None = None,
    k: int | None = None,
    sigma: float | None = None,
    model: str = "normal",
    assume: str = "",
    thetas: Sequence[Any] | None = None,
    draws: int = 20_000,
    false_alarm: float = 1e-6,
    seed: int = 0,
    vectorized: bool = False,
    **parameters: Any,
) -> None:
    """Check that sure(x, sigma) has the mean of the loss of estimator(x, sigma).

    The estimator is a function or a formula. Unless it is given, sigma varies if `sure` takes it
    or u, and is otherwise 1. Right code fails with probability `false_alarm`.

    >>> assert_unbiased(lambda x: x @ x / 4, "x/2", thetas=[1], draws=2000)
    """
    __tracebackhide__ = True
    is_formula = isinstance(estimator, Estimator | str)
    rule: Any = estimator
    rule = catalogue.lookup(rule, assume) if is_formula else rule
    setting = _setting_of(rule, "" if is_formula else assume)
    p, k, sigma, parameters = _by_roles(setting, p, k, sigma, parameters)
    test = _Test(k, model, parameters, draws, false_alarm, seed, vectorized, setting)
    claimed = test.call(sure, names_sigma=not is_formula or rule.names_sigma)
    places = test.places(thetas, p, sigma, claimed.takes("sigma") or k is not None)
    for place in places:
        if is_formula and isinstance(place.sampler, DeclaredSampler):
            test.run(place, len(places), place.sampler.problem, 0.0, claimed)
            continue
        if is_formula:
            own = {name: value for name, value in parameters.items() if name in rule.parameters}
            x, u = (np.cos(np.arange(n)) if n else None for n in (len(place.theta), k))
            rule.evaluator.literal({**own, "x": x, "sigma": place.sigma, "u": u})
        test.run(place, len(places), rule.vector if is_formula else test.call(rule), 0.0, claimed)


def _setting_of(formula: Any, assume: str) -> Estimator | None:
    """The rule, or else the observation, unless it is in the usual setting and letters."""
    found = None
    if isinstance(formula, Estimator | str):
        with suppress(InputError):
            found = catalogue.lookup(formula, assume)
            found = found if has_data(found.vector.coordinate) else None
    if found is None and assume:
        found = Estimator.of_the_observation(assume)
        if not found.declared and needs_matrices(
            str(getattr(formula, "text", formula)) if not callable(formula) else "0", assume
        ):
            found = found.with_matrices()
    return None if found is None or found.is_usual else found


def _by_roles(
    setting: Estimator | None, p: Any, k: Any, sigma: Any, parameters: dict[str, Any]
) -> tuple[Any, Any, Any, dict[str, Any]]:
    if setting is None:
        return p, k, sigma, parameters
    p, k, scale, theta, parameters = setting.by_roles(p, k, sigma, None, parameters)
    if theta is not None:
        raise InputError("give the values of what is estimated as thetas=")
    return p, k, scale, parameters


def _declared_risk(
    risk: Any, setting: Estimator, parameters: dict[str, Any]
) -> tuple[Callable[[Floats, float], float], bool, bool]:
    """As `_risk_function`. The setting is the rule itself, if its risk is meant."""
    assert setting.declared is not None
    with refusing("the risk cannot be read"):
        is_named = (
            isinstance(risk, Estimator)
            or str(risk).strip().replace("-", "_") in catalogue.CATALOGUE
        )
        declared = (
            setting.declared
            if is_named
            else in_setting(str(getattr(risk, "text", risk)), setting.assume)
        )
    is_rule = has_data(declared.formula) or is_named
    own = {name: value for name, value in parameters.items() if name in declared.operators.inputs}

    def value(theta: Floats, sigma: float) -> float:
        given = {"sigma": sigma if declared.names_sigma else 1.0, **own}
        unknown = theta[0] if declared.is_scalar else theta
        with refusing("the exact risk cannot be computed"):
            inputs = {n: v for n, v in given.items() if n in setting.inputs and n != "sigma"}
            problem = setting.risk_problem(None, None, given["sigma"], "normal", unknown, **inputs)
            assert isinstance(problem, DeclaredProblem)
            if is_rule:
                return float(problem.risk(theta=unknown))
            given |= {declared.unknown: unknown, "x": np.zeros(problem.p)}
            return float(declared.run(declared.formula, given, summary=True, assumes=False))

    return value, "sigma" in declared.operators.sources(declared.formula), False


def _risk_function(
    risk: Any, model: str, assume: str, k: int | None, parameters: dict[str, Any]
) -> tuple[Callable[[Floats, float], float], bool, bool]:
    """The risk as a function of theta and sigma; whether it names sigma; whether it needs u."""
    is_text = isinstance(risk, str | int | float)
    if is_text:
        try:
            risk = catalogue.lookup(str(risk), assume)
        except InputError:
            with refusing("the risk cannot be read"):
                risk = Reader(assume, model, [str(risk)]).expression(str(risk)).value
    if isinstance(risk, Risk):
        risk = risk.estimator
    if isinstance(risk, Estimator | Vector):
        rule = Estimator(risk, "" if is_text and isinstance(risk, Estimator) else assume)

        def of_rule(theta: Floats, sigma: float) -> float:
            with refusing("the exact risk cannot be computed"):
                problem = rule.risk_problem(len(theta), k, sigma, model, **parameters)
                return float(problem.risk(theta=theta))

        return of_rule, rule.names_sigma, rule.uses_residual
    expr = getattr(risk, "expr", risk)
    if not hasattr(expr, "free_symbols"):
        raise InputError("the risk must be an estimator or a formula")
    symbols = sorted(free(expr) if is_text else expr.free_symbols, key=str)

    def formula(theta: Floats, sigma: float) -> float:
        known = {"p": len(theta), "k": k, "sigma": sigma, theta_theta.name: theta @ theta}
        known |= {"lam": theta @ theta / sigma**2, **parameters}
        if missing := [symbol.name for symbol in symbols if known.get(symbol.name) is None]:
            raise InputError(f"the risk needs a value for {', '.join(missing)}")
        values = [float(exact(known[symbol.name], symbol.name)) for symbol in symbols]
        if not is_text:
            return float(expr.evalf(20, subs=dict(zip(symbols, values, strict=True))))
        with refusing("the risk cannot be evaluated"):
            return float(compile_scalar(expr, symbols)(*values))

    names = {symbol.name for symbol in symbols}
    return formula, "sigma" in names, "k" in names


def _usual_thetas(p: int) -> tuple[Floats, list[Floats]]:
    """A unit vector in no special direction; and 0, two multiples of it, and a sparse vector."""
    direction = np.cos(np.arange(p)) + 0.5
    direction /= np.linalg.norm(direction)
    multiples = np.outer(np.sqrt(p) * np.array([0, 0.5, 2]), direction)
    return direction, [*multiples, -4.0 * np.eye(1, p)[0]]


@dataclass(frozen=True)
class _Place:
    theta: Floats
    sigma: float
    # It draws the data and gives the losses. Its rules are put in later.
    sampler: SphericalSampler | DeclaredSampler

    def __str__(self) -> str:
        return f"p = {len(self.theta)}, |theta| = {np.linalg.norm(self.theta):.6g}"


@dataclass(frozen=True)
class _WeightedMean:
    """A weighted mean in units of sigma^2, and what the test needs to know of its law."""

    value: float
    error: float
    # The skewness of the mean itself.
    skewness: float
    # How many draws, in effect, the standard error rests on.
    effective_draws: float

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> "_WeightedMean":
        shares = weights / weights.sum()
        mean = float(shares @ values)
        terms = shares * (values - mean)
        # Their squares could leave the range of floats.
        if not (unit := float(np.abs(terms).max())):
            return cls(mean, 0.0, 0.0, 0.0)
        terms = terms / unit
        squares = terms * terms
        total = float(squares.sum())
        third, fourth = float(squares @ terms), float(squares @ squares)
        return cls(mean, unit * total**0.5, third / total**1.5, total**2 / fourth)

    def score(self, target: float) -> float:
        """A standard normal variable if the target is right, by Hall's (1992) transformation."""
        gap = self.value - target
        if abs(gap) <= _NOTHING * (abs(target) + 1):
            return 0.0
        t, bend = np.clip(np.divide(gap, self.error), -1e50, 1e50), self.skewness / 3
        return float(t + bend * t**2 + bend**2 * t**3 / 3 + bend / 2)


@dataclass
class _Test:
    k: int | None
    model: str
    parameters: Mapping[str, Any]
    draws: int
    false_alarm: float
    seed: int
    vectorized: bool
    setting: Estimator | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.false_alarm, Real) and 0 < self.false_alarm < 1):
            raise InputError("false_alarm must lie in (0, 1)")
        as_count(self.draws, "draws", MIN_DRAWS, MAX_DRAWS)
        self.rng: np.random.Generator = np.random.default_rng(as_count(self.seed, "seed", 0))

    def call(self, function: Any, names_sigma: bool = True, needs_residual: bool = False) -> Call:
        names = ["x", "sigma", *["u"] * (self.k is not None), *self.parameters]
        unnamed = {*names_in(read_law(self.model, self.k)), *["sigma"] * (not names_sigma)}
        if self.setting and self.setting.declared:
            unnamed |= self.parameters.keys() - set(self.setting.parameters)
        optional = [name for name in names[1:] if name != "u" or not needs_residual]
        return Call.of(function, names, optional, unnamed, self.vectorized)

    def places(self, thetas: Any, p: int | None, sigma: Any, is_scaled: bool) -> list[_Place]:
        """Where to test. A norm stands for a vector in no special direction."""
        sigmas = (_SIGMAS if is_scaled else (1.0,)) if sigma is None else (sigma,)
        if not all(exact(each, "sigma") > 0 for each in sigmas):
            raise InputError("sigma must be positive")
        if thetas is not None and not (np.iterable(thetas) and len(thetas := list(thetas))):
            raise InputError("thetas must be a list of at least one norm or vector")
        given = [as_finite(theta, "theta") for theta in thetas or ()]
        if any(theta.ndim > 1 for theta in given):
            raise InputError("each theta must be a norm or one vector")
        if self.setting and self.setting.declared:
            return self._declared_places(self.setting, given, p, sigmas)
        if p is None:
            p = next((len(v) for v in (*given, *self.parameters.values()) if np.ndim(v) == 1), 10)
        p = as_count(p, "p", 1, MAX_DIMENSION)
        direction, usual = _usual_thetas(p)
        law = read_law(self.model, self.k)
        of_model = {name: v for name, v in self.parameters.items() if name in names_in(law)}
        found = []
        for i in range(max(len(given or usual), len(sigmas))):
            scale = float(sigmas[i % len(sigmas)])
            theta = given[i % len(given)] if given else scale * usual[i]
            theta = theta if theta.ndim else theta * direction
            concrete = concrete_law(law, len(theta), self.k, scale, of_model)
            check_shift(theta, scale)
            values = {**self.parameters, "sigma": scale}
            found.append(_Place(theta, scale, SphericalSampler([], concrete, len(theta), values)))
        return found

    def _declared_places(
        self, setting: Estimator, given: list[Floats], p: int | None, sigmas: Sequence[float]
    ) -> list[_Place]:
        """Each usual theta is moved into the range of the parameter, if it is outside."""
        own = {name: value for name, value in self.parameters.items() if name in setting.inputs}
        vector = next((theta for theta in given if theta.ndim), None)
        p = p or setting.evaluator.dimension(vector, own) or 10
        found = []
        for i in range(max(len(given) or 4, len(sigmas))):
            scale = float(sigmas[i % len(sigmas)])
            with refusing("this setting cannot be simulated"):
                problem = setting.risk_problem(p, self.k, scale, self.model, **own)
            assert isinstance(problem, DeclaredProblem)
            direction, usual = _usual_thetas(problem.width or 1)
            if given:
                theta = given[i % len(given)]
                choices = [theta if theta.ndim else theta * direction]
            else:
                spread = (
                    np.linalg.norm(problem.numbers.scale) / p**0.5 if problem.has_fixed_noise else 1
                )
                choices = [spread * usual[i], np.abs(usual[i]) + 0.5, expit(usual[i] / 2)]
            for theta in choices:
                try:
                    rows = problem.thetas(None, problem.as_given(theta[None]))[0]
                    break
                except InputError:
                    if theta is choices[-1]:
                        raise
            found.append(
                _Place(rows[0], scale, DeclaredSampler.of([], problem, rows, self.parameters))
            )
        return found

    @np.errstate(all="ignore")
    def run(
        self,
        place: _Place,
        count: int,
        rule: Call | Vector | DeclaredProblem,
        target: float,
        sure: Call | None = None,
    ) -> None:
        """Test the mean of the loss, or of `sure` less the loss, at one of `count` places."""
        __tracebackhide__ = True
        unit, p = place.sampler.unit, len(place.theta)
        goal = target / unit

        def failure(finding: str) -> AssertionError:
            call = sure or rule
            assert isinstance(call, Call)
            example = place.sampler.arguments(place.theta[None], np.ones(self.k or 0))
            return AssertionError(
                f"at {place} {finding}\n  at sigma = {place.sigma:g}, "
                f"in the call {call.shown(example, ('x', 'u'))}"
            )

        def finding(mean: _WeightedMean, bound: str = "") -> str:
            found = f"{bound}{unit * mean.value:.6g}, with standard error {unit * mean.error:.2g}"
            if sure:
                return f"the estimate of risk is biased by {found}"
            return f"the risk should be {target:.6g}, but the mean loss is {found}"

        for factor, share in _ROUNDS:
            size = min(factor * self.draws, MAX_DRAWS)
            try:
                values, losses, weights = np.hstack(list(self._drawn(place, rule, sure, size)))
            except WrongResult as wrong:
                raise failure(wrong.message) from None
            mean, limit = (
                _WeightedMean.of(values, weights),
                -ndtri(share * self.false_alarm / count / 2),
            )
            score, is_last = abs(mean.score(goal)), factor == _ROUNDS[-1][0]
            is_heavy = tail_index(values, weights) < LEAST_INDEX
            risk = p + np.average(losses, weights=weights) if sure else abs(goal) + _SMALL
            is_precise = mean.error <= _PRECISION * risk and not is_heavy
            if is_precise and score <= (limit if is_last else min(limit, _SUSPECT)):
                return
            is_large = abs(mean.value - goal) > _SMALL
            is_sound = mean.effective_draws >= _ENOUGH and (is_large or is_last)
            is_constant = is_large and mean.error <= _NOTHING * risk
            if score > limit and (is_sound or is_constant) and not is_heavy:
                raise failure(finding(mean))
            # A loss is not negative, so cutting off its tail can only lower its mean.
            capped = _WeightedMean.of(np.minimum(losses, 20 * (abs(goal) + p)), weights)
            if not sure and capped.value > goal + _SMALL and capped.score(goal) > limit:
                raise failure(finding(capped, "at least "))
            if is_heavy and factor > 1:
                break
        if is_heavy:
            reason = "the tail is so heavy that the mean may be infinite"
        else:
            reason = "too few of them carry the mean; pass more as draws="
        raise failure(f"{size:,} draws cannot decide, as {reason}. By those, {finding(mean)}")

    def _drawn(
        self, place: _Place, rule: Call | Vector | DeclaredProblem, sure: Call | None, size: int
    ) -> Iterator[Floats]:
        """What is averaged, the losses, and the weights; the first two in units of sigma^2."""
        applied: Any = rule.estimates if isinstance(rule, Call) else rule
        sampler = place.sampler.with_rules([applied])
        step = max(1, CHUNK // sampler.width)
        for start in range(0, size, step):
            with refusing("this model cannot be sampled"):
                x, u, weights = sampler.weighted_draws(
                    place.theta, min(step, size - start), self.rng
                )
            given, (losses,) = sampler.arguments(x, u), sampler.losses(place.theta, x, u, weights)
            values = sure.on_rows(given, ()) / place.sampler.unit - losses if sure else losses
            is_finite = np.isfinite(values)
            if (lost := np.where(is_finite, 0, weights)).max() >= NEGLIGIBLE:
                shown = np.array2string(x[lost.argmax()], threshold=20, separator=", ")
                raise WrongResult(f"the function gives nan or inf, or divides by 0, at x = {shown}")
            yield np.array([values, losses, weights])[:, is_finite]
