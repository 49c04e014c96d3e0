"""Whether a rule with matrices has a SURE.

That depends only on its jumps and poles, which a linear change of the data does not alter. So each
part that is not linear is put, as a rule in the usual setting, to the test that `check` uses.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial

from sympy import Add, Basic, Expr, Mul, S

from symstein.algebra import statements as st
from symstein.algebra.binding import rebuilt, replace, rewrite, substitute
from symstein.algebra.signs import is_positive
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    coordinate,
    free,
    has_data,
    p,
    real,
    x_i,
    xx,
)
from symstein.algebra.vectors import Total, Vector, coordinate_product, total
from symstein.errors import InputError, Stuck
from symstein.estimators.spherical import unbiased_if
from symstein.language import to_text
from symstein.numeric.declared import calculus
from symstein.numeric.declared.setting import DeclaredFormula
from symstein.numeric.images import Image
from symstein.numeric.rules import Requirement

# Gives the value of a constant, or None to leave it a symbol.
Values = Callable[[Expr], Expr | None]
# Conditions that are enough for one part of the rule. It raises `InputError` if none are found.
Option = Callable[[Values], tuple[Requirement, ...]]


@lru_cache(maxsize=8)
def options(declared: DeclaredFormula) -> list[list[Option]]:
    """For each part of the rule, the ways in which Stein's identity may be shown for it."""
    rule, operators = declared.formula, declared.operators
    if calculus.degree(rule) < float("inf"):
        return []
    parts = calculus.combination(rule, operators)
    if parts and all(_is_of_one_form(factor) for factor, _ in parts[1:]):
        return [list(_of_form(declared, factor, part)) for factor, part in parts[1:]]
    curved = Add(*(term for term in Add.make_args(rule) if calculus.degree(term) > 1))
    inner = curved.as_independent(*filter(has_data, Mul.make_args(curved)), as_Add=False)[1]
    while isinstance(inner, Image):
        inner = inner.body
    leaf, *others = calculus.leaves(inner)
    if not others and calculus.degree(leaf) == 1:
        rule = replace(inner, {leaf: x_i})
    if any(map(has_data, rule.atoms(Image))):
        raise Stuck("Stein's identity is not shown for a rule of this form")
    return [[partial(_conditions, declared, rule, p, (), "")]]


def _is_of_one_form(factor: Expr) -> bool:
    return [calculus.degree(form) for form in calculus.forms(factor)] == [2]


def _of_form(declared: DeclaredFormula, factor: Expr, part: Expr) -> Iterator[Option]:
    """As a function of |x|^2 in as many dimensions as the form has rank."""
    operators, (form,) = declared.operators, calculus.forms(factor)
    square = calculus.square(form, operators)
    rank = operators.scalar("square_rank", square)
    matrix = calculus.as_argument(calculus.jacobian(part, operators), operators)
    vanishes = operators.scalar("vanishes", square, matrix, calculus.at_zero(part, operators))
    radial = calculus.in_forms(factor, {form: xx})
    is_square = st.ge(rank, S.One), "a quadratic form that is never negative, to have a SURE"
    is_centred = st.eq(vanishes, S.One), "a weaker pole, to have a SURE"
    about = ", where p is the rank of its quadratic form"
    yield partial(_conditions, declared, radial * x_i, rank, (is_square, is_centred), about)
    yield partial(_conditions, declared, radial, rank, (is_square,), about)


def _conditions(
    declared: DeclaredFormula,
    rule: Expr,
    size: Expr,
    premises: tuple[Requirement, ...],
    about: str,
    values: Values,
) -> tuple[Requirement, ...]:
    """For a rule in `size` dimensions. Its constants get plain names while it is looked at."""
    names: dict[Expr, Expr] = {}
    summed = {s for t in rule.atoms(Total) if has_data(t) for s in t.atoms(Coordinate)} - {x_i}

    def plain(node: Basic) -> Basic:
        if node == p == size or node in (x_i, xx):
            return node
        if node.is_Symbol or (isinstance(node, Total | Image) and not has_data(node)):
            fresh = (coordinate if node in summed else real)(f"c{len(names) + 1}")
            known = values(node)
            return names.setdefault(node, fresh) if known is None else known
        parts = [plain(arg) for arg in node.args]
        return (
            total(parts[0]) if isinstance(node, Total) else rebuilt(node, parts) if parts else node
        )

    text, own = to_text(Vector(plain(rule))), set(names)
    assumed = [
        plain(each)
        for each, _ in declared.requirements
        if free(each) and free(each) <= own and not each.has(Total)
    ]
    assumed += [st.gt(new, 0) for old, new in names.items() if is_positive(old)]
    kinds = [
        f"vector {new.vector}" if isinstance(new, Coordinate) else f"real {new}"
        for new in names.values()
    ]
    dimension = values(size)
    found = unbiased_if(
        text,
        "\n".join([*kinds, *map(to_text, assumed)]),
        () if dimension is None else ((p, dimension),),
    )
    back: Mapping[Basic, Expr] = {new: old for old, new in names.items()} | {p: size}
    if isinstance(found, str):
        raise InputError(f"this estimator has no SURE: {_in_own_names(found, names)}")

    def restored(node: Basic) -> Expr | None:
        if isinstance(node, Inner):
            return Total(substitute(coordinate_product(node), back))
        return back.get(node)

    return premises + tuple(
        (
            rewrite(each, restored),
            f"{_in_own_names(to_text(each), names)} to have a SURE{about * (p in free(each))}",
        )
        for each in found
    )


def _in_own_names(text: str, names: Mapping[Expr, Expr]) -> str:
    for old, new in reversed(list(names.items())):
        is_vector = isinstance(new, Coordinate)
        word = old.vector if is_vector else str(old).replace("[i]", "_i")
        text = text.replace(new.vector if is_vector else new.name, word)
    return text
