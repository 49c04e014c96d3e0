from concurrent.futures import ThreadPoolExecutor
from math import inf

import mpmath
import pytest
from flint import acb, arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Float, I, Pow, Rational, S, exp, pi

from symstein.algebra import functions as fn
from symstein.algebra.elementary import absolute, log, sqrt
from symstein.algebra.integrals import Diff, Expectation, Integral, Limit, UnknownLaw
from symstein.algebra.symbols import real, xx
from symstein.algebra.vectors import Total
from symstein.enclosures import enclose
from symstein.enclosures.hazard import Hazard, hazard, with_hazards
from symstein.enclosures.measures import integrate
from symstein.enclosures.points import Allowance, BallPoint
from symstein.errors import Stuck
from symstein.models.laws import Normal

a, b = real("a"), real("b")
mp = mpmath.mp.clone()
mp.dps = 80
quarters = st.integers(-24, 40).map(lambda n: Rational(n, 4))
thirds = st.integers(-12, 30).map(lambda n: Rational(n, 3))

REFERENCES = {
    fn.Phi: (1, mp.ncdf),
    fn.Gamma: (1, mp.gamma),
    fn.LowerGamma: (2, lambda a, z: mp.gammainc(a, 0, z)),
    fn.UpperGamma: (2, mp.gammainc),
    fn.Hyp1F1: (3, mp.hyp1f1),
    fn.Hyp2F1: (4, mp.hyp2f1),
    fn.BesselI: (2, mp.besseli),
    fn.BesselK: (2, mp.besselk),
}


def agrees(ball, value):
    with ctx.workprec(300):
        return ball.overlaps(arb(mp.nstr(value, 70)) * arb(1, 1e-60) + arb(0, 1e-65))


@pytest.mark.parametrize("function", REFERENCES)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(quarters | thirds, min_size=4, max_size=4))
def test_special_functions_agree_with_mpmath(function, numbers):
    arity, reference = REFERENCES[function]
    args = numbers[:arity]
    try:
        ball = enclose(function(*args))
    except Stuck:
        assert min(args) <= 0 or (function is fn.Hyp2F1 and args[-1] >= 1)
        return
    value = reference(*(mp.mpf(arg.p) / arg.q for arg in args))
    assert abs(mp.im(value)) < 1e-60
    assert agrees(ball, mp.re(value))
    assert ball.rel_accuracy_bits() >= 64 or ball.contains(0)


@pytest.mark.parametrize(
    ("expr", "value"),
    [
        (fn.Hyp1F1(1, 500, -500), "0.49974988 +/- 1e-8"),
        (fn.Hyp1F1(499, 500, 500) * exp(-500), "0.49974988 +/- 1e-8"),
        (fn.LowerGamma(500, 300), "9.2911550447e1105 +/- 1e1095"),
        (fn.LowerGamma(20, 1), "0.0193115 +/- 1e-7"),
        (fn.LowerGamma(500, 1) / fn.LowerGamma(499, 1), "0.997996004 +/- 1e-8"),
        (fn.Hyp2F1(1, 1, 500, Rational(19, 20)), "1.00190725 +/- 1e-8"),
        (fn.Hyp2F1(100, 100, 300, -S.Half), "3.9504e-7 +/- 1e-11"),
        (fn.Hyp1F1(1, 50000, -200000), "0.19999743998566 +/- 1e-14"),
        (fn.BesselI(4999, 20000), "2.48195880018e8413 +/- 1e8402"),
        (fn.Phi(-40), "3.6558935409e-350 +/- 1e-360"),
        (fn.erf(S(30)) - 1, "-2.5646562e-393 +/- 1e-400"),
        (fn.Polygamma(1, 1) - pi**2 / 7, "0.23499058098 +/- 1e-10"),
    ],
)
def test_values_that_libraries_lose(expr, value):
    ball = enclose(expr)
    assert arb(value).contains(ball)
    assert ball.rel_accuracy_bits() >= 64


