"""The resolved tree: what the elaborator and the second opinion both read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count

# A size is the word for a positive integer; or that of a scalar, or of an I that has none yet.
UNIT, OPEN = "", "?"
Shape = tuple[str, str]
SCALAR = UNIT, UNIT


def described(shape: Shape) -> str:
    rows, columns = shape
    if UNIT not in shape:
        return "a square matrix" if rows == OPEN else f"a {rows} by {columns} matrix"
    if shape == SCALAR:
        return "a scalar"
    return f"a vector in R^{rows}" if rows else f"a transposed vector in R^{columns}"


class Sort(StrEnum):
    REAL = "real"
    POSITIVE = "positive"
    INTEGER = "integer"
    POSITIVE_INTEGER = "positive integer"
    VECTOR = "vector"
    MATRIX = "matrix"
    SYMMETRIC = "symmetric"
    PROJECTION = "projection"
    ORTHOGONAL = "orthogonal"
    # Unknown and smooth: r(t), h(x) and g(x).
    FUNCTION = "function"
    POTENTIAL = "potential"
    FIELD = "field"
    # The i of a statement about every coordinate.
    INDEX = "index"
    # What a mean draws, besides the observation.
    RANDOM = "random"
    RANDOM_VECTOR = "random vector"


_binders = count(1)


@dataclass(frozen=True)
class Name:
    """`role` is the part that it plays in the setting, by its usual letter: x, theta, u, ones, p,
    k or sigma. `binder` tells a bound variable from every other, and is 0 for a free name.
    `sizes` are those of a matrix, or that of a vector of another size than the observation."""

    word: str
    sort: Sort
    role: str = ""
    binder: int = 0
    sizes: tuple[str, ...] = ()

    @classmethod
    def bound(cls, word: str, sort: Sort = Sort.REAL) -> "Name":
        return cls(word, sort, binder=next(_binders))

    @property
    def is_data(self) -> bool:
        return self.role in ("x", "u")

    @property
    def is_random(self) -> bool:
        return self.is_data or self.sort in (Sort.RANDOM, Sort.RANDOM_VECTOR)

    @property
    def is_whole(self) -> bool:
        return self.sort in (Sort.INTEGER, Sort.POSITIVE_INTEGER)

    @property
    def is_function(self) -> bool:
        return self.sort in (Sort.FUNCTION, Sort.POTENTIAL, Sort.FIELD)


BINDERS = frozenset(
    {"integral", "sum", "total", "vec", "limit", "at", "diff", "forall", "increasing", "decreasing"}
)
# These take the mean over the observation.
RISKS = frozenset({"risk", "minimax", "dominates", "admissible"})


@dataclass(eq=False)
class Term:
    """One of these, by `op`. A binder's variable is its `name`.

    number, pi, oo   `text` is the decimal
    name             `name`
    group            brackets, or an abbreviation written out: its one argument
    within           a formula, and the conditions under which it is known to be the value
    add, neg, pow    as usual
    mul              scalars and at most one vector; `over` marks a divisor
    matmul           two factors of any shapes that fit
    transpose, identity
    coordinate, column    of a vector or a matrix, at the index `name`
    call             the function `text` of the language, such as exp, dot, norm, abs or div
    apply            the unknown `name`, differentiated `order` times; a field has x first
    ind              of a statement, in each coordinate if that compares vectors
    piecewise        value, condition, ..., and the value otherwise
    integral, sum    body, lo, hi
    total, vec       a body in the coordinates at `name`, summed or made a vector; `total` has ends
    at, diff         body, point: the value, or the derivative of some `order`, at the point
    partial          body, and the coordinate or inner product in which it is differentiated
    limit            body, point, and what is assumed of the variable; from the right if that allows
    E                body, law, and a `draw` for each random scalar; `name` is the law's variance V
    mean over        body, and the `draw` of the one variable that is averaged over
    draw             the variable `name` has the law `text` of these parameters: chi2 (n and
                     perhaps lam), scaled chi2 (a multiple first), poisson, or normal (mean,
                     variance)
    law              the model `text`: its scale, or the covariance matrix of a normal law; and its
                     parameters, which may be in `name`
    risk, sure, bayes, Q, density, minimax, dominates, admissible    the arguments, and the law
                     after the law, a risk has a `draw` for each other variable
    loss             the declared loss of the estimate `name`; `sure` has it after the law
    expected loss    the mean of a declared loss, and the rule
    compare risks    the statement `text`, of two such risks or expected losses; and the law
    conditional mean, marginal    body, a `family` for each variable that matters, parents first,
                     and a `given` with the value of each `name` that is held fixed; `text` is
                     empty unless every marginal in the problem is one and the same function
    family           the variable `name` has the law `text` of these parameters; an unknown prior
                     has none
    smaller risk     that one conditional mean dominates another
    of a procedure   the statement `text`: the risk of a rule, and the rule as it stands in that
    of a Bayes rule  that one is admissible: the mean of 1 under its prior
    given sum        a value, and the sum of variables that has it, beside the `given` of a mean
    inadmissible     the statement of admissibility that it denies
    chain            sides, with the relations in `text`, separated by spaces
    and, or          statements
    forall           statement, and the conditions on the variable
    every            statement, and any condition on the vector `name`, which stays free
    increasing, decreasing    body, and what is assumed of the variable: by default it is positive
    defined, regular

    `free` has every name on which it depends: a risk depends on theta and p, and not on x.
    """

    op: str
    args: tuple["Term", ...] = ()
    text: str = ""
    name: Name | None = None
    shape: Shape = SCALAR
    order: int = 0
    source: str = ""
    position: int = 0
    free: frozenset[Name] = frozenset()
    # The free names that stand as the index of a coordinate.
    indices: frozenset[Name] = frozenset()
    size: int = field(init=False)

    def __post_init__(self) -> None:
        self.size = 1 + sum(arg.size for arg in self.args)

    @property
    def variable(self) -> Name:
        assert self.name is not None
        return self.name

    @property
    def bare(self) -> "Term":
        return self.args[0].bare if self.op == "group" else self

    @property
    def is_vector(self) -> bool:
        """A vector is a column."""
        return self.shape[1] == UNIT != self.shape[0]

    @property
    def is_matrix(self) -> bool:
        return UNIT not in self.shape

    @property
    def is_transposed_or_matrix(self) -> bool:
        return self.shape[1] != UNIT

    @property
    def relates_coordinates(self) -> bool:
        return self.op == "chain" and sum(not index.binder for index in self.indices) > 1

    @property
    def has_matrices(self) -> bool:
        """Or vectors of another size, or a relation in two coordinates."""
        is_sized = self.op == "name" and self.variable.sizes
        if self.is_transposed_or_matrix or is_sized or self.relates_coordinates:
            return True
        return any(arg.has_matrices for arg in self.args)

    @property
    def has_data(self) -> bool:
        return any(name.is_data for name in self.free)

    @property
    def is_random(self) -> bool:
        return any(name.is_random for name in self.free)

    @property
    def has_unknowns(self) -> bool:
        unknown = ("apply", "Q", "density")
        return any(t.op in unknown or (t.op == "family" and not t.args) for t in self.walk())

    @property
    def averages_data(self) -> bool:
        """Whether this very node is a mean over the observation, or over a declared variable."""
        is_declared = (
            any(name.is_random and not name.binder for name in self.args[0].free)
            if self.op == "E"
            else False
        )
        return self.op in RISKS or is_declared

    def is_name(self, name: Name) -> bool:
        return self.bare.op == "name" and self.bare.name == name

    def walk(self) -> Iterator["Term"]:
        waiting = [self]
        while waiting:
            yield (term := waiting.pop())
            waiting += reversed(term.args)

    def conjuncts(self) -> list["Term"]:
        return [c for part in self.args for c in part.conjuncts()] if self.op == "and" else [self]


@dataclass(frozen=True)
class Terms:
    """A whole claim, resolved: its statement, its assumptions, and the law of (x - theta, u)."""

    statement: Term
    assumptions: tuple[Term, ...]
    law: Term
    has_residual: bool
    # The formulas that assumed equations give to names. Each is assumed to have a value.
    assumed_values: tuple[Term, ...] = ()
    # The `draw` of each declared variable, whose parameters are assumed to be in their ranges.
    draws: tuple[Term, ...] = ()
    # Whether the observation is a scalar, so that p is 1.
    is_scalar: bool = False
    # The word for the size of the observation.
    dimension: str = "p"

    def all_assumed(self) -> list[Term]:
        """All that is assumed, part by part."""
        have_values = (Term("defined", (value,), free=value.free) for value in self.assumed_values)
        return [*(part for term in self.assumptions for part in term.conjuncts()), *have_values]
