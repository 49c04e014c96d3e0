"""The argument for a theorem: a textbook's method where one fits, or else the theorem's own."""

from collections.abc import Iterable
from dataclasses import replace as changed

from sympy import Expr, S

from symstein.algebra import statements as st
from symstein.algebra.binding import replace
from symstein.algebra.calculus import derivative
from symstein.algebra.extended import Dominates, Same
from symstein.algebra.integrals import Integral, Risk
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, is_pointwise, x_i
from symstein.exposition.algebraic import by_algebra, oriented, signed
from symstein.exposition.checks import (
    extended,
    joined_to,
    needs,
    parted,
    proved,
)
from symstein.exposition.finiteness import against_infinity
from symstein.exposition.integrands import by_integrands, by_positivity, superharmonic
from symstein.exposition.lines import Chain, Place, Reason, citing, saying, stated, using
from symstein.exposition.moments import (
    as_a_mixture,
    is_moment,
    known_moment,
    mean_of_the_law,
    moment,
)
from symstein.exposition.neat import neat
from symstein.exposition.one_variable import by_slope
from symstein.exposition.page import Page
from symstein.exposition.rewriting import Rewriter, are_alike, restates, whole_equations
from symstein.exposition.shown import TURNED, Shown
from symstein.exposition.stein import cross_term, risk_by_stein
from symstein.exposition.theorems import (
    LOGIC,
    SILENT,
    core,
    equation_of,
    facts_near,
    is_about_parameters,
    is_deep,
    is_plain,
    is_side_condition,
    is_trivial,
    telling_premises,
)
from symstein.formulas.grounds import rests_on
from symstein.kernel.cited.registry import TheoremFamily, family_of
from symstein.kernel.theorem import Theorem, decide, particularise, steps_behind
from symstein.language.syntax.tree import call
from symstein.models.laws import Normal
from symstein.prover.search.combinators import attempt, maybe
from symstein.prover.search.logic import analytic_nodes

METHOD_SECONDS = 2.0
LONG_ARGUMENT = 700
MAX_DEPTH, MAX_SLOPES = 7, 3
_POSITIVITY = {"positivity of the integral", "strict positivity of the integral"}
_BEYOND_STEIN = {
    TheoremFamily.COVARIANCE,
    TheoremFamily.ANDERSON,
    TheoremFamily.MEAN_VALUE_INEQUALITY,
}


