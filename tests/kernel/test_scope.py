"""Each cited theorem refuses what it does not speak of, and says why."""

import pytest
from sympy import Dummy, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.elementary import absolute, log
from symstein.algebra.integrals import (
    ChiSquared,
    Counting,
    Diff,
    Expectation,
    Integral,
    Lebesgue,
    Limit,
    Poisson,
    UnknownLaw,
    integral,
)
from symstein.algebra.quadrics import Quadric, x_ones
from symstein.algebra.symbols import INTEGER, POSITIVE, k, real, theta_theta, uu, x_i, x_theta, xx
from symstein.algebra.vectors import theta, u, x
from symstein.errors import Stuck
from symstein.kernel.cited import (
    admissibility,
    conditioning,
    convergence,
    coordinates,
    directions,
    divergence,
    far_out,
    integration,
    line,
    moments,
    noncentral,
    orthant,
    series,
    signs,
    spherical,
    tables,
    unimodal,
)
from symstein.kernel.cited.differentiation import differentiation
from symstein.kernel.cited.divergence import SQUARED_RADIUS, Flow
from symstein.kernel.cited.spaces import Space
from symstein.kernel.context import context
from symstein.models.laws import Ball, Isotropic, Normal, Sphere, StudentT
from symstein.prover.search.logic import prove

a, one, zero, oo = real("a"), S.One, S.Zero, S.Infinity
s, v, w = (Dummy(name, **POSITIVE) for name in "svw")
j = Dummy("j", **INTEGER)
normal, with_u, ball, sphere, origin = (
    Normal(),
    Normal(1, k),
    Ball(1, 0, 1),
    Sphere(1, 0, 1),
    Quadric(),
)
chi2, unit, poisson = map(Space, (ChiSquared(3, 0), Lebesgue(0, 1), Poisson(1)))
on_radius, bell = conditioning.OnRadius(ball, s), exp(-SQUARED_RADIUS / 2)
half_line = signs.VariableRange(s, zero, oo)


def mean(body, lam=1, variable=w):
    return Integral(body, variable, ChiSquared(3, lam))


def total(body, lo=0, hi=oo):
    return Integral(body, j, Counting(lo, hi))


def far(factor, moving, limit=None):
    return far_out.far_limit, Limit(limit or factor * moving, s, oo), factor, moving, s


def pair(body):
    return mean(mean(body, 0), 0, v)


