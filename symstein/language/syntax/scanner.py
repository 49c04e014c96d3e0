"""Characters to tokens. Plain text, Unicode and LaTeX spell the same few tokens."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from symstein.language.syntax.tree import Refusal
from symstein.language.syntax.vocabulary import ALIASES, ARITY, GREEK, UNSUPPORTED

MAX_CHARACTERS = 20_000


class Token(NamedTuple):
    kind: str
    text: str
    position: int
    # How a name was spelt: as `letters` in LaTeX, where ab is a product, or as a `greek` letter.
    style: str = ""


def _either_braced(pattern: str) -> str:
    return rf"(?:\s*(?:{pattern})|\s*\{{\s*(?:{pattern})\s*\}})"


_END = r"(?![A-Za-z])"
_FONT = (
    rf"\\(?:math(?:bf|rm|it|sf|bb|cal)|operatorname\*?|text(?:rm|bf|it)?|mbox|boldsymbol|bm){_END}"
)
_SIZE = r"\\(?:left|right|[bB]igg?[lrm]?)"
_BAR = rf"(?:\\?\\\||\||‖|∥|∣|\\[vV]ert{_END})"
_DOT = rf"·|⋅|∙|\\cdot{_END}"
_TRANSPOSE = r"ᵀ|\^" + _either_braced(r"\\top|\\intercal|⊤|\\math(?:sf|rm)\{T\}|T(?![A-Za-z]{2})")
_PRIME = r"['′’]|\^" + _either_braced(r"(?:\\prime\s*)+")
_NABLA = r"(?:∇|\\nabla)"
_IN_X = "(?:_" + _either_braced("[xX]") + ")?"
_TWO = r"(?:²|\^" + _either_braced("2") + ")"


def _hypergeometric(upper: int) -> str:
    under = "_" + _either_braced(str(upper))
    return rf"(?:\{{\}}|\\,|(?<![\w}}]))(?:{under})\s*F_{_either_braced('1')}"


# Each rule is a pattern, a kind and a text, which is the match itself where none is given.
_RULES = [
    (_hypergeometric(1) + "|₁F₁", "NAME", "hyp1f1"),
    (_hypergeometric(2) + "|₂F₁", "NAME", "hyp2f1"),
    (rf"(?:\\left|\\[bB]igg?l)\s*{_BAR}|(?:{_SIZE}\s*)?\\l[vV]ert", "OPEN", "|"),
    (rf"(?:\\right|\\[bB]igg?r)\s*{_BAR}|(?:{_SIZE}\s*)?\\r[vV]ert", "CLOSE", "|"),
    (_BAR, "BAR", "|"),
    (r"\n", "NEWLINE", ""),
    (r"[^\S\n]+|[$&\ufeff\u200b\u2061\u2062]|\\[,;:! \n\[\]()]|\\\\|\{\}", "SKIP", ""),
    (r"\\[hv]skip\s*-?[\d.]+\s*[a-z]{2}|\\(?:[hv]space|label|tag|begin|end)\{[^{}]*\}", "SKIP", ""),
    (rf"(?:\\left|\\right)\.|{_SIZE}{_END}", "SKIP", ""),
    (rf"\\(?:q?quad|(?:display|text)style|(?:no)?limits|nonumber|notag|bf|rm){_END}", "SKIP", ""),
    (rf"\\mathbb{_either_braced('E')}|𝔼", "NAME", "𝔼"),
    (rf"(?:{_FONT}|\\mathds|\\mathbbm){_either_braced('1')}|𝟏|𝟙", "NAME", "ones"),
    (rf"for\s+(?:all|every){_END}|\\forall|∀|{_FONT}\{{\s*for all\s*\}}", "FORALL", "for all"),
    (rf"{_FONT}\{{\s*(?P<word>[A-Za-z][A-Za-z0-9_\\]*)\s*\}}", "WORD", ""),
    (_FONT, "SKIP", ""),
    (rf"{_NABLA}{_IN_X}\s*(?:{_DOT}|{_PRIME}|{_TRANSPOSE}){_IN_X}", "NAME", "div"),
    (rf"{_NABLA}{_IN_X}{_TWO}|∆|\\triangle", "NAME", "laplacian"),
    (_NABLA + _IN_X, "NAME", "grad"),
    (_TRANSPOSE, "TRANSPOSE", ""),
    (_PRIME + "|″", "PRIME", ""),
    (r"[⁺₊]|[_^]" + _either_braced(r"\+"), "POSITIVE", ""),
    (r"[⁰¹²³⁴-⁹⁻ⁿᵃᵇᵏᵖ]+", "RAISED", ""),
    (r"[₀-₉ₐ-ₜᵢⱼ][₀-₉ₐ-ₜᵢⱼ₊₋]*", "LOWERED", ""),
    (r"(?:[0-9]+\.[0-9]+|\.[0-9]+|[0-9]+)(?:[eE][-+]?[0-9]+)?", "NUMBER", ""),
    (r"[xX]\u0304", "MEAN", ""),
    (r"[A-Za-z][A-Za-z0-9]*", "LETTERS", ""),
    (rf"<=|≤|⩽|≦|\\le(?:q|qslant)?{_END}", "RELATION", "<="),
    (rf">=|≥|⩾|≧|\\ge(?:q|qslant)?{_END}", "RELATION", ">="),
    (rf"!=|≠|\\neq?{_END}|\\not\s*=", "RELATION", "!="),
    (rf"==?|:=|\\equiv{_END}", "RELATION", "="),
    (rf"<|\\lt{_END}", "RELATION", "<"),
    (rf">|\\gt{_END}", "RELATION", ">"),
    (rf"~|\\sim{_END}", "TILDE", "~"),
    (rf"->|→|\\(?:to|rightarrow|downarrow){_END}", "ARROW", ""),
    (r"\^|\*\*", "CARET", ""),
    (rf"[*×∗]|\\(?:times|ast){_END}", "STAR", ""),
    (_DOT, "CDOT", ""),
    (r"[/÷∕]", "SLASH", ""),
    (r"[-−–]", "MINUS", ""),
    (r"[(\[{]|\\\{", "OPEN", ""),
    (r"[)\]}]|\\\}", "CLOSE", ""),
    (r"⟨|\\langle", "OPEN", "⟨"),
    (r"⟩|\\rangle", "CLOSE", "⟩"),
    (r"\\[dtc]?frac\s*[0-9]\s*[0-9]", "DIGITS_FRACTION", ""),
    (rf"\\[dtc]?frac{_END}", "FRAC", ""),
    (rf"∫|\\int{_END}", "INTEGRAL", ""),
    (rf"∑|\\sum{_END}", "SUM", ""),
    (rf"\\lim{_END}", "LIMIT", ""),
    (r"∂|\\partial", "PARTIAL", ""),
    (rf"\\(?:bar|overline){_END}", "ACCENT", "bar"),
    (r"\\(?:wide)?hat", "ACCENT", "hat"),
    (r"\\(?:wide)?tilde", "ACCENT", "tilde"),
    (r"∞", "NAME", "oo"),
    (r"√", "NAME", "sqrt"),
    (r"∧|\\(?:land|wedge)", "AND", "and"),
    (r"∨|\\(?:lor|vee)", "OR", "or"),
    (r"\\[A-Za-z]+", "COMMAND", ""),
    (r"(?s:.)", "CHARACTER", ""),
]
_TOKEN = re.compile("|".join(f"(?P<r{i}>{rule[0]})" for i, rule in enumerate(_RULES)))
_PUNCTUATION = {"+": "PLUS", ",": "COMMA", ";": "SEMI", "_": "UNDER", "!": "BANG", ".": "STOP"}


def scan(text: str) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise Refusal(f"this is longer than {MAX_CHARACTERS:,} characters", MAX_CHARACTERS)
    return list(_scan(text, is_latex(text)))


def is_latex(text: str) -> bool:
    return re.search(r"[\\$]|[_^]\{", text) is not None


def _scan(text: str, is_latex: bool) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        _, kind, spelling = _RULES[int(str(match.lastgroup)[1:])]
        typed, at = match.group(), match.start()
        if kind in ("LETTERS", "WORD"):
            word = typed if kind == "LETTERS" else match["word"].replace("\\", "")
            if word in ("and", "or"):
                yield Token(word.upper(), word, at)
            else:
                yield _name(word, at, "letters" if is_latex and kind == "LETTERS" else "")
        elif kind == "COMMAND":
            yield _command(typed[1:], at)
        elif kind == "PRIME":
            yield from [Token(kind, "'", at)] * (typed.count("prime") or 1 + (typed == "″"))
        elif kind == "CHARACTER":
            yield _character(typed, at)
        elif kind in _RESPELT:
            plain = _RESPELT[kind](unicodedata.normalize("NFKC", typed))
            yield from (token._replace(position=at) for token in _scan(plain, is_latex=False))
        elif kind != "SKIP":
            yield Token(kind, spelling or typed, at)


_RESPELT = {
    "RAISED": "^{{{}}}".format,
    "LOWERED": "_{{{}}}".format,
    "MEAN": "mean(x)".format,
    "DIGITS_FRACTION": lambda typed: "({}/{})".format(*re.findall("[0-9]", typed)),
}


def _name(word: str, position: int, style: str = "") -> Token:
    return Token("NAME", ALIASES.get(word, word), position, style)


def _command(word: str, position: int) -> Token:
    token = _name(word, position)
    if token.text in GREEK:
        return token._replace(style="greek")
    if token.text in ARITY or token.text in UNSUPPORTED or token.text in ("oo", "ln"):
        return token
    raise Refusal(f"the LaTeX command \\{word[:40]} is not part of the language", position)


def _character(typed: str, position: int) -> Token:
    # Bold and italic mathematical letters are their plain selves.
    plain = unicodedata.normalize("NFKC", typed)
    if plain in _PUNCTUATION:
        return Token(_PUNCTUATION[plain], plain, position)
    if len(plain) == 1 and plain.isascii() and plain.isalpha():
        return _name(plain, position)
    title = unicodedata.name(plain, "") if len(plain) == 1 else ""
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", title):
        word = greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
        return _name(word, position, "greek")
    raise Refusal(f"the character {typed!r} is not part of the language", position)
