"""The declarations that a page leaves out because its type or its setting makes them plain."""

from collections.abc import Iterator, Sequence

from symstein.language.resolution.means import has_residual
from symstein.language.resolution.scope import Facts
from symstein.language.syntax.tree import Tree
from symstein.language.syntax.vocabulary import INDICES, VECTOR_ROLES, Names, is_letter

# The arguments of each function that a writer takes to be whole.
_WHOLE_ARGUMENTS = {
    "chi2": slice(1),
    "sum": slice(2, None),
    "Binomial": slice(1),
    **dict.fromkeys(("factorial", "binomial", "gamma"), slice(None)),
}


def evident_declarations(names: Names, facts: Facts, trees: Sequence[Tree]) -> Iterator[str]:
    """`trees` are the claims and assumptions, after a first reading."""
    bodies = (each.body for each in (*names.definitions.values(), names.loss) if each)
    counted = {word for tree in (*trees, *names.laws, *bodies) for word in _counted(tree)}
    for word in _dimensions_of_nothing(names, facts):
        if word in names.spelling.named and word not in (*counted, *names.restated):
            yield f"real {word}"
    for word in sorted(names.spelling.bold & facts.words):
        is_free = word not in names and not names.role(word) and names.kind(word) == "real"
        is_part = word.rpartition("_")[2] in (*INDICES, "bar") or word.partition("_")[0] in names
        if is_free and not is_part and is_letter(word) and word[0].islower():
            yield f"vector {word}"


def _dimensions_of_nothing(names: Names, facts: Facts) -> Iterator[str]:
    """A page with a setting of its own has no u and no x unless it says so."""
    has_own_setting = bool(names.laws or names.sizes)
    if has_own_setting and names.role("k") == "k" and not has_residual(names, facts):
        yield "k"
    laws = (names.observation, *names.variables.values(), *names.hierarchy.values())
    has_vectors = any(law and law.is_vector for law in laws) or any(
        names.role(word) in VECTOR_ROLES or names.kind(word) in ("vector", "field")
        for word in facts.words
    )
    if names.laws and names.role("p") == "p" and not (has_vectors or names.sizes):
        yield "p"


def _counted(tree: Tree) -> Iterator[str]:
    """The names that stand where a count does: as degrees of freedom, an exponent or a rank."""
    for part in tree.walk():
        whole: Sequence[Tree] = ()
        if part.op == "call":
            whole = part.args[_WHOLE_ARGUMENTS.get(part.text, slice(0))]
        elif part.op == "pow":
            whole = part.args[1:]
        elif part.op == "chain" and any(side.bare.text in ("rank", "tr") for side in part.args):
            whole = part.args
        yield from (each.text for arg in whole for each in arg.walk() if each.op == "name")
