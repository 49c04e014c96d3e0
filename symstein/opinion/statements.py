"""Whether a statement holds at some points: clearly, clearly not, or too closely to tell."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import numpy as np

from symstein.language.resolution.terms import Name, Sort, Term
from symstein.opinion.formulas import SIGNS
from symstein.opinion.integrals import coordinates_of, is_costly
from symstein.opinion.means import OBSERVATION, risks
from symstein.opinion.scope import Array, NoOpinion, Valuation, constant

# A conjunction takes the least of these, and a disjunction the greatest. TIED is for sides that
# agree within their errors where the relation allows that, and for all of a sample of instances.
FALSE, UNKNOWN, TIED, TRUE = range(4)
_ROUND = np.array([0.125, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 12, 20])


@dataclass(frozen=True)
class Standard:
    """Two sides differ if they are `margin` times the range of the replicas apart. They count as
    equal if they are surely within `allowance` of each other."""

    margin: float
    allowance: float = 0
    is_assumed: bool = False

    def grade(self, term: Term, scope: Valuation) -> Array:
        scope = replace(scope, undefined=[])
        match term.op:
            case "and" | "or":
                parts = (self.grade(part, scope) for part in term.args)
                return reduce(np.minimum if term.op == "and" else np.maximum, parts)
            case "chain":
                return self._chain(term, scope)
            case "forall":
                return self._for_all(term, scope)
            case "increasing" | "decreasing":
                return self._monotone(term, scope)
            case "every" if term.variable.is_data or not self.is_assumed:
                guard = self._guard(term.args[1:], scope)
                return np.where(guard, np.minimum(self.grade(term.args[0], scope), TIED), TIED)
            case "minimax" | "dominates":
                x = Term("name", name=OBSERVATION, shape=("p", ""), free=frozenset([OBSERVATION]))
                rules = [*term.args[:-1], x][:2]
                return self._of_risks(term.op, scope, *risks(term, scope, rules, term.args[-1:]))
            case "compare risks" if term.text in ("minimax", "dominates"):
                return self._of_risks(term.text, scope, *map(scope.value, term.args[:2]))
            case "smaller risk":
                return self._of_risks("dominates", scope, *map(scope.value, term.args))
            case "defined":
                is_finite = np.isfinite(scope.value(term.args[0])).all((-2, -1), keepdims=True)
                return _unless_undefined(np.where(is_finite, TRUE, UNKNOWN), scope)
            case "regular":
                return np.full((1, 1), TRUE)
        raise NoOpinion(term.op)

    def compare(self, left: Array, operator: str, right: Array) -> Array:
        """In each coordinate."""
        gaps, wanted = left - right, SIGNS[operator]
        least, most = gaps.min(-2, keepdims=True), gaps.max(-2, keepdims=True)
        size = np.nan_to_num(abs(left) + abs(right), posinf=0).max(-2, keepdims=True)
        spread = np.where(least == most, 0, most - least)
        error = self.margin * spread + 1e-10 * size
        middle = (least + most) / 2
        is_clear = (abs(middle) > error) | ((least == 0) & (most == 0))
        holds = sum(np.sign(middle) == sign for sign in wanted)
        is_close = spread <= 1e-6 + (1e-6 if self.is_assumed else 0.05) * size
        tie = np.where(
            abs(middle) + error < self.allowance, TRUE, np.where(is_close, TIED, UNKNOWN)
        )
        return np.where(is_clear, holds * TRUE, tie if 0 in wanted else UNKNOWN)

    def _of_risks(self, word: str, scope: Valuation, own: Array, other: Array) -> Array:
        """Only a clear gain bears out `dominates`, and one theta never makes it an assumption."""
        if word == "minimax":
            return _unless_undefined(self.compare(own, "<=", other), scope)
        grade = replace(self, allowance=0).compare(own, "<=", other)
        return _unless_undefined(np.where((grade == TIED) | self.is_assumed, UNKNOWN, grade), scope)

    def _chain(self, term: Term, scope: Valuation) -> Array:
        for index in (name for name in term.indices if name not in scope.values):
            vector = next(t.args[0] for t in term.walk() if t.op == "coordinate")
            inside, places = scope.along(np.arange(1.0, coordinates_of(vector, scope) + 1), term)
            grades: Array = inside.whole(self._chain(term, inside.giving(index, places)))
            return np.asarray(grades.min(0))
        sides, grades = pairwise(map(scope.value, term.args)), np.full((1, 1), TRUE)
        for operator, (left, right) in zip(term.text.split(), sides, strict=True):
            each = self.compare(left, operator, right)
            whole = each.max(-1, keepdims=True) if operator == "!=" else each.min(-1, keepdims=True)
            grades = np.minimum(grades, whole)
        return _unless_undefined(grades, scope)

    def _guard(self, conditions: tuple[Term, ...], scope: Valuation) -> Array:
        exact = replace(self, allowance=0)
        grades = (exact.grade(condition, scope) for condition in conditions)
        return np.asarray(reduce(np.minimum, grades, constant(TRUE)) == TRUE)

    def _range(self, term: Term, scope: Valuation, is_positive: bool) -> tuple[Valuation, Array]:
        """A scope in which the variable takes many values in order, and which of them it may."""
        instances = _instances(term.variable, scope.nodes, is_positive)
        if is_costly(term) and not self.is_assumed:
            instances = _ROUND[::4] * (8 if term.variable.is_whole else 1)
        inside, values = scope.along(instances, term)
        inside = inside.giving(term.variable, values)
        is_allowed = self._guard(term.args[1:], inside) & (values == values)
        if self.is_assumed and not term.variable.is_whole:
            # An assumption may fail between the last value in its range and the end of that.
            is_next = np.roll(is_allowed, 1, 0) | np.roll(is_allowed, -1, 0)
            is_allowed = is_allowed | (is_next & (values != 0) & (abs(values) < values.max()))
        return inside, is_allowed

    def _for_all(self, term: Term, scope: Valuation) -> Array:
        is_positive = term.variable.sort in (Sort.POSITIVE, Sort.POSITIVE_INTEGER)
        inside, is_allowed = self._range(term, scope, is_positive)
        return self._at_all(self.grade(term.args[0], inside), is_allowed)

    def _monotone(self, term: Term, scope: Valuation) -> Array:
        is_positive = term.variable.sort in (Sort.POSITIVE, Sort.POSITIVE_INTEGER)
        inside, is_allowed = self._range(term, scope, is_positive or not term.args[1:])
        values = inside.value(term.args[0]) + 0 * is_allowed
        operator = "<=" if term.op == "increasing" else ">="
        steps = self.compare(values[:-1], operator, values[1:])
        return self._at_all(steps, is_allowed[:-1] & is_allowed[1:])

    def _at_all(self, grades: Array, is_allowed: Array) -> Array:
        """In a claim, values that cannot be judged are passed over."""
        if not self.is_assumed:
            is_allowed = is_allowed & (grades != UNKNOWN)
        least = np.where(is_allowed, np.minimum(grades, TIED), TIED).min(0)
        return np.where(is_allowed.any(0), least, UNKNOWN)


def _instances(variable: Name, nodes: int, is_positive: bool) -> Array:
    if variable.is_whole:
        positive = np.arange(1.0, 31)
    else:
        positive = np.union1d(_ROUND, np.geomspace(1e-7, 1e7, nodes // 16))
    return positive if is_positive else np.concatenate([-positive[::-1], [0], positive])


def _unless_undefined(grades: Array, scope: Valuation) -> Array:
    """A relation is false where a side has no value."""
    if not scope.undefined:
        return grades
    undefined = scope.where_undefined()
    is_sure, is_possible = undefined.all(-2, keepdims=True), undefined.any(-2, keepdims=True)
    return np.where(is_sure, FALSE, np.where(is_possible, UNKNOWN, grades))
