"""The risk curves of a study, and where they cross."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from textwrap import shorten

import numpy as np

from symstein.numeric.runtime.wide import Floats
from symstein.report.blocks import Line, Math

# The usual estimator in grey, and then Okabe and Ito's colours, which colour-blind eyes tell apart.
COLOURS = ("#555555", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
POINTS = 101
# Crossings are sought up to this many times the plotted range.
REACH = 100
# Risks that agree to this relative amount are not told apart.
RESOLUTION = 1e-9
_LABEL_WIDTH, _FORMULA_WIDTH = 48, 110

RiskCurve = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Crossing:
    """At |theta| = `norm` the smaller risk passes from the rule `before` to the rule `after`."""

    before: str
    after: str
    norm: float
    risk: float


@dataclass(frozen=True)
class RuleNotation:
    """A rule's symbol on the page and its formula, in LaTeX. It may have no name but that."""

    symbol: str
    formula: str
    is_nameless: bool

    @property
    def brief(self) -> str:
        """With the formula, if that is short."""
        is_shown = self.formula != self.symbol and len(self.formula) <= _FORMULA_WIDTH
        return f"{self.symbol} = {self.formula}" if is_shown else self.symbol


@dataclass(frozen=True)
class Curves:
    """`risks` maps each name to its risk at `norms`. The first is x itself."""

    norms: Floats
    risks: Mapping[str, Floats]
    crossings: tuple[Crossing, ...]
    setting: str
    # For each name, how its rule is written.
    notations: Mapping[str, RuleNotation] = field(default_factory=dict)

    @property
    def top(self) -> float:
        """The top of the plot: a risk that grows without bound must not flatten the others."""
        finite = [risks[np.isfinite(risks)] for risks in self.risks.values()]
        finite = [risks for risks in finite if risks.size]
        level = max((risks.min() for risks in finite), default=0)
        peaks = (risks.max() for risks in finite if risks.max() <= 2 * level)
        return 1.2 * float(max([level, *peaks])) or 1.0

    def rows(self, count: int) -> list[list[float]]:
        """So many evenly spaced rows of a table: the norm of theta, and then each risk."""
        table = np.column_stack([self.norms, *self.risks.values()])
        return [*table[:: (POINTS - 1) // (count - 1)].tolist()]

    def legend(self, name: str) -> Line:
        if (notation := self.notations.get(name)) is None:
            return [self.short(name)]
        if notation.is_nameless:
            return [Math(notation.brief)]
        return [Math(notation.symbol), f": {self.short(name)}"]

    def short(self, name: str) -> str:
        """A name that fits in a legend."""
        if len(name) <= _LABEL_WIDTH:
            return name
        return f"{list(self.risks).index(name)}: " + shorten(name, _LABEL_WIDTH, placeholder=" ...")


def scanned_norms(limit: float) -> Floats:
    """Those that are plotted, and then those at which crossings are still sought."""
    return np.concatenate([np.linspace(0, limit, POINTS), limit * np.geomspace(1, REACH, 25)[1:]])


def traced(
    rules: Mapping[str, RiskCurve],
    limit: float,
    setting: str,
    known: Mapping[str, Floats] | None = None,
) -> Curves:
    """`known` holds the risks at the scanned norms, if they have been computed."""
    scanned = scanned_norms(limit)
    risks = known or {name: curve(scanned) for name, curve in rules.items()}
    crossings = (
        crossing
        for pair in combinations(rules, 2)
        for crossing in _crossings(pair, rules, scanned, risks)
    )
    shown = {name: values[:POINTS] for name, values in risks.items()}
    return Curves(scanned[:POINTS], shown, tuple(sorted(crossings, key=lambda c: c.norm)), setting)


def _crossings(
    pair: tuple[str, str],
    rules: Mapping[str, RiskCurve],
    norms: Floats,
    risks: Mapping[str, Floats],
) -> Iterator[Crossing]:
    from scipy.optimize import brentq

    first, second = (risks[name] for name in pair)
    finite = np.isfinite(first) & np.isfinite(second)
    gaps = np.subtract(first, second, where=finite, out=np.zeros_like(first))

    def gap(norm: float) -> float:
        a, b = (rules[name](np.array([norm]))[0] for name in pair)
        return float(a - b)

    for i, j in pairwise(np.flatnonzero(np.abs(gaps) > RESOLUTION * first)):
        if gaps[i] * gaps[j] < 0:
            norm = float(brentq(gap, norms[i], norms[j], rtol=1e-9))
            before, after = pair if gaps[i] < 0 else pair[::-1]
            yield Crossing(before, after, norm, float(rules[before](np.array([norm]))[0]))
