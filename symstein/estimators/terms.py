"""From a term with matrices to the formula of a coordinate, and steps for its constants."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import add, mul

from sympy import Expr, Mul, Rational, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.elementary import absolute, exponential, log, real_power, soft
from symstein.algebra.signs import is_integer, is_nonnegative, is_positive
from symstein.algebra.symbols import (
    INTEGER,
    POSITIVE,
    POSITIVE_INTEGER,
    REAL,
    coordinate,
    has_data,
    p,
    sigma,
    x_i,
)
from symstein.errors import Stuck
from symstein.language.meaning.functions import OF_EXPONENTIAL, SPECIAL
from symstein.language.syntax.text import write_text
from symstein.matrices import terms
from symstein.matrices.terms import ONES, SCALAR, UNIT, MatrixClaim, MatrixRelation, MatrixTerm
from symstein.matrices.writing import typed
from symstein.numeric.declared import calculus
from symstein.numeric.declared.operators import SCALES, Matrix, Operators, is_diagonal, summed
from symstein.numeric.declared.setting import ESTIMATE, DeclaredFormula, Gaussian
from symstein.numeric.images import MatrixName
from symstein.numeric.rules import Requirement
from symstein.numeric.runtime.constants import Input
from symstein.numeric.runtime.matrices import MATRIX_SLACK

_KINDS = {"size": POSITIVE_INTEGER, "integer": INTEGER, "positive": POSITIVE}
_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    "pos": fn.Pos,
    "ind": fn.Ind,
    "abs": absolute,
    "soft": soft,
    **SPECIAL,
    **{word: lambda z, f=f: f(exponential(z)) for word, f in OF_EXPONENTIAL.items()},
}
_OF_COEFFICIENTS = (
    "; to estimate the coefficients of a regression, take their least-squares estimate as the "
    "observation: x ~ N(theta, sigma^2*(Z'*Z)^-1)"
)


def declared_by(problem: MatrixClaim, formula: MatrixTerm) -> DeclaredFormula:
    if problem.chi_squared:
        raise Stuck("with matrices, numbers are for a known covariance")
    if formula.shape not in (SCALAR, problem.x.shape):
        raise Stuck(
            f"it is {terms.described(formula.shape)}, and not a vector like the observation"
            + _OF_COEFFICIENTS * formula.is_vector
        )
    lowering = _Lowering(problem)
    value, covariance = lowering.value(formula), lowering.matrix(problem.covariance)
    if not covariance and not any("~" in each for each in problem.reading.assumptions):
        covariance = (sigma**2,)
    law, loss = Gaussian(lowering.value(problem.centre), covariance), lowering.value(problem.loss)
    needed = dict(map(lowering.requirement, problem.hypotheses))
    for statement, wording, result in lowering.conditions:
        if not has_data(statement) or (statement.operator != "!=" and not value.has(result)):
            needed.setdefault(statement, wording)
    inputs, sources = lowering.operators.inputs, lowering.operators.sources
    means = [name for name in sources(law.centre) if len(inputs[name][0]) == 1]
    means = [name for name in means if name not in sources(value)] or means
    return DeclaredFormula(
        value,
        law,
        loss,
        lowering.operators,
        tuple(needed.items()),
        means[0] if len(means) == 1 else "",
        problem.observation,
        problem.dimension,
        formula.is_vector,
        defaults={
            own.text: lowering.value(other)
            for each in problem.hypotheses
            for own, other in ((each.left, each.right), (each.right, each.left))
            if (each.operator, own.op, own.shape) == ("=", "name", SCALAR)
            if own.text != problem.dimension and own.text not in other.names
        },
    )


def _inputs(problem: MatrixClaim) -> dict[str, Input]:
    ordered = (
        (each.left, each.right)
        for each in problem.hypotheses
        if "<" in each.operator and each.left.is_matrix
    )
    symmetric = {side.text for sides in ordered for side in sides if side.op == "name"}
    found = {}
    for word, shape in problem.shapes.items():
        if word in (problem.observation, problem.dimension):
            continue
        if word in ("x", "u") or (word == sigma.name and shape not in (SCALAR, problem.x.shape)):
            raise Stuck(f"a call keeps the name {word} for something else")
        sizes = tuple("" if size == problem.dimension else size for size in shape if size != UNIT)
        kind = problem.kinds.get(word, "matrix")
        name = SCALES if word == sigma.name and sizes else word
        found[name] = sizes, "symmetric" if kind == "matrix" and word in symmetric else kind
    return found


def _flipped(term: MatrixTerm) -> MatrixTerm:
    """The transpose, with its primes moved inward."""
    if term.shape == SCALAR or term.op in ("identity", "diag", "root"):
        return term
    if term.op == "transpose":
        return term.args[0]
    if term.op not in ("add", "mul", "zero"):
        return terms.transpose(term)
    args = tuple(map(_flipped, term.args))
    return replace(term, args=args[::-1] if term.op == "mul" else args, shape=term.shape[::-1])


class _Lowering:
    def __init__(self, problem: MatrixClaim) -> None:
        self.problem, self.operators = problem, Operators(_inputs(problem))
        # What a part needs to have a value, the wording of that, and the part.
        self.conditions: list[tuple[st.Relation, str, Expr]] = []

    def value(self, term: MatrixTerm) -> Expr:
        """A scalar, or a coordinate of a vector."""
        op, args = term.op, term.args
        if op in ("number", "zero"):
            return Rational(term.text or 0)
        if op == "name":
            return self._named(term.text, term.is_vector)
        if op == "jacobian" and term.shape[0] == UNIT and term.text == self.problem.observation:
            return calculus.gradient(self.value(args[0]), self.operators)
        if op == "transpose" and args[0].op in ("name", "jacobian", "vec"):
            return self.value(args[0])
        if op == "transpose":
            return self.value(args[0] if args[0].is_vector else _flipped(args[0]))
        if op == "mul" and SCALAR not in (args[0].shape, args[1].shape):
            left, right = args
            if term.shape == SCALAR:
                return summed(self.value(left) * self.value(right), self._size(right.shape[0]))
            matrix, vector = (left, right) if term.is_vector else (_flipped(right), left)
            return self._times(matrix, self.value(vector))
        if op == "diagonal":
            return self.operators.diagonal(self._fixed(self.matrix(args[0])))
        if op in ("tr", "det", "rank", "eigmax", "eigmin"):
            return self._of_matrix(op, args[0])
        if op not in (*_FUNCTIONS, "add", "mul", "power", "log", "coordinate", "vec"):
            raise Stuck(f"{term.text or op} has no numerical form")
        values = [self.value(arg) for arg in args]
        if op == "power":
            return self._power(values[0], values[1], args[0])
        if op == "log":
            self._note(values[0], ">", args[0], log(values[0]))
            return log(values[0])
        if op == "polygamma" and not (values[0].is_Integer and values[0] >= 0):
            raise Stuck("the order of polygamma is a whole number")
        if op in _FUNCTIONS:
            return _FUNCTIONS[op](*values)
        return reduce(add if op == "add" else mul, values)

    def _named(self, word: str, is_vector: bool) -> Expr:
        problem = self.problem
        known = {problem.observation: x_i, problem.dimension: p, terms.ESTIMATE: ESTIMATE}
        if word in known or word == ONES:
            return known.get(word, S.One)
        if word not in problem.shapes:
            raise Stuck("an unknown function has no numerical form")
        kind = POSITIVE if word == sigma.name else _KINDS.get(problem.kinds[word], REAL)
        if is_vector:
            return coordinate(SCALES if word == sigma.name else word)
        return Symbol(word, **kind)

    def _shown(self, term: MatrixTerm) -> str:
        return write_text(typed(term, self.problem))

    def _size(self, word: str) -> Expr:
        return self._named(self.problem.dimension if word == terms.OPEN else word, False)

    def _power(self, base: Expr, exponent: Expr, written: MatrixTerm) -> Expr:
        result = real_power(base, exponent)
        if not is_integer(exponent):
            self._note(base, ">=", written, result)
        if exponent.is_Rational and exponent < 0:
            self._note(base, "!=", written, result)
        return result

    def _note(self, value: Expr, operator: str, written: MatrixTerm, result: Expr) -> None:
        if not (is_nonnegative if operator == ">=" else is_positive)(value):
            statement = st.relation(value, operator, S.Zero)
            self.conditions.append((statement, f"{self._shown(written)} {operator} 0", result))

    def _times(self, matrix: MatrixTerm, v: Expr) -> Expr:
        """Factor by factor, so that no product of matrices is formed."""
        if matrix.op == "add":
            return self._times(matrix.args[0], v) + self._times(matrix.args[1], v)
        if matrix.op == "transpose" and matrix.args[0].op in ("add", "mul", "transpose"):
            return self._times(_flipped(matrix.args[0]), v)
        if matrix.op != "mul":
            return self.operators.image(self.matrix(matrix), v)
        left, right = matrix.args
        if SCALAR in (left.shape, right.shape):
            scalar, rest = (left, right) if left.shape == SCALAR else (right, left)
            return self.value(scalar) * self._times(rest, v)
        if left.is_vector:
            return self.value(left) * summed(self.value(right) * v, self._size(right.shape[1]))
        return self._times(left, self._times(right, v))

    def matrix(self, term: MatrixTerm) -> Matrix:
        operators, op, args = self.operators, term.op, term.args
        if op == "diag" or term.shape == SCALAR:
            return (self.value(args[0] if op == "diag" else term),)
        if op in ("identity", "zero", "name"):
            return {"identity": (), "zero": (S.Zero,), "name": (MatrixName(term.text),)}[op]
        if term == self.problem.loss_matrix:
            of_x = calculus.at(self.value(self.problem.loss), ESTIMATE, x_i, operators)
            return operators.times((S.Half,), calculus.derivatives_at_zero(of_x, operators)[0])
        if op == "mul" and args[0].is_vector:
            column, row = self._fixed(tuple(map(self.value, args)))
            return operators.outer(column, row, *map(self._size, term.shape))
        if op not in ("add", "mul", "transpose", "inverse", "root"):
            raise Stuck(f"{term.text or op} has no numerical form")
        parts = [self.matrix(arg) for arg in args]
        if not all(map(is_diagonal, parts)):
            self._fixed(sum(parts, ()))
        if op in ("add", "mul"):
            return operators.plus(parts) if op == "add" else operators.times(*parts)
        if op == "transpose":
            return operators.transposed(parts[0])
        exponent = S.NegativeOne if op == "inverse" else S.Half
        if is_diagonal(parts[0]):
            return (self._power(Mul(*parts[0]), exponent, args[0]),)
        return operators.power(parts[0], exponent)

    def _fixed(self, factors: tuple[Expr, ...]) -> tuple[Expr, ...]:
        if any(has_data(factor) or factor.has(ESTIMATE) for factor in factors):
            raise Stuck("a matrix that depends on the data may only be added and multiplied")
        return factors

    def _of_matrix(self, function: str, term: MatrixTerm) -> Expr:
        operators, size = self.operators, self._size(term.shape[0])
        if function == "tr" and self._has_slopes(term):
            return summed(self._trace((), term))
        matrix = self.matrix(term)
        if function == "tr":
            return summed(
                operators.diagonal(matrix if is_diagonal(matrix) else self._fixed(matrix)), size
            )
        self._fixed(matrix)
        name = f"{function}({self._shown(term)})".replace(",", ";")
        if is_diagonal(matrix) and function in ("eigmax", "eigmin"):
            return operators.scalar(f"np.{function[3:]}", Mul(*matrix) * 1.0, shown=name)
        whole = operators.named(matrix, size)
        if function in ("eigmax", "eigmin"):
            return operators.scalar(
                "eigenvalue", whole, S(1 - 2 * (function == "eigmin")), shown=name
            )
        return operators.scalar(
            "np.linalg.det" if function == "det" else "matrix_rank", whole, shown=name
        )

    def _has_slopes(self, term: MatrixTerm) -> bool:
        return any((t.op, t.text) == ("jacobian", self.problem.observation) for t in term.walk())

    def _trace(self, weight: Matrix, term: MatrixTerm) -> Expr:
        """A term of the trace of the weight times a matrix that holds a Jacobian, as SURE does."""
        operators = self.operators
        if not self._has_slopes(term):
            return operators.diagonal(operators.times(weight, self._fixed(self.matrix(term))))
        if term.op == "add":
            return self._trace(weight, term.args[0]) + self._trace(weight, term.args[1])
        if term.op == "jacobian":
            return calculus.trace(weight, self.value(term.args[0]), operators)
        if term.op != "mul" or all(map(self._has_slopes, term.args)):
            raise Stuck("a Jacobian may stand only in a trace, times fixed matrices")
        left, right = term.args
        if self._has_slopes(right):
            return self._trace(operators.times(weight, self._fixed(self.matrix(left))), right)
        return self._trace(operators.times(self._fixed(self.matrix(right)), weight), left)

    def requirement(self, assumed: MatrixRelation) -> Requirement:
        operator, sides = assumed.operator, (assumed.left, assumed.right)
        wording = f"{self._shown(sides[0])} {operator} {self._shown(sides[1])}"
        if sides[0].op in ("zero", "number") and "<" in operator:
            wording = (
                f"{self._shown(sides[1])} {operator.replace('<', '>')} {self._shown(sides[0])}"
            )
        if all(side.op == "vec" for side in sides):
            wording = f" {operator} ".join(self._shown(side.args[0]) for side in sides)
        if sides[1] == self.problem.covariance and sides[1].op == "diag":
            wording = "a positive variance for each coordinate"
        if not sides[0].is_matrix:
            left, right = map(self.value, sides)
        elif all(map(is_diagonal, matrices := [self.matrix(side) for side in sides])):
            left, right = (Mul(*matrix) for matrix in matrices)
        else:
            size = self._size(sides[0].shape[0])
            both = [S.Zero if m == (0,) else self.operators.named(m, size) for m in matrices]
            if "<" not in operator:
                holds = self.operators.scalar("is_near", *both)
                return st.eq(holds, S(int(operator == "="))), wording
            holds = self.operators.scalar("is_below", *both, S(int(operator == "<")))
            kind = "definite" if operator == "<" else "semidefinite"
            return st.eq(holds, S.One), wording + f" (positive {kind})" * (both[0] == 0)
        is_rounded = any(
            symbol.name in self.operators.codes for symbol in (left - right).free_symbols
        )
        if is_rounded and operator in ("=", "<="):
            gap = absolute(left - right) if operator == "=" else left - right
            return st.le(
                gap, Rational(str(MATRIX_SLACK)) * (absolute(left) + absolute(right))
            ), wording
        return st.relation(left, operator, right), wording
