"""Gradients, divergences and Laplacians by the chain rule and the product rule."""

from collections.abc import Iterator

from sympy import Dummy, Expr, S

from symstein.algebra import functions as fn
from symstein.algebra.binding import outer_nodes, replace, substitute
from symstein.algebra.calculus import derivative, div, grad, partial
from symstein.algebra.linear import split
from symstein.algebra.quadrics import SQUARED_DISTANCE, quadrics_in
from symstein.algebra.symbols import (
    POSITIVE,
    REAL,
    Inner,
    free,
    has_coordinate,
    vectors_in,
    x_i,
    xx,
)
from symstein.algebra.vectors import Total, Vector, dot, x
from symstein.exposition.checks import extended
from symstein.exposition.lines import ALGEBRA, Chain, Place, Reason, citing, saying, using
from symstein.exposition.neat import compact, neat
from symstein.exposition.page import Page
from symstein.exposition.shown import Shown, added
from symstein.language.syntax.tree import call, chain
from symstein.prover.search.combinators import maybe
from symstein.prover.search.kinks import kinks_in


def _moves(expr: Expr) -> bool:
    return "x" in vectors_in(expr)


def simplified(page: Page, line: Chain, reason: Reason = ALGEBRA) -> Chain:
    """The chain, with one more link if its last formula has a neater form."""
    typed, page.typed = page.typed, {}
    try:
        form = neat(page, line.place.inside, line.end.value)
    finally:
        page.typed = typed
    if line.links and len(form.text) >= len(line.end.text):
        return line
    return extended(line, "=", form, reason)


def gradient(page: Page, place: Place, scalar: Shown) -> Chain:
    line = Chain(place, page.grad(scalar))
    outer, inners = _composition(place, scalar.value)
    slopes = {inner: derivative(outer, variable) for variable, inner in inners.items()}
    if not inners or kinks_in(outer) or not any(free(s) & inners.keys() for s in slopes.values()):
        return simplified(page, line, saying("coordinate by coordinate"))
    terms = [
        neat(page, place.inside, substitute(slope, inners))
        * page.grad(neat(page, place.inside, inner))
        for inner, slope in slopes.items()
    ]
    line = extended(line, "=", added(terms), citing("chain rule"))
    return extended(line, "=", neat(page, place.inside, line.end.value))


def _composition(place: Place, scalar: Expr) -> tuple[Expr, dict[Dummy, Expr]]:
    """A function of some variables, and the sums and inner products that they stand for."""
    if scalar.has(fn.Field, fn.Potential):
        return scalar, {}
    for quadric in quadrics_in(scalar) if not scalar.has(Total) else ():
        if (profile := maybe(quadric.separate, scalar)) is not None:
            profile = (
                scalar.xreplace({xx: SQUARED_DISTANCE})
                if quadric.value == xx
                else place.inside.tidy(profile)
            )
            if not _moves(profile) and free(profile) - free(scalar) == {SQUARED_DISTANCE}:
                return profile, {SQUARED_DISTANCE: quadric.value}
    sums = (n for n in outer_nodes(scalar) if isinstance(n, Inner | Total) and _moves(n))
    names = {n: Dummy("t", **POSITIVE if n == xx else REAL) for n in dict.fromkeys(sums)}
    return replace(scalar, names), {variable: node for node, variable in names.items()}


def divergence(page: Page, place: Place, field: Shown, known: Chain | None = None) -> Chain:
    """`known` is the chain that works the field out."""
    line, inside = Chain(place, page.div(field)), place.inside
    if field.value.coordinate.has(fn.Field, fn.Potential):
        return simplified(page, line, citing("product rule") + using(known))
    parts = list(_multiples(place, field.value))
    if page.setting.is_scalar or kinks_in(field.value.coordinate):
        return _piece_by_piece(page, line, field)
    if not any(_moves(weight) for weight, _ in parts):
        return _piece_by_piece(page, line, field)
    rule, values, reason = [], [], citing("product rule") + using(known)
    for weight, vector in parts:
        scalar, base = neat(page, inside, weight), neat(page, inside, vector)
        if inside.tidy(spread := div(vector)) != 0:
            rule.append(scalar * page.div(base))
            values.append(neat(page, inside, spread) * scalar)
        if _moves(weight):
            rule.append(page.dot(base, page.grad(scalar)))
            values.append(neat(page, inside, dot(vector, grad(weight))))
    slopes = [gradient(page, place, neat(page, inside, w)) for w, _ in parts if _moves(w)]
    line = extended(line, "=", added(rule), reason)
    spreads = [
        chain(page.div(neat(page, inside, v)).tree, "=", neat(page, inside, div(v)).tree)
        for _, v in parts
        if inside.tidy(div(v)) != 0
    ]
    reason = sum(map(saying, spreads), using(*slopes))
    return simplified(page, extended(line, "=", added(values), reason))


def _multiples(place: Place, field: Vector) -> Iterator[tuple[Expr, Vector]]:
    """The field as a sum of scalars times plain vectors."""
    formula = field.coordinate
    for quadric in quadrics_in(formula):
        if not has_coordinate(weight := place.inside.tidy(formula / quadric.offset.coordinate)):
            if not place.inside.tidy(1 / weight if weight != 0 else S.One).has(x_i):
                yield compact(place.inside, _over(formula, quadric.offset)), quadric.offset
                return
    yield from ((c, Vector(part)) for part, c in split(formula, has_coordinate).items())


def _over(formula: Expr, offset: Vector) -> Expr:
    """The weight of a multiple of the offset, with its terms kept apart."""
    vector, multiple = next(iter(split(offset.coordinate, has_coordinate).items()))
    return split(formula, has_coordinate).get(vector, S.Zero) / multiple


def _piece_by_piece(page: Page, line: Chain, field: Shown) -> Chain:
    inside, formula = line.place.inside, field.value.coordinate
    why = saying("between the kinks") if kinks_in(formula) else saying("term by term")
    slope = inside.tidy(partial(formula))
    if page.setting.is_scalar or not has_coordinate(slope) or any(s == xx for s in free(formula)):
        return simplified(page, line, why if kinks_in(formula) else saying("differentiating"))
    term = neat(page, inside, formula)
    each = Shown(partial(term.value), call("diff", term.tree, page.write(x.coordinate).tree))
    return extended(
        extended(line, "=", page.total(each)), "=", neat(page, inside, line.end.value), why
    )


def laplacian(page: Page, place: Place, scalar: Shown) -> Chain:
    slope = gradient(page, place, scalar)
    spread = divergence(page, place, slope.end)
    start = Shown(div(grad(scalar.value)), call("laplacian", scalar.tree))
    first = extended(Chain(place, start), "=", spread.start, using(slope))
    return Chain(place, start, (*first.links, *spread.links))
