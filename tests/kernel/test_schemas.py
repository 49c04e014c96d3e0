"""Every cited theorem in the registry is applied to instances, and quadrature confirms each.

An instance avoids 0 and 1 among its numbers, so that a wrong constant shows in the conclusion. The
premises are held to their edges by the near misses here, and the refusals in the files beside.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pytest
from sympy import Basic, Dummy, Rational, S, exp, factorial

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import rewrite, substitute
from symstein.algebra.elementary import log, sqrt
from symstein.algebra.extended import Admissible, Same, compare
from symstein.algebra.functions import Ind, Phi, Pos
from symstein.algebra.integrals import (
    ChiSquared,
    Diff,
    Expectation,
    Integral,
    Lebesgue,
    Limit,
    Poisson,
    UnknownLaw,
    risk,
)
from symstein.algebra.quadrics import SQUARED_DISTANCE, Quadric, x_ones
from symstein.algebra.symbols import (
    INTEGER,
    POSITIVE,
    k,
    p,
    real,
    sigma,
    theta_i,
    theta_theta,
    uu,
    x_i,
    x_theta,
    xx,
)
from symstein.algebra.vectors import Vector, norm2, theta, x
from symstein.errors import Stuck
from symstein.kernel.cited import (
    admissibility,
    brown,
    conditioning,
    convergence,
    coordinates,
    decisions,
    directions,
    divergence,
    ends,
    far_out,
    integration,
    line,
    moments,
    noncentral,
    orthant,
    peaks,
    priors,
    projections,
    ratios,
    reflection,
    series,
    signs,
    spherical,
    tables,
    unimodal,
    variances,
)
from symstein.kernel.cited.admissibility import INDEX, LENGTH
from symstein.kernel.cited.conditioning import Conditioning, OnBall, OnRadius, OnVariance
from symstein.kernel.cited.differentiation import differentiation
from symstein.kernel.cited.divergence import SQUARED_RADIUS, Flow
from symstein.kernel.cited.ratios import SHARE
from symstein.kernel.cited.registry import schemas
from symstein.kernel.cited.signs import VariableRange
from symstein.kernel.cited.spaces import Space
from symstein.kernel.context import context
from symstein.kernel.examples import Example
from symstein.kernel.refutation import admit_witness
from symstein.kernel.theorem import Prover, Schema
from symstein.language import Reader, read_claim, read_expression
from symstein.models.bayes import RadialPrior, posterior_mean
from symstein.models.decisions import ESTIMATE
from symstein.models.estimation import SQUARES, Estimation
from symstein.models.laws import Ball, Capability, Contaminated, Law, Normal, Sphere, StudentT
from symstein.oracle import Assignment, Grade, examine
from symstein.prover.cases import establish
from symstein.prover.search.logic import prove
from symstein.prover.search.state import search_state
from symstein.refuter.enclosing import by_numbers

oo, one, two, half = S.Infinity, S.One, S(2), S.Half
a, b = real("a"), real("b")
r, y, lam = Dummy("r", **POSITIVE), Dummy("y"), Dummy("lam")
n = Dummy("n", **INTEGER)
half_line, unit, chi2, poisson = map(
    Space, (Lebesgue(0, oo), Lebesgue(0, 1), ChiSquared(5, 2), Poisson(2))
)
t, j, d, origin = half_line.point, poisson.point, SQUARED_DISTANCE, Quadric()
positive, below_one = VariableRange(r, S.Zero, oo), VariableRange(r, S.Zero, one)
normal, ball, heavy = Normal(sigma), Ball(1, 0, 2), StudentT(1, 0, 5)
small, large = Sphere(1, 0, Rational(3, 2)), Sphere(1, 0, 2)
radius = norm2(x - theta)
WHOLE_LINE = Space(Lebesgue(-oo, oo))
OF_A_VARIANCE = Estimation.of(SQUARES / 5, (ESTIMATE / sigma**2 - 1) ** 2, normal, S(5))

POINT = Assignment(
    5,
    3,
    {"sigma": Rational(3, 2), "a": Rational(5, 4), "b": Rational(7, 3)},
    {"theta": (Rational(3, 2),)},
    laws={"V": Contaminated(1, 0, Rational(1, 4), 3)},
)
AT_ZERO = {"vectors": {"theta": (0,)}}
AT_ONE = {"vectors": {"theta": (1,)}}
ORTHANT = "let s = count(x > 0), let t = |pos(x)|^2, let over_t = ind(t > 0)/(t + ind(t <= 0))"


@dataclass(frozen=True)
class Instance:
    """`measured` restates a conclusion that the oracle cannot evaluate, or only slowly."""

    schema: Schema
    arguments: tuple
    assume: str
    point: Assignment
    measured: Callable
    prover: Prover

    @property
    def hypotheses(self):
        return Reader(self.assume, "mixture" if "V" in self.assume else "normal").hypotheses

    def conclusion(self):
        with search_state(fresh=True):
            return self.schema(context(*self.hypotheses), self.prover, *self.arguments).conclusion


def use(schema, *arguments, assume="", measured=lambda s: s, prover=prove, **point):
    return Instance(schema, arguments, assume, replace(POINT, **point), measured, prover)


def node(text, model="normal"):
    return read_expression(text, model=model).value


def of_orthant(text):
    value = Reader(ORTHANT).expression(text).value
    return getattr(value, "coordinate", value)


def mean(body, degrees=5, noncentrality=2):
    return Integral(body, t, ChiSquared(degrees, noncentrality))


def term_by_term(statement):
    def summed(term):
        if not (isinstance(term, Integral) and isinstance(term.measure, Poisson)):
            return None
        (m,) = term.measure.args
        return sum(exp(-m) * m**i / factorial(i) * term.at(S(i)) for i in range(13))

    return rewrite(statement, summed)


def close(left, right, tolerance):
    return st.lt((left / right - 1) ** 2, Rational(tolerance) ** 2)


def by_difference_quotient(equation):
    slope, step = equation.lhs, Rational(1, 100)
    after, before = (slope.at(slope.args[2] + h) for h in (step, -step))
    return close((after - before) / (2 * step), equation.rhs, "1/1000")


def with_q(rest):
    return Expectation(heavy.q(radius) * rest, heavy)


def with_limit(value):
    return lambda bound: rewrite(bound, lambda part: S(value) if isinstance(part, Limit) else None)


def with_factor(closed):
    """The Bayes rule is compared with its closed form at a point, and that is given its risk."""

    def measured(bound):
        own = substitute(bound.lhs.args[0] / x_i, {xx: S(3)})
        same = st.eq(own, substitute(closed, {xx: S(3)}))
        return st.all_of(same, st.lt(risk(closed * x, bound.lhs.law), bound.rhs))

    return measured


def far_away(same):
    return close(*(limit.at(S(2000)) for limit in same.args), "1/500")


def at_a_few_points(rising):
    places = [Rational(1, 100), one, two, S(30)]
    return st.all_of(*(st.lt(rising.at(s), rising.at(2 * s)) for s in places))


def runs_off(infinite):
    limit, sign = infinite.args
    near = S(1000) if limit.args[2] == oo else limit.args[2] + one / 1000
    return st.eq(limit.at(near), 1000 * sign)


def least_on_average(admissible):
    """A linear rule's risk is linear in |theta|^2, so its Bayes risk is that at the prior's mean
    of |theta|^2. For the factor 2/3 the prior variance is 2 sigma^2."""
    (own,) = admissible.args
    factor = own.estimator.coordinate / x_i

    def average(c):
        return p * sigma**2 * (c**2 + 2 * (1 - c) ** 2)

    known = st.eq(own, p * sigma**2 * factor**2 + (1 - factor) ** 2 * theta_theta)
    nearby = (factor * Rational(share) for share in ("999/1000", "1001/1000"))
    return st.all_of(known, *(st.lt(average(factor), average(c)) for c in nearby))


def procedure(rule, setting):
    return read_claim(f"admissible({rule})", setting).statement.args[0]


def with_risks(text, setting):
    """What a conclusion on admissibility implies of some risks. The theorems on counts and scales
    are held to a search for better rules in test_decision_schemas.py."""
    return lambda _: read_claim(text, setting).statement


def spherical_prior(density):
    prior = RadialPrior(density, t, Vector(S.Zero))
    return risk(posterior_mean(prior, one), Normal()), prior


def shrinks_far_out(by):
    """Brown's test turns on the limit of |x|^2 (1 - d_i/x_i)."""

    def measured(conclusion):
        (own,) = conclusion.atoms(Admissible).pop().args
        return close(400 * (1 - substitute(own.args[0] / x_i, {xx: S(400)})), by, "1/20")

    return measured


