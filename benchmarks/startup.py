"""Starting the command, against what no Python program, and no SymPy program, can avoid."""

from collections.abc import Iterator

from benchmarks.harness import Row, best_of, python

HELP_ALLOWANCE_SECONDS = 0.15
CLAIM = "div(x/|x|^2) = (p - 2)/|x|^2"


def seconds(*arguments: str) -> float:
    return best_of(lambda: python(*arguments), 8)


def rows() -> Iterator[Row]:
    bare, ours = seconds("-c", "pass"), seconds("-m", "symstein", "--help")
    target = round(bare / (bare + HELP_ALLOWANCE_SECONDS), 2)
    yield Row("`symstein --help`, at most 0.15 s more", "a bare interpreter", bare, ours, target)
    sympy, ours = seconds("-c", "import sympy"), seconds("-m", "symstein", "check", CLAIM)
    yield Row("`symstein check`, a simple claim", "`import sympy`", sympy, ours, 0.5)
