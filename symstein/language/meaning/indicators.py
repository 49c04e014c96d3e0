"""Indicators, and formulas by cases: a branch needs a value only where it is taken."""

from collections.abc import Iterator
from itertools import pairwise

from sympy import Add, Dummy, Expr, Mul, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import vectors
from symstein.algebra.binding import Binder, FamilyBinder, rebuilt, substitute
from symstein.algebra.domains import domain
from symstein.algebra.functions import Abs, Log
from symstein.algebra.integrals import Expectation, Integral
from symstein.algebra.statements import (
    TRUE,
    Either,
    Proviso,
    Relation,
    Statement,
    all_of,
    conjuncts,
    eq,
    ge,
    gt,
    implies,
    le,
    ne,
)
from symstein.algebra.symbols import free, has_coordinate, has_data
from symstein.algebra.vectors import Vector
from symstein.errors import Stuck
from symstein.language.meaning.arithmetic import UNDEFINED
from symstein.language.meaning.conditions import OFF_ORIGIN, evident, within
from symstein.language.meaning.elaborator import Builtin, Elaborator
from symstein.language.meaning.values import Value, check_same_space, formula_of, like, like_any
from symstein.language.resolution.terms import Term


def check_space(reader: Elaborator, values: list[Value], position: int) -> None:
    """A function may take 0 to another number, and then the count of coordinates matters."""
    check_same_space(values, position)
    if reader.law.residual != 0 and {v.coordinate for v in values if isinstance(v, Vector)} == {0}:
        raise Stuck("this zero vector could lie in R^p or in R^k")


def _indicator(reader: Elaborator, event: Term, sides: list[Value]) -> Expr:
    """The indicator of a condition, coordinate by coordinate; `sides` collects what it compares."""
    if event.op in ("and", "or"):
        parts = [_indicator(reader, part, sides) for part in event.args]
        return Mul(*parts) if event.op == "and" else 1 - Mul(*(1 - part for part in parts))
    values = [reader.value(side) for side in event.args]
    sides += values
    factors = []
    for operator, (a, b) in zip(event.text.split(), pairwise(map(formula_of, values)), strict=True):
        below, above = fn.Ind(b - a), fn.Ind(a - b)
        cases = {"<": below, ">": above, "<=": 1 - above, ">=": 1 - below, "!=": below + above}
        factors.append(cases.get(operator, 1 - below - above))
    return Mul(*factors)


def _of_event(reader: Elaborator, event: Term) -> Value:
    sides: list[Value] = []
    value = _indicator(reader, event, sides)
    check_space(reader, sides, event.position)
    return like_any(sides, value)


def _count(reader: Elaborator, term: Term) -> Value:
    return vectors.total(reader.scalar(term.args[0]))


def indicators_in(factor: Term) -> Iterator[Term]:
    """The indicators that are factors of a product, and such positive parts as pos(s - 2).

    There s counts coordinates, and the books take the product for 0 where too few qualify.
    """
    factor = factor.bare
    shapes = [(part.bare.op, part.bare.text) for part in factor.args]
    is_complement = factor.op == "add" and shapes == [("number", "1"), ("neg", "")]
    if factor.op == "ind" or (is_complement and factor.args[1].bare.args[0].bare.op == "ind"):
        yield factor
    elif (factor.op, factor.text) == ("call", "pos") and not factor.is_vector:
        yield from (
            [factor] if any("count" in (part.op, part.text) for part in factor.walk()) else []
        )
    elif factor.op in ("mul", "neg"):
        yield from (found for part in factor.args for found in indicators_in(part))


def where_taken(reader: Elaborator, branch: Term, taken: Expr) -> Value:
    """A branch whose value matters only where the indicator is 1. Elsewhere it is given one."""
    value, conditions = reader.inside(branch, {})
    formula = formula_of(value)

    def matters(condition: Statement) -> bool:
        return _may_fail_elsewhere(reader, condition, taken)

    if UNDEFINED in free(formula):
        raise Stuck("a branch has no value anywhere, and may never be taken")
    for condition in conditions:
        guarded = within(condition, lambda c: implies(gt(taken, 0), c))
        reader.conditions.add(guarded if matters(condition) else condition)

    def total(node: Expr) -> Expr:
        is_fixed = not (has_data(taken) or has_coordinate(taken))
        if type(node) is Expectation and is_fixed and free(taken) & free(node):
            return Expectation(taken * total(node.body), node.law)
        if type(node) is Integral and is_fixed and free(taken) & free(node):
            variable = node.fresh()
            return Integral(taken * node.at(variable), variable, node.measure)
        if not node.args or isinstance(node, Binder | FamilyBinder) or node in reader.made_total:
            return node
        args = [total(arg) for arg in node.args]
        if any(map(matters, conjuncts(evident(domain(node))))):
            safe = [S.One] * len(args)
            safe[-1] = S.Zero if isinstance(node, fn.Hyp2F1) else safe[-1]
            places = [0] if node.is_Pow or isinstance(node, Log) else range(len(args))
            for i in (i for i in places if not args[i].is_Integer):
                args[i] = taken * args[i] + (1 - taken) * safe[i]
            reader.made_total.add(rebuilt(node, args))
        return rebuilt(node, args) if tuple(args) != node.args else node

    return like(value, reader.watched(total(formula)))


