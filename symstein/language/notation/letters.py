"""A tree in the letters of a setting."""

from collections.abc import Callable

from sympy import Expr

from symstein.language.syntax.tree import Tree, call, name, number, product
from symstein.models.setting import Setting


def in_letters(tree: Tree, setting: Setting, write: Callable[[Expr], Tree]) -> Tree:
    if not (setting.letters or setting.is_scalar or setting.residual is not None):
        return tree
    if setting.residual is not None and (power := _power_of_residual(tree)):
        plain = in_letters(write(setting.residual), setting, write)
        if power == 1:
            return call("sqrt", plain)
        return plain if power == 2 else Tree("pow", (plain, number(power // 2)))
    args = tuple(in_letters(arg, setting, write) for arg in tree.args)
    if setting.is_scalar and (scalar := _on_a_line(tree, args, setting)):
        return scalar
    if tree.op != "name":
        return Tree(tree.op, args, tree.text)
    head, _, index = tree.text.rpartition("_")
    if index in (setting.index, "i", "j", "l") and setting.letter(head) != head:
        return name(f"{setting.letter(head)}_{index}")
    return name(setting.letter(tree.text))


def _power_of_residual(tree: Tree) -> int:
    """1 for |u|, the exponent for an even power of it, and else 0."""
    if tree.op == "pow" and tree.args[1].text.isdigit() and int(tree.args[1].text) % 2 == 0:
        return int(tree.args[1].text) if _power_of_residual(tree.args[0]) == 1 else 0
    return int(tree.op == "norm" and tree.args[0].text == "u")


def _on_a_line(tree: Tree, args: tuple[Tree, ...], setting: Setting) -> Tree | None:
    """A vector of one coordinate is that number."""
    if tree.op == "name":
        head, _, index = tree.text.rpartition("_")
        if index == "i":
            return name(setting.letter(head))
        return number(1) if tree.text in ("ones", "p") else None
    if tree.op == "count":
        return call("ind", args[2])
    is_total = (tree.op, tree.text) == ("call", "sum") and tree.args[3].text == "p"
    if is_total or (tree.op == "call" and tree.text in ("vec", "mean")):
        return args[0]
    if tree.op == "mul" or (tree.op, tree.text) == ("call", "dot"):
        kept = [arg for arg in args if (arg.args[0] if arg.op == "over" else arg).text != "1"]
        return product(*[number(1)] * (not kept or kept[0].op == "over"), *kept)
    if tree.op == "pow" and args[0].op == "bars" and args[1].text == "2":
        return Tree("pow", (args[0].args[0], args[1]))
    return Tree("bars", args) if tree.op == "norm" else None
