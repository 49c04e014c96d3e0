"""Exact rational functions, in atoms that stand for everything else."""

import re
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple, TypeVar, cast

from flint import fmpq, fmpq_mpoly_ctx
from sympy import Add, Expr, Mul, Rational, Symbol

from symstein.algebra.symbols import REAL
from symstein.errors import Stuck

MAX_ATOMS = 64
MAX_TERMS = 20_000
MAX_DEGREE = 400
# FLINT takes minutes to factor 1 - v^1002, and cannot be interrupted.
MAX_FACTORED_DEGREE = 120

T = TypeVar("T")
Polynomial = Any
_RING = fmpq_mpoly_ctx.get(("v", MAX_ATOMS), "lex")
_VARIABLES = _RING.gens()
_INDEX = re.compile(r"v(\d+)")
ONE: Polynomial = _RING.constant(1)


class Ratio(NamedTuple):
    top: Polynomial
    bottom: Polynomial


def rational(value: Any) -> Rational:
    return Rational(int(value.p), int(value.q))


def constant(value: Rational) -> Ratio:
    return Ratio(_RING.constant(fmpq(value.p, value.q)), ONE)


_MEMORY: dict[Hashable, Any] = {}


def recalled(key: Hashable, work_out: Callable[[], T]) -> T:
    """The same few polynomials come up again and again. They have no hash, so their text serves."""
    if (found := _MEMORY.get(key)) is None:
        if len(_MEMORY) > 1 << 15:
            _MEMORY.clear()
        found = _MEMORY[key] = work_out()
    return cast(T, found)


def factorise(polynomial: Polynomial) -> tuple[Any, list[tuple[Polynomial, int]]]:
    """The content, and each factor with its multiplicity."""

    if polynomial.is_constant():
        return (polynomial.leading_coefficient() if polynomial else fmpq(0)), []

    def factors() -> tuple[Any, list[tuple[Polynomial, int]]]:
        # With the variables that do not occur it takes ten times as long.
        ring = fmpq_mpoly_ctx.get(tuple(f"v{i}" for i in variables(polynomial)), "lex")
        small = polynomial.project_to_context(ring)
        content, parts = small.factor_squarefree()
        if all(_is_worth_factoring(part) for part, _ in parts):
            content, parts = small.factor()
        return content, [(part.project_to_context(_RING), n) for part, n in parts]

    return recalled(str(polynomial), factors)


def _is_worth_factoring(polynomial: Polynomial) -> bool:
    """FLINT is slowest on long polynomials that have no factors, which a section mostly shows."""
    degrees = polynomial.degrees()
    if max(degrees) > MAX_FACTORED_DEGREE:
        return False
    if len(polynomial) < 60:
        return True
    main = degrees.index(max(degrees))
    section = polynomial.subs({i: 2 * i + 17 for i in range(len(degrees)) if i != main})
    return len(section.factor()[1]) > 1


def shifted(polynomial: Polynomial, shifts: Mapping[int, Rational]) -> Polynomial | None:
    """With v + shift in the place of each variable v; None if that may be too long."""
    shifts = {index: shift for index, shift in shifts.items() if shift}
    if not shifts:
        return polynomial
    if prod(polynomial.degrees()[index] + 1 for index in shifts) * len(polynomial) > 10**6:
        return None

    def composed() -> Polynomial:
        moved = list(_VARIABLES)
        for index, shift in shifts.items():
            moved[index] = moved[index] + constant(shift).top
        return polynomial.compose(*moved)

    return recalled((shifted, str(polynomial), *shifts.items()), composed)


def variables(polynomial: Polynomial) -> tuple[int, ...]:
    return _indices(str(polynomial))


@lru_cache(maxsize=1 << 12)
def _indices(text: str) -> tuple[int, ...]:
    return tuple(sorted(map(int, set(_INDEX.findall(text)))))


