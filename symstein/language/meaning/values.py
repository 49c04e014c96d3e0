"""Scalars and vectors, and the checks that one stands where it should."""

from typing import TypeAlias

from sympy import Expr, S, Symbol

from symstein.algebra import vectors
from symstein.algebra.symbols import has_coordinate
from symstein.algebra.vectors import Vector
from symstein.errors import Stuck
from symstein.language.syntax.tree import Refusal, Tree

Value: TypeAlias = Expr | Vector
_USAGE = {
    "sum": "e, j, lo, hi), such as sum(x_i^2, i, 1, p",
    "integral": "e, t, lo, hi",
    "limit": "e, t, to",
    "diff": "e, t",
    "dominates": "d, x",
}


def formula_of(value: Value) -> Expr:
    return value.coordinate if isinstance(value, Vector) else value


def is_residual(vector: Vector) -> bool:
    return bool(vector.coordinate.has(vectors.u.coordinate))


def check_same_space(values: list[Value], position: int) -> None:
    nonzero = [v for v in values if isinstance(v, Vector) and v.coordinate != 0]
    if len(set(map(is_residual, nonzero))) > 1:
        raise Refusal("u lies in R^k, so it does not combine with a vector in R^p", position)
    if nonzero and any(has_coordinate(v) for v in values if not isinstance(v, Vector)):
        raise Stuck("a single coordinate times a vector has no dimension-free form")


def check_count(tree: Tree, least: int, most: int) -> None:
    if not least <= len(tree.args) <= most:
        wanted = (
            str(least) if least == most else f"{least} {'or' if most == least + 1 else 'to'} {most}"
        )
        noun = "argument" if most == 1 else "arguments"
        usage = f": {tree.text}({_USAGE[tree.text]})" if tree.text in _USAGE else ""
        message = f"{tree.text} takes {wanted} {noun}, not {len(tree.args)}{usage}"
        raise Refusal(message, tree.position)


def variable_name(tree: Tree) -> str:
    tree = tree.bare
    if tree.op != "name" or tree.text == "oo":
        raise Refusal("expected the name of a variable", tree.position)
    return tree.text


def like(model: Value, formula: Expr) -> Value:
    """The formula as a vector, if the model is one."""
    if not isinstance(model, Vector):
        return formula
    if is_residual(model) and formula != 0 and not is_residual(Vector(formula)):
        raise Stuck("this vector lies in R^k, but its formula no longer shows u")
    return Vector(formula)


def like_any(models: list[Value], formula: Expr) -> Value:
    """The formula as a vector, if one of the models is."""
    nonzero = (v for v in models if isinstance(v, Vector) and v.coordinate != 0)
    return like(next(nonzero, max(models, key=lambda v: isinstance(v, Vector))), formula)


def as_scalar(value: Value, tree: Tree) -> Expr:
    if isinstance(value, Vector):
        raise Refusal("expected a scalar, but this is a vector", tree.position)
    return value


def undeclared(scalar: Expr) -> str:
    """A hint, where a scalar that stands for a vector is a plain name."""
    name = -scalar if scalar.could_extract_minus_sign() else scalar
    is_plain = type(name) is Symbol and not name.is_positive
    return (
        f": for a fixed vector, put `vector {name.name[:40]}` among the assumptions"
        if is_plain
        else ""
    )


def as_vector(value: Value, tree: Tree) -> Vector:
    if isinstance(value, Vector):
        return value
    if value != 0:
        raise Refusal("expected a vector, but this is a scalar" + undeclared(value), tree.position)
    return Vector(S.Zero)


def in_sample_space(value: Value, tree: Tree) -> Vector:
    vector = as_vector(value, tree)
    if is_residual(vector):
        raise Refusal("expected a vector in R^p, but this is in R^k, like u", tree.position)
    return vector


def whole_scalar(value: Value, tree: Tree) -> Expr:
    """A scalar that may be put into a vector's formula, since it names no coordinate."""
    if has_coordinate(as_scalar(value, tree)):
        raise Stuck("a single coordinate has no dimension-free form in this place")
    return value
