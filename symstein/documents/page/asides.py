"""Footnotes as sentences of their own, beside the one that carries their mark."""

from collections.abc import Iterable, Iterator

from symstein.documents.formats.contents import Aside, Break, Event
from symstein.documents.page.sentences import Sentence, sentences


def with_asides(events: Iterable[Event]) -> Iterator[Sentence | Break]:
    """A footnote comes before a display that it may qualify, and after a law."""
    for part in sentences(events):
        if isinstance(part, Break):
            yield part
            continue
        has_a_display = any(formula.display for formula in part.formulas)
        later = []
        for at, aside in ((at, note) for at, note in part.notes if isinstance(note, Aside)):
            own = [each for each in sentences(aside.events) if isinstance(each, Sentence)]
            for sentence in own:
                sentence.is_aside = True
            if has_a_display or not part.text[:at].strip():
                yield from own
            else:
                later += own
        yield from (part, *later)
