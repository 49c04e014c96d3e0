"""Text and LaTeX to the algebra, with definedness conditions and the reading; and back."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symstein.reading import Reading

if TYPE_CHECKING:
    from symstein.language.notation.export import to_sympy
    from symstein.language.notation.statements import to_latex, to_text
    from symstein.language.reader import (
        Claim,
        Expression,
        Parsed,
        Reader,
        read_claim,
        read_expression,
    )
else:

    def __getattr__(name: str) -> Any:
        """The syntax alone needs no SymPy, so the rest is loaded when it is asked for."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        notation = "notation.export" if name == "to_sympy" else "notation.statements"
        home = notation if name.startswith("to_") else "reader"
        return getattr(import_module(f"{__name__}.{home}"), name)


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
