"""The expansion of each kind of node, from those of its arguments."""

from contextlib import suppress
from dataclasses import replace
from functools import reduce

from sympy import Add, Dummy, Expr, S, exp

from symstein.algebra import functions as fn
from symstein.algebra.asymptotics.equivalents import (
    as_line,
    fact_for,
    series_at_infinity,
    stirling,
)
from symstein.algebra.asymptotics.orders import (
    BOUNDED,
    MAX_DEPTH,
    LeadingTerm,
    Orders,
    h,
    multiplied_out,
)
from symstein.algebra.binding import outer_nodes, substitute
from symstein.algebra.binding import replace as replace_nodes
from symstein.algebra.calculus import derivative, moves_only_its_ends
from symstein.algebra.domains import smooth_at
from symstein.algebra.elementary import is_infinite, log
from symstein.algebra.functions import Abs, Log
from symstein.algebra.integrals import Integral, Lebesgue
from symstein.algebra.named_facts import Fact
from symstein.algebra.special import Remainder, record
from symstein.algebra.statements import Defined, all_of, ge, gt, implies, le, lt
from symstein.algebra.symbols import POSITIVE, free
from symstein.errors import Stuck


class Asymptotics(Orders):
    def _expansion(self, expr: Expr) -> list[LeadingTerm]:
        if h not in free(expr):
            return [] if expr == 0 else [LeadingTerm(expr)]
        if expr == h:
            return [LeadingTerm(S.One, S.One)]
        if expr.is_Mul:
            return reduce(self._product, map(self.expand, expr.args))
        if expr.is_Pow:
            return self._power(*expr.args)
        if isinstance(expr, exp):
            return self._exponential(expr.args[0])
        if isinstance(expr, fn.KINKS):
            return self._kink(expr)
        if isinstance(expr, Remainder):
            return [term.order() for term in self.expand(expr.args[0])]
        if expr.is_Add:
            terms = self._merged([term for arg in expr.args for term in self.expand(arg)])
        elif isinstance(expr, Log):
            terms = self._logarithm(expr.args[0])
        else:
            terms = self._function(expr)
        return self._refined(expr, terms)

    def _refined(self, expr: Expr, terms: list[LeadingTerm]) -> list[LeadingTerm]:
        """L'Hôpital's rule, where the leading terms have cancelled."""
        if len(terms) != 1 or self.depth >= MAX_DEPTH or expr.has(fn.Ind, fn.Generator):
            return terms
        (lead,) = terms
        if lead.coefficient is None or not self._is_zero(lead.coefficient):
            return terms
        with suppress(Stuck):
            if expr.is_Add and (sharper := self._sharpened(expr)) is not None:
                return sharper
        if lead.logs != 0 or expr.has(Remainder):
            return terms
        scale = replace(lead, coefficient=S.One)
        vanishing = multiplied_out(expr * h**-lead.power * exp(-lead.rate))
        deeper = replace(self, depth=self.depth + 1)
        try:
            slopes = deeper.expand(multiplied_out(derivative(vanishing, h)))
            refined = [scale * deeper._primitive(slope) for slope in slopes]
        except Stuck:
            return terms
        self.used.add(Fact.LHOPITAL)
        return refined

    def _sharpened(self, expr: Expr) -> list[LeadingTerm] | None:
        """Write out the large parts of logarithms and series, so that they cancel exactly."""
        nodes = (node for node in outer_nodes(expr) if h in free(node))
        parts = {node: exact for node in nodes if (exact := self._written_out(node)) is not None}
        if not parts or expr.has(Remainder):
            return None
        self.used.update(fact_for(n, S.Infinity) for n in parts if isinstance(n, fn.Special))
        top, bottom = replace_nodes(expr, parts), S.One
        if expr.has(fn.BesselI, fn.BesselK, fn.Gamma, fn.UpperGamma, fn.Hyp1F1):
            top, bottom = top.as_numer_denom()
        terms = Add.make_args(multiplied_out(top))
        sums = (Add(*(t for t in terms if t.has(Remainder) == vague)) for vague in (False, True))
        merged = self._merged([term for part in sums for term in self.expand(part)])
        return self._product(merged, self.expand(1 / bottom))

    def _written_out(self, node: Expr) -> Expr | None:
        if isinstance(node, Log):
            z = node.args[0]
            lead = self.leading(z)
            if z == h or lead is None or lead.logs != 0:
                return None
            if self._is_zero(lead.power) and self._reduced(lead.rate) == 0:
                return None
            rest = multiplied_out(z * h**-lead.power * exp(-lead.rate))
            return lead.power * log(h) + lead.rate + log(rest)
        if not isinstance(node, fn.Special) or any(h in free(a) for a in node.args[:-1]):
            return None
        end = self.limit(node.args[-1])
        if isinstance(node, fn.Gamma) and end == S.Infinity and (line := as_line(node.args[0])):
            (slope, c), lead = line, stirling(*line)
            series = 1 + (c**2 - c + S.One / 6) * h / (2 * slope) + Remainder(h**2, node)
            return lead.coefficient * h**lead.power * exp(lead.rate) * series
        if end is None or not is_infinite(end) or not (series := series_at_infinity(node, end)):
            return None
        return series[1] if self.holds(series[0]) else None

    def _primitive(self, term: LeadingTerm) -> LeadingTerm:
        if term.rate == 0 and self.holds(gt(term.power, -1)):
            return term * LeadingTerm(1 / (term.power + 1), S.One)
        if term.rate != 0 and self.trend(LeadingTerm(None, rate=term.rate)) == -1:
            speed = self.leading(derivative(term.rate, h))
            if speed is not None:
                return term * speed ** (-1)
        raise Stuck("L'Hôpital's rule does not apply")

    def _power(self, base: Expr, e: Expr) -> list[LeadingTerm]:
        if h in free(e):
            if not self._eventually_positive(base):
                raise Stuck("a varying power has a base of unknown sign")
            return self._exponential(e * log(base))
        terms = self.expand(base)
        if e.is_Integer and 0 < e <= 8:
            return reduce(self._product, [terms] * int(e))
        if (lead := self.leading(base)) and (e.is_Integer or self.sign(lead.coefficient) == 1):
            return [lead**e]
        if self.holds(gt(e, 0)):
            return [term.order() ** e for term in terms]
        if self.holds(ge(e, 0)):
            return [BOUNDED, *(term.order() ** e for term in terms)]
        if base.is_Add and self.holds(all_of(le(e, 0), *(ge(part, 0) for part in base.args))):
            for part in base.args:
                if lead := self.leading(part):
                    return [lead.order() ** e]
        raise Stuck("a denominator may vanish, and the order of its zero is unknown")

    def _eventually_positive(self, z: Expr) -> bool:
        lead = self.leading(z)
        return lead is not None and self.sign(lead.coefficient) == 1

    def _exponential(self, z: Expr) -> list[LeadingTerm]:
        found = LeadingTerm(S.One)
        rest = multiplied_out(z)
        for _ in range(MAX_DEPTH):
            growing = [term for term in self.expand(rest) if not self.is_bounded(term)]
            if not growing:
                value = self.limit(rest)
                return [found * LeadingTerm(None if value is None else exp(value))]
            term = growing[0]
            if term.coefficient is None or term.rate != 0 or self._is_zero(term.coefficient):
                break
            part = term.coefficient * h**term.power * (-log(h)) ** term.logs
            is_log = term.power == 0 and term.logs == 1
            found *= (
                LeadingTerm(S.One, -term.coefficient) if is_log else LeadingTerm(S.One, rate=part)
            )
            rest = multiplied_out(rest - part)
        if self.holds(le(z, 0)):
            return [BOUNDED]
        raise Stuck("the growth of an exponential is unknown")

    def _logarithm(self, z: Expr) -> list[LeadingTerm]:
        lead = self.leading(z)
        if lead is None or lead.logs != 0:
            raise Stuck("the growth of a logarithm is unknown")
        from_power = [] if self._is_zero(lead.power) else [LeadingTerm(-lead.power, logs=S.One)]
        return self._merged(
            [*self.expand(lead.rate), *from_power, LeadingTerm(log(lead.coefficient))]
        )

    def _kink(self, node: Expr) -> list[LeadingTerm]:
        z = node.args[0]
        try:
            terms = self.expand(z)
        except Stuck:
            if isinstance(node, fn.Ind):
                return [BOUNDED]
            raise
        sign = self.sign(terms[0].coefficient) if len(terms) == 1 else None if terms else -1
        if sign is None:
            return [BOUNDED] if isinstance(node, fn.Ind) else [term.order() for term in terms]
        if isinstance(node, Abs):
            return [LeadingTerm(S.One * sign) * term for term in terms]
        return [] if sign < 0 else [LeadingTerm(S.One)] if isinstance(node, fn.Ind) else terms

    def _function(self, node: Expr) -> list[LeadingTerm]:
        if moves_only_its_ends(node, h):
            return self._integral(node)
        *fixed, z = node.args
        if not isinstance(node, fn.Special | fn.Applied) or any(h in free(a) for a in fixed):
            raise Stuck("the growth of a function in its parameters is unknown")
        end = self.limit(z)
        if isinstance(node, fn.Gamma) and end == S.Infinity and (line := as_line(z)):
            self.used.add(Fact.STIRLING)
            return [stirling(*line)]
        if end is not None and not is_infinite(end):
            near = Dummy("z")
            if self.holds(substitute(smooth_at(node.func(*fixed, near), near).goal, {near: end})):
                return [LeadingTerm(node.func(*fixed, end))]
        if end is not None:
            end = S.Zero if not is_infinite(end) and self._is_zero(end) else end
            known = record(node).equivalents(end) if isinstance(node, fn.Special) else []
            for condition, equivalent in known:
                if self.holds(condition):
                    self.used.add(fact_for(node, end))
                    return self.expand(equivalent)
        if isinstance(node, fn.Applied | fn.Phi) and all(map(self.is_bounded, self.expand(z))):
            return [BOUNDED]
        bound = S.One if isinstance(node, fn.Phi) else self.majorant(node)
        if bound is None:
            raise Stuck("the growth of a function is unknown")
        return [term.order() for term in self.expand(bound)]

    def _converge(self, *integrals: Expr) -> bool:
        """For every h below 1. It is renamed, since the answer may take an expansion of its own."""
        small = Dummy("h", **POSITIVE)
        finite = substitute(all_of(*map(Defined, integrals)), {h: small})
        return self.holds(implies(lt(small, 1), finite) if small in free(finite) else finite)

    def _integral(self, node: Integral) -> list[LeadingTerm]:
        ends: list[Expr] = [self.limit(end) if h in free(end) else end for end in node.measure.args]
        if all(end is not None for end in ends):
            if ends[0] == ends[1]:
                # Two ends may close in on a pole together, as in 1/t from h to 2h.
                lo, hi = node.measure.args
                tails = (Lebesgue(*pair) for pair in ((lo, ends[0]), (ends[0], hi)))
                parts = (Integral(*node.args[:2], tail) for tail in tails if h in free(tail))
                if not self._converge(*parts):
                    raise Stuck("the growth of an integral is unknown")
                return [LeadingTerm(S.Zero)]
            whole = Integral(*node.args[:2], Lebesgue(*ends))
            moving = [end for end in ends if end not in node.measure.args]
            inward = all(end == 0 or is_infinite(end) for end in moving)
            if inward and self._converge(whole, node):
                return [LeadingTerm(whole)]
        raise Stuck("the growth of an integral is unknown")
