"""The constructors of powers, exponentials, logarithms, absolute values and what holds oo.

SymPy knows nothing of our symbols, so it applies no law that needs a sign. These do, by
`algebra.signs`. What each returns has the value of what was asked for, wherever that has one.
"""

from functools import lru_cache
from typing import Any

from sympy import Add, Basic, Expr, Mul, Pow, S, exp

from symstein.algebra.constants import is_elementary_constant
from symstein.algebra.functions import Abs, Ind, Inert, Log, Pos, as_term, sign
from symstein.algebra.signs import (
    is_even,
    is_integer,
    is_negative,
    is_nonnegative,
    is_nonpositive,
    is_odd,
    is_positive,
)
from symstein.errors import Stuck

# In a power that is worked out exactly.
MAX_BITS = 2_000_000
_INFINITIES = frozenset({S.Infinity, S.NegativeInfinity})
_NO_VALUE = frozenset({S.NaN, S.ComplexInfinity})


def real_power(base: Expr | int, exponent: Expr | int) -> Expr:
    """base^exponent. Write `**` only for an integer exponent, or a symbol as the base."""
    return _power(as_term(base), as_term(exponent))


def sqrt(z: Expr | int) -> Expr:
    return real_power(z, S.Half)


def check_written_out(base: Expr, exponent: Expr) -> None:
    """SymPy multiplies out 9^(9^9), and exp(9^9*log(9)), in a call that nothing can interrupt."""
    if exponent.is_Rational and abs(exponent.p) > exponent.q:
        numbers = [factor.as_base_exp()[0] for factor in Mul.make_args(base)]
        bits = sum((abs(n.p) * n.q).bit_length() - 1 for n in numbers if n.is_Rational)
        if bits * abs(exponent.p) > MAX_BITS * exponent.q:
            raise Stuck("a number is too large to write out")
    elif base == S.Exp1 and exponent.has(Log):
        for multiple, rest in (term.as_coeff_Mul() for term in Add.make_args(exponent)):
            if isinstance(rest, Log):
                check_written_out(rest.args[0], multiple)


@lru_cache(maxsize=1 << 14)
def _power(base: Expr, e: Expr) -> Expr:
    check_written_out(base, e)
    if e in _INFINITIES and not base.is_Number:
        if is_positive(base) and (is_positive(base - 1) or is_negative(base - 1)):
            return S.Infinity if is_positive(base - 1) == (e > 0) else S.Zero
        return _unsigned(base) ** e
    if base is S.One and e not in _INFINITIES | _NO_VALUE:
        return base
    if e.is_Integer or base.is_Symbol or base.is_Add or base in _NO_VALUE or e in _NO_VALUE:
        return base**e
    if base is S.Exp1 or isinstance(base, exp):
        return exponential(base.as_base_exp()[1] * e)
    if base in (S.Zero, S.Infinity) and (is_positive(e) or is_negative(e)):
        return base if is_positive(e) else 1 / base
    if base.is_Rational and base < 0 and (is_even(e) or is_odd(e)):
        return (-base) ** e if is_even(e) else -((-base) ** e)
    if base.is_Pow:
        inner, m = base.args
        if is_integer(e) or is_nonnegative(inner) or (m.is_Rational and not m.is_Integer):
            return _power(inner, m * e)
        if is_even(m):
            return _power(absolute(inner), m * e)
    if base.is_Mul and e.is_Rational:
        return _root_of_product(base, e)
    return held_power(base, e, evaluate=True)


def _root_of_product(product: Expr, e: Expr) -> Expr:
    outside, inside = [], []
    for factor in product.args:
        if factor != -1 and is_negative(factor) and not (size := absolute(factor)).is_Mul:
            outside.append(size)
            inside.append(S.NegativeOne)
        else:
            (outside if is_positive(factor) else inside).append(factor)
    # sqrt(a*b^2) has a value where b = 0 and a < 0, and |b|*sqrt(a) has none.
    if e < 0 or all(map(is_nonnegative, Mul.make_args(Mul(*inside)))):
        outside += [factor for factor in inside if is_nonnegative(factor)]
        inside = [factor for factor in inside if not is_nonnegative(factor)]
    rest = Mul(*inside)
    root = held_power(rest, e, evaluate=True) if rest.is_Mul else _power(rest, e)
    return Mul(root, *(_power(factor, e) for factor in outside))


