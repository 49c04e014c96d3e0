"""Antiderivatives, guessed from the terms of the integrand as integration by parts would."""

from collections.abc import Iterator

from sympy import Add, Expr, Mul, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, substitute
from symstein.algebra.calculus import derivative
from symstein.algebra.elementary import log, real_power
from symstein.algebra.functions import Log
from symstein.algebra.integrals import Integral
from symstein.algebra.symbols import free
from symstein.budget import check_time
from symstein.kernel.cited.spaces import space_of
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem
from symstein.prover.calculus.line import by_primitive
from symstein.prover.calculus.same_sign import transcendental
from symstein.prover.calculus.undetermined_coefficients import combination
from symstein.prover.integrals.general import on_support
from symstein.prover.integrals.shapes import canonical_terms, shape_of
from symstein.prover.search.combinators import remembered

ROUNDS = 4
MAX_GUESSES = 20
MAX_SIZE = 250


def _terms(inside: Context, expr: Expr, t: Symbol) -> list[Expr]:
    return list(canonical_terms(inside, expr, lambda part: t in free(part)))


def _denominators(term: Expr, t: Symbol) -> set[Expr]:
    powers = (factor.as_base_exp() for factor in Mul.make_args(term) if t in free(factor))
    return {base for base, e in powers if e.is_Integer and e < 0}


def _guesses(inside: Context, term: Expr, functions: list[Expr], t: Symbol) -> Iterator[Expr]:
    """Products whose derivative holds the term."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(term) if t in free(factor)]
    for base, e in powers:
        if base.is_Add and e == -1 and not transcendental(base, t):
            yield log(-base if inside.holds(st.lt(base, 0)) else base)
        if isinstance(base, fn.Applied) and base.args[1] > 0 and base.args[2] == t:
            yield term / base * fn.Applied(base.name, base.args[1] - 1, t)
    yield term * t
    exponential = exp(Add(*(e for base, e in powers if base == S.Exp1)))
    bases = (base.base if base.is_Pow else base for base, _ in powers if base != S.Exp1)
    for part in dict.fromkeys(
        [exponential, *bases, *functions, *([log(t)] if term == 1 / t else [])]
    ):
        check_time()
        for slope in _terms(inside, derivative(part, t), t):
            cofactor = inside.tidy(term / slope)
            guess = inside.tidy(cofactor * part)
            # A guess that brings in a denominator or an exponential would lead only to more.
            is_tame = _denominators(guess, t) - _denominators(term, t) <= {t}
            if is_tame and len(transcendental(cofactor, t)) <= len(transcendental(term, t)):
                yield guess
    if functions and not term.has(fn.Special):
        shape = shape_of(inside, term, t)
        if shape.rest == 1 and shape.exponent.keys() == {t} and not shape.power.is_Integer:
            yield fn.LowerGamma(shape.power + 1, -shape.exponent[t] * t)


@remembered
def primitive_of(inside: Context, body: Expr, t: Symbol) -> Expr | None:
    functions = [n for n in transcendental(body, t) if isinstance(n, fn.Special | Log)]
    terms, seen = _terms(inside, body, t), set[Expr]()
    guesses: dict[Expr, Expr] = {}
    # Beside a special function in a divisor the guesses multiply, and the later ones never serve.
    divides = any(isinstance(d, fn.Special) for term in terms for d in _denominators(term, t))
    for _ in range(1 if divides else ROUNDS):
        fresh = [term for term in dict.fromkeys(terms) if term not in seen]
        seen.update(fresh)
        found = (g for term in fresh for g in _guesses(inside, term, functions, t))
        new = [g for g in dict.fromkeys(g.as_independent(t)[1] for g in found) if g not in guesses]
        new = [g for g in new if t in free(g)][: MAX_GUESSES - len(guesses)]
        if not new:
            return None
        guesses |= {guess: derivative(guess, t) for guess in new}
        if (weights := combination(inside, body, list(guesses.values()), t)) is not None:
            return Add(*(c * guess for c, guess in zip(weights, guesses, strict=True)))
        terms = [term for guess in new for term in _terms(inside, guesses[guess], t)]
    return None


def is_explicit(body: Expr) -> bool:
    """Whether an integrand is a formula of modest size, without kinks."""
    opaque = body.has(Binder, FamilyBinder, fn.Generator, fn.Field, *fn.KINKS)
    unknown = body.atoms(fn.Applied)
    is_flat = bool(unknown) and not any(node.args[1] for node in unknown)
    return not (opaque or is_flat) and body.count_ops() <= MAX_SIZE


def _has_a_residue(inside: Context, body: Expr, t: Symbol) -> bool:
    """Beside an exponential, a pole with a residue has no elementary antiderivative."""
    shape = shape_of(inside, body, t)
    if not (shape.exponent and shape.rest.is_polynomial(t)):
        return False
    for base, e in shape.lines.items():
        if e.is_Integer and e < 0:
            # A derivative of the regular part, over that part; factor by factor it stays short.
            factors = Mul.make_args(body * real_power(base, -e))
            ratio, rate = S.One, Add(*(derivative(factor, t) / factor for factor in factors))
            for _ in range(-int(e) - 1):
                ratio = inside.tidy(derivative(ratio, t) + ratio * rate)
            pole = -substitute(base, {t: 0}) / derivative(base, t)
            return bool(inside.tidy(substitute(ratio, {t: pole})) != 0)
    return False


def _needs_a_logarithm(inside: Context, body: Expr, t: Symbol) -> bool:
    """The derivative of a quotient by a special function divides by its square at least."""
    if not body.has(fn.Special) or body.has(Log):
        return False
    powers = (factor.as_base_exp() for factor in Mul.make_args(inside.tidy(body)))
    return any(e == -1 and isinstance(base, fn.Special) and t in free(base) for base, e in powers)


def by_guessing(within: Context, node: Integral) -> Theorem | None:
    space = space_of(node)
    if not is_explicit(body := space.body(node)):
        return None
    inside = on_support(within, space)
    if _has_a_residue(inside, body, space.point) or _needs_a_logarithm(inside, body, space.point):
        return None
    primitive = primitive_of(inside, body, space.point)
    return None if primitive is None else by_primitive(within, node, primitive)


def of_an_unknown_function(within: Context, node: Integral) -> Theorem | None:
    """Tried on the whole integrand, since none of its terms has an antiderivative by itself."""
    return by_guessing(within, node) if node.args[0].has(fn.Applied) else None
