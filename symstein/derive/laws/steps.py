"""Small inferences that the arguments by conditioning share."""

from collections.abc import Callable, Sequence

from sympy import Add, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.statements import Statement
from symstein.derive.search.notebook import maybe
from symstein.derive.search.prover import analytic_nodes, learn, prove
from symstein.derive.signs import integrands
from symstein.derive.values.engine import worked_out
from symstein.kernel.cited.conditioning import Conditioning
from symstein.kernel.cited.integration import linearity
from symstein.kernel.cited.spaces import Space
from symstein.kernel.context import Context
from symstein.kernel.theorem import Prover, Theorem, cut, decide, discharge, generalise
from symstein.models.laws import Law

Argument = Callable[[Context], Theorem]


def aided(*answers: Theorem) -> Prover:
    """The usual prover, with the answers to some of its questions at hand."""
    known = {answer.conclusion: answer for answer in answers}
    return lambda within, goal: known.get(goal) or prove(within, goal)


def granted(within: Context, lemmas: Sequence[Theorem], argument: Argument) -> Theorem:
    """Run an argument with some theorems as further hypotheses."""
    if not lemmas:
        return argument(within)
    return cut(within, lemmas, argument(within.assuming(*(lemma.conclusion for lemma in lemmas))))


def for_each(within: Context, on: Conditioning, argument: Argument) -> Theorem:
    """An argument for one value of the conditioning variable holds for all of them."""
    if on.extent == st.TRUE:
        return generalise(argument(within), on.variable)
    inside = argument(within.assuming(on.extent))
    return generalise(discharge(within, on.extent, inside), on.variable)


def balanced(within: Context, on: Conditioning, function: Expr) -> Theorem:
    """That a function of the conditioning variable has a nonnegative mean, by working it out."""
    goal = st.ge(on.mean(function), 0)
    value, facts = worked_out(within, goal)
    signs = (fact for node in analytic_nodes(value) for fact in integrands.sign_facts(within, node))
    return maybe(decide, within, goal, *facts) or decide(within, goal, *facts, *signs)


def by_pairs(
    within: Context,
    rising: Statement,
    compare: Callable[[Context, Expr, Expr], Sequence[Theorem]],
    reason: str,
) -> Theorem:
    """A function rises, from facts about its values at any two points in order."""
    s, t = rising.fresh(), rising.fresh()
    ordered, rise = rising.meaning().at(s).at(t).args
    pair = within.assuming(ordered)
    general = discharge(within, ordered, decide(pair, rise, *compare(pair, s, t)))
    return decide(within, rising, generalise(generalise(general, t), s), reason=reason)


def signed_sum(
    within: Context, law: Law, terms: Sequence[tuple[Expr, Expr]], operator: str = "<="
) -> list[Theorem]:
    """The means of some parts, times constants, add up to at least 0 if the parts do pointwise."""
    space = Space(law)
    body = within.tidy(Add(*(c * part for c, part in terms)))
    whole = learn(linearity(within, prove, space, body, terms))
    if body == 0 and operator != "<":
        return [whole, linearity(within, prove, space, S.Zero, [])]
    sign = integrands.strictly if operator == "<" else integrands.weakly
    return [whole, sign(within, space.integral(body))]


def concluded(
    within: Context, lhs: Expr, operator: str, rhs: Expr, facts: Sequence[Theorem], reason: str
) -> Theorem:
    return decide(within, st.Relation(operator, lhs, rhs), *facts, reason=reason)
