"""What a sentence speaks of in words that were not read, and whether it acts on that.

No list holds every way to change a setting. So a clause counts unless it is of a harmless form:
it reports a formula, comments, gives a reason or says what will be done.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symstein.documents.page.clauses import has_unread_words
from symstein.documents.page.prose import ANNOUNCING, PURPOSE, phrase

NOUNS = {
    "data": phrase(
        r"\b(?:data|observations?|(?:is|are) observed|noise|measure(?:ments?|d)|readings?"
        r"|samples?(?! mean| var)"
        r"|draws?|(?<!squared )(?<!standard )(?<!absolute )errors|disturbances?|the counts|tails?"
        r"|signal|experiment|(?:coordinate|component|response)s|variables?|(?:each"
        r"|every) coordinate"
        r"|laws?|distribution(?! function)|likelihood(?! est)|(?<!same )model(?! of @)|variances"
        r"|normality|independence|(?:we|you)(?: \w+)? (?:observe(?! that)|record))\b"
    ),
    "prior": phrase(r"\b(?:hyper)?priors?\b(?! guess)|\bbelie[fv]|\bbayesian\b"),
    "loss": phrase(
        r"\b(?:loss(?:es)?(?! of)|risks?|MSE|(?<!standard )error|(?:squared|absolute) errors"
        r"|performance|accuracy|criterion|costs?|mistakes?)\b"
    ),
    "rule": phrase(
        r"\b(?:(?<!chain )(?<!product )(?<!bayes )rules?|estimators?|(?:the|our|each) estimates?"
        r"|shrink\w*|threshold\w*|procedure|factor(?! of)|multiplier)\b"
    ),
}
FAMILY = phrase(
    r"\b(?:laplace(?!['’]s)|student|cauchy|logistic|uniform|exponential|poisson|binomial|bernoulli"
    r"|gamma"
    r"|beta|rademacher|pareto|log-?normal|mixture|horseshoe|slab|jeffreys|improper|harmonic"
    r"|heavy-tailed|elliptical|(?:non-?|not )(?:normal|gaussian|independent)|normal|gaussian"
    r"|(?:auto)?correlat(?:ed|ion)|dependent|(?<=have )covariance)\b"
    r"(?! (?:function|transform|operator|approx|bound|eq|would|propos|suggest|show|notic))"
)
PARAMETER = phrase(r"\b(?:parameters?|the(?: \w+)? means|effects)\b")
RANDOM = phrase(r"\b(?:random|drawn|sampled|distributed|come from|population)\b")
_CLAUSE = phrase(
    r"[,;:()]|⇒|--|—|\b(?:then|so(?: that)?|hence|thus|therefore|but|while|whereas|which"
    r"|and(?= +(?:the|its?|we|§|\w+ (?:the|each|it|them)\b)))(?!\w)"
)
_START = r"^\W*(?:(?:and|now|next|also|finally|first|again|here|just|instead|\w+ly)\s+)*"
_WORK = (
    r"(?:show|prov|comput|calculat|deriv|evaluat|stud[yi]|turn to|compar|ask|discuss|see|look"
    r"|explain|examin|estimat|bound|check|verif|illustrat|plot|simulat|find|conclud|deduc|expand"
    r"|differentiat|integrat|simplif|substitut|plug|minimi[sz]|obtain|get|recover|want|wish|need"
    r"|know|motivat|decompos|rearrang|summ?|combin|collect)(?:e|es|ed|s|ing|y|ies)?"
)
_PRAISE = (
    r"(?:in)?admissible|minimax|(?:un)?biased|optimal|best|better|worse|(?:un)?known|fixed"
    r"|(?:in)?finite"
    r"|smooth|\w*differentiable|continuous|linear|natural|obvious|simple|easy|hard|useful|famous"
    r"|correct|plain|conjugate"
    r"|overdispersed|positive|good|isotropic|symmetric|surprising|sufficient|dominated|attained"
    r"|m(?:in|ax)imi[sz]ed"
    r"|\w+est|smaller|larger|too \w+"
)
# Each runs to the end of its clause, or to a condition within that.
_HARMLESS = phrase(
    "(?:"
    # Deriving, or what will be done.
    rf"(?:{_START}|\b(?:we|us|let['’]s|you|one|to|will|can)(?: \w+ly| now| first| also| thereby"
    rf"| \w+n['’]t)? +){_WORK}\b"
    r"|\badd(?:ing)? and subtract|\baveraging over(?: both)? the prior"
    # A reason.
    r"|\b(?:recall|(?:note|notice) that)\b|^\W*(?:by|among)\b"
    r"|^\W*(?:compare|contrast)\b.*\b(?:with|to|and)\b"
    r"|^.*\b(?:lemma|theorem|identity|inequality|formula)\b"
    # A label or a comment.
    r"|^\W*(?:this|that) is (?:an?|the) [\w -]*(?:example|result|fact|idea|trick|point|step)\b"
    r"|^\W*(?:same \w+|an? \w+ (?:bound|check|example)|\{#[\w-]+\})\W*$|^\W*here is\b"
    rf"|^.*\b(?:is|are)(?: not| \w+ly| always| never| still| also)* (?:{_PRAISE})\b"
    r"|^.*\b(?:dominat|beat|improv|outperform|overshoot|overestimat|underestimat|depend(?!ent)"
    r"|suggest|tell|cancel|vanish|agree|has mean zero|is of \w+ form|illustrat|behave"
    r"|never(?! \w+ed\b)|called|happens to|motivated|worse than"
    r"|better than)\w*"
    r").*?(?=\b(?:if|when|with|under|after|once|instead|by \w+ing"
    r"|(?<=suggest )that|(?<=suggests )that)\b|$)"
)
# "The risk of the rule is" and a display.
_VERB = r"\b(?:is|are|equals?|has|have|gives?|yields?|reads|becomes|attains|satisf\w+|says)\b"
_REPORT = phrase(
    rf".*(?:{_VERB}|\b(?:by|to|as)\b)(?: +\w+ly| +just)?\s*$"
    # Or a mere label.
    rf"|(?!.*{_VERB})(?!\W*(?:the|we|you|each|every|all|§)(?!\w))\W*(?:[\w-]+\W+){{0,5}}\w*$"
)
# Why something is done or holds, and laws that follow from the setting.
_BACKGROUND = phrase(
    rf"^{PURPOSE.pattern}|\b(?:since|because)\b[^,;:]*|\b(?:marginally|the posterior)\b[^;:]*"
)
# A name after these words is only referred to.
REFERENCE = phrase(r"\b(?:of|between|than|from|to|on) +§(?! +(?:is +|are +)?\w+ed\b)")
_REASON = phrase(r"\W*(?:since|because|recall that|not(?:ic)?e that)\b")
_DRAWN_ON = phrase(r"(?:[,;] *(?:and +)?|and +)(?:so|hence|thus|therefore)\b")
_LEADS_ON = phrase(r"(?:[\s,:]|then|therefore|thus)*")
# A clause that begins so holds for the calculation at hand.
_ASIDE = phrase(rf"{_START}(?:if|when|with|under|after|once|for|in|on|at|among|\w+ing)\b")
# "The rounded data" are not the data.
_ALTERED = phrase(
    r"\b(?:(?!expected|squared|unbiased|fitted|observed)\w{3,}ed|absolute|relative|invariant"
    r"|average|new|\w+ier|per-\w+)(?: (?!the|an?\b)[\w-]+){0,2}"
    r" (?:data|obs|noise|err|loss|risk|MSE|rule|estimat|version)"
    r"|\b(?:per|divided|averaged(?! over the prior)|in units)\b"
)
PLAIN_LOSS = phrase(
    r"\b(?:ordinary|usual|plain|unscaled|unweighted|under|back to|return to) (?:squared|quadratic)"
    r"(?:[ -]error)?(?: loss)?"
)
_TURNING = phrase(
    rf"{ANNOUNCING.pattern}|\b(?:instead|rather than|this time|(?:is|are|we|§) now|now,? (?:we|§"
    r"|the)"
    r"|replac\w+|redefin\w+|switch\w*|swap\w*|chang(?:e|ed|ing)(?! of))(?!\w)"
)
_COMMAND = phrase(
    rf"{_START}(?:(?:suppose|assume|imagine|pretend|let us \w+ (?:the|each))\b"
    r"|(?!(?:an?|the|all|both|for|in|on|at|of|to|by"
    r"|with|under|if|when|where|as|is|are|has|from|that|and|now|here|given|among"
    r"|between|\w+ed|\w+ing|\w+ly|\w+s)\b)"
    r"[a-z]+ +(?:the|all|each|every|both|an?|our|§)(?!\w))"
)
# What a name is said to be.
MEANING = phrase(
    r"§(?:'s)? +(?:now +)?(?:(?:is|are|be|as|to be) +(?:now +)?(?:the|an?|their|its)\b"
    r"|(?:will +|to +)?(?:denotes?|stands? for|(?<=§ )for(?= the (?!risk|loss))|means|refers? to"
    r"|represents?)\b)|\bthe (?!estimat)\w+ § +of\b"
)
# These change a part by themselves, though each word is a plain one.
_ARITHMETIC = phrase(
    r"\b(?:divid|multipl|averag|add|subtract|twice|hal[fv]|times|ha(?:s|ve) (?:co)?variance)"
)


@dataclass(frozen=True)
class Remark:
    start: int
    words: str
    whole: str
    is_harmless: bool
    acts: bool
    is_turning: bool
    is_passing: bool
    # Whether it is a fact, in unread words, from which the rest follows.
    is_a_premise: bool

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + len(self.whole))


def blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: " " * len(found[0]), text)


def is_altered(words: str) -> bool:
    return bool(_ALTERED.search(words))


def remarks(text: str, start: int, end: int, displays: list[int]) -> Iterator[Remark]:
    """The clauses of a sentence, with blanks for what is harmless in them."""
    cuts = sorted(
        [found.span() for found in _CLAUSE.finditer(text, start, end)]
        + [(at, at + 1) for at in displays if start <= at < end]
    )
    text, is_turning = blanked(PLAIN_LOSS, text), bool(_TURNING.search(text, start, end))
    foreground = blanked(_BACKGROUND, text)
    for first, last in zip(
        [start, *(b for _, b in cuts)], [*(a for a, _ in cuts), end], strict=True
    ):
        words, whole = blanked(_HARMLESS, foreground[first:last]), text[first:last]
        is_an_agenda = re.search(rf"(?i)\b{_WORK}\b", whole)
        if _ALTERED.search(whole) or (_TURNING.search(whole) and not is_an_agenda):
            words = whole
        acts = (is_turning and not text[:first].endswith("which")) or bool(_COMMAND.match(words))
        is_last = any(at >= last and _LEADS_ON.fullmatch(text, last, at) for at in displays)
        is_a_report = last in displays or (is_last and _REPORT.match(words))
        is_aside = _ASIDE.match(words)
        is_marked = any(each.search(words) for each in (MEANING, _TURNING, _ALTERED))
        is_plain = not (has_unread_words(words) or _ARITHMETIC.search(words))
        is_harmless = bool(is_plain or (is_a_report and not (is_aside or acts))) and not is_marked
        is_passing = bool(displays and (is_aside or is_a_report)) and not acts
        is_announced = _TURNING.search(words) and has_unread_words(blanked(_TURNING, words))
        is_a_premise = bool(_DRAWN_ON.match(text, last) or is_announced) and not is_harmless
        if reason := _REASON.match(whole):
            is_a_premise |= has_unread_words(blanked(_HARMLESS, whole[reason.end() :]))
        yield Remark(first, words, whole, is_harmless, acts, is_turning, is_passing, is_a_premise)
