"""What may end a printed answer, and so a claim: its digits, and a `where` clause."""

import re
from decimal import Decimal, localcontext

from symstein.language.syntax.tree import Refusal, Tree, wrap

_WHERE = re.compile(
    r",?(?:\s|\\q?quad|\\[,;: ]){0,9}"
    r"(?:(?<=\s)where(?=\s)|\\(?:text(?:rm)?|mbox)\s*\{[\s,]{0,9}where\s*\}"
    r"|(?<=\s)for(?=\s+[a-hj-z]\s*=\s*0\s*,\s*1\s*,))"
)
_ELLIPSIS = r"\s?(?:\.\.\.|…|\\l?dots)"
_TENS = r"(?:\s?(?:\*|\\cdot|\\times)\s?10\^[({]?(-?[0-9]{1,3})[)}]?)?"
DIGITS = rf"=\s*(-?)\s?([0-9]{{1,99}}\.[0-9]{{1,99}}){_ELLIPSIS}{_TENS}"
# With fewer digits than this, 0.33... is likely to mean a third.
_MANY = 6


def without_where(claim: str, assume: str) -> tuple[str, str]:
    """What follows `where` is one more assumption, and so is `for k = 0, 1, ...`."""
    clause = _WHERE.search(claim) if isinstance(claim, str) else None
    if clause is None or not isinstance(assume, str):
        return claim, assume
    rest = re.sub(r"(?:\s|\$|\\\]|(?<!\.)\.(?!\.))+$", "", claim[clause.end() :]).lstrip(" ")
    return claim[: clause.start()], "\n".join(filter(None, (assume, rest)))


def within_digits(value: Tree, typed: str, position: int) -> Tree:
    """`value = 0.84...` says 0.835 <= value <= 0.85, since the digits may be rounded or cut off."""
    match = re.fullmatch(DIGITS, typed)
    assert match is not None
    sign, digits, tens = match.groups()
    if digits[-1] == digits[-2] and len(Decimal(digits).as_tuple().digits) < _MANY:
        raise Refusal("these digits could repeat for ever: write a fraction, or more", position)
    with localcontext(prec=len(digits) + 2):
        unit = Decimal(1).scaleb(-len(digits.partition(".")[2]))
        sizes = Decimal(digits) - unit / 2, Decimal(digits) + unit
    near, far = (
        Tree("number", (), f"{abs(size):f}" + (f"e{tens}" if tens else ""), position)
        for size in sizes
    )
    lo, hi = (wrap("neg", far), wrap("neg", near)) if sign else (near, far)
    return Tree("chain", (lo, value, hi), "<= <=", position)
