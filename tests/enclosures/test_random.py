"""Random formulas in one variable: every ball must hold the value that mpmath finds."""

from contextlib import suppress
from itertools import pairwise
from math import inf
from random import Random

import mpmath
import sympy
from flint import acb, arb, fmpq
from sympy import Rational, S, exp

from symstein.algebra import functions as fn
from symstein.algebra.elementary import absolute, log
from symstein.algebra.functions import Abs, Log
from symstein.algebra.integrals import ChiSquared, Integral, integral
from symstein.enclosures import enclose, precision
from symstein.enclosures.growth import Growth, W
from symstein.enclosures.measures import integrate
from symstein.enclosures.points import Allowance, BallPoint
from symstein.enclosures.zones import NearInfinity, NearZero, Zone
from symstein.errors import Stuck

mp = mpmath.mp.clone()
mp.dps = 30
IN_MPMATH = {
    sympy.Add: lambda *terms: mp.fsum(terms),
    sympy.Mul: lambda *factors: mp.fprod(factors),
    sympy.Pow: mp.power,
    exp: mp.exp,
    Log: mp.log,
    fn.Phi: lambda z: mp.erfc(-z / mp.sqrt(2)) / 2,
    fn.Gamma: mp.gamma,
    fn.Polygamma: mp.psi,
    fn.LowerGamma: lambda a, z: mp.gammainc(a, 0, z),
    fn.UpperGamma: mp.gammainc,
    fn.Hyp1F1: mp.hyp1f1,
    fn.Hyp2F1: mp.hyp2f1,
    fn.BesselI: mp.besseli,
    fn.BesselK: mp.besselk,
}


def reference(expr, w):
    if expr.is_Atom:
        return w if expr == W else mp.mpf(expr.evalf(40))
    if isinstance(expr, fn.KINKS):
        # Off the axis a kink keeps the branch that it has on it.
        z, step = reference(expr.args[0], w), int(reference(expr.args[0], abs(w)) > 0)
        return {Abs: (2 * step - 1) * z, fn.Pos: step * z, fn.Ind: step}[type(expr)]
    return IN_MPMATH[type(expr)](*(reference(arg, w) for arg in expr.args))


def formula(random, depth):
    def number():
        return Rational(random.randint(1, 12), random.choice((1, 2, 3, 4)))

    def signed():
        return random.choice((1, -1)) * number()

    if depth == 0:
        return random.choice((W, number() * W, W + number(), 1 / W, W ** (signed() / 2)))
    z, a, b = formula(random, depth - 1), number(), number()
    other = formula(random, random.randrange(depth))
    kink = W - random.randint(1, 3)
    return random.choice(
        [
            *(z + signed() * other, z * other, z / other, z / (a + other), z ** (signed() / 2)),
            *(exp(-z), exp(z / a) * exp(-b * W), log(z), log(1 + z), other**z),
            *(absolute(kink) * z, fn.Pos(kink) * z, fn.Ind(-kink) * z, fn.Phi(signed() * z)),
            *(fn.Gamma(z), fn.LowerGamma(a, z), fn.UpperGamma(signed(), z)),
            *(fn.Hyp1F1(a, b, signed() * z), fn.Hyp2F1(a, b, a + b, -z)),
            *(1 - exp(-z), (1 + z) ** (signed() / 2) - 1, (exp(z) - 1) / (exp(other) + 1)),
            *(fn.Polygamma(0, z), fn.Hyp1F1(a, a + b, signed() * z)),
            *(fn.BesselI(a - 1, z), fn.BesselK(signed(), z)),
        ]
    )


def as_ball(value):
    size = arb(mp.nstr(abs(value), 5)) * 1e-20 + 1e-300
    return acb(*(arb(mp.nstr(part, 30)) + size * arb(0, 1) for part in (value.real, value.imag)))


def zone_and_logs(random):
    """A zone, and the logarithms of some points in it."""
    edge = random.choice((0, 1, 2, 4))
    if (kind := random.choice((NearZero, NearInfinity, arb, acb))) in (NearZero, NearInfinity):
        side = kind.outward
        return kind(arb(side * edge)), [side * (edge + step) for step in (1e-9, 0.25, 1, 2)]
    middle, radius = random.randint(-6, 6) / 2, random.choice((2**-7, 0.25, 1))
    line, corners = arb(middle, radius), [middle + radius * step for step in (-1, 0, 1)]
    if kind is arb:
        return Zone(line), corners
    return Zone(acb(line, arb(0, radius))), [complex(s, radius) for s in corners]


def bounded_on_zones(seed, count):
    random, bounded = Random(seed), 0
    for _ in range(count):
        expr = formula(random, random.randint(1, 2))
        with precision(64), suppress(Stuck):
            zone, logs = zone_and_logs(random)
            term = Growth(BallPoint({}, 0, Allowance(10**4, inf), integrate), zone)(expr)
            gamma, beta, alpha = (acb(part) for part in term.order)
            for s in map(mp.mpc, logs):
                w = acb(complex(s)).exp()
                order = ((gamma * w + alpha) * acb(complex(s)) + beta * w).exp()
                size = acb(arb(term.size) if isinstance(term.size, fmpq) else term.size)
                with suppress(OverflowError, mp.NoConvergence):
                    value = reference(expr, mp.exp(s if s.imag else s.real))
                    with mp.extradps(30):
                        finer = reference(expr, mp.exp(s if s.imag else s.real))
                    if not abs(value - finer) < 1e-22 * abs(finer):
                        continue  # The reference has itself cancelled.
                    assert (size * order).overlaps(as_ball(mp.mpc(value))), (expr, zone, s)
            bounded += 1
    return bounded


def enclosed_integrals(seed, count):
    random, enclosed = Random(seed), 0
    for _ in range(count):
        body, n, lam = formula(random, random.randint(1, 2)), *random.choices(range(1, 9), k=2)
        lo, hi = sorted(random.sample([0, 1, 3, 5, S.Infinity], 2))
        node, weight = integral(body, W, S(lo), S(hi)), S.One
        if random.random() < 0.4:
            node, lo, hi = Integral(body, W, ChiSquared(n, lam)), 0, S.Infinity
            bessel = fn.BesselI(S(n) / 2 - 1, sympy.sqrt(lam * W))
            weight = exp(-(W + lam) / 2) * (W / lam) ** (S(n - 2) / 4) * bessel / 2
        try:
            ball = enclose(node, bits=20, seconds=0.5)
        except Stuck:
            continue
        cuts = [mp.mpf(c) for c in (0, 1, 2, 3, 5, 20, inf) if lo <= c <= hi]
        with mp.workdps(15):
            parts = [
                mp.quad(lambda w, f=body * weight: reference(f, w), ends, error=True, maxdegree=5)
                for ends in pairwise(cuts)
            ]
        value, error = map(mp.fsum, zip(*parts, strict=True))
        if error < 1e-8 * abs(value):
            assert ball.overlaps(as_ball(mp.mpc(value)).real * arb(1, 1e-5)), node
            enclosed += 1
    return enclosed


def test_a_function_lies_within_its_bound_on_a_zone():
    assert bounded_on_zones(seed=0, count=80) > 40


def test_an_integral_lies_in_its_ball():
    assert enclosed_integrals(seed=0, count=8) > 2
