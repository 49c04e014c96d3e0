"""Integrals by a lattice rule, with another shift in each replica; sums and limits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.random import default_rng

from symstein.language.resolution.terms import Name, Sort, Term
from symstein.opinion.scope import REPLICAS, Array, Form, NoOpinion, Valuation, constant

# Korobov lattices: each number of nodes, with the multiplier of least discrepancy that was found.
LATTICES = {128: 21, 512: 203, 8192: 451}
# The logarithm of the furthest node from an end, or of the nearest. What is left there shows
# whether an integral converges.
REACH = 25.0
TERMS = 400
_MAY_HAVE_POLES = frozenset(
    {"gamma", "factorial", "digamma", "polygamma", "beta", "besseli", "besselk", "hyp2f1"}
)


@lru_cache(maxsize=128)
def uniform(nodes: int, column: int) -> Array:
    """One coordinate of the lattice, by node and replica. The first is in order."""
    shifts = default_rng(column).random(REPLICAS) / (1 if column else nodes)
    steps = np.arange(nodes) * pow(LATTICES[nodes], column, nodes) % nodes / nodes
    return np.asfortranarray((steps[:, None] + shifts) % 1)[..., None]


def cauchy(uniforms: Array, width: Array | float) -> Array:
    """On a logarithmic scale these nodes follow every power of the variable, at both ends."""
    return np.clip(width * np.tan(np.pi * (uniforms - 0.5)), -REACH, REACH)


def cauchy_density(nodes: Array, width: Array | float) -> Array:
    density: Array = width / (np.pi * (width * width + nodes * nodes))
    return density


def summed(scope: Valuation, terms: Array, is_far: Array, error: float, may_diverge: bool) -> Array:
    """The sum over the nodes, unless a few of them or the far ones carry too much of it."""
    terms = np.where(is_far & np.isnan(terms), 0, terms)
    sizes = np.abs(terms)
    size, far = sizes.sum(0), (sizes * is_far).sum(0)
    is_settled = (sizes.max(0) < size * min(0.3, 150 / len(terms))) & (far < 1e-4 * size)
    total = np.where(is_settled, scope.blurred(terms.sum(0), error * size + 10 * far), np.nan)
    if not scope.is_wary:
        return total
    signs = (terms > 0).any(0) * 1.0 - (terms < 0).any(0)
    is_doubtful = (far > 1e-9 * size).any(-2, keepdims=True) | may_diverge
    return np.where(is_doubtful, np.inf * signs, total)


def has_stray_pole(body: Term, scope: Valuation, moving: set[Name], ends: set[Name]) -> bool:
    """Whether the body may blow up where no node goes. Nodes go to both `ends` of some names."""

    def vanishes_only_at_ends(term: Term) -> bool:
        term = term.bare
        if term.free.isdisjoint(moving):
            is_known = all(not name.binder or name in scope.values for name in term.free)
            return is_known and bool((replace(scope, undefined=[]).value(term) >= 0).all())
        if term.op == "name":
            return term.variable in ends and not term.is_vector
        if (term.op, term.text) == ("call", "norm"):
            return any(map(term.args[0].is_name, ends)) or is_error(term.args[0].bare)
        if term.op == "pow" or (term.op, term.text) == ("call", "sqrt"):
            return vanishes_only_at_ends(term.args[0])
        is_positive = term.op in ("add", "mul", "over")
        return term.text == "exp" or (is_positive and all(map(vanishes_only_at_ends, term.args)))

    def is_error(term: Term) -> bool:
        parts = [arg.bare.args[0] if arg.bare.op == "neg" else arg for arg in term.args]
        roles = [part.bare.variable.role for part in parts if part.bare.op == "name"]
        is_difference = term.op == "add" and [a.bare.op for a in term.args] == ["name", "neg"]
        return is_difference and roles == ["x", "theta"] and parts[0].bare.name in ends

    inner = {t.name for t in body.walk() if t.name and t.name.binder} - body.free
    moving = moving | inner
    at_risk = (term for term in _singular_at_zero(body) if not term.free.isdisjoint(moving))
    return not all(map(vanishes_only_at_ends, at_risk))


def _singular_at_zero(body: Term) -> Iterator[Term]:
    is_differentiated = has_derivative(body)
    for term in body.walk():
        if term.op == "over" or (term.op == "pow" and not term.args[1].bare.text.isdecimal()):
            yield term.args[0]
        elif term.text in _MAY_HAVE_POLES:
            yield term if term.text == "hyp2f1" else term.args[-1]
        elif term.op in ("integral", "sum", "limit", "Q"):
            yield term
        elif is_differentiated and term.op == "call" and term.text in ("norm", "sqrt", "log"):
            yield term if term.text == "norm" else term.args[0]


def is_costly(term: Term) -> bool:
    """Whether it has a quadrature, and so is evaluated at one point at a time."""
    forms = ("E", "mean over", "risk", "minimax", "dominates", "bayes", "Q", "integral")
    return any(part.op in (*forms, "conditional mean", "marginal") for part in term.walk())


def has_derivative(body: Term) -> bool:
    forms = ("diff", "partial", "sure", "grad", "div", "laplacian")
    return any(t.op in forms or (t.op == "call" and t.text in forms) for t in body.walk())


def note_undefined(scope: Valuation, inside: Valuation, is_in_bulk: Array) -> None:
    """One node could lie in a null set."""
    if inside.undefined:
        scope.lacks_a_value((inside.where_undefined() & is_in_bulk).sum(0) > 2)


def with_gaps(is_far: Array, terms: Array) -> Array:
    """Where terms overflow, those beside them show whether anything is lost."""
    is_lost = np.isnan(terms)
    widened: Array = is_far | is_lost | np.roll(is_lost, 1, 0) | np.roll(is_lost, -1, 0)
    return widened


def _integral(term: Term, scope: Valuation) -> Array:
    body, lo, hi = term.args[0], *map(scope.value, term.args[1:])
    inside, uniforms = scope.along(uniform(scope.nodes, 0), term)
    s = cauchy(uniforms, 1.5)
    if np.isinf(lo).all() and np.isinf(hi).all():
        t, slope = np.sinh(s), np.cosh(s) * np.sign(hi - lo)
    elif np.isinf(lo).all() or np.isinf(hi).all():
        end, direction = (hi, np.sign(lo)) if np.isinf(lo).all() else (lo, np.sign(hi))
        t, slope = end + direction * np.exp(s), np.exp(s) * np.sign(hi - lo)
    else:
        t, slope = lo + (hi - lo) / (1 + np.exp(-s)), (hi - lo) / (2 + 2 * np.cosh(s))
    inside = inside.at_nodes().giving(term.variable, t)
    terms = inside.value(body) * (slope / (len(s) * cauchy_density(s, 1.5)))
    note_undefined(scope, inside, (abs(s) < 5) & (lo != hi))
    ends = {term.variable} if (lo >= 0).all() and (hi >= 0).all() else set()
    may_diverge = scope.is_wary and has_stray_pole(body, scope, {term.variable}, ends)
    return summed(scope, terms, with_gaps(abs(s) == REACH, terms), 1e-7, may_diverge)


def _sum(term: Term, scope: Valuation) -> Array:
    body, lo, hi = term.args[0], *map(scope.value, term.args[1:])
    is_infinite = (hi == np.inf).all()
    count = TERMS if is_infinite else np.nan_to_num(hi - lo).max() + 1
    if count > TERMS:
        raise NoOpinion("too many terms")
    inside, steps = scope.along(np.arange(max(count, 1)), term)
    index = lo + steps
    inside = (inside.at_nodes() if is_infinite else inside).giving(term.variable, index)
    terms = np.where(index <= hi, inside.value(body), 0)
    # Ends that are not whole numbers in order can be read in more than one way.
    is_plain = (lo == np.rint(lo)) & (hi == np.rint(hi)) & (hi >= lo - 1)
    scope.lacks_a_value((inside.where_undefined() & (index <= hi)).any(0) & is_plain)
    if not is_infinite:
        return np.asarray(np.where(is_plain, inside.rounded(terms, terms).sum(0), np.nan))
    is_far = with_gaps(steps >= TERMS / 2, terms) & (steps > 0)
    sizes = np.abs(terms := np.where(is_far & np.isnan(terms), 0, terms))
    size, far = sizes.sum(0), (sizes * is_far).sum(0)
    total = scope.blurred(terms.sum(0), 1e-10 * size + 10 * far)
    allowed = 1e-12 if scope.is_wary else 1e-4
    return np.where(is_plain & (far < allowed * size), total, np.nan)


def _over_coordinates(term: Term, scope: Valuation) -> Array:
    indexed = (t.args[0] for t in term.walk() if t.op == "coordinate" and t.name == term.name)
    size = coordinates_of(next(indexed, None), scope)
    ends = zip(term.args[1:], (1, size), strict=False)
    if any((scope.value(end) != wanted).any() for end, wanted in ends):
        raise NoOpinion("a sum over some of the coordinates")
    inside, index = scope.along(np.arange(1.0, size + 1), term)
    terms = inside.giving(term.variable, index).value(term.args[0]) + 0 * index
    scope.lacks_a_value(inside.where_undefined().any(0))
    if term.op == "vec":
        return np.asarray(np.moveaxis(terms[..., 0], 0, -1))
    total: Array = inside.rounded(terms, terms).sum(0)
    return total


def coordinates_of(vector: Term | None, scope: Valuation) -> int:
    roles = {name.role for name in vector.free if name.sort is Sort.VECTOR} if vector else set()
    return scope.dimension("k" if roles == {"u"} else "p")


def _limit(term: Term, scope: Valuation) -> Array:
    """The last of three values, if they settle fast. Nearer ones serve where those overflow."""
    body, point = term.args[0], scope.value(term.args[1])
    if is_costly(body) or any(t.op in ("sum", "limit") for t in body.walk()):
        raise NoOpinion("nodes do not follow a limit")
    inside, far = scope.along(np.array([2.0**k for k in (11, 17, 23, 3, 6, 9)]), term)
    at = np.where(np.isinf(point), np.sign(point) * far, point + 1 / far)
    # The side is the right, unless the assumed range of the variable ends at the point.
    for bound in term.args[2:]:
        event = Term("ind", (bound,))
        is_allowed = inside.whole(inside.giving(term.variable, at).value(event))
        at = np.where(is_allowed[:1] == 0, 2 * point - at, at)
    values = inside.giving(term.variable, at).value(body) + 0 * far
    first, second, last = np.where(np.isnan(values[2]), values[3:], values[:3])
    change = abs(last - second)
    is_settled = change <= abs(second - first) / 4 + 1e-12 * abs(last)
    return np.where(is_settled, scope.blurred(last, change + constant(1e-12)), np.nan)


FORMS: dict[str, Form] = {
    "integral": _integral,
    "sum": _sum,
    "total": _over_coordinates,
    "vec": _over_coordinates,
    "limit": _limit,
}
