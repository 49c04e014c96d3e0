"""Samples from a model, and simulated risks."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from sympy import Expr

from symstein.algebra.symbols import free_in
from symstein.algebra.vectors import x
from symstein.errors import InputError, Stuck
from symstein.estimators import catalogue
from symstein.estimators.estimator import Estimator
from symstein.estimators.evaluation import read_law, refusing
from symstein.estimators.functions import Call
from symstein.models import laws
from symstein.numeric import sampling
from symstein.numeric.curves import risk_problem
from symstein.numeric.curves.problem import NEEDS_DIRECTION
from symstein.numeric.domain import is_polynomially_bounded, may_have_gaps
from symstein.numeric.importance import LEAST_INDEX, MAX_SHIFT
from symstein.numeric.risks import RiskProblem
from symstein.numeric.runtime.inputs import as_count, as_finite
from symstein.numeric.runtime.wide import Floats
from symstein.worker.watchdog import bounded

if TYPE_CHECKING:
    from symstein.numeric.simulation import Experiment

Rule = Estimator | str | Callable[..., Any]

MAX_DRAWS, MAX_SAMPLED, MAX_WORKERS = 10**10, 10**9, 1024
# So many weighted draws judge the tail of a loss, where no formula does.
_BLIND_PILOT = 20_000
# A sound simulation is as good as never off by so many standard errors.
_FAR_OFF = 8


@dataclass(frozen=True, eq=False)
class Simulation:
    """Mean losses, by theta and then, if several were given, by estimator. The risk is inf where
    it is infinite, and the standard error also where the loss has no variance."""

    risk: Any
    standard_error: Any
    # The standard error of the difference of each two estimators, which share their draws.
    paired_errors: Floats
    draws: int

    def difference(self, first: int = 0, second: int = 1) -> "Simulation":
        """The risk of one estimator less that of another, with its much smaller standard error."""
        count = self.paired_errors.shape[-1]
        if count < 2 or not {first, second} <= set(range(count)):
            raise InputError(f"a difference needs two of the {count} estimators simulated")
        with np.errstate(invalid="ignore"):
            risk = self.risk[..., first] - self.risk[..., second]
        error = np.where(np.isfinite(risk), self.paired_errors[..., first, second], np.inf)[()]
        return Simulation(risk, error, np.zeros((*np.shape(risk), 1, 1)), self.draws)

    def __repr__(self) -> str:
        return f"Simulation(risk={self.risk}, standard_error={self.standard_error})"


@np.errstate(all="ignore")
@bounded
def sample(
    theta: Any,
    size: int,
    *,
    k: int | None = None,
    sigma: float = 1.0,
    model: str = "normal",
    seed: Any = 0,
    **parameters: Any,
) -> tuple[Floats, Floats]:
    """x of shape (size, p), and u of shape (size, k); without k, u has no columns."""
    centre = as_finite(theta, "theta")
    if centre.ndim != 1:
        raise InputError(f"theta must be one vector; its shape is {centre.shape}")
    law = concrete_law(read_law(model, k), len(centre), k, sigma, parameters)
    rng = seed if isinstance(seed, np.random.Generator) else as_count(seed, "seed", 0)
    size = as_count(size, "size", 0, MAX_SAMPLED // (len(centre) + (k or 0)))
    with refusing("this model cannot be sampled"):
        return sampling.sample(law, centre, size, np.random.default_rng(rng))


@np.errstate(all="ignore")
@bounded
def simulate(
    estimators: Rule | Sequence[Rule],
    theta_norms: Any = None,
    p: int | None = None,
    k: int | None = None,
    sigma: float = 1.0,
    model: str = "normal",
    *,
    theta: Any = None,
    assume: str = "",
    draws: int = 100_000,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
    assume_finite: bool = False,
    vectorized: bool = False,
    **parameters: Any,
) -> Simulation:
    """The risks of one estimator or several, at norms of theta or at vectors `theta` (..., p).

    An estimator is a formula, a name in the catalogue, or a function(x, sigma) of one 1-D array.
    All are under the setting that `assume`, or any one of them, declares.
    Every estimator and every theta sees the same draws, whatever the number of joblib `workers`;
    only a loss that is too rare for those gets weighted ones. A mean of draws hides an infinite
    risk, so if that is not ruled out the call is refused, unless you `assume_finite`.
    Under the normal model, or if the rule jumps, so is a result far from that of `risk_curve`.

    >>> print(simulate("james_stein", 0, p=10).risk.round(1))
    2.0
    """
    several = isinstance(estimators, list | tuple)
    listed: Any = estimators if several else [estimators]
    if not listed:
        raise InputError("give at least one estimator")
    draws, seed = as_count(draws, "draws", 2, MAX_DRAWS), as_count(seed, "seed", 0)
    if workers not in (None, -1):
        as_count(workers, "workers", 1, MAX_WORKERS)
    is_function = [callable(each) and not isinstance(each, Estimator) for each in listed]
    typed = iter(
        catalogue.lookup_together(
            [e for e, f in zip(listed, is_function, strict=True) if not f], assume
        )
    )
    read = [each if f else next(typed) for each, f in zip(listed, is_function, strict=True)]
    setting = next((each for each in read if isinstance(each, Estimator)), None)
    if setting is None and assume:
        setting = Estimator.of_the_observation(assume)
    if setting is not None:
        p, k, sigma, theta, parameters = setting.by_roles(p, k, sigma, theta, parameters)
    options = (theta_norms, theta, p, k, sigma, model, parameters, assume_finite, vectorized)
    if setting is not None and setting.declared:
        plan = _in_declared_setting(read, setting, *options)
    else:
        plan = _in_usual_setting(read, *options)
    experiment, rules, known, where, shape, unit = plan
    with refusing("this risk cannot be simulated"):
        is_blind = any(each.has_variance is None for each in known)
        size = _BLIND_PILOT if is_blind else int(np.clip(draws // 100, 1024, 8192))
        pilot = experiment.pilot(size, draws, seed)
        for rule, indices in zip(rules, pilot.tail_index.T, strict=True):
            if isinstance(rule, Call) and indices.min() < LEAST_INDEX and not assume_finite:
                raise _may_be_infinite("this function", "its loss has a very heavy tail")
        infinite = np.column_stack([each.diverges for each in known])
        mean, covariance = experiment.risks(pilot, ~infinite, draws, seed, workers, progress)
    if not (np.isfinite(mean) | infinite).all():
        raise InputError("the estimator has no finite value at some of the draws")
    has_error = ~infinite & np.column_stack(
        [
            indices > LEAST_INDEX + 1 if each.has_variance is None else each.has_variance
            for each, indices in zip(known, pilot.tail_index.T, strict=True)
        ]
    )
    risk = np.where(infinite, np.inf, unit * mean)
    error = np.where(has_error, unit * np.sqrt(np.diagonal(covariance, 0, 1, 2)), np.inf)
    for each, risks, errors in zip(known, risk.T, error.T, strict=True):
        each.confirm(risks, errors, where)
    # Two rules may differ only rarely, though neither loss is rare.
    paired, by_pilot = _paired(covariance), _paired(pilot.covariance) / draws
    paired = unit * np.sqrt(np.where(paired < by_pilot / 4, by_pilot, paired))
    paired = np.where(has_error[:, None] & has_error[..., None], paired, np.inf)
    last = (len(rules),) * several
    return Simulation(
        risk.reshape(shape + last)[()],
        error.reshape(shape + last)[()],
        paired.reshape(*shape, len(rules), len(rules)),
        draws,
    )


class _Plan(NamedTuple):
    experiment: "Experiment"
    rules: Sequence[Estimator | Call]
    known: Sequence["_Known"]
    # The norms of theta or its values, and the shape in which they were given.
    where: tuple[Any, Any]
    shape: tuple[int, ...]
    # That of the losses.
    unit: float


def _in_usual_setting(
    listed: Sequence[Any],
    theta_norms: Any,
    theta: Any,
    p: int | None,
    k: int | None,
    sigma: float,
    model: str,
    parameters: dict[str, Any],
    assume_finite: bool,
    vectorized: bool,
) -> _Plan:
    from symstein.numeric.samplers import SphericalSampler

    law = read_law(model, k)
    names = ["x", "sigma", *["u"] * (k is not None), *parameters]
    rules = [
        Call.of(each, names, names[1:], names_in(law), vectorized)
        if callable(each) and not isinstance(each, Estimator)
        else each
        for each in listed
    ]
    formulas = [rule for rule in rules if isinstance(rule, Estimator)]
    for formula in formulas or [Estimator(x)]:
        p, parameters = formula.placed(p, theta, parameters)
    assert p is not None
    own = {name for formula in formulas for name in formula.parameters}
    own |= {name for name in names for rule in rules if isinstance(rule, Call) and rule.takes(name)}
    of_model = {n: v for n, v in parameters.items() if n in names_in(law) or n not in own}
    concrete = concrete_law(law, p, k, sigma, of_model)
    with refusing("the model is not understood"):
        shape = risk_problem(x, concrete, p, k).is_infinite(theta_norms, theta).shape
    places = as_finite(
        np.ravel(theta_norms) if theta is None else np.reshape(theta, (-1, p)), "theta"
    )
    if not len(places):
        raise InputError("give at least one theta")
    check_shift(places, float(concrete.scale))
    where = (places, None) if theta is None else (None, places)

    def known(rule: Estimator) -> _Known:
        given = {name: value for name, value in parameters.items() if name in rule.parameters}
        formula, needed = rule.vector.coordinate, rule.evaluator.requirements
        pose = partial(risk_problem, rule.vector, concrete, p, k, concrete.scale, given, needed)
        return _known(
            rule, pose, where, len(places), assume_finite, lambda: _is_tame(formula, concrete)
        )

    facts = [_Known.nothing(len(places)) if isinstance(r, Call) else known(r) for r in rules]
    applied = [rule.estimates if isinstance(rule, Call) else rule.vector for rule in rules]
    values = {**parameters, "sigma": float(concrete.scale), "k": k}
    sampler = SphericalSampler(applied, concrete, p, values)
    with refusing("this risk cannot be simulated"):
        return _Plan(sampler.experiment(places), rules, facts, where, shape, sampler.unit)


def _in_declared_setting(
    listed: Sequence[Any],
    setting: Estimator,
    theta_norms: Any,
    theta: Any,
    p: int | None,
    k: int | None,
    sigma: float,
    model: str,
    parameters: dict[str, Any],
    assume_finite: bool,
    vectorized: bool,
) -> _Plan:
    from symstein.numeric.declared.problem import DeclaredProblem
    from symstein.numeric.declared.sampler import DeclaredSampler
    from symstein.numeric.simulation import Experiment

    names = ["x", "sigma", *parameters]
    formulas = [each for each in listed if isinstance(each, Estimator)]
    rules = [
        each
        if isinstance(each, Estimator)
        else Call.of(each, names, names[1:], names[1:], vectorized)
        for each in listed
    ]
    used = {name for rule in (setting, *formulas) for name in rule.inputs}
    used |= {
        name for name in names for rule in rules if isinstance(rule, Call) and rule.takes(name)
    }
    if extra := sorted(parameters.keys() - used):
        raise InputError(f"there is no parameter {', '.join(extra)}")

    def posed(rule: Estimator) -> DeclaredProblem:
        own = {name: value for name, value in parameters.items() if name in rule.inputs}
        with refusing("this risk cannot be simulated"):
            problem = rule.risk_problem(p, k, sigma, model, theta, **own)
        assert isinstance(problem, DeclaredProblem)
        return problem

    problem = posed(setting)
    places, shape = problem.thetas(theta_norms, theta)
    if not len(places):
        raise InputError("give at least one theta")
    if theta is None and places.any() and problem.width and len(formulas) < len(rules):
        raise InputError(NEEDS_DIRECTION)
    applied = [rule.estimates if isinstance(rule, Call) else posed(rule) for rule in rules]
    where = theta_norms, theta
    known = [
        _Known.nothing(len(places))
        if isinstance(rule, Call)
        else _known(rule, partial(posed, rule), where, len(places), assume_finite)
        for rule in rules
    ]
    sampler = DeclaredSampler.of(applied, problem, places, parameters)
    return _Plan(Experiment(sampler, places), rules, known, where, shape, sampler.unit)


def _paired(covariance: Floats) -> Floats:
    """The variance of the difference of each two."""
    variance = np.diagonal(covariance, 0, 1, 2)
    return np.maximum(variance[..., None] + variance[:, None] - 2 * covariance, 0)


@dataclass(frozen=True)
class _Known:
    """What the formula shows of a rule's loss, by theta. None leaves it to the draws."""

    diverges: Any
    has_variance: Any = None
    problem: RiskProblem | None = None

    @classmethod
    def nothing(cls, count: int) -> "_Known":
        return cls(np.zeros(count, dtype=bool))

    def confirm(self, risks: Floats, errors: Floats, where: tuple[Any, Any]) -> None:
        """No draw may meet a narrow spike in a rule, but the quadrature looks for each."""
        problem = self.problem
        if problem and problem.confirms_draws:
            with suppress(Stuck):
                exact = np.ravel(problem.risk(*where))
                allowed = _FAR_OFF * errors + 1e-6 * exact + 1e-100 * problem.sigma**2
                if (is_off := np.abs(risks - exact) > allowed).any():
                    raise InputError(
                        f"the draws miss much of this loss: they give {risks[is_off][0]:.3g}, "
                        f"but risk_curve gives {exact[is_off][0]:.3g}"
                    )


