"""A verdict, tried at points. An objection must survive a closer look, and hidden divergence."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import default_rng

from symstein.language.resolution.terms import Name, Sort, Term, Terms
from symstein.opinion import derivatives, formulas, hierarchies, integrals, means, points
from symstein.opinion.scope import NoOpinion, NumericLaw, Point, Valuation, Work, constant, key_of
from symstein.opinion.statements import FALSE, TIED, TRUE, Standard

# In numbers computed: for the first look at a claim, and for a closer look at one point.
WORK, CLOSER_WORK = 12e6, 150e6
NODES, CLOSER_NODES = 512, 8192
MARGIN, CLOSER_MARGIN = 0.8, 3.0
# How many dimensions are tried, without a quadrature and with one.
BATCHES, COSTLY_BATCHES = 5, 3
# In each dimension. A claim with a quadrature is tried at two points.
POINTS = 32
CLOSER_LOOKS = 2
# Nodes are placed for numbers of ordinary size.
ORDINARY = 1e3
_FORMS = {**formulas.FORMS, **derivatives.FORMS, **integrals.FORMS, **means.FORMS}
_FORMS |= hierarchies.FORMS
_STAND_INS = {
    "mixture": (NumericLaw("contaminated", (0.25, 4)), NumericLaw("t", (9,))),
    "spherical": (
        NumericLaw("t", (9,)),
        NumericLaw("density", (lambda t: t * np.exp(-t),)),
        NumericLaw("ball", (3,)),
    ),
    "isotropic": (NumericLaw("sphere", (2,)), NumericLaw("t", (9,)), NumericLaw("ball", (3,))),
}


@dataclass(frozen=True)
class Opinion:
    """`agrees`: it reached a finding that bears the verdict out. With neither, it is silent.

    `doubts`: the claim seemed to fail somewhere, and no closer look was taken.
    """

    objection: str = ""
    agrees: bool = False
    doubts: bool = False


def on_proof(
    terms: Terms, seed: int = 0, closely: bool = True, batches: int | None = None
) -> Opinion:
    """Whether a claim that is said to be true clearly fails where its assumptions hold.

    It is tried in at most so many `batches` of points, from the least dimension on.
    """
    agrees, looks = False, CLOSER_LOOKS
    with np.errstate(all="ignore"), suppress(NoOpinion):
        for scope in islice(_admissible(terms, seed), batches):
            grades = scope.whole(Standard(MARGIN).grade(terms.statement, scope)).ravel()
            agrees |= bool((grades >= TIED).any())
            if not closely and (grades == FALSE).any():
                return Opinion(doubts=True)
            for place in np.flatnonzero(grades == FALSE)[:looks]:
                looks, point = looks - 1, points.only(scope, place[None])
                if _surely_fails(terms, point):
                    return Opinion(f"the claim fails{_described(terms, point)}")
    return Opinion(agrees=agrees)


def on_witness(
    terms: Terms, point: Point, shortfall: Callable[[], float] = float, lacks_a_value: bool = False
) -> Opinion:
    """Whether a witness clearly breaks an assumption, or the claim clearly holds there.

    Sides that agree to many digits may still differ. So `shortfall` is asked by how much they are
    said to, and the claim counts as holding if they surely differ by far less. If a side is
    said to lack a value, the cause may lie between any nodes.
    """
    with np.errstate(all="ignore"), suppress(NoOpinion):
        scope = _at(terms, point)
        for assumption in terms.all_assumed():
            with suppress(NoOpinion):
                if _is_broken(assumption, scope):
                    return Opinion("the witness does not meet the assumptions")
        grade = Standard(MARGIN).grade(terms.statement, scope).min()
        if lacks_a_value and _has_nodes(terms.statement):
            return Opinion(agrees=bool(grade == FALSE))
        allowance = shortfall() / 4 if grade == TIED else 0
        if (grade == TRUE or allowance) and _is_sure(terms.statement, scope, TRUE, allowance):
            return Opinion("the claim holds at the witness")
        return Opinion(agrees=bool(grade == FALSE))
    return Opinion()


def _names(terms: Terms) -> set[Name]:
    parts = terms.statement, terms.law, *terms.draws, *terms.all_assumed()
    return {name for part in parts for name in part.free}


def _admissible(terms: Terms, seed: int) -> Iterator[Valuation]:
    """Batches of points, from the least dimension that is allowed."""
    random, assumptions, names = default_rng(seed), terms.all_assumed(), _names(terms)
    start = Valuation(_FORMS, Work(WORK), {}, terms.has_residual, None, NODES)
    allowed = [d for d in points.dimensions(assumptions, start) if d[0] == 1 or not terms.is_scalar]
    has_dimension = any(name.role in ("p", "k") or name.sort is Sort.VECTOR for name in names)
    if has_dimension:
        names.add(means.OBSERVATION)
    is_costly = any(map(integrals.is_costly, (terms.statement, *assumptions)))
    is_costly |= terms.law.name is not None
    batches = 0
    for p, k in _spread(allowed) if has_dimension else allowed[:1] * 3:
        laws = _STAND_INS.get(_unknown_law(terms), (None,))
        scope = replace(points.with_dimensions(start, p, k), law=laws[batches % len(laws)])
        scope = points.solved(assumptions, points.candidates(names, assumptions, scope, random))
        scope = hierarchies.with_whole_counts(hierarchies.laws_in([terms.statement]), scope)
        found = False
        for batch in _meeting(terms, assumptions, scope, is_costly):
            found = True
            yield batch
        batches += found
        if batches == (COSTLY_BATCHES if is_costly else BATCHES) or (found and not names):
            return


def _unknown_law(terms: Terms) -> str:
    parts = (t for part in (terms.statement, terms.law) for t in part.walk() if t.op == "law")
    words = {law.text for law in parts if len(law.args) == 1} & _STAND_INS.keys()
    # The stand-ins of the first belong to the other classes too.
    return next((word for word in _STAND_INS if word in words), "")


def _spread(allowed: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The least pair; then larger p, with k in turn; then those that were passed over."""
    sizes = sorted({p for p, _ in allowed})
    pairs = []
    for turn, place in enumerate(i for i in (0, 2, 4, 1, 3, 5, 7) if i < len(sizes)):
        with_p = [pair for pair in allowed if pair[0] == sizes[place]]
        pairs.append(with_p[min(2 * turn, len(with_p) - 1)])
    return pairs * (3 if len(pairs) == 1 else 1)


