"""Whether the words around a display assert it, exactly and for all values."""

import re

from symstein.documents.page.prose import CONSEQUENCE, HYPOTHESIS, PURPOSE, phrase, quoted

_SOLVING = phrase(
    r"for some|there (?:is|are|exists?)\b(?! no\b)|chosen|(?<!halfway )to zero|solving|equating"
    r"|\(unreadable\)"
    r"|\b(?:choos|pick|select|tun|calibrat)\w*[^,;]*\bso that"
    r"|suitabl(?!\w+ (?:regular|smooth|differentiab|integrab))"
)
_NOT_ASSERTED = phrase(
    r"(?<!under the )(?<!under this )\b(?:condition|constraint|requirement)\b|"
    r"\b(?:solv\w+|equating|(?<!halfway )to zero|first-order|stationar\w+"
    r"|(?:that|which|must|should) satisf\w+"
    r"|(?:minimi[sz]er|optimum|solution|root)\b[^,;]*satisf\w+|equivalent(?:ly)? to"
    r"|equation for|suffic\w+"
    r"|wrong\w*|incorrect\w*|false|mistak\w+|erro(?:neous|r of writing)\w*|tempt\w+|na[iï]ve\w*"
    r"|fails?"
    r"|not (?:true|hold|the case|follow|have|in general)"
    r"|cannot(?!(?: be)? (?:comput|evaluat|use|observ))|approximate\w*|asymptotic\w*"
    r"|roughly"
    r"|conjectur\w+|whether|disprove|might|hope"
    r"|(?<!best )(?<!prior )(?<!my )(?<!the )guess|would (?:like|be|have|need|give)"
    r"|to leading order|printed|version had|claim(?:s|ed)|ignoring|neglecting|up to (?:an? "
    r"|some )?(?:additive|const\w+"
    r"|terms?))\b|(?<!this )(?<!which )(?<!that )\b(?:means|forces)(?: that)?[\s:]*$"
    r"|\b(?:setting|requires?|requiring|needs?|wants?|must have)(?: that)?[\s:,]*$|⇔\s*$|[?❌✗✘]"
    r"|\[ \]|<\d+-?\d*>\W*$"
)
# Anywhere in its sentence, these make an equation less than exact, or disown it.
_INEXACT = (
    r"approximat\w+|asymptotic\w*|roughly|heuristic\w*|modulo|negligible|neglect\w*|delta method"
    r"|(?:first|leading|lower|higher|smaller)[ -]order(?! (?:stein|identity|deriv|partial|cond))"
    r"|in (?:high|large) (?:dimension|sample)s?"
    r"|to \w+ order|up to (?:[\w-]+ ){0,3}(?:constants?|factors?|terms?|errors?|remainder)"
)
_DISOWNED = r"wrong|false|incorrect|not (?:true|right|correct)|mistake|misprint|typo|fallacy"
_NOT_EXACT = phrase(
    rf"\b(?:{_INEXACT}|misprint|typo|fallacy|(?:spot|find|locate) the (?:error|flaw))\b"
)
ASKING_WHETHER = phrase(r"\b(?:true|right|correct|holds?|valid|wrong|false)\b[^?]{0,60}\?\s*$")
# The next sentence may take a display back, unless only for some values.
_TAKING_BACK = phrase(
    r"\W*(?:(?:but|however|of course|unfortunately|alas),? +)?(?:this|that|it)(?: \w+)?,? "
    rf"(?:is|was|holds)(?: \w+,?){{0,3}} (?:{_DISOWNED}|{_INEXACT})\b"
    r"(?! +(?:for|when|if|in|at|unless|without|unbiased|minimax|optimal)\b)"
    r"|[^¤]{0,40}\b(?:contradict\w+|absurd)"
)
# What went before these words does not bear on what follows them.
_FRESH_START = phrase(
    r", +(?:but|although|yet)\b|(?<=§)[^¤]{0,40}\b(?:plugging|substituting|inserting)\b"
)
_ANOTHER_MATTER = phrase(r"\b(?:which(?! is an? )|so|hence|thus|and|but|while|whereas)\b|;|(?<=.)§")
_RETRACTED = phrase(
    r"\b(?:wrong|false|for some|suitable|chosen|provided|as long as|incorrect|not true"
    r"|fails?(?! to)"
    r"|only (?:if|when|for|at)|contradict\w+|absurd|impossible)\b"
    r"|\?|^§\s*⇔|\(unreadable\)"
)
_IDIOMS = phrase(
    r"(?:\bnot|n['’]t|\bnever) +(?:\w+ly +|too +|so +)?(?:hard|difficult|surprising\w*|only"
    r"|depend\w*|exceeds?|matter|involve|more|worse|larger|greater|less|smaller)\b"
)
# In the clause that leads to it.
_NEGATED = phrase(r"(?:(?:\b(?:not|never|nor|neither)|n['’]t)\b[^,;:¤]*|\beither|§\W*\bor)\s*$")
_AS_A_SUBJECT = phrase(
    r"§[\s,]*(?:or\b(?!,? (?:equiv|in other))|(?:does|need|can|will|may|is)(?: ?not|n['’]t| never)"
    r"|(?:implies|forces|requires|means) +(?:that +)?§)"
)
_IMPOSING = phrase(
    r"(?:^|[,;:]|\b(?:and|now|we|us|next)\b)\s*(?:(?<!we )find|let|set|fix|choose|pick|define"
    r"|consider|take"
    r"|put|determine|select|seek)\b(?:[^,;:]*\b(?:with|by|through|via|which|equations?|inequalit\w+"
    r"|relation|problem))?[\s:]*$"
)
_QUALIFYING_IT = phrase(
    r"\W*(?:(?:but|however|of course|note that),? +)?(?:this|that|it|the (?:above|last)(?: \w+)?)"
    r"(?: \w+)? +(?:holds|applies|works|assumes|requires|needs|is (?:only )?(?:true|valid))\b"
    r"(?! +(?:for|in|at) +(?:all|any|every|each|general)\b| +(?:because|since|by|even|also)|.*§)"
    r"|\W*(?:wrong|oops|no|not quite|or (?:do|is|does) \w+)\s*[!.?,]"
    r"|[^¤]{0,40}\b(?:should (?:read|be|have been)|correct (?:formula|version|expression)|typo"
    r"|misprint)\b"
)
_IN_BRACKETS = phrase(r"\s*\([^¤]*\b(?:under|when|assum\w+|ignor\w+|units|taken?)\b[^¤]*$")


