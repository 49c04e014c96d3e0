"""The risk of one piece of a rule, as a function of |theta|, under any concrete law."""

from functools import cached_property, reduce

import numpy as np
from sympy import Expr

from symstein.algebra.binding import substitute
from symstein.errors import Stuck
from symstein.models.laws import (
    Contaminated,
    Law,
    Mixture,
    Normal,
    ScaleMixture,
    StudentT,
)
from symstein.numeric.curves.convergence import Convergence, Flags
from symstein.numeric.curves.densities import radius_law, scale_law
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
from symstein.numeric.curves.weights import Atoms, Weight

# The width of a table's panel, in units of the blur; and how many there may be of that width.
_PANEL, _MAX_PANELS = 4.0, 10_000
# The work limit, for a call and for each theta in it; a million panels take about two seconds.
_WORK, _WORK_EACH = 1e7, 3e5
_BATCH = 500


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
        if self.response.has_uncertain_jump:
            raise Stuck("rounding hides just where the rule jumps; write the condition in factors")
        if isinstance(self.law, Normal):
            return self._given_size(shift, np.ones_like(shift))

        def given_size(size: Floats, rows: Rows) -> Estimate:
            if self._by_spheres and not isinstance(self._sizes, Atoms):
                size = off_origin(size, shift[rows])
            if self._unit_curve is None:
                return self._given_size(shift[rows], size)
            return self._unit_curve(shift[rows] / size).times(size**2)

        marks = self.response.landmarks[LENGTH]
        if not self._by_spheres:
            breaks = np.sqrt((marks**2 - shift[:, None] ** 2) / self.dimension)
            return self._sizes.mean(nested(given_size), breaks)
        breaks = touching_radii(marks, self.dimension, shift)
        return self._sizes.mean(nested(given_size), breaks, self.dimension + self.k < ROUGH_BELOW)

    @property
    def _by_spheres(self) -> bool:
        """Whether the law is taken as a mixture of spheres, or else of normal laws."""
        if not isinstance(self.law, StudentT) or (self.k and degree(self.expr) == 1):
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
    def blur(self) -> float:
        """The least width in |theta| of any feature of the risk; 0 if none is assured."""
        if isinstance(self.law, Normal | StudentT):
            return 1.0
        size, spread = self._sizes.typical
        if isinstance(self.law, Contaminated) or (isinstance(self.law, Mixture) and spread):
            return size
        return float(min(size / np.sqrt(self.whole), 2 * spread))

    @property
    def reach(self) -> float:
        """Past this |theta| the rule has no landmark left to shape the risk."""
        is_blurred = isinstance(self.law, ScaleMixture) and degree(self.expr) == 1 and self.k <= 400
        if self.response.moving[LENGTH] and not is_blurred:
            return np.inf
        return float(self.response.landmarks[LENGTH].max(initial=0))

    @cached_property
    def _unit_curve(self) -> Table | None:
        """For a rule that scales with the data, the curve for one size serves every size."""
        if not self.k or isinstance(self._sizes, Atoms) or degree(self.expr) != 1:
            return None
        # |u| blurs a feature by 1/sqrt(2k) of its place.
        edges = _mirrored(np.sinh(np.arange(0, 140, min(1.0, 20 / np.sqrt(self.k)))))
        return Table(lambda shift: self._given_size(shift, np.ones_like(shift)), edges)


def _mirrored(edges: Floats) -> Floats:
    return np.concatenate([-edges[:0:-1], edges])


class Piece:
    """The part of the loss that falls in one subspace, as a function of theta's length there."""

    def __init__(self, *halves: tuple[int, Half]) -> None:
        self.halves = halves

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
        if len(shift) > SIZE and self._table:
            return self._table(shift)
        return self._direct(shift)

    @cached_property
    def _table(self) -> Table | None:
        """Its panels are as fine as the law's blur up to the last landmark, and then widen."""
        width = _PANEL * min(half.blur for _, half in self.halves)
        if not width:
            return None
        count = max(half.reach for _, half in self.halves) / width + 1
        edges: Floats = width * np.arange(int(min(count, _MAX_PANELS)) + 1.0)
        if count <= _MAX_PANELS:
            edges = np.append(edges, edges[-1] * 3.0 ** np.arange(1, 70))
        return Table(self._direct, _mirrored(edges), is_thrifty=True)

    def _direct(self, shift: Floats) -> Estimate:
        distinct, index = np.unique(shift, return_inverse=True)
        found = []
        # A few hundred at a time: the memory is bounded, and the work limit is met early.
        for part in np.array_split(distinct, len(distinct) // _BATCH + 1):
            with work_limit(_WORK + _WORK_EACH * len(part)):
                found.append(reduce(Estimate.plus, (h.risk(s * part) for s, h in self.halves)))
        value, error = np.concatenate(found, axis=1)[:, index]
        return Estimate(value, error)
