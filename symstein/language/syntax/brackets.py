"""Matching brackets, and deciding which bars open and which close."""

from collections import defaultdict
from collections.abc import Iterator

from symstein.language.syntax.scanner import Token
from symstein.language.syntax.tree import Refusal

MAX_NESTING = 40
MAX_BARS = 8
_CLOSER = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "⟨": "⟩", "|": "|"}
_ENDS_OPERAND = {"NAME", "NUMBER", "CLOSE", "BAR", "PRIME", "POSITIVE", "BANG", "DIFFERENTIAL"}
STARTS_OPERAND = {"NAME", "NUMBER", "OPEN", "BAR", "FRAC", "INTEGRAL", "SUM", "LIMIT", "ACCENT"}


def mates(tokens: list[Token]) -> dict[int, int]:
    """The index of the closing bracket, for the index of each opening one."""
    pairs, waiting = {}, []
    for i, token in enumerate(tokens):
        if token.kind == "OPEN":
            waiting.append(i)
            if len(waiting) > MAX_NESTING:
                raise Refusal(f"brackets are nested more than {MAX_NESTING} deep", token.position)
        elif token.kind == "CLOSE":
            if not waiting:
                raise Refusal(f"this {token.text} closes no bracket", token.position)
            opener = tokens[waiting[-1]].text
            if _CLOSER[opener] != token.text:
                message = (
                    f"expected {_CLOSER[opener]} to close the {opener} before this {token.text}"
                )
                raise Refusal(message, token.position)
            pairs[waiting.pop()] = i
    if waiting:
        token = tokens[waiting[-1]]
        raise Refusal(f"this {token.text} is never closed", token.position)
    return pairs


def outermost(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens that stand inside no bracket, with their indices."""
    depth = 0
    for i, token in enumerate(tokens):
        depth += (token.kind == "OPEN") - (token.kind == "CLOSE")
        if depth == 0:
            yield i, token


def pair_bars(tokens: list[Token]) -> list[Token]:
    """Turn bars into brackets. A bar closes whenever the bars after it can then be paired."""
    groups, enclosing = defaultdict(list), [-1]
    for i, token in enumerate(tokens):
        if token.kind == "OPEN":
            enclosing.append(i)
        elif token.kind == "CLOSE":
            enclosing.pop()
        elif token.kind == "BAR":
            groups[enclosing[-1]].append(i)
    paired = list(tokens)
    for bars in groups.values():
        for i, kind in zip(bars, _directions(tokens, bars), strict=True):
            paired[i] = tokens[i]._replace(kind=kind)
    return paired


def _directions(tokens: list[Token], bars: list[int]) -> tuple[str, ...]:
    # For each depth, and direction of the last bar, the best way there. CLOSE sorts first.
    best: dict[tuple[int, str], tuple[str, ...]] = {(0, ""): ()}
    for i in bars:
        before = tokens[i - 1].kind if i else ""
        after = tokens[i + 1].kind if i + 1 < len(tokens) else ""
        reached: dict[tuple[int, str], tuple[str, ...]] = {}
        for (depth, last), path in sorted(best.items(), key=lambda item: item[1]):
            if depth and before in _ENDS_OPERAND and (before, last) != ("BAR", "OPEN"):
                reached.setdefault((depth - 1, "CLOSE"), (*path, "CLOSE"))
            if depth < MAX_BARS and (after in STARTS_OPERAND or after in ("MINUS", "PLUS")):
                reached.setdefault((depth + 1, "OPEN"), (*path, "OPEN"))
        if not reached:
            raise Refusal("this | has no partner", tokens[i].position)
        best = reached
    if (0, "CLOSE") not in best:
        raise Refusal("this | has no partner", tokens[bars[-1]].position)
    return best[0, "CLOSE"]
