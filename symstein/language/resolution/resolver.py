"""From a tree to a term: names, abbreviations and calls. Other forms come from the tables given."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symstein.errors import InputError, Stuck
from symstein.language.resolution.scope import Facts, Scope, Typed
from symstein.language.resolution.terms import (
    BINDERS,
    OPEN,
    SCALAR,
    UNIT,
    Name,
    Shape,
    Sort,
    Term,
    described,
)
from symstein.language.syntax.ambiguity import unknown_function
from symstein.language.syntax.tree import DIMENSION, Refusal, Tree, call, name
from symstein.language.syntax.vocabulary import ARITY, INDICES, VECTOR_ROLES, Names

Form = Callable[["Resolver", Tree, Scope], Term]
# Nothing that can be assumed tells the coordinates apart, so what holds of x_2 holds of every x_i.
_NUMBERED = tuple("123456789")
MAX_STEPS = 20_000
MAX_LEVELS = 120
_TOO_LARGE = "with its definitions written out, this is too large"
_SORTS = {"p": Sort.POSITIVE_INTEGER, "k": Sort.POSITIVE_INTEGER, "sigma": Sort.POSITIVE}
_SHAPED_AS_THEIR_BODY = frozenset({"group", "neg", "within", "E", "mean over", "conditional mean"})
_WITH_ANY_SHAPES = frozenset({"law", "draw", "family", "defined"})
_USAGE = {
    "sum": "e, j, lo, hi), such as sum(x_i^2, i, 1, p",
    "integral": "e, t, lo, hi",
    "limit": "e, t, to",
    "diff": "e, t",
    "dominates": "d, x",
}


class Resolver:
    """Resolves one formula of a problem."""

    def __init__(
        self,
        names: Names,
        model: Typed,
        facts: Facts,
        forms: Mapping[str, Form],
        functions: Mapping[str, Form],
        is_assumption: bool = False,
    ) -> None:
        self.names, self.model, self.facts = names, model, facts
        self.forms, self.functions, self.is_assumption = forms, functions, is_assumption
        # Each free name that was met, with its kind, and each subtree that its sorts explained.
        self.met: dict[str, str] = {}
        self.understood: dict[Tree, Tree] = {}
        # The names in the law of each random scalar.
        self.law_of: dict[Name, frozenset[Name]] = {}
        self.has_matrices = False
        self._steps = self._level = 0

    def term(self, op: str, tree: Tree, scope: Scope, *args: Term, **fields: Any) -> Term:
        """A node. `binds` and `needs` are the names that it takes from and adds to its body's."""
        is_vector = fields.pop("is_vector", False)
        if "shape" not in fields:
            fields["shape"] = self._shape(op, tree, args, is_vector)
        self.has_matrices |= fields["shape"][1] != UNIT
        binds = frozenset(fields.pop("binds", [fields["name"]] if op in BINDERS else ()))
        free = frozenset(fields.pop("needs", ())).union(*(arg.free for arg in args)) - binds
        indices = frozenset().union(*(arg.indices for arg in args)) - binds
        if op in ("coordinate", "column"):
            indices |= {fields["name"]}
        where = {"source": scope.source, "position": tree.position}
        term = Term(op, args, **where, **fields, free=free, indices=indices)  # type: ignore[arg-type]
        if term.size > 10 * MAX_STEPS:
            raise Refusal(_TOO_LARGE, tree.position)
        return term

    def _shape(self, op: str, tree: Tree, args: tuple[Term, ...], is_vector: bool) -> Shape:
        """A form that states no shape takes no matrix, and its vectors have one size."""
        if op in _SHAPED_AS_THEIR_BODY:
            return args[0].shape
        shapes = [arg.shape for arg in args if arg.shape != SCALAR and op not in _WITH_ANY_SHAPES]
        for shape in shapes:
            if shape[1] != UNIT:
                message = f"this takes scalars or vectors, and not {described(shape)}"
                raise Refusal(message, tree.position)
            if shape != shapes[0] and self.names.sizes:
                message = f"{described(shapes[0])} does not go with {described(shape)}"
                raise Refusal(message, tree.position)
        return next(iter(shapes), (self.names.letter("p"), UNIT)) if is_vector else SCALAR

    def named(self, which: Name, tree: Tree, scope: Scope) -> Term:
        shape = (*which.sizes, UNIT, UNIT)[:2]
        if which.sort in (Sort.VECTOR, Sort.RANDOM_VECTOR) and not which.sizes:
            shape = self.names.letter("k" if which.role == "u" else "p"), UNIT
        self.has_matrices |= bool(which.sizes)
        needs = [which, *self._sizes(which.sizes)]
        return self.term("name", tree, scope, name=which, shape=shape, needs=needs)

    def _sizes(self, sizes: Iterable[str]) -> list[Name]:
        return [self.free_name(size) for size in sizes if size.isidentifier()]

    def binding(self, variable: Name, tree: Tree, scope: Scope, **changes: Any) -> Scope:
        word, changes = variable.word, {"argument": None, **changes}
        return replace(
            scope,
            bound={**scope.bound, word: self.named(variable, tree, scope)},
            parameters=scope.parameters - {word},
            hidden={other: term for other, term in scope.hidden.items() if other != word},
            **changes,
        )

    def value(self, tree: Tree, scope: Scope) -> Term:
        self._steps += 1
        if self._steps > MAX_STEPS or self._level > MAX_LEVELS:
            raise Refusal(_TOO_LARGE, tree.position)
        self._level += 1
        try:
            if tree.op == "name":
                return self._name(tree, scope)
            if tree.op == "call":
                return self._call(tree, scope)
            if tree.op not in self.forms:
                message = "expected a formula with a value, but this is a statement"
                raise Refusal(message, tree.position)
            return self.forms[tree.op](self, tree, scope)
        finally:
            self._level -= 1

    def scalar(self, tree: Tree, scope: Scope) -> Term:
        term = self.value(tree, scope)
        if term.shape != SCALAR:
            kind = "a vector" if term.is_vector else described(term.shape)
            raise Refusal(f"expected a scalar, but this is {kind}", tree.position)
        return term

    def vector(self, tree: Tree, scope: Scope) -> Term:
        term = self.value(tree, scope)
        if not term.is_vector and not is_zero(term):
            message = f"expected a vector, but this is {described(term.shape)}{vector_advice(term)}"
            raise Refusal(message, tree.position)
        return term

    def extended(self, tree: Tree, scope: Scope) -> Term:
        """A value, or a signed oo where one may stand."""
        inside = tree.bare
        if inside.op == "neg" and _is_infinity(inside):
            return self.term("neg", tree, scope, self.extended(inside.args[0], scope))
        return self.term("oo", tree, scope) if _is_infinity(inside) else self.value(tree, scope)

    def elsewhere(
        self, typed: Typed, scope: Scope, form: Form, parameters: Mapping[str, Term] | None = None
    ) -> Term:
        """Resolve a text that stands elsewhere, under the binders but not the lets' parameters."""
        arguments = {word: scope.bound[word] for word in scope.parameters}
        outer = {word: term for word, term in scope.bound.items() if word not in arguments}
        own = dict(parameters or {})
        inside = replace(
            scope,
            source=typed.source,
            bound=outer | own,
            parameters=frozenset(own),
            hidden={w: t for w, t in {**scope.hidden, **arguments}.items() if w not in own},
        )
        try:
            return form(self, typed.tree, inside)
        except Refusal as fault:
            raise InputError(fault.message, typed.source, fault.position) from None

    def shown(self, tree: Tree) -> Tree:
        """The tree as it was understood."""
        tree = self.understood.get(tree, tree)
        return Tree(tree.op, tuple(map(self.shown, tree.args)), tree.text)

    def free_name(self, word: str) -> Name:
        role, kind = self.names.role(word), self.names.kind(word)
        if declared := self.names.variables.get(word):
            # Beside a scalar observation, a normal scalar too is a vector of one coordinate.
            is_vector = declared.is_vector or (self.names.is_scalar and declared.family == "normal")
            return Name(word, Sort.RANDOM_VECTOR if is_vector else Sort.RANDOM)
        kind = "vector" if role in VECTOR_ROLES else kind
        kind = "integer" if word in self.facts.integers and word not in self.names else kind
        sort = _SORTS.get(role) or Sort("real" if kind == "let" else kind)
        return Name(word, sort, role, sizes=self.names.sizes_of(word))

    def own(self, role: str, scope: Scope) -> Name:
        """A name of the setting. What depends on it does not follow a variable of that letter."""
        which = self.free_name(word := self.names.letter(role))
        for term in (scope.bound.get(word), scope.hidden.get(word)):
            is_apart = term is not None and term.is_vector and which.sort is not Sort.VECTOR
            if term and not (
                is_apart
                or term.is_name(which)
                or ((term.op, term.text) == ("group", word) and which in term.free)
            ):
                raise Stuck(f"{word} belongs to the model here, so it cannot be a bound variable")
        return which

    def stands_for(self, word: str, scope: Scope) -> frozenset[Name]:
        """The free names that move when a word does: those of its `let`, and all linked to them."""
        own = frozenset([self.free_name(word)])
        if word not in self.names.definitions:
            return self.facts.linked(own) - own
        aside = Resolver(self.names, self.model, self.facts, self.forms, self.functions)
        # A `let` that has no value by itself stands for nothing here.
        with suppress(Refusal, InputError):
            if word not in scope.expanding:
                alone = Scope(
                    scope.source, draws={}, is_in_statement=True, expanding=scope.expanding
                )
                return self.facts.linked(aside.value(name(word), alone).free)
        return frozenset()

    def vary(self, word: str, body: Term, scope: Scope, held: Iterable[Name] = ()) -> None:
        """The one way to let a name move. Whatever else the body names stays fixed, and so must
        not be linked to it, except for the names that are `held` by the form itself."""
        drawn = (self.law_of[which] for which in body.free if which in self.law_of)
        if any(which.word == word for law in drawn for which in law):
            raise Stuck(f"a random variable cannot stay fixed while {word} moves in its law")
        if word in scope.bound:
            return
        tied = {n for n in self.stands_for(word, scope) if not n.is_function and n.role != "ones"}
        # A binder outside a mean does not reach the x inside it.
        named = body.free | {t.variable for t in body.walk() if t.op == "name"} if tied else ()
        for other in sorted(tied.intersection(named).difference(held), key=str):
            raise Stuck(f"{word} cannot move while {other.word} stays fixed: they are linked")

    def _name(self, tree: Tree, scope: Scope) -> Term:
        if tree.text == DIMENSION:
            self.understood[tree] = tree = name(self.names.letter("p"), tree.position)
        word = tree.text
        if bound := scope.bound.get(word):
            term = self.term("group", tree, scope, bound, is_vector=bound.is_vector)
        else:
            term = self._unbound(tree, scope)
        hidden = scope.hidden.get(word)
        if hidden and not _is_same_name(hidden, term):
            raise Stuck(f"{word} is a parameter of one `let`, and free in another that it uses")
        return term

    def _unbound(self, tree: Tree, scope: Scope) -> Term:
        word = tree.text.rstrip("'")
        kind = self.names.kind(word)
        if kind == "let" and not self.names.takes_arguments(word):
            return self.expand(tree, [], scope)
        if kind in ("field", "function", "let") or (word == "Q" and word not in self.names):
            return self._without_argument(tree, scope)
        is_declared = word in self.names or self.names.role(word)
        if not is_declared and (special := self._special_name(tree, scope)):
            return special
        index = scope.bound.get(subscript := word.partition("_")[2])
        if index and index.op == "name" and index.variable.is_whole:
            message = f"{word} is one name, and does not move with {subscript}: declare it with _i"
            raise Refusal(message, tree.position)
        which = self.free_name(word)
        if word in self.names.variables:
            self.met[word] = "random"
            return self.functions["~"](self, tree, scope)
        self.met[word] = which.role or which.sort
        return self.in_its_shape(which, tree, scope)

    def implied(self, role: str, tree: Tree, scope: Scope) -> Term:
        """A part of the setting that a formula has without naming it."""
        term = self.named(self.own(role, scope), tree, scope)
        term.text = "implied"
        return term

    def in_its_shape(self, which: Name, tree: Tree, scope: Scope) -> Term:
        """A scalar that is held as a vector of one coordinate is the sum of its coordinates."""
        term = self.named(which, tree, scope)
        if not term.is_vector:
            return term
        self.own("k" if which.role == "u" else "p", scope)
        if self.names.kind(which.word) == "vector":
            return term
        total = self.term("call", tree, scope, term, self.implied("ones", tree, scope), text="dot")
        return self.term("group", tree, scope, total, text=which.word)

    def _without_argument(self, tree: Tree, scope: Scope) -> Term:
        word = tree.text.rstrip("'")
        observation, definition = self.names.letter("x"), self.names.definitions.get(word)
        is_potential = word in self.facts.potentials or (
            scope.is_differentiated and self.names.kind(word) == "function" and word != "r"
        )
        if is_potential and word in self.facts.scalar_functions:
            message = f"{word} is a function of {observation} and of a scalar: give its argument"
            raise Refusal(message, tree.position)
        takes_x = definition is not None and definition.parameters == (observation,)
        if is_potential or takes_x or self.names.kind(word) == "field":
            at_x = call(tree.text, name(observation, tree.position), position=tree.position)
            self.understood[tree] = at_x if is_potential else tree
            return self._call(at_x, scope)
        if scope.argument is None or scope.is_differentiated:
            raise Refusal(f"{word} is a function: give it an argument", tree.position)
        bound = {**scope.bound, "": self.named(scope.argument, tree, scope)}
        applied = call(tree.text, name("", tree.position), position=tree.position)
        return self._call(applied, replace(scope, bound=bound))

    def _special_name(self, tree: Tree, scope: Scope) -> Term | None:
        word = tree.text
        if word == "oo":
            message = "oo stands alone: as one side of a relation, or as a limit or an end"
            raise Refusal(message, tree.position)
        if word == "pi":
            return self.term("pi", tree, scope)
        head, _, subscript = word.rpartition("_")
        if word == "I" or (head == "I" and self.names.is_size(subscript)):
            size = self.names.size(subscript) if head else OPEN
            return self.term("identity", tree, scope, shape=(size, size), needs=self._sizes([size]))
        if not head:
            return None
        if entry := self._entry(tree, scope):
            return entry
        if member := self._of_a_family(head, subscript, tree, scope):
            return member
        is_known = head in scope.bound or self.names.kind(head) in ("let", "vector", "field")
        if is_known and (whole := self.value(name(head, tree.position), scope)).is_vector:
            if subscript == "bar":
                self.understood[tree] = call("mean", name(head))
                return self.term("call", tree, scope, whole, text="mean")
            return self._coordinate(whole, subscript, tree, scope)
        if (
            self.names.kind(head.partition("_")[0]) in ("vector", "field")
            or subscript in scope.bound
        ):
            raise _undeclared_vector(tree, head if subscript in scope.bound else word)
        return None

    def _of_a_family(self, head: str, subscript: str, tree: Tree, scope: Scope) -> Term | None:
        """After c_n = n - 2, c_3 is 1."""
        for word, definition in self.names.definitions.items():
            stem, _, label = word.rpartition("_")
            is_named = any((t.op, t.text) == ("name", label) for t in definition.body.walk())
            if stem == head and is_named and not definition.parameters:
                typed = Tree(
                    "number" if subscript.isdigit() else "name", (), subscript, tree.position
                )
                return self._written_out(word, {label: self.value(typed, scope)}, tree, scope)
        return None

    def _entry(self, tree: Tree, scope: Scope) -> Term | None:
        """A_ij is the coordinate i of the column j."""
        found = re.fullmatch("(.+?)_([1-9a-z])_?([1-9a-z])", tree.text)
        if not found or found[1] not in self.names.of_matrices:
            return None
        if not all(each in (*INDICES, *_NUMBERED, *scope.bound) for each in found.group(2, 3)):
            return None
        matrix = self.value(name(found[1], tree.position), scope)
        if matrix.shape != (self.names.letter("p"),) * 2:
            raise Stuck("only a square matrix as large as the observation has entries here")
        row, column = (self._index(each, tree, scope) for each in found.group(2, 3))
        fields = {"name": column, "needs": [column], "shape": (matrix.shape[0], UNIT)}
        vector = self.term("column", tree, scope, matrix, **fields)
        return self.term("coordinate", tree, scope, vector, name=row, needs=[row])

    def _coordinate(self, whole: Term, subscript: str, tree: Tree, scope: Scope) -> Term:
        index = self._index(subscript, tree, scope)
        return self.term("coordinate", tree, scope, whole, name=index, needs=[index])

    def _index(self, subscript: str, tree: Tree, scope: Scope) -> Name:
        bound = scope.bound.get(subscript)
        if bound and bound.bare.op == "name":
            index = bound.bare.variable
        elif not bound and scope.is_in_statement and subscript in (*INDICES, *_NUMBERED):
            if scope.has_distinct_indices:
                if subscript not in INDICES:
                    raise Stuck("a numbered coordinate may be one of i and j")
                subscript = _NUMBERED[INDICES.index(subscript)]
            index = Name(subscript, Sort.INDEX)
        else:
            raise _undeclared_vector(tree, tree.text)
        if index.sort not in (Sort.INDEX, Sort.INTEGER) or not (bound is None or index.binder):
            raise _undeclared_vector(tree, tree.text)
        return index

    def _call(self, tree: Tree, scope: Scope) -> Term:
        word = tree.text.rstrip("'")
        if word in scope.bound and word not in ARITY:
            raise Refusal(f"{word} is a variable here: write * for a product", tree.position)
        kind = self.names.kind(word)
        if word != tree.text and (kind == "let" or (word in ARITY and word not in self.names)):
            return self.functions["'"](self, tree, scope)
        if kind == "let":
            return self.expand(tree, [self.value(arg, scope) for arg in tree.args], scope)
        if kind in ("function", "field"):
            return self._unknown(tree, scope)
        head, _, subscript = word.rpartition("_")
        if head and self.names.is_callable(word):
            whole = call(head + tree.text[len(word) :], *tree.args, position=tree.position)
            return self._coordinate(self.vector(whole, scope), subscript, tree, scope)
        if word not in ARITY:
            raise unknown_function(tree, self.names)
        if word in ("max", "min") and len(tree.args) == 1:
            # The largest coordinate of a fixed vector is an eigenvalue.
            if (vector := self.value(tree.args[0], scope)).is_vector and not vector.is_random:
                diagonal = call("diag", *tree.args, position=tree.position)
                return self.value(call(f"eig{word}", diagonal, position=tree.position), scope)
        check_count(tree, *ARITY[word])
        if word not in self.functions:
            raise Refusal(f"{word}(...) is a statement, and has no value", tree.position)
        return self.functions[word](self, tree, scope)

    def _unknown(self, tree: Tree, scope: Scope) -> Term:
        word = tree.text.rstrip("'")
        order, is_field = len(tree.text) - len(word), self.names.kind(word) == "field"
        check_count(tree, 1, 1 + is_field)
        first = self.value(tree.args[0], scope)
        self._check_not_a_factor(tree)
        rest = [self.scalar(arg, scope) for arg in tree.args[1:]]
        sort = Sort.FIELD if is_field else Sort.POTENTIAL if first.is_vector else Sort.FUNCTION
        if sort is not Sort.FUNCTION:
            observation = self.names.letter("x")
            if not first.is_name(self.free_name(observation)):
                advice = "is applied to {}" if is_field else "takes a scalar, or {} itself"
                raise Refusal(f"{word} {advice.format(observation)}", tree.position)
            if order and not rest:
                message = f"use grad or div for a derivative of {word} in {observation}"
                raise Refusal(message, tree.position)
        self.met[word], which = sort, Name(word, sort)
        fields = {"name": which, "order": order, "is_vector": is_field, "needs": [which]}
        return self.term("apply", tree, scope, first, *rest, **fields)

    def _check_not_a_factor(self, tree: Tree) -> None:
        """Given 0 < r < 1, r(p - 2) and r(1 - r) are rather products."""
        word, inside = tree.text, tree.args[0]
        if word not in self.names and word in self.names.spelling.bounded and inside.op == "add":
            constants = (word, "n", self.names.letter("p"), self.names.letter("k"))
            if all(t.text in constants for t in inside.walk() if t.op in ("name", "call")):
                message = f"for a product write * and declare `real {word}`; or declare"
                raise Refusal(f"{message} `function {word}`", tree.position)

    def expand(self, tree: Tree, values: list[Term], scope: Scope) -> Term:
        """A `let` is read anew at each use."""
        word = tree.text.rstrip("'")
        definition = self.names.definitions[word]
        if count := len(definition.parameters):
            check_count(tree, count, count)
        arguments = dict(zip(definition.parameters, values, strict=False))
        term = self._written_out(word, arguments, tree, scope)
        if values and not count:
            observation = self.free_name(self.names.letter("x"))
            is_at_x = len(values) == 1 and _word_of(values[0]) == observation.word
            if not (is_at_x and term.has_data):
                message = f"{word} is no function of this: write * for a product"
                raise Refusal(message, tree.position)
        return term

    def _written_out(self, word: str, arguments: dict[str, Term], tree: Tree, scope: Scope) -> Term:
        definition = self.names.definitions[word]
        if word in scope.expanding:
            raise Refusal(f"{word} is defined in terms of itself", tree.position)
        self.met[word] = "let"
        typed = Typed(definition.body, definition.source)
        inside = replace(scope, expanding=(*scope.expanding, word))
        body = self.elsewhere(typed, inside, Resolver.value, arguments)
        moved = [
            parameter for parameter, value in arguments.items() if _word_of(value) != parameter
        ]
        for parameter in moved:
            self.vary(parameter, body, inside, held=_only_in(arguments[parameter], body))
        # An equation holds only over what is assumed of its variable.
        ranges = (r for w in moved for r in self.facts.ranges.get(w, ()) if definition.is_assumed)
        if limits := [self.elsewhere(r, inside, self.forms["range"], arguments) for r in ranges]:
            body = self.term("within", tree, scope, body, *limits, is_vector=body.is_vector)
        return self.term("group", tree, scope, body, text=word, is_vector=body.is_vector)


