"""Test your own numeric code against a formula.

The names load on first use: every pytest run imports this package, for its plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symstein.testing.implements import assert_implements
    from symstein.testing.statistical import assert_risk, assert_unbiased
    from symstein.testing.strategies import (
        dimensions,
        estimators,
        means,
        models,
        observations,
        scales,
    )

__all__ = [
    "assert_implements",
    "assert_risk",
    "assert_unbiased",
    "dimensions",
    "estimators",
    "means",
    "models",
    "observations",
    "scales",
]

_HOMES = {
    "assert_implements": "implements",
    "assert_risk": "statistical",
    "assert_unbiased": "statistical",
}


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return import_module(f"{__name__}.strategies")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'strategies')}"), name)
