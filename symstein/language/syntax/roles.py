"""What each token is in its context: a function, an operator, a differential."""

import re
from collections.abc import Iterator

from symstein.language.syntax.brackets import STARTS_OPERAND, mates, outermost, pair_bars
from symstein.language.syntax.scanner import Token
from symstein.language.syntax.tokens import spells, token_at, whole_names
from symstein.language.syntax.tree import Refusal
from symstein.language.syntax.vocabulary import (
    ARITY,
    FUNCTION_ALIASES,
    MODELS,
    OPERATORS,
    UNSUPPORTED,
    Names,
)

_EXPECTATIONS = ("𝔼", "𝔼_theta", "E_theta")
_WITH_TWO_ARGUMENTS = {"gamma": "lowergamma", "Gamma": "uppergamma", "beta": "beta", "B": "beta"}


def classify(tokens: list[Token], names: Names, is_model: bool = False) -> list[Token]:
    """The tokens as the grammar takes them."""
    tokens = pair_bars(list(_notations(_leibniz(whole_names(tokens, names), names), names)))
    closing = mates(tokens)
    classified = []
    for i, token in enumerate(tokens):
        if token.kind == "NAME":
            names_model = token.text in MODELS and (
                token_at(tokens, i - 1).kind == "SEMI" or (is_model and i == 0)
            )
            if names_model and spells(tokens, i + 1, "("):
                token = token._replace(kind="FUNCTION")
            else:
                token = _role(tokens, i, closing, names)
        elif token.kind == "DIFFERENTIAL" and spells(tokens, i + 1, "("):
            message = "an integral is over a plain variable: write * if this is a product"
            raise Refusal(message, token.position)
        elif token.kind in ("OPEN", "CLOSE") and token.text in "|⟨⟩":
            token = token._replace(kind=f"{token.kind}_{'BAR' if token.text == '|' else 'ANGLE'}")
        classified.append(token)
    return classified


def _notations(tokens: list[Token], names: Names) -> Iterator[Token]:
    """Recognise what is spelt with several tokens."""
    i = open_integrals = 0
    awaits_upper_end = False
    while i < len(tokens):
        token, length = tokens[i], 1
        open_integrals += token.kind == "INTEGRAL"
        is_upper_end = awaits_upper_end and token.kind in ("CARET", "TRANSPOSE")
        awaits_upper_end = token.kind in ("INTEGRAL", "SUM") or (
            awaits_upper_end and not is_upper_end
        )
        if _is_letter_t(token) and (is_upper_end or not _operand_at(tokens, i + 1)):
            yield token._replace(kind="CARET")
            token = token._replace(kind="NAME", text="T")
        elif spells(tokens, i, "FRAC { PARTIAL } { PARTIAL NAME|BAR|OPEN"):
            yield token._replace(kind="DERIVATIVE")
            token, length = tokens[i + 4], 6
        elif spells(tokens, i, "OPEN d|PARTIAL SLASH d|PARTIAL NAME|BAR|OPEN"):
            yield token._replace(kind="DERIVATIVE")
            length = 4
        elif spells(tokens, i, "OPEN d SLASH NAME CLOSE") and _is_differential(tokens[i + 3]):
            yield from (token._replace(kind="DERIVATIVE"), token)
            token, length = tokens[i + 3]._replace(text=tokens[i + 3].text[1]), 4
        elif open_integrals and spells(tokens, i, "d NAME") and not spells(tokens, i, "d d NAME"):
            open_integrals -= 1
            token, length = tokens[i + 1]._replace(kind="DIFFERENTIAL"), 2
        elif open_integrals and _is_differential(token):
            open_integrals -= 1
            token = token._replace(kind="DIFFERENTIAL", text=token.text[1])
        elif spells(tokens, i, "chi CARET|UNDER") and "chi" not in names:
            token = token._replace(kind="CHI") if _is_chi_squared(tokens, i) else token
        elif spells(tokens, i, "COMMA FORALL"):
            token, length = tokens[i + 1], 2
        elif token.text.endswith("_bar") and names.kind(token.text[:-4]) == "vector":
            yield from (token._replace(text="mean"), Token("OPEN", "(", token.position))
            yield token._replace(text=token.text[:-4])
            token = Token("CLOSE", ")", token.position)
        elif token.kind == "NAME" and _is_callable(token.text, names):
            while spells(tokens, i + length, "PRIME"):
                length += 1
            token = token._replace(text=token.text + "'" * (length - 1))
        yield token
        i += length


def _operand_at(tokens: list[Token], i: int) -> bool:
    return token_at(tokens, i).kind in STARTS_OPERAND and not spells(tokens, i, "d NAME")


