"""Euler's reflection formula, where its sine can be written with square roots."""

from sympy import Expr, S, pi

from symstein.algebra import statements as st
from symstein.algebra.elementary import sqrt
from symstein.algebra.functions import Gamma
from symstein.algebra.statements import Statement
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.theorem import Given

# sin(pi a), for each a.
SINES = {
    S(1) / 3: sqrt(3) / 2,
    S(1) / 4: sqrt(2) / 2,
    S(1) / 5: sqrt(10 - 2 * sqrt(5)) / 4,
    S(2) / 5: sqrt(10 + 2 * sqrt(5)) / 4,
    S(1) / 6: S.Half,
    S(1) / 8: sqrt(2 - sqrt(2)) / 2,
    S(3) / 8: sqrt(2 + sqrt(2)) / 2,
}


@cited("Euler's reflection formula", TheoremFamily.SPECIAL_FUNCTIONS)
def gamma_reflection(given: Given, a: Expr) -> Statement:
    """Gamma(a) Gamma(1 - a) = pi/sin(pi a) for 0 < a < 1.

    Source: DLMF 5.5.3.
    """
    if a not in SINES:
        raise Stuck("the sine has no simple form")
    return st.eq(Gamma(a) * Gamma(1 - a), pi / SINES[a])
