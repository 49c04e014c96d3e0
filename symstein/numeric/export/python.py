"""Programs as a short NumPy module."""

import keyword
import textwrap
from collections.abc import Container, Iterable, Iterator, Sequence

from sympy import Expr

from symstein.algebra.symbols import sigma
from symstein.numeric.codegen import identifier
from symstein.numeric.declared.operators import SCALES, Operators
from symstein.numeric.export.program import DESCRIPTIONS, Program, TablePrinter, needed
from symstein.numeric.rules import Signature

_HELPERS = {
    "_result(": """
def _result(value, x):
    if np.count_nonzero(np.isfinite(value)) < value.size:
        raise ValueError("x holds nan or inf, or plain floats cannot give the formula a value")
    if hasattr(x, "iloc") and value.ndim:  # keep the labels of pandas
        return (x if value.ndim == x.ndim else x.iloc[:, 0].rename(None)) * 0.0 + value
    return value
""",
    "_vector(": """
def _vector(value, name, x):
    v = _floats(value, name)
    if not np.isfinite(v).all() or (name != "u" and v.shape[-1] != x.shape[-1]):
        raise ValueError(f"{name} must be a finite vector that fits x")
    return np.broadcast_to(v, x.shape[:-1] + v.shape[-1:])
""",
    "_number(": """
def _number(value, name, x, above=-np.inf):
    if type(value) is float and above < value < np.inf:
        return np.float64(value)
    v, rows = _floats(value if np.ndim(value) else [value], name), x.shape[:-1]
    fits = v.size == 1 or v.shape == (*rows, 1) or (v.shape == rows and rows[-1] != x.shape[-1])
    if not (fits and np.all((above < v) & (v < np.inf))):
        raise ValueError(f"{name} must be a number in ({above}, inf), or a column of them")
    return v.flat[0] if v.size == 1 else v.reshape(*rows, 1)
""",
    "_floats(": """
def _floats(value, name):
    v = np.asarray(value)
    if v is not value and not (name == "x" and hasattr(value, "iloc")):
        parts = value if isinstance(value, (list, tuple)) else [value]
        if any(hasattr(part, "mask") for part in parts):
            raise ValueError(f"{name} must be a plain array: its labels or mask would be lost")
    if v.dtype.kind not in "biuf" or not (v.ndim and v.shape[-1]):
        raise ValueError(f"{name} must be a plain array of real numbers")
    return v.astype(float, copy=False)
""",
    "_accurate(": """
def _accurate(value, error, floor):  # nan where cancellation may leave under nine digits
    return np.where(error <= 1e-9 * (abs(value) + floor), value, np.nan)
""",
    "_step(": """
def _step(gap, error, long):  # gap > 0, or nan if rounding may decide
    is_clear = (np.abs(gap) >= error) | ((gap == 0) & (long == 0))
    return np.where(is_clear, np.heaviside(gap, 0), np.nan)
""",
    "_long(": """
def _long(v):  # 0 for a number of so few bits that a tie is exact
    return 1.0 * ((np.abs(v) > 1024) | (v % 0.015625 != 0))
""",
    "_resolved(": """
def _resolved(spread, size, zero_is_exact):  # nan if it may be the rounding error of the centre
    is_lost = (spread < 1e-14 * size) & ((spread > 0) | (not zero_is_exact))
    return np.where(is_lost, np.nan, spread)
""",
    "_exp(": """
def _exp(z):  # 0 below 1e-100, so that products do not underflow
    return np.exp(np.maximum(z, -231)) * (z > -231)
""",
    "_log_gamma_cdf(": """
def _log_gamma_cdf(a, z):  # by Kummer's series where the probability itself is too small
    share = _special.gammainc(a, z)
    series = _special.hyp1f1(1, a + 1, np.minimum(z, a))
    far = a * np.log(z) - z - _special.gammaln(a + 1) + np.log(series)
    return np.where(a > 0, np.where(share > 1e-200, np.log(share), far), np.nan)
""",
    "_mean(": """
def _mean(v):  # exact where all coordinates are equal
    return v[..., :1] + np.mean(v - v[..., :1], -1, keepdims=True)
""",
    "_dot(": """
def _dot(v, w):
    if v.shape[-1] > 1000:  # the threads of BLAS would hide an overflow
        return np.sum(v * w, -1, keepdims=True)
    return np.vecdot(v, w) if v.ndim == 1 else np.vecdot(v, w)[..., None]
""",
    "_out_of_range": """
def _out_of_range(kind, flag):
    raise ValueError(f"{kind}: rescale the data, or export the full form")
""",
}
_GUARD = '@np.errstate(all="ignore", over="call", under="call", call=_out_of_range)'


