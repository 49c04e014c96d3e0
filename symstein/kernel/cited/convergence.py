"""The comparison test on a line: an integral converges or diverges as its ends dictate."""

from sympy import Add, Dummy, Expr, S, Symbol, exp

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.asymptotics import Asymptotics, LeadingTerm, approach, h
from symstein.algebra.binding import Binder, FamilyBinder, outer_nodes, substitute
from symstein.algebra.calculus import moves_only_its_ends
from symstein.algebra.domains import domain, partial_nodes
from symstein.algebra.elementary import absolute, is_infinite, sqrt
from symstein.algebra.integrals import (
    ChiSquared,
    Counting,
    Expectation,
    Integral,
    Lebesgue,
    Limit,
    Poisson,
    UnknownLaw,
)
from symstein.algebra.linear import split
from symstein.algebra.signs import is_positive
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import POSITIVE, free
from symstein.algebra.vectors import total
from symstein.errors import Stuck
from symstein.kernel.cited.integration import on_interval
from symstein.kernel.cited.registry import TheoremFamily, cited
from symstein.kernel.cited.spaces import Space, ordered, space_of
from symstein.kernel.theorem import Given
from symstein.models.laws import Capability, Law

oo = S.Infinity


def asymptotics(given: Given, bounded: bool = True) -> Asymptotics:
    """Expansions under the premises; unless `bounded`, no bound stands for an unknown function."""

    def holds(statement: Statement) -> bool:
        return given.holds(_eventually(statement))

    return Asymptotics(holds, lambda node: majorant(given, node) if bounded else None, given.facts)


def _eventually(statement: Statement) -> Statement:
    return st.ForAll(st.Implies(st.lt(h, 1), statement), h) if h in free(statement) else statement


def majorant(given: Given, node: Expr) -> Expr | None:
    """A bound, up to a constant factor, on a value of an unknown function."""
    if not isinstance(node, fn.Applied):
        return None
    s = Dummy("s", **POSITIVE)
    value, z = node.func(*node.args[:2], s), node.args[2]
    rules = (rule.at(s) for rule in given.context.hypotheses if isinstance(rule, st.ForAll))
    gaps = [
        split(bound.rhs - bound.lhs, lambda part: bool(part.has(fn.Unknown)))
        for rule in rules
        for bound in outer_nodes(rule)
        if isinstance(bound, st.Comparison)
    ]
    # Guesses, from the hypotheses that are linear in the value; their sum is then checked.
    linear = [gap for gap in gaps if gap.keys() - {1} == {value}]
    plain = [gap for gap in linear if gap[value].is_Rational]
    level = [gap for gap in plain if s not in free(gap.get(1, S.Zero))]
    for chosen in (*([level] if 1 < len(level) < len(plain) else []), plain, linear):
        bound = Add(*(absolute(gap.get(1, 0) / gap[value]) for gap in chosen))
        if chosen and given.holds(st.ForAll(st.le(absolute(value), bound), s)):
            at_zero = st.le(absolute(node.func(*node.args[:2], 0)), bound)
            is_covered = (
                st.ge(z, 0) if s not in free(bound) and given.holds(at_zero) else st.gt(z, 0)
            )
            if given.holds(_eventually(is_covered)):
                return substitute(bound, {s: z}) if s in free(bound) else S.One
    return None


def locally_bounded(expr: Expr, point: Symbol, lo: Expr, hi: Expr) -> Statement:
    """A condition for expr to be bounded on every compact part of an interval."""
    conditions = [on_interval(Defined(expr), point, lo, hi)]
    for node in outer_nodes(expr):
        if point not in free(node):
            continue
        if moves_only_its_ends(node, point):
            moving = (end for end in node.measure.args if point in free(end) and end != point)
            conditions += [locally_bounded(end, point, lo, hi) for end in moving]
        elif isinstance(node, Binder | FamilyBinder | fn.Generator):
            raise Stuck("an integrand holds an integral that has not been worked out")
        elif node.is_Pow and point in free(node.exp):
            conditions.append(on_interval(st.gt(node.base, 0), point, lo, hi))
    for node in partial_nodes(expr):
        # Across a jump a denominator can come close to 0 without reaching it.
        jumps = any(point in free(step) for step in node.atoms(fn.Ind))
        if jumps and not (node.is_Pow and is_positive(node.exp)):
            raise Stuck("a jump stands inside a denominator or a special function")
    return st.all_of(*conditions)


def _weighted(given: Given, space: Space, body: Expr, largest: bool) -> tuple[Expr, Expr, Expr]:
    """An integrand over an interval, no smaller (or no larger) than body times the density."""
    measure, t = space.measure, space.point
    if isinstance(measure, ChiSquared):
        n, lam = measure.args
        # Below one degree of freedom the Bessel factor outgrows its exponential, by a small power.
        excess = 1 if given.context.holds(st.ge(n, 1)) else sqrt(sqrt(1 + lam * t))
        tilt = sqrt(lam * t) if largest else 0
        density = t ** (n / 2 - 1) * exp(-t / 2 + tilt) * (excess if largest else 1)
        return body * density, S.Zero, oo
    if isinstance(measure, Lebesgue | Counting):
        return body, *measure.args
    raise Stuck("this measure has no density")


