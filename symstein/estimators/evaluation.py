"""Calling an estimator's formula, and its SURE, on data."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Expr, S

from symstein.algebra.binding import substitute
from symstein.algebra.statements import Statement, conjuncts
from symstein.algebra.symbols import free, has_data, sigma, vectors_in, vectors_of
from symstein.algebra.vectors import Vector
from symstein.errors import InputError, Stuck
from symstein.estimators.sure import numeric_sure
from symstein.language import to_text
from symstein.numeric.rules import Signature, compile_rule
from symstein.numeric.runtime.apply import Rule


@contextmanager
def refusing(what: str) -> Iterator[None]:
    """Where a user asked for the work directly, being stuck is a refusal."""
    try:
        yield
    except Stuck as reason:
        raise InputError(f"{what}: {reason}") from None


class Evaluator:
    """The compiled forms of one estimator."""

    def __init__(self, vector: Vector, conditions: tuple[Statement, ...]) -> None:
        self.vector = vector
        self.signature = Signature.of(vector.coordinate)
        parts = (part for whole in conditions for part in conjuncts(whole) if not has_data(part))
        self.requirements = tuple((part, to_text(part)) for part in dict.fromkeys(parts))

    @cached_property
    def rule(self) -> Rule:
        with refusing("this estimator cannot be evaluated"):
            return compile_rule(self.vector.coordinate, self.signature, self.requirements)

    @cached_property
    def _sure_rule(self) -> Rule:
        with refusing("this estimator has no SURE"):
            formula, continuity = numeric_sure(self.vector)
            return compile_rule(formula, self.signature, self.requirements + continuity)

    def estimate(self, given: Mapping[str, Any]) -> Any:
        result = self.signature.apply(self.rule, given)
        if self._is_tied_to_unit_scale and np.any(np.asarray(given["sigma"]) != 1):
            warnings.warn(
                "this formula does not name sigma, so sigma has no effect on the estimate; "
                "to scale with the noise, write it in, as in (1 - (p - 2)*sigma^2/|x|^2)*x",
                stacklevel=3,
            )
        return result

    def sure(self, given: Mapping[str, Any]) -> Any:
        return self.signature.apply(self._sure_rule, given, summary=True)

    @cached_property
    def _is_tied_to_unit_scale(self) -> bool:
        """Whether a change of units changes the rule, which has neither sigma nor u to follow it."""
        formula = self.vector.coordinate
        if sigma in free(formula) or "u" in vectors_in(formula):
            return False
        doubled = {s: _doubled(s) for s in free(formula) if vectors_of(s)}
        return bool((substitute(formula, doubled) - 2 * formula).expand() != 0)


def _doubled(symbol: Expr) -> Expr:
    return symbol * S(2) ** sum(name != "ones" for name in vectors_of(symbol))
