"""The manual's page of cited theorems, written from the registry. Run it as a module."""

import sys
from collections.abc import Iterator
from inspect import getdoc

from symstein.algebra.named_facts import Fact
from symstein.kernel.cited.registry import ROUTINE, TheoremFamily, schemas
from symstein.kernel.theorem import Schema
from symstein.matrices.theorems import Cited
from symstein.models.laws import Capability

_INTRODUCTION = """\
# Cited theorems

<!-- Written by: python -m symstein.proving.cited_theorems > docs/cited-theorems.md -->

These are the {count} theorems that symstein uses without proof. A result names, in `rests_on`, each
one that its proof used, and then the [named facts](#named-facts) and the deciders. An entry's
[`cites`](proofs.md#entries) may name a theorem, or the heading of its family.

An integral has a value only where it converges absolutely. "In value and in convergence" means that
two sides are equal, or infinite with one sign, or both without a value. DLMF is the NIST Digital
Library of Mathematical Functions."""
_MATRICES = """\
## With matrices

A proof of a [claim with matrices](matrices.md) may also use these."""
_FACTS = """\
## Named facts

The reader, the expansions and the deciders use these. A result names one if the reader, the
normal form or an expansion applied it, or if z3 was given it and did not at once succeed without
it. No entry need cite them."""
_LAWS = {
    Capability.DENSITY: "with a density",
    Capability.SPHERICAL: "spherical",
    Capability.RADIAL_DENSITY: "spherical, with a density",
    Capability.UNIMODAL: "spherical and unimodal",
    Capability.SCALE_MIXTURE: "scale mixtures of normal laws",
    Capability.SPHERICAL_NORMAL: "normal, with independent coordinates",
}


def statement_of(schema: Schema[...]) -> str:
    """The first paragraph of its docstring, and its source."""
    first, *others = (" ".join(part.split()) for part in (getdoc(schema.infer) or "").split("\n\n"))
    return " ".join([first, *(part for part in others if part.startswith("Source:"))])


def _item(title: str, statement: str) -> str:
    return f"- **{title}.** " + statement.replace("_", r"\_")


def _blocks() -> Iterator[str]:
    listed = schemas()
    yield _INTRODUCTION.format(count=len(listed))
    for family in TheoremFamily:
        yield f"## {family}"
        if family in ROUTINE:
            yield "Routine: an entry need not cite these."
        yield "\n".join(
            _item(s.name, statement_of(s) + (f" Laws: {_LAWS[s.needs]}." if s.needs else ""))
            for s in listed
            if s.family == family
        )
    yield _MATRICES
    yield "\n".join(_item(theorem.title, theorem.statement) for theorem in Cited)
    yield _FACTS
    yield "\n".join(_item(fact.title, fact.statement) for fact in Fact)


def page() -> str:
    return "\n\n".join(_blocks()) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
