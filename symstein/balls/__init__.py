"""Rigorous enclosures of the values of scalar expressions, in Arb's ball arithmetic."""

from symstein.balls.enclosure import enclose, precision

__all__ = ["enclose", "precision"]
