"""Means under normal laws: of a polynomial by a Gauss-Hermite grid, and otherwise by sampling."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.random import default_rng

from symstein.language.resolution.terms import Name, Term
from symstein.opinion.matrices.values import (
    MatrixValuation,
    cleaned,
    jacobian,
    matrix_power,
    total,
    trace,
    turned,
)
from symstein.opinion.scope import Array, NoOpinion

LARGEST_GRID = 2_200
_LINEAR = (
    *("group", "neg", "add", "transpose", "coordinate", "vec", "total", "tr", "diag", "mean"),
    *("grad", "div", "jacobian", "hessian", "laplacian"),
)


class Variable(NamedTuple):
    """`drawn` makes it of so many standard normal numbers, given the variables before it."""

    name: Name | str
    size: int
    drawn: Callable[[MatrixValuation, Array], Array]


def _degree(term: Term, random: Callable[[Name], bool]) -> float:
    if not any(map(random, term.free)):
        return 0
    word = term.text if term.op == "call" else term.op
    if word == "pow" and term.args[1].text.isdigit():
        base, exponent = term.args[0].bare, int(term.args[1].text)
        is_square = (base.op, base.text) == ("call", "norm") and not exponent % 2
        return exponent and exponent * _degree(base.args[0] if is_square else base, random)
    degrees = [_degree(arg, random) for arg in term.args]
    if word in ("name", "mul", "matmul", "dot"):
        return sum(degrees) or 1
    return max(degrees) if word in _LINEAR else inf


@cache
def _grid(order: int, size: int) -> tuple[Array, Array]:
    nodes, weights = hermegauss(order)
    places = np.array(list(product(range(order), repeat=size)), int)
    return nodes[places], (weights / weights.sum())[places].prod(1)


@lru_cache(maxsize=32)
def _sample(seed: int, count: int, size: int) -> tuple[Array, Array]:
    """In opposite pairs, and with exactly the identity for their covariance."""
    half = default_rng(seed).standard_normal((count // 2, size))
    half = half @ matrix_power(half.T @ half / len(half), -0.5)
    return np.concatenate([half, -half]), np.full(count, 1 / count)


def average(
    body: Callable[[MatrixValuation], Array],
    variables: Sequence[Variable],
    degree: float,
    place: MatrixValuation,
) -> Array:
    size, replica = sum(variable.size for variable in variables), place.replica
    if not size:
        return body(place)
    is_exact = degree < 40 and (degree // 2 + 1) ** size <= LARGEST_GRID
    if not is_exact and size > 40:
        raise NoOpinion("too many coordinates")
    nodes, weights = (
        _grid(int(degree) // 2 + 1, size)
        if is_exact
        else _sample(replica.number, replica.nodes, size)
    )
    inside, laid = replace(place, is_at_nodes=True).along(nodes)
    for variable in variables:
        own, laid = laid[..., : variable.size, :], laid[..., variable.size :, :]
        inside = inside.giving(variable.name, variable.drawn(inside, own))
    terms = inside.whole(body(inside)) * place.along(weights)[1]
    largest = abs(terms).max(0)
    if is_exact:
        return cleaned(terms.sum(0), largest)
    # What the nodes miss, near a pole or far out, is of the order of the largest term.
    replica.is_rough, replica.means = True, replica.means + 1
    sign = (-1) ** (replica.number // (1 + replica.means % 2))
    return np.asarray(terms.sum(0) + sign * (2 * largest + 1 / len(weights)))


def _normal(
    name: Name | str, size: int, centre: Callable[[MatrixValuation], Array], root: Array
) -> Variable:
    return Variable(name, size, lambda place, z: centre(place) + root @ z)


def _root(law: Term, place: MatrixValuation) -> Array:
    """Of the covariance."""
    if law.text != "normal" or law.args[1:]:
        raise NoOpinion("another model")
    scale = place.value(law.args[0])
    return matrix_power(scale, 0.5) if law.args[0].is_matrix else scale * np.eye(place.size())


def _chi_squared(draw: Term, place: MatrixValuation) -> Variable:
    parameters = [1.0] * (draw.text == "chi2") + [place.value(arg).item() for arg in draw.args]
    if "chi2" not in draw.text or len(parameters) != 2 or min(parameters) <= 0:
        raise NoOpinion("another law")
    from scipy.special import gammaincinv, ndtr

    multiple, degrees = parameters
    return Variable(draw.variable, 1, lambda _, z: 2 * multiple * gammaincinv(degrees / 2, ndtr(z)))


def _over_the_data(
    body: Callable[[MatrixValuation], Array],
    term: Term,
    place: MatrixValuation,
    has_x: bool,
    power: int,
) -> Array:
    """`body` is a polynomial of degree `power` in the first argument of the term, and in x."""
    inner, law, *draws = term.args
    variables = [_chi_squared(draw, place) for draw in draws]
    roles = {name.role for name in inner.free}
    if has_x or "x" in roles:
        variables.append(_normal("x", place.size(), lambda at: at["theta"], _root(law, place)))
    if "u" in roles:
        size, scale = int(place["k"].item()), place.value(law.args[0])
        variables.append(Variable("u", size, lambda _, z: scale * z))
    degree = inf if draws else power * max(_degree(inner, lambda name: name.is_data), has_x)
    return average(body, variables, degree, place)


def _mean(term: Term, place: MatrixValuation) -> Array:
    return _over_the_data(lambda at: at.value(term.args[0]), term, place, False, 1)


def risk(term: Term, place: MatrixValuation) -> Array:
    def loss(at: MatrixValuation) -> Array:
        return np.asarray(((at.value(term.args[0]) - at["theta"]) ** 2).sum(-2, keepdims=True))

    return _over_the_data(loss, term, place, True, 2)


def _weight(loss: Term, place: MatrixValuation) -> Array:
    """The Q of (d - theta)'*Q*(d - theta), by polarisation."""
    once, first = place.along(np.eye(place.size()))
    twice, second = once.along(np.eye(place.size()))
    plus, minus = (
        twice.whole(twice.giving(loss.variable, place["theta"] + first + s).value(loss.args[0]))
        for s in (second, -second)
    )
    return np.asarray(np.moveaxis((plus - minus)[..., 0, 0] / 4, (0, 1), (-2, -1)))


