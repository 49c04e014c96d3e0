"""The length and direction of a normal vector, without overflow or cancellation at any size."""

from functools import cache
from math import lgamma, log, pi

import numpy as np

from symstein.numeric.runtime.wide import Floats

_DEBYE_FROM = 30.0  # hypot(order, argument), from which 12 terms give full precision
_DEBYE_TERMS = 13
_POWER_TERMS = 52


def length_and_turn(
    dimension: int, shift: Floats, length: Floats, excess: Floats
) -> tuple[Floats, Floats]:
    """The density of |x| for x ~ N(theta, I), and the mean of 1 - cos(x, theta) given |x|.

    `shift` is |theta|; `excess` is length - shift, which the caller knows more accurately.
    """
    order = dimension / 2 - 1
    shift = np.broadcast_to(shift, length.shape)
    small = shift * length < np.sqrt(max(_DEBYE_FROM**2 - order**2, 0.0))
    if small.all():
        return _power_series(order, shift, length)
    if not small.any():
        return _debye(order, shift, length, excess)
    density, turn = np.empty_like(length), np.empty_like(length)
    density[small], turn[small] = _power_series(order, shift[small], length[small])
    large = ~small
    density[large], turn[large] = _debye(order, shift[large], length[large], excess[large])
    return density, turn


def log_ratio(step: Floats, ratio: Floats) -> Floats:
    """The logarithm of ratio = 1 + step, from whichever of the two has kept its digits."""
    return np.where(step > -0.5, np.log1p(step), np.log(ratio))


def _horner(coefficients: Floats, point: Floats, largest: float) -> Floats:
    sizes = np.abs(coefficients) * largest ** np.arange(len(coefficients))
    last = np.flatnonzero(sizes >= 1e-17 * sizes.max())[-1]
    total = np.full_like(point, coefficients[last])
    for coefficient in coefficients[:last][::-1]:
        total *= point
        total += coefficient
    return total


@cache
def _power_coefficients(order: float) -> Floats:
    steps = np.arange(1, _POWER_TERMS)
    return np.cumprod(np.concatenate([[1.0], 1 / (steps * (order + steps))]))


def _power_series(order: float, shift: Floats, length: Floats) -> tuple[Floats, Floats]:
    half = shift * length / 2
    square = half * half
    own, following = (
        _horner(_power_coefficients(n), square, square.max()) for n in (order, order + 1)
    )
    exponent = (2 * order + 1) * np.log(length) - (length * length + shift * shift) / 2
    density = np.exp(exponent - (order * log(2) + lgamma(order + 1))) * own
    return density, 1 - half / (order + 1) * following / own


@cache
def _debye_coefficients(order: float) -> tuple[Floats, Floats]:
    """Debye's series U of I, and (U - V)/(1 - q^2) with V that of I', in powers of 1/S.

    Here S = hypot(order, z) and q = order/S (DLMF 10.41).
    """
    own, gap = np.zeros(3 * _DEBYE_TERMS), np.zeros(3 * _DEBYE_TERMS)
    term = np.ones(1)
    for n in range(_DEBYE_TERMS):
        degrees = np.arange(n, len(term))
        in_powers = term[n:] * order ** (degrees - n)
        own[degrees] += in_powers
        gap[degrees + 1] += in_powers * (degrees + 0.5)
        following = np.zeros(len(term) + 3)
        every = np.arange(len(term))
        following[1:-2] += term * (every / 2 + 1 / (8 * (every + 1)))
        following[3:] -= term * (every / 2 + 5 / (8 * (every + 3)))
        term = following
    return own, gap


def _debye(order: float, shift: Floats, length: Floats, excess: Floats) -> tuple[Floats, Floats]:
    argument, lam = shift * length, shift * shift
    size = np.sqrt(order * order + argument * argument)
    inverse = 1 / size
    own, gap = (_horner(c, inverse, inverse.max()) for c in _debye_coefficients(order))
    # In terms of the saddle point, which is near 1, the huge exponents cancel on paper.
    saddle = length * length / (order + size)
    step = (excess * (2 * shift + excess) - 2 * order) / (2 * order + lam * (1 + saddle))
    exponent = order * (log_ratio(step, saddle) - step) - lam * step * step / 2
    density = np.exp(exponent) * length * own * np.sqrt(inverse / (2 * pi))
    leading = (order + order * order / (size + argument)) / (size + order)
    return density, leading + argument * inverse * gap / own
