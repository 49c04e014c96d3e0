"""Scalars, vectors and models as trees, with the field's forms recognised in their expansions."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from sympy import Add, Basic, Dummy, Expr, Mul, S, Symbol, exp, pi

from symstein.algebra import functions as fn
from symstein.algebra import integrals
from symstein.algebra.binding import Binder, Bound, substitute
from symstein.algebra.elementary import hard, is_infinite, real_power, soft, sqrt
from symstein.algebra.functions import Abs, Log
from symstein.algebra.integrals import Expectation, Integral, Lebesgue
from symstein.algebra.signs import is_even, is_integer, is_positive
from symstein.algebra.special import RECORDS
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    coordinate,
    free,
    has_coordinate,
    has_data,
    inner,
    p,
    sigma,
    theta_i,
    vectors_in,
    vectors_of,
    x_i,
    xx,
)
from symstein.algebra.vectors import Total
from symstein.language.notation.scalars import (
    MEAN,
    NUMBER,
    PARAMETER,
    VARIABLE,
    is_divisor,
    is_negative,
    place,
    role,
    squared_norm,
    sum_of,
)
from symstein.language.syntax.tree import Tree, call, chain, name, number, product, wrap
from symstein.language.syntax.vocabulary import DEFAULT_KINDS
from symstein.models.families import PRIOR_OF
from symstein.models.laws import Law, Marginal, Normal, Spherical
from symstein.models.marginals import LOG_MARGINAL
from symstein.models.named import model_of
from symstein.models.setting import DEFAULT, Setting, Var

_CONSTANTS = {S.Pi: "pi", S.Infinity: "oo", S.NaN: "undefined", S.ComplexInfinity: "undefined"}
_FUNCTIONS = {
    exp: "exp",
    Log: "log",
    fn.Pos: "pos",
    **{function: record.word for function, record in RECORDS.items()},
}


class Notation:
    """Writes the parts of one term, with one name for each variable throughout."""

    def __init__(self, term: Basic, law: Law | None = None, setting: Setting = DEFAULT) -> None:
        self.setting = setting
        self._taken = {s.name for s in term.atoms(Symbol) if not isinstance(s, Dummy | Bound)}
        self._taken |= {node.name for node in term.atoms(fn.Unknown)}
        self._taken |= {*vectors_in(term), *DEFAULT_KINDS, *dict(setting.letters).values()}
        self._taken |= {variable.name for variable in setting.variables} | setting.reserved
        # What each variable, and each symbol that stands in for a recognised form, is written as.
        self._written: dict[Symbol, Tree] = {}
        self.index = self.fresh_name([setting.index, *"ijlmn"])
        self._taken.add(self.index)
        laws = {found for found in term.atoms(Law) if found.scale in (S.One, sigma)}
        self.law = law or (laws.pop() if len(laws) == 1 else None)
        self._potentials = _potentials(term)

    def fresh_name(self, words: Iterable[str]) -> str:
        used = self._taken | {tree.text for tree in self._written.values() if tree.op == "name"}
        candidates = (f"{word}{n or ''}" for n in count() for word in words)
        return next(word for word in candidates if word not in used)

    def stand_in(self, tree: Tree) -> Symbol:
        symbol = Dummy("s")
        self._written[symbol] = tree
        return symbol

    @contextmanager
    def opened(self, node: Binder, shown: Tree | None = None) -> Iterator[tuple[Any, Dummy, Tree]]:
        """A binder's body at a variable, that variable, and the tree that it is written as."""
        for symbol in sorted(free(node), key=str):
            self.scalar(symbol)
        variable = node.fresh()
        shown = shown or name(self.fresh_name("jnm" if is_integer(variable) else "tswv"))
        self._written[variable] = shown
        yield node.at(variable), variable, shown
        del self._written[variable]

    def scalar(self, expr: Expr) -> Tree:
        if expr.is_Add and expr.args[0] == 1 and isinstance(step := 1 - expr, fn.Ind):
            return call("ind", self._is_positive(step.args[0], ("<=", ">=")))
        if expr.is_Symbol:
            return self._symbol(expr)
        if expr.is_Add:
            return self._add(expr)
        if expr == S.Pi and self.setting.letter("pi_") == "pi":
            # The page has given the letter to a variable.
            return wrap("group", wrap("pow", call("gamma", self.scalar(S.Half)), number(2)))
        if expr in _CONSTANTS:
            return name(_CONSTANTS[expr])
        if expr == S.Exp1:
            return call("exp", number(1))
        if is_negative(expr):
            return wrap("neg", self.scalar(-expr))
        if expr.is_Float:
            return Tree("number", (), str(expr))
        if expr.is_Integer:
            return number(expr.p)
        if expr.is_Mul or expr.is_Rational or is_divisor(expr):
            return product(*self.factors(expr))
        return self._power(*expr.args) if expr.is_Pow else self.node(expr)

    def _symbol(self, symbol: Symbol) -> Tree:
        if isinstance(symbol, Inner):
            left, right = sorted(symbol.vectors, key=place)
            if left == right:
                return squared_norm(name(left))
            pair = (right, left) if (left, right) == ("x", "theta") else (left, right)
            return call("dot", *map(name, pair))
        if isinstance(symbol, Coordinate):
            return name(f"{symbol.vector}_{self.index}")
        if symbol not in self._written and isinstance(symbol, Dummy | Bound):
            if any(symbol.name == variable.name for variable in self.setting.variables):
                return name(symbol.name)
            own = [symbol.name] if symbol.name.isalpha() else []
            self._written[symbol] = name(self.fresh_name([*own, *"tswv"]))
        return self._written.get(symbol) or name(symbol.name)

    def _add(self, expr: Expr) -> Tree:
        if extreme := _as_extreme(expr):
            word, *sides = extreme
            return call(word, *map(self.scalar, sides))
        content, primitive = expr.primitive()
        is_multiple = content.is_Integer and content > 1 and any(t.is_Integer for t in expr.args)
        if is_multiple and not all(map(is_negative, expr.args)):
            return product(number(content.p), self.scalar(primitive))
        terms = self.folded(expr.as_ordered_terms())
        # p - 2 and a + 1, but 1 - a/|x|^2 and 1 + |x|^2.
        last = MEAN + 1 if role(Add(*terms)) < VARIABLE else NUMBER
        terms.sort(key=lambda term: (role(term) or last, _decay(term), _stage(term)))
        return sum_of([self.scalar(term) for term in terms])

    def folded(self, terms: list[Expr]) -> list[Expr]:
        """The terms, with |v - w|^2, |v - mean(v)*ones|^2 and dot(x - theta, v) put together."""
        for term in terms:
            for factor in Mul.make_args(term):
                weight = term / factor if isinstance(factor, Inner | Total) else None
                for others, whole in self._expansions(factor, terms):
                    parts = [weight * other for other in others]
                    if all(part in terms for part in parts):
                        merged = weight * whole()
                        return self.folded(
                            [merged if t == term else t for t in terms if t not in parts]
                        )
        return terms

    def _expansions(self, first: Expr, terms: list[Expr]) -> Iterator[tuple[list[Expr], Any]]:
        """Each form whose expansion starts with this term: its other terms, and how to write it."""
        if isinstance(first, Total) and x_i in Mul.make_args(first.body):
            rest = first.body / x_i
            yield [-Total(theta_i * rest)], lambda: Total((x_i - theta_i) * rest)
        if not isinstance(first, Inner) or len(set(first.vectors)) > 1:
            return
        v = first.vectors[0]

        def square(*vectors: Tree) -> Any:
            return lambda: self.stand_in(squared_norm(wrap("add", *vectors)))

        for w in sorted(vectors_in(Add(*terms)) - {v, "ones"}):
            left, right = map(name, sorted((v, w), key=place))
            yield [-2 * inner(v, w), inner(w, w)], square(left, wrap("neg", right))
            yield [2 * inner(v, w), inner(w, w)], square(left, right)
        centre = product(call("mean", name(v)), name("ones"))
        yield [-(inner(v, "ones") ** 2) / p], square(name(v), wrap("neg", centre))

    def factors(self, expr: Expr) -> list[Tree]:
        """The factors of a product that has no minus sign, with one divisor at the end."""
        multiple, rest = self._with_named_factors(expr).as_coeff_Mul(rational=True)
        parts = sorted((part for part in Mul.make_args(rest) if part != 1), key=self._rank)
        top = [self.scalar(part) for part in parts if not is_divisor(part)]
        bottom = [self.scalar(1 / part) for part in parts if is_divisor(part)]
        if multiple.p != 1 or not top:
            top.insert(0, number(multiple.p))
        if multiple.q != 1:
            bottom.insert(0, number(multiple.q))
        return [*top, wrap("over", product(*bottom))] if bottom else top

    def _rank(self, factor: Expr) -> tuple[Any, ...]:
        """Constants, then parameters, variables, functions and means; sigma after p - 2."""
        base = factor.base if factor.is_Pow else factor
        is_call = base in self._written and self._written[base].op == "call"
        is_function = is_call or base.has(fn.Ind, fn.Phi) or not (base.is_Atom or base.is_Add)
        rank = role(base)
        stage = MEAN + 1 if rank == MEAN else MEAN if is_function else rank - (rank == PARAMETER)
        return stage, base == sigma, base.is_Add, base.sort_key()

    def _with_named_factors(self, expr: Expr) -> Expr:
        factors = Mul.make_args(expr)
        for factor in factors:
            for shown, meaning in self._named(factor, factors):
                named = Mul.make_args(meaning)
                kept = (other for other in factors if other not in named)
                divided = (1 / part for part in named if part not in factors)
                return self._with_named_factors(Mul(*kept, *divided, self.stand_in(shown)))
        return expr

    def _named(self, factor: Expr, factors: tuple[Expr, ...]) -> Iterator[tuple[Tree, Expr]]:
        """mean(v), phi(z) or Q(t), with what it stands for, where this factor is its main one."""
        base, power = factor.as_base_exp()
        if "ones" in vectors_of(base) and is_positive(power) and p**-power in factors:
            mean = call("mean", name(min(base.vectors, key=place)))
            yield mean if power == 1 else wrap("pow", mean, self.scalar(power)), factor / p**power
        elif isinstance(factor, exp) and {sqrt(2), 1 / sqrt(pi)} <= set(factors):
            if "phi" in self._taken:
                return
            multiple, rest = (-2 * factor.exp).as_coeff_Mul()
            powers = [part.as_base_exp() for part in Mul.make_args(rest) if part != 1]
            if sqrt(multiple).is_Rational and all(is_even(n) for _, n in powers):
                root = Mul(sqrt(multiple), *(real_power(base, n / 2) for base, n in powers))
                steadiest = min(Add.make_args(root), key=lambda term: (role(term), str(term)))
                shown = -root if root.is_Add and is_negative(steadiest) else root
                yield call("phi", self.scalar(shown)), factor * fn.phi(S.Zero)
        elif isinstance(factor, Integral) and isinstance(factor.measure, Lebesgue):
            lo, hi = factor.measure.args
            laws = [self.law] if self.law else [Spherical(), Spherical(sigma)]
            for law in laws if hi == S.Infinity and not is_infinite(lo) else []:
                q = law.q(lo) if law.has_density else S.Zero
                if q.has(factor) and set(Mul.make_args(q.as_coeff_Mul()[1])) <= set(factors):
                    yield call("Q", self.scalar(lo)), q

    def _power(self, base: Expr, exponent: Expr) -> Tree:
        written = self.scalar(S.Zero if base == fn.Pos(0) else base)
        if written.op == "pow" and written.args[0].op == "norm" and written.args[1].text == "2":
            written, exponent = written.args[0], 2 * exponent
        if exponent == S.Half:
            return call("sqrt", written)
        return written if exponent == 1 else wrap("pow", written, self.scalar(exponent))

    def vector(self, formula: Expr) -> Tree:
        if formula == 0:
            return product(number(0), name("ones"))
        return self._whole(formula) or call("vec", self.scalar(formula), name(self.index))

    def total(self, body: Expr) -> Tree:
        if isinstance(body, fn.Field) and not _moves_with_x(body):
            is_potential = body.name in self._potentials
            if body.args[1] == 1 + is_potential:
                return call("laplacian" if is_potential else "div", self._unknown(body))
        if count := self._count(body):
            return count
        if _as_extreme(body) or any(_is_step(1 - factor) for factor in Mul.make_args(body)):
            return call("sum", self.scalar(body), name(self.index), number(1), name("p"))
        whole = self._whole(body)
        if whole and not any(part.text == "vec" for part in whole.walk()):
            return call("dot", whole, name("ones"))
        if body.is_Pow and body.exp == 2 and (root := self._whole(body.base)):
            return squared_norm(root)
        for first in sorted(Mul.make_args(body), key=lambda factor: not factor.is_polynomial()):
            if (
                body.is_Mul
                and (left := self._whole(first))
                and (right := self._whole(body / first))
            ):
                return call("dot", left, right)
        return call("sum", self.scalar(body), name(self.index), number(1), name("p"))

    def _count(self, body: Expr) -> Tree | None:
        is_beyond = _is_step(body)
        if not (is_beyond or _is_step(1 - body)):
            return None
        (vectors,) = self.vector(body if is_beyond else 1 - body).args[:1]
        if not is_beyond:
            vectors = Tree("chain", vectors.args, {">": "<=", "<": ">="}[vectors.text])
        (coordinates,) = self.scalar(body).args
        if any(part.text == "vec" for part in vectors.walk()):
            vectors = call("sum", call("ind", coordinates), name(self.index), number(1), name("p"))
        else:
            vectors = call("count", vectors)
        return Tree("count", (vectors, name(self.index), coordinates))

    def field_coordinate(self, field: fn.Field) -> Tree:
        if _moves_with_x(field):
            held = name(self.fresh_name("stwv"))
            fixed = self.field_coordinate(fn.Field(*field.args[:3], self.stand_in(held)))
            return call("at", fixed, held, self.scalar(field.args[3]))
        written = self._unknown(field, "" if field.name in self._potentials else f"_{self.index}")
        for _ in range(field.args[1]):
            written = call("diff", written, name(f"x_{self.index}"))
        return written

    def _unknown(self, field: fn.Field, suffix: str = "") -> Tree:
        """The unknown, before its derivatives in x."""
        _, _, order, argument = field.args
        rest = [self.scalar(argument)] if argument != 0 or order != 0 else []
        return call(field.name + suffix + "'" * int(order), name("x"), *rest)

    def _whole(self, expr: Expr) -> Tree | None:
        if isinstance(expr, Coordinate):
            return name(expr.vector)
        if expr == 1:
            return name("ones")
        if expr.is_Add and has_coordinate(expr):
            steps = (term.args[0] for term in expr.args if isinstance(term, fn.Ind))
            for argument in steps:
                if fn.sign(argument) == expr:
                    return call("sign", self.vector(argument))
            terms = sorted(_with_differences(expr.as_ordered_terms()), key=_place_in_sum)
            return sum_of([self.vector(term) for term in terms])
        if is_negative(expr):
            return wrap("neg", self.vector(-expr))
        weight = Mul(*(factor for factor in Mul.make_args(expr) if not has_coordinate(factor)))
        if weight == 1:
            return self._mapped(expr)
        whole = self.vector(Mul(*filter(has_coordinate, Mul.make_args(expr))))
        is_product = weight.is_Mul or weight.is_Rational or is_divisor(weight)
        *top, last = self.factors(weight) if is_product else [self.scalar(weight)]
        if last.op != "over":
            return product(*top, last, whole)
        return product(*(factor for factor in top if factor.text != "1"), whole, last)

    def _mapped(self, expr: Expr) -> Tree | None:
        if isinstance(expr, fn.Pos | Abs):
            return call("pos" if isinstance(expr, fn.Pos) else "abs", self.vector(expr.args[0]))
        if isinstance(expr, fn.Ind):
            varying, level = _above_level(expr.args[0])
            sign, operator = (-1, "<") if is_negative(varying) else (1, ">")
            return call(
                "ind", chain(self.vector(sign * varying), operator, self.scalar(sign * level))
            )
        if isinstance(expr, fn.Field):
            if expr.name in self._potentials:
                return call("grad", self._unknown(expr)) if expr.args[1] == 1 else None
            return self._unknown(expr) if expr.args[1] == 0 else None
        if type(expr) is Expectation:
            return self.expectation(self.vector(expr.body), expr.law)
        for kink in Mul.make_args(expr):
            if isinstance(kink, fn.Pos | fn.Ind):
                size, level = _above_level(kink.args[0])
                for word, rule in (("soft", soft), ("hard", hard)):
                    if isinstance(size, Abs) and rule(size.args[0], level) == expr:
                        return call(word, self.vector(size.args[0]), self.scalar(level))
        return None

    def node(self, node: Expr) -> Tree:
        args = node.args
        if isinstance(node, fn.Polygamma) and args[0] == 0:
            return call("digamma", self.scalar(args[1]))
        if isinstance(node, Abs):
            return wrap("bars", self.scalar(args[0]))
        if isinstance(node, fn.Ind):
            return call("ind", self._is_positive(args[0]))
        if isinstance(node, fn.Applied):
            return call(node.name + "'" * int(args[1]), self.scalar(args[2]))
        if isinstance(node, fn.Generator):
            return call(node.name, self.scalar(args[1]))
        if isinstance(node, fn.Potential):
            return call(node.name, name("x"))
        if isinstance(node, fn.Field):
            return self.field_coordinate(node)
        if isinstance(node, Total):
            return self.total(node.body)
        if isinstance(node, integrals.Risk):
            return call("risk", self.vector(args[0]), *self._given(node.law))
        if isinstance(node, Expectation):
            return self.expectation(self.scalar(node.body), node.law)
        if isinstance(node, Integral) and node.measure.is_probability:
            return self._mean(node)
        if isinstance(node, Binder):
            return self._binder(node)
        if not args:
            return name(str(node))
        if isinstance(node, fn.Gamma) and "gamma" in self._taken:
            return call("Gamma", self.scalar(args[0]))
        return call(_FUNCTIONS.get(type(node), type(node).__name__), *map(self.scalar, args))

    def expectation(self, body: Tree, law: Law) -> Tree:
        return call("E", body, *self._given(law))

    def model(self, law: Law) -> Tree:
        model, parameters = model_of(law)
        if (variance := self._variance(law)) != 1:
            parameters = (variance,)
        if model.variable:
            with self.opened(parameters[0], name(model.variable)) as (body, _, _):
                written = [self.scalar(body)]
        else:
            written = list(map(self.scalar, parameters))
        return wrap("model", call(model.word, *written) if written else name(model.word))

    def _given(self, law: Law) -> list[Tree]:
        return (
            [] if law == self.law or isinstance(law, Marginal) else [wrap("given", self.model(law))]
        )

    def _is_positive(self, expr: Expr, signs: tuple[str, str] = (">", "<")) -> Tree:
        """What varies most stands on the left, and the rest on the right."""
        terms = self.folded(list(Add.make_args(expr)))
        left = Add(*(term for term in terms if role(term) == max(map(role, terms))))
        is_turned = all(map(is_negative, Add.make_args(left)))
        sign, operator = -1 if is_turned else 1, signs[is_turned]
        return chain(self.scalar(sign * left), operator, self.scalar(sign * (left - Add(*terms))))

    def _binder(self, node: Binder) -> Tree:
        where = node.args[2]
        if isinstance(node, integrals.Diff) and where.is_Symbol and where not in free(node.args[0]):
            return call("diff", self.scalar(node.at(where)), self.scalar(where))
        with self.opened(node) as (body, _, variable):
            written = self.scalar(body)
        if isinstance(node, integrals.Diff):
            return call("at", call("diff", written, variable), variable, self.scalar(where))
        if isinstance(node, integrals.Limit):
            return call("limit", written, variable, self.scalar(where))
        word = "sum" if isinstance(where, integrals.Counting) else "integral"
        return call(word, written, variable, *map(self.scalar, where.args))

    def _mean(self, node: Integral) -> Tree:
        """A variable is written as its law where that reads back, and is named otherwise."""
        if isinstance(node.measure, integrals.UnknownLaw):
            drawn = node.measure.args[0].name.partition(PRIOR_OF)[2] or self.fresh_name(["V"])
            with self.opened(node, name(drawn)) as (body, variable, _):
                is_given_v = type(body) is Expectation and self._variance(body.law) == variable
                return call("E", self.scalar(body.body if is_given_v else body))
        if declared := self._over_declared(node, list(self.setting.variables)):
            return declared
        # A law that would be spelled out again and again is better named once.
        is_brief = node.args[0].count(node.args[1]) <= 2
        if is_brief and not has_data(node) and (inline := self._inline(node, [], set())):
            is_event = (inline.op, inline.text) == ("call", "ind") and "P" not in self._taken
            return call("Pr", *inline.args) if is_event else call("E", inline)
        law = self._draw(node.measure)
        word = self.fresh_name("jnm" if is_integer(node.args[1]) else "wvst")
        with self.opened(node, name(word)) as (body, _, shown):
            return call("E", self.scalar(body), wrap("given", chain(shown, "~", law)))

    def _inline(
        self, body: Expr, measures: list[integrals.Measure], drawn: set[Dummy]
    ) -> Tree | None:
        if (
            isinstance(body, Integral)
            and isinstance(body.measure, integrals.ChiSquared | integrals.Poisson)
            and body.measure not in measures
            and body.args[1] in free(body.args[0])
        ):
            with self.opened(body, self._draw(body.measure)) as (inside, variable, _):
                return self._inline(inside, [*measures, body.measure], {*drawn, variable})
        means = [node for node in body.atoms(Integral) if node.measure.is_probability]
        is_captured = any(drawn & free(node) for node in (*means, *body.atoms(Expectation)))
        return self.scalar(body) if drawn and not is_captured else None

    def _draw(self, measure: integrals.Measure) -> Tree:
        if isinstance(measure, integrals.Poisson):
            return call("poisson", self.scalar(measure.args[0]))
        n, lam = measure.args
        return call("chi2", *map(self.scalar, (n,) if lam == 0 else (n, lam)))

    def _variance(self, law: Law) -> Expr:
        """The variance of a normal law, in units of the claim's."""
        if not isinstance(law, Normal):
            return S.One
        if self.setting.is_declared:
            return law.scale**2 / self.setting.law.scale**2
        return substitute(law.scale**2, {sigma: S.One})

    def _over_declared(self, node: Expr, unused: list[Var]) -> Tree | None:
        """A mean over declared variables, and perhaps the observation, as the one E[ ] it is."""
        own = (v for v in unused if isinstance(node, Integral) and v.law == node.measure)
        if (variable := next(own, None)) is None:
            return None
        symbol = self.stand_in(name(variable.name))
        body = node.at(symbol / variable.multiple)
        if inside := self._over_declared(body, [v for v in unused if v != variable]):
            return inside
        parts = body.args[0] if isinstance(body, Expectation) else body
        if has_data(body) or any(symbol in free(n) for n in parts.atoms(Integral, Expectation)):
            return None
        return self.scalar(body) if isinstance(body, Expectation) else call("E", self.scalar(body))