class Argument:
    """`conditions` are those under which the claim has a value. They go without saying."""

    def __init__(self, page: Page, conditions: Iterable[Statement] = ()) -> None:
        self.page, self._conditions = page, {*conditions}
        self._told: dict[Theorem, list[Chain]] = {}
        self._risks: dict[tuple[Risk, Place], Chain] = {}
        self._depth = self._slopes = 0
        self._rewriter = Rewriter(page, self.chains)

    def chains(self, theorem: Theorem) -> list[Chain]:
        """Those from which the conclusion is evident; none if it is so by itself."""
        if theorem not in self._told:
            self._told[theorem] = []
            if not (
                is_side_condition(theorem.conclusion) or theorem.conclusion in self._conditions
            ):
                self._told[theorem] = [
                    c
                    for c in self._chains(theorem)
                    if c.links and not _is_idle(c) and not (self._depth and _is_evident(c))
                ]
        return self._told[theorem]

    def _chains(self, theorem: Theorem) -> list[Chain]:
        conclusion = theorem.conclusion
        if theorem.reason == "lemma":
            self.page.given |= {
                s for t in theorem.premises[:-1] for s in st.conjuncts(t.conclusion)
            }
        said = core(conclusion)[1]
        if isinstance(conclusion, st.ForAll) and theorem.reason not in LOGIC:
            opened = maybe(particularise, theorem, conclusion.fresh())
            if opened and isinstance(core(opened.conclusion)[1], st.Comparison):
                return self._deeper(opened, theorem)
        is_split = theorem.reason in ("cases", "calculus")
        if (
            is_split
            and core(conclusion)[0] == st.TRUE
            and (line := attempt(METHOD_SECONDS, self._in_all_cases, theorem))
        ):
            return [maybe(parted, line) or line]
        if isinstance(conclusion, st.All) and len(conclusion.args) > 1 and not theorem.premises:
            parts = (decide(theorem.context, part) for part in conclusion.args)
            return [each for part in parts for each in self.chains(part)]
        is_passed_on = theorem.reason in LOGIC - {"algebra", "calculus"} or (
            theorem.reason in LOGIC and any(core(t.conclusion)[1] == said for t in theorem.premises)
        )
        is_told = isinstance(said, st.Comparison | Same) and not (
            isinstance(conclusion, st.All) and theorem.premises
        )
        if theorem.reason in LOGIC and (is_passed_on or not is_told):
            if isinstance(said, st.Infinite | st.Not | st.Increasing) and not is_passed_on:
                return self._deeper(theorem, theorem)
            return [each for premise in theorem.premises for each in self.chains(premise)]
        return self._deeper(theorem, theorem)

    def _in_all_cases(self, theorem: Theorem) -> Chain | None:
        """One argument will often do where the kernel's side conditions called for cases."""
        said = core(theorem.conclusion)[1]
        said = st.lt(*said.args[:2]) if isinstance(said, Dominates) else said
        if isinstance(said, st.Comparison) and not analytic_nodes(said):
            return self._by_slope(Place(theorem.context), *oriented(said), theorem)
        cases = tuple(t.conclusion.args[0] for t in theorem.premises if t.reason == "case")
        if not isinstance(said, st.Comparison) or len(cases) != len(theorem.premises):
            return None
        found = self._by_method(Place(theorem.context, cases=cases), *oriented(said), None)
        return found and found[0]

    def _deeper(self, theorem: Theorem, proof: Theorem) -> list[Chain]:
        self._depth += 1
        try:
            line = maybe(self._chain, theorem, proof)
        finally:
            self._depth -= 1
        if line is None and theorem.reason in SILENT:
            return []
        if line is None and theorem.reason in LOGIC:
            return [each for premise in proof.premises for each in self.chains(premise)]
        line = line or self._statement(theorem, proof)
        return [maybe(parted, line) or line if line.links and not self._depth else line]

    def place_of(self, theorem: Theorem) -> Place:
        guard, said = core(theorem.conclusion)
        is_algebra = guard != st.TRUE and not analytic_nodes(said)
        if guard == st.TRUE or (is_algebra and theorem.context.entails(said) is not None):
            return Place(theorem.context)
        if is_pointwise(guard):
            return Place(theorem.context, guard)
        return Place(theorem.context.assuming(guard))

    def _chain(self, theorem: Theorem, proof: Theorem) -> Chain | None:
        said, place = core(theorem.conclusion)[1], self.place_of(theorem)
        if isinstance(said, st.Increasing) and (line := maybe(self._increasing, theorem)):
            return line
        if isinstance(said, Same):
            said = st.eq(*said.args)
        if not isinstance(said, st.Comparison):
            return self._statement(theorem, proof)
        lhs, operator, rhs = oriented(said)
        if rhs == S.Infinity:
            return against_infinity(self.page, place, lhs, operator, theorem)
        if not analytic_nodes(said):
            return self._plain(place, lhs, operator, rhs, proof)
        if self._depth > 1 and (
            line := maybe(known_moment, self.page, place, lhs, operator, rhs, proof)
        ):
            return line
        if (
            operator == "="
            and TheoremFamily.BY_PARTS in proof.cited
            and not isinstance(self.page.law, Normal)
        ):
            if line := attempt(METHOD_SECONDS, cross_term, self.page, place, lhs, rhs):
                return line
        if line := attempt(
            METHOD_SECONDS, as_a_mixture, self.page, place, lhs, operator, rhs, proof
        ):
            return line
        method, is_best = attempt(
            METHOD_SECONDS, self._by_method, place, lhs, operator, rhs, proof
        ) or (None, False)
        if method and is_best:
            return method
        own = maybe(self._as_proved, place, lhs, operator, rhs, proof)
        return min(filter(None, (method, own)), key=lambda line: line.length, default=None)

    def _statement(self, theorem: Theorem, proof: Theorem) -> Chain:
        """A conclusion as it stands, after the premises of its theorem."""
        said, place = theorem.conclusion, Place(theorem.context)
        if isinstance(said, st.All) and said.args:
            said = said.args[0]
        if isinstance(said, st.Implies) and not isinstance(said.args[1], st.Implies):
            place, said = Place(theorem.context, said.args[0]), said.args[1]
        return stated(place, self.page.write(said), theorem, self._reason(proof))

    def _reason(self, theorem: Theorem) -> Reason:
        """The theorem that is applied, the lines that are its premises, and the assumptions."""
        reason = Reason() if theorem.reason in LOGIC else citing(theorem.reason)
        is_routine = family_of(theorem.reason) in (
            TheoremFamily.LINEARITY,
            TheoremFamily.MONOTONICITY,
        )
        reason = changed(reason, cites=()) if is_routine else reason
        if self._depth >= MAX_DEPTH:
            return reason
        inner = (t for t in steps_behind(*theorem.premises) if t.reason == theorem.reason)
        if isinstance(theorem.conclusion, st.Increasing) and theorem.reason not in LOGIC:
            theorem = min(inner, key=lambda t: str(t.conclusion), default=theorem)
        premises = [t for t in theorem.premises if not is_trivial(t)]
        for premise in premises:
            said = core(premise.conclusion)[1]
            if line := maybe(superharmonic, self.page, theorem, premise):
                reason += using(line)
            elif is_about_parameters(premise):
                reason += needs(self.page, premise)
            elif (
                getattr(said, "operator", "") != "="
                or analytic_nodes(said)
                or isinstance(premise.conclusion, st.ForAll)
            ):
                reason += using(*self.chains(premise))
        return reason

    def _increasing(self, theorem: Theorem) -> Chain | None:
        said = core(theorem.conclusion)[1]
        t, page = said.fresh(), self.page
        if analytic_nodes(said.at(t)):
            return None
        is_falling = said.at(t).could_extract_minus_sign()
        body = page.write(-said.at(t) if is_falling else said.at(t))
        place = Place(theorem.context.assuming(st.between(said.args[2], t, said.args[3])))
        prime = Shown(derivative(body.value, t), call("diff", body.tree, page.write(t).tree))
        line = extended(Chain(place, prime), "=", neat(page, place.within, prime.value))
        operator = "<=" if is_falling else ">="
        if not (line.end.value.is_number and self._depth > 1):
            line = self._sign(
                line, operator, proved(place.within, line.goal(operator, page.write(0)))
            )
        return stated(Place(theorem.context), page.write(said), theorem, using(line))

    def _by_slope(
        self, place: Place, lhs: Expr, operator: str, rhs: Expr, proof: Theorem
    ) -> Chain | None:
        if operator in ("=", "!=") or not is_deep(proof) or self._slopes >= MAX_SLOPES:
            return None
        sides = (lhs, rhs) if ">" in operator else (rhs, lhs)
        high, low = (neat(self.page, place.inside, side) for side in sides)
        self._slopes += 1
        try:
            above = operator.replace("<", ">")
            return attempt(
                METHOD_SECONDS, by_slope, self.page, place, high - low, above, self._sign
            )
        finally:
            self._slopes -= 1

    def _plain(self, place: Place, lhs: Expr, operator: str, rhs: Expr, proof: Theorem) -> Chain:
        page = self.page
        if line := self._by_slope(place, lhs, operator, rhs, proof):
            return line
        if not proof.cited - _POSITIVITY:
            return by_algebra(page, place, lhs, operator, rhs)
        line = Chain(place, neat(page, place.inside, lhs))
        return extended(line, operator, neat(page, place.inside, rhs), self._reason(proof), proof)

    def _sign(self, line: Chain, operator: str, theorem: Theorem) -> Chain:
        if not is_deep(theorem):
            return signed(self.page, line, operator)
        return extended(line, operator, self.page.write(0), using(*self.chains(theorem)), theorem)

    def _by_method(
        self, place: Place, lhs: Expr, operator: str, rhs: Expr, proof: Theorem | None
    ) -> tuple[Chain, bool] | None:
        """Work out the risks and moments. Also says whether only algebra was left to do."""
        page, within = self.page, place.within
        nodes = analytic_nodes(st.eq(lhs, rhs))
        plain = Risk(x_i, page.law)
        if (
            proof
            and not isinstance(page.law, Normal)
            and _BEYOND_STEIN & {*map(family_of, proof.cited)}
        ):
            return None
        is_compared = (
            plain in nodes and len(nodes) > 1 and not all(is_moment(page, n) for n in nodes)
        )
        lines = {}
        for node in nodes:
            if node == plain and is_compared:
                continue
            if is_moment(page, node):
                lines[node] = moment(page, place, node)
            elif isinstance(node, Risk) and node != plain:
                if (node, place) not in self._risks:
                    others = sum(isinstance(n, Risk) for n in nodes) > 1
                    self._risks[node, place] = risk_by_stein(page, place, node, others)
                lines[node] = self._risks[node, place]
        if not lines:
            return None
        if rhs in lines and lhs not in lines:
            lhs, operator, rhs = rhs, TURNED[operator], lhs
        values = {node: line.end.value for node, line in lines.items()}
        if [*lines] == [lhs]:
            line, target = lines[lhs], neat(page, within, rhs)
        else:
            left, right = (neat(page, within, side) for side in (lhs, rhs))
            is_apart = not any(node in lines for node in analytic_nodes(rhs))
            start, target = (left, right) if is_apart else (left - right, page.write(0))
            known = [theorem for each in lines.values() for theorem in each.theorems]
            opening = Chain(place, start)
            if any(part.text in ("Var", "Cov") for part in start.tree.walk()):
                opening = extended(
                    opening, "=", page.write(start.value), saying("definition"), *known
                )
            worked = neat(page, within, replace(start.value, values))
            line = extended(opening, "=", worked, using(*lines.values()), *known)
        if ended := maybe(by_integrands, self.page, line, operator, target):
            return ended, True
        if not proof or (
            "integration by parts" not in proof.cited and any(isinstance(n, Risk) for n in lines)
        ):
            return None
        theorem = proved(within, line.goal(operator, target), METHOD_SECONDS / 2)
        rest = self._as_proved(place, line.end.value, operator, target.value, theorem)
        ended = maybe(joined_to, line, rest, operator, target)
        is_best = any(isinstance(node, Risk) for node in lines) and rest.length < LONG_ARGUMENT
        return ended or extended(line, operator, target, using(rest), theorem), is_best

    def _as_proved(
        self, place: Place, lhs: Expr, operator: str, rhs: Expr, proof: Theorem
    ) -> Chain:
        """Follow the equations of the proof as far as they go, and end with what is left of it."""
        page, inside = self.page, place.inside
        if proof.reason in _POSITIVITY and (
            line := maybe(by_positivity, self.page, place, lhs, operator, proof)
        ):
            return line
        is_cited = proof.reason not in LOGIC
        is_one_step = is_cited and bool(
            equation_of(proof)
            or family_of(proof.reason) != proof.reason
            or all(map(is_plain, proof.premises))
        )
        steps = [proof] if is_one_step else list(telling_premises(self.page, proof, set()))
        facts = list(facts_near(proof, place, set()))
        equations = [step for step in steps if equation_of(step)]
        others = [step for step in steps if step not in equations and step is not proof]
        left, right = neat(page, inside, lhs), neat(page, inside, rhs)
        if operator != "=" and analytic_nodes(rhs) and not is_one_step:
            if "<" in operator:
                left, right, lhs, rhs, operator = right, left, rhs, lhs, TURNED[operator]
            left, right, lhs, rhs = left - right, page.write(0), lhs - rhs, S.Zero
        line, value, reason = self._rewriter.rewritten(
            Chain(place, left), lhs, equations, facts, rhs
        )
        if analytic_nodes(rhs) and not are_alike(inside, value, rhs):
            other, _, more = self._rewriter.rewritten(
                Chain(place, right), rhs, equations, facts, value
            )
            reason += using(other if other.links else None) + more
        if is_one_step and not equation_of(proof):
            reason += self._reason(proof)
        elif is_cited and not is_one_step and not line.links:
            reason += saying(proof.reason)
        if proof.reason == "Jensen's inequality":
            laws = (
                node.measure for node in analytic_nodes(lhs - rhs) if isinstance(node, Integral)
            )
            means = using(*(maybe(mean_of_the_law, page, place, law) for law in laws))
            reason += citing(proof.reason) + saying("compare with the tangent at the mean") + means
            return extended(Chain(place, left), operator, right, reason, *facts)
        is_open = (
            analytic_nodes(value - rhs) and not reason.chains and not are_alike(inside, value, rhs)
        )
        if operator != "=" and not analytic_nodes(value - rhs) and not others and value != rhs:
            sign = maybe(by_algebra, page, place, value - rhs, operator, S.Zero)
            reason += (
                using(sign) if sign and not _is_evident(sign) and not _is_idle(sign) else Reason()
            )
        if is_cited or others or is_open:
            others += whole_equations(inside, equations, facts) if not is_one_step else []
        told = _strongest([each for step in others for each in self.chains(step)])
        if (
            len(told) == 1
            and not reason.phrases
            and (joined := maybe(joined_to, line, told[0], operator, right))
        ):
            return joined
        if len(told) == 1 and restates(told[0], line.end.value - rhs):
            reason, told = reason + told[0].links[0].reason, []
        if is_open and not (told or reason.phrases or reason.chains):
            reason += saying("a longer step, by ", "; ".join(rests_on(proof)[:3]))
        return extended(line, operator, right, reason + using(*told), *facts)


def _is_idle(line: Chain) -> bool:
    """Such as 0 <= 0, or 1 > 0."""
    if len(line.links) > 1 or not line.links[0].operator:
        return False
    sides = (line.start, line.end)
    return line.start.text == line.end.text or all(side.tree.op == "number" for side in sides)


def _is_evident(line: Chain) -> bool:
    """Such as 1/t > 0, or that t - 1 is increasing."""
    value = line.start.value
    if isinstance(value, st.Increasing):
        return value.args[1] not in free(derivative(*value.args[:2]))
    if isinstance(value, st.Either):
        return True
    is_bare = len(line.links) == 1 and line.links[0].reason == Reason() and line.end.value == 0
    return is_bare and not value.is_Add and not analytic_nodes(value)


def _strongest(lines: list[Chain]) -> list[Chain]:
    """Without a weak inequality beside the strict one."""

    def sides(line: Chain) -> tuple[str, str]:
        return line.start.text, line.end.text

    strict = {sides(line) for line in lines if line.links[-1].operator in ("<", ">")}
    return [
        n
        for n in dict.fromkeys(lines)
        if n.links[-1].operator not in ("<=", ">=") or sides(n) not in strict
    ]
