"""What is proved of each estimator in a study: its SURE, its risk and where it is minimax."""

import inspect
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from operator import call
from typing import Any

from symstein.checking import check
from symstein.errors import InputError, Stuck
from symstein.estimators import Estimator, catalogue
from symstein.formulas.formula import Formula
from symstein.language import Reader
from symstein.results import Verdict
from symstein.worker import under_way

# Of the time allowed, that for each step in the search for the least dimension.
_SHARE = 0.15


@dataclass(frozen=True)
class Minimaxity:
    """What is known of a rule, or of the `family` that frees its constant.

    `text` is a condition, and may be empty; `status` says what holds under it.
    """

    status: str
    text: str = ""
    latex: str = ""
    family: Estimator | None = None


@dataclass(frozen=True)
class EstimatorProfile:
    """One estimator. A string in place of a formula says why there is none."""

    name: str
    estimator: Estimator
    sure: Formula | str
    risk: Formula | str
    risk_at_zero: Formula | str
    minimaxity: tuple[Minimaxity, ...]

    @property
    def formulas(self) -> dict[str, Formula | str]:
        return {"SURE": self.sure, "risk": self.risk, "risk at 0": self.risk_at_zero}


@contextmanager
def profiles(
    rules: Mapping[str, Estimator], p: int, model: str, timeout: float
) -> Iterator[Iterator[EstimatorProfile]]:
    """The questions are put side by side, so that one rule too can use several cores."""
    questions = [_questions(name, rule, p, model, timeout) for name, rule in rules.items()]
    with under_way(call, [question for some in questions for question in some]) as answers:
        yield (
            EstimatorProfile(name, rule, *(next(answers) for _ in some))
            for (name, rule), some in zip(rules.items(), questions, strict=True)
        )


def _questions(
    name: str, rule: Estimator, p: int, model: str, timeout: float
) -> list[Callable[[], Any]]:
    """One for each of the later fields of a profile."""
    is_known_normal = model.strip() == "normal" and not rule.uses_residual
    no_sure = "there is one only under the normal model with a known sigma"
    fixed = (vector for vector in rule.arrays if vector in rule.parameters and not rule.declared)
    theta = rule.evaluator.unknown
    at_zero = ", ".join([f"{theta} = 0", *(f"dot({theta}, {vector}) = 0" for vector in fixed)])
    return [
        lambda: _or_why(lambda: rule.sure(timeout=timeout)) if is_known_normal else no_sure,
        lambda: _or_why(lambda: rule.risk(model, timeout=timeout)),
        lambda: _or_why(lambda: rule.risk(model, at_zero, timeout)),
        lambda: tuple(_minimaxity(name, rule, p, model, timeout)),
    ]


def _minimaxity(
    name: str, rule: Estimator, p: int, model: str, timeout: float
) -> Iterator[Minimaxity]:
    if _constants(rule):
        yield from _regions(rule, model, timeout) or [Minimaxity("no region was found")]
        return
    yield _of_fixed_rule(rule, p, model, timeout)
    entry = catalogue.CATALOGUE.get(name.replace("-", "_"))
    if entry and rule == entry():
        first = next(iter(inspect.signature(entry.definition).parameters), "")
        # A name such as r stands for a function, which has no interval.
        if first in ("a", "c"):
            family = Estimator(entry(first), rule.assume)
            yield from (replace(known, family=family) for known in _regions(family, model, timeout))


def _regions(rule: Estimator, model: str, timeout: float) -> list[Minimaxity]:
    try:
        region = rule.minimax_region(_constants(rule), model=model, timeout=timeout)
    except InputError:
        return []
    return [Minimaxity(r.kind, r.text, r.latex) for r in (region, region.smaller) if r]


def _or_why(derivation: Callable[[], Formula]) -> Formula | str:
    try:
        return derivation()
    except InputError as refusal:
        return refusal.message
    except Stuck as stuck:
        return f"no formula was found: {stuck}"


def _constants(rule: Estimator) -> list[str]:
    return [name for name in rule.parameters if name not in rule.arrays]


def _of_fixed_rule(rule: Estimator, p: int, model: str, timeout: float) -> Minimaxity:
    """For every p, or for those that a condition names; or else for the p of the curves."""
    result = check(f"minimax({rule})", rule.assuming(), model, timeout * _SHARE)
    # To beat x for some theta only is not to be minimax.
    if result.verdict is Verdict.PROVED or (result.holds_if and "theta" not in result.holds_if):
        known = Reader(rule.assuming(result.holds_if or ""), model)
        reading = known.reading(known.expression("0"))
        latex = ", ".join(reading.assumptions_latex)
        return Minimaxity("proved", ", ".join(reading.assumptions), latex)
    # A symbolic p is often the easier: with a number for it, special functions fall apart.
    if (least := _least_dimension(rule, p, model, timeout)) is not None:
        return Minimaxity("proved", f"p >= {least}", rf"p \ge {least}")
    with suppress(InputError):
        result = check(f"minimax({rule})", rule.assuming(f"p = {p}"), model, timeout)
    if result.verdict is Verdict.PROVED:
        return Minimaxity("proved", f"p = {p}", f"p = {p}")
    if result.witness:
        return Minimaxity(f"no; {str(result.witness).splitlines()[0]}")
    return Minimaxity("not decided")


def _least_dimension(rule: Estimator, p: int, model: str, timeout: float) -> int | None:
    """The least n up to p for which the rule is proved minimax in every dimension from n on."""

    def is_proved(n: int) -> bool:
        with suppress(InputError):
            found = check(f"minimax({rule})", rule.assuming(f"p >= {n}"), model, timeout * _SHARE)
            return found.verdict is Verdict.PROVED
        return False

    return bisect_left(range(p), True, 1, key=is_proved) if is_proved(p) else None
