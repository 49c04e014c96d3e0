"""Samples from a model, and simulated risks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sympy import Abs, Basic, Expr, S, exp

from symstein.algebra import functions as fn
from symstein.algebra.symbols import free_in, has_data
from symstein.algebra.vectors import Total, x
from symstein.errors import InputError, Stuck
from symstein.estimators.estimator import Estimator
from symstein.estimators.evaluation import refusing
from symstein.language import Reader
from symstein.models import laws
from symstein.numeric import sampling
from symstein.numeric.curves import risk_problem
from symstein.numeric.runtime.inputs import as_finite, as_vectors
from symstein.numeric.runtime.wide import Floats

Rules = Estimator | str | Sequence[Estimator | str]


@dataclass(frozen=True, eq=False)
class Simulation:
    """Mean losses, by theta and then, if several were given, by estimator. Both are inf where the
    risk is."""

    risk: Any
    standard_error: Any
    # Of the mean losses of the estimators, which share their draws.
    covariance: Floats
    draws: int

    def difference(self, first: int = 0, second: int = 1) -> "Simulation":
        """The risk of one estimator less that of another, with its much smaller standard error."""
        count = self.covariance.shape[-1]
        if count < 2 or not {first, second} <= set(range(count)):
            raise InputError(f"a difference needs two of the {count} estimators simulated")
        c = self.covariance
        with np.errstate(invalid="ignore"):
            risk = self.risk[..., first] - self.risk[..., second]
            variance = c[..., first, first] + c[..., second, second] - 2 * c[..., first, second]
        variance = np.where(np.isfinite(risk), np.maximum(variance, 0), np.inf)
        return Simulation(risk, np.sqrt(variance), variance[..., None, None], self.draws)

    def __repr__(self) -> str:
        return f"Simulation(risk={self.risk}, standard_error={self.standard_error})"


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
    law = _concrete(_read(model, k is not None), len(centre), k, sigma, parameters)
    rng = seed if isinstance(seed, np.random.Generator) else _count(seed, "seed", 0)
    return sampling.sample(law, centre, _count(size, "size", 0), np.random.default_rng(rng))


def simulate(
    estimators: Rules,
    theta_norms: Any = None,
    p: int | None = None,
    k: int | None = None,
    sigma: float = 1.0,
    model: str = "normal",
    *,
    theta: Any = None,
    draws: int = 100_000,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
    assume_finite: bool = False,
    **parameters: Any,
) -> Simulation:
    """The risks of one estimator or several, at norms of theta or at vectors `theta` (..., p).

    Every estimator and every theta sees the same draws, whatever the number of joblib `workers`.
    A mean of draws hides an infinite risk, so finiteness is first decided from the formula; if it
    cannot be, the call is refused unless you `assume_finite`.
    """
    from symstein.numeric.simulation import Experiment

    several = isinstance(estimators, list | tuple)
    listed: Any = estimators if several else [estimators]
    rules = [Estimator(each) for each in listed]
    if not rules:
        raise InputError("give at least one estimator")
    draws, seed = _count(draws, "draws", 2), _count(seed, "seed", 0)
    if workers not in (None, -1):
        _count(workers, "workers", 1)
    if p is None:
        p = 10 if theta is None else as_vectors(theta, "theta").shape[-1]
    law = _read(model, any(rule.uses_residual for rule in rules))
    own = {name for rule in rules for name in rule.parameters}
    of_model = {n: v for n, v in parameters.items() if n in _names(law) or n not in own}
    concrete = _concrete(law, p, k, sigma, of_model)
    with refusing("the model is not understood"):
        shape = risk_problem(x, concrete, p, k).is_infinite(theta_norms, theta).shape
    values = {**parameters, "sigma": sigma, "k": k}
    infinite = np.zeros((*shape, len(rules)), dtype=bool)
    for i, rule in enumerate(rules):
        given = {name: values[name] for name in rule.parameters if values.get(name) is not None}
        rule.evaluator.check(p, k, {**given, "sigma": sigma})
        given.pop("k", None)
        try:
            problem = risk_problem(rule.vector, concrete, p, k, sigma, given)
            infinite[..., i] = problem.is_infinite(theta_norms, theta)
        except Stuck as reason:
            if not (assume_finite or _is_tame(rule.vector.coordinate, concrete)):
                raise InputError(
                    f"the risk of {rule} may be infinite, which a simulation would hide "
                    f"({reason}); pass assume_finite=True if you know that it is not"
                ) from None
    places = np.ravel(theta_norms) if theta is None else np.reshape(theta, (-1, p))
    if not len(places):
        raise InputError("give at least one theta")
    experiment = Experiment([r.vector for r in rules], concrete, p, places.astype(float), values)
    with refusing("this estimator cannot be evaluated"):
        mean, covariance = experiment.run(draws, seed, workers, progress)
    risk = np.where(infinite, np.inf, mean.reshape(infinite.shape))
    if not (np.isfinite(risk) | infinite).all():
        raise InputError("the formula has no finite value at some of the draws")
    covariance = covariance.reshape((*infinite.shape, len(rules)))
    error = np.where(infinite, np.inf, np.sqrt(np.diagonal(covariance, axis1=-2, axis2=-1)))
    if not several:
        risk, error = risk[..., 0][()], error[..., 0][()]
    return Simulation(risk, error, covariance, draws)


def _count(value: Any, name: str, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, at least {least}")
    return int(value)


def _read(model: str, has_residual: bool) -> laws.Law:
    return Reader(model=model, texts=["u"] * has_residual).law


def _names(law: laws.Law) -> set[str]:
    return {symbol.name for symbol in free_in(law.parameters)}


def _concrete(
    law: laws.Law, p: int, k: int | None, sigma: float, parameters: Mapping[str, Any]
) -> laws.Law:
    """The law with numbers for its scale and its parameters, all of them checked."""
    with refusing("the model is not understood"):
        problem = risk_problem(x, law, p, k, sigma, parameters)
    scaled: laws.Law = problem.law.func(problem.setting.sigma, *problem.law.args[1:])
    return scaled


def _is_tame(formula: Expr, law: laws.Law) -> bool:
    """Whether a polynomial plainly bounds the rule, under a law that has every moment."""

    def is_bounded(node: Basic) -> bool:
        if node.is_Atom or not has_data(node):
            return True
        if isinstance(node, exp):
            return bool(node.args[0].is_nonpositive)
        if node.is_Pow:
            floor, rest = node.base.as_coeff_Add()
            has_no_pole = node.exp.is_nonnegative or (floor > S.Zero and rest.is_nonnegative)
            return bool(has_no_pole and not has_data(node.exp) and is_bounded(node.base))
        is_mild = node.is_Add or node.is_Mul or isinstance(node, Abs | fn.Pos | Total)
        return isinstance(node, fn.Ind | fn.Phi) or (is_mild and all(map(is_bounded, node.args)))

    is_light = isinstance(law, laws.Normal | laws.Contaminated | laws.Sphere | laws.Ball)
    return is_light and is_bounded(formula)
