"""What each name is in its context: a function, an operator without brackets, or a plain name."""

import re

from symstein.language.syntax.brackets import mates, outermost, pair_bars
from symstein.language.syntax.conditionals import with_conditions
from symstein.language.syntax.extremes import as_calls
from symstein.language.syntax.notations import recognised
from symstein.language.syntax.scanner import STARTS_OPERAND, Token
from symstein.language.syntax.tokens import spells, token_at, whole_names
from symstein.language.syntax.tree import Refusal, name
from symstein.language.syntax.vocabulary import (
    ARITY,
    FUNCTION_ALIASES,
    OPERATORS,
    PROSE,
    UNSUPPORTED,
    Names,
)

_UNDECLARED_VARIABLES = frozenset({"u", "U", "V", "x", "chi2", "poisson"})
_OF_A_LAW = ("P", "Pr", "Var", "Cov")
_WITH_TWO_ARGUMENTS = {"gamma": "lowergamma", "Gamma": "uppergamma", "beta": "beta", "B": "beta"}
# For these, as for an unknown function, f^2(t) is f(t)^2.
_RAISABLE = ("Gamma", "Phi", "cosh", "erf", "erfc", "log", "sinh", "tanh")


def classify(tokens: list[Token], names: Names, is_model: bool = False) -> list[Token]:
    """The tokens as the grammar takes them."""
    tokens = pair_bars(
        recognised(
            _at_zero(_risks(with_conditions(whole_names(tokens, names), names), names), names),
            names,
        )
    )
    tokens = as_calls(tokens)
    closing = mates(tokens)
    has_euler = _has_euler(tokens, names)
    classified: list[Token] = []
    # The token before each bracket that is open.
    heads = [Token("", "", 0)]
    for i, token in enumerate(tokens):
        is_given = spells(tokens, i - 1, "SEMI") and heads[-1].text in ("E", "risk")
        if token.kind == "NAME" and (is_given or (is_model and i == 0)):
            token = token._replace(kind="FUNCTION") if spells(tokens, i + 1, "(") else token
        elif _is_euler(token, names, has_euler):
            token = token._replace(kind="EULER")
        elif token.kind == "NUMBER" and has_euler and re.match(r"(?!1e).*e[-+]", token.text):
            message = "this e could be Euler's number: write * before it, or use a power of 10"
            raise Refusal(message, token.position)
        elif token.kind == "NAME":
            token = _role(tokens, i, closing, names)
        elif token.text == "1" and spells(tokens, i + 1, "\\{") and _holds(tokens, i, closing):
            token = token._replace(kind="FUNCTION", text="ind")
        elif token.kind in ("OPEN", "CLOSE"):
            heads = [*heads, token_at(classified, i - 1)] if token.kind == "OPEN" else heads[:-1]
            if token.text in "|⟨⟩":
                shape = "BAR" if token.text == "|" else "ANGLE"
                shape = "NORM" if (token.kind, token.style) == ("OPEN", "double") else shape
                token = token._replace(kind=f"{token.kind}_{shape}")
        classified.append(token)
    return classified


def _risks(tokens: list[Token], names: Names) -> list[Token]:
    """MSE(theta; d) and Risk(theta; d) are R(theta, d). With a prior, r(pi, d) is a Bayes risk."""
    tokens = list(tokens)
    for i in reversed(range(len(tokens)) if names.hierarchy else ()):
        is_free = tokens[i].text not in names and "pi" not in (*names.hierarchy, *names.kinds)
        if is_free and tokens[i].text in ("r", "R") and spells(tokens, i + 1, "( pi COMMA"):
            tokens[i : i + 4] = tokens[i]._replace(text="bayes_risk", style=""), tokens[i + 1]
    for i, token in enumerate(tokens):
        if token.text == "MSE" and token.text not in names and names.loss:
            raise Refusal("the loss is declared: write risk, or the mean itself", token.position)
        is_risk = (
            token.text in ("R", "MSE", "Risk") and token.text not in names and "R" not in names
        )
        if is_risk and spells(tokens, i + 1, "( NAME|0 COMMA|SEMI"):
            if tokens[i + 2].text in ("0", names.letter("theta")):
                tokens[i] = token._replace(text="R")
                tokens[i + 3] = tokens[i + 3]._replace(kind="COMMA")
        if tokens[i].text == "MSE" and is_risk and spells(tokens, i + 1, "(|["):
            tokens[i] = token._replace(text="risk")
    return tokens


