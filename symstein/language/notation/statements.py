"""`to_text` and `to_latex`: any scalar, vector, statement or law, as the field writes it."""

from functools import lru_cache
from typing import Any

from sympy import Basic, S

from symstein.algebra import functions as fn
from symstein.algebra import statements as st
from symstein.algebra.extended import Admissible, Dominates, Same
from symstein.algebra.functions import as_term
from symstein.algebra.integrals import Risk, UnknownLaw
from symstein.algebra.signs import is_integer, is_nonnegative, is_positive
from symstein.algebra.symbols import free, has_coordinate
from symstein.algebra.vectors import Vector
from symstein.language.notation.letters import in_letters
from symstein.language.notation.marginals import with_marginals
from symstein.language.notation.nodes import Notation
from symstein.language.notation.scalars import is_negative, role
from symstein.language.syntax.latex import write_latex
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import Tree, call, chain, name, with_squares, wrap
from symstein.language.syntax.vocabulary import ARITY
from symstein.models.decisions import Procedure
from symstein.models.estimation import Estimation
from symstein.models.laws import Law
from symstein.models.setting import Setting, in_force

_BINDING = ("E", "risk", "integral", "sum", "limit", "diff", "at", "density")
_PHRASES = {
    st.Not: "not ({})",
    st.Implies: "if {} then {}",
    st.Everywhere: "{} everywhere",
    st.Somewhere: "{} for some theta",
    Same: "{} is the same as {}",
}


def to_text(term: Any, law: Law | Setting | None = None) -> str:
    """Plain text, in the letters of a setting: by default, the one in force.

    Expectations under another model than `law` say so; by default `law` is the term's own, if it
    has just one.
    """
    return write_text(_tree(term, *_written_in(law)))


def to_latex(term: Any, law: Law | Setting | None = None) -> str:
    """LaTeX for math mode, with `law` as in `to_text`."""
    law, setting = _written_in(law)
    with setting.writing():
        return write_latex(_tree(term, law, setting))


def to_tree(term: Any, setting: Setting) -> Tree:
    """What `to_text` and `to_latex` write, for those who go on to build with it."""
    return _tree(term, *_written_in(setting))


def _written_in(law: Law | Setting | None) -> tuple[Law | None, Setting]:
    if isinstance(law, Setting):
        return law.law, law
    setting = in_force()
    return law or (setting.law if setting.is_declared else None), setting


# Most terms are asked for both as text and as LaTeX.
@lru_cache(maxsize=256, typed=True)
def _tree(term: Any, law: Law | None, setting: Setting) -> Tree:
    formula = term.coordinate if isinstance(term, Vector) else as_term(term)
    notation = Notation(formula, law, setting)
    tree = notation.vector(formula) if isinstance(term, Vector) else _any(notation, formula)
    is_of_a_prior = formula.has(fn.Unknown, UnknownLaw)
    tree = in_letters(with_marginals(tree) if is_of_a_prior else tree, setting, notation.scalar)
    return with_squares(tree, setting.squares)


def _any(notation: Notation, term: Basic) -> Tree:
    if isinstance(term, Law):
        return notation.model(term)
    if isinstance(term, st.Statement):
        return _statement(notation, term)
    return notation.scalar(term)


def _statement(notation: Notation, statement: st.Statement) -> Tree:
    args = statement.args
    if isinstance(statement, st.Comparison):
        return _comparison(notation, statement)
    if isinstance(statement, st.All | st.Either):
        return _connective(notation, statement)
    if isinstance(statement, st.ForAll):
        return _for_all(notation, statement)
    if isinstance(statement, st.Increasing):
        return _monotone(notation, statement)
    if isinstance(statement, st.Proviso):
        return _statement(notation, args[0])
    if isinstance(statement, st.Regular):
        return name("regular")
    if isinstance(statement, st.Defined):
        return call("defined", notation.scalar(args[0]))
    if isinstance(statement, st.Infinite):
        return chain(notation.scalar(args[0]), "=", notation.scalar(args[1] * S.Infinity))
    if isinstance(statement, Admissible) and isinstance(own := args[0], Procedure | Estimation):
        return call("admissible", (notation.vector if own.is_vector else notation.scalar)(own.rule))
    if isinstance(statement, Admissible):
        return call("admissible", notation.vector(args[0].args[0]))
    if isinstance(statement, Dominates):
        risks = [notation.scalar(side) for side in args[:2]]
        if all((each.op, each.text, len(each.args)) == ("call", "risk", 1) for each in risks):
            return call("dominates", *(each.args[0] for each in risks))
        if all(isinstance(side, Risk) for side in args[:2]) and args[0].law == args[1].law:
            return call("dominates", *(each.args[0] for each in risks))
    parts = tuple(_any(notation, arg) for arg in args)
    if type(statement) in _PHRASES:
        return Tree("phrase", parts, _PHRASES[type(statement)])
    if (meaning := statement.meaning()) != statement:
        return _statement(notation, meaning)
    return call(type(statement).__name__.lower(), *parts)