def with_central_mean(implication):
    return st.all_of(implication, st.eq(implication.args[0].rhs, one / 10))


def share_of(text):
    """That of the chi2(3), whichever variable the reader has put outside."""
    share = SHARE if node(text).measure.args[0] == 3 else 1 - SHARE
    return node(text), {one: share**2, S.Zero: 1 - share}


OF_THE_SUM = node("E[1 + 2*log(chi2(3, 2) + chi2(5))]")
TAPER, REACH = 1 - log(LENGTH) / log(1 + INDEX), 1 + INDEX
SCALE, COUNTS = "T ~ Gamma(3, scale=b), loss(d) = (d - b)^2", "x_i ~ Poisson(theta_i)"
HARMONIC = 1 - 2 * fn.LowerGamma(5 * half, xx / 2) / (xx * fn.LowerGamma(3 * half, xx / 2))
BEATEN = procedure("T/3", SCALE)
ENERGY = substitute(st.eq(admissibility.energy(TAPER, REACH), 1 / log(REACH)), {INDEX: S(9)})
GAIN, MOVING = mean(50 / t**2 - 1 / t, 5, theta_theta), mean(1 / (1 + t), 3, lam)
MIXED = node("diff(E[V*exp(-a/V)], a)", "mixture")
SCALED, SMALL = mean(-t, 5, theta_theta / 4), mean(1 / (2 * t), 5, theta_theta)
TWO_CHANGES = (2 * t - 1) * (2 * t - 3)
KEPT = Pos(1 - 9 / xx)
UNDER_T = Expectation(
    KEPT * (xx - uu * x_theta / xx) + uu**2 / (1 + xx), StudentT(sigma, k, 5)
), {(S.Zero, False): KEPT * xx, (one, True): -KEPT / xx, (two, False): 1 / (1 + xx)}  # fmt: skip
NO_MEAN = node("E[1/chi2(2)]")
HOLLOW = Reader("", "density(ind(t > 1)*exp(-t))").law

