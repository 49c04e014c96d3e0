"""Where each operation has a value, and where an expression is differentiable."""

from functools import lru_cache

from sympy import Basic, Expr, Symbol

from symstein.algebra import functions as fn
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes, rewrite
from symstein.algebra.calculus import moves_only_its_ends
from symstein.algebra.elementary import is_infinite
from symstein.algebra.extended import Extended, Same
from symstein.algebra.functions import Log
from symstein.algebra.signs import is_integer, is_nonnegative, is_positive
from symstein.algebra.special import record
from symstein.algebra.statements import (
    FALSE,
    TRUE,
    Defined,
    ForAll,
    Implies,
    Not,
    Proviso,
    Relation,
    Statement,
    Sufficient,
    all_of,
    any_of,
    eq,
    ge,
    gt,
    ne,
)
from symstein.algebra.symbols import free
from symstein.algebra.vectors import Total


@lru_cache(maxsize=1 << 14)
def domain(node: Expr) -> Statement:
    """When a node has a value, given that its arguments do.

    A `Proviso` gives the standard range of a function that has values outside it too.
    """
    if node.is_Atom:
        return FALSE if is_infinite(node) or fn.is_unreal(node) else TRUE
    if node.is_Pow:
        return _power_domain(*node.args)
    if isinstance(node, Log):
        return gt(node.args[0], 0)
    if isinstance(node, Total):
        return Proviso(FALSE) if partial_nodes(node.body) else TRUE
    if isinstance(node, Binder | FamilyBinder):
        return Proviso(FALSE)
    standard = record(node).standard_range() if isinstance(node, fn.Special) else TRUE
    return TRUE if standard == TRUE else Proviso(standard)


def _power_domain(base: Expr, power: Expr) -> Statement:
    if base.is_Atom and is_positive(base):
        return TRUE
    if is_integer(power):
        if power.is_Integer:
            return TRUE if power >= 0 else ne(base, 0)
        return any_of(ne(base, 0), ge(power, 0))
    if power.is_Rational:
        return ge(base, 0) if power > 0 else gt(base, 0)
    return Proviso(any_of(gt(base, 0), all_of(eq(base, 0), ge(power, 0))))


@lru_cache(maxsize=1 << 14)
def partial_nodes(expr: Expr) -> tuple[Expr, ...]:
    """The nodes of expr, under no binder, that may lack a value; inner ones first."""
    return tuple(node for node in dict.fromkeys(outer_nodes(expr)) if domain(node) != TRUE)


def explicit(statement: Statement) -> Statement:
    """SymPy cancels undefined parts away on substitution, so each is first asked for by itself."""

    def with_parts(node: Basic) -> Basic | None:
        if isinstance(node, Extended | Same):
            return explicit(node.meaning())
        if isinstance(node, Relation | Defined):
            sides = node.args[1:] if isinstance(node, Relation) else node.args
            parts = (part for side in sides for part in partial_nodes(side))
            return all_of(*map(Defined, parts), node)
        return None

    spelled: Statement = rewrite(statement, with_parts)
    return spelled


@lru_cache(maxsize=1 << 12)
def with_explicit_guards(statement: Statement) -> Statement:
    """The same statement, in a form that no substitution can make say more than it did."""

    def guarded(node: Basic) -> Basic | None:
        if isinstance(node, Implies | Not):
            return node.func(explicit(node.args[0]), *node.args[1:])
        return explicit(node) if isinstance(node, Same) else None

    spelled: Statement = rewrite(statement, guarded)
    return spelled


def of_its_kind(symbol: Symbol, value: Expr) -> Sufficient:
    """That a value meets what is declared of the symbol."""
    is_whole_enough = is_integer(value) or not is_integer(symbol)
    return Sufficient(in_its_range(symbol, value) if is_whole_enough else FALSE)


def in_its_range(symbol: Symbol, value: Expr) -> Statement:
    """What is true of every value of the symbol."""
    if is_nonnegative(symbol):
        return gt(value, 0) if is_positive(symbol) else ge(value, 0)
    return Defined(value)


def instance(statement: ForAll, value: Expr) -> Statement:
    kind = of_its_kind(statement.args[1], value)
    return Implies(kind.goal, with_explicit_guards(statement).at(value))


def smooth_at(expr: Expr, variable: Symbol, kinks_allowed: bool = False) -> Sufficient:
    """A condition under which expr is infinitely differentiable in the variable, near its value.

    With `kinks_allowed` it is so on each side of its kinks and jumps, and up to them.
    """
    conditions: list[Statement] = [Defined(expr)]
    for node in dict.fromkeys(outer_nodes(expr)):
        if node.is_Atom or variable not in free(node):
            continue
        if isinstance(node, fn.KINKS):
            conditions.append(TRUE if kinks_allowed else ne(node.args[0], 0))
        elif node.is_Pow and not is_integer(node.exp):
            conditions.append(gt(node.base, 0))
        elif node.is_Pow and not (node.exp.is_Integer or kinks_allowed):
            # The derivative of z^n is written n z^(n - 1), which has no value at n = z = 0.
            conditions.append(any_of(ne(node.base, 0), ge(node.exp, 1)))
        elif isinstance(node, fn.Special):
            conditions.append(record(node).smooth_range())
        elif moves_only_its_ends(node, variable):
            ends = [end for end in node.measure.args if variable in free(end)]
            for end in ends:
                conditions += [
                    smooth_at(end, variable).goal,
                    smooth_at(node.at(end), variable).goal,
                ]
        elif isinstance(node, Binder | FamilyBinder | fn.Generator):
            return Sufficient(FALSE)
    return Sufficient(all_of(*conditions))
