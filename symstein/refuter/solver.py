"""Solving algebraic conditions with z3. No verdict rests on its answers."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations_with_replacement
from typing import Any

import z3
from sympy import Add, Basic, Expr, Rational, S, Symbol, expand, sign

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.elementary import sqrt
from symstein.algebra.functions import Abs
from symstein.algebra.signs import is_integer, is_nonnegative, is_positive
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import Inner, inner, is_pointwise, p, vectors_in, vectors_of
from symstein.errors import Stuck
from symstein.kernel.deciders.facts import geometry
from symstein.kernel.deciders.smt import SolverAnswer, given_its_time

EFFORT, SECONDS = 200_000, 0.5
MAX_DEGREE, MAX_DIMENSION = 12, 2000
_RELATIONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}


def violation(hypotheses: Sequence[Statement], condition: Statement) -> dict[str, Any] | None:
    """Values by name for the condition's failure, which meet those hypotheses that are algebraic.

    A vector of which only the length matters is put on the first axis.
    """
    problem = _Constraints()
    problem.solver.add(z3.Not(problem.formula(condition)))
    problem.add_algebraic(hypotheses)
    return problem.values(MAX_DIMENSION)


def solution(hypotheses: Sequence[Statement]) -> dict[str, Any] | None:
    """Values by name that meet the algebraic hypotheses, with vectors at any angles."""
    fixed = [h for h in hypotheses if not is_pointwise(h)]
    names = vectors_in(st.All(*fixed))
    products = {inner(*pair) for pair in combinations_with_replacement(names, 2)}
    problem = _Constraints(has_directions=True)
    problem.add_algebraic([*fixed, *map(st.eq, products, products), *geometry(products, False)])
    # An example lists every coordinate of a vector.
    return problem.values(10**4 if names else 10**30)


def _exact(value: Any) -> Expr:
    """A root of a quadratic as it is, and any other algebraic number to 12 digits."""
    if not z3.is_algebraic_value(value):
        return Rational(value.as_string())
    near, terms = _exact(value.approx(12)), [_exact(term) for term in value.poly()]
    if len(terms) != 3:
        return near
    c, b, a = terms
    return -b / (2 * a) + sign(near + b / (2 * a)) * sqrt((b * b - 4 * a * c) / (4 * a * a))


def _vectors(products: Mapping[Expr, Expr]) -> dict[str, tuple[Expr, ...]]:
    """Vectors with these inner products, by Cholesky's method."""
    named = {name for symbol in products for name in vectors_of(symbol)}
    names = sorted(named, key=lambda name: (name != "ones", name))
    has_ones = "ones" in named
    pivots: list[str] = []
    rows: dict[str, list[Expr]] = {}
    for name in names:
        row = rows[name] = []
        for i, other in enumerate(pivots):
            known = sum(a * b for a, b in zip(row, rows[other], strict=False))
            row.append((products.get(inner(name, other), S.Zero) - known) / rows[other][i])
        if (rest := expand(products[inner(name, name)] - sum(c * c for c in row))) != 0:
            row.append(sqrt(rest))
            pivots.append(name)
    size = int(products[p]) if has_ones else max(len(pivots), 1)

    def basis(axis: int, i: int) -> Expr:
        """Helmert's, whose first axis is that of the ones; otherwise the standard one."""
        if not has_ones:
            return S(int(axis == i))
        step = 1 if i < axis else -axis if i == axis else 0
        return step / sqrt(axis * (axis + 1)) if axis else 1 / sqrt(size)

    return {
        name: tuple(Add(*(c * basis(j, i) for j, c in enumerate(row))) for i in range(size))
        for name, row in rows.items()
        if name != "ones"
    }


def has_no_solution(hypotheses: Sequence[Statement]) -> bool:
    """Whether the algebraic ones exclude each other, with integers taken as integers."""
    problem = _Constraints()
    problem.add_algebraic(h for h in hypotheses if type(h) is st.Relation and not h.has(*fn.KINKS))
    return problem.check() is SolverAnswer.IMPOSSIBLE


