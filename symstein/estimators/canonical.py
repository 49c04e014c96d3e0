"""From data to the canonical form (x, u), and from an estimate back to the data's terms."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import S

from symstein.algebra.linear import split
from symstein.algebra.symbols import has_coordinate, vectors_in
from symstein.algebra.vectors import Total
from symstein.errors import InputError
from symstein.estimators.estimator import Estimator
from symstein.estimators.evaluation import scales_with
from symstein.numeric.runtime.inputs import (
    as_finite,
    coordinate_labels,
    in_order,
    is_labelled,
    vector_rows,
)
from symstein.numeric.runtime.wide import Floats, Wide, narrow
from symstein.worker.watchdog import bounded

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Canonical:
    """x has mean theta and u has mean 0. Their coordinates are uncorrelated, with one variance."""

    x: Floats
    u: Floats
    # theta = basis @ coefficients; None where theta is the vector of coefficients itself.
    basis: Floats | None = None
    labels: Any = None

    @property
    def sigma(self) -> float:
        """The usual estimate of the standard deviation of a coordinate of x."""
        return float(narrow(np.sqrt((Wide(self.u) ** 2).sum(-1) / len(self.u))))

    def back(self, estimate: ArrayLike) -> Any:
        """The means, or the regression coefficients, that an estimate of theta stands for."""
        result = as_finite(in_order(estimate, "the estimate", self.labels), "the estimate")
        if result.shape != self.x.shape:
            raise InputError(f"the estimate has shape {result.shape}, but x has {self.x.shape}")
        if self.basis is not None:
            result = np.linalg.solve(self.basis, result).astype(float)
        if self.labels is None:
            return result
        return sys.modules["pandas"].Series(result, index=self.labels)

    @bounded
    def estimate(self, estimator: Estimator | str, **parameters: Any) -> Any:
        """Apply a rule and go back. Unless it is given, sigma is estimated from the residuals.

        A fixed vector, such as a target, is given in the terms of the result.
        """
        rule = Estimator(estimator)
        if rule.declared:
            raise InputError("this takes a rule in the usual setting, with no matrix, law or loss")
        if rule.names_sigma or not rule.uses_residual:
            parameters.setdefault("sigma", self.sigma)
        if self.basis is not None and _depends_on_basis(rule, self.basis):
            raise InputError(
                f"{rule} depends on the basis in which x is written, and that of a regression is "
                "not the coefficients': use a rule made of x, fixed vectors, norms and dot products"
            )
        for name in parameters.keys() & set(rule.arrays):
            vector = in_order(parameters[name], name, self.labels)
            if self.basis is not None:
                vector = self.basis @ vector_rows(vector, name, self.x)[0]
            parameters[name] = vector
        return self.back(rule(self.x, u=self.u, **parameters))


def _depends_on_basis(rule: Estimator, basis: Floats) -> bool:
    """It does not if it commutes with rotations, or if the basis only changes the units."""
    formula = rule.vector.coordinate
    parts = split(formula, has_coordinate)
    names_ones = "ones" in vectors_in(formula) or S.One in parts
    if all(part.is_Symbol for part in parts) and not names_ones and not formula.has(Total):
        return False
    units = np.diag(basis)
    is_orthogonal = (np.abs(basis - np.diag(units)) <= _ROUNDING * units).all()
    is_even = not names_ones or np.allclose(units, units[0], rtol=_ROUNDING, atol=0)
    lengths = {"sigma", "u", *rule.arrays}
    is_unit = np.allclose(units, 1, rtol=_ROUNDING, atol=0)
    return not (is_orthogonal and (is_unit or (is_even and scales_with(formula, lengths))))


def from_replicates(samples: ArrayLike) -> Canonical:
    """n rows of p measurements with one unknown variance: x is their mean, and k = p(n - 1)."""
    data = as_finite(samples, "samples")
    if data.ndim != 2 or len(data) < 2 or data.shape[1] == 0:
        raise InputError(f"samples must have shape (n, p) with n >= 2, not {data.shape}")
    n, mean = len(data), data.mean(axis=0)
    deviations = data - mean
    # A reflection that takes the mean to the first row leaves n - 1 uncorrelated rows.
    contrasts = deviations[1:] - deviations[0] / (1 + np.sqrt(n))
    return Canonical(mean, contrasts.ravel() / np.sqrt(n), labels=coordinate_labels(samples))


def from_regression(design: Any, response: Any) -> Canonical:
    """response = design @ beta + noise, with n rows and p columns: k = n - p.

    The squared error in theta is that of the fitted values, |design @ (estimate - beta)|^2.
    A rule that names single coordinates or `ones` would act on the hidden basis. It is refused
    unless the columns are orthogonal, and for `ones` of one length too.

    >>> form = from_regression([[1, 0], [1, 1], [1, 2]], [1, 4, 5])
    >>> form.back(form.x).round(2)
    array([1.33, 2.  ])
    """
    from scipy.linalg import lapack, qr

    matrix, y = as_finite(design, "design"), as_finite(response, "response")
    if matrix.ndim != 2 or y.shape != matrix.shape[:1] or not 0 < matrix.shape[1] < len(y):
        raise InputError(
            "design must have shape (n, p) and response shape (n,), with n > p >= 1; "
            f"they have {matrix.shape} and {y.shape}"
        )
    indexes = [data.index for data in (design, response) if is_labelled(data)]
    if len(indexes) == 2 and not indexes[0].equals(indexes[1]):
        raise InputError("the rows of design and response are labelled differently")
    p, sizes = matrix.shape[1], np.abs(matrix).max(axis=0)
    if not sizes.all() or np.linalg.matrix_rank(matrix / sizes) < p:
        raise InputError("the columns of design are linearly dependent")
    (reflectors, scales), triangle = qr(matrix, mode="raw")
    rotated = lapack.dormqr("L", "T", reflectors, scales, y[:, None], 1)[0][:, 0]
    # With a positive diagonal the form is unique, and theta >= 0 means the same everywhere.
    signs = np.sign(np.diag(triangle))
    return Canonical(
        signs * rotated[:p], rotated[p:], signs[:, None] * triangle, coordinate_labels(design)
    )
