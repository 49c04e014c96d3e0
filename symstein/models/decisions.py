"""A rule for the parameter of a family, in a scalar or independent coordinates, and its loss."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from sympy import Expr, S, Symbol, cancel, expand

from symstein.algebra import statements as st
from symstein.algebra.binding import FamilyBinder, substitute
from symstein.algebra.calculus import derivative, partial
from symstein.algebra.elementary import sqrt
from symstein.algebra.functions import Node
from symstein.algebra.quadrics import at_vectors
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    Coordinate,
    coordinate,
    free,
    inner,
    p,
    real,
    vectors_of,
)
from symstein.algebra.vectors import Vector, total
from symstein.errors import Stuck
from symstein.models.averages import depends, is_polynomial, sums_in
from symstein.models.families import Binomial, Family, Gamma, NegativeBinomial, Normal, Poisson
from symstein.models.hierarchy import Hierarchy

ESTIMATE, ESTIMATES = real("_estimate"), coordinate("_estimate")
# Each has a variance that is quadratic in its mean. With it, the place of its unknown parameter.
FAMILIES: dict[type[Family], int] = {
    Normal: 0,
    Poisson: 0,
    Binomial: 1,
    NegativeBinomial: 1,
    Gamma: 1,
}


class Parts(Node):
    pass


class RuleWithLoss(FamilyBinder):
    """Its first argument is a `Parts` that begins with these two."""

    @property
    def rule(self) -> Expr:
        return self.args[0].args[0]

    @property
    def loss(self) -> Expr:
        return self.args[0].args[1]


class Procedure(RuleWithLoss):
    """It binds the data and the parameter. The loss is a formula in ESTIMATE, or in ESTIMATES."""

    @classmethod
    def of(cls, rule: Expr, loss: Expr, data: Symbol, parameter: Symbol, law: Family) -> Self:
        return cls(Parts(rule, loss, data, parameter, *law.parameters), type(law).__name__)

    @property
    def data(self) -> Symbol:
        return self.args[0].args[2]

    @property
    def parameter(self) -> Symbol:
        return self.args[0].args[3]

    @property
    def family(self) -> Family:
        kind = next(kind for kind in FAMILIES if kind.__name__ == self.args[1].name)
        return kind(*self.args[0].args[4:])

    @property
    def mean(self) -> Expr:
        return S(self.family.moment(1))

    @property
    def variance(self) -> Expr:
        return S(self.family.moment(2)) - self.mean**2

    @property
    def is_vector(self) -> bool:
        return isinstance(self.data, Coordinate)

    @property
    def estimate(self) -> Symbol:
        return ESTIMATES if self.is_vector else ESTIMATE

    def binds(self, symbol: Symbol) -> bool:
        own = (self.data, self.parameter, self.estimate)
        return isinstance(symbol, Coordinate) or any(depends(symbol, v) for v in own)

    def depends_on(self) -> Iterable[Symbol]:
        own = {name for v in (self.data, self.parameter, self.estimate) for name in vectors_of(v)}
        for symbol in free(self.args[0]):
            yield from () if self.binds(symbol) else [symbol]
            yield from (inner(name, name) for name in vectors_of(symbol) if name not in own)
        yield from [p] * self.is_vector

    def with_rule(self, rule: Expr) -> Self:
        return self.of(rule, self.loss, self.data, self.parameter, self.family)

    def ranges(self) -> tuple[Statement, ...]:
        """All the values of the parameter."""
        law, v = self.family, self.parameter
        if isinstance(law, Normal):
            return ()
        if isinstance(law, Binomial | NegativeBinomial):
            return st.gt(v, 0), st.lt(v, 1)
        sums = (total(v), total(self.mean)) if self.is_vector else ()
        return tuple(st.gt(term, 0) for term in (v, *sums))

    def conditions(self) -> tuple[Statement, ...]:
        """That the law is one, and that it runs through its family as the parameter varies."""
        law, v = self.family, self.parameter
        own = law.parameters[place := FAMILIES[type(law)]]
        powers = (1, 2, -1) if isinstance(law, Gamma) else (1,)
        multiple = next((c for n in powers if not depends(c := cancel(own / v**n), v)), None)
        others = st.All(self.rule, *law.parameters[:place], *law.parameters[place + 1 :])
        is_chance = isinstance(law, Binomial | NegativeBinomial)
        if multiple is None or (is_chance and multiple != 1) or depends(others, v):
            raise Stuck("the parameter must be a mean, a scale, a rate or a chance")
        if isinstance(v, Coordinate) != self.is_vector or depends(self.rule, self.estimate):
            raise Stuck("each coordinate needs a parameter of its own")
        known = (each for each in law.ranges() if not depends(each, v))
        trials = [st.ge(law.trials, 1)] if isinstance(law, Binomial) else []
        return st.gt(multiple, 0), *known, *trials

    def risk(self) -> tuple[Expr, list[Statement]]:
        """With what must hold for that to be its formula."""
        if self.is_vector:
            incurred = at_vectors(self.loss, {ESTIMATES.vector: Vector(self.rule)})
        else:
            incurred = substitute(self.loss, {ESTIMATE: self.rule})
        hierarchy = Hierarchy({self.data: self.family})
        return hierarchy.mean(incurred, ()), hierarchy.conditions


@dataclass(frozen=True)
class SquaredError:
    """The loss is the sum over the coordinates of `weight`*(d/`unit` - mean)^2."""

    procedure: Procedure
    weight: Expr
    unit: Expr

    @classmethod
    def of(cls, procedure: Procedure) -> Self:
        d, v, loss = procedure.estimate, procedure.parameter, procedure.loss
        slope = partial(loss, d.vector) if isinstance(d, Coordinate) else derivative(loss, d)
        weight = cancel(derivative(slope, d) / 2)
        if is_polynomial(loss, d) and weight != 0 and not depends(weight, d):
            target = cancel(d - slope / (2 * weight))
            unit, square = cancel(target / procedure.mean), weight * (d - target) ** 2
            is_plain = not (depends(unit, v) or depends(unit, d) or depends(loss, procedure.data))
            is_plain &= not (isinstance(v, Coordinate) and sums_in(weight, v))
            whole = total(expand(square)) if procedure.is_vector else square
            if is_plain and cancel(loss - whole) == 0:
                return cls(procedure, cancel(weight * unit**2), unit)
        raise Stuck("the loss is no weighted squared error in a multiple of the mean")

    @property
    def conditions(self) -> tuple[Statement, ...]:
        return *self.procedure.conditions(), st.gt(self.weight, 0), st.gt(self.unit, 0)

    def line(self) -> tuple[Expr, Expr]:
        """c and d, where the rule estimates the mean by c*data + d."""
        v, rule = self.procedure.data, self.procedure.rule / self.unit
        is_separate = not (isinstance(v, Coordinate) and sums_in(rule, v))
        if not (is_separate and is_polynomial(rule, v)):
            raise Stuck("the rule is not linear")
        if depends(slope := cancel(derivative(rule, v)), v):
            raise Stuck("the rule is not linear")
        return slope, cancel(rule - slope * v)

    @property
    def steepest(self) -> Expr:
        """The multiple of the data whose risk is least where the mean is large."""
        law = self.procedure.family
        is_overdispersed = isinstance(law, Gamma | NegativeBinomial)
        return law.parameters[0] / (law.parameters[0] + 1) if is_overdispersed else S.One

    def karlin(self) -> Statement:
        """That the linear rule is admissible for one coordinate."""
        law, (c, d) = self.procedure.family, self.line()
        lowest = {Normal: st.TRUE, Gamma: st.gt(d, 0)}.get(type(law), st.ge(d, 0))
        highest = st.le(c * law.trials + d, law.trials) if isinstance(law, Binomial) else st.TRUE
        shrinks = st.all_of(st.ge(c, 0), st.lt(c, self.steepest), lowest, highest)
        offset = st.eq(d, 0) if self.steepest == 1 else st.ge(d, 0)
        return st.any_of(shrinks, st.all_of(st.eq(c, self.steepest), offset))

    def minimax_risk(self) -> Expr:
        """The risk of a rule that Karlin's theorem admits, where that is constant: the steepest,
        or for a binomial count (T + sqrt(n)/2)/(1 + 1/sqrt(n))."""
        law, c = self.procedure.family, self.steepest
        errors = [c**2 * self.procedure.variance + ((1 - c) * self.procedure.mean) ** 2]
        if isinstance(law, Binomial):
            errors.append(law.trials**2 / (4 * (1 + sqrt(law.trials)) ** 2))
        for error in errors:
            if not depends(risk := cancel(self.weight * error), self.procedure.parameter):
                return total(risk) if self.procedure.is_vector else risk
        raise Stuck("`minimax` is decided where an admissible linear rule has a constant risk")
