"""Lists of tokens: their items, and their whole names."""

from collections.abc import Iterator
from functools import cache

from symstein.language.syntax.brackets import mates, outermost
from symstein.language.syntax.scanner import Token, name_token, splits_statements
from symstein.language.syntax.tree import SQUARED, Refusal
from symstein.language.syntax.vocabulary import (
    ARITY,
    DECLARATIONS,
    FUNCTION_ALIASES,
    GREEK,
    INDICES,
    OPERATORS,
    UNSUPPORTED,
    Names,
    is_function_word,
)

_ABBREVIATIONS = ("sd", "se", "df", "mse", "rss", "cor", "cdf", "pdf")
_NOTHING = Token("", "", 0)
_WORDS = {*OPERATORS, *GREEK, *UNSUPPORTED, *DECLARATIONS, "ln", "oo", "if", "iff", "for", "not"}


def items(tokens: list[Token]) -> list[list[Token]]:
    """Split a list of assumptions or declarations at its commas, line ends and `and`s."""
    mates(tokens)
    outer = list(outermost(tokens))
    separators = {"COMMA", "SEMI", "NEWLINE"}
    if all(token.kind not in ("OR", "FORALL") for _, token in outer):
        separators.add("AND")
    cuts = [
        i
        for i, token in outer
        if token.kind in separators and token_at(tokens, i + 1).kind != "FORALL"
    ]
    parts = (tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True))
    return [part for part in map(_trimmed, parts) if part]


def one_formula(tokens: list[Token]) -> list[Token]:
    """A formula may run over several lines, but two statements must not run into each other."""
    for i in splits_statements(tokens, "NEWLINE"):
        message = "this line end may part two statements: write `and` after it, or * for a product"
        raise Refusal(message, tokens[i].position)
    return _trimmed(tokens)


def _trimmed(tokens: list[Token]) -> list[Token]:
    """Without line ends, and without the punctuation of the sentence around the formula."""
    kept = [token for token in tokens if token.kind != "NEWLINE"]
    # Wikipedia puts the whole formula in braces, with the full stop inside them.
    last = len(kept) - 1 - (spells(kept, 0, "{") and spells(kept, len(kept) - 1, "}"))
    return kept[:last] + kept[last + 1 :] if spells(kept, last, "COMMA|STOP|SEMI") else kept


def token_at(tokens: list[Token], i: int) -> Token:
    return tokens[i] if 0 <= i < len(tokens) else _NOTHING


def spells(tokens: list[Token], i: int, pattern: str) -> bool:
    """Whether the tokens from i on have these kinds or texts; a bar separates alternatives."""
    for j, wanted in enumerate(_alternatives(pattern), i):
        token = token_at(tokens, j)
        # Kinds are in capitals, and a name that spells one is not of that kind.
        if token.kind not in wanted and (token.text not in wanted or token.text.isupper()):
            return False
    return True


@cache
def _alternatives(pattern: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(word.split("|")) for word in pattern.split())


