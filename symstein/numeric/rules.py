"""Source code for functions of whole vectors: estimators, and summaries such as SURE."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sympy import Abs, Add, Basic, Dummy, Expr, Mul, S, Symbol, cancel

from symstein.algebra import functions as fn
from symstein.algebra.binding import rewrite
from symstein.algebra.calculus import derivative, partial
from symstein.algebra.integrals import Integral
from symstein.algebra.statements import All, Either, Relation, Statement
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    coordinate,
    free,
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
from symstein.numeric.codegen import Source, define
from symstein.numeric.lowering import call
from symstein.numeric.runtime.apply import Rule, apply

# The array that a rule may write its result into.
_OUT = Dummy("out")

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


class RuleSource(Source):
    """A function of blocks of rows, whose arguments are those of a signature and `out`."""

    def __init__(self, signature: Signature) -> None:
        super().__init__([*map(coordinate, signature.vectors), *signature.scalars, _OUT])
        self.signature = signature
        self._sums: dict[Expr, Dummy] = {}
        self._inexact = False

    def rule(self, name: str, expr: Expr, requirements: Iterable[Requirement] = ()) -> str:
        for statement, wording in requirements:
            if self._can_check(statement):
                self.lines.append(f"require({self._test(statement)}, {wording!r})")
        self._inexact = not _is_exact(expr)
        expr = rewrite(rewrite(expr, _centred), self._hoisted_sum)
        if x_i in Mul.make_args(expr):
            factor = self.code(expr / x_i)
            return self.definition(name, f"rescaled(x, {factor}, {self.names[_OUT]})")
        return self.function(name, expr)

    def spelling(self, symbol: Symbol) -> str:
        return symbol.vector if isinstance(symbol, Coordinate) else super().spelling(symbol)

    def code(self, expr: Expr) -> str:
        for symbol in sorted(free(expr) - set(self.names), key=str):
            if symbol == p or (symbol == k and "u" in self.signature.vectors):
                self.assign(symbol, f"length({'x' if symbol == p else 'u'})")
            elif isinstance(symbol, Inner):
                names = [self.names[coordinate(v)] for v in symbol.vectors if v != "ones"]
                self.assign(symbol, f"{'dot' if names[1:] else 'row_sum'}({', '.join(names)})")
        return super().code(expr)

    def lowered(self, expr: Expr) -> Expr:
        return self._guarded(super().lowered(rewrite(expr, _gated)), amplified=False)

    def _hoisted_sum(self, node: Basic) -> Dummy | None:
        if not isinstance(node, Total):
            return None
        if node not in self._sums:
            self._sums[node] = _RowSum("total", nonnegative=node.is_nonnegative, real=True)
            self.assign(self._sums[node], f"row_sum({self.code(node.body)})")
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
        return f"narrow({self.code(statement.lhs)}) {operator} narrow({self.code(statement.rhs)})"

    def _guarded(self, expr: Expr, amplified: bool) -> Expr:
        """Put a check on each sum whose cancellation could show in the result.

        A sum is `amplified` unless it is on the scale of x, or is the factor of a vector.
        """
        name = type(expr).__name__
        if expr.is_Atom or not _varies(expr) or name in ("np.heaviside", "integrate"):
            return expr
        if expr.is_Mul:
            scales = [f for f in expr.args if _varies(f) and (f.is_Pow or not _is_vector(f))]
            return Mul(
                *(self._guarded(f, amplified or any(g != f for g in scales)) for f in expr.args)
            )
        amplified &= not expr.is_Add or {x_i, -x_i}.isdisjoint(expr.args)
        inside = amplified or not (expr.is_Add or name in ("np.maximum", "np.minimum"))
        args = [self._guarded(arg, inside) for arg in expr.args]
        if expr.is_Add and _may_cancel(expr.args, amplified):
            floor = S.Zero if amplified else Abs(x_i) if _is_vector(expr) else S.One
            return call("checked_inexact_sum" if self._inexact else "checked_sum", floor, *args)
        return expr.func(*args)


class _RowSum(Dummy):
    """A sum over the coordinates, once it has been computed."""


def _varies(expr: Expr) -> bool:
    return has_data(expr) or any(isinstance(symbol, _RowSum) for symbol in free(expr))


def _is_vector(expr: Expr) -> bool:
    return any(isinstance(symbol, Coordinate) for symbol in free(expr))


def _is_exact(expr: Expr) -> bool:
    """Whether more precision makes it more accurate: no part is always computed in floats."""
    if isinstance(expr, Integral | fn.Hyp2F1 | fn.BesselK) or not free(expr):
        return bool(expr.is_Rational and expr.q.bit_count() == 1)
    return all(_is_exact(arg) for arg in expr.args if not (expr.is_Mul and arg.is_Rational))


def _may_cancel(terms: Sequence[Expr], amplified: bool) -> bool:
    """Sums of monomials are left out: what they lose, rounding the data would lose too."""
    if all(term.is_nonnegative for term in terms) or all(term.is_nonpositive for term in terms):
        return False
    factors = [[f for f in Mul.make_args(term) if _varies(f)] for term in terms]
    bases = [f.as_base_exp()[0] for group in factors for f in group]
    if all((base.args[0] if isinstance(base, Abs) else base).is_Symbol for base in bases):
        return False
    return amplified or sum(not _is_monomial(Mul(*group)) for group in factors) > 1


def _is_monomial(term: Expr) -> bool:
    return (
        all(base.is_Symbol and power.is_positive for base, power in term.as_powers_dict().items())
        or term == 1
    )


def _gated(node: Expr) -> Expr | None:
    """An indicator or positive part switches off a factor that may be undefined where it is 0."""
    if not node.is_Mul:
        return None
    switches = [f for f in node.args if isinstance(f, fn.Ind | fn.Pos) and _varies(f)]
    rest = Mul(*(f for f in node.args if f not in switches))
    if not switches or rest.is_polynomial(*filter(_varies, free(rest))):
        return None
    return call("gated", Mul(*switches), rest)


def _centred(node: Expr) -> Expr | None:
    """Undo the expansion of |x - centre|^2, which would cancel when x is far from the origin."""
    if not node.is_Add or xx not in free(node) or _is_vector(node):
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
    residual = (partial(square) / (2 * weight)).expand()
    remainder = cancel(square - weight * norm2(Vector(residual)))
    if has_data(remainder):
        return None
    spread = Total(residual**2)
    if has_data(x_i - residual):
        spread = call("resolved", spread, xx)
    return node - square + remainder + weight * spread


@lru_cache(maxsize=512)
def compile_rule(
    expr: Expr, signature: Signature, requirements: tuple[Requirement, ...] = ()
) -> Rule:
    return define(RuleSource(signature).rule("rule", expr, requirements), "rule")
