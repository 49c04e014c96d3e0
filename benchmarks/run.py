"""Run the benchmarks named, or all of them, and print the tables of docs/performance.md.

A benchmark is a module in this directory whose function `rows()` yields a `Row` against a peer,
or any dictionary of cells.
"""

import argparse
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent


def print_line(cells: Iterable[str]) -> None:
    print("|", " | ".join(cell.replace("|", r"\|") for cell in cells), "|", flush=True)


def main() -> None:
    found = sorted({path.stem for path in HERE.glob("[!_]*.py")} - {"harness", "run"})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(found)}")
    names = parser.parse_args().names or found
    if unknown := set(names) - set(found):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    # As parts of a package, the benchmarks cannot hide a library of the same name.
    sys.path[0] = str(HERE.parent)
    headings = None
    for name in names:
        for row in import_module(f"benchmarks.{name}").rows():
            cells = row if isinstance(row, dict) else row.cells()
            if list(cells) != headings:
                headings = list(cells)
                print()
                print_line(headings)
                print_line("---" for _ in headings)
            print_line(cells.values())


if __name__ == "__main__":
    main()
