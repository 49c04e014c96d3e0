"""Bound variables, and the substitution that respects them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, Self

from sympy import Add, Basic, Dummy, Expr, Mul, Pow, S, Symbol, exp

from symstein.algebra.elementary import (
    absolute,
    absorbed,
    check_written_out,
    exponential,
    log,
    real_power,
    real_product,
)
from symstein.algebra.functions import Abs, Log, Node, as_term
from symstein.algebra.symbols import REAL, Kind, free, free_in
from symstein.errors import Stuck

_CONSTRUCTORS: dict[type, Callable[..., Expr]] = {
    Mul: real_product,
    Pow: real_power,
    exp: exponential,
    Log: log,
    Abs: absolute,
}


class Bound(Symbol):
    """A bound variable, named by the depth of the binders under it so that renaming is moot."""


class Binder(Node):
    """A node (body, variable, *rest) whose variable is bound in the body alone."""

    def __new__(cls, body: Basic | int, variable: Symbol, *rest: Basic | int | str) -> Self:
        body, others = as_term(body), tuple(map(as_term, rest))
        taken = {symbol.name for symbol in free(body) - {variable}}
        depth = _depth(body) + 1
        while f"_{depth}" in taken:
            depth += 1
        bound = Bound(f"_{depth}", **cls.kind(variable, *others))
        return super().__new__(cls, substitute(body, {variable: bound}), bound, *others)

    @classmethod
    def kind(cls, variable: Symbol, *rest: Basic) -> Kind:
        """What is declared of the variable."""
        return REAL

    def at(self, value: Expr) -> Any:
        """The body at a value, which must be of the variable's kind."""
        return substitute(self.args[0], {self.args[1]: as_term(value)})

    def fresh(self, symbol_class: type[Dummy] = Dummy) -> Dummy:
        return symbol_class("t", **self.kind(*self.args[1:]))

    def depends_on(self) -> Iterable[Symbol]:
        return (free(self.args[0]) - {self.args[1]}) | free_in(self.args[2:])


class FamilyBinder(Node):
    """A node that binds a whole family of symbols in its first argument, without naming them."""

    def binds(self, symbol: Symbol) -> bool:
        raise NotImplementedError


@lru_cache(maxsize=1 << 16)
def _depth(term: Basic) -> int:
    return max(map(_depth, term.args), default=0) + isinstance(term, Binder)


def substitute(term: Basic, values: Mapping[Symbol, Expr]) -> Any:
    """Replace free symbols, all at once. Use this, never SymPy's `subs` or `xreplace`."""
    if term.is_Symbol:
        return as_term(values.get(term, term))
    present = free(term)
    pairs = frozenset((s, as_term(v)) for s, v in values.items() if s in present and s is not v)
    return _substituted(term, pairs) if pairs else term


@lru_cache(maxsize=1 << 14)
def _substituted(term: Basic, pairs: frozenset[tuple[Symbol, Basic]]) -> Any:
    values = dict(pairs)
    first, rest = term.args[:1], term.args[1:]
    if isinstance(term, Binder):
        variable, others = rest[0], rest[1:]
        is_taken = variable in values or variable in free_in(values.values())
        renamed = term.fresh() if is_taken else variable
        body = substitute(first[0], {**values, variable: renamed})
        return term.func(body, renamed, *(substitute(arg, values) for arg in others))
    inside = values
    if isinstance(term, FamilyBinder):
        inside = {s: v for s, v in values.items() if s in free(first[0]) and not term.binds(s)}
        if any(map(term.binds, free_in(inside.values()))):
            raise Stuck("a substitution would capture a bound variable")
    args = *(substitute(arg, inside) for arg in first), *(substitute(arg, values) for arg in rest)
    if isinstance(term, exp):
        check_written_out(S.Exp1, *args)
    return rebuilt(term, args)


def rebuilt(term: Basic, args: Sequence[Basic]) -> Any:
    """The same kind of node, with other arguments."""
    return absorbed(Add(*args)) if term.is_Add else _CONSTRUCTORS.get(type(term), term.func)(*args)


def rewrite(term: Basic, rule: Callable[[Any], Basic | None]) -> Any:
    """Rebuild a term from the leaves up, under binders too; `rule` gives None to keep a node."""
    args = [rewrite(arg, rule) for arg in term.args]
    if any(new is not old for new, old in zip(args, term.args, strict=True)):
        term = rebuilt(term, args)
    replacement = rule(term)
    return term if replacement is None else replacement


@lru_cache(maxsize=1 << 15)
def outer_nodes(term: Basic) -> tuple[Any, ...]:
    """Every node that is under no binder, arguments before the node that holds them."""
    inside = () if isinstance(term, Binder | FamilyBinder) else map(outer_nodes, term.args)
    return (*chain.from_iterable(inside), term)


def replace(term: Basic, nodes: Mapping[Basic, Basic]) -> Any:
    """Replace whole nodes wherever they are under no binder."""
    if term in nodes:
        return nodes[term]
    if not term.args or isinstance(term, Binder | FamilyBinder):
        return term
    args = tuple(replace(arg, nodes) for arg in term.args)
    return term if args == term.args else rebuilt(term, args)
