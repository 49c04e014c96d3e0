"""A claim that turns on one chi-squared block of x, and perhaps on a residual, needs no matrices.

Its means become risks in the dimension of that block, and the kernel certifies what is left.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations, product

from sympy import Add, Dummy, Expr, S, Symbol

from symstein.algebra import statements as st
from symstein.algebra import symbols as sy
from symstein.algebra.binding import substitute
from symstein.algebra.extended import compare
from symstein.algebra.integrals import Expectation, Integral, Risk
from symstein.algebra.linear import split
from symstein.algebra.signs import is_integer
from symstein.algebra.symbols import POSITIVE, REAL, free, free_in, kind_of
from symstein.errors import Stuck
from symstein.kernel.context import context
from symstein.matrices.algebra import Matrix, tidy
from symstein.matrices.chi_squared import law_of
from symstein.matrices.order import ARGUMENT, Inference
from symstein.matrices.proof import MatrixProof
from symstein.matrices.symbolic import Symbolic
from symstein.matrices.terms import SCALAR, MatrixClaim, MatrixRelation
from symstein.matrices.theorems import Cited
from symstein.matrices.words import flat
from symstein.models.laws import Normal
from symstein.refuter.instances import established

# The algebra without matrices gives these names a meaning of its own.
RENAMED = {s: Symbol(f"{s.name}0 ", **kind_of(s)) for s in (sy.p, sy.k, sy.sigma)}
_DATA = {
    symbol: Dummy(symbol.name, **kind)
    for symbol, kind in ((sy.xx, POSITIVE), (sy.uu, POSITIVE), (sy.x_theta, REAL))
}


class OpenMeans(Symbolic):
    """A mean that is no polynomial is left as it is. The kernel will see to its convergence."""

    def __init__(self, problem: MatrixClaim) -> None:
        super().__init__(problem)
        self.kept = set()

    def _mean(self, body: Expr, rule: Matrix | None = None) -> Expr:
        return self.of_polynomial(body) if self.is_polynomial(body) else self._open_mean(body)

    def of_polynomial(self, body: Expr) -> Expr:
        return super()._mean(body)

    def is_polynomial(self, value: Expr) -> bool:
        if value.is_Add or value.is_Mul:
            return all(map(self.is_polynomial, value.args))
        if value.is_Pow and value.exp.is_Integer and value.exp > 0:
            return self.is_polynomial(value.base)
        if value.is_Symbol:
            return self.calculus.degree(value) is not None
        return not self.is_random(value) and free(value).isdisjoint(_DATA.values())

    def open_in(self, relation: MatrixRelation) -> set[Symbol]:
        """All those that it writes, though some may cancel."""
        values = [self.value(term) for term in relation.gap.walk() if term.op == "E"]
        if any(isinstance(value, Matrix) for value in values):
            raise Stuck("the mean of a vector or a matrix cannot be left open")
        return set(free_in(values) & self.bodies.keys())

    def is_random(self, value: Expr) -> bool:
        others = any(name.startswith("#") for name in self.algebra.vectors_in(value))
        return others or self.calculus.moves(value)


class CanonicalProof(MatrixProof):
    symbolic: OpenMeans

    def _symbolic(self, problem: MatrixClaim) -> Symbolic:
        is_one_relation = len(problem.claim) == 1 and problem.claim[0].left.shape == SCALAR
        if not is_one_relation or len(problem.chi_squared) > 1 or problem.is_regular:
            raise Stuck("this claim has no canonical form")
        return OpenMeans(problem)

    def _shows(self, relation: MatrixRelation) -> bool:
        symbolic = self.symbolic
        sides = [symbolic.value(side) for side in (relation.left, relation.right)]
        gap, used = sides[1] - sides[0], free_in(sides) & symbolic.bodies.keys()
        if not used or symbolic.open_in(relation) != used or symbolic.calculus.moves(gap):
            return False
        bodies = symbolic.bodies.values()
        if (
            any(map(self.algebra.has_coordinate, (gap, *bodies)))
            or used & free_in(bodies)
            or gap.has(Integral)
        ):
            return False
        # Only a mean that is a whole side may be infinite.
        typed = zip((relation.left, relation.right), sides, strict=True)
        is_extended = all(term.op == "E" or used.isdisjoint(free(side)) for term, side in typed)
        operator = "<" if relation.is_dominance else relation.operator
        for block, residual in self._choices(relation):
            with suppress(Stuck):
                reduction = _Reduction(symbolic, block, residual)
                values = {mean: reduction.mean(symbolic.bodies[mean]) for mean in used}
                left, right = (substitute(side, values) for side in sides)
                facts, hypotheses, goal = reduction.goal(left, operator, right, is_extended)
                theorem = established(context(*hypotheses), goal)
                self.knowledge.inferences.append(Inference(theorem, facts))
                self.knowledge.cited |= {Cited.CHI_SQUARED, Cited.CANONICAL}
                argument = self.arguments[-1]
                argument.theorem, argument.blocks = theorem, reduction.blocks
                return True
        return False

    def _choices(self, relation: MatrixRelation) -> Iterator[tuple[Expr, Expr | None]]:
        """The typed forms that are chi-squared: one for the block, and one for the residual."""
        symbolic, forms = self.symbolic, dict[Expr, None]()
        for term in relation.gap.walk():
            is_form = term.op == "mul" and term.shape == SCALAR and term.args[1].is_vector
            if is_form and not term.indices:
                with suppress(Stuck):
                    law_of(self.means, form := flat(symbolic.value(term)))
                    forms[form] = None
        variables = [
            symbolic.value(symbolic.problem.named(w)) for w in symbolic.problem.chi_squared
        ]
        yield from ((form, variables[0] if variables else None) for form in forms)
        yield from () if variables else permutations(forms, 2)


class _Reduction:
    """In units in which the block has variance 1."""

    def __init__(self, symbolic: OpenMeans, block: Expr, residual: Expr | None) -> None:
        self.symbolic, means = symbolic, symbolic.means
        quadratic, self.unit, law = law_of(means, block)
        self.dimension, self.noncentrality = law.args
        shift = means.centre - quadratic.centre
        # Each inner product of the canonical form, with what it is a multiple of.
        self.forms = {sy.xx: (block, self.unit)}
        if (cross := flat((means.x - quadratic.centre).dot(quadratic.matrix @ shift))) != 0:
            self.forms[sy.x_theta] = cross, self.unit
        self.degrees, self.blocks = S.Zero, [(block, self.dimension)]
        if residual is not None:
            multiple, self.degrees = self._law_of_residual(residual, quadratic.matrix)
            self.forms[sy.uu] = residual, multiple
            self.blocks.append((residual, self.degrees))
        self.nodes: dict[Expr, Symbol] = {}
        self.law = Normal(S.One, S.Zero if residual is None else sy.k)

    def _law_of_residual(self, residual: Expr, block: Matrix) -> tuple[Expr, Expr]:
        symbolic = self.symbolic
        if symbolic.calculus.moves(residual):
            quadratic, multiple, law = law_of(symbolic.means, residual)
            overlap = (block @ symbolic.means.covariance @ quadratic.matrix).normal
            if overlap.terms or law.args[1] != 0:
                raise Stuck("the second form is no residual")
            return multiple, law.args[0]
        multiple, degrees = map(symbolic.value, symbolic.problem.chi_squared[residual.name])
        if not is_integer(degrees):
            raise Stuck("the degrees of freedom of the residual may not be whole")
        return multiple, degrees

    def mean(self, body: Expr) -> Expr:
        """As a risk where it can be, since the prover knows most about those."""
        symbolic = self.symbolic
        parts = split(self._in_the_data(body), lambda e: not symbolic.is_polynomial(e))
        polynomial = parts.pop(S.One, S.Zero)
        singular = Add(*(c * part for part, c in parts.items()))
        if symbolic.is_random(singular):
            raise Stuck("this mean is not in one block")
        xx, xt = _DATA[sy.xx], _DATA[sy.x_theta]
        cross = split(singular, lambda e: xt in free(e)).get(xt, S.Zero)
        back = {dummy: symbol for symbol, dummy in _DATA.items()}
        for unit, start in product(dict.fromkeys((self.unit, S.One)), (S.Zero, S.One)):
            factor = flat(start - cross / (2 * unit))
            rest = flat(singular - unit * (factor**2 * xx - 2 * factor * xt))
            if cross != 0 and symbolic.is_polynomial(rest):
                rule = substitute(factor, {**back, **RENAMED}) * sy.x_i
                excess = self._of_polynomial(polynomial + rest) - unit * self.noncentrality
                return unit * self._node(Risk(rule, self.law)) + excess
        node = Expectation(substitute(singular, {**back, **RENAMED}), self.law)
        return self._node(node) + self._of_polynomial(polynomial)

    def _node(self, node: Expr) -> Symbol:
        return self.nodes.setdefault(node, Dummy("mean", **REAL))

    def _in_the_data(self, body: Expr) -> Expr:
        means, forms = self.symbolic.means, [form for form, _ in self.forms.values()]
        for i, (symbol, (_, unit)) in enumerate(self.forms.items()):
            form, t = forms[i], _DATA[symbol]
            moved = (
                means.in_terms_of(e, form, t)
                if means.calculus.moves(form)
                else e.xreplace({form: t})
                for e in (body, *forms)
            )
            body, *forms = (flat(substitute(e, {t: unit * t})) for e in moved)
        return body

    def _of_polynomial(self, value: Expr) -> Expr:
        back = {_DATA[symbol]: form / unit for symbol, (form, unit) in self.forms.items()}
        return self.symbolic.of_polynomial(substitute(value, {_DATA[sy.x_theta]: S.Zero, **back}))

    def goal(
        self, left: Expr, operator: str, right: Expr, is_extended: bool
    ) -> tuple[dict[st.Statement, frozenset[Cited]], list[st.Statement], st.Statement]:
        """The facts that it takes over, those as hypotheses, and the statement to prove."""
        symbolic, knowledge = self.symbolic, self.symbolic.knowledge
        parts = split(right - left, lambda e: not free(e).isdisjoint(self.nodes.values()))
        constant = parts.pop(S.One, S.Zero)
        if set(parts) != set(self.nodes.values()):
            raise Stuck("the claim is not linear in its means")
        first, *_ = sorted(parts, key=lambda mean: (mean not in free(left), mean.dummy_index))
        sign = next((s for s in (1, -1) if knowledge.plainly(st.gt(s * parts[first], 0))), None)
        if sign is None:
            raise Stuck("the sign of a mean's factor is not known")
        weights = {mean: tidy(-c / parts[first]) for mean, c in parts.items() if mean != first}
        bound = Add(*(c * mean for mean, c in weights.items()), tidy(-constant / parts[first]))
        everything = Add(bound, self.dimension, self.degrees, self.noncentrality, evaluate=False)
        facts = {
            fact: cited
            for fact, cited in knowledge.grounds(st.Defined(everything)).items()
            if not (symbolic.is_random(fact) or symbolic.algebra.has_coordinate(fact))
        }
        t = Dummy("t", **REAL)
        of_functions = (substitute(fact, {ARGUMENT: t}) for fact in knowledge.of_functions)
        given = [*facts, *(st.ForAll(st.Implies(st.ge(t, 0), f), t) for f in of_functions)]
        nodes = {mean: node for node, mean in self.nodes.items()}
        sides = [substitute(substitute(e, RENAMED), nodes) for e in (first, bound)]
        moves, equations = self._changes_of_name()
        given = [substitute(fact, RENAMED) for fact in given]
        for move in moves:
            sides, given = ([substitute(e, move) for e in each] for each in (sides, given))
        mean, bound = sides[0], context().tidy(sides[1]) if not weights else sides[1]
        if bound == sy.p:
            bound = Risk(sy.x_i, self.law)
        low, high = (mean, bound) if sign < 0 else (bound, mean)
        goal = (compare if is_extended else st.relation)(low, operator, high)
        return facts, [*given, *equations], goal

    def _changes_of_name(self) -> tuple[list[dict[Symbol, Expr]], list[st.Statement]]:
        """Each of p, k and |theta|^2 takes the place of a name, or else has a value assumed."""
        named, unit = self.symbolic.knowledge.named_values(), substitute(self.unit, RENAMED)
        units = free(unit)
        moves, equations = [{a: substitute(b, RENAMED) for a, b in named.items()}], []
        meanings = {sy.p: self.dimension, sy.theta_theta: self.noncentrality}
        for symbol, meaning in (
            meanings | ({sy.k: self.degrees} if self.degrees != 0 else {})
        ).items():
            value = substitute(meaning, RENAMED)
            for move in moves:
                value = flat(substitute(value, move))
            parts = split(value, lambda e: bool(free(e) - units))
            names = [s for s in parts if s.is_Symbol and s not in (sy.p, sy.k, sy.theta_theta)]
            names = [s for s in names if s not in free(value - parts[s] * s)]
            names = [s for s in names if parts[s].is_Rational or parts[s] * unit in (1, -1)]
            if names:
                name = min(names, key=lambda s: (parts[s] != 1, s.name))
                moves.append({name: flat(name + (symbol - value) / parts[name])})
            else:
                equations.append(st.eq(symbol, value))
        for move in moves[1:]:
            equations = [substitute(equation, move) for equation in equations]
        return moves, equations