class _Constraints:
    def __init__(self, has_directions: bool = False) -> None:
        self.has_directions = has_directions
        self.context = z3.Context()
        self.solver = z3.Solver(ctx=self.context)
        self.variables: dict[Symbol, Any] = {}

    def check(self, *assumed: z3.BoolRef) -> SolverAnswer:
        def within(seconds: float) -> z3.CheckSatResult:
            self.solver.set("rlimit", EFFORT, "timeout", int(1000 * seconds))
            return self.solver.check(*assumed)

        return given_its_time(within, SECONDS)

    def add_algebraic(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            with suppress(Stuck):
                self.solver.add(self.formula(statement))

    def values(self, largest: int) -> dict[str, Any] | None:
        """Those of a model by name, with no dimension above the largest."""
        dimensions = (v for s, v in self.variables.items() if is_integer(s) and is_positive(s))
        if self.check(*(n <= largest for n in dimensions)) is not SolverAnswer.POSSIBLE:
            return None
        model = self.solver.model()
        values = {
            s: _exact(model.eval(v, model_completion=True)) for s, v in self.variables.items()
        }
        scalars = {s.name: value for s, value in values.items() if not vectors_of(s)}
        if self.has_directions:
            return scalars | _vectors(values)
        return scalars | {vectors_of(s)[0]: (sqrt(v),) for s, v in values.items() if vectors_of(s)}

    def formula(self, statement: Basic) -> Any:
        if isinstance(statement, st.Relation):
            return _RELATIONS[statement.operator](*map(self.term, statement.args[1:]))
        if isinstance(statement, st.Implies | st.Not):
            connective = z3.Implies if isinstance(statement, st.Implies) else z3.Not
            return connective(*map(self.formula, statement.args))
        if isinstance(statement, st.All | st.Either):
            connective = z3.And if isinstance(statement, st.All) else z3.Or
            return connective(*map(self.formula, statement.args), self.context)
        raise Stuck("not algebraic")

    def term(self, expr: Expr) -> Any:
        if expr.is_Rational:
            return z3.RealVal(str(expr), self.context)
        if expr.is_Symbol:
            return self._variable(expr)
        if expr.is_Add or expr.is_Mul:
            return reduce(operator.add if expr.is_Add else operator.mul, map(self.term, expr.args))
        if expr.is_Pow and (2 * expr.exp).is_Integer and abs(expr.exp) <= MAX_DEGREE:
            return self._power(self.term(expr.base), expr.exp)
        if isinstance(expr, fn.KINKS):
            z, one = self.term(expr.args[0]), self.term(Rational(1))
            # A witness must not lie on a kink.
            self.solver.add(z != 0)
            above = one if isinstance(expr, fn.Ind) else z
            return z3.If(z > 0, above, -z if isinstance(expr, Abs) else one - 1)
        raise Stuck("not algebraic")

    def _power(self, base: Any, exponent: Rational) -> Any:
        if exponent.q == 2:
            root = z3.FreshReal(ctx=self.context)
            self.solver.add(root >= 0, root * root == base)
            base = root
        power = reduce(operator.mul, [base] * abs(exponent.p))
        if exponent < 0:
            self.solver.add(base != 0)
        return power if exponent > 0 else 1 / power

    def _variable(self, symbol: Symbol) -> Any:
        is_known = isinstance(symbol, Inner) and (self.has_directions or is_nonnegative(symbol))
        if vectors_of(symbol) and not is_known:
            raise Stuck("a direction matters")
        if symbol not in self.variables:
            sort = z3.Int if is_integer(symbol) else z3.Real
            variable = self.variables[symbol] = sort(f"v{len(self.variables)}", self.context)
            if is_nonnegative(symbol):
                self.solver.add(variable > 0 if is_positive(symbol) else variable >= 0)
        variable = self.variables[symbol]
        return z3.ToReal(variable) if is_integer(symbol) else variable
