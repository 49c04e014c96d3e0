"""Putting a verdict before the second opinion, in the plain numbers that it takes."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from sympy import Basic, Dummy, Expr, lambdify

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, substitute
from symstein.algebra.symbols import POSITIVE, Coordinate, Inner, free, k, p, sigma
from symstein.algebra.vectors import Total
from symstein.errors import InputError, Stuck
from symstein.kernel.examples import Example
from symstein.kernel.refutation import Refutation
from symstein.language import Claim, to_sympy
from symstein.language.resolution.terms import Sort, Terms
from symstein.models import laws
from symstein.models.named import model_of
from symstein.opinion import NumericLaw, Opinion, Point, on_proof, on_witness
from symstein.prover.search.combinators import attempt

# For working out how far apart a refutation puts two sides that look equal.
SECONDS = 0.5


def of_proof(claim: Claim, holds_if: str = "", seed: int = 0, closely: bool = True) -> Opinion:
    with suppress(InputError, Stuck):
        if terms := claim.terms_assuming(holds_if):
            return on_proof(terms, seed, closely)
    return Opinion()


def of_correction(claim: Claim, correction: str) -> Opinion:
    with suppress(InputError, Stuck):
        if claim.reader:
            return of_proof(claim.reader.claim(correction))
    return Opinion()


def of_refutation(refutation: Refutation) -> Opinion:
    claim, example, failure = refutation.claim, refutation.example, refutation.failure
    if claim.terms is None:
        return Opinion()
    is_about_values = failure.part in claim.conditions or any(
        fact.conclusion.has(st.Infinite, st.Not) for fact in failure.facts
    )

    def shortfall() -> float:
        from symstein.refuter import witnesses

        gap = None if is_about_values else attempt(SECONDS, witnesses.shortfall, refutation)
        return gap or 0

    return on_witness(claim.terms, _point(claim, claim.terms, example), shortfall, is_about_values)


def _point(claim: Claim, terms: Terms, example: Example) -> Point:
    """What cannot be handed over is left out, and the second opinion is silent if it needs that."""
    setting: dict[str, Any] = {}
    values: dict[str, Any] = {}
    for symbol, value in example.scalars.items():
        (setting if symbol in (p, k, sigma) else values)[symbol.name] = _number(value)
    for name, vector in example.vectors.items():
        numbers = {entry: _number(entry) for entry in set(vector)}
        (setting if name in ("x", "u", "theta") else values)[name] = [numbers[e] for e in vector]
    parts = (terms.statement, *terms.assumptions)
    for unknown in {t.variable for part in parts for t in part.walk() if t.op == "apply"}:
        with suppress(Stuck):
            if function := example.functions.get(unknown.word):
                compiled = _compiled(example, function.body, function.variable)
                values[unknown.word] = _taking(unknown.sort, compiled)
    with suppress(Stuck):
        if len(example.laws) == 1:
            return Point(setting, values, _law(example, *example.laws.values()))
    return Point(setting, values)


def _number(value: Expr) -> float:
    """NaN for a number that is too small for a float."""
    try:
        number = float(value if value.is_Rational else to_sympy(value))
    except TypeError:
        return np.nan
    return number if number or value == 0 else np.nan


def _law(example: Example, law: laws.Law) -> NumericLaw:
    model, parameters = model_of(law)

    def plain(parameter: Basic) -> Any:
        if not isinstance(parameter, laws.Profile):
            return _number(substitute(parameter, example.scalars))
        variable = Dummy(**POSITIVE)
        return _taking(Sort.FUNCTION, _compiled(example, parameter.at(variable), variable))

    return NumericLaw(model.word, tuple(map(plain, parameters)))


def _taking(sort: Sort, function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    """With just the arguments that an unknown of this sort has."""
    if sort is Sort.FIELD:
        return function
    return lambda value: function(value, 0.0) if sort is Sort.POTENTIAL else function(None, value)


def _compiled(example: Example, body: Expr, variable: Expr) -> Callable[[Any, Any], Any]:
    """A NumPy function of x and of the variable."""
    body = substitute(body, {s: v for s, v in example.scalars.items() if s != variable})
    symbols = sorted(free(body) - {variable}, key=str)
    is_known = all(isinstance(symbol, Inner | Coordinate) for symbol in symbols)
    if not is_known or body.has(Binder, FamilyBinder, Total, fn.Special):
        raise Stuck("this is no elementary function")
    stand_ins = {symbol: Dummy() for symbol in (variable, *symbols)}
    arguments = [to_sympy(stand_in) for stand_in in stand_ins.values()]
    formula = lambdify(arguments, to_sympy(substitute(body, stand_ins)), "numpy")

    def function(x: Any, scalar: Any) -> Any:
        def vector(name: str) -> Any:
            return {"x": x, "ones": np.ones_like(x)}.get(name, np.nan)

        def value(symbol: Any) -> Any:
            if isinstance(symbol, Coordinate):
                return vector(symbol.vector)
            first, second = map(vector, symbol.vectors)
            return np.sum(first * second + 0 * x, -1, keepdims=True)

        return formula(scalar, *map(value, symbols)) + 0.0 * np.atleast_2d(scalar)

    return function
