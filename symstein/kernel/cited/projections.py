"""A normal vector, seen along one fixed direction."""

from sympy import Dummy, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, substitute
from symstein.algebra.elementary import sqrt
from symstein.algebra.extended import Same
from symstein.algebra.integrals import Expectation, integral
from symstein.algebra.quadrics import fixed_vector
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import has_coordinate, has_data, inner
from symstein.algebra.vectors import dot, norm2, theta
from symstein.errors import Stuck
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space
from symstein.kernel.theorem import Given
from symstein.models.laws import Capability


@cited(
    "law of a linear function of a normal vector", TheoremFamily.POLAR, Capability.SPHERICAL_NORMAL
)
def along_a_vector(given: Given, node: Expectation, name: str) -> Statement:
    """Under the normal law, v . x is N(v . theta, sigma^2 |v|^2) for a fixed v != 0. So the mean of
    a function of it is the integral against that density, in value and in convergence.

    `name` is that of the fixed vector.
    """
    law, z = node.law, Dummy("z")
    if name in ("x", "u") or node.body.has(Binder, FamilyBinder):
        raise Stuck("not a mean of a formula in a fixed direction")
    v = fixed_vector(name)
    product = dot(v, theta) + law.scale * sqrt(norm2(v)) * z
    body = substitute(node.body, {inner("x", name): product})
    if has_data(body) or has_coordinate(node.body):
        raise Stuck("the integrand depends on more than one inner product")
    # Along the zero vector the product is 0 surely, where the formula may have no value.
    given.require(Space(law).conditions(), st.gt(norm2(v), 0))
    return Same(node, integral(body * fn.phi(z), z, -S.Infinity, S.Infinity))