def _word_of(term: Term) -> str:
    """The word that a term was typed as, if it is a name or an abbreviation."""
    if term.op == "group":
        return term.text or _word_of(term.args[0])
    return term.variable.word if term.op == "name" else ""


def _only_in(argument: Term, body: Term) -> frozenset[Name]:
    """The names that reach a body only through an argument."""

    def others(term: Term) -> frozenset[Name]:
        if term is argument:
            return frozenset()
        of_args = frozenset().union(*(arg.free for arg in term.args))
        return (term.free - of_args).union(*map(others, term.args))

    return argument.free - others(body) if argument.free else frozenset()


def _is_same_name(one: Term, other: Term) -> bool:
    if one.bare.op == "name":
        return other.is_name(one.bare.variable)
    return _word_of(one) == _word_of(other) != "" and one.free == other.free


def _is_infinity(tree: Tree) -> bool:
    tree = tree.bare
    return (
        _is_infinity(tree.args[0]) if tree.op == "neg" else (tree.op, tree.text) == ("name", "oo")
    )


def _undeclared_vector(tree: Tree, word: str) -> Refusal:
    message = (
        f"{tree.text} is not declared: write `vector {word}` for another vector;"
        " a coordinate is written x_i, in a statement or a sum over i from 1 to p"
    )
    return Refusal(message, tree.position)


def is_zero(term: Term) -> bool:
    return term.bare.op == "number" and not term.bare.text.lower().partition("e")[0].strip("0.")


def vector_advice(scalar: Term) -> str:
    """A hint, where a scalar that stands for a vector is a plain name."""
    inside = scalar.bare.args[0].bare if scalar.bare.op == "neg" else scalar.bare
    if inside.op != "name" or inside.variable.sort is not Sort.REAL:
        return ""
    return f": for a fixed vector, put `vector {inside.variable.word[:40]}` among the assumptions"


def variable_word(tree: Tree) -> str:
    tree = tree.bare
    if tree.op != "name" or tree.text == "oo":
        raise Refusal("expected the name of a variable", tree.position)
    return tree.text


def check_count(tree: Tree, least: int, most: int) -> None:
    if not least <= len(tree.args) <= most:
        wanted = (
            str(least) if least == most else f"{least} {'or' if most == least + 1 else 'to'} {most}"
        )
        noun = "argument" if most == 1 else "arguments"
        usage = f": {tree.text}({_USAGE[tree.text]})" if tree.text in _USAGE else ""
        message = f"{tree.text} takes {wanted} {noun}, not {len(tree.args)}{usage}"
        raise Refusal(message, tree.position)
