"""Words that hold a parameter fixed in a plain mean, or average over its prior."""

import re
from dataclasses import replace

from symstein.documents.formats.contents import FilePlace
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page import prose
from symstein.documents.page.sentences import Sentence, has_mark
from symstein.documents.scopes import Extent
from symstein.documents.setting import Averaging

_NAME = r"(?:(?:value of |parameter |mean )?(?P<name>§)|(?:the |true )*(?:parameter|mean|truth)s?)"
_QUANTITY = r"(?= +(?:risk|mse|mean|expect|variance|covariance|second|moment|probab|bias))"
_FIXED = [
    prose.phrase(pattern)
    for pattern in (
        rf"\b(?:for|at|with) +(?:(?:an?|any|each|every|all|the) +)?(?:fixed|given|true) +{_NAME}",
        rf"\b(?:given|condition(?:al|ally|ed) (?:up)?on|fix(?:ing)?) +{_NAME}",
        rf"\b(?:for|at) +(?:any|each|every|all) +{_NAME}",
        rf"(?:\b(?:with|for|hold|keep|treat|regard)(?:ing)? +)?{_NAME}"
        r" +(?:(?:is|are|be|as|held|kept) +)*fixed\b",
        # "The sampling variances D_i" only names a part of the law.
        rf"\b(?:frequentist|conditional|pointwise|sampling(?! +variances? +§)){_QUANTITY}",
        r"\bconditionally\b(?! +(?:on|upon|indep))|\b(?:in|under) repeated sampling",
    )
]
_OVER = [
    prose.phrase(pattern)
    for pattern in (
        r"\b(?:marginally|unconditionally|under the (?:marginal|joint) (?:law|distribution))\b",
        rf"\b(?:bayes(?:ian)?|marginal|unconditional|integrated|prior predictive){_QUANTITY}",
        r"\b(?:(?:averag|integrat|marginali[sz])(?:e|ed|ing)|on average) +(?:also +)?"
        rf"(?:over|out|against) +(?:both levels|(?:both +)?(?:the|its) prior|{_NAME})",
    )
]
# These settle nothing, but may undo words of the other kind.
_OF_FIXING = prose.phrase(r"\b(?:fix|given|conditional|frequentist|posterior)")
_OF_AVERAGING = prose.phrase(
    r"\b(?:averag|integrat|margin|uncondition|prior|tower|iterated|total|overall|joint|random)"
)
_OPENS_A_CLAUSE = prose.phrase(
    r"(?:^|[,;:(¤]|\b(?:and|but|so|that|then|hence|thus|therefore|now|while|whereas))"
    r"\s*(?:(?:the|its|their|our) +)?$"
)
_ANOTHER_CLAUSE = prose.phrase(
    r";|\b(?:and|but|so|hence|thus|therefore|while|whereas|not|unlike|than|first|need|from|since"
    r"|because|recall|use|using|where)\b"
)
_A_LAW = prose.phrase(r"\b(?:normal|gaussian|poisson|binomial|distributed|independent)")


def take_averaging(
    facts: Gatherer, sentence: Sentence, unread: str, span: tuple[int, int], place: FilePlace
) -> str:
    """Gives `unread` without the words that settle it."""
    setting, text = facts.setting, sentence.text
    words, old = text[slice(*span)], setting.averaging
    said = [
        (found, is_over, name)
        for is_over, patterns in enumerate((_FIXED, _OVER))
        for pattern in patterns
        for found in pattern.finditer(text, *span)
        if (name := _parameter(facts, sentence, found)) is not None
    ]
    if not said:
        if old and (_OF_FIXING if old.is_over else _OF_AVERAGING).search(words):
            setting.averaging = None
        elif old and (re.search(r"\b(?!and\b)[A-Za-z]+", words) or not old.where.sentence.is_open):
            old.is_plain = False
        return unread
    displays = [at for at, f in sentence.placed(*span) if f.display and not f.is_aside]
    found, is_over, name = max(said, key=lambda each: each[0].end())
    end = displays[-1] if displays else span[1]
    between = [f.atoms for _, f in sentence.placed(found.end(), end)]
    is_stated = any(law.where.sentence.is_open for law in setting.laws)
    later = (f.atoms for _, f in sentence.placed(found.end(), end + is_stated))
    if any(a.is_sign("∼") for a in sum(later, ())) or _A_LAW.search(text, found.end(), end):
        # They belong to a law.
        setting.averaging = None
        return unread
    is_plain = bool(displays) and all(each[1] == is_over for each in said)
    is_plain &= not (_OF_FIXING if is_over else _OF_AVERAGING).search(words)
    is_plain &= not (_ANOTHER_CLAUSE.search(text, found.end(), end) or any(map(has_mark, between)))
    is_plain &= any(_OPENS_A_CLAUSE.search(text[span[0] : each[0].start()]) for each in said)
    extent = Extent.SENTENCE if is_over and displays else Extent.PASSING
    extent = Extent.INTRODUCED if prose.ANNOUNCING.search(words) else extent
    where = facts.scopes.where(place, extent, is_value=True)
    if not displays and extent is Extent.PASSING and not is_over:
        where = replace(where, scope=where.reach)
    setting.averaging = setting.add(Averaging(where, bool(is_over), name, is_plain))
    for found, _, _ in said if is_plain else ():
        unread = unread[: found.start()] + " " * len(found[0]) + unread[found.end() :]
    return unread


def _parameter(facts: Gatherer, sentence: Sentence, found: re.Match[str]) -> str | None:
    """The letter that the words name, if any. None, unless they are about one with a prior."""
    priors = {law.stem for law in facts.setting.laws if law.is_prior}
    if not found.groupdict().get("name"):
        return "" if priors else None
    [(_, formula)] = sentence.placed(*found.span("name"))
    first, rest = formula.atoms[:1], formula.atoms[1:2]
    is_a_name = first and not formula.display and all(atom.is_sign("∈") for atom in rest)
    return first[0].stem if is_a_name and first[0].stem in priors else None
