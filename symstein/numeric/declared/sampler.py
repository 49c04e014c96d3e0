"""Draws in a declared setting, and the losses of rules at them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng

from symstein.errors import InputError
from symstein.numeric.declared.laws import Independent, NormalDraws
from symstein.numeric.declared.problem import DeclaredProblem
from symstein.numeric.declared.setting import ESTIMATE, Gaussian
from symstein.numeric.importance import MAX_SHIFT, NEGLIGIBLE
from symstein.numeric.runtime.wide import Floats

# A formula, or a function of the values of x, in rows, and of the rest by name.
Rule = DeclaredProblem | Callable[[Mapping[str, Any]], Floats]


@dataclass(frozen=True, eq=False)
class DeclaredSampler:
    """A `Sampler`. The problem gives the law and the loss, which is in units of `unit`."""

    rules: Sequence[Rule]
    problem: DeclaredProblem
    values: Mapping[str, Any]
    unit: float

    @classmethod
    def of(
        cls,
        rules: Sequence[Rule],
        problem: DeclaredProblem,
        rows: Floats,
        values: Mapping[str, Any],
    ) -> "DeclaredSampler":
        """For these rows of theta."""
        x = _law_at(problem, rows[np.abs(rows).max(1).argmax()]).plain(16, default_rng(0))
        if (np.abs(x).min(0) > MAX_SHIFT * np.ptp(x, 0)).any() and not problem.is_count:
            raise InputError(f"a simulation needs theta within {MAX_SHIFT:g} sigma of 0")
        unit = 1.0
        if problem.declared.weight is not None:
            own = problem.at(problem.declared.usual_risk, rows[:1])
            unit = abs(float(own[0, 0])) / problem.p or 1.0
        return cls(rules, problem, {**values, **problem.given}, unit)

    def with_rules(self, rules: Sequence[Rule]) -> "DeclaredSampler":
        return replace(self, rules=rules)

    @property
    def width(self) -> int:
        return self.problem.p

    def plain(self, places: Floats, size: int, seed: SeedSequence) -> Iterator[Floats]:
        for row in places:
            x = _law_at(self.problem, row).plain(size, default_rng(seed))
            yield self.losses(row, x, x[:, :0])

    def weighted(self, row: Floats, size: int, rng: Generator) -> tuple[Floats, Floats]:
        x, u, weights = self.weighted_draws(row, size, rng)
        return self.losses(row, x, u, weights), weights

    def weighted_draws(
        self, row: Floats, size: int, rng: Generator
    ) -> tuple[Floats, Floats, Floats]:
        """x, a u with no columns, and the weights."""
        x, weights = _law_at(self.problem, row).weighted(size, rng)
        return x, x[:, :0], weights

    def arguments(self, x: Floats, u: Floats) -> dict[str, Any]:
        """For a function, which gets a number as a number."""
        inputs = self.problem.operators.inputs
        scalars = (name for name in self.values if name in inputs and not inputs[name][0])
        numbers = {name: np.asarray(self.values[name]).item() for name in scalars}
        observed = x[..., 0] if self.problem.declared.is_scalar else x
        return {**self.values, **numbers, "x": observed, "u": u}

    def losses(self, row: Floats, x: Floats, u: Floats, weights: Floats | None = None) -> Floats:
        problem, found = self.problem, []
        for rule in self.rules:
            estimates = (
                rule(self.arguments(x, u)) if callable(rule) else _estimates(rule, x, weights)
            )
            own = {**problem.own(row[None]), "x": x, ESTIMATE.vector: estimates.reshape(x.shape)}
            found.append(problem.numbers.of(problem.loss, **own)[:, 0] + np.zeros(len(x)))
        return np.array(found) / self.unit


def _law_at(problem: DeclaredProblem, row: Floats) -> NormalDraws | Independent:
    """That of x, at one theta."""
    if not isinstance(problem.law, Gaussian) or not problem.has_fixed_noise:
        return problem.marginals(row[None])
    operators, numbers = problem.operators, problem.numbers
    sources = operators.sources(problem.declared.formula)
    named = (n for n in sources if n != problem.unknown and operators.inputs[n][0] == ("",))
    targets = [numbers[name][0] for name in named]
    return NormalDraws(problem.at(problem.law.centre, row[None])[0], numbers.scale, targets)


def _estimates(rule: DeclaredProblem, x: Floats, weights: Floats | None = None) -> Floats:
    """As a call gives them. A draw of negligible weight may give nan."""
    formula = rule.declared.formula
    if weights is None:
        return np.asarray(rule.declared.run(formula, {**rule.given, "x": x}, assumes=False))
    found, usual = rule.numbers.of(formula, x=x) + 0 * x, weights >= NEGLIGIBLE
    found[usual] = _estimates(rule, x[usual])
    return found
