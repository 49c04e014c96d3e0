"""The form in which a formula reads best: factored, case by case, and with its variables named."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from sympy import Add, Expr, Mul, Pow, S, exp, pi

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import outer_nodes, replace
from symstein.algebra.elementary import sqrt
from symstein.algebra.integrals import (
    ChiSquared,
    Expectation,
    Integral,
    Lebesgue,
    Poisson,
    Risk,
    integral,
)
from symstein.algebra.linear import split
from symstein.algebra.quadrics import quadrics_in
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, has_coordinate, has_data, is_data, k, p, xx
from symstein.algebra.vectors import Total, Vector
from symstein.budget import check_time
from symstein.exposition.page import Page
from symstein.exposition.shown import Shown, added
from symstein.formulas.arranging import arranged, size
from symstein.formulas.forms import LONG, by_distance
from symstein.kernel.context import Context
from symstein.language.syntax.tree import Tree, call, chain, wrap
from symstein.prover.integrals.shapes import summand
from symstein.prover.search.combinators import maybe
from symstein.prover.search.kinks import breakpoints, in_terms_of, kinks_in, on
from symstein.prover.search.logic import analytic_nodes

MAX_CASES, MAX_DIVISORS = 4, 3
# A formula stays as it is only if that saves so many characters.
UNARRANGED = 6
Case = tuple[tuple[Statement, ...], Expr]


def neat(page: Page, within: Context, value: Any) -> Shown:
    """A formula that is equal to the value almost everywhere, by algebra and linearity."""
    if not isinstance(value, Vector) and size(S(value)) > LONG:
        check_time()
    if value in page.typed:
        return Shown(value, page.typed[value])
    if isinstance(value, Vector):
        return _shortest(page, within, value.coordinate, Vector)
    if analytic_nodes(value):
        return _with_integrals(page, within, value)
    if any(isinstance(node, Total) and node.has(*fn.KINKS) for node in outer_nodes(value)):
        if not (term := within.tidy(summand(value))).has(Total) and has_coordinate(term):
            return page.total(neat(page, within, term))
    if (cases := cases_of(within, value)) and len(cases) <= MAX_CASES:
        return _piecewise(page, within, cases)
    return _shortest(page, within, value, S)


def _is_swollen(tidy: Expr, value: Expr) -> bool:
    """Whether many fractions have come over one denominator, with little to show for it."""
    sums = [(b, e) for b, e in (f.as_base_exp() for f in Mul.make_args(tidy)) if b.is_Add]
    divisors = [base for base, e in sums if e.is_Integer and e < 0 and has_data(base)]
    terms = sum(len(base.args) for base, _ in sums if base not in divisors)
    is_long = min(len(divisors), terms) > MAX_DIVISORS
    return is_long and value != tidy and size(value) < 1.5 * size(tidy)


def _term_by_term(within: Context, value: Expr) -> Expr:
    if sum(power.base.is_Add for power in value.atoms(Pow)) <= 1:
        return arranged(within, value)
    is_plain = value.is_Add or value.is_Mul or value.is_Pow
    return value.func(*(_term_by_term(within, arg) for arg in value.args)) if is_plain else value


def compact(within: Context, value: Expr) -> Expr:
    """The normal form; but a long sum of fractions is not put over one denominator."""
    return value if _is_swollen(tidy := within.tidy(value), value) else tidy


def _shortest(page: Page, within: Context, value: Expr, kind: Any) -> Shown:
    if _is_swollen(tidy := within.tidy(value), value):
        terms = split(value, has_coordinate) if kind is Vector else {S.One: value}
        return page.write(kind(Add(*(_term_by_term(within, c) * v for v, c in terms.items()))))
    forms = [maybe(by_distance, within, tidy, arranged), maybe(arranged, within, tidy), value]
    if slopes := [node for node in tidy.atoms(fn.Applied) if node.args[1] > 0]:
        # The terms with a derivative have their sign for another reason than the rest.
        terms = split(tidy, lambda part: part.has(*slopes))
        forms = [Add(*(arranged(within, c) * part for part, c in terms.items()))]
    forms = [form if form is None else _by_parameter(within, form) for form in forms]
    written = (page.write(kind(form)) for form in dict.fromkeys(forms) if form is not None)
    best = min(
        written,
        key=lambda shown: len(shown.text) + UNARRANGED * (shown.value in (value, Vector(value))),
    )
    if kind is Vector and not tidy.has(*fn.KINKS):
        for quadric in quadrics_in(tidy):
            weight = within.tidy(tidy / quadric.offset.coordinate)
            if not has_coordinate(weight) and weight != 0:
                multiple = _shortest(page, within, weight, S) * page.write(quadric.offset)
                return multiple if len(multiple.text) < len(best.text) + UNARRANGED else best
    return best


def _by_parameter(within: Context, value: Expr) -> Expr:
    """a (k + 2) - 2 (p - 2), whose sign a bound on a tells, and not a k - 2 p + 2 a + 4."""
    factors = []
    for factor in Mul.make_args(value):
        own = free(factor) - {p, k}
        if factor.is_Add and len(factor.args) > 2 and len(own) == 1 and not has_data(factor):
            terms = in_terms_of(factor, *own)
            if terms.keys() == {S.One, *own}:
                factor = Add(
                    *(
                        arranged(within, c) * part if part != 1 else arranged(within, c)
                        for part, c in terms.items()
                    )
                )
        factors.append(factor)
    return value if factors == [*Mul.make_args(value)] else Mul(*factors)


def spread_out(within: Context, value: Expr) -> Expr:
    """With each mean of a rational function taken apart into the means of its simplest terms."""

    def apart(node: Expr) -> Expr:
        if type(node) is Expectation:
            terms = split(within.tidy(node.body), has_data)
            return Add(*(c * (m if m == 1 else Expectation(m, node.law)) for m, c in terms.items()))
        if not (isinstance(node, Integral) and node.measure.is_probability):
            return node
        body = node.at(point := node.fresh())
        if analytic_nodes(body):
            body = spread_out(within, body)
        elif body.is_rational_function(point) and not body.has(fn.Node):
            body = within.tidy(body).apart(point)
        terms = in_terms_of(body, point)
        return Add(
            *(c * (m if m == 1 else Integral(m, point, node.measure)) for m, c in terms.items())
        )

    return replace(value, {node: apart(node) for node in analytic_nodes(value)})


def in_pieces(within: Context, node: Expr) -> Expr:
    """An integral on the line as the sum of those between the kinks of its integrand."""
    if not (isinstance(node, Integral) and isinstance(node.measure, Lebesgue)):
        return node
    body, (lo, hi) = node.at(point := node.fresh()), node.measure.args
    if not (cuts := breakpoints(within, body, point, lo, hi)):
        return node
    pieces = []
    for a, b in pairwise((lo, *cuts, hi)):
        if (part := on(within, point, a, b).tidy(body)) != 0:
            pieces.append(in_pieces(within, integral(part, point, a, b)))
    return Add(*pieces)


def cases_of(within: Context, value: Expr) -> list[Case]:
    """The formula between its kinks. Each case holds where those before it do not."""
    cases = list(_cases(within, value, ())) if kinks_in(value) else []
    while len(cases) > 1 and within.tidy(cases[-1][1] - cases[-2][1]) == 0:
        cases[-2:] = [((), cases[-1][1])]
    return cases


def _cases(within: Context, value: Expr, met: tuple[Statement, ...]) -> Iterator[Case]:
    if not (kinks := kinks_in(value := within.tidy(value) if len(kinks_in(value)) < 2 else value)):
        yield met, within.tidy(value)
        return
    edge = max((kink.args[0] for kink in kinks), key=lambda e: (len(kinks_in(e)), str(e)))
    if _varying(within, edge)[0].could_extract_minus_sign():
        edge = -edge
    sides = []
    for sign, condition in ((-1, st.le(edge, 0)), (1, st.gt(edge, 0))):
        there = within.assuming(condition)
        if there.entails(st.FALSE) is None:
            values = {k: _at(k, sign * s) for k in kinks if (s := _ratio(within, k.args[0], edge))}
            sides.append((condition, list(_cases(there, replace(value, values), ()))))
    if len(sides) == 2 and all(len(cases) == 1 for _, cases in sides):
        low, high = (cases[0][1] for _, cases in sides)
        sides = sides[1:] if within.tidy(low - high) == 0 else sides
    for i, (condition, cases) in enumerate(sides):
        own = (condition,) if i < len(sides) - 1 else ()
        yield from (((*met, *own, *more), formula) for more, formula in cases)


def _ratio(within: Context, argument: Expr, edge: Expr) -> int:
    """1 or -1 if the argument has the sign of the edge or the other one, and else 0."""
    ratio = within.tidy(argument / edge)
    signs = (s for s in (1, -1) if not kinks_in(ratio) and within.holds(st.gt(s * ratio, 0)))
    return next(signs, 0)


def _at(kink: Expr, sign: int) -> Expr:
    if isinstance(kink, fn.Abs):
        return sign * kink.args[0]
    return S.Zero if sign < 0 else S.One if isinstance(kink, fn.Ind) else kink.args[0]


def _piecewise(page: Page, within: Context, cases: list[Case]) -> Shown:
    formulas = [_shortest(page, within, formula, S) for _, formula in cases]
    if len(cases) == 1:
        return formulas[0]
    value, left, parts = S.Zero, S.One, []
    for i, ((conditions, _), formula) in enumerate(zip(cases, formulas, strict=True)):
        taken = Mul(*(1 - fn.Ind(condition.lhs) for condition in conditions))
        value, left = value + left * taken * formula.value, left * (1 - taken)
        tests = [_condition(page, within, condition.lhs) for condition in conditions]
        # On a page, cases are not tried in order, so they must not overlap.
        for (earlier, *more), _ in cases[:i] if conditions else ():
            if not more and within.assuming(earlier, *conditions).entails(st.FALSE) is None:
                low, high = _condition(page, within, earlier.lhs).args
                tests.insert(0, chain(low, ">", high))
        parts += (
            [formula.tree, *tests[:1]] if len(tests) < 2 else [formula.tree, wrap("and", *tests)]
        )
    if len(cases) == 2 and formulas[0].value == 0 and parts[1].op == "chain":
        beyond = call("ind", chain(parts[1].args[0], ">", parts[1].args[1]))
        return Shown(value, (formulas[1] * Shown(S.One, beyond)).tree)
    if len(cases) == 2 and formulas[1].value == 0:
        return Shown(value, (formulas[0] * Shown(S.One, call("ind", parts[1]))).tree)
    return Shown(value, call("piecewise", *parts))


def _varying(within: Context, edge: Expr) -> tuple[Expr, Expr]:
    """What varies and a level, without fractions, whose difference has the edge's sign."""
    top, bottom = within.tidy(edge).as_numer_denom()
    plain = within.tidy(top, expand=True) if within.holds(st.gt(bottom, 0)) else edge
    terms = Add.make_args(plain)
    moving = [t for t in terms if any(s.is_Dummy or is_data(s) for s in free(t))]
    left = (
        Add(*moving)
        if 0 < len(moving) < len(terms)
        else min(terms, key=lambda t: (not t.has(xx), str(t)))
    )
    return left, left - plain


