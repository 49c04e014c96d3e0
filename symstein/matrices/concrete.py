"""A claim written out in coordinates, at exact values of its matrices, vectors and numbers."""

from collections.abc import Mapping
from typing import Any

import sympy
from flint import arb
from sympy import Dummy, Expr, ImmutableMatrix, Rational, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.constants import precision
from symstein.algebra.elementary import absolute, log, real_power, soft
from symstein.algebra.integrals import ChiSquared, Integral
from symstein.algebra.symbols import NONNEGATIVE, POSITIVE, REAL, free
from symstein.enclosures import enclose
from symstein.errors import Stuck
from symstein.kernel.context import context
from symstein.matrices.normal_means import NormalMeans, over_chi_squared
from symstein.matrices.terms import (
    ARGUMENT,
    ESTIMATE,
    ONES,
    SCALAR,
    UNIT,
    MatrixClaim,
    MatrixRelation,
    MatrixTerm,
)

BITS, MAX_EXPONENT, ENCLOSING_SECONDS = 192, 200, 0.3
# The argument of an unknown function.
T = Symbol("t", **NONNEGATIVE)
_CHI_SQUARED = Dummy("chi2", **POSITIVE)
_SMOOTH: dict[str, Any] = {"exp": exp, "Phi": fn.Phi, "phi": fn.phi}


class HasNoValue(Exception):
    """A formula has no value, at any observation."""


class SingularMatrix(HasNoValue):
    pass