INSTANCES = [
    use(admissibility.blyth, Normal(), TAPER, REACH, assume="p = 2", p=2,
        measured=lambda _: ENERGY),
    use(brown.proper_prior, *spherical_prior(exp(-t / 4)),
        measured=lambda s: close(substitute(s.args[0].args[0] / x_i, {xx: two}), two / 3, "1/999")),
    use(brown.power_tail, *spherical_prior(1 / t), two, False, assume="p = 5",
        measured=shrinks_far_out(2)),
    use(brown.power_tail, *spherical_prior(1 / t**2), S(4), True, assume="p = 5",
        measured=shrinks_far_out(4)),
    use(brown.integral_test, *spherical_prior(one), one, None, assume="p = 5",
        measured=with_risks("risk((1 - 3/|x|^2)*x) < risk(x)", "")),
    use(brown.too_little_shrinkage, risk(x * (1 - 2 / xx), Normal()), Quadric(), two,
        assume="p = 5",
        measured=with_risks("risk((1 - 3/|x|^2)*x) < risk((1 - 2/|x|^2)*x)", "")),
    use(brown.not_analytic, risk(x * Ind(xx - 2), Normal()), Quadric(), S.Zero, two, S(3),
        measured=with_risks("risk(pos(1 - 3/|x|^2)*x) < risk(ind(|x|^2 > 2)*x)", "")),
    use(brown.superharmonic_prior, *spherical_prior(1 / t**(3 * half)), assume="p = 5",
        measured=with_factor(HARMONIC)),
    use(decisions.karlin, procedure("T/3", SCALE), False,
        measured=with_risks("E[(T/4 - 2)^2] < E[(T/3 - 2)^2]", "T ~ Gamma(3, scale=2)")),
    use(decisions.linear_bayes, procedure("(x + 3*ones)/4", COUNTS),
        measured=with_risks("E[m | K = 2] = (2 + 3)/4", "K ~ Poisson(m), m ~ Gamma(3, rate=3)")),
    use(decisions.unbiased_rule, procedure("x", COUNTS), False, assume="p >= 3",
        measured=with_risks("risk((1 - 3/|x|^2)*x) < risk(x)", "")),
    use(decisions.beaten_rule, BEATEN, BEATEN.data / 4,
        measured=with_risks("E[(T/4 - 2)^2] < E[(T/3 - 2)^2]", "T ~ Gamma(3, scale=2)")),
    *(use(schema, space, space.point**2) for schema in (variances.poincare, variances.cacoullos)
      for space in (Space(Poisson(5 * half)), Space(ChiSquared(5 * half, 0)))),
    use(variances.chernoff, normal, xx),
    use(variances.geometric_mean, 2 + theta_i**2),
    use(admissibility.conjugate_bayes, risk(x * 2 / 3, normal), two / 3, S.Zero,
        measured=least_on_average),
    use(admissibility.dominated_rule, risk(2 * x, normal), risk(x, normal),
        measured=lambda s: st.lt(risk(x, normal), s.args[0].args[0])),
    use(admissibility.dominated_estimate, OF_A_VARIANCE, SQUARES / 7,
        measured=with_risks("E[(chi2(5)/7 - 1)^2] < E[(chi2(5)/5 - 1)^2]", "")),
    use(coordinates.along_an_axis, st.eq(Expectation(x_i**2, normal), theta_i**2 + sigma**2)),
    use(ends.vanishing_ends, WHOLE_LINE, exp(-((WHOLE_LINE.point - 2) ** 2)), True),
    use(convergence.without_a_factor, Expectation(xx * NO_MEAN, normal), NO_MEAN, xx),
    use(series.term_test, node("sum(j^2 + 2, j, 0, oo)")),
    use(conditioning.on_each_sphere, OnRadius(ball, r), S(-1), "<", xx - 1 + r),
    use(conditioning.in_step, OnVariance(heavy, r), (one, r - 1, one), 1, "<=", radius,
        assume="p = 5"),
    use(conditioning.in_step, OnVariance(heavy, r), (one / 100, 1 / (1 + r), r), -1, "<=",
        radius / 100, assume="p = 5"),
    use(conditioning.in_step_on_balls, OnBall(Normal(), r), (one, r - 5, 1 / r), 1, "<=",
        1 - 2 / radius, assume="p = 5"),
    use(convergence.converges, node("E[1/chi2(p, 2)]"), assume="p > 2", p=3),
    use(convergence.dominated_by_two, chi2, t / (1 + t), (t**2, 1 / (1 + t)), 1 / (1 + t), one),
    use(convergence.sum_converges, normal, Pos(x_i)),
    use(convergence.sum_has_a_value, Pos(x_i) / a, assume="a > 0"),
    use(convergence.tail_converges, heavy, a, assume="a > 0"),
    use(convergence.diverges, node("E[1/chi2(p)]"), S.Zero, 1, assume="p <= 2", p=2),
    use(convergence.diverges, node("integral(exp(t)/t^2, t, 1, oo)"), oo, -1),
    use(convergence.limit_value, node("limit(lowergamma(p/2, t)/t^(p/2), t, 0)")),
    use(convergence.limit_value, node("limit((exp(t) - 1 - t)/t^2, t, 0)")),
    use(convergence.limit_value, node("limit((t + a)^(1/3)/t^(1/3), t, oo)")),
    use(convergence.limit_value, node("limit(1/t, t, 0)"), measured=runs_off),
    use(convergence.limit_value, node("limit(-t, t, oo)"), measured=runs_off),
    use(coordinates.mean_of_sum, Expectation(of_orthant("t"), Normal()), Pos(x_i) ** 2, half,
        assume="theta = 0", p=2, **AT_ZERO),
    use(coordinates.in_every_direction, Expectation(x_i, normal), theta_i),
    use(coordinates.marginal_mean, Expectation(of_orthant("soft(x, 1)"), normal)),
    use(coordinates.marginal_mean, Expectation(x_i**2 * uu, Normal(sigma, k))),
    use(coordinates.marginal_mean, Expectation(of_orthant("|x|*dot(x, theta) + s"), normal),
        assume="p = 1", p=1),
    use(coordinates.mean_on_a_line, Expectation(of_orthant("t"), ball), assume="p = 1", p=1),
    use(coordinates.mean_on_a_line, Expectation(xx, Ball(1, 0, one / 4)), assume="p = 1", p=1),
    use(directions.homogeneous_mean, ball, (x_theta - theta_theta) ** 4, two),
    use(directions.homogeneous_mean, Ball(1, k, 2), uu / (radius + uu), S.Zero),
    use(directions.iterated_mean, node("E[exp(-|x|^2)]", "sphere(2)"), assume="p >= 2"),
    use(directions.iterated_mean, Expectation(xx**2, ball), assume="p >= 2"),
    use(directions.iterated_mean, Expectation(xx * uu, Sphere(1, k, 2)), assume="p >= 2"),
    use(directions.iterated_mean, node("E[1/|x|^2]", "density(exp(-t))"), True, assume="p >= 3"),
    use(directions.iterated_mean, Expectation(xx**2, large), assume="p >= 2, theta = 0", **AT_ZERO),
    use(directions.iterated_mean, Expectation(xx**2, large), assume="p >= 2, |theta|^2 = 1",
        **AT_ONE),
    use(divergence.by_parts, Normal(), Flow(x / xx), exp(-SQUARED_RADIUS), origin, assume="p > 2"),
    use(divergence.by_parts, Normal(), Flow(x * Pos(xx - 1)), exp(-SQUARED_RADIUS / 2), None),
    use(divergence.by_parts, Normal(1, k), Flow(x, uu), exp(-SQUARED_RADIUS / 2), None),
    use(divergence.past_zeros, Normal(), x / xx, exp(-SQUARED_RADIUS / 2), xx, assume="p > 2"),
    use(divergence.second_order, normal, 1 / xx, x / xx, origin, assume="p > 4"),
    use(line.above_a_derivative, half_line.integral(exp(-t) * (2 - t)), t * exp(-t)),
    use(line.below_its_limit, st.Increasing(3 * r / (1 + r), r, 0, oo), measured=with_limit(3)),
    use(unimodal.mean_direction, normal, origin, 1 / (1 + d), a, assume="|theta| <= a, a > 0",
        scalars={"sigma": Rational(3, 2), "a": Rational(151, 100)}),
    use(priors.superharmonic_prior, Normal(), origin, 1 / d, True, assume="p = 4", p=4,
        measured=with_factor(1 - 2 / xx + 1 / (exp(xx / 2) - 1))),
    use(priors.mixture_prior, Normal(), origin, 2 / d, one, True, assume="p = 4", p=4,
        measured=with_factor(1 - 2 / xx + 1 / (exp(xx / 2) - 1))),
    use(moments.converges_with_q, with_q(1 / xx), 1 / xx, origin, assume="p >= 3",
        measured=lambda _: st.le(Expectation((5 + radius) / (8 * xx), heavy), one / 3)),
    use(divergence.divergence_theorem, large, Flow(x / xx), origin, assume="p >= 3"),
    use(divergence.divergence_theorem, Sphere(1, k, 2), Flow(x, uu), None),
    use(far_out.positive_near, mean(Pos(1 - sqrt(t))), S.Zero),
    use(far_out.far_limit, Limit(lam * MOVING, lam, oo), lam, MOVING, lam, measured=far_away),
    use(far_out.negative_far_out, GAIN, origin, one, st.lt(GAIN, 0), vectors={"theta": (10,)}),
    use(far_out.negative_far_out, SCALED, origin, two, st.lt(SCALED, 0), vectors={"theta": (3,)}),
    use(integration.linearity, chi2, a * t + 3, [(a, t)], S(3)),
    use(integration.linearity, Space(Lebesgue(2, 5)), a * t + 3, [(a, t)], S(3)),
    use(integration.linearity, Space(normal), a * xx + 3, [(a, xx)], S(3)),
    use(integration.rescaling, chi2, a / t, a, 1 / t, assume="a > 0"),
    use(integration.monotonicity, chi2, t, t + 1 / t),
    use(integration.positivity, chi2, 1 / t),
    use(integration.positivity, Space(normal), -xx, -1),
    use(integration.strict_positivity, chi2, Pos(1 - t), 1, (S.Zero, one)),
    use(integration.strict_positivity, poisson, -j, -1, (one,)),
    use(integration.covariance, chi2, t, exp(-t), t),
    use(integration.covariance, chi2, t, 1 / t, one, True),
    use(integration.covariance, poisson, j, 1 / (j + 1), one),
    use(integration.covariance, chi2, t, -1 - t / 100, one),
    use(integration.fubini, node("integral(E[exp(-s*chi2(3))], s, 0, 1)")),
    use(differentiation, MIXED, assume="a > 0, defined(E[V*exp(-t/V)]) for all t > 0"),
    use(line.antiderivative, half_line, -exp(-a * t), assume="a > 0"),
    use(line.substitution, node("integral(exp(-t), t, 0, oo)"), unit, t / (1 - t)),
    use(line.substitution, node("integral(exp(-t), t, 0, oo)"), unit, (1 - t) / t),
    use(line.additivity, node("integral(exp(-t), t, 0, oo)"), a, assume="a > 0"),
    use(line.orientation, node("integral(exp(-t), t, 3, a)")),
    use(line.orientation, node("integral(exp(-t), t, 5/4, a)")),
    use(line.rises_with_its_slope, st.Increasing(Pos(r - 1) * r, r, 0, oo)),
    use(line.slope_of_rising, st.Increasing(r / (1 + r), r, 0, oo)),
    use(line.locality, Diff(Pos(y) ** 3, y, a), r, r**3, S.Zero, oo, assume="a > 0"),
    use(differentiation, Diff(Pos(y) ** 3, y, a), assume="a > 0"),
    use(line.locality, Limit(Pos(r - 1) / (2 * r), r, oo), r, (r - 1) / (2 * r), one, oo),
    use(moments.mean_converges, node("risk(x - x/|x|^2)"), origin, assume="p > 2", p=3),
    use(series.hypergeometric_series, Integral(3**-j / (j + 2), j, Poisson(2)), [two], [S(3)],
        one / 3),
    use(differentiation, Diff(lam * mean(1 / t, 5, lam**2) ** 2, lam, 2),
        measured=by_difference_quotient),
    use(differentiation, Diff(Integral(1 / (j + 3), j, Poisson(lam)), lam, 2),
        measured=by_difference_quotient),
    use(line.rises_with_its_slope, st.Increasing(-mean(1 / t, 5, r), r, 0, oo),
        measured=at_a_few_points),
    use(noncentral.one_sign_change, mean(1 - 2 / t), t - 2, S(5)),
    use(noncentral.one_sign_change, mean(t - 4), t - 4, S(5), True),
    use(noncentral.one_sign_change, mean((t - 4) / 10), t - 4, S(5), True,
        measured=with_central_mean),
    use(noncentral.stochastic_order, mean(1 / t), ChiSquared(6, 3), -1, True),
    use(noncentral.chi_squared_recurrence, mean(t * Ind(t - 4))),
    use(noncentral.chi_squared_recurrence, mean(1 / t)),
    use(noncentral.chi_squared_by_parts, chi2, 1 / (1 + t)),
    use(noncentral.chi_squared_by_parts, chi2, 1 / (1 + t), [(S(4), -1 / t)]),
    use(noncentral.chi_squared_by_parts, Space(ChiSquared(5, 0)), 1 / (1 + t)),
    use(ends.shift_of_a_sum, node("sum(j/3^j, j, 2, oo)"),
        node("sum((j + 1)/3^(j + 1), j, 2, oo)")),
    use(ends.shift_of_a_sum, node("sum(j*(6 - j), j, 2, 5)"),
        node("sum((j + 1)*(5 - j), j, 2, 5)")),
    use(ends.vanishing_ends, Space(Lebesgue(0, 3)), t**2 * (3 - t)),
    use(noncentral.chi_squared_sum, node("E[log(chi2(2) + chi2(3))]"), log(r), r),
    use(noncentral.sum_and_share, node("E[chi2(4)^2/(chi2(4) + chi2(3))]")),
    use(orthant.orthant_probability, normal, -1, assume="theta = 0, p = 2", p=2, **AT_ZERO),
    use(orthant.orthant_probability, normal, 1, assume="p = 2", p=2),
    use(orthant.orthant_probability, normal, 1, assume="p = 2, |theta|^2 = 1", p=2, **AT_ONE),
    use(orthant.mean_over_faces, Expectation(of_orthant("s^2*t + t + 1"), normal),
        assume="theta = 0, p = 2", p=2, **AT_ZERO),
    use(orthant.mean_over_faces, Expectation(uu, Normal(sigma, k)),
        assume="theta = 0, p = 2", p=2, **AT_ZERO),
    use(orthant.converges_on_faces, Expectation(of_orthant("over_t^(1/4)*s"), Normal()), one,
        assume="p = 1", p=1),
    use(orthant.across_walls, Normal(), of_orthant("s/(1 + t)"), S.Zero, exp(-SQUARED_RADIUS / 2),
        assume="p = 1", p=1),
    use(peaks.anderson, ball, origin, exp(-d)),
    use(peaks.superharmonic_peak, large, origin, 1 / (1 + d), assume="p = 5, |theta|^2 = 9/4"),
    use(projections.along_a_vector, Expectation(exp(x_theta / 3), normal), "theta",
        assume="|theta| > 0"),
    use(ratios.noncentral_share, *share_of("E[(chi2(3, 2)^2 + chi2(5))/(chi2(3, 2) + chi2(5))]"),
        prover=by_numbers),
    use(ratios.noncentral_share, *share_of("E[(chi2(3)^2 + chi2(5, 2))/(chi2(3) + chi2(5, 2))]"),
        prover=by_numbers),
    use(ratios.noncentral_share, OF_THE_SUM, {S.Zero: one}, two, prover=by_numbers),
    use(ratios.mean_under_t, *UNDER_T, assume="p = 5, k = 3, |theta|^2 = 9/4, sigma = 3/2",
        prover=by_numbers),
    *(use(reflection.gamma_reflection, fraction) for fraction in reflection.SINES),
    use(series.first_term, node("sum(2^(-j), j, 1, oo)")),
    use(series.first_term, node("sum(j^2, j, p, p)")),
    use(series.telescoping, node("sum(2^(-j), j, 1, oo)"), n, -(two ** (1 - n))),
    use(series.telescoping, node("sum(2*j + 1, j, 2, p + 2)"), n, n**2),
    use(series.hypergeometric_series, node("sum(3^j/gamma(j + 1), j, 0, oo)"), [], [], S(3)),
    use(series.hypergeometric_series, node("sum(j/2^j, j, 1, oo)"), [two], [], half),
    use(series.hypergeometric_series, node("sum(3^j/(gamma(j + 1)*gamma(j + 3)), j, 0, oo)"), [],
        [S(3)], S(3)),
    use(series.hypergeometric_series, node("sum(3^j/gamma(j + a), j, 0, oo)"), [one], [a], S(3),
        assume="a > 0"),
    use(series.hypergeometric_series, node("sum(2^(-j)/(j + a), j, 0, oo)"), [one, a], [a + 1],
        half, assume="a > 0"),
    use(series.hypergeometric_series, node("sum(1/((j + 1)*(j + 2)), j, 0, oo)"), [one, one],
        [S(3)], one),
    use(signs.rises_from_its_end, r - log(1 + r), below_one, 1, True),
    use(signs.rises_from_its_end, 1 / (1 + r), positive, -1, True),
    use(signs.is_pushed_up, r / (1 + r**2), positive, 1, True),
    use(signs.has_no_first_zero, r / (1 + r**2), positive, 1),
    use(signs.has_no_low_minimum, -r * log(r), below_one, True),
    use(signs.falls_to_its_limit, log(r) - fn.Polygamma(0, r), positive, one, True),
    use(spherical.radial_mean, StudentT(sigma, k, 5), r, r),
    use(spherical.radial_mean, Sphere(sigma, 0, 2), r**2, r),
    use(spherical.radial_mean, HOLLOW, exp(-r) / Ind(r - 1), r),
    use(spherical.radial_mean, Ball(1, 0, half), r, r),
    use(spherical.given_variance, node("E[exp(-|x|^2)]", "contaminated(1/4, 3)")),
    use(spherical.apart_from_u, Normal(sigma, k), uu**2, xx),
    use(spherical.normal_mean, normal, origin, exp(-d), [theta, theta]),
    use(spherical.normal_mean, Normal(sigma, k), origin, uu * d),
    use(spherical.normal_mean, normal, Quadric(about_mean=True), x_ones**2 * d, [theta],
        assume="p > 1"),
    use(tables.gamma_integral, a, b, assume="a > 0, b > 0"),
    use(tables.gamma_integral, a, b, S.Zero, two, assume="a > 0, b > 0"),
    use(tables.gamma_integral, a, b, two, oo, assume="b > 0"),
    use(tables.gamma_integral, a, b, S.Zero, oo, 2, assume="a > 0, b > 0"),
    use(tables.gamma_integral, a, b, one, oo, assume="b > 0"),
    use(tables.bessel_k_integral, a, S(3), b, assume="b > 0"),
    use(tables.bessel_i_integral, a, S(3), b, S(5), assume="a > 0, b >= 0"),
    use(tables.beta_integral, a, b, assume="a > 0, b > 0"),
    use(tables.beta_integral, a, b, 1, 2, assume="a > 1, b > 1"),
    use(tables.euler_integral, a, b, Rational(3, 2), S(-2), assume="a > 0, b > 0"),
    use(tables.kummer_integral, a, b, S(-2), assume="a > 0, b > 0"),
    use(tables.chi_squared_density, node("E[exp(-2*chi2(p))]")),
    use(tables.poisson_mixture, node("E[1/chi2(3, 3/2)]"), measured=term_by_term),
    use(tables.poisson_series, node("E[1/(1 + poisson(2))]")),
    use(tables.poisson_first_term, node("E[1/(2 + poisson(3))]")),
    use(unimodal.by_continuity, 2 * x_theta, xx + theta_theta),
    use(unimodal.superharmonic_mean, small, large, 1 / xx, origin, assume="p >= 4"),
    use(unimodal.superharmonic_mean, small, large, fn.minimum(one, 1 / xx), origin,
        assume="p >= 4"),
    use(unimodal.newton, ball, r, r, assume="p = 5, |theta|^2 = 9/4"),
    use(peaks.anderson, Ball(1, 0, 1), origin, exp(-d), ball),
    use(peaks.superharmonic_peak, small, origin, 1 / d, large, assume="p >= 4"),
    use(unimodal.wider_kernel, Normal(1), Normal(2), exp(-xx)),
    use(unimodal.reflection, ball, origin, Ind(1 - d)),
    use(unimodal.near_the_pole, heavy, origin, 1 / d - 1),
    use(unimodal.near_the_pole, ball, origin, 1 - d, assume="theta = 0", **AT_ZERO),
]  # fmt: skip

