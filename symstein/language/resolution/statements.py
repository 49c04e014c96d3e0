"""Comparisons, `for all`, and the other statements."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from symstein.errors import InputError, Stuck
from symstein.language.resolution import matrices
from symstein.language.resolution.binders import (
    assumed_range,
    derivative,
    like_free,
    require_dependence,
    require_known_range,
)
from symstein.language.resolution.conditioning import risk_statement
from symstein.language.resolution.resolver import (
    Form,
    Resolver,
    check_count,
    is_zero,
    variable_word,
)
from symstein.language.resolution.scope import Scope, Typed
from symstein.language.resolution.terms import SCALAR, Name, Sort, Term
from symstein.language.syntax.ambiguity import unknown_function
from symstein.language.syntax.tree import Refusal, Tree
from symstein.language.syntax.vocabulary import ARITY, INDICES, MATRIX_KINDS, is_variable_letter


def statement(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    tree = tree.bare
    match tree.op, tree.text:
        case "chain", _:
            return _chain(resolver, tree, scope)
        case "and" | "or", _:
            parts = (statement(resolver, part, scope) for part in tree.args)
            return resolver.term(tree.op, tree, scope, *parts)
        case "forall", _:
            return _for_all(resolver, tree, scope)
        case "name", "regular":
            return resolver.term("regular", tree, scope)
        case "call", word if word in PREDICATES and word not in resolver.names:
            check_count(tree, *ARITY[word])
            return PREDICATES[word](resolver, tree, scope)
        case "call", word if word not in ARITY and resolver.names.kind(word.rstrip("'")) == "real":
            raise unknown_function(tree, resolver.names)
    message = "expected a statement, such as a = b, a < b, minimax(d) or increasing(r)"
    raise Refusal(message, tree.position)


def is_statement(tree: Tree) -> bool:
    tree = tree.bare
    is_named = tree.op in ("name", "call") and tree.text in (*PREDICATES, "regular")
    return is_named or tree.op in ("chain", "and", "or", "forall")


def _chain(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    if "~" in tree.text:
        raise Refusal("a law is declared among the assumptions, as in S ~ chi2(n)", tree.position)
    argument = Name.bound("s")
    inside = replace(scope, argument=argument, is_in_statement=True)
    sides = [_side(resolver, tree, part, inside) for part in tree.args]
    if any(side.is_transposed_or_matrix for side in sides):
        sides = matrices.compared(resolver, tree, sides)
    elif tree.style == "loewner":
        raise Refusal(f"this order is that of matrices{matrices.advice(*sides)}", tree.position)
    for operator, pair in zip(tree.text.split(), pairwise(sides), strict=True):
        _check_comparable(tree, operator, *pair)
    whole = resolver.term("chain", tree, scope, *sides, text=tree.text, shape=SCALAR)
    resolver.has_matrices |= whole.relates_coordinates
    if argument not in whole.free:
        return whole
    _check_argument_is_not_named(tree, whole, argument)
    return at_every_argument(resolver, whole, argument, tree, scope)


def _side(resolver: Resolver, chain: Tree, side: Tree, scope: Scope) -> Term:
    is_derivative = (side.bare.op, side.bare.text) == ("call", "diff")
    if is_derivative and chain.text == "=" and any(a.bare.text == "0" for a in chain.args):
        check_count(side.bare, *ARITY["diff"])
        return derivative(resolver, side.bare, scope, is_set_to_zero=True)
    return resolver.extended(side, scope)


def _check_comparable(tree: Tree, operator: str, left: Term, right: Term) -> None:
    if left.is_vector != right.is_vector:
        scalar = right if left.is_vector else left
        is_infinite = any(term.op == "oo" for term in (scalar, *scalar.args))
        if not is_zero(scalar) and (operator in ("=", "!=") or is_infinite):
            raise Refusal("one side of this is a vector, and the other a scalar", tree.position)


def _check_argument_is_not_named(tree: Tree, whole: Term, argument: Name) -> None:
    if whole.has_data:
        raise Refusal("next to x, a function needs its argument", tree.position)
    for name in sorted(whole.free - {argument}, key=str):
        if name.sort is Sort.REAL and is_variable_letter(name.word):
            message = (
                f"{name.word} could be the argument of the function beside it: give the "
                f"argument, as in r({name.word})"
            )
            raise Refusal(message, tree.position)


def at_every_argument(
    resolver: Resolver, chain: Term, argument: Name, tree: Tree, scope: Scope, *guard: Term
) -> Term:
    """Each link of a chain, where it names the argument, at every value; by default those >= 0."""
    zero = resolver.term("number", tree, scope, text="0")
    ends = resolver.named(argument, tree, scope), zero
    default = resolver.term("chain", tree, scope, *ends, text=">=")
    links = []
    for operator, pair in zip(chain.text.split(), pairwise(chain.args), strict=True):
        link = resolver.term("chain", tree, scope, *pair, text=operator, shape=SCALAR)
        if argument in link.free:
            fields = {"name": argument, "text": "" if guard else "half-line"}
            link = resolver.term("forall", tree, scope, link, *(guard or [default]), **fields)
        links.append(link)
    return resolver.term("and", tree, scope, *links)


def _words(tree: Tree) -> set[str]:
    names = {part.text for part in tree.walk() if part.op in ("name", "call")}
    return names | {word.rpartition("_")[2] for word in names}


def ranging_words(resolver: Resolver, body: Tree, extent: Tree) -> list[str]:
    """The variables of `for all`: the plain sides of its range that the statement is about."""
    if extent.op == "and":
        return ranging_words(resolver, body, extent.args[0])
    if extent.op != "chain":
        return [variable_word(extent)]
    sides = [side.bare.text if side.bare.op == "name" else "" for side in extent.args]
    plain = [word for word in sides if word not in ("", "oo", "pi")]
    if not plain:
        raise Refusal("expected the name of a variable", extent.args[0].position)
    calls = (part for part in body.walk() if part.op == "call" and len(part.args) == 1)
    applied = {c.args[0].text for c in calls if resolver.names.is_callable(c.text.rstrip("'"))}
    usual = sides[1] if len(sides) == 3 else sides[0] or sides[1]
    named = [word for word in plain if word in _words(body)] or plain
    # A word that is free elsewhere in the problem is a constant here, unless all of them are.
    own = [word for word in named if word not in resolver.facts.words]
    arguments = [word for word in named if word in applied]
    for likely in ([word for word in arguments if word in own], own, arguments, named):
        if len(likely) == 1 or (likely and set(likely) <= applied.intersection(own)):
            return likely
    if usual in named and (len(sides) == 2 or bool(sides[0]) <= bool(sides[-1])):
        return [usual]
    message = f"this could range over {' or '.join(named)}: give one variable and its own range"
    raise Refusal(message, extent.position)


def is_i_not_j(body: Tree, extent: Tree) -> bool:
    """Whether a range says that two indices differ, and the body has them as nothing else."""
    is_unequal = extent.text == "!=" and {side.text for side in extent.args} == {*INDICES}
    words = {part.text for part in body.walk() if part.op == "name"}
    return is_unequal and words.isdisjoint(INDICES) and any("_" in word for word in words)


def _for_all(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    body, extent = tree.args
    if is_i_not_j(body, extent):
        return statement(resolver, body, replace(scope, has_distinct_indices=True))
    if tree.text == "if":
        raise Refusal("a condition after `if` can only end a claim: write `or`", extent.position)
    words = ranging_words(resolver, body, extent)
    if any(map(resolver.names.is_matrix, words)):
        raise Stuck("`for all` takes a matrix only around the whole claim")
    if words[0] not in scope.bound:
        if any(part.text.rstrip("'").endswith(f"_{words[0]}") for part in body.walk()):
            return _for_every_coordinate(resolver, tree, words[0], scope)
        if resolver.names.kind(words[0]) == "vector":
            try:
                return _for_every_vector(resolver, tree, words[0], scope)
            except (Refusal, InputError) as as_vector:
                try:
                    return _for_every_scalar(resolver, tree, words, scope)
                except (Refusal, InputError):
                    raise as_vector from None
    return _for_every_scalar(resolver, tree, words, scope)


def without_outer_range(resolver: Resolver, claim: Typed) -> tuple[Typed, list[Typed]]:
    """The statement and the range of an outer `for all`, if its variable can be left free."""
    tree, names, words = claim.tree.bare, resolver.names, []
    if tree.op != "forall" or is_i_not_j(*tree.args):
        return claim, []
    body, extent = tree.args
    with suppress(Refusal):
        words = [] if tree.text == "if" else ranging_words(resolver, body, extent)
    for word in words:
        kind = names.kind(word)
        if any(part.text.rstrip("'").endswith(f"_{word}") for part in body.walk()):
            return claim, []
        if kind == "vector":
            is_vector = statement(resolver, tree, Scope(claim.source)).op == "every"
            if not is_vector or resolver.free_name(word).is_random:
                return claim, []
        elif (
            kind not in ("real", "integer", "positive integer", *MATRIX_KINDS)
            or word in names.variables
            or (names.role(word) == "x" and not names.hierarchy and not _has_a_rule(body))
        ):
            return claim, []
        if any(resolver.free_name(word) in group for group in resolver.facts.equations):
            raise Stuck(f"{word} cannot range freely, since an assumed equation fixes it")
    return Typed(body, claim.source), [Typed(extent, claim.source)]


def _has_a_rule(body: Tree) -> bool:
    """Then the letter of a scalar observation is that observation, and not any number."""
    return any(part.op == "call" and part.text in ("sure", "div", "grad") for part in body.walk())


def _for_every_coordinate(resolver: Resolver, tree: Tree, word: str, scope: Scope) -> Term:
    body, extent = tree.args
    everyone = ["1", word, resolver.names.letter("p")], "<= <="
    is_whole = extent.op == "name" or ([a.text for a in extent.args], extent.text) == everyone
    if word not in INDICES or not is_whole:
        raise Refusal("a statement about x_i is about every i from 1 to p", extent.position)
    return statement(resolver, body, scope)


def _for_every_vector(resolver: Resolver, tree: Tree, word: str, scope: Scope) -> Term:
    """The vector stays free: every claim is about all its values already."""
    met, (body, extent) = dict(resolver.met), tree.args
    vector = resolver.free_name(word)
    try:
        parts = [statement(resolver, part, scope) for part in (body, extent) if part.op != "name"]
        for name in (t.variable for t in parts[0].walk() if t.op == "apply"):
            is_of_scalars = name.word == "r" or name.word in resolver.facts.scalar_functions
            if name.sort is Sort.POTENTIAL and is_of_scalars:
                raise Refusal(f"{name.word} takes a scalar", body.position)
    except (Refusal, InputError):
        resolver.met = met
        raise
    return resolver.term("every", tree, scope, *parts, name=vector, needs=[vector])


def _for_every_scalar(resolver: Resolver, tree: Tree, words: list[str], scope: Scope) -> Term:
    body, extent = tree.args
    variables, inside = [like_free(resolver, word) for word in words], scope
    for variable in variables:
        inside = resolver.binding(variable, tree, inside)
    guard = [statement(resolver, extent, inside)] if extent.op != "name" else []
    for word in words:
        # It is said of all that the assumptions allow, unless those are about the claim's own t.
        if not (resolver.is_assumption and word in resolver.facts.claimed):
            guard += assumed_range(resolver, word, scope, inside)
    term = statement(resolver, body, inside)
    for word in words:
        resolver.vary(word, term, scope)
    for variable in reversed(variables):
        term, guard = resolver.term("forall", tree, scope, term, *guard, name=variable), []
    return term


def _monotone(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    word = variable_word(tree.args[1]) if len(tree.args) == 2 else ""
    variable = like_free(resolver, word)
    inside = resolver.binding(variable, tree, scope, argument=variable)
    body = resolver.scalar(tree.args[0], inside)
    if word:
        resolver.vary(word, body, scope)
        require_dependence(tree, word, variable, body)
    elif variable not in body.free:
        raise Refusal(f"name the variable: {tree.text}(e, t)", tree.position)
    else:
        _check_argument_is_not_named(tree, body, variable)
    require_known_range(resolver, word, scope)
    limits = assumed_range(resolver, word, scope, inside)
    text = "" if limits else "half-line"
    return resolver.term(tree.text, tree, scope, body, *limits, name=variable, text=text)


def _defined(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    return resolver.term("defined", tree, scope, resolver.value(tree.args[0], scope))


def _inadmissible(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    admissible = Tree("call", tree.args, "admissible", tree.position)
    return resolver.term("inadmissible", tree, scope, risk_statement(resolver, admissible, scope))


PREDICATES: dict[str, Form] = {
    **dict.fromkeys(("minimax", "dominates", "admissible"), risk_statement),
    "inadmissible": _inadmissible,
    **dict.fromkeys(("increasing", "decreasing"), _monotone),
    "defined": _defined,
}
