"""How the special functions behave at the ends of their ranges."""

from sympy import Expr, S, pi

from symstein.algebra import functions as fn
from symstein.algebra.asymptotics.orders import LeadingTerm, h, multiplied_out
from symstein.algebra.elementary import log, real_power, sqrt
from symstein.algebra.linear import split
from symstein.algebra.named_facts import Fact
from symstein.algebra.special import record
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free


def series_at_infinity(node: Expr, end: Expr) -> tuple[Statement, Expr] | None:
    """(condition, the node exactly, as the first terms of its series and a remainder)."""
    for condition, lead in record(node).equivalents(end):
        if (series := record(node).series(end, lead)) is not None:
            return condition, series
    return None


def fact_for(node: Expr, end: Expr) -> Fact:
    """The name of what says how the node behaves as its last argument nears an end."""
    if isinstance(node, fn.Gamma | fn.Polygamma) and end == S.Infinity:
        return Fact.STIRLING
    is_tail = isinstance(node, fn.Phi) and end == -S.Infinity
    return Fact.MILLS_RATIO if is_tail else Fact.SPECIAL_ASYMPTOTICS


def as_line(z: Expr) -> tuple[Expr, Expr] | None:
    """(slope, offset) with z = slope/h + offset."""
    terms = split(z, lambda part: h in free(part))
    is_line = terms.keys() - {S.One} == {1 / h}
    return (terms[1 / h], terms.get(S.One, S.Zero)) if is_line else None


def stirling(slope: Expr, offset: Expr) -> LeadingTerm:
    """Gamma(slope/h + offset)."""
    rate = (slope * log(slope) - slope) / h - slope * log(h) / h
    return LeadingTerm(
        sqrt(2 * pi) * real_power(slope, offset - S.Half),
        S.Half - offset,
        rate=multiplied_out(rate),
    )
