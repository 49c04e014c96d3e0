"""What quadrature says of a claim that was neither proved nor refuted."""

from sympy import Basic

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.extended import Dominates
from symstein.algebra.integrals import UnknownLaw
from symstein.derive.search.notebook import check_time
from symstein.derive.verdicts.descent import margin
from symstein.derive.verdicts.search import DIGITS, Search
from symstein.derive.verdicts.witnesses import values_of
from symstein.models.laws import AnyMixture, Isotropic
from symstein.numeric.oracle import Grade, examine

# An identity that fails does so at most points; an inequality may fail in one corner alone.
IDENTITY_POINTS, INEQUALITY_POINTS = 40, 400
LEAST_MARGIN = 1e-3
CLOSE_DIGITS, CLOSE_POINTS = 40, 3


def doubt(search: Search) -> str:
    """Where quadrature finds the claim false, though the kernel could not confirm it."""
    if (suspect := search.suspect) is None:
        return ""
    pairs = values_of(search.claim, search.example(suspect), suspect.part.statement)
    where = ", ".join(f"{name} = {value}" for name, value in pairs)
    return f"it seems to fail{f' at {where}' if where else ''}, but that could not be certified"


def agreement(search: Search) -> str | None:
    """The grounds for the verdict `numerical`, if there are enough."""
    claim, sightings = search.claim, search.sightings
    parts = st.conjuncts(claim.statement)
    identities = [part for part in parts if getattr(part, "operator", "") == "="]
    is_identity = len(identities) == len(parts)
    if claim.statement.has(Dominates) or (_has_unknowns(search.whole) and not is_identity):
        return None
    points = list({id(sighting.point): sighting.point for sighting in sightings}.values())
    enough = IDENTITY_POINTS if is_identity else INEQUALITY_POINTS
    if not points or (len(points) < enough and not search.is_exhausted):
        return None
    if not is_identity and points[1:]:
        if not search.has_descended or min(map(margin, sightings)) < LEAST_MARGIN:
            return None
    if any(sighting.finding.grade < Grade.AGREES for sighting in sightings):
        return None
    for point in points[:CLOSE_POINTS] if identities else ():
        check_time()
        if examine(st.All(*identities), point, CLOSE_DIGITS, 200_000).grade < Grade.AGREES:
            return None
    count = f"{len(points)} points, edges and tails included" if points[1:] else "its one point"
    if is_identity:
        return f"the sides agree to {DIGITS} digits at {count}; to {CLOSE_DIGITS} at the simplest"
    return f"it holds with a margin, at {DIGITS} digits, at {count}"


def _has_unknowns(term: Basic) -> bool:
    return bool(term.has(fn.Unknown, UnknownLaw, AnyMixture, Isotropic))
