"""The normal series averaged over the variance, for more digits than floats can give."""

from collections.abc import Callable

from flint import arb
from sympy import Expr, Rational, S

from symstein.balls import precision
from symstein.errors import Stuck
from symstein.models.laws import Contaminated, Law, StudentT
from symstein.numeric.curves.series import as_ball, series_risk

_MAX_SQUARE = 100_000
_MAX_NODES = 5000


def mixed_series_risk(response: Expr, p: int, k: int, square: Rational, bits: int, law: Law) -> arb:
    """The same under a scale mixture. For the t law the radius is an estimate, not a bound."""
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
        half = as_ball(law.parameters[0]) / 2
        width = 1 / (1 + half).sqrt()

        def term(z: arb) -> arb:
            # In z both tails of the law of the variance fall doubly exponentially.
            y = width * (z + z.expm1())
            weight = (half * (half.log() - y - (-y).exp()) - half.lgamma()).exp()
            mantissa, exponent = y.exp().mid().man_exp()
            variance = int(mantissa) * S(2) ** int(exponent)
            risk = series_risk(response, p, k, square, bits, variance)
            return risk * weight * width * (1 + z.exp())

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
    raise Stuck("the mean over the variance did not settle")
