"""Special functions as wide numbers, so that their ratios survive any dimension.

SciPy does the work wherever it is accurate. An exponential factor is left out of the `scaled`
functions: the generated code carries it, and cancels it between numerator and denominator.
"""

from functools import cache
from typing import Any

import numpy as np
from scipy import special

from symstein.numeric.runtime.quadrature import integrate
from symstein.numeric.runtime.wide import Wide, amend, choose, narrow, widen


def _in_range(value: Any) -> Any:
    return (np.abs(value) > 1e-290) & (np.abs(value) < 1e290)


def _by_mpmath(name: str, *arguments: Wide) -> Wide:
    """The slow last resort, element by element."""
    import mpmath

    context = mpmath.MPContext()
    context.dps = 25
    results = []
    for row in zip(*(zip(a.mantissa, a.exponent, strict=True) for a in arguments), strict=True):
        numbers = [context.ldexp(mantissa, int(exponent)) for mantissa, exponent in row]
        try:
            results.append(context.frexp(getattr(context, name)(*numbers)))
        except (ValueError, AttributeError, ZeroDivisionError, context.NoConvergence):
            results.append((np.nan, 0))
    return Wide(*np.array(results, dtype=float).T)


@np.errstate(all="ignore")
def gamma(a: Any) -> Wide:
    def stirling(a: Wide) -> Any:
        r = narrow(1 / a)
        return (
            np.sqrt(2 * np.pi / a) * a**a * np.exp(-a) * np.exp(r / 12 - r**3 / 360 + r**5 / 1260)
        )

    near = narrow(a)
    value = amend(special.gamma(near), near > 170, stirling, a)
    return amend(value, (near < -170) | ~_in_range(near), lambda a: _by_mpmath("gamma", a), a)


@np.errstate(all="ignore")
def polygamma(n: Any, a: Any) -> Wide:
    value = special.polygamma(narrow(n), narrow(a))
    return amend(value, ~_in_range(value), lambda *given: _by_mpmath("psi", *given), n, a)


@np.errstate(all="ignore")
def normal_cdf(z: Any) -> Wide:
    def tail(z: Wide) -> Any:
        return np.exp(-z * z / 2) * special.erfcx(-narrow(z) / np.sqrt(2)) / 2

    return amend(special.ndtr(narrow(z)), narrow(z) < -30, tail, z)


@np.errstate(all="ignore")
def lower_gamma(a: Any, z: Any) -> Wide:
    def series(a: Wide, z: Wide) -> Any:
        return z**a * np.exp(-z) / a * special.hyp1f1(1, narrow(a) + 1, narrow(z))

    share = special.gammainc(narrow(a), narrow(z))
    return amend(gamma(a) * share, (share < 1e-4) | (narrow(z) < 1e-290), series, a, z)


@np.errstate(all="ignore")
def upper_gamma_scaled(a: Any, z: Any) -> Wide:
    """exp(z) times the upper incomplete gamma function."""

    def integrand(s: Wide, a: Wide, z: Wide) -> Any:
        return np.exp(s - np.exp(s)) * (1 + np.exp(s) / z) ** (a - 1)

    def tail(a: Wide, z: Wide) -> Any:
        return z ** (a - 1) * integrate(integrand, a, z)

    share = special.gammaincc(narrow(a), narrow(z))
    return amend(gamma(a) * share * np.exp(widen(z)), ~(share > 1e-100), tail, a, z)


def _beta_mean(function: Any, a: Wide, b: Wide, *arguments: Wide) -> Any:
    """The mean of function(B, 1 - B, *arguments), where B has the Beta(a, b) law."""

    def integrand(s: Wide, a: Wide, b: Wide, *given: Wide) -> Any:
        odds = np.exp(s)
        rest = 1 / (1 + odds)
        return np.exp(a * s) * rest ** (a + b) * function(odds * rest, rest, *given)

    return integrate(integrand, a, b, *arguments) * gamma(a + b) / (gamma(a) * gamma(b))


