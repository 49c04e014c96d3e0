"""The true right-hand side of a refuted identity."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add, Expr

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import outer_nodes
from symstein.algebra.integrals import Expectation
from symstein.algebra.symbols import has_coordinate, has_data
from symstein.algebra.vectors import Total, Vector
from symstein.formulas.arranging import arranged
from symstein.formulas.forms import forms
from symstein.formulas.given_means import at_the_given_mean
from symstein.kernel.context import Context, context
from symstein.kernel.deciders.families import Reach
from symstein.kernel.theorem import decide
from symstein.language import Claim, to_text
from symstein.prover.integrals.evaluation import worked_out
from symstein.prover.search.combinators import maybe
from symstein.prover.search.logic import analytic_nodes
from symstein.refuter.instances import certified
from symstein.refuter.wording import typed_sides

MAX_LENGTH = 200


def correction(claim: Claim) -> str | None:
    """The identity with its left side worked out, or else with one term mended. It is proved."""
    identity = claim.statement
    if not isinstance(identity, st.Comparison) or identity.operator != "=":
        return None
    within = context(*claim.hypotheses)
    value, facts = worked_out(within, identity.lhs)
    value, agreement = at_the_given_mean(within, value)
    facts = [*facts, *agreement]
    if any(n.has(fn.Unknown, Expectation) or identity.lhs.has(n) for n in analytic_nodes(value)):
        return None
    if within.tidy(value - identity.rhs) == 0:
        return None
    left = typed_sides(claim, identity)[0]
    sides = claim.terms.statement.args if claim.terms else ()
    is_vector = has_coordinate(identity) and (not sides or any(side.is_vector for side in sides))
    indices = {index.word for side in sides for index in side.indices if not is_vector}
    setting = replace(claim.setting, index=min(indices, default="i"))
    for form in _candidates(within, identity, value):
        if has_coordinate(form) and not has_coordinate(identity):
            return None
        # A sum cannot run over a numbered coordinate.
        if setting.index.isdigit() and form.has(Total):
            return None
        right = to_text(Vector(form) if is_vector else form, setting)
        if right == left or len(right) > MAX_LENGTH:
            return None
        if theorem := maybe(decide, within, corrected := st.eq(identity.lhs, form), *facts):
            certified(theorem, claim.hypotheses, corrected)
            return f"{left} = {right}"
    return None


def _candidates(within: Context, identity: st.Comparison, value: Expr) -> Iterator[Expr]:
    if value == identity.lhs and value.has(fn.Special):
        yield from _with_one_factor(within, value, identity.rhs)
    yield from forms(within, within.tidy(value), value)


def _with_one_factor(within: Context, left: Expr, right: Expr) -> Iterator[Expr]:
    """A recurrence is mostly miscopied by the sign or the coefficient of a single term."""
    for term in Add.make_args(right):
        factor = within.tidy((left - right + term) / term, reach=Reach.ALL)
        if not any(node.is_Function or isinstance(node, fn.Inert) for node in outer_nodes(factor)):
            if not has_data(factor):
                yield right - term + arranged(within, factor) * term
