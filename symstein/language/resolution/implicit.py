"""Declarations that a page makes by the way, such as `Y = mu + Z` and `n*S/sigma^2 ~ chi2(n)`.

Each is rewritten as the plain declarations that it amounts to.
"""

from collections.abc import Iterator

from symstein.language.resolution.variables import Item, is_a_law, spelt, tilde_of
from symstein.language.syntax.brackets import mates, outermost
from symstein.language.syntax.scanner import Token
from symstein.language.syntax.tokens import spells, token_at, whole_names
from symstein.language.syntax.tree import SQUARED, Refusal
from symstein.language.syntax.vocabulary import (
    ARITY,
    DEFAULT_KINDS,
    INDICES,
    LOSSES,
    ROLES,
    Names,
    is_letter,
    is_variable_letter,
)

Listed = list[tuple[str, Item]]
_SCALES = ("sigma", "tau", "s", "eps")


def made_explicit(listed: Listed, names: Names) -> Listed:
    """Each item comes with its keyword, which is ~ for a law and empty for an assumption."""
    listed = [new for keyword, item in listed for new in _solved(keyword, item, names)]
    for word in sorted(names.spelling.squares & names.spelling.named):
        listed.append(("let", spelt(listed[0][1][0], word, "=", "sqrt", "(", word + SQUARED, ")")))
    listed = _on_a_line(_signal_plus_noise(listed, names), names)
    random = {_head(item, names) for keyword, item in listed if keyword == "~"} | {"x", "u"}
    _check_no_law_of_a_part([item for keyword, item in listed if keyword == "~"], names)
    random |= {word.partition("_")[0] for word in random}
    declared = {whole_names(item, names)[0].text for keyword, item in listed if keyword}
    assumed = [whole_names(item, names) for keyword, item in listed if not keyword]
    functions = {t.text: t for item in assumed for t in _bounded_functions(item)}
    parameters = {
        t.text: t for word, item in listed if word == "~" for t in _parameters(item, names)
    }
    listed = [new for keyword, item in listed for new in _as_a_loss(keyword, item, listed, names)]
    return [
        *(("real", [t]) for word, t in parameters.items() if word not in declared),
        *(("function", [t]) for word, t in functions.items() if word not in declared),
        *((word, item if word else _as_a_root(item, random, names)) for word, item in listed),
    ]


def _head(law: Item, names: Names) -> str:
    return token_at(whole_names(law[: tilde_of(law)], names), 0).text


def _check_no_law_of_a_part(laws: list[Item], names: Names) -> None:
    """A variable with a law of its own is independent of the others, as X_bar is not of X."""
    heads = {_head(item, names): item for item in laws}
    for word, item in heads.items():
        whole, _, part = word.partition("_")
        if len(part) > 1 and part[0] in INDICES and len(part.replace("_", "")) == 2:
            raise Refusal("a law has one index at most, as in X_i ~ N(m_i, 1)", item[0].position)
        is_declared = not heads.keys().isdisjoint(f"{whole}_{index}" for index in INDICES)
        is_declared |= whole in heads and any(t.text in ("I", "Sigma") for t in heads[whole])
        if (part == "bar" or part.isdigit()) and is_declared:
            message = f"the law of {word} is already settled by that of {whole}: leave it out"
            raise Refusal(message, item[0].position)


def _without_braces(tokens: Item) -> Item:
    return [token for token in tokens if token.text not in ("{", "}")]


def _mean_at(law: Item) -> int | None:
    """Where the 0 of N(0, ...) stands."""
    if token_at(law, 0).text != "N":
        return None
    start = next((i for i, end in mates(law).items() if end == len(law) - 1), len(law))
    return start + 1 if spells(law, start + 1, "0 COMMA") else None


