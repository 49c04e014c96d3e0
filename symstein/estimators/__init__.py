"""Estimators: one formula each, from which the code, the risk and the notation all follow."""

from symstein.estimators import catalogue
from symstein.estimators.canonical import Canonical, from_regression, from_replicates
from symstein.estimators.estimator import Estimator
from symstein.estimators.export import export_module
from symstein.estimators.simulation import Simulation, sample, simulate

__all__ = [
    "Canonical",
    "Estimator",
    "Simulation",
    "catalogue",
    "export_module",
    "from_regression",
    "from_replicates",
    "sample",
    "simulate",
]
