"""TeX's commands, by what they put on the page."""

import re
from functools import lru_cache

from symstein.language.syntax.spellings import SPELLINGS
from symstein.language.syntax.vocabulary import ARITY


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {each: meant for meant, typed in spellings.items() for each in typed.split()}


# The signs that claims have too are spelt as in the language, by these kinds of its tokens.
_KINDS = {"RELATION": "", "LOEWNER": "", "TILDE": "∼", "ARROW": "→", "IN": "∈", "STAR": "*"}
_KINDS |= {"CDOT": "·", "SLASH": "/", "MINUS": "-", "WEDGE": "∧", "VEE": "∨", "SUM": "∑"}
_KINDS |= {"INTEGRAL": "∫", "PARTIAL": "∂", "DOUBLE_BAR": "‖"}
_OF_CLAIMS = [
    (re.compile(each), _KINDS[kind] or text) for each, kind, text in SPELLINGS if kind in _KINDS
]
_OF_PAGES = _table(
    {
        ":=": r"\coloneqq \triangleq \coloneq \defeq ≔",
        "=:": r"\eqqcolon",
        "≈": r"\approx \simeq \propto \asymp \ll \gg \lesssim \gtrsim \cong",
        "→": r"\mapsto",
        "⇒": r"\Rightarrow \implies \Longrightarrow \therefore ⟹",
        "⇔": r"\iff \Leftrightarrow \Longleftrightarrow ⟺",
        "∀": r"\forall",
        "…": r"\dots \ldots \cdots \dotsc \dotsb ⋯",
        "*": r"\star",
        "~": "~",
        r"\div": r"\div",
        ":": r"\colon \vcentcolon",
        "gap": r"\quad \qquad",
        "row": r"\\ \cr \newline",
        "∇": r"\nabla",
        "∞": r"\infty",
        "⊤": r"\top \intercal",
        "#": r"\#",
        "given": r"\mid",
        "|": r"\vert",
        "⟨": r"\langle",
        "⟩": r"\rangle",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "'": "′ ’",
    }
)


@lru_cache(maxsize=1024)
def in_one_spelling(token: str) -> str:
    shared = (sign for pattern, sign in _OF_CLAIMS if pattern.fullmatch(token))
    return _OF_PAGES.get(token) or next(shared, token)


SIDED_BARS = {r"\lvert": "(|", r"\rvert": "|)", r"\lVert": "(‖", r"\rVert": "‖)"}
ACCENTS = _table(
    {
        "hat": r"\hat \widehat",
        "tilde": r"\tilde \widetilde",
        "bar": r"\bar \overline",
        "check": r"\check \widecheck",
        "breve": r"\breve",
        "dot": r"\dot",
        "ddot": r"\ddot",
    }
)
IGNORED = re.compile(
    r"\s+|%.*\n?|~|\\[,;:!>\s/]|\\(?:left|right|middle|[bB]igg?[lrm]?|(?:display|text|script)style"
    r"|(?:no)?limits|nonumber|notag|it|allowbreak|qedhere|qed|square|blacksquare|Box|xspace"
    r"|(?:thin|en|neg(?:thin|med))space|small|large|boldmath|pause|delimsize|displaybreak|protect|relax)"
)
DROPPED = re.compile(r"\\(?:label|[hv]space|[hv]?phantom|color|textcolor)")
# These leave their argument as it is. What is struck out is still a part of its formula.
WRAPPERS = re.compile(
    r"\\(?:math(?:op|bin|rel|ord|normal|[clr]lap)|boxed|ensuremath|smash|lefteqn|[bx]?cancel)"
)
FONTS = _table(
    {
        "bold": r"\mathbf \mathbfit \boldsymbol \bm \pmb \symbf \bold \bf \vec",
        "under": r"\underline",
    }
)
VARIANTS = (r"\varepsilon", r"\vartheta", r"\varphi", r"\varrho", "ε", "φ")
UPRIGHT = re.compile(r"\\(?:math(?:rm|it|sf|tt|up)|operatorname)")
PROSE = re.compile(r"\\(?:text(?:rm|it|bf|sf|sc|tt|up|normal)?|[mh]box|emph|(?:short)?intertext)")
BLACKBOARD = {"R": "ℝ", "Z": "ℤ", "N": "ℕ", "E": "𝔼", "P": "ℙ", "V": "Var", "I": "I", "1": "𝟙"}
# Pages that rely on a preamble which they do not show use these in one sense only.
CUSTOMARY = {r"\E": "𝔼", r"\EE": "𝔼", r"\R": "ℝ", r"\RR": "ℝ", r"\Pr": "ℙ", r"\PP": "ℙ"}
BARE_WORDS = re.compile(
    r"(?:exp|log|ln|max|min|div|tr|trace|Var|var|Cov|cov|MSE|SURE|Risk|Bias|Pr|sign|sgn|JS|MLE|RSS|df|diag|rank)"
    r"(?![A-Za-z])"
)
# Their argument may stand in square brackets.
OF_A_RULE = ("MSE", "mse", "Risk", "Bias", "bias", "SURE", "df")
COMMAND_WORDS = {*ARITY, "ln", "lim", "arg", "sup", "inf", "det", "tr", "argmin", "argmax", "ell"}
JOINING = re.compile(
    r"(?i)(?:if|for|and|or|where|when|with|as|so|since|by|then|otherwise|else|provided|hence|thus"
    r"|whenever|but|while|independent(?:ly)?|indep|respectively|i\.?i\.?d|a\.s|a\.e)\.?"
)
