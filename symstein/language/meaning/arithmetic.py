"""Numbers, powers and logarithms, kept real and within the limits of size."""

import re
from fractions import Fraction
from functools import lru_cache

from sympy import Abs, Basic, Dummy, Expr, Function, Mul, Pow, Rational, S, exp, log

from symstein.algebra.domains import domain
from symstein.algebra.functions import Pos
from symstein.algebra.statements import FALSE
from symstein.algebra.symbols import xx
from symstein.errors import Stuck
from symstein.language.meaning.conditions import OFF_ORIGIN, Conditions, evident
from symstein.language.syntax.tree import Refusal

MAX_DIGITS = 1000
MAX_EXPONENT = 1000
MAX_SIZE = 20_000
MAX_HEIGHT = 100
_MAX_BITS = MAX_DIGITS * 10 // 3
_TOO_LONG = f"a number here has more than {MAX_DIGITS} digits"
_TOO_HIGH = f"an exponent here is larger than {MAX_EXPONENT}"

# It stands for the value of something that has none, next to a condition that is false.
UNDEFINED = Dummy("undefined", real=True)


def literal(text: str, position: int) -> Expr:
    digits, *exponent = re.split("[eE][-+]?", text)
    if len(text) > MAX_DIGITS or len(digits) + sum(map(int, exponent)) > MAX_DIGITS:
        raise Refusal(_TOO_LONG, position)
    return Rational(*Fraction(text).as_integer_ratio())


@lru_cache(maxsize=1 << 14)
def _extent(term: Basic) -> tuple[int, int, int]:
    """The number of nodes when written out, the height, and the bits of the longest number."""
    if term.is_Rational:
        return 1, 1, max(term.p.bit_length(), term.q.bit_length())
    sizes, heights, bits = zip((0, 0, 0), *map(_extent, term.args), strict=True)
    return 1 + sum(sizes), 1 + max(heights), max(bits)


def check_size(term: Basic, position: int) -> None:
    size, height, bits = _extent(term)
    if size > MAX_SIZE or height > MAX_HEIGHT:
        limits = f"{MAX_SIZE:,} symbols or {MAX_HEIGHT} levels"
        raise Refusal(f"written out, this has more than {limits}", position)
    if bits > _MAX_BITS:
        raise Refusal(_TOO_LONG, position)


def check_operands(operands: list[Expr], position: int) -> None:
    """Many long numbers would take a long time to combine, before the result could be refused."""
    if sum(_extent(operand)[2] for operand in operands) > 30 * _MAX_BITS:
        raise Refusal("the numbers here have too many digits between them", position)


def _check_exponent(exponent: Expr, position: int) -> None:
    constants = [exponent] if exponent.is_number else exponent.atoms(Rational)
    if any(abs(constant.evalf(5)) > MAX_EXPONENT for constant in constants):
        raise Refusal(_TOO_HIGH, position)


def is_unreal(value: Expr) -> bool:
    """Whether SymPy has left the real line."""
    return bool(value.has(S.ImaginaryUnit, S.ComplexInfinity, S.NaN))


def _has_value(node: Expr, conditions: Conditions) -> bool:
    conditions.add(domain(node))
    if node.is_Pow and node.base == xx and not node.exp.is_nonnegative:
        conditions.add(OFF_ORIGIN)
    return bool(evident(domain(node)) != FALSE)


def power(base: Expr, exponent: Expr, conditions: Conditions, position: int) -> Expr:
    _check_exponent(exponent, position)
    if exponent.has(log):
        for inner in base.atoms(exp):
            _check_exponent(inner.exp, position)
    if (
        exponent.is_Rational
        and (_extent(base)[2] - 1) * abs(exponent) > _MAX_BITS
        and base.is_number
    ):
        raise Refusal(_TOO_LONG, position)
    if not _has_value(Pow(base, exponent, evaluate=False), conditions):
        return UNDEFINED
    value = base**exponent
    if is_unreal(value) and not exponent.is_Rational:
        raise Stuck("this power leaves the real line")
    if is_unreal(value):
        # The base is never positive, so wherever the power is real the base is 0.
        return Pos(base) ** exponent
    for factor in Mul.make_args(value):
        if factor.is_Pow:
            _check_exponent(factor.exp, position)
    return value


def logarithm(argument: Expr, conditions: Conditions) -> Expr:
    return log(argument) if _has_value(log(argument, evaluate=False), conditions) else UNDEFINED


def exponential(argument: Expr, position: int) -> Expr:
    if argument.has(log):
        # SymPy turns exp(n*log(2)) into a number.
        _check_exponent(argument, position)
    elif argument.is_number and abs(argument.evalf(5)) > 10**15:
        raise Refusal("an exponent here is larger than 10^15", position)
    return exp(argument)


def absolute(argument: Expr) -> Expr:
    """Where SymPy doubts that the argument is real, its Abs brings in complex functions."""
    value = Abs(argument)
    if all(isinstance(function, Abs | exp | log) for function in value.atoms(Function)):
        return value
    return Pos(argument) + Pos(-argument)
