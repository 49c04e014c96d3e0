"""Signs at the decider's sample points, which steer the search. They prove nothing."""

from functools import lru_cache

from sympy import Expr, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder
from symstein.algebra.symbols import free
from symstein.kernel.context import Context
from symstein.kernel.deciders.probes import Probes


def plain_relations(within: Context) -> list[st.Relation]:
    """The equations and bounds among the hypotheses that hold no integral and no unknown."""
    plain = (h for h in within.hypotheses if not h.has(Binder, FamilyBinder, fn.Unknown))
    return [h for h in plain if isinstance(h, st.Relation) and h.operator != "!="]


@lru_cache(maxsize=256)
def _probes(within: Context, wanted: frozenset[Symbol]) -> Probes:
    relations, symbols = plain_relations(within), set(wanted)
    for _ in relations:
        symbols.update(*(free(r) for r in relations if not symbols.isdisjoint(free(r))))
    return Probes([r for r in relations if free(r) <= symbols], within.values)


def may_be_positive(within: Context, expr: Expr) -> bool:
    return expr.has(fn.Unknown, Binder, FamilyBinder) or not _probes(within, free(expr)).refute(
        st.ge(expr, 0)
    )


def likely_signs(within: Context, expr: Expr) -> tuple[int, ...]:
    """The signs, of 1 and -1, that expr may have throughout, for all that the samples show."""
    return tuple(sign for sign in (1, -1) if may_be_positive(within, sign * expr))
