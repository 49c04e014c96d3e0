"""A smooth curve that is kept as polynomials on unit panels, each computed when first needed."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev

from symstein.numeric.curves.quadrature import TOLERANCE, Estimate, Floats

Curve = Callable[[Floats], Estimate]

SIZE = 32
_BLOCK = 1 << 15  # points at a time, which bounds the memory
_ROUNDING = 2e-13
_REFINEMENT = 4
_MAX_DEPTH = 10
_LEBESGUE = 2.0  # by how much interpolation typically magnifies the errors of the values

_ANGLES = np.pi * (np.arange(SIZE) + 0.5) / SIZE
_NODES = (1 + np.cos(_ANGLES)) / 2
_BARYCENTRIC = np.sin(_ANGLES) * (-1.0) ** np.arange(SIZE)
_LAST_COEFFICIENTS = chebyshev.chebvander(np.cos(_ANGLES), SIZE - 1)[:, -8:] * 2 / SIZE


class Table:
    """The curve must have no feature much narrower than a tenth of a panel.

    On a panel where its coefficients do not die away, a finer table is made if that is less
    work than to compute the points directly.
    """

    def __init__(self, curve: Curve, slack: float = 10.0, depth: int = 0) -> None:
        """Its relative error may be `slack` times the tolerance of the quadrature."""
        self._curve, self._slack, self._depth = curve, slack, depth
        # The panels' left ends, in order, and for each its weighted values and its error.
        self._known = np.array([np.inf]), np.zeros((1, SIZE)), np.zeros(1)

    def __call__(self, points: Floats) -> Estimate:
        if len(points) > _BLOCK:
            parts = map(self, np.array_split(points, len(points) // _BLOCK + 1))
            return Estimate(*map(np.concatenate, zip(*parts, strict=True)))
        panels = np.floor(points)
        starts, weighted, errors = self._known
        index = starts.searchsorted(panels)
        if (missing := starts[index] != panels).any():
            starts, weighted, errors = self._extend(np.unique(panels[missing]))
            index = starts.searchsorted(panels)
        closeness = (points - panels)[:, None] - _NODES
        # A point exactly on a node gives nan, which is not trusted.
        np.divide(1.0, closeness, out=closeness)
        value = np.vecdot(closeness, weighted.take(index, axis=0)) / (closeness @ _BARYCENTRIC)
        error = errors[index]
        trusted = error <= self._slack * TOLERANCE.get() * np.abs(value)
        if not trusted.all():
            value[~trusted], error[~trusted] = self._more_closely(points[~trusted])
        return Estimate(value, error)

    def _more_closely(self, points: Floats) -> Estimate:
        places = points * _REFINEMENT
        if self._depth < _MAX_DEPTH and SIZE * len(np.unique(np.floor(places))) < len(points):
            return self._finer(places)
        return self._curve(points)

    @cached_property
    def _finer(self) -> "Table":
        return Table(lambda places: self._curve(places / _REFINEMENT), self._slack, self._depth + 1)

    def _extend(self, panels: Floats) -> tuple[Floats, Floats, Floats]:
        found = self._curve((panels[:, None] + _NODES).ravel()).reshape((-1, SIZE))
        earlier, last = np.abs(found.value @ _LAST_COEFFICIENTS).reshape(-1, 2, 4).max(axis=2).T
        # Coefficients that fall slowly are followed by many more, unless they are only rounding.
        has_ended = (last < earlier / 10) | (last < _ROUNDING * np.abs(found.value).min(axis=1))
        unresolved = last * np.where(has_ended, 2, SIZE)
        new = panels, found.value * _BARYCENTRIC, unresolved + _LEBESGUE * found.error.mean(axis=1)
        starts, weighted, errors = map(np.concatenate, zip(self._known, new, strict=True))
        order = starts.argsort()
        self._known = known = starts[order], weighted[order], errors[order]
        return known
