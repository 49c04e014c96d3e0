"""The independent numeric check: any expression, evaluated from its definition by quadrature."""

from symstein.oracle.arithmetic import Undefined
from symstein.oracle.evaluation import Estimate, evaluate
from symstein.oracle.judging import Grade, Grading, examine, judge
from symstein.oracle.point import Assignment
from symstein.oracle.sampling import admissible_points

__all__ = [
    "Assignment",
    "Estimate",
    "Grade",
    "Grading",
    "Undefined",
    "admissible_points",
    "evaluate",
    "examine",
    "judge",
]
