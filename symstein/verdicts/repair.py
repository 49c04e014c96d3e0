"""Mending a claim: a further condition under which it is proved."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from math import inf
from typing import NamedTuple

from sympy import S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import replace as replace_nodes
from symstein.algebra.extended import Dominates
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import theta_i, theta_theta, vectors_in
from symstein.budget import check_time
from symstein.errors import InputError, Stuck
from symstein.kernel.certificate import Certificate
from symstein.kernel.context import context
from symstein.language import Claim, to_text
from symstein.oracle import Grade, examine
from symstein.prover.conditions import Conditions, in_reading_order, without_implied
from symstein.prover.search.combinators import attempt, maybe
from symstein.refuter.instances import certified
from symstein.refuter.parts import PointFinding
from symstein.refuter.search import WitnessSearch
from symstein.refuter.survey import Survey
from symstein.verdicts import guesses
from symstein.verdicts.proof import ProofSearch, turns

MAX_CONDITIONS, MAX_BRANCHES = 3, 2
GUESSING_SECONDS = 0.3
# A guess is looked at before its proof is begun, since most guesses are wrong.
SCREENED_POINTS, SCREENING_SECONDS = 3, 0.1
# A claim that fails at so many of the first points, and holds at none, is past mending.
HOPELESS_POINTS = 8
_OF_EVERY_THETA = ("minimax", "admissible")


class Mended(NamedTuple):
    condition: str
    certificate: Certificate


def holds_if(search: WitnessSearch, proof: ProofSearch, is_corrected: bool) -> Mended | None:
    """For a refuted claim. An identity that has been corrected seldom holds anywhere."""
    claim, witness = search.claim, search.witness
    assert witness is not None

    def lacking() -> list[Statement]:
        proof.run(GUESSING_SECONDS)
        return [*proof.missing, *claim.conditions]

    def signs(find: Callable[[Claim], list[Statement]]) -> list[Statement]:
        return attempt(GUESSING_SECONDS, find, claim) or []

    def bounds() -> Iterator[Statement]:
        if not guesses.has_parameters(claim):
            yield from guesses.usual_values(claim)
            return
        if witness.lacks_a_value:
            yield from lacking()
        yield from guesses.inside_edges(claim, witness.point)
        yield from signs(guesses.pointwise_signs)
        yield from guesses.higher_dimensions(claim, witness.point, [1])
        if not is_corrected:
            yield from lacking()
            yield from signs(guesses.central_signs)
            yield from guesses.higher_dimensions(claim, witness.point, [2, 3, 4])
            yield from guesses.usual_values(claim)

    points = SCREENED_POINTS if is_corrected else HOPELESS_POINTS
    if not witness.lacks_a_value and _is_hopeless(search.survey, points):
        return None
    mender = _Mender(search.survey, [witness])
    shapes = () if is_corrected else filter(mender.leaves_out_failures, guesses.shapes(claim))
    return mender.first((), shapes) or mender.first((), mender.usable((), bounds()))


def _is_hopeless(survey: Survey, points: int) -> bool:
    seen = chain(list(survey.observations), survey.observe(SCREENING_SECONDS, points))
    return all(s.is_false for s in seen) and len(survey.observations) > points


def side_conditions(survey: Survey, proof: ProofSearch) -> Mended | None:
    """For an undecided claim: conditions that the proof needs and could not discharge."""
    claim, mender = survey.claim, _Mender(survey, [])
    has_unknowns = claim.statement.has(fn.Unknown) or claim.law.is_unknown
    granted = [st.REGULAR] if has_unknowns and not claim.is_regular else []
    return mender.first((), granted) or mender.first((), mender.usable((), proof.missing))


class _Mender:
    """`failures` are the places where the claim was seen to fail, which a guess must leave out."""

    def __init__(self, survey: Survey, failures: list[PointFinding]) -> None:
        self.survey, self.claim, self.failures = survey, survey.claim, failures
        self._tried: set[frozenset[Statement]] = set()

    def leaves_out_failures(self, *conditions: Statement) -> bool:
        whole = st.All(*conditions)
        return all(examine(whole, s.point).grade < Grade.TIED for s in self.failures)

    def usable(self, added: Conditions, found: Iterable[Statement]) -> Iterator[Statement]:
        within = context(*self.claim.hypotheses, *added)
        for relation in guesses.plain_relations(self.claim, found):
            if self.leaves_out_failures(*added, relation):
                yield from filter(None, [guesses.as_bound(within, relation)])

    def first(self, added: Conditions, options: Iterable[Statement]) -> Mended | None:
        return next(filter(None, (self._under((*added, option)) for option in options)), None)

    def _under(self, added: Conditions) -> Mended | None:
        check_time()
        if frozenset(added) in self._tried:
            return None
        self._tried.add(frozenset(added))
        if not _may_be_assumed(self.claim, added):
            return None
        proof = ProofSearch(_assuming(self.claim, added))
        new = (h for h in proof.claim.hypotheses if h not in self.claim.hypotheses)
        screen = self.survey.narrowed(*new)
        if self._fails(screen, added, SCREENING_SECONDS, SCREENED_POINTS):
            return None
        if screen.is_empty:
            return None
        for proving, searching in turns(inf):
            if theorem := proof.run(proving):
                essential = without_implied(context(*self.claim.hypotheses), added)
                condition = ", ".join(map(_written, in_reading_order(essential)))
                certificate = maybe(certified, theorem, proof.claim.hypotheses, proof.goal)
                return Mended(condition, certificate) if certificate else None
            if proof.obstacle:
                break
            if self._fails(screen, added, searching):
                return None
        further = self.usable(added, proof.missing if len(added) < MAX_CONDITIONS else ())
        return self.first(added, islice(further, MAX_BRANCHES))

    def _fails(
        self, screen: Survey, added: Conditions, seconds: float, points: float = inf
    ) -> bool:
        """One condition for a value to exist is seldom the last: p != 2 is followed by p > 2."""
        for observation in screen.observe(seconds, points):
            may_grow = getattr(added[-1], "operator", "") == "!=" or not observation.finding.values
            if observation.is_false and not may_grow:
                self.failures += [] if observation.lacks_a_value else [observation]
                return True
            if len(screen.observations) <= SCREENED_POINTS and screen.is_lasting_tie(observation):
                return True
        return False


def _may_be_assumed(claim: Claim, added: Conditions) -> bool:
    """A rule is minimax over every value of its parameter, so the reader declines a bound on it."""
    parts = claim.terms.statement.walk() if claim.terms else ()
    if not claim.reader or all({part.op, part.text}.isdisjoint(_OF_EVERY_THETA) for part in parts):
        return True
    try:
        claim.reader.assuming(", ".join(map(_written, added))).claim(claim.reading.text)
    except (InputError, Stuck):
        return False
    return True


def _assuming(claim: Claim, added: Conditions) -> Claim:
    """A rule that dominates must win at some theta that the new conditions allow."""
    on_theta = [condition for condition in added if "theta" in vectors_in(condition)]
    narrower = {
        node: Dominates(*node.args[:2], st.all_of(node.args[2], *on_theta))
        for node in claim.statement.atoms(Dominates)
    }
    statement = replace_nodes(claim.statement, narrower)
    return replace(claim, statement=statement, hypotheses=(*claim.hypotheses, *added))


def _written(condition: Statement) -> str:
    return to_text(st.eq(theta_i, S.Zero) if condition == st.eq(theta_theta, S.Zero) else condition)