def _meeting(
    terms: Terms, assumptions: list[Term], scope: Valuation, singly: bool
) -> Iterator[Valuation]:
    """The cheap assumptions go first, and leave fewer candidates for the others."""
    count, costly = points.CANDIDATES, list(filter(integrals.is_costly, assumptions))
    for term in sorted(assumptions, key=lambda term: term.has_unknowns):
        if term not in costly:
            count = min(count, POINTS) if term.has_unknowns else count
            scope = points.only(scope, np.arange(count))
            kept = np.flatnonzero(np.broadcast_to(points.meets(term, scope), count))
            scope, count = points.only(scope, kept), len(kept)
            if not count:
                return
    if terms.law.name is None:
        kept = np.flatnonzero(np.broadcast_to(means.are_laws(terms, scope).ravel(), count))
        scope, count = points.only(scope, kept), len(kept)
    if count and not singly:
        yield points.only(scope, np.arange(min(count, POINTS)))
    elif count:
        # Sums over counts do not reach far, so they are tried at an ordinary point first.
        ordinary = (
            hierarchies.moderate(scope, count) if hierarchies.laws_in([terms.statement]) else []
        )
        for place in dict.fromkeys([*ordinary, *_telling(scope, count)]):
            point = points.only(scope, np.array([place]))
            is_met = (points.meets(term, point) for term in costly)
            if means.are_laws(terms, point) and all(is_met):
                yield point


def _telling(scope: Valuation, count: int) -> list[int]:
    """Bounds are mostly broken by large parameters, with theta near 0 or far from it."""
    sizes = {
        key: abs(value[:, 0]).sum(-1)
        for key, value in scope.values.items()
        if isinstance(value, np.ndarray) and value.ndim == 3 and key != "x"
    }
    theta, others = sizes.pop("theta", 0), sum(sizes.values(), np.zeros(count))
    near, far = np.argmax(others - 3 * theta), np.argmax(3 * theta - others / 2)
    return list(dict.fromkeys([int(near), int(far)]))


def _has_nodes(term: Term) -> bool:
    return integrals.is_costly(term) or any(part.op in ("sum", "limit") for part in term.walk())


def _at(terms: Terms, point: Point) -> Valuation:
    scope = Valuation(_FORMS, Work(WORK), {}, terms.has_residual, point.law, NODES)
    assumed = {name.role for term in terms.all_assumed() for name in term.free}
    if any(term.has_data and "=" in term.text.split() for term in terms.all_assumed()):
        raise NoOpinion("the witness may call x by another name")
    # A witness leaves out the vectors on which its failure does not depend.
    p, k = (int(min(point.setting.get(role, 1), 100)) for role in "pk")
    usual = {"theta": np.zeros(p), "x": np.cos(np.arange(p) + 1), "u": np.cos(np.arange(k) + 1)}
    values: dict[Name | str, Any] = {role: v for role, v in usual.items() if role not in assumed}
    values.update(point.setting.items())
    for name in _names(terms):
        is_parameter = not (name.role or name.is_random or name.sort is Sort.INDEX)
        if is_parameter and name.word in point.values:
            values[name] = point.values[name.word]
    for key, value in values.items():
        if not callable(value):
            value = constant(value)
            sizes = abs(value[value != 0])
            if ((sizes > ORDINARY) | (sizes < 1 / ORDINARY)).any() and _has_nodes(terms.statement):
                raise NoOpinion("a number is too large or too small")
            value = scope.rounded(value, value)
        scope = scope.giving(key, value)
    return scope


def _is_broken(assumption: Term, scope: Valuation) -> bool:
    is_plain = not (assumption.has_data or integrals.is_costly(assumption))
    return is_plain and _is_sure(assumption, scope, FALSE)


def _closer(scope: Valuation) -> tuple[Valuation, Valuation]:
    closer = replace(scope, nodes=CLOSER_NODES, work=Work(CLOSER_WORK))
    return closer, replace(closer, is_wary=True)


def _is_sure(statement: Term, scope: Valuation, grade: int, allowance: float = 0) -> bool:
    standard = Standard(CLOSER_MARGIN, allowance)
    return all(standard.grade(statement, closer).min() == grade for closer in _closer(scope))


def _surely_fails(terms: Terms, scope: Valuation) -> bool:
    with suppress(NoOpinion):
        return _is_sure(terms.statement, scope, FALSE) and all(
            means.are_laws(terms, closer)
            and all(points.meets(term, closer) for term in terms.all_assumed())
            for closer in _closer(scope)
        )
    return False


def _described(terms: Terms, scope: Valuation) -> str:
    def text(value: Any) -> str:
        if callable(value):
            return str(value)
        numbers = ", ".join(f"{number:.4g}" for number in value.reshape(-1, value.shape[-1])[0])
        return f"({numbers})" if value.shape[-1] > 1 else numbers

    names = sorted(_names(terms), key=lambda name: name.word)
    known = (name for name in names if key_of(name) in scope.values)
    where = ", ".join(f"{name.word} = {text(scope[name])}" for name in known)
    return f" at {where}" if where else ""
