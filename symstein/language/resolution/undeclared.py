"""Letters that a page uses in a usual sense, and does not declare."""

from collections.abc import Iterator, Sequence

from symstein.language.resolution.families import COUNTS, links
from symstein.language.resolution.means import has_residual
from symstein.language.resolution.scope import Facts
from symstein.language.syntax.tree import Tree, name, number, wrap
from symstein.language.syntax.vocabulary import VECTOR_ROLES, Names

# The arguments of each function that a writer takes to be whole.
_WHOLE_ARGUMENTS = {
    "chi2": slice(1),
    "sum": slice(2, None),
    "Binomial": slice(1),
    **dict.fromkeys(("factorial", "binomial", "gamma"), slice(None)),
}
_DIMENSIONS = frozenset("dkmnqDJKMN")


def usual_values(names: Names, facts: Facts, assumed: Sequence[Tree]) -> dict[str, Tree]:
    """What a letter may stand for. A proof cannot use that, and a witness must agree with it."""
    dimension = name(names.letter("p"))
    usual = dict.fromkeys(sorted(_like_the_dimension(names, facts, assumed)), dimension)
    counts = (law for law in names.hierarchy.values() if law.family in COUNTS[1:])
    chances = {law.parameters[1].text for law in counts}
    is_related = any({"p", "q"} <= {part.text for part in tree.walk()} for tree in assumed)
    if "p" in chances and "q" not in (*chances, *names.kinds, *names.definitions):
        usual |= {} if is_related else {"q": wrap("add", number(1), wrap("neg", name("p")))}
    return usual


def _like_the_dimension(names: Names, facts: Facts, assumed: Sequence[Tree]) -> frozenset[str]:
    """A page that never names the dimension may well mean it by another of the usual letters."""
    if names.letter("p") in names.spelling.named or names.dimension or names.is_scalar:
        return frozenset()
    in_laws = {part.text for law in names.laws for part in law.walk()}
    compared = (link for tree in assumed for link in links(tree))
    small = {word for word, operator, end in compared if operator == "=" or end in ("0", "1")}
    return frozenset(
        word
        for word in _DIMENSIONS & facts.words - in_laws - small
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


def _dimensions_of_nothing(names: Names, facts: Facts) -> Iterator[str]:
    """A page with a setting of its own has no u and no x unless it says so."""
    if names.role("k") == "k" and not has_residual(names, facts):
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
