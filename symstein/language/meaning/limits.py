"""Limits of size, past which SymPy could take long over merely building a formula."""

from functools import lru_cache
from typing import NamedTuple

from sympy import Basic, Expr, Mul, Rational

from symstein.algebra.constants import exceeds, is_elementary_constant
from symstein.language.syntax.tree import Refusal

MAX_DIGITS = 1000
MAX_EXPONENT = 1000
MAX_SIZE = 20_000
MAX_HEIGHT = 100
MAX_CONSTANT_HEIGHT = 16
TOO_LONG = f"a number here has more than {MAX_DIGITS} digits"
_MAX_BITS = MAX_DIGITS * 10 // 3


class _Extent(NamedTuple):
    """Of a term written out: its nodes, its levels, its longest number and its longest product."""

    size: int
    height: int
    bits: int
    factors: int


@lru_cache(maxsize=1 << 14)
def _extent(term: Basic) -> _Extent:
    if term.is_Rational:
        return _Extent(1, 1, max(term.p.bit_length(), term.q.bit_length()), 1)
    own = _Extent(1, 0, 0, len(term.args) if term.is_Mul else 1)
    sizes, heights, bits, factors = zip(own, *map(_extent, term.args), strict=True)
    return _Extent(sum(sizes), 1 + max(heights), max(bits), max(factors))


def check_size(term: Basic, position: int) -> None:
    size, height, bits, _ = _extent(term)
    if size > MAX_SIZE or height > MAX_HEIGHT:
        limits = f"{MAX_SIZE:,} symbols or {MAX_HEIGHT} levels"
        raise Refusal(f"written out, this has more than {limits}", position)
    if bits > _MAX_BITS:
        raise Refusal(TOO_LONG, position)
    # To find a constant's sign SymPy evaluates each level twice.
    if height > MAX_CONSTANT_HEIGHT and term.is_number:
        raise Refusal(f"this constant has more than {MAX_CONSTANT_HEIGHT} levels", position)


def check_operands(operands: list[Expr], position: int) -> None:
    """Many long numbers would take a long time to combine, before the result could be refused."""
    bits = [_extent(operand).bits for operand in operands]
    of_roots = (n for n, o in zip(bits, operands, strict=True) if o.is_number and not o.is_Rational)
    if sum(bits) > 30 * _MAX_BITS or sum(of_roots) > 2 * _MAX_BITS:
        raise Refusal("the numbers here have too many digits between them", position)


def check_power(base: Expr, exponent: Expr, position: int) -> None:
    constants = filter(is_elementary_constant, Mul.make_args(base))
    bits = max((_extent(constant).bits for constant in constants), default=0)
    if exponent.is_Rational and (bits - 1) * abs(exponent) > _MAX_BITS:
        raise Refusal(TOO_LONG, position)


def check_exponent(exponent: Expr, position: int) -> None:
    constants = [exponent] if is_elementary_constant(exponent) else exponent.atoms(Rational)
    if any(exceeds(constant, MAX_EXPONENT) for constant in constants):
        raise Refusal(f"an exponent here is larger than {MAX_EXPONENT}", position)


def check_differentiable(term: Expr, position: int) -> None:
    """The product rule repeats a product once for each factor."""
    extent = _extent(term)
    if extent.size * extent.factors > 20 * MAX_SIZE:
        raise Refusal(f"its derivative would have more than {MAX_SIZE:,} symbols", position)
