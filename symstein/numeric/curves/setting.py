"""The numbers that a risk is asked for at, checked and made exact."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Real
from typing import Any

from flint import fmpq
from sympy import Basic, Expr, Rational, S, Symbol

from symstein.algebra.binding import rewrite
from symstein.algebra.symbols import Inner, free, free_in, has_data, vectors_of
from symstein.errors import InputError
from symstein.numeric.runtime.inputs import as_finite

MAX_DIMENSION = 10**7


def exact(number: Any, name: str) -> Rational:
    """A float stands for the decimal that it prints as, just as in a formula."""
    if isinstance(number, Real | Decimal | Rational) and not isinstance(number, bool):
        try:
            spelling = Decimal if isinstance(number, float) else Fraction
            return Rational(*spelling(str(number)).as_integer_ratio())
        except (ValueError, OverflowError):
            pass
    raise InputError(f"{name} must be a finite real number, not {number!r}")


def exact_vector(vector: Any, name: str, p: int) -> list[Rational]:
    if as_finite(vector, name).shape != (p,):
        raise InputError(f"{name} must be a vector of p = {p} numbers")
    return [exact(each, name) for each in vector]


def exact_dot(v: Iterable[Rational], w: Iterable[Rational]) -> Rational:
    total = sum((fmpq(a.p * b.p, a.q * b.q) for a, b in zip(v, w, strict=True)), fmpq())
    return Rational(int(total.p), int(total.q))


def _dimension(value: Any, name: str) -> int:
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or not 0 < int(value) <= MAX_DIMENSION
    ):
        raise InputError(f"{name} must be an integer from 1 to {MAX_DIMENSION:,}, not {value!r}")
    return int(value)


@dataclass(frozen=True)
class Setting:
    """p, k, sigma, and the values of the named scalars and vectors."""

    p: int
    k: int | None
    sigma: Rational
    scalars: tuple[tuple[str, Rational], ...]
    vectors: tuple[tuple[str, tuple[Rational, ...]], ...]

    @classmethod
    def of(
        cls, terms: Iterable[Basic], p: Any, k: Any, sigma: Any, parameters: Mapping[str, Any]
    ) -> "Setting":
        """The terms say which parameters are needed, and which of them are vectors."""
        p, k = _dimension(p, "p"), None if k is None else _dimension(k, "k")
        scale = exact(sigma, "sigma")
        if not 1e-100 <= scale <= 1e100:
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

    def covers(self, term: Basic) -> bool:
        """Whether there is a number for every symbol in the term."""
        return all(symbol.name in self._values for symbol in free(term))

    def insert(self, term: Basic) -> Any:
        """The term with numbers for its parameters, and for inner products of fixed vectors."""
        return rewrite(term, self._value)

    def _value(self, node: Basic) -> Expr | None:
        if not isinstance(node, Symbol) or node.is_Dummy:
            return None
        if isinstance(node, Inner) and not has_data(node) and node.name not in self._values:
            self._values[node.name] = exact_dot(*map(self.vector, node.vectors))
        return self._values.get(node.name)
