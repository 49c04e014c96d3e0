"""Working an expression out: its value, the condition for it, and the theorem that says so."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from operator import attrgetter

from sympy import Dummy, Expr, S, Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import replace as replace_nodes
from symstein.algebra.binding import rewrite, substitute
from symstein.algebra.elementary import is_infinite
from symstein.algebra.extended import compare
from symstein.algebra.functions import Hyp1F1
from symstein.algebra.integrals import Expectation
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, free_in, p, theta_i, theta_theta, vectors_of
from symstein.algebra.vectors import Total, total
from symstein.budget import OutOfTime
from symstein.errors import Stuck
from symstein.formulas.answers import Answer, Request, lam
from symstein.formulas.forms import forms
from symstein.formulas.given_means import at_the_given_mean
from symstein.formulas.grounds import rests_on
from symstein.formulas.remaining_integrals import readable_integrals
from symstein.formulas.textbook import FURTHER, LEADING, Shape, in_incomplete_gammas
from symstein.kernel.cited.integration import positivity
from symstein.kernel.cited.spaces import Space
from symstein.kernel.context import Context, context
from symstein.kernel.theorem import Theorem, Unproved, decide
from symstein.prover.cases import establish
from symstein.prover.chisquared.closed_forms import in_closed_form
from symstein.prover.conditions import (
    Conditions,
    ConditionSearch,
    for_meaning,
    in_reading_order,
    without_implied,
)
from symstein.prover.integrals.shapes import summand
from symstein.prover.search.combinators import attempt, first, maybe
from symstein.prover.search.logic import ANALYTIC, analytic_nodes, prove, prove_using
from symstein.refuter.instances import certified, restated

# The share of the time that one attempt may take.
SHARE = 0.3
# And that for each of the textbook's shapes, which the answer can do without.
SHAPE_SHARE = 0.25


@dataclass(frozen=True)
class _Worked:
    """A value, and the theorems from which it follows by algebra."""

    within: Context
    value: Expr
    facts: list[Theorem]

    @property
    def integrals_left(self) -> int:
        return len(self.within.tidy(self.value).atoms(*ANALYTIC))


def solve(problem: Request, seconds: float) -> tuple[Answer, Theorem]:
    """The theorem is that of the form which is shown first.

    Raises Stuck if neither a value nor a divergence can be proved.
    """
    given = context(*problem.hypotheses)

    def answer(value: Expr, theorem: Theorem, found: Conditions) -> tuple[Answer, Theorem]:
        conditions = in_reading_order(without_implied(context(), (*meaning, *found)))
        _certify(problem.assuming(*conditions), value, theorem)
        return Answer(problem, value, conditions, found, rests_on(theorem)), theorem

    meaning: Conditions = ()
    try:
        meaning = for_meaning(given, problem.typed)
    except Unproved:
        if undefined := maybe(decide, given, _statement(problem, S.NaN)):
            return answer(S.NaN, undefined, ())
        raise
    within = given.assuming(*meaning)
    parameters = free_in((problem.term, *problem.hypotheses)) | {p}

    def by(work: Callable[[Request, Context], _Worked]) -> tuple[Answer, Theorem]:
        roughness = attrgetter("integrals_left")
        search = ConditionSearch(
            within, partial(work, problem), roughness, parameters, SHARE * seconds
        )
        found, worked = search.run()
        shaped = next(_shapes(problem, worked, LEADING, SHAPE_SHARE * seconds), None)
        # The most reduced form comes first, and the one that is shown last.
        if shaped is None:
            written = [_written(problem, worked)]
        elif not shaped[0].has(*ANALYTIC):
            written = [shaped]
        else:
            likely = [form for form in [in_incomplete_gammas(shaped[0])] if not form.has(*ANALYTIC)]
            written = [_written(problem, worked, *likely), shaped]
        theorems = [theorem for _, theorem in written]
        if wider := _with_edges(within, theorems, found):
            theorems, found = wider, ()
        (value, _), (shown, _) = written[0], written[-1]
        reduced, _ = answer(value, theorems[0], found)
        reduced = replace(reduced, has_further_forms=[shaped] == written or value.has(Hyp1F1))
        if shown == value:
            return reduced, theorems[0]
        _certify(problem.assuming(*reduced.conditions), shown, theorems[-1])
        return replace(reduced, textbook=shown, rests_on=rests_on(*theorems)), theorems[-1]

    return first(partial(by, _finite), partial(by, _divergent))


def further_forms(answer: Answer, seconds: float) -> Iterator[Answer]:
    """Those that `solve` has not worked out."""
    problem = answer.problem.assuming(*answer.conditions)
    worked, seen = _finite(problem, context(*problem.hypotheses)), {answer.term, answer.textbook}
    plain = [] if answer.term.has(Hyp1F1) else [_written(problem, worked)]
    for form, theorem in (*plain, *_shapes(problem, worked, FURTHER, SHARE * seconds)):
        if form not in seen:
            seen.add(form)
            _certify(problem, form, theorem)
            yield Answer(answer.problem, form, answer.conditions, (), rests_on(theorem))


def _certify(problem: Request, value: Expr, theorem: Theorem) -> None:
    known = problem.hypotheses
    certified(restated(theorem, known), known, _statement(problem, value))


def _shapes(
    problem: Request, worked: _Worked, shapes: Iterable[Shape], seconds: float
) -> Iterator[tuple[Expr, Theorem]]:
    """Each shape that applies to the value, and is proved equal to it within the seconds."""
    within = worked.within
    if is_infinite(worked.value) or not free(value := within.tidy(worked.value)):
        return

    def shaped(shape: Shape) -> tuple[Expr, Theorem] | None:
        if (suggested := shape(problem, within, value)) is None:
            return None
        form, _ = _in_lam(problem, suggested)
        goal = _statement(problem, form)
        equation = prove(within, st.conjuncts(goal)[-1])
        return form, decide(within, goal, equation, *worked.facts)

    yield from filter(None, (attempt(seconds, shaped, shape) for shape in shapes))


def _statement(problem: Request, value: Expr) -> Statement:
    """What an answer with this value says."""
    if value is S.NaN:
        return st.Not(st.all_of(*_elementary(problem)))
    if is_infinite(value):
        return compare(problem.term, "=", value)
    # A sum over the coordinates is read as the language reads it: term by term.
    meant = rewrite(value, _spread_out)
    if problem.noncentrality is not None:
        meant = substitute(meant, {lam: problem.noncentrality})
    return st.all_of(*problem.typed, st.eq(problem.term, meant))


def _with_edges(within: Context, theorems: list[Theorem], found: Conditions) -> list[Theorem]:
    """A formula that was found for t > 0 may hold at t = 0 too, if that is the only other case."""
    if found and all(c.args[0].name == "<" and within.holds(st.le(*c.args[1:])) for c in found):
        with suppress(Stuck, OutOfTime):
            return [establish(within, theorem.conclusion) for theorem in theorems]
    return []


def _elementary(problem: Request) -> list[Statement]:
    """The conditions whose failure leaves no doubt: those on the parameters alone."""
    return [c for c in problem.typed if c == st.FALSE or isinstance(c, st.Relation)]


def _finite(problem: Request, within: Context) -> _Worked:
    if is_infinite(problem.term):
        raise Stuck("the expression is infinite as it stands")
    value, facts = in_closed_form(within, problem.term)
    facts += [_shown(within, condition, facts) for condition in problem.typed]
    value, agreement = at_the_given_mean(within, value)
    return _Worked(within, value, [*facts, *agreement])


def _written(problem: Request, worked: _Worked, *likely: Expr) -> tuple[Expr, Theorem]:
    """The best form of the value that is proved equal to it."""
    if is_infinite(worked.value):
        return worked.value, worked.facts[0]
    within, value, tidier = worked.within, worked.value, list[Theorem]()
    if value.has(*ANALYTIC):
        value, tidier = readable_integrals(within, within.tidy(value))
    facts = [*worked.facts, *tidier]
    shown, back = _in_lam(problem, within.tidy(value))

    def proved(form: Expr) -> Theorem:
        meant, goal = substitute(rewrite(form, _spread_out), back), _statement(problem, form)
        ways = [
            lambda: decide(within, goal, *facts),
            lambda: decide(within, goal, *facts, *_term_by_term(within, meant - value)),
        ]
        # The solver is slow to give up on sums that differ.
        is_termwise = form.has(Total) and within.tidy(meant - value) != 0
        return first(*ways[:: -1 if is_termwise else 1])

    shown_in = within.assuming(st.ge(lam, 0)) if back else within
    as_it_stands = substitute(value, {theta_theta: lam * problem.law.scale**2}) if back else value
    for form in chain(likely, forms(shown_in, shown_in.tidy(shown), as_it_stands)):
        if (theorem := maybe(proved, form)) is not None:
            return form, theorem
    raise Unproved(st.Defined(value), within)


def _spread_out(node: Expr) -> Expr | None:
    return total(node.body) if isinstance(node, Total) else None


def _in_lam(problem: Request, value: Expr) -> tuple[Expr, dict[Symbol, Expr]]:
    """The value with lam for |theta|^2/sigma^2, if theta has no other part in its scalars."""
    noncentrality = problem.noncentrality
    # A mean over x depends on theta without naming it.
    means = {node: Dummy("mean") for node in analytic_nodes(value) if isinstance(node, Expectation)}
    if noncentrality is None or theta_theta not in free(named := replace_nodes(value, means)):
        return value, {}
    shown = substitute(named, {theta_theta: lam * theta_theta / noncentrality})
    if any("theta" in vectors_of(symbol) for symbol in free(shown) - {theta_i}):
        return value, {}
    return replace_nodes(shown, {mask: node for node, mask in means.items()}), {lam: noncentrality}


def _term_by_term(within: Context, difference: Expr) -> list[Theorem]:
    """That a difference of sums over the coordinates is 0, because each of its terms is."""
    if not difference.has(Total):
        raise Stuck("there is no sum to compare")
    term = summand(difference)
    return [positivity(within, prove, Space(None), term, sign) for sign in (1, -1)]


def _shown(within: Context, condition: Statement, facts: list[Theorem]) -> Theorem:
    return first(
        lambda: decide(within, condition, *facts),
        lambda: prove(within, condition),
        lambda: prove_using(within, condition, facts),
    )


def _divergent(problem: Request, within: Context) -> _Worked:
    term = problem.term
    if not (analytic_nodes(term) or is_infinite(term)):
        raise Stuck("there is nothing to diverge")
    facts = [prove(within, c) for c in problem.typed if free(c) and not analytic_nodes(c)]
    for value in (S.Infinity, S.NegativeInfinity):
        if theorem := maybe(establish, within, _statement(problem, value), facts):
            return _Worked(within, value, [theorem])
    raise Stuck("it is not known to diverge")