# Each just misses one premise.
NEAR_MISSES = [
    use(moments.converges_with_q, with_q(1 / xx), 1 / xx, origin, assume="p = 2"),
    use(moments.converges_with_q, with_q(1 / xx**2), 1 / xx**2, origin, assume="p = 3"),
    use(moments.converges_with_q, with_q(xx**2), xx**2, origin, assume="p = 3"),
    use(moments.converges_with_q, with_q(xx**2), one, origin, assume="p = 3"),
    use(divergence.past_zeros, Normal(), x / xx, exp(-SQUARED_RADIUS / 2), xx, assume="p = 2"),
    use(divergence.past_zeros, Normal(), x / xx, exp(-SQUARED_RADIUS / 2), one, assume="p = 2"),
    use(divergence.second_order, normal, 1 / xx, 0 * x, origin, assume="p = 4"),
    use(divergence.second_order, normal, Pos(xx - 1), 0 * x, None),
    use(line.above_a_derivative, half_line.integral(-exp(-t)), exp(-t)),
    use(line.above_a_derivative, half_line.integral(-exp(-t)), exp(-t) - 1),
    use(line.below_its_limit, st.Increasing(r / (1 + r), r, 0, 1)),
    use(unimodal.mean_direction, normal, origin, one, a, assume="|theta| <= 2*a, a > 0"),
    use(unimodal.mean_direction, normal, origin, -one, a, assume="|theta| <= a, a > 0"),
    use(priors.superharmonic_prior, Normal(), origin, 1 / d, False, assume="p = 3"),
    use(priors.superharmonic_prior, Normal(), origin, one, True, assume="p = 4"),
    use(priors.mixture_prior, Normal(), origin, 2 / d**2, one, False, assume="p = 4"),
    use(priors.mixture_prior, Normal(), origin, 4 / (1 + d) ** 2,
        exp(-1 / (2 * priors.VARIANCE)) / priors.VARIANCE, False, assume="p = 4"),
    use(brown.proper_prior, *spherical_prior(1 / (1 + t) ** 2), assume="p = 4"),
    use(brown.power_tail, *spherical_prior(1 / t), two, True, assume="p = 5"),
    use(brown.power_tail, *spherical_prior(1 / t), two, False, assume="p = 4"),
    use(brown.power_tail, *spherical_prior(1 / t), one, False, assume="p = 4"),
    use(brown.power_tail, *spherical_prior(1 / t**2), S(4), True, assume="p = 4"),
    use(brown.integral_test, *spherical_prior(one), one, None, assume="p = 2"),
    use(brown.integral_test, *spherical_prior(one), one, one, assume="p = 3"),
    use(brown.too_little_shrinkage, risk(x, Normal()), Quadric(), S.Zero, assume="p = 2"),
    use(brown.not_analytic, risk(x / 2, Normal()), Quadric(), S.Zero, two, S(3)),
    use(brown.not_analytic, risk(x / 2, Normal()), Quadric(), x_i / 2, two, S(3)),
    use(brown.superharmonic_prior, *spherical_prior(1 / t), assume="p = 3"),
    use(decisions.karlin, procedure("T/4", SCALE), False),
    use(decisions.karlin, procedure("T/5", SCALE), True),
    use(decisions.karlin, procedure("x", COUNTS), True),
    use(decisions.linear_bayes, procedure("x + ones", COUNTS)),
    use(decisions.unbiased_rule, procedure("x", COUNTS), False, assume="p >= 2"),
    use(decisions.beaten_rule, BEATEN, BEATEN.parameter),
    use(decisions.beaten_rule, BEATEN, two, assume="b = 2"),
    use(variances.chernoff, normal, Ind(xx - 1)),
    use(variances.geometric_mean, theta_i),
    use(admissibility.conjugate_bayes, risk(x, normal), one, S.Zero),
    use(admissibility.conjugate_bayes, risk(-x / 2, normal), -half, S.Zero),
    use(admissibility.conjugate_bayes, risk(2 * x, normal), half, S.Zero),
    use(admissibility.conjugate_bayes, risk(2 * x, normal), half, 3 * x_i / 2),
    use(admissibility.conjugate_bayes, risk(x / 2 + theta, normal), half, theta_i),
    use(admissibility.dominated_rule, risk(x, normal), risk(theta, normal)),
    use(admissibility.dominated_rule, risk(x, normal), risk(x / 2, normal), assume="theta = 0"),
    use(admissibility.dominated_rule, risk(x, normal), risk(x / 2, normal)),
    use(admissibility.dominated_rule, risk(x, normal), risk(x, normal)),
    use(admissibility.dominated_rule, risk(x, normal), risk(x, Normal(sigma / 2))),
    use(admissibility.dominated_estimate, OF_A_VARIANCE, sigma**2),
    use(admissibility.dominated_estimate, OF_A_VARIANCE, one, assume="sigma = 1"),
    use(admissibility.dominated_estimate, OF_A_VARIANCE, a, assume="a = sigma^2"),
    use(admissibility.dominated_estimate, OF_A_VARIANCE, SQUARES / 5),
    use(admissibility.dominated_estimate, Estimation.of(x_i, S.Zero, normal), theta_i),
    use(admissibility.dominated_estimate, Estimation.of(x_i, S.Zero, normal), x_i / 2,
        assume="theta = 0"),
    use(admissibility.dominated_estimate, Estimation.of(x_i, S.Zero, normal),
        (1 - SQUARES / (7 * xx)) * x_i, assume="p = 5"),
    use(coordinates.along_an_axis, st.eq(Expectation(x_i**2, normal), theta_theta + sigma**2)),
    use(coordinates.along_an_axis, st.eq(Expectation(x_i**2, normal), sigma**2)),
    use(ends.vanishing_ends, WHOLE_LINE, Phi(WHOLE_LINE.point), True),
    use(ends.vanishing_ends, half_line, exp(-t), True),
    use(ratios.noncentral_share, OF_THE_SUM, {S.Zero: one}, one),
    use(convergence.without_a_factor, Expectation(a * NO_MEAN, normal), NO_MEAN, a),
    use(convergence.without_a_factor, Expectation(xx * mean(t), normal), mean(t), xx),
    use(series.term_test, node("sum((-1)^j/(j + 1)^2, j, 0, oo)")),
    use(series.term_test, node("sum(a*2^j, j, 0, oo)")),
    use(series.term_test, node("sum(2^j, j, 0, 30)")),
    use(convergence.converges, Integral(1 / (2 * r - 1) ** 2, r, UnknownLaw("V"))),
    use(convergence.converges, Integral(1 / r, r, UnknownLaw("V"))),
    use(convergence.diverges, node("integral(1/(t*log(t)^(3/2)), t, 2, oo)"), oo, -1),
    use(coordinates.marginal_mean, Expectation(uu, normal), assume="p = 1"),
    use(far_out.negative_far_out, SMALL, origin, one, st.lt(SMALL, 0)),
    use(integration.covariance, chi2, (t - 1) ** 2, -t, one),
    use(integration.covariance, poisson, (4 * j - 3) ** 2, -j, one),
    use(integration.strict_positivity, Space(Poisson(0)), j, 1, (one,)),
    use(integration.strict_positivity, Space(normal), Pos(xx - 1), 1, (xx,)),
    use(noncentral.chi_squared_by_parts, chi2, one, [(one / 4, -Ind(2 * t - 1))]),
    use(ends.shift_of_a_sum, node("sum(j, j, 2, 5)"), node("sum(j + 1, j, 2, 5)")),
    use(ends.vanishing_ends, Space(Lebesgue(0, 3)), t**2),
    use(noncentral.one_sign_change, mean(TWO_CHANGES), TWO_CHANGES, S(5)),
    use(noncentral.one_sign_change, mean(t - 3), t - 2, S(5)),
    use(noncentral.one_sign_change, mean(t - 1), t - 2, S(5)),
    use(noncentral.one_sign_change, mean(S.Zero), t - 2, S(5), True),
    use(noncentral.stochastic_order, mean((t - 1) ** 2), ChiSquared(6, 3)),
    use(peaks.anderson, ball, origin, d / (1 + d**2)),
    use(signs.has_no_low_minimum, r * (r - 1) / 4, below_one, False),
    use(spherical.normal_mean, Normal(1, k), origin, exp(uu) * (d - 5)),
    use(tables.bessel_i_integral, S(3), one, Rational(-3, 2), one),
    use(tables.euler_integral, one, one, two, Rational(3, 2)),
    use(spherical.radial_mean, large, (r - 4) * log(a + r), r, assume="-7 < a < -5"),
]  # fmt: skip


