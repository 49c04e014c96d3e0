"""Letters that a page uses in a usual sense, and does not declare."""

from collections.abc import Iterator, Sequence

from symstein.language.resolution.families import COUNTS, links
from symstein.language.resolution.means import has_residual
from symstein.language.resolution.scope import Facts
from symstein.language.syntax.tree import Tree
from symstein.language.syntax.vocabulary import VECTOR_ROLES, Names

# The arguments of each function that a writer takes to be whole.
_WHOLE_ARGUMENTS = {
    "chi2": slice(1),
    "sum": slice(2, None),
    "Binomial": slice(1),
    **dict.fromkeys(("factorial", "binomial", "gamma"), slice(None)),
}
_DIMENSIONS = frozenset("dkmnqDJKMN")


def like_the_dimension(names: Names, facts: Facts, assumed: Sequence[Tree]) -> frozenset[str]:
    """A page that never names the dimension may well mean it by another of the usual letters.
    A proof cannot use that, and a witness must agree with it."""
    if names.letter("p") in names.spelling.named or names.dimension or names.is_scalar:
        return frozenset()
    in_laws = {part.text for law in names.laws for part in law.walk()}
    compared = [link for tree in assumed for link in links(tree)]
    explained = {word for link in compared if link[1] == "=" for word in link}
    explained |= {word for word, _, end in compared if end in ("0", "1")}
    return frozenset(
        word
        for word in _DIMENSIONS & facts.words - in_laws - explained
        if (word not in names or names.kind(word) == "integer")
        and (not names.role(word) or (names.role(word) == "k" and not has_residual(names, facts)))
    )


def evident_declarations(names: Names, facts: Facts, trees: Sequence[Tree]) -> Iterator[str]:
    """`trees` are the claims and assumptions, after a first reading."""
    bodies = (each.body for each in (*names.definitions.values(), names.loss) if each)
    counted = {word for tree in (*trees, *names.laws, *bodies) for word in _counted(tree)}
    for word in _dimensions_of_nothing(names, facts):
        if word in names.spelling.named and word not in (*counted, *names.restated):
            yield f"real {word}"


def has_its_own_k(names: Names, facts: Facts) -> bool:
    """Whether k is an integer like any other, as it is when declared one or beside a count, and
    is the size of nothing."""
    is_a_size = has_residual(names, facts) or names.is_size("k") or names.is_in_a_law("k")
    is_whole = "k" in names.restated & names.spelling.named
    return is_whole and names.role("k") == "k" and not is_a_size


def range_of_k(names: Names, trees: Sequence[Tree]) -> tuple[list[str], bool]:
    """What its setting says of such a k; and whether its writer may have meant it to start at 1."""
    chains = (part for tree in trees for part in tree.walk() if part.op == "chain")
    lows = (low for chain in chains for low, _, high in links(chain) if high == "k")
    is_bounded = any(low.lstrip("-").isdigit() for low in lows)
    is_a_count = any(law.family in COUNTS for law in names.hierarchy.values())
    return ["integer k", *["k >= 0"] * (is_a_count and not is_bounded)], not is_bounded


def _dimensions_of_nothing(names: Names, facts: Facts) -> Iterator[str]:
    """A page with a setting of its own has no u and no x unless it says so."""
    if (names.laws or names.sizes) and names.role("k") == "k" and not has_residual(names, facts):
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
