"""The front door of a rule: what it asks of its arguments, its law, and whether it has a SURE.

Calls, exports, curves, digits, simulations and studies all take these from an `Evaluator`: that of
`spherical.py`, or for matrices or a declared law or loss that of `declared.py`.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from typing import Any, Protocol

import numpy as np
from sympy import Expr, S, Symbol

from symstein.algebra.statements import Relation, eq
from symstein.algebra.symbols import free, sigma, vectors_of
from symstein.errors import InputError, Stuck
from symstein.estimators.objectives import Objective
from symstein.language import Reader
from symstein.models.laws import Law
from symstein.numeric.homogeneity import degree
from symstein.numeric.risks import RiskProblem
from symstein.numeric.rules import Requirement, Signature
from symstein.numeric.runtime.apply import as_rows
from symstein.numeric.runtime.inputs import as_floats, as_vectors

DEFAULT_DIMENSION = 10
# The most points of a grid that are looked at one at a time.
MAX_GRID = 10_000

UNIT_SCALE = (
    eq(sigma, S.One),
    "sigma = 1, as it does not name sigma and does not scale with the data; to let sigma act, "
    "write it in, as in (1 - (p - 2)*sigma^2/|x|^2)*x",
)


@contextmanager
def refusing(what: str) -> Iterator[None]:
    """Where a user asked for the work directly, being stuck is a refusal."""
    try:
        yield
    except Stuck as reason:
        raise InputError(f"{what}: {reason}") from None


def read_law(model: str, k: int | None) -> Law:
    """The law of x; or, given k, that of (x, u), whether or not a rule uses u."""
    if not isinstance(model, str):
        raise InputError(f'model must be text, such as "t(5)", not {type(model).__name__}')
    return Reader(model=model, texts=[] if k is None else ["u"]).law


class Evaluator(Protocol):
    """The numbers of one rule. `given` has the arguments of a call, by their usual names."""

    @property
    def parameters(self) -> tuple[str, ...]:
        """The scalars, fixed vectors and matrices that a call must supply by keyword."""

    @property
    def for_risks(self) -> tuple[str, ...]:
        """Those that a risk needs."""

    @property
    def inputs(self) -> tuple[str, ...]:
        """All in its setting that may be given a value."""

    @property
    def arrays(self) -> tuple[str, ...]:
        """The names of the vectors and matrices."""

    @property
    def unknown(self) -> str:
        """The page's word for what is estimated."""

    @property
    def is_scalar(self) -> bool:
        """Whether an observation is one number."""

    @property
    def setting(self) -> object:
        """Equal for rules whose risks may be compared."""

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        """What its parameters and data must meet."""

    def estimate(self, given: Mapping[str, Any]) -> Any: ...

    def literal(self, given: Mapping[str, Any]) -> Any:
        """The estimate, where sigma is the scale of a model and need not act on the rule."""

    def sure(self, given: Mapping[str, Any]) -> Any: ...

    def objectives(self, name: str, given: Mapping[str, Any]) -> Iterator[Objective]:
        """SURE as a function of this parameter, for each vector of the data in turn."""

    def by_roles(
        self, roles: dict[str, Any], parameters: Mapping[str, Any]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """p, k, sigma and theta by the parts that they play; and the other values by name."""

    def dimension(self, theta: Any, given: Mapping[str, Any]) -> int | None:
        """That of the vectors and matrices among these, if there are any."""

    def placed(self, size: Any, theta: Any, given: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The dimension and the parameters, as `problem` takes them for this theta."""

    def problem(
        self, size: Any, k: Any, sigma: Any, model: str, theta: Any, given: Mapping[str, Any]
    ) -> RiskProblem:
        """With numbers for all but theta, which may have labels. It keeps its work."""


def is_tied_to_unit_scale(formula: Expr, requirements: Iterable[Requirement]) -> bool:
    """Whether the rule depends on the units, yet has no sigma to follow them."""
    assumed = (each for each, _ in requirements if isinstance(each, Relation))
    is_pinned = any(each.operator == "=" and sigma in free(each) for each in assumed)
    if sigma in free(formula) or is_pinned:
        return False
    # A fixed vector may be a target, which has the units of x, or a list of pure numbers.
    fixed = [name for name in Signature.of(formula).vectors if name not in ("x", "u")]
    choices = product(*(((), (name,)) for name in fixed))
    return not any(scales_with(formula, {"x", "u"}.union(*each)) for each in choices)


def over_grids(signature: Signature, given: Mapping[str, Any]) -> Mapping[str, Any]:
    """With x repeated for each point of the grids among the parameters."""
    vectors, scalars = signature.arguments(given)
    arrays = {name: as_floats(value, name) for name, value in scalars.items()}
    if all(array.ndim == 0 for name, array in arrays.items() if name != "sigma"):
        return given
    data = as_vectors(given["x"], "x")
    grids = {}
    for name, array in list(arrays.items())[1:]:
        # A list of p numbers could be meant as one for each coordinate.
        if array.ndim == data.ndim == 1 and len(array) != len(data):
            grids[name] = array[:, None]
        elif array.ndim > data.ndim and array.shape[-1] == 1:
            grids[name] = array
    if not grids:
        return given
    rows = as_rows(data, vectors, {n: v for n, v in scalars.items() if n not in grids})
    names = [name for name in (*vectors, *scalars) if name not in grids]
    shaped = grids | {
        name: each[0] if len(each) == 1 else each.reshape(*data.shape[:-1], -1)
        for name, each in zip(names, rows, strict=True)
    }
    batch = common_shape([data.shape[:-1], *(each.shape[:-1] for each in grids.values())])
    return {n: np.broadcast_to(v, (*batch, v.shape[-1])) for n, v in shaped.items()}


def common_shape(shapes: Iterable[tuple[int, ...]]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise InputError("the shapes of the grids do not fit each other, or the data") from None


def scales_with(formula: Expr, lengths: set[str]) -> bool:
    """Whether it plainly doubles when the vectors and scalars of these names do."""

    def of_symbol(symbol: Symbol) -> int:
        return sum(name in lengths for name in vectors_of(symbol) or [symbol.name])

    return bool(formula == 0 or degree(formula, of_symbol) == 1)
