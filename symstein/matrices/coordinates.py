"""A claim about sums over independent coordinates is proved for one normal variable."""

from contextlib import suppress

from sympy import Add, Expr, S

from symstein.algebra import statements as st
from symstein.algebra import symbols as sy
from symstein.algebra.binding import substitute
from symstein.algebra.elementary import sqrt
from symstein.algebra.integrals import Expectation, Integral
from symstein.algebra.linear import split
from symstein.algebra.symbols import free
from symstein.errors import Stuck
from symstein.kernel.context import context
from symstein.matrices.canonical import RENAMED, OpenMeans
from symstein.matrices.order import Inference
from symstein.matrices.proof import MatrixProof
from symstein.matrices.symbolic import Symbolic
from symstein.matrices.terms import SCALAR, MatrixClaim, MatrixRelation
from symstein.matrices.words import flat
from symstein.models.laws import Normal
from symstein.refuter.instances import established

_X, _MEAN = (sy.inner("ones", name) for name in ("x", "theta"))


class CoordinateProof(MatrixProof):
    symbolic: OpenMeans

    def _symbolic(self, problem: MatrixClaim) -> Symbolic:
        if problem.chi_squared or any(relation.left.shape != SCALAR for relation in problem.claim):
            raise Stuck("this claim is no sum over the coordinates")
        return OpenMeans(problem)

    def _shows(self, relation: MatrixRelation) -> bool:
        symbolic, variance = self.symbolic, self.means.covariance.entry
        gap = symbolic.value(relation.gap)
        parts = split(gap, lambda e: not free(e).isdisjoint(symbolic.bodies))
        fixed = parts.pop(S.One, S.Zero)
        # A mean that has cancelled, or stands inside another, would not be shown to be finite.
        if variance is None or not parts or parts.keys() != symbolic.open_in(relation):
            return False
        if relation.operator == "!=" or symbolic.is_random(gap) or self.algebra.has_coordinate(gap):
            return False
        with suppress(Stuck):
            bodies = {mean: self._summand(symbolic.bodies[mean]) for mean in parts}
            share, centre = self._summand(fixed), self.algebra.coordinate(self.means.centre)
            used = share, centre, variance, *bodies.values(), *parts.values()
            grounds = self.knowledge.grounds(st.Defined(Add(*used, evaluate=False))).items()
            facts = {fact: cited for fact, cited in grounds if not symbolic.is_random(fact)}

            def scalar(value: Expr) -> Expr:
                named = {centre: _MEAN} if centre in self.algebra.atoms else {}
                own = self.algebra.coordinate(self.means.x)
                renamed: Expr = substitute(value, {**RENAMED, **named, own: _X})
                return renamed

            law = Normal(sqrt(scalar(variance)), S.Zero)
            means = (scalar(c) * Expectation(scalar(bodies[m]), law) for m, c in parts.items())
            operator = "<" if relation.is_dominance else relation.operator
            goal = st.relation(-Add(*means), operator, scalar(share))
            setting = st.eq(sy.p, S.One), st.eq(_MEAN, scalar(centre))
            given = st.conjuncts(st.all_of(*setting, *map(scalar, facts)))
            theorem = established(context(*given), goal)
            self.knowledge.inferences.append(Inference(theorem, facts))
            self.arguments[-1].theorem, self.arguments[-1].is_by_coordinates = theorem, True
            return True
        return False

    def _summand(self, value: Expr) -> Expr:
        """Its i-th term, in which only the i-th coordinate of x is random."""
        algebra, symbolic, size = self.algebra, self.symbolic, self.algebra.dimension
        if algebra.has_coordinate(value) or value.has(Integral):
            raise Stuck("this is no sum over the coordinates")
        parts = split(flat(value), lambda e: any(algebra.summand(s, size) for s in free(e)))
        term = Add(
            *(
                c * (algebra.summand(part, size) or part / algebra.size(size))
                for part, c in parts.items()
            )
        )
        others = free(term) - {algebra.coordinate(self.means.x)}
        inside = {node for node in algebra.nodes(term) if node in symbolic.bodies}
        if inside or any(map(symbolic.is_random, others)):
            raise Stuck("a term of the sum names other coordinates")
        return term
