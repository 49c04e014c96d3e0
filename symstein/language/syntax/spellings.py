"""How plain text, Unicode and LaTeX spell each token. The first pattern that matches wins."""

from symstein.language.syntax.clauses import DIGITS
from symstein.language.syntax.vocabulary import DISPLAYS


def _either_braced(pattern: str) -> str:
    return rf"(?:\s*(?:{pattern})|\s*\{{\s*(?:{pattern})\s*\}})"


_END = r"(?![A-Za-z])"
_PROSE = r"\\(?:text(?:rm|bf|it|normal)?|mbox)"
_FONT = (
    r"(?:\\(?:math(?:bf|rm|it|sf|bb|cal|op|bfit)|operatorname\*?|boldsymbol|bm|pmb|vec)"
    rf"|{_PROSE}){_END}"
)
_SIZE = r"\\(?:left|right|middle|[bB]igg?[lrm]?)"
_LENGTH = r"\s*-?[\d.]+\s*[a-z]{2}"
_DOUBLE_BAR = rf"\\?\\\||‖|∥|\\(?:Vert|parallel){_END}"
_SINGLE_BAR = rf"\||∣|\\(?:vert|mid){_END}"
_BAR = f"(?:{_DOUBLE_BAR}|{_SINGLE_BAR})"
_DOT = rf"·|⋅|∙|•|\\(?:cdot|bullet){_END}"
_TRANSPOSE = r"ᵀ|\^" + _either_braced(
    r"\\top|\\intercal|⊤|\\(?:math(?:sf|rm)|text)\s*(?:T|\{\s*T\s*\})|\\(?:rm|sf)\s+T"
    r"|T(?![A-Za-z]{2})"
)
_PRIME = r"['′’]|\^" + _either_braced(r"(?:\\prime\s*)+|′")
_NABLA = r"(?:∇|𝛁|\\nabla)"
_IN_X = "(?:_" + _either_braced("[xX]") + ")?"
_TWO = r"(?:²|\^" + _either_braced("2") + ")"
_ALL = rf"for\s+(?:all|every|each|any){_END}"
_FOR_ALL = rf"(?:{_ALL}|\\forall|∀|{_FONT}\{{\s*{_ALL}\s*\}})"
_IN = rf"(?:∈|\\in{_END}|(?<=\s)in(?=\s*[(\[]))"
_SPACE_OF_THETA = r"(?:ℝ|R|\\mathbb" + _either_braced("R") + r")(?:ᵖ|\^" + _either_braced("p") + ")"
_D = r"\s*(?:d|\\partial|\\mathrm\{d\})"
_MONOTONE = (
    r"(?P<function>\\?[A-Za-z]{1,8}|[α-ω])(?:\s{1,9}|\s{0,9}\\text\{\s*)(?:is\s+)?"
    r"non-?(?P<never>de|in)creasing(?:\s*\})?"
)
_IID = r"iid|i\.i\.d\."
_COUNT = "[A-Za-z]|[0-9]+"
# The words around an adjective that follows the name of a matrix, and ends the assumption.
_IS = r"(?<=[^\s,;] )(?:\\text\{\s*)?(?:(?:is|are) (?:an? )?)?"
# It adds nothing to a setting whose laws already say so, and `take_declarations` refuses any other.
STATED_INDEPENDENCE = r",\s*(?:\w+ and \w+ (?:are )?)?independent(?=\s*(?:[,;\n]|$))"
_A_MATRIX = r"(?: matrix)?(?:\s*\})?(?=\s*(?:[,;\n]|and |$))"
_ROWS_BY_COLUMNS = (
    rf"\^\s*[({{]\s*(?P<height>{_COUNT})\s*(?:\\times|[×x*])\s*(?P<width>{_COUNT})\s*[)}}]"
)
_DOTS = r"(?:\\[lc]?dots|\.\.\.?|…|⋯)"
_AND_SO_ON = rf"\s*(?:,\s*2\s*)?,?\s*{_DOTS}\s*,?\s*"
_STAR = rf"\*|\\(?:ast|star){_END}"
# Text with braces up to four deep.
_NESTED = r"(?:[^{}]|\{" * 4 + r"[^{}]*" + r"\})*" * 4
_SAMPLE = (
    r"(?P<sample>\\[a-z]{2,10}|\b[A-Za-z])_(?:1|\{1\})\s*(?:,\s*(?P=sample)_(?:2|\{2\})\s*)?,?\s*"
    + _DOTS
    + rf"\s*,?\s*(?P=sample)_(?P<size>{_either_braced(_COUNT)})(?!\w)"
)
# An assumption k = 0, 1, ..., n, or the same as a set.
_WHOLE_RANGE = (
    r"(?:^|(?<=[,;\n])|(?<=[,;\n] ))(?P<whole>[a-hk-z]|j(?=[^,]{1,9}0))"
    r"\s*(?:=|(?:∈|\\in)\s*\\?\{)\s*"
    r"(?:(?P<least>0)\s*,\s*1|1)\s*(?:,\s*2\s*(?:,\s*3\s*)?)?,\s*"
    rf"{_DOTS}(?:\s*,\s*(?P<most>{_COUNT})(?=\s*(?:\\?\}}|[,;\n]|$)))?(?:\s*\\?\}})?(?=\s*(?:[,;\n]|$))"
)
_RAISED = "⁰¹²³⁴-⁹⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵅᵝᵞᵟᶿ"
_LOWERED = "₀-₉ₐ-ₜᵢ-ᵪⱼ"