def not_asserted(lead: str, after: str) -> list[str]:
    """The words around a formula by which it may not be meant for all values."""
    inexact = _NOT_EXACT.search(_FRESH_START.split(lead)[-1])
    inexact = inexact or _NOT_EXACT.search(_ANOTHER_MATTER.split(after)[0])
    purpose = PURPOSE.match(lead)
    lead = re.split(r"(?i)\b(?:because|since)[\s:]*$", lead[purpose.end() if purpose else 0 :])[-1]
    lead = _FRESH_START.split(lead)[-1]
    found = _NOT_ASSERTED.search(CONSEQUENCE.split(lead)[-1]) or HYPOTHESIS.search(lead[-80:])
    found = found or _NEGATED.search(_IDIOMS.sub(" ", lead))
    found = found or _RETRACTED.search(after) or _AS_A_SUBJECT.match(after)
    found = found or _SOLVING.search(lead) or inexact
    return [f"beside {quoted(found[0])} it may not be meant for all values"] if found else []


def imposed(lead: str) -> list[str]:
    """A command may impose a relation that defines no name."""
    found = _IMPOSING.search(lead[-200:])
    return [f"after {quoted(found[0].strip(',;: '))} it may be a requirement"] if found else []


def taken_back(sequel: str) -> str:
    """The words by which the next sentence may disown a display, or confine it to a case."""
    found = _TAKING_BACK.match(sequel) or _QUALIFYING_IT.match(sequel) or _IN_BRACKETS.match(sequel)
    return found[0] if found else ""
