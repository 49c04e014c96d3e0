"""Boolean combinations of polynomial sign conditions, as SMT-LIB text, and z3's verdict on them."""

import threading
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import lru_cache
from math import floor
from time import monotonic, thread_time

import z3

from symstein.kernel.deciders.ratios import Polynomial, recalled, variables

TRUE, FALSE = "true", "false"
MAX_INTEGER_CUTS = 12
MAX_SECONDS = 1.5
_LOCK = threading.Lock()
_CONTEXT = z3.Context()
# Making a parser or a solver takes longer than most questions do, so these serve them all.
_PARSER = z3.ParserContext(_CONTEXT)
_DECLARED: set[str] = set()
_NLSAT = z3.Tactic("qfnra-nlsat", _CONTEXT).solver()
# The same procedure with little preparation, which is most of the work on an easy question.
_BARE_NLSAT = z3.Then("simplify", "elim-term-ite", "tseitin-cnf", "nlsat", ctx=_CONTEXT).solver()
_BARE_EFFORT = 5000
_LIMITS: dict[z3.Solver, tuple[int, float]] = {}


class SolverAnswer(Enum):
    IMPOSSIBLE = "unsat"
    POSSIBLE = "sat"
    UNKNOWN = "unknown"


def conjunction(parts: Iterable[str]) -> str:
    return _connective("and", parts, TRUE, FALSE)


def disjunction(parts: Iterable[str]) -> str:
    return _connective("or", parts, FALSE, TRUE)


def _connective(name: str, parts: Iterable[str], neutral: str, absorbing: str) -> str:
    kept: dict[str, None] = {}
    for part in parts:
        if part == absorbing:
            return absorbing
        if part != neutral:
            kept[part] = None
    return f"({name} {' '.join(kept)})" if len(kept) > 1 else next(iter(kept), neutral)


def negation(formula: str) -> str:
    return {TRUE: FALSE, FALSE: TRUE}.get(formula) or f"(not {formula})"


def term(polynomial: Polynomial) -> str:
    return recalled((term, str(polynomial)), lambda: _written(polynomial))


def _written(polynomial: Polynomial) -> str:
    used = variables(polynomial)
    monomials = [
        f"(* (/ {f'(- {-c.p})' if c.p < 0 else c.p} {c.q})"
        + "".join(f" v{index}" * int(powers[index]) for index in used)
        + ")"
        for powers, c in polynomial.terms()
    ]
    return f"(+ 0 {' '.join(monomials)})"


def solve(
    formulas: Sequence[str], reals: Iterable[int], integers: Sequence[int], flags: int, effort: int
) -> SolverAnswer:
    """Integers are relaxed to reals; a model that falls between two of them is cut away."""
    with _LOCK:
        _declare((f"v{index}" for index in reals), z3.Real)
        _declare((f"b{index}" for index in range(flags)), z3.Bool)
        return _outcome(conjunction(formulas), tuple(integers), effort)


def _declare(names: Iterable[str], constant: Callable[[str, z3.Context], z3.ExprRef]) -> None:
    for name in names:
        if name not in _DECLARED:
            _PARSER.add_decl(constant(name, _CONTEXT).decl())
            _DECLARED.add(name)


@lru_cache(maxsize=1 << 12)
def _outcome(text: str, integers: tuple[int, ...], effort: int) -> SolverAnswer:
    (formula,) = _PARSER.from_string(f"(assert {text})")
    outcome = _with_cuts(_BARE_NLSAT, formula, integers, min(effort, _BARE_EFFORT))
    return (
        _with_cuts(_NLSAT, formula, integers, effort)
        if outcome is SolverAnswer.UNKNOWN
        else outcome
    )


def _with_cuts(
    solver: z3.Solver, formula: z3.BoolRef, integers: Sequence[int], effort: int
) -> SolverAnswer:
    solver.push()
    try:
        solver.add(formula)
        for _ in range(MAX_INTEGER_CUTS):
            outcome = _checked(solver, effort)
            if outcome is not SolverAnswer.POSSIBLE or not integers:
                return outcome
            cuts = list(_cuts(solver.model(), integers))
            if not cuts:
                return outcome
            solver.add(*cuts)
        return SolverAnswer.UNKNOWN
    finally:
        solver.pop()


def _checked(solver: z3.Solver, effort: int) -> SolverAnswer:
    def check(seconds: float) -> z3.CheckSatResult:
        if _LIMITS.get(solver) != (effort, seconds):
            solver.set("rlimit", effort, "timeout", int(1000 * seconds))
            _LIMITS[solver] = effort, seconds
        return solver.check()

    return given_its_time(check, min(effort / 100_000, MAX_SECONDS))


def given_its_time(check: Callable[[float], z3.CheckSatResult], allowed: float) -> SolverAnswer:
    """z3 counts its steps. Its clock is for slow steps, and must not run out on a busy machine."""
    seconds = allowed
    while True:
        wall, work = monotonic(), thread_time()
        outcome = SolverAnswer(str(check(seconds)))
        was_starved = monotonic() - wall >= seconds and thread_time() - work < allowed / 2
        if outcome is not SolverAnswer.UNKNOWN or not was_starved:
            return outcome
        seconds *= 4


def _cuts(model: z3.ModelRef, integers: Sequence[int]) -> Iterable[z3.BoolRef]:
    for index in integers:
        variable = z3.Real(f"v{index}", _CONTEXT)
        value = model[variable]
        if value is None:
            continue
        exact = z3.is_rational_value(value)
        fraction = (value if exact else value.approx(10)).as_fraction()
        if not exact or fraction.denominator != 1:
            yield z3.Or(variable <= floor(fraction), variable >= floor(fraction) + 1)
