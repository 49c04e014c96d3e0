"""What each token is in its context: a subscripted name, a function, a differential."""

import re
from collections.abc import Iterator

from symstein.language.brackets import STARTS_OPERAND, mates, outermost, pair_bars
from symstein.language.scanner import Token
from symstein.language.syntax import Refusal
from symstein.language.vocabulary import (
    ALIASES,
    ARITY,
    DECLARATIONS,
    FUNCTION_ALIASES,
    GREEK,
    MODELS,
    OPERATORS,
    UNSUPPORTED,
    Names,
)

_NOTHING = Token("", "", 0)
_WORDS = {*ARITY, *FUNCTION_ALIASES, *GREEK, *UNSUPPORTED, *DECLARATIONS, "oo"}
_EXPECTATIONS = ("𝔼", "𝔼_theta", "E_theta")
_WITH_TWO_ARGUMENTS = {"gamma": "lowergamma", "Gamma": "uppergamma", "beta": "beta", "B": "beta"}


def items(tokens: list[Token]) -> list[list[Token]]:
    """Split a list of assumptions or declarations at its commas, line ends and `and`s."""
    mates(tokens)
    outer = list(outermost(tokens))
    separators = {"COMMA", "SEMI", "NEWLINE"}
    if all(token.kind not in ("OR", "FORALL") for _, token in outer):
        separators.add("AND")
    cuts = [
        i for i, token in outer if token.kind in separators and _at(tokens, i + 1).kind != "FORALL"
    ]
    parts = (tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True))
    return [part for part in map(trimmed, parts) if part]


def trimmed(tokens: list[Token]) -> list[Token]:
    """Without line ends, and without the punctuation of the sentence around the formula."""
    kept = [token for token in tokens if token.kind != "NEWLINE"]
    return kept[:-1] if kept and kept[-1].kind in ("COMMA", "STOP", "SEMI") else kept


def _at(tokens: list[Token], i: int) -> Token:
    return tokens[i] if 0 <= i < len(tokens) else _NOTHING


def _spells(tokens: list[Token], i: int, pattern: str) -> bool:
    """Whether the tokens from i on have these kinds or texts; a bar separates alternatives."""
    return all(
        not {_at(tokens, j).kind, _at(tokens, j).text}.isdisjoint(wanted.split("|"))
        for j, wanted in enumerate(pattern.split(), i)
    )


def whole_names(tokens: list[Token], names: Names) -> list[Token]:
    """One token for each name, with its accent and subscript."""
    tokens = _without_idle_braces(list(_single_letters(tokens, names)))
    joined: list[Token] = []
    i = 0
    while i < len(tokens):
        token, last = tokens[i], _at(joined, len(joined) - 1)
        i += 1
        if token.kind == "NAME" and last.kind == "ACCENT":
            joined[-1] = Token("NAME", f"{token.text}_{last.text}", last.position)
        elif token.kind == "UNDER" and last.kind == "NAME" and last.text != "chi":
            subscript, i = _subscript(tokens, i)
            joined[-1] = Token("NAME", f"{last.text}_{subscript}", last.position)
        elif token.kind == "UNDER" and last.text == "|" and _at(tokens, i).text == "2":
            i += 1
        else:
            joined.append(token)
    return joined


def _single_letters(tokens: list[Token], names: Names) -> Iterator[Token]:
    """In LaTeX a short run of letters that is no word is a product."""
    for i, token in enumerate(tokens):
        word = token.text
        is_run = token.style == "letters" and len(word) <= 3 and word.isalpha()
        is_word = word in _WORDS or word in names
        if is_run and not is_word and not _spells(tokens, i - 2, "UNDER {"):
            for offset, letter in enumerate(word):
                yield Token("NAME", ALIASES.get(letter, letter), token.position + offset, "letters")
        else:
            yield token


def _without_idle_braces(tokens: list[Token]) -> list[Token]:
    """Drop the braces around a single token, unless they hold an exponent or half a fraction."""
    idle = {
        j
        for i in range(len(tokens))
        if _spells(tokens, i, "{ OPEN|CLOSE|BAR }") and tokens[i + 1].text not in "{}"
        for j in (i, i + 2)
    }
    tokens = [token for i, token in enumerate(tokens) if i not in idle]
    closing = mates(tokens)
    needed = {i + 1 for i, token in enumerate(tokens) if token.kind in ("FRAC", "CARET")}
    needed |= {closing[i] + 1 for i in needed if i in closing and tokens[i - 1].kind == "FRAC"}
    needed |= {i + 1 for i, token in enumerate(tokens) if token.text == "sqrt"}
    idle = set()
    for i, j in closing.items():
        inside = [t for t in tokens[i + 1 : j] if t.text not in ("{", "}") and t.kind != "ACCENT"]
        if tokens[i].text == "{" and i not in needed and len(inside) == 1:
            idle |= {i, j}
    return [token for i, token in enumerate(tokens) if i not in idle]


def _subscript(tokens: list[Token], i: int) -> tuple[str, int]:
    if _spells(tokens, i, "NAME|NUMBER") and tokens[i].text.isalnum():
        return tokens[i].text, i + 1
    end = i + 1
    while _spells(tokens, end, "NAME|NUMBER") and tokens[end].text.isalnum():
        end += 1
    if _spells(tokens, i, "{") and _spells(tokens, end, "}") and end > i + 1:
        return "".join(token.text for token in tokens[i + 1 : end]), end + 1
    raise Refusal("a subscript is made of letters and digits", tokens[i - 1].position)


