"""The independent numeric check: any expression, evaluated from its definition by quadrature."""

from symstein.numeric.oracle.arithmetic import Undefined
from symstein.numeric.oracle.evaluation import Estimate, evaluate
from symstein.numeric.oracle.point import Point

__all__ = ["Estimate", "Point", "Undefined", "evaluate"]