def held_power(base: Expr, exponent: Expr, evaluate: bool = False) -> Expr:
    """The power as it stands, in a form that stays right when SymPy builds it again."""
    if base is S.Zero or (base is S.Infinity and exponent.is_number):
        # SymPy would go by `evalf` for the exponent's sign, and take 0^(-b) for (1/0)^b.
        base = Pos(base)
    elif base.is_Pow or (base.is_Mul and exponent.is_Rational):
        base = Mul(*map(_unsigned, Mul.make_args(base)))
    try:
        return Pow(base, exponent, evaluate=evaluate)
    except ValueError:
        # SymPy's search for square factors fails on a long number with two close factors.
        raise Stuck("a root of so long a number is out of reach") from None


def _unsigned(factor: Expr) -> Expr:
    """The same value, in a form to which SymPy cannot give a sign by `evalf`."""
    return Pos(factor) - Pos(-factor) if factor.is_number and factor.has(Add) else factor


@lru_cache(maxsize=1 << 15)
def real_product(*factors: Expr) -> Expr:
    """Their product, in which oo takes in the factors of known sign."""
    parts = [part for factor in factors for part in Mul.make_args(factor)]
    if not any(part.is_Number and part in _INFINITIES for part in parts):
        return Mul(*factors)
    return Mul(*(1 if is_positive(f) else -1 if is_negative(f) else _unsigned(f) for f in parts))


def absorbed(term: Basic) -> Any:
    """A sum or a product once oo has taken in its finite terms, or its factors of known sign."""
    parts = Add.make_args(term) if term.is_Add or term.is_Mul else ()
    if not any(Mul.make_args(part)[0] in _INFINITIES for part in parts):
        return term
    parts = tuple(map(real_product, parts))
    is_infinite_sum = any(part in _INFINITIES for part in parts)
    return Add(*(filter(_may_be_infinite, parts) if is_infinite_sum else parts))


def _may_be_infinite(term: Basic) -> bool:
    # Integrals, means and limits are among the nodes that say what they depend on.
    binds = any(hasattr(node, "depends_on") for node in term.atoms(Inert))
    return binds or bool(term.has(*_INFINITIES, *_NO_VALUE))


def is_infinite(term: Basic) -> bool:
    """Whether it is an infinity itself: oo - a is not, until it has been `absorbed`."""
    return term is S.ComplexInfinity or term in _INFINITIES


@lru_cache(maxsize=1 << 12)
def exponential(z: Expr) -> Expr:
    """exp(z), with exp(c*log(b)) written as b^c for a constant c."""
    powers, rest = [], []
    for term in Add.make_args(z):
        factors = Mul.make_args(term)
        logarithms = [factor for factor in factors if isinstance(factor, Log)]
        if len(logarithms) == 1 and is_elementary_constant(multiple := term / logarithms[0]):
            powers.append(_power(logarithms[0].args[0], multiple))
        else:
            rest.append(term)
    return Mul(*powers, exp(Add(*rest))) if powers else exp(z)


def log(z: Expr | int) -> Expr:
    z = as_term(z)
    if z is S.Exp1 or isinstance(z, exp):
        return z.as_base_exp()[1]
    if z is S.Infinity or z in _NO_VALUE:
        return z
    if z.is_Rational and z.p in (0, 1):
        return S.ComplexInfinity if z.p == 0 else S.Zero if z.q == 1 else -Log(z.q)
    return Log(z)


@lru_cache(maxsize=1 << 14)
def absolute(z: Expr) -> Expr:
    if z.is_Number or z in _NO_VALUE:
        return z if z in _NO_VALUE else abs(z)
    if z.is_Mul:
        sizes = {factor: absolute(factor) for factor in z.args}
        unsigned = [f for f in z.args if not (is_nonnegative(f) or is_nonpositive(f))]
        if len(unsigned) < 2:
            return Mul(*sizes.values())
        signed = (size for factor, size in sizes.items() if factor not in unsigned)
        return Mul(*signed, Abs(_without_minus(Mul(*map(_without_minus, unsigned)))))
    if is_nonnegative(z):
        return z
    if z.is_Pow and z.exp.is_Integer:
        return absolute(z.base) ** z.exp
    return -z if is_nonpositive(z) else Abs(_without_minus(z))


def _without_minus(z: Expr) -> Expr:
    """The same one of z and -z, whichever is given."""
    return -z if z.could_extract_minus_sign() else z


def soft(z: Expr, threshold: Expr) -> Expr:
    return sign(z) * Pos(absolute(z) - threshold)


def hard(z: Expr, threshold: Expr) -> Expr:
    return z * Ind(absolute(z) - threshold)
