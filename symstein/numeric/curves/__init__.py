"""Risk as numbers: float curves, certified digits, and the decision whether it is finite."""

from symstein.numeric.curves.problem import RiskProblem, risk_problem

__all__ = ["RiskProblem", "risk_problem"]
