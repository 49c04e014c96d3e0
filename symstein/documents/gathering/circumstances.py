"""Unread words that name the case in which a rule, a law or a mean is given."""

from collections.abc import Iterator

from symstein.documents.formats.contents import FilePlace
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page import prose
from symstein.documents.page.clauses import Force, has_unread_words, unread_clauses
from symstein.documents.page.sentences import Sentence, has_mark
from symstein.documents.scopes import Extent
from symstein.documents.setting import Circumstance, Doubt, PageLaw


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


def doubt_conditioning(
    facts: Gatherer, sentence: Sentence, unread: str, span: tuple[int, int], place: FilePlace
) -> None:
    """After "conditionally on the data" a plain mean may be a conditional one."""
    words = unread[slice(*span)]
    names = {at: facts.setting.find(f.atoms[0]) for at, f in sentence.placed() if len(f.atoms) == 1}
    data = [at for at, use in names.items() if use and isinstance(use.meaning, PageLaw)]
    for found in prose.CONDITIONING.finditer(unread, *span):
        if found.end() in data or not (found["name"] or prose.OF_A_PARAMETER.match(found["rest"])):
            extent = Extent.INTRODUCED if prose.ANNOUNCING.search(words) else Extent.SENTENCE
            where = facts.scopes.where(place, extent)
            facts.setting.add(Doubt(where, prose.quoted(words), part="conditioning"))
