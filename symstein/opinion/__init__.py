"""The second opinion: the resolved tree of a claim, evaluated in explicit coordinates.

It shares nothing with the meaning layer, the algebra, the kernel or the oracle. It speaks only
where it clearly disagrees with a verdict.
"""

from symstein.opinion.opinions import Opinion, on_proof, on_witness
from symstein.opinion.scope import NumericLaw, Point

__all__ = ["NumericLaw", "Opinion", "Point", "on_proof", "on_witness"]
