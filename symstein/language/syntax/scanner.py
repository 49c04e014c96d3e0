"""Characters to tokens. Plain text, Unicode and LaTeX spell the same few tokens."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from symstein.language.syntax.spellings import SPELLINGS
from symstein.language.syntax.tree import Refusal
from symstein.language.syntax.vocabulary import (
    ALIASES,
    ARITY,
    GREEK,
    MISSING,
    STATEMENTS,
    UNSUPPORTED,
)

MAX_CHARACTERS = 20_000
ENDS_OPERAND = {
    "NAME",
    "NUMBER",
    "CLOSE",
    "BAR",
    "PRIME",
    "POSITIVE",
    "NEGATIVE",
    "BANG",
    "DIFFERENTIAL",
}
STARTS_OPERAND = {"NAME", "NUMBER", "OPEN", "BAR", "FRAC", "INTEGRAL", "SUM", "LIMIT", "ACCENT"}


class Token(NamedTuple):
    kind: str
    text: str
    position: int
    # A name may be `letters` in LaTeX, where ab is a product, a `greek` letter, a `symbol` such
    # as the nabla, a LaTeX `command`, the upright e of `euler`, or the `italic` e that is not
    # Euler's. A bar may be `double`, and an order `loewner`. A set has its sizes here.
    style: str = ""
    # Whether x or u was typed as a capital.
    is_capital: bool = False


# An empty group after each rule names it: groups around the rules would double the time.
_TOKEN = re.compile("|".join(f"(?:{rule[0]})(?P<r{i}>)" for i, rule in enumerate(SPELLINGS)))
_PUNCTUATION = {"+": "PLUS", ",": "COMMA", ";": "SEMI", "_": "UNDER", "!": "BANG", ".": "STOP"}
_STYLED = {
    "DOUBLE_BAR": ("BAR", "double"),
    "SYMBOL": ("NAME", "symbol"),
    "EULER": ("NAME", "euler"),
    "LOEWNER": ("RELATION", "loewner"),
    "WEDGE": ("AND", "min"),
    "VEE": ("OR", "max"),
}
_LAW = re.compile(
    r"\s*(?:(?:\\\w+\s*\{?\s*)?(?:N|Normal|Poi\w*|Bi\w+|Ber\w*|NB|Neg\w+|Inv\w+|Unif\w*|Exp\w*|Gamma|Beta)\}?\s*(?:[_(]|\\left)"
    r"|prior\b|[^,;=<>~]{0,40}(?:chi|χ|poisson))"
)
_BEFORE_A_CONDITION = re.compile(r"\s*\\(?:text\w*|mbox|mathrm)\s*\{\s*(?:if|for|when)\s*\}")
_OTHERWISE = re.compile(r"\s*\\(?:text\w*|mbox|mathrm)\s*\{\s*(?:otherwise|else)[\s.,]*\}[\s.,]*")
_HAS_FACTORIAL = re.compile(r"(?<![\w.])[0-9]+!=|!(?!=)(?<!\\!)|!=\s*\\?(?:[gG]amma|Γ)\s*\(")


def scan(text: str) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise Refusal(f"this is longer than {MAX_CHARACTERS:,} characters", MAX_CHARACTERS)
    return list(_scanned(text))


@lru_cache(maxsize=16)
def _scanned(text: str) -> tuple[Token, ...]:
    if (glued := re.search(r"(?<=[\w)])!=", text)) and _HAS_FACTORIAL.search(text):
        message = "this could be a factorial, or mean unequal: put a space after or before the !"
        raise Refusal(message, glued.start())
    rows = groupby(_scan(text, is_latex(text)), lambda token: token.kind == "NEWLINE")
    tokens = _with_intervals([token for _, row in rows for token in _without_gaps([*row])])
    return tuple(_as_an_extreme(tokens, i) or token for i, token in enumerate(tokens))


def is_latex(text: str) -> bool:
    return re.search(r"[\\$]|[_^]\{", text) is not None


def _scan(text: str, is_latex: bool) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        _, kind, spelling = SPELLINGS[int(str(match.lastgroup)[1:])]
        typed, at = match.group(), match.start()
        # In LaTeX ~ is a space, unless a law follows.
        if kind == "SKIP" or (is_latex and typed == "~" and not _LAW.match(text, match.end())):
            continue
        if kind in ("LETTERS", "WORD"):
            word = typed if kind == "LETTERS" else match["word"].replace("\\", "")
            if word in ("and", "or"):
                yield Token(word.upper(), word, at)
            elif (kind, word) == ("WORD", "e"):
                yield name_token(word, at, "italic")
            else:
                yield name_token(word, at, "letters" if is_latex and kind == "LETTERS" else "")
        elif kind == "REFUSED":
            raise Refusal(spelling, at)
        elif kind == "SIZED":
            size = re.findall("[A-Za-z]|[0-9]+", unicodedata.normalize("NFKC", typed))[-1]
            yield Token("SET", spelling, at, size)
        elif kind == "SHAPED":
            yield Token("SET", spelling, at, f"{match['height']} {match['width']}")
        elif kind == "CASES":
            yield from _cases(match["rows"], match.start("rows"))
        elif kind == "BRACE":
            start, inside = match.start("braced") - 1, _scan(f"{{{match['braced']}}}", is_latex)
            yield from (token._replace(position=start + token.position) for token in inside)
        elif kind == "LABEL":
            yield Token(kind, spelling or re.findall("[A-Z][A-Za-z]+", typed)[0], at)
        elif kind == "COMMAND":
            yield _command(typed[1:], at)
        elif kind == "PRIME":
            yield from [Token(kind, "'", at)] * (typed.count("prime") or 1 + (typed == "″"))
        elif kind == "CHARACTER":
            yield _character(typed, at)
        elif kind in _STYLED:
            yield Token(_STYLED[kind][0], spelling, at, _STYLED[kind][1])
        elif respelt := _respelt(kind, spelling, match):
            yield from (token._replace(position=at) for token in _scan(respelt, is_latex=False))
        else:
            is_double = spelling == "|" and re.search(r"\\\||Vert|parallel|[‖∥]", typed)
            yield Token(kind, spelling or typed, at, "double" if is_double else "")


def _cases(rows: str, start: int) -> Iterator[Token]:
    """LaTeX's cases, as a call of piecewise."""
    cells: list[tuple[str, int]] = []
    for row in re.finditer(r"(?s)((?:(?!\\\\).)+)(?:\\\\(?:\[[^\]]*\])?|$)", rows):
        value, _, condition = row[1].partition("&")
        at, words = start + row.start(), _BEFORE_A_CONDITION.match(condition)
        if not row[1].strip():
            continue
        if not condition or len(cells) % 2:
            raise Refusal("a case is a value, an & and a condition, and `otherwise` comes last", at)
        cells.append((value, at))
        if not _OTHERWISE.fullmatch(condition):
            skipped = words.end() if words else 0
            cells.append((condition[skipped:], at + len(value) + 1 + skipped))
    yield from (Token("NAME", "piecewise", start), Token("OPEN", "(", start))
    for i, (cell, at) in enumerate(cells):
        yield from [Token("COMMA", ",", at)] * bool(i)
        for token in _scan(re.sub(r"(?<!\\)[,;.]\s*$", "", cell), is_latex=True):
            if token.kind not in ("NEWLINE", "GAP"):
                yield token._replace(position=at + token.position)
    yield Token("CLOSE", ")", start + len(rows))


