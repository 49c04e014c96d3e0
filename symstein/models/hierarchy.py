"""Means and marginals over variables whose laws may name one another.

The variables are taken out one at a time, children first. One that no given variable descends
from has its own law; any other has the law that Bayes's theorem gives it.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

from sympy import Add, Dummy, Expr, S, Symbol, cancel, expand, expand_mul, factor

from symstein.algebra.binding import outer_nodes, replace, rewrite, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import is_infinite, sqrt
from symstein.algebra.functions import Applied, Unknown
from symstein.algebra.integrals import Counting, Integral
from symstein.algebra.named_facts import Fact
from symstein.algebra.signs import is_nonnegative
from symstein.algebra.statements import Defined, Proviso, Statement, gt, ne
from symstein.algebra.symbols import NONNEGATIVE_INTEGER, Coordinate, free, has_coordinate
from symstein.algebra.vectors import theta, total, x
from symstein.errors import Stuck
from symstein.models import bayes, marginals, totals
from symstein.models.averages import Averages, depends, is_polynomial, sums_in
from symstein.models.families import (
    AnyDensity,
    AnyPrior,
    Binomial,
    Count,
    Family,
    NegativeBinomial,
    Normal,
    Poisson,
    TwoPoints,
    Weighted,
    exponentiated,
)
from symstein.models.normal_vectors import COMBINATIONS
from symstein.models.posteriors import UnnamedPosterior, posterior


class Improper(Exception):
    """A mean is asked for under a prior that has no finite mass."""


@dataclass(frozen=True)
class _Factor:
    """A term of the joint log density. That of a vector is summed over its coordinates."""

    term: Expr
    is_summed: bool

    @property
    def whole(self) -> Expr:
        return total(self.term) if self.is_summed else self.term


@dataclass(frozen=True)
class Elimination:
    """The mean of `body` over a variable, given some others, is `value`. The variable then has
    the `law`, for the `reason`; or that is a formula which needs no law."""

    variable: Symbol
    given: tuple[Symbol, ...]
    law: Family | None
    reason: str
    body: Expr
    value: Expr


@dataclass
class Hierarchy:
    """`laws` has each variable after those that its law names. What is asked of it leaves the
    `conditions` under which the answer holds."""

    laws: dict[Symbol, Family]
    # Whether the means of unknown functions, and under unknown priors, are assumed to exist.
    is_regular: bool = False
    averages: Averages = field(default_factory=Averages)
    eliminations: list[Elimination] = field(default_factory=list)
    # What holds of the means under an unknown marginal that were met.
    known: list[tuple[Statement, Fact]] = field(default_factory=list)
    # The variables in whose place their sum stands.
    summed: list[Symbol] = field(default_factory=list)

    @property
    def cited(self) -> set[str]:
        return self.averages.cited

    @property
    def conditions(self) -> list[Statement]:
        return self.averages.conditions

    def mean(self, body: Expr, given: Iterable[Symbol], is_never_negative: bool = False) -> Expr:
        steps = _Mean(self, dict(self.laws), frozenset(given))
        earlier = len(self.averages.pieces)
        value = steps.mean(body)
        is_granted = self.is_regular and steps.has_unknowns(body)
        if is_never_negative or is_nonnegative(body) or is_granted:
            return value
        self.conditions.extend(Proviso(Defined(piece)) for piece in self.averages.pieces[earlier:])
        if not steps.is_plain:
            # An iterated mean can exist where the joint one does not, as for a Cauchy variable.
            self._require_mean(body**2, steps.given)
        return value

    def _require_mean(self, square: Expr, given: Iterable[Symbol]) -> None:
        shown = len(self.eliminations)
        self.conditions.append(Proviso(Defined(self.mean(square, given, True))))
        del self.eliminations[shown:]

    def observe_sum(
        self, body: Expr, statistic: Expr, given: Collection[Symbol]
    ) -> tuple[Expr, Symbol, Expr]:
        """Put their sum in the place of some variables, of which the statistic is a multiple.
        Gives the mean of the body given that and the other variables; the sum; and the multiple."""
        if any(depends(statistic, v) for v in self.summed):
            raise Stuck("two things that are given cannot share a variable")
        terms = [v for v in self.laws if depends(statistic, v)]
        named = (term for law in self.laws.values() for term in law.parameters)
        multiple = cancel(statistic / Add(*(total(v) if has_coordinate(v) else v for v in terms)))
        if any(depends(term, v) for term in (multiple, *named) for v in terms):
            raise Stuck("what is given must be a sum of variables on which no law depends")
        if any(v in given for v in terms) or any(depends(multiple, v) for v in self.laws):
            raise Stuck("a sum cannot be given beside one of its terms")
        self.conditions.append(Proviso(ne(multiple, 0)))
        self.cited.add(Fact.GIVEN_THE_TOTAL.title)
        steps = _Mean(self, dict(self.laws), frozenset(given))
        # Positive terms are bounded by their sum.
        bounded = [v for v in terms if self.laws[v].ends[0] == 0]
        is_plain = all(
            is_polynomial(body, v) and (v in bounded or steps.is_light(v))
            for v in self.laws
            if v not in given and depends(body, v)
        )
        is_granted = self.is_regular and steps.has_unknowns(body)
        bodies = [body] if is_plain or is_granted or is_nonnegative(body) else [body, body**2]
        self.summed += terms
        v, law = terms[0], self.laws.pop(terms[0])
        if isinstance(v, Coordinate):
            if terms[1:]:
                raise Stuck("a sum is over the coordinates of one vector")
            whole = totals.law_of_total(law)
            both = Dummy("total", **whole.kind)
            bodies = [self.averages.given_total(each, v, law, both) for each in bodies]
            v, law = both, whole
        for w in terms[1:]:
            whole = totals.law_of_sum([law, self.laws[w]])
            both = Dummy("total", **whole.kind)
            pair = (v, law), (w, self.laws.pop(w))
            bodies = [self.averages.over(*totals.given_their_sum(b, *pair, both)) for b in bodies]
            v, law = both, whole
        self.laws[v] = law
        for square in bodies[1:]:
            self._require_mean(square, (*given, v))
        return bodies[0], v, multiple

    def posterior_variance(self, data: Symbol) -> Expr | None:
        """Of a scalar with an unknown prior, in its marginal, if a formula always gives it."""
        (v, prior), *others = self.laws.items()
        is_pair = [w for w, _ in others] == [data] and v.is_Dummy and data.is_Dummy
        if is_pair and isinstance(prior, AnyPrior) and not isinstance(self.laws[data], Binomial):
            with suppress(Stuck):
                needed: list[Statement] = []
                first, second = (
                    marginals.scalar_mean(v**n, v, data, self.laws[data], needed) for n in (1, 2)
                )
                return None if needed else expand(second - first**2, power_exp=False)
        return None

    def marginal(self, data: Symbol) -> Expr:
        return _Mean(self, dict(self.laws), frozenset([data])).marginal(data)


@dataclass
class _Mean:
    whole: Hierarchy
    laws: dict[Symbol, Family]
    given: frozenset[Symbol]
    # Whether the joint mean plainly exists if the iterated one does.
    is_plain: bool = True
    asked: Expr = S.One

    def __post_init__(self) -> None:
        self.cited, self.conditions = self.whole.cited, self.whole.conditions

    def has_unknowns(self, body: Expr) -> bool:
        return body.has(Unknown) or any(
            isinstance(law, AnyPrior) for law in self.whole.laws.values()
        )

    def _parents(self, v: Symbol) -> list[Symbol]:
        named = self.laws[v].parameters
        return [w for w in self.laws if w != v and any(depends(term, w) for term in named)]

    def _children(self, v: Symbol) -> list[Symbol]:
        return [w for w in self.laws if v in self._parents(w)]

    @property
    def _hidden(self) -> list[Symbol]:
        return [v for v in self.laws if v not in self.given]

    def mean(self, body: Expr) -> Expr:
        self.asked = body
        if any(self._parents(v) and set(self._parents(v)) - self.given for v in self._hidden):
            self.cited.add(Fact.TOWER.title)
        if (over_data := self._under_the_marginal(body)) is not None:
            return over_data
        if (about_the_posterior := self._by_completing_the_square(body)) is not None:
            return about_the_posterior
        body = self._with_sums_merged(body)
        turned: set[Symbol] = set()
        while last := [v for v in self._hidden if not self._children(v)]:
            v = min(reversed(last), key=lambda w: not is_polynomial(body, w))
            # In a pair that was turned round, the mean goes next.
            if is_polynomial(body, v) or v in turned or not self._reverse_normal_pair(v):
                reason = Fact.BAYES.title * (v in turned)
                body = self._over(body, v, self._own_law(v), reason)
            else:
                turned.add(next(reversed(self.laws)))
        if not any(depends(body, v) for v in self._hidden):
            return body
        self.cited.add(Fact.BAYES.title)
        if special := self._by_a_formula(body):
            self.cited.add(special[1].title)
            return self._noted(self._hidden[0], None, special[1].title, special[0])
        factors = self._factors()
        for v in reversed(self._hidden):
            law, factors = self._posterior(v, factors)
            body = self._over(body, v, law, Fact.BAYES.title)
        return body

    def marginal(self, data: Symbol) -> Expr:
        if pair := self._prior_and_data():
            v, _ = pair
            if isinstance(prior := self.laws[v], AnyPrior | AnyDensity):
                _check_spread(self.laws[data], v)
                return marginals.unknown_marginal(data)
            if isinstance(prior, Weighted) and (radial := self._radial(v, data, prior)):
                return bayes.marginal(*radial)
        factors = self._factors(data)
        self.cited.add(Fact.FAMILY_MOMENTS.title)
        for v in reversed(self._hidden):
            _, factors = self._posterior(v, factors)
        return exponentiated(Add(*(each.whole for each in factors)))

    def _over(self, body: Expr, v: Symbol, law: Family, reason: str = "") -> Expr:
        del self.laws[v]
        if not depends(body, v):
            return body
        moments = [cancel(m) for n in (1, 2) if (m := law.moment(n)) is not None]
        for w in self._hidden:
            if any(depends(term, w) for term in (body, *law.parameters)):
                is_polynomial_here = moments and is_polynomial(body, v)
                is_tame = all(is_polynomial(term, w) for term in (body, *moments))
                self.is_plain &= bool(is_polynomial_here and is_tame and self.is_light(w))
        return self._noted(v, law, reason, self.whole.averages.over(body, v, law))

    def _noted(self, v: Symbol, law: Family | None, reason: str, value: Expr) -> Expr:
        given = tuple(w for w in self.laws if w != v)
        self.whole.eliminations.append(Elimination(v, given, law, reason, self.asked, value))
        return value

    def is_light(self, v: Symbol) -> bool:
        """Whether it plainly has every moment, with the hidden variables above it averaged out.

        Where the prior is proper, a posterior has each moment that it has, almost surely.
        """
        law, hidden = self.laws[v], self._hidden
        if law.moment(0) is None:
            return False
        if any(isinstance(self.laws[w], Weighted | AnyDensity) for w in hidden):
            return False
        sizes = (*law.parameters, cancel(law.moment(1)))
        sizes = sizes if any(map(is_infinite, law.ends)) else law.ends
        return all(
            all(is_polynomial(size, w) for size in sizes) and self.is_light(w)
            for w in self._parents(v)
            if w in hidden and any(depends(size, w) for size in sizes)
        )

    def _own_law(self, v: Symbol) -> Family:
        law = self.laws[v]
        if isinstance(law, AnyDensity):
            raise Stuck("this prior may be improper, and then it has no mean")
        if not isinstance(law, Weighted):
            return law
        if isinstance(v, Coordinate) and depends(law.weight, v):
            raise Stuck("a mean under this prior needs it to be proper: give its law by name")
        if (v not in free(law.weight) and law.hi == S.Infinity) or isinstance(v, Coordinate):
            raise Improper
        proper, _ = posterior(law.log_density(v), v, law)
        self.conditions += map(Proviso, _existence(proper))
        return proper

    def _reverse_normal_pair(self, v: Symbol) -> bool:
        """Give v its marginal law, and its normal mean the law given v."""
        law = self.laws[v]
        for w in reversed(self._parents(v)):
            prior = self.laws[w]
            if not (isinstance(law, Normal) and isinstance(prior, Normal) and type(v) is type(w)):
                continue
            if w in self.given or self._children(w) != [v]:
                continue
            # A jump in the centre would not show in its slope.
            if not is_polynomial(law.centre, w):
                continue
            c = derivative(law.centre, w)
            is_summed = isinstance(w, Coordinate) and sums_in(law.centre, w)
            if is_summed or depends(c, w) or depends(law.variance, w):
                continue
            centre = substitute(law.centre, {w: prior.centre})
            variance = factor(law.variance + c**2 * prior.variance)
            del self.laws[v], self.laws[w]
            self.laws[v] = Normal(centre, variance)
            self.laws[w] = Normal(
                prior.centre + c * prior.variance / variance * (v - centre),
                prior.variance * law.variance / variance,
            )
            self.cited.add(COMBINATIONS)
            return True
        return False

    def _with_sums_merged(self, body: Expr) -> Expr:
        """Two variables of one family that enter only through their sum are one variable."""
        last = [v for v in self._hidden if v.is_Dummy and not self._children(v)]
        for v, w in combinations([v for v in last if not is_polynomial(body, v)], 2):
            with suppress(Stuck):
                law = totals.law_of_sum([self.laws[v], self.laws[w]])
                both = Dummy("total", **law.kind)
                merged = rewrite(substitute(body, {v: both - w}), partial(_expanded_in, w))
                if not depends(merged, w):
                    del self.laws[v], self.laws[w]
                    self.laws[both] = law
                    self.cited.add(Fact.GIVEN_THE_TOTAL.title)
                    return self._with_sums_merged(merged)
        return body

    def _by_completing_the_square(self, body: Expr) -> Expr | None:
        """The squared error of an unknown rule in a scalar is that of the posterior mean, plus
        its squared distance from that."""
        rules = [node for node in outer_nodes(body) if isinstance(node, Applied)]
        if self.given or len(self.laws) != 2 or len(set(rules)) != 1:
            return None
        (v, data), d = self.laws, Dummy("d")
        loss = replace(body, {rules[0]: d})
        if not (data.is_Dummy and self._parents(data) == [v] and depends(loss, v)):
            return None
        if depends(rules[0], v) or not (is_polynomial(loss, d) and is_polynomial(loss, v)):
            return None
        weight = cancel(derivative(derivative(loss, d), d) / 2)
        if weight == 0 or any(depends(weight, w) for w in (v, data, d)):
            return None
        posterior_loss = _Mean(self.whole, dict(self.laws), frozenset([data])).mean(loss)
        best = factor(d - derivative(posterior_loss, d) / (2 * weight))
        least = self.whole.mean(cancel(substitute(posterior_loss, {d: best})), ())
        excess, law = (rules[0] - best) ** 2, self.laws[data]
        if isinstance(law, Count) and not any(depends(end, v) for end in law.ends):
            mass, prior = self.whole.marginal(data), self.laws[v]
            if isinstance(prior, Weighted):
                # That is the integral against the density as typed, whose own mass need not be 1.
                mass /= exponentiated(posterior(prior.log_density(v), v, prior)[1])
            return least + weight * Integral(excess * mass, data, Counting(*law.ends))
        return least + weight * self.whole.mean(excess, (), True)

    def _under_the_marginal(self, body: Expr) -> Expr | None:
        """Under an unknown prior, a mean that is no moment is taken over the parameter first."""
        if self.given or len(self.laws) != 2:
            return None
        (v, prior), (data, law) = self.laws.items()
        if not isinstance(prior, AnyPrior) or self._parents(data) != [v]:
            return None
        if is_polynomial(body, data) or not (isinstance(v, Coordinate) or body.has(Unknown)):
            return None
        given = _Mean(self.whole, self.laws, frozenset([data])).mean(body)
        self.is_plain = False
        _check_spread(law, v)
        if (
            isinstance(law, Normal)
            and (plainer := marginals.without_curvature(given, data)) != given
        ):
            self.cited.add(Fact.BROWN.title)
            bounds = marginals.information_bounds(v, prior, data, law)
            self.whole.known += ((bound, Fact.INFORMATION) for bound in bounds)
            given = plainer
        plain, rest = marginals.without_scores(given, data, law)
        if isinstance(law, Normal) and expand(rest - given) != 0:
            self.cited.add(Fact.BROWN.title)
        self.whole.known += ((each, Fact.BROWN) for each in marginals.by_parts(rest, data, law))
        value = self.whole.mean(plain, ()) + marginals.mean_over_data(rest, data, law)
        reason = Fact.BROWN.title if Fact.BROWN.title in self.cited else f"the {Fact.TOWER.title}"
        self.whole.eliminations.append(Elimination(data, (), None, reason, body, value))
        return value

    def _prior_and_data(self) -> tuple[Symbol, Symbol] | None:
        """The one hidden variable that is left, and its one child."""
        if len(hidden := self._hidden) == 1 and len(children := self._children(hidden[0])) == 1:
            return hidden[0], children[0]
        return None

    def _by_a_formula(self, body: Expr) -> tuple[Expr, Fact] | None:
        if not (pair := self._prior_and_data()):
            return None
        v, data = pair
        prior, law = self.laws[v], self.laws[data]
        if (
            isinstance(prior, Poisson | Binomial | NegativeBinomial)
            and isinstance(law, Binomial)
            and law.trials == v
        ):
            if isinstance(v, Coordinate) or isinstance(data, Coordinate) or depends(law.chance, v):
                return None
            self.conditions.append(Proviso(prior.reaches(data)))
            rest = Dummy(v.name, **NONNEGATIVE_INTEGER)
            unseen = _left_by_thinning(prior, data, 1 - law.chance)
            value = self.whole.averages.over(substitute(body, {v: data + rest}), rest, unseen)
            return value, Fact.THINNING
        if isinstance(prior, Weighted) and (radial := self._radial(v, data, prior)):
            self.conditions.append(Proviso(gt(bayes.marginal(*radial), 0)))
            rule = bayes.posterior_mean(*radial)
            return marginals.vector_mean(body, v, rule, radial[1] ** 2), Fact.TWEEDIE
        if not isinstance(prior, AnyPrior | AnyDensity):
            return None
        if isinstance(v, Coordinate) or isinstance(data, Coordinate):
            variance = self._variance_about(v, data)
            return marginals.vector_mean(
                body, v, marginals.tweedie(variance), variance
            ), Fact.TWEEDIE
        formula = Fact.ROBBINS if isinstance(law, Count) else Fact.TWEEDIE
        return marginals.scalar_mean(body, v, data, law, self.conditions), formula

    def _variance_about(self, v: Symbol, data: Symbol) -> Expr:
        law = self.laws[data]
        if not (isinstance(law, Normal) and data == x.coordinate and isinstance(v, Coordinate)):
            raise Stuck("such a prior is worked out for the mean of the normal observation")
        if law.centre != v or depends(law.variance, v) or has_coordinate(law.variance):
            raise Stuck("such a prior is worked out for the mean of the normal observation")
        return law.variance

    def _radial(
        self, v: Symbol, data: Symbol, prior: Weighted
    ) -> tuple[bayes.RadialPrior, Expr] | None:
        if v != theta.coordinate or not depends(prior.weight, v):
            return None
        return bayes.radial_prior(prior.weight), sqrt(self._variance_about(v, data))

    def _factors(self, *also: Symbol) -> list[_Factor]:
        """Those that name a hidden variable."""
        hidden, factors = self._hidden, []
        for v, law in self.laws.items():
            if v in (*hidden, *also) or not set(self._parents(v)).isdisjoint(hidden):
                if any(depends(end, w) for end in law.ends for w in hidden):
                    raise Stuck(f"the range of {v.name} depends on a variable that is not given")
                if isinstance(law, AnyPrior | TwoPoints) and v in hidden:
                    continue
                is_whole = isinstance(law, Weighted) and not has_coordinate(law.weight)
                factors.append(
                    _Factor(law.log_density(v), isinstance(v, Coordinate) and not is_whole)
                )
        return factors

    def _posterior(self, v: Symbol, factors: list[_Factor]) -> tuple[Family, list[_Factor]]:
        own = [each for each in factors if depends(each.term, v)]
        if isinstance(v, Coordinate):
            if any(not each.is_summed or sums_in(each.term, v) for each in own):
                raise Stuck("the coordinates of a vector are not independent given the data")
            joint = Add(*(each.term for each in own))
        else:
            joint = Add(*(each.whole for each in own))
        law, rest = posterior(joint, v, self.laws[v])
        if any(isinstance(prior, Weighted) for prior in self.whole.laws.values()):
            self.conditions += _existence(law)
        others = [each for each in factors if not depends(each.term, v)]
        return law, [*others, _Factor(rest, isinstance(v, Coordinate))]


def _check_spread(law: Family, v: Symbol) -> None:
    """A density that can pile up at one point has mixtures that are infinite there."""
    moving = [depends(parameter, v) for parameter in law.parameters]
    if moving[1] if isinstance(law, Normal) else sum(moving) > 1 and not isinstance(law, Count):
        raise Stuck("under an unknown prior on the variance, the marginal need not be smooth")


def _left_by_thinning(law: Poisson | Binomial | NegativeBinomial, kept: Expr, lost: Expr) -> Family:
    if isinstance(law, Poisson):
        return Poisson(law.rate * lost)
    if isinstance(law, NegativeBinomial):
        return NegativeBinomial(law.size + kept, law.chance * lost)
    return Binomial(law.trials - kept, law.chance * lost / (1 - law.chance + law.chance * lost))


def _expanded_in(v: Symbol, node: Expr) -> Expr | None:
    return expand_mul(node) if node.is_Add and depends(node, v) else None


def _existence(law: Family) -> tuple[Statement, ...]:
    """That a density has a finite mass."""
    if isinstance(law, UnnamedPosterior):
        return Defined(law.mass), gt(law.mass, 0)
    return law.ranges()
