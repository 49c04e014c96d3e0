"""Relations with no integral in them: the difference in factors, and the sign of each."""

from sympy import Add, Basic, Expr, Mul, S, exp

from symstein.algebra import statements as st
from symstein.algebra.functions import Log
from symstein.algebra.named_facts import Fact
from symstein.algebra.signs import is_nonnegative
from symstein.algebra.symbols import Generic, free, has_coordinate
from symstein.algebra.vectors import Total
from symstein.exposition.checks import checked, extended, needs
from symstein.exposition.lines import Chain, Place, Reason, citing, saying, using
from symstein.exposition.neat import neat
from symstein.exposition.page import Page
from symstein.exposition.shown import TURNED, Shown
from symstein.formulas.arranging import arranged, size
from symstein.formulas.forms import LONG
from symstein.kernel.context import context
from symstein.kernel.theorem import Theorem, decide, facts_behind
from symstein.language import to_text
from symstein.language.notation.scalars import role
from symstein.prover.integrals.shapes import summand
from symstein.prover.search.combinators import maybe
from symstein.prover.search.kinks import kinks_in


def facts_of(theorem: Theorem) -> Reason:
    """The named facts that a step of algebra used, but for those that were only at hand."""
    facts = facts_behind(theorem) - {Fact.NULL_SETS}
    if (
        "dot(" not in to_text(theorem.conclusion)
        or getattr(theorem.conclusion, "operator", "") == "="
    ):
        facts -= {Fact.GRAM}
    if is_one_function(theorem.conclusion):
        facts -= {Fact.TANGENTS, Fact.MONOTONE}
    return sum((citing(fact.title) for fact in Fact if fact in facts), Reason())


def is_one_function(said: st.Statement) -> bool:
    """Whether it compares an exponential with 1, or a logarithm with 0."""
    if not isinstance(said, st.Comparison):
        return False
    level, rest = (said.rhs - said.lhs).as_coeff_Add()
    multiple, function = rest.as_coeff_Mul()
    return isinstance(function, exp | Log) and level == (
        -multiple if isinstance(function, exp) else 0
    )


def oriented(statement: st.Comparison) -> tuple[Expr, str, Expr]:
    """With the side that is being bounded on the left."""
    lhs, operator, rhs = statement.lhs, statement.operator, statement.rhs
    is_turned = lhs == 0 or (rhs != 0 and role(lhs) < role(rhs))
    return (rhs, TURNED[operator], lhs) if is_turned else (lhs, operator, rhs)


def by_algebra(page: Page, place: Place, lhs: Expr, operator: str, rhs: Expr) -> Chain:
    left, right = (neat(page, place.inside, side) for side in (lhs, rhs))
    if operator == "=":
        left = left if left.text != right.text else page.write(lhs)
        chain = Chain(place, left)
        theorem = checked(place.within, chain.goal("=", right))
        reason = facts_of(theorem) + needs(page, theorem)
        return chain.then(
            "=", right, theorem, reason if reason.phrases else reason + saying("algebra")
        )
    chain = Chain(place, left)
    if rhs != 0:
        page.typed, typed = {}, page.typed
        gap = neat(page, place.inside, lhs - rhs)
        page.typed = typed
        if len(gap.text) > 2 * len((left - right).text) or not _is_product(gap):
            return _signed(page, chain, operator, right)
        chain = extended(Chain(place, left - right), "=", gap)
    return signed(page, chain, operator)


def _is_product(shown: Shown) -> bool:
    return not shown.value.is_Add or shown.tree.text in ("piecewise", "sum")


