"""A few fixed points at which to try a statement, before any effort is spent on proving it.

Most questions about a sign have the answer "no", which one point shows. Nothing here is trusted:
it can only make the decider give up.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from math import inf
from typing import NoReturn
from zlib import crc32

from flint import fmpq
from sympy import Dummy, Expr, Symbol

from symstein.algebra import statements as st
from symstein.algebra.domains import domain, in_its_range, partial_nodes
from symstein.algebra.signs import is_integer, is_nonnegative, is_positive
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import REAL, Coordinate, Generic, Inner, inner, is_data, p
from symstein.enclosures import precision
from symstein.enclosures.elementary import Number, power
from symstein.enclosures.points import Allowance, BallPoint
from symstein.errors import Stuck

CANDIDATES, PROBES = 48, 8
# Vectors vary in so many coordinates, and are 0 in the rest.
_AXES = 4
_WHOLE = tuple(map(fmpq, (0, 1, 1, 2, 3, 3, 4, 5, 6, 9, 14, 40, -1, -4)))
_REAL = (*_WHOLE, fmpq(1, 2), fmpq(1, 5), fmpq(1, 100), fmpq(3, 2), fmpq(-1, 3), fmpq(-30))
# SymPy numbers its dummies from a random start.
_FIRST_DUMMY = Dummy().dummy_index


class Probes:
    """Points that meet some hypotheses. `values` are those that the hypotheses fix."""

    def __init__(self, hypotheses: Sequence[Statement], values: Mapping[Expr, Expr]) -> None:
        fixed = frozenset(pair for pair in values.items() if pair[0].is_Symbol)
        ranges = [in_its_range(*pair) for pair in fixed if is_nonnegative(pair[0])]
        with precision(64):
            usable = (
                probe
                for probe in _candidates(fixed)
                if all(probe.truth(hypothesis) for hypothesis in (*hypotheses, *ranges))
            )
            self._probes = list(islice(usable, PROBES))

    def refute(self, statement: Statement) -> bool:
        with precision(64):
            return any(probe.truth(statement) is False for probe in self._probes)

    def support(self, statement: Statement) -> bool:
        with precision(64):
            return all(probe.truth(statement) for probe in self._probes)


@lru_cache(maxsize=64)
def _candidates(fixed: frozenset[tuple[Expr, Expr]]) -> list["_Probe"]:
    return [_Probe(seed, dict(fixed)) for seed in range(CANDIDATES)]


def _no_integrals(*_: object) -> NoReturn:
    raise Stuck("an integral takes too long")


class _Probe(BallPoint):
    """One point, which chooses the value of each symbol as it meets it."""

    def __init__(self, seed: int, fixed: Mapping[Expr, Expr]) -> None:
        super().__init__({}, 0, Allowance(0, inf), _no_integrals, fixed)
        self._seed = seed
        self._truths: dict[Statement, bool | None] = {}

    def truth(self, statement: Statement) -> bool | None:
        """None where the point does not show it."""
        if statement not in self._truths:
            if len(self._truths) > 2000:
                self._truths.clear()
                self.known.clear()
            self._truths[statement] = None
            with suppress(Stuck):
                self._truths[statement] = self._truth(statement.meaning())
        return self._truths[statement]

    def _truth(self, statement: Statement) -> bool | None:
        args = statement.args
        match statement:
            case st.Relation():
                return _compared(statement, self(args[2]) - self(args[1]))
            case st.All() | st.Either():
                return _connected(map(self.truth, args), isinstance(statement, st.Either))
            case st.Not():
                return None if (truth := self.truth(args[0])) is None else not truth
            case st.Defined():
                return _connected((self.truth(domain(n)) for n in partial_nodes(args[0])), False)
            case st.Proviso():
                return self.truth(args[0]) or None
        return None

    def _work_out(self, expr: Expr) -> Number:
        if not expr.is_Symbol or expr in self.definitions:
            return super()._work_out(expr)
        if isinstance(expr, Coordinate):
            return self._vector(expr.vector)[0]
        if isinstance(expr, Inner):
            left, right = map(self._vector, expr.vectors)
            return sum(a * b for a, b in zip(left, right, strict=True))
        return self._drawn(expr, off_null_sets=isinstance(expr, Generic))

    def _vector(self, name: str) -> list[Number]:
        axes = [axis for axis in range(_AXES) if self(p) > axis]
        if name == "ones":
            return [fmpq(1) for _ in axes]
        size = inner(name, name)
        is_fixed = size in self.definitions
        vector = [self._drawn(_axis(name, a), is_fixed or is_data(size)) for a in axes]
        if is_fixed:
            scale = power(self(size) / sum(c * c for c in vector), fmpq(1, 2))
        else:
            scale = self._drawn(size, is_data(size)) / 4
        return [scale * c for c in vector]

    def _drawn(self, symbol: Symbol, off_null_sets: bool) -> fmpq:
        choices = _choices(symbol, off_null_sets)
        serial = getattr(symbol, "dummy_index", _FIRST_DUMMY) - _FIRST_DUMMY
        noise = hash((self._seed, crc32(symbol.name.encode()), serial))
        # Strict signs fail most often at the corner where everything is 0 or 1.
        value: fmpq = choices[noise % len(choices) if self._seed else 0]
        return value * (1 + fmpq(noise % 10**6 + 1, 10**7 + 19)) if off_null_sets else value


@lru_cache(maxsize=1 << 10)
def _axis(vector: str, axis: int) -> Symbol:
    return Symbol(f"{vector}[{axis}]", **REAL)


@lru_cache(maxsize=1 << 10)
def _choices(symbol: Symbol, off_null_sets: bool) -> list[fmpq]:
    return [
        value
        for value in (_WHOLE if is_integer(symbol) else _REAL)
        if (value >= 0 or not is_nonnegative(symbol))
        and (value != 0 or not (is_positive(symbol) or off_null_sets))
    ]


def _compared(relation: st.Relation, gap: Number) -> bool | None:
    sign = 1 if gap > 0 else -1 if gap < 0 else 0 if gap == 0 else None
    return None if sign is None else relation.allows(sign)


def _connected(truths: Iterable[bool | None], decisive: bool) -> bool | None:
    """`or` if the decisive value is True, and `and` if it is False."""
    result: bool | None = not decisive
    for truth in truths:
        if truth is decisive:
            return decisive
        if truth is None:
            result = None
    return result