def _is_step(expr: Expr) -> bool:
    return isinstance(expr, fn.Ind)


def _as_extreme(expr: Expr) -> tuple[str, Expr, Expr] | None:
    """a - pos(a - b) is min(a, b), and a + pos(b - a) is max(a, b)."""
    for term in expr.args if expr.is_Add else ():
        sign, kink = term.as_coeff_Mul()
        if isinstance(kink, fn.Pos) and sign in (1, -1):
            one, gap = expr - term, sign * kink.args[0]
            if len(Add.make_args(one)) + len(Add.make_args(one + gap)) == len(Add.make_args(gap)):
                first, second = sorted((one, one + gap), key=role, reverse=True)
                return "max" if sign == 1 else "min", first, second
    return None


def _stage(term: Expr) -> tuple[int, Expr]:
    """Counts and probabilities come first, the latter by their degrees of freedom."""
    for factor in Mul.make_args(term):
        if isinstance(factor, Total | Integral):
            if _is_step(body := factor.args[0]) or _is_step(1 - body):
                is_drawn = isinstance(factor, Integral) and factor.measure.is_probability
                return 0, factor.measure.args[0].as_coeff_Add()[0] if is_drawn else S.Zero
            return 1, S.Zero
    return 0, S.Zero


def _decay(term: Expr) -> Expr:
    """The power of |x|^2 that divides a term."""
    return max(-term.as_powers_dict().get(xx, S.Zero).as_coeff_Add()[0], S.Zero)


