"""Starting the command, against what no Python program, and no SymPy program, can avoid."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, best_of

HELP_ALLOWANCE_SECONDS = 0.15
CLAIM = "div(x/|x|^2) = (p - 2)/|x|^2"


def seconds(*arguments: str, bytecode: str) -> float:
    """With compiled bytecode, as after an installation. The first round writes it."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}
    command = [sys.executable, *arguments]
    return best_of(
        partial(subprocess.run, command, env=environment, capture_output=True, check=True), 8
    )


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as bytecode:
        timed = partial(seconds, bytecode=bytecode)
        bare, ours = timed("-c", "pass"), timed("-m", "symstein", "--help")
        target = round(bare / (bare + HELP_ALLOWANCE_SECONDS), 2)
        yield Row("symstein --help (at most 0.15 s more)", "python -c pass", bare, ours, target)
        sympy, ours = timed("-c", "import sympy"), timed("-m", "symstein", "check", CLAIM)
        yield Row("symstein check, a simple claim", "python -c 'import sympy'", sympy, ours, 0.5)
