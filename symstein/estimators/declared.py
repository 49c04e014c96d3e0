"""The front door of a rule in a declared setting."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from sympy import Expr, Symbol

from symstein.algebra.statements import All, Either
from symstein.algebra.symbols import free, has_coordinate, real, sigma
from symstein.errors import InputError
from symstein.estimators import unbiasedness
from symstein.estimators.evaluation import UNIT_SCALE, is_tied_to_unit_scale, over_grids, refusing
from symstein.estimators.objectives import Objective, check_name, check_scale, planned, symbol_named
from symstein.numeric.curves.parameters import MAX_DIMENSION, exact
from symstein.numeric.declared.operators import SCALES, summed
from symstein.numeric.declared.setting import DeclaredFormula, Numbers
from symstein.numeric.rules import Requirement, Signature
from symstein.numeric.runtime.inputs import (
    as_count,
    as_finite,
    as_floats,
    as_vectors,
    in_order,
    is_labelled,
)
from symstein.numeric.runtime.wide import Floats

if TYPE_CHECKING:
    from symstein.numeric.declared.problem import DeclaredProblem


class DeclaredEvaluator:
    """An `Evaluator`. What is given must cover the formula, and may cover more of the setting."""

    def __init__(self, declared: DeclaredFormula) -> None:
        self.declared, self.formula = declared, declared.formula
        self._inputs = declared.operators.inputs
        self.inputs, self.requirements = tuple(self._inputs), declared.requirements
        self.unknown, self.is_scalar = declared.unknown, declared.is_scalar
        self._last: DeclaredProblem | None = None

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return self._passed(self.declared.operators.sources(self.formula))

    @cached_property
    def for_risks(self) -> tuple[str, ...]:
        declared = self.declared
        names = [*declared.operators.sources(self.formula), *declared.of_setting]
        return self._passed([name for name in dict.fromkeys(names) if name != declared.unknown])

    @cached_property
    def _tunable(self) -> list[str]:
        fixed = (*self.arrays, *self.declared.of_setting)
        return [name for name in self.parameters if name not in fixed]

    @cached_property
    def arrays(self) -> tuple[str, ...]:
        return tuple(name for name, (shape, _) in self._inputs.items() if shape)

    @property
    def setting(self) -> tuple[Any, ...]:
        declared = self.declared
        return declared.law, declared.loss if declared.weight is None else declared.weight

    def by_roles(
        self, roles: dict[str, Any], parameters: Mapping[str, Any]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        declared, named = self.declared, dict(parameters)
        for word in ("p", "k"):
            if word in self._inputs and roles[word] is not None:
                named[word], roles[word] = roles[word], None
        if declared.unknown == "sigma" and roles["theta"] is None:
            roles["theta"], roles["sigma"] = roles["sigma"], 1.0
        elif np.ndim(roles["sigma"]):
            named["sigma"], roles["sigma"] = roles["sigma"], 1.0
        if SCALES in self._inputs and "sigma" in named:
            named[SCALES] = named.pop("sigma")
        for role, word in (("p", declared.dimension), ("theta", declared.unknown)):
            if word in named:
                if roles[role] is not None:
                    raise InputError(f"{word} and {role} are the same thing: give only one")
                roles[role] = named.pop(word)
        return roles, named

    def _passed(self, names: list[str]) -> tuple[str, ...]:
        """Those that a caller must give."""
        declared = self.declared
        return tuple(n for n in declared.operators.keywords(names) if n not in declared.defaults)

    @cached_property
    def call_requirements(self) -> tuple[Requirement, ...]:
        """Where no law is declared, sigma is the scale of x, and must be able to act."""
        is_usual = getattr(self.declared.law, "covariance", None) == (sigma**2,)
        requirements = self.declared.requirements
        return (UNIT_SCALE,) * (is_usual and is_tied_to_unit_scale(self.formula, requirements))

    def _given(self, given: Mapping[str, Any]) -> dict[str, Any]:
        if given.get("u") is not None:
            raise InputError("this setting has no residual u")
        found = {name: value for name, value in given.items() if name != "u"}
        if self.declared.is_scalar:
            found = {name: _as_column(value, name, given["x"]) for name, value in found.items()}
        return self.declared.completed(found)

    def _result(self, value: Any, x: Any) -> Any:
        """A scalar rule acts on each number by itself."""
        if not self.declared.is_scalar:
            return value
        found = np.reshape(np.asarray(value), np.shape(x))[()]
        return x * 0.0 + found if is_labelled(x) else found

    def estimate(self, given: Mapping[str, Any]) -> Any:
        return self.literal(given, self.call_requirements)

    def literal(self, given: Mapping[str, Any], more: tuple[Requirement, ...] = ()) -> Any:
        with refusing("this estimator cannot be evaluated"):
            summary = not self.declared.is_vector
            found = self.declared.run(self.formula, self._given(given), more, summary)
        return self._result(found, given["x"])

    @cached_property
    def sure_formula(self) -> Expr:
        with refusing("this estimator has no SURE"):
            return summed(self.declared.sure_summand)

    def sure(self, given: Mapping[str, Any]) -> Any:
        values = self._given(given)
        if not self.declared.is_scalar:
            values = self._over_grids(values)
        return self._result(self._sure_of(values, self._sure_requirements(values)), given["x"])

    def _sure_of(self, values: Mapping[str, Any], needed: tuple[Requirement, ...]) -> Any:
        with refusing("this estimator has no SURE"):
            return self.declared.run(
                self.sure_formula, values, needed, True, self.declared.usual_risk
            )

    def _over_grids(self, values: dict[str, Any]) -> dict[str, Any]:
        vectors = [
            name for name in values if name in self._inputs and self._inputs[name][0] == ("",)
        ]
        scalars = [n for n in values if n not in ("x", "sigma") and not self._inputs[n][0]]
        signature = Signature(("x", *vectors), (sigma, *map(real, scalars)))
        own = {name: values[name] for name in signature.names}
        if (spread := over_grids(signature, own)) is own:
            return values
        # The labels are about to be lost.
        length = as_vectors(values["x"], "x").shape[-1]
        aligned = self.declared.operators.constants.aligned(values, values["x"], length)
        return {name: aligned[name] for name in values} | dict(spread)

    def objectives(self, name: str, given: Mapping[str, Any]) -> Iterator[Objective]:
        declared, constants = self.declared, self.declared.operators.constants
        check_name(name, self._tunable, given)
        values = self._given(given)
        x = as_finite(as_vectors(values["x"], "x"), "x")
        for_sure = self._sure_requirements(values, symbol_named(declared, name))
        plan = planned(declared, name, frozenset(values), for_sure + self.call_requirements)
        declared.check(values, plan.of_the_others)
        aligned = constants.aligned(values, values["x"], x.shape[-1])
        rows = constants.rows([n for n in aligned if n != "x"], aligned, x)
        for i, vector in enumerate(x.reshape(-1, x.shape[-1])):
            own = {n: each if len(each) == 1 else each[i : i + 1] for n, each in rows.items()}
            arguments = {n: own[n][0] if n in own else aligned[n] for n in values} | {"x": vector}
            numbers = Numbers(declared, aligned | {name: 0.0}, own, len(vector))
            known = {n: numbers.of(node, x=vector[None]) for n, node in plan.frozen.items()}
            known |= {"x": vector[None], name: np.zeros((1, 1))}
            row = [known[n] if n in known else numbers[n] for n in plan.signature.names]

            def sure(points: Floats, arguments: dict[str, Any] = arguments) -> Any:
                repeated = np.broadcast_to(arguments["x"], (len(points), x.shape[-1]))
                return self._sure_of(arguments | {"x": repeated, name: points}, for_sure)

            others = [numbers[n] for n in self.arrays if n in values]
            usual = abs(numbers.of(declared.usual_risk).item())
            check_scale(usual / len(vector))
            yield Objective(
                plan.parameter,
                plan.summand,
                plan.needed,
                plan.signature,
                row,
                usual,
                sure,
                plan.is_costly,
                others,
            )

    def _sure_requirements(
        self, values: Mapping[str, Any], tuned: Symbol | None = None
    ) -> tuple[Requirement, ...]:
        """What is enough for a SURE at these values, at least if the tuned one meets its part."""
        self.declared.require(self._needed_for_sure(), [*values, tuned.name] if tuned else values)
        with refusing("whether this estimator has a SURE was not decided"):
            parts = unbiasedness.options(self.declared)
            return tuple(each for part in parts for each in self._first_met(part, values, tuned))

    @cached_property
    def _sources_of_sure(self) -> list[str]:
        return self.declared.operators.sources(self.sure_formula)

    def _needed_for_sure(self) -> list[str]:
        if self.declared.unknown in (needed := self._sources_of_sure):
            raise InputError(
                f"this estimator has no SURE: its variance names {self.declared.unknown}"
            )
        return needed

    def _first_met(
        self, options: list[unbiasedness.Option], values: Mapping[str, Any], tuned: Symbol | None
    ) -> tuple[Requirement, ...]:
        """A condition that serves for all parameters is sufficient, but may not be necessary."""
        declared, refusals = self.declared, []
        anywhere = {**values, tuned.name: 1.0} if tuned else values

        def number(constant: Expr) -> Expr | None:
            if has_coordinate(constant) or (
                tuned and tuned.name in declared.operators.sources(constant)
            ):
                return None
            found = np.unique(declared.run(constant, anywhere, summary=True, assumes=False))
            return exact(float(found[0]), str(constant)) if len(found) == 1 else None

        for numbers in (_no_number, number):
            for option in options:
                try:
                    needed = _remembered(option) if numbers is _no_number else option(numbers)
                    others = tuple(each for each in needed if tuned not in free(each[0]))
                    declared.check(anywhere, others)
                    return needed
                except InputError as refusal:
                    refusals.append(refusal)
                    declared.check(values, declared.checkable(values))
        raise refusals[0]

    @cached_property
    def general_sure_requirements(self) -> tuple[Requirement, ...]:
        """For every p and all parameters."""

        def either(options: list[unbiasedness.Option]) -> Iterator[Requirement]:
            found = []
            for option in options:
                with suppress(InputError):
                    found.append(_remembered(option))
            first, *others = found or [_remembered(options[0])]
            rest = [All(*(statement for statement, _ in each)) for each in others]
            yield from ((Either(each, *rest) if rest else each, why) for each, why in first)

        with refusing("this estimator has no SURE"):
            self._needed_for_sure()
            return tuple(
                each for part in unbiasedness.options(self.declared) for each in either(part)
            )

    def placed(self, size: Any, theta: Any, given: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        return size, given

    def problem(
        self, size: Any, k: Any, sigma: Any, model: str, theta: Any, given: Mapping[str, Any]
    ) -> "DeclaredProblem":
        from symstein.numeric.declared.problem import DeclaredProblem

        if k is not None or model != "normal":
            raise InputError("with matrices or a declared law or loss, there is no k or model")
        given = {"sigma": sigma, **given}
        x = self._template(size, theta, given)
        values = self.declared.completed({**given, "x": x})
        numbers, last = Numbers.beside(self.declared, values), self._last
        known = last.numbers.known if last and last.given.keys() == values.keys() else {}
        if not last or any(known.get(name) is not each for name, each in numbers.known.items()):
            rows = {name: numbers.known[name] for name in values}
            plain = {
                n: v[0] if n == "x" or len(self._inputs[n][0]) < 2 else v for n, v in rows.items()
            }
            last = self._last = DeclaredProblem(self.declared, numbers, plain)
        return last

    def _axes(self, theta: Any, given: Mapping[str, Any]) -> Iterator[tuple[int, Any]]:
        """The length and any labels of each axis, among the values, that is like that of x."""
        unknown = self.declared.unknown
        for name, value in {**({unknown: theta} if theta is not None else {}), **given}.items():
            shape = self._inputs.get(name, ((), ""))[0]
            if "" in shape:
                array = as_floats(value, name)
                if not array.ndim:
                    raise InputError(f"{name} must be a {'matrix' if shape[1:] else 'vector'}")
                axis = max(shape.index("") - len(shape), -array.ndim)
                yield array.shape[axis], value.axes[axis] if is_labelled(value) else None

    def dimension(self, theta: Any, given: Mapping[str, Any]) -> int | None:
        return 1 if self.declared.is_scalar else next(self._axes(theta, given), (None,))[0]

    def _template(self, size: int | None, theta: Any, given: Mapping[str, Any]) -> Any:
        """Zeros with the length of x, and with any labels that its coordinates have."""
        size = self.dimension(theta, given) if size is None or self.declared.is_scalar else size
        if size is None:
            raise InputError(f"give the dimension, as {self.declared.dimension}=")
        zeros = np.zeros(as_count(size, "p", 1, MAX_DIMENSION))
        found = (own for n, own in self._axes(theta, given) if own is not None and n == size)
        labels = next(found, None)
        return zeros if labels is None else sys.modules["pandas"].Series(zeros, labels)


def _no_number(constant: Expr) -> None:
    return None


@lru_cache(maxsize=64)
def _remembered(option: unbiasedness.Option) -> tuple[Requirement, ...]:
    return option(_no_number)


def _as_column(value: Any, name: str, x: Any) -> Any:
    """One of a scalar rule's arguments, for each of the numbers in x."""
    if is_labelled(value) and is_labelled(x):
        for axis in range(min(value.ndim, x.ndim)):
            value = in_order(value, name, x.axes[axis], axis)
    array = as_floats(value, name)
    if array.ndim and array.shape != np.shape(x):
        raise InputError(f"{name} must be one number, or one for each of the observations")
    return array[..., None] if array.ndim or name == "x" else array
