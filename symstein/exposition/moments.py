"""Means of polynomials in a normal vector: write it as its mean plus noise, and expand."""

from sympy import Dummy, Expr, Mul, S

from symstein.algebra import statements as st
from symstein.algebra.binding import replace
from symstein.algebra.functions import KINKS
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, Measure, Poisson
from symstein.algebra.linear import split
from symstein.algebra.quadrics import at_vectors
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    free,
    is_data,
    k,
    p,
    uu,
    vectors_in,
    vectors_of,
)
from symstein.algebra.vectors import Total, base_vector, theta, x
from symstein.errors import Stuck
from symstein.exposition.algebraic import by_algebra
from symstein.exposition.checks import by_linearity, extended
from symstein.exposition.derivatives import simplified
from symstein.exposition.lines import Chain, Place, Reason, citing, saying, using
from symstein.exposition.neat import neat, spread_out
from symstein.exposition.page import Page
from symstein.exposition.shown import Shown, added
from symstein.kernel.theorem import Theorem
from symstein.language.syntax.tree import call, chain
from symstein.models.laws import Normal
from symstein.prover.chisquared.means import to_poisson
from symstein.prover.integrals.evaluation import result, value_of
from symstein.prover.search.logic import ANALYTIC, analytic_nodes

MAX_TERMS = 7


def is_moment(page: Page, node: Expr) -> bool:
    if isinstance(node, Integral) and isinstance(node.measure, ChiSquared):
        body, variable = node.args[:2]
        is_power = body.as_base_exp()[0] == variable
        return not is_power and not body.has(*ANALYTIC) and bool(body.is_polynomial(variable))
    if not (
        isinstance(node, Expectation) and isinstance(node.law, Normal) and node.law == page.law
    ):
        return False
    body = node.body
    if body.has(Total, *ANALYTIC) or body.as_base_exp()[0] == uu:
        return False
    return bool(body.is_polynomial(*filter(is_data, free(body))))


def _of_a_chi_squared(page: Page, place: Place, node: Expr) -> Chain:
    within, line = place.within, Chain(place, neat(page, place.within, node))
    spread, lines = spread_out(within, node), {}
    for power in analytic_nodes(spread):
        theorem = value_of(within, power)
        value, why = neat(page, within, result(theorem)), citing("moments of the chi-squared law")
        lines[power] = extended(Chain(place, page.write(power)), "=", value, why, theorem)
    line = extended(line, "=", neat(page, within, spread), saying("expanding"))
    total = neat(page, within, replace(spread, {n: each.end.value for n, each in lines.items()}))
    facts = [value_of(within, node) for node in analytic_nodes(line.end.value)]
    return extended(line, "=", total, using(*lines.values()), *facts)


def moment(page: Page, place: Place, node: Expr) -> Chain:
    within = place.within
    if isinstance(node, Integral) or "x" not in vectors_in(node.body):
        return _of_a_chi_squared(page, place, node)
    noise = page.named(page.write(x - theta), "zwy", ", which has mean 0")
    z = noise.tree.text
    centred = at_vectors(node.body, {"x": theta + base_vector(z)})
    terms = split(centred, lambda part: bool({z, "u"} & vectors_in(part)))
    terms = {m: c for m, weight in terms.items() if (c := within.tidy(weight)) != 0}
    if len(terms) > MAX_TERMS:
        raise Stuck("the expansion is too long to read")
    expansion, values, lines, reason = [], [], [], Reason()
    for monomial, weight in sorted(terms.items(), key=lambda term: -_degree(term[0], z)):
        factor = neat(page, within, weight)
        if monomial == 1:
            expansion.append(factor)
            values.append(factor)
            continue
        written = Shown(at_vectors(monomial, {z: x - theta}), page.write(monomial).tree)
        mean = page.mean(written)
        theorem = value_of(within, mean.value)
        value = neat(page, within, result(theorem))
        expansion.append(factor * mean)
        line = Chain(place, mean)
        lines.append(extended(line, "=", value, _why(page, monomial, noise), theorem))
        values += [factor * value] * (value.value != 0)
    line = Chain(place, neat(page, within, node))
    expanded = added(expansion)
    line = line.then(
        "=",
        expanded,
        by_linearity(within, line.goal("=", expanded)),
        saying(
            "putting ",
            chain(page.write(x).tree, "=", (page.write(theta) + noise).tree),
            " and expanding",
        ),
    )
    if len(lines) == 1 and len(expansion) == 1 and expanded.text == lines[0].start.text:
        return Chain(place, line.start, (*line.links, *lines[0].links))
    facts = [theorem for each in lines for theorem in each.theorems]
    total = added(values) if values else page.write(0)
    return simplified(page, extended(line, "=", total, reason + using(*lines), *facts))


