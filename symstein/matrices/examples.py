"""The search for small rational values that meet the assumptions. It only suggests them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from math import inf
from random import Random
from typing import Any

import sympy
from sympy import Dummy, Expr, ImmutableMatrix, Rational, S

from symstein.algebra.symbols import REAL
from symstein.budget import check_time
from symstein.errors import Stuck
from symstein.matrices.concrete import ExactPoint, HasNoValue, T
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

Values = dict[str, Any]
_TRIES, _SMALL_ATTEMPTS = 8, 5
_NUMBERS = [Rational(n) for n in ("2", "1", "3", "1/2", "5", "1/10", "10", "-1", "-2", "0")]


class Examples:
    """A mean that is no polynomial is enclosed only for diagonal matrices, and is most likely to
    be extreme where one eigenvalue stands apart and theta lies along an axis."""

    def __init__(self, problem: MatrixClaim) -> None:
        self.problem, self.random = problem, Random(0)
        self.given = {problem.observation, ESTIMATE, ONES, ARGUMENT, *problem.chi_squared}
        bodies = (part for term in problem.terms() if term.op == "E" for part in term.walk())
        self.is_singular = any(
            problem.observation in part.names
            and part.op in ("power", "pos", "abs", "ind")
            and not (part.op == "power" and part.args[1].text.isdigit())
            for part in bodies
        )
        used = set[str]().union(*map(self._needs, (*problem.claim, *problem.hypotheses)))
        self.words = sorted(used, key=self._turn)
        self.is_diagonal = self.is_thin = False

    def _needs(self, relation: MatrixRelation) -> set[str]:
        problem, parts = self.problem, [relation.gap]
        if any(term.op in ("E", "admissible") for term in relation.gap.walk()):
            parts += [problem.centre, problem.covariance]
            parts += [term for law in problem.chi_squared.values() for term in law]
        sizes = {size for part in parts for term in part.walk() for size in term.shape}
        return {problem.dimension, *sizes}.union(*(p.names for p in parts)) - self.given - {UNIT}

    def _turn(self, word: str) -> tuple[int, int]:
        shape, kinds = self.problem.shapes.get(word, SCALAR), self.problem.kinds
        place = 0 if kinds[word] == "size" else 3 - sum(size != UNIT for size in shape)
        return place + (kinds[word] == "function"), list(kinds).index(word)

    def __iter__(self) -> Iterator[Values]:
        needs = [(h, self._needs(h)) for h in self.problem.hypotheses]
        seen = set()
        for attempt in count():
            check_time()
            self.is_diagonal = self.random.random() < (0.9 if self.is_singular else 0.3)
            self.is_thin = self.random.random() < 0.3
            values: Values = {}
            for word in self.words:
                known = {*values, word}
                due = [h for h, needed in needs if word in needed and needed <= known]
                if not self._choose(word, values, due, attempt):
                    break
            else:
                if (key := tuple(values.values())) not in seen:
                    seen.add(key)
                    yield values

    def observation(self, size: int) -> tuple[Expr, ...]:
        scale = self.random.choice([S.One, S.One, Rational(1, 3), S(3)])
        return tuple(scale * self.random.choice([1, 2, 3, -1, -2, 5]) for _ in range(size))

    def _choose(self, word: str, values: Values, due: list[MatrixRelation], attempt: int) -> bool:
        is_number = self.problem.shapes.get(word, SCALAR) == SCALAR
        has_edges = is_number and self.problem.kinds[word] != "size"
        edges = list(self._edges(word, values, due)) if has_edges else []
        for tries in range(_TRIES):
            values[word] = self._value(word, values, edges, attempt + 3 * tries)
            with suppress(Stuck, HasNoValue):
                if tries % 2 == 0 and not is_number:
                    values[word] = self._solved(word, values, due)
                point = ExactPoint(self.problem, values)
                if values[word] is not None and all(map(point.holds, due)):
                    if self.problem.kinds[word] == "function" and attempt > _SMALL_ATTEMPTS:
                        self._bend(word, values, due)
                    return True
        return False

    def _bend(self, word: str, values: Values, due: list[MatrixRelation]) -> None:
        """Let a constant function fall to 0 or rise from it, if the assumptions allow that."""
        rising = T / (self.random.choice([1, 10, 100, 100]) + T)
        curve = values[word] * self.random.choice([1 - rising**3, 1 - rising**3, rising, S.One])
        with suppress(Stuck, HasNoValue):
            if all(map(ExactPoint(self.problem, {**values, word: curve}).holds, due)):
                values[word] = curve

    def _solved(self, word: str, values: Values, due: list[MatrixRelation]) -> Any:
        """A vector or a matrix, with as few entries changed as the linear equations need."""
        drawn, equations = values[word], [h for h in due if h.operator == "="]
        orders = [h for h in due if h.operator == "<=" and h.gap.shape != SCALAR]
        if orders and self.random.random() < 0.1:
            # A claim is most likely to fail where an assumed order is tight.
            equations.append(self.random.choice(orders))
        if not equations or self.problem.kinds[word] not in ("vector", "matrix", "symmetric"):
            return drawn
        unknowns = [Dummy("entry", **REAL) for _ in drawn]
        point = ExactPoint(self.problem, {**values, word: ImmutableMatrix(*drawn.shape, unknowns)})
        gaps = []
        for equation in (h for h in equations if _degree(h.gap, word) == 1):
            gap = point.value(equation.gap)
            gaps += [gap] if equation.gap.shape == SCALAR else list(gap)
        if not gaps:
            is_square = self.problem.kinds[word] == "matrix" and drawn.is_square
            is_quadratic = is_square and any(_degree(h.gap, word) == 2 for h in equations)
            kind = self.random.choice(["orthogonal", "projection"])
            size = drawn.rows
            return ImmutableMatrix(self._matrix(kind, size, size, [])) if is_quadratic else drawn
        for solution in sympy.linsolve(list(map(sympy.expand, gaps)), unknowns):
            entries = ImmutableMatrix(*drawn.shape, solution)
            entries = entries.xreplace(dict(zip(unknowns, drawn, strict=True)))
            is_fit = self.problem.kinds[word] != "symmetric" or entries.is_symmetric()
            return entries if is_fit and all(entry.is_Rational for entry in entries) else drawn
        return drawn

    def _edges(self, word: str, values: Values, due: list[MatrixRelation]) -> Iterator[Expr]:
        """The values of a number at which an assumption is tight."""
        unknown = Dummy("unknown", **REAL)
        for relation in (relation for relation in due if relation.gap.shape == SCALAR):
            with suppress(Stuck, HasNoValue, sympy.PolynomialError, NotImplementedError):
                gap = ExactPoint(self.problem, {**values, word: unknown}).value(relation.gap)
                top = sympy.Poly(sympy.numer(sympy.together(gap)), unknown)
                if top.degree() == 1:
                    root = -top.nth(0) / top.nth(1)
                    if root.is_number:
                        yield root if root.is_Rational else Rational(str(root.evalf(3)))
                elif top.domain.is_ZZ or top.domain.is_QQ:
                    yield from top.ground_roots()

    def _value(self, word: str, values: Values, edges: list[Expr], attempt: int) -> Any:
        kind, choice = self.problem.kinds[word], self.random.choice
        if kind == "size":
            usual = [5, 5, 5, 6, 3, 4, 7, 9] if self.is_singular else [2, 2, 2, 3, 3, 1]
            if word != self.problem.dimension:
                return S(self.random.randint(1, int(values[self.problem.dimension]) + 1))
            if attempt < _SMALL_ATTEMPTS and not self.is_singular:
                return S(2)
            return S(choice(usual + list(range(1, min(attempt // 3, 13)))))
        if kind in ("field", "potential"):
            # What is assumed of a field is seen to hold everywhere only where x drops out of it.
            is_assumed = any(word in h.gap.names for h in self.problem.hypotheses)
            entries = self._entries(*[int(values[self.problem.dimension])] * 2)
            return entries * int(not is_assumed or self.random.random() < 0.5)
        if (shape := self.problem.shapes.get(word, SCALAR)) == SCALAR:
            value = choice(_NUMBERS)
            if edges and self.random.random() < 0.8:
                step = choice([0, 0, 0, Rational(1, 10), Rational(-1, 10), 1, -1])
                value = choice([*edges, max(edges), max(edges)]) + step
            # Some would take the s of a variance s^2 to be positive.
            is_scale = kind == "positive" or word in self.problem.covariance.names
            is_unfit = (is_scale and value <= 0) or (kind == "integer" and value.q != 1)
            return None if is_unfit else value
        rows = int(values[shape[0]])
        if shape[1] == UNIT:
            # An observation that an assumption restricts may have to be short.
            is_short = self.problem.observation == f"#{word}" and self.random.random() < 0.3
            return ImmutableMatrix(self._vector(word, rows)) / (8 if is_short else 1)
        others = [v for w, v in values.items() if w != word and self.problem.shapes.get(w) == shape]
        return ImmutableMatrix(self._matrix(kind, rows, int(values[shape[1]]), others))

    def _entries(self, rows: int, columns: int) -> Any:
        pool = self.random.choice([(0, 1, 1, -1, 2), (0, 1, -1, 2, -2, 3, -3)])
        return ImmutableMatrix(rows, columns, lambda i, j: self.random.choice(pool))

    def _spectrum(self, size: int) -> list[int]:
        apart, choice = self.random.choice([2, 4, 4, 9, 16, 25]), self.random.choice
        spectra = [[apart] + [1] * (size - 1)] * 3 + [[1] + [min(apart, 9)] * (size - 1)]
        mixed = [choice([1, 2, 3, 4]) for _ in range(size)]
        return choice([*spectra, [min(apart, 4)] * size, mixed])

    def _vector(self, word: str, size: int) -> Any:
        choice, draw = self.random.choice, self.random.random()
        if word in self.problem.axes:
            place = self.problem.axes[word] or self.random.randint(1, size)
            return [int(i + 1 == place) for i in range(size)]
        if word in self.problem.covariance.names:
            units = [1, 4] if draw < 0.1 else [choice([4, 25])] if draw < 0.3 else [1]
            return [Rational(v, choice(units)) for v in self._spectrum(size)]
        if draw < 0.15:
            return [0 if draw < 0.1 else choice([1, 2])] * size
        if draw < (0.95 if self.is_singular else 0.4):
            axis = choice([0, 0, size - 1])
            length = choice([1, 2, 4, 4, 8, 12, 20] if self.is_singular else [1, 2, 3, 10])
            return [length * (i == axis) for i in range(size)]
        return self._entries(size, 1) if draw < 0.85 else self._spectrum(size)

    def _matrix(self, kind: str, rows: int, columns: int, others: list[Any]) -> Any:
        random, identity = self.random, sympy.eye(rows)
        if kind == "projection":
            rank = random.randint(0, rows)
            if self.is_diagonal or self.is_singular or not rank:
                ones = [1] * rank + [0] * (rows - rank)
                return sympy.diag(*ones[:: random.choice([1, 1, -1])])
            basis = sympy.Matrix.hstack(identity[:, :0], *self._entries(rows, rank).columnspace())
            return basis * (basis.T * basis).inv() * basis.T if basis.cols else 0 * identity
        if kind == "orthogonal":
            skew = self._entries(rows, rows) * int(not self.is_diagonal)
            signs = sympy.diag(*(random.choice([1, -1]) for _ in range(rows)))
            return signs * (identity - skew + skew.T) * (identity + skew - skew.T).inv()
        if rows != columns:
            if self.is_diagonal:
                spectrum = self._spectrum(columns)
                return sympy.Matrix(rows, columns, lambda i, j: (i == j) * spectrum[j])
            return self._entries(rows, columns)
        if self.is_diagonal:
            factors = random.choice([[1], [1], [1], [1], [Rational(1, 25)], [1, 0], [1, -1]])
            spectrum = self._spectrum(rows)
            factors = [Rational(1, max(spectrum))] if random.random() < 0.1 else factors
            return sympy.diag(*(random.choice(factors) * v for v in spectrum))
        entries, column = self._entries(rows, rows), self._entries(rows, 1)
        squares = [entries * entries.T, column * column.T, column * column.T + identity / 10]
        if self.is_thin and random.random() < 0.9:
            return column * column.T + identity / 100
        squares += [other + column * column.T for other in others[-1:] if other.is_symmetric()]
        general = [entries] * 6 + [entries - entries.T] if kind == "matrix" else []
        return random.choice([*squares, squares[0], entries + entries.T, *general])


def _degree(term: MatrixTerm, word: str) -> float:
    """As a polynomial in the entries of a name."""
    if word not in term.names or term.op == "name":
        return int(word in term.names)
    degrees = [_degree(arg, word) for arg in term.args]
    is_linear = term.op in ("add", "transpose", "tr", "diag", "vec", "coordinate")
    return sum(degrees) if term.op == "mul" else max(degrees) if is_linear else inf
