"""A derivative depends on a function only near the point at which it is taken."""

from sympy import Expr, Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import POSITIVE, REAL
from symstein.algebra.extended import Same
from symstein.algebra.integrals import Diff
from symstein.algebra.statements import Statement
from symstein.kernel.cited.integration import on_interval
from symstein.kernel.cited.variables import check_new
from symstein.kernel.theorem import Given, cited


@cited("definition")
def same_derivative(
    given: Given, node: Diff, variable: Symbol, other: Expr, lo: Expr, hi: Expr
) -> Statement:
    """Functions that agree on an open interval have the same derivative there, if they have one."""
    at = node.args[2]
    check_new(variable, node, lo, hi, kinds=(REAL, POSITIVE))
    given.require(st.between(lo, at, hi), st.gt(at, 0) if variable.is_positive else st.TRUE)
    given.require(on_interval(st.eq(node.at(variable), other), variable, lo, hi))
    return Same(node, Diff(other, variable, at))
