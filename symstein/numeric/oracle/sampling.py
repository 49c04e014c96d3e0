"""Points that meet a set of hypotheses: the simplest first, then edges, ordinary values and tails.

A point is built one unknown at a time. Each takes a value from a list of candidates, which holds
the edges that the hypotheses give it, and keeps it if no hypothesis fails.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import inf
from random import Random
from time import thread_time
from typing import Any

from sympy import Basic, Dummy, Expr, Rational, S, Symbol, ceiling, floor, sqrt

from symstein.algebra import functions as fn
from symstein.algebra.binding import Binder, Bound, Scope, substitute
from symstein.algebra.integrals import LIMITING, UnknownLaw
from symstein.algebra.statements import REGULAR, All, Comparison, Defined, Statement, conjuncts
from symstein.algebra.symbols import (
    RANDOM_VECTORS,
    Generic,
    coordinate,
    free,
    inner,
    is_pointwise,
    vectors_in,
    vectors_of,
)
from symstein.errors import Stuck
from symstein.models.laws import AnyMixture, Isotropic, Law
from symstein.numeric.oracle import families
from symstein.numeric.oracle.arithmetic import Undefined
from symstein.numeric.oracle.breaks import coefficients
from symstein.numeric.oracle.evaluation import evaluate
from symstein.numeric.oracle.judging import Grade, examine
from symstein.numeric.oracle.point import Point


def numbers(text: str) -> list[Expr]:
    return [Rational(word) for word in text.split()]


DIMENSIONS = numbers("1 2 3 4 5 6 7 10 25")
INTEGERS = numbers("0 1 2 -1 3 4 -2 5 10 -7 30")
REALS = numbers("1 0 2 -1 1/2 3 5/2 -1/2 7/10 5 1/10 -3 10 1/100 40 -20")
NORMS = numbers("0 1 2 3 1/2 5 10 1/10 30 100")
INSIDE_EDGES = numbers("1 1/100")
DIGITS, WORK = 8, 60_000
# How many failed attempts in a row end the search.
PATIENCE = 25
MAX_LISTED = 2000

# (kind, name), in the order in which the kinds are given values.
Key = tuple[int, str]
DIMENSION, LAW, VECTOR, SCALAR, FUNCTION = range(5)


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
    return DIMENSION if symbol.name in ("p", "k") and symbol.is_integer else SCALAR, symbol.name


def assigned(point: Point, key: Key, value: Any) -> Point:
    kind, name = key
    if kind == LAW:
        return replace(point, laws={**point.laws, name: value})
    if kind == FUNCTION:
        return replace(point, functions={**point.functions, name: value})
    if kind == DIMENSION:
        return replace(point, p=int(value)) if name == "p" else replace(point, k=int(value))
    return point.with_scalar(name, value) if kind == SCALAR else point.with_vector(name, value)


def admissible_points(
    hypotheses: Iterable[Statement],
    about: Iterable[Basic],
    seed: int = 0,
    count: int = 12,
    seconds: float = inf,
) -> Iterator[Point]:
    """Up to `count` distinct points, each with a value for all that the terms `about` leave open.

    A hypothesis on every argument of a function, or on almost every x, is checked on a sample.
    The search ends once this thread has used so many seconds, the caller's share included.
    """
    search = Sampler(conjuncts(All(*hypotheses)), tuple(about), Random(seed))
    search.deadline = thread_time() + seconds
    seen: set[str] = set()
    failures = attempt = 0
    while len(seen) < count and failures < PATIENCE and thread_time() < search.deadline:
        point = search.attempt(attempt)
        attempt, failures = attempt + 1, failures + 1
        if point is not None and str(point) not in seen:
            seen.add(str(point))
            failures = 0
            yield point


@dataclass
class Sampler:
    """`order` lists the unknowns in the order in which they are given values."""

    hypotheses: tuple[Statement, ...]
    about: tuple[Basic, ...]
    random: Random

    def __post_init__(self) -> None:
        self.deadline = inf
        self.everything = All(*self.hypotheses, *self.about)
        if REGULAR in self.hypotheses:
            self.hypotheses += tuple(
                Defined(node)
                for node in sorted(All(*self.about).atoms(*LIMITING), key=str)
                if any(kind in (LAW, FUNCTION) for kind, _ in unknowns_of(node))
                and not any(isinstance(symbol, Bound) for symbol in free(node))
            )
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

    def attempt(self, number: int) -> Point | None:
        point = Point()
        if not self.meets([h for h, needs in self.needs.items() if not needs], point):
            return None
        for key in self.order:
            due = self.due(key, self.needs)
            values = self.candidates(key, point, self.due(key, self.gaps))
            options = (assigned(point, key, value) for value in self._shuffled(values, number))
            found = next((option for option in options if self.meets(due, option)), None)
            if found is None:
                return None
            point = found
        for name in sorted(vectors_in(self.everything) & RANDOM_VECTORS):
            size = point.k if name == "u" else point.p
            if size > MAX_LISTED:
                return None
            scale = self._shuffled(families.DATA_SCALES, 2 * number)[0]
            point = point.with_vector(name, families.generic_vector(size, scale, self.random))
        pointwise = [hypothesis for hypothesis in self.hypotheses if is_pointwise(hypothesis)]
        return point if self.meets(pointwise, point) else None

    def due(self, key: Key, needs: Mapping[Any, frozenset[Key]]) -> list[Any]:
        """The terms whose last unknown this is."""
        known = set(self.order[: self.order.index(key) + 1])
        return [term for term, keys in needs.items() if key in keys and keys <= known]

    def _shuffled(self, values: Sequence[Any], number: int) -> list[Any]:
        """In the given order at first, and in ever less of it in later attempts."""
        spread = number**2 * len(values) / 8
        keyed = [(i + spread * self.random.random(), i) for i in range(len(values))]
        return [values[i] for _, i in sorted(keyed)]

    def meets(self, hypotheses: Sequence[Statement], point: Point) -> bool:
        # That a value exists is seen at far fewer digits than how it compares.
        digits = (2 if isinstance(hypothesis, Defined) else DIGITS for hypothesis in hypotheses)
        checks = zip(hypotheses, digits, strict=True)
        return thread_time() < self.deadline and all(
            examine(h, point, n, WORK).grade >= Grade.TIED for h, n in checks
        )

    def candidates(self, key: Key, point: Point, gaps: list[Expr]) -> Sequence[Any]:
        kind, name = key
        if kind == LAW:
            return self._laws(name)
        if kind == FUNCTION:
            return self._functions(name, point)
        if kind == VECTOR:
            return self._vectors(name, point, gaps)
        symbol = self.symbol(key)
        return _scalars(symbol, edges_of(gaps, symbol, point), kind == DIMENSION)

    def symbol(self, key: Key) -> Symbol:
        return self.symbols.get(key, Symbol(key[1], integer=True, positive=True))

    def frame(self) -> tuple[Basic, bool]:
        """The residual dimension of an unknown law, and whether that law must have a density."""
        unknown = self.everything.atoms(Isotropic, AnyMixture)
        residual = next((law.residual for law in unknown if law.residual != 0), S.Zero)
        dense = self.everything.has(fn.Generator) or any(law.has_density for law in unknown)
        return residual, dense

    def _laws(self, name: str) -> list[Law]:
        residual, dense = self.frame()
        if name != "isotropic":
            return families.mixtures(residual)
        return families.spherical_laws(residual, dense)

    def _functions(self, name: str, point: Point) -> Sequence[Any]:
        bounds = self.bounds(name, point)
        heights = [*bounds, *(bound / 2 for bound in bounds), *numbers("1 -1 0 1/3")]
        return families.functions(self.kind(name), heights)

    def bounds(self, name: str, point: Point) -> list[Expr]:
        """The nonzero constants with which the hypotheses compare a function."""
        return [
            point.insert(side)
            for hypothesis, needs in self.needs.items()
            if (FUNCTION, name) in needs
            for node in sorted(hypothesis.atoms(Comparison), key=str)
            for side in (node.lhs, node.rhs)
            if not (side == 0 or side.is_infinite or side.has(fn.Unknown, Binder, Scope, Bound))
            if not is_pointwise(side)
        ]

    def kind(self, name: str) -> type[fn.Unknown]:
        kinds = {type(node) for node in self.everything.atoms(fn.Unknown) if node.name == name}
        return fn.Potential if fn.Potential in kinds else kinds.pop()

    def _vectors(self, name: str, point: Point, gaps: list[Expr]) -> list[tuple[Expr, ...]]:
        length = Dummy("n", nonnegative=True)
        by_norm = [substitute(gap, {inner(name, name): length**2}) for gap in gaps]
        edges = edges_of([gap for gap in by_norm if name not in vectors_in(gap)], length, point)
        norms = [n for n in dict.fromkeys([*edges, *NORMS, *_around(edges)]) if n.is_nonnegative]
        directions = [(S.One,), (-S.One,), numbers("3/5 4/5"), numbers("2/3 -1/3 2/3")]
        levels = []
        if point.p <= MAX_LISTED:
            directions.append([1 / sqrt(point.p)] * point.p)
            levels = edges_of(gaps, coordinate(name), point)
        directions = [d for d in directions if len(d) <= point.p]
        self.random.shuffle(directions)
        vectors = [
            tuple(norms[j] * c for c in directions[(i + j) % len(directions)]) if norms[j] else ()
            for i in range(len(directions))
            for j in range(len(norms))
        ]
        level = [(value,) * point.p for value in [*levels, *_around(levels)] if value != 0]
        others = [tuple(point.coordinate(v, i) for i in range(point.listed)) for v in point.vectors]
        return list(dict.fromkeys([*vectors, *level, *others]))


def edges_of(gaps: Iterable[Expr], symbol: Symbol, point: Point) -> list[Expr]:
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
        elif (discriminant := b * b - 4 * a * c).is_nonnegative:
            edges += [(-b + sign * sqrt(discriminant)) / (2 * a) for sign in (1, -1)]
    return list(dict.fromkeys(edges))


def _closed(expr: Expr, point: Point) -> Expr:
    """The exact value, or a close decimal where it would hold an integral."""
    value = evaluate(expr, point, DIGITS, WORK).value
    if abs(value) == float("inf"):
        raise Stuck("an edge is infinite")
    return Rational(f"{float(value):.6g}") if expr.has(*LIMITING) else point.insert(expr)


def _around(edges: Sequence[Expr]) -> list[Expr]:
    """Values between the edges, and on each side of them."""
    shares = numbers("1/2 1/100 99/100")
    between = [a + (b - a) * share for share in shares for a, b in combinations(edges, 2)]
    return between + [edge + s * step for step in INSIDE_EDGES for edge in edges for s in (1, -1)]


def _scalars(symbol: Symbol, edges: list[Expr], is_dimension: bool) -> list[Expr]:
    if symbol.is_integer:
        ends = [end(edge) for edge in edges if edge.is_number for end in (floor, ceiling)]
        near = sorted({end + step for end in ends for step in (-1, 0, 1, 2, 5)}, key=abs)
        values = sorted({*near, *DIMENSIONS}) if is_dimension else [*near, *INTEGERS]
    else:
        values = [*edges, *REALS[:3], *_around(edges), *REALS[3:]]
    if symbol.is_nonnegative:
        values = [v for v in values if v.is_positive or (v == 0 and not symbol.is_positive)]
    return list(dict.fromkeys(values))
