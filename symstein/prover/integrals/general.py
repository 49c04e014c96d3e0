"""Moves that apply under any measure."""

from collections.abc import Sequence

from sympy import Add, Dummy, Expr, Mul, S, Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import replace, substitute
from symstein.algebra.extended import Same
from symstein.algebra.integrals import Integral
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import is_pointwise
from symstein.errors import Stuck
from symstein.kernel.cited.integration import linearity, rescaling
from symstein.kernel.cited.spaces import Space, space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, discharge, generalise, particularise
from symstein.prover.integrals.evaluation import Evaluator, result, value_of
from symstein.prover.integrals.shapes import canonical_terms
from symstein.prover.search.combinators import maybe
from symstein.prover.search.logic import analytic_nodes, learn, lifted, prove

MANY_POWERS, MANY_DIVISORS = 8, 3


def on_support(within: Context, space: Space) -> Context:
    """The context in which to simplify an integrand."""
    return within.assuming(space.support)


def value_at_each(
    within: Context,
    node: Expr,
    point: Symbol,
    guard: Statement = st.TRUE,
    evaluate: Evaluator = value_of,
) -> tuple[Expr, Theorem]:
    """The value of a node that depends on a variable, wherever the guard holds."""
    kind = st.ForAll.kind(point)
    every = Dummy(point.name, **kind)
    condition = substitute(guard, {point: every})
    if is_pointwise(condition):
        raise Stuck("the range of the variable depends on x")
    fact = evaluate(within.assuming(condition), substitute(node, {point: every}))
    general = generalise(discharge(within, condition, fact), every)
    return substitute(result(fact), {every: point}), general


def tidy_measure(within: Context, node: Integral) -> Theorem | None:
    tidied = within.tidy(node)
    return decide(within, Same(node, tidied)) if tidied != node else None


def inner_integrals(within: Context, node: Expr, evaluate: Evaluator = value_of) -> Theorem | None:
    """Work out the integrals inside the integrand."""
    space = space_of(node)
    body = space.body(node)
    values, lemmas = {}, []
    for inner in analytic_nodes(body):
        if not space.varies(inner):
            lemmas.append(evaluate(within, inner))
            values[inner] = result(lemmas[-1])
        elif isinstance(node, Integral):
            values[inner], general = value_at_each(
                within, inner, space.point, space.support, evaluate
            )
            lemmas.append(general)
        elif (fact := maybe(value_at_data, within, inner, evaluate)) is not None:
            lemmas.append(fact)
            values[inner] = result(fact)
    simpler = replace(body, values)
    if simpler == body:
        return None
    return _with_integrand(within, node, simpler, lemmas)


def value_at_data(within: Context, node: Expr, evaluate: Evaluator = value_of) -> Theorem:
    """The value of an integral that depends on x through one quantity."""
    if (lift := lifted(node)) is None:
        raise Stuck("the integral depends on x in more than one way")
    value, theorem = value_at_each(within, lift.general, lift.variable, evaluate=evaluate)
    here = substitute(value, {lift.variable: lift.value})
    return decide(within, st.eq(node, here), particularise(theorem, lift.value))


def _with_integrand(within: Context, node: Expr, body: Expr, lemmas: Sequence[Theorem]) -> Theorem:
    space = space_of(node)
    old = space.body(node)

    def prove_equal(inside: Context, goal: Statement) -> Theorem:
        if goal != space.almost_surely(st.eq(old, body)):
            return prove(inside, goal)
        if not isinstance(goal, st.ForAll):
            return decide(inside, goal, *(_at(lemma, space) for lemma in lemmas))
        facts = (_at(lemma, space) for lemma in lemmas)
        return generalise(decide(inside, goal.at(space.point), *facts), space.point)

    return rescaling(within, prove_equal, space, old, S.One, body)


def _at(lemma: Theorem, space: Space) -> Theorem:
    is_general = isinstance(lemma.conclusion, st.ForAll)
    return particularise(lemma, space.point) if is_general else lemma


def scaled(within: Context, node: Expr, factor: Expr, part: Expr) -> Theorem:
    """node is factor times the integral of part."""
    space = space_of(node)
    body = space.body(node)
    if within.holds(st.ne(factor, 0)):
        return rescaling(within, prove, space, body, factor, part)
    return linearity(within, prove, space, body, [(factor, part)])


def _only_multiplies_the_work(parts: list[Expr], t: Symbol) -> bool:
    """Many powers of t over one long denominator: none is any easier than their sum."""
    if len(parts) <= MANY_POWERS:
        return False
    rests = {frozenset(f for f in Mul.make_args(q) if f.as_base_exp()[0] != t) for q in parts}
    powers = (factor.as_base_exp() for factor in next(iter(rests)))
    divisors = [base for base, e in powers if base.is_Add and e.is_Integer and e < 0]
    return len(rests) == 1 and len(divisors) > MANY_DIVISORS


def term_by_term(within: Context, node: Expr) -> Theorem | None:
    space = space_of(node)
    body = space.body(node)
    terms = canonical_terms(on_support(within, space), body, space.varies)
    constant = terms.pop(S.One, S.Zero) if space.mass is not None else S.Zero
    if constant == 0 and len(terms) == 1:
        ((part, factor),) = terms.items()
        return None if part == body else scaled(within, node, factor, part)
    if isinstance(node, Integral) and _only_multiplies_the_work(list(terms), space.point):
        return None
    parts = [(factor, part) for part, factor in terms.items()]
    unsettled = [
        (factor, part)
        for factor, part in parts
        if maybe(prove, within, st.Defined(space.integral(part))) is None
    ]
    if not unsettled:
        return linearity(within, prove, space, body, parts, constant)
    settled = [term for term in parts if term not in unsettled]
    if len(unsettled) > 1:
        if not settled or not isinstance(node, Integral):
            return None
        unsettled = [(S.One, Add(*(c * part for c, part in unsettled)))]
    # What is left may converge just because the whole and all the others do.
    ((factor, part),) = unsettled
    others = [(-c / factor, other) for c, other in settled]
    learn(linearity(within, prove, space, part, [(1 / factor, body), *others], -constant / factor))
    return linearity(within, prove, space, body, [*settled, *unsettled], constant)
