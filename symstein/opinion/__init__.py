"""The second opinion: the resolved tree of a claim, evaluated in explicit coordinates.

It shares nothing with the meaning layer, the algebra, the kernel or the oracle. It speaks only
where it clearly disagrees with a verdict. It is silent on what may diverge, cancel or overflow, and
on more work than it is allowed. That work is counted, not timed, so every machine says the same.
"""

from symstein.opinion.opinions import Opinion, on_proof, on_witness
from symstein.opinion.scope import NumericLaw, Point

__all__ = ["NumericLaw", "Opinion", "Point", "on_proof", "on_witness"]
