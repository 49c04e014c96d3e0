"""Whether the words before a formula put it in force, or only speak of it."""

from enum import Enum, auto

from symstein.documents.page.prose import phrase

_ASSUME = (
    r"(?:assum|suppos|tak|set|let|put|fix|choos|requir|impos|consider|restrict|us|hav|need|insist)"
)
_THAT = r"(?: +(?:that|to|with|on|of|the|an?|here|\w+ly|assumption|condition|restriction|case))*"
_DENIED = phrase(
    r"(?:\b(?:not|never|nor|no longer|no need to|without|rather than|instead of|whether or not"
    r"|unless|except(?: when| for| at| if)?|(?:drop|relax|remov|abandon|lift|dispens)\w*)|n['’]t)"
    rf"(?:(?: +\w+)? +{_ASSUME}(?:e|t?ing)?\b(?:[^,;:¤]|§ +(?:and|or)){{0,40}}|{_THAT} *)$"
)
_PLACE = r"(?:(?:sub)?sections?|chapters?|lectures?|appendix|parts?)"
_ELSEWHERE = phrase(
    r"(?:^|[,;:(] *|\b(?:and|but|while|whereas) +)\W*(?:later|eventually|so far|previously|earlier"
    r"|(?:until|up to) (?:now|this point)|(?:next|last) (?:week|time|lecture)"
    rf"|in (?:the (?:next|previous|last|following) |a later )?{_PLACE})\b"
    r"|\b(?:will|shall|['’]ll) (?:later|eventually)\b|\b(?:later|previously|so far) +(?=\w+ +§?$)"
)
_HERE = phrase(r"\b(?:now|here|this (?:time|section|chapter|lecture)|today|again|still)\b")
_REPORTED = phrase(
    r"(?<!\bis )(?<!\bare )(?<!\bbe )"
    rf"\b(?:{_ASSUME}(?:e?s|ed)|took|chose|had|(?:could|might|would|often|usually|sometimes"
    r"|typically|they|authors|books|texts|others|people|common to|customary to|al\.|\d{4}\)"
    rf"|(?<=and )(?!I\b)(?-i:[A-Z])\w+)(?: +\w+)? +{_ASSUME}e?)\b[^,;:]*$"
)
_EITHER_BEFORE, _EITHER_AFTER = phrase(r"§,? +or(?: else| that)? +$"), phrase(r",? +or +§")


class Stance(Enum):
    OWN = auto()
    # What others assume, or what one might.
    REPORTED = auto()
    # One of several that are joined by "or".
    ALTERNATIVE = auto()
    # In a footnote.
    ASIDE = auto()
    # Of an earlier or a later part of the document.
    ELSEWHERE = auto()
    DENIED = auto()


def stance_of(before: str, after: str) -> Stance:
    before = before[-300:]
    if _DENIED.search(before):
        return Stance.DENIED
    if (when := _ELSEWHERE.search(before)) and not _HERE.search(before, when.end()):
        return Stance.ELSEWHERE
    if _EITHER_BEFORE.search(before) or _EITHER_AFTER.match(after):
        return Stance.ALTERNATIVE
    return Stance.REPORTED if _REPORTED.search(before) else Stance.OWN
