"""What the worker does for `derive`."""

from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from symstein.algebra import statements as st
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free_in, p, real
from symstein.algebra.vectors import Vector
from symstein.derive.formulas.conditions import (
    Conditions,
    clear_of_poles,
    in_reading_order,
    is_open,
    is_provable,
    searching,
    solved,
    without_implied,
)
from symstein.derive.formulas.formula import Formula, Kind
from symstein.derive.formulas.solving import Problem, solve
from symstein.derive.search.cases import negation
from symstein.derive.search.prover import analytic_nodes
from symstein.derive.verdicts.steps import steps_of
from symstein.derive.verdicts.sure import check_sure, sure_flaws
from symstein.errors import InputError, Stuck
from symstein.kernel.context import context
from symstein.language import Claim, Expression, Reading, read_expression
from symstein.results import Step

# The largest p that is tried as a lower bound for a rule with a pole.
MAX_DIMENSION = 41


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
    """What rules out a jump or a point mass: c >= 0 for soft thresholding, p >= 3 for 1/|x|^2."""
    given = context(*read.hypotheses)

    def is_enough(*added: Statement) -> bool:
        within = given.assuming(*added)
        absences = (absence for rule in read.sure_of for _, absence in sure_flaws(within, rule))
        return all(is_provable(within, absence) for absence in absences)

    if is_enough():
        return ()
    constants = sorted(free_in(rule.coordinate for rule in read.sure_of), key=str)
    signs = [st.ge(s, 0) for s in constants if s == real(s.name)]
    signs = [sign for sign in signs if is_open(given, sign)]
    sizes = [st.TRUE, *(st.ge(p, n) for n in range(2, MAX_DIMENSION + 1))]
    for size in takewhile(lambda size: not given.assuming(size).holds(st.FALSE), sizes):
        if is_enough(size, *signs):
            for sign in tuple(signs):
                if is_enough(size, *(fewer := [other for other in signs if other != sign])):
                    signs = fewer
            return st.conjuncts(st.all_of(size, *signs))
    setting = read.hypotheses, read.assumptions, read.law, read.sure_of, read.reading
    check_sure(Claim((), *setting, st.TRUE))
    raise Stuck("the rule is not known to have an unbiased estimate of its risk")


def formula_of(reading: Reading, problem: Problem, is_vector: bool, seconds: float) -> Formula:
    if problem.hypotheses and context(*problem.hypotheses).entails(st.FALSE) is not None:
        raise InputError("nothing meets all of these assumptions")
    with searching(seconds):
        return Formula.of(reading, problem, is_vector, solve(problem, seconds))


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
