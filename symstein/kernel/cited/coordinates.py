"""Expectations, one coordinate at a time."""

from collections.abc import Container

from sympy import Basic, Dummy, Expr, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes, replace, rewrite, substitute
from symstein.algebra.extended import Same
from symstein.algebra.integrals import ChiSquared, Expectation, Integral, integral
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import (
    POSITIVE,
    Coordinate,
    Inner,
    free,
    has_coordinate,
    has_data,
    is_data,
    p,
    theta_i,
    uu,
    vectors_in,
    x_i,
)
from symstein.algebra.vectors import (
    Total,
    Vector,
    base_vector,
    coordinate_product,
    dot,
    ones,
    total,
    u,
)
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.cited.spherical import with_density
from symstein.kernel.theorem import Given
from symstein.models.laws import Capability

oo = S.Infinity
DIRECTION = "_direction"


def _space(given: Given, node: Expectation) -> Space:
    if u.coordinate in free(node.body):
        raise Stuck("u enters only through its norm")
    space = Space(node.law)
    given.require(space.conditions())
    return space


@cited("mean of a sum over coordinates", TheoremFamily.LINEARITY)
def mean_of_sum(given: Given, node: Expectation, term: Expr, value: Expr) -> Statement:
    """If E[f_i] = m_i for every coordinate i, then E[sum of f_i] = sum of m_i."""
    if has_data(value):
        raise Stuck("a mean cannot depend on the observation")
    given.require(_space(given, node).almost_surely(st.eq(node.body, Total(term))))
    given.require(st.eq(Expectation(term, node.law), value))
    return st.eq(node, total(value))


@cited("mean of a vector from its components", TheoremFamily.LINEARITY)
def in_every_direction(given: Given, node: Expectation, value: Expr) -> Statement:
    """If E[v . g] = v . m for every fixed vector v, then E[g] = m."""
    if has_data(value) or DIRECTION in vectors_in(st.All(node, value, *given.context.hypotheses)):
        raise Stuck("the direction is not arbitrary")
    law, direction = _space(given, node).measure, base_vector(DIRECTION)
    component = Expectation(dot(direction, Vector(node.body)), law)
    given.require(st.eq(component, dot(direction, Vector(value))))
    return st.eq(node, value)


@cited("a coordinate is a component along a unit vector", TheoremFamily.LINEARITY)
def along_an_axis(given: Given, claim: st.Relation) -> Statement:
    """A relation that holds with v . w for the coordinate w_i of each vector, whenever |v| = 1 and
    the coordinates of v sum to 1, holds for each i: take the i-th axis for v.
    """
    vectors = vectors_in(st.All(claim, *given.context.hypotheses))
    if not isinstance(claim, st.Relation) or has_data(claim) or DIRECTION in vectors:
        raise Stuck("not a relation between means, in which the direction is arbitrary")
    if claim.has(fn.Field, fn.Potential) or u.coordinate in claim.atoms(Coordinate):
        raise Stuck("a coordinate is hidden in a field, or is not one of p")
    axis = base_vector(DIRECTION)
    named = {c: dot(axis, Vector(c)) for c in free(claim) | {x_i} if isinstance(c, Coordinate)}
    means = {
        node: Expectation(substitute(node.body, named), node.law)
        for node in outer_nodes(claim)
        if type(node) is Expectation and not has_coordinate(node.law)
    }
    component = substitute(replace(claim, means), named)
    if has_coordinate(component) or any(
        has_coordinate(node) for node in outer_nodes(claim) if _is_opaque(node, means)
    ):
        raise Stuck("a coordinate stands under another binder")
    is_axis = st.all_of(st.eq(dot(axis, axis), 1), st.eq(dot(axis, ones), 1))
    given.require(st.Implies(is_axis, component))
    return claim


def _is_opaque(node: Basic, means: Container[Basic]) -> bool:
    return isinstance(node, Binder | FamilyBinder) and node not in means


def _at_coordinate(given: Given, body: Expr, z: Dummy) -> Expr:
    """A function of the i-th coordinate of x, at z. On a line, every function of x is one."""
    if body.has(fn.Field, fn.Potential, Expectation):
        raise Stuck("not a formula in one coordinate")
    if any(is_data(symbol) and symbol not in (x_i, uu) for symbol in free(body)):
        given.require(st.eq(p, 1))
        body = rewrite(body, lambda node: node.body if isinstance(node, Total) else None)
        products = (s for s in free(body) if isinstance(s, Inner) and s != uu)
        body = substitute(body, {s: coordinate_product(s) for s in products})
    return substitute(body, {x_i: z})


@cited("marginal law of a normal coordinate", TheoremFamily.FUBINI, Capability.SPHERICAL_NORMAL)
def marginal_mean(given: Given, node: Expectation) -> Statement:
    """Under the normal law x_i is N(theta_i, sigma^2), and independent of |u|^2/sigma^2, which is
    chi2(k). So the mean of f(x_i) is its integral against that density; and a finite mean of f(x_i,
    |u|^2) is the iterated integral.
    """
    law, z, w = node.law, Dummy("z"), Dummy("w", **POSITIVE)
    if uu in free(node.body) and law.residual == 0:
        raise Stuck("the law has no residual")
    _space(given, node)
    density = fn.phi((z - theta_i) / law.scale) / law.scale
    line = integral(_at_coordinate(given, node.body, z) * density, z, -oo, oo)
    if uu not in free(line):
        return Same(node, line)
    given.require(Defined(node))
    residual = ChiSquared(law.residual, 0)
    return st.eq(node, Integral(substitute(line, {uu: law.scale**2 * w}), w, residual))


@cited("mean as an integral against a density", TheoremFamily.DENSITIES, Capability.RADIAL_DENSITY)
def mean_on_a_line(given: Given, node: Expectation) -> Statement:
    """If p = 1 and the law has a density proportional to g((x - theta)^2), then E[f(x)] is the
    integral of f(z) g((z - theta)^2) over that of g(z^2), in value and in convergence.
    """
    law, z = node.law, Dummy("z")
    if law.residual != 0 or uu in free(node.body):
        raise Stuck("not a density on a line")
    _space(given, node)
    given.require(st.eq(p, 1))
    mass = integral(law.generator(z**2), z, -oo, oo)
    body, density = _at_coordinate(given, node.body, z), law.generator((z - theta_i) ** 2)
    weighted = with_density(given, law, body, density, z)
    return st.all_of(st.gt(mass, 0), Same(node, integral(weighted, z, -oo, oo) / mass))
