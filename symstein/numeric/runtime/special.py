"""Special functions as wide numbers, so that their ratios survive any dimension.

SciPy does the work wherever it is accurate. An exponential factor is left out of the `scaled`
functions: the generated code carries it, and cancels it between numerator and denominator.
"""

from functools import cache
from typing import Any

import numpy as np
from scipy import special

from symstein.numeric.runtime.precise import by_mpmath, precisely, precision, roughly
from symstein.numeric.runtime.quadrature import integrate
from symstein.numeric.runtime.wide import Wide, amend, choose, narrow, widen


def _in_range(value: Any) -> Any:
    return (np.abs(value) > 1e-290) & (np.abs(value) < 1e290)


def _last_resort(name: str, value: Any, wrong: Any, *arguments: Any) -> Wide:
    """The value, with its wrong elements computed one at a time by that function of mpmath."""

    def definition(mp: Any, *numbers: Any) -> Any:
        return getattr(mp, name)(*numbers)

    with precision(25):
        return amend(value, wrong, lambda *given: by_mpmath(definition, *given).wide(), *arguments)


@precisely(lambda mp, a: mp.gamma(a))
def gamma(a: Any) -> Wide:
    def stirling(a: Wide) -> Any:
        r = narrow(1 / a)
        return (
            np.sqrt(2 * np.pi / a) * a**a * np.exp(-a) * np.exp(r / 12 - r**3 / 360 + r**5 / 1260)
        )

    near = narrow(a)
    value = amend(special.gamma(near), near > 170, stirling, a)
    return _last_resort("gamma", value, (near < -170) | (np.abs(near) < 1e-290), a)


@precisely(lambda mp, n, a: mp.psi(n, a))
def polygamma(n: Any, a: Any) -> Wide:
    value = special.polygamma(narrow(n), narrow(a))
    return _last_resort("psi", value, ~_in_range(value), n, a)


@precisely(lambda mp, z: mp.ncdf(z))
def normal_cdf(z: Any) -> Wide:
    def tail(z: Wide) -> Any:
        return np.exp(-z * z / 2) * special.erfcx(-narrow(z) / np.sqrt(2)) / 2

    return amend(special.ndtr(narrow(z)), narrow(z) < -30, tail, z)


@precisely(lambda mp, z: mp.erf(z))
def erf(z: Any) -> Wide:
    return choose(np.abs(narrow(z)) < 1e-20, 2 / np.sqrt(np.pi) * z, special.erf(narrow(z)))


@precisely(lambda mp, a, z: mp.gammainc(a, 0, z) if a > 0 else mp.nan)
def lower_gamma(a: Any, z: Any) -> Wide:
    def series(a: Wide, z: Wide) -> Any:
        return z**a * np.exp(-z) / a * special.hyp1f1(1, narrow(a) + 1, narrow(z))

    share = np.where(narrow(a) > 0, special.gammainc(narrow(a), narrow(z)), np.nan)
    return amend(gamma(a) * share, (share < 1e-4) | (narrow(z) < 1e-290), series, a, z)


@precisely(lambda mp, a, z: mp.exp(z) * mp.gammainc(a, z))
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


@precisely(lambda mp, a, b, z: mp.hyp1f1(b - a if z > 0 else a, b, -abs(z)))
def hyp1f1_scaled(a: Any, b: Any, z: Any) -> Wide:
    """1F1(a; b; z), divided by exp(z) where z > 0."""

    def hard(a: Wide, b: Wide, z: Wide) -> Wide:
        has_integral = (narrow(a) > 0.05) & (narrow(b - a) > 0.05)
        value = amend(np.nan, has_integral, euler, a, b, z)
        return _last_resort("hyp1f1", value, np.isnan(value.mantissa), a, b, z)

    def euler(a: Wide, b: Wide, z: Wide) -> Any:
        return _beta_mean(lambda v, _, z: np.exp(z * v), a, b - a, z)

    # Kummer's transformation makes the argument negative.
    a, z = narrow(choose(narrow(z) > 0, b - a, a)), -abs(z)
    easy = (np.abs(a) + np.abs(narrow(b)) < 200) & (narrow(z) > -1e6)
    value = special.hyp1f1(a, narrow(b), np.where(easy, narrow(z), 0))
    return amend(value, ~(easy & _in_range(value)), hard, a, b, z)


@roughly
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
        return _last_resort("hyp2f1", value, np.isnan(value.mantissa), a, b, c, z)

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


@precisely(lambda mp, n, z: mp.hyp0f1(n + 1, z * z / 4) * mp.exp(-z) / (2**n * mp.gamma(n + 1)))
def bessel_i_scaled(n: Any, z: Any) -> Wide:
    """I_n(z) / (z^n exp(z)), which is finite at z = 0."""

    def series(n: Wide, z: Wide) -> Any:
        return np.exp(-z) * (1 + z * z / (4 * n + 4)) / (2**n * gamma(n + 1))

    order, near = narrow(n), narrow(z)
    large = np.where(order > -1, np.hypot(order, near) > 50, near > 50 + order**2)
    value = special.ive(order, np.where(large, 1.0, near)) / widen(z) ** n
    value = amend(value, (np.abs(near) < 1e-4) & (order > -1), series, n, z)
    return amend(value, large & (near >= 0), lambda n, z: _debye(n, z, 1), n, z)


@roughly
def bessel_k_scaled(n: Any, z: Any) -> Wide:
    """exp(z) K_n(z)."""
    large = np.hypot(narrow(n), narrow(z)) > 50
    value = special.kve(narrow(n), narrow(z))
    tiny = ~large & ~_in_range(value) & (widen(z).mantissa > 0)
    wide = _last_resort("besselk", value, tiny, n, z) * np.exp(np.where(tiny, narrow(z), 0))
    large &= widen(z).mantissa > 0
    return amend(wide, large, lambda n, z: np.pi * _debye(n, z, -1) / z**n, abs(n), z)
