"""A name that stands for a formula cannot move while that formula stays where it is."""

from contextlib import suppress

from sympy import Basic, Expr, Pow, Symbol

from symstein.algebra.statements import Comparison, conjuncts
from symstein.algebra.symbols import Coordinate, free, integer, real, vectors_in, vectors_of
from symstein.errors import InputError, Stuck
from symstein.language.meaning.conditions import Conditions
from symstein.language.meaning.elaborator import Elaborator
from symstein.language.meaning.values import formula_of
from symstein.language.syntax.tree import Refusal, name


def require_untied(reader: Elaborator, word: str, variable: Symbol, body: Basic) -> None:
    """After `lam = |theta|^2`, a risk is no constant function of lam."""
    shown = _ingredients(body) - {word}
    for formula in _equals(reader, word):
        named = _ingredients(formula) - {word}
        moving = named - {"p", "k", "sigma"} or named
        if variable not in free(body):
            is_tied = bool(moving & shown)
        else:
            is_tied = (named == {"sigma"} or _is_a_length(formula)) and moving <= shown
        if is_tied:
            raise Stuck(f"the formula also depends on what {word} stands for")


def _equals(reader: Elaborator, word: str) -> list[Expr]:
    """The value that a `let` gives a name, or the gaps of the assumed equations that have it."""
    if word in reader.bound:
        return []
    if reader.names.kind(word) == "let":
        # A `let` that has no value here is tied to nothing here.
        aside = reader.context(conditions=Conditions(), met={}, sure_of=[], draws=None)
        with aside, suppress(Refusal, InputError):
            return [formula_of(reader.value(name(word)))]
    return [
        part.lhs - part.rhs
        for hypothesis in reader.hypotheses
        for part in conjuncts(hypothesis)
        if isinstance(part, Comparison) and part.operator == "="
        if free(part) & {real(word), integer(word)}
    ]


def _ingredients(term: Basic) -> set[str]:
    symbols = (s for s in free(term) if not isinstance(s, Coordinate))
    return {word for s in symbols for word in vectors_of(s) or (s.name,)} - {"ones"}


def _is_a_length(formula: Expr) -> bool:
    """Such as |theta|^2/2; a ratio is rather a point at which some other variable is taken."""
    divisors = (node.base for node in formula.atoms(Pow) if node.exp.is_negative)
    return bool(vectors_in(formula)) and not any(map(vectors_in, divisors))
