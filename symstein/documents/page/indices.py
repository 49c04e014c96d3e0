"""What only the whole page shows: which letters number coordinates, and which marks are names."""

from dataclasses import replace

from symstein.documents.formats.contents import Break
from symstein.documents.page import prose
from symstein.documents.page.aims import with_aims
from symstein.documents.page.atoms import Atoms, TexAtom, label, listed, stems, walk
from symstein.documents.page.sentences import Sentence
from symstein.documents.page.variants import with_variants_apart
from symstein.documents.page.vocabulary import FUNCTION_LETTERS, IDENTITY, INDICES, has_ellipsis

_LETTERS = ("k", "l", "ell", "m", "r", "s")
# A subscript on these is a size.
_SIZED = (*IDENTITY, "N", "chi", "𝟙", "1", "0", "t", "F")


def with_plain_names(parts: list[Sentence | Break]) -> list[Sentence | Break]:
    parts = _with_primed_names(with_variants_apart(parts))
    parts = _with_named_means(_with_v_as_a_variance(_with_pi_as_a_name(parts)))
    return with_aims(_with_usual_indices(parts))


def _with_usual_indices(parts: list[Sentence | Break]) -> list[Sentence | Break]:
    formulas = [f for part in parts if isinstance(part, Sentence) for f in part.formulas]
    for letter in _LETTERS:
        if any(_shows_an_index(formula.atoms, letter) for formula in formulas):
            for formula in formulas:
                atoms = formula.atoms
                is_a_size = has_ellipsis(atoms) or any(
                    atom.is_sign("∑") and letter in stems(atom.sup) for atom in walk(atoms)
                )
                unused = [index for index in INDICES if index not in stems(atoms)]
                if unused and (
                    _is_a_range(atoms, letter) or (_is_a_subscript(atoms, letter) and not is_a_size)
                ):
                    formula.atoms = renamed(atoms, letter, unused[0])
    for formula in formulas:
        sums = (atom.sub[0].text for atom in walk(formula.atoms) if atom.is_sign("∑") and atom.sub)
        unused = [index for index in INDICES if index not in stems(formula.atoms)]
        for letter, index in zip(sorted({*sums} & {"n", "t"}), unused, strict=False):
            if _is_a_subscript(formula.atoms, letter):
                formula.atoms = _in_subscripts(formula.atoms, letter, index)
    return parts


def _in_subscripts(atoms: Atoms, old: str, new: str) -> Atoms:
    """The index of a sum may also be the name of a vector."""
    return tuple(
        replace(
            a,
            inside=_in_subscripts(a.inside, old, new),
            sub=renamed(a.sub, old, new),
            sup=_in_subscripts(a.sup, old, new),
        )
        for a in atoms
    )


def _is_a_subscript(atoms: Atoms, letter: str) -> bool:
    names = (atom for atom in walk(atoms) if atom.kind != "sign" and atom.text not in _SIZED)
    return any(label(script) == letter for atom in names for script in listed(atom.sub, ","))


def _is_a_range(atoms: Atoms, letter: str) -> bool:
    is_first = len(atoms) > 2 and atoms[0].stem == letter and atoms[0].is_bare
    return is_first and has_ellipsis(atoms) and label(atoms[2:]).startswith("1")


def _shows_an_index(atoms: Atoms, letter: str) -> bool:
    """By `k = 1, ..., n`, by a sum of y_k, or by a law such as y_k ~ N(mu_k, 1)."""
    is_summed = any(atom.is_sign("∑") and label(atom.sub[:1]) == letter for atom in walk(atoms))
    sides = listed(atoms, "∼")
    return (
        _is_a_range(atoms, letter)
        or (is_summed and _is_a_subscript(atoms, letter))
        or (len(sides) == 2 and all(_is_a_subscript(side, letter) for side in sides))
    )


def renamed(atoms: Atoms, old: str, new: str) -> Atoms:
    return tuple(
        replace(
            atom,
            text=new if atom.kind == "name" and atom.stem == old else atom.text,
            inside=renamed(atom.inside, old, new),
            sub=renamed(atom.sub, old, new),
            sup=renamed(atom.sup, old, new),
        )
        for atom in atoms
    )


