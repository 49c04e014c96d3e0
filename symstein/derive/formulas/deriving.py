"""What the worker does for `derive`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from symstein.algebra import statements as st
from symstein.algebra.symbols import free_in, p, real
from symstein.algebra.vectors import Vector
from symstein.derive.formulas.conditions import (
    Conditions,
    clear_of_poles,
    in_reading_order,
    is_provable,
    solved,
    without_implied,
)
from symstein.derive.formulas.formula import Formula, Kind
from symstein.derive.formulas.solving import Problem, solve
from symstein.derive.search.cases import negation
from symstein.derive.search.notebook import OutOfTime, notebook, time_limit
from symstein.derive.search.prover import analytic_nodes
from symstein.derive.verdicts.steps import steps_of
from symstein.derive.verdicts.sure import check_sure, sure_flaws
from symstein.errors import InputError, Stuck
from symstein.kernel.context import context
from symstein.kernel.theorem import Unproved
from symstein.language import Claim, Expression, Reading, read_expression, to_text
from symstein.results import Step


def derived(expression: str, assume: str, model: str, seconds: float) -> Formula:
    read = read_expression(expression, assume, model)
    is_vector = isinstance(read.value, Vector)
    term = read.value.coordinate if is_vector else read.value
    added: Conditions = ()
    with searching(seconds):
        if read.sure_of or analytic_nodes(term):
            added = clear_of_poles(context(*read.hypotheses), read.conditions)
        if read.sure_of:
            added += _for_sure(replace(read, hypotheses=(*read.hypotheses, *added)))
    problem = Problem(term, (*added, *read.conditions), read.hypotheses, read.law)
    return formula_of(read.reading, problem, is_vector, seconds)


def _for_sure(read: Expression) -> Conditions:
    """What rules out a jump or a point mass, as c >= 0 does for soft thresholding."""

    def is_enough(added: Conditions) -> bool:
        within = context(*read.hypotheses, *added)
        absences = (absence for rule in read.sure_of for _, absence in sure_flaws(within, rule))
        return all(is_provable(within, a) for a in absences) and within.entails(st.FALSE) is None

    constants = sorted(free_in(rule.coordinate for rule in read.sure_of), key=str)
    signed = tuple(st.ge(s, 0) for s in constants if s == real(s.name))
    roomy = (st.ge(p, 3),), (st.ge(p, 4),)
    for added in ((), *roomy, signed, *((*least, *signed) for least in roomy)):
        if is_enough(added):
            for sign in signed if len(added) > 1 else ():
                if is_enough(fewer := tuple(other for other in added if other != sign)):
                    added = fewer
            return added
    setting = read.hypotheses, read.assumptions, read.law, read.sure_of, read.reading
    check_sure(Claim((), *setting, st.TRUE))
    raise Stuck("the rule is not known to have an unbiased estimate of its risk")


def formula_of(reading: Reading, problem: Problem, is_vector: bool, seconds: float) -> Formula:
    if context(*problem.hypotheses).entails(st.FALSE) is not None:
        raise InputError("nothing meets all of these assumptions")
    with searching(seconds):
        try:
            return Formula.of(reading, problem, is_vector, solve(problem, seconds))
        except Unproved as open_goal:
            needed = solved(context(), open_goal.statement)
            raise Stuck(f"could not show {to_text(needed, problem.law)}") from None


@contextmanager
def searching(seconds: float) -> Iterator[None]:
    """A search of its own, which is stuck when its time is up."""
    try:
        with notebook(fresh=True) as notes, time_limit(seconds):
            notes.faults = []
            yield
    except OutOfTime:
        raise Stuck("the time ran out") from None


def derivation(formula: Formula, seconds: float) -> tuple[Step, ...]:
    with searching(seconds):
        theorem = solve(formula.problem.assuming(*formula.conditions), seconds).theorem
    return steps_of(theorem, formula.problem.law)


def beyond(formula: Formula, seconds: float) -> tuple[Formula, ...]:
    """The value where the first found condition fails, where the next does, and so on."""
    given, others = context(*formula.problem.hypotheses), []
    for i, condition in enumerate(formula.found):
        share = seconds / len(formula.found)
        case = (*formula.found[:i], solved(given, negation(condition)))
        with suppress(Stuck, InputError):
            problem = formula.problem.assuming(*case)
            other = formula_of(formula.reading, problem, formula.is_vector, share)
            if other.kind not in (Kind.CLOSED, Kind.INFINITE, Kind.UNDEFINED):
                continue
            whole = in_reading_order(without_implied(given, (*case, *other.conditions)))
            others.append(replace(other, problem=formula.problem, conditions=whole, found=()))
    return tuple(others)
