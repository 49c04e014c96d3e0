"""Whether a mean over a normal vector is finite, by the orders of its poles."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sympy import Add, Dummy, Expr, Mul, Pow, S, ceiling, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.linear import split
from symstein.algebra.signs import is_positive
from symstein.algebra.symbols import POSITIVE, free
from symstein.errors import Stuck
from symstein.matrices.algebra import Matrix, text, tidy
from symstein.matrices.calculus import Calculus
from symstein.matrices.functions import Functions
from symstein.matrices.order import ARGUMENT, Unmet
from symstein.matrices.theorems import Cited
from symstein.matrices.words import flat

_T = Dummy("t", **POSITIVE)


@dataclass(frozen=True)
class Quadratic:
    """(x - centre)'*matrix*(x - centre) + floor, with matrix >= 0 and floor >= 0.

    It is within constant factors of |projection*(x - centre)|^2 + floor, if that is known.
    """

    matrix: Matrix
    centre: Matrix
    floor: Expr
    projection: Matrix | None


class FiniteMeans:
    def __init__(
        self, functions: Functions, calculus: Calculus, x: Matrix, covariance: Matrix
    ) -> None:
        self.functions, self.calculus = functions, calculus
        self.knowledge, self.algebra = functions.knowledge, functions.algebra
        self.x, self._covariance, self.is_regular = x, covariance, False
        # The least value that each rank must have, for the means to be finite.
        self.ranks: dict[Expr, Expr] = {}
        self._quadratics: dict[Expr, Quadratic] = {}

    def quadratic(self, value: Expr) -> Quadratic:
        """Raises Stuck unless it is a positive quadratic form, up to a shift and a constant."""
        if value not in self._quadratics:
            self._quadratics[value] = found = self._quadratic(value)
            is_strict = self.knowledge.plainly(st.gt(found.floor, S.Zero)) or self.has_rank(
                found, 0
            )
            self.knowledge.learn(st.relation(value, ">" if is_strict else ">=", S.Zero))
        return self._quadratics[value]

    def _quadratic(self, value: Expr) -> Quadratic:
        calculus, knowledge, algebra = self.calculus, self.knowledge, self.algebra
        if calculus.degree(value) != 2 or algebra.has_coordinate(value):
            raise Stuck(f"{text(value)} is no quadratic form")
        slope = calculus.gradient(value)
        matrix = calculus.jacobian(slope).times(S.Half).normal
        centres = self._centres(matrix, calculus.matrix_at(slope, algebra.zero(self.x.shape)))
        centre = next((c for c in centres if not calculus.matrix_at(slope, c).normal.terms), None)
        if centre is None or not knowledge.holds(
            st.ge(floor := flat(calculus.at(value, centre)), 0)
        ):
            raise Stuck(f"could not show that {text(value)} >= 0")
        for inner in (matrix.identity, self._covariance):
            factor = (matrix @ inner @ matrix).normal.multiple_of(matrix)
            if factor is not None and knowledge.plainly(st.gt(factor, S.Zero)):
                if inner is self._covariance and not knowledge.is_positive(inner):
                    continue
                knowledge.learn_positive(matrix)
                return Quadratic(matrix, centre, floor, (inner @ matrix).times(1 / factor).normal)
        if knowledge.is_positive(matrix, is_strict=True):
            return Quadratic(matrix, centre, floor, matrix.identity)
        for projection in self._projections(matrix):
            if self._is_definite_on(matrix, projection):
                knowledge.learn_positive(matrix)
                return Quadratic(matrix, centre, floor, projection)
        for inner in self._metrics(matrix):
            factor = (matrix @ inner @ matrix).normal.multiple_of(matrix)
            if factor is not None and knowledge.plainly(st.gt(factor, S.Zero)):
                knowledge.learn_positive(matrix)
                return Quadratic(matrix, centre, floor, (inner @ matrix).times(1 / factor).normal)
        if not knowledge.is_positive(matrix):
            raise Stuck(f"could not show that {text(value)} >= 0")
        return Quadratic(matrix, centre, floor, self._support(matrix))

    def _metrics(self, matrix: Matrix) -> Iterator[Matrix]:
        """Definite matrices in whose inner product it may be a projection, as W'*P*W is."""
        knowledge, inverse = self.knowledge, self.functions.inverse
        if congruent := knowledge.congruent(matrix):
            with suppress(Stuck):
                yield (outer := inverse(congruent[0])) @ outer.T
        for word in matrix.terms if len(matrix.terms) > 1 else ():
            if word and all(letter.shape == matrix.shape for letter in word):
                if knowledge.is_positive(whole := self.algebra.word(*word), is_strict=True):
                    with suppress(Stuck):
                        yield inverse(whole)

    def _centres(self, matrix: Matrix, slope: Matrix) -> Iterator[Matrix]:
        """Points c that may solve 2*matrix*c + slope = 0."""
        algebra, pull = self.algebra, slope.times(-S.Half).normal
        yield algebra.zero(pull.shape)
        for word in pull.terms:
            for end in (algebra.word(*word[i:]) for i in reversed(range(len(word)))):
                if end.shape == pull.shape and (c := pull.multiple_of(matrix @ end)) is not None:
                    yield end.times(c)
        if (entry := matrix.entry) is not None and self.knowledge.is_never_zero(entry):
            yield algebra.diag(1 / entry, pull.shape[0]) @ pull

    def _support(self, matrix: Matrix) -> Matrix | None:
        """The projection on the coordinates in which a diagonal matrix is not 0."""
        algebra, entry = self.algebra, matrix.entry
        for symbol in sorted(free(entry), key=str) if entry is not None else ():
            if algebra.has_coordinate(symbol) and tidy(substitute(entry, {symbol: S.Zero})) == 0:
                if self.knowledge.plainly(st.gt(entry, S.Zero), [st.ne(symbol, S.Zero)]):
                    support = algebra.diag(fn.Ind(fn.Abs(symbol)), algebra.dimension)
                    self.knowledge.learn_projection(support)
                    return support
        return None

    def _projections(self, matrix: Matrix) -> Iterator[Matrix]:
        """Those that may have its kernel, though they need not be symmetric."""
        algebra, identity = self.algebra, matrix.identity
        ones = algebra.word(algebra.ones)
        yield identity - (ones @ ones.T).times(1 / identity.trace)
        yield from (p for p in list(self.knowledge.projections.values()) if p.shape == matrix.shape)
        for word in matrix.terms if len(matrix.terms) == 1 else ():
            for end in (algebra.word(*word[i:]) for i in range(1, len(word))):
                if end.shape == matrix.shape and (end @ end).equals(end):
                    yield end

    def _is_definite_on(self, matrix: Matrix, projection: Matrix) -> bool:
        """Whether the matrix is P'*W*P for a known W > 0."""
        known = (p.matrix for p in list(self.knowledge.positives.values()) if p.is_strict)
        words = (self.algebra.word(*w) for w in matrix.terms if w and all(all(e.shape) for e in w))
        return matrix.equals(matrix @ projection) and any(
            matrix.equals(projection.T @ weight @ projection)
            and self.knowledge.is_positive(weight, is_strict=True)
            for weight in (*words, *known)
            if weight.shape == matrix.shape
        )

    def has_rank(self, quadratic: Quadratic, above: Expr) -> bool:
        projection = quadratic.projection
        return projection is not None and self.knowledge.holds(st.gt(flat(projection.trace), above))

    def require_rank(self, quadratic: Quadratic, above: Expr, purpose: str) -> None:
        message = f"could not show that {purpose}"
        if quadratic.projection is None:
            raise Stuck(message)
        rank, least = flat(quadratic.projection.trace), 1 - ceiling(-above)
        if not self.has_rank(quadratic, above):
            raise Unmet(message, st.ge(rank, least))
        self.ranks[rank] = max(least, self.ranks.get(rank, S.Zero))

    def require_finite(self, body: Expr, power: int = 1, codimension: int = 1) -> None:
        """That |body|^power times any polynomial has a finite mean, term by term; and that each
        pole has at least this codimension."""
        self.knowledge.cited.add(Cited.POLES)
        for part, polynomial in self.calculus.by_singular_part(body).items():
            if self.is_regular and self.has_field(part):
                if any(node.is_Pow and not is_positive(node.exp) for node in self.moving(part)):
                    raise Stuck("`regular` does not reach a field beside a pole")
                continue
            poles = self._poles(part)
            if (
                len({(pole.centre.key, pole.projection and pole.projection.key) for pole in poles})
                > 1
            ):
                raise Stuck("could not show that a mean with two poles is finite")
            pole = next(iter(poles), None)
            self._check_slopes(part, power, poles)
            order = self._order(part * polynomial, pole)
            if pole:
                least = max(-power * order, S(codimension - 1))
                self.require_rank(pole, least, "a mean is finite at its pole")

    def moving(self, value: Expr) -> list[Any]:
        nodes = self.algebra.nodes(value)
        return [node for node in nodes if isinstance(node, Expr) and self.calculus.moves(node)]

    def has_field(self, value: Expr) -> bool:
        unknown = {*self.calculus.fields, *self.calculus.fields.values()}
        atoms = (self.algebra.atoms.get(node) for node in self.moving(value))
        return any(unknown & {e, e.transpose} for atom in atoms if atom for e in atom.word)

    def _poles(self, part: Expr) -> list[Quadratic]:
        powers = (n for n in self.moving(part) if n.is_Pow and not (n.exp.is_Integer and n.exp > 0))
        forms = [self.quadratic(power.base) for power in powers]
        return [q for q in forms if not self.knowledge.plainly(st.gt(q.floor, S.Zero))]

    def _check_slopes(self, part: Expr, power: int, poles: list[Quadratic]) -> None:
        """The derivative of a bounded monotone function may stand once, as a factor."""
        slopes = [n for n in self.moving(part) if isinstance(n, fn.Applied) and n.args[1] != 0]
        for slope in slopes:
            sign = fn.Applied(slope.name, 1, ARGUMENT)
            is_monotone = any(self._of_function(s) for s in (st.ge(sign, 0), st.le(sign, 0)))
            is_factor = power == len(slopes) == slope.args[1] == 1 and slope in Mul.make_args(part)
            own = self.quadratic(slope.args[2])
            is_alone = all(pole is own for pole in poles)
            if not (is_monotone and is_factor and is_alone and self.has_rank(own, S.One)):
                raise Stuck(f"could not show that the mean of {slope.name}' is finite")

    def _of_function(self, statement: st.Statement) -> bool:
        return self.knowledge.plainly(statement, [st.ge(ARGUMENT, S.Zero)])

    def _is_bounded(self, name: str) -> bool:
        value = fn.Applied(name, 0, ARGUMENT)
        sides = {side for fact in self.knowledge.of_functions for side in fact.args[1:]}
        ends = [side for side in sides if ARGUMENT not in free(side)]
        relations = st.le, st.ge
        return all(any(self._of_function(to(value, end)) for end in ends) for to in relations)

    def _order(self, value: Expr, pole: Quadratic | None) -> Expr:
        """A d such that |value| is at most a polynomial times the d-th power of the distance from
        the pole. Raises Stuck if it may grow faster than a polynomial."""
        parts = self.calculus.by_singular_part(value).items()
        orders = (
            Add(self._vanishing(c, pole), *(self._of_factor(f, pole) for f in Mul.make_args(part)))
            for part, c in parts
        )
        return min(orders, default=S.Zero)

    def _is_bounded_above(self, value: Expr) -> bool:
        moving = Add(*filter(self.calculus.moves, Add.make_args(value)))
        return self.knowledge.plainly(st.le(moving, S.Zero))

    def _vanishing(self, polynomial: Expr, pole: Quadratic | None) -> Expr:
        if pole is None or pole.projection is None:
            return S.Zero
        point = self.x + (pole.projection @ (self.x - pole.centre)).times(_T - 1)
        parts = split(self.calculus.at(polynomial, point), lambda e: _T in free(e)).items()
        powers = (
            part.as_base_exp()[1] if part != 1 else S.Zero for part, c in parts if tidy(c) != 0
        )
        return min(powers, default=S.Zero)

    def _of_factor(self, factor: Expr, pole: Quadratic | None) -> Expr:
        if self.calculus.degree(factor) is not None or isinstance(factor, fn.Ind):
            return S.Zero
        if isinstance(factor, fn.Pos) and self._is_bounded_above(factor.args[0]):
            return max(self._order(factor.args[0], pole), S.Zero)
        if isinstance(factor, fn.Pos | fn.Abs):
            return self._order(factor.args[0], pole)
        if isinstance(factor, Pow) and factor.exp.is_Integer and factor.exp > 0:
            return factor.exp * self._order(factor.base, pole)
        if isinstance(factor, Pow) and factor.exp.is_Rational:
            floor = self.quadratic(factor.base).floor
            if self.knowledge.plainly(st.gt(floor, S.Zero)):
                return S.Zero
            return 2 * factor.exp if floor == 0 or factor.exp < 0 else S.Zero
        if isinstance(factor, fn.Applied) and self._is_bounded(factor.name):
            self.quadratic(factor.args[2])
            return S.Zero
        if isinstance(factor, exp) and self.knowledge.holds(
            st.le(factor.args[0], S.Zero), effort=1
        ):
            return S.Zero
        if (summand := self.algebra.summand(factor)) is not None:
            return self._order(summand, pole)
        raise Stuck(f"could not show that the mean of {text(factor)} is finite")

    def require_smooth(self, vector: Matrix) -> Matrix:
        """That Stein's identity applies to a field. Gives its Jacobian."""
        left, right = (self.knowledge.probe(self.algebra.dimension, name) for name in "ab")
        if any(isinstance(node, fn.Ind) for node in self.moving(left.dot(vector))):
            raise Stuck("the rule may jump, and then Stein's identity does not apply")
        slopes = self.calculus.jacobian(vector)
        self.require_finite(left.dot(vector), codimension=2)
        self.require_finite(left.dot(slopes @ right), codimension=2)
        return slopes
