"""With no loss declared, what is estimated is the mean of the observation, if that is plain."""

from symstein.language.syntax.tree import GIVEN, Refusal, Tree
from symstein.language.syntax.vocabulary import INDICES, Names

_LINEAR = ("mean", "sum")


def check_the_mean_is_meant(names: Names, observation: str, mean: Tree, rule: Tree) -> None:
    """`mean` is the first parameter of the observation's law."""
    parameters = names.words_in(mean) - {"ones", *INDICES}
    is_for_another = _said_to_estimate(rule, names) - parameters
    words = names.words_in(rule)
    ignores_the_data = observation not in words and not words.isdisjoint(names.variables)
    if (
        is_for_another
        or ignores_the_data
        or _has_a_rival(mean.bare, parameters, observation, names)
    ):
        message = "it is not plain what is estimated here: declare loss(d) = ..."
        raise Refusal(message, rule.position)


def common_mean(names: Names, rule: Tree) -> Tree | None:
    """That of a normal sample, for a rule that is linear in it. Another may be for its variance."""
    mean = names.observation.parameters[0] if names.observation else None
    if mean is None or (mean.op, mean.text) != ("call", "vec") or mean.args[0].op != "name":
        return None
    x, is_shared = names.letter("x"), mean.args[0].text.rpartition("_")[2] not in INDICES
    bodies = (
        names.definitions[word].body for word in names.words_in(rule) & names.definitions.keys()
    )
    parts = (part for tree in (rule, *bodies) for part in tree.walk())
    curved = (p for p in parts if p.op in ("pow", "norm", "call", "over") and p.text not in _LINEAR)
    is_linear = not any(x in names.words_in(part) for part in curved)
    factors = ([x in names.words_in(each) for each in p.args] for p in rule.walk() if p.op == "mul")
    is_linear &= all(sum(each) <= 1 for each in factors)
    return mean.args[0] if is_shared and is_linear else None


def _has_a_rival(mean: Tree, parameters: set[str], observation: str, names: Names) -> bool:
    """In N(a*theta, 1) a rule may well be for theta. One for the b of Z*b has another length."""
    if mean.op == "name":
        return False
    if names.kind(observation) != "vector":
        return bool(parameters)
    is_plain = mean.op == "call" and mean.text == "vec" and mean.args[0].bare.op == "name"
    vectors = (word for word in parameters if names.kind(word) == "vector")
    return not is_plain and any(not names.sizes_of(word) for word in vectors)


def _said_to_estimate(rule: Tree, names: Names) -> set[str]:
    """The parameter that a rule shows by its hat, or of which it is a posterior mean."""
    rule = rule.bare
    if (rule.op, rule.text) == ("call", GIVEN) and rule.args[0].text == "E":
        return {rule.args[0].args[0].bare.text} & names.hierarchy.keys()
    head, _, label = (rule.args[0].bare if rule.op == "pow" else rule).text.partition("_")
    is_a_parameter = (
        names.is_in_a_law(head) and names.role(head) != "x" and head not in names.hierarchy
    )
    return {head} if label.startswith("hat") and is_a_parameter else set()
