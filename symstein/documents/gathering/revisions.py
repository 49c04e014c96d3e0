"""Unread words put in doubt each part of the setting that they speak of."""

import re
from collections.abc import Iterator
from dataclasses import replace

from symstein.documents.gathering.facts import Gatherer
from symstein.documents.gathering.laws import is_a_law
from symstein.documents.page import harmless, prose, topics
from symstein.documents.page.atoms import Atoms, label, listed
from symstein.documents.page.heads import as_coordinate, head_of
from symstein.documents.page.sentences import EQUALS, Sentence, has_mark
from symstein.documents.scopes import Extent
from symstein.documents.setting import (
    Meaning,
    OwnWords,
    PageDefinition,
    PageLaw,
    PageSetting,
    Revision,
)

# It ends with no punctuation.
_A_TITLE = re.compile(r".*[^\W\d](?: *\([^()]*\))?\s*", re.DOTALL)


def doubt_own_words(
    facts: Gatherer, sentence: Sentence, unread: str, span: tuple[int, int]
) -> None:
    """Beside a display every word counts, whatever it speaks of, unless its form is harmless."""
    setting, letters = facts.setting, list(unread)
    setting.words[facts.scopes.sentence].update(harmless.words_of(sentence.text))
    displays = {at: f.atoms for at, f in sentence.placed() if f.display and not f.is_aside}
    if not displays:
        return
    for at in displays:
        letters[at] = "¶"
    for found in prose.CONDITIONING.finditer(unread, *span):
        named = (label(f.atoms) for _, f in sentence.placed(found.end(), found.end() + 1))
        if next(named, None) in {x.estimand for x in setting.laws if not setting.priors_of(x)}:
            letters[slice(*found.span())] = " " * len(found[0])
    relations = [at for at, formula in sentence.placed() if has_mark(formula.atoms)]
    for left in harmless.leftovers("".join(letters), span, relations):
        where = facts.scopes.where(sentence.place_at(left.start), Extent.SENTENCE)
        text = prose.quoted(sentence.text[left.start : left.end]).replace(' …"', '"')
        words = OwnWords(replace(where, scope=where.sentence), text, left.names)
        if left.subject_of is not None and (sides := listed(displays[left.subject_of], *EQUALS)):
            words.describes = head.atom.stem if (head := head_of(sides[0])) else ""
        setting.add(words)


def doubt_what_is_spoken_of(
    facts: Gatherer, sentence: Sentence, unread: str, span: tuple[int, int]
) -> None:
    """A part that the sentence itself states is only described by the rest of it."""
    setting = facts.setting
    displays = [at for at, formula in sentence.placed() if formula.display]
    is_a_title = not sentence.formulas and bool(_A_TITLE.fullmatch(sentence.text))
    is_alone = not (displays or any(has_mark(formula.atoms) for formula in sentence.formulas))
    for remark in topics.remarks(unread, *span, displays):
        inline, is_foreign = _formulas_and_family(setting, sentence, unread, remark)
        if _explains_a_name(setting, remark.words, inline):
            continue
        is_idle = remark.is_harmless and not is_foreign
        meanings, parts = _spoken_of(setting, remark, inline, is_foreign)
        text, place = prose.quoted(sentence.text[remark.span]), sentence.place_at(remark.start)
        acts = (remark.acts or is_foreign) and not (is_a_title or is_idle)
        is_a_premise = remark.is_a_premise and not any(
            has_mark(f.atoms) for _, f in sentence.placed(remark.start, remark.span.stop)
        )
        if (is_a_premise or (is_alone and not is_idle)) and not (
            displays or is_a_title or _states_a_name(setting)
        ):
            # No list has every noun either, so for a while it may be about any part.
            near = facts.scopes.where(place, Extent.PASSING, is_value=True)
            where = replace(near, scope=near.reach)
            everything = {*setting.laws, *rules_of(setting)}
            is_vague = acts and not (sentence.formulas or meanings or parts)
            is_naming = inline and topics.MEANING.search(sentence.text) and not meanings
            beside = None if is_naming else facts.scopes.beside
            setting.add(Revision(where, text, meanings=everything, acts=is_vague, beside=beside))
        if is_a_title:
            # A title may name a model, but a rule or a risk in it is only the topic.
            meanings = {m for m in meanings if isinstance(m, PageLaw) and "data" in parts}
            parts -= set() if "loss" in remark.words.lower() else {"loss"}
        if not _has_a_family(setting, remark.words):
            meanings = {m for m in meanings if not m.where.sentence.is_open}
        if any(law.is_prior and law.where.sentence.is_open for law in setting.laws):
            parts.discard("prior")
        if (loss := setting.loss()) and loss.where.sentence.is_open:
            parts.discard("loss")
        if not is_idle and (meanings or parts & {"prior", "loss"}):
            extent = Extent.PASSING if remark.is_passing and not acts else Extent.INTRODUCED
            extent = Extent.LASTING if acts and prose.THROUGHOUT.search(unread) else extent
            where = facts.scopes.where(place, extent)
            is_of_the_data = any(isinstance(m, PageLaw) and not m.is_prior for m in meanings)
            revision = Revision(where, text, meanings=meanings, parts=parts, acts=acts)
            revision.beside = facts.scopes.beside if is_of_the_data and not is_a_title else None
            setting.add(revision)