def _solved(keyword: str, item: Item, names: Names) -> Iterator[tuple[str, Item]]:
    """The law of X from that of X - m; and that of S from that of a multiple of S or S^2."""
    if keyword != "~":
        yield keyword, item
        return
    item = _without_condition(item, names)
    tilde = tilde_of(item)
    item = [*item[: tilde + 1], *_with_variance(item[tilde + 1 :])]
    left, law = whole_names(item[:tilde], names), item[tilde + 1 :]
    if len(left) == 3 and spells(left, 0, "NAME MINUS NAME") and (mean := _mean_at(law)):
        yield "~", [left[0], item[tilde], *law[:mean], left[2], *law[mean + 1 :]]
    elif len(left) > 1 and token_at(law, 0).text != "N" and (parts := _multiple(left, law, names)):
        factor, variable, is_squared, divisor = parts
        if is_squared and not variable.text.lower().startswith(("s", "r", "tau")):
            message = f"this leaves the sign of {variable.text} open: give its square a name"
            raise Refusal(message, variable.position)
        square = variable._replace(text=variable.text + SQUARED) if is_squared else variable
        over = ("/", "(", factor, ")") if factor else ()
        multiple = spelt(variable, "(", divisor or "1", ")", *over, "*")
        yield "~", [square, item[tilde], *multiple, *law]
        if is_squared:
            yield "let", spelt(variable, [variable], "=", "sqrt", "(", [square], ")")
    else:
        yield keyword, item


def _without_condition(item: Item, names: Names) -> Item:
    """`X | theta ~ ...` says no more than `X ~ ...`, if that names theta. So too `X | N = n`."""
    tilde = tilde_of(item)
    bars = [
        i for i, token in enumerate(item[:tilde]) if token.kind == "BAR" or token.text == "given"
    ]
    if len(bars) != 1 or not bars[0]:
        return item
    given, law = whole_names(item[bars[0] + 1 : tilde], names), item[tilde:]
    if [token.kind for token in given] == ["NAME", "RELATION", "NAME"] and given[1].text == "=":
        variable, value = given[0], given[2].text
        law = [variable if token.text == value else token for token in whole_names(law, names)]
        given = [variable]
    named = {token.text.partition("_")[0] for token in whole_names(law, names)}
    is_a_list = all(token.kind in ("NAME", "OPEN", "COMMA", "CLOSE") for token in given)
    words = {token.text.partition("_")[0] for token in given if token.kind == "NAME"}
    if not is_a_list or not words & named:
        message = "a variable can be given only what is named in its law, as in X | m ~ Poisson(m)"
        raise Refusal(message, item[bars[0]].position)
    return [*item[: bars[0]], *law]


def _with_variance(law: Item) -> Item:
    """N(mean = m, sd = s) and N(m, precision = t), in the usual parameters."""
    if token_at(law, 0).text not in ("N", "Normal") or mates(law).get(1) != len(law) - 1:
        return law
    inside = law[4:-1] if spells(law, 2, "mean =") else law[2:-1]
    cut = next((i + 1 for i, token in outermost(inside) if token.kind == "COMMA"), 0)
    spread, at = inside[cut:], law[0]
    if spells(spread, 0, "sd ="):
        spread = spelt(at, spread[2:], "^", "2") if len(spread) == 3 else spread
    elif spells(spread, 0, "precision ="):
        spread = spelt(at, "1", "/", "(", spread[2:], ")")
    elif spells(spread, 0, "var|variance ="):
        spread = spread[2:]
    return [*law[:2], *inside[:cut], *spread, law[-1]]


def _multiple(left: Item, law: Item, names: Names) -> tuple[Item, Token, bool, Item] | None:
    """`factor*S^2/divisor`, where the law names all that the factor does, and does not name S."""
    top, divisor = _as_a_quotient(left)
    powers = (power for power in ("CARET 2", "CARET { 2 }", "") if _ends_with(top, power))
    end = len(top) - len(next(powers).split())
    variable, factor = token_at(top, end - 1), top[: max(end - 1, 0)]
    factor = factor[:-1] if _ends_with(factor, "STAR|CDOT") else factor
    known = {token.text for token in whole_names(law, names)}
    kinds = {token.kind for part in (top, divisor) for _, token in outermost(part)}
    has_own_name = any(token.kind == "NAME" and token.text not in known for token in factor)
    if has_own_name or kinds & {"PLUS", "MINUS", "BAR", "SLASH"}:
        return None
    is_product = any(token.kind in ("STAR", "CDOT") for _, token in outermost(divisor))
    if variable.kind != "NAME" or variable.text in known or is_product:
        return None
    return factor, variable, end < len(top), divisor


def _ends_with(tokens: Item, pattern: str) -> bool:
    return spells(tokens, len(tokens) - len(pattern.split()), pattern)


