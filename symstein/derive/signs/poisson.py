"""The sign of a Poisson mean whose terms are polynomials in its own mean."""

from sympy import S

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.integrals import Integral
from symstein.algebra.symbols import free
from symstein.derive.search.notebook import first
from symstein.derive.search.prover import prove
from symstein.derive.values.pieces import in_terms_of
from symstein.kernel.cited import tables
from symstein.kernel.cited.integration import linearity
from symstein.kernel.cited.spaces import space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide


def by_shifting(within: Context, node: Integral, operator: str) -> Theorem | None:
    """Compare the series in the mean m power by power.

    E[a(j) + m b(j)] = exp(-m) a(0) + m E[a(j + 1)/(j + 1) + b(j)].
    """
    space, (mean,) = space_of(node), node.measure.args
    j, body = space.point, space.body(node)
    size = next(
        (s for s in sorted(free(mean), key=str) if (mean / s).free_symbols.isdisjoint({s})), None
    )
    if size is None or size not in free(body):
        return None
    terms = in_terms_of(body, size)
    if not all(
        part == 1 or (part.as_base_exp()[0] == size and part.is_polynomial(size)) for part in terms
    ):
        return None
    lowest = terms.get(S.One, S.Zero)
    higher = sum(c * part / size for part, c in terms.items() if part != 1) * size / mean
    shifted = substitute(lowest, {j: j + 1}) / (j + 1)
    rest = space.integral(shifted + higher)
    steps = [
        linearity(within, prove, space, body, [(S.One, lowest), (mean, higher)]),
        tables.poisson_first_term(within, prove, space.integral(lowest)),
        linearity(within, prove, space, shifted + higher, [(S.One, shifted), (S.One, higher)]),
    ]
    head = substitute(lowest, {j: S.Zero})
    goal = st.Relation(operator, 0, node)

    def with_signs(of_head: str, of_rest: str) -> Theorem:
        signs = (prove(within, st.Relation(o, 0, e)) for o, e in ((of_head, head), (of_rest, rest)))
        return decide(within, goal, *steps, *signs, reason="comparing series term by term")

    if operator != "<":
        return with_signs(operator, operator)
    return first(lambda: with_signs("<", "<="), lambda: with_signs("<=", "<"))