def _may_fail_elsewhere(reader: Elaborator, condition: Statement, taken: Expr) -> bool:
    """Whether the indicator may be what saves a condition."""
    plain = condition.args[0] if isinstance(condition, Proviso) else condition
    is_related = bool(free(plain) & free(taken)) or (has_data(plain) and has_data(taken))
    if plain == OFF_ORIGIN or not is_related or _is_null(reader, plain):
        return False
    # A divisor that an indicator keeps from 0 was written to have a value everywhere.
    if isinstance(plain, Relation) and plain.operator == "!=" and _is_kept_from_zero(plain.lhs):
        return False
    return plain not in reader.hypotheses and not _follows_from_bounds(reader, plain)


def _is_null(reader: Elaborator, condition: Statement) -> bool:
    """Whether it fails only where a smooth formula vanishes, on a set that no integral sees."""
    if isinstance(condition, Either):
        return any(_is_null(reader, part) for part in condition.args)
    if not isinstance(condition, Relation):
        return False
    gap = condition.rhs - condition.lhs
    size = gap if condition.operator == "<" else condition.lhs - condition.rhs
    if condition.operator in ("<", "!=") and isinstance(size, Abs):
        return _is_null(reader, ne(size.args[0], 0))
    is_averaged = has_data(gap) or not free(gap).isdisjoint(reader.integrated)
    return condition.operator == "!=" and is_averaged and not gap.has(*fn.KINKS, fn.Unknown)


def _is_kept_from_zero(divisor: Expr) -> bool:
    """As t + ind(t <= 0) is, for a t that is never negative."""
    rests = ((step, divisor - (1 - step)) for step in divisor.atoms(fn.Ind))
    return any(rest == step.args[0] and evident(ge(rest, 0)) == TRUE for step, rest in rests)


def _follows_from_bounds(reader: Elaborator, condition: Statement) -> bool:
    """From the lower bounds that the assumptions and the integrals around it put on its names."""
    above: dict[Symbol, Expr] = {}

    def bound_below(symbol: Expr, lo: Expr, is_strict: bool = True) -> None:
        lo = substitute(lo, above)
        if symbol.is_Symbol and symbol not in above and symbol not in free(lo):
            value = lo + Dummy(**{"positive" if is_strict else "nonnegative": True})
            above.update({s: substitute(v, {symbol: value}) for s, v in above.items()})
            above[symbol] = value

    def holds(statement: Statement) -> bool:
        return bool(evident(substitute(statement, above)) == TRUE)

    for bound in conjuncts(all_of(*reader.hypotheses)):
        if isinstance(bound, Relation) and "<" in bound.operator and bound.lhs.is_Atom:
            bound_below(bound.rhs, bound.lhs, bound.operator == "<")
    for variable, (lo, hi) in reader.integrated.items():
        if lo.is_Atom and lo != S.NegativeInfinity and (hi == S.Infinity or holds(le(lo, hi))):
            bound_below(variable, lo)
    return holds(condition)


def _piecewise(reader: Elaborator, term: Term) -> Value:
    values: list[Value] = []
    pieces, left = [], S.One
    for branch, event in zip(term.args[::2], (*term.args[1::2], None), strict=False):
        holds = S.One
        if event is not None:
            test = Term("ind", (event,), source=term.source, position=event.position)
            values.append(where_taken(reader, test, left))
            holds = formula_of(values[-1])
        values.append(where_taken(reader, branch, left * holds))
        pieces.append(left * holds * formula_of(values[-1]))
        left *= 1 - holds
    if len(term.args) % 2 == 0:
        reader.conditions.add(eq(left, 0))
    check_same_space(values, term.position)
    return like_any(values, Add(*pieces))


INDICATORS: dict[str, Builtin] = {
    "ind": lambda reader, term: _of_event(reader, term.args[0]),
    "count": _count,
    "piecewise": _piecewise,
}