def _at_zero(tokens: list[Token], names: Names) -> list[Token]:
    """A claim whose every mean is E_0 or R(0, d) is one for theta = 0."""
    theta, moved, at = names.letter("theta"), list(tokens), None
    for i, token in enumerate(tokens):
        head = token.text.partition("_")[0]
        if token.text in ("E_0", "𝔼_0") and token.text not in names:
            moved[i], at = token._replace(text="𝔼"), token.position
        elif token.text == "R" and "R" not in names and spells(tokens, i + 1, "( 0 COMMA"):
            moved[i + 2], at = tokens[i + 2]._replace(kind="NAME", text=theta), token.position
        elif head in (
            "E",
            "𝔼",
            "R",
            "risk",
            "dominates",
            "minimax",
            "admissible",
            *_OF_A_LAW,
            theta,
        ):
            return tokens
    if at is None or all(token.kind != "RELATION" for _, token in outermost(tokens)):
        return tokens
    is_named = theta in names.spelling.named or not names.laws
    means = (law.parameters[0] for law in names.variables.values() if law.family == "normal")
    has_another = any(mean.text not in ("0", theta) for mean in means)
    if names.hierarchy or has_another or not is_named:
        raise Refusal("say which parameter is 0: assume it, or condition on it with |", at)
    is_ranged = any(token.kind == "FORALL" for token in tokens)
    tail = {"AND" if is_ranged else "FORALL": "if", "NAME": theta, "RELATION": "=", "NUMBER": "0"}
    return moved + [Token(kind, text, at) for kind, text in tail.items()]


def shows_euler(tokens: list[Token]) -> bool:
    """Whether an e stands as Euler's number does: in LaTeX, raised, dividing, or under a log."""
    return any(
        token.style in ("letters", "euler")
        or (spells(tokens, i + 1, "CARET") and not spells(tokens, i + 2, "2"))
        or spells(tokens, i - 1, "SLASH")
        or spells(tokens, i - 2, "log|ln (")
        for i, token in enumerate(tokens)
        if (token.kind, token.text) == ("NAME", "e") and token.style != "italic"
    )


def _has_euler(tokens: list[Token], names: Names) -> bool:
    """In one problem every e is Euler's, or none is."""
    if "e" in names or names.role("e"):
        return False
    if "e" not in names.spelling.bounded:
        return names.spelling.has_euler or shows_euler(tokens)
    for i, token in enumerate(tokens):
        if (token.text, token.style) == ("e", "letters") and spells(tokens, i + 1, "CARET {"):
            message = "e is also a number that the assumptions bound: write exp(...), or rename it"
            raise Refusal(message, token.position)
    return False


def _is_euler(token: Token, names: Names, has_euler: bool) -> bool:
    is_e = (token.kind, token.text) == ("NAME", "e") and "e" not in names and not names.role("e")
    return is_e and token.style != "italic" and (has_euler or token.style == "euler")


def _inside(tokens: list[Token], i: int, closing: dict[int, int]) -> set[str]:
    """The kinds of token directly inside the bracket after i."""
    return {token.kind for _, token in outermost(tokens[i + 2 : closing[i + 1]])}


def _holds(tokens: list[Token], i: int, closing: dict[int, int]) -> bool:
    """Whether the bracket after i holds a condition."""
    return not {"RELATION", "IN"}.isdisjoint(_inside(tokens, i, closing))


def _is_raised_before(tokens: list[Token], i: int, following: str) -> bool:
    return any(spells(tokens, i + 1, f"CARET {n} {following}") for n in ("NUMBER", "{ NUMBER }"))


