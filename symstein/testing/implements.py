"""Searching for a plain input on which code and a formula differ."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from hypothesis import strategies as st

from symstein.algebra.symbols import sigma
from symstein.errors import InputError
from symstein.estimators.estimator import Estimator
from symstein.estimators.functions import Call
from symstein.formulas.formula import Formula
from symstein.numeric.runtime.inputs import as_count, as_finite
from symstein.numeric.runtime.wide import Floats
from symstein.testing.inputs import MAX_DIMENSION, Inputs, plain_vector, rounded
from symstein.testing.matrices import specifications
from symstein.testing.specification import Flags, Specification, Table, declared_form, rows_of
from symstein.testing.strategies import examples_of
from symstein.worker.watchdog import bounded

MAX_EXAMPLES = 10**6
# The relative change of an input that rounding could fairly make, in double and single precision.
_DOUBLE, _SINGLE = 1e-13, 1e-7
_PLAINEST = (1.0, 2.0, 0.0, -1.0, 0.5, 3.0, -2.0, 5.0)
_MAX_SIMPLIFICATIONS = 100


@bounded
def assert_implements(
    function: Callable[..., Any],
    estimator: Estimator | Formula | str,
    *,
    assume: str = "",
    rtol: float = 1e-8,
    atol: float = 0.0,
    examples: int = 100,
    seed: int = 0,
    **fixed: Any,
) -> None:
    """Check a function of one 1-D array against a formula for a vector or for a number.

    The function also takes what else the formula names: sigma, u, then the parameters. Each
    parameter ranges over all that is assumed of it. A keyword fixes p, k, sigma or a parameter, to
    a value or a Hypothesis strategy. A matrix is drawn from its declaration, unless it is given.
    Differences are measured against the largest number in play.

    >>> assert_implements(lambda x, c: x / (1 + c), "x/(1 + c)", assume="c > 0", examples=10)
    """
    __tracebackhide__ = True
    if not (isinstance(rtol, Real) and 0 <= rtol < 1):
        raise InputError("rtol must lie in [0, 1)")
    if not (isinstance(atol, Real) and 0 <= atol < np.inf):
        raise InputError("atol must be a finite number, and not negative")
    examples, seed = as_count(examples, "examples", 1, MAX_EXAMPLES), as_count(seed, "seed", 0)
    cases = _cases(estimator, assume, fixed, seed)
    compared = drawn = 0
    for i, (formula, call, choices) in enumerate(cases):
        inputs = Inputs(formula, choices, min(max(100 * rtol, 1e-6), 0.01), seed + i)
        comparison = _Comparison(call(function), inputs, rtol, atol)
        with np.errstate(all="ignore"):
            for table in inputs.tables(-(-examples // len(cases))):
                expected = comparison.expected(table)
                if found := comparison.first_difference(expected):
                    raise AssertionError(comparison.described(comparison.simplified(found)))
                compared, drawn = compared + len(expected.value), drawn + len(table["x"])
    if not drawn:
        needs = formula.needs
        reason = f"it needs {needs}" if needs else "its vectors must have p coordinates"
        raise InputError(f"no inputs were found that suit the formula: {reason}")
    if compared < drawn / 20:
        raise InputError("too few inputs suit the formula: it has no steady value at most of them")


def _cases(
    estimator: Estimator | Formula | str, assume: str, fixed: dict[str, Any], seed: int
) -> list[tuple[Specification, Callable[[Any], Call], dict[str, list[Any]]]]:
    """One for each set of matrices: the formula, how to call a function, and the values allowed."""
    formulas: Sequence[tuple[Specification, int | None]]
    if declared := declared_form(estimator, assume):
        formulas = specifications(*declared, fixed, np.random.default_rng(seed))
    else:
        formulas = [(Specification.of(estimator, assume), None)]
    cases = []
    for formula, length in formulas:
        given = (*formula.signature.parameters, *formula.constants)
        if extra := sorted(fixed.keys() - {"p", "k", "sigma", *given}):
            raise InputError(f"the formula has no parameter {', '.join(extra)}")
        named = formula.names(formula.expr)
        only_assumed = [
            n
            for n in given
            if n not in named or (n in formula.constants and not np.ndim(formula.constants[n]))
        ]
        own = [name for name in given if name not in only_assumed]
        call = partial(
            Call.of,
            names=["x", "sigma", *["u"] * ("u" in named), *own, *only_assumed],
            fixed=[n for n, value in fixed.items() if not isinstance(value, st.SearchStrategy)],
            unnamed=["sigma"] * (sigma.name not in named) + only_assumed,
        )
        open_ = {n: value for n, value in fixed.items() if n not in formula.constants}
        choices = {name: _choices(name, value, formula, seed) for name, value in open_.items()}
        cases.append((formula, call, choices | ({"p": [length]} if length else {})))
    return list(cases)


def _choices(name: str, given: Any, formula: Specification, seed: int) -> list[Any]:
    """The values that a keyword allows, checked."""
    values = examples_of(given, seed) if isinstance(given, st.SearchStrategy) else [given]
    if name in ("p", "k"):
        return [as_count(value, name, 1, MAX_DIMENSION) for value in values]
    arrays, is_vector = [as_finite(v, name) for v in values], name in formula.signature.vectors
    for array in arrays:
        if array.ndim != is_vector:
            kind = "vector" if is_vector else "number"
            raise InputError(f"{name} must be one {kind}; its shape is {array.shape}")
        as_count(array.size, f"the length of {name}", 1, MAX_DIMENSION)
        if name == "sigma" and array <= 0:
            raise InputError("sigma must be positive")
    return arrays


@dataclass(frozen=True)
class _Expected:
    """Inputs, with the formula's value at each and the bounds for a right result."""

    table: Table
    value: Floats
    least: Floats
    most: Floats


