"""What words say that a name is like, unread, lasts as long as the name does."""

from symstein.documents.gathering.facts import Gatherer
from symstein.documents.page import prose
from symstein.documents.page.atoms import Atoms, listed, stems
from symstein.documents.page.prose import phrase
from symstein.documents.page.sentences import MARKS, Sentence, has_mark
from symstein.documents.scopes import Extent
from symstein.documents.setting import (
    Doubt,
    PageDeclaration,
    PageDefinition,
    PageLaw,
    PageSetting,
    Proviso,
)

_CONSTRAINED = phrase(
    r"§(?:(?:,| and|, and) +§)* +(?:be unbiased|(?:is|are|be|has|have|lies?|sums?)\b[^,;:.¤]{0,40}?"
    r"\b(?:orthogonal to|perpendicular|unit (?:length|norm|sphere|ball|interval)|sphere|simplex"
    r"|contrast|(?:sums?|adds?(?: up)?) to|to (?:one|zero)|normali[sz]ed|eigenvector|along|axis"
    r"|lies? in"
    r"|span))\b"
    r"|(?<=let )§ +(?:m(?:in|ax)imi[sz]e|solve|be (?:the )?(?:m(?:in|ax)imi[sz]er|optimal|solution"
    r"|root|chosen))|(?<=choose )§ +s(?:o|uch) that"
)
_OF_THE_DATA = phrase(
    r"§ +(?:now +)?(?:depends? on (?:the (?:data|sample|observ)|(?P<on>§))"
    r"|(?:is|be|equals) +(?:(?P<equal>§)|(?:now |itself |an? )*(?:estimated|random|statistic"
    r"|data[ -]d|tuned|adaptive|function of the (?:data|sample|observ)"
    r"|(?:chosen|selected|computed|fitted|learn\w+) (?:by|from|using|via|adaptively))))"
)
_NOT_PLAIN = (
    r"(?!(?:the|an?|its|their|our|sample|grand|overall|arithmetic|usual|plain|simple|empirical"
    r"|observed|common|with|and|has|have|of)\b)[\w-]+"
)
_ANOTHER_MEAN = phrase(
    rf"(?<![\w-]){_NOT_PLAIN} +(?:mean|average),? +§"
    rf"|§,? +(?:is|be|denotes?|for) +(?:the|their|an?) +{_NOT_PLAIN} +(?:mean|average)"
)


def take_qualities(facts: Gatherer, sentence: Sentence) -> None:
    """Once the sentence has declared its names."""
    for found in _CONSTRAINED.finditer(sentence.text):
        said = sum((f.atoms for _, f in sentence.placed(*found.span()) if not f.display), ())
        meanings = map(facts.setting.plain, stems(said))
        names = {m.word for m in meanings if getattr(m, "kind", "") in ("real", "vector") and m}
        values = (c for c in facts.setting.conditions if "=" in c.sides)
        is_read = any(c.subject in names and c.where.sentence.is_open for c in values)
        if names and not is_read:
            where = facts.scopes.where(sentence.place_at(found.start()), Extent.LASTING)
            facts.setting.add(Doubt(where, prose.quoted(found[0]), frozenset(names)))


def take_statistics(facts: Gatherer, sentence: Sentence, is_early: bool = False) -> None:
    """A letter that would pass for a constant may depend on the data. If `is_early`, the sentence
    is the next one, and may explain only what is still unexplained."""
    setting = facts.setting
    for found in _OF_THE_DATA.finditer(sentence.text):
        first, *others = (formula.atoms for _, formula in sentence.placed(*found.span()))
        name = (listed(first, *MARKS) or [()])[0]
        if (
            len(name) != 1
            or name[0].sub
            or name[0].sup
            or not all(_has_data(setting, atoms) for atoms in others)
        ):
            continue
        meaning = setting.plain(name[0].stem)
        is_of_a_law = any(name[0].stem in law.names for law in setting.laws)
        is_a_constant = isinstance(meaning, PageDeclaration) and meaning.kind == "real"
        if not is_of_a_law and (not meaning or (is_a_constant and not is_early)):
            extent = Extent.SENTENCE if is_early else Extent.INTRODUCED
            where = facts.scopes.where(sentence.place_at(found.start()), extent)
            setting.add(Proviso(where, prose.quoted(found[0]), frozenset([name[0].stem])))


def take_averages(facts: Gatherer, sentence: Sentence) -> None:
    """A bar is the plain average only until words say that it is another."""
    for found in _ANOTHER_MEAN.finditer(sentence.text):
        [(_, formula)] = sentence.placed(*found.span())
        if len(formula.atoms) == 1 and "bar" in (name := formula.atoms[0]).accents:
            if not isinstance(facts.setting.plain(name.stem), PageDefinition):
                where = facts.scopes.where(name.place, Extent.INTRODUCED)
                facts.setting.add(Proviso(where, prose.quoted(found[0]), frozenset([name.stem])))


def _has_data(setting: PageSetting, atoms: Atoms) -> bool:
    laws = (isinstance(setting.plain(stem), PageLaw) for stem in stems(atoms))
    return any(laws) and not has_mark(atoms)
