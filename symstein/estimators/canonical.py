"""From data to the canonical form (x, u), and from an estimate back to the data's terms."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from symstein.errors import InputError
from symstein.estimators.estimator import Estimator
from symstein.numeric.runtime.inputs import as_finite, is_labelled
from symstein.numeric.runtime.wide import Floats, Wide, narrow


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
        result = as_finite(estimate, "the estimate")
        if result.shape != self.x.shape:
            raise InputError(f"the estimate has shape {result.shape}, but x has {self.x.shape}")
        if self.basis is not None:
            result = np.linalg.solve(self.basis, result).astype(float)
        if self.labels is None:
            return result
        return sys.modules["pandas"].Series(result, index=self.labels)

    def estimate(self, estimator: Estimator | str, **parameters: Any) -> Any:
        """Apply a rule and go back. Unless it is given, sigma is estimated from the residuals."""
        rule = Estimator(estimator)
        if rule.names_sigma or not rule.uses_residual:
            parameters.setdefault("sigma", self.sigma)
        return self.back(rule(self.x, u=self.u, **parameters))


def from_replicates(samples: ArrayLike) -> Canonical:
    """n rows of p measurements with one unknown variance: x is their mean, and k = p(n - 1)."""
    data = as_finite(samples, "samples")
    if data.ndim != 2 or len(data) < 2 or data.shape[1] == 0:
        raise InputError(f"samples must have shape (n, p) with n >= 2, not {data.shape}")
    n, mean = len(data), data.mean(axis=0)
    deviations = data - mean
    # A reflection that takes the mean to the first row leaves n - 1 uncorrelated rows.
    contrasts = deviations[1:] - deviations[0] / (1 + np.sqrt(n))
    return Canonical(mean, contrasts.ravel() / np.sqrt(n), labels=_columns(samples))


def from_regression(design: Any, response: Any) -> Canonical:
    """response = design @ beta + noise, with n rows and p columns: k = n - p.

    The squared error in theta is that of the fitted values, |design @ (estimate - beta)|^2.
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
    return Canonical(signs * rotated[:p], rotated[p:], signs[:, None] * triangle, _columns(design))


def _columns(table: Any) -> Any:
    return table.columns if is_labelled(table) else None
