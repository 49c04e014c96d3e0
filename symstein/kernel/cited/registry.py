"""The list of the cited theorems, and the names under which results credit them.

A schema's docstring is its statement. The first paragraph gives the premises and the conclusion as
mathematics, and one that begins "Source:" gives a reference; the manual prints these two. Any
further paragraph says how the arguments spell the statement.
"""

from collections.abc import Callable
from enum import StrEnum
from importlib import import_module
from pkgutil import iter_modules
from typing import Concatenate, ParamSpec

from symstein.algebra.statements import Statement
from symstein.kernel import cited as package
from symstein.kernel.theorem import Given, Schema, Theorem, facts_behind
from symstein.models.laws import Capability

P = ParamSpec("P")
_SCHEMAS: dict[str, Schema[...]] = {}


class TheoremFamily(StrEnum):
    """Theorems that share an idea. An entry's `cites` may name a whole family."""

    BY_PARTS = "integration by parts"
    POLAR = "polar decomposition"
    POISSON_MIXTURE = "Poisson mixture"
    FUBINI = "Fubini's theorem"
    COVARIANCE = "covariance inequality"
    VARIATION = "variation diminishing"
    MEAN_VALUE_INEQUALITY = "mean-value inequality"
    ANDERSON = "Anderson's theorem"
    BLYTH = "Blyth's lemma"
    PRIORS = "minimax Bayes rules"
    COMPARISON = "comparison test"
    FUNDAMENTAL = "fundamental theorem of calculus"
    CHANGE_OF_VARIABLE = "change of variable"
    MEAN_VALUE = "mean value theorem"
    GAMMA = "Gamma integral"
    BETA = "Beta integral"
    SPECIAL_FUNCTIONS = "special functions"
    DENSITIES = "densities and probabilities"
    CALCULUS = "limits, derivatives and sums"
    LINEARITY = "linearity"
    MONOTONICITY = "monotonicity"


# Results name these last, and an entry may use them without citing them.
ROUTINE = frozenset(
    {
        TheoremFamily.SPECIAL_FUNCTIONS,
        TheoremFamily.DENSITIES,
        TheoremFamily.CALCULUS,
        TheoremFamily.LINEARITY,
        TheoremFamily.MONOTONICITY,
    }
)


def cited(
    name: str, family: TheoremFamily, needs: Capability = Capability.NONE
) -> Callable[[Callable[Concatenate[Given, P], Statement]], Schema[P]]:
    """`name` is what a statistician would call this one theorem, and what results print."""

    def register(infer: Callable[Concatenate[Given, P], Statement]) -> Schema[P]:
        if name in _SCHEMAS:
            raise ValueError(f"two cited theorems are called {name}")
        _SCHEMAS[name] = schema = Schema(name, family, infer, needs)
        return schema

    return register


def schemas() -> list[Schema[...]]:
    """Every cited theorem, by name."""
    for module in iter_modules(package.__path__, f"{package.__name__}."):
        import_module(module.name)
    return sorted(_SCHEMAS.values(), key=lambda schema: schema.name.lower())


def family_of(reason: str) -> str:
    """The family of the cited theorem with this name; any other reason stands for itself."""
    return _SCHEMAS[reason].family if reason in _SCHEMAS else reason


def credited(*theorems: Theorem) -> tuple[str, ...]:
    """Every cited theorem that the proofs use, the routine ones last, and then the named facts."""
    names = {name for theorem in theorems for name in theorem.cited}
    return (
        *sorted(names, key=lambda name: (family_of(name) in ROUTINE, name.lower())),
        *sorted((fact.title for fact in facts_behind(*theorems)), key=str.lower),
    )
