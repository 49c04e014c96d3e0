import warnings

import mpmath
import numpy as np
import pytest
from scipy.integrate import tanhsinh
from sympy import Rational, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra.elementary import absolute, log, sqrt
from symstein.algebra.integrals import ChiSquared, Counting, Integral, integral
from symstein.algebra.symbols import real
from symstein.errors import Stuck
from symstein.numeric.codegen import compile_scalar

a, b, c, z, v = map(real, "abczv")
mp = mpmath.MPContext()
mp.dps = 40


def value(expr, **at):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return compile_scalar(expr, [real(name) for name in at])(*at.values())


def close(expected, rel=1e-12):
    return pytest.approx(expected, rel=rel, abs=0)


@pytest.mark.parametrize(
    ("node", "reference", "points"),
    [
        (fn.Gamma(a), mp.gamma, [[0.3], [170.5], [5e4], [-200.5], [1e-300]]),
        (fn.Phi(a), mp.ncdf, [[-1e3], [-35], [0.5]]),
        (fn.Polygamma(1, a), lambda a: mp.psi(1, a), [[0.5], [1e-200]]),
        (
            fn.LowerGamma(a, b),
            lambda a, z: mp.gammainc(a, 0, z),
            [[2.5, 1.5], [20, 1], [500, 1], [500, 300], [5e4, 4.9e4], [5e4, 5e4], [0.5, 1e-300]],
        ),
        (fn.UpperGamma(a, b), mp.gammainc, [[2.5, 1.5], [-1.5, 0.1], [0, 2], [500, 5e3], [3, 0]]),
        (
            fn.Hyp1F1(a, b, c),
            mp.hyp1f1,
            [[1, 5, -3], [1, 5, 900], [1, 500, -500], [1, 500, 400], [-2.5, 3, -1e7], [4, 4, 1e3]],
        ),
        (fn.Hyp1F1(a, b, c), mp.hyp1f1, [[-60, 1.07, 900], [-2, 0.1, 100]]),
        (
            fn.Hyp2F1(a, b, c, z),
            mp.hyp2f1,
            [
                [502.5, 500, 501, -3],
                [1, 1, 500, 0.95],
                [100, 100, 300, -0.5],
                [3, 2, 1.5, -7],
                [9, 2, 5, -1e200],
                [1, 2, 3, 0.2],
            ],
        ),
        (fn.BesselI(a, b), mp.besseli, [[0, 1e-5], [-0.5, 3], [2, 60], [499, 1], [499, 2e3]]),
        (fn.BesselK(a, b), mp.besselk, [[0, 1e-5], [-3.5, 3], [2, 2e3], [499, 1], [9, 1e-200]]),
    ],
)
def test_special_functions_keep_their_digits_beyond_the_range_of_floats(node, reference, points):
    arguments, shift = [a, b, c, z][: len(points[0])], real("shift")
    function = compile_scalar(node * 2**shift, [*arguments, shift])
    mantissas, exponents = zip(*(mp.frexp(reference(*point)) for point in points), strict=True)
    got = function(*np.transpose(points), -np.array(exponents, dtype=float))
    assert got == close(np.array(mantissas, dtype=float))


@pytest.mark.parametrize(
    ("expr", "at", "expected"),
    [
        (fn.LowerGamma(a, z) / fn.LowerGamma(a - 1, z), {"a": 5e4, "z": 1e300}, 49999),
        (fn.BesselI(a + 1, z) / fn.BesselI(a, z), {"a": 5e4, "z": 1e300}, 1),
        (fn.UpperGamma(a + 1, z) / fn.UpperGamma(a, z), {"a": 3, "z": 1e100}, 1e100),
        (fn.Hyp1F1(1, a, -z), {"a": 5e4, "z": 2e5}, 0.19999743998566),
        ((1 - exp(-z)) / z, {"z": 1e-200}, 1),
        (fn.erf(z) / z, {"z": 1e-200}, 2 / np.pi**0.5),
        (1 - fn.erf(z), {"z": 20}, float(mp.erfc(20))),
        ((1 + 1 / z) ** z, {"z": 1e20}, np.e),
        (fn.minimum(1 / z, a), {"z": 1e-30, "a": 2}, 2),
        (log(1 + z**2) / z**2, {"z": 1e-200}, 1),
        (sqrt(a**2 + b**2), {"a": 3e-162, "b": 4e-162}, 5e-162),
        (3 ** (1 - z) + a**4, {"z": 2, "a": 100000}, 1e20),
        (z / 10**400 / sqrt(a), {"z": 1e300, "a": 4}, 5e-101),
        (Rational(1, 3) ** z, {"z": 2}, 1 / 9),
    ],
)
def test_ratios_and_scales(expr, at, expected):
    assert value(expr, **at) == close(expected)


def sech(w):
    return 2 / (exp(w) + exp(-w))


def on_the_line(body):
    return integral(body, v, -S.Infinity)


