"""Derivatives of formulas that hold means."""

from sympy import Dummy, Expr, Mul, exp

from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes, replace, substitute
from symstein.algebra.calculus import derivative, moves_only_its_ends
from symstein.algebra.domains import explicit, smooth_at
from symstein.algebra.functions import KINKS
from symstein.algebra.integrals import ChiSquared, Diff, Integral, Poisson, UnknownLaw
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import POSITIVE, free, free_in
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import space_of
from symstein.kernel.theorem import Given


@cited("differentiation under the integral sign", TheoremFamily.CALCULUS)
def differentiation(given: Given, node: Diff) -> Statement:
    """A smooth function of t and of some means has the derivative that the chain rule gives, with
    these for the means. If they are finite for all lam > 0, d/dlam E[f(chi2(n, lam))] = E[f(chi2(n
    + 2, lam)) - f(chi2(n, lam))]/2 and d/dlam E[f(N)] = E[f(N + 1) - f(N)] for N ~ Poisson(lam). If
    it is finite for all t > 0, d/dt E[a(V) exp(t b(V))] = E[a(V) b(V) exp(t b(V))].
    """
    at = node.args[2]
    t = Dummy("t", **POSITIVE) if given.holds(st.gt(at, 0)) else Dummy("t")
    body = node.at(t)
    moving = (n for n in outer_nodes(body) if isinstance(n, Binder | FamilyBinder) and t in free(n))
    means = {n: Dummy("mean") for n in moving if not moves_only_its_ends(n, t)}
    outer = replace(body, means)
    slope = derivative(outer, t)
    if slope.has(Diff) and not outer.has(Diff):
        raise Stuck("the chain rule does not give this derivative")
    for mean, name in means.items():
        slope += derivative(outer, name) * _slope_of_mean(given, mean, t, at)

    def there(term: Expr) -> Expr:
        return substitute(substitute(term, {name: n for n, name in means.items()}), {t: at})

    smooth = st.all_of(*(smooth_at(outer, v).goal for v in (t, *means.values())))
    given.require(Defined(at), there(explicit(smooth)))
    return st.eq(node, there(slope))


def _slope_of_mean(given: Given, mean: Expr, t: Dummy, at: Expr) -> Expr:
    measure = mean.measure if isinstance(mean, Integral) else None
    if isinstance(measure, ChiSquared | Poisson):
        return _in_the_noncentrality(given, mean, t, at)
    if isinstance(measure, UnknownLaw):
        return _of_exponentials(given, mean, t)
    raise Stuck("not a chi-squared mean, a Poisson mean or a mean under an unknown law")


def _in_the_noncentrality(given: Given, mean: Integral, t: Dummy, at: Expr) -> Expr:
    """The mean is exp(-m) times a power series in m that converges everywhere."""
    (body, variable, measure), anywhere = mean.args, Dummy("lam", **POSITIVE)
    *fixed, moving = measure.args
    if t in free_in((body, *fixed)):
        raise Stuck("more than the noncentrality depends on the variable")
    inside = st.all_of(st.gt(moving, 0), smooth_at(moving, t).goal)
    given.require(substitute(explicit(inside), {t: at}))
    entire = Defined(Integral(body, variable, measure.func(*fixed, anywhere)))
    given.require(st.ForAll(entire, anywhere))
    if isinstance(measure, Poisson):
        j = mean.fresh()
        return (Integral(mean.at(j + 1), j, measure) - mean) * derivative(moving, t)
    higher = Integral(body, variable, ChiSquared(fixed[0] + 2, moving))
    given.require(substitute(Defined(higher), {t: at}))
    return (higher - mean) * derivative(moving, t) / 2


def _of_exponentials(given: Given, mixture: Integral, t: Dummy) -> Expr:
    """A Laplace transform is analytic wherever it converges on an open interval."""
    space = space_of(mixture)
    body = space.body(mixture)
    for factor in Mul.make_args(body):
        is_exponential = isinstance(factor, exp) and not factor.has(*KINKS)
        if t in free(factor) and (not is_exponential or t in free(derivative(factor.args[0], t))):
            raise Stuck("not a mixture of exponentials")
    given.require(st.ForAll(Defined(mixture), t))
    return space.integral(derivative(body, t))
