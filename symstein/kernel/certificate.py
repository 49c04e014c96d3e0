"""The last check before anything is reported as proved or refuted.

A theorem certifies a claim if it concludes the claim, assumes no more than the claim does, and is
not vacuous: some example meets the hypotheses, and the facts that z3 is handed can hold there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sympy import Dummy, Expr, Symbol

from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.domains import explicit, smooth_at
from symstein.algebra.integrals import Expectation
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import RANDOM_VECTORS, free, free_in, has_data, is_pointwise, p, real
from symstein.errors import Stuck
from symstein.kernel.context import Context, context
from symstein.kernel.examples import Example
from symstein.kernel.instances import admit, require_open
from symstein.kernel.refutation import Refutation
from symstein.kernel.theorem import Prover, Theorem, steps_behind
from symstein.language import Claim

_SEAL = object()


class Miscertified(Exception):
    """What was found does not settle the claim that it was found for. It is a fault of ours."""


@dataclass(frozen=True)
class Root:
    """A value between `below` and `above` for a symbol, at which an equation holds.

    `gap` is rhs - lhs there, in a form that is plainly smooth. It is <= 0 at `below`, and >= 0
    at `above`, which may lie on either side.
    """

    symbol: Symbol
    equation: st.Comparison
    gap: Expr
    below: Expr
    above: Expr


@dataclass(frozen=True)
class SatisfyingValues:
    """Values that are said to meet some hypotheses; `root` gives one that has no closed form."""

    example: Example
    root: Root | None = None


@dataclass(frozen=True, eq=False)
class Certificate:
    """`goal` holds wherever the hypotheses do, and `instance` meets them."""

    hypotheses: tuple[Statement, ...]
    goal: Statement
    theorem: Theorem
    instance: SatisfyingValues
    _seal: object

    def __post_init__(self) -> None:
        if self._seal is not _SEAL:
            raise TypeError("only `certify` makes a Certificate")
        object.__setattr__(self, "_seal", None)


def certify(
    theorem: Theorem,
    hypotheses: Sequence[Statement],
    goal: Statement,
    instance: SatisfyingValues,
    prove: Prover,
) -> Certificate:
    """Raises Miscertified for a fault, and Stuck if the instance is not shown to be one."""
    within = context(*hypotheses)
    check_match(theorem, within.hypotheses, goal)
    _require_met(within.hypotheses, theorem, goal, instance, prove)
    _check_satisfiable(within, instance)
    return Certificate(within.hypotheses, goal, theorem, instance, _SEAL)


def check_match(theorem: Theorem, hypotheses: Sequence[Statement], goal: Statement) -> None:
    if not isinstance(theorem, Theorem):
        raise Miscertified("the proof is not a theorem of the kernel")
    if not {*st.conjuncts(goal)} <= {*st.conjuncts(theorem.conclusion)}:
        raise Miscertified("the theorem that was found does not conclude the claim")
    if not {*theorem.hypotheses} <= {*st.conjuncts(st.All(*hypotheses))}:
        raise Miscertified("the theorem that was found assumes more than the claim does")


def certify_refutation(refutation: Refutation, claim: Claim) -> Refutation:
    """That it refutes this very claim, and not because the facts at its example contradict."""
    if not isinstance(refutation, Refutation) or refutation.claim != claim:
        raise Miscertified("the witness that was found refutes another claim")
    example = refutation.example
    _check_satisfiable(example.context(*refutation.failure.sums), SatisfyingValues(example))
    if not (example.functions or example.laws):
        # Lemmas under the claim's own hypotheses may have served the witness.
        _check_satisfiable(context(*claim.hypotheses), SatisfyingValues(example))
    return refutation


def is_at_one_point(goal: Statement) -> bool:
    """A statement about one x can be read on a region of x. No other statement can."""
    return has_data(goal) and not goal.has(Expectation)


def _require_met(
    hypotheses: Sequence[Statement],
    theorem: Theorem,
    goal: Statement,
    instance: SatisfyingValues,
    prove: Prover,
) -> None:
    example = instance.example
    if instance.root is not None:
        hypotheses = list(_around(instance.root, hypotheses))
    has_point = is_at_one_point(goal) and not RANDOM_VECTORS.isdisjoint(example.vectors)
    regions = [h for h in hypotheses if has_point and bounds_a_region(h)]
    for step in steps_behind(theorem) if regions else ():
        # A mean takes the region for the whole space, and anything would follow from that.
        if step.conclusion.has(Expectation) and any(h in regions for h in step.hypotheses):
            raise Stuck("the proof takes a mean, so its hypotheses must hold for almost every x")
    others = [h for h in hypotheses if h not in regions]
    given, _ = admit(example, others, st.All(*regions), prove)
    for region in regions:
        interior = st.Relation(region.args[0].name.replace("<=", "<"), *region.args[1:])
        for index in range(int(example.value(p))):
            require_open(given, replace(example, index=index), example.particular(interior))


def bounds_a_region(hypothesis: Statement) -> bool:
    is_inequality = isinstance(hypothesis, st.Relation) and hypothesis.operator != "="
    return is_inequality and has_data(hypothesis)


def _around(root: Root, hypotheses: Sequence[Statement]) -> Iterator[Statement]:
    """Statements free of the root's symbol, from which the hypotheses follow at some value of it.

    This is the intermediate value theorem.
    """
    symbol, ends, t = root.symbol, (root.below, root.above), Dummy("t")
    if symbol != real(symbol.name) or not all(end.is_Rational for end in ends):
        raise Stuck("a root is a real value between two numbers")
    if root.equation.operator != "=" or is_pointwise(st.All(root.equation, root.gap)):
        raise Stuck("a root solves an equation between numbers")
    same = st.eq(root.equation.rhs, root.equation.lhs + root.gap)
    smooth = st.all_of(same, st.Defined(root.equation.lhs), smooth_at(root.gap, symbol).goal)
    between = st.all_of(st.le(min(ends), t), st.le(t, max(ends)))
    for statement in (smooth, *(h for h in hypotheses if h != root.equation)):
        if symbol in free(statement):
            statement = st.ForAll(
                st.Implies(between, substitute(explicit(statement), {symbol: t})), t
            )
        yield statement
    yield st.le(substitute(root.gap, {symbol: root.below}), 0)
    yield st.ge(substitute(root.gap, {symbol: root.above}), 0)


def _check_satisfiable(within: Context, instance: SatisfyingValues) -> None:
    if not within.hypotheses:
        return
    unknown = {instance.root.symbol} if instance.root else set()
    fixed = (s for s in free_in(within.hypotheses) - unknown if not is_pointwise(s))
    if not within.is_satisfiable({symbol: instance.example.value(symbol) for symbol in fixed}):
        raise Miscertified("the solver's facts contradict an example that meets the assumptions")
