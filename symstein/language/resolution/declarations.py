"""Declarations, and the assumed equations that define a name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from symstein.language.resolution.ends import left_out
from symstein.language.resolution.families import Families, is_a_hierarchy
from symstein.language.resolution.implicit import made_explicit
from symstein.language.resolution.matrix_declarations import enter_sizes, without_matrices
from symstein.language.resolution.variables import (
    Declarations,
    Observation,
    check_dimensions,
    is_a_law,
    tilde_of,
    with_capitals,
)
from symstein.language.syntax.brackets import outermost
from symstein.language.syntax.parser import parse
from symstein.language.syntax.scanner import Token, scan
from symstein.language.syntax.spellings import STATED_INDEPENDENCE
from symstein.language.syntax.tokens import items, spells, whole_names
from symstein.language.syntax.tree import Refusal, Tree, chain, name, number
from symstein.language.syntax.vocabulary import (
    ARITY,
    DECLARATIONS,
    Definition,
    Names,
    is_function_word,
    is_letter,
    is_variable_letter,
)

Item = list[Token]
_LONGEST_SHARED = 30
_IN_NAME = ("NAME", "ACCENT", "LABEL", "UNDER", "NUMBER", "OPEN", "CLOSE")
_NEVER_DEFINED = ("oo", "pi", "V", "regular")


def take_declarations(
    text: str,
    names: Names,
    only: bool = False,
    observation: Observation | None = None,
) -> list[Tree]:
    """Enter the declarations in a list into `names`, and give back its assumptions.

    With `only`, every item is a declaration, and `let` may be left out. With an `observation`,
    this is the setting of a problem: it may give laws and a loss, and an equation that gives a
    name its value is a `let` too.
    """
    sizes: list[tuple[Item, Token]] = []
    plain = list(_without_sets(without_matrices(items(scan(text)), text, names), names, sizes))
    listed = list(_with_keywords(plain, text, only, names))
    if observation:
        listed = made_explicit(listed, names)
    laws = [item for keyword, item in listed if keyword == "~"]
    if observation is None and (late := [item for word, item in listed if word in ("~", "loss")]):
        raise Refusal(
            "a law or a loss is declared once, for the whole problem", late[0][0].position
        )
    families = None
    if observation is None:
        check_dimensions(sizes, names)
    elif laws and is_a_hierarchy(laws, names):
        families = Families(laws, names, observation)
        laws, sizes = families.observed, families.without_trials(sizes)
    elif laws:
        names.spelling = with_capitals(laws, names)
    declared = {
        plain_names(_before_equals(item), names)[0].text: word
        for word, item in listed
        if word in DECLARATIONS
    }
    variables = None
    if observation and (laws or sizes or observation is Observation.NONE or "p" in declared):
        variables = Declarations(laws, sizes, names, declared, observation)
    if families:
        families.enter(declared)
    bodies: dict[str, Item] = {}
    for keyword, item in listed:
        if keyword == "let":
            word, parameters, body = _definition(item, names)
            names.definitions[word], bodies[word] = Definition(parameters, name(word), text), body
        elif keyword in DECLARATIONS:
            _declare(plain_names(item, names), names, keyword)
    enter_sizes([item for keyword, item in listed if not keyword], names)
    others = _with_shared_bounds([item for keyword, item in listed if not keyword], names)
    if observation:
        others = [item for item in others if not _define(item, text, names, bodies)]
    # A body is parsed last, since how it reads depends on the names declared after it too.
    for word, body in bodies.items():
        names.definitions[word] = _with_body(names.definitions[word], body, names)
    for item in (item for keyword, item in listed if keyword == "loss"):
        _, parameters, body = _definition(item, Names(spelling=names.spelling))
        if len(parameters) != 1 or names.loss:
            raise Refusal(
                "there is one loss, of the estimate alone: loss(d) = ...", item[0].position
            )
        names.loss = _with_body(Definition(parameters, name("loss"), text), body, names)
    implied = (
        [parse(item, names) for item in variables.implied] + variables.finish(text)
        if variables
        else []
    )
    assumed = [parse(item, names) for item in others]
    implied = families.finish(text, implied, assumed) if families else implied
    names.left_out += tuple(left_out([*implied, *_positive(names)], assumed, names))
    _check_stated_independence(text, names)
    return [*implied, *assumed]


def _positive(names: Names) -> Iterator[Tree]:
    """The ranges that the parts of any setting have."""
    for word in map(names.letter, ("sigma", "p", "k")):
        yield from [chain(name(word), ">", number(0))] * bool(names.role(word))


def _check_stated_independence(text: str, names: Names) -> None:
    """Variables are independent where each has a law of its own, which names no other."""
    for stated in re.finditer(STATED_INDEPENDENCE, text):
        words = set(re.findall(r"\w+", stated[0])) - {"and", "are", "independent"}
        declared = {law.args[0].text for law in names.laws}
        is_nested = any(law.words & names.hierarchy.keys() for law in names.hierarchy.values())
        if is_nested or not declared or not words <= declared:
            message = "the laws do not make these independent: give each its own law with ~"
            raise Refusal(message, stated.start())


def _without_sets(
    listed: list[Item], names: Names, sizes: list[tuple[Item, Token]]
) -> Iterator[Item]:
    """`a, b in Z` declares two integers, and `X, Y ~ N(0, 1)` two variables.

    Each vector whose dimension is stated goes into `sizes`, with the set.
    """
    waiting: list[Item] = []
    is_declaring = False
    for item in [*listed, []]:
        if item and is_one_name(item):
            waiting.append(item)
            continue
        if spells(item, len(item) - 1, "coordinates") and item[-1].kind == "SET":
            sizes.append(([], item[-1]))
            item = item[: -1 - spells(item, len(item) - 2, "COMMA")]
        if is_a_law(item) and waiting and not is_declaring:
            tilde = tilde_of(item)
            yield from (*(member + item[tilde:] for member in waiting), item)
        elif spells(item, len(item) - 1, "SET") and is_one_name(item[:-1]):
            kind, *bound = item[-1].text.split()
            for member in (*waiting, item[:-1]):
                yield [member[0]._replace(kind="NAME", text=kind, style=""), *member]
                if kind == "vector":
                    sizes.append((member, item[-1]))
                if bound:
                    word = plain_names(member, names)[0].text
                    names.perhaps_positive |= set() if names.role(word) else {word}
                    sign = Token("RELATION", bound[0], item[-1].position)
                    yield [*member, sign, sign._replace(kind="NUMBER", text="0")]
        else:
            yield from filter(None, [*waiting, item])
        waiting, is_declaring = [], bool(item) and item[0].text in DECLARATIONS


def _with_keywords(
    listed: list[Item], source: str, only: bool, names: Names
) -> Iterator[tuple[str, Item]]:
    """Each item, with what it declares: nothing, if it is an assumption."""
    keyword, end, last = "", 0, None
    for item in listed:
        # `vector a, b` declares b too, but a list ends with its line.
        goes_on = "\n" not in source[end : item[0].position].partition(",")[0]
        end = item[-1].position
        if len(item) > 1 and item[0].text in DECLARATIONS and item[1].kind != "RELATION":
            keyword, item, last = item[0].text, item[1:], None
        elif keyword in DECLARATIONS - {"let"} and goes_on and is_one_name(item):
            last = item[0]
        else:
            # No vector shares the bound of a matrix, or of a size.
            is_apart = names.is_matrix(item[0].text) or names.is_size(item[0].text)
            if last and goes_on and _bound_of(item) and not (is_apart and keyword == "vector"):
                message = f"{last.text} could be declared, or share the bound after it: "
                raise Refusal(message + "repeat the one that is meant", last.position)
            keyword, last = "let" if only else "", None
            if spells(item, 0, "loss ( NAME") and not only:
                keyword = "loss"
        yield "~" if is_a_law(item) and keyword in ("", "let") else keyword, item


def _before_equals(item: Item) -> Item:
    return item[: next((i for i, token in outermost(item) if token.text == "=" and i), len(item))]


def _declare(tokens: Item, names: Names, kind: str) -> None:
    role = names.role(tokens[0].text) if len(tokens) == 1 else ""
    # p and k are integers already, and positive; so is x a vector, and sigma a real number.
    is_restated = {"integer": role in ("p", "k"), "real": role not in ("", "p", "k", "u")}
    if kind == "vector" and len(tokens) == 1 and tokens[0].text in names.variables:
        if names.kind(tokens[0].text) == "vector":
            return
    if not (
        names.kind(tokens[0].text) == ("real" if kind == "integer" else kind)
        and is_restated.get(kind, bool(role))
    ):
        names.kinds[_new_name(tokens, names, kind)] = kind
    else:
        names.restated |= {tokens[0].text}


def _bound_of(item: Item) -> Item:
    """The relation and the rest, if the item bounds one name."""
    relations = [i for i, token in outermost(item) if token.kind in ("RELATION", "IN")]
    is_bound = len(relations) == 1 and is_one_name(item[: relations[0]])
    return item[relations[0] :] if is_bound and len(item) <= _LONGEST_SHARED else []


def _with_shared_bounds(items: list[Item], names: Names) -> list[Item]:
    """`a, b > 0` says a > 0 too."""
    completed: list[Item] = []
    bound: Item = []
    for item in reversed(items):
        if is_one_name(item) and is_letter(plain_names(item)[0].text):
            item = item + bound
        else:
            bound = _bound_of(item)
        completed.append(item)
    for first, second in pairwise(items):
        ends_in_name = spells(first, len(first) - 2, "RELATION NAME")
        if ends_in_name and is_one_name(second) and is_letter(second[0].text):
            message = (
                f"{second[0].text} could share the bound before it, or the one after: repeat it"
            )
            raise Refusal(message, second[0].position)
    for second, first in pairwise(completed):
        _check_not_one_range(first, second, names)
    return completed[::-1]


def _check_not_one_range(first: Item, second: Item, names: Names) -> None:
    """`0 < a, b < 1` may put both names in the interval."""
    start, bound = int(spells(first, 0, "MINUS")), _bound_of(second)
    if bound and spells(first, start, "NUMBER RELATION") and is_one_name(first[start + 2 :]):
        one, other = plain_names(first[start + 2 :])[0], plain_names(second)[0]
        is_continued = first[start + 1].text[0] == bound[0].text[0] in "<>"
        if is_continued and one.text != other.text and not names.role(other.text):
            message = (
                f"this could bound {one.text} and {other.text} on both sides, or each on one: "
                "give each its own range, with the name first or in the middle"
            )
            raise Refusal(message, other.position)


def plain_names(tokens: Item, names: Names | None = None) -> Item:
    plain = [token._replace(style="") if token.kind == "NAME" else token for token in tokens]
    return whole_names(plain, Names(spelling=names.spelling) if names else Names())


def is_one_name(item: Item) -> bool:
    if any(token.kind not in _IN_NAME for token in item):
        return False
    return [(t.kind, t.text != "regular") for t in plain_names(item)] == [("NAME", True)]


def _new_name(tokens: Item, names: Names, kind: str) -> str:
    if [token.kind for token in tokens] != ["NAME"]:
        raise Refusal("expected one name here", tokens[-1].position if tokens else 0)
    word, position = tokens[0].text, tokens[0].position
    if word == "oo" or names.role(word) not in ("", "u", "k") or word in names.variables:
        raise Refusal(f"{word} belongs to the model: an assumption can fix its value", position)
    if word in names and not names.kind(word) == kind != "let":
        raise Refusal(f"{word} is already declared", position)
    return word


def _head(tokens: Item, names: Names) -> tuple[Token, tuple[str, ...]] | None:
    """The name and its parameters, if the tokens are d or d(a, b)."""
    first, *brackets = plain_names(tokens, names)
    parameters = tuple(token.text for token in brackets[1::2])
    shape = ["OPEN", *["NAME", "COMMA"] * (len(parameters) - 1), "NAME", "CLOSE"]
    is_head = first.kind == "NAME" and [token.kind for token in brackets] in ([], shape)
    return (first, parameters) if is_head else None


def _definition(item: Item, names: Names) -> tuple[str, tuple[str, ...], Item]:
    """The name, the parameters and the body."""
    equals = next((i for i, token in outermost(item) if token.text == "="), 0)
    if not 0 < equals < len(item) - 1:
        raise Refusal("expected a definition: name = formula", item[0].position)
    word, head = (
        _new_name(plain_names(item[:equals], names)[:1], names, "let"),
        _head(item[:equals], names),
    )
    if head is None:
        raise Refusal("expected the names of parameters, as in d(a, b)", item[1].position)
    if len(set(head[1])) < len(head[1]):
        raise Refusal("two parameters have the same name", item[1].position)
    return word, head[1], item[equals + 1 :]


def _define(item: Item, source: str, names: Names, bodies: dict[str, Item]) -> bool:
    """Take an equation as a `let`, if it gives a name its value."""
    marks = ("RELATION", "IN", "OR", "AND", "FORALL", "TILDE")
    found = [i for i, token in outermost(item) if token.kind in marks]
    if len(found) != 1 or item[found[0]].text != "=" or not 0 < found[0] < len(item) - 1:
        return False
    left, right = item[: found[0]], item[found[0] + 1 :]
    for typed, body in ((left, right), (right, left)):
        label = ("CARET",) * (typed[0].text in names.spelling.noughts)
        if any(token.kind not in (*_IN_NAME, "COMMA", *label) for token in typed):
            continue
        head, used = _head(typed, names), _words_used(body, names, bodies)
        if head and _is_defined_by(head[0].text, head[1], used, names, typed is left):
            word = head[0].text
            names.kinds.pop(word, None)
            names.definitions[word] = Definition(head[1], name(word), source, is_assumed=True)
            bodies[word] = body
            return True
    return False


def _words_used(body: Item, names: Names, bodies: dict[str, Item]) -> set[str]:
    """The names in a formula, and in the abbreviations that it uses."""
    used: set[str] = set()
    waiting = [body]
    while waiting:
        words = {token.text for token in whole_names(waiting.pop(), names) if token.kind == "NAME"}
        words = (words | {word.rpartition("_")[0] for word in words}) - used
        used |= words
        waiting += [bodies[word] for word in words if word in bodies]
    return used


def _is_defined_by(
    word: str, parameters: tuple[str, ...], used: set[str], names: Names, is_first: bool
) -> bool:
    kind, (head, _, label) = names.kind(word), word.rpartition("_")
    is_coordinate = word not in names and names.kind(head) in ("vector", "field", "let")
    is_coordinate &= len(label) == 1 or label.isdigit() or label == "bar"
    is_taken = word in _NEVER_DEFINED or bool(names.role(word)) or is_function_word(word)
    is_taken |= word in names.variables
    is_taken |= kind in ("let", "integer", "positive integer") or names.is_matrix(word)
    if is_taken or (is_coordinate and head) or word in used:
        return False
    has_data = any(names.role(other) in ("x", "u") or other in names.variables for other in used)
    if not is_first:
        # laplacian(h(x)) = c may well say that the left side is constant.
        has_unknown = any(names.kind(other) in ("function", "field") for other in used)
        return kind == "real" and not parameters and has_data and not has_unknown
    if not parameters:
        return (kind == "real" and word != "Q") or has_data
    if kind in ("function", "field"):
        # r(a) = 2*a speaks of one point.
        are_variables = all(
            is_variable_letter(p) or names.role(p) in ("x", "u") for p in parameters
        )
        return are_variables and set(parameters) <= used
    is_new = word not in names and word not in (*ARITY, "R", "B", "Gamma", "Delta")
    is_new |= (word, len(parameters)) == ("beta", 1) or (word == "Q" and names.is_scalar)
    is_new |= word == "phi" and "Phi" not in used and all(map(is_variable_letter, parameters))
    return is_new and len(set(parameters)) == len(parameters) and set(parameters) <= used


def _with_body(definition: Definition, body: Item, names: Names) -> Definition:
    # Inside the body a parameter is a plain variable, whatever its name means outside.
    scope = names.copy() if definition.parameters else names
    for parameter in definition.parameters:
        if names.kind(parameter) != "vector":
            scope.definitions.pop(parameter, None)
            scope.kinds[parameter] = "real"
    return replace(definition, body=parse(body, scope))
