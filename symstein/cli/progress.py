"""A count of the results so far, on standard error if that is a terminal."""

import sys
from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")


def with_progress(results: Iterator[T], total: int) -> Iterator[T]:
    if not sys.stderr.isatty():
        yield from results
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

    bar = Progress(
        SpinnerColumn("line"),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        # The bar steps aside for each result, so results never pass through Rich.
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=total)
    for _ in range(total):
        with bar:
            result = next(results)
        bar.advance(task)
        yield result
