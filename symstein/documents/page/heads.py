"""Names as they are introduced: on the left of a definition, or as a list of coordinates."""

from dataclasses import dataclass, replace

from symstein.documents.page.atoms import Atoms, TexAtom, as_name, label, listed
from symstein.documents.page.vocabulary import INDICES, RESERVED, RISKS, has_ellipsis


@dataclass(frozen=True)
class Head:
    """The left side of what may be a definition."""

    atom: TexAtom
    labels: tuple[str, ...]
    index: str
    arguments: tuple[TexAtom, ...]

    @property
    def word(self) -> str:
        return "_".join((self.atom.stem, *self.labels))


def head_of(side: Atoms) -> Head | None:
    if not side or side[0].kind != "name" or side[0].primes or len(side) > 2:
        return None
    atom, parts = side[0], listed(side[-1].inside, ",", ";", "given")
    if (
        (atom.stem in RESERVED and atom.stem != "Phi" and (atom.stem, len(side)) != ("pi", 2))
        or "dot" in atom.accents
        or not atom.text.isascii()
    ):
        return None
    if len(side) == 2 and not (side[1].is_group("()") and side[1].is_bare and parts):
        return None
    # In R(d(X)) the argument is d.
    parts = [part[:1] if atom.stem in RISKS and head_of(part) else part for part in parts]
    if any(len(part) != 1 or part[0].kind != "name" for part in parts):
        return None
    scripts = [label(script) for script in listed(atom.sub, ",")]
    index = next((script for script in scripts if script in INDICES), "")
    if not index and len(scripts) == 1 and scripts[0][:1] in INDICES and scripts[0][1:].isdigit():
        index, scripts = scripts[0][0], [scripts[0][1:]]
    labels = (*(script for script in scripts if script != index), *filter(None, [label(atom.sup)]))
    return Head(atom, labels, index, tuple(part[0] for part in parts))


def as_coordinate(atoms: Atoms) -> tuple[Atoms, Atoms]:
    """Of mu_1, ..., mu_n: mu_i and n. Anything else is as it is."""
    members = listed(atoms)
    if (
        not (has_ellipsis(atoms) and len(members) > 2 and len(members[0]) == len(members[-1]) == 1)
        or label(atoms[0].sub) != "1"
    ):
        return atoms, ()
    return (replace(atoms[0], sub=as_name("i")),), members[-1][0].sub
