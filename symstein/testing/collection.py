"""Claim files and their claims as pytest's nodes. Only `proved` passes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from symstein.claimfiles import FileClaim, check_claim, read_file
from symstein.claimfiles.display import explanation, headline
from symstein.errors import InputError
from symstein.results import Verdict
from symstein.worker import checked_timeout


class ClaimFile(pytest.File):
    def collect(self) -> Iterator["ClaimTest"]:
        try:
            timeout = checked_timeout(float(self.config.getini("claims_timeout")))
            claims = read_file(self.path)
        except ValueError as error:
            raise self.CollectError(str(error)) from None
        for claim in claims:
            name = claim.name or f"line-{claim.line}"
            yield ClaimTest.from_parent(self, name=name, claim=claim, timeout=timeout)


class ClaimTest(pytest.Item):
    def __init__(self, *, claim: FileClaim, timeout: float, **node: Any) -> None:
        super().__init__(**node)
        self.claim, self.timeout = claim, timeout

    def runtest(self) -> None:
        if failure := self._failure():
            pytest.fail(failure, pytrace=False)

    def _failure(self) -> str | None:
        try:
            found = check_claim(self.claim, self.timeout)
        except InputError as error:
            return str(error)
        if found.verdict is Verdict.PROVED:
            return None
        return "\n".join([f"{found.verdict}: {headline(found)}", *explanation(found)])

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.claim.line - 1, f"claim {self.name}"
