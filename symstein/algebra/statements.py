"""Statements. SymPy's own relations decide and negate themselves, so they are not used.

A statement with a free x, u or generic variable speaks of almost every value of it, and one
with a free coordinate speaks of every coordinate. A relation is false where a side is undefined.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from sympy import Basic, Expr, Symbol

from symstein.algebra.binding import Binder, FamilyBinder
from symstein.algebra.elementary import is_infinite
from symstein.algebra.functions import Node
from symstein.algebra.signs import is_integer, is_nonnegative, is_positive
from symstein.algebra.symbols import (
    INTEGER,
    NONNEGATIVE_INTEGER,
    POSITIVE,
    REAL,
    Kind,
    free_in,
    inner,
    p,
    vectors_of,
)


class Statement(Node):
    def meaning(self) -> "Statement":
        """An abbreviation gives its definition; any other statement gives itself."""
        return _meaning(self)

    def definition(self) -> "Statement":
        return self


@lru_cache(maxsize=1 << 14)
def _meaning(statement: Statement) -> Statement:
    return statement.definition()


class Comparison(Statement):
    """(operator, lhs, rhs), with one of the operators = != < <=."""

    @property
    def operator(self) -> str:
        return str(self.args[0].name)

    @property
    def lhs(self) -> Expr:
        return self.args[1]

    @property
    def rhs(self) -> Expr:
        return self.args[2]

    def allows(self, sign: int) -> bool:
        """Whether it is true where rhs - lhs has this sign."""
        return {"=": sign == 0, "!=": sign != 0, "<": sign > 0, "<=": sign >= 0}[self.operator]


class Relation(Comparison):
    """Both sides are defined and finite, and compare as stated."""


def relation(lhs: Expr, operator: str, rhs: Expr) -> Relation:
    if operator in (">", ">="):
        return Relation(operator.replace(">", "<"), rhs, lhs)
    return Relation(operator, lhs, rhs)


def eq(lhs: Expr, rhs: Expr) -> Relation:
    return Relation("=", lhs, rhs)


def ne(lhs: Expr, rhs: Expr) -> Relation:
    return Relation("!=", lhs, rhs)


def lt(lhs: Expr, rhs: Expr) -> Relation:
    return Relation("<", lhs, rhs)


def le(lhs: Expr, rhs: Expr) -> Relation:
    return Relation("<=", lhs, rhs)


def gt(lhs: Expr, rhs: Expr) -> Relation:
    return lt(rhs, lhs)


def ge(lhs: Expr, rhs: Expr) -> Relation:
    return le(rhs, lhs)


class Defined(Statement):
    """Defined(expr): it has a finite real value; each integral in it converges absolutely."""


class Infinite(Statement):
    """Infinite(node, sign): an integral, expectation or limit is +oo (sign 1) or -oo (sign -1)."""


class All(Statement):
    """A conjunction."""


class Either(Statement):
    """A disjunction."""


class Not(Statement):
    """A negation: true also where a side of the statement is undefined."""


TRUE, FALSE = All(), Either()


def conjuncts(statement: Statement) -> tuple[Statement, ...]:
    if isinstance(statement, All):
        return tuple(part for arg in statement.args for part in conjuncts(arg))
    if isinstance(statement, Sufficient):
        raise TypeError("a sufficient condition is there to be proved, and is not a fact")
    return (statement,)


def all_of(*statements: Statement) -> Statement:
    parts = tuple(dict.fromkeys(conjuncts(All(*statements))))
    if FALSE in parts:
        return FALSE
    return parts[0] if len(parts) == 1 else All(*parts)


def any_of(*statements: Statement) -> Statement:
    nested = (s.args if isinstance(s, Either) else (s,) for s in statements)
    parts = tuple(dict.fromkeys(part for group in nested for part in group))
    if TRUE in parts:
        return TRUE
    return parts[0] if len(parts) == 1 else Either(*parts)


class Implies(Statement):
    """Implies(condition, consequence)."""

    def definition(self) -> Statement:
        return Either(Not(self.args[0]), self.args[1])


def implies(condition: Statement, consequence: Statement) -> Statement:
    return consequence if TRUE in (condition, consequence) else Implies(condition, consequence)


class ForAll(Binder, Statement):
    """ForAll(statement, variable): for every real, or every integer, value without exception."""

    @classmethod
    def kind(cls, variable: Symbol, *rest: Basic) -> Kind:
        if is_integer(variable):
            return NONNEGATIVE_INTEGER if is_nonnegative(variable) else INTEGER
        return POSITIVE if is_positive(variable) else REAL


def between(lo: Expr, point: Expr, hi: Expr) -> Statement:
    """lo < point < hi, where the ends may be infinite."""
    return all_of(
        *(lt(a, b) for a, b in ((lo, point), (point, hi)) if not (is_infinite(a) or is_infinite(b)))
    )


class Increasing(Binder, Statement):
    """Increasing(body, variable, lo, hi): defined and nondecreasing on the open interval."""

    def definition(self) -> Statement:
        lo, hi = self.args[2:]
        s, t = self.fresh(), self.fresh()
        ordered = all_of(between(lo, s, hi), between(lo, t, hi), le(s, t))
        return ForAll(ForAll(Implies(ordered, le(self.at(s), self.at(t))), t), s)


class Everywhere(Statement):
    """Everywhere(statement): at every x != 0 and u != 0, kinks included."""


class Somewhere(FamilyBinder, Statement):
    """Somewhere(statement): for some theta."""

    def binds(self, symbol: Symbol) -> bool:
        return "theta" in vectors_of(symbol)

    def depends_on(self) -> Iterable[Symbol]:
        yield p
        for symbol in free_in(self.args):
            if self.binds(symbol):
                yield from (inner(v, v) for v in vectors_of(symbol) if v != "theta")
            else:
                yield symbol


class Proviso(Statement):
    """Proviso(statement): a condition for which the statement is sufficient, but not necessary.

    Proving the statement meets it; refuting the statement shows nothing.
    """


@dataclass(frozen=True)
class Sufficient:
    """A property holds if `goal` is proved, and may hold though `goal` is false.

    So the property does not imply the goal. This is no `Statement`, and cannot be assumed.
    """

    goal: Statement


class Regular(Statement):
    """The textbook's "provided the expectations exist", as it is typed.

    It grants nothing by itself: a claim puts the list of its own integrals in its place.
    """


REGULAR = Regular()