def _as_a_quotient(tokens: Item) -> tuple[Item, Item]:
    closing = mates(tokens)
    if spells(tokens, 0, "FRAC {") and closing.get(closing[1] + 1) == len(tokens) - 1:
        return tokens[2 : closing[1]], tokens[closing[1] + 2 : -1]
    slash = next((i for i, token in outermost(tokens) if token.kind == "SLASH"), len(tokens))
    return tokens[:slash], tokens[slash + 1 :]


def _signal_plus_noise(listed: Listed, names: Names) -> Listed:
    """After `Y = mu + s*Z` and `Z ~ N(0, I)` the observation is Y, and Z is its error."""
    laws = {_head(item, names): item for keyword, item in listed if keyword == "~"}
    taken = {whole_names(item, names)[0].text for keyword, item in listed if keyword == "let"}
    for keyword, item in listed:
        if not laws or keyword not in ("", "let"):
            continue
        tokens = [t for t in whole_names(item, names) if t.kind not in ("STAR", "CDOT")]
        design = [tokens.pop(2)] if is_a_regression(tokens, names) else []
        if len(tokens) not in (5, 6) or not spells(tokens, 0, "NAME = NAME PLUS NAME"):
            continue
        observation, _, mean, _, *scale, noise = tokens
        design = spelt(mean, design, "*") if design else []
        if mean.text in laws and not scale:
            mean, noise = noise, mean
        law = laws.get(noise.text, [])
        if any(word == "real" and other[0].text == t.text for word, other in listed for t in scale):
            continue
        others = (*laws, *taken - {observation.text}, "x", "u", "ones")
        if not law or observation.text in laws or any(t.text in others for t in (mean, *scale)):
            continue
        if rewritten := _shifted(law[tilde_of(law) :], [*design, mean], scale, names):
            return [
                *(pair for pair in listed if pair[1] is not item and pair[1] is not law),
                ("~", [observation, *rewritten]),
                ("let", _error(noise, observation, [*design, mean], scale)),
            ]
    return listed


def is_a_regression(equation: Item, names: Names) -> bool:
    """Whether, less its stars, it begins as y = X*b + e does."""
    return spells(equation, 0, "NAME = NAME NAME PLUS") and names.is_matrix(equation[2].text)


def _on_a_line(listed: Listed, names: Names) -> Listed:
    """With a real theta and no other law, x is a normal scalar."""
    named = names.spelling.named
    if any(keyword == "~" for keyword, _ in listed) or named & {"p", "u", "ones"}:
        return listed
    for keyword, item in listed:
        if keyword == "real" and [token.text for token in item] == ["theta"]:
            variance = ("sigma", "^", "2") if "sigma" in named else ("1",)
            law = spelt(item[0], "N", "(", item, ",", *variance, ")")
            return [*listed, ("~", spelt(item[0], "x", [Token("TILDE", "~", 0)], law))]
    return listed


def _shifted(law: Item, mean: Item, scale: Item, names: Names) -> Item:
    """The law of mean + scale*Z, from the tilde on. It is empty unless that is plain."""
    if (at := _mean_at(law[1:])) is None:
        return []
    variance = law[at + 3 : -1]
    if scale:
        words = [token.text.partition("_")[0] for token in whole_names(variance, names)]
        if scale[0].text.partition("_")[0] not in _SCALES or words not in (["1"], ["I"]):
            return []
        variance = spelt(mean[0], scale, "^", "2", *(("*", variance) if words == ["I"] else ()))
    return [*law[: at + 1], *mean, law[at + 2], *variance, law[-1]]


def _error(noise: Token, observation: Token, mean: Item, scale: Item) -> Item:
    def whole(token: Token) -> Item:
        head, _, index = token.text.rpartition("_")
        return [token._replace(text=head if index in INDICES else token.text)]

    is_level = whole(observation) != [observation] and whole(mean[-1]) == mean
    centre = spelt(noise, mean[:-1], whole(mean[-1]), *(("*", "ones") if is_level else ()))
    difference = spelt(noise, "(", whole(observation), "-", centre, ")")
    return spelt(noise, whole(noise), "=", difference, *(("/", scale) if scale else ()))