def name_of(item):
    return getattr(item, "schema", item).infer.__name__


def measurable(statement):
    """Quadrature cannot confirm "both are undefined", nor tell a mean from 0 in relative terms."""
    if isinstance(statement, Same):
        return compare(statement.args[0], "=", statement.args[1])
    if isinstance(statement, st.Relation) and statement.operator == "=" and statement.rhs == 0:
        return st.eq(statement.lhs + 1, 1)
    return None


def grades(instance):
    """One for each part of the conclusion; an implication counts only where it applies."""

    def grade(statement):
        return examine(statement, instance.point, 4, 2e6).grade

    for part in st.conjuncts(rewrite(instance.measured(instance.conclusion()), measurable)):
        if not isinstance(part, st.Implies):
            yield grade(part)
        elif grade(part.args[0]) >= Grade.TIED:
            yield grade(part.args[1])


@pytest.mark.parametrize("schema", schemas(), ids=name_of)
def test_every_cited_theorem_has_an_instance(schema):
    assert schema in (instance.schema for instance in INSTANCES)


@pytest.mark.parametrize("instance", INSTANCES, ids=name_of)
def test_quadrature_confirms_the_conclusion(instance):
    assert examine(st.all_of(*instance.hypotheses), instance.point).grade >= Grade.TIED
    assert min(grades(instance), default=Grade.UNKNOWN) >= Grade.AGREES


