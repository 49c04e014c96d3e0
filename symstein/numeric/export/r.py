"""Programs as a script in base R. A batch is a matrix with one vector in each row."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence

from sympy import Basic, Expr, Symbol

from symstein.numeric.declared.operators import SCALES, Operators
from symstein.numeric.export import constants
from symstein.numeric.export.program import DESCRIPTIONS, Program, TablePrinter, constant, needed
from symstein.numeric.export.python import of_inputs, public_names

_KEYWORD = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_\w+_)?"
)
_HELPERS = {
    **constants.HELPERS,
    ".result(": """
.result <- function(value, like) {
  if (!all(is.finite(value))) stop("floats cannot give the formula's value at this x")
  like[] <- as.vector(value)
  like
}""",
    ".vector(": """
.vector <- function(value, name, x) {
  v <- .rows(value, name)
  differs <- function(own, other) length(own) && length(other) && !identical(own, other)
  if (name != "u" && (ncol(v) != ncol(x) || differs(colnames(v), colnames(x))) ||
      nrow(v) > 1 && (nrow(v) != nrow(x) || differs(rownames(v), rownames(x))))
    stop(name, " does not fit the shape or the names of x")
  v[rep_len(seq_len(nrow(v)), nrow(x)), , drop = FALSE]
}""",
    ".number(": """
.number <- function(value, name, x, above = -Inf) {
  v <- .rows(value, name)
  labels <- if (ncol(v) == 1) rownames(v) else colnames(v)
  by_row <- length(v) == nrow(x) && (ncol(v) == 1 || nrow(v) == 1 && nrow(x) != ncol(x))
  in_order <- is.null(labels) || identical(labels, rownames(x))
  if (any(v <= above) || length(v) > 1 && !(by_row && in_order))
    stop(name, " must be a number above ", above, ", or a column of them in the order of x")
  as.vector(v)
}""",
    ".rows(": """
.rows <- function(value, name) {
  v <- if (is.data.frame(value)) as.matrix(value) else value
  if (!is.numeric(v) || !length(v) || length(dim(v)) > 2 || !isTRUE(all(abs(v) < 1e300)))
    stop(name, " must be a vector or a matrix of finite numbers")
  if (is.matrix(v)) array(as.double(v), dim(v), dimnames(v)) else t(c(v)) + 0
}""",
    ".accurate(": """
# NaN where cancellation may leave under nine digits.
.accurate <- function(value, error, floor)
  value + ifelse(error <= 1e-9*(abs(value) + floor), 0, NaN)""",
    ".step(": """
# gap > 0, or NaN if rounding may decide.
.step <- function(gap, error, long)
  (gap > 0) + ifelse(abs(gap) >= error | gap == 0 & long == 0, 0, NaN)""",
    ".long(": """
# 0 for a number of so few bits that a tie is exact.
.long <- function(v) abs(v) > 1024 | pmin(abs(v), 1024) %% 0.015625 != 0""",
    ".resolved(": """
# NaN if it may be the rounding error of the centre.
.resolved <- function(spread, size, zero_is_exact)
  ifelse(spread < 1e-14*size & (spread > 0 | !zero_is_exact), NaN, spread)""",
    ".unless(": """
.unless <- function(off, value) {
  value <- value + numeric(length(off))
  replace(value, which(rep_len(off, length(value))), 0)
}""",
    ".exp(": """
# 0 below 1e-100, so that products do not underflow.
.exp <- function(z) exp(pmax(z, -231))*(z > -231)""",
    ".mean(": """
# Exact where all coordinates are equal.
.mean <- function(v) v[, 1] + rowMeans(v - v[, 1])""",
    ".eps": ".eps <- 1e-15",
    "": """