def _sure(term: Term, place: MatrixValuation) -> Array:
    rule, law, *loss = term.args
    root, shift = _root(law, place), total(place.value(rule), -place["x"])
    weight = _weight(loss[0], place) if loss else np.eye(place.size())
    slopes = jacobian(lambda at: at.value(rule) + 0 * at["x"], place)
    penalty = trace(root @ root @ weight @ (2 * slopes - np.eye(place.size())))
    return np.asarray(turned(shift) @ weight @ shift + penalty)


def _covariance(family: Term, size: int, place: MatrixValuation) -> Array:
    spread = place.value(family.args[1])
    return spread if family.args[1].is_matrix else spread * np.eye(size)


def _conditional_mean(term: Term, place: MatrixValuation) -> Array:
    body, *others = term.args
    families = [part for part in others if part.op == "family"]
    given = {part.variable: place.value(part.args[0]) for part in others if part.op == "given"}
    for name, value in given.items():
        place = place.giving(name, value + np.zeros((_size(name, place), 1)))
    names, variables = [family.variable for family in families], []
    if any(family.text != "N" for family in families):
        raise NoOpinion("another family")
    if len(names) > 2 or any(_degree(f.args[0], names.__contains__) > 1 for f in families):
        raise NoOpinion("this hierarchy is not conjugate")
    for family in (family for family in families if family.variable not in given):
        size = _size(family.variable, place)
        centre, covariance = _at(family.args[0]), _covariance(family, size, place)
        if family is not families[-1] and names[-1] in given:
            centre, covariance = _posterior(family, families[-1], place)
        variables.append(_normal(family.variable, size, centre, matrix_power(covariance, 0.5)))
    degree = _degree(body, lambda name: name in names and name not in given)
    return average(_at(body), variables, degree, place)


def _at(term: Term) -> Callable[[MatrixValuation], Array]:
    return lambda place: place.value(term)


def _size(name: Name, place: MatrixValuation) -> int:
    return place.size(*name.sizes)


def _posterior(
    prior: Term, sampling: Term, place: MatrixValuation
) -> tuple[Callable[[MatrixValuation], Array], Array]:
    """The precisions add."""
    size, observed = _size(prior.variable, place), place[sampling.variable]
    origin, *units = (
        place.giving(prior.variable, point[:, None]).value(sampling.args[0])
        for point in np.eye(size + 1, size, -1)
    )
    design = np.concatenate([unit - origin for unit in units], -1)
    noise = matrix_power(_covariance(sampling, observed.shape[-2], place), -1)
    precision = matrix_power(_covariance(prior, size, place), -1)
    covariance = np.linalg.inv(precision + turned(design) @ noise @ design)
    centre = place.value(prior.args[0]) + np.zeros((size, 1))
    pull = precision @ centre + turned(design) @ noise @ (observed - origin)
    return lambda _: covariance @ pull, (covariance + turned(covariance)) / 2


FORMS: dict[str, Callable[[Term, MatrixValuation], Array]] = {
    "E": _mean,
    "risk": risk,
    "expected loss": lambda term, place: place.value(term.args[0]),
    "sure": _sure,
    "conditional mean": _conditional_mean,
}