def end_terms(
    scale: Asymptotics, body: Expr, point: Symbol, end: Expr, side: int
) -> list[LeadingTerm]:
    """The expansion of body * d(point), so that every end becomes an integral in h near 0."""
    jacobian = LeadingTerm(S.One, S(-2) if is_infinite(end) else S.Zero)
    return [term * jacobian for term in scale.expand(approach(body, point, end, side))]


def is_integrable(given: Given, scale: Asymptotics, term: LeadingTerm) -> bool:
    if term.rate != 0 and (trend := scale.trend(LeadingTerm(None, rate=term.rate))) != 0:
        return trend == -1
    slowly = st.all_of(st.eq(term.power, -1), st.lt(term.logs, -1))
    return given.holds(st.any_of(st.gt(term.power, -1), slowly))


def require_integrable_end(given: Given, body: Expr, point: Symbol, end: Expr, side: int) -> None:
    scale = asymptotics(given)
    for term in end_terms(scale, body, point, end, side):
        if not is_integrable(given, scale, term):
            # Asked for by name, so that the failure says what is missing.
            given.require(st.gt(term.power, -1) if term.rate == 0 else _decays(scale, term))


def _decays(scale: Asymptotics, term: LeadingTerm) -> Statement:
    rate = scale.expand(term.rate)
    if len(rate) != 1 or rate[0].coefficient is None or rate[0].rate != 0:
        return st.FALSE
    return st.all_of(st.lt(rate[0].coefficient, 0), st.lt(rate[0].power, 0))


@cited("comparison test", TheoremFamily.COMPARISON)
def converges(given: Given, node: Integral) -> Statement:
    """An integral or a sum converges absolutely if its integrand, with the density, is bounded on
    compact parts of the range, and is at each end at most a constant times an integrable product of
    a power, a power of a logarithm and an exponential. A Poisson mean converges if its terms grow
    at most geometrically, and a mean under any law if its integrand is bounded.
    """
    space = space_of(node)
    measure, point, body = node.measure, space.point, space.body(node)
    given.require(space.conditions())
    scale = asymptotics(given)
    if isinstance(measure, Poisson | Counting):
        given.require(space.almost_surely(Defined(body)))
    if isinstance(measure, Poisson):
        # Poisson weights fall faster than any geometric sequence.
        for term in scale.expand(approach(body, point, oo)):
            if not all(
                scale.is_bounded(r * LeadingTerm(S.One, S.One)) for r in scale.expand(term.rate)
            ):
                raise Stuck("the terms may grow too fast")
    elif isinstance(measure, Counting):
        if measure.args[1] == oo:
            require_integrable_end(given, body, point, oo, -1)
    elif isinstance(measure, UnknownLaw):
        given.require(locally_bounded(body, point, S.Zero, oo))
        ends = (scale.expand(approach(body, point, end)) for end in (S.Zero, oo))
        if not all(scale.is_bounded(term) for terms in ends for term in terms):
            raise Stuck("the mean of an unbounded function under an unknown law may be infinite")
    else:
        integrand, lo, hi = _weighted(given, space, body, largest=True)
        given.require(ordered(lo, hi, strictly=True), locally_bounded(body, point, lo, hi))
        require_integrable_end(given, integrand, point, lo, 1)
        require_integrable_end(given, integrand, point, hi, -1)
    return Defined(node)


@cited("limit comparison test for divergence", TheoremFamily.COMPARISON)
def diverges(given: Given, node: Integral, at: Expr, side: int) -> Statement:
    """An integral or a sum has no finite value if its integrand, with the density, is on one side
    of a point asymptotic to a nonzero multiple of a function that is not integrable there.
    """
    space = space_of(node)
    integrand, lo, hi = _weighted(given, space, space.body(node), largest=False)
    if isinstance(node.measure, Counting) and at != oo:
        raise Stuck("a sum can diverge only at infinity")
    before, after = ((lo, at), (at, hi))[::side]
    given.require(space.conditions(), ordered(*after, strictly=True))
    given.require(st.TRUE if before[0] == before[1] else ordered(*before))
    # No bound on an unknown function is a lower bound.
    scale = asymptotics(given, bounded=False)
    terms = end_terms(scale, integrand, space.point, at, side)
    if len(terms) != 1 or scale.sign(terms[0].coefficient) is None:
        raise Stuck("the integrand has no leading term of known sign")
    (term,) = terms
    trend = 0 if term.rate == 0 else scale.trend(LeadingTerm(None, rate=term.rate))
    if trend == 0:
        borderline = st.all_of(st.le(term.power, -1), st.ge(term.logs, -1))
        given.require(st.any_of(st.lt(term.power, -1), borderline))
    elif trend != 1:
        raise Stuck("the integrand is not known to be large")
    return st.Not(Defined(node))


