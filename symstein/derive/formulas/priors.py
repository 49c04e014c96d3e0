"""A prior's Bayes rule under the normal model, its marginal density, and its superharmonicity."""

from dataclasses import dataclass, replace

from sympy import Add, Expr, Mul

from symstein.algebra import statements as st
from symstein.algebra.calculus import laplacian
from symstein.algebra.functions import Hyp1F1
from symstein.algebra.symbols import free, has_data
from symstein.derive.formulas.conditions import (
    Conditions,
    in_reading_order,
    is_provable,
    searching,
    solved,
    without_implied,
)
from symstein.derive.formulas.deriving import derived, formula_of
from symstein.derive.formulas.formula import Formula
from symstein.derive.formulas.solving import Problem
from symstein.derive.search.notebook import maybe
from symstein.errors import InputError
from symstein.kernel.context import Context, context
from symstein.language import read_expression, to_text
from symstein.models.bayes import marginal, radial_prior


@dataclass(frozen=True)
class Posterior:
    """`marginal` is m(x), the integral of the prior against the normal density of x.

    `superharmonic` is a condition under which its Laplacian is proved to be at most 0: "true" if
    none is needed, and None if none is known.
    """

    rule: Formula
    marginal: Formula
    laplacian: Formula | None
    superharmonic: str | None

    def _repr_latex_(self) -> str:
        formulas = filter(None, (self.rule, self.marginal, self.laplacian))
        lines = r" \\ ".join(f"& {formula.statement_latex}" for formula in formulas)
        return rf"$$\begin{{aligned}} {lines} \end{{aligned}}$$"


def analysed(prior: str, assume: str, seconds: float) -> Posterior:
    read = read_expression(prior, assume)
    if not isinstance(read.value, Expr):
        raise InputError("a prior density is a scalar")
    rule = derived(f"bayes({read.reading.text})", assume, "normal", seconds / 2)

    def about(term: Expr, text: str, latex: str) -> Formula:
        problem = Problem(term, (), (*read.hypotheses, *rule.conditions), read.law)
        found = formula_of(
            replace(read.reading, text=text, latex=latex), problem, False, seconds / 6
        )
        conditions = in_reading_order((*rule.conditions, *found.conditions))
        return replace(found, conditions=conditions)

    density = about(marginal(radial_prior(read.value), read.law.scale), "m(x)", "m(x)")
    curvature = maybe(lambda: about(laplacian(density.term), "laplacian(m(x))", r"\nabla^{2} m(x)"))
    if curvature:
        rests_on = tuple(dict.fromkeys((*density.rests_on, *curvature.rests_on)))
        curvature = replace(curvature, rests_on=rests_on)
    condition = maybe(_nonpositive, curvature, seconds / 6) if curvature else None
    written = None if condition is None else to_text(st.All(*condition))
    return Posterior(rule, density, curvature, written)


def _nonpositive(formula: Formula, seconds: float) -> Conditions | None:
    within = context(*formula.problem.hypotheses, *formula.conditions)
    with searching(seconds):
        for condition in _sign_patterns(within, formula.term):
            here = within.assuming(*condition)
            if here.entails(st.FALSE) is None and is_provable(here, st.le(formula.term, 0)):
                return in_reading_order(without_implied(within, condition))
    return None


def _sign_patterns(within: Context, value: Expr) -> list[Conditions]:
    """No condition; then each choice of signs for the constant factors whose sign is open."""
    coefficients = [f for term in Add.make_args(value) for f in Mul.make_args(term)]
    # At a negative argument, 1F1(a; b; .) is positive if b >= a.
    coefficients += [node.args[1] - node.args[0] for node in value.atoms(Hyp1F1)]
    open_factors = dict.fromkeys(
        f
        for f in coefficients
        if free(f) and not has_data(f) and f.is_polynomial() and not within.holds(st.gt(f * f, 0))
    )
    patterns: list[Conditions] = [()]
    for factor in list(open_factors)[:3]:
        signs = [solved(within, sign(factor, 0)) for sign in (st.ge, st.le)]
        patterns = [(*pattern, sign) for pattern in patterns for sign in signs]
    return list(dict.fromkeys([(), *patterns]))
