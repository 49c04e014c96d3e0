"""What a theorem says, and which of its premises are worth telling."""

from collections.abc import Iterator

from sympy import Expr

from symstein.algebra import statements as st
from symstein.algebra.extended import Same
from symstein.algebra.named_facts import Fact
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, is_pointwise
from symstein.exposition.algebraic import is_one_function
from symstein.exposition.lines import Place
from symstein.exposition.page import Page
from symstein.kernel.cited.registry import TheoremFamily, family_of
from symstein.kernel.theorem import Theorem, facts_behind
from symstein.prover.search.logic import analytic_nodes

LOGIC = {"algebra", "lemma", "case", "cases", "generalisation", "instance", "example", "calculus"}
_EVIDENT = {Fact.MONOTONE, Fact.SPECIAL_SIGNS, Fact.NULL_SETS, Fact.GRAM, Fact.NORMAL_SYMMETRY}
# Steps of linearity, which get no line of their own.
SILENT = {"linearity of the integral", "constant factor of an integral"}


def core(statement: Statement) -> tuple[Statement, Statement]:
    """The guard of a statement, and what it says beside its side conditions."""
    guard = st.TRUE
    while isinstance(statement, st.Implies | st.All) and statement != st.TRUE:
        if isinstance(statement, st.Implies):
            guard, statement = st.all_of(guard, statement.args[0]), statement.args[1]
        else:
            statement = statement.args[0]
    return guard, statement


def is_side_condition(statement: Statement) -> bool:
    if isinstance(statement, st.ForAll):
        return is_side_condition(statement.args[0])
    said = core(statement)[1]
    if isinstance(said, st.Defined | st.Everywhere | st.Proviso) or said == st.TRUE:
        return True
    return not analytic_nodes(said) and isinstance(said, st.Either)


def sides_of(theorem: Theorem) -> tuple[Expr, Expr]:
    left, right = core(theorem.conclusion)[1].args[-2:]
    return left, right


def equation_of(theorem: Theorem) -> tuple[Expr, Expr] | None:
    """The sides, if it gives an integral, limit or derivative in another form."""
    said = core(theorem.conclusion)[1]
    is_equation = isinstance(said, Same) or getattr(said, "operator", "") == "="
    return (
        sides_of(theorem)
        if is_equation and analytic_nodes(said.args[-2]) == [said.args[-2]]
        else None
    )


def facts_near(theorem: Theorem, place: Place, seen: set[Theorem]) -> Iterator[Theorem]:
    """The theorem, and those near it that may be used in the same place."""
    if theorem not in seen and {*theorem.hypotheses} <= {*place.within.hypotheses}:
        seen.add(theorem)
        if analytic_nodes(theorem.conclusion):
            yield theorem
            if not isinstance(theorem.conclusion, st.Defined) and (
                theorem.reason in LOGIC or not equation_of(theorem)
            ):
                for premise in theorem.premises:
                    yield from facts_near(premise, place, seen)


def is_trivial(theorem: Theorem) -> bool:
    statement = theorem.conclusion
    while isinstance(statement, st.ForAll):
        statement = core(statement.at(statement.fresh()))[1]
    said = core(statement)[1]
    if is_side_condition(statement):
        return True
    return isinstance(said, st.Comparison) and (
        said.lhs == said.rhs
        or (not free(said) and not analytic_nodes(said) and not theorem.premises)
    )


def is_about_parameters(theorem: Theorem) -> bool:
    """Such as a > 0, which is better credited to the assumptions than given a line."""
    said = theorem.conclusion
    is_fixed = not (
        is_pointwise(said)
        or analytic_nodes(said)
        or isinstance(said, st.ForAll | st.Implies | st.Increasing)
    )
    return is_fixed and not theorem.premises and not is_deep(theorem)


def is_plain(theorem: Theorem) -> bool:
    return is_trivial(theorem) or not analytic_nodes(theorem.conclusion)


def is_deep(theorem: Theorem) -> bool:
    """Whether it took more than algebra, and the signs and monotonicity of known functions."""
    if is_one_function(core(theorem.conclusion)[1]) and not theorem.cited:
        return False
    calculus = any(family_of(name) != TheoremFamily.MONOTONICITY for name in theorem.cited)
    return calculus or bool(facts_behind(theorem) - _EVIDENT)


def telling_premises(page: Page, theorem: Theorem, seen: set[Theorem]) -> Iterator[Theorem]:
    """The premises that say something, with the logic that joins them taken apart."""
    for premise in theorem.premises:
        if premise in seen or is_trivial(premise) or is_about_parameters(premise):
            continue
        seen.add(premise)
        if premise.reason == "lemma":
            page.given |= {s for t in premise.premises[:-1] for s in st.conjuncts(t.conclusion)}
        is_here = {*premise.hypotheses} <= {*theorem.hypotheses} and not isinstance(
            premise.conclusion, st.ForAll | st.Implies
        )
        if (
            premise.reason == "algebra"
            and premise.premises
            and is_here
            and analytic_nodes(premise.conclusion)
        ):
            yield from telling_premises(page, premise, seen)
        else:
            yield premise