@cited("factor without a finite value", TheoremFamily.LINEARITY)
def without_a_factor(given: Given, node: Expectation, factor: Expr, rest: Expr) -> Statement:
    """If a mean c has no finite value, and g != 0 almost surely, then c g has no finite mean."""
    space = space_of(node)
    if not isinstance(factor, Expectation | Integral) or space.varies(factor):
        raise Stuck("the factor is not a constant mean")
    if node.body != factor * rest or rest.has(factor):
        raise Stuck("the integrand is not this product")
    given.require(space.conditions(), space.almost_surely(st.ne(rest, 0)), st.Not(Defined(factor)))
    return st.Not(Defined(node))


@cited("domination by integrable functions", TheoremFamily.COMPARISON)
def dominated_by_two(
    given: Given, space: Space, body: Expr, pair: tuple[Expr, Expr], ratio: Expr, bound: Expr
) -> Statement:
    """If f and g are integrable, and h^2 is f g times a bounded function, then h is integrable,
    since sqrt(|f g|) <= (|f| + |g|)/2. With f = g, h is a bounded multiple of f.

    The bounded function is `ratio`, and `bound` is a constant above its square.
    """
    if space.varies(bound):
        raise Stuck("the bound is not a constant")
    given.require(space.conditions(), *(Defined(space.integral(part)) for part in pair))
    related = st.eq(body**2, ratio * pair[0] * pair[1])
    given.require(*map(space.almost_surely, (Defined(body), related, st.le(ratio**2, bound))))
    return Defined(space.integral(body))


@cited("value of a sum over the coordinates", TheoremFamily.LINEARITY)
def sum_has_a_value(given: Given, term: Expr) -> Statement:
    """If the i-th term has a value for each coordinate i, so has the sum of the p terms."""
    given.require(Defined(term))
    return Defined(total(term))


@cited("finite mean of a sum over the coordinates", TheoremFamily.LINEARITY)
def sum_converges(given: Given, law: Law, term: Expr) -> Statement:
    """If the i-th term has a finite mean for each coordinate i, so has the sum of the p terms."""
    given.require(Space(law).conditions(), Defined(Expectation(term, law)))
    return Defined(Expectation(total(term), law))


@cited(
    "integrable tail of a spherical density", TheoremFamily.COMPARISON, Capability.RADIAL_DENSITY
)
def tail_converges(given: Given, law: Law, start: Expr) -> Statement:
    """If a density f(t) of the squared radius t in n dimensions gives t a finite mean, then f is
    integrable from any s > 0 on, where it is at most s^(-n/2) t^(n/2) f(t).
    """
    given.require(Space(law).conditions(), st.gt(start, 0))
    given.require(Defined(Expectation(law.squared_radius, law)))
    return Defined(law.tail(start))


def _has_a_value_near(given: Given, expr: Expr) -> bool:
    """Whether expr is defined for small h, by the leading term of each condition for it."""
    scale = asymptotics(given, bounded=False)

    def is_met(condition: Statement) -> bool:
        if isinstance(condition, st.Relation) and h in free(condition):
            lead = scale.leading(condition.rhs - condition.lhs)
            signs = {"=": (), "!=": (1, -1)}.get(condition.operator, (1,))
            return lead is not None and scale.sign(lead.coefficient) in signs
        if isinstance(condition, st.All | st.Either | st.Proviso):
            return (all if isinstance(condition, st.All) else any)(map(is_met, condition.args))
        return h not in free(condition) and given.holds(condition)

    return all(
        is_met(domain(node) if h in free(node) else Defined(node)) for node in partial_nodes(expr)
    )


@cited("limit of the leading term", TheoremFamily.CALCULUS)
def limit_value(given: Given, node: Limit) -> Statement:
    """If f is defined near a point, and is there (c + o(1)) g for a product g of a power, a power
    of a logarithm and an exponential, then f has the limit of c g, which may be infinite.
    """
    point, to = Dummy("t"), node.args[2]
    given.require(st.TRUE if to in (oo, -oo) else Defined(to))
    near = approach(node.at(point), point, to)
    # The expansion presumes a value near the point: for every h, or every h below some bound.
    small = (st.ForAll(st.implies(st.lt(h, r), Defined(near)), h) for r in (S.One, S.One / 1000))
    if not (any(map(given.holds, small)) or _has_a_value_near(given, near)):
        raise Stuck("the expression may be undefined near the point")
    value = asymptotics(given, bounded=False).limit(near)
    if value is None:
        raise Stuck("the leading terms do not settle the limit")
    if is_infinite(value):
        return st.Infinite(node, 1 if value == oo else -1)
    given.require(Defined(value))
    return st.eq(node, value)
