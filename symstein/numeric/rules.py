"""Generated functions of whole vectors: estimators, and summaries such as SURE."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Mul, S, Symbol, cancel

from symstein.algebra.binding import rewrite, substitute
from symstein.algebra.calculus import derivative, partial
from symstein.algebra.elementary import absolute, sqrt
from symstein.algebra.integrals import Integral
from symstein.algebra.quadrics import x_ones
from symstein.algebra.signs import is_integer, is_negative, is_nonnegative, is_positive, signs
from symstein.algebra.statements import All, Defined, Either, Implies, Not, Relation, Statement
from symstein.algebra.symbols import (
    NONNEGATIVE,
    REAL,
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
    vectors_in,
    vectors_of,
    x_i,
    xx,
)
from symstein.algebra.vectors import Total, Vector, norm2
from symstein.errors import InputError
from symstein.numeric.codegen import Builder, Generated, Verbatim
from symstein.numeric.images import Image, MatrixName
from symstein.numeric.lowering import call
from symstein.numeric.runtime.apply import Rule, apply
from symstein.numeric.stability import is_stable

# The array that a rule may write its result into.
_OUT = Dummy("out")
_MEAN = Dummy("mean")
# A vector in floats meets a condition such as |nu| = 1 only to within this share of its terms.
_SLACK = S.One / 10**9
# In a result this much smaller than its usual size, rounding is judged against that size instead.
FLOOR = S.One / 32
# That of a summary, unless another is given: the risk of x.
USUAL_SIZE = p * sigma**2

# A condition on the parameters or the data, and its wording for the user.
Requirement = tuple[Statement, str]


@dataclass(frozen=True)
class Signature:
    """The names of what a rule takes: x, any u and fixed vectors; then sigma and parameters."""

    vectors: tuple[str, ...]
    scalars: tuple[Symbol, ...]
    matrices: tuple[Symbol, ...] = ()

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, expr: Basic) -> "Signature":
        symbols = free(expr)
        vectors = {name for symbol in symbols for name in vectors_of(symbol)} - {"ones", "x"}
        known = {sigma, p, k} if "u" in vectors else {sigma, p}
        others = sorted((s for s in symbols - known if not vectors_of(s)), key=str)
        return cls(
            ("x", *sorted(vectors, key=lambda name: (name != "u", name))),
            (sigma, *(s for s in others if not isinstance(s, MatrixName))),
            tuple(s for s in others if isinstance(s, MatrixName)),
        )

    @property
    def names(self) -> tuple[str, ...]:
        return *self.vectors, *(symbol.name for symbol in (*self.scalars, *self.matrices))

    @property
    def parameters(self) -> tuple[str, ...]:
        """What a call must supply by keyword."""
        fixed = (name for name in self.vectors if name not in ("x", "u"))
        return (*(symbol.name for symbol in self.scalars[1:]), *fixed)

    def apply(self, rule: Rule, given: Mapping[str, Any], summary: bool = False) -> Any:
        return apply(rule, *self.arguments(given), summary)

    def arguments(self, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The vectors and the scalars, in order."""
        if extra := sorted(given.keys() - {"x", "sigma", "u", *self.parameters}):
            has = ", ".join(self.parameters) or "none"
            raise InputError(f"the formula has no parameter {', '.join(extra)}; it has {has}")
        if missing := [name for name in self.parameters if name not in given]:
            raise InputError(f"the formula needs a value for {', '.join(missing)}")
        vectors = {name: given.get(name) for name in self.vectors}
        return vectors, {s.name: given[s.name] for s in self.scalars}


