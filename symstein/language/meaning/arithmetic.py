"""Numbers, powers and logarithms, kept real and within the limits of size."""

import re
from fractions import Fraction

from sympy import Dummy, Expr, Mul, Pow, Rational, exp, log

from symstein.algebra.domains import domain
from symstein.algebra.functions import Pos, is_unreal, real_power, torn_root
from symstein.algebra.statements import FALSE
from symstein.algebra.symbols import free, xx
from symstein.errors import Stuck
from symstein.language.meaning.conditions import OFF_ORIGIN, Conditions, evident
from symstein.language.meaning.limits import (
    MAX_DIGITS,
    TOO_LONG,
    check_exponent,
    check_power,
    check_signed,
)
from symstein.language.syntax.tree import Refusal

# It stands for the value of something that has none, next to a condition that is false.
UNDEFINED = Dummy("undefined", real=True)


def literal(text: str, position: int) -> Expr:
    digits, *exponent = re.split("[eE][-+]?", text)
    if len(text) > MAX_DIGITS or len(digits) + sum(map(int, exponent)) > MAX_DIGITS:
        raise Refusal(TOO_LONG, position)
    return Rational(*Fraction(text).as_integer_ratio())


def _has_value(node: Expr, conditions: Conditions) -> bool:
    conditions.add(domain(node))
    if node.is_Pow and (xx in free(node.exp) or (node.base == xx and not node.exp.is_nonnegative)):
        conditions.add(OFF_ORIGIN)
    return bool(evident(domain(node)) != FALSE)


def power(base: Expr, exponent: Expr, conditions: Conditions, position: int) -> Expr:
    check_exponent(exponent, position)
    if exponent.has(log):
        for inner in base.atoms(exp):
            check_exponent(inner.exp, position)
    check_power(base, exponent, position)
    check_signed(base, position)
    if not _has_value(Pow(base, exponent, evaluate=False), conditions):
        return UNDEFINED
    # The condition on the sign of the base has been recorded, so the root need not show it.
    parts = torn_root(base, exponent)
    value = real_power(parts[0] * Pos(parts[1]) if parts else base, exponent)
    if is_unreal(value) and not exponent.is_Rational:
        raise Stuck("this power leaves the real line")
    if is_unreal(value):
        # The base is never positive, so wherever the power is real the base is 0.
        return Pos(base) ** exponent
    for factor in Mul.make_args(value):
        if factor.is_Pow:
            check_exponent(factor.exp, position)
    return value


def logarithm(argument: Expr, conditions: Conditions, position: int) -> Expr:
    check_signed(argument, position)
    return log(argument) if _has_value(log(argument, evaluate=False), conditions) else UNDEFINED


def exponential(argument: Expr, position: int) -> Expr:
    if argument.has(log):
        # SymPy turns exp(n*log(2)) into a number.
        check_exponent(argument, position)
    elif argument.is_number and abs(argument.evalf(5)) > 10**15:
        raise Refusal("an exponent here is larger than 10^15", position)
    return exp(argument)
