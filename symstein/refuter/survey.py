"""What quadrature sees of a claim, at one point of the grid after another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any

from sympy import Basic, Rational, Symbol

from symstein.algebra import statements as st
from symstein.algebra.extended import Dominates
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, has_data
from symstein.budget import OutOfTime, check_time, share, time_limit
from symstein.kernel.examples import Example
from symstein.language import Claim
from symstein.oracle import Assignment, Grade
from symstein.refuter.grid import Grid, example_at
from symstein.refuter.parts import Part, PointFinding, parts_of


def _cancelled(claim: Claim) -> list[Symbol]:
    """Numbers that only its conditions still name. A witness has to give them values too."""
    names = free(st.All(*claim.conditions)) - free(st.All(claim.statement, *claim.hypotheses))
    return sorted((s for s in names if type(s) is Symbol and not has_data(s)), key=str)


class Survey:
    """`wanted` are further relations that the points meet, and `chosen` values for some names.
    `also` are terms whose unknowns need values too."""

    def __init__(
        self,
        claim: Claim,
        wanted: Sequence[Statement] = (),
        chosen: Mapping[str, Any] | None = None,
        also: Sequence[Basic] = (),
        parts: Sequence[Part] = (),
    ) -> None:
        self.claim = claim
        self.whole = st.All(claim.statement, *claim.conditions, *claim.hypotheses, *wanted, *also)
        self.parts = parts or list(parts_of(claim, self.whole))
        hypotheses = (*claim.hypotheses, *(w for w in wanted if not has_data(w)))
        about = (*(part.opened for part in self.parts), *also, *_cancelled(claim))
        self.grid = Grid(hypotheses, about, chosen, [w for w in wanted if has_data(w)])
        self.observations: list[PointFinding] = []
        self.is_exhausted = False
        self._points = self._every_point()
        self._waiting: list[tuple[Part, Assignment]] = []

    @property
    def is_empty(self) -> bool:
        return self.is_exhausted and not self.observations

    def narrowed(self, *wanted: Statement, chosen: Mapping[str, Any] | None = None) -> "Survey":
        """A new survey of some of the points, which knows how the parts are best looked at."""
        return Survey(self.claim, wanted, chosen, parts=self.parts)

    def observe(self, seconds: float, points: float = inf) -> Iterator[PointFinding]:
        """What is seen at the next points. A look that there is no time for is left waiting."""
        turn = share(seconds)
        while self._waiting or (points > 0 and turn.seconds_left > 0 and not self.is_exhausted):
            check_time()
            if not self._waiting:
                point = next(self._points, False)
                if point is False:
                    return
                if isinstance(point, Assignment):
                    points -= 1
                    self._waiting += ((part, point) for part in reversed(self.parts))
                continue
            part, point = self._waiting.pop()
            try:
                with time_limit(max(turn.seconds_left, seconds / 2)):
                    self.observations.append(part.look(point))
            except OutOfTime:
                self._waiting.append((part, point))
                return
            yield self.observations[-1]
        check_time()

    def _every_point(self) -> Iterator[Assignment | None]:
        yield from self.grid.points()
        # Not reached if a fault cuts the grid short.
        self.is_exhausted = True

    def is_lasting_tie(self, observation: PointFinding) -> bool:
        """Two risks that meet at one theta need not be the same."""
        if not (observation.is_tie and isinstance(observation.part.statement, Dominates)):
            return observation.is_tie
        other = observation.point.with_vector("theta", (Rational(3, 2),))
        is_admitted = self.grid.admits(other, "theta")
        return not is_admitted or observation.part.look(other).finding.grade != Grade.TRUE

    def example(self, observation: PointFinding) -> Example:
        point, generics = observation.point, observation.part.generics
        example = example_at(point, self.whole)
        values = {generic: point.value(symbol) for generic, symbol in generics.items()}
        return replace(example, scalars={**example.scalars, **values})
