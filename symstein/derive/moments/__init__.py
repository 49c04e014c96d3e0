"""Noncentral chi-squared means, and the finer routes to dominance under the normal law."""

from symstein.derive.moments.closed import closed_form

__all__ = ["closed_form"]