def _known(
    rule: Estimator,
    pose: Callable[[], RiskProblem],
    where: tuple[Any, Any],
    count: int,
    assume_finite: bool,
    is_tame: Callable[[], bool] = lambda: False,
) -> _Known:
    try:
        problem = pose()
        is_infinite = np.ravel(problem.is_infinite(*where))
    except Stuck as reason:
        if is_tame():
            return _Known(np.zeros(count, dtype=bool), np.ones(count, dtype=bool))
        if assume_finite:
            return _Known.nothing(count)
        raise _may_be_infinite(str(rule), str(reason)) from None
    try:
        return _Known(is_infinite, ~np.ravel(problem.lacks_variance(*where)), problem)
    except Stuck:
        return _Known(is_infinite, None, problem)


def _may_be_infinite(rule: str, reason: str) -> InputError:
    return InputError(
        f"the risk of {rule} may be infinite, which a simulation would hide "
        f"({reason}); pass assume_finite=True if you know that it is not"
    )


def check_shift(theta: Floats, sigma: float) -> None:
    if np.abs(theta).max() > MAX_SHIFT * sigma:
        raise InputError(f"a simulation needs theta within {MAX_SHIFT:g} sigma of 0")


def names_in(law: laws.Law) -> set[str]:
    return {symbol.name for symbol in free_in(law.parameters)}


def concrete_law(
    law: laws.Law, p: int, k: int | None, sigma: float, parameters: Mapping[str, Any]
) -> laws.Law:
    """The law with numbers for its scale and its parameters, all of them checked."""
    with refusing("the model is not understood"):
        problem = risk_problem(x, law, p, k, sigma, parameters)
    scaled: laws.Law = problem.law.func(problem.values.sigma, *problem.law.args[1:])
    return scaled


def _is_tame(formula: Expr, law: laws.Law) -> bool:
    """Whether a polynomial plainly bounds the rule, under a law that has every moment."""
    is_light = isinstance(law, laws.Normal | laws.Contaminated | laws.Sphere | laws.Ball)
    return is_light and is_polynomially_bounded(formula) and not may_have_gaps(formula)