def signed(page: Page, chain: Chain, operator: str) -> Chain:
    """The chain, ended with the sign of its last formula."""
    value, place = chain.end.value, chain.place
    zero = page.write(0)
    if value.has(Total) and not has_coordinate(value) and chain.end.tree.text == "sum":
        term = Chain(place, neat(page, place.inside, place.inside.tidy(summand(value))))
        if each := maybe(signed, page, term, operator):
            return extended(chain, operator, zero, using(each))
    lines = [line for part in _parts(value) if (line := _sign_of(page, place, part))]
    alike = [line for line in lines if line.links[0].operator[0] == operator[0]]
    if value.is_Add and len(alike) < len(value.args) and not kinks_in(value):
        if size(tidy := place.inside.tidy(value)) > max(LONG, size(value)):
            return _signed(page, chain, operator, zero)
        factors = Mul.make_args(tidy)
        product = Mul(*(arranged(place.inside, factor) for factor in factors))
        if not product.is_Add and sum(not factor.is_number for factor in factors) > 1:
            return signed(page, extended(chain, "=", page.write(product)), operator)
    if not lines or (value.is_Add and len(alike) < len(value.args)):
        return _signed(page, chain, operator, zero)
    theorem = checked(
        place.within, chain.goal(operator, zero), [t for n in lines for t in n.theorems]
    )
    restated = [line for line in lines if _restates_an_assumption(line)]
    reason = sum((line.links[0].reason for line in restated), needs(page, _alone(theorem, lines)))
    return chain.then(
        operator, zero, theorem, using(*(n for n in lines if n not in restated)) + reason
    )


def _restates_an_assumption(line: Chain) -> bool:
    reason = line.links[0].reason
    if len(reason.assumptions) != 1 or reason.phrases:
        return False
    (assumption,) = reason.assumptions
    if not isinstance(assumption, st.Comparison):
        return not line.start.value.is_Add
    return bool(
        line.place.inside.tidy(line.start.value / (assumption.rhs - assumption.lhs)).is_number
    )


def _alone(theorem: Theorem, lines: list[Chain]) -> Theorem:
    """The last step, with the lines that it uses taken for granted."""
    granted = theorem.context.assuming(*(t.conclusion for line in lines for t in line.theorems))
    return maybe(decide, granted, theorem.conclusion) or theorem


def _signed(page: Page, chain: Chain, operator: str, bound: Shown) -> Chain:
    theorem = checked(chain.place.within, chain.goal(operator, bound))
    reason = facts_of(theorem) + needs(page, theorem)
    if _has_generic(theorem.conclusion) and Fact.NULL_SETS in facts_behind(theorem):
        reason = saying("almost everywhere") + reason
    if chain.end.tree.text == "piecewise":
        reason = saying("in each case") + reason
    return chain.then(operator, bound, theorem, reason)


def _has_generic(term: Basic) -> bool:
    return any(isinstance(symbol, Generic) for symbol in free(term))


def _parts(value: Expr) -> list[Expr]:
    """The terms or factors whose signs are worth a line of their own."""
    parts = Add.make_args(value) if value.is_Add else Mul.make_args(value)
    if kinks_in(value) and value.is_Add:
        return []
    if value.is_Add:
        return list(parts) if all(len(free(part)) > 0 for part in parts) else []
    bases = (f.base if f.is_Pow and f.exp.is_Integer and f.exp % 2 else f for f in parts)
    return [
        b for b in bases if b.is_Add and len(free(b)) > 1 and not (is_nonnegative(b) or kinks_in(b))
    ]


def _sign_of(page: Page, place: Place, part: Expr) -> Chain | None:
    shown = page.write(part)
    if shown.tree.op == "pow" and shown.tree.args[0].op == "norm":
        return None
    # Of a variable of integration, the kernel shows a strict sign only almost everywhere.
    for sign in ("<=", ">=") if _has_generic(part) else ("<", ">", "<=", ">="):
        if place.guard != st.TRUE and context(place.guard).holds(st.relation(part, sign, S.Zero)):
            return None
        if place.inside.entails(st.relation(part, sign, S.Zero)) is not None:
            return _signed(page, Chain(place, shown), sign, page.write(0))
    return None
