"""Dimension-free scalars, vectors and statements, on SymPy."""

from symstein.algebra import mended

__all__ = ["mended"]
