"""Mending a claim: a further condition under which it is proved, or the true right-hand side."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from sympy import Mul, S, Symbol, count_ops

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, Scope
from symstein.algebra.integrals import Expectation
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    free,
    has_coordinate,
    is_pointwise,
    k,
    p,
    sigma,
    theta_theta,
    vectors_of,
)
from symstein.algebra.vectors import Vector
from symstein.derive.formulas.conditions import in_reading_order, solved, without_implied
from symstein.derive.formulas.forms import forms
from symstein.derive.search.cases import establish
from symstein.derive.search.notebook import check_time, maybe, notebook
from symstein.derive.search.prover import analytic_nodes
from symstein.derive.values.engine import worked_out
from symstein.derive.verdicts.assumptions import is_contradictory
from symstein.derive.verdicts.replay import weak_form
from symstein.derive.verdicts.search import Search
from symstein.derive.verdicts.timing import attempt
from symstein.derive.verdicts.witnesses import typed_sides
from symstein.kernel.context import Context, context
from symstein.kernel.refutation import Refutation
from symstein.kernel.theorem import Theorem, decide, without_theta
from symstein.language import Claim, to_text

MAX_CONDITIONS = 3
FACTOR_SECONDS = 0.8
SCREENED_POINTS = 4
MAX_OPERATIONS, MAX_LENGTH = 20, 200


def correction(refutation: Refutation) -> str | None:
    """The true right-hand side of a refuted identity, where its left side can be worked out."""
    claim = refutation.claim
    identity = claim.statement
    if not isinstance(identity, st.Comparison) or identity.operator != "=":
        return None
    within = context(*claim.hypotheses)
    value, facts = worked_out(within, identity.lhs)
    left_over = analytic_nodes(value)
    is_unworked = any(n.has(fn.Unknown, Expectation) or identity.lhs.has(n) for n in left_over)
    if is_unworked or within.tidy(value - identity.rhs) == 0:
        return None
    left = typed_sides(claim, identity)[0]
    for form in forms(within, within.tidy(value)):
        if maybe(decide, within, st.eq(identity.lhs, form), *facts):
            right = to_text(Vector(form) if has_coordinate(identity) else form, claim.law)
            return f"{left} = {right}" if right != left and len(right) <= MAX_LENGTH else None
    return None


def holds_if(
    refutation: Refutation, missing: Sequence[Statement], corrected: str | None
) -> str | None:
    """A further condition under which a refuted claim is proved."""
    claim, at_witness = refutation.claim, refutation.example.context()
    guesses = chain(missing, claim.conditions, () if corrected else _guesses(refutation))
    for guess in _usable(claim, (), guesses):
        if not at_witness.holds(refutation.example.particular(guess)):
            if mended := _mended(claim, (guess,)):
                return mended[0]
    return None


def side_conditions(claim: Claim, missing: Sequence[Statement]) -> tuple[str, Theorem] | None:
    """Conditions that the proof needs and could not discharge, with the theorem under them."""
    unknowns = claim.statement.has(fn.Unknown) or claim.law.is_unknown
    granted = [st.REGULAR] if unknowns and st.REGULAR not in claim.hypotheses else []
    attempts = (_mended(claim, (guess,)) for guess in [*granted, *_usable(claim, (), missing)])
    return next(filter(None, attempts), None)


def _mended(claim: Claim, added: tuple[Statement, ...]) -> tuple[str, Theorem] | None:
    check_time()
    narrower = replace(claim, hypotheses=(*claim.hypotheses, *added))
    within, search = context(*narrower.hypotheses), Search(narrower)
    looks_false = search.screen(SCREENED_POINTS)
    if not search.sightings or (looks_false and not _may_grow(added, search)):
        return None
    with notebook() as notes:
        notes.missing.clear()
        if theorem := maybe(establish, within, st.all_of(claim.statement, *claim.conditions)):
            essential = in_reading_order(without_implied(context(*claim.hypotheses), added))
            return ", ".join(map(_written, essential)), theorem
        further = list(_usable(claim, added, list(notes.missing)))
    if len(added) == MAX_CONDITIONS:
        return None
    return next(filter(None, (_mended(claim, (*added, more)) for more in further[:2])), None)


def _written(condition: Statement) -> str:
    return "theta = 0" if condition == st.eq(theta_theta, S.Zero) else to_text(condition)


def _may_grow(added: tuple[Statement, ...], search: Search) -> bool:
    """One condition for a value to exist is seldom the last: p != 2 is followed by p > 2."""
    return getattr(added[-1], "operator", "") == "!=" or not search.sightings[-1].finding.values


def _usable(
    claim: Claim, added: Sequence[Statement], conditions: Iterable[Statement]
) -> Iterator[Statement]:
    """Short conditions on the parameters that are new, can be met, and do not beg the question."""
    within = context(*claim.hypotheses, *added)
    known = free(st.All(claim.statement, *claim.hypotheses))
    plain = (c.args[0] if isinstance(c, st.Proviso) else c for c in conditions)
    relations = (
        solved(within, _without_known_factors(within, part))
        for part in chain.from_iterable(map(st.conjuncts, plain))
        if isinstance(part, st.Relation) and free(part) and free(part) <= known
        if not (is_pointwise(part) or part.has(Binder, Scope, fn.Unknown))
        if part not in st.conjuncts(claim.statement)
        if count_ops(part.rhs - part.lhs) <= MAX_OPERATIONS
    )
    seen: set[Statement] = set()
    for relation in (r for r in relations if r not in seen and isinstance(r, st.Relation)):
        seen.add(relation)
        is_degenerate = relation.operator == "=" and relation.lhs not in (sigma, theta_theta)
        if not (is_degenerate or within.holds(relation)):
            narrower = within.assuming(relation)
            is_edge = relation.operator == "<=" and narrower.holds(st.eq(*relation.args[1:]))
            if not (is_edge or is_contradictory(narrower)):
                yield relation


def _without_known_factors(within: Context, relation: st.Relation) -> st.Relation:
    gap = S.One
    for factor in Mul.make_args(within.tidy(relation.rhs - relation.lhs)):
        gap *= next((sign for sign in (1, -1) if within.holds(st.gt(sign * factor, 0))), factor)
    return relation if relation.operator == "=" else st.Relation(relation.operator, 0, gap)


def _signs_of_factors(claim: Claim) -> list[Statement]:
    """An inequality at theta = 0 often comes down to the sign of one factor."""
    inequality = weak_form(claim.statement)
    if getattr(inequality, "operator", "=") in ("=", "!=") or inequality.has(
        fn.Unknown, S.Infinity
    ):
        return []
    centred = without_theta(context(*claim.hypotheses)).assuming(st.eq(theta_theta, S.Zero))
    gap = centred.tidy(worked_out(centred, inequality.args[2] - inequality.args[1])[0])
    factors = (factor.as_base_exp()[0] for factor in Mul.make_args(gap))
    return [order(factor, 0) for factor in factors for order in (st.ge, st.le, st.gt, st.lt)]


def _guesses(refutation: Refutation) -> Iterator[Statement]:
    """Leave out the edge or the dimension at which the witness lies; or fix the scale or theta."""
    claim, example = refutation.claim, refutation.example
    at_witness, symbols = example.context(), free(claim.statement)
    dimensions = [n for n in (p, k) if n in symbols]
    for bound in context(*claim.hypotheses).hypotheses:
        if isinstance(bound, st.Relation) and bound.operator == "<=" and not is_pointwise(bound):
            if at_witness.holds(example.particular(st.eq(bound.lhs, bound.rhs))):
                if not free(bound) <= {p, k}:
                    yield st.lt(bound.lhs, bound.rhs)
    yield from attempt(FACTOR_SECONDS, _signs_of_factors, claim) or ()
    for step in range(4):
        yield from (st.ge(n, example.scalars[n] + step + 1) for n in dimensions)
    reals: list[Symbol] = [s for s in symbols if not (vectors_of(s) or s.is_integer)]
    for symbol in sorted(reals, key=str):
        yield from (st.ge(symbol, 0), st.gt(symbol, 0), st.ge(symbol, 1), st.le(symbol, 1))
    yield from (st.eq(s, value) for s, value in ((sigma, 1), (theta_theta, 0)) if s in symbols)
