"""The words of a sentence that are neither read nor known to be harmless.

No list holds every way to name a special case. So the list here is of words that name none, and
the place of any other word in its clause says how likely it is to.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from symstein.documents.page.prose import CONCEDING, PURPOSE, phrase

_GRAMMAR = """a an the this that these those it its their our we us you i they them itself
my his her your ii iii iv
and or but so then thus hence therefore consequently accordingly now next first second third last
finally also again still further furthermore moreover however indeed similarly likewise conversely
here there above below earlier later previous preceding following once more other hand as of to
from by into onto over out up down off about between through in on at for with under if when
whenever where which while whereas since because after before together both each every any all
either arbitrary general generally particular fact example instance short summary words way
is are be was were been being has have had having do does did can could may must shall will
just simply exactly explicitly directly clearly easily immediately readily always already well
not hard easy straightforward direct little bit some such what how why than very i.e e.g namely
equivalently alternatively altogether overall usual familiar standard known unknown given fixed
even only though although twice repeatedly whatever whence sense comparison contrast longer similar
analogous practice view light mind place piece detail homework class time week reader effort
rest remaining lower upper course addition principle essence effect consequence reference record
manner fashion mild suitable appropriate technical weak growth integrability smoothness
sight analysis paper nice thing worth trouble shortcut idea trick magic neat elegant good news
convenient interesting curious striking beautiful pleasant instructive moral lesson punchline upshot
story picture intuition intuitively insight payoff takeaway recap
book procedure
completeness convenience brevity later future purpose reason why own carefully straightforwardly
two three respect respectively case cases exact closed simple elementary key main basic useful"""
_DERIVATION = """add subtract multiply divide expand differentiate integrate sum combine collect
rearrange simplify substitute plug insert apply use compute calculate evaluate derive obtain get
got give yield find found see show shown prove check verify note notice recall remember observe
conclude deduce follow hold satisfy equal become read say state tell imply lead arrive write
written rewrite define denote call take taken put set let fix consider assume suppose complete
cancel factor average decompose split bound need want begin start turn return proceed work do
express recover establish reduce group compare make move pull bring look study invoke iterate"""
_MATHEMATICS = """lemma theorem proposition corollary identity inequality formula equation rule law
definition result proof step part display expression calculation computation algebra argument
claim remark exercise problem question section chapter lecture solution hint eq ref
term side left right hand cross square squared product quotient chain tower property linearity
independence conjugacy
symmetry expectation expected mean variance covariance moment derivative gradient
divergence laplacian jacobian integral integration differentiation expansion decomposition
trace norm length distance inner coordinate component entry element index numerator denominator
bracket risk loss error mse bias estimator estimate function field vector matrix number scalar
real integer parameter value form notation model setting observation data sample density
distribution posterior marginal conditional total smooth differentiable weakly almost absolutely
continuous bounded integrable finite regular regularity sufficiently exist everywhere surely
slope probability marginally sure stein unbiasedness condition assumption hypothesis independent
measurable lipschitz random variable quantity degree freedom residual noise shrinkage smoother"""
_HARMLESS = frozenset(f"{_GRAMMAR} {_DERIVATION} {_MATHEMATICS}".split())
_ENDINGS = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ied", "y"), ("d", ""), ("ed", ""))
NAMED = re.compile(
    r"(?:[A-Z][\w'’]+[ –-]+)+(?:(?:lemma|theorem|identity|inequality|formula|equation)\b|says)"
    r"|(?i:\b(?:same (?:way|argument|calculation|steps)|"
    r"training error|best predictor|price (?:we|to) pay|heavy lifting|summing the series"
    r"|without (?:proof|bias|loss of generality)"
    r"|one (?:more|can|may|\w+s(?= *(?:that|at|[^ -\uffff]|$)))))"
    r"|(?i:\b(?:an?|some|the)(?: [\w-]+,?){0,4}? (?:application|calculation|computation|argument"
    r"|consequence|trick|(?:general )?linear (?:smoother|algebra)"
    r"|manipulation|algebra|derivation|induction|glance|thought)s?\b)"
    r"|(?i:^\W*(?:(?:minor|major) )?(?:point|comment|item|issue|concern|task|query|reply|response"
    r"|answer|[qp](?=\.?\d))(?: *[\d.]+[a-z]?| +\(?[a-z])?[\s.:)]*$)"
    r"|(?i:\b(?:constants?|weights?|thresholds?|factors?|dimensions?) +(?=[^\x00-\uffff]))"
)
# These words are harmless apart.
_IDIOM = phrase(
    r"\b(?:the|this|that) (?:mean|average|standard\w*) case|\b(?:is|are|be) equal\s*$"
    r"|^ (?:the|this|these|an|its|our) estimates?\s*$"
)
_BREAK = phrase(r"[,;:()]|⇒|--|—|\b(?:then|so|hence|thus|therefore|and(?= +(?:the|its?|we)\b))\b")
_OPENING = (
    r"^\W*(?:(?:and|but|now|next|also|finally|first|while|whereas|that|even|only|again|here)\s+)*"
)
_IMPERATIVE = (
    r"assum(?:e|ing)|suppos(?:e|ing)|tak(?:e|ing)|set(?:ting)?|put(?:ting)?|choos(?:e|ing)"
    r"|let(?:ting)?(?!['’]s| us)|fix(?:ing)?|consider|restrict|pretend|imagine"
)
_CUE = phrase(
    rf"\b(?:(?P<supposing>if|when(?:ever)?|under|provided|unless|once|{_IMPERATIVE})"
    r"|for|at|with(?:out)?|in(?:side)?|outside|on|after|given|where)\b"
)
# It names the quantity, gives a reason, or goes on with what was said.
_REMARK = phrase(
    rf"{_OPENING}(?:the|its?|their|this|these|our|we|you|one|there|which|whose|what|by|since"
    r"|because|as|from|using|to|is|are|has|§|\w+['’]s?(?!\w)|\w+ly\b|(?:note|recall|observe) that)"
    r"(?!\w)"
)
_FORMULA, _DEFINITE, _QUANTITY = phrase("§"), phrase(r" +the\b"), phrase(r" +\w+ *§\W*")
_READ_OF_A_NAME = phrase(r"\b(?:(?:non-?)?(?:positive|negative)|non-?zero|an? (?:\w+ )?constant)\b")
_PREDICATE = phrase(
    r"(?: +that)? +(?:the|its?|they|both|all)\b"
    r"(?!.*\b(?:exists?|finite|\w*(?:differenti|integr)able|smooth|hold|known)\b)"
)
_A_RULE = phrase(r"\b(?:usual|standard|sample|simple|hard|first|second) \w+ (?:has|gives)\b")
_LEADING = phrase(r"\W*(?:(?:now|next|and|but|we) +)*(?:(?:work|proceed|start|begin)\w* +)?")
_REASON = phrase(r"\b(?:since|because)[\s:]*§")
# Where a main clause begins after a phrase, with no comma.
_MAIN = phrase(
    r"(?<=\w)(?<!\bof)(?<!\bto)(?<!\bby)(?<!from)(?<!than)(?<!\band)(?<!\ball)(?<!both)"
    r" +(?:we|you|it|there|the)\b"
)
_AGENT = phrase(
    r"\b(?:gives?|yields?|ha(?:s|ve)|leads?|produces?|attains?|achieves?|gets?|satisf\w+|obeys?)\b"
)
_INDEFINITE = phrase(rf"{_OPENING}(?:an?|any|some|every|all)\b")
_COMMAND = phrase(rf"{_OPENING}(?!an?\b)[a-z]+ +(?:the|all|each|every|both|everything)\b")


class Force(Enum):
    # In the name of a quantity, or in a reason.
    REMARK = auto()
    # In a definite subject, a label, or the name of a formula that follows.
    SUBJECT = auto()
    # In the subject of "has" or "gives", which may be a particular rule.
    AGENT = auto()
    # In a phrase or an indefinite subject, which may narrow its own sentence.
    PHRASE = auto()
    # In a hypothesis or a command, under which a calculation may go on.
    HYPOTHESIS = auto()


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    force: Force


def is_among(word: str, known: frozenset[str]) -> bool:
    """In any of its inflections."""
    stems = [word.removesuffix(end) + new for end, new in _ENDINGS if word.endswith(end)]
    if word.endswith(("ing", "ed")):
        stem = re.sub("(?:ing|ed)$", "", word)
        stems += [stem, stem + "e", re.sub(r"(.)\1$", r"\1", stem)]
    return not known.isdisjoint(stems)


def is_harmless(word: str) -> bool:
    return len(word) == 1 or is_among(word, _HARMLESS)


def has_unread_words(words: str) -> bool:
    found = re.findall(r"[^\W_]+", NAMED.sub(" ", words).lower())
    is_sized = re.search(r"\d+[ -]+(?:dim|coord|obs|comp)|\b(?:is|be|to|of|at) +\d", words)
    is_unread = any(not (word.isdigit() or is_harmless(word)) for word in found)
    return is_unread or bool(is_sized or _IDIOM.search(words))


def unread_clauses(text: str, start: int, end: int) -> Iterator[Clause]:
    """In `text` the words that were read are blank."""
    start = max(start, purpose.end() if (purpose := PURPOSE.match(text)) else 0)
    breaks = [*_BREAK.finditer(text, start, end)]
    starts, ends = [start, *(b.end() for b in breaks)], [*(b.start() for b in breaks), end]
    reason = _REASON.search(text, start, end)
    for first, last in zip(starts, ends, strict=True):
        cues = [*_CUE.finditer(text, first, last)]
        cuts = [*(cue.start() for cue in cues), last]
        yield from _head(text, first, cuts[0])
        for cue, cut in zip(cues, cuts[1:], strict=True):
            is_leading = bool(_LEADING.fullmatch(text, 0, cue.start()))
            is_supposing = cue["supposing"] or (is_leading and "case" in text[first:cut])
            if is_supposing:
                cut = last
            elif main := _MAIN.search(text, cue.end() + 2, cut):
                yield from _head(text, main.start(), cut)
                cut = main.start()
            if not CONCEDING.search(text, 0, cue.start()):
                words = text[cue.end() : cut]
                if force := _force_after(cue[0].lower(), words, is_leading, bool(is_supposing)):
                    # What a display is the reason for does not qualify it.
                    is_apart = reason and cut <= reason.start() and force is Force.PHRASE
                    is_apart = is_apart and not is_leading and cue[0] not in ("for", "with")
                    yield Clause(cue.start(), cut, Force.REMARK if is_apart else force)


def _head(text: str, start: int, end: int) -> Iterator[Clause]:
    if has_unread_words(words := text[start:end]):
        yield Clause(start, end, _force_of_a_head(words))
    elif _A_RULE.search(words):
        yield Clause(start, end, Force.REMARK)


def _force_after(cue: str, words: str, is_leading: bool, is_supposing: bool) -> Force | None:
    has_a_formula = _FORMULA.search(words)
    unread = _READ_OF_A_NAME.sub(" ", words) if has_a_formula else words
    if cue == "without" and NAMED.match(cue + words):
        return None
    if not has_unread_words(unread) and cue != "without":
        # Plain words can still state a case: "if the matrix is the identity".
        if cue.startswith(("if", "when", "suppos", "assum")) and _PREDICATE.match(words):
            return Force.HYPOTHESIS
        return Force.REMARK if cue in ("for", "at", "with") and _DEFINITE.match(words) else None
    if is_supposing or (is_leading and cue in ("at", "with", "in")):
        return Force.HYPOTHESIS
    is_a_name = cue == "with" and _QUANTITY.fullmatch(words)
    is_an_aside = cue in ("where", "in", "on", "after", "given") and not is_leading
    is_an_aside &= not (_FORMULA.match(words.lstrip()) or "case" in words)
    return Force.SUBJECT if is_a_name or is_an_aside else Force.PHRASE


def _force_of_a_head(words: str) -> Force:
    """Of the words of a clause before any preposition."""
    subject, *rest = _AGENT.split(words)
    if _INDEFINITE.match(words):
        return Force.PHRASE
    if not _REMARK.match(words) and _COMMAND.match(words):
        return Force.HYPOTHESIS
    if rest and has_unread_words(subject):
        return Force.AGENT
    return Force.REMARK if _REMARK.match(words) else Force.SUBJECT
