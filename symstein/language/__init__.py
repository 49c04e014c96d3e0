"""Text and LaTeX to the algebra, with definedness conditions and the reading; and back."""

from symstein.language.notation.export import to_sympy
from symstein.language.notation.statements import to_latex, to_text
from symstein.language.reader import Claim, Expression, Parsed, Reader, read_claim, read_expression
from symstein.reading import Reading

__all__ = [
    "Claim",
    "Expression",
    "Parsed",
    "Reader",
    "Reading",
    "read_claim",
    "read_expression",
    "to_latex",
    "to_sympy",
    "to_text",
]
