"""Scalars and vectors of the algebra as trees, in the field's notation."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from sympy import Abs, Add, Basic, Dummy, Expr, Mul, S, Symbol, exp, log

from symstein.algebra import functions as fn
from symstein.algebra import integrals
from symstein.algebra.binding import Binder, Bound, substitute
from symstein.algebra.symbols import (
    Coordinate,
    Inner,
    free,
    has_coordinate,
    inner,
    p,
    sigma,
    vectors_in,
    vectors_of,
)
from symstein.algebra.vectors import Total
from symstein.language.expectations import LAWS, PROFILE_VARIABLES
from symstein.language.syntax import Tree, call, chain, name, number, product, wrap
from symstein.language.vocabulary import DEFAULT_KINDS
from symstein.models.laws import Law, Normal, Profile

_FUNCTIONS = {
    exp: "exp",
    log: "log",
    fn.Pos: "pos",
    fn.Phi: "Phi",
    fn.Gamma: "gamma",
    fn.Polygamma: "polygamma",
    fn.LowerGamma: "lowergamma",
    fn.UpperGamma: "uppergamma",
    fn.Hyp1F1: "hyp1f1",
    fn.Hyp2F1: "hyp2f1",
    fn.BesselI: "besseli",
    fn.BesselK: "besselk",
}
_CONSTANTS = {S.Pi: "pi", S.Infinity: "oo", S.NaN: "undefined", S.ComplexInfinity: "undefined"}
_MODELS = {law: model for (model, _), law in LAWS.items()}
_FIRST = {"x": 0, "u": 1, "theta": 2, "ones": 4}


def _in_order(vectors: tuple[str, ...]) -> list[str]:
    return sorted(vectors, key=lambda vector: _FIRST.get(vector, 3))


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul(rational=False)[0].is_extended_negative)


def _squared(vector: Tree) -> Tree:
    return wrap("pow", wrap("norm", vector), number(2))


def _sum(terms: list[Tree]) -> Tree:
    """The terms in their order, except that the first one is not subtracted if any is added."""
    first = next((term for term in terms if term.op != "neg"), terms[0])
    rest = [term for term in terms if term is not first]
    return wrap("add", first, *rest) if rest else first


class Notation:
    """Writes the parts of one term, with one name for each variable throughout."""

    def __init__(self, term: Basic, law: Law | None = None) -> None:
        self.taken = {s.name for s in term.atoms(Symbol) if not isinstance(s, Dummy | Bound)}
        self.taken |= {node.name for node in term.atoms(fn.Unknown)} | vectors_in(term)
        self.taken |= set(DEFAULT_KINDS)
        # What each variable, and each symbol that stands in for a recognised form, is written as.
        self.written: dict[Symbol, Tree] = {}
        self.index = self.fresh_name("ijlmn")
        laws = {found for found in term.atoms(Law) if found.scale in (S.One, sigma)}
        self.law = law or (laws.pop() if len(laws) == 1 else None)
        self.fields = list(term.atoms(fn.Field))
        self.potentials = {node.name for node in term.atoms(fn.Potential)}

    def fresh_name(self, letters: str | list[str]) -> str:
        used = self.taken | {tree.text for tree in self.written.values() if tree.op == "name"}
        candidates = (f"{letter}{n or ''}" for n in count() for letter in letters)
        return next(word for word in candidates if word not in used)

    def stand_in(self, tree: Tree) -> Symbol:
        symbol = Dummy("s", real=True)
        self.written[symbol] = tree
        return symbol

    def opened(self, node: Binder, shown: Tree | None = None) -> tuple[Any, Tree]:
        """The body of a binder at a variable with a readable name, and that name."""
        for symbol in sorted(free(node), key=str):
            self.scalar(symbol)
        variable = node.fresh()
        shown = shown or name(self.fresh_name("jnm" if variable.is_integer else "tswv"))
        self.written[variable] = shown
        return node.at(variable), shown

    def close(self, shown: Tree) -> None:
        """The name of a bound variable may be used again once its body is written."""
        self.written = {s: tree for s, tree in self.written.items() if tree is not shown}

    def scalar(self, expr: Expr) -> Tree:
        if expr.is_Symbol:
            return self._symbol(expr)
        if expr.is_Add:
            return self._add(expr)
        if expr.is_Integer and expr >= 0:
            return number(expr.p)
        if expr in _CONSTANTS:
            return name(_CONSTANTS[expr])
        if expr == S.Exp1:
            return call("exp", number(1))
        if _is_negative(expr):
            return wrap("neg", self.scalar(-expr))
        if expr.is_Mul or expr.is_Rational or (expr.is_Pow and _is_divisor(expr)):
            return product(*self.factors(expr))
        if expr.is_Pow:
            return self._power(*expr.args)
        return self._node(expr)

    def _symbol(self, symbol: Symbol) -> Tree:
        if isinstance(symbol, Inner):
            left, right = _in_order(symbol.vectors)
            if left == right:
                return _squared(name(left))
            pair = (right, left) if (left, right) == ("x", "theta") else (left, right)
            return call("dot", *map(name, pair))
        if isinstance(symbol, Coordinate):
            return name(f"{symbol.vector}_{self.index}")
        if symbol not in self.written and isinstance(symbol, Dummy | Bound):
            own = [symbol.name] if symbol.name.isalpha() else []
            self.written[symbol] = name(self.fresh_name([*own, *"tswv"]))
        return self.written.get(symbol) or name(symbol.name)

    def _add(self, expr: Expr) -> Tree:
        content, primitive = expr.primitive()
        if content.is_Integer and content > 1 and any(term.is_Integer for term in expr.args):
            return product(number(content.p), self.scalar(primitive))
        terms = self._with_distances(expr.as_ordered_terms())
        terms.sort(key=lambda term: bool(term.is_number))
        return _sum([self.scalar(term) for term in terms])

    def _with_distances(self, terms: list[Expr]) -> list[Expr]:
        """Fold the expanded forms of |v - w|^2 and |v - mean(v)*ones|^2 back."""
        for term in terms:
            for square in (f for f in Mul.make_args(term) if len(set(vectors_of(f))) == 1):
                weight = term / square
                for others, vector in _distances(square, terms):
                    parts = [term, *(weight * other for other in others)]
                    if all(part in terms for part in parts):
                        folded = weight * self.stand_in(_squared(vector))
                        kept = [folded if t == term else t for t in terms if t not in parts[1:]]
                        return self._with_distances(kept)
        return terms

    def factors(self, expr: Expr) -> list[Tree]:
        """The factors of a product that has no minus sign, with one divisor at the end."""
        multiple, rest = expr.as_coeff_Mul()
        parts = [part for part in Mul.make_args(self._with_named_ratios(rest)) if part != 1]
        parts.sort(key=lambda part: (self._weight(part), part.sort_key()))
        top = [self.scalar(part) for part in parts if not _is_divisor(part)]
        bottom = [self.scalar(1 / part) for part in parts if _is_divisor(part)]
        if multiple.p != 1 or not top:
            top.insert(0, number(multiple.p))
        if multiple.q != 1:
            bottom.insert(0, number(multiple.q))
        return [*top, wrap("over", product(*bottom))] if bottom else top

    def _weight(self, factor: Expr) -> int:
        """Constants come first, then parameters, what depends on vectors, and functions."""
        base = factor.base if factor.is_Pow else factor
        if base.is_number and not isinstance(factor, exp):
            return 0
        if (
            not (base.is_Symbol or base.is_Add)
            or base in self.written
            and self.written[base].op == "call"
        ):
            return 6 if isinstance(base, integrals.LIMITING) else 5
        is_folded = base in self.written and self.written[base].op != "name"
        return 1 + 2 * bool(vectors_in(base) or is_folded) + bool(base.is_Add)

    def _with_named_ratios(self, expr: Expr) -> Expr:
        """Recognise mean(v) and Q(t)."""
        powers = expr.as_powers_dict()
        for factor, power in powers.items():
            if "ones" in vectors_of(factor) and power.is_positive and powers.get(p) == -power:
                mean = self.stand_in(call("mean", name(_in_order(factor.vectors)[0])))
                return expr * (p * mean / factor) ** power
        return expr

    def _power(self, base: Expr, exponent: Expr) -> Tree:
        written = self.scalar(base)
        if written.op == "pow" and written.args[0].op == "norm":
            written, exponent = written.args[0], 2 * exponent
        if exponent == S.Half:
            return call("sqrt", written)
        return written if exponent == 1 else wrap("pow", written, self.scalar(exponent))

    def comparison(self, positive: Expr) -> Tree:
        """That a formula is positive, with the terms that it subtracts on the other side."""
        terms = self._with_distances(list(Add.make_args(positive)))
        large = Add(*(term for term in terms if not _is_negative(term)))
        small = Add(*(-term for term in terms if _is_negative(term)))
        varying = [t for t in terms if vectors_in(t) or not free(t).isdisjoint(self.written)]
        if varying:
            sign = -1 if all(map(_is_negative, varying)) else 1
            rest = Add(*varying) - Add(*terms)
            return chain(
                self.scalar(sign * Add(*varying)), "<>"[sign > 0], self.scalar(sign * rest)
            )
        if large.is_number:
            return chain(self.scalar(small), "<", self.scalar(large))
        return chain(self.scalar(large), ">", self.scalar(small))

    def _node(self, node: Expr) -> Tree:
        args = node.args
        if isinstance(node, fn.Polygamma) and args[0] == 0:
            return call("digamma", self.scalar(args[1]))
        if type(node) in _FUNCTIONS:
            return call(_FUNCTIONS[type(node)], *map(self.scalar, args))
        if isinstance(node, Abs):
            return wrap("bars", self.scalar(args[0]))
        if isinstance(node, fn.Ind):
            return call("ind", self.comparison(args[0]))
        if isinstance(node, fn.Applied):
            return call(node.name + "'" * int(args[1]), self.scalar(args[2]))
        if isinstance(node, fn.Generator):
            return call(node.name, self.scalar(args[1]))
        if isinstance(node, fn.Potential):
            return call(node.name, name("x"))
        if isinstance(node, fn.Field):
            return self._field_coordinate(node)
        if isinstance(node, Total):
            return self._total(node.body)
        if isinstance(node, integrals.Risk):
            return call("risk", self.vector(args[0]), *self._given(node.law))
        if isinstance(node, integrals.Expectation):
            return call("E", self.scalar(node.body), *self._given(node.law))
        if isinstance(node, Binder):
            return self._binder(node)
        if not args:
            return name(str(node))
        return call(type(node).__name__, *map(self.scalar, args))

    def _binder(self, node: Binder) -> Tree:
        where = node.args[2]
        if isinstance(node, integrals.Integral) and where.is_probability:
            return self._mean(node)
        if (
            isinstance(node, integrals.Diff)
            and where.is_Symbol
            and where not in free(Profile(*node.args[:2]))
        ):
            return call("diff", self.scalar(node.at(where)), self.scalar(where))
        body, variable = self.opened(node)
        written = self.scalar(body)
        self.close(variable)
        if isinstance(node, integrals.Diff):
            return call("at", call("diff", written, variable), variable, self.scalar(where))
        if isinstance(node, integrals.Limit):
            return call("limit", written, variable, self.scalar(where))
        word = "sum" if isinstance(where, integrals.Counting) else "integral"
        return call(word, written, variable, *map(self.scalar, where.args))

    def _mean(self, node: integrals.Integral) -> Tree:
        """One E[ ] where the variables can be told by their laws, and a named variable otherwise."""
        layers: list[Tree] = []
        body: Any = node
        while _is_plain_draw(body) and all(not _same(self.draw(body.measure), d) for d in layers):
            body, drawn = self.opened(body, self.draw(body.measure))
            layers.append(drawn)
        if (
            layers
            and not _has_mean(body)
            and not any(map(_names_data, layers))
            and not vectors_in(body) & {"x", "u"}
        ):
            return call("E", self.scalar(body))
        if isinstance(node.measure, integrals.UnknownLaw):
            body, variable = self.opened(node, name(self.fresh_name(["V"])))
            is_given_v = (
                isinstance(body, integrals.Expectation)
                and type(body) is not integrals.Risk
                and self._variance(body.law) is variable
            )
            written = call("E", self.scalar(body.body if is_given_v else body))
        else:
            body, variable = self.opened(
                node, name(self.fresh_name("jnm" if node.args[1].is_integer else "wvst"))
            )
            given = wrap("given", chain(variable, "~", self.draw(node.measure)))
            written = call("E", self.scalar(body), given)
        self.close(variable)
        return written

    def draw(self, measure: integrals.Measure) -> Tree:
        if isinstance(measure, integrals.Poisson):
            return call("poisson", self.scalar(measure.args[0]))
        n, lam = measure.args
        return call("chi2", *map(self.scalar, (n,) if lam == 0 else (n, lam)))

    def _variance(self, law: Law) -> Tree | None:
        """The variance of a normal law in units of sigma^2, where it is not 1."""
        if not isinstance(law, Normal) or law.scale in (1, sigma):
            return None
        return self.scalar(substitute(law.scale**2, {sigma: S.One}))

    def _given(self, law: Law) -> list[Tree]:
        return [] if law == self.law else [wrap("given", self.model(law))]

    def model(self, law: Law) -> Tree:
        word = _MODELS[type(law)]
        if variance := self._variance(law):
            return call(word, variance)
        if word in PROFILE_VARIABLES and law.parameters:
            body, variable = self.opened(law.parameters[0], name(PROFILE_VARIABLES[word]))
            written = call(word, self.scalar(body))
            self.close(variable)
            return written
        return call(word, *map(self.scalar, law.parameters)) if law.parameters else name(word)

    def _is_potential(self, word: str) -> bool:
        orders = {field.args[1] for field in self.fields if field.name == word}
        kind = DEFAULT_KINDS.get(word)
        is_likely = kind == "function" or (kind is None and 2 in orders)
        return word in self.potentials or (0 not in orders and is_likely)

    def _field(self, field: fn.Field, suffix: str = "") -> Tree:
        """The unknown, before its derivatives in x."""
        _, _, order, argument = field.args
        rest = [self.scalar(argument)] if argument != 0 or order != 0 else []
        return call(field.name + suffix + "'" * int(order), name("x"), *rest)

    def _field_coordinate(self, field: fn.Field) -> Tree:
        written = self._field(field, "" if self._is_potential(field.name) else f"_{self.index}")
        for _ in range(field.args[1]):
            written = call("diff", written, name(f"x_{self.index}"))
        return written

    def _total(self, body: Expr) -> Tree:
        if (
            isinstance(body, fn.Field)
            and body.args[3] == 0
            or isinstance(body, fn.Field)
            and "x" not in vectors_in(body.args[3])
        ):
            is_potential = self._is_potential(body.name)
            if body.args[1] == 1 + is_potential:
                return call("laplacian" if is_potential else "div", self._field(body))
        whole = self._named_vector(body)
        if whole:
            is_count = isinstance(body, fn.Ind)
            return call("count", *whole.args) if is_count else call("dot", whole, name("ones"))
        if body.is_Pow and body.exp == 2 and (root := self._named_vector(body.base)):
            return _squared(root)
        if body.is_Mul and len(body.args) == 2:
            left, right = map(self._named_vector, sorted(body.args, key=lambda a: not a.is_Symbol))
            if left and right:
                return call("dot", left, right)
        return call("sum", self.scalar(body), name(self.index), number(1), name("p"))

    def vector(self, coordinate: Expr) -> Tree:
        if coordinate == 0:
            return product(number(0), name("ones"))
        return self._named_vector(coordinate) or call(
            "vec", self.scalar(coordinate), name(self.index)
        )

    def _named_vector(self, expr: Expr) -> Tree | None:
        """The vector without a word of its coordinates, where that can be done."""
        if isinstance(expr, Coordinate):
            return name(expr.vector)
        if expr == 1:
            return name("ones")
        if expr.is_Add and has_coordinate(expr):
            if (argument := _sign_of(expr)) is not None:
                return call("sign", self.vector(argument))
            terms = sorted(expr.as_ordered_terms(), key=_place_in_sum)
            return _sum([self.vector(term) for term in terms])
        if _is_negative(expr):
            return wrap("neg", self.vector(-expr))
        varying = Mul(*(factor for factor in Mul.make_args(expr) if has_coordinate(factor)))
        if varying != expr:
            weight = Mul(*(factor for factor in Mul.make_args(expr) if not has_coordinate(factor)))
            scale = (
                self.factors(weight)
                if weight.is_Mul or _is_divisor(weight) or weight.is_Rational
                else [self.scalar(weight)]
            )
            whole = self.vector(varying)
            if scale[-1].op != "over":
                return product(*scale, whole)
            top = [factor for factor in scale[:-1] if factor.text != "1"]
            return product(*top, whole, scale[-1])
        return self._mapped_vector(expr)

    def _mapped_vector(self, expr: Expr) -> Tree | None:
        if isinstance(expr, fn.Pos | Abs):
            return call("pos" if isinstance(expr, fn.Pos) else "abs", self.vector(expr.args[0]))
        if isinstance(expr, fn.Ind):
            level, varying = _level(expr.args[0])
            sign = -1 if _is_negative(varying) else 1
            sides = self.vector(sign * varying), "<>"[sign > 0], self.scalar(sign * level)
            return call("ind", chain(*sides))
        if isinstance(expr, fn.Field):
            if not self._is_potential(expr.name):
                return self._field(expr) if expr.args[1] == 0 else None
            return call("grad", self._field(expr)) if expr.args[1] == 1 else None
        if type(expr) is integrals.Expectation:
            return call("E", self.vector(expr.body), *self._given(expr.law))
        for kink in Mul.make_args(expr):
            if isinstance(kink, fn.Pos | fn.Ind):
                level, size = _level(kink.args[0])
                for word, rule in (("soft", fn.soft), ("hard", fn.hard)):
                    if isinstance(size, Abs) and rule(size.args[0], level) == expr:
                        return call(word, self.vector(size.args[0]), self.scalar(level))
        return None


def _is_divisor(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Rational and factor.exp < 0)


def _distances(square: Inner, terms: list[Expr]) -> Iterator[tuple[list[Expr], Tree]]:
    """Each squared norm that starts with |v|^2: the rest of its terms, and its vector."""
    if not isinstance(square, Inner):
        return
    v = square.vectors[0]
    others = {w for term in terms for w in vectors_in(term)} - {v, "ones"}
    for w in sorted(others):
        left, right = map(name, _in_order((v, w)))
        yield [-2 * inner(v, w), inner(w, w)], wrap("add", left, wrap("neg", right))
        yield [2 * inner(v, w), inner(w, w)], wrap("add", left, right)
    centre = product(call("mean", name(v)), name("ones"))
    yield [-(inner(v, "ones") ** 2) / p], wrap("add", name(v), wrap("neg", centre))


def _level(expr: Expr) -> tuple[Expr, Expr]:
    """The formula as (level, varying), where it is varying - level."""
    varying = Add(*(term for term in Add.make_args(expr) if has_coordinate(term)))
    return varying - expr, varying


def _sign_of(expr: Expr) -> Expr | None:
    steps = (term.args[0] for term in expr.args if isinstance(term, fn.Ind))
    return next((argument for argument in steps if fn.sign(argument) == expr), None)


def _place_in_sum(term: Expr) -> int:
    plain = term.as_coeff_Mul()[1]
    return _FIRST.get(plain.vector, 3) if isinstance(plain, Coordinate) else 5


def _is_plain_draw(node: Expr) -> bool:
    laws = (integrals.ChiSquared, integrals.Poisson)
    return (
        isinstance(node, integrals.Integral)
        and isinstance(node.measure, laws)
        and node.args[1] in free(node.args[0])
    )


def _has_mean(body: Expr) -> bool:
    means = (node for node in body.atoms(integrals.Integral) if node.measure.is_probability)
    return any(
        free(node) & body.atoms(Dummy) for node in (*means, *body.atoms(integrals.Expectation))
    )


def _names_data(tree: Tree) -> bool:
    return any(part.op == "name" and part.text in ("x", "u") for part in tree.walk())


def _same(one: Tree, other: Tree) -> bool:
    return [(t.op, t.text) for t in one.walk()] == [(t.op, t.text) for t in other.walk()]
