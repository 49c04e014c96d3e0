"""Words that bear on all the displays of a passage: they are not asserted, or have a constant that
is only said to exist, or follow a convention of the author's."""

import re

from symstein.documents.formats.contents import FilePlace
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.gathering.revisions import rules_of
from symstein.documents.page import prose, topics
from symstein.documents.page.atoms import Atoms, label, listed, stems
from symstein.documents.page.clauses import Force, is_harmless
from symstein.documents.page.harmless import words_of
from symstein.documents.page.prose import phrase
from symstein.documents.page.sentences import EQUALS, MARKS, Sentence, has_mark
from symstein.documents.page.vocabulary import INDICES
from symstein.documents.scopes import Extent
from symstein.documents.setting import Doubt, Proviso, Revision, Wording

_FAULT = r"(?:errors?|mistakes?|flaws?|fallac\w+|slips?|blunders?)"
_NOT_ASSERTED = phrase(
    r"\btrue(?: or |/)false|\bdisprove|\bmultiple[ -]choice|\bwhat(?:['’]s| is| went| goes) wrong"
    r"|\b(?:which|one|each|any|some|none) of (?:the following|these)\b(?! (?:models|rules|estim))"
    r"|\bfollowing (?:\w+ )?are equivalent|\b(?:bogus|fallacious|flawed|faulty|wrong|false"
    r"|incorrect|student['’]s) (?:argument|proof|derivation|solution|calculation|reasoning)"
    rf"|\b(?:find|spot|locate|identify|explain|where is|contains?) (?:the|an?|all) {_FAULT}\b"
    rf"(?! (?:of|var|term|rate))|\b(?:common|typical|frequent) {_FAULT}(?! var)"
    r"|\bsuppose not|\bthe contrary|\b(?:for|by|towards?|of|seeking) (?:a )?contradiction"
    r"|\b(?:does|do|is|are) (?:the following|this|these)\b[^.]*\b(?:hold|true|correct|right)\b"
    r"|\b(?:suppose|assume)(?: that)? +§ +were\b(?! +(?:known|given|available))"
    r"|\b(?:suppose|assume) (?:otherwise|the opposite)"
)
_A_TITLE = phrase(
    r"\b(?:(?:errat|corrigend)(?:a|um)|pitfalls?|misconceptions?|mistakes|fallac\w+|quiz"
    r"|conjectures?|myths?"
    r"|open (?:problem|question)s?|desiderata|approximations?|heuristics?)\b"
)
_A_CASE = phrase(
    r"\b(?:standardi[sz]ed|whitened|orthonormal|balanced|homosc?k?edastic|oracle"
    r"|pure noise|(?:equal|identical|common|constant|sparse) (?:means|effects|signals?))\b"
)
_INEXACT = phrase(
    r"\b(?:argue|proceed|reason|work) (?:heuristically|informally|loosely)|\b(?:equalities"
    r"|equations"
    r"|identities|formulas)\b.*\b(?:up to|approximate|asymptotic|modulo)"
    r"|\bwe (?:\w+ )?(?:ignore|neglect|drop|omit) (?:[\w-]+ ){0,3}(?:terms|constants)"
)
_REDUCING = phrase(
    r"\b(?:enough|suffices|sufficient) to (?:treat|consider|prove|show|check)\b.*\bcase"
)
_EXISTING = phrase(
    r"(?:\bthere (?:exists?|(?:is|are)(?=(?: [\w-]+){0,3} (?:constant|number|value|choice)))"
    r"|\b(?:can|may) (?:find|choose|pick)|\b(?:suitable|universal|absolute(?= constant)))"
    r"(?: +(?!no\b|for\b|when\b|if\b)[\w-]+,?){0,4} +(?P<names>§(?:(?:,| and|, and) +§)*)"
)
_SETTLED = phrase(
    r"\b(?:if|when|case|for)\b.*§.*\b(?:nothing to|trivial|obvious|immediate|(?:is|are) (?:done"
    r"|clear|easy)|left to|excluded|ruled out|impossible)"
)
_RETURNING = phrase(r"\b(?:back|return\w*|revert\w*) to the (?:general|original|full|main|first)\b")
_A_LOSS = phrase(r"\w +loss\W*$")
_A_RULE = phrase(
    r"\W*(?:the |an? )?(?:[\w'’–-]+ +){1,3}(?:estimator|rule|version|variant|part)\W*$"
)
_OF_THE_USUAL = ("quadratic", "james")
_TWO_FORMULAS = phrase(r"§(?:,| and|, and) +(?=§)")
_ALL_RISKS = phrase(r"\b(?:risks|losses|MSEs|(?:every|each|any) (?:risk|loss))\b.*\b(?:is|are)\b")
_A_BASE = phrase(
    r"\bbase[ -](?:2|10|two|ten)\b|\bin bits\b|\b(?:binary|decimal|common) logarithm|\bbase +§"
)
_A_NORM = phrase(r"\b(?:norms?|inner products?)\b")
_ANOTHER_NORM = phrase(
    r"\b(?:empirical|normali[sz]ed|(?:re)?scaled|weighted|averaged?|mahalanobis|sup(?:remum)?"
    r"|max(?:imum)?|operator|spectral|nuclear|arbitrary|any|divided|root|induced|manhattan)\b"
)
_ALL_NORMS = phrase(r"\bnorms\b.*\bare\b")


