"""The proof of a claim with matrices: each relation is brought down to scalar algebra."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sympy import Add, Dummy, Expr, Mul, S, exp, fraction, together

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.integrals import Integral
from symstein.algebra.linear import split
from symstein.algebra.signs import is_integer
from symstein.algebra.symbols import POSITIVE, free, free_in
from symstein.errors import Stuck
from symstein.formulas.grounds import rests_on
from symstein.kernel.theorem import Theorem
from symstein.language.syntax.text import write_text
from symstein.matrices import chi_squared, terms
from symstein.matrices.algebra import Matrix, tidy
from symstein.matrices.calculus import Calculus
from symstein.matrices.order import Inference
from symstein.matrices.sums import summands
from symstein.matrices.symbolic import Symbolic
from symstein.matrices.terms import SCALAR, MatrixClaim, MatrixRelation, MatrixTerm
from symstein.matrices.theorems import Cited
from symstein.matrices.words import flat
from symstein.matrices.writing import typed

# Words, and the formula for each {} in them.
Case = tuple[Any, ...]
_Way = tuple[Callable[[Expr], Expr], Cited | None]
_LONGEST = 300


@dataclass
class Justification:
    """How one relation was shown, for the steps to be written from."""

    relation: MatrixRelation
    # The gap is the mean of `body` by `reason`, or at least that if `is_bound`.
    body: Expr | None = None
    reason: Cited | None = None
    is_bound: bool = False
    # The scalar statement that it came down to.
    inference: Inference | None = None
    # Where a dominance is strict: in words, and the form that they speak of.
    strictness: tuple[str, Expr | None] | None = None
    # The kernel's theorem, where the methods without matrices took over.
    theorem: Theorem | None = None
    # The chi-squared forms of its canonical form, with their degrees of freedom.
    blocks: list[tuple[Expr, Expr]] = field(default_factory=list)
    is_by_coordinates: bool = False


class MatrixProof:
    """Making one raises Stuck unless the whole claim is proved. `case` says what it supposes."""

    def __init__(self, problem: MatrixClaim, case: Case = (), *cited: Cited) -> None:
        self.symbolic = symbolic = self._symbolic(problem)
        symbolic.require_what_was_read()
        self.knowledge, self.algebra, self.means = (
            symbolic.knowledge,
            symbolic.algebra,
            symbolic.means,
        )
        self.case, self.arguments = case, list[Justification]()
        self.knowledge.cited.update(cited)
        for relation in problem.claim:
            # The first reading makes the inverses and roots, whose equations the second uses.
            symbolic.value(relation.gap)
        for relation in problem.claim:
            self.arguments.append(Justification(relation))
            if not self._shows(relation):
                left, right = (
                    write_text(typed(s, problem)) for s in (relation.left, relation.right)
                )
                goal = f"{left} {relation.operator} {right}"
                raise Stuck(f"could not show that {goal if len(goal) < _LONGEST else 'it holds'}")

    def _symbolic(self, problem: MatrixClaim) -> Symbolic:
        return Symbolic(problem)

    @property
    def grounds(self) -> tuple[str, ...]:
        cited = (theorem.title for theorem in Cited if theorem in self.knowledge.cited)
        theorems = [argument.theorem for argument in self.arguments if argument.theorem]
        theorems += (inference.theorem for inference in self.knowledge.inferences)
        return tuple(dict.fromkeys((*cited, *rests_on(*theorems))))

    def _shows(self, relation: MatrixRelation) -> bool:
        left, right = map(self.symbolic.value, (relation.left, relation.right))
        if relation.left.shape != SCALAR:
            return self._of_matrices(left, relation.operator, right)
        if self._scalar(right - left, relation.operator, relation.is_dominance):
            return True
        if self._by_logarithms(left, right, relation):
            return True
        return self._learn_squares(relation) and self._scalar(
            right - left, relation.operator, relation.is_dominance
        )

    def _by_logarithms(self, left: Expr, right: Expr, relation: MatrixRelation) -> bool:
        """A determinant on its axes is a product, and its logarithm a sum over the coordinates."""
        sides = left, right
        if free_in(sides) & self.symbolic.bodies.keys() or not (left.has(exp) and right.has(exp)):
            return False
        if not all(self.knowledge.plainly(st.gt(side, S.Zero)) for side in sides):
            return False
        low, high = map(self.symbolic.functions.logarithm, sides)
        return self._scalar(high - low, relation.operator, relation.is_dominance)

    def _learn_squares(self, relation: MatrixRelation) -> bool:
        """Of two vectors whose mean squares are compared, the difference has one too."""
        vectors = [_squared(side) for side in (relation.left, relation.right)]
        with suppress(Stuck, terms.Mismatch):
            if vectors[0] and vectors[1] and relation.operator != "=":
                gap = terms.subtract(vectors[0], vectors[1])
                square = terms.multiply(terms.transpose(gap), gap)
                is_mean = relation.left.op == "E"
                value = self.symbolic.value(terms.mean(square) if is_mean else square)
                self.knowledge.learn(st.ge(flat(value), S.Zero))
                return free(value).isdisjoint(self.symbolic.bodies)
        return False

    def _of_matrices(self, left: Matrix, operator: str, right: Matrix) -> bool:
        gap = (right - left).normal
        if operator == "!=":
            return self._scalar((gap.T @ gap).trace, "<")
        if operator == "=":
            return self._is_zero(gap) or self._scalar(-(gap.T @ gap).trace, "<=")
        if all(gap.shape):
            is_positive = self.knowledge.is_positive(gap, operator == "<", effort=2)
            return left.is_symmetric and is_positive
        return bool(gap.shape[0]) and self._pointwise(self.algebra.coordinate(gap), operator)

    def _is_zero(self, gap: Matrix) -> bool:
        """Also after it is multiplied by a matrix that has an inverse."""
        multiples, inverted = [gap], list(self.symbolic.functions.inverted.values())
        for _ in range(2):
            lefts = [m @ g for g in multiples for m in inverted if m.shape[1] == g.shape[0]]
            rights = [g @ m for g in multiples for m in inverted if g.shape[1] == m.shape[0]]
            multiples += lefts + rights
        for multiple in multiples:
            coefficients = multiple.normal.terms.values()
            if all(self.knowledge.plainly(st.eq(c, S.Zero)) for c in coefficients):
                return True
        is_vector = gap.shape[0] and not gap.shape[1]
        return bool(is_vector) and self.knowledge.plainly(
            st.eq(self.algebra.coordinate(gap), S.Zero)
        )

    def _scalar(self, gap: Expr, operator: str, is_dominance: bool = False) -> bool:
        """Whether 0 `operator` gap."""
        if free(gap) & self.symbolic.bodies.keys():
            return self._of_means(gap, operator, is_dominance)
        gap = flat(gap)
        if gap.has(Integral):
            return self._by_the_kernel(st.relation(S.Zero, "<" if is_dominance else operator, gap))
        if not is_dominance:
            return self._pointwise(gap, operator)
        return self._pointwise(gap, "<") or (
            self._gains_at_zero(gap) and self._pointwise(gap, "<=")
        )

    def _gains_at_zero(self, gap: Expr) -> bool:
        """Whether theta = 0 meets the assumptions, and the gap is positive there."""
        problem, centre = self.symbolic.problem, self.symbolic.problem.centre
        bounds = [h for h in problem.hypotheses if centre.text in h.gap.names]
        is_free = not replace(problem, hypotheses=[]).restricts_the_mean()
        if not is_free or any(h.gap.shape != SCALAR for h in bounds):
            return False
        theta, zero = Calculus(self.algebra, centre.text, {}), self.algebra.zero(centre.shape)
        at_zero = ((theta.at(self.symbolic.value(h.gap), zero), h.operator) for h in bounds)
        is_allowed = all(self.knowledge.holds(st.relation(S.Zero, op, g)) for g, op in at_zero)
        self.arguments[-1].strictness = "where the mean is 0", None
        return is_allowed and self._pointwise(theta.at(gap, zero), "<")

    def _pointwise(self, gap: Expr, operator: str, effort: int = 2) -> bool:
        goal, knowledge = st.relation(S.Zero, operator, gap), self.knowledge
        each = summands(knowledge, self.means.calculus, gap) if operator != "!=" else ()
        is_shown = knowledge.plainly(goal) or any(self._of_each(term, operator) for term in each)
        if is_shown or knowledge.holds(goal, effort=effort):
            self.arguments[-1].inference = knowledge.inferences[-1]
            return True
        return False

    def _of_each(self, summand: Expr, operator: str) -> bool:
        # Almost every observation is off the kinks that are plainly in one of its coordinates.
        own, goal = self.algebra.coordinate(self.means.x), st.relation(S.Zero, operator, summand)
        edges = (kink.args[0] for kink in sorted(summand.atoms(fn.Ind), key=str))
        off = [st.ne(edge, S.Zero) for edge in edges if self._is_off_a_null_set(edge, own)]
        if self.knowledge.plainly(goal, off):
            return True
        return summand.has(fn.Log, exp) and self._by_the_kernel(goal)

    def _is_off_a_null_set(self, edge: Expr, own: Expr) -> bool:
        moving = [term for term in Add.make_args(edge) if self.means.calculus.moves(term)]
        return len(moving) == 1 and moving[0].as_coeff_Mul()[1] in (own, own**2, fn.Abs(own))

    def _of_means(self, gap: Expr, operator: str, is_dominance: bool) -> bool:
        strict = "<" if is_dominance else operator
        body = self.symbolic.as_one_mean(gap) if operator != "!=" else None
        if body is None or body.has(Integral):
            return self._by_chi_squared(gap, strict)
        return (
            self._by_a_body(body, operator, is_dominance, effort=1)
            or self._by_chi_squared(gap, strict)
            or self._by_a_body(body, operator, is_dominance, effort=2)
            or (operator != "=" and self._by_a_round_form(body, strict))
        )

    def _by_a_body(self, body: Expr, operator: str, is_dominance: bool, effort: int) -> bool:
        for other, reason in self._same_mean(body, operator):
            if self._pointwise(other, "=" if operator == "=" else "<=", effort):
                if not (is_dominance or operator == "<") or self._is_ever_positive(other, effort):
                    argument = self.arguments[-1]
                    argument.body, argument.reason = other, reason
                    argument.is_bound = reason in (Cited.DIRECTION, Cited.REFLECTION)
                    return True
        return False

    def _same_mean(self, body: Expr, operator: str) -> Iterator[tuple[Expr, Cited | None]]:
        """Bodies with the same mean, or for an inequality with one that is no larger."""
        means = self.means
        ways: list[_Way] = [
            (means.unbiased, Cited.STEIN),
            (means.without_the_residual, Cited.INDEPENDENCE),
            (means.with_moments, None),
            (flat, None),
            (means.below_a_tangent, Cited.JENSEN),
        ]
        if operator != "=":
            signs: list[_Way] = [
                (partial(chi_squared.without_the_direction, means), Cited.DIRECTION),
                (means.without_the_coordinates, Cited.REFLECTION),
            ]
            ways = [*signs, *ways] if body.has(*fn.KINKS) else [*ways, *signs]
            ways.append((partial(means.below_the_bound, is_unbiased=True), Cited.STEIN))
            ways.append((partial(means.below_the_bound, is_unbiased=False), None))
        seen = set()
        for way, reason in ways:
            cited = set(self.knowledge.cited)
            with suppress(Stuck):
                if (other := flat(way(body))) not in seen:
                    seen.add(other)
                    yield other, reason
            self.knowledge.cited &= cited

    def _is_ever_positive(self, body: Expr, effort: int) -> bool:
        """Everywhere, or where a quadratic form is beyond all the kinks, or short of them all."""
        goal, t = st.gt(body, S.Zero), Dummy("t", **POSITIVE)
        if self.knowledge.holds(goal, effort=effort) or self._is_a_positive_sum(body):
            self.arguments[-1].strictness = "at almost every observation", None
            return True
        for form in dict.fromkeys(self.means.forms(body)):
            with suppress(Stuck):
                quadratic = self.means.convergence.quadratic(form)
                if quadratic.floor != 0 or not self.means.convergence.has_rank(quadratic, S.Zero):
                    continue
                edges = [self._edge(kink.args[0], form, t) for kink in body.atoms(*fn.KINKS)]
                regions = {"large": [st.gt(form, edge) for edge in edges]}
                if all(self.knowledge.plainly(st.gt(edge, S.Zero)) for edge in edges):
                    regions["small"] = [st.lt(form, edge) for edge in edges]
                for word, region in regions.items():
                    if self.knowledge.holds(goal, region, effort):
                        self.arguments[-1].strictness = f"at {word} values of", form
                        return True
        return False

    def _is_a_positive_sum(self, body: Expr) -> bool:
        """Gathered into one sum, it may be a quadratic form that is not 0."""
        for summand in summands(self.knowledge, self.means.calculus, body):
            total = tidy(self.algebra.total(tidy(summand), self.algebra.length_of(summand)))
            for factor in Mul.make_args(total):
                with suppress(Stuck):
                    self.means.convergence.quadratic(factor)
            if self.knowledge.plainly(st.gt(total, S.Zero)):
                return True
        return False

    def _edge(self, argument: Expr, form: Expr, t: Expr) -> Expr:
        top = fraction(together(self.means.in_terms_of(argument, form, t)))[0]
        line = split(top, lambda e: t in free(e))
        if set(line) - {S.One} != {t} or self.means.calculus.moves(top):
            raise Stuck("a kink is not at one value of the form")
        if not self.knowledge.is_never_zero(line[t]):
            raise Stuck("a kink is not at one value of the form")
        return -line.get(S.One, S.Zero) / line[t]

    def _by_chi_squared(self, gap: Expr, operator: str) -> bool:
        """The methods for one chi-squared variable take over."""
        means, values = self.means, {}
        if self.symbolic.kept:
            return False
        for symbol in sorted(free(gap) & self.symbolic.bodies.keys(), key=str):
            body = self.symbolic.bodies[symbol]
            for way in (
                (means.unbiased, flat) if means.theta and means.theta.moves(body) else (flat,)
            ):
                with suppress(Stuck):
                    values[symbol] = chi_squared.as_chi_squared(means, way(body))
                    break
            else:
                return False
        return self._by_the_kernel(st.relation(S.Zero, operator, substitute(gap, values)))

    def _by_the_kernel(self, goal: st.Statement) -> bool:
        self.arguments[-1].theorem = self.knowledge.proves(goal)
        return self.arguments[-1].theorem is not None

    def _by_a_round_form(self, body: Expr, operator: str) -> bool:
        """With a form bounded by a multiple of x'*Sigma^-1*x, which is chi-squared."""
        means, atoms = self.means, self.algebra.atoms
        fixed = (s for s in free(body) if s not in atoms or atoms[s].kind.startswith("eig"))
        for multiple in sorted((s for s in fixed if not is_integer(s)), key=str):
            with suppress(Stuck):
                form = flat(
                    means.x.dot(self.symbolic.functions.inverse(means.covariance) @ means.x)
                )
                if not self.knowledge.holds(st.gt(multiple, S.Zero)):
                    continue
                lower = chi_squared.with_round_forms(means, body, form, multiple)
                mean = chi_squared.as_chi_squared(means, lower)
                if self._pointwise(flat(body - lower), "<="):
                    if self._by_the_kernel(st.relation(S.Zero, operator, mean)):
                        self.arguments[-1].body, self.arguments[-1].is_bound = lower, True
                        return True
        return False


def _squared(term: MatrixTerm) -> MatrixTerm | None:
    """The v of |v|^2 or of E[|v|^2]."""
    return terms.squared(term.args[0] if term.op == "E" else term)
