"""A resolved term in coordinates.

A value's last two axes are its rows and columns, and each binder adds an axis on the left.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from math import erfc
from typing import Any

import numpy as np

from symstein.language.resolution.terms import SCALAR, Name, Term
from symstein.opinion.scope import Array, NoOpinion, Work

# Below the first ratio a number is a rounded 0. Up to the second, it may be.
ZERO, SMALL = 1e-13, 1e-7
_OVERHEAD, _RARE = 1_500, 16


class LacksValue(Exception):
    """A formula clearly has no value."""


@dataclass
class Replica:
    """One evaluation. Those that are rough differ in their nodes and their steps."""

    number: int = 0
    nodes: int = 512
    is_rough: bool = False
    means: int = 0
    # The largest value on the way, which bounds the rounding errors.
    peak: float = 1


@dataclass(frozen=True)
class MatrixValuation:
    forms: Mapping[str, Callable[[Term, "MatrixValuation"], Array]]
    # The word for each part of the setting.
    letters: Mapping[str, str]
    values: Mapping[Name | str, Any]
    work: Work
    replica: Replica = field(default_factory=Replica)
    axes: int = 2
    is_at_nodes: bool = False

    def value(self, term: Term) -> Array:
        form = self.forms.get(term.text if term.op == "call" else term.op)
        if form is None:
            raise NoOpinion(term.op)
        value = form(term, self)
        self.spend(value.size)
        if not self.is_at_nodes and term.op != "group":
            self.replica.peak = max(self.replica.peak, abs(value).max())
        return value

    def spend(self, size: int) -> None:
        self.work.spend(size, _OVERHEAD)

    def __getitem__(self, name: Name | str) -> Any:
        if (key := self._key(name)) not in self.values:
            raise NoOpinion(f"no value for {key}")
        return self.values[key]

    def _key(self, name: Name | str) -> Name | str:
        """A string is a role."""
        if isinstance(name, str):
            return self.letters.get(name, f"#{name}")
        return name if name.binder else name.word

    def giving(self, name: Name | str, value: Any) -> "MatrixValuation":
        return replace(self, values={**self.values, self._key(name): value})

    def size(self, word: str = "#p") -> int:
        """A size that is no name of its own is the dimension."""
        if word.isdigit() or not word:
            return int(word or 1)
        return int((self.values[word] if word in self.values else self["p"]).item())

    def along(self, nodes: Array) -> tuple["MatrixValuation", Array]:
        """A place with one more axis, and these vectors laid along it."""
        laid = nodes.reshape(len(nodes), *[1] * (self.axes - 2), -1, 1)
        return replace(self, axes=self.axes + 1), laid

    def whole(self, value: Array) -> Array:
        return value.reshape((1,) * (self.axes - value.ndim) + value.shape)

    def length(self, index: Name, term: Term) -> int:
        indexed = (t.args[0] for t in term.walk() if t.op == "coordinate" and t.name == index)
        lengths = {self.size(vector.shape[0]) for vector in indexed} or {self.size()}
        if len(lengths) > 1:
            raise NoOpinion("an index runs over vectors of two lengths")
        return lengths.pop()

    def in_each_coordinate(
        self, index: Name, term: Term, is_numbered: bool = False
    ) -> "MatrixValuation":
        """Of the vectors that it indexes in the term. Or at the one with this number."""
        places = np.eye(self.length(index, term))
        if is_numbered and int(index.word) > len(places):
            raise NoOpinion("too few coordinates")
        inside, units = self.along(places[[int(index.word) - 1]] if is_numbered else places)
        return inside.giving(index, units)


def scalar(number: float) -> Array:
    return np.full((1, 1), float(number))


def turned(value: Array) -> Array:
    return value.swapaxes(-1, -2)


def cleaned(value: Array, scale: Array) -> Array:
    return np.where(abs(value) <= ZERO * scale, 0, value)


def total(*terms: Array) -> Array:
    return cleaned(reduce(np.add, terms), reduce(np.maximum, map(_largest, terms)))


def _largest(value: Array) -> Array:
    is_scalar = value.shape[-2:] == (1, 1)
    return np.asarray(abs(value) if is_scalar else abs(value).max((-1, -2), keepdims=True))


def _clear(values: Array) -> Array:
    """Eigenvalues or singular values, each clearly 0 or clearly not."""
    scale = abs(values).max(-1, keepdims=True)
    values = cleaned(values, scale)
    if ((values != 0) & (abs(values) < SMALL * np.maximum(scale, 1))).any():
        raise NoOpinion("this is nearly singular")
    return values


def is_symmetric(matrix: Array) -> bool:
    skew = abs(matrix - turned(matrix))
    if (skew <= 1e4 * ZERO * _largest(matrix)).all():
        return True
    if (skew > 1e-5 * (1 + _largest(matrix))).any():
        return False
    raise NoOpinion("this is nearly symmetric")


def _require(holds: Array | np.bool_) -> None:
    if not holds.all():
        raise NoOpinion("this may lack a value") if holds.any() else LacksValue


def _number(term: Term, place: MatrixValuation) -> Array:
    if len(term.text) > 8 or not (float(term.text) == 0 or 1e-6 < float(term.text) < 1e8):
        raise NoOpinion("too many digits")
    return scalar(float(term.text))


def _name(term: Term, place: MatrixValuation) -> Array:
    is_ones = term.variable.role == "ones"
    return np.ones((place.size(), 1)) if is_ones else np.asarray(place[term.variable])


def _product(left: Array, right: Array) -> Array:
    return cleaned(left @ right, _largest(left) * _largest(right))


def _matmul(term: Term, place: MatrixValuation) -> Array:
    left, right = map(place.value, term.args)
    if SCALAR in (arg.shape for arg in term.args):
        return np.asarray(left * right)
    return np.asarray(left @ right) if place.is_at_nodes else _product(left, right)


def _power(base: Array, exponent: Array) -> Array:
    if ((base < 0) & (base > -SMALL) & (exponent != np.rint(exponent))).any():
        raise NoOpinion("this may be a rounded 0")
    _require((base > 0) | np.where(base == 0, exponent >= 0, exponent == np.rint(exponent)))
    return np.asarray(base**exponent)


def matrix_power(matrix: Array, exponent: float) -> Array:
    if exponent < 0:
        _require((_clear(np.linalg.svd(matrix, compute_uv=False)) > 0).all(-1))
    if exponent == int(exponent):
        return np.linalg.matrix_power(matrix, int(exponent))
    if not is_symmetric(matrix):
        raise LacksValue
    values, vectors = np.linalg.eigh(matrix)
    _require(((values := _clear(values)) >= 0).all(-1))
    return np.asarray(vectors * values[..., None, :] ** exponent @ turned(vectors))


def _pow(term: Term, place: MatrixValuation) -> Array:
    base, exponent = map(place.value, term.args)
    return matrix_power(base, exponent.item()) if term.is_matrix else _power(base, exponent)


def _sqrt(term: Term, place: MatrixValuation) -> Array:
    radicand = place.value(term.args[0])
    return matrix_power(radicand, 0.5) if term.is_matrix else _power(radicand, scalar(0.5))


def _eigenvalues(matrix: Array) -> Array:
    if is_symmetric(matrix):
        return np.asarray(np.linalg.eigvalsh(matrix))
    values = np.linalg.eigvals(matrix)
    gaps = np.diff(np.sort(values.real))
    if (abs(values.imag) > 0.05 * abs(matrix).max()).any():
        raise LacksValue
    # A repeated eigenvalue of a matrix that is not symmetric loses most of its digits.
    if values.imag.any() or (gaps < 1e-3 * abs(matrix).max()).any():
        raise NoOpinion("these eigenvalues are ill conditioned")
    return values.real


def _extreme(pick: Callable[..., Array]) -> Callable[[Array], Array]:
    return lambda matrix: cleaned(pick(_eigenvalues(matrix), -1)[..., None, None], _largest(matrix))


def _rank(matrix: Array) -> Array:
    ranks = (_clear(np.linalg.svd(matrix, compute_uv=False)) > 0).sum(-1, dtype=float)
    return np.asarray(ranks)[..., None, None]


def _det(matrix: Array) -> Array:
    determinants = np.asarray(np.linalg.det(matrix))[..., None, None]
    return np.where(_rank(matrix) < matrix.shape[-1], 0, determinants)


def trace(matrix: Array) -> Array:
    return cleaned(np.trace(matrix, axis1=-2, axis2=-1)[..., None, None], _largest(matrix))


def _exp(term: Term, place: MatrixValuation) -> Array:
    power = place.value(term.args[0])
    if (place.is_at_nodes and power.max() > 0) or abs(power).max() > 25:
        raise NoOpinion("this may be large where there is no node")
    return np.asarray(np.exp(power))


def _log(value: Array) -> Array:
    _require(value > 0)
    return np.asarray(np.log(value))


def _sum(vector: Array) -> Array:
    return cleaned(vector.sum(-2, keepdims=True), _largest(vector))


def _coordinate(term: Term, place: MatrixValuation) -> Array:
    vector = place.value(term.args[0])
    return np.asarray((vector * place[term.variable]).sum(-2, keepdims=True))


def _holds(event: Term, place: MatrixValuation) -> Array:
    if event.op != "chain":
        joined = np.logical_and if event.op == "and" else np.logical_or
        return reduce(joined, (_holds(part, place) for part in event.args))
    tests = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
    sides, operators = list(map(place.value, event.args)), event.text.split()
    if not tests.keys() >= {*operators}:
        raise NoOpinion("an equation")
    links = zip(operators, sides, sides[1:], strict=False)
    holds: Array = reduce(np.logical_and, (tests[op](total(a, -b), 0) for op, a, b in links))
    if place.is_at_nodes and holds.size > 1 and min(holds.sum(), (~holds).sum()) < _RARE:
        raise NoOpinion("a rare event")
    return holds


def _piecewise(term: Term, place: MatrixValuation) -> Array:
    if not len(term.args) % 2:
        raise NoOpinion("no value otherwise")
    value = place.value(term.args[-1])
    for chosen, event in reversed(list(zip(term.args[::2], term.args[1::2], strict=False))):
        value = np.where(_holds(event, place), place.value(chosen), value)
    return value


def _as_columns(stacked: Array) -> Array:
    """The first axis becomes the last."""
    return np.moveaxis(stacked[..., 0], 0, -1)


def _over_coordinates(term: Term, place: MatrixValuation) -> Array:
    size = place.length(term.variable, term)
    if [place.value(end).item() for end in term.args[1:]] not in ([], [1, size]):
        raise NoOpinion("a sum over some coordinates")
    inside = place.in_each_coordinate(term.variable, term)
    if term.op == "sum" and term.variable in term.args[0].free:
        raise NoOpinion("an index as a number")
    each = inside.whole(inside.value(term.args[0]))
    vector = turned(_as_columns(np.broadcast_to(each, (size, *each.shape[1:]))))
    return vector if term.op == "vec" else _sum(vector)


def _step(place: MatrixValuation) -> float:
    place.replica.is_rough = True
    return 1e-4 * 1.3**place.replica.number


def jacobian(of: Callable[[MatrixValuation], Array], place: MatrixValuation) -> Array:
    """By central differences in x."""
    step, x = _step(place), place["x"]
    inside, units = place.along(np.eye(place.size()))
    inside.spend(x.size * len(units))
    above, below = (inside.whole(of(inside.giving("x", x + s * units))) for s in (step, -step))
    slopes = (above - below) / (2 * step)
    return _as_columns(np.broadcast_to(slopes, (len(units), *slopes.shape[1:])))


def _slopes(term: Term, place: MatrixValuation) -> Array:
    return jacobian(lambda at: at.value(term.args[0]), place)


def _hessian(term: Term, place: MatrixValuation) -> Array:
    if term.args[0].is_vector:
        raise NoOpinion("the Laplacian of a vector")
    return jacobian(lambda at: turned(_slopes(term, at)), place)


def _unknown(term: Term, place: MatrixValuation) -> Array:
    function, argument = place[term.variable], place.value(term.args[0])
    if term.args[1:] or term.order > 1:
        raise NoOpinion("a higher derivative")
    if not term.order:
        return np.asarray(function(argument))
    step = _step(place)
    return np.asarray(total(function(argument + step), -function(argument - step)) / (2 * step))


def _of_values(function: Callable[..., Any]) -> Callable[[Term, MatrixValuation], Array]:
    return lambda term, place: function(*map(place.value, term.args))


_OF_VALUES: dict[str, Callable[..., Any]] = {
    "group": lambda value: value,
    "neg": np.negative,
    "add": total,
    "mul": lambda *factors: reduce(np.multiply, factors),
    "over": lambda divisor: _power(divisor, scalar(-1)),
    "transpose": turned,
    "dot": lambda left, right: _sum(left * right),
    "norm": lambda vector: np.sqrt((vector**2).sum(-2, keepdims=True)),
    "mean": lambda vector: _sum(vector) / vector.shape[-2],
    "count": _sum,
    "diag": lambda vector: vector * np.eye(vector.shape[-2]),
    "tr": trace,
    "det": _det,
    "rank": _rank,
    "eigmax": _extreme(np.max),
    "eigmin": _extreme(np.min),
    "log": _log,
    "abs": np.abs,
    "sign": np.sign,
    "pi": lambda: scalar(np.pi),
    "phi": lambda z: np.exp(-z * z / 2) / np.sqrt(2 * np.pi),
    "Phi": lambda z: np.vectorize(erfc)(-z / np.sqrt(2)) / 2,
    "pos": lambda value: np.maximum(value, 0),
    "max": lambda *values: reduce(np.maximum, values),
    "min": lambda *values: reduce(np.minimum, values),
    "soft": lambda value, bound: np.sign(value) * np.maximum(abs(value) - bound, 0),
    "hard": lambda value, bound: value * (abs(value) > bound),
}
FORMS: dict[str, Callable[[Term, MatrixValuation], Array]] = {
    **{word: _of_values(function) for word, function in _OF_VALUES.items()},
    **dict.fromkeys(("vec", "total", "sum"), _over_coordinates),
    "number": _number,
    "name": _name,
    "identity": lambda term, place: np.eye(place.size(term.shape[0])),
    "matmul": _matmul,
    "pow": _pow,
    "sqrt": _sqrt,
    "exp": _exp,
    "coordinate": _coordinate,
    "column": lambda term, place: place.value(term.args[0]) @ place[term.variable],
    "ind": lambda term, place: 1.0 * _holds(term.args[0], place),
    "piecewise": _piecewise,
    "apply": _unknown,
    "jacobian": _slopes,
    "grad": lambda term, place: turned(_slopes(term, place)),
    "div": lambda term, place: trace(_slopes(term, place)),
    "hessian": _hessian,
    "laplacian": lambda term, place: trace(_hessian(term, place)),
}
