"""Finding entries: those that ship with symstein, and those in a user's own file."""

import pkgutil
import runpy
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from symstein.errors import InputError
from symstein.proving.entries import Entry


def library() -> list[Entry]:
    """Every shipped entry: the textbook unit first, and each module in the order of its page."""
    package = import_module("symstein.proofs")
    names = sorted((m.name for m in pkgutil.iter_modules(package.__path__)), key=_reading_order)
    modules = [import_module(f"{package.__name__}.{name}") for name in names]
    return _unique(e for module in modules for e in _own(vars(module).values(), module.__name__))


def _reading_order(module: str) -> tuple[bool, str]:
    return not module.startswith("js"), module


def entries_in(path: Path) -> list[Entry]:
    """Run a Python file, as `python FILE` would, and collect the entries that it defines."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    entries = _unique(_own(runpy.run_path(str(path), run_name=path.stem).values(), path.stem))
    if not entries:
        raise InputError(f"{path} defines no theorem, erratum or note")
    return entries


def _own(values: Iterable[object], module: str) -> list[Entry]:
    entries = (value for value in values if isinstance(value, Entry))
    return [e for e in entries if e.derivation is None or e.derivation.__module__ == module]


def _unique(entries: Iterable[Entry]) -> list[Entry]:
    listed = list(dict.fromkeys(entries))
    for name, count in Counter(entry.id for entry in listed).items():
        if count > 1:
            raise InputError(f"{count} entries have the id {name}")
    return listed


def select(entries: Sequence[Entry], prefixes: Sequence[str]) -> list[Entry]:
    """The entries whose ids begin with one of the prefixes; all of them if there is none."""
    for prefix in prefixes:
        if not any(entry.id.startswith(prefix) for entry in entries):
            close = get_close_matches(prefix, [entry.id for entry in entries], n=1)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise InputError(f"no entry has an id that begins with {prefix}{hint}")
    return [entry for entry in entries if entry.id.startswith(tuple(prefixes) or "")]
