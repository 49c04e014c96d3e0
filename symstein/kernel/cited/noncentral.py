"""How chi-squared laws depend on their parameters, and how they combine."""

from collections.abc import Sequence

from sympy import Dummy, Expr, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.extended import Same
from symstein.algebra.integrals import ChiSquared, Integral, integral
from symstein.algebra.linear import split
from symstein.algebra.statements import Defined, Implies, Statement
from symstein.algebra.symbols import POSITIVE, free, is_pointwise
from symstein.errors import Stuck
from symstein.kernel.cited.integration import signed
from symstein.kernel.cited.line import absolutely_continuous
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space, space_under
from symstein.kernel.cited.variables import check_new
from symstein.kernel.theorem import Given

oo = S.Infinity


@cited("variation diminishing", TheoremFamily.VARIATION)
def one_sign_change(
    given: Given, node: Integral, rising: Expr, degrees: Expr, strictly: bool = False
) -> Statement:
    """Let f change sign at most once, from negative to positive, let 0 < m <= n, and let both means
    be finite. If E[f(chi2(m))] >= 0 (> 0), then E[f(chi2(n, lam))] >= 0 (> 0). The second is > 0 in
    either case if lam > 0 and f is almost nowhere 0.

    Source: Karlin (1968), Total Positivity; the two laws have an increasing likelihood ratio.

    f has the sign of `rising`, a nondecreasing function of the space's point, and m is `degrees`.
    """
    space = space_under(given, node, ChiSquared)
    (n, lam), t, body = node.measure.args, space.point, space.body(node)
    if t in free(degrees) or is_pointwise(node):
        raise Stuck("the mean or the degrees of freedom vary from point to point")
    central = Integral(body, t, ChiSquared(degrees, 0))
    given.require(st.gt(degrees, 0), st.le(degrees, n), st.Increasing(rising, t, 0, oo))
    given.require(Implies(st.gt(rising, 0), st.ge(body, 0)))
    given.require(Implies(st.le(rising, 0), st.le(body, 0)))
    given.require(Defined(node), Defined(central))
    if strictly:
        given.require(st.gt(lam, 0), st.ne(body, 0))
        return Implies(st.ge(central, 0), st.gt(node, 0))
    return st.all_of(*(Implies(sign(central, 0), sign(node, 0)) for sign in (st.ge, st.gt)))


@cited("stochastic order of chi-squared laws", TheoremFamily.VARIATION)
def stochastic_order(
    given: Given, node: Integral, larger: ChiSquared, sign: int = 1, strictly: bool = False
) -> Statement:
    """If f is nondecreasing, m <= n, mu <= lam, and both means are finite, then E[f(chi2(m, mu))]
    <= E[f(chi2(n, lam))]. It is strict if the laws differ and f' > 0 almost everywhere.

    With sign -1 it is applied to -f.
    """
    t = space_under(given, node, ChiSquared).point
    rising, other = signed(sign) * node.at(t), Integral(*node.args[:2], ChiSquared(*larger.args))
    (m, mu), (n, lam) = node.measure.args, larger.args
    given.require(st.le(m, n), st.le(mu, lam), st.Increasing(rising, t, 0, oo))
    given.require(Defined(node), Defined(other))
    if strictly:
        given.require(st.lt(m + mu, n + lam), st.gt(derivative(rising, t), 0))
    return (st.lt if strictly else st.le)(sign * node, sign * other)


@cited("Stein's identity for chi-squared laws", TheoremFamily.BY_PARTS)
def chi_squared_by_parts(
    given: Given, space: Space, psi: Expr, drops: Sequence[tuple[Expr, Expr]] = ()
) -> Statement:
    """Let T be chi2(n, lam), and f locally absolutely continuous on (0, oo). If these two means and
    that of f(T) are finite, then E[(T - n) f(T) - 2 T f'(T)] = lam E[f(chi2(n + 2, lam))]. If f
    also has finitely many jumps, all downward, then = becomes <=. For lam = 0 the mean on the
    right need not be finite.

    Source: Efron and Morris (1976), for the central law.

    No boundary term is left: t f times the density has limits, and is integrable against dt/t. Each
    drop (c, step) adds step to psi beyond c. Its surface term has the sign of step at c.
    """
    t = space.point
    given.require(absolutely_continuous(psi, t, S.Zero, oo))
    for cut, step in drops:
        if t in free(cut):
            raise Stuck("the place of a jump varies")
        given.require(st.gt(cut, 0), absolutely_continuous(step, t, S.Zero, oo))
        given.require(st.le(substitute(step, {t: cut}), 0))
        psi += step * fn.Ind(t - cut)
    mean = space.integral(psi)
    space_under(given, mean, ChiSquared)
    n, lam = mean.measure.args
    left = space.integral((t - n) * psi - 2 * t * derivative(psi, t))
    higher = Integral(psi, t, ChiSquared(n + 2, lam))
    given.require(*map(Defined, (mean, left) if lam == 0 else (mean, higher, left)))
    return (st.le if drops else st.eq)(left, lam * higher)


