"""Unread words that bear on later formulas: the case in which a rule or a law is given, and an
announcement that the model, or the meaning of a letter, is no longer what it was."""

from collections.abc import Iterator
from dataclasses import replace

from symstein.documents.formats.contents import FilePlace
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page import prose
from symstein.documents.page.clauses import Force, has_unread_words, unread_clauses
from symstein.documents.page.sentences import Sentence, has_mark
from symstein.documents.scopes import Extent
from symstein.documents.setting import Circumstance, Doubt, PageDefinition, PageLaw, Wording


def circumstances(
    facts: Gatherer, sentence: Sentence, unread: str, span: tuple[int, int], place: FilePlace
) -> Iterator[tuple[int, Circumstance]]:
    """Each with the position from which it bears on the formulas of the sentence."""
    text = sentence.text
    relations = [at for at, formula in sentence.placed() if has_mark(formula.atoms)]
    for clause in unread_clauses(unread, *span):
        end = min([clause.end, *(at for at in relations if at >= clause.start)])
        words = unread[clause.start : end]
        if clause.force not in (Force.PHRASE, Force.HYPOTHESIS) or prose.PERSONAL.match(words):
            continue
        if end < clause.end and not has_unread_words(prose.TURNING.sub(" ", words)):
            continue
        if prose.ANNOUNCING.search(text, 0, end) or prose.GLOSS.match(text, end):
            continue
        is_a_case = prose.names_a_case(words, is_alone=not sentence.formulas)
        if is_a_case or not prose.LASTING.search(text, 0, end):
            where = facts.scopes.where(place, Extent.PASSING)
            said = prose.quoted(text[clause.start : end])
            start = len(text[: clause.start].rstrip(" ,(")) - 1
            yield start, Circumstance(where, said, is_a_case, stands_alone=not relations)


def doubt_what_is_announced(
    facts: Gatherer, sentence: Sentence, unread: str, span: tuple[int, int], place: FilePlace
) -> None:
    """Words that say "from here on" of the data, or describe an old letter anew, and give no
    formula for it. Their doubt lasts for the section, or until the next law."""
    setting, words = facts.setting, unread[slice(*span)]
    where, said = facts.scopes.where(place, Extent.INTRODUCED), prose.quoted(words)
    inline = [(at, f.atoms) for at, f in sentence.placed(*span) if not f.display]
    names = {at: setting.find(atoms[0]) for at, atoms in inline if len(atoms) == 1}
    meanings = {at: use.meaning for at, use in names.items() if use}
    data = [at for at, m in meanings.items() if isinstance(m, PageLaw)]
    is_announced = prose.ANNOUNCING.search(words)
    for found in prose.CONDITIONING.finditer(unread, *span):
        if found.end() in data or not (found["name"] or prose.OF_A_PARAMETER.match(found["rest"])):
            extent = Extent.INTRODUCED if is_announced else Extent.SENTENCE
            setting.add(Doubt(facts.scopes.where(place, extent), said, part="conditioning"))
    if any(has_mark(atoms) for _, atoms in inline) or any(
        law.where.sentence.is_open for law in setting.laws
    ):
        return
    is_of_the_data = prose.OF_THE_DATA.search(words) and not prose.is_an_agenda(words)
    if has_unread_words(prose.TURNING.sub(" ", prose.ANNOUNCING.sub(" ", words))):
        is_alone = not any(formula.display for formula in sentence.formulas)
        is_redescribed = any(prose.NOW.fullmatch(unread, 0, at) for at in data)
        is_acted_on = is_of_the_data and prose.WE_NOW.search(words)
        if (is_announced and is_of_the_data) or (is_alone and (is_redescribed or is_acted_on)):
            setting.add(Doubt(where, said, part="data"))
        elif is_alone and is_of_the_data and prose.TURNING.search(words):
            # It may be mere talk, so it has to explain the failure, and in the next paragraph.
            near = facts.scopes.where(place, Extent.PASSING, is_value=True)
            setting.add(Wording(replace(near, scope=near.reach), said, force=Force.SUBJECT))
    for at, old in meanings.items():
        if isinstance(old, PageDefinition) and old.is_random and not old.where.section.is_open:
            is_a_letter = len(old.word) == 1 and not old.arguments
            if is_a_letter and prose.describes_anew(unread[:at]):
                setting.add(Doubt(where, said, frozenset([old.word])))
