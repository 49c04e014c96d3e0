"""That an example meets some hypotheses: a witness must, and a proof needs one that does."""

from collections.abc import Iterable, Sequence

from sympy import Add, Basic, Dummy, Mul, S, Symbol

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, substitute
from symstein.algebra.domains import explicit, of_its_kind, smooth_at
from symstein.algebra.signs import is_positive
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import (
    NONNEGATIVE,
    POSITIVE,
    Generic,
    free,
    free_in,
    is_pointwise,
    k,
    p,
    vectors_in,
    xx,
)
from symstein.enclosures import enclose
from symstein.errors import Stuck
from symstein.kernel.context import context
from symstein.kernel.examples import Example
from symstein.kernel.theorem import Given, Prover
from symstein.models.laws import (
    AnyMixture,
    Contaminated,
    Isotropic,
    Law,
    Mixture,
    Normal,
    Spherical,
    StudentT,
)
from symstein.models.regularity import UNKNOWNS


def admit(
    example: Example,
    hypotheses: Sequence[Statement],
    about: Statement,
    prove: Prover,
    allow_singular: bool = False,
) -> tuple[Given, tuple[str, ...]]:
    """Show that an example meets the hypotheses, and leaves nothing open in them or in `about`.

    Also name its fields that are not smooth.
    """
    whole = st.All(about, *hypotheses)
    numbers = [*example.scalars.values(), *(c for v in example.vectors.values() for c in v)]
    if free_in(numbers) or p not in example.scalars:
        raise Stuck("an example needs numbers, and a dimension")
    if free_in(example.laws.values()) - {p, k}:
        raise Stuck("an example's law needs numbers")
    if vectors_in(st.All(*example.scalars)):
        raise ValueError("an inner product takes its value from the vectors")
    # Shown from nothing, since the example's own context is consistent only if they hold.
    kinds = (of_its_kind(symbol, value).goal for symbol, value in example.scalars.items())
    _require(Given(context(), prove), Example({}), (*kinds, *example.conditions()))
    given = Given(example.context(), prove)
    for name, law in example.laws.items():
        _check_class(law, name, whole)
        _require(given, example, law.conditions())
    _check_complete(example, whole)
    singular = tuple(n for n in example.functions if not _is_smooth(given, example, n, whole))
    if singular and not (allow_singular and _fields(whole).issuperset(singular)):
        raise Stuck(f"{singular[0]} is not shown to be smooth")
    _require(given, example, st.conjuncts(st.All(*hypotheses)))
    return given, singular


def _require(given: Given, example: Example, statements: Iterable[Statement]) -> None:
    given.require(*at_example(example, (s for s in statements if not _is_evident(example, s))))


def _is_evident(example: Example, statement: Statement) -> bool:
    """Whether it is a relation between numbers that exact or ball arithmetic shows at once."""
    if isinstance(statement, st.Defined) and statement.args[0].is_Rational:
        return True
    if not isinstance(statement, st.Relation) or is_pointwise(statement):
        return False
    if statement.has(Binder, FamilyBinder, fn.Unknown):
        return False
    # Left unevaluated, so that a part without a value cannot cancel.
    gap = Add(statement.rhs, Mul(-1, statement.lhs, evaluate=False), evaluate=False)
    try:
        ball = enclose(gap, {symbol: example.value(symbol) for symbol in free(gap)})
    except Stuck:
        return False
    signs = [sign for sign, is_so in ((1, ball > 0), (0, ball == 0), (-1, ball < 0)) if is_so]
    return any(map(statement.allows, signs))


def _check_complete(example: Example, whole: Statement) -> None:
    particular = example.particular(whole)
    parameters = (s for s in free(particular) if not (vectors_in(s) or isinstance(s, Generic)))
    # A proviso may name a vector that was averaged out. It is then shown for all its values.
    exact = (part for part in st.conjuncts(particular) if not isinstance(part, st.Proviso))
    unfixed = vectors_in(st.All(*exact)) - {"x", "u", "ones", *example.vectors}
    if particular.has(*UNKNOWNS) or unfixed or any(s not in example.scalars for s in parameters):
        raise Stuck("the example leaves something open")


