"""The words that stand with a law, and may make it another than its formula says."""

import re
from collections.abc import Iterator

from symstein.documents.page.clauses import is_among, is_harmless
from symstein.documents.page.prose import CONSEQUENCE, phrase

_OF_LAWS = """iid ind indep independently identically distributed drawn draw sampled observed
unobserved multivariate univariate bivariate variate dimensional mutually jointly conditionally
normal normally gaussian poisson binomial bernoulli gamma beta exponential chi noncentral central
white isotropic spherical homoscedastic heteroscedastic common unequal unit zero centred centered
shape rate scale deviation sd precision prior priori hyperprior conjugate proper likelihood too
according everything else across within say true latent hidden noisy clean fresh new future copy
replicate unbiased possibly biased count measurement measured trial success proportional single
identity diagonal definite group area available generated modelled modeled specified sampling
noncentrality intensity exposure test training whose respective associated corresponding one
hyperparameter parametrisation parametrization parameterization parameterisation convention
quadratic canonical classical"""
_KNOWN = frozenset(_OF_LAWS.split())
DEPENDENT = phrase(
    r"\b(?:(?:equi|auto|inter)?-?correlat(?:ed|ion)|(?<!in)(?<!-)dependen(?:t|ce)(?! variable)"
    r"|exchangeabl\w+|(?:not|non|pairwise)[ -]?(?:necessarily |be |assumed )*independent"
    r"|without (?:replacement|(?:assuming )?independence)|autoregress\w+|markov chain"
    r"|multinomial|time series|random walk)\b"
)
# These change a law wherever in its clause they stand.
_CHANGING = phrase(
    rf"{DEPENDENT.pattern}|\b(?:uncorrelated|stationary|truncat\w+|censor\w+|clipped|rounded|folded"
    r"|restricted|constrained|conditioned|selected|sorted|ordered|order statistics?|contaminated"
    r"|(?:log|logit|half|skew|sub|inverse|matrix|zero|non|not)[ -]?"
    r"(?:normal|gaussian|gamma|inflated)"
    r"|log(?:arithmic)?[ -]scale|complex|approx\w*|asymptotic\w*|roughly|nearly|mixture"
    r"|with probability|only (?:if|when)|given that|shifted|negative(?= binomial))\b"
    r"|^\W*on +§\W*$"
)
FAMILY = phrase(r"(?:normal(?:ly)?|gaussian|poisson|gamma|exponential(?:ly)?)\b")
_OPENS = phrase(rf"{CONSEQUENCE.pattern}|;|\b(?:let|assum\w+|suppos\w+|but|while|whereas)\b")
_CLOSES = phrase(
    r"\b(?:then|so|hence|thus|therefore|while|whereas|we|you|let|write|put|define|consider"
    r"|gives?|yields?)\b|[⇒:]|, +(?:the|an?|its?|our)\b(?=.*¶)"
)
_PIECE = phrase(r"[,;()]|(?=\b(?:and|where|with)\b)")
_HAS_A_SUBJECT = phrase(r"\W*(?:(?:and|where|with|here|in which|for|all|each|the) +)*§")
_IS_ANOTHER_CLAUSE = phrase(r"\W*(?:and|where|in which|for)\b(?! +(?:is|are|be)\b)")
_NAMES_IT = phrase(
    r"\W*(?:(?:which|and) +)?(?:(?:be|is|are|denotes?|as) +)?(?:the|an?|our|its|their)\b"
    r"|\W*(?:be|is|are) +(?:true|\w+ed) +\w+\W*$|.*prior (?:on|for)\b"
    r"|\s*(?!plus|minus)\w+[^\Wsu]s(?: +(?:per|in|of|out|an?|at)\b|\W*$)|\W*(?:to|around|about"
    r"|of (?:them|these|whom|which)|on (?:the|his|her|their|its)) "
)
_ADJECTIVES = phrase(r"(?:\b(?:is|are|be|an?|the)|§)((?:,? +[\w.-]+){1,4})[ -]*$")
_OF_FAMILIES = {
    "Uniform": phrase(r"\b(?:discrete|integers?|whole number)\b"),
    "Bernoulli": phrase(r"\b(?:values|symmetric|signs?|signed)\b"),
}
_CHANGES_A_MATRIX = phrase(
    r"\b(?:oblique|skew|anti|(?:non|not)(?![ -]?(?:sing|neg|random))[ -]\w+|asymmetric|complement"
    r"|at (?:most|least)|orthonormal rows|(?<!non-)random|(?<![-\w])singular|generali[sz]ed)"
)
_MATRIX_WORDS = """matrices projection projections projector orthogonal orthonormal symmetric
positive semi semidefinite definite negative nonnegative non full column columns rank invertible
singular nonsingular idempotent design deterministic nonrandom dimensional dimension subspace linear
space smoothing sensing measurement feature predictors covariates size whose has"""
_OF_MATRICES = frozenset(_MATRIX_WORDS.split())
_PREDICATE = phrase(r"\b(?:is|are|be|ha(?:s|ve)|follows?)\b((?:(?! (?:is|are|be) )[^;¤]){0,80})$")
_MADE_FROM = phrase(
    r"\b(?!vector|sequence|sample|collection|draw|independent)\w+ of\b|\b(?:twice|squared|two)\b"
)


