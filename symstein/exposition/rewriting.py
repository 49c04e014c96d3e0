"""The equations of a proof, as one chain."""

from collections.abc import Callable

from sympy import Expr

from symstein.algebra import statements as st
from symstein.algebra.binding import replace
from symstein.algebra.calculus import derivative
from symstein.algebra.integrals import Expectation, Limit
from symstein.algebra.symbols import (
    free,
    has_coordinate,
    theta_theta,
    vectors_in,
    x_theta,
)
from symstein.exposition.algebraic import facts_of
from symstein.exposition.checks import (
    checked,
    extended,
    needs,
)
from symstein.exposition.lines import Chain, Place, Reason, citing, saying, using
from symstein.exposition.neat import in_pieces, neat, spread_out
from symstein.exposition.page import Page
from symstein.exposition.shown import Shown
from symstein.exposition.stein import field_of
from symstein.exposition.theorems import (
    LOGIC,
    SILENT,
    equation_of,
    facts_near,
    is_about_parameters,
    is_trivial,
    sides_of,
    telling_premises,
)
from symstein.kernel.cited.registry import TheoremFamily
from symstein.kernel.context import Context
from symstein.kernel.theorem import Theorem, decide
from symstein.language.syntax.tree import call
from symstein.models.laws import Normal
from symstein.prover.integrals.evaluation import result, value_of
from symstein.prover.search.combinators import maybe
from symstein.prover.search.logic import analytic_nodes

MAX_LENGTH, MAX_LINKS = 200, 12


class Rewriter:
    """`tell` gives the chains for a lemma."""

    def __init__(self, page: Page, tell: Callable[[Theorem], list[Chain]]) -> None:
        self.page, self.chains = page, tell

    def rewritten(
        self, line: Chain, value: Expr, equations: list[Theorem], facts: list[Theorem], target: Expr
    ) -> tuple[Chain, Expr, Reason]:
        """Use up the equations. A side that is too long to read leaves its reason to the next."""
        inside, pending, used = line.place.inside, Reason(), set[Theorem]()
        while len(line.links) < MAX_LINKS and not (used and are_alike(inside, value, target)):
            for step in [
                step for step in equations if step.reason == "integrating over one coordinate"
            ]:
                if opened := maybe(self._against_the_density, step, line.place, facts):
                    equations[equations.index(step) : equations.index(step) + 1] = opened
            value, applied = _next(inside, value, equations, used)
            if not applied:
                break
            for step in applied:
                pending += self._for_equation(step)
            value = maybe(self._between_kinks, line.place, value, equations, facts) or value
            forms = filter(None, (value, maybe(spread_out, inside, value)))
            sides = filter(
                None,
                (maybe(neat, self.page, inside, form) for form in dict.fromkeys((value, *forms))),
            )
            for side in sorted(sides, key=lambda side: len(side.text)):
                if side.text == line.end.text or len(side.text) > MAX_LENGTH:
                    break
                is_idle = not (pending.phrases or pending.chains) and len(side.text) > 1.5 * len(
                    line.end.text
                )
                if is_idle and line.links and _next(inside, value, equations, {*used})[1]:
                    break
                if longer := maybe(self._linked, line, side, value, pending, facts):
                    line, pending = longer, Reason()
                    break
        equations[:] = [step for step in equations if step not in used]
        return line, value, pending

    def _against_the_density(
        self, step: Theorem, place: Place, facts: list[Theorem]
    ) -> list[Theorem] | None:
        """A step that takes the mean of one coordinate at once, as the integral and its value."""
        halves = [premise for premise in step.premises if equation_of(premise)]
        if len(halves) != 2 or analytic_nodes(sides_of(step)[1]):
            return None
        facts += halves
        whole = sides_of(halves[0])[1]
        if has_coordinate(whole) or (worked := maybe(value_of, place.within, whole)) is None:
            return halves
        facts += facts_near(worked, place, set())
        return [halves[0], *filter(equation_of, telling_premises(self.page, worked, set()))]

    def _between_kinks(
        self, place: Place, value: Expr, equations: list[Theorem], facts: list[Theorem]
    ) -> Expr:
        """Cut each integral at its kinks, and add the equations that work the pieces out."""
        within, cut = place.within, {}
        for node in analytic_nodes(value):
            if (pieces := in_pieces(within, node)) != node:
                values = [value_of(within, each) for each in (node, *analytic_nodes(pieces))]
                facts += [decide(within, st.eq(node, pieces), *values), *values]
                for theorem in values[1:]:
                    equations[:0] = [
                        step
                        for step in telling_premises(self.page, theorem, set())
                        if equation_of(step)
                    ]
                    facts += facts_near(theorem, place, set())
                cut[node] = pieces
        return replace(value, cut)

    def _linked(
        self, line: Chain, side: Shown, value: Expr, reason: Reason, facts: list[Theorem]
    ) -> Chain:
        within = line.place.within
        known = [*facts, *line.theorems]
        if side.value != value and analytic_nodes(value) and within.tidy(side.value - value) != 0:
            known += filter(None, [maybe(checked, within, st.eq(value, side.value))])
            facts += known[-1:]
        reason = (
            reason
            if reason.phrases or reason.chains
            else reason + saying("definition" if line.end.tree.text == "Q" else "linearity")
        )
        return extended(line, "=", side, reason, *known)

    def _for_equation(self, step: Theorem) -> Reason:
        if step.reason in SILENT:
            lemmas = (
                t
                for t in step.premises
                if analytic_nodes(t.conclusion) or isinstance(t.conclusion, st.ForAll)
            )
            told = (c for t in lemmas if t.cited and not is_trivial(t) for c in self.chains(t))
            inner = using(*told)
            return saying("working inside the integral") + inner if inner.chains else inner
        if step.reason == TheoremFamily.FUNDAMENTAL and (
            slope := maybe(self._antiderivative, step)
        ):
            return citing(step.reason) + using(slope)
        if step.reason == TheoremFamily.BY_PARTS and isinstance(
            getattr(sides_of(step)[0], "law", None), Normal
        ):
            return citing("Stein's identity")
        if step.reason in LOGIC:
            return using(*self.chains(step))
        if (
            isinstance(old := sides_of(step)[0], Expectation)
            and x_theta in free(old.body)
            and step.reason.startswith("chi-squared law")
        ):
            factor = self.page.write(x_theta).tree
            return citing(step.reason) + saying(
                "a factor ",
                factor,
                " becomes ",
                self.page.write(theta_theta).tree,
                " and adds 2 degrees of freedom",
            )
        if step.reason.startswith("chi-squared law"):
            pinned = (h for h in self.page.assumptions if "theta" in vectors_in(h))
            fixed = tuple(h for h in pinned if getattr(h, "operator", "") == "=")
            return citing(step.reason) + Reason(assumptions=fixed)
        if isinstance(sides_of(step)[0], Limit):
            return citing(step.reason) + facts_of(step)
        if step.reason == "mean of a sum over coordinates":
            means = (t for t in step.premises if equation_of(t))
            return saying("term by term") + using(*(c for t in means for c in self.chains(t)))
        if step.reason == "Stein's identity":
            field = maybe(field_of, self.page, Place(step.context), sides_of(step)[0])
            return citing(step.reason) + (field or saying("that is, integration by parts"))
        conditions = (needs(self.page, t) for t in step.premises if is_about_parameters(t))
        return sum(conditions, citing(step.reason))

    def _antiderivative(self, step: Theorem) -> Chain | None:
        node, within, page = sides_of(step)[0], step.context, self.page
        t = node.fresh()
        place = Place(within.assuming(st.between(node.measure.args[0], t, node.measure.args[1])))
        for premise in (each for each in step.premises if isinstance(each.conclusion, st.ForAll)):
            for smooth in premise.conclusion.at(t).atoms(st.Defined):
                if place.within.tidy(derivative(smooth.args[0], t) - node.at(t)) == 0:
                    whole = neat(page, place.within, smooth.args[0])
                    prime = Shown(
                        derivative(whole.value, t), call("diff", whole.tree, page.write(t).tree)
                    )
                    if len(prime.text) < MAX_LENGTH:
                        return extended(
                            Chain(place, prime), "=", neat(page, place.within, node.at(t))
                        )
        return None


