"""Prove or refute a claim, or each step in a document or a claim file.

examples:
  symstein check 'E[1/chi2(p)] = 1/(p - 2)' --assume 'p > 2'
  symstein check notes.tex -o review.html
  symstein check paper.claims
"""

import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from symstein.checking import check
from symstein.cli import options
from symstein.cli.output import Exit, announce, complain, show, show_json, tally
from symstein.cli.progress import with_progress
from symstein.errors import InputError
from symstein.results import Verdict, details
from symstein.worker import checked_timeout

if TYPE_CHECKING:
    from symstein.claimfiles import ClaimResult

_FILE_NAME = re.compile(r"[^<=>]*\.[A-Za-z]+")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "claim", nargs="+", metavar="CLAIM", help="a claim, documents or claim files"
    )
    options.add_setting(parser)
    options.add_timeout(parser, default=None, shown="10; in a document, 2 or a little more")
    parser.add_argument("--steps", action="store_true", help="show the proofs of a file's claims")
    parser.add_argument("--notes", metavar="FILE", help="a document's side file")
    parser.add_argument("-o", "--output", metavar="FILE", help="write a document's review as HTML")
    options.add_json(parser)


def run(arguments: Namespace) -> Exit:
    timeout = checked_timeout(10 if arguments.timeout is None else arguments.timeout)
    are_files = all(os.path.exists(word) or _FILE_NAME.fullmatch(word) for word in arguments.claim)
    if are_files:
        from symstein.documents import is_document

        if any(map(is_document, arguments.claim)):
            return _check_documents(arguments, arguments.timeout)
    if arguments.notes or arguments.output:
        raise InputError(
            "--notes and -o go with a document; for a claim file use `symstein report`"
        )
    if are_files:
        return _check_files(arguments, timeout)
    if len(arguments.claim) > 1:
        raise InputError("give one claim, in quotes, or else the names of claim files")
    result = check(arguments.claim[0], options.assumptions(arguments), arguments.model, timeout)
    if arguments.json:
        show_json(result)
    else:
        announce(result.verdict)
        show(details(result))
    return _exit_for([result.verdict])


def _check_files(arguments: Namespace, timeout: float) -> Exit:
    from symstein.claimfiles import check_claims, read_file
    from symstein.claimfiles.display import explanation, headline

    if arguments.assume or arguments.model != "normal":
        raise InputError("a claim file states its own assumptions and model")
    claims = [claim for path in arguments.claim for claim in read_file(path)]
    results, with_proofs = [], arguments.json or arguments.steps
    for claim in with_progress(check_claims(claims, timeout, with_proofs), len(claims)):
        results.append(claim)
        if not arguments.json:
            announce(claim.verdict, f": {headline(claim)}")
            for text in explanation(claim, arguments.steps):
                show(text)
    verdicts = [claim.verdict for claim in results]
    if arguments.json:
        show_json(results)
    else:
        show(tally(verdicts, Verdict))
        wrong = (f"{c.path}:{c.first_wrong.line}" for c in results if c.first_wrong)
        if place := next(wrong, None):
            show(f"the first wrong step is at {place}")
    return exit_for_claims(results)


def _check_documents(arguments: Namespace, timeout: float | None) -> Exit:
    from symstein.documents import check_entries, is_document, read_document
    from symstein.documents.display import explanation, location
    from symstein.report.files import check_writable, write_whole

    paths, output = arguments.claim, arguments.output
    if not all(map(is_document, paths)) or (arguments.notes and len(paths) > 1):
        raise InputError("check documents and claim files apart, and give --notes one document")
    if arguments.assume or arguments.model != "normal":
        raise InputError(f"add assumptions in the side file {paths[0]}.symstein, as `assume ...`")
    if output is not None:
        if not output.lower().endswith((".html", ".htm")):
            raise InputError(f"the review is a web page: {output} should end in .html")
        check_writable(output)
    documents = [read_document(path, arguments.notes) for path in paths]
    for warning in (warning for document in documents for warning in document.warnings):
        complain(f"warning: {warning}")
    entries, results = [entry for document in documents for entry in document.entries], []
    with_proofs = arguments.json or arguments.steps
    for claim in with_progress(check_entries(entries, timeout, with_proofs), len(entries)):
        results.append(claim)
        if not arguments.json:
            announce(claim.verdict, claim.note and f": {claim.note}", f"{location(claim)}: ")
            for text in explanation(claim, arguments.steps):
                show(text)
    summary = tally([claim.verdict for claim in results], Verdict)
    if arguments.json:
        show_json(results)
    else:
        show(summary)
        if wrong := [location(claim) for claim in results if claim.first_wrong]:
            show(f"wrong: {', '.join(wrong)}")
    if output is not None:
        from symstein.report.review import review

        page = review(results, f"Review of {', '.join(paths)}", summary)
        write_whole(output, page.encode(errors="backslashreplace"))
    return _exit_for(claim.verdict for claim in results)


def exit_for_claims(claims: Sequence["ClaimResult"]) -> Exit:
    """A refused line is bad input, whatever became of the rest."""
    if refusal := next((text for claim in claims for text in claim.refusals), None):
        complain(f"error: {refusal.splitlines()[0]}")
        return Exit.BAD_INPUT
    return _exit_for(claim.verdict for claim in claims)


def _exit_for(verdicts: Iterable[Verdict]) -> Exit:
    unproved = set(verdicts) - {Verdict.PROVED, Verdict.DEFINED}
    if Verdict.REFUTED in unproved:
        return Exit.FAILED
    return Exit.UNDECIDED if unproved else Exit.OK
