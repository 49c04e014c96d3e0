"""What `regular` assumes: that the integrals which a claim writes exist, term by term.

Only integrals of an unknown function, or under an unknown law, are meant. They become hypotheses
like any other, so a proof may use just these, and a witness must meet just these.

A quotient such as (r(t) - r(0))/t is one term, and the mean of sure(x + g(x)) has the term |g(x)|^2
even if it cancels. Under `for all` or `increasing` they exist over the whole range, and under a
limit or a derivative at every positive value.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import product

from sympy import Add, Basic, Expr, Mul, S, sift

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.integrals import Diff, Expectation, Integral, Limit, Risk, UnknownLaw
from symstein.algebra.linear import MAX_TERMS, split
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, has_data
from symstein.algebra.vectors import Total, Vector, dot, norm2, theta, x
from symstein.errors import Stuck
from symstein.models.laws import AnyMixture, Isotropic, Law

UNKNOWNS = (fn.Unknown, UnknownLaw, AnyMixture, Isotropic)
Varies = Callable[[Expr], bool]


def spelled_out(hypotheses: Iterable[Statement], *written: Basic) -> tuple[Statement, ...]:
    """The hypotheses, with what `regular` grants to the written terms in the place of that word."""
    hypotheses = tuple(hypotheses)
    parts = st.conjuncts(st.All(*hypotheses))
    if st.REGULAR not in parts:
        return hypotheses
    others = (part for part in parts if part != st.REGULAR)
    return tuple(dict.fromkeys((*others, *granted(*written))))


def behind_sure(written: Basic, rules: Iterable[Vector], law: Law) -> list[Expr]:
    """The term |g|^2 of SURE and of the loss, which a mean of their difference no longer shows."""
    is_averaged = any(mean.has(fn.Field) for mean in written.atoms(Expectation))
    squares = (norm2(rule - x) for rule in rules if rule.coordinate.has(fn.Field))
    return [Expectation(square, law) for square in squares if is_averaged]


def granted(*written: Basic) -> Iterator[Statement]:
    for term in (term for term in written if term.has(*UNKNOWNS)):
        if isinstance(term, st.Comparison) and term.operator == "=" and S.Infinity in term.args:
            # What is said to be infinite is not also assumed to be finite.
            continue
        if isinstance(term, Integral | Expectation):
            nodes = (term, *_terms(term))
            yield from (st.Defined(node) for node in nodes if node.has(*UNKNOWNS))
        elif isinstance(term, st.ForAll | st.Increasing | Limit | Diff):
            yield from _for_each_value(term)
        elif isinstance(term, Total) and term.has(Integral) and not has_data(term):
            yield st.Defined(term)
        elif isinstance(term, st.Implies):
            guard = term.args[0]
            yield from granted(guard)
            yield from (st.Implies(guard, grant) for grant in granted(term.args[1]))
        else:
            yield from granted(*term.args)


def _for_each_value(term: st.ForAll | st.Increasing | Limit | Diff) -> Iterator[Statement]:
    """Over the range of the variable; for a limit or a derivative, over the positive numbers."""
    t, extent = term.fresh(), st.TRUE
    if isinstance(term, st.Increasing):
        extent = st.between(term.args[2], t, term.args[3])
    elif isinstance(term, Limit | Diff):
        extent = st.lt(t, 0) if term.args[2] == -S.Infinity else st.gt(t, 0)
    if isinstance(term, Diff):
        yield from granted(term.at(term.args[2]))
    for grant in granted(term.at(t)):
        yield st.ForAll(st.implies(extent, grant), t) if t in free(grant) else grant


def _terms(node: Integral | Expectation) -> list[Expr]:
    if isinstance(node, Integral):
        t = node.fresh()
        terms = _by_unknowns(node.at(t), lambda part: t in free(part))
        inner = _terms(body) if isinstance(body := node.at(t), Expectation) else []
        fixed = (mean for mean in inner if t not in free(mean))
        return [*(Integral(term, t, node.measure) for term in terms), *fixed]
    wholes = [node.body]
    if isinstance(node, Risk):
        shift = node.estimator - x
        wholes = [norm2(x - theta), dot(x - theta, shift), norm2(shift)]
    bodies = [body for whole in wholes for body in _by_unknowns(whole, has_data)]
    return [Expectation(body, node.law) for body in bodies]


def _by_unknowns(body: Expr, varies: Varies) -> Iterator[Expr]:
    """One term for each product of unknown functions; and for each power that multiplies one.

    Other coefficients are kept whole: (p - 2) r(t)/t says nothing of r(t)/t where p = 2.
    """

    def is_unknown(factor: Expr) -> bool:
        return varies(factor) and factor.has(fn.Unknown)

    groups: defaultdict[Expr, list[Expr]] = defaultdict(list)
    for term in _summands(body, is_unknown, varies):
        unknown, known = sift(Mul.make_args(term), is_unknown, binary=True)
        groups[Mul(*unknown)].append(Mul(*known))
    # Where f is 0, the terms of div(x/f) have poles that their sum may not have.
    if any(_is_pole(f, varies) for unknown in groups for f in Mul.make_args(unknown)):
        yield body
        return
    for unknown, coefficients in groups.items():
        powers = split(coefficient := Add(*coefficients), varies)
        if unknown != 1 and all(m.is_polynomial(*free(m)) for m in powers):
            yield from (unknown * power for power in powers)
        elif varies(unknown * coefficient):
            yield unknown * coefficient


def _summands(expr: Expr, is_unknown: Varies, varies: Varies) -> list[Expr]:
    """Multiplied out, but not over a pole, which the terms of r(t) - r(0) may cancel together."""
    if expr.is_Add and is_unknown(expr):
        return [part for term in expr.args for part in _summands(term, is_unknown, varies)]
    if not (expr.is_Mul and is_unknown(expr)) or any(_is_pole(f, varies) for f in expr.args):
        return [expr]
    terms = [S.One]
    for factor in expr.args:
        terms = [a * b for a, b in product(terms, _summands(factor, is_unknown, varies))]
        if len(terms) > MAX_TERMS:
            raise Stuck(f"an integrand has more than {MAX_TERMS} terms when multiplied out")
    return terms


def _is_pole(factor: Expr, varies: Varies) -> bool:
    base, power = factor.as_base_exp()
    is_never_zero = isinstance(base, fn.Gamma) or base.has(fn.Generator)
    return varies(base) and power.could_extract_minus_sign() and not is_never_zero
