"""Putting a verdict with matrices before the second opinion, in the plain numbers that it takes."""

from typing import Any

import numpy as np
from sympy import ImmutableMatrix, Poly, fraction, together

from symstein.matrices.concrete import T
from symstein.matrices.examples import Values
from symstein.matrices.terms import MatrixClaim
from symstein.opinion import Opinion, matrices
from symstein.results import Witness


def of_proof(problem: MatrixClaim, example: Values) -> Opinion:
    # It tries an assumption at one observation, and a mean needs it at them all.
    is_assumed_of_x = any(problem.observation in h.gap.names for h in problem.hypotheses)
    has_mean = any(term.op == "E" for term in problem.terms())
    if problem.resolved is None or (is_assumed_of_x and has_mean):
        return Opinion()
    return matrices.on_proof(problem.resolved, _numbers(problem, example))


def of_witness(problem: MatrixClaim, values: Values, witness: Witness) -> Opinion:
    if problem.resolved is None:
        return Opinion()
    return matrices.on_witness(problem.resolved, _numbers(problem, values), not witness.sides)


def _numbers(problem: MatrixClaim, values: Values) -> dict[str, Any]:
    return {word: _plain(problem.kinds[word], value) for word, value in values.items()}


def _plain(kind: str, value: Any) -> Any:
    """An example takes a function to be rational, a field linear and a potential quadratic."""
    if kind == "function":
        top, bottom = (
            np.array(Poly(side, T).all_coeffs(), float) for side in fraction(together(value))
        )
        return lambda t: np.polyval(top, t) / np.polyval(bottom, t)
    array = np.array(value.tolist() if isinstance(value, ImmutableMatrix) else [[value]], float)
    functions = {
        "field": lambda x: array @ x,
        "potential": lambda x: x.swapaxes(-1, -2) @ array @ x,
    }
    return functions.get(kind, array)
