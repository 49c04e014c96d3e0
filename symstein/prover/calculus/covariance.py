"""Special functions as integrals: a ratio of two is a mean under a weight."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement, permutations

from sympy import Expr, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes
from symstein.algebra.calculus import derivative
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import is_pointwise
from symstein.kernel.cited import tables
from symstein.kernel.cited.integration import covariance, linearity, positivity, strict_positivity
from symstein.kernel.cited.spaces import Space, space_of
from symstein.kernel.context import Context
from symstein.kernel.deciders.families import Reach
from symstein.kernel.theorem import Theorem, decide
from symstein.prover.calculus.line import from_table
from symstein.prover.integrals.evaluation import result
from symstein.prover.integrals.general import on_support
from symstein.prover.search.combinators import first, maybe
from symstein.prover.search.inference import as_a_value, by_form
from symstein.prover.search.logic import by_cases, learn, prove
from symstein.prover.search.samples import may_be_positive

KINDS = (fn.Hyp1F1, fn.Hyp2F1, fn.LowerGamma, fn.UpperGamma)
MAX_FUNCTIONS = 4


def integral_form(within: Context, node: Expr, swapped: bool = False) -> Theorem:
    """The integral that defines a Gamma function; or Kummer's or Euler's, for a multiple of it."""
    if isinstance(node, fn.LowerGamma | fn.UpperGamma):
        a, z = node.args
        ends = (S.Zero, z) if isinstance(node, fn.LowerGamma) else (z, S.Infinity)
        return tables.gamma_integral(within, prove, a, S.One, *ends)
    if isinstance(node, fn.Hyp1F1):
        a, b, z = node.args
        return tables.kummer_integral(within, prove, a, b - a, z)
    (power, a), (c, z) = node.args[:2][:: -1 if swapped else 1], node.args[2:]
    return tables.euler_integral(within, prove, a, c - a, power, z)


class _Tilts:
    def __init__(self, within: Context, space: Space, forms: list[Theorem]) -> None:
        self.within, self.space, self.inside = within, space, on_support(within, space)
        self.forms = {space.body(form.conclusion.lhs): form for form in forms}

    def value(self, body: Expr, like: Expr) -> Theorem:
        return learn(from_table(self.within, self.space.integral(body), self.forms[like]))

    def facts(self) -> Iterator[Theorem | None]:
        """The sign of the covariance, where the integrands include w, w f, w g and w f g."""
        for weight, both in permutations(self.forms, 2):
            others = (body for body in self.forms if body not in (weight, both))
            for one, other in combinations_with_replacement(others, 2):
                if self.inside.tidy(weight * both / (one * other)) == 1:
                    yield maybe(self._covariance, weight, one, other, both)
                    return

    def _covariance(self, weight: Expr, one: Expr, other: Expr, both: Expr) -> Theorem:
        within, space = self.within, self.space
        f, g = (self.inside.tidy(body / weight) for body in (one, other))
        if f == g:
            mass, mean = (result(self.forms[body]) for body in (weight, one))
            centre = within.tidy(mean / mass)
            spread = (f - centre) ** 2 * weight
            terms = [(S.One, both), (-2 * centre, one), (centre**2, weight)]
            values = [self.value(body, body) for _, body in terms]
            steps = [linearity(within, prove, space, spread, terms)]
            signed = maybe(strict_positivity, within, prove, space, spread)
            steps.append(signed or positivity(within, prove, space, spread))
            goal = (st.lt if signed else st.le)(mean**2, mass * result(self.forms[both]))
            return decide(within, goal, *values, *steps, reason="a variance is positive")
        f, g = (self._rising(h) for h in (f, g))
        pairs = ((S.One, weight), (f, one), (-g, other), (-f * g, both))
        values = [self.value(h * weight, like) for h, like in pairs]
        inequality = covariance(within, prove, space, f, -g, weight)
        mass, left, right, product = map(result, values)
        return decide(within, st.le(product * mass, left * right), inequality, *values)

    def _rising(self, f: Expr) -> Expr:
        return f if self.inside.holds(st.ge(derivative(f, self.space.point), 0)) else -f


def _from_the_fact(within: Context, goal: Statement, fact: Theorem) -> Theorem:
    """The goal is mostly a multiple of the fact, in polynomials too long for the solver."""
    gap, known = (relation.rhs - relation.lhs for relation in (goal, fact.conclusion))
    below = within.tidy(gap).as_numer_denom()[1]
    factor = within.tidy(gap * below / known, reach=Reach.ALL)
    if factor.has(*KINDS) or (goal.operator, fact.conclusion.operator) == ("<", "<="):
        return decide(within, goal, fact)

    def multiple(whole: Expr, c: Expr, part: Expr) -> Statement:
        premises = st.eq(whole, c * part), st.gt(c, 0), st.Relation(goal.operator, 0, part)
        return st.Implies(st.all_of(*premises), st.Relation(goal.operator, 0, whole))

    values = gap, factor / below, known
    premises = [decide(within, premise, fact) for premise in multiple(*values).args[0].args]
    return decide(within, goal, by_form(within, multiple, *values), *premises)


def by_covariance(within: Context, goal: Statement) -> Theorem | None:
    """Products of contiguous functions compare by the covariance inequality."""
    nodes = [node for node in dict.fromkeys(outer_nodes(goal)) if isinstance(node, KINDS)]
    if len(nodes) < 3 or goal.has(Binder, FamilyBinder) or is_pointwise(goal):
        return None
    if len({(node.func, node.args[-1]) for node in nodes}) > 1:
        return None
    if not may_be_positive(within, goal.rhs - goal.lhs):
        return None

    def with_forms(functions: list[Expr], swapped: bool = False) -> Theorem | None:
        if not functions:
            return None
        forms = [integral_form(within, node, swapped) for node in functions]
        tilts = _Tilts(within, space_of(forms[0].conclusion.lhs, goal), forms)
        return first(
            *(partial(_from_the_fact, within, goal, fact) for fact in tilts.facts() if fact)
        )

    def with_the_odds() -> Theorem | None:
        """The odds t/(1 - t) rise with t; their mean is a ratio of the functions if b > a + 1."""
        lowest = min(nodes, key=lambda node: sum(e.as_coeff_Add()[0] for e in node.args[:-1]))
        if len(lowest.args) < 3:
            return None
        *power, a, b, z = lowest.args
        if within.holds(st.ge(b, a + 1)) and not within.holds(st.gt(b, a + 1)):
            return by_cases(within, goal, [st.gt(b, a + 1), as_a_value(b - a - 1)])
        return with_forms(
            [lowest.func(*power, a + i, b + j, z) for i, j in ((0, 0), (1, 0), (1, 1), (2, 1))]
        )

    own = nodes if len(nodes) <= MAX_FUNCTIONS else []
    swaps = (False, True) if goal.has(fn.Hyp2F1) else (False,)
    return first(*(partial(with_forms, own, swapped) for swapped in swaps), with_the_odds)
