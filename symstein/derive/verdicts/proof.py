"""The search for a proof of a claim, which can be taken up again where its time ran out."""

from symstein.algebra import statements as st
from symstein.algebra.statements import Statement
from symstein.derive.search.cases import establish
from symstein.derive.search.notebook import notebook
from symstein.derive.verdicts.timing import attempt
from symstein.errors import Stuck
from symstein.kernel.context import context
from symstein.kernel.theorem import Theorem, Unproved
from symstein.language import Claim, to_text

_SHOWN_CHARACTERS = 300


class Proof:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.goal = st.all_of(claim.statement, *claim.conditions)
        # Set once every method has been tried.
        self.obstacle: Stuck | None = None
        # The conditions that it lacked; a replay would add its own to the notebook's.
        self.missing: list[Statement] = []

    def run(self, seconds: float) -> Theorem | None:
        if self.obstacle is not None:
            return None
        with notebook() as notes:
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

    def where_stuck(self) -> str:
        if self.obstacle is None:
            return "the time ran out before a proof or a counterexample was found"
        reason = str(self.obstacle)
        if isinstance(self.obstacle, Unproved):
            lacking = to_text(self.obstacle.statement, self.claim.law)
            is_telling = self.obstacle.statement != self.goal and len(lacking) < _SHOWN_CHARACTERS
            reason = f"it could not be shown that {lacking}" if is_telling else "no method applies"
        return f"no counterexample was found, and no proof: {reason}"
