"""A typed claim, elaborated for the methods that its resolved tree needs."""

from contextlib import suppress

from sympy import Pow

from symstein.algebra.integrals import Expectation
from symstein.algebra.signs import is_negative
from symstein.algebra.symbols import free, inner, vectors_in, xx
from symstein.errors import InputError, Stuck
from symstein.language import Claim, Reader
from symstein.language.resolution.problem import Problem
from symstein.language.resolved import ResolvedClaim
from symstein.language.syntax.clauses import without_where
from symstein.matrices.reader import problem_of
from symstein.matrices.terms import MatrixClaim


def read_any(
    claim: str, assume: str = "", model: str = "normal", chain: str = ""
) -> Claim | MatrixClaim:
    claim, assume = without_where(claim, assume)
    typed = Problem(assume, model, (claim, chain), "")
    if typed.facts.has_matrices:
        resolved = ResolvedClaim.of(typed, claim)
        if resolved.needs_matrices:
            return problem_of(resolved)
        typed = typed.without_idle_matrices()
    plain = Reader.of(typed).claim(claim)
    if _divides_by_a_projection(plain):
        with suppress(Stuck, InputError):
            return problem_of(ResolvedClaim.of(typed, claim))
    return plain


def _divides_by_a_projection(claim: Claim) -> bool:
    """Only as a matrix is the form |x|^2 - dot(v, x)^2/|v|^2 known to have rank p - 1."""
    powers = (power for mean in claim.statement.atoms(Expectation) for power in mean.atoms(Pow))
    for divisor in (power.base for power in powers if is_negative(power.exp) and xx in free(power)):
        along = (inner(name, "x") for name in vectors_in(divisor) - {"x", "u", "theta", "ones"})
        if any(divisor.has(product**2) for product in along):
            return True
    return False
