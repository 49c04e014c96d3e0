"""The value of a parameter at which SURE is least."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from sympy import Expr, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra.binding import substitute
from symstein.algebra.signs import is_integer
from symstein.algebra.statements import Relation
from symstein.algebra.symbols import free
from symstein.errors import InputError, Stuck
from symstein.estimators.evaluation import Evaluator, refusing
from symstein.estimators.objectives import Objective
from symstein.numeric.rules import Signature, compile_rule
from symstein.numeric.runtime.inputs import as_floats, labelled_like
from symstein.numeric.runtime.wide import without_overflow
from symstein.numeric.tuning.fractions import Fractions
from symstein.numeric.tuning.pieces import Pieces, T
from symstein.numeric.tuning.scan import grid, scan
from symstein.numeric.tuning.sweep import Minimum, Sweep
from symstein.worker.watchdog import bounded

# The most coordinates times values of the parameter, for one vector, that a search may evaluate.
MAX_EVALUATIONS = 2 * 10**8
# In vectors up to this length, a minimum beside a kink is tried at the kink itself.
_SHORT = 10**4
# Two values of SURE agree if they differ by less than this share of their size and of p sigma^2.
_AGREEMENT = 1e-9
# The ranges that no other value affects are kept, up to so many.
_MAX_RANGES = 256
_RANGES: dict[Any, tuple[list[float], list[tuple[float, float]]]] = {}


@dataclass(frozen=True, eq=False)
class Tuned:
    """The best value of the parameter and the SURE there, for each vector in x.

    It is `exact` if it was solved for, and otherwise it is the best of a numerical search.
    """

    value: Any
    sure: Any
    exact: bool
    _estimate: Callable[[], Any] = field(repr=False)

    @cached_property
    @bounded
    def estimate(self) -> Any:
        """The rule at that value, with the shape and any labels of x."""
        return self._estimate()


def tune(rule: Evaluator, name: str, bounds: Any, given: Mapping[str, Any]) -> Tuned:
    limits = _bounds(bounds)
    with refusing(f"{name} cannot be tuned"), np.errstate(all="ignore"):
        best = [_ParameterSearch(each).best(*limits) for each in rule.objectives(name, given)]
    found = np.reshape(best, (-1, 3))
    shape = np.shape(given["x"])[: None if rule.is_scalar else -1]
    value, sure = (labelled_like(given["x"], found[:, j].reshape(shape).copy()[()]) for j in (0, 1))
    # The estimate is made only if it is asked for, by when the caller's arrays may have changed.
    kept = {n: v.copy() if isinstance(v, np.ndarray) else deepcopy(v) for n, v in given.items()}
    kept[name] = found[:, 0].reshape(shape if rule.is_scalar else (*shape, 1))
    return Tuned(value, sure, bool(found[:, 2].all()), partial(rule.estimate, kept))


def _bounds(bounds: Any) -> tuple[float, float]:
    if bounds is None:
        return -np.inf, np.inf
    with suppress(TypeError, ValueError):
        lo, hi = bounds
        ends = as_floats([-np.inf if lo is None else lo, np.inf if hi is None else hi], "bounds")
        if ends.shape == (2,) and ends[0] <= ends[1]:
            return float(ends[0]), float(ends[1])
    raise InputError("bounds must be two numbers (lo, hi) with lo <= hi; either may be None")


@lru_cache(maxsize=256)
def _pieces(formula: Expr, parameter: Symbol, sign: int, signature: Signature) -> Pieces:
    return Pieces(substitute(formula, {parameter: sign * T}), signature)


@lru_cache(maxsize=256)
def _sweep(pieces: Pieces) -> Sweep | None:
    with suppress(Stuck):
        return Sweep(pieces)
    return None


@lru_cache(maxsize=256)
def _fractions(
    formula: Expr, parameter: Symbol, sign: int, signature: Signature
) -> Fractions | None:
    with suppress(Stuck):
        return Fractions(substitute(formula, {parameter: sign * T}), signature)
    return None


class _ParameterSearch:
    """For one vector. Each sign of the parameter is searched by itself, in its size t."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.parameter, self.needed = (
            objective,
            objective.parameter,
            objective.needed,
        )
        self.signature, self.row, self.usual = objective.signature, objective.row, objective.usual
        self.names, self.p = self.signature.names, self.row[0].shape[-1]
        self.is_exact = True
        self._refusal = "a wider range"

    def best(self, lo: float, hi: float) -> tuple[float, float, bool]:
        """The value, its SURE, and whether it is exact."""
        cuts, spans = self._range(lo, hi)
        if is_integer(self.parameter):
            found = self._at_integers(spans, cuts)
        else:
            found = [each for span in spans for each in self._within(*span)]
            ends = {end for span in spans for end in span}
            finite = (cut for cut in cuts if cut not in ends and np.isfinite(cut))
            alone = filter(self._allows, finite)
            found += [each for cut in alone for each in self._at(cut)]
        if not found:
            raise InputError(f"no value of {self.parameter} is allowed: {self._refusal}")
        least = min(sure for sure, _ in found)
        tied = (each for each in found if each[0] <= least + 1e-14 * (abs(least) + self.usual))
        sure, value = min(tied, key=lambda each: abs(each[1]))
        return value + 0.0, sure, self.is_exact

    def _range(self, lo: float, hi: float) -> tuple[list[float], list[tuple[float, float]]]:
        """The points at which a requirement may change, and the spans in which all hold."""
        key = self.needed, self.parameter, lo, hi
        if key in _RANGES:
            return _RANGES[key]
        cuts = sorted({lo, hi, *(cut for cut in self._cuts(lo, hi) if lo < cut < hi)})
        spans = [(a, b) for a, b in pairwise(cuts) if self._allows(self._between(a, b))]
        is_fixed = all(free(statement) <= {self.parameter} for statement, _ in self.needed)
        if spans and is_fixed and len(_RANGES) < _MAX_RANGES:
            _RANGES[key] = cuts, spans
        return cuts, spans

    def _cuts(self, lo: float, hi: float) -> Iterator[float]:
        """0, and the values at which a requirement begins or ceases to hold."""
        yield 0.0
        relations = {r for statement, _ in self.needed for r in statement.atoms(Relation)}
        for edge in (each.rhs - each.lhs for each in relations if self.parameter in free(each)):
            for sign in (1, -1):
                try:
                    pieces = _pieces(fn.Ind(edge), self.parameter, sign, self.signature)
                except Stuck:
                    if self._allows(lo) and self._allows(hi):
                        continue
                    raise Stuck("its range has no closed form: give bounds inside it") from None
                for places in pieces.kinks(self.row) if pieces.has_kinks else ():
                    yield from (sign * float(places.min()), sign * float(places.max()))

    def _between(self, a: float, b: float) -> float:
        middle = 2 * a + 1 if b == np.inf else 2 * b - 1 if a == -np.inf else (a + b) / 2
        return float(np.round(middle)) if is_integer(self.parameter) else middle

    def _allows(self, value: float) -> bool:
        check = compile_rule("_check", S.Zero, self.signature, self.needed).function
        row = list(self.row)
        row[self.names.index(self.parameter.name)] = np.full((1, 1), value)
        try:
            without_overflow(lambda *arguments: check(*arguments, None), *row)
        except InputError as refusal:
            self._refusal = refusal.message
            return False
        return bool(np.isfinite(value))

    def _sure(self, values: Any) -> Any:
        return self.objective.sure(np.reshape(values, (-1, 1)))

    def _at(self, value: float) -> list[tuple[float, float]]:
        """The SURE and the value, if the rule has one there."""
        if np.isfinite(value):
            with suppress(InputError):
                return [(np.ravel(self._sure(value))[0], value)]
        return []

    def _at_integers(self, spans: list[Any], cuts: list[float]) -> list[tuple[float, float]]:
        self._afford(sum(b - a for a, b in spans) * max(self.p, 1000))
        inside = [np.arange(np.floor(a) + 1, np.ceil(b)) for a, b in spans]
        found = [
            pair for n in inside if len(n) for pair in zip(np.ravel(self._sure(n)), n, strict=True)
        ]
        return found + [each for cut in filter(self._allows, cuts) for each in self._at(cut)]

    def _afford(self, evaluations: float) -> None:
        if evaluations > MAX_EVALUATIONS:
            raise Stuck("there are too many values to try: give narrower bounds")

    def _within(self, a: float, b: float) -> Iterator[tuple[float, float]]:
        """Pairs of a SURE and a value, among which is the best from a to b."""
        sign, lo, hi = (1, a, b) if a >= 0 else (-1, abs(b), -a)
        pieces = _pieces(self.objective.summand, self.parameter, sign, self.signature)
        found, kinked_ends = None, [lo, hi]
        if sweep := _sweep(pieces):
            with suppress(Stuck):
                total = sweep.on(self.row)
                found = total.minimum(lo, hi)
                kinked_ends = [end for end in (lo, hi) if end and total.has_kink_near(end)]
        self.is_exact &= found is not None
        formula = self.objective.summand, self.parameter, sign, self.signature
        if found is None and (fractions := _fractions(*formula)):
            with suppress(Stuck):
                found, kinked_ends = fractions.minimum(self.row, lo, hi, self.usual), []
        if found is None:
            decades, is_costly = self._decades(), self.objective.is_costly
            kinks = np.concatenate([[], *pieces.kinks(self.row)])
            points = grid(lo, hi, kinks, decades, is_costly)
            self._afford(len(points) * self.p)
            if len(points):
                found = scan(
                    lambda t: np.ravel(self._sure(sign * t)), points, lo, hi, decades, is_costly
                )
        if found:
            yield self._settled(found, sign, lo, hi)
        for end in kinked_ends:
            yield from self._at(sign * end)

    def _settled(self, found: Minimum, sign: int, lo: float, hi: float) -> tuple[float, float]:
        """The end of a piece, in place of a point beside it, if SURE is as low there."""
        tolerance = _AGREEMENT * (abs(found.value) + self.usual)
        if found.end in (lo, hi) or (found.end is not None and self.p <= _SHORT):
            for sure, value in self._at(sign * found.end):
                if sure <= found.value + tolerance:
                    return sure, value
        if found.end in (lo, hi):
            nearby = found.t / 16 if found.end == np.inf else found.end + 16 * (found.t - found.end)
            rise = np.ravel(self._sure(sign * nearby))[0] - found.value if lo < nearby < hi else 0
            if rise > 1000 * tolerance:
                raise Stuck(f"SURE falls without end toward {sign * found.end:g}: give bounds")
        return found.value, sign * found.t

    def _decades(self) -> tuple[float, float]:
        """The logarithms of the scales, squares and inverses at which the parameter may act."""
        arrays = (*self.row, *self.objective.matrices)
        sizes = [np.abs(each[each != 0]) for each in arrays if each.any()]
        logs = np.log10([1, *(f(each) for each in sizes for f in (np.median, np.max))])
        reach = min(2 * np.abs(logs).max() + np.log10(self.p), 140)
        return -reach, reach
