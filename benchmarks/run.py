"""Run the benchmarks named, or all of them, and print one Markdown table.

A benchmark is a module in this directory with a function `rows() -> Iterable[Row]`. It imports
`Row` and the timer from `benchmarks.harness`.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def main() -> None:
    found = sorted({path.stem for path in HERE.glob("[!_]*.py")} - {"harness", "run"})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(found)}")
    names = parser.parse_args().names or found
    if unknown := set(names) - set(found):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    # As parts of a package, the benchmarks cannot hide a library of the same name.
    sys.path[0] = str(HERE.parent)
    print("| work | peer | peer's time | our time | ratio | target |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name in names:
        for row in import_module(f"benchmarks.{name}").rows():
            cells = (
                row.work,
                row.peer,
                duration(row.peer_seconds),
                duration(row.our_seconds),
                f"{row.ratio:,.1f}x",
                f"{row.target:g}x" + ("" if row.ratio >= row.target else " (missed)"),
            )
            print("|", " | ".join(cell.replace("|", r"\|") for cell in cells), "|", flush=True)


if __name__ == "__main__":
    main()
