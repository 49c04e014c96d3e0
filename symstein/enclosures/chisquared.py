"""The density of the noncentral chi-squared law, and a cheap bound for it."""

from flint import arb

from symstein.algebra.functions import Inert
from symstein.enclosures.elementary import (
    Number,
    at_most,
    ball,
    exp,
    is_complex,
    is_wide,
    log,
    real,
)
from symstein.enclosures.special import call


class ChiSquaredDensity(Inert):
    """Density(n, lam, t), for a real n > 0."""


def density(n: Number, lam: Number, t: Number) -> Number:
    if is_complex(lam, t) or (is_wide(t) and t.rad() > 0.25):
        return log_scale_density(n, lam, log(t)) / t
    return exp((n / 2 - 1) * log(t) - t / 2) * constant(n, lam) * series(n / 2, lam * t / 4)


def constant(n: Number, lam: Number) -> Number:
    return exp(-lam / 2 - n / 2 * arb.const_log2() - ball(n / 2).lgamma())


def series(b: Number, z: Number) -> Number:
    """0F1(b, z) for b > 0 and z >= 0."""
    if z == 0:
        return arb(1)
    if b > 50 and z > 10**6:
        # Arb's 0F1 cancels here, while its 1F1 turns to an integral.
        root = ball(z).sqrt()
        return exp(-2 * root) * call("hypgeom_1f1", 4 * root, (2 * b - 1) / 2, 2 * b - 1)
    return call("hypgeom_0f1", z, b)


def chernoff(n: Number, lam: arb, t: arb) -> tuple[arb, arb]:
    """(level, rate) with v * density(v) <= exp(level + rate * v) for all v > 0; tight near t.

    Tilting by exp(-rate * v) gives a scaled chi-squared law with noncentrality lam / c, and
    by Stirling's and Jensen's inequalities v * density(v) <= sqrt(mean / (4 pi)) for any such law.
    """
    c = ((n + (n * n + 4 * t * lam.mid()).sqrt()) / (2 * t)).mid()
    height = log((n + lam.upper() / c) / (4 * arb.pi()))
    return (lam * (1 / c - 1) - n * log(c) + height) / 2, (c - 1) / 2


def modulus(lam: Number) -> tuple[arb, arb]:
    """|lam|, and the logarithm of what the Poisson weights gain in size when lam is complex."""
    size = abs(ball(lam))
    return size, (size - real(lam)) / 2 if is_complex(lam) else arb(0)


def log_scale_density(n: Number, lam: Number, s: Number) -> Number:
    """Encloses t * density(t) at t = exp(s).

    Term by term in the Poisson mixture, it is at most exp((|t| - Re t)/2) times its value at |t|.
    """
    size, gain = modulus(lam)
    low, high = exp(real(s).lower()), exp(real(s).upper())
    level, rate = chernoff(n, size, max(low.mid(), min(high.mid(), (n + size).mid())))
    if is_complex(s):
        rate += (1 - s.imag.abs_upper().min(arb.pi()).cos()) / 2
    return at_most(exp((level + gain + (rate * low).max(rate * high)).upper()), lam, s)
