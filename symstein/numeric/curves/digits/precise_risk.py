"""The risk at one theta to any number of digits: a proved bound if there is one to be had."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from math import ceil, inf, log2
from typing import TYPE_CHECKING, Any

import mpmath
from flint import arb
from sympy import Add, Dummy, Expr, Rational, S, exp

from symstein.algebra import functions as fn
from symstein.algebra.binding import substitute
from symstein.algebra.elementary import sqrt
from symstein.algebra.integrals import ChiSquared, Integral, integral, risk
from symstein.algebra.linear import split
from symstein.algebra.symbols import POSITIVE, free, vectors_in
from symstein.enclosures import enclose, precision
from symstein.enclosures.hazard import with_hazards
from symstein.errors import InputError, Stuck
from symstein.models.laws import Law, Normal, ScaleMixture
from symstein.numeric.curves.digits.series import as_ball, series_risk
from symstein.numeric.curves.digits.trapezoids import mixed_series_risk, smooth_risk
from symstein.numeric.curves.parameters import exact, exact_dot, exact_vector
from symstein.numeric.curves.reduction import structure
from symstein.numeric.curves.reduction.response import LENGTH, RESIDUAL, scales_with_data
from symstein.numeric.risks import NoValue, RiskValue
from symstein.numeric.runtime.inputs import as_count
from symstein.worker import OverLimit, run_limited
from symstein.worker.serving import is_worker
from symstein.worker.watchdog import chosen_limit

if TYPE_CHECKING:
    from symstein.numeric.curves.problem import SphericalProblem

MAX_DIGITS = 10_000
_FLOAT_DIGITS = 13
# With more bits one call of Arb may take hours, and only the end of its process stops it.
_QUICK_BITS = 400
_ORACLE_WORK = 3e6
# Past this, balls cannot follow the noncentral beta density.
_MAX_BETA_SIZE = 300


def risk_at(problem: "SphericalProblem", theta_norm: Any, digits: int, theta: Any) -> RiskValue:
    """Raises `Stuck` where the digits cannot be reached."""
    digits = as_count(digits, "digits", 1, MAX_DIGITS)
    infinite = problem.is_infinite(theta_norm, theta)
    if infinite.shape:
        raise InputError("risk_at takes one theta; risk_curve takes many")
    if infinite:
        return RiskValue(mpmath.inf, mpmath.mpf(0), False, digits)
    if theta is None:
        leading = [exact(theta_norm, "the norm of theta")]
    else:
        leading = exact_vector(theta, "theta", problem.values.p)
    if isinstance(problem.law, Normal):
        with suppress(Stuck):
            return _radial(problem, leading, digits, _enclosures, certified=True)
    if digits <= _FLOAT_DIGITS:
        with suppress(Stuck):
            (value,), (error,) = problem.closest(theta_norm, theta)
            if error <= 10.0**-digits * value < inf:
                return RiskValue(_mpf(arb(value)), _mpf(arb(error)), False, digits)
    with suppress(Stuck):
        return _radial(problem, leading, digits, partial(_unproved, problem.law), certified=False)
    return _by_oracle(problem, leading, digits)


def _radial(
    problem: "SphericalProblem",
    leading: list[Rational],
    digits: int,
    method: Callable[[Expr, int, int, Rational, int], Iterable[arb]],
    certified: bool,
) -> RiskValue:
    """The first narrow enough ball for a radial rule, or one that leaves a direction alone."""
    form, p, variance = problem.symmetry, problem.values.p, problem.values.sigma**2
    if not isinstance(form, structure.RadialRule | structure.ProjectedRule):
        raise Stuck("the rule is not radial")
    offset = problem.exact_offset(leading) if problem.needs_direction else leading
    if not all(each.is_Rational for each in offset):
        raise Stuck("the rule's centre is irrational")
    square, untouched = exact_dot(offset, offset), 0
    if isinstance(form, structure.ProjectedRule):
        if form.along != structure.ALONG or not isinstance(problem.law, Normal):
            raise Stuck("the rule is not radial")
        axis, untouched = problem.values.vector(form.axis), 1
        square -= exact_dot(offset, axis) ** 2 / exact_dot(axis, axis)
    response, bits = problem.standard(form.response), ceil(digits * log2(10)) + 4
    for part in method(response, p - untouched, problem.k, square / variance, bits):
        with precision(bits + 32):
            ball = as_ball(variance) * (part + untouched)
        if ball.rel_accuracy_bits() >= bits - 2:
            return RiskValue(_mpf(ball.mid()), _mpf(ball.rad()), certified, digits)
    raise Stuck("no narrow enough enclosure was found")


def _enclosures(response: Expr, p: int, k: int, lam: Rational, bits: int) -> Iterator[arb]:
    with suppress(Stuck):
        # The series' error is absolute, so a tiny risk needs more bits.
        for extra in (0, 256, 4096):
            yield series_risk(response, p, k, lam, bits + extra)
    yield _integrated_risk(response, p, k, lam, bits)


def _unproved(law: Law, response: Expr, p: int, k: int, square: Rational, bits: int) -> list[arb]:
    method = smooth_risk if isinstance(law, Normal) else partial(mixed_series_risk, law)
    return [method(response, p, k, square, bits)]


def _mpf(point: arb) -> mpmath.mpf:
    """The same number exactly, whatever mpmath's working precision is."""
    return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(*map(int, point.man_exp())))


