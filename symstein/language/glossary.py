"""The words in which a reading describes each name."""

from collections.abc import Iterator, Mapping

from symstein.language.resolution.terms import described
from symstein.language.syntax.text import write_text
from symstein.language.syntax.tree import name, with_squares
from symstein.language.syntax.vocabulary import Names

_KINDS = {
    "real": "real number",
    "integer": "integer",
    "positive integer": "positive integer",
    "random": "random, and independent of the others",
    "vector": "fixed vector in R^{p}",
    "function": "unknown smooth function",
    "potential": "unknown smooth function of {x}",
    "field": "unknown smooth vector field",
}
_STANDARD = {
    "x": "observation in R^{p}",
    "theta": "mean of {x}, in R^{p}",
    "ones": "all-ones vector in R^{p}",
    "u": "residual in R^{k}",
    "p": "positive integer",
    "k": "positive integer",
    "sigma": "positive scale",
}
_ADJECTIVES = {
    "symmetric": "symmetric ",
    "projection": "orthogonal projection ",
    "orthogonal": "orthogonal ",
}
_OF_A_SCALAR = {"x": "observation", "theta": "mean of {x}"}


def describe(met: Mapping[str, str], names: Names) -> Iterator[tuple[str, str]]:
    for word, meaning in _meanings(met, names):
        yield write_text(with_squares(name(word), names.squares)), meaning


def _meanings(met: Mapping[str, str], names: Names) -> Iterator[tuple[str, str]]:
    for word, kind in met.items():
        if kind == "let":
            definition = names.definitions[word]
            head = f"{word}({', '.join(definition.parameters)})" if definition.parameters else word
            yield head, f"stands for {write_text(with_squares(definition.body, names.squares))}"
        elif word in names.hierarchy and kind != "x":
            yield word, "random vector" if names.hierarchy[word].is_vector else "random variable"
        elif sizes := names.sizes_of(word):
            shape = described((sizes[0], "".join(sizes[1:])))
            yield word, f"fixed {_ADJECTIVES.get(kind, '')}{shape.removeprefix('a ')}"
        elif kind in _STANDARD:
            yield (
                word,
                (_OF_A_SCALAR if names.is_scalar else {})
                .get(kind, _STANDARD[kind])
                .format(**names.letters),
            )
        elif (word, kind) == ("e", "real"):
            yield word, "real number (Euler's number is exp(1))"
        else:
            yield word, _KINDS[kind].format(**names.letters)