def _comparison(notation: Notation, relation: st.Comparison) -> Tree:
    lhs, operator, rhs = relation.lhs, relation.operator, relation.rhs
    # What is bounded stands first: p >= 3, and a > p - 2.
    if "<" in operator and (role(lhs), lhs.is_Symbol) < (role(rhs), rhs.is_Symbol):
        lhs, operator, rhs = rhs, operator.replace("<", ">"), lhs
    if not has_coordinate(relation) or operator == "!=":
        return chain(notation.scalar(lhs), operator, notation.scalar(rhs))
    left, right = (
        notation.vector(side)
        if has_coordinate(side) or (operator == "=" and side != 0)
        else notation.scalar(side)
        for side in (lhs, rhs)
    )
    return chain(left, operator, right)


def _connective(notation: Notation, statement: st.Statement) -> Tree:
    is_all = isinstance(statement, st.All)
    if not statement.args:
        return Tree("phrase", (), "true" if is_all else "false")
    parts: list[Tree] = []
    previous = None
    for part in statement.args:
        if is_all and _continues(previous, part):
            assert previous is not None
            sides = tuple(map(notation.scalar, (previous.lhs, part.lhs, part.rhs)))
            parts[-1] = Tree("chain", sides, f"{previous.operator} {part.operator}")
            previous = None
        else:
            parts.append(_statement(notation, part))
            previous = part
    return parts[0] if len(parts) == 1 else wrap("and" if is_all else "or", *parts)


def _continues(first: Any, second: Any) -> bool:
    """Whether two inequalities make a chain a < b <= c."""
    return all(
        isinstance(part, st.Comparison) and "<" in part.operator and not has_coordinate(part)
        for part in (first, second)
    ) and bool(first.rhs == second.lhs)


def _for_all(notation: Notation, statement: st.ForAll) -> Tree:
    with notation.opened(statement) as (body, symbol, variable):
        guard, claim = body.args if isinstance(body, st.Implies) else (st.TRUE, body)
        if guard == st.TRUE and is_nonnegative(symbol):
            guard = st.gt(symbol, 0) if is_positive(symbol) else st.ge(symbol, 0)
        written = _statement(notation, claim)
        extent = variable if guard == st.TRUE else _statement(notation, guard)
    if is_integer(symbol):
        return Tree("phrase", (written, extent), "{} for every integer {}")
    if guard == st.ge(symbol, 0) and isinstance(claim, st.Comparison) and symbol in free(claim):
        bare = _without_argument(written, variable)
        if all(part is not variable for part in bare.walk()):
            return bare
    is_range = extent is variable or (
        extent.op == "chain" and extent.args[len(extent.args) == 3] is variable
    )
    if not is_range:
        return wrap("forall", Tree("phrase", (extent, written), _PHRASES[st.Implies]), variable)
    return wrap("forall", written, extent)


def _without_argument(tree: Tree, variable: Tree) -> Tree:
    """r(s) >= 0 for all s >= 0 is written r >= 0."""
    word = tree.text.rstrip("'")
    if tree.op == "call" and tree.args == (variable,) and (word == "Q" or word not in ARITY):
        return name(tree.text)
    if not tree.args or (tree.op == "call" and word in _BINDING):
        return tree
    return Tree(tree.op, tuple(_without_argument(arg, variable) for arg in tree.args), tree.text)


def _monotone(notation: Notation, statement: st.Increasing) -> Tree:
    with notation.opened(statement) as (body, _, variable):
        word = "decreasing" if is_negative(body) else "increasing"
        written = notation.scalar(-body if is_negative(body) else body)
    if statement.args[2:] == (0, S.Infinity):
        return call(word, written, variable)
    ends = map(notation.scalar, statement.args[2:])
    return Tree("phrase", (written, variable, *ends), f"{{}} is {word} in {{}} from {{}} to {{}}")
