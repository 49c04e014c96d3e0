"""The functions of the language that bind no variable."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise

from sympy import Expr, Mul, S

from symstein.algebra import calculus, vectors
from symstein.algebra import functions as fn
from symstein.algebra.binding import outer_nodes
from symstein.algebra.domains import domain
from symstein.algebra.symbols import has_data
from symstein.algebra.vectors import Vector
from symstein.errors import Stuck
from symstein.language.meaning import arithmetic
from symstein.language.meaning.conditions import chain_rule_provisos
from symstein.language.meaning.elaborator import Builtin, Elaborator
from symstein.language.meaning.limits import check_differentiable, check_signed
from symstein.language.meaning.operations import norm
from symstein.language.meaning.ties import require_constants
from symstein.language.meaning.values import (
    Value,
    as_scalar,
    check_same_space,
    formula_of,
    in_sample_space,
    like_any,
)
from symstein.language.syntax.tree import Refusal, Tree, call

_SPECIAL: dict[str, Callable[..., Expr]] = {
    "gamma": fn.Gamma,
    "factorial": lambda n: fn.Gamma(n + 1),
    "digamma": lambda a: fn.Polygamma(0, a),
    "polygamma": fn.Polygamma,
    "beta": fn.beta,
    "erf": fn.erf,
    "erfc": fn.erfc,
    "Phi": fn.Phi,
    "phi": fn.phi,
    "lowergamma": fn.LowerGamma,
    "uppergamma": fn.UpperGamma,
    "hyp1f1": fn.Hyp1F1,
    "hyp2f1": fn.Hyp2F1,
    "besseli": fn.BesselI,
    "besselk": fn.BesselK,
}
_COORDINATEWISE: dict[str, Callable[..., Expr]] = {
    "pos": fn.Pos,
    "sign": fn.sign,
    "abs": fn.absolute,
    "soft": fn.soft,
    "hard": fn.hard,
    "max": lambda *values: reduce(fn.maximum, values),
    "min": lambda *values: reduce(fn.minimum, values),
}
_OF_EXPONENTIAL: dict[str, Callable[[Expr], Expr]] = {
    "exp": lambda e: e,
    "sinh": lambda e: (e - 1 / e) / 2,
    "cosh": lambda e: (e + 1 / e) / 2,
    "tanh": lambda e: (e**2 - 1) / (e**2 + 1),
}


def _special(reader: Elaborator, tree: Tree) -> Value:
    args = [reader.scalar(arg) for arg in tree.args]
    if tree.text == "polygamma" and not (args[0].is_Integer and args[0] >= 0):
        raise Refusal("the order of polygamma is a whole number", tree.args[0].position)
    value = _SPECIAL[tree.text](*args)
    inner = {node for arg in args for node in outer_nodes(arg)}
    own = (n for n in outer_nodes(value) if isinstance(n, fn.Special) and n not in inner)
    reader.conditions.add(*map(domain, own))
    return value


def _check_space(reader: Elaborator, values: list[Value], position: int) -> None:
    """A function may take 0 to another number, and then the count of coordinates matters."""
    check_same_space(values, position)
    if reader.law.residual != 0 and {v.coordinate for v in values if isinstance(v, Vector)} == {0}:
        raise Stuck("this zero vector could lie in R^p or in R^k")


def _coordinatewise(reader: Elaborator, tree: Tree) -> Value:
    values = [reader.value(arg) for arg in tree.args]
    _check_space(reader, values, tree.position)
    is_rule = tree.args[0].op == "name" and reader.names.kind(tree.args[0].text) in ("let", "field")
    if tree.is_postfix_plus and is_rule and isinstance(values[0], Vector):
        message = (
            "this could be the positive-part rule, which needs a `let` of its own, "
            "or the positive part of each coordinate, which is written pos(...)"
        )
        raise Refusal(message, tree.position)
    check_signed(formula_of(values[0]), tree.position)
    value = _COORDINATEWISE[tree.text](*map(formula_of, values))
    if fn.is_unreal(value):
        raise Stuck("the argument of this is not evidently real")
    return like_any(values, value)


def _exponential(reader: Elaborator, tree: Tree) -> Value:
    value = arithmetic.exponential(reader.scalar(tree.args[0]), tree.position)
    return _OF_EXPONENTIAL[tree.text](value)


def _sqrt(reader: Elaborator, tree: Tree) -> Value:
    return arithmetic.power(reader.scalar(tree.args[0]), S.Half, reader.conditions, tree.position)


def _log(reader: Elaborator, tree: Tree) -> Value:
    return arithmetic.logarithm(reader.scalar(tree.args[0]), reader.conditions, tree.position)


def _dot(reader: Elaborator, tree: Tree) -> Value:
    left, right = map(reader.vector, tree.args)
    check_same_space([left, right], tree.position)
    return vectors.dot(left, right)


def _mean(reader: Elaborator, tree: Tree) -> Value:
    return vectors.mean(in_sample_space(reader.value(tree.args[0]), tree.args[0]))


def _differential(reader: Elaborator, tree: Tree) -> Value:
    reader.require_unbound("x", "p")
    (operand,) = tree.args
    value = reader.value(operand)
    if tree.text == "Δ":
        if not has_data(formula_of(value)):
            message = "Δ before a formula is the Laplacian in x: write * for a product"
            raise Refusal(message, tree.position)
        reader.understood[tree] = call("laplacian", operand)
    check_differentiable(formula_of(value), tree.position)
    require_constants(reader, formula_of(value), "x")
    slope = _derivative_in_x(tree, value)
    reader.conditions.add(*chain_rule_provisos(formula_of(value), formula_of(slope)))
    return slope


def _derivative_in_x(tree: Tree, value: Value) -> Value:
    (operand,) = tree.args
    if tree.text == "div":
        return calculus.div(in_sample_space(value, operand))
    if tree.text == "grad":
        return calculus.grad(as_scalar(value, operand))
    if isinstance(value, Vector):
        return calculus.vector_laplacian(in_sample_space(value, operand))
    return calculus.laplacian(value)


def _indicator(reader: Elaborator, tree: Tree, sides: list[Value]) -> Expr:
    """The indicator of a condition, coordinate by coordinate; `sides` collects what it compares."""
    tree = tree.bare
    if tree.op in ("and", "or"):
        parts = [_indicator(reader, part, sides) for part in tree.args]
        return Mul(*parts) if tree.op == "and" else 1 - Mul(*(1 - part for part in parts))
    if tree.op != "chain" or "~" in tree.text:
        raise Refusal("expected a condition, such as a < b", tree.position)
    values = [reader.value(side) for side in tree.args]
    sides += values
    factors = []
    for operator, (a, b) in zip(tree.text.split(), pairwise(map(formula_of, values)), strict=True):
        below, above = fn.Ind(b - a), fn.Ind(a - b)
        cases = {"<": below, ">": above, "<=": 1 - above, ">=": 1 - below, "!=": below + above}
        factors.append(cases.get(operator, 1 - below - above))
    return Mul(*factors)


def _ind(reader: Elaborator, tree: Tree) -> Value:
    sides: list[Value] = []
    value = _indicator(reader, tree.args[0], sides)
    _check_space(reader, sides, tree.position)
    return like_any(sides, value)


def _count(reader: Elaborator, tree: Tree) -> Value:
    value = _ind(reader, tree)
    if not isinstance(value, Vector):
        message = "count needs a condition on a vector: |x| is the norm, abs(x) the vector"
        raise Refusal(message, tree.position)
    return vectors.total(value.coordinate)


FUNCTIONS: dict[str, Builtin] = {
    **dict.fromkeys(_SPECIAL, _special),
    **dict.fromkeys(_COORDINATEWISE, _coordinatewise),
    **dict.fromkeys(_OF_EXPONENTIAL, _exponential),
    **dict.fromkeys(("div", "grad", "laplacian", "Δ"), _differential),
    "sqrt": _sqrt,
    "log": _log,
    "norm": norm,
    "dot": _dot,
    "mean": _mean,
    "ind": _ind,
    "count": _count,
}