class RowBuilder(Builder):
    """A function of blocks of rows, whose arguments are those of a signature."""

    hint = (
        " (in a call, p is the length of the last axis of x: "
        "pass one vector as a list, a Series or a row, not as a column)"
    )

    def __init__(self, name: str, signature: Signature, *more: Symbol) -> None:
        self.signature = signature
        self.given = [*map(coordinate, signature.vectors), *signature.scalars, *signature.matrices]
        self._sums: dict[Expr, Dummy] = {}
        super().__init__(name, [*self.given, *more])

    def spelling(self, symbol: Symbol) -> str:
        return symbol.vector if isinstance(symbol, Coordinate) else super().spelling(symbol)

    def code(self, expr: Expr) -> Expr:
        expr = substitute(rewrite(expr, self._hoisted_sum), {x_ones: p * _MEAN})
        for symbol in sorted(free(expr) - set(self.variables), key=str):
            if symbol == p or (symbol == k and "u" in self.signature.vectors):
                self.assign(symbol, call("length", self._vector("x" if symbol == p else "u")))
            elif symbol == _MEAN:
                self.assign(symbol, call("row_mean", self._vector("x")))
            elif isinstance(symbol, Inner):
                vectors = [self._vector(name) for name in symbol.vectors if name != "ones"]
                self.assign(symbol, call("dot" if vectors[1:] else "row_sum", *vectors))
        return super().code(expr)

    def checked(self, expr: Expr, size: Expr) -> Expr:
        """Code that gives nan wherever rounding would show, beside the result's usual size."""
        if is_stable(expr):
            return self.code(expr)
        formula = self.helper(RowBuilder(f"{self.name}_formula", self.signature).function(expr))
        varying = S(1 + ("u" in self.signature.vectors))
        return self.code(call("checked", formula, FLOOR * size, varying, *self.given))

    def tests(self, requirements: Iterable[Requirement]) -> Iterator[tuple[Expr, str]]:
        """Code that is true for the parameters and the data for which the formula is meant."""
        for symbol in self.signature.scalars:
            if is_integer(symbol):
                value = call("narrow", self.code(symbol))
                whole = call("==", call("np.floor", value), value)
                test = call("&", whole, call(">", value, 0)) if is_positive(symbol) else whole
                yield test, wholeness(symbol)
        for statement, wording in requirements:
            if self._can_check(statement):
                is_about_p = free(statement) == {p} and not statement.has(Integral)
                yield self._test(statement), wording + self.hint * is_about_p

    def rule(self, expr: Expr, usual: Expr = USUAL_SIZE) -> tuple[Expr, bool]:
        """The code of a rule, or a summary of this usual size; and whether it is a factor of x."""
        expr = rewrite(expr, _centred)
        if x_i in Mul.make_args(expr):
            return self.checked(expr / x_i, S.One), True
        return self.checked(expr, sqrt(xx / p) if has_coordinate(expr) else usual), False

    def _vector(self, name: str) -> Symbol:
        return self.variables[coordinate(name)]

    def _hoisted_sum(self, node: Basic) -> Dummy | None:
        if not isinstance(node, Total | Image):
            return None
        if node not in self._sums:
            kind, body = NONNEGATIVE if is_nonnegative(node) else REAL, self.code(node.body)
            if isinstance(node, Image):
                name, code = "mapped", call("image", self.code(node.matrix), body)
            else:
                name, code = "total", call("row_sum", body)
            self._sums[node] = Dummy(name, **kind)
            self.assign(self._sums[node], code)
        return self._sums[node]

    def _can_check(self, statement: Statement) -> bool:
        if isinstance(statement, All | Either | Not | Implies):
            return bool(statement.args) and all(map(self._can_check, statement.args))
        vectors = {"ones", *self.signature.vectors}
        known = {p, *self.given, *([k] if "u" in vectors else [])}
        return isinstance(statement, Relation | Defined) and all(
            symbol in known or (vectors_of(symbol) and vectors.issuperset(vectors_of(symbol)))
            for symbol in free(statement)
        )

    def _test(self, statement: Statement) -> Expr:
        if isinstance(statement, Implies):
            return self._test(statement.meaning())
        if isinstance(statement, Not):
            return call("np.logical_not", self._test(statement.args[0]))
        if isinstance(statement, Defined):
            return call(
                "np.isfinite", call("narrow", call("np.multiply", 0, self.code(statement.args[0])))
            )
        if not isinstance(statement, Relation):
            return call(
                "&" if isinstance(statement, All) else "|", *map(self._test, statement.args)
            )
        lhs, operator, rhs = statement.lhs, statement.operator, statement.rhs
        if vectors_in(statement) and operator in ("=", "<="):
            gap = absolute(lhs - rhs) if operator == "=" else lhs - rhs
            lhs, operator, rhs = gap, "<=", _SLACK * (magnitude(lhs) + magnitude(rhs))
        if vectors_in(statement):
            # The squares of a vector can be outside the range of floats.
            side = call("narrow", call("np.heaviside", self.code(rhs - lhs), S.Half)) - S.Half
            side = call("np.abs", side) if operator == "!=" else side
            return call("<=" if operator == "<=" else "<", S.Zero, side)
        sides = (call("narrow", self.code(side)) for side in (lhs, rhs))
        return call("==" if operator == "=" else operator, *sides)


