"""The phrases in which English describes a law, a prior, a matrix or a bound."""

from symstein.documents.page.prose import phrase

_NORMAL = r"\b(?:normal(?:ly|s)?|gaussians?)\b"
_SUBJECT = (
    r"(?P<name>§)(?: *'s)?,? +(?:is|are|be|being|has|have|follows?|denotes?|an?|with|as|each)\b"
)
_MOMENTS = r"(?:(?!\b(?:then|where|let|so|which|we)\b)[^.;]){0,160}"
NORMAL_AFTER = phrase(
    rf"{_SUBJECT}(?:[^;¤]|§(?= *-| +(?:indep|i\.?i\.?d))){{0,100}}?{_NORMAL}{_MOMENTS}"
)
NORMAL_BEFORE = phrase(
    rf"(?:[\w.-]+,? +){{0,3}}{_NORMAL}(?: +(?:random|variables?|vectors?|noise|errors?"
    rf"|observations?))*,? +(?P<name>§){_MOMENTS}"
)
_FUNCTION = r"densit|[cp]\.?d\.?f|function|quantile"
OF_A_LAW = phrase(rf"(?:{_FUNCTION}).*{_NORMAL}|{_NORMAL}(?: +(?!with)\w+){{0,2}} +(?:{_FUNCTION})")
MEAN = phrase(
    r"\b(?:means?|expectations?|cent(?:e?re|ere)d (?:at|on))(?: vector)? +(?:(?P<value>§)|zero|0)"
    r"|zero[ -]mean|mean-zero|\bcent(?:e?re|ere)d\b|\bstandard (?!dev)|\bwhite\b|\bnoise\b"
    r"|\berrors?\b"
)
SPREAD = phrase(
    r"\b(?:(?P<deviation>standard deviations?|noise level)|(?:co)?variances?(?: matrix)?)"
    r"(?: equal to| of)? +(?:(?P<value>§)|one\b|1\b|the identity)"
    r"|\b(?:unit|identity)[ -](?:co)?variance|\bstandard (?!dev)"
)
SIZE = phrase(
    r"(?P<value>§) *-+ *(?:dimensional|variate|vector)|\bin (?P<space>§)(?= +with| +and|,)"
)
_DRAWN = (
    r"(?:,? (?:i\.?i\.?d\.?|independent(?:ly)?|and|identically|distributed|drawn|draws|as|from"
    r"|each|all|sampled|according|to|noise|errors|observations|random|variables))*"
)
DISTRIBUTED = phrase(
    r"(?P<name>§)(?: *'s)?(?: +(?:with|has|have|follows?|is|are|be)"
    rf"|,? +(?:i\.?i\.?d\.?|independent(?:ly)?|drawn|sampled)){_DRAWN}(?: the| an?)? +(?P<law>§)"
)
DISTRIBUTED_BEFORE = phrase(
    r"(?P<law>§) +(?:random )?(?:variables?|vectors?|noise|errors?) +(?P<name>§)"
)
POISSON_IN_WORDS = phrase(
    rf"{_SUBJECT}[^;¤]{{0,120}}?\bpoisson\b[^.¤]{{0,40}}?"
    r"\b(?:mean|rate|parameter|intensit(?:y|ie))s? +(?P<mean>§)"
)
_ANY_PRIOR = (
    r"(?:an?|any|the|some|every|arbitrary|unknown|general|smooth|proper|fixed|common|mixing)"
)
PRIOR_AFTER = phrase(
    r"(?P<name>§)(?: *'s)?(?: itself)? +(?:has|have|is|are|be|follows?|comes?|from|with)"
    rf"(?: +(?:{_ANY_PRIOR}|drawn|sampled|distributed|random|itself|i\.?i\.?d\.?|independently"
    r"|from|according|to|with|given))* +(?:prior(?: density| distribution)?|density|distribution)\b"
    r"(?! of| is| (?:mean|variance|precision|scale|standard|cov|prob|guess|param|hyper|sample))"
    r"(?: +(?P<law>§))?"
)
PRIOR_BEFORE = phrase(
    rf"\b{_ANY_PRIOR} +prior(?: density| distribution)?(?: +(?P<law>§))? +(?:on|for|of) +"
    r"(?P<name>§)"
)
ALL_EQUAL = phrase(
    r"\b(?:if|when|suppose|assume)(?: that)? +(?:all (?:of )?(?:the )?(?:true )?(?:(?P<name>§)"
    r"(?: *'s)?|means)"
    r"|the (?:true )?means(?= are all)) +(?:are (?:all )?(?:equal(?! to)|the same|identical)"
    r"|coincide)"
)
BETWEEN = phrase(
    r"(?P<name>§)(?: +(?:is|lies|be|strictly))* +between +(?P<low>§|\d+|zero) +and +(?P<high>§"
    r"|\d+|one)"
)
LEAST_DIMENSION = phrase(
    r"\b(?:at least (?P<least>three|four|\d) dimensions|dimension (?:is |of )?at least "
    r"(?P<low>three|four|\d)"
    r"|(?P<more>three|four|\d) or more dimensions)"
)
NAMED_PRIOR = phrase(r"(?P<law>§) +prior(?: distribution)? +(?:on|for) +(?:each )?(?P<name>§)")
THE_PRIOR = phrase(
    r"\bprior(?: distribution)? +(?:is|be)(?: an?| the)? +(?P<law>§)"
    r"|\b(?:with|under|for|take|use|using) +(?:an?|the) +(?P<before>§) +prior\b(?! on| for)"
)
GIVEN_A_PRIOR = phrase(r"\b(?:give|assign|endow) +(?P<name>§)(?: with)? +(?:an?|the) +(?P<law>§)")
GAMMA_IN_WORDS = phrase(
    r"(?P<name>§)(?: +given +§,?)? +(?:is|be|has|have|follows?)(?: +an?)? +(?:gamma(?: \w+)? with "
    r"shape(?: parameter)? +(?P<shape>§) +and|exponential(?:ly)?(?: \w+)? with) +(?:rate|scale)"
    r"(?: parameter)? +(?P<last>§)"
)
DENSITY_OF_A_LAW = phrase(
    r"(?P<name>§) +(?:for|is|be|denotes?) +the +(?:density of (?:the |an? )?(?P<of>§)"
    r"|(?P<law>§) +(?:density|p\.?d\.?f))"
)
FLAT_PRIOR = phrase(
    r"\b(?:with|under|put|place|take|use|using|for)(?: an?| the)(?: improper)? flat prior"
    r"|\b(?:an?|the)(?: improper)? flat prior(?= +(?:gives|yields|leads))"
)
ON_A_NAME = phrase(r" +(?:on|for|over) +(?:the (?:[\w-]+ ){1,2})?(?P<name>§)")
WHATEVER_PRIOR = phrase(
    r"\b(?:(?:for|under|with) (?:any|every|all|an arbitrary|a general)|whatever(?: the)?"
    r"|(?:regardless|irrespective) of the|no matter(?: what)? the) priors?(?: distribution)?"
    r"(?: is| may be)?(?= *(?:[,.:]|$|we\b|the\b|§))"
)
UNIT_VARIANCE = phrase(
    r"\bunit (?:variance|noise)|\b(?:variance|noise level)(?: (?:is|equals?|to|be|of))* (?:one|1)\b"
)
ANY_NUMBER = phrase(
    r"(?P<name>§) +(?:is|be) +(?:any|an arbitrary) +(?:real|number)"
    r"|\b(?:any|every|all) real(?: numbers?)? +(?P<after>§)"
)
UNIT_VECTOR = phrase(r"(?P<name>§) +(?:is|be) +(?:an?|any)(?: fixed)? +unit vector")
# In a title.
OF_THE_ORIGIN = phrase(
    r"\b(?:at (?:the origin|zero)|null|(?<!non-)central case|zero mean|no signal)\b"
)
OF_ONE_DIMENSION = phrase(r"\b(?:univariate|(?:one|1|two)[ -]dimension|scalar)")
A_MODEL = phrase(
    r"^\W*(?:the )?(?P<family>poisson|binomial|normal|gaussian) (?:model|case|data)\W*$"
)
AT_ZERO = phrase(
    r"(?:^\s*|\b(?:risk|MSE|error|so|so that|hence|thus|therefore|particular),? +)"
    r"at +(?:the origin|zero)\b"
)
ZERO_MEAN = phrase(
    r"\b(?:if|when|suppose|assume)(?: that)? +(?:there is no signal(?: at all)?"
    r"|(?:the|all(?: the)?)(?: true)? (?:means?|mean vector|signal|parameter) +"
    r"(?:vanish(?:es)?|(?:is|are)(?: all| exactly)? (?:zero|null|(?:at )?the origin)))"
    r"(?= *(?:[,.:(¤]|then\b|we\b|the\b))"
    r"|\b(?:for|at) an? (?:null|zero) (?:mean(?: vector)?|signal)(?= *[,¤])"
)
_ADJECTIVES = (
    r"(?:(?!(?:and|of|with|by|for|is|be|where|then|to|the|an?)\b)(?:[\w()-]+|§),? +"
    r"(?:and +)?){0,6}?"
)
_MATRIX = r"(?:matri(?:x|ces)|projections?|projector)\b"
_MORE = (
    r"(?: +matrix)?(?:,? +\(?(?:of|with|has|having|onto|whose|that|which)\b[^,.;:]*?"
    r"(?=[,.;:]|$| and | then ))?"
)
MATRIX_AFTER = phrase(
    rf"(?P<name>§),? +(?:is|be|denotes?|for|as)? *(?:an?|the|any|some) +{_ADJECTIVES}{_MATRIX}"
    rf"{_MORE}"
)
MATRIX_BEFORE = phrase(rf"(?<![\w-]){_ADJECTIVES}{_MATRIX} +(?P<name>§){_MORE}")
OF_A_MATRIX = phrase(
    r"(?P<name>§) +(?:is|be|has|have|of|with)(?: +(?:of|and|has|fixed|known|non-?random"
    r"|deterministic|symmetric|idempotent))* +"
    r"(?:symmetric|idempotent|positive[ -](?:semi-?)?definite|full[ -](?:column[ -])?rank"
    r"|invertible|non-?singular|orthonormal(?: columns)?|rank +§)"
)
A_NEW_ONE = phrase(r"\b(?:be an?|any|arbitrary|general|every)\b")
ROWS_AFTER = phrase(r" +rows\b")
RANK = phrase(r"(?:\brank|\bof dimension)[ -]+§|§ *-+dimensional")
OF_VECTORS = phrase(r"dimension|(?<!uni)variate|vector|covariance|coordinates|components|entries")
