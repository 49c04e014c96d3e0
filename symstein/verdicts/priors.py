"""The cases of a claim about every prior, each with a named prior that may be a witness."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from symstein.algebra import statements as st
from symstein.algebra.functions import Unknown
from symstein.errors import InputError, Stuck
from symstein.language import Claim, Reader
from symstein.language.resolution.named_priors import with_named_priors
from symstein.language.resolution.problem import Problem
from symstein.language.resolved import ResolvedClaim
from symstein.matrices.reader import problem_of
from symstein.matrices.terms import MatrixClaim
from symstein.models.marginals import LOG_MARGINAL
from symstein.prover.search.logic import analytic_nodes

# What the unknown priors are taken to be, and the claim under them.
PriorCase = tuple[tuple[tuple[str, str], ...], Claim | MatrixClaim]


def is_about_every_prior(claim: Claim | MatrixClaim) -> bool:
    """Then no example of the claim itself can be a witness."""
    if isinstance(claim, MatrixClaim):
        return LOG_MARGINAL in claim.kinds
    return st.FALSE in claim.presumed


def named_cases(claim: Claim | MatrixClaim, holds: Callable[[Claim], bool]) -> Iterator[PriorCase]:
    """A prior is a case only if what is assumed of the unknown one `holds` of it."""
    if isinstance(claim, MatrixClaim):
        yield from _normal_case(claim)
        return
    for priors, problem, owed in claim.reader.with_named_priors() if claim.reader else ():
        with suppress(Stuck, InputError):
            reader = Reader.of(problem)
            if not all(holds(reader.claim(text)) for text in owed):
                continue
            case = reader.claim(claim.reading.text)
            if claim.is_regular:
                # The prior must be among those that `regular` admits.
                means = analytic_nodes(st.All(case.statement, *case.conditions))
                exist = (st.Defined(mean) for mean in means if not mean.has(Unknown))
                case = replace(case, presumed=(*case.presumed, *exist))
            yield priors, case


def _normal_case(claim: MatrixClaim) -> Iterator[PriorCase]:
    """With matrices only the first of the named priors is in reach."""
    text = claim.reading.text
    priors, problem, owed = next(with_named_priors(Problem(claim.assume, "normal", (text,), "")))
    if not owed:
        with suppress(Stuck, InputError):
            yield priors, problem_of(ResolvedClaim.of(problem, text))