class ExactPoint:
    """An unknown function is rational in `T` here, a field linear, and a potential quadratic."""

    def __init__(self, problem: MatrixClaim, values: Mapping[str, Any]) -> None:
        self.problem, self.values = problem, dict(values)
        size = int(values[problem.dimension])
        self.x = [Symbol(f"x[{i}]", **REAL) for i in range(size)]
        self.values |= {
            problem.observation: ImmutableMatrix(self.x),
            ESTIMATE: ImmutableMatrix([Symbol(f"d[{i}]", **REAL) for i in range(size)]),
            ARGUMENT: T,
            **{word: Symbol(word, **POSITIVE) for word in problem.chi_squared},
        }
        # The means that have no closed form; what must be positive, and what must not be 0.
        self.balls: dict[Symbol, arb] = {}
        self.positive: list[Expr] = []
        self.nonzero: list[Expr] = []
        self._known: dict[tuple[int, int | None], tuple[MatrixTerm, Any]] = {}

    def holds(self, relation: MatrixRelation, x: tuple[Expr, ...] = ()) -> bool:
        """With data, False means on an open set around x. Raises Stuck if it is unclear."""
        left, right = self.value(relation.left), self.value(relation.right)
        if relation.left.shape == SCALAR and T in free(right - left):
            if context().holds(st.relation(left, relation.operator, right)):
                return True
            raise Stuck("an assumption may fail at some argument")
        gap = ImmutableMatrix([right - left]) if relation.left.shape == SCALAR else right - left
        has_data = any(map(self._has_data, gap))
        gap = self.at(gap, x)
        if "<" not in relation.operator:
            is_zero = not any(map(self.sign, gap))
            if is_zero and has_data and relation.operator == "!=":
                raise Stuck("the sides may be equal on a null set alone")
            return is_zero == (relation.operator == "=")
        if relation.left.is_matrix:
            if not self.is_symmetric(gap):
                return False
            if not self.is_symmetric(self.at(left, x)):
                raise Stuck("the sides are not symmetric, though their difference is")
            gap = _minor_sums(gap)
        least = min(map(self.sign, gap))
        if least == 0 and has_data and relation.operator == "<":
            raise Stuck("the sides may be equal on a null set alone")
        return least >= (relation.operator == "<")

    def at(self, value: Any, x: tuple[Expr, ...]) -> Any:
        point = dict(zip(self.x, x, strict=False))
        for guard in self.nonzero:
            if self.sign(substitute(guard, point)) == 0:
                raise Stuck("the observation is at a pole or a kink")
        if any(self.sign(substitute(guard, point)) <= 0 for guard in self.positive):
            raise Stuck("the observation is outside a function's domain")
        if isinstance(value, ImmutableMatrix):
            return value.applyfunc(lambda entry: self._number(substitute(entry, point)))
        return self._number(substitute(value, point))

    def _number(self, value: Expr) -> Expr:
        kinks = {k: self._kink(type(k), self._number(k.args[0])) for k in value.atoms(*fn.KINKS)}
        return value.xreplace(kinks)

    def _kink(self, function: type, z: Expr) -> Expr:
        if free(z) - self.balls.keys():
            return absolute(z) if function is fn.Abs else function(z)
        sign = self.sign(z)
        return (
            sign * z if function is fn.Abs else int(sign > 0) * (z if function is fn.Pos else S.One)
        )

    def sign(self, value: Expr) -> int:
        if not value.is_Rational:
            value = sympy.expand(self._number(value))
        if value.is_Rational:
            return int(sympy.sign(value))
        ball = self.ball(value)
        if not (ball > 0 or ball < 0):
            raise Stuck("a sign could not be told")
        return 1 if ball > 0 else -1

    def ball(self, value: Expr) -> arb:
        if free(value) - self.balls.keys() or fn.is_unreal(value):
            raise Stuck("this is no number")
        return enclose(value, {symbol: self.balls[symbol] for symbol in free(value)}, BITS)

    def is_symmetric(self, matrix: Any) -> bool:
        return not any(map(self.sign, matrix - matrix.T))

    def _has_data(self, value: Expr) -> bool:
        return not free(value).isdisjoint(self.x)

    def value(self, term: MatrixTerm, index: int | None = None) -> Any:
        key = id(term), index if term.indices else None
        if key not in self._known:
            self._known[key] = term, self._value(term, index)
        return self._known[key][1]

    def _value(self, term: MatrixTerm, index: int | None) -> Any:
        if term.op == "vec":
            length = int(self.values[term.shape[0]])
            return ImmutableMatrix([self.value(term.args[0], i) for i in range(length)])
        if term.op == "admissible" and not term.names.isdisjoint(self.problem.centre.names):
            raise Stuck("a rule cannot name the mean")
        if term.op == "over chi2":
            return self._over_chi_squared(*term.args)
        if term.op == "chi2":
            return _CHI_SQUARED
        if term.op == "E":
            return self._mean(term.args[0], index)
        args = [self.value(arg, index) for arg in term.args]
        rows, columns = (1 if size == UNIT else int(self.values[size]) for size in term.shape)
        match term.op, args:
            case "number", _:
                return Rational(term.text)
            case "pi", _:
                return S.Pi
            case "name", _:
                return ImmutableMatrix([1] * rows) if term.text == ONES else self.values[term.text]
            case "apply", [argument]:
                curve = self.values[term.text.rstrip("'")]
                for _ in range(term.text.count("'")):
                    curve = derivative(curve, T)
                if T in free(curve) and argument != T:
                    # The curve is given from 0 on.
                    if self._has_data(argument):
                        self.positive.append(argument)
                    elif self.sign(argument) <= 0:
                        raise Stuck("the example's function has no value there")
                return substitute(curve, {T: argument})
            case "field", [x]:
                return self.values[term.text] * x
            case "potential", [x]:
                return (x.T * self.values[term.text] * x)[0]
            case "zero", _:
                return ImmutableMatrix.zeros(rows, columns)
            case "identity", _:
                return ImmutableMatrix.eye(rows)
            case "add", [left, right]:
                return left + right
            case "mul", [left, right]:
                product = left * right
                is_inner = term.shape == SCALAR and term.args[0].shape != SCALAR
                return product[0] if is_inner else product
            case "transpose", [matrix]:
                return matrix.T
            case "coordinate", [vector]:
                return vector[index]
            case "diag", [vector]:
                return ImmutableMatrix(sympy.diag(*vector))
            case "tr", [matrix]:
                return matrix.trace()
            case "jacobian", [value]:
                entries = [value] if term.args[0].shape == SCALAR else list(value)
                variables = self.values[term.text]
                return ImmutableMatrix([[derivative(e, v) for v in variables] for e in entries])
            case "admissible", [rule]:
                return S(int(self._is_admissible(rule)))
            case "det" | "rank" | "inverse" | "root" | "eigmax" | "eigmin", [matrix]:
                return self._of_a_matrix(term.op, matrix)
        return self._of_scalars(term.op, *args)

    def _over_chi_squared(self, body: MatrixTerm, variable: MatrixTerm) -> Expr:
        degrees, noncentrality = map(self.value, variable.args)
        if self.sign(degrees) <= 0 or self.sign(noncentrality) < 0:
            raise HasNoValue("a chi-squared law needs positive degrees of freedom")
        # The enclosure checks the domain of its own integrand.
        inside = ExactPoint(self.problem, self.values).value(body)
        mean = Integral(inside, _CHI_SQUARED, ChiSquared(degrees, noncentrality))
        self.balls[symbol := Dummy("mean", **REAL)] = enclose(mean, {}, 64, ENCLOSING_SECONDS)
        return symbol

    def _is_admissible(self, rule: Any) -> bool:
        """By Cohen's theorem."""
        problem, identity = self.problem, ImmutableMatrix.eye(len(self.x))
        matrix = ImmutableMatrix([[derivative(entry, v) for v in self.x] for entry in rule])
        error = self.values[ESTIMATE] - self.value(problem.centre)
        covariance, is_linear = self.value(problem.covariance), all(e.is_Rational for e in matrix)
        is_plain = problem.loss.names <= self.values.keys()
        is_plain &= problem.covariance.names.isdisjoint(problem.centre.names)
        is_plain = is_plain and sympy.expand(self.value(problem.loss) - error.dot(error)) == 0
        is_plain = is_plain and covariance.det() != 0
        is_linear &= not any((rule - matrix * ImmutableMatrix(self.x)).expand())
        if not (is_plain and is_linear) or problem.restricts_the_mean() or problem.chi_squared:
            raise Stuck("with matrices, admissibility is decided for C*x, under squared error")
        rest = identity - matrix
        is_between = min(_minor_sums(matrix) + _minor_sums(rest)) >= 0
        is_symmetric = (matrix * covariance).is_symmetric()
        return bool(is_symmetric and is_between and rest.rows - rest.rank() < 3)

    def _of_scalars(self, function: str, z: Expr, other: Expr = S.One) -> Expr:
        if function in _SMOOTH:
            return _SMOOTH[function](z)
        if function in ("pos", "abs", "ind", "soft"):
            edges = (z - other, z + other, z) if function == "soft" else (z,)
            self.nonzero += filter(self._has_data, edges)
            if function == "soft":
                return soft(z, other)
            return self._kink({"pos": fn.Pos, "abs": fn.Abs, "ind": fn.Ind}[function], z)
        if function == "power" and other.is_Rational and abs(other) > MAX_EXPONENT:
            raise Stuck("a power is too large to write out")
        is_whole = function == "power" and other.is_Integer
        if is_whole and other >= 0:
            return z**other
        if free(z) - self.balls.keys():
            (self.nonzero if is_whole else self.positive).append(z)
        elif (sign := self.sign(z)) == 0 and function == "power" and self.sign(other) > 0:
            return S.Zero
        elif sign == 0 or (sign < 0 and not is_whole):
            raise HasNoValue(
                "a division by zero" if is_whole else "a power or a logarithm is not real"
            )
        return log(z) if function == "log" else real_power(z, other)

    def _of_a_matrix(self, function: str, matrix: Any) -> Any:
        if function == "det":
            return matrix.det(method="berkowitz")
        if matrix.is_square and matrix.is_diagonal() and function in ("inverse", "root"):
            exponent = S.Half if function == "root" else S.NegativeOne
            entries = (self._of_scalars("power", entry, exponent) for entry in matrix.diagonal())
            return ImmutableMatrix(sympy.diag(*entries))
        if not all(entry.is_Rational for entry in matrix):
            matrix = matrix.expand()
            if not all(entry.is_Rational for entry in matrix):
                raise Stuck("a matrix is not rational")
        exact = matrix.to_DM().to_field()
        if function == "rank":
            return S(exact.rank())
        if function == "inverse":
            if exact.det() == 0:
                raise SingularMatrix("a matrix is singular")
            return ImmutableMatrix(exact.inv().to_Matrix())
        roots = matrix.charpoly().real_roots()
        if len(roots) < matrix.rows:
            raise HasNoValue("a matrix has eigenvalues that are not real")
        if any(root.has(sympy.CRootOf) for root in roots):
            raise Stuck("an eigenvalue has no closed form")
        if function != "root":
            return roots[-1 if function == "eigmax" else 0]
        if not matrix.is_symmetric() or self.sign(roots[0]) < 0:
            raise HasNoValue("a matrix with a root is not positive semidefinite")
        return _root(matrix, list(dict.fromkeys(roots)))

    def _mean(self, term: MatrixTerm, index: int | None) -> Any:
        problem, guards = self.problem, (self.nonzero, self.positive)
        # The guards of a body are about one observation. A mean checks its own domain.
        known, self._known, self.nonzero, self.positive = self._known, {}, [], []
        try:
            body, needed = self.value(term, index), (self.nonzero, self.positive)
        finally:
            self._known, (self.nonzero, self.positive) = known, guards
        if any(sympy.expand(guard) == 0 for guard in needed[0]):
            raise Stuck("a divisor is 0 at every observation")
        means = NormalMeans(self.x, self.value(problem.centre), self.value(problem.covariance))
        if not all(map(means.is_surely_positive, needed[1])):
            raise Stuck("a mean may have no value")

        def mean(entry: Expr) -> Expr:
            for word, (multiple, degrees) in problem.chi_squared.items():
                law = self.values[word], self.value(multiple), self.value(degrees)
                entry = sympy.Add(*(c * part for c, part in over_chi_squared(entry, *law)))
            with precision(BITS):
                exact, enclosed = means.of(entry)
            for coefficient, ball in enclosed:
                self.balls[symbol := Dummy("mean", **REAL)] = ball
                exact += coefficient * symbol
            return exact

        return mean(body) if term.shape == SCALAR else body.applyfunc(mean)


def _minor_sums(matrix: ImmutableMatrix) -> list[Expr]:
    """A symmetric matrix is positive semidefinite exactly if none of these is negative."""
    coefficients = matrix.charpoly(simplify=sympy.expand).all_coeffs()
    return [(-1) ** i * c for i, c in enumerate(coefficients)]


def _root(matrix: Any, eigenvalues: list[Expr]) -> Any:
    """Lagrange's polynomial through the roots of the eigenvalues, at a symmetric matrix."""
    identity = ImmutableMatrix.eye(matrix.rows)
    if len(eigenvalues) > 2:
        raise Stuck("a root has no short closed form")
    low, high = (real_power(value, S.Half) for value in (eigenvalues[0], eigenvalues[-1]))
    return low * identity + (matrix - eigenvalues[0] * identity) / (low + high)