def at_example(example: Example, statements: Iterable[Statement]) -> list[Statement]:
    return [example.particular(explicit(statement)) for statement in statements]


def _check_class(law: Law, name: str, whole: Statement) -> None:
    """That a law is a member of the class for which it stands in."""
    unknown = AnyMixture if name == "V" else Spherical if whole.has(Spherical) else Isotropic
    law.require(unknown.capabilities)
    # Not any mixture: in the gaps of a mixing density, a formula in V would still need a value.
    weight = law.parameters[0].at(Dummy(**POSITIVE)) if isinstance(law, Mixture) else S.Zero
    is_mixture = isinstance(law, Normal | StudentT | Contaminated) or is_positive(weight)
    belongs = is_mixture or name != "V"
    residuals = {known.residual for known in whole.atoms(Law)} or {law.residual}
    if law.is_unknown or not belongs or law.scale != 1 or residuals != {law.residual}:
        raise Stuck("the example's law is not one of the model's")


def _fields(whole: Statement) -> set[str]:
    return {node.name for node in whole.atoms(fn.Field, fn.Potential)}


def _is_smooth(given: Given, example: Example, name: str, whole: Statement) -> bool:
    function, point = example.functions[name], Dummy("t")
    is_field = name in _fields(whole)
    has_generic = any(isinstance(symbol, Generic) for symbol in free(function(point)))
    if has_generic or not vectors_in(function.body) <= ({"x", "ones"} if is_field else set()):
        raise Stuck(f"{name} depends on more than its arguments")
    # What is smooth up to 0 extends smoothly, and no other values matter.
    guard = st.ge(point, 0) if _only_from_zero_on(given, example, whole, name) else st.TRUE
    # The symbol |x|^2 is taken to be positive; one that may be 0 covers the origin too.
    body = example.spelled_out(function(point))
    body = substitute(body, {xx: Dummy("size", **NONNEGATIVE)})
    smooth = st.all_of(
        *(smooth_at(body, symbol).goal for symbol in {point, *_moving(example, body)})
    )
    condition = st.implies(guard, example.particular(explicit(smooth)))
    return _shown(given, st.Everywhere(condition) if is_field else st.ForAll(condition, point))


def _moving(example: Example, term: Basic) -> list[Symbol]:
    return [s for s in free(term) if s not in example.scalars or isinstance(s, Generic)]


def _shown(given: Given, statement: Statement) -> bool:
    try:
        given.require(statement)
    except Stuck:
        return False
    return True


def _only_from_zero_on(
    given: Given, example: Example, term: Basic, name: str, guard: Statement = st.TRUE
) -> bool:
    """Whether a function is taken only at arguments >= 0."""
    if isinstance(term, st.Increasing):
        term = term.meaning()
    parts = term.args
    if isinstance(term, st.Implies):
        guard = st.all_of(guard, parts[0]) if not parts[0].has(fn.Unknown) else guard
    elif isinstance(term, Binder) and term.has(fn.Unknown):
        parts = (term.at(term.fresh()), *parts[2:])
    elif isinstance(term, fn.Applied | fn.Field) and term.name == name:
        if not given.context.holds(example.particular(st.implies(guard, st.ge(parts[-1], 0)))):
            return False
    return all(_only_from_zero_on(given, example, part, name, guard) for part in parts)


def require_open(given: Given, example: Example, region: Statement) -> None:
    """The region holds at the example's point, and by continuity near it."""
    for part in st.conjuncts(region):
        if not isinstance(part, st.Relation) or part.operator not in ("<", "!="):
            raise ValueError("the region is not open")
        spelled = example.spelled_out(part)
        sides = spelled.args[1:]
        smooth = (
            smooth_at(side, symbol).goal for symbol in _moving(example, spelled) for side in sides
        )
        at_point = example.inserted(explicit(st.all_of(spelled, *smooth)))
        if is_pointwise(at_point):
            raise Stuck("the region cannot be evaluated at the point")
        given.require(at_point)
