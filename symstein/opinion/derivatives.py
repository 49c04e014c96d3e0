"""Derivatives by central differences, with another step in each replica."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from symstein.language.resolution.terms import Name, Sort, Term
from symstein.opinion import formulas
from symstein.opinion.scope import Array, Form, NoOpinion, Valuation, constant, key_of, squared_norm

Function = Callable[[Valuation, Array], Array]

# Relative to the distance from 0. The error of a difference grows as the fourth power of its step.
_STEPS = np.geomspace(0.003, 0.009, 7)[:, None]
_OFFSETS = np.arange(-2.0, 3.0)
_WEIGHTS = {1: np.array([1, -8, 0, 8, -1]) / 12, 2: np.array([-1, 16, -30, 16, -1]) / 12}


def _slope(term: Term, scope: Valuation, function: Function, order: int, size: Array) -> Array:
    """The derivative at 0 of a function of the shift, whose natural size is given."""
    if order == 0:
        return function(scope, constant(0))
    own, step = min(order, 2), _STEPS * np.where(size == 0, 1, size)
    inside, offsets = scope.along(_OFFSETS, term)
    inside = replace(inside, stencils=(*scope.stencils, -inside.axes))

    def shifted(further: Valuation, shift: Array) -> Array:
        return function(further, offsets * step + shift)

    values = inside.whole(inside.rounded(_slope(term, inside, shifted, order - own, size)))
    undefined = inside.where_undefined()
    scope.lacks_a_value(undefined[len(undefined) // 2])
    slope: Array = (values * _WEIGHTS[own].reshape(offsets.shape)).sum(0) / step**own
    return slope if scope.is_at_nodes else np.where(_has_a_spike(values), np.nan, slope)


def _has_a_spike(values: Array) -> Array:
    """Whether a pole or a cusp is within a step of the centre. The replicas may then all be wrong
    alike. The bend of a smooth function hardly changes in a step, or else is least there."""
    if len(values) == 1:
        return np.zeros((1, 1), bool)
    bends = np.diff(values, 2, axis=0)
    change = np.diff(bends, 2, axis=0)[0]
    noise = 100 * np.ptp(values[2], axis=-2, keepdims=True) + 1e-9 * abs(values).max(0)
    is_spike = (change * bends[1] < 0) & (abs(change) > 0.3 * abs(bends).max(0) + noise)
    return np.asarray(is_spike.any(-2, keepdims=True))


def derivative(term: Term, scope: Valuation, function: Function, order: int, point: Array) -> Array:
    def shifted(inside: Valuation, shift: Array) -> Array:
        return function(inside, point + shift)

    return _slope(term, scope, shifted, order, abs(point))


def _diff(term: Term, scope: Valuation) -> Array:
    def body(inside: Valuation, at: Array) -> Array:
        return inside.giving(term.variable, at).value(term.args[0])

    return derivative(term, scope, body, term.order, scope.value(term.args[1]))


def _apply(term: Term, scope: Valuation) -> Array:
    has_no_scalar = term.variable.sort is Sort.FIELD and len(term.args) == 1
    last = constant(0) if has_no_scalar else scope.value(term.args[-1])
    if not term.order:
        return formulas.applied(term, scope, last)

    def shifted(inside: Valuation, shift: Array) -> Array:
        return formulas.applied(term, inside, last + shift)

    # An unknown function is smooth at 0 too, so its step need not shrink there.
    return _slope(term, scope, shifted, term.order, 0.5 + abs(last))


def _along(term: Term, scope: Valuation, role: Name | str, direction: Array, order: int) -> Array:
    """The derivative of the first argument, as a vector moves in a direction."""
    vector = scope[role]
    size = squared_norm(vector)
    if role == "x" and any(name.role == "theta" for name in term.args[0].free):
        size = np.minimum(size, squared_norm(vector - scope["theta"]))

    def moved(inside: Valuation, shift: Array) -> Array:
        return inside.giving(role, vector + shift * direction).value(term.args[0])

    return _slope(term, scope, moved, order, np.sqrt(size))


def in_x(term: Term, scope: Valuation, operator: str) -> Array:
    """The grad, div or laplacian of the first argument."""
    inside, directions = scope.along(np.eye(scope.dimension()), term)
    slopes = inside.whole(_along(term, inside, "x", directions, 1 + (operator == "laplacian")))
    scope.lacks_a_value(inside.where_undefined().any(0))
    weights = np.ones_like(directions[..., :1]) if operator == "laplacian" else directions
    total = (slopes * weights).sum(0)
    return np.asarray(total.sum(-1, keepdims=True) if operator == "div" else total)


def _call(term: Term, scope: Valuation) -> Array:
    is_differential = term.text in ("grad", "div", "laplacian")
    return in_x(term, scope, term.text) if is_differential else formulas.call(term, scope)


def _partial(term: Term, scope: Valuation) -> Array:
    """In a name of the setting, in a coordinate, or in the squared norm of a vector."""
    body, by = term.args[0], term.args[1].bare
    point = scope.value(by)
    if by.op == "coordinate" and (named := by.args[0].bare).op == "name":
        role, index = key_of(named.variable), scope[by.variable]
        return _along(term, scope, role, index == np.arange(1, index.size + 1), term.order)
    name = by.name if by.op == "name" else normed(by)
    if name is None or by.op == "call":
        raise NoOpinion("a derivative in an inner product")

    def moved(inside: Valuation, at: Array) -> Array:
        value = at if by.op == "name" else scope[name] * np.sqrt(at / point)
        return inside.giving(name, value).value(body)

    return derivative(term, scope, moved, term.order, point)


def normed(term: Term) -> Name | None:
    """The v of |v| or |v|^2."""
    term = term.bare
    if term.op == "pow" and (term.args[1].bare.op, term.args[1].bare.text) == ("number", "2"):
        term = term.args[0].bare
    is_norm = (term.op, term.text) == ("call", "norm") and term.args[0].bare.op == "name"
    return term.args[0].bare.name if is_norm else None


FORMS: dict[str, Form] = {
    "at": _diff,
    "diff": _diff,
    "apply": _apply,
    "call": _call,
    "partial": _partial,
}
