"""The tree of a formula: what the parser builds, the elaborator reads and the printers write."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

MAX_DEPTH = 100
# The name of the dimension, where a notation implies it.
DIMENSION = "#dimension"
# The function whose arguments are a mean, and what is given in it.
GIVEN = "|"
# The ending of a name that was typed as a square, such as a sigma^2 that has a law.
SQUARED = "_squared"


class Refusal(Exception):
    """A fault at a position. Whoever holds the source text turns it into an `InputError`."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.message, self.position = message, position


def all_stems(word: str) -> set[str]:
    """x_hat_i may speak of x_hat, and of x."""
    return set(accumulate(word.split("_"), "{}_{}".format))


@dataclass(eq=False)
class Tree:
    """One of these, by `op`:

    number, name      `text`; the name of a derivative ends in primes
    call              `text` applied to `args`; a `given` argument stands after a semicolon
    add, mul          any number of terms or factors; `neg` marks a term that is subtracted,
                      `over` a divisor, and `cdot` a factor that may be half of an inner product
    pow, transpose    base and exponent; a vector
    norm, bars        of a vector, or of either kind until it is read; of a scalar
    group             brackets; `text` is empty for round ones as typed
    chain             sides, with the relations in `text`, separated by spaces
    and, or, forall   statements; `forall` holds a statement and the range of its variable
    side              the point of a limit, with the sign in `text` that it comes from
    model             a name or a call that has been read as a model
    count             a count as text, and its index and condition for LaTeX; it is only printed
    phrase            words in `text` around the `{}` of its arguments; it is only ever printed
    """

    op: str
    args: tuple["Tree", ...] = ()
    text: str = ""
    position: int = 0
    depth: int = field(init=False)
    # The factor before it, if it was typed with no sign between them.
    follows: "Tree | None" = field(init=False, default=None)
    # How it was typed, where that leaves a doubt: a norm with `double` bars; a `prefix` operator,
    # whose brackets may belong to its operand; a function by a Greek `letter`; a `loewner` order;
    # the quadratic form of a `weighted` norm.
    style: str = field(init=False, default="")

    def __post_init__(self) -> None:
        self.depth = 1 + max((arg.depth for arg in self.args), default=0)

    def styled(self, style: str) -> "Tree":
        self.style = style
        return self

    def walk(self) -> Iterator["Tree"]:
        waiting = [self]
        while waiting:
            yield (tree := waiting.pop())
            waiting += reversed(tree.args)

    def words(self, stems: Callable[[str], set[str]] = all_stems) -> set[str]:
        """Its names, with their stems."""
        return {stem for part in self.walk() if part.op == "name" for stem in stems(part.text)}

    @property
    def bare(self) -> "Tree":
        """Without the brackets around it."""
        return self.args[0].bare if self.op == "group" else self

    @property
    def is_postfix_plus(self) -> bool:
        """Whether it is a positive part that was typed as a^+."""
        return (self.op, self.text) == ("call", "pos") and self.position == self.args[0].position


def wrap(op: str, *args: Tree) -> Tree:
    return Tree(op, args, position=args[0].position)


def name(text: str, position: int = 0) -> Tree:
    return Tree("name", (), text, position)


def number(value: int) -> Tree:
    return Tree("number", (), str(value))


def call(function: str, *args: Tree, position: int = 0) -> Tree:
    return Tree("call", args, function, position)


def chain(lhs: Tree, operator: str, rhs: Tree) -> Tree:
    return Tree("chain", (lhs, rhs), operator)


def with_squares(tree: Tree, squares: frozenset[str]) -> Tree:
    """For printing: each of these names as the square that was typed."""
    if squares.isdisjoint(part.text for part in tree.walk()):
        return tree
    if tree.op == "name":
        return wrap("pow", name(tree.text.removesuffix(SQUARED)), number(2))
    args = tuple(with_squares(arg, squares) for arg in tree.args)
    return Tree(tree.op, args, tree.text).styled(tree.style)


def product(*factors: Tree) -> Tree:
    return factors[0] if len(factors) == 1 else wrap("mul", *factors)
