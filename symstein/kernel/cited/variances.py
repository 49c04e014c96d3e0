"""Bounds on the variance of a function by its derivative or difference; and the geometric mean."""

from sympy import Expr, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative, grad
from symstein.algebra.elementary import log
from symstein.algebra.integrals import ChiSquared, Poisson
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, has_coordinate, p, vectors_in
from symstein.algebra.vectors import norm2, total
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.theorem import Given
from symstein.models.laws import Capability, Law


def _slope(space: Space, f: Expr) -> tuple[Expr, Expr]:
    """Stein's kernel of the law, and the derivative or difference of f."""
    measure = space.measure
    if isinstance(measure, Poisson):
        return measure.args[0], substitute(f, {space.point: space.point + 1}) - f
    if isinstance(measure, ChiSquared) and measure.args[1] == 0 and _is_smooth(space, f):
        return 2 * space.point, derivative(f, space.point)
    raise Stuck("not a smooth function of a Poisson or central chi-squared variable")


def _is_smooth(space: Space, f: Expr) -> bool:
    if not space.varies(f) or f.is_Symbol or isinstance(f, fn.Potential):
        return True
    if isinstance(f, fn.Applied):
        return _is_smooth(space, f.args[2])
    is_plain = f.is_Add or f.is_Mul or isinstance(f, exp)
    is_plain |= bool(f.is_Pow and f.exp.is_Integer and f.exp > 0)
    return is_plain and all(_is_smooth(space, arg) for arg in f.args)


def _below(given: Given, space: Space, f: Expr, energy: Expr) -> Statement:
    square, bound = space.integral(f**2), space.integral(energy)
    given.require(space.conditions(), st.Defined(square), st.Defined(bound))
    return st.le(square - space.integral(f) ** 2, bound)


@cited(
    "Chernoff's inequality for a variance", TheoremFamily.COVARIANCE, Capability.SPHERICAL_NORMAL
)
def chernoff(given: Given, law: Law, f: Expr) -> Statement:
    """If x is N(theta, v I), and f is smooth and of finite variance, Var f(x) <= v E[|grad f|^2].

    Source: Chernoff (1981); Chen (1982).
    """
    if "u" in vectors_in(f) or has_coordinate(f) or not _is_smooth(Space(law), f):
        raise Stuck("not a smooth function of x")
    return _below(given, Space(law), f, law.scale**2 * norm2(grad(f)))


@cited("Poincaré inequality", TheoremFamily.COVARIANCE)
def poincare(given: Given, space: Space, f: Expr) -> Statement:
    """For a function of finite variance, Var f(K) <= m E[(f(K + 1) - f(K))^2] if K is Poisson(m).
    For a smooth one, Var f(S) <= 2 E[S f'(S)^2] if S is chi-squared.

    Source: Cacoullos (1982); Klaassen (1985).
    """
    kernel, slope = _slope(space, f)
    return _below(given, space, f, kernel * slope**2)


@cited("Cacoullos's bound on a variance", TheoremFamily.COVARIANCE)
def cacoullos(given: Given, space: Space, f: Expr) -> Statement:
    """For a function of finite variance, Var f(K) >= m E[f(K + 1) - f(K)]^2 if K is Poisson(m).
    For a smooth one, Var f(S) >= (2/n) E[S f'(S)]^2 if S is chi-squared with n degrees of freedom.

    Source: Cacoullos (1982).
    """
    kernel, slope = _slope(space, f)
    assert space.measure is not None
    is_constant = space.point not in free(kernel)
    mean, square = space.integral(slope * (1 if is_constant else space.point)), space.integral(f**2)
    given.require(space.conditions(), st.Defined(square), st.Defined(mean))
    size = kernel if is_constant else 2 / space.measure.args[0]
    return st.ge(square - space.integral(f) ** 2, size * mean**2)


@cited("inequality of the arithmetic and geometric means", TheoremFamily.MEAN_VALUE)
def geometric_mean(given: Given, term: Expr) -> Statement:
    """The mean of p positive numbers is at least their geometric mean."""
    given.require(st.gt(term, 0))
    return st.ge(total(term), p * exp(total(log(term)) / p))
