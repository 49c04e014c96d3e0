"""Means over a normal vector with a covariance: their values, and other bodies for them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

from sympy import Add, Dummy, Expr, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import rewrite, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import real_power
from symstein.algebra.linear import split
from symstein.algebra.symbols import POSITIVE, free
from symstein.errors import Stuck
from symstein.matrices.algebra import Matrix, text, tidy
from symstein.matrices.calculus import Calculus
from symstein.matrices.convergence import FiniteMeans
from symstein.matrices.functions import Functions
from symstein.matrices.theorems import Cited
from symstein.matrices.words import flat

_T = Dummy("t", **POSITIVE)


class Means:
    def __init__(
        self,
        functions: Functions,
        calculus: Calculus,
        x: Matrix,
        centre: Matrix,
        covariance: Matrix,
    ) -> None:
        self.functions, self.calculus = functions, calculus
        self.knowledge, self.algebra = functions.knowledge, functions.algebra
        self.x, self.centre, self.covariance = x, centre, covariance
        self.convergence = FiniteMeans(functions, calculus, x, covariance)

    def of_polynomial(self, body: Expr) -> Expr:
        if self.calculus.moves(body):
            self.knowledge.cited.add(Cited.MOMENTS)
        return self.calculus.normal_mean(body, self.centre, self.covariance)

    def with_moments(self, body: Expr) -> Expr:
        """Another body with the same mean, in which the polynomial part is a constant."""
        parts = self.calculus.by_singular_part(body)
        return Add(self.of_polynomial(parts.pop(S.One, S.Zero)), *(c * p for p, c in parts.items()))

    @property
    def theta(self) -> Calculus | None:
        """The calculus in the mean, if that is one letter."""
        words = list(self.centre.terms.items())
        if len(words) != 1 or len(words[0][0]) != 1 or words[0][1] != 1:
            return None
        (letter,) = words[0][0]
        return (
            Calculus(self.algebra, letter.name, {}) if letter.is_base and letter.vectors else None
        )

    def unbiased(self, body: Expr, span: Matrix | None = None) -> Expr:
        """Another body with the same mean, and without theta: by Stein's identity.

        `span` is a projection that keeps theta as it is.
        """
        if (theta := self.theta) is None or not theta.moves(body):
            raise Stuck("Stein's identity has no theta to remove")
        terms = Add.make_args(flat(body))
        # A fixed term that is no polynomial in theta, such as a bound, stays as it is.
        kept = Add(*(t for t in terms if theta.degree(t) is None and not self.calculus.moves(t)))
        body = flat(body) - kept if kept != 0 else body
        error = self.knowledge.probe(self.algebra.dimension, "error")
        (name,) = error.vectors
        point = self.x - error if span is None else span @ (self.x - error)
        noise, body = Calculus(self.algebra, name, {}), theta.at(body, point)
        while (degree := max(parts := noise.by_degree(body), default=0)) > 0:
            field = noise.gradient(parts.pop(degree)).times(S.One / degree)
            slopes = self.convergence.require_smooth(field) + noise.jacobian(field)
            body = Add(*parts.values(), (self.covariance @ slopes).trace)
        self.knowledge.cited.add(Cited.STEIN)
        return Add(kept, *parts.values())

    def of_a_square(self, value: Expr) -> Expr:
        """A body with the mean of value^2, if the value is what Stein's identity gives mean 0."""
        if (theta := self.theta) is None or not self.convergence.has_field(value):
            raise Stuck("this is no square of Stein's operator")
        error = self.knowledge.probe(self.algebra.dimension, "error")
        noise = Calculus(self.algebra, min(error.vectors), {})
        parts = noise.by_degree(theta.at(value, self.x - error)).items()
        slopes = (noise.gradient(part).times(S.One / n) for n, part in parts if n)
        field = reduce(Matrix.__add__, slopes, self.algebra.zero(self.x.shape))
        field = noise.matrix_at(field, self.x - self.centre)
        spread = self.covariance @ self.convergence.require_smooth(field)
        shift = flat(value - field.dot(self.x - self.centre) + spread.trace)
        if self.calculus.moves(shift):
            raise Stuck("this is no square of Stein's operator")
        self.knowledge.cited.add(Cited.SECOND_ORDER)
        return shift**2 + field.dot(self.covariance @ field) + (spread @ spread).trace

    def without_the_residual(self, body: Expr) -> Expr:
        """With the mean taken over a part of x that is pure noise and enters as a polynomial; and
        then without theta."""
        for noise in list(self.knowledge.projections.values()):
            span, spread = noise.identity - noise, noise @ self.covariance
            if noise.shape != self.covariance.shape or (noise @ self.centre).normal.terms:
                continue
            if spread.is_symmetric and self._is_polynomial_along(body, noise):
                parts = self.calculus.by_singular_part(body).items()
                given = (self.calculus.normal_mean(c, span @ self.x, spread) * p for p, c in parts)
                self.knowledge.cited |= {Cited.INDEPENDENCE, Cited.MOMENTS}
                return self.unbiased(Add(*given), span)
        raise Stuck("no part of the observation is pure noise")

    def _is_polynomial_along(self, body: Expr, projection: Matrix) -> bool:
        """Whether all that is no polynomial ignores this part of x."""
        parts = self.calculus.by_singular_part(body)
        rest = (projection.identity - projection) @ self.x
        return all(tidy(self.calculus.at(part, rest) - part) == 0 for part in parts)

    def below_a_tangent(self, body: Expr) -> Expr:
        """With a multiple of q - E[q] taken away, which makes it level at E[q], as Jensen did."""
        for form in dict.fromkeys(self.forms(body)):
            profile = self.in_terms_of(body, form, _T)
            if not self.calculus.moves(profile) and not profile.has(*fn.KINKS):
                mean = self.of_polynomial(form)
                self.knowledge.cited.add(Cited.JENSEN)
                return body - substitute(derivative(profile, _T), {_T: mean}) * (form - mean)
        raise Stuck("this mean is not that of a function of one quadratic form")

    def below_the_bound(self, body: Expr, is_unbiased: bool) -> Expr:
        """With its fixed part f(E[q]) replaced by the tangent of f there, as Markov did too."""
        body = flat(self.unbiased(body) if is_unbiased else body)
        fixed = Add(*(term for term in Add.make_args(body) if not self.calculus.moves(term)))
        for form in self.forms(body):
            mean = self.of_polynomial(form)
            with suppress(Stuck):
                spread = (self.convergence.quadratic(form).matrix @ self.covariance).trace
                self.knowledge.learn(st.ge(mean - spread, S.Zero))
            parts = split(mean, lambda e: not free(e).isdisjoint(self.algebra.atoms))
            names = (s for s in parts if s in free(fixed) and parts[s].is_Rational)
            for atom in sorted(names, key=lambda s: (not self.algebra.vectors_in(s), s.name)):
                return body + derivative(fixed, atom) / parts[atom] * (form - mean)
        raise Stuck("the bound is no function of the mean of a quadratic form")

    def of_exponential(self, polynomial: Expr, exponent: Expr) -> Expr:
        """The mean of polynomial*exp(exponent), by completing the square."""
        calculus, functions, slope = self.calculus, self.functions, self.calculus.gradient(exponent)
        curvature = calculus.jacobian(slope).times(S.NegativeOne).normal
        spread, volume = self.covariance, S.One
        if curvature.terms:
            precision = functions.inverse(spread) + curvature
            if not self.knowledge.is_positive(precision, is_strict=True):
                raise Stuck("could not show that the mean of an exponential is finite")
            volume = functions.determinant(curvature.identity + spread @ curvature)
            self.knowledge.learn(st.gt(volume, S.Zero))
            spread = functions.inverse(precision)
        slope = calculus.matrix_at(slope, self.centre)
        peak = flat(calculus.at(exponent, self.centre) + slope.dot(spread @ slope) / 2)
        mean = calculus.normal_mean(polynomial, self.centre + spread @ slope, spread)
        self.knowledge.cited.add(Cited.TILTING)
        return mean * exp(peak) * real_power(volume, -S.Half)

    def without_the_coordinates(self, body: Expr) -> Expr:
        """The body without a sum of theta_i*h_i(x), if each h_i is odd in x_i and has its sign."""
        algebra, theta = self.algebra, self.theta
        if theta is None or self.covariance.entry is None:
            raise Stuck("the coordinates are not independent")
        parts, summand = theta.by_degree(body), S.Zero
        linear = parts.pop(1, S.Zero)
        for part, c in split(linear, theta.moves).items():
            if (term := algebra.summand(part, algebra.dimension)) is None:
                raise Stuck("the term in theta is no sum over the coordinates")
            summand += c * term
        own, weight = algebra.coordinate(self.x), flat(summand / algebra.coordinate(self.centre))
        is_odd = self._has_parity(weight, -1) and not theta.moves(weight)
        if linear == 0 or not (is_odd and self.knowledge.plainly(st.ge(own * weight, S.Zero))):
            raise Stuck("could not show the sign of the term in theta")
        self.convergence.require_finite(linear)
        self.knowledge.cited.add(Cited.REFLECTION)
        return Add(*parts.values())

    def _has_parity(self, entry: Expr, sign: int) -> bool:
        """In its own coordinate of x; and in each of the others it must be even."""
        own = self.algebra.coordinate(self.x)
        sums = [self.algebra.summand(s) for s in free(entry) - {own} if self.calculus.moves(s)]
        is_even = all(term is not None and self._has_parity(term, 1) for term in sums)
        return is_even and tidy(substitute(entry, {own: -own}) - sign * entry) == 0

    def forms(self, body: Expr) -> Iterator[Expr]:
        """The quadratic forms of which it may be a function."""
        for node in dict.fromkeys(self.convergence.moving(body)):
            if node.is_Pow and not (node.exp.is_Integer and node.exp > 0):
                yield Add(*filter(self.calculus.moves, Add.make_args(flat(node.base))))
            elif isinstance(node, (*fn.KINKS, exp)) and self.calculus.degree(node.args[0]) == 2:
                form = Add(*filter(self.calculus.moves, Add.make_args(flat(node.args[0]))))
                yield from (form, -form)

    def in_terms_of(self, body: Expr, form: Expr, t: Expr) -> Expr:
        """The body with t for a form, in the place of one of that form's atoms."""
        parts = split(form, self.calculus.moves)
        atom = min((part for part in parts if part.is_Symbol), key=str, default=None)
        if atom is None or not self.knowledge.is_never_zero(parts[atom]):
            raise Stuck(f"{text(form)} is no quadratic form")
        rest = Add(*(c * part for part, c in parts.items() if part != atom))
        moved = substitute(body, {atom: (t - rest) / parts[atom]})

        def flattened(node: Any) -> Any:
            if node.is_Pow and t in free(node.base):
                return real_power(flat(node.base), node.exp)
            if isinstance(node, fn.Applied):
                return fn.Applied(node.name, node.args[1], flat(node.args[2]))
            is_function = isinstance(node, (*fn.KINKS, exp, fn.Log))
            return node.func(flat(node.args[0])) if is_function else None

        return flat(rewrite(moved, flattened))
