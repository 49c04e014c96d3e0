"""What is refused because its spelling might have been meant otherwise."""

import re

from symstein.language.syntax.brackets import mates, outermost
from symstein.language.syntax.scanner import Token
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tokens import token_at, whole_names
from symstein.language.syntax.tree import Refusal, Tree, call, product
from symstein.language.syntax.vocabulary import (
    ALIASES,
    ARITY,
    GREEK,
    Names,
    is_function_word,
    is_letter,
    is_variable_letter,
)

_NEVER_IN_A_CONDITION = frozenset(
    {"risk", "minimax", "dominates", "admissible", "sure", "div", "grad", "E", "Var", "Cov"}
)
LINEAR = ("E", "div", "grad", "laplacian", "Δ")
# Before a bracket, these are factors and not functions.
USUAL_FACTORS = ("a", "b", "c", "n", "s", "t", "pi")


def ambiguous(one: Tree, other: Tree, position: int) -> Refusal:
    readings = " or ".join(_abridged(write_text(tree)) for tree in (one, other))
    return Refusal(f"this could mean {readings}: write one of them", position)


def _abridged(text: str) -> str:
    return text if len(text) <= 120 else f"{text[:55]} ... {text[-55:]}"


def check_reach(operator: Tree, following: Tree) -> None:
    """An operator must not be followed by something that it might also act on."""
    if operator.op != "group" or operator.text not in ("operator", "derivative"):
        return
    applied = operator.args[0]
    if operator.text == "derivative":
        # Its operand is in brackets, which leaves a doubt only about more of the same variable.
        is_doubtful = not _names_in(applied.args[1]).isdisjoint(_names_in(following))
    else:
        # A constant factor is the same inside a linear operator and outside it.
        is_doubtful = following.text != "operator" and applied.text not in LINEAR
    if is_doubtful:
        wider = (product(applied.args[0], following), *applied.args[1:])
        raise ambiguous(product(applied, following), call(applied.text, *wider), applied.position)


def check_listed(claim: Tree) -> None:
    """In `a = b, p > 2` the second part is usually a condition, which it would not be read as."""
    if (claim.op, claim.text) != ("and", "listed"):
        return
    for part in claim.args[1:]:
        if _NEVER_IN_A_CONDITION.isdisjoint(t.text for t in part.walk() if t.op == "call"):
            message = (
                "if this is a condition, it goes among the assumptions; "
                "if it is claimed too, write `and` before it"
            )
            raise Refusal(message, min(t.position or part.position for t in part.walk()))


def _names_in(tree: Tree) -> set[str]:
    return {part.text for part in tree.walk() if part.op in ("name", "call")}


def check_products(tree: Tree, names: Names) -> None:
    named = _names_in(tree) | names.spelling.named | {names.letter("x"), names.letter("p")}
    for part in tree.walk():
        if part.follows:
            _check_neighbours(part.follows, part, names)
        if part.op == "mul":
            _check_quotient(part, names)
        word = part.text
        if part.op == "name" and len(set(word)) == len(word) > 1 and word not in GREEK:
            if (
                word not in names
                and not names.role(word)
                and all(ALIASES.get(letter, letter) in named for letter in word)
            ):
                message = f"{word} could be one name: write {'*'.join(word)}, or rename it"
                raise Refusal(message, part.position)


def _check_quotient(quotient: Tree, names: Names) -> None:
    """dy/dt and (d^3 y)/(d t^3) are derivatives, in which the d does not cancel."""
    for i, factor in enumerate(quotient.args):
        if factor.op != "over":
            continue
        bottom = factor.args[0].bare
        is_differential = _begins_with_d(bottom, names) and (
            _leading(bottom).text != "d" or (bottom.text == "adjacent" and len(bottom.args) > 1)
        )
        if is_differential and any(_begins_with_d(top, names) for top in quotient.args[:i]):
            message = "for a derivative write diff(e, t) or diff(e, t, n); otherwise rename the d"
            raise Refusal(message, factor.position)


def _leading(tree: Tree) -> Tree:
    return _leading(tree.args[0]) if tree.op in ("group", "mul", "pow") else tree


def _begins_with_d(tree: Tree, names: Names) -> bool:
    word = _leading(tree).text
    is_own = word != "d" and word in names
    return not is_own and re.fullmatch("d[a-zA-Z]?", word) is not None


