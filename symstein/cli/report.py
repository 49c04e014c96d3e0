"""Write the library, proof files, claim files or a study as LaTeX, Markdown or one HTML file.

examples:
  symstein report -o library.html                  the whole library
  symstein report --errata -o errata.tex           the errors in the source documents
  symstein report js. --format latex --fragment    some entries, printed for \\input
  symstein report my_proofs.py -o proofs.md        your own file, which is run as Python
  symstein report paper.claims -o claims.html      a claim file
  symstein report --study james_stein positive_part -o study.html
"""

import os
from argparse import ArgumentParser, Namespace
from functools import partial

from symstein import report
from symstein.cli import options, study, writing
from symstein.cli.check import exit_for_claims
from symstein.cli.output import Exit, complain
from symstein.cli.verify import addresses_of
from symstein.errors import InputError
from symstein.report import Document, claims_report, proofs_report
from symstein.worker import checked_timeout, run_limited, spread

_ENTRY_SECONDS = 300


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("subjects", nargs="*", metavar="SUBJECT", help="ids or their beginnings, or files")
    add("--errata", action="store_true", help="the errata only")
    add("--study", action="store_true", help="take the subjects as estimators to study")
    writing.add_arguments(parser)
    study.add_setting(parser)
    options.add_timeout(parser, default=30)


def run(arguments: Namespace) -> Exit:
    writing.check(arguments)
    subjects, timeout = arguments.subjects, checked_timeout(arguments.timeout)
    files = [word for word in subjects if os.path.isfile(word)]
    if arguments.output and os.path.exists(arguments.output):
        if any(os.path.samefile(arguments.output, file) for file in files):
            raise InputError(f"the report would replace {arguments.output}, which it is about")
    if arguments.study:
        document, code = report.study_report(study.studied(arguments, subjects)), Exit.OK
    elif arguments.assume or arguments.set or arguments.model != "normal":
        raise InputError("--assume, --model and --set go with --study")
    elif any(not file.endswith(".py") for file in files):
        document, code = _claims(subjects, timeout)
    else:
        document, code = _proofs(subjects, arguments.errata, max(timeout, _ENTRY_SECONDS))
    writing.deliver(document, arguments)
    return code


def _claims(paths: list[str], timeout: float) -> tuple[Document, Exit]:
    from symstein.claimfiles import check_claims, read_file

    claims = [claim for path in paths for claim in read_file(path)]
    results = list(check_claims(claims, timeout, with_proofs=True))
    return claims_report(results), exit_for_claims(results)


def _proofs(words: list[str], errata_only: bool, timeout: float) -> tuple[Document, Exit]:
    addresses = addresses_of(words, errata_only, timeout)
    replay = partial(run_limited, f"{__package__}.replaying:outcome_of", timeout=timeout)
    outcomes = [outcome for outcome, _ in spread(replay, addresses)]
    failed = [outcome.id for outcome in outcomes if outcome.state == "failed"]
    if failed:
        complain(f"failed: {', '.join(failed)}")
    document = proofs_report(outcomes, "Errata" if errata_only else "Proofs")
    return document, Exit.FAILED if failed else Exit.OK
