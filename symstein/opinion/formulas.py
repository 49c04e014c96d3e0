"""Arithmetic, and the functions that bind no variable."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np

from symstein.language.resolution.terms import Sort, Term
from symstein.opinion.scope import (
    ROUNDING,
    Array,
    Form,
    NoOpinion,
    Valuation,
    constant,
    squared_norm,
)

SPECIAL_ERROR = 1e-11
# SciPy's special functions can be silently wrong at large parameters.
LARGEST_PARAMETER = 60
_CLEARLY = 1e-9
SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


def special() -> Any:
    """Imported late, since it takes longer than most checks do."""
    import scipy.special

    return scipy.special


def _number(term: Term, scope: Valuation) -> Array:
    value = constant(float(term.text))
    if Decimal(term.text) == Decimal(value.item()):
        return value
    return replace(scope, is_at_nodes=False).rounded(np.where(value == 0, np.nan, value))


def _name(term: Term, scope: Valuation) -> Array:
    is_ones = term.variable.role == "ones"
    value: Array = np.ones((1, scope.dimension())) if is_ones else scope[term.variable]
    return value


def _add(term: Term, scope: Valuation) -> Array:
    return reduce(lambda a, b: scope.rounded(a + b, a, b), map(scope.value, term.args))


def _mul(term: Term, scope: Valuation) -> Array:
    """Beside an indicator, a factor needs a value only where that is 1. Beside a formula such as
    1 - ind(c) it may or may not."""
    indicators = [scope.value(part) for part in _indicators(term)]
    has_cases = any(part.op == "ind" for part in term.walk())
    inside = replace(scope, undefined=[]) if has_cases else scope
    product = None
    for factor in term.args:
        is_divisor = factor.op == "over"
        value = inside.value(factor.args[0] if is_divisor else factor)
        if is_divisor:
            _note_zero(inside, factor, value == 0)
        if product is None and not is_divisor:
            product = value
            continue
        left = constant(1) if product is None else product
        product = scope.rounded(left / value if is_divisor else left * value, left, value)
        product = scope.nonzero(product, (left == 0) | (value == 0))
    assert product is not None
    if not indicators:
        return product
    taken = reduce(np.multiply, indicators)
    scope.lacks_a_value(inside.where_undefined() & (taken == 1))
    return _where_taken(scope, taken, product)


def _where_taken(scope: Valuation, taken: Array, value: Array) -> Array:
    """A wary reading wants a case to have a value even where it is not taken."""
    return value if scope.is_wary else np.where(taken == 0, 0, value)


def _indicators(factor: Term) -> Iterator[Term]:
    factor = factor.bare
    if factor.op == "ind":
        yield factor
    elif factor.op in ("mul", "neg"):
        yield from (found for part in factor.args for found in _indicators(part))


def _note_zero(scope: Valuation, term: Term, is_zero: Array) -> None:
    """Among nodes, a power or an exponential may only have underflowed."""
    if is_zero.any():
        fading = (t.op == "pow" or t.text in _SMOOTH or t.op == "apply" for t in term.walk())
        if not (scope.is_at_nodes and any(fading)):
            scope.lacks_a_value(is_zero)


def _pow(term: Term, scope: Valuation) -> Array:
    return _power(term, scope, scope.value(term.args[0]), scope.value(term.args[1]))


def _power(term: Term, scope: Valuation, base: Array, exponent: Array) -> Array:
    value = base ** (exponent.item() if exponent.size == 1 else exponent)
    if not (base > 0).all():
        scope.lacks_a_value((base < -_CLEARLY) & (abs(exponent - np.rint(exponent)) > _CLEARLY))
        _note_zero(scope, term.args[0], (base == 0) & (exponent < 0))
    # NumPy gives 1 for 0^0, NaN^0 and 1^NaN.
    if exponent.size > 1 or not abs(exponent.item()) > 0:
        value = np.where(np.isnan(base + exponent) | ((base == 0) & (exponent == 0)), np.nan, value)
    return scope.nonzero(scope.rounded(value, base, exponent), base == 0)


def side(scope: Valuation, gap: Array, jumps: bool = True) -> Array:
    """The sign of a gap. A derivative is taken point by point, so it keeps its centre's branch."""
    sign: Array = np.sign(gap)
    if jumps and any(_varies(sign, axis) for axis in scope.outer_stencils):
        raise NoOpinion("a jump moves between the nodes of an integral")
    for axis in scope.stencils:
        if _varies(sign, axis):
            centre = sign.take([sign.shape[axis] // 2], axis)
            sign = np.where((centre == 0) & (sign != 0).any(axis, keepdims=True), np.nan, centre)
    if jumps and not scope.is_at_nodes:
        return np.where((sign == sign[..., :1, :]).all(-2, keepdims=True), sign, np.nan)
    return sign


def _varies(value: Array, axis: int) -> bool:
    return value.ndim >= -axis and value.shape[axis] > 1


def _abs(scope: Valuation, value: Array) -> Array:
    return value * side(scope, value, jumps=False)


def _max(scope: Valuation, a: Array, b: Array) -> Array:
    sign = side(scope, a - b, jumps=False)
    return np.where(sign > 0, a, np.where(sign <= 0, b, np.nan))


def _soft(scope: Valuation, value: Array, threshold: Array) -> Array:
    excess = scope.rounded(_abs(scope, value) - threshold, value, threshold)
    return side(scope, value) * _max(scope, excess, constant(0))


def _indicator(event: Term, scope: Valuation) -> Array:
    if event.op in ("and", "or"):
        parts = (_indicator(part, scope) for part in event.args)
        return reduce(np.minimum if event.op == "and" else np.maximum, parts)
    if event.op != "chain":
        raise NoOpinion(event.op)
    holds = constant(1)
    sides = pairwise(map(scope.value, event.args))
    for operator, (a, b) in zip(event.text.split(), sides, strict=True):
        sign = side(scope, a - b)
        # On a sphere, rounding alone puts every node on one side of the radius or the other.
        if operator in ("=", "!=") or scope.is_at_nodes:
            sign = np.where((a != b) & (abs(a - b) < _CLEARLY * abs(a)), np.nan, sign)
        holds = holds * (sum(sign == wanted for wanted in SIGNS[operator]) + 0 * sign)
    return holds


def _piecewise(term: Term, scope: Valuation) -> Array:
    value, left = constant(0), constant(1)
    for branch, event in zip(term.args[::2], (*term.args[1::2], None), strict=True):
        testing, inside = replace(scope, undefined=[]), replace(scope, undefined=[])
        holds = _indicator(event, testing) if event else constant(1)
        taken = np.where(left == 0, 0, left * holds)
        value = value + _where_taken(scope, taken, taken * inside.value(branch))
        scope.lacks_a_value(inside.where_undefined() & (taken == 1))
        left = left - taken
    return value


def _known_within(term: Term, scope: Valuation) -> Array:
    is_known = reduce(np.minimum, (_indicator(part, scope) for part in term.args[1:]))
    return np.where(is_known == 1, replace(scope, undefined=[]).value(term.args[0]), np.nan)


def _coordinate(term: Term, scope: Valuation) -> Array:
    vector, index = scope.value(term.args[0]), scope[term.variable]
    if index.size != vector.shape[-1]:
        raise NoOpinion("an index does not run over the coordinates of its vector")
    return _sum_of(scope, np.where(index == np.arange(1, index.size + 1), vector, 0))


def _sum_of(scope: Valuation, terms: Array) -> Array:
    """Over the coordinates. Each term is rounded, so that cancellation shows."""
    total: Array = scope.rounded(terms, terms).sum(-1, keepdims=True)
    return total


def _dot(scope: Valuation, a: Array, b: Array) -> Array:
    return _sum_of(scope, scope.nonzero(scope.rounded(a * b, a, b), (a == 0) | (b == 0)))


def _norm(scope: Valuation, vector: Array) -> Array:
    squared = squared_norm(vector) if scope.is_at_nodes else _dot(scope, vector, vector)
    return scope.rounded(np.sqrt(squared), squared)


def _mean(scope: Valuation, vector: Array) -> Array:
    total = _sum_of(scope, vector)
    return scope.rounded(total / vector.shape[-1], total)


def _only_if(is_in_range: Array, value: Array) -> Array:
    return np.where(is_in_range, value, np.nan)


_PLAIN: dict[str, Callable[..., Array]] = {
    "abs": _abs,
    "sign": side,
    "pos": lambda scope, v: _max(scope, v, constant(0)),
    "max": lambda scope, *values: reduce(lambda a, b: _max(scope, a, b), values),
    "min": lambda scope, *values: reduce(lambda a, b: -_max(scope, -a, -b), values),
    "soft": _soft,
    "hard": lambda scope, v, c: v * np.maximum(side(scope, _abs(scope, v) - c), 0),
    "dot": _dot,
    "norm": _norm,
    "mean": _mean,
    "count": _sum_of,
}
_ELEMENTARY: dict[str, Callable[..., Array]] = {
    "exp": np.exp,
    "log": np.log,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "phi": lambda z: np.exp(-z * z / 2) / np.sqrt(2 * np.pi),
}
_SMOOTH: dict[str, Callable[..., Array]] = {
    **_ELEMENTARY,
    "erf": lambda z: special().erf(z),
    "erfc": lambda z: special().erfc(z),
    "Phi": lambda z: special().ndtr(z),
    "gamma": lambda a: special().gamma(a),
    "factorial": lambda n: special().gamma(n + 1),
    "digamma": lambda a: special().digamma(a),
    "polygamma": lambda n, a: _only_if(a > 0, special().polygamma(n, a)),
    "beta": lambda a, b: _only_if((a > 0) & (b > 0), special().beta(a, b)),
    "lowergamma": lambda a, z: _only_if(a > 0, special().gammainc(a, z) * special().gamma(a)),
    "uppergamma": lambda a, z: _only_if(a > 0, special().gammaincc(a, z) * special().gamma(a)),
    "hyp1f1": lambda a, b, z: _only_if(b > 0, _hyp1f1(a, b, z)),
    "hyp2f1": lambda a, b, c, z: _only_if((c > 0) & (z < 1), special().hyp2f1(a, b, c, z)),
    "besseli": lambda n, z: _only_if(z > 0, special().iv(n, z)),
    "besselk": lambda n, z: _only_if(z > 0, special().kv(n, z)),
}
# The one argument at which each of these is 0.
_ZEROS = {"log": 1, "sinh": 0, "tanh": 0, "erf": 0}


def _hyp1f1(a: Array, b: Array, z: Array) -> Array:
    """SciPy labours over values that overflow, or are far out."""
    value: Array = special().hyp1f1(a, b, _only_if((z > -1e8) & (z < 700), z))
    return value


def call(term: Term, scope: Valuation) -> Array:
    word, args = term.text, [scope.value(arg) for arg in term.args]
    if word in _PLAIN:
        return _PLAIN[word](scope, *args)
    if word == "sqrt":
        return _power(term, scope, args[0], constant(0.5))
    if word not in _SMOOTH:
        raise NoOpinion(word)
    *parameters, z = args
    if word == "log":
        scope.lacks_a_value(z < -_CLEARLY)
        _note_zero(scope, term.args[0], z == 0)
    elif word in ("gamma", "digamma"):
        scope.lacks_a_value((z <= 0) & (z == np.rint(z)) & (not scope.is_at_nodes))
    if word in _ELEMENTARY:
        value = scope.rounded(_ELEMENTARY[word](z))
    else:
        moderate = [_only_if(abs(a) < LARGEST_PARAMETER, a) for a in parameters]
        value = _SMOOTH[word](*moderate, z)
        scope.spend(20 * value.size)
        value = scope.rounded(value, error=SPECIAL_ERROR)
    return scope.nonzero(value, z == _ZEROS.get(word, np.nan))


def applied(term: Term, scope: Valuation, last: Array) -> Array:
    """An unknown function, with this value for its last argument."""
    function, sort, last = scope[term.variable], term.variable.sort, scope.rounded(last)
    value = function(scope.value(term.args[0]), last) if sort is Sort.FIELD else function(last)
    # Inside the function, a small value may have cancelled or underflowed.
    return scope.rounded(value if scope.is_at_nodes else scope.blurred(value, ROUNDING))


FORMS: dict[str, Form] = {
    "number": _number,
    "pi": lambda term, scope: scope.rounded(constant(np.pi)),
    "oo": lambda term, scope: constant(np.inf),
    "name": _name,
    "group": lambda term, scope: scope.value(term.args[0]),
    "within": _known_within,
    "neg": lambda term, scope: -scope.value(term.args[0]),
    "add": _add,
    "mul": _mul,
    "pow": _pow,
    "coordinate": _coordinate,
    "ind": lambda term, scope: _indicator(term.args[0], scope),
    "piecewise": _piecewise,
}