def _condition(page: Page, within: Context, edge: Expr) -> Tree:
    """That the edge is at most 0."""
    left, level = (_shortest(page, within, side, S).tree for side in _varying(within, edge))
    return chain(left, "<=", level)


def _with_integrals(page: Page, within: Context, value: Expr) -> Shown:
    terms = split(value, lambda part: bool(analytic_nodes(part)))
    if not all(part == 1 or analytic_nodes(part) == [part] for part in terms):
        return page.write(value)
    shown = [neat(page, within, terms.pop(S.One))] if S.One in terms else []
    for node, weight in sorted(terms.items(), key=lambda term: not isinstance(term[0], Risk)):
        factor, integral = _integral(page, within, node)
        outside = _shortest(page, within, weight * factor, S)
        if outside.value != 0:
            shown.append(outside if integral is None else outside * integral)
    return added(shown) if shown else page.write(0)


def _integral(page: Page, within: Context, node: Expr) -> tuple[Expr, Shown | None]:
    """A constant factor, and the integral of what is left: None if that is the mean of 1."""
    if node in page.typed:
        return S.One, Shown(node, page.typed[node])
    if type(node) is Expectation and (plain := page.write(node).tree).text == "E":
        factor, body = without_constants(within, node.body, has_data)
        written = neat(page, within, body)
        mean = Shown(Expectation(written.value, node.law), call("E", written.tree, *plain.args[1:]))
        return factor, None if body == 1 else mean
    measure = node.measure if isinstance(node, Integral) else None
    if not isinstance(measure, ChiSquared | Poisson | Lebesgue) or page.setting.variables:
        return S.One, page.write(node)
    point = node.fresh()
    inside = (
        within.assuming(st.between(measure.args[0], point, measure.args[1]))
        if (isinstance(measure, Lebesgue))
        else within
    )
    factor, body = without_constants(inside, node.at(point), lambda part: point in free(part))
    if isinstance(measure, Lebesgue):
        letter = page.bound(point, node)
        written = neat(page, inside, body)
        ends = (page.write(end).tree for end in measure.args)
        tree = call("integral", written.tree, letter, *ends)
        return factor, Shown(Integral(written.value, point, measure), tree)
    if body == 1:
        return factor, None
    inner = [each for each in analytic_nodes(body) if isinstance(each, Integral)]
    parameters = [neat(page, within, arg).tree for arg in measure.args if within.tidy(arg) != 0]
    law = call("poisson" if isinstance(measure, Poisson) else "chi2", *parameters)
    is_plain = body.count(point) == 1 and not inner and not page.has_drawn(law)
    if is_plain or any(
        [*map(within.tidy, each.measure.args)] == [*map(within.tidy, measure.args)]
        for each in inner
    ):
        plain = neat(page, within, body).value
        tidied = type(measure)(*map(within.tidy, measure.args))
        tree = page.write(Integral(plain, point, tidied)).tree
        return factor, Shown(Integral(plain, point, measure), tree)
    page.drawn(point, measure, law)
    written = neat(page, within, body)
    flat = _without_inner_means(written.tree) if len(inner) == 1 else written.tree
    return factor, Shown(Integral(written.value, point, measure), call("E", flat))


def _without_inner_means(tree: Tree) -> Tree:
    """One mean is over all the variables in it."""
    if (tree.op, tree.text) == ("call", "E") and len(tree.args) == 1:
        return tree.args[0]
    return Tree(tree.op, tuple(map(_without_inner_means, tree.args)), tree.text)


def without_constants(
    within: Context, body: Expr, varies: Callable[[Expr], bool]
) -> tuple[Expr, Expr]:
    """A constant factor, and the rest."""
    if analytic_nodes(body) or (body.has(Total, *fn.KINKS) and varies(within.tidy(body))):
        return S.One, body
    if _is_swollen(tidy := within.tidy(body), body):
        return S.One, body
    factors = Mul.make_args(maybe(by_distance, within, tidy, lambda _, form: form) or tidy)
    constant = Mul(*(factor for factor in factors if not varies(factor)))
    rest = Mul(*(factor for factor in factors if varies(factor)))
    if rest.has(exp) and 1 / sqrt(pi) in factors:
        return within.tidy(constant / fn.phi(S.Zero)), fn.phi(S.Zero) * rest
    if any(factor.is_Add and varies(factor) for factor in factors):
        number, constant = constant.as_coeff_Mul()
        return constant, number * rest
    return constant, rest
