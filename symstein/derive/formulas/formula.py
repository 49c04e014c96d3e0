"""What `derive` answers."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sympy import Expr, S

from symstein.algebra import statements as st
from symstein.algebra.integrals import Counting, Diff, Expectation, Integral, Limit, Poisson
from symstein.algebra.symbols import free
from symstein.algebra.vectors import Vector
from symstein.derive.formulas.api import limited
from symstein.derive.formulas.arranging import lam
from symstein.derive.formulas.conditions import Conditions
from symstein.derive.formulas.exporting import exported
from symstein.derive.formulas.solving import Problem, Solution
from symstein.errors import Stuck
from symstein.language import Reading, to_latex, to_sympy, to_text
from symstein.results import Step

if TYPE_CHECKING:
    from symstein.derive.formulas.expansions import Expansion


# The time for each of the things that a formula works out on request.
EXTRA_SECONDS = 6.0
_NO_NUMBER = (S.NaN, S.Infinity, S.NegativeInfinity)


class Kind(StrEnum):
    CLOSED = "closed form"
    POISSON = "Poisson series"
    SERIES = "series"
    INTEGRAL = "one-dimensional integral"
    UNREDUCED = "not reduced to one dimension"
    INFINITE = "infinite"
    UNDEFINED = "undefined"


@dataclass(frozen=True)
class Formula:
    """A proved value of an expression. `term` is that value in symstein's own algebra.

    `conditions` were found, beyond the assumptions that were given.
    """

    reading: Reading
    text: str
    latex: str
    term: Expr = field(repr=False)
    is_vector: bool
    conditions: Conditions
    rests_on: tuple[str, ...]
    problem: Problem = field(repr=False)
    # The conditions that the derivation asked for, as opposed to the notation.
    found: Conditions = field(repr=False)

    @classmethod
    def of(cls, reading: Reading, problem: Problem, is_vector: bool, solved: Solution) -> "Formula":
        theorem, value = solved.theorem, solved.value
        is_vector = is_vector and value not in _NO_NUMBER
        shown = Vector(value) if is_vector else value
        return cls(
            reading,
            to_text(shown, problem.law),
            to_latex(shown, problem.law),
            value,
            is_vector,
            solved.conditions,
            (*sorted(theorem.cited), *sorted(theorem.deciders)),
            problem,
            solved.found,
        )

    @cached_property
    def expr(self) -> Expr:
        """Plain SymPy; for a vector, its i-th coordinate."""
        return exported(self.term)

    @cached_property
    def condition(self) -> Any:
        """Everything under which it holds, given or found, as a SymPy condition."""
        return to_sympy(st.All(*self.problem.hypotheses, *self.conditions))

    @property
    def holds_if(self) -> str | None:
        """The conditions that were found, in the language of assumptions."""
        return to_text(st.All(*self.conditions)) if self.conditions else None

    @property
    def holds_if_latex(self) -> str | None:
        return to_latex(st.All(*self.conditions)) if self.conditions else None

    @property
    def lam(self) -> Expr | None:
        """What lam stands for, if it was brought in to write the answer."""
        return self.problem.noncentrality if lam in free(self.term) else None

    @property
    def kind(self) -> Kind:
        if self.term in _NO_NUMBER:
            return Kind.UNDEFINED if self.term is S.NaN else Kind.INFINITE
        left = self.term.atoms(Integral)
        if self.term.has(Expectation, Limit, Diff) or any(n.args[0].has(Integral) for n in left):
            return Kind.UNREDUCED
        measures = {type(node.measure) for node in left}
        if measures - {Poisson, Counting}:
            return Kind.INTEGRAL
        return Kind.POISSON if Poisson in measures else Kind.SERIES if measures else Kind.CLOSED

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The main lines of the derivation, each with its reason."""
        found: tuple[Step, ...] = limited("deriving:derivation", self, timeout=10 * EXTRA_SECONDS)
        return found

    @cached_property
    def elsewhere(self) -> tuple["Formula", ...]:
        """The values where the found conditions fail, as far as they can be proved."""
        return (_extra("deriving:beyond", self) if self.found else None) or ()

    @cached_property
    def at_zero(self) -> "Expansion | None":
        """The first terms in powers of lam."""
        return _extra("expansions:expansion", self, False) if lam in free(self.term) else None

    @cached_property
    def at_infinity(self) -> "Expansion | None":
        """The first terms in powers of 1/lam."""
        return _extra("expansions:expansion", self, True) if lam in free(self.term) else None

    def __str__(self) -> str:
        return self.text + (f" for {self.holds_if}" if self.conditions else "")

    def __repr__(self) -> str:
        return f"Formula({self.reading.text} = {self})"

    @property
    def statement_latex(self) -> str:
        """The whole equation, with its conditions and the meaning of lam."""
        parts = [f"{self.reading.latex} = {self.latex}"]
        if self.lam is not None:
            parts.append(rf"\lambda = {to_latex(self.lam)}")
        parts += [*self.reading.assumptions_latex, *filter(None, [self.holds_if_latex])]
        return r", \quad ".join(parts)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.statement_latex}$"

    def _sympy_(self) -> Expr:
        return self.expr


def _extra(function: str, *args: Any) -> Any:
    try:
        return limited(function, *args, timeout=EXTRA_SECONDS)
    except Stuck:
        return None
