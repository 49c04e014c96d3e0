"""From a tree to a statement."""

from itertools import pairwise

from sympy import Dummy, S

from symstein.algebra.extended import Admissible, Dominates, compare
from symstein.algebra.integrals import Expectation, risk
from symstein.algebra.statements import (
    REGULAR,
    TRUE,
    Defined,
    ForAll,
    Increasing,
    Proviso,
    Statement,
    all_of,
    any_of,
    eq,
    ge,
    gt,
    implies,
    relation,
)
from symstein.algebra.symbols import free, has_coordinate, has_data, vectors_in
from symstein.algebra.vectors import Vector, norm2, x
from symstein.errors import Stuck
from symstein.language.meaning.conditions import Conditions, as_proviso, everywhere, limiting_nodes
from symstein.language.meaning.elaborator import Elaborator
from symstein.language.meaning.expectations import estimator_risk
from symstein.language.meaning.ties import require_untied
from symstein.language.meaning.values import (
    Value,
    as_scalar,
    check_count,
    check_same_space,
    formula_of,
    variable_name,
)
from symstein.language.syntax.ambiguity import unknown_function
from symstein.language.syntax.tree import Refusal, Tree
from symstein.language.syntax.vocabulary import ARITY


def read_statement(reader: Elaborator, tree: Tree) -> Statement:
    tree = tree.bare
    match tree.op, tree.text:
        case "chain", _:
            return _chain(reader, tree)
        case "and", _:
            return all_of(*(read_statement(reader, part) for part in tree.args))
        case "or", _:
            return _either(reader, tree)
        case "forall", _:
            return _for_all(reader, *tree.args)
        case "name", "regular":
            return REGULAR
        case "call", word if word in _PREDICATES and word not in reader.names:
            check_count(tree, *ARITY[word])
            return _PREDICATES[word](reader, tree)
        case "call", word if word not in ARITY and reader.names.kind(word.rstrip("'")) == "real":
            raise unknown_function(tree, reader.names)
    message = "expected a statement, such as a = b, a < b, minimax(d) or increasing(r)"
    raise Refusal(message, tree.position)


def consequences(reader: Elaborator, tree: Tree) -> list[Statement]:
    """What an assumption says of inner products, beyond what it says of each coordinate."""
    return [
        eq(norm2(left - right), 0)
        for part in _conjoined(tree)
        for left, right in reader.equal_vectors.get(part, [])
    ]


def _conjoined(tree: Tree) -> list[Tree]:
    tree = tree.bare
    return [leaf for part in tree.args for leaf in _conjoined(part)] if tree.op == "and" else [tree]


def _chain(reader: Elaborator, tree: Tree) -> Statement:
    if "~" in tree.text:
        raise Refusal("the law of x is given by the model, not by ~", tree.position)
    s, scope = Dummy("s", real=True), Conditions()
    sides = []
    # Unless i is a number here, x_i is any one coordinate.
    index = None if any((t.op, t.text) == ("name", "i") for t in tree.walk()) else "i"
    with reader.context(argument=s, conditions=scope, index=None if "i" in reader.bound else index):
        for part in tree.args:
            sides.append(reader.extended(part))
            scope.settle(formula_of(sides[-1]))
    links = [
        _link(reader, tree, left, operator, right)
        for operator, (left, right) in zip(tree.text.split(), pairwise(sides), strict=True)
    ]
    if any(s in free(link) and has_data(link) for link in links):
        raise Refusal("next to x, a function needs its argument", tree.position)
    reader.conditions.add(*(everywhere(c, s, ge(s, 0)) for c in scope.of_statement))
    return all_of(*(everywhere(link, s, ge(s, 0)) for link in links))


def _link(reader: Elaborator, tree: Tree, left: Value, operator: str, right: Value) -> Statement:
    lhs, rhs = formula_of(left), formula_of(right)
    scalars = [side for side in (left, right) if not isinstance(side, Vector)]
    if len(scalars) == 2:
        if not (has_coordinate(lhs) or has_coordinate(rhs)):
            return compare(lhs, operator, rhs)
        if operator == "!=" or lhs.is_infinite or rhs.is_infinite:
            raise Refusal("a coordinate is compared by =, < or <= with a number", tree.position)
        return _link(reader, tree, Vector(lhs), operator, Vector(rhs))
    if scalars and scalars[0] != 0 and (operator in ("=", "!=") or scalars[0].is_infinite):
        raise Refusal("one side of this is a vector, and the other a scalar", tree.position)
    check_same_space([left, right], tree.position)
    if operator == "!=":
        reader.conditions.add(*map(Defined, limiting_nodes(lhs) + limiting_nodes(rhs)))
        return gt(norm2(Vector(lhs - rhs)), 0)
    if operator == "=":
        reader.equal_vectors.setdefault(tree, []).append((Vector(lhs), Vector(rhs)))
    return relation(lhs, operator, rhs)


