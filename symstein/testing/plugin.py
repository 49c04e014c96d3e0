"""The pytest plugin: each claim in a `*.claims` file is a test.

Every pytest run loads this module, so the rest is imported only once such a file is found.
"""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("claims_timeout", "seconds allowed for each step in a .claims file", default="10")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".claims":
        return None
    from symstein.testing.collection import ClaimFile

    return ClaimFile.from_parent(parent, path=file_path)