def classify(tokens: list[Token], names: Names, is_model: bool = False) -> list[Token]:
    """The tokens as the grammar takes them."""
    tokens = pair_bars(list(_notations(whole_names(tokens, names), names)))
    closing = mates(tokens)
    classified = []
    for i, token in enumerate(tokens):
        if token.kind == "NAME":
            names_model = token.text in MODELS and (
                _at(tokens, i - 1).kind == "SEMI" or (is_model and i == 0)
            )
            if names_model and _spells(tokens, i + 1, "("):
                token = token._replace(kind="FUNCTION")
            else:
                token = _role(tokens, i, closing, names)
        elif token.kind in ("OPEN", "CLOSE") and token.text in "|⟨⟩":
            token = token._replace(kind=f"{token.kind}_{'BAR' if token.text == '|' else 'ANGLE'}")
        classified.append(token)
    return classified


def _notations(tokens: list[Token], names: Names) -> Iterator[Token]:
    """Recognise what is spelt with several tokens."""
    i = open_integrals = 0
    while i < len(tokens):
        token, length = tokens[i], 1
        open_integrals += token.kind == "INTEGRAL"
        if _spells(tokens, i, "FRAC { d|PARTIAL } { d|PARTIAL NAME|BAR|OPEN"):
            yield token._replace(kind="DERIVATIVE")
            token, length = tokens[i + 4], 6
        elif _spells(tokens, i, "OPEN d|PARTIAL SLASH d|PARTIAL NAME|BAR|OPEN"):
            yield token._replace(kind="DERIVATIVE")
            length = 4
        elif open_integrals and _spells(tokens, i, "d NAME"):
            open_integrals -= 1
            token, length = tokens[i + 1]._replace(kind="DIFFERENTIAL"), 2
        elif open_integrals and re.fullmatch("d[a-z]", token.text):
            open_integrals -= 1
            token = token._replace(kind="DIFFERENTIAL", text=token.text[1])
        elif _spells(tokens, i, "chi CARET|UNDER") and "chi" not in names:
            token = token._replace(kind="CHI") if _is_chi_squared(tokens, i) else token
        elif _spells(tokens, i, "COMMA FORALL"):
            token, length = tokens[i + 1], 2
        elif token.text.endswith("_bar") and names.kind(token.text[:-4]) == "vector":
            yield from (token._replace(text="mean"), Token("OPEN", "(", token.position))
            yield token._replace(text=token.text[:-4])
            token = Token("CLOSE", ")", token.position)
        elif token.kind == "NAME" and _is_callable(token.text, names):
            while _spells(tokens, i + length, "PRIME"):
                length += 1
            token = token._replace(text=token.text + "'" * (length - 1))
        yield token
        i += length


def _is_chi_squared(tokens: list[Token], i: int) -> bool:
    return any(
        _spells(tokens, i + 1, form) for form in ("UNDER", "CARET 2 UNDER", "CARET { 2 } UNDER")
    )


def _is_callable(name: str, names: Names) -> bool:
    """An unknown or defined function, or a coordinate of an unknown field."""
    is_coordinate = name not in names and names.kind(name.rpartition("_")[0]) == "field"
    return is_coordinate or names.takes_arguments(name) or (name == "Q" and name not in names)


def _role(tokens: list[Token], i: int, closing: dict[int, int], names: Names) -> Token:
    """Whether a name is a function, an operator without brackets, or a plain name."""
    token, following = tokens[i], _at(tokens, i + 1)
    word = token.text.rstrip("'")
    has_brackets = following.kind == "OPEN" and following.text not in "|⟨"
    if _is_callable(word, names):
        raised = any(_spells(tokens, i + 1, f"CARET {n} (") for n in ("NUMBER", "{ NUMBER }"))
        return token._replace(kind="FUNCTION") if has_brackets or raised else token
    if word in names:
        # A formula in x may be written with or without its argument.
        is_at_x = word in names.definitions and _spells(tokens, i + 1, "( x )")
        return token._replace(kind="FUNCTION") if is_at_x else token
    if word in UNSUPPORTED and following.kind in STARTS_OPERAND:
        raise Refusal(f"{word} is not among the functions of the language", token.position)
    if token.style == "letters" and word == "e" and following.kind == "CARET":
        return token._replace(kind="EULER")
    if word in _EXPECTATIONS or (word == "E" and following.kind == "OPEN"):
        is_round = following.text == "(" and (word != "E" or token.style == "letters")
        if is_round and _spells(tokens, closing[i + 1] + 1, "CARET|PRIME|TRANSPOSE"):
            message = "this could mean E[(...)^n] or E[...]^n: use square brackets"
            raise Refusal(message, token.position)
        return token._replace(kind="FUNCTION" if has_brackets else "OPERATOR", text="E")
    function = (
        "Δ" if (word, token.style) == ("Delta", "greek") else FUNCTION_ALIASES.get(word, word)
    )
    if not has_brackets:
        is_operator = function in OPERATORS or function == "Δ"
        if is_operator and following.kind in STARTS_OPERAND:
            return token._replace(kind="OPERATOR", text=function)
        return token
    if function == "sqrt" and following.text == "[" and _spells(tokens, closing[i + 1] + 1, "{"):
        return token._replace(kind="ROOT")
    inside = {token.kind for _, token in outermost(tokens[i + 2 : closing[i + 1]])}
    if word in ("I", "ones") and "RELATION" in inside:
        function = "ind"
    elif word == "R" and _spells(tokens, i + 2, "theta COMMA"):
        return token._replace(kind="RISK")
    elif word in _WITH_TWO_ARGUMENTS and "COMMA" in inside and (word != "gamma" or token.style):
        function = _WITH_TWO_ARGUMENTS[word]
    elif word == "Gamma":
        function = "gamma"
    elif token.style == "greek" and word in _WITH_TWO_ARGUMENTS:
        return token
    if function in ARITY or inside & {"COMMA", "SEMI"}:
        return token._replace(kind="FUNCTION", text=function)
    return token