def whole_names(tokens: list[Token], names: Names) -> list[Token]:
    """One token for each name, with its accent and subscript."""
    tokens = _without_idle_braces(
        [_cased(token, names) for token in _single_letters(tokens, names)]
    )
    joined: list[Token] = []
    i = 0
    while i < len(tokens):
        if token_at(tokens, i - 1).text not in names.spelling.noughts:
            _put_the_power_last(tokens, i)
        token, last = tokens[i], token_at(joined, len(joined) - 1)
        i += 1
        if token.kind == "NAME" and last.kind == "ACCENT":
            text = f"{token.text}_{last.text}"
            joined[-1] = token._replace(text=text, position=last.position, style="")
        elif last.text in names.spelling.noughts and (length := raised_nought(tokens, i - 1)):
            joined[-1], i = last._replace(text=f"{last.text}_nought", style=""), i + length - 1
        elif last.text in names.spelling.squares and (length := raised_two(tokens, i - 1)):
            joined[-1], i = last._replace(text=last.text + SQUARED, style=""), i + length - 1
        elif token.kind == "LABEL" and last.kind == "NAME":
            # The index of a coordinate stays last.
            head, _, index = last.text.rpartition("_")
            parts = (
                (head, token.text, index) if head and index in INDICES else (last.text, token.text)
            )
            joined[-1] = last._replace(text="_".join(parts), style="")
        elif token.kind == "UNDER" and last.text in ("ones", "1") and _is_size(tokens, i, names):
            joined[-1], i = Token("NAME", "ones", last.position), i + 1
        elif token.kind == "UNDER" and last.text in ("ones", "I", "1") and _is_event(tokens, i):
            joined[-1] = Token("NAME", "ind", last.position)
        elif token.kind == "UNDER" and last.kind == "NAME" and last.text != "chi":
            subscript, i = _subscript(tokens, i)
            joined[-1] = last._replace(text=f"{last.text}_{subscript}", style="")
        elif token.kind == "UNDER" and _follows_bar(joined) and _is_a_weight(tokens, i):
            # A power that stands before the weight goes after it.
            after = 1 + max(j for j, each in enumerate(joined) if each.text == "|")
            end = mates(tokens).get(i, i) + 1
            tokens[end:end], joined[after:] = joined[after:], [token._replace(kind="WEIGHT")]
        elif token.kind == "UNDER" and _follows_bar(joined):
            if token_at(tokens, i).text != "2":
                message = "a norm is Euclidean; sum(abs(x_i), i, 1, p) is the 1-norm of x"
                raise Refusal(message, token.position)
            i += 1
        else:
            joined.append(token)
    return joined


def raised_nought(tokens: list[Token], i: int) -> int:
    """How many tokens a raised 0 takes, if one begins here."""
    return _length_spelt(tokens, i, "CARET 0", "CARET { 0 }", "CARET { ( 0 ) }")


def raised_two(tokens: list[Token], i: int) -> int:
    return _length_spelt(tokens, i, "CARET 2", "CARET { 2 }")


def _length_spelt(tokens: list[Token], i: int, *spellings: str) -> int:
    return next((len(each.split()) for each in spellings if spells(tokens, i, each)), 0)


def _put_the_power_last(tokens: list[Token], i: int) -> None:
    """s^2_1 is s_1^2, and (...)^2_+ is (...)_+^2."""
    if token_at(tokens, i).kind != "CARET" or spells(tokens, i - 2, "UNDER"):
        return
    base = token_at(tokens, i - 1)
    end = i + (4 if spells(tokens, i + 1, "{ NUMBER }") else 2 * spells(tokens, i + 1, "NUMBER"))
    if base.kind == "NAME" and base.text != "chi" and spells(tokens, end, "UNDER NAME|NUMBER"):
        tokens[i : end + 2] = tokens[end : end + 2] + tokens[i:end]
    elif base.kind == "CLOSE" and token_at(tokens, end).text == "_+":
        tokens[i : end + 1] = [tokens[end], *tokens[i:end]]


def _cased(token: Token, names: Names) -> Token:
    """X is x, unless it was declared with ~."""
    capital, spelling = token.text.upper(), names.spelling
    is_kept = capital in (spelling.capitals if token.is_capital else spelling.raised)
    return token._replace(text=capital) if token.kind == "NAME" and is_kept else token


def _is_size(tokens: list[Token], i: int, names: Names) -> bool:
    return spells(tokens, i, "NAME") and names.role(tokens[i].text) == "p"


def _is_event(tokens: list[Token], i: int) -> bool:
    """Whether a subscript that begins at i holds a relation."""
    depth = 0
    for j in range(i, len(tokens)):
        depth += (tokens[j].kind == "OPEN") - (tokens[j].kind == "CLOSE")
        if depth <= 0 or tokens[j].kind in ("RELATION", "IN"):
            return depth > 0
    return False


def _is_a_weight(tokens: list[Token], i: int) -> bool:
    """Whether the subscript of a norm begins with a capital, as a matrix does."""
    first = token_at(tokens, i + spells(tokens, i, "{"))
    return first.kind == "NAME" and first.text[0].isupper() and first.text != "F"


def _follows_bar(tokens: list[Token]) -> bool:
    """Whether these end with a bar, or with a bar and its power."""
    powers = ("", "CARET NUMBER", "CARET { NUMBER }")
    starts = ((len(tokens) - len(power.split()), power) for power in powers)
    return any(token_at(tokens, i - 1).text == "|" and spells(tokens, i, p) for i, p in starts)


