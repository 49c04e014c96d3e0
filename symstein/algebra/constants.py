"""Elementary constants as Arb's balls. SymPy's `evalf` states digits that it does not have."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, reduce
from threading import RLock

from flint import arb, ctx, fmpq
from sympy import Add, Basic, Mul, Pow, S, exp

from symstein.algebra.functions import Abs, Log

# Arb's precision is one setting for the whole process.
_PRECISION_LOCK = RLock()

# Each gives a ball that is not finite where it may have no real value.
_OPERATIONS: dict[type, Callable[..., arb]] = {
    Add: lambda *terms: reduce(operator.add, terms),
    Mul: lambda *factors: reduce(operator.mul, factors),
    Pow: operator.pow,
    exp: arb.exp,
    Log: arb.log,
    Abs: abs,
    type(S.Pi): arb.pi,
    type(S.Exp1): arb.const_e,
}


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work in Arb at this precision, undisturbed by other threads."""
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


@lru_cache(maxsize=1 << 14)
def is_elementary_constant(term: Basic) -> bool:
    """Whether it is made of rationals and pi by arithmetic, powers, exp, log and abs."""
    if type(term) in _OPERATIONS:
        return all(map(is_elementary_constant, term.args))
    return bool(term.is_Rational)


def constant_sign(constant: Basic) -> int | None:
    """1 or -1; None if the constant is 0, too near 0 to tell, or has no real value."""
    for bits in (64, 4096):
        with precision(bits):
            ball = ball_of(constant)
            if ball > 0 or ball < 0:
                return 1 if ball > 0 else -1
    return None


def exceeds(constant: Basic, size: int) -> bool:
    """Whether the constant is certainly larger than this in absolute value."""
    with precision(4096):
        return bool(abs(ball_of(constant)) > size)


def ball_of(constant: Basic) -> arb:
    if constant.is_Rational:
        return arb(fmpq(constant.p, constant.q))
    return _OPERATIONS[type(constant)](*map(ball_of, constant.args))
