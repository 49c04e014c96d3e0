"""More digits than floats can give, without proof: the trapezoid rule in Arb's arithmetic.

On the whole line its error falls exponentially, if the integrand is an analytic bell.
"""

from collections.abc import Callable
from functools import lru_cache

from flint import arb
from sympy import Dummy, Expr, Rational, S, exp

from symstein.algebra.binding import outer_nodes, substitute
from symstein.algebra.elementary import sqrt
from symstein.algebra.functions import KINKS, Log, Special
from symstein.algebra.integrals import Integral
from symstein.algebra.symbols import POSITIVE, free
from symstein.enclosures import enclose, precision
from symstein.enclosures.chisquared import ChiSquaredDensity
from symstein.enclosures.hazard import with_hazards
from symstein.errors import Stuck
from symstein.models.laws import Contaminated, Law, StudentT
from symstein.numeric.curves.digits.series import as_ball, series_risk
from symstein.numeric.curves.reduction.response import LENGTH, RESIDUAL
from symstein.numeric.landmarks import obvious_sign

_T, _S = Dummy("t", **POSITIVE), Dummy("s", **POSITIVE)
_MAX_SQUARE = 100_000
_MAX_NODES = 20_000
_MAX_NESTED_BITS = 350


def mixed_series_risk(law: Law, response: Expr, p: int, k: int, square: Rational, bits: int) -> arb:
    """The series for the normal law, averaged over the variance of a scale mixture."""
    if isinstance(law, Contaminated):
        eps, c = law.parameters
        with precision(bits + 48):
            parts = [(mass, v) for mass, v in ((1 - eps, S.One), (eps, c)) if mass != 0]
            if all(v.is_Rational for _, v in parts):
                terms = (
                    as_ball(m) * series_risk(response, p, k, square, bits, v) for m, v in parts
                )
                return sum(terms, arb(0))
    if not isinstance(law, StudentT) or square > _MAX_SQUARE:
        raise Stuck("the series is not mixed over this law")
    with precision(bits + 48):
        nu = as_ball(law.parameters[0])

        def given(chi_squared: arb) -> arb:
            mantissa, exponent = (nu / chi_squared).mid().man_exp()
            return series_risk(response, p, k, square, bits, int(mantissa) * S(2) ** int(exponent))

        return _mean(given, law.parameters[0], S.Zero, bits)


def smooth_risk(response: Expr, p: int, k: int, lam: Rational, bits: int) -> arb:
    """The normal risk of a response that has no kink, and no peak that the nodes could miss."""
    uses_residual = RESIDUAL in free(response)
    if not _is_gentle(response) or (uses_residual and bits > _MAX_NESTED_BITS):
        raise Stuck("the rule is not smooth enough for the trapezoid rule")
    factor = substitute(with_hazards(response / LENGTH), {LENGTH: sqrt(_T), RESIDUAL: sqrt(_S)})
    # Terms of the size of lam and p cancel in the loss.
    spare = 2 * (int(lam) + p).bit_length() + 16
    with precision(bits + spare + 32):
        square = as_ball(lam)

        def given_length(t: arb) -> arb:
            own, raised = (_density(S(n), lam, t, bits + spare) for n in (p, p + 2))
            twice_inner = 2 * square * raised / own

            def loss(s: arb) -> arb:
                value = enclose(factor, {_T: t, _S: s}, bits + spare)
                return value * (value * t - twice_inner) + square

            return _mean(loss, S(k), S.Zero, bits + 4) if uses_residual else loss(arb(1))

        return _mean(given_length, S(p), lam, bits)


def _is_gentle(response: Expr) -> bool:
    """Whether each function's argument is plainly of one sign, which leaves no room for a peak."""
    nodes = list(outer_nodes(response))
    arguments = [node.args[-1] for node in nodes if isinstance(node, Special | exp | Log)]
    arguments += [node.base for node in nodes if node.is_Pow]
    is_smooth = not response.has(*KINKS, Integral)
    return is_smooth and all(obvious_sign(each) for each in arguments if free(each))


@lru_cache(maxsize=4096)
def _exact_density(freedom: Expr, lam: Expr, place: tuple[int, int], bits: int) -> arb:
    return enclose(ChiSquaredDensity(freedom, lam, _T), {_T: arb(place)}, bits)


def _density(freedom: Expr, lam: Expr, t: arb, bits: int) -> arb:
    return _exact_density(freedom, lam, t.man_exp(), bits)


def _mean(function: Callable[[arb], arb], freedom: Expr, lam: Expr, bits: int) -> arb:
    """The mean of a positive function of a chi-squared variable."""
    centre = as_ball(freedom + lam)
    width = (4 * as_ball(2 * freedom + 4 * lam).sqrt() / centre).min(arb(2))

    def term(z: arb) -> arb:
        # The law's tail toward 0 is a power of t, which in z falls doubly exponentially.
        bend = (-width * z).exp() / 4
        t = (centre * (width * z - bend + 0.25).exp()).mid()
        return function(t) * _density(freedom, lam, t, bits + 16) * t * width * (1 + bend)

    return _trapezoid(term, arb(2) ** -bits)


def _trapezoid(term: Callable[[arb], arb], tolerance: arb) -> arb:
    """The integral over the line of an analytic bell, with an estimate of the error added."""
    step, total, reach = arb(0.25), term(arb(0)), []
    for side in (-1, 1):
        count = 1
        while (value := term(side * count * step)) > tolerance * total / 16 or count < 8:
            total, count = total + value, count + 1
        reach.append(side * count)
    first, last = reach
    change = None
    while last - first < _MAX_NODES:
        coarse = total * step
        step, first, last = step / 2, 2 * first, 2 * last
        total += sum(term(i * step) for i in range(first + 1, last, 2))
        previous, change = change, abs(total * step - coarse)
        error = change if previous is None else change * (change / previous).min(arb(1))
        if error < tolerance * coarse:
            return total * step + arb(0, (tolerance * coarse).upper())
    raise Stuck("the trapezoid rule did not settle")
