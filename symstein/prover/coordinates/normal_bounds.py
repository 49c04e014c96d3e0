"""Inequalities that are linear in some values of Phi and phi, by the bounds that those obey."""

from collections.abc import Sequence

from sympy import Add, Dummy, Expr, Rational, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.linear import split
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import POSITIVE, free
from symstein.errors import Stuck
from symstein.kernel.cited.signs import VariableRange, rises_from_its_end
from symstein.kernel.context import Context, context
from symstein.kernel.theorem import Theorem, decide, discharge, generalise, particularise
from symstein.prover.coordinates.terms import MEAN
from symstein.prover.search.combinators import remembered
from symstein.prover.search.inference import aided_at, by_form
from symstein.prover.search.logic import prove

_POINT = Dummy("y", **POSITIVE)
# Above phi(0), and above the largest y phi(y).
_PEAK, _MOMENT = Rational(2, 5), Rational(1, 4)
# Beyond this threshold the bounds have room; below it the two sides are too close for them.
_SMALL = S(2)


def _bounds(y: Expr, cdf: Expr, density: Expr) -> list[Statement]:
    return [
        *(st.ge(density, 0), st.le(density, _PEAK), st.ge(cdf, 0), st.le(cdf, 1)),
        *(st.le(sign * y * density, _MOMENT) for sign in (1, -1)),
        *(
            st.Implies(st.ge(z, 0), st.all_of(st.le(tail, S.Half), st.le(z * tail, density)))
            for z, tail in ((y, 1 - cdf), (-y, cdf))
        ),
    ]


@remembered
def _at_every_point() -> Theorem:
    within, y, t = context(), Dummy("y"), _POINT
    wanted = st.all_of(*_bounds(y, fn.Phi(y), fn.phi(y)))
    lemmas = st.le(t * fn.phi(t), _MOMENT), st.le(t * fn.Phi(-t), fn.phi(t))
    facts = [
        particularise(prove(within, st.ForAll(lemma, t)), sign * y)
        for lemma in lemmas
        for sign in (1, -1)
    ]
    return generalise(
        decide(within, wanted, *(decide(within, part, *facts) for part in st.conjuncts(wanted))), y
    )


def _by_the_bounds(within: Context, gap: Expr, points: Sequence[Expr]) -> Theorem:
    """gap >= 0, with a name for each value, so that the solver sees a polynomial."""
    values = [value for y in points for value in (fn.Phi(y), fn.phi(y))]
    terms = []
    for part, c in split(within.tidy(gap), lambda e: e.has(fn.Phi, exp)).items():
        ratios = ((value, within.tidy(c * part / value)) for value in (S.One, *values))
        terms.append(next(((v, r) for v, r in ratios if not r.has(fn.Phi, exp)), None))
    if None in terms:
        raise Stuck("the inequality is not linear in the normal law")

    def form(*names: Expr) -> Statement:
        name = {S.One: S.One, **dict(zip(values, names, strict=True))}
        known = (b for y in points for b in _bounds(y, name[fn.Phi(y)], name[fn.phi(y)]))
        return st.Implies(
            st.all_of(*known), st.ge(Add(*(r * name[v] for v, r in filter(None, terms))), 0)
        )

    general = by_form(within, form, *values)
    facts = (particularise(_at_every_point(), y) for y in points)
    return decide(within, st.ge(gap, 0), general, *facts, reason="bounds on the normal law")


def by_normal_bounds(within: Context, goal: Statement) -> Theorem | None:
    """For a risk in a mean and a threshold; near a threshold of 0, by the slope in it."""
    gap = within.tidy(goal.rhs - goal.lhs)
    points = sorted((node.args[0] for node in gap.atoms(fn.Phi)), key=str)
    if goal.operator != "<=" or len(points) != 2 or MEAN not in free(gap):
        return None
    thresholds = free(gap) - {MEAN}
    if len(thresholds) != 1 or not all(y.is_polynomial() for y in points):
        return None
    (c,), span = thresholds, VariableRange(_POINT, S.Zero, _SMALL)
    large = st.ge(c, _SMALL)
    far = discharge(within, large, _by_the_bounds(within.assuming(large), gap, points))
    near, inside = substitute(gap, {c: _POINT}), within.assuming(span.inside)
    slope = _by_the_bounds(
        inside, derivative(near, _POINT), [substitute(y, {c: _POINT}) for y in points]
    )
    rise = rises_from_its_end(
        within, aided_at(_POINT, discharge(within, span.inside, slope)), near, span, 1, False
    )
    small = particularise(decide(within, st.conjuncts(rise.conclusion)[0], rise), c)
    return decide(within, goal, far, small, prove(within, st.Implies(st.eq(c, 0), goal)))
