"""Whether the words before a formula put it in force, or only speak of it."""

from enum import Enum, auto

from symstein.documents.page.prose import phrase

_ASSUME = (
    r"(?:assum|suppos|tak|set|let|put|fix|choos|requir|impos|consider|restrict|us|hav|need|insist)"
)
_THAT = r"(?: +(?:that|to|with|on|of|the|an?|here|\w+ly|assumption|condition|restriction|case))*"
_DENIED = phrase(
    r"(?:\b(?:not|never|nor|no longer|no need to|without|rather than|instead of|whether or not"
    r"|unless|except(?: when| for| at| if)?|(?:drop|relax|remov|abandon|lift|dispens|exclud"
    r"|ignor)\w*)|n['’]t)"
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
_OTHERS = (
    r"(?:they|he|she|authors?|books?|texts?|papers?|others|people|al\.|\d{4}\)|(?-i:[A-Z])\w+)"
)
_REPORTED = phrase(
    rf"(?:\b{_OTHERS}(?: +\w+ly)? +(?:{_ASSUME}(?:e?s|ed)|took|chose)"
    rf"|\b(?:we|have|had) +(?:{_ASSUME}ed|took|chose)"
    r"|\b(?:could|might|would|often|usually|sometimes|typically|they|authors|books|texts|others"
    r"|people|common to|customary to|al\.|\d{4}\)|(?<=and )(?!I\b)(?-i:[A-Z])\w+)"
    rf"(?: +\w+)? +{_ASSUME}e?)\b[^,;:]*$"
)
_EITHER_BEFORE, _EITHER_AFTER = phrase(r"§,? +or(?: else| that)? +$"), phrase(r",? +or +§")
_PARTLY = phrase(
    r",? +(?:for +(?:some|most|many|half|a few|all but|the (?:first|last|other|remaining)|odd|even)"
    r"|with +(?:high +)?probability|except|unless|approximately)\b| *\?"
)
# It is spoken of, as in "c > 1 is silly".
_A_SUBJECT = phrase(r" +(?:is|would) +(?!(?:an?|the|(?:un)?known|fixed|given|assumed)\b)")
_SUPPOSED = phrase(r"\b(?:where|let|if|when|for|with|at|assum\w+|suppos\w+|and|here)\b|§")
# A value that is guessed, tested or aimed at need not be the true one.
_WONDERING = phrase(
    r"\b(?:whether|guess\w*|believ\w+|suspect\w*|think\w*|hop\w+|towards?|near|around|close to"
    r"|test\w*|hypothesis|against|(?:away|far) from)\b(?: +[\w-]+){0,3}[\s:]*$"
)


class Stance(Enum):
    OWN = auto()
    # What others assume, or what one might.
    REPORTED = auto()
    # One of several that are joined by "or", true only in part, or in question.
    UNCERTAIN = auto()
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
    if _A_SUBJECT.match(after) and not _SUPPOSED.search(before):
        return Stance.UNCERTAIN
    is_one_of_two = _EITHER_BEFORE.search(before) or _EITHER_AFTER.match(after)
    if is_one_of_two or _PARTLY.match(after) or _WONDERING.search(before):
        return Stance.UNCERTAIN
    return Stance.REPORTED if _REPORTED.search(before) else Stance.OWN
