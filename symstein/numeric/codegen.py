"""NumPy source code from scalar expressions, and functions from that source."""

import builtins
import keyword
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np
from sympy import Basic, Dummy, Expr, S, Symbol, cse
from sympy.core.function import AppliedUndef
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from symstein.algebra.symbols import free
from symstein.errors import Stuck
from symstein.numeric.lowering import call, lower
from symstein.numeric.runtime.wide import Floats, without_overflow

# The runtime module that defines each name which generated code may call.
RUNTIME = {
    name: f"symstein.numeric.runtime.{module}"
    for module, names in {
        "wide": "np Wide narrow",
        "rows": "length row_sum dot rescaled require gated resolved "
        "checked_sum checked_inexact_sum",
        "quadrature": "integrate",
        "special": "gamma polygamma normal_cdf erf lower_gamma upper_gamma_scaled hyp1f1_scaled "
        "hyp2f1 bessel_i_scaled bessel_k_scaled",
    }.items()
    for name in names.split()
}

_CONSTANTS = {
    S.Pi: "np.pi",
    S.Exp1: "np.e",
    S.EulerGamma: "np.euler_gamma",
    S.Infinity: "np.inf",
    S.NegativeInfinity: "-np.inf",
    S.ComplexInfinity: "np.nan",
    S.NaN: "np.nan",
    S.ImaginaryUnit: "np.nan",
}


class _Printer(StrPrinter):
    """Prints a lowered expression. Symbols appear only under the identifiers that it is given."""

    def __init__(self, names: Mapping[Symbol, str]) -> None:
        super().__init__()
        self.names = names

    def _print(self, expr: Basic, **settings: Any) -> str:
        if expr.is_Symbol:
            return self.names[expr]
        if expr in _CONSTANTS:
            return _CONSTANTS[expr]
        if expr.is_Number:
            return _number(expr)
        if expr.is_Pow and (expr.base.is_Number or abs(expr.exp) == S.Half):
            return self._power(*expr.args)
        if expr.is_Add or expr.is_Mul or expr.is_Pow:
            return str(super()._print(expr, **settings))
        name = type(expr).__name__
        if not isinstance(expr, AppliedUndef):
            if name not in ("exp", "log", "Abs"):
                raise Stuck(f"{name} has no numerical form")
            name = f"np.{name.lower()}"
        return f"{name}({', '.join(map(self._print, expr.args))})"

    def _power(self, base: Expr, power: Expr) -> str:
        if abs(power) == S.Half:
            return f"np.sqrt({self._print(base)})" + ("" if power > 0 else "**-1")
        # Python's own power of two constants may be complex, or raise.
        return f"np.power(1.0*{self.parenthesize(base, PRECEDENCE['Mul'])}, {self._print(power)})"


def _number(value: Expr) -> str:
    if value.is_Rational and max(abs(value.p), value.q) < 2**53:
        return str(value)
    if value == 0 or 1e-300 < abs(value) < 1e300:
        return repr(float(value))
    mantissa, exponent = import_module("mpmath").frexp(value.evalf(17))
    return f"Wide({float(mantissa)!r}, {exponent})"


def identifier(name: str, taken: Iterable[str] = ()) -> str:
    """A harmless Python name, as close to the given one as can be, that hides no other."""
    reserved = {*taken, *RUNTIME, *keyword.kwlist, *vars(builtins)}
    stem = "_".join(re.findall("[A-Za-z0-9]+", name))
    stem = stem if stem[:1].isalpha() else f"v{stem}"
    return next(n for i in count() if (n := f"{stem}_{i}" if i else stem) not in reserved)


class Source:
    """The body of one generated function, built up line by line."""

    def __init__(self, arguments: Sequence[Symbol]) -> None:
        self.names: dict[Symbol, str] = {}
        self.lines: list[str] = []
        self._signature = ", ".join(self.declare(symbol) for symbol in arguments)

    def spelling(self, symbol: Symbol) -> str:
        return str(symbol.name)

    def lowered(self, expr: Expr) -> Expr:
        return lower(expr, self._line_integral)

    def declare(self, symbol: Symbol) -> str:
        self.names[symbol] = identifier(self.spelling(symbol), self.names.values())
        return self.names[symbol]

    def code(self, expr: Expr) -> str:
        """Code for an expression, after any lines that it needs."""
        missing = sorted(symbol.name for symbol in free(expr) - set(self.names))
        if missing:
            raise Stuck(f"no value is given for {', '.join(missing)}")
        steps, (result,) = cse(self.lowered(expr), (Dummy("w") for _ in count()))
        for symbol, step in steps:
            self.assign(symbol, _Printer(self.names).doprint(step))
        return str(_Printer(self.names).doprint(result))

    def assign(self, symbol: Symbol, code: str) -> None:
        self.lines.append(f"{self.declare(symbol)} = {code}")

    def function(self, name: str, result: Expr) -> str:
        return self.definition(name, self.code(result))

    def definition(self, name: str, result: str) -> str:
        return "\n    ".join([f"def {name}({self._signature}):", *self.lines, f"return {result}"])

    def _line_integral(self, body: Expr, s: Symbol) -> Expr:
        arguments = sorted(free(body) - {s}, key=self.names.__getitem__)
        integrand = Dummy("integrand")
        definition = Source([s, *arguments]).function(self.declare(integrand), body)
        self.lines += definition.splitlines()
        return call("integrate", integrand, *arguments)


def define(source: str, name: str) -> Callable[..., Any]:
    """The function that generated source defines. SciPy is loaded only if it is called for."""
    used = RUNTIME.keys() & re.findall(r"\w+", source)
    namespace = {each: getattr(import_module(RUNTIME[each]), each) for each in used}
    exec(compile(source, "<symstein>", "exec"), namespace)
    function: Callable[..., Any] = namespace[name]
    return function


def compile_scalar(expr: Expr, arguments: Sequence[Symbol]) -> Callable[..., Floats]:
    """A function of arrays, one for each argument, that broadcasts and never warns.

    No intermediate value overflows or underflows. The result is nan where the expression has no
    value, or an integral in it does not converge. Raises `Stuck` if it has no numerical form.
    """
    return _compiled(S.One * expr, tuple(arguments))


def _broadcasting(formula: Callable[..., Any], *arguments: Any) -> Floats:
    values = [np.asarray(argument, dtype=float) for argument in arguments]
    result = without_overflow(formula, *values)
    shape = np.broadcast_shapes(*(value.shape for value in values))
    return result if result.shape == shape else np.broadcast_to(result, shape).copy()


@lru_cache(maxsize=512)
def _compiled(expr: Expr, arguments: tuple[Symbol, ...]) -> Callable[..., Floats]:
    return partial(_broadcasting, define(Source(arguments).function("formula", expr), "formula"))
