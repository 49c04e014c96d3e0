"""A term as plain SymPy, in `MatrixSymbol`s. A form is the trace of a 1 by 1 matrix."""

from typing import Any

import sympy
from sympy import Function, MatrixSymbol, Symbol

from symstein.matrices.terms import (
    ARGUMENT,
    ONES,
    SCALAR,
    UNIT,
    MatrixClaim,
    MatrixRelation,
    MatrixTerm,
)

_FUNCTIONS = {
    "add": lambda a, b: a + b,
    "power": sympy.Pow,
    "transpose": sympy.transpose,
    "inverse": sympy.Inverse,
    "root": lambda matrix: sympy.MatPow(matrix, sympy.S.Half),
    "diag": sympy.DiagMatrix,
    "tr": sympy.Trace,
    "det": sympy.Determinant,
    "pos": lambda z: sympy.Max(z, 0),
    "abs": sympy.Abs,
    "ind": lambda z: sympy.Heaviside(z, 0),
    "soft": lambda z, c: sympy.Max(z - c, 0) - sympy.Max(-z - c, 0),
    "exp": sympy.exp,
    "log": sympy.log,
}


def exported(term: MatrixTerm) -> Any:
    """What SymPy lacks, such as a mean or `eigmax`, is an undefined function of that name."""
    rows, columns = (1 if n == UNIT else Symbol(n, integer=True, positive=True) for n in term.shape)
    if term.op == "mul" and term.args[1].op == "vec" and term.args[0].names == {ONES}:
        if term.args[0].op == "transpose" and term.args[0].args[0].op == "name":
            vector = exported(term.args[1])
            return sympy.Sum(vector.lamda.expr, (_index(term.args[1]), 0, vector.rows - 1))
    args = [exported(arg) for arg in term.args]
    match term.op:
        case "number":
            return sympy.Rational(term.text)
        case "name" if term.text == ONES:
            return sympy.OneMatrix(rows, 1)
        case "name" if term.shape == SCALAR:
            return Symbol("t" if term.text == ARGUMENT else term.text, real=True)
        case "name":
            return MatrixSymbol(term.text, rows, columns)
        case "zero":
            return sympy.ZeroMatrix(rows, columns)
        case "identity":
            return sympy.Identity(rows)
        case "mul":
            is_form = term.shape == SCALAR and term.args[0].shape != SCALAR
            return sympy.Trace(args[0] * args[1]) if is_form else args[0] * args[1]
        case "coordinate":
            return args[0][_index(term), 0]
        case "vec":
            entry = sympy.Lambda((_index(term), sympy.Dummy("j")), args[0])
            return sympy.FunctionMatrix(rows, 1, entry)
        case op if op in _FUNCTIONS:
            return _FUNCTIONS[op](*args)
    word = term.text if term.op in ("apply", "field", "potential") else term.op
    value = Function(word)(*args[:1])
    return value if term.shape == SCALAR else MatrixSymbol(str(value), rows, columns)


def _index(term: MatrixTerm) -> Symbol:
    return Symbol(term.text.strip("#"), integer=True)


def exported_condition(problem: MatrixClaim) -> Any:
    """SymPy does not order matrices, so such an assumption is a symbol named by its text."""

    def one(relation: MatrixRelation) -> Any:
        left, right = exported(relation.left), exported(relation.right)
        if relation.gap.shape != SCALAR:
            return Symbol(f"{left} {relation.operator} {right}")
        operator = "==" if relation.operator == "=" else relation.operator
        return sympy.Rel(left, right, operator, evaluate=False)

    return sympy.And(*map(one, problem.hypotheses))
