"""The integrals and series that define the special functions and the standard laws."""

from sympy import Dummy, Expr, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import log, real_power, sqrt
from symstein.algebra.extended import Same
from symstein.algebra.integrals import ChiSquared, Counting, Integral, Poisson, integral
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import INTEGER, NONNEGATIVE_INTEGER, POSITIVE
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.series import has_term
from symstein.kernel.cited.spaces import space_under
from symstein.kernel.theorem import Given

oo = S.Infinity
t = Dummy("t", **POSITIVE)
z = Dummy("z")
j = Dummy("j", **NONNEGATIVE_INTEGER)


@cited("Gamma integral", TheoremFamily.GAMMA)
def gamma_integral(
    given: Given, a: Expr, rate: Expr, lo: Expr = S.Zero, hi: Expr = oo, logs: int = 0
) -> Statement:
    """For a > 0 and r > 0, the integral of t^(a - 1) exp(-r t) over (0, oo) is Gamma(a)/r^a, and
    each factor log(t) takes one derivative in a. Over (0, c) it is lowergamma(a, r c)/r^a; over (c,
    oo) with c > 0 it is uppergamma(a, r c)/r^a, for any a.

    Source: DLMF 5.2.1, 8.2.1 and 8.2.2.
    """
    given.require(st.gt(rate, 0), st.gt(a, 0) if lo == 0 else st.all_of(st.gt(lo, 0), Defined(a)))
    if logs < 0 or (logs and (lo, hi) != (0, oo)):
        raise Stuck("a logarithm is allowed over the whole half-line alone")
    if hi == oo:
        value = fn.Gamma(z) if lo == 0 else fn.UpperGamma(z, rate * lo)
    else:
        given.require(st.ge(hi, 0), st.eq(lo, 0))
        value = fn.LowerGamma(z, rate * hi)
    value /= real_power(rate, z)
    for _ in range(logs):
        value = derivative(value, z)
    body = t ** (a - 1) * log(t) ** logs * exp(-rate * t)
    return st.eq(integral(body, t, lo, hi), substitute(value, {z: a}))


@cited("integral for the Bessel function K", TheoremFamily.GAMMA)
def bessel_k_integral(given: Given, a: Expr, rate: Expr, near: Expr) -> Statement:
    """For r > 0 and c > 0, the integral of t^(a - 1) exp(-r t - c/t) over (0, oo) is 2 (c/r)^(a/2)
    K_a(2 sqrt(r c)).

    Source: DLMF 10.32.10.
    """
    given.require(st.gt(rate, 0), st.gt(near, 0), Defined(a))
    value = 2 * real_power(near / rate, a / 2) * fn.BesselK(a, 2 * sqrt(rate * near))
    return st.eq(integral(t ** (a - 1) * exp(-rate * t - near / t), t), value)


@cited("Laplace transform of the Bessel function I", TheoremFamily.GAMMA)
def bessel_i_integral(given: Given, a: Expr, rate: Expr, n: Expr, c: Expr) -> Statement:
    """For r > 0, c > 0, n > -1 and h = a + n/2 > 0, the integral of t^(a - 1) exp(-r t) I_n(c
    sqrt(t)) over (0, oo) is (c/2)^n Gamma(h) 1F1(h; n + 1; c^2/(4 r))/(Gamma(n + 1) r^h).

    It is the Gamma integral, term by term in the series of I_n.
    """
    order = a + n / 2
    given.require(st.gt(rate, 0), st.gt(c, 0), st.gt(n, -1), st.gt(order, 0))
    first = real_power(c / 2, n) * fn.Gamma(order) / (fn.Gamma(n + 1) * real_power(rate, order))
    body = t ** (a - 1) * exp(-rate * t) * fn.BesselI(n, c * sqrt(t))
    return st.eq(integral(body, t), first * fn.Hyp1F1(order, n + 1, c**2 / (4 * rate)))


@cited("Beta integral", TheoremFamily.BETA)
def beta_integral(given: Given, a: Expr, b: Expr, left: int = 0, right: int = 0) -> Statement:
    """For a > 0 and b > 0, the integral of t^(a - 1) (1 - t)^(b - 1) over (0, 1) is B(a, b). Each
    factor log(t) takes one derivative in a, and each factor log(1 - t) one in b.

    Source: DLMF 5.12.1.
    """
    given.require(st.gt(a, 0), st.gt(b, 0), st.ge(S(min(left, right)), 0))
    other = Dummy("b")
    value = fn.beta(z, other)
    for variable in [z] * left + [other] * right:
        value = derivative(value, variable)
    body = t ** (a - 1) * (1 - t) ** (b - 1) * log(t) ** left * log(1 - t) ** right
    return st.eq(integral(body, t, S.Zero, S.One), substitute(value, {z: a, other: b}))