def _potentials(term: Basic) -> set[str]:
    """The unknowns that are scalar. Where only derivatives show, the name has to tell."""
    orders = {(field.name, field.args[1]) for field in term.atoms(fn.Field)}
    return {LOG_MARGINAL, *(node.name for node in term.atoms(fn.Potential))} | {
        word
        for word, order in orders
        if (word, 0) not in orders
        and DEFAULT_KINDS.get(word, "function" if order > 1 else "field") == "function"
    }


def _moves_with_x(field: fn.Field) -> bool:
    """Whether a derivative in x holds fixed a scalar argument that depends on x."""
    return bool(field.args[1] > 0) and "x" in vectors_in(field.args[3])


def _above_level(expr: Expr) -> tuple[Expr, Expr]:
    """The formula as (varying, level), where it is varying - level."""
    varying = Add(*filter(has_coordinate, Add.make_args(expr)))
    return varying, varying - expr


def _with_differences(terms: list[Expr]) -> list[Expr]:
    """The terms, with c*x - c*theta put together."""
    for term in terms:
        weight = term / x_i
        if has_coordinate(weight) or weight.is_Number:
            continue
        for centre in map(coordinate, sorted(vectors_in(Add(*terms)))):
            if -weight * centre in terms:
                rest = (other for other in terms if other not in (term, -weight * centre))
                return [*rest, weight * (x_i - centre)]
    return terms


def _place_in_sum(term: Expr) -> int:
    """x - theta, and a target before the shrunken distance from it."""
    plain = term.as_coeff_Mul()[1]
    if isinstance(plain, Coordinate):
        return place(plain.vector)
    return place("ones") + has_coordinate(term)