def _integrated_risk(response: Expr, p: int, k: int, lam: Rational, bits: int) -> arb:
    factor = with_hazards(response / LENGTH)
    if RESIDUAL in free(response) and scales_with_data(response) and p + k + lam <= _MAX_BETA_SIZE:
        with suppress(Stuck):
            return _enclosed(_by_moments(factor, p, k, lam), bits)
        return _enclosed(_over_ratio(factor, p, k, lam), bits)
    return _enclosed(_by_moments(factor, p, k, lam), bits)


def _enclosed(term: Expr, bits: int) -> arb:
    if bits <= _QUICK_BITS or is_worker():
        return enclose(term, bits=bits)
    try:
        middle, radius = run_limited(_midpoint_and_radius, term, bits, timeout=chosen_limit())
    except OverLimit as reason:
        raise InputError(f"{reason}: ask for fewer digits") from None
    with precision(max(bits, middle[0].bit_length())):
        return arb(middle, radius)


def _midpoint_and_radius(term: Expr, bits: int) -> list[Any]:
    """Each exactly, as a mantissa and an exponent: a ball does not pickle."""
    ball = enclose(term, bits=bits)
    return [tuple(map(int, part.man_exp())) for part in (ball.mid(), ball.rad())]


def _by_moments(factor: Expr, p: int, k: int, lam: Rational) -> Expr:
    """The risk as means over |x|^2, for a rule whose terms are products f(|x|) g(|u|)."""
    t = Dummy("t", **POSITIVE)

    def mean(expr: Expr, freedom: int) -> Expr:
        terms = []
        for of_u, of_x in split(expr, lambda part: RESIDUAL in free(part)).items():
            if LENGTH in free(of_u):
                raise Stuck("the rule does not separate in |x| and |u|")
            if of_u != 1:
                of_u = Integral(substitute(of_u, {RESIDUAL: sqrt(t)}), t, ChiSquared(k, 0))
            of_x = substitute(of_x, {LENGTH: sqrt(t)})
            terms.append(of_u * Integral(of_x, t, ChiSquared(freedom, lam)))
        return Add(*terms)

    return mean((factor * LENGTH) ** 2, p) - 2 * lam * mean(factor, p + 2) + lam


def _over_ratio(factor: Expr, p: int, k: int, lam: Rational) -> Expr:
    """The risk as one integral over |x|^2/(|x|^2 + |u|^2), whose law is noncentral beta."""
    share = Dummy("b", **POSITIVE)
    factor = substitute(factor, {LENGTH: sqrt(share / (1 - share)), RESIDUAL: S.One})

    def density(freedom: int) -> Expr:
        a, b = S(freedom) / 2, S(k) / 2
        central = share ** (a - 1) * (1 - share) ** (b - 1) / fn.beta(a, b)
        return central * exp(-lam / 2) * fn.Hyp1F1(a + b, a, lam * share / 2)

    body = (p * factor**2 - 2 * lam * factor) * density(p + 2) + lam * factor**2 * density(p + 4)
    return integral(body, share, S.Zero, S.One) + lam


def _by_oracle(problem: "SphericalProblem", leading: list[Rational], digits: int) -> RiskValue:
    from symstein.oracle import Assignment, Undefined, evaluate

    values = problem.values
    # In a scale mixture, the law of x is the same with u as without it.
    uses_residual = "u" in vectors_in(problem.estimator.coordinate)
    is_idle = isinstance(problem.law, ScaleMixture) and not uses_residual
    law = problem.law.func(values.sigma, S(0 if is_idle else problem.k), *problem.law.parameters)
    vectors = {**dict(values.vectors), "theta": leading}
    point = Assignment(values.p, values.k or 1, dict(values.scalars, sigma=values.sigma), vectors)
    try:
        value, error = evaluate(risk(problem.estimator, law), point, digits, _ORACLE_WORK)
    except Undefined as reason:
        raise NoValue(f"the rule has no real value for some data: {reason}") from None
    return RiskValue(value, error, False, digits)