def magnitude(expr: Expr) -> Expr:
    """The size that a formula would have if nothing in it cancelled."""
    if expr.is_Add or expr.is_Mul or isinstance(expr, Total):
        return expr.func(*map(magnitude, expr.args))
    if isinstance(expr, Inner):
        return sqrt(Mul(*(inner(name, name) for name in expr.vectors)))
    return expr if is_nonnegative(expr) else -expr if is_negative(expr) else absolute(expr)


def wholeness(symbol: Symbol) -> str:
    return f"{symbol.name} to be {'a positive' if is_positive(symbol) else 'an'} integer"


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
    if node.is_Mul:
        return _over_a_spread(node)
    if not (parts := completed_square(node)):
        return None
    weight, offset, rest = parts
    spread = Total(offset**2)
    if has_data(x_i - offset):
        spread = call("resolved", spread, xx, S(int(offset == x_i - x_ones / p)))
    return rest + weight * spread


def _over_a_spread(product: Expr) -> Expr | None:
    """(p - 3)/|x - mean|^2 is 0 at p = 3, with no limit to take where the coordinates are equal."""
    varying = [factor for factor in product.args if has_data(factor)]
    constants = [f for f in product.args if f not in varying and 0 in signs(f)]
    divisors = [f for f in varying if f.is_Pow and type(f.base).__name__ == "resolved"]
    if not (constants and varying and varying == divisors):
        return None
    return call("gated", Mul(*(f for f in product.args if f not in constants)), *constants)


def check_requirements(
    signature: Signature, requirements: tuple[Requirement, ...], given: Mapping[str, Any]
) -> None:
    """Refuse what a call of a rule with these requirements would refuse before it computes."""
    signature.apply(compile_rule("_check", S.Zero, signature, requirements).function, given, True)


@lru_cache(maxsize=512)
def compile_unchecked(expr: Expr, signature: Signature) -> Generated:
    """A function of the signature's arguments, as rows. It takes no limits and refuses nothing."""
    centred = rewrite(expr, lambda node: _centred(node) if node.is_Add else None)
    return RowBuilder("_formula", signature).function(centred)


@lru_cache(maxsize=512)
def compile_rule(
    name: str,
    expr: Expr,
    signature: Signature,
    requirements: tuple[Requirement, ...] = (),
    usual: Expr = USUAL_SIZE,
) -> Generated:
    """A function of the signature's arguments and `out`, for `apply`."""
    builder = RowBuilder(name, signature, _OUT)
    for test, wording in builder.tests(requirements):
        builder.assign(Dummy("met"), call("require", test, Verbatim(repr(wording))))
    code, is_factor = builder.rule(expr, usual)
    if is_factor:
        square = [builder.variables[xx]] if xx in builder.variables else []
        code = call("rescaled", builder.code(x_i), code, builder.code(_OUT), *square)
    return builder.returning(code)
