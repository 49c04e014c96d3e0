"""`derive` with matrices. A formula is given only once it has been read back, and proved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from sympy import Add, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.integrals import Integral
from symstein.algebra.symbols import free
from symstein.budget import OutOfTime, seconds_left, time_limit
from symstein.errors import InputError, Stuck
from symstein.formulas.answers import Request
from symstein.formulas.formula import Formula, Kind, Packed
from symstein.formulas.solving import solve
from symstein.language.syntax.latex import write_latex
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Tree, wrap
from symstein.matrices.algebra import Matrix
from symstein.matrices.chi_squared import as_chi_squared
from symstein.matrices.exporting import exported, exported_condition
from symstein.matrices.judge import established
from symstein.matrices.order import Unmet
from symstein.matrices.reader import read_formula, read_problem
from symstein.matrices.symbolic import Symbolic
from symstein.matrices.terms import MatrixClaim, MatrixTerm
from symstein.matrices.words import flat
from symstein.matrices.writing import Writer
from symstein.models.setting import DEFAULT
from symstein.prover.conditions import searching

MAX_CONDITIONS = 5
T = TypeVar("T")


@dataclass(frozen=True)
class Solution:
    """The value as it was read back, in a problem that assumes the conditions too."""

    problem: MatrixClaim
    term: MatrixTerm

    @property
    def expr(self) -> Any:
        return exported(self.term)

    @property
    def condition(self) -> Any:
        return exported_condition(self.problem)


def derived(expression: str, assume: str, model: str, seconds: float) -> Formula:
    reading = read_formula(expression, assume, model)[0].reading
    with searching(seconds):
        conditions, (symbolic, value) = under_conditions(reader_of(expression), assume, _value)
        obstacle = Stuck("this formula has no simpler form")
        for tree, kind in _candidates(symbolic, value):
            text, given = write_text(tree), assuming(assume, *conditions)
            try:
                problem = read_problem(f"{reading.text} = {text}", given)
                with time_limit(wall_seconds=0.7 * seconds_left()):
                    result = established(problem)
            except (Stuck, InputError, OutOfTime) as stuck:
                obstacle = Stuck(f"it may be {text}, but {str(stuck) or 'the time ran out'}")
                continue
            found = wrap("and", *conditions) if conditions else None
            return Formula(
                reading,
                text,
                write_latex(tree),
                kind,
                result.rests_on,
                write_text(found) if found else None,
                write_latex(found) if found else None,
                None,
                None,
                False,
                Packed(Solution(problem, problem.claim[0].right)),
                proof=result.steps,
            )
        raise obstacle


def assuming(assume: str, *conditions: Tree) -> str:
    return "\n".join([assume, *map(write_text, conditions)]).strip()


def under_conditions(
    read: Callable[[str], MatrixClaim], assume: str, work: Callable[[Symbolic], T]
) -> tuple[list[Tree], T]:
    """Do some work on a formula, and assume what it turns out to need, such as p >= 3."""
    conditions: dict[str, Tree] = {}
    for _ in range(MAX_CONDITIONS):
        symbolic = Symbolic(read(assuming(assume, *conditions.values())))
        try:
            return list(conditions.values()), work(symbolic)
        except Unmet as unmet:
            if symbolic.knowledge.plainly(st.Not(unmet.condition)):
                raise
            condition = Writer(symbolic).statement(unmet.condition)
            # A higher bound on one rank takes the place of a lower.
            subject = condition.args[0] if condition.text == ">=" else condition
            conditions[write_text(subject)] = condition
    raise Stuck(f"this formula needs more than {MAX_CONDITIONS} conditions")


def reader_of(expression: str) -> Callable[[str], MatrixClaim]:
    return lambda assume: read_formula(expression, assume)[0]


def _value(symbolic: Symbolic) -> tuple[Symbolic, Any]:
    term = symbolic.problem.claim[0].left
    symbolic.value(term)
    symbolic.require_what_was_read()
    return symbolic, symbolic.value(term)


def _candidates(symbolic: Symbolic, value: Any) -> Iterator[tuple[Tree, Kind]]:
    """The best first."""
    bodies = symbolic.bodies
    for writer in (Writer(symbolic), Writer(symbolic, gathers=False)):
        if isinstance(value, Matrix) or free(value).isdisjoint(bodies):
            yield writer.value(value), Kind.CLOSED
        elif (body := symbolic.as_one_mean(value)) is not None:
            yield from _forms_of_a_mean(writer, body)


def _forms_of_a_mean(writer: Writer, body: Expr) -> Iterator[tuple[Tree, Kind]]:
    means = writer.symbolic.means
    for way in (means.without_the_residual, means.unbiased, flat):
        with suppress(Stuck):
            parts = means.calculus.by_singular_part(flat(way(body)))
            constant = means.of_polynomial(parts.pop(S.One, S.Zero))
            rest, kind = Add(*(c * part for part, c in parts.items())), Kind.UNREDUCED
            with suppress(Stuck):
                reduced, kind = as_chi_squared(means, rest), Kind.INTEGRAL
                yield writer.scalar(constant + _closed(writer.symbolic, reduced)), Kind.CLOSED
            yield writer.mean(constant, rest), kind if parts else Kind.CLOSED
            return


def _closed(symbolic: Symbolic, reduced: Expr) -> Expr:
    """A mean over a central chi-squared variable, if that is a rational function."""
    known = tuple(symbolic.knowledge.given(st.Defined(reduced)))
    if any(integral.measure.args[1] != 0 for integral in reduced.atoms(Integral)):
        raise Stuck("a noncentral mean has no closed form")
    answer = solve(Request(reduced, (), known, DEFAULT.law), 0.3 * seconds_left())[0]
    if answer.conditions or answer.kind is not Kind.CLOSED:
        raise Stuck("this mean has no closed form")
    return answer.term
