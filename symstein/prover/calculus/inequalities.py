"""An inequality as a question about one of its variables, on the interval that it runs over."""

from functools import lru_cache, partial
from itertools import product

from sympy import Dummy, Expr, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, substitute
from symstein.algebra.elementary import is_infinite
from symstein.algebra.signs import is_integer, is_nonnegative, is_positive
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import POSITIVE, free, free_in, is_pointwise
from symstein.algebra.vectors import Total
from symstein.kernel.cited.signs import VariableRange
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide, particularise
from symstein.prover.calculus import same_sign
from symstein.prover.calculus.sign_by_derivatives import SignSearch
from symstein.prover.search.combinators import first
from symstein.prover.search.kinks import in_terms_of
from symstein.prover.search.logic import prove
from symstein.prover.search.samples import likely_signs, may_be_positive, plain_relations
from symstein.prover.search.state import fork

oo = S.Infinity
MAX_VARIABLES = 2


def span_of(within: Context, symbol: Symbol, expr: Expr) -> VariableRange:
    """The tightest interval, in the terms of expr if possible, to which a symbol is held."""

    def tightest(bounds: list[Expr], sign: int) -> Expr:
        usable = [b for b in bounds if not is_pointwise(b)]
        usable = [b for b in usable if free(b) <= free(expr)] or usable
        best = (b for b in usable if all(within.holds(st.ge(sign * (b - c), 0)) for c in usable))
        return next(best, usable[0] if usable else -sign * oo)

    lo, hi = (tightest(*pair) for pair in zip(limits_of(within, symbol), (1, -1), strict=True))
    is_above_zero = lo != -oo and within.holds(st.ge(lo, 0))
    return VariableRange(Dummy("t", **POSITIVE) if is_above_zero else Dummy("t"), lo, hi)


def _variables(expr: Expr) -> list[Symbol]:
    """The symbols in which expr can be differentiated, those in the hardest parts first."""
    nodes = same_sign.transcendental(expr)
    orders = (a for n in nodes if isinstance(n, fn.Special) for a in n.args[:-1])
    barred = frozenset().union(*map(free, orders))
    arguments = [n.base if n.is_Pow else n.args[-1] for n in nodes]
    arguments += [n.exp for n in nodes if n.is_Pow]
    symbols = dict.fromkeys(s for z in arguments for s in sorted(free(z), key=str))
    counts = {s: sum(s in free(z) for z in arguments[: len(nodes)]) for s in symbols}
    return sorted((s for s in symbols if s not in barred), key=lambda s: -counts[s])


def by_calculus(within: Context, goal: Statement) -> Theorem | None:
    """An inequality between elementary or special functions, by the calculus of one variable."""
    difference = goal.rhs - goal.lhs
    if goal.operator == "!=" or goal.has(Binder, FamilyBinder, Total, fn.Field, fn.Generator):
        return None
    if not same_sign.transcendental(difference):
        return None
    difference = substitute(difference, {s: within.tidy(s) for s in free(difference)})
    described = {n.name for h in within.hypotheses for n in h.atoms(fn.Applied) if n.args[1]}
    if any(node.name not in described for node in difference.atoms(fn.Applied)):
        return None
    if not same_sign.cores(within.tidy(difference)) or not may_be_positive(within, difference):
        return None
    variables = _variables(difference)[:MAX_VARIABLES]
    attempts = (partial(_along, within, goal, difference, symbol) for symbol in variables)
    return first(*attempts, partial(_at_the_lowest_order, within, difference))


def _at_the_lowest_order(within: Context, expr: Expr) -> None:
    """At the end of its range of orders a function is often elementary, and an argument ties."""
    for node in same_sign.transcendental(expr):
        if isinstance(node, same_sign.SECOND_ORDER):
            for symbol in sorted(free_in(node.args[:-1]), key=str):
                lowest = span_of(within, symbol, expr).lo
                if lowest.is_Rational and not within.holds(st.gt(symbol, lowest)):
                    raise fork(st.gt(symbol, lowest))


def _along(within: Context, goal: Statement, difference: Expr, symbol: Symbol) -> Theorem | None:
    span = span_of(within, symbol, difference)
    expr = substitute(difference, {symbol: span.point})
    if is_pointwise(expr):
        return None
    general = SignSearch(within, span, goal.operator == "<").throughout(expr)
    ends = [
        prove(within, st.Implies(st.eq(symbol, end), goal))
        for end in (span.lo, span.hi)
        if not (is_infinite(end) or is_pointwise(symbol) or within.holds(st.ne(symbol, end)))
    ]
    return decide(within, goal, particularise(general, symbol), *ends, reason="calculus")


def at_the_ends(within: Context, goal: Statement) -> Theorem | None:
    """What is linear in a constant, whose range moves with other symbols, is least at an end."""
    if goal.operator == "!=" or goal.has(Binder, FamilyBinder, Total, fn.Unknown):
        return None
    difference = goal.rhs - goal.lhs
    hard = free_in(same_sign.transcendental(difference))
    constants = sorted(free(difference) - hard, key=str) if hard else []
    spans = {s: span_of(within, s, difference) for s in constants}
    moving = [s for s, span in spans.items() if not hard.isdisjoint(free_in((span.lo, span.hi)))]
    cores = same_sign.cores(within.tidy(difference)) if moving else []
    for (core, _), symbol in product(cores, moving):
        if in_terms_of(core, symbol).keys() == {S.One, symbol}:
            ends = [end for end in (spans[symbol].lo, spans[symbol].hi) if not is_infinite(end)]
            for sign in likely_signs(within, core):
                values = (sign * substitute(core, {symbol: end}) for end in ends)
                facts = [prove(within, st.Relation(goal.operator, 0, v)) for v in values]
                return decide(within, goal, *facts, reason="linearity in the constant")
    return None


@lru_cache(maxsize=1024)
def limits_of(within: Context, symbol: Symbol) -> tuple[list[Expr], list[Expr]]:
    """The lower and the upper bounds that the hypotheses, where linear in it, put on a symbol."""
    least = S.One if is_integer(symbol) and is_positive(symbol) else S.Zero
    lower, upper = [least] if is_nonnegative(symbol) else [], list[Expr]()
    for relation in plain_relations(within):
        terms = in_terms_of(relation.rhs - relation.lhs, symbol)
        constant = terms.pop(S.One, S.Zero)
        if terms.keys() == {symbol} and (slope := terms[symbol]).is_Rational:
            sides = (lower, upper) if relation.operator == "=" else (lower if slope > 0 else upper,)
            for side in sides:
                side.append(-constant / slope)
    return lower, upper
