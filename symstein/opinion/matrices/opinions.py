"""A verdict with matrices, tried at points. An objection must survive a closer look."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.random import default_rng

from symstein.language.resolution.terms import Name, Sort, Terms
from symstein.opinion.matrices import means, points, values
from symstein.opinion.matrices.statements import grade
from symstein.opinion.matrices.values import MatrixValuation, Replica
from symstein.opinion.opinions import Opinion
from symstein.opinion.scope import NoOpinion, Work
from symstein.opinion.statements import FALSE, TIED, TRUE

# In numbers computed: for the first look at a claim, and for a closer look at one point.
WORK, CLOSER_WORK = 6e6, 60e6
CLOSER_NODES, POINTS, ATTEMPTS = 8192, 12, 48
_SIZES = (2, 3, 5, 4, 6, 3, 8, 1)
_FORMS = {**values.FORMS, **means.FORMS}
_SILENT = (NoOpinion, LinAlgError)
# Each word has a number, an array, or a function of arrays.
Values = Mapping[str, Any]


def on_proof(terms: Terms, example: Values | None = None, seed: int = 0) -> Opinion:
    """Whether a claim that is said to be true clearly fails where its assumptions hold: at an
    `example` that is said to meet them, or at points of its own."""
    agrees = False
    with np.errstate(all="ignore"):
        for place in _admissible(terms, example, seed):
            with suppress(*_SILENT):
                found = grade(terms.statement, place)
                agrees |= found >= TIED
                if found == FALSE and grade(terms.statement, _closer(place)) == FALSE:
                    return Opinion(f"the claim fails at {_described(place)}")
    return Opinion(agrees=agrees)


def on_witness(terms: Terms, witness: Values, lacks_a_value: bool = False) -> Opinion:
    """Whether a witness clearly breaks an assumption, or the claim clearly holds there. If a
    side is said to lack a value, the cause may lie between any nodes."""
    with np.errstate(all="ignore"), suppress(*_SILENT):
        place = _start(terms, witness)
        for term in terms.all_assumed():
            with suppress(*_SILENT):
                if grade(term, place, is_assumed=True) == FALSE:
                    return Opinion("the witness does not meet the assumptions")
        # The failure does not depend on what the witness leaves out.
        place = _completed(terms, place, default_rng(0), place.size()) or place
        found = grade(terms.statement, place)
        is_hidden = lacks_a_value and any(
            t.op in ("E", "risk", "law") for t in terms.statement.walk()
        )
        if found == TRUE and not is_hidden and grade(terms.statement, _closer(place)) == TRUE:
            return Opinion("the claim holds at the witness")
        return Opinion(agrees=found == FALSE)
    return Opinion()


def _names(terms: Terms) -> set[Name]:
    wholes = terms.statement, terms.law, *terms.draws, *terms.all_assumed()
    return {name for whole in wholes for part in whole.walk() for name in part.free}


def _start(terms: Terms, given: Values) -> MatrixValuation:
    letters = {name.role: name.word for name in _names(terms) if name.role}
    known = {word: v if callable(v) else np.atleast_2d(v) for word, v in given.items()}
    return MatrixValuation(
        _FORMS, {"p": terms.dimension, **letters}, dict(known.items()), Work(WORK)
    )


def _completed(
    terms: Terms, place: MatrixValuation, random: np.random.Generator, size: int
) -> MatrixValuation | None:
    drawn = (Sort.INDEX, Sort.RANDOM, Sort.RANDOM_VECTOR)
    names = {
        n for n in _names(terms) if not (n.binder or n.sort in drawn or n.role in ("ones", "u"))
    }
    names |= {Name(terms.dimension, Sort.POSITIVE_INTEGER, "p")}
    if "theta" not in place.letters:
        names.add(Name("#theta", Sort.VECTOR, "theta"))
    missing = sorted((name for name in names if name.word not in place.values), key=points.turn)
    return points.completed(place, missing, terms.all_assumed(), random, size)


def _admissible(terms: Terms, example: Values | None, seed: int) -> Iterator[MatrixValuation]:
    random, start, found = default_rng(seed), _start(terms, {}), 0
    if example:
        with suppress(*_SILENT):
            place = _start(terms, example)
            yield from filter(None, [_completed(terms, place, random, place.size())])
    for _, size in zip(range(ATTEMPTS), cycle(_SIZES)):
        with suppress(*_SILENT):
            if point := _completed(terms, start, random, size):
                found += 1
                yield point
        if found == POINTS or start.work.left < 0:
            return


def _closer(place: MatrixValuation) -> MatrixValuation:
    return replace(place, work=Work(CLOSER_WORK), replica=Replica(nodes=CLOSER_NODES))


def _described(place: MatrixValuation) -> str:
    def text(value: Any) -> str:
        return str(value if callable(value) else value.squeeze().round(4).tolist())

    named = ((word, v) for word, v in place.values.items() if not str(word).startswith("#"))
    return ", ".join(f"{word} = {text(value)}" for word, value in named)