@pytest.mark.parametrize(
    ("expr", "value"),
    [
        (1 / (3 * a - 1), Rational(1, 3)),
        (a / fn.Gamma(a), 0),
        (sqrt(a), -1),
        (a ** Rational(1, 3), -8),
        (log(a), 0),
        (fn.Ind(a) * sqrt(a), -1),
        (Pow(log(a), 0, evaluate=False), -1),
        (fn.Polygamma(0, a), -2),
        (fn.Hyp2F1(1, 1, 2, a), 1),
        (fn.Hyp2F1(1, 1, 2, a), 2),
        (fn.BesselK(1, a), 0),
        (1 / a, arb(0, 1)),
        (sqrt(a), arb(0, 1e-30)),
        (fn.Ind(a), arb("nan")),
        (a + b, 1),
        (a + I, 1),
        (a + Float(0.1), 1),
        (a + S.Infinity, 1),
        (fn.Applied("r", 0, a), 1),
        (Expectation(xx, Normal()), 1),
        (Total(a), 1),
        (Limit(b, b, a), 1),
        (Diff(b, b, a), 1),
        (Integral(b, b, UnknownLaw("V")), 1),
    ],
)
def test_what_has_no_value_is_stuck(expr, value):
    with pytest.raises(Stuck):
        enclose(expr, {a: value})


def test_rational_arithmetic_is_exact_at_a_kink():
    third = {a: Rational(1, 3)}
    assert enclose(fn.Ind(3 * a - 1), third) == 0
    assert enclose(sqrt(3 * a - 1), third) == 0


@pytest.mark.parametrize(
    "expr",
    [
        a**2,
        a**3,
        sqrt(absolute(a)),
        sqrt(fn.Pos(a)),
        fn.Ind(a),
        fn.Phi(a),
        fn.LowerGamma(2, exp(a)),
    ],
)
def test_a_wide_ball_holds_the_value_at_each_of_its_points(expr):
    wide = enclose(expr, {a: arb(0.5, 1.5)})
    for n in range(-4, 9):
        assert wide.overlaps(enclose(expr, {a: Rational(n, 4)}))


@pytest.mark.parametrize(
    "expr",
    [
        fn.Hyp1F1(2, 3, -a),
        fn.Hyp1F1(2, 3, a),
        fn.Hyp2F1(3, 1, 2, -a),
        fn.BesselI(S.Half, a),
        fn.BesselK(-2, a),
        fn.UpperGamma(3, a),
        fn.Pos(a - 1) ** S.Half,
    ],
)
def test_a_complex_box_holds_the_continuation_at_its_corners(expr):
    def value(z):
        return BallPoint({a: z}, 64, Allowance(100, inf), integrate)(expr)

    box = value(acb(arb(3, 1), arb(0, 1)))
    assert all(box.overlaps(value(acb(re, im))) for re in (2, 4) for im in (-1, 1))


def test_threads_get_their_own_precision_and_leave_the_global_one():
    before, wanted = ctx.prec, [20, 900] * 8
    with ThreadPoolExecutor(4) as pool:
        balls = list(pool.map(lambda bits: enclose(fn.Gamma(pi), bits=bits), wanted))
    assert all(ball.rel_accuracy_bits() >= bits for ball, bits in zip(balls, wanted, strict=True))
    with pytest.raises(Stuck):
        enclose(fn.Gamma(0))
    assert ctx.prec == before


@pytest.mark.parametrize("z", [Rational(1, 100), S(13), S(60), S(10**4)])
def test_a_hazard_is_the_ratio_that_it_stands_for(z):
    ratio = fn.LowerGamma(Rational(27, 2), a) / fn.LowerGamma(Rational(25, 2), a)
    stable = with_hazards(ratio)
    assert stable.has(Hazard)
    assert enclose(stable, {a: z}).overlaps(enclose(ratio, {a: z}, bits=200))
    assert enclose(stable, {a: z}).rel_accuracy_bits() >= 60


@pytest.mark.parametrize("box", [arb(9, 8), acb(arb(9, 8), arb(0, 3)), acb(arb(90, 8), arb(0, 20))])
def test_a_hazard_is_bounded_on_a_wide_ball(box):
    bound, shape = acb(hazard(fmpq(25, 2), box)), acb(12.5)
    for z in (acb(box.real.lower(), box.imag.upper()), acb(box.real.upper(), box.imag.lower())):
        assert bound.overlaps(z**shape * (-z).exp() / z.gamma_lower(shape))