def _single_letters(tokens: list[Token], names: Names) -> Iterator[Token]:
    """In LaTeX a short run of letters that is no word is a product."""
    for i, token in enumerate(tokens):
        word = token.text
        is_run = token.style == "letters" and 1 < len(word) <= 3 and word[0].isalpha()
        is_call = (word in ARITY or word in FUNCTION_ALIASES) and spells(tokens, i + 1, "(|[")
        is_call |= FUNCTION_ALIASES.get(word, word) in ("Var", "Cov") and spells(
            tokens, i + 1, "UNDER"
        )
        is_call |= (word.isupper() or word in _ABBREVIATIONS) and spells(tokens, i + 1, "(|[")
        is_word = is_call or word in _WORDS or word in names or word in names.spelling.whole
        if token.kind == "NAME" and _is_a_product_of_matrices(word, names):
            yield from (name_token(c, token.position + j) for j, c in enumerate(word))
        elif word[1:] == "bar" and f"{name_token(word[0], 0).text}_i" in names.spelling.named:
            yield from (Token("ACCENT", "bar", token.position), name_token(word[0], token.position))
        elif is_run and not is_word and not spells(tokens, i - 2, "UNDER {"):
            if not word.isalpha():
                message = f"{word} could be one name or a product: write _ or * before the number"
                raise Refusal(message, token.position)
            for offset, letter in enumerate(word):
                yield name_token(letter, token.position + offset, "letters")
        else:
            yield token


def _is_a_product_of_matrices(word: str, names: Names) -> bool:
    """Ax, in any notation, where its letters are declared matrices and vectors."""
    if len(word) < 2 or not names.of_matrices.intersection(word) or word in names:
        return False
    letters = (letter for letter in word if letter not in names.of_matrices)
    others = (_cased(name_token(letter, 0), names).text for letter in letters)
    is_own = word in _WORDS or is_function_word(word) or bool(names.role(word))
    return not is_own and all(names.kind(letter) == "vector" for letter in others)


def _without_idle_braces(tokens: list[Token]) -> list[Token]:
    """Drop the braces around one token or fraction, unless they hold an argument."""
    idle = {
        j
        for i in range(len(tokens))
        if spells(tokens, i, "{ OPEN|CLOSE|BAR }") and tokens[i + 1].text not in "{}"
        for j in (i, i + 2)
    }
    tokens = [token for i, token in enumerate(tokens) if i not in idle]
    closing = mates(tokens)
    needed = {i + 1 for i, token in enumerate(tokens) if token.kind in ("FRAC", "CARET")}
    needed |= {closing[i] + 1 for i in needed if i in closing and tokens[i - 1].kind == "FRAC"}
    needed |= {i + 1 for i, token in enumerate(tokens) if is_function_word(token.text)}
    needed |= {i for i in closing if spells(tokens, i - 1, "UNDER { ACCENT")}
    idle = set()
    for i, j in closing.items():
        inside = [t for t in tokens[i + 1 : j] if t.text not in ("{", "}") and t.kind != "ACCENT"]
        is_fraction = spells(tokens, i + 1, "FRAC {") and closing.get(closing[i + 2] + 1) == j - 1
        is_single = len(inside) == 1 or (is_fraction and not spells(tokens, i - 1, "UNDER|]"))
        # An accent over a coordinate belongs to the vector.
        is_single |= spells(tokens, i - 1, "ACCENT { NAME UNDER NAME }")
        if tokens[i].text == "{" and i not in needed and is_single:
            idle |= {i, j}
    return [token for i, token in enumerate(tokens) if i not in idle]


def _subscript(tokens: list[Token], i: int) -> tuple[str, int]:
    if spells(tokens, i, "NAME|NUMBER") and tokens[i].text.isalnum():
        return tokens[i].text, i + 1
    end = i + 1
    while (spells(tokens, end, "NAME|NUMBER") and tokens[end].text.isalnum()) or (
        end > i + 1 and spells(tokens, end, "COMMA NAME|NUMBER")
    ):
        end += 1
    if spells(tokens, i, "{") and spells(tokens, end, "}") and end > i + 1:
        return "".join(token.text for token in tokens[i + 1 : end]).replace(",", "_"), end + 1
    raise Refusal("a subscript is made of letters and digits", tokens[i - 1].position)
