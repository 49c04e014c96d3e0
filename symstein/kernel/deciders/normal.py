"""The normal form: a rational function of atoms that equals an expression wherever that is defined.

Powers, exponentials, logarithms, Gamma functions and kinks are broken into atoms by laws that
hold only under sign conditions, so the normal form asks its context about each one.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from math import lcm
from typing import TypeVar

from sympy import Add, Expr, Mul, Rational, S, exp, factorint, sift

from symstein.algebra import functions as fn
from symstein.algebra.elementary import absolute, held_power, real_power
from symstein.algebra.functions import Abs, Log
from symstein.algebra.integrals import Expectation, Integral, Risk, UnknownLaw
from symstein.algebra.named_facts import Fact
from symstein.algebra.signs import is_even, is_odd, is_positive
from symstein.algebra.statements import Statement, ge, gt, le, lt, ne
from symstein.algebra.symbols import has_coordinate, p
from symstein.algebra.vectors import Total, total
from symstein.kernel.deciders.closed import closed_form
from symstein.kernel.deciders.families import HYPERGEOMETRIC, FunctionFamilies, Reach
from symstein.kernel.deciders.ratios import ONE, Ratio, Ratios, constant, variables

T = TypeVar("T")
# The named fact behind each way of rewriting a special function.
_BY_SHIFT = {
    **dict.fromkeys((fn.Gamma, fn.Polygamma), Fact.GAMMA_RECURRENCE),
    **dict.fromkeys((fn.LowerGamma, fn.UpperGamma), Fact.INCOMPLETE_GAMMA),
    **dict.fromkeys((fn.BesselI, fn.BesselK), Fact.BESSEL_RECURRENCE),
    **dict.fromkeys(HYPERGEOMETRIC, Fact.CONTIGUITY),
}
_BY_CLOSED_FORM = {
    **_BY_SHIFT,
    **dict.fromkeys(HYPERGEOMETRIC, Fact.HYPERGEOMETRIC_VALUES),
    fn.Phi: Fact.NORMAL_SYMMETRY,
}
_BY_CONVERSION = {
    **dict.fromkeys((fn.Gamma, fn.Polygamma), Fact.DUPLICATION),
    **dict.fromkeys(HYPERGEOMETRIC, Fact.TRANSFORMATIONS),
    fn.BesselK: Fact.WRONSKIAN,
    fn.UpperGamma: Fact.INCOMPLETE_GAMMA,
}


class _StartOver(Exception):
    """An atom in use will not do: a finer root is needed, or a relative of it has turned up."""


def _is_final(expr: Expr) -> bool:
    return bool(expr.is_Number or expr == S.ComplexInfinity)


class NormalForm(Ratios):
    def __init__(
        self,
        holds: Callable[[Statement], bool],
        values: Mapping[Expr, Expr],
        reach: Reach = Reach.RECURRENT,
    ) -> None:
        super().__init__()
        self.holds, self.values = holds, values
        self.positive: set[Expr] = set()
        self._roots: dict[tuple[Expr, Expr], int] = {}
        self._rewriting: set[Expr] = set()
        self._forms: dict[Expr, Ratio] = {}
        self.families = FunctionFamilies(holds, self.flat, reach)
        self._steps: dict[Expr, tuple[Expr | None, Expr | None]] = {}
        self._shifting = 0
        self.used: set[Fact] = set()

    def run(self, job: Callable[[], T]) -> T:
        """Do a job, starting it over whenever exp(t/2) turns up after exp(t) became an atom."""
        while True:
            try:
                return job()
            except _StartOver:
                Ratios.__init__(self)
                self._forms.clear()
                self._steps.clear()

    def of(self, expr: Expr) -> Ratio:
        if (form := self._forms.get(expr)) is None:
            form = self._forms[expr] = self._form(expr)
        return form

    def tidy(self, expr: Expr) -> Expr:
        return expr if _is_final(expr) else self.factored(self.of(expr))

    def flat(self, expr: Expr) -> Expr:
        """The normal form multiplied out, as the arguments of atoms are written."""
        if _is_final(expr):
            return expr
        form = self.of(expr)
        return self.expanded(form.top) if form.bottom.is_one() else self.factored(form)

    def canonical(self, node: Expr) -> Expr:
        if isinstance(node, Risk):
            return Expectation(node.body, node.law)
        if isinstance(node, Integral) and not isinstance(measure := node.measure, UnknownLaw):
            tidied = measure.func(*map(self.flat, measure.args))
            return node if tidied == measure else Integral(*node.args[:2], tidied)
        return node

    def _form(self, expr: Expr) -> Ratio:
        if expr in self.values and expr not in self._rewriting:
            return self._rewritten(expr)
        if expr.is_Rational:
            return constant(expr)
        if expr.is_Add:
            return reduce(self.add, map(self.of, expr.args))
        if expr.is_Mul:
            return reduce(self.multiply, map(self.of, expr.args))
        if expr.is_Pow:
            return self._power(expr.base, self.flat(expr.exp))
        if expr == S.Exp1 or isinstance(expr, exp):
            return self._positive_power(S.Exp1, expr.as_base_exp()[1])
        if isinstance(expr, Log):
            return self._logarithm(expr.args[0])
        if isinstance(expr, fn.KINKS):
            return self._kink(expr)
        if isinstance(expr, Total):
            return self._total(expr)
        if isinstance(expr, fn.Special):
            return self._special(expr.func(*map(self.flat, expr.args)))
        if isinstance(expr, fn.Applied | fn.Generator | fn.Field):
            return self.atom(expr.func(*expr.args[:-1], self.flat(expr.args[-1])))
        node = self.canonical(expr)
        if isinstance(node, Integral | Expectation):
            for name in self.values:
                if name not in self._rewriting and self.canonical(name) == node:
                    return self._rewritten(name)
        return self.atom(node)

    def _rewritten(self, name: Expr) -> Ratio:
        self._rewriting.add(name)
        try:
            return self.of(self.values[name])
        finally:
            self._rewriting.remove(name)

    def _sign(self, factor: Expr, weakly: bool = False) -> int | None:
        if factor in self.positive or (factor.is_Symbol and is_positive(factor)):
            return 1
        above, below = (ge, le) if weakly else (gt, lt)
        return 1 if self.holds(above(factor, 0)) else -1 if self.holds(below(factor, 0)) else None

    def _signed(self, expr: Expr, weakly: bool = False) -> tuple[list[tuple[Expr, int]], Expr]:
        """expr as powers of factors known to be positive (or nonnegative), times a rest."""
        number, factors = self.factors(self.of(expr))
        if number == 0:
            return [], S.Zero
        known = [(Rational(prime), n) for prime, n in factorint(abs(number.p), limit=1000).items()]
        known += [(Rational(prime), -n) for prime, n in factorint(number.q, limit=1000).items()]
        rest = S.One if number > 0 else S.NegativeOne
        for factor, _, n in factors:
            sign = self._sign(factor) or (self._sign(factor, weakly=True) if weakly else None)
            rest *= factor**n if sign is None else S(sign) ** n
            if sign is not None:
                known.append((sign * factor, n))
        return known, rest

    def _power(self, base: Expr, e: Expr) -> Ratio:
        if e.is_Integer:
            return self.power(self.of(base), int(e))
        known, rest = self._signed(base, weakly=e.is_Rational)
        parts = [self._positive_power(factor, n * e) for factor, n in known]
        return reduce(self.multiply, parts, self._unsigned_power(rest, e))

    def _unsigned_power(self, base: Expr, e: Expr) -> Ratio:
        if base == 1 or (base == 0 and self.holds(gt(e, 0))):
            return constant(base)
        if e.is_Rational and base.is_Pow and base.exp == 2 and e.q == 2:
            return self.power(self.of(absolute(base.base)), e.p)
        if e.is_Rational and self.of(base).bottom.is_one():
            return self._root_power(base, e)
        if not e.is_Rational and e.as_coeff_Add()[0] >= 1 and self.holds(ge(e, 1)):
            return self.multiply(self.of(base), self._unsigned_power(base, e - 1))
        if base == -1 and (is_even(e) or is_odd(e)):
            return constant(real_power(base, e))
        return self.atom(held_power(base, e))

    def _positive_power(self, base: Expr, e: Expr) -> Ratio:
        """base^e, for a positive base, or a nonnegative one and a rational e."""
        inner_base, inner_e = base.as_base_exp()
        if base in self.positive and not base.is_Rational and base != inner_base:
            return self._positive_power(inner_base, inner_e * e)
        form = self.of(e)
        whole, remainder = divmod(form.top, form.bottom)
        terms = self.terms(whole)
        for powers, coefficient in remainder.terms():
            piece = remainder.context().term(coefficient, powers)
            number, factors = self.factors(self.ratio(piece, form.bottom))
            terms.append((number, Mul(*(factor**n for factor, _, n in factors))))
        parts = [self._monomial_power(base, number, monomial) for number, monomial in terms]
        return reduce(self.multiply, parts, constant(S.One))

    def _monomial_power(self, base: Expr, number: Rational, monomial: Expr) -> Ratio:
        if base != S.Exp1 and monomial == 1:
            return self._root_power(base, number)
        if base == S.Exp1:
            for factor in Mul.make_args(monomial):
                if isinstance(factor, Log) and self._sign(factor.args[0]) == 1:
                    return self._positive_power(factor.args[0], number * monomial / factor)
        root = self._root(base, monomial, number.q)
        e = monomial / root
        meaning = exp(e, evaluate=False) if base == S.Exp1 else held_power(base, e)
        self.positive.add(meaning)
        return self.power(self.atom(meaning), int(number * root))

    def _root_power(self, base: Expr, e: Rational) -> Ratio:
        form, whole = self.of(base), e.p // e.q
        if e.is_Integer:
            return self.power(form, whole)
        root = self._root(base, S.One, e.q)
        meaning = held_power(base, Rational(1, root))
        if self._sign(base) == 1:
            self.positive.add(meaning)
        if form.bottom.is_one():
            atom = self.algebraic_atom(meaning, root, form.top)
        else:
            atom = self.atom(meaning)
        return self.multiply(self.power(form, whole), self.power(atom, int((e - whole) * root)))

    def _root(self, base: Expr, monomial: Expr, needed: int) -> int:
        root = self._roots.setdefault((base, monomial), needed)
        if root % needed:
            self._roots[base, monomial] = lcm(root, needed)
            raise _StartOver
        return root

    def _logarithm(self, z: Expr) -> Ratio:
        known, rest = self._signed(z)
        result = constant(S.Zero) if rest == 1 else self.atom(Log(rest))
        for factor, n in known:
            base, e = factor.as_base_exp() if factor in self.positive else (factor, S.One)
            logarithm = constant(S.One) if base == S.Exp1 else self.atom(Log(base))
            result = self.add(result, self.multiply(self.of(n * e), logarithm))
        return result

    def _kink(self, node: Expr) -> Ratio:
        z = node.args[0]
        rest = self._signed(z)[1]
        if not isinstance(node, fn.Ind):
            sign = 1 if rest == 0 else self._sign(rest, weakly=True)
            if sign is None and isinstance(node, Abs):
                return self._size(z)
            step = fn.Ind(z) if sign is None else Rational(sign + 1, 2)
            return self.of(z * (step if isinstance(node, fn.Pos) else 2 * step - 1))
        if rest.is_Rational or self._sign(rest) or self.holds(le(rest, 0)):
            return constant(S.One if self._sign(rest) == 1 else S.Zero)
        if rest.could_extract_minus_sign() and self.holds(ne(rest, 0)):
            return self.add(constant(S.One), self.multiply(constant(-S.One), self._step(-rest)))
        return self._step(rest)

    def _size(self, z: Expr) -> Ratio:
        number, factors = self.factors(self.of(z))
        result = constant(abs(number))
        for factor, polynomial, n in factors:
            if sign := self._sign(factor, weakly=True):
                size = self.of(sign * factor)
            else:
                size = self.algebraic_atom(Abs(factor), 2, polynomial**2)
            result = self.multiply(result, self.power(size, n))
        return result

    def _step(self, z: Expr) -> Ratio:
        return self.algebraic_atom(fn.Ind(z), 2, None)

    def _total(self, node: Total) -> Ratio:
        body = self.of(node.body)
        if self.values.get(p) == 1:
            return body
        if any(has_coordinate(self.atoms[index]) for index in variables(body.bottom)):
            varying, steady = sift(Mul.make_args(self.factored(body)), has_coordinate, binary=True)
            return self.multiply(self.of(Mul(*steady)), self.atom(Total(Mul(*varying))))
        result = constant(S.Zero)
        for number, monomial in self.terms(body.top):
            for term in Add.make_args(total(monomial)):
                parts = Mul.make_args(number * term)
                forms = [self.atom(f) if isinstance(f, Total) else self.of(f) for f in parts]
                result = self.add(result, reduce(self.multiply, forms))
        return self.multiply(result, self.ratio(ONE, body.bottom))

    def _special(self, node: Expr) -> Ratio:
        if (closed := closed_form(node, self.holds)) is not None:
            self.used.add(_BY_CLOSED_FORM[node.func])
            return self.of(closed)
        if not self._shifting and node not in self.families.met:
            self.families.met.append(node)
            if any(self._kinship(earlier) != step for earlier, step in list(self._steps.items())):
                raise _StartOver
        converted, shifted = self._steps[node] = self._kinship(node)
        if converted is not None:
            self.used.add(_BY_CONVERSION.get(node.func, Fact.AS_KUMMER))
            return self.of(converted)
        if shifted is None:
            return self.atom(node)
        self.used.add(_BY_SHIFT[node.func])
        # What a shift brings in must not move the goal of the shifts.
        self._shifting += 1
        try:
            return self.of(shifted)
        finally:
            self._shifting -= 1

    def _kinship(self, node: Expr) -> tuple[Expr | None, Expr | None]:
        converted = self.families.converted(node)
        return converted, self.families.shifted(node) if converted is None else None