def qualifiers(text: str, at: int, span: tuple[int, int], is_bare: bool) -> Iterator[str]:
    """Of the law at this place, between its neighbours. In `text` a displayed claim is ¶.
    The words before a law that `is_bare`, with no variable of its own, are its adjectives."""
    lead = _OPENS.split(text[span[0] : at])[-1]
    trail = _CLOSES.split(text[at + 1 : span[1]])[0].partition("¶")[0]
    if is_bare and (found := _ADJECTIVES.search(lead[-80:])):
        yield from _unknown(found[1])
    # What follows an earlier law belongs to that one.
    lead = _PIECE.split(lead)[-1] if span[0] else lead
    yield from (found[0] for found in _CHANGING.finditer(lead))
    pieces = _PIECE.split(trail)
    for piece in pieces[:-1] if text[span[1] :] and pieces[1:] else pieces:
        if _HAS_A_SUBJECT.match(piece):
            continue
        yield from (found[0] for found in _CHANGING.finditer(piece))
        if not (_IS_ANOTHER_CLAUSE.match(piece) or _NAMES_IT.match(piece)):
            yield from _unknown(piece)


def qualifiers_in_words(text: str) -> Iterator[str]:
    """Of a law that has no formula."""
    if found := FAMILY.search(text):
        start = max((each.end() for each in _OPENS.finditer(text, 0, found.start())), default=0)
        end = _CLOSES.search(text, found.end())
        clause = text[start : end.start() if end else None].partition("¶")[0]
        yield from (each[0] for each in _CHANGING.finditer(clause))
        if predicate := _PREDICATE.search(text, start, found.start()):
            yield from _unknown(predicate[1])
            yield from (each[0] for each in _MADE_FROM.finditer(predicate[1]))


def of_its_family(family: str, text: str) -> Iterator[str]:
    """Words by which a family has other values than its usual ones."""
    if pattern := _OF_FAMILIES.get(family):
        yield from (found[0] for found in pattern.finditer(text.partition("¶")[0]))


def of_a_matrix(words: str) -> tuple[str, str]:
    """In the description of a matrix, a word that changes what is read, and one that adds to it."""
    changing = _CHANGES_A_MATRIX.search(words)
    more = (w for w in re.findall(r"[a-z]+", words) if not (is_harmless(w) or w in _OF_MATRICES))
    return changing[0] if changing else "", next(more, "")


def _unknown(words: str) -> list[str]:
    found = re.findall(r"[a-z]+", words.lower())
    return [word for word in found if not (is_harmless(word) or is_among(word, _KNOWN))][:1]
