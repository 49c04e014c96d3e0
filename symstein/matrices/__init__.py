"""Claims with matrices: their reading, their dimension-free proof, and their witnesses.

A matrix is a combination of words, rewritten by the equations that are known. A mean is shown to be
finite before it is reduced. A sum over independent coordinates is proved term by term. A witness
takes an unknown r to be rational, g linear and h quadratic.
"""