def _next(
    inside: Context, value: Expr, equations: list[Theorem], used: set[Theorem]
) -> tuple[Expr, list[Theorem]]:
    """Rewrite each integral that can be; or else make one integral of several."""
    left = [step for step in equations if step not in used]
    values, applied = {}, []
    for node in analytic_nodes(value):
        for step in left:
            old, new = sides_of(step)
            if inside.tidy(old) == inside.tidy(node):
                used.add(step)
                if inside.tidy(new) != inside.tidy(node):
                    values[node] = new
                    applied.append(step)
                    break
    if applied:
        return replace(value, values), applied
    for step in (step for step in left if step.reason in SILENT and step not in used):
        old, new = sides_of(step)
        for sign in (1, -1) if analytic_nodes(new) else ():
            if not analytic_nodes(rest := inside.tidy(value - sign * new)):
                used.add(step)
                return rest + sign * old, [step]
    return value, []


def are_alike(within: Context, value: Expr, other: Expr) -> bool:
    """Whether they differ by linearity alone."""
    gap = maybe(spread_out, within, value - other)
    return gap is not None and bool(within.tidy(gap) == 0)


def whole_equations(within: Context, steps: list[Theorem], facts: list[Theorem]) -> list[Theorem]:
    """For each integral at which some of the steps start, the theorem that takes it furthest."""
    pairs = [pair for step in steps if step.reason not in SILENT and (pair := equation_of(step))]
    later = {
        within.tidy(node)
        for step in steps
        for node in analytic_nodes(result(step))
        if step.reason not in SILENT
        or (
            len(analytic_nodes(result(step))) == 1
            and within.tidy(node) != within.tidy(sides_of(step)[0])
        )
    }
    whole = []
    for start in dict.fromkeys(within.tidy(old) for old, _ in pairs):
        same = [
            t
            for t in (*facts, *steps)
            if (pair := equation_of(t)) and within.tidy(pair[0]) == start
        ]
        if start not in later:
            whole.append(min(same, key=lambda t: len(analytic_nodes(result(t)))))
    return whole


def restates(line: Chain, gap: Expr) -> bool:
    """Whether a chain of one link compares a multiple of the gap with 0."""
    if len(line.links) != 1 or not line.links[0].operator or not analytic_nodes(gap):
        return False
    within = line.place.inside
    own, other = (maybe(spread_out, within, g) for g in (line.start.value - line.end.value, gap))
    return own is not None and bool(other) and not analytic_nodes(within.tidy(own / other))