def _formulas_and_family(
    setting: PageSetting, sentence: Sentence, unread: str, remark: topics.Remark
) -> tuple[list[Atoms], bool]:
    """The formulas that a clause is about, and whether it names a law that is not in force."""
    words, placed = remark.words, sentence.placed(remark.start, remark.span.stop)
    # A formula beside words that were read has been read with them.
    loose = [(at, f.atoms) for at, f in placed if unread[at - 2 : at] == sentence.text[at - 2 : at]]
    is_referring = not remark.acts and any(formula.display for formula in sentence.formulas)
    said = topics.blanked(topics.REFERENCE, words) if is_referring else words
    inline = [atoms for at, atoms in loose if said[at - remark.start] != " "]
    nouns = {part for part, noun in topics.NOUNS.items() if noun.search(remark.whole)}
    if nouns & {"data", "prior"} and _has_a_family(setting, remark.whole):
        return inline, True
    is_stated = any(law.where.sentence.is_open for law in setting.laws)
    has_a_law = words.strip() and not is_stated and any(is_a_law(atoms) for _, atoms in loose)
    is_of_a_part = inline or nouns or not remark.is_harmless
    return inline, bool(is_of_a_part and (has_a_law or _has_a_family(setting, words)))


def _states_a_name(setting: PageSetting) -> bool:
    latest = (each[-1] for each in setting.meanings.values() if each)
    stated = [m for m in latest if isinstance(m, PageLaw | PageDefinition)]
    return any(fact.where.sentence.is_open for fact in (*stated, *setting.unit_scales()))


def _spoken_of(
    setting: PageSetting, remark: topics.Remark, inline: list[Atoms], is_foreign: bool
) -> tuple[set[Meaning], set[str]]:
    """By a name, a noun or a family of laws."""
    named, words = [*_named(setting, inline)], remark.whole if is_foreign else remark.words
    data = [law for law in setting.laws if not law.is_prior]
    parts = {part for part, noun in topics.NOUNS.items() if noun.search(words)}
    is_meant = bool(topics.MEANING.search(words))
    if any(map(has_mark, inline)) and not (is_meant or remark.is_turning or is_foreign):
        # The words are likely to say what the relation among them does.
        named, parts = [], parts & {"data"} if remark.acts else set()
    is_of_a_parameter = any(m.stem == law.estimand for m in named for law in data)
    is_of_a_parameter |= bool(topics.PARAMETER.search(words))
    if is_of_a_parameter and (is_foreign or topics.RANDOM.search(words)):
        parts = {"prior"}
    elif is_foreign and "prior" not in parts and not any(m in data for m in named):
        parts.add("data")
    meanings: set[Meaning] = {m for m in named if isinstance(m, PageLaw | PageDefinition)}
    if is_meant or remark.acts:
        meanings |= {law for law in setting.laws for m in named if m.word in law.names}
    meanings.update(data if "data" in parts else (), rules_of(setting) if "rule" in parts else ())
    return meanings, parts


def _explains_a_name(setting: PageSetting, words: str, inline: list[Atoms]) -> bool:
    """Whether the clause says what its first name is, and that is new or has been read."""
    head = head_of(inline[0]) if inline and topics.MEANING.search(words) else None
    if not head:
        return False
    use = setting.find(head.atom)
    fact = setting.marginals.get(head.word) or (use.meaning if use else None)
    if fact is None:
        is_of_the_data = topics.NOUNS["data"].search(words) or topics.is_altered(words)
        is_new = not any(law.stem == head.atom.stem for law in setting.laws)
        return head.atom.accents == ("bar",) or (is_new and not is_of_the_data)
    is_read = not isinstance(fact, PageLaw) or bool(fact.copy_of)
    return is_read and fact.where.sentence.is_open and getattr(fact, "kind", "") != "unread"


def _named(setting: PageSetting, inline: list[Atoms]) -> Iterator[Meaning]:
    for atoms in inline:
        head = head_of(as_coordinate(atoms)[0]) if not has_mark(atoms) else None
        if head and (use := setting.find(head.atom)):
            yield use.meaning
        elif head:
            yield from (law for law in setting.laws if law.stem == head.atom.stem)


def rules_of(setting: PageSetting) -> Iterator[Meaning]:
    """The functions of the data that are written as estimators are."""
    for meaning in (each for meanings in setting.meanings.values() for each in meanings):
        if isinstance(meaning, PageDefinition) and not meaning.has_mean:
            is_a_letter = len(meaning.stem) == 1
            if meaning.arguments or (meaning.is_random and not is_a_letter):
                yield meaning


def _has_a_family(setting: PageSetting, words: str) -> bool:
    """Whether the words name a family that no law in force has."""
    own = " ".join(law.family for law in setting.laws if law.holds).lower()
    named = (found[0].lower() for found in topics.FAMILY.finditer(words))
    return any(name.replace("gaussian", "normal") not in own for name in named)
