"""What the words around a formula say of it. In them each formula is one character."""

import re
from collections.abc import Iterator

from symstein.documents.page.sentences import FORMULA


def phrase(text: str) -> re.Pattern[str]:
    """§ is any formula, and so is ¤ within square brackets."""
    return re.compile(text.replace("§", FORMULA).replace("¤", FORMULA[1:-1]), re.IGNORECASE)


_HERE = r"in this (?:(?:sub)?section|exercise|problem|question|example|lecture|note)"
_LASTING = (
    r"let|assum\w+|suppos\w+|fix|throughout|consider|take|set|put|choose|from now on|henceforth"
    rf"|observe|given|model|restrict\w*|{_HERE}|pretend"
)
_PASSING = r"if|when(?:ever)?|for|at|provided|as long as|with|under|case|on|where|once|unless"
LASTING = phrase(rf"\b(?:{_LASTING})\b")
PASSING = phrase(rf"\b(?:{_PASSING}|taking|setting|choosing|putting|substituting|plugging)\b")
SUPPOSING = phrase(r"\b(?:if|when(?:ever)?|at|case)\b")
BRANCHING = phrase(r"\b(?:if|when(?:ever)?|at|case|on|inside|outside)\b")
LIMITING = phrase(
    r"\b(?:if|when(?:ever)?|for|provided|long as|case|once|unless|needs?|requir\w+)\b"
)
_LAST_CLAUSE = r"\b[^,;:]*[,:]?\s*$"
DEFINING = phrase(
    r"\b(?:defin(?!ition)\w+|let|consider|take|taking|set|put|denot\w+|where"
    r"|(?<!can )(?<!may )write"
    rf"|writing|choose|call(?:ed)?|introduc\w+|instead|replac\w+){_LAST_CLAUSE}"
)
# These bring in another estimator, but not another statistic.
SWITCHING = phrase(rf"\b(?:now|for|with|if|when|use|using){_LAST_CLAUSE}")
RESTATING = phrase(
    r"\b(?:(?:re)?written|rewrit\w+|(?:can|may) write|equivalently|simplif\w+|expand\w+)\b"
)
BECOMING = phrase(r"\b(?:becomes|is (?:just|simply|plain))\b[^;]*$")
REDUCING = phrase(r"\b(?:reduces|simplifies|collapses) to[\s:]*$")
# From here on the sentence is about something else.
DIGRESSION = phrase(
    r"\b(?:which(?! (?:is )?(?:holds|valid|true))|leading|yielding|whose|so|hence|thus"
    r"|therefore|but|while|whereas|then|giving|and (?:it|this|the|in|is"
    r"|at|for|if|when|we)|with equality|in particular|e\.g|for (?:example|instance)|attained"
    r"|m(?:in|ax)imi[sz]ed|minimum|maximum|equals?)\b|[;⇒]|--|—"
)
# These lead from a display to its conditions.
QUALIFYING = phrase(
    r"[\s,.(]*(?:(?:which |and |this )?(?:is |are )?(?:holds?|valid|true)\s+(?:only\s+)?)?"
    r"(?:where|here|for|if|when(?:ever)?|provided|with|since|because|as|so long|at|under|on"
    r"|assuming|using|by|in which|independent\w*|and(?= *§)|§)"
)
CONTINUING = phrase(r"\s*(?:then|in th(?:is|at) case|there(?! +(?:is|are|exists?)\b))\b")
# "The risk is then" draws on the sentence before.
RESUMING = phrase(r"^[^,;:¤]*\b(?:(?:is|are|we|it) (?:then|now)|(?:then|now) (?:becomes|reads))\b")
# Words that have none of these, and no letter, may be mere talk: "if this is new to you".
TOPICAL = phrase(
    r"\b(?:means?\b|varian|noise|scal|units?\b|standard|cent(?:er|re)|signal|prior|design"
    r"|data|case|null|observ|estimat|rule|smoother|fit|matri|column|param|shrink|shrunk|threshold"
    r"|dimension|coordinate|effect|weight|tru(?:th|e)|origin|penalt|event|error"
    r"|value|range|interval|model)"
)
CONDITIONAL = phrase(r"(?:if|when(?:ever)?|under|provided|unless|assum\w+|suppos\w+)\b")
WISHING = phrase(r"\b(?:we|you|one) +(?:wants?|wish\w*|would like|try|are (?:interested|asked))\b")
PERSONAL = phrase(r"\w+(?: that)? +(?:we|you|I|one|what)\b")
# A hypothesis in words outlasts its paragraph only if it is about one of these.
OF_THE_MODEL = phrase(
    r"\b(?:varian|noise|scal|units?\b|standard|cent(?:er|re)|signal|prior|design"
    r"|(?:means?|data|errors|observations) (?:is|are|ha|van))"
)
ASSUMING = phrase(
    r"\b(?:assum\w+|suppos\w+|let|fix|throughout|henceforth|from now on|generality"
    rf"|{_HERE})\b"
)
THROUGHOUT = phrase(
    r"\b(?:throughout|henceforth|from (?:now|here) on|what follows|the rest of|remainder|sequel)\b"
)
# Whatever else its words are, a clause that begins or ends so is about a part of what may happen.
_A_CASE = phrase(
    r"^(?:if|when(?:ever)?|unless|provided|once|under)\b|\b(?:case|regime|limit|event|scenario)\b"
    # A bare plural picks out a kind: "for weak signals".
    r"|^(?:for|in|at|with) (?!(?:the|these|those|our|its|an?|all|both|other)\b)[\w-]+ \w+[^\Wsu]s\b"
)
_A_WHOLE_SETTING = phrase(
    r"^under\b(?!.*\b(?:null|alternative)\b).*\b(?:model|prior|loss|conditions?|assumptions?)\b"
    r"|\b(?:general|normal|gaussian|multivariate|vector|any|each|every|either) case"
)
# A sentence that changes the setting has to say from when, or that it may.
ANNOUNCING = phrase(
    rf"{THROUGHOUT.pattern}|\b(?:no longer|hereafter|below(?= (?:are|is)\b)|unless [\w ]*otherwise"
    r"|for the (?:time being|moment|present)|w\.?l\.?o\.?g|(?:without|no) loss of|nothing is lost"
    r"|for simplicity|to simplify (?:matters|notation)|abus\w+ (?:of )?notation"
    r"|same (?:symbol|letter|name|notation))\b"
)
# These say so as well, but more often only turn the page.
TURNING = phrase(rf"\b(?:now|instead|this time|here|{_HERE})\b")
GLOSS = phrase(r"[\s,(]*(?:so that|that is|i\.e\.|meaning(?: that)?)[\s,]*§")
CONDITIONING = phrase(
    r"\b(?:conditional(?:ly)?|conditioned) (?:up)?on +(?=(?P<name>§)?(?P<rest>.{0,30}))"
)
OF_A_PARAMETER = phrase(r"(?:\w+ +){0,2}(?:§|param|mean|design|covariate|predictor|regress|truth)")
DENYING = phrase(r"n['’]t\b|\b(?:not|non|no longer|away|beyond)\b")
EQUIVALENT = phrase(r"\b(?:only if|iff|(?:exactly|precisely) when)[\s:,]*$")
REASON = phrase(r"\b(?:since|because|as(?! long)|using|by|identity|fact|recall|note)\b[^,]*$")
DIMENSIONAL = phrase(r" *(?:-+ *(?:dimensional|variate|vector)|dimensions|independent)")
OPTIMISING = phrase(r"differentiat|derivative|m(?:in|ax)imi[sz]|optim|\bbest\b|solution|\broots?\b")
OPTIMAL = phrase(r"\b(?:best|optimal|minimi[sz]ing)(?: (?:value|choice|of|constant))* +§ +is +§")
CONSEQUENCE = phrase(
    r"\b(?:then|so|hence|thus|therefore|gives?|ha(?:ve|s)|get|obtain|yields?"
    r"|(?:see|find|conclude|follows) that|we find(?: that)?|arrive at)\b|⇒"
)
DRAWING_ON = phrase(
    r"[\s,;]*(?:(?:and|which|this|that|it|we|or)\s+)*(?:so|hence|thus|therefore|then|that is|i\.e"
    r"|consequently|equivalent|in other words|follows|impl|whence|gives|yields|means|becomes"
    r"|reduces|leads|\w+ing\b|⇒|⇔|$)"
)
HYPOTHESIS = phrase(
    r"(?:(?<!only )\bif|\b(?:suppos|assum)(?:e|ing)(?: further| also| now)?(?: that)?"
    r"|\bprovided(?: that)?"
    r"|\bwhen(?:ever)?|\b[as][so] long as|\bsuch that|\bsatisfying|\bsubject to|\bonly if|\biff"
    r"|\b(?:condition|constraint|assumption|hypothesis|range|interval)"
    r"(?:s(?! *,))?(?: that)?)[\s:,]*$"
)
_QUALIFIER = (
    r"large|small|equal|coincide|the same|zero|origin|orthogonal|orthonormal|perpendicular|unit"
    r"|symmetric|even|odd|\w*harmonic|\w*(?:in|de)creasing|monoton\w+|concave|convex|linear in"
    r"|(?:non-?)?(?:positive|negative)(?= *(?:$|§|and|or|coord|mean))|optim\w+|m(?:in"
    r"|ax)imi[sz]\w+|minimum|best"
    r"|at least|at most|exceeds?|greater|less|null|sparse|vanish\w*|cent(?:e?re|ere)d"
    r"|standardi[sz]ed"
    r"|normali[sz]ed|(?:one|two|three|four|five)(?: or more)?[ -]dimension\w*|univariate"
    r"|scalar case|event"
    r"|special case|th(?:is|at) (?:choice|value)|weighted|per coordinate|spherical\w*|correlated"
    r"|homogeneous|constant function|between|(?:flat|uniform|improper) prior"
    r"|contradiction|dominates|sum to|prior is|non-?zero(?! +§)"
)
_CLAUSE = phrase(
    rf"\b(?P<cue>{_PASSING}|let|assum\w+|suppos\w+|given|taking|choosing|in(?= (?:one|two"
    rf"|three)))\b[^,;:]*"
)
CONCEDING = phrase(r"\beven +$")
_QUALIFIED = phrase(rf"\b(?:{_QUALIFIER})\b|\(unreadable\)")
_KINDS = {
    "constant": "real",
    "scalar": "real",
    "number": "real",
    "real": "real",
    "parameter": "real",
    "threshold": "real",
    "weight": "real",
    "factor": "real",
    "integer": "integer",
    "dimension": "dimension",
    "vector field": "field",
    "field": "field",
    "estimator": "field",
    "estimate": "field",
    "rule": "field",
    "function": "unknown",
    "map": "unknown",
    "vector": "vector",
    "point": "vector",
}
_KIND = rf"(?P<kind>{'|'.join(_KINDS)})s?"
_BEFORE = phrase(rf"(?P<words>(?:[\w-]+,? +){{0,5}}){_KIND} +(?:§(?:,| and|, and) +)*$")
_AFTER = phrase(
    rf"^(?:(?:,| and) +§)* +(?:is|be"
    rf"|are) +(?P<words>(?:[\w-]+,? +){{0,5}}?){_KIND}\b(?P<rest>.{{0,12}})"
)
_ADJECTIVE = phrase(r"^ +(?:is|be|are) +(?P<words>(?:[\w-]+,? *){1,5})")
_ANY = phrase(
    r"\b(?:any|every|all|each|arbitrary|general|fixed|some|a|an|two|given|tuning|known)\b"
)
FREED = phrase(
    r"\b(?:any|every|all|each|arbitrary|general|unknown)(?: [\w-]+){0,2}(?: of)? *(?:§ +and +)?$"
)
_SMOOTH = r"(?:absolutely continuous|differentiable|smooth|lipschitz)"
_IS_SMOOTH = phrase(rf" +(?:is|be|are) +(?:\w+,? +){{0,3}}{_SMOOTH}|,? +(?:\w+ )?{_SMOOTH}(?! *§)")
_SMOOTH_BEFORE = phrase(rf"\b(?:for|any|every|all|an?) +(?:\w+,? +){{0,2}}{_SMOOTH} +$")
_PARTICULAR = phrase(r"\b(?:the|this|that|optimal|best|noncentrality|non-centrality|random)\b")
_DESCRIBED = phrase(r"^ +(?:is|be|denotes?|stands? for) +(?:the\b|an? random)")
_A_TUNING_CONSTANT = phrase(
    r" +(?:is|be|denotes?) +the +(?:(?:regulari[sz]ation|tuning|penalty|ridge|smoothing) +"
    r"(?:parameter|constant|weight|strength)|threshold) *(?:$|[.,;)]|and\b)"
)
_A_SIZE = phrase(
    r" +(?:is|be|denotes?) +the +(?:sample size|(?:ambient )?dimension(?! of the (?:sub|col|ran))"
    r"|number of (?:observ|sampl|group|param|coord|compon|predict|covar|featu|means|trials|repl)\w*"
    r" *(?:$|[.,;)]|and\b))"
)
STANDARD_NORMAL = phrase(
    r"\b(?:normal|gaussian)\b.*\b(?:densit|p\.?d\.?f|c\.?d\.?f|distribution function)"
)
AN_AVERAGE = phrase(r" +(?:is|be|denotes?|stands? for) +the(?:ir)?(?: \w+)? +(?:mean|average)\b")
IN_GENERAL = phrase(
    r"\b(?:in general|more generally|the general (?:case|formula)|in (?:all|both) cases"
    r"|in (?:any|every|either) case|otherwise|elsewhere"
    r"|(?:away from|far from|off) (?:the origin|zero))\b"
)
FRESH = phrase(r"\bindependent(?:ly)? of\b|\ban independent\b|\b(?:fresh|future|copy|replicate)\b")
COPY = phrase(
    r"(?P<name>§),? +(?:is|be|denotes?)? *an? (?:independent|i\.?i\.?d\.?|fresh) (?:copy|replicate)"
    r" of +(?P<other>§)"
)
FOR_AN_INDEX = phrase(r",? +(?:for|if|when(?:ever)?)(?: all| every| each)? +§")
ON_A_SET = phrase(r"\b(?:on|off|in|inside|outside|within)(?: of)?(?: the (?:set|event))? +$")
PROVISO = phrase(
    r"(?:\bif and only if|\biff|⇔|\b(?:exactly|precisely) when|\bprovided(?: that)?"
    r"|\b[as][so] long as)"
    r"[\s,]*§"
)
PURPOSE = phrase(r"\s*(?:in order )?to [a-z]+ [^,¤]*(?:§[^,¤]*){0,3},")
SOME = phrase(r"\b(?:only|some|most|many|few|none|several|half|number|fraction|§) +of +(?:the +)?$")
OF_FUNCTIONS = phrase(r"[^.;¤]{0,40}\b(?:function|field|map)s?\b")
MEAN_BEFORE = phrase(r"\b(?:mean|expectation)(?: is)? +$")
RATE_OR_SCALE = phrase(r"\b(?:(?<!inverse )(?<!inverse-)scale|rate)\b")
MARGINAL = phrase(
    r"\bmarginal (?:(?:probability )?(?:density|mass)(?: function)?|p\.?[dm]\.?f\.?|likelihood"
    r"|probability|distribution)"
)
MARGINAL_BEFORE = phrase(
    rf"{MARGINAL.pattern}(?: of (?:§|the \w+))?(?: is| by| as| given| then)*[\s,:]*$"
)
MARGINAL_AFTER = phrase(rf" +(?:is|be|for|denotes?) +(?:the|its) +\[?{MARGINAL.pattern}")
DENSITY_BEFORE = phrase(r"§ +has (?:an? |the )?density +$")
NOTATION = phrase(r"\b(?:define|write)\b[^,]*\b(?:as|by)[\s:]*$|\bdefine[\s:]*$")
NEW_VARIABLE = phrase(
    r"\b(?:let|suppose|assume|observe|consider|given|if|for)(?: [a-z]+){0,4} *$|independent"
)
LOSS = phrase(r"\bloss(?: function)?(?: is| be)? +$")
_BOUNDS = {
    r"non-?negative": ">= 0",
    r"(?<!non)(?<!non-)positive(?![ -](?:part|semi|def))": "> 0",
    r"non-?zero": "!= 0",
    r"non-?decreasing|(?<!non)(?<!non-)increasing": "' >= 0",
    r"non-?increasing|(?<!non)(?<!non-)decreasing": "' <= 0",
}