def _degree(monomial: Expr, z: str) -> Expr:
    powers = (factor.as_base_exp() for factor in Mul.make_args(monomial))
    return sum((e * vectors_of(base).count(z) for base, e in powers), S.Zero)


def _why(page: Page, monomial: Expr, noise: Shown) -> Reason:
    z = noise.tree.text
    if _degree(monomial, z) % 2:
        return saying(noise.tree, " and ", (-noise).tree, " have the same law")
    base, _ = monomial.as_base_exp()
    if isinstance(base, Coordinate):
        spread = page.write(page.variance).tree
        return saying(chain(page.write(base).tree, "~", call("N", page.write(0).tree, spread)))
    if not isinstance(base, Inner):
        return citing("moments of a normal vector")
    if len({*base.vectors}) == 1:
        size = page.write(k if base == uu else p).tree
        law = page.write(page.variance) * Shown(S.One, call("chi2", size))
        return saying(chain(page.write(base).tree, "~", law.tree)) + Reason(
            cites=("moments of the chi-squared law",)
        )
    (other,) = {*base.vectors} - {z}
    length = page.square(page.write(base_vector(other))).value if other != "ones" else p
    law_tree = call("N", page.write(0).tree, page.write(page.variance * length).tree)
    return saying(chain(page.write(base).tree, "~", law_tree))


def mean_of_the_law(page: Page, place: Place, law: Measure) -> Chain:
    t = Dummy("t", **law.kind)
    return _in_one_line(page, place, Integral(t, t, law), saying("the mean of its law"))


def known_moment(
    page: Page, place: Place, lhs: Expr, operator: str, rhs: Expr, proof: Theorem
) -> Chain | None:
    """As a lemma, a moment of a chi-squared or Poisson variable takes one line."""
    if not (isinstance(lhs, Integral) and isinstance(lhs.measure, ChiSquared | Poisson)):
        return None
    if analytic_nodes(rhs) or lhs.has(*KINKS):
        return None
    point = lhs.fresh()
    if not lhs.args[0].has(*ANALYTIC) and place.inside.tidy(lhs.at(point)).is_polynomial(point):
        line = _in_one_line(page, place, lhs, saying("the moments of its law"))
        return line if operator == "=" else extended(line, operator, neat(page, place.inside, rhs))
    hard = [n for n in analytic_nodes(spread_out(place.inside, lhs)) if n.args[0] != n.args[1]]
    is_central = isinstance(lhs.measure, ChiSquared) and lhs.measure.args[1] == 0
    if is_central and operator == "=" and len(hard) == 1 and "Gamma integral" in proof.cited:
        return _in_one_line(page, place, hard[0], citing("Gamma integral"))
    return None


def as_a_mixture(
    page: Page, place: Place, lhs: Expr, operator: str, rhs: Expr, proof: Theorem
) -> Chain | None:
    """A bound on a noncentral mean that holds for each central mean of its Poisson mixture."""
    is_chi_squared = isinstance(lhs, Integral) and isinstance(lhs.measure, ChiSquared)
    if operator in ("=", "!=") or analytic_nodes(rhs) or not is_chi_squared:
        return None
    inside = place.within.assuming(st.gt(point := lhs.fresh(), 0))
    if rhs == 0 and inside.entails(st.relation(lhs.at(point), operator[0] + "=", rhs)) is not None:
        return None
    if (mixed := to_poisson(place.within, lhs)) is None:
        return None
    outer, line = result(mixed), Chain(place, neat(page, place.within, lhs))
    count = Dummy("j", **outer.measure.kind)
    central = value_of(place.within, outer.at(count))
    given_it = Chain(place, page.write(outer.at(count)))
    value = neat(page, place.within, result(central))
    given_it = extended(given_it, "=", value, citing("Gamma integral"), central)
    bound = by_algebra(page, place, value.value, operator, rhs)
    line = extended(line, "=", page.write(outer), citing("Poisson mixture"), mixed)
    reason = saying("the bound holds given each count") + using(given_it, bound)
    return extended(line, operator, neat(page, place.within, rhs), reason, proof)


def _in_one_line(page: Page, place: Place, mean: Expr, reason: Reason) -> Chain:
    theorem = value_of(place.within, mean)
    line, value = (
        Chain(place, neat(page, place.inside, mean)),
        neat(page, place.inside, result(theorem)),
    )
    return extended(line, "=", value, reason, theorem)