def test_a_peak_beyond_the_range_of_floats_is_not_left_out():
    assert np.isnan(value(on_the_line(sech(v - z**2) + sech(v)), z=1e200))


def test_integrals_on_which_scipys_rule_fails():
    assert not tanhsinh(lambda w: np.exp(-((w - 1e4) ** 2)), -np.inf, np.inf).success
    assert value(on_the_line(fn.phi(v - z)), z=1e4) == close(1)
    assert not tanhsinh(lambda w: (1 - w) ** -0.5, 0, 1).success
    assert value(integral((1 - v) ** -S.Half, v, 0, 1)) == close(2)


def test_a_hypergeometric_series_that_cancels():
    assert value(fn.Hyp2F1(40, 7, 3, z), z=-100) == close(2.8218789e-77, 1e-7)


@pytest.mark.parametrize(
    ("expr", "at", "expected"),
    [
        (integral(v ** (a - 1) / sqrt(1 - v / z), v, 0, z), {"a": 1, "z": 7}, 14),
        (integral(v ** (a - 1), v, 0, 1), {"a": 0.1}, 10),
        (integral(v ** (a - 1) * exp(-v), v) / fn.Gamma(a), {"a": 5e4}, 1),
        (integral((1 + v) ** -3, v, 0, z), {"z": 1e300}, 0.5),
        (integral(fn.phi(v - a), v, -S.Infinity), {"a": 100}, 1),
        (integral(absolute(v), v, a, b), {"a": 2, "b": -1}, -2.5),
        (integral(fn.Ind(z - v) * exp(-v), v), {"z": 2}, 1 - np.exp(-2)),
        (integral(integral(exp(-v * c), c, 1), v, 1), {}, float(mp.e1(1))),
        (Integral(1 / v, v, ChiSquared(a, 0)), {"a": 3}, 1),
        (Integral(v, v, ChiSquared(a, z)), {"a": 1e5, "z": 1e8}, 1e8 + 1e5),
        (Integral(1 / v, v, ChiSquared(4, z)), {"z": 3}, (1 - np.exp(-1.5)) / 3),
        (Integral(1 / v, v, ChiSquared(4, z)), {"z": 1e300}, 1e-300),
        (Integral(fn.Pos(v - 3), v, ChiSquared(2, 0)), {}, 2 * np.exp(-1.5)),
        (Integral(fn.Ind(z - sqrt(v)), v, ChiSquared(2, 0)), {"z": 2}, 1 - np.exp(-2)),
        (Integral(z**v, v, Counting(0, 3)), {"z": 2}, 15),
        (Integral(v * exp(-v), v, ChiSquared(2, z)), {"z": 3}, np.exp(-1) / 3),
        (on_the_line(sech(v - z) + sech(v)), {"z": [0.1, 9, 1e4, 1e8]}, 2 * np.pi),
        (on_the_line((sech(v - z) + sech(v + z)) ** 2), {"z": 1e4}, 4),
        (on_the_line(1 / (1 + (v - z) ** 4) + 1 / (1 + v**4)), {"z": 1e6}, np.pi * 2**0.5),
        (on_the_line(exp(v + z) / (exp(v) + exp(z)) ** 2 + fn.phi(v)), {"z": 1e4}, 2),
        (on_the_line(exp(-(v**2) + 2 * v * z - z**2) + exp(-(v**2))), {"z": 100}, 2 * np.pi**0.5),
        (on_the_line(fn.phi(v) * fn.phi(10**6 * v - 10**6) * 10**6), {}, float(mp.npdf(1))),
        (integral(exp(-v) + fn.phi(v - z), v), {"z": 1e8}, 2),
        (integral(fn.Pos(2 - exp(v)), v, 0, z), {"z": 9}, 2 * np.log(2) - 1),
        (integral(fn.Ind(v**3 - 3 * v**2 + 2 * v), v, z, -1), {"z": 9}, -8),
    ],
)
def test_integrals(expr, at, expected):
    assert value(expr, **at) == close(expected, 2e-11)


@pytest.mark.parametrize("power", [-1, -1.5])
def test_a_divergent_integral_is_not_a_number(power):
    assert np.isnan(value(integral(v**a, v, 0, 1), a=power))


def test_constants_broadcast_and_nan_is_not_hidden():
    assert value(S(2), a=np.zeros((2, 1)), b=np.zeros(3)).shape == (2, 3)
    assert np.isnan(value(fn.Pos(sqrt(z)), z=-1))
    assert np.isnan(value(fn.Ind(sqrt(z)), z=-1))


def test_names_never_become_code():
    symbols = [Symbol(name) for name in ("1/0", "lambda", "np", "gamma", "<x,x>", "x_x", "é")]
    assert compile_scalar(fn.Gamma(sum(symbols)), symbols)(*[1] * 7) == 720


@pytest.mark.parametrize("expr", [fn.Applied("r", 0, z), a * z])
def test_what_has_no_value_is_refused(expr):
    with pytest.raises(Stuck):
        compile_scalar(expr, [z])
