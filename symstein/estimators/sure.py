"""Stein's unbiased estimate of risk, as a formula to evaluate on data."""

from sympy import Abs, Add, Dummy, Expr, Mul, Pow, S, Symbol, expand, log

from symstein.algebra.binding import outer_nodes, rewrite, substitute
from symstein.algebra.calculus import partial
from symstein.algebra.functions import Ind, Pos
from symstein.algebra.linear import split
from symstein.algebra.statements import Statement, ge
from symstein.algebra.symbols import free, has_data, is_data, p, sigma, vectors_in, vectors_of, xx
from symstein.algebra.vectors import Total, Vector, total, x
from symstein.errors import Stuck
from symstein.language import to_text
from symstein.numeric.curves.finiteness.singularities import singular_where_zero, zeros
from symstein.numeric.curves.reduction.landmarks import vanishing_factors
from symstein.numeric.lowering import simple_roots
from symstein.numeric.rules import Requirement, completed_square


def numeric_sure(estimator: Vector) -> tuple[Expr, tuple[Requirement, ...]]:
    """p sigma^2 + 2 sigma^2 div(g) + |g|^2 for the rule x + g, and what keeps g continuous.

    Raises `Stuck`, with the reason, where Stein's identity does not apply.
    """
    vectors = vectors_in(estimator.coordinate)
    if "u" in vectors:
        raise Stuck("the rule uses the residual u, and SURE is for a known sigma")
    requirements = _continuity(estimator.coordinate) + _no_poles_off_centre(estimator.coordinate)
    if any(map(_is_pole, estimator.coordinate.atoms(Pow))):
        # On a line a pole can hide a jump, as x/|x| does; centring takes away one dimension.
        least = S(2 + ("ones" in vectors))
        requirements += ((ge(p, least), f"p >= {least} to have a SURE"),)
    g = (estimator - x).coordinate
    # Multiplied out about a centre other than 0, the sums would cancel.
    summed = total if vectors <= {"x"} else _unexpanded_total
    return p * sigma**2 + 2 * sigma**2 * summed(partial(g)) + summed(g**2), requirements


def _is_pole(power: Pow) -> bool:
    return all(map(has_data, Add.make_args(power.base))) and not power.exp.is_nonnegative


def _no_poles_off_centre(rule: Expr) -> tuple[Requirement, ...]:
    """A denominator that vanishes on a whole surface hides a jump, or makes the risk infinite."""
    needed = []
    for node in dict.fromkeys(outer_nodes(rule)):
        base = node.args[0] if isinstance(node, log) else singular_where_zero(node)
        base = base.args[0] if isinstance(base, Abs) else base
        for factor in filter(has_data, vanishing_factors(base)):
            needed += _keeping_off_zero(factor)
    return tuple((each, f"{to_text(each)} to have a SURE") for each in dict.fromkeys(needed))


def _keeping_off_zero(factor: Expr) -> list[Statement]:
    if square := completed_square(factor):
        weight, _, rest = square
        factor = weight * xx + rest
    data = list(filter(is_data, free(factor)))
    if data != [xx]:
        vanishes = not factor.is_nonnegative and any(simple_roots(factor, s) for s in data)
    elif free(factor) == {xx}:
        vanishes = bool(zeros(factor, xx))
    else:
        terms = split(factor, has_data)
        if len(terms) != 2 or any(map(has_data, (t.as_coeff_exponent(xx)[0] for t in terms))):
            return []
        # Two powers of |x| never cancel if their coefficients have one sign.
        product = Mul(*(c for c in terms.values() if not c.is_positive))
        return [] if product.is_nonnegative else [ge(product, 0)]
    if vanishes:
        raise Stuck("the rule has a pole away from its centre, where Stein's identity may fail")
    return []


def _unexpanded_total(body: Expr) -> Expr:
    return total(body) if total(body) == p * body else Total(body)


def _continuity(rule: Expr) -> tuple[Requirement, ...]:
    """Conditions under which the rule does not jump; soft thresholding needs c >= 0, say."""
    edges = [node.args[0] for node in rule.atoms(Ind) if has_data(node)]
    if all(_is_continuous(rule, edge) for edge in edges):
        return ()
    parameters = sorted((s for s in free(rule) if not (vectors_of(s) or s.is_positive)), key=str)
    signed = {s: Dummy(nonnegative=True) for s in parameters}
    if all(_is_continuous(substitute(rule, signed), substitute(edge, signed)) for edge in edges):
        return tuple((ge(s, 0), f"{s} >= 0 to have a SURE") for s in parameters)
    raise Stuck("the rule jumps, or may, and Stein's identity needs a continuous one")


def _is_continuous(rule: Expr, edge: Expr) -> bool:
    """Whether the rule is seen to have one value on both sides of the surface edge = 0."""
    above = rule.xreplace({Ind(edge): S.One, Ind(-edge): S.Zero})
    below = rule.xreplace({Ind(edge): S.Zero, Ind(-edge): S.One})
    if any(inside.has(Ind(edge)) for inside in rule.atoms(Total)):
        return False
    return any(
        all(_vanishes(substitute(above - below, {symbol: root})) for root in roots)
        for symbol in filter(is_data, free(edge))
        if (roots := simple_roots(edge, symbol)) and not _is_summed(symbol, rule)
    )


def _is_summed(symbol: Symbol, rule: Expr) -> bool:
    return any(symbol in free(node) for node in rule.atoms(Total))


def _vanishes(jump: Expr) -> bool:
    def settled(node: Expr) -> Expr | None:
        if isinstance(node, Ind | Pos) and expand(node.args[0]).is_nonpositive:
            return S.Zero
        return node.args[0] if isinstance(node, Pos | Abs) and node.args[0].is_nonnegative else None

    return bool(expand(rewrite(jump, settled)) == 0)