def _respelt(kind: str, spelling: str, match: re.Match[str]) -> str:
    """The plainer text that a spelling stands for, if it is several tokens."""
    if kind == "COUNT":
        return rf"\sum_{match['counted']} ind\{{"
    if kind == "TWICE":
        return rf"\frac{{\partial}}{{\partial {match['by']}}}" * 2
    if kind == "SAMPLE":
        return f"i = 1, ..., {match['size'].strip('{} ')}, {match['sample']}_i"
    if kind == "WHOLE_RANGE":
        word, least = match["whole"], match["least"] or "1"
        most = f", {word} <= {match['most']}" * bool(match["most"])
        return f"integer {word}, {word} >= {least}{most}"
    if kind == "MONOTONE":
        return f"{'in' if match['never'] == 'de' else 'de'}creasing({match['function']})"
    if kind == "SHORT_FRACTION":
        return "({}/{})".format(*"".join(match.group().split())[-2:])
    if kind == "ACCENTED":
        letter, *_, accent = list(unicodedata.normalize("NFD", match.group()))
        return "{} {}".format({"\u0302": r"\hat", "\u0303": r"\tilde"}.get(accent, r"\bar"), letter)
    if kind not in ("RAISED", "LOWERED", "DIGITS_FRACTION"):
        return spelling if kind == "AS" else ""
    plain = unicodedata.normalize("NFKC", match.group())
    if kind == "DIGITS_FRACTION":
        return "({}/{})".format(*re.findall("[0-9]+" if "⁄" in plain else "[0-9]", plain))
    # Raised letters are a product, and lowered ones a label.
    return f"_{{{plain}}}" if kind == "LOWERED" else f"^{{{re.sub('(?=[a-z])', ' ', plain)}}}"