def _is_all_that_is_random(word: str, body: list[Token], names: Names) -> bool:
    """Then E_X[...] is the whole mean. Beside another variable it could hold either one fixed."""
    random = {*names.variables}
    if names.observation or not random:
        random.add(names.letter("x"))
    if word == "X" and "X" not in (*random, *names.kinds, *names.definitions):
        word = "x"
    named = names.words_in(*(name(token.text) for token in body))
    lets = (names.definitions[each].body for each in named & names.definitions.keys())
    named |= {part.text for let in lets for part in let.walk()}
    others = (named & _UNDECLARED_VARIABLES) - random
    has_another = others or names.hierarchy or any(token.kind == "CHI" for token in body)
    return random == {word} and word in named and not has_another


def _role(tokens: list[Token], i: int, closing: dict[int, int], names: Names) -> Token:
    token, following = tokens[i], token_at(tokens, i + 1)
    word = token.text.rstrip("'")
    has_brackets = following.kind == "OPEN" and following.text not in "|⟨"
    if names.is_callable(word):
        is_called = has_brackets or _is_raised_before(tokens, i, "(")
        return token._replace(kind="FUNCTION") if is_called else token
    if word == "P" and names.is_matrix(word) and has_brackets and _holds(tokens, i, closing):
        return token._replace(kind="FUNCTION", text="Pr")
    if word in names:
        # A formula in x may be written with or without its argument.
        is_at_x = word in names.definitions and spells(tokens, i + 1, "( NAME )")
        is_at_x = is_at_x and tokens[i + 2].text == names.letter("x")
        return token._replace(kind="FUNCTION") if is_at_x else token
    _check_supported(tokens, i)
    theta = names.letter("theta")
    is_a_mean = word in ("𝔼", f"𝔼_{theta}", f"E_{theta}")
    if has_brackets and word[:2] in ("E_", "𝔼_"):
        is_a_mean |= _is_all_that_is_random(word[2:], tokens[i + 2 : closing[i + 1]], names)
    if is_a_mean or (word == "E" and _is_random(following, names)):
        return token._replace(kind=_expectation_role(tokens, i, closing), text="E")
    word = word.removesuffix(f"_{theta}") if word.partition("_")[0] in _OF_A_LAW else word
    if word == "P" and has_brackets and _holds(tokens, i, closing):
        return token._replace(kind="FUNCTION", text="Pr")
    is_delta = (word, token.style) == ("Delta", "greek")
    function = "Δ" if is_delta else FUNCTION_ALIASES.get(word, word)
    if has_brackets:
        is_raised = spells(tokens, closing[i + 1] + 1, "CARET|POSITIVE")
        if is_raised and (is_delta or token.style == "symbol"):
            # Δ(1 + t)^2 is the Laplacian of a square, where laplacian(1 + t)^2 is a square.
            return token._replace(kind="OPERATOR", text=function)
        called = _role_before_brackets(tokens, i, closing, function, names)
        is_prefix = following.text == "(" and (is_delta or token.style in ("symbol", "command"))
        return called._replace(kind="PREFIX") if is_prefix and called.kind == "FUNCTION" else called
    if function in _RAISABLE and _is_raised_before(tokens, i, "("):
        return token._replace(kind="FUNCTION", text="gamma" if word == "Gamma" else function)
    if (function in OPERATORS or is_delta) and following.kind in STARTS_OPERAND:
        return token._replace(kind="OPERATOR", text=function)
    if is_delta and _is_raised_before(tokens, i, "|".join(STARTS_OPERAND)):
        message = "write laplacian(laplacian(...)) for the operator, or * for a product"
        raise Refusal(message, token.position)
    return token


def _check_supported(tokens: list[Token], i: int) -> None:
    word, position = tokens[i].text, tokens[i].position
    if word in PROSE:
        message = (
            f"`{word}` is no part of a formula: a condition goes among the assumptions, "
            "and the range of a variable after `for all`"
        )
        raise Refusal(message, position)
    if word in UNSUPPORTED and token_at(tokens, i + 1).kind in STARTS_OPERAND:
        raise Refusal(f"{word} is not among the functions of the language", position)
    if word.startswith("chi2_"):
        raise Refusal("write a chi-squared variable as chi2(n)", position)