@pytest.mark.parametrize("instance", NEAR_MISSES, ids=name_of)
def test_a_near_miss_is_refused(instance):
    with pytest.raises(Stuck):
        instance.conclusion()


@pytest.mark.parametrize(
    ("schema", "mean", "arguments"),
    [
        (tables.poisson_first_term, Integral((j - 1) * log(a - j), j, Poisson(b)), ()),
        (directions.iterated_mean, Expectation(uu, large), ()),
        (orthant.mean_over_faces, Expectation(uu, Normal()), ()),
        (ratios.mean_under_t, Expectation(uu, heavy), ({(one, False): one},)),
    ],
)
def test_assuming_a_mean_finite_excuses_no_missing_term_or_residual(schema, mean, arguments):
    known = st.eq(a, Rational(3, 4)), st.eq(b, 0), st.eq(p, 2), st.eq(theta_theta, 0)
    with pytest.raises(Stuck):
        schema(context(st.Defined(mean), *known), prove, mean, *arguments)


def test_a_constant_that_is_off_by_a_thousandth_is_caught(monkeypatch):
    instance = use(tables.beta_integral, a, b, assume="a > 0, b > 0")
    beta = fn.beta
    monkeypatch.setattr(fn, "beta", lambda *shapes: beta(*shapes) * Rational(1001, 1000))
    assert list(grades(instance)) == [Grade.FALSE]