@dataclass(frozen=True)
class _Difference:
    row: Table
    value: Floats
    # What the function returned or raised.
    got: Any


@dataclass(frozen=True)
class _Comparison:
    call: Call
    inputs: Inputs
    rtol: float
    atol: float

    def expected(self, table: Table) -> _Expected:
        """Without the inputs at which the formula has no value, or rounding decides it.

        On a jump, the value on either side is right.
        """
        formula = self.inputs.formula
        nearby = np.array([formula.value(formula.expr, each) for each in self._nudged(table)])
        least, most = nearby.min(axis=0), nearby.max(axis=0)
        size = np.maximum(formula.size(table), 1e-4 * np.minimum(table["sigma"], 1) ** 2)
        largest = np.maximum(size, np.abs(nearby[0]).max(axis=1, keepdims=True))
        is_steady = (most - least <= max(self.rtol, 1e-9) * largest).all(axis=1)
        is_jump = ~is_steady & self._is_on_jump(table) & (most - least < 1e3 * size).all(axis=1)
        value = nearby[0]
        value[is_steady] = self._exact(rows_of(table, is_steady), value.shape[1])
        least, most = (np.where(is_steady[:, None], value, bound) for bound in (least, most))
        slack = self.atol + self.rtol * largest
        if not formula.acts_on_coordinates:
            # Several jumps may meet here, and each may go either way.
            slack = np.where(is_jump[:, None], np.inf, slack)
        kept = (is_steady | is_jump) & np.isfinite(value).all(axis=1)
        least, most = least - slack, most + slack
        return _Expected(rows_of(table, kept), value[kept], least[kept], most[kept])

    def _nudged(self, table: Table) -> Iterator[Table]:
        """The inputs, and others that differ from them by rounding."""
        yield table
        x, formula = table["x"], self.inputs.formula
        rounding = _SINGLE if self.rtol >= 10 * _SINGLE else _DOUBLE
        step = rounding * (2 + np.cos(np.arange(x.shape[1]))) * x
        if not formula.is_vector:
            # A SURE or a divergence means nothing on a kink, even on one at exactly 0.
            step = np.where(x == 0, rounding * table["sigma"], step)
        for sign in (1, -1):
            yield {**table, "x": x + sign * step}
            numbers = (name for name in self.inputs.scalars if not self.inputs.is_whole(name))
            moved = enumerate([*numbers, "u"], 1)
            yield table | {name: table[name] * (1 + sign * i * rounding) for i, name in moved}

    def _is_on_jump(self, table: Table) -> Flags:
        formula, found = self.inputs.formula, np.zeros(len(table["x"]), dtype=bool)
        for jump in formula.jumps:
            sides = np.array([formula.value(jump, each) > 0 for each in self._nudged(table)])
            found |= (sides != sides[0]).any(axis=(0, 2))
        return found

    def _exact(self, table: Table, width: int) -> Floats:
        """The formula's values, and nan where it refuses."""
        if count := len(table["x"]):
            with suppress(InputError):
                return self.inputs.formula.exact_value(table)
        if count <= 1:
            return np.full((count, width), np.nan)
        halves = (slice(count // 2), slice(count // 2, None))
        return np.vstack([self._exact(rows_of(table, half), width) for half in halves])

    def _arguments(self, table: Table) -> Iterator[dict[str, Any]]:
        columns: dict[str, Any] = dict(table)
        for name in self.inputs.scalars:
            numbers = table[name][:, 0].tolist()
            is_whole = self.inputs.is_whole(name)
            columns[name] = [int(n) if is_whole and n % 1 == 0 else n for n in numbers]
        formula = self.inputs.formula
        columns["x"] = table["x"][:, 0] if formula.is_scalar else table["x"]
        rows = zip(*columns.values(), strict=True)
        return ({**formula.constants, **dict(zip(columns, row, strict=True))} for row in rows)

    def first_difference(self, expected: _Expected) -> _Difference | None:
        results, raised = expected.value.copy(), None
        formula = self.inputs.formula
        shape = results.shape[1:] if formula.is_vector and not formula.is_scalar else ()
        for i, arguments in enumerate(self._arguments(expected.table)):
            try:
                results[i] = self.call.result(arguments, shape)
            except Exception as fault:
                row = rows_of(expected.table, [i])
                if not (isinstance(fault, ArithmeticError) and self._divides_by_zero(row)):
                    results[i], raised = np.nan, (i, fault)
                    break
        is_right = (expected.least <= results) & (results <= expected.most) & np.isfinite(results)
        if is_right.all():
            return None
        i = int(is_right.all(axis=1).argmin())
        got = raised[1] if raised and raised[0] == i else results[i].reshape(shape)
        return _Difference(rows_of(expected.table, [i]), expected.value[i].reshape(shape), got)

    def _divides_by_zero(self, row: Table) -> bool:
        """Whether the formula does so too, as pos(1 - 1/|x|^2) does on its way to 0."""
        formula = self.inputs.formula
        return not all(np.isfinite(formula.value(edge, row)).all() for edge in formula.edges)

    def simplified(self, difference: _Difference) -> _Difference:
        """The difference at an input with plainer numbers, as long as one is found."""
        for _ in range(_MAX_SIMPLIFICATIONS):
            options = sorted(self._plainer(difference.row), key=_complexity)
            options = [row for row in options if _complexity(row) < _complexity(difference.row)]
            if not options:
                break
            table = {name: np.vstack([row[name] for row in options]) for name in difference.row}
            expected = self.expected(rows_of(table, self.inputs.allows(table)))
            if not (plainer := self.first_difference(expected)):
                break
            difference = plainer
        return difference

    def _plainer(self, row: Table) -> Iterator[Table]:
        drawn = self.inputs.drawn()
        vectors = [name for name in ("x", "u", *self.inputs.vectors) if name in ("x", "u", *drawn)]
        if "sigma" in drawn:
            for scale in (1.0, 2.0):
                factor = scale / row["sigma"]
                yield row | {n: rounded(row[n] * factor, 12) for n in ("sigma", *vectors)}
        for name in dict.fromkeys([*drawn, *vectors]):
            value = row[name]
            width = value.shape[1]
            if name in vectors:
                yield {**row, name: plain_vector(width)[None]}
            for j in range(min(width, 12)):
                shorter = [float(rounded(value[0, j], digits)) for digits in (1, 2, 3, 5)]
                for number in (*_PLAINEST, -value[0, j], *shorter):
                    if number % 1 == 0 or not self.inputs.is_whole(name):
                        yield {**row, name: np.where(np.arange(width) == j, number + 0.0, value)}

    def described(self, difference: _Difference) -> str:
        formula, (arguments,) = self.inputs.formula, self._arguments(difference.row)
        names = [
            "x",
            *["u"] * self.inputs.has_residual,
            *formula.signature.parameters,
            *formula.constants,
        ]
        names[1:1] = ["sigma"] * (self.inputs.is_scaled or arguments["sigma"] != 1)
        shown = ", ".join(f"{name} = {np.asarray(arguments[name]).tolist()}" for name in names)
        got, value = difference.got, difference.value + 0.0
        if isinstance(got, Exception):
            outcome = [f"  it raises  {type(got).__name__}: {got}", f"  not        {value}"]
        else:
            digits = 8 if str(got + 0.0) != str(value) else 17
            with np.printoptions(precision=digits):
                outcome = [f"  it gives  {got + 0.0}", f"  not       {value}"]
        lines = [f"the function is not {formula.text}", f"  at {shown}", *outcome]
        lines.append(f"  from the call {self.call.shown(arguments)}")
        for name in self.inputs.drawn():
            if name in self.inputs.scalars and arguments[name] < 0:
                lines.append(f"  if {name} is never negative, say so: assume='{name} >= 0'")
        return "\n".join(lines)


def _complexity(row: Mapping[str, Floats]) -> float:
    """Least for few digits, for no minus sign in a parameter, and for 1, 2, -1, ... as data."""
    total = 0.0
    for name, values in row.items():
        numbers, is_data = values[0].tolist(), name in ("x", "u")
        if is_data and numbers == plain_vector(len(numbers)).tolist():
            continue
        for number in numbers:
            rank = _PLAINEST.index(number) if number in _PLAINEST else 8 + len(repr(number))
            total += 1 + rank + 20 * (number < 0 and not is_data)
    return total