def _as_a_loss(
    keyword: str, item: Item, listed: Listed, names: Names
) -> Iterator[tuple[str, Item]]:
    """`L(theta, d) = ...` declares the loss, and stays an abbreviation too."""
    equals = next((i for i, token in outermost(item) if token.text == "="), 0)
    left, body = whole_names(item[:equals], names), item[equals:]
    is_call = spells(left, 1, "(") and mates(left).get(1) == len(left) - 1
    if keyword not in ("", "loss") or not is_call or left[0].text.partition("_")[0] not in LOSSES:
        yield keyword, item
        return
    laws = (law[tilde_of(law) :] for word, law in listed if word == "~")
    known = {"theta", "sigma", *(t.text for law in laws for t in whole_names(law, names))}
    arguments = [token for token in left[2:-1] if token.kind == "NAME"]
    estimates = [token for token in arguments if token.text not in known]
    is_averaged = any(token.text in ("E", "𝔼", "risk") for token in body)
    names_the_mean = any(token.text in known for token in whole_names(item, names))
    # L(theta) and l(theta, x) may be likelihoods.
    data = {"x", *(_head(law, names) for word, law in listed if word == "~")}
    is_of_data = any(token.text in data for token in estimates)
    is_loss = keyword == "loss" or (names_the_mean and not is_averaged and not is_of_data)
    if len(estimates) != 1 or not is_loss:
        yield keyword, item
        return
    yield "loss", spelt(left[0], "loss", "(", estimates, ")", body)
    if keyword != "loss" and len(left) == 2 * len(arguments) + 2:
        yield (
            "let",
            [
                left[0],
                *(t._replace(kind="COMMA") if t.kind == "SEMI" else t for t in left[1:]),
                *body,
            ],
        )


def _as_a_root(item: Item, random: set[str], names: Names) -> Item:
    """`s^2 = S/n` defines s."""
    equals = next((i for i, token in outermost(item) if token.text == "="), 0)
    left, right = _without_braces(whole_names(item[:equals], names)), item[equals + 1 :]
    if len(left) != 3 or not spells(left, 0, "NAME CARET 2") or is_a_law(item):
        return item
    is_estimate = any(t.text.partition("_")[0] in random for t in whole_names(right, names))
    is_one_equation = all(token.kind != "RELATION" for _, token in outermost(right))
    is_averaged = any(token.text in ("E", "𝔼", "Var", "risk") for token in right)
    if left[0].text in (*random, *ROLES) or is_averaged or not (is_estimate and is_one_equation):
        return item
    return spelt(left[0], left[:1], "=", "sqrt", "(", right, ")")


def _parameters(law: Item, names: Names) -> Iterator[Token]:
    """The r of NegativeBinomial(r, q) is no function."""
    tokens = whole_names(law[tilde_of(law) :], names)
    for i, token in enumerate(tokens):
        if DEFAULT_KINDS.get(token.text) == "function" and not spells(tokens, i + 1, "(|PRIME"):
            if not (spells(tokens, 1, "prior") or _is_a_mean_vector(tokens, i)):
                yield token._replace(style="")


def _is_a_mean_vector(law: Item, at: int) -> bool:
    """The f of N_n(f, I), which that law declares as a vector."""
    is_first = at > 0 and law[at - 1].text == "(" and spells(law, at + 1, "COMMA")
    return is_first and "".join(token.text for token in law[1:at]).startswith("N_")


def _bounded_functions(item: Item) -> Iterator[Token]:
    """The letters of which an inequality bounds the value at a variable, as 0 <= tau(t) does."""
    cuts = [i for i, token in outermost(item) if token.kind in ("RELATION", "FORALL")]
    for start, end in zip([-1, *cuts], [*cuts, len(item)], strict=True):
        side = [token for token in item[start + 1 : end] if token.kind != "PRIME"]
        signs = token_at(item, start).text, token_at(item, end).text
        if len(side) != 4 or not spells(side, 0, "NAME ( NAME )") or "=" in signs or not cuts:
            continue
        letter, word = side[0], side[0].text
        if not (is_letter(word) and is_variable_letter(side[2].text)):
            continue
        # That the normal density is at least 0 goes without saying.
        is_signed = spells(item, start - 1, "0 <|<=") or spells(item, end, ">|>= 0")
        is_own = (word == "phi" and (is_signed or len(side) < end - start - 1)) or (
            word in ("gamma", "beta") and letter.style == "greek"
        )
        is_taken = word in (*ARITY, *ROLES, *DEFAULT_KINDS, "Gamma", "P", "V", "R", "pi", "Delta")
        if is_own or not is_taken:
            yield letter._replace(style="")
