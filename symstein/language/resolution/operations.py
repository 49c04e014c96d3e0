"""Arithmetic, and the functions that bind nothing: what each takes, and what it gives."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from symstein.language.resolution import matrices
from symstein.language.resolution.resolver import Form, Resolver, vector_advice
from symstein.language.resolution.scope import Scope
from symstein.language.resolution.terms import SCALAR, Sort, Term
from symstein.language.syntax.ambiguity import LINEAR, ambiguous
from symstein.language.syntax.tree import Refusal, Tree, call, name, product, wrap
from symstein.language.syntax.vocabulary import is_variable_letter

_OF_SCALARS = (
    "besseli besselk beta cosh digamma erf erfc exp factorial gamma hyp1f1 hyp2f1 log lowergamma"
    " Phi phi polygamma sinh tanh uppergamma"
)
_IN_X = ("div", "grad", "laplacian", "Δ", "jacobian", "hessian")
_COORDINATEWISE = "abs hard max min pos sign soft"


def _number(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    return resolver.term("number", tree, scope, text=tree.text)


def _unary(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    inside = resolver.value(tree.args[0], scope)
    return resolver.term(tree.op, tree, scope, inside, is_vector=inside.is_vector)


def _sum(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    terms = [resolver.value(term, scope) for term in tree.args]
    if any(term.is_transposed_or_matrix for term in terms):
        return matrices.added(resolver, tree, scope, terms)
    if any(term.is_vector for term in terms):
        pairs = zip(terms, tree.args, strict=True)
        terms = [_as_a_vector(resolver, term, part, scope) for term, part in pairs]
    for i, (term, part) in enumerate(zip(terms, tree.args, strict=True)):
        if term.is_vector != terms[0].is_vector:
            hint = vector_advice(terms[0] if term.is_vector else term)
            hint = hint or ": c*ones has c in every coordinate"
            raise Refusal(f"a scalar and a vector cannot be added{hint}", part.position)
        _check_escape(part, terms[i + 1 :])
    return resolver.term("add", tree, scope, *terms, is_vector=terms[0].is_vector)


def _as_a_vector(resolver: Resolver, term: Term, tree: Tree, scope: Scope) -> Term:
    """Among vectors, an average stands in every coordinate, as in x - mean(x)."""
    last = term.bare
    while last.op in ("neg", "mul"):
        last = last.args[-1].bare
    if term.is_vector or (last.op, last.text) != ("call", "mean"):
        return term
    unsigned = tree.args[0] if tree.op == "neg" else tree
    spread = product(Tree("group", (resolver.shown(unsigned),)), name("ones"))
    resolver.understood[tree] = wrap("neg", spread) if tree.op == "neg" else spread
    ones = resolver.implied("ones", tree, scope)
    return resolver.term("mul", tree, scope, term, ones, is_vector=True)


def _check_escape(term: Tree, later: list[Term]) -> None:
    """A limit or a sum without brackets ends at the next sign, but its variable may go on."""
    while term.op in ("neg", "mul"):
        term = term.args[-1]
    if term.op == "call" and term.style == "prefix" and term.text in ("limit", "sum"):
        word = next((part.text for part in term.args[1].walk() if part.op == "name"), "")
        if any(n.word == word for other in later for n in other.free):
            message = (
                f"this {term.text} could take in the terms after it, which name {word} too: "
                "put brackets around all that it acts on, or rename the variable"
            )
            raise Refusal(message, term.position)


def _product(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    factors: list[Tree] = []
    resolved: list[Term] = []
    for before, factor in zip((None, *tree.args), tree.args, strict=False):
        inside = factor.args[0] if factor.op in ("over", "cdot", "transpose") else factor
        term = (resolver.scalar if factor.op == "over" else resolver.value)(inside, scope)
        if before:
            _check_reach(tree.args[: len(resolved)], factor, term)
            if before.op == "over" and factor.follows is before.args[0] and term.shape == SCALAR:
                dividend = tree.args[: tree.args.index(before)]
                raise ambiguous(
                    product(*dividend, wrap("over", product(before.args[0], factor))),
                    product(wrap("group", product(*dividend, before)), factor),
                    before.position,
                )
        if (factor.op, term.op) == ("pow", "transpose"):
            factor, term = wrap("transpose", factor.args[0]), term.args[0]
        factors.append(factor)
        resolved.append(term)
    if tree.style == "weighted":
        matrices.check_weight(resolver, tree, resolved[1])
    is_plain = not any(term.is_transposed_or_matrix for term in resolved)
    plain = _with_inner_products(resolver, tree, scope, factors, resolved) if is_plain else None
    return plain or matrices.multiplied(resolver, scope, factors, resolved)


def _with_inner_products(
    resolver: Resolver, tree: Tree, scope: Scope, typed: list[Tree], resolved: list[Term]
) -> Term | None:
    """Scalars and at most one vector; or nothing, if a transposed vector is left over."""
    factors: list[Term] = []
    shown: list[Tree] = []
    # The vectors that are waiting for a partner, each with its factor and its place.
    waiting: list[tuple[Term, Tree, int]] = []
    for factor, term in zip(typed, resolved, strict=True):
        inside = factor.args[0] if factor.op in ("over", "cdot", "transpose") else factor
        if factor.op == "over":
            factors.append(resolver.term("over", inside, scope, term))
            shown.append(factor)
        elif term.is_vector and waiting and _joins(waiting[-1][1], factor):
            if factor.op == "transpose":
                return None
            partner, first, place = waiting.pop()
            if first.op == "transpose":
                _check_no_matrix(resolver, factors[place + 1 :])
            factors[place] = resolver.term("call", factor, scope, partner, term, text="dot")
            shown[place] = call("dot", shown[place], inside)
        elif factor.op == "transpose" and not term.is_vector:
            raise Refusal(matrices.LONE_PRIME + matrices.advice(term), factor.position)
        else:
            waiting += [(term, factor, len(shown))] * term.is_vector
            factors.append(term)
            shown.append(inside)
    if waiting and waiting[-1][1].op == "transpose":
        return None
    if len(waiting) > 1:
        raise Refusal("two vectors are multiplied with dot(v, w)", waiting[-1][1].position)
    resolver.understood[tree] = product(*shown)
    return resolver.term("mul", tree, scope, *factors, is_vector=bool(waiting))


def _joins(first: Tree, second: Tree) -> bool:
    return first.op == "transpose" or second.op == "cdot"


def _check_reach(before: Sequence[Tree], following: Tree, term: Term) -> None:
    """A mean or a derivative without square brackets may also act on the factors after it."""
    if not term.is_random:
        return
    joined = [following]
    for operator in reversed(before):
        if joined[0].op != "over" and joined[0].follows is not operator:
            return
        applied = operator.args[0] if operator.text == "operator" else operator
        if (applied.style == "prefix" or applied is not operator) and applied.text in LINEAR:
            wider = call(applied.text, product(wrap("group", applied.args[0]), *joined))
            raise ambiguous(product(applied, *joined), wider, applied.position)
        joined.insert(0, operator)


def _check_no_matrix(resolver: Resolver, between: list[Term]) -> None:
    """Nobody puts a number, by a capital letter, between a transpose and its vector."""
    for factor in between:
        for term in factor.walk() if factor.op != "over" else ():
            which = term.name if term.op == "name" else None
            if which and which.sort is Sort.REAL and which.word[0].isupper():
                if which.word not in resolver.names:
                    message = (
                        f"{which.word} stands where a matrix would: declare "
                        f"`matrix {which.word}`, or `real {which.word}` if it is a number"
                    )
                    raise Refusal(message, factor.position)


def _power(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    base = resolver.value(tree.args[0], scope)
    if base.shape != SCALAR:
        return matrices.raised(resolver, tree, scope, base)
    return resolver.term("pow", tree, scope, base, resolver.scalar(tree.args[1], scope))


def _norm(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    inside = resolver.value(tree.args[0], scope)
    if inside.is_matrix:
        factors = inside.bare.args[1:] if inside.bare.op == "matmul" else ()
        message = "a matrix has many norms: write tr, det or eigmax"
        raise Refusal(message + matrices.advice(*factors), tree.position)
    if inside.is_transposed_or_matrix:
        inside = matrices.transposed(resolver, tree, scope, inside)
    resolver.understood[tree] = Tree("norm" if inside.is_vector else "bars", tree.args)
    if not inside.is_vector:
        _check_meant_as_scalar(resolver, tree, inside)
    return resolver.term("call", tree, scope, inside, text="norm" if inside.is_vector else "abs")


def _check_meant_as_scalar(resolver: Resolver, tree: Tree, inside: Term) -> None:
    """Double bars, and any bars around a vector's own letter, suggest a vector."""
    is_double = tree.style == "double" or tree.op == "call"
    for which in sorted(inside.free, key=str):
        if which.word.isdigit() and which.word != "1":
            message = "this could be the norm of a block or a second vector: write abs(...), or "
            raise Refusal(message + "declare it with `vector`", tree.position)
        if which.binder and resolver.names.kind(which.word) == "vector" and which.sort is Sort.REAL:
            if is_double or resolver.names.letter("p") in resolver.facts.words:
                message = (
                    f"{which.word} ranges over the line here, not over the vectors: for its "
                    "absolute value write abs(...), and for an integral over vectors a mean"
                )
                raise Refusal(message, tree.position)
        elif is_double and which.sort is Sort.REAL and not which.binder:
            if which.word not in resolver.names and not inside.indices:
                message = f"declare `vector {which.word}`, or write abs(...) if this is a scalar"
                raise Refusal(message, tree.position)


