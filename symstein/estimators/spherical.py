"""The front door of a rule in the usual setting: a spherical law, and squared error."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import Any

import numpy as np
from sympy import Expr, S, Symbol

from symstein.algebra.binding import replace, substitute
from symstein.algebra.calculus import partial
from symstein.algebra.functions import KINKS, Ind
from symstein.algebra.statements import FALSE, Statement, all_of
from symstein.algebra.symbols import free, has_coordinate, p, sigma, vectors_in, x_i
from symstein.algebra.vectors import Total, total, x
from symstein.errors import InputError
from symstein.estimators.evaluation import (
    DEFAULT_DIMENSION,
    MAX_GRID,
    UNIT_SCALE,
    is_tied_to_unit_scale,
    over_grids,
    read_law,
    refusing,
)
from symstein.estimators.objectives import Objective, check_name, check_scale
from symstein.estimators.settings import Read, assuming
from symstein.formulas.formula import limited
from symstein.language import to_text
from symstein.numeric.codegen import Generated
from symstein.numeric.curves import SphericalProblem, risk_problem
from symstein.numeric.curves.finiteness.growth import holds
from symstein.numeric.curves.parameters import exact
from symstein.numeric.domain import requirements
from symstein.numeric.rules import Requirement, Signature, check_requirements, compile_rule
from symstein.numeric.runtime.apply import as_rows
from symstein.numeric.runtime.inputs import as_finite, as_floats, as_vectors, matched
from symstein.numeric.runtime.wide import Floats
from symstein.worker.serving import is_worker

SURE_SECONDS = 30
# The most sets of parameters, in one call, for which SURE is decided one at a time.
MAX_SURE_CASES = 16
_PLAIN = frozenset({int, float, type(None)})


class SphericalEvaluator:
    """An `Evaluator`. Each of its compiled forms is made when it is first needed."""

    is_scalar, setting = False, None

    def __init__(self, read: Read, assume: str) -> None:
        self._read, self._assume, self.vector = read, assume, read.parsed.value
        self.formula: Expr = self.vector.coordinate
        self.unknown = dict(read.letters.roles).get("theta", "theta")

    @cached_property
    def signature(self) -> Signature:
        return Signature.of(self.formula)

    @cached_property
    def requirements(self) -> tuple[Requirement, ...]:
        return requirements(self.formula, self._read.parsed.conditions, self._read.assumptions)

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.signature.parameters

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.parameters

    @property
    def for_risks(self) -> tuple[str, ...]:
        return self.parameters

    @property
    def arrays(self) -> tuple[str, ...]:
        return self.signature.vectors

    def by_roles(
        self, roles: dict[str, Any], parameters: Mapping[str, Any]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        named = self._read.letters.translated({**roles, **parameters})
        return {role: named.pop(role) for role in roles}, named

    def dimension(self, theta: Any, given: Mapping[str, Any]) -> int | None:
        vectors = {} if theta is None else {"theta": theta}
        vectors |= {name: value for name, value in given.items() if name in self.arrays}
        return next((as_vectors(value, name).shape[-1] for name, value in vectors.items()), None)

    def placed(self, size: Any, theta: Any, given: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        if size is not None and not given:
            return size, given
        fixed = {name: value for name, value in given.items() if name in self.arrays}
        vectors = matched(fixed if theta is None else {"theta": theta, **fixed})
        size = self.dimension(theta, fixed) if size is None else size
        return DEFAULT_DIMENSION if size is None else size, given | {n: vectors[n] for n in fixed}

    def problem(
        self, size: Any, k: Any, sigma: Any, model: str, theta: Any, given: Mapping[str, Any]
    ) -> SphericalProblem:
        # With plain numbers, a repeated call skips the checks too.
        is_plain = type(model) is str and _PLAIN.issuperset(
            map(type, (size, k, sigma, *given.values()))
        )
        return (_remembered if is_plain else _posed)(self, model, size, k, sigma, **given)

    @cached_property
    def rule(self) -> Generated:
        """It refuses a sigma that is passed in vain."""
        return self._compiled(self.call_requirements)

    @cached_property
    def call_requirements(self) -> tuple[Requirement, ...]:
        is_tied = is_tied_to_unit_scale(self.formula, self.requirements)
        return self.requirements + (UNIT_SCALE,) * is_tied

    @cached_property
    def _literal_rule(self) -> Generated:
        return self._compiled(self.requirements)

    def _compiled(self, needed: tuple[Requirement, ...]) -> Generated:
        with refusing("this estimator cannot be evaluated"):
            return compile_rule("_estimate", self.formula, self.signature, needed)

    def estimate(self, given: Mapping[str, Any]) -> Any:
        return self.signature.apply(self.rule.function, given)

    def literal(self, given: Mapping[str, Any]) -> Any:
        return self.signature.apply(self._literal_rule.function, given)

    @cached_property
    def sure_rule(self) -> Generated:
        """For every p and all parameters: it refuses those for which SURE may not exist."""
        return self._compiled_sure(self.general_sure_requirements)

    @property
    def general_sure_requirements(self) -> tuple[Requirement, ...]:
        return _to_have_sure(self._sure_conditions())

    def sure(self, given: Mapping[str, Any]) -> Any:
        given = over_grids(self.signature, given)
        try:
            return self.signature.apply(self.sure_rule.function, given, summary=True)
        except InputError:
            # A condition that serves for all parameters is sufficient, but may not be necessary.
            if not self._has_sure_at(given):
                raise
        return self.signature.apply(self._compiled_sure(()).function, given, summary=True)

    def objectives(self, name: str, given: Mapping[str, Any]) -> Iterator[Objective]:
        signature = self.signature
        scalars = {symbol.name: symbol for symbol in signature.scalars[1:]}
        check_name(name, list(scalars), given)
        needed = self._sure_requirements(given, scalars[name])
        x = as_finite(as_vectors(given["x"], "x"), "x")
        arguments = as_rows(x, *signature.arguments({**given, name: 0.0}))
        for i in range(len(arguments[0])):
            row = [each if len(each) == 1 else each[i : i + 1] for each in arguments]
            own = {n: each[0] for n, each in zip(signature.names, row, strict=True)}

            def sure(values: Floats, own: dict[str, Floats] = own) -> Any:
                return self.sure(own | {name: values})

            usual = x.shape[-1] * check_scale(own["sigma"].item() ** 2)
            yield Objective(scalars[name], self.sure_summand, needed, signature, row, usual, sure)

    def _sure_requirements(
        self, given: Mapping[str, Any], tuned: Symbol
    ) -> tuple[Requirement, ...]:
        """What one parameter must meet for the rule to have a SURE, at the others given."""
        anywhere = {**given, tuned.name: 1.0}
        with suppress(InputError):
            needed = self.general_sure_requirements
            if others := tuple(each for each in needed if tuned not in free(each[0])):
                check_requirements(self.signature, others, anywhere)
            return self.call_requirements + needed
        if "u" not in self.signature.vectors:
            others = tuple(each for each in self.requirements if tuned not in free(each[0]))
            check_requirements(self.signature, others, anywhere)
        if len(cases := list(islice(self._cases(given), MAX_SURE_CASES + 1))) > MAX_SURE_CASES:
            cases = [()]
        conditions = (each for case in cases for each in self._sure_conditions(*case))
        return self.call_requirements + _to_have_sure(dict.fromkeys(conditions))

    def _cases(self, given: Mapping[str, Any]) -> Iterator[tuple[tuple[Symbol, Expr], ...]]:
        """p, with each combination of the values that are given."""
        scalars = [s for s in self.signature.scalars if s in free(self.formula) and s.name in given]
        # sigma stays a symbol if it varies, since it then seldom matters.
        scalars = [s for s in scalars if s != sigma or np.ptp(np.ravel(given["sigma"])) == 0]
        columns = ([(s, v) for v in np.unique(as_floats(given[s.name], s.name))] for s in scalars)
        size = (p, S(as_vectors(given["x"], "x").shape[-1]))
        for case in product(*columns):
            yield size, *((s, exact(value, s.name)) for s, value in case)

    def _has_sure_at(self, given: Mapping[str, Any]) -> bool:
        if "u" in self.signature.vectors:
            return False
        check_requirements(self.signature, self.requirements, given)
        usual: Statement = FALSE
        with suppress(InputError):
            usual = all_of(*self._sure_conditions())
        cases = list(islice(self._cases(given), MAX_GRID + 1))
        unusual = [case for case in cases if not _is_met(substitute(usual, dict(case)))]
        if len(cases) > MAX_GRID or len(unusual) > MAX_SURE_CASES:
            return False
        with suppress(InputError):
            return not any(self._sure_conditions(*case) for case in unusual)
        return False

    def _sure_conditions(self, *values: tuple[Symbol, Expr]) -> tuple[Statement, ...]:
        if "u" in self.signature.vectors:
            found: Any = "the rule uses the residual u, and SURE is for a known sigma"
        else:
            with refusing("whether this estimator has a SURE was not decided"):
                parsed = self._read.parsed
                found = unbiased_if(parsed.text, assuming(parsed, self._assume), values)
        if isinstance(found, str):
            raise InputError(f"this estimator has no SURE: {found}")
        return tuple(found)

    @cached_property
    def _sure_terms(self) -> tuple[Expr, Expr]:
        """The i-th terms of div(g) and |g|^2, for the rule x + g."""
        g = (self.vector - x).coordinate
        # At x_i = 0 the slope is that from the left: sign(x_i)^2 is 1 on both sides, and 0 at 0.
        return replace(partial(g), {Ind(-x_i): 1 - Ind(x_i)}), g**2

    @cached_property
    def sure_summand(self) -> Expr:
        """SURE is the sum of this over the coordinates."""
        slope, square = self._sure_terms
        return sigma**2 + 2 * sigma**2 * slope + square

    @property
    def sure_formula(self) -> Expr:
        slope, square = map(_summed, self._sure_terms)
        return p * sigma**2 + 2 * sigma**2 * slope + square

    def _compiled_sure(self, more: tuple[Requirement, ...]) -> Generated:
        with refusing("this estimator has no SURE"):
            return compile_rule(
                "_sure", self.sure_formula, self.signature, self.requirements + more
            )


def _posed(
    rule: SphericalEvaluator, model: str, p: Any, k: Any, sigma: Any, /, **parameters: Any
) -> SphericalProblem:
    return risk_problem(rule.vector, read_law(model, k), p, k, sigma, parameters, rule.requirements)


_remembered = lru_cache(maxsize=64, typed=True)(_posed)


def _to_have_sure(conditions: Iterable[Statement]) -> tuple[Requirement, ...]:
    return tuple((each, f"{to_text(each)} to have a SURE") for each in conditions)


def _is_met(condition: Statement) -> bool:
    return not free(condition) and holds(condition)


def _summed(body: Expr) -> Expr:
    """Multiplied out about a centre other than 0, or across a kink, the sums would cancel."""
    expanded = total(body)
    is_radial = vectors_in(body) <= {"x"} and not any(map(has_coordinate, body.atoms(*KINKS)))
    return expanded if is_radial or expanded == p * body else Total(body)


@lru_cache(maxsize=256)
def unbiased_if(rule: str, assume: str, values: tuple[tuple[Symbol, Expr], ...]) -> Any:
    if is_worker():
        # The parent already limits this process, and another would take longer than the search.
        from symstein.formulas.unbiased import conditions_or_reason

        return conditions_or_reason(rule, assume, values, 0.9 * SURE_SECONDS)
    return limited("unbiased:conditions_or_reason", rule, assume, values, timeout=SURE_SECONDS)
