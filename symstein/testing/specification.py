"""The formula that code is tested against: its values, its kinks, and what is assumed for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Add, Basic, Expr, Tuple, postorder_traversal

from symstein.algebra import functions as fn
from symstein.algebra.binding import Bound
from symstein.algebra.statements import All, Either, Not, Relation, Statement, conjuncts
from symstein.algebra.symbols import coordinate, free, has_data, is_data, vectors_in, x_i
from symstein.algebra.vectors import Vector
from symstein.errors import InputError
from symstein.estimators import catalogue
from symstein.estimators.estimator import Estimator
from symstein.estimators.evaluation import refusing
from symstein.estimators.settings import read_rule
from symstein.formulas.formula import Formula
from symstein.language import Reader, to_text
from symstein.language.resolved import needs_matrices
from symstein.numeric.declared.setting import DeclaredFormula
from symstein.numeric.images import Image
from symstein.numeric.rules import Signature, compile_rule, compile_unchecked
from symstein.numeric.runtime.wide import Floats, without_overflow

Flags = NDArray[np.bool_]
# Inputs by name, one in each row: a vector has p or k columns, and a number has one.
Table = dict[str, Floats]


def rows_of(table: Mapping[str, Floats], rows: Any) -> Table:
    return {name: column[rows] for name, column in table.items()}


@dataclass(frozen=True)
class Specification:
    """`expr` is a number, or a coordinate of a vector. `signature` covers the assumptions too."""

    text: str
    expr: Expr
    is_vector: bool
    assumed: tuple[Statement, ...]
    # What the formula itself needs of its parameters.
    conditions: tuple[Statement, ...]
    signature: Signature
    # Values that every call gets besides.
    constants: Mapping[str, Any]
    # Whether the function takes one number.
    is_scalar: bool

    @classmethod
    def of(cls, formula: Estimator | Formula | str, assume: str) -> "Specification":
        with refusing("this formula cannot be read"):
            text, value, assumed, needs = _read(formula, assume)
        is_vector = isinstance(value, Vector)
        expr = value.coordinate if is_vector else value
        if "theta" in vectors_in(expr) or coordinate("u") in free(expr):
            raise InputError("the formula must be a number or a vector like x, without theta")
        assumed = tuple(
            part
            for part in conjuncts(All(*assumed))
            if "theta" not in vectors_in(part) and free(part)
        )
        for part in assumed:
            if not _is_plain(part):
                raise InputError(f"inputs cannot be drawn from the assumption {to_text(part)}")
        conditions = tuple(
            part
            for part in conjuncts(All(*needs))
            if _is_plain(part) and not has_data(part) and "theta" not in vectors_in(part)
        )
        signature = Signature.of(Tuple(expr, *assumed, *conditions))
        return cls(text, expr, is_vector, assumed, conditions, signature, {}, False)

    @property
    def constraints(self) -> tuple[Statement, ...]:
        """On the parameters alone."""
        return tuple(s for s in (*self.assumed, *self.conditions) if not has_data(s))

    @property
    def needs(self) -> str:
        return ", ".join(map(to_text, (*self.assumed, *self.conditions)))

    def names(self, term: Basic) -> set[str]:
        """The inputs on which it depends."""
        return {*vectors_in(term), *(symbol.name for symbol in free(term))}

    def in_support(self, x: Floats) -> Floats:
        """Data that the law can give, made from any."""
        return x

    @cached_property
    def edges(self) -> list[Expr]:
        """What changes sign at each kink, and at each end of an assumed range; innermost first."""
        whole = Tuple(self.expr, *self.assumed, *self.conditions)
        found = (
            node.rhs - node.lhs if isinstance(node, Relation) else node.args[0]
            for node in postorder_traversal(whole)
            if isinstance(node, (Relation, *fn.KINKS))
        )
        edges = dict.fromkeys(-edge if edge.could_extract_minus_sign() else edge for edge in found)
        # A kink under an integral is at no one place.
        return [e for e in edges if free(e) and not any(isinstance(s, Bound) for s in free(e))]

    @cached_property
    def jumps(self) -> list[Expr]:
        """The edges at which the value may jump."""
        steps = {node.args[0] for node in self.expr.atoms(fn.Ind)}
        return [sign * edge for edge in self.edges for sign in (1, -1) if sign * edge in steps]

    @property
    def acts_on_coordinates(self) -> bool:
        is_mixed = self.expr.has(Image) or set(filter(is_data, free(self.expr))) - {x_i}
        return self.is_vector and not is_mixed

    def value(self, expr: Expr, table: Table) -> Floats:
        """In plain floats, and nan where they give none."""
        with refusing("this formula cannot be evaluated"):
            function = compile_unchecked(expr, self.signature).function
        names = (*self.signature.vectors, *(symbol.name for symbol in self.signature.scalars))
        found = without_overflow(function, *(table[name] for name in names))
        return found + np.zeros((len(table["x"]), 1))

    def exact_value(self, table: Table) -> Floats:
        """As an estimator gives it: with more digits in a row where floats cancel."""
        rule = compile_rule("_estimate", self.expr, self.signature).function
        found = self.signature.apply(rule, table, summary=not self.is_vector)
        return np.reshape(found, (len(table["x"]), -1))

    def size(self, table: Table) -> Floats:
        """The largest number in play in each row, against which rounding is judged."""
        if self.is_vector:
            parts = [table[name] for name in self.signature.vectors if name != "u"]
        else:
            parts = [self.value(term, table) for term in Add.make_args(self.expr)]
        largest: Floats = np.abs(np.hstack(parts)).max(axis=1, keepdims=True)
        return largest

    def holds(self, statement: Statement, table: Table) -> Flags:
        return holds(statement, lambda expr: self.value(expr, table), len(table["x"]))


def holds(statement: Statement, value: Callable[[Expr], Floats], count: int) -> Flags:
    """In which of so many rows it is true; a strict relation must be so by more than rounding."""
    if isinstance(statement, Not):
        return ~holds(statement.args[0], value, count)
    if not isinstance(statement, Relation):
        is_all = isinstance(statement, All)
        parts = (holds(part, value, count) for part in statement.args)
        return reduce(np.logical_and if is_all else np.logical_or, parts, np.full(count, is_all))
    lhs, rhs = value(statement.lhs), value(statement.rhs)
    gap, size = rhs - lhs, np.abs(lhs) + np.abs(rhs)
    is_true: Flags = {
        "=": np.abs(gap) <= 1e-14 * np.maximum(size, 1),
        "!=": np.abs(gap) > 1e-9 * size,
        "<": gap > 1e-9 * size,
        "<=": gap >= 0,
    }[statement.operator].all(axis=1)
    return is_true


def _read(formula: Estimator | Formula | str, assume: str) -> tuple[str, Any, Any, Any]:
    """Its text and its value, what is assumed, and what it needs."""
    if isinstance(formula, Formula):
        answer = formula.answer
        value = Vector(answer.term) if answer.problem.is_vector else answer.term
        more = Reader(assume, texts=[formula.text]).assumptions
        return formula.text, value, more, answer.known
    if not isinstance(formula, Estimator | str):
        raise InputError(f"expected a formula, not {type(formula).__name__}")
    try:
        read = catalogue.lookup(formula, assume)
        parsed, assumed = read.parsed, read.assumptions
    except InputError:
        if not isinstance(formula, str):
            raise
        reader = Reader(assume, texts=[formula])
        parsed, assumed = reader.expression(formula), reader.assumptions
    return parsed.text, parsed.value, assumed, parsed.conditions


def _is_plain(statement: Basic) -> bool:
    if isinstance(statement, All | Either | Not):
        return all(map(_is_plain, statement.args))
    return isinstance(statement, Relation)


def declared_form(formula: Any, assume: str) -> tuple[str, DeclaredFormula] | None:
    """The text of a rule or a scalar and its setting, unless that is the usual one."""
    if isinstance(formula, Formula) and needs_matrices(formula.text, assume):
        formula = formula.text
    if not isinstance(formula, Estimator | str):
        return None
    try:
        rule = catalogue.lookup(formula, assume)
        return (str(rule), rule.declared) if rule.declared else None
    except InputError:
        if not isinstance(formula, str):
            raise
    if not needs_matrices(formula, assume) and "~" not in assume:
        return None
    with refusing("this formula cannot be read"):
        read = read_rule(formula, assume)
    return (read.parsed.text, read.declared) if read.declared else None
