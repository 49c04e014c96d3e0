"""Whether a product of formulas is integrable at the end of a path, from its leading term."""

from contextlib import suppress

import numpy as np
from sympy import Expr, Pow, S, exp

from symstein.algebra.asymptotics import Asymptotics, LeadingTerm, h
from symstein.algebra.binding import substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import log
from symstein.algebra.integrals import Integral
from symstein.algebra.linear import split
from symstein.algebra.signs import is_nonpositive
from symstein.algebra.statements import All, Defined, Either, Proviso, Relation, Statement
from symstein.algebra.symbols import free
from symstein.enclosures import enclose
from symstein.errors import Stuck
from symstein.numeric.codegen import compile_scalar
from symstein.numeric.landmarks import obvious_sign
from symstein.numeric.posteriors import marginal_of

_SIGNS = {"=": (0,), "!=": (-1, 1), "<": (1,), "<=": (0, 1)}


def holds(statement: Statement) -> bool:
    """True only for a statement about constants that is certainly true."""
    if isinstance(statement, All | Proviso):
        return all(map(holds, statement.args))
    if isinstance(statement, Either):
        return any(map(holds, statement.args))
    if isinstance(statement, Defined):
        return sign_of(statement.args[0] ** 2 + 1) == 1 and not free(statement)
    if not isinstance(statement, Relation):
        return False
    return sign_of(statement.rhs - statement.lhs) in _SIGNS[statement.operator]


def fails(statement: Statement) -> bool:
    """True only for a statement about constants that is certainly false."""
    if isinstance(statement, All | Either):
        return (any if isinstance(statement, All) else all)(map(fails, statement.args))
    if not isinstance(statement, Relation):
        return False
    return sign_of(statement.rhs - statement.lhs) not in (None, *_SIGNS[statement.operator])


def sign_of(constant: Expr) -> int | None:
    if constant.is_Rational:
        return int(constant.p > 0) - int(constant.p < 0)
    if sign := obvious_sign(constant):
        return sign
    if not free(constant):
        with suppress(Stuck):
            ball = enclose(constant, bits=16)
            if not ball.contains(0):
                return 1 if ball > 0 else -1
    is_small = all(not e.exp.is_Rational or abs(e.exp) < 20 for e in constant.atoms(Pow))
    return 0 if is_small and constant.expand() == 0 else None


ASYMPTOTICS = Asymptotics(holds)


def grows_exponentially(expr: Expr) -> bool:
    try:
        terms = ASYMPTOTICS.expand(expr)
    except Stuck:
        return not _falls_steadily(log(expr**2) + 40 * log(h))
    return any(
        t.rate != 0 and ASYMPTOTICS.trend(LeadingTerm(None, rate=t.rate)) != -1 for t in terms
    )


def converges(root: Expr, weight: Expr) -> bool:
    """Whether root^2 * weight is integrable against dh/h at h = 0. Raises `Stuck` if unknown."""
    try:
        roots = ASYMPTOTICS.expand(root)
        terms = [a * a * b for a in roots for b in ASYMPTOTICS.expand(weight)]
        verdicts = [_is_integrable(term) for term in terms]
        if all(verdicts):
            return True
        if verdicts == [False] and ASYMPTOTICS.sign(terms[0].coefficient):
            return False
    except Stuck:
        pass
    if (bounds := _without_posterior_factors(root)) and all(converges(b, weight) for b in bounds):
        return True
    # No expansion, as of an integral with a parameter. A steady fall lets the quadrature try.
    if _falls_steadily(log(root**2) + log(weight)):
        return True
    raise Stuck("whether the risk is finite could not be decided from the formula")


def _without_posterior_factors(root: Expr) -> list[Expr]:
    """The terms of a sum, less the factors of posterior means: a falling prior's is bounded."""
    parts = split(root, lambda part: part.has(Integral)) if root.has(Integral) else {}
    marginals = [marginal_of(part) for part in parts if part != 1]
    return [*parts.values()] if all(m is not None and _ends_falling(m) for m in marginals) else []


def _ends_falling(marginal: Integral) -> bool:
    prior = marginal.at(w := marginal.fresh())
    if free(prior) != {w}:
        return False
    try:
        terms = ASYMPTOTICS.expand(substitute(derivative(prior, w), {w: 1 / h}))
    except Stuck:
        return False
    return all(
        term.coefficient is not None and ASYMPTOTICS.sign(term.coefficient) == -1 for term in terms
    )


def _is_integrable(term: LeadingTerm) -> bool | None:
    trend = ASYMPTOTICS.trend(LeadingTerm(None, term.power, S.Zero, term.rate))
    return None if trend is None else trend == -1 or (trend == 0 and bool(term.logs < -1))


def _falls_steadily(logarithm: Expr) -> bool:
    if free(logarithm) - {h} or logarithm.has(S.ComplexInfinity, S.NaN):
        return False
    function = compile_scalar(logarithm, [h])
    values = function(10.0 ** np.array([-5.0, -7.0, -9.0, -11.0]))
    inner = (node for part in logarithm.atoms(Integral) for node in part.atoms(exp))
    if np.isnan(values).any() and all(is_nonpositive(node.args[0]) for node in inner):
        # An integral in the rule may be out of the quadrature's reach so far out. Nearer
        # points will do, unless it holds an exponential that could take over beyond them.
        values = function(10.0 ** np.array([-1.0, -3.0, -5.0]))
    with np.errstate(invalid="ignore"):
        return bool(np.all((np.diff(values) < -0.2) | (values[1:] == -np.inf)))
