"""Bayes rules, written out with their marginal densities in closed form."""

from sympy import Add, Dummy, Expr, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import replace, rewrite, substitute
from symstein.algebra.extended import Same
from symstein.algebra.integrals import Integral, Risk
from symstein.algebra.linear import split
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import has_data
from symstein.derive.chisquared.closed import closed_form, is_noncentral
from symstein.derive.search.inference import aided_at_the_data
from symstein.derive.search.prover import ANALYTIC, analytic_nodes, prove
from symstein.derive.values.engine import result
from symstein.derive.values.general import value_at_data
from symstein.errors import Stuck
from symstein.kernel.cited.integration import rescaling
from symstein.kernel.cited.spaces import Space
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide


def _as_incomplete_gamma(within: Context, value: Expr) -> Expr:
    """1F1(a; b; -z) with b - a = 1 or 2, as the routes to dominance know it."""

    def rule(node: Expr) -> Expr | None:
        if not isinstance(node, fn.Hyp1F1):
            return None
        a, b, z = node.args
        if within.tidy(b - a).is_Integer and within.holds(st.lt(z, 0)):
            first, second = (fn.LowerGamma(n, -z) / (-z) ** n for n in (a, a + 1))
            return {1: a * first, 2: a * (a + 1) * (first - second)}.get(within.tidy(b - a))
        if a in (1, 2) and within.holds(st.gt(z, 0)):
            return rewrite(exp(z) * fn.Hyp1F1(b - a, b, -z), rule)
        return None

    return rewrite(value, rule)


def _at_the_data(within: Context, mean: Integral) -> Theorem:
    """A mean whose noncentrality is a function of x."""
    closed = value_at_data(within, mean, closed_form)
    if result(closed).has(*ANALYTIC):
        raise Stuck("the marginal density has no closed form")
    return decide(within, st.eq(mean, _as_incomplete_gamma(within, result(closed))), closed)


def _term_by_term(within: Context, rule: Expr) -> Expr:
    """The rule with its common factors cancelled, and its special functions left as they are."""
    masks = {node: Dummy(positive=True) for node in rule.atoms(fn.Special) if has_data(node)}
    terms = split(within.tidy(replace(rule, masks)), lambda part: part.has(*masks.values()))
    plain = Add(*(part * within.tidy(coefficient) for part, coefficient in terms.items()))
    return substitute(plain, {mask: node for node, mask in masks.items()})


def _explicit(within: Context, risk: Risk) -> Theorem:
    means = {node: _at_the_data(within, node) for node in analytic_nodes(risk.args[0])}
    rule = replace(risk.args[0], {node: fact.conclusion.rhs for node, fact in means.items()})
    closed = Risk(_term_by_term(within, rule), risk.law)
    prover = aided_at_the_data(*means.values())
    step = rescaling(within, prover, Space(risk.law), risk.body, S.One, closed.body)
    return decide(within, Same(risk, closed), step, reason="the marginal density in closed form")


def by_explicit_rules(within: Context, goal: Statement) -> Theorem | None:
    """Write out each Bayes rule, then compare the risks."""
    risks = [node for node in analytic_nodes(goal) if isinstance(node, Risk)]
    inner = {risk: analytic_nodes(risk.args[0]) for risk in risks}
    implicit = [risk for risk, means in inner.items() if means and all(map(is_noncentral, means))]
    if not implicit:
        return None
    steps = {risk: _explicit(within, risk) for risk in implicit}
    explicit = replace(goal, {risk: step.conclusion.args[1] for risk, step in steps.items()})
    return decide(within, goal, prove(within, explicit), *steps.values())
