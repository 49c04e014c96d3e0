"""`judged`, with all that a search might import on its way loaded before the clock starts."""

from importlib import import_module
from pkgutil import iter_modules

from symstein.checking.judging import judged
from symstein.derive import verdicts
from symstein.derive.search.methods import tables

__all__ = ["judged"]

tables()
for module in iter_modules(verdicts.__path__):
    import_module(f"{verdicts.__name__}.{module.name}")
