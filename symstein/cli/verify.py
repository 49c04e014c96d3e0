"""Replay the library of proofs, or the entries of your own proof files, through the kernel.

examples:
  symstein verify                  the whole library
  symstein verify js.              the entries whose ids begin so
  symstein verify bs.lemma-3.4     one entry, step by step
  symstein verify --errata         the errors in the source documents
  symstein verify my_proofs.py     your own file, which is run as Python
"""

import time
from argparse import ArgumentParser, Namespace
from functools import partial

from symstein.cli import options
from symstein.cli.output import Exit, announce, complain, show, show_json, tally
from symstein.cli.progress import with_progress
from symstein.cli.replayed import Address, Replayed
from symstein.errors import InputError
from symstein.worker import OverLimit, checked_timeout, run_limited, spread

_IN_WORKER = f"{__package__}.replaying"
_STATES = ("proved", "corrected", "noted", "cited", "failed")
_LOADING_SECONDS = 60


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("entries", nargs="*", metavar="ENTRY", help="an id, the beginning of ids, or FILE.py")
    add("--steps", action="store_true", help="show each derivation step by step")
    add("--errata", action="store_true", help="show the errata only, each in full")
    add("--quadrature", action="store_true", help="also confirm each claim numerically")
    options.add_timeout(parser, default=300)
    options.add_json(parser)


def run(arguments: Namespace) -> Exit:
    timeout = checked_timeout(arguments.timeout)
    named = arguments.entries
    addresses = addresses_of(named, arguments.errata, timeout)
    is_stepwise = arguments.steps or (len(addresses) == 1 and addresses[0].id in named)
    width = max(len(address.id) for address in addresses)
    replay = partial(_replay, quadrature=arguments.quadrature, timeout=timeout)
    results = []
    for result in with_progress(spread(replay, addresses), len(addresses)):
        results.append(result)
        if result.printed:
            complain(result.printed.rstrip())
        if not arguments.json:
            _show(result, width, is_stepwise, arguments.errata)
    states = [result.state for result in results]
    if arguments.json:
        show_json([result.record for result in results])
    else:
        show(tally(states, _STATES))
    return Exit.FAILED if "failed" in states else Exit.OK


def addresses_of(named: list[str], errata_only: bool, timeout: float) -> list[Address]:
    addresses: list[Address] = run_limited(
        f"{_IN_WORKER}:find", named, errata_only, timeout=max(timeout, _LOADING_SECONDS)
    )
    if not addresses:
        raise InputError("there is no erratum among these entries")
    return addresses


def _replay(address: Address, quadrature: bool, timeout: float) -> Replayed:
    start = time.monotonic()
    try:
        result: Replayed = run_limited(
            f"{_IN_WORKER}:replayed", address, quadrature, timeout=timeout
        )
    except OverLimit as over:
        unfinished: Replayed | None = over.partial
        if unfinished is None:
            raise
        return unfinished.failed(str(over), time.monotonic() - start)
    return result


def _show(result: Replayed, width: int, is_stepwise: bool, is_erratum: bool) -> None:
    padding = " " * (max(map(len, _STATES)) + 1 - len(result.state))
    announce(result.state, f"{padding}{result.id:{width}}  {result.remark}".rstrip())
    if is_stepwise or is_erratum:
        show(result.statement)
    if is_stepwise and result.derivation:
        show(result.derivation)
    if result.failure:
        show("    " + result.failure.replace("\n", "\n    "))
    if is_stepwise or is_erratum:
        show()