@np.errstate(all="ignore")
def hyp1f1_scaled(a: Any, b: Any, z: Any) -> Wide:
    """1F1(a; b; z), divided by exp(z) where z > 0."""

    def hard(a: Wide, b: Wide, z: Wide) -> Wide:
        has_integral = (narrow(a) > 0.05) & (narrow(b - a) > 0.05)
        value = amend(np.nan, has_integral, euler, a, b, z)
        unknown = np.isnan(value.mantissa)
        return amend(value, unknown, lambda *given: _by_mpmath("hyp1f1", *given), a, b, z)

    def euler(a: Wide, b: Wide, z: Wide) -> Any:
        return _beta_mean(lambda v, _, z: np.exp(z * v), a, b - a, z)

    # Kummer's transformation makes the argument negative.
    a, z = narrow(choose(narrow(z) > 0, b - a, a)), -abs(z)
    easy = (np.abs(a) + np.abs(narrow(b)) < 200) & (narrow(z) > -1e6)
    value = special.hyp1f1(a, narrow(b), np.where(easy, narrow(z), 0))
    return amend(value, ~(easy & _in_range(value)), hard, a, b, z)


@np.errstate(all="ignore")
def hyp2f1(a: Any, b: Any, c: Any, z: Any) -> Wide:
    def euler(a: Wide, b: Wide, c: Wide, z: Wide) -> Any:
        return _beta_mean(lambda v, rest, a, z: (rest + (1 - z) * v) ** -a, b, c - b, a, z)

    def hard(a: Wide, b: Wide, c: Wide, z: Wide) -> Wide:
        value = widen(np.full(z.shape, np.nan))
        for first, second in ((a, b), (b, a)):
            has_integral = (narrow(second) > 0.05) & (narrow(c - second) > 0.05)
            value = amend(
                value, has_integral & np.isnan(value.mantissa), euler, first, second, c, z
            )
        unknown = np.isnan(value.mantissa)
        return amend(value, unknown, lambda *given: _by_mpmath("hyp2f1", *given), a, b, c, z)

    near = [narrow(argument) for argument in (a, b, c, z)]
    easy = (np.abs(near[0]) + np.abs(near[1]) + np.abs(near[2]) < 30) & (np.abs(near[3]) < 0.5)
    value = special.hyp2f1(*near[:3], np.where(easy, near[3], 0))
    return amend(value, ~easy, hard, a, b, c, z)


@cache
def _debye_polynomials() -> list[Any]:
    """Debye's u_k(t) / t^k."""
    t = np.polynomial.Polynomial([0, 1])
    u = [t**0]
    for _ in range(12):
        u.append(t**2 * (1 - t**2) * u[-1].deriv() / 2 + ((1 - 5 * t**2) * u[-1]).integ() / 8)
    return [np.polynomial.Polynomial(each.coef[k::2]) for k, each in enumerate(u)]


def _debye(n: Wide, z: Wide, sign: int) -> Any:
    """What the expansions of I (sign 1) and K (sign -1) for large order or argument share."""
    h = np.sqrt(n * n + z * z)
    square, step = narrow(n / h) ** 2, narrow(sign / h)
    series = sum(u(square) * step**k for k, u in enumerate(_debye_polynomials()))
    return (np.exp(n * n / (h + z)) / (n + h) ** n) ** sign * series / np.sqrt(2 * np.pi * h)


@np.errstate(all="ignore")
def bessel_i_scaled(n: Any, z: Any) -> Wide:
    """I_n(z) / (z^n exp(z)), which is finite at z = 0."""

    def series(n: Wide, z: Wide) -> Any:
        return np.exp(-z) * (1 + z * z / (4 * n + 4)) / (2**n * gamma(n + 1))

    order, near = narrow(n), narrow(z)
    large = np.where(order > -1, np.hypot(order, near) > 50, near > 50 + order**2)
    value = special.ive(order, np.where(large, 1.0, near)) / widen(z) ** n
    value = amend(value, (np.abs(near) < 1e-4) & (order > -1), series, n, z)
    return amend(value, large & (near >= 0), lambda n, z: _debye(n, z, 1), n, z)


@np.errstate(all="ignore")
def bessel_k_scaled(n: Any, z: Any) -> Wide:
    """exp(z) K_n(z)."""
    large = np.hypot(narrow(n), narrow(z)) > 50
    value = special.kve(narrow(n), narrow(z))
    tiny = ~large & ~_in_range(value) & (widen(z).mantissa > 0)
    wide = amend(value, tiny, lambda n, z: np.exp(z) * _by_mpmath("besselk", n, z), n, z)
    large &= widen(z).mantissa > 0
    return amend(wide, large, lambda n, z: np.pi * _debye(n, z, -1) / z**n, abs(n), z)
