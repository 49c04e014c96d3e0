"""A rule as a few steps in plain floats, with the guards that it needs, for any language."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count

from sympy import Add, Basic, Dummy, Expr, Mul, S, Symbol, cse, factor_terms, preorder_traversal

from symstein.algebra.integrals import Counting, Integral
from symstein.algebra.symbols import free, p, sigma
from symstein.errors import Stuck
from symstein.numeric.codegen import Printer, identifier
from symstein.numeric.curves.finiteness.growth import holds
from symstein.numeric.declared.operators import step_signature
from symstein.numeric.export.bounds import Bounds, head
from symstein.numeric.export.constants import TABLE
from symstein.numeric.export.logarithms import LOGARITHMS, through_logarithms
from symstein.numeric.lowering import call
from symstein.numeric.rules import FLOOR, Requirement, RowBuilder, Signature
from symstein.numeric.stability import is_stable

DESCRIPTIONS = {
    "estimate": "The estimate from x: a vector, or one in each row, with standard deviation sigma.",
    "sure": "Stein's unbiased estimate of the risk of each vector, if x is normal with this sigma.",
}

_RENAMED = {"exp": "exp0", "Log": "np.log", "Abs": "np.abs"}
_ARITHMETIC = {
    *("length", "row_sum", "row_mean", "dot", "gated", "resolved", *_RENAMED.values()),
    *("<", "<=", ">", "==", "!=", "&", "|"),
    *(f"np.{name}" for name in ("maximum", "minimum", "heaviside", "expm1", "log1p", "floor")),
    *("np.logical_not", "np.isfinite", *LOGARITHMS, *TABLE),
}


@dataclass(frozen=True)
class Program:
    name: str
    signature: Signature
    # The variable for each name in the signature.
    arguments: dict[str, Symbol]
    # First the dimensions and inner products, then the tests with their wording, then the rest.
    sums: Sequence[tuple[Symbol, Expr]]
    tests: Sequence[tuple[Expr, str]]
    steps: Sequence[tuple[Symbol, Expr]]
    result: Expr
    is_factor: bool
    # Whether an exponential in it can overflow, or lose its digits, on ordinary data.
    may_overflow: bool
    # Whether it gives one number for each vector.
    is_summary: bool = False


class _ProgramBuilder(RowBuilder):
    """It leaves common subexpressions in place, to be shared with the bound on their error."""

    hint = " (pass a vector as a row, not as a column)"
    floor: Expr
    is_stable: bool

    def lowered(self, expr: Expr) -> Expr:
        if any(not isinstance(each.measure, Counting) for each in expr.atoms(Integral)):
            raise Stuck("it holds an integral, or an assumption that is checked by one")
        return through_logarithms(super().lowered(expr))

    def assign(self, symbol: Symbol, code: Expr) -> None:
        if isinstance(symbol, Dummy) and head(code) != "row_mean":
            self.variables[symbol] = code
        else:
            self.variables[symbol] = self.fresh(self.spelling(symbol))
            self._steps.append((self.variables[symbol], code))

    def fresh(self, name: str) -> Symbol:
        taken = (each.name for each in self.variables.values() if each.is_Symbol)
        self.variables[Dummy()] = symbol = Symbol(identifier(name, ["u", *taken]))
        return symbol

    def checked(self, expr: Expr, size: Expr) -> Expr:
        code = _plain(self.code(expr))
        self.is_stable = is_stable(expr) and not _holds(code, "exp0")
        self.floor = S.Zero if self.is_stable else self.code(FLOOR * size)
        return code

    def program(self, formula: Expr, requirements: Sequence[Requirement], usual: Expr) -> Program:
        tests = [(_ungated(_plain(test)), wording) for test, wording in self.tests(requirements)]
        code, is_factor = self.rule(formula, usual)
        given = [self.variables[symbol] for symbol in self.given]
        bounds = Bounds(dict(self._steps), {self.variables[sigma]})
        powers = (n.args[0] for n in preorder_traversal(code) if head(n) in ("exp0", "np.expm1"))
        plain = (z for z in powers if z.free_symbols and not _holds(z, *LOGARITHMS))
        grows = any(not bounds.never_negative(-z) for z in plain)
        # Far out, the logarithm of a normal tail cancels against a square.
        grows |= any(head(n) == "log_normal_cdf" for n in _divisors(code))
        code = self._with_jumps(code, bounds, given)
        error = S.Zero if self.is_stable else bounds.excess(code)
        if error != 0:
            code = call(
                "accurate", code, factor_terms(error, clear=False, fraction=False), self.floor
            )
        shared, (result,) = cse(_ungated(code), (self.fresh(f"w{i}") for i in count(1)))
        steps, result = _without_trifles(shared, result)
        used = Basic(
            result, *(step for _, step in steps), *(test for test, _ in tests)
        ).free_symbols
        sums = [step for step in self._steps if step[0] in used]
        return Program(
            self.name, self.signature, self.by_name, sums, tests, steps, result, is_factor, grows
        )

    def constant(self, code: Expr) -> Program:
        result = _ungated(_plain(self.code(code)))
        return Program("", self.signature, self.by_name, self._steps, (), (), result, False, False)

    @property
    def by_name(self) -> dict[str, Symbol]:
        given = (self.variables[symbol] for symbol in self.given)
        return dict(zip(self.signature.names, given, strict=True))

    def _with_jumps(self, code: Expr, bounds: Bounds, given: Sequence[Symbol]) -> Expr:
        """Each indicator whose side rounding could change is given a margin."""

        def guarded(node: Expr) -> Expr:
            gap, scale = node.args[0], self.variables[sigma]
            margin = bounds.excess(gap)
            if margin == 0:
                return node
            if bounds.excess(gap.xreplace({scale: S.One})) == 0:
                margin *= call("!=", scale, 1)
            return call("step", gap, margin, self._long_inputs(gap, given))

        return code.replace(lambda node: head(node) == "np.heaviside", guarded)

    def _long_inputs(self, gap: Expr, given: Sequence[Symbol]) -> Expr:
        """It is 0 where rational arithmetic on short numbers shows that a tie is exact."""
        if _holds(gap, "exp0", "np.expm1", "np.log", "np.log1p", "image"):
            return S.One
        whole = gap.xreplace(dict(self._steps))
        is_summed = _holds(whole, "row_sum", "row_mean", "dot")
        vectors = given[: len(self.signature.vectors)]
        flags = {each: call("long", each) for each in given if whole.has(each)}
        return Add(
            *(
                call("row_sum", flag) if is_summed and each in vectors else flag
                for each, flag in flags.items()
            )
        )


def program(
    name: str,
    signature: Signature,
    formula: Expr,
    requirements: Sequence[Requirement],
    usual: Expr = p * sigma**2,
) -> Program:
    """Raises `Stuck` if plain floats cannot serve for this formula."""
    wordings = dict(reversed(requirements))
    needed = [
        (each, wordings[each]) for each in dict(requirements) if free(each) or not holds(each)
    ]
    return _ProgramBuilder(name, signature).program(formula, needed, usual)


def constant(code: Expr) -> Program:
    """For a step that gives a constant of a setting with matrices."""
    return _ProgramBuilder("", step_signature(code)).constant(code)


def _divisors(code: Expr) -> Iterator[Expr]:
    """The logarithms that are subtracted in an exponent."""
    exponents = (node.args[0] for node in preorder_traversal(code) if head(node) == "exp0")
    terms = (term.as_coeff_Mul() for exponent in exponents for term in Add.make_args(exponent))
    return (logarithm for multiple, logarithm in terms if multiple < 0)


def _ungated(code: Expr) -> Expr:
    return code.replace(lambda node: head(node) == "gated", _switched)


def _switched(product: Expr) -> Expr:
    off = reduce(lambda a, b: call("|", a, b), (call("==", s, 0) for s in product.args[1:]))
    return call("unless", off, Mul(*product.args))


def _holds(code: Expr, *kinds: str) -> bool:
    return any(head(node) in kinds for node in preorder_traversal(code))


def _plain(code: Expr) -> Expr:
    if (code.is_Rational or code.is_Float) and code != 0 and not 1e-300 < abs(code) < 1e300:
        raise Stuck("a constant in it is outside the range of floats")
    if code.is_Atom:
        return code
    kind, parts = _RENAMED.get(head(code), head(code)), [_plain(arg) for arg in code.args]
    if kind == "narrow":
        return parts[0]
    if kind == "np.multiply":
        return parts[1]
    if code.is_Add or code.is_Mul or code.is_Pow:
        return code.func(*parts)
    if kind not in _ARITHMETIC:
        raise Stuck(f"its special function ({kind}) needs a scaled form that only Python is given")
    return call(kind, *parts)


def _without_trifles(
    shared: Sequence[tuple[Symbol, Expr]], result: Expr
) -> tuple[list[tuple[Symbol, Expr]], Expr]:
    """A step such as -x or p - 2 reads better in place."""
    steps = []
    trifles: dict[Symbol, Expr] = {}
    for symbol, step in shared:
        code = step.xreplace(trifles)
        is_short = len(code.args) <= 2 and all(arg.is_Atom for arg in code.args)
        if is_short and (code.is_Mul or code.is_Pow):
            trifles[symbol] = code
        else:
            steps.append((symbol, code))
    return steps, result.xreplace(trifles)


class TablePrinter(Printer):
    """Prints the calls in its table by their patterns, in which {} stands for all the arguments."""

    table: dict[str, str]

    def _print(self, expr: Basic, **settings: object) -> str:
        if head(expr) not in self.table:
            return super()._print(expr, **settings)
        parts = [self._print(arg) for arg in expr.args]
        return self.table[head(expr)].replace("{}", "{all}").format(*parts, all=", ".join(parts))

    def text(self, code: Expr) -> str:
        return str(self.doprint(code))


def needed(helpers: dict[str, str], code: str) -> Iterator[str]:
    """The helpers that the code names. Each may name only those after it."""
    for name, source in helpers.items():
        if re.search(rf"(?<!\w){re.escape(name)}", code):
            code += source
            yield source.strip()
