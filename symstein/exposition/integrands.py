"""The sign of an integral, from that of its integrand."""

from dataclasses import replace as changed

from sympy import Add, Expr, S

from symstein.algebra import statements as st
from symstein.algebra.calculus import laplacian
from symstein.algebra.integrals import Expectation, Integral, Lebesgue
from symstein.algebra.linear import split
from symstein.errors import Stuck
from symstein.exposition.algebraic import by_algebra, signed
from symstein.exposition.checks import (
    checked,
    extended,
    joined_to,
    linear,
    needs,
)
from symstein.exposition.derivatives import simplified
from symstein.exposition.lines import Chain, Place, Reason, saying, using
from symstein.exposition.neat import neat
from symstein.exposition.page import Page
from symstein.exposition.shown import Shown
from symstein.exposition.theorems import (
    core,
    is_deep,
    is_trivial,
)
from symstein.kernel.cited.registry import TheoremFamily, family_of
from symstein.kernel.theorem import Theorem
from symstein.language.syntax.tree import call
from symstein.prover.search.combinators import maybe
from symstein.prover.search.logic import analytic_nodes

_SIGNS = {"<": "negative", "<=": "at most 0", ">": "positive", ">=": "at least 0"}


def by_integrands(page: Page, line: Chain, operator: str, target: Shown) -> Chain:
    """End a chain whose last side differs from the target by a mean with an evident sign."""
    place = line.place
    goal, gap = line.goal(operator, target), line.end.value - target.value
    if not analytic_nodes(gap):
        theorem = checked(place.within, goal, line.theorems)
        if operator == "=":
            return extended(line, "=", target, Reason(), theorem)
        sign = by_algebra(page, place, gap, operator, S.Zero)
        joined = maybe(joined_to, line, sign, operator, target)
        return joined or extended(line, operator, target, using(sign), theorem)
    if operator == "=":
        rest = linear(place, st.eq(gap, S.Zero))
        return extended(line, "=", target, Reason(), rest, *line.theorems)
    rest = linear(place, st.relation(gap, operator, S.Zero))
    terms = split(gap, lambda part: bool(analytic_nodes(part)))
    if not all(part == 1 or type(part) is Expectation for part in terms):
        raise Stuck("these are no means over the observation")
    body = Add(*(c * (part if part == 1 else part.body) for part, c in terms.items()))
    reason = _for_integrand(page, place, body, operator)
    if S.One in terms:
        words = str(reason.phrases[0][0]).partition(" is ")[2]
        reason = changed(
            reason,
            phrases=(
                (f"the sides differ by a mean whose integrand is {words}",),
                *reason.phrases[1:],
            ),
        )
    return extended(line, operator, target, reason, rest)


def _for_integrand(page: Page, place: Place, body: Expr, operator: str) -> Reason:
    """Why the integral of the body has a sign: in words, if that takes just the assumptions."""
    sign, more = maybe(by_algebra, page, place, body, operator, S.Zero), Reason()
    if sign is None:
        operator, more = operator[0] + "=", saying("it is not almost everywhere 0")
        sign = by_algebra(page, place, body, operator, S.Zero)
    (link, *others), words = sign.links, f"the integrand is {_SIGNS[operator]}"
    if others or link.reason.chains or link.side.value != 0 or sign.start.value.is_Add:
        return saying(words) + more + using(sign)
    return saying(words) + more + link.reason


def by_positivity(
    page: Page, place: Place, node: Expr, operator: str, proof: Theorem
) -> Chain | None:
    """An integral whose integrand has its sign by algebra."""
    if any(is_deep(t) or analytic_nodes(t.conclusion) for t in proof.premises if not is_trivial(t)):
        return None
    if isinstance(node, Integral):
        point = node.fresh()
        ends = (
            node.measure.args if isinstance(node.measure, Lebesgue) else (-S.Infinity, S.Infinity)
        )
        there, body = (
            Place(place.within.assuming(st.between(ends[0], point, ends[1]))),
            node.at(point),
        )
    elif isinstance(node, Expectation):
        there, body = place, node.body
    else:
        return None
    line = Chain(place, neat(page, place.inside, node))
    same = checked(place.within, st.eq(node, line.start.value))
    reason = _for_integrand(page, there, body, operator)
    reason += Reason() if reason.chains else needs(page, proof)
    return extended(line, operator, page.write(0), reason, proof, same)


def superharmonic(page: Page, theorem: Theorem, premise: Theorem) -> Chain | None:
    """The premise, if it is the sign of the Laplacian of a function whose mean is taken."""
    said, place = core(premise.conclusion)[1], Place(premise.context)
    if family_of(theorem.reason) != TheoremFamily.MEAN_VALUE_INEQUALITY or not isinstance(
        said, st.Comparison
    ):
        return None
    for mean in theorem.conclusion.atoms(Expectation):
        if place.within.tidy(laplacian(mean.body) + said.rhs - said.lhs) == 0:
            inside = neat(page, place.within, mean.body)
            start = Shown(laplacian(mean.body), call("laplacian", inside.tree))
            return signed(page, simplified(page, Chain(place, start)), "<=")
    return None
