"""Generated functions of whole vectors: estimators, and summaries such as SURE."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Mul, S, Symbol, cancel, sqrt

from symstein.algebra.binding import rewrite
from symstein.algebra.calculus import derivative, partial
from symstein.algebra.statements import All, Either, Relation, Statement
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    coordinate,
    free,
    has_coordinate,
    has_data,
    inner,
    k,
    p,
    sigma,
    vectors_of,
    x_i,
    xx,
)
from symstein.algebra.vectors import Total, Vector, norm2
from symstein.errors import InputError
from symstein.numeric.codegen import Builder, Generated, Verbatim
from symstein.numeric.lowering import call
from symstein.numeric.runtime.apply import Rule, apply
from symstein.numeric.stability import is_stable

# The array that a rule may write its result into.
_OUT = Dummy("out")
# In a result this much smaller than its usual size, rounding is judged against that size instead.
_FLOOR = S.One / 32

# A condition on the parameters, and its wording for the user.
Requirement = tuple[Statement, str]


@dataclass(frozen=True)
class Signature:
    """The names of what a rule takes: x, any u and fixed vectors; then sigma and parameters."""

    vectors: tuple[str, ...]
    scalars: tuple[Symbol, ...]

    @classmethod
    def of(cls, expr: Expr) -> "Signature":
        symbols = free(expr)
        vectors = {name for symbol in symbols for name in vectors_of(symbol)} - {"ones", "x"}
        known = {sigma, p, k} if "u" in vectors else {sigma, p}
        scalars = sorted((s for s in symbols - known if not vectors_of(s)), key=str)
        return cls(("x", *sorted(vectors, key=lambda name: (name != "u", name))), (sigma, *scalars))

    @property
    def parameters(self) -> tuple[str, ...]:
        """What a call must supply by keyword."""
        fixed = (name for name in self.vectors if name not in ("x", "u"))
        return (*(symbol.name for symbol in self.scalars[1:]), *fixed)

    def apply(self, rule: Rule, given: Mapping[str, Any], summary: bool = False) -> Any:
        if extra := sorted(given.keys() - {"x", "sigma", "u", *self.parameters}):
            has = ", ".join(self.parameters) or "none"
            raise InputError(f"the formula has no parameter {', '.join(extra)}; it has {has}")
        if missing := [name for name in self.parameters if name not in given]:
            raise InputError(f"the formula needs a value for {', '.join(missing)}")
        vectors = {name: given.get(name) for name in self.vectors}
        return apply(rule, vectors, {s.name: given[s.name] for s in self.scalars}, summary)


class _RowBuilder(Builder):
    """A function of blocks of rows, whose arguments are those of a signature."""

    def __init__(self, name: str, signature: Signature, *more: Symbol) -> None:
        self.signature = signature
        self.given = [*map(coordinate, signature.vectors), *signature.scalars]
        self._sums: dict[Expr, Dummy] = {}
        super().__init__(name, [*self.given, *more])

    def spelling(self, symbol: Symbol) -> str:
        return symbol.vector if isinstance(symbol, Coordinate) else super().spelling(symbol)

    def code(self, expr: Expr) -> Expr:
        expr = rewrite(expr, self._hoisted_sum)
        for symbol in sorted(free(expr) - set(self.variables), key=str):
            if symbol == p or (symbol == k and "u" in self.signature.vectors):
                self.assign(symbol, call("length", self._vector("x" if symbol == p else "u")))
            elif isinstance(symbol, Inner):
                vectors = [self._vector(name) for name in symbol.vectors if name != "ones"]
                self.assign(symbol, call("dot" if vectors[1:] else "row_sum", *vectors))
        return super().code(expr)

    def checked(self, expr: Expr, size: Expr) -> Expr:
        """Code that gives nan wherever rounding would show, beside the result's usual size."""
        if is_stable(expr):
            return self.code(expr)
        formula = self.helper(_RowBuilder(f"{self.name}_formula", self.signature).function(expr))
        varying = S(1 + ("u" in self.signature.vectors))
        return self.code(call("checked", formula, _FLOOR * size, varying, *self.given))

    def require(self, requirements: Iterable[Requirement]) -> None:
        """Steps that refuse the parameters for which the formula is not meant."""
        tests = []
        for symbol in self.signature.scalars:
            if symbol.is_integer:
                value = f"narrow({self.text(symbol)})"
                positive = f" & ({value} > 0)" * bool(symbol.is_positive)
                tests.append((f"({value} % 1 == 0){positive}", wholeness(symbol)))
        tests += [(self._test(s), wording) for s, wording in requirements if self._can_check(s)]
        for test, wording in tests:
            self.assign(Dummy("met"), call("require", Verbatim(test), Verbatim(repr(wording))))

    def _vector(self, name: str) -> Symbol:
        return self.variables[coordinate(name)]

    def _hoisted_sum(self, node: Basic) -> Dummy | None:
        if not isinstance(node, Total):
            return None
        if node not in self._sums:
            self._sums[node] = Dummy("total", nonnegative=node.is_nonnegative, real=True)
            self.assign(self._sums[node], call("row_sum", self.code(node.body)))
        return self._sums[node]

    def _can_check(self, statement: Statement) -> bool:
        if isinstance(statement, All | Either):
            return bool(statement.args) and all(map(self._can_check, statement.args))
        known = {p, *self.signature.scalars, *([k] if "u" in self.signature.vectors else [])}
        return isinstance(statement, Relation) and free(statement) <= known

    def _test(self, statement: Statement) -> str:
        if not isinstance(statement, Relation):
            joint = " & " if isinstance(statement, All) else " | "
            return joint.join(f"({self._test(part)})" for part in statement.args)
        operator = "==" if statement.operator == "=" else statement.operator
        return f"narrow({self.text(statement.lhs)}) {operator} narrow({self.text(statement.rhs)})"


