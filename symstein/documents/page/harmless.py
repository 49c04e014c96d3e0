"""The forms in which mathematics is derived and reported. Any other word beside a display counts.

Nothing here looks for a word that changes the setting. A clause passes only if it is used up by
these forms, and by words that are harmless wherever they stand.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symstein.documents.page.clauses import NAMED, is_among, is_harmless
from symstein.documents.page.prose import GLOSS, PURPOSE, phrase

_OF_REPORTS = """express count record handle carry share rest recipe analogue attain minimise
minimize minimum evaluate measure judge quality pointwise whose who too itself beat dominate
improvement outperform overshoot gain price saving depend explain confirm reveal amount turn come
go look know learn prefer agree cancel obey represent estimation prediction predictor fit fitted
precision energy power score kernel chi noncentral normal gaussian poisson binomial gamma pdf cdf
bayes mle umvu frequentist empirical effective statistic functional criterion map penalty parabola
quadratic differ difference combination mixture series geometric thereby actually again routine
short quick brief precisely specifically explicit formally importantly interestingly remarkably
surprisingly obviously evidently plainly trivially famous classical celebrated important crucial
desired required claimed promised refute provide require cannot exceed vanish back raw plain
single opposite middle fourth tail weight coefficient indicator method family care else everything
denoiser hat unlike answer conclusion recursion relation contribution ve ll re toward towards
signal obvious coordinatewise componentwise termwise valid unshrunk don doesn credibility filter
tweedie robbins hudson proportion projection project ratio integrand reciprocal arithmetic tradeoff
trade uncertainty wrt via suffice actual enough perhaps interpretation interpret tell goal final
wiener chance compromise"""
# These are harmless only in the forms below.
_OF_FORMS = """add subtract multiply divide average factor move pull make reduce cross two three
twice other remaining case random"""
_REPORTING, _BOUND = frozenset(_OF_REPORTS.split()), frozenset(_OF_FORMS.split())
_PIECE = (
    r"(?:terms?|sides?|displays?|equations?|identit\w+|inequalit\w+|results?|expressions?|pieces"
    r"|formulas?|parts|steps?|lines?|bounds?|facts?|squares?|brackets?|sums?|expectations?"
    r"|variance and|(?:squared )?bias)\b"
)
_PRAISE = (
    r"(?:in)?admissible|minimax|(?:un)?biased(?: (?:up|down)wards?)?|optimal|better|worse|linear"
    r"|natural|obvious|conjugate|(?:over|under)-?dispersed|isotropic|symmetric|cent(?:e?re|ere)d"
    r"|halfway|sufficient|monotone|dispersed|idempotent|comparable|(?:negative )?binomial"
    r"|spread out|(?:non-?)?(?:posi|nega)tive"
    r"|(?:long|short|small|larg|great|high|low)(?:e|er|est)?"
)
_RULE = r"(?:estimat(?:or|e)s?|rules?|predictors?|denoisers?|smoothers?|corrections?|statistics?)"
_MODIFIERS = r"(?:(?!(?:the|an?|of|for|with|in|on|at|to|by|is|are|has|and)\b)[\w'’-]+ +)"
_NAME = r"(?-i:[A-Z][\w-]+)(?:(?:,| and|[ –-]+) *(?-i:[A-Z][\w-]+))*"
_FORMS = phrase(
    "|".join(
        (
            # Arithmetic on the pieces of a calculation, and not on what they stand for.
            r"\b(?:add|subtract|multipl[yi]|divid|averag|factor|mov|pull)(?:e|e?s|ed|ing)?"
            r"(?: and subtract\w*(?: §)?)?(?= *(?:$|¶|up\b|out\b|through|over\b|by §|gives|yields"
            rf"|we\b|(?:(?:the|these|both|all|each|two|last) +)+(?:{_PIECE}|$)|variance and))",
            rf"\b(?:(?:cross|two|three|other|remaining)[ -]+)+(?:{_PIECE}|hand|words)",
            r"(?:(?<=lemma)|(?<=identity)|(?<=parts)|(?<=ating)|(?<=rule)) twice\b",
            r"\b(?:this|that|which|any|each|either|every|general|both|all) cases?\b",
            r"\brandom (?:variable|vector)|\bon average|\b(?:weighted )?average(?= *(?:$|¶))",
            r"\breduces to|\bmak\w+ use|\bleast squares|\bthe prior\b(?= *(?:is|mean|var|moment))",
            r"\b(?:shrinkage|pooling|common) factor|\bno matter how \w+",
            r"\b(?:(?:in|de)creas|grow|improv|split)e?s +(?=with|in\b|into|on\b|upon|as\b)",
            r"\b(?:never(?= +(?:does|exceeds))|no(?= +(?:more|worse|less|larger)))\b",
            r"\bsame (?:recipe|share|reasoning|model|setting)|\bdiagonal (?=entr|elem|term)",
            r"\b(?:an?|real|has) +constant\b(?= *(?:$|[.§¶]|risk))|\bconstants? +(?=§)",
            r"\{#[\w:-]+\}|(?<=independent of )everything else",
            # A reference, or whom a result is owed to.
            r"\b(?:lemma|theorem|proposition|corollary|eq\w*|section|chapter|exercise|problem|step"
            r"|part|example|lecture|question)s?\W+\d[\d.]*[a-z]?|^\W*(?:\d[\d.]*|[ivx]+)\W*$",
            rf"\b(?:by|using|following|due to|of) +{_NAME}(?= *(?:$|¶|we\b))",
            rf"{_NAME}(?:['’]s?)? +(?=(?:show|prov|notic|observ|not|deriv)(?:e?s|e?d)\b)",
            rf"(?:{_NAME}|\w+)['’]s? +(?:[\w-]+ +)?(?=lemma|theorem|identity|inequality|formula"
            r"|criterion|statistic|condition|unbiased|result|argument)",
            r"\bjames[ –-]+(?:and )?stein|\bunbiased (?:risk )?estimat\w+(?= +(?:of|for|is)\b|$)",
            r"\bunbiased risk\b|\bthe best (?:predictor|guess)\b|\bfirst two moments",
            r"\b(?:by|and) +(?:\w+ity|symmetry|conjugacy|construction|induction)\b",
            r"\bis of \w+ form\b|\bderivative to zero|\b(?:grand|sample) (?:mean|average)",
            r"\bthe (?:best|usual) (?:multiple|shortcut)\b|\baverage rate|\bcentral moments"
            r"|\b(?:raw|fixed) (?:average|rate|factor)|\bth(?:is|at) choice",
            # Words that a formula spells out.
            r"\b(?:instead|origin|event|dimension) +(?=§)|§ +dimensions",
            # The name of a formula, and what a letter is.
            rf"\b(?:the|an?|any|every|this|our|[\w-]+['’]s) +{_MODIFIERS}{{0,3}}(?:{_RULE}|choice"
            r"|constant|function|weight|threshold|factor|prior|loss|mean|guess|parameter)s? +(?=§)",
            rf"§ +(?:is|are|be|denotes?|for) +(?:the|an?) +{_MODIFIERS}{{0,3}}[\w-]+"
            r"(?= *(?:$|[.¶]|and\b|of +(?:the +)?§))",
            r"\b(?:(?:non-?)?(?:posi|nega)tive|non-?zero|non-?(?:de|in)creasing) +(?=§)",
            r"§ +(?:is|are|be) +non-?(?:de|in)creasing|\bi\.i\.d\b",
        )
    )
)
_A_COMMENT = phrase(
    r"\b(?:is|are|be|does)(?: +(?:not|\w+ly|always|never|still|also|too|more|less|plain))*"
    rf" +(?:{_PRAISE})\b(?!-)|\b(?:is too \w+|the trouble is|is constant|has mean zero)\b"
)
# What follows these is supposed, and is no comment or report.
_SUPPOSING = phrase(
    r"\b(?:if|when(?:ever)?|unless|once|after|among|suppos\w+|assum\w+)\b(?! *§ +(?!is|are))"
    r"|^\W*(?:for|with|under|in|on|at)\b(?! *§)"
)
_A_SUBJECT = phrase(
    r"\W*(?:(?:and|so|then|where|(?:for|with) +§) +)?(?:the|an?|this|its?|our)\b[^,;:¶]*[:\s]*¶"
)
# Plain words can still ask for the place at which a formula holds.
_A_PLACE = phrase(r"(?<!\bhere)(?<!\band)(?<=[a-z]) +(?:where|when|whenever|until) *¶")
_SPELT_OUT = phrase(rf"{GLOSS.pattern}|\(§\)|, that is,? using §")
_CLAUSE = phrase(r"[^,;:()¶]*¶|[^,;:()¶]+")
# What is drawn from a display does not bear on it.
_SEQUEL = phrase(
    r"¶(?:[\s,]|§|if|for|and)*(?:which(?! (?:is )?(?:only|holds|valid|true))|whose|so(?! long)"
    r"|hence|thus|therefore|leading|giving|yielding)\b[^¶]*$"
)


@dataclass(frozen=True)
class Leftover:
    """A clause with words of no harmless form. If they may be a rule's name, `names` has them."""

    start: int
    end: int
    names: frozenset[str]
    # Where the display stands, if it may say what their subject is.
    subject_of: int | None


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def leftovers(text: str, span: tuple[int, int], relations: list[int]) -> Iterator[Leftover]:
    """In `text` a display is ¶, and the words that were read are blank. A clause says no more than
    a relation that spells it out."""
    start = max(span[0], purpose.end() if (purpose := PURPOSE.match(text)) else 0)
    end = min(span[1], sequel.start() + 1 if (sequel := _SEQUEL.search(text)) else span[1])
    for clause in _CLAUSE.finditer(text, start, end):
        gloss = _SPELT_OUT.match(text, clause.end())
        if gloss and any(gloss.start() <= at < gloss.end() for at in relations):
            continue
        lead = _A_SUBJECT.match(text, clause.start())
        subject_of = lead.end() - 1 if lead else None
        rest = NAMED.sub(" ", _FORMS.sub(" ", clause[0]))
        cut = cue.start() if (cue := _SUPPOSING.search(rest)) else len(rest)
        told = [w for w in words_of(_A_COMMENT.sub(" ", rest[:cut])) if not is_among(w, _REPORTING)]
        words = told + words_of(rest[cut:])
        if _A_PLACE.search(clause[0]) or any(w.isdigit() or is_among(w, _BOUND) for w in words):
            yield Leftover(*clause.span(), frozenset(), subject_of)
        elif names := [w for w in words if not is_harmless(w)]:
            yield Leftover(*clause.span(), frozenset(names), subject_of)