def described(before: str, after: str) -> tuple[str, list[str]]:
    """The kind of a name between these words, if it is any one of its kind, and its bounds."""
    named = _BEFORE.search(before[-120:]) or _AFTER.match(after)
    words = (
        named["words"] if named else found["words"] if (found := _ADJECTIVE.match(after)) else ""
    )
    words = "" if SOME.search(before[-40:]) else words
    bounds = [bound for pattern, bound in _BOUNDS.items() if re.search(pattern, words)]
    if named:
        marks = [*_ANY.finditer(words), *_PARTICULAR.finditer(words)]
        last = max(marks, key=re.Match.start, default=None)
        kind = _KINDS[named["kind"].lower()]
        is_any = last is not None and last.re is _ANY
        if is_any or (last is None and kind in ("real", "integer", "dimension")):
            is_particular = re.search(r"(?i)optimal|best|central|random", words)
            return "" if is_particular else kind, bounds
    if _IS_SMOOTH.match(after) or _SMOOTH_BEFORE.search(before[-60:]):
        return "smooth", bounds
    if _A_TUNING_CONSTANT.match(after):
        return "real", bounds
    if _A_SIZE.match(after):
        return "dimension", bounds
    if _DESCRIBED.match(after):
        return "unread", bounds
    return "any" if FREED.search(before[-60:]) else "", bounds


