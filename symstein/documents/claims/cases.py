"""Whether a special case, named in words that were not read, could make a false formula true.

A case that gives a letter a value takes that letter out of the answer. So an equation that has
kept every letter is wrong in any case, unless it is about something that words can narrow in
other ways: a matrix, a vector, a function, or the range in which it holds.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symstein.documents.claims.assumptions import Attempt
from symstein.documents.page.atoms import stems
from symstein.documents.page.clauses import Force
from symstein.documents.setting import PageDeclaration, PageLaw, Wording
from symstein.documents.translation.context import Needs
from symstein.language.syntax.vocabulary import MATRIX_KINDS

_PIECEWISE = re.compile(r"\b(?:sign|abs|max|min|pos|ind|cases|soft|hard)\(|\||\bif\b")
_SHAPED, _FUNCTIONS = ("vector", *MATRIX_KINDS), ("function", "field", "unknown")


@dataclass(frozen=True)
class UnreadCase:
    """Unread words. They may explain any failure if `is_open`. Otherwise the true value has to
    depend on one of the `letters` or `sizes`, or the formula to hold in the `standard` model."""

    why: str
    is_open: bool = False
    letters: frozenset[str] = frozenset()
    sizes: frozenset[str] = frozenset()
    standard: Attempt | None = None

    def may_explain(self, correction: str | None) -> bool:
        if self.is_open or not correction:
            return self.is_open or bool(self.letters)
        used = re.findall(r"\w+", correction.rpartition(" = ")[2])
        spelt = {re.sub(r"_(?:var|cap|[ij])$", "", word) for word in used}
        return not (self.letters | self.sizes).isdisjoint({*used, *spelt})


class LetterRoles:
    """Those of a formula and of its model, by the part that they play."""

    def __init__(
        self, sides: Sequence[Needs], laws: Sequence[PageLaw], typed: set[str], fixed: set[str]
    ) -> None:
        data = [law for law in laws if not law.is_prior]
        self.sizes = set().union(*(stems(law.dimension) for law in laws))
        self.model = self.sizes.union(*(law.names for law in laws))
        self.sizes |= {law.design for law in data if law.design}
        self.means = {law.target for law in data if law.target}
        self.vectors = {law.target for law in data if law.is_vector}
        spreads = [stems(law.variance) for law in data if law.family == "normal"]
        self.scales = set().union(*spreads)
        # A variance that the formula spells out has not been set to 1.
        spelt = set().union(*(names for names in spreads if names & typed and len(names) > 1))
        kinds = {w: getattr(m, "kind", "") for side in sides for w, m in side.meanings.items()}
        self.shaped = {word for word, kind in kinds.items() if kind in _SHAPED} - self.model
        self.functions = {word for word, kind in kinds.items() if kind in _FUNCTIONS}
        self.has_any_matrix = any(kinds[word] == "matrix" for word in self.shaped)
        self.all = self.model.union(kinds, (law.stem for law in laws))
        # The answer is on the right, unless only that side has a mean.
        asked, answer = sorted(sides, key=lambda side: not (side.has_mean or side.has_posterior))
        is_of_the_model = asked.has_mean or asked.has_posterior
        self.lost = _shown(asked, data) | (self.model if is_of_the_model else set())
        self.lost -= _shown(answer, data)
        self.lost -= fixed | spelt | {law.word for law in laws if law.is_prior}

    def cases(
        self,
        wordings: Sequence[Wording],
        is_piecewise: bool,
        is_bound: bool,
        standard: Attempt | None,
    ) -> Iterator[UnreadCase]:
        for wording in (each for each in wordings if each.holds):
            if wording.names and not wording.where.sentence.is_open:
                if wording.names.isdisjoint(self.all):
                    continue
            is_near = wording.where.sentence.is_open
            is_near |= wording.stands_alone and wording.where.paragraph.is_open
            if wording.force is Force.REMARK:
                # "The unbiased estimator is" may fix a constant of the rule, but hardly the model.
                yield UnreadCase(wording.unread, letters=frozenset(self.lost - self.model))
            elif wording.force in (Force.SUBJECT, Force.AGENT) or not is_near:
                others = self.lost - self.means - self.scales - self.sizes
                if wording.names and not wording.where.sentence.is_open:
                    others &= wording.names
                sizes = frozenset(self.lost & self.sizes)
                is_open = wording.force is Force.AGENT and self.has_any_matrix and not wording.names
                is_open |= is_piecewise and is_near
                yield UnreadCase(wording.unread, is_open, frozenset(others), sizes, standard)
            else:
                is_open = is_piecewise or (is_bound and wording.is_topical) or bool(self.shaped)
                is_open |= not self.functions.isdisjoint(wording.names)
                is_open |= wording.force is Force.HYPOTHESIS and bool(wording.names & self.vectors)
                yield UnreadCase(wording.unread, is_open, frozenset(self.lost))


def _shown(side: Needs, data: Sequence[PageLaw]) -> set[str]:
    """A mean hides the data, and may stand for their own mean."""
    letters = {
        word for word, meaning in side.meanings.items() if isinstance(meaning, PageDeclaration)
    }
    if side.has_posterior:
        return letters | {law.word for law in data}
    if side.has_mean:
        return letters | {law.estimand for law in data if law.estimand}
    return letters | {
        word for word, meaning in side.meanings.items() if isinstance(meaning, PageLaw)
    }


def is_a_slip(claim: str, correction: str | None, of_sign: bool = False) -> bool:
    """Whether it has the very terms of its correction, with other signs or numbers before them."""

    def terms(text: str) -> list[str]:
        return sorted(re.findall(r"\w+" if of_sign else r"[A-Za-z]\w*|\^\d+", text))

    return correction is not None and terms(claim) == terms(correction)


def is_piecewise(claim: str, needs: Needs) -> bool:
    """Whether it may hold on an event, and so in a case that takes no letter out."""
    texts = re.sub(r"\|[^|]+\|\^", "", " ".join((claim, *needs.lets.values())))
    is_pointwise = not (needs.has_mean or needs.has_posterior)
    return is_pointwise and bool(_PIECEWISE.search(texts))
