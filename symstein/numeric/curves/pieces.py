"""The risk of one piece of a rule, as a function of |theta|, under any concrete law."""

from functools import cached_property, lru_cache
from math import floor

import numpy as np
from sympy import Dummy, Expr, exp

from symstein.algebra.binding import substitute
from symstein.errors import Stuck
from symstein.models.laws import (
    Ball,
    Contaminated,
    Density,
    Law,
    Mixture,
    Normal,
    ScaleMixture,
    StudentT,
)
from symstein.numeric.curves.convergence import Convergence, Flags
from symstein.numeric.curves.normal import normal_risk
from symstein.numeric.curves.quadrature import TOLERANCE, Estimate, Floats, Rows, nested, work_limit
from symstein.numeric.curves.response import (
    LENGTH,
    Response,
    degree,
    response_of,
    smooth_branch,
)
from symstein.numeric.curves.sphere import ROUGH_BELOW, off_origin, sphere_risk, touching_radii
from symstein.numeric.curves.structure import ALONG
from symstein.numeric.curves.table import SIZE, Table
from symstein.numeric.curves.weights import Atoms, Formula, Marginal, Weight

_Z = Dummy("z", positive=True)
# A normal or t law blurs every feature of a rule over about one unit of |theta|.
_PANEL = 4.0
# The work limit, for a call and for each theta in it; a million panels take about two seconds.
_WORK, _WORK_EACH = 1e7, 3e5


@lru_cache(maxsize=64)
def scale_law(law: Law) -> Weight:
    """The law of the standard deviation, in a scale mixture."""
    if isinstance(law, StudentT):
        (nu,) = law.parameters
        return Formula(exp(-nu / (2 * _Z**2)), _Z, -float(nu))
    if isinstance(law, Mixture):
        return Formula(law.parameters[0].at(_Z**2), _Z, 2)
    if isinstance(law, Contaminated):
        eps, c = map(float, law.parameters)
        return Atoms((1.0, c**0.5), (1 - eps, eps))
    return Atoms((1.0,), (1.0,))


@lru_cache(maxsize=64)
def radius_law(law: Law, kept: int, whole: int) -> Weight:
    """The law of the distance from the centre, in `kept` of the law's `whole` coordinates."""
    if isinstance(law, StudentT):
        (nu,) = law.parameters
        # Two spellings of one density: each keeps the logarithm small when the other cannot.
        if kept > nu:
            return Formula((1 + nu / _Z**2) ** (-(nu + kept) / 2), _Z, -float(nu))
        return Formula((1 + _Z**2 / nu) ** (-(nu + kept) / 2), _Z, kept)
    radius: Weight
    if isinstance(law, Density):
        radius = Formula(law.shape(_Z**2), _Z, whole)
    else:
        radius = Atoms((float(law.parameters[0]),), (1.0,))
        # A ball is the projection of a sphere in two more dimensions.
        whole += 2 * isinstance(law, Ball)
    return Marginal(radius, kept, whole - kept) if whole > kept else radius