class _PythonPrinter(TablePrinter):
    table = {  # noqa: RUF012
        "length": "np.float64({}.shape[-1])",
        "row_sum": "np.sum({}, -1, keepdims=True)",
        "row_mean": "_mean({})",
        "unless": "np.where({0}, 0.0, {1})",
        "exp0": "_exp({})",
        "log_gamma": "_special.gammaln({})",
        "log_gamma_cdf": "_log_gamma_cdf({})",
        "log_normal_cdf": "_special.log_ndtr({})",
        **{name: f"_{name}({{}})" for name in ("dot", "resolved", "step", "long", "accurate")},
    }


def module(about: str, programs: Sequence[Program]) -> str:
    functions = [f"{_GUARD}\n{definition(p.name, p.signature, _body(p))}" for p in programs]
    code = "\n".join(functions)
    *helpers, first = needed(_HELPERS, code)
    head = [f"{docstring(about)}\n\nimport numpy as np"]
    head[0] += "\nfrom scipy import special as _special" * (
        "_special." in "".join([code, *helpers])
    )
    head += ["_np = np"] * ("_np." in code) + ["_EPS = 1e-15"] * ("_EPS" in code)
    return "\n\n\n".join(["\n\n".join(head), first, *functions, *helpers]) + "\n"


def _body(program: Program) -> Iterator[str]:
    names = public_names(program.signature)
    numpy = "_np." if "np" in names.values() else "np."

    def text(code: Expr) -> str:
        return _PythonPrinter().text(code).replace("np.", numpy)

    def read(name: str) -> str:
        reader = "_vector" if name in program.signature.vectors else "_number"
        return f"{reader}({names[name]}, {name!r}, x{', 0' * (name == 'sigma')})"

    yield '_given, x = x, _floats(x, "x")'
    # At once, since the variable for one name may be spelled like another name.
    others = [name for name in program.arguments if name != "x"]
    variables = ", ".join(program.arguments[name].name for name in others)
    yield f"{variables} = {', '.join(map(read, others))}"
    yield from (f"{symbol} = {text(code)}" for symbol, code in program.sums)
    dimensions = {symbol for symbol, code in program.sums if text(code).endswith(".shape[-1])")}
    for test, wording in program.tests:
        yield (
            f"if not {text(test)}:"
            if test.free_symbols <= dimensions
            else f"if not {numpy}all({text(test)}):"
        )
        yield f"    raise ValueError({f'this formula needs {wording}'!r})"
    yield from (f"{symbol} = {text(code)}" for symbol, code in program.steps)
    # A multiple of x gives the result its shape, and is not finite unless x is.
    result = text(program.result)
    if program.is_summary:
        zeros = f"{numpy}sum(0*x, -1, keepdims=True)"
        yield f"_risk = {result} + {zeros}"
        yield "return _result(_risk[..., 0][()], _given)"
    elif program.is_factor:
        yield f"return _result({f'({result})' if program.result.is_Add else result}*x, _given)"
    else:
        yield f"return _result({result} + 0*x, _given)"


def docstring(text: str) -> str:
    return '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + "\n" * ("\n" in text) + '"""'


def of_inputs(operators: Operators, names: Iterable[str]) -> Signature:
    """That of a function to which these inputs of a setting are passed."""
    keywords = (name for name in operators.keywords(dict.fromkeys(names)) if name != SCALES)
    return Signature(("x", *keywords), (sigma,))


def public_names(signature: Signature) -> dict[str, str]:
    """The keyword for each argument: its own name, if that can be one."""
    names = {each: each for each in ("x", "sigma", "u")}
    for each in signature.parameters:
        usable = each.isascii() and each.isidentifier() and not each.startswith("_")
        usable &= not keyword.iskeyword(each) and each != "apply"
        names[each] = (
            each if usable else identifier(each, ["apply", *signature.parameters, *names.values()])
        )
    return names


def definition(
    name: str, signature: Signature, body: Iterable[str], needed: Container[str] | None = None
) -> str:
    names = public_names(signature)
    typed = [
        names[n] + "=None" * (needed is not None and n not in needed) for n in signature.parameters
    ]
    keywords = ["*", *typed] if typed else []
    head = f"def {name}({', '.join(['x', 'sigma=1.0', 'u=None', *keywords])}):"
    lines = "\n".join([docstring(DESCRIPTIONS[name]), *body])
    return f"{head}\n{textwrap.indent(lines, '    ')}"
