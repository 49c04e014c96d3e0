"""What an equation with a name on its left does: define it, give it a value, or claim something."""

from enum import Enum, auto

from symstein.documents.page import prose
from symstein.documents.page.atoms import Atoms, label, stems, walk
from symstein.documents.page.heads import Head
from symstein.documents.page.sentences import Sentence
from symstein.documents.page.vocabulary import RESERVED, RISKS, has_ellipsis
from symstein.documents.setting import (
    PageDeclaration,
    PageDefinition,
    PageLaw,
    PageSetting,
    Use,
    is_a_word,
)
from symstein.documents.translation.translator import needs_of
from symstein.language.syntax.vocabulary import is_letter

_RULES = ("delta", "f", "g", "h", "phi", "psi")
_FUNCTIONS = ("function", "field", "unknown")


class Role(Enum):
    DEFINITION = auto()
    # Of a parameter, for a while.
    VALUE = auto()
    CLAIM = auto()
    # A claim if it is true, and otherwise a new definition.
    EITHER = auto()
    # A claim, whose right side then stands for the name: it may be that of a special case.
    RESTATED = auto()
    # A claim about a density of the model, unless it is the integral that defines one.
    DENSITY = auto()


def role_of(setting: PageSetting, head: Head, body: Atoms, before: str) -> Role:
    """`before` is the words of the sentence up to it."""
    *earlier, lead = prose.CONSEQUENCE.split(before)
    is_derived = bool((earlier and not lead.strip(" ,:")) or prose.REDUCING.search(lead))
    is_defining = bool(prose.DEFINING.search(lead[-200:]))
    if head.atom.stem in (*RISKS, "SURE") and head.arguments and not head.labels:
        if head.atom.stem == "SURE" and not setting.find(head.atom):
            # It may be for the average of the squared errors.
            divisors = (atom.inside[1].inside for atom in walk(body) if atom.is_group("frac"))
            if is_defining or setting.dimension in divisors:
                return Role.DEFINITION
        if role := _of_a_risk(setting, head, body):
            return role
    use = setting.find(head.atom)
    if head.atom.stem.lower() == "bias" and head.arguments:
        rule = needs_of(setting, head.arguments[:1])
        if rule and not (rule.unknowns or rule.unexplained or is_defining):
            if rule.lets or any(isinstance(m, PageLaw) for m in rule.meanings.values()):
                return Role.CLAIM
    if use is None or _is_another_name(setting, use, head):
        return _of_a_new_name(setting, head, body, is_defining)
    if isinstance(law := use.meaning, PageLaw):
        is_spent = not law.where.paragraph.is_open and (law.family != "normal" or not law.holds)
        if not law.where.section.is_open and (needs := needs_of(setting, body)):
            # A formula in variables that are newer than its law.
            newer = (m for m in needs.meanings.values() if m.order > law.order)
            is_spent |= any(isinstance(m, PageLaw) for m in newer) and head.word not in needs.words
        is_whole = not (use.power or use.index or has_ellipsis(body))
        return Role.DEFINITION if is_defining and is_spent and is_whole else Role.CLAIM
    if isinstance(use.meaning, PageDefinition):
        old, letter = use.meaning, head.atom.text
        is_rule = old.arguments or letter in _RULES or set(head.atom.accents) - {"bar"}
        is_switched = bool(is_rule and prose.SWITCHING.search(lead[-200:])) and not is_defining
        if not is_switched and prose.SUPPOSING.search(lead[-200:]):
            is_switched = bool(is_rule and setting.suppositions()) and not is_defining
        is_switched &= not prose.RESTATING.search(lead)
        role = _of_a_defined_name(setting, use, old, head, body, is_defining or is_switched)
        if is_switched and role is Role.DEFINITION and old.body != body:
            if setting.suppositions():
                return Role.CLAIM if is_derived or prose.BECOMING.search(lead) else Role.EITHER
            if setting.is_in_a_case() and not old.is_generic:
                return Role.EITHER
        if role is not Role.EITHER or use.values or not old.where.section.is_open:
            return role
        if not is_rule or prose.RESTATING.search(lead):
            return Role.CLAIM
        return Role.RESTATED if is_derived and stems(body) <= old.names | {*RESERVED} else role
    return _of_a_declared_name(setting, use, head, body)


def is_solved(setting: PageSetting, sentence: Sentence, at: int) -> bool:
    """Whether an arrow leads from the formula here to one in parameters alone."""
    following = [formula.atoms for _, formula in sentence.placed(at + 1)][:1]
    if not (following and sentence.text[at + 1 :].lstrip(" ,").startswith(("⇒", "⇔"))):
        return False
    needs = needs_of(setting, following[0])
    return bool(needs and not needs.has_operator)


def _kind(use: Use | None) -> str:
    meaning = use.meaning if use else None
    if isinstance(meaning, PageDeclaration):
        return meaning.kind
    return "random" if isinstance(meaning, PageLaw) else "defined" if meaning else ""


