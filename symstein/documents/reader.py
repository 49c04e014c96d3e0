"""Reading a document from top to bottom: its setting as it grows, and each display under it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path

from symstein.documents.claims.chains import steps_of
from symstein.documents.claims.consequences import steps_of_a_law
from symstein.documents.claims.steps import DisplayStep
from symstein.documents.formats.contents import Break, Event, FilePlace, Note
from symstein.documents.formats.files import Project, side_notes
from symstein.documents.formats.latex import latex_events
from symstein.documents.formats.markdown import markdown_events
from symstein.documents.gathering.definitions import define
from symstein.documents.gathering.described import doubt_by_a_title
from symstein.documents.gathering.distance import taken_with
from symstein.documents.gathering.equations import Role, is_solved, role_of
from symstein.documents.gathering.facts import Gatherer
from symstein.documents.gathering.lapses import Lapses
from symstein.documents.gathering.laws import (
    follows,
    has_a_posterior,
    read_law,
    take_a_tacit_prior,
    take_noise,
)
from symstein.documents.gathering.mentions import (
    describe,
    is_a_density,
    is_standard,
    mention,
    note_a_marginal,
    take_words,
)
from symstein.documents.gathering.notes import Notes, keyword_of
from symstein.documents.gathering.qualities import take_averages, take_qualities, take_statistics
from symstein.documents.gathering.questions import Questions
from symstein.documents.gathering.references import References
from symstein.documents.gathering.restatements import define_in_its_case
from symstein.documents.gathering.revisions import doubt_own_words
from symstein.documents.gathering.sequels import take_later_values
from symstein.documents.gathering.standing import take_what_stands
from symstein.documents.page import assertion, prose
from symstein.documents.page.asides import with_asides
from symstein.documents.page.atoms import Atoms, TexAtom, label, listed, stems, walk
from symstein.documents.page.heads import Head, head_of
from symstein.documents.page.indices import with_plain_names
from symstein.documents.page.sentences import (
    EQUALS,
    MARKS,
    PageDisplay,
    PageFormula,
    Sentence,
    with_chains_continued,
)
from symstein.documents.page.stance import Stance
from symstein.documents.page.vocabulary import INDICES
from symstein.documents.scopes import Extent
from symstein.documents.setting import Doubt, Proviso
from symstein.documents.translation.translator import needs_of
from symstein.errors import InputError
from symstein.language.syntax.vocabulary import is_letter

Placed = tuple[int, PageFormula]
_SETTING = "part of the setting"


@dataclass(frozen=True)
class DisplayEntry:
    """A statement in a display. With no `steps` it is part of the setting, or else `skipped`."""

    place: FilePlace
    display: PageDisplay
    steps: tuple[DisplayStep, ...] = ()
    note: str = ""
    is_skipped: bool = False
    # The number of its paragraph, and whether its words draw it from the display before.
    paragraph: int = 0
    is_drawn: bool = False

    @property
    def constants(self) -> frozenset[str]:
        return frozenset().union(*(step.constants for step in self.steps))


@dataclass(frozen=True)
class Contents:
    entries: tuple[DisplayEntry, ...]
    warnings: tuple[str, ...]


def read(path: str, side_file: str | None, folder: str) -> Contents:
    """The paths are from `folder`, which need not be where this process started."""
    with chdir(folder):
        return _read(path, side_file)


def _read(path: str, side_file: str | None) -> Contents:
    project, notes = Project(path), []
    try:
        for note in side_notes(path, side_file):
            keyword, name = keyword_of(note)
            if keyword != "macros":
                notes.append(note)
            elif found := project.find(name, "", note.place):
                list(_events(found, project))
            else:
                raise InputError(f"{note.place}: {project.unread[-1][1]}")
        reader = _Reader(path, notes)
        parts = with_chains_continued(with_plain_names([*with_asides(_events(path, project))]))
        entries = tuple(entry for pair in _with_sequels(parts) for entry in reader.take(*pair))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    return Contents(entries, tuple(f"{place}: {why}" for place, why in project.unread))


def _with_sequels(parts: list[Sentence | Break]) -> list[tuple[Sentence | Break, list[Sentence]]]:
    """Each with the next few sentences of its section."""
    pairs, sequels = [], [Sentence()]
    for part in reversed(parts):
        pairs.append((part, sequels))
        if isinstance(part, Sentence) and part.text.strip():
            sequels = [part, *sequels[:2]]
        elif isinstance(part, Break) and part.kind in ("section", "begin", "run-in"):
            sequels = [Sentence()]
    return pairs[::-1]


def _events(path: str, project: Project) -> Iterator[Event]:
    is_latex = Path(path).suffix.lower() in (".tex", ".sty")
    return (latex_events if is_latex else markdown_events)(path, project)


class _Reader:
    def __init__(self, path: str, notes: list[Note]) -> None:
        self.facts = Gatherer()
        self.setting, self.scopes = self.facts.setting, self.facts.scopes
        self.notes, self.place = Notes(self.facts, notes), FilePlace(path, 1)
        self.questions, self.references = Questions(self.facts), References(self.facts)
        self.lapses = Lapses(self.facts)
        # Whether the next words are a title, and the heading of a block that they begin.
        self.is_a_title, self.heading = False, ""
        # The words of the sentence before the one that is being read, and those after it.
        self.prelude, self.sequels, self.follows_a_display = "", [Sentence()], False

    def take(self, part: Sentence | Break, sequels: list[Sentence]) -> list[DisplayEntry]:
        if isinstance(part, Break):
            self.questions.cross(part)
            self.is_a_title = part.kind in ("section", "title") and not part.heading
            self.heading = part.heading
            return []
        if part.text.strip() and (part.lines or part.formulas):
            self.place = part.place_at(0)
        is_a_title, heading, has_words = self.is_a_title, self.heading, bool(part.text.strip())
        if has_words:
            self.is_a_title, self.heading = False, ""
            if is_a_title or heading:
                doubt_by_a_title(self.facts, heading or part.text, self.place)
            self.questions.before(part.text)
            is_continued = part.is_aside or bool(prose.CONTINUING.match(part.text))
            self.scopes.begin_a_sentence(is_continued)
            self.lapses.before_a_sentence(part, is_a_title)
        self.sequels = sequels
        entries: list[DisplayEntry] = []
        why, is_skipped = _SETTING, False
        try:
            self.references.before(part, heading, is_a_title)
            if part.lines or part.formulas:
                take_what_stands(self.facts, part, is_a_title)
                take_statistics(self.facts, part)
                take_averages(self.facts, part)
            with taken_with(self.facts, Stance.ASIDE if part.is_aside else Stance.OWN):
                for entry in self._entries(part):
                    entries.append(entry)
            take_qualities(self.facts, part)
        except InputError:
            raise
        except Exception as fault:
            # One sentence stops nothing, but what it said of the next ones is lost.
            why, is_skipped = f"a fault in symstein arose ({type(fault).__name__})", True
            why = "it is nested too deeply" if isinstance(fault, RecursionError) else why
            self.setting.add(Doubt(self.scopes.where(self.place, Extent.PASSING), "a sentence"))
        displays = {f.display: f for f in reversed(part.formulas) if f.display}
        if has_words:
            self.questions.after(bool(displays))
            self.follows_a_display = bool(displays)
        self.references.after(part)
        self.scopes.sentence.is_open = False
        self.prelude = part.text if has_words and not part.is_aside else self.prelude
        for display in [d for d in displays if all(entry.display is not d for entry in entries)]:
            entries.append(DisplayEntry(displays[display].place, display, (), why, is_skipped))
        order = list(displays)
        return sorted(entries, key=lambda entry: -order.index(entry.display))

    def _entries(self, sentence: Sentence) -> Iterator[DisplayEntry]:
        """Before each statement come the words that lead to it, and those that qualify it."""
        stated = [(at, f) for at, f in sentence.placed() if self._is_stated(sentence, at, f)]
        start, done = 0, {formula for _, formula in stated}
        notes = [(at, note) for at, note in sentence.notes if isinstance(note, Note)]
        for number, (at, formula) in enumerate(stated):
            end = _end_of_qualifiers(sentence, at, formula, stated[number + 1 :])
            # What was said after the last statement may have used the name that it defined.
            taken = [
                (i, f)
                for i, f in sentence.placed(start, end)
                if f not in done or (i < at and not f.display)
            ]
            take_words(self.facts, sentence, (start, end), taken)
            if all(f.display is formula.display for _, f in stated[number:]):
                doubt_own_words(self.facts, sentence, sentence.text, (end, len(sentence.text)))
            done.update(f for _, f in taken)
            self.notes.waiting += [note for i, note in notes if i <= at]
            notes = [(i, note) for i, note in notes if i > at]
            assert formula.display
            self.lapses.before_a_display()
            take_statistics(self.facts, self.sequels[0], is_early=True)
            take_later_values(self.facts, sentence, formula, end, self.sequels)
            entry = self._entry(sentence, at, formula, formula.display)
            is_next = number > 0 or self.follows_a_display
            is_drawn = is_next and bool(prose.DRAWING_ON.match(sentence.text[start:at]))
            yield replace(entry, paragraph=self.scopes.paragraphs, is_drawn=is_drawn)
            start = at + 1
        rest = [(i, f) for i, f in sentence.placed(start) if f not in done]
        take_words(self.facts, sentence, (start, len(sentence.text)), rest)
        self.notes.waiting += [note for _, note in notes]

    def _is_stated(self, sentence: Sentence, at: int, formula: PageFormula) -> bool:
        """Whether it is a displayed claim or definition, and no law, declaration or condition."""
        if not formula.display or formula.is_aside:
            return False
        atoms, lead = formula.atoms, sentence.text[:at]
        marks, sides = [atom.text for atom in atoms if atom.is_sign(*MARKS)], listed(atoms, *MARKS)
        if not (marks and all(sides)):
            return True
        if marks == ["∼"] and self._may_follow(sentence, at, sides):
            return True
        if marks[0] in ("∈", ":") or ("∼" in marks and atoms[0].kind == "name"):
            return False
        if marks == ["="] and (atoms[0].text in INDICES or _is_noise(sentence, atoms)):
            return False
        is_simple = self.facts.is_simple(atoms)
        is_first = all(f.display is not formula.display for i, f in sentence.placed() if i < at)
        if is_simple and not is_first and not lead.rstrip().endswith("⇒"):
            return marks[0] in EQUALS and bool(stems(sides[1])) and not self.setting.find(atoms[0])
        is_bound = is_simple and sum(len(side) == 1 and not side[0].inside for side in sides) > 1
        needs = needs_of(self.setting, atoms)
        is_supposed = self.scopes.is_in_an_assumption or prose.HYPOTHESIS.search(lead[-80:])
        is_hypothesis = is_supposed and not (needs and needs.has_mean)
        return marks[0] in EQUALS or not (is_bound or is_hypothesis)

    def _may_follow(self, sentence: Sentence, at: int, sides: list[Atoms]) -> bool:
        """Whether a law may be a consequence of the setting, which its own sentence may add to."""
        lead = sentence.text[:at]
        if any(atom.is_sign("∼") for _, f in sentence.placed(0, at) for atom in f.atoms):
            return bool(prose.CONSEQUENCE.search(lead))
        return self._follows(sentence, at, sides)

    def _follows(self, sentence: Sentence, at: int, sides: list[Atoms]) -> bool:
        clause = prose.CONSEQUENCE.split(sentence.text[:at])[-1]
        is_new = "independent" in sentence.text[at:] and len(sides[0]) == 1
        return not is_new and follows(self.setting, sides[0], sides[1], clause)

    def _law(self, sentence: Sentence, at: int, formula: PageFormula) -> list[DisplayStep]:
        sides, lead, after = listed(formula.atoms, "∼"), sentence.text[:at], sentence.text[at + 1 :]
        if not self._follows(sentence, at, sides):
            mention(self.facts, formula, lead, after)
            return []
        law = read_law(self.facts, sides[1])
        return steps_of_a_law(self.setting, sides[0], law, assertion.not_asserted(lead, after))

    def _entry(
        self, sentence: Sentence, at: int, formula: PageFormula, display: PageDisplay
    ) -> DisplayEntry:
        atoms, facts, place = formula.atoms, self.facts, formula.place
        marks, sides = [atom for atom in atoms if atom.is_sign(*MARKS)], listed(atoms, *MARKS)
        skip = self.notes.before(display)
        why = display.unread or ("" if marks else "it states no relation")
        if why or not all(sides):
            return DisplayEntry(place, display, note=why or "a side is missing", is_skipped=True)
        self._take_later_definitions(sentence, at, formula)
        if has_a_posterior(self.setting, atoms):
            take_a_tacit_prior(facts, place)
        for sign in (a for a in walk(atoms) if a.is_sign("∑") and label(a.sub[:1]) in INDICES):
            if not self.setting.dimension and is_letter(label(sign.sup)) and len(sign.sup) == 1:
                facts.index_range(sign.sup)
        lead, notes = sentence.text[:at], []
        if [mark.text for mark in marks] == ["∼"] and not skip:
            steps = self._law(sentence, at, formula)
            return DisplayEntry(
                place, display, tuple(steps), "a consequence of the setting" if steps else _SETTING
            )
        of_a_law: list[DisplayStep] = []
        if marks[-1].text == "∼" and marks[:-1] and all(m.text in EQUALS for m in marks[:-1]):
            of_a_law = self._law(
                sentence, at, replace(formula, atoms=(*sides[-2], marks[-1], *sides[-1]))
            )
            marks, sides = marks[:-1], sides[:-1]
        if marks[-1].text == "=:" and (named := head_of(sides[-1])):
            define(facts, named, sides[-2::-1])
            marks, sides, notes = marks[:-1], sides[:-1], [f"defines {named.word}"]
        head = head_of(sides[0]) if marks and marks[0].text in EQUALS else None
        if head:
            note_a_marginal(facts, head, lead, sentence.text[at + 1 :])
        role = self._role(head, sides, marks, sentence, at)
        equal = sides[1 : 1 + next((i for i, m in enumerate(marks) if m.text not in EQUALS), 99)]
        if head and role is Role.DEFINITION:
            define_in_its_case(facts, head, equal, role, lead)
        doubts = self._not_asserted(sentence, at, display)
        if len(marks) == 1 and role is Role.CLAIM:
            doubts += assertion.imposed(lead)
            if head and not head.arguments and head.atom in sides[1]:
                doubts.append("it may be an assignment")
        if len(marks) == 1 and is_solved(self.setting, sentence, at):
            doubts.append("it may be an equation to be solved")
        if len(marks) == 1 and (needs := needs_of(self.setting, atoms)):
            if not (needs.has_operator or needs.lets) and prose.OPTIMISING.search(sentence.text):
                doubts.append("it may be an equation to be solved")
        steps = steps_of(self.setting, sides, marks, doubts)[
            role in (None, Role.DEFINITION, Role.VALUE) :
        ]
        if steps and sentence.text[at + 1 :].lstrip().startswith("⇔"):
            steps.append(DisplayStep(place, doubts=("only one direction of its ⇔ is judged",)))
        if role is Role.DENSITY:
            steps[0] = replace(steps[0], may_define=sides[1][0].is_sign("∫"))
        if head and role in (Role.EITHER, Role.RESTATED):
            is_taken = define_in_its_case(facts, head, equal, role, lead)
            steps[0] = replace(steps[0], may_define=is_taken and role is Role.EITHER)
        if not head and len(steps) == 1 and marks[0].text in EQUALS and not sides[0][1:]:
            if prose.NOTATION.search(lead) or marks[0].text == ":=":
                steps[0] = self._notation(steps[0], sides)
        if head and role is Role.VALUE:
            facts.condition((*sides[0], TexAtom("sign", "="), *sides[1]), Extent.PASSING)
        if head and role and role is not Role.CLAIM:
            notes.append(f"{'gives a value to' if role is Role.VALUE else 'defines'} {head.word}")
        if skip:
            return DisplayEntry(place, display, note=f"as asked at {skip.place}", is_skipped=True)
        return DisplayEntry(place, display, (*steps, *of_a_law), "; ".join(notes) or _SETTING)

    def _not_asserted(self, sentence: Sentence, at: int, display: PageDisplay) -> list[str]:
        """A display with no words of its own may be the subject of the question before it, or
        the end of a sentence that markup has cut."""
        lead, is_cut = sentence.text[:at], re.search(r"[A-Za-z,:]\s*$", self.prelude)
        if not lead.strip() and (is_cut or assertion.ASKING_WHETHER.search(self.prelude)):
            lead = self.prelude
        doubts = assertion.not_asserted(lead, self._without_provisos(sentence, at))
        is_last = all(f.display in (None, display) for _, f in sentence.placed(at))
        if is_last and (found := assertion.taken_back(self.sequels[0].text)):
            doubts.append(f"the next sentence says {prose.quoted(found)}")
        if block := self.scopes.unasserted:
            doubts.append(f"in its {block} it may not be meant for all values")
        return doubts

    def _without_provisos(self, sentence: Sentence, at: int) -> str:
        """The words from a formula on, less those that only lead to a bound that has been taken."""
        taken = [
            c.atoms
            for c in self.setting.conditions
            if c.where.sentence.is_open and "=" not in c.sides
        ]

        def kept(found: re.Match[str]) -> str:
            [(_, bound)] = sentence.placed(at + found.start(), at + found.end())
            return found[0] * (bound.atoms not in taken)

        return prose.PROVISO.sub(kept, sentence.text[at:])

    def _notation(self, step: DisplayStep, sides: list[Atoms]) -> DisplayStep:
        """A norm or a product that the page defines. If it is an average, all later ones are."""
        if not sides[0][0].sub and any(atom.text in ("frac", "/") for atom in sides[1]):
            where = self.scopes.where(step.place, Extent.DOCUMENT)
            self.setting.add(Proviso(where, "a definition of notation", part="norm"))
        return replace(step, may_define=True)

    def _role(
        self,
        head: Head | None,
        sides: list[Atoms],
        marks: list[TexAtom],
        sentence: Sentence,
        at: int,
    ) -> Role | None:
        """Of its first relation. With none, that has been taken into the setting already."""
        lead = sentence.text[:at]
        if head and is_standard(head.atom, sentence.text):
            describe(self.facts, head, lead, sentence.text[at:], Extent.DOCUMENT, "=")
        elif head and take_noise(self.facts, head, sides[1]):
            return None
        elif head and is_a_density(self.facts, head, sides):
            return Role.DENSITY
        elif head:
            role = role_of(self.setting, head, sides[1], lead)
            if marks[0].text == ":=" or role is not Role.CLAIM:
                return Role.DEFINITION if marks[0].text == ":=" else role
        if marks and marks[0].text == "=" and prose.HYPOTHESIS.search(lead[-80:]):
            first = (*sides[0], marks[0], *sides[1])
            if not ((needs := needs_of(self.setting, first)) and needs.has_mean):
                self.facts.condition(first, Extent.SENTENCE)
                return None
        return Role.CLAIM

    def _take_later_definitions(self, sentence: Sentence, at: int, formula: PageFormula) -> None:
        """A display may explain a name after it has used it."""
        used = stems(formula.atoms) - stems(listed(formula.atoms, *MARKS)[0])
        for _, later in sentence.placed(at + 1):
            left, *rights = listed(later.atoms, *EQUALS) or [()]
            head = head_of(left) if later.display is formula.display and all(rights) else None
            if head and rights and head.atom.stem in used:
                if role_of(self.setting, head, rights[0], "") is Role.DEFINITION:
                    define(self.facts, head, rights)


def _is_noise(sentence: Sentence, atoms: Atoms) -> bool:
    """Y = mu + eps is read with the law of eps, which may come after it."""
    laws = (f.atoms for f in sentence.formulas if any(atom.is_sign("∼") for atom in f.atoms))
    is_sum = sum(atom.is_sign("+") for atom in atoms) == 1 and len(atoms) in (5, 6)
    return is_sum and any(law[0].stem == atoms[-1].stem for law in laws)


def _end_of_qualifiers(
    sentence: Sentence, at: int, own: PageFormula, later: Sequence[Placed]
) -> int:
    """Where the conditions and explanations that follow a statement end."""
    text, end = sentence.text, len(sentence.text)
    for i, formula in later:
        if formula.display is not own.display:
            # What follows the last comma or "and" leads to the next display.
            end = cut if (cut := max(text.rfind(w, at, i) for w in (",", " and"))) > at else i
            break
        if any(at < j < i and f.is_aside for j, f in sentence.placed()):
            end = i
            break
    last = 1 + max(i for i, f in sentence.placed(at, end) if f.display is own.display)
    if not prose.QUALIFYING.match(text, last):
        return last
    digression = prose.DIGRESSION.search(text, last, end)
    return digression.start() if digression else end
