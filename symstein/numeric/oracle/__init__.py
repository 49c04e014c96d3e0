"""The independent numeric check: any expression, evaluated from its definition by quadrature."""

from symstein.numeric.oracle.arithmetic import Undefined
from symstein.numeric.oracle.evaluation import Estimate, evaluate
from symstein.numeric.oracle.judging import Finding, Grade, examine, judge
from symstein.numeric.oracle.point import Point
from symstein.numeric.oracle.sampling import admissible_points

__all__ = [
    "Estimate",
    "Finding",
    "Grade",
    "Point",
    "Undefined",
    "admissible_points",
    "evaluate",
    "examine",
    "judge",
]
