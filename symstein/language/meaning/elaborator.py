"""From a tree to the algebra: scopes, names and calls."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sympy import Dummy, Expr, S, pi

from symstein.algebra import symbols, vectors
from symstein.algebra.functions import Applied, Potential
from symstein.algebra.integrals import Measure
from symstein.algebra.statements import Statement
from symstein.algebra.symbols import free, has_data
from symstein.algebra.vectors import Vector, unknown_field
from symstein.errors import InputError, Stuck
from symstein.language.meaning.conditions import Conditions, limiting_nodes
from symstein.language.meaning.limits import check_size
from symstein.language.meaning.values import (
    Value,
    as_scalar,
    as_vector,
    check_count,
    check_same_space,
    formula_of,
    in_sample_space,
)
from symstein.language.syntax.ambiguity import unknown_function
from symstein.language.syntax.tree import Refusal, Tree, call, name
from symstein.language.syntax.vocabulary import ARITY, Names
from symstein.models.laws import Law

Builtin = Callable[..., Value]
MAX_STEPS = 20_000
MAX_LEVELS = 120
_CONSTANTS = {"p": symbols.p, "k": symbols.k, "sigma": symbols.sigma, "pi": pi}


class Elaborator:
    """Reads one formula. Its attributes are the context of the subtree that it is reading."""

    def __init__(
        self,
        names: Names,
        law: Law,
        hypotheses: tuple[Statement, ...],
        operations: Mapping[str, Builtin],
        builtins: Mapping[str, Builtin],
    ) -> None:
        self.names, self.law, self.hypotheses = names, law, hypotheses
        # Inside E[e; model] the law changes, but sigma and u stay those of the claim.
        self.frame = law.scale, law.residual
        self.operations, self.builtins = operations, builtins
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
        # The arguments of the abbreviations that led to this one.
        self.hidden: dict[str, Value] = {}
        # The random variables of the innermost E[ ], by spelling.
        self.draws: dict[Any, tuple[Dummy, Measure]] | None = None
        # The law of the innermost mean or risk.
        self.averaging: Law | None = None
        # What a bare function name is applied to, and the index of the coordinates.
        self.argument: Dummy | None = None
        self.index: str | None = None
        self._expanding: tuple[str, ...] = ()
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
        changes = {
            "argument": None,
            "parameters": self.parameters - set(bound),
            "hidden": {word: v for word, v in self.hidden.items() if word not in bound},
            "index": None if self.index in bound else self.index,
            **changes,
        }
        with self.context(local={**self.local, **bound}, conditions=scope, **changes):
            value = self.value(tree)
        scope.settle(formula_of(value))
        return value, list(scope.statements)

    @property
    def bound(self) -> dict[str, Value]:
        return {**self.enclosing, **self.local}

    def watched(self, value: Expr) -> Expr:
        """Keep track of the nodes that may have no value, in case SymPy cancels them."""
        self.conditions.limiting += limiting_nodes(value)
        return value

    def shown(self, tree: Tree) -> Tree:
        """The tree as it was understood."""
        tree = self.understood.get(tree, tree)
        return Tree(tree.op, tuple(map(self.shown, tree.args)), tree.text)

    def require_unbound(self, *words: str) -> None:
        """The model's own symbols do not follow a bound variable of the same name."""
        bound = {**self.enclosing, **self.hidden, **self.local}
        of_law = {symbol.name: symbol for symbol in free(self.law) if not symbol.is_Dummy}
        for word in words:
            own = _CONSTANTS.get(word) or of_law.get(word) or vectors.base_vector(word)
            if bound.get(word, own) != own:
                raise Stuck(f"{word} belongs to the model here, so it cannot be a bound variable")

    def value(self, tree: Tree) -> Value:
        self._steps += 1
        if self._steps > MAX_STEPS or self._level > MAX_LEVELS:
            raise Refusal("with its definitions written out, this is too large", tree.position)
        self._level += 1
        value = self._value(tree)
        self._level -= 1
        check_size(formula_of(value), tree.position)
        return value

    def scalar(self, tree: Tree) -> Expr:
        return as_scalar(self.value(tree), tree)

    def vector(self, tree: Tree) -> Vector:
        return as_vector(self.value(tree), tree)

    def extended(self, tree: Tree) -> Value:
        """A value, or a signed oo where one may stand."""
        inside, sign = tree.bare, 1
        while inside.op == "neg":
            inside, sign = inside.args[0].bare, -sign
        return sign * S.Infinity if (inside.op, inside.text) == ("name", "oo") else self.value(tree)

    def _value(self, tree: Tree) -> Value:
        if tree.op == "name":
            value, word = self._name(tree), tree.text
            if word not in self.local and self.hidden.get(word, value) != value:
                raise Stuck(f"{word} is a parameter of one `let`, and free in another that it uses")
            return value
        if tree.op == "call":
            return self._call(tree)
        if tree.op not in self.operations:
            raise Refusal("expected a formula with a value, but this is a statement", tree.position)
        return self.operations[tree.op](self, tree)

    def _name(self, tree: Tree) -> Value:
        word = tree.text
        if word in self.local:
            return self.local[word]
        kind = self.names.kind(word.rstrip("'"))
        if word in self.enclosing and (kind != "let" or word in self.pinned):
            if kind == "let" and self.pinned[word] != self.enclosing[word]:
                raise Stuck(f"{word} could be the abbreviation here, or the bound variable")
            return self.enclosing[word]
        if kind == "let" and not self.names.takes_arguments(word.rstrip("'")):
            return self.expand(tree, [])
        if kind == "field":
            return self._unknown(tree, [vectors.x])
        if kind in ("function", "let") or (word.rstrip("'") == "Q" and "Q" not in self.names):
            if self.argument is None:
                if kind == "let" and self.names.definitions[word.rstrip("'")].parameters == ("x",):
                    return self.value(call(word, name("x", tree.position), position=tree.position))
                raise Refusal(f"{word} is a function: give it an argument", tree.position)
            with self.context(local={**self.local, "": self.argument}):
                return self.value(call(word, name(""), position=tree.position))
        if kind == "vector":
            return self._base_vector(tree)
        if word not in self.names and (special := self._special_name(tree)) is not None:
            return special
        self.met.setdefault(word, kind)
        return symbols.integer(word) if kind == "integer" else symbols.real(word)

    def _base_vector(self, tree: Tree) -> Vector:
        word = tree.text
        self.require_unbound("k" if word == "u" else "p")
        if word == "u" and self.law.residual == 0:
            raise Refusal("u is new here, and the model was fixed without it", tree.position)
        self.met[word] = "vector"
        return vectors.ones if word == "ones" else vectors.base_vector(word)

    def _special_name(self, tree: Tree) -> Expr | None:
        word = tree.text
        if word == "oo":
            message = "oo stands alone: as one side of a relation, or as a limit or an end"
            raise Refusal(message, tree.position)
        if word == "sigma" and self.frame[0] == 1:
            raise Refusal("sigma is new here, and it was already taken to be 1", tree.position)
        if word in _CONSTANTS:
            self.met[word] = "constant"
            return _CONSTANTS[word]
        head, _, subscript = word.rpartition("_")
        kinds = {self.names.kind(head), self.names.kind(head.partition("_")[0])}
        if kinds & {"vector", "field"} or (subscript == self.index and subscript in self.bound):
            return self._coordinate(tree, head, subscript)
        return None

    def _coordinate(self, tree: Tree, head: str, subscript: str) -> Expr:
        if subscript != self.index:
            message = (
                f"{tree.text} is not declared: write `vector {tree.text}` for another vector;"
                " a coordinate is written x_i, in a statement or a sum over i from 1 to p"
            )
            raise Refusal(message, tree.position)
        whole = name(head, tree.position)
        return in_sample_space(self.value(whole), whole).coordinate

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
        self.require_unbound("x", "p")
        if kind == "function":
            self.met[word] = "potential"
            return Potential(word)
        check_same_space(values, tree.position)
        return unknown_field(word, as_scalar(rest[0], tree.args[1]) if rest else S.Zero, order)

    def expand(self, tree: Tree, values: list[Value]) -> Value:
        """A `let` is read anew at each use, so that its conditions are recorded there."""
        word = tree.text.rstrip("'")
        definition = self.names.definitions[word]
        if word in self._expanding:
            raise Refusal(f"{word} is defined in terms of itself", tree.position)
        count = len(definition.parameters)
        if count:
            check_count(tree, count, count)
        bound = {key: v for key, v in self.local.items() if key not in self.parameters}
        arguments = {key: self.local[key] for key in self.parameters if key in self.local}
        self.met[word] = "let"
        try:
            with self.context(
                local=dict(zip(definition.parameters, values[:count], strict=True)),
                enclosing={**self.enclosing, **bound},
                parameters=frozenset(definition.parameters),
                hidden={**self.hidden, **arguments},
                index=None if self.index in definition.parameters else self.index,
                _expanding=(*self._expanding, word),
            ):
                value = self.value(definition.body)
        except Refusal as fault:
            raise InputError(fault.message, definition.source, fault.position) from None
        if values and not count and not has_data(formula_of(value)):
            raise Refusal(f"{word} does not depend on x: write * for a product", tree.position)
        return value
