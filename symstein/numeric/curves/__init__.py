"""Risk as numbers: float curves, certified digits, and the decision whether it is finite."""

from symstein.numeric.curves.problem import SphericalProblem, risk_problem

__all__ = ["SphericalProblem", "risk_problem"]
