"""Terms and values as a textbook prints them, in the user's own letters. It is not trusted."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import combinations, groupby
from typing import Any

from sympy import Add, Dummy, Expr, Mul, S, Symbol, exp, fraction, together

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.binding import substitute
from symstein.algebra.linear import split
from symstein.algebra.symbols import REAL, free
from symstein.errors import Stuck
from symstein.formulas.arranging import arranged, size
from symstein.kernel.context import context
from symstein.language.notation.scalars import is_divisor, is_negative, squared_norm, sum_of
from symstein.language.syntax.tree import Tree, call, chain, name, number, product, wrap
from symstein.matrices import terms
from symstein.matrices.algebra import Matrix, tidy
from symstein.matrices.symbolic import Symbolic
from symstein.matrices.terms import ESTIMATE, SCALAR, MatrixClaim, MatrixTerm
from symstein.matrices.words import Letter, Word, flat, order, transposed

_I, _MINUS_ONE, _HALF = name("i"), wrap("neg", number(1)), Fraction(1, 2)
_EXCLUSIVE = ((S.Zero, S.Zero), (S.One, S.Zero), (S.Zero, S.One))
_FUNCTIONS = {fn.Pos: "pos", fn.Abs: "abs", fn.Log: "log", exp: "exp", fn.Phi: "Phi"}


def typed(term: MatrixTerm, problem: MatrixClaim) -> Tree:
    """A term in the shape in which it was typed."""
    args = [typed(arg, problem) for arg in term.args if term.op not in ("mul", "add")]
    if pair := _covariance_of(term):
        trees = [typed(part, problem) for part in dict.fromkeys(pair)]
        return call("Cov" if trees[1:] else "Var", *trees)
    match term.op:
        case "number":
            return _fraction(Fraction(term.text))
        case "pi":
            return name("pi")
        case "zero":
            return number(0)
        case "name":
            return name("t" if term.text == terms.ARGUMENT else term.text)
        case "identity":
            return _identity(term.shape[0], problem)
        case "add":
            left, right = (typed(arg, problem) for arg in term.args)
            return wrap("add", *(left.args if left.op == "add" else [left]), right)
        case "mul":
            return _typed_product(term, problem)
        case "power" if (vector := terms.squared(term.args[0])) and term.args[1].op == "number":
            return _power(wrap("norm", typed(vector, problem)), 2 * Fraction(term.args[1].text))
        case "power":
            is_number = term.args[1].op == "number"
            return _power(args[0], Fraction(term.args[1].text)) if is_number else wrap("pow", *args)
        case "transpose":
            return wrap("transpose", *args)
        case "inverse" | "root":
            return wrap("pow", args[0], _fraction(_HALF) if term.op == "root" else _MINUS_ONE)
        case "coordinate":
            return _coordinate(args[0], term.text.strip("#")[0])
        case "vec":
            return call("vec", args[0], name(term.text.strip("#")[0]))
        case "ind":
            return call("ind", chain(args[0], ">", number(0)))
        case "E":
            return call("risk", args[1]) if args[1:] else call("E", args[0])
        case "over chi2":
            return call("E", args[0])
        case "jacobian" if term.args[0].shape == SCALAR:
            return wrap("transpose", call("grad", *args))
        case "apply" | "field" | "potential":
            return call(term.text, *args)
    return call(term.op, *args)


def _covariance_of(term: MatrixTerm) -> tuple[MatrixTerm, MatrixTerm] | None:
    """The u and v of E[u*v'] - E[u]*E[v]'."""
    if term.op == "add" and term.args[0].op == "E" and term.args[0].args[0].op == "mul":
        left, right = term.args[0].args[0].args
        means = (
            terms.mean(left),
            terms.mean(right := right.args[0] if right.op == "transpose" else right),
        )
        with suppress(terms.Mismatch):
            if term == terms.subtract(
                term.args[0], terms.multiply(means[0], terms.transpose(means[1]))
            ):
                return left, right
    return None


def _typed_product(term: MatrixTerm, problem: MatrixClaim) -> Tree:
    left, right = term.args
    if vector := terms.squared(term):
        return squared_norm(typed(vector, problem))
    if left.op == "transpose" and left.args[0].text == terms.ONES and right.op == "vec":
        body, index = typed(right, problem).args
        return call("sum", body, index, number(1), name(right.shape[0]))
    if left == terms.number(-1):
        return wrap("neg", typed(right, problem))
    factors = [typed(arg, problem) for arg in term.args]
    flattened = [part for f in factors for part in (f.args if f.op == "mul" else [f])]
    kept = [f for i, f in enumerate(flattened) if f.text != "1" or (i == 0 and left.op == "number")]
    return product(*kept) if kept[0].op != "over" else product(number(1), *kept)


def _fraction(value: Fraction) -> Tree:
    if value < 0:
        return wrap("neg", _fraction(-value))
    below = [wrap("over", number(value.denominator))] * (value.denominator != 1)
    return product(number(value.numerator), *below)


def _power(base: Tree, n: Fraction) -> Tree:
    if n < 0:
        return product(number(1), wrap("over", _power(base, -n)))
    if base.op == "pow" and base.args[0].op == "norm" and base.args[1].op == "number":
        base, n = base.args[0], n * int(base.args[1].text)
    return base if n == 1 else call("sqrt", base) if n == _HALF else wrap("pow", base, _fraction(n))


def _identity(of_size: str, problem: MatrixClaim) -> Tree:
    sizes = {each for shape in problem.shapes.values() for each in shape if each}
    return name("I" if len(sizes) == 1 else f"I_{of_size}")


def _coordinate(vector: Tree, index: str = "i") -> Tree:
    if vector.op == "name":
        return name(f"{vector.text}_{index}")
    return Tree("phrase", (vector,), f"({{}})_{index}")


class Writer:
    """Multiplied-out forms are gathered again into those that were typed, such as |x - P*x|^2."""

    def __init__(self, symbolic: Symbolic, gathers: bool = True) -> None:
        self.symbolic, self.algebra, self.problem = symbolic, symbolic.algebra, symbolic.problem
        self._gathers = gathers
        self._trees: dict[Symbol, Tree] = {}
        self._variables: dict[Symbol, Symbol] = {}
        self._new_names: dict[str, str] = {}

    def value(self, value: Any) -> Tree:
        return self.matrix(value) if isinstance(value, Matrix) else self.scalar(value)

    def statement(self, relation: st.Relation) -> Tree:
        """A constant stands on the right."""
        left, operator, right = relation.lhs, relation.operator, relation.rhs
        if "<" in operator and not free(left):
            left, operator, right = right, operator.replace("<", ">"), left
        return chain(self.scalar(left), operator, self.scalar(right))

    def abbreviate(self, form: Expr, word: Tree) -> None:
        """From now on, a form that names x is written as a word."""
        if form.is_Symbol:
            self._variables[form] = self._named(word, is_random=True)
        self._trees |= {symbol: word for symbol, whole in self._typed_forms if whole == form}

    def balanced(self, gap: Expr, operator: str) -> Tree:
        """That the gap is above 0, with what is subtracted on the other side."""
        parts = Add.make_args(flat(gap).primitive()[1])
        added = Add(*(part for part in parts if not is_negative(part)))
        return chain(self.scalar(added), operator, self.scalar(added - Add(*parts)))

    def multiple(self, value: Expr) -> Tree:
        """With a common whole factor outside, as in 2*(p - q - 2)."""
        content, rest = flat(value).primitive()
        if not (content.is_Integer and content > 1 and rest.is_Add):
            return self.scalar(value)
        return product(number(int(content)), self.scalar(rest))

    def scalar(self, value: Expr) -> Tree:
        return self._tree(self._arranged(value))

    def mean(self, constant: Expr, body: Expr) -> Tree:
        """constant + E[body], with the fixed factors of the body outside."""
        if body == 0:
            return self.scalar(constant)
        factors = Mul.make_args(self._arranged(body))
        random = [f for f in factors if self._is_random(f)]
        inside = self._named(call("E", self._product(random, [])))
        mean = self._product([*(f for f in factors if f not in random), inside], [])
        if constant == 0:
            return mean
        first = self.scalar(constant)
        return sum_of([*(first.args if first.op == "add" else [first]), mean])

    def matrix(self, matrix: Matrix) -> Tree:
        """Words with one coefficient stand in one bracket."""
        matrix, groups = matrix.normal, dict[Expr, list[tuple[Expr, Word]]]()
        if matrix.shape == SCALAR:
            return self.scalar(matrix.scalar)
        if not matrix.terms:
            return number(0)
        if (merged := self._in_coordinates(matrix)) is not None:
            return merged
        for word in sorted(matrix.terms, key=order, reverse=bool(matrix.shape[1])):
            multiple, rest = self._arranged(matrix.terms[word]).as_coeff_Mul()
            groups.setdefault(rest, []).append((multiple, word))
        parts = []
        for common, members in groups.items():
            if common == 1 or len(members) == 1:
                parts += [
                    self._product([c, *Mul.make_args(common)], self._word(word, matrix.shape[0]))
                    for c, word in members
                ]
            else:
                first = members[0][0]
                inside = [
                    self._product([c / first], self._word(word, matrix.shape[0]))
                    for c, word in members
                ]
                parts.append(self._product([first, *Mul.make_args(common)], [sum_of(inside)]))
        return sum_of(parts)

    def _in_coordinates(self, matrix: Matrix) -> Tree | None:
        """As one formula of the i-th coordinate, if some part of it is no more than that."""
        letters = [letter for word in matrix.terms for letter in word]
        if all(e.entry is None or e.is_base for e in letters) or not matrix.shape[0]:
            return None
        if matrix.entry is not None:
            return call("diag", self._vec(matrix.entry))
        is_plain = all(len(word) == 1 and word[0].entry is not None for word in matrix.terms)
        return self._vec(self.algebra.coordinate(matrix)) if is_plain else None

    def _vec(self, entry: Expr) -> Tree:
        atom = self.algebra.atoms.get(entry)
        return product(*self._word(atom.word)) if atom else call("vec", self.scalar(entry), _I)

    def _arranged(self, value: Expr) -> Expr:
        if value.is_Atom and value not in self.algebra.atoms:
            return value
        value = substitute(value, self.symbolic.knowledge.named_values())
        value = self._gathered(tidy(value)) if self._gathers else value
        for symbol in filter(self.symbolic.calculus.moves, sorted(free(value), key=str)):
            if symbol not in self._variables:
                self._variables[symbol] = self._named(self._atom(symbol), is_random=True)
        return arranged(context(), value.xreplace(self._variables))

    def _named(self, tree: Tree, is_random: bool = False) -> Symbol:
        """The arranger collects in a Dummy, as in a variable."""
        symbol = (Dummy if is_random else Symbol)(f"#{len(self._trees)}", **REAL)
        self._trees[symbol] = tree
        return symbol

    def _is_random(self, value: Expr) -> bool:
        is_moving = self.symbolic.calculus.moves(value)
        return is_moving or any(
            s.is_Dummy or s.name in self.problem.chi_squared for s in free(value)
        )

    def _gathered(self, value: Expr) -> Expr:
        for symbol, whole in self._typed_forms:
            parts = split(whole, lambda e: not free(e).isdisjoint(self.algebra.atoms))
            options = [value]
            for atom in sorted(parts.keys() & free(value), key=str):
                if parts[atom].is_Rational:
                    moved = {atom: atom + (symbol - whole) / parts[atom]}
                    options.append(tidy(substitute(value, moved)))
            value = min(options, key=lambda option: (len(free(option)), size(option)))
        return self._with_one_sum(self._with_one_threshold(value))

    def _with_one_threshold(self, value: Expr) -> Expr:
        """ind(z > c) + ind(-z > c) is ind(abs(z) > c)."""
        for up, down in combinations(sorted(value.atoms(fn.Ind), key=str), 2):
            z, c = flat((up.args[0] - down.args[0]) / 2), flat(-(up.args[0] + down.args[0]) / 2)
            if not self._is_random(c) and self.symbolic.knowledge.plainly(st.ge(c, S.Zero)):
                none, *sides = (value.xreplace({up: a, down: b}) for a, b in _EXCLUSIVE)
                if tidy(sides[0] - sides[1]) == 0:
                    beyond = fn.Ind(fn.Abs(-z if z.could_extract_minus_sign() else z) - c)
                    return none + beyond * tidy(sides[0] - none)
        return value

    def _with_one_sum(self, value: Expr) -> Expr:
        """Sums over the coordinates that are added become one sum."""
        algebra = self.algebra

        def has_sum(part: Expr) -> bool:
            return any(algebra.summand(symbol) is not None for symbol in free(part))

        if not any(s.name.startswith("sum(") for s in free(value)):
            return value
        parts = split(value, has_sum)
        sums = [part for part in parts if algebra.summand(part) is not None]
        if len(sums) < 2:
            return value
        summand = Add(*(parts.pop(part) * algebra.summand(part) for part in sums))
        whole = self._named(self._sum(summand), self._is_random(summand))
        return whole + Add(*(c * part for part, c in parts.items()))

    def _sum(self, summand: Expr) -> Tree:
        return call(
            "sum", self.scalar(summand), _I, number(1), name(self.algebra.length_of(summand))
        )

    @property
    def _forms(self) -> dict[Symbol, Expr]:
        return {**dict(self._typed_forms), **{new: old for old, new in self._variables.items()}}

    @cached_property
    def _typed_forms(self) -> list[tuple[Symbol, Expr]]:
        found: dict[Expr, Symbol] = {}
        for term in dict.fromkeys(self._candidates()):
            with suppress(Stuck):
                whole = flat(self.symbolic.value(term))
                is_linear = all(
                    len(free(part) & self.algebra.atoms.keys()) < 2 for part in whole.args
                )
                if whole.is_Add and is_linear and whole not in found:
                    found[whole] = self._named(typed(term, self.problem), self._is_random(whole))
        return sorted(((s, whole) for whole, s in found.items()), key=lambda f: -len(f[1].args))

    def _candidates(self) -> Iterator[MatrixTerm]:
        """The forms of the claim; and a rule's loss at the mean, and about the observation."""
        problem = self.problem
        each = [term for relation in problem.claim for term in relation.gap.walk()]
        rules = [*(t.args[1] for t in each if t.op == "E" and t.args[1:]), *problem.sure_of]
        for rule in filter(self._is_polynomial, rules):
            bias = terms.at(rule, problem.observation, problem.centre)
            yield terms.at(problem.loss, ESTIMATE, bias)
            if problem.centre.op == "name":
                yield terms.at(
                    terms.at(problem.loss, problem.centre.text, problem.x), ESTIMATE, rule
                )
        for term in each:
            is_form = term.op == "mul" and term.shape == SCALAR and term.args[1].is_vector
            if is_form and not term.indices and self._is_polynomial(term):
                yield term
                if problem.observation in term.names:
                    yield terms.at(term, problem.observation, problem.centre)

    def _is_polynomial(self, term: MatrixTerm) -> bool:
        moving = (part for part in term.walk() if self.problem.observation in part.names)
        is_plain = all(part.op in ("name", "add", "mul", "transpose") for part in moving)
        return is_plain and all(part.op not in ("E", "jacobian") for part in term.walk())

    def _tree(self, value: Expr) -> Tree:
        if value.is_Symbol:
            return self._trees.get(value) or self._atom(value)
        if value.is_Add:
            ordered = sorted(
                value.args, key=lambda t: (t.is_number, not self._is_random(t), -size(t), str(t))
            )
            return sum_of([self._tree(term) for term in ordered])
        if value.is_Rational or value.is_Mul or is_divisor(value):
            return self._product(list(Mul.make_args(value)), [])
        if value.is_Pow and value.exp.is_Rational:
            return _power(self._tree(value.base), Fraction(str(value.exp)))
        if value.is_Pow:
            return wrap("pow", *map(self._tree, value.args))
        if isinstance(value, fn.Applied):
            return call(value.name + "'" * int(value.args[1]), self.scalar(value.args[2]))
        if isinstance(value, fn.Ind):
            top, bottom = fraction(together(value.args[0]))
            form = self._forms.get(bottom)
            is_norm = form is not None and self.symbolic.knowledge.plainly(st.gt(form, S.Zero))
            return call("ind", self.balanced(top if is_norm else value.args[0], ">"))
        if type(value) in _FUNCTIONS:
            return call(_FUNCTIONS[type(value)], self.scalar(value.args[0]))
        if value is S.Pi:
            return name("pi")
        if value is S.Exp1:
            return call("exp", number(1))
        raise Stuck("this cannot be written with matrices")

    def _product(self, factors: list[Expr], word: list[Tree]) -> Tree:
        p = self.algebra.size(self.algebra.dimension)
        turned = [f for f in factors if f.is_Add and -p in f.args]
        factors = [-f if f in turned else f for f in factors]
        multiple = Mul(*(f for f in factors if f.is_Rational)) * (-1) ** len(turned)
        others = sorted(
            (f for f in factors if not f.is_Rational),
            key=lambda f: (self._is_random(f), f in self._trees, f.is_Add, size(f), str(f)),
        )
        above = [number(abs(multiple.p))] * (abs(multiple.p) != 1)
        above += [*(self._tree(f) for f in others if not is_divisor(f)), *word]
        below = [number(multiple.q)] * (multiple.q != 1)
        below += [self._tree(f.base ** (-f.exp)) for f in others if is_divisor(f)]
        whole = product(*above or [number(1)], *([wrap("over", product(*below))] if below else []))
        return wrap("neg", whole) if multiple < 0 else whole

    def _atom(self, symbol: Symbol) -> Tree:
        atom = self.algebra.atoms.get(symbol)
        if atom is None:
            return name(symbol.name)
        word = atom.word
        if symbol in self.symbolic.bodies:
            return call("E", self.scalar(self.symbolic.bodies[symbol]))
        if atom.matrix is not None:
            return call(atom.kind, self.matrix(atom.matrix))
        if atom.kind == "form":
            return self._form(symbol, word)
        if atom.kind == "trace":
            inside = self._word(word)
            if len(word) == 1 and inside[0].text == "jacobian":
                return call("div", *inside[0].args)
            is_projection = len(word) == 1 and word[0] in self.algebra.projections
            return call("rank" if is_projection else "tr", product(*inside))
        if atom.kind == "coordinate":
            return _coordinate(product(*self._word(word)))
        if atom.kind == "random" and symbol.name == "|u|^2":
            return squared_norm(name("u"))
        return self._unknowns.get(symbol.name) or name(symbol.name)

    def _form(self, symbol: Symbol, word: Word) -> Tree:
        summand, half = self.algebra.summand(symbol), word[len(word) // 2 :]
        is_total = any(letter.entry == 1 for letter in word)
        if summand is not None and (is_total or not all(letter.is_base for letter in word)):
            return self._sum(summand)
        is_even = len(word) % 2 == 0 or half[0] in self.algebra.projections
        if word == transposed(word) and is_even:
            return squared_norm(product(*self._word(half)))
        return product(*self._word(word))

    def _word(self, word: Word, of_size: str = "") -> list[Tree]:
        found = []
        for letter, run in groupby(word):
            tree, n = self._letter(letter), len(list(run))
            if n > 1 and tree.op == "pow" and tree.args[1] is _MINUS_ONE:
                tree, n = tree.args[0], -n
            found.append(tree if n == 1 else wrap("pow", tree, _fraction(Fraction(n))))
        return found or [_identity(of_size, self.problem)]

    def _letter(self, letter: Letter) -> Tree:
        functions = self.symbolic.functions
        if letter.transpose.place < letter.place:
            return wrap("transpose", self._letter(letter.transpose))
        if letter in functions.inverted:
            return wrap("pow", self.matrix(functions.inverted[letter]), _MINUS_ONE)
        if letter in functions.rooted:
            return wrap("pow", self.matrix(functions.rooted[letter]), _fraction(_HALF))
        if letter.entry is not None and not letter.is_base:
            vector = self._vec(letter.entry)
            return call("diag", vector) if letter.is_diagonal else vector
        if letter.name.startswith("_"):
            return self.new_name(letter.name, "vwzy")
        return self._unknowns.get(letter.name) or name(letter.name)

    def new_name(self, key: str, letters: str) -> Tree:
        """One of these letters that the problem does not use."""
        taken = {*self.problem.kinds, *self._new_names.values()}
        fresh = (w + suffix for suffix in ("", "0", "1", "2") for w in letters)
        return name(
            self._new_names.setdefault(key, next((w for w in fresh if w not in taken), key))
        )

    @cached_property
    def _unknowns(self) -> dict[str, Tree]:
        x, found = self.problem.observation, {}
        for word, kind in self.problem.kinds.items():
            if kind in ("field", "potential"):
                found[f"{word}({x})"] = value = call(word, name(x))
                found |= {
                    f"{d}({word}({x}))": call(d, value) for d in ("grad", "jacobian", "hessian")
                }
        return found
