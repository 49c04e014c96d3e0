"""Refutations, and the only rule that makes one.

An example refutes a claim if it meets every hypothesis, and the claim, taken as a further
hypothesis there, rules out an open set of data that holds the example's own point.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sympy import Expr, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes
from symstein.algebra.domains import of_its_kind, with_explicit_guards
from symstein.algebra.extended import Dominates
from symstein.algebra.integrals import LIMITING, Counting, Expectation, Integral
from symstein.algebra.signs import is_positive
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free
from symstein.algebra.vectors import Total
from symstein.kernel.cited.series import terms_do_not_shrink
from symstein.kernel.context import context
from symstein.kernel.examples import Example
from symstein.kernel.instances import admit, at_example, require_open
from symstein.kernel.theorem import Given, Prover, Theorem, decide
from symstein.language import Claim
from symstein.language.meaning.conditions import erased

_SEAL = object()


@dataclass(frozen=True)
class Failure:
    """How a claim is said to fail at an example.

    `part` is a conjunct of the claim or of its conditions, and `instances` are values for its
    leading "for all". `facts` are theorems in the example's context with `sums`; by them the
    part is false throughout `region`, which is a conjunction of strict comparisons.
    """

    part: Statement
    instances: tuple[Expr, ...] = ()
    facts: tuple[Theorem, ...] = ()
    region: Statement = st.TRUE
    sums: tuple[Total, ...] = ()


@dataclass(frozen=True, eq=False)
class Refutation:
    """`singular` names the fields that are not smooth, where such were allowed."""

    claim: Claim
    example: Example
    failure: Failure
    theorems: tuple[Theorem, ...]
    singular: tuple[str, ...]
    _seal: object

    def __post_init__(self) -> None:
        if self._seal is not _SEAL:
            raise TypeError("only `refute` makes a Refutation")
        object.__setattr__(self, "_seal", None)


def refute(
    claim: Claim, example: Example, failure: Failure, prove: Prover, allow_singular: bool = False
) -> Refutation:
    """Replay a counterexample. Raises Stuck if any part of it cannot be shown."""
    if failure.part not in st.conjuncts(st.All(claim.statement, *claim.conditions)):
        raise ValueError("this is no part of the claim")
    given, singular = admit_witness(claim, example, prove, allow_singular)
    failing = instance_of(example, failure.part, failure.instances)
    given.require(
        *at_example(example, _trusted_formulas(claim, failure.part)), *_unambiguous(failing)
    )
    require_open(given, example, failure.region)
    supposing = example.context(*failure.sums).assuming(failing, *_poles(example, failing))
    excluded = decide(supposing, st.Not(failure.region), *failure.facts)
    return Refutation(claim, example, failure, (*given.theorems, excluded), singular, _SEAL)


def admit_witness(
    claim: Claim, example: Example, prove: Prover, allow_singular: bool = False
) -> tuple[Given, tuple[str, ...]]:
    hypotheses, claimed = (*claim.hypotheses, *claim.presumed), (claim.statement, *claim.conditions)
    return admit(example, hypotheses, st.All(*claimed), prove, allow_singular)


def instance_of(example: Example, part: Statement, instances: Sequence[Expr]) -> Statement:
    """What a part of a claim says of an example, with values for its leading "for all"."""
    part = with_explicit_guards(part)
    for value in instances:
        part = part.meaning()
        if not isinstance(part, st.ForAll) or free(value):
            raise ValueError("not a number for a statement about all values")
        decide(context(), of_its_kind(part.args[1], value).goal)
        part = part.at(value)
    particular: Statement = example.particular(part)
    return particular


def _trusted_formulas(claim: Claim, part: Statement) -> list[Statement]:
    """Outside its proviso a formula, such as that for a derivative, may not be what was typed.

    Wherever a gain is asked for, though, dominance needs the weak inequality of the risks.
    """
    provisos = (c for c in claim.conditions if isinstance(c, st.Proviso))
    needed = (proviso.args[0] for proviso in erased(provisos, claim.statement))
    return [s for s in needed if not (isinstance(s, Dominates) and s.meaning().args[0] == part)]


def _unambiguous(failing: Statement) -> Iterator[Statement]:
    """Some would give a value to 1/oo, or to a sum that converges only conditionally."""
    for node in outer_nodes(failing):
        if isinstance(node, LIMITING) and node.has(Counting):
            is_series = isinstance(node, Integral) and isinstance(node.measure, Counting)
            plainly = terms_do_not_shrink(node) if is_series else st.FALSE
            yield st.any_of(st.Defined(node), st.Infinite(node, 1), st.Infinite(node, -1), plainly)
        keeps_infinity = node.is_Add or node.is_Mul or (node.is_Pow and is_positive(node.exp))
        is_divisor = isinstance(node, st.Relation) and not _gives_a_finite_value(node)
        if is_divisor or (isinstance(node, Expr) and not keeps_infinity):
            inside = () if isinstance(node, Binder | FamilyBinder) else node.args
            means = (n for arg in inside for n in outer_nodes(arg) if isinstance(n, LIMITING))
            yield from map(st.Defined, means)


def _gives_a_finite_value(relation: st.Relation) -> bool:
    """Whether it says that a mean equals a plain formula, which no infinite mean does."""
    others = [side for side in relation.args[1:] if not isinstance(side, Expectation)]
    is_plain = len(others) == 1 and not others[0].has(*LIMITING, S.Infinity, S.NegativeInfinity)
    return relation.operator == "=" and is_plain


def _poles(example: Example, failing: Statement) -> Iterator[Statement]:
    """Values of special functions that no continuation makes finite."""
    for node in outer_nodes(failing):
        if isinstance(node, fn.Gamma | fn.Polygamma | fn.Hyp2F1):
            *orders, z = args = [example.context().tidy(arg) for arg in node.args]
            if not isinstance(node, fn.Hyp2F1):
                is_pole = z.is_Integer and z <= 0
            else:
                are_positive = all(arg.is_Rational and arg > 0 for arg in args)
                is_pole = are_positive and z == S.One and orders[2] <= orders[0] + orders[1]
            if is_pole:
                yield st.Not(st.Defined(node))