def _transpose(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    return matrices.transposed(resolver, tree, scope, resolver.value(tree.args[0], scope))


def _root(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    radicand = resolver.value(tree.args[0], scope)
    if radicand.is_vector:
        raise Refusal("expected a scalar, but this is a vector", tree.args[0].position)
    shape = matrices.square(radicand, tree).shape if radicand.shape != SCALAR else SCALAR
    return resolver.term("call", tree, scope, radicand, text="sqrt", shape=shape)


def _of_scalars(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    if tree.style == "letter" and (tree.text in resolver.facts.words or tree.text in scope.bound):
        message = (
            f"{tree.text} is also a number here, so this could be a product or an unknown "
            f"function: write *, declare `function {tree.text}`, or rename the number"
        )
        raise Refusal(message, tree.position)
    args = (resolver.scalar(arg, scope) for arg in tree.args)
    return resolver.term("call", tree, scope, *args, text=tree.text)


def _coordinatewise(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    args, first = [resolver.value(arg, scope) for arg in tree.args], tree.args[0]
    is_rule = first.op in ("name", "call") and resolver.names.kind(first.text) in ("let", "field")
    is_scaled = args[0].bare.op == "mul" and sum(a.has_data for a in args[0].bare.args) > 1
    if tree.is_postfix_plus and args[0].is_vector and (is_rule or is_scaled):
        message = (
            "this could be the positive-part rule, which needs a `let` of its own, "
            "or the positive part of each coordinate, which is written pos(...)"
        )
        raise Refusal(message, tree.position)
    is_vector = any(arg.is_vector for arg in args)
    return resolver.term("call", tree, scope, *args, text=tree.text, is_vector=is_vector)


def _of_vectors(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    args = (resolver.vector(arg, scope) for arg in tree.args)
    return resolver.term("call", tree, scope, *args, text=tree.text)


def _differential(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    word = "laplacian" if tree.text == "Δ" else tree.text
    read = resolver.value if word == "laplacian" else resolver.scalar
    read = resolver.vector if word in ("div", "jacobian") else read
    x, p = resolver.own("x", scope), resolver.own("p", scope)
    operand = read(tree.args[0], replace(scope, is_differentiated=True))
    if tree.text == "Δ":
        if not operand.has_data:
            message = f"Δ before a formula is the Laplacian in {x.word}: write * for a product"
            raise Refusal(message, tree.position)
        resolver.understood[tree] = call(word, *tree.args)
    resolver.vary(x.word, operand, scope)
    # Of a formula in another variable alone, the derivative in that variable would be meant.
    others = {
        n
        for n in operand.free
        if n.sort is Sort.VECTOR
        or n.is_random
        or n.word in resolver.names.hierarchy
        or is_variable_letter(n.word)
    }
    is_fixed = all((n.role and operand.bare.op == "name") or n.role == "ones" for n in others)
    if not (operand.has_data or is_fixed):
        raise Refusal(f"{word} is taken in {x.word}, which this formula lacks", tree.position)
    if word == "div" and operand.is_vector and resolver.names.sizes and operand.shape[0] != p.word:
        raise Refusal(f"div takes a vector as long as {x.word}", tree.position)
    fields: dict[str, Any] = {"text": word, "needs": [p] * (word != "grad")}
    if word in ("jacobian", "hessian"):
        fields["shape"] = operand.shape[0] or p.word, p.word
    is_vector = word == "grad" or (word == "laplacian" and operand.is_vector)
    return resolver.term("call", tree, scope, operand, is_vector=is_vector, **fields)


def condition(resolver: Resolver, tree: Tree, scope: Scope, read: Form = Resolver.value) -> Term:
    """What `ind` takes: comparisons, joined by `and` and `or`."""
    tree = tree.bare
    if tree.op in ("and", "or"):
        parts = [condition(resolver, part, scope, read) for part in tree.args]
    elif tree.op == "chain" and "~" not in tree.text:
        parts = [read(resolver, side, scope) for side in tree.args]
    else:
        raise Refusal("expected a condition, such as a < b", tree.position)
    text, is_vector = tree.text * (tree.op == "chain"), any(part.is_vector for part in parts)
    return resolver.term(tree.op, tree, scope, *parts, text=text, is_vector=is_vector)


def _ind(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    event = condition(resolver, tree.args[0], scope)
    return resolver.term("ind", tree, scope, event, is_vector=event.is_vector)


def _count(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    each = _ind(resolver, tree, scope)
    if not each.is_vector:
        message = "count needs a condition on a vector: |x| is the norm, abs(x) the vector"
        raise Refusal(message, tree.position)
    return resolver.term("call", tree, scope, each, text="count")


def _piecewise(resolver: Resolver, tree: Tree, scope: Scope) -> Term:
    args = [
        condition(resolver, arg, scope) if i % 2 else resolver.value(arg, scope)
        for i, arg in enumerate(tree.args)
    ]
    is_vector = any(arg.is_vector for arg in args)
    return resolver.term("piecewise", tree, scope, *args, is_vector=is_vector)


FORMS: dict[str, Form] = {
    "number": _number,
    "group": _unary,
    "neg": _unary,
    "add": _sum,
    "mul": _product,
    "pow": _power,
    "norm": _norm,
    "transpose": _transpose,
    "range": partial(condition, read=Resolver.extended),
}
FUNCTIONS: dict[str, Form] = {
    **dict.fromkeys(_OF_SCALARS.split(), _of_scalars),
    **dict.fromkeys(_COORDINATEWISE.split(), _coordinatewise),
    **dict.fromkeys(("dot", "mean"), _of_vectors),
    **dict.fromkeys(_IN_X, _differential),
    **matrices.FUNCTIONS,
    "sqrt": _root,
    "norm": _norm,
    "ind": _ind,
    "count": _count,
    "piecewise": _piecewise,
}