def name_token(word: str, position: int, style: str = "") -> Token:
    return Token("NAME", ALIASES.get(word, word), position, style, word in ("X", "U"))


def _command(word: str, position: int) -> Token:
    token = name_token(word, position)
    if token.text in GREEK:
        return token._replace(style="greek")
    if token.text in ARITY or token.text in UNSUPPORTED or word in ("infty", "ln", "sgn"):
        return token._replace(style="command" if word in ("log", "ln") else "")
    raise _unknown(f"the LaTeX command \\{word[:40]}", f"\\{word}", position)


def _character(typed: str, position: int) -> Token:
    # Bold and italic mathematical letters are their plain selves. Raised and lowered ones are not.
    is_shifted = unicodedata.decomposition(typed).startswith(("<super>", "<sub>"))
    plain = typed if is_shifted else unicodedata.normalize("NFKC", typed)
    if plain in _PUNCTUATION:
        return Token(_PUNCTUATION[plain], plain, position)
    if len(plain) == 1 and plain.isascii() and plain.isalpha():
        return name_token(plain, position)
    title = unicodedata.name(plain, "") if len(plain) == 1 else ""
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", title):
        word = greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
        return name_token(word, position, "greek")
    raise _unknown(f"the character {typed!r}", typed, position)


def _unknown(what: str, typed: str, position: int) -> Refusal:
    advice = f": {MISSING[typed]}" if typed in MISSING else ""
    return Refusal(f"{what} is not part of the language{advice}", position)


def splits_statements(tokens: list[Token], kind: str) -> Iterator[int]:
    """Where tokens of this kind stand between two operands, each with a relation on its side."""
    relations = [i for i, token in enumerate(tokens) if token.kind in ("RELATION", "IN")]
    others = [i for i, token in enumerate(tokens) if token.kind != kind]
    for before, after in pairwise(others):
        if after > before + 1 and relations and relations[0] < before < after < relations[-1]:
            if tokens[before].kind in ENDS_OPERAND and tokens[after].kind in STARTS_OPERAND:
                yield before + 1


def _without_gaps(row: list[Token]) -> Iterator[Token]:
    """A wide space or an ampersand is nothing, unless it parts two statements."""
    parting = set(splits_statements(row, "GAP"))
    for i, token in enumerate(row):
        if i in parting:
            yield token._replace(kind="AND" if "&" in token.text else "COMMA")
        elif token.kind != "GAP":
            yield token


def reach(tokens: list[Token], i: int, ends: tuple[str, ...]) -> tuple[int, int]:
    """The slice around a token, as far as its brackets or the nearest of these kinds."""
    found = []
    for step, inward in ((-1, "CLOSE"), (1, "OPEN")):
        j, depth = i + step, 0
        while 0 <= j < len(tokens) and (depth or tokens[j].kind not in ends):
            depth += (tokens[j].kind in ("OPEN", "CLOSE")) * (1 if tokens[j].kind == inward else -1)
            if depth < 0:
                break
            j += step
        found.append(j)
    return found[0] + 1, found[1]


def _as_an_extreme(tokens: list[Token], i: int) -> Token | None:
    """A wedge is a minimum unless it joins two statements."""
    if tokens[i].style not in ("min", "max"):
        return None
    start, end = reach(tokens, i, ("COMMA", "SEMI", "AND", "OR", "FORALL"))
    sides = tokens[start:i], tokens[i + 1 : end]
    marks = ("RELATION", "IN", "SET", "TILDE", *STATEMENTS)
    is_logical = all(any(t.kind in marks or t.text in marks for t in side) for side in sides)
    return None if is_logical else tokens[i]._replace(kind="EXTREME", text=tokens[i].style)


def _with_intervals(tokens: list[Token]) -> list[Token]:
    """In `a in (0, 1]` the brackets are made to match, and `in` is given their two relations."""
    opened: list[int] = []
    for i, token in enumerate(tokens):
        if token.kind == "OPEN":
            opened.append(i)
        elif token.kind == "CLOSE" and opened and (start := opened.pop()):
            opener, mark = tokens[start], tokens[start - 1]
            if mark.kind == "IN" and opener.text in "([" and token.text in ")]":
                ends = ("<" + "=" * (bracket.text in "[]") for bracket in (opener, token))
                tokens[start - 1] = mark._replace(text=" ".join(ends))
                tokens[start], tokens[i] = opener._replace(text="("), token._replace(text=")")
    for token in tokens:
        if (token.kind, token.text) == ("IN", "in"):
            message = (
                "only an interval such as (0, 1] may follow this, or R, R^p, Z or N; "
                "write cases with `or`"
            )
            raise Refusal(message, token.position)
    return tokens
