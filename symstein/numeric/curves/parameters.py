"""The numbers that a risk is asked for at, checked and made exact."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from math import inf
from numbers import Real
from typing import Any

import numpy as np
from flint import fmpq
from sympy import Add, Basic, Expr, Mul, Pow, Rational, S, Symbol, exp, postorder_traversal

from symstein.algebra.binding import rewrite
from symstein.algebra.elementary import MAX_BITS
from symstein.algebra.functions import Log
from symstein.algebra.integrals import Integral
from symstein.algebra.signs import is_integer
from symstein.algebra.symbols import Inner, free, free_in, has_data, vectors_in, vectors_of
from symstein.errors import InputError
from symstein.numeric.curves.finiteness.growth import fails
from symstein.numeric.rules import Requirement, Signature, check_requirements, wholeness
from symstein.numeric.runtime.inputs import as_count, as_finite
from symstein.numeric.runtime.wide import Floats

MAX_DIMENSION = 10**7
_MAX_SIGMA = Rational(10) ** 100


def exact(number: Any, name: str) -> Rational:
    """A float stands for the decimal that it prints as, just as in a formula."""
    if isinstance(number, Real | Decimal | Rational) and not isinstance(number, bool):
        with suppress(ValueError, OverflowError):
            # The exact form of a number far outside the range of floats may be endless.
            if number == 0 or 0 < abs(float(number)) < inf:
                spelling = Decimal if isinstance(number, float) else Fraction
                return Rational(*spelling(str(number)).as_integer_ratio())
    raise InputError(f"{name} must be a finite real number, within the range of floats")


def exact_vector(vector: Any, name: str, p: int) -> list[Rational]:
    if as_finite(vector, name).shape != (p,):
        raise InputError(f"{name} must be a vector of p = {p} numbers")
    return [exact(each, name) for each in vector]


def exact_dot(v: Iterable[Rational], w: Iterable[Rational]) -> Rational:
    total = sum((fmpq(a.p * b.p, a.q * b.q) for a, b in zip(v, w, strict=True)), fmpq())
    return Rational(int(total.p), int(total.q))


@dataclass(frozen=True)
class ParameterValues:
    """p, k, sigma, and the values of the named scalars and vectors."""

    p: int
    k: int | None
    sigma: Rational
    scalars: tuple[tuple[str, Rational], ...]
    vectors: tuple[tuple[str, tuple[Rational, ...]], ...]

    @classmethod
    def of(
        cls, terms: Iterable[Basic], p: Any, k: Any, sigma: Any, parameters: Mapping[str, Any]
    ) -> "ParameterValues":
        """The terms say which parameters are needed, and which of them are vectors."""
        p = as_count(p, "p", 1, MAX_DIMENSION)
        k = None if k is None else as_count(k, "k", 1, MAX_DIMENSION)
        scale = exact(sigma, "sigma")
        if not 1 / _MAX_SIGMA <= scale <= _MAX_SIGMA:
            raise InputError("sigma must be positive, and between 1e-100 and 1e100")
        symbols = free_in(terms)
        vectors = {name for symbol in symbols for name in vectors_of(symbol)}
        scalars = {symbol.name for symbol in symbols if not vectors_of(symbol)}
        if k is None and ("u" in vectors or "k" in scalars):
            raise InputError("give k, the number of coordinates of the residual u")
        vectors, scalars = vectors - {"x", "u", "ones"}, scalars - {"p", "k", "sigma"}
        if extra := sorted(parameters.keys() - vectors - scalars):
            has = ", ".join(sorted(vectors | scalars)) or "none"
            raise InputError(f"there is no parameter {', '.join(extra)}; the formulas have {has}")
        if missing := sorted((vectors | scalars) - parameters.keys()):
            raise InputError(f"the risk needs a value for {', '.join(missing)}")
        return cls(
            p,
            k,
            scale,
            tuple((name, exact(parameters[name], name)) for name in sorted(scalars)),
            tuple(
                (name, tuple(exact_vector(parameters[name], name, p))) for name in sorted(vectors)
            ),
        )

    def vector(self, name: str) -> tuple[Rational, ...]:
        return (S.One,) * self.p if name == "ones" else dict(self.vectors)[name]

    @cached_property
    def _values(self) -> dict[str, Expr]:
        dimensions = {"p": self.p} | ({"k": self.k} if self.k else {})
        return {name: S(n) for name, n in dimensions.items()} | dict(self.scalars, sigma=self.sigma)

    def check(self, terms: Sequence[Basic], requirements: Iterable[Requirement]) -> None:
        """Refuse numbers for which the terms are not meant, or that would make them endless."""
        for symbol in free_in(terms):
            if is_integer(symbol) and not self.insert(symbol).is_Integer:
                raise InputError(f"this formula needs {wholeness(symbol)}")
        # Arguments come before the powers that hold them.
        for node in (node for term in terms for node in postorder_traversal(term)):
            if isinstance(node, Pow | exp) and free(node.exp) and self._bits(node) > MAX_BITS:
                raise InputError("at these parameters, a power in the formula is too large")
        for statement, wording in requirements:
            if has_data(statement) or not self.covers(statement):
                continue
            if vectors_in(statement) or statement.has(Integral):
                signature = Signature.of(statement)
                given: dict[str, Any] = {"x": np.zeros(self.p), "sigma": float(self.sigma)}
                given |= {name: self._floats(name) for name in signature.parameters}
                check_requirements(signature, ((statement, wording),), given)
            elif fails(self.insert(statement)):
                raise InputError(f"this formula needs {wording}")

    def covers(self, term: Basic) -> bool:
        """Whether there is a value for all that it names, besides the data."""
        vectors = {"x", "ones", *dict(self.vectors), *(["u"] if self.k else [])}
        scalars = (symbol.name for symbol in free(term) if not vectors_of(symbol))
        return vectors_in(term) <= vectors and all(name in self._values for name in scalars)

    def _floats(self, name: str) -> Any:
        return float(self._values[name]) if name in self._values else self.floats(name)

    def floats(self, name: str) -> Floats:
        return np.array([each.p / each.q for each in self.vector(name)])

    def _bits(self, power: Pow | exp) -> Expr:
        """About the size of the exact number that SymPy would make of it."""
        bases = [power.base] if power.is_Pow else [each.args[0] for each in power.atoms(Log)]
        # A sum is left as it is; a length is measured in units of sigma.
        factors = [f for base in bases for f in Mul.make_args(self.insert(base))]
        numbers = [n for f in factors if not (f.is_Add and free(f)) for n in f.atoms(Rational)]
        numbers += [self.sigma for f in factors if has_data(f) and not f.is_Add]
        size = max((abs(n.p * n.q).bit_length() - 1 for n in numbers), default=0)
        terms = (term for term in Add.make_args(self.insert(power.exp)) if not free(term))
        return size * sum(abs(term.as_coeff_Mul()[0]) for term in terms)

    def insert(self, term: Basic) -> Any:
        """The term with numbers for its parameters, and for inner products of fixed vectors."""
        return rewrite(term, self._value)

    def _value(self, node: Basic) -> Expr | None:
        if not isinstance(node, Symbol) or node.is_Dummy:
            return None
        if isinstance(node, Inner) and not has_data(node) and node.name not in self._values:
            self._values[node.name] = exact_dot(*map(self.vector, node.vectors))
        return self._values.get(node.name)
