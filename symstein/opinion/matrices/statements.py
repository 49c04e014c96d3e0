"""Whether a statement with matrices holds at a point: clearly, clearly not, or too closely."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from symstein.language.resolution.terms import Name, Sort, Term
from symstein.opinion.formulas import SIGNS
from symstein.opinion.matrices.values import (
    LacksValue,
    MatrixValuation,
    Replica,
    cleaned,
    total,
    turned,
)
from symstein.opinion.scope import Array, NoOpinion
from symstein.opinion.statements import FALSE, TIED, TRUE, UNKNOWN

REPLICAS, MARGIN = 4, 1.5
_ARGUMENTS = np.concatenate([[0], np.geomspace(1e-3, 1e6, 28)])


def grade(term: Term, place: MatrixValuation, is_assumed: bool = False) -> int:
    """One of FALSE, UNKNOWN, TIED and TRUE."""
    try:
        return _grade(term, place, is_assumed)
    except LacksValue:
        # A factor needs a value only where the indicator beside it is 1.
        return UNKNOWN if any(part.op in ("ind", "piecewise") for part in term.walk()) else FALSE


def _grade(term: Term, place: MatrixValuation, is_assumed: bool) -> int:
    match term.op:
        case "and":
            return min(grade(part, place, is_assumed) for part in term.args)
        case "or" if not term.indices:
            return max(grade(part, place, is_assumed) for part in term.args)
        case "regular":
            return TRUE
        case "every" if not is_assumed:
            is_met = all(grade(part, place, True) == TRUE for part in term.args[1:])
            return min(grade(term.args[0], place), TIED) if is_met else UNKNOWN
        case "defined":
            place.value(term.args[0])
            return TIED
        case "chain":
            for index in term.indices:
                # By itself, x_2 stands for any coordinate.
                is_numbered = index.word.isdigit() and term.relates_coordinates
                place = place.in_each_coordinate(index, term, is_numbered)
            links = zip(term.text.split(), pairwise(term.args), strict=True)
            return min(_compare(left, operator, right, place) for operator, (left, right) in links)
        case "forall" | "increasing" | "decreasing" if is_assumed:
            return _at_every_argument(term, place)
        case "minimax" | "dominates":
            name = Name(place.letters.get("x", "#x"), Sort.VECTOR, "x")
            x = Term("name", name=name, free=frozenset([name]))
            risks = (Term("risk", (rule, term.args[-1])) for rule in [*term.args[:-1], x][:2])
            return _of_risks(term.op, place, *risks)
        case "compare risks" if term.text != "admissible":
            return _of_risks(term.text, place, *term.args[:2])
        case "smaller risk":
            return _of_risks("dominates", place, *term.args)
    raise NoOpinion(term.op)


def _of_risks(word: str, place: MatrixValuation, own: Term, other: Term) -> int:
    """Only a clear gain bears out `dominates`."""
    found = _compare(own, "<=", other, place)
    if word == "dominates" and found != FALSE and _compare(own, "<", other, place) != TRUE:
        return UNKNOWN
    return found


def _at_every_argument(term: Term, place: MatrixValuation) -> int:
    """Of an assumption. It is held to more than its range asks, so it never clearly fails."""
    inside, arguments = place.along(_ARGUMENTS)
    inside = inside.giving(term.variable, arguments)
    if term.op == "forall":
        return TIED if grade(term.args[0], inside, True) >= TIED else UNKNOWN
    steps = np.diff(inside.value(term.args[0]) + 0 * arguments, axis=0)
    return TIED if (steps * (1 if term.op == "increasing" else -1) >= 0).all() else UNKNOWN


def _gap(left: Term, right: Term, is_ordered: bool, place: MatrixValuation) -> Array:
    """In the order of matrices, its eigenvalues."""
    gap = total(place.value(left), -place.value(right))
    if not np.isfinite(gap).all():
        raise NoOpinion("an overflow")
    if not (is_ordered and (left.is_matrix or right.is_matrix)):
        return gap
    if not place.replica.is_rough and abs(gap - turned(gap)).max() > 1e-6 * place.replica.peak:
        raise LacksValue
    return cleaned(np.linalg.eigvalsh((gap + turned(gap)) / 2), abs(gap).max())


def _compare(left: Term, operator: str, right: Term, place: MatrixValuation) -> int:
    if "oo" in (left.op, right.op):
        place.value(right if left.op == "oo" else left)
        return UNKNOWN
    gaps, wanted = [], SIGNS[operator]
    for number in range(REPLICAS):
        replica = Replica(number, place.replica.nodes)
        gaps.append(_gap(left, right, operator[0] in "<>", replace(place, replica=replica)))
        if not replica.is_rough:
            break
    least, most = np.min(gaps, 0), np.max(gaps, 0)
    error = MARGIN * (most - least) + (1e-5 if replica.is_rough else 1e-8) * replica.peak
    middle = (least + most) / 2
    is_clear = (abs(middle) > error) | ((middle == 0) & (not replica.is_rough))
    holds = sum(np.sign(middle) == sign for sign in wanted)
    grades = np.where(is_clear, holds * TRUE, TIED if 0 in wanted else UNKNOWN)
    return int(grades.max() if operator == "!=" else grades.min())
