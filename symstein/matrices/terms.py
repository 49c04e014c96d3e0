"""A claim with matrices once it is read: terms with shapes, which proof and witness both use."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from symstein.language.resolution import terms as resolution
from symstein.language.syntax.vocabulary import Names
from symstein.matrices.theorems import Cited
from symstein.reading import Reading

Shape = resolution.Shape
UNIT, OPEN, SCALAR = resolution.UNIT, resolution.OPEN, resolution.SCALAR
described = resolution.described
# The estimate in the loss, and the argument of a function of which something is assumed.
ESTIMATE, ARGUMENT = "#estimate", "#argument"
ONES = "ones"
OF_MATRICES = ("inverse", "root", "det", "rank", "eigmax", "eigmin")


@dataclass(frozen=True)
class MatrixTerm:
    """One of these, by `op`. A vector is a column, and a scalar has the shape `SCALAR`.

    number, name        `text`; a number is a fraction
    zero, identity      of any shape, and of any square one
    add, mul            two terms; in a product either may be a scalar
    power, soft         of two scalars
    pi                  the constant
    pos, abs, ind, exp, log, Phi, phi    of a scalar; `ind` is 1 where that is positive
    transpose, inverse, root, diag, tr, det, rank, eigmax, eigmin
    jacobian            of a scalar or a vector, in the vector `text`
    coordinate, vec     of a vector at the index `text`; the vector of a formula in that index
    apply, field        the unknown `text`, with a prime for each derivative, at a scalar; at x
    potential           the unknown scalar function `text`, at x
    E                   the mean of its first argument; a second is the rule whose loss that is
    chi2, over chi2     a variable, by its degrees and noncentrality; the mean of a term over it
    admissible          1 if that rule is, and 0 if not
    """

    op: str
    args: tuple["MatrixTerm", ...] = ()
    shape: Shape = SCALAR
    text: str = ""

    def walk(self) -> Iterator["MatrixTerm"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @cached_property
    def size(self) -> int:
        return 1 + sum(arg.size for arg in self.args)

    @cached_property
    def names(self) -> frozenset[str]:
        own = (
            {self.text.rstrip("'")} if self.op in ("name", "apply", "field", "potential") else set()
        )
        return frozenset(own).union(*(arg.names for arg in self.args))

    @cached_property
    def indices(self) -> frozenset[str]:
        inside = frozenset[str]().union(*(arg.indices for arg in self.args))
        if self.op == "coordinate":
            return inside | {self.text}
        return inside - {self.text} if self.op == "vec" else inside

    def names_outside_means(self) -> frozenset[str]:
        if self.op in ("name", "E"):
            return self.names if self.op == "name" else frozenset()
        return frozenset[str]().union(*(arg.names_outside_means() for arg in self.args))

    @property
    def is_vector(self) -> bool:
        return self.shape[0] != UNIT and self.shape[1] == UNIT

    @property
    def is_matrix(self) -> bool:
        return UNIT not in self.shape

    def sized(self, size: str) -> "MatrixTerm":
        """An identity takes its size from where it stands."""
        if OPEN not in self.shape:
            return self
        return replace(self, args=tuple(a.sized(size) for a in self.args), shape=(size, size))


class Mismatch(Exception):
    """Two shapes do not fit."""


def number(value: object) -> MatrixTerm:
    return MatrixTerm("number", text=str(value))


def of_scalar(function: str, argument: MatrixTerm) -> MatrixTerm:
    return MatrixTerm(function, (argument,))


def power(base: MatrixTerm, exponent: object) -> MatrixTerm:
    return MatrixTerm(
        "power", (base, exponent if isinstance(exponent, MatrixTerm) else number(exponent))
    )


def alike(left: MatrixTerm, right: MatrixTerm) -> tuple[MatrixTerm, MatrixTerm]:
    """Two terms of one shape, which 0 and I take from the other."""
    if number(0) in (left, right):
        shape = max(left.shape, right.shape)
        zero = number(0) if shape == SCALAR else MatrixTerm("zero", shape=shape)
        return (zero, right) if left == number(0) else (left, zero)
    if left.is_matrix and right.is_matrix:
        left = left.sized(right.shape[0])
        right = right.sized(left.shape[0])
    if left.shape != right.shape:
        raise Mismatch(f"{described(left.shape)} does not go with {described(right.shape)}")
    return left, right


def add(left: MatrixTerm, right: MatrixTerm) -> MatrixTerm:
    left, right = alike(left, right)
    return MatrixTerm("add", (left, right), left.shape)


def subtract(left: MatrixTerm, right: MatrixTerm) -> MatrixTerm:
    left, right = alike(left, right)
    return add(left, multiply(number(-1), right))


def multiply(left: MatrixTerm, right: MatrixTerm, *others: MatrixTerm) -> MatrixTerm:
    if SCALAR in (left.shape, right.shape):
        shape = max(left.shape, right.shape)
    else:
        left = left.sized(right.shape[0] or OPEN)
        right = right.sized(left.shape[1] or OPEN)
        if left.shape[1] != right.shape[0]:
            raise Mismatch(f"{described(left.shape)} cannot multiply {described(right.shape)}")
        shape = left.shape[0], right.shape[1]
    product = MatrixTerm("mul", (left, right), shape)
    return multiply(product, *others) if others else product


def transpose(term: MatrixTerm) -> MatrixTerm:
    return term if term.shape == SCALAR else MatrixTerm("transpose", (term,), term.shape[::-1])


def mean(term: MatrixTerm, *rule: MatrixTerm) -> MatrixTerm:
    return MatrixTerm("E", (term, *rule), term.shape)


def jacobian(term: MatrixTerm, vector: MatrixTerm) -> MatrixTerm:
    return MatrixTerm("jacobian", (term,), (term.shape[0], vector.shape[0]), vector.text)


def at(term: MatrixTerm, word: str, value: MatrixTerm) -> MatrixTerm:
    """The term with a value in the place of a name."""
    if word not in term.names:
        return term
    if term.op == "name":
        return value
    return replace(term, args=tuple(at(arg, word, value) for arg in term.args))


def squared(term: MatrixTerm) -> MatrixTerm | None:
    """The v of |v|^2."""
    if term.op == "power" and term.args[1] == number(1):
        return squared(term.args[0])
    is_square = term.op == "mul" and term.args[0] == transpose(term.args[1])
    return term.args[1] if is_square and term.args[1].is_vector else None


def far_out(term: MatrixTerm, is_on: bool = True) -> MatrixTerm:
    """With each positive part as its argument, or else as 0."""
    args = tuple(far_out(arg, is_on) for arg in term.args)
    if term.op == "pos":
        return args[0] if is_on else number(0)
    return replace(term, args=args)


@dataclass(frozen=True)
class MatrixRelation:
    """`operator` is one of = != < <=. Vectors are ordered in each coordinate, and matrices, which
    must then be symmetric, in the Loewner order. A dominance is <= and somewhere <."""

    left: MatrixTerm
    operator: str
    right: MatrixTerm
    is_dominance: bool = False

    @cached_property
    def gap(self) -> MatrixTerm:
        return subtract(self.right, self.left)


@dataclass
class MatrixClaim:
    """`shapes` has every free name but the functions, and `kinds` what was declared of it."""

    dimension: str = "p"
    observation: str = "x"
    shapes: dict[str, Shape] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    centre: MatrixTerm = number(0)  # noqa: RUF009 (immutable)
    covariance: MatrixTerm = number(0)  # noqa: RUF009
    # Each other random variable is a multiple of a chi-squared one: the multiple, and the degrees.
    chi_squared: dict[str, tuple[MatrixTerm, MatrixTerm]] = field(default_factory=dict)
    loss: MatrixTerm = number(0)  # noqa: RUF009
    hypotheses: list[MatrixRelation] = field(default_factory=list)
    claim: list[MatrixRelation] = field(default_factory=list)
    # What the writer may also have meant: a witness must meet it, and no proof may use it.
    presumed: list[MatrixRelation] = field(default_factory=list)
    # The unit vectors that pick out coordinates, each with its number, or 0 for any.
    axes: dict[str, int] = field(default_factory=dict)
    # The theorems on which the elaboration itself rests.
    cited: set[Cited] = field(default_factory=set)
    # The tree from which it was elaborated, for the second opinion.
    # As it was typed, for a repair to be read in the same setting.
    assume: str = ""
    resolved: resolution.Terms | None = None
    is_regular: bool = False
    names: Names = field(default_factory=Names)
    # What the reading of `sure` and `minimax` takes for granted, and any verdict must first show.
    needs_quadratic_loss: bool = False
    sure_of: list[MatrixTerm] = field(default_factory=list)
    # A number or a function that the assumptions may force to be 0.
    vanishing: str = ""
    # What the laws assume beyond the typed ranges, where a proof may depend on that.
    only_if: str = ""
    reading: Reading = Reading("", "", (), (), "normal", "1")  # noqa: RUF009

    def named(self, word: str) -> MatrixTerm:
        return MatrixTerm("name", shape=self.shapes[word], text=word)

    @property
    def x(self) -> MatrixTerm:
        return self.named(self.observation)

    @property
    def loss_matrix(self) -> MatrixTerm:
        """The Q of a loss (d - theta)'*Q*(d - theta)."""
        estimate = MatrixTerm("name", shape=self.centre.shape, text=ESTIMATE)
        slope = transpose(jacobian(self.loss, estimate))
        return multiply(number("1/2"), jacobian(slope, estimate))

    def terms(self) -> Iterator[MatrixTerm]:
        for relation in (*self.claim, *self.hypotheses):
            yield from relation.gap.walk()

    def is_symmetric(self, word: str) -> bool:
        """Whether a matrix is declared so, or is a side of an assumed order."""
        orders = (h for h in self.hypotheses if "<" in h.operator)
        is_ordered = any(self.named(word) in (h.left, h.right) for h in orders)
        return is_ordered or self.kinds[word] in ("symmetric", "projection")

    def risk(self, rule: MatrixTerm) -> MatrixTerm:
        return mean(at(self.loss, ESTIMATE, rule), rule)

    def with_value(self, word: str, value: MatrixTerm) -> "MatrixClaim":
        """With a value in the place of a name, throughout."""

        def put(term: MatrixTerm) -> MatrixTerm:
            return at(term, word, value)

        def relations(each: list[MatrixRelation]) -> list[MatrixRelation]:
            return [replace(r, left=put(r.left), right=put(r.right)) for r in each]

        return replace(
            self,
            centre=put(self.centre),
            covariance=put(self.covariance),
            chi_squared={w: (put(c), put(n)) for w, (c, n) in self.chi_squared.items()},
            loss=put(self.loss),
            hypotheses=relations(self.hypotheses),
            claim=relations(self.claim),
            presumed=relations(self.presumed),
            sure_of=list(map(put, self.sure_of)),
        )

    def restricts_the_mean(self) -> bool:
        """Whether the mean is anything but a free vector on which nothing else depends."""
        laws = [self.covariance, *(term for law in self.chi_squared.values() for term in law)]
        terms = (*laws, *(hypothesis.gap for hypothesis in self.hypotheses))
        return self.centre.op != "name" or any(self.centre.text in term.names for term in terms)