def _with_named_means(parts: list[Sentence | Break]) -> list[Sentence | Break]:
    """In x = x_0 + eps or x ~ N(x^*, I), the mean is a name of its own."""
    formulas = [f for part in parts if isinstance(part, Sentence) for f in part.formulas]
    means = set()
    for atoms in (formula.atoms for formula in formulas if len(formula.atoms) > 3):
        is_a_sum = atoms[1].is_sign("=") and atoms[3].is_sign("+")
        is_a_law = atoms[-3].is_sign("∼") and atoms[-2].text == "N" and atoms[-1].inside
        mean = atoms[2] if is_a_sum else atoms[-1].inside[0] if is_a_law else None
        if mean and mean.stem == atoms[0].stem and label(mean.sub + mean.sup) in ("0", "star"):
            means.add((mean.stem, mean.sub, mean.sup))

    def named(atom: TexAtom) -> TexAtom:
        atom = replace(atom, inside=tuple(map(named, atom.inside)), sub=tuple(map(named, atom.sub)))
        for stem, sub, sup in means:
            if atom.stem == stem and sub and atom.sub[:1] == sub:
                return replace(atom, text=f"{atom.text}0", sub=atom.sub[1:][-1:])
            if atom.stem == stem and sup and atom.sup == sup:
                return replace(atom, accents=(*atom.accents, "star"), sup=())
        return replace(atom, sup=tuple(map(named, atom.sup)))

    for formula in formulas if means else ():
        formula.atoms = tuple(map(named, formula.atoms))
    return parts


def _with_pi_as_a_name(parts: list[Sentence | Break]) -> list[Sentence | Break]:
    """Where pi is a probability, it is the constant only in a root or a power of 2 pi."""
    formulas = [f for part in parts if isinstance(part, Sentence) for f in part.formulas]
    laws = (listed(formula.atoms, "∼") for formula in formulas)
    last = (sides[1][-1].inside[-1:] for sides in laws if len(sides) == 2 and sides[1])

    def named(atom: TexAtom) -> TexAtom:
        if (atom.is_group("sqrt") or atom.sup) and label(atom.inside[:2]) == "2pi":
            return atom
        inside, sub, sup = (tuple(map(named, part)) for part in (atom.inside, atom.sub, atom.sup))
        text = "pi_var" if atom.text == "pi" else atom.text
        return replace(atom, text=text, inside=inside, sub=sub, sup=sup)

    if any(atom.stem == "pi" for atoms in last for atom in atoms):
        for formula in formulas:
            formula.atoms = tuple(map(named, formula.atoms))
    return parts


def _with_v_as_a_variance(parts: list[Sentence | Break]) -> list[Sentence | Break]:
    """If it always has an argument, and that is somewhere more than a small letter."""
    formulas = [f for part in parts if isinstance(part, Sentence) for f in part.formulas]
    rows = [row for f in formulas for row in (f.atoms, *(atom.inside for atom in walk(f.atoms)))]
    arguments = [
        following.inside if following.is_group("()", "[]") else ()
        for row in rows
        for atom, following in zip(row, [*row[1:], TexAtom("", "")], strict=False)
        if atom.stem == "V"
    ]
    small = [len(a) == 1 and a[0].text.islower() and not a[0].accents for a in arguments]
    if arguments and all(arguments) and not all(small):
        for formula in formulas:
            formula.atoms = renamed(formula.atoms, "V", "Var")
    return parts


def _is_updated(atoms: Atoms) -> bool:
    """Whether a primed letter is given as the plain one, plus something."""
    first = atoms[0]
    is_a_sum = len(atoms) > 4 and atoms[1].is_sign("=", ":=") and atoms[3].is_sign("+")
    is_a_number = first.text.islower() and first.text not in (*FUNCTION_LETTERS, "y", "u", "phi")
    return is_a_sum and is_a_number and atoms[2] == replace(first, primes=0)


def _with_primed_names(parts: list[Sentence | Break]) -> list[Sentence | Break]:
    """A y' that has a law of its own is a name, and no transpose. So is the a' of a' = a + X."""
    sentences = [part for part in parts if isinstance(part, Sentence)]
    names = {
        formula.atoms[0].stem
        for sentence in sentences
        for at, formula in sentence.placed()
        if formula.atoms[:1] and formula.atoms[0].primes == 1 and formula.atoms[0].kind == "name"
        if prose.COPY.match(sentence.text, at)
        or any(a.is_sign("∼") for a in formula.atoms[1:2])
        or _is_updated(formula.atoms)
    }

    def named(atoms: Atoms) -> Atoms:
        inner = (replace(a, inside=named(a.inside), sup=named(a.sup)) for a in atoms)
        return tuple(
            replace(a, accents=(*a.accents, "prime"), primes=0)
            if a.stem in names and a.primes == 1
            else a
            for a in inner
        )

    for formula in (f for sentence in sentences for f in sentence.formulas if names):
        formula.atoms = named(formula.atoms)
    return parts
