"""Mathematics as it looks on the page: letters with their accents and scripts, and brackets.

Sizes, spacing, colour and references are gone. Every other mark is kept, so that it can be read or
be a reason to skip. Nothing here knows what a name means.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from symstein.documents.formats.contents import FilePlace


class Unread(Exception):
    """Why a piece of mathematics is skipped."""


@dataclass(frozen=True)
class TexAtom:
    """`kind` is name, number, sign, prose, or group. A group's `text` is its two brackets, or
    `frac` or `cases` if it has such parts inside.

    The `gloss` of a relation is its label, and that of a term is what a brace says of it. A `font`
    tells two names apart only if the page does. A `proviso` is what its reading takes for granted.
    The `aims` of a risk or a bias are what the words before it say is estimated.
    """

    kind: str
    text: str
    inside: tuple["TexAtom", ...] = ()
    accents: tuple[str, ...] = ()
    sub: tuple["TexAtom", ...] = ()
    sup: tuple["TexAtom", ...] = ()
    primes: int = 0
    place: FilePlace = field(default=FilePlace("", 0), compare=False)
    gloss: tuple["TexAtom", ...] = field(default=(), compare=False)
    font: str = field(default="", compare=False)
    proviso: str = field(default="", compare=False)
    aims: tuple["TexAtom", ...] = field(default=(), compare=False)

    @property
    def stem(self) -> str:
        return "_".join((self.text, *self.accents))

    @property
    def is_bare(self) -> bool:
        return not (self.sub or self.sup or self.primes)

    def is_sign(self, *texts: str) -> bool:
        return self.kind == "sign" and self.text in texts

    def is_group(self, *texts: str) -> bool:
        return self.kind == "group" and self.text in texts


Atoms = tuple[TexAtom, ...]

T = TypeVar("T")


def split(items: Sequence[T], is_mark: Callable[[T], bool]) -> list[tuple[T, ...]]:
    cuts = [i for i, item in enumerate(items) if is_mark(item)]
    return [tuple(items[a + 1 : b]) for a, b in zip([-1, *cuts], [*cuts, len(items)], strict=True)]


def listed(atoms: Atoms, *marks: str) -> list[Atoms]:
    return split(atoms, lambda atom: atom.is_sign(*marks or (",", ";"))) if atoms else []


def walk(atoms: Atoms) -> Iterator[TexAtom]:
    for atom in atoms:
        yield atom
        yield from walk(atom.inside + atom.sub + atom.sup)


def rewritten(atoms: Atoms, change: Callable[[TexAtom], TexAtom]) -> Atoms:
    """With each atom changed, after its parts."""
    return tuple(
        change(
            replace(
                atom,
                inside=rewritten(atom.inside, change),
                sub=rewritten(atom.sub, change),
                sup=rewritten(atom.sup, change),
                gloss=rewritten(atom.gloss, change),
            )
        )
        for atom in atoms
    )


def stems(atoms: Atoms) -> set[str]:
    return {atom.stem for atom in walk(atoms) if atom.kind == "name"}


def label(atoms: Atoms) -> str:
    """A script as a part of a name."""
    if not atoms:
        return ""
    words = {"*": "star", "+": "plus", "-": "minus", r"\dagger": "dagger"}
    texts = (words.get(a.text, a.stem) for a in walk(atoms) if a.kind != "group")
    return re.sub(r"[^A-Za-z0-9]", "", "".join(texts))


def as_name(word: str) -> Atoms:
    return (TexAtom("name", word),)


def as_signs(*texts: str) -> Atoms:
    return tuple(TexAtom("number" if text.isdigit() else "sign", text) for text in texts)


def bracketed(atoms: Atoms) -> TexAtom:
    return TexAtom("group", "()", atoms)