def take_what_stands(facts: Gatherer, sentence: Sentence, is_a_title: bool) -> None:
    text, place = sentence.text, sentence.place_at(0)
    if found := _NOT_ASSERTED.search(text) or (_A_TITLE.search(text) if is_a_title else None):
        where = facts.scopes.where(place, Extent.INTRODUCED)
        facts.setting.add(Doubt(where, f"what is asserted after {prose.quoted(found[0])}"))
    if (found := _INEXACT.search(text)) and not any(f.display for f in sentence.formulas):
        where = facts.scopes.where(place, Extent.INTRODUCED)
        facts.setting.add(Doubt(where, prose.quoted(found[0])))
    if found := (_A_CASE if is_a_title else _REDUCING).search(text):
        where = facts.scopes.where(place, Extent.INTRODUCED)
        facts.setting.add(Wording(where, prose.quoted(found[0]), force=Force.SUBJECT))
    for found in _EXISTING.finditer(text):
        formulas = (f.atoms for _, f in sentence.placed(*found.span("names")) if not f.display)
        lefts = (side for atoms in formulas for side in listed(atoms, *MARKS)[:1])
        names = {label(name) for side in lefts for name in listed(side) if len(name) == 1}
        if names := {name for name in names if facts.setting.is_a_number(name)}:
            where = facts.scopes.where(place, Extent.INTRODUCED)
            facts.setting.add(Doubt(where, prose.quoted(found[0]), frozenset(names)))
    if _SETTLED.search(text) and not any(formula.display for formula in sentence.formulas):
        # What follows is about the other cases.
        for atoms in (f.atoms for f in sentence.formulas if has_mark(f.atoms)):
            where = facts.scopes.where(place, Extent.PASSING)
            facts.setting.add(Doubt(where, "which case is left", frozenset(stems(atoms))))
    for found in _TWO_FORMULAS.finditer(text):
        one, other = (
            listed(f.atoms, "=") for _, f in sentence.placed(found.start(), found.end() + 1)
        )
        if len(one) == len(other) == 2 and one[0] == other[0] and not stems(one[1] + other[1]):
            where = facts.scopes.where(place, Extent.SENTENCE)
            said = f"the second value of {label(one[0])}"
            facts.setting.add(Proviso(where, said, frozenset(stems(one[0]))))
    if found := _RETURNING.search(text):
        laws = facts.setting.laws
        later = {b for a in laws for b in laws[-2:] if a.word == b.word and a.names > b.names}
        where = facts.scopes.where(place, Extent.INTRODUCED)
        facts.setting.add(Revision(where, prose.quoted(found[0]), meanings={*later}, acts=True))
    if is_a_title:
        _take_a_title(facts, text, place)
    _take_conventions(facts, sentence, place)


def _take_a_title(facts: Gatherer, title: str, place: FilePlace) -> None:
    """One that names a loss or a rule in words which the page has not yet used may bring it in."""
    setting, where = facts.setting, facts.scopes.where(place, Extent.INTRODUCED)
    words = {word for word in words_of(topics.PLAIN_LOSS.sub("", title)) if not is_harmless(word)}
    if not words.difference(_OF_THE_USUAL, *setting.words.values()):
        return
    why = f"the title {prose.quoted(title)}"
    if _A_LOSS.search(title):
        setting.add(Revision(where, why, parts={"loss"}, acts=True))
    elif _A_RULE.match(title):
        setting.add(Revision(where, why, meanings={*rules_of(setting)}))


def _take_conventions(facts: Gatherer, sentence: Sentence, place: FilePlace) -> None:
    text = sentence.text
    where, said = facts.scopes.where(place, Extent.LASTING), prose.quoted(text)
    if _ALL_RISKS.search(text) and topics.is_altered(text) and not sentence.formulas:
        facts.setting.add(Proviso(where, said, part="loss"))
    atoms = [atom for formula in sentence.formulas for atom in formula.atoms]
    has_a_log = "log" in stems(tuple(atoms)) or re.search(r"(?i)\blog", text)
    if has_a_log and _A_BASE.search(text):
        facts.setting.add(Proviso(where, said, frozenset(("log",))))
    # With a dot, or a lone letter, between its bars.
    has_a_sign = any(
        atom.is_sign("‖") or (atom.is_group("‖‖", "⟨⟩") and atom.is_bare and len(atom.inside) < 4)
        for atom in atoms
    )
    is_of_norms = (has_a_sign and _A_NORM.search(text)) or _ALL_NORMS.search(text)
    if is_of_norms and _ANOTHER_NORM.search(text) and "euclid" not in text.lower():
        facts.setting.add(Proviso(where, said, part="norm"))
    for at, formula in sentence.placed():
        if _redefines_a_product(formula.atoms) and prose.DEFINING.search(text[:at]):
            facts.setting.add(Proviso(where, "a definition of notation", part="norm"))


def _redefines_a_product(atoms: Atoms) -> bool:
    """As an average, or with weights."""
    left, *rights = listed(atoms, *EQUALS) or [()]
    if not (rights and len(left) == 1 and left[0].is_group("‖‖", "⟨⟩")) or left[0].sub:
        return False
    is_of_letters = all(len(part) == 1 for part in listed(left[0].inside))
    factors = tuple(atom for atom in rights[0] if not atom.is_sign("∑"))
    return is_of_letters and bool(stems(factors) - stems(left) - {*INDICES})
