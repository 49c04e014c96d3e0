"""Rewriting the algebra's nodes as calls of NumPy and the runtime, in numerically stable forms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sympy import Add, Dummy, Expr, Function, Mul, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra.binding import outer_nodes, rewrite, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import absolute, is_infinite, log, real_power, sqrt
from symstein.algebra.functions import Abs, Log
from symstein.algebra.integrals import ChiSquared, Counting, Diff, Integral, Lebesgue
from symstein.algebra.signs import (
    is_integer,
    is_negative,
    is_nonnegative,
    is_nonpositive,
    is_positive,
)
from symstein.algebra.symbols import free
from symstein.errors import Stuck
from symstein.numeric.landmarks import regime_switches, simple_roots
from symstein.numeric.posteriors import tilted

MAX_SUM_TERMS = 200

# Compiles groups of (variables, formulas); gives their names, and the arguments that they share.
Functions = Callable[..., tuple[Sequence[Sequence[Expr]], Sequence[Symbol]]]


def call(name: str, *arguments: Expr) -> Expr:
    return Function(name)(*arguments)


# The exponential factors stand outside the calls, where SymPy cancels them in a ratio.
_CALLS: dict[type, Callable[..., Expr]] = {
    Abs: absolute,
    Log: log,
    fn.Ind: lambda z: call("np.heaviside", z, 0),
    fn.Pos: lambda z: call("np.maximum", z, 0),
    fn.Phi: lambda z: call("normal_cdf", z),
    fn.Gamma: lambda a: call("gamma", a),
    fn.Polygamma: lambda n, a: call("polygamma", n, a),
    fn.LowerGamma: lambda a, z: call("lower_gamma", a, z),
    fn.UpperGamma: lambda a, z: exp(-z) * call("upper_gamma_scaled", a, z),
    fn.Hyp1F1: lambda a, b, z: exp(_positive_part(z)) * call("hyp1f1_scaled", a, b, z),
    fn.Hyp2F1: lambda a, b, c, z: call("hyp2f1", a, b, c, z),
    fn.BesselI: lambda n, z: exp(z) * real_power(z, n) * call("bessel_i_scaled", n, z),
    fn.BesselK: lambda n, z: exp(-z) * call("bessel_k_scaled", n, z),
}


def _positive_part(z: Expr) -> Expr:
    return z if is_nonnegative(z) else S.Zero if is_nonpositive(z) else call("np.maximum", z, 0)


def lower(expr: Expr, functions: Functions) -> Expr:
    if expr.is_Atom:
        return expr
    if isinstance(expr, Diff):
        return lower(_under_the_integral(expr), functions)
    if isinstance(expr, Integral):
        if isinstance(expr.measure, Counting):
            return lower(_written_out(expr), functions)
        if (closer := tilted(expr)) is not None:
            return lower(closer, functions)
        return Add(*(_quadrature(span, functions) for span in _spans(expr)))
    if isinstance(expr, fn.Node) and type(expr) not in _CALLS:
        what = f"the unknown {expr.name}" if isinstance(expr, fn.Unknown) else type(expr).__name__
        raise Stuck(f"{what} has no numerical form")
    if switches := _switches(expr):
        rest = Mul(*(factor for factor in expr.args if factor not in switches))
        return call("gated", *(lower(factor, functions) for factor in (rest, *switches)))
    lowered = _CALLS.get(type(expr), expr.func)(*(lower(arg, functions) for arg in expr.args))
    return _stabilised(lowered)


def _switches(expr: Expr) -> list[Expr]:
    """The indicators and positive parts in a product that may be undefined where they are 0."""
    switches = [factor for factor in Mul.make_args(expr) if isinstance(factor, fn.Ind | fn.Pos)]
    for switch in switches:
        others = [factor for factor in Mul.make_args(expr) if factor != switch]
        if any(map(_may_be_undefined, (node for other in others for node in outer_nodes(other)))):
            return switches
    return []


def _may_be_undefined(node: Expr) -> bool:
    if node.is_Pow:
        return not (node.exp.is_Integer and node.exp > 0) and bool(free(node.base))
    return isinstance(node, Log | fn.Special | Integral)


def _stabilised(expr: Expr) -> Expr:
    """The same value, in a form that neither cancels nor overflows where the plain one would."""
    if isinstance(expr, Log) and expr.args[0].as_coeff_Add()[0] == 1:
        return call("np.log1p", expr.args[0] - 1)
    if expr.is_Pow and expr.base.is_Add:
        return _stable_power(*expr.args)
    for term in expr.args if expr.is_Add else ():
        for factor in Mul.make_args(term):
            if (stable := _stable_sum(expr - term, term / factor, factor)) is not None:
                return stable
    return expr


def _stable_power(base: Expr, power: Expr) -> Expr:
    if base.as_coeff_Add()[0] == 1 and free(base) & free(power) and not is_integer(power):
        return exp(power * call("np.log1p", base - 1))
    factors = (factor for term in base.args for factor in Mul.make_args(term))
    growing = [f for f in factors if isinstance(f, exp) and is_positive(f.args[0])]
    if len(growing) == 1 and is_negative(power):
        return growing[0] ** power * Add(*(term / growing[0] for term in base.args)) ** power
    return real_power(base, power)


def _stable_sum(rest: Expr, weight: Expr, factor: Expr) -> Expr | None:
    """rest + weight*factor, if the second part may cancel a term of the first."""
    name, terms = type(factor).__name__, set(Add.make_args(rest))
    if name == "exp" and -weight in terms:
        return rest + weight + weight * call("np.expm1", *factor.args)
    if name == "normal_cdf" and -weight in terms:
        return rest + weight - weight * call(name, -factor.args[0])
    if name == "normal_cdf" and -weight / 2 in terms:
        return rest + weight / 2 + weight / 2 * call("erf", factor.args[0] / sqrt(2))
    if name == "np.maximum" and factor.args[1] == 0 and weight.is_Number and len(terms) <= 2:
        # The algebra writes min(a, b) as a - pos(a - b).
        other = rest + weight * factor.args[0]
        if not terms <= set(Add.make_args(other)):
            return call("np.maximum" if weight > 0 else "np.minimum", rest, other)
    return None


def _written_out(node: Integral) -> Expr:
    lo, hi = node.measure.args
    if not (hi - lo).is_Integer or hi - lo >= MAX_SUM_TERMS:
        raise Stuck(f"only a sum of a fixed number of terms, at most {MAX_SUM_TERMS}, is evaluated")
    return Add(*(node.at(lo + j) for j in range(hi - lo + 1)))


def _under_the_integral(node: Diff) -> Expr:
    """The derivative of an integral, where no jump and no moving end adds a term to it."""
    t, point = node.fresh(), node.args[2]
    mean = node.at(t)
    if isinstance(mean, Integral) and not mean.has(fn.Ind):
        v, measure = mean.fresh(), mean.measure
        slope = Integral(derivative(mean.at(v), t), v, measure)
        if t not in free(measure):
            return substitute(slope, {t: point})
        if isinstance(measure, ChiSquared) and t not in free(measure.args[0]):
            n, lam = measure.args
            moved = Integral(derivative(mean.at(v), v), v, ChiSquared(n + 2, lam))
            own = slope if slope.args[0] != 0 else S.Zero
            return substitute(own + derivative(lam, t) * moved, {t: point})
    raise Stuck("this derivative has no numerical form")


@dataclass(frozen=True)
class _Span:
    """An integral that has at most one peak, and no kink, between the zeros of its switches."""

    body: Expr
    variable: Symbol
    lo: Expr
    hi: Expr
    switches: Sequence[Expr]


def _quadrature(span: _Span, functions: Functions) -> Expr:
    s, a, b = (Dummy(name) for name in "sab")
    body, v, lo, hi = span.body, span.variable, span.lo, span.hi
    if not span.switches:
        ((integrand,),), arguments = functions(([s], [_stretched(body, v, lo, hi, s)]))
        return call("integrate", integrand, *arguments)
    parts = [_stretched(body, v, *ends, s) for ends in ((lo, b), (a, b), (a, hi))]
    groups, arguments = functions(([s, a, b], parts), ([v], span.switches))
    ends = lower(lo, functions), lower(hi, functions)
    return call(
        "integrate_in_parts", *(call("listed", *group) for group in groups), *ends, *arguments
    )


def _spans(node: Integral) -> Iterator[_Span]:
    """A kink with a closed form is an end of a span, so that a singularity there stays exact."""
    v = node.fresh()
    body, measure = node.at(v), node.measure
    edges = [n.args[0] for n in outer_nodes(body) if isinstance(n, fn.KINKS) and v in free(n)]
    solved = {edge: roots for edge in edges if (roots := simple_roots(edge, v))}
    kinks = list(dict.fromkeys(root for roots in solved.values() for root in roots))
    ends = [end for end in measure.args if isinstance(measure, Lebesgue) and not is_infinite(end)]
    switches = regime_switches(body, v, solved, ends)
    if isinstance(measure, Lebesgue):
        lo, hi = measure.args
    elif isinstance(measure, ChiSquared):
        n, lam = measure.args
        if not kinks:
            # In units of the spread about the mean, the peak stays resolved however far out it is.
            root, s = sqrt(n + lam), Dummy("s")
            point = root**2 * exp(2 * s / root)
            gap = root * call("np.expm1", s / root) + n / (root + sqrt(lam))
            body = (
                substitute(body, {v: point}) * _chi_squared(point, gap, n, lam) * 2 * point / root
            )
            switches = [substitute(switch, {v: point}) for switch in switches]
            yield _Span(body, s, S.NegativeInfinity, S.Infinity, switches)
            return
        body, lo, hi = body * _chi_squared(v, sqrt(v) - sqrt(lam), n, lam), S.Zero, S.Infinity
    else:
        raise Stuck(f"a mean under {type(measure).__name__} has no numerical form")
    if lo is S.Infinity or hi is S.NegativeInfinity:
        body, lo, hi = -body, hi, lo
    elif (kinks or switches) and not (
        is_infinite(lo) or is_infinite(hi) or is_nonnegative(hi - lo)
    ):
        body, lo, hi = fn.sign(hi - lo) * body, _least(lo, hi), _greatest(lo, hi)
    cuts = [lo, hi]
    for kink in kinks:
        cuts = [lo, *(_least(_greatest(a, kink), b) for a, b in pairwise(cuts)), hi]
    for a, b in pairwise(cuts):
        yield _Span(body, v, a, b, switches)


def _greatest(a: Expr, b: Expr) -> Expr:
    return b if a is S.NegativeInfinity else call("np.maximum", a, b)


def _least(a: Expr, b: Expr) -> Expr:
    return a if b is S.Infinity else call("np.minimum", a, b)


def _chi_squared(v: Expr, gap: Expr, n: Expr, lam: Expr) -> Expr:
    """The density at v, given gap = sqrt(v) - sqrt(lam)."""
    order = n / 2 - 1
    return exp(-(gap**2) / 2) * v**order * call("bessel_i_scaled", order, sqrt(lam * v)) / 2


def _stretched(body: Expr, v: Symbol, lo: Expr, hi: Expr, s: Symbol) -> Expr:
    """The integrand on (lo, hi), after a change of variable that sends the ends to infinity."""
    if is_infinite(lo) and is_infinite(hi):
        return substitute(body, {v: s})
    # The distance from an end is kept exact, or a singularity there would cost half the digits.
    rest = 1 / (1 + exp(s))

    def at(line: Expr, end: Expr) -> Expr:
        """In brackets that `cse` cannot open: it would add a small term to a large one first."""
        value = substitute(line, {v: end})
        return call("grouped", value) if value.is_Add else value

    def moved(line: Expr) -> Expr:
        if is_infinite(hi) or is_infinite(lo):
            end, direction = (lo, 1) if is_infinite(hi) else (hi, -1)
            return at(line, end) + direction * derivative(line, v) * exp(s)
        return (at(line, lo) + at(line, hi) * exp(s)) * rest

    def linear_sum(node: Expr) -> Expr | None:
        is_line = node.is_Add and v in free(node) and not node.has(*fn.KINKS, Integral)
        is_line = is_line and node.is_polynomial(v)
        return moved(node) if is_line and v not in free(derivative(node, v)) else None

    jacobian = exp(s) if is_infinite(hi) or is_infinite(lo) else (hi - lo) * exp(s) * rest**2
    return substitute(rewrite(body, linear_sum), {v: moved(v)}) * jacobian