def _check_neighbours(left: Tree, right: Tree, names: Names) -> None:
    """a(p - 2) is a product; m(t) and sqr(p - 2) are calls of something that is no function."""
    is_number = right.op == "group" and not right.text and right.bare.op == "number"
    if is_number and left.op != "name":
        message = "this looks like an equation's number: remove it, or write *"
        raise Refusal(message, right.position)
    head, bracket = _undecorated(left), _undecorated(right)
    if head.op != "name":
        return
    if head.text not in names and is_function_word(head.text):
        word = head.text.partition("_")[0]
        if word in ("E", "𝔼") and word != head.text:
            message = (
                "a mean is over all that is random, and is taken at theta: write E[...], and "
                "assume theta = 0 for one at 0"
            )
            raise Refusal(message, head.position)
        message = f"for the function write {word}(...), with no index or power; for a product, *"
        raise Refusal(message, head.position)
    is_word = len(head.text) > 3 and not is_letter(head.text) and head.text not in names
    if is_word and head is left and bracket.op == "name" and head.text != "ones":
        message = f"`{head.text[:40]}` is no word of the language: remove it, or write * after it"
        raise Refusal(message, head.position)
    is_call = bracket.op == "group" and bracket.text in ("", "square")
    is_alone = is_call and bracket.bare.op in ("name", "number") and head is left
    if is_alone and head.text in names.definitions:
        message = f"{head.text[:40]} is not a function: give its `let` a parameter, or write *"
        raise Refusal(message, head.position)
    if is_call and not _is_product(head.text, head is left, bracket, names):
        if head.text == "Phi" and head is not left:
            message = "a quantile is not in the language: name it, and assume Phi(z) = a"
            raise Refusal(f"{message}; for a power write Phi(...)^n", head.position)
        if head is not left:
            message = f"for a function write {head.text[:40]}(...)^n, and for a product write *"
            raise Refusal(message, head.position)
        raise unknown_function(head, names)


def _undecorated(tree: Tree) -> Tree:
    """Without a power or a positive part written after it."""
    return _undecorated(tree.args[0]) if tree.is_postfix_plus or tree.op == "pow" else tree


def _is_product(word: str, is_bare: bool, bracket: Tree, names: Names) -> bool:
    inside = bracket.bare
    if word in names and word in ARITY:
        return word in names.of_matrices
    if names.takes_arguments(word) or (word in ("Gamma", "Phi", "phi", "Q") and word not in names):
        return False
    if word in names or names.role(word) or word == "pi":
        return True
    head = word.partition("_")[0]
    if len(head) > 1 and head not in GREEK:
        return not is_bare and inside.op != "name"
    within = _names_in(inside)
    is_in_a_variable = any(is_variable_letter(w) or names.role(w) == "x" for w in within)
    if is_in_a_variable and word not in (*USUAL_FACTORS, *within, *names.spelling.bounded):
        return False
    return inside.op == "add" or (inside.op != "name" and (bracket.text == "square" or not is_bare))


def unknown_function(tree: Tree, names: Names) -> Refusal:
    from difflib import get_close_matches

    word = tree.text[:40]
    known = [*ARITY, *filter(names.takes_arguments, [*names.kinds, *names.definitions])]
    close = get_close_matches(word, known, n=1) if len(word) > 1 and word not in GREEK else []
    advice = f"declare it with `function {word}` or `let`, or write * for a product"
    hint = f"did you mean {close[0]}?" if close and close[0] != word else advice
    return Refusal(f"{word} is not a function: {hint}", tree.position)


def check_one_observation(tokens: list[Token], names: Names) -> None:
    """X and x are one name, so X - x and P(|X| <= |x|) are not what they seem."""
    apart = names.spelling.capitals - names.spelling.raised
    if not any(token.is_capital and token.text.upper() not in apart for token in tokens):
        return
    joined = whole_names(tokens, names)

    def cases(part: list[Token], letter: str) -> set[bool]:
        spelt = (t for t in part if t.kind == "NAME" and t.text.partition("_")[0].lower() == letter)
        return {token.is_capital for token in spelt}

    sides = [
        (joined[i - 1 : i], joined[i + 1 : i + 2])
        for i, token in enumerate(joined)
        if token.kind in ("MINUS", "PLUS")
        and token_at(joined, i - 2).kind in ("", "OPEN", "BAR")
        and token_at(joined, i + 2).kind in ("", "CLOSE", "BAR")
    ]
    for start, end in mates(joined).items():
        inside = joined[start + 1 : end]
        cuts = (i for i, token in outermost(inside) if token.kind == "RELATION")
        sides += [(inside[:i], inside[i + 1 :]) for i in cuts]
    for left, right in sides:
        for letter in {"x", "u"} - {capital.lower() for capital in apart}:
            if (cases(left, letter), cases(right, letter)) in (
                ({True}, {False}),
                ({False}, {True}),
            ):
                message = f"{letter.upper()} and {letter} are one name here: give a fixed value"
                raise Refusal(f"{message} another letter", right[0].position)