# What is true of a mean under any law that has a density.
WITHOUT_SYMMETRY = {
    convergence.dominated_by_two,
    convergence.sum_converges,
    convergence.without_a_factor,
    integration.linearity,
    integration.positivity,
    coordinates.mean_of_sum,
    coordinates.in_every_direction,
    coordinates.along_an_axis,
    admissibility.dominated_rule,
    admissibility.dominated_estimate,
}


def skewed(law, capabilities=Capability.DENSITY):
    """A variant of the law that passes for it in every way, but does not declare its symmetry."""

    class Skewed(type(law), capabilities=capabilities, arity=law.arity):
        pass

    return Skewed(*law.args)


def with_skewed_laws(argument):
    if isinstance(argument, Conditioning):
        return replace(argument, law=skewed(argument.law))
    if isinstance(argument, Space) and argument.law:
        return Space(skewed(argument.law))
    if isinstance(argument, Basic):
        return rewrite(argument, lambda part: skewed(part) if isinstance(part, Law) else None)
    return argument


@pytest.mark.parametrize("schema", [s for s in schemas() if s not in WITHOUT_SYMMETRY], ids=name_of)
def test_a_law_that_is_not_spherical_is_declined(schema):
    for instance in (instance for instance in INSTANCES if instance.schema == schema):
        arguments = tuple(map(with_skewed_laws, instance.arguments))
        assert (arguments != instance.arguments) == (Capability.SPHERICAL in schema.needs)
        if arguments != instance.arguments:
            with pytest.raises(Stuck, match="not spherically symmetric"):
                replace(instance, arguments=arguments).conclusion()


