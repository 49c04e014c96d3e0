"""The search for a proof of a claim, which can be taken up again where its time ran out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat

from sympy import Rational

from symstein.algebra import statements as st
from symstein.algebra.statements import Statement
from symstein.budget import share
from symstein.errors import Stuck
from symstein.kernel.context import context
from symstein.kernel.theorem import Theorem, Unproved
from symstein.language import Claim, to_text
from symstein.prover.cases import establish
from symstein.prover.search.combinators import attempt
from symstein.prover.search.state import search_state
from symstein.results import Result, Verdict

_SHOWN_CHARACTERS = 300


class ProofSearch:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.goal = st.all_of(claim.statement, *claim.conditions)
        # Set once every method has been tried.
        self.obstacle: Stuck | None = None
        # The conditions that it lacked; a replay would add its own to the search's.
        self.missing: list[Statement] = []

    def run(self, seconds: float) -> Theorem | None:
        if self.obstacle is not None:
            return None
        with search_state() as notes:
            notes.missing.clear()
            theorem = attempt(seconds, self._establish)
            self.missing += notes.missing
        return theorem

    def _establish(self) -> Theorem:
        try:
            return establish(context(*self.claim.hypotheses), self.goal)
        except Stuck as stuck:
            self.obstacle = stuck
            raise

    def undecided(self) -> Result:
        """With where it got stuck."""
        result = Result(Verdict.UNKNOWN, self.claim.reading)
        if self.obstacle is None:
            note = "the time ran out before a proof or a counterexample was found"
            return replace(result, note=note, ran_out_of_time=True)
        reason = "no method applies" if isinstance(self.obstacle, Unproved) else str(self.obstacle)
        if lacking := self._lacking():
            reason = f"it could not be shown that {lacking}"
        note = f"no counterexample was found, and no proof: {reason}"
        return replace(result, note=note, may_need_a_condition=bool(lacking))

    def _lacking(self) -> str:
        """The statement that it stopped at, if that is short and not the claim itself."""
        if not isinstance(self.obstacle, Unproved):
            return ""
        lacking = self.obstacle.statement
        numbers = (n for number in lacking.atoms(Rational) for n in (number.p, number.q))
        if lacking != self.goal and all(n.bit_length() < _SHOWN_CHARACTERS for n in numbers):
            if len(text := to_text(lacking, self.claim.law)) < _SHOWN_CHARACTERS:
                return text
        return ""


FIRST_TURN = 0.025


# Half of the witnesses lie at the first point. Most proofs are short, and should pay for no more;
# but the longer one takes, the likelier it is that there is none.
SEARCH_SHARES = (0.25, 0.0, 0.25, 0.5)


def turns(seconds: float, lead: float = 0) -> Iterator[tuple[float, float]]:
    """Doubling turns for a proof and for the search for a witness, until the seconds are used.

    The proof's first is longer by `lead`.
    """
    turn, budget = FIRST_TURN, share(seconds)
    for part in chain(SEARCH_SHARES, repeat(1.0)):
        yield turn + min(lead, seconds / 4), part * turn
        lead = 0
        if (turn := min(2 * turn, budget.seconds_left / 2)) < FIRST_TURN:
            return