def wholeness(symbol: Symbol) -> str:
    return f"{symbol.name} to be {'a positive' if symbol.is_positive else 'an'} integer"


def completed_square(node: Expr) -> tuple[Expr, Expr, Expr] | None:
    """A sum as weight*|offset|^2 + rest, if it holds the expansion of |x - centre|^2."""
    if not node.is_Add or xx not in free(node) or has_coordinate(node):
        return None
    crossed = {s for s in free(node) if isinstance(s, Inner) and "x" in s.vectors} - {xx}
    if not crossed:
        return None
    vectors = {v for s in crossed for v in s.vectors}
    products = {inner(v, w) for v in vectors for w in vectors} - {p}
    square = Add(*(t for t in node.args if free(t) & products and t.is_polynomial(*products)))
    weight = derivative(square, xx)
    if weight == 0 or has_data(weight):
        return None
    offset = (partial(square) / (2 * weight)).expand()
    remainder = cancel(square - weight * norm2(Vector(offset)))
    return None if has_data(remainder) else (weight, offset, node - square + remainder)


def _centred(node: Expr) -> Expr | None:
    """Undo the expansion of |x - centre|^2, which would cancel when x is far from the origin."""
    if not (parts := completed_square(node)):
        return None
    weight, offset, rest = parts
    spread = Total(offset**2)
    return rest + weight * (call("resolved", spread, xx) if has_data(x_i - offset) else spread)


@lru_cache(maxsize=512)
def compile_rule(
    name: str, expr: Expr, signature: Signature, requirements: tuple[Requirement, ...] = ()
) -> Generated:
    """A function of the signature's arguments and `out`, for `apply`."""
    builder = _RowBuilder(name, signature, _OUT)
    builder.require(requirements)
    expr = rewrite(expr, _centred)
    if x_i in Mul.make_args(expr):
        factor, (x, out) = builder.checked(expr / x_i, S.One), map(builder.code, (x_i, _OUT))
        square = [builder.variables[xx]] if xx in builder.variables else []
        return builder.returning(call("rescaled", x, factor, out, *square))
    size = sqrt(xx / p) if has_coordinate(expr) else p * sigma**2
    return builder.returning(builder.checked(expr, size))