# The words of the refusal, the theorem, and its arguments.
REFUSALS = [
    ("its index alone", admissibility.blyth, normal, a, 1 + admissibility.INDEX),
    ("way to condition", conditioning.on_each_sphere, on_radius, zero, "!=", xx),
    ("conditioning variable alone", conditioning.on_each_sphere, on_radius, xx, "<=", xx),
    ("monotone factors", conditioning.in_step, on_radius, (one, s, one), 0, "<=", xx),
    (
        "jump stands inside",
        convergence.converges,
        integral(1 / (1 - w * fn.Ind(1 - w)), w, zero, S(2)),
    ),
    (
        "not been worked out",
        convergence.converges,
        integral(integral(exp(-v), v, zero, mean(w * s)), s, zero, one),
    ),
    ("grow too fast", convergence.converges, Integral(fn.Gamma(j + 1) ** 2, j, Poisson(1))),
    ("unbounded function", convergence.converges, Integral(w, w, UnknownLaw("V"))),
    ("no density", convergence.diverges, Integral(w, w, UnknownLaw("V")), oo, -1),
    ("only at infinity", convergence.diverges, total(1 / (2 * j - 1) ** 2), S.Half, 1),
    ("through its norm", coordinates.marginal_mean, Expectation(u.coordinate, with_u)),
    ("cannot depend", coordinates.mean_of_sum, Expectation(xx, normal), x_i**2, x_i**2),
    ("not arbitrary", coordinates.in_every_direction, Expectation(x_i, normal), x_i),
    ("in one coordinate", coordinates.marginal_mean, Expectation(fn.Field("g", 0, 0, 0), normal)),
    ("density on a line", coordinates.mean_on_a_line, Expectation(xx, with_u)),
    ("must be a constant", directions.homogeneous_mean, ball, one, xx),
    ("radius is unknown", directions.iterated_mean, Expectation(xx, sphere), True),
    ("one angle", directions.iterated_mean, Expectation(x_ones, normal)),
    ("no density", divergence.by_parts, sphere, Flow(x), bell, None),
    ("on a sphere", divergence.divergence_theorem, ball, Flow(x), None),
    ("space of the law", divergence.by_parts, normal, Flow(x, one), bell, None),
    ("radius alone", divergence.by_parts, normal, Flow(x), bell * xx, None),
    ("at the centre", divergence.by_parts, normal, Flow(x - theta), bell / SQUARED_RADIUS, None),
    ("not a chi-squared", far_out.positive_near, integral(exp(-w), w), oo),
    ("not fixed", far_out.positive_near, mean(w), xx),
    ("single leading term", far_out.positive_near, mean(w**a + w), oo),
    ("multiple of this mean", *far(one, mean(w, s), limit=s)),
    ("noncentrality alone", *far(one, mean(w / s, s))),
    (
        "theta and the parameters",
        far_out.negative_far_out,
        mean(-w, theta_theta),
        origin,
        one,
        st.lt(xx, 1),
    ),
    ("infinite range", integration.linearity, Space(Lebesgue(0, oo)), one, [], one),
    ("not a term", integration.strict_positivity, poisson, one, 1, (-one,)),
    ("one point", integration.covariance, poisson, poisson.point, -poisson.point, one, True),
    ("two ranges", integration.fubini, integral(integral(v, v, zero, w), w, zero, one)),
    ("unknown law", differentiation, Diff(integral(exp(-s * w), w), s, 1)),
    ("over an interval", line.additivity, mean(w), one),
    ("unbounded", line.antiderivative, unit, log(unit.point)),
    ("not new", line.substitution, integral(w * unit.point, w, zero, one), unit, unit.point),
    ("faster than any power", moments.mean_converges, Expectation(exp(xx), normal), origin),
    (
        "no known bound",
        moments.mean_converges,
        Expectation(exp(x_theta), StudentT(1, 0, 5)),
        origin,
    ),
    ("Poisson measure", tables.poisson_series, mean(w)),
    ("whole half-line", tables.gamma_integral, one, one, one, oo, 1),
    ("end at the point", line.locality, Limit(fn.Pos(s - 1), s, 0), v, v - 1, one, oo),
    ("chain rule", differentiation, Diff(fn.LowerGamma(s, 1), s, 1)),
    ("known variance", admissibility.blyth, Normal(1 + theta_theta), one, one),
    ("point to point", noncentral.one_sign_change, mean(w - xx), chi2.point, one),
    ("place of a jump", noncentral.chi_squared_by_parts, chi2, one, [(chi2.point, -one)]),
    ("independent variables", noncentral.sum_and_share, mean(mean(w, v), 0, v)),
    ("sum alone", noncentral.chi_squared_sum, pair(v), chi2.point, s),
    ("known to be integrable", noncentral.sum_and_share, pair((v - w) / (1 + w))),
    ("few dimensions", orthant.mean_over_faces, Expectation(xx, normal)),
    ("multiple of pos", orthant.across_walls, normal, x_i, zero, bell),
    ("Counting measure", series.first_term, mean(w)),
    (
        "infinite series",
        series.hypergeometric_series,
        total(1 / fn.Gamma(j + 1), hi=3),
        [],
        [],
        one,
    ),
    ("near the end", signs.has_no_first_zero, a * s, half_line, 1),
    ("lead to infinity", signs.falls_to_its_limit, 1 / s, half_line, -one, True),
    ("starts below", signs.rises_from_its_end, log(s), half_line, 1, True),
    ("from the centre", spherical.radial_mean, normal, s * xx, s),
    ("radius is unknown", spherical.radial_mean, Isotropic(), s, s),
    ("scale mixture", spherical.given_variance, Expectation(xx, ball)),
    (
        "independent normal",
        spherical.normal_mean,
        normal,
        Quadric(about_mean=True),
        (absolute(x_ones) - x_ones) * xx,
    ),
    ("no residual", spherical.normal_mean, normal, origin, uu),
    ("function of x", unimodal.superharmonic_mean, sphere, sphere, -uu, None),
    ("kink is allowed", unimodal.superharmonic_mean, sphere, sphere, -absolute(x_theta), None),
    ("function of x", unimodal.by_continuity, zero, uu),
    ("from the centre", unimodal.newton, with_u, one, s),
    ("two distances", unimodal.reflection, normal, origin, xx),
    ("no density", unimodal.near_the_pole, sphere, origin, one),
]


@pytest.mark.parametrize(
    "row", REFUSALS, ids=[f"{row[1].infer.__name__}: {row[0]}" for row in REFUSALS]
)
def test_it_refuses(row):
    words, schema, *arguments = row
    with pytest.raises(Stuck, match=words):
        schema(context(*Isotropic().conditions()), prove, *arguments)