def _scoped(reader: Elaborator, tree: Tree) -> tuple[Statement, list[Statement]]:
    scope = Conditions()
    with reader.context(conditions=scope):
        statement = read_statement(reader, tree)
    return statement, scope.of_statement


def _either(reader: Elaborator, tree: Tree) -> Statement:
    """Each side of an `or` answers for its own conditions."""
    sides, has_global_condition = [], False
    for part in tree.args:
        statement, conditions = _scoped(reader, part)
        if has_coordinate(statement) or statement.has(Dominates, REGULAR):
            raise Stuck("`or` joins relations between scalars only")
        exact = [c for c in conditions if not isinstance(c, Proviso)]
        reader.conditions.add(*(c for c in conditions if isinstance(c, Proviso)))
        sides.append(all_of(*exact, statement))
        takes_mean = statement.has(Expectation) or not has_data(statement)
        has_global_condition |= takes_mean and any(map(has_data, exact))
    # A mean needs its conditions at almost every x, not just where the other sides fail.
    if has_global_condition and sum(map(has_data, sides)) > 1:
        raise Stuck("`or` cannot join a mean that has conditions in x with another side in x")
    if sum(map(has_coordinate, sides)) > 1:
        raise Stuck("`or` cannot join two sides that have conditions on each coordinate")
    return any_of(*sides)


def ranging_name(extent: Tree) -> str:
    """The variable of `for all` is the middle of a chain a < t < b, and otherwise stands first."""
    if len(extent.args) > 3:
        raise Refusal("`for all` takes one variable and its range", extent.position)
    return variable_name(extent.args[len(extent.args) == 3] if extent.op == "chain" else extent)


def _for_all(reader: Elaborator, body: Tree, extent: Tree) -> Statement:
    is_chain = extent.op == "chain"
    word = ranging_name(extent)
    # Bound or free, p and k are positive integers, and sigma is positive.
    is_standard = word in ("p", "k", "sigma") and word not in reader.names
    is_integer = reader.names.kind(word) == "integer" or (is_standard and word != "sigma")
    variable = Dummy(word, integer=True) if is_integer else Dummy(word, real=True)
    with reader.context(local={**reader.local, word: variable}):
        guard, needed = _scoped(reader, extent) if is_chain else (TRUE, [])
        statement, conditions = _scoped(reader, body)
    exact = (c for c in needed if not isinstance(c, Proviso))
    guard = all_of(gt(variable, 0) if is_standard else TRUE, *exact, guard)
    if (
        has_coordinate(guard)
        or has_data(all_of(guard, statement))
        or statement.has(Dominates, REGULAR)
    ):
        raise Stuck("`for all` takes a relation that is free of x, and a range of scalars")
    require_untied(reader, word, variable, statement)
    if free(guard) - {variable}:
        # The range may be empty, and then the body needs no value.
        conditions = [c if variable in free(c) else as_proviso(c) for c in conditions]
    reader.conditions.add(*(everywhere(condition, variable, guard) for condition in conditions))
    return ForAll(implies(guard, statement), variable)


def _minimax(reader: Elaborator, tree: Tree) -> Statement:
    return compare(estimator_risk(reader, tree.args[0], reader.law), "<=", risk(x, reader.law))


def _dominates(reader: Elaborator, tree: Tree) -> Statement:
    better, worse = (estimator_risk(reader, arg, reader.law) for arg in tree.args)
    admissible = all_of(*(h for h in reader.hypotheses if "theta" in vectors_in(h)))
    return Dominates(better, worse, admissible)


def _admissible(reader: Elaborator, tree: Tree) -> Statement:
    own = reader.law.conditions()
    if any("theta" in vectors_in(h) and h not in own for h in reader.hypotheses):
        raise Refusal("admissible speaks of every theta: assume nothing about it", tree.position)
    return Admissible(estimator_risk(reader, tree.args[0], reader.law))


def _monotone(reader: Elaborator, tree: Tree) -> Statement:
    word = variable_name(tree.args[1]) if len(tree.args) == 2 else ""
    variable = Dummy(word or "t", positive=True)
    pinned = {word: variable}
    value, conditions = reader.inside(tree.args[0], pinned, argument=variable, pinned=pinned)
    body = as_scalar(value, tree.args[0])
    if not word and variable not in free(body):
        raise Refusal(f"name the variable: {tree.text}(e, t)", tree.position)
    reader.conditions.add(*(everywhere(condition, variable) for condition in conditions))
    require_untied(reader, word, variable, body)
    signed = body if tree.text == "increasing" else -body
    return Increasing(signed, variable, 0, S.Infinity)


def _defined(reader: Elaborator, tree: Tree) -> Statement:
    value, conditions = reader.inside(tree.args[0], {})
    reader.conditions.add(*conditions)
    return Defined(formula_of(value))


_PREDICATES = {
    "minimax": _minimax,
    "dominates": _dominates,
    "admissible": _admissible,
    "increasing": _monotone,
    "decreasing": _monotone,
    "defined": _defined,
}
