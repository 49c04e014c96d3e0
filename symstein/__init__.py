"""Verify the mathematics of Stein (shrinkage) estimation.

The public names load on first use, so importing the package costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symstein.errors import InputError, Stuck

if TYPE_CHECKING:
    from symstein import testing
    from symstein.checking import check
    from symstein.documents import check_file
    from symstein.estimators import Estimator, catalogue, simulate
    from symstein.formulas.api import derive, posterior
    from symstein.results import Result, Verdict
    from symstein.worker.watchdog import cpu_limit

__version__ = "0.1.0"
__all__ = [
    "Estimator",
    "InputError",
    "Result",
    "Stuck",
    "Verdict",
    "catalogue",
    "check",
    "check_file",
    "cpu_limit",
    "derive",
    "posterior",
    "simulate",
    "testing",
]

_HOMES = {
    "Estimator": "estimators",
    "Result": "results",
    "Verdict": "results",
    "catalogue": "estimators",
    "check": "checking",
    "check_file": "documents",
    "cpu_limit": "worker.watchdog",
    "derive": "formulas.api",
    "posterior": "formulas.api",
    "simulate": "estimators",
}

# Hidden from type checkers, which would otherwise accept any name at all.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name not in _HOMES:
            return import_module(f"{__name__}.{name}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
