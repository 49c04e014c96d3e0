"""A concave function that starts at or above 0 has a falling ratio r(t)/t."""

from sympy import Dummy, S

from symstein.algebra import statements as st
from symstein.algebra.calculus import derivative
from symstein.algebra.functions import Applied
from symstein.algebra.integrals import Lebesgue
from symstein.derive.search.notebook import maybe
from symstein.derive.search.prover import found, prove
from symstein.kernel.cited.integration import positivity
from symstein.kernel.cited.line import antiderivative
from symstein.kernel.cited.spaces import line
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, generalise


def below_their_chords(within: Context) -> list[Theorem]:
    """t r'(t) <= r(t), for each concave function of which the hypotheses speak."""
    values = (node for hypothesis in within.hypotheses for node in hypothesis.atoms(Applied))
    names = sorted({node.name for node in values if node.args[1] == 2})
    return found(maybe(_below_its_chord, within, name) for name in names)


def _below_its_chord(within: Context, name: str) -> Theorem:
    end = Dummy("t", positive=True)
    space = line(Lebesgue(S.Zero, end))
    gap = Applied(name, 0, space.point) - space.point * Applied(name, 1, space.point)
    rises = positivity(within, prove, space, derivative(gap, space.point))
    total = antiderivative(within, prove, space, gap)
    goal = st.le(end * Applied(name, 1, end), Applied(name, 0, end))
    return generalise(decide(within, goal, rises, total, reason="concavity"), end)