def _leibniz(tokens: list[Token], names: Names) -> list[Token]:
    """Put the argument of (dh/dx)(x) after h, and see the d of a derivative as its partial sign."""
    tokens, closing = list(tokens), mates(tokens)
    for i in range(len(tokens)):
        if spells(tokens, i, "FRAC { d") and spells(
            tokens, closing[i + 1] + 1, "{ d NAME|BAR|OPEN"
        ):
            for j in (i + 2, closing[i + 1] + 2) if "d" not in names else ():
                tokens[j] = tokens[j]._replace(kind="PARTIAL")
    for i in range(len(tokens)):
        is_applied = spells(tokens, i, "FRAC { PARTIAL NAME } { PARTIAL NAME } ( NAME )")
        # Only at its own variable: (dr/dt)(s) is not the derivative of r(s) in t.
        if is_applied and tokens[i + 7].text.partition("_")[0] == tokens[i + 10].text:
            tokens[i + 4 : i + 12] = tokens[i + 9 : i + 12] + tokens[i + 4 : i + 9]
    return tokens


def _is_letter_t(token: Token) -> bool:
    """^T is a transpose only where a vector may follow."""
    return token.kind == "TRANSPOSE" and token.text.strip("^{} ") == "T"


def _is_differential(token: Token) -> bool:
    return token.kind == "NAME" and re.fullmatch("d[a-z]", token.text) is not None


def _is_chi_squared(tokens: list[Token], i: int) -> bool:
    return any(
        spells(tokens, i + 1, form) for form in ("UNDER", "CARET 2 UNDER", "CARET { 2 } UNDER")
    )


def _is_callable(name: str, names: Names) -> bool:
    """An unknown or defined function, or a coordinate of an unknown field."""
    is_coordinate = name not in names and names.kind(name.rpartition("_")[0]) == "field"
    return is_coordinate or names.takes_arguments(name) or (name == "Q" and name not in names)


def _role(tokens: list[Token], i: int, closing: dict[int, int], names: Names) -> Token:
    """Whether a name is a function, an operator without brackets, or a plain name."""
    token, following = tokens[i], token_at(tokens, i + 1)
    word = token.text.rstrip("'")
    has_brackets = following.kind == "OPEN" and following.text not in "|⟨"
    if _is_callable(word, names):
        raised = any(spells(tokens, i + 1, f"CARET {n} (") for n in ("NUMBER", "{ NUMBER }"))
        return token._replace(kind="FUNCTION") if has_brackets or raised else token
    if word in names:
        # A formula in x may be written with or without its argument.
        is_at_x = word in names.definitions and spells(tokens, i + 1, "( x )")
        return token._replace(kind="FUNCTION") if is_at_x else token
    if word in UNSUPPORTED and following.kind in STARTS_OPERAND:
        raise Refusal(f"{word} is not among the functions of the language", token.position)
    if token.style == "letters" and word == "e" and following.kind == "CARET":
        return token._replace(kind="EULER")
    if word in _EXPECTATIONS or (word == "E" and following.kind == "OPEN"):
        return token._replace(kind=_expectation_role(tokens, i, closing), text="E")
    function = (
        "Δ" if (word, token.style) == ("Delta", "greek") else FUNCTION_ALIASES.get(word, word)
    )
    if not has_brackets:
        is_operator = function in OPERATORS or function == "Δ"
        if is_operator and following.kind in STARTS_OPERAND:
            return token._replace(kind="OPERATOR", text=function)
        return token
    if (
        function == "sqrt"
        and following.text == "["
        and spells(tokens, closing[i + 1] + 1, "{|NAME|NUMBER")
    ):
        return token._replace(kind="ROOT")
    inside = {token.kind for _, token in outermost(tokens[i + 2 : closing[i + 1]])}
    if word in ("I", "ones") and "RELATION" in inside:
        function = "ind"
    elif word == "R" and spells(tokens, i + 2, "theta COMMA"):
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


def _expectation_role(tokens: list[Token], i: int, closing: dict[int, int]) -> str:
    """E(x - 1)^2 is the mean of a square to a statistician, and a squared mean to a programmer."""
    if not spells(tokens, i + 1, "(|[|{|\\{"):
        return "OPERATOR"
    end = closing[i + 1]
    if tokens[i + 1].text != "(" or not spells(tokens, end + 1, "CARET|PRIME|TRANSPOSE"):
        return "FUNCTION"
    is_sum = any(token.kind in ("PLUS", "MINUS") for _, token in outermost(tokens[i + 2 : end]))
    if is_sum and tokens[i].text != "E" and tokens[end + 1].kind == "CARET":
        return "OPERATOR"
    message = "this could mean E[(...)^n] or E[...]^n: use square brackets"
    raise Refusal(message, tokens[i].position)
