"""SURE as a function of one parameter, for each vector of the data in turn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Symbol, Tuple

from symstein.algebra import functions as fn
from symstein.algebra.binding import rebuilt, substitute
from symstein.algebra.signs import is_positive
from symstein.algebra.statements import Relation, Statement
from symstein.algebra.symbols import (
    NONNEGATIVE,
    POSITIVE,
    REAL,
    coordinate,
    free,
    has_coordinate,
    x_i,
)
from symstein.algebra.vectors import Total
from symstein.errors import InputError
from symstein.numeric.declared.setting import DeclaredFormula
from symstein.numeric.images import Image
from symstein.numeric.rules import Requirement, Signature
from symstein.numeric.runtime.wide import Floats

# Powers of a sigma outside this range, or outside its inverse, would leave the range of floats.
MAX_SIGMA = 1e30


@dataclass(frozen=True)
class Objective:
    """For one vector. `row` has the signature's arguments, in which the formulas are."""

    parameter: Symbol
    # Its sum over the coordinates has the kinks of SURE, and unless `is_costly` it is SURE.
    summand: Expr
    needed: tuple[Requirement, ...]
    signature: Signature
    row: Sequence[Floats]
    # The risk of x.
    usual: float
    sure: Callable[[Floats], Any]
    # Whether each value of the parameter takes a matrix of its own.
    is_costly: bool = False
    # The other inputs, whose sizes show where the parameter may act.
    matrices: Sequence[Floats] = ()


def check_name(name: str, scalars: Sequence[str], given: Mapping[str, Any]) -> None:
    if not isinstance(name, str) or name not in scalars:
        has = ", ".join(scalars) or "none"
        raise InputError(f"the formula has no scalar parameter {name} to tune; it has {has}")
    if name in given:
        raise InputError(f"{name} is to be tuned, so it takes no value; give bounds=(lo, hi)")


def check_scale(variance: float) -> float:
    if not MAX_SIGMA**-2 <= variance <= MAX_SIGMA**2:
        raise InputError(f"tuning needs sigma between {1 / MAX_SIGMA:g} and {MAX_SIGMA:g}")
    return variance


@lru_cache(maxsize=32)
def symbol_named(declared: DeclaredFormula, name: str) -> Symbol:
    terms = (declared.formula, *declared.operators.codes.values())
    return next(symbol for term in terms for symbol in free(term) if symbol.name == name)


def _not_implied(needed: tuple[Requirement, ...]) -> tuple[Requirement, ...]:
    """Without those, such as c + D_i != 0, that follow from the assumed signs of single names."""
    signed = {
        each.rhs: Dummy(**(POSITIVE if each.operator == "<" else NONNEGATIVE))
        for each, _ in needed
        if isinstance(each, Relation) and "<" in each.operator
        if each.lhs == 0 and each.rhs.is_Symbol
    }

    def is_implied(each: Statement) -> bool:
        if not isinstance(each, Relation) or each.operator == "=" or each.has(Total, Image):
            return False
        gap = substitute(each.rhs - each.lhs, signed)
        is_strict = is_positive(gap) or (each.operator == "!=" and is_positive(-gap))
        return is_strict and not (each.lhs == 0 and each.rhs in signed)

    return tuple(each for each in needed if not is_implied(each[0]))


@dataclass(frozen=True)
class TuningPlan:
    """The formulas with a name for each sum and image that is the same for every value tried."""

    parameter: Symbol
    summand: Expr
    needed: tuple[Requirement, ...]
    of_the_others: tuple[Requirement, ...]
    signature: Signature
    frozen: dict[str, Expr]
    is_costly: bool


@lru_cache(maxsize=32)
def planned(
    declared: DeclaredFormula, name: str, given: frozenset[str], more: tuple[Requirement, ...]
) -> TuningPlan:
    operators, parameter, names = (
        declared.operators,
        symbol_named(declared, name),
        dict[Expr, Expr](),
    )

    def is_hidden(term: Basic) -> bool:
        """Whether the parameter is in one of its constants."""
        return name in operators.sources(*free(term) - {parameter})

    def frozen(node: Basic) -> Any:
        if isinstance(node, Total | Image) and parameter not in free(node):
            word = f"#{len(names)}"
            fresh = coordinate(word) if has_coordinate(node) else Symbol(word, **REAL)
            return names.setdefault(node, fresh)
        return rebuilt(node, list(map(frozen, node.args))) if node.args else node

    summand = declared.sure_summand
    is_costly = is_hidden(summand)
    if is_costly or any(parameter in free(node) for node in summand.atoms(Image)):
        kinks = (n for n in summand.atoms(*fn.KINKS) if parameter in free(n) and not is_hidden(n))
        summand = Total(Add(*kinks) + parameter * x_i)
    requirements = _not_implied(declared.checkable({*given, name}) + more)
    own = [(s, why) for s, why in requirements if parameter in free(s) and not is_hidden(s)]
    needed, summand = tuple((frozen(s), why) for s, why in own), frozen(summand)
    signature = Signature.of(Tuple(summand, parameter, *(statement for statement, _ in needed)))
    if signature.matrices:
        raise InputError(f"{name} cannot be tuned: the place of a kink has no closed form")
    others = tuple(each for each in requirements if name not in operators.sources(each[0]))
    by_name = {getattr(new, "vector", new.name): node for node, new in names.items()}
    return TuningPlan(parameter, summand, needed, others, signature, by_name, is_costly)