def qualifying(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The clauses that may put a condition in words."""
    start = max(start, purpose.end() if (purpose := PURPOSE.match(text)) else 0)
    clauses = (found for found in _CLAUSE.finditer(text, start, end) if _QUALIFIED.search(found[0]))
    return (found for found in clauses if not CONCEDING.search(text, 0, found.start()))


def names_a_case(clause: str, is_alone: bool) -> bool:
    """A supposition does so too, if its sentence has no formula for it to bring in."""
    is_supposed = is_alone and CONDITIONAL.match(clause) and TOPICAL.search(clause)
    return bool(is_supposed or _A_CASE.search(clause)) and not _A_WHOLE_SETTING.search(clause)


def is_about_zero(clause: str) -> bool:
    return {word.lower() for word in _QUALIFIED.findall(clause)} <= {"zero", "origin", "null"}


def is_about_the_loss(clause: str) -> bool:
    return not _QUALIFIED.search(re.sub(r"(?i)\w+ed(?: [\w-]+){0,2} loss", "", clause))


def only_bounds(clause: str) -> bool:
    """Whether it qualifies by no more than the bounds that are read."""
    return _QUALIFIED.search(re.sub("|".join(_BOUNDS), "", clause)) is None


def quoted(text: str) -> str:
    return '"' + " ".join(re.sub(FORMULA, "…", text).split())[:80] + '"'