@cited("recurrence of the noncentral chi-squared density", TheoremFamily.DENSITIES)
def chi_squared_recurrence(given: Given, node: Integral) -> Statement:
    """Let V be chi2(n + 2, lam), and W be chi2(n + 4, lam). If the means on the right are finite,
    then E[f(chi2(n, lam))] = n E[f(V)/V] + lam E[f(W)/W].

    Source: Cohen (1988), Noncentral chi-square: some observations on recurrence.
    """
    space_under(given, node, ChiSquared)
    (n, lam), t = node.measure.args, Dummy("t", **POSITIVE)
    near, far = (Integral(node.at(t) / t, t, ChiSquared(n + more, lam)) for more in (2, 4))
    given.require(Defined(near), Defined(far))
    return st.eq(node, n * near + lam * far)


def pair_of(given: Given, node: Integral) -> tuple[Space, Space, Expr]:
    """The spaces of two independent chi-squared variables, and the integrand in their points."""
    outer = space_under(given, node, ChiSquared)
    inside = outer.body(node)
    if not isinstance(inside, Integral) or outer.point in free(inside.measure):
        raise Stuck("not a mean over two independent variables")
    inner = space_under(given, inside, ChiSquared, outer.point)
    return outer, inner, inner.body(inside)


def parameters_of(node: Integral) -> tuple[tuple[Expr, ...], tuple[Expr, ...]]:
    return node.measure.args, node.args[0].measure.args


def _has_one_sign(given: Given, body: Expr) -> bool:
    """Then two iterated integrals of it agree, finite or not."""
    return given.holds(st.ge(body, 0)) or given.holds(st.le(body, 0))


@cited("sum of independent chi-squared variables", TheoremFamily.POLAR)
def chi_squared_sum(given: Given, node: Integral, profile: Expr, s: Symbol) -> Statement:
    """The sum of independent chi2(m, mu) and chi2(n, lam) variables is chi2(m + n, mu + lam). So a
    function of the sum that is integrable, or of one sign, has its mean under that law.

    The integrand is `profile` at s = their sum.
    """
    outer, inner, body = pair_of(given, node)
    check_new(s, node)
    if {outer.point, inner.point} & (free(profile) - {s}):
        raise Stuck("not a function of the sum alone")
    given.require(st.eq(body, substitute(profile, {s: outer.point + inner.point})))
    parameters = (a + b for a, b in zip(*parameters_of(node), strict=True))
    value = Integral(profile, s, ChiSquared(*parameters))
    if _has_one_sign(given, body):
        return Same(node, value)
    given.require(Defined(value))
    return st.eq(node, value)


@cited("Beta-Gamma independence", TheoremFamily.POLAR)
def sum_and_share(given: Given, node: Integral) -> Statement:
    """For independent central variables A ~ chi2(m) and B ~ chi2(n), the sum A + B is chi2(m + n),
    and independent of A/(A + B), which is Beta(m/2, n/2). So a function that is integrable, or of
    one sign, has its mean over those two.
    """
    outer, inner, body = pair_of(given, node)
    (m, first), (n, second) = parameters_of(node)
    given.require(st.eq(first, 0), st.eq(second, 0))
    s, b = Dummy("s", **POSITIVE), Dummy("b", **POSITIVE)
    moved = substitute(body, {outer.point: s * b, inner.point: s * (1 - b)})
    density = b ** (m / 2 - 1) * (1 - b) ** (n / 2 - 1) / fn.beta(m / 2, n / 2)
    total = ChiSquared(m + n, 0)

    def over_shares(function: Expr) -> Expr:
        return integral(function * density, b, S.Zero, S.One)

    value = over_shares(Integral(moved, s, total))
    if _has_one_sign(given, body):
        return Same(node, value)
    given.require(Defined(body))
    apart = given.context.assuming(st.lt(b, 1)).tidy(moved)
    for of_sum, of_share in split(apart, lambda part: s in free(part)).items():
        if b in free(of_sum):
            raise Stuck("the integrand is not known to be integrable")
        given.require(Defined(Integral(of_sum, s, total)), Defined(over_shares(of_share)))
    return st.eq(node, value)
