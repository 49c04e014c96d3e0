"""Mending a claim: a further condition under which it is proved, or the true right-hand side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Add, S, Symbol, count_ops

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, Scope
from symstein.algebra.linear import split
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    free,
    has_coordinate,
    has_data,
    is_pointwise,
    k,
    p,
    sigma,
    theta_theta,
    vectors_of,
)
from symstein.algebra.vectors import Vector
from symstein.derive.search.cases import establish
from symstein.derive.search.notebook import check_time, maybe, notebook
from symstein.derive.search.prover import ANALYTIC, analytic_nodes
from symstein.derive.values.engine import worked_out
from symstein.derive.values.pieces import in_terms_of
from symstein.derive.verdicts.assumptions import is_contradictory
from symstein.derive.verdicts.search import Search
from symstein.derive.verdicts.witnesses import typed_sides
from symstein.kernel.context import Context, context
from symstein.kernel.refutation import Refutation
from symstein.kernel.theorem import Theorem
from symstein.language import Claim, to_text

MAX_CONDITIONS = 3
SCREENED_POINTS = 4
MAX_OPERATIONS, MAX_LENGTH = 20, 200


def correction(refutation: Refutation) -> str | None:
    """The true right-hand side of a refuted identity, where its left side can be worked out."""
    claim = refutation.claim
    identity = claim.statement
    if not isinstance(identity, st.Comparison) or identity.operator != "=":
        return None
    within = context(*claim.hypotheses)
    value = worked_out(within, identity.lhs)[0]
    terms = split(within.tidy(value, expand=True), lambda e: has_data(e) or e.has(*ANALYTIC))
    collected = Add(*(part * within.tidy(coefficient) for part, coefficient in terms.items()))
    forms = (within.tidy(value), collected, value)
    is_vector = has_coordinate(identity)
    texts = {to_text(Vector(f) if is_vector else f, claim.law): f for f in forms}
    text = min(texts, key=len)
    left = typed_sides(claim, identity)[0]
    if text == left or len(text) > MAX_LENGTH or within.tidy(value - identity.rhs) == 0:
        return None
    if analytic_nodes(value) == analytic_nodes(identity.lhs) != []:
        return None
    establish(within, st.eq(identity.lhs, texts[text]))
    return f"{left} = {text}"


def holds_if(
    refutation: Refutation, missing: Sequence[Statement], is_corrected: bool
) -> str | None:
    """A further condition under which a refuted claim is proved."""
    claim, at_witness = refutation.claim, refutation.example.context()
    guesses = [*claim.conditions, *missing, *([] if is_corrected else _guesses(refutation))]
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
        if theorem := maybe(establish, within, st.all_of(*claim.conditions, claim.statement)):
            return ", ".join(_written(c) for c in _essential(claim, added)), theorem
        further = list(_usable(claim, added, list(notes.missing)))
    if len(added) == MAX_CONDITIONS:
        return None
    return next(filter(None, (_mended(claim, (*added, more)) for more in further[:2])), None)


def _written(condition: Statement) -> str:
    return "theta = 0" if condition == st.eq(theta_theta, S.Zero) else to_text(condition)


def _may_grow(added: tuple[Statement, ...], search: Search) -> bool:
    """One condition for a value to exist is seldom the last: p != 2 is followed by p > 2."""
    return getattr(added[-1], "operator", "") == "!=" or not search.sightings[-1].finding.values


def _essential(claim: Claim, added: Sequence[Statement]) -> list[Statement]:
    kept = list(added)
    for condition in added:
        others = [c for c in kept if c != condition]
        if context(*claim.hypotheses, *others).holds(condition):
            kept = others
    return kept


def _usable(
    claim: Claim, added: Sequence[Statement], conditions: Sequence[Statement]
) -> Iterator[Statement]:
    """Short conditions on the parameters that are new, can be met, and do not beg the question."""
    within = context(*claim.hypotheses, *added)
    known = free(st.All(claim.statement, *claim.hypotheses))
    plain = (c.args[0] if isinstance(c, st.Proviso) else c for c in conditions)
    relations = (
        _solved(within, part)
        for part in st.conjuncts(st.All(*plain))
        if isinstance(part, st.Relation) and free(part) and free(part) <= known
        if not (is_pointwise(part) or part.has(Binder, Scope, fn.Unknown))
        if part not in st.conjuncts(claim.statement)
        if count_ops(part.rhs - part.lhs) <= MAX_OPERATIONS
    )
    for relation in dict.fromkeys(relations):
        is_degenerate = relation.operator == "=" and relation.lhs not in (sigma, theta_theta)
        if not (is_degenerate or within.holds(relation)):
            narrower = within.assuming(relation)
            is_edge = relation.operator == "<=" and narrower.holds(st.eq(*relation.args[1:]))
            if not (is_edge or is_contradictory(narrower)):
                yield relation


def _solved(within: Context, relation: st.Relation) -> st.Relation:
    """With one symbol alone on a side, and without factors of known sign, where that can be."""
    gap, operator = S.One, relation.operator
    for factor in within.tidy(relation.rhs - relation.lhs).as_ordered_factors():
        sign = next((s for s in (1, -1) if within.holds(st.gt(s * factor, 0))), None)
        gap *= factor if sign is None else sign
    gap = within.tidy(gap, expand=True)
    for symbol in sorted(free(gap), key=lambda s: (s in (p, k), s == p, s.name)):
        terms = in_terms_of(gap, symbol)
        if terms.keys() <= {symbol, S.One} and symbol in terms:
            bound = within.tidy(-terms.get(S.One, S.Zero) / terms[symbol])
            if operator in ("=", "!=") or within.holds(st.lt(terms[symbol], 0)):
                return st.Relation(operator, symbol, bound)
            if within.holds(st.gt(terms[symbol], 0)):
                return st.Relation(operator, bound, symbol)
    return relation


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
    for step in range(4):
        yield from (st.ge(n, example.scalars[n] + step + 1) for n in dimensions)
    reals: list[Symbol] = [s for s in symbols if not (vectors_of(s) or s.is_integer)]
    for symbol in sorted(reals, key=str):
        yield from (st.ge(symbol, 0), st.gt(symbol, 0), st.ge(symbol, 1), st.le(symbol, 1))
    yield from (st.eq(s, value) for s, value in ((sigma, 1), (theta_theta, 0)) if s in symbols)
