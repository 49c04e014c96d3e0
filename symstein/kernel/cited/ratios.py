"""The densities of two ratios of chi-squared variables, which make a double mean a single one."""

from collections.abc import Mapping

from sympy import Add, Dummy, Expr, S, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.elementary import log, real_power
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, integral
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import (
    POSITIVE,
    Generic,
    free,
    is_pointwise,
    p,
    theta_theta,
    uu,
    x_theta,
    xx,
)
from symstein.errors import Stuck
from symstein.kernel.cited.noncentral import pair_of, parameters_of
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.theorem import Given
from symstein.models.laws import Capability, StudentT

# Two variables are written TOTAL*SHARE and TOTAL*(1 - SHARE); the share is the outer one's.
TOTAL, SHARE = Generic("s", **POSITIVE), Generic("b", **POSITIVE)


@cited("noncentral Beta law", TheoremFamily.POISSON_MIXTURE)
def noncentral_share(
    given: Given, node: Integral, profiles: Mapping[Expr, Expr], logs: Expr = S.Zero
) -> Statement:
    """Let A ~ chi2(n, lam) and B ~ chi2(m) be independent, with sum S. If h = (n + m)/2 + d > 0,
    then E[S^d f(A/S)] is 2^d Gamma(h) exp(-lam/2)/(Gamma(n/2) Gamma(m/2)) times the integral over
    (0, 1) of f(b) b^(n/2 - 1) (1 - b)^(m/2 - 1) 1F1(h; n/2; lam b/2), where that converges. A
    term c log(S) adds c E[log(chi2(n + m, lam))].

    The integrand is the sum of TOTAL^degree * profile(SHARE) over the profiles, which are listed by
    degree, and of `logs` times log(TOTAL). Given the Poisson index, the total is chi-squared and
    independent of the Beta share.
    """
    outer, inner, body = pair_of(given, node)
    (n, first), (m, second) = parameters_of(node)
    if is_pointwise(node) or any(map(is_pointwise, (logs, *profiles))):
        raise Stuck("the mean or a degree varies from point to point")
    if any(TOTAL in free(profile) or _has_other_points(profile) for profile in profiles.values()):
        raise Stuck("a profile is not a function of the share alone")
    moved = substitute(body, {outer.point: TOTAL * SHARE, inner.point: TOTAL * (1 - SHARE)})
    parts = Add(*(TOTAL**degree * profile for degree, profile in profiles.items()))
    parts += logs * log(TOTAL)
    given.require(Defined(logs), Defined(body), st.Implies(st.lt(SHARE, 1), st.eq(moved, parts)))
    b, half = Dummy("b", **POSITIVE), (n + m) / 2
    is_outer = given.holds(st.eq(second, 0))
    own, lam, share = (n, first, b) if is_outer else (m, second, 1 - b)
    given.require(st.eq(second if is_outer else first, 0))
    weight = b ** (n / 2 - 1) * (1 - b) ** (m / 2 - 1) * exp(-lam / 2)

    def mean(degree: Expr, profile: Expr) -> Expr:
        series = fn.Hyp1F1(half + degree, own / 2, lam * share / 2)
        size = 2**degree * fn.Gamma(half + degree) / (fn.Gamma(n / 2) * fn.Gamma(m / 2))
        over_shares = integral(substitute(profile, {SHARE: b}) * weight * series, b, S.Zero, S.One)
        given.require(st.gt(half + degree, 0), Defined(over_shares))
        return size * over_shares

    rest = logs * Integral(log(b), b, ChiSquared(n + m, lam))
    return st.eq(node, Add(rest, *(mean(degree, profile) for degree, profile in profiles.items())))


def _has_other_points(profile: Expr) -> bool:
    return is_pointwise(substitute(profile, {SHARE: Dummy(**POSITIVE)}))


@cited("law of the squared length under a t law", TheoremFamily.POLAR, Capability.SCALE_MIXTURE)
def mean_under_t(
    given: Given, node: Expectation, profiles: Mapping[tuple[Expr, bool], Expr]
) -> Statement:
    """Under the t law with nu degrees of freedom and unit scale, let 0 <= m < (p + nu)/2, h = (p +
    nu)/2 - m and s = nu + r + |theta|^2. A finite E[f(|x|^2) |u|^(2m)] is nu^(nu/2) Gamma(h)
    Gamma(k/2 + m)/(Gamma(p/2) Gamma(nu/2) Gamma(k/2)) times the integral of f(r) r^(p/2 - 1) s^-h
    2F1(h/2, (h + 1)/2; p/2; 4 r |theta|^2/s^2) over r > 0. A further factor theta . x gives
    |theta|^2 times the same with p + 2 for p.

    The profiles f are listed by m, and by whether they have the factor theta . x.
    """
    law, r = node.law, Dummy("r", **POSITIVE)
    if not isinstance(law, StudentT):
        raise Stuck("not a t law")
    at_r = {key: substitute(profile, {xx: law.scale**2 * r}) for key, profile in profiles.items()}
    powers = [m for m, _ in profiles]
    if any(powers) and law.residual == 0:
        raise Stuck("the law has no residual")
    if any(map(is_pointwise, [node, *powers, *at_r.values()])):
        raise Stuck("a profile sees more of the data than the length of x")
    whole = Add(*(f * uu**m * x_theta ** int(leans) for (m, leans), f in profiles.items()))
    (nu,), lam, half = law.parameters, theta_theta / law.scale**2, law.residual / 2
    given.require(*(st.all_of(st.ge(m, 0), st.gt((p + nu) / 2, m)) for m in powers))
    given.require(Space(law).conditions(), st.eq(node.body, whole), Defined(node))

    def mean(profile: Expr, m: Expr, n: Expr) -> Expr:
        order, spread = (n + nu) / 2 - m, nu + r + lam
        series = fn.Hyp2F1(order / 2, (order + 1) / 2, n / 2, 4 * r * lam / spread**2)
        weighted = integral(profile * r ** (n / 2 - 1) * real_power(spread, -order) * series, r)
        given.require(Defined(weighted))
        moment = real_power(law.scale, 2 * m) * fn.Gamma(half + m) / fn.Gamma(half) if m != 0 else 1
        size = real_power(nu, nu / 2) * fn.Gamma(order) / (fn.Gamma(n / 2) * fn.Gamma(nu / 2))
        return moment * size * weighted

    means = (
        theta_theta * mean(f, m, p + 2) if leans else mean(f, m, p)
        for (m, leans), f in at_r.items()
    )
    return st.eq(node, Add(*means))
