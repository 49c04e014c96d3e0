"""A study: all that can be said of some estimators, in formulas and in numbers."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import sqrt
from numbers import Real
from typing import Any

import numpy as np
from pylatexenc.latex2text import LatexNodes2Text

from symstein.algebra.symbols import free
from symstein.algebra.vectors import x
from symstein.errors import InputError, Stuck
from symstein.estimators import Estimator, catalogue
from symstein.estimators.evaluation import DEFAULT_DIMENSION, read_law
from symstein.language.syntax.latex import latex_name
from symstein.models.laws import ScaleMixture
from symstein.numeric.curves.parameters import exact
from symstein.numeric.declared.problem import DeclaredProblem
from symstein.numeric.risks import NoValue, RiskProblem
from symstein.numeric.runtime.inputs import as_count
from symstein.numeric.runtime.wide import Floats
from symstein.report.contents.study import Study
from symstein.report.curves import Curves, RuleNotation, scanned_norms, traced
from symstein.report.directions import spelt, unit_vector
from symstein.report.profiles import profiles
from symstein.worker import checked_timeout

MAX_ESTIMATORS = 12
USUAL = "x"


def study(
    estimators: Sequence[str | Estimator] | Mapping[str, str | Estimator],
    p: int | None = None,
    k: int | None = None,
    sigma: float = 1.0,
    model: str = "normal",
    assume: str = "",
    values: Mapping[str, Any] | None = None,
    max_norm: float | None = None,
    timeout: float = 30,
    progress: Callable[[Study], object] = lambda so_far: None,
    direction: Any = None,
) -> Study:
    """Each estimator is a formula, or a name in the catalogue; a mapping gives them labels.

    `p`, `k`, `sigma` and the `values` of parameters are for the curves; p is by default that of the
    vectors and matrices given, or else 10. theta moves along `direction`: a vector, or "first",
    "last", "equal", "widest" or "narrowest". `timeout` is for each formula.
    `progress` is shown the study once it has its curves, and then each further profile.
    """
    timeout, rules = checked_timeout(timeout), _named(estimators, assume)
    lead = next(iter(rules.values()))
    p, k, sigma, theta, values = lead.by_roles(p, k, sigma, None, dict(values or {}))
    if theta is not None:
        raise InputError("theta moves in a study: give its direction, and not its value")
    if p is None:
        sizes = (rule.evaluator.dimension(None, values) for rule in rules.values())
        p = next((size for size in sizes if size is not None), DEFAULT_DIMENSION)
    # In a scale mixture, the law of x is the same with u as without it.
    has_residual = k is not None or any(rule.uses_residual for rule in rules.values())
    shares_residual = has_residual and not isinstance(read_law(model, k), ScaleMixture)
    proved = rules
    if shares_residual:
        # A formula is read under the law of (x, u) only if something in it names u.
        proved = {name: Estimator(r, "let unusedresidual = |u|") for name, r in proved.items()}
    if sigma != 1:
        # A formula that does not name sigma would be read at sigma = 1, unlike its curve.
        proved = {name: Estimator(rule, "sigma > 0") for name, rule in proved.items()}
    names = {name for rule in rules.values() for name in rule.parameters}
    names |= {symbol.name for symbol in free(read_law(model, k))}
    if "lam" in names:
        # Then no formula on the page may use it for the noncentrality.
        proved = {name: Estimator(rule, "real lam") for name, rule in proved.items()}
    notations = _notations(rules, r"\hat{\theta}" if "delta" in names else r"\delta")
    with profiles(proved, p, model, timeout) as profiled:
        curves, notes = _curves(
            rules, p, k, sigma, model, values, max_norm, shares_residual, direction
        )
        curves = curves and replace(curves, notations=notations)
        progress(found := Study((), curves, notes, notations))
        for profile in profiled:
            progress(found := replace(found, profiles=(*found.profiles, profile)))
    return found


def _notations(rules: Mapping[str, Estimator], letter: str) -> dict[str, RuleNotation]:
    def is_nameless(name: str) -> bool:
        with suppress(InputError):
            return name.replace("-", "_") not in catalogue.CATALOGUE and (
                Estimator(name, rules[name].assume).vector == rules[name].vector
            )
        return False

    symbols = [f"{letter}_{{{i + 1}}}" for i in range(len(rules))] if len(rules) > 1 else [letter]
    own = {
        name: RuleNotation(symbol, rule.parsed.latex, is_nameless(name))
        for symbol, (name, rule) in zip(symbols, rules.items(), strict=True)
    }
    return own | {USUAL: RuleNotation(USUAL, USUAL, True)}


def _named(
    estimators: Sequence[str | Estimator] | Mapping[str, str | Estimator], assume: str
) -> dict[str, Estimator]:
    listed = [estimators] if isinstance(estimators, str | Estimator) else estimators
    labelled = listed if isinstance(listed, Mapping) else {str(e).strip(): e for e in listed}
    if not 1 <= len(labelled) <= MAX_ESTIMATORS:
        raise InputError(f"a study takes from 1 to {MAX_ESTIMATORS} estimators")
    found = catalogue.lookup_together(list(labelled.values()), assume)
    rules = dict(zip(map(str, labelled), found, strict=True))
    if USUAL in rules and rules[USUAL].vector != x:
        raise InputError(f"the label {USUAL} is kept for the observation itself")
    return rules


def _curves(
    rules: Mapping[str, Estimator],
    p: int,
    k: int | None,
    sigma: float,
    model: str,
    values: Mapping[str, Any],
    max_norm: float | None,
    needs_k: bool,
    direction: Any,
) -> tuple[Curves | None, tuple[str, ...]]:
    of_model = sorted({s.name for s in free(read_law(model, k))} - {"p", "k", "sigma"})
    of_rules = (name for rule in rules.values() for name in rule.inputs)
    if unused := values.keys() - {*of_rules, *of_model}:
        raise InputError(f"no estimator has a parameter {min(unused)}")
    if max_norm is not None and not (isinstance(max_norm, Real) and 0 < max_norm < 1e4 * sigma):
        raise InputError("the largest norm of theta must be positive, and below 10,000 sigma")
    if lacking := [name for name in of_model if name not in values] + ["k"] * (
        needs_k and k is None
    ):
        return None, (f"there are no curves: the model needs a value of {' and '.join(lacking)}",)
    exact(sigma, "sigma")
    lead = next(iter(rules.values()))
    usual = Estimator.of_the_observation(lead.assume) if lead.declared else Estimator(USUAL)
    usual = usual.with_matrices() if lead.declared and not usual.declared else usual
    posed, notes = {}, []
    for name, rule in {USUAL: usual, **rules}.items():
        lacking = [n for n in rule.evaluator.for_risks if n not in values]
        if lacking := [*lacking, *["k"] * (rule.uses_residual and k is None)]:
            notes.append(f"{name} has no curve: it needs a value of {' and '.join(lacking)}")
            continue
        own = {n: values[n] for n in (*rule.inputs, *of_model) if n in values}
        try:
            posed[name] = rule.risk_problem(p, k, sigma, model, **rule.placed(p, None, own)[1])
        except (Stuck, NoValue) as reason:
            notes.append(f"{name} has no curve: {reason}")
    if USUAL not in posed:
        return None, tuple(notes)
    line = _Line.of(posed[USUAL], p, direction)
    limit = max_norm or _rounded(3 * sqrt(as_count(p, "p", 1)) + 2, line.spread or sigma)
    problems, risks = {}, {}
    for name, problem in posed.items():
        try:
            risks[name], problems[name] = line.risks(problem, scanned_norms(limit)), problem
        except (Stuck, NoValue) as reason:
            notes.append(f"{name} has no curve: {reason}")
    if USUAL not in problems:
        return None, tuple(notes)
    notes.sort(
        key=lambda note: next(i for i, n in enumerate([USUAL, *rules]) if note.startswith(n))
    )
    is_scaled = not lead.declared or lead.declared.names_sigma
    given = {"p": p, "k": k, "sigma": sigma if is_scaled else None, **values}
    setting = [
        f"{_letter(name)} = {spelt(value)}" for name, value in given.items() if value is not None
    ]
    setting += [f"model {model}"] * (not lead.declared)
    if any(problem.needs_direction for problem in problems.values()):
        setting.append(f"θ {line.words}")
    curves = {name: partial(line.risks, problem) for name, problem in problems.items()}
    return traced(curves, limit, ", ".join(setting), risks), tuple(notes)


def _letter(name: str) -> str:
    command = latex_name(name)
    return str(LatexNodes2Text().latex_to_text(command)) if command[1:].isalpha() else name


def _rounded(reach: float, unit: float) -> float:
    return 5 * round(reach / 5) * unit


@dataclass(frozen=True)
class _Line:
    """Where theta moves. `spread` is a typical standard deviation, if it is not sigma."""

    unit: Floats
    words: str
    spread: float | None = None
    # The least norm that is taken: the mean of a count is positive.
    least: float = 0.0

    @classmethod
    def of(cls, problem: RiskProblem, p: int, direction: Any) -> "_Line":
        if not isinstance(problem, DeclaredProblem):
            return cls(*unit_vector("first" if direction is None else direction, p, None))
        is_normal, length = problem.has_fixed_noise, problem.width or 1
        default = "first" if is_normal else "equal"
        scale = problem.numbers.scale if is_normal else None
        unit, words = unit_vector(default if direction is None else direction, length, scale)
        if scale is None:
            return cls(unit, words, least=1e-9)
        return cls(unit, words, float(f"{np.linalg.norm(scale) / sqrt(p):.1g}"))

    def risks(self, problem: RiskProblem, norms: Floats) -> Floats:
        norms = np.maximum(norms, self.least)
        if problem.needs_direction and problem.width:
            return problem.risk(None, np.outer(norms, self.unit))
        return problem.risk(norms, None)
