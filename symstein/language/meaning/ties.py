"""A name that stands for a formula cannot move while that formula stays where it is."""

from contextlib import suppress

from sympy import Basic, Expr, Pow, Symbol

from symstein.algebra.functions import Applied, Field, Potential
from symstein.algebra.statements import Comparison, conjuncts
from symstein.algebra.symbols import Coordinate, free, real, vectors_in, vectors_of
from symstein.errors import InputError, Stuck
from symstein.language.meaning.conditions import Conditions
from symstein.language.meaning.elaborator import Elaborator
from symstein.language.meaning.values import formula_of
from symstein.language.syntax.tree import Refusal, name

_OF_THE_MODEL = {"p", "k", "sigma"}


def require_untied(
    reader: Elaborator, word: str, variable: Symbol, body: Basic, is_at_point: bool = False
) -> None:
    """After `lam = |theta|^2`, a risk is no constant function of lam.

    At a point, an equation may just say where a partial derivative is taken.
    """
    shown = _ingredients(body) - {word}
    for formula in _equals(reader, word):
        named = _ingredients(formula) - {word}
        moving = named - _OF_THE_MODEL or named
        if variable not in free(body) or not is_at_point:
            is_tied = bool(_linked(reader, moving, word) & shown)
        else:
            is_tied = (named == {"sigma"} or _is_a_length(formula)) and moving <= shown
        if is_tied:
            raise Stuck(f"the formula also depends on what {word} stands for")


def require_constants(reader: Elaborator, formula: Expr, *moving: str) -> None:
    """After `t = |x|^2`, t is no constant in a mean or a derivative over x."""
    for gap in _equations(reader):
        # An unknown function may well make its side of the equation a constant.
        if vectors_in(gap).intersection(moving) and not gap.has(Applied, Field, Potential):
            for symbol in free(formula) & free(gap) & set(map(real, _ingredients(gap))):
                raise Stuck(f"{symbol.name} varies here, as it is assumed: define it with `let`")


def _equations(reader: Elaborator) -> list[Expr]:
    return [
        part.lhs - part.rhs
        for hypothesis in reader.hypotheses
        for part in conjuncts(hypothesis)
        if isinstance(part, Comparison) and part.operator == "="
    ]


def _linked(reader: Elaborator, moving: set[str], word: str) -> set[str]:
    """With the names that further equations tie to these."""
    groups = (_ingredients(gap) - _OF_THE_MODEL - {word} for gap in _equations(reader))
    wider = moving.union(*(group for group in groups if group & moving))
    return moving if wider == moving else _linked(reader, wider, word)


def _equals(reader: Elaborator, word: str) -> list[Expr]:
    """The value that a `let` gives a name, or the gaps of the assumed equations that have it."""
    if word in reader.bound:
        return []
    if reader.names.kind(word) == "let":
        # A `let` that has no value here is tied to nothing here.
        aside = reader.context(conditions=Conditions(), met={}, sure_of=[], draws=None)
        with aside, suppress(Refusal, InputError):
            return [formula_of(reader.value(name(word)))]
    return [gap for gap in _equations(reader) if word in _ingredients(gap)]


def _ingredients(term: Basic) -> set[str]:
    symbols = (s for s in free(term) if not isinstance(s, Coordinate))
    return {word for s in symbols for word in vectors_of(s) or (s.name,)} - {"ones"}


def _is_a_length(formula: Expr) -> bool:
    """Such as |theta|^2/2; a ratio is rather a point at which some other variable is taken."""
    divisors = (node.base for node in formula.atoms(Pow) if node.exp.is_negative)
    return bool(vectors_in(formula)) and not any(map(vectors_in, divisors))