_IN_SET = rf"(?:∈|\\in{_END}|(?<=\s)in(?=\s))\s*"


def _set(letter: str, sign: str) -> str:
    return rf"(?:{sign}|\\math(?:bb|bf){_either_braced(letter)}|{letter}(?![\w(]))"


def _word(words: str) -> str:
    return rf"(?:(?:{words})(?![\w'])|{_PROSE}\s*\{{\s*(?:{words})\s*\}})"


def _hypergeometric(upper: int) -> str:
    under = "_" + _either_braced(str(upper))
    return rf"(?:\{{\}}|\\,|(?<![\w}}]))(?:{under})\s*F_{_either_braced('1')}"


# A pattern, a kind and a text. The text is the match itself where none is given, and the reason
# where the kind is REFUSED.
SPELLINGS = [
    (
        r"[\a\b\f\v](?=[a-z])|\t(?:heta|au|imes|ext|ilde|frac)|\n(?:abla|eq)|\r(?:ho|ight|angle)",
        "REFUSED",
        'Python has taken this backslash for an escape: write the text as r"..."',
    ),
    (
        r"\\(?:stackrel|overset)\s*\{(?:[^{}]|\{[^{}]*\})*\}\s*(?:\{\s*\\sim\s*\}|\\sim)",
        "TILDE",
        "~",
    ),
    (
        rf"\\(?:under|over)brace\s*\{{(?P<braced>{_NESTED})\}}\s*[_^]\s*(?:\{{{_NESTED}\}}|\w)",
        "BRACE",
        "",
    ),
    (r"\\#\s*\\\{\s*(?P<counted>[ij])\s*(?::|\\colon|\\mid)", "COUNT", ""),
    (rf"\^{_either_braced(_STAR)}", "LABEL", "star"),
    (
        r"\^\s*\{\s*\(?(?:JS|MLE?|O?LS|EB|\\(?:text|mathrm)\s*\{[A-Z][A-Za-z]+\})\)?\s*\}",
        "LABEL",
        "",
    ),
    (_hypergeometric(1) + "|₁F₁", "NAME", "hyp1f1"),
    (_hypergeometric(2) + "|₂F₁", "NAME", "hyp2f1"),
    (rf"(?:\\left|\\[bB]igg?l)\s*{_BAR}|(?:{_SIZE}\s*)?\\l[vV]ert", "OPEN", "|"),
    (rf"(?:\\right|\\[bB]igg?r)\s*{_BAR}|(?:{_SIZE}\s*)?\\r[vV]ert", "CLOSE", "|"),
    (_DOUBLE_BAR, "DOUBLE_BAR", "|"),
    (_SINGLE_BAR, "BAR", "|"),
    (rf"\n|\\\\(?:\[{_LENGTH}\s*\])?", "NEWLINE", ""),
    (rf"&+|\\q?quad{_END}", "GAP", ""),
    (r"[^\S\n]+|[$\ufeff\u200b-\u200d\u2060-\u2062▒]|\\[,;:!> \n\[\]()]|\{\s*\}", "SKIP", ""),
    (rf"\\[hv]skip{_LENGTH}|\\(?:[hv]space|label|tag)\*?\{{[^{{}}]*\}}", "SKIP", ""),
    (rf"\\(?:begin|end)\{{(?:{'|'.join(DISPLAYS)})\*?\}}", "SKIP", ""),
    (r"\\begin\{[dr]?cases\}(?P<rows>(?:(?!\\begin\{)[\s\S])*?)\\end\{[dr]?cases\}", "CASES", ""),
    (r"\\begin\{[dr]?cases", "REFUSED", "these cases are nested, or are never ended"),
    (r"\\(?:begin|end)\{", "REFUSED", f"the environments understood are {', '.join(DISPLAYS)}"),
    (rf"(?:\\left|\\right)\.|{_SIZE}{_END}", "SKIP", ""),
    (rf"\\(?:(?:display|text|script)style|(?:no)?limits|nonumber|notag|bf|rm){_END}", "SKIP", ""),
    (rf"\\(?:allowbreak|nobreak|penalty(?!\s*-?[0-9])){_END}", "SKIP", ""),
    (rf"\\mathbb{_either_braced('E')}|𝔼|\\E{_END}|Eθ(?=\s*[\[({{|‖∥])", "NAME", "𝔼"),
    (rf"\\(?:mathrm|operatorname){_either_braced('e')}|[ℯⅇ]|𝑒(?=\^)", "EULER", "e"),
    (
        rf"(?:(?:{_FONT}|\\mathds|\\mathbbm){_either_braced('1')}|𝟏|𝟙)(?:ₚ|_{_either_braced('p')})?",
        "NAME",
        "ones",
    ),
    (rf"{_FOR_ALL}(?:\s|\\[,; ])*(?:θ|\\?theta)\s*{_IN}\s*{_SPACE_OF_THETA}", "AS", "∀θ"),
    (
        rf"(?:(?:{_FOR_ALL}|{_word('for')})\s*)?\bi\s*=\s*1{_AND_SO_ON}(?:{_COUNT})(?![\w^_])",
        "SIZED",
        "coordinates",
    ),
    (_WHOLE_RANGE, "WHOLE_RANGE", ""),
    (_SAMPLE, "SAMPLE", ""),
    (rf"\\ell{_END}|ℓ", "NAME", "l"),
    (rf"(?<=\w ){_word(_IID)}(?=\s+(?:N|Normal|Poisson|Bernoulli)\s*\()", "TILDE", "~"),
    (_word(f"{_IID}|independently"), "SKIP", ""),
    (STATED_INDEPENDENCE, "SKIP", ""),
    (_FOR_ALL, "FORALL", "for all"),
    (_word("for"), "FORALL", "for all"),
    (_word("if|when|whenever|provided"), "FORALL", "if"),
    (rf"{_IS}(?:symmetric\s+(?:and\s+)?)?positive[ -]definite{_A_MATRIX}", "SET", "matrix >"),
    (
        rf"{_IS}(?:symmetric\s+(?:and\s+)?)?positive[ -]semi-?definite{_A_MATRIX}",
        "SET",
        "matrix >=",
    ),
    (rf"{_IS}symmetric{_A_MATRIX}", "SET", "symmetric"),
    (
        rf"{_IS}(?:orthogonal project(?:ion|or)|symmetric (?:and )?idempotent){_A_MATRIX}",
        "SET",
        "projection",
    ),
    (rf"{_IS}orthogonal{_A_MATRIX}", "SET", "orthogonal"),
    (rf"{_IN_SET}{_set('R', 'ℝ')}{_ROWS_BY_COLUMNS}", "SHAPED", "matrix"),
    (rf"{_IN_SET}{_set('R', 'ℝ')}(?:[ᵖᵈⁿᵐᵏ²³]|\^{_either_braced(_COUNT)})", "SIZED", "vector"),
    (rf"{_IN_SET}{_set('R', 'ℝ')}(?:[⁺₊]|[_^]{_either_braced('[+]')})", "SET", "real >="),
    (rf"{_IN_SET}{_set('R', 'ℝ')}_\{{\s*>\s*0\s*\}}", "SET", "real >"),
    (rf"{_IN_SET}{_set('R', 'ℝ')}(?![_^])", "SET", "real"),
    (rf"{_IN_SET}{_set('Z', 'ℤ')}(?![_^⁺₊])", "SET", "integer"),
    (rf"{_IN_SET}{_set('N', 'ℕ')}(?![_^⁺₊])", "SET", "integer >="),
    (rf"{_FONT}\s*\{{\s*(?P<word>[A-Za-z][A-Za-z0-9_\\]*)\s*\}}", "WORD", ""),
    (
        rf"{_PROSE}\s*\{{[\s(]*[A-Za-z]+[ .,)]",
        "REFUSED",
        "words are no part of a formula: remove them, or state them among the assumptions",
    ),
    (_FONT, "SKIP", ""),
    (rf"{_NABLA}{_IN_X}\s*(?:{_DOT}|{_PRIME}|{_TRANSPOSE}){_IN_X}", "SYMBOL", "div"),
    (rf"{_NABLA}{_IN_X}{_TWO}|∆|\\triangle", "SYMBOL", "laplacian"),
    (_NABLA + _IN_X, "SYMBOL", "grad"),
    (r"\^\s*\{\s*-\s*\\(?:top|intercal)\s*\}", "AS", "'^{-1}"),
    (_TRANSPOSE, "TRANSPOSE", ""),
    (_PRIME + "|″", "PRIME", ""),
    (r"[⁺₊]|[_^]" + _either_braced(r"\+"), "POSITIVE", ""),
    (r"⁻(?=\s*[)}])|[_^]" + r"\{\s*-\s*\}|\^-(?=\s*(?:[)}=<>+,]|$))", "NEGATIVE", ""),
    (rf"[{_RAISED}]+(?:⁺[{_RAISED}]+)*", "RAISED", ""),
    (rf"[{_LOWERED}][{_LOWERED}₊₋]*", "LOWERED", ""),
    (r"(?:[0-9]+\.[0-9]+|\.[0-9]+|[0-9]+)(?:[eE][-+]?[0-9]+)?", "NUMBER", ""),
    (r"(?<![0-9])[¼-¾⅐-⅞]", "DIGITS_FRACTION", ""),
    (r"[^\W\d_] ?[\u0302-\u0305]|[ȳȲŷŶ]", "ACCENTED", ""),
    (_MONOTONE, "MONOTONE", ""),
    (_IN, "IN", "in"),
    (rf"\\lim{_END}|lim(?=_[({{])", "LIMIT", ""),
    (r"[A-Za-z][A-Za-z0-9]*", "LETTERS", ""),
    (DIGITS, "DIGITS", ""),
    (r"=>|=<|<>", "REFUSED", "the relations are =, !=, <, <=, > and >="),
    (rf"<=|≤|⩽|≦|\\le(?:qq?|qslant)?{_END}", "RELATION", "<="),
    (rf">=|≥|⩾|≧|\\ge(?:qq?|qslant)?{_END}", "RELATION", ">="),
    (rf"[⪰≽]|\\(?:succeq|succcurlyeq){_END}", "LOEWNER", ">="),
    (rf"[⪯≼]|\\(?:preceq|preccurlyeq){_END}", "LOEWNER", "<="),
    (rf"≻|\\succ{_END}", "LOEWNER", ">"),
    (rf"≺|\\prec{_END}", "LOEWNER", "<"),
    (rf"!=|≠|=\u0338|\u0338=|\\neq?{_END}|\\not\s*=", "RELATION", "!="),
    (rf"==?|:=|≔|≡|\\(?:equiv|coloneqq){_END}", "RELATION", "="),
    (rf"<|\\lt{_END}", "RELATION", "<"),
    (rf">|\\gt{_END}", "RELATION", ">"),
    (rf"[~∼]|\\(?:thick)?sim{_END}", "TILDE", "~"),
    (rf"->|→|\\(?:to|(?:long)?rightarrow){_END}", "ARROW", ""),
    (rf"↓|↘|\\(?:downarrow|searrow){_END}", "ARROW", "+"),
    (rf"↑|↗|\\(?:uparrow|nearrow){_END}", "ARROW", "-"),
    (r"\^|\*\*", "CARET", ""),
    (rf"[*×∗]|\\(?:times|ast){_END}", "STAR", ""),
    (_DOT, "CDOT", ""),
    (rf"[/÷∕⁄]|\\div{_END}(?!\s*\()", "SLASH", ""),
    (r"[-−–‐‑]", "MINUS", ""),
    (r"[(\[{]|\\\{", "OPEN", ""),
    (r"[)\]}]|\\\}", "CLOSE", ""),
    (r"〖|\\lbrace", "OPEN", "\\{"),
    (r"〗|\\rbrace", "CLOSE", "\\}"),
    (r"[⟨〈〈]|\\langle", "OPEN", "⟨"),
    (r"[⟩〉〉]|\\rangle", "CLOSE", "⟩"),
    (r"\\[dtc]?frac\s*[0-9]\s*[0-9]", "DIGITS_FRACTION", ""),
    (r"\\[dtc]?frac(?:\s+[A-Za-z]|\s*[0-9])\s*[A-Za-z0-9]", "SHORT_FRACTION", ""),
    (
        rf"\\[dt]?frac\s*\{{{_D}{_TWO}\s*\}}\s*\{{{_D}\s*(?P<by>\\?[A-Za-z]+){_TWO}\s*\}}",
        "TWICE",
        "",
    ),
    (rf"\\[dtc]?frac{_END}", "FRAC", ""),
    (rf"\\over{_END}", "OVER", ""),
    (
        r"\\int\s*_\s*[^\s{]\s*\^\s*[0-9]{2}",
        "REFUSED",
        "TeX takes only one digit for this upper end: put the end in braces",
    ),
    (rf"∫|\\int{_END}", "INTEGRAL", ""),
    (rf"∑|\\sum{_END}", "SUM", ""),
    (r"[∂𝜕]|\\partial", "PARTIAL", ""),
    (rf"\\(?:bar|overline){_END}", "ACCENT", "bar"),
    (r"ℙ", "NAME", "P"),
    (r"\\(?:wide)?hat", "ACCENT", "hat"),
    (r"\\(?:wide)?check", "ACCENT", "check"),
    (r"\\(?:wide)?tilde", "ACCENT", "tilde"),
    (r"∞", "NAME", "oo"),
    (r"√", "NAME", "sqrt"),
    (r"∧|\\wedge", "WEDGE", "and"),
    (r"\\land", "AND", "and"),
    (r"∨|\\vee", "VEE", "or"),
    (r"\\lor", "OR", "or"),
    (r"\\[A-Za-z]+", "COMMAND", ""),
    (r"(?s:.)", "CHARACTER", ""),
]
