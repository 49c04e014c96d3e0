"""From a tree to the algebra: names, arithmetic and the difference between scalars and vectors."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sympy import Add, Dummy, Expr, Mul, S, pi

from symstein.algebra import symbols, vectors
from symstein.algebra.functions import Applied, Field, Potential
from symstein.algebra.integrals import LIMITING, Measure
from symstein.algebra.statements import Defined, Statement
from symstein.algebra.symbols import free, has_coordinate, has_data
from symstein.algebra.vectors import Vector
from symstein.errors import InputError, Stuck
from symstein.language import arithmetic
from symstein.language.conditions import Conditions
from symstein.language.parser import unknown_function
from symstein.language.syntax import Refusal, Tree, call, name, product
from symstein.language.vocabulary import ARITY, Names
from symstein.models.laws import Law

Value = Expr | Vector
Builtin = Callable[..., Value]
MAX_STEPS = 20_000
MAX_LEVELS = 120
_CONSTANTS = {"p": symbols.p, "k": symbols.k, "sigma": symbols.sigma, "pi": pi}


def formula_of(value: Value) -> Expr:
    return value.coordinate if isinstance(value, Vector) else value


def is_residual(vector: Vector) -> bool:
    return vectors.u.coordinate in free(vector.coordinate)


def check_same_space(values: list[Value], position: int) -> None:
    nonzero = [v for v in values if isinstance(v, Vector) and v.coordinate != 0]
    if len(set(map(is_residual, nonzero))) > 1:
        raise Refusal("u lies in R^k, so it does not combine with a vector in R^p", position)
    if nonzero and any(has_coordinate(v) for v in values if not isinstance(v, Vector)):
        raise Stuck("a single coordinate times a vector has no dimension-free form")


class Elaborator:
    """Reads one formula. Its attributes are the context of the subtree that it is reading."""

    def __init__(
        self,
        names: Names,
        law: Law,
        hypotheses: tuple[Statement, ...],
        builtins: Mapping[str, Builtin],
    ) -> None:
        self.names, self.law, self.hypotheses, self.builtins = names, law, hypotheses, builtins
        self.conditions = Conditions()
        self.sure_of: list[Vector] = []
        # Each free name that was met, with its kind, and each subtree that its types explained.
        self.met: dict[str, str] = {}
        self.understood: dict[Tree, Tree] = {}
        self.equal_vectors: dict[Tree, list[tuple[Vector, Vector]]] = {}
        # The variables bound in this text, and those bound around the `let` that it belongs to.
        self.local: dict[str, Value] = {}
        self.enclosing: dict[str, Value] = {}
        self.parameters: frozenset[str] = frozenset()
        self.pinned: dict[str, Value] = {}
        # The random variables of the innermost E[ ], by spelling.
        self.draws: dict[Any, tuple[Dummy, Measure | None]] | None = None
        # What a bare function name is applied to, and the index of the coordinates.
        self.argument: Dummy | None = None
        self.index: str | None = None
        self._steps = self._level = 0

    @contextmanager
    def context(self, **changes: Any) -> Iterator[None]:
        saved = {key: getattr(self, key) for key in changes}
        vars(self).update(changes)
        try:
            yield
        finally:
            vars(self).update(saved)

    def inside(
        self, tree: Tree, bound: Mapping[str, Value], **changes: Any
    ) -> tuple[Value, list[Statement]]:
        """Read a body with some variables bound; its conditions are handed back, not recorded."""
        scope = Conditions()
        changes = {"argument": None, "parameters": self.parameters - set(bound), **changes}
        with self.context(local={**self.local, **bound}, conditions=scope, **changes):
            value = self.value(tree)
        scope.settle(formula_of(value))
        return value, list(scope.statements)

    def watched(self, node: Expr) -> Expr:
        """Keep track of a node that may diverge, in case SymPy cancels it."""
        self.conditions.limiting.append(node)
        return node

    def shown(self, tree: Tree) -> Tree:
        """The tree as it was understood."""
        tree = self.understood.get(tree, tree)
        return Tree(tree.op, tuple(map(self.shown, tree.args)), tree.text)

    def require_unbound(self, *words: str) -> None:
        """The model's own p, sigma and theta do not follow a bound variable of the same name."""
        for word in words:
            own = _CONSTANTS.get(word) or vectors.base_vector(word)
            if {**self.enclosing, **self.local}.get(word, own) != own:
                raise Stuck(f"{word} belongs to the model here, so it cannot be a bound variable")

    def value(self, tree: Tree) -> Value:
        self._steps += 1
        if self._steps > MAX_STEPS or self._level > MAX_LEVELS:
            raise Refusal("with its definitions written out, this is too large", tree.position)
        self._level += 1
        value = self._value(tree)
        self._level -= 1
        arithmetic.check_size(formula_of(value), tree.position)
        return value

    def scalar(self, tree: Tree) -> Expr:
        return self.as_scalar(self.value(tree), tree)

    def as_scalar(self, value: Value, tree: Tree) -> Expr:
        if isinstance(value, Vector):
            raise Refusal("expected a scalar, but this is a vector", tree.position)
        return value

    def vector(self, tree: Tree) -> Vector:
        return self.as_vector(self.value(tree), tree)

    def as_vector(self, value: Value, tree: Tree) -> Vector:
        if isinstance(value, Vector):
            return value
        if value != 0:
            raise Refusal("expected a vector, but this is a scalar", tree.position)
        return Vector(S.Zero)

    def in_sample_space(self, value: Value, tree: Tree) -> Vector:
        vector = self.as_vector(value, tree)
        if is_residual(vector):
            raise Refusal("expected a vector in R^p, but this is in R^k, like u", tree.position)
        return vector

    def extended(self, tree: Tree) -> Value:
        """A value, or a signed oo where one may stand."""
        inside, sign = tree.bare, 1
        while inside.op == "neg":
            inside, sign = inside.args[0].bare, -sign
        return sign * S.Infinity if (inside.op, inside.text) == ("name", "oo") else self.value(tree)

    def _value(self, tree: Tree) -> Value:
        match tree.op:
            case "number":
                return arithmetic.literal(tree.text, tree.position)
            case "name":
                return self._name(tree)
            case "group":
                return self.value(tree.args[0])
            case "neg":
                return -self.value(tree.args[0])
            case "add":
                return self._sum(tree)
            case "mul":
                return self._product(tree)
            case "pow":
                base, exponent = map(self.scalar, tree.args)
                return arithmetic.power(base, exponent, self.conditions, tree.position)
            case "norm":
                inside = self.value(tree.args[0])
                if isinstance(inside, Vector):
                    return vectors.norm(inside)
                self.understood[tree] = Tree("bars", tree.args)
                return arithmetic.absolute(inside)
            case "call":
                return self._call(tree)
            case "transpose":
                raise Refusal(_LONE_PRIME, tree.position)
        raise Refusal("expected a formula with a value, but this is a statement", tree.position)

    def _sum(self, tree: Tree) -> Value:
        terms = [self.value(term) for term in tree.args]
        for term, part in zip(terms, tree.args, strict=True):
            if isinstance(term, Vector) != isinstance(terms[0], Vector):
                message = "a scalar and a vector cannot be added: c*ones has c in every coordinate"
                raise Refusal(message, part.position)
        check_same_space(terms, tree.position)
        formulas = list(map(formula_of, terms))
        # SymPy takes 2*E[a] - E[a] for E[a], which it is only where that is finite.
        signs: dict[Expr, bool] = {}
        for piece in (piece for formula in formulas for piece in Add.make_args(formula)):
            multiple, rest = piece.as_coeff_Mul()
            if signs.setdefault(rest, multiple.p > 0) != (multiple.p > 0) and rest.has(*LIMITING):
                self.conditions.add(Defined(rest))
        return Vector(Add(*formulas)) if isinstance(terms[0], Vector) else Add(*formulas)

    def _product(self, tree: Tree) -> Value:
        scalars: list[Expr] = []
        shown: list[Tree] = []
        # The vectors that are waiting for a partner, each with its factor and its place in `shown`.
        waiting: list[tuple[Vector, Tree, int]] = []
        for factor in tree.args:
            inside = factor.args[0] if factor.op in ("over", "cdot", "transpose") else factor
            value = self.value(inside)
            if factor.op == "over":
                divisor = self.as_scalar(value, inside)
                scalars.append(arithmetic.power(divisor, -S.One, self.conditions, inside.position))
                shown.append(factor)
            elif not isinstance(value, Vector):
                if factor.op == "transpose":
                    raise Refusal(_LONE_PRIME, factor.position)
                scalars.append(value)
                shown.append(inside)
            elif waiting and (factor.op == "cdot" or waiting[-1][1].op == "transpose"):
                partner, _, place = waiting.pop()
                check_same_space([partner, value], factor.position)
                scalars.append(vectors.dot(partner, value))
                shown[place] = call("dot", shown[place], inside)
            else:
                waiting.append((value, factor, len(shown)))
                shown.append(inside)
        self.understood[tree] = product(*shown)
        if not waiting:
            return Mul(*scalars)
        vector, factor, _ = waiting[-1]
        if factor.op == "transpose":
            raise Refusal(_LONE_PRIME, factor.position)
        if len(waiting) > 1:
            raise Refusal("two vectors are multiplied with dot(v, w)", factor.position)
        check_same_space([vector, *scalars], tree.position)
        return Vector(Mul(*scalars, vector.coordinate))

    def _name(self, tree: Tree) -> Value:
        word = tree.text
        if word in self.local:
            return self.local[word]
        if word in self.pinned:
            return self.pinned[word]
        kind = self.names.kind(word.rstrip("'"))
        if kind != "let" and word in self.enclosing:
            return self.enclosing[word]
        if kind == "let" and not self.names.takes_arguments(word.rstrip("'")):
            return self.expand(tree, [])
        if kind == "field":
            return self._unknown(tree, [vectors.x])
        if kind in ("function", "let") or (word.rstrip("'") == "Q" and "Q" not in self.names):
            if self.argument is None:
                raise Refusal(f"{word} is a function: give it an argument", tree.position)
            with self.context(local={**self.local, "": self.argument}):
                return self.value(call(word, name(""), position=tree.position))
        if kind == "vector":
            return self._base_vector(tree)
        if word not in self.names and (special := self._special_name(tree)) is not None:
            return special
        self.met[word] = kind
        return symbols.integer(word) if kind == "integer" else symbols.real(word)

    def _base_vector(self, tree: Tree) -> Vector:
        word = tree.text
        self.require_unbound("p")
        if word == "u" and self.law.residual == 0:
            raise Refusal("u is new here, and the model was fixed without it", tree.position)
        self.met[word] = "vector"
        return vectors.ones if word == "ones" else vectors.base_vector(word)

    def _special_name(self, tree: Tree) -> Expr | None:
        word = tree.text
        if word == "oo":
            message = "oo stands alone: as one side of a relation, or as a limit or an end"
            raise Refusal(message, tree.position)
        if word == "sigma" and self.law.scale == 1:
            raise Refusal("sigma is new here, and it was already taken to be 1", tree.position)
        if word in _CONSTANTS:
            self.met[word] = "constant"
            return _CONSTANTS[word]
        if word == "V" and self.draws is not None and "V" in self.draws:
            return self.draws["V"][0]
        head, _, subscript = word.rpartition("_")
        if subscript == self.index or self.names.kind(head) == "vector":
            return self._coordinate(tree, head, subscript)
        return None

    def _coordinate(self, tree: Tree, head: str, subscript: str) -> Expr:
        if subscript != self.index:
            message = (
                f"{tree.text} is not declared: write `vector {tree.text}` for another vector;"
                " a coordinate such as x_i may stand in a sum over i from 1 to p"
            )
            raise Refusal(message, tree.position)
        whole = name(head, tree.position)
        return self.in_sample_space(self.value(whole), whole).coordinate

    def _call(self, tree: Tree) -> Value:
        word = tree.text.rstrip("'")
        if word in self.local and word not in ARITY:
            raise Refusal(f"{word} is a variable here: write * for a product", tree.position)
        kind = self.names.kind(word)
        if word != tree.text and (kind == "let" or (word == "Q" and word not in self.names)):
            return self.builtins["'"](self, tree)
        if kind == "let":
            return self.expand(tree, [self.value(arg) for arg in tree.args])
        if kind in ("function", "field"):
            return self._unknown(tree, [self.value(arg) for arg in tree.args])
        head, _, subscript = word.rpartition("_")
        if self.names.kind(head) == "field":
            if subscript != self.index:
                return self._coordinate(tree, head, subscript)
            whole = call(head + tree.text[len(word) :], *tree.args, position=tree.position)
            return self.vector(whole).coordinate
        if word not in ARITY:
            raise unknown_function(tree, self.names)
        check_count(tree, *ARITY[word])
        if word not in self.builtins:
            raise Refusal(f"{word}(...) is a statement, and has no value", tree.position)
        return self.builtins[word](self, tree)

    def _unknown(self, tree: Tree, values: list[Value]) -> Value:
        word = tree.text.rstrip("'")
        order, kind = len(tree.text) - len(word), self.names.kind(word)
        self.met[word] = kind
        first, *rest = values
        if kind == "function":
            check_count(tree, 1, 1)
            if not isinstance(first, Vector):
                return Applied(word, order, first)
        elif tree.args:
            check_count(tree, 1, 2)
        if first != vectors.x:
            advice = "takes a scalar, or x itself" if kind == "function" else "is applied to x"
            raise Refusal(f"{word} {advice}", tree.position)
        if order and not rest:
            raise Refusal(f"use grad or div for a derivative of {word} in x", tree.position)
        if kind == "function":
            self.met[word] = "potential"
            return Potential(word)
        check_same_space(values, tree.position)
        return Vector(Field(word, 0, order, self.as_scalar(rest[0], tree.args[1]) if rest else 0))

    def expand(self, tree: Tree, values: list[Value]) -> Value:
        """A `let` is read anew at each use, so that its conditions are recorded there."""
        word = tree.text.rstrip("'")
        definition = self.names.definitions[word]
        count = len(definition.parameters)
        if count:
            check_count(tree, count, count)
        bound = {key: v for key, v in self.local.items() if key not in self.parameters}
        self.met[word] = "let"
        try:
            with self.context(
                local=dict(zip(definition.parameters, values[:count], strict=True)),
                enclosing={**self.enclosing, **bound},
                parameters=frozenset(definition.parameters),
            ):
                value = self.value(definition.body)
        except Refusal as fault:
            raise InputError(fault.message, definition.source, fault.position) from None
        if values and not count and not has_data(formula_of(value)):
            raise Refusal(f"{word} does not depend on x: write * for a product", tree.position)
        return value


_LONE_PRIME = "a prime marks the derivative of a function, or a vector before another: v'w"


def check_count(tree: Tree, least: int, most: int) -> None:
    if not least <= len(tree.args) <= most:
        wanted = (
            str(least) if least == most else f"{least} {'or' if most == least + 1 else 'to'} {most}"
        )
        noun = "argument" if most == 1 else "arguments"
        raise Refusal(f"{tree.text} takes {wanted} {noun}, not {len(tree.args)}", tree.position)
