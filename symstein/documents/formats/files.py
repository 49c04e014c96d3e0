"""The files of a document. None is read from outside its project."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from symstein.claimfiles.contents import MAX_FILE_CHARACTERS
from symstein.documents.formats.contents import FilePlace, Note
from symstein.documents.formats.macros import Macros
from symstein.errors import InputError

SIDE_SUFFIX = ".symstein"
MAX_FILES, MAX_DEPTH = 500, 20
# Most of a notebook is its pictures.
MAX_NOTEBOOK_BYTES = 100_000_000
_ROOT_MARKS = (".git", "_quarto.yml", "_bookdown.yml")
_RANGE = re.compile(
    r"(?:cell\s*(\d{1,9})\s*:?\s*)?(?:(\d{1,9})\s*(?:(-)\s*(\d{1,9})?)?\s*:)?\s*(.*)"
)
_PLAIN = {**dict.fromkeys("\xa0\u202f\u2009\u2007", " "), **dict.fromkeys("\ufeff\u200b\0", "")}


def plain(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).translate(str.maketrans(_PLAIN))


class Project:
    """The document's folder, or the repository or book that it lies in."""

    def __init__(self, path: str) -> None:
        self.folder = Path(path).parent
        folder = self.folder.resolve()
        marked = (
            f for f in (folder, *folder.parents) if any((f / m).exists() for m in _ROOT_MARKS)
        )
        self.root = next(marked, folder)
        self.macros = Macros()
        # The includes that were not followed, each with the reason.
        self.unread: list[tuple[FilePlace, str]] = []
        self._open: list[Path] = []
        self._files = self._characters = 0

    @contextmanager
    def reading(self, path: str) -> Iterator[str]:
        text = _text(path)
        if (resolved := Path(path).resolve()) in self._open:
            raise InputError(f"{path} includes itself, by way of {self._open[-1].name}")
        self._files += 1
        if self._files > MAX_FILES or len(self._open) >= MAX_DEPTH:
            message = f"a document has at most {MAX_FILES} includes, nested {MAX_DEPTH} deep"
            raise InputError(f"{path}: {message}")
        self.count("" if path.lower().endswith(".ipynb") else text, path)
        self._open.append(resolved)
        yield text
        self._open.pop()

    def count(self, text: str, path: str) -> None:
        self._characters += len(text)
        if self._characters > MAX_FILE_CHARACTERS:
            raise InputError(
                f"{path} makes the document over {MAX_FILE_CHARACTERS:,} characters long"
            )

    def find(self, name: str, suffix: str, place: FilePlace, is_needed: bool = True) -> str | None:
        why = "it was not found"
        for folder in (self.folder, Path(place.path).parent):
            for path in (folder / (name + suffix), folder / name):
                if not Path(os.path.realpath(path)).is_relative_to(self.root):
                    why = "it lies outside the document's project"
                elif os.path.isfile(path):
                    return os.path.normpath(path)
        if is_needed:
            self.unread.append((place, f"{name[:80]} is not read: {why}"))
        return None


def _text(path: str) -> str:
    most = MAX_NOTEBOOK_BYTES if path.lower().endswith(".ipynb") else 4 * MAX_FILE_CHARACTERS
    try:
        with open(path, "rb") as file:
            data = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(data) > most:
        raise InputError(f"{path} is longer than {most:,} bytes")
    # Older TeX is Latin-1. Only its prose has such bytes, and a formula with one is skipped.
    is_wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    return plain(data.decode("utf-16" if is_wide else "utf-8", errors="replace"))


def side_notes(document: str, path: str | None) -> list[Note]:
    """`12: ...` is for the display at that line, `12-40: ...` for those lines, `12-: ...` from
    there on, and a bare note for all."""
    if path is None:
        path = document + SIDE_SUFFIX
        if not os.path.isfile(path):
            return []
    notes = []
    for number, line in enumerate(_text(path).split("\n"), 1):
        if line.strip()[:1] in ("", "#", "%") or not (found := _RANGE.fullmatch(line.strip())):
            continue
        cell, first, dash, last, text = found.groups()
        start = end = None
        if cell or first:
            start = FilePlace(document, int(first or 1), int(cell) if cell else None)
            end = start._replace(line=int(last or (first if first and not dash else 10**9)))
        is_endless = dash and not last
        notes.append(Note(text, FilePlace(path, number), start, None if is_endless else end))
    return notes