# R is silent on overflow and underflow, so within this block these operators stop at them.
.in_range <- function(operator) function(a, b) {
  v <- operator(a, b)
  if (any(is.finite(a + b) & a != 0 & b != 0 & (abs(v) < 1e-300 | abs(v) > 1e300), na.rm = TRUE))
    stop("a step is outside the range of floats: rescale the data")
  v
}
`*` <- .in_range(base::`*`); `/` <- .in_range(base::`/`); `^` <- .in_range(base::`^`)""",
}
_CONSTANTS = {
    "np.pi": "base::pi",
    "np.e": "exp(1)",
    "np.euler_gamma": "(-digamma(1))",
    "np.inf": "Inf",
    "np.nan": "NaN",
    "np.sqrt": "sqrt",
    "np.power": "`^`",
}


class _RPrinter(TablePrinter):
    table = {  # noqa: RUF012
        "length": "as.double(ncol({}))",
        "row_sum": "rowSums(matrix({}, nrow(x)))",
        "dot": "rowSums({0}*{1})",
        "row_mean": ".mean({})",
        "exp0": ".exp({})",
        "log_gamma": "lgamma({})",
        "log_gamma_cdf": "stats::pgamma({1}, {0}, log.p = TRUE)",
        "log_normal_cdf": "stats::pnorm({}, log.p = TRUE)",
        "np.maximum": "pmax({})",
        "np.minimum": "pmin({})",
        "np.logical_not": "(!{})",
        "np.isfinite": "is.finite({})",
        **{f"np.{name}": f"{name}({{}})" for name in ("abs", "log", "log1p", "expm1", "floor")},
        **{name: f".{name}({{}})" for name in ("unless", "resolved", "step", "long", "accurate")},
        **constants.TABLE,
    }

    def _print(self, expr: Basic, **settings: object) -> str:
        if isinstance(expr, Symbol):
            return ".eps" if expr.name == "_EPS" else _quoted(expr.name)
        if type(expr).__name__ == "np.heaviside":
            gap = self._print(expr.args[0])
            return f"({gap} > 0)" if expr.args[1] == 0 else f"((sign({gap}) + 1)/2)"
        return super()._print(expr, **settings)

    def text(self, code: Expr) -> str:
        text = super().text(code).replace("**", "^")
        return re.sub(r"\bnp\.\w+", lambda found: _CONSTANTS[found[0]], text)


def script(about: str, programs: Sequence[Program], operators: Operators | None = None) -> str:
    comment = "\n".join(f"# {line}".rstrip() for line in about.splitlines())
    functions = [_function(program, operators) for program in programs]
    block = "\n\n".join([*functions, *needed(_HELPERS, "\n".join(functions))])
    names = " <- ".join(program.name for program in programs)
    return f"{comment}\n\n{names} <- NULL\nlocal({{\n{textwrap.indent(block, '  ')}\n}})\n"


def _quoted(name: str) -> str:
    return f"`{name}`" if _KEYWORD.fullmatch(name) else name


def _function(program: Program, operators: Operators | None) -> str:
    signature = program.signature
    if operators:
        signature = of_inputs(operators, operators.constants.sources(signature.names))
    names = {name: _quoted(each) for name, each in public_names(signature).items()}
    keywords = ["x", "sigma = 1", "u = NULL", *(names[n] for n in signature.parameters)]
    arguments = _of_setting(program, names, operators) if operators else _arguments(program, names)
    lines = ['.given <- x; x <- .rows(x, "x")', *arguments, *_body(program)]
    body = textwrap.indent("\n".join(lines), "  ")
    head = f"{program.name} <<- function({', '.join(keywords)})"
    return f"# {DESCRIPTIONS[program.name]}\n{head} {{\n{body}\n}}"


def _of_setting(program: Program, names: dict[str, str], operators: Operators) -> Iterator[str]:
    """The inputs, and then the constants that follow from them, are gathered in a list."""
    text, inputs = _RPrinter().text, operators.inputs
    steps = {n: constant(operators.codes[n]) for n in operators.steps(program.signature.names)}
    wanted = operators.keywords(operators.constants.sources(program.signature.names))
    shared = operators.constants.sources(list(steps))
    passed = names | ({"sigma": "1", SCALES: "sigma"} if SCALES in inputs else {})

    def bound(own: Program) -> Iterator[str]:
        for name, variable in list(own.arguments.items())[1:]:
            value = f".known[[{json.dumps(name)}]]"
            is_vector = name in own.signature.vectors
            yield f"{text(variable)} <- " + (f".each({value}, x)" if is_vector else value)

    yield ".known <- list()"
    for name in ("sigma", *wanted):
        if inputs[name][0] in ((), ("",)):
            key, reader = json.dumps(name), ".vector" if inputs[name][0] else ".number"
            read = f"{reader}({passed[name]}, {key}, x{', 0' * (name == 'sigma')})"
            yield f".known[[{key}]] <- " + (f".shared({read}, {key})" if name in shared else read)
    yield from constants.matrix_lines(inputs, names, wanted)
    for name, step in steps.items():
        sums = (f"{text(symbol)} <- {text(code)}" for symbol, code in step.sums)
        value = "; ".join([*bound(step), *sums, text(step.result)])
        yield f".known[[{json.dumps(name)}]] <- local({{{value}}})"
    yield from bound(program)


def _arguments(program: Program, names: dict[str, str]) -> Iterator[str]:
    text = _RPrinter().text
    others = [name for name in program.arguments if name != "x"]
    reads = {}
    for name in others:
        reader = ".vector" if name in program.signature.vectors else ".number"
        options = ", 0" * (name == "sigma")
        reads[text(program.arguments[name])] = (
            f"{reader}({names[name]}, {json.dumps(name)}, x{options})"
        )
    if all(text(program.arguments[name]) == names[name] for name in others):
        yield from (f"{variable} <- {read}" for variable, read in reads.items())
    else:
        # At once, since the variable for one name may be spelled like another name.
        pairs = ", ".join(f"{variable} = {read}" for variable, read in reads.items())
        yield f"list2env(list({pairs}), environment())"


def _body(program: Program) -> Iterator[str]:
    text = _RPrinter().text
    yield from (f"{text(symbol)} <- {text(code)}" for symbol, code in program.sums)
    for test, wording in program.tests:
        message = json.dumps(f"this formula needs {wording}")
        yield f"if (!isTRUE(all({text(test)}))) stop({message})"
    yield from (f"{text(symbol)} <- {text(code)}" for symbol, code in program.steps)
    result = text(program.result)
    if program.is_summary:
        yield f".result({result}, structure(numeric(nrow(x)), names = rownames(x)))"
    else:
        yield f".result({f'({result})*x' if program.is_factor else f'{result} + 0*x'}, .given)"
