"""Putting a concrete function or field in the place of an unknown one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sympy import Basic, Expr, Symbol

from symstein.algebra.binding import rewrite, substitute
from symstein.algebra.calculus import derivative, partial
from symstein.algebra.functions import Applied, Field, Generator, Potential, Unknown
from symstein.algebra.vectors import Total, total


@dataclass(frozen=True)
class Function:
    """variable -> body. For a field the body is its coordinate, and the variable its scalar."""

    variable: Symbol
    body: Expr

    def __call__(self, argument: Expr, order: int = 0) -> Expr:
        body = self.body
        for _ in range(order):
            body = derivative(body, self.variable)
        return substitute(body, {self.variable: argument})


def specialise(term: Basic, functions: Mapping[str, Function]) -> Any:
    def concrete(node: Basic) -> Basic | None:
        if isinstance(node, Total):
            return total(node.body)
        if not isinstance(node, Unknown) or node.name not in functions:
            return None
        function = functions[node.name]
        if isinstance(node, Applied):
            return function(node.args[2], int(node.args[1]))
        if isinstance(node, Generator):
            return function(node.args[1])
        if isinstance(node, Potential):
            return function.body
        assert isinstance(node, Field)
        body = function.body
        for _ in range(int(node.args[1])):
            body = partial(body)
        return Function(function.variable, body)(node.args[3], int(node.args[2]))

    return rewrite(term, concrete)