class Half:
    """A response in `dimension` coordinates; in dimension 1, on the half line x > 0 alone."""

    def __init__(self, response: Expr, dimension: int, k: int, law: Law, whole: int) -> None:
        self.expr, self.dimension, self.law, self.whole = response, dimension, law, whole
        self.convergence = Convergence(response, dimension, k, law, whole)
        self.k = self.convergence.k

    @cached_property
    def response(self) -> Response:
        return response_of(self.expr)

    def risk(self, shift: Floats) -> Estimate:
        if isinstance(self.law, ScaleMixture) and self.response.has_gaps:
            raise Stuck("the rule has no real value for some x")
        if isinstance(self.law, Normal):
            return self._given_size(shift, np.ones_like(shift))

        def given_size(size: Floats, rows: Rows) -> Estimate:
            if self._by_spheres and not isinstance(self._sizes, Atoms):
                size = off_origin(size, shift[rows])
            if self._unit_curve is None:
                return self._given_size(shift[rows], size)
            return self._unit_curve(np.arcsinh(shift[rows] / size) / self._step).times(size**2)

        marks = self.response.landmarks[LENGTH]
        if not self._by_spheres:
            breaks = np.sqrt((marks**2 - shift[:, None] ** 2) / self.dimension)
            return self._sizes.mean(nested(given_size), breaks)
        breaks = touching_radii(marks, self.dimension, shift)
        return self._sizes.mean(nested(given_size), breaks, self.dimension + self.k < ROUGH_BELOW)

    @property
    def _by_spheres(self) -> bool:
        """Whether the law is taken as a mixture of spheres, or else of normal laws."""
        if not isinstance(self.law, StudentT) or self.k:
            return not isinstance(self.law, ScaleMixture)
        # Spheres are quicker, except near a singularity; in high dimensions they lose last digits.
        if 1 < self.dimension < ROUGH_BELOW:
            return not self.response.is_singular_at_origin
        return self.dimension < 2000 or TOLERANCE.get() > 1e-12

    @property
    def _sizes(self) -> Weight:
        if self._by_spheres:
            return radius_law(self.law, self.dimension + self.k, self.whole)
        return scale_law(self.law)

    def _given_size(self, shift: Floats, size: Floats) -> Estimate:
        risk = sphere_risk if self._by_spheres else normal_risk
        return risk(self.response, self.dimension, self.k, shift, size)

    @property
    def _step(self) -> float:
        """The width of a panel in asinh |theta|: |u| blurs a feature by 1/sqrt(2k) of its place."""
        return float(min(1.0, 20 / np.sqrt(self.k)))

    @cached_property
    def _unit_curve(self) -> Table | None:
        """For a rule that scales with the data, the curve for one size serves every size."""
        if not self.k or isinstance(self._sizes, Atoms) or degree(self.expr) != 1:
            return None
        return Table(lambda at: self._given_size(np.sinh(at * self._step), np.ones_like(at)))


class Piece:
    """The part of the loss that falls in one subspace, as a function of theta's length there."""

    def __init__(self, *halves: tuple[int, Half]) -> None:
        self.halves = halves
        is_blurred = isinstance(halves[0][1].law, Normal | StudentT)
        self._table = Table(lambda place: self._direct(place * _PANEL)) if is_blurred else None

    @classmethod
    def radial(cls, response: Expr, dimension: int, k: int, law: Law, whole: int) -> "Piece":
        half = Half(response, dimension, k, law, whole)
        return cls((1, half)) if dimension > 1 else cls((1, half), (-1, half))

    @classmethod
    def on_line(cls, along: Expr, k: int, law: Law, whole: int) -> "Piece":
        responses = {s: s * smooth_branch(substitute(along, {ALONG: s * LENGTH})) for s in (1, -1)}
        return cls(*((s, Half(each, 1, k, law, whole)) for s, each in responses.items()))

    def is_infinite(self, shift: Floats) -> Flags:
        infinite, *others = (half.convergence.is_infinite(s * shift) for s, half in self.halves)
        return infinite | others[0] if others else infinite

    def risk(self, shift: Floats) -> Estimate:
        """At shifts where it is finite."""
        if self._table and len(shift) > SIZE:
            places = shift / _PANEL
            if (floor(places.max()) - floor(places.min()) + 1) * SIZE < len(shift):
                return self._table(places)
        distinct, index = np.unique(shift, return_inverse=True)
        value, error = self._direct(distinct)
        return Estimate(value[index], error[index])

    def _direct(self, shift: Floats) -> Estimate:
        with work_limit(_WORK + _WORK_EACH * len(shift)):
            parts = [half.risk(sign * shift) for sign, half in self.halves]
        return parts[0].plus(parts[1]) if len(parts) > 1 else parts[0]
