"""Real functions that SymPy must leave alone: it would expand them, or lose their conditions.

Sums, products, powers, `exp`, `log` and `Abs` are SymPy's own.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, Self

from sympy import Abs, Basic, Expr, Function, Mul, Pow, S, Symbol, exp, log, pi, sqrt
from sympy.core.symbol import Str

from symstein.algebra.symbols import free, p, x_i, xx


def as_term(value: Basic | int | str) -> Basic:
    return value if isinstance(value, Basic) else _literal(value)


@lru_cache(maxsize=1 << 10, typed=True)
def _literal(value: int | str) -> Basic:
    return Str(value) if isinstance(value, str) else S.One * value


# Equal nodes are mostly one object, which is hashed once and compared at a glance.
_shared: Callable[..., Any] = lru_cache(maxsize=1 << 16)(Basic.__new__)


class Node(Basic):
    """A node of our own: it is never evaluated on construction, and it may bind variables."""

    def __new__(cls, *args: Basic | int | str) -> Self:
        node: Self = _shared(cls, *map(as_term, args))
        return node

    @property
    def free_symbols(self) -> set[Symbol]:
        return set(free(self))

    def _sympystr(self, printer: Any) -> str:
        # SymPy's printers go by class name, and would take our Integral for theirs.
        return f"{type(self).__name__}({', '.join(map(printer.doprint, self.args))})"


class Inert(Node, Expr):
    """A real-valued node."""

    is_commutative = True
    is_number = False
    is_real = True


class Ind(Inert):
    """Ind(z) is 1 where z > 0, and 0 elsewhere."""

    is_nonnegative = True


class Pos(Inert):
    """Pos(z) is the positive part of z."""

    is_nonnegative = True


KINKS = (Ind, Pos, Abs)


class Special(Inert):
    """A special function, unregularised and with its arguments in mpmath's order."""


class Phi(Special):
    """Phi(z), the standard normal distribution function."""

    is_positive = True


class Gamma(Special):
    """Gamma(a)."""


class Polygamma(Special):
    """Polygamma(n, a), the n-th derivative of the digamma function."""


class LowerGamma(Special):
    """LowerGamma(a, z)."""


class UpperGamma(Special):
    """UpperGamma(a, z)."""


class Hyp1F1(Special):
    """Hyp1F1(a, b, z)."""


class Hyp2F1(Special):
    """Hyp2F1(a, b, c, z)."""


class BesselI(Special):
    """BesselI(n, z)."""


class BesselK(Special):
    """BesselK(n, z)."""


class Unknown(Inert):
    """Something about which only the hypotheses speak. Its first argument is its name."""

    @property
    def name(self) -> str:
        return str(self.args[0].name)


class Applied(Unknown):
    """Applied(name, n, z): the n-th derivative at z of a function that is smooth on the line."""


class Generator(Unknown):
    """Generator(name, t): the generator of an unknown density, measurable and nonnegative."""

    is_nonnegative = True


class Potential(Unknown):
    """Potential(name): a smooth scalar field h(x)."""

    def depends_on(self) -> Iterable[Symbol]:
        # Given one symbol alone, SymPy would look for the sign of a polynomial in it, and crash.
        return xx, p


class Field(Unknown):
    """Field(name, m, n, s): coordinate i of a smooth field g(x, s); s is 0 for a plain g(x).

    It is differentiated m times in x_i and n times in s. The derivatives of a `Potential` in
    x_i are the fields of the same name.
    """

    def depends_on(self) -> Iterable[Symbol]:
        return free(self.args[3]) | {x_i, xx}


def torn_root(base: Expr, exponent: Expr) -> tuple[Expr, Expr] | None:
    """The factors that may vanish, and the rest, where SymPy would take a root of each.

    It takes sqrt(a*b^2) for |b|*sqrt(a), which has no value where b = 0 and a < 0.
    """
    if not exponent.is_Rational or exponent.is_Integer or exponent < 0:
        return None
    factors = Mul.make_args(base)
    vanishing = [f for f in factors if f.is_extended_nonnegative and not f.is_extended_positive]
    rest = Mul(*(f for f in factors if f not in vanishing))
    return (Mul(*vanishing), rest) if vanishing and not rest.is_extended_nonnegative else None


def real_power(base: Expr, exponent: Expr) -> Expr:
    """base^exponent, in a form that SymPy leaves with a value wherever it has one."""
    if parts := torn_root(base, exponent):
        vanishing, rest = parts
        base = vanishing * Pos(rest) - vanishing * Pos(-rest)
    elif base == 0 and exponent.as_coeff_Mul()[0] < 0 and not exponent.is_negative:
        # SymPy takes 0^(-b) for (1/0)^b.
        base = Pos(base)
    return base**exponent


def is_unreal(value: Expr) -> bool:
    """Whether SymPy has left the real line, or has brought in its functions of complex numbers."""
    is_foreign = not all(isinstance(node, Abs | exp | log) for node in value.atoms(Function))
    return is_foreign or bool(value.has(S.ImaginaryUnit, S.ComplexInfinity, S.NaN))


def absolute(argument: Expr) -> Expr:
    """SymPy's Abs, unless it is complex, or takes |a^(-b)| for 1/|a^b|, which fails at a = 0."""
    value = Abs(argument)
    divisors = (f.base for f in Mul.make_args(value) if f.is_Pow and f.exp.is_negative)
    powers = (node for base in divisors if isinstance(base, Abs) for node in base.atoms(Pow))
    if is_unreal(value) or any(not node.exp.is_Rational for node in powers):
        return Pos(argument) + Pos(-argument)
    return value


def sign(z: Expr) -> Expr:
    return Ind(z.args[0]) if isinstance(z, Pos) else Ind(z) - Ind(-z)


def maximum(a: Expr, b: Expr) -> Expr:
    return b + Pos(a - b)


def minimum(a: Expr, b: Expr) -> Expr:
    return a - Pos(a - b)


def soft(z: Expr, threshold: Expr) -> Expr:
    return sign(z) * Pos(absolute(z) - threshold)


def hard(z: Expr, threshold: Expr) -> Expr:
    return z * Ind(absolute(z) - threshold)


def beta(a: Expr, b: Expr) -> Expr:
    return Gamma(a) * Gamma(b) / Gamma(a + b)


def phi(z: Expr) -> Expr:
    return exp(-(z**2) / 2) / sqrt(2 * pi)


def erf(z: Expr) -> Expr:
    return 2 * Phi(sqrt(2) * z) - 1


def erfc(z: Expr) -> Expr:
    return 2 * Phi(-sqrt(2) * z)
