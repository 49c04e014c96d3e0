"""Arithmetic on scalars and vectors."""

from sympy import Add, Expr, Mul, S

from symstein.algebra import vectors
from symstein.algebra.functions import absolute
from symstein.algebra.integrals import LIMITING
from symstein.algebra.statements import Defined
from symstein.algebra.vectors import Vector
from symstein.language.meaning import arithmetic
from symstein.language.meaning.elaborator import Builtin, Elaborator
from symstein.language.meaning.limits import check_operands, check_signed
from symstein.language.meaning.values import (
    Value,
    as_scalar,
    check_same_space,
    formula_of,
    like_any,
    undeclared,
)
from symstein.language.syntax.tree import Refusal, Tree, call, product

_LONE_PRIME = "a prime marks the derivative of a function, or a vector before another: v'w"


def _sum(reader: Elaborator, tree: Tree) -> Value:
    terms = [reader.value(term) for term in tree.args]
    for term, part in zip(terms, tree.args, strict=True):
        if isinstance(term, Vector) != isinstance(terms[0], Vector):
            scalar = terms[0] if isinstance(term, Vector) else term
            hint = undeclared(scalar) or ": c*ones has c in every coordinate"
            raise Refusal(f"a scalar and a vector cannot be added{hint}", part.position)
    check_same_space(terms, tree.position)
    formulas = list(map(formula_of, terms))
    check_operands(formulas, tree.position)
    # SymPy takes 2*E[a] - E[a] for E[a], which it is only where that is finite.
    signs: dict[Expr, bool] = {}
    for piece in (piece for formula in formulas for piece in Add.make_args(formula)):
        multiple, rest = piece.as_coeff_Mul()
        if signs.setdefault(rest, multiple.p > 0) != (multiple.p > 0) and rest.has(*LIMITING):
            reader.conditions.add(Defined(rest))
    return like_any(terms, Add(*formulas))


def _product(reader: Elaborator, tree: Tree) -> Value:
    scalars: list[Expr] = []
    shown: list[Tree] = []
    # The vectors that are waiting for a partner, each with its factor and its place in `shown`.
    waiting: list[tuple[Vector, Tree, int]] = []
    for factor in tree.args:
        inside = factor.args[0] if factor.op in ("over", "cdot", "transpose") else factor
        value = reader.value(inside)
        if factor.op == "over":
            divisor = as_scalar(value, inside)
            scalars.append(arithmetic.power(divisor, -S.One, reader.conditions, inside.position))
            shown.append(factor)
        elif not isinstance(value, Vector):
            if factor.op == "transpose":
                raise Refusal(_LONE_PRIME, factor.position)
            scalars.append(value)
            shown.append(inside)
        elif waiting and (factor.op == "cdot" or waiting[-1][1].op == "transpose"):
            partner, _, place = waiting.pop()
            check_same_space([partner, value], factor.position)
            scalars.append(vectors.dot(partner, value))
            shown[place] = call("dot", shown[place], inside)
        else:
            waiting.append((value, factor, len(shown)))
            shown.append(inside)
    reader.understood[tree] = product(*shown)
    check_operands(scalars, tree.position)
    if not waiting:
        return Mul(*scalars)
    vector, factor, _ = waiting[-1]
    if factor.op == "transpose":
        raise Refusal(_LONE_PRIME, factor.position)
    if len(waiting) > 1:
        raise Refusal("two vectors are multiplied with dot(v, w)", factor.position)
    check_same_space([vector, *scalars], tree.position)
    return Vector(Mul(*scalars, vector.coordinate))


def _power(reader: Elaborator, tree: Tree) -> Value:
    base, exponent = reader.value(tree.args[0]), reader.scalar(tree.args[1])
    if isinstance(base, Vector):
        message = "a vector has no power: |x|^2 is its squared norm, vec(x_i^2, i) its squares"
        raise Refusal(message, tree.position)
    return arithmetic.power(base, exponent, reader.conditions, tree.position)


def norm(reader: Elaborator, tree: Tree) -> Value:
    value = reader.value(tree.args[0])
    if isinstance(value, Vector):
        reader.understood[tree] = Tree("norm", tree.args)
        return vectors.norm(value)
    reader.understood[tree] = Tree("bars", tree.args)
    check_signed(value, tree.position)
    return absolute(value)


def _transpose(reader: Elaborator, tree: Tree) -> Value:
    raise Refusal(_LONE_PRIME, tree.position)


OPERATIONS: dict[str, Builtin] = {
    "number": lambda reader, tree: arithmetic.literal(tree.text, tree.position),
    "group": lambda reader, tree: reader.value(tree.args[0]),
    "neg": lambda reader, tree: -reader.value(tree.args[0]),
    "add": _sum,
    "mul": _product,
    "pow": _power,
    "norm": norm,
    "transpose": _transpose,
}
