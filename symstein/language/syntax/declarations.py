"""Declarations, and the names that a text mentions."""

from dataclasses import replace

from symstein.language.syntax.brackets import outermost
from symstein.language.syntax.parser import parse
from symstein.language.syntax.scanner import Token
from symstein.language.syntax.tokens import whole_names
from symstein.language.syntax.tree import Refusal, name
from symstein.language.syntax.vocabulary import DECLARATIONS, RESERVED, Definition, Names, is_letter

_LONGEST_SHARED = 30
_IN_NAME = ("NAME", "ACCENT", "UNDER", "NUMBER", "OPEN", "CLOSE")


def take_declarations(
    items: list[list[Token]], source: str, names: Names, only: bool = False
) -> list[list[Token]]:
    """Enter the declarations among the items into `names`, and give back the other items.

    With `only`, every item is a declaration, and `let` may be left out.
    """
    others, bodies, keyword = [], {}, ""
    end = 0
    for item in items:
        # `vector a, b` declares b too, but a list ends with its line.
        goes_on = "\n" not in source[end : item[0].position].partition(",")[0]
        end = item[-1].position
        if len(item) > 1 and item[0].text in DECLARATIONS and item[1].kind != "RELATION":
            keyword, item = item[0].text, item[1:]
        elif keyword in ("", "let") or not (goes_on and _is_one_name(item)):
            keyword = "let" if only else ""
        if keyword == "let":
            word, parameters, body = _definition(item, names)
            names.definitions[word], bodies[word] = Definition(parameters, name(word), source), body
        elif keyword:
            word = _new_name(_plain_names(item), names, keyword)
            # p and k are integers already, and positive.
            if (keyword, word) not in (("integer", "p"), ("integer", "k")):
                names.kinds[word] = keyword
        else:
            others.append(item)
    # A body is parsed last, since how it reads depends on the names declared after it too.
    for word, body in bodies.items():
        names.definitions[word] = _with_body(names.definitions[word], body, names)
    return _with_shared_bounds(others)


def _with_shared_bounds(items: list[list[Token]]) -> list[list[Token]]:
    """`a, b > 0` says a > 0 too."""
    completed: list[list[Token]] = []
    bound: list[Token] = []
    for item in reversed(items):
        relations = [i for i, token in outermost(item) if token.kind in ("RELATION", "IN")]
        if _is_one_name(item) and is_letter(_plain_names(item)[0].text):
            item = item + bound
        else:
            is_bound = len(relations) == 1 and _is_one_name(item[: relations[0]])
            bound = item[relations[0] :] if is_bound and len(item) <= _LONGEST_SHARED else []
        completed.append(item)
    return completed[::-1]


def _plain_names(tokens: list[Token]) -> list[Token]:
    return whole_names([token._replace(style="") for token in tokens], Names())


def _is_one_name(item: list[Token]) -> bool:
    if any(token.kind not in _IN_NAME for token in item):
        return False
    return [(t.kind, t.text != "regular") for t in _plain_names(item)] == [("NAME", True)]


def _new_name(tokens: list[Token], names: Names, kind: str) -> str:
    if [token.kind for token in tokens] != ["NAME"]:
        raise Refusal("expected one name here", tokens[-1].position if tokens else 0)
    _, word, position, _ = tokens[0]
    is_restated = names.kind(word) == kind != "let" or (kind == "integer" and word in ("p", "k"))
    if word in RESERVED and not is_restated:
        raise Refusal(f"{word} belongs to the model: an assumption can fix its value", position)
    if word in names and not is_restated:
        raise Refusal(f"{word} is already declared", position)
    return word


def _definition(item: list[Token], names: Names) -> tuple[str, tuple[str, ...], list[Token]]:
    """The name, the parameters and the body."""
    equals = next((i for i, token in outermost(item) if token.text == "="), 0)
    if not 0 < equals < len(item) - 1:
        raise Refusal("expected a definition: name = formula", item[0].position)
    head = _plain_names(item[:equals])
    word, brackets = _new_name(head[:1], names, "let"), head[1:]
    parameters = tuple(token.text for token in brackets[1::2])
    shape = ["OPEN", *["NAME", "COMMA"] * (len(parameters) - 1), "NAME", "CLOSE"]
    if brackets and [token.kind for token in brackets] != shape:
        raise Refusal("expected the names of parameters, as in d(a, b)", brackets[0].position)
    if len(set(parameters)) < len(parameters):
        raise Refusal("two parameters have the same name", brackets[0].position)
    return word, parameters, item[equals + 1 :]


def _with_body(definition: Definition, body: list[Token], names: Names) -> Definition:
    # Inside the body a parameter is a plain variable, whatever its name means outside.
    scope = names.copy() if definition.parameters else names
    for parameter in definition.parameters:
        scope.definitions.pop(parameter, None)
        scope.kinds[parameter] = "vector" if names.kind(parameter) == "vector" else "real"
    return replace(definition, body=parse(body, scope))


def mentioned(tokens: list[Token], names: Names) -> set[str]:
    """The names in a text, less those that it defines or integrates over."""
    words = [token.text for token in whole_names(tokens, names)]
    triples = list(zip(["", *words], words, [*words[1:], ""], strict=False))
    is_integral = any(token.kind == "INTEGRAL" for token in tokens)
    own = {
        word
        for before, word, after in triples
        if before in DECLARATIONS - {"vector"}
        or (before == "d" and is_integral)
        or (before, word, after) == (",", "u", ",")
    }
    # |u| is the residual, even beside an integral over another u.
    return set(words) - own | {"u" for triple in triples if triple == ("|", "u", "|")}
