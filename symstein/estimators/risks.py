"""From an estimator and a typed model to the numerical problem of its risk."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from symstein.algebra.vectors import Vector
from symstein.errors import InputError
from symstein.language import Reader
from symstein.numeric.curves import RiskProblem, risk_problem
from symstein.numeric.curves.growth import fails
from symstein.numeric.rules import Requirement

Requirements = tuple[Requirement, ...]


def posed(
    vector: Vector,
    requirements: Requirements,
    model: str,
    p: Any,
    k: Any,
    sigma: Any,
    parameters: Mapping[str, Any],
) -> RiskProblem:
    if not isinstance(model, str):
        raise InputError(f'model must be text, such as "t(5)", not {type(model).__name__}')
    # With plain numbers, a repeated call skips the checks too.
    plain = all(type(v) in (int, float, type(None)) for v in (p, k, sigma, *parameters.values()))
    pose = _remembered if plain else _pose
    return pose(vector, requirements, model, p, k, sigma, **parameters)


def _pose(
    vector: Vector,
    requirements: Requirements,
    model: str,
    p: Any,
    k: Any,
    sigma: Any,
    /,
    **parameters: Any,
) -> RiskProblem:
    problem = risk_problem(vector, Reader(model=model).law, p, k, sigma, parameters)
    for statement, wording in requirements:
        if problem.setting.covers(statement) and fails(problem.setting.insert(statement)):
            raise InputError(f"the formula needs {wording}")
    return problem


_remembered = lru_cache(maxsize=64, typed=True)(_pose)
