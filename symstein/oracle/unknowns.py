"""What some terms leave open, and what their hypotheses say of each unknown.

A point is built one unknown at a time. A value is kept if no hypothesis fails that is then due.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from sympy import Basic, Dummy, Expr, Rational, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra.binding import Binder, Bound, FamilyBinder, substitute
from symstein.algebra.elementary import is_infinite, sqrt
from symstein.algebra.integrals import LIMITING, UnknownLaw
from symstein.algebra.signs import is_integer, is_nonnegative
from symstein.algebra.statements import All, Comparison, Defined, Statement, conjuncts
from symstein.algebra.symbols import (
    NONNEGATIVE,
    POSITIVE_INTEGER,
    RANDOM_VECTORS,
    Generic,
    free,
    inner,
    is_pointwise,
    vectors_in,
    vectors_of,
)
from symstein.errors import Stuck
from symstein.models.laws import AnyMixture, Isotropic
from symstein.oracle.arithmetic import Undefined
from symstein.oracle.breaks import coefficients
from symstein.oracle.evaluation import evaluate
from symstein.oracle.judging import Grade, examine
from symstein.oracle.point import Assignment

DIGITS, WORK = 8, 60_000

# (kind, name), in the order in which the kinds are given values.
Key = tuple[int, str]
DIMENSION, LAW, VECTOR, SCALAR, FUNCTION = range(5)


@lru_cache(maxsize=1 << 12)
def unknowns_of(term: Basic) -> frozenset[Key]:
    """The unknowns of a term, other than the data."""
    keys = {(VECTOR, name) for name in vectors_in(term) - RANDOM_VECTORS - {"ones"}}
    keys |= {_key(s) for s in free(term) if not (vectors_of(s) or isinstance(s, Generic))}
    if vectors_in(term):
        keys.add((DIMENSION, "k" if vectors_in(term) == {"u"} else "p"))
    if "u" in vectors_in(term):
        keys.add((DIMENSION, "k"))
    for node in term.atoms(fn.Unknown, UnknownLaw, AnyMixture, Isotropic):
        if isinstance(node, Isotropic) or getattr(node, "name", "") == "density":
            keys |= {(LAW, "isotropic"), (DIMENSION, "p")}
        elif isinstance(node, fn.Unknown):
            keys.add((FUNCTION, node.name))
        else:
            keys.add((LAW, node.args[0].name if isinstance(node, UnknownLaw) else "V"))
    return frozenset(keys)


def _key(symbol: Symbol) -> Key:
    return DIMENSION if symbol.name in ("p", "k") and is_integer(symbol) else SCALAR, symbol.name


def assigned(point: Assignment, key: Key, value: Any) -> Assignment:
    kind, name = key
    if kind == LAW:
        return replace(point, laws={**point.laws, name: value})
    if kind == FUNCTION:
        return replace(point, functions={**point.functions, name: value})
    if kind == DIMENSION:
        return replace(point, p=int(value)) if name == "p" else replace(point, k=int(value))
    return point.with_scalar(name, value) if kind == SCALAR else point.with_vector(name, value)


def _cut_down(point: Assignment, keys: frozenset[Key]) -> Assignment:
    """The point with these unknowns alone, and its data."""

    def kept(kind: int, values: Mapping[str, Any]) -> dict[str, Any]:
        return {n: v for n, v in values.items() if (kind, n) in keys or n in RANDOM_VECTORS}

    return replace(point, scalars=kept(SCALAR, point.scalars), vectors=kept(VECTOR, point.vectors))


@lru_cache(maxsize=1 << 12)
def _is_met(hypothesis: Statement, point: Assignment) -> bool:
    # That a value exists is seen at far fewer digits than how it compares.
    digits = 2 if isinstance(hypothesis, Defined) else DIGITS
    return examine(hypothesis, point, digits, WORK).grade >= Grade.TIED


class Unknowns:
    """`order` lists them in the order in which they are given values."""

    def __init__(self, hypotheses: Iterable[Statement], about: Sequence[Basic]) -> None:
        self.hypotheses = conjuncts(All(*hypotheses))
        self.everything = All(*self.hypotheses, *about)
        self.needs = {hypothesis: unknowns_of(hypothesis) for hypothesis in self.hypotheses}
        self.symbols = {_key(s): s for s in free(self.everything) if not vectors_of(s)}
        self.gaps = {
            gap: unknowns_of(gap)
            for hypothesis in self.hypotheses
            for node in sorted(hypothesis.atoms(Comparison), key=str)
            if not (gap := node.rhs - node.lhs).has(S.Infinity, S.NegativeInfinity)
            and not any(isinstance(symbol, Bound) for symbol in free(gap))
        }
        self.order = sorted(unknowns_of(self.everything), key=self._rank)

    def _rank(self, key: Key) -> tuple[int, bool, bool, str]:
        """A scalar that can be solved for comes after one that cannot."""
        symbol = self.symbols.get(key)
        gaps = [gap for gap in self.gaps if symbol in free(gap)]
        solvable = all(coefficients(gap, symbol) is not None for gap in gaps)
        return key[0], key != (DIMENSION, "p"), solvable, key[1]

    def due(self, key: Key, needs: Mapping[Any, frozenset[Key]]) -> list[Any]:
        """The terms whose last unknown this is."""
        known = set(self.order[: self.order.index(key) + 1])
        return [term for term, keys in needs.items() if key in keys and keys <= known]

    def meets(self, hypotheses: Iterable[Statement], point: Assignment) -> bool:
        return all(_is_met(h, _cut_down(point, unknowns_of(h))) for h in hypotheses)

    def can_be_met(self) -> bool:
        """Whether the hypotheses hold that have no unknown."""
        return self.meets((h for h, needs in self.needs.items() if not needs), Assignment())

    def symbol(self, key: Key) -> Symbol:
        return self.symbols.get(key, Symbol(key[1], **POSITIVE_INTEGER))

    def frame(self) -> tuple[Basic, bool]:
        """The residual dimension of an unknown law, and whether that law must have a density."""
        unknown = self.everything.atoms(Isotropic, AnyMixture)
        residual = next((law.residual for law in unknown if law.residual != 0), S.Zero)
        dense = self.everything.has(fn.Generator) or any(law.has_density for law in unknown)
        return residual, dense

    def bounds(self, name: str, point: Assignment) -> list[Expr]:
        """The nonzero constants with which the hypotheses compare a function."""
        return [
            point.insert(side)
            for hypothesis, needs in self.needs.items()
            if (FUNCTION, name) in needs
            for node in sorted(hypothesis.atoms(Comparison), key=str)
            for side in (node.lhs, node.rhs)
            if not (
                side == 0 or is_infinite(side) or side.has(fn.Unknown, Binder, FamilyBinder, Bound)
            )
            if not is_pointwise(side)
        ]

    def kind(self, name: str) -> type[fn.Unknown]:
        kinds = {type(node) for node in self.everything.atoms(fn.Unknown) if node.name == name}
        return fn.Potential if fn.Potential in kinds else kinds.pop()


def edges_of(gaps: Iterable[Expr], symbol: Symbol, point: Assignment) -> list[Expr]:
    """The values of a symbol at which a gap of degree 1 or 2 in it closes."""
    edges = []
    for gap in gaps:
        others = free(gap) - {symbol}
        if any(is_pointwise(s) or set(vectors_of(s)) & set(vectors_of(symbol)) for s in others):
            continue
        terms = coefficients(point.concrete(gap).as_numer_denom()[0], symbol)
        if terms is None or max(terms) not in (1, 2):
            continue
        try:
            c, b, a = (_closed(terms.get(degree, S.Zero), point) for degree in range(3))
        except (Stuck, Undefined):
            continue
        if a == 0:
            edges += [-c / b] if b != 0 else []
        elif is_nonnegative(discriminant := b * b - 4 * a * c):
            edges += [(-b + sign * sqrt(discriminant)) / (2 * a) for sign in (1, -1)]
    return list(dict.fromkeys(edges))


def _closed(expr: Expr, point: Assignment) -> Expr:
    """The exact value, or a close decimal where it would hold an integral."""
    value = evaluate(expr, point, DIGITS, WORK).value
    if abs(value) == float("inf"):
        raise Stuck("an edge is infinite")
    return Rational(f"{float(value):.6g}") if expr.has(*LIMITING) else point.insert(expr)


def norms_at_edges(gaps: Iterable[Expr], name: str, point: Assignment) -> list[Expr]:
    """The lengths of a vector at which a gap closes that depends on its length alone."""
    length = Dummy("n", **NONNEGATIVE)
    by_norm = (substitute(gap, {inner(name, name): length**2}) for gap in gaps)
    plain = [gap for gap in by_norm if name not in vectors_in(gap)]
    return [edge for edge in edges_of(plain, length, point) if is_nonnegative(edge)]
