"""What is refused because a product without its sign might have been meant otherwise."""

from difflib import get_close_matches
from itertools import pairwise

from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Refusal, Tree, call, product
from symstein.language.syntax.vocabulary import ARITY, GREEK, Names


def ambiguous(one: Tree, other: Tree, position: int) -> Refusal:
    readings = f"{write_text(one)} or {write_text(other)}"
    return Refusal(f"this could mean {readings}: write one of them", position)


def adjacent_factors(tree: Tree) -> tuple[Tree, ...]:
    return tree.args if tree.text == "adjacent" and tree.op == "mul" else (tree,)


def check_reach(operator: Tree, following: Tree) -> None:
    """An operator without brackets must not be followed by something it might also act on."""
    if operator.op == "group" and operator.text == "operator" and following.text != "operator":
        applied = operator.args[0]
        wider = (product(applied.args[0], following), *applied.args[1:])
        raise ambiguous(product(applied, following), call(applied.text, *wider), applied.position)


def check_calls(tree: Tree, names: Names) -> None:
    """a(p - 2) is a product; m(t) and sqr(p - 2) are calls of something that is no function."""
    for adjacent in tree.walk():
        for left, right in pairwise(adjacent_factors(adjacent)):
            is_number = right.op == "group" and not right.text and right.bare.op == "number"
            if is_number and left.op != "name":
                message = "this looks like an equation's number: remove it, or write *"
                raise Refusal(message, right.position)
            head, bracket = _undecorated(left), _undecorated(right)
            is_call = head.op == "name" and bracket.op == "group" and not bracket.text
            if is_call and not _is_product(head.text, head is left, bracket.bare, names):
                if head is not left:
                    message = f"for a function write {head.text}(...)^n, and for a product write *"
                    raise Refusal(message, head.position)
                raise unknown_function(head, names)


def _undecorated(tree: Tree) -> Tree:
    """Without a power or a positive part written after it."""
    is_postfix = (tree.op, tree.text) == ("call", "pos") and tree.position == tree.args[0].position
    return _undecorated(tree.args[0]) if is_postfix or tree.op == "pow" else tree


def _is_product(word: str, is_bare: bool, inside: Tree, names: Names) -> bool:
    if word in names and word in ARITY:
        return False
    if names.takes_arguments(word) or (word in ("Gamma", "Phi", "phi", "Q") and word not in names):
        return False
    if word in names or names.kind(word) == "vector" or word in ("p", "k", "sigma", "pi"):
        return True
    head = word.partition("_")[0]
    if (len(head) > 1 and head not in GREEK) or word.startswith("E_"):
        return not is_bare and word not in ARITY and inside.op != "name"
    return inside.op == "add" or not (is_bare or inside.op == "name")


def unknown_function(tree: Tree, names: Names) -> Refusal:
    word = tree.text[:40]
    known = [*ARITY, *filter(names.takes_arguments, [*names.kinds, *names.definitions])]
    close = get_close_matches(word, known, n=1) if len(word) > 1 and word not in GREEK else []
    advice = f"declare it with `function {word}` or `let`, or write * for a product"
    hint = f"did you mean {close[0]}?" if close and close[0] != word else advice
    return Refusal(f"{word} is not a function: {hint}", tree.position)
