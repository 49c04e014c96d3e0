"""Bound variables, and the substitution that respects them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Self

from sympy import Basic, Dummy, Expr, Symbol

from symstein.algebra.functions import Node, as_term
from symstein.algebra.symbols import free, free_in
from symstein.errors import Stuck

Kind = Mapping[str, bool]
REAL: Kind = {"real": True}
POSITIVE: Kind = {"positive": True}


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
        node: Self = Basic.__new__(cls, substitute(body, {variable: bound}), bound, *others)
        return node

    @classmethod
    def kind(cls, variable: Symbol, *rest: Basic) -> Kind:
        """What SymPy may assume of the variable."""
        return REAL

    def at(self, value: Expr) -> Any:
        """The body at a value, which must be of the variable's kind."""
        return substitute(self.args[0], {self.args[1]: as_term(value)})

    def fresh(self, symbol_class: type[Dummy] = Dummy) -> Dummy:
        return symbol_class("t", **self.kind(*self.args[1:]))

    def depends_on(self) -> Iterable[Symbol]:
        return (free(self.args[0]) - {self.args[1]}) | free_in(self.args[2:])


class Scope(Node):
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
    pairs = frozenset((s, as_term(v)) for s, v in values.items() if s in present and s != v)
    return _substituted(term, pairs) if pairs else term


@lru_cache(maxsize=1 << 14)
def _substituted(term: Basic, pairs: frozenset[tuple[Symbol, Basic]]) -> Any:
    values = dict(pairs)
    first, rest = term.args[:1], term.args[1:]
    inside = values
    if isinstance(term, Binder):
        renamed = term.fresh()
        inside = {**values, rest[0]: renamed}
        rest = (renamed, *rest[1:])
    elif isinstance(term, Scope):
        inside = {s: v for s, v in values.items() if s in free(first[0]) and not term.binds(s)}
        if any(map(term.binds, free_in(inside.values()))):
            raise Stuck("a substitution would capture a bound variable")
    return term.func(
        *(substitute(arg, inside) for arg in first), *(substitute(arg, values) for arg in rest)
    )


def rewrite(term: Basic, rule: Callable[[Any], Basic | None]) -> Any:
    """Rebuild a term from the leaves up, under binders too; `rule` gives None to keep a node."""
    args = [rewrite(arg, rule) for arg in term.args]
    if any(new is not old for new, old in zip(args, term.args, strict=True)):
        term = term.func(*args)
    replacement = rule(term)
    return term if replacement is None else replacement


def outer_nodes(term: Basic) -> Iterator[Any]:
    """Every node that is under no binder, arguments before the node that holds them."""
    if not isinstance(term, Binder | Scope):
        for arg in term.args:
            yield from outer_nodes(arg)
    yield term


def replace(term: Basic, nodes: Mapping[Basic, Basic]) -> Any:
    """Replace whole nodes wherever they are under no binder."""
    if term in nodes:
        return nodes[term]
    if not term.args or isinstance(term, Binder | Scope):
        return term
    args = tuple(replace(arg, nodes) for arg in term.args)
    return term if args == term.args else term.func(*args)