class Ratios:
    """Arithmetic in lowest terms, modulo relations such as (t^(1/2))^2 = t."""

    def __init__(self) -> None:
        self.atoms: dict[int, Expr] = {}
        self.relations: list[Polynomial] = []
        self._variables: dict[Expr, Polynomial] = {}

    def atom(self, meaning: Expr) -> Ratio:
        if meaning not in self._variables:
            if len(self.atoms) == MAX_ATOMS:
                raise Stuck(f"a step involves more than {MAX_ATOMS} distinct quantities")
            # Later atoms rank higher, so that each relation reduces the atom that it defines.
            index = MAX_ATOMS - 1 - len(self.atoms)
            self.atoms[index] = meaning
            self._variables[meaning] = _VARIABLES[index]
        return Ratio(self._variables[meaning], ONE)

    def algebraic_atom(self, meaning: Expr, degree: int, power: Polynomial | None) -> Ratio:
        """An atom whose degree-th power is the given polynomial, or itself if that is None."""
        is_new = meaning not in self._variables
        atom = self.atom(meaning)
        if is_new:
            self.relations.insert(0, atom.top**degree - (atom.top if power is None else power))
        return atom

    def ratio(self, top: Polynomial, bottom: Polynomial = ONE) -> Ratio:
        for relation in self.relations:
            top, bottom = top % relation, bottom % relation
        if bottom.is_zero():
            return self.atom(Symbol("undefined value", **REAL))
        if bottom.is_one():
            return Ratio(top, ONE)
        if not (common := top.gcd(bottom)).is_one():
            top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return Ratio(top, bottom) if lead == 1 else Ratio(top / lead, bottom / lead)

    def add(self, a: Ratio, b: Ratio) -> Ratio:
        if a.bottom == b.bottom:
            top = a.top + b.top
            return Ratio(top, ONE) if a.bottom.is_one() else self.ratio(top, a.bottom)
        top = _product(a.top, b.bottom) + _product(b.top, a.bottom)
        return self.ratio(top, _product(a.bottom, b.bottom))

    def multiply(self, a: Ratio, b: Ratio) -> Ratio:
        return self.ratio(_product(a.top, b.top), _product(a.bottom, b.bottom))

    def power(self, a: Ratio, n: int) -> Ratio:
        if abs(n) > (MAX_DEGREE if len(a.top) + len(a.bottom) > 2 else MAX_DEGREE**2):
            raise Stuck(f"a power is too high to multiply out: {n}")
        if n < 0:
            return self.power(self.ratio(a.bottom, a.top), -n)
        if n <= 1:
            return a if n else Ratio(ONE, ONE)
        half = self.power(a, n // 2)
        square = self.multiply(half, half)
        return self.multiply(square, a) if n % 2 else square

    def terms(self, polynomial: Polynomial) -> list[tuple[Rational, Expr]]:
        used = variables(polynomial)
        return [
            (rational(c), Mul(*(self.atoms[i] ** int(powers[i]) for i in used if powers[i])))
            for powers, c in polynomial.terms()
        ]

    def expanded(self, polynomial: Polynomial) -> Expr:
        text = str(polynomial)
        key = (text, *(self.atoms[index] for index in _indices(text)))
        return recalled(key, lambda: Add(*(c * term for c, term in self.terms(polynomial))))

    def factors(self, ratio: Ratio) -> tuple[Rational, list[tuple[Expr, Polynomial, int]]]:
        """The number in front, and each factor with its multiplicity.

        A factor's sign does not depend on the order in which the atoms were met.
        """
        number, found = Rational(1), []
        for polynomial, side in ((ratio.top, 1), (ratio.bottom, -1)):
            content, parts = factorise(polynomial)
            number *= rational(content) ** side
            for part, multiplicity in parts:
                expr, is_turned = _without_minus(self.expanded(part))
                if is_turned:
                    part, number = -part, number * (-1) ** multiplicity
                found.append((expr, part, side * multiplicity))
        return number, found

    def factored(self, ratio: Ratio) -> Expr:
        def product() -> Expr:
            number, found = self.factors(ratio)
            return Mul(number, *(expr**multiplicity for expr, _, multiplicity in found))

        text = f"({ratio.top})/({ratio.bottom})"
        return recalled((text, *(self.atoms[index] for index in _indices(text))), product)


@lru_cache(maxsize=1 << 14)
def _without_minus(expr: Expr) -> tuple[Expr, bool]:
    return (-expr, True) if expr.could_extract_minus_sign() else (expr, False)


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    if len(a) * len(b) > MAX_TERMS * 50 or len(product := a * b) > MAX_TERMS:
        raise Stuck(f"a polynomial has more than {MAX_TERMS} terms")
    return product