class Unspecified(Law):
    pass


@pytest.mark.parametrize("law", [Unspecified(), skewed(Normal()), skewed(heavy)], ids=str)
def test_a_law_that_is_not_spherical_gets_no_risk(law):
    assumed = context(st.Defined(risk(x, law)), st.eq(p, 3))
    for claim in (st.eq(risk(x, law), p), st.eq(Expectation(x_theta, law), theta_theta)):
        with search_state(fresh=True), pytest.raises(Stuck):
            establish(assumed, claim)


def test_almost_everywhere_is_almost_surely_only_under_a_density():
    def linear(law):
        finite = context(st.Defined(Expectation(xx, law)))
        return integration.linearity(finite, prove, Space(law), 2 * xx, [(two, xx)]).conclusion

    law = skewed(Normal())
    assert linear(law) == st.eq(Expectation(2 * xx, law), 2 * Expectation(xx, law))
    with pytest.raises(Stuck):
        linear(Unspecified())


def test_a_counterexample_needs_a_law_of_the_model():
    claim = read_claim("risk(x) < 0", "", "spherical")
    example = Example({p: one}, {"theta": (one,)}, laws={"isotropic": Normal()})
    admit_witness(claim, example, prove)
    with pytest.raises(Stuck, match="not spherically symmetric"):
        admit_witness(claim, replace(example, laws={"isotropic": skewed(Normal())}), prove)


def test_a_law_takes_no_parameter_that_it_would_ignore():
    with pytest.raises(TypeError, match="0 parameters"):
        Normal(1, 0, real("Sigma"))
