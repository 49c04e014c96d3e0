"""What quadrature says of a claim that was neither proved nor refuted."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Basic, Mul

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes
from symstein.algebra.extended import Dominates
from symstein.algebra.functions import Abs
from symstein.algebra.integrals import LIMITING, Limit, UnknownLaw
from symstein.algebra.signs import is_even
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, free_in
from symstein.algebra.vectors import Total
from symstein.budget import check_time
from symstein.kernel.context import context
from symstein.language import Claim
from symstein.language.meaning.conditions import erased
from symstein.models.laws import AnyMixture, Isotropic
from symstein.oracle import Assignment, Grade, examine
from symstein.refuter.descent import margin
from symstein.refuter.parts import DIGITS
from symstein.refuter.search import WitnessSearch
from symstein.refuter.survey import Survey
from symstein.refuter.witnesses import values_of

# An identity that fails does so at most points; an inequality may fail in one corner alone.
IDENTITY_POINTS, INEQUALITY_POINTS = 40, 400
# A search that ends sooner has missed most of what the assumptions allow.
FEWEST_POINTS = 6
LEAST_MARGIN = 1e-3
CLOSE_DIGITS, CLOSE_POINTS, CLOSE_WORK = 40, 8, 500_000
OUTSIDE_SECONDS, OUTSIDE_POINTS = 1.0, 20


def doubt(search: WitnessSearch) -> str:
    """Where quadrature finds the claim false, though the kernel could not confirm it."""
    if (suspect := search.suspect) is None:
        return ""
    pairs = values_of(search.claim, search.survey.example(suspect), suspect.part.statement)
    where = ", ".join(f"{name} = {value}" for name, value in pairs)
    place = f" at {where}" if where else ""
    cause = "" if suspect.finding.values else f" ({suspect.finding.reason})"
    return f"it seems to fail{place}{cause}, but that could not be certified"


def agreement(search: WitnessSearch) -> str | None:
    """The grounds for the verdict `numerical`, if there are enough."""
    claim, observations = search.claim, search.survey.observations
    parts = st.conjuncts(claim.statement)
    identities = [part for part in parts if _operator(part) == "="]
    is_identity = len(identities) == len(parts)
    if not all(part.is_seen_closely for part in search.survey.parts):
        return None
    if claim.statement.has(Dominates) or (_has_unknowns(search.survey.whole) and not is_identity):
        return None
    points = list(dict.fromkeys(observation.point for observation in observations))
    enough = IDENTITY_POINTS if is_identity else INEQUALITY_POINTS
    if not points or (len(points) < enough and not search.survey.is_exhausted):
        return None
    doubts = (c.args[0] for c in claim.conditions if isinstance(c, st.Proviso))
    # No point shows whether a mean that was written out in steps exists.
    if _hides_a_proviso(claim) or (claim.cited and any(isinstance(c, st.Defined) for c in doubts)):
        return None
    if not _is_fixed(claim) and (len(points) < FEWEST_POINTS or _may_fail_unseen(claim)):
        return None
    if points[1:] and not search.has_left_the_grid:
        return None
    if any(observation.finding.grade < Grade.AGREES for observation in observations):
        return None
    if points[1:] and not is_identity and min(map(margin, observations)) < LEAST_MARGIN:
        return None
    if identities and not _agree_closely(claim, st.All(*identities), points):
        return None
    count = f"{len(points)} points, edges and tails included" if points[1:] else "its one point"
    if is_identity:
        return f"the sides agree to {DIGITS} digits at {count}; to {CLOSE_DIGITS} at some"
    return f"it holds with a margin, at {DIGITS} digits, at {count}"


def _agree_closely(claim: Claim, identities: Statement, points: Sequence[Assignment]) -> bool:
    """An identity between analytic functions holds wherever they have values. One that fails
    outside the assumed ranges is an approximation, which may be good to any number of digits."""
    for point in points[: 3 * CLOSE_POINTS : 3]:
        check_time()
        if examine(identities, point, CLOSE_DIGITS, CLOSE_WORK).grade < Grade.AGREES:
            return False
    ranges = {h for h in st.conjuncts(st.All(*claim.assumptions)) if "<" in _operator(h)}
    kept = tuple(h for h in st.conjuncts(st.All(*claim.hypotheses)) if h not in ranges)
    wider = Survey(replace(claim, statement=identities, conditions=(), hypotheses=kept))
    outside = wider.observe(OUTSIDE_SECONDS, OUTSIDE_POINTS if ranges else 0)
    return not any(seen.is_false and not seen.lacks_a_value for seen in outside)


def _operator(statement: Basic) -> str:
    return getattr(statement, "operator", "")


def _hides_a_proviso(claim: Claim) -> bool:
    """Quadrature does not see what has cancelled, as in gamma(a)/gamma(a)."""
    within = context(*claim.hypotheses)
    provisos = (c for c in claim.conditions if isinstance(c, st.Proviso) and not c.has(*LIMITING))
    return any(within.entails(proviso) is None for proviso in erased(provisos, claim.statement))


def _is_fixed(claim: Claim) -> bool:
    """Whether the assumptions give a number to all that the claim depends on."""
    goal, within = st.All(claim.statement, *claim.conditions), context(*claim.hypotheses)
    return not (_has_unknowns(goal) or free_in(map(within.tidy, free(goal))))


def _may_fail_unseen(claim: Claim) -> bool:
    """Whether it could fail at a single value, or in a corner, that no grid is likely to meet."""
    within = context(*claim.hypotheses)
    equations = (r for h in claim.assumptions for r in h.atoms(st.Relation) if r.operator == "=")
    denominators = (c for c in claim.conditions if _operator(c) == "!=")
    return (
        # No list of examples has the spikes and the growth that spoil a limit.
        any(map(_has_unknowns, (*equations, *claim.statement.atoms(Limit))))
        or any(within.entails(c) is None for c in denominators if not c.has(Binder, FamilyBinder))
        or (_has_unknowns(claim.statement) and claim.statement.has(fn.Ind))
        or any(map(_is_sharp, claim.statement.atoms(st.Comparison)))
    )


def _is_sharp(comparison: st.Comparison) -> bool:
    """An equation can hold on one side of a kink alone; a square can touch 0 without crossing."""
    gap = comparison.rhs - comparison.lhs
    if comparison.operator == "=":
        return any(isinstance(node, (*fn.KINKS, Total)) for node in outer_nodes(gap))
    touching = (isinstance(f, Abs) or (f.is_Pow and is_even(f.exp)) for f in Mul.make_args(gap))
    return comparison.operator == "!=" or (comparison.operator == "<" and any(touching))


def _has_unknowns(term: Basic) -> bool:
    return bool(term.has(fn.Unknown, UnknownLaw, AnyMixture, Isotropic))
