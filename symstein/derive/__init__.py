"""Untrusted tactics. Whatever they find, only the kernel can make it a theorem.

Calling the package, as in `symstein.derive(expression, assume="", model="normal")`, gives the
closed form of an expression: see `symstein.derive.formulas.api.derive`.
"""

import sys
from types import ModuleType
from typing import Any


class _CallablePackage(ModuleType):
    """Importing a subpackage binds its name in the parent, and would hide a function there."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        from symstein.derive.formulas.api import derive

        return derive(*args, **kwargs)


sys.modules[__name__].__class__ = _CallablePackage