def _of_a_risk(setting: PageSetting, head: Head, body: Atoms) -> Role | None:
    """Nothing, if it is a function of the page's own, such as R(c)."""
    kinds = {argument: _kind(setting.find(argument)) for argument in head.arguments}
    rules = [a for a, kind in kinds.items() if kind not in ("real", "vector", "dimension")]
    is_general = all(a.is_bare and a.stem in stems(body) for a in rules) and bool(rules)
    is_one_term = not any(atom.is_sign("+", "-") for atom in body)
    is_general &= "random" not in kinds.values() and (
        is_one_term or "defined" not in kinds.values()
    )
    if is_general and stems(body) & {"𝔼", "E", "calE"} and not setting.find(head.atom):
        return Role.DEFINITION
    if {"defined", *_FUNCTIONS} & {*kinds.values()}:
        return Role.CLAIM
    is_of_a_rule = any(kinds[a] == "random" or a.accents or a.text == "delta" for a in rules)
    return Role.CLAIM if is_of_a_rule and head.atom.stem != "SURE" else None


def _is_another_name(setting: PageSetting, use: Use, head: Head) -> bool:
    """Whether what seems a coordinate or a power is rather a label: delta_0, delta^c(X), X^2."""
    kind, power = _kind(use), label(use.power)
    if use.index and use.index.kind == "number":
        return use.index.text == "0" or kind not in ("random", "vector")
    is_square = power == "2" and isinstance(use.meaning, PageLaw) and use.meaning.is_vector
    is_of_a_family = power.isalpha() and bool(
        head.arguments or (head.atom.accents and not setting.plain(power))
    )
    return bool(use.power) and (
        is_a_word(use.power) or is_of_a_family or (is_square and not use.index)
    )


def _of_a_new_name(setting: PageSetting, head: Head, body: Atoms, is_defining: bool) -> Role:
    is_average = head.atom.accents == ("bar",) and isinstance(
        setting.plain(head.atom.text), PageLaw
    )
    if is_average and not is_defining and (needs := needs_of(setting, body)):
        return Role.DEFINITION if needs.has_operator else Role.EITHER
    is_plain = is_letter(head.word) and head.word == head.atom.text and not head.arguments
    is_plain &= head.word != "Theta"
    return Role.VALUE if is_plain and not stems(body) else Role.DEFINITION


def _of_a_declared_name(setting: PageSetting, use: Use, head: Head, body: Atoms) -> Role:
    kind = _kind(use)
    if kind in (*_FUNCTIONS, "unread", "standard") or head.arguments:
        return Role.CLAIM if kind == "standard" or use.power else Role.DEFINITION
    normal = (law for law in setting.laws if law.family == "normal")
    is_of_a_law = any(use.meaning.stem in stems(sum(law.parts, law.dimension)) for law in normal)
    needs = needs_of(setting, body)
    if is_of_a_law and not use.meaning.labels:
        return Role.CLAIM if needs and needs.has_operator else Role.VALUE
    if use.power or needs is None:
        return Role.VALUE if use.power else Role.DEFINITION
    kinds = {_kind(Use(meaning, {}, None, ())) for meaning in needs.meanings.values()}
    return Role.DEFINITION if needs.has_operator or kinds & {"random", "vector"} else Role.VALUE


def _has_like_arguments(setting: PageSetting, old: PageDefinition, head: Head) -> bool:
    """SURE(t) is not SURE(X), though both may be SURE."""
    new = [_kind(setting.find(a)) == "random" or a.text == "x" for a in head.arguments]
    if not old.arguments:
        return all(
            is_data or a.stem in old.names for a, is_data in zip(head.arguments, new, strict=True)
        )
    return new == [
        isinstance(setting.plain(word), PageLaw) or word == "x" for word in old.arguments
    ]


def _of_a_defined_name(
    setting: PageSetting, use: Use, old: PageDefinition, head: Head, body: Atoms, is_defining: bool
) -> Role:
    is_at_a_value = any(
        _kind(setting.find(argument)) in ("defined", "dimension") for argument in head.arguments
    )
    if use.power or is_at_a_value:
        return Role.CLAIM
    if head.arguments and not _has_like_arguments(setting, old, head):
        return Role.DEFINITION
    if use.values:
        scripts = [needs_of(setting, script) for script in use.values.values()]
        is_instance = all(needs and needs.words and not needs.unexplained for needs in scripts)
        return Role.CLAIM if is_instance and not is_defining else Role.EITHER
    if old.body == body or (is_defining and not use.index and not old.is_generic):
        return Role.DEFINITION
    now, needs = needs_of(setting, (head.atom,)), needs_of(setting, body)
    if now is None or (now.unknowns and not (needs and needs.unknowns)):
        return Role.DEFINITION
    is_near = old.where.reach.is_open
    is_coordinate = use.index and not old.index and is_near and not is_defining
    is_worked_out = old.is_implicit and (is_near or old.is_generic)
    return Role.CLAIM if is_coordinate or is_worked_out else Role.EITHER