def _role_before_brackets(
    tokens: list[Token], i: int, closing: dict[int, int], function: str, names: Names
) -> Token:
    token, inside = tokens[i], _inside(tokens, i, closing)
    word = token.text
    if spells(tokens, i, "sqrt [") and spells(tokens, closing[i + 1] + 1, "{|NAME|NUMBER"):
        return token._replace(kind="ROOT")
    if word in ("I", "ones") and _holds(tokens, i, closing):
        function = "ind"
    elif word == "R" and _is_at_theta(tokens, i + 2, names):
        return token._replace(kind="RISK")
    elif word in _WITH_TWO_ARGUMENTS and "COMMA" in inside and (word != "gamma" or token.style):
        function = _WITH_TWO_ARGUMENTS[word]
    elif word == "Gamma":
        function = "gamma"
    elif token.style == "greek" and word in _WITH_TWO_ARGUMENTS:
        return token
    if word in ("gamma", "phi", "Phi") and "COMMA" not in inside:
        return token._replace(kind="LETTER")
    if function in ARITY or inside & {"COMMA", "SEMI"}:
        return token._replace(kind="FUNCTION", text=function)
    return token


def _is_at_theta(tokens: list[Token], i: int, names: Names) -> bool:
    """The first argument of R is a parameter of the data; under a prior, one that has the prior."""
    if not spells(tokens, i, "NAME COMMA"):
        return False
    word, laws = tokens[i].text, names.hierarchy
    priors = {parent for law in laws.values() for parent in law.words if parent in laws}
    parameters = {each for drawn, law in laws.items() if drawn not in priors for each in law.words}
    if priors and word not in parameters & priors:
        message = f"{word} is not what is estimated: write risk(d), or bayes_risk(d)"
        raise Refusal(message, tokens[i].position)
    if (law := names.observation) and law.parameters[0].text == "vec" and law.is_vector:
        parameters.add(law.parameters[0].args[0].text)
    return names.role(word) == "theta" or word in parameters


def _is_random(token: Token, names: Names) -> bool:
    """Whether this begins something of which a plain E before it must be the mean."""
    head = token.text.partition("_")[0]
    is_data = (
        names.role(head) in ("x", "u")
        or head in ("chi2", *names.variables, *names.hierarchy)
        or names.is_callable(token.text)
    )
    is_data |= token.text in ("exp", "log", "sqrt") or (token.text, token.style) == ("e", "letters")
    return token.kind in ("OPEN", "FRAC", "CHI", "SUM") or (token.kind == "NAME" and is_data)


def _expectation_role(tokens: list[Token], i: int, closing: dict[int, int]) -> str:
    """E(x - 1)^2 is the mean of a square to a statistician, and a squared mean to a programmer."""
    if not spells(tokens, i + 1, "(|[|{|\\{"):
        return "OPERATOR"
    end = closing[i + 1]
    if tokens[i + 1].text != "(":
        # Older books write a variance so.
        is_typeset = tokens[i].text != "E" or tokens[i].style == "letters"
        is_centred = is_typeset and "MINUS" in _inside(tokens, i, closing)
        if spells(tokens, end + 1, "CARET") and (is_centred or tokens[i + 1].text == "\\{"):
            message = "this could mean E[(...)^n] or (E[...])^n: write one of them"
            raise Refusal(message, tokens[i].position)
        return "FUNCTION"
    if not spells(tokens, end + 1, "CARET|PRIME|TRANSPOSE"):
        return "PREFIX"
    is_sum = not {"PLUS", "MINUS"}.isdisjoint(_inside(tokens, i, closing))
    if is_sum and tokens[i].text != "E" and tokens[end + 1].kind == "CARET":
        return "OPERATOR"
    message = "this could mean E[(...)^n] or E[...]^n: use square brackets"
    raise Refusal(message, tokens[i].position)