@cited("Euler's integral for 2F1", TheoremFamily.BETA)
def euler_integral(given: Given, a: Expr, b: Expr, power: Expr, w: Expr) -> Statement:
    """For a > 0, b > 0 and w < 1, the integral of t^(a - 1) (1 - t)^(b - 1) (1 - w t)^-c over (0,
    1) is B(a, b) 2F1(c, a; a + b; w).

    Source: DLMF 15.6.1.
    """
    given.require(st.gt(a, 0), st.gt(b, 0), st.lt(w, 1), Defined(power))
    body = t ** (a - 1) * (1 - t) ** (b - 1) * (1 - w * t) ** -power
    return st.eq(integral(body, t, S.Zero, S.One), fn.beta(a, b) * fn.Hyp2F1(power, a, a + b, w))


@cited("Kummer's integral for 1F1", TheoremFamily.BETA)
def kummer_integral(given: Given, a: Expr, b: Expr, w: Expr) -> Statement:
    """For a > 0 and b > 0, the integral of t^(a - 1) (1 - t)^(b - 1) exp(w t) over (0, 1) is B(a,
    b) 1F1(a; a + b; w).

    Source: DLMF 13.4.1.
    """
    given.require(st.gt(a, 0), st.gt(b, 0), Defined(w))
    body = t ** (a - 1) * (1 - t) ** (b - 1) * exp(w * t)
    return st.eq(integral(body, t, S.Zero, S.One), fn.beta(a, b) * fn.Hyp1F1(a, a + b, w))


@cited("chi-squared density", TheoremFamily.DENSITIES)
def chi_squared_density(given: Given, node: Integral) -> Statement:
    """For n > 0, E[f(chi2(n))] is the integral of f(t) t^(n/2 - 1) exp(-t/2)/(2^(n/2) Gamma(n/2))
    over (0, oo), in value and in convergence.
    """
    space_under(given, node, ChiSquared)
    n, lam = node.measure.args
    given.require(st.eq(lam, 0))
    density = t ** (n / 2 - 1) * exp(-t / 2) / (2 ** (n / 2) * fn.Gamma(n / 2))
    return Same(node, integral(node.at(t) * density, t))


@cited("Poisson mixture", TheoremFamily.POISSON_MIXTURE)
def poisson_mixture(given: Given, node: Integral) -> Statement:
    """If E[f(chi2(n, lam))] is finite, then it is the mean of E[f(chi2(n + 2j))] over j ~
    Poisson(lam/2).
    """
    space_under(given, node, ChiSquared)
    n, lam = node.measure.args
    given.require(Defined(node))
    central = Integral(*node.args[:2], ChiSquared(n + 2 * j, 0))
    return st.eq(node, Integral(central, j, Poisson(lam / 2)))


@cited("Poisson mean as a series", TheoremFamily.DENSITIES)
def poisson_series(given: Given, node: Integral) -> Statement:
    """For N ~ Poisson(m), E[f(N)] is the sum of f(j) exp(-m) m^j/j! over j >= 0, in value and in
    convergence. If m may be 0, f must have a value at every j.
    """
    space_under(given, node, Poisson)
    (mean,) = node.measure.args
    if not given.holds(st.gt(mean, 0)):
        # A term of weight 0 counts for nothing in the mean, but needs a value in the series.
        given.require(st.ForAll(Defined(node.at(j)), j))
    index = Dummy("j", **INTEGER)
    term = node.at(index) * exp(-mean) * real_power(mean, index) / fn.Gamma(index + 1)
    return Same(node, Integral(term, index, Counting(0, oo)))


@cited("Chen-Stein identity", TheoremFamily.DENSITIES)
def poisson_first_term(given: Given, node: Integral) -> Statement:
    """For N ~ Poisson(m), if E[f(N)] is finite and f(1) has a value, then E[f(N)] = exp(-m) f(0) +
    m E[f(N + 1)/(N + 1)].

    Source: Chen (1975).
    """
    space_under(given, node, Poisson)
    (mean,) = node.measure.args
    rest = Integral(node.at(j + 1) / (j + 1), j, node.measure)
    given.require(Defined(node), has_term(node, S.One))
    return st.eq(node, exp(-mean) * node.at(S.Zero) + mean * rest)
