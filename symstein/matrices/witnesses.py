"""Trying a claim at examples, in coordinates and with no use of the dimension-free algebra."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from math import inf
from typing import Any

from sympy import Expr, ImmutableMatrix

from symstein.algebra.symbols import free
from symstein.budget import OutOfTime, time_limit
from symstein.errors import Stuck
from symstein.language.syntax.vocabulary import INDICES
from symstein.matrices.algebra import text
from symstein.matrices.concrete import ExactPoint, HasNoValue, SingularMatrix
from symstein.matrices.examples import Examples, Values
from symstein.matrices.normal_means import InfiniteMean
from symstein.matrices.terms import ONES, SCALAR, MatrixClaim, MatrixRelation
from symstein.results import Witness

_OBSERVATIONS = 3
_FINDINGS = {
    "=": "the sides differ",
    "!=": "the sides are equal",
    "<": "the inequality fails",
    "<=": "the inequality fails",
}


class Search:
    def __init__(self, problem: MatrixClaim) -> None:
        self.problem, self.examples = problem, Examples(problem)
        self._stream: Iterator[Values] = iter(self.examples)
        # How many examples met the assumptions, and at how many the claim was seen to hold.
        self.met = self.agreed = 0
        self.is_enclosed = False
        # The examples at which it fails, though its writer may not have meant them.
        self.exceptions: list[Values] = []
        self.last: Values = {}

    def run(self, seconds: float, examples: float = inf) -> Witness | None:
        """Go on for so long, or until so many examples have been met in all."""
        try:
            with time_limit(seconds):
                while self.met < examples:
                    values = next(self._stream)
                    self.met, self.last = self.met + 1, values
                    with suppress(Stuck):
                        if witness := self._try(values):
                            if self.meets_what_is_presumed(values):
                                return witness
                            self.exceptions.append(values)
                            continue
                        self.agreed += 1
        except OutOfTime:
            self._stream = iter(self.examples)
        return None

    def coinciding(self) -> tuple[str, str] | None:
        """Two indices that are equal wherever the claim was seen to fail."""
        for first, second in combinations(sorted(self.problem.axes), 2):
            if self.exceptions and all(at[first] == at[second] for at in self.exceptions):
                return first.removeprefix("e_"), second.removeprefix("e_")
        return None

    def meets_what_is_presumed(self, values: Values) -> bool:
        presumed = (each for each in self.problem.presumed if each.gap.names <= {*values, ONES})
        with suppress(HasNoValue):
            return all(map(ExactPoint(self.problem, values).holds, presumed))
        return False

    def _try(self, values: Values) -> Witness | None:
        problem = self.problem
        for relation in problem.claim:
            point, has_data = ExactPoint(problem, values), self._has_data(relation)
            for _ in range(_OBSERVATIONS if has_data else 1):
                x = self.examples.observation(len(point.x)) if has_data else ()
                try:
                    if not point.holds(relation, x):
                        return self._witness(values, point, relation, x)
                    if relation.is_dominance and self._are_one_rule(point, relation):
                        return self.tie(values)
                except InfiniteMean:
                    return self._infinite(values, relation)
                except HasNoValue as fault:
                    # A factor needs a value only where the indicator beside it is 1.
                    if any(term.op == "ind" for term in relation.gap.walk()):
                        raise Stuck(str(fault)) from None
                    return Witness(
                        self._listed(values),
                        f"the claim has no value: {fault}",
                        lacks_a_value=True,
                        is_singular=isinstance(fault, SingularMatrix),
                    )
        return None

    def _infinite(self, values: Values, relation: MatrixRelation) -> Witness:
        """A mean that is infinite is not below, or equal to, what is finite."""
        sides = relation.left, relation.right
        for side, other in (sides, sides[::-1])[: {"=": 2, "!=": 0}.get(relation.operator, 1)]:
            if side.op == "E" and side.shape == SCALAR and not self._has_data(relation):
                try:
                    ExactPoint(self.problem, values).value(side)
                except InfiniteMean:
                    if other is not side or relation.operator != "=":
                        try:
                            ExactPoint(self.problem, values).value(other)
                        except HasNoValue as fault:
                            raise Stuck(str(fault)) from None
                    what = "risk" if side.args[1:] else "mean"
                    return Witness(self._listed(values), f"the {what} is not finite")
                except HasNoValue:
                    break
        raise Stuck("a mean is infinite")

    def _are_one_rule(self, point: ExactPoint, relation: MatrixRelation) -> bool:
        rules = [side.args[1] for side in (relation.left, relation.right)]
        hidden = self.problem.centre.names - {ONES}
        is_rule = all(hidden.isdisjoint(rule.names) for rule in rules)
        return is_rule and point.value(rules[0]) == point.value(rules[1])

    def tie(self, values: Values) -> Witness:
        return Witness(self._listed(values), "the two sides are equal, whatever the mean is")

    def _has_data(self, relation: MatrixRelation) -> bool:
        return self.problem.observation in relation.gap.names_outside_means()

    def _witness(
        self, values: Values, point: ExactPoint, relation: MatrixRelation, x: tuple[Expr, ...]
    ) -> Witness:
        self.is_enclosed = bool(point.balls)
        values = {**values, **({self.problem.observation: ImmutableMatrix(x)} if x else {})}
        self.last = values
        if any(term.op == "admissible" for term in relation.gap.walk()):
            return Witness(self._listed(values), "Cohen's test says otherwise")
        sides = [
            _shown(point.at(point.value(s), x), point) for s in (relation.left, relation.right)
        ]
        finding = _FINDINGS[relation.operator]
        labels = (
            ("claimed below", "claimed above") if "<" in relation.operator else ("left", "right")
        )
        return Witness(self._listed(values), finding, tuple(zip(labels, sides, strict=True)))

    def _listed(self, values: Values) -> tuple[tuple[str, str], ...]:
        kinds, x = self.problem.kinds, self.problem.observation
        forms = {"function": ("{}(t)", "{}"), "field": (f"{{}}({x})", f"{{}}*{x}")}
        forms["potential"] = f"{{}}({x})", f"{x}'*{{}}*{x}"
        listed = []
        for word, value in values.items():
            if word not in self.problem.axes:
                key, form = forms.get(kinds[word], ("{}", "{}"))
                listed.append((key.format(word), form.format(_shown(value))))
            elif index := self._index(word):
                listed.append((index, str([*value].index(1) + 1)))
        return tuple(listed)

    def _index(self, axis: str) -> str:
        """The letter for which a unit vector stands. With i != j, those are the first two."""
        place, named = self.problem.axes[axis], self.problem.names.spelling.named
        if not place:
            return axis.removeprefix("e_")
        is_typed = any(str(place) in word.partition("_")[2] for word in named)
        return INDICES[place - 1] if named >= {*INDICES} and place <= 2 and not is_typed else ""


def _shown(value: Any, point: ExactPoint | None = None) -> str:
    if not isinstance(value, ImmutableMatrix):
        return point.ball(value).str(6, radius=False) if point and free(value) else text(value)

    def listed(entries: Any) -> str:
        return f"[{', '.join(_shown(entry, point) for entry in entries)}]"

    if value.cols == 1:
        return listed(value)
    if value.is_square and value.is_diagonal():
        return f"diag({listed(value.diagonal())})"
    return f"[{', '.join(map(listed, value.tolist()))}]"
