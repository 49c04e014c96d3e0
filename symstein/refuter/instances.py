"""Finding an instance of some hypotheses, so that a theorem under them can be certified."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

from sympy import Add, Expr, Rational, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import Binder, FamilyBinder, substitute
from symstein.algebra.extended import Admissible, Dominates, Extended
from symstein.algebra.integrals import Expectation, Integral
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, free_in, is_pointwise, k, p, real, vectors_in
from symstein.algebra.unknowns import Function
from symstein.budget import OutOfTime, check_time, seconds_left, time_limit
from symstein.errors import Stuck
from symstein.kernel.certificate import (
    Certificate,
    Root,
    SatisfyingValues,
    bounds_a_region,
    certify,
    check_match,
    is_at_one_point,
)
from symstein.kernel.context import Context, context
from symstein.kernel.theorem import Theorem, cut
from symstein.models.instantiate import concrete
from symstein.models.laws import Contaminated, Law, Normal
from symstein.oracle import Assignment, Undefined, evaluate
from symstein.oracle.unknowns import DIMENSION, FUNCTION, LAW, unknowns_of
from symstein.prover.cases import establish
from symstein.prover.chisquared.closed_forms import in_closed_form
from symstein.prover.search.combinators import first, maybe
from symstein.prover.search.logic import prove
from symstein.prover.search.state import search_state
from symstein.refuter.enclosing import by_numbers
from symstein.refuter.grid import Choice, Grid, example_at
from symstein.refuter.solver import solution

DIGITS, WORK = 6, 20_000
HALVINGS = 16
# Steps of the grid: before the other sources are asked, and in all.
FIRST_STEPS, MAX_STEPS = 60, 4000
# The kernel is asked about so many candidates, in so many CPU seconds.
MAX_CANDIDATES, MAX_SECONDS = 24, 20
_ARGUMENTS = (S.Zero, S.One, S(10**6))


class NoInstance(Stuck):
    """Nothing is known to meet the hypotheses, so a theorem under them may be vacuous."""

    def __init__(self) -> None:
        super().__init__("no example that meets the assumptions was found, so there may be none")


def certified(
    theorem: Theorem,
    hypotheses: Sequence[Statement],
    goal: Statement,
    hint: Choice | None = None,
) -> Certificate:
    """Raises NoInstance, or Miscertified."""
    hypotheses = context(*hypotheses).hypotheses
    check_match(theorem, hypotheses, goal)
    tried: list[SatisfyingValues] = []
    with search_state(), suppress(OutOfTime), time_limit(MAX_SECONDS):
        for instance in _candidates(hypotheses, is_at_one_point(goal), hint):
            if instance not in tried:
                tried.append(instance)
                with suppress(Stuck, OutOfTime), time_limit(seconds_left() / 2):
                    return certify(theorem, hypotheses, goal, instance, _show)
            if len(tried) == MAX_CANDIDATES:
                break
    raise NoInstance


def established(within: Context, goal: Statement) -> Theorem:
    """A certified proof."""
    return certified(establish(within, goal), within.hypotheses, goal).theorem


def restated(theorem: Theorem, hypotheses: Sequence[Statement]) -> Theorem:
    """The theorem under hypotheses that imply its own."""
    within = context(*hypotheses)
    lemmas = [prove(within, h) for h in theorem.hypotheses if h not in within.hypotheses]
    return cut(within, lemmas, theorem) if lemmas else theorem


def _show(within: Context, goal: Statement) -> Theorem:
    """That a mean exists is sooner seen from its growth than from its value."""
    ways = (prove, by_numbers) if isinstance(goal, st.Defined) else (by_numbers,)
    return first(*(partial(way, within, goal) for way in ways))


def _candidates(
    hypotheses: Sequence[Statement], allows_regions: bool, hint: Choice | None
) -> Iterator[SatisfyingValues]:
    """The likeliest first. Each meets the hypotheses as far as quadrature was asked."""
    whole = st.All(*hypotheses)
    regions = [h for h in hypotheses if allows_regions and bounds_a_region(h)]
    interiors = [st.lt(h.lhs, h.rhs) if h.args[0].name == "<=" else h for h in regions]
    others = [h for h in hypotheses if h not in regions]
    screened = [h for h in others if _is_worth_screening(h)]

    def following(
        choice: Choice, most: int, steps: int = FIRST_STEPS
    ) -> Iterator[SatisfyingValues]:
        grid = Grid([*screened, *choice.wanted], [whole], choice.chosen, interiors)
        return (SatisfyingValues(example_at(q, whole)) for q in islice(_points(grid, steps), most))

    unknowns = unknowns_of(whole)
    zero = {name: Function(real("s"), S.Zero) for kind, name in unknowns if kind == FUNCTION}
    normal = Normal(S.One, k if (DIMENSION, "k") in unknowns else S.Zero)
    usual = {"sigma": S.One, "V": normal, "isotropic": normal}

    def tried() -> Iterator[SatisfyingValues]:
        # It is from three dimensions on that shrinkage gains, and that inverse moments exist.
        roomy = [st.ge(p, 3)]
        if any(h.has(Expectation) for h in screened):
            yield from following(Choice(roomy, zero | usual), 1, FIRST_STEPS // 3)
        yield from following(Choice((), zero | usual), 1, FIRST_STEPS // 3)
        yield from following(Choice(roomy, usual), 2)

    def solved() -> Iterator[SatisfyingValues]:
        for chosen in chain(_fitted(others, normal), filter(None, [maybe(solution, others)])):
            yield from following(Choice((), {"sigma": S.One, **chosen}), 1, FIRST_STEPS // 3)
        yield from _roots(hypotheses)

    if hint is not None:
        yield from following(hint, 1, MAX_STEPS)
    if zero and any(isinstance(h, Extended) and h.rhs == S.Infinity for h in screened):
        # An integral that is assumed to diverge mostly does so for a constant function.
        flat = dict.fromkeys(zero, Function(real("s"), S.One))
        grid = Grid([h for h in screened if not h.has(Integral)], [whole], flat | usual)
        yield from (
            SatisfyingValues(example_at(q, whole)) for q in islice(_points(grid, FIRST_STEPS), 1)
        )
    for source in (solved, tried) if any(map(_needs_solving, others)) else (tried, solved):
        yield from source()
    grids = [Grid(others, [whole], places=interiors), *([Grid(hypotheses)] if regions else [])]
    for grid in grids:
        yield from (
            SatisfyingValues(example_at(point, whole)) for point in _points(grid, MAX_STEPS)
        )


def _is_worth_screening(hypothesis: Statement) -> bool:
    """Quadrature is slow to see that a mean exists, as mostly it does, or to see many means."""
    has_many = isinstance(hypothesis, Binder) and hypothesis.has(Expectation)
    return not (has_many or hypothesis.has(st.Defined, Admissible, Dominates))


def _needs_solving(hypothesis: Statement) -> bool:
    """Whether it is an equation that a list of usual values is unlikely to meet."""
    if getattr(hypothesis, "operator", "") != "=" or is_pointwise(hypothesis):
        return False
    symbols = free(hypothesis)
    if hypothesis.lhs.is_Symbol and hypothesis.rhs.is_Symbol and not vectors_in(hypothesis):
        return False
    is_about_one = len(symbols) == 1 and len(vectors_in(hypothesis)) < 2
    return not (is_about_one and hypothesis.lhs.as_base_exp()[0].is_Symbol)


def _fitted(hypotheses: Sequence[Statement], normal: Law) -> Iterator[dict[str, Any]]:
    """Functions and laws from families with free constants, which z3 fits to the hypotheses."""
    whole, s = st.All(*hypotheses), real("s")
    names = sorted({node.name for node in whole.atoms(fn.Applied)})
    law = Contaminated(*normal.args, real("_share"), real("_variance"))
    laws = {name: law for kind, name in unknowns_of(whole) if kind == LAW}
    for terms in ((1, s), (1, s / (1 + s)), (1, s, s**2, s**3)) if names else ((),) * bool(laws):
        functions = {
            name: Function(s, Add(*(real(f"_{name}{i}") * term for i, term in enumerate(terms))))
            for name in names
        }
        stated = [*(law.conditions() if laws else ()), *_sampled(hypotheses)]
        stated = [concrete(h, functions, laws) for h in stated]
        within = context(*(h for h in stated if not h.has(Binder, FamilyBinder)))
        closed = [(maybe(in_closed_form, within, h) or (h,))[0] for h in stated]
        relations = [st.Relation(*h.args) if isinstance(h, Extended) else h for h in closed]
        if (values := maybe(solution, relations)) is not None:
            constants = free_in([law, *(f.body for f in functions.values())]) - {s, k}
            fit = {c: values.get(c.name, S.One) for c in constants}
            values |= {name: Function(s, substitute(f.body, fit)) for name, f in functions.items()}
            yield values | dict.fromkeys(laws, substitute(law, fit))


def _sampled(hypotheses: Sequence[Statement]) -> Iterator[Statement]:
    """With a few arguments in the place of all."""
    for hypothesis in hypotheses:
        is_general = isinstance(hypothesis, st.ForAll)
        yield from map(hypothesis.at, _ARGUMENTS) if is_general else [hypothesis]


def _points(grid: Grid, steps: int) -> Iterator[Assignment]:
    for point in islice(grid.points(), steps):
        check_time()
        yield from filter(None, [point])


def _roots(hypotheses: Sequence[Statement]) -> Iterator[SatisfyingValues]:
    """No grid meets an equation such as Phi(c) = 0.975, so its root is looked for in between."""
    relations = (h for h in hypotheses if isinstance(h, st.Comparison) and not is_pointwise(h))
    equations = [h for h in relations if h.operator == "="]
    for equation in sorted(equations, key=lambda h: (h.rhs - h.lhs).is_polynomial() is True)[:2]:
        others, gap = [h for h in hypotheses if h != equation], equation.rhs - equation.lhs
        grid = Grid(others, [equation])
        for point, name, ends in islice(_sign_changes(grid, gap), 3):
            if (narrow := _narrowed(gap, point, name, ends)) and grid.admits(
                point := point.with_scalar(name, narrow[True]), name
            ):
                example, symbol = example_at(point, st.All(*hypotheses)), real(name)
                plain = _in_closed_form(hypotheses, equation, gap)
                yield SatisfyingValues(
                    example, Root(symbol, equation, plain, narrow[False], narrow[True])
                )


def _in_closed_form(hypotheses: Sequence[Statement], equation: Statement, gap: Expr) -> Expr:
    within = context(*(h for h in hypotheses if h != equation))
    return (maybe(in_closed_form, within, gap) or (gap,))[0]


def _sign_changes(grid: Grid, gap: Expr) -> Iterator[tuple[Assignment, str, dict[bool, Expr]]]:
    """Lines on which one scalar alone varies, with a value at which the gap has each sign."""
    lines: dict[tuple[str, Assignment], dict[bool, Expr]] = {}
    for point in _points(grid, MAX_STEPS // 10):
        height = _height(gap, point)
        for name in point.scalars if height is not None else ():
            ends = lines.setdefault((name, point.with_scalar(name, 0)), {})
            if len(ends) < 2:
                ends[(height or 0) > 0] = S(point.scalars[name])
                if len(ends) == 2:
                    yield point, name, ends


def _narrowed(gap: Expr, point: Assignment, name: str, ends: dict[bool, Expr]) -> dict[bool, Expr]:
    """By bisection, so that the other hypotheses may hold throughout. Empty at a pole."""
    ends = dict(ends)
    for _ in range(HALVINGS):
        check_time()
        # Off the middle, so that a round root is not taken for an end.
        inside = Rational(float(ends[True] * 10 + ends[False] * 11) / 21)
        if (height := _height(gap, point.with_scalar(name, inside))) is None:
            return {}
        ends[height > 0] = inside
    return ends


def _height(gap: Expr, point: Assignment) -> float | None:
    try:
        return float(evaluate(gap, point, DIGITS, WORK).value)
    except (Stuck, Undefined):
        return None
